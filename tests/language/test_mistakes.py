"""A mistake in a rule gets its line, a pointer and plain words."""

import pytest
from lxml import html

import explorer
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from explorer.gamefile.files import parse_game
from explorer.gamefile.game import build
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.errors import RuleError
from tests.language.sandbox import file_with, procedure_with
from tests.test_cli import run

# The part of the rule that must be pointed at stands between « and ».
ON_OPENING = {
    "x = «atack» + 1": "There is no name 'atack'. Did you mean 'attack'?",
    "x = 1\nif flank:\n    x = «crtt»[1, 2]": "Did you mean 'crt'?",
    'x = «roll(crt, "1:1").bakc»': "There is no field 'bakc'. Did you mean 'back'?",
    'x = «roll(sided, "1:1").attacker.hexes»': "It has: drm, retreat.",
    "x = «throw(2, battle).hits»": "Did you mean 'hit'?",
    "x = «attack.real»": "This is a number, which has no field 'real'.",
    "x = «rol»('d6')": "There is no function 'rol'. Did you mean 'roll'?",
    "x = «round»(attack / 2)": "Write round_up or round_down.",
    "x = «cover»(terrain)": "cover is a table.",
    "x = «f»()\ndef f(): return 1": "Move its def above this line.",
    "x = hits(2, 'd6', «atleast=5»)": "Did you mean 'at_least'?",
    "x = «hits(2, 'd6')»": "Say what succeeds",
    "x = «odds(crt, attack)»": "needs a value for defense",
    "if flank:\n    y = 1\nx = «y»": "y is set on only some of the ways to this line.",
    "if flank:\n    «x» = 1": "x is set on only some",
    "if roll('d6') > 1:\n    y = 1\nx = «y»": "y is set on only some",
    "if night or terrain != 'town':\n    y = 1\nx = «y»": "when night is false and terrain is town.",
    "for _ in range(reach):\n    y = 1\nx = «y»": "This happens when reach is 0.",
    "for _ in range(3):\n    «x» += 1": "x has no value yet.",
    "x = 0\ndef f():\n    «x» += 1\nf()": "A function cannot change a name outside it",
    "def f():\n    if flank: return 1\nx = «f()»": "f can end without returning a value.",
    "def f(): return «f()»\nx = f()": "there is no recursion",
    "x = cover[«'Twon'»]": "Cover has no row 'Twon'. Did you mean 'Town'?",
    "x = ground[terrain, «'Shifts'»]": "Did you mean 'Shift'?",
    "x = roll(crt, «'7:1'»).back": "CRT has no column '7:1'.",
    "x = «cover['wood' if flank else 'town']»": "This happens when flank is true.",
    "x = «cover[attack]»": "Cover has no row '6'.",
    "x = «crt[1]»": "takes a row and a column",
    "x = «roll(crt)»": "Say which column of CRT to roll in.",
    "x = roll(«cover»)": "Cover has no dice.",
    "x = odds(«cover», 1, 1)": "as odds",
    "x = band(«ground», attack)": "as a number",
    "x = «attack / 0»": "This divides by zero.",
    "x = «attack / (defense - defense)»": "This divides by zero.",
    "x = 1 + «terrain»": "This is text, and a number is needed here.",
    "x = «roll(crt, '1:1')» + 1": "This is a result with fields, and a number is needed here.",
    "x = terrain == «'Low hills'»": "Did you mean 'low_hill'?",
    "x = band(fire, attack) == «3»": "a heading in quotes",
    "x = terrain == «town»": 'Text goes in quotes: "town".',
    "x = roll(«'2x6'»)": "Cannot read the dice '2x6'.",
    "x = roll(«battle»)": "Use throw for battle.",
    "x = throw(2, «cup»).rally": "Use draw for cup.",
    "«x, y, z» = best(3, 'd6', keep=2)": "There are 3 names here for 2 values.",
    "x = best(3, 'd6', keep=2)[«-1»]": "never from its end",
    "x = 1  # halved «[halfing]»": "There is no ruling 'halfing'. Did you mean 'halving'?",
    "x = 1  # ≤ «{atack}»": "Did you mean 'attack'?",
    "x = 1  # «{x:>999999}»": "This cannot be read.",
    "x = 1  # «{x.__class__}»": "has no field '__class__'",
    "x = 1  # «{roll('d6')}»": "does more than show a value",
    "x = «attack // 2»": "Write round_down(a / b).",
    "x = «attack ** 2»": "Formulas do not have this.",
    "«import os»": "Formulas do not have this.",
    "x = «[a for a in [1]]»": "Formulas do not have this.",
    "x = («lambda: 1»)()": "Formulas do not have this.",
    "x = «__import__»('os')": "There is no function '__import__'.",
    "x = «__builtins__»": "There is no name '__builtins__'.",
    "x = «terrain.upper»()": "Only a function's name can be called.",
    "«crt[1, 1]» = 2": "Only a name can be set.",
    "x = 1\n«x == 2»": "A single = sets a name.",
    "«break»": "break belongs inside a loop.",
    "x = max(«[]»)": "This list is empty.",
    "x = «None»": "Formulas have numbers",
    "x = roll(«2»d6)": 'Dice go in quotes, like roll("2d6").',
    "x = max«(»1, 2": "This bracket is never closed.",
    "if «attack = 2»:\n    x = 1": "Compare with ==.",
    "x = «d6» + 1": 'write roll("d6").',
    "x = roll(weather) == «Rain»": 'Text goes in quotes: "Rain".',
    "x = roll(weather) == «'Rains'»": "Nothing is ever 'Rains'. Did you mean 'Rain'?",
    "y = 'shaken' if flank else 'steady'\nx = y in [«'shakne'»]": "Did you mean 'shaken'?",
    "x = terrain == 'town' or «'clear'»": "Write: in ['town', 'clear'].",
    "x = 1\n«x =+ 1»": "To change it, write +=.",
}
IN_A_SITUATION = {
    "x = «attack / reach»": "This divides by zero.",
    "x = «6 / (roll('d2') + reach - 1)»": "This divides by zero.",
    "x = «odds(crt, attack, reach)»": "Odds against 0 divide by zero.",
    "x = «hits(reach - 1, 'd6', at_least=4)»": "There cannot be -1 dice",
    "x = hits(«(reach + 1) / 2», 'd6', at_least=4)": "A whole number is needed here, not 1/2.",
    "x = «draw(6 - reach, cup)».rally": "cup has only 5 cards",
    "x = 1 + («2 if reach else terrain»)": "A number is needed here, and “clear” is not one.",
}


