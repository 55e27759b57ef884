"""Korsun 1944 (Vae Victis 72)."""

from explorer.core.game import Game
from explorer.core.table import by_key
from explorer.games.korsun import charts
from explorer.games.korsun.action_rules import actions
from explorer.games.korsun.air_supply_rules import air_supply
from explorer.games.korsun.combat_rules import combat
from explorer.games.korsun.movement_rules import movement

__all__ = ["GAME", "actions", "air_supply", "combat", "movement"]

GAME = Game(
    "korsun",
    "Korsun 1944",
    "A roll for armor superiority shifts the odds, so several columns of the CRT are live at once.",
    (combat, air_supply, movement, actions),
    reference=by_key(charts.DOCTRINE),
)
