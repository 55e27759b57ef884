"""The work in hand, as one immutable value. A change makes another, and the history is a list of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import TypeVar

from explorer.gamefile.document import Document, Original
from explorer.gamefile.edits import Edits, with_procedure
from explorer.gamefile.files import document_of, game_text, parse_file
from explorer.gamefile.game import Game, build
from explorer.gamefile.references import mentioned, unused_inputs
from explorer.gamefile.shipped import apart_from_edits
from explorer.model.errors import ExplorerError, InputError
from explorer.model.force import Force, Order, Roster
from explorer.model.force_inputs import RosterInput
from explorer.model.inputs import Choice, Form
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.table import counterparts

T = TypeVar("T")


@cache
def no_game() -> Game:
    """What an empty Workbench holds, so that there is always a game. No tab shows it."""
    nothing = {"outcomes": ["result"], "rules": "result = 0"}
    return build(Document.checked({"title": "Workbench", "procedures": {"combat": nothing}}))


@dataclass(frozen=True, eq=False)
class Unsound:
    """A document that does not yet make a game, such as one with a formula half typed."""

    document: Document
    problem: ExplorerError
    unread: str | None = None  # A whole file that cannot be read. `document` is then the last that could.


@dataclass(frozen=True, eq=False)
class Work:
    """A game, and the cells that have been edited in it on the page, which are marked and can be reset."""

    game: Game  # While the work is unsound, the last game that it made.
    unedited: Game
    edits: Edits = field(default_factory=dict)  # What makes `game` of `unedited`.
    unsound: Unsound | None = None

    @classmethod
    def of(cls, held: Game | Document) -> Work:
        """Work that starts from a game or a document. A variant's cells count as edits of the print."""
        if isinstance(held, Document):
            if not held.variant_of:
                return cls.of(no_game()).revised(held)
            unedited, edits = apart_from_edits(held)
            return cls(unedited, unedited).edited(edits)
        if held.document and held.document.variant_of:
            unedited, edits = apart_from_edits(held.document)
            if edits:
                return cls(held, unedited, edits)
        return cls(held, held)

    @property
    def has_game(self) -> bool:
        """False in an empty Workbench, until some document has made a game."""
        return self.game is not no_game()

    @property
    def document(self) -> Document | None:
        """The document in hand, sound or not. None in an empty Workbench, and for rules in Python."""
        if self.unsound:
            return self.unsound.document
        if not self.has_game:
            return None
        return self.game.document

    @property
    def own(self) -> Document | None:
        """The document, if it is the user's to rewrite: a built-in game has to be copied first."""
        document = self.document
        if self.unread is not None or (document and document.variant_of):
            return None
        return document

    @property
    def unread(self) -> str | None:
        """The whole file as it was typed, while that cannot be read."""
        return self.unsound.unread if self.unsound else None

    def text(self) -> str:
        """The game file of the work as it stands, whatever is wrong with it."""
        if self.unread is not None:
            return self.unread
        return game_text(self.document or self.game)

    @property
    def title(self) -> str:
        """The game's title, even while the work is unsound."""
        return (self.document or self.game).title

    def edited(self, edits: Edits) -> Work:
        """With these edited cells in place of the present ones."""
        if not edits:
            return Work(self.unedited, self.unedited)
        return Work(self.unedited.edited(edits), self.unedited, edits)

    def amended(self, change: Callable[[Document], Document]) -> Work:
        """With a change to the targets, versions or situations. Edited cells stay marked as edited."""
        game = self.game.revised(change(document_of(self.game)))
        if not self.edits:
            return Work(game, game)
        try:
            unedited = self.unedited.revised(change(document_of(self.unedited)))
        except InputError:  # A situation sets a control that only the edited cells bring.
            return Work(game, game)
        return Work(game, unedited, self.edits)

    def retyped(self, text: str) -> Work:
        """With the whole file typed afresh. Every letter is kept, even if it makes no document."""
        last = self.document or document_of(self.game)
        try:
            document = parse_file(text)
        except ExplorerError as problem:
            return replace(self, unsound=Unsound(last, problem.with_traceback(None), text))
        document = document.but(original=Original(text, last.original.encoding))
        if document.variant_of:
            return Work.of(document)
        try:
            game = self.game.revised(document)
        except ExplorerError as problem:
            return replace(self, unsound=Unsound(document, problem.with_traceback(None)))
        return Work(game, game)

    def revised(self, document: Document) -> Work:
        """With another document. Its named situations go on without any setting that is gone."""
        try:
            game = self.game.revised(_without_situations(document))
        except ExplorerError as problem:
            return replace(self, unsound=Unsound(document, problem.with_traceback(None)))
        old_forms = {procedure.key: procedure.inputs for procedure in self.game.procedures}
        for procedure in game.procedures:
            entry = document.procedures[procedure.key]
            old_form = old_forms.get(procedure.key, procedure.inputs)
            situations = {
                name: _fitting(values, old_form, procedure.inputs)
                for name, values in entry.situations.items()
            }
            document = with_procedure(document, procedure.key, entry.but(situations=situations))
        game = game.revised(document)
        return Work(game, game)


