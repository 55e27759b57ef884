"""The nearest ordered table, by whichever exact method suits its size."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm

from explorer.analysis.study import Job, stage
from explorer.design.problem import SMOOTHNESS, Cuts, FoundTable, Goal, Ideal, Problem
from explorer.design.solver import SLACK, Program, Solution
from explorer.model.errors import LimitError

MOST_SECONDS = 30

Sum = list[tuple[int, float]]


class Ordered(Program):
    """A cut is a sum of parts: one number if all rolls are as likely, or else a 0 or 1 for each roll."""

    def __init__(self, problem: Problem, columns: Sequence[int], *, whole: bool = True) -> None:
        super().__init__()
        even, self.problem, self.whole = len(set(problem.ways)) == 1, problem, whole
        self._ways = problem.ways[:1] if even else problem.ways
        self.parts = {
            column: [
                [self.variable(len(problem.ways) if even else 1, whole=whole) for _ in self._ways]
                for _ in range(problem.results - 1)
            ]
            for column in columns
        }
        for cuts in self.parts.values():
            for parts in cuts:
                self._at_most(parts[1:], parts[:-1])
            for lower, higher in pairwise(cuts):
                self._at_most(lower, higher)
        for left, right in pairwise(self.parts.values()):
            for theirs, ours in zip(left, right, strict=True):
                self._at_most(ours, theirs)

    def _at_most(self, these: list[int], those: list[int]) -> None:
        for one, other in zip(these, those, strict=True):
            self.require([(one, 1), (other, -1)], most=0)

    def total(self, column: int, worths: Sequence[Fraction]) -> tuple[Sum, Fraction]:
        """The worths added over every way to roll, as terms and a constant."""
        terms = [
            (part, float((worse - better) * ways))
            for parts, (worse, better) in zip(self.parts[column], pairwise(worths), strict=True)
            for part, ways in zip(parts, self._ways, strict=True)
            if worse != better
        ]
        return terms, worths[-1] * sum(self.problem.ways)

    def within(self, goal: Goal, tolerance: Fraction) -> None:
        terms, constant = self.total(goal.column, goal.linear(goal.value - tolerance))
        self.require(terms, least=float(-constant))
        terms, constant = self.total(goal.column, goal.linear(goal.value + tolerance))
        self.require(terms, most=float(-constant))
        self._defined(goal)

    def _defined(self, goal: Goal) -> None:
        if goal.per and any(goal.per):
            terms, constant = self.total(goal.column, [Fraction(bool(each)) for each in goal.per])
            self.require(terms, least=float(1 - constant))

    def miss(self, goal: Goal) -> tuple[int, float]:
        """A goal's part of the distance, times the ways to roll. For a ratio it is only a stand-in."""
        worths = goal.linear(goal.value)
        terms, constant = self.total(goal.column, worths)
        gap = self.gap(terms, float(-constant), float(-constant))
        self._defined(goal)
        steps = [better - worse for worse, better in pairwise(worths)]
        grain = Fraction(gcd(*(it.numerator for it in steps)), lcm(*(it.denominator for it in steps)))
        if self.whole and grain and (over := constant % grain):
            # The total moves in whole grains. Saying so spares the solver most of its search.
            slope = float((2 * over - grain) / grain)
            chord = [(gap, 1.0), *((part, -slope * times) for part, times in terms)]
            self.require(chord, least=float(over) + slope * float(constant - over))
        return gap, float(1 / goal.span)

    def table(self, solution: Solution) -> list[Cuts]:
        values = solution.values or ()
        return [
            tuple(round(sum(values[part] for part in parts)) for parts in cuts)
            for cuts in self.parts.values()
        ]


def _distance(program: Ordered) -> Job[Sum]:
    """No column can be nearer in the table than it can be alone, which is quickly found."""
    problem, distance = program.problem, []
    for column in program.parts:
        yield column / problem.columns
        goals = [goal for goal in problem.goals if goal.column == column]
        misses = list(map(program.miss, goals))
        distance += misses
        if goals and problem.columns > 1:
            alone = Ordered(problem, [column])
            solving = alone.minimise(list(map(alone.miss, goals)), MOST_SECONDS / problem.columns / 2)
            best = yield from stage(solving, column / problem.columns, (column + 1) / problem.columns)
            if best.proved:
                program.require(misses, least=best.cost - SLACK)
    return distance


def _shape(program: Ordered, ideal: Ideal) -> tuple[Sum, Sum]:
    """How many results are left out, and how far the table is from the ideal."""
    problem, unused = program.problem, []
    rolls, ways = len(problem.ways), sum(problem.ways)
    for result in range(problem.results):
        only = [Fraction(at == result) for at in range(problem.results)]
        totals = [program.total(column, only) for column in program.parts]
        terms, constant = [term for terms, _ in totals for term in terms], sum(each for _, each in totals)
        unused.append((left_out := program.variable(1, whole=True), 1.0))
        program.require([*terms, (left_out, 1)], least=float(1 - constant))
    shape = [(gap, SMOOTHNESS * times / ways) for gap, times in map(program.miss, ideal.goals)]
    for column, cuts in program.parts.items():
        for parts, best in zip(cuts, ideal.cuts[column], strict=True):
            shape.append((program.gap([(part, 1) for part in parts], round(best), round(best)), 1 / rolls))
    return unused, shape


def nearest_by_program(problem: Problem, ideal: Ideal, seconds: float = MOST_SECONDS) -> Job[FoundTable]:
    program = Ordered(problem, range(problem.columns))
    distance = yield from stage(_distance(program), 0, 0.2)
    best = yield from stage(program.minimise(distance, seconds), 0.2, 0.8)
    if best.values is None:
        raise LimitError(f"No draft was found in the limit of {seconds:.3g} seconds. Use smaller dice.")
    table = program.table(best)
    program.require(distance, most=best.cost + SLACK)
    unused, shape = _shape(program, ideal)
    first = 2 * (len(problem.goals) + problem.columns * problem.results)  # Outweighs any shape.
    cost = [*((each, first) for each, _ in unused), *shape]
    shaped = yield from stage(program.minimise(cost, seconds / 4, best, roughly=True), 0.8, 1)
    if shaped.values and problem.distance(program.table(shaped)) <= problem.distance(table):
        table = program.table(shaped)
    ratios = any(goal.per for goal in problem.goals)
    return FoundTable(table, (best.proved and not ratios) or not problem.distance(table))


def nearest(problem: Problem, seconds: float = MOST_SECONDS) -> Job[FoundTable]:
    from explorer.design import listing

    # On a die whose rolls are all as likely, a program is small however many columns there are to list.
    quick = len(set(problem.ways)) == 1 and not any(goal.per for goal in problem.goals)
    listed = listing.states(problem) <= listing.MOST_STATES // (20 if quick else 1)

    def solving(ideal: Ideal) -> Job[FoundTable]:
        return (
            listing.nearest_by_listing(problem, ideal)
            if listed
            else nearest_by_program(problem, ideal, seconds)
        )

    ideal = listing.ideal(problem)
    if len(ideal.goals) == len(problem.goals):
        return (yield from solving(ideal))
    answer = yield from stage(solving(ideal), 0, 0.5)
    if not answer.proved or not problem.distance(answer.table):
        return answer
    # Columns with no target belong between what their neighbours give, which is not what was asked of them.
    reached = tuple(goal.reached(problem.counts(answer.table[goal.column])) for goal in problem.goals)
    again = yield from stage(solving(listing.ideal(problem._replace(goals=reached))), 0.5, 1)
    return again if again.proved else answer
