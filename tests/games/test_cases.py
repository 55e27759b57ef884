"""Situations worked out from the printed charts by model-written brute force, apart from the library."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import explorer

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    "key", ["galicia.combat", "custoza.assault", "custoza.fire", "close_combat.assault", "korsun.combat"]
)
def test_worked_cases_agree(key):
    game, name = key.split(".")
    procedure = explorer.open_game(game).procedure(name)
    worked = json.loads((CASES / f"{key}.json").read_text())
    assert worked["cases"]
    for case in worked["cases"]:
        if case["outcomes"] is None:
            with pytest.raises(explorer.Prohibited):
                procedure(**case["inputs"])
        else:
            expected = {tuple(values): Fraction(share) for values, share in case["outcomes"]}
            assert procedure(**case["inputs"]).distribution(*worked["fields"]) == expected, case["inputs"]
