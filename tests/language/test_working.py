"""What the working and the trace say of a rule with headings."""

from fractions import Fraction as F

from explorer.gamefile.files import parse_game

GAME = '''
format = 2
rulings = { dice = "One die." }

[procedures.fire]
outcomes = ["loss"]
rules = """
RULES
"""

[tables.effect]
grid = """
Roll | 1–4 | 5–6
Loss | 0   | 2
"""
'''


def result_of(rules):
    return parse_game(GAME.replace("RULES", rules)).procedures[0]()


def working(rules):
    return list(map(str, result_of(rules).lines))


def trace(rules, *faces):
    return [event.step.text for event in result_of(rules).trace(faces).events if event.step]


def test_a_ruling_on_a_roll_is_cited_once_and_an_outcome_is_left_to_the_trace():
    rules = '## Shot\ndie = roll("d6", drm=1)  # [dice]\nloss = die - 2  # loses {loss}'
    assert working(rules) == ["Shot: d6 +1 [ruling]"]
    assert trace(rules, 4) == ["loses 3"]


def test_the_steps_of_one_branch_give_its_chance_once():
    rules = """## Shot
loss, more = 0, 0
if roll("d6") == 6:  # a hit
    more += roll("d2")  # splinters
loss = more"""
    assert working(rules) == ["Shot: a hit (16.7% of rolls); splinters: +1 to +2"]


def test_a_modifier_whose_cell_the_dice_choose_is_named_by_its_table():
    rules = '## Shot\ndrm = 0\ndrm += effect[roll("d6")]\nloss = drm'
    assert working(rules) == ["Shot: effect: +0 to +2"]
    assert trace(rules, 5) == ["roll 5–6: +2"]


def test_each_turn_that_a_heading_names_has_its_own_row_and_chances():
    result = result_of("""loss = 0
for turn in range(2):
    ## Volley {turn + 1}
    loss += effect[roll("d6", drm=turn)]""")
    assert list(map(str, result.lines))[-2:] == ["Volley 1: d6 +0", "Volley 2: d6 +1"]
    assert [(light.name, light.cells[0, 1]) for light in result.lights] == [
        ("Volley 1", F(2, 6)),
        ("Volley 2", F(3, 6)),
    ]


def test_a_row_takes_its_side_from_its_heading():
    rules = """## Strengths
attacker_sum = 1  # ours
defender_sum = 2  # theirs
## Defender's guns
loss = attacker_sum + defender_sum  # in all"""
    sides = {line.title: line.side for line in result_of(rules).lines}
    assert sides == {"Strengths": None, "Defender's guns": "defender"}
