"""Fighting on: what a lost level of combat effectiveness (CE) does to the next round."""

from typing import Annotated, NamedTuple

from explorer.core.carry import CarryOver, Combatant, Damage, in_proportion
from explorer.core.inputs import Choice, Number
from explorer.core.rulings import Ruling
from explorer.games.galicia.combat_inputs import Attack

WEARING_DOWN = Ruling(
    "Fighting on",
    "You say how many CE levels a step has and what losing one costs. A side is gone with its last level. "
    "Artillery and ground stay as they are, and a side that cannot retreat stands.",
    "The chart counts losses in CE levels, but says neither how many a unit has nor what one costs.",
)
_COSTS = {
    "share": "Its share of the strength",
    "point": "One point of strength",
    "step": "Nothing until a whole step is gone",
}


class Levels(NamedTuple):
    levels_per_step: Annotated[int, Number("CE levels in a step", 1, 6)] = 1
    level_cost: Annotated[str, Choice("A lost CE level costs", _COSTS)] = "share"


def forces(attack: Attack, levels: Levels) -> tuple[Combatant, Combatant]:
    def worn(strength: int, steps: int, left: int) -> tuple[int, int]:
        """Strength and steps, with `left` levels left."""
        size = steps * levels.levels_per_step
        steps_left = in_proportion(steps, left, size)
        if levels.level_cost == "point":
            return max(strength - (size - left), min(strength, 1)), steps_left
        if levels.level_cost == "step":
            return in_proportion(strength, steps_left, steps), steps_left
        return in_proportion(strength, left, size), steps_left

    def attacker(left: int, _: object) -> dict[str, object]:
        strength, steps = worn(attack.attack, attack.attacker_steps, left)
        spared = in_proportion(attack.attack_not_crossing, strength, attack.attack)
        return {"attack": strength, "attacker_steps": steps, "attack_not_crossing": spared}

    def defender(left: int, _: object) -> dict[str, object]:
        strength, steps = worn(attack.defense, attack.defender_steps, left)
        return {"defense": strength, "defender_steps": steps}

    return (
        Combatant(
            attack.attacker_steps * levels.levels_per_step,
            attacker,
            lambda end: Damage(
                end.attacker_loss, end.attacker_retreat and not attack.attacker_cannot_retreat
            ),
        ),
        Combatant(
            attack.defender_steps * levels.levels_per_step,
            defender,
            lambda end: Damage(
                end.defender_loss, end.defender_retreat and not attack.defender_cannot_retreat
            ),
        ),
    )


CARRY_OVER = CarryOver(
    WEARING_DOWN,
    "CE levels",
    forces,
    ("attack", "attacker_steps", "attacker_artillery", "attack_not_crossing", "artillery_not_crossing"),
    Levels,
)
