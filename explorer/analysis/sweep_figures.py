"""A sweep of one measure as lines or a heatmap. Each point carries its inputs, for a click to go there."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal

from explorer.analysis.measures import Value, show, show_change
from explorer.analysis.sweeps import Row, Sweep, difference, wasted
from explorer.core.errors import InputError, LimitError, Prohibited
from explorer.core.inputs import Column, Input, Number
from explorer.plots.style import GREY, Figure, axis, colour, figure, measure_axis, text

View = Literal["measure", "difference", "wasted"]
Trace = dict[str, Any]

MOST_POINTS = 40_000
MOST_NAMED_LINES = 6
MOST_LABELLED_COLUMNS = 8
_INK = "#1c2330"
_NO_RATIO = {"symbol": "triangle-up-open", "color": GREY}
_RISING = [[0, "#fff6d8"], [0.5, "#f0a94a"], [1, "#8f2d56"]]
_DIVERGING = [[0, "#7B61C4"], [0.5, "#f4f4f4"], [1, "#009E73"]]
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def _places(each: Input, values: Sequence[Any]) -> list[Any]:
    return list(values if isinstance(each, Number) else range(len(values)))


def _axis(each: Input, values: Sequence[Any]) -> dict[str, Any]:
    if isinstance(each, Number):
        return axis(each.title, showgrid=False, dtick=1 if max(values) - min(values) < 12 else None)
    labels = [text(each.short(value)) for value in values]
    return axis(each.title, showgrid=False, tickvals=_places(each, values), ticktext=labels)


def current_row(sweep: Sweep) -> int | None:
    """The row of the current situation, if the sweep passes through it."""
    point = []
    for name in sweep.axes:
        each, value = sweep.procedure.inputs[name], getattr(sweep.situation, name)
        if isinstance(each, Column):
            try:
                selected = sweep.procedure.resolve(sweep.situation).working.selected.get(each.table)
            except Prohibited:
                return None
            value = sweep.procedure.tables[each.table].lines[selected.line] if selected else value
        point.append(value)
    return next((at for at, other in enumerate(sweep.points()) if other == tuple(point)), None)


def _float(row: Row) -> float | None:
    return float(row[0]) if isinstance(row[0], Fraction) else None


def _hover(sweep: Sweep, baseline: Sweep | None, spare: Sequence[int | None]) -> list[str]:
    measure, inputs = sweep.measures[0], [sweep.procedure.inputs[name] for name in sweep.axes]
    said = []
    for at, (point, row) in enumerate(zip(sweep.points(), sweep.rows, strict=True)):
        lines = [f"{each.title} {each.short(value)}" for each, value in zip(inputs, point, strict=True)]
        if isinstance(row, str):
            lines.append(f"Prohibited. {row}")
        else:
            lines.append(f"{measure.label}: {show(measure, row[0])}")
            if baseline and isinstance(before := baseline.rows[at], str):
                lines.append("Prohibited in the pinned situation")
            elif baseline:
                then: Value = before[0]  # type: ignore[assignment]
                lines.append(f"pinned {show(measure, then)}, {show_change(measure, row[0] - then)}")
            if spare[at]:
                lines.append(f"{spare[at]} wasted: {point[0] - spare[at]} does the same")
        said.append("<br>".join(map(text, lines)))
    return said


class _Points:
    """A sweep laid out for plotly: for each row its place, its height, its words and its inputs."""

    def __init__(self, sweep: Sweep, baseline: Sweep | None, view: View) -> None:
        self.sweep, self.view, self.measure = sweep, view, sweep.measures[0]
        self.inputs = [sweep.procedure.inputs[name] for name in sweep.axes]
        self.across, self.up = self.inputs[0], next(iter(self.inputs[1:]), None)
        self.xs = _places(self.across, sweep.axes[self.across.name])
        self.ys = _places(self.up, sweep.axes[self.up.name]) if self.up else [0]
        counted = isinstance(self.across, Number)
        self.spare = wasted(sweep, self.across.name) if counted else [None for _ in sweep.rows]
        self.rows = (difference(sweep, baseline) if baseline and view == "difference" else sweep).rows
        self.heights = list(self.spare if view == "wasted" else map(_float, self.rows))
        self.scale = axis("Wasted") if view == "wasted" else measure_axis(self.measure)
        self.data: dict[str, list[Any]] = {
            "hovertext": _hover(sweep, baseline, self.spare),
            "customdata": [
                {each.name: each.write(value) for each, value in zip(self.inputs, point, strict=True)}
                for point in sweep.points()
            ],
        }

    def series(self, values: Sequence[Any], index: int) -> list[Any]:
        return list(values[index :: len(self.ys)])

    def marks(self, name: str, rows: Sequence[int], marker: Trace, on_heatmap: bool) -> list[Trace]:
        trace = {key: [values[at] for at in rows] for key, values in self.data.items()} | {
            "x": [self.xs[at // len(self.ys)] for at in rows],
            "y": [self.ys[at % len(self.ys)] if on_heatmap else self.heights[at] or 0 for at in rows],
        }
        look = {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "showlegend": True}
        return (
            [{**trace, **look, "hoverinfo": "skip" if on_heatmap else "text", "cliponaxis": False}]
            if rows
            else []
        )

    def labels(self, low: float, high: float) -> list[Trace]:
        """Each cell's figure, in ink that stands out from its colour."""
        drawn = {at: height for at, height in enumerate(self.heights) if height is not None}
        words = show_change if self.view == "difference" else show
        rows: Any = self.rows
        said = [
            str(self.spare[at]) if self.view == "wasted" else words(self.measure, rows[at][0]) for at in drawn
        ]
        dark = [self.view != "difference" and height > low + 0.7 * (high - low) for height in drawn.values()]
        look = {"mode": "text", "text": list(map(text, said)), "showlegend": False}
        font = {"color": ["#fff" if each else _INK for each in dark], "size": 11}
        return [each | look | {"textfont": font} for each in self.marks("Figures", list(drawn), {}, True)]

    def heatmap(self, labelled: bool) -> list[Trace]:
        drawn = [each for each in self.heights if each is not None] or [0]
        low, high, colours = min(drawn), max(drawn), _RISING
        if self.view == "difference":
            high, colours = max(high, -low) or 1, _DIVERGING
            low = -high
        grids = {"z": self.heights, **self.data}
        trace: Trace = {
            key: [self.series(each, y) for y in range(len(self.ys))] for key, each in grids.items()
        }
        trace |= {"type": "heatmap", "x": self.xs, "y": self.ys, "hoverinfo": "text"}
        trace |= {"colorscale": colours, "zmin": low, "zmax": high if high > low else low + 1}
        trace["colorbar"] = {
            "thickness": 12,
            "outlinewidth": 0,
            "tickformat": self.scale.get("tickformat", ""),
        }
        if labelled:
            return [trace, *self.labels(low, high)]
        starts = [at for at, each in enumerate(self.spare) if each == 0 and at >= len(self.ys)]
        if len(starts) > 0.7 * len(self.spare):  # Where nearly every point is a breakpoint, dots say nothing.
            return [trace]
        dot = {"size": 4, "color": _INK, "line": {"color": "#fff", "width": 0.7}}
        return [trace, *self.marks("Breakpoint: the least that gives this figure", starts, dot, True)]

    def lines(self, baseline: Sweep | None) -> list[Trace]:
        up, count = self.up, len(self.ys)
        few = count <= MOST_NAMED_LINES
        shape = "hv" if isinstance(self.across, Number) and self.view != "wasted" else "linear"
        traces: list[Trace] = []
        for index in range(count):
            if few:
                line = {"color": colour(None if up else self.measure.side, index), "dash": _DASHES[index]}
            else:
                line = {"color": f"hsl({(45 - 145 * index // count) % 360},65%,52%)"}
            name = f"{up.short_title}: {up.short(self.sweep.axes[up.name][index])}" if up else "Now"
            trace: Trace = {
                key: self.series(each, index) for key, each in {"y": self.heights, **self.data}.items()
            }
            trace |= {"type": "scatter", "mode": "lines+markers", "name": text(name), "x": self.xs}
            trace |= {
                "line": line | {"shape": shape},
                "marker": {"size": 5 if few else 2},
                "hoverinfo": "text",
            }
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


