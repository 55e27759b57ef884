"""The inputs that hold a force, and an order of loss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial

from explorer.model.errors import InputError, LimitError, unknown
from explorer.model.force import MOST_UNITS, Force, Order, Roster
from explorer.model.inputs import Input, Number
from explorer.model.notation import identifier, mid_sentence
from explorer.model.record import Situation, Value
from explorer.model.table import Tables

USUAL_MOST_UNITS = 12  # Of one kind, on a slider.


@dataclass(frozen=True)
class RosterInput(Input):
    """An input whose values are made of the rows of one table."""

    _: KW_ONLY
    table: str
    tables: Tables = field(default_factory=dict, compare=False, repr=False)

    @property
    def roster(self) -> Roster:
        return self.tables[self.table].roster

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        if self.table not in tables:
            raise unknown("table", self.table, tables)
        return Input.bound(replace(self, tables=tables), name, default, tables)


@dataclass(frozen=True)
class ForceInput(RosterInput):
    """Some units of a roster."""

    _: KW_ONLY
    named: bool = False  # Each row is one counter, and can be picked once.

    def takes(self) -> str:
        first = self.roster.names[0]
        if self.named:
            return f"counters of {self.roster.title} with commas between, such as {first!r}"
        return f"units of {self.roster.title} with commas between, such as '2 {first}'"

    def accept(self, value: object) -> Force:
        if isinstance(value, Mapping):
            value = ", ".join(f"{units} {name}" for name, units in value.items())
        if not isinstance(value, str):
            raise self.refusal(value)
        return self.parse(value)

    def parse(self, text: str) -> Force:
        try:
            force = self.roster.read(text)
            if self.named:
                _check_each_once(force)
        except (InputError, LimitError) as error:
            raise error.within(self.name or self.label) from None
        return force

    def value_in(self, situation: Situation) -> Force:
        """Read again if it was made of another roster, such as this one before an edit."""
        force = getattr(situation, self.name)
        if isinstance(force, Force) and force.roster is self.roster:
            return force
        return self.accept(force)

    def parts(self) -> list[UnitCount]:
        """The count of each unit. A slider runs well past the default."""
        counts = []
        for unit in self.roster.names:
            usual = self.accept(self.default).number_of(unit)
            high = 1 if self.named else min(max(USUAL_MOST_UNITS, 2 * usual), MOST_UNITS)
            name = f"{self.name}.{identifier(unit)}"
            counts.append(UnitCount(unit, 0, high, force=self, group=self.group, name=name, default=usual))
        return counts

    def chief_count(self) -> UnitCount:
        """The count of the unit of which it has most by default."""
        return max(self.parts(), key=lambda count: count.default)


@dataclass(frozen=True)
class UnitCount(Number):
    """How many units of one row a force has. It is named like `attackers.infantry`, and labelled the row."""

    _: KW_ONLY
    force: ForceInput

    @property
    def title(self) -> str:
        return f"{self.force.title}: {mid_sentence(self.label)}"

    @cached_property
    def most(self) -> int:
        return 1 if self.force.named else MOST_UNITS

    def value_in(self, situation: Situation) -> int:
        return self.force.value_in(situation).number_of(self.label)

    def set_in(self, situation: Situation, value: Value) -> Situation:
        changed = self.force.value_in(situation).with_number(self.label, self.accept(value))
        return self.force.set_in(situation, changed)

    def along(self, situation: Situation) -> Callable[[Value], Situation]:
        return partial(self.set_in, situation)


def _check_each_once(force: Force) -> None:
    picked: Counter[int] = Counter()
    for stack in force.stacks:
        picked[stack.row] += stack.units
        if picked[stack.row] > 1:
            raise InputError(f"{force.roster.names[stack.row]} is one counter, and can be picked only once.")


@dataclass(frozen=True)
class OrderInput(RosterInput):
    """The order in which a force loses its units."""

    def takes(self) -> str:
        return f"rows of {self.roster.title} with commas between, such as {self.roster.names[-1]!r}"

    def accept(self, value: object) -> Order:
        if isinstance(value, list | tuple) and all(isinstance(name, str) for name in value):
            value = ", ".join(value)
        if not isinstance(value, str):
            raise self.refusal(value)
        return self.parse(value)

    def parse(self, text: str) -> Order:
        try:
            return self.roster.read_order(text)
        except InputError as error:
            raise error.within(self.name or self.label) from None
