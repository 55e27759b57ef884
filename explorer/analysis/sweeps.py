"""A sweep: every combination of some inputs, with the rest held."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, islice, product
from math import nan, prod
from operator import itemgetter, sub
from typing import TYPE_CHECKING, Literal, NamedTuple

from explorer.analysis.measuring import (
    Amount,
    Asked,
    Meter,
    any_rounded,
    cell_of,
    measure_of,
    measure_words,
    meter,
    show,
    show_change,
)
from explorer.analysis.study import (
    MOST_SITUATIONS,
    Answer,
    Axes,
    Inputs,
    Job,
    check_size,
    checked_axes,
    finish,
    held_and_varied,
    stage,
    study,
    written,
)
from explorer.model.errors import ExplorerError, InputError, LimitError, Prohibited, unknown
from explorer.model.inputs import ColumnChoice, Form, Input, Number
from explorer.model.measures import Measure, means
from explorer.model.procedure import Procedure
from explorer.model.record import Situation, Value
from explorer.model.result import Result
from explorer.render.sheets import Sheet
from explorer.render.style import GREY, Figure, as_plotly, axis, colour, figure, measure_axis, text

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Row = tuple[Amount, ...] | str  # Each measure's figure, or why the situation is prohibited.
View = Literal["measure", "difference", "wasted"]
Trace = dict[str, object]

MOST_REPORTS = 20_000
MOST_POINTS = 40_000


@study
def sweep(
    procedure: Procedure,
    /,
    *measures: Asked,
    exact: bool = False,
    baseline: Result | None = None,
    wasted: str = "",
    inputs: Inputs,
) -> pd.DataFrame:
    """A row for each combination of the inputs given as lists or ranges, with each outcome's mean.

    A prohibited situation has no figures, and its reason under `prohibited`.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measures: Further columns. Each is an outcome's name for its mean, an event such as `"defender_loss >=
            2"`, any formula of the outcomes, a headline's label, or a function that says whether an outcome
            counts.
        exact: Give fractions, not floats.
        baseline: A result of the same procedure. Figures are then differences from it.
        wasted: An input. Adds how far it could fall in each row with no change in any figure.
        inputs: Values to hold, and lists or ranges to run through. A force may be a dictionary of its units,
            with a range for the count of any.

    Example:
        >>> frame = explorer.sweep(galicia.combat, "Defender retreats", attack=[6, 12, 18], defense=6)
        >>> frame["Defender retreats"].round(3).tolist()
        [0.278, 0.583, 0.833]
    """
    named = _named_measures(procedure, measures)
    situation, axes = held_and_varied(procedure, inputs)
    swept = finish(run_sweep(procedure, situation, axes, list(named.values()), reports=1))
    if wasted:
        numbers = [name for name in axes if isinstance(procedure.inputs[name], Number)]
        if wasted not in numbers:
            raise unknown("varied number", wasted, numbers)
        swept = finish(with_wasted(swept, wasted))

    figures = "; ".join(f"{name} is {measure_words(measure)}" for name, measure in named.items())
    if baseline is not None:
        swept = swept.less(_sweep_of_baseline(swept, baseline, exact))
        figures = f"Differences from the baseline. {figures}"
    frame = replace(swept, names=list(named)).frame(exact)
    frame.attrs["Figures"] = figures
    return frame


@study
def sweep_figure(
    procedure: Procedure,
    measure: Asked,
    /,
    *,
    lines: bool = False,
    baseline: Result | None = None,
    inputs: Inputs,
) -> go.Figure:
    """One varied input as a line, or two as a heatmap.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event or other formula such as `"defender_loss >= 2"`, a
            headline's label, or a function that says whether an outcome counts.
        lines: Draw two varied inputs as lines.
        baseline: A result of the same procedure. The difference from it is drawn.
        inputs: Values to hold, and one or two lists or ranges.

    Example:
        >>> figure = analysis.sweep_figure(galicia.combat, "defender_loss", attack=range(1, 25))
        >>> figure.layout.xaxis.title.text
        'Attacker: strength'
    """
    chosen = measure_of(procedure, measure)
    situation, given = held_and_varied(procedure, inputs)
    axes = {name: _rising(procedure.inputs[name], values) for name, values in given.items()}
    swept = finish(run_chart_sweep(procedure, situation, axes, chosen))
    if baseline is None:
        return as_plotly(swept.plot(lines=lines), swept.title)
    compared = replace(swept, baseline=_sweep_of_baseline(swept, baseline))
    plot = compared.plot(view="difference", lines=lines)
    return as_plotly(plot, f"Difference from baseline: {chosen.label}")


def _named_measures(procedure: Procedure, asked: Iterable[Asked]) -> dict[str, Measure]:
    """Each outcome's mean, and then the measures asked for, by the headings of their columns."""
    named = means(procedure.outcome)
    for wanted in asked:
        measure = measure_of(procedure, wanted)
        if isinstance(wanted, str):
            heading = wanted
        elif measure.label in named:
            heading = f"{measure.label} {len(named)}"
        else:
            heading = measure.label
        named[heading] = measure
    return named


