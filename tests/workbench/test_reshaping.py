"""Rows and columns come and go, and the table says what it said."""

from fractions import Fraction

import pytest

from explorer.app.workbench import grid_form
from explorer.model.bands import band
from explorer.model.dice import dice
from tests.workbench.user import User

D6 = dice("1d6")


def rows(rolls):
    return [[roll, code] for roll, code in zip(rolls.split(), "ABCDEFGH", strict=False)]


def written(rows):
    return " ".join(map("=".join, rows))


def test_a_new_row_moves_no_other():
    assert written(grid_form.with_row(rows("1-3 4 5+"), 0, D6)) == "1-2=A 3=A 4=B 5+=C"
    assert written(grid_form.with_row(rows("1-3 4 5+"), 1, D6)) == "1-3=A 4=B =B 5+=C"
    assert written(grid_form.with_row(rows("1-3 4 5+"), 2, D6)) == "1-3=A 4=B 5=C 6+=C"
    assert written(grid_form.with_row(rows("1-3 4 5+"), -1, D6)) == "0=A 1-3=A 4=B 5+=C"
    assert written(grid_form.without_row(rows("1-3 4 5+"), 1, D6)) == "1-4=A 5+=C"


@pytest.mark.parametrize("rolls", ["1 2 3 4 5 6", "1-2 3-4 5-6", "≤0 1-3 4 5-6 7+", "6 4-5 1-3", "7+ 2-6 ≤1"])
def test_adding_a_row_and_removing_it_gives_the_table_back(rolls):
    for at in range(-1, len(rolls.split())):
        back = grid_form.without_row(grid_form.with_row(rows(rolls), at, D6), at + 1, D6)
        assert [(band(roll), code) for roll, code in back] == [
            (band(roll), code) for roll, code in rows(rolls)
        ]


def test_a_new_column_takes_the_next_odds():
    table = [["", "1:1"]], rows("1-6")
    for at in (0, 0, -1):
        table = grid_form.with_column(*table, at, "odds")
    assert table[0] == [["", "1:2", "1:1", "3:2", "2:1"]]
    assert grid_form.without_column(*table, 1)[0] == [["", "1:2", "3:2", "2:1"]]


def test_fitting_the_rows_keeps_those_that_only_modifiers_reach():
    user = User().paste("1d6,1:1\n0,AE\n1-3,AR\n4-6,DR\n7,DE").do("tab", value="describe")
    user.describe("tables.0.dice", "2d6").describe("tables.0.fit")
    assert user.do("set", "drm", -1).chances("result")["AE"] == Fraction(1, 36)
    assert user.do("set", "drm", 1).chances("result")["DE"] == Fraction(1, 36)


def test_removing_a_column_under_several_rows_of_headings_marks_no_cell():
    table = "Clear,1:1,2:1,3:1,4:1\nWoods,2:1,3:1,4:1,5:1\n1-2,AE,AR,EX,DR\n3-4,AR,EX,DR,DE\n5-6,EX,DR,DE,DR"
    user = User().paste(table).do("pin").describe("tables.0.remove-column.0").do("tab", value="combat")
    assert len(user.session.game.tables["crt"].columns) == 3
    assert "rx-changed" not in user.html
    user.describe("tables.0.headings.1.3", "6:1").describe("tables.0.rows.0.1", "DE").do(
        "tab", value="combat"
    )
    assert user.html.count("rx-changed") == 1
