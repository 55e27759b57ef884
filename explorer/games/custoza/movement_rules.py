"""Movement: a path hex by hex, and the checks and status losses that it forces."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Annotated, NamedTuple

from explorer.core.chance import Chance, certain
from explorer.core.errors import Prohibited
from explorer.core.inputs import Choice, Flag, Group, Number, Path
from explorer.core.measures import Favour, Outcome, chance_of
from explorer.core.movement import MARCH_HEADLINES, MARCH_PLOT, Charge, March, march
from explorer.core.notation import plural
from explorer.core.plots import Rungs, Track
from explorer.core.procedure import Procedure
from explorer.core.rulings import Ruling
from explorer.core.table import Tables, by_key
from explorer.core.working import Working
from explorer.games.custoza import charts, rulings
from explorer.games.custoza.cohesion import (
    ROUTED,
    RUNGS,
    STATUSES,
    ccv_words,
    check,
    cohesion_input,
    current_cohesion,
    status_input,
    troubles,
    worsen,
)

_UNIT = Group("Unit")
_ARMS = {"infantry": "Infantry", "cavalry": "Cavalry", "artillery": "Artillery"}
_TERRAIN = {
    "clear": "Clear (1; guns 2)",
    "cultivated": "Cultivated (2; guns 3)",
    "cornfield": "Cornfield (2; guns 3)",
    "village": "Village (1; has minor roads)",
    "fortress": "Fortress (1)",
    "woods": "Woods (2)",
    "marsh": "Marsh (3, check)",
    "mincio": "Mincio (by a bridge only)",
    "lake": "Lake (prohibited)",
}
_ROADS = {"none": "None", "minor": "Minor road (1/2)", "major": "Major road (1/3)"}
_CROSSINGS = {
    "none": "None",
    "stream": "Stream (+1; a ford on a road)",
    "ford": "Ford (free in road movement)",
    "bridge": "Bridge (road movement only)",
    "tione": "Tione (+1, check; cavalry +2, S1)",
}
_ROAD_SLOPES = {"count": "Slopes still count", "cancelled": "The road cancels them"}
_CLIMB = Number(
    "Levels climbed", -3, 3, capped=True, help="Two or more at once, up or down, is a steep slope."
)


class Step(NamedTuple):
    terrain: Annotated[str, Choice("Terrain", _TERRAIN)] = "clear"
    road: Annotated[str, Choice("Road followed", _ROADS)] = "none"
    crossing: Annotated[str, Choice("Water crossed", _CROSSINGS)] = "none"
    climb: Annotated[int, _CLIMB] = 0


class Move(NamedTuple):
    arm: Annotated[str, Choice("Arm", _ARMS, group=_UNIT)] = "infantry"
    allowance: Annotated[
        int, Number("Movement allowance", 1, 20, group=_UNIT, help=rulings.ALLOWANCE.says)
    ] = 6
    cohesion: Annotated[int, cohesion_input(_UNIT)] = 8
    status: Annotated[str, status_input(_UNIT)] = "good_order"
    road_movement: Annotated[bool, Flag("Road movement (checks +2)", group=_UNIT)] = False
    collapsed: Annotated[bool, Flag("Formation collapsed (checks +2)", group=_UNIT, rare=True)] = False
    exhausted: Annotated[bool, Flag("Exhausted or fatigued (checks +2)", group=_UNIT, rare=True)] = False
    path: Annotated[tuple[Step, ...], Path("Path", Step)] = (Step(),)
    road_slopes: Annotated[str, Choice("Slopes along a road", _ROAD_SLOPES, ruling=rulings.ROADS)] = "count"


class Arrival(NamedTuple):
    cost: Annotated[Fraction, Outcome("Cost of the whole path")]
    points_left: Annotated[Fraction, Outcome("Points left where it stops")]
    steps_made: Annotated[int, Outcome("Steps within the allowance")]
    points_short: Annotated[Fraction, Outcome("Points short")]
    final_status: Annotated[str, Outcome("Status", names=STATUSES)]
    levels_lost: Annotated[int, Outcome("Status levels lost")]


class Feature(NamedTuple):
    """A row of the terrain chart that a step meets."""

    row: str
    ruling: Ruling | None = None
    times: int = 1


class Hazard(NamedTuple):
    step: int
    row: str
    check: bool
    levels: int

    @property
    def name(self) -> str:
        return f"Step {self.step}, {self.row.partition(',')[0]}"


class Route(NamedTuple):
    march: March
    hazards: tuple[Hazard, ...]
    cohesion: int
    status: str
    drm: int


def _features(move: Move, step: Step, number: int) -> Iterator[Feature]:
    bridge = step.crossing == "bridge"
    if bridge and not move.road_movement:
        raise Prohibited(f"Step {number} cannot be made: a bridge can be entered only in road movement.")
    road = "minor" if step.road == "none" and (bridge or step.terrain == "village") else step.road
    barred = step.terrain == "lake" or (step.terrain == "mincio" and not bridge)
    by_road = move.road_movement and road != "none" and not barred
    yield Feature(f"{road.title()} road", rulings.ROADS) if by_road else Feature(step.terrain.title())

    if step.crossing == "ford" or (step.crossing == "stream" and step.road != "none"):
        yield Feature("Ford" if move.road_movement else "Stream", rulings.FORDS)
    elif step.crossing != "none":
        yield Feature(step.crossing.title(), rulings.BRIDGES if bridge else None)

    if step.climb and not (by_road and move.road_slopes == "cancelled"):
        ruling = rulings.ROADS if by_road else None
        if step.climb > 1:
            yield Feature("Steep up, each level", ruling, step.climb)
        else:
            yield Feature({1: "Slope up", -1: "Slope down"}.get(step.climb, "Steep down"), ruling)


def assess(move: Move, tables: Tables, working: Working) -> Route:
    table = tables["terrain_movement"]
    steps, hazards = [], []
    for number, step in enumerate(move.path, 1):
        charges = []
        for row, ruling, times in _features(move, step, number):
            points, checks, levels = working.read(table, row, _ARMS[move.arm])
            label = row.replace("each level", plural(times, "level"))
            charges.append(Charge(label, None if points is None else points * times, table, ruling))
            hazards += [Hazard(number, row, checks, levels)] if checks or levels else []
        steps.append(charges)
    made = march(steps, move.allowance, working)

    met = tuple(hazard for hazard in hazards if hazard.step <= made.steps_made)
    line = working.line("On the way")
    for hazard in met:
        effects = ["a check"] if hazard.check else []
        effects += [f"{plural(hazard.levels, 'status level')} lost"] if hazard.levels else []
        line.add(f"{hazard.name}: {' and '.join(effects)}", table, rulings.MARCH_CHECKS)
    drm = 0
    if any(hazard.check for hazard in met):
        line = working.line("Each check")
        ccv = current_cohesion(move.cohesion, move.status, tables, working)
        line.add(f"starts at {ccv_words(move.cohesion, move.status, ccv)}", tables["status"], rulings.PASSING)
        drm = troubles(move.road_movement, move.collapsed, move.exhausted, line, tables, working)
        line.add(f"2d6 {drm:+}", ruling=rulings.TWO_DICE, final=True)
    return Route(made, met, move.cohesion, move.status, drm)


def roll(route: Route, tables: Tables) -> Chance[Arrival]:
    def meet(hazard: Hazard, status: str) -> Chance[str]:
        after = worsen(status, hazard.levels)
        if after == ROUTED or not hazard.check:
            return certain(after)
        ccv = route.cohesion + tables["status"].value(STATUSES[after])
        return check(ccv, route.drm, tables["check_effects"], hazard.name).map(
            lambda checked: worsen(after, checked.levels)
        )

    statuses = certain(route.status)
    for hazard in route.hazards:
        statuses = statuses.then(partial(meet, hazard))
    start = RUNGS.index(route.status)
    return statuses.map(lambda status: Arrival(*route.march, status, RUNGS.index(status) - start))


movement = Procedure(
    key="movement",
    title="Movement",
    situation=Move,
    outcome=Arrival,
    assess=assess,
    roll=roll,
    tables=by_key(charts.TERRAIN_MOVEMENT, charts.CHECK_EFFECTS, charts.STATUS, charts.CHECK_MODIFIERS),
    headlines=(
        *MARCH_HEADLINES[:3],
        chance_of(lambda arrival: not arrival.levels_lost, "Keeps its status"),
    ),
    plots=(Rungs("The status it arrives in", (Track("status", "final_status"),)), MARCH_PLOT),
    examples={
        "Over the Tione and up the ridge": {
            "allowance": 7,
            "path": [{}, {"crossing": "tione"}, {"climb": 2}],
        },
        "By road over the Mincio": {
            "allowance": 4,
            "road_movement": True,
            "path": [
                {"road": "major"},
                {"terrain": "mincio", "road": "major", "crossing": "bridge"},
                {"terrain": "village"},
                {"terrain": "woods", "road": "minor", "climb": 1},
            ],
        },
        "Cavalry through the marsh": {
            "arm": "cavalry",
            "allowance": 8,
            "path": [{"crossing": "tione"}, {"terrain": "marsh"}, {}],
        },
        "Guns across the fields": {
            "arm": "artillery",
            "path": [{}, {"terrain": "cultivated", "crossing": "stream"}, {"climb": 1}],
        },
    },
    rulings=(
        rulings.ALLOWANCE,
        rulings.ROADS,
        rulings.BRIDGES,
        rulings.FORDS,
        rulings.MARCH_CHECKS,
        rulings.TWO_DICE,
        rulings.PASSING,
    ),
    favour=Favour("the unit", "status levels lost", lambda arrival: -arrival.levels_lost),
)
