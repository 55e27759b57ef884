"""Fire: 2d6 in the column of the firing strength."""

from math import ceil
from typing import Annotated, NamedTuple

from explorer.core.chance import Chance
from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO, GROUND, Choice, Column, Flag, Group, Needs, Number
from explorer.core.measures import Favour, Outcome, chance_of, mean_of
from explorer.core.notation import amount, shift_words
from explorer.core.plots import Bars, Curve, Rungs, Track
from explorer.core.procedure import Procedure
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.core.table import Tables, by_key
from explorer.core.working import Working
from explorer.games.custoza import charts, rulings
from explorer.games.custoza.charts import Harm
from explorer.games.custoza.cohesion import (
    ROUTED,
    RUNGS,
    STATUSES,
    ccv_words,
    cohesion_input,
    current_cohesion,
    status_input,
    worsen,
)
from explorer.games.custoza.ground import ground_modifiers, has_rear

_FIRER = Group("Firer", ATTACKER)
_TARGET = Group("Target", DEFENDER)
_GUNS = Needs(lambda fire: fire.firer_type == "artillery", "range shifts artillery only")
_LINE = Needs(lambda fire: fire.firer_type == "line_infantry", "only line infantry is halved")
_APART = Needs(
    lambda fire: fire.firer_type != "artillery" or fire.distance > 1, "no hex lies between at a range of 1"
)

_FIRERS = {
    "line_infantry": "Line infantry (reacts at half)",
    "light_infantry": "Light infantry",
    "artillery": "Artillery (shifted by range)",
}
_FIRER_STATUSES = {
    "good_order": "Good order",
    "shaken": "Shaken (no effect)",
    "disordered": "Disordered (-1)",
    "disorganized": "Disorganized (-2)",
}
_TARGETS = {
    "line_infantry": "Line infantry",
    "light_infantry": "Light infantry (-2)",
    "cavalry": "Cavalry (+2)",
    "square": "Square (+2)",
    "artillery": "Artillery (no effect)",
}
_TERRAIN = {
    "clear": "Clear (no effect)",
    "cultivated": "Cultivated (no effect)",
    "cornfield": "Cornfield (-1)",
    "village": "Village (-2, no rear)",
    "fortress": "Fortress (-4, no rear)",
    "woods": "Woods (-1)",
    "marsh": "Marsh (no effect)",
    "mincio": "Mincio (no effect)",
    "lake": "Lake (prohibited)",
}
_BETWEEN = {
    "none": "Nothing",
    **{row: f"{row.title()} (no effect)" for row in ("clear", "cultivated", "marsh", "mincio", "lake")},
    **{row: f"{row.title()} (blocks sight)" for row in ("cornfield", "village", "fortress", "woods")},
}
_COLUMN = Column(
    "Strength column",
    table="fire",
    strength="strength",
    replaces=("strength", "reaction", "firer_type", "distance"),
    idles=("strength", "reaction"),
    help="Pick the final column yourself, here or by clicking its heading.",
)
_RANGE = Number(
    "Range in hexes", 1, 5, capped=True, group=_FIRER, needs=_GUNS, help="1 right at 1 hex; 1 left at 4 or 5."
)


class Fire(NamedTuple):
    column: Annotated[str, _COLUMN] = AUTO

    strength: Annotated[int, Number("Firing strength", 1, 30, group=_FIRER)] = 8
    firer_type: Annotated[str, Choice("Type", _FIRERS, group=_FIRER)] = "line_infantry"
    firer_status: Annotated[str, Choice("Status", _FIRER_STATUSES, group=_FIRER, slider=True)] = "good_order"
    distance: Annotated[int, _RANGE] = 1
    reaction: Annotated[bool, Flag("Reaction fire (halved)", group=_FIRER, needs=_LINE)] = False
    firer_in_square: Annotated[bool, Flag("In square (-2)", group=_FIRER, rare=True)] = False

    target_cohesion: Annotated[int, cohesion_input(_TARGET)] = 8
    target_status: Annotated[str, status_input(_TARGET)] = "good_order"
    target_strength: Annotated[int, Number("Strength (SP)", 1, 20, group=_TARGET)] = 4
    target_type: Annotated[str, Choice("Type", _TARGETS, group=_TARGET)] = "line_infantry"
    massed: Annotated[bool, Flag("Massed, stacking 4 or 5 (+2)", group=_TARGET, rare=True)] = False
    target_road: Annotated[bool, Flag("Road movement (+2)", group=_TARGET, rare=True)] = False

    terrain: Annotated[str, Choice("Target's hex", _TERRAIN, group=GROUND)] = "clear"
    intervening: Annotated[str, Choice("Hex in between", _BETWEEN, group=GROUND, needs=_APART)] = "none"
    rear: Annotated[bool, Flag("From the rear (+2)", group=GROUND, rare=True)] = False
    ford: Annotated[bool, Flag("Into a ford (+1)", group=GROUND, rare=True)] = False
    steep_up: Annotated[bool, Flag("Up a steep slope (-1)", group=GROUND, rare=True)] = False


class Hit(NamedTuple):
    target_loss: Annotated[int, Outcome("Target SP lost", DEFENDER)]
    target_final_status: Annotated[str, Outcome("Target status", DEFENDER, STATUSES)]
    target_levels_lost: Annotated[int, Outcome("Target status levels lost", DEFENDER)]
    target_eliminated: Annotated[bool, Outcome("Target eliminated", DEFENDER)]


class Volley(NamedTuple):
    column: int
    drm: int
    target_strength: int
    target_status: str


