"""Writes a program as Python functions.

Only our own patterns, our numbered variables and whole numbers go into their text. Everything else, and so
every word of a game file, is handed to the functions under a numbered name.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from string import Formatter
from typing import Protocol, cast

from explorer.language.kinds import WHOLE
from explorer.language.operations import MOST_STATES, crowded
from explorer.language.program import (
    Assign,
    Block,
    Break,
    Do,
    If,
    Jump,
    Loop,
    Statement,
    Tell,
    Trimmer,
    loops,
    read_in,
    set_in,
    size_of,
    walk,
)
from explorer.language.run import FORMULAS_FILE, Budget, Carry, Stage, Throws, Top, located
from explorer.language.source import Place
from explorer.language.stages import END, StagePlan
from explorer.language.values import NO_NAMES, Constant, Names, Op, Value, Variable
from explorer.language.watchers import Watcher
from explorer.model.errors import LimitError
from explorer.model.table import Tables


class Function(Protocol):
    """Compiled formulas that make no roll. They give a list of values."""

    def __call__(
        self,
        inputs: Sequence[object],
        tables: Tables,
        watcher: Watcher | None = None,
        budget: Budget | None = None,
    ) -> tuple[object, ...]: ...


@lru_cache(maxsize=256)
def _pieces(pattern: str) -> list[tuple[str, str | None]]:
    """Each stretch of a pattern's text, with the name of the slot that follows it."""
    return [(text, slot) for text, slot, _, _ in Formatter().parse(pattern)]


def _targets(names: Sequence[str]) -> str:
    """What unpacks a tuple into some variables."""
    inside = "".join(f"{name}, " for name in names)
    return f"({inside})"


class Writer:
    """Python as it is being written, and the place in the rule of each of its lines."""

    def __init__(self, *, watched: bool) -> None:
        self.watched = watched
        self._text: list[str] = []
        self._depth = 0  # Of the line being written.
        self._nesting = 0  # Of the pattern being written, within others.
        self._places: list[Place | None] = [None]  # By line.
        self._names: dict[int, str] = {}  # By the `id` of each object that the Python refers to.
        self._objects: dict[str, object] = {}

    def name_of(self, thing: object) -> str:
        """The name under which the Python finds an object."""
        if id(thing) not in self._names:
            name = f"k{len(self._names)}"
            self._names[id(thing)] = name
            self._objects[name] = thing
        return self._names[id(thing)]

    def line(self, *parts: str | Value) -> None:
        """Writes one line, from our own text and values."""
        self._text.append("\n" + " " * self._depth)
        self._places.append(self._places[-1])
        for part in parts:
            if isinstance(part, str):
                self._text.append(part)
            else:
                self._value(part)

    @contextmanager
    def under(self, *opening: str | Value) -> Iterator[None]:
        """Writes a line that ends in a colon, and indents those that are written meanwhile."""
        self.line(*opening, ":")
        self._depth += 1
        length = len(self._text)
        yield
        if len(self._text) == length:
            self.line("pass")
        self._depth -= 1

    def _value(self, value: Value) -> None:
        if isinstance(value, Variable):
            self._text.append(value.name)
        elif isinstance(value, Constant):
            self._text.append(self._constant(value.value))
        elif value.place is None:
            self._operation(value)
        else:
            # What can fail starts a line of its own, so that a traceback's line tells its place in the rule.
            self._text.append("(\n")
            self._places.append(value.place)
            self._operation(value)
            self._text.append(")")

    def _constant(self, constant: object) -> str:
        if constant is None or type(constant) in (int, bool):
            return f"({constant})"
        return self.name_of(constant)

    def _operation(self, value: Value) -> None:
        operation = value.operation
        pattern = operation.pattern
        if self.watched and operation.watched:
            pattern = operation.watched
        elif operation.whole and value.kind == WHOLE:
            pattern = operation.whole
        if not pattern:
            if operation is not Op.LIST:
                self._text.append(self.name_of(operation.function))
            self._list(value.operands)
            return
        self._nesting += 1
        for text, slot in _pieces(pattern):
            self._text.append(text)
            if slot == "f":
                self._text.append(self.name_of(operation.function))
            elif slot and slot.isdigit():
                self._value(value.operands[int(slot)])
            elif slot:
                self._text.append(f"own_{slot}{self._nesting}")  # Its operands' own variables are others.
        self._nesting -= 1

    def _list(self, items: Sequence[Value]) -> None:
        self._text.append("(")
        for item in items:
            self._value(item)
            self._text.append(", ")
        self._text.append(")")

    def block(self, block: Block) -> None:
        """Writes statements that make no roll."""
        for statement in block:
            self.statement(statement)

    def statement(self, statement: Statement) -> None:
        """Writes one statement that makes no roll."""
        match statement:
            case Assign(name, value):
                self.line(f"{name} = ", value)
            case Do(value):
                self.line(value)
            case Tell(step, value):
                self.line(f"watcher.tell({step}, ", value, ")")
            case If(test, body, otherwise):
                with self.under("if ", test):
                    self.block(body)
                if otherwise:
                    with self.under("else"):
                        self.block(otherwise)
            case Loop(body, place):
                with self.under("while True"):
                    self.line(f"budget.spend({size_of(body)})")
                    self._places[-1] = place
                    self.block(body)
            case Break():
                self.line("break")
            case Jump(_, value):
                self.line("return ", value)

    def compiled(self) -> Mapping[str, object]:
        """The functions that were written, by name."""
        namespace = {**self._objects, "places": self._places, "__builtins__": {}}
        try:
            exec(compile("".join(self._text), FORMULAS_FILE, "exec"), namespace)
        except (SyntaxError, RecursionError, MemoryError):
            raise LimitError("This rule is nested too deep to work out. Use fewer ifs within ifs.") from None
        return namespace


