from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from explorer.model.chance import Chance, certain, combine, reach
from explorer.model.dice import dice
from explorer.model.errors import InputError, LimitError
from explorer.model.measures import percent
from explorer.model.trace import trace

D6 = range(1, 7)


@pytest.mark.parametrize(
    ("notation", "totals"),
    [
        ("2d6", [a + b for a, b in product(D6, D6)]),
        (" 1D6 + d8 ", [a + b for a, b in product(D6, range(1, 9))]),
        ("2d6-1", [a + b - 1 for a, b in product(D6, D6)]),
        ("d6-d6", [a - b for a, b in product(D6, D6)]),
        ("d10-9", range(-8, 2)),
        ("d0-9", range(10)),
        ("d66", [10 * a + b for a, b in product(D6, D6)]),
        ("d100", range(1, 101)),
    ],
)
def test_dice_match_a_count_of_every_fall(notation, totals):
    assert dice(notation).totals == Counter(totals)


@pytest.mark.parametrize("notation", ["", "d", "6", "2x6", "d0", "0d6", "2d6+"])
def test_unreadable_dice_say_how_to_write_them(notation):
    with pytest.raises(InputError, match="2d6"):
        dice(notation)


@pytest.mark.parametrize("notation", ["21d6", "999999d6", "d101"])
def test_too_many_dice_are_refused(notation):
    with pytest.raises(LimitError):
        dice(notation)


def test_branches_with_different_dice_and_unsortable_outcomes():
    chance = dice("d6").roll().then(lambda roll: dice("d4").roll() if roll > 4 else certain("E"))
    assert chance.fractions() == {"E": Fraction(2, 3), **dict.fromkeys(range(1, 5), Fraction(1, 12))}


def test_three_rolls_combine():
    chance = combine(max, *(dice("d6").roll() for _ in range(3)))
    assert chance.fractions()[6] == 1 - Fraction(5, 6) ** 3


def test_a_roll_shared_by_branches_is_reached_by_them_all():
    second = dice("d4").roll()
    chance = dice("d6").roll().then(lambda roll: second if roll % 3 == 0 else certain(0))
    assert Fraction(reach(chance)[second], chance.total) == Fraction(1, 3)


def test_a_trace_asks_for_missing_dice_and_refuses_impossible_ones():
    chance = combine(lambda a, b: a - b, dice("2d6").roll(1, name="Ours"), dice("d6").roll(name="Theirs"))
    assert trace(chance.play, [3, 4, 2]).outcome == 6
    assert trace(chance.play, [3, 4]).wanted.name == "Theirs"
    with pytest.raises(InputError, match="1 to 6, not 7"):
        trace(chance.play, [7, 1, 1])


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0, "0.0%"), (1, "100.0%"), ("1/16", "6.3%"), ("1/9999", "<0.1%"), ("9998/9999", ">99.9%")],
)
def test_only_certainty_prints_as_certain(share, shown):
    assert percent(Fraction(share)) == shown


@pytest.mark.parametrize(
    ("weights", "total", "message"),
    [
        ({"a": 1, "b": 1}, 3, "add up to 2, but the total is given as 3"),
        ({"a": 2, "b": 2}, 3, "add up to 4"),
        ({"a": 2, "b": -1}, 1, "'b' has the weight -1"),
        ({"a": 0.5, "b": 0.5}, 1, "whole number"),
        ({}, 0, "needs an outcome"),
        (["a", "b"], 2, "dictionary"),
    ],
)
def test_weights_that_are_no_distribution_are_refused(weights, total, message):
    with pytest.raises(InputError, match=message):
        Chance(weights, total)


def test_a_chance_keeps_its_own_exact_weights():
    weights = {"a": np.int64(2**40), "b": np.int64(2**40), "never": 0}
    coin = Chance(weights, np.int64(2**41))
    weights["a"] = 1
    assert combine(max, coin, coin).fractions() == {"a": Fraction(1, 4), "b": Fraction(3, 4)}
