"""A game file's grids as live tables, and a table's cells back as a grid."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import pairwise
from math import inf
from typing import Any

from explorer.gamefile.cells import CellReader, Results, accepting, as_printed, dash_reader, explained
from explorer.gamefile.document import MOST_CELL_LENGTH, MOST_COLUMNS, MOST_ROWS, TableEntry
from explorer.language.kinds import TEXT, Kind
from explorer.model.bands import Band, Bands, band
from explorer.model.dice import Dice, Die, dice
from explorer.model.errors import ExplorerError, LimitError, TableError, unknown
from explorer.model.notation import Fields, Spellings, folded, in_words, is_dash
from explorer.model.table import Cell, Table

_FROM_ZERO = {10: "d0-9", 100: "d100-1"}
_ENDS_IN_ZERO = re.compile(r"(|.*[1-9]\d? ?(?:[-–—−,/]|to|or) ?)00?")


def _sides(thrown: Dice) -> int | None:
    for sides in _FROM_ZERO:
        if thrown.members == (Die(range(1, sides + 1)),) and not thrown.bonus:
            return sides
    return None


def _bands(labels: Sequence[str]) -> list[Band]:
    try:
        return list(map(band, labels))
    except TableError:
        return []


def _with_highest(labels: Sequence[str], sides: int) -> Sequence[str]:
    """With a 0 that stands next to the highest roll written as the roll after that."""
    for end, neighbour in ((-1, -2), (0, 1)):
        found = _ENDS_IN_ZERO.fullmatch(labels[end])
        if not found or (end == 0 and len(labels) == 2):
            continue
        written = list(labels)
        written[end] = f"{found[1]}{sides}"
        bands = _bands(written)
        if bands and bands[neighbour].high + 1 == bands[end].low:
            already_reads_so = _bands([labels[end]]) == [bands[end]]
            return labels if already_reads_so else written
    return labels


def _counts_from_zero(labels: Sequence[str], sides: int) -> bool:
    bands = _bands(labels)
    if not bands:
        return False
    lowest, highest = min(bands), max(bands)
    if highest.high == sides - 1:
        return lowest.low in (0, -inf) and lowest.high >= 0
    # A row `≤0` under an open top is there for modified rolls, but a plain `0` is a face.
    return lowest == Band(0, 0) and highest.high == inf and highest.low < sides


def as_rolled(thrown: Dice, labels: Sequence[str]) -> tuple[Dice, tuple[str, ...]]:
    """The dice and the labels of their rolls, so that no row is lost.

    Rows from 0 to 9 make a d10 count from 0. A 0 that comes after 9 is ten.
    """
    sides = _sides(thrown)
    if not sides or len(labels) < 2:
        return thrown, tuple(labels)
    labels = _with_highest(labels, sides)
    from_zero = list(labels)
    if from_zero[0] == "00":  # Bands read it as 100.
        from_zero[0] = "0"
    bands = _bands(from_zero)
    falls_from_highest = labels[0] == "00" and len(bands) > 2 and bands[1] > bands[2]
    if not falls_from_highest and _counts_from_zero(from_zero, sides):
        return dice(_FROM_ZERO[sides]), tuple(from_zero)
    return thrown, tuple(labels)


Grid = tuple[tuple[str, ...], ...]


def grid_of(entry: TableEntry) -> Grid:
    """Rows of cells, headings first. Blank lines and Markdown's rules and outer bars are passed over."""
    if not isinstance(entry.grid, str):
        return entry.grid
    lines = [line.strip(" ") for line in entry.grid.splitlines() if line.strip()]
    lines = [line for line in lines if not ("---" in line and re.fullmatch(r"[-|:+ ]+", line))]
    if all(line.startswith("|") and line.endswith("|") for line in lines):
        lines = [line[1:-1] for line in lines]
    separator = "|" if any("|" in line for line in lines) else "\t"
    return tuple(tuple(cell.strip() for cell in line.split(separator)) for line in lines)


