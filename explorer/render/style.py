"""The look that every plot shares. The page adds its theme's text and grid colours."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from html import escape
from typing import TYPE_CHECKING, TypedDict

from explorer.model.measures import Measure, Outcome, decimal, percent, rounded
from explorer.model.sides import ATTACKER, DEFENDER, Side

if TYPE_CHECKING:
    import plotly.graph_objects as go

Settings = dict[str, object]  # Of a trace, an axis or a layout, as plotly names them.


class Figure(TypedDict):
    """A plotly figure as plain data, so that drawing one needs no plotly in Python."""

    data: list[Settings]
    layout: Settings


# Okabe and Ito's palette, which stays distinct to colour-blind eyes.
SIDE_COLOURS: dict[Side, str] = {ATTACKER: "#D55E00", DEFENDER: "#0072B2"}
OTHER_COLOURS = ("#E69F00", "#009E73", "#CC79A7", "#8C8C8C", "#B8A400", "#7B61C4")
GREY = "#8C8C8C"
# Half transparent at most, so that either theme's text keeps a contrast of 4.5 on it.
HEAT = [[0, "rgba(235,150,0,0.06)"], [1, "rgba(235,150,0,0.5)"]]


def colour(side: Side | None, index: int = 0) -> str:
    """A side's colour; for a series of neither side, the one for its place among the others."""
    if side:
        return SIDE_COLOURS[side]
    return OTHER_COLOURS[index % len(OTHER_COLOURS)]


def paint(fill: str | Sequence[str], hatch: str = "") -> Settings:
    """The marker of some bars, with one colour or one each. The hatch tells series apart without colour."""
    pattern = {"shape": hatch, "fillmode": "overlay", "fgcolor": "#fff", "solidity": 0.12}
    return {"color": fill, "pattern": pattern}


def text(words: object) -> str:
    """Users' words, kept from being read as plotly's tags or templates."""
    return escape(str(words), quote=False).replace("%{", "%&#123;")


def series_name(labelled: Sequence[Measure | Outcome], index: int) -> str:
    """A legend entry: just the side's word, where the labels differ in nothing else."""
    label = labelled[index].label
    sides = {series.side for series in labelled if series.side}
    endings = {series.label.partition(" ")[2] for series in labelled}
    if len(sides) == len(labelled) > 1 and len(endings) == 1:
        first_word = label.partition(" ")[0]
        return text(first_word.removesuffix("'s"))
    return text(label)


def axis(title: str = "", **settings: object) -> Settings:
    """An axis that cannot be zoomed."""
    made: Settings = {"fixedrange": True, "automargin": True, "zeroline": False, **settings}
    if title:  # An empty one takes room too.
        made["title"] = {"text": text(title), "standoff": 6}
    return made


def measure_axis(measure: Measure, title: str = "") -> Settings:
    """An axis from zero, in per cent for a chance."""
    return axis(title, rangemode="tozero", tickformat=".0%" if measure.style == "chance" else "")


def difference(measure_style: str, change: Fraction) -> str:
    """A change in a figure, in points for a chance. A real change never prints as nothing."""
    if not change:
        return "no change"
    size = abs(change)
    places = 2
    unit = ""
    if measure_style == "chance":
        size *= 100
        places = 1
        unit = " pts"
    sign = "+" if change > 0 else "-"
    if not rounded(size, places):
        return f"{sign}<{10**-places}{unit}"
    return f"{sign}{decimal(size, places)}{unit}"


def whole_points(change: Fraction) -> int:
    """A change in a chance, to the nearest point."""
    return rounded(change, 2)


def against_pinned(share: Fraction, pinned: Fraction) -> str:
    """What follows a chance where there is a baseline."""
    return f" (pinned {percent(pinned)}, {difference('chance', share - pinned)})"


def layout(x: Settings, y: Settings, **settings: object) -> Settings:
    """The usual layout for two axes, with its legend above."""
    legend = {
        "orientation": "h",
        "x": 0,
        "y": 1,
        "yanchor": "bottom",
        "traceorder": "normal",
        "itemclick": False,
        "itemdoubleclick": False,
    }
    # Room for “100%” and a legend: plotly draws a plot twice whenever it has to move a margin.
    margin = {"l": 46, "r": 16, "t": 38, "b": 42}
    return {"xaxis": x, "yaxis": y, "margin": margin, "legend": legend, "dragmode": False, **settings}


def figure(traces: Sequence[Mapping[str, object]], x: Settings, y: Settings, **settings: object) -> Figure:
    """Some traces on the usual layout."""
    return {"data": [dict(trace) for trace in traces], "layout": layout(x, y, **settings)}


def notice(words: str) -> Figure:
    """Stands in the place of a plot that is not drawn."""
    middle = {"xref": "paper", "x": 0.5, "yref": "paper", "y": 0.5}
    annotation = {"text": words, "showarrow": False, **middle}
    return figure([], axis(visible=False), axis(visible=False), annotations=[annotation])


def as_plotly(plot: Figure, title: str = "") -> go.Figure:
    """The figure as plotly's own object, for a notebook."""
    import plotly.graph_objects as go

    drawn = go.Figure(plot).update_layout(template="plotly_white")
    if title:
        drawn.update_layout(title_text=text(title), margin_t=80)
    return drawn
