"""The part of a rule that comes after the dice, where it needs more than one pass through its stages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, cast

from explorer.language.emit import write_stages
from explorer.language.program import Assign, Block, Loop, Roll, Tell, Trimmer, walk
from explorer.language.run import MOST_WORK, Budget, Givens, Stage, run
from explorer.language.solver.chain import Share
from explorer.language.solver.flow import Flow, choices_in, goal_of, has_no_last_turn, without_turn_limits
from explorer.language.solver.pools import with_margins
from explorer.language.solver.segments import Point, Segment, Setting, Shares, State, whole_weights
from explorer.language.solver.sides import with_flagged_breaks
from explorer.language.solver.solution import Solution, make_flow
from explorer.language.solver.watching import SOLUTION, with_choices_made, with_loops_solved
from explorer.language.stages import Planner
from explorer.language.values import NONE, Constant, Op, Value, Variable
from explorer.language.watchers import Follower, Watcher
from explorer.model.battle import Decision, Policy
from explorer.model.chance import Chance, in_whole_numbers
from explorer.model.errors import ExplorerError, LimitError
from explorer.model.table import Tables

MOST_KEPT_SOLUTIONS = 4
MOST_WATCHED_WORK = 150_000  # For each try at the working or the lights of a rule with armies in it.
QUICK_WORK = 300_000  # Such a rule stays exact for so many steps.

# How a watcher hears the loops with no last turn: turn by turn up to the limit on turns, turn by turn
# without that limit, their first turns only, or not at all.
Hearing = Literal["limited", "every turn", "first turn", "no turn"]


class Program(NamedTuple):
    """What a rule does after the dice."""

    block: Block
    results: Mapping[str, Value]  # By outcome.
    givens: Sequence[str]
    narrated_givens: Sequence[str]  # Those, and then the ones that only its wording needs.
    names: Mapping[str, str]  # The rule's own name for each of its variables.
    has_armies: bool


def as_chance(shares: Shares, budget: Budget) -> Chance[State]:
    """Results as whole weights, which say whether they are rounded."""
    if budget.rounded:
        return in_whole_numbers(cast(Mapping[State, float], shares))
    return Chance.unchecked(*whole_weights(shares))


def rule_budget(exact: bool | None, *, has_armies: bool) -> Budget:
    """The budget for one situation. Where fractions take half of it, floats have the rest."""
    return Budget(2 * MOST_WORK, exact=exact, quick=QUICK_WORK if has_armies else MOST_WORK)


class Solver:
    """Solves the situations of one program, and keeps the last few so that they can be watched."""

    def __init__(self, program: Program) -> None:
        if program.has_armies:
            program = program._replace(block=with_flagged_breaks(program.block))
        self._program = program
        self.goals = {goal_of(choice).outcome for choice in choices_in(program.block)}
        self._open_loops = [statement for statement in walk(program.block) if has_no_last_turn(statement)]
        self._flows: dict[tuple[str, ...], Flow] = {}
        self._counting_flows: dict[tuple[str, ...], Flow] = {}
        self._rough: dict[tuple[str, ...], Segment] = {}
        self._watched: dict[tuple[Hearing, bool], list[Stage]] = {}
        self._solutions: dict[tuple[Givens, tuple[object, ...]], Solution] = {}

    @cached_property
    def looped_steps(self) -> set[int]:
        """The steps of the working that are in loops with no last turn."""
        return {statement.step for statement in walk(self._open_loops) if isinstance(statement, Tell | Roll)}

    def _make_flow(self, block: Block, results: Sequence[Value], *, thorough: bool) -> Flow:
        program = self._program
        return make_flow(
            block,
            Value(Op.LIST, results),
            program.givens,
            outcomes=list(program.results),
            names=program.names,
            thorough=thorough,
        )

    def _results(self, only: tuple[str, ...]) -> list[Value]:
        wanted = {*(only or self._program.results), *self.goals}
        return [value if name in wanted else NONE for name, value in self._program.results.items()]

    def _flow(self, only: tuple[str, ...] = ()) -> Flow:
        if only not in self._flows:
            self._flows[only] = self._make_flow(self._program.block, self._results(only), thorough=not only)
        return self._flows[only]

    def results(self, givens: Givens, tables: Tables, budget: Budget, only: tuple[str, ...] = ()) -> Shares:
        """The chance of each list of outcomes. With `only`, the others may be None."""
        solution = Solution(self._flow(only), Setting(givens, tables, budget))
        results = solution.results()
        if not only:
            kept = list(self._solutions.items())[1 - MOST_KEPT_SOLUTIONS :]
            self._solutions = dict([*kept, ((givens, tuple(tables.values())), solution)])
        return results

    def rough_shares(
        self, givens: Givens, tables: Tables, only: tuple[str, ...], negligible: float
    ) -> Mapping[State, float] | None:
        """Turn by turn in floats, until a loop has a negligible chance of going on. None past a limit."""
        if only not in self._rough:
            result = Value(Op.LIST, [self._program.results[name] for name in only])
            trimmer = Trimmer(thorough=False, narrated=False)
            block, _ = trimmer.trim(self._program.block, result.names)
            block = with_margins(block, result.names, trimmer.needs)
            self._rough[only] = Segment((), block, self._program.givens, result)
        budget = Budget(exact=False, negligible=negligible)
        try:
            shares = self._rough[only].carry({(): 1.0}, Setting(givens, tables, budget))
        except LimitError:
            return None
        return cast(Mapping[State, float], shares)

    def _budget(self, exact: bool | None = None) -> Budget:
        return rule_budget(exact, has_armies=self._program.has_armies)

    def _solution(self, givens: Givens, tables: Tables) -> Solution:
        key = givens, tuple(tables.values())
        if key not in self._solutions:
            self.results(givens, tables, self._budget())
        return self._solutions[key]

    def clear_cache(self) -> None:
        """Forgets every situation."""
        self._solutions = {}

    # The working, the lights and the trace.

    def _stages(self, hearing: Hearing, narrated: bool) -> list[Stage]:
        if (hearing, narrated) not in self._watched:
            program = self._program
            block = program.block
            if hearing != "limited":
                block = without_turn_limits(block)
            if self.goals:
                block = with_choices_made(block, self._flow())
            if hearing in ("first turn", "no turn"):
                block = with_loops_solved(block, self._flow(), first_turn=hearing == "first turn")
            result = Value(Op.LIST, program.results.values())
            trimmer = Trimmer(thorough=True, narrated=narrated)
            block, _ = trimmer.trim(block, result.names)
            givens = [*(program.narrated_givens if narrated else program.givens), SOLUTION]
            plans = Planner(block, result, trimmer.needs, givens, watched=True).stages
            self._watched[hearing, narrated] = write_stages(plans, givens, watched=True)
        return self._watched[hearing, narrated]

    def watch(
        self, givens: Givens, tables: Tables, watcher: Watcher, narrated: bool, budget: Budget | None
    ) -> Chance[State]:
        """Runs under a watcher: turn by turn where that ends and is quick, and else with loops cut short."""
        program = self._program

        def heard(hearing: Hearing, most_work: int) -> Chance[State]:
            solution = None
            if self.goals or hearing in ("first turn", "no turn"):
                solution = self._solution(givens[: len(program.givens)], tables)
            stages = self._stages(hearing, narrated)
            return run(stages, (*givens, solution), tables, budget or Budget(most_work), watcher)

        if isinstance(watcher, Follower):
            return heard("every turn", 3 * MOST_WORK)
        most_work = MOST_WATCHED_WORK if program.has_armies else MOST_WORK
        if not self._open_loops:
            return heard("limited", 4 * MOST_WATCHED_WORK if program.has_armies else most_work)
        with suppress(LimitError):
            return heard("limited", most_work)
        watcher.restart()
        with suppress(LimitError):
            return heard("first turn", MOST_WATCHED_WORK)
        watcher.restart()
        return heard("no turn", MOST_WATCHED_WORK)

    # Rounds and policies.

    @cached_property
    def _counted_loop(self) -> Loop | None:
        """The first outermost loop with no last turn."""
        loops = [statement for statement in walk(self._program.block) if isinstance(statement, Loop)]
        inner = {statement for loop in loops for statement in walk(loop.body)}
        return next((loop for loop in loops if loop not in inner and has_no_last_turn(loop)), None)

    @property
    def has_rounds(self) -> bool:
        """Whether there is such a loop."""
        return self._counted_loop is not None

    def makes_choices(self, givens: Givens, tables: Tables) -> bool:
        """Whether any choice can come up."""
        for choice in choices_in(self._program.block):
            solution = self._solution(givens, tables)
            point = solution.flow.choice_at(choice.step)
            if point and any(solution.settled_at(point)):
                return True
        return False

    def rounds(self, givens: Givens, tables: Tables, only: tuple[str, ...] = ()) -> Chance[State] | None:
        """The chance of each list of outcomes and then a number of rounds; None with no such loop."""
        loop = self._counted_loop
        if not loop:
            return None
        if only not in self._counting_flows:
            block: Block = [Assign(loop.turn, Constant(0)), *self._program.block]
            results = [*self._results(only), Variable(loop.turn)]
            self._counting_flows[only] = self._make_flow(block, results, thorough=False)
        budget = self._budget()
        solution = Solution(self._counting_flows[only], Setting(givens, tables, budget))
        if self.goals:
            solution.known_grids = self._solution(givens, tables).grids
        return as_chance(solution.results(), budget)

    def policies(self, givens: Givens, tables: Tables, means: Mapping[str, Share]) -> list[Policy]:
        """How each choice that can come up is made. `means` are those of the outcomes aimed at."""
        if not self.goals:
            return []
        solution = self._solution(givens, tables)
        policies = []
        for choice in choices_in(self._program.block):
            point = solution.flow.choice_at(choice.step)
            decisions = self._decisions(solution, point) if point else []
            if not decisions:
                continue
            goal = goal_of(choice)
            always = {}
            for option in dict.fromkeys(option for decision in decisions for option in decision.means):
                with suppress(ExplorerError):
                    always[option] = self._mean_if_always(solution, {choice.step: option}, goal.outcome)
            assert choice.value.place
            policies.append(Policy(choice.value.place.line, *goal, decisions, means[goal.outcome], always))
        return policies

    def _decisions(self, solution: Solution, point: Point) -> list[Decision]:
        settled = dict(solution.settled_at(point))
        shown = {}
        for place, variable in enumerate(point.names):
            differs = len(settled) == 1 or len({state[place] for state in settled}) > 1
            if differs and variable in self._program.names:
                shown[self._program.names[variable]] = place
        in_order = [name for name in self._program.names.values() if name in shown]
        decisions = []
        for state, pick in settled.items():
            options = solution.options(point, state)
            values = {name: state[shown[name]] for name in in_order}
            decisions.append(
                Decision(values, options[pick.taken], dict(zip(options, pick.means, strict=True)))
            )
        return decisions

    def _mean_if_always(self, best: Solution, always: Mapping[int, object], outcome: str) -> Share:
        budget = self._budget(False if best.setting.budget.rounded else None)
        results = Solution(self._flow((outcome,)), best.setting._replace(budget=budget), always).results()
        place = list(self._program.results).index(outcome)
        mean = as_chance(results, budget).mean(lambda values: cast(Fraction, values[place]))
        return float(mean) if budget.rounded else mean
