"""Errors whose message is written for the user."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Self


class ExplorerError(Exception):
    """Something the user can put right. The page and the command line show it without a traceback.

    Example:
        >>> try:
        ...     galicia.combat(attack=0)
        ... except explorer.ExplorerError as error:
        ...     print(error)
        attack takes a whole number from 1 to 1,000,000, not 0.
    """

    def within(self, place: str) -> Self:
        """The same error, saying first which file or part of a file it is in."""
        return type(self)(f"{place}: {self}")


class InputError(ExplorerError, ValueError):
    """An unknown name, or a value that an input does not take."""


class TableError(ExplorerError, ValueError):
    """A table, label or cell that cannot be read."""


class LimitError(ExplorerError):
    """A job past a stated limit."""


class MissingValueError(InputError):
    """A key that a table lacks, or a name that no line has set."""


class RuleError(InputError):
    """A mistake in a formula. `line` counts from 1 in the text named `where`; `start`, `end` are columns."""

    certain = False  # A mistake in the rule whatever the situation, once any situation shows it.

    def __init__(
        self, cause: str, where: str = "", line: int = 0, text: str = "", start: int = 0, end: int = 0
    ) -> None:
        super().__init__(cause)
        self.cause, self.where, self.line = cause, where, line
        self.text, self.start, self.end = text, start, end

    def within(self, place: str) -> Self:
        if not self.line:
            return super().within(place)
        return type(self)(self.cause, f"{place}: {self.where}", self.line, self.text, self.start, self.end)

    def __str__(self) -> str:
        if not self.line:
            return self.cause
        first = max(self.start - 60, len(self.text) - len(self.text.lstrip()))
        pointer = " " * (self.start - first) + "^" * min(max(self.end - self.start, 1), 60)
        shown = self.text[first : first + 120]
        return f"{self.where}, line {self.line}: {self.cause}\n    {shown}\n    {pointer}"


class RuleLimitError(RuleError, LimitError):
    """A formula past a stated limit."""


class NoMeaningError(ExplorerError):
    """A figure rests on a result that has no meaning yet, and so is withheld."""


class Prohibited(ExplorerError):
    """The rules forbid this situation. A rule written in Python raises it, with the reason.

    Example:
        >>> try:
        ...     galicia.combat(attack=1, defense=9, low_odds="prohibited")
        ... except explorer.Prohibited:
        ...     print("No attack")
        No attack
    """

    def _render_traceback_(self) -> list[str]:
        """It is an answer and no fault, so a notebook shows it as one line."""
        return [f"Prohibited: {self}"]


def nearest(given: object, names: Iterable[str]) -> str:
    """A sentence suggesting the closest name, with a leading space; empty when none is close."""
    by_folded = {name.casefold(): name for name in names}
    close = get_close_matches(str(given).casefold()[:100], by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""


def unknown(kind: str, given: object, names: Iterable[str]) -> InputError:
    known = list(names)
    return InputError(
        f"There is no {kind} {given!r}.{nearest(given, known)} Choose from: {', '.join(known)}."
    )
