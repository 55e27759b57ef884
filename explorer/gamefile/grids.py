"""Changes to a table's rows, columns and labels. Locks and targets stay with the cells that they are on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count
from math import inf
from typing import NamedTuple

from explorer.gamefile.controls import spelled_out
from explorer.gamefile.document import Chart, Document, Kind, Refers, TableEntry
from explorer.gamefile.edits import (
    Values,
    rekeyed,
    removed,
    replaced,
    with_each_situation,
    with_grid,
    with_table,
    with_targets,
)
from explorer.gamefile.flow import Part
from explorer.gamefile.recipe.tables import MAIN, checked_headings, columns_of, likely_kind, table_index
from explorer.gamefile.recipe.translation import recipe_of, with_recipe
from explorer.gamefile.references import Rewrite, mentioned, texts_in
from explorer.gamefile.tables import Grid, as_rolled, column_names, grid_of
from explorer.model.bands import Band, Bands, band
from explorer.model.dice import Dice, dice
from explorer.model.errors import ExplorerError, InputError, TableError
from explorer.model.odds import Ladder
from explorer.model.table import Cell


class TableGrid(NamedTuple):
    """A table as it is typed. Each line starts with its label, and all are as long as each other."""

    headings: Grid
    rows: Grid
    dice: Dice | None = None
    across: bool = False  # The dice pick the column.

    @property
    def is_sideways(self) -> bool:
        """Whether its rolls are the one row of headings."""
        return self.across and len(self.headings) == 1

    @property
    def rolls(self) -> tuple[str, ...]:
        """The labels that the dice run along."""
        return self.headings[0][1:] if self.is_sideways else tuple(row[0] for row in self.rows)

    def turned(self) -> TableGrid:
        """With its rows and columns exchanged."""
        top, *rows = zip(*self.headings, *self.rows, strict=True)
        return TableGrid((top,), tuple(rows), self.dice, not self.across)

    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What its rows and its columns are called in a game, and so in locks and targets."""
        rows, columns = tuple(row[0] for row in self.rows), column_names(self.headings)
        if self.dice and self.across:
            _, columns = as_rolled(self.dice, columns)
        elif self.dice:
            _, rows = as_rolled(self.dice, rows)
        return rows, columns


class Reshaped(NamedTuple):
    """A changed grid, and the cells of it that each old cell has become."""

    grid: TableGrid
    successors: Callable[[Cell], list[Cell]] = lambda cell: [cell]

    def turned(self) -> Reshaped:
        """With rows and columns exchanged, in the old grid and in the new."""

        def successors(cell: Cell) -> list[Cell]:
            return [(column, row) for row, column in self.successors((cell[1], cell[0]))]

        return Reshaped(self.grid.turned(), successors)


def grid_in(document: Document, key: str) -> TableGrid:
    """A table of a game, whether that is a plain table or has formulas, and sound or not."""
    if document.recipe:
        chart = document.recipe.tables[table_index(key)]
        headings, rows, thrown, across = chart.headings, chart.rows, chart.dice, False
    else:
        table = document.tables[key]
        lines = grid_of(table)
        headings, rows = lines[: table.headings] or (("", ""),), lines[table.headings :] or (("", ""),)
        thrown, across = table.dice, table.across
    width = max(map(len, (*headings, *rows)))
    grid = TableGrid(_padded(headings, width), _padded(rows, width), None, across)
    with suppress(ExplorerError):  # The game's own problem names dice that cannot be read.
        return grid._replace(dice=dice(thrown))
    return grid


def _padded(lines: Grid, width: int) -> Grid:
    return tuple(line + ("",) * (width - len(line)) for line in lines)


# Rows and columns


def _label(low: float, high: float, sign: str = "") -> str:
    if low == -inf:
        return f"≤{high:{sign}.0f}"
    if high == inf:
        return f"{low:{sign}.0f}+"
    if low == high:
        return f"{low:{sign}.0f}"
    joint = " to " if low < 0 or sign else "-"
    return f"{low:{sign}.0f}{joint}{high:{sign}.0f}"


def _new_name(labels: Sequence[str]) -> str:
    return next(name for number in count(1) if (name := f"New {number}") not in labels)


def _labels_with_copy(labels: Sequence[str], at: int) -> list[str]:
    """For a row and its copy, in order. A copy that no roll is left for waits for the user's label."""
    bands = [band(label) for label in labels]
    is_first = at < 0
    old, (low, high) = labels[max(at, 0)], bands[max(at, 0)]
    rises = bands[0] <= bands[-1]
    if low == -inf or high == inf or (low < high and not is_first):
        cut = low if high == inf else high - 1
        halves = [_label(low, cut), _label(cut + 1, high)]
        return halves if rises else halves[::-1]
    if is_first:
        before = low - 1 if rises else high + 1
        return [_label(before, before), old]
    if at < len(labels) - 1:
        return [old, ""]
    after = high + 1 if rises else low - 1
    return [old, _label(after, after)]


