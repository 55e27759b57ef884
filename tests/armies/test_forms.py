"""What forces, loops, choices and calls mean, on rules small enough to work out by hand."""

from fractions import Fraction
from itertools import product
from math import comb
from random import Random
from textwrap import indent

import numpy
import pytest

import explorer
from explorer import ExplorerError, Prohibited
from explorer.gamefile.files import parse_game
from explorer.model.errors import LimitError, NoMeaningError
from explorer.model.measures import percent
from tests.armies import hostile
from tests.armies.opening import game
from tests.capped import capped
from tests.language.sandbox import COMPONENTS, file_with, procedure_with

INPUTS = """
ours = { force = "units", default = "2 foot, ship" }
theirs = { force = "units", default = "3 foot" }
boats = { force = "boats", default = "raft" }
priority = { order = "units" }
"""
TABLES = '''
[tables.units]
grid = """
Unit | Cost | Attack | Steps | Kind
Foot | 3    | 2      | 1     | land
Ship | 8    | 4      | 2     | sea
"""
[tables.boats]
grid = """
Boat | Cost
Raft | 1
"""
'''
OTHER = """
[procedures.other]
outcomes = ["y", "left"]
rules = '''
if n == 3: forbid("no threes")
y, left = roll("d2") * n, lose(side, 1)
'''
[procedures.other.inputs]
n = { from = 1, to = 4, capped = true }
side = { force = "units", default = "ship" }
"""
LAND = game("land_battle.toml").procedure("battle")


def made(rules, outcomes=("x",), more=""):
    return parse_game(file_with(rules, outcomes, INPUTS, COMPONENTS + TABLES + OTHER + more))


def rule(rules, outcomes=("x",)):
    return made(rules, outcomes).procedure("test")


@pytest.mark.parametrize(
    ("rules", "chances"),
    [
        ("x = ours + theirs", {"5 foot, ship": 1}),
        ('x = lose(ours, 2, order="ship")', {"2 foot": 1}),
        ("x = lose(ours, 9)", {"none": 1}),
        ('x = count(ours, "ships") + total(ours, "steps")', {5: 1}),
        ('x = 0\nfor unit in ours:\n    x += unit.cost * (unit.kind == "land")', {6: 1}),
        ('x = hits(lose(ours, 3, spread=False), "d6", at_least=2, at_most="Attack")', {0: "1/2", 1: "1/2"}),
        # A rule's own words come first.
        (
            "def lose(a, b): return a - b\ncount, total, choose = 5, 2, 1\nx = lose(count, total) + choose",
            {4: 1},
        ),
        # Gambler's ruin from 3 of 10, and a loop inside a loop.
        ('x = 3\nwhile 0 < x < 10:\n    x += 2 * roll("d2") - 3', {0: "7/10", 10: "3/10"}),
        (
            "x = 0\nfor _ in range(2):\n    y = 3\n    while y == 3:\n"
            '        y = roll("d3")\n    x = y * x + 1',
            {2: "1/2", 3: "1/2"},
        ),
        # A count that nothing reads keeps no state from coming again.
        ('n, x = 0, 3\nwhile x == 3:\n    n += 1\n    x = roll("d3")', {1: "1/2", 2: "1/2"}),
        # Roll again once, on 1 to 3.
        (
            'x = roll("d6")\nif choose([False, True], most="x"):\n    x = roll("d6")',
            {1: "1/12", 2: "1/12", 3: "1/12", 4: "1/4", 5: "1/4", 6: "1/4"},
        ),
        ('x = roll("d3")\nwhile choose([False, True], least="x"):\n    x = roll("d3")', {1: 1}),
        ('y = choose([2, 1], most="x")\nx = roll("d3") if y == 1 else 2', {2: 1}),
        ("x = other(n=2).y", {2: "1/2", 4: "1/2"}),
        ('x = other(side="2 foot").left + other().left', {"foot, ship at 1": 1}),
    ],
)
def test_a_small_rule_is_exact(rules, chances):
    result = rule(rules)()
    assert not result.rounded
    assert result.distribution("x") == {value: Fraction(chance) for value, chance in chances.items()}
    assert result.trace(random=Random(0)).outcome.x in chances


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ('x = count(ours, "fott")', "Did you mean 'Foot'"),
        ('x = total(ours, "Kind")', "not a number"),
        ('x = hits(ours, "d6", at_most="Atack")', "Did you mean 'Attack'"),
        ("x = ours + boats", "different rosters"),
        ("x = ours + 1", "a force is needed"),
        ("x = lose(boats, 1, order=priority)", "an order of loss for boats"),
        ("x = lose(ours, -1)", "max(hits, 0)"),
        ('x = ours == "2 foot"', "not text"),
        ("x = choose([1, 2])", "Name the outcome"),
        ('x = choose([1, 2], most="y")', "no outcome 'y'"),
        ('x = choose(["a", "b"], most="x")', "x is text"),
        ("x = test().x", "leads back to itself"),
        ("x = other(2).y", "by name"),
        ("x = other(side=boats).y", "of the table units"),
        ("x = other(n=9).y", "from 1 to 4"),
        ('x = 1\nwhile x:\n    x = 2 if x == 2 else roll("d3") - 1', "never end. It sticks when x is 2"),
        ('x = roll("d2")\nwhile choose([True, False], most="x"):\n    pass', "may never end"),
    ],
)
def test_a_mistake_is_named_at_its_line(rules, words):
    with pytest.raises(ExplorerError) as refusal:
        rule(rules)()
    assert words in str(refusal.value) and "^" in str(refusal.value)


