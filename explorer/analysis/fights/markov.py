"""Where a chain of rounds ends, exactly.

Fights run downhill, so one pass from the strongest state to the weakest, dividing out the round in which
nothing happens, is enough. A step back uphill is first replaced by wherever it leads, which solves cycles.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from math import gcd, inf, lcm

from explorer.analysis.work import Work
from explorer.core.chance import Chance
from explorer.core.errors import LimitError

MOST_BYTES = 320_000_000  # Kept of a fight's rounds.
MOST_BITS = 2**31  # In the chances of all states together: 256 MB.
MOST_BITS_EACH = 2**17
MOST_CYCLE_WORK = 2**30  # Bits of arithmetic spent on replacing uphill steps.

SMALLER = "Use smaller forces, or set a number of rounds."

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
) -> Work[tuple[Chance[int], Fraction]]:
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


def _over_one_total(ended: list[tuple[int, int, int]]) -> Work[Chance[int]]:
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

    def leaving(self, state: int, move: Move, progress: float) -> Work[Exits]:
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
