"""The program as it is being written, and what is known of its variables so far."""

from __future__ import annotations

import ast
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from explorer.language import kinds
from explorer.language.kinds import COLUMN, NUMERIC, UNSET, WHOLE, Kind
from explorer.language.operations import MOST_NESTING
from explorer.language.program import Assign, Block
from explorer.language.scope import Components, Known, Scope, joined
from explorer.language.source import Place, Source
from explorer.language.steps import Wording
from explorer.language.values import NONE, Constant, Op, Value, Variable
from explorer.model.errors import ExplorerError, LimitError, RuleError, Unknown

_FOR_A_NUMBER = {
    "text": "Compare it with ==, or look it up in a table: shifts[terrain].",
    "list": "Pick an item, like levels[0]. A decimal has a point and no comma: 1.5.",
    "table": "Read a cell, like table[row, column], or roll on it with roll(table, column).",
    "dice": "Put it in roll, throw or draw.",
}


@dataclass
class Way:
    """One way through a branch or a loop, and what is known at its end: None if it never gets there."""

    block: Block
    known: Known | None = None


def _advice_for_number(value: Value) -> str:
    """How to get a number from a value that is not one, with a leading space."""
    if fields := kinds.fields_of(value.kind):
        return f" Add a dot and one of its fields: {', '.join(fields)[:200]}."
    if isinstance(value, Constant) and isinstance(value.value, str) and kinds.is_only(value.kind, "text"):
        if re.fullmatch(r"\d*[dD]\d+([-+]\d+)?", value.value):
            return f' To throw the dice, write roll("{value.value}").'
        return " A number or a name has no quotes."
    for sort, advice in _FOR_A_NUMBER.items():
        if kinds.is_only(value.kind, sort):
            return f" {advice}"
    return ""


