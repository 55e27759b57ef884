"""What a close combat depends on, and what comes of it."""

from typing import Annotated, NamedTuple

from explorer.core.inputs import ATTACKER_GROUP as _A
from explorer.core.inputs import DEFENDER_GROUP as _D
from explorer.core.inputs import GROUND, Choice, Flag, Group, Needs, Number
from explorer.core.measures import Outcome
from explorer.core.sides import ATTACKER, DEFENDER, WINNERS
from explorer.games.close_combat import rulings

_TERRAIN = {"open": "Open", "wood": "Wood (+1)", "village": "Village (+1)", "urban": "Urban (+2)"}
_WORKS = {
    "none": "None",
    "fortification": "Fortification (+1 in front)",
    "trench": "Trench (+1 in front)",
}
_DICE = {"1d6": "1d6 a side", "2d6": "2d6 a side", "1d10": "1d10 a side"}
_HEAVY_DEFEATS = {"repaired": "Attacker loses steps", "as_printed": "Defender loses steps, as printed"}
_FLANKS = {"twice": "Attacker +2 and defender -2", "once": "Defender -2 alone"}
_STATES = {
    "steady": "Steady",
    "suppressed": "Suppressed",
    "disrupted": "Disrupted",
    "eliminated": "Eliminated",
}
_ADVANCES = {"none": "None", "one_hex": "One hex", "extended": "More than one hex"}

_WORKS_HELD = Needs(lambda assault: assault.works != "none", "the defender has no works")
_ENGINEERS = Needs(
    lambda assault: assault.works != "none" or assault.terrain == "urban", "no works or urban hex to clear"
)
_ESCORT = Needs(
    lambda assault: assault.attacker_armour and assault.terrain != "open",
    "it matters only to armour entering a wood, village or urban hex",
)


def _morale(group: Group) -> Number:
    return Number("Morale", 0, 10, group=group, help=rulings.MORALE.says)


def _dots(group: Group) -> Number:
    armour = Needs(lambda assault: getattr(assault, f"{group.side}_armour"), "the side has no armour")
    return Number("Black dots (+1 each)", 0, 4, group=group, needs=armour, help="Of the best armoured unit.")


class Assault(NamedTuple):
    attacker_steps: Annotated[int, Number("Steps", 1, 12, group=_A)] = 4
    attacker_morale: Annotated[int, _morale(_A)] = 3
    attacker_armour: Annotated[bool, Flag("Armour (+1 against none)", group=_A)] = False
    attacker_dots: Annotated[int, _dots(_A)] = 0
    attacker_infantry: Annotated[
        bool, Flag("Infantry with the armour", group=_A, rare=True, needs=_ESCORT)
    ] = True
    attacker_flamethrowers: Annotated[bool, Flag("Flame-throwers (+2)", group=_A, rare=True)] = False
    engineers: Annotated[bool, Flag("Engineers (+2)", group=_A, rare=True, needs=_ENGINEERS)] = False

    defender_steps: Annotated[int, Number("Steps", 1, 12, group=_D)] = 4
    defender_morale: Annotated[int, _morale(_D)] = 3
    defender_armour: Annotated[bool, Flag("Armour (+1 against none)", group=_D)] = False
    defender_dots: Annotated[int, _dots(_D)] = 0
    defender_flamethrowers: Annotated[bool, Flag("Flame-throwers (+2)", group=_D, rare=True)] = False
    in_column: Annotated[bool, Flag("In column (-2)", group=_D, rare=True)] = False

    terrain: Annotated[str, Choice("Defender's terrain", _TERRAIN, group=GROUND)] = "open"
    works: Annotated[str, Choice("Defender's works", _WORKS, group=GROUND)] = "none"
    through_front: Annotated[
        bool, Flag("All through the front (else -2)", group=GROUND, needs=_WORKS_HELD)
    ] = True
    hill: Annotated[bool, Flag("Hill (defender +1)", group=GROUND, rare=True)] = False
    embankment: Annotated[bool, Flag("Embankment (defender +1)", group=GROUND, rare=True)] = False
    from_marsh: Annotated[bool, Flag("Out of a marsh (defender +1)", group=GROUND, rare=True)] = False
    across_water: Annotated[bool, Flag("All across water (defender +1)", group=GROUND, rare=True)] = False

    dice: Annotated[str, Choice("Dice", _DICE, ruling=rulings.DICE)] = "1d6"
    heavy_defeat: Annotated[
        str, Choice("Defenders win by 4 or more", _HEAVY_DEFEATS, ruling=rulings.HEAVY_DEFEAT)
    ] = "repaired"
    flanked_fortification: Annotated[
        str, Choice("A fortification's flank", _FLANKS, ruling=rulings.FLANK)
    ] = "twice"


class Aftermath(NamedTuple):
    winner: Annotated[str, Outcome("Winner", names=WINNERS)]
    attacker_loss: Annotated[int, Outcome("Attacker steps lost", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender steps lost", DEFENDER)]
    attacker_retreat: Annotated[int, Outcome("Attacker hexes retreated", ATTACKER)]
    defender_retreat: Annotated[int, Outcome("Defender hexes retreated", DEFENDER)]
    attacker_state: Annotated[str, Outcome("Attacker state", ATTACKER, _STATES)]
    defender_state: Annotated[str, Outcome("Defender state", DEFENDER, _STATES)]
    advance: Annotated[str, Outcome("Advance", ATTACKER, _ADVANCES)]
    rounds: Annotated[int, Outcome("Rounds")]
