"""What matters: each input and ruling changed alone, and what a column shift is worth."""

from fractions import Fraction
from math import inf, isnan
from typing import Any

from explorer.analysis.sweeps import gauge
from explorer.analysis.work import Work
from explorer.core.errors import InputError, Prohibited
from explorer.core.inputs import Column, Input, Number
from explorer.core.measures import Measure
from explorer.core.procedure import AnyProcedure
from explorer.core.studies import Effect, Shift, Swing, Tornado, Value


def _settings(each: Input, now: Any, step: int) -> list[Any]:
    if isinstance(each, Number):
        near = (max(now - step, each.low), min(now + step, each.most))
        return [value for value in near if value != now]
    return [] if isinstance(each, Column) else [value for value in each.values() if value != now]


def weighing(procedure: AnyProcedure, situation: Any, measure: Measure, step: int = 1) -> Work[Tornado]:
    """Numbers move by `step` each way. Flags, choices and rulings take each of their other values."""
    read = gauge(procedure, measure)
    base = read(situation)
    if isinstance(base, Prohibited):
        raise base
    if not isinstance(base, Fraction):
        raise InputError("The attacker loses nothing here, so there is no loss ratio. Pick another measure.")
    swings = []
    for done, (name, each) in enumerate(procedure.inputs.items()):
        yield done / len(procedure.inputs)
        effects = [
            Effect(each, setting, read(situation._replace(**{name: setting})))
            for setting in _settings(each, getattr(situation, name), step)
        ]
        figures = [(effect.value, effect) for effect in effects if isinstance(effect.value, Fraction)]
        low = min(((base, None), *figures), key=lambda pair: pair[0])
        high = max(((base, None), *figures), key=lambda pair: pair[0])
        if effects:
            swings.append(Swing(effects, low[1], high[1], high[0] - low[0]))
    return Tornado(measure, base, sorted(swings, key=lambda swing: -swing.size))


def shifting(procedure: AnyProcedure, situation: Any, measure: Measure) -> Work[list[Shift]]:
    """For each column, the modifier to the table's roll that does as much as one shift up the table."""
    column = procedure.column
    table = procedure.tables[column.table] if column else None
    if not column or not table or not table.dice:
        raise InputError(f"{procedure.title} has no columns to shift.")
    read = gauge(procedure, measure)
    situations = [situation._replace(**{column.name: label}) for label in table.lines]
    values = list(map(read, situations))
    edges = [edge for band in table.bands.each for edge in band if abs(edge) != inf]
    span = int(max(edges) - min(edges)) + max(table.dice.totals) - min(table.dice.totals)

    def worth(here: Any, start: Value, goal: Value) -> Fraction | None:
        """Between whole modifiers, the measure is taken to run in a straight line."""
        assessment = procedure.assessment(here)
        before = {1: start, -1: start}
        for size in range(1, min(span, 200) + 2):
            found = []
            for sign, last in before.items():
                tables = {**procedure.tables, table.key: table.loaded(drm=sign * size)}
                now = before[sign] = measure.of(procedure.roll(assessment, tables))
                if (
                    isinstance(now, Fraction)
                    and isinstance(last, Fraction)
                    and (last - goal) * (now - goal) <= 0
                ):
                    found.append(sign * (size - 1 + Fraction((goal - last) / (now - last))))
            if found:
                return min(found, key=abs)
        return None

    shifts = []
    for index, (label, value) in enumerate(zip(table.lines, values, strict=True)):
        yield index / len(values)
        shifted = values[min(index + 1, len(values) - 1)]
        if isinstance(value, Prohibited) or isinstance(shifted, Prohibited) or isnan(shifted - value):
            shifts.append(Shift(label, value, None, None))
        elif not isinstance(shifted - value, Fraction):
            shifts.append(Shift(label, value, shifted - value, None))
        else:
            modifier = worth(situations[index], value, shifted) if shifted != value else Fraction(0)
            shifts.append(Shift(label, value, shifted - value, modifier))
    return shifts
