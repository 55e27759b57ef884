"""Carries out actions on a session and draws it whole, so that no figure can lag behind its inputs."""

import logging
from collections.abc import Collection, Sequence
from copy import copy
from typing import Any

from markupsafe import Markup

from explorer.app.controls import SITUATION
from explorer.app.editing import EDITING, history_buttons, mending_tab, unsound_note
from explorer.app.exports import EXPORTS, LINKING
from explorer.app.jobs import Jobs
from explorer.app.link import (
    kept_history,
    naming,
    needs_fragment,
    read_fragment,
    read_history,
    read_link,
    write_link,
)
from explorer.app.page import GROUPS, PROCEDURES, Feature, Page, guarded, header
from explorer.app.procedure_tab import procedure_tab
from explorer.app.rolling import ROLLING
from explorer.app.session import Action, Session
from explorer.app.static_page import PUBLISHING
from explorer.app.tabs import ANALYSES
from explorer.app.tabs.draft import DRAFT
from explorer.app.tabs.reference import REFERENCE
from explorer.app.tabs.targets import TARGETS
from explorer.app.tabs.versions import VERSIONS
from explorer.app.workbench.describe_tab import DESCRIBING
from explorer.app.workbench.game_menu import GAME_MENU
from explorer.app.workbench.rules_tab import WRITING
from explorer.app.workbench.start_tab import STARTING
from explorer.app.workbench.tables_tab import TABLES
from explorer.model.errors import ExplorerError, unknown
from explorer.render.html import Child, alert, button, join, tag

_log = logging.getLogger(__name__)


def fault(error: Exception) -> str:
    _log.exception("Unexpected error in the explorer")
    return f"Something went wrong: {type(error).__name__}: {error}"


def notices(session: Session) -> Markup:
    said = (alert((notice, " ", button("Dismiss", "dismiss"))) for notice in session.notices[:20])
    return tag("div.rx-notices", said)


