"""Battle for Galicia, 1914."""

from explorer.core.game import Game
from explorer.games.galicia.combat_rules import combat
from explorer.games.galicia.movement_rules import movement
from explorer.games.galicia.victory_rules import victory_points

__all__ = ["GAME", "combat", "movement", "victory_points"]

GAME = Game(
    "galicia",
    "Battle for Galicia, 1914",
    "Odds and column shifts on 2d6, feeding a loss roll for each side.",
    (combat, movement, victory_points),
)
