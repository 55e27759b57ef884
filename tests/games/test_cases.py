"""Worked situations from outside the project, as exact fractions."""

import json
from fractions import Fraction

import pytest

from explorer import Prohibited
from explorer.games import BUILT_IN, built_in
from tests.shared import SHARED, needs_shared


@needs_shared
@pytest.mark.parametrize("game", BUILT_IN)
def test_worked_cases_agree(game):
    files = sorted((SHARED / "cases").glob(f"{game}.*.json"))
    assert files
    for file in files:
        procedure = built_in(game).procedure(file.name.split(".")[1])
        worked = json.loads(file.read_text())
        for case in worked["cases"]:
            if case["outcomes"] is None:
                with pytest.raises(Prohibited):
                    procedure(**case["inputs"])
            else:
                expected = {tuple(values): Fraction(share) for values, share in case["outcomes"]}
                assert procedure(**case["inputs"]).distribution(*worked["fields"]) == expected, case["inputs"]
