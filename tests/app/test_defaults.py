"""What the page shows of a rule that declares no headlines and no plots."""

import json
from fractions import Fraction

import pytest

import explorer
from explorer.app.session import Action
from explorer.gamefile.files import parse_game
from explorer.gamefile.shipped import examples
from explorer.model.measures import decimal, percent
from explorer.render.style import difference, whole_points
from tests.app.test_dashboard import dashboard, texts

CRT = '''
[tables.crt]
dice = "d6"
grid = """
Die | 1:2 | 1:1 | 2:1 | 4:1
1   | AE  | AL  | AR  | EX
2   | AE  | AR  | NE  | DR
3   | AL  | AR  | EX  | DR
4   | AR  | NE  | DR  | DE
5   | AR  | EX  | DR  | DE
6   | NE  | DR  | DE  | DE
"""
'''


def board_of(outcomes, rules):
    text = f"""format = 2
[procedures.combat]
outcomes = {outcomes}
inputs.attack = {{ from = 1, to = 8, default = 8 }}
rules = '''{rules}'''"""
    return dashboard(game=parse_game(text + CRT))


def bars(board, index=0):
    return json.loads(board.view()["figures"][f"combat-{index}"])["data"][0]


@pytest.mark.parametrize(
    "outcomes", ['["result"]', '{ result = { values = ["AE", "AL", "AR", "NE", "EX", "DR", "DE"] } }']
)
def test_headlines_follow_the_likeliest_results_in_the_table_s_order(outcomes):
    board = board_of(outcomes, "result = roll(crt, odds(crt, attack, 2))")

    def tiles():
        return [tile.removeprefix("Result: ").partition("exactly")[0] for tile in texts(board, "rx-headline")]

    assert tiles() == ["EX16.7%", "DR33.3%", "DE50.0%"]
    assert bars(board)["x"][-3:] == ["EX", "DR", "DE"]
    board.act(Action("set", "attack", "1"))
    assert tiles() == ["AE33.3%", "AL16.7%", "AR33.3%", "NE16.7%"]


def test_winners_take_their_sides_colours_and_a_certain_outcome_is_a_sentence():
    rules = """die = roll("d6")
winner = "attacker" if die > 3 else "defender" if die < 3 else "neither"
cost = attack"""
    board = board_of('["winner", "cost"]', rules)
    assert bars(board)["marker"]["color"] == ["#D55E00", "#0072B2", "#8C8C8C"]
    assert texts(board, "rx-certain") == ["Certain. Cost: 8."]
    assert "combat-2" not in board.view()["figures"]


def test_a_fraction_too_long_to_read_is_left_out():
    board = board_of('["sixes"]', 'sixes = hits(attack + 4, "d6", at_least=6) > 0')
    assert texts(board, "rx-headline") == ["Sixes88.8%"]  # 1 - (5/6)^12


def test_halves_round_away_from_zero_everywhere():
    assert [decimal(Fraction(eighths, 8)) for eighths in (1, 5, -1)] == ["0.13", "0.63", "-0.13"]
    assert percent(Fraction(1, 16)) == "6.3%"
    assert difference("chance", Fraction(-1, 16)) == "-6.3 pts"
    assert difference("mean", Fraction(1, 8)) == "+0.13"
    assert whole_points(Fraction(1, 8)) == 13


def test_the_dice_stay_away_until_they_are_rolled():
    board = dashboard()
    assert "One roll of the dice" not in board.view()["html"]
    board.act(Action("roll"))
    assert "One roll of the dice" in board.view()["html"]


def test_a_cell_that_is_looked_up_is_not_given_a_result_s_chance():
    game = parse_game('''format = 2
[procedures.p]
outcomes = ["dead"]
rules = """dead = foes["foot" if roll("d6") > 2 else "horse"] == "elephants" """
[tables.foes]
grid = """
Unit  | Killed by
foot  | knights
horse | elephants
"""''')
    assert texts(dashboard(game=game), "rx-lit") == ["knightslooked up 66.7%", "elephantslooked up 33.3%"]


def test_a_figure_that_is_stuck_at_0_is_no_headline_though_a_link_may_name_it():
    game = explorer.open_game(examples()["musket-volley"])
    tiles = texts(dashboard(game=game), "rx-headline")
    assert [tile[:13] for tile in tiles] == ["Attacker wins", "Defender step"]
    board = dashboard("tab=sweep&study.measure=Defender+wins", game)
    assert texts(board, "rx-headline")[0].startswith("Defender wins0.0%")


def test_a_procedure_with_no_inputs_has_no_card_for_them():
    game = parse_game("format = 2\n[procedures.p]\noutcomes = ['die']\nrules = \"die = roll('d6')\"")
    for tab in ("p", "rules"):
        board = dashboard(f"tab={tab}", game)
        assert texts(board, "rx-headline")
        assert texts(board, "rx-controls") == []


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ('result = roll(crt, "1:1")', ""),
        ('result = roll(crt, "1:1") if roll("d6") > 3 else "NE"', "being used at all"),
        ('result = roll(crt, "1:1")\nif result == "NE":\n    result = roll(crt, "1:1")', "more than once"),
    ],
)
def test_a_table_says_why_its_chances_do_not_add_up(rules, said):
    notes = [note for note in texts(board_of('["result"]', rules), "rx-note") if "add up" in note]
    assert [said in note for note in notes] == [True] * bool(said)