def sweep_chart(
    sweep: Sweep,
    baseline: Sweep | None = None,
    view: View = "measure",
    lines: bool = False,
    mark: bool = True,
) -> Figure:
    if len(sweep.axes) not in (1, 2):
        raise InputError(
            f"A chart varies one or two inputs, not {len(sweep.axes)}. Give each a list or range."
        )
    if len(sweep.rows) > MOST_POINTS:
        raise LimitError(f"A chart shows at most {MOST_POINTS:,} situations. Vary fewer values.")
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
        traces = points.lines(baseline)
    empty = [(at, isinstance(row, str)) for at, row in enumerate(points.rows) if points.heights[at] is None]
    here = current_row(sweep) if mark else None
    cross = {"symbol": "x-thin", "size": 7, "line": {"color": GREY, "width": 1.5}}
    ring = {"symbol": "circle-open", "size": 44 if labelled else 17, "color": "#0a9ad6", "line": {"width": 3}}
    for name, rows, marker in (
        ("Prohibited", [at for at, barred in empty if barred], cross),
        ("No attacker loss, so no ratio", [at for at, barred in empty if not barred], _NO_RATIO),
        ("This situation", [] if here is None else [here], ring),
    ):
        traces += points.marks(name, rows, marker, heatmap)
    return figure(traces, x, y, hovermode="closest")
