"""Whole games give the results that a separate brute force worked out for them."""

import json
from fractions import Fraction
from random import Random

import pytest

import explorer
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from tests.armies.opening import GAMES, game

CASES = json.loads((GAMES / "cases.json").read_text("utf-8"))


def agrees(ours, theirs):
    if isinstance(theirs, str):
        return isinstance(ours, Fraction) and ours == Fraction(theirs)
    return abs(ours - theirs) < 1e-9


def check(result, case):
    for outcome, chances in case["chances"].items():
        ours = {str(value): share for value, share in result.distribution(outcome).items()}
        assert ours.keys() == chances.keys()
        assert all(agrees(ours[value], chance) for value, chance in chances.items()), outcome
    for outcome, mean in case["means"].items():
        assert agrees(result.mean(outcome), mean), outcome


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["procedure"])
def test_a_case_holds(case):
    check(game(case["file"]).procedure(case["procedure"])(**case["inputs"]), case)


@pytest.mark.parametrize("name", ["land_battle", "fleets", "block_battle", "counters"])
def test_a_starter_gives_the_cases_of_the_game_that_it_is_written_from(name):
    starter = explorer.open_game(name)
    cases = [case for case in CASES if case["file"] == f"{name}.toml"]
    assert cases
    for case in cases:
        check(starter.procedure(case["procedure"])(**case["inputs"]), case)


@pytest.mark.parametrize("name", sorted(path.name for path in GAMES.glob("*.toml")))
def test_a_game_shows_on_the_page_and_rolls(name):
    board = Dashboard(Session(game(name)), FEATURES)
    board.act(Action("roll"))
    assert "rx-headlines" in board.view()["html"] and "rx-alert" not in board.view()["html"]
    for procedure in game(name).procedures:
        result = procedure()
        assert result.lines
        traced = result.trace(random=Random(1))
        assert traced.outcome in result.chance.weights
        assert result.trace(traced.faces).outcome == traced.outcome
