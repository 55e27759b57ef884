"""Expected values here are read off the chart, not taken from the engine."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import Prohibited
from explorer.games import galicia
from explorer.games.galicia import combat, movement, victory_points
from explorer.model.trace import luck

situations = st.fixed_dictionaries(
    {name: st.sampled_from(list(each.values())) for name, each in combat.inputs.items()}
    | {
        "column": st.just("auto"),
        "terrain": st.sampled_from(["clear", "woods"]),
        "low_odds": st.just("lowest_column"),
    }
)


def column(**inputs):
    return combat.tables["crt"].columns[combat(**inputs).working.selected["crt"].line]


@given(situations)
def test_chances_and_each_roll_s_lit_cells_sum_to_one(inputs):
    result = combat(**inputs)
    assert sum(result.distribution().values()) == 1
    assert [sum(light.cells.values()) for light in result.lights if combat.tables[light.table].dice] == [
        1,
        1,
        1,
    ]


@settings(max_examples=10)
@given(situations)
def test_single_rolls_enumerate_to_the_distribution_and_the_lit_cells(inputs):
    result = combat(**inputs)
    traces = [result.trace(faces) for faces in product(range(1, 7), repeat=4)]
    outcomes = Counter(tuple(each.outcome) for each in traces)
    assert {key: Fraction(ways, 1296) for key, ways in outcomes.items()} == result.distribution()
    cells = Counter(
        (event.name, event.table.key, event.cell) for each in traces for event in each.events if event.table
    )
    lit = {
        (light.name, light.table, cell): share
        for light in result.lights
        for cell, share in light.cells.items()
    }
    # A trace also shows the cells that were read before the dice, where a later step uses them.
    early = {key: 1 for key in cells if key[2] in result.working.used.get(key[1], ())}
    assert {key: Fraction(ways, 1296) for key, ways in cells.items()} == lit | {
        key: 1 for key in early if key not in lit
    }


def test_flanking_across_a_river():
    result = combat(attack=17, defense=6, hexside="river", flank=True)
    # In the 2.5:1 column: no retreat on 9-12, one hex on 6-8, two on 4-5, three on 2-3.
    assert result.distribution("defender_retreat") == {
        hexes: Fraction(ways, 36) for hexes, ways in enumerate([10, 16, 7, 3])
    }
    assert result.next_column() == 6  # 23 halves to 12, which is 2:1.
    assert result.frame()["exact"].sum() == 1


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({"attack": 3, "defense": 4}, "1.5:2"),
        ({"attack": 3, "defense": 0}, "3:1"),
        ({"attack": 23, "hexside": "ridge_and_river"}, "2:1"),
        ({"attack": 23, "hexside": "ridge_and_river", "ridge_and_river": "twice"}, "1:1"),
        ({"attack": 20, "hexside": "ridge", "attack_not_crossing": 9}, "2.5:1"),
        ({"attack": 20, "hexside": "ridge", "attack_not_crossing": 40}, "3:1"),
        ({"attack": 36, "przemysl": "austro_hungarian"}, "4:1"),
        ({"attack": 36, "przemysl": "austro_hungarian", "shift_order": "hold_first"}, "2.5:1"),
        ({"attack": 1, "defense": 5, "flank": True}, "1:3"),
        ({"attack": 1, "defense": 5, "flank": True, "shift_order": "hold_first"}, "1.5:2"),
        ({"attack": 1, "flank": True, "column": "3:1"}, "3:1"),
    ],
)
def test_the_column(inputs, expected):
    assert column(**inputs) == expected


def test_high_odds_count_after_shifts_or_before():
    def defender_loss(**inputs):
        return combat(attack=36, przemysl="russian", **inputs).distribution("defender_loss")

    # 6:1 is two above the table, and four after the shift. Artillery of 6 and of 14 add as much.
    for order, guns in (("shift_first", 14), ("hold_first", 6)):
        same = combat(column="4:1", attacker_artillery=guns).distribution("defender_loss")
        assert defender_loss(shift_order=order) == same


def test_guns_that_do_not_cross_are_not_halved():
    across = {"hexside": "river", "attacker_artillery": 14, "column": "1:1"}
    # 8 halves to 4, and 6 more make 10.
    assert combat(**across, artillery_not_crossing=6).distribution() == (
        combat(attacker_artillery=10, column="1:1").distribution()
    )


@pytest.mark.parametrize(
    "inputs", [{"terrain": "swamp"}, {"attack": 1, "defense": 4, "low_odds": "prohibited"}]
)
def test_prohibited_attacks(inputs):
    with pytest.raises(Prohibited):
        combat(**inputs)


def test_the_working_says_when_a_set_input_is_ignored():
    assert "Ignored" not in str(combat().working)
    assert "no ridge or river is crossed" in str(combat(attack_not_crossing=3).working)


@pytest.mark.parametrize(
    ("attack", "defense", "more"), [(1, 40, 19), (8, 6, 1), (24, 6, None), (600, 600, 300)]
)
def test_strength_to_the_next_column(attack, defense, more):
    assert combat(attack=attack, defense=defense).next_column() == more


def test_the_best_roll_has_nothing_better():
    result = combat(column="4:1")
    best = result.trace([1, 1, 1, 6]).outcome
    assert tuple(best) == (0, 3, 0, 4)
    assert luck(result, best).better == 0


def test_an_edited_modifier_takes_effect_and_leaves_the_original():
    variant = galicia.GAME.edited({"shifts": {(0, 0): "1 right"}}).procedure("combat")
    assert variant(flank=True).working.selected["crt"].line == 4
    assert combat(flank=True).working.selected["crt"].line == 5


@pytest.mark.parametrize(
    ("inputs", "cost"),
    [
        ({"path": []}, 0),
        ({"path": [{"terrain": "woods", "hexside": "ridge_and_river"}]}, 6),
        ({"path": [{"hexside": "bridge"}, {"action": "recover"}]}, 6),
        ({"path": [{"enemy_zone": True}, {}]}, 4),
        ({"starts_in_zone": True, "path": [{"enemy_zone": True}]}, 3),
        ({"starts_in_zone": True, "path": [{"enemy_zone": True}], "zone_to_zone": "on_top"}, 5),
        ({"starts_in_zone": True, "path": [{"action": "recover"}, {}]}, 6),
    ],
)
def test_the_cost_of_a_path(inputs, cost):
    assert movement(**inputs).mean("cost") == cost


def test_a_unit_stops_at_the_step_it_cannot_pay_for():
    result = movement(allowance=4, path=[{}, {"terrain": "woods"}, {"terrain": "woods"}, {}])
    assert result.distribution("steps_made", "points_left", "points_short") == {(2, 1, 2): 1}
    with pytest.raises(Prohibited, match="Step 2"):
        movement(path=[{}, {"terrain": "swamp"}])


def test_victory_points():
    result = victory_points(
        austro_hungarian_attacks=4,
        austro_hungarian_ersatz=5,
        chelm_captured=True,
        chelm_turns=3,
        russian_eliminations=2,
        jaworow_turns=1,
        lemberg_captured=True,
    )
    assert result.distribution() == {(4 + 6 + 6, 2 + 2 + 10, 2): 1}