def assess(fire: Fire, tables: Tables, working: Working) -> Volley:
    if fire.intervening != "none":
        terrain = tables["terrain_combat"]
        if not working.read(terrain, fire.intervening.title(), "Sight through"):
            raise Prohibited(f"The line of sight is blocked by the {fire.intervening} hex in between.")
        working.line("Line of sight").add(f"open across the {fire.intervening} hex", terrain, rulings.SIGHT)
    column = _column(fire, tables, working)
    return Volley(column, _modifiers(fire, tables, working), fire.target_strength, fire.target_status)


def roll(volley: Volley, tables: Tables) -> Chance[Hit]:
    def hit(harm: Harm) -> Hit:
        loss, status = min(harm.loss, volley.target_strength), worsen(volley.target_status, harm.levels)
        levels = RUNGS.index(status) - RUNGS.index(volley.target_status)
        return Hit(loss, status, levels, loss == volley.target_strength)

    return tables["fire"].roll(volley.column, volley.drm, name="Fire roll").map(hit)


def _column(fire: Fire, tables: Tables, working: Working) -> int:
    table, changes = tables["fire"], tables["fire_strength"]
    line = working.line("Column", chain=True)
    if fire.column != AUTO:
        line.add("picked directly: strength and range ignored")
        before = column = table.columns.index(fire.column)
    else:
        strength, shift, guns = fire.strength, 0, fire.firer_type == "artillery"
        line.add(f"Strength {strength}")
        for row, holds in (
            ("Line infantry reaction fire", fire.reaction),
            ("Artillery at 1 hex", guns and fire.distance == 1),
            ("Artillery at 4–5 hexes", guns and fire.distance >= 4),
        ):
            if holds and (times := working.read(changes, row, "Strength")) != 1:
                strength = ceil(strength * times)
                line.add(f"{row.lower()}, ×{amount(times)} rounded up: {strength}", changes)
            if holds and (columns := working.read(changes, row, "Column")):
                shift += columns
                line.add(f"{row.lower()}: {shift_words(columns)}", changes)
        before, column = table.column_bands.index(strength), table.column_bands.index(strength, shift)
        if column != before + shift:
            line.add("stops at the table's edge", table, rulings.TABLE_EDGE)
    line.add(table.columns[column], table, final=True)
    working.select(table, column, before)
    return column


def _modifiers(fire: Fire, tables: Tables, working: Working) -> int:
    line, cvm = working.line("Fire roll"), tables["cvm"]
    ccv = current_cohesion(fire.target_cohesion, fire.target_status, tables, working)
    drm: int = working.read(cvm, 0, cvm.column_bands.index(ccv))
    words = ccv_words(fire.target_cohesion, fire.target_status, ccv)
    line.add(f"target {words}: {drm:+}", cvm, rulings.HIGH_CCV if ccv > 10 else None)

    approach = {"At a ford": fire.ford, "Up a steep slope": fire.steep_up}
    drm += ground_modifiers(tables["terrain_combat"], {fire.terrain.title(): True}, "Fire", line, working)
    drm += ground_modifiers(tables["hexside_combat"], approach, "Fire", line, working)
    conditions = {
        "Target in road movement": fire.target_road,
        "Light infantry target": fire.target_type == "light_infantry",
        "Cavalry or square target": fire.target_type in ("cavalry", "square"),
        "Firing from square": fire.firer_in_square,
        "Firer disorganized": fire.firer_status == "disorganized",
        "Firer disordered": fire.firer_status == "disordered",
        "From the rear": fire.rear and has_rear(fire.terrain, line, tables, working),
        "Massed target": fire.massed,
    }
    drm += working.add_up(line, tables["fire_modifiers"], conditions)
    line.add(f"2d6 {drm:+}", tables["fire"], rulings.TWO_DICE, final=True)
    return drm


_HARMED = chance_of(lambda hit: hit.target_loss or hit.target_levels_lost, "Target harmed", DEFENDER)
_LOSS = mean_of("target_loss", "Target SP lost, mean", DEFENDER)

fire = Procedure(
    key="fire",
    title="Fire",
    situation=Fire,
    outcome=Hit,
    assess=assess,
    roll=roll,
    tables=by_key(
        charts.FIRE,
        charts.CVM,
        charts.STATUS,
        charts.FIRE_STRENGTH,
        charts.FIRE_MODIFIERS,
        charts.TERRAIN_COMBAT,
        charts.HEXSIDE_COMBAT,
    ),
    headlines=(
        _HARMED,
        chance_of(
            lambda hit: hit.target_eliminated or hit.target_final_status == ROUTED,
            "Target routed or eliminated",
            DEFENDER,
        ),
        _LOSS,
        mean_of("target_levels_lost", "Status levels lost, mean", DEFENDER),
    ),
    plots=(
        Rungs("Where the target ends", (Track("target_status", "target_final_status", "target_eliminated"),)),
        Curve("Chance of harm as firing strength grows", "strength", (_HARMED,)),
        Bars("Losses", "SP lost", ("target_loss",)),
        Curve("Mean SP lost as the target's cohesion grows", "target_cohesion", (_LOSS,)),
    ),
    examples={
        "Canister at a shaken line": {"strength": 8, "firer_type": "artillery", "target_status": "shaken"},
        "An ordinary volley": {},
        "Reacting to a charge": {"strength": 13, "reaction": True, "target_type": "cavalry"},
        "Shelling a fortress": {
            "strength": 18,
            "firer_type": "artillery",
            "distance": 4,
            "terrain": "fortress",
        },
        "A column at the ford": {"strength": 6, "ford": True, "target_road": True, "massed": True},
    },
    rulings=(rulings.TWO_DICE, rulings.TABLE_EDGE, rulings.HIGH_CCV, rulings.NO_FACING, rulings.SIGHT),
    favour=Favour(
        "the firer", "SP and status levels lost", lambda hit: hit.target_loss + hit.target_levels_lost
    ),
)
