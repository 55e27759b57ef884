"""Tables: what is printed, what its cells are worth to a rule, and rolls on it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from numbers import Integral
from typing import Literal, NamedTuple, TypeVar

from explorer.model.axis import MOST_CACHED_KEYS, Axis
from explorer.model.bands import Bands
from explorer.model.chance import Chance
from explorer.model.dice import Dice, Face, Throw
from explorer.model.errors import NoMeaningError, TableError, unknown
from explorer.model.force import Roster
from explorer.model.notation import Fields, mid_sentence, plain
from explorer.model.sides import Side

MOST_CACHED_ROLLS = 4096
MOST_CODES_NAMED = 8

T = TypeVar("T")

Cell = tuple[int, int]  # Row and column, from 0.
# New texts for cells, each named by a row and a column: their labels, or their indices.
Changes = Mapping[Cell, str] | Mapping[tuple[str, str], str]
Notation = Callable[[str], object]  # Reads a cell's text, or raises a TableError.
_RollKey = tuple[int, int] | tuple[int, int, str, Side | None]


class Load(NamedTuple):
    """How a table's rolls are rigged, as dice are loaded, to ask what a cell or a modifier is worth."""

    line: int | None = None  # Every roll is made in this line.
    place: int | None = None  # Every roll lands here, along the dice.
    drm: int = 0  # Added to every roll.


class Badge(NamedTuple):
    """A mark on a cell, explained in the table's legend."""

    label: str
    symbol: str
    tone: Literal["attacker", "defender", "neutral", "doubt"] = "neutral"


