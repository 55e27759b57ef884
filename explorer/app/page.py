"""What a feature is, and the page that it draws on."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Collection, Generator, Hashable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

from markupsafe import Markup

from explorer.app.session import Action, Session
from explorer.model.errors import ExplorerError, InputError, NoMeaningError, Prohibited
from explorer.model.inputs import Input
from explorer.model.record import Situation
from explorer.render.html import THEME_SWITCH, Child, alert, button, card, tag
from explorer.render.plots import share_of_work
from explorer.render.sheets import Sheet
from explorer.render.style import Figure
from explorer.render.summary import no_meaning

T = TypeVar("T")

SLICE_SECONDS = 0.25
MOST_KEPT_JOBS = 4
PROCEDURES, STUDIES, DESIGN = GROUPS = "Procedures", "Studies", "Design"  # Of tabs.


class Unfinished(Exception):
    """A job needs more time. The page shows its progress and comes back for more."""

    def __init__(self, progress: float) -> None:
        self.progress = progress


@dataclass
class _Job:
    steps: Generator[float, None, Any]
    finished: bool = False
    result: Any = None


class _Jobs(dict[Hashable, _Job]):
    unfinished = False


@lru_cache(maxsize=64)
def _canvas(key: str, title: str, act: str, height: int) -> Markup:
    style = f"height:{height}px" if height else None
    return tag(
        "div.rx-plot", data_figure=key, data_click=act or None, style=style, role="img", aria_label=title
    )


class Page:
    """One drawing of the session: collects the figures that go with the HTML."""

    many = False  # Whether it draws many situations, so that a piece's key is worth working out.

    def __init__(self, session: Session, unseen: Collection[str] = (), *, hurried: bool = False) -> None:
        self.session = session
        self.hurried = hurried  # Slow plots are left undrawn, so that the figures show first.
        self.unseen = unseen  # Plots scrolled out of view. The browser asks again for any left undrawn.
        self.figures: dict[str, str] = {}  # As JSON, so that the browser can tell cheaply which changed.
        self.plot_titles: dict[str, str] = {}
        self.options: dict[str, str] = {}  # Those read in this drawing, which the link carries.
        self.misread: list[tuple[Input, str]] = []  # Options that were refused, and why.
        self.exports: dict[str, Callable[[], Sheet]] = {}  # Titles, and what makes each one's sheet.
        self.picked: str | None = None  # The picked column that these figures rest on, for exports to name.
        self.situation: Situation | None = None  # What these figures rest on, if that is not the session's.
        self.varied: Collection[str] = ()  # The inputs that have no one value in these figures.
        self.uses_baseline = False  # Whether its exports compare with a pinned baseline.
        self.captions: dict[str, str] = {}  # What else every export must say, such as the measure.
        self.plot_captions: dict[str, Mapping[str, str]] = {}  # What is said of one plot alone.
        self.settings: dict[str, str] = {}  # The options that were read, in words.
        self.busy = False
        # A rule in Python may answer differently next time, so its jobs last only until the page is whole.
        jobs = session.state(_Jobs)
        if not jobs.unfinished and session.procedure.volatile:
            jobs.clear()
        jobs.unfinished = False

    def option(self, declared: Input) -> Any:
        """The value of a tab's own setting, named like `sweep.across`. `controls.option` draws it."""
        text = self.session.options.get(declared.name)
        if text is None:
            return declared.default
        try:
            value = declared.parse(text)
        except InputError as error:
            self.misread.append((declared, str(error)))
            del self.session.options[declared.name]
            return declared.default
        self.options[declared.name] = text
        self.settings[declared.short_title] = declared.short(value) if declared.values() else text
        return value

    def plot(
        self,
        key: str,
        title: str,
        figure: Figure | None,
        *,
        aside: Child = None,
        act: str = "",
        height: int = 0,
        captions: Mapping[str, str] | None = None,
    ) -> Markup:
        """A plot's card. With `act`, a click sends the point's `customdata`, else [x, y], as JSON."""
        self.plot_titles[key] = title
        self.plot_captions[key] = captions or {}
        body = _canvas(key, title, act, height), self.keep_figure(key, figure) if figure else None
        return card(title, *body, key=f"plot-{key}", aside=aside)

    chart = plot  # Its released name.

    # A page with no server overrides the next four, to draw many situations and store them compactly.

    def keep_figure(self, key: str, figure: Figure) -> Child:
        self.figures[key] = json.dumps(figure)
        return None

    def piece(self, key: Hashable | None, make: Callable[[], Markup]) -> Markup:
        """A part of the page that depends only on `key`; with None, on anything."""
        return make()

    def curve_work(self, along: str) -> int:
        """What a curve along this input may take."""
        return share_of_work(self.session.procedure)

    def can_set(self, name: str) -> bool:
        return True

    def run(self, key: Hashable, start: Callable[[], Generator[float, None, T]]) -> T:
        """The result of long work, done a slice at a time. `key` must hold all that the work depends on."""
        jobs = self.session.state(_Jobs)
        job = jobs.pop(key, None) or _Job(start())
        if not job.finished:
            kept = [(other, each) for other, each in jobs.items() if each.finished][1 - MOST_KEPT_JOBS :]
            jobs.clear()
            jobs.update(kept)
            deadline = time.monotonic() + SLICE_SECONDS
            try:
                progress = next(job.steps)
                while time.monotonic() < deadline:
                    progress = next(job.steps)
            except StopIteration as stop:
                job.finished, job.result = True, stop.value
            else:
                jobs[key] = job
                self.busy = jobs.unfinished = True
                raise Unfinished(progress)
        jobs[key] = job
        result: T = job.result
        return result


