"""Which edge of a table holds the rolls, and what its labels were meant to be."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf
from typing import NamedTuple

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
from explorer.model.dice import dice as read_dice
from explorer.model.errors import TableError
from explorer.model.notation import plural
from explorer.reader.blocks import DIE_WORD, Cell, Matrix
from explorer.reader.lines import TextLine, is_band, is_label, run_from_date

_TWO_DICE = [str(total) for total in range(2, 13)]
_LONGEST_LONE_CELL = 15


def turned(matrix: Matrix) -> Matrix:
    """With its columns as rows."""
    return [list(column) for column in zip(*matrix, strict=True)]


def texts(cells: Sequence[Cell]) -> list[str]:
    """What the cells say."""
    return [cell.text for cell in cells]


def side_labels(rows: Matrix) -> list[str]:
    """What each row starts with."""
    return [row[0].text for row in rows]


def _check_sequence(rolls: Sequence[str]) -> None:
    """Refuse rolls that overlap or leave a gap. With d66, 21 follows 16."""
    name = "d66" if "d66" in likely_dice(rolls) else "1d6"
    check_rolls(rolls, read_dice(name))


# Which edge holds the rolls


def runs_across(matrix: Matrix, dice: str, warnings: list[str]) -> bool:
    """Whether the rolls are along the top. `dice` may be empty."""
    corner = matrix[0][0].text
    down = _side_rolls(matrix)
    along = _side_rolls(turned(matrix))
    if not along:
        return False
    if not down:
        return bool(likely_dice(along)) or not DIE_WORD.search(corner)
    if not _fit(along, dice):
        return False

    # A corner such as "Strength \ Die" names the rows first.
    names_dice = [bool(DIE_WORD.search(part)) for part in re.split(r"[\\/]", corner)]
    if dice and len(names_dice) == 1 and not covers(down, read_dice(dice)):
        return True
    top_is_likelier = any(names_dice) or not _fit(down, dice) or along == _TWO_DICE != down
    across = top_is_likelier and not names_dice[0]
    if not any(names_dice) or not (across or _fit(down, dice)):
        taken = "along the top" if across else "down the side"
        warnings.append(f"Either edge of this table could be the rolls. Those {taken} were taken.")
    return across


def _side_rolls(matrix: Matrix) -> list[str]:
    """The labels down the side, if they look like rolls."""
    labels = [run_from_date(label) for label in side_labels(matrix[1:])]
    rolls = list(filter(is_band, labels))
    are_most = 2 * len(rolls) > len(labels)
    are_last = len(rolls) > 1 and labels[-len(rolls) :] == rolls
    if (are_most or are_last) and likely_kind(rolls) != "odds":
        return rolls
    return []


def _fit(rolls: Sequence[str], dice: str) -> bool:
    candidates = [dice] if dice else likely_dice(rolls)
    return any(fits_exactly(rolls, read_dice(name)) for name in candidates)


def rolls_first(matrix: Matrix) -> Matrix:
    """Bring a column headed Die to the front, in place of any row numbers there."""
    first, *others = turned(matrix)
    if DIE_WORD.search(first[0].text):
        return matrix
    for column in others:
        if _is_roll_column(column, matrix[0]):
            others.remove(column)
            if not _is_numbering(first):
                others.insert(0, first)
            return turned([column, *others])
    return matrix


def _is_roll_column(column: list[Cell], headings: list[Cell]) -> bool:
    heading, *labels = texts(column)
    # Among other codes, DR is a result and no die roll.
    if heading.upper() == "DR" and not any(map(is_label, texts(headings))):
        return False
    all_differ = len(set(labels)) == len(labels)
    return bool(DIE_WORD.search(heading)) and all_differ and all(map(is_band, labels))


def _is_numbering(column: list[Cell]) -> bool:
    heading, *labels = texts(column)
    return not is_label(heading) and all(map(str.isdecimal, labels))


# Rolls that were damaged or mistyped


def recover_rolls(rows: Matrix, warnings: list[str]) -> None:
    """Put right dates among the rolls and slips at their ends, if the rolls then follow one another."""
    printed = [row[0] for row in rows]
    runs = [run_from_date(cell.text) for cell in printed]
    labels = list(runs)
    try:
        if len(rows) > 1:
            lowest = band(runs[0])
            labels[0] = _meant(runs[0], lowest, neighbour=band(runs[1]))
            labels[-1] = _meant(runs[-1], lowest, neighbour=band(runs[-2]))
        _check_sequence(labels)
    except TableError:
        return

    dates = [cell for cell in printed if cell.text != run_from_date(cell.text)]
    if dates:
        text, place = dates[0]
        warnings.append(
            f"A spreadsheet had turned {plural(len(dates), 'roll')} into dates. "
            f"{place} holds {text!r}, and was read as {run_from_date(text)}."
        )
    for row, run, label in zip(rows, runs, labels, strict=True):
        place = row[0].place
        row[0] = Cell(label, place)
        if label != run:
            warnings.append(f"{place} holds {run!r}, and was read as {label}, which leaves no gap.")


def _meant(label: str, lowest: Band, neighbour: Band) -> str:
    """A typist's `<0` before 1 is `≤0`, `>7` after 6 is `≥7`, and a last 0 after 1 to 9 is the ten."""
    own = band(label)
    if re.match(r"<(?!=)", label) and own.high + 2 == neighbour.low:
        return f"≤{own.high + 1}"
    if re.match(r">(?!=)", label) and own.low - 2 == neighbour.high:
        return f"≥{own.low - 1}"
    if re.fullmatch(r"(\d ?[-–,] ?)*0", label) and lowest.low == 1:
        starts_at = int(label[0]) or 10
        if neighbour.high + 1 == starts_at:
            return f"{label[:-1]}10"
    return label


