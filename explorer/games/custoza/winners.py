"""Who wins on each cell of the Assault Table: a stand-in for the chart's lost colours."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from explorer.core.sides import ATTACKER, DEFENDER, DRAW
from explorer.core.table import Badge, Cell, Table
from explorer.games.custoza import charts
from explorer.games.custoza.charts import AssaultResult

CONTESTED = "contested"
_BADGES = {
    ATTACKER: Badge("Attacker wins outright", "▲", "attacker"),
    DEFENDER: Badge("Defender wins outright", "▼", "defender"),
    DRAW: Badge("Drawn", "=", "neutral"),
    CONTESTED: Badge("Left to a check", "?", "doubt"),
}
# The row where each printed column turns from the defender to the attacker.
_TURNING_ROWS = [
    next(row for row, result in enumerate(column) if result.contested or result.attacker == result.defender)
    for column in zip(*charts.ASSAULT.values, strict=True)
]


class Colours(NamedTuple):
    winners: Mapping[Cell, str]
    badges: Mapping[Cell, Badge]
    heaviest_loss: int


def _winner(result: AssaultResult, row: int, column: int, close_draws: bool) -> str:
    if result.contested:
        return CONTESTED
    # This agrees with position on the printed table, and lets an edited cell change hands.
    if any(result.attacker) != any(result.defender):
        return DEFENDER if any(result.attacker) else ATTACKER
    if close_draws or row == _TURNING_ROWS[column]:
        return DRAW
    return DEFENDER if row < _TURNING_ROWS[column] else ATTACKER


@lru_cache(maxsize=16)
def colours(table: Table[AssaultResult], close_draws: bool) -> Colours:
    winners = {
        (row, column): _winner(result, row, column, close_draws)
        for row, results in enumerate(table.values)
        for column, result in enumerate(results)
    }
    heaviest = max(max(each.attacker.loss, each.defender.loss) for row in table.values for each in row)
    return Colours(winners, {cell: _BADGES[winner] for cell, winner in winners.items()}, heaviest)


MARKED_ASSAULT = replace(charts.ASSAULT, badges=colours(charts.ASSAULT, False).badges)
