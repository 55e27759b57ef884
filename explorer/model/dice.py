"""Dice, and the throws that a rule makes with them: totals, hits, the best few, and counts of symbols."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import accumulate, combinations_with_replacement
from math import comb, prod
from operator import sub
from typing import Generic, NamedTuple, TypeVar, TypeVarTuple, cast

from explorer.model.chance import Chance
from explorer.model.errors import InputError, LimitError
from explorer.model.notation import Fields, with_plain_signs
from explorer.model.sides import Side

MOST_DICE = 20
MOST_FACES = 100
MOST_POOLS = 100_000
MOST_ADDITIONS = 2_000_000
MOST_POOL_DICE = 1000
MOST_POOL_RESULTS = 100_000
MOST_POOL_BITS = 100_000_000

_TERM = re.compile(r"([+-])(?:(\d{0,6})d(\d{1,6}|%)(-9(?!\d))?|(\d{1,6}))")

T = TypeVar("T", covariant=True)
Arguments = TypeVarTuple("Arguments")

Face = int | str  # A number, or the name of a symbol or a card.


class Die(NamedTuple):
    """One die, or one card to be drawn from a deck."""

    faces: Sequence[Face]
    worth: int = 1  # 10 for the tens die of a d66, -1 for a die that is subtracted.

    @property
    def numbers(self) -> Sequence[int]:
        """The faces of a die that is known to be numbered."""
        return cast("Sequence[int]", self.faces)


class Throw(Chance[T]):
    """One throw of real dice, named as the player would name it."""

    __slots__ = ("_read", "dice", "drm", "name", "side")

    def __init__(
        self,
        weights: dict[T, int],
        dice: Dice,
        read: Callable[[Sequence[Face]], T],
        drm: int | None = None,  # Given where the dice are added up.
        name: str = "Roll",
        side: Side | None = None,
    ) -> None:
        self.weights = weights
        self.total = sum(weights.values())
        self.dice = dice
        self._read = read
        self.drm = drm
        self.name = name
        self.side = side

    def read(self, faces: Sequence[Face]) -> T:
        """The result when the dice show these faces."""
        return self._read(faces)


@dataclass(frozen=True)
class Dice:
    """Dice that are thrown together, such as `2d6+1`; or a deck of cards."""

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
        """Whether every face is a number."""
        return all(isinstance(face, int) for die in self.members for face in die.faces)

    @cached_property
    def work(self) -> int:
        """What a throw costs to work out, however few its results. Nothing for a few ordinary dice."""
        costs = [max(4 * len(die.faces) - 23, 1) for die in self.members]
        return sum(costs) // 10

    @cached_property
    def ways(self) -> int:
        """The number of ways in which the dice can fall."""
        return prod(len(die.faces) for die in self.members)

    @cached_property
    def totals(self) -> dict[int, int]:
        """The number of ways to roll each total, lowest first."""
        spread = sum((max(die.numbers) - min(die.numbers)) * abs(die.worth) for die in self.members)
        if spread * len(self.members) > MOST_ADDITIONS:
            raise LimitError(f"{self.name} has too many totals to list. Use fewer dice, or count hits.")
        lowest = self.bonus
        ways = [1]
        for die in self.members:
            values = [face * die.worth for face in die.numbers]
            ways = _with_die(ways, values)
            lowest += min(values)
        return {total: count for total, count in enumerate(ways, lowest) if count}

    def moved(self, total: int, drm: int) -> int:
        """A total after its modifier."""
        if not self.by_throws:
            return total + drm
        tens, ones = divmod(total, 10)
        place = 6 * tens + ones - 1
        tens, ones = divmod(place + drm, 6)
        return 10 * tens + ones + 1

    def total(self, faces: Sequence[Face]) -> int:
        """What the dice come to when they show these numbers."""
        values = [int(face) * die.worth for face, die in zip(faces, self.members, strict=True)]
        return self.bonus + sum(values)

    def roll(self, drm: int = 0, *, name: str = "Roll", side: Side | None = None) -> Chance[int]:
        """The modified total."""

        def read(faces: Sequence[Face]) -> int:
            return self.moved(self.total(faces), drm)

        weights = {self.moved(total, drm): ways for total, ways in self.totals.items()}
        return Throw(weights, self, read, drm, name, side)

    def pool(self, *, name: str = "Roll", side: Side | None = None) -> Chance[tuple[Face, ...]]:
        """The faces themselves, highest first."""
        pools: dict[tuple[Face, ...], int] = {(): 1}
        for die in self.members:
            if len(pools) * len(die.faces) > MOST_POOLS:
                raise LimitError(f"{self.name} falls too many ways to list its faces. Use fewer dice.")
            larger: Counter[tuple[Face, ...]] = Counter()
            for pool, ways in pools.items():
                for face in die.faces:
                    larger[_highest_first((*pool, face))] += ways
            pools = dict(larger)
        return Throw(pools, self, _highest_first, None, name, side)

    def __str__(self) -> str:
        return self.name


def _with_die(ways: list[int], values: list[int]) -> list[int]:
    """The ways to roll each total, from the lowest, once one more die is added."""
    least = min(values)
    span = max(values) - least
    if span + 1 == len(set(values)) == len(values):
        # An ordinary die adds up a sliding window.
        padding = [0] * span
        sums = [*padding, 0, *accumulate(ways + padding)]
        return list(map(sub, sums[span + 1 :], sums))
    wider = [0] * (len(ways) + span)
    for place, count in enumerate(ways):
        for value in values:
            wider[place + value - least] += count
    return wider


def _highest_first(faces: Sequence[Face]) -> tuple[Face, ...]:
    return tuple(sorted(faces, reverse=True))


def read_dice(notation: str, most: int = MOST_DICE, *, may_be_none: bool = False) -> Dice:
    """Dice as a rulebook writes them: `2d6`, `d10`, `1d6+1d8`, `2d6-1`, `d0-9`, `d66` or `d100`."""
    name = "".join(with_plain_signs(str(notation)).lower().split())
    if d66 := re.fullmatch("1?d66(bythrows?)?", name):
        tens_and_ones = Die(range(1, 7), 10), Die(range(1, 7))
        if d66[1]:
            return Dice("d66 by throws", tens_and_ones, by_throws=True)
        return Dice("d66", tens_and_ones, by_rows=True)

    unreadable = InputError(
        f"Cannot read the dice {notation!r}. Write them like 1d6, 2d6, 1d6+1d8, d0-9, d66 or d100."
    )
    left_over = _TERM.sub("", f"+{name}")
    if left_over or re.search(r"\d\s+\d", str(notation)):
        raise unreadable
    members: list[Die] = []
    bonus = 0
    for sign, written_count, sides, minus_nine, number in _TERM.findall(f"+{name}"):
        if number:
            bonus += int(sign + number)
            continue
        if sides == "0" and minus_nine:
            faces = range(10)
        else:
            faces = range(1, int(sides.replace("%", "100")) + 1)
            bonus += int(minus_nine or 0)
        count = int(written_count or 1)
        if len(members) + count > most or len(faces) > MOST_FACES:
            raise LimitError(f"{notation!r} is past the limit of {most:,} dice of {MOST_FACES} faces.")
        members += [Die(faces, int(sign + "1"))] * count
    if not members and not (may_be_none and "d" in name):
        raise unreadable
    if not all(die.faces for die in members):
        raise unreadable
    return Dice(name, tuple(members), bonus)


# The same object each time, so that its totals are worked out once.
dice = lru_cache(maxsize=128)(read_dice)


def handful(count: int, one: Dice) -> Dice:
    """`count` of some dice, or of cards from a deck, thrown together."""
    if count < 0:
        raise InputError(f"There cannot be {count} dice or cards. Write max(count, 0).")
    if count > MOST_POOL_DICE:
        raise LimitError(f"{count:,} dice are past the limit of {MOST_POOL_DICE:,} at once.")
    kind = one.name.lstrip("1")
    is_plain_die = len(one.members) == 1 and kind.startswith("d") and kind[-1].isdigit()
    name = f"{count}{kind}" if is_plain_die else f"{count} × {one.name}"
    return Dice(name, one.members * count, one.bonus * count, drawn=one.drawn)


def _totals(one: Dice, faces: Sequence[Face]) -> list[int]:
    """The total of each throw of `one`, from the faces of them all."""
    size = len(one.members)
    return [one.total(faces[start : start + size]) for start in range(0, len(faces), size)]


def _check_size(results: int, dice: Dice) -> None:
    if results > MOST_POOL_RESULTS or results * dice.ways.bit_length() > MOST_POOL_BITS:
        raise LimitError(f"{dice} can fall in more ways than the limit of {MOST_POOL_RESULTS:,}.")


class _CachedIfSmall(Generic[T, *Arguments]):
    """A function that makes throws, cached. Large throws are not kept, so that the cache stays small."""

    def __init__(self, make: Callable[[*Arguments], Throw[T]]) -> None:
        self._make = make
        self._throws: dict[tuple[*Arguments], Throw[T]] = {}
        self.__name__ = make.__name__
        self.__doc__ = make.__doc__

    def __call__(self, *arguments: *Arguments) -> Throw[T]:
        throw = self._throws.get(arguments)
        if throw is None:
            throw = self._make(*arguments)
            if len(throw.weights) <= 256 and throw.total.bit_length() <= 1000:
                if len(self._throws) >= 512:
                    self.clear_cache()
                self._throws[arguments] = throw
        return throw

    def clear_cache(self) -> None:
        self._throws.clear()


@_CachedIfSmall
def hits(count: int, one: Dice, at_least: float, at_most: float) -> Throw[int]:
    """How many of `count` throws come to a total within the bounds."""

    def read(faces: Sequence[Face]) -> int:
        return sum(at_least <= total <= at_most for total in _totals(one, faces))

    dice = handful(count, one)
    _check_size(count + 1, dice)
    hitting = sum(ways for total, ways in one.totals.items() if at_least <= total <= at_most)
    missing = one.ways - hitting
    if not missing:
        return Throw({count: hitting**count}, dice, read)
    weights = {0: missing**count}
    if hitting:
        # Each term of the binomial follows from the one before.
        for struck in range(count):
            weights[struck + 1] = weights[struck] * (count - struck) * hitting // ((struck + 1) * missing)
    return Throw(weights, dice, read)


def as_kept(highest: Sequence[int], keep: int) -> int | tuple[int, ...]:
    """The highest totals, with 0 for each that is missing. One alone is a plain number."""
    totals = (*highest, *[0] * (keep - len(highest)))
    return totals if keep > 1 else totals[0]


def _ways_to_keep(highest: Sequence[int], count: int, ways_of: dict[int, int], under: dict[int, int]) -> int:
    """In how many ways `count` throws have these as their highest. `under` counts the ways below a total."""
    ways = 1
    left = count
    for total, times in Counter(highest).items():
        equal = ways_of[total]
        if total > highest[-1]:
            ways *= comb(left, times) * equal**times
            left -= times
            continue
        # The dice that are not kept may equal the lowest that is, or fall under it.
        lower = under[total]
        too_few = sum(comb(left, ties) * equal**ties * lower ** (left - ties) for ties in range(times))
        ways *= (equal + lower) ** left - too_few
    return ways


@_CachedIfSmall
def best(count: int, one: Dice, keep: int) -> Throw[int | tuple[int, ...]]:
    """The `keep` highest of `count` throws, with 0 for each that is missing. One kept is a plain number."""

    def read(faces: Sequence[Face]) -> int | tuple[int, ...]:
        totals = sorted(_totals(one, faces), reverse=True)
        return as_kept(totals[:keep], keep)

    dice = handful(count, one)
    if not 0 < keep <= MOST_POOL_DICE:
        raise InputError(f"keep takes a number from 1 to {MOST_POOL_DICE:,}, not {keep}.")
    kept = min(keep, count)
    ways_of = one.totals
    _check_size(comb(len(ways_of) + kept - 1, kept) * max(kept, 1), dice)
    under = dict(zip(ways_of, accumulate(ways_of.values(), initial=0), strict=False))
    weights = {}
    for highest in combinations_with_replacement(sorted(ways_of, reverse=True), kept):
        weights[as_kept(highest, keep)] = _ways_to_keep(highest, count, ways_of, under)
    return Throw(weights, dice, read)


def _ways_to_show(drawn: bool, left: int, times: int, alike: int) -> int:
    """In how many ways `times` of the `left` dice or cards show something that has `alike` faces or cards."""
    if drawn:
        return comb(alike, times)
    ways_of_faces: int = alike**times
    return comb(left, times) * ways_of_faces


def _hand(wanted: tuple[str, ...], counts: tuple[int, ...]) -> Fields:
    by_name = dict(zip(wanted, counts, strict=True))
    words = [f"{times} {name.replace('_', ' ')}" for name, times in by_name.items() if times]
    return Fields(", ".join(words) or "none", by_name)


@_CachedIfSmall
def counted(count: int, one: Dice, wanted: tuple[str, ...]) -> Throw[Fields]:
    """How many of each wanted face come up on `count` dice, or of each wanted card in a hand from a deck."""
    dice = handful(count, one)
    faces = Counter(one.members[0].faces)
    if one.drawn and count > faces.total():
        raise InputError(f"{one} has only {faces.total()} cards, so {count} cannot be drawn.")
    ways_to_show = partial(_ways_to_show, one.drawn)

    hands: dict[tuple[int, ...], int] = {(): 1}
    for name in wanted:
        supply = faces[name] if one.drawn else count
        most = {hand: min(count - sum(hand), supply) for hand in hands}
        _check_size(sum(most.values()) + len(most), dice)
        longer = {}
        for hand, ways in hands.items():
            left = count - sum(hand)
            for times in range(most[hand] + 1):
                longer[*hand, times] = ways * ways_to_show(left, times, faces[name])
        hands = longer

    unwanted = faces.total() - sum(faces[name] for name in wanted)
    results = {}
    weights = {}
    for hand, ways in hands.items():
        left = count - sum(hand)
        ways_of_rest = ways_to_show(left, left, unwanted)
        if ways_of_rest:
            results[hand] = _hand(wanted, hand)
            weights[results[hand]] = ways * ways_of_rest

    def read(shown: Sequence[Face]) -> Fields:
        return results[tuple(map(shown.count, wanted))]

    return Throw(weights, dice, read)
