"""A table that a rule in Python rolls on, and one call of such a rule, which notes what it reads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, count
from numbers import Integral, Real
from typing import Any, NamedTuple, NoReturn, TypeVar, cast, get_args

from explorer.gamefile.document import TableEntry
from explorer.gamefile.tables import live_table
from explorer.language.operations import written
from explorer.language.wording import cell_name, span
from explorer.model.axis import Column
from explorer.model.chance import (
    BUILD_HOOK,
    Build,
    BuildHook,
    Chance,
    Rolls,
    certain,
    combined,
    followed,
    reach,
)
from explorer.model.dice import Throw
from explorer.model.errors import InputError, unknown
from explorer.model.measures import percent
from explorer.model.notation import Fields, Word, amount, identifier, shift_words
from explorer.model.odds import Rounding
from explorer.model.sides import Side
from explorer.model.table import Cell, Lookup, Table, TableThrow
from explorer.model.working import Line, Working

T = TypeVar("T")
Read = tuple[Table, Cell]  # A cell that a rule looked up.

# A user's function names its tables itself, so only here can they learn of the edits made on the page.
_CALL: ContextVar[Call | None] = ContextVar("call", default=None)


def _exact(key: object) -> object:
    """Numbers may come from numpy, or from a division."""
    if isinstance(key, bool) or not isinstance(key, Real):
        return key
    if isinstance(key, Integral):
        return int(key)
    return Fraction(cast("float", key)).limit_denominator()


def _exact_number(number: float) -> int | Fraction:
    return cast("int | Fraction", _exact(number))


class _Meaningless(Fields):
    """A result with no meaning. A rule may pass it on as it is printed, but cannot read its fields."""

    __slots__ = ("table",)

    def __init__(self, result: Fields, table: Table) -> None:
        super().__init__(result.text, result)
        self.table = table

    def __getitem__(self, name: str) -> NoReturn:
        raise self.table.no_meaning([self.text])

    def __bool__(self) -> NoReturn:
        raise self.table.no_meaning([self.text])


def _for_python(table: Table) -> Table:
    """The table, with cells that mean in Python what they do in a formula."""
    by_place = table.marked
    meaningless: dict[str, _Meaningless] = {}

    def marked(value: object, cell: Cell, text: str) -> object:
        if by_place:
            value = by_place(value, cell, text)
        if isinstance(value, Fields) and value.get("unknown"):
            return meaningless.setdefault(value.text, _Meaningless(value, table))
        return Word(value) if type(value) is str else value

    return replace(table, marked=marked)


class OwnTable:
    """A table of your own, for a rule in Python or in formulas. `explorer.table` reads one.

    `table[row, column]` is a cell, found by label or by a number in a band. One row or column takes one key.
    Cells that are all numbers read as numbers. Where the dice can reach a code, every cell is its text.

    Example:
        >>> terrain = explorer.table("Terrain | Shift\\nClear | -\\nWoods | 1 left")
        >>> terrain["woods"]
        -1
    """

    def __init__(self, entry: TableEntry) -> None:
        self._entry = entry
        self._key = identifier(entry.title) or "table"
        self._tables: dict[str, Table] = {}  # By the key that each procedure knows it by.
        table, _ = live_table(self._key, entry, {})
        # Among codes, `-` is one more code. A formula takes it for 0, but Python could not compare the two.
        has_codes = any(isinstance(value, str) for value in chain(*table.values))
        self._python_entry = entry
        if entry.dice and entry.cells is None and has_codes:
            self._python_entry = entry.but(cells="text")

    def _named(self, key: str) -> Table:
        if key not in self._tables:
            table, _ = live_table(key, self._python_entry, {})
            self._tables[key] = _for_python(table)
        return self._tables[key]

    def _live(self) -> Table:
        """With the edits made on the page, while a rule runs."""
        if call := _CALL.get():
            return call.table(self)
        return self._named(self._key)

    def roll(
        self, column: object = None, drm: int = 0, *, name: str = "", side: Side | None = None
    ) -> Chance[Any]:
        """The cell that the table's dice reach.

        Args:
            column: A heading, a number in a heading's band, or what `odds` or `band` gave.
                Leave it out where there is only one column.
            drm: A modifier to the dice. Rolls stop at the table's ends.
            name: What the page calls this roll.
            side: `"attacker"` or `"defender"`, for the roll's colour.

        Example:
            >>> crt = explorer.table("d6 | 1:1 | 2:1\\n1-4 | AR | DR\\n5-6 | DR | DE")
            >>> crt.roll("2:1", drm=1)
            Chance('DR': 1/2, 'DE': 1/2)
        """
        table = self._live()
        if not table.dice:
            raise InputError(f'{table.title} has no dice. Give it some, like table(text, dice="2d6").')
        if column is None and len(table.lines) > 1:
            raise InputError(f"Say which column of {table.title} to roll in: {', '.join(table.lines)}.")
        if not isinstance(drm, Real) or drm % 1:
            raise InputError(f"A modifier to the dice is a whole number, not {drm!r:.60}.")
        line = 0 if column is None else table.line_axis[_exact(column)]
        return table.roll(line, int(drm), name=name, side=side)

    def odds(self, attack: float, defense: float, rounding: Rounding = "down") -> Column:
        """The column for two strengths. Adding to a column shifts it right.

        Args:
            attack, defense: The strengths.
            rounding: `"down"`, `"nearest"` or `"toward_even"`.

        Example:
            >>> crt = explorer.table("d6 | 1:1 | 2:1 | 3:1\\n1-4 | AR | DR | DE\\n5-6 | DR | DE | DE")
            >>> crt.odds(11, 4), crt.odds(11, 4) - 1
            (2:1, 1:1)
        """
        if rounding not in get_args(Rounding):
            raise unknown("rounding", rounding, get_args(Rounding))
        ours = _exact_number(attack)
        theirs = _exact_number(defense)
        column = self._live().line_axis.odds(ours, theirs, rounding)
        return _noted(f"{amount(ours)} against {amount(theirs)}", column)

    def band(self, number: float | str) -> Column:
        """The column whose heading holds a number. Adding to a column shifts it right.

        Args:
            number: A firepower, say, or a difference. A heading gives its own column.

        Example:
            >>> fire = explorer.table("d6 | 1-2 | 3-5 | 6+\\n1-4 | - | 1 | 2\\n5-6 | 1 | 2 | 3")
            >>> fire.band(4) + 1
            6+
        """
        axis = self._live().line_axis
        if isinstance(number, str):
            return _noted(number, axis.column(number))
        exact = _exact_number(number)
        return _noted(amount(exact), axis.column(exact))

    def __getitem__(self, key: object) -> Any:
        table = self._live()
        keys = tuple(map(_exact, key if isinstance(key, tuple) else [key]))
        table.axes_for(len(keys))
        cell = table.locate(keys if len(keys) > 1 else keys[0])
        if call := _CALL.get():
            call.reads.append((table, cell))
        return table.value(*cell)

    __iter__ = None  # Or Python would read it by number for ever, since numbers stop at the ends.

    def __repr__(self) -> str:
        return str(self._entry.grid).rstrip()


def _noted(how: str, column: Column) -> Column:
    """Tells the running rule's working how a column was found."""
    if call := _CALL.get():
        call.columns.setdefault(column.axis.table, {})[how] = column
    return column


