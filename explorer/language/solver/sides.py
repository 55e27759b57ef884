"""Finds two sides in a loop, from what its lines read and set. Names and words play no part.

A loop has two sides if its dice can all be put into exchanges. In an exchange each side throws by its own
state alone, and is changed only by its own state and by what the other threw. All else in the loop may read
both sides, and may choose, but rolls nothing. It keeps the context: a count of rounds, say, or the phase.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from explorer.language import kinds
from explorer.language.kinds import NUMBER, TRUTH
from explorer.language.program import (
    Assign,
    Block,
    Break,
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
    with_blocks,
)
from explorer.language.solver.segments import Cuts, Segment, is_pause, needed_after, pauses
from explorer.language.values import NO_NAMES, Constant, Names, Op, Value, Variable, variables

MOST_CARRIED = 5  # Variables that the dice change from turn to turn.
MOST_SEARCH = 50_000  # Statements looked at.


class Harm(NamedTuple):
    """How an exchange changes one side."""

    throw: Segment  # From the other side's state and the context, to a message: most often, a count of hits.
    update: Segment  # From this side's state, the message and the context, to its next state.
    one_by_one: bool  # The message is a count of hits, which may be taken one at a time.


@dataclass(frozen=True, eq=False)
class Exchange:
    """Some lines in which the two sides change independently."""

    context: list[str]  # The other variables that they read.
    harms: tuple[Harm, Harm]


class TwoSided(NamedTuple):
    """A loop as exchanges, and the lines between them."""

    names: tuple[list[str], list[str]]  # The variables that make up each side's state.
    views: tuple[Segment, Segment]  # From a side's state to all that the lines between read of it.
    control: Cuts  # Those lines. Their givens are the rule's, and then both sides' views.


class _NotTwoSidedError(Exception):
    pass


class _Slicer(Trimmer):
    """Keeps only what leads to some variables, and so drops whole loops too."""

    def __init__(self) -> None:
        super().__init__(thorough=False, narrated=False)

    def _statement(
        self, statement: Statement, needed: Names, after_loop: Names
    ) -> tuple[Statement, Names] | None:
        if isinstance(statement, Loop) and needed.isdisjoint(set_in([statement])):
            return None
        return super()._statement(statement, needed, after_loop)


def _dice_in(block: Block) -> set[Statement]:
    return {statement for statement in walk(block) if isinstance(statement, Roll) and not is_pause(statement)}


def _mark_rolled(block: Block, rolled: set[str], but: Names, under_roll: bool) -> None:
    for statement in block:
        if isinstance(statement, If):
            decided_by_roll = under_roll or not rolled.isdisjoint(statement.value.names)
            _mark_rolled(statement.body + statement.otherwise, rolled, but, decided_by_roll)
        elif isinstance(statement, Loop):
            first = statement.body[0]
            counted_by_roll = isinstance(first, If) and not rolled.isdisjoint(first.value.names)
            _mark_rolled(statement.body, rolled, but, under_roll or counted_by_roll)
        elif isinstance(statement, Assign | Roll) and statement.name not in but:
            is_throw = isinstance(statement, Roll) and not is_pause(statement)
            follows_throw = under_roll or not rolled.isdisjoint(statement.value.names)
            if is_throw or (isinstance(statement, Assign) and follows_throw):
                rolled.add(statement.name)


def _rolled_names(block: Block, but: Names = NO_NAMES) -> Names:
    """The variables that the dice seem to have a say in, `but` through some. It only narrows the search."""
    rolled: set[str] = set()
    for _ in range(MOST_CARRIED):
        _mark_rolled(block, rolled, but, under_roll=False)
    return frozenset(rolled)


def with_flagged_breaks(block: Block) -> Block:
    """A block in which a throw that ends a loop, as a morale check does, first sets a flag.

    The flag can be part of a side's state, and the throw is then one more exchange.
    """
    flagged: Block = []
    for statement in block:
        statement = with_blocks(statement, with_flagged_breaks)
        if isinstance(statement, Loop):
            _, carried = Trimmer(thorough=True, narrated=False).trim([statement], NO_NAMES)
            thrown = _rolled_names(statement.body, but=carried)
            flags: list[str] = []
            statement = replace(statement, body=_with_flags(statement.body, thrown, statement.turn, flags))
            flagged += [Assign(flag, Constant(False, TRUTH)) for flag in flags]
        flagged.append(statement)
    return flagged


def _with_flags(block: Block, thrown: Names, prefix: str, flags: list[str]) -> Block:
    """Adds each new flag to `flags`. It is read before it is set, so that it is carried from turn to turn."""
    flagged: Block = []
    for statement in block:
        match statement:
            case If(test, [*_, Break()], []) if not thrown.isdisjoint(test.names):
                flag = Variable(f"{prefix}_ends{len(flags)}", TRUTH)
                flags.append(flag.name)
                flagged.append(Assign(flag.name, Value(Op.OR, [flag, Value(Op.TRUTH, [test])], TRUTH)))
                statement = replace(statement, value=flag)
            case If():
                statement = with_blocks(statement, lambda branch: _with_flags(branch, thrown, prefix, flags))
        flagged.append(statement)
    return flagged


def _bulk(loop: Loop, name: str) -> int:
    """A force is likely to take more values than a number, and a number more than anything else."""
    setting = [line for line in walk(loop.body) if isinstance(line, Assign | Roll) and line.name == name]
    kind = kinds.either(line.value.kind for line in setting)
    if "force" in kinds.sorts(kind):
        return 2
    return 1 if kind & NUMBER else 0


def _partings(loop: Loop, names: Sequence[str]) -> list[tuple[Names, Names]]:
    """Each way to give some of the variables to two sides: the most even first, and of those the smallest."""
    partings = []
    for owners in product((None, 0, 1), repeat=len(names)):
        if 0 in owners and 1 in owners and owners.index(0) < owners.index(1):
            first = frozenset(name for name, owner in zip(names, owners, strict=True) if owner == 0)
            second = frozenset(name for name, owner in zip(names, owners, strict=True) if owner == 1)
            partings.append((first, second))
    bulks = {name: _bulk(loop, name) for name in names}

    def rank(sides: tuple[Names, Names]) -> tuple[int, int]:
        lesser = min(max(bulks[name] for name in side) for side in sides)
        return -lesser, sum(map(len, sides))

    return sorted(partings, key=rank)


def two_sided(
    loop: Loop, after_loop: Names, needs: Mapping[Statement, Names], givens: Sequence[str]
) -> TwoSided | None:
    """A trimmed loop's two sides, if it has them."""
    carried = sorted(needs[loop] & _rolled_names(loop.body))
    if len(carried) > MOST_CARRIED:
        return None
    search_left = MOST_SEARCH
    for sides in _partings(loop, carried):
        parting = _Parting(sides, needs, givens, search_left)
        try:
            return parting.parted(loop, after_loop)
        except _NotTwoSidedError:
            search_left = parting.search_left
    return None


