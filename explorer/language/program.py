"""A rule once its functions are written out in place and each roll has a statement of its own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from explorer.language.kinds import NOTHING, Kind
from explorer.language.operations import shown
from explorer.language.source import Place
from explorer.model.notation import agreed, in_words
from explorer.model.sides import Side, side_of
from explorer.model.working import Ruling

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


GIVEN = "given_"


class RuleParts:
    def __init__(self, program: Block, results: list[Value]) -> None:
        self.rolled: set[str] = set()  # The variables that, at this point, rest on the dice.
        self.givens: list[str] = []
        self.before, self.after = self._block(program)
        self.results = [self._lifted(each, self.before, sure=True) for each in results]

    def _block(self, block: Block) -> tuple[Block, Block]:
        before: Block = []
        after: Block = []
        for statement in block:
            match statement:
                case If(test, body, otherwise, _) if self.rolled.isdisjoint(test.names):
                    self._choose(test, body, otherwise, before, after)
                case If() | Loop():
                    touched = read_in([statement]) | set_in([statement])
                    if self.rolled.isdisjoint(touched) and not rolls([statement]):
                        before.append(statement)
                        continue
                    self._hand_over(set_in([statement]) - self.rolled, before, after)
                    self.rolled |= set_in([statement])
                    after.append(self._with_dice(statement, before, sure=True))
                case Assign(_, value) | Do(value) | Tell(_, value) if self.rolled.isdisjoint(value.names):
                    before.append(statement)
                    self.rolled -= set_in([statement])
                case _:
                    after.append(self._with_dice(statement, before, sure=True))
                    self.rolled |= set_in([statement])
        return before, after

    def _choose(self, test: Value, body: Block, otherwise: Block, before: Block, after: Block) -> None:
        """An `if` that no roll decides stands in both parts."""
        start, branches = self.rolled, []
        for branch in (body, otherwise):
            self.rolled = set(start)
            branches.append((*self._block(branch), self.rolled))
        self.rolled = branches[0][2] | branches[1][2]
        for first, second, rolled in branches:
            self._hand_over(frozenset(self.rolled - rolled), first, second)
        if branches[0][1] or branches[1][1]:
            test = self._given(test, before)
            after.append(If(test, branches[0][1], branches[1][1]))
        before.append(If(test, branches[0][0], branches[1][0]))

    def _given(self, value: Value, before: Block) -> Value:
        self.givens.append(f"{GIVEN}{len(self.givens)}")
        before.append(Assign(self.givens[-1], value))
        return variable(self.givens[-1], value.kind)

    def _hand_over(self, names: frozenset[str], before: Block, after: Block) -> None:
        after += [Assign(name, self._given(variable(name), before)) for name in sorted(names)]

    def _with_dice(self, statement: Statement, before: Block, *, sure: bool) -> Statement:
        def inner(block: Block) -> Block:
            return [self._with_dice(each, before, sure=False) for each in block]

        match statement:
            case If(test, body, otherwise, _):
                return If(self._lifted(test, before, sure=sure), inner(body), inner(otherwise))
            case Loop(body, place):
                return Loop(inner(body), place)
            case Roll(_, value, _) | Tell(_, value) | Do(value):
                parts = (self._lifted(part, before, sure=sure) for part in value.parts)
                return statement._replace(value=value.with_parts(parts))
            case Assign(name, value):
                return Assign(name, self._lifted(value, before, sure=sure))
        return statement

    def _lifted(self, value: Value, before: Block, *, sure: bool) -> Value:
        """What only some rolls lead to is worked out early only if it can neither fail nor light a cell."""
        if value.safe and not value.names:
            return value
        if self.rolled.isdisjoint(value.names) and (sure or value.safe):
            return self._given(value, before)
        if not value.parts:
            return value
        return value.with_parts(
            self._lifted(part, before, sure=sure and not (at and value.lazy))
            for at, part in enumerate(value.parts)
        )


Role = Literal["sets", "changes", "shifts", "remark", "roll"]

CITATION = re.compile(r"\s*(?<![\w\]])\[([\w-]+)\](?![^{]*\})")
_SLOT = re.compile(r"\{([^{}]+?)(:\+)?\}")


class Sentence:
    """Words with a `{formula}` wherever a value goes. `{formula:+}` gives a number its sign."""

    def __init__(self, text: str) -> None:
        pieces = _SLOT.split(text)
        self.words, self.formulas, self.signed = pieces[::3], pieces[1::3], pieces[2::3]

    def filled(self, texts: Sequence[str]) -> str:
        whole = self.words[0]
        for text, words in zip(texts, self.words[1:], strict=True):
            whole += (text[:1].upper() + text[1:] if whole.endswith(". ") else text) + words
        return agreed(whole)

    def said(self, values: Sequence[object]) -> str:
        return self.filled(list(map(written, values, self.signed)))


def written(value: object, signed: object = False) -> str:
    text = shown(value + 0 if signed and isinstance(value, bool) else value)
    return f"+{text}" if signed and text[:1].isdigit() else text


@dataclass(frozen=True, eq=False)
class Wording:
    place: Place
    line: int  # In the procedure's own rules: for a line of a function, the line that called it.
    role: Role
    name: str  # What the line sets.
    owner: str  # What the procedure's own line sets.
    heading: str
    sentence: Sentence | None = None
    ruling: Ruling | None = None
    shows_value: bool = False  # After the sentence.
    looped: bool = False
    final: bool = False  # The result of its row.

    @cached_property
    def silent(self) -> bool:
        """Under a heading, a line that sets a name says nothing unless it has a comment."""
        return self.role == "sets" and bool(self.heading) and not (self.sentence or self.ruling)

    @cached_property
    def titled(self) -> Sentence | None:
        """A heading that shows values. The step then tells its own title last."""
        return Sentence(self.heading) if _SLOT.search(self.heading) else None

    @cached_property
    def title(self) -> str:
        return _SLOT.sub("", self.heading).strip(" ,:") or in_words(self.owner) or "Steps"

    @cached_property
    def side(self) -> Side | None:
        return side_of(self.heading) or side_of(self.owner)
