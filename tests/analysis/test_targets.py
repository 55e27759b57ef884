from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import ExplorerError, Prohibited, analysis
from explorer.analysis import study
from explorer.games import close_combat, custoza, galicia, korsun

ALLOWED = {
    galicia.combat: {
        "attack": range(2, 14),
        "flank": [False, True],
        "attacker_artillery": [0, 3, 6],
        "terrain": ["clear", "swamp"],
    },
    korsun.combat: {"infantry_attack": range(0, 19, 3), "prepared": [False, True], "quality": range(-1, 3)},
    custoza.assault: {
        "attacker_cohesion": range(6, 11),
        "rear": [False, True],
        "attacker_strength": [4, 8, 12],
    },
    close_combat.assault: {"attacker_morale": range(2, 7), "attacker_flamethrowers": [False, True]},
}


@pytest.mark.parametrize("procedure", ALLOWED, ids=["galicia", "korsun", "custoza", "close_combat"])
@settings(max_examples=12)
@given(share=st.fractions(0, Fraction(11, 10), max_denominator=50), at_most=st.booleans())
def test_the_solver_agrees_with_exhaustive_search(procedure, share, at_most):
    allowed, defaults, everything = ALLOWED[procedure], procedure.inputs.defaults._asdict(), []
    for values in product(*allowed.values()):
        changes = {
            name: value for name, value in zip(allowed, values, strict=True) if value != defaults[name]
        }
        try:
            everything.append((changes, procedure(**changes).mean("defender_loss")))
        except Prohibited:
            continue
    figures = [figure for _, figure in everything]
    level = share * max(figures)
    reaching = [
        changes for changes, figure in everything if (figure <= level if at_most else figure >= level)
    ]

    frame = analysis.what_it_takes(procedure, "defender_loss", level, allowed, at_most=at_most, exact=True)
    if not reaching:
        assert list(frame["reached"]) == [False]
        assert frame["value"][0] == (min if at_most else max)(figures)
        return

    def moved(changes):
        return sum(abs(value - defaults[name]) for name, value in changes.items() if type(value) is int)

    fewest = [each for each in reaching if len(each) == min(map(len, reaching))]
    assert sorted(map(tuple, frame["changes"])) == sorted(set(map(tuple, fewest)))
    for changes in frame["changes"]:
        assert changes in fewest
        assert moved(changes) == min(moved(each) for each in fewest if each.keys() == changes.keys())


def test_seventy_percent_to_force_a_retreat():
    # 2.5:1 is the first column to retreat on 2 to 8, which is 26 rolls in 36.
    runs = analysis.least(galicia.combat, "Defender retreats", "70%", attack=range(1, 41), exact=True)
    assert list(runs.itertuples(index=False, name=None)) == [(15, 40, Fraction(26, 36))]
    ways = analysis.what_it_takes(galicia.combat, "Defender retreats", 0.7, ["attack", "flank"], attack=9)
    assert list(ways["changes"]) == [{"flank": True}, {"attack": 15}]
    figure = analysis.what_it_takes_figure(galicia.combat, "Defender retreats", 0.7, "attack")
    assert figure.data[0].x == (26 / 36,)


def test_more_is_not_always_better():
    runs = analysis.least(
        galicia.combat, "attacker_loss", "89/54", at_most=True, attack=range(1, 41), defense=12
    )
    # Strengths 6 to 8 are 1:2, which costs the attacker more than 1:3.
    assert list(zip(runs["first"], runs["last"], strict=True)) == [(1, 5), (9, 40)]


def test_a_target_out_of_reach():
    assert analysis.least(galicia.combat, "Defender retreats", 0.95, attack=range(1, 41)).empty


def test_bad_targets(monkeypatch):
    with pytest.raises(ExplorerError, match="between 0 and 1"):
        analysis.what_it_takes(galicia.combat, "Defender retreats", 70, "attack")
    with pytest.raises(ExplorerError, match="exactly one input"):
        analysis.least(galicia.combat, "defender_loss", 2)
    with pytest.raises(ExplorerError, match="list or a range"):
        analysis.what_it_takes(galicia.combat, "defender_loss", 2, {"attack": 9})
    monkeypatch.setattr(study, "MOST_SITUATIONS", 500)
    with pytest.raises(ExplorerError, match=r"limit of 500 situations.*more than 1 change"):
        analysis.what_it_takes(galicia.combat, "defender_loss", 9, ["attack", "defense"])
