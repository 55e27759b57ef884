"""Close combat, from a Second World War tactical game whose title the chart does not give."""

from explorer.core.game import Game
from explorer.games.close_combat.assault_rules import assault

__all__ = ["GAME", "assault"]

GAME = Game(
    "close_combat",
    "Close combat, Second World War",
    "An opposed roll: the margin gives the result, and a tie is fought again.",
    (assault,),
)
