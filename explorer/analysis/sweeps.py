"""Sweeps: every combination of some inputs, with the rest held."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice, product
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple

from explorer.analysis.measures import Value
from explorer.analysis.work import Work
from explorer.core.errors import InputError, LimitError, Prohibited
from explorer.core.inputs import Column, Input, Path
from explorer.core.measures import Measure
from explorer.core.procedure import MOST_REMEMBERED_ASSESSMENTS, AnyProcedure

MOST_SITUATIONS = 1_000_000
MOST_REMEMBERED_ROWS = 16_384

Axes = Mapping[str, Sequence[Any]]
Row = tuple[Value, ...] | str  # Each measure's value, or why the situation is prohibited.


class Sweep(NamedTuple):
    procedure: AnyProcedure
    situation: Any
    axes: Axes
    measures: Sequence[Measure]
    rows: list[Row]  # The last axis runs fastest.

    def points(self) -> Iterable[tuple[Any, ...]]:
        return product(*self.axes.values())


def check_size(situations: int, advice: str) -> None:
    if situations > MOST_SITUATIONS:
        raise LimitError(f"That is more than the limit of {MOST_SITUATIONS:,} situations. {advice}")


def offered_values(each: Input) -> Sequence[Any]:
    """Every value on an input's control. Working the column out is not one of the columns."""
    return each.values()[1:] if isinstance(each, Column) else each.values()


def checked_axes(procedure: AnyProcedure, axes: Mapping[str, Iterable[Any]]) -> Axes:
    """Each input's values as the rule will see them."""
    for name, values in axes.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"Give a list or a range of values for {name}, not {values!r:.60}.")
    listed = {name: list(islice(values, MOST_SITUATIONS + 1)) for name, values in axes.items()}
    for name, values in listed.items():
        check_size(len(values), f"Give {name} fewer values.")
        if not values:
            raise InputError(f"{name} has no values to try.")
    return {name: list(map(procedure.inputs[name].accept, values)) for name, values in listed.items()}


def part(procedure: AnyProcedure, inputs: Mapping[str, object]) -> tuple[Any, Axes]:
    """Part keyword inputs into the situation that is held and the axes that vary."""

    def varies(each: Input, value: object) -> bool:
        single = isinstance(value, str) or isinstance(each, Path) or getattr(value, "ndim", 1) == 0
        return isinstance(value, Iterable) and not single

    axes: dict[str, Any] = {name: v for name, v in inputs.items() if varies(procedure.inputs[name], v)}
    held = {name: value for name, value in inputs.items() if name not in axes}
    return procedure.inputs.fill(held), checked_axes(procedure, axes)


def sweeping(procedure: AnyProcedure, situation: Any, axes: Axes, measures: Sequence[Measure]) -> Work[Sweep]:
    size = prod(map(len, axes.values()))
    check_size(size, "Vary fewer inputs, or fewer values.")

    @lru_cache(MOST_REMEMBERED_ROWS)
    def measured(assessment: Any) -> Row:
        # A large sweep would only fill the procedure's memory with rolls that it needs once.
        small = size <= MOST_REMEMBERED_ASSESSMENTS
        chance = procedure.rolled(assessment) if small else procedure.roll(assessment, procedure.tables)
        return tuple([each.of(chance) for each in measures])

    # Every field is an axis, a held one of a single value, so that no Python runs to build a situation.
    held = {name: [value] for name, value in situation._asdict().items() if name not in axes}
    order = [*axes, *held]
    fields = product(*axes.values(), *held.values())
    in_place = map(itemgetter(*map(order.index, situation._fields)), fields) if len(order) > 1 else fields
    situations, assess = map(partial(tuple.__new__, type(situation)), in_place), procedure.assessment
    reasons: dict[str, str] = {}
    rows: list[Row] = []
    while len(rows) < size:
        yield len(rows) / size
        for each in islice(situations, 32):
            try:
                rows.append(measured(assess(each)))
            except Prohibited as reason:
                rows.append(reasons.setdefault(str(reason), str(reason)))
    return Sweep(procedure, situation, axes, measures, rows)


def wasted(sweep: Sweep, name: str) -> list[int | None]:
    """How far a numeric input could fall in each row with no change in the measures. 0 is a breakpoint."""
    names = list(sweep.axes)
    values = sweep.axes[name]
    stride = prod(len(sweep.axes[later]) for later in names[names.index(name) + 1 :])
    order = sorted(range(len(values)), key=values.__getitem__)
    spare: list[int | None] = [None] * len(sweep.rows)
    for block in range(0, len(sweep.rows), stride * len(values)):
        for first in range(block, block + stride):
            last, least = None, 0
            for place in order:
                row = sweep.rows[first + place * stride]
                if row != last:
                    last, least = row, values[place]
                if not isinstance(row, str):
                    spare[first + place * stride] = values[place] - least
    return spare


def difference(sweep: Sweep, baseline: Sweep) -> Sweep:
    """One sweep less another over the same axes. A gap in either is a gap."""

    def less(ours: Row, theirs: Row) -> Row:
        if isinstance(ours, str):
            return ours
        if isinstance(theirs, str):
            return f"In the baseline: {theirs}"
        return tuple(now - then for now, then in zip(ours, theirs, strict=True))

    return sweep._replace(rows=list(map(less, sweep.rows, baseline.rows)))
