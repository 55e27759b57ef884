"""Expected values are counted from the chart: 2d6 falls 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1 ways in 36."""

import re
from fractions import Fraction as F
from itertools import count

import pytest

from explorer import ExplorerError, Prohibited
from explorer.games.custoza import GAME, assault, cohesion_check, fire, movement
from explorer.render.plots import draw


def final(result, line):
    (found,) = (each for each in result.working.lines if each.title == line)
    return [step.text for step in found.steps if step.final][-1]


def test_an_even_assault_is_drawn_only_on_a_seven():
    result = assault()
    assert result.distribution("winner") == {"attacker": F(15, 36), "draw": F(6, 36), "defender": F(15, 36)}
    # The attacker loses an SP on 2, 7 and 8; the defender on 7, 11 and 12.
    assert (result.mean("attacker_loss"), result.mean("defender_loss")) == (F(12, 36), F(9, 36))


def test_close_results_as_draws():
    # 4, 5, 6 and 8 join the 7. Nobody at CCV 8 in good order can rout on one check.
    winners = assault(close_results="draws").distribution("winner")
    assert winners == {"attacker": F(10, 36), "draw": F(23, 36), "defender": F(3, 36)}


def test_the_attackers_check_decides_a_contested_cell():
    # Column +1, +2: 7 and up wins (21 ways); 6 is A(cc1) (5 ways), passed at CCV 9 on 8 or less (26 ways).
    assert assault(attacker_cohesion=9).distribution("winner")["attacker"] == F(21, 36) + F(5, 36) * F(26, 36)


def test_checks_are_carried_through_to_the_final_status():
    # The defender stays in good order on 2 and 3, by passing cc1 on 4 and 5, and by passing cc2 on 8.
    expected = F(3, 36) + F(7, 36) * F(21, 36) + F(5, 36) * F(15, 36)
    assert assault().distribution("defender_final_status")["good_order"] == expected


def test_a_side_that_is_gone_cannot_win():
    # With one SP the attacker dies on the drawn 7 and on the winning 8. At 1:1 the defender dies on 7 too.
    result = assault(attacker_strength=1, defender_strength=1)
    assert result.distribution("winner") == {"attacker": F(10, 36), "draw": F(6, 36), "defender": F(20, 36)}
    assert result.distribution("attacker_eliminated")[True] == F(12, 36)


def test_winner_marks_follow_position_in_every_column():
    table = GAME.tables["assault"]
    turning = {0: "11", 1: "9", 2: "8", 3: "7", 4: "6", 5: "5", 6: "3"}
    for (row, column), badge in table.badges.items():
        place = row - table.rows.index(turning[column])
        middle = "neutral" if column == 3 else "doubt"
        assert badge.tone == ("defender" if place < 0 else "attacker" if place else middle)
    assert len(table.badges) == 19 * 7


def test_an_edited_cell_can_change_hands():
    edited = GAME.edited({"assault": {GAME.tables["assault"].find("7", "0"): "- / S1"}}).procedure("assault")
    assert edited().distribution("winner") == {"attacker": F(21, 36), "defender": F(15, 36)}


@pytest.mark.parametrize(
    ("inputs", "drm"),
    [
        *(
            ({"attacker_strength": ours, "defender_strength": 6}, drm)
            for ours, drm in [(2, -3), (3, -2), (4, -1)]
        ),
        *(
            ({"attacker_strength": ours}, drm)
            for ours, drm in [(5, 0), (6, 1), (8, 2), (10, 3), (12, 4), (99, 4)]
        ),
        ({"terrain": "fortress", "rear": True}, -2),
        ({"terrain": "woods", "rear": True, "hexside": "bridge"}, 0),
        ({"terrain": "mincio", "hexside": "bridge"}, 0),
        ({"hexside": "steep_up", "from_marsh": True}, -4),
        ({"attacker_type": "charging_cavalry"}, 1),
        ({"attacker_type": "charging_cavalry", "defender_type": "square"}, -1),
        ({"defender_type": "square", "defender_exhausted": True, "attacker_exhausted": True}, 2),
        ({f"attacker_{flag}": True for flag in ("road", "fatigued", "out_of_ammo", "collapsed")}, -4),
        ({f"defender_{flag}": True for flag in ("road", "fatigued", "out_of_ammo", "collapsed")}, 4),
    ],
)
def test_assault_modifiers(inputs, drm):
    assert final(assault(**inputs), "Assault roll") == f"2d6 {drm:+}".removesuffix(" +0")


