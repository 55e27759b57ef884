"""Drafts against exhaustive search, with each result's worth written out here."""

from fractions import Fraction
from itertools import combinations_with_replacement, pairwise, product
from operator import le, mul
from random import Random

import pytest

import explorer
from explorer.analysis.study import finish
from explorer.design import drafting
from explorer.design.listing import ideal, nearest_by_listing
from explorer.design.ordered import Goal, Lock, Problem, nearest_by_program
from explorer.design.targets import TargetedTable
from explorer.gamefile.document import Meaning
from explorer.gamefile.game import build
from explorer.gamefile.recipe.translation import with_recipe
from explorer.model.dice import dice
from explorer.model.errors import InputError, LimitError, TableError

ODDS = ["1:2", "1:1", "2:1", "3:1"]
RESULTS = ["AE", "AR", "EX", "DR", "DE"]
WINS = "winner = attacker"
# With four steps a side.
WORTH = {
    WINS: {"DR": 1, "D2R": 1, "DE": 1},
    "attacker_loss": {"AE": 4, "A1": 1, "EX": 4},
    "defender_loss": {"EX": 4, "D1": 1, "D2R": 2, "DE": 4},
    "result = EX": {"EX": 1},
}
WAYS = {"1d4": [1] * 4, "2d2": [1, 2, 1], "2d3": [1, 2, 3, 2, 1], "1d5": [1] * 5}


def columns_of(game):
    """Each column's results, from the lowest roll up."""
    crt = game.tables["crt"]
    return list(zip(*(crt.cells[crt.bands.index(total)] for total in crt.dice.totals), strict=True))


def assert_ordered(columns, results):
    ranks = [[results.index(code) for code in column] for column in columns]
    assert all(column == sorted(column) for column in ranks)
    assert all(all(map(le, left, right)) for left, right in pairwise(ranks))


def ordered_tables(rolls, results, columns):
    every = list(combinations_with_replacement(range(results), rolls))
    tables = [(each,) for each in every]
    for _ in range(columns - 1):
        tables = [(*table, each) for table in tables for each in every if all(map(le, table[-1], each))]
    return tables


@pytest.mark.parametrize("seed", range(12))
def test_a_draft_is_as_near_as_any_ordered_table_and_uses_as_many_results(seed):
    random = Random(seed)
    name, low = random.choice(list(WAYS)), random.random() < 0.3
    order = ["AE", "A1", "AR", "EX", "D1", "D2R", "DE"]
    results = sorted(random.sample(order, 4 if name == "2d2" else 3), key=order.index)
    targets = {
        measure: {
            column: Fraction(random.randint(0, 20), 5 if "loss" in measure else 20)
            for column in random.sample(ODDS[:3], random.randint(1, 3))
        }
        for measure in random.sample([each for each in WORTH if "EX" in results or "EX" not in each], 2)
    }

    def judged(columns):
        distance = 0
        for measure, wanted in targets.items():
            worths = [WORTH[measure].get(code, 0) for code in results]
            for column, target in wanted.items():
                total = sum(
                    worths[at] * ways
                    for at, ways in zip(columns[ODDS.index(column)], WAYS[name], strict=True)
                )
                distance += abs(Fraction(total, sum(WAYS[name])) - target) / (max(worths) - min(worths) or 1)
        return distance, -len({at for column in columns for at in column})

    game = explorer.draft_table(name, ODDS[:3], results, targets, low_rolls_good=low)
    columns = [column[:: -1 if low else 1] for column in columns_of(game)]
    assert_ordered(columns, results)
    best = min(map(judged, ordered_tables(len(WAYS[name]), len(results), 3)))
    assert judged([list(map(results.index, column)) for column in columns]) == best
    assert (game.distance, game.proved) == (best[0], True)


@pytest.mark.parametrize("seed", range(5))
def test_the_two_methods_agree(seed):
    random = Random(seed)
    ways, results = random.choice([(1,) * 10, (1, 2, 3, 4, 3, 2, 1), (3, 1, 2, 2)]), random.randint(2, 5)
    measures = [tuple(Fraction(random.randint(0, 3)) for _ in range(results)) for _ in range(2)]
    goals = tuple(
        Goal(column, worths, Fraction(random.randint(0, 300), 100), Fraction(3))
        for column, worths in product(range(4), measures)
        if random.random() < 0.7
    )
    problem = Problem(ways, 4, results, goals)
    one, other = (
        finish(method(problem, ideal(problem))) for method in (nearest_by_listing, nearest_by_program)
    )
    assert one.proved and other.proved
    assert problem.distance(one.table) == problem.distance(other.table)


def wins(game):
    return [
        game.procedure("combat")(column=each).distribution("winner").get("attacker", 0)
        for each in game.tables["crt"].columns
    ]


