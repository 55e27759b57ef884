"""Rows and columns come and go, and the table says what it said."""

from fractions import Fraction

import pytest

from explorer.gamefile import grids
from explorer.model.bands import band
from explorer.model.dice import dice
from tests.workbench.user import User

D6 = dice("1d6")


def grid(rolls):
    rows = tuple(zip(rolls.split(), "ABCDEFGH", strict=False))
    return grids.TableGrid((("", "1:1"),), rows, D6)


def written(reshaped):
    return " ".join(map("=".join, reshaped.grid.rows))


def test_a_new_row_moves_no_other():
    assert written(grids.with_row(grid("1-3 4 5+"), 0)) == "1-2=A 3=A 4=B 5+=C"
    assert written(grids.with_row(grid("1-3 4 5+"), 1)) == "1-3=A 4=B =B 5+=C"
    assert written(grids.with_row(grid("1-3 4 5+"), 2)) == "1-3=A 4=B 5=C 6+=C"
    assert written(grids.with_row(grid("1-3 4 5+"), -1)) == "0=A 1-3=A 4=B 5+=C"
    assert written(grids.without_row(grid("1-3 4 5+"), 1)) == "1-4=A 5+=C"


@pytest.mark.parametrize("rolls", ["1 2 3 4 5 6", "1-2 3-4 5-6", "≤0 1-3 4 5-6 7+", "6 4-5 1-3", "7+ 2-6 ≤1"])
def test_adding_a_row_and_removing_it_gives_the_table_back(rolls):
    for at in range(-1, len(rolls.split())):
        back = grids.without_row(grids.with_row(grid(rolls), at).grid, at + 1).grid
        assert [(band(roll), code) for roll, code in back.rows] == [
            (band(roll), code) for roll, code in grid(rolls).rows
        ]


def test_a_new_column_takes_the_next_odds():
    table = grid("1-6")
    for at in (0, 0, -1):
        table = grids.with_column(table, at, "odds").grid
    assert table.headings == (("", "1:2", "1:1", "3:2", "2:1"),)
    assert grids.without_column(table, 1).grid.headings == (("", "1:2", "3:2", "2:1"),)


@pytest.mark.parametrize(("tab", "table"), [("describe", "tables.0"), ("tables", "table")])
def test_locks_and_targets_stay_with_their_cells(tab, table):
    user = User().paste().do("tab", value="targets").do("lock", "1:1:crt").do("lock", "2:1:crt")
    user.do("aim-add", "measure", "Attacker wins").do("aim", '["Attacker wins", "2:1"]', "50%")
    if tab == "tables":
        user.do("take-over")

    def locks_after(name, value=""):
        user.change(tab, f"{table}.{name}", value)
        return user.session.work.own.targets["combat"].locked

    assert locks_after("headings.0.2", "3-1") == (("3-4", "3-1"), ("5-6", "3-1"))
    assert user.session.game.targets("combat").measures == {"Attacker wins": {"3-1": "50%"}}
    assert "also changed the targets; the locks" in user.text
    assert locks_after("headings.0.1", "3-1") == (("3-4", "3-1"), ("5-6", "3-1"))
    assert "Change the other label first" in user.text
    assert locks_after("remove-row.0") == (("1-4", "3-1"), ("5-6", "3-1"))
    assert locks_after("add-row.1") == (("1-4", "3-1"), ("5", "3-1"), ("6", "3-1"))
    user.change(tab, f"{table}.dice", "2d6")
    fitted = locks_after("fit")
    assert [user.session.game.tables["crt"].value(*cell).text for cell in fitted] == ["DR", "DE", "DE"]
    assert locks_after("remove-column.1") == ()


def test_drafting_again_keeps_locked_cells_and_a_version_keeps_its_locks():
    user = User().do("tab", value="draft").do("use-draft").do("edit", "0:4:crt", "AE").do("name-version")
    user.do("tab", value="targets").do("lock", "0:4:crt").do("tab", value="draft")
    assert "It keeps 1 locked cell" in user.text
    game = user.do("use-draft").session.game
    assert (game.tables["crt"].cells[0][4], game.targets("combat").locked) == ("AE", (("2", "4:1"),))
    assert "no place for 1 locked cell" in user.do("tab", value="draft").do("draft", "dice", "1d10").text
    assert not user.do("tab", value="versions").find('//button[@data-act="restore-version"][@disabled]')
    assert user.do("restore-version", value="Version 1").session.game.targets("combat").locked == ()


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