# A line for each cell


def pivoted(matrix: Matrix, warnings: list[str]) -> Matrix | None:
    """Lines of a roll, a column and a result, as a grid. None for a table of any other kind."""
    if len(matrix[0]) != 3:
        return None
    if not DIE_WORD.search(matrix[0][0].text):
        matrix = [[roll, column, result] for column, roll, result in matrix]
    corner = matrix[0][0]
    if not DIE_WORD.search(corner.text):
        return None

    rolls = {}
    columns = {}
    results = {}
    for roll, column, result in matrix[1:]:
        rolls[roll.text] = roll
        columns[column.text] = column
        results[roll.text, column.text] = result
    has_every_cell_once = len(results) == len(matrix) - 1 == len(rolls) * len(columns)
    if len(rolls) < 2 or len(columns) < 2 or not has_every_cell_once:
        return None

    warnings.append("This has a line for each cell, and was rewritten with a row for each roll.")
    grid = [[corner, *columns.values()]]
    for roll in rolls.values():
        row = [results[roll.text, heading] for heading in columns]
        grid.append([roll, *row])
    return grid


# Rolls inside the cells, and results along an edge


class _Run(NamedTuple):
    """A run of rolls, and a cell that goes with it."""

    rolls: Band
    cell: Cell


def by_rolls(matrix: Matrix, warnings: list[str]) -> Matrix | None:
    """A table with rolls in its cells, given a row for each run of rolls. None for any other kind."""
    corner, *labels = side_labels(matrix)
    if DIE_WORD.search(corner) and all(map(is_band, labels)):
        return None
    refusals = []
    for layout in (matrix, turned(matrix)):
        example = _first_run(layout)
        if not example:
            continue
        finding = f"{example.place} holds {example.text!r}: this table has dice ranges inside its cells"
        try:
            rows = _row_for_each_run(layout)
        except TableError as error:
            refusals.append(f"{finding}, and they must give one result for each roll. {error}")
        else:
            warnings.append(f"{finding}, and was rewritten with a row for each roll.")
            return rows
    if refusals:
        raise TableError(refusals[0])
    return None


def _first_run(matrix: Matrix) -> Cell | None:
    """A run of rolls in a cell, if down the columns such runs mostly follow one another."""
    examples = []
    break_count = 0
    for column in turned(matrix)[1:]:
        for pair in pairwise(_runs_in(column[1:])):
            lower, higher = sorted(pair)
            # With d66, 21 follows 16.
            if higher.rolls.low - lower.rolls.high not in (1, 5):
                break_count += 1
                continue
            ranges = [cell for rolls, cell in pair if rolls.low < rolls.high and "/" not in cell.text]
            examples += ranges[:1]
    if len(examples) > max(1, break_count):
        return examples[0]
    return None


def _runs_in(column: list[Cell]) -> list[_Run]:
    """The cells that read as rolls, if any in the column has a dash."""
    runs = []
    if re.search("[-–]", "".join(texts(column))):
        for cell in column:
            if cell.text[:1].isdigit():
                with suppress(TableError):
                    runs.append(_Run(band(cell.text), cell))
    return runs


