"""Carries out actions on a session and draws it whole, so that no figure can lag behind its inputs."""

import logging
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from itertools import groupby
from typing import NamedTuple, NotRequired, TypedDict

from markupsafe import Markup

from explorer.app.controls import SITUATION
from explorer.app.editing import EDITING, history_buttons, mending_tab, unsound_note
from explorer.app.exports import EXPORTS, LINKING
from explorer.app.forces import FORCES
from explorer.app.full_page import Drawing, full_page_export
from explorer.app.link import (
    kept_by_browser,
    kept_history,
    naming,
    needs_fragment,
    read_fragment,
    read_history,
    read_link,
    write_link,
)
from explorer.app.page import GROUPS, PROCEDURES, Feature, Jobs, Page, guarded, header
from explorer.app.procedure_tab import (
    ResultPieces,
    controls_of,
    procedure_tab,
    situation_notes,
    with_situation,
)
from explorer.app.rolling import ROLLING
from explorer.app.session import Action, Session
from explorer.app.static_page import PUBLISHING
from explorer.app.tabs import ANALYSES
from explorer.app.tabs.draft import DRAFT
from explorer.app.tabs.reference import REFERENCE
from explorer.app.tabs.targets_tab import TARGETS
from explorer.app.tabs.versions_tab import VERSIONS
from explorer.app.workbench.describe_tab import DESCRIBING
from explorer.app.workbench.game_menu import GAME_MENU
from explorer.app.workbench.rules_tab import WRITING
from explorer.app.workbench.start_tab import STARTING
from explorer.app.workbench.tables_tab import TABLES
from explorer.gamefile.game import Game
from explorer.model.errors import ExplorerError, InputError, unknown
from explorer.model.procedure import Procedure
from explorer.render.html import Child, alert, button, join, tag
from explorer.render.summary import no_meaning

_log = logging.getLogger(__name__)

MOST_NOTICES = 20


class View(TypedDict):
    """All that the browser needs to show one drawing."""

    html: Markup
    figures: dict[str, str]  # As JSON, by the key of each plot.
    link: NotRequired[str]
    history: NotRequired[str | None]  # The steps of Undo, if they differ from those that the browser keeps.
    title: NotRequired[str]
    wants: NotRequired[str | None]  # "continue" for more time, or "link" for the whole address.


class _TypedOption(NamedTuple):
    """The option that the last action set, and all the options as they were before it."""

    name: str
    before: dict[str, str]


def fault(error: Exception) -> str:
    """Log an error that nobody expected, and word it for the page."""
    _log.exception("Unexpected error in the explorer")
    return f"Something went wrong: {type(error).__name__}: {error}"


def notices(session: Session) -> Markup:
    """The session's notices, each with a button to dismiss them."""
    dismiss = button("Dismiss", "dismiss")
    alerts = [alert((notice, " ", dismiss)) for notice in session.notices[:MOST_NOTICES]]
    return tag("div.rx-notices", alerts)


def _remarks(session: Session) -> Markup:
    """What else the last action did."""
    remark = None
    if session.remarks:
        words = tag("span", " ".join(session.remarks))
        remark = tag("div.rx-remark", words, button("Dismiss", "dismiss"))
    return tag("div.rx-remarks", remark, role="status")


