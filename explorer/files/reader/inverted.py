"""Tables laid out in other ways: with the rolls in the cells, or with a line for each cell."""

import re
from contextlib import suppress
from itertools import pairwise
from math import inf

from explorer.core.bands import Band, band
from explorer.core.dice import dice
from explorer.core.errors import TableError
from explorer.files.reader.blocks import DIE_WORD, Spot
from explorer.files.reader.edges import Matrix, turned
from explorer.files.reader.lines import is_band
from explorer.rules.format1.rolls import check_rolls, likely_dice


def pivoted(matrix: Matrix, warnings: list[str]) -> Matrix | None:
    """Lines of a roll, a column and a result, as a grid. None for a table of any other kind."""
    if len(matrix[0]) != 3 or not any(DIE_WORD.search(text) for text, _ in matrix[0][:2]):
        return None
    if not DIE_WORD.search(matrix[0][0][0]):
        matrix = [[roll, column, result] for column, roll, result in matrix]
    (corner, *_), *lines = matrix
    rolls, columns = ({line[at][0]: line[at] for line in lines} for at in (0, 1))
    cells = {(roll, column): result for (roll, _), (column, _), result in lines}
    if min(len(rolls), len(columns)) < 2 or not len(cells) == len(lines) == len(rolls) * len(columns):
        return None
    warnings.append("This has a line for each cell, and was rewritten with a row for each roll.")
    rows = [[spot, *(cells[roll, column] for column in columns)] for roll, spot in rolls.items()]
    return [[corner, *columns.values()], *rows]


def _first_run(matrix: Matrix) -> Spot | None:
    """A run of rolls in a cell, if down the columns such runs mostly follow one another."""
    runs: list[Spot | None] = []
    for line in turned([row[1:] for row in matrix[1:]]):
        bands = []
        for spot in line if any("-" in text or "–" in text for text, _ in line) else ():
            with suppress(TableError):
                bands += [(band(spot[0]), spot)] if spot[0][:1].isdigit() else []
        for pair in pairwise(bands):
            (one, _), (two, _) = sorted(pair)
            run = next((spot for each, spot in pair if each.low < each.high and "/" not in spot[0]), None)
            if two.low - one.high not in (1, 5):
                runs.append(None)
            elif run:
                runs.append(run)
    found = [run for run in runs if run]
    return found[0] if len(found) > 1 and 2 * len(found) > len(runs) else None


def _results(edge: list[Spot], column: list[Spot]) -> list[tuple[Band, Spot]]:
    """One column's runs of rolls from the lowest, each with its result."""
    filled = [
        (roll, result) for (roll, _), result in zip(column[1:], edge[1:], strict=True) if roll.strip("-–—•")
    ]
    rolls = sorted((roll for roll, _ in filled), key=band)
    if not rolls:
        raise TableError("It has no rolls.")
    check_rolls(rolls, dice("d66" if "d66" in likely_dice(rolls) else "1d6"))
    return sorted((band(roll), result) for roll, result in filled)


def _label(low: float, high: float) -> str:
    if inf in (-low, high):
        return f"{low}+" if high == inf else f"≤{high}"
    return f"{low}{' to ' if low < 0 else '-'}{high}" if high > low else str(low)


def _by_rolls(matrix: Matrix) -> Matrix:
    edge, *others = turned(matrix)
    others = [column for column in others if column[0][0] != edge[0][0]]  # The edge may be printed twice.
    if all(is_band(text) for text, _ in edge[1:]) and any(re.search(r"\d[-–]", text) for text, _ in edge[1:]):
        raise TableError("No line names the results.")
    columns = []
    for column in others:
        try:
            columns.append(_results(edge, column))
            if len({(each[0][0].low, each[-1][0].high) for each in columns}) > 1:
                raise TableError(f"Its rolls do not start and end as those under {others[0][0][0]!r} do.")
        except TableError as error:
            raise error.within(f"Under {column[0][0]!r}") from None
    lows, highs = (sorted({run[end] for each in columns for run, _ in each}) for end in (0, 1))
    rows = [[("Roll", edge[0][1]), *(column[0] for column in others)]]
    for low in lows:
        results = [next(result for run, result in each if low <= run.high) for each in columns]
        rows.append([(_label(low, next(high for high in highs if high >= low)), results[0][1]), *results])
    return rows


def by_rolls(matrix: Matrix, warnings: list[str]) -> Matrix | None:
    """Such a table with a row for each run of rolls. None for a table of any other kind."""
    if DIE_WORD.search(matrix[0][0][0]) and all(is_band(row[0][0]) for row in matrix[1:]):
        return None
    refusals = []
    for each in (matrix, turned(matrix)):
        if run := _first_run(each):
            found = f"{run[1]} holds {run[0]!r}: this table has dice ranges inside its cells"
            try:
                rows = _by_rolls(each)
            except TableError as error:
                refusals.append(f"{found}, and they must give one result for each roll. {error}")
            else:
                warnings.append(f"{found}, and was rewritten with a row for each roll.")
                return rows
    if refusals:
        raise TableError(refusals[0])
    return None
