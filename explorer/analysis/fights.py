"""Fighting on: round after round, with losses carried forward and the odds worked out again."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from math import lcm
from typing import Annotated, Any, NamedTuple

from explorer.analysis.markov import absorbing, check_precision
from explorer.analysis.work import Work, stage
from explorer.core.carry import CarryOver, Force, Toll
from explorer.core.chance import Chance, certain
from explorer.core.errors import InputError, LimitError, Prohibited
from explorer.core.inputs import Flag, Form, Number
from explorer.core.measures import Outcome
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER, DEFENDER

MOST_STATES = 100_000
MOST_MOVES = 3_000_000
MOST_ROUNDS = 200
NEARLY_OVER = 1000  # A fight to the finish is listed round by round until one in this many still goes on.

RESULTS = {
    "attacker": "Attacker wins",
    "defender": "Defender wins",
    "neither": "Both are destroyed",
    "both_give_way": "Both give way",
    "broken_off": "Broken off",
    "stalemate": "Stalemate",
    "undecided": "Still fighting",
}


class Stops(NamedTuple):
    """When a fight stops short of the last man."""

    rounds: Annotated[int, Number("Rounds (0: to the finish)", 0, 20)] = 0
    retreat_ends: Annotated[bool, Flag("A retreat ends the fight")] = True
    attacker_breaks_at: Annotated[int, Number("Attacker breaks off when down to", 0, 20)] = 0
    defender_breaks_at: Annotated[int, Number("Defender gives way when down to", 0, 20)] = 0


STOPS = Form(Stops, {})


class Ending(NamedTuple):
    result: Annotated[str, Outcome("Result", names=RESULTS)]
    attacker_left: Annotated[int, Outcome("Attacker has left", ATTACKER)]
    defender_left: Annotated[int, Outcome("Defender has left", DEFENDER)]
    attacker_loss: Annotated[int, Outcome("Attacker loses in all", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender loses in all", DEFENDER)]


class Standing(NamedTuple):
    left: int
    condition: Hashable
    gave_way: bool = False

    def after(self, toll: Toll, retreat_ends: bool) -> "Standing":
        gave_way = bool(toll.routs or (toll.retreats and retreat_ends))
        left = max(self.left - toll.loss, 0)
        return Standing(left, toll.condition if left and not gave_way else None, gave_way and left > 0)


def carry_over_of(procedure: AnyProcedure) -> CarryOver:
    if not procedure.carry_over:
        raise InputError(
            f"{procedure.title} does not say how losses carry over to another round. A procedure of your own "
            "needs the outcomes attacker_loss and defender_loss, and the two inputs that they come off: "
            "@explorer.procedure(forces=('attackers', 'defenders'))."
        )
    return procedure.carry_over


class _Ranks:
    """One side's standings and tolls, numbered so that the inner loop adds small integers."""

    def __init__(self, force: Force, form: Form, retreat_ends: bool, stride: int) -> None:
        self.force, self.form, self.retreat_ends, self.stride = force, form, retreat_ends, stride
        self.standings = [Standing(force.size, force.condition)]
        self.tolls: dict[Toll, int] = {}
        self._codes = {self.standings[0]: 0}
        self._after: dict[int, list[int]] = defaultdict(list)
        self._inputs: dict[int, list[tuple[int, Any]]] = {}

    def number(self, toll: Toll) -> int:
        if toll.retreats and not self.retreat_ends:  # Fewer different tolls make every state cheaper.
            toll = Toll(toll.loss, False, toll.routs, toll.condition)
        return self.tolls.setdefault(toll, len(self.tolls))

    def after(self, index: int) -> list[int]:
        """This side's part of the next state, for each toll met so far."""
        codes = self._after[index]
        if len(codes) < len(self.tolls):
            for toll in list(self.tolls)[len(codes) :]:
                standing = self.standings[index].after(toll, self.retreat_ends)
                if standing not in self._codes:
                    self._codes[standing] = len(self.standings) * self.stride
                    self.standings.append(standing)
                codes.append(self._codes[standing])
        return codes

    def inputs(self, index: int) -> list[tuple[int, Any]]:
        """The inputs that a standing changes, by their places in the situation."""
        if index not in self._inputs:
            worn, form = self.force.inputs(*self.standings[index][:2]), self.form
            places = form.defaults._fields.index
            self._inputs[index] = [(places(name), form[name].accept(value)) for name, value in worn.items()]
        return self._inputs[index]


