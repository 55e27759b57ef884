"""The odds card. Expected figures come from `tests.peers`, which is Galicia written again for icepool."""

from fractions import Fraction
from math import isnan

import pytest

from explorer import ExplorerError, analysis
from explorer.games import galicia
from tests.analysis.test_tabs import Tab
from tests.peers import Icepool, battle

COLUMNS = ["1:3", "1:2", "1.5:2", "1:1", "1.5:1", "2:1", "2.5:1", "3:1", "4:1"]


def retreats(attack, defense, **inputs):
    outcomes = Icepool().distribution(battle(attack, defense, **inputs))
    return sum((share for outcome, share in outcomes.items() if outcome[3]), Fraction(0))


def card(down, across, **inputs):
    return analysis.odds_card(galicia.combat, "Defender retreats", down, across, exact=True, **inputs)


def test_a_modifier_against_the_odds_column_moves_on_from_that_column():
    flanks = card("flank", "column", defense=12)
    assert (flanks.index.name, flanks.columns.tolist()) == ("flank", COLUMNS)
    for flank in (False, True):
        expected = [retreats(attack, 12, flank=flank) for attack in (4, 6, 9, 12, 18, 24, 30, 36, 48)]
        assert flanks.loc[flank].tolist() == expected
    assert "before any modifier" in flanks.attrs["Columns"]
    assert card("column", "flank", defense=12).T.equals(flanks)


def test_a_column_that_no_strength_reaches_is_left_out():
    assert card("flank", "column", defense=1).columns.tolist() == ["1:1", "2:1", "3:1", "4:1"]


def test_against_anything_else_the_column_is_the_final_one():
    steps = card("attacker_steps", "column", attacker_steps=[4], flank=True)
    assert steps.loc[4, "2:1"] == retreats(12, 6)
    assert "final column" in steps.attrs["Columns"]


def test_two_numbers_and_a_prohibited_situation():
    strengths = card("defense", "attack", attack=range(6, 19, 6), defense=[3, 6])
    assert strengths.to_numpy().tolist() == [[retreats(a, d) for a in (6, 12, 18)] for d in (3, 6)]
    assert all(map(isnan, card("terrain", "attack").loc["swamp"]))
    figure = analysis.odds_card_figure(galicia.combat, "Defender retreats", "terrain", "attack", attack=[12])
    assert [list(row) for row in figure.data[0].text] == [["58%"], ["58%"], ["–"]]


@pytest.mark.parametrize(
    ("names", "inputs", "message"),
    [
        (("attack", "attack"), {}, "two different inputs"),
        (("attack", "flank"), {"defense": [1, 2]}, "two different inputs"),
        (("attack", "flnak"), {}, "Did you mean 'flank'"),
        (("attack", "flank"), {"attack": range(1, 100)}, "at most 40"),
    ],
)
def test_bad_cards(names, inputs, message):
    with pytest.raises(ExplorerError, match=message):
        card(*names, **inputs)


def test_the_tab_takes_a_span_of_numbers():
    span = "card.attack.from=6&card.attack.to=18&card.attack.step=6"
    tab = Tab(f"v=1&tab=card&card.across=attack&card.down=terrain&{span}")
    assert tab.rows("card")[0] == ["Clear", "28%", "58%", "83%"]
    assert "has 0 values" in tab.act("option", "card.attack.to", "2").texts("rx-alert")[0]
