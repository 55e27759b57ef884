"""A game file's grids as live tables, and a table's cells back as a grid."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import inf

from explorer.gamefile.cells import (
    ByPlace,
    CellReader,
    Results,
    accepting,
    as_printed,
    dash_reader,
    explained,
)
from explorer.gamefile.document import MOST_CELL_LENGTH, MOST_COLUMNS, MOST_ROWS, TableEntry
from explorer.language.kinds import TEXT, Kind
from explorer.model.bands import Band, Bands, band
from explorer.model.dice import Dice, Die, dice
from explorer.model.errors import ExplorerError, LimitError, TableError, unknown
from explorer.model.notation import Fields, Spellings, folded, in_words, is_dash
from explorer.model.table import Cell, Table

Grid = tuple[tuple[str, ...], ...]

_FROM_ZERO = {10: "d0-9", 100: "d100-1"}
_ENDS_IN_ZERO = re.compile(r"(|.*[1-9]\d? ?(?:[-–—−,/]|to|or) ?)00?")


def _sides(thrown: Dice) -> int | None:
    """10 for a plain d10 and 100 for a d100, which are the dice that may count from 0."""
    for sides in _FROM_ZERO:
        if thrown.members == (Die(range(1, sides + 1)),) and not thrown.bonus:
            return sides
    return None


def _bands(labels: Sequence[str]) -> list[Band]:
    """The rolls under each label; nothing if one cannot be read."""
    try:
        return list(map(band, labels))
    except TableError:
        return []


def _only_one_reaches(bands: Sequence[Band], roll: int) -> bool:
    return sum(span.high >= roll for span in bands) == 1


def _with_highest(labels: Sequence[str], sides: int) -> Sequence[str]:
    """With a 0 that stands next to the highest roll written as the roll after that."""
    for end, neighbour in ((-1, -2), (0, 1)):
        found = _ENDS_IN_ZERO.fullmatch(labels[end])
        if not found or (end == 0 and len(labels) == 2):
            continue
        written = list(labels)
        written[end] = f"{found[1]}{sides}"
        bands = _bands(written)
        if bands and bands[neighbour].high + 1 == bands[end].low and _only_one_reaches(bands, sides):
            already_reads_so = _bands([labels[end]]) == [bands[end]]
            return labels if already_reads_so else written
    return labels


def _counts_from_zero(labels: Sequence[str], sides: int) -> bool:
    bands = _bands(labels)
    if not bands:
        return False
    lowest = min(bands)
    highest = max(bands)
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


def _is_markdown_rule(line: str) -> bool:
    return "---" in line and re.fullmatch(r"[-|:+ ]+", line) is not None


def grid_of(entry: TableEntry) -> Grid:
    """Rows of cells, headings first. Blank lines and Markdown's rules and outer bars are passed over."""
    if not isinstance(entry.grid, str):
        return entry.grid
    lines = [line.strip(" ") for line in entry.grid.splitlines() if line.strip()]
    lines = [line for line in lines if not _is_markdown_rule(line)]
    if all(line.startswith("|") and line.endswith("|") for line in lines):
        lines = [line[1:-1] for line in lines]
    separator = "|" if any("|" in line for line in lines) else "\t"
    return tuple(tuple(map(str.strip, line.split(separator))) for line in lines)


def laid_out(grid: Sequence[Sequence[str]]) -> str | Grid:
    """A grid as lined-up text, unless that would not read back the same."""
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)) for row in grid]
    text = "".join(f"{line.rstrip()}\n" for line in lines)
    rows = tuple(map(tuple, grid))
    if grid_of(TableEntry(grid=text)) == rows:
        return text
    return rows


def column_names(headings: Grid) -> tuple[str, ...]:
    """Under several rows of headings, a column goes by the first that it has: `Clear 2:1`."""
    if len(headings) == 1:
        return headings[0][1:]
    names: list[str] = []
    for column in range(1, len(headings[0])):
        filled = [row for row in headings if row[column].strip("-–—")]
        row = (filled or headings)[0]
        name = f"{row[0]} {row[column]}".strip()
        if name in names:
            name += f", column {column}"
        names.append(name)
    return tuple(names)


