"""The nearest ordered table, by dynamic programming over a list of every ordered column."""

from itertools import chain, combinations_with_replacement
from math import comb, lcm

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.drafting.problem import FURTHEST, SMOOTHNESS, FoundTable, Goal, Ideal, Problem
from explorer.analysis.work import Work, stage

MOST_STATES = 9_000_000
_FINEST = 10**11  # Distances are whole numbers of a unit no finer than this, so floats add them exactly.

# A cost is complex, since numpy orders those by the real part (distance) and then the imaginary (shape).
Costs = NDArray[np.complex128]


def states(problem: Problem) -> int:
    return comb(len(problem.ways) + problem.results - 1, problem.results - 1) * problem.columns


class _Columns:
    """Every ordered column, in dictionary order of its cuts."""

    def __init__(self, problem: Problem) -> None:
        rolls, size = len(problem.ways), problem.results - 1
        every = chain.from_iterable(combinations_with_replacement(range(rolls + 1), size))
        self.problem, self.cuts = problem, np.fromiter(every, np.int16).reshape(-1, size).T.copy()
        edges = np.pad(self.cuts, ((1, 1), (0, 0)), constant_values=((0, rolls), (0, 0)))
        self.shares = np.diff((np.array(problem.below, float) / sum(problem.ways))[edges], axis=0)
        self.uses = np.diff(edges, axis=0) > 0
        # Pairs of columns that differ by one in one cut, in an order that carries a minimum all the way down.
        self._steps = []
        for at in range(size):
            for cut in reversed(range(rolls)):
                lower = np.flatnonzero((self.cuts[at] == cut) & self.uses[at + 1])
                self._steps.append((lower, lower + comb(rolls - cut - 2 + size - at, size - at - 1)))

    def _misses(self, goal: Goal) -> NDArray[np.float64]:
        value = goal.value if goal.per else min(max(goal.value, min(goal.worths)), max(goal.worths))
        off: NDArray[np.float64] = abs(np.array(goal.linear(value), float) @ self.shares) / float(goal.span)
        if not goal.per:
            return off
        per, furthest = np.array(goal.per, float) @ self.shares, np.full_like(off, float(FURTHEST))
        return np.asarray(np.minimum(np.divide(off, per, out=furthest.copy(), where=per > 0), furthest))

    def costs(self, column: int, ideal: Ideal) -> Costs:
        goals, rolls = self.problem.goals, len(self.problem.ways)
        parts = ((each / goal.span).denominator for goal in goals for each in goal.linear(goal.value))
        unit = _FINEST if any(goal.per for goal in goals) else lcm(*parts) * sum(self.problem.ways)
        distance = sum(np.rint(self._misses(it) * min(unit, _FINEST)) for it in goals if it.column == column)
        shape = (
            sum(abs(cuts - best) for cuts, best in zip(self.cuts, ideal.cuts[column], strict=True)) / rolls
        )
        shape += SMOOTHNESS * sum(self._misses(goal) for goal in ideal.goals if goal.column == column)
        return np.asarray(distance + 1j * shape)

    def best_before(self, costs: Costs) -> Costs:
        """For each column, the least cost among those that may stand on its left."""
        best = costs.copy()
        for lower, higher in self._steps:
            best[lower] = np.minimum(best[lower], best[higher])
        return best


def _cheapest(columns: _Columns, ideal: Ideal, wanted: list[int]) -> Work[list[int]]:
    """The nearest table; of those, one with the most of the `wanted` results; of those, the best shaped."""
    has = np.zeros(columns.cuts.shape[1], int)
    for bit, result in enumerate(wanted):
        has += columns.uses[result] << bit
    needs = np.arange(1 << len(wanted))
    still = needs & ~has[:, None]
    # For each column and set of results: the least cost of a table that ends there and uses them all.
    totals = [np.where(still, np.inf, columns.costs(0, ideal)[:, None])]
    for column in range(1, columns.problem.columns):
        yield column / columns.problem.columns
        before = np.take_along_axis(columns.best_before(totals[-1]), still, 1)
        totals.append(before + columns.costs(column, ideal)[:, None])
    ends = totals[-1].min(axis=0)
    need = min(needs, key=lambda need: (ends[need].real, -int(need).bit_count(), ends[need].imag))
    chosen, allowed = [], np.ones(len(has), bool)
    for total in reversed(totals):
        chosen.append(at := int(np.where(allowed, total[:, need], np.inf).argmin()))
        need, allowed = still[at, need], np.asarray((columns.cuts >= columns.cuts[:, [at]]).all(axis=0))
    return chosen[::-1]


def nearest(problem: Problem, ideal: Ideal) -> Work[FoundTable]:
    """A result that the table leaves out is asked for in another pass, each of which takes twice the room."""
    columns, wanted = _Columns(problem), list[int]()
    while True:
        span = (1 - 1 / (len(wanted) + step) ** 2 for step in (1, 2))
        chosen = yield from stage(_cheapest(columns, ideal, wanted), *span)
        unused = [at for at, uses in enumerate(columns.uses) if at not in wanted and not uses[chosen].any()]
        if not unused or states(problem) << len(wanted) + 1 > MOST_STATES:
            return FoundTable([tuple(columns.cuts[:, at].tolist()) for at in chosen], proved=True)
        wanted.append(unused[0])
