"""All that one user has set: tab, situations, edited cells, baseline and options. Knows no widget."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple

from explorer.core.errors import InputError, Prohibited
from explorer.core.game import Edits, Game
from explorer.core.picking import released
from explorer.core.procedure import AnyProcedure
from explorer.core.result import Result


class Action(NamedTuple):
    """Something done on the page. `name` and `value` come from the control, and are not to be trusted."""

    act: str
    name: str = ""
    value: str = ""
    data: bytes = b""  # An uploaded file, whose name is in `value`.


class Download(NamedTuple):
    filename: str
    content: bytes


class Baseline(NamedTuple):
    edits: Edits
    game: Game
    situations: Mapping[str, Any]
    follows: bool = False  # An edit pinned only the tables, so the situation is whatever is on show.


def opening(procedure: AnyProcedure) -> Any:
    """The situation that a page opens on: the first example."""
    return procedure.inputs.fill(next(iter(procedure.examples.values()), {}))


class Session:
    def __init__(self, game: Game) -> None:
        self.options: dict[str, str] = {}  # Settings of tabs and charts, as text. See `Page.option`.
        self.scratch: dict[str, Any] = {}  # Features' own state, under their keys.
        self.own_game = ""  # A user's own game as text, for the link to carry.
        self.notices: list[str] = []  # Shown until the next action.
        self.downloads: list[Download] = []
        self.load(game)

    def load(self, game: Game, edits: Edits | None = None) -> None:
        """Start afresh on a game."""
        self.game = game.edited(edits or {})
        self.unedited = game
        self.edits: Edits = edits or {}
        self.history: list[Edits] = []
        self.baseline: Baseline | None = None
        self.situations = {procedure.key: opening(procedure) for procedure in game.procedures}
        self.tab = self.focus = game.procedures[0].key

    def fork(self) -> Session:
        """A twin whose inputs can be set, and its page drawn, without touching this session."""
        twin = copy(self)
        twin.situations, twin.options = dict(self.situations), dict(self.options)
        twin.scratch, twin.notices = dict(self.scratch), []
        return twin

    @property
    def procedure(self) -> AnyProcedure:
        """The visible tab's procedure; on any other tab, the last one shown that rolls dice."""
        return self.game.procedure(self.tab if self.tab in self.situations else self.focus)

    @property
    def situation(self) -> Any:
        return self.situations[self.procedure.key]

    def own_key(self, word: str) -> str:
        """The key of one of the page's own tabs or settings, which gives way to a procedure of that name."""
        return f"{word}-tab" if word in self.situations else word

    def show(self, tab: str) -> None:
        self.tab = tab
        if tab in self.situations and self.procedure.favour:
            self.focus = tab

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
        return self.procedure.resolve(self.situation)

    def pin(self, *, follows: bool = False) -> None:
        self.baseline = Baseline(self.edits, self.game, dict(self.situations), follows)

    def pinned(self) -> tuple[AnyProcedure, Any] | None:
        """The current procedure and its situation, as the baseline has them."""
        key = self.procedure.key
        if self.baseline is None or key not in self.baseline.situations:
            return None
        procedure, situation = self.baseline.game.procedure(key), self.baseline.situations[key]
        for name, value in self.situation._asdict().items() if self.baseline.follows else ():
            with suppress(InputError):  # The Workbench may have changed the inputs since.
                situation = procedure.inputs.fill({name: value}, situation)
        return procedure, situation

    def pinned_result(self) -> Result | None:
        pinned = self.pinned()
        try:
            return pinned[0].resolve(pinned[1]) if pinned else None
        except Prohibited:
            return None

    def edit(self, edits: Edits) -> None:
        """Replace the edited cells. An edit that cannot be read changes nothing."""
        before = self.edits
        self._rewrite(edits)
        self.history.append(before)

    def undo(self) -> None:
        if self.history:
            self._rewrite(self.history.pop())

    def _rewrite(self, edits: Edits) -> None:
        game = self.unedited.edited(edits)
        # A first edit pins the tables, so that its effect shows at once, until it is taken back.
        if not self.baseline and edits and not (self.edits and self.history):
            self.pin(follows=True)
        elif self.baseline and self.baseline.follows and self.baseline.edits == edits:
            self.baseline = None
        self.game, self.edits = game, edits
