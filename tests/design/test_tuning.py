"""Tunings against exhaustive search, with each rule worked out again here in plain Python."""

from fractions import Fraction
from itertools import product
from operator import ne
from random import Random

import pytest

import explorer
from explorer.design import tuning
from explorer.gamefile.files import parse_game
from explorer.games import galicia
from explorer.model.errors import InputError, LimitError, Prohibited

ROLLS = range(4)
# Each rule, and its harm in a column for two rolls of the table's die, from 0, and the toss of a coin.
RULES = {
    "once": ("harm = roll(crt, band(crt, power))", lambda cells, one, two, coin: cells[one]),
    "looked up": ('harm = crt[roll("1d4"), power]', lambda cells, one, two, coin: cells[one]),
    "after a toss": (
        'coin = roll("1d2")\nharm = coin * roll(crt, band(crt, power), drm=coin - 1)',
        lambda cells, one, two, coin: coin * cells[min(one + coin - 1, 3)],
    ),
    "in either branch": (
        'if roll("1d2") == 1:\n    harm = roll(crt, band(crt, power))\n'
        "else:\n    harm = roll(crt, band(crt, power), drm=-1)",
        lambda cells, one, two, coin: cells[max(one - coin + 1, 0)],
    ),
    "twice": (
        "harm = roll(crt, band(crt, power)) * roll(crt, band(crt, power))",
        lambda cells, one, two, coin: cells[one] * cells[two],
    ),
    "again on a 2": (
        "harm = roll(crt, band(crt, power))\nif harm == 2:\n    harm += roll(crt, band(crt, power))",
        lambda cells, one, two, coin: cells[one] + (cells[one] == 2) * cells[two],
    ),
}


def game_of(rules, columns):
    rows = "".join(f"{roll + 1} | {columns[0][roll]} | {columns[1][roll]}\n" for roll in ROLLS)
    return parse_game(
        f"format = 2\n[procedures.fire]\noutcomes = ['harm']\nrules = '''\n{rules}\n'''\n"
        "inputs = { power = { from = 1, to = 2 } }\nsituations = { Strong = { power = 2 } }\n"
        f"[tables.crt]\ndice = '1d4'\ngrid = '''\n1d4 | 1 | 2\n{rows}'''\n"
    )


def cells_of(game):
    return [tuple(map(int, column)) for column in zip(*game.tables["crt"].cells, strict=True)]


@pytest.mark.parametrize(("rule", "seed"), list(product(RULES, range(5))))
def test_a_tuning_is_the_nearest_and_then_the_fewest_of_all_tables(rule, seed):
    random, (rules, harm) = Random(f"{rule}{seed}"), RULES[rule]
    start = [tuple(random.choices(range(3), k=4)) for _ in range(2)]
    locked = {(random.randrange(4), random.randrange(2)) for _ in range(seed % 3)}
    tolerance = Fraction(random.randint(0, 4), 20)

    def figures(cells):
        harms = [harm(cells, *each) for each in product(ROLLS, ROLLS, (1, 2))]
        return Fraction(sum(harms), 32), Fraction(sum(each >= 2 for each in harms), 32)

    wanted = [figures(random.choices(range(3), k=4)) for _ in range(2)]
    if seed == 4:  # As a rule, out of reach.
        wanted[0] = Fraction(random.randint(0, 20), 10), Fraction(random.randint(0, 10), 10)

    def judged(column, cells):
        excess = sum(
            max(abs(it - aim) - tolerance, 0) for it, aim in zip(figures(cells), wanted[column], strict=True)
        )
        return excess, sum(map(ne, cells, start[column]))

    def allowed(column):
        return product(*([start[column][row]] if (row, column) in locked else range(3) for row in ROLLS))

    targets = {name: [each[at] for each in wanted] for at, name in enumerate(["harm", "harm >= 2"])}
    locks = [(row + 1, column + 1) for row, column in locked]
    proposal = explorer.tune_table(
        game_of(rules, start), targets, tolerance=tolerance, locked=locks, results=["0", "1", "2"]
    )
    best = [min(judged(column, cells) for cells in allowed(column)) for column in range(2)]
    tuned = cells_of(proposal.game)
    assert [judged(*each) for each in enumerate(tuned)] == best
    assert all(tuned[column] in allowed(column) for column in range(2))
    assert (proposal.met, proposal.proved) == (not best[0][0] + best[1][0], True)
    assert [each.actual for each in proposal.after] == [
        figures(cells)[at] for at in range(2) for cells in tuned
    ]
    if proposal.changes:
        assert ("more than once" in repr(proposal)) == (rule in ("twice", "again on a 2"))


def test_where_the_search_is_cut_short_it_says_so(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_SETS", 0)
    proposal = explorer.tune_table(
        game_of(RULES["twice"][0], [(0, 0, 1, 2)] * 2), {"harm": {1: "9/4"}}, tolerance=0
    )
    assert (sum(cells_of(proposal.game)[0]), proposal.met, proposal.proved) == (6, True, False)
    assert "not proved" in repr(proposal)


def test_keeping_the_order_takes_more_changes_and_a_situation_can_be_a_target():
    game, targets = game_of(RULES["once"][0], [(0, 1, 1, 2), (0, 1, 1, 2)]), {"harm >= 2": {1: 0.5}}
    assert cells_of(explorer.tune_table(game, targets).game) == [(0, 1, 2, 2), (0, 1, 1, 2)]
    assert cells_of(explorer.tune_table(game, targets, keep_order=True).game) == [(0, 1, 2, 2)] * 2
    assert explorer.tune_table(game, {"harm >= 2": {"Strong": 0.5}}).changes == [("3", "2", "1", "2")]


def test_galicia_is_tuned_through_its_second_roll_and_keeps_its_targets(tmp_path):
    situation, crt = {"attacker_artillery": 6, "defender_steps": 2}, galicia.combat.tables["crt"]

    def loss(game):
        return game.procedure("combat")(column="2:1", **situation).mean("defender_loss")

    aim, tolerance = loss(galicia.GAME) + Fraction(1, 4), Fraction(1, 100)
    proposal = explorer.tune_table(
        galicia, {"defender_loss": {"2:1": aim}}, tolerance=tolerance, situation=situation, locked=["7"]
    )
    assert abs(loss(proposal.game) - aim) <= tolerance
    assert (len(proposal.changes), proposal.proved) == (2, True)
    assert "7" not in [each.row for each in proposal.changes]
    singles = product(set(range(11)) - {5}, {text for row in crt.cells for text in row})
    edited = (galicia.GAME.edited({"crt": {(row, 5): text}}) for row, text in singles)
    assert all(abs(loss(each) - aim) > tolerance for each in edited)
    explorer.save_game(proposal.game, tmp_path / "tuned.toml")
    assert [each.actual for each in explorer.check_targets(explorer.open_game(tmp_path / "tuned.toml"))] == [
        loss(proposal.game)
    ]


@pytest.mark.parametrize(
    ("given", "error", "words"),
    [
        ({"targets": None}, InputError, "no targets"),
        ({"locked": ["13:1"]}, InputError, "Cannot lock"),
        ({"tolerance": -1}, InputError, "below 0"),
        ({"table": "ctr"}, InputError, "no table"),
        ({"situation": {"terrain": "swamp"}}, Prohibited, "At 1:1"),
        ({"results": [f"+{each} / -" for each in range(101)]}, LimitError, "100 different results"),
    ],
)
def test_what_cannot_be_tuned_is_refused_by_name(given, error, words):
    with pytest.raises(error, match=words):
        explorer.tune_table(galicia, **{"targets": {"defender_loss": {"1:1": 3}}} | given)
