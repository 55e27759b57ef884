"""Battle for Galicia, 1914. Its rules are in galicia.toml."""

from explorer.games import load

GAME = load("galicia")
combat, movement, victory_points = GAME.procedures
