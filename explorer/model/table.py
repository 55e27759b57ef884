"""A printed table: its text as data, the notation that reads its cells, and rolls on it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, NamedTuple

from explorer.model.axis import MOST_CACHED_KEYS, Axis
from explorer.model.bands import Bands
from explorer.model.chance import Chance
from explorer.model.dice import Dice, Throw
from explorer.model.errors import NoMeaningError, TableError, unknown
from explorer.model.force import Roster
from explorer.model.notation import Fields, mid_sentence, plain
from explorer.model.sides import Side

Cell = tuple[int, int]  # Row and column, from 0.
# New texts for cells, each named by a row and a column: their labels, or their indices.
Changes = Mapping[Cell, str] | Mapping[tuple[str, str], str]
Notation = Callable[[str], object]

MOST_CACHED_ROLLS = 4096


class Load(NamedTuple):
    line: int | None = None
    place: int | None = None
    drm: int = 0


class Badge(NamedTuple):
    """A mark on a cell, explained in the table's legend."""

    label: str
    symbol: str
    tone: Literal["attacker", "defender", "neutral", "doubt"] = "neutral"


@dataclass(frozen=True, eq=False)
class Table:
    key: str
    title: str
    corner: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    # One notation for all cells, or one for each named column. Cells with none are for reference.
    notation: Notation | Mapping[str, Notation] | None = None
    explain: Callable[[Any], str] | None = None
    dice: Dice | None = None
    dice_across: bool = False  # The roll picks the column, not the row.
    notes: tuple[str, ...] = ()
    badges: Mapping[Cell, Badge] = field(default_factory=dict)
    badge_of: Callable[[Any], Badge | None] | None = None
    marked: Callable[[Any, Cell, str], object] | None = (
        None  # Adds what a cell means by standing where it does.
    )
    headings: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict
    )  # Where there are several rows of them.
    turned: bool = False  # Drawn with its rows and columns exchanged.

    load: Load = field(init=False, repr=False, default=Load())
    values: tuple[tuple[object, ...], ...] = field(init=False, repr=False)
    _places: dict[int, Sequence[int]] = field(init=False, repr=False, default_factory=dict)
    _rolls: dict[tuple[Any, ...], Chance[Any]] = field(init=False, repr=False, default_factory=dict)

    def __post_init__(self) -> None:
        for label, row in zip(self.rows, self.cells, strict=True):
            if len(row) != len(self.columns):
                raise TableError(
                    f"{self.title}: row {label!r} has {len(row)} cells for {len(self.columns)} columns."
                )
        values = tuple(
            tuple(self._read(row, column, text) for column, text in enumerate(texts))
            for row, texts in enumerate(self.cells)
        )
        object.__setattr__(self, "values", values)
        if self.badge_of:
            object.__setattr__(self, "badges", self.badged(self.badge_of))

    def badged(self, badge_of: Callable[[Any], Badge | None]) -> dict[Cell, Badge]:
        cells = (
            ((row, at), value) for row, values in enumerate(self.values) for at, value in enumerate(values)
        )
        return {cell: badge for cell, value in cells if (badge := badge_of(value))}

    def notation_of(self, column: int) -> Notation | None:
        if isinstance(self.notation, Mapping):
            return self.notation.get(self.columns[column])
        return self.notation

    def _read(self, row: int, column: int, text: str) -> Any:
        notation = self.notation_of(column)
        try:
            value: Any = notation(text) if notation else text
            return self.marked(value, (row, column), text) if self.marked else value
        except TableError as error:
            raise TableError(f"{self.place((row, column))}: cannot read {text!r}. {error}") from None

    @cached_property
    def meaningless(self) -> dict[Cell, str]:
        """The cells whose result nobody has given a meaning, and what they say."""
        return {
            (row, column): value.text
            for row, values in enumerate(self.values)
            for column, value in enumerate(values)
            if isinstance(value, Fields) and value.get("unknown")
        }

    @property
    def results(self) -> Iterator[str]:
        """What the cells that rules read as text or fields are called, row by row."""
        read = [column for column in range(len(self.columns)) if self.notation_of(column)]
        for row in self.values:
            for column in read:
                value = row[column]
                if isinstance(value, Fields):
                    yield value.text
                elif isinstance(value, str):
                    yield value

    @cached_property
    def roster(self) -> Roster:
        """The table as a list of the units that a force may have."""
        return Roster(self.title, self.rows, self.columns, self.values)

    def no_meaning(self, codes: Sequence[str]) -> NoMeaningError:
        named = ", ".join(f"“{code}”" for code in codes[:8]) + " and more" * (len(codes) > 8)
        has, them = ("has", "it") if len(codes) == 1 else ("have", "them")
        return NoMeaningError(
            f"{self.title}: {named} {has} no meaning yet, so figures that rest on {them} are withheld. "
            f"Say what {'it means' if len(codes) == 1 else 'they mean'} in the table's results."
        )

    def check_meanings(self, cells: Iterable[Cell]) -> None:
        """Withhold whatever rests on these cells, if any has no meaning."""
        codes = [self.meaningless[cell] for cell in cells if cell in self.meaningless]
        if codes:
            raise self.no_meaning(list(dict.fromkeys(codes)))

    def place(self, cell: Cell) -> str:
        return f"{self.title}, row {self.rows[cell[0]]}, column {self.columns[cell[1]]}"

    def meaning(self, cell: Cell) -> str:
        """What a cell says, in words."""
        row, column = cell
        if self.explain and self.notation_of(column):
            return self.explain(self.values[row][column])
        return f"{self.rows[row]}, {self.columns[column]}: {self.cells[row][column]}"

    @property
    def lines(self) -> tuple[str, ...]:
        """The labels of the axis that is chosen before the dice are rolled: as a rule, the columns."""
        return self.rows if self.dice_across else self.columns

    @cached_property
    def row_axis(self) -> Axis:
        return Axis(self.rows, self.key, self.title, "row", {})

    @cached_property
    def column_axis(self) -> Axis:
        return Axis(self.columns, self.key, self.title, "column", self.headings)

    @cached_property
    def line_axis(self) -> Axis:
        """The axis that a formula's column stands on."""
        by_row = self.dice_across or (not self.dice and len(self.columns) == 1)
        return self.row_axis if by_row else self.column_axis

    def axes_for(self, keys: int) -> tuple[Axis, ...]:
        if keys == 2:
            return self.row_axis, self.column_axis
        if keys == 1 and 1 in (len(self.rows), len(self.columns)):
            return (self.row_axis if len(self.columns) == 1 else self.column_axis,)
        raise TableError(f"{self.title} takes a row and a column, like {self.key}[row, column].")

    def locate(self, key: object) -> Cell:
        """The cell for a pair of keys; on a table of one row or one column, for a single key."""
        if isinstance(key, tuple):
            cell = self.row_axis[key[0]], self.column_axis[key[1]]
        else:
            cell = (self.row_axis[key], 0) if len(self.columns) == 1 else (0, self.column_axis[key])
        return cell if self.load.line is None else self.cell(self.load.line, cell[self.dice_across])

    @cached_property
    def lookup(self) -> dict[Any, object]:
        return _Lookups(self)

    def find(self, row: str | int, column: str | int = 0) -> Cell:
        """A cell, by its labels or its indices."""
        if isinstance(row, str):
            if row not in self.rows:
                raise unknown(f"{self.title} row", row, self.rows)
            row = self.rows.index(row)
        if isinstance(column, str):
            column = self.column_axis.lettered.get(column, column)
            if column not in self.columns:
                raise unknown(f"{self.title} column", column, self.columns)
            column = self.columns.index(column)
        return row, column

    def value(self, row: str | int, column: str | int = 0) -> object:
        down, across = self.find(row, column)
        return self.values[down][across]

    def with_places(self, changes: Changes) -> dict[Cell, str]:
        """Changes to cells, each by its indices, however it was named."""
        placed = {}
        for cell, text in changes.items():
            is_pair = isinstance(cell, tuple) and len(cell) == 2
            if not is_pair or not all(isinstance(part, str | Integral) for part in cell):
                raise TableError(
                    f"{self.title}: name a cell by its row and column, "
                    f"such as {(self.rows[0], self.columns[0])!r}, not {cell!r:.60}."
                )
            if not isinstance(text, str):
                raise TableError(f"{self.title}: write a cell's text in quotes, not as {text!r:.60}.")
            placed[self.find(*cell)] = text
        return placed

    def check_place(self, cell: Cell) -> None:
        row, column = cell
        if not (0 <= row < len(self.rows) and 0 <= column < len(self.columns)):
            raise TableError(f"{self.title} has no cell in row {row + 1}, column {column + 1}.")

    def check_edit(self, cell: Cell, text: str) -> None:
        """Refuse text that the notation cannot read, and cells that no rule reads."""
        self.check_place(cell)
        if not self.notation_of(cell[1]):
            raise TableError(f"{self.place(cell)} is for reference: no rule reads it.")
        self._read(*cell, text)

    @property
    def _column_headings(self) -> Sequence[Hashable]:
        return list(zip(*self.headings.values(), strict=True)) or self.columns

    def changes_from(self, other: Table) -> dict[Cell, str]:
        """The cells that say something else in `other`, under the same labels, and what they say there."""
        if other is self:
            return {}
        rows = counterparts(self.rows, other.rows)
        columns = counterparts(self._column_headings, other._column_headings)
        changes = {}
        for row, texts in enumerate(self.cells):
            for column, text in enumerate(texts):
                there = row in rows and column in columns
                was = other.cells[rows[row]][columns[column]] if there else "nothing"
                if not there or was != text:
                    changes[row, column] = was
        return changes

    def edited(self, changes: Mapping[Cell, str]) -> Table:
        """A copy with some cells rewritten. Only those are read again, since tuning makes thousands."""
        cells, values, badges = list(self.cells), list(self.values), dict(self.badges)
        for (row, column), text in changes.items():
            self.check_edit((row, column), text)
            value = self._read(row, column, text)
            # A badge speaks of what its cell said.
            if text != cells[row][column]:
                badges.pop((row, column), None)
            if self.badge_of and (badge := self.badge_of(value)):
                badges[row, column] = badge
            cells[row] = (*cells[row][:column], text, *cells[row][column + 1 :])
            values[row] = (*values[row][:column], value, *values[row][column + 1 :])
        return self._twin(cells=tuple(cells), values=tuple(values), badges=badges)

    def _twin(self, **changes: object) -> Table:
        """It shares what was worked out from the labels, and nothing that was from the cells."""
        twin = copy(self)
        vars(twin).update(changes, _rolls={})
        for name in ("lookup", "by_line", "meaningless", "roster"):
            vars(twin).pop(name, None)
        return twin

    @cached_property
    def bands(self) -> Bands:
        """The bands of the axis that the dice run along."""
        return Bands(self.columns if self.dice_across else self.rows)

    def cell(self, line: int, place: int) -> Cell:
        """The cell in one of `lines`, at a place along the dice."""
        return (line, place) if self.dice_across else (place, line)

    @cached_property
    def by_line(self) -> tuple[tuple[object, ...], ...]:
        """The values of each line, along the dice."""
        return self.values if self.dice_across else tuple(zip(*self.values, strict=True))

    def places(self, drm: int) -> Sequence[int]:
        """Where along the dice each natural total lands, lowest first. Modified rolls stop at the ends."""
        if drm not in self._places:
            totals, (_, place, extra) = self.dice.totals if self.dice else (), self.load
            if place is not None:
                self._places[drm] = [place for _ in totals]
            elif self.dice and self.dice.by_rows:
                self._places[drm] = [self.bands.index(total, drm + extra) for total in totals]
            elif self.dice and self.dice.by_throws:
                self._places[drm] = [
                    self.bands.index(self.dice.moved(total, drm + extra)) for total in totals
                ]
            else:
                self._places[drm] = self.bands.indices(totals, drm + extra)
        return self._places[drm]

    def roll(
        self, line: int = 0, drm: int = 0, *, name: str = "", side: Side | None = None
    ) -> Chance[object]:
        """Roll the table's dice in one column (in one row, if the dice run across)."""
        key = line, drm, name, side
        throw = self._rolls.get(key)
        if throw is None:
            if len(self._rolls) >= MOST_CACHED_ROLLS:
                self.clear_cache()
            throw = self._rolls[key] = TableThrow(self, line, drm, name or self.title, side)
        return throw

    def at(
        self, row: str | int, column: str | int = 0, *, name: str = "", side: Side | None = None
    ) -> Chance[object]:
        """Read a cell that earlier rolls lead to, so that it lights up with their chance."""
        return Lookup(self, self.find(row, column), name or self.title, side)

    def loaded(self, *, line: int | None = None, place: int | None = None, drm: int = 0) -> Table:
        """A copy whose rolls are fixed or modified, to ask what a cell or a shift is worth."""
        return self._twin(load=Load(line, place, drm), _places={})

    def clear_cache(self) -> None:
        self._places.clear()
        self._rolls.clear()
        if "roster" in vars(self):
            self.roster.clear_cache()
        for cache in (self.lookup, self.row_axis, self.column_axis):
            cache.clear()


