"""Fighting on: to the finish, or round by round."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from math import inf, lcm
from typing import Any, NamedTuple

from explorer.analysis.fights.chain import MOST_ROUNDS, Chain
from explorer.analysis.fights.markov import Move, absorbing, check_precision, next_states
from explorer.analysis.work import Work, stage
from explorer.core.chance import Chance, certain
from explorer.core.errors import LimitError
from explorer.core.measures import Measure
from explorer.core.studies import Ending, Round, Value

MOST_MOVES = 3_000_000
NEARLY_OVER = 1000  # A fight to the finish is listed round by round until one in this many still goes on.


class Finish(NamedTuple):
    states: Chance[int]
    endings: Chance[Ending]
    mean_rounds: Value  # Infinite where a fight may never end.
    # A stalemate may pass through several states for ever. `endings` holds one to stand for them all.
    cycles: Mapping[Ending, set[Ending]]
    why_no_round: str

    def measure(self, measure: Measure) -> Value | None:
        """None where it rests on a figure that never settles."""
        if any(len({measure.of(certain(each)) for each in cycle}) > 1 for cycle in self.cycles.values()):
            return None
        return measure.of(self.endings)

    def settled(self) -> Chance[Any]:
        """The endings, with None for each figure that never settles."""

        def agreed(ending: Ending) -> Ending:
            fields = zip(*self.cycles.get(ending, [ending]), strict=True)
            return Ending._make(values[0] if len(set(values)) == 1 else None for values in fields)

        return self.endings.map(agreed) if self.cycles else self.endings


def _known_moves(chain: Chain, states: Iterable[int], moves: dict[int, Move]) -> Work[None]:
    """Add the moves from any new states."""
    for state in states:
        if state not in moves and (move := chain.move(state)):
            yield 0.0
            moves[state] = move
            if not move[2][0] and next_states(move).weights.keys() == {state}:
                chain.stalemates.add(state)


def _after_round(going: Chance[int], moves: Mapping[int, Move], ended: int) -> Work[Chance[int]]:
    transitions = [moves[state][2] for state in going.weights]
    if sum(len(downhill) + len(others) for downhill, others, _ in transitions) > MOST_MOVES:
        raise LimitError(
            f"One round of this fight is past the limit of {MOST_MOVES:,} moves between states. "
            "Use smaller forces or fewer rounds."
        )
    common = lcm(*{total for _, _, total in transitions})
    mass: dict[int, int] = {}
    held, denominator = mass.get, going.total * common
    for done, (state, weight) in enumerate(going.weights.items()):
        if not done % 16:
            check_precision(denominator, len(mass) + ended)
            yield 0.0
        ours, theirs, (downhill, others, total) = moves[state]
        share = weight * (common // total)
        for one, other, ways in (*downhill, *others):
            each = ours[one] + theirs[other]
            mass[each] = held(each, 0) + share * ways
    return Chance.unchecked(mass, denominator)


def stepping(chain: Chain) -> Work[tuple[list[Round], Finish]]:
    """Round by round, to the set number or until the fight is nearly over, and how it then stands."""
    rounds: list[Round] = []
    moves: dict[int, Move] = {}
    over: dict[int, int] = {}
    reached, fought, progress = chain.start, Fraction(0), 0.0
    limit, ending = chain.stops.rounds, cache(chain.ending)
    while True:
        yield from stage(_known_moves(chain, reached.weights, moves), progress, progress)
        going = Chance.unchecked(
            {state: reached.weights[state] for state in reached.weights if state in moves}, reached.total
        )
        for state, weight in reached.weights.items():
            if state not in moves:
                over[state] = over.get(state, 0) + weight
        states = Chance.unchecked(over | going.weights, going.total)
        now = states.map(ending)
        results = now.map(lambda each: each.result).fractions()
        rounds.append(Round(len(rounds), results, *map(now.field_mean, ("attacker_left", "defender_left"))))
        undecided, stuck = (results.get(each, Fraction(0)) for each in ("undecided", "stalemate"))
        if (
            len(rounds) > (limit or MOST_ROUNDS)
            or not undecided
            or (not limit and undecided * NEARLY_OVER < 1)
        ):
            fought += stuck * max(
                limit - len(rounds) + 1, 0
            )  # A stalemate lasts as long as it is allowed to.
            return rounds, Finish(states, now, fought, {}, chain.why_no_round())
        del states, now
        fought += undecided + stuck
        progress = max(len(rounds) / (limit or len(rounds) + 10), 1 - float(undecided))
        reached = yield from stage(_after_round(going, moves, len(over)), progress, progress)
        for state in over:
            over[state] *= reached.total // going.total


def _cycle(chain: Chain, state: int) -> set[int]:
    """Every state that one leads to."""
    found, waiting = {state}, [state]
    while waiting and (move := chain.move(waiting.pop())):
        waiting += next_states(move).weights.keys() - found
        found.update(waiting)
    return found


def finishing(chain: Chain) -> Work[Finish]:
    if chain.stops.rounds:
        return (yield from stepping(chain))[1]
    states, mean_rounds = yield from absorbing(chain.start, chain.move, chain.progress)
    cycles: dict[Ending, set[Ending]] = {}
    for stuck in states.weights.keys() - chain.results.keys():
        cycle = _cycle(chain, stuck)
        chain.stalemates |= cycle
        if len(endings := set(map(chain.ending, cycle))) > 1:
            cycles.setdefault(chain.ending(stuck), set()).update(endings)
    rounds = inf if chain.stalemates else mean_rounds
    return Finish(states, states.map(chain.ending), rounds, cycles, chain.why_no_round())
