"""Errors whose message is written for the user.

Code tells errors apart by their class, `places` and `unknown`, and never by their words.
"""

from collections.abc import Iterable
from copy import copy
from difflib import get_close_matches
from typing import NamedTuple, Self

_LETTERS_QUOTED = 120


class Unknown(NamedTuple):
    """A name that was asked for and is not there, and `what` it should have named, such as a table."""

    what: str
    name: str


class Message(str):
    """An error's whole text. A page shows its `excerpt` under its `words`, in type of one width."""

    words: str
    excerpt: str

    def __new__(cls, words: str, excerpt: str = "") -> Self:
        message = super().__new__(cls, f"{words}\n{excerpt}" if excerpt else words)
        message.words = words
        message.excerpt = excerpt
        return message


class ExplorerError(Exception):
    """Something the user can put right. The page and the command line show it without a traceback.

    Example:
        >>> try:
        ...     galicia.combat(attack=0)
        ... except explorer.ExplorerError as error:
        ...     print(error)
        attack takes a whole number from 1 to 1,000,000, not 0.
    """

    places: tuple[str, ...] = ()  # The file, and the parts of it, from the outside in.
    unknown: Unknown | None = None

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self.cause = super().__str__()  # What is wrong, without where.

    def within(self, place: str) -> Self:
        """The same error, saying first which file or part of a file it is in."""
        error = copy(self)
        error.places = (place, *self.places)
        return error

    def lies_in(self, part: str) -> bool:
        """Whether it already names this part of a file, as `combat, input attack` names `combat`."""
        return any(place.split(", ")[0] == part for place in self.places)

    def message(self, opening: str = "") -> Message:
        """Its text, after an `opening` sentence if one is given."""
        words = ": ".join([*self.places, self._statement()])
        return Message(f"{opening} {words}" if opening else words, self._excerpt())

    def _statement(self) -> str:
        return self.cause

    def _excerpt(self) -> str:
        return ""

    def __str__(self) -> str:
        return str(self.message())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class InputError(ExplorerError, ValueError):
    """An unknown name, or a value that an input does not take."""


class TableError(ExplorerError, ValueError):
    """A table, label or cell that cannot be read."""


class LimitError(ExplorerError):
    """A job past a stated limit."""


class MissingValueError(InputError):
    """A key that a table lacks, or a name that no line has set."""


class RuleError(InputError):
    """A mistake in the formulas named `where`.

    `line` counts from 1, and is 0 for a mistake in no one line. `start` and `end` are columns of its `text`.
    """

    certain = False  # A mistake in the rule whatever the situation, once any situation shows it.

    def __init__(
        self, cause: str, where: str = "", line: int = 0, text: str = "", start: int = 0, end: int = 0
    ) -> None:
        super().__init__(cause)
        self.where = where
        self.line = line
        self.text = text
        self.start = start
        self.end = end

    def lies_in(self, part: str) -> bool:
        """A line of formulas is place enough."""
        return bool(self.line) or self.where.split(", ")[0] == part or super().lies_in(part)

    def _statement(self) -> str:
        if self.line:
            return f"{self.where}, line {self.line}: {self.cause}"
        if self.where:
            return f"{self.where}: {self.cause}"
        return self.cause

    def _excerpt(self) -> str:
        """The line, and a pointer under the mistake."""
        if not self.line:
            return ""
        half = _LETTERS_QUOTED // 2
        indentation = len(self.text) - len(self.text.lstrip())
        first = max(self.start - half, indentation)
        width = min(max(self.end - self.start, 1), half)
        pointer = " " * (self.start - first) + "^" * width
        return f"    {self.text[first : first + _LETTERS_QUOTED]}\n    {pointer}"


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


def unknown(what: str, given: object, names: Iterable[str]) -> InputError:
    """The error for a name that is not among `names`."""
    known = list(names)
    error = InputError(
        f"There is no {what} {given!r}.{nearest(given, known)} Choose from: {', '.join(known)}."
    )
    error.unknown = Unknown(what, str(given))
    return error