def laid_out(grid: Sequence[Sequence[str]]) -> str | Grid:
    """A grid as lined-up text, unless that would not read back the same."""
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    text = "".join(" | ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in grid)
    rows = tuple(map(tuple, grid))
    return text if grid_of(TableEntry(grid=text)) == rows else rows


def column_names(headings: Grid) -> tuple[str, ...]:
    """Under several rows of headings, a column goes by the first that it has: `Clear 2:1`."""
    if len(headings) == 1:
        return headings[0][1:]
    names: list[str] = []
    for at in range(1, len(headings[0])):
        row = next((row for row in headings if row[at].strip("-–—")), headings[0])
        name = f"{row[0]} {row[at]}".strip()
        names.append(f"{name}, column {at}" if name in names else name)
    return tuple(names)


def _check_shape(grid: Grid, headings: int) -> None:
    if len(grid) <= headings or len(grid[0]) < 2:
        raise TableError("A grid has a line of headings and then its rows, with bars between the cells.")
    if len(grid) - headings > MOST_ROWS or len(grid[0]) > MOST_COLUMNS + 1:
        raise LimitError(f"This is past the limit of {MOST_ROWS} rows and {MOST_COLUMNS} columns.")
    for row in grid:
        if len(row) != len(grid[0]):
            raise TableError(
                f"Row {(row or [''])[0]!r:.60} has {len(row) - 1} cells for {len(grid[0]) - 1} columns."
            )
        if max(map(len, row)) > MOST_CELL_LENGTH:
            raise LimitError(
                f"A cell of row {row[0]!r:.60} is past the limit of {MOST_CELL_LENGTH} characters."
            )


def _check_rolls(bands: Bands, thrown: Dice) -> None:
    """A lone number holds until the next, but a roll that falls after a run was left out by mistake."""
    for lower, upper in pairwise(bands.rising):
        (start, end), following = bands.spans[lower], bands.spans[upper].low
        if start < end < following - 1:
            for total in (each for each in thrown.totals if end < each < following):
                between = f"{bands.labels[lower]!r} and {bands.labels[upper]!r}"
                raise TableError(f"A roll of {total} falls between {between}.")


def _readings(
    entry: TableEntry, columns: Sequence[str], cells: Grid, quoted: Collection[str]
) -> list[CellReader | None]:
    """One for each column; None for a column that is only for reference."""
    texts = list(dict.fromkeys(text for row in cells for text in row))
    given = entry.cells if isinstance(entry.cells, dict) else {}
    for name in given.keys() - columns:
        raise unknown("column", name, columns)
    # Rules that name both `DR` and `Dr` tell them apart.
    declared = [text for text in texts if text in quoted]
    spellings = Spellings(texts, declared)
    printed = dict(zip(columns, zip(*cells, strict=True), strict=True))
    by_column = {
        name: accepting(accepted, printed[name], spellings) if accepted else None
        for name, accepted in given.items()
    }
    if entry.codes or entry.results or entry.marks:
        coded = [at for at, name in enumerate(columns) if name not in by_column]
        results = Results(entry, list(dict.fromkeys(row[at] for row in cells for at in coded)), declared)
        reading = CellReader(results.read, results.kind)
        return [by_column.get(name, reading) for name in columns]
    if entry.sides:
        raise TableError("sides needs codes, to say what each side's part of a cell means.")
    if isinstance(entry.cells, dict):
        return list(map(by_column.get, columns))
    if entry.cells is not None:
        return [accepting(entry.cells, texts, spellings) if entry.cells else None] * len(columns)
    whole = as_printed(texts, texts, spellings)
    slashed = [text for text in texts if "/" in text]
    return [
        whole if entry.dice or all(map(is_dash, column)) else as_printed(column, slashed, spellings)
        for column in zip(*cells, strict=True)
    ]


def _marking(entry: TableEntry, rows: Sequence[str], columns: Sequence[str]) -> Callable[..., Any]:
    """Gives a cell the fields that come of where it stands."""

    def cells_in(heading: str, rolls: str) -> list[Cell]:
        if heading not in columns:
            raise unknown("column", heading, columns)
        return [
            (row, columns.index(heading))
            for row, label in enumerate(rows)
            if label == rolls
            or (rolls not in rows and band(rolls).low <= band(label).low <= band(rolls).high)
        ]

    marks: dict[Cell, dict[str, str]] = {}  # Each mark on a cell, and the text that the cell must start with.
    for name, mark in entry.marks.items():
        cells = [cell for each in mark.rolls.items() for cell in cells_in(*each)]
        texts = mark.until_edited or [""] * len(cells)
        if len(texts) != len(cells):
            raise TableError(
                f"The mark {name} is on {len(cells)} cells, and until_edited lists {len(texts)}."
            )
        for cell, text in zip(cells, texts, strict=True):
            marks.setdefault(cell, {})[name] = folded(text) if text else ""

    @cache
    def with_marks(value: Fields, *names: str) -> Fields:
        return Fields(value.text, value | dict.fromkeys(names, True)) if names else value

    def marked(value: Any, cell: Cell, text: str) -> Any:
        names = [name for name, was in marks.get(cell, {}).items() if folded(text).startswith(was)]
        return with_marks(value, *names) if isinstance(value, Fields) else value

    return marked


def _by_place(
    entry: TableEntry, rows: Sequence[str], columns: Sequence[str], cells: Grid
) -> Callable[..., Any] | None:
    """What adds to a cell the meaning that comes of where it stands."""
    if entry.marks:
        return _marking(entry, rows, columns)
    if entry.codes or entry.results or entry.cells not in (None, "number"):
        return None
    return dash_reader(cells, rolled=bool(entry.dice))


def live_table(
    key: str, entry: TableEntry, named_dice: dict[str, Dice], quoted: Collection[str] = ()
) -> tuple[Table, tuple[Kind, ...]]:
    """The table, and the kind of the cells in each of its columns. The rules write the `quoted` texts."""
    title = entry.title or (key.upper() if not set(key) & set("aeiouy_") else in_words(key))
    try:
        grid = grid_of(entry)
        _check_shape(grid, entry.headings)
        heads, body = grid[: entry.headings], grid[entry.headings :]
        rows, cells = tuple(row[0] for row in body), tuple(row[1:] for row in body)
        columns = column_names(heads)
        readings = _readings(entry, columns, cells, quoted)
        thrown = (named_dice.get(entry.dice) or dice(entry.dice)) if entry.dice else None
        if thrown and not thrown.numbered:
            raise TableError(f"A table's dice must have numbers on them, and {thrown} has not.")
        marked = _by_place(entry, rows, columns, cells)
        if thrown and entry.across:
            thrown, columns = as_rolled(thrown, columns)
            _check_rolls(Bands(columns), thrown)
        elif thrown:
            thrown, rows = as_rolled(thrown, rows)
            _check_rolls(Bands(rows), thrown)
    except ExplorerError as error:
        raise error.within(title) from None
    has_words = entry.says or entry.codes or entry.results
    table = Table(
        key,
        title,
        heads[0][0] if len(heads) == 1 else entry.dice,
        columns,
        rows,
        cells,
        notation={name: each.read for name, each in zip(columns, readings, strict=True) if each},
        explain=partial(explained, entry.says, entry.sides) if has_words else None,
        dice=thrown,
        dice_across=entry.across,
        turned=entry.turned,
        notes=entry.notes,
        marked=marked,
        headings={row[0]: row[1:] for row in heads} if len(heads) > 1 else {},
    )
    return table, tuple(each.kind if each else TEXT for each in readings)
