"""The picker, a battle's cards and the Workbench's rosters, used as the browser uses them."""

import json
from fractions import Fraction

import pytest
from lxml import html

import explorer
from explorer.app.session import Action
from explorer.gamefile.files import parse_game
from explorer.model.battle import armies
from explorer.reader.rosters import read_roster
from explorer.render.battle import usual_range
from tests.app.test_dashboard import dashboard
from tests.armies.opening import GAMES
from tests.workbench.user import TABLE, User

ROSTER = "Unit\tCost\tAttack\tDefence\nSpear\t2\t1\t2\nKnight\t7\t3\t2\n"


def duel(game="land_battle", attackers="infantry", defenders="infantry"):
    return User(game).do("type-force", "attackers", attackers).do("type-force", "defenders", defenders)


def card(user, key):
    (found,) = user.find(f'//section[@data-key="{key}"]')
    return " ".join(" ".join(found.itertext()).split())


def traces(user, key):
    return json.loads(user.board.view()["figures"][key])["data"]


@pytest.mark.parametrize("reloads", [False, True])
def test_units_are_added_damaged_and_typed_and_each_change_is_undone(reloads):
    user = duel("fleets", "battleship", "submarine")
    user.do("add-units", "attackers 2 2", 1).do("add-units", "attackers 2 2", 1)
    user.do("turn-unit", "attackers 2 2").do("add-units", "attackers 0 1", -1)
    assert user.session.situation.attackers == "2 battleship, battleship at 1"
    assert "3 units Cost 60 Attack 12 Defence 12 Steps 5" in " ".join(user.text.split())
    user.do("reorder", "attacker_order", "2 0").do("swap-sides")
    swapped = user.session.situation
    assert (swapped.attackers, swapped.defender_order) == ("submarine", "battleship, submarine, fighter")
    if reloads:
        user = user.reloaded()
    assert user.session.situation == swapped

    seen = [user.do("undo").session.situation.attackers for _ in range(4)]
    assert seen == ["2 battleship, battleship at 1"] * 2 + ["3 battleship", "battleship"]
    for _ in range(4):
        user.do("redo")
    assert user.session.situation == swapped


def test_undoing_a_force_leaves_other_controls_alone():
    user = duel().do("set-units", "attackers 2 1", "3").do("set", "prize", 5).do("undo")
    assert (user.session.situation.attackers, user.session.situation.prize) == ("infantry", 5)


def test_swapping_sides_leaves_a_reserve_where_it_is():
    user = User("land_battle").do("tab", value="two_waves")
    before = user.session.situation
    after = user.do("swap-sides").session.situation
    assert after == before._replace(attackers=before.defenders, defenders=before.attackers)


def test_a_named_counter_is_picked_once_and_turned_over():
    user = duel("counters", "7th Armoured", "1st Guards")
    user.do("pick-counter", "attackers 0 2", "true").do("turn-unit", "attackers 0 2")
    assert user.session.situation.attackers == "35th Infantry at 1, 7th Armoured"
    assert user.do("pick-counter", "attackers 0 1", "false").session.situation.attackers == "7th Armoured"


@pytest.mark.parametrize(
    ("typed", "says"), [("3 infantry, 2 <b>tnak", "<b>tnak"), ("2000 tanks", "1,000"), ("tank at 3", "steps")]
)
def test_text_that_is_no_force_stays_in_its_box_with_the_reason(typed, says):
    user = duel().do("type-force", "attackers", typed)
    assert user.session.situation.attackers == "infantry"
    assert user.find('//textarea[@data-name="attackers"]/text()') == [typed]
    assert says in user.find('//aside//*[@role="alert"]')[0].text_content()
    assert not user.do("add-units", "attackers 0 1", 1).find('//*[@role="alert"]')


def test_a_duel_shows_the_figures_that_are_worked_out_by_hand():
    """A round ends it 4 times in 9: 1/9 for the attacker alone, 5/18 for the defender, 1/18 for both."""
    user = duel()
    winners = "Who wins Attacker wins 25.0% Both wiped out 12.5% Defender wins 62.5%"
    assert card(user, "winners") == winners
    assert "Cost lost: mean 2.3" in card(user, "attacker_left")
    assert "Infantry 63% Likeliest survivors 62.5% infantry 37.5% none left" in card(user, "defender_left")
    assert "2.25 rounds" in card(user, "plot-battle-rounds")
    attacker_wins = traces(user, "battle-rounds")[0]["y"]
    assert attacker_wins[:2] == pytest.approx([1 / 9, 5 / 81])

    user.do("pin").do("swap-sides").do("type-force", "defenders", "bomber")
    assert "Defender wins 45.5% -17.0 pts" in card(user, "winners")  # 5/11, where it was 5/8.