def _check_shape(grid: Grid, headings: int) -> None:
    if len(grid) <= headings or len(grid[0]) < 2:
        raise TableError("A grid has a line of headings and then its rows, with bars between the cells.")
    if len(grid) - headings > MOST_ROWS or len(grid[0]) > MOST_COLUMNS + 1:
        raise LimitError(f"This is past the limit of {MOST_ROWS} rows and {MOST_COLUMNS} columns.")
    for row in grid:
        label = row[0] if row else ""
        if len(row) != len(grid[0]):
            raise TableError(f"Row {label!r:.60} has {len(row) - 1} cells for {len(grid[0]) - 1} columns.")
        if max(map(len, row)) > MOST_CELL_LENGTH:
            raise LimitError(
                f"A cell of row {label!r:.60} is past the limit of {MOST_CELL_LENGTH} characters."
            )


def _check_rolls(bands: Bands, thrown: Dice) -> None:
    """A lone number holds until the next, but a roll that falls after a run was left out by mistake."""
    for lower, upper in pairwise(bands.rising):
        start, end = bands.spans[lower]
        following = bands.spans[upper].low
        if not start < end < following - 1:
            continue
        for total in thrown.totals:
            if end < total < following:
                between = f"{bands.labels[lower]!r} and {bands.labels[upper]!r}"
                raise TableError(f"A roll of {total} falls between {between}.")


def _readers(
    entry: TableEntry, columns: Sequence[str], cells: Grid, quoted: Collection[str]
) -> list[CellReader | None]:
    """One for each column; None for a column that is only for reference."""
    texts = list(dict.fromkeys(text for row in cells for text in row))
    declared = [text for text in texts if text in quoted]  # Rules that name both `DR` and `Dr` part them.
    spellings = Spellings(texts, declared)
    texts_by_column = list(zip(*cells, strict=True))

    own: dict[str, CellReader | None] = {}  # For the columns that `cells` names.
    if isinstance(entry.cells, dict):
        texts_under = dict(zip(columns, texts_by_column, strict=True))
        for name, accepted in entry.cells.items():
            if name not in columns:
                raise unknown("column", name, columns)
            own[name] = accepting(accepted, texts_under[name], spellings) if accepted else None

    if entry.codes or entry.results or entry.marks:
        coded = [column for column, name in enumerate(columns) if name not in own]
        printed = dict.fromkeys(row[column] for row in cells for column in coded)
        results = Results(entry, list(printed), declared)
        reader = CellReader(results.read, results.kind)
        return [own.get(name, reader) for name in columns]
    if entry.sides:
        raise TableError("sides needs codes, to say what each side's part of a cell means.")
    if isinstance(entry.cells, dict):
        return [own.get(name) for name in columns]
    if entry.cells:
        return [accepting(entry.cells, texts, spellings)] * len(columns)
    if entry.cells is not None:
        return [None] * len(columns)

    # Results of a roll are all read alike. In a chart, each column has its own kind of thing.
    whole_table = as_printed(texts, texts, spellings)
    slashed = [text for text in texts if "/" in text]
    return [
        whole_table if entry.dice or all(map(is_dash, column)) else as_printed(column, slashed, spellings)
        for column in texts_by_column
    ]


def _marked_rows(rolls: str, rows: Sequence[str]) -> list[int]:
    """The rows with a label, or else those that start within a run of rolls."""
    if rolls in rows:
        return [row for row, label in enumerate(rows) if label == rolls]
    low, high = band(rolls)
    return [row for row, label in enumerate(rows) if low <= band(label).low <= high]


