"""What a Custoza assault depends on, and what comes of it."""

from typing import Annotated, NamedTuple

from explorer.core.inputs import ATTACKER_GROUP as _A
from explorer.core.inputs import AUTO, GROUND, Choice, Column, Fallback, Flag, Needs, Number
from explorer.core.inputs import DEFENDER_GROUP as _D
from explorer.core.measures import Outcome
from explorer.core.sides import ATTACKER, DEFENDER, WINNERS
from explorer.games.custoza import rulings
from explorer.games.custoza.cohesion import STATUSES, cohesion_input, status_input

_ATTACKERS = {
    "infantry": "Infantry (+1 on a square)",
    "cavalry": "Cavalry, not charging",
    "charging_cavalry": "Charge (+1; -1 on a square)",
    "countercharging_cavalry": "Countercharge (+0)",
}
_COUNTERCHARGE = {
    "countercharging_cavalry": Fallback(
        Needs(lambda assault: assault.defender_type == "cavalry", "only cavalry can be countercharged"),
        "cavalry",
    )
}
_DEFENDERS = {
    "infantry": "Infantry (checks +2 if charged)",
    "square": "Square (checks -2)",
    "cavalry": "Cavalry",
    "artillery": "Artillery",
}
_TERRAIN = {
    "clear": "Clear (no effect)",
    "cultivated": "Cultivated (no effect)",
    "cornfield": "Cornfield (no effect)",
    "village": "Village (-1, no rear)",
    "fortress": "Fortress (-2, no rear)",
    "woods": "Woods (-1)",
    "marsh": "Marsh (no effect)",
    "mincio": "Mincio (by a bridge only)",
    "lake": "Lake (prohibited)",
}
_HEXSIDES = {
    "none": "None",
    "slope_up": "Up a slope (-1)",
    "slope_down": "Down a slope (no effect)",
    "steep_up": "Steep up (-2, no cavalry)",
    "steep_down": "Steep down (no cavalry)",
    "stream": "Stream (no effect)",
    "tione": "Tione (no effect)",
    "bridge": "Bridge (opens the Mincio)",
    "ford": "Ford (no effect)",
}
_CLOSE_RESULTS = {"by_position": "Won by their place", "draws": "Harm to both sides is a draw"}
_COLUMN = Column(
    "CCV difference",
    table="assault",
    strength="attacker_cohesion",
    replaces=("attacker_cohesion", "attacker_status", "defender_cohesion", "defender_status"),
    idles=(),
    auto_label="By the CCVs",
    help="Pick the column yourself, here or by clicking its heading. Checks still use each side's CCV.",
)


class Assault(NamedTuple):
    column: Annotated[str, _COLUMN] = AUTO

    attacker_cohesion: Annotated[int, cohesion_input(_A)] = 8
    attacker_status: Annotated[str, status_input(_A)] = "good_order"
    attacker_strength: Annotated[int, Number("Strength (SP)", 1, 20, group=_A)] = 4
    attacker_type: Annotated[str, Choice("Type", _ATTACKERS, group=_A, fallbacks=_COUNTERCHARGE)] = "infantry"
    attacker_road: Annotated[bool, Flag("Road movement (-1, checks +2)", group=_A, rare=True)] = False
    attacker_fatigued: Annotated[bool, Flag("Fatigued (-1, checks +2)", group=_A, rare=True)] = False
    attacker_out_of_ammo: Annotated[bool, Flag("Out of ammunition (-1)", group=_A, rare=True)] = False
    attacker_collapsed: Annotated[bool, Flag("Collapsed (-1, checks +2)", group=_A, rare=True)] = False
    attacker_exhausted: Annotated[bool, Flag("Exhausted (checks +2)", group=_A, rare=True)] = False

    defender_cohesion: Annotated[int, cohesion_input(_D)] = 8
    defender_status: Annotated[str, status_input(_D)] = "good_order"
    defender_strength: Annotated[int, Number("Strength (SP)", 1, 20, group=_D)] = 4
    defender_type: Annotated[str, Choice("Type", _DEFENDERS, group=_D)] = "infantry"
    defender_road: Annotated[bool, Flag("Road movement (+1, checks +2)", group=_D, rare=True)] = False
    defender_fatigued: Annotated[bool, Flag("Fatigued (+1, checks +2)", group=_D, rare=True)] = False
    defender_out_of_ammo: Annotated[bool, Flag("Out of ammunition (+1)", group=_D, rare=True)] = False
    defender_collapsed: Annotated[bool, Flag("Collapsed (+1, checks +2)", group=_D, rare=True)] = False
    defender_exhausted: Annotated[bool, Flag("Exhausted (+1, checks +2)", group=_D, rare=True)] = False

    terrain: Annotated[str, Choice("Defender's hex", _TERRAIN, group=GROUND)] = "clear"
    hexside: Annotated[str, Choice("Hexside crossed", _HEXSIDES, group=GROUND)] = "none"
    rear: Annotated[bool, Flag("From the rear (+1)", group=GROUND)] = False
    from_marsh: Annotated[bool, Flag("Out of a marsh (-2)", group=GROUND, rare=True)] = False

    close_results: Annotated[
        str, Choice("Cells that harm both sides", _CLOSE_RESULTS, ruling=rulings.WINNER)
    ] = "by_position"


class Aftermath(NamedTuple):
    winner: Annotated[str, Outcome("Winner", names=WINNERS)]
    attacker_loss: Annotated[int, Outcome("Attacker SP lost", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender SP lost", DEFENDER)]
    attacker_final_status: Annotated[str, Outcome("Attacker status", ATTACKER, STATUSES)]
    defender_final_status: Annotated[str, Outcome("Defender status", DEFENDER, STATUSES)]
    attacker_eliminated: Annotated[bool, Outcome("Attacker eliminated", ATTACKER)]
    defender_eliminated: Annotated[bool, Outcome("Defender eliminated", DEFENDER)]