class Call:
    """One call of a rule: the tables that stand in for its own, and what it looks up in them."""

    def __init__(self, tables: Mapping[OwnTable, Table]) -> None:
        outer = _CALL.get()  # One rule may call another.
        self.tables: dict[OwnTable, Table] = dict(tables)
        if outer:
            self.tables.update(outer.tables)
        self.reads: list[Read] = []
        self.columns: dict[str, dict[str, Column]] = {}  # For each table, how each column was found.

    def table(self, own: OwnTable) -> Table:
        """The table that stands in for one of the rule's. One that was not foreseen gets a key now."""
        if own not in self.tables:
            taken = {table.key for table in self.tables.values()}
            numbered = (f"{own._key}_{number}" for number in count(2))
            key = next(key for key in chain([own._key], numbered) if key not in taken)
            self.tables[own] = own._named(key)
        return self.tables[own]

    @contextmanager
    def running(self, hook: BuildHook) -> Iterator[None]:
        """Within it, tables report to this call, and `then`, `map` and `combine` go through `hook`."""
        call_token = _CALL.set(self)
        hook_token = BUILD_HOOK.set(hook)
        try:
            yield
        finally:
            _CALL.reset(call_token)
            BUILD_HOOK.reset(hook_token)

    def _with_reads(self, rule: Callable[..., T], *values: object) -> tuple[T, tuple[Read, ...]]:
        """What a rule gives, and the cells that it looks up meanwhile."""
        earlier = self.reads
        self.reads = []
        try:
            with self.running(self.watch):
                result = rule(*values)
            return result, tuple(dict.fromkeys(self.reads))
        finally:
            self.reads = earlier

    def _follow(self, rule: Callable[..., object], value: object) -> object:
        branch, reads = self._with_reads(rule, value)
        if not isinstance(branch, Chance):
            return branch  # For `followed` to refuse.
        return _after_reads(branch, reads)

    def watch(self, build: Build, rule: Callable[..., object], rolls: Rolls) -> Chance[object]:
        """A `BuildHook` that joins each cell read after a roll to that roll, to light with its chance."""
        if build is followed:
            return followed(partial(self._follow, rule), rolls)
        chance, reads = self._with_reads(build, rule, rolls)
        if not reads:
            return chance
        # Only a rule that does read cells is run again, to learn which rolls lead to which.
        with_reads = combined(partial(self._with_reads, rule), rolls)
        return followed(_result_after_reads, (with_reads,))