def test_the_usual_draft_is_an_ordinary_game_in_diagonal_bands(tmp_path):
    game = explorer.draft_table("2d6", ODDS, RESULTS, {WINS: {"1:1": "35%", "3:1": "80%"}})
    assert [36 * each for each in wins(game)] == [6, 15, 21, 30]
    assert_ordered(columns_of(game), RESULTS)
    assert {code for column in columns_of(game) for code in column} == set(RESULTS)
    assert all(len(set(column)) >= 3 for column in columns_of(game))
    assert "at 1:1 is not met: the draft gives 41.7%, 6.7 points over" in repr(game)
    explorer.save_game(game, tmp_path / "draft.toml")
    opened = explorer.open_game(tmp_path / "draft.toml")
    assert [each.miss for each in explorer.check_targets(opened)] == [Fraction(1, 15), Fraction(1, 30)]


def test_the_dice_that_are_named_do_meet_the_targets():
    targets = {WINS: {"1:1": "35%", "3:1": "80%"}}
    better = explorer.draft_table("1d6", ODDS, RESULTS, targets).account.better_dice
    assert {"1d20", "d100"} <= set(better) and not {"2d6", "1d10"} & set(better)
    for name in better:
        got = wins(explorer.draft_table(name, ODDS, RESULTS, targets))
        assert max(abs(got[1] - Fraction(35, 100)), abs(got[3] - Fraction(4, 5))) <= Fraction(2, 100)


def test_a_column_with_no_target_lies_midway_between_what_its_neighbours_give():
    targets = {WINS: {"1:2": "60%", "1:1": 0, "3:1": 1}, "result = DR": {"1:2": "60%", "1:1": "60%"}}
    assert [10 * each for each in wins(explorer.draft_table("d10", ODDS, RESULTS, targets))] == [6, 6, 8, 10]


def test_columns_with_no_target_fall_evenly_between_and_go_on_outside():
    columns = [f"{each}:1" for each in range(1, 10)]
    got = wins(explorer.draft_table("d100", columns, RESULTS, {WINS: {"3:1": 0.3, "7:1": 0.7}}))
    assert [100 * each for each in got[2:7]] == [30, 40, 50, 60, 70]
    assert 0 < got[0] < got[1] < got[2] and got[6] < got[7] < got[8] < 1


@pytest.mark.parametrize(
    ("targets", "places", "words"),
    [
        (
            {WINS: {"1:2": 0.1, "1:1": 0.6, "3:1": 0.4}},
            ["1:1", "3:1"],
            "cannot go from 60% at 1:1 to 40% at 3:1",
        ),
        ({WINS: {"1:1": 0.6}, "winner = defender": {"1:1": 0.6}}, ["1:1", "1:1"], "together"),
        ({"attacker_loss": {"2:1": 5}}, ["2:1"], "from 0.00 to 4.00"),
        ({"result = DE": {"1:2": 0.5}, WINS: {"2:1": 0.3}}, ["1:2", "2:1"], "No ordered table"),
    ],
)
def test_a_conflict_gets_the_nearest_table_and_names_just_the_targets_in_it(targets, places, words):
    game = explorer.draft_table("1d10", ODDS, RESULTS, targets)
    assert_ordered(columns_of(game), RESULTS)
    assert [[each.place for each in conflict] for conflict in game.account.conflicts] == [places]
    assert words in repr(game)


@pytest.mark.parametrize("third", ["1/3", 1 / 3, Fraction(1, 3), " 1 in 3", "33,3 %"])
def test_a_figure_is_read_as_a_designer_writes_it(third):
    game = explorer.draft_table("d6", ODDS, RESULTS, {"Attacker wins": {"1-1": third}})
    assert wins(game)[1] == Fraction(1, 3)
    assert not game.account.conflicts
    assert abs(game.figures[0].miss) == (Fraction(1, 3000) if "," in str(third) else 0)


def test_meanings_a_situation_and_one_figure_for_every_column():
    meanings = {"Bloodied": {"attacker_loss": "all"}, "Stall": "NE", "Rout": "D1 DR2"}
    game = explorer.draft_table(
        "1d6", [-1, 0, 1], meanings, {"attacker_loss": 1}, situation={"attacker_steps": 2}
    )
    assert [column.count("Bloodied") for column in columns_of(game)] == [3, 3, 3]


def test_the_loss_ratio_is_a_target_too():
    for name in ("1d6", "d100"):
        game = explorer.draft_table(name, ["1:1"], ["A1", "NE", "D1"], {"loss_ratio": 1.5})
        (column,) = columns_of(game)
        assert (Fraction(column.count("D1"), column.count("A1")), game.proved) == (Fraction(3, 2), True)


