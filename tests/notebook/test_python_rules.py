"""Rules in Python on a pasted table, and what a study may remember of them."""

from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import pandas as pd
import pytest

import explorer
from explorer import Chance, ExplorerError, analysis, certain, combine, dice
from explorer.gamefile.game import as_game
from tests.analysis.rules import Losses
from tests.peers import risk_by_hand

crt = explorer.table("2d6\t1:1\t2:1\t3:1\n2-5\tAE\tAR\t-\n6-8\tAR\t-\tDR\n9-12\tDR\tDE\tDE\n")
terrain = explorer.table("Terrain,Shift\nClear,-\nLow hill,1 left\n")
LOSSES = {"steps": explorer.table(pd.DataFrame({"Steps": [0, 0, 0, 1, 3]}, ["AE", "AR", "-", "DR", "DE"]))}


def column_for(strength, hill):
    return crt.odds(strength, 4) + terrain["low_hill" if hill else "clear"]


@explorer.procedure
def attack(strength: int = 13, hill: bool = True, drm: int = 0) -> Chance[str]:
    return crt.roll(column_for(strength, hill), drm)


@explorer.procedure
def steps_lost(strength: int = 12) -> Chance[int]:
    return attack(strength=strength, hill=False).chance.map(lambda end: LOSSES["steps"][end.result])


def lit(result):
    return {light.table: light.cells for light in result.lights}


def test_it_gets_a_lit_table_a_working_and_headlines():
    result = attack(drm=1)
    assert result.distribution() == {"AR": Fraction(6, 36), "-": Fraction(15, 36), "DE": Fraction(15, 36)}
    assert lit(result) == {
        "crt": {(0, 1): Fraction(6, 36), (1, 1): Fraction(15, 36), (2, 1): Fraction(15, 36)}
    }
    assert list(map(str, result.lines)) == [
        "Terrain: Low hill: 1 left",
        "CRT: 13 against 4 → 3:1 → 1 left → 2:1 → 2d6 +1",
    ]
    assert result.working.used == {"terrain": {(1, 0)}}
    assert "Result: DE: 41.7%" in repr(result)
    assert result.trace([4, 4]).outcome.result == "DE"


def test_a_cell_read_after_the_dice_lights_with_its_chance():
    result = steps_lost()
    assert result.mean("result") == Fraction(16 + 3 * 10, 36)
    assert lit(result)["losses_steps"] == {
        (2, 0): Fraction(10, 36),
        (3, 0): Fraction(16, 36),
        (4, 0): Fraction(10, 36),
    }
    assert "losses_steps" not in result.working.used


def test_edits_reach_the_rule_its_helpers_its_studies_and_its_single_rolls():
    edits = {"crt": {(0, 2): "DE"}, "losses_steps": {(4, 0): "2"}}
    edited = as_game(steps_lost).edited(edits).procedure("steps_lost")
    assert edited().mean("result") == Fraction(16 + 2 * 20, 36)
    assert edited().trace([1, 1]).outcome.result == 2
    assert list(explorer.sweep(edited, exact=True, strength=[12])["result"]) == [Fraction(56, 36)]
    assert steps_lost().mean("result") == Fraction(46, 36)


def test_a_table_pasted_again_takes_the_old_one_s_place(monkeypatch):
    monkeypatch.setitem(globals(), "crt", explorer.table("d6 | 2:1 | 3:1\n1-5 | DE | DE\n6 | AE | AE"))
    assert attack().distribution() == {"AE": Fraction(1, 6), "DE": Fraction(5, 6)}
    assert as_game(attack).tables["crt"].rows == attack().procedure.tables["crt"].rows == ("1-5", "6")


def test_tables_that_no_variable_names_are_lit_apart():
    box = SimpleNamespace(
        ours=explorer.table("d6 | Hits\n1-4 | 0\n5-6 | 1"),
        theirs=explorer.table("d6 | Hits\n1-3 | 0\n4-6 | 2"),
    )

    @explorer.procedure
    def exchange() -> Chance[Losses]:
        return combine(Losses, box.theirs.roll(), box.ours.roll())

    result = exchange()
    assert [cells[1, 0] for cells in lit(result).values()] == [Fraction(1, 2), Fraction(1, 3)]
    assert list(result.procedure.tables) == ["table", "table_2"]


