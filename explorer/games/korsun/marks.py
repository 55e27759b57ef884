"""The marks on the CRT: the cells that had to be guessed, and those the user calls breakthroughs."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from explorer.core.table import Badge, Cell, Table
from explorer.games.korsun import charts
from explorer.games.korsun.charts import CombatResult

_BREAKTHROUGH = Badge("Breakthrough", "»", "attacker")
_BOTH = Badge("Breakthrough, on an uncertain cell", "»?", "doubt")


class Marks(NamedTuple):
    uncertain: frozenset[Cell]
    badges: Mapping[Cell, Badge]


@lru_cache(maxsize=16)
def marks(crt: Table[CombatResult]) -> Marks:
    # A lost cell that the user has given another result is no longer our guess.
    uncertain = frozenset(
        cell
        for cell in charts.LOST_CELLS
        if crt.value(*cell)._replace(breakthrough=False) == charts.CRT.value(*cell)
    )
    breakthroughs = {
        (row, column): _BOTH if (row, column) in uncertain else _BREAKTHROUGH
        for row, results in enumerate(crt.values)
        for column, result in enumerate(results)
        if result.breakthrough
    }
    return Marks(uncertain, dict.fromkeys(sorted(uncertain), charts.UNCERTAIN) | breakthroughs)
