"""A result as still HTML and as plotly figures, for a notebook cell."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from explorer.core.result import Result
from explorer.core.table import Table
from explorer.plots.plots import draw
from explorer.plots.studies import as_plotly
from explorer.plots.style import text
from explorer.ui.assets import stylesheet
from explorer.ui.html import tag
from explorer.ui.summary import headlines, working
from explorer.ui.tables import lit_by, table_card

if TYPE_CHECKING:
    import plotly.graph_objects as go


def chief_tables(result: Result) -> list[Table[Any]]:
    """Those that the dice reach; or where there are none, those that were read."""
    keys = {light.table for light in result.lights} or result.working.used
    return [table for key, table in result.procedure.tables.items() if key in keys]


def printout(result: Result) -> str:
    cards = (table_card(table, lit_by(result, table)) for table in chief_tables(result))
    style = tag("style", Markup(stylesheet("theme", "results")))
    return tag("div.rx.rx-printout", style, tag("div.rx-stack", headlines(result), working(result), cards))


def figures(result: Result) -> dict[str, go.Figure]:
    made: dict[str, go.Figure] = {}
    for number, plot in enumerate(result.procedure.plots, 1):
        figure = as_plotly(draw(plot, result))
        figure.update_layout(title_text=text(plot.title), margin_t=80)
        made[f"{plot.title} ({number})" if plot.title in made else plot.title] = figure
    return made
