"""The built-in games. Each is a package with a `GAME`."""

from importlib import import_module

from explorer.core.errors import unknown
from explorer.core.game import Game, as_game

BUILT_IN = ("galicia", "custoza", "close_combat", "korsun")


def built_in(key: str) -> Game:
    if key not in BUILT_IN:
        raise unknown("game", key, BUILT_IN)
    return as_game(import_module(f"{__name__}.{key}"))
