"""Close combat, from a Second World War tactical game. Its rules are in close_combat.toml."""

from explorer.gamefile.shipped import built_in

GAME = built_in("close_combat")
(assault,) = GAME.procedures
