"""A table that a rule in Python rolls on, and one call of such a rule, which notes what it reads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, count
from numbers import Integral, Real
from typing import Any, NoReturn, get_args

from explorer.gamefile.document import TableEntry
from explorer.gamefile.tables import live_table
from explorer.language.operations import written
from explorer.language.wording import cell_name, span
from explorer.model.axis import Column
from explorer.model.chance import BUILD_HOOK, Build, BuildHook, Chance, certain, combined, followed, reach
from explorer.model.dice import Throw
from explorer.model.errors import InputError, unknown
from explorer.model.measures import percent
from explorer.model.notation import Fields, Word, amount, identifier, shift_words
from explorer.model.odds import Rounding
from explorer.model.sides import Side
from explorer.model.table import Cell, Lookup, Table, TableThrow
from explorer.model.working import Line, Working

Read = tuple[Table, Cell]

_CALL: ContextVar[Call | None] = ContextVar("call", default=None)


def _exact(key: Any) -> Any:
    """Numbers may come from numpy, or from a division."""
    if isinstance(key, bool) or not isinstance(key, Real):
        return key
    return int(key) if isinstance(key, Integral) else Fraction(key).limit_denominator()  # type: ignore[call-overload]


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
        table = live_table(self._key, entry, {})[0]
        # Among codes, `-` is one more code. A formula takes it for 0, but Python could not compare the two.
        if entry.dice and entry.cells is None and any(isinstance(it, str) for it in chain(*table.values)):
            entry = entry.but(cells="text")
        self._named = cache(lambda key: _for_python(live_table(key, entry, {})[0]))

    def _live(self) -> Table:
        """With the edits made on the page, while a rule runs."""
        call = _CALL.get()
        return call.table(self) if call else self._named(self._key)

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
        ours, theirs = _exact(attack), _exact(defense)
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
        key = _exact(number)
        return _noted(key if isinstance(key, str) else amount(key), self._live().line_axis.column(key))

    def __getitem__(self, key: object) -> Any:
        table, keys = self._live(), tuple(map(_exact, key)) if isinstance(key, tuple) else (_exact(key),)
        table.axes_for(len(keys))
        cell = table.locate(keys if len(keys) > 1 else keys[0])
        if call := _CALL.get():
            call.reads.append((table, cell))
        return table.value(*cell)

    __iter__ = None  # Or Python would read it by number for ever, since numbers stop at the ends.

    def __repr__(self) -> str:
        return str(self._entry.grid).rstrip()


def _noted(how: str, column: Column) -> Column:
    if call := _CALL.get():
        call.columns.setdefault(column.axis.table, {})[how] = column
    return column


class Call:
    """One call of a rule: the tables that stand in for its own, and what it looks up in them."""

    def __init__(self, tables: Mapping[OwnTable, Table]) -> None:
        outer = _CALL.get()  # One rule may call another.
        self.tables: dict[OwnTable, Table] = {**tables, **(outer.tables if outer else {})}
        self.reads: list[Read] = []
        self.columns: dict[str, dict[str, Column]] = {}  # For each table, how each column was found.

    def table(self, own: OwnTable) -> Table:
        if own not in self.tables:
            taken = {each.key for each in self.tables.values()}
            keys = (f"{own._key}_{number}" if number > 1 else own._key for number in count(1))
            self.tables[own] = own._named(next(key for key in keys if key not in taken))
        return self.tables[own]

    @contextmanager
    def running(self, builder: BuildHook) -> Iterator[None]:
        call, built = _CALL.set(self), BUILD_HOOK.set(builder)
        try:
            yield
        finally:
            _CALL.reset(call)
            BUILD_HOOK.reset(built)

    def _with_reads(self, rule: Callable[..., Any], *values: Any) -> tuple[Any, tuple[Read, ...]]:
        earlier, self.reads = self.reads, []
        try:
            with self.running(self.watch):
                return rule(*values), tuple(dict.fromkeys(self.reads))
        finally:
            self.reads = earlier

    def watch(self, build: Build, rule: Callable[..., Any], rolls: tuple[Chance[Any], ...]) -> Chance[Any]:
        """A `BuildHook` that joins each cell read after a roll to that roll, to light with its chance."""
        if build is followed:
            return followed(lambda value: _after(*self._with_reads(rule, value)), rolls)
        chance, reads = self._with_reads(build, rule, rolls)
        if not reads:
            return chance  # type: ignore[no-any-return]
        told = combined(lambda *values: self._with_reads(rule, *values), rolls)
        return followed(lambda pair: _after(certain(pair[0]), pair[1]), (told,))


def _after(branch: Any, reads: tuple[Read, ...]) -> Any:
    if not reads or not isinstance(branch, Chance):
        return branch
    return combined(lambda *values: values[-1], (*(table.at(*cell) for table, cell in reads), branch))


def _column(line: Line, table: Table, lines: list[int], call: Call, working: Working) -> None:
    """How the column was found, any shift, and where the dice are rolled."""
    found = call.columns.get(table.key, {})
    reached, before = span([table.line_axis.printed[each] for each in lines], str), None
    if len(found) == 1 == len(set(lines)):
        ((how, column),) = found.items()
        line.add(how, table)
        if (before := column.index) != lines[0]:
            line.add(str(column), table)
            line.add(shift_words(lines[0] - column.place), table)
    line.add(reached, table, final=True)
    if len(set(lines)) == 1:
        working.select(table, lines[0], before)


def _dice(throws: Iterable[Throw[Any]]) -> str:
    names, drms = zip(*((str(each.dice), each.drm or 0) for each in throws), strict=True)
    return span(names, str) + (f" {span(drms, lambda drm: written(drm, signed=True))}" if any(drms) else "")


def working_of(call: Call, chance: Chance[Any]) -> tuple[Working, dict[str, Table]]:
    """The working, and every table that took part."""
    tables = {table.key: table for table in call.tables.values()}
    working, lines = Working(), dict[str, Line]()
    for table, cell in dict.fromkeys(call.reads):
        working.used.setdefault(table.key, set()).add(cell)
        line = lines[table.key] = lines.get(table.key) or working.line(table.title)
        line.add(f"{cell_name(table, cell)}: {table.cells[cell[0]][cell[1]]}", table)

    alike: dict[tuple[str, Side | None, Table | None, bool], dict[Any, int]] = {}
    for roll, weight in reach(chance).items():
        if isinstance(roll, Throw | Lookup):
            key = roll.name, roll.side, getattr(roll, "table", None), isinstance(roll, Lookup)
            alike.setdefault(key, {})[roll] = weight
    for (name, side, on, looked_up), rolls in alike.items():
        line, share = working.line(name, side, chain=True), Fraction(sum(rolls.values()), chance.total)
        if on:
            tables.setdefault(on.key, on)
        if on and not looked_up and len(on.lines) > 1:
            _column(line, on, [each.line for each in rolls if isinstance(each, TableThrow)], call, working)
        words = span([cell_name(on, each.cell) for each in rolls], str) if on and looked_up else _dice(rolls)
        line.add(words + f" ({percent(share)} of rolls)" * (share < 1), on or "")
    return working, tables
