from functools import cache
from pathlib import Path

import explorer

GAMES = Path(__file__).parent / "games"


@cache
def game(name):
    return explorer.open_game(GAMES / name)
