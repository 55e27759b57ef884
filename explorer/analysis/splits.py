"""One big attack against two smaller ones in turn."""

from fractions import Fraction
from typing import Any, NamedTuple

from explorer.analysis.fights import Ending, Field, Standing, Stops, carry_over_of, finishing
from explorer.analysis.work import Work
from explorer.core.chance import Chance, certain
from explorer.core.errors import InputError, Prohibited
from explorer.core.measures import chance_of, means
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER

SPLIT_MEASURES = {
    "attacker_wins": chance_of(lambda end: end.result == ATTACKER, "Attacker takes the ground", ATTACKER),
    "attacker_loss": means(Ending)["attacker_loss"],
    "defender_loss": means(Ending)["defender_loss"],
}


class Split(NamedTuple):
    together: Chance[Ending]
    in_turn: Chance[Ending]
    waves: tuple[dict[str, int], dict[str, int]]  # What each of the two attacks has of the shared inputs.


def splitting(
    procedure: AnyProcedure, situation: Any, terms: Any, first_share: Fraction, retreat_ends: bool = True
) -> Work[Split]:
    """Each attack is one round. The second meets what the first left, unless the defender has given way."""
    if not 0 < first_share < 1:
        raise InputError("The first attack's share lies between 0 and 1, such as 0.5 or '60%'.")
    carry_over = carry_over_of(procedure)
    whole = {name: getattr(situation, name) for name in carry_over.shared}
    first = {name: -(-value * first_share // 1) for name, value in whole.items()}
    second = {name: value - first[name] for name, value in whole.items()}
    try:
        waves = [procedure.inputs.fill(wave, situation) for wave in (first, second)]
    except InputError:
        raise InputError("This attack is too small to be split that way.") from None
    field = Field(procedure, situation, terms, Stops(1, retreat_ends))
    together = (yield from finishing(field)).endings
    size, defender = field.attacker.force.size, field.defender.force

    def attack(wave: Any, before: Standing) -> Chance[tuple[int, Standing]]:
        """The attacker's loss, and how the defender then stands."""
        if not before.left or before.gave_way:
            return certain((0, before))
        attacker = carry_over.forces(wave, terms)[0]
        try:
            rolled = procedure.chance(procedure.inputs.fill(defender.inputs(*before[:2]), wave))
        except Prohibited as reason:
            raise Prohibited(f"One of the two smaller attacks cannot be made. {reason}") from None
        return rolled.map(
            lambda end: (
                min(attacker.toll(end).loss, attacker.size),
                before.after(defender.toll(end), retreat_ends),
            )
        )

    def ending(lost: int, after: Standing) -> Ending:
        if not after.left:
            result = "attacker" if lost < size else "neither"
        else:
            result = "attacker" if after.gave_way and lost < size else "defender"
        return Ending(result, size - lost, after.left, lost, defender.size - after.left)

    def second_attack(so_far: tuple[int, Standing]) -> Chance[Ending]:
        return attack(waves[1], so_far[1]).map(lambda then: ending(so_far[0] + then[0], then[1]))

    def held(end: Ending) -> Ending:
        """As with the two attacks, the question is only whether the defender is still there."""
        gave_way = end.result in ("attacker", "both_give_way")
        return ending(end.attacker_loss, Standing(end.defender_left, None, gave_way))

    opened = field.start.map(lambda state: field.standings(state)[1])
    in_turn = opened.then(lambda before: attack(waves[0], before)).then(second_attack)
    return Split(together.map(held), in_turn, (first, second))
