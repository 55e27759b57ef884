"""What matters: each input and ruling changed alone, and what a column shift is worth in die modifiers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf, isnan
from typing import TYPE_CHECKING, NamedTuple

from explorer.analysis.measuring import (
    Amount,
    Asked,
    amount_of,
    any_rounded,
    cell_of,
    gauge,
    measure_of,
    show,
    show_change,
)
from explorer.analysis.study import (
    Answer,
    Inputs,
    Job,
    bar_axis,
    dashed_line,
    finish,
    study,
    usable_inputs,
    written,
)
from explorer.model.errors import InputError, Prohibited
from explorer.model.inputs import ColumnChoice, Input, Number
from explorer.model.measures import Measure
from explorer.model.procedure import Procedure
from explorer.model.record import Situation, Value
from explorer.model.result import Light
from explorer.model.table import Table
from explorer.model.working import Working
from explorer.render.sheets import Sheet
from explorer.render.style import OTHER_COLOURS, Figure, axis, figure, measure_axis, paint, text

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

MOST_MODIFIER = 200
MOST_LETTERS_ON_ONE_LINE = 12
_STEP = Number("step", 1, 20)
# Dark enough for white figures.
_LOWER = "#7B61C4"
_HIGHER = "#00815E"


@study
def what_matters(
    procedure: Procedure, measure: Asked, /, *, step: int = 1, exact: bool = False, inputs: Inputs
) -> pd.DataFrame:
    """Each input and ruling changed alone, largest effect first.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event or other formula such as `"defender_loss >= 2"`, a
            headline's label, or a function that says whether an outcome counts.
        step: How far a number moves each way.
        exact: Give fractions, not floats.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> analysis.what_matters(galicia.combat, "Defender retreats", attack=12).iloc[0, 0]
        'przemysl'
    """
    return _tornado(procedure, measure, step, inputs).frame(exact)


@study
def what_matters_figure(
    procedure: Procedure, measure: Asked, /, *, step: int = 1, inputs: Inputs
) -> go.Figure:
    """`what_matters` as a tornado plot.

    Args:
        procedure, measure, step, inputs: As for `what_matters`.

    Example:
        >>> analysis.what_matters_figure(galicia.combat, "defender_loss").data[0].orientation
        'h'
    """
    return _tornado(procedure, measure, step, inputs).figure()


def _tornado(procedure: Procedure, asked: Asked, step: int, inputs: Inputs) -> Tornado:
    measure = measure_of(procedure, asked)
    situation = procedure.inputs.fill(inputs)
    return finish(weigh_inputs(procedure, situation, measure, _STEP.accept(step)))


@study
def shift_worth(
    procedure: Procedure, measure: Asked, /, *, exact: bool = False, inputs: Inputs
) -> pd.DataFrame:
    """For each column: the measure, its gain from one shift, and the die modifier that gains as much.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event or other formula such as `"defender_loss >= 2"`, a
            headline's label, or a function that says whether an outcome counts.
        exact: Give fractions, not floats.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> analysis.shift_worth(galicia.combat, "Defender retreats").columns.tolist()
        ['column', 'value', 'gain', 'modifier']
    """
    chosen = measure_of(procedure, measure)
    situation = procedure.inputs.fill(inputs)
    return finish(weigh_shifts(procedure, situation, chosen)).frame(exact)


@study
def shift_worth_figure(procedure: Procedure, measure: Asked, /, *, inputs: Inputs) -> go.Figure:
    """`shift_worth` as bars.

    Args:
        procedure, measure, inputs: As for `shift_worth`.

    Example:
        >>> analysis.shift_worth_figure(galicia.combat, "defender_loss").data[0].type
        'bar'
    """
    chosen = measure_of(procedure, measure)
    situation = procedure.inputs.fill(inputs)
    shifts = finish(weigh_shifts(procedure, situation, chosen))
    if not shifts.table.dice:
        raise InputError(
            f"{shifts.table.title} has no dice of its own, so there is no modifier to draw. "
            "shift_worth gives the gain from each shift."
        )
    return shifts.figure()


class Effect(NamedTuple):
    """The measure with one input at another setting."""

    input: Input
    setting: Value
    amount: Amount | Prohibited

    @property
    def words(self) -> str:
        return f"{self.input.short_title} → {self.input.short(self.setting)}"


class Bar(NamedTuple):
    """A setting, and how far it moves the measure."""

    setting: Value
    change: Fraction


class Swing(NamedTuple):
    """Every other setting of one input."""

    input: Input
    effects: list[Effect]
    low: Bar | None  # The setting that lowers the measure most, if any does.
    high: Bar | None

    @property
    def size(self) -> Fraction:
        changes = [abs(bar.change) for bar in (self.low, self.high) if bar]
        return sum(changes, Fraction(0))


@dataclass(frozen=True, eq=False)
class Tornado(Answer):
    """How far each input, changed alone, moves a measure."""

    procedure: Procedure
    measure: Measure
    amount: Fraction  # In the situation itself.
    swings: list[Swing]  # Largest first.

    @cached_property
    def rounded(self) -> bool:
        return any_rounded([self.amount, *(effect.amount for effect in self.effects)])

    @property
    def title(self) -> str:
        return f"{self.measure.label}, with one thing changed"

    @property
    def effects(self) -> list[Effect]:
        return [effect for swing in self.swings for effect in swing.effects]

    @property
    def drawn(self) -> list[Swing]:
        """The swings that have a bar."""
        return [swing for swing in self.swings if swing.size]

    @property
    def height(self) -> int:
        """Of its chart, in pixels."""
        return 100 + 34 * len(self.drawn)

    def sheet(self, exact: bool = False) -> Sheet:
        rows = []
        for declared, setting, amount in self.effects:
            if isinstance(amount, Prohibited):
                change, reason = None, str(amount)
            else:
                change, reason = amount - self.amount, None
            figures = [cell_of(amount, exact), cell_of(change, exact)]
            rows.append([declared.name, setting, bool(declared.ruling), *figures, reason])
        words = (
            "value is the measure with one input at another setting; change is its difference from "
            f"{show(self.measure, self.amount)}, the measure in the situation itself"
        )
        return Sheet(
            ["input", "setting", "ruling", "value", "change", "prohibited"], rows, {"Figures": words}
        )

    def plot(self) -> Figure:
        swings = self.drawn
        lows = [swing.low for swing in swings]
        highs = [swing.high for swing in swings]
        traces = [
            self._trace("Lowers it", lows, _LOWER),
            self._trace("Raises it", highs, _HIGHER),
        ]
        longest = max((abs(bar.change) for bar in lows + highs if bar), default=1)
        reach = 1.35 * float(longest)
        across = measure_axis(self.measure, f"Change from {show(self.measure, self.amount)}")
        across["range"] = [-reach, reach]
        down = bar_axis([swing.input.short_title for swing in swings])
        meta = {"needs": {"width": 640, "height": self.height}}
        return figure(traces, across, down, barmode="overlay", shapes=[dashed_line("x", 0)], meta=meta)

    def _label(self, declared: Input, bar: Bar) -> str:
        """On two lines if it is long, so that on a narrow chart it stays clear of the inputs' names."""
        setting = declared.short(bar.setting)
        between = ": <br>" if len(setting) > MOST_LETTERS_ON_ONE_LINE else ": "
        return text(setting) + between + text(show_change(self.measure, bar.change))

    def _trace(self, name: str, bars: Sequence[Bar | None], fill: str) -> dict[str, object]:
        rows = []
        changes = []
        labels = []
        hovers = []
        points = []
        for row, (swing, bar) in enumerate(zip(self.drawn, bars, strict=True)):
            if not bar:
                continue
            declared = swing.input
            after = show(self.measure, self.amount + bar.change)
            rows.append(row)
            changes.append(float(bar.change))
            labels.append(self._label(declared, bar))
            hovers.append(text(f"{declared.title}, {declared.show(bar.setting)}: {after}"))
            points.append(written(self.procedure, {declared.name: bar.setting}))
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "width": 0.86,
            "textfont": {"size": 11},
            "y": rows,
            "x": changes,
            "text": labels,
            "hovertext": hovers,
            "customdata": points,
            "hoverinfo": "text",
            "textposition": "auto",
            "textangle": 0,
            "insidetextfont": {"color": "#fff"},
            "constraintext": "none",
            "cliponaxis": False,
            "marker": paint(fill),
        }


