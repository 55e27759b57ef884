"""Movement: a path hex by hex, against an allowance."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from explorer.core.chance import certain
from explorer.core.inputs import Choice, Flag, Needs, Number, Path
from explorer.core.movement import MARCH_HEADLINES, MARCH_PLOT, Charge, March, charge, march
from explorer.core.procedure import Procedure
from explorer.core.table import Tables, by_key
from explorer.core.working import Working
from explorer.games.galicia import charts, rulings

_MOVING = Needs(lambda step: step.action == "move", "the unit stays in its hex")
_ACTIONS = {"move": "Enter a hex", "recover": "Recover effectiveness (4)"}
_TERRAIN = {"clear": "Clear (1)", "woods": "Woods (2)", "swamp": "Swamp (prohibited)"}
_HEXSIDES = {
    "none": "None",
    "ridge": "Ridge (+2)",
    "river": "River (+2)",
    "bridge": "Bridge (+1)",
    "ridge_and_river": "Ridge and river (+4)",
    "ridge_and_bridge": "Ridge and bridge (+3)",
}
_ZONE_CHARGES = {"alone": "+2 in all", "on_top": "+2 on top of leaving and entering"}


class Step(NamedTuple):
    action: Annotated[str, Choice("Action", _ACTIONS)] = "move"
    terrain: Annotated[str, Choice("Terrain", _TERRAIN, needs=_MOVING)] = "clear"
    hexside: Annotated[str, Choice("Hexside crossed", _HEXSIDES, needs=_MOVING)] = "none"
    enemy_zone: Annotated[bool, Flag("In an enemy zone of control", needs=_MOVING)] = False


class Move(NamedTuple):
    allowance: Annotated[int, Number("Movement allowance", 1, 20, help=rulings.ALLOWANCE.says)] = 8
    starts_in_zone: Annotated[bool, Flag("Starts in an enemy zone of control")] = False
    path: Annotated[tuple[Step, ...], Path("Path", Step)] = (Step(),)
    zone_to_zone: Annotated[str, Choice("From zone to zone", _ZONE_CHARGES, ruling=rulings.ZONE_TO_ZONE)] = (
        "alone"
    )


def _charges(move: Move, tables: Tables, working: Working) -> Iterator[list[Charge]]:
    terrain, costs = tables["terrain"], tables["movement_costs"]
    in_zone = move.starts_in_zone
    for step in move.path:
        if step.action == "recover":
            yield [charge(working, costs, "Recover effectiveness")]
            continue
        rows = (step.terrain.title(), *charts.HEXSIDE_ROWS[step.hexside])
        charges = [charge(working, terrain, row, "MP cost") for row in rows]
        between_zones = in_zone and step.enemy_zone
        if between_zones:
            charges.append(charge(working, costs, "Zone to zone", ruling=rulings.ZONE_TO_ZONE))
        if not between_zones or move.zone_to_zone == "on_top":
            charges += [charge(working, costs, "Leave an enemy zone")] if in_zone else []
            charges += [charge(working, costs, "Enter an enemy zone")] if step.enemy_zone else []
        in_zone = step.enemy_zone
        yield charges


def assess(move: Move, tables: Tables, working: Working) -> March:
    return march(_charges(move, tables, working), move.allowance, working)


movement = Procedure(
    key="movement",
    title="Movement",
    situation=Move,
    outcome=March,
    assess=assess,
    roll=lambda march, _: certain(march),
    tables=by_key(charts.TERRAIN, charts.MOVEMENT_COSTS),
    headlines=MARCH_HEADLINES,
    plots=(MARCH_PLOT,),
    examples={
        "Over the bridge to contact": {
            "path": [{}, {"terrain": "woods", "hexside": "bridge"}, {"hexside": "ridge", "enemy_zone": True}]
        },
        "Fall back and recover": {
            "starts_in_zone": True,
            "path": [{}, {"terrain": "woods"}, {"action": "recover"}],
        },
        "Along the enemy's front": {"starts_in_zone": True, "path": [{"enemy_zone": True}] * 3},
    },
    rulings=(rulings.ZONE_TO_ZONE, rulings.ALLOWANCE),
)