def test_codes_give_a_cell_fields():
    coded = explorer.table(
        "Die;1:1\n1-3;A1/-\n4-6;-/D2R",
        "d6",
        sides=["ours", "theirs"],
        codes={"loss": ["A#", "D#"], "back": "R"},
    )

    @explorer.procedure
    def assault() -> Chance[Losses]:
        return coded.roll().map(lambda cell: Losses(cell.ours.loss, cell.theirs.loss + cell.theirs.back))

    assert assault().distribution() == {(0, 3): Fraction(1, 2), (1, 0): Fraction(1, 2)}


def test_the_table_check_sees_the_table():
    spoilt = as_game(steps_lost).edited({"crt": {(2, 2): "AE"}}).procedure("steps_lost")
    assert "3:1" in analysis.check_tables(spoilt).to_string()
    assert "3:1" not in analysis.check_tables(steps_lost).to_string()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: crt.roll(), "Say which column"),
        (lambda: crt.roll("2:2"), "no column '2:2'"),
        (lambda: crt.roll("2:1", 0.5), "whole number"),
        (lambda: terrain.roll(), "has no dice"),
        (lambda: terrain["swamp"], "no row 'swamp'"),
        (lambda: crt["7"], "takes a row and a column"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ExplorerError, match=message):
        mistake()


bonus = 0


class Settings:
    bonus = 0


def plus_global(roll):
    return roll + bonus


def by_closure(n):
    return dice("d6").roll().map(lambda roll: roll + n)


def by_default(n):
    return dice("d6").roll().map(lambda roll, n=n: roll + n)


def by_partial(n):
    return dice("d6").roll().map(partial(lambda n, roll: roll + n, n))


def by_global(n):
    global bonus
    bonus = n
    return dice("d6").roll().then(lambda roll: certain(plus_global(roll)))


def by_class(n):
    Settings.bonus = n
    return dice("d6").roll().map(lambda roll: roll + Settings.bonus)


def by_object(n, state=SimpleNamespace()):  # noqa: B008
    state.bonus = n
    return dice("d6").roll().map(lambda roll: roll + state.bonus)


def by_dictionary(n, totals={}):  # noqa: B006
    totals.update({roll: roll + n for roll in range(1, 7)})
    return dice("d6").roll().map(totals.get)


def by_side_effect(n):
    seen = []
    dice("d6").roll().map(seen.append)
    return dice("d6").roll(n + len(seen) - 6)


@pytest.mark.parametrize(
    "way", [by_closure, by_default, by_partial, by_global, by_class, by_object, by_dictionary, by_side_effect]
)
def test_a_study_never_reuses_a_roll_whose_rule_sees_something_else(way):
    @explorer.procedure
    def rule(n: int = 0) -> Chance[int]:
        return way(n)

    means = explorer.sweep(rule, exact=True, n=range(4))["result"]
    assert list(means) == [Fraction(7, 2) + n for n in range(4)]


def test_a_study_reuses_rolls_that_are_alike_and_the_next_starts_afresh(capsys, monkeypatch):
    def hit(roll):
        print("asked")
        return roll + bonus > 4

    @explorer.procedure
    def rule(men: int = 1) -> Chance[bool]:
        return dice(f"{min(men, 2)}d6").best().map(lambda roll: hit(roll))

    for added, misses in ((0, Fraction(4, 6)), (1, Fraction(3, 6))):
        monkeypatch.setitem(globals(), "bonus", added)
        chances = explorer.sweep(rule, exact=True, men=range(1, 21))["result"]
        assert list(chances) == [1 - misses] + [1 - misses**2] * 19
        assert capsys.readouterr().out.count("asked") == 12


def test_a_fight_works_out_each_kind_of_round_once(capsys):
    def lost(ours, theirs):
        print("asked")
        wins = [one > other for one, other in zip(ours, theirs, strict=False)]
        return Losses(wins.count(False), wins.count(True))

    @explorer.procedure
    def risk(attackers: int = 3, defenders: int = 2) -> Chance[Losses]:
        ours, theirs = dice(f"{min(attackers, 3)}d6").pool(), dice(f"{min(defenders, 2)}d6").pool()
        return ours.then(lambda mine: theirs.map(lambda others: lost(mine, others)))

    assert explorer.fight(risk, attackers=12, defenders=12).chance("attacker") == risk_by_hand(12, 12)
    # One, two and three dice fall in 6, 21 and 56 ways.
    assert capsys.readouterr().out.count("asked") == (6 + 21 + 56) * (6 + 21)
