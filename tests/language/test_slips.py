"""What a newcomer types by habit gets a message that says what to type, or simply works."""

from fractions import Fraction

import pytest

import explorer
from explorer.gamefile.files import parse_game
from explorer.model.errors import RuleError
from tests.language.sandbox import file_with, procedure_with

AFTER_IF = "if flank:\n    x = 1\n"

# The last line of each rule is the slip. Each has some of its advice, and the line to try in its place.
MENDED = {
    "if flank and attack = 2:": ("Compare with ==.", "if flank and attack == 2:"),
    "if attack = 2 or defense = 1: x = 1": ("Compare with ==.", "if attack == 2 or defense == 1: x = 1"),
    "x = 1 if attack = 2 else 0": ("Compare with ==.", "x = 1 if attack == 2 else 0"),
    "x = flank and terrain = 'a = b'  # c = d": ("Compare with ==.", "x = flank and terrain == 'a = b'"),
    "x = (attack = 2)": ("Compare with ==.", "x = (attack == 2)"),
    'x = hits(2, "d6", at_least=5) = 2': ("Compare with ==.", 'x = hits(2, "d6", at_least=5) == 2'),
    AFTER_IF + "else attack > 5:": ("else takes no condition.", "elif attack > 5:"),
    AFTER_IF + "else attack = 5": ("a colon after else", "else: attack = 5"),
    AFTER_IF + "else attack = 5:": ("Write elif. Compare with ==.", "elif attack == 5:"),
    AFTER_IF + "else if night:": ("in place of else if", "elif night:"),
    AFTER_IF + "elif:": ("elif needs a condition", "else:"),
    AFTER_IF + "otherwise:": ("Write else.", "else:"),
    AFTER_IF + "else;": ("in place of the semicolon", "else:"),
    "if flank;": ("in place of the semicolon", "if flank:"),
    "while flank; x = 1": ("in place of the semicolon", "while flank: x = 1"),
    "if flank  # note": ("needs a colon", "if flank:"),
    "If attack = 2 then": ("in small letters", "if attack == 2:"),
    "x = flank AND night": ("in small letters", "x = flank and night"),
    "if flank then x = 1": ("a colon in place of then", "if flank: x = 1"),
    "unless flank:": ("Write if not.", "if not (flank):"),
    "break = roll('2d6') > 7": ("break is a word of the language", "break_ = roll('2d6') > 7"),
    "x = pass + 1": ("pass is a word of the language", "x = pass_ + 1"),
    "if return:": ("return is a word of the language", "if return_:"),
    "x = result.break": ("as a field it takes a capital", "x = result.Break"),
    "x = attack => 2": ("Compare with <=, >=", "x = attack >= 2"),
    "x = attack ≥ 2": ("Compare with <=, >=", "x = attack >= 2"),
    "x = attack > = 2": ("no space between", "x = attack >= 2"),
    "if attack is at least 5:": ("Compare with a sign.", "if attack >= 5:"),
    "if flank && !night:": ("as words", "if flank and not night:"),
    "if attack == 5+:": ("or more", "if attack >= 5:"),
    "if attack == 5, 6:": ("in a list", "if attack in [5, 6]:"),
    "if roll('d6') in 5 to 6:": ("both ends", "if 5 <= roll('d6') <= 6:"),
    "if attack > 2 and < 5:": ("its own name", "if attack > 2 and attack < 5:"),
    "if column >= 3:1:": ("goes in quotes", 'if column >= "3:1":'),
    "x = 2d6 + 1": ("Dice go in quotes", 'x = roll("2d6") + 1'),
    "x = hits(2, 1d6, at_least=5+)": ("Dice go in quotes", 'x = hits(2, "1d6", at_least=5)'),
    "x = attack * 25%": ("0.25 or 1 / 4", "x = attack * 25 / 100"),
    "x = attack * ½": ("with /", "x = attack * (1 / 2)"),
    "x = attack x 2": ("Multiply with *.", "x = attack * 2"),
    "x = 2attack": ("Multiply with *.", "x = 2 * attack"),
    "x = 08": ("start with 0", "x = 8"),
    "x++": ("+= 1", "x += 1"),
    "set x to 1": ("with = alone", "x = 1"),
    "x = 1 // one more": ("A comment starts with #.", "x = 1 # one more"),
    "net shift = 2": ("A name has no spaces.", "net_shift = 2"),
    "for turn = 1 to 3:": ("counts with range", "for turn in range(1, 3 + 1):"),
    "repeat 3 times:": ("counts with range", "for _ in range(3):"),
}
ADVISED = {
    AFTER_IF + "    else:\n    x = 2": "Move this else to the left, level with the if on line 1.",
    AFTER_IF + "  elif night:\n    x = 2": "Move this elif to the left, level with the if on line 1.",
    AFTER_IF + "    if night:\n        x = 2\n        else:\n        x = 3": "level with the if on line 3.",
    AFTER_IF + "y = 2\nelse:\n    x = 2": "This else has no if.",
    AFTER_IF + "\ty = 2": "none with a tab",
    AFTER_IF + "end": "Leave this out.",
    AFTER_IF + "end if": "Leave this out.",
    "if flank:\nx = 1": "What belongs under line 1 starts four spaces further in.",
    "x = 1\nif flank:\n": "Line 2 needs a line under it",
    "x = 1\n  y = 2": "level with line 1.",
    "x = attack +": "Write a value after +.",
    "x = 1 if flank": "a if condition else b",
    "x = IF(flank, 1, 0)": "a if condition else b",
    "x = max(1 2)": "A comma or a sign is missing",
    "x = max(1, 2]": "Close ( with ).",
    "x = max(1, 2))": "never opened",
    "x = 'abc\"": "no closing quote",
    "attacker's = 2": "Leave out the apostrophe.",
    "x = $attack": "the character $",
    "attack + 1 = x": "Only a name",
    "x = hits(2, at_least=5, 'd6')": "come after the others",
    "x = 2(attack + 1)": "To multiply, write *.",
    "x = '2d6' + 1": 'write roll("2d6")',
    "x = attack * 1,5": "A decimal has a point",
    "x = roll(crt, '1:1') + 1": "one of its fields: ours, theirs",
    "x = roll('d6') == 5 or more": "write >= 5",
    "x = odds(crt, 1, 1) >= 3-1": "a heading in quotes",
    # Each of these is good Python, and would give a wrong figure.
    "die = roll('d6')\nx = die = 6": "To compare it, write die == 6.",
    "x = attack = 6": "To compare it, write attack == 6.",
    "def f():\n    y = attack = 6\n    return y\nx = f()": "To compare it, write attack == 6.",
    "x = roll('d6') == 5-6": "For a range, write 5 <= x <= 6.",
    "x = roll('d6') in [5-6]": "For a range, write 5 <= x <= 6.",
    "x = roll('d6') not in [1, 5 – 6]": "For a range, write 5 <= x <= 6.",
    "x = hits(2, 'd6', at_least=5-6)": "For a range",
    "x = roll('d6') == '5-6'": "A number is never the text '5-6'.",
    "x = roll('d6') in ['5+']": "A number is never the text '5+'.",
    "x = roll('d6') == [5, 6]": "Write in, or not in",
    "x = roll('d6') == (5 or 6)": "Write: in [5, 6].",
    "x = roll('d6') != 5 and 6": "Write: not in [5, 6].",
    "x = roll('d6') >= 2 <= 5": "like 2 <= x <= 5.",
    "x = roll(crt, 2-1).back": 'A heading goes in quotes: "2-1".',
}
TAKEN = {
    'x = roll("2d6−1")': 6,
    "x = roll(“2d6 — 1”)": 6,
    'x = hits(2, "d6–1", at_least=3)': 1,
    "x = 3 — 1": 2,
    "x = attack\u2009×\u20092": 12,
    "x = y = 2": 2,
    "for _ in range(2):\n    x = y = 2": 2,
    "x = roll('d6') >= 7-2": Fraction(1, 3),
    "x = 5 - 6": -1,
    "x = 1-2 + attack": 5,
    "x = reach or 5": 1,
}


