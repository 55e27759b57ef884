"""The program as it is being written, and what is known of its variables so far."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from explorer.language import kinds
from explorer.language.kinds import COLUMN, NUMERIC, UNSET, WHOLE, Kind
from explorer.language.program import Assign, Block, Value, Wording, variable
from explorer.language.scope import Components, Known, Scope, joined
from explorer.language.source import MOST_NESTING, Place, Source
from explorer.model.errors import ExplorerError, LimitError, RuleError, Unknown

NONE = Value("None", kind=UNSET)


def listed(items: Sequence[Value]) -> Value:
    form = "".join(f"{{{at}}}, " for at in range(len(items)))
    return Value(f"({form})", tuple(items), kinds.one("list", tuple(each.kind for each in items)))


class Builder(ABC):
    def __init__(self, source: Source, components: Components) -> None:
        self.components = components
        self.main = self.scope = Scope(source)
        self.block: Block = []  # Where statements go.
        self.ended = False  # Whether no way through the rule gets this far.
        self.known: Known = {}
        self.constants: dict[str, object] = {}
        self.fixed: dict[str, Kind] = {}  # The inputs that no line sets.
        self.offered: set[str] = set()  # Their options.
        self.pick = ""  # The variable of the input that picks a column.
        self.tables: dict[str, None] = {}  # Those that are named, in order.
        self.doubtful = False  # Whether some situation may meet a name with no value, or a missing key.
        self.premature: list[RuleError] = []  # Names that a loop reads before any turn has set them.
        self.wordings: list[Wording] = []
        self.step = 0  # The step of the working that a cell is read for.
        self.reads: Counter[int] = Counter()  # How many cells each step reads.
        self.calling: ast.stmt = ast.Pass(lineno=1)  # The procedure's own line that is being written.
        self.owner = ""  # What that line sets.
        self.loops = self.sums = self._depth = 0
        self._numbers = count()

    @abstractmethod
    def value(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def test(self, node: ast.expr) -> Value:
        """True or false and nothing else, so that more situations come out alike."""

    @abstractmethod
    def run(self, body: Sequence[ast.stmt]) -> None: ...

    def at(self, node: ast.AST) -> Place:
        return self.scope.source.at(node)

    @contextmanager
    def pointing_at(self, node: ast.AST) -> Iterator[None]:
        try:
            yield
        except RuleError:
            raise
        except ExplorerError as error:
            raise self.at(node).around(error) from None

    def spend(self, node: ast.AST, pieces: int = 1) -> None:
        try:
            self.components.allowance.spend(pieces)
        except LimitError as error:
            raise self.at(node).around(error) from None

    @contextmanager
    def deeper(self, node: ast.AST) -> Iterator[None]:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise self.at(node).limit(
                f"Counting functions, this is nested past the limit of {MOST_NESTING} deep."
            )
        yield
        self._depth -= 1

    def new_name(self) -> str:
        return f"v{next(self._numbers)}"

    def declare(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.scope.variables:
                self.scope.variables[name] = self.store(self.new_name(), NONE).form

    def store(self, name: str, value: Value) -> Value:
        self.block.append(Assign(name, value))
        self.known[name] = value.kind
        return variable(name, value.kind)

    def copied(self, value: Value) -> Value:
        """The value as it is now, whatever later lines set."""
        name = self.new_name()
        self.block.append(Assign(name, value))
        return variable(name, value.kind)

    def held(self, value: Value) -> Value:
        """The value, worked out now and only once."""
        return self.copied(value) if value.parts else value

    def constant(self, value: object, kind: Kind | None = None) -> Value:
        """Only a whole number is written into the Python. All else is handed to it under a name of ours."""
        kind = kinds.kind_of(value) if kind is None else kind
        if type(value) in (int, bool):
            return Value(f"({value})", kind=kind)
        name = f"k{len(self.constants)}"
        self.constants[name] = value
        return Value(name, kind=kind)

    @contextmanager
    def aside(self) -> Iterator[Block]:
        """Keeps apart the statements that are added meanwhile."""
        outer, self.block = self.block, []
        yield self.block
        self.block = outer

    def after(self, earlier: Sequence[Value], node: ast.expr) -> list[Value]:
        """Some values and then another. If that takes a roll, the earlier ones are worked out first.

        So `roll() + roll() + roll()` carries one total from roll to roll, and not each die.
        """
        with self.aside() as block:
            value = self.value(node)
        values = list(map(self.held, earlier) if block else earlier)
        self.block += block
        return [*values, value]

    def way(self, node: ast.AST, start: Known, work: Callable[[], None]) -> tuple[Block, Known | None]:
        """One way through the rule, and what is known at its end, if it gets there."""
        self.spend(node, len(start) // 50)
        self.known, self.ended = dict(start), False
        with self.aside() as block:
            work()
        return block, None if self.ended else self.known

    def meet(self, *ways: Known | None) -> None:
        known = joined(*ways)
        self.known, self.ended = known or self.known, known is None

    def surely_set(self, node: ast.AST, name: str, kind: Kind, cause: str) -> Value:
        """A variable, checked as the rule runs if some way may leave it with no value."""
        value = variable(name, kind - UNSET)
        if not kind & UNSET:
            return value
        self.doubtful = True
        form = "({0} if {0} is not None else unset({1}))"
        return Value(form, (value, self.constant(cause)), value.kind, self.at(node))

    def component(self, name: str) -> Value | None:
        if name in self.components.tables:
            self.tables[name] = None
            return self.constant(name, kinds.one("table", name))
        if name in self.components.dice:
            return self.constant(self.components.dice[name], kinds.one("dice", name))
        return None

    def component_or_value(self, node: ast.expr) -> Value:
        """Where a table or dice belong, they win over a name that holds something else: `town[town]`."""
        if isinstance(node, ast.Name):
            scope = self.scope.holder(lambda each: node.id in each.variables)
            kind = self.known.get(scope.variables[node.id], UNSET) if scope else UNSET
            if not kinds.sorts(kind) & {"table", "dice"} and (component := self.component(node.id)):
                return component
        try:
            return self.value(node)
        except RuleError as error:
            if error.unknown and isinstance(node, ast.Name):
                error.unknown = Unknown("table", node.id)
            raise

    def wrong(self, node: ast.AST, value: Value, wanted: str) -> RuleError:
        return self.at(node).mistake(f"This is {kinds.in_words(value.kind)}, and {wanted} is needed here.")

    def _checked(self, node: ast.expr, value: Value, wanted: Kind, check: str) -> Value:
        """Refused now if it cannot be of the kind, and checked as the rule runs if it may not be."""
        if value.kind <= wanted:
            return value
        if not value.kind & (COLUMN if wanted == COLUMN else NUMERIC):
            raise self.wrong(node, value, "a column" if wanted == COLUMN else "a number")
        return Value(f"{check}({{0}})", (value,), wanted, self.at(node))

    def number(self, node: ast.expr, value: Value | None = None) -> Value:
        return self._checked(node, value or self.value(node), NUMERIC, "number")

    def whole(self, node: ast.expr) -> Value:
        return self._checked(node, self.value(node), WHOLE, "whole")

    def column(self, node: ast.expr) -> Value:
        return self._checked(node, self.value(node), COLUMN, "column")

    def single(self, node: ast.expr) -> Value:
        value = self.value(node)
        if kinds.lists_of(value.kind):
            raise self.wrong(node, value, "a single value")
        return value

    def several(self, node: ast.expr) -> Value:
        value = self.value(node)
        if kinds.sorts(value.kind) - {"list"}:
            raise self.wrong(node, value, "a list")
        return value
