"""Draws the plots that a procedure declares, with the pinned baseline beside them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from typing import Any

from explorer.core.chance import Chance
from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO, Column, Number
from explorer.core.measures import Measure, percent
from explorer.core.notation import amount
from explorer.core.plots import Bars, Curve, Grid, Joint, Ledger, Plot, Rungs
from explorer.core.result import Result
from explorer.figures.grids import grid
from explorer.figures.ladders import ladder
from explorer.figures.style import GREY, HEAT, Figure, axis, colour, difference, figure, measure_axis, text

MOST_BARS = 40


@singledispatch
def draw(plot: Plot, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    raise NotImplementedError(f"Nothing draws a {type(plot).__name__}.")


draw.register(Rungs, ladder)
draw.register(Grid, grid)


def _values(outcomes: Sequence[str], results: Sequence[Result]) -> list[Any]:
    """An axis for some outcomes: every named value, or every number from 0 to the highest."""
    names = results[0].procedure.outcomes[outcomes[0]].names
    if names:
        return list(names)
    seen = list(
        dict.fromkeys(value for each in results for name in outcomes for value in each.distribution(name))
    )
    if all(type(value) is int and 0 <= value <= MOST_BARS for value in seen):
        return list(range(max(*seen, 1) + 1))
    return sorted(seen) if all(isinstance(value, int | Fraction) for value in seen) else seen


def _series(labelled: Sequence[Any], index: int) -> str:
    """A legend entry: just the side, where that tells the series apart."""
    sides = [each.side for each in labelled]
    return text(
        sides[index].title() if all(sides) and len(set(sides)) == len(sides) > 1 else labelled[index].label
    )


@draw.register
def _bars(plot: Bars, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    declared = [result.procedure.outcomes[name] for name in plot.outcomes]
    values = _values(plot.outcomes, [result, pinned] if pinned else [result])
    labels = [text(declared[0].show(value)) + ("+" if at_least else "") for value in values]

    def shares(source: Result, name: str) -> list[Fraction]:
        distribution = source.distribution(name)
        each = [distribution.get(value, Fraction(0)) for value in values]
        return [sum(each[start:], Fraction(0)) for start in range(len(each))] if at_least else each

    traces: list[dict[str, Any]] = []
    tallest = Fraction(0)
    for index, (name, outcome) in enumerate(zip(plot.outcomes, declared, strict=True)):
        now = shares(result, name)
        before = shares(pinned, name) if pinned else now
        tallest = max(tallest, *now, *before)
        said = [percent(share, 0) if share else "" for share in now]
        hover = [
            f"{text(outcome.label)} {label}: {percent(share)}"
            for label, share in zip(labels, now, strict=True)
        ]
        place = {"x": labels, "offsetgroup": name, "hoverinfo": "text"}
        if pinned:
            for at, (ours, theirs) in enumerate(zip(now, before, strict=True)):
                change = text(difference("chance", ours - theirs))
                hover[at] += f"<br>pinned {percent(theirs)}, {change}"
                said[at] += f"<br>{float(ours - theirs) * 100:+.0f}" if round((ours - theirs) * 100) else ""
            outline = {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 2}}
            traces.append(
                {
                    "type": "bar",
                    "name": "Pinned",
                    "y": list(map(float, before)),
                    "marker": outline,
                    "zorder": 1,
                }
                | {**place, "hovertext": hover, "showlegend": not index, "legendrank": 2000}
            )
        hatch = {
            "shape": "/" if index % 2 else "",
            "fillmode": "overlay",
            "fgcolor": "#fff",
            "solidity": 0.12,
        }
        traces.append(
            {"type": "bar", "name": _series(declared, index), "y": list(map(float, now)), **place}
            | {"text": said, "hovertext": hover, "textposition": "outside", "cliponaxis": False}
            | {"constraintext": "none", "textfont": {"size": 10}}
            | {"marker": {"color": colour(outcome.side, index), "pattern": hatch}}
        )
    title = f"{plot.axis}, at least" if at_least else plot.axis
    height = axis(tickformat=".0%", range=[0, float(tallest) * (1.25 if pinned else 1.12)])
    return figure(traces, axis(title, type="category"), height, barmode="group", bargap=0.15)


@draw.register
def _joint(plot: Joint, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    results = [result, pinned] if pinned else [result]
    across, up = (_values([name], results) for name in (plot.across, plot.up))
    now, before = (each.distribution(plot.across, plot.up) for each in (result, pinned or result))
    of_x, of_y = (result.procedure.outcomes[name] for name in (plot.across, plot.up))

    def said(pair: tuple[Any, Any]) -> str:
        share = now.get(pair, Fraction(0))
        change = share - before.get(pair, 0)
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


def _along(result: Result, name: str, values: Sequence[Any]) -> list[Chance[Any] | None]:
    def chance(value: object) -> Chance[Any] | None:
        try:
            return result.procedure.chance(situation._replace(**{name: value}))
        except Prohibited:
            return None

    # A picked column would hold the curve flat, so a curve over strength lets it go.
    column, situation = result.procedure.column, result.situation
    if column and name in column.replaces:
        situation = situation._replace(**{column.name: AUTO})
    return list(map(chance, values))


def _measured(measure: Measure, chances: Sequence[Chance[Any] | None]) -> list[Fraction | None]:
    known = {chance: measure.of(chance) for chance in set(chances) if chance}
    return [known[chance] if chance else None for chance in chances]


@draw.register
def _curve(plot: Curve, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    varied, column = result.procedure.inputs[plot.input], result.procedure.column
    here = getattr(result.situation, plot.input)
    values = [value for value in varied.values() if not (isinstance(varied, Column) and value == AUTO)]
    if isinstance(varied, Column):
        selected = result.working.selected.get(varied.table)
        here = values[selected.line] if selected else None
    elif column and plot.input in column.replaces and getattr(result.situation, column.name) != AUTO:
        here = None
    numeric = isinstance(varied, Number)
    if numeric and here is not None and here not in values:
        values = sorted({*values, *range(values[-1], here, here // 40 + 1), here})
    x = values if numeric else [text(varied.show(value).split(" (")[0]) for value in values]

    now = _along(result, plot.input, values)
    before = _along(pinned, plot.input, values) if pinned else None
    traces: list[dict[str, Any]] = []
    for index, measure in enumerate(plot.measures):
        ours = _measured(measure, now)
        hover = ["prohibited" if value is None else text(measure.show(value)) for value in ours]
        line = {"color": colour(measure.side, index), "shape": "hv" if numeric else "linear"}
        if before:
            theirs = _measured(measure, before)
            for at, (new, old) in enumerate(zip(ours, theirs, strict=True)):
                if new is not None and old is not None:
                    hover[at] += text(
                        f" (pinned {measure.show(old)}, {difference(measure.style, new - old)})"
                    )
            traces.append(
                {"type": "scatter", "mode": "lines", "name": "Pinned", "x": x, "y": _floats(theirs)}
                | {"line": {**line, "dash": "dot", "width": 1.5}, "opacity": 0.7, "hoverinfo": "skip"}
                | {"showlegend": not index, "legendrank": 2000}
            )
        traces.append(
            {"type": "scatter", "name": _series(plot.measures, index), "x": x, "y": _floats(ours)}
            | {"mode": "lines" if numeric else "lines+markers", "marker": {"symbol": index, "size": 7}}
            | {"line": {**line, "dash": "6px,2px" if index % 2 else "solid"}}
            | {"hovertext": hover, "hovertemplate": "%{hovertext}"}
        )
    shapes = []
    if here in values:
        at = here if numeric else values.index(here)
        marker = {"color": GREY, "dash": "dot", "width": 2}
        shapes.append({"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": marker})
    across = axis(varied.title, type="linear" if numeric else "category", showgrid=False)
    return figure(traces, across, measure_axis(plot.measures[0]), shapes=shapes, hovermode="x unified")


def _floats(values: Sequence[Fraction | None]) -> list[float | None]:
    return [None if value is None else float(value) for value in values]


def _accounts(result: Result, running: bool) -> dict[str, tuple[Fraction, Fraction]]:
    """Where each account's bar starts and ends."""
    spans: dict[str, tuple[Fraction, Fraction]] = {}
    total = Fraction(0)
    for entry in result.working.entries:
        start, end = spans.get(entry.account, (total, total) if running else (Fraction(0), Fraction(0)))
        spans[entry.account] = start, end + entry.amount
        total += entry.amount
    return spans


