"""Battle for Galicia, 1914. Its rules are in galicia.toml."""

from explorer.gamefile.shipped import built_in

GAME = built_in("galicia")
combat, movement, victory_points = GAME.procedures