def _rising(declared: Input, values: Sequence[Value]) -> Sequence[Value]:
    if isinstance(declared, Number):
        return sorted(set(map(declared.accept, values)))
    return values


def _sweep_of_baseline(swept: Sweep, baseline: object, exact: bool = False) -> Sweep:
    if not isinstance(baseline, Result) or baseline.procedure.outcomes != swept.procedure.outcomes:
        raise InputError("A baseline is a result of the same procedure, such as galicia.combat(flank=True).")
    procedure = baseline.procedure
    if exact:
        procedure = procedure.exact()
    axes = checked_axes(procedure, swept.axes)
    return finish(run_sweep(procedure, baseline.situation, axes, swept.measures))


@dataclass(frozen=True, eq=False)
class Sweep(Answer):
    """Some measures in every combination of the axes' values."""

    procedure: Procedure
    situation: Situation
    axes: Axes
    measures: Sequence[Measure]
    rows: Sequence[Row]  # The last axis runs fastest.
    wasted: Sequence[int | None] = ()  # For each row, how far one input could fall with no change.
    names: Sequence[str] = ()  # The measures' headings, where those are not their labels.
    baseline: Sweep | None = None  # Another situation or game, over the same axes.

    @cached_property
    def rounded(self) -> bool:
        return any_rounded(chain.from_iterable(row for row in self.rows if not isinstance(row, str)))

    @property
    def title(self) -> str:
        return self.measures[0].label

    @property
    def inputs(self) -> list[Input]:
        """The inputs that vary."""
        return [self.procedure.inputs[name] for name in self.axes]

    def points(self) -> Iterator[tuple[Value, ...]]:
        """The varied inputs' values in each row."""
        return product(*self.axes.values())

    def stride(self, name: str) -> int:
        """How many rows lie between one value of an axis and the next."""
        names = list(self.axes)
        later = names[names.index(name) + 1 :]
        return prod(len(self.axes[other]) for other in later)

    def place(self, name: str, row: int) -> int:
        """How far along one axis a row lies."""
        return row // self.stride(name) % len(self.axes[name])

    def current_row(self) -> int | None:
        """The row of the current situation, if the sweep passes through it."""
        try:
            here = tuple(map(self._current_value, self.inputs))
        except Prohibited:
            return None
        for row, point in enumerate(self.points()):
            if point == here:
                return row
        return None

    def _current_value(self, declared: Input) -> Value:
        """Of a column, the one that the situation reaches."""
        if isinstance(declared, ColumnChoice):
            working = self.procedure.resolve(self.situation).working
            if selected := working.selected.get(declared.table):
                return self.procedure.tables[declared.table].lines[selected.line]
        return declared.value_in(self.situation)

    def less(self, baseline: Sweep) -> Sweep:
        """The difference from another sweep over the same axes. A gap in either is a gap."""
        return replace(self, rows=list(map(_row_less, self.rows, baseline.rows)))

    def _headings(self) -> list[str]:
        """Of the measures, and of the reason for having none. An input keeps its own name."""
        names = self.names or [measure.label for measure in self.measures]
        return [f"{name}_after" if name in self.axes else name for name in (*names, "prohibited")]

    def _cells(self, row: Row, exact: bool) -> list[object]:
        if isinstance(row, str):
            return [*[nan] * len(self.measures), row]
        return [*(cell_of(amount, exact) for amount in row), None]

    def sheet(self, exact: bool = False) -> Sheet:
        """With a baseline, its figures and the differences have headings of their own."""
        *headings, reason = self._headings()
        compared = [self]
        if self.baseline:
            compared += [self.baseline, self.less(self.baseline)]
            for kind in ("Baseline", "Difference from baseline"):
                headings += [f"{kind}: {measure.label}" for measure in self.measures]

        rows = []
        for number, point in enumerate(self.points()):
            row: list[object] = list(point)
            for swept in compared:
                *figures, why_prohibited = self._cells(swept.rows[number], exact)
                row += figures
            rows.append([*row, why_prohibited])  # That of a difference says which of the two is.
        sheet = Sheet([*self.axes, *headings, reason], rows)

        words = "The measure at each value of the varied inputs"
        if self.wasted:
            sheet = sheet.with_column("wasted", self.wasted)
            words += f"; wasted is how far {self.inputs[0].name} could fall with no change in it"
        return sheet.with_captions({"Figures": words})

    def frame(self, exact: bool = False) -> pd.DataFrame:
        """Built from the distinct rows, since a million may share a few hundred assessments."""
        import numpy as np
        import pandas as pd

        keys = list(map(id, self.rows))
        distinct = dict(zip(keys, self.rows, strict=True))
        numbers = {key: number for number, key in enumerate(distinct)}
        cells = _distinct_cells(distinct.values(), len(self.measures), exact)
        order = np.fromiter(map(numbers.__getitem__, keys), int)
        frame = pd.DataFrame(cells, columns=self._headings()).take(order)
        if self.wasted:
            frame["wasted"] = pd.array(self.wasted, dtype="Int64")
        if not self.axes:
            return frame.reset_index(drop=True)
        grid = pd.MultiIndex.from_product(list(self.axes.values()), names=list(self.axes))
        return frame.set_axis(grid).reset_index()

    def plot(self, *, view: View = "measure", lines: bool = False, ring: bool = False) -> Figure:
        """One varied input as a line; two as a heatmap, or as `lines`. A `ring` marks the situation."""
        chart = _Heatmap(self, view) if len(self.axes) == 2 and not lines else _Lines(self, view)
        traces = chart.traces() + chart.gaps()
        if ring:
            traces += chart.ring()
        return figure(traces, chart.x_axis(), chart.y_axis(), hovermode="closest")


