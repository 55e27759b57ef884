"""The working: each step of an assessment, with its side, its source and any ruling it rests on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from explorer.model.sides import Side
from explorer.model.table import Badge, Cell, Table


class Ruling(NamedTuple):
    """What we take a rule to be where the chart does not say, and why."""

    title: str
    says: str
    why: str
    # "printed" is for a fact on the chart that needs a word of explanation, or that looks like a misprint.
    kind: Literal["ruling", "repaired", "printed"] = "ruling"


class Step(NamedTuple):
    """One step of a line, such as `flank: 2 right`."""

    text: str
    source: str  # The title of the table that it reads.
    ruling: Ruling | None
    final: bool  # It is its line's result.
    detail: str = ""  # Its formula or its chances, for a reader who points at it.
    follows: bool = False  # It is what the step before it comes to.


class Entry(NamedTuple):
    """An amount in a ledger: points spent on a step of a path, or earned by a side."""

    account: str
    label: str
    amount: int | Fraction
    side: Side | None


class Selection(NamedTuple):
    """The column of a table that a situation reaches."""

    line: int
    before: int | None  # The column before shifts.
    heading: str | None = None  # The row of headings that led to it, where there are several.


class Line:
    """One line of working, such as the odds column or one side's modifiers.

    In a `chain` each step leads to the next; otherwise the steps add up, or are alternatives.
    """

    def __init__(self, title: str, side: Side | None, chain: bool) -> None:
        self.title = title
        self.side = side
        self.chain = chain
        self.steps: list[Step] = []
        self.folded = False  # It only keeps count, so the page shows it on request.

    def add(
        self, text: str, source: Table | str = "", ruling: Ruling | None = None, *, final: bool = False
    ) -> None:
        """Add a step."""
        if isinstance(source, Table):
            source = source.title
        self.steps.append(Step(text, source, ruling, final))

    def __str__(self) -> str:
        words = ""
        for step in self.steps:
            if words:
                words += " → " if self.chain or step.follows else "; "
            words += step.text
            if step.ruling:
                words += f" [{step.ruling.kind}]"
        return f"{self.title}: {words}"


class Working:
    """What is known of a situation before the dice."""

    def __init__(self) -> None:
        self.word: Callable[[], list[Line]] = list  # Gives the lines, which only a reader needs.
        self.used: dict[str, set[Cell]] = {}  # The cells that were read, by table.
        self.selected: dict[str, Selection] = {}
        self.badges: dict[str, Mapping[Cell, Badge]] = {}  # Where a cell's mark depends on the situation.
        self.entries: list[Entry] = []
        self.early: Any = None  # Whatever the procedure needs to go on with it after the dice.

    @cached_property
    def lines(self) -> list[Line]:
        """The lines, worded when first asked for."""
        return self.word()

    def line(self, title: str, side: Side | None = None, *, chain: bool = False) -> Line:
        """Start a line."""
        line = Line(title, side, chain)
        self.lines.append(line)
        return line

    def select(self, table: Table, line: int, before: int | None = None, heading: str | None = None) -> None:
        """Record the column that the assessment reached, and where it stood before shifts."""
        self.selected[table.key] = Selection(line, before, heading)

    def badge(self, table: Table, badges: Mapping[Cell, Badge]) -> None:
        """Mark some of a table's cells for this situation only."""
        self.badges[table.key] = badges

    def __str__(self) -> str:
        return "\n".join(str(line) for line in self.lines if line.steps)
