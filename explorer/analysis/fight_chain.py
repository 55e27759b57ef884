"""The states of a fight and the moves between them: losses carried forward, the odds worked out again."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import cached_property
from itertools import filterfalse
from operator import attrgetter
from typing import Annotated, NamedTuple

from explorer.language.solver.chain import Move, TooLongError, Transition, Transitions
from explorer.model.carry import CarryOver, Combatant, Damage
from explorer.model.chance import Chance, certain
from explorer.model.errors import InputError, LimitError, Prohibited
from explorer.model.inputs import Flag, Form, Input, Number
from explorer.model.measures import Outcome
from explorer.model.procedure import Procedure
from explorer.model.record import Record, Situation
from explorer.model.sides import ATTACKER, DEFENDER

MOST_BYTES = 320_000_000  # Kept of a fight's rounds.
MOST_STATES = 100_000
MOST_ROUNDS = 200
SMALLER = "Use smaller forces, or set a number of rounds."

# A fight's state is one number: both sides' losses, then the index of the attacker's state, then the
# defender's. So the two sides' parts simply add up, and stronger states sort first.
INDICES = 2**24 - 3
LOSS = INDICES**2

RESULTS = {
    "attacker": "Attacker wins",
    "defender": "Defender wins",
    "neither": "Both are destroyed",
    "both_give_way": "Both give way",
    "broken_off": "Broken off",
    "stalemate": "Stalemate",
    "undecided": "Still fighting",
}

Until = Callable[[int, int], object]


class Ending(NamedTuple):
    """How a fight ends."""

    result: Annotated[str, Outcome("Result", names=RESULTS)]
    attacker_left: Annotated[int, Outcome("Attacker has left", ATTACKER)]
    defender_left: Annotated[int, Outcome("Defender has left", DEFENDER)]
    attacker_loss: Annotated[int, Outcome("Attacker loses in all", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender loses in all", DEFENDER)]


class Stops(NamedTuple):
    """When a fight stops short of the last man."""

    rounds: Annotated[int, Number("Rounds (0: to the finish)", 0, 20)] = 0
    retreat_ends: Annotated[bool, Flag("A retreat ends the fight")] = True
    attacker_breaks_at: Annotated[int, Number("Attacker breaks off when down to", 0, 20)] = 0
    defender_breaks_at: Annotated[int, Number("Defender gives way when down to", 0, 20)] = 0


STOPS = Form(Stops, {})


class Setup(NamedTuple):
    """All that a fight depends on."""

    procedure: Procedure
    situation: Situation
    terms: Record  # The carry-over's own inputs.
    stops: Stops
    until: Until | None = None


def carry_over_of(procedure: Procedure) -> CarryOver:
    """How a procedure's losses carry over; or an error that says how to give it that."""
    if procedure.carry_over:
        return procedure.carry_over
    advice = (
        "add a fight section to the procedure, with "
        'attacker = { size = "ours" } and defender = { size = "theirs" }'
    )
    if procedure.volatile:  # Only a rule in Python is.
        advice = 'write @explorer.procedure(forces=("ours", "theirs"))'
    raise InputError(
        f"{procedure.title} does not say how losses carry over to another round. That takes the outcomes "
        "attacker_loss and defender_loss, and inputs for them to come off, such as attackers and "
        f"defenders; or, where those are forces, the outcomes attacker_left and defender_left. "
        f"For inputs of other names, {advice}."
    )


class MemoryBudget:
    """Counts the bytes that a fight keeps of its rounds, by their usual sizes in CPython."""

    def __init__(self) -> None:
        self._left = MOST_BYTES

    def spend(self, size: int) -> None:
        """Counts some more, and refuses the fight once there are too many."""
        self._left -= size
        if self._left < 0:
            megabytes = MOST_BYTES // 10**6
            raise LimitError(
                f"This fight's moves between states are past the limit of {megabytes} MB. {SMALLER}"
            )


