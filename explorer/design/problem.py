"""Drafting as mathematics.

Rolls and results both count from the attacker's worst. An ordered column is then its cuts: for each result
but the first, how many rolls give something worse. In an ordered table no cut rises from left to right.
"""

from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

Cuts = tuple[int, ...]
Worths = tuple[Fraction, ...]  # What a measure comes to under each result.

FURTHEST = Fraction(100)  # No ratio counts as further off than this, not even one that divides by zero.
SMOOTHNESS = 4  # Among equal drafts, how much more a column's measures count than the lie of its bands.


class Goal(NamedTuple):
    """A target for one column. A miss counts as its size over `span`."""

    column: int
    worths: Worths
    value: Fraction
    span: Fraction = Fraction(1)
    per: Worths | None = None  # For a ratio, the mean that it is divided by.

    def linear(self, value: Fraction) -> list[Fraction]:
        """Worths whose mean is 0 just where the measure is `value`, and is greater where it is greater."""
        per = self.per or [Fraction(1)] * len(self.worths)
        return [worth - value * each for worth, each in zip(self.worths, per, strict=True)]

    def actual(self, counts: Sequence[int]) -> Fraction | None:
        """Given the ways to roll each result."""
        under = sum(map(mul, self.per, counts)) if self.per else sum(counts)
        return Fraction(sum(map(mul, self.worths, counts)), under) if under else None

    def miss(self, counts: Sequence[int]) -> Fraction:
        actual = self.actual(counts)
        off = FURTHEST if actual is None else abs(actual - self.value) / self.span
        return min(off, FURTHEST) if self.per else off

    def reached(self, counts: Sequence[int]) -> "Goal":
        actual = self.actual(counts)
        return self if actual is None else self._replace(value=actual)


class Problem(NamedTuple):
    ways: tuple[int, ...]  # To roll each total.
    columns: int
    results: int
    goals: tuple[Goal, ...]

    @property
    def below(self) -> list[int]:
        """The ways to roll under each cut."""
        return [0, *accumulate(self.ways)]

    def counts(self, cuts: Cuts) -> list[int]:
        below = self.below
        return [below[high] - below[low] for low, high in pairwise((0, *cuts, len(self.ways)))]

    def distance(self, table: Sequence[Cuts]) -> Fraction:
        return sum((goal.miss(self.counts(table[goal.column])) for goal in self.goals), Fraction(0))

    def cells(self, cuts: Cuts) -> list[int]:
        """The result of each roll."""
        return [bisect_right(cuts, roll) for roll in range(len(self.ways))]


class Ideal(NamedTuple):
    """What to come near among equally good drafts: a table whose cuts may fall between rolls."""

    cuts: Sequence[Sequence[float]]
    goals: Sequence[Goal] = ()


class FoundTable(NamedTuple):
    table: list[Cuts]
    proved: bool
