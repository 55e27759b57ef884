"""What matters: each input and ruling changed alone."""

from fractions import Fraction
from math import inf, isnan
from typing import Any

from explorer.analysis.study import Effect, Job, Shift, Swing, Tornado, Value
from explorer.analysis.sweeps import gauge
from explorer.model.errors import InputError, Prohibited
from explorer.model.inputs import ColumnChoice, Input, Number
from explorer.model.measures import Measure
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.result import Light
from explorer.model.table import Table
from explorer.model.working import Working


def _settings(each: Input, now: Any, step: int) -> list[Any]:
    if isinstance(each, Number):
        near = (max(now - step, each.low), min(now + step, each.most))
        return [value for value in near if value != now]
    return [] if isinstance(each, ColumnChoice) else [value for value in each.values() if value != now]


def weighing(procedure: Procedure, situation: Situation, measure: Measure, step: int = 1) -> Job[Tornado]:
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


MOST_MODIFIER = 200


def _is_roll(light: Light, table: Table) -> bool:
    """A table with no dice of its own counts where a roll picks the row in one of its columns."""
    columns = {column for _, column in light.cells}
    return bool(table.dice) or (len(columns) == 1 and len(light.cells) > 1 and len(table.columns) > 1)


def shifted_table(procedure: Procedure, situation: Situation) -> Table | None:
    """The table whose column can be picked; or else the first in which this situation reaches a column."""
    if procedure.column:
        return procedure.tables[procedure.column.table]
    result = procedure.resolve(situation)
    rolled = [light.table for light in result.lights if _is_roll(light, procedure.tables[light.table])]
    reached = [procedure.tables[key] for key in (*result.working.selected, *rolled)]
    with_columns = [table for table in reached if len(table.lines) > 1]
    return max(with_columns, key=lambda table: bool(table.dice), default=None)


class _Columns:
    """One measure in one situation, in any column of a table and with any modifier to its roll."""

    def __init__(self, procedure: Procedure, situation: Situation, measure: Measure, table: Table) -> None:
        self._procedure = procedure
        self._situation = situation
        self._measure = measure
        self._table = table

    def figure(self, line: int, modifier: int = 0) -> Value | Prohibited:
        """The column is picked. If the rule has no such input, every reading of the table is held to it."""
        procedure = self._procedure
        situation = self._situation
        if procedure.column:
            situation = situation._replace(**{procedure.column.name: self._table.lines[line]})
            table = self._table.loaded(drm=modifier)
        else:
            table = self._table.loaded(line=line, drm=modifier)
        tables = {**procedure.tables, table.key: table}
        settled, _ = procedure.inputs.settle(situation)
        try:
            assessment = procedure.assess(settled, tables, Working())
            return self._measure.of(procedure.roll(assessment, tables))
        except Prohibited as reason:
            return reason.with_traceback(None)

    def _largest_modifier(self) -> int:
        """Past this size, a modifier takes every roll to an end of the table."""
        dice = self._table.dice
        if not dice:
            return 0
        edges = [edge for band in self._table.bands.spans for edge in band if abs(edge) != inf]
        span = int(max(edges) - min(edges)) + max(dice.totals) - min(dice.totals)
        return min(span, MOST_MODIFIER) + 1

    def modifier_for(self, line: int, start: Value, goal: Value) -> Job[Fraction | None]:
        """The smallest that moves the figure to `goal`. Between whole ones it runs in a straight line."""
        if start == goal:
            return Fraction(0)
        previous: dict[int, Value | Prohibited] = {1: start, -1: start}
        for size in range(1, self._largest_modifier() + 1):
            yield line / len(self._table.lines)
            found = []
            for sign in (1, -1):
                before = previous[sign]
                after = previous[sign] = self.figure(line, sign * size)
                if not (isinstance(before, Fraction) and isinstance(after, Fraction)):
                    continue
                if (before - goal) * (after - goal) <= 0:
                    part = Fraction((goal - before) / (after - before))
                    found.append(sign * (size - 1 + part))
            if found:
                return min(found, key=abs)
        return None


def shifting(procedure: Procedure, situation: Situation, measure: Measure) -> Job[list[Shift]]:
    """For each column, the modifier to the table's roll that does as much as one shift up the table."""
    table = shifted_table(procedure, situation)
    if not table:
        raise InputError(f"{procedure.title} has no columns to shift: it reaches no table's column here.")
    columns = _Columns(procedure, situation, measure, table)
    values = []
    for line in range(len(table.lines)):
        yield 0.0
        values.append(columns.figure(line))

    shifts = []
    for line, label in enumerate(table.lines):
        value = values[line]
        shifted = values[min(line + 1, len(values) - 1)]
        if isinstance(value, Prohibited) or isinstance(shifted, Prohibited) or isnan(shifted - value):
            shifts.append(Shift(label, value, None, None))
            continue
        gain = shifted - value
        modifier = None
        if table.dice and isinstance(gain, Fraction):
            modifier = yield from columns.modifier_for(line, value, shifted)
        shifts.append(Shift(label, value, gain, modifier))
    return shifts
