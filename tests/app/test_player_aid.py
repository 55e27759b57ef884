"""The steps that an author writes for the player aid."""

import pytest
from lxml import html

from explorer import ExplorerError, open_game, read_table
from explorer.gamefile.files import parse_game
from explorer.gamefile.player_steps import player_steps
from explorer.gamefile.shipped import BUILT_IN, STARTERS
from explorer.render.aid import player_aid
from tests.workbench.user import User

RULES = """\
column = odds(crt, attack, 2) + ground["Low hill"]  # <b>shifted</b> [halving]
if below(column) and low_odds == "prohibited" and night:
    forbid("Too low.")
loss = roll(crt, column)"""


def game_text(aid):
    return f"""format = 2
[procedures.combat]
outcomes = ["loss"]
rules = '''{RULES}'''
aid = '''{aid}'''
[procedures.combat.inputs]
attack = {{ from = 1, to = 9 }}
low_odds = {{ ruling = "low", options = {{ lowest = "Use the lowest", prohibited = "Prohibited" }} }}
night = {{ ruling = "low", default = false }}
[rulings]
halving = "Halves round up."
low = "Low odds use the lowest column."
[tables.crt]
title = "Results"
dice = "1d6"
grid = [["Die", "1:1", "2:1"], ["1-3", "0", "1"], ["4-6", "1", "2"]]
[tables.ground]
grid = [["Terrain", "Shift"], ["Clear", "-"], ["Low hill", "1 left"]]
"""


def outline(game, **switched):
    procedure = game.procedures[0]
    rulings = procedure.inputs.rulings(procedure.inputs.fill(switched))
    lines = []
    for stage in player_steps(game, procedure, rulings):
        lines.append(f"# {stage.heading}")
        for step in stage.steps:
            lines.append(step.text + " R" * step.is_ruling)
            lines += [f"- {point.text}" for point in step.points]
    return lines


def printed(game, situations=None):
    return html.fromstring(player_aid(game, game, situations)).find("body")


def test_steps_quote_cells_and_follow_edits_and_rulings():
    game = parse_game(
        game_text("""
        1. Shift {ground['Low hill']} on a hill, { ground["Clear"] } in the clear. [halving]
        ## On {crt.title}
        Roll {crt.dice} in {crt.first} to {crt.last} [9.1]
        - {if low_odds == "lowest"} Below: {low_odds}.
        {if low_odds != “lowest”} - Below: no attack.
        {if night}{if low_odds = prohibited} At night
        * with a lamp
        {if not night} By day
        """)
    )
    opening = ["# ", "Shift 1 left on a hill, no effect in the clear. R", "# On Results"]
    opening.append("Roll 1d6 in 1:1 to 2:1 [9.1]")
    assert outline(game) == [*opening, "- Below: use the lowest.", "By day"]
    assert outline(game, night=True) == [*opening, "- Below: use the lowest."]
    both = outline(game, night=True, low_odds="prohibited")
    assert both == [*opening, "- Below: no attack.", "At night", "- with a lamp"]
    edited = game.edited({"ground": {("Low hill", "Shift"): "3 left"}})
    assert outline(edited)[1].startswith("Shift 3 left on a hill")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("{grond['Clear']}", "Did you mean 'ground'?"),
        ("{if night} {ground['High hill']}", "High hill"),
        ("{crt['1-3', '1:1'", "brace"),
        ("{crt.die}", "Did you mean 'dice'?"),
        ("{attack}", "Say in words"),
        ("{if attack > 3} Win.", "one test"),
        ('{if low_odds == "prohibted"} No.', "prohibited"),
        ('{if low_odds == "lowest" and night} No.', "one test"),
        ("Halve. [halfing]", "Did you mean 'halving'?"),
        ("{2 + 2}", "Quote a cell"),
    ],
)
def test_a_mistake_names_its_line_and_withholds_no_figure(line, advice):
    game = parse_game(game_text(f"Roll.\n{line}"))
    assert game.procedure("combat")(attack=6).mean("loss") == 1.5
    with pytest.raises(ExplorerError, match="line 2") as refusal:
        player_aid(game, game)
    assert advice in str(refusal.value)


def test_steps_stay_text_and_without_them_the_formulas_and_their_rulings_print():
    page = printed(parse_game(game_text("<b>Roll</b> & see")))
    assert [step.text_content() for step in page.iter("li")] == ["<b>Roll</b> & see"]
    assert page.find(".//pre") is None
    page = printed(parse_game(game_text("")))
    assert page.findtext(".//pre") == RULES
    assert "Halves round up." in page.text_content()


