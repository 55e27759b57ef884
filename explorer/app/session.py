"""All that one user has set: the work and its history, tab, situations, baseline and options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar, cast

from explorer.app.work import Work, carried, carried_situations, paired, untouched_forces, with_outcomes_of
from explorer.gamefile import edits
from explorer.gamefile.document import Document
from explorer.gamefile.game import Edits, Game
from explorer.model.errors import InputError, Prohibited
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.model.result import Result

T = TypeVar("T")

RULES = "rules"  # The tab that shows one procedure's formulas.
MOST_STEPS = 200


class Action(NamedTuple):
    """Something done on the page. `name` and `value` come from the control, and are not to be trusted."""

    act: str
    name: str = ""
    value: str = ""
    data: bytes = b""  # An uploaded file, whose name is in `value`.


class Download(NamedTuple):
    """A file for the browser to save."""

    filename: str
    content: bytes


class Baseline(NamedTuple):
    """What the figures on show are compared with."""

    edits: Edits
    game: Game
    situations: Mapping[str, Situation]
    follows: bool = False  # An edit pinned only the tables, so the situation is whatever is on show.
    title: str = ""  # Given where it is another version or file, and so outlasts any change to this game.


class Paste(NamedTuple):
    """The last table that was pasted or uploaded, and the user's corrections to how it was read."""

    source: str | bytes = ""
    answers: Mapping[str, str] = {}
    is_used: bool = False


class Moved(NamedTuple):
    """Some inputs of a procedure, with their values as a link writes them."""

    procedure: str
    texts: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class UndoStep:
    """A change, and how things stood on the other side of it."""

    label: str  # Completes "Undo: ...".
    work: Callable[[], Work]  # A step kept over a reload builds its game only when it is wanted.
    afresh: bool = False  # The change put another game in place, so no situation carries across it.
    situations: Mapping[str, Situation] = field(default_factory=dict)
    baseline: Baseline | None = None
    packed: str = ""  # The work as it was kept over a reload.
    moved: Moved | None = None  # For a change of forces alone.


class History(NamedTuple):
    """The steps of Undo and of Redo. The nearest comes last in each."""

    past: tuple[UndoStep, ...] = ()
    future: tuple[UndoStep, ...] = ()

    def after(self, step: UndoStep) -> History:
        """With one more step taken, and so nothing to redo."""
        return History((*self.past[1 - MOST_STEPS :], step))

    def turned(self) -> History:
        """With Undo and Redo exchanged."""
        return History(self.future, self.past)


def opening(procedure: Procedure) -> Situation:
    """The situation that a page opens on: the first example."""
    return procedure.inputs.fill(next(iter(procedure.examples.values()), {}))


def openings(game: Game) -> dict[str, Situation]:
    """The same, for each procedure."""
    return {procedure.key: opening(procedure) for procedure in game.procedures}


def same_rules(one: Game, other: Game) -> bool:
    """Whether two games differ in nothing but their situations, targets and versions."""
    if one.document is None or other.document is None:
        return one.document is other.document
    return one.title == other.title and edits.same_rules(one.document, other.document)


def _is_within(part: str, whole: str) -> bool:
    """Whether one text is another with some letters left out."""
    letters = iter(whole)
    return all(letter in letters for letter in part)