def _after_reads(branch: Chance[object], reads: tuple[Read, ...]) -> Chance[object]:
    """The same chances, with the reading of some cells among their parts."""
    if not reads:
        return branch
    lookups = [table.at(*cell) for table, cell in reads]
    return combined(lambda *values: values[-1], (*lookups, branch))


def _result_after_reads(pair: tuple[object, tuple[Read, ...]]) -> Chance[object]:
    result, reads = pair
    return _after_reads(certain(result), reads)


class _RollName(NamedTuple):
    """Rolls that agree in all this share one line of the working."""

    name: str
    side: Side | None
    table: Table | None
    is_lookup: bool


def _rolls_by_name(chance: Chance[object]) -> dict[_RollName, dict[Chance[object], int]]:
    """Each throw and lookup inside `chance`, with its weight."""
    rolls: dict[_RollName, dict[Chance[object], int]] = {}
    for roll, weight in reach(chance).items():
        if isinstance(roll, Throw | Lookup):
            table = roll.table if isinstance(roll, TableThrow | Lookup) else None
            name = _RollName(roll.name, roll.side, table, isinstance(roll, Lookup))
            rolls.setdefault(name, {})[roll] = weight
    return rolls


def _add_column(line: Line, table: Table, rolled_in: list[int], call: Call, working: Working) -> None:
    """How the column was found, any shift, and where the dice are rolled."""
    found = call.columns.get(table.key, {})
    is_one_column = len(set(rolled_in)) == 1
    before_shifts = None
    if is_one_column and len(found) == 1:
        ((how, column),) = found.items()
        before_shifts = column.index
        line.add(how, table)
        if before_shifts != rolled_in[0]:
            line.add(str(column), table)
            line.add(shift_words(rolled_in[0] - column.place), table)
    columns = [table.line_axis.printed[index] for index in rolled_in]
    line.add(span(columns, str), table, final=True)
    if is_one_column:
        working.select(table, rolled_in[0], before_shifts)


def _dice_words(throws: Sequence[Throw[object]]) -> str:
    words = span([str(throw.dice) for throw in throws], str)
    drms = [throw.drm or 0 for throw in throws]
    if any(drms):
        words += " " + span(drms, partial(written, signed=True))
    return words


def _add_reads(reads: Iterable[Read], working: Working) -> None:
    """A line for each table that was looked up before any dice."""
    lines: dict[str, Line] = {}
    for table, cell in dict.fromkeys(reads):
        working.used.setdefault(table.key, set()).add(cell)
        if table.key not in lines:
            lines[table.key] = working.line(table.title)
        row, column = cell
        lines[table.key].add(f"{cell_name(table, cell)}: {table.cells[row][column]}", table)


def working_of(call: Call, chance: Chance[object]) -> tuple[Working, dict[str, Table]]:
    """The working, and every table that took part."""
    tables = {table.key: table for table in call.tables.values()}
    working = Working()
    _add_reads(call.reads, working)
    for (name, side, table, is_lookup), rolls in _rolls_by_name(chance).items():
        line = working.line(name, side, chain=True)
        if table:
            tables.setdefault(table.key, table)
        if is_lookup:
            cells = [cell_name(roll.table, roll.cell) for roll in rolls if isinstance(roll, Lookup)]
            words = span(cells, str)
        else:
            if table and len(table.lines) > 1:
                rolled_in = [roll.line for roll in rolls if isinstance(roll, TableThrow)]
                _add_column(line, table, rolled_in, call, working)
            words = _dice_words([roll for roll in rolls if isinstance(roll, Throw)])
        share = Fraction(sum(rolls.values()), chance.total)
        if share < 1:
            words += f" ({percent(share)} of rolls)"
        line.add(words, table or "")
    return working, tables