def test_a_countercharge_on_infantry_is_ignored_and_says_so():
    result = assault(attacker_type="countercharging_cavalry", defender_type="square")
    assert result.distribution() == assault(attacker_type="cavalry", defender_type="square").distribution()
    assert "only cavalry can be countercharged" in str(result.working)
    assert "Ignored" not in str(
        assault(attacker_type="countercharging_cavalry", defender_type="cavalry").working
    )


@pytest.mark.parametrize(
    ("procedure", "inputs", "reason"),
    [
        (assault, {"terrain": "mincio"}, "Mincio"),
        (assault, {"terrain": "lake", "hexside": "bridge"}, "Lake"),
        (assault, {"attacker_type": "cavalry", "hexside": "steep_down"}, "steep"),
        (fire, {"terrain": "lake"}, "Lake"),
        *((fire, {"intervening": hex_}, "sight") for hex_ in ("cornfield", "village", "fortress", "woods")),
        (movement, {"path": [{"crossing": "bridge"}]}, "road movement"),
        (movement, {"road_movement": True, "path": [{"terrain": "mincio", "road": "major"}]}, "Mincio"),
        (movement, {"road_movement": True, "path": [{"terrain": "lake", "road": "major"}]}, "Lake"),
        (movement, {"arm": "artillery", "path": [{}, {"crossing": "tione"}]}, "Step 2.*Tione"),
        (movement, {"arm": "cavalry", "path": [{"climb": -2}]}, "Steep"),
    ],
)
def test_prohibitions(procedure, inputs, reason):
    with pytest.raises(Prohibited, match=reason):
        procedure(**inputs)


def test_fire():
    # Column 7-9 with no modifier: S1 on 6 to 8, an SP on 9, 1S1 on 10, 1S2 on 11 and 2S1 on 12.
    assert fire(strength=8).distribution("target_loss", "target_final_status") == {
        (0, "good_order"): F(10, 36),
        (0, "shaken"): F(16, 36),
        (1, "good_order"): F(4, 36),
        (1, "shaken"): F(3, 36),
        (1, "disordered"): F(2, 36),
        (2, "shaken"): F(1, 36),
    }


@pytest.mark.parametrize(
    ("inputs", "column", "drm"),
    [
        ({"strength": 13, "reaction": True}, "7–9", 0),
        ({"strength": 13, "reaction": True, "firer_type": "light_infantry", "distance": 5}, "13–16", 0),
        ({"strength": 20, "firer_type": "artillery", "target_cohesion": 12}, "17+", -1),
        ({"strength": 7, "firer_type": "artillery", "intervening": "woods"}, "10–12", 0),
        ({"strength": 7, "firer_type": "artillery", "distance": 3, "target_status": "shaken"}, "7–9", 1),
        ({"strength": 7, "firer_type": "artillery", "distance": 4, "target_cohesion": 5}, "4–6", 2),
        ({"terrain": "fortress", "rear": True, "steep_up": True, "firer_in_square": True}, "7–9", -7),
        (
            {"ford": True, "rear": True, "massed": True, "target_road": True, "target_type": "square"},
            "7–9",
            9,
        ),
        ({"firer_status": "disordered", "target_type": "light_infantry", "terrain": "cornfield"}, "7–9", -4),
    ],
)
def test_fire_column_and_modifiers(inputs, column, drm):
    result = fire(**inputs)
    assert (final(result, "Column"), final(result, "Fire roll")) == (
        column,
        f"2d6 {drm:+}".removesuffix(" +0"),
    )


