"""A table's rows for given dice: their labels, and rows for new dice fitted to those for the old."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

from explorer.analysis.study import Job, stage
from explorer.design.ordered import MOST_SECONDS, Goal, Ideal, Problem, nearest_by_program
from explorer.gamefile.document import MOST_ROWS
from explorer.model.bands import Bands
from explorer.model.dice import Dice
from explorer.model.errors import InputError, LimitError

MOST_SINGLE_ROLLS = 36  # With more totals than this, equal rows are joined into a run.

Row = tuple[str, ...]


def check_dice(dice: Dice) -> None:
    """Refuse dice that no table could have a row for each total of."""
    if not dice.numbered:
        raise InputError(f"A table's dice must have numbers on them, and {dice} has not.")
    if len(dice.totals) > MOST_ROWS:
        raise LimitError(f"{dice} has more totals than the limit of {MOST_ROWS} rows.")


def _label(low: float, high: float) -> str:
    if low == -inf:
        return f"≤{high}"
    if high == inf:
        return f"{low}+"
    if high <= low:
        return str(low)
    if low < 0:
        return f"{low} to {high}"
    return f"{low}-{high}"


def labelled(cells: Mapping[int, Row]) -> list[Row]:
    """Rows, lowest first, from the cells for each total."""
    if len(cells) <= MOST_SINGLE_ROLLS:
        return [(str(total), *cells[total]) for total in sorted(cells)]
    rows = []
    for row, run in groupby(sorted(cells), cells.__getitem__):
        totals = list(run)
        rows.append((_label(totals[0], totals[-1]), *row))
    return rows


class Fitted(NamedTuple):
    """Rows for new dice, and how near they come to the old chances."""

    rows: list[Row]
    worst: Fraction  # The most that any result's chance has moved, in any column.
    proved: bool

    @property
    def says(self) -> str:
        """How good the fit is, in words."""
        if not self.worst:
            return "Every result keeps its chance exactly."
        words = f"No result's chance moves by more than {float(100 * self.worst):.3g} points."
        if not self.proved:
            words += " Time ran out, so a nearer fit may exist."
        return words


class _FittedColumn(NamedTuple):
    cells: list[str]  # For each new total.
    worst: Fraction
    proved: bool


def _fit_column(cells: Sequence[str], before: Dice, after: Dice, seconds: float) -> Job[_FittedColumn]:
    """`cells` has a result for each old total. Its runs of one result stay in their order."""
    run_results = []
    run_shares = []
    chances = dict.fromkeys(cells, Fraction(0))
    for result, run in groupby(zip(cells, before.totals.values(), strict=True), itemgetter(0)):
        share = Fraction(sum(ways for _, ways in run), before.ways)
        run_results.append(result)
        run_shares.append(share)
        chances[result] += share

    # It is a draft of one column, whose results are the runs and whose goals are the old chances.
    goals = []
    for result, chance in chances.items():
        worths = tuple(Fraction(other == result) for other in run_results)
        goals.append(Goal(0, worths, chance))
    problem = Problem(tuple(after.totals.values()), 1, len(run_results), tuple(goals))
    below = problem.below()
    nearest_cuts = []
    for share_below in accumulate(run_shares[:-1]):
        gaps = [abs(ways - share_below * after.ways) for ways in below]
        nearest_cuts.append(gaps.index(min(gaps)))

    found = yield from nearest_by_program(problem, Ideal([nearest_cuts]), seconds)
    worst = max(problem.miss(goal, found.table) for goal in goals)
    fitted = [run_results[run] for run in problem.cells(found.table[0])]
    return _FittedColumn(fitted, worst, found.proved)


def _outer_rows(
    rows: Sequence[Sequence[str]], bands: Bands, before: Dice, after: Dice
) -> tuple[list[Row], list[Row]]:
    """The rows that only a modifier reaches, below the new dice and above them."""
    lowest, highest = min(before.totals), max(before.totals)
    down = min(after.totals) - lowest
    up = max(after.totals) - highest
    under = []
    over = []
    for index in bands.rising:
        low, high = bands.spans[index]
        cells = rows[index][1:]
        # Modified rolls stop at the ends, so an end row that the dice reach needs no copy outside them.
        if low < lowest and (high < lowest or index != bands.rising[0]):
            under.append((_label(low + down, min(high, lowest - 1) + down), *cells))
        if high > highest and (low > highest or index != bands.rising[-1]):
            over.append((_label(max(low, highest + 1) + up, high + up), *cells))
    return under, over


def fit_rows(rows: Sequence[Sequence[str]], before: Dice, after: Dice) -> Job[Fitted]:
    """Rows for the dice `after`, from rows for the dice `before`. Each row starts with its label.

    In each column, the changes in the results' chances add up to as little as they can. A row that only a
    modifier reaches stays as far past the new dice as it was past the old.
    """
    check_dice(after)
    bands = Bands([row[0] for row in rows])
    rolled_rows = [rows[bands.index(total)][1:] for total in before.totals]
    width = len(rolled_rows[0])
    columns = []
    for done, cells in enumerate(zip(*rolled_rows, strict=True)):
        fitting = _fit_column(cells, before, after, MOST_SECONDS / width)
        column = yield from stage(fitting, done / width, (done + 1) / width)
        columns.append(column)

    new_rows = zip(*[column.cells for column in columns], strict=True)
    body = labelled(dict(zip(after.totals, new_rows, strict=True)))
    under, over = _outer_rows(rows, bands, before, after)
    fitted = [*under, *body, *over]
    if bands.rising[0] > bands.rising[-1]:
        fitted.reverse()
    fitted += [tuple(row) for index, row in enumerate(rows) if index not in bands.rising]  # Named rows.
    worst = max(column.worst for column in columns)
    return Fitted(fitted, worst, all(column.proved for column in columns))
