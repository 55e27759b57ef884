"""Rewrites a program so that a watcher can hear it, with its choices and loops taken from a `Solution`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import cast

from explorer.language.program import (
    Assign,
    Block,
    Break,
    If,
    Jump,
    Loop,
    Roll,
    Statement,
    read_in,
    set_in,
    walk,
    with_blocks,
)
from explorer.language.run import Budget
from explorer.language.solver.flow import Flow, SolvedLoop, has_no_last_turn
from explorer.language.solver.segments import CERTAIN, State, whole_weights
from explorer.language.solver.solution import Solution
from explorer.language.solver.sums import Worked
from explorer.language.stages import END
from explorer.language.values import Constant, Names, Op, Operation, Value, Variable, calling, variables
from explorer.model.chance import in_whole_numbers

SOLUTION = "solution"  # The last of the givens of a rewritten program.


def with_choices_made(block: Block, flow: Flow) -> Block:
    """A block in which each choice takes the option that was found best."""
    made: Block = []
    for statement in block:
        statement = with_blocks(statement, partial(with_choices_made, flow=flow))
        if isinstance(statement, Roll) and statement.value.operation is Op.CHOOSE:
            point = flow.choice_at(statement.step)
            options = statement.value.operands[0]
            if point:
                operands = [Variable(SOLUTION), Constant(statement.step), options, variables(point.names)]
                statement = Assign(statement.name, Value(calling(Solution.taken, work=500), operands))
            else:
                statement = Assign(statement.name, Value(Op.INDEX, [options, Constant(0)]))
        made.append(statement)
    return made


def _exit_chance(solution: Solution, loop: SolvedLoop, state: State, budget: Budget) -> Worked[State]:
    """Where a loop ends, from one state, in whole numbers. The watcher's budget pays for any solving."""
    own = solution.setting.budget
    own.left = before = budget.left
    try:
        exits = solution.exits(loop, {state: CERTAIN})
    finally:
        budget.spend(before - own.left)
    if not own.rounded:
        return Worked(*whole_weights(exits))
    chance = in_whole_numbers(cast(Mapping[State, float], exits))
    return Worked(chance.weights, chance.total)


_EXIT_CHANCE = Operation("{f}({0}, {1}, {2}, budget)", _exit_chance)


class _Shortener:
    """Puts one roll in place of each loop with no last turn."""

    def __init__(self, flow: Flow, *, first_turn: bool) -> None:
        self._loops = {solved.loop.turn: solved for solved in flow.loops.values()}
        self._first_turn = first_turn
        # What a loop sets and no outcome rests on. The solver never worked it out, so it cannot be told.
        self._lost: Names = frozenset()

    def block(self, block: Block) -> Block:
        kept: Block = []
        for statement in block:
            kept += self._statement(statement)
        return kept

    def _statement(self, statement: Statement) -> Block:
        if isinstance(statement, Break):
            return [statement]
        if isinstance(statement, Loop):
            return self._loop(statement)
        if not self._lost.isdisjoint(statement.value.names):
            self._lost |= set_in([statement])
            return []
        if isinstance(statement, If):
            lost_before = self._lost
            body = self.block(statement.body)
            lost_by_body, self._lost = self._lost, lost_before
            otherwise = self.block(statement.otherwise)
            self._lost |= lost_by_body
            return [If(statement.value, body, otherwise)]
        self._lost -= set_in([statement])
        return [statement]

    def _turns(self, body: Block) -> Block:
        """What one turn loses may be read in the next."""
        while True:
            lost_before = self._lost
            kept = self.block(body)
            self._lost |= lost_before
            if self._lost == lost_before:
                return kept

    def _loop(self, loop: Loop) -> Block:
        if not any(map(has_no_last_turn, walk([loop]))):
            return [replace(loop, body=self._turns(loop.body))]
        if loop.turn not in self._loops:  # It was pooled, so the watcher can follow no further.
            return [_first_turn_of(loop), Jump(END, variables(()))]
        solved = self._loops[loop.turn]
        entry = f"{loop.turn}_entry"
        ending = f"{loop.turn}_exit"
        lines: Block = [Assign(entry, variables(solved.top.names))]
        if self._first_turn and self._lost.isdisjoint(read_in([loop]) - set_in([loop])):
            lines.append(_first_turn_of(loop))
        operands = [Variable(SOLUTION), Constant(solved), Variable(entry)]
        lines.append(Roll(ending, Value(_EXIT_CHANCE, operands, place=loop.place), step=-1))
        for place, name in enumerate(solved.exit.names):
            lines.append(Assign(name, Value(Op.INDEX, [Variable(ending), Constant(place)])))
        self._lost = (self._lost | set_in([loop])).difference(solved.exit.names)
        return lines


def _first_turn_of(loop: Loop) -> Loop:
    return replace(loop, body=[*_once(loop.body), Break()], is_open=False, counts_down=False)


def _once(block: Block) -> Block:
    """A block in which each loop with no last turn takes one."""
    cut: Block = []
    for statement in block:
        if isinstance(statement, If):
            statement = If(statement.value, _once(statement.body), _once(statement.otherwise))
        elif isinstance(statement, Loop) and any(map(has_no_last_turn, walk([statement]))):
            statement = _first_turn_of(statement)
        cut.append(statement)
    return cut


def with_loops_solved(block: Block, flow: Flow, *, first_turn: bool) -> Block:
    """A block that goes from the top of each loop with no last turn straight to its exit.

    With `first_turn` it takes that turn first, only so that the watcher hears of it.
    """
    return _Shortener(flow, first_turn=first_turn).block(block)