def _other_settings(declared: Input, situation: Situation, step: int) -> list[Value]:
    if isinstance(declared, ColumnChoice):
        return []
    now = declared.value_in(situation)
    settings: Sequence[Value] = declared.values()
    if isinstance(declared, Number):
        number = declared.accept(now)
        settings = [max(number - step, declared.low), min(number + step, declared.most)]
    return [setting for setting in settings if setting != now]


def _swing(declared: Input, effects: list[Effect], base: Fraction) -> Swing:
    bars = [Bar(setting, amount - base) for _, setting, amount in effects if isinstance(amount, Fraction)]
    lower = [bar for bar in bars if bar.change < 0]
    higher = [bar for bar in bars if bar.change > 0]
    low = min(lower, key=lambda bar: bar.change, default=None)
    high = max(higher, key=lambda bar: bar.change, default=None)
    return Swing(declared, effects, low, high)


def weigh_inputs(procedure: Procedure, situation: Situation, measure: Measure, step: int = 1) -> Job[Tornado]:
    """Numbers move by `step` each way. Flags, choices and rulings take each of their other values."""
    read = gauge(procedure, measure)
    base = read(situation)
    if isinstance(base, Prohibited):
        raise base
    if not isinstance(base, Fraction):
        raise InputError("The attacker loses nothing here, so there is no loss ratio. Pick another measure.")

    inputs = list(usable_inputs(procedure, situation).values())
    swings = []
    for done, declared in enumerate(inputs):
        effects = []
        for setting in _other_settings(declared, situation, step):
            yield done / len(inputs)
            amount = read(declared.set_in(situation, setting))
            effects.append(Effect(declared, setting, amount))
        if effects:
            swings.append(_swing(declared, effects, base))
    swings.sort(key=lambda swing: -swing.size)
    return Tornado(procedure, measure, base, swings)


