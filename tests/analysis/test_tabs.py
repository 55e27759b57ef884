"""The studies' tabs, drawn with no browser. Figures are read off Galicia's printed table."""

import json

import pytest
from lxml import html

import explorer
from explorer.app.page import Page
from explorer.app.session import Action
from explorer.app.tabs.sweep import SWEEP
from explorer.gamefile.game import as_game
from explorer.gamefile.shipped import STARTERS
from explorer.games import custoza, galicia
from tests.analysis.test_fights import mending
from tests.app.test_dashboard import dashboard


class Tab:
    def __init__(self, query, game=galicia.GAME):
        self.board = dashboard(query, game=game)
        self.act("continue")

    def act(self, *action):
        self.board.act(Action(*action))
        while (view := self.board.view())["wants"]:
            pass
        self.view, self.page = view, html.fromstring(f"<div>{view['html']}</div>")
        return self

    def click(self, words):
        button = self.page.xpath(f"//button[starts-with(., '{words}')]")[0]
        return self.act(*(button.get(name) for name in ("data-act", "data-name", "value")))

    def texts(self, kind):
        return [" ".join(each.itertext()) for each in self.page.find_class(kind)]

    def figures(self):
        return [each.find("b").text for each in self.page.find_class("rx-headline")]

    def rows(self, table):
        return [list(row.itertext()) for row in self.page.xpath(f"//table[@data-table='{table}']/tbody/tr")]


@pytest.mark.parametrize(
    ("attack", "defense", "figures"),
    [(110, 40, ["72.2%", "10", "+10"]), (299, 299, ["27.8%", "74", "+150"]), (39, 20, ["41.7%", "9", "+1"])],
)
def test_the_sweep_finds_breakpoints_off_its_grid(attack, defense, figures):
    tab = Tab(f"v=1&tab=sweep&attack={attack}&defense={defense}")
    assert (tab.figures(), tab.texts("rx-alert")) == (figures, [])


def test_the_next_breakpoint_may_lie_past_the_slider_and_wasted_strength_is_exported():
    tab = Tab("v=1&tab=sweep&attack=40&defense=16&sweep.up=none")
    assert tab.figures() == ["72.2%", "0", "+8"]
    page = Page(tab.board.session)
    SWEEP.tab(page)
    frame = page.exports.sheets["Sweep"]().frame()
    assert frame.set_index("attack")["wasted"][[31, 32, 39]].tolist() == [
        7,
        0,
        7,
    ]


@pytest.mark.parametrize(
    ("typed", "shown", "least"),
    [
        ("66.7", "66.7%", "15"),
        ("58.33", "58.33%", "12"),
        ("58.34", "58.34%", "15"),
        ("0.5", "0.5%", "1"),
    ],
)
def test_a_target_is_kept_as_typed(typed, shown, least):
    tab = Tab("v=1&tab=takes&attack=9").act("option", "takes.percent", typed)
    assert f"the least that gives at least {shown} {least} " in tab.texts("rx-headline")[0]
    assert tab.page.find_class("rx-level")[0].get("value") == typed


def test_a_target_out_of_reach_says_how_far_it_looked_and_looks_further():
    tab = Tab("v=1&tab=takes&attack=9&defense=37&takes.percent=90")
    assert "Cannot be reached No value from 1 to 40 gives at least 90%." in tab.texts("rx-headline")[0]
    assert any("Attacker: strength from 1 to 40" in each for each in tab.texts("rx-note"))
    assert tab.click("Look further: Attacker: strength up to 160").figures() == ["148"]
    assert tab.rows("ways")[0][0] == "Attacker: strength → 148"


def test_the_least_is_exact_past_the_slider():
    assert Tab("v=1&tab=takes&attack=400&defense=101&takes.percent=80").figures() == ["303"]


def test_going_to_a_point_releases_the_column_that_its_study_set_aside():
    tab = Tab("v=1&tab=matters&attack=12&column=4:1")
    (chart,) = tab.page.xpath("//*[@data-figure='tornado']")
    tab.act(chart.get("data-click"), "", json.dumps({"attacker_artillery": "3"}))
    assert tab.board.session.situation.column == "auto"


def test_one_attack_agrees_with_the_fight_above_it():
    stops = "fight.rounds=1&fight.retreat_ends=false&fight.defender_breaks_at=1"
    tab = Tab(f"v=1&tab=fight&fight.split=true&attack=8&defense=4&defender_steps=3&{stops}")
    assert tab.figures()[0] == tab.rows("split")[0][1] == "35.6%"  # 77/216
    tab.act("option", "fight.defender_breaks_at", "3")
    assert "give way when down to 3, and starts with 3" in tab.texts("rx-alert")[0]


def test_custoza_opens_on_a_fight_that_lasts():
    tab = Tab("", custoza.GAME).act("tab", "", "fight")
    assert float(tab.figures()[2]) > 2
    assert "fight.retreat_ends=false" in tab.view["link"]
    assert tab.act("option", "fight.retreat_ends", "true").figures()[2] == "1.00"
    assert float(tab.click("Press on").figures()[2]) > 2


def test_an_endless_fight_shows_no_invented_figure():
    tab = Tab("v=1&tab=fight&fight.measure=attacker_left", as_game(mending))
    assert tab.figures() == ["0.0%", "0.0%", "No figure", "No figure"]
    assert tab.rows("endings") == [["Stalemate", "100.0%", "1", "never settles", "3.00"]]
    assert not [each for each in tab.texts("rx-alert") if "went wrong" in each]


@pytest.mark.parametrize("name", ["galicia", "korsun", "custoza", "close_combat", *STARTERS])
def test_what_it_takes_opens_on_a_target_that_is_missed_and_can_be_reached(name):
    tab = Tab("", explorer.open_game(name)).act("tab", "", "takes")
    asked, verdict = tab.texts("rx-asked") + tab.texts("rx-verdict")
    assert asked.startswith("What does it take for “")
    assert verdict.startswith("It takes 1 change"), asked
    assert tab.figures()[0].isdigit()


def test_the_question_is_named_and_a_prohibited_situation_is_said_to_be_so():
    tab = Tab("v=1&tab=takes&attack=12&takes.percent=70")
    assert tab.texts("rx-asked")[0] == "What does it take for “Defender retreats” to be at least 70%?"
    assert "As things stand it is 58.3%." in tab.texts("rx-note")
    assert tab.texts("rx-alert") == []
    (alert,) = tab.act("set", "terrain", "swamp").texts("rx-alert")
    assert alert.startswith("Prohibited as it stands.")
    assert "swamp" in alert


def test_a_measure_that_falls_with_strength_is_aimed_low():
    tab = Tab("v=1&tab=takes&study.measure=attacker_loss")
    assert "to be at most" in tab.texts("rx-asked")[0]
