import ast
import re

import pytest

from explorer import Prohibited, open_game
from explorer.gamefile.files import parse_game
from explorer.gamefile.shipped import BUILT_IN, STARTERS, game_from
from explorer.language.compiler.calls import FUNCTIONS
from explorer.language.source import Source
from explorer.render import prose
from explorer.render.prose import instructions, prune
from tests.games.situations import situations

GAME = '''format = 2
rulings = { halves = "Halves round up." }
[procedures.fire]
outcomes = ["loss"]
inputs.guns = { label = "Guns firing", from = 1, to = 6 }
inputs.cover = ["open", "stone_wall"]
inputs.half = { options = ["up", "down"], ruling = "halves" }
rules = """
def saved(count):
    dodged = hits(count, "d6", at_least=5)
    return min(dodged, 2)

## Aim
drm = 0
shown = guns * 2
if cover == "stone_wall":
    drm += cover["Stone wall"]
elif guns > 3:
    pass  # {shown} barrels
## Fire
# Both batteries fire at once.
total = roll("2d6", drm=drm)  # {total} in all
if half == "up":
    loss = round_up((total - 1) / 2)  # [halves]
else:
    loss = 0
for _ in range(guns):
    loss -= saved(loss)  # the target ducks
"""
[tables.cover]
grid = "Cover | DRM\\nStone wall | -2"
'''


def outline(steps, depth=0):
    for step in steps:
        extras = [step.heading and f"#{step.heading}", step.note, *step.rulings]
        yield " | ".join(filter(None, ["  " * depth + step.text.replace(prose.NAME, ""), *extras]))
        yield from outline(step.steps, depth + 1)


def test_a_rule_in_words():
    game = parse_game(GAME)
    steps, functions = instructions(game.document, game.procedures[0], {"half": "up"})
    assert list(outline(steps + functions)) == [
        "if cover is “Stone wall”: −2 to DRM | #Aim",
        "roll 2d6, modified by DRM: that is total | #Fire | Both batteries fire at once.",
        "loss is (total − 1) ÷ 2, rounded up | halves",
        "repeat guns firing times",
        "  take SAVED for loss from loss (the target ducks)",
        "SAVED for count",
        "  dodged is the hits from count × d6, each on 5 or more",
        "  the answer is dodged, but at most 2",
    ]


def test_every_function_of_the_language_has_words():
    assert set(FUNCTIONS) == {*prose.CALLS, *prose.EXTREMES, "forbid"}


@pytest.mark.parametrize("name", [*BUILT_IN, *STARTERS])
def test_what_the_instructions_leave_out_changes_no_chance(name):
    game = open_game(name)
    document = game.document
    for procedure in game.procedures:
        entry, allowed = document.procedures[procedure.key], 0
        for situation in situations(procedure, 6):
            inputs = procedure.inputs.written(situation._asdict())
            inputs |= {procedure.column.name: "auto"} if procedure.column else {}
            try:
                expected = procedure(**procedure.inputs.read(inputs)).distribution(*procedure.outcomes)
            except Prohibited:
                continue
            rulings = procedure.inputs.rulings(situation)
            assert instructions(document, procedure, rulings).steps
            tree = ast.Module(Source(document.shared, "").tree.body + Source(entry.rules, "").tree.body, [])
            prune(tree, procedure, rulings)
            for node in ast.walk(tree):
                if getattr(node, "body", None) == []:
                    node.body = [ast.Pass()]
            rules = re.sub(r"Fraction\((-?\d+), (\d+)\)", r"(\1 / \2)", ast.unparse(tree))
            bare = entry.but(rules=rules, fight=None, plots=())
            pruned = game_from(document.but(procedures={procedure.key: bare})).procedures[0]
            assert pruned(**pruned.inputs.read(inputs)).distribution(*procedure.outcomes) == expected
            if (allowed := allowed + 1) == 2:
                break
        assert allowed