@pytest.mark.parametrize("name", [*BUILT_IN, *STARTERS])
def test_every_shipped_procedure_has_steps_which_change_with_each_ruling(name):
    game = open_game(name)
    page = printed(game)
    assert page.find(".//pre") is None
    for procedure in game.procedures:
        defaults = procedure.inputs.defaults
        for switch, default in procedure.inputs.rulings(defaults).items():
            for value in set(procedure.inputs[switch].values()) - {default}:
                switched = printed(game, {procedure.key: defaults._replace(**{switch: value})})
                changeable = "//li//text() | //td/text()"
                assert switched.xpath(changeable) != page.xpath(changeable), (switch, value)


def test_a_player_is_never_told_that_a_meaning_is_unconfirmed():
    game = read_table("1d6,1:1,2:1\n1-2,AE,-\n3-6,AR,DR").game()
    page = printed(game)
    key = {line[0].text: line[1].text for line in page.xpath("//dl/div")}
    assert key["AR"] == "The attacker retreats 1 hex, the defender wins."
    assert key["-"] == "No effect."
    assert "confirm" not in page.text_content().lower()
    assert "suggested" not in page.text_content().lower()


def test_steps_are_written_in_the_workbench_and_follow_renames():
    user = User("odds_table").do("tab", value="rules").do("write-file", "file", game_text(""))
    user.do("write-aid", "combat", "Roll {crt.die}.")
    assert "line 1: There is no part of crt called 'die'" in user.text
    assert user.reloaded().session.work.own.procedures["combat"].aid == "Roll {crt.die}."
    assert user.chances("loss")

    aid = """Roll {crt.dice} on the crt, for {crt['4-6', '2:1']}. [halving]
        {if low_odds == "lowest"} At low_odds, {low_odds}."""
    user.do("write-aid", "combat", aid)
    steps = ["Roll 1d6 on the crt, for 2.\N{NO-BREAK SPACE}R", "At low_odds, use the lowest."]
    assert [step.text_content() for step in user.find('//*[@class="rx-aid-steps"]//li')] == steps

    user.change("tables", "table.name", "results")
    user.change("rules", "inputs.1.name", "poor_odds")
    user.change("rules", "inputs.1.options", "first, prohibited")
    user.change("rules", "rulings.0.name", "halves")
    written = user.session.work.own.procedures["combat"].aid
    assert [line.strip() for line in written.splitlines()] == [
        "Roll {results.dice} on the crt, for {results['4-6', '2:1']}. [halves]",
        '{if poor_odds == "first"} At low_odds, {poor_odds}.',
    ]


def plain_steps(rules, headings="'1:2', '1:1', '3:1'", more=""):
    game = parse_game(f"""format = 1
        rules = {{ {rules} }}
        [[tables]]
        title = "CRT"
        dice = "1d6"
        headings = [["Die", {headings}]]
        rows = [["1-3", "AR", "AR", "DR"], ["4-6", "AR", "DR", "DE"]]
        {more}""")
    return "\n".join(outline(game)), printed(game)


def test_a_plain_table_says_how_odds_round_and_what_happens_past_its_ends():
    steps, page = plain_steps('below = "result", below_result = "AE", shift_order = "hold_first"')
    assert "round down to a column" in steps
    assert "(1:3, 1:4; 4:1, 5:1 and so on)" in steps
    assert "Odds above 3:1 start from 3:1, before any shift." in steps
    assert "Odds below" not in steps
    assert "below 1:2, do not roll: the result is AE." in steps
    assert "AE" in page.xpath("//dt/text()")  # Though it is in no cell.

    steps, _ = plain_steps('columns = "firepower", below = "prohibited"', "'2-3', '4-6', '7+'")
    assert "A figure below 2-3, however far, starts one column off the table." in steps
    assert "below 2-3, there is no attack." in steps


def test_a_plain_table_says_which_column_of_a_second_table_to_use():
    more = """results = { DR = { then = "Chase {on}" }, DE = { then = "Chase {on}", then_column = "3:1" } }
        [[tables]]
        title = "Chase {on}"
        dice = "2d6"
        headings = [["2d6", "1:2", "1:1", "3:1"]]
        rows = [["2-12", "-", "D1", "D2"]]"""
    steps, _ = plain_steps("", more=more)
    assert "calls for Chase {on}, roll 2d6 on it" in steps
    assert "After DR, use the same column as for the last roll." in steps
    assert "After DE, use its column 3:1." in steps
