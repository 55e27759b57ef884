"""The values of a compiled rule. Each is a variable, a constant, or an operation on other values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from explorer.language import kinds, operations
from explorer.language.kinds import NOTHING, UNSET, Kind
from explorer.language.source import Place
from explorer.model.force import Force
from explorer.model.notation import holds

Names: TypeAlias = frozenset[str]

NO_NAMES: Names = frozenset()


@dataclass(frozen=True, eq=False)
class Operation:
    """Something that a compiled rule can do with values, and how Python does it.

    Args:
        pattern: Python with `{0}`, `{1}` for the operands, `{f}` for the function, and any other letter for a
            variable of its own. It is always our own text. With none, the function is called on the operands.
        function: What the Python calls.
        work: How long it may take, where adding two whole numbers takes 1. It counts toward a rule's limit.
        lazy: Only the first operand is sure to be worked out.
        uses_table: It needs one of the game's tables, which may have been edited since the rule was compiled.
        watched: The pattern to use in place of the other when a watcher is listening.
        whole: A quicker pattern, for where the result is sure to be a whole number.
    """

    pattern: str = ""
    function: Callable[..., object] | None = None
    work: int = 1
    lazy: bool = False
    uses_table: bool = False
    watched: str = ""
    whole: str = ""


def calling(function: Callable[..., object], work: int = 1) -> Operation:
    """The operation that calls a Python function on its operands."""
    return Operation(function=function, work=work)


def on_table(pattern: str, function: Callable[..., object] | None = None, watched: str = "") -> Operation:
    """An operation whose first operand is the key of a table."""
    return Operation(pattern, function, work=35, uses_table=True, watched=watched)


def _checked(sign: str) -> Operation:
    """Arithmetic whose result is held to the limit. A small whole number is let through with no call."""
    result = "{0} " + sign + " {1}"
    whole = "({n} if -1_000_000_000 < ({n} := " + result + ") < 1_000_000_000 else {f}({n}))"
    return Operation("{f}(" + result + ")", operations.bounded, work=30, whole=whole)


class Op:
    """The operations behind the language's signs and lines. A formula function brings its own."""

    VARIABLE = Operation()
    CONSTANT = Operation()
    LIST = Operation()

    # Numbers. Those that can make a number much longer check it against the limit.
    PLUS = Operation("(+{0})")
    MINUS = Operation("(-{0})")
    ADD = Operation("({0} + {1})")
    SUBTRACT = Operation("({0} - {1})")
    ADD_CHECKED = _checked("+")
    SUBTRACT_CHECKED = _checked("-")
    MULTIPLY = _checked("*")
    DIVIDE = calling(operations.divide, work=120)
    LOWER = Operation("({a} if ({a} := {0}) <= ({b} := {1}) else {b})")
    HIGHER = Operation("({a} if ({a} := {0}) >= ({b} := {1}) else {b})")

    # Columns and text.
    SHIFT_RIGHT = Operation("{0}.shifted({1})")
    SHIFT_LEFT = Operation("{0}.shifted(-{1})")
    ADD_ANY = calling(operations.add, work=200)
    SUBTRACT_ANY = calling(operations.subtract, work=200)

    # Comparisons. Python's own signs serve wherever the kinds show that they give the right answer.
    LESS = Operation("({0} < {1})")
    AT_MOST = Operation("({0} <= {1})")
    MORE = Operation("({0} > {1})")
    AT_LEAST = Operation("({0} >= {1})")
    COMPARE_COLUMNS = calling(operations.compare)
    EQUAL = Operation("({0} == {1})")
    SAME = calling(operations.same, work=30)
    IN_WRITTEN_LIST = Operation("({0} in {1})")
    IN_LIST = Operation("({0} in {1})", work=500)
    WITHIN = calling(operations.within, work=2000)

    # Logic.
    NOT = Operation("(not {0})")
    TRUTH = Operation("(not not {0})")
    HOLDS = calling(holds)
    UNLESS_NO = calling(operations.unless_no)
    AND = Operation("({0} and {1})", lazy=True)
    OR = Operation("({0} or {1})", lazy=True)
    IF_ELSE = Operation("({1} if {0} else {2})", lazy=True)

    # Parts of lists, results and tables.
    INDEX = Operation("{0}[{1}]")
    LENGTH = calling(len)
    ITEM = calling(operations.item)
    PLACE = calling(operations.place, work=500)
    FIELD = calling(operations.field)
    CELL = on_table("tables[{0}].lookup[{1}]", watched="watcher.read({2}, tables[{0}], {1})")
    TITLE = on_table("tables[{0}].title")
    PICKED_COLUMN = on_table("({1} if {1} == {2} else tables[{0}].line_axis.column({1}))")

    # Forces.
    UNIT_NAME = Operation("{0}.text")
    LOSE = calling(Force.lose, work=50)
    JOIN = calling(Force.joined, work=500)

    # Rolls that a solver carries out.
    CHOOSE = Operation()  # Among a list of options, for a `Goal`.
    EXCHANGE = Operation()  # Stands for some lines of a loop with two sides.
    CALL = Operation("{0}.chance({1}, tables, budget)", watched="{0}.watched({1}, tables, budget)", work=50)

    # Checks of what only the running rule can know.
    AS_NUMBER = calling(operations.number)
    AS_WHOLE = calling(operations.whole)
    AS_COLUMN = calling(operations.column)
    UNPACK = calling(operations.unpacked)
    IF_SET = Operation("({0} if {0} is not None else {f}({1}))", operations.unset, work=7)

    # What comes in and goes out.
    STEPS_OF_PATH = calling(operations.steps)
    AS_OUTCOME = calling(operations.as_outcome)
    FIRST_SPELLING = calling(operations.named)
    FORBID = calling(operations.forbid)
    ENDLESS = calling(operations.endless)

    # Never runs. It holds the operands of a sum in a loop until a later pass knows their kinds.
    PENDING = Operation("({0}, {1})")


