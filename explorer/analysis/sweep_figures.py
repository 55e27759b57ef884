"""A sweep of one measure as lines or a heatmap. Each point carries its inputs, for a click to go there."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal

from explorer.analysis.measures import Value, show, show_change
from explorer.analysis.sweeps import Row, Sweep, difference, wasted
from explorer.core.errors import InputError, LimitError, Prohibited
from explorer.core.inputs import Column, Input, Number
from explorer.figures.style import GREY, Figure, axis, colour, figure, measure_axis, text

View = Literal["measure", "difference", "wasted"]

MOST_POINTS = 40_000
MOST_NAMED_LINES = 6
_RISING = [[0, "#fff6d8"], [0.5, "#f0a94a"], [1, "#8f2d56"]]
_DIVERGING = [[0, "#7B61C4"], [0.5, "#f4f4f4"], [1, "#009E73"]]
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def short(each: Input, value: Any) -> str:
    """A value without the explanation in brackets."""
    return each.show(value).split(" (")[0]


def _places(each: Input, values: Sequence[Any]) -> list[Any]:
    return list(values if isinstance(each, Number) else range(len(values)))


def _axis(each: Input, values: Sequence[Any]) -> dict[str, Any]:
    if isinstance(each, Number):
        return axis(each.title, showgrid=False, dtick=1 if max(values) - min(values) < 12 else None)
    labels = [text(short(each, value)) for value in values]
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
        lines = [f"{each.title} {short(each, value)}" for each, value in zip(inputs, point, strict=True)]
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
    across, up, *_ = *(sweep.procedure.inputs[name] for name in sweep.axes), None
    assert across
    spare = wasted(sweep, across.name) if isinstance(across, Number) else [None] * len(sweep.rows)
    shown = difference(sweep, baseline) if baseline and view == "difference" else sweep
    heights = list(spare if view == "wasted" else map(_float, shown.rows))
    xs = _places(across, sweep.axes[across.name])
    ys = _places(up, sweep.axes[up.name]) if up else [0]
    points = {
        "x": [x for x in xs for _ in ys],
        "y": ys * len(xs),
        "hovertext": _hover(sweep, baseline, spare),
        "customdata": [
            {
                name: sweep.procedure.inputs[name].write(value)
                for name, value in zip(sweep.axes, point, strict=True)
            }
            for point in sweep.points()
        ],
    }
    measure = sweep.measures[0]
    scale = axis("Wasted") if view == "wasted" else measure_axis(measure)
    heatmap = up and not lines

    def marks(name: str, rows: Sequence[int], marker: dict[str, Any]) -> list[dict[str, Any]]:
        chosen = {key: [values[at] for at in rows] for key, values in points.items()}
        chosen |= {} if heatmap else {"y": [heights[at] or 0 for at in rows]}
        trace = {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "showlegend": True}
        return (
            [trace | chosen | {"hoverinfo": "skip" if heatmap else "text", "cliponaxis": False}]
            if rows
            else []
        )

    def series(values: Sequence[Any], index: int) -> list[Any]:
        return list(values[index :: len(ys)])

    gaps = [at for at, row in enumerate(shown.rows) if isinstance(row, str)]
    blanks = [at for at, row in enumerate(shown.rows) if heights[at] is None and not isinstance(row, str)]
    traces: list[dict[str, Any]] = []
    if up and heatmap:
        rows = range(len(ys))
        grid = {key: [series(points[key], y) for y in rows] for key in ("hovertext", "customdata")}
        paint: dict[str, Any] = {"colorscale": _RISING}
        if view == "difference":
            reach = max((abs(each) for each in heights if each), default=1)
            paint = {"colorscale": _DIVERGING, "zmin": -reach, "zmax": reach}
        traces.append(
            {
                "type": "heatmap",
                "x": xs,
                "y": ys,
                "z": [series(heights, y) for y in rows],
                "hoverinfo": "text",
            }
            | {"colorbar": {"thickness": 12, "outlinewidth": 0, "tickformat": scale.get("tickformat", "")}}
            | grid
            | paint
        )
        starts = [at for at, each in enumerate(spare) if each == 0 and at >= len(ys)]
        if len(starts) < 0.7 * len(spare):  # Where nearly every point is a breakpoint, dots say nothing.
            dot = {"size": 4, "color": "#1c2330", "line": {"color": "#fff", "width": 0.7}}
            traces += marks("Breakpoint: the least that gives this figure", starts, dot)
        scale = _axis(up, sweep.axes[up.name])
    else:
        shape = "hv" if isinstance(across, Number) and view != "wasted" else "linear"
        for index in range(len(ys)):
            line: dict[str, Any] = {"shape": shape, "color": colour(None if up else measure.side, index)}
            if len(ys) > MOST_NAMED_LINES:
                line["color"] = f"hsl({(45 - 145 * index // len(ys)) % 360},65%,52%)"
            else:
                line["dash"] = _DASHES[index]
            name = f"{up.title} {short(up, sweep.axes[up.name][index])}" if up else "Now"
            named = len(ys) <= MOST_NAMED_LINES or index in (0, len(ys) // 2, len(ys) - 1)
            traces.append(
                {"type": "scatter", "mode": "lines+markers", "name": text(name), "line": line, "x": xs}
                | {"y": series(heights, index), "marker": {"size": 5 if len(ys) <= MOST_NAMED_LINES else 2}}
                | {key: series(points[key], index) for key in ("hovertext", "customdata")}
                | {"hoverinfo": "text", "showlegend": named and bool(up or baseline)}
            )
        if baseline and not up and view == "measure":
            traces.append(
                {"type": "scatter", "mode": "lines", "name": "Pinned", "x": xs, "hoverinfo": "skip"}
                | {
                    "y": list(map(_float, baseline.rows)),
                    "line": {"shape": shape, "color": GREY, "dash": "dot"},
                }
            )
    traces += marks(
        "Prohibited", gaps, {"symbol": "x-thin", "size": 7, "line": {"color": GREY, "width": 1.5}}
    )
    traces += marks("No attacker loss, so no ratio", blanks, {"symbol": "triangle-up-open", "color": GREY})
    here = current_row(sweep) if mark else None
    ring = {"symbol": "circle-open", "size": 17, "color": "#0a9ad6", "line": {"width": 3}}
    traces += marks("This situation", [] if here is None else [here], ring)
    wide = _axis(across, sweep.axes[across.name])
    if heatmap:
        for each, places in ((wide, xs), (scale, ys)):
            half = (max(places) - min(places)) / max(len(places) - 1, 1) / 2 or 0.5
            each["range"] = [min(places) - half, max(places) + half]
    return figure(traces, wide, scale, hovermode="closest")
