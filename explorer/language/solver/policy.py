"""The best option at each choice in a graph of states, found backward from what its ends are worth."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from explorer.language.solver.chain import Share, Spend, components, solve_linear, work_of
from explorer.language.solver.segments import Node, Nodes
from explorer.model.errors import InputError

TIE = 1e-9  # In floats, options that are this close are as good as each other.
MOST_REVISIONS = 100

Worth: TypeAlias = Sequence[Share]  # The mean of each outcome that some choice aims at.


class Aim(NamedTuple):
    """What a choice is for: a place in a `Worth`, and 1 to make it high or -1 to make it low."""

    place: int
    sign: int


class Pick(NamedTuple):
    """The option taken at a choice, and the mean that each option gives the outcome aimed at."""

    taken: int
    means: Sequence[Share]


def best_pick(aim: Aim, worths: Iterable[Worth]) -> Pick:
    """The first of the best options."""
    means = [worth[aim.place] for worth in worths]
    least_good = max(aim.sign * mean for mean in means) - _tie(means)
    index = next(index for index, mean in enumerate(means) if aim.sign * mean >= least_good)
    return Pick(index, means)


def _tie(means: Sequence[Share]) -> float:
    return TIE if any(isinstance(mean, float) for mean in means) else 0


def mean_worth(move: Nodes, worth_of: Callable[[Node], Worth], size: int) -> list[Share]:
    """What a move is worth, from what each node that it may lead to is."""
    worths = list(map(worth_of, move))
    shares = move.values()
    return [
        sum(share * worth[place] for share, worth in zip(shares, worths, strict=True))
        for place in range(size)
    ]


class Policy:
    """Finds the `picks` and `worths` of all the nodes that some lead to.

    Args:
        moves: For each node but the ends, the chance of each next node under each of its options.
        aim_at: What the choice at a node is for.
        end_worth: What an end is worth. A node that never comes to one is worth nothing.
        size: How many outcomes a worth has.
    """

    def __init__(
        self,
        starts: Iterable[Node],
        moves: Mapping[Node, Sequence[Nodes]],
        aim_at: Callable[[Node], Aim | None],
        end_worth: Callable[[Node], Worth],
        size: int,
        spend: Spend,
    ) -> None:
        self._moves = moves
        self._aim_at = aim_at
        self._size = size
        self._spend = spend
        self.worths: dict[Node, Worth] = {}
        self.picks: dict[Node, Pick] = {}
        for group in reversed(components(starts, self._onward)):
            node = group[0]
            if node not in moves:
                self.worths[node] = end_worth(node)
            elif len(group) == 1 and not any(node in move for move in moves[node]):
                self._settle_node(node)
            else:
                self._settle_group(group)

    def _onward(self, node: Node) -> Iterable[Node]:
        return chain.from_iterable(self._moves.get(node, ()))

    def _worth_of(self, move: Nodes) -> list[Share]:
        worth = mean_worth(move, self.worths.__getitem__, self._size)
        self._spend(5 + len(move) * self._size * work_of(worth[0] or 0.0) // 2)
        return worth

    def _settle_node(self, node: Node) -> None:
        worths = [self._worth_of(move) for move in self._moves[node]]
        taken = 0
        if aim := self._aim_at(node):
            self.picks[node] = best_pick(aim, worths)
            taken = self.picks[node].taken
        self.worths[node] = worths[taken]

    def _settle_group(self, group: list[Node]) -> None:
        """Starts from options that lead out, and changes them for better ones until none is better."""
        aims = {node: aim for node in group if (aim := self._aim_at(node))}
        every_option = {node: range(len(self._moves[node])) for node in group}
        taken = dict.fromkeys(group, 0) | self._ways_out(every_option)
        for _ in range(MOST_REVISIONS):
            leading_out = self._evaluate(taken)
            for node, aim in aims.items():
                self.picks[node] = best_pick(aim, map(self._worth_of, self._moves[node]))
            changes = self._gains(taken, aims)
            if changes:
                taken |= changes
                continue
            firsts = taken | {node: self.picks[node].taken for node in aims}
            only_firsts = {node: [index] for node, index in firsts.items()}
            # Ties that would go round for ever are left for the way forward to report, if it gets there.
            if firsts == taken or len(self._ways_out(only_firsts)) < leading_out:
                return
            taken = firsts
        raise InputError("These choices never settle: whatever one side does, the other had better change.")

    def _gains(self, taken: Mapping[Node, int], aims: Mapping[Node, Aim]) -> dict[Node, int]:
        """The changes that gain more than a tie, for one aim: the others wait until it has none."""
        gains: dict[Aim, dict[Node, int]] = {}
        for node, aim in aims.items():
            index, means = self.picks[node]
            if aim.sign * (means[index] - means[taken[node]]) > _tie(means):
                gains.setdefault(aim, {})[node] = index
        return gains[min(gains)] if gains else {}

    def _ways_out(self, options: Mapping[Node, Iterable[int]]) -> dict[Node, int]:
        """For each node of a group that can leave it by the given options, one that leads toward that."""
        ways: dict[Node, int] = {}
        led_from: dict[Node, list[tuple[Node, int]]] = {node: [] for node in options}
        for node, indices in options.items():
            for index in indices:
                move = self._moves[node][index]
                self._spend(1 + len(move) // 4)
                for other in move:
                    if other in led_from:
                        led_from[other].append((node, index))
                    else:
                        ways.setdefault(node, index)
        found = list(ways)
        for reached in found:
            for node, index in led_from[reached]:
                if node not in ways:
                    ways[node] = index
                    found.append(node)
        return ways

    def _evaluate(self, taken: Mapping[Node, int]) -> int:
        """Works out a group's worths under some options. Gives how many of its nodes lead out."""
        nothing: list[Share] = [0] * self._size
        self.worths.update(dict.fromkeys(taken, nothing))
        leading_out = self._ways_out({node: [index] for node, index in taken.items()})
        places = {node: place for place, node in enumerate(leading_out)}
        rows = []
        sums = []
        for node in places:
            move = self._moves[node][taken[node]]
            rows.append({places[other]: share for other, share in move.items() if other in places})
            sums.append(self._worth_of(move))
        self.worths.update(zip(places, solve_linear(rows, sums, self._spend), strict=True))
        return len(places)