def _with_row(grid: TableGrid, at: int) -> Reshaped:
    there = max(at, 0)
    old, *cells = grid.rows[there]
    labels = [row[0] for row in grid.rows]
    pair = [old, "" if grid.dice else _new_name(labels)]
    if at < 0:
        pair.reverse()
    if not (grid.dice and grid.dice.by_rows):
        with suppress(TableError):
            pair = _labels_with_copy(labels, at)
    # A run of rolls that is split lives on in both halves.
    heirs = [there + pair.index(old)] if old in pair else [there, there + 1]

    def successors(cell: Cell) -> list[Cell]:
        row, column = cell
        if row == there:
            return [(heir, column) for heir in heirs]
        return [(row + (row > there), column)]

    both = [(label, *cells) for label in pair]
    return Reshaped(grid._replace(rows=(*grid.rows[:there], *both, *grid.rows[there + 1 :])), successors)


def _without_row(grid: TableGrid, at: int) -> Reshaped:
    if len(grid.rows) == 1:
        raise InputError("A table needs at least one row.")
    kept, heir = removed(grid.rows, at), max(at - 1, 0)
    with suppress(TableError):
        gone, other = band(grid.rows[at][0]), band(kept[heir][0])
        both = Band(min(gone.low, other.low), max(gone.high, other.high))
        is_rolled = grid.dice and any(gone.low <= total <= gone.high for total in grid.dice.totals)
        is_needed = 0 < at < len(kept) or is_rolled or gone.high - gone.low == inf
        if is_needed and both != (-inf, inf):
            kept = replaced(kept, heir, (_label(*both), *kept[heir][1:]))

    def successors(cell: Cell) -> list[Cell]:
        row, column = cell
        return [] if row == at else [(row - (row > at), column)]

    return Reshaped(grid._replace(rows=kept), successors)


def _heading_after(kind: Kind, labels: Sequence[str], at: int) -> str:
    with suppress(TableError):
        scale = checked_headings(kind, labels)
        if isinstance(scale, Ladder):
            return _odds_after(scale, at)
        if scale and max(at, 0) in scale.rising:
            step = 50 if kind == "percent" else 1
            start = scale.spans[at].high + step if at >= 0 else scale.spans[0].low - step
            limit = scale.spans[at + 1].low if at + 1 in scale.rising else inf
            if -inf < start < limit:
                return _label(start, start, "+" * (kind == "difference")) + "%" * (kind == "percent")
    return _new_name(labels)


def _odds_after(ladder: Ladder, at: int) -> str:
    if at < 0:
        odds = ladder.odds(at)
    elif at < ladder.top:
        odds = (ladder.odds(at) + ladder.odds(at + 1)) / 2
    else:
        odds = ladder.odds(at + 1)
    return f"{odds.numerator}:{odds.denominator}"


def _with_column(grid: TableGrid, at: int, kind: Kind | None) -> Reshaped:
    kind = kind or likely_kind(grid.headings[0][1:])
    cut, copied = at + 2, max(at, 0) + 1
    headings = tuple((*row[:cut], _heading_after(kind, row[1:], at), *row[cut:]) for row in grid.headings)
    rows = tuple((*row[:cut], *row[copied : copied + 1], *row[cut:]) for row in grid.rows)
    return Reshaped(
        grid._replace(headings=headings, rows=rows), lambda cell: [(cell[0], cell[1] + (cell[1] > at))]
    )


def _without_column(grid: TableGrid, at: int) -> Reshaped:
    if len(grid.headings[0]) <= 2:
        raise InputError("A table needs at least one column.")

    def successors(cell: Cell) -> list[Cell]:
        row, column = cell
        return [] if column == at else [(row, column - (column > at))]

    headings = tuple(removed(row, at + 1) for row in grid.headings)
    rows = tuple(removed(row, at + 1) for row in grid.rows)
    return Reshaped(grid._replace(headings=headings, rows=rows), successors)


def with_row(grid: TableGrid, at: int, kind: Kind | None = None) -> Reshaped:
    """A copy of a row, below it; or at -1, of the first row, above it. No other row's rolls move."""
    if grid.is_sideways:
        return _with_column(grid.turned(), at, kind).turned()
    return _with_row(grid, at)


