"""The Workbench as a dashboard of its own."""

import os
from pathlib import Path

from explorer.core.errors import ExplorerError
from explorer.files.gamefile import open_game, parse_file
from explorer.files.source import file_bytes
from explorer.games.starters import STARTERS
from explorer.ui.session import Session
from explorer.ui.widget import Explorer
from explorer.ui.work import Work, no_game

GAME_VARIABLE = "RULE_EXPLORER_GAME"


def opened(name: str | Path) -> Work:
    """A game by its name, or the work in a game file, which may be unfinished."""
    if not Path(name).expanduser().is_file():
        return Work.of(open_game(name))
    try:
        return Work.of(parse_file(file_bytes(name)))
    except ExplorerError as error:
        raise error.within(Path(name).name) from None


def empty_session(work: Work | None = None) -> Session:
    session = Session(work or no_game())
    session.is_workbench = True
    return session


def workbench() -> Explorer:
    """A live explorer for a game of your own. Under `rule-explorer serve FILE`, it opens on that file.

    Example:
        >>> explorer.workbench().tab
        'paste'
    """
    route = os.environ.get("SCRIPT_NAME", "").rpartition("/")[2]  # Each starter has its own in the gallery.
    name = os.environ.get(GAME_VARIABLE) or STARTERS.get(route)
    return Explorer(empty_session(opened(name) if name else None), linked=True)
