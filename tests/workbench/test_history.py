"""One history: whatever is changed, on whatever tab, Undo and Redo retrace it, and it saves and opens."""

import os
from fractions import Fraction

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from explorer.app.workbench.game_menu import LAST_SAVED
from explorer.gamefile.layouts import data_of
from tests.workbench.user import TABLE, User

STARTS = ["table", "rules", "river-crossing", "odds_table", "fire_and_morale", "symbols_and_cards"]
TYPED = [
    "",
    "0",
    "2",
    "−1",
    "1 left",
    "3-4",
    "2d6",
    "DE",
    "Big guns",
    "if",
    "a, b",
    "2 hit, 1 flag",
    '"<b>\\',
]
LINES = ["", "# a note", "extra = roll('d4')", "if (", "extra = nothing + 1", "forbid('no')"]


class Designer(RuleBasedStateMachine):
    """`values` is every value that the work has had, and `at` the one that should be in hand."""

    def __init__(self):
        super().__init__()
        self.user = User()
        self.values, self.at = [self.value()], 0

    def value(self):
        work = self.user.session.work
        return work.own, bool(work.unsound)

    def act(self, *action):
        history = self.user.session.history
        self.user.do(*action)
        if self.user.session.history is history:
            return  # It was refused, or changed nothing.
        merged = action[0] == "write" and self.user.session.history.past == history.past
        self.at += not merged
        self.values[self.at :] = [self.value()]

    @initialize(start=st.sampled_from(STARTS))
    def begin(self, start):
        self.act("start", "", start)

    @rule(tab=st.sampled_from(["describe", "rules", "tables"]), data=st.data())
    def use_the_forms(self, tab, data):
        for _ in range(3 * (tab in self.user.board.tabs())):
            if controls := self.user.do("tab", value=tab).find(f'//*[@data-act="change-{tab}"]'):
                control = controls[data.draw(st.integers(0, 999)) * 37 % len(controls)]
                offered = (
                    ["true", "false"] if control.get("type") == "checkbox" else control.xpath("option/@value")
                )
                self.act(
                    f"change-{tab}", control.get("data-name"), data.draw(st.sampled_from(offered or TYPED))
                )

    @precondition(lambda self: "tables" in self.user.board.tabs())
    @rule(line=st.sampled_from(LINES))
    def type_a_line(self, line):
        sheet = self.user.do("tab", value="rules").sheet()
        self.act("write", sheet["name"], f"{sheet['text']}{line}\n")

    @precondition(lambda self: self.user.session.game.tables)
    @rule(text=st.sampled_from(["-", "DE", "X", "2"]))
    def edit_a_cell(self, text):
        self.act("edit", f"0:0:{next(iter(self.user.session.game.tables))}", text)

    @rule(use=st.sampled_from(["new", "first", "further"]))
    def paste(self, use):
        self.user.do("paste", value=TABLE)
        self.act("use-table", use)

    @precondition(lambda self: self.user.session.work.has_game)
    @rule(action=st.sampled_from([("take-over",), ("name-situation", "", "Mine"), ("reset",), ("pin",)]))
    def use_the_page(self, action):
        self.act(*action)
        self.user.do("tab", value=self.user.session.focus)

    @rule(times=st.integers(1, 4), way=st.sampled_from(["undo", "undo", "redo"]))
    def retrace(self, times, way):
        for _ in range(times):
            self.user.do(way)
            self.at = min(max(self.at + (1 if way == "redo" else -1), 0), len(self.values) - 1)
            self.holds_the_right_value()

    @precondition(lambda self: len(self.values) <= 30)
    @rule()
    def reload(self):
        self.user = self.user.reloaded()

    @precondition(lambda self: self.user.session.work.own)
    @rule()
    def save_and_open(self):
        work, other = self.user.session.work, User().do("open-game", data=self.user.saved()).session
        assert bool(other.work.unsound) == bool(work.unsound)
        ours, theirs = (data_of(each.own) for each in (work, other.work))
        for data in (ours, theirs):
            for holder in (data, *data.get("procedures", {}).values()):
                holder.pop("situations", None)
        assert ours == theirs
        assert work.unsound or order(other.game) == order(work.game)
        assert named(other.work) == named(work)
        assert work.unsound or other.situations == self.user.session.situations

    @invariant()
    def holds_the_right_value(self):
        assert self.value() == self.values[self.at]


def order(game):
    return [(each.key, *each.inputs, *each.outcomes) for each in game.procedures]


def named(work):
    every = [(key, entry.situations) for key, entry in work.own.procedures.items()]
    return {(key, name): it for key, each in every for name, it in each.items() if name != LAST_SAVED}


