"""The design tabs, without a browser."""

import re
import subprocess
import sys
from fractions import Fraction

import pytest

import explorer
from explorer.gamefile.files import game_text, parse_game
from explorer.gamefile.versions import version_of
from tests.workbench.user import User

WINS = "Attacker wins"


def aim(user, measure, place, figure, act="aim"):
    return user.do(act, f'["{measure}", "{place}"]', figure)


def row(user, heading):
    found = re.search(f'<tr data-figures="{heading}">(.*?)</tr>', user.html)
    return re.findall("<td[^>]*>([^<]*)", found[1])


def drafted():
    """On a d6, the attacker wins on 2 rolls at 1:1 and on 5 at 3:1."""
    user = User().do("tab", value="draft").do("draft", "dice", "1d6").do("draft", "columns", "1:1 2:1 3:1")
    return aim(user, WINS, "3:1", "5/6", "draft-aim").do("use-draft")


def test_a_proposal_changes_nothing_until_it_is_accepted_as_one_step():
    user = drafted()
    start = user.session.game.tables["crt"].cells
    assert row(user, "Gives")[::2] == ["33.3%", "83.3%"]
    aim(user, WINS, "1:1", "66.7").do("lock", "3:0:crt").do("tune", value="yes")
    assert (row(user, "Gives")[0], row(user, "Proposed")[0]) == ("33.3%", "66.7%")
    assert "2 changes bring" in user.text and user.session.game.tables["crt"].cells == start
    user.do("accept-tuning")
    assert row(user, "Gives")[0] == "66.7%" and "Proposed" not in user.text
    assert user.session.game.tables["crt"].cells[3] == start[3]
    assert user.do("undo").session.game.tables["crt"].cells == start
    user.do("tune", value="yes").do("edit", "0:0:crt", "DE").do("accept-tuning")
    assert "has changed since that proposal" in user.text


def test_an_unreadable_target_changes_nothing_and_a_lost_column_is_named():
    user = aim(drafted(), WINS, "1:1", "<b>lots")
    assert "takes a number" in user.text and "<b>lots" not in user.html
    assert user.session.game.document.targets["combat"].measures[WINS]["1:1"] == "1/3"
    user.do("tab", value="draft").do("draft", "columns", "2:1, 3:1").do("use-draft")
    assert "at 1:1 is left out" in user.text and row(user, "Gives")[1] == "83.3%"


def test_columns_that_give_no_figure_say_why():
    user = User("galicia").do("set", "terrain", "swamp").do("tab", value="targets")
    user.do("aim-add", "event", "defender retreat ≥ 2").do("aim-in", value=" on show")
    assert set(row(user, "Gives")) == {"–"} and "Some columns give no figure." in user.text


@pytest.mark.parametrize("name", [None, "galicia", "river-crossing", "fire_and_morale"])
def test_targets_and_versions_go_in_the_file_and_the_link(name):
    user = User(name) if name else drafted()
    user.do("tab", value="targets")
    measure, table = (
        user.session.procedure.headlines[0].label,
        next(iter(user.session.procedure.tables.values())),
    )
    measure = re.search(f'<option value="([^"]*)">{re.escape(measure)}<', user.html)[1] if name else WINS
    aim(user, measure, table.lines[0], "1/7")
    user.do("version", "name", 'First """ <i>').do("version", "note", "Café").do("name-version")
    plans = user.session.game.document
    assert [each.name for each in plans.versions] == ['First """ <i>']
    for game in (parse_game(user.saved()), user.reloaded().session.game):
        assert (game.document.targets, game.document.versions) == (plans.targets, plans.versions)
        assert version_of(game) == 'First """ <i>'
        assert Fraction(1, 7) in [each.target.value for each in explorer.check_targets(game)]


def test_going_back_to_a_version_keeps_the_later_ones_and_can_be_undone():
    user = drafted().do("name-version").do("edit", "0:0:crt", "DE")
    assert version_of(user.session.game) == "Version 1, changed since"
    user.do("name-version").do("tab", value="versions")
    assert "Changed: 1 cell." in user.text and re.search(r"33\.3% → +50\.0%", user.text)
    user.do("restore-version", value="Version 1")
    assert (version_of(user.session.game), len(user.session.game.document.versions)) == ("Version 1", 2)
    assert version_of(user.do("undo").session.game) == "Version 2"


def test_a_baseline_outlasts_another_file_and_a_reload():
    user = drafted()
    other = game_text(user.session.game.edited({"crt": {(0, 1): "DE"}})).encode()
    user.do("pin").do("tab", value="versions").do("compare-file", value="other.toml", data=other)
    assert "Changed: 1 cell." in user.text and user.session.baseline
    user.do("open-game", value="other.toml", data=other)
    for each in (user, user.reloaded()):
        assert "+16.7 pts" in each.figures()[0] and "“My game”" in each.text


def test_a_pinned_version_follows_the_situation():
    user = drafted().do("name-version").do("edit", "0:0:crt", "DE").do("pin-version", value=":Version 1")
    assert "+16.7 pts" in user.do("set", "column", "1:1").figures()[0]
    assert "no change" in user.do("set", "column", "3:1").reloaded().figures()[0]


@pytest.mark.parametrize("name", ["custoza", "close_combat", "return_fire", "blocks"])
def test_any_procedure_with_a_table_takes_targets(name):
    user = User(name).do("name-version").do("tab", value="versions")
    assert "the same cells, rules and settings" in user.text
    for procedure in (each for each in user.session.game.procedures if each.ranking and each.tables):
        user.do("tab", value="targets").do("study", value=procedure.key)
        user.do("aim-add", "measure", re.search(r'Choose…</option><option value="([^"]*)"', user.html)[1])
        assert any(re.match(r"\d", each) for each in row(user, "Gives"))


def test_no_first_paint_waits_for_the_solver():
    code = "import sys, explorer.app.dashboard; print({'numpy', 'highspy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
