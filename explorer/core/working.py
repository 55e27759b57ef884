"""The working: each step of an assessment, with its side, its source and any ruling it rests on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from explorer.core.rulings import Ruling
from explorer.core.sides import Side
from explorer.core.table import Badge, Cell, Table, Tables

T = TypeVar("T")

MOST_CACHED_STEPS = 8192


class Step(NamedTuple):
    text: str
    source: str
    ruling: Ruling | None
    final: bool
    detail: str = ""  # For a step that rests on the dice: its chances.


class Entry(NamedTuple):
    """An amount in a ledger: points spent on a step of a path, or earned by a side."""

    account: str
    label: str
    amount: int | Fraction
    side: Side | None


class Selection(NamedTuple):
    line: int
    before: int | None  # The column before shifts.
    heading: str | None = None  # The row of headings that led to it, where there are several.


class Line:
    """One line of working, such as the odds column or one side's modifiers."""

    def __init__(self, title: str, side: Side | None, chain: bool) -> None:
        self.title, self.side, self.chain = title, side, chain
        self.steps: list[Step] = []

    def add(
        self, text: str, source: Table[Any] | str = "", ruling: Ruling | None = None, *, final: bool = False
    ) -> None:
        self.steps.append(Step(text, source if isinstance(source, str) else source.title, ruling, final))

    def __str__(self) -> str:
        steps = (step.text + (f" [{step.ruling.kind}]" if step.ruling else "") for step in self.steps)
        return f"{self.title}: {(' → ' if self.chain else '; ').join(steps)}"


class Working:
    kept = True  # Otherwise nobody will read it, and a rule may skip its longer sentences.

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.lines: list[Line] = []
        self.used: dict[str, set[Cell]] = {}
        self.selected: dict[str, Selection] = {}
        self.badges: dict[str, Mapping[Cell, Badge]] = {}
        self.entries: list[Entry] = []
        self.early: Any = None  # Whatever the procedure needs to go on with it after the dice.

    def line(self, title: str, side: Side | None = None, *, chain: bool = False) -> Line:
        """Start a line. In a chain each step leads to the next; otherwise the steps add up."""
        self.lines.append(Line(title, side, chain))
        return self.lines[-1]

    def read(self, table: Table[T], row: str | int, column: str | int = 0) -> T:
        """A cell's value. The cell lights up."""
        cell = table.find(row, column)
        self.used.setdefault(table.key, set()).add(cell)
        return table.values[cell[0]][cell[1]]

    def add_up(
        self,
        line: Line,
        table: Table[int],
        conditions: Mapping[str, object],
        column: str | int = 0,
        ruling: Ruling | None = None,
    ) -> int:
        """The sum of a modifier chart's rows whose conditions hold. Each lights up and joins the line."""
        total = 0
        for row, holds in conditions.items():
            if holds:
                drm = self.read(table, row, column)
                line.add(f"{row[0].lower()}{row[1:]}: {drm:+}", table, ruling)
                total += drm
        return total

    def step(self, rule: Callable[..., T], *facts: Hashable) -> T:
        """`rule(*facts, tables, working)`. A sweep or a fight works each step out once for the same facts."""
        return rule(*facts, self._tables, self)

    def select(
        self, table: Table[Any], line: int, before: int | None = None, heading: str | None = None
    ) -> None:
        """Record the column that the assessment reached, and where it stood before shifts."""
        self.selected[table.key] = Selection(line, before, heading)

    def badge(self, table: Table[Any], badges: Mapping[Cell, Badge]) -> None:
        """Mark cells whose meaning depends on the situation."""
        self.badges[table.key] = badges

    def enter(self, account: str, label: str, amount: int | Fraction, side: Side | None = None) -> None:
        self.entries.append(Entry(account, label, amount, side))

    def __str__(self) -> str:
        return "\n".join(str(line) for line in self.lines if line.steps)


class _UnwrittenLine(Line):
    def add(
        self, text: str, source: Table[Any] | str = "", ruling: Ruling | None = None, *, final: bool = False
    ) -> None:
        pass


class Unwritten(Working):
    """Keeps no working, for sweeps and fights that want only the figures."""

    kept = False
    _line = _UnwrittenLine("", None, False)

    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        vars(self)["step"] = lru_cache(MOST_CACHED_STEPS)(super().step)

    def line(self, title: str, side: Side | None = None, *, chain: bool = False) -> Line:
        return self._line

    def read(self, table: Table[T], row: str | int, column: str | int = 0) -> T:
        return table.value(row, column)

    def select(
        self, table: Table[Any], line: int, before: int | None = None, heading: str | None = None
    ) -> None:
        pass

    def badge(self, table: Table[Any], badges: Mapping[Cell, Badge]) -> None:
        pass

    def enter(self, account: str, label: str, amount: int | Fraction, side: Side | None = None) -> None:
        pass