TestDesigner = Designer.TestCase
# Shrinking a dozen steps takes minutes, and saves little reading.
TestDesigner.settings = settings(
    max_examples=int(os.environ.get("DESIGNERS", "12")), stateful_step_count=12, phases=[Phase.generate]
)


def undo_button(user):
    return user.find('//button[@data-act="undo"]')[0].text_content()


def test_each_change_is_one_named_step():
    user = User().paste().describe("tables.0.results.1.attacker_loss", "2")
    for row in range(3):
        user.do("edit", f"{row}:0:crt", "DE")
    assert undo_button(user.describe("tables.0.add-column.1")) == "Undo: add a column after 2:1"
    assert undo_button(user.do("undo")) == "Undo: edit Results table, row 5-6, column 1:1"
    (chart,) = user.do("undo").session.work.own.recipe.tables
    assert [row[1] for row in chart.rows] == ["DE", "DE", "DR"]
    assert chart.results["AR"].attacker_loss == 2
    assert user.reloaded().do("redo").do("redo").session.game.tables["crt"].columns == ("1:1", "2:1", "3:1")


def test_undo_after_the_first_paste_keeps_the_pasted_text():
    for user in (User().paste(), User().paste().reloaded()):
        assert user.do("undo").find("//textarea")[0].text.strip() == TABLE


def test_a_control_that_an_edited_cell_brings_is_in_the_link():
    user = User().do("start", value="table").do("edit", "0:0:crt", "DE").do("set", "defender_steps", "3")
    assert user.reloaded().session.situation.defender_steps == 3


def test_a_baseline_with_other_procedures_outlasts_a_reload():
    user = User().do("start", value="fire_and_morale").do("pin")
    pinned = user.session.baseline.situations
    assert user.do("start", value="table").reloaded().session.baseline.situations == pinned


def test_typing_on_one_line_is_one_step():
    user = User().do("start", value="rules")
    for rules in ("result = 1\n", "result = 1 +\n", "result = 1 + 2\n", "result = 1 + 2\nresult *= 2"):
        user.write(rules)
    assert undo_button(user) == "Undo: edit line 2 of Combat"
    assert user.do("undo").chances("result") == {3: 1}
    assert user.do("undo").chances("result")[7] == Fraction(1, 6)


def test_a_shared_link_holds_no_earlier_draft():
    user = User().paste().describe("title", "Secret").describe("title", "Public")
    other = User().do("open", value=user.link).do("undo")
    assert other.session.game.title == "Public"


def test_what_was_saved_opens_showing_the_same():
    user = User("musket-volley").do("open", value="?v=1&edit=crt:5:3:6")
    other = User().do("open-game", data=user.saved())
    assert {each.session.result().mean("defender_loss") for each in (user, other)} == {Fraction(37, 36)}


def test_unsound_work_saves_opens_and_is_mended():
    user = User().do("start", value="return_fire").do("set", "attack", 9)
    rules, before = user.sheet()["text"], user.chances("winner")
    user.write(rules + "if (")
    for again in (User().do("open-game", data=user.saved()), user.reloaded()):
        assert again.sheet()["text"] == rules + "if ("
        assert "rx-headline" not in again.html
        assert again.write(rules).do("set", "attack", 9).chances("winner") == before


def test_a_stored_game_with_a_slip_that_is_now_refused_opens_with_the_cause():
    rules = "die = roll('d6')\nhit = die in [5-6]"
    stored = f'format = 2\n[procedures.fire]\noutcomes = ["hit"]\nrules = """\n{rules}"""'
    user = User().do("open-game", data=stored.encode())
    assert user.sheet()["text"] == rules
    assert "For a range, write 5 &lt;= x &lt;= 6." in user.html


def test_no_text_that_was_there_is_missing_from_every_step():
    user = User().do("start", value="rules").write("")
    pasted = 'result = roll("d4")'
    assert user.write(pasted).do("tab", value="combat").write("").do("undo").sheet()["text"] == pasted
    assert user.write("result = 2").do("undo").sheet()["text"] == pasted


def test_an_unconfirmed_upload_and_its_answers_outlast_a_reload():
    page = b"<table><tr><th>Die<th>1:1<tr><td>1-3<td>AE<tr><td>4-6<td>DE</table>"
    for user in (User(), User().do("start", value="rules").do("tab", value="paste")):
        user.do("upload-table", value="table.html", data=page).do("reread", "dice", "1d8")
        assert user.reloaded().do("use-table", "new").chances("result")["DE"] == Fraction(5, 8)


def test_a_draft_s_form_outlasts_a_reload():
    user = User().do("tab", value="draft").do("draft", "columns", "1:1, 3:1, 9:1").reloaded()
    assert user.do("use-draft").session.game.tables["crt"].columns == ("1:1", "3:1", "9:1")
