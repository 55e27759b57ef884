"""Labels for the rows of a table that we lay out."""

from collections.abc import Mapping
from itertools import groupby
from math import inf

from explorer.core.dice import Dice
from explorer.core.errors import InputError, LimitError
from explorer.rules.records import MOST_ROWS

MOST_SINGLE_ROLLS = 36  # With more totals than this, equal rows are joined into a run.

Row = tuple[str, ...]


def check_dice(dice: Dice) -> None:
    if not dice.numbered:
        raise InputError(f"A table's dice must have numbers on them, and {dice} has not.")
    if len(dice.totals) > MOST_ROWS:
        raise LimitError(f"{dice} has more totals than the limit of {MOST_ROWS} rows.")


def label(low: float, high: float) -> str:
    if low == -inf:
        return f"≤{high}"
    if high == inf:
        return f"{low}+"
    return f"{low}{' to ' if low < 0 else '-'}{high}" if high > low else str(low)


def labelled(cells: Mapping[int, Row]) -> list[Row]:
    """Rows, lowest first, from the cells for each total."""
    joins = len(cells) > MOST_SINGLE_ROLLS
    runs = (list(run) for _, run in groupby(sorted(cells), cells.get if joins else None))
    return [(label(run[0], run[-1]), *cells[run[0]]) for run in runs]
