"""Cuts a program where a solver takes over: at each choice, and around each loop that it solves."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Literal, NamedTuple, TypeAlias, cast

from explorer.language.emit import Function, write_function, write_stages
from explorer.language.program import (
    Assign,
    Block,
    Break,
    If,
    Jump,
    Loop,
    Roll,
    Statement,
    Trimmer,
    rolls,
    size_of,
    walk,
)
from explorer.language.run import Budget, Givens, Stage, carry_through
from explorer.language.solver.chain import Share, work_of
from explorer.language.stages import END, Planner
from explorer.language.values import NONE, Constant, Names, Op, Value, variables
from explorer.model.table import Tables

State: TypeAlias = tuple[object, ...]
Shares: TypeAlias = dict[State, Share]  # The chance of each state.
Node: TypeAlias = tuple[int, State]  # The label of a point, and a state there.
Nodes: TypeAlias = dict[Node, Share]

START = 0
FINISH = 10**6  # The label under which the results come. Labels rise through the program.
CERTAIN = Fraction(1)


class Setting(NamedTuple):
    """What every piece of a running rule is given."""

    givens: Givens
    tables: Tables
    budget: Budget


class SolverTrimmer(Trimmer):
    """Also drops a count that nothing reads, which would keep a loop's states from ever coming again."""

    def _statement(
        self, statement: Statement, needed: Names, after_loop: Names
    ) -> tuple[Statement, Names] | None:
        if isinstance(statement, Assign) and statement.name not in needed and is_sum(statement.value):
            return None
        return super()._statement(statement, needed, after_loop)


def is_sum(value: Value) -> bool:
    """Whether a value adds one number to another, or takes one from another."""
    return value.operation in (Op.ADD, Op.ADD_CHECKED, Op.SUBTRACT, Op.SUBTRACT_CHECKED)


class Segment:
    """A stretch of a program with nothing in it for a solver to do. It is compiled when first run.

    Args:
        inputs: The variables that make up a state at its start.
        result: What it gives, unless a `Jump` gives something else.
    """

    def __init__(
        self, inputs: Sequence[str], block: Block, givens: Sequence[str], result: Value = NONE
    ) -> None:
        self._inputs = list(inputs)
        self._givens = givens
        self._result = result
        self._trimmer = Trimmer(thorough=True, narrated=False)
        self._block, _ = self._trimmer.trim(block, result.names)
        self.rolls = rolls(self._block)
        self.size = size_of(self._block)

    @cached_property
    def function(self) -> Function:
        """For a segment with no rolls. Its inputs are a state and then the givens."""
        return write_function([*self._inputs, *self._givens], self._block, self._result, watched=False)

    @cached_property
    def _stages(self) -> list[Stage]:
        needs = self._trimmer.needs
        planner = Planner(self._block, self._result, needs, self._givens, watched=False, inputs=self._inputs)
        return write_stages(planner.stages, self._givens, watched=False)

    def carry(self, shares: Shares, setting: Setting) -> Shares:
        """The chance of each result, from the chance of each state."""
        if not self.rolls:
            return self._mapped(shares, setting)
        givens, tables, budget = setting
        weights, total = _as_weights(shares, budget)
        weights, total = carry_through(self._stages, weights, total, givens, tables, budget)
        return as_shares(weights, total, budget)

    def _mapped(self, shares: Shares, setting: Setting) -> Shares:
        givens, tables, budget = setting
        budget.spend(len(shares) * (self.size + work_of(next(iter(shares.values())))))
        function = self.function
        results: Shares = {}
        for state, share in shares.items():
            result = function(state + givens, tables, None, budget)
            if result in results:
                results[result] += share
            else:
                results[result] = share
        return results


def _as_weights(shares: Shares, budget: Budget) -> tuple[dict[State, int], int]:
    if budget.rounded:
        floats = {state: float(share) for state, share in shares.items()}
        return cast(dict[State, int], floats), 1
    return whole_weights(shares)


