"""The states of a fight and the moves between them: losses carried forward, the odds worked out again."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, NamedTuple

from explorer.analysis.fights.markov import SMALLER, Move, Way, Ways
from explorer.analysis.fights.sides import LOSS, PLACES, Ranks, Standing
from explorer.core.carry import CarryOver, Damage
from explorer.core.chance import Tally, certain
from explorer.core.errors import InputError, LimitError, Prohibited
from explorer.core.inputs import Flag, Form, Number
from explorer.core.measures import Outcome
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER, DEFENDER

MOST_STATES = 100_000
MOST_MOVES = 3_000_000
MOST_ROUNDS = 200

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


def carry_over_of(procedure: AnyProcedure) -> CarryOver:
    if not procedure.carry_over:
        raise InputError(
            f"{procedure.title} does not say how losses carry over to another round. A procedure of your own "
            "needs the outcomes attacker_loss and defender_loss, and the two inputs that they come off: "
            "@explorer.procedure(forces=('attackers', 'defenders'))."
        )
    return procedure.carry_over


def _is_downhill(ours: Damage, theirs: Damage) -> bool:
    if ours.retreats or ours.routs or theirs.retreats or theirs.routs:
        return True
    return ours.loss >= 0 and theirs.loss >= 0 and ours.loss + theirs.loss > 0


class _Rounds(dict[Any, Ways]):
    """The ways that a round can go, as pairs of the two sides' damages, for each assessment asked about."""

    def __init__(self, procedure: AnyProcedure, attacker: Ranks, defender: Ranks) -> None:
        pairs: list[tuple[int, int, bool]] = []
        numbers: dict[tuple[int, int], int] = {}  # Adding up by a number is quicker than by a tuple.

        ours, theirs = attacker.force.damage, defender.force.damage

        def number(end: Any) -> int:
            one, other = attacker.number(ours(end)), defender.number(theirs(end))
            if (one, other) not in numbers:
                numbers[one, other] = len(pairs)
                pairs.append((one, other, _is_downhill(attacker.damages[one], defender.damages[other])))
            return numbers[one, other]

        self._procedure, self._pairs, self._tally = procedure, pairs, Tally(number)
        self._moves = 0

    def __missing__(self, assessment: Any) -> Ways:
        tallied = self._tally(self._procedure.rolled(assessment))
        # A user's own rule has an assessment for every state, so these can outgrow the states by far.
        self._moves += len(tallied.weights)
        if self._moves > MOST_MOVES:
            raise LimitError(
                f"This fight is past the limit of {MOST_MOVES:,} moves between states. {SMALLER}"
            )
        downhill: list[Way] = []
        others: list[Way] = []
        for number, weight in tallied.weights.items():
            one, other, falls = self._pairs[number]
            if falls:
                downhill.append((one, other, weight))
            else:
                others.append((one, other, weight))
        ways = self[assessment] = downhill, others, tallied.total
        return ways


class Field:
    """One fight, worked out state by state as each is reached."""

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
        self.stops, self.until = stops, until
        carry_over = carry_over_of(procedure)
        procedure.assessment(situation)  # A first round that is prohibited is no fight at all.
        ours, theirs = carry_over.forces(situation, terms)
        self.attacker = attacker = Ranks(ours, procedure.inputs, stops.retreat_ends, PLACES)
        self.defender = defender = Ranks(theirs, procedure.inputs, stops.retreat_ends, 1)
        self.fought: set[int] = set()  # The states in which a round has been worked out.
        self.results: dict[int, str] = {}
        self._rounds = _Rounds(procedure, attacker, defender)
        self._assess, self._situation_of = procedure.assessment, partial(tuple.__new__, type(situation))
        self._fields = list(situation)
        self.start = certain(0)
        first_strike = carry_over.first_strike
        if first_strike and (inputs := first_strike.inputs(situation, terms)) is not None:
            struck = first_strike.procedure.chance(first_strike.procedure.inputs.fill(inputs))
            damages = struck.map(lambda outcome: defender.number(first_strike.damage(outcome)))
            self.start = damages.map(defender.after(defender.places[0]).__getitem__)

    def standings(self, state: int) -> tuple[Standing, Standing]:
        ours, theirs = divmod(state % LOSS, PLACES)
        return self.attacker.places[ours].standing, self.defender.places[theirs].standing

    def progress(self, state: int) -> float:
        """How far a state is toward both sides being gone."""
        return max(state // LOSS, 0) / (self.attacker.force.size + self.defender.force.size or 1)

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

    def move(self, state: int) -> Move | None:
        """The states after one more round, or None where the fight is over."""
        if state in self.results:
            return None
        attacker, defender = self.attacker, self.defender
        ours, theirs = attacker.places[state // PLACES % PLACES], defender.places[state % PLACES]
        if result := self.result(ours.standing, theirs.standing):
            self.results[state] = result
            return None
        fields = self._fields.copy()
        for index, value in ours.inputs or attacker.inputs(ours):
            fields[index] = value
        for index, value in theirs.inputs or defender.inputs(theirs):
            fields[index] = value
        try:
            ways = self._rounds[self._assess(self._situation_of(fields))]
        except Prohibited:
            if not state:
                raise
            self.results[state] = "broken_off"
            return None
        self.fought.add(state)
        if len(self.fought) > MOST_STATES:
            raise LimitError(f"This fight is past the limit of {MOST_STATES:,} states. {SMALLER}")
        if len(ours.after) < len(attacker.damages) or len(theirs.after) < len(defender.damages):
            return attacker.after(ours), defender.after(theirs), ways
        return ours.after, theirs.after, ways
