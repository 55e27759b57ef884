"""Watchers, which hear of each step that a running rule takes and each cell that it reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from explorer.language.program import Roll
from explorer.language.source import Place
from explorer.model.chance import Chance, certain
from explorer.model.table import Cell, Table, TableThrow

MOST_STEPS_SHOWN = 3000
MOST_CELLS_SHOWN = 8

States: TypeAlias = dict[tuple[object, ...], int]  # The weight of each state that waits at a stage.
Read: TypeAlias = tuple[Table, Cell]
Told: TypeAlias = tuple[Any, ...]  # What a step shows. Its role decides what the values are.


class Watcher:
    """Notes each step and each cell read, in order. `weight` is that of the state now being worked on."""

    weight = 1
    first_turns = False  # It heard only the first turn, if that, of each loop with no last turn.

    def __init__(self) -> None:
        self.told: list[tuple[int, Told, Sequence[Read]]] = []
        self.cells: dict[int, list[Read]] = {}  # By step, until that step is told.
        self.used: dict[str, set[Cell]] = {}  # By table.

    def begin(
        self, total: int, common: int, roll: Roll | None, throws: list[Chance[object]], states: States
    ) -> list[Chance[object]]:
        """A stage begins. Gives the throw to use for each state.

        Its weights will be out of `total`, which is `common` times what the states' are out of.
        """
        return throws

    def turn(self, loop: Place) -> None:
        """Some states have come to the top of the loop at a place in the rule."""

    def restart(self) -> None:
        """The rule is to be run again, with each loop that has no last turn cut short."""
        self.first_turns = True

    def tell(self, step: int, values: Told) -> None:
        """A step has been taken."""
        cells = self.cells.pop(step, ())
        if len(self.told) < MOST_STEPS_SHOWN:
            self.told.append((step, values, cells))

    def read(self, step: int, table: Table, key: object) -> object:
        """Reads a cell for a step."""
        cell = table.locate(key)
        self.note(step, table, cell)
        return table.values[cell[0]][cell[1]]

    def note(self, step: int, table: Table, cell: Cell) -> None:
        """A cell has been read."""
        self.used.setdefault(table.key, set()).add(cell)
        cells = self.cells.setdefault(step, [])
        if (table, cell) not in cells and len(cells) < MOST_CELLS_SHOWN:
            cells.append((table, cell))


@dataclass
class StageTally:
    """The weight, out of `total`, of all that happened in one stage. Each key starts with its step."""

    total: int
    throws: dict[tuple[int, TableThrow], int] = field(default_factory=lambda: defaultdict(int))
    reads: dict[tuple[int, Table, Cell], int] = field(default_factory=lambda: defaultdict(int))
    told: dict[tuple[int, Told], int] = field(default_factory=lambda: defaultdict(int))


class Tally(Watcher):
    """Adds up, stage by stage, the chance of each throw on a table, each cell read and each step."""

    def __init__(self) -> None:
        super().__init__()
        self.stages: list[StageTally] = []

    @property
    def total(self) -> int:
        """What the last stage's weights are out of. Every other stage's total divides it."""
        return self.stages[-1].total

    def begin(
        self, total: int, common: int, roll: Roll | None, throws: list[Chance[object]], states: States
    ) -> list[Chance[object]]:
        self._stage = StageTally(total)
        self.stages.append(self._stage)
        if roll:
            for throw, weight in zip(throws, states.values(), strict=True):
                if isinstance(throw, TableThrow):
                    self._stage.throws[roll.step, throw] += weight * common
        return throws

    def restart(self) -> None:
        super().restart()
        self.stages = []

    def tell(self, step: int, values: Told) -> None:
        self._stage.told[step, values] += self.weight

    def note(self, step: int, table: Table, cell: Cell) -> None:
        self._stage.reads[step, table, cell] += self.weight


class CellFilter(Watcher):
    """Drops every way in which some steps reach one cell. What is left is the chance of never reaching it."""

    def __init__(self, steps: Collection[int], table: Table, cell: Cell) -> None:
        super().__init__()
        self.steps = steps
        self.table = table
        self.cell = cell

    def begin(
        self, total: int, common: int, roll: Roll | None, throws: list[Chance[object]], states: States
    ) -> list[Chance[object]]:
        if roll and roll.step in self.steps:
            return [self._without_cell(throw) for throw in throws]
        return throws

    def _without_cell(self, throw: Chance[object]) -> Chance[object]:
        if not isinstance(throw, TableThrow) or throw.table is not self.table:
            return throw
        ways = throw.landings.get(self.cell)
        if not ways:
            return throw
        weights = dict(throw.weights)
        weights[self.table.value(*self.cell)] -= ways
        return Chance.unchecked(weights, throw.total)

    def tell(self, step: int, values: Told) -> None:
        pass

    def note(self, step: int, table: Table, cell: Cell) -> None:
        if cell == self.cell and table is self.table and step in self.steps:
            self.weight = 0


class Follower(Watcher):
    """Follows one way through the rule. `choose` decides each roll, and `say` hears of each step."""

    def __init__(
        self, choose: Callable[[int, Chance[object]], object], say: Callable[[int, Told, list[Read]], object]
    ) -> None:
        super().__init__()
        self.choose = choose
        self.say = say

    def begin(
        self, total: int, common: int, roll: Roll | None, throws: list[Chance[object]], states: States
    ) -> list[Chance[object]]:
        if not roll:
            return throws
        result = self.choose(roll.step, throws[0])
        return [certain(result)]

    def tell(self, step: int, values: Told) -> None:
        self.say(step, values, self.cells.pop(step, []))
