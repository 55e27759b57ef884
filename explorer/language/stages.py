"""Cuts a program up: first into the parts before and after the dice, and then the second into stages.

The first part runs once for a situation. All that the second needs of it is handed over in a few variables,
the givens, so situations with the same givens share their chances.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from explorer.language.program import (
    Assign,
    Block,
    Break,
    Do,
    If,
    Jump,
    Loop,
    Roll,
    Statement,
    Tell,
    breaks_out,
    read_in,
    rolls,
    set_in,
    walk,
)
from explorer.language.values import Names, Value, Variable, variables


class _Halves(NamedTuple):
    """What a block does before the dice, and what it does after."""

    before: Block
    after: Block


class RuleParts:
    """A program in two parts: `before` the dice, which sets the `givens`, and `after` them."""

    def __init__(self, program: Block, results: list[Value]) -> None:
        self.givens: list[str] = []
        self._rolled: set[str] = set()  # The variables that, at this point, rest on the dice.
        self.before, self.after = self._split(program)
        self.results = [self._lifted(result, self.before, sure=True) for result in results]

    def _is_early(self, names: Names) -> bool:
        return self._rolled.isdisjoint(names)

    def _split(self, block: Block) -> _Halves:
        halves = _Halves([], [])
        for statement in block:
            match statement:
                case If(test) if self._is_early(test.names):
                    self._split_branches(statement, halves)
                case If() | Loop():
                    self._place_whole(statement, halves)
                case Assign(_, value) | Do(value) | Tell(_, value) if self._is_early(value.names):
                    halves.before.append(statement)
                    self._rolled -= set_in([statement])
                case _:
                    halves.after.append(self._late(statement, halves.before, sure=True))
                    self._rolled |= set_in([statement])
        return halves

    def _split_branches(self, branch: If, halves: _Halves) -> None:
        """An `if` that no roll decides stands in both parts."""
        rolled_at_start = set(self._rolled)
        body = self._split(branch.body)
        rolled_by_body = self._rolled

        self._rolled = rolled_at_start
        otherwise = self._split(branch.otherwise)
        rolled_by_otherwise = self._rolled

        self._rolled = rolled_by_body | rolled_by_otherwise
        self._hand_over(self._rolled - rolled_by_body, body)
        self._hand_over(self._rolled - rolled_by_otherwise, otherwise)

        test = branch.value
        if body.after or otherwise.after:
            test = self._given(test, halves.before)
            halves.after.append(If(test, body.after, otherwise.after))
        halves.before.append(If(test, body.before, otherwise.before))

    def _place_whole(self, statement: If | Loop, halves: _Halves) -> None:
        """A loop, or an `if` that a roll decides, goes whole into one part."""
        sets = set_in([statement])
        if self._is_early(read_in([statement]) | sets) and not rolls([statement]):
            halves.before.append(statement)
            return
        self._hand_over(sets - self._rolled, halves)
        self._rolled |= sets
        halves.after.append(self._late(statement, halves.before, sure=True))

    def _given(self, value: Value, before: Block) -> Variable:
        name = f"given_{len(self.givens)}"
        self.givens.append(name)
        before.append(Assign(name, value))
        return Variable(name, value.kind)

    def _hand_over(self, names: Collection[str], halves: _Halves) -> None:
        """Has some variables start the second part with the values that they had in the first."""
        for name in sorted(names):
            given = self._given(Variable(name), halves.before)
            halves.after.append(Assign(name, given))

    def _late(self, statement: Statement, before: Block, *, sure: bool) -> Statement:
        """A statement of the second part, with all that can be worked out early moved to `before`.

        It is `sure` if it runs however the dice fall.
        """
        match statement:
            case If(test, body, otherwise):
                test = self._lifted(test, before, sure=sure)
                return If(test, self._late_block(body, before), self._late_block(otherwise, before))
            case Loop(body):
                return replace(statement, body=self._late_block(body, before))
            case Roll(_, value) | Tell(_, value) | Do(value):
                operands = [self._lifted(operand, before, sure=sure) for operand in value.operands]
                return replace(statement, value=value.with_operands(operands))
            case Assign(name, value):
                return Assign(name, self._lifted(value, before, sure=sure))
        return statement

    def _late_block(self, block: Block, before: Block) -> Block:
        return [self._late(statement, before, sure=False) for statement in block]

    def _lifted(self, value: Value, before: Block, *, sure: bool) -> Value:
        """What only some rolls lead to is worked out early only if it can neither fail nor light a cell."""
        if value.safe and not value.names:
            return value
        if self._is_early(value.names) and (sure or value.safe):
            return self._given(value, before)
        if not value.operands:
            return value
        operands = []
        for operand in value.operands:
            operands.append(self._lifted(operand, before, sure=sure))
            if value.operation.lazy:
                sure = False
        return value.with_operands(operands)


@dataclass(eq=False)
class StagePlan:
    """A stretch of the rule between two points at which equal states are merged. It ends in a `Jump`."""

    label: int
    state: list[str]  # The variables that make up a state.
    roll: Roll | None = None  # The roll that it starts with.
    loop: Loop | None = None  # The loop that it is the top of.
    once: Block = field(default_factory=list)  # Rests on no result of the roll, so runs once for all of them.
    body: Block = field(default_factory=list)
    _varying: set[str] = field(default_factory=set)  # What the body sets,
    _read: set[str] = field(default_factory=set)  # and what it reads.

    def jump(self) -> Jump:
        """The statement that hands a state on to this stage."""
        return Jump(self.label, variables(self.state))

    def take_once(self, statement: Statement) -> bool:
        """Puts the next statement in `once`, if it can go before all of the body."""
        if not self.roll:
            return False
        reads = read_in([statement])
        sets = set_in([statement])
        varying = {self.roll.name, *self._varying}
        if varying.isdisjoint(reads) and sets.isdisjoint(varying | self._read):
            self.once.append(statement)
            return True
        self._varying |= sets
        self._read |= reads
        return False


END = -1  # The label to which the results go.
_WORTH_MERGING = 5  # Statements.


def _under_its_test(body: Block) -> Block:
    """A loop's body inside the `if` that it opens with, so that the test takes no stage of its own."""
    match body:
        case [If(test, [], [Break()] as leaving), *rest]:
            return [If(test, rest, leaving)]
    return body


