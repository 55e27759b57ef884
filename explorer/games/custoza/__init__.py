"""Custoza: Fields of Doom."""

from explorer.core.game import Game
from explorer.games.custoza.assault_rules import assault
from explorer.games.custoza.cohesion_rules import cohesion_check
from explorer.games.custoza.fire_rules import fire
from explorer.games.custoza.movement_rules import movement

__all__ = ["GAME", "assault", "cohesion_check", "fire", "movement"]

GAME = Game(
    "custoza",
    "Custoza: Fields of Doom",
    "Assaults, fire and cohesion checks on 2d6, wearing units down a ladder of statuses.",
    (assault, fire, cohesion_check, movement),
)
