"""The built-in games. Each is a game file, with a module of its name that gives its procedures."""

from importlib import import_module
from types import ModuleType

from explorer.gamefile.shipped import BUILT_IN


def __getattr__(name: str) -> ModuleType:
    """So that `explorer.games.galicia` works with no import of its own."""
    if name not in BUILT_IN:
        raise AttributeError(f"module 'explorer.games' has no attribute {name!r}")
    return import_module(f"explorer.games.{name}")
