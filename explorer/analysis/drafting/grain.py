"""The order that a table's results run in, so that a tuning can go with it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from math import inf
from operator import add, le, neg, pos
from typing import Any

from explorer.analysis.drafting.solver import Program
from explorer.analysis.drafting.trials import Changes
from explorer.core.table import Cell, Table

DISORDER = 3  # How many steps of rank one step out of order is as bad as.
_FEW = 10

Choices = Mapping[Cell, Mapping[str, int]]  # For each cell, the variable that gives it each other result.


class Grain:
    def __init__(self, table: Table[Any], ranks: Mapping[str, int]) -> None:
        self.table, self.ranks = table, ranks
        rows = [[(row, column) for column in range(len(table.columns))] for row in range(len(table.rows))]
        # Neighbours, the one that should be no better first.
        self.pairs: list[tuple[Cell, Cell]] = []
        for runs in (rows, list(zip(*rows, strict=True))):
            pairs = [pair for run in runs for pair in pairwise(run) if None not in map(self._known, pair)]
            falls = [self._rank(one, {}) - self._rank(other, {}) for one, other in pairs]
            if 3 * abs(sum(falls)) >= sum(map(abs, falls)):  # Named columns, for one, run in no order.
                self.pairs += [(other, one) for one, other in pairs] if sum(falls) > 0 else pairs

    def _known(self, cell: Cell) -> int | None:
        return self.ranks.get(self.table.cells[cell[0]][cell[1]])

    def _rank(self, cell: Cell, changes: Changes) -> int:
        return self.ranks[changes[cell]] if cell in changes else self._known(cell) or 0

    def _disorder(self, changes: Changes) -> Iterator[int]:
        """For each pair with a changed cell, how much further out of order it has gone."""
        for one, other in self.pairs:
            if one in changes or other in changes:
                was = max(self._rank(one, {}) - self._rank(other, {}), 0)
                yield max(self._rank(one, changes) - self._rank(other, changes) - was, 0)

    def breaks(self, changes: Changes) -> int:
        return sum(map(bool, self._disorder(changes)))

    def roughness(self, changes: Changes) -> int:
        steps = sum(abs(self._rank(cell, changes) - self._rank(cell, {})) for cell in changes)
        return steps + DISORDER * sum(self._disorder(changes))

    def _pairs_among(self, choices: Choices) -> Iterator[tuple[Cell, Cell, int]]:
        """Each pair that can change, and how far out of order it is already."""
        for one, other in self.pairs:
            if one in choices or other in choices:
                yield one, other, max(self._rank(one, {}) - self._rank(other, {}), 0)

    def _rise(self, choices: Choices, cell: Cell, score: Callable[[int], int]) -> list[tuple[int, float]]:
        was = score(self._rank(cell, {}))
        rises = ((each, score(self.ranks[text]) - was) for text, each in choices.get(cell, {}).items())
        return [(each, rise) for each, rise in rises if rise]

    def keep(self, program: Program, choices: Choices) -> None:
        """Allow no disorder. With few ranks, saying it of each one too makes the program quicker."""
        ranks = set(self.ranks.values())
        for one, other, room in self._pairs_among(choices):
            steps = [(partial(le, rank), partial(le, rank - room)) for rank in ranks if len(ranks) <= _FEW]
            for ours, theirs in [(partial(add, 0), partial(add, room)), *steps]:
                lowered = [(each, -rise) for each, rise in self._rise(choices, other, theirs)]
                most = theirs(self._rank(other, {})) - ours(self._rank(one, {}))
                program.require([*self._rise(choices, one, ours), *lowered], most=most)

    def cost(self, program: Program, choices: Choices, made: Changes) -> list[tuple[int, float]]:
        """`roughness` as a program's cost, beside the changes already `made`."""
        cost = [(each, abs(step)) for cell in choices for each, step in self._rise(choices, cell, pos)]
        for one, other, room in self._pairs_among(choices):
            rises = [*self._rise(choices, one, pos), *self._rise(choices, other, neg)]
            cost.append(
                (program.gap(rises, -inf, room - self._rank(one, made) + self._rank(other, made)), DISORDER)
            )
        return cost
