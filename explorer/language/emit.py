"""A program as Python functions. Only our own forms, names and whole numbers go into their text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf
from traceback import walk_tb
from typing import Any, NamedTuple

from explorer.language import operations
from explorer.language import operations as comparing
from explorer.language.operations import MOST_STATES
from explorer.language.program import (
    GIVEN,
    Assign,
    Block,
    Break,
    Do,
    If,
    Loop,
    Names,
    Roll,
    Statement,
    Tell,
    Trimmer,
    Value,
    breaks_out,
    read_in,
    rolls,
    set_in,
    walk,
)
from explorer.language.source import Place
from explorer.model import dice as pools
from explorer.model.dice import Dice, dice
from explorer.model.errors import ExplorerError, LimitError, NoMeaningError, Prohibited, RuleError
from explorer.model.notation import holds

_FILE = "<formulas>"
_WORTH_MERGING = 5  # Statements.
_OPERATIONS = (
    "add bounded column compare crowded divide divide_down endless field forbid item meaning number "
    "named ordered as_outcome steps subtract unpacked unset whole"
)
_NAMES: dict[str, object] = {
    **{name: getattr(operations, name) for name in _OPERATIONS.split()},
    **{each.__name__: each for each in (abs, len, max, min, zip, pools.hits, pools.best, pools.counted)},
    **{name: getattr(comparing, name) for name in ("place", "same", "unless_no", "within")},
    "holds": holds,
    "dice": dice,
    "total": lru_cache(maxsize=256)(Dice.roll),
    "inf": inf,
    "__builtins__": {},
}
# Fractions, new columns or texts, and whole lists may each take as long as so many letters of plain code.
_SLOW = {"bounded(": 150, "tables[": 150, "divide(": 600, "add(": 1000, "subtract(": 1000}
_SLOW |= {"place(": 2500, " in v": 2500, "within(": 10_000, "same(": 150, "ordered(*": 10_000}


def located(error: Exception) -> Exception:
    """An error from inside compiled formulas, at its place in the rule."""
    places = [
        frame.f_globals["places"][line - 1]
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_code.co_filename == _FILE
    ]
    if isinstance(error, Prohibited | NoMeaningError | RuleError) or not places or not places[-1]:
        return error
    place: Place = places[-1]
    if isinstance(error, ExplorerError):
        return place.around(error)
    return place.mistake("These values do not go together.")


class Stage(NamedTuple):
    """A stretch of the rule between two points at which equal states are merged."""

    chances: Callable[..., Iterator[Any]] | None  # For a stage that starts with a roll: each state's.
    carry: Callable[..., None]
    roll: Roll | None
    size: int
    place: Place | None


@dataclass
class _Stop:
    names: Names
    roll: Roll | None = None
    place: Place | None = None
    lines: list[str] = field(default_factory=list)
    number: int = -1
    once: list[str] = field(default_factory=list)  # Lines after the roll that rest on none of its results.
    varying: set[str] = field(default_factory=set)  # What `lines` set,
    read: set[str] = field(default_factory=set)  # and what they read.

    def runs_once(self, statement: Statement) -> bool:
        """Whether the next statement can go before all of `lines`, and so run once for the whole roll."""
        if not self.roll:
            return False
        reads, sets, varying = read_in([statement]), set_in([statement]), {self.roll.name, *self.varying}
        if varying.isdisjoint(reads) and sets.isdisjoint(varying | self.read):
            return True
        self.varying |= sets
        self.read |= reads
        return False

    @property
    def state(self) -> str:
        return "(" + "".join(f"{name}, " for name in sorted(self.names) if not name.startswith(GIVEN)) + ")"


def _indented(lines: Sequence[str]) -> list[str]:
    return [f" {line}" for line in lines] or [" pass"]


class Writer:
    def __init__(self, constants: Mapping[str, object], *, watched: bool) -> None:
        self.constants, self.watched = constants, watched
        self._places: list[Place] = []

    def text(self, value: Value) -> str:
        form = (self.watched and value.watched) or value.form
        text = form.format(*map(self.text, value.parts)) if value.parts else form
        if value.place is None:
            return text
        # What can fail starts a line of its own, so that a traceback's line tells its place in the rule.
        self._places.append(value.place)
        return f"(#{len(self._places) - 1}\n{text})"

    def lines(self, block: Block) -> list[str]:
        """Plain code, for statements that make no roll."""
        lines = []
        for statement in block:
            match statement:
                case Assign(name, value):
                    lines.append(f"{name} = {self.text(value)}")
                case Do(value):
                    lines.append(self.text(value))
                case Tell(step, value):
                    lines.append(f"watcher.tell({step}, {self.text(value)})")
                case If(test, body, otherwise, _):
                    lines += self._choice(test, self.lines(body), self.lines(otherwise))
                case Loop(body, place):
                    turn = self.lines(body)
                    spend = self.text(Value(f"budget.spend({_size(turn)})", place=place))
                    lines += ["while True:", *_indented([spend, *turn])]
                case Break():
                    lines.append("break")
        return lines

    def _choice(self, test: Value, body: list[str], otherwise: list[str]) -> list[str]:
        return [
            f"if {self.text(test)}:",
            *_indented(body),
            *(["else:", *_indented(otherwise)] * bool(otherwise)),
        ]

    def _compiled(self, lines: Sequence[str]) -> dict[str, Any]:
        text = "\n".join(lines)
        places: list[Place | None] = [None]
        for line in text.split("\n"):
            mark = re.search(r"#(\d+)$", line)
            places.append(self._places[int(mark[1])] if mark else places[-1])
        names: dict[str, Any] = {**_NAMES, **self.constants, "places": places}
        try:
            exec(compile(text, _FILE, "exec"), names)
        except (SyntaxError, RecursionError, MemoryError):
            raise LimitError("This rule is nested too deep to work out. Use fewer ifs within ifs.") from None
        return names

    def function(self, inputs: Sequence[str], block: Block, result: Value) -> Callable[..., Any]:
        """Takes the inputs as a tuple, the tables, a budget and a watcher."""
        body = [f"({''.join(f'{name}, ' for name in inputs)}) = inputs", *self.lines(block)]
        header = "def work(inputs, tables, budget=None, watcher=None):"
        made: Callable[..., Any] = self._compiled(
            [header, *_indented([*body, f"return {self.text(result)}"])]
        )["work"]
        return made

    def stages(self, block: Block, trimmer: Trimmer, givens: Sequence[str], result: Value) -> list[Stage]:
        """In the order that they are to run. The last hands each result to the list after the stages' own."""
        self._before = trimmer.before
        self._stops: list[_Stop] = []
        self._result = result
        self._rolled = {each.name for each in walk(block) if isinstance(each, Roll)}  # And their copies.
        start = self._numbered(_Stop(frozenset()))
        start.lines = self._onward(block, None, None)
        numbers = {str(id(each)): each.number for each in self._stops} | {"0": len(self._stops)}
        slots = {name: at for at, name in enumerate(givens)}
        lines = [line for stop in self._stops for line in self._stage(stop, numbers, slots)]
        made = self._compiled(lines)
        return [
            Stage(
                made.get(f"chances{at}"),
                made[f"carry{at}"],
                stop.roll,
                _size(stop.once + stop.lines),
                stop.place,
            )
            for at, stop in enumerate(self._stops)
        ]

    def _numbered(self, stop: _Stop) -> _Stop:
        stop.number = len(self._stops)
        self._stops.append(stop)
        return stop

    def _jump(self, stop: _Stop | None) -> list[str]:
        """To a stop, or with None to the end. A token stands for a stop's number, which may come later."""
        state, token = (stop.state, id(stop)) if stop else (self.text(self._result), 0)
        return [f"key = {state}", f"to@{token}[key] = held@{token}(key, 0) + {self._weight}"]

    @property
    def _weight(self) -> str:
        return "watcher.weight" if self.watched else "weight"

    def _onward(self, block: Block, end: _Stop | None, after_loop: _Stop | None) -> list[str]:
        """Code that runs up to the next stop on each way through a block, and jumps there."""
        lines: list[str] = []
        own, stop = lines, None
        for at, statement in enumerate(block):
            if isinstance(statement, Roll):
                stop = self._numbered(_Stop(self._before[id(statement)], statement, statement.value.place))
                lines += self._jump(stop)
            elif isinstance(statement, Break):
                lines += self._jump(after_loop)
                return own
            elif rolls([statement]) or breaks_out([statement]):
                stop = _Stop(self._before[id(block[at + 1])]) if at + 1 < len(block) else None
                if isinstance(statement, If):
                    ways = (self._onward(way, stop or end, after_loop) for way in statement[1:3])
                    lines += self._choice(statement.value, *ways)
                elif isinstance(statement, Loop):
                    # The top of a loop runs after its body, so that all states take each turn together.
                    top = _Stop(self._before[id(statement)], place=statement.place)
                    top.lines = self._onward(statement.body, top, stop or end)
                    lines += self._jump(self._numbered(top))
                if not stop:
                    return own
                self._numbered(stop)
            elif stop and not self.watched and stop.runs_once(statement):
                stop.once += self.lines([statement])
                continue
            else:
                lines += self.lines([statement])
                if not self._sums_up_rolls(statement, block[at + 1 :]):
                    continue
                stop = self._numbered(_Stop(self._before[id(block[at + 1])]))
                lines += self._jump(stop)
            lines = stop.lines
        lines += self._jump(end)
        return own

    def _sums_up_rolls(self, statement: Statement, rest: Block) -> bool:
        """Whether two rolls have just become one value, such as a margin, with much still to do."""
        if not isinstance(statement, Assign) or len(rest) < _WORTH_MERGING:
            return False
        if statement.value.form in self._rolled:
            self._rolled.add(statement.name)
        spent = statement.value.names & self._rolled - self._before[id(rest[0])]
        return len(spent) > 1 and not rolls(rest[:_WORTH_MERGING])

    def _stage(self, stop: _Stop, numbers: Mapping[str, int], slots: Mapping[str, int]) -> list[str]:
        targets = {numbers[token] for line in stop.lines for token in re.findall(r"to@(\d+)", line)}
        body = [re.sub(r"@(\d+)", lambda token: str(numbers[token[1]]), line) for line in stop.lines]
        roll = self.text(stop.roll.value) if stop.roll else ""

        def opening(code: str) -> list[str]:
            return [f"{name} = givens[{slots[name]}]" for name in set(re.findall(rf"{GIVEN}\d+", code))]

        crowded = [f"if len(to{at}) > {MOST_STATES}: crowded()" for at in targets]
        weigh = f"{self._weight} ="
        if stop.roll:
            # Each result of the roll starts from the same state, whatever the last one made of it.
            changed = sorted((stop.names | _assigned(stop.once)) & _assigned(body))
            each = [
                *(f"{name} = None" for name in changed if name not in stop.names),
                *stop.once,
                *(f"was_{name} = {name}" for name in changed),
                f"for {stop.roll.name}, ways in chance.weights.items():",
                *_indented([f"{weigh} share * ways", *(f"{name} = was_{name}" for name in changed), *body]),
            ]
            loop = [
                f"for ({stop.state}, share), chance in zip(states.items(), chances):",
                *_indented(["share *= common // chance.total", *each, *crowded]),
            ]
        else:
            loop = [f"for {stop.state}, {self._weight} in states.items():", *_indented(body)]
        ready = [f"to{at} = waiting[{at}]; held{at} = to{at}.get" for at in targets]
        lines = [
            f"def carry{stop.number}(states, chances, common, waiting, givens, tables, budget, watcher):",
            *_indented([*opening("".join(stop.once + body)), *ready, *loop]),
        ]
        if stop.roll:
            found = [*opening(roll), f"for {stop.state} in states: yield {roll}"]
            lines += [f"def chances{stop.number}(states, givens, tables):", *_indented(found)]
        return lines


def _assigned(lines: Sequence[str]) -> set[str]:
    return set(re.findall(r"(\w+) = ", "\n".join(lines)))


def _size(lines: Sequence[str]) -> int:
    """A rough measure of the work in some code, of which the shortest stage has 1."""
    code = "".join(lines)
    return 1 + (len(code) + sum(work * code.count(piece) for piece, work in _SLOW.items())) // 250