def test_each_unit_has_its_chance_of_surviving():
    result = explorer.open_game("counters").procedure("combat")()
    attacker, defender = armies(result)
    assert attacker.chances_of_at_least("35th Infantry") == [Fraction(2, 3)]  # It falls to A1.
    assert defender.mean_unharmed("1st Guards") == Fraction(1, 3)


def test_the_usual_range_leaves_out_at_most_a_tenth_at_each_end():
    assert usual_range(dict.fromkeys(range(1, 11), Fraction(1, 10))) == (2, 9)


def test_survivors_show_where_no_outcome_is_a_force_and_follow_an_edited_roster():
    user = duel(GAMES / "fleets.toml", "fighter", "fighter")
    assert "Fighter 20%" in card(user, "attacker_left")  # 1/6 against 1/3, and 1/3 for both.
    user.session.edit({"ships": {(1, 2): "3"}})
    assert "Fighter 33%" in card(user.do("continue"), "attacker_left")


def test_a_retreat_is_mapped_and_priced():
    user = duel(attackers="3 infantry", defenders="3 infantry")
    assert not user.find('//*[@data-figure="battle-choice"]')
    user.do("set", "retreat", "best")
    fight, retreat = traces(user, "battle-choice")
    assert fight["y"] == fight["x"] == ["infantry", "2 infantry", "3 infantry"]
    # One on one, another round costs the defender 3 one time in six, and the attacker 3 two times in six.
    assert (fight["z"][0][0], retreat["z"][0][0]) == (None, 0.5)
    assert fight["z"][2][0] and "better than always “fight on”" in card(user, "plot-battle-choice")
    assert "316th Rifles at 1, 1st Guards 7.00 ✓ 9.00" in card(User("counters"), "combat-choice")


def test_typed_dice_play_a_battle_round_by_round():
    user = duel(attackers="infantry, artillery", defenders="infantry, tank")
    user.do("option", "dice.battle", "2 3  3 3  1 4")
    rounds = [
        [" ".join(" ".join(cell.itertext()).split()) for cell in row]
        for row in user.find('//table[@class="rx-rounds"]/tbody/tr')
    ]
    assert rounds == [
        ["1", "Attacker hits 2 3 → 1 hit Defender hits 3 3 → 1 hit", "artillery", "tank"],
        ["2", "Attacker hits 1 → 1 hit Defender hits 4 → 0 hits", "artillery", "none left"],
    ]
    hits = user.find('//*[@class="rx-die rx-hit"]')
    assert [die.text for die in hits] == ["2", "3", "1"] and "Supported" in hits[0].get("data-says")


def test_a_large_battle_gives_its_figures_first_and_says_that_they_are_rounded():
    user = duel(defenders="8 infantry")
    user.board.act(Action("type-force", "attackers", "40 tanks"))
    view = user.board.view()
    assert "battle-0" in view["figures"] and "battle-rounds" not in view["figures"]
    user.do("continue")
    assert "Attacker wins >99.9%" in card(user, "winners") and "Rounded" in card(user, "winners")
    assert "100%" not in card(user, "attacker_left").replace("100% of", "") and "rounds" in user.text


@pytest.mark.parametrize("name", ["land_battle", "fleets", "block_battle"])
def test_a_starter_draws_with_empty_sides_a_baseline_and_a_roll(name):
    user = User(name)
    for procedure in user.session.game.procedures:
        user.do("tab", value=procedure.key).do("pin").do("roll")
        assert "_" not in user.text and user.find('//table[@class="rx-rounds"]')
        for side in ("attackers", "defenders"):
            assert not user.do("type-force", side, "").find('//*[@role="alert"]')


def test_a_pasted_roster_becomes_a_battle():
    user = User().do("paste", value=ROSTER).do("use-roster", "new")
    user.do("tab", value="battle").do("type-force", "attackers", "spear").do(
        "type-force", "defenders", "spears"
    )
    assert user.chances("winner")["attacker"] == Fraction(1, 4)
    assert read_roster(TABLE) is None


def test_a_roster_s_dashes_are_noughts_and_its_total_is_no_unit():
    roster = read_roster("Army list\nUnit;Cost;Attack\nSpear;2.0;1\nWagon;1;-\nTotal;3;1\n")
    assert roster.rows == [["Spear", "2", "1"], ["Wagon", "1", "0"]]
    assert len(roster.warnings) == 3


