"""Sweeps: every combination of some inputs, with the rest held."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice, product
from math import prod
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from explorer.analysis.study import Axes, Job, Row, Sweep, Value, show, show_change, stage
from explorer.model.errors import ExplorerError, InputError, LimitError, Prohibited
from explorer.model.inputs import ColumnChoice, Input, Number, PathInput
from explorer.model.measures import Measure
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.render.style import GREY, Figure, axis, colour, figure, measure_axis, text

MOST_SITUATIONS = 1_000_000
MOST_CACHED_ROWS = 16_384
MOST_REPORTS = 20_000


def check_size(situations: int, advice: str) -> None:
    if situations > MOST_SITUATIONS:
        raise LimitError(f"That is more than the limit of {MOST_SITUATIONS:,} situations. {advice}")


def offered_values(each: Input) -> Sequence[Any]:
    """Every value on an input's control. Working the column out is not one of the columns."""
    return each.values()[1:] if isinstance(each, ColumnChoice) else each.values()


def checked_axes(procedure: Procedure, axes: Mapping[str, Iterable[Any]]) -> Axes:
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


def part(procedure: Procedure, inputs: Mapping[str, object]) -> tuple[Any, Axes]:
    """Part keyword inputs into the situation that is held and the axes that vary."""

    def varies(each: Input, value: object) -> bool:
        single = isinstance(value, str) or isinstance(each, PathInput) or getattr(value, "ndim", 1) == 0
        return isinstance(value, Iterable) and not single

    axes: dict[str, Any] = {name: v for name, v in inputs.items() if varies(procedure.inputs[name], v)}
    held = {name: value for name, value in inputs.items() if name not in axes}
    return procedure.inputs.fill(held), checked_axes(procedure, axes)


def measuring(procedure: Procedure, measures: Sequence[Measure]) -> Callable[[Any], tuple[Value, ...]]:
    """The measures for an assessment. Only figures are cached: a study's rolls could fill the memory."""
    roll = procedure.rolling()

    @lru_cache(MOST_CACHED_ROWS)
    def measured(assessment: Any) -> tuple[Value, ...]:
        chance = roll(assessment)
        return tuple([each.of(chance) for each in measures])

    return measured


def gauge(procedure: Procedure, measure: Measure) -> Callable[[Any], Value | Prohibited]:
    """One measure in any checked situation, or why that situation is prohibited."""
    measured = measuring(procedure, [measure])

    def read(situation: Situation) -> Value | Prohibited:
        try:
            return measured(procedure.assessment(situation))[0]
        except Prohibited as reason:
            return reason.with_traceback(None)

    return read