def without_row(grid: TableGrid, at: int) -> Reshaped:
    """A row removed. Its rolls go to the row above, unless it is at an end and past the dice."""
    if grid.is_sideways:
        return _without_column(grid.turned(), at).turned()
    return _without_row(grid, at)


def with_column(grid: TableGrid, at: int, kind: Kind | None = None) -> Reshaped:
    """A copy of a column, to its right, under the heading that would come next if that can be told."""
    if grid.is_sideways:
        return _with_row(grid.turned(), at).turned()
    return _with_column(grid, at, kind)


def without_column(grid: TableGrid, at: int) -> Reshaped:
    """A column removed."""
    if grid.is_sideways:
        return _without_row(grid.turned(), at).turned()
    return _without_column(grid, at)


def _middles(rows: Grid, thrown: Dice) -> list[Fraction]:
    """For each row, the share of all throws that lies below its middle."""
    bands = Bands([row[0] for row in rows])
    ways = [0] * len(rows)
    for total, times in thrown.totals.items():
        ways[bands.index(total)] += times
    middles = [Fraction(2)] * len(rows)
    below = 0
    for at in bands.rising:
        middles[at] = Fraction(2 * below + ways[at], 2 * thrown.ways)
        below += ways[at]
    return middles


def refitted(grid: TableGrid, before: Dice, rows: Grid) -> Reshaped:
    """With rows that were fitted to new dice. A cell becomes the nearest in its column with its result."""
    old_middles, new_middles = _middles(grid.rows, before), _middles(rows, grid.dice or before)

    def successors(cell: Cell) -> list[Cell]:
        row, column = cell
        alike = [at for at, line in enumerate(rows) if line[column + 1] == grid.rows[row][column + 1]]
        alike.sort(key=lambda at: abs(new_middles[at] - old_middles[row]))
        return [(at, column) for at in alike[:1]]

    return Reshaped(grid._replace(rows=rows), successors)


# In a document


def with_label(document: Document, key: str, row: int, column: int, text: str) -> Document:
    """One text of a grid replaced. `row` and `column` count the headings and the labels too."""
    grid = grid_in(document, key)
    lines = (*grid.headings, *grid.rows)
    lines = replaced(lines, row, replaced(lines[row], column, text))
    cut = len(grid.headings)
    return with_reshaped(document, key, Reshaped(grid._replace(headings=lines[:cut], rows=lines[cut:])))


def relabelled(document: Document, part: Part, rewrite: Rewrite) -> Document:
    """With the labels of a table's `rows` or `columns` rewritten, or the names of its rows of `headings`."""
    old = grid_in(document, part.owner)
    if part.kind == "rows":
        new = old._replace(rows=tuple((rewrite(label), *cells) for label, *cells in old.rows))
    elif part.kind == "columns":
        new = old._replace(headings=tuple((name, *map(rewrite, labels)) for name, *labels in old.headings))
    else:
        new = old._replace(headings=tuple((rewrite(name), *labels) for name, *labels in old.headings))
    return with_reshaped(document, part.owner, Reshaped(new))


def _new_names(old: Sequence[str], new: Sequence[str], places: Callable[[int], list[int]]) -> Rewrite:
    names = {}
    for at, name in enumerate(old):
        heirs = [new[place] for place in places(at)]
        if len(heirs) == 1 and name not in new and new.count(heirs[0]) == 1:
            names[name] = heirs[0]
    return lambda name: names.get(name, name)


def with_reshaped(document: Document, key: str, reshaped: Reshaped) -> Document:
    """A table's grid replaced. Whatever names its rows and columns exactly goes on naming the same ones."""
    old, new = grid_in(document, key), reshaped.grid
    if old == new:
        return document
    (old_rows, old_columns), (new_rows, new_columns) = old.names(), new.names()
    rename_row = _new_names(old_rows, new_rows, lambda at: [row for row, _ in reshaped.successors((at, 0))])
    rename_column = _new_names(
        old_columns, new_columns, lambda at: [column for _, column in reshaped.successors((0, at))]
    )
    rename_line = rename_row if old.across else rename_column
    for name in document.procedures:
        if _aimed_table(document, name) == key and name in document.targets:
            document = _with_targets_moved(document, name, old, reshaped, rename_line)
        for picker in _pickers(document, name, key):
            document = with_each_situation(document, name, partial(_with_renamed, picker, rename_line))
    if document.recipe:
        return _with_chart_grid(document, table_index(key), new)
    table = _with_exact_names(document.tables[key], rename_row, rename_column)
    table = with_grid(table, [*new.headings, *new.rows])
    return with_table(document, key, table.but(headings=len(new.headings)))


