"""Forces: some units of a roster, as a value that can be counted, joined and worn down."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

from explorer.model.errors import InputError, LimitError, TableError, unknown
from explorer.model.notation import Fields, identifier, mid_sentence

MOST_UNITS = 1000
MOST_STEPS = 100  # Of one unit.
MOST_CACHED_FORCES = 20_000
MOST_CACHED_SPELLINGS = 1000
NO_UNITS = "none"
STEPS = "steps"

_SEPARATOR = re.compile(r"[,;\n]")
_STEPS_LEFT = re.compile(r"(.+) at (\d{1,9})(?: steps?)?", re.IGNORECASE)
_COUNT_FIRST = re.compile(r"(\d{1,9})(?: ?[x×] | ?× ?| )(.+)", re.IGNORECASE)
_COUNT_LAST = re.compile(r"(.+?)(?: [x×] ?|\t|: ?| )(\d{1,9})", re.IGNORECASE)
_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"), ("ves", "f"))


Priority: TypeAlias = str | tuple[str, ...] | None  # An order of loss: as text, as rows, or the roster's own.


class Stack(NamedTuple):
    """Units of one row of a roster that have the same steps left."""

    row: int
    steps: int
    units: int


def _singulars(name: str) -> set[str]:
    """A name, and whatever it could be the plural of: `ships_of_the_line` of `ship_of_the_line`."""
    words = name.split("_")
    found = {name}
    for place, word in enumerate(words):
        for ending, singular in _PLURAL_ENDINGS:
            if word.endswith(ending):
                changed = word.removesuffix(ending) + singular
                found.add("_".join([*words[:place], changed, *words[place + 1 :]]))
    return found


def _parts(text: str) -> list[str]:
    """The entries of a list written with commas, or one to a line."""
    parts = [" ".join(part.split()) for part in _SEPARATOR.split(text)]
    return [part for part in parts if part]


class Roster:
    """A table with a row for each kind of unit, or for each named counter."""

    def __init__(
        self, title: str, names: Sequence[str], columns: Sequence[str], cells: Sequence[Sequence[object]]
    ) -> None:
        self.title = title
        self.names = tuple(names)
        self.columns = tuple(columns)
        fields = [identifier(column) for column in columns]
        self._fields = dict(zip(columns, fields, strict=True))
        self._cells = [dict(zip(fields, row, strict=True)) for row in cells]
        self.full_steps = tuple(self._full_steps(row) for row in range(len(names)))
        self._rows = self._rows_by_name()
        self._in_sentence = [mid_sentence(name) for name in names]
        self._has_figures = any(name[0].isdigit() for name in names)
        self._spelled: dict[str, int] = {}
        self._units: dict[tuple[int, int], Fields] = {}
        self._forces: dict[tuple[Stack, ...], Force] = {}

    def _full_steps(self, row: int) -> int:
        steps = self._cells[row].get(STEPS, 1)
        if not isinstance(steps, int) or not 1 <= steps <= MOST_STEPS:
            raise TableError(
                f"{self.title}, row {self.names[row]}: a unit has from 1 to {MOST_STEPS} steps, not {steps}."
            )
        return steps

    def _rows_by_name(self) -> dict[str, int]:
        rows: dict[str, int] = {}
        for row, name in enumerate(self.names):
            key = identifier(name)
            if not key or key == NO_UNITS or _SEPARATOR.search(name):
                raise TableError(
                    f"{self.title}: {name!r} cannot name a unit. Give it a name of its own, with no comma."
                )
            if key in rows:
                raise TableError(f"{self.title} has two rows for {name}. Give each a name of its own.")
            rows[key] = row
        return rows

    def find(self, name: str) -> int | None:
        """The row that a name means, whatever its letter case, and whether singular or plural."""
        key = identifier(name[:200])
        if key in self._rows:
            return self._rows[key]
        for singular in sorted(_singulars(key)):
            if singular in self._rows:
                return self._rows[singular]
        return self._rows_by_singular.get(key)

    @cached_property
    def _rows_by_singular(self) -> dict[str, int]:
        return {singular: row for name, row in self._rows.items() for singular in _singulars(name)}

    def row(self, name: str) -> int:
        """As `find`, but a name that means no row is an error."""
        row = self._spelled.get(name)
        if row is None:
            row = self.find(name)
            if row is None:
                raise unknown("unit", name[:60], self.names)
            if len(self._spelled) < MOST_CACHED_SPELLINGS:
                self._spelled[name] = row
        return row

    def counted(self, row: int, units: int) -> str:
        """Some units of a row in words. Where `2 Guards` is a row of its own, two Guards are `2 x guards`."""
        name = self._in_sentence[row]
        if units == 1:
            return name
        if self._has_figures and self.find(f"{units} {name}") is not None:
            return f"{units} x {name}"
        return f"{units} {name}"

    def field(self, column: str) -> str:
        """A column's name as a unit's field. Every roster has steps."""
        name = self._fields.get(column) or identifier(column)
        if name != STEPS and name not in self._cells[0]:
            raise unknown(f"{self.title} column", column, self.columns)
        return name

    def unit(self, row: int, steps: int) -> Fields:
        """One unit: its cells by the names of their columns, its `name` and the `steps` that it has left."""
        if (row, steps) not in self._units:
            name = self.names[row]
            self._units[row, steps] = Fields(name, {**self._cells[row], "name": name, STEPS: steps})
        return self._units[row, steps]

    def number(self, row: int, steps: int, field: str) -> int | Fraction:
        """A field of a unit that must be a number."""
        value = self.unit(row, steps)[field]
        if not isinstance(value, (int, Fraction)):
            raise InputError(f"{self.title}, row {self.names[row]}: {field} is “{value}”, not a number.")
        return value

    def holds_numbers(self, column: str) -> bool:
        """Whether every row has a number in a column, so that it can be added up."""
        field = self.field(column)
        return all(isinstance(cells.get(field, 1), int | Fraction) for cells in self._cells)

    def force(self, counts: Mapping[tuple[int, int], int]) -> Force:
        """The force with so many units for each pair of a row and the steps left."""
        stacks = [Stack(row, steps, units) for (row, steps), units in counts.items() if steps and units]
        stacks.sort(key=lambda stack: (stack.row, -stack.steps))
        key = tuple(stacks)
        if key not in self._forces:
            if len(self._forces) >= MOST_CACHED_FORCES:
                self.clear_cache()
            self._forces[key] = Force(self, key)
        return self._forces[key]

    def read(self, text: str) -> Force:
        """The force that a text such as `4 infantry, tank, battleship at 1` means."""
        counts: Counter[tuple[int, int]] = Counter()
        parts = _parts(text)
        if len(parts) > MOST_UNITS:
            raise _too_many_units()
        for part in parts:
            if identifier(part) not in ("", NO_UNITS):
                row, steps, units = self._stack(part)
                counts[row, steps] += units
        return self.force(counts)

    def _stack(self, part: str) -> Stack:
        damaged = _STEPS_LEFT.fullmatch(part[:300])
        if not damaged or self._count_and_row(part):
            damaged = None
        counted = part
        if damaged:
            counted = damaged[1]
        found = self._count_and_row(counted)
        if not found:
            numbered = _COUNT_FIRST.fullmatch(counted)
            raise unknown("unit", (numbered[2] if numbered else counted)[:60], self.names)
        units, row = found
        full = self.full_steps[row]
        if not damaged:
            return Stack(row, full, units)
        steps = int(damaged[2])
        if not 1 <= steps <= full:
            raise InputError(f"{self.names[row]} can have from 1 to {full} steps left, not {steps}.")
        return Stack(row, steps, units)

    def _count_and_row(self, text: str) -> tuple[int, int] | None:
        """A whole name comes first, since it may start with a figure: `7 Armoured`."""
        if text.startswith(("-", "−")):
            return None
        readings = [(1, text)]
        if first := _COUNT_FIRST.fullmatch(text[:300]):
            readings.append((int(first[1]), first[2]))
        if last := _COUNT_LAST.fullmatch(text[:300]):
            readings.append((int(last[2]), last[1]))
        for units, name in readings:
            row = self.find(name)
            if row is not None:
                return units, row
        return None

    def order(self, names: Sequence[str] = ()) -> Order:
        """An order of loss. Rows that are left out follow in the roster's order."""
        rows = [self.row(name) for name in names]
        for row, times in Counter(rows).items():
            if times > 1:
                raise InputError(f"{self.names[row]} comes twice in this order of loss.")
        return Order(self, tuple(dict.fromkeys([*rows, *range(len(self.names))])))

    def read_order(self, text: str) -> Order:
        """The order of loss that a text such as `bomber, infantry` means."""
        return self.order(_parts(text)[: len(self.names) + 1])

    @cached_property
    def _own_order(self) -> Order:
        return self.order()

    def as_order(self, order: Priority) -> Order:
        """An order of loss of this roster, however it is given."""
        if isinstance(order, Order) and order.roster is self:
            return order
        if isinstance(order, str):
            return self.read_order(order)
        return self.order(order) if order else self._own_order

    def as_force(self, force: str) -> Force:
        """A force of this roster, from text or from a force of the roster before it was edited."""
        if isinstance(force, Force) and force.roster is self:
            return force
        return self.read(force)

    def clear_cache(self) -> None:
        """Forget the forces made so far."""
        for force in self._forces.values():
            force.forget_losses()
        self._forces.clear()


