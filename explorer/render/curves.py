"""Draws a curve: some measures as one input runs through its values, at as many as there is time for.

While a slider is dragged, most of a curve stays the same. So its points, traces and layout are cached, and
callers must not change what they are given.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from explorer.model.effort import Allowance, check_time
from explorer.model.errors import LimitError, Prohibited, RuleError
from explorer.model.inputs import Choice, ColumnChoice, Input, Number
from explorer.model.measures import Measure
from explorer.model.plots import Curve
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation, Value
from explorer.model.result import Result
from explorer.render.style import (
    GREY,
    Figure,
    Settings,
    axis,
    colour,
    difference,
    layout,
    measure_axis,
    notice,
    series_name,
    text,
)

MOST_POINTS = 200
MOST_WORK = 5_000_000  # For all of a procedure's curves in one situation.
FIRST_POINTS = 8
MOST_MARKED_POINTS = 12  # Over so few values, steps would hide the last one.

# Each measure at one value, as a fraction's two parts, which are far quicker to hash than the fraction.
_Point = tuple[tuple[int, int], ...]
_Points = tuple[_Point | None, ...]  # None where the situation is prohibited.
_SKIPPED: _Point = ()  # There was no work left for it.


class _Across(NamedTuple):
    """The input's values along the curve, and the one on show, if the curve passes through it."""

    values: tuple[Value, ...]
    here: Value | None


def share_of_work(procedure: Procedure, work: int = MOST_WORK) -> int:
    """What each of a procedure's curves may take."""
    curves = sum(isinstance(plot, Curve) for plot in procedure.plots)
    return work // max(curves, 1)


def curve(plot: Curve, result: Result, pinned: Result | None, work: int) -> Figure:
    """Drawn at as many values as `work` allows. A baseline's curve may take as much again."""
    varied = result.procedure.inputs[plot.input]
    values, here = _across(varied, result)
    ours = _points(plot, result.procedure, _held(result, plot.input), values, work)
    skipped = ours.count(_SKIPPED)
    if skipped == len(ours):
        words = "Not drawn: its points take too long to work out.<br>The Sweep tab can work through them."
        return notice(words)
    before = None
    if pinned:
        before = _points(plot, pinned.procedure, _held(pinned, plot.input), values, work)
        skipped = skipped or before.count(_SKIPPED)

    numeric = isinstance(varied, Number)
    x = values
    marked = here
    if not numeric:
        x = tuple([text(varied.short(value)) for value in values])
        marked = None if here is None else values.index(here)
    stepped = numeric and len(values) > MOST_MARKED_POINTS
    frame = _layout(plot, varied.title, numeric, marked)
    if skipped:
        frame = _with_skipped_named(frame, varied.title, x, skipped)
    return {"data": _traces(plot, x, stepped, ours, before), "layout": frame}


