"""Dice, and the throws that a rule makes with them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple, TypeVar

from explorer.core.chance import Chance
from explorer.core.errors import InputError, LimitError
from explorer.core.sides import Side

T = TypeVar("T")

MOST_DICE = 20
MOST_FACES = 100
MOST_POOLS = 100_000
_TERM = re.compile(r"([+-])(?:(\d{0,6})d(\d{1,6}|%)(-9(?!\d))?|(\d{1,6}))")


class Die(NamedTuple):
    faces: range
    worth: int = 1  # 10 for the tens die of a d66, -1 for a die that is subtracted


class Throw(Chance[T]):
    """One throw of real dice, named as the player would name it."""

    __slots__ = ("_read", "dice", "drm", "name", "side")

    def __init__(
        self,
        weights: dict[T, int],
        dice: Dice,
        read: Callable[[Sequence[int]], T],
        drm: int,
        name: str,
        side: Side | None,
    ) -> None:
        self.weights, self.total = weights, dice.ways
        self.dice, self._read, self.drm, self.name, self.side = dice, read, drm, name, side

    def read(self, faces: Sequence[int]) -> T:
        return self._read(faces)


@dataclass(frozen=True)
class Dice:
    name: str
    each: tuple[Die, ...]
    bonus: int = 0
    by_rows: bool = False  # A d66 skips from 16 to 21, so its modifiers count table rows instead.

    @cached_property
    def ways(self) -> int:
        return prod(len(die.faces) for die in self.each)

    @cached_property
    def totals(self) -> dict[int, int]:
        """The number of ways to roll each total, lowest first."""
        totals = {self.bonus: 1}
        for die in self.each:
            wider: Counter[int] = Counter()
            for total, ways in totals.items():
                for face in die.faces:
                    wider[total + face * die.worth] += ways
            totals = wider
        return dict(sorted(totals.items()))

    def total(self, faces: Sequence[int]) -> int:
        return self.bonus + sum(face * die.worth for face, die in zip(faces, self.each, strict=True))

    def roll(self, drm: int = 0, *, name: str = "Roll", side: Side | None = None) -> Chance[int]:
        """The modified total."""
        weights = {total + drm: ways for total, ways in self.totals.items()}
        return Throw(weights, self, lambda faces: self.total(faces) + drm, drm, name, side)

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
        return Throw(pools, self, _highest_first, 0, name, side)

    def __str__(self) -> str:
        return self.name


def _highest_first(faces: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(faces, reverse=True))


@lru_cache(maxsize=128)
def dice(notation: str) -> Dice:
    """Dice as a rulebook writes them: `2d6`, `d10`, `1d6+1d8`, `2d6-1`, `d0-9`, `d66` or `d100`."""
    name = "".join(str(notation).lower().split())
    if name in ("d66", "1d66"):
        return Dice("d66", (Die(range(1, 7), 10), Die(range(1, 7))), by_rows=True)
    unreadable = InputError(
        f"Cannot read the dice {notation!r}. Write them like 1d6, 2d6, 1d6+1d8, d0-9, d66 or d100."
    )
    if _TERM.sub("", f"+{name}"):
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
        if len(each) + int(count or 1) > MOST_DICE or len(faces) > MOST_FACES:
            raise LimitError(f"{notation!r} is past the limit of {MOST_DICE} dice of {MOST_FACES} faces.")
        each += [Die(faces, int(sign + "1"))] * int(count or 1)
    if not each or not all(die.faces for die in each):
        raise unreadable
    return Dice(name, tuple(each), bonus)
