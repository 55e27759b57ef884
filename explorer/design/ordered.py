"""Drafting as mathematics: ordered tables, and the nearest of them by an integer program.

Rolls and results both count from the attacker's worst. An ordered column is then its cuts: for each result
but the first, how many rolls give something worse. In an ordered table no cut rises from left to right.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import gcd, lcm
from operator import mul
from typing import NamedTuple

from explorer.analysis.study import Job, stage
from explorer.design.solver import SLACK, Program, Solution
from explorer.model.errors import LimitError

Cuts = tuple[int, ...]
Worths = tuple[Fraction, ...]  # What a measure comes to under each result.
Sum = list[tuple[int, float]]  # A program's variables, each with its coefficient.

MOST_SECONDS = 30
FURTHEST = Fraction(100)  # No ratio counts as further off than this, not even one that divides by zero.
SMOOTHNESS = 4  # Among equal drafts, how much more a column's measures count than the lie of its bands.


class Exceptions(NamedTuple):
    """The rolls of a column whose cells are locked out of order, so that its cuts do not bear on them."""

    rolls: frozenset[int] = frozenset()
    worth: Fraction = Fraction(0)  # What they add to a measure, over every way to roll them.
    per: Fraction = Fraction(0)  # What they add to its divisor: for a mean, those ways.

    def linear(self, value: Fraction) -> Fraction:
        """What they add to the total of `Goal.linear`."""
        return self.worth - value * self.per


class Lock(NamedTuple):
    """A cell that the ordered table must have."""

    column: int
    roll: int
    result: int


class Goal(NamedTuple):
    """A target for one column. A miss counts as its size over `span`."""

    column: int
    worths: Worths
    value: Fraction
    span: Fraction = Fraction(1)
    per: Worths | None = None  # For a ratio, the mean that it is divided by.
    exceptions: Exceptions = Exceptions()

    @property
    def attainable(self) -> Fraction:
        """The value, held within what the results give, unless a ratio or an exception may pass that."""
        if self.per or self.exceptions.rolls:
            return self.value
        return min(max(self.value, min(self.worths)), max(self.worths))

    def linear(self, value: Fraction) -> list[Fraction]:
        """Worths whose mean is 0 just where the measure is `value`, and is greater where it is greater."""
        if not self.per:
            return [worth - value for worth in self.worths]
        return [worth - value * per for worth, per in zip(self.worths, self.per, strict=True)]

    def actual(self, counts: Sequence[int]) -> Fraction | None:
        """The measure, given the ways to roll each result. None for a ratio that divides by zero."""
        under = sum(map(mul, self.per, counts)) if self.per else sum(counts)
        under += self.exceptions.per
        if not under:
            return None
        return Fraction(sum(map(mul, self.worths, counts)) + self.exceptions.worth, under)

    def miss(self, counts: Sequence[int]) -> Fraction:
        """Its part of a table's distance, given the ways to roll each result."""
        actual = self.actual(counts)
        if actual is None:
            return FURTHEST
        off = abs(actual - self.value) / self.span
        if self.per:
            return min(off, FURTHEST)
        return off

    def reached(self, counts: Sequence[int]) -> Goal:
        """A goal for just what these counts give."""
        actual = self.actual(counts)
        if actual is None:
            return self
        return self._replace(value=actual)


class Problem(NamedTuple):
    """The dice, the size and the goals of a table to be drafted."""

    ways: tuple[int, ...]  # To roll each total.
    columns: int
    results: int
    goals: tuple[Goal, ...]
    locks: tuple[Lock, ...] = ()

    @property
    def unlocked(self) -> Problem:
        """The same, were no cell locked."""
        goals = tuple(goal._replace(exceptions=Exceptions()) for goal in self.goals)
        return self._replace(goals=goals, locks=())

    def below(self, but: Collection[int] = ()) -> list[int]:
        """The ways to roll under each cut, but for some rolls."""
        return [0, *accumulate(0 if roll in but else ways for roll, ways in enumerate(self.ways))]

    @property
    def is_even(self) -> bool:
        """Whether every roll counts for as much as any other."""
        return len(set(self.ways)) == 1 and not any(goal.exceptions.rolls for goal in self.goals)

    @property
    def has_ratios(self) -> bool:
        """Whether some goal is for one mean over another."""
        return any(goal.per for goal in self.goals)

    def counts(self, goal: Goal, table: Sequence[Cuts]) -> list[int]:
        """The ways to roll each result in a goal's column, but for its exceptions."""
        below = self.below(goal.exceptions.rolls)
        edges = 0, *table[goal.column], len(self.ways)
        return [below[high] - below[low] for low, high in pairwise(edges)]

    def miss(self, goal: Goal, table: Sequence[Cuts]) -> Fraction:
        """One goal's part of a table's distance."""
        return goal.miss(self.counts(goal, table))

    def distance(self, table: Sequence[Cuts]) -> Fraction:
        """How far a table is from the goals, in all."""
        return sum((self.miss(goal, table) for goal in self.goals), Fraction(0))

    def cells(self, cuts: Cuts) -> list[int]:
        """The result of each roll in a column."""
        return [bisect_right(cuts, roll) for roll in range(len(self.ways))]


