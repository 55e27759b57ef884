"""Adding and removing a table's rows and columns, and fitting its rows to other dice."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate, count
from math import inf

from explorer.core.bands import Band, Bands, band
from explorer.core.dice import dice
from explorer.core.errors import InputError, LimitError, TableError
from explorer.core.odds import Ladder
from explorer.rules.format1.description import Chart, Kind
from explorer.rules.format1.headings import checked_headings
from explorer.rules.records import MOST_ROWS


def _label(low: float, high: float, sign: str = "") -> str:
    if low == -inf:
        return f"≤{high:{sign}.0f}"
    if high == inf:
        return f"{low:{sign}.0f}+"
    joint = " to " if low < 0 or sign else "-"
    return f"{low:{sign}.0f}" + (f"{joint}{high:{sign}.0f}" if high > low else "")


def _halves(run: Band) -> tuple[Band, Band]:
    """A run less its last roll, and that roll. A lone roll, or an open end, gains the next one instead."""
    if run.low < run.high < inf:
        return Band(run.low, run.high - 1), Band(run.high, run.high)
    return Band(run.low, run.low), Band(run.low + 1, max(run.high, run.low + 1))


def with_row_after(chart: Chart, at: int) -> Chart:
    """A copy of a row, below it. A run of rolls is split; otherwise the higher rolls each move up by one."""
    rows, run = list(chart.rows), None
    with suppress(TableError):
        run = band(rows[at][0])
    if run is None or dice(chart.dice).by_rows:
        return chart.but(rows=[*rows[: at + 1], ("", *rows[at][1:]), *rows[at + 1 :]])
    kept, added = _halves(run)
    bands = [band(row[0]) for row in rows]
    for index, other in enumerate(bands):
        if other.low > run.high < added.high:
            rows[index] = (_label(other.low + 1, other.high + 1), *rows[index][1:])
    pair = [(_label(*each), *rows[at][1:]) for each in (kept, added)]
    rows[at : at + 1] = pair if bands[0] <= bands[-1] else pair[::-1]
    return chart.but(rows=rows)


def without_row(chart: Chart, at: int) -> Chart:
    """The rolls of a middle row go to the row above it."""
    if len(chart.rows) == 1:
        raise InputError("A table needs at least one row.")
    rows = list(chart.rows)
    gone = rows.pop(at)
    if 0 < at < len(rows):
        with suppress(TableError):
            ends = [*band(gone[0]), *band(rows[at - 1][0])]
            if min(ends) > -inf or max(ends) < inf:
                rows[at - 1] = (_label(min(ends), max(ends)), *rows[at - 1][1:])
    return chart.but(rows=rows)


def _heading_after(kind: Kind, labels: Sequence[str], at: int) -> str:
    with suppress(TableError):
        scale = checked_headings(kind, labels)
        if isinstance(scale, Ladder):
            odds = scale.odds(at + 1)
            between = odds if at == scale.top else (scale.odds(at) + odds) / 2
            return f"{between.numerator}:{between.denominator}"
        if scale and at in scale.rising:
            start = scale.each[at].high + (50 if kind == "percent" else 1)
            if start < (scale.each[at + 1].low if at + 1 in scale.rising else inf):
                return _label(start, start, "+" * (kind == "difference")) + "%" * (kind == "percent")
    return next(name for number in count(1) if (name := f"New {number}") not in labels)


def with_column_after(chart: Chart, at: int, kind: Kind) -> Chart:
    """A copy of a column, to its right, under the heading that would come next if that can be told."""
    cut = at + 2
    return chart.but(
        headings=[(*row[:cut], _heading_after(kind, row[1:], at), *row[cut:]) for row in chart.headings],
        rows=[(*row[:cut], *row[cut - 1 :]) for row in chart.rows],
    )


def without_column(chart: Chart, at: int) -> Chart:
    if len(chart.rows[0]) == 2:
        raise InputError("A table needs at least one column.")
    headings, rows = (
        [row[: at + 1] + row[at + 2 :] for row in part] for part in (chart.headings, chart.rows)
    )
    return chart.but(headings=headings, rows=rows)


def fitted(chart: Chart, before: str) -> Chart:
    """A row for each total of the chart's dice, keeping each result's chance on `before` as near as may be.

    Each new total takes the old row that held the middle of its share of the chances.
    """
    old, new, bands = dice(before), dice(chart.dice), Bands([row[0] for row in chart.rows])
    if len(new.totals) > MOST_ROWS:
        raise LimitError(f"{new} has more totals than the limit of {MOST_ROWS} rows.")
    edges = [Fraction(ways, old.ways) for ways in accumulate(old.totals.values())]
    rows = []
    for (total, ways), so_far in zip(new.totals.items(), accumulate(new.totals.values()), strict=True):
        was = list(old.totals)[bisect_right(edges, Fraction(2 * so_far - ways, 2 * new.ways))]
        rows.append((str(total), *chart.rows[bands.index(was)][1:]))
    return chart.but(rows=rows)
