"""A rule as statements, once its functions are written out in place and each roll stands alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from explorer.language.source import Place
from explorer.language.values import NO_NAMES, Names, Value


@dataclass(slots=True, eq=False)
class Assign:
    """Sets a variable."""

    name: str
    value: Value


@dataclass(slots=True, eq=False)
class Roll:
    """Sets a variable to each result of a throw in turn. Its value gives that `Throw`."""

    name: str
    value: Value
    step: int  # Of the working.


@dataclass(slots=True, eq=False)
class Do:
    """Works a value out only for what it may raise."""

    value: Value


@dataclass(slots=True, eq=False)
class Tell:
    """Hands the watcher what one step of the working shows."""

    step: int
    value: Value


@dataclass(slots=True, eq=False)
class If:
    """Runs one of two blocks."""

    value: Value
    body: Block
    otherwise: Block
    picks: bool = False  # The body runs when no column is picked.


@dataclass(slots=True, eq=False)
class Loop:
    """Repeats until a `Break`."""

    body: Block
    place: Place
    turn: str  # The variable that counts its turns.
    is_open: bool = False  # It is a `while`, so may have no last turn.
    counts_down: bool = False  # `turn` is how many turns are left, and nothing ends it sooner.


@dataclass(slots=True, eq=False)
class Break:
    """Leaves the innermost loop."""


@dataclass(slots=True, eq=False)
class Jump:
    """Hands a state on to the stage with a label. Only a program that has been cut up has these."""

    label: int
    value: Value


class Goal(NamedTuple):
    """The outcome that a choice aims at: high, or else low."""

    outcome: str
    most: bool


Statement: TypeAlias = Assign | Roll | Do | Tell | If | Loop | Break | Jump
Block: TypeAlias = list[Statement]


def walk(block: Sequence[Statement]) -> Iterator[Statement]:
    """Every statement in a block, those inside others too."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from walk(statement.body)
            yield from walk(statement.otherwise)
        elif isinstance(statement, Loop):
            yield from walk(statement.body)


def with_blocks(statement: Statement, rewrite: Callable[[Block], Block]) -> Statement:
    """A statement with each block inside it rewritten."""
    if isinstance(statement, If):
        return replace(statement, body=rewrite(statement.body), otherwise=rewrite(statement.otherwise))
    if isinstance(statement, Loop):
        return replace(statement, body=rewrite(statement.body))
    return statement


def values_in(block: Sequence[Statement]) -> Iterator[Value]:
    """The value of every statement that has one."""
    for statement in walk(block):
        if not isinstance(statement, (Loop, Break)):
            yield statement.value


def rolls(block: Sequence[Statement]) -> bool:
    """Whether a block may make a roll."""
    return any(isinstance(statement, Roll) for statement in walk(block))


def loops(block: Sequence[Statement]) -> bool:
    """Whether a block has a loop."""
    return any(isinstance(statement, Loop) for statement in walk(block))


def breaks_out(block: Sequence[Statement]) -> bool:
    """Whether a block may leave the loop that it stands in, or jump."""
    for statement in block:
        if isinstance(statement, (Break, Jump)):
            return True
        if isinstance(statement, If) and breaks_out(statement.body + statement.otherwise):
            return True
    return False


def set_in(block: Sequence[Statement]) -> Names:
    """The variables that a block may set."""
    return frozenset(statement.name for statement in walk(block) if isinstance(statement, (Assign, Roll)))


def read_in(block: Sequence[Statement]) -> Names:
    """The variables that a block may read."""
    return NO_NAMES.union(*[value.names for value in values_in(block)])


