"""A fight's plan made into a carry-over. Rules in formulas and in Python both come through here."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from math import floor
from numbers import Real
from operator import index, itemgetter
from typing import Final, NamedTuple, cast

from explorer.gamefile.controls import Controls
from explorer.gamefile.document import FightEntry, FirstStrikeEntry, HarmEntry, SideEntry
from explorer.language.kinds import NOTHING, WHOLE, Kind, sorts
from explorer.language.procedure import FormulaProcedure
from explorer.language.rule import Calculation
from explorer.language.scope import Components
from explorer.model.carry import CarryOver, Combatant, Damage, FirstStrike, Sharing, in_proportion
from explorer.model.errors import InputError, unknown
from explorer.model.force import Force
from explorer.model.inputs import Choice, ColumnChoice, Input, Number
from explorer.model.notation import holds, in_words, yes_or_no
from explorer.model.record import Record, Situation
from explorer.model.sides import ATTACKER, DEFENDER, SIDES, Side, side_of
from explorer.model.working import Ruling

Inputs = Mapping[str, Input]

HEADCOUNT: Final[dict[Side, str]] = {ATTACKER: "attackers", DEFENDER: "defenders"}
STEPS: Final[dict[Side, str]] = {ATTACKER: "attacker_steps", DEFENDER: "defender_steps"}
STRENGTHS: Final[dict[Side, tuple[str, ...]]] = {ATTACKER: ("attack",), DEFENDER: ("defense", "defence")}
FORCES = (*HEADCOUNT.values(), *STEPS.values(), *STRENGTHS[ATTACKER], *STRENGTHS[DEFENDER])
LOSSES = ("attacker_loss", "defender_loss")


@dataclass(frozen=True)
class Harm:
    """How a round's outcome harms one side. An empty formula never holds."""

    loss: str
    retreats: str
    routs: str
    carries: Mapping[str, str]  # Each input of the next round, and the outcome that it is.


@dataclass(frozen=True)
class SidePlan:
    """What one side's losses come off, and what else they change."""

    size: str
    wears: tuple[str, ...]
    next: str
    harm: Harm


def is_amount(declared: Input | None) -> bool:
    """Whether an input is a slider, or a list of whole numbers."""
    if isinstance(declared, Choice) and not isinstance(declared, ColumnChoice):
        return all(type(option) is int for option in declared.options)
    return isinstance(declared, Number)


def owner(name: str, inputs: Inputs) -> Side | None:
    """The side that an input belongs to, by its name or its group."""
    return side_of(name) or inputs[name].group.side


def check_known(what: str, names: Collection[str], among: Collection[str]) -> None:
    for name in names:
        if name not in among:
            raise unknown(what, name, among)


def _has_both(pair: Mapping[Side, str], inputs: Inputs) -> bool:
    return all(is_amount(inputs.get(name)) for name in pair.values())


def default_size(side: Side, inputs: Inputs) -> str:
    """The input that a side's losses come off, unless told otherwise; empty if it has none."""
    return size_among(side, [name for name in FORCES if is_amount(inputs.get(name))])


def size_among(side: Side, amounts: Collection[str]) -> str:
    """The same, given the names of the inputs that are amounts."""
    for pair in (HEADCOUNT, STEPS):
        if all(name in amounts for name in pair.values()):
            return pair[side]
    candidates = (STEPS[side], HEADCOUNT[side], *STRENGTHS[side])
    return next((name for name in candidates if name in amounts), "")


def follows_from_names(inputs: Inputs, outcomes: Collection[str]) -> bool:
    """Whether a procedure can be fought on with nothing more said."""
    return set(LOSSES) <= set(outcomes) and all(default_size(side, inputs) for side in SIDES)


def side_in_doubt(entry: FightEntry, inputs: Inputs) -> Side | None:
    """A side that alone has steps as well as a headcount, so that its losses might come off either."""
    if not _has_both(HEADCOUNT, inputs) or _has_both(STEPS, inputs):
        return None
    unsaid = [side for side in SIDES if not entry.side(side).size]
    return next((side for side in unsaid if is_amount(inputs.get(STEPS[side]))), None)


