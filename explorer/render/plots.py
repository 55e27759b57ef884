"""Draws the plots that a procedure declares, with the pinned baseline beside them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, singledispatch
from itertools import accumulate
from typing import Any, NamedTuple

from explorer.model.effort import Allowance, check_time, spend
from explorer.model.errors import LimitError, Prohibited, RuleError
from explorer.model.inputs import Choice, ColumnChoice, Number
from explorer.model.measures import percent
from explorer.model.plots import Bars, Curve, Grid, Joint, Ledger, Plot, StatusLadder
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.model.result import Result, rank
from explorer.render.diagrams import grid, ladder, ledger
from explorer.render.style import (
    GREY,
    HEAT,
    Figure,
    axis,
    colour,
    difference,
    figure,
    layout,
    measure_axis,
    notice,
    paint,
    series_name,
    text,
)

MOST_POINTS = 200
MOST_WORK = 5_000_000  # For all of a procedure's curves in one situation.
FIRST_POINTS = 8
MOST_MARKED_POINTS = 12  # Over so few values, steps would hide the last one.


class _Held(NamedTuple):
    """A situation less all that the curve does not depend on, so that a slider's drag reuses one curve."""

    procedure: Procedure
    situation: Situation


def _held(result: Result, name: str) -> _Held:
    procedure, column = result.procedure, result.procedure.column
    blank = [name, *(column.ignores or () if column and name == column.name else ())]
    situation = released(procedure, result.situation, [name])
    return _Held(procedure, situation._replace(**{each: procedure.inputs[each].default for each in blank}))


Share = tuple[int, int]  # A fraction's two parts, which are far quicker to look up than the fraction.
Run = tuple[tuple[Share, ...] | None, ...]  # At each value, every measure; None where it is prohibited.
_SKIPPED = ()  # In a run, a value that there was no work left for.


@lru_cache(maxsize=16_384)
def _point(procedure: Procedure, plot: Curve, assessment: Any) -> tuple[Share, ...]:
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


