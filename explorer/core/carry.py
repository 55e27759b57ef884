"""Carry-over: how one round's losses weaken each side for the next. No chart says, so it is a ruling."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.core.inputs import Form
from explorer.core.rulings import Ruling
from explorer.core.sides import Side
from explorer.core.table import Tables

if TYPE_CHECKING:
    from explorer.core.procedure import AnyProcedure


class Damage(NamedTuple):
    """What one round does to one side."""

    loss: int
    retreats: bool = False  # Ends the fight, unless the user has it go on.
    routs: bool = False  # Always ends it.
    condition: Hashable = None  # Whatever else the side takes into the next round, such as its status.


class Combatant(NamedTuple):
    """One side as it enters a fight."""

    size: int  # The side is gone when its losses reach this.
    inputs: Callable[[int, Any], Mapping[str, object]]  # Its inputs, given what is left and its condition.
    damage: Callable[[Any], Damage]  # Read from a round's outcome.
    condition: Hashable = None
    # The outcomes that `damage` reads, if known; and those that it reads only to tell a retreat.
    reads: tuple[str, ...] = ()
    retreat_reads: tuple[str, ...] = ()


class FirstStrike(NamedTuple):
    """Another procedure that strikes the defender once, before the first round."""

    procedure: AnyProcedure
    inputs: Callable[[Any, Any], Mapping[str, object] | None]  # From the situation and terms; None skips it.
    damage: Callable[[Any, Any, Any], Damage]  # From its outcome, the situation and the terms.


class NoTerms(NamedTuple):
    pass


@dataclass(frozen=True, eq=False)
class CarryOver:
    ruling: Ruling
    unit: str  # What a force's size counts, in the plural.
    forces: Callable[[Any, Any], tuple[Combatant, Combatant]]  # Both sides, from the situation and terms.
    shared: tuple[str, ...]  # The attacker's inputs that are shared out when one attack becomes two.
    terms: type[Any] = NoTerms  # A NamedTuple of inputs: what the chart leaves for the user to say.
    first_strike: FirstStrike | None = None

    @cached_property
    def inputs(self) -> Form:
        return Form(self.terms, {})

    def with_tables(self, tables: Tables) -> CarryOver:
        if not self.first_strike:
            return self
        edited = self.first_strike.procedure.with_tables(tables)
        if edited is self.first_strike.procedure:
            return self
        return replace(self, first_strike=self.first_strike._replace(procedure=edited))


def in_proportion(strength: int, left: int, size: int) -> int:
    """What is left of a strength, rounding up so that a side still standing can still fight."""
    return -(-strength * left // size)


def usual_damage(side: Side) -> Callable[[Any], Damage]:
    """Reads `attacker_loss`, and `attacker_retreat` if the outcome has one; or the defender's."""
    loss, retreat = f"{side}_loss", f"{side}_retreat"
    return lambda outcome: Damage(getattr(outcome, loss), bool(getattr(outcome, retreat, False)))
