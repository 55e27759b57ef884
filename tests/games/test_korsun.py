"""Expected values are read from the printed chart, a sixth for each face."""

from fractions import Fraction as F

import pytest

from explorer import ExplorerError, Prohibited
from explorer.gamefile.game import build
from explorer.games.korsun import GAME, actions, air_supply, combat, movement

CRT = GAME.tables["crt"]


def columns(result):
    """The chance of each column of the CRT being used."""
    (light,) = (each for each in result.lights if each.table == "crt")
    shares = {}
    for (_, column), share in light.cells.items():
        shares[CRT.columns[column]] = shares.get(CRT.columns[column], 0) + share
    return shares


@pytest.mark.parametrize(
    ("inputs", "column"),
    [
        ({"infantry_attack": 10, "defense": 14}, "1:1"),
        ({"infantry_attack": 10, "defense": 15}, "1:2"),
        ({"infantry_attack": 15, "defense": 10}, "2:1"),
        ({"infantry_attack": 10, "defense": 14, "rounding": "down"}, "1:2"),
        ({"infantry_attack": 19, "defense": 10, "rounding": "down"}, "1:1"),
        ({"infantry_attack": 40, "defense": 4, "settlement": "city", "terrain": "hill"}, "7:1"),
        (
            {
                "infantry_attack": 40,
                "defense": 4,
                "settlement": "city",
                "terrain": "hill",
                "shift_order": "hold_first",
            },
            "5:1",
        ),
        ({"infantry_attack": 0, "armor_attack": 8, "defense": 1, "settlement": "city"}, "2:1"),
        (
            {"infantry_attack": 5, "armor_attack": 30, "defense": 1, "hexside": "river", "attacker_armor": 6},
            "3:1",
        ),
        ({"infantry_attack": 5, "armor_attack": 5, "defense": 1, "hexside": "bridge"}, "5:1"),
        ({"attacker_status": "fatigued_and_disorganized", "defender_status": "disorganized"}, "1:2"),
        ({"prepared": True, "attacker_support": 4, "defender_support": 1, "improved_position": True}, "5:1"),
        ({"terrain": "forest", "settlement": "village", "hexside": "stream"}, "1:4"),
        ({"column": "6:1", "terrain": "forest", "infantry_attack": 0}, "6:1"),
    ],
)
def test_the_column(inputs, column):
    assert columns(combat(**inputs)) == {column: 1}


def test_armor_superiority_makes_several_columns_live():
    # Row +2 shifts 1, 2, 2, 1, 0, 0 on a die of 1 to 6, and the 1 costs the defender armor.
    result = combat(attacker_armor=3, defender_armor=1)
    assert columns(result) == {"1:1": F(1, 3), "2:1": F(1, 3), "3:1": F(1, 3)}
    assert (result.mean("attacker_armor_loss"), result.mean("defender_armor_loss")) == (0, F(1, 6))


def test_tigers_move_the_armor_roll():
    assert combat(attacker_armor=3, defender_armor=1, attacker_tiger=True).mean("defender_armor_loss") == F(
        1, 3
    )
    assert combat(attacker_armor=1, defender_armor=4, defender_tiger_or_antitank=True).mean(
        "attacker_armor_loss"
    ) == F(1, 2)


def test_armor_is_rolled_for_one_rating_unless_ruled_otherwise():
    lone = combat(attacker_armor=6)
    assert columns(lone) == {"2:1": F(1, 3), "3:1": F(1, 3), "4:1": F(1, 3)}
    assert lone.mean("defender_armor_loss") == 0
    assert columns(combat(attacker_armor=6, armor_roll="both")) == {"1:1": 1}


