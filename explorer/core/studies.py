"""What the studies find. `analysis` works these out and `plots` draws them, so they lie below both."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import inf, prod
from typing import Annotated, Any, NamedTuple

from explorer.core.errors import Prohibited
from explorer.core.inputs import Column, Input
from explorer.core.measures import Measure, Outcome
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.core.table import Table

# Only the loss ratio is ever a float: infinite where the attacker loses nothing, NaN where nobody does.
Value = Fraction | float
Axes = Mapping[str, Sequence[Any]]
Row = tuple[Value, ...] | str  # Each measure's value, or why the situation is prohibited.


def show(measure: Measure, value: Value) -> str:
    if isinstance(value, Fraction):
        return measure.show(value)
    return "no attacker loss" if value == inf else "no losses"


class Sweep(NamedTuple):
    procedure: AnyProcedure
    situation: Any
    axes: Axes
    measures: Sequence[Measure]
    rows: list[Row]  # The last axis runs fastest.
    wasted: Sequence[int | None] = ()  # For each row, how far one input could fall with no change.

    def points(self) -> Iterable[tuple[Any, ...]]:
        return product(*self.axes.values())

    def stride(self, name: str) -> int:
        """How many rows lie between one value of an axis and the next."""
        names = list(self.axes)
        return prod(len(self.axes[later]) for later in names[names.index(name) + 1 :])

    def current_row(self) -> int | None:
        """The row of the current situation, if the sweep passes through it."""
        point = []
        for name in self.axes:
            each, value = self.procedure.inputs[name], getattr(self.situation, name)
            if isinstance(each, Column):
                try:
                    selected = self.procedure.resolve(self.situation).working.selected.get(each.table)
                except Prohibited:
                    return None
                value = self.procedure.tables[each.table].lines[selected.line] if selected else value
            point.append(value)
        return next((at for at, other in enumerate(self.points()) if other == tuple(point)), None)

    def less(self, baseline: Sweep) -> Sweep:
        """The difference from another sweep over the same axes. A gap in either is a gap."""

        def difference(ours: Row, theirs: Row) -> Row:
            if isinstance(ours, str):
                return ours
            if isinstance(theirs, str):
                return f"In the baseline: {theirs}"
            return tuple(now - then for now, then in zip(ours, theirs, strict=True))

        return self._replace(rows=list(map(difference, self.rows, baseline.rows)))


class Effect(NamedTuple):
    input: Input
    setting: Any
    value: Value | Prohibited


class Swing(NamedTuple):
    """Every other setting of one input."""

    effects: list[Effect]
    low: Effect | None  # The setting that lowers the measure most, if any does.
    high: Effect | None
    size: Value


class Tornado(NamedTuple):
    measure: Measure
    value: Value
    swings: list[Swing]  # Largest first.


class Shift(NamedTuple):
    column: str
    value: Value | Prohibited
    gain: Value | None  # From one shift to the next column.
    modifier: Fraction | None  # The die modifier with the same effect; None where none has.


class Target(NamedTuple):
    measure: Measure
    level: Fraction
    at_most: bool = False

    def met(self, value: Value) -> bool:
        return value <= self.level if self.at_most else value >= self.level

    def __str__(self) -> str:
        """With all its digits, since 66.7% is missed by two chances in three."""
        chance = self.measure.style == "chance"
        level = f"{float(self.level * 100):.10g}%" if chance else f"{float(self.level):.10g}"
        return f"{'at most' if self.at_most else 'at least'} {level}"


class Way(NamedTuple):
    changes: dict[str, Any]
    value: Value


class Answer(NamedTuple):
    ways: list[Way]  # Empty when the target cannot be reached.
    closest: Way | None  # The best of all that were tried; None if all were prohibited.
    tried: int

    @property
    def best(self) -> list[Way]:
        """The ways that reach the target; or, if none does, the closest."""
        return self.ways or ([self.closest] if self.closest else [])


RESULTS = {
    "attacker": "Attacker wins",
    "defender": "Defender wins",
    "neither": "Both are destroyed",
    "both_give_way": "Both give way",
    "broken_off": "Broken off",
    "stalemate": "Stalemate",
    "undecided": "Still fighting",
}


class Ending(NamedTuple):
    """How a fight ends."""

    result: Annotated[str, Outcome("Result", names=RESULTS)]
    attacker_left: Annotated[int, Outcome("Attacker has left", ATTACKER)]
    defender_left: Annotated[int, Outcome("Defender has left", DEFENDER)]
    attacker_loss: Annotated[int, Outcome("Attacker loses in all", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender loses in all", DEFENDER)]


class Round(NamedTuple):
    """How a fight stands after a number of rounds."""

    number: int
    results: Mapping[str, Fraction]
    attacker_left: Fraction
    defender_left: Fraction


def trend(runs: Iterable[Sequence[Value]]) -> int:
    """Which way the figures mostly run: 1, -1 or 0. Pairs are counted, so one wild figure cannot turn it."""
    votes = sum((after > before) - (after < before) for run in runs for before, after in combinations(run, 2))
    return (votes > 0) - (votes < 0)


class Aim(NamedTuple):
    """A measure's target in each column, and what one or more tables give there."""

    measure: Measure
    columns: Sequence[str]
    targets: Sequence[Fraction | None]
    tolerance: Fraction
    series: Mapping[str, Sequence[Fraction | None]]


class Profile(NamedTuple):
    """The measures in each of a table's lines."""

    table: Table[Any]
    measures: Sequence[Measure]
    values: list[tuple[Value, ...]]

    def stumbles(self, index: int) -> Iterator[tuple[int, bool]]:
        """Each line after which one measure turns against its trend (True), or stalls (False)."""
        run = [each[index] for each in self.values]
        way = trend([run])
        for line, (before, after) in enumerate(pairwise(run) if way else ()):
            if (after - before) * way < 0:
                yield line, True
            elif before == after and min(run) < after < max(run):  # Levelling off at an end is no surprise.
                yield line, False
