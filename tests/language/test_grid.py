"""The plot of one roll against another, for any rule."""

from fractions import Fraction as F

import pytest

from explorer import ExplorerError
from explorer.gamefile.files import parse_game
from explorer.render.plots import draw


def drawn(rules, name="winner"):
    procedure = parse_game(f'''
format = 2
tables.fire = {{ dice = "1d6", grid = "1d6 | Hits\\n1-4 | 0\\n5-6 | 2" }}

[procedures.duel]
outcomes = ["winner"]
plots = [{{ title = "Dice", grid = "{name}" }}]
rules = """{rules}"""
''').procedure("duel")
    (plot,), result = procedure.plots, procedure()
    return plot.squares(result), draw(plot, result)["data"][0]


WINNER = '\nwinner = "attacker" if ours > theirs else "defender"'


def test_squares_stand_at_the_natural_totals_and_take_the_side_that_is_named():
    squares, _ = drawn('ours = roll("2d6", drm=-3)\ntheirs = roll(fire)' + WINNER)
    assert (squares.across, squares.up, len(squares.squares)) == ("Ours", "Theirs", 11 * 6)
    lost = {each[:2] for each in squares.squares if each.side == "defender"}
    assert lost == {
        (one, other) for one in range(2, 13) for other in range(1, 7) if one - 3 <= 2 * (other > 4)
    }
    assert {each[:2]: each.chance for each in squares.squares}[7, 1] == F(1, 36)


def test_pairs_that_never_come_up_are_left_blank():
    rules = 'ours = roll("d2")\ntheirs = hits(ours, "d6", at_least=4)\nlead = ours - theirs' + WINNER
    assert drawn(rules, "lead")[1]["text"] == [["A+1", "A+2"], ["Tie", "A+1"], ["", "Tie"]]


def test_a_rule_with_one_roll_has_no_squares():
    assert drawn('ours, theirs = roll("d6"), 3' + WINNER)[0].squares == ()


@pytest.mark.parametrize(("name", "words"), [("winer", "Did you mean"), ("winner", "limit of 900 squares")])
def test_refusals(name, words):
    with pytest.raises(ExplorerError, match=words):
        drawn('ours, theirs = roll("d100"), roll("d100")' + WINNER, name)