class _Marks:
    """Gives a cell the fields that come of where it stands, as shading does on a printed table."""

    def __init__(self, entry: TableEntry, rows: Sequence[str], columns: Sequence[str]) -> None:
        # Each mark on a cell, and the text that the cell must start with to keep it.
        self._marks: dict[Cell, dict[str, str]] = {}
        self._marked: dict[tuple[Fields, tuple[str, ...]], Fields] = {}
        for name, mark in entry.marks.items():
            cells = []
            for heading, rolls in mark.rolls.items():
                if heading not in columns:
                    raise unknown("column", heading, columns)
                cells += [(row, columns.index(heading)) for row in _marked_rows(rolls, rows)]
            texts = mark.until_edited or [""] * len(cells)
            if len(texts) != len(cells):
                raise TableError(
                    f"The mark {name} is on {len(cells)} cells, and until_edited lists {len(texts)}."
                )
            for cell, text in zip(cells, texts, strict=True):
                self._marks.setdefault(cell, {})[name] = text and folded(text)

    def __call__(self, value: object, cell: Cell, text: str) -> object:
        marks = self._marks.get(cell, {})
        names = tuple(name for name, start in marks.items() if folded(text).startswith(start))
        if not names or not isinstance(value, Fields):
            return value
        # Like cells must be the very same value, so that their chances are counted together.
        if (value, names) not in self._marked:
            self._marked[value, names] = Fields(value.text, value | dict.fromkeys(names, True))
        return self._marked[value, names]


def _by_place(entry: TableEntry, rows: Sequence[str], columns: Sequence[str], cells: Grid) -> ByPlace | None:
    """What adds to a cell the meaning that comes of where it stands."""
    if entry.marks:
        return _Marks(entry, rows, columns)
    if entry.codes or entry.results or entry.cells not in (None, "number"):
        return None
    return dash_reader(cells, rolled=bool(entry.dice))


def _title(key: str, entry: TableEntry) -> str:
    """A key with no vowels, such as `crt`, is an abbreviation."""
    if entry.title:
        return entry.title
    if set(key).isdisjoint("aeiouy_"):
        return key.upper()
    return in_words(key)


def _dice_of(entry: TableEntry, named_dice: Mapping[str, Dice]) -> Dice | None:
    if not entry.dice:
        return None
    thrown = named_dice.get(entry.dice) or dice(entry.dice)
    if not thrown.numbered:
        raise TableError(f"A table's dice must have numbers on them, and {thrown} has not.")
    return thrown


def live_table(
    key: str, entry: TableEntry, named_dice: Mapping[str, Dice], quoted: Collection[str] = ()
) -> tuple[Table, tuple[Kind, ...]]:
    """The table, and the kind of the cells in each of its columns. The rules write the `quoted` texts."""
    title = _title(key, entry)
    try:
        grid = grid_of(entry)
        _check_shape(grid, entry.headings)
        heading_rows = grid[: entry.headings]
        body = grid[entry.headings :]
        columns = column_names(heading_rows)
        rows = tuple(row[0] for row in body)
        cells = tuple(row[1:] for row in body)
        readers = _readers(entry, columns, cells, quoted)
        thrown = _dice_of(entry, named_dice)
        marked = _by_place(entry, rows, columns, cells)
        if thrown and entry.across:
            thrown, columns = as_rolled(thrown, columns)
            _check_rolls(Bands(columns), thrown)
        elif thrown:
            thrown, rows = as_rolled(thrown, rows)
            _check_rolls(Bands(rows), thrown)
    except ExplorerError as error:
        raise error.within(title) from None

    corner = grid[0][0]
    headings = {}
    if len(heading_rows) > 1:
        corner = entry.dice
        headings = {row[0]: row[1:] for row in heading_rows}
    has_words = entry.says or entry.codes or entry.results
    table = Table(
        key,
        title,
        corner,
        columns,
        rows,
        cells,
        dice=thrown,
        dice_across=entry.across,
        notes=entry.notes,
        headings=headings,
        turned=entry.turned,
        notation={name: reader.read for name, reader in zip(columns, readers, strict=True) if reader},
        marked=marked,
        explain=partial(explained, entry.says, entry.sides) if has_words else None,
    )
    return table, tuple(reader.kind if reader else TEXT for reader in readers)
