"""Markov chains followed to their end, in whole numbers or in floats. Loops and fights both come here."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from math import gcd, inf, lcm
from typing import NamedTuple, TypeAlias, TypeVar

from explorer.model.chance import Chance
from explorer.model.errors import LimitError

MOST_BITS = 2**31  # In the chances of all states together: 256 MB.
MOST_BITS_EACH = 2**17
MOST_CYCLE_WORK = 2**30  # Bits of arithmetic spent on replacing uphill steps.
FEWEST_FOR_NUMPY = 12  # Equations.
MOST_FOR_NUMPY = 2000

T = TypeVar("T")
Node = TypeVar("Node", bound=Hashable)

Job: TypeAlias = Generator[float, None, T]  # Yields how far it has come, from 0 to 1.
Share: TypeAlias = Fraction | float
Spend: TypeAlias = Callable[[int], object]  # Counts steps of work.
Transition: TypeAlias = tuple[int, int, int]  # A place in each of a move's two lists, and a weight.
# How a turn can go: the ways sure to lead to an end or a higher-numbered state, the others, and their total.
Transitions: TypeAlias = tuple[Sequence[Transition], Sequence[Transition], int]
# Many states share their ways, and each has two lists. A next state is the sum of one number from each.
Move: TypeAlias = tuple[Sequence[int], Sequence[int], Transitions]


def components(starts: Iterable[Node], onward: Callable[[Node], Iterable[Node]]) -> list[list[Node]]:
    """All that some nodes lead to, in groups that lead to one another. No group leads to an earlier one."""
    groups: list[list[Node]] = []
    lowest: dict[Node, float] = {}  # Tarjan's numbers; infinite once a node is in a group.
    open_nodes: list[Node] = []
    path: list[tuple[Node, int, Iterator[Node]]] = []

    def enter(node: Node) -> None:
        lowest[node] = len(open_nodes)
        path.append((node, len(open_nodes), iter(onward(node))))
        open_nodes.append(node)

    for start in starts:
        if start not in lowest:
            enter(start)
        while path:
            node, place, following = path[-1]
            for other in following:
                if other not in lowest:
                    enter(other)
                    break
                if lowest[other] < lowest[node]:
                    lowest[node] = lowest[other]
            else:
                path.pop()
                if lowest[node] == place:
                    groups.append(open_nodes[place:])
                    lowest.update(dict.fromkeys(open_nodes[place:], inf))
                    del open_nodes[place:]
                else:
                    parent = path[-1][0]
                    lowest[parent] = min(lowest[parent], lowest[node])
    groups.reverse()
    return groups


def solve_linear(rows: list[dict[int, Share]], sums: list[list[Share]], spend: Spend) -> list[list[Share]]:
    """Solves `x[i] = sums[i] + rows[i][j] * x[j] + ...`, where each `x` is a list. It uses up both."""
    in_floats = any(isinstance(share, float) for row in rows for share in row.values())
    if in_floats and FEWEST_FOR_NUMPY <= len(rows) <= MOST_FOR_NUMPY:
        return _solved_by_numpy(rows, sums, spend)
    for index, row in enumerate(rows):
        while row and (earlier := min(row)) < index:
            share = row.pop(earlier)
            spend((len(rows[earlier]) + len(row) // 10 + 5) * work_of(share))
            for column, other in rows[earlier].items():
                row[column] = row.get(column, 0) + share * other
            sums[index] = plus_share(sums[index], share, sums[earlier])
        leaving = 1 - row.pop(index, Fraction(0))
        rows[index] = {column: share / leaving for column, share in row.items()}
        sums[index] = [value / leaving for value in sums[index]]
    for index in reversed(range(len(rows))):
        for column, share in rows[index].items():
            sums[index] = plus_share(sums[index], share, sums[column])
    return sums


def plus_share(values: Sequence[Share], share: Share, others: Sequence[Share]) -> list[Share]:
    """Some values, with a share of some others added."""
    return [value + share * other for value, other in zip(values, others, strict=True)]


def work_of(share: Share) -> int:
    """The steps of work that a sum with this number takes."""
    if isinstance(share, float):
        return 1
    return 6 + (share.denominator.bit_length() // 500) ** 2


def _solved_by_numpy(
    rows: list[dict[int, Share]], sums: list[list[Share]], spend: Spend
) -> list[list[Share]]:
    import numpy as np

    spend(len(rows) ** 3 // 10_000 + len(rows) ** 2 // 100)
    matrix = np.identity(len(rows))
    for index, row in enumerate(rows):
        matrix[index, list(row)] -= np.array(list(row.values()), float)
    solved: list[list[Share]] = np.linalg.solve(matrix, np.array(sums, float)).tolist()
    return solved


def absorb_rounded(
    start: Mapping[Node, Share],
    groups: Iterable[list[Node]],
    moves: Mapping[Node, Mapping[Node, Share]],
    spend: Spend,
) -> tuple[dict[Node, float], float]:
    """The chance of each state in which a chain stops or sticks, and its mean number of moves, in floats.

    Args:
        groups: The `components` of the chain.
        moves: The chance of each next state, for every state that has any.
    """
    mass = {node: float(share) for node, share in start.items()}
    ended: dict[Node, float] = {}
    turns = 0.0
    for group in groups:
        if group[0] not in moves or is_closed(group, moves):
            ended[group[0]] = sum(mass.pop(node, 0.0) for node in group)
            continue
        for node, visits in zip(group, _visits(group, mass, moves, spend), strict=True):
            turns += visits
            spend(len(moves[node]) // 4)
            for other, share in moves[node].items():
                mass[other] = mass.get(other, 0.0) + visits * share
    return ended, turns


def is_closed(group: Sequence[Node], moves: Mapping[Node, Mapping[Node, Share]]) -> bool:
    """Whether no move leaves a group of states."""
    members = set(group)
    return all(members.issuperset(moves[node]) for node in group)


def _visits(
    group: list[Node], mass: Mapping[Node, float], moves: Mapping[Node, Mapping[Node, Share]], spend: Spend
) -> list[float]:
    """How often each state of a group is visited, given the mass that enters it."""
    if len(group) == 1:
        (node,) = group
        stay = moves[node].get(node, 0.0)
        if stay < 0.99:
            return [mass[node] / (1 - stay)]
        # Taking it from 1 would lose its figures.
        return [mass[node] / sum(share for other, share in moves[node].items() if other != node)]
    places = {node: place for place, node in enumerate(group)}
    rows: list[dict[int, Share]] = [{} for _ in group]
    for place, node in enumerate(group):
        for other, share in moves[node].items():
            if other in places:
                rows[places[other]][place] = float(share)
    entering: list[list[Share]] = [[mass.get(node, 0.0)] for node in group]
    return [float(visits) for (visits,) in solve_linear(rows, entering, spend)]


def next_states(move: Move) -> Chance[int]:
    """The chance of each state that a move leads to."""
    ours, theirs, (downhill, others, total) = move
    weights: dict[int, int] = {}
    for one, other, weight in (*downhill, *others):
        state = ours[one] + theirs[other]
        weights[state] = weights.get(state, 0) + weight
    return Chance.unchecked(weights, total)


class TooLongError(LimitError):
    """Exact fractions would take too much time or memory."""


def check_precision(denominator: int, states: int) -> None:
    """Refuses so many fractions of such a length."""
    bits = denominator.bit_length()
    if bits > MOST_BITS_EACH or (bits + 4096) * states > MOST_BITS:  # A state takes room of its own too.
        raise TooLongError("The exact chances are too many or too long. Use smaller forces or fewer rounds.")


class _Exits(NamedTuple):
    """The ways out of a state, and the turns spent in it to the same scale."""

    ways: dict[int, int]
    turns: int


class _Ended(NamedTuple):
    """A state in which the chain stopped, with its weight out of the denominator as it was then."""

    state: int
    weight: int
    denominator: int


class _Mass:
    """The weight of each state still to be left, and of the turns so far, over one denominator."""

    def __init__(self, start: Chance[int]) -> None:
        self.weights = dict(start.weights)
        self.denominator = start.total
        self.turns = 0
        self.ended: list[_Ended] = []
        self._powers: dict[int, int] = {}

    def check(self) -> None:
        check_precision(self.denominator, len(self.weights) + len(self.ended))

    def end(self, state: int) -> None:
        self.ended.append(_Ended(state, self.weights.pop(state), self.denominator))

    def widen(self, state: int, leaving: int, remainder: int) -> None:
        """Changes the denominator, so that `leaving` divides a state's weight."""
        wider = leaving // gcd(remainder, leaving)
        if wider.bit_length() < 32:
            # The dice's own factors come again and again, so take a power of them, higher each time.
            self._powers[leaving] = min(2 * self._powers.get(leaving, 3), 24)
            wider **= self._powers[leaving]
        else:  # A cycle's large factors mostly cancel.
            common = gcd(self.denominator, self.turns, *self.weights.values())
            self.weights = {other: weight // common for other, weight in self.weights.items()}
            self.denominator //= common
            self.turns //= common
            wider = leaving // gcd(self.weights[state], leaving)
        self.denominator *= wider
        self.turns *= wider
        self.check()
        self.weights = {other: weight * wider for other, weight in self.weights.items()}


def absorb(
    start: Chance[int], move_from: Callable[[int], Move | None], progress: Callable[[int], float]
) -> Job[tuple[Chance[int], Fraction]]:
    """The exact chance of each state in which a chain stops or sticks, and its mean number of moves.

    States are taken lowest number first, so that is the way downhill.
    """
    visited = _Visited(move_from)
    mass = _Mass(start)
    waiting = sorted(mass.weights)
    deepest = -inf
    done = 0
    while waiting:
        state = heappop(waiting)
        done += 1
        if not done % 16:
            mass.check()
            yield progress(state)
        move = move_from(state)
        if not move:
            mass.end(state)
            continue

        ours, theirs, (ways, others, turns) = move
        leaving = turns
        goes_downhill = state > deepest
        if goes_downhill:
            deepest = state
        for one, other, weight in others:
            leaving -= weight
            if ours[one] + theirs[other] != state:
                goes_downhill = False
        exits = None
        if not goes_downhill:
            exits = yield from visited.leaving(state, move, progress(state))
            ours, theirs, turns = list(exits.ways), [0], exits.turns
            ways = [(place, 0, weight) for place, weight in enumerate(exits.ways.values())]
            leaving = sum(exits.ways.values())
        if not leaving:
            mass.end(state)
            continue
        visited.exits[state] = exits

        share, remainder = divmod(mass.weights[state], leaving)
        if remainder:
            mass.widen(state, leaving, remainder)
            share = mass.weights[state] // leaving
        mass.turns += share * turns
        weights = mass.weights
        del weights[state]
        for one, other, weight in ways:
            following = ours[one] + theirs[other]
            if following in weights:
                weights[following] += share * weight
            else:
                weights[following] = share * weight
                heappush(waiting, following)
    endings = yield from _over_one_total(mass.ended)
    return endings, Fraction(mass.turns, mass.denominator)


def _over_one_total(ended: list[_Ended]) -> Job[Chance[int]]:
    denominators = dict.fromkeys(ending.denominator for ending in reversed(ended))
    total = 1
    for denominator in denominators:
        yield 1.0
        total = lcm(total, denominator)
        check_precision(total, len(ended))
    scales = {denominator: total // denominator for denominator in denominators}
    weights: dict[int, int] = {}
    while ended:  # Emptied as it goes, so that the weights are not held twice.
        if not len(ended) % 256:
            yield 1.0
        state, weight, denominator = ended.pop()
        weights[state] = weights.get(state, 0) + weight * scales[denominator]
    return Chance.unchecked(weights, total)


class _Visited:
    """The states already left behind, through which any step back must be followed."""

    def __init__(self, move_from: Callable[[int], Move | None]) -> None:
        self.exits: dict[int, _Exits | None] = {}  # None where the state's own move tells them.
        self._move_from = move_from
        self._spent = 0

    def leaving(self, state: int, move: Move, progress: float) -> Job[_Exits]:
        """The ways from a state to those not yet visited."""
        exits = _exits(state, move)
        self._spend(len(exits.ways) * 256)  # For the memory that they take.
        while not self.exits.keys().isdisjoint(exits.ways):
            earlier = next(visited for visited in self.exits if visited in exits.ways)
            theirs = self.exits[earlier] or _exits(earlier, self._move_from(earlier))
            self.exits[earlier] = theirs
            exits = _through(earlier, theirs, exits)
            self._spend(len(exits.ways) * max(exits.turns.bit_length(), 1024) + len(self.exits) * 64)
            yield progress
        exits.ways.pop(state, None)
        return exits

    def _spend(self, bits: int) -> None:
        self._spent += bits
        if self._spent > MOST_CYCLE_WORK:
            raise TooLongError(
                "This can return to earlier states in too many ways to solve exactly. "
                "Use smaller forces, or set a number of rounds."
            )


def _exits(state: int, move: Move | None) -> _Exits:
    assert move, "A state that was visited has a move."
    onward = next_states(move)
    onward.weights.pop(state, None)
    return _Exits(onward.weights, onward.total)


def _through(earlier: int, theirs: _Exits, ours: _Exits) -> _Exits:
    """The same ways out, with the step back to an earlier state replaced by that state's own."""
    leaving = sum(theirs.ways.values())
    back = ours.ways.pop(earlier)
    ways = {state: weight * leaving for state, weight in ours.ways.items()}
    for state, weight in theirs.ways.items():
        ways[state] = ways.get(state, 0) + back * weight
    turns = ours.turns * leaving + back * theirs.turns
    common = gcd(turns, *ways.values())
    return _Exits({state: weight // common for state, weight in ways.items()}, turns // common)
