"""Measures as one input runs through its values, with the present situation marked."""

from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from explorer.core.effort import Allowance, check_time
from explorer.core.errors import LimitError, Prohibited, RuleError
from explorer.core.inputs import Choice, Column, Number
from explorer.core.picking import released
from explorer.core.plots import Curve
from explorer.core.procedure import AnyProcedure
from explorer.core.result import Result
from explorer.plots.style import (
    GREY,
    Figure,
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


class _Held(NamedTuple):
    """A situation less all that the curve does not depend on, so that a slider's drag reuses one curve."""

    procedure: AnyProcedure
    situation: Any


def _held(result: Result, name: str) -> _Held:
    procedure, column = result.procedure, result.procedure.column
    blank = [name, *(column.ignores or () if column and name == column.name else ())]
    situation = released(procedure, result.situation, [name])
    return _Held(procedure, situation._replace(**{each: procedure.inputs[each].default for each in blank}))


Share = tuple[int, int]  # A fraction's two parts, which are far quicker to look up than the fraction.
Run = tuple[tuple[Share, ...] | None, ...]  # At each value, every measure; None where it is prohibited.
_SKIPPED = ()  # In a run, a value that there was no work left for.


@lru_cache(maxsize=16_384)
def _point(procedure: AnyProcedure, plot: Curve, assessment: Any) -> tuple[Share, ...]:
    """Neighbouring curves share most of their points."""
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


@lru_cache(maxsize=256)
def _along(plot: Curve, held: _Held, values: tuple[Any, ...], work: int) -> Run:
    procedure, situation = held
    fields = list(situation)
    varied = procedure.inputs[plot.input]
    varied_field = situation._fields.index(plot.input)
    run: list[tuple[Share, ...] | None] = [_SKIPPED] * len(values)
    too_large = len(values)  # The first place that is past a rule's own limit. Later ones would be too.
    with Allowance(work):
        for place in _coarse_to_fine(len(values)):
            value = fields[varied_field] = values[place]
            if place > too_large:
                continue
            if isinstance(varied, Choice) and value not in varied.options:  # A baseline may lack a column.
                run[place] = None
                continue
            check_time()
            try:
                assessment = procedure.assessment(tuple.__new__(type(situation), fields))
                run[place] = _point(procedure, plot, assessment)
            except LimitError:
                too_large = place
            except (Prohibited, RuleError):  # Such as a division by zero at one end of a slider.
                run[place] = None
    return tuple(run)


def share_of_work(procedure: AnyProcedure, work: int = MOST_WORK) -> int:
    """What each of a procedure's curves may take."""
    curves = sum(isinstance(plot, Curve) for plot in procedure.plots)
    return work // max(curves, 1)


def _series(run: Run, index: int) -> list[Fraction | None]:
    return [Fraction(*point[index]) if point else None for point in run]


def _floats(values: list[Fraction | None]) -> list[float | None]:
    return [None if value is None else float(value) for value in values]


def _mode(run: Run, usual: str) -> str:
    """A line through values that were skipped would be a guess."""
    return "markers" if _SKIPPED in run else usual


@lru_cache(maxsize=1024)
def _traces(
    plot: Curve, x: tuple[Any, ...], stepped: bool, ours: Run, pinned: Run | None
) -> list[dict[str, Any]]:
    traces: list[dict[str, Any]] = []
    for index, measure in enumerate(plot.measures):
        now = _series(ours, index)
        hover = ["prohibited" if value is None else text(measure.show(value)) for value in now]
        line = {"color": colour(measure.side, index), "shape": "hv" if stepped else "linear"}
        if pinned:
            before = _series(pinned, index)
            for at, (new, old) in enumerate(zip(now, before, strict=True)):
                if new is not None and old is not None:
                    hover[at] += text(
                        f" (pinned {measure.show(old)}, {difference(measure.style, new - old)})"
                    )
            traces.append(
                {
                    "type": "scatter",
                    "mode": _mode(pinned, "lines"),
                    "marker": {"color": line["color"], "symbol": "circle-open", "size": 11},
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
                "mode": _mode(ours, "lines" if stepped else "lines+markers"),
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


def _stands_in(result: Result, name: str, column: str) -> bool:
    """Odds past the table's end may count for more than its last column does."""
    try:
        picked = result.procedure.chance(_held(result, name).situation._replace(**{name: column}))
    except Prohibited:
        return False
    return picked is result.chance or picked.weights == result.chance.weights


@lru_cache(maxsize=256)
def _layout(plot: Curve, title: str, numeric: bool, at: int | None) -> dict[str, Any]:
    marker = {"color": GREY, "dash": "dot", "width": 2}
    shape = {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": marker}
    across = axis(title, type="linear" if numeric else "category", showgrid=False)
    shapes = [] if at is None else [shape]
    return layout(across, measure_axis(plot.measures[0]), shapes=shapes, hovermode="x unified")


def _with_skipped_named(layout: dict[str, Any], x: tuple[Any, ...], skipped: int) -> dict[str, Any]:
    words = f"Drawn at {len(x) - skipped} of {len(x)} values: the others take too long."
    above = {"xref": "paper", "x": 1, "xanchor": "right", "yref": "paper", "y": 1, "yanchor": "bottom"}
    note = {"text": words, "showarrow": False, "font": {"size": 11}, "yshift": 20, **above}
    across = layout["xaxis"]
    if across["type"] == "linear":
        room = (x[-1] - x[0]) / 40
        across = {**across, "range": [x[0] - room, x[-1] + room]}
    return {**layout, "xaxis": across, "annotations": [note]}


def curve(plot: Curve, result: Result, pinned: Result | None, work: int) -> Figure:
    """Drawn at as many values as `work` allows. A baseline's curve may take as much again."""
    varied = result.procedure.inputs[plot.input]
    here, offered = getattr(result.situation, plot.input), varied.values()
    values = tuple(offered[:: len(offered) // MOST_POINTS + 1] if isinstance(varied, Number) else offered)
    if isinstance(varied, Column):
        values, selected = values[1:], result.working.selected.get(varied.table)
        here = values[selected.line] if selected else None
        here = here if here and _stands_in(result, plot.input, here) else None
    elif released(result.procedure, result.situation, [plot.input]) != result.situation:
        here = None
    numeric = isinstance(varied, Number)
    if numeric and here is not None and here not in values:
        values = tuple(sorted({*values, *range(values[-1], here, here // 40 + 1), here}))
    at = None if here not in values else here if numeric else values.index(here)
    x = values if numeric else tuple([text(varied.short(value)) for value in values])
    ours = _along(plot, _held(result, plot.input), values, work)
    if ours.count(_SKIPPED) == len(ours):
        return notice(
            "Not drawn: its points take too long to work out.<br>The Sweep tab can work through them."
        )
    before = _along(plot, _held(pinned, plot.input), values, work) if pinned else None
    traces = _traces(plot, x, numeric and len(values) > MOST_MARKED_POINTS, ours, before)
    frame = _layout(plot, varied.title, numeric, at)
    if skipped := ours.count(_SKIPPED) or (before or ()).count(_SKIPPED):
        frame = _with_skipped_named(frame, x, skipped)
    return {"data": traces, "layout": frame}
