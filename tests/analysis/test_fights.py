import weakref
from collections import Counter
from fractions import Fraction
from functools import cache
from math import ceil, inf, isnan
from random import Random
from typing import NamedTuple

import pytest

import explorer
from explorer import Chance, ExplorerError, Prohibited, analysis, certain, dice
from explorer.analysis import fight_chain, fight_solving
from explorer.games import close_combat, custoza, galicia, korsun
from explorer.language.solver import chain
from tests.analysis.rules import Losses, risk, ruin
from tests.shared import SHARED, needs_shared

LEFT = ("attacker_left", "defender_left")


def even(size):
    return dict.fromkeys(("attack", "defense", "attacker_steps", "defender_steps"), size)


def brute_force(start, step):
    """Every ending, by plain recursion on fractions. `step` gives the next states, or None at an end."""

    @cache
    def endings(state):
        onward = step(*state)
        if onward is None:
            return {state: Fraction(1)}
        again = sum(share for following, share in onward if following == state)
        total = Counter()
        for following, share in onward:
            for ending, more in endings(following).items() if following != state else ():
                total[ending] += share * more / (1 - again)
        return total

    left = Counter()
    for ending, share in endings(start).items():
        left[ending[:2]] += share
    return dict(left)


def by_steps(result, ours, theirs, retreat_ends):
    """Next states, as steps left and whether a retreat has ended the fight."""
    names = ("attacker_loss", "defender_loss", "attacker_retreat", "defender_retreat")
    return [
        ((max(ours - lost, 0), max(theirs - inflicted, 0), retreat_ends and any(hexes)), share)
        for (lost, inflicted, *hexes), share in result.distribution(*names).items()
    ]


def test_galicia_twelve_a_side():
    fight = explorer.fight(galicia.combat, retreat_ends=False, **even(12))
    figures = {result: round(float(share), 9) for result, share in fight.distribution("result").items()}
    assert figures == {"attacker": 0.028595982, "defender": 0.967551389, "neither": 0.003852628}
    assert sum(fight.frame()["exact"]) == 1


@pytest.mark.parametrize("retreat_ends", [True, False])
@pytest.mark.parametrize("cost", ["share", "point", "step"])
def test_galicia_agrees_with_brute_force(retreat_ends, cost):
    def strength(full, steps, left):
        if cost == "point":
            return max(full - (2 * steps - left), 1)
        return ceil(full * (Fraction(left, 2) if cost == "share" else ceil(left / 2)) / Fraction(steps))

    def step(ours, theirs, over):
        if over or not (ours and theirs):
            return None
        result = galicia.combat(
            attack=strength(11, 4, ours),
            defense=strength(5, 3, theirs),
            attacker_steps=ceil(ours / 2),
            defender_steps=ceil(theirs / 2),
            defender_artillery=3,
        )
        return by_steps(result, ours, theirs, retreat_ends)

    inputs = {"attack": 11, "defense": 5, "attacker_steps": 4, "defender_steps": 3, "defender_artillery": 3}
    fight = explorer.fight(
        galicia.combat, levels_per_step=2, level_cost=cost, retreat_ends=retreat_ends, **inputs
    )
    assert fight.distribution(*LEFT) == brute_force((8, 6, False), step)


def test_a_side_that_cannot_retreat_stands():
    trapped = {"attacker_cannot_retreat": True, "defender_cannot_retreat": True}
    endings = explorer.fight(galicia.combat, attack=18, **trapped).distribution(*LEFT)
    assert all(0 in left for left in endings)


@pytest.mark.parametrize("retreat_ends", [True, False])
def test_korsun_agrees_with_brute_force(retreat_ends):
    held = {"attacker_armor": 3, "defender_armor": 1, "defender_policy": "retreat"}

    def situation(ours, theirs):
        strengths = {"infantry_attack": ceil(9 * ours / 4), "armor_attack": ceil(5 * ours / 4)}
        return (
            held
            | strengths
            | {"defense": ceil(7 * theirs / 3), "attacker_steps": ours, "defender_steps": theirs}
        )

    def step(ours, theirs, over):
        if ours and theirs and not over:
            return by_steps(korsun.combat(**situation(ours, theirs)), ours, theirs, retreat_ends)
        return None

    fight = explorer.fight(korsun.combat, retreat_ends=retreat_ends, **situation(4, 3))
    assert fight.distribution(*LEFT) == brute_force((4, 3, False), step)


