import csv
import io
import json
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

import explorer
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.page import Feature
from explorer.app.session import Action, Session
from explorer.gamefile.game import Game
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.games import galicia
from explorer.model.table import Table
from explorer.render.aid import player_aid
from explorer.render.sheets import as_csv, as_xlsx, table_rows


def dashboard(query="", game=galicia.GAME, features=FEATURES):
    board = Dashboard(Session(game), features)
    board.open(query)
    return board


def texts(board, kind):
    return [each.text_content() for each in html.fromstring(board.view()["html"]).find_class(kind)]


def test_the_widget_s_situation_is_read_set_and_observed():
    widget, seen = explorer.explore(galicia.combat, attack=17), []
    widget.observe(lambda change: seen.append(change["new"]["flank"]), "situation")
    widget.update(hexside="river", flank=True)
    assert widget.situation["attack"] == 17
    assert widget.result.distribution("defender_retreat")[0] == Fraction(5, 18)
    assert "72.2%" in json.loads(widget._view)["html"]
    with pytest.raises(explorer.ExplorerError, match="attack takes"):
        widget.update(attack=-1)
    widget.situation = {"defense": 3}
    assert (widget.situation["attack"], seen) == (6, [True, False])


def test_a_result_shows_its_working_and_lit_table_in_a_notebook():
    shown = html.fromstring(galicia.combat(attack=12)._repr_html_())
    assert shown.find_class("rx-final")[0].text == "2:1"
    assert shown.find_class("rx-lit")[5].text_content() == "+1 / -1.R1 16.7%"


@pytest.mark.parametrize("key", BUILT_IN)
def test_every_example_draws_with_no_error_and_no_identifier(key):
    board = dashboard(game=built_in(key))
    board.act(Action("pin"))
    for procedure in board.session.game.procedures:
        board.act(Action("tab", value=procedure.key))
        for example in procedure.examples:
            board.act(Action("example", value=example))
            page = html.fromstring(board.view()["html"])
            assert not page.find_class("rx-alert"), example
            assert "_" not in page.text_content() + "".join(
                page.xpath("//@data-says | //@title | //@aria-label")
            )


def test_a_prohibited_situation_replaces_the_results():
    board = dashboard("terrain=swamp")
    assert "swamp" in texts(board, "rx-prohibited")[0]
    assert (texts(board, "rx-headline"), board.view()["figures"]) == ([], {})


def test_a_fault_shows_on_the_page():
    broken = Feature(
        key="broken", title="Broken", tab=lambda page: 1 / 0, actions={"break": lambda *_: [][0]}
    )
    board = dashboard("tab=broken", features=(*FEATURES, broken))
    board.act(Action("break"))
    assert ["IndexError" in text or "ZeroDivisionError" in text for text in texts(board, "rx-alert")] == [
        True
    ] * 2


def test_typed_dice_are_traced_cell_by_cell():
    board = dashboard("v=1&dice.combat=3+4+6+1")
    # 7 at 1:1 is +1 / -1; then 6+1 costs 2 levels, and 1-1 costs none.
    assert texts(board, "rx-rolled")[0] == "+1 / -116.7%"
    assert {"Attacker CE lost: 2", "Defender CE lost: 0"} <= set(texts(board, "rx-chip"))


def test_an_edit_is_compared_refused_undone_and_reset():
    board = dashboard("v=1")
    board.act(Action("edit", "5:3:crt", "nonsense"))
    assert "cannot read 'nonsense'" in texts(board, "rx-alert")[0]
    assert board.session.baseline is None
    board.act(Action("edit", "5:3:crt", "- / R1"))
    assert "+16.7 pts" in texts(board, "rx-headline")[0]
    assert texts(board, "rx-changed") == ["- / R116.7%"]
    board.act(Action("reset"))
    assert texts(board, "rx-changed") == []
    board.act(Action("undo"))
    assert len(texts(board, "rx-changed")) == 1


# A link as first released. Every later release must open it with these figures.
VERSION_1 = (
    "v=1&game=galicia&tab=combat&attack=17&hexside=river&flank=true&shift_order=hold_first"
    "&movement.path=terrain:woods%3Bhexside:bridge&edit=crt:6:7:%2B1+/+-&pin=1&pin.attack=6&chart.combat-0=at_least"
)


def test_a_version_1_link_opens_whole():
    board = dashboard(VERSION_1)
    assert texts(board, "rx-headline")[0] == "Defender retreats55.6%+27.8 pts against pinned 27.8%"
    assert texts(board, "rx-alert") == []
    assert "at least" in board.view()["figures"]["combat-0"]
    assert board.session.situation.shift_order == "hold_first"
    board.act(Action("tab", value="movement"))
    assert board.session.result().mean("cost") == 4


