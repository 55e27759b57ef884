"""The earlier and the undone values of the work in hand."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.core.game import Edits, Game
from explorer.ui.work import Work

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
