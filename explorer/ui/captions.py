"""What an export rests on, in words: its game, situation and baseline."""

from functools import lru_cache
from typing import Any

from explorer.core.game import Edits, Game
from explorer.core.inputs import Number, Path
from explorer.core.notation import plural
from explorer.core.procedure import AnyProcedure
from explorer.files.versions import version_of
from explorer.ui.controls import example_name
from explorer.ui.page import Page
from explorer.ui.session import Session

_version_of = lru_cache(maxsize=4)(version_of)  # Every repaint asks.


def game_words(game: Game, edits: Edits) -> str:
    count = sum(map(len, edits.values()))
    edited = f"with {plural(count, 'edited cell')}" if count else ""
    return ", ".join(filter(None, [game.title, _version_of(game), edited]))


def _situation_words(procedure: AnyProcedure, situation: Any) -> str:
    """Every usual number, and whatever else is off its default."""
    named = [
        f"{each.short_title} = {(each.write if isinstance(each, Path) else each.short)(value)}"
        for each, value in zip(procedure.inputs.values(), situation, strict=True)
        if value != each.default or (value and isinstance(each, Number) and not each.rare)
    ]
    example = example_name(procedure, situation)
    rest = ["all else at its default" if named else "all at its default"] * (len(named) < len(situation))
    return procedure.title + f", “{example}”" * bool(example) + ". " + "; ".join(named + rest)


def baseline_words(session: Session) -> str:
    baseline, pinned = session.baseline, session.pinned()
    if not (baseline and pinned):
        return ""
    situation = "In the same situation" if baseline.follows else _situation_words(*pinned)
    return f"{baseline.title or game_words(baseline.game, baseline.edits)}. {situation}"


def captions(page: Page) -> dict[str, str]:
    session = page.session
    settings = "; ".join(f"{title} = {words}" for title, words in page.settings.items())
    return {
        "Game": game_words(session.game, session.edits),
        "Situation": _situation_words(session.procedure, page.situation or session.situation),
        **({"Settings": settings} if settings else {}),
        "Baseline": baseline_words(session) or "None",
    }