def write_function(inputs: Sequence[str], block: Block, results: Value, *, watched: bool) -> Function:
    """Statements that make no roll, as a function from their inputs to a list of results."""
    writer = Writer(watched=watched)
    with writer.under("def work(inputs, tables, watcher=None, budget=None)"):
        writer.line(f"{_targets(inputs)} = inputs")
        if loops(block):
            writer.line(f"budget = budget or {writer.name_of(Budget)}()")
        with writer.under("try"):
            writer.block(block)
            writer.line("return ", results)
        with writer.under(f"except {writer.name_of(Exception)} as error"):
            writer.line(f"raise {writer.name_of(located)}(error) from None")
    return cast(Function, writer.compiled()["work"])


class _StageWriter(Writer):
    """Writes each stage as a function `carry`, and the roll that it starts with as a function `throws`."""

    def __init__(self, plans: Sequence[StagePlan], givens: Sequence[str], *, watched: bool) -> None:
        super().__init__(watched=watched)
        self._positions = {plan.label: position for position, plan in enumerate(plans)}
        self._positions[END] = len(plans)
        self._slots = {name: slot for slot, name in enumerate(givens)}
        # A watcher may drop the state that is being worked on, by taking away its weight.
        self._weight = "watcher.weight" if watched else "weight"

    def statement(self, statement: Statement) -> None:
        if isinstance(statement, Jump):
            position = self._positions[statement.label]
            self.line("key = ", statement.value)
            self.line(f"to{position}[key] = held{position}(key, 0) + {self._weight}")
        else:
            super().statement(statement)

    def _fetch_givens(self, names: Names) -> None:
        for name in sorted(names):
            if name in self._slots:
                self.line(f"{name} = givens[{self._slots[name]}]")

    def throws(self, plan: StagePlan, throw: Value) -> None:
        """Writes the function that gives each state's throw."""
        with self.under(f"def throws{plan.label}(states, givens, tables, budget)"):
            self._fetch_givens(throw.names)
            self.line(f"for {_targets(plan.state)} in states: yield ", throw)

    def carry(self, plan: StagePlan) -> None:
        """Writes the function that moves the weight of each state on to later stages."""
        jumps = [statement for statement in walk(plan.body) if isinstance(statement, Jump)]
        onward = sorted({self._positions[jump.label] for jump in jumps})
        takes = "states, throws, common, waiting, givens, tables, budget, watcher"
        with self.under(f"def carry{plan.label}({takes})"):
            self._fetch_givens(read_in(plan.once + plan.body))
            for position in onward:
                self.line(f"to{position} = waiting[{position}]")
                self.line(f"held{position} = to{position}.get")
            if plan.roll:
                self._each_result(plan, plan.roll.name, onward)
            else:
                with self.under(f"for {_targets(plan.state)}, {self._weight} in states.items()"):
                    self.block(plan.body)

    def _each_result(self, plan: StagePlan, rolled: str, onward: Sequence[int]) -> None:
        # Each result of the roll starts from the same state, whatever the last one made of it.
        at_start = set_in(plan.once).union(plan.state)
        restored = sorted(at_start & set_in(plan.body))
        pairs = f"{self.name_of(zip)}(states.items(), throws)"
        with self.under(f"for ({_targets(plan.state)}, share), throw in {pairs}"):
            self.line("share *= common // throw.total")
            for name in restored:
                if name not in plan.state:
                    self.line(f"{name} = None")
            self.block(plan.once)
            for name in restored:
                self.line(f"was_{name} = {name}")
            with self.under(f"for {rolled}, ways in throw.weights.items()"):
                self.line(f"{self._weight} = share * ways")
                for name in restored:
                    self.line(f"{name} = was_{name}")
                self.block(plan.body)
            for position in onward:
                too_many = f"{self.name_of(len)}(to{position}) > {MOST_STATES}"
                self.line(f"if {too_many}: {self.name_of(crowded)}()")


def _top_of(plan: StagePlan) -> Top | None:
    loop = plan.loop
    if not loop:
        return None
    if loop.turn not in plan.state:
        return Top(loop.place)
    turn = plan.state.index(loop.turn)
    if not loop.is_open:
        return Top(loop.place, turns_left=turn if loop.counts_down else None)
    _, deciding = Trimmer(thorough=False, narrated=False).trim([loop], NO_NAMES)
    places = [place for place, name in enumerate(plan.state) if name in deciding and place != turn]
    return Top(loop.place, turn=turn, deciding=places)


def write_stages(plans: Sequence[StagePlan], givens: Sequence[str], *, watched: bool) -> list[Stage]:
    """Planned stages, ready to run. `givens` names each value of the assessment that they will be given."""
    writer = _StageWriter(plans, givens, watched=watched)
    for plan in plans:
        writer.carry(plan)
        if plan.roll:
            writer.throws(plan, plan.roll.value)
    functions = writer.compiled()

    stages = []
    for plan in plans:
        stage = Stage(
            throws=cast(Throws | None, functions.get(f"throws{plan.label}")),
            carry=cast(Carry, functions[f"carry{plan.label}"]),
            roll=plan.roll,
            loop=_top_of(plan),
            size=size_of(plan.once + plan.body),
        )
        stages.append(stage)
    return stages
