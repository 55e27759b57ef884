"""Korsun 1944 (Vae Victis 72). Its rules are in korsun.toml."""

from explorer.gamefile.shipped import built_in

GAME = built_in("korsun")
combat, air_supply, movement, actions = GAME.procedures
