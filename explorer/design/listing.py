"""The parts of drafting that need numpy, which is loaded only for them.

One is the nearest ordered table, by dynamic programming over a list of every ordered column. The other is
the ideal table of even diagonal bands, which decides among equally near ones.
"""

from collections import defaultdict
from collections.abc import Collection
from fractions import Fraction
from itertools import chain, combinations_with_replacement
from math import comb, lcm

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.study import Job, stage
from explorer.design.ordered import FURTHEST, SMOOTHNESS, FoundTable, Goal, Ideal, Problem

MOST_STATES = 9_000_000
_FINEST = 10**11  # Distances are whole numbers of a unit no finer than this, so floats add them exactly.

# A cost is complex, since numpy orders those by the real part (distance) and then the imaginary (shape).
Costs = NDArray[np.complex128]
Floats = NDArray[np.float64]


def states(problem: Problem) -> int:
    """The number of ordered columns, times the table's columns."""
    cuts = problem.results - 1
    return comb(len(problem.ways) + cuts, cuts) * problem.columns


def _shares_below(problem: Problem, but: Collection[int] = ()) -> Floats:
    """The chance of rolling under each cut, but for some rolls."""
    return np.asarray(np.array(problem.below(but), float) / sum(problem.ways))


class _Columns:
    """Every ordered column, in dictionary order of its cuts. The last axis of each array runs over them."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        rolls = len(problem.ways)
        cuts = problem.results - 1
        every = chain.from_iterable(combinations_with_replacement(range(rolls + 1), cuts))
        self.cuts = np.fromiter(every, np.int16).reshape(-1, cuts).T.copy()
        self._edges = np.pad(self.cuts, ((1, 1), (0, 0)), constant_values=((0, rolls), (0, 0)))
        self._usual_shares = self._shares()
        self.uses = np.diff(self._edges, axis=0) > 0  # Whether it has each result.

        # Pairs of columns that differ by one in one cut, in an order that carries a minimum all the way down.
        self._steps = []
        for cut in range(cuts):
            later_cuts = cuts - cut - 1
            for place in reversed(range(rolls)):
                lower = np.flatnonzero((self.cuts[cut] == place) & self.uses[cut + 1])
                apart = comb(rolls - place - 1 + later_cuts, later_cuts)  # In dictionary order.
                self._steps.append((lower, lower + apart))

    def _shares(self, but: Collection[int] = ()) -> Floats:
        """The chance of each result, but for some rolls."""
        return np.diff(_shares_below(self.problem, but)[self._edges], axis=0)

    def _misses(self, goal: Goal) -> Floats:
        exceptions = goal.exceptions
        ways = sum(self.problem.ways)
        shares = self._shares(exceptions.rolls) if exceptions.rolls else self._usual_shares
        worths = np.array(goal.linear(goal.attainable), float)
        excess = worths @ shares + float(exceptions.linear(goal.attainable) / ways)
        off: Floats = abs(excess) / float(goal.span)
        if not goal.per:
            return off
        per = np.array(goal.per, float) @ shares + float(exceptions.per / ways)
        ratio_off = np.divide(off, per, out=np.full_like(off, float(FURTHEST)), where=per > 0)
        return np.asarray(np.minimum(ratio_off, float(FURTHEST)))

    def _units_in_one(self) -> int:
        """What makes every distance a whole number, as far as floats allow."""
        if self.problem.has_ratios:
            return _FINEST
        denominators = []
        for goal in self.problem.goals:
            worths = *goal.linear(goal.value), goal.exceptions.linear(goal.value)
            denominators += [(worth / goal.span).denominator for worth in worths]
        return min(lcm(*denominators) * sum(self.problem.ways), _FINEST)

    def costs(self, column: int, ideal: Ideal) -> Costs:
        """The cost of each, were it this column of the table."""
        units = self._units_in_one()
        goals = [goal for goal in self.problem.goals if goal.column == column]
        distance = sum(np.rint(self._misses(goal) * units) for goal in goals)

        ideal_goals = [goal for goal in ideal.goals if goal.column == column]
        rolls_off = sum(abs(cuts - best) for cuts, best in zip(self.cuts, ideal.cuts[column], strict=True))
        shape = rolls_off / len(self.problem.ways) + SMOOTHNESS * sum(map(self._misses, ideal_goals))
        costs: Costs = np.asarray(distance + 1j * shape)
        for lock in self.problem.locks:
            if lock.column == column:
                results = (self.cuts <= lock.roll).sum(axis=0)
                costs[results != lock.result] = np.inf
        return costs

    def best_before(self, costs: Costs) -> Costs:
        """For each column, the least cost among those that may stand on its left."""
        best = costs.copy()
        for lower, higher in self._steps:
            best[lower] = np.minimum(best[lower], best[higher])
        return best


def _cheapest(columns: _Columns, ideal: Ideal, wanted: list[int]) -> Job[list[int]]:
    """The nearest table; of those, one with the most of the `wanted` results; of those, the best shaped.

    A set of wanted results is a number, with a bit for each.
    """
    width = columns.problem.columns
    has = np.zeros(columns.cuts.shape[1], int)
    for bit, result in enumerate(wanted):
        has += columns.uses[result] << bit
    sets = np.arange(1 << len(wanted))
    lacks = sets & ~has[:, None]  # For each column and set, what other columns must supply.

    # For each column and set: the least cost of a table that ends there and uses them all.
    totals = [np.where(lacks, np.inf, columns.costs(0, ideal)[:, None])]
    for column in range(1, width):
        yield column / width
        before = np.take_along_axis(columns.best_before(totals[-1]), lacks, 1)
        totals.append(before + columns.costs(column, ideal)[:, None])

    least = totals[-1].min(axis=0)
    needed = min(sets, key=lambda used: (least[used].real, -int(used).bit_count(), least[used].imag))
    chosen = []
    allowed = np.ones(len(has), bool)
    for total in reversed(totals):
        best = int(np.where(allowed, total[:, needed], np.inf).argmin())
        chosen.append(best)
        needed = lacks[best, needed]
        allowed = np.asarray((columns.cuts >= columns.cuts[:, [best]]).all(axis=0))
    return chosen[::-1]


def nearest_by_listing(problem: Problem, ideal: Ideal) -> Job[FoundTable]:
    """A result that the table leaves out is asked for in another pass, each of which takes twice the room."""
    columns = _Columns(problem)
    wanted: list[int] = []
    while True:
        passes = len(wanted) + 1
        start, end = 1 - 1 / passes**2, 1 - 1 / (passes + 1) ** 2
        chosen = yield from stage(_cheapest(columns, ideal, wanted), start, end)
        used = [uses[chosen].any() for uses in columns.uses]
        unused = [result for result in range(problem.results) if not used[result] and result not in wanted]
        if not unused or states(problem) * 2**passes > MOST_STATES:
            table = [tuple(columns.cuts[:, column].tolist()) for column in chosen]
            return FoundTable(table, proved=True)
        wanted.append(unused[0])


# The bands laid end to end, over the rolls: so the worst result leaves as the best comes in.
_OVERHANG = 1.25
_RESERVE = 0.45  # An outer column keeps this much of the way to a column that is all one result.
_BENDS = 100


def _filled(problem: Problem) -> list[Goal]:
    """The goals, and for each column between two of a measure's, the value on the straight line."""
    by_measure: dict[object, dict[int, Goal]] = defaultdict(dict)
    for goal in sorted(problem.goals, key=lambda goal: goal.column):
        by_measure[goal.worths, goal.per][goal.column] = goal
    filled = []
    for goals in by_measure.values():
        columns = list(goals)
        values = [float(goal.attainable) for goal in goals.values()]
        for column in range(columns[0], columns[-1] + 1):
            value = Fraction(np.interp(column, columns, values)).limit_denominator(10**4)
            filled.append(goals[columns[0]]._replace(column=column, value=value))
    return filled


