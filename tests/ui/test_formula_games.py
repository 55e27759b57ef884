"""A game file with nothing but rules, inputs and tables gets the whole dashboard."""

import pytest

from explorer.files.gamefile import parse_game
from explorer.ui.session import Action
from tests.ui.test_dashboard import dashboard, texts

CLASHING = """
format = 2
[procedures.{key}]
title = "Mine"
outcomes = ["attacker_loss", "defender_loss"]
rules = "attacker_loss, defender_loss = 0, hits(rounds, 'd6', at_least=4)"
inputs = {{ attackers = {men}, defenders = {men}, rounds = {men} }}
[procedures.other]
outcomes = ["attacker_loss", "defender_loss"]
rules = "attacker_loss, defender_loss = 0, hits(1, 'd6', at_least=6)"
inputs = {{ attackers = {{ from = 1, to = 4, default = 2 }}, defenders = {men} }}
"""


@pytest.mark.parametrize("key", ["fight", "check", "publish", "pin", "study"])
def test_a_procedure_may_share_its_key_with_a_tab_or_a_setting(key):
    game = parse_game(CLASHING.format(key=key, men="{ from = 1, to = 4 }"))
    board = dashboard(game=game)
    board.act(Action("set", "rounds", "3"))
    assert any("1.50" in each for each in texts(board, "rx-headline"))
    tabs = {each.title: at for at, each in board.tabs().items()}
    assert {"Mine", "Fight on", "Table check", "Publish"} <= tabs.keys()
    for action in (
        ("pin",),
        ("tab", "", "other"),
        ("tab", "", tabs["Fight on"]),
        ("option", "fight.rounds", "2"),
    ):
        board.act(Action(*action))

    again = dashboard(board.view()["link"][1:], game)
    assert "30.6%" in texts(again, "rx-headline")[0]  # A six in two rounds: 11/36.
    assert again.session.situations[key].rounds == again.session.baseline.situations[key].rounds == 3
    assert texts(again, "rx-alert") == []
