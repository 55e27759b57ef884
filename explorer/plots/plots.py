"""Draws the plots that a procedure declares, with the pinned baseline beside them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from itertools import accumulate
from typing import Any

from explorer.core.effort import Allowance, spend
from explorer.core.measures import percent
from explorer.core.plots import Bars, Curve, Grid, Joint, Ledger, Plot, StatusLadder
from explorer.core.result import Result, rank
from explorer.plots.curves import curve, share_of_work
from explorer.plots.grids import grid
from explorer.plots.ladders import ladder
from explorer.plots.ledgers import ledger
from explorer.plots.style import (
    GREY,
    HEAT,
    Figure,
    axis,
    colour,
    difference,
    figure,
    notice,
    paint,
    series_name,
    text,
)

MOST_BARS = 40
MOST_WORK = 4_000_000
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
    with Allowance(MOST_WORK):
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
