"""The work in hand: changing a session's game, with undo."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.core.errors import ExplorerError, InputError
from explorer.core.game import Edits, Game
from explorer.core.procedure import AnyProcedure
from explorer.files.variants import apart_from_edits, with_situations
from explorer.rules.format1.description import Description
from explorer.rules.format1.game import CustomGame, build
from explorer.rules.format1.tables import completed
from explorer.ui.session import Baseline, Session

MOST_UNDOS = 50


class Draft(NamedTuple):
    """A description that does not yet make a game, such as one with a row half relabelled."""

    description: Description
    problem: str


class _Before(NamedTuple):
    game: Game
    edits: Edits
    situations: dict[str, Any]
    baseline: Baseline | None
    draft: Draft | None


@dataclass
class Bench:
    stand_in: Game | None = None  # What the session holds until the user has a game of their own.
    changed: bool = False  # The game is no longer the one that the page opens with.
    draft: Draft | None = None
    history: list[_Before] = field(default_factory=list)  # Whole games; the session undoes single cells.
    source: str | bytes = ""  # A table that is pasted or uploaded, and not yet confirmed.
    answers: dict[str, str] = field(default_factory=dict)  # The user's corrections to its reading.
    texts: dict[Game, str] = field(default_factory=dict)


def bench_of(session: Session) -> Bench:
    bench: Bench = session.scratch.setdefault("workbench", Bench())
    return bench


def is_empty(session: Session) -> bool:
    bench = bench_of(session)
    return session.unedited is bench.stand_in and not bench.draft


def is_own(session: Session) -> bool:
    return bool(bench_of(session).draft) or (isinstance(session.game, CustomGame) and not is_empty(session))


def described(session: Session) -> Description:
    if draft := bench_of(session).draft:
        return draft.description
    if not isinstance(session.game, CustomGame):
        raise InputError("Only a game made from your own tables can be described.")
    return session.game.description


def remember(session: Session) -> None:
    bench = bench_of(session)
    before = _Before(session.unedited, session.edits, dict(session.situations), session.baseline, bench.draft)
    bench.history = [*bench.history[-MOST_UNDOS:], before]
    bench.changed = True


def _load(session: Session, game: Game, edits: Edits) -> None:
    session.load(game, edits)
    # What other features hold, such as a roll or an open cell, belongs to the game that has gone.
    session.scratch = {"workbench": bench_of(session)}


def undo(session: Session) -> None:
    bench, tab = bench_of(session), session.tab
    if session.history and not bench.draft:
        session.undo()
    elif bench.history:
        before = bench.history.pop()
        _load(session, before.game, before.edits)
        session.situations, session.baseline, bench.draft = before.situations, before.baseline, before.draft
        session.show(tab)


def start_on(session: Session, game: Game) -> None:
    """Put another game in place of the session's. Undo brings the old one back."""
    remember(session)
    bench_of(session).draft = None
    session.options.clear()
    _load(session, *apart_from_edits(game))


def _accepted(procedure: AnyProcedure, values: Mapping[str, object]) -> dict[str, object]:
    kept = {}
    for name, value in values.items():
        with suppress(InputError):
            kept[name] = procedure.inputs[name].accept(value)
    return kept


def describe(session: Session, description: Description, *, afresh: bool = False) -> None:
    """Rebuild the game, keeping the situation, named situations and baseline so far as they still apply."""
    bench, old, tab = bench_of(session), session.game, session.tab
    afresh = afresh or session.unedited is bench.stand_in
    description = completed(description)
    try:
        game = build(description)
    except ExplorerError as error:
        remember(session)
        if afresh and bench.stand_in:
            _load(session, bench.stand_in, {})
        bench.draft = Draft(description, str(error))
        return
    if afresh or not isinstance(old, CustomGame):
        start_on(session, game)
        return
    was, now = old.procedures[0], game.procedures[0]
    named = {name: _accepted(now, values) for name, values in was.examples.items()}
    session.notices += [
        f"The situation “{name}” used a setting that is gone, and goes on without it."
        for name, values in was.examples.items()
        if len(named[name]) < len(values)
    ]
    values, baseline = _accepted(now, session.situations[was.key]._asdict()), session.baseline
    remember(session)
    bench.draft = None
    _load(session, with_situations(game, now.key, named), {})
    session.change(values, afresh=True)
    session.baseline = baseline if description.rules.columns == old.built_from.rules.columns else None
    session.show(tab)
