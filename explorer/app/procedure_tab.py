"""A procedure's tab: controls, headline figures, working, lit tables and plots."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from markupsafe import Markup

from explorer.app import battle
from explorer.app.controls import fold, situation_controls, switch
from explorer.app.editing import picked_note, pinned_note, sets_aside, with_edits
from explorer.app.exports import PICKED_COLUMN, SET_ASIDE, situation_words
from explorer.app.forces import RefusedText
from explorer.app.page import Page, side_by_side
from explorer.app.rolling import roll_card
from explorer.app.session import Session
from explorer.app.work import hidden_inputs
from explorer.model.battle import has_forces
from explorer.model.effort import Allowance
from explorer.model.errors import NoMeaningError
from explorer.model.inputs import Choice
from explorer.model.notation import plural
from explorer.model.plots import Bars, Curve, Ledger, Plot
from explorer.model.procedure import released
from explorer.model.result import ROUNDED, Result
from explorer.model.table import Table
from explorer.render.battle import is_summed_up
from explorer.render.diagrams import ledger_height
from explorer.render.html import Child, alert, card, join, tag
from explorer.render.plots import QUICK_WORK, draw, says_nothing
from explorer.render.sheets import precision, result_sheet
from explorer.render.style import Figure
from explorer.render.summary import headlines, lit_tables, no_meaning, working
from explorer.render.tables import lit_by, table_card

PLOTS_BESIDE_TABLES = 2
MOST_SHORT_ROWS = 8
_COUNTING = {"exactly": "Exactly", "at_least": "At least"}


def procedure_tab(page: Page) -> Markup:
    """The tab of the procedure on show."""
    return with_situation(page, None, lambda: results(page), key=page.session.tab)


def with_situation(
    page: Page, own_controls: Child, body: Callable[[], Child], *, key: str, varied: Collection[str] = ()
) -> Markup:
    """A tab about the current situation: its own controls first, then the situation's.

    `varied` names the inputs that the tab's figures vary, which decides whether a picked column holds.
    """

    def noted_body() -> Child:
        figures = body()
        if page.rounded:
            return figures, tag("p.rx-note", ROUNDED, data_key="rounded")
        return figures

    controls = own_controls, controls_of(page)
    return side_by_side(controls, noted_body, key=key, note=situation_notes(page, varied))


def situation_notes(page: Page, varied: Collection[str] = ()) -> Child:
    """What a reader must know of the figures before reading them."""
    return edited_note(page.session), picked_note(page, varied), pinned_note(page)


def edited_note(session: Session) -> Child:
    """Says that cells are edited, which a reader who was sent a link would not otherwise know."""
    if not session.edits:
        return None
    count = sum(map(len, session.edits.values()))
    titles = ", ".join(session.game.tables[key].title for key in session.edits)
    heading = tag("b", plural(count, "cell"), " edited")
    words = tag("span", heading, f" in {titles}, so these figures are not the original game's.")
    return tag("div.rx-card.rx-line.rx-edited", words, role="status", data_key="edits")


def controls_of(page: Page) -> Markup:
    """The controls of the procedure on show."""
    session = page.session
    procedure = session.procedure
    hidden = hidden_inputs(session.work, procedure.key)
    controls = situation_controls(procedure, session.situation, hidden, session.state(RefusedText))
    if not controls:
        return controls
    return tag("div", controls, data_key=procedure.key)


def results(page: Page) -> Markup:
    """All that the situation on show comes to."""
    pieces = ResultPieces(page)
    page.exports.sheets["Results"] = lambda: result_sheet(pieces.result, pieces.baseline)
    page.exports.uses_baseline = bool(pieces.baseline)
    if has_forces(pieces.result.procedure):
        drawn = join(pieces.headlines(), pieces.battle())
    else:
        body = pieces.tables_and_plots()
        drawn = join(pieces.headlines(), pieces.working(), pieces.roll, body)
    page.exports.captions |= precision(pieces.result.rounded)
    return drawn


class ResultPieces:
    """The pieces of one situation's results."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.result = page.session.result()
        self._pinned = page.session.pinned_result()
        self.roll, self._events = roll_card(page, self.result)
        self._lit = lit_tables(self.result)
        self._certain_plots = [
            index
            for index, plot in enumerate(self.result.procedure.plots)
            if says_nothing(plot, self.result, self._pinned)
        ]

    @property
    def baseline(self) -> Result | None:
        """The pinned result, if it has figures to compare with."""
        if self._pinned and not self._pinned.withheld:
            return self._pinned
        return None

    def headlines(self) -> Child:
        """The headline figures, each against the baseline's."""
        page = self._page
        make = partial(headlines, self.result, self._pinned, live=not page.many)
        tiles = page.piece(("headlines", self.result.assessment), make)
        if page.session.pinned() and not self._pinned:
            return tiles, alert("The pinned situation is prohibited, so there is nothing to compare with.")
        return tiles

    def working(self) -> Child:
        """The steps from the inputs to the rolls."""
        return working(self.result, self._page.piece)

    def plot(self, index: int) -> Markup:
        """The card of one of the procedure's plots. Where all is certain, a sentence takes its place."""
        if index in self._certain_plots:
            return _certain_card(index, self.result)
        if self._pinned:
            with suppress(NoMeaningError):
                return _plot(self._page, index, self.result, self._pinned)
        try:
            return _plot(self._page, index, self.result, None)
        except NoMeaningError as error:
            if self.result.withheld:  # The notice above the headline figures says it all.
                return Markup()
            title = self.result.procedure.plots[index].title
            return card(title, no_meaning(error, live=not self._page.many), key=f"withheld-{index}")

    def table(self, table: Table) -> Markup:
        """The card of a table, lit by the result and marked by the dice and by edits."""
        page = self._page
        rolled = {(event.name, event.cell) for event in self._events if event.table is table and event.cell}
        column = self.result.procedure.column
        can_pick = bool(column and page.can_set(column.name))
        lighting = lit_by(self.result, table, rolled, picks=can_pick)
        lighting = with_edits(page.session, table, lighting)
        return page.piece((table, lighting), lambda: table_card(table, lighting))

    def tables(self) -> tuple[list[Markup], list[Markup]]:
        """The tables that are rolled on, and the others."""
        rolled = []
        idle = []
        modifiers = []
        for table in self.result.procedure.tables.values():
            if table.key in self._lit:
                rolled.append(self.table(table))
            elif table.dice:
                idle.append(self.table(table))
            else:
                modifiers.append(self.table(table))
        others = [tag("div.rx-cards", modifiers, data_key="modifiers")]
        if idle:
            others.append(fold("Tables not rolled in this situation", tag("div.rx-stack", idle), key="idle"))
        return rolled, others

    def battle(self) -> Child:
        """What follows the headline figures where there are forces. A table that is rolled on comes first."""
        page = self._page
        plots = self.result.procedure.plots
        drawn = [index for index, plot in enumerate(plots) if not is_summed_up(plot, self.result)]
        sentences = [self.plot(index) for index in drawn if index in self._certain_plots]
        drawn = [index for index in drawn if index not in self._certain_plots]
        drawn.sort(key=lambda index: not isinstance(plots[index], Bars))
        own = [self.plot(index) for index in drawn]
        summary = battle.summary(page, self.result, self.baseline)
        charts = battle.charts(page, self.result, self.baseline)
        rolled, others = self.tables()
        if rolled:
            charts += own
            beside = [tag("div.rx-stack", chart) for chart in charts[:1]]
            main = tag("div.rx-main", tag("div.rx-stack", rolled), beside, data_key="main")
            more = tag("div.rx-plots", charts[1:], others[:1], data_key="plots")
            return self.working(), self.roll, main, summary, more, others[1:], sentences
        first_row = tag("div.rx-cards", own[:1], charts, data_key="charts")
        more = tag("div.rx-plots", own[1:], others[:1], data_key="plots")
        return self.roll, summary, first_row, more, others[1:], sentences, self.working()

    def tables_and_plots(self) -> Child:
        """The tables that are rolled on with the first plots beside them, and then the rest."""
        procedure = self.result.procedure
        drawn = [index for index in range(len(procedure.plots)) if index not in self._certain_plots]
        plots = [self.plot(index) for index in drawn]
        sentences = [self.plot(index) for index in self._certain_plots]
        rolled, others = self.tables()
        if not rolled:
            return tag("div.rx-plots", plots, data_key="plots"), sentences, others
        # Under a short table, the modifiers fill the space beside the plots. With none, one plot is enough.
        room = PLOTS_BESIDE_TABLES
        rows = sum(len(procedure.tables[key].rows) for key in self._lit)
        if rows <= MOST_SHORT_ROWS:
            if len(procedure.tables) == 1:
                room = 1
            rolled += others
            others = []
        beside = None
        if plots:
            beside = tag("div.rx-stack.rx-beside", plots[:room])
        main = tag("div.rx-main", tag("div.rx-stack", rolled), beside, data_key="main")
        more_plots = tag("div.rx-plots", plots[room:], data_key="plots")
        return main, others, more_plots, sentences