def _row_for_each_run(matrix: Matrix) -> Matrix:
    edge, *others = turned(matrix)
    corner, *results = edge
    others = [column for column in others if column[0].text != corner.text]  # The edge may be printed twice.
    names = texts(results)
    if all(map(is_band, names)) and any(re.search(r"\d[-–]", name) for name in names):
        raise TableError("No line names the results.")

    headings = [column[0] for column in others]
    columns: list[list[_Run]] = []
    for heading, *cells in others:
        try:
            columns.append(_results_by_roll(results, cells))
            if _ends(columns[-1]) != _ends(columns[0]):
                raise TableError(f"Its rolls do not start and end as those under {headings[0].text!r} do.")
        except TableError as error:
            raise error.within(f"Under {heading.text!r}") from None

    bands = [run.rolls for runs in columns for run in runs]
    rows = [[Cell("Roll", corner.place), *headings]]
    for low in sorted({rolls.low for rolls in bands}):
        high = min(rolls.high for rolls in bands if rolls.high >= low)
        row = [_result_at(runs, low) for runs in columns]
        rows.append([Cell(_label(low, high), row[0].place), *row])
    return rows


def _results_by_roll(results: list[Cell], cells: list[Cell]) -> list[_Run]:
    """One column's runs of rolls from the lowest, each with its result."""
    runs = []
    labels = []
    for cell, result in zip(cells, results, strict=True):
        if cell.text.strip("-–—•"):
            labels.append(cell.text)
            runs.append(_Run(band(cell.text), result))
    if not runs:
        raise TableError("It has no rolls.")
    _check_sequence(sorted(labels, key=band))
    return sorted(runs)


def _ends(runs: list[_Run]) -> tuple[float, float]:
    return runs[0].rolls.low, runs[-1].rolls.high


def _result_at(runs: list[_Run], roll: float) -> Cell:
    return next(run.cell for run in runs if roll <= run.rolls.high)


def _label(low: float, high: float) -> str:
    if high == inf:
        return f"{low}+"
    if low == -inf:
        return f"≤{high}"
    if low == high:
        return str(low)
    if low < 0:
        return f"{low} to {high}"
    return f"{low}-{high}"


# One cell a line


def has_one_cell_a_line(lines: Sequence[TextLine]) -> bool:
    """Whether this is a table that came apart in the copying."""
    short = sum(len(line.text) <= _LONGEST_LONE_CELL for line in lines)
    with_several = sum(len(line.filled) > 1 for line in lines)
    return short > 8 and 2 * short > len(lines) and with_several < 2


def in_rows(lines: Sequence[TextLine], warnings: list[str]) -> list[TextLine]:
    """Lines of one cell each gathered into rows, if there is just one way to do so."""
    end = len(lines)
    while len(lines[end - 1].text) > _LONGEST_LONE_CELL:
        end -= 1
    cells = [line.text for line in lines[:end]]
    layouts = list(_layouts(cells))
    if len(layouts) != 1:
        raise TableError(
            f"From line {lines[0].number} on, this has one cell a line, and nothing shows where a row ends. "
            "Put each row on a line of its own, with tabs or commas between its cells."
        )
    first_roll, width = layouts[0]
    warnings.append(f"This has one cell a line, and was read as rows of a roll and {width - 1} results.")
    first_heading = first_roll - width + 1
    rows = [TextLine(lines[first_heading].number, ("", *cells[first_heading:first_roll]))]
    for start in range(first_roll, end, width):
        rows.append(TextLine(lines[start].number, tuple(cells[start : start + width])))
    return [*lines[:first_heading], *rows, *lines[end:]]


def _layouts(cells: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each first roll and width of row at which the headings rise and the rolls follow one another."""
    for first_roll in range(2, min(len(cells), MOST_COLUMNS + 10)):
        for width in range(2, first_roll + 2):
            if not is_label(cells[first_roll - width + 1]):
                break
            if _is_layout(cells, first_roll, width):
                yield first_roll, width


def _is_layout(cells: Sequence[str], first_roll: int, width: int) -> bool:
    rolls = cells[first_roll::width]
    has_whole_rows = (len(cells) - first_roll) % width == 0
    if not has_whole_rows or len(rolls) < 2 or not all(map(is_band, rolls)):
        return False
    corner = first_roll - width
    if corner >= 0 and is_label(cells[corner]):
        return False
    headings = cells[corner + 1 : first_roll]
    try:
        _check_sequence(rolls)
        return are_sound(likely_kind(headings), headings)
    except TableError:
        return False
