"""Exact chances for board-wargame combat rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from explorer.core.errors import ExplorerError, Prohibited

if TYPE_CHECKING:
    from explorer.ui.widget import explore

__all__ = ["ExplorerError", "Prohibited", "explore"]

# Loaded on first use, so that `import explorer` does not wait for pandas or ipywidgets.
_LAZY = {
    "explore": "explorer.ui.widget",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
