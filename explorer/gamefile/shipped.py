"""The game files that come with the library: the built-in games and the starters."""

import tomllib
from functools import cache
from pathlib import Path

from explorer.gamefile.build import build
from explorer.gamefile.document import Document
from explorer.model.errors import unknown
from explorer.model.game import Game

FOLDER = Path(__file__).parents[1] / "games"
BUILT_IN = ("galicia", "custoza", "close_combat", "korsun")
# Small invented games to copy and change, one for each common way of settling a fight.
_NAMES = (
    "odds_table",
    "two_tables",
    "return_fire",
    "surprise",
    "fire_and_morale",
    "opposed",
    "buckets",
    "blocks",
    "symbols_and_cards",
)
STARTERS = {name: FOLDER / "starters" / f"{name}.toml" for name in _NAMES}


@cache
def built_in(key: str) -> Game:
    if key not in BUILT_IN:
        raise unknown("game", key, BUILT_IN)
    data = tomllib.loads((FOLDER / f"{key}.toml").read_text(encoding="utf-8"))
    del data["format"]
    return build(Document.checked(data), key)
