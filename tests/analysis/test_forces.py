"""The studies on forces, and what a unit is worth.

Expected figures come from `winning`, which is the land battle written again as a plain recursion.
"""

from fractions import Fraction
from functools import cache
from itertools import product
from math import isnan

import pytest
from pytest import approx

import explorer
from explorer import ExplorerError, analysis
from explorer.analysis import worth
from explorer.gamefile.files import parse_game
from explorer.gamefile.renames import rename_variable, with_label_typed
from explorer.games import galicia
from tests.analysis.rules import risk
from tests.analysis.test_tabs import Tab
from tests.armies.opening import GAMES, game

LAND = game("land_battle.toml")
BATTLE = LAND.procedure("battle")
COUNTERS = game("counters.toml")
UNITS = ("infantry", "artillery", "tank", "fighter", "bomber")
COSTS, ATTACKS, DEFENCES = (3, 4, 6, 10, 12), (1, 2, 3, 3, 4), (2, 2, 3, 4, 1)
WINS = "Attacker wins"
ENEMY = {"defenders": "2 infantry, tank"}


def lined_up(counts):
    return tuple(unit for unit, count in enumerate(counts) for _ in range(count))


def cost(units):
    return sum(COSTS[unit] for unit in units)


@cache
def hits(needs):
    shares = [1.0]
    for need in needs:
        pairs = zip([*shares, 0], [0, *shares], strict=True)
        shares = [missed * (1 - need / 6) + hit * need / 6 for missed, hit in pairs]
    return shares


@cache
def fought(ours, theirs):
    """The attacker's chance of winning, and the mean cost that the attacker and the defender have left."""
    if not (ours and theirs):
        return float(bool(ours)), cost(ours), cost(theirs)
    needs = [ATTACKS[unit] for unit in ours]
    supported = min(ours.count(0), ours.count(1))
    needs[:supported] = [2] * supported
    dealt, taken = hits(tuple(needs)), hits(tuple(DEFENCES[unit] for unit in theirs))
    sums = [0, 0, 0]
    for (lost, share), (killed, their_share) in product(enumerate(taken), enumerate(dealt)):
        if lost or killed:
            after = fought(ours[lost:], theirs[killed:])
            sums = [total + share * their_share * figure for total, figure in zip(sums, after, strict=True)]
    return tuple(total / (1 - dealt[0] * taken[0]) for total in sums)


def winning(*counts):
    return fought(lined_up(counts), (0, 0, 2))[0]


def profit(*counts):
    _, ours, theirs = fought(lined_up(counts), (0, 0, 2))
    return 12 - theirs - (cost(lined_up(counts)) - ours)