class Dashboard:
    def __init__(self, session: Session, features: Sequence[Feature], *, home: str = "") -> None:
        self.session, self.features, self.home = session, features, home
        self.awaits_link = False
        self._jobs = Jobs()
        self._page = Page(session)  # As last drawn.
        self._from_link = False
        self._asked_to_continue = False
        self._kept = session.history  # As the browser last had it.
        self._typed: tuple[str, dict[str, str]] | None = None  # The option just set, and all as they were.

    def _offered(self) -> list[Feature]:
        has_game = self.session.work.has_game
        return [it for it in self.features if (has_game or not it.needs_game) and it.applies(self.session)]

    def tabs(self) -> dict[str, Feature]:
        """The game's procedures, then the features that have tabs."""
        own = {
            each.key: Feature(key=each.key, title=each.title, tab=procedure_tab, group=PROCEDURES)
            for each in (self.session.game.procedures if self.session.work.has_game else ())
        }
        return own | {self.session.own_key(each.key): each for each in self._offered() if each.tab}

    def show(self, tab: str) -> None:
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
        """Errors become notices: raised from a widget's callback, they would show nowhere."""
        self._asked_to_continue = action.act == "continue"
        if self._asked_to_continue:
            return
        self.session.notices.clear()
        self._typed = (action.name, dict(self.session.options)) if action.act == "option" else None
        try:
            if action.act == "tab":
                self.show(action.value)
            elif action.act == "open":
                query, _, fragment = action.value.removeprefix("?").partition("#")
                self.open(query, fragment)
            elif action.act == "resume":
                read_history(self.session, action.value)
            elif action.act in ("undo", "redo"):
                getattr(self.session, action.act)()
            elif action.act != "dismiss":
                self._hand_over(action)
        except ExplorerError as error:
            self.session.notices.append(error.message())
        except Exception as error:
            self.session.notices.append(fault(error))

    def _hand_over(self, action: Action) -> None:
        for feature in self.features:
            if action.act in feature.actions:
                return feature.actions[action.act](self.session, action)
            if action.act in feature.page_actions:
                return feature.page_actions[action.act](self._page, action)
        raise KeyError(action.act)

    def _new_page(self, unseen: Collection[str]) -> Page:
        """Slow plots wait until the browser, which has the figures by then, asks for the rest."""
        hurried = not self._asked_to_continue
        self._asked_to_continue = False
        # A rule in Python may answer differently next time, so its jobs last only until the page is whole.
        if self.session.procedure.volatile and not self._page.busy:
            self._jobs = Jobs()
        self._page = Page(self.session, unseen, hurried=hurried, jobs=self._jobs)
        return self._page

    def view(self, unseen: Collection[str] = ()) -> dict[str, Any]:
        if self.awaits_link:
            return {"html": tag("p.rx-body", "Opening the link…"), "figures": {}, "wants": "link"}
        session, tabs = self.session, self.tabs()
        if session.tab not in tabs:
            session.show(session.focus if session.focus in tabs else mending_tab(session))
        page, draw = self._new_page(unseen), tabs[session.tab].tab or procedure_tab
        if session.work.unsound and tabs[session.tab].needs_game:
            draw = unsound_note
        try:
            body = join(guarded(lambda: draw(page)))
        except Exception as error:
            body = alert(fault(error))
        for name in page.misread:
            del session.options[name]
        if self._refuse_typed_option(page):
            return self.view(unseen)
        # Drawn after the body, since what can be exported depends on it.
        top = self._header(page, tabs)
        self._name_unread_options(page)
        kept, self._kept = self._kept, session.history
        return {
            "html": join(top, notices(session), tag("div.rx-body", body, role="tabpanel")),
            "figures": page.figures,
            "link": write_link(session, page.options),
            "history": None if kept == session.history else kept_history(session),
            "title": session.work.title,
            "wants": "continue" if page.busy else None,
        }

    def preview(self, name: str, value: str, unseen: Collection[str] = ()) -> dict[str, Any] | None:
        """The view that setting an input would give, on a procedure's own tab. Nothing is changed."""
        session = self.session
        if session.tab not in session.situations:
            return None
        trial = copy(self)
        trial.session = session.fork()
        trial.act(Action("set", name, value))
        return trial.view(unseen)

    def _refuse_typed_option(self, page: Page) -> bool:
        """Only its tab can read an option, so a bad one comes to light in the drawing, and is taken back."""
        name, before = self._typed or ("", {})
        self._typed = None
        for declared, message in page.misread.values():
            if declared.name == name:
                self.session.options = before
                self.session.notices.append(message.replace(name, f"“{declared.title}”", 1))
                return True
        return False

    def _name_unread_options(self, page: Page) -> None:
        if self._from_link and not page.busy:
            self._from_link = False
            unread = [name for name in self.session.options if name not in page.options]
            self.session.notices += [
                f"The link's setting was left out. {message}" for _, message in page.misread.values()
            ]
            self.session.notices += [
                f"The link's “{name[:60]}” means nothing on this tab." for name in unread
            ]

    def _header(self, page: Page, tabs: dict[str, Feature]) -> Markup:
        session = self.session
        # The tools stay in place, greyed, so that the page does not jump while a formula is typed.
        tools: list[Child] = [
            tag(
                "span",
                each.toolbar(page),
                inert=bool(session.work.unsound and each.needs_game),
                data_key=each.key,
            )
            for each in self._offered()
            if each.toolbar
        ]
        home = tag("a.rx-home", "‹ All games", href=self.home) if self.home else None
        listed = [(key, each) for key, each in tabs.items() if each.listed or key == session.tab]
        groups = {name: {key: each.title for key, each in listed if each.group == name} for name in GROUPS}
        title = home, tag("h2", session.work.title)
        filled = {name: titles for name, titles in groups.items() if titles}
        return header(title, tools, filled, session.tab, history_buttons(session))


FEATURES: tuple[Feature, ...] = (
    SITUATION,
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
    LINKING,
    EXPORTS,
)
