"""The ladder of statuses, and the cohesion check that every procedure shares."""

from functools import lru_cache
from typing import NamedTuple

from explorer.core.bands import Bands
from explorer.core.chance import Chance
from explorer.core.inputs import Choice, Group, Number
from explorer.core.sides import Side
from explorer.core.table import Table, Tables
from explorer.core.working import Line, Working
from explorer.games.custoza import charts

ROUTED = "routed"
STATUSES = {
    "good_order": "Good order",
    "shaken": "Shaken",
    "disordered": "Disordered",
    "disorganized": "Disorganized",
    ROUTED: "Routed",
}
RUNGS = tuple(STATUSES)
_STARTING = {
    status: f"{STATUSES[status]} (-{rung})" if rung else STATUSES[status]
    for rung, status in enumerate(RUNGS[:-1])
}


class Checked(NamedTuple):
    failed_by: int
    levels: int


def cohesion_input(group: Group) -> Number:
    return Number(
        "Cohesion", 4, 10, group=group, help="As printed on the counter. Status lowers it to the CCV."
    )


def status_input(group: Group) -> Choice:
    return Choice("Status", _STARTING, group=group, slider=True)


def worsen(status: str, levels: int) -> str:
    return RUNGS[min(RUNGS.index(status) + levels, len(RUNGS) - 1)]


def current_cohesion(cohesion: int, status: str, tables: Tables, working: Working) -> int:
    """The CCV: printed cohesion, lowered by status."""
    change: int = working.read(tables["status"], STATUSES[status])
    return cohesion + change


def ccv_words(cohesion: int, status: str, ccv: int) -> str:
    return f"CCV {ccv}" if ccv == cohesion else f"CCV {ccv} ({cohesion}, {STATUSES[status].lower()})"


def troubles(road: bool, collapsed: bool, weary: bool, line: Line, tables: Tables, working: Working) -> int:
    """The modifiers that a unit brings to any check."""
    conditions = {"Road movement": road, "Formation collapsed": collapsed, "Exhausted or fatigued": weary}
    return working.add_up(line, tables["check_modifiers"], conditions)


# A sweep meets the same few checks over and over.
@lru_cache(maxsize=512)
def check(ccv: int, drm: int, effects: Table[int], name: str, side: Side | None = None) -> Chance[Checked]:
    failures = Bands(effects.columns[1:])

    def effect(failed_by: int) -> Chance[Checked]:
        column = 1 + failures.index(failed_by) if failed_by else 0
        return effects.at(0, column, name=name, side=side).map(lambda levels: Checked(failed_by, levels))

    return charts.DICE.roll(drm, name=name, side=side).map(lambda total: max(total - ccv, 0)).then(effect)
