"""Measures as one input runs through its values, with the present situation marked."""

from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from explorer.core.chance import Chance
from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO, Column, Number
from explorer.core.measures import Measure
from explorer.core.plots import Curve
from explorer.core.procedure import AnyProcedure
from explorer.core.result import Result
from explorer.figures.style import (
    GREY,
    Figure,
    axis,
    colour,
    difference,
    figure,
    measure_axis,
    series_name,
    text,
)

MOST_MARKED_POINTS = 12  # Over so few values, steps would hide the last one.


class _Backdrop(NamedTuple):
    """A situation less all that the curve does not depend on, so that a slider's drag reuses one curve."""

    procedure: AnyProcedure
    situation: Any


def _backdrop(result: Result, name: str) -> _Backdrop:
    procedure, column = result.procedure, result.procedure.column
    blank = [name]
    if column and name == column.name:
        blank += column.replaces
    elif column and name in column.replaces:  # A picked column would hold the curve flat.
        blank.append(column.name)
    return _Backdrop(
        procedure, result.situation._replace(**{each: procedure.inputs[each].default for each in blank})
    )


def _along(backdrop: _Backdrop, name: str, values: tuple[Any, ...]) -> list[Chance[Any] | None]:
    def chance(value: object) -> Chance[Any] | None:
        try:
            return backdrop.procedure.chance(backdrop.situation._replace(**{name: value}))
        except Prohibited:
            return None

    return list(map(chance, values))


def _measured(measure: Measure, chances: list[Chance[Any] | None]) -> list[Fraction | None]:
    known = {chance: measure.of(chance) for chance in set(chances) if chance}
    return [known[chance] if chance else None for chance in chances]


def _floats(values: list[Fraction | None]) -> list[float | None]:
    return [None if value is None else float(value) for value in values]


@lru_cache(maxsize=256)
def _traces(
    plot: Curve, values: tuple[Any, ...], ours: _Backdrop, pinned: _Backdrop | None
) -> list[dict[str, Any]]:
    varied = ours.procedure.inputs[plot.input]
    numeric = isinstance(varied, Number)
    x = values if numeric else [text(varied.short(value)) for value in values]
    stepped = numeric and len(values) > MOST_MARKED_POINTS
    chances = _along(ours, plot.input, values)
    pinned_chances = _along(pinned, plot.input, values) if pinned else None
    traces: list[dict[str, Any]] = []
    for index, measure in enumerate(plot.measures):
        now = _measured(measure, chances)
        hover = ["prohibited" if value is None else text(measure.show(value)) for value in now]
        line = {"color": colour(measure.side, index), "shape": "hv" if stepped else "linear"}
        if pinned_chances:
            before = _measured(measure, pinned_chances)
            for at, (new, old) in enumerate(zip(now, before, strict=True)):
                if new is not None and old is not None:
                    hover[at] += text(
                        f" (pinned {measure.show(old)}, {difference(measure.style, new - old)})"
                    )
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "name": "Pinned",
                    "x": x,
                    "y": _floats(before),
                    "line": {**line, "dash": "dot", "width": 1.5},
                    "hoverinfo": "skip",
                    "showlegend": not index,
                    "legendrank": 2000,
                }
            )
        traces.append(
            {
                "type": "scatter",
                "mode": "lines" if stepped else "lines+markers",
                "name": series_name(plot.measures, index),
                "x": x,
                "y": _floats(now),
                "line": {**line, "dash": "8px,2px" if index % 2 else "solid"},
                "marker": {"symbol": index, "size": 7},
                "hovertext": hover,
                "hovertemplate": "%{hovertext}",
            }
        )
    return traces


def curve(plot: Curve, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    varied, column = result.procedure.inputs[plot.input], result.procedure.column
    here, values = getattr(result.situation, plot.input), tuple(varied.values())
    if isinstance(varied, Column):
        values, selected = values[1:], result.working.selected.get(varied.table)
        here = values[selected.line] if selected else None
        # Odds past the table's end may count for more than its last column does.
        (picked,) = _along(_backdrop(result, plot.input), plot.input, (here,)) if here else [None]
        here = here if picked and picked.weights == result.chance.weights else None
    elif column and plot.input in column.replaces and getattr(result.situation, column.name) != AUTO:
        here = None
    numeric = isinstance(varied, Number)
    if numeric and here is not None and here not in values:
        values = tuple(sorted({*values, *range(values[-1], here, here // 40 + 1), here}))
    shapes = []
    if here in values:
        at = here if numeric else values.index(here)
        marker = {"color": GREY, "dash": "dot", "width": 2}
        shapes.append({"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": marker})
    traces = _traces(
        plot, values, _backdrop(result, plot.input), _backdrop(pinned, plot.input) if pinned else None
    )
    across = axis(varied.title, type="linear" if numeric else "category", showgrid=False)
    return figure(traces, across, measure_axis(plot.measures[0]), shapes=shapes, hovermode="x unified")
