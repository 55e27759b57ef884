"""Carry-over: how one round's losses weaken each side for the next. No chart says, so it is a ruling."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from explorer.model.inputs import Form
from explorer.model.record import Record, Situation, record_type
from explorer.model.table import Tables
from explorer.model.working import Ruling

if TYPE_CHECKING:
    from explorer.model.procedure import Procedure


class Damage(NamedTuple):
    """What one round does to one side."""

    loss: int
    retreats: bool = False  # Ends the fight, unless the user has it go on.
    routs: bool = False  # Always ends it.
    condition: Hashable = None  # Whatever else the side takes into the next round, such as its status.
    left: int | None = None  # Where the round says what is left, and not what is lost.


class Combatant(NamedTuple):
    """One side as it enters a fight."""

    size: int  # The side is gone when its losses reach this.
    inputs: Callable[
        [int, Hashable], Mapping[str, object]
    ]  # Its inputs, given what is left and its condition.
    damage: Callable[[Record, bool], Damage]  # From a round's outcome, and whether a retreat matters.
    condition: Hashable = None
    # The outcomes that `damage` reads; and those that it reads only to tell a retreat.
    reads: tuple[str, ...] = ()
    retreat_reads: tuple[str, ...] = ()


class FirstStrike(NamedTuple):
    """Another procedure that strikes the defender once, before the first round."""

    procedure: Procedure
    inputs: Callable[[Situation, Record], Mapping[str, object] | None]  # Given the terms too. None skips it.
    # From its outcome, the situation, the terms, and whether a retreat matters.
    damage: Callable[[Record, Situation, Record, bool], Damage]


class Sharing(NamedTuple):
    """How the attacker's force is shared out when one attack becomes two, and what stands in the way."""

    shared: tuple[str, ...]
    doubtful: tuple[str, ...] = ()  # Other numbers that may be part of the force, for all that is known.
    unplaced: tuple[str, ...] = ()  # Inputs that carry over, and are not known to be either side's.
    same_column: bool = False  # Nothing that is shared has a say in the column.


NO_TERMS = record_type("NoTerms", {})


@dataclass(frozen=True, eq=False)
class CarryOver:
    """All that a fight needs of a procedure, besides its rule."""

    ruling: Ruling
    unit: str  # What a force's size counts, in the plural.
    forces: Callable[[Situation, Record], tuple[Combatant, Combatant]]  # Both sides, given the terms too.
    sharing: Sharing
    sized_by_terms: bool = False  # The rule alone does not say how much a side can lose.
    terms: type[Record] = NO_TERMS  # A NamedTuple of inputs: what the chart leaves for the user to say.
    first_strike: FirstStrike | None = None

    @cached_property
    def inputs(self) -> Form:
        """Its terms, by name."""
        return Form(self.terms, {})

    def with_tables(self, tables: Tables) -> CarryOver:
        """The same, with its first strike over other tables."""
        if not self.first_strike:
            return self
        edited = self.first_strike.procedure.with_tables(tables)
        if edited is self.first_strike.procedure:
            return self
        return replace(self, first_strike=self.first_strike._replace(procedure=edited))


def in_proportion(strength: int, left: int, size: int) -> int:
    """What is left of a strength, rounding up so that a side still standing can still fight."""
    return -(-strength * left // size)
