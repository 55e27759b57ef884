"""The names that a formula can see, and what is known of each variable as the rule goes along."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from explorer.language.kinds import UNSET, Kind
from explorer.language.program import Value
from explorer.language.source import Source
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
        self.pieces -= pieces
        if self.pieces < 0:
            raise LimitError(
                f"This game is past the limit of {MOST_PIECES:,} pieces, counting its formulas, options and "
                "codes. A function counts again wherever it is used."
            )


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
        return Components(rulings=self.rulings, shared=self.shared, allowance=self.allowance)


class Function(NamedTuple):
    node: ast.FunctionDef
    scope: Scope
    defaults: list[Value]


@dataclass(eq=False)
class Scope:
    """A rule, or one call of a function."""

    source: Source
    outer: Scope | None = None
    variables: dict[str, str] = field(default_factory=dict)  # Each of the rule's names, and ours for it.
    functions: dict[str, Function] = field(default_factory=dict)
    constants: dict[str, ast.expr] = field(default_factory=dict)
    calling: tuple[ast.FunctionDef, ...] = ()
    result: str = ""  # The variables that `return` sets.
    returned: str = ""
    step: int = 0  # The step of the working that made the call.
    returns: list[Known] = field(default_factory=list)  # What is known at each `return`.
    breaks: list[Known] | None = None  # And at each way out of the innermost loop.

    def holder(self, holds: Callable[[Scope], object]) -> Scope | None:
        return self if holds(self) else self.outer and self.outer.holder(holds)

    def visible(self) -> list[str]:
        own = [*self.variables, *self.functions, *self.constants]
        return own + (self.outer.visible() if self.outer else [])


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


@lru_cache(maxsize=256)
def function_names(function: ast.FunctionDef) -> list[str]:
    return names_set(function.body)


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