class SideState(NamedTuple):
    """How one side stands between two rounds."""

    left: int
    condition: Hashable
    gave_way: bool = False

    def after(self, damage: Damage) -> SideState:
        """How it stands once a round has harmed it."""
        left = self.left - damage.loss if damage.left is None else damage.left
        if left <= 0:
            return SideState(0, None)
        if damage.routs or damage.retreats:
            return SideState(left, None, gave_way=True)
        return SideState(left, damage.condition)


class SideNode:
    """A side's state, the inputs that it changes, and where each damage met so far takes it."""

    __slots__ = ("after", "inputs", "state")

    def __init__(self, state: SideState) -> None:
        self.state = state
        self.after: list[int] = []
        self.inputs: list[tuple[int, object]] = []  # By their places in the situation, once they are wanted.


class SideStates:
    """One side's states and damages, numbered so that the inner loop adds whole numbers."""

    def __init__(
        self, force: Combatant, form: Form, retreat_ends: bool, stride: int, budget: MemoryBudget
    ) -> None:
        self.force = force
        self.retreat_ends = retreat_ends
        self.nodes: list[SideNode] = []
        self.damages: list[Damage] = []
        self.reads = force.reads  # The outcomes that its damage rests on.
        if retreat_ends:
            self.reads += force.retreat_reads
        self._form = form
        self._stride = stride
        self._budget = budget
        self._read: Callable[[Record], Hashable] = attrgetter(*self.reads) if self.reads else len
        self._by_reading: dict[Hashable, int] = {}
        self._numbers: dict[Damage, int] = {}
        self._parts: dict[SideState, int] = {}
        self._parts_after: dict[Hashable, int] = {}  # By what is left, and the rest of the damage.
        self.part(SideState(force.size, force.condition))

    def number_of(self, outcome: Record) -> int:
        """The number of the damage that a round's outcome does."""
        reading = self._read(outcome)
        if reading not in self._by_reading:
            damage = self.force.damage(outcome, self.retreat_ends)
            self._by_reading[reading] = self.number(damage)
        return self._by_reading[reading]

    def number(self, damage: Damage) -> int:
        """A damage's place in `damages`."""
        if damage not in self._numbers:
            self._numbers[damage] = len(self.damages)
            self.damages.append(damage)
        return self._numbers[damage]

    def after(self, node: SideNode) -> list[int]:
        """This side's part of the next state, for each damage met so far."""
        fresh = self.damages[len(node.after) :]
        self._budget.spend(9 * len(fresh))
        for damage in fresh:
            key = node.state.left - damage.loss, damage[1:]
            part = self._parts_after.get(key)
            if part is None:
                self._budget.spend(800)
                part = self.part(node.state.after(damage))
                self._parts_after[key] = part
            node.after.append(part)
        return node.after

    def part(self, state: SideState) -> int:
        """This side's part of a fight's state."""
        if state not in self._parts:
            lost = self.force.size - state.left
            self._parts[state] = lost * LOSS + len(self.nodes) * self._stride
            self.nodes.append(SideNode(state))
        return self._parts[state]

    def inputs(self, node: SideNode) -> list[tuple[int, object]]:
        """The inputs that a state sets, by their places in the situation."""
        names = self._form.defaults._fields
        worn = self.force.inputs(node.state.left, node.state.condition)
        for name, value in worn.items():
            node.inputs.append((names.index(name), _accepted(self._form[name], value)))
        return node.inputs


def _accepted(declared: Input, value: object) -> object:
    """Losses may take a force below where its slider starts."""
    if isinstance(declared, Number) and type(value) is int and 0 < value < declared.low:
        return value
    return declared.accept(value)


def _is_downhill(ours: Damage, theirs: Damage) -> bool:
    if ours.retreats or ours.routs or theirs.retreats or theirs.routs:
        return True
    if ours.left is not None or theirs.left is not None:
        return False
    return ours.loss >= 0 and theirs.loss >= 0 and ours.loss + theirs.loss > 0


