"""A user's own table on the page: drawn as printed, with no figure that rests on a code with no meaning."""

import pytest
from lxml import html

from explorer import read_table, save_game
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from tests.files.test_table_command import run

UNKNOWN = "1d6,1:1,2:1\n1-3,AE,Boom\n4-6,DE,DE"


def page_of(table, link=""):
    board = Dashboard(Session(read_table(table).game("1d6")), FEATURES)
    board.act(Action("open", value=f"?v=1&{link}"))
    while (view := board.view())["wants"] == "continue":
        board.act(Action("continue"))
    return board, html.fromstring(view["html"])


def texts(page, kind):
    return [each.text_content() for each in page.find_class(kind)]


def figures(page):
    return [tile.findtext("b") for tile in page.find_class("rx-headline")]


def grid(page):
    (table,) = page.xpath("//table[@data-table='crt']")
    return [[next(cell.itertext()) for cell in row] for row in table.iter("tr")]


def test_figures_are_withheld_and_the_notice_leads_to_the_meanings():
    board, page = page_of(UNKNOWN, "dice=1")
    assert figures(page) == ["–"] * 4
    assert texts(page, "rx-lit") == ["Boom50.0%", "DE50.0%"]
    assert [each.get("aria-label") for each in page.find_class("rx-plot")] == ["Results"]
    assert "steps lost: 0" not in page.text_content()
    (notice,) = page.find_class("rx-withheld")
    assert "“Boom” has no meaning" in notice.text_content()
    board.act(Action(notice.find("button").get("data-act")))
    assert board.session.tab == "describe"


def test_a_column_that_cannot_reach_the_code_keeps_its_figures():
    _, page = page_of(UNKNOWN, "attack=4&pin=1")
    assert figures(page) == ["50.0%", "50.0%", "2.00", "2.00"]
    assert "the pinned figure is withheld" in texts(page, "rx-headline")[0]
    assert "Losses" in [each.get("aria-label") for each in page.find_class("rx-plot")]


@pytest.mark.parametrize("tab", ["sweep", "takes", "matters", "fight"])
def test_the_studies_withhold_too(tab):
    _, page = page_of(UNKNOWN, f"tab={tab}")
    (results,) = page.find_class("rx-results")
    assert "“Boom” has no meaning" in texts(results, "rx-withheld")[0]
    assert "%" not in results.text_content()


def test_the_odds_command_withholds_too(tmp_path):
    save_game(read_table(UNKNOWN).game(), tmp_path / "game.toml")
    printed = run("odds", tmp_path / "game.toml").stdout
    assert "Winner: withheld" in printed
    assert [line.split()[:2] for line in printed.splitlines() if "%" in line] == [
        ["Boom", "50.0%"],
        ["DE", "50.0%"],
    ]


def test_several_rows_of_headings_are_drawn_and_the_one_in_use_is_marked():
    table = "Clear,1:1,2:1\nWoods,2:1,3:1\n1-3,AE,AR\n4-6,DR,DE"
    _, page = page_of(table, "heading=Woods&attack=12")
    assert grid(page) == [line.split(",") for line in table.splitlines()]
    assert [each.text_content() for each in page.xpath("//th[contains(@class, 'rx-live')]")] == ["3:1"]
    assert "Clear 2:1" not in texts(page, "rx-working")[0]


def test_rolls_along_the_top_stay_there():
    table = "1d6,1-2,3-4,5-6\n1:1,AE,AR,DR\n2:1,AR,DR,DE"
    _, page = page_of(table, "edit=crt:3:1:EX")
    assert grid(page) == [line.split(",") for line in table.replace("AR,DR\n", "AR,EX\n").splitlines()]
    assert texts(page, "rx-lit") == ["AR33.3%", "DR33.3%", "DE33.3%"]
