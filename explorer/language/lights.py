"""The chance that a rule reaches each cell of its tables, after the first roll."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from explorer.language.rule import Rule
from explorer.language.run import Budget, Givens
from explorer.language.solver.solver import MOST_WATCHED_WORK
from explorer.language.watchers import CellFilter, StageTally, Tally
from explorer.model.errors import LimitError
from explorer.model.result import Light
from explorer.model.sides import Side
from explorer.model.table import Cell, Table, Tables


class _Lamp(NamedTuple):
    """What the cells of one light share."""

    table: Table
    name: str
    side: Side | None
    one_turn: bool  # Of a loop whose heading names each turn.


@dataclass
class _Visits:
    """The steps that light a lamp, and the weight of each cell every time that one of them does."""

    steps: set[int] = field(default_factory=set)
    times: list[Counter[Cell]] = field(default_factory=list)


class _Lighting:
    """Runs a rule under a tally, and sorts the cells that it reached into lights."""

    def __init__(self, rule: Rule, givens: Givens, tables: Tables, narrated: bool) -> None:
        self.rule = rule
        self.givens = givens
        self.tables = tables
        self.narrated = narrated
        self.budget = Budget()  # For all the further runs together.
        self.titles: dict[str, set[str]] = {}  # What each heading that shows values last read as.

        tally = Tally()
        self.visits: dict[_Lamp, _Visits] = defaultdict(_Visits)
        try:
            rule.watch(givens, tables, tally, narrated=narrated)
        except LimitError:
            # A rule can be small enough for its figures, in floats, and too large to be watched.
            tally.restart()
        self.unwatched = rule.unwatched_tables(tally)
        self.cut_short: set[int] = set()  # The steps that were heard only in the first turn of their loop.
        if tally.first_turns and rule.solver:
            self.cut_short = rule.solver.looped_steps
        if rule.has_armies:
            self.budget = Budget(MOST_WATCHED_WORK)
        self.total = tally.total if tally.stages else 1
        for stage in tally.stages:
            self._add(stage)

    def _add(self, stage: StageTally) -> None:
        scale = self.total // stage.total
        reached: dict[tuple[_Lamp, int], Counter[Cell]] = defaultdict(Counter)
        # A roll is told before its stage, so it goes by the earlier titles.
        for (step, throw), weight in stage.throws.items():
            cells = reached[self._lamp(step, throw.table), step]
            for cell, ways in throw.landings.items():
                cells[cell] += weight * scale // throw.total * ways
        self.titles |= self._titles_told(stage)
        for (step, table, cell), weight in stage.reads.items():
            reached[self._lamp(step, table), step][cell] += weight * scale
        for (lamp, step), cells in reached.items():
            self.visits[lamp].steps.add(step)
            self.visits[lamp].times.append(cells)

    def _titles_told(self, stage: StageTally) -> dict[str, set[str]]:
        titles: dict[str, set[str]] = defaultdict(set)
        for step, values in stage.told:
            wording = self.rule.wordings[step]
            if wording.titled:
                titles[wording.heading].add(values[-1])
        return titles

    def _lamp(self, step: int, table: Table) -> _Lamp:
        wording = self.rule.wordings[step]
        titles = self.titles.get(wording.heading, ())
        # Only a table of one row has room for the chances of each turn.
        if len(table.rows) == 1 and len(titles) == 1:
            return _Lamp(table, min(titles), wording.side, one_turn=True)
        return _Lamp(table, wording.title, wording.side, one_turn=False)

    def lights(self) -> Iterator[Light]:
        for lamp, visits in self.visits.items():
            chances = self._chances(lamp, visits)
            if chances is None:
                yield self._first_time(lamp, visits)
            else:
                yield Light(lamp.table.key, lamp.name, lamp.side, chances)
        for key, table in self.tables.items():
            if key in self.unwatched and table.meaningless:
                # No figure may rest on these, and nothing shows that none does.
                yield Light(key, "May be reached", None, dict.fromkeys(table.meaningless, Fraction(0)))

    def _chances(self, lamp: _Lamp, visits: _Visits) -> dict[Cell, Fraction] | None:
        """The chance that each cell is reached at all; or None where that cannot be worked out."""
        if not self.cut_short.isdisjoint(visits.steps):
            return None
        may_repeat = not lamp.one_turn and any(map(self.rule.can_repeat, visits.steps))
        chances = {}
        for cell, weight in sum(visits.times, Counter()).items():
            times = sum(cell in cells for cells in visits.times)
            if not may_repeat and weight <= self.total and times == 1:
                chances[cell] = Fraction(weight, self.total)
            elif lamp.one_turn:
                return None
            else:
                try:
                    chances[cell] = 1 - self._never(CellFilter(visits.steps, lamp.table, cell))
                except LimitError:
                    return None
        return chances

    def _never(self, watcher: CellFilter) -> Fraction:
        left = self.rule.watch(self.givens, self.tables, watcher, narrated=self.narrated, budget=self.budget)
        return Fraction(sum(left.weights.values()), left.total)

    def _first_time(self, lamp: _Lamp, visits: _Visits) -> Light:
        chances = {}
        for cell, weight in visits.times[0].items():
            chances[cell] = Fraction(min(weight, self.total), self.total)
        return Light(lamp.table.key, f"{lamp.name}, the first time", lamp.side, chances)


def lit_cells(rule: Rule, givens: Givens, tables: Tables, *, narrated: bool = False) -> list[Light]:
    """A cell lights with the chance that it is read at all, which is not the sum if it can be read again."""
    return _cached_lights(rule, givens, tuple(tables.values()), narrated)


@lru_cache(maxsize=2048)  # Many situations share their givens.
def _cached_lights(rule: Rule, givens: Givens, tables: tuple[Table, ...], narrated: bool) -> list[Light]:
    by_key = {table.key: table for table in tables}
    return list(_Lighting(rule, givens, by_key, narrated).lights())