def test_holding_and_retreating():
    # 3:1 reads *2/1, 1/1, -/1, -/1, 1/2, -/2*.
    inputs = {"column": "3:1", "attacker_policy": "retreat", "defender_policy": "retreat"}
    held = combat(column="3:1")
    assert (held.mean("attacker_loss"), held.mean("defender_loss")) == (F(4, 6), F(8, 6))
    assert combat(**inputs).distribution(
        "attacker_loss", "attacker_retreat", "defender_loss", "defender_retreat"
    ) == {
        (1, 1, 0, 1): F(1, 6),
        (0, 1, 0, 1): F(1, 6),
        (0, 0, 0, 1): F(2, 6),
        (0, 1, 0, 2): F(1, 6),
        (0, 0, 1, 1): F(1, 6),
    }
    assert combat(**inputs).distribution("advance") == {"none": F(1, 2), "optional": F(1, 2)}
    # A prepared attacker pays each 1 in steps, so stays to advance; on *2 the star's step is the same step.
    prepared = combat(**inputs, prepared=True)
    assert prepared.mean("attacker_loss") == F(3, 6)
    assert prepared.distribution("advance") == {"none": F(1, 6), "mandatory": F(5, 6)}


def test_die_modifiers_reach_the_eliminations():
    result = combat(infantry_attack=24, armor_attack=24, quality=2, combined_arms=True, defender_steps=9)
    assert result.distribution("defender_loss") == {3: F(1, 6), 4: F(2, 6), 9: F(3, 6)}
    assert "only one arm" in str(combat(combined_arms=True).working)


@pytest.mark.parametrize(
    ("inputs", "optional", "points"),
    [
        ({"terrain": "forest"}, False, 1),
        ({"attacker_terrain": "forest", "prepared": True}, True, 2),
        ({"hexside": "bridge"}, True, 1),
        ({"hexside": "stream", "attacker_terrain": "hill"}, False, 1),
    ],
)
def test_terms_of_the_attack(inputs, optional, points):
    assert combat(**inputs).distribution("attack_optional", "action_points") == {(optional, points): 1}


def test_a_result_says_how_much_rests_on_uncertain_cells():
    assert combat(column="8:1", quality=2).mean("uncertain") == F(4, 6)
    assert combat(column="6:1", attacker_armor=3, defender_armor=1).mean("uncertain") == F(1, 3)
    assert combat(column="7:1").mean("uncertain") == 0


def test_the_diagonal_behind_the_uncertain_cells_fits_52_of_74_pairs():
    fits = {
        (row, column): CRT.cells[row][column] == CRT.cells[row + 1][column - 1]
        for row in range(8)
        for column in range(1, 11)
    }
    known = [fit for cell, fit in fits.items() if cell not in CRT.badges]
    assert (sum(known), len(known)) == (52, 74)
    assert all(fits[cell] for cell in CRT.badges)


def test_marking_breakthroughs_and_replacing_a_guess():
    edits = {CRT.find("6", "8:1"): "-/4*B", CRT.find("5", "8:1"): "-/3* b", CRT.find("1", "8:1"): "-/1"}
    result = GAME.edited({"crt": edits}).procedure("combat")(column="8:1")
    assert (result.mean("breakthrough"), result.mean("uncertain")) == (F(2, 6), F(4, 6))
    assert combat(column="8:1").mean("breakthrough") == 0


def test_a_replaced_guess_stays_certain_in_a_copy_of_the_game():
    copy = build(GAME.edited({"crt": {CRT.find("1", "8:1"): "-/1"}}).document)
    assert copy.procedure("combat")(column="8:1").mean("uncertain") == F(5, 6)


def test_the_trace_takes_armor_only_from_a_side_that_has_some_and_names_the_final_column():
    # Row +3 on a 1 is +3†, so 1:1 becomes 4:1, where a 3 is -/1.
    for rating, words, lost in [(0, "has no armor to lose", 0), (1, "loses 1 armor", 1)]:
        result = combat(infantry_attack=10, defense=14, attacker_armor=3 + rating, defender_armor=rating)
        traced = result.trace([1, 3])
        steps = [event.step.text for event in traced.events if event.step]
        assert [text for text in steps if text.startswith("the defender")] == [f"the defender {words}"]
        assert "armor superiority: 3 right" in steps
        assert any(text.endswith("4:1") for text in steps)
        assert (traced.outcome.defender_armor_loss, traced.outcome.defender_loss) == (lost, 1)


