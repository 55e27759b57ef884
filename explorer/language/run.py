"""Carries a distribution of states through a rule's stages, merging equal states at each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from math import gcd, lcm
from typing import Any

from explorer.language.emit import Stage, located
from explorer.language.operations import SMALLER
from explorer.language.program import Roll
from explorer.model.chance import Chance, certain
from explorer.model.errors import LimitError
from explorer.model.table import Cell, Table, Tables, TableThrow

MOST_STEPS_SHOWN = 3000
MOST_CELLS_SHOWN = 8

Read = tuple[Table, Cell]
Told = tuple[Any, ...]


class Watcher:
    """Notes each step and each cell read, in order. `weight` is that of the state now being worked on."""

    weight = 1

    def __init__(self) -> None:
        self.told: list[tuple[int, Told, Sequence[Read]]] = []
        self.cells: dict[int, list[Read]] = {}  # By step, until that step is told.
        self.used: dict[str, set[Cell]] = {}

    def begin(
        self,
        total: int,
        common: int,
        roll: Roll | None,
        chances: list[Chance[Any]],
        states: Mapping[Any, int],
    ) -> list[Chance[Any]]:
        """A stage begins, with weights that will be out of `total`. Gives the chances to use for its roll."""
        return chances

    def tell(self, step: int, values: Told) -> None:
        cells = self.cells.pop(step, ())
        if len(self.told) < MOST_STEPS_SHOWN:
            self.told.append((step, values, cells))

    def read(self, step: int, table: Table, key: object) -> Any:
        cell = table.locate(key)
        self.note(step, table, cell)
        return table.values[cell[0]][cell[1]]

    def note(self, step: int, table: Table, cell: Cell) -> None:
        self.used.setdefault(table.key, set()).add(cell)
        if (table, cell) not in (cells := self.cells.setdefault(step, [])) and len(cells) < MOST_CELLS_SHOWN:
            cells.append((table, cell))


class Census(Watcher):
    """Adds up the chance of each event: `(step, values)`, `(step, throw)` or `(step, table, cell)`."""

    def __init__(self) -> None:
        super().__init__()
        self.stages: list[tuple[int, dict[Any, int]]] = []  # Each one's total, and its events.

    def begin(
        self,
        total: int,
        common: int,
        roll: Roll | None,
        chances: list[Chance[Any]],
        states: Mapping[Any, int],
    ) -> list[Chance[Any]]:
        self._events: dict[Any, int] = defaultdict(int)
        self.stages.append((total, self._events))
        for chance, weight in zip(chances, states.values(), strict=False):
            if roll and isinstance(chance, TableThrow):
                self._events[roll.step, chance] += weight * common
        return chances

    def tell(self, step: int, values: Told) -> None:
        self._events[step, values] += self.weight

    def note(self, step: int, table: Table, cell: Cell) -> None:
        self._events[step, table, cell] += self.weight

    @property
    def total(self) -> int:
        return self.stages[-1][0]

    def events(self) -> dict[Any, int]:
        """Out of `total`. An event that can happen again counts each time."""
        events: dict[Any, int] = defaultdict(int)
        for total, each in self.stages:
            for event, weight in each.items():
                events[event] += weight * (self.total // total)
        return events


class Avoider(Watcher):
    """Drops every way in which some steps reach one cell. What is left is the chance of never reaching it."""

    def __init__(self, steps: Collection[int], table: Table, cell: Cell) -> None:
        super().__init__()
        self.steps, self.table, self.cell = steps, table, cell

    def begin(
        self,
        total: int,
        common: int,
        roll: Roll | None,
        chances: list[Chance[Any]],
        states: Mapping[Any, int],
    ) -> list[Chance[Any]]:
        def avoiding(chance: Chance[Any]) -> Chance[Any]:
            if not isinstance(chance, TableThrow) or chance.table is not self.table:
                return chance
            value, ways = self.table.value(*self.cell), chance.landings.get(self.cell)
            return (
                Chance.unchecked({**chance.weights, value: chance.weights[value] - ways}, chance.total)
                if ways
                else chance
            )

        return list(map(avoiding, chances)) if roll and roll.step in self.steps else chances

    def tell(self, step: int, values: Told) -> None:
        pass

    def note(self, step: int, table: Table, cell: Cell) -> None:
        if cell == self.cell and table is self.table and step in self.steps:
            self.weight = 0


class Follower(Watcher):
    """Follows one way through the rule, on which `choose` decides each roll."""

    def __init__(
        self, choose: Callable[[int, Chance[Any]], Any], say: Callable[[int, Told, list[Read]], object]
    ) -> None:
        super().__init__()
        self.choose, self.say = choose, say

    def begin(
        self,
        total: int,
        common: int,
        roll: Roll | None,
        chances: list[Chance[Any]],
        states: Mapping[Any, int],
    ) -> list[Chance[Any]]:
        return [certain(self.choose(roll.step, chances[0]))] if roll else chances

    def tell(self, step: int, values: Told) -> None:
        self.say(step, values, self.cells.pop(step, []))


MOST_WORK = 3_000_000
_BITS_A_STEP = 1000  # Sums on longer numbers take more time and memory, and count for more.


class Budget:
    __slots__ = ("left",)

    def __init__(self) -> None:
        self.left = MOST_WORK

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise LimitError(f"This rule is past the limit of {MOST_WORK:,} steps of work. {SMALLER}")


def run(
    stages: Sequence[Stage],
    givens: Sequence[Any],
    tables: Tables,
    budget: Budget,
    watcher: Watcher | None = None,
) -> Chance[Any]:
    """The chance of each result. All weights are out of one `total`, which grows with each roll."""
    waiting: list[dict[Any, int]] = [{} for _ in range(len(stages) + 1)]
    waiting[0][()] = total = 1
    at = 0
    try:
        while at < len(stages):
            states = waiting[at]
            if not states:
                at += 1
                continue
            rolled, carry, roll, size, place = stages[at]
            waiting[at], chances, common, work = {}, [], 1, len(states)
            if rolled:
                most = budget.left // size
                for chance in rolled(states, givens, tables):
                    chances.append(chance)
                    if common % chance.total:
                        common = lcm(common, chance.total)
                    work += len(chance.weights) + chance.dice.work
                    if work * (1 + common.bit_length() // _BITS_A_STEP) > most:
                        break
                total *= common
                work += sum(map(len, waiting))
            bits = total.bit_length() // _BITS_A_STEP
            budget.spend(
                5
                + len(stages) // 10
                + work * (size + bits + bits * common.bit_length() // (5 * _BITS_A_STEP))
            )
            if watcher:
                chances = watcher.begin(total, common, roll, chances, states)
            if common > 1 and any(waiting):
                waiting = [{state: weight * common for state, weight in each.items()} for each in waiting]
            carry(states, chances, common, waiting, givens, tables, budget, watcher)
            at = at + 1 if rolled or not place else 0  # The top of a loop leads back to earlier stages.
    except Exception as error:
        error = located(error)
        place = stages[at].place
        if type(error) is LimitError and place:
            error = place.limit(str(error))
        raise error from None
    weights = waiting[-1]
    shared = gcd(total, *weights.values())
    if shared > 1:
        weights = {result: weight // shared for result, weight in weights.items()}
    return Chance.unchecked(weights, total // shared)
