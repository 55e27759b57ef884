"""A procedure's tab: controls, headline figures, working, lit tables and plots."""

from collections.abc import Callable, Collection, Sequence

from markupsafe import Markup

from explorer.app.captions import PICKED_COLUMN, SET_ASIDE, situation_words
from explorer.app.controls import fold, situation_controls, switch
from explorer.app.editing import picked_note, pinned_note, sets_aside, with_edits
from explorer.app.page import Page, side_by_side
from explorer.app.rolling import roll_card
from explorer.app.workbench.renaming import hidden_inputs
from explorer.model.effort import Allowance
from explorer.model.errors import NoMeaningError
from explorer.model.inputs import Choice
from explorer.model.plots import Bars, Curve, Ledger, Plot
from explorer.model.procedure import released
from explorer.model.result import Result
from explorer.model.table import Table
from explorer.model.trace import Event
from explorer.render.diagrams import ledger_height
from explorer.render.html import Child, alert, card, join, tag
from explorer.render.plots import QUICK_WORK, draw
from explorer.render.printout import lit_tables
from explorer.render.sheets import result_sheet
from explorer.render.style import Figure
from explorer.render.summary import headlines, no_meaning, working
from explorer.render.tables import lit_by, table_card

PLOTS_BESIDE_TABLES = 2
MOST_SHORT_ROWS = 8
_COUNTING = {"exactly": "Exactly", "at_least": "At least"}


def _counts(result: Result, outcome: str) -> bool:
    value = getattr(next(iter(result.chance.only((outcome,)).weights)), outcome)
    return not (result.procedure.outcomes[outcome].names or isinstance(value, str))


def _figure(page: Page, plot: Plot, result: Result, pinned: Result | None, at_least: bool) -> Figure | None:
    """None for a slow plot on a hurried page."""
    curve_work = page.curve_work(plot.input) if isinstance(plot, Curve) else None
    if not page.hurried:
        return draw(plot, result, pinned, at_least, curve_work)
    with Allowance(QUICK_WORK):
        return draw(plot, result, pinned, at_least, curve_work)
    return None


def _curve_captions(page: Page, plot: Curve, result: Result) -> dict[str, str]:
    if page.many:  # Such a page has no Export menu.
        return {}
    held = released(result.procedure, result.situation, [plot.input])
    captions = {
        "Situation": situation_words(result.procedure, held, [plot.input]),
        "Measure": "; ".join(measure.label for measure in plot.measures),
    }
    column = result.procedure.column
    if page.exports.picked and column and (held != result.situation or plot.input == column.name):
        captions[PICKED_COLUMN] = SET_ASIDE
    return captions


def _plot(page: Page, index: int, plot: Plot, result: Result, pinned: Result | None) -> Markup:
    def make() -> Markup:
        key, aside, at_least = f"{result.procedure.key}-{index}", None, False
        if isinstance(plot, Bars) and _counts(result, plot.outcomes[0]):
            counting = Choice("Counting", _COUNTING, name=f"chart.{key}", default="exactly")
            aside, at_least = switch(page, counting), page.option(counting) == "at_least"
        elif isinstance(plot, Curve) and sets_aside(result.procedure, result.situation, [plot.input]):
            aside = tag("span.rx-note", "picked column set aside")
        # A baseline from before an input was added has no curve along it.
        lacks = pinned and isinstance(plot, Curve) and plot.input not in pinned.procedure.inputs
        figure = None
        if key not in page.unseen or result.withheld:
            figure = _figure(page, plot, result, None if lacks else pinned, at_least)
            if not figure:
                aside = tag("span.rx-note", "drawing…")
        height = ledger_height(result, pinned) if isinstance(plot, Ledger) else 0
        captions = _curve_captions(page, plot, result) if isinstance(plot, Curve) else None
        return page.plot(key, plot.title, figure, aside=aside, height=height, captions=captions)

    basis = page.many and plot.rests_on(result)
    return page.piece((index, basis) if basis else None, make)


def _table(page: Page, table: Table, result: Result, events: Sequence[Event]) -> Markup:
    rolled = {(event.name, event.cell) for event in events if event.table is table and event.cell}
    column = result.procedure.column
    lighting = lit_by(result, table, rolled, picks=bool(column and page.can_set(column.name)))
    lighting = with_edits(page.session, table, lighting)
    return page.piece((table, lighting), lambda: table_card(table, lighting))