def test_a_check_costs_status_by_its_margin():
    # CCV 6: passes on 6 or less, and fails by 1-2 on 7-8, by 3-4 on 9-10 and by more on 11-12.
    assert cohesion_check(cohesion=7, status="shaken").distribution("final_status") == {
        "shaken": F(15, 36),
        "disordered": F(11, 36),
        "disorganized": F(7, 36),
        "routed": F(3, 36),
    }


@pytest.mark.parametrize(
    ("inputs", "ways"),
    [
        ({}, 26),
        ({"reason": "form_square"}, 30),
        ({"reason": "cc2", "role": "square"}, 26),
        ({"reason": "cc1", "role": "charged"}, 10),
        ({"reason": "withdraw", "active_mp": 7, "reacting_mp": 4}, 10),
        ({"reason": "withdraw", "active_mp": 4, "reacting_mp": 6}, 33),
        ({"exhausted": True, "fatigued": True}, 15),
        ({"road": True, "collapsed": True, "role": "against_square"}, 1),
    ],
)
def test_check_modifiers(inputs, ways):
    assert cohesion_check(**inputs).mean("passed") == F(ways, 36)


ROAD = {"road_movement": True}


@pytest.mark.parametrize(
    ("unit", "path", "cost"),
    [
        (ROAD, [{"road": "major"}] * 2 + [{"road": "minor", "terrain": "woods"}], F(7, 6)),
        ({}, [{"road": "major", "terrain": "woods"}], 2),
        (ROAD, [{"terrain": "village"}], F(1, 2)),
        ({"arm": "artillery"}, [{}, {"terrain": "cornfield"}, {"terrain": "village"}], 6),
        ({}, [{"climb": 1}, {"climb": -1}, {"climb": 3}, {"climb": -3}], 8),
        (ROAD, [{"road": "minor", "crossing": "stream"}, {"crossing": "stream"}], F(5, 2)),
        ({}, [{"crossing": "ford"}], 2),
        (ROAD, [{"terrain": "mincio", "crossing": "bridge"}], F(1, 2)),
        ({"arm": "cavalry"}, [{"crossing": "tione"}], 3),
        (ROAD, [{"road": "major", "climb": 1}], F(4, 3)),
        (ROAD | {"road_slopes": "cancelled"}, [{"road": "major", "climb": 1}], F(1, 3)),
    ],
)
def test_movement_costs(unit, path, cost):
    assert movement(**unit, path=path).mean("cost") == cost


def test_each_check_on_the_march_uses_the_status_that_the_last_left():
    statuses = movement(path=[{"terrain": "marsh"}] * 2).distribution("final_status")
    # At CCV 8 a check passes 26 ways and costs one level 7 ways; once shaken it passes 21 ways.
    assert statuses["good_order"] == F(26, 36) ** 2
    assert statuses["shaken"] == F(26, 36) * F(7, 36) + F(7, 36) * F(21, 36)


def test_cavalry_loses_a_level_in_the_tione_without_a_check():
    result = movement(arm="cavalry", status="disorganized", path=[{"crossing": "tione"}])
    assert result.distribution("final_status") == {"routed": 1}


def test_a_step_out_of_reach_forces_no_check():
    result = movement(allowance=3, path=[{}, {"terrain": "marsh"}])
    assert result.distribution("steps_made", "final_status") == {(1, "good_order"): 1}


def test_the_longest_path_of_checks_stays_exact():
    result = movement(
        allowance=500, cohesion=10, path=[{"terrain": "marsh", "crossing": "tione", "climb": 2}] * 60
    )
    assert result.distribution("final_status")["good_order"] == F(33, 36) ** 180


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("assault", "1S1"),
        ("assault", "cc3 / -"),
        ("assault", "1S / -"),
        ("fire", "cc1"),
        ("terrain_movement", "1, x"),
    ],
)
def test_unreadable_cells_are_refused(table, text):
    with pytest.raises(ExplorerError, match="Write"):
        GAME.edited({table: {(0, 0): text}})


