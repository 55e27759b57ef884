"""A game with the user's rulings as its defaults, and their named situations among its examples."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from explorer.gamefile.build import FormulaGame
from explorer.gamefile.document import Planned
from explorer.gamefile.recipe.game import CustomGame
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.errors import InputError, unknown
from explorer.model.game import Edits, Game
from explorer.model.procedure import Procedure

G = TypeVar("G", bound=Game)
Values = Mapping[str, object]


def printed_game(game: Game) -> Game | None:
    """The built-in game that this is, or is a variant of."""
    return built_in(game.key) if game.key in BUILT_IN else None


def apart_from_edits(game: Game) -> tuple[Game, Edits]:
    """A variant with its cells as printed, and the edits that make it what it is."""
    printed = printed_game(game)
    if not printed:
        return game, {}
    was = {
        key: cells for key, table in game.tables.items() if (cells := table.changes_from(printed.tables[key]))
    }
    edits = {key: {at: game.tables[key].cells[at[0]][at[1]] for at in cells} for key, cells in was.items()}
    return game.edited(was) if was else game, edits


def with_procedure(game: G, procedure: Procedure) -> G:
    procedures = tuple(procedure if each.key == procedure.key else each for each in game.procedures)
    return replace(game, procedures=procedures)


def with_rulings(game: G, key: str, rulings: Values) -> G:
    procedure = game.procedure(key)
    switches = procedure.inputs.rulings(procedure.inputs.defaults)
    for name in rulings:
        if name not in switches:
            raise unknown("ruling", name, switches)
    record = procedure.situation
    defaults = {**record._field_defaults, **procedure.inputs.read(rulings)}
    if defaults == record._field_defaults:
        return game
    ruled = type(record.__name__, (record,), {"__slots__": (), "_field_defaults": defaults})
    return with_procedure(game, replace(procedure, situation=ruled))


def with_situations(game: G, key: str, situations: Mapping[str, Values]) -> G:
    """The situations come first, in order, so the first of them opens the page."""
    procedure = game.procedure(key)
    named = {name: procedure.inputs.read(values) for name, values in situations.items()}
    others = {name: values for name, values in procedure.examples.items() if name not in named}
    return with_procedure(game, replace(procedure, examples=named | others))


def plans_of(game: Game) -> Planned:
    """A game written in Python has none."""
    return game.built_from.plans if isinstance(game, FormulaGame) else Planned()


def with_plans(game: Game, planned: Planned) -> Game:
    if not isinstance(game, FormulaGame):
        raise InputError(f"{game.title} has no game file to keep targets and versions in.")
    plans = dict(planned.plans)
    game = replace(game, built_from=game.built_from.model_copy(update=plans))
    if isinstance(game, CustomGame):
        return replace(game, described_by=game.described_by.model_copy(update=plans))
    return game
