"""A sweep of one measure as lines or a heatmap. Each point carries its inputs, for a click to go there."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import prod
from typing import Any, Literal

from explorer.core.errors import InputError, LimitError
from explorer.core.inputs import Input, Number
from explorer.core.measures import Measure
from explorer.core.studies import Axes, Row, Sweep, Value, show
from explorer.plots.style import GREY, Figure, axis, colour, difference, figure, measure_axis, text

View = Literal["measure", "difference", "wasted"]
Trace = dict[str, Any]

MOST_POINTS = 40_000
MOST_NAMED_LINES = 6
MOST_LABELLED_COLUMNS = 8
_NO_RATIO = {"symbol": "triangle-up-open", "color": GREY}
_RISING = ("#fff6d8", "#f0a94a", "#8f2d56")
_DIVERGING = ("#7B61C4", "#f4f4f4", "#009E73")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def show_change(measure: Measure, change: Value) -> str:
    return difference(measure.style, change) if isinstance(change, Fraction) else "no ratio"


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