def test_a_large_battle_that_can_stick_says_where():
    unarmed = game("land_battle.toml").edited(
        {"units": {("Bomber", "Attack"): "0", ("Bomber", "Defence"): "0"}}
    )
    with pytest.raises(
        ExplorerError, match=r"sticks when attacker_left is .*bomber and defender_left is .*bomber"
    ):
        unarmed.procedure("battle")(attackers="30 infantry, bomber", defenders="30 infantry, bomber")


def test_what_another_procedure_forbids_is_forbidden():
    with pytest.raises(Prohibited, match="No threes"):
        rule('x = other(n=roll("d3")).y')()


def test_a_force_follows_its_edited_roster():
    edited = made('x = total(ours, "Cost") * 10 + total(ours, "Steps")').edited(
        {"units": {("Foot", "Cost"): "4", ("Ship", "Steps"): "3"}}
    )
    assert edited.procedure("test")().mean("x") == 165


def test_states_that_never_run_out_are_rounded_and_cannot_be_exact():
    procedure = rule('x = 1\nwhile roll("d4") > 1:\n    x += 1')
    result = procedure()
    assert result.rounded and "Rounded" in repr(result)
    assert result.mean("x") == pytest.approx(4, abs=1e-9)
    assert result.distribution("x")[3] == pytest.approx(9 / 64, abs=1e-12)
    assert 96 < len(result.distribution("x")) < 120  # 0.75 ** 96 is 1e-12.
    with pytest.raises(LimitError, match="cannot be exact"):
        procedure.exact()()


def test_a_loop_with_a_last_turn_stays_exact_however_unlikely_that_turn():
    result = procedure_with('x = 0\nwhile x < 600 and roll("d6") == 6:\n    x += 1')()
    assert result.distribution("x")[600] == Fraction(1, 6**600)


def test_a_rounded_chance_is_never_0_or_1_unless_it_is():
    result = LAND(attackers="120 bomber", defenders="2 infantry")
    winners = result.distribution("winner")
    assert result.rounded and 0 < winners["defender"] < 1e-50 and winners["attacker"] < 1
    assert (percent(winners["attacker"]), percent(winners["defender"])) == (">99.9%", "<0.1%")
    assert LAND(attackers="120 bomber", defenders="").distribution("winner") == {"attacker": 1}


def test_a_rounded_procedure_stays_rounded_with_its_survivors():
    duel = {"attackers": "tank", "defenders": "tank"}
    assert not LAND(**duel).with_survivors().rounded
    assert LAND.rounded()(**duel).with_survivors().rounded


