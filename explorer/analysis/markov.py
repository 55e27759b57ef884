"""Where a chain of rounds ends, exactly.

Fights run downhill, so one pass from the strongest state to the weakest, dividing out the round in which
nothing happens, is enough. A step back uphill is first replaced by wherever it leads, which solves cycles.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm

from explorer.analysis.work import Work
from explorer.core.chance import Chance
from explorer.core.errors import LimitError

MOST_BITS = 2**31  # In the chances of all states together: 256 MB.
MOST_BITS_EACH = 2**17
MOST_CYCLE_WORK = 2**30  # Bits of arithmetic spent on replacing uphill steps.

Moves = Mapping[int, Chance[int]]  # The next state, for each state in which the fight goes on.


def check_precision(denominator: int, states: int) -> None:
    bits = denominator.bit_length()
    if bits > MOST_BITS_EACH or bits * states > MOST_BITS:
        raise LimitError(
            "The exact chances of this fight are too long to work with. Use smaller forces or fewer rounds."
        )


def absorbing(start: Chance[int], moves: Moves, order: Sequence[int]) -> Work[tuple[Chance[int], Fraction]]:
    """The state in which the chain stops or sticks for ever, and the mean number of rounds until then."""
    exits: dict[
        int, tuple[dict[int, int], int]
    ] = {}  # For each state passed: its ways out, and their rounds.
    mass, denominator, rounds = dict(start.weights), start.total, 0
    ended: list[tuple[int, int, int]] = []
    spent = 0
    for done, state in enumerate(order):
        if not done % 16:
            yield done / len(order)
        ways: dict[int, int] = {}
        if state in moves:
            ways, cost = dict(moves[state].weights), moves[state].total
            while not exits.keys().isdisjoint(ways):
                ways, cost = _through(next(each for each in exits if each in ways), ways, cost, exits)
                spent += len(ways) * max(cost.bit_length(), 1024) + len(exits) * 64
                if spent > MOST_CYCLE_WORK:
                    raise LimitError(
                        "This fight can return to earlier states in too many ways to solve exactly. "
                        "Use smaller forces, or set a number of rounds."
                    )
                yield done / len(order)
            ways.pop(state, None)
        if not ways:
            if state in mass:
                ended.append((state, mass.pop(state), denominator))
            continue
        exits[state] = ways, cost
        leaving = sum(ways.values())
        share, odd = divmod(mass.get(state, 0), leaving)
        if odd:  # Widen the common denominator to keep every weight whole.
            wider, common = leaving // gcd(odd, leaving), 1
            if wider.bit_length() < 32:
                wider **= 4  # The dice's own factors come again and again, so lay in a stock.
            else:  # A cycle's large factors mostly cancel.
                common = gcd(denominator, rounds, *mass.values())
                wider = leaving // gcd(mass[state] // common, leaving)
                mass = {each: weight // common for each, weight in mass.items()}
            denominator, rounds = denominator // common * wider, rounds // common * wider
            check_precision(denominator, len(mass) + len(ended))
            mass = {each: weight * wider for each, weight in mass.items()}
            share = mass[state] // leaving
        if mass.pop(state, 0):
            rounds += share * cost
            held = mass.get
            for onward, weight in ways.items():
                mass[onward] = held(onward, 0) + share * weight
    ended += [(state, weight, denominator) for state, weight in mass.items()]
    total = 1
    for then in (denominators := dict.fromkeys(then for _, _, then in reversed(ended))):
        yield 1.0
        total = lcm(total, then)
        check_precision(total, len(ended))
    scales = {then: total // then for then in denominators}
    weights: dict[int, int] = {}
    for done, (state, weight, then) in enumerate(ended):
        if not done % 256:
            yield 1.0
        weights[state] = weights.get(state, 0) + weight * scales[then]
    return Chance(weights, total), Fraction(rounds, denominator)


def _through(
    earlier: int, ways: dict[int, int], cost: int, exits: Mapping[int, tuple[dict[int, int], int]]
) -> tuple[dict[int, int], int]:
    """The same ways out, with the step back to an earlier state replaced by that state's own."""
    onward, their_cost = exits[earlier]
    leaving, back = sum(onward.values()), ways.pop(earlier)
    ways = {each: weight * leaving for each, weight in ways.items()}
    for each, weight in onward.items():
        ways[each] = ways.get(each, 0) + back * weight
    cost = cost * leaving + back * their_cost
    common = gcd(cost, *ways.values())
    return {each: weight // common for each, weight in ways.items()}, cost // common
