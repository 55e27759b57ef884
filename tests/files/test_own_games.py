from fractions import Fraction as F
from math import inf

import pytest

import explorer
from explorer import Prohibited, read_table
from explorer.analysis import check_tables
from explorer.gamefile.document import Meaning, Recipe
from explorer.gamefile.game import build
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.translation import plain_document
from explorer.model.bands import band
from explorer.model.errors import TableError
from explorer.render.plots import draw

ODDS = "1:3 1:2 1:1 2:1 4:1"


def combat(headings, modifiers=(), **rules):
    """A table whose every result is its column's heading."""
    labels = headings.split()
    chart = {"title": "T", "dice": "1d6", "headings": [["", *labels]], "rows": [["1-6", *labels]]}
    return build(
        plain_document(Recipe.checked({"tables": [chart], "rules": rules, "modifiers": modifiers}))
    ).procedures[0]


def column(procedure, **inputs):
    (only,) = procedure(**inputs).distribution("result")
    return only


@pytest.mark.parametrize(
    ("label", "low", "high"),
    [
        ("2–3", 2, 3),
        ("11,12", 11, 12),
        ("≤0", -inf, 0),
        ("<0", -inf, -1),
        ("16 or +", 16, inf),
        ("96-00", 96, 100),
        ("00-09", 0, 9),
        ("1*", 1, 1),
        ("1--3", 1, 3),
        ("-3--1", -3, -1),
        ("-8 -9 -10", -10, -8),
        ("25-36+", 25, inf),
        ("4.0", 4, 4),
    ],
)
def test_labels(label, low, high):
    assert band(label) == (low, high)


@pytest.mark.parametrize(
    ("headings", "rules", "inputs", "reached"),
    [
        (ODDS, {}, (7, 4), "1:1"),
        (ODDS, {"rounding": "nearest"}, (7, 4), "2:1"),
        (ODDS, {}, (3, 4), "1:2"),
        (ODDS, {"rounding": "toward_even"}, (3, 4), "1:1"),
        (ODDS, {}, (1, 40), "1:3"),
        (ODDS, {}, (9, 1, -1), "4:1"),
        (ODDS, {"shift_order": "hold_first"}, (9, 1, -1), "2:1"),
        (ODDS, {"above": "result", "above_result": "DE"}, (5, 1), "DE"),
        (ODDS, {"above": "result", "above_result": "DE"}, (9, 2), "4:1"),
        (ODDS, {"below": "result", "below_result": "AE"}, (1, 3, -1), "AE"),
        ("<1:2 1:2 1½:1 2:1 >2:1", {}, (2, 5), "<1:2"),
        ("<1:2 1:2 1½:1 2:1 >2:1", {}, (3, 2), "1½:1"),
        ("<50% 50-149% 150%+", {"columns": "percent"}, (299, 200), "50-149%"),
        ("<50% 50-149% 150%+", {"columns": "percent"}, (3, 2), "150%+"),
        ("-1 0 +2 +6", {"columns": "difference"}, (9, 4), "+2"),
        ("-1 0 +2 +6", {"columns": "difference"}, (40, 1, -1), "+2"),
    ],
)
def test_strengths_reach_a_column(headings, rules, inputs, reached):
    given = dict(zip(("attack", "defense", "shift"), inputs, strict=False))
    assert column(combat(headings, **rules), **given) == reached


def test_firepower_and_names():
    assert column(combat("1 2-4 5+", columns="firepower"), attack=4) == "2-4"
    assert column(combat("Foot Horse Guns", columns="names"), start="Horse", shift=1) == "Guns"


def test_modifiers_become_controls_and_their_table_is_live():
    modifiers = [
        {"name": "Woods", "group": "Terrain", "shift": -1},
        {"name": "Swamp", "group": "Terrain", "attack": 0},
        {"name": "River", "attack": "1/2"},
    ]
    procedure = combat(ODDS, modifiers)
    assert procedure.inputs["terrain"].options["woods"] == "Woods (1 left)"
    assert column(procedure, attack=7, defense=2) == "2:1"
    assert column(procedure, attack=7, defense=2, terrain="woods", river=True) == "1:2"
    assert column(combat(ODDS, modifiers, fractions="up"), attack=7, defense=2, river=True) == "2:1"
    edited = procedure.with_tables({"modifiers": procedure.tables["modifiers"].edited({(0, 0): "1 right"})})
    assert column(edited, attack=7, defense=2, terrain="woods") == "4:1"
    with pytest.raises(Prohibited, match="Swamp"):
        procedure(terrain="swamp")