def plan_harm(side: Side, entry: HarmEntry, carries: Mapping[str, str], outcomes: Collection[str]) -> Harm:
    check_known("outcome", entry.carries.values(), outcomes)
    loss, retreat = f"{side}_loss", f"{side}_retreat"
    if not entry.loss and loss not in outcomes:
        raise InputError(f'give the {side}\'s loss, such as loss = "hits", or name an outcome {loss}.')
    default_retreats = retreat if retreat in outcomes else ""
    return Harm(entry.loss or loss, entry.retreats or default_retreats, entry.routs, carries)


def plan_side(
    side: Side, entry: FightEntry, inputs: Inputs, outcomes: Collection[str], set_by_next: Collection[str]
) -> SidePlan:
    """`set_by_next` are the inputs that either side's `next` lines set."""
    said = entry.side(side)
    check_known("input", [*(said.wears or ()), *said.carries], inputs)
    size = _size(side, said, inputs)

    spoken_for = set(set_by_next)
    for either in SIDES:
        settings = entry.side(either)
        spoken_for.update([_size(either, settings, inputs), *(settings.wears or ()), *settings.carries])
    namesakes = [name for name in outcomes if name in inputs and name not in spoken_for]
    carried = {name: name for name in namesakes if (owner(name, inputs) or ATTACKER) == side}

    wears = said.wears
    if wears is None:
        counts_steps = STEPS[side] in (size, default_size(side, inputs))
        strengths = [name for name in STRENGTHS[side] if counts_steps and is_amount(inputs.get(name))]
        wears = tuple(name for name in strengths if name not in spoken_for and name not in carried)
    return SidePlan(size, wears, said.next, plan_harm(side, said, carried | said.carries, outcomes))


def _size(side: Side, said: SideEntry, inputs: Inputs) -> str:
    size = said.size.strip() or default_size(side, inputs)
    if not size:
        raise InputError(
            f'say which input the {side}\'s losses come off: {side} = {{ size = "its_name" }}. '
            f"An input named {HEADCOUNT[side]} or {STEPS[side]} needs no such line."
        )
    return size


def _listed(names: Collection[str]) -> str:
    return ", ".join(in_words(name).lower() for name in names)


def ruling_for(plans: Mapping[Side, SidePlan], inputs: Inputs, why: str) -> Ruling:
    """The plan in words, for a fight whose author gives no ruling."""
    sentences = []
    for side, plan in plans.items():
        force = _listed([plan.size]) if plan.size in inputs else "its force"
        sentence = f"The {side}'s losses come off {force}"
        if plan.wears:
            sentence += f", with {_listed(plan.wears)} falling in proportion, rounded up"
        sentences.append(f"{sentence}.")
    carried = [name for plan in plans.values() for name in plan.harm.carries]
    if carried:
        sentences.append(f"Also carried forward: {_listed(carried)}.")
    if any(plan.next for plan in plans.values()):
        sentences.append("The fight's own formulas then set the next round's inputs.")
    return Ruling("Fighting on", " ".join(sentences), why)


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
        shown = str(value)
        advice = "Round it up or down."
        if not isinstance(value, Real):
            shown = repr(shown)
            advice = "Make it a number with no quotes, such as 1, or 0 for none."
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

    def combatant(self, situation: Situation, terms: Record) -> Combatant:
        plan = self.plan
        harming = self._harming
        given = (*situation, *terms)
        size = self.size.amount(given)

        def inputs(left: int, carried: Hashable) -> dict[str, object]:
            worn: dict[str, object] = {}
            for name in plan.wears:
                worn[name] = in_proportion(getattr(situation, name), left, size)
            if self.size_is_input:
                worn[plan.size] = left
            worn.update(zip(plan.harm.carries, cast(Values, carried), strict=True))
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
    ownerless = [name for name in plan.harm.carries if not owner(name, inputs)]
    unplaced = tuple(name for name in ownerless if name not in entry.attacker.carries)
    if entry.shared:
        size = [plan.size] if attacker.size_is_input else []
        wears = plan.wears if entry.attacker.wears is None else ()
        return Sharing(tuple(dict.fromkeys([*entry.shared, *size, *wears])), unplaced=unplaced)

    shared = tuple(name for name in dict.fromkeys([*attacker.size.reads, *plan.wears]) if name in inputs)
    doubtful = []
    for name, declared in inputs.items():
        if name in shared or declared.ad_hoc or owner(name, inputs) == DEFENDER:
            continue
        if is_amount(declared):
            doubtful.append(name)
    columns = [declared for declared in inputs.values() if isinstance(declared, ColumnChoice)]
    same_column = any(set(shared).isdisjoint(column.replaces) for column in columns)
    return Sharing(shared, tuple(doubtful), unplaced, same_column)