_Pair = tuple[int, int, bool]  # The number of each side's damage, and whether they are sure to lead downhill.


class _RoundShares(NamedTuple):
    """A round in floats: the chance of each pair of damages, and how much was left out."""

    pairs: Sequence[_Pair | Transition]  # Only the two damages are read.
    chances: list[float]
    dropped: float


class _Rounds:
    """For each assessment, all that a fight keeps of a round: the chance of each pair of damages."""

    def __init__(
        self, procedure: Procedure, attacker: SideStates, defender: SideStates, budget: MemoryBudget
    ) -> None:
        self.exact: dict[Hashable, Transitions] = {}
        self.outcomes = 0  # How many have been worked out.
        self.rounded = False  # Whether the rule itself has rounded any.
        self._procedure = procedure
        self._roll = procedure.rolling()  # Not `rolled`, which would keep every round's whole tree of rolls.
        self._attacker = attacker
        self._defender = defender
        self._budget = budget
        self._reads = tuple(sorted({*attacker.reads, *defender.reads}))
        self._pairs: dict[tuple[object, ...], _Pair] = {}  # By outcome.
        self._read_pairs: dict[tuple[object, ...], _Pair] = {}  # By only the outcomes that are read.
        self._shares: dict[Hashable, _RoundShares] = {}

    def _pair(self, outcome: Record) -> _Pair:
        self._budget.spend(400 + 40 * len(outcome))
        ours = self._attacker.number_of(outcome)
        theirs = self._defender.number_of(outcome)
        downhill = _is_downhill(self._attacker.damages[ours], self._defender.damages[theirs])
        pair = self._pairs[outcome] = ours, theirs, downhill
        return pair

    def work_out(self, assessment: Hashable) -> Transitions:
        """A round that is not yet in `exact`."""
        chance = self._roll(assessment).only(self._reads)
        self.outcomes += len(chance.weights)
        self.rounded |= chance.rounded
        weights: dict[_Pair, int] = {}
        for outcome, weight in chance.weights.items():
            pair = self._pairs.get(outcome) or self._pair(outcome)
            weights[pair] = weights.get(pair, 0) + weight
        self._budget.spend(600 + len(weights) * (104 + chance.total.bit_length() // 7))

        downhill: list[Transition] = []
        others: list[Transition] = []
        for (ours, theirs, falls), weight in weights.items():
            if falls:
                downhill.append((ours, theirs, weight))
            else:
                others.append((ours, theirs, weight))
        transitions = self.exact[assessment] = downhill, others, chance.total
        return transitions

    def shares(self, assessment: Hashable, negligible: float) -> _RoundShares:
        """A round in floats. Its least likely ways may be left out, if they come to a negligible chance."""
        known = self._shares.get(assessment)
        if known and known.dropped <= negligible:
            return known
        known = self._rough(assessment, negligible) or self._in_floats(assessment)
        self._budget.spend(600 + 110 * len(known.pairs))
        self._shares[assessment] = known
        return known

    def _rough(self, assessment: Hashable, negligible: float) -> _RoundShares | None:
        shares = self._procedure.rough_shares(assessment, self._reads, negligible)
        if shares is None:
            return None
        for reading in filterfalse(self._read_pairs.__contains__, shares):
            values = dict(zip(self._reads, reading, strict=True))
            outcome = self._procedure.outcome
            self._read_pairs[reading] = self._pair(outcome._make(map(values.get, outcome._fields)))
        kept = sum(shares.values())
        pairs = list(map(self._read_pairs.__getitem__, shares))
        return _RoundShares(pairs, [share / kept for share in shares.values()], 1 - kept)

    def _in_floats(self, assessment: Hashable) -> _RoundShares:
        downhill, others, total = self.exact.get(assessment) or self.work_out(assessment)
        ways = [*downhill, *others]
        return _RoundShares(ways, [weight / total for _, _, weight in ways], 0)


class Quick(NamedTuple):
    """How large a fight may be while it is worked out exactly."""

    states: int
    outcomes: int  # Of all its different rounds.


class Chain:
    """One fight as a Markov chain, worked out state by state as each is reached."""

    def __init__(self, setup: Setup) -> None:
        if setup.stops.rounds > MOST_ROUNDS:
            raise LimitError(f"The limit is {MOST_ROUNDS} rounds. Give 0 to fight to the finish.")
        procedure = setup.procedure
        self.setup = setup
        self.stops = setup.stops
        self.budget = MemoryBudget()
        ours, theirs = carry_over_of(procedure).forces(setup.situation, setup.terms)
        self.attacker = SideStates(ours, procedure.inputs, self.stops.retreat_ends, INDICES, self.budget)
        self.defender = SideStates(theirs, procedure.inputs, self.stops.retreat_ends, 1, self.budget)
        self.quick: Quick | None = None  # Past this, `move` raises `TooLongError`.
        self.fought: set[int] = set()  # The states in which a round has been worked out.
        self.results: dict[int, str] = {}  # The states in which the fight is over.
        self.stalemates: set[int] = set()  # Those known to lead only to one another.
        self._first = 0
        self._reserve = 0
        self._rounds = _Rounds(procedure, self.attacker, self.defender, self.budget)
        self._assess = procedure.assessment
        self._fields: list[object] = list(setup.situation)
        self._situation = type(setup.situation)

    @property
    def has_rounded_rounds(self) -> bool:
        """Whether the rule itself gave any round in floats."""
        return self._rounds.rounded

    @cached_property
    def start(self) -> Chance[int]:
        """The states in which the first round may be fought."""
        setup = self.setup
        self._assess(setup.situation)  # A first round that is prohibited is no fight at all.
        strike = carry_over_of(setup.procedure).first_strike
        inputs = strike and strike.inputs(setup.situation, setup.terms)
        if strike is None or inputs is None:
            return certain(0)
        defender = self.defender

        def number_of_damage(outcome: Record) -> int:
            return defender.number(
                strike.damage(outcome, setup.situation, setup.terms, defender.retreat_ends)
            )

        struck = strike.procedure.chance(strike.procedure.inputs.fill(inputs))
        numbers = struck.map(number_of_damage)
        self._rounds.rounded |= struck.rounded
        return numbers.map(defender.after(defender.nodes[0]).__getitem__)

    def against(self, theirs: SideState, reserve: int) -> Chain:
        """The same attack on a defender in another state. `reserve` counts toward not breaking off."""
        twin = copy(self)
        twin.fought = set()
        twin.results = {}
        twin.stalemates = set()
        twin._first = self.defender.part(theirs)
        twin._reserve = reserve
        twin.start = certain(twin._first)
        return twin

    def sides(self, state: int) -> tuple[SideState, SideState]:
        """How the attacker and the defender stand."""
        ours, theirs = divmod(state % LOSS, INDICES)
        return self.attacker.nodes[ours].state, self.defender.nodes[theirs].state

    def progress(self, state: int) -> float:
        """How far a state is toward both sides being gone."""
        lost = max(state // LOSS, 0)
        return lost / (self.attacker.force.size + self.defender.force.size or 1)

    def ending(self, state: int) -> Ending:
        """A state as the end of the fight, which may be still undecided."""
        result = self.results.get(state, "undecided")
        if state in self.stalemates:
            result = "stalemate"
        return self.ended(result, *self.sides(state))

    def ended(self, result: str, ours: SideState, theirs: SideState) -> Ending:
        """An ending, with each side's losses worked out."""
        attacker_loss = self.attacker.force.size - ours.left
        defender_loss = self.defender.force.size - theirs.left
        return Ending(result, ours.left, theirs.left, attacker_loss, defender_loss)

    def beaten(self, theirs: SideState) -> bool:
        """Whether the defender is gone or gives way, whatever became of the attacker."""
        return theirs.gave_way or theirs.left <= self.stops.defender_breaks_at

    def result(self, ours: SideState, theirs: SideState) -> str | None:
        """One of `RESULTS` if the fight is over, and None if it goes on."""
        if not ours.left:
            return DEFENDER if theirs.left else "neither"
        if not theirs.left:
            return ATTACKER
        if self.beaten(theirs):
            return "both_give_way" if ours.gave_way else ATTACKER
        if ours.gave_way:
            return DEFENDER
        left = ours.left + self._reserve
        until = self.setup.until
        if left <= self.stops.attacker_breaks_at or (until and until(left, theirs.left)):
            return "broken_off"
        return None

    def why_no_round(self) -> str:
        """Why a fight that has been worked out is over before its first round; empty if it is not."""
        if any(state not in self.results for state in self.start.weights):
            return ""
        ours, theirs = self.sides(0)
        carry_over = carry_over_of(self.setup.procedure)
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
        ours = self.attacker.nodes[state // INDICES % INDICES]
        theirs = self.defender.nodes[state % INDICES]
        if self._is_over(state, ours, theirs):
            return None
        try:
            assessment = self._assessment(ours, theirs)
            transitions = self._rounds.exact.get(assessment) or self._rounds.work_out(assessment)
        except Prohibited as reason:
            self._break_off(state, reason)
            return None
        self._fight(state, ours, theirs)
        quick = self.quick
        if quick and (len(self.fought) > quick.states or self._rounds.outcomes > quick.outcomes):
            raise TooLongError("This fight is too large to be quick in fractions.")
        return ours.after, theirs.after, transitions

    def shares(self, state: int, negligible: float) -> dict[int, float] | None:
        """The same in floats, perhaps without ways that come to a negligible chance."""
        ours = self.attacker.nodes[state // INDICES % INDICES]
        theirs = self.defender.nodes[state % INDICES]
        if self._is_over(state, ours, theirs):
            return None
        try:
            pairs, chances, _ = self._rounds.shares(self._assessment(ours, theirs), negligible)
        except Prohibited as reason:
            self._break_off(state, reason)
            return None
        self._fight(state, ours, theirs)
        shares: dict[int, float] = {}
        for (our_damage, their_damage, _), share in zip(pairs, chances, strict=True):
            following = ours.after[our_damage] + theirs.after[their_damage]
            shares[following] = shares.get(following, 0.0) + share
        self.budget.spend(200 + 110 * len(shares))
        return shares

    def _is_over(self, state: int, ours: SideNode, theirs: SideNode) -> bool:
        result = self.results.get(state) or self.result(ours.state, theirs.state)
        if result:
            self.results[state] = result
        return bool(result)

    def _assessment(self, ours: SideNode, theirs: SideNode) -> Hashable:
        fields = self._fields.copy()
        for index, value in ours.inputs or self.attacker.inputs(ours):
            fields[index] = value
        for index, value in theirs.inputs or self.defender.inputs(theirs):
            fields[index] = value
        return self._assess(tuple.__new__(self._situation, fields))

    def _break_off(self, state: int, reason: Prohibited) -> None:
        if state == self._first:
            raise reason
        self.results[state] = "broken_off"

    def _fight(self, state: int, ours: SideNode, theirs: SideNode) -> None:
        """Notes a round, and makes sure that both sides know where each of its damages leads."""
        self.fought.add(state)
        if len(self.fought) > MOST_STATES:
            raise LimitError(f"This fight is past the limit of {MOST_STATES:,} states. {SMALLER}")
        if len(ours.after) < len(self.attacker.damages):
            self.attacker.after(ours)
        if len(theirs.after) < len(self.defender.damages):
            self.defender.after(theirs)
