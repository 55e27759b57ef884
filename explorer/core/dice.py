"""Dice, and the throws that a rule makes with them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, product
from math import prod
from operator import sub
from typing import Any, NamedTuple, TypeVar

from explorer.core.chance import Chance
from explorer.core.errors import InputError, LimitError
from explorer.core.sides import Side

T = TypeVar("T")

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
    each: tuple[Die, ...]
    bonus: int = 0
    by_rows: bool = False  # A d66 skips from 16 to 21, so its modifiers count table rows instead.
    by_throws: bool = False  # Or they count throws, so that 26 + 1 is 31.
    drawn: bool = False  # Cards, which are not put back.

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def numbered(self) -> bool:
        return all(isinstance(face, int) for die in self.each for face in die.faces)

    @cached_property
    def work(self) -> int:
        """What a throw costs to work out, however few its results. Nothing for a few ordinary dice."""
        return sum(max(4 * len(die.faces) - 23, 1) for die in self.each) // 10

    @cached_property
    def ways(self) -> int:
        return prod(len(die.faces) for die in self.each)

    @cached_property
    def totals(self) -> dict[int, int]:
        """The number of ways to roll each total, lowest first."""
        spread = sum((max(die.faces) - min(die.faces)) * abs(die.worth) for die in self.each)
        if spread * len(self.each) > MOST_ADDITIONS:
            raise LimitError(f"{self.name} has too many totals to list. Use fewer dice, or count hits.")
        lowest, ways = self.bonus, [1]
        for die in self.each:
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
        return self.bonus + sum(face * die.worth for face, die in zip(faces, self.each, strict=True))

    def roll(self, drm: int = 0, *, name: str = "Roll", side: Side | None = None) -> Chance[int]:
        """The modified total."""
        weights = {self.moved(total, drm): ways for total, ways in self.totals.items()}
        return Throw(weights, self, lambda faces: self.moved(self.total(faces), drm), drm, name, side)

    def pool(self, *, name: str = "Roll", side: Side | None = None) -> Chance[tuple[int, ...]]:
        """The faces themselves, highest first."""
        pools: dict[tuple[int, ...], int] = {(): 1}
        for die in self.each:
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