def _unit(forces: Mapping[Side, _Force]) -> str:
    counts_steps = any(STEPS[side] in force.size.reads for side, force in forces.items())
    return "steps" if counts_steps else "units"


class Carrying:
    """A procedure's fight, from its names and from whatever `entry` says instead."""

    def __init__(self, entry: FightEntry, scope: Scope, in_python: bool = False) -> None:
        self._entry = entry
        self._scope = scope
        self._in_python = in_python
        lines = {side: scope.next_lines(side, entry.side(side).next) for side in SIDES}
        set_by_next = [name for calculation in lines.values() if calculation for name in calculation.gives]
        try:
            amounts = [name for name, declared in scope.inputs.items() if is_amount(declared)]
            check_known("whole-number input", entry.shared, amounts)
            self.plans = {
                side: plan_side(side, entry, scope.inputs, scope.outcomes, set_by_next) for side in SIDES
            }
        except InputError as error:
            raise error.within(scope.where) from None
        self._forces = {side: _Force(self.plans[side], lines[side], scope) for side in SIDES}
        self._side_in_doubt = side_in_doubt(entry, scope.inputs)

    def _doubt(self, side: Side) -> str:
        advice = f'Say which in the procedure\'s fight section: {side} = {{ size = "{STEPS[side]}" }}.'
        if self._in_python:
            forces = tuple({**HEADCOUNT, side: STEPS[side]}.values())
            advice = f"Say which: @explorer.procedure(forces={forces})."
        return f"The {side}'s losses could come off {HEADCOUNT[side]} or off {STEPS[side]}. {advice}"

    def _combatants(self, situation: Situation, terms: Record) -> tuple[Combatant, Combatant]:
        if self._side_in_doubt:
            raise InputError(self._doubt(self._side_in_doubt))
        attacker, defender = self._forces[ATTACKER], self._forces[DEFENDER]
        return attacker.combatant(situation, terms), defender.combatant(situation, terms)

    def carry_over(self) -> CarryOver:
        entry = self._entry
        inputs = self._scope.inputs
        why = "It follows from the names in the rule."
        if entry != FightEntry():
            why = "It follows from the rule's names and its settings for a fight."
        ruling = ruling_for(self.plans, inputs, why)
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


def _combatant_of_force(side: Side, situation: Situation, outcomes: Collection[str]) -> Combatant:
    force: Force = getattr(situation, HEADCOUNT[side])
    left = f"{side}_left"
    retreats = tuple(name for name in outcomes if name == f"{side}_retreat")

    def damage(outcome: Record, retreat_ends: bool) -> Damage:
        survivors: Force = getattr(outcome, left)
        gives_way = retreat_ends and any(holds(getattr(outcome, name)) for name in retreats)
        return Damage(0, gives_way, condition=survivors, left=survivors.steps)

    def inputs(_steps: int, survivors: Hashable) -> dict[str, object]:
        return {HEADCOUNT[side]: survivors}

    return Combatant(force.steps, inputs, damage, force, (left,), retreats)


