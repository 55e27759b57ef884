"""Fighting on: to the finish, or round by round."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from explorer.analysis.fights.markov import absorbing, check_precision, next_states
from explorer.analysis.fights.states import MOST_MOVES, MOST_ROUNDS, Ending, Field
from explorer.analysis.work import Work
from explorer.core.chance import Chance
from explorer.core.errors import LimitError

NEARLY_OVER = 1000  # A fight to the finish is listed round by round until one in this many still goes on.


class Finish(NamedTuple):
    endings: Chance[Ending]
    mean_rounds: Fraction


class Round(NamedTuple):
    """How things stand after a number of rounds."""

    number: int
    results: Mapping[str, Fraction]
    attacker_left: Fraction
    defender_left: Fraction


def _stepping(field: Field) -> Iterator[tuple[Chance[int], Chance[int]] | None]:
    """From before the first round, the states that have just ended and those that go on; None as it works."""
    mass, total = field.start.weights, field.start.total
    moves: dict[int, Chance[int]] = {}
    kept = 0
    while True:
        going: dict[int, int] = {}
        for done, (state, weight) in enumerate(mass.items()):
            if not done % 16:
                yield None
            if state not in moves and (move := field.move(state)):
                moves[state] = next_states(move)
                kept += len(moves[state].weights)
                if kept > MOST_MOVES:
                    raise LimitError(
                        f"Round by round, this fight is past the limit of {MOST_MOVES:,} moves between "
                        "states. Use smaller forces or fewer rounds."
                    )
            if state in moves and moves[state].weights.keys() != {state}:
                going[state] = weight
        ended = {state: weight for state, weight in mass.items() if state not in going}
        yield Chance(ended, total), Chance(going, total)
        common = lcm(*{moves[state].total for state in going})
        mass, total = {}, total * common
        check_precision(total, len(moves))
        for done, (state, weight) in enumerate(going.items()):
            if not done % 64:
                yield None
            onward, held = moves[state], mass.get
            share = weight * (common // onward.total)
            for each, ways in onward.weights.items():
                mass[each] = held(each, 0) + share * ways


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
    states, mean_rounds = yield from absorbing(field.start, field.move, field.progress)
    for stuck in states.weights.keys() - field.results.keys():  # So that a count by rounds stops there too.
        field.results[stuck] = "stalemate"
    return Finish(states.map(lambda state: field.ending(state, "stalemate")), mean_rounds)