@pytest.mark.parametrize("retreat_ends", [True, False])
def test_close_combat_agrees_with_brute_force(retreat_ends):
    def step(ours, theirs, over):
        if ours and theirs and not over:
            result = close_combat.assault(attacker_steps=ours, defender_steps=theirs, terrain="wood")
            return by_steps(result, ours, theirs, retreat_ends)
        return None

    inputs = {"attacker_steps": 4, "defender_steps": 3, "terrain": "wood"}
    fight = explorer.fight(close_combat.assault, retreat_ends=retreat_ends, **inputs)
    assert fight.distribution(*LEFT) == brute_force((4, 3, False), step)


@pytest.mark.parametrize("retreat_ends", [True, False])
@pytest.mark.parametrize("fire_strength", [0, 12])
def test_custoza_fire_then_assaults_agree_with_brute_force(retreat_ends, fire_strength):
    def step(ours, theirs, our_status, their_status, phase):
        if phase == "over" or not (ours and theirs) or "routed" in (our_status, their_status):
            return None
        if phase == "fire":
            hits = custoza.fire(strength=12, firer_type="artillery", target_strength=theirs, terrain="woods")
            return [
                ((ours, theirs - loss, our_status, status, "assault"), share)
                for (loss, status), share in hits.distribution("target_loss", "target_final_status").items()
            ]
        result = custoza.assault(
            attacker_strength=ours,
            defender_strength=theirs,
            attacker_status=our_status,
            defender_status=their_status,
            terrain="woods",
        )
        names = ("winner", "attacker_loss", "defender_loss", "attacker_final_status", "defender_final_status")
        return [
            ((ours - a, theirs - d, *statuses, "over" if retreat_ends and winner != "draw" else phase), share)
            for (winner, a, d, *statuses), share in result.distribution(*names).items()
        ]

    inputs = {"attacker_strength": 3, "defender_strength": 2, "terrain": "woods", "firer": "artillery"}
    fight = explorer.fight(custoza.assault, retreat_ends=retreat_ends, fire_strength=fire_strength, **inputs)
    start = (3, 2, "good_order", "good_order", "fire" if fire_strength else "assault")
    assert fight.distribution(*LEFT) == brute_force(start, step)


def test_an_edited_fire_table_reaches_the_fire_before_an_assault():
    table = custoza.GAME.tables["fire"]
    deadly = {(row, column): "3" for row in range(len(table.rows)) for column in range(len(table.columns))}
    assault = custoza.GAME.edited({"fire": deadly}).procedure("assault")
    fight = explorer.fight(assault, fire_strength=5, defender_strength=3)
    assert (fight.chance("attacker"), fight.mean_rounds) == (1, 0)
    assert "Fire ends it first" in repr(fight)


@needs_shared
def test_risk_gives_the_published_table():
    lines = (SHARED / "cases/published.md").read_text().splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line[:3] in {f"| {n}" for n in range(1, 6)}]
    assert len(rows) == 5
    for attackers, *figures in rows:
        battles = (explorer.fight(risk, attackers=int(attackers), defenders=n) for n in range(1, 6))
        assert [f"{float(each.chance('attacker')):.3f}" for each in battles] == figures


def test_risk_by_hand():
    # Two dice beat one 125 times in 216, and one beats one 15 times in 36.
    fight = explorer.fight(risk, attackers=2, defenders=1)
    assert fight.chance("attacker") == Fraction(125, 216) + Fraction(91, 216) * Fraction(15, 36)
    assert fight.mean_rounds == 1 + Fraction(91, 216)
    rounds = fight.by_round(exact=True)
    assert list(rounds["undecided"]) == [1, Fraction(91, 216), 0]
    assert list(rounds["attacker_left"])[:2] == [2, 2 - Fraction(91, 216)]


@pytest.mark.parametrize(("ours", "theirs"), [(1, 1), (2, 3), (17, 23)])
def test_a_fight_that_cycles_is_solved(ours, theirs):
    fair = explorer.fight(ruin, attackers=ours, defenders=theirs)
    assert (fair.chance("attacker"), fair.mean_rounds) == (Fraction(ours, ours + theirs), ours * theirs)
    long_odds = explorer.fight(ruin, attackers=ours, defenders=theirs, wins_on=5)
    assert long_odds.chance("attacker") == Fraction(2**ours - 1, 2 ** (ours + theirs) - 1)