def _row_less(ours: Row, theirs: Row) -> Row:
    if isinstance(ours, str):
        return ours
    if isinstance(theirs, str):
        return f"In the baseline: {theirs}"
    return tuple(map(sub, ours, theirs))


def _distinct_cells(rows: Collection[Row], width: int, exact: bool) -> list[list[object]]:
    """Many rows hold the very same figures, each of which is converted once."""
    amounts = list(chain.from_iterable(row for row in rows if not isinstance(row, str)))
    distinct = dict(zip(map(id, amounts), amounts, strict=True))
    converted = {key: cell_of(amount, exact) for key, amount in distinct.items()}
    cells: list[list[object]] = []
    for row in rows:
        if isinstance(row, str):
            cells.append([*[nan] * width, row])
        else:
            cells.append([*map(converted.__getitem__, map(id, row)), None])
    return cells


def _situations(form: Form, situation: Situation, axes: Axes) -> Iterator[Situation]:
    """Every combination of the axes' values."""
    if not axes.keys() <= form.keys():  # Some are parts of an input.
        points = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
        return map(partial(form.changed, situation), points)
    # Each field is an axis, a held one of one value, so that no Python runs to build a situation.
    held = {name: [value] for name, value in situation._asdict().items() if name not in axes}
    names = [*axes, *held]
    fields: Iterator[tuple[Value, ...]] = product(*axes.values(), *held.values())
    if len(names) > 1:
        in_order = itemgetter(*map(names.index, situation._fields))
        fields = map(in_order, fields)
    return map(partial(tuple.__new__, type(situation)), fields)