def _with_renamed(name: str, rename: Rewrite, values: Values) -> Values:
    if name not in values:
        return values
    old = str(values[name])
    return values if rename(old) == old else {**values, name: rename(old)}


def _pickers(document: Document, key: str, table: str) -> list[str]:
    """A procedure's inputs whose values are the names of a table's columns."""
    if document.recipe:
        return ["column", "start"] if table == MAIN else []
    return [
        name for name, entry in spelled_out(document.procedures[key].inputs).items() if entry.picks == table
    ]


def _aimed_table(document: Document, key: str) -> str:
    """The table that a procedure's targets are for. Unless they say, it is the procedure's main one."""
    if key in document.targets and document.targets[key].table:
        return document.targets[key].table
    if document.recipe:
        return MAIN
    procedure = document.procedures[key]
    for entry in spelled_out(procedure.inputs).values():
        if entry.picks:
            return entry.picks
    read = mentioned(document.shared, *texts_in(procedure, Refers.FORMULAS))
    tables = [name for name in (*procedure.tables, *document.tables) if name in {*procedure.tables, *read}]

    def weight(name: str) -> tuple[bool, bool]:
        table = document.tables.get(name)
        return bool(table and table.dice), bool(table and len(grid_in(document, name).headings[0]) > 2)

    return max(tables, key=weight, default="")


def _with_targets_moved(
    document: Document, key: str, old: TableGrid, reshaped: Reshaped, rename_line: Rewrite
) -> Document:
    targets = document.targets[key]
    (old_rows, old_columns), (new_rows, new_columns) = old.names(), reshaped.grid.names()
    locked = []
    for row_name, column_name in targets.locked:
        if row_name not in old_rows or column_name not in old_columns:
            continue
        for row, column in reshaped.successors((old_rows.index(row_name), old_columns.index(column_name))):
            if new_rows.count(new_rows[row]) > 1 or new_columns.count(new_columns[column]) > 1:
                raise InputError(
                    "A locked cell is known by its row and its column, and two would then have one label. "
                    "Change the other label first."
                )
            locked.append((new_rows[row], new_columns[column]))
    measures = {name: rekeyed(figures, rename_line) for name, figures in targets.measures.items()}
    return with_targets(document, key, targets.but(locked=list(dict.fromkeys(locked)), measures=measures))


def _with_exact_names(table: TableEntry, rename_row: Rewrite, rename_column: Rewrite) -> TableEntry:
    """A table's own settings name its rows and columns as they are printed."""
    marks = {}
    for name, mark in table.marks.items():
        rolls = {rename_column(column): rename_row(row) for column, row in mark.rolls.items()}
        marks[name] = mark.but(rolls=rolls)
    if isinstance(table.cells, dict):
        return table.but(marks=marks, cells=rekeyed(table.cells, rename_column))
    return table.but(marks=marks)


def _with_chart_grid(document: Document, index: int, grid: TableGrid) -> Document:
    """Calls follow a renamed column, and so does a table that is rolled on in the same column."""
    recipe = recipe_of(document)
    old = recipe.tables[index]
    new = old.but(headings=grid.headings, rows=grid.rows)
    charts = list(replaced(recipe.tables, index, new))
    if len(columns_of(old)) == len(columns_of(new)):
        names = {was: now for was, now in zip(columns_of(old), columns_of(new), strict=True) if was != now}
        for at, chart in enumerate(charts):
            if at != index and columns_of(chart) == columns_of(old) and _share_a_column(chart, old):
                chart = chart.but(headings=[(chart.headings[0][0], *columns_of(new)), *chart.headings[1:]])
            charts[at] = _with_calls_renamed(chart, old.title, names)
    if index == 0 and len(old.headings) == len(new.headings):
        rename = _new_names(
            [row[0] for row in old.headings], [row[0] for row in new.headings], lambda at: [at]
        )
        for key in document.procedures:
            document = with_each_situation(document, key, partial(_with_renamed, "heading", rename))
    return with_recipe(document, recipe.but(tables=charts))


def _share_a_column(one: Chart, other: Chart) -> bool:
    """Whether either calls the other with no column named."""
    return any(
        meaning.then == called.title and not meaning.then_column
        for caller, called in ((one, other), (other, one))
        for meaning in caller.results.values()
    )


def _with_calls_renamed(chart: Chart, title: str, names: Mapping[str, str]) -> Chart:
    results = dict(chart.results)
    for code, meaning in chart.results.items():
        if meaning.then == title and meaning.then_column and meaning.then_column in names:
            results[code] = meaning.but(then_column=names[meaning.then_column])
    return chart.but(results=results)