_STRIDE = 2**24 - 3  # A state is the attacker's standing times this, plus the defender's.


class Field:
    """The states of one fight, and the moves between them, worked out as they are reached."""

    def __init__(
        self,
        procedure: AnyProcedure,
        situation: Any,
        terms: Any,
        stops: Stops,
        until: Callable[[int, int], object] | None = None,
    ) -> None:
        if stops.rounds > MOST_ROUNDS:
            raise LimitError(f"The limit is {MOST_ROUNDS} rounds. Give 0 to fight to the finish.")
        self.procedure, self.situation, self.stops, self.until = procedure, situation, stops, until
        self.carry_over = carry_over_of(procedure)
        procedure.assessment(situation)  # A first round that is prohibited is no fight at all.
        ours, theirs = self.carry_over.forces(situation, terms)
        self.attacker = _Ranks(ours, procedure.inputs, stops.retreat_ends, _STRIDE)
        self.defender = _Ranks(theirs, procedure.inputs, stops.retreat_ends, 1)
        self.moves: dict[int, Chance[int]] = {}
        self.results: dict[int, str] = {}
        self._tolls: dict[Any, Chance[tuple[int, int]]] = {}
        self._toll_numbers = cache(
            lambda end: (self.attacker.number(ours.toll(end)), self.defender.number(theirs.toll(end)))
        )
        self._size = 0
        self.start = certain(0)
        opening = self.carry_over.opening
        if opening and (inputs := opening.inputs(situation, terms)) is not None:
            struck = opening.procedure.chance(opening.procedure.inputs.fill(inputs))
            tolls = struck.map(lambda outcome: self.defender.number(opening.toll(outcome)))
            self.start = tolls.map(self.defender.after(0).__getitem__)

    def standings(self, state: int) -> tuple[Standing, Standing]:
        ours, theirs = divmod(state, _STRIDE)
        return self.attacker.standings[ours], self.defender.standings[theirs]

    def ending(self, state: int, otherwise: str) -> Ending:
        return self.ended(self.results.get(state, otherwise), *self.standings(state))

    def ended(self, result: str, ours: Standing, theirs: Standing) -> Ending:
        lost = self.attacker.force.size - ours.left, self.defender.force.size - theirs.left
        return Ending(result, ours.left, theirs.left, *lost)

    def result(self, ours: Standing, theirs: Standing) -> str | None:
        if not (ours.left and theirs.left):
            return ATTACKER if ours.left else DEFENDER if theirs.left else "neither"
        yields = theirs.gave_way or theirs.left <= self.stops.defender_breaks_at
        if ours.gave_way:
            return "both_give_way" if yields else DEFENDER
        if yields:
            return ATTACKER
        if ours.left <= self.stops.attacker_breaks_at or (self.until and self.until(ours.left, theirs.left)):
            return "broken_off"
        return None

    def move(self, state: int) -> Chance[int] | None:
        """The state after one more round, or None where the fight is over."""
        if state in self.moves or state in self.results:
            return self.moves.get(state)
        ours, theirs = divmod(state, _STRIDE)
        if result := self.result(self.attacker.standings[ours], self.defender.standings[theirs]):
            self.results[state] = result
            return None
        if len(self.moves) >= MOST_STATES or self._size > MOST_MOVES:
            raise LimitError(
                f"This fight is past the limit of {MOST_STATES:,} states or {MOST_MOVES:,} moves between "
                "them. Use smaller forces, or set a number of rounds."
            )
        fields = list(self.situation)
        for place, value in self.attacker.inputs(ours) + self.defender.inputs(theirs):
            fields[place] = value
        try:
            tolls = self._round(self.procedure.assessment(self.situation._make(fields)))
        except Prohibited:
            if not state:
                raise
            self.results[state] = "broken_off"
            return None
        first, second = self.attacker.after(ours), self.defender.after(theirs)
        weights: dict[int, int] = {}
        for (one, other), weight in tolls.weights.items():
            onward = first[one] + second[other]
            weights[onward] = weights[onward] + weight if onward in weights else weight
        self._size += len(weights)
        move = self.moves[state] = Chance(weights, tolls.total)
        return move

    def _round(self, assessment: Any) -> Chance[tuple[int, int]]:
        tolls = self._tolls.get(assessment)
        if tolls is None:
            rolled = self.procedure.rolled(assessment).map(self._toll_numbers)
            tolls = self._tolls[assessment] = Chance(
                rolled.weights, rolled.total
            )  # Without the rolls' memory.
        return tolls


