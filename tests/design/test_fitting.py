from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, groupby
from random import Random

import pytest

from explorer.analysis.study import finish
from explorer.design.fitting import fit_rows
from explorer.model.dice import dice
from explorer.model.errors import LimitError


def fit(rows, before, after):
    return finish(fit_rows(rows, dice(before), dice(after)))


def chances(cells, name):
    shares = Counter()
    for text, ways in zip(cells, dice(name).totals.values(), strict=True):
        shares[text] += Fraction(ways, dice(name).ways)
    return shares


@pytest.mark.parametrize("seed", range(12))
def test_no_column_in_the_same_order_keeps_the_chances_better(seed):
    random = Random(seed)
    before, after = random.sample(["1d6", "2d4", "1d4", "2d3", "1d5"], 2)
    old = [random.choice("ABC") for _ in dice(before).totals]
    fitted = fit(list(zip(map(str, dice(before).totals), old, strict=True)), before, after)

    def moved(new):
        was, now = chances(old, before), chances(new, after)
        return [abs(was[text] - now[text]) for text in "ABC"]

    every = list(combinations_with_replacement([text for text, _ in groupby(old)], len(dice(after).totals)))
    new = tuple(text for _, text in fitted.rows)
    assert new in every
    assert sum(moved(new)) == min(sum(moved(each)) for each in every)
    assert (fitted.worst, fitted.proved) == (max(moved(new)), True)


def test_rows_that_only_modifiers_reach_stay_as_far_outside():
    rows = [("≤-1", "AE"), ("0", "A2"), ("1", "AR"), ("2-5", "-"), ("6-7", "DR"), ("8", "D2"), ("9+", "DE")]
    fitted = fit(rows, "1d6", "2d6")
    assert fitted.rows[:5] == [("≤0", "AE"), ("1", "A2"), ("2", "AR"), ("3", "AR"), ("4", "AR")]
    assert fitted.rows[-5:] == [("11", "DR"), ("12", "DR"), ("13", "DR"), ("14", "D2"), ("15+", "DE")]
    assert fitted.says == "Every result keeps its chance exactly."
    assert fit(rows[::-1], "1d6", "2d6").rows == fitted.rows[::-1]


def test_many_totals_are_joined_into_runs():
    fitted = fit([("1", "A", "X"), ("2-4", "B", "X")], "1d4", "d100")
    assert fitted.rows == [("1-25", "A", "X"), ("26-100", "B", "X")]


def test_dice_with_too_many_totals_are_refused():
    with pytest.raises(LimitError, match="200 rows"):
        fit([("1-6", "A")], "1d6", "3d100")