def sweeping(
    procedure: Procedure, situation: Situation, axes: Axes, measures: Sequence[Measure]
) -> Job[Sweep]:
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

    def __init__(
        self, sweep: Sweep, name: str, row: int, measured: Callable[[Hashable], Row], tries: int
    ) -> None:
        """`tries` is how many values between the sweep's own may be tried in all."""
        declared = sweep.procedure.inputs[name]
        assert isinstance(declared, Number)
        values = sweep.axes[name]
        stride = sweep.stride(name)
        first = row - row // stride % len(values) * stride
        self.places = range(first, first + stride * len(values), stride)
        self.known = {value: sweep.rows[at] for value, at in zip(values, self.places, strict=True)}
        self.highest = declared.most
        # An ad hoc modifier may be typed below the end of its slider.
        self.lowest = declared.low if min(values) >= declared.low else declared.least

        point = {other: axis[row // sweep.stride(other) % len(axis)] for other, axis in sweep.axes.items()}
        situation = sweep.situation._replace(**point)
        self._situation_type = type(situation)
        self._fields = list(situation)
        self._varied = situation._fields.index(name)
        self._assess = sweep.procedure.assessment
        self._measured = measured
        self._tries_left = tries

    def _assessment(self, value: int) -> Hashable:
        self._fields[self._varied] = value
        assessment: Hashable = self._assess(tuple.__new__(self._situation_type, self._fields))
        return assessment

    def limit(self, start: int, bound: int, most_rolls: int) -> Job[Limit]:
        """Goes from one of the sweep's values towards `bound`, until the figures change."""
        figures = self.known[start]
        step = 1 if bound > start else -1
        rolled: set[Hashable] = set()  # Assessments that are known to give these figures.
        for value in range(start + step, bound + step, step):
            if value in self.known:
                if self.known[value] != figures:
                    return Limit(value - step, changes=True)
                continue
            if not self._tries_left or len(rolled) >= most_rolls:
                return Limit(value - step, changes=False)
            self._tries_left -= 1
            if not value % _TRIES_BETWEEN_REPORTS:
                yield (value - start) / (bound - start)
            try:
                assessment = self._assessment(value)
                if assessment in rolled:
                    continue
                yield (value - start) / (bound - start)
                if self._measured(assessment) != figures:
                    return Limit(value - step, changes=True)
                rolled.add(assessment)
            except Prohibited:
                return Limit(value - step, changes=True)
            except ExplorerError:  # With no figure here, nothing is known of what lies beyond.
                return Limit(value - step, changes=False)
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


def with_wasted(sweep: Sweep, name: str) -> Job[Sweep]:
    """Adds how far a number could fall in each row with no change in the measures. 0 is a breakpoint."""
    values = sweep.axes[name]
    stride = sweep.stride(name)
    measured = measuring(sweep.procedure, sweep.measures)
    firsts = [row for row in range(len(sweep.rows)) if not row // stride % len(values)]
    tries = max(MOST_SITUATIONS // len(firsts), FEWEST_TRIES_A_LINE)
    wasted: list[int | None] = [None] * len(sweep.rows)
    for done, first in enumerate(firsts):
        line = _Line(sweep, name, first, measured, tries)
        progress = done / len(firsts)
        by_value = yield from stage(line.wasted(), progress, progress)
        for value, row in zip(values, line.places, strict=True):
            wasted[row] = by_value[value]
    return sweep._replace(wasted=wasted)


def limits_around(sweep: Sweep, name: str, row: int) -> Job[tuple[int | None, Limit]]:
    """How far a number could fall from one row with no change in the measures, and how far it could rise."""
    measured = measuring(sweep.procedure, sweep.measures)
    line = _Line(sweep, name, row, measured, 2 * MOST_SITUATIONS)
    here = sweep.axes[name][line.places.index(row)]
    below = yield from stage(line.limit(here, line.lowest, MOST_ROLLS_BELOW), 0, 0.5)
    farthest = min(here + abs(here) + TRIES_PAST_DOUBLE, line.highest)
    above = yield from stage(line.limit(here, farthest, MOST_ROLLS_ABOVE), 0.5, 1)
    if below.changes or below.value == line.lowest:
        return here - below.value, above
    return None, above


View = Literal["measure", "difference", "wasted"]
Trace = dict[str, Any]

MOST_POINTS = 40_000
MOST_NAMED_LINES = 6
MOST_LABELLED_COLUMNS = 8
_NO_RATIO = {"symbol": "triangle-up-open", "color": GREY}
_RISING = ("#fff6d8", "#f0a94a", "#8f2d56")
_DIVERGING = ("#7B61C4", "#f4f4f4", "#009E73")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def _ink(colours: Sequence[str], share: float) -> str:
    """Black or white, whichever stands out more at a point on a scale: always by WCAG's 4.5 or better."""
    low = int(share >= 0.5)
    ends = zip(*(bytes.fromhex(each[1:]) for each in colours[low : low + 2]), strict=True)
    channels = [(one + (other - one) * (2 * share - low)) / 255 for one, other in ends]
    red, green, blue = (((each + 0.055) / 1.055) ** 2.4 for each in channels)
    return "#000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#fff"


def _places(each: Input, values: Sequence[Any]) -> list[Any]:
    return list(values if isinstance(each, Number) else range(len(values)))


def _axis(each: Input, values: Sequence[Any]) -> dict[str, Any]:
    if isinstance(each, Number):
        return axis(each.title, showgrid=False, dtick=1 if max(values) - min(values) < 12 else None)
    labels = [text(each.short(value)) for value in values]
    return axis(each.title, showgrid=False, tickvals=_places(each, values), ticktext=labels)


def _float(row: Row) -> float | None:
    return float(row[0]) if isinstance(row[0], Fraction) else None


class _Points:
    """A sweep laid out for plotly: for each row its place, its height, its words and its inputs."""

    def __init__(self, sweep: Sweep, baseline: Sweep | None, view: View) -> None:
        self.sweep, self.baseline, self.view, self.measure = sweep, baseline, view, sweep.measures[0]
        self.inputs = [sweep.procedure.inputs[name] for name in sweep.axes]
        self.across, self.up = self.inputs[0], next(iter(self.inputs[1:]), None)
        self.xs = _places(self.across, sweep.axes[self.across.name])
        self.ys = _places(self.up, sweep.axes[self.up.name]) if self.up else [0]
        self.points, self.wasted = list(sweep.points()), sweep.wasted or [None for _ in sweep.rows]
        self.rows = (sweep.less(baseline) if baseline and view == "difference" else sweep).rows
        self.heights = list(self.wasted if view == "wasted" else map(_float, self.rows))
        self.scale = axis("Wasted") if view == "wasted" else measure_axis(self.measure)

    def _hover(self, at: int, point: Sequence[Any], wasted: int | None, pinned: Row | None) -> str:
        measure, row = self.measure, self.sweep.rows[at]
        lines = [f"{each.title} {each.short(value)}" for each, value in zip(self.inputs, point, strict=True)]
        if isinstance(row, str):
            lines.append(f"Prohibited. {row}")
        else:
            lines.append(f"{measure.label}: {show(measure, row[0])}")
            if isinstance(pinned, str):
                lines.append("Prohibited in the pinned situation")
            elif pinned:
                lines.append(f"pinned {show(measure, pinned[0])}, {show_change(measure, row[0] - pinned[0])}")
            if wasted:
                lines.append(f"{wasted} wasted: {point[0] - wasted} does the same")
        return "<br>".join(map(text, lines))

    def data(self, rows: Iterable[tuple[int, int]], on_heatmap: bool = False) -> Trace:
        """Points, each given as a row and how far to the left of it the point lies."""
        trace: Trace = {"x": [], "y": [], "hovertext": [], "customdata": []}
        for at, back in rows:
            (x, y), point = divmod(at, len(self.ys)), self.points[at]
            point = (point[0] - back, *point[1:]) if back else point
            pinned = self.baseline.rows[at] if self.baseline and not back else None
            trace["x"].append(self.xs[x] - back)
            trace["y"].append(self.ys[y] if on_heatmap else self.heights[at])
            trace["hovertext"].append(self._hover(at, point, None if back else self.wasted[at], pinned))
            trace["customdata"].append(
                {each.name: each.write(value) for each, value in zip(self.inputs, point, strict=True)}
            )
        return trace

    def breakpoints(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        """Those that lie at these rows, or between them and the rows to their left."""
        count = len(self.ys)
        return [
            (at, back)
            for at in rows
            if at >= count
            and (back := self.wasted[at]) is not None
            and self.xs[at // count] - back > self.xs[at // count - 1]
        ]

    def series(self, index: int) -> list[tuple[int, int]]:
        return [(at, 0) for at in range(index, len(self.rows), len(self.ys))]

    def marks(
        self, name: str, rows: Sequence[tuple[int, int]], marker: Trace, on_heatmap: bool
    ) -> list[Trace]:
        trace = self.data(rows, on_heatmap)
        trace["y"] = [each or 0 for each in trace["y"]]
        trace |= {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "showlegend": True}
        return [trace | {"hoverinfo": "skip" if on_heatmap else "text", "cliponaxis": False}] if rows else []

    def labels(self, colours: Sequence[str], low: float, high: float) -> list[Trace]:
        """Each cell's figure, in ink that stands out from its colour."""
        drawn = {at: height for at, height in enumerate(self.heights) if height is not None}
        words = show_change if self.view == "difference" else show
        rows: Any = self.rows
        said = [
            self.wasted[at] if self.view == "wasted" else words(self.measure, rows[at][0]) for at in drawn
        ]
        font = {"color": [_ink(colours, (each - low) / (high - low)) for each in drawn.values()], "size": 11}
        look = {"mode": "text", "text": list(map(text, said)), "textfont": font, "showlegend": False}
        return [each | look for each in self.marks("Figures", [(at, 0) for at in drawn], {}, True)]

    def heatmap(self, labelled: bool) -> list[Trace]:
        drawn = [each for each in self.heights if each is not None] or [0]
        low, high, colours = min(drawn), max(drawn), _RISING
        if self.view == "difference":
            high, colours = max(high, -low) or 1, _DIVERGING
            low = -high
        high = high if high > low else low + 1
        lines = [self.data(self.series(y)) for y in range(len(self.ys))]
        trace: Trace = {key: [each[key] for each in lines] for key in ("hovertext", "customdata")}
        trace |= {"type": "heatmap", "x": self.xs, "y": self.ys, "z": [each["y"] for each in lines]}
        trace |= {"colorscale": list(zip((0, 0.5, 1), colours, strict=True)), "zmin": low, "zmax": high}
        bar = {"thickness": 12, "outlinewidth": 0, "tickformat": self.scale.get("tickformat", "")}
        trace |= {"colorbar": bar, "hoverinfo": "text"}
        if labelled:
            return [trace, *self.labels(colours, low, high)]
        starts = self.breakpoints(range(len(self.rows)))
        if len(starts) > 0.7 * len(self.rows):  # Where nearly every point is a breakpoint, dots say nothing.
            return [trace]
        dot = {"size": 4, "color": "#1c2330", "line": {"color": "#fff", "width": 0.7}}
        return [trace, *self.marks("Breakpoint: the least that gives this figure", starts, dot, True)]

    def lines(self) -> list[Trace]:
        up, count, baseline = self.up, len(self.ys), self.baseline
        few = count <= MOST_NAMED_LINES
        shape = "hv" if isinstance(self.across, Number) and self.view != "wasted" else "linear"
        traces: list[Trace] = []
        for index in range(count):
            if few:
                line = {"color": colour(None if up else self.measure.side, index), "dash": _DASHES[index]}
            else:
                line = {"color": f"hsl({(45 - 145 * index // count) % 360},65%,52%)"}
            name = f"{up.short_title}: {up.short(self.sweep.axes[up.name][index])}" if up else "Now"
            rows = self.series(index)
            steps = self.breakpoints(at for at, _ in rows) if self.view == "measure" else []
            trace = self.data(sorted({*rows, *steps}, key=lambda each: (each[0], -each[1])))
            trace |= {"type": "scatter", "mode": "lines+markers", "name": text(name), "hoverinfo": "text"}
            trace |= {"line": line | {"shape": shape}, "marker": {"size": 5 if few else 2}}
            trace["showlegend"] = bool(up or baseline) and (few or index in (0, count // 2, count - 1))
            traces.append(trace)
        if baseline and not up and self.view == "measure":
            trace = {"type": "scatter", "mode": "lines", "name": "Pinned", "x": self.xs, "hoverinfo": "skip"}
            trace |= {
                "y": list(map(_float, baseline.rows)),
                "line": {"shape": shape, "color": GREY, "dash": "dot"},
            }
            traces.append(trace)
        return traces


def _edges(places: Sequence[int]) -> list[float]:
    half = (max(places) - min(places)) / max(len(places) - 1, 1) / 2 or 0.5
    return [min(places) - half, max(places) + half]


def check_drawable(axes: Axes) -> None:
    if len(axes) not in (1, 2):
        raise InputError(f"A chart varies one or two inputs, not {len(axes)}. Give each a list or range.")
    if prod(map(len, axes.values())) > MOST_POINTS:
        raise LimitError(f"A chart shows at most {MOST_POINTS:,} situations. Vary fewer values.")


def sweep_plot(
    sweep: Sweep,
    baseline: Sweep | None = None,
    view: View = "measure",
    lines: bool = False,
    mark: bool = True,
) -> Figure:
    points = _Points(sweep, baseline, view)
    x, y = _axis(points.across, sweep.axes[points.across.name]), points.scale
    heatmap = bool(points.up) and not lines
    labelled = heatmap and len(points.xs) <= MOST_LABELLED_COLUMNS and len(points.ys) <= 12
    if points.up and heatmap:
        traces = points.heatmap(labelled)
        x["range"], y = (
            _edges(points.xs),
            _axis(points.up, sweep.axes[points.up.name]) | {"range": _edges(points.ys)},
        )
    else:
        traces = points.lines()
    empty = [(at, isinstance(row, str)) for at, row in enumerate(points.rows) if points.heights[at] is None]
    unknown = "No breakpoint was found below" if view == "wasted" else "No attacker loss, so no ratio"
    here = sweep.current_row() if mark else None
    cross = {"symbol": "x-thin", "size": 7, "line": {"color": GREY, "width": 1.5}}
    ring = {"symbol": "circle-open", "size": 44 if labelled else 17, "color": "#0a9ad6", "line": {"width": 3}}
    for name, rows, marker in (
        ("Prohibited", [at for at, barred in empty if barred], cross),
        (unknown, [at for at, barred in empty if not barred], _NO_RATIO),
        ("This situation", [] if here is None else [here], ring),
    ):
        traces += points.marks(name, [(at, 0) for at in rows], marker, heatmap)
    return figure(traces, x, y, hovermode="closest")
