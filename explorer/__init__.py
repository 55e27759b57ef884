"""Exact chances for board-wargame combat rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from explorer.model.chance import Chance, certain, combine
from explorer.model.errors import ExplorerError, Prohibited
from explorer.python_rules.handfuls import deck, dice

if TYPE_CHECKING:
    from explorer import analysis as analysis
    from explorer import games as games
    from explorer.analysis import fight, sweep
    from explorer.app.plain_controls import controls
    from explorer.app.widget import explore, workbench
    from explorer.design.comparison import compare_games
    from explorer.design.drafting import draft_table
    from explorer.design.targets import check_targets
    from explorer.design.tuning import tune_table
    from explorer.gamefile.files import open_game, save_game
    from explorer.gamefile.game import Game
    from explorer.gamefile.versions import name_version, open_version
    from explorer.model.result import Result
    from explorer.publish.page import publish_page
    from explorer.python_rules.notebook_cells import formulas, table
    from explorer.python_rules.procedure import procedure
    from explorer.reader.reading import read_table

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
    "Game": "explorer.gamefile.game",
    "Result": "explorer.model.result",
    "check_targets": "explorer.design.targets",
    "compare_games": "explorer.design.comparison",
    "draft_table": "explorer.design.drafting",
    "tune_table": "explorer.design.tuning",
    "name_version": "explorer.gamefile.versions",
    "open_version": "explorer.gamefile.versions",
    "fight": "explorer.analysis",
    "sweep": "explorer.analysis",
    "open_game": "explorer.gamefile.files",
    "save_game": "explorer.gamefile.files",
    "formulas": "explorer.python_rules.notebook_cells",
    "table": "explorer.python_rules.notebook_cells",
    "procedure": "explorer.python_rules.procedure",
    "read_table": "explorer.reader.reading",
    "workbench": "explorer.app.widget",
    "publish_page": "explorer.publish.page",
    "controls": "explorer.app.plain_controls",
    "explore": "explorer.app.widget",
}


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"explorer.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES, "__version__"]
