"""The ground, as assault and fire both read it."""

from collections.abc import Mapping

from explorer.core.errors import Prohibited
from explorer.core.table import Table, Tables
from explorer.core.working import Line, Working
from explorer.games.custoza import rulings


def ground_modifiers(
    table: Table[int | None], rows: Mapping[str, object], column: str, line: Line, working: Working
) -> int:
    """The sum of the rows that hold, in the Assault or the Fire column."""
    total = 0
    for row in filter(rows.get, rows):
        drm = working.read(table, row, column)
        if drm is None:
            raise Prohibited(f"The terrain chart allows no {column.lower()} here: {row}.")
        if drm:
            line.add(f"{row[0].lower()}{row[1:]}: {drm:+}", table)
        total += drm
    return total


def has_rear(terrain: str, line: Line, tables: Tables, working: Working) -> bool:
    """Whether a unit in this terrain can be taken from the rear."""
    facing: bool = working.read(tables["terrain_combat"], terrain.title(), "Facing")
    if not facing:
        line.add(f"rear ignored: no facing in a {terrain}", tables["terrain_combat"], rulings.NO_FACING)
    return facing
