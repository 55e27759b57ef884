"""The Workbench as a dashboard of its own."""

import os
from dataclasses import replace

from explorer.files.gamefile import examples, open_game
from explorer.files.variants import apart_from_edits
from explorer.games.starters import STARTERS
from explorer.ui.session import Session
from explorer.ui.widget import Explorer
from explorer.ui.workbench.bench import bench_of

GAME_VARIABLE = "RULE_EXPLORER_GAME"


def empty_session() -> Session:
    # A session always holds a game. No tab shows this one.
    stand_in = replace(open_game(next(iter(examples().values()))), title="Workbench")
    session = Session(replace(stand_in, procedures=(replace(stand_in.procedures[0], examples={}),)))
    bench_of(session).stand_in = session.unedited
    return session


def workbench() -> Explorer:
    """A live explorer for a table that you paste. Under `rule-explorer serve FILE`, it opens on that file."""
    session = empty_session()
    route = os.environ.get("SCRIPT_NAME", "").rpartition("/")[2]  # Each starter has its own in the gallery.
    if path := os.environ.get(GAME_VARIABLE) or STARTERS.get(route):
        session.load(*apart_from_edits(open_game(path)))
    return Explorer(session, linked=True)