@pytest.mark.parametrize("key", BUILT_IN)
@given(data=st.data())
def test_a_link_reproduces_the_session(key, data):
    board = dashboard(game=built_in(key))
    for _ in range(4):
        procedure = data.draw(st.sampled_from(board.session.game.procedures))
        declared = data.draw(st.sampled_from([each for each in procedure.inputs.values() if each.values()]))
        board.act(Action("tab", value=procedure.key))
        board.act(Action("set", declared.name, declared.write(data.draw(st.sampled_from(declared.values())))))
        if data.draw(st.booleans()):
            board.act(Action("pin"))
    ours, theirs = board.session, dashboard(board.view()["link"][1:], built_in(key)).session
    assert (theirs.tab, theirs.situations, theirs.notices) == (ours.tab, ours.situations, [])
    assert (theirs.baseline and theirs.baseline.situations) == (ours.baseline and ours.baseline.situations)


@pytest.mark.parametrize(
    "bad",
    [
        "atack=3",
        "defense=-1",
        "tab=nowhere",
        "edit=crt:99:1:-/-",
        "edit=x",
        "game=other",
        "no.such=1",
        "chart.combat-0=x",
        "pin.x=1",
        "own=1",
    ],
)
def test_a_bad_parameter_is_named_and_the_rest_loads(bad):
    board = dashboard()
    board.act(Action("open", value=f"?v=1&attack=12&{bad}#damaged"))
    (notice,) = texts(board, "rx-alert")
    assert bad.split("=")[0] in notice
    assert board.session.situation.attack == 12


AWKWARD = ("+1 / R1", "=1+1", "<b>x</b>", "3:1", "-")
TABLE = Table("t", "A/B: <i>", "1d6", tuple("abcde"), ("1-2",), (AWKWARD,))


def test_cells_stay_text_in_spreadsheets():
    sheet = openpyxl.load_workbook(io.BytesIO(as_xlsx({TABLE.title: table_rows(TABLE)}))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [(text, "s") for text in ("1-2", *AWKWARD)]
    rows = list(csv.reader(io.StringIO(as_csv(table_rows(TABLE)).decode("utf-8-sig"))))
    assert rows[1] == ["'1-2", "'+1 / R1", "'=1+1", "<b>x</b>", "'3:1", "-"]


def test_cells_stay_text_in_the_player_aid():
    game = Game("g", "</title><b>", "", (), {TABLE.key: TABLE})
    page = html.fromstring(player_aid(game, game))
    assert [cell.text_content() for cell in page.xpath("//td")] == list(AWKWARD)
    assert page.xpath("//b | //i") == []


def test_a_preview_is_the_view_to_come_and_changes_nothing():
    board = dashboard("v=1&column=4:1&dice.combat=3+4+6+1")
    before, preview = board.view(), board.preview("attack", "12")
    assert board.view() == before != preview
    board.act(Action("set", "attack", "12"))
    assert board.view() == preview


@pytest.mark.parametrize(("attack", "marks"), [(24, [8]), (30, [])])
def test_a_column_is_marked_as_the_present_one_only_if_its_figures_are(attack, marks):
    chart = json.loads(dashboard(f"v=1&attack={attack}").view()["figures"]["combat-4"])
    assert [shape["x0"] for shape in chart["layout"]["shapes"]] == marks


def test_a_refusal_on_the_page_names_the_control_s_label():
    board = dashboard()
    board.act(Action("set", "attacker_steps", "-5"))
    assert texts(board, "rx-alert")[0].startswith("“Attacker: steps” takes a whole number from 1")


def test_an_edit_is_compared_in_the_situation_on_show():
    board = dashboard("v=1&attack=1&defense=9")
    for action in (Action("edit", "5:3:crt", "- / R1"), Action("undo")):
        board.act(action)
    assert texts(board, "rx-pinned") == []
    board.act(Action("example", value="An even fight"))
    board.act(Action("edit", "7:3:crt", "- / R1"))  # A 9 at 1:1, which comes up 4 times in 36.
    assert "+11.1 pts" in texts(board, "rx-headline")[0]
    for each in (board, dashboard(board.view()["link"][1:])):
        each.act(Action("set", "attack", "12"))
        assert "no change" in texts(each, "rx-headline")[0]
        assert "the tables before your edits" in texts(each, "rx-pinned")[0]


def test_a_pinned_situation_is_named_and_edited_cells_keep_their_marks():
    board = dashboard()
    for action in (Action("edit", "5:3:crt", "- / R1"), Action("pin"), Action("set", "attack", "3")):
        board.act(action)
    assert len(texts(board, "rx-changed")) == 1
    assert texts(board, "rx-pinned") == ["Pinned: “Flanking across a river”.Unpin"]
    for action in (Action("pin"), Action("pin"), Action("set", "attack", "5"), Action("reset")):
        board.act(action)
    assert "but for Attacker: strength = 3, with 1 edited cell" in texts(board, "rx-pinned")[0]


def test_a_mistyped_setting_is_refused_and_the_last_one_kept():
    board = dashboard("v=1&tab=matters&matters.step=3")
    board.view()
    board.act(Action("option", "matters.step", "2.5"))
    assert texts(board, "rx-alert")[0].startswith("“Move each number by” takes a whole number")
    assert board.session.options["matters.step"] == "3"