def _certain_card(index: int, result: Result) -> Markup:
    plot = result.procedure.plots[index]
    if not isinstance(plot, Bars):
        return Markup()
    some_end = next(iter(result.chance.weights))
    facts = []
    for name in plot.outcomes:
        declared = result.procedure.outcomes[name]
        facts.append(f"{declared.label}: {declared.show(getattr(some_end, name))}")
    words = tag("span", tag("b", "Certain. "), "; ".join(facts), ".")
    return tag("div.rx-card.rx-certain", words, data_key=f"certain-{index}")


def _plot(page: Page, index: int, result: Result, pinned: Result | None) -> Markup:
    key = None
    if page.many and (basis := result.procedure.plots[index].rests_on(result)):
        key = index, basis
    return page.piece(key, lambda: _plot_card(page, index, result, pinned))


def _plot_card(page: Page, index: int, result: Result, pinned: Result | None) -> Markup:
    plot = result.procedure.plots[index]
    key = f"{result.procedure.key}-{index}"
    aside = None
    captions = None
    at_least = False
    height = 0
    if isinstance(plot, Bars) and _counts(result, plot.outcomes[0]):
        counting = Choice("Counting", _COUNTING, name=f"chart.{key}", default="exactly")
        aside = switch(page, counting)
        at_least = page.option(counting) == "at_least"
    elif isinstance(plot, Curve):
        captions = _curve_captions(page, plot, result)
        if sets_aside(result.procedure, result.situation, [plot.input]):
            aside = tag("span.rx-note", "picked column set aside")
        if pinned and plot.input not in pinned.procedure.inputs.with_parts:  # The input is newer.
            pinned = None
    elif isinstance(plot, Ledger):
        height = ledger_height(result, pinned)
    figure = None
    if key not in page.unseen or result.withheld:
        figure = _figure(page, plot, result, pinned, at_least)
        if not figure:
            aside = tag("span.rx-note", "drawing…")
    return page.plot(key, plot.title, figure, aside=aside, height=height, captions=captions)


def _counts(result: Result, outcome: str) -> bool:
    """Whether an outcome is a number, so that “at least” means something."""
    first = next(iter(result.chance.only((outcome,)).weights))
    is_text = isinstance(getattr(first, outcome), str)
    return not (is_text or result.procedure.outcomes[outcome].names)


def _figure(page: Page, plot: Plot, result: Result, pinned: Result | None, at_least: bool) -> Figure | None:
    """None for a slow plot on a hurried page."""
    curve_work = None
    if isinstance(plot, Curve):
        curve_work = page.curve_work(plot.input)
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