def run_sweep(
    procedure: Procedure,
    situation: Situation,
    axes: Axes,
    measures: Sequence[Measure],
    reports: int = MOST_REPORTS,
) -> Job[Sweep]:
    """Measure every combination of the axes' values, which must be checked already."""
    size = prod(map(len, axes.values()))
    check_size(size, "Vary fewer inputs, or fewer values.")
    measured = meter(procedure, measures)
    assess = procedure.assessment_varying(situation, axes)
    situations = _situations(procedure.inputs, situation, axes)
    reasons: dict[str, str] = {}  # So that equal reasons are one object.
    rows: list[Row] = []
    # A page can be interrupted only between reports, and one situation of a heavy rule may take a second.
    between_reports = size // reports + 1
    while len(rows) < size:
        yield len(rows) / size
        for varied in islice(situations, between_reports):
            try:
                rows.append(measured(assess(varied)))
            except Prohibited as reason:
                rows.append(reasons.setdefault(str(reason), str(reason)))
    return Sweep(procedure, situation, axes, measures, rows)


def run_chart_sweep(procedure: Procedure, situation: Situation, axes: Axes, measure: Measure) -> Job[Sweep]:
    """A sweep that a chart can show, with the breakpoints of a number that runs across it."""
    if len(axes) not in (1, 2):
        raise InputError(f"A chart varies one or two inputs, not {len(axes)}. Give each a list or range.")
    if prod(map(len, axes.values())) > MOST_POINTS:
        raise LimitError(f"A chart shows at most {MOST_POINTS:,} situations. Vary fewer values.")
    work = run_sweep(procedure, situation, checked_axes(procedure, axes), [measure])
    swept = yield from stage(work, 0, 0.6)
    across = swept.inputs[0]
    if isinstance(across, Number):
        swept = yield from stage(with_wasted(swept, across.name), 0.6, 1)
    return swept


# Breakpoints: how far a number can move with no change in the figures.

MOST_ROLLS_BELOW = 5000
MOST_ROLLS_ABOVE = 200
FEWEST_TRIES_A_LINE = 200
TRIES_PAST_DOUBLE = 5000
_TRIES_BETWEEN_REPORTS = 64


class Limit(NamedTuple):
    """The last value, going one way, that is known to give the same figures."""

    value: int
    changes: bool  # Otherwise the search ended there.