def unmarked(rule):
    return rule.replace("«", "").replace("»", "")


def check(error, rule, words):
    before, _, rest = rule.partition("«")
    assert words in error.cause
    assert (error.line, error.start) == (before.count("\n") + 1, len(before.rpartition("\n")[2]))
    *_, text, pointer = str(error).splitlines()
    assert text[pointer.index("^") : len(pointer)] == rest.partition("»")[0]


@pytest.mark.parametrize(("rule", "words"), ON_OPENING.items(), ids=list(ON_OPENING))
def test_a_mistake_is_found_on_opening(rule, words):
    with pytest.raises(RuleError) as raised:
        procedure_with(unmarked(rule))
    check(raised.value, rule, words)


@pytest.mark.parametrize(
    ("rule", "mean"),
    [
        ("x =-1", -1),
        ("x = roll(weather) == 'Snow'", 0),
        ("x = roll(weather) in ['Rain', 'Rainy']", 0.5),
        ("x = roll(crt, '1:1') == 'A3'", 0),
    ],
)
def test_what_only_looks_like_a_slip_is_taken(rule, mean):
    assert procedure_with(rule)().mean("x") == mean


@pytest.mark.parametrize(("rule", "words"), IN_A_SITUATION.items(), ids=list(IN_A_SITUATION))
def test_a_mistake_of_one_situation_leaves_the_others_working(rule, words):
    procedure = procedure_with(unmarked(rule))
    assert sum(procedure(reach=1).distribution().values()) == 1
    with pytest.raises(RuleError) as raised:
        procedure(reach=0)
    check(raised.value, rule, words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('["x"]', '["xs"]', "no line sets the outcome 'xs'. Did you mean 'x'?"),
        ("outcomes", "outcome", "There is no such setting. Did you mean 'outcomes'?"),
        ("to = 12", "too = 12", "attack, too: There is no such setting. Did you mean 'to'?"),
        ("from = 1, to = 12", "from = 12, to = 1", "input attack: Write false or true, a list"),
        ("flank = false", "from = false", "'from' cannot name an input"),
        ("flank = false", "2nd = false", "inputs, 2nd: A name has letters, digits and underscores"),
        ("flank = false", "on-flank = false", "inputs, on-flank: A name has letters, digits and underscores"),
        ('["x"]', '["x²"]', "outcomes, no. 1: A name has letters, digits and underscores"),
        ('["x"]', '[""]', "outcomes, no. 1: A name has letters, digits and underscores"),
        (
            "flank = false",
            "flank = 3",
            "inputs, flank: Write true or false; or a list in square brackets; or settings",
        ),
        ("flank = false", "'ﬂank' = false\nflank = false", "'ﬂank' cannot name an input"),
        ("flank = false", 'flank = ["a", ""]', "flank, no. 2: This cannot be empty."),
        (
            "outcomes",
            'plots = [{ title = "A", joint = ["x"] }]\noutcomes',
            "joint, no. 2: This setting is needed.",
        ),
        ('"-" = {}', '"-" = 0', "results, -: Write settings, like { name = value }."),
        ("| D2    | D3*", "| D2", "CRT: Row '4+' has 4 cells for 5 columns."),
        ("Town     | - | -   | S", "Town     | - | -   | SS", "row Town, column 4: cannot read 'SS'"),
        ('dice = "1d4"', 'dice = "1x4"', "CRT: Cannot read the dice '1x4'."),
        ("flank = false", "flank = False", "true and false are in small letters.\n    flank = False"),
        ("night = true", "flank = true", "This is given twice."),
        ('dice = "d3"', 'colour = "red"', "colour: There is no such setting. The settings here are: "),
        ("4+  | -   | R1", "5+  | -   | R1", "CRT: A roll of 4 falls between '2-3' and '5+'."),
        ("rally = 2", "rally = -2", "decks, cup, rally: The least allowed is 0."),
    ],
)
def test_a_mistake_outside_the_rules_is_named_by_its_place(old, new, words):
    with pytest.raises(explorer.ExplorerError) as raised:
        parse_game(file_with("x = 1").replace(old, new, 1))
    assert words in str(raised.value)


