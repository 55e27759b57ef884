"""A rule once its functions are written out in place and each roll has a statement of its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from explorer.rules.formulas.kinds import NOTHING, Kind
from explorer.rules.formulas.source import Place

Names = frozenset[str]


@dataclass(slots=True, eq=False)
class Value:
    """A piece of Python. Its `form` is always our own text, never the rule's."""

    form: str  # With a place for each part: `{0} + {1}`. A variable's form is its name.
    parts: tuple[Value, ...] = ()
    kind: Kind = NOTHING
    place: Place | None = None  # Given if it can fail, or reads a cell.
    watched: str = ""  # The form that also tells the watcher.
    lazy: bool = False  # Only the first part is sure to be worked out.
    names: Names = frozenset()  # The variables that it reads.
    safe: bool = field(init=False)  # Whether it may be worked out when it is not asked for.

    def __post_init__(self) -> None:
        self.names = self.names.union(*[part.names for part in self.parts])
        self.safe = self.place is None and all(part.safe for part in self.parts)

    def with_parts(self, parts: Iterable[Value]) -> Value:
        return Value(self.form, tuple(parts), self.kind, self.place, self.watched, self.lazy)


def variable(name: str, kind: Kind = NOTHING) -> Value:
    return Value(name, kind=kind, names=frozenset({name}))


class Assign(NamedTuple):
    name: str
    value: Value


class Roll(NamedTuple):
    name: str
    value: Value  # A `Chance`.
    step: int


class Do(NamedTuple):
    """Works a value out only for what it may raise."""

    value: Value


class Tell(NamedTuple):
    """Hands the watcher what one step of the working shows."""

    step: int
    value: Value


class If(NamedTuple):
    value: Value
    body: Block
    otherwise: Block
    picks: bool = False  # The body runs when no column is picked.


class Loop(NamedTuple):
    """Repeats until a `Break`."""

    body: Block
    place: Place


class Break(NamedTuple):
    pass


Statement: TypeAlias = Assign | Roll | Do | Tell | If | Loop | Break
Block: TypeAlias = list[Statement]


def walk(block: Sequence[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield statement
        if isinstance(statement, If | Loop):
            yield from walk(statement.body)
        if isinstance(statement, If):
            yield from walk(statement.otherwise)


def rolls(block: Sequence[Statement]) -> bool:
    return any(isinstance(each, Roll) for each in walk(block))


def breaks_out(block: Sequence[Statement]) -> bool:
    return any(
        isinstance(each, Break) or (isinstance(each, If) and breaks_out(each.body + each.otherwise))
        for each in block
    )


def set_in(block: Sequence[Statement]) -> Names:
    return frozenset(each.name for each in walk(block) if isinstance(each, Assign | Roll))


def read_in(block: Sequence[Statement]) -> Names:
    return frozenset().union(
        *[each.value.names for each in walk(block) if not isinstance(each, Loop | Break)]
    )


class Trimmer:
    """Drops the statements that nothing later needs, and notes which variables each one that stays needs."""

    def __init__(self, *, thorough: bool, telling: bool) -> None:
        self.thorough = thorough  # Keep each roll, and whatever could show a mistake.
        self.telling = telling
        self.before: dict[int, Names] = {}  # By the `id` of a statement that stays.
        self._at_loop: dict[int, Names] = {}

    def trim(self, block: Block, after: Names, after_loop: Names = frozenset()) -> tuple[Block, Names]:
        """What stays of a block, and the variables that it needs on entry."""
        kept: Block = []
        for statement in reversed(block):
            match statement:
                case Assign(name, value) | Roll(name, value, _):
                    needless = isinstance(statement, Assign) and value.safe
                    if name not in after and (needless or not self.thorough):
                        continue
                    after = after - {name} | value.names
                case Do(value) | Tell(_, value):
                    if isinstance(statement, Tell) and not self.telling:
                        continue
                    after |= value.names
                case If(value, body, otherwise, picks):
                    body, one = self.trim(body, after, after_loop)
                    otherwise, other = self.trim(otherwise, after, after_loop)
                    if not (body or otherwise or (self.thorough and not value.safe)):
                        continue
                    statement, after = If(value, body, otherwise, picks), one | other | value.names
                case Loop(body, place):
                    # Starting from the last answer keeps nested loops from multiplying the passes.
                    needed = self._at_loop.get(id(statement), frozenset())
                    while not (turn := self.trim(body, needed, after))[1] <= needed:
                        needed |= turn[1]
                    self._at_loop[id(statement)] = needed
                    statement, after = Loop(turn[0], place), needed
                case Break():
                    statement, after = Break(), after_loop
            self.before[id(statement)] = after
            kept.append(statement)
        return kept[::-1], after