@dataclass(frozen=True, kw_only=True)
class Feature:
    """A tab, a toolbar item, or both, with the actions that its controls send."""

    key: str
    title: str = ""
    tab: Callable[[Page], Markup] | None = None
    toolbar: Callable[[Page], Child] | None = None
    actions: Mapping[str, Callable[[Session, Action], None]] = field(default_factory=dict)
    applies: Callable[[Session], bool] = lambda session: True
    listed: bool = True  # Otherwise the tab has a heading only while it is open.
    group: str = STUDIES
    needs_game: bool = True  # Otherwise it works on unsound work too.


MOST_TABS_IN_A_ROW = 8


def header(
    title: Child, tools: Child, groups: Mapping[str, Mapping[str, str]], shown: str, history: Child = None
) -> Markup:
    """The group of tabs in use is laid out, and so is the first if there is room. Each other is a menu."""
    first = next(iter(groups.values()))
    in_use = next((each for each in groups.values() if shown in each), first)
    laid_out = [in_use, first] if len({**in_use, **first}) <= MOST_TABS_IN_A_ROW else [in_use]

    def group(at: int, name: str) -> Markup:
        buttons = (
            button(words, "tab", "", key, role="tab", aria_selected=str(key == shown).lower(), data_key=key)
            for key, words in groups[name].items()
        )
        if groups[name] not in laid_out:
            menu = tag("div.rx-card", buttons, role="tablist", aria_label=name, aria_orientation="vertical")
            return tag("details.rx-menu", tag("summary", name), menu, data_key=f"{name} menu")
        tabs = tag("div.rx-tabs", buttons, role="tablist", aria_label=name)
        return tag("div.rx-tab-group", tag("h4", name) if at else None, tabs, data_key=name)

    return tag(
        "header.rx-header",
        tag("div.rx-title", title),
        tag("div.rx-tools", tools, THEME_SWITCH),
        tag("nav.rx-groups", (group(*each) for each in enumerate(groups)), history),
    )


def guarded(results: Callable[[], Child]) -> Child:
    """The results; or in their place the rule that forbids them, the error, or the progress so far."""
    try:
        return results()
    except Prohibited as reason:
        return card("Prohibited", tag("p", str(reason)), key="prohibited", kind="rx-prohibited")
    except NoMeaningError as cause:
        return no_meaning(cause)
    except ExplorerError as error:
        return alert(error.message())
    except Unfinished as job:
        bar = tag("progress", value=f"{job.progress:.3f}", aria_label="Progress")
        return card(
            "Working it out…", bar, tag("p.rx-note", "Change any control to start over."), key="progress"
        )


def side_by_side(controls: Child, results: Callable[[], Child], *, key: str, note: Child = None) -> Markup:
    """`results` must return finished markup, not generators, so that its errors are caught here."""
    return tag(
        "div.rx-sides",
        tag("aside.rx-card.rx-controls", controls, aria_label="Controls"),
        tag("div.rx-results.rx-stack", note, guarded(results)),
        data_key=key,
    )