class ResultPieces:
    """The pieces of one situation's results."""

    def __init__(self, page: Page) -> None:
        self._page, self.result, self._pinned = page, page.session.result(), page.session.pinned_result()
        self.roll, self._events = roll_card(page, self.result)
        self._lit = lit_tables(self.result)

    def headlines(self) -> Child:
        page, result, pinned = self._page, self.result, self._pinned
        no_baseline = "The pinned situation is prohibited, so there is nothing to compare with."
        return (
            page.piece(
                ("headlines", result.assessment), lambda: headlines(result, pinned, live=not page.many)
            ),
            alert(no_baseline) if page.session.pinned() and not pinned else None,
        )

    @property
    def baseline(self) -> Result | None:
        """The pinned result, if it has figures to compare with."""
        if self._pinned and not self._pinned.withheld:
            return self._pinned
        return None

    def working(self) -> Child:
        return working(self.result, self._page.piece)

    def plot(self, index: int) -> Markup:
        plot, result, pinned = self.result.procedure.plots[index], self.result, self._pinned
        for baseline in dict.fromkeys([pinned, None]):
            try:
                return _plot(self._page, index, plot, result, baseline)
            except NoMeaningError as error:
                cause = no_meaning(error, live=not self._page.many)
        # Where the headline figures are withheld too, the notice above them says it all.
        return Markup() if result.withheld else card(plot.title, cause, key=f"withheld-{index}")

    def table(self, table: Table) -> Markup:
        return _table(self._page, table, self.result, self._events)

    def tables(self) -> tuple[list[Markup], Child]:
        """Those that are rolled on, and the others."""
        rolled: list[Markup] = []
        idle: list[Markup] = []
        modifiers: list[Markup] = []
        for table in self.result.procedure.tables.values():
            shelf = rolled if table.key in self._lit else idle if table.dice else modifiers
            shelf.append(self.table(table))
        folded = fold("Tables not rolled in this situation", tag("div.rx-stack", idle), key="idle")
        return rolled, (tag("div.rx-cards", modifiers, data_key="modifiers"), folded if idle else None)

    def tables_and_plots(self) -> Child:
        procedure = self.result.procedure
        plots, (rolled, others) = list(map(self.plot, range(len(procedure.plots)))), self.tables()
        if not rolled:
            return tag("div.rx-plots", plots, data_key="plots"), others
        beside = tag("div.rx-stack.rx-beside", plots[:PLOTS_BESIDE_TABLES])
        # Under a short table, the modifiers fill the space beside the plots.
        short = sum(len(procedure.tables[key].rows) for key in self._lit) <= MOST_SHORT_ROWS
        main = tag(
            "div.rx-main", tag("div.rx-stack", rolled, others if short else None), beside, data_key="main"
        )
        more_plots = tag("div.rx-plots", plots[PLOTS_BESIDE_TABLES:], data_key="plots")
        return main, None if short else others, more_plots


def results(page: Page) -> Markup:
    figures = ResultPieces(page)
    page.exports.sheets["Results"] = lambda: result_sheet(figures.result, figures.baseline)
    page.exports.uses_baseline = bool(figures.baseline)
    body = figures.tables_and_plots()
    return join(figures.headlines(), figures.working(), figures.roll, body)


def controls_of(page: Page) -> Markup:
    session = page.session
    procedure, hidden = session.procedure, hidden_inputs(session.work, session.procedure.key)
    return tag("div", situation_controls(procedure, session.situation, hidden), data_key=procedure.key)


def with_situation(
    page: Page, own_controls: Child, body: Callable[[], Child], *, key: str, varied: Collection[str] = ()
) -> Markup:
    """A tab about the current situation: its own controls first, then the situation's.

    `varied` names the inputs that the tab's figures vary, which decides whether a picked column holds.
    """
    return side_by_side(
        (own_controls, controls_of(page)), body, key=key, note=(picked_note(page, varied), pinned_note(page))
    )


def procedure_tab(page: Page) -> Markup:
    return with_situation(page, None, lambda: results(page), key=page.session.tab)
