"""What a feature is, the page that it draws on, and the frames that every tab shares."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Collection, Generator, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar, cast

from markupsafe import Markup

from explorer.analysis.study import Answer
from explorer.app.session import Action, Session
from explorer.model.errors import ExplorerError, InputError, NoMeaningError, Prohibited
from explorer.model.inputs import Input
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.render.curves import share_of_work
from explorer.render.html import THEME_SWITCH, Child, alert, button, card, join, tag
from explorer.render.sheets import Sheet
from explorer.render.style import Figure
from explorer.render.summary import no_meaning

T = TypeVar("T")

# The groups of tabs.
PROCEDURES = "Procedures"
STUDIES = "Studies"
DESIGN = "Design"
GROUPS = (PROCEDURES, STUDIES, DESIGN)

MOST_TABS_IN_A_ROW = 9


# Long work is done a slice at a time between the user's actions, so that it needs no thread.

SLICE_SECONDS = 0.25
MOST_KEPT_RESULTS = 4


class Unfinished(Exception):
    """A job needs more time. The page shows its progress and comes back for more."""

    def __init__(self, progress: float) -> None:
        self.progress = progress


class Jobs:
    """The one job under way, and the results of the last few. A job is a generator of its progress."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Generator[float, None, object]] = {}
        self._results: dict[Hashable, object] = {}  # The one used last comes last.

    def run(self, key: Hashable, start: Callable[[], Generator[float, None, T]]) -> T:
        """The job's result, or `Unfinished`. Starting a job drops any other that is under way."""
        if key in self._results:
            result = self._results.pop(key)
        else:
            result = self._run_slice(key, start)
        self._results[key] = result
        if len(self._results) > MOST_KEPT_RESULTS:
            oldest = next(iter(self._results))
            del self._results[oldest]
        return cast(T, result)

    def _run_slice(self, key: Hashable, start: Callable[[], Generator[float, None, object]]) -> object:
        steps = self._running.get(key) or start()
        self._running = {}
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            progress = next(steps)
            while time.monotonic() < deadline:
                progress = next(steps)
        except StopIteration as stop:
            return stop.value
        self._running = {key: steps}
        raise Unfinished(progress)


class PlotLabels(NamedTuple):
    """A plot's title, and the captions that hold for it alone."""

    title: str
    captions: Mapping[str, str]


@dataclass
class Exports:
    """What a tab offers to the Export menu, and what the captions must say of it."""

    sheets: dict[str, Callable[[], Sheet]] = field(default_factory=dict)  # What makes each, by its title.
    plots: dict[str, PlotLabels] = field(default_factory=dict)
    situation: Situation | None = None  # What the figures rest on, if that is not the session's situation.
    varied: Collection[str] = ()  # The inputs that have no one value in the figures.
    picked: str | None = None  # The picked column that the figures rest on.
    uses_baseline: bool = False
    settings: dict[str, str] = field(default_factory=dict)  # The tab's options, in words.
    captions: dict[str, str] = field(default_factory=dict)  # Whatever else, such as the measure.


class Page:
    """One drawing of a session. It collects what goes with the HTML, and leaves the session as it was.

    Args:
        session: What to draw.
        unseen: The plots scrolled out of view. The browser asks again for any left undrawn.
        hurried: Whether to leave slow plots undrawn, so that the figures show first.
        jobs: The long work that earlier drawings began.
    """

    many = False  # Whether it draws many situations, so that a piece's key is worth working out.

    def __init__(
        self,
        session: Session,
        unseen: Collection[str] = (),
        *,
        hurried: bool = False,
        jobs: Jobs | None = None,
    ) -> None:
        self.session = session
        self.unseen = unseen
        self.hurried = hurried
        self.figures: dict[str, str] = {}  # As JSON, so that the browser can tell cheaply which changed.
        self.options: dict[str, str] = {}  # Those that were read, which the link carries.
        self.misread: dict[str, str] = {}  # Options that were refused, and why.
        self.exports = Exports()
        self.busy = False  # Whether a job needs more time.
        self.rounded = False  # Whether any figure on show was worked out in floats.
        self._jobs = jobs or Jobs()

    def option(self, declared: Input) -> Any:
        """The value of a tab's own setting, named like `sweep.across`. `controls.option` draws it."""
        text = self.session.options.get(declared.name)
        if text is None:
            return declared.default
        # An option's name is for links, so a message calls it by its title.
        titled = replace(declared, name=f"“{declared.title}”")
        try:
            value = titled.parse(text)
        except InputError as error:
            self.misread[declared.name] = str(error)
            return declared.default
        self.options[declared.name] = text
        self.exports.settings[declared.short_title] = declared.short(value) if declared.values() else text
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
        note: Child = None,
    ) -> Markup:
        """A plot's card. With `act`, a click sends the point's `customdata`, else [x, y], as JSON."""
        self.exports.plots[key] = PlotLabels(title, captions or {})
        canvas = tag(
            "div.rx-plot",
            data_figure=key,
            data_click=act or None,
            style=f"height:{height}px" if height else None,
            role="img",
            aria_label=title,
        )
        kept = None
        if figure:
            kept = self.keep_figure(key, figure)
        return card(title, canvas, kept, note, key=f"plot-{key}", aside=aside)

    def run(self, key: Hashable, start: Callable[[], Generator[float, None, T]]) -> T:
        """The result of long work, done a slice at a time. `key` must hold all that the work depends on."""
        try:
            found = self._jobs.run(key, start)
        except Unfinished:
            self.busy = True
            raise
        if isinstance(found, Answer) and found.rounded:
            self.rounded = True
        return found

    # A page with no server overrides the next four, to draw many situations and store them compactly.

    def keep_figure(self, key: str, figure: Figure) -> Child:
        """Hold a figure for the browser. Gives whatever must stand for it in the HTML."""
        self.figures[key] = json.dumps(figure)
        return None

    def piece(self, key: Hashable | None, make: Callable[[], Markup]) -> Markup:
        """A part of the page that depends only on `key`; with None, on anything."""
        return make()

    def curve_work(self, along: str) -> int:
        """How much work a curve along this input may take."""
        return share_of_work(self.session.procedure)

    def can_set(self, name: str) -> bool:
        """Whether the reader can change this input."""
        return True


