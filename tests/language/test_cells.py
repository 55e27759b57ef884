"""How a game file's cells are read, and how labels quote them."""

from fractions import Fraction as F

import pytest

from explorer import ExplorerError
from explorer.gamefile.files import parse_game

MOVES = parse_game('''
format = 2

[procedures.move]
outcomes = ["cost", "check"]
rules = """
cost = 2 * moves[terrain, "Foot"].points
check = moves[terrain, "Foot"].check
"""
inputs.terrain.options = { road = "Road ({moves['Road']})", hill = "Hill", marsh = "Marsh" }

[tables.moves]
codes = { points = "#.#", check = "check" }
cells = { Note = [] }
grid = """
Terrain | Foot     | Horse | Note
Road    | 1/3      | 1/3   | -
Hill    | +1.5     | 2     | Steep, in places
Marsh   | 3, check | 4     | Wet
"""
''')


def test_a_code_reads_fractions_and_decimals():
    ends = [MOVES.procedure("move")(terrain=each).distribution() for each in ("road", "hill", "marsh")]
    assert ends == [{(F(2, 3), False): 1}, {(3, False): 1}, {(6, True): 1}]


def test_a_column_beside_codes_can_be_for_reference():
    with pytest.raises(ExplorerError, match="for reference"):
        MOVES.edited({"moves": {(0, 2): "Paved"}})
    with pytest.raises(ExplorerError, match="Write"):
        MOVES.edited({"moves": {(0, 0): "Wet"}})


def test_a_label_quotes_a_whole_row_and_follows_an_edit():
    edited = MOVES.edited({"moves": {(0, 1): "1/2"}})
    labels = [game.procedure("move").inputs["terrain"].show("road") for game in (MOVES, edited)]
    assert labels == ["Road (1/3)", "Road (1/3, 1/2)"]
