"""Custoza: Fields of Doom. Its rules are in custoza.toml."""

from explorer.gamefile.shipped import built_in

GAME = built_in("custoza")
assault, fire, cohesion_check, movement = GAME.procedures
