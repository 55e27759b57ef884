"""A fight's plan made into a carry-over. Rules in formulas and in Python both come through here."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from math import floor
from numbers import Real
from operator import index, itemgetter
from typing import Any, NamedTuple

from explorer.core.carry import CarryOver, Combatant, Damage, Sharing, in_proportion
from explorer.core.errors import InputError
from explorer.core.inputs import Column
from explorer.core.sides import ATTACKER, DEFENDER, SIDES, Side
from explorer.core.text import yes_or_no
from explorer.rules import fight_plan
from explorer.rules.document import FightEntry
from explorer.rules.fight_plan import HEADCOUNT, STEPS, Harm, Inputs, SidePlan
from explorer.rules.formulas.kinds import NOTHING, WHOLE, Kind
from explorer.rules.formulas.rule import Calculation
from explorer.rules.formulas.scope import Components

Kinds = Mapping[str, Kind]
Values = tuple[object, ...]


class Formula(NamedTuple):
    """One of a fight's formulas, which reads its values by their places."""

    place: str
    text: str
    value: Callable[[Sequence[object]], object]
    reads: tuple[str, ...]

    def amount(self, values: Values) -> int:
        value = self.value(values)
        if isinstance(value, Real) and not value % 1:
            return index(floor(value))
        shown, advice = str(value), "Round it up or down."
        if not isinstance(value, Real):
            shown, advice = repr(shown), "Make it a number with no quotes, such as 1, or 0 for none."
        raise InputError(
            f"{self.place}: a fight takes losses and forces in whole numbers, not {shown}, "
            f"which {self.text} gives. {advice}"
        )

    def holds(self, values: Values) -> bool:
        value = self.value(values)
        if not isinstance(value, str | Enum):
            return bool(value)
        answer = yes_or_no(str(value))
        if answer is not None:
            return answer
        raise InputError(
            f"{self.place}: {self.text} gives the text {str(value)!r}, and a fight cannot tell whether that "
            "means yes or no. Make it True or False, with no quotes, or a number that is 0 for no."
        )


@dataclass(frozen=True)
class Scope:
    """What a fight's formulas can see."""

    where: str
    inputs: Inputs
    given: Kinds  # The procedure's inputs, and then the fight's own.
    outcomes: Kinds
    components: Components

    def formula(self, text: str, names: Kinds | None = None) -> Formula:
        names = self.given if names is None else names
        text = text.strip()
        if not text:
            return Formula(self.where, text, lambda _: False, ())
        if text in names:  # Needs no compiling, so it also suits a Python rule, whose kinds are not known.
            return Formula(self.where, text, itemgetter(list(names).index(text)), (text,))
        calculation = Calculation(text, self.where, self.components, names)
        return Formula(self.where, text, calculation, calculation.reads)

    def next_lines(self, side: Side, text: str) -> Calculation | None:
        if not text:
            return None
        names = {**self.given, "left": WHOLE, "size": WHOLE}
        return Calculation(text, f"{self.where}, {side}", self.components, names, list(self.inputs))


class Harming:
    """Reads one side's damage from an outcome."""

    def __init__(self, harm: Harm, outcomes: Kinds, scope: Scope) -> None:
        # Where a name is both an outcome and an input, it is the outcome. The input keeps its place.
        names = dict(outcomes)
        for name, kind in scope.given.items():
            names[f"{name} " if name in outcomes else name] = kind
        self._loss = scope.formula(harm.loss, names)
        self._retreats = scope.formula(harm.retreats, names)
        self._routs = scope.formula(harm.routs, names)
        places = list(names)
        self._carried = [places.index(source) for source in harm.carries.values()]
        read = (*self._loss.reads, *self._routs.reads, *harm.carries.values())
        self.reads = tuple(name for name in read if name in outcomes)
        self.retreat_reads = tuple(name for name in self._retreats.reads if name in outcomes)

    def damage(self, outcome: Values, given: Values, retreat_ends: bool) -> Damage:
        values = outcome + given
        return Damage(
            loss=self._loss.amount(values),
            retreats=retreat_ends and self._retreats.holds(values),
            routs=self._routs.holds(values),
            condition=tuple([values[place] for place in self._carried]),
        )


class _Force:
    """One side's plan, compiled."""

    def __init__(self, plan: SidePlan, next_lines: Calculation | None, scope: Scope) -> None:
        self.plan = plan
        self.size = scope.formula(plan.size)
        self.size_is_input = plan.size in scope.inputs
        self._next_lines = next_lines
        self._harming = Harming(plan.harm, scope.outcomes, scope)

    def combatant(self, situation: Any, terms: Any) -> Combatant:
        plan, harming = self.plan, self._harming
        given = (*situation, *terms)
        size = self.size.amount(given)

        def inputs(left: int, carried: Values) -> dict[str, object]:
            worn: dict[str, object] = {}
            for name in plan.wears:
                worn[name] = in_proportion(getattr(situation, name), left, size)
            if self.size_is_input:
                worn[plan.size] = left
            worn.update(zip(plan.harm.carries, carried, strict=True))
            if self._next_lines:
                values = self._next_lines((*given, left, size))
                worn.update(zip(self._next_lines.gives, values, strict=True))
            return worn

        def damage(outcome: Values, retreat_ends: bool) -> Damage:
            return harming.damage(outcome, given, retreat_ends)

        condition = tuple(getattr(situation, name) for name in plan.harm.carries)
        return Combatant(size, inputs, damage, condition, harming.reads, harming.retreat_reads)


