"""Small files that once gave a wrong figure. The right chances were worked out apart from this code."""

import json
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest

import explorer

DATA = Path(__file__).parent / "data"
CASES = [case for case in json.loads((DATA / "expected.json").read_text("utf-8")) if "probabilities" in case]


def game_of(case):
    path = DATA / case["file"]
    if path.suffix == ".toml":
        return explorer.open_game(path)
    return explorer.read_table(path).game(dice=case["dice"])


def chances(case):
    procedure = game_of(case).procedure(case.get("procedure", "combat"))
    ask = partial(explorer.fight, procedure) if case.get("fight") else procedure
    answer = ask(**case["inputs"])
    return {str(value): share for value, share in answer.distribution(case["outcome"]).items()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_figure_is_right_or_withheld(case):
    try:
        found = chances(case)
    except explorer.ExplorerError:
        if case["probabilities"] is None or case.get("may_refuse"):
            return
        raise
    assert case["probabilities"] is not None, case["should"]
    assert found == {value: Fraction(share) for value, share in case["probabilities"].items()}, case["should"]


def test_a_trace_withholds_a_result_with_no_meaning():
    procedure = explorer.open_game(DATA / "trace_unknown.toml").procedure("p")
    with pytest.raises(explorer.ExplorerError, match="X"):
        procedure().trace([3])


def test_wasted_strength_stops_at_a_change_of_a_single_value():
    procedure = explorer.open_game(DATA / "wasted_leap.toml").procedure("p")
    assert list(explorer.sweep(procedure, a=[40], wasted="a")["wasted"]) == [19]


def test_the_working_names_the_row_of_headings_that_the_rule_used():
    working = " ".join(map(str, explorer.open_game(DATA / "wrong_heading.toml").procedure("c")().lines))
    assert "Open" in working
    assert "Woods" not in working


def test_saving_over_a_file_keeps_its_comments(tmp_path):
    path = tmp_path / "game.toml"
    path.write_bytes(typed := (DATA / "comments_lost.toml").read_bytes())
    explorer.save_game(explorer.open_game(path), path)
    assert path.read_bytes() == typed
    explorer.save_game(explorer.name_version(path, "First"), path)
    assert path.read_bytes().startswith(typed)