class Builder(ABC):
    """What every part of the compiler works with. `Compiler` adds which part takes which node of the tree."""

    def __init__(self, source: Source, components: Components) -> None:
        self.components = components
        self.main = Scope(source)
        self.scope = self.main
        self.block: Block = []  # Where statements go.
        self.ended = False  # Whether no way through the rule gets this far.
        self.known: Known = {}
        self.loops = 0  # How many loops this line stands in.
        self.sums = 0  # How many additions the rule has had.

        self.fixed: dict[str, Kind] = {}  # The variables of the inputs that no line sets.
        self.offered: set[str] = set()  # Their options.
        self.pick = ""  # The variable of the input that picks a column.
        self.tables: dict[str, None] = {}  # Those that are named, in order.
        self.texts: list[str] = []  # Those that are written, in order.
        self.has_armies = False  # Whether it has a force, a choice or another procedure in it.
        self.called_tables: set[str] = set()  # Those of the procedures that it carries out.
        self.doubtful = False  # Whether some situation may meet a name with no value, or a missing key.
        self.chains: set[ast.Assign] = set()  # The lines like `a = b = 0` that have been taken.
        self.premature: list[RuleError] = []  # Names that a loop reads before any turn has set them.

        self.wordings: list[Wording] = []
        self.step = 0  # The step of the working that a cell is read for.
        self.reads: Counter[int] = Counter()  # How many cells each step reads.
        self.calling: ast.stmt = ast.Pass(lineno=1)  # The procedure's own line that is being written.
        self.owner = ""  # What that line sets.

        self._depth = 0
        self._numbers = count()

    @abstractmethod
    def value(self, node: ast.expr) -> Value:
        """Compiles a formula. Its rolls, and the lines of any function that it calls, go into `block`."""

    @abstractmethod
    def test(self, node: ast.expr) -> Value:
        """Compiles a condition. It is true or false and nothing else, so that more states come out alike."""

    @abstractmethod
    def run(self, body: Sequence[ast.stmt]) -> None:
        """Compiles lines into `block`."""

    # Mistakes and limits.

    def at(self, node: ast.AST) -> Place:
        """Where a node is in the rule."""
        return self.scope.source.at(node)

    def wrong(self, node: ast.AST, value: Value, wanted: str) -> RuleError:
        """The mistake of a value of the wrong kind."""
        cause = f"This is {kinds.in_words(value.kind)}, and {wanted} is needed here."
        if wanted == "a number":
            cause += _advice_for_number(value)
        elif kinds.is_only(value.kind, "list"):
            cause += f" {_FOR_A_NUMBER['list']}"
        return self.at(node).mistake(cause)

    @contextmanager
    def pointing_at(self, node: ast.AST) -> Iterator[None]:
        """Makes any error of a table's or the dice's into a mistake at a node."""
        try:
            yield
        except RuleError:
            raise
        except ExplorerError as error:
            raise self.at(node).around(error) from None

    def spend(self, node: ast.AST, pieces: int = 1) -> None:
        """Counts toward the limit on a game's size."""
        try:
            self.components.allowance.spend(pieces)
        except LimitError as error:
            raise self.at(node).around(error) from None

    @contextmanager
    def deeper(self, node: ast.AST) -> Iterator[None]:
        """Counts toward the limit on nesting."""
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise self.at(node).limit(
                f"Counting functions, this is nested past the limit of {MOST_NESTING} deep."
            )
        yield
        self._depth -= 1

    # Variables and constants.

    def new_name(self) -> str:
        """The name of a new variable."""
        return f"v{next(self._numbers)}"

    def declare(self, names: Iterable[str]) -> None:
        """Gives each of the rule's names a variable, with no value yet."""
        for name in names:
            if name not in self.scope.variables:
                self.scope.variables[name] = self.store(self.new_name(), NONE).name

    def store(self, variable: str, value: Value) -> Variable:
        """Sets a variable, and notes its kind."""
        self.block.append(Assign(variable, value))
        self.known[variable] = value.kind
        return Variable(variable, value.kind)

    def copied(self, value: Value) -> Variable:
        """The value as it is now, whatever later lines set."""
        variable = self.new_name()
        self.block.append(Assign(variable, value))
        return Variable(variable, value.kind)

    def held(self, value: Value) -> Value:
        """The value, worked out now and only once."""
        if value.operands:
            return self.copied(value)
        return value

    def constant(self, value: object) -> Constant:
        """A number, a text, or true or false."""
        if isinstance(value, str):
            self.texts.append(value)
        return Constant(value, kinds.kind_of(value))

    def surely_set(self, node: ast.AST, variable: str, kind: Kind, cause: str) -> Value:
        """A variable, checked as the rule runs if some way may leave it with no value."""
        value = Variable(variable, kind - UNSET)
        if not kind & UNSET:
            return value
        self.doubtful = True
        return Value(Op.IF_SET, [value, Constant(cause)], value.kind, self.at(node))

    # Ways through the rule.

    @contextmanager
    def in_scope(self, scope: Scope) -> Iterator[None]:
        """Looks names up in another scope meanwhile."""
        outer = self.scope
        self.scope = scope
        yield
        self.scope = outer

    @contextmanager
    def aside(self) -> Iterator[Block]:
        """Keeps apart the statements that are added meanwhile."""
        outer = self.block
        self.block = []
        yield self.block
        self.block = outer

    @contextmanager
    def way(self, node: ast.AST, start: Known) -> Iterator[Way]:
        """Keeps apart one way through the rule, which begins with `start` known."""
        self.spend(node, len(start) // 50)
        self.known = dict(start)
        self.ended = False
        with self.aside() as block:
            way = Way(block)
            yield way
        way.known = self.known_here()

    def known_here(self) -> Known | None:
        """What is known at this point, if the rule can get here."""
        return None if self.ended else self.known

    def meet(self, *ways: Known | None) -> None:
        """Goes on from where several ways come together."""
        known = joined(*ways)
        self.ended = known is None
        if known:
            self.known = known

    def pair(self, first: Value, node: ast.expr) -> tuple[Value, Value]:
        """A value and then another. If the second takes a roll, the first is worked out before that.

        So `roll() + roll() + roll()` carries one total from roll to roll, and not each die.
        """
        with self.aside() as block:
            second = self.value(node)
        if block:
            first = self.held(first)
        self.block += block
        return first, second

    # Values of a certain kind. Each is refused now if it cannot be so, and checked later if it may not be.

    def component(self, name: str) -> Value | None:
        """The table, die or deck with a name."""
        if name in self.components.tables:
            self.tables[name] = None
            return Constant(name, kinds.one("table", name))
        if name in self.components.dice:
            return Constant(self.components.dice[name], kinds.one("dice", name))
        return None

    def component_or_value(self, node: ast.expr, wanted: str = "table") -> Value:
        """Where a table or dice belong, they win over a name that holds something else: `town[town]`."""
        if not isinstance(node, ast.Name):
            return self.value(node)
        variable = self.scope.variable(node.id)
        holds_component = kinds.sorts(self.known.get(variable, UNSET)) & {"table", "dice"}
        if not holds_component and (component := self.component(node.id)):
            return component
        try:
            return self.value(node)
        except RuleError as error:
            if error.unknown:
                error.unknown = Unknown(wanted, node.id)
            raise

    def number(self, node: ast.expr, value: Value | None = None) -> Value:
        """A number. `value` is the node's, if it has been compiled already."""
        value = value or self.value(node)
        if value.kind <= NUMERIC:
            return value
        if not value.kind & NUMERIC:
            raise self.wrong(node, value, "a number")
        return Value(Op.AS_NUMBER, [value], NUMERIC, self.at(node))

    def whole(self, node: ast.expr, value: Value | None = None) -> Value:
        """A whole number."""
        value = value or self.value(node)
        if value.kind <= WHOLE:
            return value
        if not value.kind & NUMERIC:
            raise self.wrong(node, value, "a number")
        return Value(Op.AS_WHOLE, [value], WHOLE, self.at(node))

    def column(self, node: ast.expr) -> Value:
        """A column of a table."""
        value = self.value(node)
        if value.kind <= COLUMN:
            return value
        if not value.kind & COLUMN:
            raise self.wrong(node, value, "a column")
        return Value(Op.AS_COLUMN, [value], COLUMN, self.at(node))

    def single(self, node: ast.expr) -> Value:
        """Anything but a list."""
        value = self.value(node)
        if kinds.lists_of(value.kind):
            raise self.wrong(node, value, "a single value")
        return value

    def several(self, node: ast.expr) -> Value:
        """A list."""
        value = self.value(node)
        if not kinds.is_only(value.kind, "list"):
            raise self.wrong(node, value, "a list")
        return value
