"""The work in hand, as one immutable value. A change makes another, and the history is a list of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, TypeVar

from explorer.gamefile.document import Document, Planned
from explorer.gamefile.files import Definition, definition_of, game_from
from explorer.gamefile.variants import apart_from_edits, with_plans, with_situations
from explorer.model.errors import ExplorerError, InputError
from explorer.model.game import Edits, Game
from explorer.model.inputs import Choice, Form
from explorer.model.table import counterparts

T = TypeVar("T")
Named = Mapping[str, Mapping[str, Mapping[str, Any]]]  # Situations, by procedure and then by name.


@cache
def no_game() -> Game:
    """What an empty Workbench holds, so that there is always a game. No tab shows it."""
    nothing = {"outcomes": ["result"], "rules": "result = 0"}
    return game_from(Document.checked({"title": "Workbench", "procedures": {"combat": nothing}}))


@dataclass(frozen=True, eq=False)
class Unsound:
    """A definition that does not yet make a game, such as one with a formula half typed."""

    definition: Definition
    problem: ExplorerError


@dataclass(frozen=True, eq=False)
class Work:
    game: Game  # While the work is unsound, the last game that it made.
    unedited: Game
    edits: Edits = field(default_factory=dict)  # What makes `game` of `unedited`.
    unsound: Unsound | None = None

    @classmethod
    def of(cls, held: Game | Definition) -> Work:
        if isinstance(held, Game):
            return cls(held, *apart_from_edits(held))
        return cls.of(no_game()).revised(held)

    @cached_property
    def definition(self) -> Definition | None:
        """All that the user has written, if the game is their own."""
        if self.unsound:
            return self.unsound.definition
        return definition_of(self.game) if self.has_game else None

    @property
    def has_game(self) -> bool:
        return self.game is not no_game()

    @property
    def title(self) -> str:
        return self.unsound.definition.title if self.unsound else self.game.title

    def edited(self, edits: Edits) -> Work:
        return Work(self.unedited.edited(edits) if edits else self.unedited, self.unedited, edits)

    def planned(self, plans: Planned) -> Work:
        return replace(self, game=with_plans(self.game, plans), unedited=with_plans(self.unedited, plans))

    def revised(self, definition: Definition) -> Work:
        """Named situations follow a renamed input or option, and go on without one that is gone."""
        try:
            game = game_from(_without_situations(definition))
        except ExplorerError as problem:
            return replace(self, unsound=Unsound(definition, problem.with_traceback(None)))
        forms = {each.key: each.inputs for each in self.game.procedures}
        named = situations_in(definition)
        for procedure in game.procedures:
            old, new = forms.get(procedure.key, procedure.inputs), procedure.inputs
            kept = {name: carried(values, old, new) for name, values in named.get(procedure.key, {}).items()}
            game = with_situations(game, procedure.key, kept) if kept else game
        return Work(game, game)


def situations_in(definition: Definition) -> Named:
    if isinstance(definition, Document):
        return {key: each.situations for key, each in definition.procedures.items()}
    return definition.situations


def _without_situations(definition: Definition) -> Definition:
    if isinstance(definition, Document):
        bare = {
            key: each.model_copy(update={"situations": {}}) for key, each in definition.procedures.items()
        }
        return definition.model_copy(update={"procedures": bare})
    return definition.model_copy(update={"situations": {}})


def paired(old: Iterable[T], new: Iterable[T]) -> dict[T, T]:
    """What each old name is now called, unless it is gone."""
    before, after = list(old), list(new)
    return {before[at]: after[to] for at, to in counterparts(before, after).items()}


def carried(values: Mapping[str, object], old: Form, new: Form) -> dict[str, Any]:
    """Those of some values, as a game file holds them, that still fit after the inputs have changed."""
    names = paired(old, new)
    kept: dict[str, Any] = {}
    for name, value in values.items():
        was, now = old.get(name), new.get(names.get(name, name))
        if isinstance(was, Choice) and isinstance(now, Choice):
            value = paired(map(str, was.options), map(str, now.options)).get(str(value), value)
        with suppress(InputError):
            kept |= new.read({now.name: value}) if now else {}
    return kept


def carried_situations(situations: Mapping[str, Any], old: Game, new: Game) -> dict[str, dict[str, Any]]:
    """For each procedure that is still there, the values of its situation that still fit."""
    keys = paired(*([each.key for each in game.procedures] for game in (old, new)))
    kept = {}
    for was, now in keys.items():
        form = old.procedure(was).inputs
        texts = {name: form[name].write(value) for name, value in situations[was]._asdict().items()}
        kept[now] = carried(texts, form, new.procedure(now).inputs)
    return kept
