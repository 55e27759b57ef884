"""Armies made to be slow or large, each with words that its refusal must hold."""

from random import Random

from explorer.gamefile.files import parse_game
from tests.language.hostile import lines
from tests.language.sandbox import file_with

INPUTS = """
a = { force = "u", default = "900 u0" }
b = { force = "u", default = "150 u0" }
all = { force = "u", default = "ALL" }
"""
ROSTER = '[tables.u]\ngrid = """\nUnit|Attack|Steps\n' + lines("u$|3|1", 2) + '"""'
LONG_ROSTER = '[tables.u]\ngrid = """\nUnit|Attack|Steps\n' + lines("u$|3|100", 200) + '"""'
ROUND = '    h, k = hits(p, "d6", at_most={}), hits(q, "d6", at_most=1)\n    p, q = lose(p, k), lose(q, h)\n'
CALLS = (
    '[procedures.p$]\noutcomes = ["x"]\nrules = "x = p$+(n=n + n).x + p$+(n=n + n + 1).x + p$+(n=n + 7).x"\n'
)

RULES = {
    "huge battle": ("p, q = a, a\nwhile p and q:\n" + ROUND.format(1) + "x = count(p)", "past the limit"),
    "no two sides": (
        'p, q, x = b, b, 1\nwhile p and q:\n    h = hits(p, "d6", at_most=1)\n'
        '    p, q = lose(p, h + hits(q, "d6", at_most=1)), lose(q, h)',
        "past the limit",
    ),
    "many rounds": (
        "p, q, x = b, b, 0\nwhile p and q:\n    x += 1\n" + ROUND.format(1).replace("d6", "d100"),
        "past the limit",
    ),
    "endless walk": ('x = 1\nwhile x:\n    x += roll("d3") - 1 + count(b)', "past the limit"),
    "wide cycle": ('x = count(b)\nwhile x != 1:\n    x = roll("d100") + 100 * roll("d50") - 100', "limit"),
    "many choices": ("x = 0\n" + 'x = 3 * x + choose([0, 1, 2], most="x")\n' * 30, "past the limit"),
    "too many choices": ("x = 0\n" + 'x += choose([0, 1], most="x")\n' * 130, "past the limit"),
    "growing force": ("for _ in range(20): a = a + a\nx = 1", "1,000 units"),
    "huge pool": ('x = 0\nfor u in a:\n    for v in a:\n        x += roll("d100")', "past the limit"),
    "many forces": (
        'for _ in range(99):\n    all = lose(all, roll("d100"), spread=roll("d2") == 1)\nx = count(all)',
        "past the limit",
    ),
    "calls in calls": ("x = p0().x", "past the limit"),
}


def use(name):
    tables = LONG_ROSTER if name == "many forces" else ROSTER
    inputs = INPUTS.replace("ALL", lines("u$", 200 if name == "many forces" else 1, ",").strip())
    if name == "calls in calls":
        tables += "\n" + lines(CALLS + "inputs.n = { from = 0, to = 9 }", 17)
        tables += '[procedures.p17]\noutcomes = ["x"]\nrules = "x = n"\ninputs.n = { from = 0, to = 9 }'
    result = parse_game(file_with(RULES[name][0], inputs=inputs, components=tables)).procedures[0]()
    return repr(result), result.lights, result.trace(random=Random(0))
