"""Carry-over: how one round's losses weaken each side for the next. No chart says, so it is a ruling.

Most games need only `attrition`:

    Procedure(..., carry_over=attrition(RULING, "steps", Wear("attacker_steps", ("attack",)), Wear(...)))
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.core.inputs import Form
from explorer.core.rulings import Ruling
from explorer.core.sides import ATTACKER, DEFENDER, Side
from explorer.core.table import Tables

if TYPE_CHECKING:
    from explorer.core.procedure import AnyProcedure


class Toll(NamedTuple):
    """What one round does to one side."""

    loss: int
    retreats: bool = False  # Ends the fight, unless the user has it go on.
    routs: bool = False  # Always ends it.
    condition: Hashable = None  # Whatever else the side takes into the next round, such as its status.


class Force(NamedTuple):
    """One side as it enters a fight."""

    size: int  # The side is gone when its losses reach this.
    inputs: Callable[[int, Any], Mapping[str, object]]  # Its inputs, given what is left and its condition.
    toll: Callable[[Any], Toll]  # Read from a round's outcome.
    condition: Hashable = None


class Opening(NamedTuple):
    """Another procedure that strikes the defender once, before the first round."""

    procedure: AnyProcedure
    inputs: Callable[[Any, Any], Mapping[str, object] | None]  # From the situation and terms; None skips it.
    toll: Callable[[Any], Toll]


class NoTerms(NamedTuple):
    pass


@dataclass(frozen=True, eq=False)
class CarryOver:
    ruling: Ruling
    unit: str  # What a force's size counts, in the plural.
    forces: Callable[[Any, Any], tuple[Force, Force]]  # Attacker and defender, from the situation and terms.
    shared: tuple[str, ...]  # The attacker's inputs that are shared out when one attack becomes two.
    terms: type[Any] = NoTerms  # A NamedTuple of inputs: what the chart leaves for the user to say.
    opening: Opening | None = None

    @cached_property
    def inputs(self) -> Form:
        return Form(self.terms, {})

    def with_tables(self, tables: Tables) -> CarryOver:
        if not self.opening:
            return self
        edited = self.opening.procedure.with_tables(tables)
        if edited is self.opening.procedure:
            return self
        return replace(self, opening=self.opening._replace(procedure=edited))


class Wear(NamedTuple):
    """The inputs of one side that its losses wear down."""

    size: str  # Losses come off this one.
    strengths: tuple[str, ...] = ()  # These fall in proportion, rounding up.
    toll: Callable[[Any], Toll] | None = None  # By default, from the outcome's `_loss` and `_retreat`.


def in_proportion(strength: int, left: int, size: int) -> int:
    """What is left of a strength, rounding up so that a side still standing can still fight."""
    return -(-strength * left // size)


def usual_toll(side: Side) -> Callable[[Any], Toll]:
    """Reads `attacker_loss`, and `attacker_retreat` if the outcome has one; or the defender's."""
    loss, retreat = f"{side}_loss", f"{side}_retreat"
    return lambda outcome: Toll(getattr(outcome, loss), bool(getattr(outcome, retreat, False)))


def attrition(ruling: Ruling, unit: str, attacker: Wear, defender: Wear) -> CarryOver:
    """The usual carry-over: losses come off each side's size, and its strengths fall with it."""

    def force(situation: Any, side: Side, wear: Wear) -> Force:
        size = getattr(situation, wear.size)

        def inputs(left: int, _: object) -> dict[str, object]:
            worn = {name: in_proportion(getattr(situation, name), left, size) for name in wear.strengths}
            return {**worn, wear.size: left}

        return Force(size, inputs, wear.toll or usual_toll(side))

    return CarryOver(
        ruling,
        unit,
        lambda situation, _: (force(situation, ATTACKER, attacker), force(situation, DEFENDER, defender)),
        (attacker.size, *attacker.strengths),
    )