class Ideal(NamedTuple):
    """What to come near among equally good drafts: a table whose cuts may fall between rolls."""

    cuts: Sequence[Sequence[float]]
    goals: Sequence[Goal] = ()


class FoundTable(NamedTuple):
    """The cuts of each column, and whether it is proved that no table is nearer."""

    table: list[Cuts]
    proved: bool


class OrderedProgram(Program):
    """A program whose solutions are the ordered tables with some of a problem's columns.

    A cut is a sum of parts: one number if all rolls are as likely, or else a 0 or 1 for each roll.
    Unless the parts are `whole`, cuts may fall between rolls.
    """

    def __init__(self, problem: Problem, columns: Sequence[int], *, whole: bool = True) -> None:
        super().__init__()
        self.problem = problem
        self._whole = whole
        self._ways = problem.ways[:1] if problem.is_even else problem.ways  # Of each part.
        self.cuts: dict[int, list[list[int]]] = {}  # For each column, the variables of each cut's parts.
        for column in columns:
            self.cuts[column] = [self._new_cut() for _ in range(problem.results - 1)]

        for cuts in self.cuts.values():
            for parts in cuts:
                self._require_at_most(parts[1:], parts[:-1])
            for lower, higher in pairwise(cuts):
                self._require_at_most(lower, higher)
        for left_cuts, right_cuts in pairwise(self.cuts.values()):
            for left, right in zip(left_cuts, right_cuts, strict=True):
                self._require_at_most(right, left)
        for lock in problem.locks:
            for cut, parts in enumerate(self.cuts.get(lock.column, ())):
                rolls_under: Sum = [(part, 1) for part in parts]
                if cut < lock.result:
                    self.require(rolls_under, most=lock.roll)
                else:
                    self.require(rolls_under, least=lock.roll + 1)

    def _new_cut(self) -> list[int]:
        most = len(self.problem.ways) // len(self._ways)
        return [self.variable(most, whole=self._whole) for _ in self._ways]

    def _require_at_most(self, smaller: list[int], greater: list[int]) -> None:
        for low, high in zip(smaller, greater, strict=True):
            self.require([(low, 1), (high, -1)], most=0)

    def total(
        self, column: int, worths: Sequence[Fraction], but: Collection[int] = ()
    ) -> tuple[Sum, Fraction]:
        """The worths added over every way to roll but some, as terms and a constant."""
        terms = []
        for parts, (worse, better) in zip(self.cuts[column], pairwise(worths), strict=True):
            if worse != better:
                for roll, part in enumerate(parts):
                    if roll not in but:
                        terms.append((part, float((worse - better) * self._ways[roll])))
        return terms, worths[-1] * self.problem.below(but)[-1]

    def _excess(self, goal: Goal, value: Fraction) -> tuple[Sum, Fraction]:
        """A total that is 0 just where a goal's measure is `value`, and is greater where it is greater."""
        terms, constant = self.total(goal.column, goal.linear(value), goal.exceptions.rolls)
        return terms, constant + goal.exceptions.linear(value)

    def require_within(self, goal: Goal, tolerance: Fraction) -> None:
        """Allow only tables that meet a goal."""
        terms, constant = self._excess(goal, goal.value - tolerance)
        self.require(terms, least=float(-constant))
        terms, constant = self._excess(goal, goal.value + tolerance)
        self.require(terms, most=float(-constant))
        self._require_divisor(goal)

    def _require_divisor(self, goal: Goal) -> None:
        is_locked = self.problem.locks or goal.exceptions.rolls  # Locks may leave no way to have one.
        if goal.per and any(goal.per) and not is_locked:
            counted = [Fraction(bool(per)) for per in goal.per]
            terms, constant = self.total(goal.column, counted)
            self.require(terms, least=float(1 - constant))

    def miss(self, goal: Goal) -> tuple[int, float]:
        """A goal's part of the distance, times the ways to roll. For a ratio it is only a stand-in."""
        worths = goal.linear(goal.value)
        terms, constant = self._excess(goal, goal.value)
        gap = self.gap(terms, float(-constant), float(-constant))
        self._require_divisor(goal)
        unit = _common_unit([better - worse for worse, better in pairwise(worths)])
        if self._whole and unit and (over := constant % unit):
            # The total moves in whole units. Saying so spares the solver most of its search.
            slope = float((2 * over - unit) / unit)
            chord = [(part, -slope * times) for part, times in terms]
            self.require([(gap, 1.0), *chord], least=float(over) + slope * float(constant - over))
        return gap, float(1 / goal.span)

    def table(self, solution: Solution) -> list[Cuts]:
        """The table that a solution stands for."""
        value_of = (solution.values or ()).__getitem__
        table = []
        for cuts in self.cuts.values():
            table.append(tuple(round(sum(map(value_of, parts))) for parts in cuts))
        return table


