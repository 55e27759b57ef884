"""Random small battles in many styles: some with two sides as the engine sees them, and some without."""

import json
from textwrap import indent

NAMES = ("foot", "gun", "ship")

# The body of `fire(force, foe)`. Each can always score, so every battle ends.
FIRE = [
    'return hits(force, "d4", at_most="Attack")',
    'return hits(force, "d3", at_least=3)',
    'scored = 0\nfor unit in force:\n    scored += hits(unit.steps, "d4", at_most=unit.attack)\n'
    "return scored",
    'scored = 0\nfor unit in force:\n    if roll("d3") <= min(unit.attack, 2):\n'
    "        scored += 1\nreturn scored",
    'scored, help = 0, count(force, "gun")\nfor unit in force:\n    needs = unit.attack\n'
    '    if unit.name == "foot" and help > 0:\n        needs, help = 3, help - 1\n'
    '    scored += hits(1, "d4", at_most=needs)\nreturn scored',
    'scored = 0\nfor unit in force:\n    face = roll("d3")\n    if face == 3:\n        scored += 2\n'
    '    elif face == 2 and unit.name == "gun":\n        scored += 1\nreturn scored',
    'return hits(hits(force, "d4", at_most="Attack"), "d2", at_least=2)',
    'return hits(force, "d4", at_most=3 if count(force) > count(foe) else 1)',
    'return roll("d2") - 1 if force else 0',
]
LOSE = [
    "lose({force}, {hits})",
    "lose({force}, {hits})",
    'lose({force}, {hits}, order=["ship", "gun"])',
    "lose({force}, {hits}, spread=False)",
    "lose({force}, min({hits}, 1))",
    'lose({force}, {hits} - hits({hits}, "d3", at_most=1 + min(count({force}, "ship"), 1)))',
    "lose({force}, {hits}, spread=count({force}) > 1)",
]
EXCHANGES = [
    "t_dealt = fire_a(a, d)\nt_taken = fire_d(d, a)\na, d = {a}, {d}",
    "t_dealt, t_taken = fire_a(a, d), fire_d(d, a)\nd = {d}\na = {a}",
    "t_taken = fire_d(d, a)\na = {a}\nt_dealt = fire_a(a, d)\nd = {d}",
    "t_dealt = fire_a(a, d)\nd = {d}\nif not d:\n    break\nt_taken = fire_d(d, a)\na = {a}",
    "for t_early in [True, False]:\n    t_dealt = fire_a(a, d) if t_early else 0\n"
    "    t_taken = 0 if t_early else fire_d(d, a)\n    a, d = {a}, {d}",
]
AFTER = [
    "",
    "if count(a) < count(d):\n    break",
    "left -= 1\nif left == 0:\n    break",
    'if a and d and choose(["stay", "go"], most="score") == "go":\n    break',
    'if a and d and choose(["go", "stay"], least="score") == "go":\n    gave_way = True\n    break',
    'if a and d and choose([0, 1], most="score"):\n    break\n'
    'if a and d and choose([0, 1], least="score"):\n    gave_way = True\n    break',
    'if left and a and choose(["wait", "storm"], most="score") == "storm":\n'
    "    left = 0\n    a, d = lose(a, 1), lose(d, 1)",
    'if count(d) == 1 and roll("d4") == 1:\n    d = d + reserve',
    'if count(a) == 1 and roll("d4") == 1:\n    a = a + reserve',
    'if roll("d4") == 1:\n    gave_way = True\n    break',
    'if count(a) < count(attackers) and roll("d3") > count(a):\n    break',
    'if d and roll("d3") == 1:\n    if roll("d2") == count(d):\n        gave_way = True\n        break',
]
BEFORE = [
    "",
    "",
    'd = lose(d, roll("d2") - 1)',
    'bonus = roll("d2")',
    'if choose(["bombard", "hold"], most="score") == "bombard":\n    bonus, d = -2, lose(d, roll("d2") - 1)',
    "if True:\n    t_first = skirmish(ours=a, theirs=d)\n    a, d = t_first.ours_left, t_first.theirs_left",
]
LAST = [
    "",
    "",
    'if a and d:\n    a = lose(a, hits(d, "d3", at_most=1))',
    'if a and d and choose([False, True], least="score"):\n    a, d = lose(a, roll("d2") - 1), lose(d, 1)',
]
SKIRMISH = """ours_left, theirs_left = ours, theirs
while ours_left == ours and theirs_left == theirs:
    t_face = roll("d3")
    ours_left, theirs_left = lose(ours, t_face == 1), lose(theirs, t_face == 2)
"""


def battle(random):
    """A game file's text."""
    pick = random.choice

    def force():
        return ", ".join(random.choices(NAMES, k=pick([1, 2, 2, 3])))

    lose_a = pick(LOSE).format(force="a", hits="t_taken")
    lose_d = pick(LOSE).format(force="d", hits="t_dealt")
    turn = [pick(EXCHANGES).format(a=lose_a, d=lose_d), *random.sample(AFTER, pick([1, 1, 2]))]
    lines = [
        f"def fire_a(force, foe):\n{indent(pick(FIRE), '    ')}",
        f"def fire_d(force, foe):\n{indent(pick(FIRE), '    ')}",
        "a, d, left, bonus, gave_way = attackers, defenders, 2, 0, False",
        pick(BEFORE),
        "while a and d:",
        *(indent(line, "    ") for line in turn),
        pick(LAST),
        'score = total(a, "Cost") - total(d, "Cost") + (3 + bonus) * (gave_way or not d)',
        'ours, theirs = total(a, "Steps"), count(d)',
    ]
    rows = [
        f"{name.title()} | {pick([1, 2, 3, 5])} | {pick([1, 2, 3])} | {1 + (name == 'ship')}"
        for name in NAMES
    ]
    grid = "\n".join(["Unit | Cost | Attack | Steps", *rows])
    return f"""format = 2
[procedures.test]
outcomes = ["score", "ours", "theirs"]
rules = {json.dumps(chr(10).join(lines))}
[procedures.test.inputs]
attackers = {{ force = "units", default = "{force()}" }}
defenders = {{ force = "units", default = "{force()}" }}
reserve = {{ force = "units", default = "foot" }}
[procedures.skirmish]
outcomes = ["ours_left", "theirs_left"]
rules = {json.dumps(SKIRMISH)}
[procedures.skirmish.inputs]
ours = {{ force = "units", default = "foot" }}
theirs = {{ force = "units", default = "foot" }}
[tables.units]
grid = {json.dumps(grid)}
"""
