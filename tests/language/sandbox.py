"""One game file with every kind of table, die and input, into which tests put their own rules."""

import json

from explorer.gamefile.files import parse_game

INPUTS = """
attack = { from = 1, to = 12, default = 6 }
defense = { from = 1, to = 6, default = 2 }
reach = { from = 0, to = 3, default = 1 }
flank = false
night = true
terrain = ["clear", "low_hill", "town"]
guns = [0, 2, 4]
"""

COMPONENTS = '''
[dice]
battle = ["hit", "hit", "flag", "miss"]
elite = ["hit", "kill"]
average = [2, 3, 3, 4]

[decks]
cup = { rally = 2, panic = 1, nothing = 2 }

[rulings]
halving = "Halves round up."

[tables.crt]
dice = "1d4"
codes = { ours = "A#", theirs = "D#", back = "R#", shaken = "*" }
grid = """
Die | 1:2 | 1:1   | 1.5:1 | 2:1   | 4:1
≤1  | A2  | A1    | A1*   | -     | D1
2-3 | A1* | A1 D1 | R1    | D1 R1 | D2R2
4+  | -   | R1    | D1*   | D2    | D3*
"""

[tables.sided]
dice = "d3"
sides = ["attacker", "defender"]
codes = { drm = "±#", retreat = "R#" }
grid = """
Die | 1:1       | 2:1
1   | +1.R1 / - | +1 / -1
2   | - / -     | - / +1.R2
3   | -1 / R1   | -2 / R1
"""

[tables.fire]
dice = "2d2"
grid = """
2d2 | 1-2 | 3 | 6 | 9+
2   | -   | - | 1 | 2
3   | -   | 1 | 2 | 2
4   | 1   | 2 | 2 | 4
"""

[tables.effect]
dice = "d4"
across = true
results = { K = { kills = true, steps = 2 }, S = { steps = 1, state = "shaken" }, "-" = {} }
grid = """
Terrain  | 1 | 2-3 | 4
Clear    | S | K   | K
Low hill | - | S   | K
Town     | - | -   | S
"""

[tables.weather]
dice = "average"
grid = """
Roll | Weather
2    | Fair
3    | Rain
4    | 2 left
"""

[tables.ground]
grid = """
Terrain  | Shift  | Defense | Note
Clear    | -      | 1       | Open
Low hill | 1 left | 1.5     | Blocks sight
Town     | 2 left | 2       | Blocks sight
"""

[tables.support]
grid = """
Guns     | 0 | 1-3 | 4+
Modifier | 0 | +1  | +2
"""

[tables.cover]
grid = """
Terrain  | Modifier
Clear    | +0
Low hill | -1
Town     | -2
"""
'''


def file_with(rules, outcomes=("x",), inputs=INPUTS, components=COMPONENTS):
    return (
        f"format = 2\n[procedures.test]\noutcomes = {json.dumps(outcomes)}\n"
        f"rules = {json.dumps(rules, ensure_ascii=False)}\n[procedures.test.inputs]\n{inputs}\n{components}"
    )


def procedure_with(rules, *more, **settings):
    return parse_game(file_with(rules, *more, **settings)).procedures[0]
