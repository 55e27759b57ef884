"""A procedure's tab: controls, headline figures, working, lit tables and charts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from explorer.core.inputs import Choice
from explorer.core.plots import Bars, Plot
from explorer.core.result import Result
from explorer.core.table import Table
from explorer.core.trace import Event
from explorer.figures.plots import draw
from explorer.ui.controls import fold, situation_controls, switch
from explorer.ui.editing import with_edits
from explorer.ui.html import Child, alert, join, tag
from explorer.ui.layout import side_by_side
from explorer.ui.page import Page
from explorer.ui.rolling import roll_card
from explorer.ui.summary import headlines, working
from explorer.ui.tables import lit_by, table_card

CHARTS_BESIDE_TABLES = 2
_COUNTING = {"exactly": "Exactly", "at_least": "At least"}


def _chart(page: Page, index: int, plot: Plot, result: Result, pinned: Result | None) -> Markup:
    key, aside, at_least = f"{result.procedure.key}-{index}", None, False
    if isinstance(plot, Bars) and not result.procedure.outcomes[plot.outcomes[0]].names:
        counting = Choice("Counting", _COUNTING, name=f"chart.{key}", default="exactly")
        aside, at_least = switch(page, counting), page.option(counting) == "at_least"
    return page.chart(key, plot.title, draw(plot, result, pinned, at_least), aside=aside)


def _tables(page: Page, result: Result, events: Sequence[Event]) -> Child:
    def one(table: Table[Any]) -> Markup:
        rolled = {(event.name, event.cell) for event in events if event.table is table and event.cell}
        return table_card(
            table, with_edits(page.session, table, replace(lit_by(result, table), rolled=rolled))
        )

    lit = {light.table for light in result.lights}
    tables = result.procedure.tables.values()
    idle = [one(table) for table in tables if table.dice and table.key not in lit]
    return (
        [one(table) for table in tables if table.key in lit],
        tag(
            "div.rx-cards", [one(t) for t in tables if not t.dice and t.key not in lit], data_key="modifiers"
        ),
        fold("Tables not rolled in this situation", tag("div.rx-stack", idle), key="idle") if idle else None,
    )


def results(page: Page) -> Markup:
    session = page.session
    result, pinned = session.result(), session.pinned_result()
    page.exports["Results"] = result.frame
    roll, events = roll_card(page, result)
    charts = [_chart(page, *each, result, pinned) for each in enumerate(result.procedure.plots)]
    tables = tag("div.rx-stack", _tables(page, result, events)) if result.procedure.tables else None
    beside = CHARTS_BESIDE_TABLES if tables else 0
    return join(
        headlines(result, pinned),
        alert("The pinned situation is prohibited, so there is nothing to compare with.")
        if session.pinned() and not pinned
        else None,
        working(result),
        roll,
        tag("div.rx-main", tables, tag("div.rx-stack.rx-beside", charts[:beside]), data_key="main")
        if tables
        else None,
        tag("div.rx-charts", charts[beside:], data_key="charts"),
    )


def with_situation(page: Page, own_controls: Child, body: Callable[[], Child], *, key: str) -> Markup:
    """A tab about the current situation: its own controls first, then the situation's."""
    session = page.session
    controls = tag(
        "div", situation_controls(session.procedure, session.situation), data_key=session.procedure.key
    )
    return side_by_side((own_controls, controls), body, key=key)


def procedure_tab(page: Page) -> Markup:
    return with_situation(page, None, lambda: results(page), key=page.session.tab)
