"""The working of a rule in Python, worded from the cells that it read and the rolls that it made."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from explorer.core.chance import Chance, reach
from explorer.core.dice import Throw
from explorer.core.measures import percent
from explorer.core.notation import shift_words
from explorer.core.sides import Side
from explorer.core.table import Lookup, Table, TableThrow
from explorer.core.working import Line, Working
from explorer.rules.formulas.steps import written
from explorer.rules.formulas.telling import cell_name, span
from explorer.rules.python.tables import Call


def _column(line: Line, table: Table[Any], lines: list[int], call: Call, working: Working) -> None:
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


def working_of(call: Call, chance: Chance[Any]) -> tuple[Working, dict[str, Table[Any]]]:
    """The working, and every table that took part."""
    tables = {table.key: table for table in call.tables.values()}
    working, lines = Working(), dict[str, Line]()
    for table, cell in dict.fromkeys(call.reads):
        working.used.setdefault(table.key, set()).add(cell)
        line = lines[table.key] = lines.get(table.key) or working.line(table.title)
        line.add(f"{cell_name(table, cell)}: {table.cells[cell[0]][cell[1]]}", table)

    alike: dict[tuple[str, Side | None, Table[Any] | None, bool], dict[Any, int]] = {}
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