def affordable(budget):
    every = product(*(range(budget // price + 1) for price in COSTS))
    return [counts for counts in every if 0 < cost(lined_up(counts)) <= budget]


def written(counts):
    return ", ".join(unit if n == 1 else f"{n} {unit}" for unit, n in zip(UNITS, counts, strict=False) if n)


def test_a_sweep_runs_along_the_count_of_a_unit():
    forces = {"infantry": range(1, 4), "tanks": (0, 1), "bomber": 1}
    frame = explorer.sweep(BATTLE, WINS, attackers=forces, **ENEMY)
    assert frame.columns[:2].tolist() == ["attackers.infantry", "attackers.tank"]
    assert frame[WINS].tolist() == approx([winning(n, 0, tanks, 0, 1) for n in (1, 2, 3) for tanks in (0, 1)])
    named = explorer.sweep(BATTLE, WINS, attackers="artillery", **{"attackers.infantry": [2]}, **ENEMY)
    assert named[WINS].tolist() == approx([winning(2, 1)])
    whole = explorer.sweep(BATTLE, WINS, attackers=["tank", "2 Tanks"], attacker_order=["tank"], **ENEMY)
    assert dict(zip(whole["attackers"], whole[WINS], strict=True)) == approx(
        {"tank": winning(0, 0, 1), "2 tank": winning(0, 0, 2)}
    )


def test_exact_figures_are_exact_even_where_a_battle_would_be_rounded():
    large = {"attackers": "14 infantry", "defenders": "12 infantry"}
    assert BATTLE(**large).rounded
    frame = explorer.sweep(BATTLE, WINS, exact=True, **large)
    assert frame[WINS][0].denominator.bit_count() > 1  # A rounded chance is a whole number over a power of 2.
    assert float(frame[WINS][0]) == approx(fought((0,) * 14, (0,) * 12)[0])


def test_what_matters_and_what_it_takes_add_and_remove_units():
    effects = analysis.what_matters(BATTLE, WINS, attackers="2 infantry", **ENEMY)
    effects = effects.set_index(["input", "setting"])["value"]
    assert effects["attackers.infantry", 1] == approx(winning(1))
    assert effects["attackers.bomber", 1] == approx(winning(2, 0, 0, 0, 1))
    ways = analysis.what_it_takes(BATTLE, WINS, "80%", "attackers", attackers="2 infantry", **ENEMY)
    tanks = next(n for n in range(9) if winning(2, 0, n) >= 0.8)
    assert {"attackers.tank": tanks} in ways["changes"].tolist()
    runs = analysis.least(BATTLE, WINS, "80%", attackers={"infantry": 2, "tank": range(9)}, **ENEMY)
    assert runs["first"].tolist() == [tanks]


def test_a_curve_runs_along_the_count_of_a_unit():
    plot = '[[procedures.battle.plots]]\ntitle = "Tanks"\ncurve = "attackers.tank"\nof = ["Attacker wins"]\n'
    plotted = parse_game(f"{(GAMES / 'land_battle.toml').read_text()}\n{plot}")
    (line,) = plotted.procedure("battle")(attackers="infantry", **ENEMY).figures()["Tanks"].data
    assert line.y[:4] == approx([winning(1, 0, tanks) for tanks in range(4)])

    document = rename_variable(plotted.document, "battle", "attackers", "invaders")
    for label, curve in (("Heavy tank", "invaders.heavy_tank"), ("2nd Panzer", "invaders.2nd_panzer")):
        document = with_label_typed(document, "units", 3, 0, label)
        assert plotted.revised(document).procedure("battle").plots[0].input == curve


def test_the_table_check_reaches_columns_by_adding_counters_and_finds_no_fault_in_a_roster():
    assert analysis.check_tables(COUNTERS, attackers="35th Infantry").empty
    assert analysis.check_tables(BATTLE).empty


def test_a_measure_may_be_any_formula_of_the_outcomes():
    either = 'winner == "attacker" or count(attacker_left) > 5'
    formulas = "defender_cost - attacker_cost", 'total(attacker_left, "Cost")', either
    (row,) = explorer.sweep(BATTLE, *formulas, attackers="3 infantry, tank", **ENEMY)[
        list(formulas)
    ].to_numpy()
    assert row.tolist() == approx([profit(3, 0, 1), fought((0, 0, 0, 2), (0, 0, 2))[1], winning(3, 0, 1)])

    frame = explorer.sweep(galicia.combat, "defender_loss > attacker_loss", "2 * defender_loss", exact=True)
    pairs = galicia.combat().distribution("defender_loss", "attacker_loss")
    assert frame["defender_loss > attacker_loss"][0] == sum(p for (d, a), p in pairs.items() if d > a)
    assert frame["2 * defender_loss"][0] == 2 * frame["defender_loss"][0]
    # A rule in Python: one die each, so just one army is lost.
    one_each = explorer.sweep(risk, "attacker_loss + defender_loss", attackers=1, defenders=1, exact=True)
    assert one_each["attacker_loss + defender_loss"][0] == Fraction(1)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("profit - attacker_cots", "Did you mean 'attacker_cost'"),
        ("__import__('os')", "no function"),
        ("profit + roll('d6')", "only a procedure's rules can roll"),
        ("winner if profit else winner", "a number or a condition"),
        ("attacker_left == '2 tanks'", "A force is not text"),
    ],
)
def test_a_bad_formula_says_why(formula, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.sweep(BATTLE, formula, attackers="tank", **ENEMY)


def test_trying_every_force_proves_the_best():
    told = []
    frame = analysis.best_force(BATTLE, WINS, "attackers", budget=16, progress=told.append, **ENEMY)
    expected = {written(counts): winning(*counts) for counts in affordable(16)}
    assert frame.columns.tolist() == ["force", "cost", "value"]
    assert dict(zip(frame["force"], frame["value"], strict=True)) == approx(expected)
    assert frame["value"].round(9).is_monotonic_decreasing
    assert frame.attrs["proved"]
    assert frame.attrs["Search"] == f"Proved best: all {len(expected)} forces within 16 were tried."
    assert told == sorted(told) and 0.9 < told[-1] <= 1


@pytest.mark.parametrize(
    ("measure", "figure", "lowest"),
    [(WINS, winning, False), ("profit", profit, False), ("profit", profit, True)],
)
def test_a_short_search_finds_what_exhaustive_search_does(measure, figure, lowest):
    every = affordable(30)
    frame = analysis.best_force(BATTLE, measure, "attackers", 30, lowest=lowest, tries=70, **ENEMY)
    assert frame["value"][0] == approx((min if lowest else max)(figure(*counts) for counts in every))
    assert not frame.attrs["proved"]
    assert f"{len(frame)} of {len(every)} forces" in frame.attrs["Search"]


@pytest.mark.parametrize(
    ("level", "tries", "proved"), [(0.5, None, True), (0.9, None, True), (0.99, 90, False)]
)
def test_the_cheapest_force_agrees_with_exhaustive_search(level, tries, proved):
    frame = analysis.cheapest_force(BATTLE, WINS, level, "attackers", tries=tries, **ENEMY)
    least = min(cost(lined_up(counts)) for counts in affordable(34) if winning(*counts) >= level)
    assert (frame["cost"][0], frame.attrs["proved"]) == (least, proved)
    assert frame["value"].min() >= level


def test_a_target_out_of_reach():
    frame = analysis.cheapest_force(BATTLE, WINS, "90%", "attackers", 8, **ENEMY)
    assert frame.empty
    assert (
        frame.attrs["Search"] == f"Proved out of reach: all {len(affordable(8))} forces within 8 were tried."
    )


def test_a_counter_is_bought_once_and_never_from_the_enemy():
    frame = analysis.best_force(COUNTERS, "hex_taken", "attackers", 100, cost="Steps")
    assert len(frame) == 7
    assert not frame["force"].str.contains("Rifles|Guards").any()
    moved = set(analysis.what_matters(COUNTERS, "hex_taken")["input"])
    assert {"attackers.7th_armoured", "defenders.1st_guards"} <= moved
    assert "attackers.1st_guards" not in moved


def test_a_long_search_prints_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(worth, "QUIET_SECONDS", 0)
    analysis.best_force(BATTLE, WINS, "attackers", 3, **ENEMY)
    assert "Searching" in capsys.readouterr().err


def test_what_one_more_adds_and_its_rate_of_exchange():
    frame = analysis.unit_worth(BATTLE, WINS, "attackers", attackers="2 infantry", **ENEMY).set_index("unit")
    gain = winning(2, 0, 1) - winning(2)
    assert winning(4) < winning(2, 0, 1) < winning(5)
    rate = 2 + (winning(2, 0, 1) - winning(4)) / (winning(5) - winning(4))
    assert frame.loc["Tank"].tolist() == approx([6, gain, gain / 6, rate, 3 * rate])
    assert frame.loc["Infantry", "rate"] == 1
    in_tanks = analysis.unit_worth(
        BATTLE, WINS, "attackers", against="tanks", attackers="2 infantry", **ENEMY
    )
    assert in_tanks["rate"][0] == approx((winning(3) - winning(2)) / gain)

    bargains, dear = analysis.unit_worth_figure(
        BATTLE, WINS, "attackers", attackers="2 infantry", **ENEMY
    ).data
    assert approx(3 * rate / 6 - 1) in bargains.x
    assert max(dear.x) < 0


def test_nothing_is_priced_where_no_unit_helps():
    frame = analysis.unit_worth(BATTLE, WINS, "attackers", attackers="tank", defenders="none")
    assert frame["gain"].tolist() == [0] * 5
    assert all(map(isnan, frame["rate"]))


@pytest.mark.parametrize(
    ("subject", "name", "settings", "message"),
    [
        (galicia.combat, "attack", {}, "no force among its inputs"),
        (BATTLE, "attacker", {}, "Did you mean 'attackers'"),
        (BATTLE, "attackers", {"budget": 2}, "the cheapest unit costs 3"),
        (BATTLE, "attackers", {"budget": "lots"}, "The budget takes a number"),
        (BATTLE, "attackers", {"budget": 10**9}, "limit of 1,000 units"),
        (BATTLE, "attackers", {"cost": "Prise"}, "column"),
        (BATTLE, "attackers", {"units": ["tnak"]}, "Did you mean 'Tank'"),
        (BATTLE, "attackers", {"units": []}, "no unit to buy"),
        (BATTLE, "attackers", {"tries": 0}, "tries takes"),
        (COUNTERS, "attackers", {}, "has no Cost column"),
        (LAND.edited({"units": {(0, 0): "0"}}), "attackers", {}, "Infantry has a Cost of 0"),
    ],
)
def test_bad_searches(subject, name, settings, message):
    with pytest.raises(ExplorerError, match=message):
        analysis.best_force(subject, lambda end: True, name, **settings)


SMALL = "v=1&attackers=2 infantry&defenders=2 infantry, tank"


def test_the_tab_prices_units_and_finds_forces():
    tab = Tab(f"{SMALL}&tab=worth&worth.budget=16&worth.tries=20", LAND)
    assert tab.figures()[0] == f"{winning(2):.1%}"
    assert tab.rows("prices")[2][:3] == ["Tank", "6", f"{100 * (winning(2, 0, 1) - winning(2)):+.1f} pts"]
    assert any("Not proved best" in note for note in tab.texts("rx-note"))
    tab.click(f"Try all {len(affordable(16))}")
    assert any("Proved best" in note for note in tab.texts("rx-note"))
    best = max(affordable(16), key=lambda counts: winning(*counts))
    assert tab.rows("forces")[0][0] == written(best)
    assert tab.click("Use it").figures()[0] == f"{winning(*best):.1%}"
    tab.act("option", "worth.find", "cheapest").act("option", "worth.percent", "50")
    least = min(cost(lined_up(counts)) for counts in affordable(20) if winning(*counts) >= 0.5)
    assert tab.rows("forces")[0][1] == str(least)


def test_a_formula_is_typed_on_a_tab_and_a_mistake_in_it_is_kept():
    tab = Tab(f"{SMALL}&tab=sweep&sweep.up=none&study.measure=formula", LAND)
    assert tab.figures()[0] == f"{profit(2):.2f}"
    tab.act("go", "", '{"attackers.infantry": "3"}')
    assert tab.board.session.situation.attackers == "3 infantry"
    tab.act("option", "study.formula", "profit - <b>")
    assert "The measure" in tab.texts("rx-alert")[0]
    assert tab.page.xpath("//input[@data-name='study.formula']/@value") == ["profit - <b>"]


@pytest.mark.parametrize("key", ["card", "matters", "takes", "check", "worth"])
def test_every_tab_takes_counters(key):
    tab = Tab(f"v=1&tab={key}", COUNTERS)
    assert tab.texts("rx-alert") == []
    assert tab.page.xpath("//*[@class='rx-results rx-stack']//table | //*[@data-figure]")
