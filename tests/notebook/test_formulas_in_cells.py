from fractions import Fraction

import pandas as pd
import pytest

import explorer
from explorer import ExplorerError

FIRE = pd.DataFrame({"1-3": [0, 0, 1], "4-12": [1, "-", 3]}, index=["1-2", "3-5", "6"])
COVER = pd.DataFrame({"Ground": ["Clear", "Stone wall"], "Shift": [0, -1]})
RULES = """
    column = band(fire, guns) + cover[ground]
    loss = roll(fire, column, drm=1 if aimed else 0)
"""
INPUTS = {"guns": range(1, 9), "ground": ["clear", "stone_wall"], "aimed": False}
WHOLE_FILE = f'''
    format = 2
    [procedures.combat]
    outcomes = ["loss"]
    inputs = {{ guns = {{ from = 1, to = 8 }}, ground = ["clear", "stone_wall"], aimed = false }}
    rules = """{RULES}"""
    [tables.fire]
    dice = "d6"
    across = false
'''


def in_a_cell(fire, cover=COVER, **settings):
    tables = {"fire": fire, "cover": cover}
    return explorer.formulas(RULES, outcomes=["loss"], inputs=INPUTS, tables=tables, **settings)


@pytest.mark.parametrize(
    "write",
    [
        lambda: in_a_cell(explorer.table(FIRE, dice="d6", across=False)),
        lambda: in_a_cell({"grid": FIRE, "dice": "d6", "across": False}, COVER.set_index("Ground")),
        lambda: in_a_cell(FIRE.rename_axis("1d6")),
        lambda: in_a_cell(FIRE.rename_axis("1d6").reset_index()),
        lambda: in_a_cell(FIRE.rename_axis("1d6").to_csv(), "Cover\n" + COVER.to_csv(index=False, sep=";")),
        lambda: explorer.formulas(WHOLE_FILE, tables={"fire": FIRE, "cover": COVER}),
    ],
)
def test_tables_come_from_dataframes_and_the_game_can_be_saved(write, tmp_path):
    explorer.save_game(write(), tmp_path / "mine.toml")
    for game in (write(), explorer.open_game(tmp_path / "mine.toml")):
        combat = game.procedure("combat")
        assert combat(guns=5).distribution() == {0: Fraction(3, 6), 1: Fraction(2, 6), 3: Fraction(1, 6)}
        assert combat(guns=5, ground="stone_wall", aimed=True).mean("loss") == Fraction(2, 6)


def test_settings_go_to_the_game_or_its_procedure():
    headlines = [{"label": "Any loss", "chance": "loss > 0"}]
    game = in_a_cell(FIRE.rename_axis("d6"), title="Guns", name="fire", headlines=headlines)
    assert game.title == "Guns"
    assert repr(game.procedure("fire")(guns=4)).endswith("Any loss: 50.0%")


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: in_a_cell(FIRE), "Fire has no dice"),
        (lambda: in_a_cell([1, 2]), "fire: A table is read from"),
        (lambda: in_a_cell(FIRE.rename_axis("d6"), headline=[]), "Did you mean 'headlines'"),
        (lambda: explorer.formulas("\n  x = 1\n  y = z\n", outcomes=["y"]), "line 2"),
        (lambda: explorer.formulas("x = 1"), "outcomes"),
    ],
)
def test_mistakes_are_named(write, message):
    with pytest.raises(ExplorerError, match=message):
        write()


def test_a_doubt_about_a_table_is_a_warning():
    with pytest.warns(UserWarning, match="Either edge"):
        explorer.table(FIRE, dice="d6")
