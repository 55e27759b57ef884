from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from explorer import analysis
from explorer.games import galicia
from tests.analysis.rules import risk


def test_one_attack_against_two():
    one, two = analysis.split_attack(risk, attackers=2, defenders=1, exact=True).itertuples()
    miss = Fraction(21, 36)
    assert (one.defender_beaten, one.attacker_loss) == (Fraction(125, 216), Fraction(91, 216))
    assert (two.defender_beaten, two.attacker_loss) == (1 - miss**2, miss + miss**2)


def test_the_second_attack_meets_a_weakened_defender():
    first = galicia.combat(attack=7, attacker_steps=3, defense=8, defender_steps=8)
    expected = Fraction(0)
    for (loss, hexes), share in first.distribution("defender_loss", "defender_retreat").items():
        second = galicia.combat(attack=6, attacker_steps=3, defense=8 - loss, defender_steps=8 - loss)
        more = sum(min(n, 8 - loss) * p for n, p in second.distribution("defender_loss").items())
        expected += share * (loss if hexes else loss + more)
    inputs = {"attack": 13, "attacker_steps": 6, "defense": 8, "defender_steps": 8}
    assert analysis.split_attack(galicia.combat, exact=True, **inputs)["defender_loss"][1] == expected


def test_the_defender_gives_way_where_it_is_set_to():
    inputs = {"attack": 8, "defense": 4, "defender_steps": 3, "retreat_ends": False, "defender_breaks_at": 1}
    assert analysis.split_attack(galicia.combat, exact=True, **inputs)["defender_beaten"][0] == Fraction(
        77, 216
    )


def test_a_retreat_counts_when_the_attacker_dies_too():
    # At 4:1 rolls 2 to 10 retreat, and no roll takes 8 steps.
    frame = analysis.split_attack(galicia.combat, attack=24, attacker_steps=2, defender_steps=8, exact=True)
    assert frame["defender_beaten"][0] == Fraction(33, 36)


def played(waves, defenders, rounds, ours_at, theirs_at, until):
    """Risk's attacks in turn, path by path: the chance of each (attackers, defenders) left."""
    left = Counter()

    def play(wave, later, spent, theirs, fought, share):
        ours = wave + sum(later) + spent
        if theirs <= theirs_at or ours <= ours_at or until(ours, theirs):
            left[ours, theirs] += share
        elif wave and (fought < rounds or not rounds):
            for (lost, hit), more in risk(attackers=wave, defenders=theirs).distribution().items():
                play(wave - lost, later, spent, theirs - hit, fought + 1, share * more)
        elif later:
            play(later[0], later[1:], spent + wave, theirs, 0, share)
        else:
            left[ours, theirs] += share

    play(waves[0], waves[1:], 0, defenders, 0, Fraction(1))
    return left


@pytest.mark.parametrize(("rounds", "ours_at", "theirs_at"), list(product((0, 1, 2), (0, 4), (0, 1))))
@pytest.mark.parametrize("until", [None, lambda ours, theirs: ours <= theirs], ids=["", "until"])
def test_both_plans_obey_the_fights_settings(rounds, ours_at, theirs_at, until):
    settings = {"rounds": rounds, "attacker_breaks_at": ours_at, "defender_breaks_at": theirs_at}
    frame = analysis.split_attack(risk, attackers=7, defenders=4, until=until, exact=True, **settings)
    for row, waves in zip(frame.itertuples(), ([7], [4, 3]), strict=True):
        left = played(waves, 4, rounds, ours_at, theirs_at, until or (lambda *_: False)).items()
        assert row.defender_beaten == sum(share for (_, theirs), share in left if theirs <= theirs_at)
        assert row.attacker_loss == sum(share * (7 - ours) for (ours, _), share in left)
        assert row.defender_loss == sum(share * (4 - theirs) for (_, theirs), share in left)