def from_forces(input_kinds: Kinds, outcome_kinds: Kinds) -> CarryOver | None:
    """The fight of one round between two forces, if its outcomes say what is left of each."""
    for side in SIDES:
        kind = input_kinds.get(HEADCOUNT[side], NOTHING)
        if sorts(kind) != {"force"} or outcome_kinds.get(f"{side}_left") != kind:
            return None

    def forces(situation: Situation, _terms: Record) -> tuple[Combatant, Combatant]:
        attacker = _combatant_of_force(ATTACKER, situation, outcome_kinds)
        return attacker, _combatant_of_force(DEFENDER, situation, outcome_kinds)

    says = "What is left of each force fights the next round. A side's losses are counted in steps."
    return CarryOver(
        Ruling("Fighting on", says, "It follows from the names in the rule."), "steps", forces, Sharing(())
    )


# A game file's `fight` section: its own inputs, its ruling and its first strike, over the default fight.


def _first_strike(
    entry: FirstStrikeEntry, procedure: FormulaProcedure, carried: Mapping[str, str], scope: Scope
) -> FirstStrike:
    """`carried` are the inputs that the defender takes from round to round."""
    outcomes = procedure.rule.kinds
    # An input that the strike gives no outcome for stands for itself, and so stays as it is.
    carries = {name: entry.carries.get(name, name) for name in carried}
    try:
        check_known("input", entry.inputs, procedure.inputs)
        check_known("input that the defender carries named", entry.carries, carried)
        harm = plan_harm(DEFENDER, entry, carries, outcomes)
    except InputError as error:
        raise error.within(f"{scope.where}, first_strike") from None
    harming = Harming(harm, outcomes, scope)
    wanted = scope.formula(entry.when)
    formulas = {name: scope.formula(text) for name, text in entry.inputs.items()}

    def inputs(situation: Situation, terms: Record) -> dict[str, object] | None:
        given = (*situation, *terms)
        if not wanted.holds(given):
            return None
        return {name: formula.value(given) for name, formula in formulas.items()}

    def damage(outcome: Record, situation: Situation, terms: Record, retreat_ends: bool) -> Damage:
        return harming.damage(outcome, (*situation, *terms), retreat_ends)

    return FirstStrike(procedure, inputs, damage)


class Fighting:
    """The `fight` section of the procedure `key`."""

    def __init__(
        self, entry: FightEntry, key: str, components: Components, inputs: Kinds, outcomes: Kinds
    ) -> None:
        self._entry = entry
        self._key = key
        self._components = components
        self._outcomes = outcomes
        self._where = f"{key}, fight"
        self._terms = Controls(entry.inputs, self._where, components, {})
        for name in self._terms.kinds.keys() & {*inputs, "left", "size"}:
            raise InputError(f"the name {name} is taken.").within(self._where)
        self._given = {**inputs, **self._terms.kinds}

    def carry_over(self, procedures: Mapping[str, FormulaProcedure]) -> CarryOver:
        """The fight, which may open with a strike by any of the game's procedures."""
        entry = self._entry
        strike = entry.first_strike
        rulings = self._components.rulings
        try:
            check_known("ruling", [entry.ruling] if entry.ruling else [], rulings)
            check_known("procedure", [strike.procedure] if strike else [], procedures)
        except InputError as error:
            raise error.within(self._where) from None
        inputs = procedures[self._key].inputs
        scope = Scope(self._where, inputs, self._given, self._outcomes, self._components)
        carrying = Carrying(entry, scope)
        carry_over = replace(carrying.carry_over(), terms=self._terms.declared()[0])
        if entry.ruling:
            carry_over = replace(carry_over, ruling=rulings[entry.ruling])
        if strike:
            carried = carrying.plans[DEFENDER].harm.carries
            first_strike = _first_strike(strike, procedures[strike.procedure], carried, scope)
            carry_over = replace(carry_over, first_strike=first_strike)
        return carry_over
