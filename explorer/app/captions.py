"""What an export's figures are, in words: their game, situation, measure and baseline."""

from collections.abc import Collection
from functools import lru_cache

from explorer.app.controls import example_name
from explorer.app.page import Page
from explorer.app.session import Session
from explorer.gamefile.game import Edits, Game
from explorer.gamefile.versions import version_of
from explorer.model.force_inputs import ForceInput
from explorer.model.inputs import AUTO, Input, Number, PathInput
from explorer.model.notation import mid_sentence, plural
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation, Value

PICKED_COLUMN = "Picked column"
SET_ASIDE = "Set aside"

_version_of = lru_cache(maxsize=4)(version_of)  # Every repaint asks.


def game_words(game: Game, edits: Edits) -> str:
    """The game's title, its version, and how many of its cells are edited."""
    said = [game.title]
    if version := _version_of(game):
        said.append(version)
    if count := sum(map(len, edits.values())):
        said.append(f"with {plural(count, 'edited cell')}")
    return ", ".join(said)


def _value_words(declared: Input, value: Value) -> str:
    if isinstance(declared, PathInput):
        return declared.write(declared.accept(value))
    if isinstance(declared, ForceInput):
        return str(value)
    return declared.short(value)


def _varied_parts(declared: Input, varied: Collection[str]) -> str:
    if not varied:
        return ""
    return " and ".join(mid_sentence(part.label) for part in declared.parts() if part.name in varied)


def situation_words(procedure: Procedure, situation: Situation, varied: Collection[str] = ()) -> str:
    """Every usual number and force, and all else that is off its default. A `varied` one has no value."""
    named = []
    for declared in procedure.inputs.values():
        value = declared.value_in(situation)
        is_usual = isinstance(declared, Number | ForceInput) and not declared.rare
        varied_parts = _varied_parts(declared, varied)
        if declared.name in varied:
            named.append(f"{declared.short_title} varies")
        elif varied_parts:
            named.append(f"{declared.short_title} = {value}, with {varied_parts} varied")
        elif value != declared.default or (value and is_usual):
            named.append(f"{declared.short_title} = {_value_words(declared, value)}")
    if not named and situation:
        named.append("all at its default")
    elif len(named) < len(situation):
        named.append("all else at its default")
    title = procedure.title
    if not varied and (example := example_name(procedure, situation)):
        title += f", “{example}”"
    return f"{title}. {'; '.join(named)}"


def column_words(procedure: Procedure, situation: Situation) -> str:
    """A situation that is measured in each of a table's columns in turn."""
    if procedure.column:
        return situation_words(procedure, situation, [procedure.column.name])
    return situation_words(procedure, situation)


def in_column_words(procedure: Procedure, situation: Situation, heading: str) -> str:
    """A situation that is measured in one column, whichever it would reach or has picked."""
    column = procedure.column
    if column and heading in column.options:
        situation = column.set_in(situation, AUTO)
    return f"Column {heading}, in {situation_words(procedure, situation)}"


def baseline_words(session: Session, varied: Collection[str] = ()) -> str:
    """The pinned game and situation; empty if there is none."""
    baseline = session.baseline
    pinned = session.pinned()
    if not (baseline and pinned):
        return ""
    game = baseline.title or game_words(baseline.game, baseline.edits)
    if baseline.follows:
        return f"{game}. In the same situation"
    procedure, situation = pinned
    held = released(procedure, situation, varied)
    return f"{game}. {situation_words(procedure, held, varied)}"


def captions(page: Page) -> dict[str, str]:
    """What holds for all of a page's figures. A sheet's or a plot's own captions go over these."""
    session = page.session
    exports = page.exports
    situation = exports.situation or session.situation
    said = {
        "Game": game_words(session.game, session.edits),
        "Situation": situation_words(session.procedure, situation, exports.varied),
        **exports.captions,
    }
    if exports.settings:
        said["Settings"] = "; ".join(f"{title} = {words}" for title, words in exports.settings.items())
    baseline = baseline_words(session, exports.varied)
    if baseline and not exports.uses_baseline:
        baseline = f"Not used in these figures. {baseline}"
    said["Baseline"] = baseline or "None"
    if exports.picked:
        said[PICKED_COLUMN] = exports.picked
    return said
