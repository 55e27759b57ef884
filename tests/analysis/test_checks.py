from fractions import Fraction

import pytest

import explorer
from explorer import ExplorerError, analysis
from explorer.gamefile.document import Recipe
from explorer.gamefile.files import parse_game
from explorer.gamefile.game import build
from explorer.gamefile.recipe.translation import plain_document
from explorer.gamefile.shipped import examples
from explorer.games import close_combat, galicia, korsun
from tests.benchmarks.planted import planted
from tests.shared import SHARED, needs_shared


def found(frame, kind):
    return frame[frame["kind"] == kind]


def own_game(rows, headings=("1d6", "1:1", "2:1", "3:1"), modifiers=()):
    table = {"title": "Results", "dice": "1d6", "headings": [headings], "rows": [row.split() for row in rows]}
    return build(plain_document(Recipe.checked({"tables": [table], "modifiers": modifiers}))).procedures[0]


SOUND = ["1-2 2/- 2/1 1/1", "3-4 1/- 1/1 -/2", "5-6 1/1 -/2 -/3"]


def test_galicia():
    frame = analysis.check_tables(galicia.combat)
    ((says, cells),) = found(frame, "column")[["says", "cells"]].itertuples(index=False)
    assert "Attacker CE lost, mean rises from 1.65 (89/54) at 1:3 to 1.66 (179/108) at 1:2" in says
    assert {column for _, column in cells} == {"1:3", "1:2"}
    assert "The same at 2.5:1 and 3:1. Defender CE lost, mean: 1.42 (17/12)." in list(
        found(frame, "flat")["says"]
    )
    (idle,) = found(frame, "idle")["says"]
    assert "Woods" in idle
    assert found(frame, "unreachable").empty


def test_korsun():
    frame = analysis.check_tables(korsun.combat)
    armor = frame[frame["table"] == "armor"]
    assert list(found(armor, "roll")["cells"]) == [[("+2", "1")]]
    assert "Rows 0 and +1 have the same shift in every cell." in list(found(armor, "twins")["says"])
    supply = analysis.check_tables(korsun.air_supply)
    assert list(found(supply, "roll")["cells"]) == [[("4", "Armor and mech AP")]]


def test_warnings_follow_edits():
    mended = korsun.GAME.edited({"armor": {(5, 1): "+2†"}}).procedure("combat")
    frame = analysis.check_tables(mended)
    assert found(frame[frame["table"] == "armor"], "roll").empty
    edits = {"shifts": {(0, 0): "None"}, "loss_modifiers": {(1, 0): "0"}}
    idle = found(analysis.check_tables(galicia.GAME.edited(edits).procedure("combat")), "idle")
    assert any(says.startswith("Flank attack") for says in idle["says"])


def test_a_fault_in_the_top_row_is_blamed_and_not_the_row_below():
    edited = galicia.GAME.edited({"crt": {(0, 5): "+2.R1 / -2"}}).procedure("combat")
    cells = found(analysis.check_tables(edited), "roll")["cells"]
    assert [cell for (cell,) in cells if cell[1] == "2:1"] == [("2", "2:1")]


def test_faults_planted_all_over_a_table_are_found_and_no_sound_cell_is_blamed():
    volley = explorer.open_game(examples()["musket-volley"]).procedures[0]
    faults = list(planted(volley, volley.column.table, far=True))
    assert [is_found for part, is_found, _ in faults if part != "Middle"] == [True] * 12
    assert sum(is_found for _, is_found, _ in faults) >= 0.9 * len(faults)
    assert not any(wrong for _, _, wrong in faults)


def test_a_cell_that_is_out_of_order_only_along_its_row():
    frame = analysis.check_tables(own_game(["1-2 3/- 2/- 1/-", "3-4 2/- 1/- 1/1", "5-6 -/3 -/1 -/2"]))
    assert [("5-6", "1:1")] in found(frame, "column")["cells"].tolist()


def test_one_measure():
    frame = analysis.check_tables(galicia.combat, "defender_retreat > 0")
    assert found(frame, "column").empty
    assert [{column for _, column in cells} for cells in found(frame, "flat")["cells"]] == [{"1.5:2", "1:1"}]
    figure = analysis.check_tables_figure(galicia.combat, "attacker_loss")
    assert figure.data[0].y[:2] == (89 / 54, 179 / 108)


def test_a_sound_table_gets_no_warning():
    assert analysis.check_tables(own_game(SOUND)).empty