class Session:
    """The game changes only by `edit`, `revise`, `start` or `apply`, each of which is one step of Undo."""

    def __init__(self, held: Game | Work) -> None:
        self.opened = held if isinstance(held, Work) else Work.of(held)  # What the page opens with.
        self.history = History()
        self.options: dict[str, str] = {}  # Settings of tabs and plots, as text. See `Page.option`.
        self.pasted = Paste()
        self.unconfirmed: Mapping[
            str, str
        ] = {}  # Forms that are no part of the game yet. They outlast a reload.
        self.is_workbench = False  # The page is for making games, whichever game it now holds.
        self.notices: list[str] = []  # Refusals and warnings, shown until the next action.
        self.remarks: list[str] = []  # What else an action did, shown as long.
        self.downloads: list[Download] = []
        self._states: dict[type, object] = {}
        self.load(self.opened)

    def load(self, work: Work) -> None:
        """Start afresh, with no step of Undo."""
        self.work = work
        self.baseline: Baseline | None = None
        self.situations = openings(work.game)
        first = work.game.procedures[0].key
        self.tab = first
        self.focus = first  # The procedure that studies are about: the last shown that rolls dice.
        self.written = first  # The procedure on the Rules tab.

    def fork(self) -> Session:
        """A twin whose inputs can be set, and its page drawn, without touching this session."""
        twin = copy(self)
        twin.situations = dict(self.situations)
        twin.options = dict(self.options)
        twin.notices = []
        twin.remarks = []
        twin._states = {kind: copy(state) for kind, state in self._states.items()}
        return twin

    def state(self, kind: type[T]) -> T:
        """A feature's own passing state, such as an open cell: the session's one instance of a class."""
        if kind not in self._states:
            self._states[kind] = kind()
        return cast("T", self._states[kind])

    @property
    def game(self) -> Game:
        """The game in hand, with its edited cells."""
        return self.work.game

    @property
    def unedited(self) -> Game:
        """The same without them."""
        return self.work.unedited

    @property
    def edits(self) -> Edits:
        """The cells that have been edited on the page."""
        return self.work.edits

    @property
    def procedure(self) -> Procedure:
        """The procedure that the tab on show is about."""
        if self.tab == self.own_key(RULES) and self.written in self.situations:
            return self.game.procedure(self.written)
        if self.tab in self.situations:
            return self.game.procedure(self.tab)
        return self.game.procedure(self.focus)

    @property
    def situation(self) -> Situation:
        """That procedure's inputs, as they are set."""
        return self.situations[self.procedure.key]

    def own_key(self, word: str) -> str:
        """The key of one of the page's own tabs or settings, which gives way to a procedure of that name."""
        if word in self.situations:
            return f"{word}-tab"
        return word

    def show(self, tab: str) -> None:
        """Go to a tab."""
        self.tab = tab
        if tab in self.situations:
            self.written = tab
            if self.procedure.ranking:
                self.focus = tab

    def change(self, values: Mapping[str, object], *, afresh: bool = False) -> None:
        """Set inputs of the current procedure; `afresh` puts all others back to their defaults."""
        procedure = self.procedure
        base = procedure.inputs.defaults if afresh else self.situation
        self.situations[procedure.key] = procedure.inputs.fill(values, base)

    def move(self, values: Mapping[str, object]) -> None:
        """Set inputs as their controls do, which releases a picked column if any of them sets it."""
        procedure = self.procedure
        situation = released(procedure, self.situation, values)
        self.situations[procedure.key] = procedure.inputs.fill(values, situation)

    def move_forces(self, label: str, values: Mapping[str, object], *, merging: bool = False) -> None:
        """As `move`, but a step of Undo, since a force takes work to put together.

        With `merging`, a change like the last one is part of the same step.
        """
        step = replace(self._step(label), moved=self._as_they_stand(self.procedure.key, values))
        before = self.situation
        self.move(values)
        past, future = self.history
        last = past[-1].moved if past and not future and past[-1].label == label else None
        goes_on = last and (last.procedure, last.texts.keys()) == (self.procedure.key, values.keys())
        if self.situation != before and not (merging and goes_on):
            self.history = self.history.after(step)

    def _as_they_stand(self, key: str, names: Iterable[str]) -> Moved:
        form = self.game.procedure(key).inputs
        return Moved(
            key, {name: form[name].write(form[name].value_in(self.situations[key])) for name in names}
        )

    def result(self) -> Result:
        """The result on show. Unsound work has none, and raises what is wrong with it."""
        if self.work.unsound:
            raise self.work.unsound.problem.with_traceback(None)
        return self.procedure.resolve(self.situation)

    # The baseline

    def pin(self, *, follows: bool = False) -> None:
        """Compare with the game and its situations as they are now."""
        self.baseline = Baseline(self.edits, self.game, dict(self.situations), follows)

    def pin_game(self, game: Game, title: str) -> None:
        """Compare with another version or file, in whatever situation is on show."""
        self.baseline = Baseline({}, game, openings(game), follows=True, title=title)

    def pinned(self) -> tuple[Procedure, Situation] | None:
        """The current procedure and its situation as the baseline has them, if its outcomes are the same."""
        baseline = self.baseline
        if not baseline:
            return None
        key = paired(self.situations, baseline.situations).get(self.procedure.key)
        if not key:
            return None
        procedure = with_outcomes_of(self.game, self.procedure.key, baseline.game, key)
        if not procedure:
            return None
        situation = baseline.situations[key]
        if procedure is not baseline.game.procedure(key):
            situation = procedure.inputs.defaults._make(situation)
        if baseline.follows:
            texts = self.procedure.inputs.written(self.situation._asdict())
            situation = procedure.inputs.fill(
                carried(texts, self.procedure.inputs, procedure.inputs), situation
            )
        return procedure, situation

    def pinned_result(self) -> Result | None:
        """The baseline's result, unless there is none or it is prohibited."""
        pinned = self.pinned()
        if not pinned:
            return None
        procedure, situation = pinned
        try:
            return procedure.resolve(situation)
        except Prohibited:
            return None

    # Changes to the game

    def edit(self, edits: Edits, label: str = "edit cells") -> None:
        """Replace the edited cells. An edit that cannot be read changes nothing."""
        if self.work.unsound:
            raise InputError("Put the game right first.")
        self.apply(label, self.work.edited(edits))

    def revise(self, label: str, document: Document, typed_in: Callable[[Work], str] | None = None) -> None:
        """Change what the user has written. It need not make a game yet."""
        own = self.work.own
        if own and document == own and edits.same_rules(document, own):
            return
        self.apply(label, self.work.revised(document), typed_in)
        self._name_lost_settings(document)

    def start(self, label: str, held: Game | Work | Document) -> None:
        """Put another game in this one's place. A baseline that the user pinned stays, to compare it with."""
        work = held if isinstance(held, Work) else Work.of(held)
        baseline = self.baseline
        self.history = self.history.after(self._step(label, afresh=True))
        self.options.clear()
        self.load(work)
        if baseline and (baseline.title or not baseline.follows):
            self.baseline = baseline._replace(edits={}, title=baseline.title or baseline.game.title)
        if isinstance(held, Document):
            self._name_lost_settings(held)

    def apply(self, label: str, work: Work, typed_in: Callable[[Work], str] | None = None) -> None:
        """Go on to another value of the same game, keeping the situations so far as they fit.

        For a change that was typed, `typed_in` gives the text that it was typed in.
        """
        history = self.history
        if not (typed_in and self._goes_on_typing(label, work, typed_in)):
            history = history.after(self._step(label))
        self._take(work)
        self.history = history

    def _goes_on_typing(self, label: str, work: Work, typed_in: Callable[[Work], str]) -> bool:
        """Typing is part of the last step only if all the present text is in the text before or after it."""
        past, future = self.history
        if future or not past or past[-1].label != label:
            return False
        present = typed_in(self.work)
        return _is_within(present, typed_in(work)) or _is_within(present, typed_in(past[-1].work()))

    def undo(self) -> None:
        """Take back the last change, if there is one."""
        self.history = self._back(self.history)

    def redo(self) -> None:
        """Make again the last change that was taken back."""
        self.history = self._back(self.history.turned()).turned()

    def _step(self, label: str, afresh: bool = False) -> UndoStep:
        work = self.work
        return UndoStep(label, lambda: work, afresh, dict(self.situations), self.baseline)

    def _back(self, history: History) -> History:
        if not history.past:
            return history
        step = history.past[-1]
        here = self._step(step.label, step.afresh)
        if step.moved:
            here = replace(here, moved=self._as_they_stand(*step.moved))
            self._move_back(step.moved)
        elif step.afresh:
            tab = self.tab
            self.load(step.work())
            self.situations.update(step.situations)
            self.baseline = step.baseline
            self.show(tab)
        else:
            self._take(step.work(), step.situations)
        return History(history.past[:-1], (*history.future, here))

    def _move_back(self, moved: Moved) -> None:
        """The inputs that a step did not move stay as they are now."""
        key, texts = moved
        form = self.game.procedure(key).inputs
        self.situations[key] = form.fill(form.read(texts), self.situations[key])
        if self.tab in self.situations:
            self.show(key)

    def _take(self, work: Work, earlier: Mapping[str, Situation] | None = None) -> None:
        """An input that the work brings back takes its `earlier` value."""
        self._pin_for_edits(work)
        values = carried_situations(self.situations, self.game, work.game)
        for key, name in untouched_forces(earlier or {}, work.game, self.situations, self.game):
            values[key].pop(name, None)
        bases = {**openings(work.game), **(earlier or {})}
        situations = {
            procedure.key: procedure.inputs.fill(values.get(procedure.key, {}), bases[procedure.key])
            for procedure in work.game.procedures
        }
        new_keys = paired(self.situations, situations)
        first = next(iter(situations))
        self.work = work
        self.situations = situations
        self.tab = new_keys.get(self.tab, self.tab)
        self.focus = new_keys.get(self.focus, first)
        self.written = new_keys.get(self.written, self.written)
        if not work.unsound and self.written not in situations:
            self.written = first

    def _pin_for_edits(self, work: Work) -> None:
        """A first edit pins the tables, so that its effect shows at once, until it is taken back."""
        baseline = self.baseline
        if not baseline:
            was_edited = self.edits and any(not step.moved for step in self.history.past)
            if work.edits and work.unedited is self.unedited and not was_edited:
                self.pin(follows=True)
            return
        is_from_an_edit = baseline.follows and not baseline.title
        if is_from_an_edit and baseline.edits == work.edits and same_rules(baseline.game, work.unedited):
            self.baseline = None

    def _name_lost_settings(self, given: Document) -> None:
        kept = self.work.document or given
        for key, procedure in given.procedures.items():
            for name, values in procedure.situations.items():
                if len(kept.procedures[key].situations[name]) < len(values):
                    self.notices.append(
                        f"The situation “{name}” used a setting that is gone, and goes on without it."
                    )