def test_a_fight_that_cycles_every_way():
    @explorer.procedure
    def melee(attackers: int = 5, defenders: int = 5) -> Chance[Losses]:
        def losses(ours, theirs):
            return Losses(max(ours, attackers - 8), max(theirs, defenders - 8))

        return explorer.combine(losses, dice("1d3").roll(-2), dice("1d3").roll(-2))

    def chance(ours, theirs):
        return explorer.fight(melee, attackers=ours, defenders=theirs).chance("attacker")

    # From any state the chance is the mean of those in the nine states that can follow.
    assert 9 * chance(6, 3) == sum(chance(ours, theirs) for ours in (5, 6, 7) for theirs in (2, 3, 4))
    fight = explorer.fight(melee)
    assert 2 * fight.chance("attacker") + fight.chance("neither") == 1


def solved(steps, start):
    """Each ending's chance and the mean rounds, by Gaussian elimination on the expected visits."""
    states = list(steps)
    rows = [[Fraction(a == b) - steps[b].get(a, 0) for b in states] + [Fraction(a == start)] for a in states]
    for at in range(len(states)):
        rows[at] = [each / rows[at][at] for each in rows[at]]
        for other, row in enumerate(rows):
            if other != at and row[at]:
                rows[other] = [ours - row[at] * theirs for ours, theirs in zip(row, rows[at], strict=True)]
    endings = Counter()
    for state, row in zip(states, rows, strict=True):
        endings.update({each: row[-1] * share for each, share in steps[state].items() if each not in steps})
    return +endings, sum(row[-1] for row in rows)


@pytest.mark.parametrize("seed", range(30))
def test_any_small_fight_agrees_with_elimination(seed):
    random = Random(seed)
    # Five faces do anything, reinforcements included. The sixth makes sure that the fight can end.
    faces = {
        (ours, theirs): [
            (random.randint(max(ours - 4, -2), 2), random.randint(max(theirs - 4, -1), 1)) for _ in range(5)
        ]
        + [(1, 0)]
        for ours in range(1, 5)
        for theirs in range(1, 5)
    }

    @explorer.procedure
    def brawl(attackers: int = 3, defenders: int = 3) -> Chance[Losses]:
        return dice("1d6").roll().map(lambda roll: Losses(*faces[attackers, defenders][roll - 1]))

    steps = {}
    for (ours, theirs), losses in faces.items():
        onward = Counter((max(ours - lost, 0), theirs - inflicted) for lost, inflicted in losses)
        steps[ours, theirs] = {state: Fraction(ways, 6) for state, ways in onward.items()}
    fight = explorer.fight(brawl)
    assert (fight.distribution(*LEFT), fight.mean_rounds) == solved(steps, (3, 3))


def test_a_loss_that_is_not_whole_is_refused():
    @explorer.procedure
    def nibble(attackers: int = 2, defenders: int = 2) -> Chance[Losses]:
        return certain(Losses(Fraction(1), Fraction(1, 2)))

    with pytest.raises(ExplorerError, match="whole numbers, not 1/2"):
        explorer.fight(nibble)


class Tide(NamedTuple):
    attacker_loss: int
    defender_loss: int
    dug_in: bool
    night: bool


@explorer.procedure(forces=("besiegers", "garrison"))
def siege(besiegers: int = 1, garrison: int = 1, dug_in: bool = False, night: bool = False) -> Chance[Tide]:
    if dug_in:
        return certain(Tide(0, 0, True, not night))
    return dice("1d6").roll().map(lambda roll: Tide(roll in (1, 2), roll in (2, 3), roll == 4, not night))


def test_stalemate_and_mutual_destruction_are_outcomes():
    quarter = Fraction(1, 4)
    expected = dict.fromkeys(("attacker", "defender", "neither", "stalemate"), quarter)
    assert explorer.fight(siege).distribution("result") == expected
    last = explorer.fight(siege).by_round().iloc[-1]
    assert last["stalemate"] == pytest.approx(0.25, abs=0.001)
    assert explorer.fight(siege, dug_in=True, rounds=5).chance("undecided") == 1


