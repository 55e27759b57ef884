"""The built-in games. Each is a package with a `GAME`."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path

from explorer.core.errors import unknown
from explorer.core.game import Game, as_game
from explorer.rules.build import build
from explorer.rules.document import Document

BUILT_IN = ("galicia", "custoza", "close_combat", "korsun")


@cache
def load(key: str) -> Game:
    data = tomllib.loads(Path(__file__).with_name(f"{key}.toml").read_text(encoding="utf-8"))
    del data["format"]
    return build(Document.checked(data), key)


def built_in(key: str) -> Game:
    if key not in BUILT_IN:
        raise unknown("game", key, BUILT_IN)
    return as_game(import_module(f"{__name__}.{key}"))
