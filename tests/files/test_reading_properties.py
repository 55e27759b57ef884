from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import ExplorerError, read_table
from explorer.gamefile.files import parse_game
from explorer.gamefile.shipped import examples
from tests.files.formats import WRITERS

ROLLS = [
    ["1", "2", "3", "4", "5", "6"],
    ["2-3", "4–6", "7", "8-9", "10,11", "12"],
    ["≤0", "1*", "2", "3-6", "7+"],
    ["<0", "0-9", "10-15", "16 or +"],
    ["01-50", "51-95", "96-00"],
    ["11,12", "13-26", "31-55", "56-66"],
    ["6", "5", "2-4", "1"],
]
HEADINGS = [
    ["1:2", "1:1", "1.5:1", "2:1", "3:1"],
    ["1-3", "1-2", "1-1", "2-1", "3-1"],
    ["1 to 2", "1 to 1", "1.5 to 1"],
    ["-2", "-1", "0", "+1", "+3"],
    ["50%", "100%", "150%", "300%"],
    ["1", "2-4", "5-8", "9+"],
    ["Infantry", "Light horse", "Guns"],
]
CODES = ["AE", "DR", "-", "–", "1/2R", "D back 2", "+1 / R1", "=1+1", "<b>x</b>", "A1,D2", "a;b", "a|b", '5"']
CODES += ["½EX", "•", "0", "1", "12", "1*", "é"]


@st.composite
def grids(draw):
    rolls, headings = draw(st.sampled_from(ROLLS)), draw(st.sampled_from(HEADINGS))
    headings = headings[: draw(st.integers(1, len(headings)))]
    corner = draw(st.sampled_from(["Die", "Die roll", "2d6", ""]))
    cells = st.lists(st.sampled_from(CODES), min_size=len(headings), max_size=len(headings))
    return [(corner, *headings), *((roll, *draw(cells)) for roll in rolls)]


@pytest.mark.parametrize("form", WRITERS)
@given(grid=grids())
def test_any_table_reads_back_the_same(form, grid):
    reading = read_table(WRITERS[form](grid))
    assert [*reading.headings, *reading.rows] == grid


@pytest.mark.parametrize("form", ["csv", "markdown", "html"])
@given(grid=grids().filter(lambda grid: grid[0][1] in ("1:2", "1 to 2", "50%") and len(grid[0]) > 2))
def test_a_transposed_table_reads_the_same(form, grid):
    reading = read_table(WRITERS[form](list(zip(*grid, strict=True))))
    assert reading.across
    assert [*reading.headings, *reading.rows] == grid


PIECES = [
    *"\n\n\n\t,,;| \"'-:",
    "  ",
    "1",
    "2",
    "3-4",
    "7+",
    "1:1",
    "2:1",
    "AE",
    "Die",
    "or less",
    "**",
    "\r",
]
PIECES += [
    "<table>",
    "<tr>",
    "<td>",
    "<td rowspan=2>",
    "<th colspan=3>",
    "</table>",
    "02-Jan",
    "²",
    "٣",
    "\0",
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@st.composite
def damaged(draw, originals):
    text = draw(originals)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(["", *PIECES])) + text[at + draw(st.integers(0, 5)) :]
    return text


WRITTEN = st.builds(
    lambda form, grid: WRITERS[form](grid).decode(), st.sampled_from(list(WRITERS)[:-1]), grids()
)


def test_arbitrary_text_gives_a_table_or_our_own_error():
    seen = Counter()

    @settings(max_examples=300)
    @given(st.one_of(st.text(), SOUP, damaged(WRITTEN), damaged(WRITTEN)).map(str.encode) | st.binary())
    def read(content):
        try:
            reading = read_table(content)
            combat = reading.game("2d6").procedure("combat")
        except ExplorerError:
            seen["refused"] += 1
            return
        seen["read"] += 1
        assert len({len(row) for row in (*reading.headings, *reading.rows)}) == 1
        assert set(combat().distribution("result")) <= {
            cell or "(blank)" for row in reading.rows for cell in row
        }

    read()
    assert min(seen["read"], seen["refused"]) >= 10


@given(grids(), st.sampled_from(["csv", "tsv", "markdown", "html", "xlsx"]), st.data())
def test_damage_to_one_result_changes_that_result_and_no_other(grid, form, data):
    row, column = data.draw(st.integers(1, len(grid) - 1)), data.draw(st.integers(1, len(grid[0]) - 1))
    text = data.draw(st.text("AX1/,;|\"'<>&é", max_size=6).map("Q{}".format))
    grid[row] = (*grid[row][:column], text, *grid[row][column + 1 :])
    reading = read_table(WRITERS[form](grid))
    assert [*reading.headings, *reading.rows] == grid


GAME = """format = 1
# The table is from the second edition, with the errata worked in.
summary = "A small game, with one table and no modifiers at all"
[[tables]]
title = "Combat"
dice = "1d6"
headings = [["Die", "2:1"]]
rows = [["1-2", "AR"], ["3-6", "DR"]]
"""


def test_a_damaged_game_file_gives_a_game_or_our_own_error():
    seen = Counter()
    originals = [GAME, *(path.read_text(encoding="utf-8") for path in examples().values())]

    @settings(max_examples=200)
    @given(damaged(st.sampled_from(originals)))
    def opened(text):
        try:
            game = parse_game(text)
        except ExplorerError:
            seen["refused"] += 1
            return
        seen["opened"] += 1
        if text.endswith(GAME[GAME.index("\n[[tables]]") :]):
            seen["with its table whole"] += 1
            shares = game.procedure("combat")().distribution("result")
            assert shares == {"AR": Fraction(1, 3), "DR": Fraction(2, 3)}

    opened()
    assert min(seen["opened"], seen["refused"]) >= 10 and seen["with its table whole"]
