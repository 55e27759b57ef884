"""Expressions into values. Every name, field and operation is looked up here, and none in Python."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from fractions import Fraction
from functools import partial
from itertools import count, pairwise
from math import isfinite
from typing import TypeVar

from explorer.core.errors import ExplorerError, RuleError, nearest
from explorer.rules.formulas import kinds, operations
from explorer.rules.formulas.kinds import COLUMN, NUMBER, NUMERIC, TEXT, TRUTH, UNSET, WHOLE, Kind
from explorer.rules.formulas.program import Assign, Block, If, Value, variable
from explorer.rules.formulas.scope import Components, Known, Scope
from explorer.rules.formulas.source import MOST_NESTING, Place, Source

T = TypeVar("T")

MOST_PIECES = 30_000
_UNCHECKED_SUMS = 100  # So few additions cannot make a number too large.
_ORDERS = {ast.Lt: ("<", "lt"), ast.LtE: ("<=", "le"), ast.Gt: (">", "gt"), ast.GtE: (">=", "ge")}

NONE = Value("None", kind=UNSET)


class Expressions(ABC):
    def __init__(self, source: Source, components: Components) -> None:
        self.components = components
        self.scope = Scope(source)
        self.block: Block = []  # Where statements go.
        self.known: Known = {}
        self.constants: dict[str, object] = {}
        self.fixed: dict[str, Kind] = {}  # The inputs that no line sets.
        self.tables: dict[str, None] = {}  # Those that are named, in order.
        self.doubtful = False  # Whether some situation may meet a name with no value, or a missing key.
        self.step = 0  # The step of the working that a cell is read for.
        self.reads: Counter[int] = Counter()  # How many cells each step reads.
        self.loops = self._depth = self._pieces = self._sums = 0
        self._numbers = count()

    @abstractmethod
    def call(self, node: ast.Call) -> Value: ...

    @abstractmethod
    def read(self, table: Value, keys: Sequence[ast.expr], node: ast.AST) -> Value: ...

    def at(self, node: ast.AST) -> Place:
        return self.scope.source.at(node)

    def new_name(self) -> str:
        return f"v{next(self._numbers)}"

    def store(self, name: str, value: Value) -> Value:
        self.block.append(Assign(name, value))
        self.known[name] = value.kind
        return variable(name, value.kind)

    def held(self, value: Value) -> Value:
        """The value, worked out now and only once."""
        return self.store(self.new_name(), value) if value.parts else value

    def constant(self, value: object, kind: Kind | None = None) -> Value:
        kind = kinds.kind_of(value) if kind is None else kind
        if type(value) in (int, bool):
            return Value(f"({value})", kind=kind)
        name = f"k{len(self.constants)}"
        self.constants[name] = value
        return Value(name, kind=kind)

    def spend(self, node: ast.AST) -> None:
        self._pieces += 1
        if self._pieces > MOST_PIECES:
            raise self.at(node).limit(
                f"With each function written out where it is used, this rule is past the limit of "
                f"{MOST_PIECES:,} pieces."
            )

    @contextmanager
    def deeper(self, node: ast.AST) -> Iterator[None]:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise self.at(node).limit(f"Counting functions, this is nested more than {MOST_NESTING} deep.")
        yield
        self._depth -= 1

    def aside(self, work: Callable[[], T]) -> tuple[Block, T]:
        """The statements that some work adds, kept apart, and what it gives."""
        outer, self.block = self.block, []
        made = work()
        block, self.block = self.block, outer
        return block, made

    @contextmanager
    def pointing_at(self, node: ast.AST) -> Iterator[None]:
        try:
            yield
        except RuleError:
            raise
        except ExplorerError as error:
            raise self.at(node).mistake(str(error)) from None

    def value(self, node: ast.expr) -> Value:
        self.spend(node)
        with self.deeper(node):
            made: Value = getattr(self, f"_{type(node).__name__.lower()}")(node)
        return made

    def of_kind(self, node: ast.expr, wanted: Kind, check: str, value: Value | None = None) -> Value:
        """A value that must be of some kind: refused now if it cannot be, and checked later if it may not."""
        value = value or self.value(node)
        if value.kind <= wanted:
            return value
        if not value.kind & (wanted | NUMBER if wanted & WHOLE else wanted):
            words = "a column" if wanted == COLUMN else "a number"
            raise self.at(node).mistake(f"This is {kinds.in_words(value.kind)}, and {words} is needed here.")
        return Value(f"{check}({{0}})", (value,), wanted, self.at(node))

    def number(self, node: ast.expr, value: Value | None = None) -> Value:
        return self.of_kind(node, NUMERIC, "number", value)

    def whole(self, node: ast.expr) -> Value:
        return self.of_kind(node, WHOLE, "whole")

    def test(self, node: ast.expr) -> Value:
        """True or false and nothing else, so that more situations come out alike."""
        if isinstance(node, ast.BoolOp):
            return self._either(node, node.values, self.test)
        value = self.value(node)
        return value if value.kind == TRUTH else Value("(not not {0})", (value,), TRUTH)

    def single(self, node: ast.expr) -> Value:
        value = self.value(node)
        if kinds.lists_of(value.kind):
            raise self.at(node).mistake("This is a list, and a single value is needed here.")
        return value

    def _constant(self, node: ast.Constant) -> Value:
        value = node.value
        if isinstance(value, str):
            with self.pointing_at(node):
                return self.constant(operations.add(value, ""))
        if not isinstance(value, int | float) or (isinstance(value, float) and not isfinite(value)):
            raise self.at(node).mistake("Formulas have numbers, text in quotes, True and False.")
        with self.pointing_at(node):
            exact = Fraction(str(value)) if isinstance(value, float) else value
            return self.constant(value if isinstance(value, bool) else operations.bounded(exact))

    def _name(self, node: ast.Name) -> Value:
        name = node.id
        scope = self.scope.holder(lambda each: name in each.variables or name in each.constants)
        if scope and name in scope.constants:
            here, self.scope = self.scope, scope
            value = self.value(scope.constants[name])
            self.scope = here
            return value
        kind = self.known.get(scope.variables[name], UNSET) if scope else UNSET
        if scope and kind != UNSET:
            value = variable(scope.variables[name], kind - UNSET)
            if not kind & UNSET:
                return value
            self.doubtful = True
            cause = self.constant(
                f"{name} is set on only some of the ways to this line. Give it a value first."
            )
            return Value(
                "({0} if {0} is not None else unset({1}))", (value, cause), value.kind, self.at(node)
            )
        if component := self.component(name):
            return component
        if name in ("true", "false"):
            return self.constant(name == "true")
        if scope:
            outside = scope.outer and scope.outer.holder(lambda each: name in each.variables)
            advice = " A function cannot change a name outside it: return the value." if outside else ""
            raise self.at(node).mistake(f"{name} has no value yet.{advice}")
        if any(kinds.Sort("text", name) in kind for kind in self.fixed.values()):
            raise self.at(node).mistake(f'There is no name {name!r}. Text goes in quotes: "{name}".')
        raise self.at(node).unknown(
            "name", name, [*self.scope.visible(), *self.components.tables, *self.components.dice]
        )

    def component(self, name: str) -> Value | None:
        if name in self.components.tables:
            self.tables[name] = None
            return self.constant(name, kinds.one("table", name))
        if name in self.components.dice:
            return self.constant(self.components.dice[name], kinds.one("dice", name))
        return None

    def component_or_value(self, node: ast.expr) -> Value:
        """Where a table or dice belong, they win over another thing of that name: `terrain[terrain]`."""
        if isinstance(node, ast.Name):
            scope = self.scope.holder(lambda each: node.id in each.variables)
            kind = self.known.get(scope.variables[node.id], UNSET) if scope else UNSET
            if not kinds.sorts(kind) & {"table", "dice"} and (component := self.component(node.id)):
                return component
        return self.value(node)

    def _tuple(self, node: ast.Tuple | ast.List) -> Value:
        return self.listed(list(map(self.single, node.elts)))

    _list = _tuple

    def listed(self, items: Sequence[Value]) -> Value:
        form = "".join(f"{{{at}}}, " for at in range(len(items)))
        return Value(f"({form})", tuple(items), kinds.one("list", tuple(each.kind for each in items)))

    def _attribute(self, node: ast.Attribute) -> Value:
        value, name = self.value(node.value), node.attr
        fields = kinds.fields_of(value.kind)
        if "fields" not in kinds.sorts(value.kind):
            raise self.at(node).mistake(f"This is {kinds.in_words(value.kind)}, which has no field {name!r}.")
        if name not in fields:
            advice = nearest(name, fields) or f" It has: {', '.join(fields)}."
            raise self.at(node).mistake(f"There is no field {name!r}.{advice}")
        form = "{0}[{1}]" if len(value.kind) == 1 else "field({0}, {1})"
        return Value(
            form, (value, self.constant(name)), fields[name], self.at(node) if form[0] == "f" else None
        )

    def _subscript(self, node: ast.Subscript) -> Value:
        value = self.component_or_value(node.value)
        if kinds.sorts(value.kind) == {"list"} and all(lists := kinds.lists_of(value.kind)):
            kind = kinds.either(item for each in lists for item in each)
            return Value("item({0}, {1})", (value, self.whole(node.slice)), kind)
        return self.read(value, node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice], node)

    def _call(self, node: ast.Call) -> Value:
        return self.call(node)

    def _unaryop(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return Value("(not {0})", (self.test(node.operand),), TRUTH)
        value = self.number(node.operand)
        return Value(
            "(-{0})" if isinstance(node.op, ast.USub) else "(+{0})", (value,), value.kind - TRUTH | WHOLE
        )

    def _binop(self, node: ast.BinOp) -> Value:
        return self.arithmetic(node, node.left, self.value(node.left), node.right, self.value(node.right))

    def arithmetic(
        self, node: ast.BinOp | ast.AugAssign, left: ast.expr, one: Value, right: ast.expr, other: Value
    ) -> Value:
        place, adds = self.at(node), isinstance(node.op, ast.Add)
        both = one.kind | other.kind
        kind = NUMBER if both & NUMBER - WHOLE else WHOLE
        if adds or isinstance(node.op, ast.Sub):
            if one.kind == COLUMN and other.kind <= WHOLE | TRUTH and not self.loops:
                return Value("{0}.shifted({1})" if adds else "{0}.shifted(-{1})", (one, other), COLUMN)
            texts = adds and "text" in kinds.sorts(one.kind) & kinds.sorts(other.kind)
            if both & COLUMN or texts:
                apart = not adds and one.kind & other.kind & COLUMN
                numbers = kind if apart or (one.kind & NUMERIC and other.kind & NUMERIC) else kinds.NOTHING
                shifted = both & COLUMN if not apart or other.kind & NUMERIC else kinds.NOTHING
                kind = numbers | shifted | (TEXT if texts else kinds.NOTHING)
                return Value("add({0}, {1})" if adds else "subtract({0}, {1})", (one, other), kind, place)
        parts = self.number(left, one), self.number(right, other)
        if isinstance(node.op, ast.Div):
            if not other.names and other.form == "(0)":
                raise place.mistake("This divides by zero.")
            return Value("divide({0}, {1})", parts, NUMBER, place)
        if isinstance(node.op, ast.Mult):
            return Value("bounded({0} * {1})", parts, kind, place)
        form = "({0} + {1})" if adds else "({0} - {1})"
        self._sums += 1
        if one.names and other.names and (self.loops or self._sums > _UNCHECKED_SUMS or kind == NUMBER):
            return Value(f"bounded{form}", parts, kind, place)
        return Value(form, parts, kind)

    def _compare(self, node: ast.Compare) -> Value:
        nodes = [node.left, *node.comparators]
        sides = [self.value(each) for each in nodes]
        sides[1:-1] = map(self.held, sides[1:-1])
        tests = [
            self._comparison(node, sign, *pair)
            for sign, pair in zip(node.ops, pairwise(zip(nodes, sides, strict=True)), strict=True)
        ]
        form = " and ".join(f"{{{at}}}" for at in range(len(tests)))
        return Value(f"({form})", tuple(tests), TRUTH) if len(tests) > 1 else tests[0]

    def _comparison(
        self, node: ast.AST, sign: ast.cmpop, left: tuple[ast.expr, Value], right: tuple[ast.expr, Value]
    ) -> Value:
        parts = one, other = left[1], right[1]
        if type(sign) in _ORDERS:
            symbol, name = _ORDERS[type(sign)]
            if (one.kind | other.kind) & COLUMN:
                return Value(f"compare('{name}', {{0}}, {{1}})", parts, TRUTH, self.at(node))
            return Value(f"({{0}} {symbol} {{1}})", (self.number(*left), self.number(*right)), TRUTH)
        self._check_options(one, right[0])
        if isinstance(sign, ast.Eq | ast.NotEq):
            return Value("({0} == {1})" if isinstance(sign, ast.Eq) else "({0} != {1})", parts, TRUTH)
        if not kinds.sorts(other.kind) & {"list", "text", "fields"}:
            raise self.at(right[0]).mistake("`in` looks in a list or in text.")
        form = "({0} in {1})" if kinds.sorts(other.kind) == {"list"} else "within({0}, {1})"
        return Value(form if isinstance(sign, ast.In) else f"(not {form})", parts, TRUTH)

    def _check_options(self, value: Value, node: ast.expr) -> None:
        """A choice compared with a near miss of one of its options is a slip that would pass unseen."""
        options = kinds.named(self.fixed.get(value.form, kinds.NOTHING), "text")
        for each in getattr(node, "elts", [node]) if options else ():
            text = each.value if isinstance(each, ast.Constant) else None
            if isinstance(text, str) and text not in options:
                folded = text.lower().replace(" ", "_")
                if get_close_matches(folded, [option.lower() for option in options], cutoff=0.8):
                    raise self.at(each).unknown("option", text, options)

    def _boolop(self, node: ast.BoolOp) -> Value:
        return self._either(node, node.values, self.value)

    def _either(self, node: ast.BoolOp, nodes: list[ast.expr], make: Callable[[ast.expr], Value]) -> Value:
        both = isinstance(node.op, ast.And)
        first = make(nodes[0])
        if len(nodes) == 1:
            return first
        with self.deeper(node):
            block, rest = self.aside(lambda: self._either(node, nodes[1:], make))
        kind = first.kind | rest.kind
        if not block:
            return Value("({0} and {1})" if both else "({0} or {1})", (first, rest), kind, lazy=True)
        first = self.held(first)
        return self._chosen(first, *[(block, rest), ([], first)][:: 1 if both else -1])

    def _ifexp(self, node: ast.IfExp) -> Value:
        test = self.test(node.test)
        ways = [self.aside(partial(self.value, each)) for each in (node.body, node.orelse)]
        return self._chosen(test, *ways)

    def _chosen(self, test: Value, *ways: tuple[Block, Value]) -> Value:
        (body, one), (otherwise, other) = ways
        kind = one.kind | other.kind
        if not (body or otherwise):
            return Value("({1} if {0} else {2})", (test, one, other), kind, lazy=True)
        name = self.new_name()
        self.block.append(If(test, [*body, Assign(name, one)], [*otherwise, Assign(name, other)]))
        return variable(name, kind)
