"""Exact chances for board-wargame combat rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from explorer.core.chance import Chance, certain, combine
from explorer.core.errors import ExplorerError, Prohibited
from explorer.core.handfuls import deck, dice

if TYPE_CHECKING:
    from explorer import analysis as analysis
    from explorer import games as games
    from explorer.analysis import fight, sweep
    from explorer.analysis.drafting.questions import check_targets, compare_games, draft_table, tune_table
    from explorer.core.game import Game
    from explorer.core.result import Result
    from explorer.files.gamefile import open_game, save_game
    from explorer.files.in_cells import formulas, table
    from explorer.files.reader.reading import read_table
    from explorer.files.versions import name_version, open_version
    from explorer.publish.page import publish_page
    from explorer.rules.python.procedure import procedure
    from explorer.ui.plain_controls import controls
    from explorer.ui.widget import explore
    from explorer.ui.workbench.opening import workbench

__version__ = "0.1.0"

__all__ = [
    "Chance",
    "ExplorerError",
    "Game",
    "Prohibited",
    "Result",
    "certain",
    "check_targets",
    "combine",
    "compare_games",
    "controls",
    "deck",
    "dice",
    "draft_table",
    "explore",
    "fight",
    "formulas",
    "name_version",
    "open_game",
    "open_version",
    "procedure",
    "publish_page",
    "read_table",
    "save_game",
    "sweep",
    "table",
    "tune_table",
    "workbench",
]

# Loaded on first use, so that `import explorer` does not wait for pandas or ipywidgets.
_SUBPACKAGES = ("analysis", "games")
_LAZY = {
    "Game": "explorer.core.game",
    "Result": "explorer.core.result",
    "check_targets": "explorer.analysis.drafting.questions",
    "compare_games": "explorer.analysis.drafting.questions",
    "draft_table": "explorer.analysis.drafting.questions",
    "tune_table": "explorer.analysis.drafting.questions",
    "name_version": "explorer.files.versions",
    "open_version": "explorer.files.versions",
    "fight": "explorer.analysis",
    "sweep": "explorer.analysis",
    "open_game": "explorer.files.gamefile",
    "save_game": "explorer.files.gamefile",
    "formulas": "explorer.files.in_cells",
    "table": "explorer.files.in_cells",
    "procedure": "explorer.rules.python.procedure",
    "read_table": "explorer.files.reader.reading",
    "workbench": "explorer.ui.workbench.opening",
    "publish_page": "explorer.publish.page",
    "controls": "explorer.ui.plain_controls",
    "explore": "explorer.ui.widget",
}


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"explorer.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES, "__version__"]