def _across(varied: Input, result: Result) -> _Across:
    if isinstance(varied, ColumnChoice):
        return _across_columns(varied, result)
    here = None
    if released(result.procedure, result.situation, [varied.name]) == result.situation:
        here = varied.value_in(result.situation)
    if not isinstance(varied, Number):
        return _Across(tuple(varied.values()), here)
    offered = varied.values()
    numbers = list(offered[:: len(offered) // MOST_POINTS + 1])
    if (
        isinstance(here, int) and here not in numbers
    ):  # It lies between two of them, or past the slider's end.
        beyond = range(numbers[-1], here, here // 40 + 1)
        numbers = sorted({*numbers, *beyond, here})
    return _Across(tuple(numbers), here)


def _across_columns(varied: ColumnChoice, result: Result) -> _Across:
    _worked_out, *columns = varied.values()
    selected = result.working.selected.get(varied.table)
    if selected and _stands_in(result, varied.name, columns[selected.line]):
        return _Across(tuple(columns), columns[selected.line])
    return _Across(tuple(columns), None)


def _stands_in(result: Result, name: str, column: Value) -> bool:
    """Whether picking a column gives this result. Odds past the table's end may count for more."""
    situation = _held(result, name)._replace(**{name: column})
    try:
        picked = result.procedure.chance(situation)
    except Prohibited:
        return False
    return picked is result.chance or picked.weights == result.chance.weights


def _held(result: Result, name: str) -> Situation:
    """The situation less all that the curve does not depend on, so that a slider's drag reuses one curve."""
    procedure = result.procedure
    column = procedure.column
    blanked = [name]
    if column and name == column.name:
        blanked += column.ignores or ()
    defaults = {blank: procedure.inputs[blank].default for blank in blanked if blank in procedure.inputs}
    return released(procedure, result.situation, [name])._replace(**defaults)


@lru_cache(maxsize=256)
def _points(
    plot: Curve, procedure: Procedure, held: Situation, values: tuple[Value, ...], work: int
) -> _Points:
    varied = procedure.inputs[plot.input]
    situation_at = varied.along(held)
    points: list[_Point | None] = [_SKIPPED] * len(values)
    too_large = len(values)  # The first place that is past a rule's own limit. Later ones would be too.
    with Allowance(work):
        for place in _coarse_to_fine(len(values)):
            if place > too_large:
                continue
            value = values[place]
            if isinstance(varied, Choice) and value not in varied.options:  # A baseline may lack a column.
                points[place] = None
                continue
            check_time()
            try:
                points[place] = _point(procedure, plot, procedure.assessment(situation_at(value)))
            except LimitError:
                too_large = place
            except (Prohibited, RuleError):  # Such as a division by zero at one end of a slider.
                points[place] = None
    return tuple(points)


@lru_cache(maxsize=16_384)
def _point(procedure: Procedure, plot: Curve, assessment: Hashable) -> _Point:
    chance = procedure.roll(assessment, procedure.tables)
    return tuple([measure.of(chance).as_integer_ratio() for measure in plot.measures])


def _coarse_to_fine(count: int) -> list[int]:
    """The places along a curve, so ordered that the first few are spread over its length."""
    stride = 1 << (count // FIRST_POINTS).bit_length()
    places = [*range(0, count, stride), count - 1]
    while stride > 1:
        stride //= 2
        places += range(0, count, stride)
    return list(dict.fromkeys(places))


@lru_cache(maxsize=1024)
def _traces(
    plot: Curve, x: tuple[Value, ...], stepped: bool, ours: _Points, pinned: _Points | None
) -> list[Settings]:
    traces: list[Settings] = []
    for index, measure in enumerate(plot.measures):
        now = _series(ours, index)
        before = now
        ink = colour(measure.side, index)
        line = {"color": ink, "shape": "hv" if stepped else "linear"}
        if pinned:
            before = _series(pinned, index)
            traces.append(
                {
                    "type": "scatter",
                    "mode": _mode(pinned, marked=False),
                    "marker": {"color": ink, "symbol": "circle-open", "size": 11},
                    "name": "Pinned",
                    "x": x,
                    "y": _floats(before),
                    "line": {**line, "dash": "dot", "width": 1.5},
                    "hoverinfo": "skip",
                    "showlegend": index == 0,
                    "legendrank": 2000,
                }
            )
        hover = [_hover(measure, new, old if pinned else None) for new, old in zip(now, before, strict=True)]
        traces.append(
            {
                "type": "scatter",
                "mode": _mode(ours, marked=not stepped),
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


def _series(points: _Points, index: int) -> list[Fraction | None]:
    """One measure at every point."""
    return [Fraction(*point[index]) if point else None for point in points]


def _floats(values: Sequence[Fraction | None]) -> list[float | None]:
    return [None if value is None else float(value) for value in values]


def _hover(measure: Measure, value: Fraction | None, pinned: Fraction | None) -> str:
    if value is None:
        return "prohibited"
    words = measure.show(value)
    if pinned is not None:
        words += f" (pinned {measure.show(pinned)}, {difference(measure.style, value - pinned)})"
    return text(words)


def _mode(points: _Points, *, marked: bool) -> str:
    if _SKIPPED in points:  # A line through values that were skipped would be a guess.
        return "markers"
    if marked:
        return "lines+markers"
    return "lines"


@lru_cache(maxsize=256)
def _layout(plot: Curve, title: str, numeric: bool, marked: Value | None) -> Settings:
    shapes = []
    if marked is not None:
        dotted = {"color": GREY, "dash": "dot", "width": 2}
        place = {"x0": marked, "x1": marked, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append({"type": "line", "name": "cursor", "line": dotted, **place})  # A picture leaves it out.
    across = axis(title, type="linear" if numeric else "category", showgrid=False)
    return layout(across, measure_axis(plot.measures[0]), shapes=shapes, hovermode="x unified")


def _with_skipped_named(frame: Settings, title: str, x: Sequence[Value], skipped: int) -> Settings:
    note = {
        "text": f"Drawn at {len(x) - skipped} of {len(x)} values: the others take too long.",
        "showarrow": False,
        "font": {"size": 11},
        "xref": "paper",
        "x": 1,
        "xanchor": "right",
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
        "yshift": 20,
    }
    named = {**frame, "annotations": [note]}
    first, last = x[0], x[-1]
    if isinstance(first, int) and isinstance(last, int):  # The axis must reach the values left out too.
        room = (last - first) / 40
        named["xaxis"] = axis(title, type="linear", showgrid=False, range=[first - room, last + room])
    return named
