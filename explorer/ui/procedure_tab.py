"""A procedure's tab: controls, headline figures, working, lit tables and plots."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from markupsafe import Markup

from explorer.core.inputs import Choice
from explorer.core.plots import Bars, Curve, Ledger, Plot
from explorer.core.result import Result
from explorer.core.table import Table
from explorer.core.trace import Event
from explorer.plots.ledgers import ledger_height
from explorer.plots.plots import draw
from explorer.ui.controls import fold, situation_controls, switch
from explorer.ui.editing import with_edits
from explorer.ui.html import Child, alert, join, tag
from explorer.ui.layout import side_by_side
from explorer.ui.notes import picked_note, pinned_note, sets_aside
from explorer.ui.page import Page
from explorer.ui.rolling import roll_card
from explorer.ui.summary import headlines, working
from explorer.ui.tables import lit_by, table_card

PLOTS_BESIDE_TABLES = 2
MOST_SHORT_ROWS = 8
_COUNTING = {"exactly": "Exactly", "at_least": "At least"}


def _counts(result: Result, outcome: str) -> bool:
    value = getattr(next(iter(result.chance.weights)), outcome)
    return not (result.procedure.outcomes[outcome].names or isinstance(value, str))


def _plot(page: Page, index: int, plot: Plot, result: Result, pinned: Result | None) -> Markup:
    def make() -> Markup:
        key, aside, at_least = f"{result.procedure.key}-{index}", None, False
        if isinstance(plot, Bars) and _counts(result, plot.outcomes[0]):
            counting = Choice("Counting", _COUNTING, name=f"chart.{key}", default="exactly")
            aside, at_least = switch(page, counting), page.option(counting) == "at_least"
        elif isinstance(plot, Curve) and sets_aside(result.procedure, result.situation, [plot.input]):
            aside = tag("span.rx-note", "picked column set aside")
        figure = None if key in page.unseen else draw(plot, result, pinned, at_least)
        height = ledger_height(result, pinned) if isinstance(plot, Ledger) else 0
        return page.chart(key, plot.title, figure, aside=aside, height=height)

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
    plots = [_plot(page, *each, result, pinned) for each in enumerate(result.procedure.plots)]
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
        beside = tag("div.rx-stack.rx-beside", plots[:PLOTS_BESIDE_TABLES])
        # Under a short table, the modifiers fill the space beside the plots.
        short = sum(len(result.procedure.tables[key].rows) for key in lit) <= MOST_SHORT_ROWS
        main = tag(
            "div.rx-main", tag("div.rx-stack", rolled, others if short else None), beside, data_key="main"
        )
        more_plots = tag("div.rx-charts", plots[PLOTS_BESIDE_TABLES:], data_key="plots")
        body: Child = main, None if short else others, more_plots
    else:
        body = tag("div.rx-charts", plots, data_key="plots"), others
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
    return side_by_side(
        (own_controls, controls), body, key=key, note=(picked_note(page, varied), pinned_note(page))
    )


def procedure_tab(page: Page) -> Markup:
    return with_situation(page, None, lambda: results(page), key=page.session.tab)