def test_the_command_line_points_at_a_mistake(tmp_path):
    (tmp_path / "mine.toml").write_text(
        file_with("RULES").replace('"RULES"', '"""\ny = 1\nx = y + atack\n"""'), "utf-8"
    )
    done = run("odds", "mine.toml", cwd=tmp_path)
    assert (done.returncode, done.stderr.splitlines()) == (
        1,
        [
            "Error: mine.toml:6: test, line 2: There is no name 'atack'. Did you mean 'attack'?",
            "    x = y + atack",
            "            ^^^^^",
        ],
    )


def test_the_page_points_at_a_mistake_and_recovers():
    board = Dashboard(Session(parse_game(file_with("x = 6 / reach  # <b>"))), FEATURES)
    board.act(Action("set", "reach", "0"))
    page = html.fromstring(board.view()["html"])
    assert page.xpath("//*[@role='alert']//pre/text()") == ["    x = 6 / reach  # <b>\n        ^^^^^^^^^"]
    assert not page.find_class("rx-headline")
    board.act(Action("set", "reach", "2"))
    assert html.fromstring(board.view()["html"]).find_class("rx-headline")[0].findtext(".//b") == "3.00"


@pytest.mark.parametrize("key", BUILT_IN)
def test_a_copy_of_a_built_in_game_passes_the_trials_that_the_game_itself_is_spared(key):
    assert build(built_in(key).document).document == built_in(key).document
