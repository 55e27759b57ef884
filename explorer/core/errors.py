"""Errors whose message is written for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class ExplorerError(Exception):
    """Something the user can put right. The page and the command line show it without a traceback."""


class InputError(ExplorerError, ValueError):
    """An unknown name, or a value that an input does not take."""


class TableError(ExplorerError, ValueError):
    """A table, label or cell that cannot be read."""


class LimitError(ExplorerError):
    """A job past a stated limit."""


class Prohibited(ExplorerError):
    """The rules forbid this situation."""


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
