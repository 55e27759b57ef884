"""Writing rules: the editor's values and mistakes, and the forms around it."""

from fractions import Fraction as F

import pytest

import explorer
from explorer.gamefile.files import parse_game
from explorer.gamefile.shipped import BUILT_IN
from tests.workbench.user import User


def blank(rules=None):
    user = User().do("start", value="rules")
    return user.write(rules) if rules else user


def values(user):
    return {line: shown for line, shown, _ in user.sheet()["values"]}


def test_each_line_shows_its_value_or_its_chances():
    user = blank(
        'bonus = 2\nbonus -= 1\ndie = roll("d4")\nif die > 3:\n    bonus = 5\nresult = roll("3d6") + bonus'
    )
    assert values(user) == {
        1: "2",
        2: "-1",
        3: "1: 25.0% · 2: 25.0% · 3: 25.0% · 4: 25.0%",
        5: "5: 25.0%",
        6: "4 to 23, mean 12.50",
    }


def test_a_mistake_is_marked_at_its_place_and_no_figure_stays():
    user = blank("  result = 1\n  result += moral\n")
    assert (values(user), user.sheet()["mistakes"][0][:3]) == ({}, [2, 12, 17])
    assert "rx-headline" not in user.html + user.do("tab", value="combat").html
    assert user.change("rules", "remedy.0").do("set", "moral", 4).chances("result") == {5: 1}


def test_a_mistake_that_only_this_situation_shows_is_marked_too():
    user = blank("result = 6 / (3 - guns)").change("rules", "remedy.0")
    assert user.sheet()["mistakes"] == []
    assert user.do("set", "guns", 3).sheet()["mistakes"][0][0] == 1


def test_inputs_of_each_kind():
    user = blank("result = guns * (2 if flank else 1) + (ground == 'deep_woods')")
    for kind in range(3):
        user.change("rules", f"remedy.{kind}")
    user.change("rules", "inputs.2.options", "Clear, Deep woods").change("rules", "inputs.0.from", "−1")
    assert user.do("set", "guns", -1).do("set", "flank", "true").chances("result") == {-2: 1}
    assert user.do("set", "ground", "deep_woods").chances("result") == {-1: 1}
    assert user.change("rules", "inputs.0.from", "20").chances("result") == {41: 1}
    assert not user.write("result = guns").find('//*[@data-act="set"][@data-name="flank"]')


def test_a_second_procedure_has_its_own_rules():
    user = blank().change("rules", "add-procedure").change("rules", "procedure.name", "Rally check")
    assert user.write('result = roll("d6") > 4', "rally_check").chances("result")[True] == F(1, 3)
    assert user.reloaded().sheet()["name"] == "rally_check"
    assert list(user.change("rules", "procedure.remove").session.situations) == ["combat"]


def test_dice_with_faces_and_decks():
    user = blank().change("tables", "add-die").change("tables", "dice.0.name", "battle")
    user.change("tables", "dice.0.faces", "2 × Sword, flag, miss, miss, miss").change("tables", "add-deck")
    user.write("result = throw(2, battle).sword + draw(1, new_deck).hit")
    assert user.change("tables", "decks.0.faces", "1 hit, 3 miss").chances("result")[3] == F(1, 36)
    assert user.change("tables", "dice.0.faces", "2 axe, flag, 3 miss").chances("result")[3] == F(1, 36)


def test_a_field_of_the_designer_s_own_after_taking_over():
    user = (
        User()
        .paste()
        .describe("add-modifier")
        .describe("modifiers.0.drm", "−1")
        .do("set", "modifier", "true")
    )
    before = user.figures()
    assert user.do("take-over").figures() == before
    fields = len(user.do("tab", value="tables").find('//*[contains(@data-name, ".says")]'))
    user.change("tables", "table.add-field").change("tables", f"table.fields.{fields}.name", "Disrupted")
    user.change("tables", user.find('//*[@aria-label="DR: Disrupted"]/@data-name')[0], "true")
    user.write(user.do("tab", value="rules").sheet()["text"] + "shaken = result.disrupted\n")
    assert user.change("rules", "outcomes.add", "shaken").chances("shaken")[True] == F(1, 3)
    assert "Shaken" in user.find("//*[@data-figure]/@aria-label")


