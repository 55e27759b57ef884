"""Trying a procedure's controls, to learn which cells its rolls can reach and which inputs do nothing.

There are far too many situations to try them all. So each one that reaches something new is varied again, one
input at a time, which follows modifiers and shifts out to their extremes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import Any

from explorer.analysis.work import Work
from explorer.core.errors import Prohibited
from explorer.core.inputs import Column, Input, Number
from explorer.core.procedure import AnyProcedure
from explorer.core.table import Cell, Lookup, Table, TableThrow

MIXED_SITUATIONS = 300


@dataclass
class Reach:
    table: Table[Any]
    witness: Any  # The plainest situation found that uses the table.
    lines: set[int] = field(default_factory=set)
    drms: set[int] = field(default_factory=set)
    places: set[int] = field(default_factory=set)
    read: set[Cell] = field(default_factory=set)

    def cells(self) -> set[Cell]:
        """Any roll is taken to be possible in any line, so that no cell is wrongly called unreachable."""
        return self.read | {self.table.cell(line, place) for line in self.lines for place in self.places}

    def note(self, roll: TableThrow[Any] | Lookup[Any]) -> bool:
        """Whether this roll goes anywhere new, or comes nearer to doing so."""
        if isinstance(roll, Lookup):
            fresh = roll.cell not in self.read
            self.read.add(roll.cell)
            return fresh
        fresh = roll.line not in self.lines
        drm = roll.drm or 0
        if drm not in self.drms:
            fresh = fresh or len(self.places) < len(self.table.bands.each)
            self.places.update(self.table.places(drm))
        self.lines.add(roll.line)
        self.drms.add(drm)
        return fresh


def _probes(each: Input, now: Any) -> Sequence[Any]:
    if isinstance(each, Column) or each.ad_hoc:
        return ()
    if isinstance(each, Number) and len(each.values()) > 7:
        near = (each.low, now // 2, now - 1, now + 1, now * 3 // 2, now * 2, each.high)
        return sorted({min(max(value, each.low), each.high) for value in near})
    return each.values()


def surveying(procedure: AnyProcedure, start: Any) -> Work[dict[str, Reach]]:
    """What is reached on each table that any situation rolls on or reads after a roll."""
    reached: dict[str, Reach] = {}
    assessed: set[Any] = set()
    early: set[str] = set()  # Tables that are read before the dice too, where this search does not look.

    def is_new(situation: Any) -> bool:
        try:
            assessment = procedure.assessment(situation)
            if assessment in assessed:
                return False
            assessed.add(assessment)
            rolls = [
                each
                for each in procedure.roll(assessment, procedure.tables).rolls()
                if isinstance(each, TableThrow | Lookup)
            ]
        except Prohibited:
            return False
        if any(isinstance(each, Lookup) and each.table.key not in {*reached, *early} for each in rolls):
            early.update(procedure.resolve(situation).working.used)
        rolls = [each for each in rolls if each.table.dice or each.table.key not in early]
        news = [reached.setdefault(r.table.key, Reach(r.table, situation)).note(r) for r in rolls]
        return any(news)

    def complete() -> bool:
        rolled = [table for table in procedure.tables.values() if table.dice]
        return all(table.key in reached for table in rolled) and all(
            len(each.cells()) == len(each.table.rows) * len(each.table.columns) for each in reached.values()
        )

    column = procedure.column
    queue = [start._replace(**{column.name: column.default}) if column else start]
    is_new(queue[0])
    examples = list(map(procedure.inputs.fill, procedure.examples.values()))
    for done, situation in enumerate(queue):
        if complete() and done:
            break
        for name, each in procedure.inputs.items():
            for value in _probes(each, getattr(situation, name)):
                yield done / (len(queue) + 10)
                varied = situation._replace(**{name: value})
                queue += [varied] if is_new(varied) else []
        queue += [] if done else filter(is_new, examples)
    return reached


def idle_options(procedure: AnyProcedure) -> Work[list[tuple[Input, Any]]]:
    """Each option of a choice that never gives other chances than the default; with None, a whole input."""
    form, random = procedure.inputs, Random(0)
    probed = {name: each for name, each in form.items() if _probes(each, each.default)}
    situations = [form.defaults, *map(form.fill, procedure.examples.values())]
    for _ in range(MIXED_SITUATIONS):
        mixed = {name: random.choice(each.values()) for name, each in probed.items() if random.random() < 0.8}
        situations.append(form.defaults._replace(**mixed))

    @lru_cache(256)
    def chances(assessment: Any) -> object:
        return procedure.roll(assessment, procedure.tables).fractions()

    def differs(ours: Any, theirs: Any) -> bool:
        def settled(situation: Any) -> tuple[Any, ...]:
            try:
                return (procedure.assessment(situation),)
            except Prohibited:
                return ()

        one, other = settled(ours), settled(theirs)
        try:
            return one != other and (not (one and other) or chances(*one) != chances(*other))
        except Prohibited:
            return True

    def matters(name: str, values: Sequence[Any]) -> Work[bool]:
        for situation in situations:
            yield list(probed).index(name) / len(probed)
            plain = situation._replace(**{name: form[name].default})
            if any(differs(plain, situation._replace(**{name: value})) for value in values):
                return True
        return False

    idle: list[tuple[Input, Any]] = []
    for name, each in probed.items():
        others = [value for value in _probes(each, each.default) if value != each.default]
        if others and not (yield from matters(name, others)):
            idle.append((each, None))
        elif not isinstance(each, Number) and len(others) > 1:
            for value in others:
                idle += [] if (yield from matters(name, [value])) else [(each, value)]
    return idle
