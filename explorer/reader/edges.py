"""Which edge of a table holds the rolls, and what its labels were meant to be."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf

from explorer.gamefile.document import MOST_COLUMNS
from explorer.gamefile.recipe.tables import (
    are_sound,
    check_rolls,
    covers,
    fits_exactly,
    likely_dice,
    likely_kind,
)
from explorer.model.bands import Band, band
from explorer.model.dice import dice
from explorer.model.dice import dice as read_dice
from explorer.model.errors import TableError
from explorer.model.notation import plural
from explorer.reader.blocks import DIE_WORD, Spot
from explorer.reader.lines import TextLine, is_band, is_label, run_from_date

Matrix = list[list[Spot]]


def turned(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def _rolls(matrix: Matrix) -> list[str]:
    """The labels down the side, if they look like rolls."""
    labels = [run_from_date(row[0][0]) for row in matrix[1:]]
    rolls = [label for label in labels if is_band(label)]
    enough = 2 * len(rolls) > len(labels) or (len(rolls) > 1 and labels[-len(rolls) :] == rolls)
    return rolls if enough and likely_kind(rolls) != "odds" else []


def _fit(rolls: Sequence[str], dice: str) -> bool:
    return any(fits_exactly(rolls, read_dice(name)) for name in ([dice] if dice else likely_dice(rolls)))


def runs_across(matrix: Matrix, dice: str, warnings: list[str]) -> bool:
    down, along = _rolls(matrix), _rolls(turned(matrix))
    if not down or not along or not _fit(along, dice):
        return not down and bool(along) and (bool(likely_dice(along)) or not DIE_WORD.search(matrix[0][0][0]))
    # A corner such as "Strength \ Die" names the rows first.
    said = [bool(DIE_WORD.search(part)) for part in re.split(r"[\\/]", matrix[0][0][0])]
    two_dice = [str(total) for total in range(2, 13)]
    across = not said[0] and (any(said) or not _fit(down, dice) or along == two_dice != down)
    if dice and len(said) == 1 and not covers(down, read_dice(dice)):
        return True
    if not any(said) or not _fit(along if across else down, dice):
        taken = "along the top" if across else "down the side"
        warnings.append(f"Either edge of this table could be the rolls. Those {taken} were taken.")
    return across


def rolls_first(matrix: Matrix) -> Matrix:
    """Bring a column headed Die to the front, in place of any row numbers there."""
    first, *others = turned(matrix)
    for at, column in enumerate(others if not DIE_WORD.search(first[0][0]) else ()):
        labels = [text for text, _ in column[1:]]
        # Among other codes, DR is a result and no die roll.
        named = column[0][0].upper() != "DR" or any(is_label(text) for text, _ in matrix[0])
        if (
            named
            and DIE_WORD.search(column[0][0])
            and all(map(is_band, labels))
            and len(set(labels)) == len(labels)
        ):
            numbering = not is_label(first[0][0]) and all(text.isdecimal() for text, _ in first[1:])
            return turned([column, *([] if numbering else [first]), *others[:at], *others[at + 1 :]])
    return matrix


def _meant(label: str, first: Band, inner: Band) -> str:
    """A typist's `<0` before 1 is `≤0`, `>7` after 6 is `≥7`, and a last 0 after 1 to 9 is the ten."""
    own = band(label)
    if re.match(r"<(?!=)", label) and own.high + 2 == inner.low:
        return f"≤{own.high + 1}"
    if re.match(r">(?!=)", label) and own.low - 2 == inner.high:
        return f"≥{own.low - 1}"
    tenth = (
        re.fullmatch(r"(\d ?[-–,] ?)*0", label) and first.low == 1 and inner.high + 1 == (int(label[0]) or 10)
    )
    return f"{label[:-1]}10" if tenth else label


def recover_rolls(rows: Matrix, warnings: list[str]) -> None:
    """Put right dates among the rolls and slips at their ends, if the rolls then follow one another."""
    runs = [run_from_date(row[0][0]) for row in rows]
    labels = list(runs)
    with suppress(TableError):
        for at, inner in ((0, 1), (-1, -2)) if len(rows) > 1 else ():
            labels[at] = _meant(runs[at], band(runs[0]), band(runs[inner]))
        check_rolls(labels, read_dice("d66" if "d66" in likely_dice(labels) else "1d6"))
        if dates := [row[0] for row, run in zip(rows, runs, strict=True) if row[0][0] != run]:
            text, place = dates[0]
            warnings.append(
                f"A spreadsheet had turned {plural(len(dates), 'roll')} into dates. "
                f"{place} holds {text!r}, and was read as {run_from_date(text)}."
            )
        for row, run, label in zip(rows, runs, labels, strict=True):
            row[0] = label, row[0][1]
            if label != run:
                warnings.append(f"{row[0][1]} holds {run!r}, and was read as {label}, which leaves no gap.")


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


_LONGEST_CELL = 15


def is_single_file(lines: Sequence[TextLine]) -> bool:
    short = sum(len(line.text) <= _LONGEST_CELL for line in lines)
    return short > 8 and 2 * short > len(lines) and sum(len(line.filled) > 1 for line in lines) < 2


def _layouts(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each first roll and width of row at which the headings rise and the rolls follow one another."""
    for first in range(2, min(len(texts), MOST_COLUMNS + 10)):
        for width in range(2, first + 2):
            headings = texts[first - width + 1 : first]
            if not is_label(headings[0]):
                break
            if (len(texts) - first) % width or not all(map(is_band, texts[first::width])):
                continue
            rolls = texts[first::width]
            with suppress(TableError):
                check_rolls(rolls, dice("d66" if "d66" in likely_dice(rolls) else "1d6"))
                whole = first < width or not is_label(texts[first - width])
                if whole and len(rolls) > 1 and are_sound(likely_kind(headings), headings):
                    yield first, width


def in_rows(lines: Sequence[TextLine], warnings: list[str]) -> list[TextLine]:
    """The lines gathered into rows, if there is just one way to do so."""
    end = max(at for at, line in enumerate(lines) if len(line.text) <= _LONGEST_CELL) + 1
    texts = [line.text for line in lines[:end]]
    layouts = list(_layouts(texts))
    if len(layouts) != 1:
        raise TableError(
            f"From line {lines[0].number} on, this has one cell a line, and nothing shows where a row ends. "
            "Put each row on a line of its own, with tabs or commas between its cells."
        )
    ((first, width),) = layouts
    start = first - width + 1
    warnings.append(f"This has one cell a line, and was read as rows of a roll and {width - 1} results.")
    rows = [TextLine(lines[at].number, tuple(texts[at : at + width])) for at in range(first, end, width)]
    return [*lines[:start], TextLine(lines[start].number, ("", *texts[start:first])), *rows, *lines[end:]]