@dataclass(frozen=True, eq=False)
class PrintedTable:
    """A table as it is printed: labels and texts, and how a cell is found among them.

    A *line* is what is chosen before the dice are rolled: a column, or a row if the dice run across.
    A *place* is where the dice land along a line.
    """

    key: str
    title: str
    corner: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    _: KW_ONLY
    dice: Dice | None = None
    dice_across: bool = False  # The roll picks the column, not the row.
    notes: tuple[str, ...] = ()
    headings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # If there are several rows.
    turned: bool = False  # Drawn with its rows and columns exchanged.

    def __post_init__(self) -> None:
        for label, row in zip(self.rows, self.cells, strict=True):
            if len(row) != len(self.columns):
                raise TableError(
                    f"{self.title}: row {label!r} has {len(row)} cells for {len(self.columns)} columns."
                )

    @property
    def lines(self) -> tuple[str, ...]:
        """The labels of the axis that is chosen before the dice are rolled: as a rule, the columns."""
        return self.rows if self.dice_across else self.columns

    @cached_property
    def bands(self) -> Bands:
        """The bands of the axis that the dice run along."""
        return Bands(self.columns if self.dice_across else self.rows)

    @cached_property
    def row_axis(self) -> Axis:
        """Finds the row for a key."""
        return Axis(self.rows, self.key, self.title, "row", {})

    @cached_property
    def column_axis(self) -> Axis:
        """Finds the column for a key."""
        return Axis(self.columns, self.key, self.title, "column", self.headings)

    @cached_property
    def line_axis(self) -> Axis:
        """The axis that a formula's column stands on."""
        is_plain_list = not self.dice and len(self.columns) == 1
        if self.dice_across or is_plain_list:
            return self.row_axis
        return self.column_axis

    def axes_for(self, keys: int) -> tuple[Axis, ...]:
        """The axes that so many keys go by. One key will do for a table of one row or one column."""
        if keys == 2:
            return self.row_axis, self.column_axis
        if keys == 1 and len(self.columns) == 1:
            return (self.row_axis,)
        if keys == 1 and len(self.rows) == 1:
            return (self.column_axis,)
        raise TableError(f"{self.title} takes a row and a column, like {self.key}[row, column].")

    def locate(self, key: object) -> Cell:
        """The cell for a pair of keys; on a table of one row or one column, for a single key."""
        if isinstance(key, tuple):
            return self.row_axis[key[0]], self.column_axis[key[1]]
        if len(self.columns) == 1:
            return self.row_axis[key], 0
        return 0, self.column_axis[key]

    def cell(self, line: int, place: int) -> Cell:
        """The cell in one of `lines`, at a place along the dice."""
        return (line, place) if self.dice_across else (place, line)

    def find(self, row: str | int, column: str | int = 0) -> Cell:
        """A cell, by its labels or its indices."""
        if isinstance(row, str):
            if row not in self.rows:
                raise unknown(f"{self.title} row", row, self.rows)
            row = self.rows.index(row)
        if isinstance(column, str):
            column = self.column_axis.lettered.get(column, column)
        if isinstance(column, str):
            if column not in self.columns:
                raise unknown(f"{self.title} column", column, self.columns)
            column = self.columns.index(column)
        return row, column

    def place(self, cell: Cell) -> str:
        """Where a cell is, in words."""
        row, column = cell
        return f"{self.title}, row {self.rows[row]}, column {self.columns[column]}"

    def check_place(self, cell: Cell) -> None:
        """Refuse a cell that is off the table."""
        row, column = cell
        if not (0 <= row < len(self.rows) and 0 <= column < len(self.columns)):
            raise TableError(f"{self.title} has no cell in row {row + 1}, column {column + 1}.")

    def with_places(self, changes: Changes) -> dict[Cell, str]:
        """Changes to cells, each by its indices, however it was named."""
        placed = {}
        for cell, text in changes.items():
            is_pair = isinstance(cell, tuple) and len(cell) == 2
            if not is_pair or not all(isinstance(part, str | Integral) for part in cell):
                example = self.rows[0], self.columns[0]
                raise TableError(
                    f"{self.title}: name a cell by its row and column, such as {example!r}, not {cell!r:.60}."
                )
            if not isinstance(text, str):
                raise TableError(f"{self.title}: write a cell's text in quotes, not as {text!r:.60}.")
            placed[self.find(*cell)] = text
        return placed

    @property
    def _column_headings(self) -> Sequence[Hashable]:
        """For each column, all that is printed above it."""
        if not self.headings:
            return self.columns
        return list(zip(*self.headings.values(), strict=True))

    def changes_from(self, other: PrintedTable) -> dict[Cell, str]:
        """The cells that say something else in `other`, under the same labels, and what they say there."""
        if other is self:
            return {}
        their_row = counterparts(self.rows, other.rows)
        their_column = counterparts(self._column_headings, other._column_headings)
        changes = {}
        for row, texts in enumerate(self.cells):
            for column, text in enumerate(texts):
                if row not in their_row or column not in their_column:
                    changes[row, column] = "nothing"
                    continue
                their_text = other.cells[their_row[row]][their_column[column]]
                if their_text != text:
                    changes[row, column] = their_text
        return changes


def _merge(line: Sequence[str], order: list[str]) -> None:
    """Adds what an order lacks of a line, each word beside its neighbours in the line."""
    shared = [word for word in line if word in order]
    place = order.index(shared[0]) if shared else len(order)
    for word in line:
        if word not in order:
            order.insert(place, word)
        place = order.index(word) + 1


