"""A procedure in one situation, tried with other cells in one of its tables."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from explorer.language.procedure import FormulaProcedure
from explorer.language.program import Roll
from explorer.language.watchers import Tally, Watcher
from explorer.model.chance import Chance
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.table import Cell, Table, TableThrow
from explorer.model.working import Working

Changes = Mapping[Cell, str]


class CellsRead(NamedTuple):
    cells: set[Cell]
    once: bool  # However the dice fall, the table is read once at most.


class _Unread(Watcher):
    """Drops every way in which a table is read."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table

    def begin(
        self,
        total: int,
        common: int,
        roll: Roll | None,
        chances: list[Chance[Any]],
        states: Mapping[Any, int],
    ) -> list[Chance[Any]]:
        return [
            Chance.unchecked(dict.fromkeys(each.weights, 0), each.total)
            if isinstance(each, TableThrow) and each.table is self.table
            else each
            for each in chances
        ]

    def note(self, step: int, table: Table, cell: Cell) -> None:
        if table is self.table:
            self.weight = 0


class Trial:
    def __init__(
        self, procedure: Procedure, table: Table, situation: Situation, line: int | None = None
    ) -> None:
        """With `line`, that column is picked; if the rule has no such input, every reading is held to it."""
        pick = procedure.column
        if line is not None and pick and pick.table == table.key:
            situation = situation._replace(**{pick.name: table.lines[line]})
        elif line is not None:
            table = table.loaded(line=line)
        self.procedure, self.table, self.situation = procedure, table, procedure.inputs.settle(situation)[0]

    def _assessed(self, table: Table) -> tuple[Any, set[Cell]]:
        """The assessment, and the table's cells that it read."""
        working, tables = Working(), {**self.procedure.tables, table.key: table}
        return self.procedure.assess(self.situation, tables, working), working.used.get(table.key, set())

    @cached_property
    def _unchanged(self) -> tuple[Any, set[Cell]]:
        return self._assessed(self.table)

    def _start(self, changes: Changes) -> tuple[Any, set[Cell], dict[str, Table]]:
        table = self.table.edited(changes) if changes else self.table
        assessment, early = self._assessed(table) if self._unchanged[1] else self._unchanged
        return assessment, early, {**self.procedure.tables, table.key: table}

    def chance(self, changes: Changes | None = None) -> Chance[Any]:
        assessment, _, tables = self._start(changes or {})
        chance = self.procedure.roll(assessment, tables)
        return Chance.unchecked(
            chance.weights, chance.total
        )  # Whole, so that no cache holds on to this table.

    @cached_property
    def as_it_is(self) -> Chance[Any]:
        return self.chance()

    def reading(self, changes: Changes) -> CellsRead:
        assessment, early, tables = self._start(changes)
        table, cells, times = tables[self.table.key], set(early), Fraction(0)
        every_cell = CellsRead(
            {(row, at) for row, texts in enumerate(table.cells) for at in range(len(texts))}, False
        )
        if not isinstance(self.procedure, FormulaProcedure):
            return every_cell
        rule = self.procedure.rule
        rule.watch(assessment, tables, tally := Tally(), narrated=False)
        if table.key in rule.unwatched_tables(tally):
            return every_cell
        for stage in tally.stages:
            for (_, throw), weight in stage.throws.items():
                if throw.table is table:
                    cells.update(throw.landings)
                    times += Fraction(weight, stage.total)
            for (_, read, cell), weight in stage.reads.items():
                if read is table:
                    cells.add(cell)
                    times += Fraction(weight, stage.total)
        never = rule.watch(assessment, tables, _Unread(table), narrated=False)
        ever = 1 - Fraction(sum(never.weights.values()), never.total)
        return CellsRead(cells, times == ever and len(early) + bool(times) < 2)
