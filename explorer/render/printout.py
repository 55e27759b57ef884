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
from explorer.render.style import as_plotly, text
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
    style = tag("style", Markup(stylesheet("theme", "results") + ".rx-unstyled { display: none; }"))
    return str(tag("div.rx.rx-printout.tex2jax_ignore.mathjax_ignore", style, tag("div.rx-stack", body)))


def result_parts(result: Result) -> Markup:
    cards = (table_card(table, lit_by(result, table)) for table in chief_tables(result))
    html = str(join(headlines(result), working(result), cards))
    # GitHub drops style sheets, without which steps would run together, and a cell into its chance.
    html = html.replace("</span><span", f"</span>{tag('span.rx-unstyled', '; ')}<span")
    return Markup(re.sub("(?=<(?:small|b)>)", " ", html))


def printout(result: Result) -> str:
    return framed(result_parts(result))


def figures(result: Result) -> dict[str, go.Figure]:
    made: dict[str, go.Figure] = {}
    for number, plot in enumerate(result.procedure.plots, 1):
        figure = as_plotly(draw(plot, result))
        figure.update_layout(title_text=text(plot.title), margin_t=80)
        made[f"{plot.title} ({number})" if plot.title in made else plot.title] = figure
    return made