class Planner:
    """Cuts a trimmed program into `stages`, in the order that they are to run.

    Args:
        needs: The variables that each statement needs, as the `Trimmer` noted them.
        inputs: The variables that make up a state at the start.
        watched: A watcher must hear every statement for every result of a roll.
    """

    def __init__(
        self,
        block: Block,
        result: Value,
        needs: Mapping[Statement, Names],
        givens: Collection[str],
        *,
        watched: bool,
        inputs: Sequence[str] = (),
    ) -> None:
        self._needs = needs
        self._givens = frozenset(givens)
        self._watched = watched
        self._labels = count()
        # The variables that hold a roll, or a copy of one.
        self._rolled = {statement.name for statement in walk(block) if isinstance(statement, Roll)}

        start = StagePlan(next(self._labels), list(inputs))
        self.stages = [start]
        end = Jump(END, result)
        start.body = self._cut(block, end, end)
        if block and isinstance(block[0], Roll) and not inputs:
            del self.stages[0]  # It would only hand the first state on to the next.

    def _stage_at(self, statement: Statement) -> StagePlan:
        state = sorted(self._needs[statement] - self._givens)
        return StagePlan(next(self._labels), state)

    def _cut(self, block: Block, end: Jump, after_loop: Jump) -> Block:
        """The start of a block, up to the first jump on each way through it. The rest becomes stages."""
        start: Block = []
        body = start
        stage: StagePlan | None = None
        for index, statement in enumerate(block):
            rest = block[index + 1 : index + 1 + _WORTH_MERGING]
            if isinstance(statement, Break):
                body.append(after_loop)
                return start
            if isinstance(statement, Jump):
                body.append(statement)
                return start
            if isinstance(statement, Roll):
                stage = self._stage_at(statement)
                stage.roll = statement
                body.append(stage.jump())
            elif isinstance(statement, If | Loop) and (rolls([statement]) or breaks_out([statement])):
                if not rest:
                    body.append(self._cut_within(statement, end, after_loop))
                    return start
                stage = self._stage_at(rest[0])
                body.append(self._cut_within(statement, stage.jump(), after_loop))
            elif stage and not self._watched and stage.take_once(statement):
                continue
            else:
                body.append(statement)
                if not self._sums_up_rolls(statement, rest):
                    continue
                stage = self._stage_at(rest[0])
                body.append(stage.jump())
            self.stages.append(stage)
            body = stage.body
        body.append(end)
        return start

    def _cut_within(self, statement: If | Loop, end: Jump, after_loop: Jump) -> Statement:
        if isinstance(statement, If):
            body = self._cut(statement.body, end, after_loop)
            otherwise = self._cut(statement.otherwise, end, after_loop)
            return If(statement.value, body, otherwise)
        top = self._stage_at(statement)
        top.loop = statement
        top.body = self._cut(_under_its_test(statement.body), top.jump(), end)
        # The top of a loop runs after its body, so that all states take each turn together.
        self.stages.append(top)
        return top.jump()

    def _sums_up_rolls(self, statement: Statement, rest: Block) -> bool:
        """Whether two rolls have just become one value, such as a margin, with much still to do."""
        if not isinstance(statement, Assign) or len(rest) < _WORTH_MERGING:
            return False
        value = statement.value
        if isinstance(value, Variable) and value.name in self._rolled:
            self._rolled.add(statement.name)
        spent = (value.names & self._rolled) - self._needs[rest[0]]
        return len(spent) > 1 and not rolls(rest)