@dataclass(frozen=True, kw_only=True)
class Feature:
    """A tab, a toolbar item, or both, with the actions that its controls send."""

    key: str
    title: str = ""
    tab: Callable[[Page], Markup] | None = None
    toolbar: Callable[[Page], Child] | None = None
    actions: Mapping[str, Callable[[Session, Action], None]] = field(default_factory=dict)
    # Actions on the figures on show, such as an export. They are given the page as last drawn.
    page_actions: Mapping[str, Callable[[Page, Action], None]] = field(default_factory=dict)
    applies: Callable[[Session], bool] = lambda session: True
    # The procedures that the tab can be about. With none it is not offered; opening it turns to one of them.
    fits: Callable[[Procedure], object] | None = None
    listed: bool = True  # Otherwise the tab has a heading only while it is open.
    group: str = STUDIES
    needs_game: bool = True  # Otherwise it works on unsound work too.

    def fitting(self, session: Session) -> list[str]:
        """The keys of the procedures that it fits."""
        if not self.fits:
            return []
        return [procedure.key for procedure in session.game.procedures if self.fits(procedure)]

    def is_offered(self, session: Session) -> bool:
        if self.needs_game and not session.work.has_game:
            return False
        if self.fits and not self.fitting(session):
            return False
        return self.applies(session)


def header(
    title: Child, tools: Child, groups: Mapping[str, Mapping[str, str]], shown: str, history: Child = None
) -> Markup:
    """The title, the tools and the tabs. `groups` holds each group's tabs, as titles by key."""
    first = next(iter(groups))
    laid_out = _groups_laid_out(groups, shown)
    navigation = []
    for name, tabs in groups.items():
        buttons = [_tab_button(key, words, key == shown) for key, words in tabs.items()]
        if name in laid_out:
            heading = None if name == first else tag("h4", name)
            row = tag("div.rx-tabs", buttons, role="tablist", aria_label=name)
            navigation.append(tag("div.rx-tab-group", heading, row, data_key=name))
        else:
            menu = tag("div.rx-card", buttons, role="tablist", aria_label=name, aria_orientation="vertical")
            navigation.append(tag("details.rx-menu", tag("summary", name), menu, data_key=f"{name} menu"))
    return tag(
        "header.rx-header",
        tag("div.rx-title", title),
        tag("div.rx-tools", tools, THEME_SWITCH),
        tag("nav.rx-groups", navigation, history),
    )


def _groups_laid_out(groups: Mapping[str, Mapping[str, str]], shown: str) -> set[str]:
    """The group in use, and the first too if there is room. Each other group is a menu."""
    first = next(iter(groups))
    in_use = next((name for name, tabs in groups.items() if shown in tabs), first)
    if len({*groups[first], *groups[in_use]}) <= MOST_TABS_IN_A_ROW:
        return {first, in_use}
    return {in_use}


def _tab_button(key: str, words: str, selected: bool) -> Markup:
    return button(words, "tab", "", key, role="tab", aria_selected=str(selected).lower(), data_key=key)


def guarded(results: Callable[[], Child]) -> Child:
    """The results; or in their place the rule that forbids them, the error, or the progress so far."""
    try:
        return results()
    except (ExplorerError, Unfinished) as stop:
        return in_place_of_results(stop)


def in_place_of_results(stop: ExplorerError | Unfinished) -> Child:
    """Why there are no results, or none yet."""
    if isinstance(stop, Prohibited):
        return card("Prohibited", tag("p", str(stop)), key="prohibited", kind="rx-prohibited")
    if isinstance(stop, NoMeaningError):
        return no_meaning(stop)
    if isinstance(stop, ExplorerError):
        return alert(stop.message())
    bar = tag("progress", value=f"{stop.progress:.3f}", aria_label="Progress")
    note = tag("p.rx-note", "Change any control to start over.")
    return card("Working it out…", bar, note, key="progress")


def side_by_side(controls: Child, results: Callable[[], Child], *, key: str, note: Child = None) -> Markup:
    """Controls beside their results, which must be finished markup, so that errors are caught here."""
    shown = tag("div.rx-results.rx-stack", note, guarded(results))
    drawn_controls = join(controls)
    if not drawn_controls:
        return tag("div", shown, data_key=key)
    aside = tag("aside.rx-card.rx-controls", drawn_controls, aria_label="Controls")
    return tag("div.rx-sides", aside, shown, data_key=key)
