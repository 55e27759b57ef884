"""Galicia against an independent reading of its chart."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer import Prohibited
from explorer.games import galicia
from tests.peers import Icepool, battle, survivors

SITUATIONS = st.fixed_dictionaries(
    {
        "attack": st.integers(1, 60),
        "defense": st.integers(0, 40),
        **dict.fromkeys(("attacker_steps", "defender_steps"), st.integers(1, 6)),
        **dict.fromkeys(("attacker_artillery", "defender_artillery"), st.integers(0, 30)),
        **dict.fromkeys(("attacker_cannot_retreat", "defender_cannot_retreat", "flank"), st.booleans()),
        "terrain": st.sampled_from(["clear", "woods"] * 5 + ["swamp"]),
        "hexside": st.sampled_from(["ridge_and_river", "none", "ridge", "river", "bridge"]),
        "przemysl": st.sampled_from(["none", "austro_hungarian", "russian"]),
    }
)
# Each alternative ruling, and a situation in which it makes a difference.
ALTERNATIVES = [
    ({"ridge_and_river": "twice"}, {"attack": 24, "hexside": "ridge_and_river"}),
    ({"shift_order": "hold_first"}, {"attack": 40, "przemysl": "austro_hungarian"}),
    ({"shift_order": "hold_first"}, {"attack": 1, "flank": True}),
    ({"low_odds": "prohibited"}, {"attack": 1}),
]


def agree(inputs):
    key = battle(**inputs)
    if key is None:
        with pytest.raises(Prohibited):
            galicia.combat(**inputs)
        return
    expected = Icepool().distribution(key)
    assert galicia.combat(**inputs).distribution() == expected
    # Sweeps and fights take a quicker path, with no working.
    assert galicia.combat.chance(galicia.combat.inputs.fill(inputs)).fractions() == expected


@pytest.mark.parametrize(
    "ruling",
    [{}, {"ridge_and_river": "twice"}, {"shift_order": "hold_first"}, {"low_odds": "prohibited"}],
    ids=str,
)
@settings(max_examples=100)
@given(SITUATIONS)
def test_seeded_situations_agree(ruling, situation):
    agree(situation | ruling)


@pytest.mark.parametrize(("ruling", "situation"), ALTERNATIVES)
def test_each_alternative_agrees_where_it_matters(ruling, situation):
    assert battle(**situation) != battle(**situation, **ruling)
    agree(situation | ruling)


def test_a_fight_agrees():
    fight = explorer.fight(
        galicia.combat, attack=9, attacker_steps=9, defense=6, defender_steps=6, retreat_ends=False
    )
    peer = Icepool()
    assert fight.distribution("attacker_left", "defender_left") == peer.fractions(
        peer.fought(9, 6, survivors)
    )
