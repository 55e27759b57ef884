"""Movement: a path hex by hex through snow or mud, against an allowance."""

from fractions import Fraction
from typing import Annotated, NamedTuple

from explorer.core.chance import certain
from explorer.core.inputs import Choice, Flag, Needs, Number, Path
from explorer.core.measures import Outcome, amount_of
from explorer.core.movement import MARCH_HEADLINES, MARCH_PLOT, Charge, march
from explorer.core.procedure import Procedure
from explorer.core.table import Table, Tables, by_key
from explorer.core.working import Working
from explorer.games.korsun import charts, rulings
from explorer.games.korsun.charts import Toll

_UNITS = {"infantry": "Infantry", "mechanised": "Mechanised"}
_WEATHER = {"snow": "Snow", "mud": "Mud"}
_TERRAIN = {"clear": "Clear", "forest": "Forest", "marsh": "Marsh (no mech off the road)", "hill": "Hill"}
_SETTLEMENTS = {"none": "None", "village": "Village (infantry 1)", "city": "City (1)"}
_HEXSIDES = {
    "none": "None",
    "stream": "Stream (mech +1)",
    "river": "River (+1; mech +3 or 1 AP)",
    "bridge": "Bridge (mech +2)",
    "dnepr": "Dnepr (impassable)",
}
_ON_ROAD = Needs(lambda step: step.road, "it matters only on a road")


class Step(NamedTuple):
    terrain: Annotated[str, Choice("Terrain", _TERRAIN)] = "clear"
    settlement: Annotated[str, Choice("Settlement", _SETTLEMENTS)] = "none"
    hexside: Annotated[str, Choice("Hexside crossed", _HEXSIDES)] = "none"
    road: Annotated[bool, Flag("Along a road")] = False
    shared: Annotated[bool, Flag("Another unit is in the hex", needs=_ON_ROAD)] = False


class Move(NamedTuple):
    unit: Annotated[str, Choice("Unit", _UNITS)] = "infantry"
    weather: Annotated[str, Choice("Weather", _WEATHER)] = "snow"
    allowance: Annotated[int, Number("Movement allowance", 1, 20, help=rulings.ALLOWANCE.says)] = 8
    path: Annotated[tuple[Step, ...], Path("Path", Step)] = (Step(),)


class Journey(NamedTuple):
    cost: Annotated[Fraction, Outcome("Cost of the whole path")]
    points_left: Annotated[Fraction, Outcome("Points left where it stops")]
    steps_made: Annotated[int, Outcome("Steps within the allowance")]
    points_short: Annotated[Fraction, Outcome("Points short")]
    action_points: Annotated[int, Outcome("Action points spent")]


def _hex_row(step: Step, table: Table[Toll], column: str) -> str:
    """The row that prices the hex itself."""
    row = step.terrain.title()
    if step.settlement != "none" and not table.value(step.settlement.title(), column).as_terrain:
        row = step.settlement.title()
    road, ground = table.value("Road", column), table.value(row, column).points
    if not step.road or road.points is None or (road.only_alone and step.shared):
        return row
    return "Road" if ground is None or road.points <= ground else row


def assess(move: Move, tables: Tables, working: Working) -> Journey:
    table = tables["terrain_movement"]
    column = f"{'Infantry' if move.unit == 'infantry' else 'Mech'}, {move.weather}"
    steps, crossings = [], []
    for number, step in enumerate(move.path, 1):
        replaced = step.road or step.settlement != "none"
        rows = [(_hex_row(step, table, column), rulings.ROADS if replaced else None)]
        rows += [(step.hexside.title(), None)] if step.hexside != "none" else []
        charges = []
        for row, ruling in rows:
            toll = working.read(table, row, column)
            if toll.action_points:
                crossings.append((number, row, toll.action_points))
                row, ruling = f"{row}, for {toll.action_points} AP", rulings.MUD_CROSSING
            # A hexside that goes by the other terrain adds nothing to it.
            charges.append(Charge(row, Fraction(0) if toll.as_terrain else toll.points, table, ruling))
        steps.append(charges)
    made = march(steps, move.allowance, working)

    line = working.line("Action points")
    spent = working.read(tables["actions"], "Movement")
    line.add(f"movement: {spent}", tables["actions"])
    for number, row, points in crossings:
        if number <= made.steps_made:
            line.add(f"{row.lower()} at step {number}: {points}", table, rulings.MUD_CROSSING)
            spent += points
    line.add(f"{spent} AP", final=True)
    return Journey(*made, spent)


_TO_THE_RIVER = [{"road": True}, {"terrain": "forest", "road": True}, {"hexside": "river"}]

movement = Procedure(
    key="movement",
    title="Movement",
    situation=Move,
    outcome=Journey,
    assess=assess,
    roll=lambda journey, _: certain(journey),
    tables=by_key(charts.TERRAIN_MOVEMENT, charts.ACTIONS),
    headlines=(*MARCH_HEADLINES[:3], amount_of("action_points", "Action points spent")),
    plots=(MARCH_PLOT,),
    examples={
        "Tanks to the river in mud": {"unit": "mechanised", "weather": "mud", "path": _TO_THE_RIVER},
        "The same road in snow": {"unit": "mechanised", "path": _TO_THE_RIVER},
        "Infantry across country": {
            "weather": "mud",
            "allowance": 6,
            "path": [
                {},
                {"terrain": "hill", "settlement": "village"},
                {"hexside": "river"},
                {"terrain": "marsh"},
            ],
        },
    },
    rulings=(rulings.ALLOWANCE, rulings.ROADS, rulings.MUD_CROSSING),
)
