"""A game file with nothing but rules, inputs and tables gets the whole dashboard."""

from fractions import Fraction
from urllib.parse import urlencode

import pytest
from typer.testing import CliRunner

from explorer import publish_page
from explorer.app.session import Action
from explorer.app.tabs import ANALYSES
from explorer.cli import app
from explorer.gamefile.files import parse_game
from tests.analysis.test_tabs import Tab
from tests.app.test_dashboard import dashboard, texts
from tests.app.test_standalone import opening_text
from tests.language.test_examples import CASES, FILES, FOLDER, game_of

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


@pytest.mark.parametrize("name", FILES)
def test_a_bare_file_gets_every_tab_and_export(name, tmp_path):
    game = game_of(name)
    first = game.procedures[0]
    case = next(
        each for each in CASES if (each["file"], each["procedure"]) == (name, first.key) and each["chances"]
    )
    inputs = first.inputs.written(case["inputs"])
    at = next((at for at, each in enumerate(case["outcomes"]) if each.endswith("loss")), 0)
    values = [(each[at], Fraction(share)) for each, share in case["chances"]]
    if isinstance(values[0][0], str):
        figure = f"{float(sum(share for each, share in values if each == values[0][0])):.1%}"
    else:
        figure = f"{float(sum(each * share for each, share in values)):.2f}"

    tab = Tab(urlencode({"v": 1, **inputs}), game).act("pin").act("roll")
    assert set(first.inputs) <= set(tab.page.xpath("//*[@data-act='set']/@data-name"))
    assert figure in tab.figures()
    assert tab.view["figures"] and tab.texts("rx-working")[0] and tab.texts("rx-die")
    assert bool(tab.texts("rx-lit")) == bool(first.tables)
    assert Tab(tab.view["link"][1:].partition("#")[0], game).texts("rx-die") == tab.texts("rx-die")
    for study in ANALYSES:
        if study.key in tab.board.tabs():
            assert tab.act("tab", "", study.key).texts("rx-alert") == []
            tab.act("export-figures", tab.page.xpath("//*[@data-act='export-figures']/@data-name")[0], "csv")
    studies = [study for study in ANALYSES if study.key in tab.board.tabs()]
    assert len(studies) >= 4
    assert len(tab.act("export-aid").board.session.downloads) == len(studies) + 1

    publish_page(game, tmp_path / "page.html", vary=next(iter(first.inputs)), **case["inputs"])
    assert f"<b>{figure}</b>" in opening_text((tmp_path / "page.html").read_text("utf-8"))[1]
    words = [f"{name}={value}" for name, value in inputs.items()]
    assert figure in CliRunner().invoke(app, ["odds", str(FOLDER / name), *words]).output


def test_an_edit_to_a_bare_file_s_cell_is_compared_and_kept_in_the_link():
    game = game_of("fire_and_morale.toml")
    # From the open, firepower 8 now kills on a 7 too: 6 rolls in 36, none of them doubles.
    tab = Tab("v=1&terrain=open", game).act("edit", "5:2:fire_table", "X")
    for each in tab, Tab(tab.view["link"][1:].partition("#")[0], game):
        assert any("destroyed" in words and "+16.7 pts" in words for words in each.texts("rx-headline"))