@lru_cache(maxsize=8)  # Every drawing of the controls asks.
def hidden_inputs(work: Work, key: str) -> set[str]:
    """A procedure's inputs that get no control, in a game whose formulas are the user's own."""
    if work.unsound or not work.own or work.own.recipe:
        return set()
    return unused_inputs(work.own, key)


@lru_cache(maxsize=4)
def with_outcomes_of(now: Game, key: str, earlier: Game, earlier_key: str) -> Procedure | None:
    """A procedure of an earlier game, with its outcomes under their present names; None if they are others.

    An outcome has been renamed if it stands where it stood, and neither game's rules have the other's name.
    """
    procedure = earlier.procedure(earlier_key)
    old_names, new_names = list(procedure.outcomes), list(now.procedure(key).outcomes)
    if old_names == new_names:
        return procedure
    if len(old_names) != len(new_names) or not (now.document and earlier.document):
        return None
    from explorer.gamefile.renames import rename_variable

    document = earlier.document.but(recipe=None)
    in_use = mentioned(now.document.procedures[key].rules)
    try:
        for old, new in zip(old_names, new_names, strict=True):
            if old != new and old in in_use:
                return None
            document = rename_variable(document, earlier_key, old, new)
        return build(document).procedure(earlier_key)
    except ExplorerError:
        return None


def _fitting(values: Mapping[str, object], old: Form, new: Form) -> Mapping[str, object]:
    """A named situation as it was written, unless some of it no longer fits."""
    try:
        new.read(values)
    except InputError:
        return new.written(carried(values, old, new))
    return values


def _without_situations(document: Document) -> Document:
    bare = {key: entry.model_copy(update={"situations": {}}) for key, entry in document.procedures.items()}
    return document.model_copy(update={"procedures": bare})


def paired(old: Iterable[T], new: Iterable[T]) -> dict[T, T]:
    """What each old name is now called, unless it is gone."""
    before, after = list(old), list(new)
    return {before[at]: after[to] for at, to in counterparts(before, after).items()}


def _in_roster(value: object, new: Roster) -> object:
    """A force or an order after its roster has changed. It follows renamed rows, and loses removed ones."""
    assert isinstance(value, Force | Order)
    old = value.roster
    names = paired(old.names, new.names)
    if isinstance(value, Order):
        if value == old.order():  # It stays the roster's own.
            return new.order()
        return [names[old.names[row]] for row in value.rows if old.names[row] in names]
    counts: Counter[tuple[int, int]] = Counter()
    for row, steps, units in value.stacks:
        if old.names[row] in names:
            new_row = new.row(names[old.names[row]])
            full = new.full_steps[new_row]
            counts[new_row, full if steps == old.full_steps[row] else min(steps, full)] += units
    return new.force(counts)


def untouched_forces(
    earlier: Mapping[str, Situation], old: Game, present: Mapping[str, Situation], new: Game
) -> Iterator[tuple[str, str]]:
    """By procedure and name, the forces and orders that only the change of game has altered since."""
    shared = {procedure.key for procedure in old.procedures} & earlier.keys() & present.keys()
    for key in shared:
        was, now = old.procedure(key).inputs, new.procedure(key).inputs
        names = [name for name in earlier[key]._fields if isinstance(was.get(name), RosterInput)]
        values = {name: getattr(earlier[key], name) for name in names}
        for name, value in carried(values, was, now).items():
            if name in values and value == getattr(present[key], name):
                yield key, name


def carried(values: Mapping[str, object], old: Form, new: Form) -> dict[str, object]:
    """Those of some values, as a game file holds them, that still fit after the inputs have changed."""
    names = paired(old, new)
    kept: dict[str, object] = {}
    for name, value in values.items():
        was = old.get(name)
        now = new.get(names.get(name, name))
        if now is None:
            continue
        if isinstance(was, Choice) and isinstance(now, Choice):
            options = paired(map(str, was.options), map(str, now.options))
            value = options.get(str(value), value)
        with suppress(InputError):
            if isinstance(was, RosterInput) and isinstance(now, RosterInput) and type(was) is type(now):
                value = _in_roster(was.accept(value), now.roster)
            kept.update(new.read({now.name: value}))
    return kept


def carried_situations(
    situations: Mapping[str, Situation], old: Game, new: Game
) -> dict[str, dict[str, object]]:
    """For each procedure that is still there, the values of its situation that still fit."""
    old_keys = [procedure.key for procedure in old.procedures]
    new_keys = [procedure.key for procedure in new.procedures]
    kept = {}
    for was, now in paired(old_keys, new_keys).items():
        form = old.procedure(was).inputs
        texts = {name: form[name].write(value) for name, value in situations[was]._asdict().items()}
        kept[now] = carried(texts, form, new.procedure(now).inputs)
    return kept