def test_a_round_in_which_nothing_can_happen_is_a_stalemate():
    @explorer.procedure
    def glare(attackers: int = 1, defenders: int = 1) -> Chance[Losses]:
        return certain(Losses(0, 0))

    assert (
        explorer.fight(glare).chance("stalemate") == explorer.fight(glare, rounds=3).chance("stalemate") == 1
    )


@explorer.procedure
def mending(attackers: int = 3, defenders: int = 3) -> Chance[Losses]:
    """The attacker is hurt at full strength and mends otherwise. Nothing happens to the defender."""
    return certain(Losses(1 if attackers == 3 else -1, 0))


def test_an_endless_fight_claims_no_figure_that_never_settles():
    fight = explorer.fight(mending)
    assert fight.distribution("result", *LEFT) == {("stalemate", None, 3): 1}
    assert fight.mean_rounds == inf
    assert isnan(fight.measure("attacker_left")) and isnan(fight.measure("attacker_left = 2"))
    assert (fight.measure("defender_left"), fight.measure("attacker_left >= 2")) == (3, 1)
    assert fight.frame()["attacker_left"].isna().all()
    assert "never ends" in repr(fight) and "Rounds" not in repr(fight)
    assert explorer.fight(mending, rounds=5).distribution("attacker_left") == {2: 1}


def test_a_stalemate_lasts_as_long_as_it_may():
    @explorer.procedure
    def truce(attackers: int = 2, defenders: int = 1) -> Chance[Losses]:
        rolled = dice("1d2").roll().map(lambda roll: Losses(2 - roll, roll - 1))
        return rolled if attackers == 2 else certain(Losses(0, 0))

    assert explorer.fight(truce).mean_rounds == inf
    assert explorer.fight(truce, rounds=7).mean_rounds == Fraction(1 + 7, 2)


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"defender_breaks_at": 2}, "defender is set to give way when down to 2, and starts with 2"),
        ({"attacker_breaks_at": 5}, "attacker is set to break off when down to 5, and starts with 3"),
        ({"until": lambda ours, theirs: ours > theirs}, "until(3, 2) is true from the start"),
        ({"attacker_breaks_at": 5, "rounds": 2}, "attacker is set to break off"),
    ],
)
def test_a_fight_that_ends_before_its_first_round_says_why(settings, why):
    assert why in repr(explorer.fight(risk, **settings))
    assert "No round" not in repr(explorer.fight(risk))


def test_one_round_is_the_procedure_itself():
    inputs = {"attack": 12, "attacker_steps": 9, "defender_steps": 9}
    fight, once = explorer.fight(galicia.combat, rounds=1, **inputs), galicia.combat(**inputs)
    losses = ("attacker_loss", "defender_loss")
    assert fight.distribution(*losses) == once.distribution(*losses)
    assert fight.chance("attacker") == 1 - once.distribution("defender_retreat")[0]
    assert fight.measure("loss_ratio") == once.mean("defender_loss") / once.mean("attacker_loss")


def test_enough_rounds_are_a_fight_to_the_finish():
    long, whole = (explorer.fight(risk, attackers=6, defenders=5, rounds=n) for n in (20, 0))
    assert long.distribution() == whole.distribution()
    assert long.mean_rounds == whole.mean_rounds


def test_breaking_off():
    lose = Fraction(441, 1296)  # Three dice against one.
    for rule in ({"attacker_breaks_at": 3}, {"until": lambda ours, theirs: ours <= 3 * theirs}):
        fight = explorer.fight(risk, attackers=5, defenders=1, **rule)
        assert fight.distribution("result") == {"attacker": 1 - lose**2, "broken_off": lose**2}
    assert explorer.fight(risk, attackers=1, defenders=2, defender_breaks_at=1).chance(
        "attacker"
    ) == Fraction(55, 216)


def test_a_prohibited_first_round_is_refused_and_a_later_one_breaks_off():
    with pytest.raises(Prohibited, match="swamp"):
        explorer.fight(galicia.combat, terrain="swamp")
    fight = explorer.fight(galicia.combat, attack=4, defense=10, defender_steps=9, low_odds="prohibited")
    assert 0 < fight.chance("broken_off") < 1


def test_long_fractions_print_as_decimals():
    fight = explorer.fight(galicia.combat, retreat_ends=False, **even(30))
    assert fight.chance("defender").denominator > 10**50
    assert len(repr(fight.chance("defender"))) < 15
    assert max(map(len, fight.frame().to_string().splitlines())) < 140


