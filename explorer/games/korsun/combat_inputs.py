"""What a Korsun combat depends on, and what comes of it."""

from typing import Annotated, NamedTuple

from explorer.core.inputs import ATTACKER_GROUP as _A
from explorer.core.inputs import AUTO, GROUND, Choice, Column, Flag, Needs, Number
from explorer.core.inputs import DEFENDER_GROUP as _D
from explorer.core.measures import Outcome
from explorer.core.odds import SHIFT_ORDERS
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.games.korsun import rulings

_STATUSES = {
    "normal": "Normal",
    "fatigued": "Fatigued (halved)",
    "disorganized": "Disorganized (halved)",
    "fatigued_and_disorganized": "Both (quartered)",
}
_POLICIES = {"hold": "Hold, and lose steps", "retreat": "Retreat where allowed"}
_TERRAIN = {"clear": "Clear", "forest": "Forest (1 left)", "marsh": "Marsh (1 left)", "hill": "Hill (1 left)"}
_SETTLEMENTS = {"none": "None", "village": "Village (1 left)", "city": "City (2 left, armor halved)"}
_HEXSIDES = {
    "none": "None",
    "stream": "Stream, by all (1 left)",
    "river": "River (halved, no armor)",
    "bridge": "Bridge (halved)",
    "dnepr": "Dnepr (prohibited)",
}
_STARTING_HEXES = {
    "clear": "Clear (must attack)",
    "hill": "Hill (must attack)",
    **{row: f"{row.title()} (attack optional)" for row in ("forest", "marsh", "village", "city")},
}
_ROUNDINGS = {"nearest": "To the nearest ratio", "down": "Round down"}
_ARMOR_ROLLS = {"either": "If either side has a rating", "both": "Only if both have a rating"}
_ADVANCES = {"none": "None", "optional": "Optional", "mandatory": "Mandatory"}

_BOTH_ARMS = Needs(
    lambda attack: attack.column != AUTO or (attack.infantry_attack and attack.armor_attack),
    "only one arm attacks",
)
_ARMOR_ROLLED = Needs(
    lambda attack: (all if attack.armor_roll == "both" else any)(
        (attack.attacker_armor, attack.defender_armor)
    ),
    "armor superiority is not rolled",
)
_ODDS_ONLY = (
    *("infantry_attack", "armor_attack", "attacker_status"),
    *("defense", "defender_status", "defender_support", "improved_position", "rounding"),
)
_COLUMN = Column(
    "Odds column",
    table="crt",
    strength="infantry_attack",
    replaces=(*_ODDS_ONLY, "terrain", "settlement", "hexside", "prepared", "attacker_support", "shift_order"),
    idles=_ODDS_ONLY,
    help="Pick the column yourself, here or by clicking its heading. Only armor superiority still shifts it.",
)
_QUALITY = Number("Quality difference", -3, 3, group=_A, rare=True, help="Adds to the combat roll.")


class Attack(NamedTuple):
    column: Annotated[str, _COLUMN] = AUTO

    infantry_attack: Annotated[int, Number("Infantry strength", 0, 40, group=_A)] = 6
    armor_attack: Annotated[int, Number("Armor strength", 0, 40, group=_A)] = 0
    attacker_armor: Annotated[int, Number("Armor rating", 0, 6, group=_A)] = 0
    attacker_steps: Annotated[int, Number("Steps", 1, 12, group=_A)] = 4
    attacker_policy: Annotated[str, Choice("On a result", _POLICIES, group=_A)] = "hold"
    prepared: Annotated[bool, Flag("Prepared attack (2 right)", group=_A)] = False
    attacker_support: Annotated[int, Number("Support columns", 0, 4, group=_A, rare=True)] = 0
    attacker_status: Annotated[str, Choice("Status", _STATUSES, group=_A, rare=True)] = "normal"
    quality: Annotated[int, _QUALITY] = 0
    combined_arms: Annotated[bool, Flag("Combined arms (+1)", group=_A, rare=True, needs=_BOTH_ARMS)] = False
    attacker_tiger: Annotated[
        bool, Flag("Tiger (armor roll -1)", group=_A, rare=True, needs=_ARMOR_ROLLED)
    ] = False

    defense: Annotated[int, Number("Strength", 1, 40, group=_D)] = 6
    defender_armor: Annotated[int, Number("Armor rating", 0, 6, group=_D)] = 0
    defender_steps: Annotated[int, Number("Steps", 1, 12, group=_D)] = 4
    defender_policy: Annotated[str, Choice("On a result", _POLICIES, group=_D)] = "hold"
    defender_support: Annotated[int, Number("Support columns", 0, 2, group=_D, rare=True)] = 0
    defender_status: Annotated[str, Choice("Status", _STATUSES, group=_D, rare=True)] = "normal"
    improved_position: Annotated[bool, Flag("Improved position (1 left)", group=_D, rare=True)] = False
    defender_tiger_or_antitank: Annotated[
        bool, Flag("Tiger or anti-tank (armor roll +1)", group=_D, rare=True, needs=_ARMOR_ROLLED)
    ] = False

    terrain: Annotated[str, Choice("Defender's hex", _TERRAIN, group=GROUND)] = "clear"
    settlement: Annotated[str, Choice("Settlement", _SETTLEMENTS, group=GROUND)] = "none"
    hexside: Annotated[str, Choice("Hexside crossed", _HEXSIDES, group=GROUND)] = "none"
    attacker_terrain: Annotated[str, Choice("Attacker's hex", _STARTING_HEXES, group=GROUND, rare=True)] = (
        "clear"
    )

    rounding: Annotated[str, Choice("Rounding the odds", _ROUNDINGS, ruling=rulings.NEAREST_ODDS)] = "nearest"
    shift_order: Annotated[
        str, Choice("Shifts past the table's ends", SHIFT_ORDERS, ruling=rulings.SHIFT_ORDER)
    ] = "shift_first"
    armor_roll: Annotated[str, Choice("Rolling for armor", _ARMOR_ROLLS, ruling=rulings.ARMOR_ROLL)] = (
        "either"
    )


class Aftermath(NamedTuple):
    attacker_loss: Annotated[int, Outcome("Attacker steps lost", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender steps lost", DEFENDER)]
    attacker_retreat: Annotated[int, Outcome("Attacker hexes retreated", ATTACKER)]
    defender_retreat: Annotated[int, Outcome("Defender hexes retreated", DEFENDER)]
    attacker_armor_loss: Annotated[int, Outcome("Attacker armor lost", ATTACKER)]
    defender_armor_loss: Annotated[int, Outcome("Defender armor lost", DEFENDER)]
    advance: Annotated[str, Outcome("Advance", ATTACKER, _ADVANCES)]
    breakthrough: Annotated[bool, Outcome("Breakthrough", ATTACKER)]
    uncertain: Annotated[bool, Outcome("Rests on an uncertain cell")]
    attack_optional: Annotated[bool, Outcome("The attack was optional")]
    action_points: Annotated[int, Outcome("Action points spent")]