class _Line:
    """A sweep's rows along one number, through one of its rows."""

    def __init__(self, swept: Sweep, name: str, row: int, measured: Meter, tries: int) -> None:
        """`tries` is how many values between the sweep's own may be tried in all."""
        declared = swept.procedure.inputs[name]
        assert isinstance(declared, Number)
        self.values = list(map(declared.accept, swept.axes[name]))
        stride = swept.stride(name)
        first = row - swept.place(name, row) * stride
        self.rows = range(first, first + stride * len(self.values), stride)
        self.known = {value: swept.rows[at] for value, at in zip(self.values, self.rows, strict=True)}
        self.highest = declared.most
        self.lowest = declared.low
        if min(self.values) < declared.low:  # An ad hoc modifier may be typed below the end of its slider.
            self.lowest = declared.least

        point = {other: values[swept.place(other, row)] for other, values in swept.axes.items()}
        point.pop(name)
        self._situation_at = declared.along(swept.procedure.inputs.changed(swept.situation, point))
        self._assess = swept.procedure.assessment
        self._measured = measured
        self._tries_left = tries

    def limit(self, start: int, bound: int, most_rolls: int) -> Job[Limit]:
        """Goes from one of the sweep's values towards `bound`, until the figures change."""
        figures = self.known[start]
        step = 1 if bound > start else -1
        rolled: set[Hashable] = set()  # Assessments that are known to give these figures.
        for value in range(start + step, bound + step, step):
            previous = value - step
            if value in self.known:
                if self.known[value] != figures:
                    return Limit(previous, changes=True)
                continue
            if not self._tries_left or len(rolled) >= most_rolls:
                return Limit(previous, changes=False)
            self._tries_left -= 1
            progress = (value - start) / (bound - start)
            if not value % _TRIES_BETWEEN_REPORTS:
                yield progress
            try:
                assessment = self._assess(self._situation_at(value))
                if assessment in rolled:
                    continue
                yield progress
                if self._measured(assessment) != figures:
                    return Limit(previous, changes=True)
                rolled.add(assessment)
            except Prohibited:
                return Limit(previous, changes=True)
            except ExplorerError:  # With no figure here, nothing is known of what lies beyond.
                return Limit(previous, changes=False)
        return Limit(bound, changes=False)

    def wasted(self) -> Job[dict[int, int | None]]:
        """For each of the sweep's values, how far it could fall. None where the search gave out."""
        wasted: dict[int, int | None] = {}
        below = self.lowest
        wasted_below: int | None = 0
        for value in sorted(self.known):
            wasted[value] = None
            if not isinstance(self.known[value], str):
                limit = yield from self.limit(value, below, MOST_ROLLS_BELOW)
                if limit.changes:
                    wasted[value] = value - limit.value
                elif limit.value == below and wasted_below is not None:
                    wasted[value] = value - below + wasted_below
            below = value
            wasted_below = wasted[value]
        return wasted