def test_two_marks_in_an_armor_cell_are_two_losses():
    edited = GAME.edited({"armor": {(3, 1): "+1††", (3, 6): "-1**"}}).procedure("combat")
    losses = edited(attacker_armor=1, defender_armor=1).distribution(
        "attacker_armor_loss", "defender_armor_loss"
    )
    assert losses == {(0, 0): F(4, 6), (0, 2): F(1, 6), (2, 0): F(1, 6)}


def test_an_unmarked_cell_does_not_deny_a_breakthrough():
    traced = combat().trace([3])
    assert combat.outcomes["breakthrough"].show(traced.outcome.breakthrough).startswith("Unknown")


def test_a_shift_written_beside_a_die_modifier_counts_unless_the_column_is_picked():
    edited = GAME.edited({"combat_modifiers": {(4, 0): "1 right"}}).procedure("combat")
    assert columns(edited(quality=2)) == {"3:1": 1}
    assert columns(edited(quality=2, column="1:1")) == {"1:1": 1}
    assert "quality" not in combat.column.replaces


@pytest.mark.parametrize(
    ("procedure", "inputs", "reason"),
    [
        (combat, {"hexside": "dnepr"}, "Dnepr"),
        (combat, {"infantry_attack": 0}, "no strength"),
        (combat, {"infantry_attack": 0, "armor_attack": 9, "hexside": "river"}, "cannot cross"),
        (combat, {"attacker_support": 3}, "at most 2 columns"),
        (movement, {"unit": "mechanised", "path": [{"terrain": "marsh", "settlement": "village"}]}, "Marsh"),
        (movement, {"path": [{"hexside": "dnepr", "road": True}]}, "Dnepr"),
    ],
)
def test_prohibitions(procedure, inputs, reason):
    with pytest.raises(Prohibited, match=reason):
        procedure(**inputs)


def test_air_supply():
    assert air_supply().distribution() == {
        (1, 1, 2): F(3, 6),
        (2, 1, 2): F(1, 6),
        (1, 1, 1): F(1, 6),
        (2, 2, 1): F(1, 6),
    }
    assert air_supply(kessel_declared=True).distribution("support_check") == {
        0: F(1, 6),
        1: F(2, 6),
        2: F(3, 6),
    }


@pytest.mark.parametrize(
    ("step", "costs"),
    [
        ({}, (1, 1, F(3, 2), 2)),
        ({"terrain": "forest", "settlement": "village"}, (1, 3, 1, 4)),
        ({"terrain": "hill", "settlement": "city", "road": True}, (1, 1, 1, 1)),
        ({"terrain": "marsh", "road": True}, (1, 1, 1, 2)),
        ({"terrain": "forest", "road": True, "shared": True}, (1, 3, 1, 2)),
        ({"terrain": "hill", "hexside": "stream"}, (2, 3, 3, 4)),
        ({"road": True, "hexside": "bridge"}, (1, 3, 1, 4)),
        ({"hexside": "river"}, (2, 4, F(5, 2), 2)),
    ],
)
def test_movement_costs_for_each_unit_and_weather(step, costs):
    cases = [(unit, weather) for weather in ("snow", "mud") for unit in ("infantry", "mechanised")]
    assert (
        tuple(movement(unit=unit, weather=weather, path=[step]).mean("cost") for unit, weather in cases)
        == costs
    )


def test_a_river_in_mud_costs_an_action_point_once_it_is_reached():
    move = {"unit": "mechanised", "weather": "mud", "path": [{}, {"hexside": "river"}]}
    assert [movement(**move, allowance=points).mean("action_points") for points in (3, 4)] == [1, 2]


def test_the_budget_stops_at_the_first_action_it_cannot_pay_for():
    orders = [{"action": action} for action in ("movement", "prepared_attack", "recover", "normal_attack")]
    assert actions(budget=4, orders=orders).distribution() == {(6, 1, 2, 2): 1}


@pytest.mark.parametrize(
    ("table", "text"),
    [("crt", "2"), ("crt", "B"), ("armor", "x"), ("terrain_movement", "?"), ("terrain_movement", "-3")],
)
def test_unreadable_cells_are_refused(table, text):
    with pytest.raises(ExplorerError, match="Write"):
        GAME.edited({table: {(0, 0): text}})