@pytest.mark.parametrize(
    ("given", "error", "words"),
    [
        ({"targets": {WINS: {"1:1": 35}}}, InputError, "write 35%"),
        ({"targets": {WINS: {"5:1": 0.5}}}, InputError, "no column '5:1'"),
        ({"targets": {WINS: {"1:1": float("nan")}}}, InputError, "takes a number"),
        ({"targets": {"atacker_loss": 1}}, InputError, "Did you mean 'attacker_loss'"),
        ({"targets": [0.5]}, InputError, "Write targets like"),
        ({"results": ["AE", "ae"]}, InputError, "twice"),
        ({"results": ["AE", "Rout"]}, InputError, "Rout has no usual meaning"),
        ({"results": ["AE", "x" * 300]}, InputError, "200 characters"),
        ({"situation": {"drm": 1}}, InputError, "plain roll"),
        ({"results": "AE DE"}, InputError, "as a list"),
        ({"columns": ODDS[::-1]}, TableError, "Odds must rise"),
        ({"columns": range(31)}, LimitError, "30 columns"),
        ({"dice": "3d100"}, LimitError, "200 rows"),
    ],
)
def test_what_cannot_be_drafted_is_refused_by_name(given, error, words):
    with pytest.raises(error, match=words):
        explorer.draft_table(
            **{"dice": "1d6", "columns": ODDS, "results": RESULTS, "targets": {WINS: 0.5}} | given
        )


@pytest.mark.parametrize("method", [nearest_by_listing, nearest_by_program])
@pytest.mark.parametrize("seed", range(6))
def test_drafting_again_finds_the_nearest_table_around_the_locked_cells(seed, method, monkeypatch):
    monkeypatch.setattr(drafting, "_nearest_to_ideal", lambda problem, even, _: method(problem, even))
    random = Random(seed)
    name, results, columns = random.choice(["1d4", "2d2"]), ["AE", "D1", "DE"], ODDS[:3]
    totals = list(dice(name).totals)
    wanted = {column: Fraction(random.randint(0, 20), 5) for column in columns}
    first = explorer.draft_table(name, columns, results, {"defender_loss": dict.fromkeys(columns, 1)})
    cells = [list(column) for column in columns_of(first)]
    # The worst result on the best roll of all is out of order, and D2R is not in the list.
    exceptions = random.choice([{(2, len(totals) - 1): "AE"}, {(1, 0): "D2R"}])
    for (column, roll), code in exceptions.items():
        cells[column][roll] = code
    locks = {(0, 0): cells[0][0], **exceptions}

    def document(targets, locked):
        recipe = first.document.recipe
        chart = recipe.tables[0]
        rows = [(str(total), *row) for total, row in zip(totals, zip(*cells, strict=True), strict=True)]
        chart = chart.but(rows=rows, results={**chart.results, "D2R": Meaning(defender_loss=2)})
        saved = first.document.targets["combat"].but(measures={"defender_loss": targets}, locked=locked)
        return with_recipe(first.document.but(targets={"combat": saved}), recipe.but(tables=[chart]))

    earlier = build(document({}, [(str(totals[roll]), columns[column]) for column, roll in locks]))
    asked = document({column: str(figure) for column, figure in wanted.items()}, [])
    targets = TargetedTable(build(asked).procedure("combat"), asked.targets["combat"]).sound_targets
    game = finish(drafting.drafting(asked, targets, earlier))

    def distance(table):
        misses = []
        for column, codes in zip(columns, table, strict=True):
            losses = [WORTH["defender_loss"].get(code, 0) for code in codes]
            misses.append(abs(Fraction(sum(map(mul, losses, WAYS[name])), 4) - wanted[column]))
        return sum(misses) / 4

    allowed = []
    for table in ordered_tables(len(totals), 3, 3):
        codes = [[results[rank] for rank in column] for column in table]
        for (column, roll), code in exceptions.items():
            codes[column][roll] = code
        if codes[0][0] == locks[0, 0]:
            allowed.append(codes)
    assert list(map(list, columns_of(game))) in allowed
    assert distance(columns_of(game)) == min(map(distance, allowed)) == game.distance
    assert (
        game.account.says[0] == f"This is the nearest ordered table on {dice(name)}, given its locked cells."
    )


@pytest.mark.parametrize("method", [nearest_by_listing, nearest_by_program])
def test_a_lock_that_is_in_order_holds_its_neighbours_to_it(method):
    never_wins = Goal(1, (Fraction(0), Fraction(1)), Fraction(0))
    problem = Problem((1,) * 6, 2, 2, (never_wins,), locks=(Lock(column=0, roll=3, result=1),))
    found = finish(method(problem, ideal(problem)))
    assert (found.table, problem.distance(found.table)) == ([(3,), (3,)], Fraction(1, 2))