class Finish(NamedTuple):
    endings: Chance[Ending]
    mean_rounds: Fraction


class Round(NamedTuple):
    """How things stand after a number of rounds."""

    number: int
    results: Mapping[str, Fraction]
    attacker_left: Fraction
    defender_left: Fraction


def _exploring(field: Field) -> Work[list[int]]:
    """Every state that can be reached, strongest first."""
    states, seen = list(field.start.weights), set(field.start.weights)
    guess = field.attacker.force.size * field.defender.force.size
    for done, state in enumerate(states):
        if not done % 16:
            yield done / max(guess, len(states))
        if (move := field.move(state)) and not seen.issuperset(move.weights):
            fresh = set(move.weights).difference(seen)
            seen |= fresh
            states += fresh

    def downhill(state: int) -> tuple[int, bool]:
        ours, theirs = field.standings(state)
        return -ours.left - theirs.left, state in field.results

    return sorted(states, key=downhill)


def _stepping(field: Field) -> Iterator[tuple[Chance[int], Chance[int]] | None]:
    """From before the first round, the states that have just ended and those that go on; None as it works."""
    mass, total = field.start.weights, field.start.total
    while True:
        going: dict[int, int] = {}
        for done, (state, weight) in enumerate(mass.items()):
            if not done % 16:
                yield None
            move = field.move(state)
            if move and move.weights.keys() != {state}:
                going[state] = weight
        ended = {state: weight for state, weight in mass.items() if state not in going}
        yield Chance(ended, total), Chance(going, total)
        common = lcm(*{field.moves[state].total for state in going})
        mass, total = {}, total * common
        check_precision(total, len(field.moves))
        for done, (state, weight) in enumerate(going.items()):
            if not done % 64:
                yield None
            move, held = field.moves[state], mass.get
            share = weight * (common // move.total)
            for onward, ways in move.weights.items():
                mass[onward] = held(onward, 0) + share * ways


def stepping(field: Field) -> Work[tuple[list[Round], Finish]]:
    """Round by round, to the set number or until the fight is nearly over, and how it then stands."""
    rounds: list[Round] = []
    over: dict[Ending, int] = {}
    denominator, fought, progress = 1, Fraction(0), 0.0
    last = field.stops.rounds or MOST_ROUNDS
    for step in _stepping(field):
        yield progress
        if not step:
            continue
        ended, going = step
        over = {ending: weight * (ended.total // denominator) for ending, weight in over.items()}
        denominator = ended.total
        for state, weight in ended.weights.items():
            ending = field.ending(state, "stalemate")
            over[ending] = over.get(ending, 0) + weight
        now = Chance(over | going.map(lambda state: field.ending(state, "undecided")).weights, denominator)
        results = now.map(lambda ending: ending.result).fractions()
        left = now.mean(lambda ending: ending.attacker_left), now.mean(lambda ending: ending.defender_left)
        rounds.append(Round(len(rounds), results, *left))
        undecided = results.get("undecided", Fraction(0))
        if len(rounds) > last or not undecided or (not field.stops.rounds and undecided * NEARLY_OVER < 1):
            break
        fought += undecided
        progress = max(len(rounds) / (field.stops.rounds or len(rounds) + 10), 1 - float(undecided))
    return rounds, Finish(now, fought)


def finishing(field: Field) -> Work[Finish]:
    if field.stops.rounds:
        return (yield from stepping(field))[1]
    order = yield from stage(_exploring(field), 0, 0.6)
    states, mean_rounds = yield from stage(absorbing(field.start, field.moves, order), 0.6, 1)
    for stuck in states.weights.keys() - field.results.keys():  # So that a count by rounds stops there too.
        field.results[stuck] = "stalemate"
        del field.moves[stuck]
    return Finish(states.map(lambda state: field.ending(state, "stalemate")), mean_rounds)