def share_of_work(procedure: Procedure, work: int = MOST_WORK) -> int:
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
    here = getattr(result.situation, plot.input)
    offered: Sequence[Any] = varied.values()
    values = tuple(offered[:: len(offered) // MOST_POINTS + 1] if isinstance(varied, Number) else offered)
    if isinstance(varied, ColumnChoice):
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


MOST_BARS = 40
MOST_PLOT_WORK = 4_000_000
QUICK_WORK = 250_000  # A plot that takes no more keeps nobody waiting.
# What it takes to word one and have the browser draw it, in steps of work.
_WORK_A_BAR = 2000
_WORK_A_SQUARE = 350
_NEVER = Fraction(0)


def draw(
    plot: Plot,
    result: Result,
    pinned: Result | None = None,
    at_least: bool = False,
    curve_work: int | None = None,
) -> Figure:
    """A plot within its allowance of work: a curve gives up points, and any other says it is too large."""
    if isinstance(plot, Curve):
        return curve(plot, result, pinned, curve_work or share_of_work(result.procedure))
    with Allowance(MOST_PLOT_WORK):
        return _draw(plot, result, pinned, at_least)
    return notice("Not drawn: this plot is too large.<br>Its figures are in the results' export.")


@singledispatch
def _draw(plot: Plot, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    raise NotImplementedError(f"Nothing draws a {type(plot).__name__}.")


_draw.register(StatusLadder, ladder)
_draw.register(Grid, grid)
_draw.register(Ledger, ledger)


def _values(outcomes: Sequence[str], results: Sequence[Result]) -> list[Any]:
    """An axis for some outcomes: every named value, or every number from 0 to the highest."""
    names = results[0].procedure.outcomes[outcomes[0]].names
    if names:
        return list(names)
    ends = [each.chance.only(tuple(outcomes)).weights for each in results]
    seen = list({getattr(end, name): 0 for each in ends for name in outcomes for end in each})
    if all(isinstance(value, str) for value in seen):
        return seen  # As the rolls reach them, which is their order on the table.
    if all(type(value) is int and 0 <= value <= MOST_BARS for value in seen):
        return list(range(max(*seen, 1) + 1))
    return sorted(seen, key=lambda value: rank(value, []))


@_draw.register
def _bars(plot: Bars, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    declared = [result.procedure.outcomes[name] for name in plot.outcomes]
    values = _values(plot.outcomes, [result, pinned] if pinned else [result])
    spend(len(values) * len(plot.outcomes) * _WORK_A_BAR)
    labels = [text(declared[0].show(value)) + ("+" if at_least else "") for value in values]

    def shares(source: Result, name: str) -> list[Fraction]:
        distribution = source.distribution(name)
        exactly = [distribution.get(value, _NEVER) for value in values]
        return list(accumulate(reversed(exactly)))[::-1] if at_least else exactly

    traces: list[dict[str, Any]] = []
    tallest = Fraction(0)
    for index, (name, outcome) in enumerate(zip(plot.outcomes, declared, strict=True)):
        now = shares(result, name)
        before = shares(pinned, name) if pinned else now
        tallest = max(tallest, *now, *before)
        said = [text(percent(share, 0)) if share else "" for share in now]
        hover = [
            f"{text(outcome.label)} {label}: {text(percent(share))}"
            for label, share in zip(labels, now, strict=True)
        ]
        shared: dict[str, Any] = {"type": "bar", "x": labels, "offsetgroup": name, "textfont": {"size": 10}}
        shared |= {"textposition": "outside", "cliponaxis": False, "constraintext": "none"}
        shared |= {"hovertext": hover, "hoverinfo": "text"}
        if pinned:
            over_pinned = [""] * len(values)
            for at, (ours, theirs) in enumerate(zip(now, before, strict=True)):
                hover[at] += text(f" (pinned {percent(theirs)}, {difference('chance', ours - theirs)})")
                if points := round((ours - theirs) * 100):
                    said[at] = f"{said[at] or '0%'}<br>{points:+}"
                if theirs > ours:  # The figure goes above the taller of the two bars.
                    over_pinned[at], said[at] = said[at], ""
            outline = {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 2}}
            heights = [float(share) or None for share in before]
            legend = {"name": "Pinned", "showlegend": not index, "legendrank": 2000, "zorder": 1}
            traces.append({**shared, **legend, "y": heights, "text": over_pinned, "marker": outline})
        marker = paint(colour(outcome.side, index), "/" * (index % 2))
        named = series_name(declared, index)
        traces.append({**shared, "name": named, "y": list(map(float, now)), "text": said, "marker": marker})
    title = f"{plot.axis}, at least" if at_least else plot.axis
    height = axis(tickformat=".0%", range=[0, float(tallest) * (1.25 if pinned else 1.12)])
    return figure(traces, axis(title, type="category"), height, barmode="group", bargap=0.15)


@_draw.register
def _joint(plot: Joint, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    results = [result, pinned] if pinned else [result]
    across, up = (_values([name], results) for name in (plot.across, plot.up))
    spend(len(across) * len(up) * _WORK_A_SQUARE)
    now = result.distribution(plot.across, plot.up)
    before = pinned.distribution(plot.across, plot.up) if pinned else {}
    of_x, of_y = (result.procedure.outcomes[name] for name in (plot.across, plot.up))

    def said(pair: tuple[Any, Any]) -> str:
        share = now.get(pair, _NEVER)
        change = share - before.get(pair, _NEVER) if pinned else _NEVER
        words = text(percent(share)) if share or change else ""
        return f"{words}<br>{text(difference('chance', change))}" if change else words

    heatmap = {
        "type": "heatmap",
        "x": [text(of_x.show(x)) for x in across],
        "y": [text(of_y.show(y)) for y in up],
        "z": [[float(now[x, y]) if (x, y) in now else None for x in across] for y in up],
        "text": [[said((x, y)) for x in across] for y in up],
        "texttemplate": "%{text}",
        "textfont": {"size": 10},
        "hovertemplate": f"{text(of_x.label)} %{{x}}<br>{text(of_y.label)} %{{y}}"
        "<br>%{text}<extra></extra>",
        "hoverongaps": False,
        "colorscale": HEAT,
        "zmin": 0,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    x, y = (axis(outcome.label, type="category", showgrid=False) for outcome in (of_x, of_y))
    return figure([heatmap], x, y, margin={"l": 44, "r": 8, "t": 8, "b": 40})
