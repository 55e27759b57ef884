"""A result as still HTML and as plotly figures, for a notebook cell."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from markupsafe import Markup

from explorer.model.result import Result
from explorer.model.table import Table
from explorer.render.css import stylesheet
from explorer.render.html import Child, join, tag
from explorer.render.plots import draw
from explorer.render.style import as_plotly
from explorer.render.summary import headlines, working
from explorer.render.tables import lit_by, table_card

if TYPE_CHECKING:
    import plotly.graph_objects as go


def lit_tables(result: Result) -> set[str]:
    """Those that the dice reach, less any chart of modifiers that was read before them too."""
    early = {key for key in result.working.used if not result.procedure.tables[key].dice}
    return {light.table for light in result.lights} - early


def chief_tables(result: Result) -> list[Table]:
    """Those that the dice reach; or where there are none, those that were read."""
    keys = lit_tables(result) or result.working.used
    return [table for key, table in result.procedure.tables.items() if key in keys]


def framed(*body: Child) -> str:
    """HTML that carries its own styles, and that a notebook does not read as mathematics."""
    style = tag("style", Markup(stylesheet("theme", "results") + ".rx-unstyled { display: none; }"))
    return str(tag("div.rx.rx-printout.tex2jax_ignore.mathjax_ignore", style, tag("div.rx-stack", body)))


def result_parts(result: Result) -> Markup:
    """The headline figures, the working and the chief tables."""
    cards = (table_card(table, lit_by(result, table)) for table in chief_tables(result))
    html = str(join(headlines(result), working(result), cards))
    # GitHub drops style sheets, without which steps would run together, and a cell into its chance.
    html = html.replace("</span><span", f"</span>{tag('span.rx-unstyled', '; ')}<span")
    return Markup(re.sub("(?=<(?:small|b)>)", " ", html))


def printout(result: Result) -> str:
    """What a notebook shows for a result."""
    return framed(result_parts(result))


def figures(result: Result) -> dict[str, go.Figure]:
    """A result's plots by title. A title that is used twice gains the plot's number."""
    made: dict[str, go.Figure] = {}
    for number, plot in enumerate(result.procedure.plots, 1):
        title = plot.title
        if title in made:
            title += f" ({number})"
        made[title] = as_plotly(draw(plot, result), plot.title)
    return made