def test_a_further_table_takes_the_meanings_so_far_and_a_new_code_has_none():
    user = (
        User()
        .do("start", value="fire_and_morale")
        .paste("Assault\nDie,Result\n1-2,K\n3-5,M1\n6,Zap", "further")
    )
    user.write("target = roll(assault).kills", "fire").change("rules", "outcomes.0.values", "")
    assert "Set the meanings" in user.text
    user.do("meanings").change("tables", user.find('//*[@aria-label="Zap: Kills"]/@data-name')[0], "true")
    assert user.chances("target")[True] == F(1, 2)


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("modifiers.0.shift", "lots", "Modifier: Column shift. Write a whole number such as 2 or -1"),
        ("modifiers.0.drm", "500", "Modifier: Die modifier. The most allowed is 99."),
        ("tables.0.results.0.attacker_retreat", "−1", "AE: Attacker retreats. The least allowed is 0."),
        ("title", " ", "Name of the game. This cannot be empty."),
    ],
)
def test_a_refusal_names_the_field_as_the_page_does(name, typed, words):
    user = User().paste().describe("add-modifier")
    before = user.session.work
    assert user.describe(name, typed).session.notices[0].startswith(words)
    assert user.session.work is before


def whole_file(user):
    return user.find('//textarea[@data-act="write-file"]')[0].text.removeprefix("\n")


def test_a_whole_file_that_cannot_be_read_is_kept_as_it_was_typed():
    user = blank().do("option", "rules.show", "file")
    sound = whole_file(user)
    typed = f"{sound}# mine\n[oops"
    assert user.do("write-file", value=typed).saved().decode() == typed
    for again in (user.reloaded(), User().do("open-game", data=typed.encode()), user.do("undo").do("redo")):
        assert whole_file(again) == typed
        assert "rx-headline" not in again.html
        assert again.do("write-file", value=sound.replace("2d6", "d2")).chances("result")[2] == F(1, 2)


@pytest.mark.parametrize("start", ["odds_table", "fire_and_morale", "two_tables", "surprise"])
def test_adding_a_field_and_removing_it_gives_the_file_back(start):
    user = User().do("start", value=start)
    before = user.saved()
    for key in user.session.game.tables:
        user.do("open-table", key).change("tables", "table.add-field")
        row = user.find('//input[@value="new_field"]/@data-name')[0].removesuffix(".name")
        assert user.change("tables", f"{row}.remove").saved() == before


@pytest.mark.parametrize(
    ("typed", "cards"),
    [
        ("2 hit 1 flag 3 miss", {"hit": 2, "flag": 1, "miss": 3}),
        ("2 x hit, flag 3 × miss", {"hit": 2, "flag": 1, "miss": 3}),
        ("hit x2, 2 fall back", {"hit": 2, "fall_back": 2}),
        ("2 retreat 1, hit", {"retreat_1": 2, "hit": 1}),
        ("1 2 2", {"1": 1, "2": 2}),
        ("hit flag miss", None),
        ("2 hit flag 3 miss", None),
    ],
)
def test_cards_are_read_as_they_were_meant_or_refused(typed, cards):
    user = blank().change("tables", "add-deck").change("tables", "decks.0.faces", typed)
    assert user.session.work.own.decks["new_deck"] == (cards or {"hit": 2, "miss": 4})
    assert bool(cards) != ("with commas between" in user.text)


def test_every_modifier_s_cell_counts_once_the_formulas_are_taken_over():
    user = User("musket-volley").do("take-over").do("tab", value="combat")
    assert user.session.situation.first_volley
    # 10-14 moves to 21+. With +2, 2d6 reads 1, 1R, 2, 2R and 3R in 1, 5, 4, 11 and 15 throws.
    user.do("edit", "2:0:modifiers", "2 right")
    assert user.session.result().mean("defender_loss") == F(1 + 5 + 2 * 4 + 2 * 11 + 3 * 15, 36)
    assert user.session.procedure.inputs["first_volley"].label == "First volley (2 right, roll +2)"
    assert "no rule reads it" in user.do("edit", "2:3:modifiers", "2").text


@pytest.mark.parametrize("key", BUILT_IN)
def test_a_copy_saves_as_the_whole_game_in_its_order(key):
    copy, game = parse_game(User().do("start", value=key).saved()), explorer.open_game(key)
    ours, theirs = (
        [(*it.inputs, *it.outcomes, *it.examples) for it in each.procedures] for each in (copy, game)
    )
    assert ours == theirs
    assert [each().distribution() for each in copy.procedures] == [
        each().distribution() for each in game.procedures
    ]


def test_a_copy_made_on_a_game_s_own_page_keeps_its_edits_and_rulings():
    user = User("galicia").do("edit", "5:3:crt", "- / R9").do("set", "low_odds", "prohibited").do("unpin")
    before = user.figures()
    assert user.do("tab", value="rules").sheet()["readOnly"]
    assert not user.do("take-over").sheet()["readOnly"]
    for again in (user.reloaded(), User().do("open-game", data=user.saved())):
        assert (again.figures(), again.session.situation.low_odds) == (before, "prohibited")


def test_a_baseline_outlasts_a_renamed_input():
    user = User().do("start", value="return_fire").do("pin").change("rules", "inputs.0.name", "muskets")
    assert "against pinned" in user.figures()[0]
    for tab in ("combat", "sweep"):
        assert not user.do("tab", value=tab).find('//*[@role="alert"]')
