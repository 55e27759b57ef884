from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.core.odds import Ladder

LADDER = Ladder(["1:3", "1:2", "1.5:2", "1:1", "1.5:1", "2:1", "4:1"])


@given(st.integers(1, 60), st.integers(1, 60))
def test_rounding_down_takes_the_best_rung_not_above_the_odds(attack, defense):
    rungs = [Fraction(1, n) for n in range(4, 61)] + list(LADDER.ratios) + list(range(5, 61))
    expected = max(rung for rung in rungs if rung <= Fraction(attack, defense))
    assert LADDER.odds(LADDER.rung(attack, defense)) == expected


@pytest.mark.parametrize(
    ("attack", "defense", "nearest", "toward_even"),
    [
        (10, 14, "1:1", "1:1"),
        (10, 15, "1:2", "1:1"),
        (15, 10, "2:1", "1:1"),
        (10, 45, "1:5", "1:4"),
        (10, 20, "1:2", "1:2"),
    ],
)
def test_other_roundings(attack, defense, nearest, toward_even):
    ladder = Ladder(["1:2", "1:1", "2:1"])
    assert ladder.label(ladder.rung(attack, defense, "nearest")) == nearest
    assert ladder.label(ladder.rung(attack, defense, "toward_even")) == toward_even
