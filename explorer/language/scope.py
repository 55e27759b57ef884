"""The names that a formula can see, and what is known of each variable as the rule goes along."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from explorer.language.kinds import UNSET, Kind
from explorer.language.source import Place, Source
from explorer.language.values import Value
from explorer.model.dice import Dice
from explorer.model.errors import LimitError
from explorer.model.notation import Cased, folded
from explorer.model.table import Table
from explorer.model.working import Ruling

MOST_PIECES = 25_000

Known = dict[str, Kind]  # By variable.


@dataclass
class Allowance:
    """Whatever makes opening a game slow is paid for out of this."""

    pieces: int = MOST_PIECES

    def spend(self, pieces: int) -> None:
        """Counts some pieces, and refuses the game once there are too many."""
        self.pieces -= pieces
        if self.pieces < 0:
            raise LimitError(
                f"This game is past the limit of {MOST_PIECES:,} pieces, counting its formulas, options and "
                "codes. A function counts again wherever it is used."
            )


class Callee(Protocol):
    """A procedure, as another's rules see it."""

    @property
    def input_kinds(self) -> Mapping[str, Kind]: ...

    @property
    def outcome_kinds(self) -> Mapping[str, Kind]: ...

    @property
    def tables(self) -> Mapping[str, Table]: ...

    def call(self, inputs: Sequence[str], outcomes: Sequence[str]) -> object:
        """What carries it out, given values for some inputs. Its results have some outcomes as fields."""


class CalledTooSoon(Exception):
    """A rule carries out a procedure that has yet to be compiled."""

    def __init__(self, key: str, place: Place) -> None:
        self.key = key
        self.place = place


@dataclass(frozen=True)
class Components:
    """What a game gives to all of its formulas."""

    tables: Mapping[str, Table] = field(default_factory=dict)
    cell_kinds: Mapping[str, tuple[Kind, ...]] = field(default_factory=dict)  # By table, then column.
    dice: Mapping[str, Dice] = field(default_factory=dict)  # Decks too.
    faces: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Cards of which there are none too.
    rulings: Mapping[str, Ruling] = field(default_factory=dict)
    shared: Source | None = None  # Functions and constants.
    allowance: Allowance = field(default_factory=Allowance)
    procedures: Mapping[str, Callee | None] = field(default_factory=dict)  # None until compiled.

    @cached_property
    def printed(self) -> set[str]:
        """What the cells say, whole and for each side."""
        texts = {text for table in self.tables.values() for row in table.cells for text in row}
        return texts | {part.strip() for text in texts for part in text.split("/")}

    @cached_property
    def spellings(self) -> set[str]:
        """The same, as they are compared."""
        return set(map(folded, self.printed))

    @cached_property
    def cased(self) -> set[str]:
        """Those of them whose letter case counts."""
        results = (text for table in self.tables.values() for text in table.results)
        return {folded(text) for text in results if isinstance(text, Cased)}

    def without_tables(self) -> Components:
        """What a formula outside the rules may use."""
        return Components(rulings=self.rulings, shared=self.shared, allowance=self.allowance)


@dataclass
class Function:
    """One of a rule's own functions."""

    node: ast.FunctionDef
    scope: Scope  # Where it was defined.
    takes: list[str]
    defaults: dict[str, Value]

    @cached_property
    def sets(self) -> list[str]:
        """The names that its lines set."""
        return names_set(self.node.body)


@dataclass(eq=False)
class Scope:
    """The names of a rule, or of one call of a function."""

    source: Source
    outer: Scope | None = None
    variables: dict[str, str] = field(default_factory=dict)  # Each of the rule's names, and ours for it.
    functions: dict[str, Function] = field(default_factory=dict)
    constants: dict[str, ast.expr] = field(default_factory=dict)
    calling: tuple[ast.FunctionDef, ...] = ()  # The functions whose calls have led here.
    result: str = ""  # The variable that `return` sets to its value,
    returned: str = ""  # and the one that it sets to true.
    step: int = 0  # The step of the working that made the call.
    returns: list[Known] = field(default_factory=list)  # What is known at each `return`,
    breaks: list[list[Known]] = field(default_factory=list)  # and at each way out of each open loop.

    @property
    def in_loop(self) -> bool:
        """Whether the line being compiled is in a loop of this scope's own."""
        return bool(self.breaks)

    def outward(self) -> Iterator[Scope]:
        """This scope, and then each around it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def holding(self, name: str) -> Scope | None:
        """The nearest scope in which a name is a variable or a constant."""
        for scope in self.outward():
            if name in scope.variables or name in scope.constants:
                return scope
        return None

    def variable(self, name: str) -> str:
        """Our variable for a name, or "" if it has none."""
        for scope in self.outward():
            if name in scope.variables:
                return scope.variables[name]
        return ""

    def function(self, name: str) -> Function | None:
        """The rule's own function with a name."""
        for scope in self.outward():
            if name in scope.functions:
                return scope.functions[name]
        return None

    def visible(self) -> list[str]:
        """Every name that can be seen from here."""
        names: list[str] = []
        for scope in self.outward():
            names += [*scope.variables, *scope.functions, *scope.constants]
        return names


def names_set(body: list[ast.stmt]) -> list[str]:
    """The names that a rule or a function sets, leaving out those of the functions inside it."""
    names: dict[str, None] = {}
    waiting: list[ast.AST] = [*reversed(body)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names[node.id] = None
        if not isinstance(node, ast.FunctionDef):
            waiting += reversed(list(ast.iter_child_nodes(node)))
    return list(names)


def joined(*ways: Known | None) -> Known | None:
    """What is known where several ways through a rule meet. None stands for a way that never gets there."""
    open_ways = [way for way in ways if way is not None]
    if not open_ways:
        return None
    known = dict(open_ways[0])
    for way in open_ways[1:]:
        for name, kind in way.items():
            if known.get(name) is not kind:
                known[name] = known.get(name, UNSET) | kind
    return known