class Value:
    """An operation on some operands, and the kind of what it gives. It is never changed once made.

    It has a `place` in the rule if it can fail, or reads a cell.
    """

    __slots__ = ("kind", "names", "operands", "operation", "place", "safe", "work")

    def __init__(
        self,
        operation: Operation,
        operands: Iterable[Value] = (),
        kind: Kind = NOTHING,
        place: Place | None = None,
    ) -> None:
        self.operation = operation
        self.operands = tuple(operands)
        self.kind = kind
        self.place = place
        self.names: Names = NO_NAMES  # The variables that it reads.
        self.safe: bool = place is None  # Whether it may be worked out when it is not asked for.
        self.work: int = operation.work
        for operand in self.operands:
            self.names |= operand.names
            self.safe &= operand.safe
            self.work += operand.work

    def with_operands(self, operands: Iterable[Value]) -> Value:
        """The same operation on other operands."""
        return Value(self.operation, operands, self.kind, self.place)

    def walk(self) -> Iterator[Value]:
        """This value, and all that it is made of."""
        yield self
        for operand in self.operands:
            yield from operand.walk()


class Variable(Value):
    """A variable of the program. Its name is ours, such as `v7`, and never one from the rule."""

    __slots__ = ("name",)

    def __init__(self, name: str, kind: Kind = NOTHING) -> None:
        super().__init__(Op.VARIABLE, (), kind)
        self.name = name
        self.names = frozenset({name})


class Constant(Value):
    """Any Python object that is known when the rule is compiled."""

    __slots__ = ("value",)

    def __init__(self, value: object, kind: Kind = NOTHING) -> None:
        super().__init__(Op.CONSTANT, (), kind)
        self.value = value


NONE = Constant(None, UNSET)


def listed(items: Sequence[Value]) -> Value:
    """A list of some values."""
    item_kinds = tuple(item.kind for item in items)
    return Value(Op.LIST, items, kinds.one("list", item_kinds))


def variables(names: Iterable[str]) -> Value:
    """A list of some variables, whose kinds no longer matter."""
    return Value(Op.LIST, map(Variable, names))