def _common_unit(amounts: Sequence[Fraction]) -> Fraction:
    """The greatest amount of which all these are whole multiples."""
    numerator = gcd(*[amount.numerator for amount in amounts])
    denominator = lcm(*[amount.denominator for amount in amounts])
    return Fraction(numerator, denominator)


def _distance(program: OrderedProgram) -> Job[Sum]:
    """The distance as a cost. No column can be nearer in the table than alone, which is quickly found."""
    problem = program.problem
    distance = []
    for column in program.cuts:
        yield column / problem.columns
        goals = [goal for goal in problem.goals if goal.column == column]
        misses = list(map(program.miss, goals))
        distance += misses
        if goals and problem.columns > 1:
            alone = OrderedProgram(problem, [column])
            solving = alone.minimise(list(map(alone.miss, goals)), MOST_SECONDS / problem.columns / 2)
            best = yield from stage(solving, column / problem.columns, (column + 1) / problem.columns)
            if best.proved:
                program.require(misses, least=best.cost - SLACK)
    return distance


def _left_out(program: OrderedProgram, result: int) -> int:
    """A variable that must be 1 if no roll in any column gives this result."""
    only_it = [Fraction(other == result) for other in range(program.problem.results)]
    terms = []
    constant = Fraction(0)
    for column in program.cuts:
        column_terms, column_constant = program.total(column, only_it)
        terms += column_terms
        constant += column_constant
    left_out = program.variable(1, whole=True)
    program.require([*terms, (left_out, 1)], least=float(1 - constant))
    return left_out


def _shape(program: OrderedProgram, ideal: Ideal) -> Sum:
    """The cost that chooses among equally near tables: results left out, then the way from the ideal."""
    problem = program.problem
    outweighs_the_rest = 2 * (len(problem.goals) + problem.columns * problem.results)
    cost: Sum = [(_left_out(program, result), outweighs_the_rest) for result in range(problem.results)]
    for goal in ideal.goals:
        gap, times = program.miss(goal)
        cost.append((gap, SMOOTHNESS * times / sum(problem.ways)))
    for column, cuts in program.cuts.items():
        for parts, ideal_cut in zip(cuts, ideal.cuts[column], strict=True):
            gap = program.gap([(part, 1) for part in parts], round(ideal_cut), round(ideal_cut))
            cost.append((gap, 1 / len(problem.ways)))
    return cost


def nearest_by_program(problem: Problem, ideal: Ideal, seconds: float = MOST_SECONDS) -> Job[FoundTable]:
    """The nearest ordered table, or the nearest that is found in the time."""
    program = OrderedProgram(problem, range(problem.columns))
    distance = yield from stage(_distance(program), 0, 0.2)
    best = yield from stage(program.minimise(distance, seconds), 0.2, 0.8)
    if best.values is None:
        raise LimitError(f"No draft was found in the limit of {seconds:.3g} seconds. Use smaller dice.")
    table = program.table(best)

    program.require(distance, most=best.cost + SLACK)
    shaping = program.minimise(_shape(program, ideal), seconds / 4, best, roughly=True)
    shaped = yield from stage(shaping, 0.8, 1)
    if shaped.values and problem.distance(program.table(shaped)) <= problem.distance(table):
        table = program.table(shaped)
    is_exact = not problem.distance(table)
    return FoundTable(table, is_exact or (best.proved and not problem.has_ratios))