@pytest.mark.parametrize(
    ("typed", "cost", "warning"),
    [
        ("7.50", Fraction(15, 2), ""),
        ("$12", 12, ""),
        ("12 pts", 12, ""),
        ("1\N{NO-BREAK SPACE}200", 1200, ""),
        ("7,5", Fraction(15, 2), "read as 7.5"),
        ("1,200", 1200, "read as 1200"),
        ("1.200", Fraction(6, 5), "read as 1.2"),
        ("-", 0, "read as 0"),
    ],
)
def test_a_roster_s_costs_are_read_as_a_spreadsheet_shows_them(typed, cost, warning):
    user = User().do("paste", value=f"Unit\tCost\tAttack\nSpear\t{typed}\t0\nBow\t1.5\t6")
    cautions = [caution.text for caution in user.find('//p[@class="rx-caution"]')]
    assert [warning in caution for caution in cautions] == [True] * bool(warning)
    user.do("use-roster").do("type-force", "attackers", "spear").do("type-force", "defenders", "bow")
    assert user.chances("attacker_cost") == {cost: 1}


def test_a_roster_that_cannot_be_read_is_told_why():
    assert "a name at the start" in User().do("paste", value="Cost\tUnit\n7.5\tSpear\n2\tBow").text
    (warning,) = read_roster("Unit;Cost;Attack\nSpear;2;1\nBow;3;2\nKnight;1O;3\n").warnings
    assert "Knight has “1O” for Cost" in warning


def test_a_notebook_shows_a_battle_s_winner_and_survivors():
    shown = explorer.open_game("fleets").procedure("battle")(attackers="fighter")._repr_html_()
    assert "Who wins" in shown and "Likeliest survivors" in shown


def test_the_forms_add_a_roster_and_forces_and_the_editor_knows_their_words():
    user = User().do("start", value="rules").do("paste", value=ROSTER).do("use-roster", "further")
    user.change("rules", "add-force").change("rules", "inputs.0.default", "2 knights")
    user.change("rules", "add-order").change("rules", "inputs.1.default", "knight")
    user.write('result = total(lose(new_force, roll("d2") - 1, order=new_order), "Cost")\n')
    assert user.chances("result") == {7: Fraction(1, 2), 14: Fraction(1, 2)}
    known = user.sheet()["vocabulary"]
    assert {"lose", "choose", "most"} <= known["names"].keys()
    assert {"attack", "steps"} <= known["fields"].keys() and {"Knight", "Cost"} <= known["words"].keys()


def test_a_force_follows_its_roster_through_a_rename_a_removal_and_undo():
    user = duel("fleets", "2 fighters, battleship at 1", "submarine").do("reorder", "attacker_order", "1 0")
    user.change("tables", "table.rows.1.0", "Jet")
    assert user.session.situation[:2] == ("2 jet, battleship at 1", "jet, submarine, battleship")
    (remove,) = user.find('//button[contains(@data-name, "remove-row.1")]/@data-name')
    assert user.change("tables", remove).session.situation.attackers == "battleship at 1"
    assert user.do("undo").session.situation.attackers == "2 jet, battleship at 1"


@pytest.mark.parametrize("tab", ["battle", "sweep", "matters", "takes", "worth", "card"])
def test_a_tab_and_its_exports_say_when_their_figures_are_rounded(tab):
    # A loop that may throw any number of dice has no last state, so no fractions are to be had.
    text = """format = 2
    [procedures.battle]
    outcomes = ["won"]
    inputs.ours = { force = "units", default = "foot" }
    inputs.need = { from = 1, to = 3 }
    inputs.bonus = { from = 0, to = 1 }
    rules = '''
score = total(ours, "Attack") + bonus
while ROLLS_AGAIN:
    score += 1
won = score + roll("d2") > need + 1'''
    [tables.units]
    grid = "Unit | Attack | Cost\\nfoot | 1 | 1"
    """
    for condition, is_rounded in {'roll("d6") == 6': True, "False": False}.items():
        board = dashboard(f"tab={tab}", parse_game(text.replace("ROLLS_AGAIN", condition)))
        while (view := board.view())["wants"] == "continue":
            pass
        # A chart and a search of forces are always worked out in floats.
        is_rounded |= tab in ("sweep", "worth")
        page = html.fromstring(view["html"])
        assert ("rounded" in page.find_class("rx-results")[0].text_content().lower()) == is_rounded
        sheets = set(page.xpath('//*[@data-act="export-figures"]/@data-name'))
        assert sheets
        for sheet in sheets:
            board.act(Action("export-figures", sheet, "csv"))
            assert (b"Rounded" in board.session.downloads.pop().content) == is_rounded, sheet