class Dashboard:
    """A session and its features. `act` changes the session, and `view` draws it.

    Args:
        session: What the user has set.
        features: The tabs and tools on offer.
        home: The gallery's address, if there is one to go back to.
    """

    def __init__(self, session: Session, features: Sequence[Feature], *, home: str = "") -> None:
        self.session = session
        self.features = features
        self.home = home
        self.awaits_link = False
        self._jobs = Jobs()
        self._page = Page(session)  # As last drawn.
        self._from_link = False
        self._asked_to_continue = False
        self._kept = kept_by_browser(session)  # As it last had them.
        self._typed: _TypedOption | None = None

    def tabs(self) -> dict[str, Feature]:
        """The game's procedures, then the features that have tabs."""
        tabs = {}
        if self.session.work.has_game:
            for procedure in self.session.game.procedures:
                key = procedure.key
                tabs[key] = Feature(key=key, title=procedure.title, tab=procedure_tab, group=PROCEDURES)
        for feature in self._offered():
            if feature.tab:
                tabs[self.session.own_key(feature.key)] = feature
        return tabs

    def _offered(self) -> list[Feature]:
        return [feature for feature in self.features if feature.is_offered(self.session)]

    def show(self, tab: str) -> None:
        """Open the tab that has this key."""
        if tab not in self.tabs() and tab not in self.session.situations:
            raise unknown("tab", tab, self.tabs())
        self.session.show(tab)

    def open(self, query: str, fragment: str | None = None) -> None:
        """Follow a link. The server never sees a fragment, so one that is needed is asked of the browser."""
        self.awaits_link = needs_fragment(query) and fragment is None
        if self.awaits_link:
            return
        if needs_fragment(query):
            with naming(self.session, "own"):
                read_fragment(self.session, fragment or "")
        read_link(self.session, query, self.show)
        self._from_link = True

    def act(self, action: Action) -> None:
        """Carry out an action. Errors become notices: raised in a widget's callback, they show nowhere."""
        self._asked_to_continue = action.act == "continue"
        if self._asked_to_continue:
            return
        self.session.notices.clear()
        self.session.remarks.clear()
        self._typed = None
        if action.act == "option":
            self._typed = _TypedOption(action.name, dict(self.session.options))
        try:
            self._carry_out(action)
        except ExplorerError as error:
            self.session.notices.append(error.message())
        except Exception as error:
            self.session.notices.append(fault(error))

    def _carry_out(self, action: Action) -> None:
        match action.act:
            case "tab":
                self.show(action.value)
            case "open":
                query, _, fragment = action.value.removeprefix("?").partition("#")
                self.open(query, fragment)
            case "resume":
                read_history(self.session, action.value)
            case "undo":
                self.session.undo()
            case "redo":
                self.session.redo()
            case "dismiss":
                pass  # Every action clears the notices.
            case _:
                self._hand_over(action)

    def _hand_over(self, action: Action) -> None:
        for feature in self.features:
            if action.act in feature.actions:
                return feature.actions[action.act](self.session, action)
            if action.act in feature.page_actions:
                return feature.page_actions[action.act](self._page, action)
        raise KeyError(action.act)

    def view(self, unseen: Collection[str] = ()) -> View:
        """The whole page. The plots that are `unseen` are left undrawn."""
        if self.awaits_link:
            return {"html": tag("p.rx-body", "Opening the link…"), "figures": {}, "wants": "link"}
        session = self.session
        tabs = self.tabs()
        self._leave_missing_tab(tabs)
        self._turn_to_fitting_procedure(tabs[session.tab])
        page = self._new_page(unseen)
        body = _tab_body(page, tabs[session.tab])
        if self._refuse_typed_option(page):
            return self.view(unseen)
        self._drop_unread_options(page)
        # Drawn after the body, since what can be exported depends on it.
        top = self._header(page, tabs)
        return {
            "html": join(top, notices(session), tag("div.rx-body", body, role="tabpanel"), _remarks(session)),
            "figures": page.figures,
            "link": write_link(session, page.options),
            "history": self._new_history(),
            "title": session.work.title,
            "wants": "continue" if page.busy else None,
        }

    def preview(self, name: str, value: str, unseen: Collection[str] = ()) -> View | None:
        """The view that setting an input would give, on a procedure's own tab. Nothing is changed."""
        if self.session.tab not in self.session.situations:
            return None
        trial = copy(self)
        trial.session = self.session.fork()
        trial.act(Action("set", name, value))
        return trial.view(unseen)

    def _turn_to_fitting_procedure(self, feature: Feature) -> None:
        fitting = feature.fitting(self.session)
        if fitting and self.session.focus not in fitting:
            self.session.focus = next(iter(fitting))

    def _leave_missing_tab(self, tabs: Collection[str]) -> None:
        session = self.session
        if session.tab in tabs:
            return
        if session.focus in tabs:
            session.show(session.focus)
        else:
            session.show(mending_tab(session))

    def _new_page(self, unseen: Collection[str]) -> Page:
        # Slow plots wait until the browser, which has the figures by then, asks for the rest.
        hurried = not self._asked_to_continue
        self._asked_to_continue = False
        # A rule in Python may answer differently next time, so its jobs last only until the page is whole.
        if self.session.procedure.volatile and not self._page.busy:
            self._jobs = Jobs()
        self._page = Page(self.session, unseen, hurried=hurried, jobs=self._jobs)
        return self._page

    def _new_history(self) -> str | None:
        kept = kept_by_browser(self.session)
        if self._kept == kept:
            return None
        self._kept = kept
        return kept_history(self.session)

    def _refuse_typed_option(self, page: Page) -> bool:
        """Only its tab can read an option, so a bad one comes to light in the drawing, and is taken back."""
        typed = self._typed
        self._typed = None
        if not typed or typed.name not in page.misread:
            return False
        self.session.options = typed.before
        self.session.notices.append(page.misread[typed.name])
        return True

    def _drop_unread_options(self, page: Page) -> None:
        """Forget the options that were refused. Those of a link are named, with any that nothing read."""
        session = self.session
        for name in page.misread:
            del session.options[name]
        if not self._from_link or page.busy:
            return
        self._from_link = False
        for name, message in page.misread.items():
            session.notices.append(f"The link's “{name}” was left out. {message}")
        for name in session.options:
            if name not in page.options:
                session.notices.append(f"The link's “{name[:60]}” means nothing on this tab.")

    def _header(self, page: Page, tabs: dict[str, Feature]) -> Markup:
        session = self.session
        title = [tag("h2", session.work.title)]
        if self.home:
            title.insert(0, tag("a.rx-home", "‹ All games", href=self.home))
        groups: dict[str, dict[str, str]] = {name: {} for name in GROUPS}
        for key, feature in tabs.items():
            if feature.listed or key == session.tab:
                groups[feature.group][key] = feature.title
        filled = {name: titles for name, titles in groups.items() if titles}
        return header(title, self._tools(page), filled, session.tab, history_buttons(session))

    def _tools(self, page: Page) -> Child:
        """Those that need a game stay in place, greyed, so that the page does not jump during typing."""
        tools = []
        for feature in self._offered():
            if feature.toolbar:
                greyed = bool(self.session.work.unsound and feature.needs_game)
                tools.append(tag("span", feature.toolbar(page), inert=greyed, data_key=feature.key))
        return tools


