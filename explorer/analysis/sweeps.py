"""Sweeps: every combination of some inputs, with the rest held."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice, product
from math import prod
from operator import itemgetter
from typing import Any

from explorer.analysis.work import Work
from explorer.core.errors import InputError, LimitError, Prohibited
from explorer.core.inputs import Column, Input, Path
from explorer.core.measures import Measure
from explorer.core.procedure import AnyProcedure
from explorer.core.studies import Axes, Row, Sweep, Value

MOST_SITUATIONS = 1_000_000
MOST_CACHED_ROWS = 16_384
MOST_REPORTS = 20_000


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


def measuring(procedure: AnyProcedure, measures: Sequence[Measure]) -> Callable[[Any], tuple[Value, ...]]:
    """The measures for an assessment. Only figures are cached: a study's rolls could fill the memory."""
    roll = procedure.rolling()

    @lru_cache(MOST_CACHED_ROWS)
    def measured(assessment: Any) -> tuple[Value, ...]:
        chance = roll(assessment)
        return tuple([each.of(chance) for each in measures])

    return measured


def gauge(procedure: AnyProcedure, measure: Measure) -> Callable[[Any], Value | Prohibited]:
    """One measure in any checked situation, or why that situation is prohibited."""
    measured = measuring(procedure, [measure])

    def read(situation: Any) -> Value | Prohibited:
        try:
            return measured(procedure.assessment(situation))[0]
        except Prohibited as reason:
            return reason.with_traceback(None)

    return read


def sweeping(procedure: AnyProcedure, situation: Any, axes: Axes, measures: Sequence[Measure]) -> Work[Sweep]:
    size, measured = prod(map(len, axes.values())), measuring(procedure, measures)
    check_size(size, "Vary fewer inputs, or fewer values.")
    # Every field is an axis, a held one of a single value, so that no Python runs to build a situation.
    held = {name: [value] for name, value in situation._asdict().items() if name not in axes}
    order = [*axes, *held]
    fields = product(*axes.values(), *held.values())
    in_place = map(itemgetter(*map(order.index, situation._fields)), fields) if len(order) > 1 else fields
    situations, assess = map(partial(tuple.__new__, type(situation)), in_place), procedure.assessment
    reasons: dict[str, str] = {}
    rows: list[Row] = []
    # A page can be interrupted only between reports, and one situation of a heavy rule may take a second.
    between_reports = size // MOST_REPORTS + 1
    while len(rows) < size:
        yield len(rows) / size
        for each in islice(situations, between_reports):
            try:
                rows.append(measured(assess(each)))
            except Prohibited as reason:
                rows.append(reasons.setdefault(str(reason), str(reason)))
    return Sweep(procedure, situation, axes, measures, rows)