def _sharing(entry: FightEntry, attacker: _Force, inputs: Inputs) -> Sharing:
    """Only an author can tell a number of tanks, which two attacks share, from a morale that both have."""
    plan = attacker.plan
    ownerless = [name for name in plan.harm.carries if not fight_plan.owner(name, inputs)]
    unplaced = tuple(name for name in ownerless if name not in entry.attacker.carries)
    if entry.shared:
        size = [plan.size] if attacker.size_is_input else []
        wears = plan.wears if entry.attacker.wears is None else ()
        return Sharing(tuple(dict.fromkeys([*entry.shared, *size, *wears])), unplaced=unplaced)

    shared = tuple(name for name in dict.fromkeys([*attacker.size.reads, *plan.wears]) if name in inputs)
    doubtful = []
    for name, declared in inputs.items():
        if name in shared or declared.ad_hoc or fight_plan.owner(name, inputs) == DEFENDER:
            continue
        if fight_plan.is_amount(declared):
            doubtful.append(name)
    columns = [declared for declared in inputs.values() if isinstance(declared, Column)]
    same_column = any(set(shared).isdisjoint(column.replaces) for column in columns)
    return Sharing(shared, tuple(doubtful), unplaced, same_column)


def _unit(forces: Mapping[Side, _Force]) -> str:
    counts_steps = any(STEPS[side] in force.size.reads for side, force in forces.items())
    return "steps" if counts_steps else "units"


class Carrying:
    """A procedure's fight, from its names and from whatever `entry` says instead."""

    def __init__(self, entry: FightEntry, scope: Scope, in_python: bool = False) -> None:
        self._entry, self._scope, self._in_python = entry, scope, in_python
        lines = {side: scope.next_lines(side, entry.side(side).next) for side in SIDES}
        set_by_next = [name for calculation in lines.values() if calculation for name in calculation.gives]
        try:
            amounts = [name for name, declared in scope.inputs.items() if fight_plan.is_amount(declared)]
            fight_plan.check_known("whole-number input", entry.shared, amounts)
            self.plans = {
                side: fight_plan.plan_side(side, entry, scope.inputs, scope.outcomes, set_by_next)
                for side in SIDES
            }
        except InputError as error:
            raise error.within(scope.where) from None
        self._forces = {side: _Force(self.plans[side], lines[side], scope) for side in SIDES}
        self._side_in_doubt = fight_plan.side_in_doubt(entry, scope.inputs)

    def _doubt(self, side: Side) -> str:
        advice = f'Say which in the procedure\'s fight section: {side} = {{ size = "{STEPS[side]}" }}.'
        if self._in_python:
            forces = tuple({**HEADCOUNT, side: STEPS[side]}.values())
            advice = f"Say which: @explorer.procedure(forces={forces})."
        return f"The {side}'s losses could come off {HEADCOUNT[side]} or off {STEPS[side]}. {advice}"

    def _combatants(self, situation: Any, terms: Any) -> tuple[Combatant, Combatant]:
        if self._side_in_doubt:
            raise InputError(self._doubt(self._side_in_doubt))
        attacker, defender = self._forces[ATTACKER], self._forces[DEFENDER]
        return attacker.combatant(situation, terms), defender.combatant(situation, terms)

    def carry_over(self) -> CarryOver:
        entry, inputs = self._entry, self._scope.inputs
        why = "It follows from the names in the rule."
        if entry != FightEntry():
            why = "It follows from the rule's names and its settings for a fight."
        ruling = fight_plan.ruling_for(self.plans, inputs, why)
        if self._side_in_doubt:
            ruling = ruling._replace(says=self._doubt(self._side_in_doubt))
        sizes_read = [name for force in self._forces.values() for name in force.size.reads]
        return CarryOver(
            ruling=ruling,
            unit=entry.unit or _unit(self._forces),
            forces=self._combatants,
            sharing=_sharing(entry, self._forces[ATTACKER], inputs),
            sized_by_terms=any(name not in inputs for name in sizes_read),
        )


def from_names(
    inputs: Inputs, outcomes: Collection[str], entry: FightEntry, in_python: bool = False
) -> CarryOver:
    """The carry-over of an `entry` that holds only names, and no formulas."""
    scope = Scope(
        "Fighting on", inputs, dict.fromkeys(inputs, NOTHING), dict.fromkeys(outcomes, NOTHING), Components()
    )
    return Carrying(entry, scope, in_python).carry_over()
