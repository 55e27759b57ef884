"""The states of a fight and the moves between them: losses carried forward, the odds worked out again."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, partial
from heapq import heappop, heappush
from math import gcd, inf, lcm
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

from explorer.analysis.study import Job
from explorer.model.carry import CarryOver, Combatant, Damage
from explorer.model.chance import Chance, certain
from explorer.model.errors import InputError, LimitError, Prohibited
from explorer.model.inputs import Flag, Form, Input, Number
from explorer.model.measures import Outcome
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.sides import ATTACKER, DEFENDER

MOST_BYTES = 320_000_000  # Kept of a fight's rounds.
MOST_BITS = 2**31  # In the chances of all states together: 256 MB.
MOST_BITS_EACH = 2**17
MOST_CYCLE_WORK = 2**30  # Bits of arithmetic spent on replacing uphill steps.

SMALLER = "Use smaller forces, or set a number of rounds."

RESULTS = {
    "attacker": "Attacker wins",
    "defender": "Defender wins",
    "neither": "Both are destroyed",
    "both_give_way": "Both give way",
    "broken_off": "Broken off",
    "stalemate": "Stalemate",
    "undecided": "Still fighting",
}


class Ending(NamedTuple):
    """How a fight ends."""

    result: Annotated[str, Outcome("Result", names=RESULTS)]
    attacker_left: Annotated[int, Outcome("Attacker has left", ATTACKER)]
    defender_left: Annotated[int, Outcome("Defender has left", DEFENDER)]
    attacker_loss: Annotated[int, Outcome("Attacker loses in all", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender loses in all", DEFENDER)]


Transition = tuple[int, int, int]  # A place in each side's list, and a weight.
# How a round can go: the ways sure to lead to an end or a higher-numbered state, the others, and their total.
Transitions = tuple[Sequence[Transition], Sequence[Transition], int]
# Many states share their ways, and each has two lists. A next state is the sum of one number from each.
Move = tuple[Sequence[int], Sequence[int], Transitions]
Exits = tuple[dict[int, int], int]  # The ways out of a state, and the rounds spent in it to the same scale.


class MemoryBudget:
    """Counts the bytes that a fight keeps of its rounds, by their usual sizes in CPython."""

    def __init__(self) -> None:
        self._left = MOST_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise LimitError(
                f"This fight's moves between states are past the limit of {MOST_BYTES // 10**6} MB. {SMALLER}"
            )


def next_states(move: Move) -> Chance[int]:
    ours, theirs, (downhill, others, total) = move
    weights: dict[int, int] = {}
    for one, other, weight in (*downhill, *others):
        state = ours[one] + theirs[other]
        weights[state] = weights.get(state, 0) + weight
    return Chance.unchecked(weights, total)


def check_precision(denominator: int, states: int) -> None:
    bits = denominator.bit_length()
    if bits > MOST_BITS_EACH or (bits + 4096) * states > MOST_BITS:  # A state takes room of its own too.
        raise LimitError(
            "The exact chances of this fight are too many or too long. Use smaller forces or fewer rounds."
        )


def absorbing(
    start: Chance[int], move_from: Callable[[int], Move | None], progress: Callable[[int], float]
) -> Job[tuple[Chance[int], Fraction]]:
    """The state in which the chain stops or sticks for ever, and the mean number of rounds until then.

    States are taken lowest number first, so that is the way downhill.
    """
    visited = _Visited(move_from)
    mass, denominator, rounds = dict(start.weights), start.total, 0
    waiting, deepest = sorted(mass), -inf
    ended: list[tuple[int, int, int]] = []
    powers: dict[int, int] = {}
    done = 0
    while waiting:
        state, done = heappop(waiting), done + 1
        if not done % 16:
            check_precision(denominator, len(mass) + len(ended))
            yield progress(state)
        move = move_from(state)
        if not move:
            ended.append((state, mass.pop(state), denominator))
            continue
        ours, theirs, (ways, others, cost) = move
        leaving, plain, exits = cost, state > deepest, None
        if plain:
            deepest = state
        for one, other, weight in others:
            leaving -= weight
            plain = plain and ours[one] + theirs[other] == state
        if not plain:
            onward, cost = exits = yield from visited.leaving(state, move, progress(state))
            ours, theirs, leaving = list(onward), [0], sum(onward.values())
            ways = [(at, 0, weight) for at, weight in enumerate(onward.values())]
        if not leaving:
            ended.append((state, mass.pop(state), denominator))
            continue
        visited.exits[state] = exits
        share, odd = divmod(mass[state], leaving)
        if odd:  # Widen the common denominator to keep every weight whole.
            wider, common = leaving // gcd(odd, leaving), 1
            if wider.bit_length() < 32:
                # The dice's own factors come again and again, so take a power of them, higher each time.
                powers[leaving] = min(2 * powers.get(leaving, 3), 24)
                wider **= powers[leaving]
            else:  # A cycle's large factors mostly cancel.
                common = gcd(denominator, rounds, *mass.values())
                wider = leaving // gcd(mass[state] // common, leaving)
                mass = {each: weight // common for each, weight in mass.items()}
            denominator, rounds = denominator // common * wider, rounds // common * wider
            check_precision(denominator, len(mass) + len(ended))
            mass = {each: weight * wider for each, weight in mass.items()}
            share = mass[state] // leaving
        rounds += share * cost
        del mass[state]
        for one, other, weight in ways:
            each = ours[one] + theirs[other]
            try:
                mass[each] += share * weight
            except KeyError:
                mass[each] = share * weight
                heappush(waiting, each)
    return (yield from _over_one_total(ended)), Fraction(rounds, denominator)


def _over_one_total(ended: list[tuple[int, int, int]]) -> Job[Chance[int]]:
    """From each state's weight, and the denominator as it was then."""
    total = 1
    for then in (denominators := dict.fromkeys(then for _, _, then in reversed(ended))):
        yield 1.0
        total = lcm(total, then)
        check_precision(total, len(ended))
    scales = {then: total // then for then in denominators}
    weights: dict[int, int] = {}
    while ended:  # Emptied as it goes, so that the weights are not held twice.
        if not len(ended) % 256:
            yield 1.0
        state, weight, then = ended.pop()
        weights[state] = weights.get(state, 0) + weight * scales[then]
    return Chance.unchecked(weights, total)


class _Visited:
    """The states already left behind, through which any step back must be followed."""

    def __init__(self, move_from: Callable[[int], Move | None]) -> None:
        self.exits: dict[int, Exits | None] = {}  # None where the state's own move tells them.
        self._move_from, self._spent = move_from, 0

    def leaving(self, state: int, move: Move, progress: float) -> Job[Exits]:
        """The ways from a state to those not yet visited."""
        ways, cost = _exits(state, move)
        self._spend(len(ways) * 256)  # For the memory that they take.
        while not self.exits.keys().isdisjoint(ways):
            earlier = next(each for each in self.exits if each in ways)
            theirs = self.exits[earlier] = self.exits[earlier] or _exits(earlier, self._move_from(earlier))
            ways, cost = _through(earlier, theirs, ways, cost)
            self._spend(len(ways) * max(cost.bit_length(), 1024) + len(self.exits) * 64)
            yield progress
        ways.pop(state, None)
        return ways, cost

    def _spend(self, bits: int) -> None:
        self._spent += bits
        if self._spent > MOST_CYCLE_WORK:
            raise LimitError(
                f"This fight can return to earlier states in too many ways to solve exactly. {SMALLER}"
            )


def _exits(state: int, move: Move | None) -> Exits:
    assert move, "A state that was visited has a move."
    onward = next_states(move)
    onward.weights.pop(state, None)
    return onward.weights, onward.total


def _through(earlier: int, theirs: Exits, ways: dict[int, int], cost: int) -> Exits:
    """The same ways out, with the step back to an earlier state replaced by that state's own."""
    onward, their_cost = theirs
    leaving, back = sum(onward.values()), ways.pop(earlier)
    ways = {each: weight * leaving for each, weight in ways.items()}
    for each, weight in onward.items():
        ways[each] = ways.get(each, 0) + back * weight
    cost = cost * leaving + back * their_cost
    common = gcd(cost, *ways.values())
    return {each: weight // common for each, weight in ways.items()}, cost // common


# A fight's state is one number: both sides' losses, then the index of the attacker's state, then the
# defender's. So the two sides' parts simply add up, and stronger states sort first.
INDICES = 2**24 - 3
LOSS = INDICES**2


class SideState(NamedTuple):
    left: int
    condition: Hashable
    gave_way: bool = False

    def after(self, damage: Damage) -> SideState:
        left, gave_way = max(self.left - damage.loss, 0), damage.routs or damage.retreats
        return SideState(left, damage.condition if left and not gave_way else None, gave_way and left > 0)


class Node:
    """A side's state, the inputs that it changes, and where each damage met so far takes it."""

    __slots__ = ("after", "inputs", "state")

    def __init__(self, state: SideState) -> None:
        self.state = state
        self.after: list[int] = []
        self.inputs: list[tuple[int, Any]] = []  # By their places in the situation, once they are wanted.


class SideStates:
    """One side's states and damages, numbered so that the inner loop adds whole numbers."""

    def __init__(
        self, force: Combatant, form: Form, retreat_ends: bool, stride: int, budget: MemoryBudget
    ) -> None:
        self.force, self.form, self.retreat_ends = force, form, retreat_ends
        self.nodes: list[Node] = []
        self.damages: list[Damage] = []
        self._stride, self._budget = stride, budget
        self._numbers: dict[Damage, int] = {}
        self._led: dict[Hashable, int] = {}  # By what is left, and the rest of the damage.
        self._parts: dict[SideState, int] = {}
        self.reads = force.reads + force.retreat_reads * retreat_ends
        self._read = attrgetter(*self.reads) if self.reads else len
        self._by_reading: dict[Hashable, int] = {}
        self.part(SideState(force.size, force.condition))

    def number_of(self, outcome: Any) -> int:
        """The number of the damage that a round's outcome does."""
        reading = self._read(outcome)
        if reading not in self._by_reading:
            self._by_reading[reading] = self.number(self.force.damage(outcome, self.retreat_ends))
        return self._by_reading[reading]

    def number(self, damage: Damage) -> int:
        if damage not in self._numbers:
            self._numbers[damage] = len(self.damages)
            self.damages.append(damage)
        return self._numbers[damage]

    def after(self, node: Node) -> list[int]:
        """This side's part of the next state, for each damage met so far."""
        fresh = self.damages[len(node.after) :]
        self._budget.spend(9 * len(fresh))
        for damage in fresh:
            key = node.state.left - damage.loss, damage[1:]
            part = self._led.get(key)
            if part is None:
                self._budget.spend(800)
                part = self._led[key] = self.part(node.state.after(damage))
            node.after.append(part)
        return node.after

    def part(self, state: SideState) -> int:
        """This side's part of a fight's state."""
        if state not in self._parts:
            self._parts[state] = (self.force.size - state.left) * LOSS + len(self.nodes) * self._stride
            self.nodes.append(Node(state))
        return self._parts[state]

    def inputs(self, node: Node) -> list[tuple[int, Any]]:
        worn, form = self.force.inputs(*node.state[:2]), self.form
        index = form.defaults._fields.index
        node.inputs = [(index(name), _accepted(form[name], value)) for name, value in worn.items()]
        return node.inputs


def _accepted(declared: Input, value: object) -> Any:
    """Losses may take a force below where its slider starts."""
    worn_down = isinstance(declared, Number) and type(value) is int and 0 < value < declared.low
    return value if worn_down else declared.accept(value)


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

    procedure: Procedure
    situation: Situation
    terms: Any  # The carry-over's own inputs.
    stops: Stops
    until: Until | None = None


def carry_over_of(procedure: Procedure) -> CarryOver:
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
        self, procedure: Procedure, attacker: SideStates, defender: SideStates, budget: MemoryBudget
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