def test_the_ladder_shows_the_start_and_counts_an_eliminated_side_once():
    # A lone SP is lost on 2, 7 and 8. A 3 or a 4 shakes the attacker; 5 and 6 call for checks.
    figure = draw(assault.plots[0], assault(attacker_strength=1, defender_strength=1))
    rungs = dict(zip(figure["data"][0]["y"], figure["data"][0]["x"], strict=True))
    assert rungs["Eliminated"] == pytest.approx(12 / 36)
    assert rungs["Good order"] == pytest.approx((10 + 4 * 15 / 36 + 5 * 21 / 36) / 36)
    assert sum(rungs.values()) == pytest.approx(1)
    shapes = draw(assault.plots[0], assault(defender_status="disordered"))["layout"]["shapes"]
    assert [round((shape["y0"] + shape["y1"]) / 2) for shape in shapes] == [0, 2]


def test_a_check_after_the_tione_is_told_at_the_ccv_that_it_is_made_at():
    result = movement(arm="cavalry", allowance=8, path=[{"crossing": "tione"}, {"terrain": "marsh"}])
    assert "Step 2, marsh: a check at CCV 7" in repr(result) and "CCV 8" not in repr(result)
    assert result.distribution("final_status")["shaken"] == F(21, 36)


@pytest.mark.parametrize(
    "unit",
    [{"arm": "cavalry"}, {"cohesion": 4}],  # By the river's toll; and by a check that 2d6 cannot pass.
)
def test_no_step_follows_a_certain_rout(unit):
    path = [{"crossing": "tione"}, {"terrain": "marsh"}]
    result, steps = movement(**unit, status="disorganized", path=path), movement.headlines[1]
    (second,) = (line for line in result.lines if line.title.startswith("Step 2"))
    assert second.steps[-1].text == "not reached: the unit has routed"
    assert "sure to rout" in steps.note(result.situation, result.chance)
    shaken = movement(**unit, status="shaken", path=path)
    assert "routed" in shaken.distribution("final_status") and not steps.note(shaken.situation, shaken.chance)


def test_each_check_on_the_march_has_its_own_chances():
    lights = movement(path=[{"terrain": "marsh"}] * 2).lights
    passes = {light.name: light.cells[0, 0] for light in lights if light.table == "check_effects"}
    # The second is made at CCV 8, 7 or 6, which pass in 26, 21 and 15 ways.
    assert passes == {"Step 1, marsh": F(26, 36), "Step 2, marsh": F(26 * 26 + 7 * 21 + 3 * 15, 36 * 36)}


def test_the_marks_follow_the_ruling_on_close_results():
    close = GAME.tables["assault"].find("8", "0")  # 1 / cc2
    marks = [assault(close_results=way).working.badges["assault"][close] for way in ("by_position", "draws")]
    assert [mark.label for mark in marks] == ["Attacker wins outright", "Drawn"]


def test_a_label_quotes_the_cell_that_its_rule_reads():
    """Each cell gets a figure of its own, so that a label that cites its neighbour would show."""
    charts = ("assault_modifiers", "assault_conditions", "fire_modifiers", "check_modifiers")
    figures = count(11)
    edits = {
        key: {(row, at): f"+{next(figures)}" for row, cells in enumerate(table.cells) for at in range(width)}
        for key, table in GAME.tables.items()
        for width in [2 if key.endswith("_combat") else len(table.columns) * (key in charts)]
    }
    compared = 0
    for procedure in GAME.edited(edits).procedures[:3]:
        for name, each in procedure.inputs.items():
            labels = {True: each.label} if each.default is False else getattr(each, "options", {})
            for value, label in labels.items():
                if quoted := re.findall(r"\+\d\d", label):
                    working = str(procedure(**{name: value}).working)
                    # These say what would count against another enemy, or are ignored against this one.
                    if not re.search("on a square|if charged|Countercharge", label):
                        assert all(figure in working for figure in quoted), (label, working)
                        compared += 1
    assert compared > 50


def test_spaces_and_case_do_not_matter_in_an_edit():
    cell = GAME.tables["assault"].find("6", "+1, +2")  # A(cc1)
    edited = GAME.edited({"assault": {cell: "a (CC1)"}}).procedure("assault")
    assert edited(attacker_cohesion=9).distribution() == assault(attacker_cohesion=9).distribution()
