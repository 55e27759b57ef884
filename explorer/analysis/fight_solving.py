"""Follows a fight's chain to its end, or round by round: in fractions, or else in floats."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from math import inf, lcm
from typing import NamedTuple

from explorer.analysis.fight_chain import MOST_ROUNDS, RESULTS, Chain, Ending
from explorer.analysis.measuring import Amount
from explorer.analysis.study import Job, stage
from explorer.language.solver.chain import (
    Move,
    absorb,
    absorb_rounded,
    check_precision,
    components,
    next_states,
)
from explorer.model.chance import Chance, certain, in_whole_numbers
from explorer.model.errors import LimitError
from explorer.model.measures import Measure

MOST_MOVES = 3_000_000
NEARLY_OVER = 1000  # A fight to the finish is listed round by round until one in this many still goes on.
NEGLIGIBLE = 1e-13  # In floats, a state's round may leave out ways by which the fight goes this seldom.


class Round(NamedTuple):
    """How a fight stands after a number of rounds."""

    number: int
    results: Mapping[str, Fraction]
    attacker_left: Fraction
    defender_left: Fraction


class Finish(NamedTuple):
    """How a fight ends, or stands after its last round."""

    states: Chance[int]
    endings: Chance[Ending]
    mean_rounds: Amount  # Infinite where a fight may never end.
    # A stalemate may pass through several states for ever. `endings` holds one to stand for them all.
    cycles: Mapping[Ending, set[Ending]]
    why_no_round: str
    rounded: bool

    def measure(self, measure: Measure) -> Amount | None:
        """None where it rests on a figure that never settles."""
        for cycle in self.cycles.values():
            values = {measure.of(certain(ending)) for ending in cycle}
            if len(values) > 1:
                return None
        return measure.of(self.endings)

    def settled(self) -> Chance[Ending]:
        """The endings, with None for each figure that never settles."""
        if not self.cycles:
            return self.endings
        return self.endings.map(self._agreed)

    def _agreed(self, ending: Ending) -> Ending:
        agreed = []
        for values in zip(*self.cycles.get(ending, [ending]), strict=True):
            agreed.append(values[0] if len(set(values)) == 1 else None)
        return Ending._make(agreed)


def _finish(chain: Chain, states: Chance[int], mean_rounds: Amount, cycles: Iterable[set[int]]) -> Finish:
    """`cycles` are the sets of states in which it sticks."""
    unsettled: dict[Ending, set[Ending]] = {}
    for cycle in cycles:
        chain.stalemates |= cycle
        endings = set(map(chain.ending, cycle))
        if len(endings) > 1:
            for stuck in cycle & states.weights.keys():
                unsettled.setdefault(chain.ending(stuck), set()).update(endings)
    if chain.stalemates:
        mean_rounds = inf
    rounded = states.rounded or chain.has_rounded_rounds
    return Finish(states, states.map(chain.ending), mean_rounds, unsettled, chain.why_no_round(), rounded)


def finishing(chain: Chain) -> Job[Finish]:
    """A fight in fractions, to its end or for its set number of rounds."""
    if chain.stops.rounds:
        _, finish = yield from stepping(chain)
        return finish
    states, mean_rounds = yield from absorb(chain.start, chain.move, chain.progress)
    cycles = [_reached_from(chain, stuck) for stuck in states.weights.keys() - chain.results.keys()]
    return _finish(chain, states, mean_rounds, cycles)


def _reached_from(chain: Chain, start: int) -> set[int]:
    found = {start}
    waiting = [start]
    while waiting and (move := chain.move(waiting.pop())):
        waiting += next_states(move).weights.keys() - found
        found.update(waiting)
    return found


def stepping(chain: Chain) -> Job[tuple[list[Round], Finish]]:
    """Round by round, to the set number or until the fight is nearly over, and how it then stands."""
    rounds: list[Round] = []
    moves: dict[int, Move] = {}
    over: dict[int, int] = {}  # The weight of each state in which the fight has ended.
    reached = chain.start
    mean_rounds = Fraction(0)
    progress = 0.0
    limit = chain.stops.rounds
    ending = cache(chain.ending)
    while True:
        yield from stage(_learn_moves(chain, reached.weights, moves), progress, progress)
        going = {}
        for state, weight in reached.weights.items():
            if state in moves:
                going[state] = weight
            else:
                over[state] = over.get(state, 0) + weight
        total = reached.total
        states = Chance.unchecked(over | going, total)
        endings = states.map(ending)
        rounds.append(_round(len(rounds), endings))

        undecided = rounds[-1].results.get("undecided", Fraction(0))
        stuck = rounds[-1].results.get("stalemate", Fraction(0))
        if _is_last(rounds[-1], limit):
            rounds_to_come = max(
                limit - rounds[-1].number, 0
            )  # A stalemate lasts as long as it is allowed to.
            mean_rounds += stuck * rounds_to_come
            return rounds, Finish(
                states, endings, mean_rounds, {}, chain.why_no_round(), chain.has_rounded_rounds
            )
        del states, endings
        mean_rounds += undecided + stuck
        progress = max(len(rounds) / (limit or len(rounds) + 10), 1 - float(undecided))
        next_round = _after_round(Chance.unchecked(going, total), moves, len(over))
        reached = yield from stage(next_round, progress, progress)
        for state in over:
            over[state] *= reached.total // total


def _round(number: int, endings: Chance[Ending]) -> Round:
    results = endings.map(lambda ending: ending.result).fractions()
    return Round(number, results, endings.field_mean("attacker_left"), endings.field_mean("defender_left"))


def _is_last(latest: Round, limit: int) -> bool:
    undecided = latest.results.get("undecided", 0)
    if not undecided or latest.number >= (limit or MOST_ROUNDS):
        return True
    return not limit and undecided * NEARLY_OVER < 1


def _learn_moves(chain: Chain, states: Iterable[int], moves: dict[int, Move]) -> Job[None]:
    for state in states:
        if state not in moves and (move := chain.move(state)):
            yield 0.0
            moves[state] = move
            _, _, (downhill, _, _) = move
            if not downhill and next_states(move).weights.keys() == {state}:
                chain.stalemates.add(state)


def _after_round(going: Chance[int], moves: Mapping[int, Move], ended: int) -> Job[Chance[int]]:
    transitions = [moves[state][2] for state in going.weights]
    if sum(len(downhill) + len(others) for downhill, others, _ in transitions) > MOST_MOVES:
        raise LimitError(
            f"One round of this fight is past the limit of {MOST_MOVES:,} moves between states. "
            "Use smaller forces or fewer rounds."
        )
    common = lcm(*{total for _, _, total in transitions})
    denominator = going.total * common
    mass: dict[int, int] = {}
    for done, (state, weight) in enumerate(going.weights.items()):
        if not done % 16:
            check_precision(denominator, len(mass) + ended)
            yield 0.0
        ours, theirs, (downhill, others, total) = moves[state]
        share = weight * (common // total)
        for our_damage, their_damage, ways in (*downhill, *others):
            following = ours[our_damage] + theirs[their_damage]
            mass[following] = mass.get(following, 0) + share * ways
    return Chance.unchecked(mass, denominator)


class RoundedFight:
    """A fight to the finish in floats. `finishing` comes first, and `rounds` then uses the same moves."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._start = {state: weight / chain.start.total for state, weight in chain.start.weights.items()}
        self._moves: dict[int, dict[int, float]] = {}

    def finishing(self) -> Job[Finish]:
        """How it ends."""
        order = yield from self._explore(trusts_order=True)
        groups = [[state] for state in order or ()]
        if order is None:
            yield from self._explore(trusts_order=False)
            groups = components(self._start, lambda state: self._moves.get(state, ()))
        ended, mean_rounds = absorb_rounded(self._start, groups, self._moves, self._spend)
        cycles = [set(group) for group in groups if group[0] in ended and group[0] in self._moves]
        return _finish(self._chain, in_whole_numbers(ended), Fraction(mean_rounds), cycles)

    def _spend(self, steps: int) -> None:
        self._chain.budget.spend(20 * steps)

    def _explore(self, *, trusts_order: bool) -> Job[list[int] | None]:
        """Finds every move, strongest states first. Gives that order, or None at a move that goes uphill.

        While all go downhill, the chance of coming to a state is known before its round is worked out.
        The less likely the state, the less of its round then matters.
        """
        mass = dict(self._start)
        waiting = sorted(mass)
        order = []
        while waiting:
            state = heappop(waiting)
            order.append(state)
            if not len(order) % 16:
                yield self._chain.progress(state)
            chance = max(mass[state], NEGLIGIBLE) if trusts_order else 1
            shares = self._chain.shares(state, NEGLIGIBLE / chance)
            if shares is None:
                continue
            if trusts_order and min(shares) < state:
                return None
            self._moves[state] = shares
            visits = mass[state] / max(1 - shares.get(state, 0), NEGLIGIBLE)
            for following, share in shares.items():
                if following in mass:
                    mass[following] += visits * share
                else:
                    mass[following] = visits * share
                    heappush(waiting, following)
        return order

    def rounds(self) -> Job[list[Round]]:
        """Round by round, until it is nearly over."""
        import numpy as np

        ends = set(self._start).union(*self._moves.values()).difference(self._moves)
        places = {state: place for place, state in enumerate([*self._moves, *ends])}
        counts = np.array([len(shares) for shares in self._moves.values()], np.intp)
        first_ways = np.append(0, np.cumsum(counts))
        targets = np.array([places[state] for shares in self._moves.values() for state in shares], np.intp)
        chances = np.array([share for shares in self._moves.values() for share in shares.values()])
        endings = list(map(self._chain.ending, places))
        results = np.array([list(RESULTS).index(ending.result) for ending in endings], np.intp)
        left = np.array([(ending.attacker_left, ending.defender_left) for ending in endings], float)

        mass = np.zeros(len(places))
        mass[[places[state] for state in self._start]] = list(self._start.values())
        rounds: list[Round] = []
        while True:
            by_result = dict(zip(RESULTS, np.bincount(results, mass).tolist(), strict=False))
            shares = in_whole_numbers(
                {result: share for result, share in by_result.items() if share}
            ).fractions()
            attacker_left, defender_left = map(Fraction, (left * mass[:, None]).sum(axis=0).tolist())
            rounds.append(Round(len(rounds), shares, attacker_left, defender_left))
            if _is_last(rounds[-1], 0):
                return rounds
            yield 1 - float(shares["undecided"])
            # Only a band of the states has any chance to speak of at one time.
            live = np.flatnonzero(mass[: len(counts)] > NEGLIGIBLE**2)
            band = slice(live[0], live[-1] + 1)
            ways = slice(first_ways[band.start], first_ways[band.stop])
            moving = np.repeat(mass[band], counts[band]) * chances[ways]
            mass[: len(counts)] = 0
            mass += np.bincount(targets[ways], moving, len(mass))