def counterparts(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> dict[int, int]:
    """Where each of our labels stands among theirs: under the same name, or renamed in its place."""
    places = {}
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    for change, start, end, their_start, their_end in matcher.get_opcodes():
        same_length = end - start == their_end - their_start
        for opposite, index in enumerate(range(start, end), their_start):
            if change == "equal":
                places[index] = opposite
            elif ours[index] in theirs:
                places[index] = theirs.index(ours[index])
            elif same_length and theirs[opposite] not in ours:
                places[index] = opposite
    return places


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(PrintedTable):
    """A printed table as a rule uses it: each cell is read into a value, to be looked up or rolled for."""

    # One notation for all cells, or one for each named column. Cells with none are for reference.
    notation: Notation | Mapping[str, Notation] | None = None
    marked: Callable[[object, Cell, str], object] | None = None  # Adds what a cell means by where it stands.
    explain: Callable[[object], str] | None = None
    badges: Mapping[Cell, Badge] = field(default_factory=dict)
    badge_of: Callable[[object], Badge | None] | None = None

    load: Load = field(init=False, repr=False, default=Load())
    values: tuple[tuple[object, ...], ...] = field(init=False, repr=False)
    _places: dict[int, Sequence[int]] = field(init=False, repr=False, default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        values = tuple(map(self._read_row, range(len(self.rows))))
        object.__setattr__(self, "values", values)
        if self.badge_of:
            object.__setattr__(self, "badges", self.badged(self.badge_of))

    # What the cells mean

    def notation_of(self, column: int) -> Notation | None:
        """What reads a column's cells. None for a column that is only for reference."""
        if isinstance(self.notation, Mapping):
            return self.notation.get(self.columns[column])
        return self.notation

    def _read_row(self, row: int) -> tuple[object, ...]:
        return tuple(self._read((row, column), text) for column, text in enumerate(self.cells[row]))

    def _read(self, cell: Cell, text: str) -> object:
        notation = self.notation_of(cell[1])
        value: object = text
        try:
            if notation:
                value = notation(text)
            if self.marked:
                value = self.marked(value, cell, text)
        except TableError as error:
            raise TableError(f"{self.place(cell)}: cannot read {text!r}. {error}") from None
        return value

    def _valued_cells(self) -> Iterator[tuple[Cell, object]]:
        for row, values in enumerate(self.values):
            for column, value in enumerate(values):
                yield (row, column), value

    def value(self, row: str | int, column: str | int = 0) -> object:
        """What a cell is worth, by its labels or its indices."""
        down, across = self.find(row, column)
        return self.values[down][across]

    def meaning(self, cell: Cell) -> str:
        """What a cell says, in words."""
        row, column = cell
        if self.explain and self.notation_of(column):
            return self.explain(self.values[row][column])
        return f"{self.rows[row]}, {self.columns[column]}: {self.cells[row][column]}"

    def badged(self, badge_of: Callable[[object], Badge | None]) -> dict[Cell, Badge]:
        """The badge of each cell whose value gets one."""
        return {cell: badge for cell, value in self._valued_cells() if (badge := badge_of(value))}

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
    def result_order(self) -> list[str]:
        """The results that are words, as they follow each other along the dice. Empty with no dice."""
        if not self.dice:
            return []
        lines = []
        for values in self.by_line:
            words = [str(value) for value in values if isinstance(value, str | Fields)]
            lines.append(list(dict.fromkeys(words)))
        order: list[str] = []
        for line in sorted(lines, key=len, reverse=True):
            _merge(line, order)
        return order

    @cached_property
    def meaningless(self) -> dict[Cell, str]:
        """The cells whose result nobody has given a meaning, and what they say."""
        return {
            cell: value.text
            for cell, value in self._valued_cells()
            if isinstance(value, Fields) and value.get("unknown")
        }

    @cached_property
    def roster(self) -> Roster:
        """The table as a list of the units that a force may have."""
        return Roster(self.title, self.rows, self.columns, self.values)

    def no_meaning(self, codes: Sequence[str]) -> NoMeaningError:
        """The error that withholds a figure which rests on these results."""
        named = ", ".join(f"“{code}”" for code in codes[:MOST_CODES_NAMED])
        if len(codes) > MOST_CODES_NAMED:
            named += " and more"
        if len(codes) == 1:
            has, them, they_mean = "has", "it", "it means"
        else:
            has, them, they_mean = "have", "them", "they mean"
        return NoMeaningError(
            f"{self.title}: {named} {has} no meaning yet, so figures that rest on {them} are withheld. "
            f"Say what {they_mean} in the table's results."
        )

    def check_meanings(self, cells: Iterable[Cell]) -> None:
        """Withhold whatever rests on these cells, if any has no meaning."""
        codes = [self.meaningless[cell] for cell in cells if cell in self.meaningless]
        if codes:
            raise self.no_meaning(list(dict.fromkeys(codes)))

    # Lookups and rolls

    def locate(self, key: object) -> Cell:
        """The cell for a key. A loaded line holds for lookups as it does for rolls."""
        row, column = super().locate(key)
        if self.load.line is None:
            return row, column
        if self.dice_across:
            return self.load.line, column
        return row, self.load.line

    @cached_property
    def lookup(self) -> dict[object, object]:
        """The value for any key that `locate` takes."""
        return _Lookups(self)

    @cached_property
    def by_line(self) -> tuple[tuple[object, ...], ...]:
        """The values of each line, along the dice."""
        if self.dice_across:
            return self.values
        return tuple(zip(*self.values, strict=True))

    def places(self, drm: int) -> Sequence[int]:
        """Where along the dice each natural total lands, lowest first. Modified rolls stop at the ends."""
        if drm not in self._places:
            self._places[drm] = self._landing_places(drm + self.load.drm)
        return self._places[drm]

    def _landing_places(self, drm: int) -> list[int]:
        dice = self.dice
        if dice is None:
            return []
        if self.load.place is not None:
            return [self.load.place] * len(dice.totals)
        if dice.by_rows:
            return [self.bands.index(total, drm) for total in dice.totals]
        if dice.by_throws:
            return [self.bands.index(dice.moved(total, drm)) for total in dice.totals]
        return self.bands.indices(dice.totals, drm)

    def roll(self, line: int = 0, drm: int = 0, *, name: str = "", side: Side | None = None) -> TableThrow:
        """Roll the table's dice in one line."""
        return self.throws[line, drm, name, side]

    @cached_property
    def throws(self) -> dict[_RollKey, TableThrow]:
        """The throw for a line and a modifier, and perhaps a name and a side."""
        return _Throws(self)

    def at(
        self, row: str | int, column: str | int = 0, *, name: str = "", side: Side | None = None
    ) -> Lookup:
        """Read a cell that earlier rolls lead to, so that it lights up with their chance."""
        return Lookup(self, self.find(row, column), name or self.title, side)

    def clear_cache(self) -> None:
        """Forget every roll and lookup that was worked out."""
        for cache in (self._places, self.throws, self.lookup, self.row_axis, self.column_axis):
            cache.clear()
        if "roster" in vars(self):
            self.roster.clear_cache()

    # Copies

    def check_edit(self, cell: Cell, text: str) -> None:
        """Refuse text that the notation cannot read, and cells that no rule reads."""
        self._read_edit(cell, text)

    def _read_edit(self, cell: Cell, text: str) -> object:
        self.check_place(cell)
        if not self.notation_of(cell[1]):
            raise TableError(f"{self.place(cell)} is for reference: no rule reads it.")
        return self._read(cell, text)

    def edited(self, changes: Mapping[Cell, str]) -> Table:
        """A copy with some cells rewritten. Only those are read again, since tuning makes thousands."""
        cells = list(self.cells)
        values = list(self.values)
        badges = dict(self.badges)
        for cell, text in changes.items():
            row, column = cell
            value = self._read_edit(cell, text)
            if text != cells[row][column]:
                badges.pop(cell, None)  # A badge speaks of what its cell said.
            if self.badge_of and (badge := self.badge_of(value)):
                badges[cell] = badge
            cells[row] = _replaced(cells[row], column, text)
            values[row] = _replaced(values[row], column, value)
        return self._copy(cells=tuple(cells), values=tuple(values), badges=badges)

    def loaded(self, *, line: int | None = None, place: int | None = None, drm: int = 0) -> Table:
        """A copy whose rolls are fixed or modified, to ask what a cell or a shift is worth."""
        return self._copy(load=Load(line, place, drm), _places={})

    def _copy(self, **changes: object) -> Table:
        """It shares what was worked out from the labels, and nothing that was from the cells."""
        table = copy(self)
        vars(table).update(changes)
        for name in ("lookup", "throws", "by_line", "meaningless", "roster"):
            vars(table).pop(name, None)
        return table


Tables = Mapping[str, Table]


def _replaced(row: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    return (*row[:index], value, *row[index + 1 :])


class _Lookups(dict[object, object]):
    """A table's values by key, each found when it is first asked for."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __missing__(self, key: object) -> object:
        if len(self) >= MOST_CACHED_KEYS:
            self.clear()
        row, column = self.table.locate(key)
        value = self[key] = self.table.values[row][column]
        return value


class _Throws(dict[_RollKey, "TableThrow"]):
    """A table's throws, each made when it is first asked for."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __missing__(self, key: _RollKey) -> TableThrow:
        if len(self) >= MOST_CACHED_ROLLS:
            self.table.clear_cache()
        throw = self[key] = TableThrow(self.table, *key)
        return throw


class TableThrow(Throw[object]):
    """A throw of a table's dice in one of its lines. Its outcomes are the cells' values."""

    __slots__ = ("_places", "line", "table")

    def __init__(self, table: Table, line: int, drm: int, name: str = "", side: Side | None = None) -> None:
        dice = table.dice
        if dice is None:
            raise TableError(f"{table.title} has no dice to roll.")
        if table.load.line is not None:
            line = table.load.line
        self.table = table
        self.line = line
        self.dice = dice
        self.drm = drm
        self.name = name or table.title
        self.side = side
        self.total = dice.ways
        self._places = table.places(drm)

        values = table.by_line[line]
        weights = self.weights = {}
        for place, ways in zip(self._places, dice.totals.values()):  # noqa: B905 - a hot loop
            value = values[place]
            if value in weights:
                weights[value] += ways
            else:
                weights[value] = ways

    @property
    def landings(self) -> dict[Cell, int]:
        """The number of ways to land on each cell."""
        landings: Counter[Cell] = Counter()
        for place, ways in zip(self._places, self.dice.totals.values(), strict=True):
            landings[self.table.cell(self.line, place)] += ways
        return landings

    def _place(self, faces: Sequence[Face]) -> int:
        totals = list(self.dice.totals)
        return self._places[totals.index(self.dice.total(faces))]

    def cell(self, faces: Sequence[Face]) -> Cell:
        """Where the throw lands when the dice show these faces."""
        return self.table.cell(self.line, self._place(faces))

    def read(self, faces: Sequence[Face]) -> object:
        return self.table.by_line[self.line][self._place(faces)]


class Lookup(Chance[object]):
    """A cell that is read with no roll of its own."""

    __slots__ = ("cell", "landings", "name", "side", "table")

    def __init__(self, table: Table, cell: Cell, name: str, side: Side | None) -> None:
        self.weights = {table.value(*cell): 1}
        self.total = 1
        self.table = table
        self.cell = cell
        self.name = name
        self.side = side
        self.landings = {cell: 1}


_BRACES = re.compile(r"\{([^{}]+)\}")
_CITATION = re.compile(r"([^\[\]]*[ ×])?(\w+)\[([^\[\]]+)\]")
_BETWEEN_CITATIONS = re.compile(r"(?<=\]), ")
_KEY = re.compile(r"""'([^']*)'|"([^"]*)"|([+-]?\d{1,9})""")
_SAYS_NOTHING = ("", "-", "none", "ne")


def _cited_cells(table: Table, written_keys: str) -> tuple[str, ...]:
    """A single key on a table of several rows and columns quotes all that its row says."""
    keys = tuple("".join(groups) for groups in _KEY.findall(written_keys))
    if len(keys) == 1 and len(table.rows) > 1:
        return table.cells[table.row_axis[keys[0]]]
    table.axes_for(len(keys))
    row, column = table.locate(keys if len(keys) > 1 else keys[0])
    return (table.cells[row][column],)


def _filled_in(braces: re.Match[str], tables: Tables) -> str:
    """The words for one pair of braces. Braces that cite no table stay as they are."""
    effects = []
    for written in _BETWEEN_CITATIONS.split(braces[1]):
        citation = _CITATION.fullmatch(written)
        if not citation or citation[2] not in tables:
            return braces[0]
        words, table_key, keys = citation.groups("")
        for text in _cited_cells(tables[table_key], keys):
            if plain(text) not in _SAYS_NOTHING and not (words + text).endswith("×1"):
                effects.append(words + mid_sentence(text))
    return ", ".join(dict.fromkeys(effects)) or "no effect"


def cited(text: str, tables: Tables) -> str:
    """A label with the cells that it cites filled in, as in `Woods ({terrain['woods']})`.

    Braces may hold several cells, each after its words. Those with no effect are left out.
    """
    if "{" not in text:
        return text
    return _BRACES.sub(lambda braces: _filled_in(braces, tables), text)
