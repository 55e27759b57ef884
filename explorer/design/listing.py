"""The nearest ordered table, by dynamic programming over a list of every ordered column."""

from collections import defaultdict
from fractions import Fraction
from itertools import chain, combinations_with_replacement
from math import comb, lcm

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.study import Job, stage
from explorer.design.problem import FURTHEST, SMOOTHNESS, FoundTable, Goal, Ideal, Problem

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


def _cheapest(columns: _Columns, ideal: Ideal, wanted: list[int]) -> Job[list[int]]:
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


def nearest_by_listing(problem: Problem, ideal: Ideal) -> Job[FoundTable]:
    """A result that the table leaves out is asked for in another pass, each of which takes twice the room."""
    columns, wanted = _Columns(problem), list[int]()
    while True:
        span = (1 - 1 / (len(wanted) + step) ** 2 for step in (1, 2))
        chosen = yield from stage(_cheapest(columns, ideal, wanted), *span)
        unused = [at for at, uses in enumerate(columns.uses) if at not in wanted and not uses[chosen].any()]
        if not unused or states(problem) << len(wanted) + 1 > MOST_STATES:
            return FoundTable([tuple(columns.cuts[:, at].tolist()) for at in chosen], proved=True)
        wanted.append(unused[0])


Floats = NDArray[np.float64]

_OVERHANG = (
    1.25  # The bands laid end to end, over the rolls: so the worst result leaves as the best comes in.
)
_RESERVE = 0.45  # An outer column keeps this much of the way to a column that is all one result.


def _filled(problem: Problem) -> list[Goal]:
    """The goals, and for each column between two of a measure's, the value on the straight line."""
    by_measure: dict[object, dict[int, Goal]] = defaultdict(dict)
    for goal in sorted(problem.goals, key=lambda goal: goal.column):
        held = goal.value if goal.per else min(max(goal.value, min(goal.worths)), max(goal.worths))
        by_measure[goal.worths, goal.per][goal.column] = goal._replace(value=held)
    filled = []
    for goals in by_measure.values():
        values = [float(goal.value) for goal in goals.values()]
        for column in range(min(goals), max(goals) + 1):
            value = Fraction(np.interp(column, list(goals), values)).limit_denominator(10**4)
            filled.append(goals[min(goals)]._replace(column=column, value=value))
    return filled


def _line(goal: Goal) -> tuple[Floats, float]:
    """The goal's miss is `slopes @ chances + constant`, given the chance of rolling under each cut."""
    worths = np.array(goal.linear(goal.value), float) / float(goal.span)
    return -np.diff(worths), worths[-1]


def _in_order(chances: Floats, axis: int) -> Floats:
    """Made to rise along an axis, meeting half way where it falls."""
    from_end = np.flip(np.minimum.accumulate(np.flip(chances, axis), axis), axis)
    return np.asarray((np.maximum.accumulate(chances, axis) + from_end) / 2)


def ideal(problem: Problem) -> Ideal:
    rolls, last, goals = len(problem.ways), problem.columns - 1, _filled(problem)
    places, below = np.arange(rolls + 1), np.array(problem.below, float) / sum(problem.ways)
    width = max(_OVERHANG * rolls / problem.results, 1)
    middle = rolls / 2 + width * (np.arange(1, problem.results) - problem.results / 2)
    reach = middle[-1]  # Slid so far either way, a column is all one result.

    def chances_at(slides: Floats) -> Floats:
        return np.asarray(np.interp(middle - slides[:, None], places, below))

    # Each targeted column slides along the bands to where it best meets its goals.
    usual = np.linspace(-1, 1, problem.columns) * min(reach / 2, last * width / 2)
    trials, slides = np.linspace(-reach, reach, 401), {}
    for column in sorted({goal.column for goal in goals}):
        lines = [_line(goal) for goal in goals if goal.column == column]
        misses = sum((chances_at(trials) @ slopes + constant) ** 2 for slopes, constant in lines)
        slides[column] = trials[np.argmin(misses + 1e-3 * ((trials - usual[column]) / reach) ** 2)]
    slides = slides or dict(enumerate(usual))
    left, right, step = min(slides), max(slides), (usual[-1] - usual[0]) / max(last, 1)
    slid = _in_order(np.interp(np.arange(last + 1), list(slides), list(slides.values())), 0)
    step = max((slid[right] - slid[left]) / (right - left), step / 2) if right > left else step
    slid[: left + 1] -= np.linspace(min(step * left, (1 - _RESERVE) * (reach + slid[left])), 0, left + 1)
    further = min(step * (last - right), (1 - _RESERVE) * (reach - slid[right]))
    slid[right:] += np.linspace(0, further, last - right + 1)

    # Then the bands bend, by turns toward each goal and back into order. Outer columns bend as the nearest.
    chances, bends = (even := chances_at(slid)).copy(), [(goal.column, *_line(goal)) for goal in goals]
    for _ in range(100):
        for column, slopes, constant in bends:
            chances[column] -= slopes * (chances[column] @ slopes + constant) / (2 * slopes @ slopes or 1)
        for outer, edge in ((slice(left), left), (slice(right + 1, None), right)):
            chances[outer] = even[outer] + (chances[edge] - even[edge]) * (even[outer] % 1 > 0)
        chances = -_in_order(-_in_order(chances.clip(0, 1), 1), 0)

    def as_drawn(goal: Goal) -> Goal:
        value = np.array(goal.worths, float) @ np.diff(chances[goal.column], prepend=0, append=1)
        return goal if goal.per else goal._replace(value=Fraction(value).limit_denominator(10**4))

    return Ideal(np.interp(chances, below, places).tolist(), list(map(as_drawn, goals)))
