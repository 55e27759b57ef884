"""The states of a fight and the moves between them: losses carried forward, the odds worked out again."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial
from typing import Annotated, Any, NamedTuple

from explorer.analysis.fights.markov import SMALLER, MemoryBudget, Move, Transition, Transitions
from explorer.analysis.fights.sides import INDICES, LOSS, SideState, SideStates
from explorer.core.carry import CarryOver, Damage
from explorer.core.chance import Chance, certain
from explorer.core.errors import InputError, LimitError, Prohibited
from explorer.core.inputs import Flag, Form, Number
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.core.studies import Ending

MOST_STATES = 100_000
MOST_ROUNDS = 200

Until = Callable[[int, int], object]


class Stops(NamedTuple):
    """When a fight stops short of the last man."""

    rounds: Annotated[int, Number("Rounds (0: to the finish)", 0, 20)] = 0
    retreat_ends: Annotated[bool, Flag("A retreat ends the fight")] = True
    attacker_breaks_at: Annotated[int, Number("Attacker breaks off when down to", 0, 20)] = 0
    defender_breaks_at: Annotated[int, Number("Defender gives way when down to", 0, 20)] = 0


STOPS = Form(Stops, {})


class Setup(NamedTuple):
    """All that a fight depends on."""

    procedure: AnyProcedure
    situation: Any
    terms: Any  # The carry-over's own inputs.
    stops: Stops
    until: Until | None = None


def carry_over_of(procedure: AnyProcedure) -> CarryOver:
    if not procedure.carry_over:
        advice = (
            "add a fight section to the procedure, with "
            'attacker = { size = "ours" } and defender = { size = "theirs" }'
        )
        if procedure.volatile:  # Only a rule in Python is.
            advice = 'write @explorer.procedure(forces=("ours", "theirs"))'
        raise InputError(
            f"{procedure.title} does not say how losses carry over to another round. That takes the outcomes "
            "attacker_loss and defender_loss, and inputs for them to come off, such as attackers and "
            f"defenders. For inputs of other names, {advice}."
        )
    return procedure.carry_over


def _is_downhill(ours: Damage, theirs: Damage) -> bool:
    if ours.retreats or ours.routs or theirs.retreats or theirs.routs:
        return True
    return ours.loss >= 0 and theirs.loss >= 0 and ours.loss + theirs.loss > 0


class _TransitionCache(dict[Any, Transitions]):
    """For each assessment, all that a fight keeps of a round: the chance of each pair of damages."""

    def __init__(
        self, procedure: AnyProcedure, attacker: SideStates, defender: SideStates, budget: MemoryBudget
    ) -> None:
        self._roll = procedure.rolling()
        self._attacker, self._defender, self._budget = attacker, defender, budget
        self._pairs: dict[Any, tuple[int, int, bool]] = {}  # By outcome.
        self._reads = tuple(sorted({*attacker.reads, *defender.reads}))

    def _pair(self, end: Any) -> tuple[int, int, bool]:
        attacker, defender = self._attacker, self._defender
        self._budget.spend(400 + 40 * len(end))
        one, other = attacker.number_of(end), defender.number_of(end)
        self._pairs[end] = one, other, _is_downhill(attacker.damages[one], defender.damages[other])
        return self._pairs[end]

    def __missing__(self, assessment: Any) -> Transitions:
        # Not `procedure.rolled`, which would keep every round's whole tree of rolls.
        chance = self._roll(assessment).only(self._reads)
        weights: dict[tuple[int, int, bool], int] = {}
        for end, weight in chance.weights.items():
            pair = self._pairs.get(end) or self._pair(end)
            weights[pair] = weights.get(pair, 0) + weight
        self._budget.spend(600 + len(weights) * (104 + chance.total.bit_length() // 7))
        downhill: list[Transition] = []
        others: list[Transition] = []
        for (one, other, falls), weight in weights.items():
            (downhill if falls else others).append((one, other, weight))
        transitions = self[assessment] = downhill, others, chance.total
        return transitions


class Chain:
    """One fight as a Markov chain, worked out state by state as each is reached."""

    def __init__(self, setup: Setup) -> None:
        procedure, situation, terms, self.stops, self._until = self.setup = setup
        if self.stops.rounds > MOST_ROUNDS:
            raise LimitError(f"The limit is {MOST_ROUNDS} rounds. Give 0 to fight to the finish.")
        ours, theirs = carry_over_of(procedure).forces(situation, terms)
        budget = MemoryBudget()
        self.attacker = SideStates(ours, procedure.inputs, self.stops.retreat_ends, INDICES, budget)
        self.defender = SideStates(theirs, procedure.inputs, self.stops.retreat_ends, 1, budget)
        self.fought: set[int] = set()  # The states in which a round has been worked out.
        self.results: dict[int, str] = {}  # The states in which the fight is over.
        self.stalemates: set[int] = set()  # Those known to lead only to one another.
        self._first = self._reserve = 0
        self._transitions = _TransitionCache(procedure, self.attacker, self.defender, budget)
        self._assess, self._situation_of = procedure.assessment, partial(tuple.__new__, type(situation))
        self._fields = list(situation)

    @cached_property
    def start(self) -> Chance[int]:
        """The states in which the first round may be fought."""
        procedure, situation, terms, *_ = self.setup
        procedure.assessment(situation)  # A first round that is prohibited is no fight at all.
        strike, defender = carry_over_of(procedure).first_strike, self.defender
        if not strike or (inputs := strike.inputs(situation, terms)) is None:
            return certain(0)
        struck = strike.procedure.chance(strike.procedure.inputs.fill(inputs))
        damages = struck.map(lambda outcome: strike.damage(outcome, situation, terms, defender.retreat_ends))
        numbers = damages.map(defender.number)
        return numbers.map(defender.after(defender.nodes[0]).__getitem__)

    def against(self, theirs: SideState, reserve: int) -> Chain:
        """The same attack on a defender in another state. `reserve` counts toward not breaking off."""
        twin = copy(self)
        twin.fought, twin.results, twin.stalemates = set(), {}, set()
        twin._first, twin._reserve = self.defender.part(theirs), reserve
        twin.start = certain(twin._first)
        return twin

    def sides(self, state: int) -> tuple[SideState, SideState]:
        ours, theirs = divmod(state % LOSS, INDICES)
        return self.attacker.nodes[ours].state, self.defender.nodes[theirs].state

    def progress(self, state: int) -> float:
        """How far a state is toward both sides being gone."""
        return max(state // LOSS, 0) / (self.attacker.force.size + self.defender.force.size or 1)

    def ending(self, state: int) -> Ending:
        result = self.results.get(state) or ("stalemate" if state in self.stalemates else "undecided")
        return self.ended(result, *self.sides(state))

    def ended(self, result: str, ours: SideState, theirs: SideState) -> Ending:
        lost = self.attacker.force.size - ours.left, self.defender.force.size - theirs.left
        return Ending(result, ours.left, theirs.left, *lost)

    def beaten(self, theirs: SideState) -> bool:
        """Whether the defender is gone or gives way, whatever became of the attacker."""
        return theirs.gave_way or theirs.left <= self.stops.defender_breaks_at

    def result(self, ours: SideState, theirs: SideState) -> str | None:
        if not (ours.left and theirs.left):
            return ATTACKER if ours.left else DEFENDER if theirs.left else "neither"
        if self.beaten(theirs):
            return "both_give_way" if ours.gave_way else ATTACKER
        if ours.gave_way:
            return DEFENDER
        left = ours.left + self._reserve
        if left <= self.stops.attacker_breaks_at or (self._until and self._until(left, theirs.left)):
            return "broken_off"
        return None

    def why_no_round(self) -> str:
        """Why the fight is over before its first round; empty if it is not."""
        if any(map(self.move, self.start.weights)):
            return ""
        (ours, theirs), carry_over = self.sides(0), carry_over_of(self.setup.procedure)
        if carry_over.first_strike and not self.result(ours, theirs):
            return f"{carry_over.first_strike.procedure.title} ends it first, however the dice fall."
        for side, left, least, verb in (
            (DEFENDER, theirs.left, self.stops.defender_breaks_at, "give way"),
            (ATTACKER, ours.left, self.stops.attacker_breaks_at, "break off"),
        ):
            if not left:
                return f"The {side} has no {carry_over.unit} to fight with."
            if left <= least and ours.left:
                return f"The {side} is set to {verb} when down to {least}, and starts with {left}."
        return f"until({ours.left}, {theirs.left}) is true from the start."

    def move(self, state: int) -> Move | None:
        """The states after one more round, or None where the fight is over."""
        if state in self.results:
            return None
        attacker, defender = self.attacker, self.defender
        ours, theirs = attacker.nodes[state // INDICES % INDICES], defender.nodes[state % INDICES]
        if result := self.result(ours.state, theirs.state):
            self.results[state] = result
            return None
        fields = self._fields.copy()
        for index, value in ours.inputs or attacker.inputs(ours):
            fields[index] = value
        for index, value in theirs.inputs or defender.inputs(theirs):
            fields[index] = value
        try:
            transitions = self._transitions[self._assess(self._situation_of(fields))]
        except Prohibited:
            if state == self._first:
                raise
            self.results[state] = "broken_off"
            return None
        self.fought.add(state)
        if len(self.fought) > MOST_STATES:
            raise LimitError(f"This fight is past the limit of {MOST_STATES:,} states. {SMALLER}")
        if len(ours.after) < len(attacker.damages) or len(theirs.after) < len(defender.damages):
            return attacker.after(ours), defender.after(theirs), transitions
        return ours.after, theirs.after, transitions