class _Lookups(dict[Any, Any]):
    def __init__(self, table: Table) -> None:
        self.table = table

    def __missing__(self, key: object) -> Any:
        if len(self) >= MOST_CACHED_KEYS:
            self.clear()
        row, column = self.table.locate(key)
        value = self[key] = self.table.values[row][column]
        return value


def counterparts(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> dict[int, int]:
    """Where each of our labels stands among theirs: under the same name, or renamed in its place."""
    places = {}
    for kind, start, end, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        for at in range(start, end):
            there = first + at - start
            if kind != "equal" and ours[at] in theirs:
                places[at] = theirs.index(ours[at])
            elif end - start == last - first and (kind == "equal" or theirs[there] not in ours):
                places[at] = there
    return places


class TableThrow(Throw[object]):
    __slots__ = ("_places", "line", "table")

    def __init__(self, table: Table, line: int, drm: int, name: str, side: Side | None) -> None:
        dice = table.dice
        if dice is None:
            raise TableError(f"{table.title} has no dice to roll.")
        self.table, self.line = table, line if table.load.line is None else table.load.line
        self.dice, self.drm, self.name, self.side, self.total = dice, drm, name, side, dice.ways
        self._places = table.places(drm)
        weights = self.weights = {}
        values = map(table.by_line[self.line].__getitem__, self._places)
        for value, ways in zip(values, dice.totals.values()):  # noqa: B905 - a hot loop
            weights[value] = weights[value] + ways if value in weights else ways

    @property
    def landings(self) -> dict[Cell, int]:
        landings: Counter[Cell] = Counter()
        for place, ways in zip(self._places, self.dice.totals.values(), strict=True):
            landings[self.table.cell(self.line, place)] += ways
        return landings

    def _place(self, faces: Sequence[int]) -> int:
        return self._places[list(self.dice.totals).index(self.dice.total(faces))]

    def cell(self, faces: Sequence[int]) -> Cell:
        return self.table.cell(self.line, self._place(faces))

    def read(self, faces: Sequence[int]) -> object:
        return self.table.by_line[self.line][self._place(faces)]


class Lookup(Chance[object]):
    __slots__ = ("cell", "landings", "name", "side", "table")

    def __init__(self, table: Table, cell: Cell, name: str, side: Side | None) -> None:
        self.weights = {table.value(*cell): 1}
        self.total = 1
        self.table, self.cell, self.name, self.side = table, cell, name, side
        self.landings = {cell: 1}


Tables = Mapping[str, Table]


_BRACES = re.compile(r"\{([^{}]+)\}")
_CITATION = re.compile(r"([^\[\]]* )?(\w+)\[([^\[\]]+)\]")
_KEY = re.compile(r"""'([^']*)'|"([^"]*)"|([+-]?\d{1,9})""")


def _cells(table: Table, written: str) -> tuple[str, ...]:
    """A single key on a table of several rows and columns quotes all that its row says."""
    keys = tuple(map("".join, _KEY.findall(written)))
    if len(keys) == 1 and len(table.rows) > 1:
        return table.cells[table.row_axis[keys[0]]]
    table.axes_for(len(keys))
    row, column = table.locate(keys if len(keys) > 1 else keys[0])
    return (table.cells[row][column],)


def cited(text: str, tables: Tables) -> str:
    """Braces may hold several cells, each after its words. Those with no effect are left out."""

    def quoted(braces: re.Match[str]) -> str:
        effects = []
        for found in map(_CITATION.fullmatch, re.split(r"(?<=\]), ", braces[1])):
            if not found or found[2] not in tables:
                return braces[0]
            cells = (
                it for it in _cells(tables[found[2]], found[3]) if plain(it) not in ("", "-", "none", "ne")
            )
            effects += [f"{found[1] or ''}{mid_sentence(each)}" for each in cells]
        return ", ".join(dict.fromkeys(effects)) or "no effect"

    return _BRACES.sub(quoted, text) if "{" in text else text