def _line(goal: Goal) -> tuple[Floats, float]:
    """The goal's miss is `slopes @ chances + constant`, given the chance of rolling under each cut."""
    worths = np.array(goal.linear(goal.value), float) / float(goal.span)
    return -np.diff(worths), worths[-1]


def _in_order(chances: Floats, axis: int) -> Floats:
    """Made to rise along an axis, meeting half way where it falls."""
    from_start = np.maximum.accumulate(chances, axis)
    from_end = np.flip(np.minimum.accumulate(np.flip(chances, axis), axis), axis)
    return np.asarray((from_start + from_end) / 2)


class _EvenBands:
    """Each result as a band of one width. A column is a window on the bands, slid some way along them."""

    def __init__(self, problem: Problem) -> None:
        rolls = len(problem.ways)
        self._places = np.arange(rolls + 1)
        self._below = _shares_below(problem)
        self.width = max(_OVERHANG * rolls / problem.results, 1)
        self._middle_cuts = rolls / 2 + self.width * (np.arange(1, problem.results) - problem.results / 2)
        self.reach: float = self._middle_cuts[-1]  # Slid so far either way, a column is all one result.

    def chances(self, slides: Floats) -> Floats:
        """For each slide, the chance of rolling under each cut."""
        return np.asarray(np.interp(self._middle_cuts - slides[:, None], self._places, self._below))

    def cuts(self, chances: Floats) -> Floats:
        """Where the cuts fall that have these chances under them."""
        return np.asarray(np.interp(chances, self._below, self._places))


