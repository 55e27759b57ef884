from fractions import Fraction
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.model.bands import Bands
from explorer.model.errors import TableError
from explorer.model.odds import Ladder, Rounding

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


def reached(headings, attack, defense, rounding="down", shift=0):
    labels = headings.split("|")
    ladder = Ladder(labels)
    return labels[ladder.column(ladder.rung(attack, defense, rounding) + shift)]


@pytest.mark.parametrize(
    ("headings", "given", "heading"),
    [
        ("1-4, 1-5|1-2, 1-3|1-1", (1, 3), "1-2, 1-3"),
        ("1-4, 1-5|1-2, 1-3|1-1", (2, 5, "toward_even"), "1-2, 1-3"),
        ("1-4, 1-5|1-2, 1-3|1-1", (2, 7, "toward_even"), "1-2, 1-3"),
        ("1-4, 1-5|1-2, 1-3|1-1", (1, 2, "nearest"), "1-2, 1-3"),
        ("1:4|1:2,1:3|1:1", (1, 3), "1:2,1:3"),
        ("1:4|1:2 1:3|1:1", (1, 3), "1:2 1:3"),
        ("1:1|2:1/3:1|4:1 to 6:1", (6, 1, "down", -1), "2:1/3:1"),
        ("1:1|2:1/3:1|4:1 to 6:1", (7, 1, "down", -1), "4:1 to 6:1"),
        ("1:1,5|1:1|1,5:1|2:1", (3, 2), "1,5:1"),
        ("1-1 (100-199%)|2-1 200-299%|300-399% (3:1)", (5, 2), "2-1 200-299%"),
        ("unter 1:1|1:1|2:1|über 2:1", (1, 2), "unter 1:1"),
        ("unter 1:1|1:1|2:1|über 2:1", (3, 1), "über 2:1"),
        ("Less|Even|2 zu 1|More", (2, 3), "Less"),
        ("Less|Even|2 zu 1|More", (3, 2), "Even"),
        ("Less|Even|2 zu 1|More", (3, 1), "More"),
        ("1/2|1|1½|2|3+", (5, 3), "1½"),
        ("Bombard|1:1|Raid|2:1|Ambush", (1, 9), "1:1"),
        ("Bombard|1:1|Raid|2:1|Ambush", (1, 1, "down", 1), "2:1"),
        ("Bombard|1:1|Raid|2:1|Ambush", (9, 1), "2:1"),
    ],
)
def test_headings_of_odds(headings, given, heading):
    assert reached(headings, *given) == heading


@pytest.mark.parametrize(
    ("headings", "message"),
    [
        ("1:1|2;1|3:1", "'2;1' as odds"),
        ("1:1|2.1|3:1", "'2.1' as odds"),
        ("pod 1:1|1:1", "<1:2"),
        ("Foot|Horse", "'Foot' as odds"),
    ],
)
def test_headings_that_are_no_odds(headings, message):
    with pytest.raises(TableError, match=message):
        Ladder(headings.split("|"))


@pytest.mark.parametrize(
    ("headings", "number", "heading"),
    [
        ("1/25|3/45|5/65|36+/200+", 4, "3/45"),
        ("2 (25)|5 (45mm)|10 [75]", 7, "5 (45mm)"),
        ("1/4|1/2|1|2", Fraction(2, 3), "1/2"),
        ("1/2|3/4|5/6", 3, "3/4"),
        ("1|2|3/4|5/6|7+", 4, "3/4"),
        ("½|1|1½|2", Fraction(7, 4), "1½"),
        ("0,5|1|1,5|2", Fraction(7, 4), "1,5"),
        ("1--5|6--12|13--", 20, "13--"),
        ("2-|3-5|6-", 1, "2-"),
        ("-7|-6,5|-4,3|-2,-1|±0|+1|+2,3|+4,8|+9", -5, "-6,5"),
        ("-7|-6,5|-4,3|-2,-1|±0|+1|+2,3|+4,8|+9", 7, "+4,8"),
        ("49% or less|50%-99%|100-149 %|≥150%", 100, "100-149 %"),
        ("Sniper|1 FP|4 FP|Mine", 9, "4 FP"),
        ("5 ou moins|6 à 8|9 ou plus", 8, "6 à 8"),
        ("2|4|6|>7", 7, "6"),
    ],
)
def test_headings_of_bands(headings, number, heading):
    bands = Bands(headings.split("|"))
    assert bands.labels[bands.index(number)] == bands.label(bands.hold(bands.rung(number))) == heading


@pytest.mark.parametrize(
    ("attack", "defense", "nearest", "nearest_whole"),
    [
        (5, 4, "3:2", "1:1"),
        (3, 2, "3:2", "2:1"),
        (13, 4, "4:1", "2:1"),
        (7, 2, "4:1", "4:1"),
        (5, 7, "1:1", "1:1"),
        (2, 3, "1:1", "1:3"),
        (1, 9, "1:3", "1:3"),
    ],
)
def test_the_nearest_column_and_the_nearest_whole_ratio(attack, defense, nearest, nearest_whole):
    headings = "1:3|1:1|3:2|2:1|4:1"
    assert reached(headings, attack, defense, "nearest") == nearest
    assert reached(headings, attack, defense, "nearest_whole") == nearest_whole


@pytest.mark.parametrize("rounding", get_args(Rounding))
def test_no_rounding_leads_past_an_open_end(rounding):
    ladder = Ladder(["1:2 or worse", "1:1", "2:1 or better"])
    assert (ladder.rung(2, 19, rounding), ladder.rung(19, 2, rounding)) == (0, 2)