class Dependencies:
    """Which inputs each statement of a block with no loop rests on, by its value or the `if`s around it."""

    def __init__(self, block: Block, inputs: Iterable[str]) -> None:
        self.of_statements: set[Names] = set()
        self.of_variables = {name: frozenset({name}) for name in inputs}  # Once the block ends.
        self._follow(block, NO_NAMES)

    def _follow(self, block: Block, guards: Names) -> None:
        for statement in block:
            assert not isinstance(statement, Loop | Break)
            inputs = guards
            for name in statement.value.names:
                inputs |= self.of_variables.get(name, NO_NAMES)
            self.of_statements.add(inputs)
            if isinstance(statement, Assign):
                self.of_variables[statement.name] = inputs
            elif isinstance(statement, If):
                self._follow_branches(statement, inputs)

    def _follow_branches(self, branch: If, guards: Names) -> None:
        at_start = dict(self.of_variables)
        self._follow(branch.body, guards)
        after_body = self.of_variables
        self.of_variables = at_start
        self._follow(branch.otherwise, guards)
        for name in set_in([branch]):
            either = after_body.get(name, NO_NAMES) | self.of_variables.get(name, NO_NAMES)
            self.of_variables[name] = either
            self.of_statements.add(either)

    def groups(self, inputs: Names) -> list[Names]:
        """Some inputs, parted so that no statement rests on two groups."""
        groups = [frozenset({name}) for name in sorted(inputs)]
        for together in self.of_statements:
            touched = [group for group in groups if group & together]
            if len(touched) > 1:
                groups = [group for group in groups if group not in touched]
                groups.append(NO_NAMES.union(*touched))
        return groups


_WORK_A_STEP = 50
_WORK_OF_A_JUMP = 15


def size_of(block: Sequence[Statement]) -> int:
    """How many steps of a rule's limit one pass through a block counts for. The least is 1."""
    work = 0
    for statement in walk(block):
        work += 1
        if isinstance(statement, Jump):
            work += _WORK_OF_A_JUMP
        if not isinstance(statement, (Loop, Break)):
            work += statement.value.work
    return 1 + work // _WORK_A_STEP


class Trimmer:
    """Drops the statements that nothing later needs, and notes the variables that each one left needs.

    Args:
        thorough: Keep each roll, and whatever could show a mistake.
        narrated: Keep the statements that tell a watcher of each step.
    """

    def __init__(self, *, thorough: bool, narrated: bool) -> None:
        self.thorough = thorough
        self.narrated = narrated
        self.needs: dict[Statement, Names] = {}  # What must be set on reaching a statement that stays.
        self._loop_needs: dict[Loop, Names] = {}

    def trim(self, block: Block, needed: Names, after_loop: Names = NO_NAMES) -> tuple[Block, Names]:
        """What stays of a block and what it needs on entry, given what is `needed` once it ends."""
        kept: Block = []
        for statement in reversed(block):
            trimmed = self._statement(statement, needed, after_loop)
            if trimmed:
                statement, needed = trimmed
                self.needs[statement] = needed
                kept.append(statement)
        kept.reverse()
        return kept, needed

    def _statement(
        self, statement: Statement, needed: Names, after_loop: Names
    ) -> tuple[Statement, Names] | None:
        match statement:
            case Assign(name, value) | Roll(name, value):
                matters = isinstance(statement, Roll) or not value.safe
                if name in needed or (self.thorough and matters):
                    return statement, (needed - {name}) | value.names
                return None
            case Tell() if not self.narrated:
                return None
            case If():
                return self._branch(statement, needed, after_loop)
            case Loop():
                return self._loop(statement, needed)
            case Break():
                return Break(), after_loop
            case Jump(_, value):
                return statement, value.names
            case _:
                return statement, needed | statement.value.names

    def _branch(self, branch: If, needed: Names, after_loop: Names) -> tuple[If, Names] | None:
        body, body_needs = self.trim(branch.body, needed, after_loop)
        otherwise, otherwise_needs = self.trim(branch.otherwise, needed, after_loop)
        test_matters = self.thorough and not branch.value.safe
        if not (body or otherwise or test_matters):
            return None
        trimmed = If(branch.value, body, otherwise, branch.picks)
        return trimmed, body_needs | otherwise_needs | branch.value.names

    def _loop(self, loop: Loop, after_loop: Names) -> tuple[Loop, Names]:
        # Starting from the last answer keeps nested loops from multiplying the passes.
        needed = self._loop_needs.get(loop, NO_NAMES)
        while True:
            body, body_needs = self.trim(loop.body, needed, after_loop)
            if body_needs <= needed:
                break
            needed |= body_needs
        self._loop_needs[loop] = needed
        return replace(loop, body=body), needed