def _best_slide(bands: _EvenBands, goals: list[Goal], usual: float) -> float:
    """Where one column best meets its goals; among equals, nearest to where it would usually be."""
    slides = np.linspace(-bands.reach, bands.reach, 401)
    chances = bands.chances(slides)
    misses = sum((chances @ slopes + constant) ** 2 for slopes, constant in map(_line, goals))
    oddness = ((slides - usual) / bands.reach) ** 2
    return float(slides[np.argmin(misses + 1e-3 * oddness)])


def _slides(bands: _EvenBands, goals: list[Goal], columns: int) -> Floats:
    """Each targeted column slides to its goals. The others go between them, or on at the same pace."""
    last = columns - 1
    usual = np.linspace(-1, 1, columns) * min(bands.reach / 2, last * bands.width / 2)
    targeted = {}
    for column in sorted({goal.column for goal in goals}):
        own_goals = [goal for goal in goals if goal.column == column]
        targeted[column] = _best_slide(bands, own_goals, usual[column])
    targeted = targeted or dict(enumerate(usual))
    slides = _in_order(np.interp(np.arange(columns), list(targeted), list(targeted.values())), 0)

    left, right = min(targeted), max(targeted)
    pace = (usual[-1] - usual[0]) / max(last, 1)
    if right > left:
        pace = max((slides[right] - slides[left]) / (right - left), pace / 2)
    leftward = min(pace * left, (1 - _RESERVE) * (bands.reach + slides[left]))
    slides[: left + 1] -= np.linspace(leftward, 0, left + 1)
    rightward = min(pace * (last - right), (1 - _RESERVE) * (bands.reach - slides[right]))
    slides[right:] += np.linspace(0, rightward, last - right + 1)
    return slides


def _bent(even: Floats, goals: list[Goal]) -> Floats:
    """The bands bend, by turns toward each goal and back into order. Outer columns bend as the nearest."""
    lines = [(goal.column, *_line(goal)) for goal in goals]
    left = min((goal.column for goal in goals), default=0)
    right = max((goal.column for goal in goals), default=len(even) - 1)
    chances = even.copy()
    for _ in range(_BENDS):
        for column, slopes, constant in lines:
            miss = chances[column] @ slopes + constant
            chances[column] -= slopes * miss / (2 * slopes @ slopes or 1)
        for outer, nearest in ((slice(left), left), (slice(right + 1, None), right)):
            is_in_view = even[outer] % 1 > 0
            chances[outer] = even[outer] + (chances[nearest] - even[nearest]) * is_in_view
        rising_cuts = _in_order(chances.clip(0, 1), 1)
        chances = -_in_order(-rising_cuts, 0)
    return chances


def _as_drawn(goal: Goal, chances: Floats) -> Goal:
    """A goal for what the bands give in its column."""
    if goal.per:
        return goal
    shares = np.diff(chances[goal.column], prepend=0, append=1)
    value = np.array(goal.worths, float) @ shares
    return goal._replace(value=Fraction(value).limit_denominator(10**4))


def ideal(problem: Problem) -> Ideal:
    """Even diagonal bands that pass through the goals."""
    goals = _filled(problem.unlocked)
    bands = _EvenBands(problem)
    even = bands.chances(_slides(bands, goals, problem.columns))
    chances = _bent(even, goals)
    return Ideal(bands.cuts(chances).tolist(), [_as_drawn(goal, chances) for goal in goals])
