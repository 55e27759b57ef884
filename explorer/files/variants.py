"""A game with the user's rulings as its defaults, and their named situations among its examples."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from explorer.core.errors import unknown
from explorer.core.game import Game
from explorer.core.procedure import AnyProcedure

G = TypeVar("G", bound=Game)
Values = Mapping[str, object]


def _swapped(game: G, procedure: AnyProcedure) -> G:
    procedures = tuple(procedure if each.key == procedure.key else each for each in game.procedures)
    return replace(game, procedures=procedures)


def _read(procedure: AnyProcedure, values: Values) -> dict[str, object]:
    form = procedure.inputs
    return {
        name: form[name].parse(value) if isinstance(value, str) else form[name].accept(value)
        for name, value in values.items()
    }


def with_rulings(game: G, key: str, rulings: Values) -> G:
    procedure = game.procedure(key)
    switches = [name for name, each in procedure.inputs.items() if each.ruling]
    for name in rulings:
        if name not in switches:
            raise unknown("ruling", name, switches)
    record = procedure.situation
    defaults = {**record._field_defaults, **_read(procedure, rulings)}
    if defaults == record._field_defaults:
        return game
    ruled = type(record.__name__, (record,), {"__slots__": (), "_field_defaults": defaults})
    return _swapped(game, replace(procedure, situation=ruled))


def with_situations(game: G, key: str, situations: Mapping[str, Values]) -> G:
    """The situations come first, in order, so the first of them opens the page."""
    procedure = game.procedure(key)
    named = {name: _read(procedure, values) for name, values in situations.items()}
    others = {name: values for name, values in procedure.examples.items() if name not in named}
    return _swapped(game, replace(procedure, examples=named | others))
