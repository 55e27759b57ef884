"""Draws the plots that a procedure declares, with the pinned baseline beside them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import attrgetter

from explorer.model.effort import Allowance, spend
from explorer.model.measures import Outcome, percent
from explorer.model.plots import Bars, Curve, Grid, Joint, Ledger, Plot, StatusLadder, sides_of_values
from explorer.model.result import Result, rank
from explorer.render.battle import is_spread, spread
from explorer.render.curves import curve, share_of_work
from explorer.render.diagrams import grid, ladder, ledger
from explorer.render.style import (
    GREY,
    HEAT,
    SIDE_COLOURS,
    Figure,
    Settings,
    against_pinned,
    axis,
    colour,
    difference,
    figure,
    notice,
    paint,
    series_name,
    text,
    whole_points,
)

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
        match plot:
            case Bars() if is_spread(plot, result):
                return spread(plot, result, pinned, at_least)
            case Bars():
                return _bars(plot, result, pinned, at_least)
            case Joint():
                return _joint(plot, result, pinned)
            case StatusLadder():
                return ladder(plot, result, pinned)
            case Grid():
                return grid(plot, result, pinned)
            case Ledger():
                return ledger(plot, result, pinned)
        raise NotImplementedError(f"Nothing draws a {type(plot).__name__}.")
    return notice("Not drawn: this plot is too large.<br>Its figures are in the results' export.")


def says_nothing(plot: Plot, result: Result, pinned: Result | None) -> bool:
    """Whether a plot would only show that something is certain, with the baseline too."""
    results = [source for source in (result, pinned) if source]
    if any(source.withheld for source in results):
        return False
    if isinstance(plot, Bars):
        return all(_is_certain(name, results) for name in plot.outcomes)
    if isinstance(plot, Joint):  # It would repeat the other outcome's bars.
        return _is_certain(plot.across, results) or _is_certain(plot.up, results)
    return False


def _is_certain(outcome: str, results: Sequence[Result]) -> bool:
    values = (getattr(end, outcome) for source in results for end in source.chance.weights)
    first = next(values)
    return all(value == first for value in values)


def _axis_values(outcomes: Sequence[str], result: Result, pinned: Result | None) -> list[object]:
    """An axis for some outcomes: every named value, or every number from 0 to the highest."""
    names = result.procedure.outcomes[outcomes[0]].names
    if names:
        return list(names)
    seen: dict[object, None] = {}
    for source in filter(None, [result, pinned]):
        ends = source.chance.only(tuple(outcomes)).weights
        seen.update({getattr(end, name): None for name in outcomes for end in ends})
    order = result.order_of(outcomes[0])
    if all(isinstance(value, str) and value not in order for value in seen):
        return list(seen)  # As the rolls reach them.
    counts = [value for value in seen if type(value) is int and 0 <= value <= MOST_BARS]
    if len(counts) == len(seen):
        return list(range(max(*counts, 1) + 1))
    return sorted(seen, key=lambda value: rank(value, order))


def _shares(result: Result, name: str, values: Sequence[object], at_least: bool) -> list[Fraction]:
    distribution = result.chance.only((name,)).map(attrgetter(name)).fractions()
    exactly = [distribution.get(value, _NEVER) for value in values]
    if not at_least:
        return exactly
    from_the_top = list(accumulate(reversed(exactly)))
    return from_the_top[::-1]


def _bars(plot: Bars, result: Result, pinned: Result | None, at_least: bool) -> Figure:
    declared = [result.procedure.outcomes[name] for name in plot.outcomes]
    values = _axis_values(plot.outcomes, result, pinned)
    spend(len(values) * len(plot.outcomes) * _WORK_A_BAR)
    title = plot.axis
    labels = [text(declared[0].show(value)) for value in values]
    if at_least:
        title += ", at least"
        labels = [f"{label}+" for label in labels]

    traces: list[Settings] = []
    tallest = _NEVER
    for index, name in enumerate(plot.outcomes):
        outcome = declared[index]
        now = _shares(result, name, values, at_least)
        tallest = max(tallest, *now)
        bars = _bar_trace(name, outcome, labels, now)
        if pinned:
            before = _shares(pinned, name, values, at_least)
            tallest = max(tallest, *before)
            bars, outlines = _with_pinned(bars, outcome, labels, now, before)
            traces.append({**outlines, "showlegend": index == 0})
        fill = _fill(plot, index, values, result)
        bars["marker"] = paint(fill, "/" * (index % 2))
        bars["name"] = series_name(declared, index)
        if isinstance(fill, list):  # A legend would show only the first bar's colour.
            bars["showlegend"] = False
        traces.append(bars)

    headroom = 1.25 if pinned else 1.12  # For the figures over the bars.
    up = axis(tickformat=".0%", range=[0, float(tallest) * headroom])
    return figure(traces, axis(title, type="category"), up, barmode="group", bargap=0.15)


def _fill(plot: Bars, index: int, values: Sequence[object], result: Result) -> str | list[str]:
    """The colour of one outcome's bars; or one for each, where its values are for one side or the other."""
    name = plot.outcomes[index]
    side = result.procedure.outcomes[name].side
    if side or len(plot.outcomes) > 1:
        return colour(side, index)
    sides = sides_of_values(result, name)
    if not sides:
        return colour(None)
    return [SIDE_COLOURS[sides[value]] if value in sides else GREY for value in values]