class _Parting:
    """One try at writing a loop as exchanges between two given sides."""

    def __init__(
        self,
        sides: tuple[Names, Names],
        needs: Mapping[Statement, Names],
        givens: Sequence[str],
        search_left: int,
    ) -> None:
        self.sides = sides
        self.either = sides[0] | sides[1]
        self.needs = needs
        self.givens = givens
        self.search_left = search_left
        self.views: tuple[dict[str, Value], dict[str, Value]] = {}, {}

    def parted(self, loop: Loop, after_loop: Names) -> TwoSided:
        between = replace(loop, body=self._control(loop.body, self.needs[loop]))
        kept = variables(sorted(after_loop - self.either - frozenset(self.givens)))
        trimmer = Trimmer(thorough=True, narrated=False)
        block, _ = trimmer.trim([between], kept.names)
        givens = [*self.givens, *self.views[0], *self.views[1]]
        control = Cuts((), block, kept, givens, trimmer.needs, lambda inner, *_: pauses([inner]))
        names = sorted(self.sides[0]), sorted(self.sides[1])
        first, second = (
            Segment(own, [], self.givens, Value(Op.LIST, views.values()))
            for own, views in zip(names, self.views, strict=True)
        )
        return TwoSided(names, (first, second), control)

    def _look_at(self, block: Block) -> None:
        self.search_left -= sum(1 for _ in walk(block))
        if self.search_left < 0:
            raise _NotTwoSidedError

    def _changes_a_side(self, block: Block) -> bool:
        return not self.either.isdisjoint(set_in(block))

    def _control(self, block: Block, needed_at_end: Names) -> Block:
        """A block with a pause in place of each exchange, and views in place of the sides."""
        self._look_at(block)
        control: Block = []
        index = 0
        while index < len(block):
            found = self._exchange_from(block, index, needed_at_end)
            if found:
                statements, index = found
                control += statements
            else:
                control.append(
                    self._between(block[index], needed_after(block, index, self.needs, needed_at_end))
                )
                index += 1
        return control

    def _between(self, statement: Statement, after: Names) -> Statement:
        match statement:
            case If(test, body, otherwise):
                return If(self._viewed(test), self._control(body, after), self._control(otherwise, after))
            case Loop(body):
                return replace(statement, body=self._control(body, self.needs[statement]))
            case Assign(name, value) if name not in self.either:
                return Assign(name, self._viewed(value))
            case Do(value):
                return Do(self._viewed(value))
            case Break():
                return statement
            case Roll(_, options) if is_pause(statement) and self.either.isdisjoint(options.names):
                if self.either <= self.needs[statement]:
                    return statement
        raise _NotTwoSidedError

    def _viewed(self, value: Value) -> Value:
        """A value with a variable in place of each largest part that rests on one side alone."""
        if self.either.isdisjoint(value.names):
            return value
        for own, views in zip(self.sides, self.views, strict=True):
            if value.safe and value.names.difference(self.givens) <= own:
                name = f"view_{len(self.views[0]) + len(self.views[1])}"
                views[name] = value
                return Variable(name)
        return value.with_operands(map(self._viewed, value.operands))

    def _exchange_from(self, block: Block, start: int, needed_at_end: Names) -> tuple[Block, int] | None:
        """The shortest exchange that starts at a statement: what stands for it, and where the rest begins."""
        for last in range(start, len(block)):
            statement = [block[last]]
            self._look_at(statement)
            if breaks_out(statement) or pauses(statement):
                return None
            if self._changes_a_side(statement):
                after = needed_after(block, last, self.needs, needed_at_end)
                if statements := self._exchange(block[start : last + 1], after):
                    return statements, last + 1
        return None

    def _exchange(self, piece: Block, after: Names) -> Block | None:
        self._look_at(piece * 3)
        context_lines, context_reads = _Slicer().trim(piece, after - self.either)
        if rolls(context_lines) or not self.either.isdisjoint(context_reads):
            return None
        first, first_reads = _Slicer().trim(piece, self.sides[0])
        second, second_reads = _Slicer().trim(piece, self.sides[1])
        if _dice_in(first) & _dice_in(second):
            return None
        context = sorted((first_reads | second_reads) - self.either - frozenset(self.givens))
        first_harm = self._harm(first, self.sides[0], self.sides[1], context)
        second_harm = self._harm(second, self.sides[1], self.sides[0], context)
        if not (first_harm and second_harm):
            return None
        exchange = Constant(Exchange(context, (first_harm, second_harm)))
        pause = Roll("exchanged", Value(Op.EXCHANGE, [exchange, variables(context)]), step=-1)
        return [pause, *context_lines]

    def _harm(self, lines: Block, own: Names, other: Names, context: list[str]) -> Harm | None:
        """Parts the lines that lead to one side's next state into the other's throw, and the rest."""
        throw: Block = []
        update: Block = []
        tied = own  # The variables that rest on this side's state.
        read_by_update = NO_NAMES
        for statement in lines:
            reads = read_in([statement])
            sets = set_in([statement])
            if not tied.isdisjoint(reads | sets):
                update.append(statement)
                tied |= sets
                read_by_update |= reads
            elif read_by_update.isdisjoint(sets):
                throw.append(statement)
            else:
                return None
        _, update_reads = _Slicer().trim(update, own)
        if not other.isdisjoint(update_reads):
            return None
        message = sorted(update_reads & set_in(throw))
        # Where the throw sets a variable of the context, the update must see the new value.
        unchanged = [f"unused_{name}" if name in message else name for name in context]
        return Harm(
            Segment([*sorted(other), *context], throw, self.givens, variables(message)),
            Segment([*sorted(own), *message, *unchanged], update, self.givens, variables(sorted(own))),
            _takes_hits(update, own, message),
        )


def _takes_hits(update: Block, own: Names, message: list[str]) -> bool:
    """Whether all that some lines do is have one force lose as many hits as a message says."""
    changed = own & set_in(update)
    if len(changed) != 1 or len(message) != 1:
        return False
    (force,) = changed
    holds = {force: "before", message[0]: "hits"}  # What each variable is a copy of.
    for statement in update:
        if not isinstance(statement, Assign):
            return False
        value = statement.value
        copied = [holds.get(name) for operand in value.operands for name in operand.names]
        if isinstance(value, Variable) and value.name in holds:
            holds[statement.name] = holds[value.name]
        elif (
            value.operation.function is not Op.LOSE.function
            or copied[:2] != ["before", "hits"]
            or any(copied[2:])
        ):
            return False
        elif all(isinstance(operand, Variable) for operand in value.operands[:2]):
            holds[statement.name] = "after"
        else:
            return False
    return holds[force] == "after"