def test_rounds_are_counted():
    # One against one ends in a round with a chance of 1 - 5/6 * 4/6.
    rounds = LAND(attackers="infantry", defenders="infantry").rounds()
    assert rounds.mean == pytest.approx(9 / 4, abs=1e-9)
    assert rounds.chance.mean(lambda end: end[0] == 2 and end[1].winner == "defender") == pytest.approx(
        5 / 9 * 5 / 18
    )
    # All of 20 tanks must hit, or the others must, for a second round not to come.
    rounds = LAND(attackers="20 tank", defenders="20 tank", retreat="after_rounds", limit=2).rounds()
    assert rounds.mean == pytest.approx(1 + (1 - 2**-20) ** 2, abs=1e-12)
    assert rule('x = roll("d6")')().rounds() is None


def test_a_policy_is_the_same_on_a_grid_as_state_by_state():
    inputs = {"attackers": "3 infantry, 2 tank", "defenders": "4 infantry", "retreat": "best", "prize": 5}
    (exact,), (rounded,) = LAND(**inputs).policy(), LAND.rounded()(**inputs).policy()
    assert (exact.line, exact.outcome, exact.most) == (29, "profit", True)
    assert exact.always["fight on"] == LAND(**inputs | {"retreat": "never"}).mean("profit") < exact.mean
    assert exact.always["retreat"] == LAND(**inputs | {"retreat": "after_rounds", "limit": 1}).mean("profit")
    on_grid = {tuple(decision.state.items()): decision for decision in rounded.decisions}
    assert len(on_grid) == len(exact.decisions) == 5 * 4
    for decision in exact.decisions:
        other = on_grid[tuple(decision.state.items())]
        assert other.best == decision.best and other.means == pytest.approx(decision.means)
    assert {decision.best for decision in exact.decisions} == {"fight on", "retreat"}


def test_a_trace_plays_a_battle_with_each_units_own_die_and_the_best_choice():
    result = LAND(attackers="infantry, bomber", defenders="4 infantry", retreat="best")
    traced = result.trace([1, 5, 2, 3, 3, 3])
    assert traced.outcome[:3] == ("retreat", "bomber", "3 infantry")
    assert "chooses retreat" in [event.step.text for event in traced.events if event.step]


def test_a_loops_first_round_and_what_follows_it_light_their_tables():
    rules = 'n = 0\nwhile not n:\n    n = roll(fire, "3")\nx = roll(crt, odds(crt, n, 1)).theirs'
    result = rule(rules)()
    lights = {light.table: light for light in result.lights}
    assert "the first time" in lights["fire"].name
    assert lights["fire"].cells == {(0, 1): Fraction(1, 4), (1, 1): Fraction(1, 2), (2, 1): Fraction(1, 4)}
    assert lights["crt"].cells[1, 1] == Fraction(2, 3) * Fraction(1, 2)
    assert any(line.title.endswith("first round") for line in result.lines)


def test_a_code_with_no_meaning_in_a_later_round_withholds_the_figures():
    table = '[tables.t]\ndice = "d2"\ncodes = { n = "N#" }\n'
    table += 'grid = """\nDie | 1 | 2\n1 | N1 | ??\n2 | N2 | N0\n"""'
    result = made("x = 1\nwhile x:\n    x = roll(t, x).n", more=table).procedure("test")()
    with pytest.raises(NoMeaningError):
        result.distribution("x")


def test_numbers_make_two_sides_as_forces_do():
    """With one hit a round between them, this is a race of fair coins."""
    rules = """a, d = 30, 20
while a > 0 and d > 0:
    d -= hits(min(a, 1), "d2", at_least=2)
    if d > 0:
        a -= hits(min(d, 1), "d2", at_least=2)
x = a > 0"""
    # The attacker needs 20 hits in n throws, while the defender makes fewer than 30 in n - 1.
    expected = sum(
        comb(n - 1, 19) / 2**n * sum(comb(n - 1, k) for k in range(30)) / 2 ** (n - 1) for n in range(20, 200)
    )
    result = rule(rules)()
    assert result.rounded and result.mean("x") == pytest.approx(expected, abs=1e-12)


