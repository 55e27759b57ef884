"""The working: each step of an assessment, with its side, its source and any ruling it rests on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from explorer.model.sides import Side
from explorer.model.table import Badge, Cell, Table


class Ruling(NamedTuple):
    title: str
    says: str
    why: str
    # "printed" is for a fact on the chart that needs a word of explanation, or that looks like a misprint.
    kind: Literal["ruling", "repaired", "printed"] = "ruling"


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
        self, text: str, source: Table | str = "", ruling: Ruling | None = None, *, final: bool = False
    ) -> None:
        self.steps.append(Step(text, source if isinstance(source, str) else source.title, ruling, final))

    def __str__(self) -> str:
        steps = (step.text + (f" [{step.ruling.kind}]" if step.ruling else "") for step in self.steps)
        return f"{self.title}: {(' → ' if self.chain else '; ').join(steps)}"


class Working:
    """What is known of a situation before the dice."""

    def __init__(self) -> None:
        self.word: Callable[[], list[Line]] = list  # Gives the lines, which only a reader needs.
        self.used: dict[str, set[Cell]] = {}
        self.selected: dict[str, Selection] = {}
        self.badges: dict[str, Mapping[Cell, Badge]] = {}  # Where a cell's mark depends on the situation.
        self.entries: list[Entry] = []
        self.early: Any = None  # Whatever the procedure needs to go on with it after the dice.

    @cached_property
    def lines(self) -> list[Line]:
        return self.word()

    def line(self, title: str, side: Side | None = None, *, chain: bool = False) -> Line:
        """Start a line. In a chain each step leads to the next; otherwise the steps add up."""
        self.lines.append(Line(title, side, chain))
        return self.lines[-1]

    def select(self, table: Table, line: int, before: int | None = None, heading: str | None = None) -> None:
        """Record the column that the assessment reached, and where it stood before shifts."""
        self.selected[table.key] = Selection(line, before, heading)

    def badge(self, table: Table, badges: Mapping[Cell, Badge]) -> None:
        self.badges[table.key] = badges

    def __str__(self) -> str:
        return "\n".join(str(line) for line in self.lines if line.steps)