def _too_many_units() -> LimitError:
    return LimitError(f"This force is past the limit of {MOST_UNITS:,} units.")


class Order(str):
    """An order of loss. It is its own text, and `rows` lists every row of the roster, first lost first."""

    roster: Roster
    rows: tuple[int, ...]

    def __new__(cls, roster: Roster, rows: tuple[int, ...]) -> Self:
        order = super().__new__(cls, ", ".join(mid_sentence(roster.names[row]) for row in rows))
        order.roster = roster
        order.rows = rows
        return order

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


class Force(str):
    """Some units of a roster. It is its own text, such as `4 infantry, tank, battleship at 1`, or `none`.

    So a force goes wherever text does: into a link, a frame or a key of a distribution.
    """

    roster: Roster
    stacks: tuple[Stack, ...]  # In the roster's order, and the strongest of a kind first.
    size: int  # How many units.
    steps: int  # How many steps they have left.
    _totals: dict[str, int | Fraction]
    # For an order and a way of taking hits: the forces that hit after hit leaves, and this one's place there.
    _ladders: dict[tuple[Priority, bool], tuple[list[Force], int]]

    def __new__(cls, roster: Roster, stacks: tuple[Stack, ...]) -> Self:
        words = []
        size = total_steps = 0
        for row, steps, units in stacks:
            name = roster.counted(row, units)
            if steps < roster.full_steps[row]:
                name = f"{name} at {steps}"
            words.append(name)
            size += units
            total_steps += steps * units
        if size > MOST_UNITS:
            raise _too_many_units()
        force = super().__new__(cls, ", ".join(words) or NO_UNITS)
        force.roster = roster
        force.stacks = stacks
        force.size = size
        force.steps = total_steps
        force._totals = {}
        force._ladders = {}
        return force

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def __bool__(self) -> bool:
        return self.size > 0

    @cached_property
    def units(self) -> tuple[Fields, ...]:
        """Each unit, in the roster's order."""
        units: list[Fields] = []
        for row, steps, number in self.stacks:
            units += [self.roster.unit(row, steps)] * number
        return tuple(units)

    def counts(self) -> Counter[tuple[int, int]]:
        """How many units it has for each pair of a row and the steps left."""
        return Counter(self._counts())

    def _counts(self) -> dict[tuple[int, int], int]:
        return {(row, steps): units for row, steps, units in self.stacks}

    def number_of(self, name: str) -> int:
        """How many units of one row it has, damaged or not."""
        wanted = self.roster.row(name)
        return sum(units for row, _, units in self.stacks if row == wanted)

    def with_number(self, name: str, number: int) -> Force:
        """The same force with so many units of one row. New ones are fresh, and fresh ones go first."""
        row = self.roster.row(name)
        counts = self.counts()
        more = max(number, 0) - self.number_of(name)
        if more > 0:
            counts[row, self.roster.full_steps[row]] += more
        for stack in self.stacks:
            if stack.row == row and more < 0:
                taken = min(stack.units, -more)
                counts[row, stack.steps] -= taken
                more += taken
        return self.roster.force(counts)

    def numbers(self, column: str) -> list[tuple[int | Fraction, int]]:
        """For each stack, its cell in a column and how many units it has."""
        field = self.roster.field(column)
        number = self.roster.number
        return [(number(row, steps, field), units) for row, steps, units in self.stacks]

    def total(self, column: str) -> int | Fraction:
        """A column added up over its units. For `Steps`, the steps left."""
        if column not in self._totals:
            total = sum(value * units for value, units in self.numbers(column))
            self._totals[column] = int(total) if total.denominator == 1 else total
        return self._totals[column]

    def joined(self, other: Force) -> Force:
        """The units of two forces together."""
        return self.roster.force(self.counts() + other.counts())

    def lose(self, hits: int, order: Priority = None, spread: bool = True) -> Force:
        """What is left after some hits. Spare hits are wasted.

        Each hit takes a step from a unit with the most steps left; among equals, the first in the order.
        Without `spread`, hits finish each unit in the order, the weakest of a kind first.
        """
        if hits < 0:
            raise InputError(f"A force cannot take {hits} hits. Write max(hits, 0).")
        way = order, spread
        if way not in self._ladders:
            self._ladders[way] = [self], 0
        ladder, place = self._ladders[way]
        place += min(hits, self.steps)
        if place < len(ladder):
            return ladder[place]
        left = self._after(hits, self.roster.as_order(order), spread)
        if place == len(ladder):
            ladder.append(left)
            left._ladders.setdefault(way, (ladder, place))
        return left

    def _after(self, hits: int, order: Order, spread: bool) -> Force:
        counts = self._counts()
        if spread:
            _spread_hits(counts, hits, order.rows)
        else:
            _finish_units(counts, hits, order.rows)
        return self.roster.force(counts)

    def forget_losses(self) -> None:
        """Let go of the forces that this one has been worn down to."""
        self._ladders.clear()


def _spread_hits(counts: dict[tuple[int, int], int], hits: int, rows: Sequence[int]) -> None:
    strongest = max((steps for _, steps in counts), default=0)
    for steps in range(strongest, 0, -1):
        for row in rows:
            if not hits:
                return
            struck = min(counts.get((row, steps), 0), hits)
            if struck:
                counts[row, steps] -= struck
                counts[row, steps - 1] = counts.get((row, steps - 1), 0) + struck
                hits -= struck


def _finish_units(counts: dict[tuple[int, int], int], hits: int, rows: Sequence[int]) -> None:
    places = {row: place for place, row in enumerate(rows)}
    for row, steps in sorted(counts, key=lambda stack: (places[stack[0]], stack[1])):
        finished = min(counts[row, steps], hits // steps)
        counts[row, steps] -= finished
        hits -= finished * steps
        if counts[row, steps]:
            counts[row, steps] -= 1
            counts[row, steps - hits] = counts.get((row, steps - hits), 0) + 1
            return
