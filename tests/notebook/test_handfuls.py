"""Python's dice and decks, against a count of every way that they can fall."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from math import comb
from random import Random

import numpy
import pytest

import explorer
from explorer import Chance, ExplorerError, certain, combine, deck, dice

D6, D8, AVERAGE = range(1, 7), range(1, 9), [2, 3, 3, 4, 4, 5]
TWO_D6 = [one + other for one, other in product(D6, D6)]
BATTLE = ["Hit", "Hit", "Flag", "Near miss", "Near miss", "Near miss"]
HANDFULS = [
    (dice("4d6"), [D6] * 4),
    (dice("d6", count=numpy.int64(3)), [D6] * 3),
    (dice("2d6+1d8"), [D6, D6, D8]),
    (dice("2d0-9"), [range(10)] * 2),
    (dice(AVERAGE, 3), [AVERAGE] * 3),
    (dice("2d6", count=2), [TWO_D6] * 2),
    (dice("d6-2", count=2), [range(-1, 5)] * 2),
    (dice("0d6"), []),
    (dice("0d6+2d8"), [D8] * 2),
    (dice(AVERAGE, 0), []),
]


def shares(results):
    counts = Counter(results)
    return {value: Fraction(count, counts.total()) for value, count in counts.items()}


@pytest.mark.parametrize(("handful", "each"), HANDFULS, ids=str)
def test_totals_hits_and_best_dice(handful, each):
    falls = [sorted(fall, reverse=True) for fall in product(*each)]
    assert handful.roll(2).fractions() == shares(sum(fall) + 2 for fall in falls)
    assert handful.hits(at_least=4).fractions() == shares(sum(die >= 4 for die in fall) for fall in falls)
    assert handful.hits(at_most=2).fractions() == shares(sum(die <= 2 for die in fall) for fall in falls)
    assert handful.best().fractions() == shares(max(fall, default=0) for fall in falls)
    assert handful.best(keep=3).fractions() == shares((*fall, 0, 0, 0)[:3] for fall in falls)


def test_a_bucket_of_dice_is_a_binomial():
    hits = dice("40d6").hits(at_least=5)
    assert isinstance(hits, Chance)
    assert hits.fractions() == {k: Fraction(comb(40, k) * 2 ** (40 - k), 3**40) for k in range(41)}
    assert dice("1000d6").hits(at_least=6).mean() == Fraction(1000, 6)


def test_symbols_and_cards():
    thrown = list(product(BATTLE, repeat=3))
    assert dice(BATTLE, 3).throw().fractions() == shares(
        tuple(map(fall.count, ("Hit", "Flag", "Near miss"))) for fall in thrown
    )
    assert dice(BATTLE, 3).throw("near miss").map(lambda blow: blow.near_miss).fractions() == shares(
        fall.count("Near miss") for fall in thrown
    )
    assert dice(BATTLE, 0).throw().fractions() == {(0, 0, 0): 1}
    hands = shares((hand.count("Flag"), hand.count("Hit")) for hand in permutations(BATTLE, 3))
    assert deck(BATTLE).draw(3, "flag", "hit").fractions() == hands
    assert deck(Counter(BATTLE)).draw(3).map(lambda hand: (hand.flag, hand.hit)).fractions() == hands


def test_each_can_be_rolled_die_by_die():
    @explorer.procedure
    def clash() -> Chance[int]:
        rolls = dice("3d6").hits(5), dice("2d6").best(), dice(BATTLE, 2).throw(), deck(BATTLE).draw(2)
        return combine(lambda hits, top, blow, hand: hits + top + 10 * blow.hit + 100 * hand.flag, *rolls)

    assert clash().trace([5, 6, 1, 2, 4, "hit", "flag", "flag", "hit"]).outcome.result == 116
    assert clash().trace(random=Random(1)).outcome.result in clash().distribution()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: dice("3d6").hits(), "at_least=5"),
        (lambda: dice("3d6").hits("5"), "at_least=5"),
        (lambda: dice("3d6+1").hits(5), "makes one total"),
        (lambda: dice("d66").best(), "makes one total"),
        (lambda: dice("3d6").best(keep=0), "keep takes a whole number from 1"),
        (lambda: dice("3d6").throw(), "numbers, not symbols"),
        (lambda: dice(BATTLE, 2).roll(), "symbols, not numbers"),
        (lambda: dice(BATTLE).throw("hti"), "Did you mean 'hit'"),
        (lambda: dice("d6", count=-1), "count takes a whole number from 0"),
        (lambda: dice("1001d6"), "limit of 1,000 dice"),
        (lambda: dice("1000d100").roll(), "too many totals"),
        (lambda: dice("100d6").pool(), "too many ways"),
        (lambda: dice([]), "from 1 to 100"),
        (lambda: dice("d6").roll("1"), "is a number"),
        (lambda: deck(BATTLE).draw(7), "only 6 cards"),
        (lambda: dice("d6").roll().then(None), "A rule is a function"),
        (lambda: combine(dice("d6").roll(), dice("d6").roll()), "A rule is a function"),
        (lambda: dice("d6").roll().then(lambda roll: dice("d6")), r"Add \.roll\(\)"),
        (lambda: dice("d6").roll().map(lambda roll: [roll]), "Use a tuple"),
        (lambda: certain([1]), "Use a tuple"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ExplorerError, match=message):
        mistake()