class Shift(NamedTuple):
    """One shift up from a column."""

    column: str
    value: Amount | Prohibited  # The measure in the column itself.
    gain: Amount | None
    modifier: Fraction | None  # The die modifier with the same effect; None where none has.

    @property
    def worth(self) -> str:
        """The modifier in words."""
        if self.gain is None:
            return "no figure"
        if self.modifier is None:
            return "no modifier does it"
        if not self.modifier:
            return "nothing"
        return f"{float(self.modifier):+.2f}"


@dataclass(frozen=True, eq=False)
class ShiftWorth(Answer):
    """What one shift is worth, from each of a table's columns."""

    measure: Measure
    table: Table
    shifts: list[Shift]

    @cached_property
    def rounded(self) -> bool:
        return any_rounded(shift.value for shift in self.shifts)

    @property
    def title(self) -> str:
        return f"{self.measure.label}: what one column shift is worth"

    def sheet(self, exact: bool = False) -> Sheet:
        rows = [[cell_of(part, exact) for part in shift] for shift in self.shifts]
        words = (
            "value is the measure in that column; gain is its change from one shift to the next column; "
            "modifier is the die modifier that changes it as much"
        )
        return Sheet(Shift._fields, rows, {"Figures": words})

    def plot(self) -> Figure:
        sizes = [float(shift.modifier or 0) for shift in self.shifts]
        bars = {
            "type": "bar",
            "x": [text(shift.column) for shift in self.shifts],
            "y": sizes,
            "text": [shift.worth.replace("modifier ", "modifier<br>") for shift in self.shifts],
            "textposition": "outside",
            "constraintext": "none",
            "cliponaxis": False,
            "hoverinfo": "skip",
            "marker": paint(OTHER_COLOURS[0]),
        }
        bottom = min(0, *sizes)
        top = max(0, *sizes)
        room_for_text = (top - bottom or 1) * 0.2
        if bottom < 0:
            bottom -= room_for_text
        height = axis("Die modifier", range=[bottom, top + room_for_text])
        return figure(
            [bars],
            axis("One shift up from this column", type="category"),
            height,
            meta={"needs": {"width": 60 * len(sizes), "height": 200}},
        )


