"""A pasted table, and the forms that describe it."""

import re
from pathlib import Path

import pytest

from tests.workbench.user import TABLE, User

FILES = Path(__file__).parents[1] / "files"


def test_no_chance_shows_until_the_reading_is_confirmed():
    user = User().do("paste", value=TABLE)
    assert "%" not in user.text
    assert list(user.board.tabs()) == ["paste", "draft"]
    assert user.do("reread", "dice", "1d8").do("use-table", "new").wins() == 27


def test_codes_with_no_suggestion_are_pointed_out():
    user = User().paste(TABLE.replace("DE", "Boom"))
    assert "No meaning is known for Boom." in user.text
    assert "not known" in user.do("tab", value="describe").text


def test_the_paste_box_never_opens_a_file():
    assert "No table was found" in User().do("paste", value=FILES / "format-1.toml").text


def test_dice_that_the_rows_do_not_reveal_are_asked_for():
    user = User().do("paste", value="Die,1:1\n" + "".join(f"{roll},DR\n" for roll in range(-3, 15)))
    assert "Say which dice" in user.text
    assert "Show the chances" not in user.text


def test_a_failed_paste_or_load_leaves_the_work():
    user = User().paste().do("edit", "0:1:crt", "DE")
    before = user.figures()
    assert "Line 2" in user.paste("Die,1:1,2:1\n1,A\n2,A,B\n3,A,B").text
    assert "2 MB" in user.do("paste", value="x" * 2_000_001).text
    assert "format 7" in user.do("open-game", value="new.toml", data=b"format = 7").text
    assert "steps" in user.describe("tables.0.results.0.attacker_loss", "lots").session.notices[0]
    assert user.figures() == before
    user.do("start", value="musket-volley").do("undo")
    assert user.figures() == before


def test_a_half_made_change_hides_the_figures_until_it_is_finished():
    user = User().paste().do("tab", value="describe").describe("tables.0.rows.0.0", "1")
    assert "No row covers a roll of 2" in user.text
    assert "rx-headline" not in user.do("tab", value="combat").html
    user = user.reloaded()
    assert user.session.notices == []
    user.describe("tables.0.rows.1.0", "2-4")
    assert user.wins() == 30


def test_a_pasted_table_with_a_gap_can_be_mended():
    user = User().paste(TABLE.replace("3-4", "4"))
    assert "No row covers a roll of 3" in user.text
    user.do("reread", "dice", "1d6").do("use-table", "new").describe("tables.0.rows.1.0", "3-4")
    assert user.wins() == 24


def test_describing_a_modifier_and_a_second_table():
    user = User().paste().describe("add-modifier").describe("modifiers.0.name", "Ambush")
    assert user.describe("modifiers.0.drm", "+1").do("set", "ambush", "true").wins() == 30
    user.paste("Rally\nDie,Result\n1-3,AR\n4-6,-", "further").describe("tables.0.results.2.then", "Rally")
    assert user.wins() == 24  # Half of the two DRs in six are turned round.
    assert user.describe("tables.1.title", "Counterattack").wins() == 24
    assert user.describe("tables.1.remove").wins() == 30


def test_swapping_the_dice_against_a_baseline_survives_a_reload():
    user = User().paste().do("pin").do("tab", value="describe").describe("tables.0.dice", "2d6")
    assert "Fit the rows to 2d6" in user.text
    assert user.describe("tables.0.fit").wins() == 26
    user.describe("tables.0.add-column.1").do("edit", "0:1:crt", "DE").do("set", "attack", 9)
    assert "8.3" in user.figures()[0]  # From 24 to 27 in 36.
    again = user.reloaded()
    assert (again.session.notices, again.figures()) == ([], user.figures())


def test_a_new_paste_can_keep_the_meanings():
    user = User().paste().describe("tables.0.results.1.winner", "attacker")
    assert user.paste(TABLE.replace("DE", "AE"), "first").wins() == 24


def test_a_variant_keeps_edits_rulings_and_situations():
    user = User("galicia").do("edit", "5:6:crt", "- / R9").do("set", "low_odds", "prohibited")
    user.do("set", "attack", 18).do("name-situation", value="Mine").do("set", "attacker_artillery", 20)
    wanted = user.session.result().distribution()
    assert max(outcome[3] for outcome in wanted) == 9
    for again in (user.reloaded(), User().do("open-game", data=user.saved()).reloaded()):
        assert again.session.notices == []
        assert again.session.result().distribution() == wanted
        assert again.session.situation.low_odds == "prohibited"
        assert again.do("example", value="Mine").session.situation.attack == 18
        assert again.do("reset").session.game.tables["crt"].cells[5][6] == "+1 / R1"


def test_a_users_text_stays_text():
    user = User().do("paste", value="<b>x</b>\nDie,<b>x</b>\n1-3,<b>x</b>\n4-6,=1+1")
    pages = [user.html, user.do("use-table", "new").do("name-situation", value="<b>x</b>").html]
    pages += [user.do("tab", value=tab).html for tab in user.board.tabs()]
    assert all("<b>x</b>" not in page and "&lt;b&gt;x" in page for page in pages)


OTHER_KINDS = {
    "difference": "Die,-1,0,+2\n1-3,AE,AR,EX\n4-6,AR,DR,DE",
    "percent": "d66,50%,100%,200%\n11-36,1/-,1/1,-/1\n41-66,1/1,-/2R,",
    "names": "Die,Foot,Horse\n1-3,-,1\n4-6,1,2R",
    "one cell": "Die,1:1\n1-3,-\n4-6,-",
}


@pytest.mark.parametrize(
    "game", ["river-crossing", "musket-volley", FILES / "format-1.toml", *OTHER_KINDS], ids=str
)
def test_every_tab_works_on_a_users_own_game(game):
    user = User().paste(OTHER_KINDS[game]) if game in OTHER_KINDS else User(game)
    assert {"describe", "rules", "sweep"} <= set(user.board.tabs())
    user.do("roll").do("pin").describe("tables.0.add-column.0").describe("add-modifier").do("set", "drm", 1)
    if user.session.work.unsound:  # No heading fits between the first two.
        user.describe("tables.0.remove-column.1")
    for tab in user.board.tabs():
        assert 'role="alert"' not in user.do("tab", value=tab).html, (tab, user.text)
        assert tab == "rules" or not re.search(r"[a-z]_[a-z]", user.text), tab