def whole_weights(shares: Shares) -> tuple[dict[State, int], int]:
    """Exact chances as whole numbers, and the total that they are out of."""
    ratios = {state: share.as_integer_ratio() for state, share in shares.items()}
    total = lcm(*{whole for _, whole in ratios.values()})
    return {state: part * (total // whole) for state, (part, whole) in ratios.items()}, total


def as_shares(weights: Mapping[State, int], total: int, budget: Budget) -> Shares:
    """Weights as fractions; or as floats, once the work is rounded."""
    if budget.rounded:
        return {state: weight / total for state, weight in weights.items()}
    budget.spend(len(weights) * work_of(Fraction(1, total)))
    return {state: Fraction(weight, total) for state, weight in weights.items()}


def is_pause(statement: Statement) -> bool:
    """Whether a statement is a choice, or stands for something else that only a solver can carry out."""
    return isinstance(statement, Roll) and statement.value.operation in (Op.CHOOSE, Op.EXCHANGE)


def pauses(block: Block) -> bool:
    """Whether a block has such a statement."""
    return any(map(is_pause, walk(block)))


class _Rest(NamedTuple):
    """What follows a statement, as far as the end of a turn of the solved loop that it is in, if any."""

    block: Block
    start: int
    outer: _Rest | None
    loop: Loop | None


@dataclass(eq=False)
class Point:
    """A place in a program at which states are handed to a solver."""

    label: int
    role: Literal["start", "top", "exit", "pause"]
    names: list[str]  # The variables that make up a state there.
    statement: Statement | None
    rest: _Rest

    def jump(self) -> Jump:
        """The statement that stops a segment here."""
        return _jump(self.label, variables(self.names))


def _jump(label: int, state: Value) -> Jump:
    return Jump(END, Value(Op.LIST, [Constant(label), state]))


class Cuts:
    """A trimmed program as `points`, by label, each with the segment that starts there.

    Args:
        needs: The variables that each statement needs, as the trimmer noted them.
        is_solved: Given a loop, what is needed after it, and whether it is inside a solved one. It must hold
            of any loop with a point in it.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        block: Block,
        result: Value,
        givens: Sequence[str],
        needs: Mapping[Statement, Names],
        is_solved: Callable[[Loop, Names, bool], bool],
    ) -> None:
        self.givens = givens
        self._result = result
        self._needs = needs
        self._is_solved = is_solved
        whole = _Rest(block, 0, None, None)
        self.points = [Point(START, "start", list(inputs), None, whole)]
        self.starts: dict[Statement, Point] = {}  # For each pause and solved loop.
        self.exits: dict[Statement, Point] = {}
        self._segments: dict[int, Segment] = {}
        self._find(whole, result.names)

    def _add(
        self, role: Literal["top", "exit", "pause"], needed: Names, statement: Statement, rest: _Rest
    ) -> Point:
        names = sorted(needed.difference(self.givens))
        point = Point(len(self.points), role, names, statement, rest)
        self.points.append(point)
        return point

    def _find(self, here: _Rest, needed_at_end: Names) -> None:
        block = here.block
        for index, statement in enumerate(block):
            rest = here._replace(start=index + 1)
            after = needed_after(block, index, self._needs, needed_at_end)
            if is_pause(statement):
                self.starts[statement] = self._add("pause", self._needs[statement], statement, rest)
            elif isinstance(statement, If):
                for branch in (statement.body, statement.otherwise):
                    self._find(_Rest(branch, 0, rest, here.loop), after)
            elif isinstance(statement, Loop) and self._is_solved(statement, after, here.loop is not None):
                body = _Rest(statement.body, 0, None, statement)
                self.starts[statement] = self._add("top", self._needs[statement], statement, body)
                self._find(body, self._needs[statement])
                self.exits[statement] = self._add("exit", after, statement, rest)

    def segment(self, label: int) -> Segment:
        """It gives a node. After a pause, a state ends in the value that the pause sets."""
        if label not in self._segments:
            point = self.points[label]
            inputs = list(point.names)
            if isinstance(point.statement, Roll):
                inputs.append(point.statement.name)
            self._segments[label] = Segment(inputs, self._continuation(point.rest), self.givens)
        return self._segments[label]

    def _continuation(self, start: _Rest) -> Block:
        statements: Block = []
        rest: _Rest | None = start
        while rest:
            statements += rest.block[rest.start :]
            rest = rest.outer
        if start.loop:
            statements.append(self.starts[start.loop].jump())
        else:
            statements.append(_jump(FINISH, self._result))
        return self._stopping(statements, start.loop)

    def _stopping(self, block: Block, loop: Loop | None) -> Block:
        """A block with a jump in place of the first point on each way through it."""
        kept: Block = []
        for statement in block:
            if statement in self.starts:
                return [*kept, self.starts[statement].jump()]
            if isinstance(statement, Break) and loop:
                return [*kept, self.exits[loop].jump()]
            if isinstance(statement, If):
                body = self._stopping(statement.body, loop)
                kept.append(If(statement.value, body, self._stopping(statement.otherwise, loop)))
            else:
                kept.append(statement)
        return kept


def needed_after(block: Block, index: int, needs: Mapping[Statement, Names], at_end: Names) -> Names:
    """The variables that are needed once one statement of a trimmed block has run."""
    if index + 1 < len(block):
        return needs[block[index + 1]]
    return at_end