def _is_roll(light: Light, table: Table) -> bool:
    """A table with no dice of its own counts where a roll picks the row in one of its columns."""
    if table.dice:
        return True
    columns = {column for _, column in light.cells}
    return len(columns) == 1 and len(light.cells) > 1 and len(table.columns) > 1


def shifted_table(procedure: Procedure, situation: Situation) -> Table | None:
    """The table whose column can be picked; or else the first in which this situation reaches a column."""
    tables = procedure.tables
    if procedure.column:
        return tables[procedure.column.table]
    result = procedure.resolve(situation)
    rolled = [light.table for light in result.lights if _is_roll(light, tables[light.table])]
    reached = [tables[key] for key in (*result.working.selected, *rolled)]
    with_columns = [table for table in reached if len(table.lines) > 1]
    return max(with_columns, key=lambda table: bool(table.dice), default=None)


@dataclass(frozen=True, eq=False)
class _Columns:
    """One measure in one situation, in any column of a table and with any modifier to its roll."""

    procedure: Procedure
    situation: Situation
    measure: Measure
    table: Table

    def amount(self, line: int, modifier: int = 0) -> Amount | Prohibited:
        """The column is picked. If the rule has no such input, every reading of the table is held to it."""
        procedure = self.procedure
        situation = self.situation
        if procedure.column:
            situation = procedure.column.set_in(situation, self.table.lines[line])
            table = self.table.loaded(drm=modifier)
        else:
            table = self.table.loaded(line=line, drm=modifier)
        tables = {**procedure.tables, table.key: table}
        settled, _ = procedure.inputs.settle(situation)
        try:
            assessment = procedure.assess(settled, tables, Working())
            return amount_of(self.measure, procedure.roll(assessment, tables))
        except Prohibited as reason:
            return reason.with_traceback(None)

    def _largest_modifier(self) -> int:
        """Past this size, a modifier takes every roll to an end of the table."""
        dice = self.table.dice
        if not dice:
            return 0
        edges = [edge for band in self.table.bands.spans for edge in band if abs(edge) != inf]
        span = int(max(edges) - min(edges)) + max(dice.totals) - min(dice.totals)
        return min(span, MOST_MODIFIER) + 1

    def modifier_for(self, line: int, start: Amount, goal: Amount) -> Job[Fraction | None]:
        """The smallest that moves the figure to `goal`. Between whole ones it runs in a straight line."""
        if start == goal:
            return Fraction(0)
        previous: dict[int, Amount | Prohibited] = {1: start, -1: start}
        for size in range(1, self._largest_modifier() + 1):
            yield line / len(self.table.lines)
            found = []
            for sign in (1, -1):
                before = previous[sign]
                after = previous[sign] = self.amount(line, sign * size)
                if not (isinstance(before, Fraction) and isinstance(after, Fraction)):
                    continue
                if (before - goal) * (after - goal) <= 0:
                    part = Fraction((goal - before) / (after - before))
                    found.append(sign * (size - 1 + part))
            if found:
                return min(found, key=abs)
        return None


def weigh_shifts(procedure: Procedure, situation: Situation, measure: Measure) -> Job[ShiftWorth]:
    """For each column, the modifier to the table's roll that does as much as one shift up the table."""
    table = shifted_table(procedure, situation)
    if not table:
        raise InputError(f"{procedure.title} has no columns to shift: it reaches no table's column here.")
    columns = _Columns(procedure, situation, measure, table)
    amounts = []
    for line in range(len(table.lines)):
        yield 0.0
        amounts.append(columns.amount(line))

    shifts = []
    for line, label in enumerate(table.lines):
        amount = amounts[line]
        shifted = amounts[min(line + 1, len(amounts) - 1)]
        if isinstance(amount, Prohibited) or isinstance(shifted, Prohibited) or isnan(shifted - amount):
            shifts.append(Shift(label, amount, None, None))
            continue
        gain = shifted - amount
        modifier = None
        if table.dice and isinstance(gain, Fraction):
            modifier = yield from columns.modifier_for(line, amount, shifted)
        shifts.append(Shift(label, amount, gain, modifier))
    return ShiftWorth(measure, table, shifts)
