"""Expected values are counted from the printed chart: one d6 beats another by n in 6 - n ways of 36."""

from collections import Counter
from fractions import Fraction as F
from itertools import product

import pytest

from explorer import ExplorerError
from explorer.games.close_combat import GAME, assault


def by_hand(ours, theirs, edge, totals, lost=0):
    """Every pair of rolls, round after round, as (winner, attacker's loss, defender's loss, rounds)."""
    ends = Counter()
    lead = 3 if ours >= 3 * theirs else 2 if ours >= 2 * theirs else int(ours > theirs)
    for one, other in product(totals, repeat=2):
        margin, share = one - other + edge + lead, F(1, len(totals) ** 2)
        loss = {1: 0, 2: 0, 3: 1}.get(abs(margin), 1 + (abs(margin) - 4) // 3)
        if margin > 0:
            ends["attacker", lost, lost + min(loss, theirs), lost + 1] += share
        elif margin < 0:
            ends["defender", lost + min(loss, ours), lost, lost + 1] += share
        elif 1 in (ours, theirs):
            winner = "draw" if ours == theirs else "attacker" if theirs == 1 else "defender"
            ends[winner, lost + 1, lost + 1, lost + 1] += share
        else:
            ends["tie"] += share
    if tie := ends.pop("tie", 0):
        ends.update(
            {end: tie * share for end, share in by_hand(ours - 1, theirs - 1, edge, totals, lost + 1).items()}
        )
    return ends


TOTALS = {"1d6": range(1, 7), "1d10": range(1, 11), "2d6": [a + b for a in range(1, 7) for b in range(1, 7)]}


@pytest.mark.parametrize("dice", TOTALS)
@pytest.mark.parametrize(("ours", "theirs", "edge"), [(1, 1, 0), (4, 3, 0), (5, 3, -3), (2, 6, 2), (9, 4, 5)])
def test_ties_and_starred_losses_agree_with_counting_every_roll(dice, ours, theirs, edge):
    result = assault(attacker_steps=ours, defender_steps=theirs, attacker_morale=3 + edge, dice=dice)
    expected = by_hand(ours, theirs, edge, TOTALS[dice])
    assert result.distribution("winner", "attacker_loss", "defender_loss", "rounds") == expected


def test_states_retreats_and_the_advance():
    # Ahead by 6 no tie is possible: margins 1, 2 and 3 come 1, 2 and 3 ways, and the rest are 4 or more.
    assert assault(attacker_morale=9).distribution("defender_retreat", "defender_state", "advance") == {
        (1, "steady", "none"): F(1, 36),
        (1, "suppressed", "one_hex"): F(2, 36),
        (2, "disrupted", "one_hex"): F(3, 36),
        (2, "disrupted", "extended"): F(30, 36),
    }


def test_the_heavy_defeat_repaired_and_as_printed():
    # Behind by 6: margin 3 comes 3 ways, 4 to 6 come 15, 7 to 9 come 12, and 10 to 11 come 3.
    assert assault(defender_morale=9).distribution("attacker_loss", "defender_loss") == {
        (0, 0): F(3, 36),
        (1, 0): F(18, 36),
        (2, 0): F(12, 36),
        (3, 0): F(3, 36),
    }
    assert assault(defender_morale=9, heavy_defeat="as_printed").distribution(
        "attacker_loss", "defender_loss"
    ) == {
        (0, 0): F(3, 36),
        (1, 0): F(3, 36),
        (0, 1): F(15, 36),
        (0, 2): F(12, 36),
        (0, 3): F(3, 36),
    }


FLANKED = {"works": "fortification", "through_front": False}
TANKS = {"attacker_armour": True, "attacker_dots": 2}


@pytest.mark.parametrize(
    ("inputs", "edge"),
    [
        (FLANKED, 4),
        (FLANKED | {"flanked_fortification": "once"}, 2),
        (FLANKED | {"terrain": "wood", "engineers": True}, 3),
        ({"works": "trench", "through_front": False}, 2),
        ({"works": "trench", "terrain": "urban", "hill": True, "embankment": True}, -4),
        ({"engineers": True, "terrain": "village"}, -1),
        ({"attacker_dots": 3, "through_front": False}, 0),
        (TANKS | {"attacker_infantry": False}, 3),
        (TANKS | {"attacker_infantry": False, "terrain": "wood"}, 0),
        (TANKS | {"defender_armour": True, "defender_dots": 1}, 1),
        ({"defender_armour": True, "attacker_flamethrowers": True, "in_column": True}, 3),
        ({"defender_flamethrowers": True, "from_marsh": True, "across_water": True}, -4),
    ],
)
def test_modifiers(inputs, edge):
    result = assault(**inputs).distribution("winner", "attacker_loss", "defender_loss", "rounds")
    assert result == by_hand(4, 4, edge, TOTALS["1d6"])


def test_the_table_shows_the_chance_of_a_tie_and_of_each_ending():
    (light,) = assault(attacker_steps=2, defender_steps=2).lights
    assert light.cells[0, 0] == F(1, 6)
    assert light.cells[1, 0] == light.cells[1, 1] == F(5, 36) * (1 + F(1, 6))


def test_the_grid_of_dice():
    squares = {each[:2]: each for each in assault.plots[0].squares(assault(attacker_steps=5)).squares}
    assert [squares[pair].text for pair in [(3, 4), (6, 1), (1, 6)]] == ["Tie", "A+6", "D+4"]
    assert sum(each.chance for each in squares.values() if each.side == "attacker") == F(21, 36)


def told(result, faces):
    return [(event.name, event.step.text) for event in result.trace(faces).events if event.step]


def test_the_trace_gives_the_margin_and_takes_steps_from_the_side_that_loses_them():
    # 1 + 3 against 6 + 6 is a margin of 8, and so a starred loss of 2.
    for ruling, loser in [("repaired", "attacker"), ("as_printed", "defender")]:
        result = assault(defender_morale=6, heavy_defeat=ruling)
        steps = told(result, [1, 6])
        assert ("Margin", "margin -8") in steps
        assert [text for _, text in steps if "steps lost" in text] == [f"{loser}'s steps lost: +2"]
        assert getattr(result.trace([1, 6]).outcome, f"{loser}_loss") == 2


def test_the_trace_counts_the_steps_anew_after_a_tie():
    result = assault(attacker_steps=3, defender_steps=2)
    throws = [event.throw.drm for event in result.trace([1, 2, 6, 1]).events if event.throw]
    assert throws == [3 + 1, 3, 3 + 2, 3]
    assert ("After a tie", "double the steps: +2") in told(result, [1, 2, 6, 1])


def test_huge_forces_are_rounded_only_if_they_could_tie_for_too_long():
    assert assault(attacker_steps=10**6, defender_steps=3).distribution("rounds").keys() == {1, 2, 3}
    huge = assault(attacker_steps=10**6, defender_steps=10**6)
    assert huge.rounded
    assert huge.mean("rounds") == pytest.approx(1 / (1 - 1 / 6), abs=1e-9)  # Level sides tie one time in six.
    assert max(assault(attacker_steps=100, defender_steps=100).distribution("rounds")) == 100


@pytest.mark.parametrize("text", ["repeat", "AL1, AR1, repeat", "XL1"])
def test_a_cell_that_cannot_be_played_is_refused(text):
    with pytest.raises(ExplorerError, match="row 0"):
        GAME.edited({"results": {(0, 0): text}})