def with_wasted(swept: Sweep, name: str) -> Job[Sweep]:
    """Adds how far a number could fall in each row with no change in the measures. 0 is a breakpoint."""
    stride = swept.stride(name)
    length = len(swept.axes[name])
    firsts = [row for row in range(len(swept.rows)) if row // stride % length == 0]
    tries = max(MOST_SITUATIONS // len(firsts), FEWEST_TRIES_A_LINE)
    measured = meter(swept.procedure, swept.measures)
    wasted: list[int | None] = [None] * len(swept.rows)
    for done, first in enumerate(firsts):
        line = _Line(swept, name, first, measured, tries)
        progress = done / len(firsts)
        by_value = yield from stage(line.wasted(), progress, progress)
        for value, row in zip(line.values, line.rows, strict=True):
            wasted[row] = by_value[value]
    return replace(swept, wasted=wasted)


def limits_around(swept: Sweep, name: str, row: int) -> Job[tuple[int | None, Limit]]:
    """How far a number could fall from one row with no change in the measures, and how far it could rise."""
    measured = meter(swept.procedure, swept.measures)
    line = _Line(swept, name, row, measured, 2 * MOST_SITUATIONS)
    here = line.values[swept.place(name, row)]
    below = yield from stage(line.limit(here, line.lowest, MOST_ROLLS_BELOW), 0, 0.5)
    farthest = min(here + abs(here) + TRIES_PAST_DOUBLE, line.highest)
    above = yield from stage(line.limit(here, farthest, MOST_ROLLS_ABOVE), 0.5, 1)
    if below.changes or below.value == line.lowest:
        return here - below.value, above
    return None, above


# The chart.

MOST_NAMED_LINES = 6
MOST_LABELLED_COLUMNS = 8
MOST_LABELLED_ROWS = 12
_RISING = ("#fff6d8", "#f0a94a", "#8f2d56")
_DIVERGING = ("#3f2a86", "#b9b9b9", "#ffec8a")  # From dark to light, so that it can be read in grey.
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_CROSS = {"symbol": "x-thin", "size": 7, "line": {"color": GREY, "width": 1.5}}
_TRIANGLE = {"symbol": "triangle-up-open", "color": GREY}
_DOT = {"size": 4, "color": "#1c2330", "line": {"color": "#fff", "width": 0.7}}


class _Spot(NamedTuple):
    """A point on the chart: a row of the sweep, or a breakpoint that lies `back` to the left of it."""

    row: int
    back: int = 0


def _places(declared: Input, values: Sequence[Value]) -> list[int]:
    """Where an input's values lie on its axis."""
    if isinstance(declared, Number):
        return list(map(declared.accept, values))
    return list(range(len(values)))


def _input_axis(declared: Input, values: Sequence[Value]) -> dict[str, object]:
    places = _places(declared, values)
    if isinstance(declared, Number):
        is_short = max(places) - min(places) < 12
        return axis(declared.title, showgrid=False, dtick=1 if is_short else None)
    labels = [text(declared.short(value)) for value in values]
    return axis(declared.title, showgrid=False, tickvals=places, ticktext=labels)


def _height(row: Row) -> float | None:
    if isinstance(row[0], Fraction):
        return float(row[0])
    return None


class _Chart:
    """A sweep laid out for plotly: for each row its place, its height, its words and its inputs."""

    marks_hover = "text"
    ring_size = 17

    def __init__(self, swept: Sweep, view: View) -> None:
        self.swept = swept
        self.view = view
        self.measure = swept.measures[0]
        self.inputs = swept.inputs
        self.across = self.inputs[0]
        self.xs = _places(self.across, swept.axes[self.across.name])
        self.series_count = swept.stride(self.across.name)
        self.points = list(swept.points())
        self.wasted = swept.wasted or [None] * len(swept.rows)
        self.rows = swept.rows
        if swept.baseline and view == "difference":
            self.rows = swept.less(swept.baseline).rows
        self.heights: Sequence[float | None] = list(map(_height, self.rows))
        self.scale = measure_axis(self.measure)
        if view == "wasted":
            self.heights = self.wasted
            self.scale = axis("Wasted")

    def x_axis(self) -> dict[str, object]:
        return _input_axis(self.across, self.swept.axes[self.across.name])

    def y_axis(self) -> dict[str, object]:
        return self.scale

    def y_of(self, row: int) -> float | None:
        return self.heights[row]

    def x_of(self, spot: _Spot) -> int:
        return self.xs[spot.row // self.series_count] - spot.back

    def _point(self, spot: _Spot) -> dict[str, Value]:
        point = dict(zip(self.swept.axes, self.points[spot.row], strict=True))
        if spot.back:
            point[self.across.name] = self.x_of(spot)
        return point

    def _hover(self, spot: _Spot, point: Mapping[str, Value]) -> str:
        lines = [f"{declared.title} {declared.short(point[declared.name])}" for declared in self.inputs]
        row = self.swept.rows[spot.row]
        if isinstance(row, str):
            lines.append(f"Prohibited. {row}")
        else:
            lines.append(f"{self.measure.label}: {show(self.measure, row[0])}")
            if not spot.back:
                lines += self._remarks(spot, row[0])
        return "<br>".join(map(text, lines))

    def _remarks(self, spot: _Spot, amount: Amount) -> Iterator[str]:
        if self.swept.baseline:
            pinned = self.swept.baseline.rows[spot.row]
            if isinstance(pinned, str):
                yield "Prohibited in the pinned situation"
            else:
                change = show_change(self.measure, amount - pinned[0])
                yield f"pinned {show(self.measure, pinned[0])}, {change}"
        if wasted := self.wasted[spot.row]:
            yield f"{wasted} wasted: {self.x_of(spot) - wasted} does the same"

    def data(self, spots: Sequence[_Spot]) -> Trace:
        """Where some spots lie, what pointing at them says, and where a click on them goes."""
        points = list(map(self._point, spots))
        return {
            "x": list(map(self.x_of, spots)),
            "y": [self.y_of(spot.row) for spot in spots],
            "hovertext": list(map(self._hover, spots, points)),
            "customdata": [written(self.swept.procedure, point) for point in points],
        }

    def series(self, index: int) -> range:
        """The rows across the chart at one value of the second input."""
        return range(index, len(self.rows), self.series_count)

    def breakpoints(self, rows: Iterable[int]) -> list[_Spot]:
        """Those that lie at these rows, or between them and the rows to their left."""
        found = []
        for row in rows:
            back = self.wasted[row]
            if back is None or row < self.series_count:
                continue
            spot = _Spot(row, back)
            if self.x_of(spot) > self.x_of(_Spot(row - self.series_count)):
                found.append(spot)
        return found

    def marks(self, name: str, spots: Sequence[_Spot], marker: Mapping[str, object]) -> list[Trace]:
        """A trace of markers, or none if there are no spots. One with no height lies on the axis."""
        if not spots:
            return []
        trace = self.data(spots) | {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "y": [self.y_of(spot.row) or 0 for spot in spots],
            "marker": marker,
            "showlegend": True,
            "hoverinfo": self.marks_hover,
            "cliponaxis": False,
        }
        return [trace]

    def gaps(self) -> list[Trace]:
        """Marks that say why a row has no height."""
        prohibited = []
        missing = []
        for number, row in enumerate(self.rows):
            if self.heights[number] is not None:
                continue
            if isinstance(row, str):
                prohibited.append(_Spot(number))
            else:
                missing.append(_Spot(number))
        why_missing = "No attacker loss, so no ratio"
        if self.view == "wasted":
            why_missing = "No breakpoint was found below"
        return self.marks("Prohibited", prohibited, _CROSS) + self.marks(why_missing, missing, _TRIANGLE)

    def ring(self) -> list[Trace]:
        here = self.swept.current_row()
        if here is None:
            return []
        marker = {"symbol": "circle-open", "size": self.ring_size, "color": "#0a9ad6", "line": {"width": 3}}
        (trace,) = self.marks("This situation", [_Spot(here)], marker)
        return [trace | {"meta": "cursor"}]  # An exported picture leaves it out.


class _Lines(_Chart):
    """A line for each value of the second input, if there is one."""

    @property
    def _shape(self) -> str:
        if isinstance(self.across, Number) and self.view != "wasted":
            return "hv"
        return "linear"

    def traces(self) -> list[Trace]:
        traces = [self._line(index) for index in range(self.series_count)]
        baseline = self.swept.baseline
        if baseline and len(self.inputs) == 1 and self.view == "measure":
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "name": "Pinned",
                    "x": self.xs,
                    "y": list(map(_height, baseline.rows)),
                    "line": {"shape": self._shape, "color": GREY, "dash": "dot"},
                    "hoverinfo": "skip",
                }
            )
        return traces

    def _line(self, index: int) -> Trace:
        rows = self.series(index)
        spots = {_Spot(row) for row in rows}
        if self.view == "measure":
            spots.update(self.breakpoints(rows))
        in_order = sorted(spots, key=lambda spot: (spot.row, -spot.back))

        name = "Now"
        side = self.measure.side
        in_legend = bool(self.swept.baseline)
        if len(self.inputs) > 1:
            second = self.inputs[1]
            name = f"{second.short_title}: {second.short(self.swept.axes[second.name][index])}"
            side = None
            in_legend = True

        count = self.series_count
        if count <= MOST_NAMED_LINES:
            line = {"color": colour(side, index), "dash": _DASHES[index]}
            marker_size = 5
        else:
            hue = (45 - 145 * index // count) % 360
            lightness = 62 - 24 * index // count  # So that the order still shows in grey.
            line = {"color": f"hsl({hue},65%,{lightness}%)"}
            marker_size = 2
            in_legend = index in (0, count // 2, count - 1)
        return self.data(in_order) | {
            "type": "scatter",
            "mode": "lines+markers",
            "name": text(name),
            "line": line | {"shape": self._shape},
            "marker": {"size": marker_size},
            "hoverinfo": "text",
            "showlegend": in_legend,
        }


def _edges(places: Sequence[int]) -> list[float]:
    """The ends of an axis that just holds cells at these places."""
    gaps = max(len(places) - 1, 1)
    half = (max(places) - min(places)) / gaps / 2 or 0.5
    return [min(places) - half, max(places) + half]


def _ink(colours: Sequence[str], share: float) -> str:
    """Black or white, whichever stands out more at a point on a scale: always by WCAG's 4.5 or better."""
    half = int(share >= 0.5)
    along = 2 * share - half
    starts = bytes.fromhex(colours[half][1:])
    ends = bytes.fromhex(colours[half + 1][1:])
    luminance = 0.0
    for weight, start, end in zip((0.2126, 0.7152, 0.0722), starts, ends, strict=True):
        channel = (start + (end - start) * along) / 255
        luminance += weight * ((channel + 0.055) / 1.055) ** 2.4
    return "#000" if luminance > 0.179 else "#fff"


class _Heatmap(_Chart):
    """A coloured cell for each row. A small one prints its figures, and a large one dots its breakpoints."""

    marks_hover = "skip"

    def __init__(self, swept: Sweep, view: View) -> None:
        super().__init__(swept, view)
        self.up = self.inputs[1]
        self.ys = _places(self.up, swept.axes[self.up.name])
        self.is_labelled = len(self.xs) <= MOST_LABELLED_COLUMNS and len(self.ys) <= MOST_LABELLED_ROWS
        if self.is_labelled:
            self.ring_size = 44

        heights = [height for height in self.heights if height is not None]
        self.low = min(heights, default=0)
        self.high = max(heights, default=0)
        self.colours = _RISING
        if view == "difference":
            self.high = max(self.high, -self.low) or 1
            self.low = -self.high
            self.colours = _DIVERGING
        if self.high == self.low:
            self.high += 1

    def x_axis(self) -> dict[str, object]:
        return super().x_axis() | {"range": _edges(self.xs)}

    def y_axis(self) -> dict[str, object]:
        return _input_axis(self.up, self.swept.axes[self.up.name]) | {"range": _edges(self.ys)}

    def y_of(self, row: int) -> float:
        return self.ys[row % self.series_count]

    def traces(self) -> list[Trace]:
        if self.is_labelled:
            return [self._cells(), *self._labels()]
        starts = self.breakpoints(range(len(self.rows)))
        if len(starts) > 0.7 * len(self.rows):  # Where nearly every point is a breakpoint, dots say nothing.
            return [self._cells()]
        return [self._cells(), *self.marks("Breakpoint: the least that gives this figure", starts, _DOT)]

    def _cells(self) -> Trace:
        heights = []
        lines = []
        for index in range(self.series_count):
            rows = self.series(index)
            heights.append([self.heights[row] for row in rows])
            lines.append(self.data(list(map(_Spot, rows))))
        return {
            "type": "heatmap",
            "x": self.xs,
            "y": self.ys,
            "z": heights,
            "hovertext": [line["hovertext"] for line in lines],
            "customdata": [line["customdata"] for line in lines],
            "hoverinfo": "text",
            "colorscale": list(zip((0, 0.5, 1), self.colours, strict=True)),
            "zmin": self.low,
            "zmax": self.high,
            "colorbar": {"thickness": 12, "outlinewidth": 0, "tickformat": self.scale.get("tickformat", "")},
        }

    def _label(self, number: int) -> str:
        row = self.rows[number]
        if self.view == "wasted" or isinstance(row, str):
            return str(self.wasted[number])
        if self.view == "difference":
            return show_change(self.measure, row[0])
        return show(self.measure, row[0])

    def _labels(self) -> list[Trace]:
        """Each cell's figure, in ink that stands out from its colour."""
        spots = []
        inks = []
        for row, height in enumerate(self.heights):
            if height is not None:
                spots.append(_Spot(row))
                inks.append(_ink(self.colours, (height - self.low) / (self.high - self.low)))
        look = {
            "mode": "text",
            "text": [text(self._label(spot.row)) for spot in spots],
            "textfont": {"color": inks, "size": 11},
            "showlegend": False,
        }
        return [trace | look for trace in self.marks("Figures", spots, {})]
