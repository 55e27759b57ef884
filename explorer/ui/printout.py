"""A result as still HTML and as plotly figures, for a notebook cell."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from explorer.core.result import Result
from explorer.core.table import Table
from explorer.plots.plots import draw
from explorer.plots.studies import as_plotly
from explorer.plots.style import text
from explorer.ui.assets import stylesheet
from explorer.ui.html import Child, alert, join, tag
from explorer.ui.layout import guarded
from explorer.ui.session import Session
from explorer.ui.summary import headlines, working
from explorer.ui.tables import lit_by, table_card

if TYPE_CHECKING:
    import plotly.graph_objects as go


def lit_tables(result: Result) -> set[str]:
    """Those that the dice reach, less any chart of modifiers that was read before them too."""
    early = {key for key in result.working.used if not result.procedure.tables[key].dice}
    return {light.table for light in result.lights} - early


def chief_tables(result: Result) -> list[Table[Any]]:
    """Those that the dice reach; or where there are none, those that were read."""
    keys = lit_tables(result) or result.working.used
    return [table for key, table in result.procedure.tables.items() if key in keys]


def _framed(*body: Child) -> str:
    style = tag("style", Markup(stylesheet("theme", "results") + ".rx-unstyled { display: none; }"))
    return str(tag("div.rx.rx-printout.tex2jax_ignore.mathjax_ignore", style, tag("div.rx-stack", body)))


def _parts(result: Result) -> Markup:
    cards = (table_card(table, lit_by(result, table)) for table in chief_tables(result))
    html = str(join(headlines(result), working(result), cards))
    # GitHub drops style sheets, without which steps would run together, and a cell into its chance.
    html = html.replace("</span><span", f"</span>{tag('span.rx-unstyled', '; ')}<span")
    return Markup(re.sub("(?=<(?:small|b)>)", " ", html))


def printout(result: Result) -> str:
    return _framed(_parts(result))


def still(session: Session) -> str:
    """What stands in for an explorer where widgets cannot run."""
    note = tag("p.rx-note", "A still copy. Run this notebook to move the controls.")
    if not session.work.has_game:
        return _framed(note)
    try:
        body = guarded(lambda: _parts(session.result()))
    except Exception as error:  # A fault in the user's own Python.
        body = alert(f"{type(error).__name__}: {error}")
    return _framed(tag("h3", session.game.title), body, note)


def figures(result: Result) -> dict[str, go.Figure]:
    made: dict[str, go.Figure] = {}
    for number, plot in enumerate(result.procedure.plots, 1):
        figure = as_plotly(draw(plot, result))
        figure.update_layout(title_text=text(plot.title), margin_t=80)
        made[f"{plot.title} ({number})" if plot.title in made else plot.title] = figure
    return made