def _tab_body(page: Page, feature: Feature) -> Markup:
    draw = feature.tab or procedure_tab
    if page.session.work.unsound and feature.needs_game:
        draw = unsound_note
    try:
        return join(guarded(lambda: draw(page)))
    except Exception as error:
        return alert(fault(error))


def drawn_whole(session: Session, link: str) -> Drawing:
    """What a link shows once all its long work is done."""
    dashboard = Dashboard(session, FEATURES)
    dashboard.act(Action("open", value=link))
    view = dashboard.view()
    while view["wants"] == "continue":
        dashboard.act(Action("continue"))
        view = dashboard.view()
    return Drawing(view["title"], view["html"], view["figures"], view["link"])


FEATURES: tuple[Feature, ...] = (
    SITUATION,
    FORCES,
    ROLLING,
    EDITING,
    *ANALYSES,
    REFERENCE,
    STARTING,
    DESCRIBING,
    WRITING,
    TABLES,
    DRAFT,
    TARGETS,
    VERSIONS,
    GAME_MENU,
    PUBLISHING,
    full_page_export(drawn_whole),
    LINKING,
    EXPORTS,
)


# Some parts of a procedure's tab, with no header, for a notebook to lay out among its own widgets.

PARTS = ("controls", "headlines", "working", "tables", "charts")


def part_names(show: object, game: Game) -> tuple[str, ...]:
    """The names in `explore`'s `show`, checked: each is a part, a table's key or a chart's title."""
    names: list[str] = []
    if isinstance(show, str):
        names = [show]
    elif isinstance(show, Iterable):
        names = [str(name) for name in show]
    if not names:
        raise InputError(f"show takes a list of any of {', '.join(PARTS)}, not {show!r:.60}.")
    known = list(PARTS)
    for procedure in game.procedures:
        known += procedure.tables
        known += [plot.title for plot in procedure.plots]
    for name in names:
        if name not in known:
            raise unknown("part", name, dict.fromkeys(known))
    return tuple(dict.fromkeys(names))


def _plots_named(name: str, names: Sequence[str], procedure: Procedure) -> list[int]:
    """The places of the plots that a name stands for. With all of them on show, none is shown twice."""
    if name == "charts":
        return list(range(len(procedure.plots)))
    if "charts" in names:
        return []
    return [index for index, plot in enumerate(procedure.plots) if plot.title == name]


def _other_part(name: str, names: Sequence[str], pieces: ResultPieces) -> Child:
    tables = pieces.result.procedure.tables
    if name == "headlines":
        return pieces.headlines()
    if name == "working":
        return pieces.working()
    if name == "tables" and not tables:
        return tag("p.rx-note", "This rule uses no table.")
    if name == "tables":
        return pieces.tables()
    if name in tables and name not in PARTS and "tables" not in names:
        return pieces.table(tables[name])
    return None


def _figures(page: Page, names: Sequence[str]) -> Markup:
    pieces = ResultPieces(page)
    parts: list[Child] = []
    # The headlines say why figures are withheld. Without them, something else must.
    if "headlines" not in names:
        parts += [no_meaning(cause, live=False) for cause in pieces.result.meaningless]
    plots = {name: _plots_named(name, names, pieces.result.procedure) for name in names}
    for are_plots, neighbours in groupby(names, lambda name: bool(plots[name])):
        if are_plots:
            cards = [pieces.plot(index) for name in neighbours for index in plots[name]]
            parts.append(tag("div.rx-plots", cards))
        else:
            parts += [_other_part(name, names, pieces) for name in neighbours]
    return join(parts)


class Parts(Dashboard):
    """A dashboard of only the named parts. Of those that share a session, the `first` has the notes."""

    def __init__(
        self, session: Session, features: Sequence[Feature], names: Sequence[str], *, first: bool
    ) -> None:
        super().__init__(session, features)
        self._names = names
        self._first = first

    def view(self, unseen: Collection[str] = ()) -> View:
        page = self._new_page(unseen)
        try:
            body = join(self._body(page))
        except Exception as error:
            body = alert(fault(error))
        html = tag("div.rx-parts", body)
        if self._first or "controls" in self._names:
            html = notices(self.session) + html
        return {"html": html, "figures": page.figures}

    def _body(self, page: Page) -> Child:
        others = [name for name in self._names if name != "controls"]
        if others and "controls" in self._names:
            return with_situation(page, None, lambda: _figures(page, others), key="parts")
        notes = None
        if self._first:
            notes = situation_notes(page)
        if others:
            return tag("div.rx-stack.rx-results", notes, guarded(lambda: _figures(page, others)))
        controls = controls_of(page)
        if controls:
            controls = tag("div.rx-card.rx-controls", controls, data_key="controls")
        return tag("div.rx-stack", notes, controls)
