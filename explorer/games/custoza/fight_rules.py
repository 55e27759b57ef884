"""Fighting on: assault after assault with SP and status carried forward, after a volley if there is one."""

from typing import Annotated, NamedTuple

from explorer.core.carry import CarryOver, Combatant, Damage, FirstStrike
from explorer.core.inputs import Choice, Needs, Number
from explorer.core.rulings import Ruling
from explorer.core.sides import ATTACKER, DEFENDER, Side
from explorer.games.custoza.assault_inputs import Aftermath, Assault
from explorer.games.custoza.cohesion import ROUTED
from explorer.games.custoza.fire_rules import Hit, fire

WEARING_DOWN = Ruling(
    "Fighting on",
    "Lost SP and status carry into the next assault, and nobody rallies. Losing an assault counts as a "
    "retreat; a rout always ends the fight. Fire comes from a unit in good order, along the assault's path, "
    "and defending infantry takes it as line infantry.",
    "The chart covers one assault or one volley at a time, and says nothing of what happens between them.",
)
_FIRERS = {"line_infantry": "Infantry", "artillery": "Artillery"}
_FIRING = Needs(lambda volley: volley.fire_strength, "there is no fire")
_GUNS = Needs(lambda volley: volley.fire_strength and volley.firer == "artillery", "no artillery fires")


class Volley(NamedTuple):
    fire_strength: Annotated[int, Number("Fire first, with strength", 0, 30, help="0 is no fire.")] = 0
    firer: Annotated[str, Choice("Fired by", _FIRERS, needs=_FIRING)] = "line_infantry"
    fire_distance: Annotated[int, Number("Range in hexes", 1, 5, capped=True, needs=_GUNS)] = 1


def forces(assault: Assault, _: Volley) -> tuple[Combatant, Combatant]:
    def force(side: Side, enemy: Side) -> Combatant:
        def damage(end: Aftermath) -> Damage:
            status = getattr(end, f"{side}_final_status")
            return Damage(getattr(end, f"{side}_loss"), end.winner == enemy, status == ROUTED, status)

        return Combatant(
            getattr(assault, f"{side}_strength"),
            lambda left, status: {f"{side}_strength": left, f"{side}_status": status},
            damage,
            getattr(assault, f"{side}_status"),
        )

    return force(ATTACKER, DEFENDER), force(DEFENDER, ATTACKER)


def _fire(assault: Assault, volley: Volley) -> dict[str, object] | None:
    if not volley.fire_strength:
        return None
    return {
        "strength": volley.fire_strength,
        "firer_type": volley.firer,
        "distance": volley.fire_distance,
        "target_type": "line_infantry" if assault.defender_type == "infantry" else assault.defender_type,
        "target_strength": assault.defender_strength,
        "target_cohesion": assault.defender_cohesion,
        "target_status": assault.defender_status,
        "target_road": assault.defender_road,
        "terrain": assault.terrain,
        "rear": assault.rear,
        "ford": assault.hexside == "ford",
        "steep_up": assault.hexside == "steep_up",
    }


def _hit(hit: Hit, *_: object) -> Damage:
    return Damage(hit.target_loss, routs=hit.target_final_status == ROUTED, condition=hit.target_final_status)


CARRY_OVER = CarryOver(
    WEARING_DOWN, "SP", forces, ("attacker_strength",), Volley, FirstStrike(fire, _fire, _hit)
)