def test_a_better_roll_and_a_better_column_that_are_worse():
    frame = analysis.check_tables(own_game(["1-2 2/- 2/1 1/1", "3-4 1/- 3/- -/2", "5-6 1/1 -/2 -/3"]))
    assert found(frame, "roll")["cells"].tolist() == [[("3-4", "2:1")]]
    (says,) = found(frame, "column")["says"]
    assert "Attacker steps lost, mean rises from 1.33 (4/3) at 1:1 to 1.67 (5/3) at 2:1" in says


def test_twins():
    frame = analysis.check_tables(own_game(["1-2 2/- 2/- 1/1", "3-4 2/- 2/- 1/1", "5-6 1/1 1/1 -/3"]))
    assert list(found(frame, "twins")["says"]) == [
        "Columns 1:1 and 2:1 are the same in every cell.",
        "Rows 1-2 and 3-4 are the same in every cell.",
    ]


@pytest.mark.parametrize(("helps", "missed"), [(0, {"7-8", "9+"}), (1, {"9+"}), (2, {"9+"}), (3, set())])
def test_rows_out_of_reach_of_the_modifiers(helps, missed):
    modifiers = [{"name": f"Help {n}", "drm": 1} for n in range(helps)]
    frame = analysis.check_tables(
        own_game([*SOUND, "7-8 -/2 -/3 -/4", "9+ -/3 -/4 -/5"], modifiers=modifiers)
    )
    assert {row for cells in found(frame, "unreachable")["cells"] for row, _ in cells} == missed


def test_a_column_out_of_reach_of_the_strengths():
    frame = analysis.check_tables(own_game(SOUND, headings=("1d6", "1:1", "2:1", "99:1")))
    assert list(found(frame, "unreachable")["says"]) == [
        "No setting of the controls was found to reach column 99:1."
    ]


def test_a_result_with_no_meaning():
    frame = analysis.check_tables(own_game([*SOUND[:2], "5-6 1/1 - QZ"]))
    assert list(found(frame, "meaningless")["cells"]) == [[("5-6", "3:1")]]


def test_a_modifier_that_does_nothing():
    frame = analysis.check_tables(own_game(SOUND, modifiers=[{"name": "Fog"}, {"name": "Rain", "shift": -1}]))
    assert [says.split()[0] for says in found(frame, "idle")["says"]] == ["Fog"]


def test_a_table_with_no_columns_has_no_figure():
    with pytest.raises(ExplorerError, match="no table of ordered columns"):
        analysis.check_tables_figure(close_combat.assault)


def test_a_fight_on_a_users_table():
    # At 1:1 and one step each, a third of the rolls take both steps; the rest take only the attacker's.
    fight = explorer.fight(own_game(SOUND), attack=4, attacker_steps=1, defender_steps=1)
    assert fight.distribution("result") == {"defender": Fraction(2, 3), "neither": Fraction(1, 3)}


@needs_shared
def test_the_classic_avalon_hill_table():
    combat = explorer.read_table(SHARED / "tables/dday_1961.md").game("1d6").procedures[0]
    wins, exchanges = "winner = attacker", "result = Exchange"
    frame = explorer.sweep(combat, wins, exchanges, attack=[4, 8, 12], defense=4, exact=True)
    assert frame[wins][0] == Fraction(1, 3)
    assert list(frame[wins] + frame[exchanges])[1:] == [Fraction(2, 3), 1]


@pytest.mark.parametrize(
    ("rows", "headings"),
    [
        # A table that runs out in one result.
        (["1-2 2/- -/3 -/3", "3-4 1/1 -/3 -/3", "5-6 -/2 -/3 -/3"], ("1d6", "1:1", "2:1", "3:1")),
        # The attacker's losses stay as they are while the defender's grow.
        (["1-2 2/- 2/1 1/1", "3-4 1/- 1/1 -/2", "5-6 -/1 -/2 -/3"], ("1d6", "1:1", "2:1", "3:1")),
    ],
)
def test_ordinary_repeats_are_not_twins(rows, headings):
    assert found(analysis.check_tables(own_game(rows, headings)), "twins").empty


def test_kinds_of_troops_may_share_their_results():
    game = parse_game('''format = 2
        title = "Fire"
        [procedures.fire]
        outcomes = ["hits"]
        rules = "hits = roll(fire, arm)"
        inputs = { arm = ["Foot", "Horse"] }
        [tables.fire]
        dice = "1d6"
        grid = """
        Die | Foot | Horse
        1-3 | 0    | 0
        4-6 | 1    | 1
        """''')
    assert found(analysis.check_tables(game), "twins").empty
