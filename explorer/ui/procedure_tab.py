"""A procedure's tab: controls, headline figures, working, lit tables and charts."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from markupsafe import Markup

from explorer.core.inputs import AUTO, Choice
from explorer.core.picking import picked_column, released
from explorer.core.plots import Bars, Curve, Plot
from explorer.core.procedure import AnyProcedure
from explorer.core.result import Result
from explorer.core.table import Table
from explorer.core.trace import Event
from explorer.plots.plots import draw
from explorer.ui.controls import fold, situation_controls, switch
from explorer.ui.editing import with_edits
from explorer.ui.html import Child, alert, button, join, tag
from explorer.ui.layout import side_by_side
from explorer.ui.page import Page
from explorer.ui.rolling import roll_card
from explorer.ui.summary import headlines, working
from explorer.ui.tables import lit_by, table_card

CHARTS_BESIDE_TABLES = 2
MOST_SHORT_ROWS = 8
_COUNTING = {"exactly": "Exactly", "at_least": "At least"}


def _counts(result: Result, outcome: str) -> bool:
    value = getattr(next(iter(result.chance.weights)), outcome)
    return not (result.procedure.outcomes[outcome].names or isinstance(value, str))


def _sets_aside(procedure: AnyProcedure, situation: Any, varied: Collection[str]) -> bool:
    return bool(released(procedure, situation, varied) != situation)


def picked_note(page: Page, varied: Collection[str] = ()) -> Child:
    """Names a picked column, and says whether it holds in figures that vary the inputs named."""
    procedure, situation = page.session.procedure, page.session.situation
    column, heading = procedure.column, picked_column(procedure, situation)
    if not column or not heading:
        return None
    if column.name in varied or _sets_aside(procedure, situation, varied):
        words = " is picked, but set aside here: these figures vary the column or what sets it."
    else:
        page.picked, words = heading, " is picked, and these figures use it."
        if any(map(page.can_set, column.replaces)):
            words += " Moving anything that sets the column releases it."
    release = button("Release", "set", column.name, AUTO) if page.can_set(column.name) else None
    said = tag("span", tag("b", f"Column {heading}"), words)
    return tag("div.rx-card.rx-picked", said, release, role="status", data_key="picked")


def _chart(page: Page, index: int, plot: Plot, result: Result, pinned: Result | None) -> Markup:
    def make() -> Markup:
        key, aside, at_least = f"{result.procedure.key}-{index}", None, False
        if isinstance(plot, Bars) and _counts(result, plot.outcomes[0]):
            counting = Choice("Counting", _COUNTING, name=f"chart.{key}", default="exactly")
            aside, at_least = switch(page, counting), page.option(counting) == "at_least"
        elif isinstance(plot, Curve) and _sets_aside(result.procedure, result.situation, [plot.input]):
            aside = tag("span.rx-note", "picked column set aside")
        figure = None if key in page.unseen else draw(plot, result, pinned, at_least)
        return page.chart(key, plot.title, figure, aside=aside)

    basis = page.many and plot.rests_on(result)
    return page.piece((index, basis) if basis else None, make)


def _table(page: Page, table: Table[Any], result: Result, events: Sequence[Event]) -> Markup:
    rolled = {(event.name, event.cell) for event in events if event.table is table and event.cell}
    column = result.procedure.column
    lighting = lit_by(result, table, rolled, picks=bool(column and page.can_set(column.name)))
    lighting = with_edits(page.session, table, lighting)
    return page.piece((table, lighting), lambda: table_card(table, lighting))


def results(page: Page) -> Markup:
    session = page.session
    result, pinned = session.result(), session.pinned_result()
    page.exports["Results"] = result.frame
    roll, events = roll_card(page, result)
    charts = [_chart(page, *each, result, pinned) for each in enumerate(result.procedure.plots)]
    lit = {light.table for light in result.lights}
    rolled: list[Markup] = []
    idle: list[Markup] = []
    modifiers: list[Markup] = []
    for table in result.procedure.tables.values():
        shelf = rolled if table.key in lit else idle if table.dice else modifiers
        shelf.append(_table(page, table, result, events))
    others = (
        tag("div.rx-cards", modifiers, data_key="modifiers"),
        fold("Tables not rolled in this situation", tag("div.rx-stack", idle), key="idle") if idle else None,
    )
    if rolled:
        beside = tag("div.rx-stack.rx-beside", charts[:CHARTS_BESIDE_TABLES])
        # Under a short table, the modifiers fill the space beside the charts.
        short = sum(len(result.procedure.tables[key].rows) for key in lit) <= MOST_SHORT_ROWS
        main = tag(
            "div.rx-main", tag("div.rx-stack", rolled, others if short else None), beside, data_key="main"
        )
        more_charts = tag("div.rx-charts", charts[CHARTS_BESIDE_TABLES:], data_key="charts")
        body: Child = main, None if short else others, more_charts
    else:
        body = tag("div.rx-charts", charts, data_key="charts"), others
    no_baseline = "The pinned situation is prohibited, so there is nothing to compare with."
    return join(
        page.piece(("headlines", result.assessment), lambda: headlines(result, pinned)),
        alert(no_baseline) if session.pinned() and not pinned else None,
        working(result, page.piece),
        roll,
        body,
    )


def with_situation(
    page: Page, own_controls: Child, body: Callable[[], Child], *, key: str, varied: Collection[str] = ()
) -> Markup:
    """A tab about the current situation: its own controls first, then the situation's.

    `varied` names the inputs that the tab's figures vary, which decides whether a picked column holds.
    """
    session = page.session
    controls = tag(
        "div", situation_controls(session.procedure, session.situation), data_key=session.procedure.key
    )
    return side_by_side((own_controls, controls), body, key=key, note=picked_note(page, varied))


def procedure_tab(page: Page) -> Markup:
    return with_situation(page, None, lambda: results(page), key=page.session.tab)
