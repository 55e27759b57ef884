"""One big attack against two smaller ones in turn."""

from fractions import Fraction
from typing import Any, NamedTuple

from explorer.analysis.fights.rounds import finishing
from explorer.analysis.fights.sides import Standing
from explorer.analysis.fights.states import Ending, Field, Stops, carry_over_of
from explorer.analysis.work import Work
from explorer.core.chance import Chance, certain
from explorer.core.errors import InputError, Prohibited
from explorer.core.measures import chance_of, means
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER

SPLIT_MEASURES = {
    "defender_beaten": chance_of(
        lambda end: not end.defender_left or end.result in (ATTACKER, "both_give_way"),
        "Defender gone or gives way",
        ATTACKER,
    ),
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
    defender = field.defender.force

    def attack(wave: Any, ours: Standing, theirs: Standing) -> Chance[tuple[Standing, Standing]]:
        """How the whole attacking force and the defender stand after one wave."""
        if not theirs.left or theirs.gave_way:
            return certain((ours, theirs))
        attacker = carry_over.forces(wave, terms)[0]
        try:
            rolled = procedure.chance(procedure.inputs.fill(defender.inputs(*theirs[:2]), wave))
        except Prohibited as reason:
            raise Prohibited(f"One of the two smaller attacks cannot be made. {reason}") from None

        def after(end: Any) -> tuple[Standing, Standing]:
            damage = attacker.damage(end)
            held_to_wave = damage._replace(loss=min(damage.loss, attacker.size), condition=None)
            return ours.after(held_to_wave, retreat_ends), theirs.after(defender.damage(end), retreat_ends)

        return rolled.map(after)

    in_turn = (
        field.start.map(field.standings)
        .then(lambda sides: attack(waves[0], *sides))
        .then(lambda sides: attack(waves[1], *sides))
        .map(lambda sides: field.ended(field.result(*sides) or "undecided", *sides))
    )
    return Split(together, in_turn, (first, second))