@draw.register
def _ledger(plot: Ledger, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    spans = _accounts(result, running=bool(plot.limit))
    reached = {account: start for account, (start, _) in spans.items()}
    labels = list(dict.fromkeys(entry.label for entry in result.working.entries))
    traces: list[dict[str, Any]] = []
    for entry in result.working.entries:
        words = text(f"{entry.label}: {amount(entry.amount)}")
        paint = {
            "color": colour(entry.side, labels.index(entry.label)),
            "line": {"color": "#fff", "width": 1},
        }
        traces.append(
            {"type": "bar", "x": [text(entry.account)], "y": [float(entry.amount)], "marker": paint}
            | {
                "base": [float(reached[entry.account])],
                "text": [words],
                "hovertext": [words],
                "hoverinfo": "text",
            }
            | {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0, "showlegend": False}
            | {"textfont": {"color": "#111"}}
        )
        reached[entry.account] += entry.amount
    if pinned:
        before = _accounts(pinned, running=bool(plot.limit))
        traces.append(
            {"type": "scatter", "mode": "markers", "name": "Pinned total", "x": list(map(text, before))}
            | {"y": [float(end) for _, end in before.values()], "showlegend": True}
            | {"marker": {"symbol": "diamond-open", "size": 11, "color": GREY, "line": {"width": 2}}}
        )
    layout: dict[str, Any] = {"barmode": "overlay"}
    if plot.limit:
        limit = getattr(result.situation, plot.limit)
        label = {"text": f"Allowance {limit}", "textposition": "start", "yanchor": "bottom"}
        layout["shapes"] = [
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit, "label": label}
            | {"line": {"color": GREY, "dash": "dash"}}
        ]
    return figure(traces, axis(type="category"), axis(plot.axis, rangemode="tozero"), **layout)
