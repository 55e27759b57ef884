"""What an export's figures are, in words: their game, situation, measure and baseline."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from explorer.app.controls import example_name
from explorer.app.page import Page
from explorer.app.session import Session
from explorer.gamefile.game import Edits, Game
from explorer.gamefile.versions import version_of
from explorer.model.inputs import AUTO, Input, Number, PathInput
from explorer.model.notation import plural
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation

PICKED_COLUMN = "Picked column"
SET_ASIDE = "Set aside"

_version_of = lru_cache(maxsize=4)(version_of)  # Every repaint asks.


def game_words(game: Game, edits: Edits) -> str:
    count = sum(map(len, edits.values()))
    edited = f"with {plural(count, 'edited cell')}" if count else ""
    return ", ".join(filter(None, [game.title, _version_of(game), edited]))


def _value_words(declared: Input, value: Any) -> str:
    if isinstance(declared, PathInput):
        return declared.write(value)
    return declared.short(value)


def situation_words(procedure: Procedure, situation: Situation, varied: Collection[str] = ()) -> str:
    """Every usual number, and whatever else is off its default. A `varied` input has no one value."""
    named = []
    for (name, declared), value in zip(procedure.inputs.items(), situation, strict=True):
        is_usual_number = isinstance(declared, Number) and not declared.rare
        if name in varied:
            named.append(f"{declared.short_title} varies")
        elif value != declared.default or (value and is_usual_number):
            named.append(f"{declared.short_title} = {_value_words(declared, value)}")
    if len(named) < len(situation):
        named.append("all else at its default" if named else "all at its default")
    title = procedure.title
    if not varied and (example := example_name(procedure, situation)):
        title += f", “{example}”"
    return f"{title}. {'; '.join(named)}"


def column_words(procedure: Procedure, situation: Situation) -> str:
    """A situation that is measured in each of a table's columns in turn."""
    return situation_words(procedure, situation, [procedure.column.name] if procedure.column else ())


def in_column_words(procedure: Procedure, situation: Situation, heading: str) -> str:
    """A situation that is measured in one column, whichever it would reach or has picked."""
    column = procedure.column
    if column and heading in column.options:
        situation = situation._replace(**{column.name: AUTO})
    return f"Column {heading}, in {situation_words(procedure, situation)}"


def baseline_words(session: Session, varied: Collection[str] = ()) -> str:
    baseline, pinned = session.baseline, session.pinned()
    if not (baseline and pinned):
        return ""
    game = baseline.title or game_words(baseline.game, baseline.edits)
    if baseline.follows:
        return f"{game}. In the same situation"
    procedure, situation = pinned
    return f"{game}. {situation_words(procedure, released(procedure, situation, varied), varied)}"


def captions(page: Page) -> dict[str, str]:
    """What holds for all of a page's figures. A frame's `attrs` and a plot's own captions go over these."""
    session = page.session
    situation = page.exports.situation or session.situation
    said = {
        "Game": game_words(session.game, session.edits),
        "Situation": situation_words(session.procedure, situation, page.exports.varied),
        **page.exports.captions,
    }
    if page.exports.settings:
        said["Settings"] = "; ".join(f"{title} = {words}" for title, words in page.exports.settings.items())
    baseline = baseline_words(session, page.exports.varied)
    if baseline and not page.exports.uses_baseline:
        baseline = f"Not used in these figures. {baseline}"
    said["Baseline"] = baseline or "None"
    if page.exports.picked:
        said[PICKED_COLUMN] = page.exports.picked
    return said
