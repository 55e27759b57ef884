"""Handfuls of dice and hands of cards, counted without listing every way that they can fall."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import accumulate, combinations_with_replacement
from math import comb
from typing import Any

from explorer.core.dice import Dice, Throw
from explorer.core.errors import InputError, LimitError
from explorer.core.fields import Fields

MOST_POOL_DICE = 1000
MOST_POOL_RESULTS = 100_000
MOST_POOL_BITS = 100_000_000


def handful(count: int, one: Dice) -> Dice:
    if count < 0:
        raise InputError(f"There cannot be {count} dice or cards. Write max(count, 0).")
    if count > MOST_POOL_DICE:
        raise LimitError(f"{count:,} dice are past the limit of {MOST_POOL_DICE:,} at once.")
    plain = len(one.each) == 1 and one.name.lstrip("1").startswith("d") and one.name[-1].isdigit()
    name = f"{count}{one.name.lstrip('1')}" if plain else f"{count} × {one.name}"
    return Dice(name, one.each * count, one.bonus * count, drawn=one.drawn)


def _totals(one: Dice, faces: Sequence[Any]) -> list[int]:
    size = len(one.each)
    return [one.total(faces[at : at + size]) for at in range(0, len(faces), size)]


def _check_size(results: int, dice: Dice) -> None:
    if results > MOST_POOL_RESULTS or results * dice.ways.bit_length() > MOST_POOL_BITS:
        raise LimitError(f"{dice} can fall in more ways than the limit of {MOST_POOL_RESULTS:,}.")


def _cached(pool: Callable[..., Throw[Any]]) -> Callable[..., Throw[Any]]:
    """Keeps the small throws only, so that the cache stays small too."""
    kept: dict[tuple[Any, ...], Throw[Any]] = {}

    @wraps(pool)
    def cached(*given: Any) -> Throw[Any]:
        throw = kept.get(given) or pool(*given)
        if len(throw.weights) <= 256 and throw.total.bit_length() <= 1000:
            if len(kept) >= 512:
                kept.clear()
            kept[given] = throw
        return throw

    cached.clear_cache = kept.clear  # type: ignore[attr-defined]
    return cached


@_cached
def hits(count: int, one: Dice, at_least: float, at_most: float) -> Throw[int]:
    """How many of `count` throws come to a total within the bounds."""
    dice = handful(count, one)
    _check_size(count + 1, dice)
    good = sum(ways for total, ways in one.totals.items() if at_least <= total <= at_most)
    bad = one.ways - good
    weights = {0 if bad else count: one.ways**count}
    if good and bad:
        weights[0] = bad**count
        for struck in range(count):
            weights[struck + 1] = weights[struck] * (count - struck) * good // ((struck + 1) * bad)
    return Throw(
        weights, dice, lambda faces: sum(at_least <= each <= at_most for each in _totals(one, faces))
    )


@_cached
def best(count: int, one: Dice, keep: int) -> Throw[Any]:
    """The `keep` highest of `count` throws, with 0 for each that is missing. One kept is a plain number."""
    dice, kept = handful(count, one), min(keep, count)
    if not 0 < keep <= MOST_POOL_DICE:
        raise InputError(f"keep takes a number from 1 to {MOST_POOL_DICE:,}, not {keep}.")
    _check_size(comb(len(one.totals) + kept - 1, kept) * max(kept, 1), dice)

    def padded(highest: Sequence[int]) -> Any:
        values = (*highest, *[0] * (keep - kept))
        return values if keep > 1 else values[0]

    weights: Counter[Any] = Counter()
    under = dict(zip(one.totals, accumulate(one.totals.values(), initial=0), strict=False))
    for highest in combinations_with_replacement(sorted(one.totals, reverse=True), kept):
        ways, left = 1, count
        for total, times in Counter(highest).items():
            if total > highest[-1]:
                ways *= comb(left, times) * one.totals[total] ** times
                left -= times
            else:  # The dice that are not kept may equal the lowest that is, or fall under it.
                equal, lower = one.totals[total], under[total]
                too_few = sum(comb(left, k) * equal**k * lower ** (left - k) for k in range(times))
                ways *= (equal + lower) ** left - too_few
        weights[padded(highest)] += ways
    return Throw(dict(weights), dice, lambda faces: padded(sorted(_totals(one, faces), reverse=True)[:keep]))


@_cached
def counted(count: int, one: Dice, wanted: tuple[str, ...]) -> Throw[Fields]:
    """How many of each wanted face come up on `count` dice, or of each wanted card in a hand from a deck."""
    dice, faces = handful(count, one), Counter(one.each[0].faces)
    if one.drawn and count > faces.total():
        raise InputError(f"{one} has only {faces.total()} cards, so {count} cannot be drawn.")
    others = faces.total() - sum(faces[name] for name in wanted)
    ways_of: Callable[[int, int, int], int] = (
        (lambda left, times, alike: comb(alike, times))
        if one.drawn
        else (lambda left, times, alike: comb(left, times) * alike**times)
    )
    hands: dict[tuple[int, ...], int] = {(): 1}
    for name in wanted:
        most = {hand: min(count - sum(hand), faces[name] if one.drawn else count) for hand in hands}
        _check_size(sum(most.values()) + len(most), dice)
        hands = {
            (*hand, times): ways * ways_of(count - sum(hand), times, faces[name])
            for hand, ways in hands.items()
            for times in range(most[hand] + 1)
        }
    results, weights = {}, {}
    for hand, ways in hands.items():
        if rest := ways_of(count - sum(hand), count - sum(hand), others):
            counts = dict(zip(wanted, hand, strict=True))
            text = ", ".join(f"{times} {name.replace('_', ' ')}" for name, times in counts.items() if times)
            results[hand] = Fields(text or "none", counts)
            weights[results[hand]] = ways * rest
    return Throw(weights, dice, lambda shown: results[tuple(map(shown.count, wanted))])
