"""The look that every plot shares. The page adds its theme's text and grid colours."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from html import escape
from typing import TYPE_CHECKING, Any

from explorer.model.measures import Measure, Outcome
from explorer.model.sides import ATTACKER, DEFENDER, Side

if TYPE_CHECKING:
    import plotly.graph_objects as go

Figure = dict[str, Any]

# Okabe and Ito's palette, which stays distinct to colour-blind eyes.
SIDE_COLOURS: dict[Side, str] = {ATTACKER: "#D55E00", DEFENDER: "#0072B2"}
OTHER_COLOURS = ("#E69F00", "#009E73", "#CC79A7", "#8C8C8C", "#B8A400", "#7B61C4")
GREY = "#8C8C8C"
# Half transparent at most, so that either theme's text keeps a contrast of 4.5 on it.
HEAT = [[0, "rgba(235,150,0,0.06)"], [1, "rgba(235,150,0,0.5)"]]


def colour(side: Side | None, index: int = 0) -> str:
    return SIDE_COLOURS[side] if side else OTHER_COLOURS[index % len(OTHER_COLOURS)]


def paint(fill: str, hatch: str = "") -> dict[str, Any]:
    """A bar's marker. The hatch tells series apart without colour."""
    pattern = {"shape": hatch, "fillmode": "overlay", "fgcolor": "#fff", "solidity": 0.12}
    return {"color": fill, "pattern": pattern}


def text(words: object) -> str:
    """Users' words, kept from being read as plotly's tags or templates."""
    return escape(str(words), quote=False).replace("%{", "%&#123;")


def series_name(labelled: Sequence[Measure | Outcome], index: int) -> str:
    """A legend entry: just the side's word, where the labels differ in nothing else."""
    sides, (word, _, rest) = [each.side for each in labelled], labelled[index].label.partition(" ")
    by_side = all(sides) and len(set(sides)) == len(sides) > 1
    alike = all(each.label.partition(" ")[2] == rest for each in labelled)
    return text(word.removesuffix("'s") if by_side and alike else labelled[index].label)


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    plain = {"fixedrange": True, "automargin": True, "zeroline": False}
    titled = {"title": {"text": text(title), "standoff": 6}} if title else {}  # An empty one takes room too.
    return {**titled, **plain, **settings}


def measure_axis(measure: Measure, title: str = "") -> dict[str, Any]:
    return axis(title, rangemode="tozero", tickformat=".0%" if measure.style == "chance" else "")


def difference(measure_style: str, change: Fraction) -> str:
    """A change in a figure, in points for a chance. A real change never prints as nothing."""
    if not change:
        return "no change"
    size, places, unit = (change * 100, 1, " pts") if measure_style == "chance" else (change, 2, "")
    if not round(size, places):
        return f"{'+' if size > 0 else '-'}<{10**-places}{unit}"
    return f"{float(size):+.{places}f}{unit}"


def layout(x: dict[str, Any], y: dict[str, Any], **settings: Any) -> dict[str, Any]:
    legend = {
        "orientation": "h",
        "x": 0,
        "y": 1,
        "yanchor": "bottom",
        "itemclick": False,
        "itemdoubleclick": False,
    }
    # Room for “100%” and a legend: plotly draws a plot twice whenever it has to move a margin.
    margin = {"l": 46, "r": 16, "t": 38, "b": 42}
    return {"xaxis": x, "yaxis": y, "margin": margin, "legend": legend, "dragmode": False, **settings}


def figure(traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **settings: Any) -> Figure:
    return {"data": traces, "layout": layout(x, y, **settings)}


def notice(words: str) -> Figure:
    """Stands in the place of a plot that is not drawn."""
    middle = {"xref": "paper", "x": 0.5, "yref": "paper", "y": 0.5}
    annotation = {"text": words, "showarrow": False, **middle}
    return figure([], axis(visible=False), axis(visible=False), annotations=[annotation])


def as_plotly(plot: Figure, title: str = "") -> go.Figure:
    import plotly.graph_objects as go

    drawn = go.Figure(plot).update_layout(template="plotly_white")
    if title:
        drawn.update_layout(title_text=text(title), margin_t=80)
    return drawn
