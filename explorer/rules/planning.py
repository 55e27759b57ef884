"""A game's targets and versions, which change with no need to build it again."""

from dataclasses import replace

from explorer.core.errors import InputError
from explorer.core.game import Game
from explorer.rules.build import FormulaGame
from explorer.rules.format1.game import CustomGame
from explorer.rules.plans import Planned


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
