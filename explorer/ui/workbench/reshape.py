"""Adding and removing a table's rows and columns. Adding one and removing it again changes no chance."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from math import inf

from explorer.core.bands import Band, band
from explorer.core.dice import Dice
from explorer.core.errors import InputError, TableError
from explorer.core.odds import Ladder
from explorer.rules.format1.description import Kind
from explorer.rules.format1.headings import checked_headings

Rows = list[list[str]]  # Each starts with its label.


def _label(low: float, high: float, sign: str = "") -> str:
    if low == -inf:
        return f"≤{high:{sign}.0f}"
    if high == inf:
        return f"{low:{sign}.0f}+"
    joint = " to " if low < 0 or sign else "-"
    return f"{low:{sign}.0f}" + (f"{joint}{high:{sign}.0f}" if high > low else "")


def _new_name(labels: Sequence[str]) -> str:
    return next(name for number in count(1) if (name := f"New {number}") not in labels)


def _labels_with_copy(labels: Sequence[str], at: int) -> list[str]:
    """For a row and its copy, in order. A copy that no roll is left for waits for the user's label."""
    old, bands = labels[max(at, 0)], [band(label) for label in labels]
    (low, high), rising = bands[max(at, 0)], bands[0] <= bands[-1]
    if low == -inf or high == inf or (low < high and at >= 0):
        cut = low if high == inf else high - 1
        return [_label(low, cut), _label(cut + 1, high)][:: 1 if rising else -1]
    if 0 <= at < len(labels) - 1:
        return [old, ""]
    past = high + 1 if rising == (at >= 0) else low - 1
    return [old, _label(past, past)][:: 1 if at >= 0 else -1]


def with_row(rows: Rows, at: int, thrown: Dice | None) -> Rows:
    """A copy of a row, below it; or at -1, of the first row, above it. No other row's rolls move."""
    labels, there = [row[0] for row in rows], max(at, 0)
    pair = [labels[there], "" if thrown else _new_name(labels)][:: 1 if at >= 0 else -1]
    if not (thrown and thrown.by_rows):
        with suppress(TableError):
            pair = _labels_with_copy(labels, at)
    return [*rows[:there], *([label, *rows[there][1:]] for label in pair), *rows[there + 1 :]]


def without_row(rows: Rows, at: int, thrown: Dice | None) -> Rows:
    """Its rolls go to the row above, unless it is at an end and past the dice."""
    if len(rows) == 1:
        raise InputError("A table needs at least one row.")
    kept, heir = [*rows[:at], *rows[at + 1 :]], max(at - 1, 0)
    with suppress(TableError):
        gone, other = band(rows[at][0]), band(kept[heir][0])
        both = Band(min(gone.low, other.low), max(gone.high, other.high))
        rolled = thrown and any(gone.low <= total <= gone.high for total in thrown.totals)
        if (0 < at < len(kept) or rolled or gone.high - gone.low == inf) and both != (-inf, inf):
            kept[heir] = [_label(*both), *kept[heir][1:]]
    return kept


def _heading_after(kind: Kind, labels: Sequence[str], at: int) -> str:
    with suppress(TableError):
        scale = checked_headings(kind, labels)
        if isinstance(scale, Ladder):
            odds = scale.odds(at + 1 if at >= 0 else at)
            between = (scale.odds(at) + odds) / 2 if 0 <= at < scale.top else odds
            return f"{between.numerator}:{between.denominator}"
        if scale and max(at, 0) in scale.rising:
            step = 50 if kind == "percent" else 1
            start = scale.each[at].high + step if at >= 0 else scale.each[0].low - step
            if -inf < start < (scale.each[at + 1].low if at + 1 in scale.rising else inf):
                return _label(start, start, "+" * (kind == "difference")) + "%" * (kind == "percent")
    return _new_name(labels)


def with_column(headings: Rows, rows: Rows, at: int, kind: Kind) -> tuple[Rows, Rows]:
    """A copy of a column, to its right, under the heading that would come next if that can be told."""
    cut, copied = at + 2, max(at, 0) + 1
    return (
        [[*row[:cut], _heading_after(kind, row[1:], at), *row[cut:]] for row in headings],
        [[*row[:cut], *row[copied : copied + 1], *row[cut:]] for row in rows],
    )


def without_column(headings: Rows, rows: Rows, at: int) -> tuple[Rows, Rows]:
    if max(map(len, (*headings, *rows))) <= 2:
        raise InputError("A table needs at least one column.")
    top, body = ([row[: at + 1] + row[at + 2 :] for row in part] for part in (headings, rows))
    return top, body