def test_a_fight_that_would_keep_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(fight_chain, "MOST_BYTES", 1_000_000)
    with pytest.raises(ExplorerError, match="limit of 1 MB"):
        explorer.fight(close_combat.assault, attacker_steps=20, defender_steps=20, retreat_ends=False)


def test_a_fight_keeps_no_rolls():
    rolls = []

    class Watched(Chance):
        """Has no slots, so that it can be weakly referred to."""

    @explorer.procedure
    def duel(attackers: int = 9, defenders: int = 9) -> Chance[Losses]:
        roll = Watched({Losses(1, 0): 1, Losses(0, 1): 1}, 2)
        rolls.append(weakref.ref(roll))
        return roll

    fight = explorer.fight(duel)
    assert fight.chance("attacker") == Fraction(1, 2)
    assert len(rolls) >= 81
    assert sum(each() is not None for each in rolls) <= 1


def test_limits(monkeypatch):
    @explorer.procedure
    def hydra(attackers: int = 1, defenders: int = 1) -> Chance[Losses]:
        return dice("1d2").roll().map(lambda roll: Losses(0, 1 if roll == 1 else -1))

    with pytest.raises(ExplorerError, match="200 rounds"):
        explorer.fight(risk, rounds=201)
    monkeypatch.setattr(fight_chain, "MOST_STATES", 500)
    with pytest.raises(ExplorerError, match="limit of 500 states"):
        explorer.fight(hydra)
    assert explorer.fight(hydra, rounds=3).chance("attacker") == Fraction(5, 8)
    monkeypatch.setattr(fight_solving, "MOST_MOVES", 10)
    with pytest.raises(ExplorerError, match="limit of 10 moves"):
        explorer.fight(hydra, rounds=20)


def test_a_fight_that_is_too_long_for_fractions_is_rounded(monkeypatch):
    fights = [
        lambda: explorer.fight(ruin, attackers=20, defenders=20),
        lambda: explorer.fight(risk, attackers=15, defenders=15),
    ]
    exact = [fight() for fight in fights]
    monkeypatch.setattr(chain, "MOST_CYCLE_WORK", 10_000)
    monkeypatch.setattr(chain, "MOST_BITS_EACH", 64)
    for fight, whole in zip(fights, exact, strict=True):
        rounded = fight()
        assert rounded.rounded and not whole.rounded and "Rounded" in repr(rounded)
        assert rounded.distribution() == pytest.approx(whole.distribution(), abs=1e-12)
        assert rounded.mean_rounds == pytest.approx(whole.mean_rounds)
    with pytest.raises(ExplorerError, match="too long"):
        explorer.fight(close_combat.assault.exact(), attacker_steps=9, defender_steps=9, retreat_ends=False)


def test_a_rounded_fight_drops_only_what_is_negligible_of_its_rounds():
    inputs = {"attacker_steps": 22, "defender_steps": 20, "retreat_ends": False}
    exact = explorer.fight(close_combat.assault, **inputs)
    rounded = explorer.fight(close_combat.assault.rounded(), **inputs)
    chances = rounded.distribution()
    assert all(
        abs(chances.get(ending, 0) - chance) < 1e-10 for ending, chance in exact.distribution().items()
    )
    inputs |= {"attacker_steps": 6, "defender_steps": 5}
    exact, rounded = (
        explorer.fight(rule, **inputs) for rule in (close_combat.assault, close_combat.assault.rounded())
    )
    assert rounded.by_round().to_numpy() == pytest.approx(exact.by_round().to_numpy(), abs=1e-10)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: explorer.fight(galicia.movement), "does not say how losses carry over"),
        (lambda: explorer.fight(3), "Expected a game or a procedure"),
        (lambda: explorer.fight(galicia.combat, round=2), "Did you mean 'rounds'"),
        (lambda: explorer.fight(risk).chance("atacker"), "Did you mean 'attacker'"),
        (lambda: analysis.split_attack(risk, attackers=1), "too small to be split"),
        (lambda: analysis.split_attack(risk, first_share=1), "between 0 and 1"),
    ],
)
def test_bad_questions(ask, message):
    with pytest.raises(ExplorerError, match=message):
        ask()