@pytest.mark.parametrize("name", ["attack", "class", "2nd wave", "森", "x); exit(", "_fields", "winner"])
def test_any_name_makes_a_control_of_its_own(name):
    procedure = combat(ODDS, [{"name": name, "shift": 1}])
    (key,) = (key for key, each in procedure.inputs.items() if each.label.startswith(f"{name} ("))
    assert column(procedure, attack=4, defense=4, **{key: True}) == "2:1"


@pytest.mark.parametrize(
    ("codes", "effects"),
    [
        (["AE", "A elim", "Attacker eliminated", "E/-"], {"attacker_loss": "all", "winner": "defender"}),
        (["DR", "Dr", "-/R", "R"], {"defender_retreat": 1, "winner": "attacker"}),
        (["DR2", "D back 2"], {"defender_retreat": 2, "winner": "attacker"}),
        (["EX", "Exchange"], {"attacker_loss": "match", "defender_loss": "all"}),
        (["½EX", "HEX"], {"attacker_loss": "half match", "defender_loss": "all"}),
        (["1/2R"], {"attacker_loss": 1, "defender_loss": 2, "defender_retreat": 1, "winner": "attacker"}),
        (["A1/D2", "AL1 DL2", "1/2"], {"attacker_loss": 1, "defender_loss": 2}),
        (["3", "D3"], {"defender_loss": 3}),
        (["-", "–", "NE", ""], {}),
    ],
)
def test_suggested_meanings(codes, effects):
    assert [suggest(code) for code in codes] == [Meaning(suggested=True, **effects)] * len(codes)


@pytest.mark.parametrize("code", ["M", "D/D", "Ao1 DL1o1", "Rout", "=1+1"])
def test_an_unfamiliar_code_gets_no_suggestion(code):
    assert suggest(code) is None


def test_a_suggestion_shows_as_a_ruling_and_an_unreadable_edit_is_refused():
    game = read_table("Die,1:1\n1-3,AE\n4-6,NE\n").game("1d6")
    assert "Result: the meaning is not confirmed [ruling]" in repr(game.procedures[0]())
    assert game.edited({"crt": {(0, 0): "DR3"}}).procedures[0]().mean("defender_retreat") == F(3, 2)
    with pytest.raises(TableError, match="Use a result of this table"):
        game.edited({"crt": {(0, 0): "boom"}})


def test_a_called_table_lights_up_with_the_chance_of_the_call():
    result = explorer.open_game("river-crossing").procedure("combat")(column="3:1", defender_steps=5)
    assert result.lights[1].cells == {(0, 0): F(2, 36), (1, 0): F(3, 36), (2, 0): F(1, 36)}
    assert result.distribution("defender_loss") == {0: F(20, 36), 1: F(15, 36), 3: F(1, 36)}


def test_a_half_exchange_costs_half_of_the_defender_s_loss():
    combat = explorer.read_table("Die,1:1\n1-3,1/2EX\n4-6,EX").game("1d6").procedure("combat")
    losses = combat(attacker_steps=12, defender_steps=3).distribution("result", "attacker_loss")
    assert list(losses) == [("1/2EX", 2), ("EX", 3)]


def test_retreats_giving_way_to_losses_are_no_fault_in_a_table():
    rows = "".join(f"\n{roll},{code}" for roll, code in enumerate(["DR", "DR2", "D1R", "D2", "DE", "DE"], 1))
    combat = explorer.read_table(f"Die,1:1{rows}").game("1d6").procedure("combat")
    assert "roll" not in set(check_tables(combat).kind)


def test_the_results_chart_follows_the_table():
    (procedure,) = read_table("Die\t1:1\n1-2\tEX\n3\tAR\n4-6\tDE\n").game("1d6").procedures
    assert draw(procedure.plots[0], procedure())["data"][0]["x"] == ["EX", "AR", "DE"]
