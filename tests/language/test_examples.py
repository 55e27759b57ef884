"""Eight whole game files, against exact results worked out by brute force."""

import json
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random

import pytest

import explorer
from explorer.gamefile.files import game_text, parse_game

FOLDER = Path(__file__).parent / "games"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))
FILES = sorted(each.name for each in FOLDER.glob("*.toml"))


@cache
def game_of(name):
    return explorer.open_game(FOLDER / name)


def check(game, case):
    procedure = game.procedure(case["procedure"])
    if case["chances"] is None:
        with pytest.raises(explorer.Prohibited):
            procedure(**case["inputs"])
        return
    expected = {tuple(values): Fraction(share) for values, share in case["chances"]}
    assert list(procedure.outcomes) == case["outcomes"]
    assert procedure(**case["inputs"]).chance.fractions() == expected
    for at, name in enumerate(case["outcomes"]):
        if not isinstance(next(iter(expected))[at], str):
            alone = procedure.roll(
                procedure.assessment(procedure.inputs.fill(case["inputs"])), procedure.tables
            )
            assert alone.field_mean(name) == sum(values[at] * share for values, share in expected.items())


@pytest.mark.parametrize("name", FILES)
def test_the_chances_are_exact(name):
    for case in (each for each in CASES if each["file"] == name):
        check(game_of(name), case)


@pytest.mark.parametrize("name", FILES)
def test_a_saved_file_opens_as_the_same_game(name):
    again = parse_game(game_text(game_of(name)))
    assert again.document == game_of(name).document
    for case in (each for each in CASES if each["file"] == name):
        check(again, case)


@pytest.mark.parametrize("name", FILES)
def test_a_roll_of_the_dice_gives_a_possible_result_and_can_be_typed_again(name):
    for procedure in game_of(name).procedures:
        result = procedure()
        assert result.lines
        for seed in range(20):
            rolled = result.trace(random=Random(seed))
            assert rolled.outcome in result.chance.weights
            assert result.trace(rolled.faces).outcome == rolled.outcome