def cause_of(rule):
    with pytest.raises(RuleError) as raised:
        procedure_with(rule, components="" if "crt" not in rule else CRT)
    return raised.value.cause


CRT = '[tables.crt]\ndice = "d2"\ncodes = { ours = "A#", theirs = "D#", back = "R#" }\n'
CRT += 'grid = "Die | 1:1 | 2:1\\n1 | A1 | D1\\n2 | R1 | D2"'


@pytest.mark.parametrize("rule", MENDED)
def test_a_line_that_cannot_be_read_is_given_as_it_should_be(rule):
    advice, line = MENDED[rule]
    cause = cause_of(rule)
    assert advice in cause
    assert cause.endswith(f"Try: {line}")


@pytest.mark.parametrize("rule", ADVISED)
def test_any_other_slip_says_what_to_do(rule):
    assert ADVISED[rule] in cause_of(rule)


@pytest.mark.parametrize("rule", TAKEN)
def test_what_can_mean_only_one_thing_is_taken(rule):
    assert procedure_with(rule, components="")().mean("x") == TAKEN[rule]


def test_dice_take_any_dash_wherever_they_are_written():
    assert explorer.dice("2d6−1").roll().mean() == 6
    table = '[tables.t]\ndice = "d2—1"\ngrid = "Die | Loss\\n0 | 4\\n1 | 8"'
    assert procedure_with("x = roll(t)", components=table)().mean("x") == 6


FIGHT = "[procedures.test.fight]\nattacker = {{ {} }}\ndefender = {{ size = 'defense', loss = 'x' }}"
TABLE = '[tables.t]\ngrid = "a | b\\n1 | 1"\n'
# Each setting that holds a formula, with @ for it, and a name that the formula may use.
SETTINGS = [
    ("[[procedures.test.headlines]]\nlabel = 'A'\nchance = '@'", "x"),
    ("[[procedures.test.headlines]]\nlabel = 'A'\nmean = '@'", "x"),
    ("[[procedures.test.headlines]]\nlabel = 'A'\nmean = 'x'\nnote = 'B'\nnote_when = '@'", "x"),
    ("[procedures.test.luck]\nby = 'A'\nscore = '@'", "x"),
    ("extra = { default = false, otherwise = 'A', needs = '@' }", "attack"),
    (TABLE + "badges = [{ label = 'A', symbol = 'a', when = '@' }]", "cell"),
    (TABLE + "refuses = [{ why = 'A', when = '@' }]", "cell"),
    (FIGHT.format("size = 'attack', loss = 'x', retreats = '@'"), "x"),
]


@pytest.mark.parametrize(("setting", "name"), SETTINGS)
def test_every_setting_that_holds_a_formula_gets_the_same_advice(setting, name):
    rule = "x = t[1]" if TABLE in setting else "x = roll('d6')"
    slips = {
        f"{name} = 2": f"Try: {name} == 2",
        f"{name} > 1 AND {name} = 2": f"Try: {name} > 1 and {name} == 2",
        f"if {name} > 2:": f"Try: {name} > 2",
        f"{name} == 5-6": 'A heading goes in quotes: "5-6".',
    }
    for slip, ending in slips.items():
        with pytest.raises(RuleError) as raised:
            parse_game(file_with(rule, components=setting.replace("@", slip)))
        assert raised.value.cause.endswith(ending)
