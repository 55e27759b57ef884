"""Dice, and the throws that a rule makes with them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, wraps
from itertools import accumulate, combinations_with_replacement, product
from math import comb, prod
from operator import sub
from typing import Any, NamedTuple, TypeVar

from explorer.model.chance import Chance
from explorer.model.errors import InputError, LimitError
from explorer.model.notation import Fields
from explorer.model.sides import Side

T = TypeVar("T", covariant=True)

MOST_DICE = 20
MOST_FACES = 100
MOST_POOLS = 100_000
MOST_ADDITIONS = 2_000_000
_TERM = re.compile(r"([+-])(?:(\d{0,6})d(\d{1,6}|%)(-9(?!\d))?|(\d{1,6}))")


class Die(NamedTuple):
    faces: Sequence[Any]  # Numbers, or the names of symbols or cards.
    worth: int = 1  # 10 for the tens die of a d66, -1 for a die that is subtracted


class Throw(Chance[T]):
    """One throw of real dice, named as the player would name it."""

    __slots__ = ("_read", "dice", "drm", "name", "side")

    def __init__(
        self,
        weights: dict[T, int],
        dice: Dice,
        read: Callable[[Sequence[int]], T],
        drm: int | None = None,  # Given where the dice are added up.
        name: str = "Roll",
        side: Side | None = None,
    ) -> None:
        self.weights, self.total = weights, sum(weights.values())
        self.dice, self._read, self.drm, self.name, self.side = dice, read, drm, name, side

    def read(self, faces: Sequence[int]) -> T:
        return self._read(faces)


@dataclass(frozen=True)
class Dice:
    name: str
    members: tuple[Die, ...]
    bonus: int = 0
    by_rows: bool = False  # A d66 skips from 16 to 21, so its modifiers count table rows instead.
    by_throws: bool = False  # Or they count throws, so that 26 + 1 is 31.
    drawn: bool = False  # Cards, which are not put back.

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def numbered(self) -> bool:
        return all(isinstance(face, int) for die in self.members for face in die.faces)

    @cached_property
    def work(self) -> int:
        """What a throw costs to work out, however few its results. Nothing for a few ordinary dice."""
        return sum(max(4 * len(die.faces) - 23, 1) for die in self.members) // 10

    @cached_property
    def ways(self) -> int:
        return prod(len(die.faces) for die in self.members)

    @cached_property
    def totals(self) -> dict[int, int]:
        """The number of ways to roll each total, lowest first."""
        spread = sum((max(die.faces) - min(die.faces)) * abs(die.worth) for die in self.members)
        if spread * len(self.members) > MOST_ADDITIONS:
            raise LimitError(f"{self.name} has too many totals to list. Use fewer dice, or count hits.")
        lowest, ways = self.bonus, [1]
        for die in self.members:
            faces = [face * die.worth for face in die.faces]
            least, span = min(faces), max(faces) - min(faces)
            if span + 1 == len(set(faces)) == len(faces):  # An ordinary die adds up a sliding window.
                sums = [0] * span + [0, *accumulate(ways + [0] * span)]
                ways = list(map(sub, sums[span + 1 :], sums))
            else:
                wider = [0] * (len(ways) + span)
                for (at, count), face in product(enumerate(ways), faces):
                    wider[at + face - least] += count
                ways = wider
            lowest += least
        return {total: count for total, count in enumerate(ways, lowest) if count}

    def moved(self, total: int, drm: int) -> int:
        """A total after its modifier."""
        if not self.by_throws:
            return total + drm
        tens, ones = divmod(total // 10 * 6 + total % 10 - 1 + drm, 6)
        return 10 * tens + ones + 1

    def total(self, faces: Sequence[int]) -> int:
        return self.bonus + sum(face * die.worth for face, die in zip(faces, self.members, strict=True))

    def roll(self, drm: int = 0, *, name: str = "Roll", side: Side | None = None) -> Chance[int]:
        """The modified total."""
        weights = {self.moved(total, drm): ways for total, ways in self.totals.items()}
        return Throw(weights, self, lambda faces: self.moved(self.total(faces), drm), drm, name, side)

    def pool(self, *, name: str = "Roll", side: Side | None = None) -> Chance[tuple[int, ...]]:
        """The faces themselves, highest first."""
        pools: dict[tuple[int, ...], int] = {(): 1}
        for die in self.members:
            if len(pools) * len(die.faces) > MOST_POOLS:
                raise LimitError(f"{self.name} falls too many ways to list its faces. Use fewer dice.")
            wider: Counter[tuple[int, ...]] = Counter()
            for pool, ways in pools.items():
                for face in die.faces:
                    wider[_highest_first((*pool, face))] += ways
            pools = dict(wider)
        return Throw(pools, self, _highest_first, None, name, side)

    def __str__(self) -> str:
        return self.name


def _highest_first(faces: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(faces, reverse=True))


def read_dice(notation: str, most: int = MOST_DICE, *, may_be_none: bool = False) -> Dice:
    """Dice as a rulebook writes them: `2d6`, `d10`, `1d6+1d8`, `2d6-1`, `d0-9`, `d66` or `d100`."""
    name = "".join(str(notation).lower().split())
    if found := re.fullmatch("1?d66(bythrows?)?", name):
        both = Die(range(1, 7), 10), Die(range(1, 7))
        return Dice(
            "d66 by throws" if found[1] else "d66", both, by_rows=not found[1], by_throws=bool(found[1])
        )
    unreadable = InputError(
        f"Cannot read the dice {notation!r}. Write them like 1d6, 2d6, 1d6+1d8, d0-9, d66 or d100."
    )
    if _TERM.sub("", f"+{name}") or re.search(r"\d\s+\d", str(notation)):
        raise unreadable
    each: list[Die] = []
    bonus = 0
    for sign, count, sides, to_nine, plain in _TERM.findall(f"+{name}"):
        if not sides:
            bonus += int(sign + plain)
            continue
        if sides == "0" and to_nine:
            faces = range(10)
        else:
            faces = range(1, 101 if sides == "%" else int(sides) + 1)
            bonus += int(to_nine or 0)
        if len(each) + int(count or 1) > most or len(faces) > MOST_FACES:
            raise LimitError(f"{notation!r} is past the limit of {most:,} dice of {MOST_FACES} faces.")
        each += [Die(faces, int(sign + "1"))] * int(count or 1)
    if not (each or (may_be_none and "d" in name)) or not all(die.faces for die in each):
        raise unreadable
    return Dice(name, tuple(each), bonus)


dice = lru_cache(maxsize=128)(read_dice)


MOST_POOL_DICE = 1000
MOST_POOL_RESULTS = 100_000
MOST_POOL_BITS = 100_000_000


def handful(count: int, one: Dice) -> Dice:
    if count < 0:
        raise InputError(f"There cannot be {count} dice or cards. Write max(count, 0).")
    if count > MOST_POOL_DICE:
        raise LimitError(f"{count:,} dice are past the limit of {MOST_POOL_DICE:,} at once.")
    plain = len(one.members) == 1 and one.name.lstrip("1").startswith("d") and one.name[-1].isdigit()
    name = f"{count}{one.name.lstrip('1')}" if plain else f"{count} × {one.name}"
    return Dice(name, one.members * count, one.bonus * count, drawn=one.drawn)


def _totals(one: Dice, faces: Sequence[Any]) -> list[int]:
    size = len(one.members)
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
    dice, faces = handful(count, one), Counter(one.members[0].faces)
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