def _wins_with_morale(size):
    """Each foot hits on a third of its throws. An attacker down to half runs on a 1 of a d4."""
    falls = [[comb(n, hits) * 2 ** (n - hits) / 3**n for hits in range(n + 1)] for n in range(size + 1)]
    wins = numpy.zeros((size + 1, size + 1))  # By what each side has left, just after a round.
    wins[1:, 0] = 1
    for ours, theirs in product(range(1, size + 1), repeat=2):
        our_rows = numpy.maximum(ours - numpy.arange(theirs + 1), 0)
        their_columns = numpy.maximum(theirs - numpy.arange(ours + 1), 0)
        onward = falls[theirs] @ wins[numpy.ix_(our_rows, their_columns)] @ falls[ours]
        stands = 3 / 4 if 2 * ours <= size else 1
        wins[ours, theirs] = stands * onward / (1 - stands * falls[ours][0] * falls[theirs][0])
    return wins[size, size]


@pytest.mark.parametrize(
    "check",
    [
        'if 2 * count(a) <= count(ours) and roll("d4") == 1:\n        break',
        'routed = 2 * count(a) <= count(ours) and roll("d4") == 1',
    ],
    ids=["break", "flag"],
)
def test_a_morale_check_leaves_a_battle_its_two_sides(check):
    rules = f"""a, d, routed = ours, theirs, False
while a and d and not routed:
    dealt, taken = hits(a, "d6", at_most="Attack"), hits(d, "d6", at_most="Attack")
    a, d = lose(a, taken), lose(d, dealt)
    {check}
x = count(a) > 0 and not d"""
    result = rule(rules)(ours="60 foot", theirs="60 foot")
    assert result.mean("x") == pytest.approx(_wins_with_morale(60), abs=1e-9)


def test_one_round_between_forces_is_fought_on_as_its_own_loop_would_be():
    round_ = """dealt, taken = hits({0}, "d6", at_most="Attack"), hits({1}, "d6", at_most=2)
attacker_left, defender_left = lose({0}, taken), lose({1}, dealt)"""
    inputs = INPUTS.replace("ours", "attackers").replace("theirs", "defenders")
    looped = "attacker_left, defender_left = attackers, defenders\nwhile attacker_left and defender_left:\n"
    looped += indent(round_.format("attacker_left", "defender_left"), "    ")
    once, whole = (
        procedure_with(rules, ("attacker_left", "defender_left"), inputs, TABLES)
        for rules in (round_.format("attackers", "defenders"), looped)
    )
    steps = whole().chance.map(lambda end: (end.attacker_left.steps, end.defender_left.steps))
    assert explorer.fight(once).distribution("attacker_left", "defender_left") == steps.fractions()
    assert not whole.carry_over


def test_counting_rounds_keeps_the_best_choices():
    result = LAND(attackers="20 infantry, 9 tank", defenders="28 infantry", retreat="best", prize=5)
    winners = result.rounds("winner").chance.map(lambda end: end[1].winner).fractions()
    assert winners == pytest.approx(result.distribution("winner"), abs=1e-11)


def test_the_working_of_a_huge_battle_does_not_give_a_starting_force_as_what_is_left():
    titles = [line.title for line in LAND(attackers="100 tank", defenders="100 infantry").lines]
    assert "Winner" in titles and "Attacker left" not in titles


def test_each_limit_gives_a_quick_refusal():
    """With an eighth of the steps of work, and so of the time and memory, to keep the test short."""
    calls = [f"use({name!r})" for name in hostile.RULES]
    setup = """
import numpy
from explorer.language.solver import solver
from tests.armies.hostile import use
numpy.linalg.inv(numpy.eye(200))  # So that its buffers are not counted.
solver.MOST_WORK //= 8
"""
    answers = capped(*calls, setup=setup, megabytes=120, seconds=4)
    for (name, (_, words)), answer in zip(hostile.RULES.items(), answers, strict=True):
        assert "Error: " in answer[:20] and words in answer, name
