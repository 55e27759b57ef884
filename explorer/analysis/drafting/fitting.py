"""A table's rows fitted to other dice: each column is a draft whose targets are its own chances."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, groupby
from typing import NamedTuple

from explorer.analysis.drafting import programs
from explorer.analysis.drafting.problem import Goal, Ideal, Problem
from explorer.analysis.drafting.rolls import Row, check_dice, label, labelled
from explorer.analysis.work import Work, stage
from explorer.core.bands import Bands
from explorer.core.dice import Dice


class Fitted(NamedTuple):
    rows: list[Row]
    worst: Fraction  # The most that any result's chance has moved, in any column.
    proved: bool

    @property
    def says(self) -> str:
        if not self.worst:
            return "Every result keeps its chance exactly."
        doubt = "" if self.proved else " Time ran out, so a nearer fit may exist."
        return f"No result's chance moves by more than {float(100 * self.worst):.3g} points.{doubt}"


def _column(cells: Sequence[str], before: Dice, after: Dice, seconds: float) -> Work[Fitted]:
    """`cells` has a result for each old total. Its runs of one result stay in their order."""
    rolls = zip(cells, before.totals.values(), strict=True)
    runs = [
        (text, Fraction(sum(ways for _, ways in run), before.ways))
        for text, run in groupby(rolls, lambda roll: roll[0])
    ]
    chances = dict.fromkeys(cells, Fraction(0))
    for text, share in runs:
        chances[text] += share
    goals = tuple(
        Goal(0, tuple(Fraction(it == text) for it, _ in runs), chance) for text, chance in chances.items()
    )
    problem = Problem(tuple(after.totals.values()), 1, len(runs), goals)
    edges, below = accumulate(share * after.ways for _, share in runs[:-1]), problem.below
    cuts = [min(range(len(below)), key=lambda cut: abs(below[cut] - edge)) for edge in edges]
    (best,), proved = yield from programs.nearest(problem, Ideal([cuts]), seconds)
    worst = max(goal.miss(problem.counts(best)) for goal in goals)
    return Fitted([(runs[at][0],) for at in problem.cells(best)], worst, proved)


def fit_rows(rows: Sequence[Sequence[str]], before: Dice, after: Dice) -> Work[Fitted]:
    """Rows for the dice `after`, from rows for the dice `before`. Each row starts with its label.

    In each column, the changes in the results' chances add up to as little as they can. A row that only a
    modifier reaches stays as far past the new dice as it was past the old.
    """
    check_dice(after)
    bands, columns = Bands([row[0] for row in rows]), []
    rolled = list(zip(*(rows[bands.index(total)][1:] for total in before.totals), strict=True))
    for at, cells in enumerate(rolled):
        fitting = _column(cells, before, after, programs.MOST_SECONDS / len(rolled))
        columns.append((yield from stage(fitting, at / len(rolled), (at + 1) / len(rolled))))
    body = {total: tuple(each.rows[at][0] for each in columns) for at, total in enumerate(after.totals)}
    lowest, highest = min(before.totals), max(before.totals)
    down, up = min(after.totals) - lowest, max(after.totals) - highest
    spans = [(*bands.each[at], rows[at][1:]) for at in bands.rising]
    # Modified rolls stop at the ends, so an end row that the dice reach needs no copy outside them.
    under = [
        (label(low + down, min(high, lowest - 1) + down), *cells)
        for low, high, cells in spans
        if low < lowest and (high < lowest or low > spans[0][0])
    ]
    over = [
        (label(max(low, highest + 1) + up, high + up), *cells)
        for low, high, cells in spans
        if high > highest and (low > highest or high < spans[-1][1])
    ]
    fitted = [*under, *labelled(body), *over][:: -1 if bands.rising[0] > bands.rising[-1] else 1]
    fitted += [tuple(row) for at, row in enumerate(rows) if at not in bands.rising]
    return Fitted(fitted, max(each.worst for each in columns), all(each.proved for each in columns))
