"""Finds the loops that only add dice to one total, such as each unit of a force firing in turn.

Such a loop becomes one roll. It runs once with no dice, to list its throws, and their sum is a convolution.
Rolls that only make one value, such as the margin between two dice, can likewise become one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import TypeAlias

from explorer.language.emit import Function, write_function
from explorer.language.program import (
    Assign,
    Block,
    Do,
    If,
    Loop,
    Roll,
    Statement,
    Trimmer,
    breaks_out,
    read_in,
    rolls,
    set_in,
    walk,
)
from explorer.language.run import Budget
from explorer.language.solver.segments import Segment, Setting, State, is_sum, needed_after, pauses
from explorer.language.solver.sums import Amount, Worked, sum_of
from explorer.language.values import Constant, Names, Op, Operation, Value, Variable, variables
from explorer.model.chance import Chance
from explorer.model.table import Tables

MOST_CACHED_MARGINS = 256
MOST_MARGIN_WORK = 2000
MOST_TRIES = 20  # At where the lines of one throw end.

# What some lines add to a total, from the values of the variables that they read.
Addition: TypeAlias = Callable[[State, Tables, Budget], Chance[Amount]]
# Makes one from those variables, the lines, and the total's name.
MakeAddition: TypeAlias = Callable[[Sequence[str], Block, str], Addition]

_NOTED = "noted"
_NEW_LIST = Operation("[]")
_NOTE = Operation("{0}.append({1})")
_MARGIN = Operation("{0}.chance({1})")
_POOL = Operation("{0}.chance({1}, tables, budget)", work=50)


class Pool:
    """A loop that notes its throws in place of making them."""

    def __init__(self, inputs: Sequence[str], loop: Loop, additions: Sequence[Addition]) -> None:
        self._inputs = inputs
        self._loop = loop
        self._additions = additions

    @cached_property
    def _list_throws(self) -> Function:
        block: Block = [Assign(_NOTED, Value(_NEW_LIST)), self._loop]
        return write_function(self._inputs, block, Variable(_NOTED), watched=False)

    def chance(self, inputs: State, tables: Tables, budget: Budget) -> Worked[Amount]:
        """The chance of each amount that the loop adds."""
        return budget.remembered((self, inputs), lambda: self._summed(inputs, tables, budget))

    def _summed(self, inputs: State, tables: Tables, budget: Budget) -> Worked[Amount]:
        noted: Counter[tuple[int, State]] = Counter(self._list_throws(inputs, tables, None, budget))  # type: ignore[arg-type]
        terms = [
            (self._additions[number](values, tables, budget), times)
            for (number, values), times in noted.items()
        ]
        return sum_of(terms, budget)


def _total_of(loop: Loop, after: Names) -> str | None:
    """The one variable that outlasts a loop, if all that the loop does with it is add to it."""
    kept = after & set_in([loop])
    if len(kept) != 1:
        return None
    (total,) = kept
    for statement in walk(loop.body):
        if isinstance(statement, Assign) and statement.name == total:
            if not _adds_to(total, statement.value):
                return None
        elif (isinstance(statement, Roll) and statement.name == total) or total in getattr(
            statement, "value", variables(())
        ).names:
            return None
    return total


def _adds_to(total: str, value: Value) -> bool:
    if not is_sum(value):
        return False
    so_far, amount = value.operands
    return isinstance(so_far, Variable) and so_far.name == total and total not in amount.names


class _NoPoolError(Exception):
    pass


class _Noting:
    """Rewrites a loop so that each run of lines which throws and adds is noted, with what it reads."""

    def __init__(self, total: str, needs: Mapping[Statement, Names], make_addition: MakeAddition) -> None:
        self.total = total
        self.needs = needs
        self.make_addition = make_addition
        self.additions: list[Addition] = []

    def _is_plain(self, statement: Statement) -> bool:
        return not rolls([statement]) and self.total not in set_in([statement])

    def block(self, block: Block, needed_at_end: Names) -> Block:
        noting: Block = []
        index = 0
        while index < len(block):
            statement = block[index]
            after = needed_after(block, index, self.needs, needed_at_end)
            if self._is_plain(statement):
                noting.append(statement)
            elif opened := self._opened(statement, after):
                noting.append(opened)
            else:
                last = self._last_line(block, index, needed_at_end)
                noting.append(self._noted(block[index : last + 1]))
                index = last
            index += 1
        return noting

    def _opened(self, statement: Statement, after: Names) -> Statement | None:
        """An `if` or a loop with its own throws noted, if each of those ends within it."""
        try:
            if isinstance(statement, If):
                return If(
                    statement.value, self.block(statement.body, after), self.block(statement.otherwise, after)
                )
            if isinstance(statement, Loop):
                return replace(statement, body=self.block(statement.body, self.needs[statement]))
        except _NoPoolError:
            pass
        return None

    def _last_line(self, block: Block, first: int, needed_at_end: Names) -> int:
        """Where nothing that was set since the first line is needed any more, but for the total."""
        for last in range(first, min(len(block), first + MOST_TRIES)):
            lines = block[first : last + 1]
            if breaks_out(lines):
                break
            if set_in(lines) & needed_after(block, last, self.needs, needed_at_end) <= {self.total}:
                return last
        raise _NoPoolError

    def _noted(self, lines: Block) -> Statement:
        _, needed = Trimmer(thorough=True, narrated=False).trim(lines, frozenset({self.total}))
        inputs = sorted(needed - {self.total})
        note = Value(Op.LIST, [Constant(len(self.additions)), variables(inputs)])
        self.additions.append(self.make_addition(inputs, lines, self.total))
        return Do(Value(_NOTE, [Variable(_NOTED), note]))


def pooled(
    block: Block, needed_at_end: Names, needs: Mapping[Statement, Names], make_addition: MakeAddition
) -> Block:
    """A trimmed block with one roll in place of each loop that only adds dice to one total."""
    rewritten: Block = []
    for index, statement in enumerate(block):
        after = needed_after(block, index, needs, needed_at_end)
        if isinstance(statement, If):
            body = pooled(statement.body, after, needs, make_addition)
            rewritten.append(
                If(statement.value, body, pooled(statement.otherwise, after, needs, make_addition))
            )
        elif not isinstance(statement, Loop) or not rolls([statement]):
            rewritten.append(statement)
        elif one_roll := _as_one_roll(statement, after, needs, make_addition):
            rewritten += one_roll
        else:
            body = pooled(statement.body, needs[statement], needs, make_addition)
            rewritten.append(replace(statement, body=body))
    return rewritten


def _as_one_roll(
    loop: Loop, after: Names, needs: Mapping[Statement, Names], make_addition: MakeAddition
) -> Block | None:
    total = _total_of(loop, after)
    if not total or loop.is_open or pauses([loop]):
        return None
    noting = _Noting(total, needs, make_addition)
    try:
        body = noting.block(loop.body, needs[loop])
    except _NoPoolError:
        return None
    inputs = sorted((needs[loop] & read_in([loop])) - {total})
    pool = Pool(inputs, replace(loop, body=body), noting.additions)
    added = f"{loop.turn}_sum"
    return [
        Roll(added, Value(_POOL, [Constant(pool), variables(inputs)], place=loop.place), step=-1),
        Assign(total, Value(Op.ADD_CHECKED, [Variable(total), Variable(added)], place=loop.place)),
    ]


class _Margin:
    """Some rolls that only go to make one value, in floats. They read no table, so their chances keep."""

    def __init__(self, inputs: Sequence[str], lines: Block, name: str) -> None:
        self._segment = Segment(inputs, lines, (), Variable(name))
        self.chance = lru_cache(maxsize=MOST_CACHED_MARGINS)(self._worked_out)

    def _worked_out(self, inputs: State) -> Worked[State]:
        shares = self._segment.carry({inputs: 1.0}, Setting((), {}, Budget(MOST_MARGIN_WORK, exact=False)))
        return Worked({value: float(share) for value, share in shares.items()}, 1)


def _is_tableless_line(statement: Statement) -> bool:
    if not isinstance(statement, Assign | Roll):
        return False
    return not any(part.operation.uses_table for part in statement.value.walk())


def with_margins(block: Block, needed_at_end: Names, needs: Mapping[Statement, Names]) -> Block:
    """A trimmed block with one roll, in floats, in place of each run of rolls that only make one value."""
    rewritten: Block = []
    index = 0
    while index < len(block):
        statement = block[index]
        after = needed_after(block, index, needs, needed_at_end)
        if isinstance(statement, If):
            body = with_margins(statement.body, after, needs)
            statement = If(statement.value, body, with_margins(statement.otherwise, after, needs))
        elif isinstance(statement, Loop):
            statement = replace(statement, body=with_margins(statement.body, needs[statement], needs))
        elif isinstance(statement, Roll):
            statement, index = _margin_from(block, index, needed_at_end, needs)
        rewritten.append(statement)
        index += 1
    return rewritten


def _margin_from(
    block: Block, first: int, needed_at_end: Names, needs: Mapping[Statement, Names]
) -> tuple[Statement, int]:
    """What stands for a roll and perhaps some lines after it, and the last of those."""
    roll = block[first]
    assert isinstance(roll, Roll)
    lines: Block = []
    for last, line in enumerate(takewhile(_is_tableless_line, block[first : first + MOST_TRIES]), first):
        lines.append(line)
        kept = set_in(lines) & needed_after(block, last, needs, needed_at_end)
        if len(kept) == 1 and rolls(lines[1:]):
            (name,) = kept
            inputs = sorted(needs[roll] & read_in(lines))
            operands = [Constant(_Margin(inputs, lines, name)), variables(inputs)]
            return Roll(name, Value(_MARGIN, operands, place=roll.value.place), roll.step), last
    return roll, first
