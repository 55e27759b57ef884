"""What a Galicia combat depends on, and what comes of it."""

from typing import Annotated, NamedTuple

from explorer.core.inputs import (
    ATTACKER_GROUP,
    AUTO,
    DEFENDER_GROUP,
    GROUND,
    Choice,
    Column,
    Flag,
    Needs,
    Number,
)
from explorer.core.measures import Outcome
from explorer.core.odds import SHIFT_ORDERS
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.games.galicia import rulings

_CROSSING = Needs(lambda attack: attack.hexside != "none", "no ridge or river is crossed")
_STEPS_HELP = "Both sides' steps together decide whether the battle is small or large."
_GUNS_HELP = "Adds to the enemy's loss roll."

_TERRAIN = {"clear": "Clear (no effect)", "woods": "Woods (no effect)", "swamp": "Swamp (prohibited)"}
_HEXSIDES = {
    "none": "None",
    "ridge": "Ridge (attack and guns halved)",
    "river": "River (attack and guns halved)",
    "bridge": "Bridge (halved, as a river)",
    "ridge_and_river": "Ridge and river (halved)",
}
_PRZEMYSL = {"none": "No", "austro_hungarian": "Austro-Hungarians (2 left)", "russian": "Russians (2 right)"}
_HALVINGS = {"once": "Halve once", "twice": "Halve twice"}
_LOW_ODDS = {"lowest_column": "Use the 1:3 column", "prohibited": "Prohibited"}
_ODDS_ONLY = ("attack", "defense", "przemysl", "attack_not_crossing", "shift_order", "low_odds")


class Attack(NamedTuple):
    column: Annotated[
        str,
        Column(
            "Odds column",
            table="crt",
            strength="attack",
            replaces=(*_ODDS_ONLY, "hexside", "flank", "ridge_and_river"),
            idles=_ODDS_ONLY,
            help="Pick the final column yourself, here or by clicking its heading.",
        ),
    ] = AUTO

    attack: Annotated[int, Number("Strength", 1, 40, group=ATTACKER_GROUP)] = 6
    attacker_steps: Annotated[int, Number("Steps", 1, 20, group=ATTACKER_GROUP, help=_STEPS_HELP)] = 4
    attacker_artillery: Annotated[int, Number("Artillery", 0, 20, group=ATTACKER_GROUP, help=_GUNS_HELP)] = 0
    attacker_cannot_retreat: Annotated[bool, Flag("Cannot retreat (+2 if told to)", group=ATTACKER_GROUP)] = (
        False
    )

    defense: Annotated[int, Number("Strength", 0, 40, group=DEFENDER_GROUP)] = 6
    defender_steps: Annotated[int, Number("Steps", 1, 20, group=DEFENDER_GROUP, help=_STEPS_HELP)] = 4
    defender_artillery: Annotated[int, Number("Artillery", 0, 20, group=DEFENDER_GROUP, help=_GUNS_HELP)] = 0
    defender_cannot_retreat: Annotated[bool, Flag("Cannot retreat (+2 if told to)", group=DEFENDER_GROUP)] = (
        False
    )

    terrain: Annotated[str, Choice("Terrain", _TERRAIN, group=GROUND)] = "clear"
    hexside: Annotated[str, Choice("Hexside crossed", _HEXSIDES, group=GROUND)] = "none"
    przemysl: Annotated[str, Choice("Defending next to Przemysl", _PRZEMYSL, group=GROUND)] = "none"
    flank: Annotated[bool, Flag("Flank attack (2 right, +2 loss)", group=GROUND)] = False
    attack_not_crossing: Annotated[
        int, Number("Attack strength that does not cross", 0, 40, group=GROUND, rare=True, needs=_CROSSING)
    ] = 0
    artillery_not_crossing: Annotated[
        int,
        Number("Attacking artillery that does not cross", 0, 20, group=GROUND, rare=True, needs=_CROSSING),
    ] = 0

    ridge_and_river: Annotated[
        str, Choice("Ridge and river together", _HALVINGS, ruling=rulings.RIDGE_AND_RIVER)
    ] = "once"
    shift_order: Annotated[
        str, Choice("Shifts past the table's ends", SHIFT_ORDERS, ruling=rulings.SHIFT_ORDER)
    ] = "shift_first"
    low_odds: Annotated[str, Choice("Odds below 1:3", _LOW_ODDS, ruling=rulings.LOW_ODDS)] = "lowest_column"


class Aftermath(NamedTuple):
    attacker_loss: Annotated[int, Outcome("Attacker CE lost", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender CE lost", DEFENDER)]
    attacker_retreat: Annotated[int, Outcome("Attacker hexes retreated", ATTACKER)]
    defender_retreat: Annotated[int, Outcome("Defender hexes retreated", DEFENDER)]
