"""All that one user has set: the work and its history, tab, situations, baseline and options."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from explorer.app.work import Work, carried_situations, paired
from explorer.gamefile import edits
from explorer.gamefile.document import Document
from explorer.gamefile.game import Edits, Game
from explorer.model.errors import InputError, Prohibited
from explorer.model.procedure import Procedure, released
from explorer.model.result import Result

MOST_STEPS = 200


class Baseline(NamedTuple):
    edits: Edits
    game: Game
    situations: Mapping[str, Any]
    follows: bool = False  # An edit pinned only the tables, so the situation is whatever is on show.
    title: str = ""  # Given where it is another version or file, and so outlasts any change to this game.


@dataclass(frozen=True, eq=False)
class UndoStep:
    """A change, and how things stood on the other side of it."""

    label: str  # Completes "Undo: ...".
    work: Callable[[], Work]  # A step kept over a reload builds its game only when it is wanted.
    afresh: bool = False  # The change put another game in place, so no situation carries across it.
    situations: Mapping[str, Any] = field(default_factory=dict)
    baseline: Baseline | None = None
    packed: str = ""  # The work as it was kept over a reload.


class History(NamedTuple):
    """The nearest step comes last in each."""

    past: tuple[UndoStep, ...] = ()
    future: tuple[UndoStep, ...] = ()

    def after(self, step: UndoStep, *, merging: bool = False) -> History:
        """With `merging`, a change like the last one is part of the same step."""
        if merging and self.past and not self.future and self.past[-1].label == step.label:
            return History(self.past)
        return History((*self.past[1 - MOST_STEPS :], step))

    def turned(self) -> History:
        return History(self.future, self.past)


T = TypeVar("T")

RULES = "rules"  # The tab that shows one procedure's formulas.


class Action(NamedTuple):
    """Something done on the page. `name` and `value` come from the control, and are not to be trusted."""

    act: str
    name: str = ""
    value: str = ""
    data: bytes = b""  # An uploaded file, whose name is in `value`.


class Download(NamedTuple):
    filename: str
    content: bytes


def opening(procedure: Procedure) -> Any:
    """The situation that a page opens on: the first example."""
    return procedure.inputs.fill(next(iter(procedure.examples.values()), {}))


def same_rules(one: Game, other: Game) -> bool:
    """Whatever their situations, targets and versions."""
    if one.document is None or other.document is None:
        return one.document is other.document
    return one.title == other.title and edits.same_rules(one.document, other.document)


class Session:
    """The game changes only by `edit`, `revise`, `start` or `apply`, each of which is one step of Undo."""

    def __init__(self, held: Game | Work) -> None:
        self.opened = held if isinstance(held, Work) else Work.of(held)  # What the page opens with.
        self.history = History()
        self.options: dict[str, str] = {}  # Settings of tabs and plots, as text. See `Page.option`.
        self.pasted: str | bytes = ""  # The last table that was pasted or uploaded.
        self.is_workbench = False  # The page is for making games, whichever game it now holds.
        self.notices: list[str] = []  # Shown until the next action.
        self.downloads: list[Download] = []
        self._states: dict[type, Any] = {}
        self.load(self.opened)

    def load(self, work: Work) -> None:
        """Start afresh, with no step of Undo."""
        self.work = work
        self.baseline: Baseline | None = None
        self.situations = {procedure.key: opening(procedure) for procedure in work.game.procedures}
        self.tab = self.focus = self.written = work.game.procedures[0].key

    def fork(self) -> Session:
        """A twin whose inputs can be set, and its page drawn, without touching this session."""
        twin = copy(self)
        twin.situations, twin.options = dict(self.situations), dict(self.options)
        twin._states, twin.notices = {kind: copy(each) for kind, each in self._states.items()}, []
        return twin

    def state(self, kind: type[T]) -> T:
        """A feature's own passing state, such as an open cell: the session's one instance of a class."""
        state: T = self._states.setdefault(kind, kind())
        return state

    @property
    def game(self) -> Game:
        return self.work.game

    @property
    def unedited(self) -> Game:
        return self.work.unedited

    @property
    def edits(self) -> Edits:
        return self.work.edits

    @property
    def procedure(self) -> Procedure:
        """The visible tab's procedure, or the one `written`; on a study, the last shown that rolls dice."""
        if self.tab == self.own_key(RULES) and self.written in self.situations:
            return self.game.procedure(self.written)
        return self.game.procedure(self.tab if self.tab in self.situations else self.focus)

    @property
    def situation(self) -> Any:
        return self.situations[self.procedure.key]

    def own_key(self, word: str) -> str:
        """The key of one of the page's own tabs or settings, which gives way to a procedure of that name."""
        return f"{word}-tab" if word in self.situations else word

    def show(self, tab: str) -> None:
        self.tab = tab
        if tab in self.situations:
            self.written, self.focus = tab, tab if self.procedure.ranking else self.focus

    def change(self, values: Mapping[str, object], *, afresh: bool = False) -> None:
        """Set inputs of the current procedure; `afresh` puts all others back to their defaults."""
        procedure = self.procedure
        self.situations[procedure.key] = procedure.inputs.fill(values, None if afresh else self.situation)

    def move(self, values: Mapping[str, object]) -> None:
        """Set inputs as their controls do, which releases a picked column if any of them sets it."""
        procedure = self.procedure
        situation = released(procedure, self.situation, values)
        self.situations[procedure.key] = procedure.inputs.fill(values, situation)

    def result(self) -> Result:
        if self.work.unsound:
            raise self.work.unsound.problem.with_traceback(None)
        return self.procedure.resolve(self.situation)

    def pin(self, *, follows: bool = False) -> None:
        self.baseline = Baseline(self.edits, self.game, dict(self.situations), follows)

    def pin_game(self, game: Game, title: str) -> None:
        """Compare with another version or file, in whatever situation is on show."""
        situations = {each.key: opening(each) for each in game.procedures}
        self.baseline = Baseline({}, game, situations, follows=True, title=title)

    def pinned(self) -> tuple[Procedure, Any] | None:
        """The current procedure and its situation as the baseline has them, if its outcomes are the same."""
        baseline, now = self.baseline, self.procedure
        key = paired(self.situations, baseline.situations).get(now.key) if baseline else None
        if not (baseline and key) or baseline.game.procedure(key).outcome._fields != now.outcome._fields:
            return None
        procedure, situation = baseline.game.procedure(key), baseline.situations[key]
        if baseline.follows:
            values = carried_situations(self.situations, self.game, baseline.game)[key]
            situation = procedure.inputs.fill(values, situation)
        return procedure, situation

    def pinned_result(self) -> Result | None:
        pinned = self.pinned()
        try:
            return pinned[0].resolve(pinned[1]) if pinned else None
        except Prohibited:
            return None

    def edit(self, edits: Edits, label: str = "edit cells") -> None:
        """Replace the edited cells. An edit that cannot be read changes nothing."""
        if self.work.unsound:
            raise InputError("Put the game right first.")
        self.apply(label, self.work.edited(edits))

    def revise(self, label: str, document: Document, *, merging: bool = False) -> None:
        """Change what the user has written. It need not make a game yet."""
        if document == self.work.own and document.original.text == self.work.own.original.text:
            return
        work = self.work.revised(document)
        self.apply(label, work, merging=merging)
        self._name_lost_settings(document)

    def start(self, label: str, held: Game | Document) -> None:
        """Put another game in this one's place. A baseline that the user pinned stays, to compare it with."""
        work, baseline = Work.of(held), self.baseline
        self.history = self.history.after(self._step(label, afresh=True))
        self.options.clear()
        self.load(work)
        if baseline and (baseline.title or not baseline.follows):
            self.baseline = baseline._replace(edits={}, title=baseline.title or baseline.game.title)
        if not isinstance(held, Game):
            self._name_lost_settings(held)

    def apply(self, label: str, work: Work, *, merging: bool = False) -> None:
        """Go on to another value of the same game, keeping the situations so far as they fit."""
        step = self._step(label)
        self._take(work)
        self.history = self.history.after(step, merging=merging)

    def undo(self) -> None:
        self.history = self._back(self.history)

    def redo(self) -> None:
        self.history = self._back(self.history.turned()).turned()

    def _step(self, label: str, afresh: bool = False) -> UndoStep:
        work = self.work
        return UndoStep(label, lambda: work, afresh, dict(self.situations), self.baseline)

    def _back(self, history: History) -> History:
        if not history.past:
            return history
        step, tab = history.past[-1], self.tab
        here = self._step(step.label, step.afresh)
        if step.afresh:
            self.load(step.work())
            self.situations, self.baseline = self.situations | dict(step.situations), step.baseline
            self.show(tab)
        else:
            self._take(step.work(), step.situations)
        return History(history.past[:-1], (*history.future, here))

    def _take(self, work: Work, earlier: Mapping[str, Any] | None = None) -> None:
        """An input that the work brings back takes its `earlier` value."""
        baseline, edited_before = self.baseline, self.edits and self.history.past
        # A first edit pins the tables, so that its effect shows at once, until it is taken back.
        if not baseline and work.edits and work.unedited is self.unedited and not edited_before:
            self.pin(follows=True)
        elif baseline and baseline.follows and not baseline.title and baseline.edits == work.edits:
            self.baseline = None if same_rules(baseline.game, work.unedited) else baseline
        values = carried_situations(self.situations, self.game, work.game)
        situations = {
            each.key: each.inputs.fill(values.get(each.key, {}), (earlier or {}).get(each.key, opening(each)))
            for each in work.game.procedures
        }
        keys = paired(self.situations, situations)
        self.work, self.situations, self.written = work, situations, keys.get(self.written, self.written)
        self.tab, self.focus = keys.get(self.tab, self.tab), keys.get(self.focus, next(iter(situations)))

    def _name_lost_settings(self, given: Document) -> None:
        kept = self.work.document or given
        for key, procedure in given.procedures.items():
            for name, values in procedure.situations.items():
                if len(kept.procedures[key].situations[name]) < len(values):
                    self.notices.append(
                        f"The situation “{name}” used a setting that is gone, and goes on without it."
                    )