def _over_bar(share: Fraction) -> str:
    if not share:
        return ""
    return text(percent(share, 0))


def _bar_hover(outcome: Outcome, label: str, share: Fraction) -> str:
    return f"{text(outcome.label)} {label}: {text(percent(share))}"


def _bar_trace(name: str, outcome: Outcome, labels: list[str], shares: Sequence[Fraction]) -> Settings:
    return {
        "type": "bar",
        "x": labels,
        "y": [float(share) for share in shares],
        "offsetgroup": name,
        "text": [_over_bar(share) for share in shares],
        "textfont": {"size": 10},
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
        "hovertext": [_bar_hover(outcome, *bar) for bar in zip(labels, shares, strict=True)],
        "hoverinfo": "text",
    }


def _with_pinned(
    bars: Settings, outcome: Outcome, labels: list[str], now: Sequence[Fraction], before: Sequence[Fraction]
) -> tuple[Settings, Settings]:
    """The bars with their changes named, and the baseline's bars as outlines over them."""
    hover = []
    over_ours = []
    over_pinned = []
    for label, ours, theirs in zip(labels, now, before, strict=True):
        hover.append(_bar_hover(outcome, label, ours) + text(against_pinned(ours, theirs)))
        words = _over_bar(ours)
        if points := whole_points(ours - theirs):
            words = f"{words or '0%'}<br>{points:+}"
        # The figure goes above the taller of the two bars.
        if theirs > ours:
            over_ours.append("")
            over_pinned.append(words)
        else:
            over_ours.append(words)
            over_pinned.append("")
    outlines = {
        **bars,
        "name": "Pinned",
        "y": [float(share) or None for share in before],
        "text": over_pinned,
        "hovertext": hover,
        "marker": {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 2}},
        "legendrank": 2000,
        "zorder": 1,
    }
    return {**bars, "text": over_ours, "hovertext": hover}, outlines


def _joint(plot: Joint, result: Result, pinned: Result | None) -> Figure:
    across = _axis_values([plot.across], result, pinned)
    up = _axis_values([plot.up], result, pinned)
    spend(len(across) * len(up) * _WORK_A_SQUARE)
    now = result.distribution(plot.across, plot.up)
    before = (pinned or result).distribution(plot.across, plot.up)
    of_x = result.procedure.outcomes[plot.across]
    of_y = result.procedure.outcomes[plot.up]
    heights = {pair: float(share) for pair, share in now.items()}
    hover = [f"{text(of_x.label)} %{{x}}", f"{text(of_y.label)} %{{y}}", "%{text}<extra></extra>"]
    heatmap = {
        "type": "heatmap",
        "x": [text(of_x.show(x)) for x in across],
        "y": [text(of_y.show(y)) for y in up],
        "z": [[heights.get((x, y)) for x in across] for y in up],
        "text": [[_in_square((x, y), now, before) for x in across] for y in up],
        "texttemplate": "%{text}",
        "textfont": {"size": 10},
        "hovertemplate": "<br>".join(hover),
        "hoverongaps": False,
        "colorscale": HEAT,
        "zmin": 0,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    x_axis = axis(of_x.label, type="category", showgrid=False)
    y_axis = axis(of_y.label, type="category", showgrid=False)
    return figure([heatmap], x_axis, y_axis, margin={"l": 44, "r": 8, "t": 8, "b": 40})


def _in_square(
    pair: object, now: Mapping[object, Fraction | float], before: Mapping[object, Fraction | float]
) -> str:
    share = now.get(pair, _NEVER)
    old = before.get(pair, _NEVER)
    if share != old:
        return f"{text(percent(share))}<br>{text(difference('chance', Fraction(share - old)))}"
    if share:
        return text(percent(share))
    return ""
