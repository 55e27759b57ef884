"""What the working and the trace say of a rule with headings."""

from fractions import Fraction as F

from explorer.gamefile.files import parse_game
from explorer.games import galicia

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
    assert list(map(str, result.lines))[-2:] == ["Volley 1: d6", "Volley 2: d6 +1"]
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


def folded(rules):
    return [line.title for line in result_of(rules).lines if line.folded]


def test_lines_that_only_keep_count_are_folded():
    rules = """spare = 2
die = roll("d6")
cost = effect[die]
doubled = cost * spare
loss = doubled + 1  # one more"""
    assert folded(rules) == ["Spare", "Doubled"]
    many = "".join(f'die{number} = roll("d2")\n' for number in range(8)) + "loss = 0"
    assert folded(many) == ["Die6", "Die7", "Loss"]


def test_a_starting_value_and_an_amount_in_a_loop_do_not_pass_for_results():
    rules = 'loss = 4\nwhile loss > 0 and roll("d6") > 2:\n    loss -= 1'
    assert working(rules) == ["Loss: at first 4; d6, repeated; -1 at a time"]
    assert working("loss = 4\nloss -= 1") == ["Loss: at first 4; -1"]
    rules = 'loss = "steady"\nif roll("2d6") > 7:\n    loss = "shaken"'
    assert working(rules) == ["Loss: at first steady; 2d6 → shaken (41.7% of rolls)"]


def test_a_value_that_a_later_branch_may_replace_is_not_given_as_a_chance_of_ending_so():
    rules = """die = roll("d6")
if die > 3:
    loss = "shaken"
else:
    loss = "steady"
"""
    assert working(rules)[-1] == "Loss: shaken (50.0% of rolls); steady (50.0% of rolls)"
    last = working(f'{rules}if die == 6:\n    loss = "broken"')[-1]
    assert last.startswith("Loss: at first shaken (50.0% of rolls)")


def test_a_cell_that_is_looked_up_says_so():
    assert working('die = roll("d6")\nloss = effect[die]')[-1] == "Loss: looks up Effect: 0 to 2"


def test_a_trace_shows_all_that_is_added_to_a_roll_and_no_value_twice():
    assert trace('loss = roll("d6")', 5) == []
    assert trace('skill = 3\nloss = roll("d6") + skill - 1', 5) == ["skill − 1: +2", "7"]
    assert trace('skill = 3\nloss = roll("d6", drm=skill)', 5) == ["skill: +3"]
    assert trace('loss = hits(3, "d6", at_least=5)', 5, 1, 6) == ["2 hits"]
    rules = '## Shot\ndrm = 2\ndrm += 1  # flank\nloss = roll("d6", drm=drm)'
    assert trace(rules, 5) == ["flank: +1", "other modifiers: +2"]


def test_a_picked_column_says_so():
    assert str(galicia.combat(column="3:1").lines[0]).startswith("Column: 3:1 picked directly")


def test_modifiers_that_several_rolls_share_are_told_with_each():
    rules = """## Each shot
drm = 0
drm += 2  # close
drm -= 1  # smoke
## First
loss = roll("d6", drm=drm)
## Second
loss += roll("d6", drm=drm)"""
    assert trace(rules, 3, 4)[:4] == ["close: +2", "smoke: -1"] * 2
    assert "close: +2" not in trace(rules.replace("## First", "## First\ndrm = 1"), 3, 4)


def test_a_function_s_count_does_not_show_where_it_started_and_nothing_more():
    rules = """def strength(units):
    factors = 0
    for unit in units:
        factors += unit
    return factors
loss = roll("d6") + strength([2, 3])"""
    assert not any("factors 0" in line for line in working(rules))
