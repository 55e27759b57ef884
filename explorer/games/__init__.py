"""The built-in games. Each is a game file, with a module of its name that gives its procedures."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from explorer.core.errors import unknown
from explorer.core.game import Game
from explorer.rules.build import build
from explorer.rules.document import Document

BUILT_IN = ("galicia", "custoza", "close_combat", "korsun")


@cache
def built_in(key: str) -> Game:
    if key not in BUILT_IN:
        raise unknown("game", key, BUILT_IN)
    data = tomllib.loads(Path(__file__).with_name(f"{key}.toml").read_text(encoding="utf-8"))
    del data["format"]
    return build(Document.checked(data), key)


def __getattr__(name: str) -> ModuleType:
    """So that `explorer.games.galicia` works with no import of its own."""
    if name not in BUILT_IN:
        raise AttributeError(f"module 'explorer.games' has no attribute {name!r}")
    return import_module(f"explorer.games.{name}")
