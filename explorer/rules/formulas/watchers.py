"""Watchers follow a rule as it runs: to light cells, to write the working, or to play one resolution."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from explorer.core.chance import Chance, certain
from explorer.core.table import Cell, Table, TableThrow
from explorer.rules.formulas.program import Roll

MOST_STEPS_SHOWN = 3000
MOST_CELLS_SHOWN = 8

Read = tuple[Table[Any], Cell]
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

    def read(self, step: int, table: Table[Any], key: object) -> Any:
        cell = table.locate(key)
        self.note(step, table, cell)
        return table.values[cell[0]][cell[1]]

    def note(self, step: int, table: Table[Any], cell: Cell) -> None:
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

    def note(self, step: int, table: Table[Any], cell: Cell) -> None:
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

    def __init__(self, steps: Collection[int], table: Table[Any], cell: Cell) -> None:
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

    def note(self, step: int, table: Table[Any], cell: Cell) -> None:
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
