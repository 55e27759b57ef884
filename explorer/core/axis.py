"""One edge of a table: which row or column a key finds, and columns as values that can be shifted."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, total_ordering
from typing import Any

from explorer.core.bands import Bands
from explorer.core.errors import InputError, MissingValueError, TableError, nearest
from explorer.core.notation import identifier, letters, plain
from explorer.core.odds import Ladder, Rounding, Strength

MOST_CACHED_KEYS = 4096
_NO_ATTACK = -1000  # The rung of an attack with no strength: further left than any shift undoes.


def _text(key: object) -> str:
    return ("no", "yes")[key] if isinstance(key, bool) else str(getattr(key, "text", key))


class Axis(dict[Any, int]):
    """The index for a key: a label, a number in a band, or a column."""

    def __init__(
        self, labels: Sequence[str], table: str, title: str, noun: str, headings: Mapping[str, Sequence[str]]
    ) -> None:
        self.labels, self.table, self.title, self.noun, self.headings = labels, table, title, noun, headings
        self.printed = _Columns(self, _Printed(labels))
        self._scales: dict[tuple[type, object], _Columns] = {}

    def __missing__(self, key: object) -> int:
        index = self.find(key)
        if index is None:
            advice = nearest(_text(key), self.labels) or f" It has: {', '.join(self.labels)[:300]}."
            raise MissingValueError(f"{self.title} has no {self.noun} {_text(key)[:60]!r}.{advice}")
        if len(self) >= MOST_CACHED_KEYS:
            self.clear()
        self[key] = index
        return index

    def find(self, key: object) -> int | None:
        if isinstance(key, Column) and (key.axis.table, key.axis.noun) == (self.table, self.noun):
            return key.index
        if isinstance(key, Column) and list(key.axis.lettered) == list(self.labels):
            return key.index
        if isinstance(key, int | Fraction):
            if self.bands:
                return self.bands.index(key)
            with suppress(TableError):
                return self.odds(key, 1).index
        text = _text(key)
        for spelling in (str, plain, identifier):
            if spelling(text) in self._spellings:
                return self._spellings[spelling(text)]
        if re.fullmatch(r"[+-]?\d{1,9}", text) and self.bands:
            return self.bands.index(int(text))
        return None

    @cached_property
    def _spellings(self) -> dict[str, int]:
        """Earlier labels, and stricter spellings, come last and so win."""
        labels = list(enumerate(self.labels))[::-1]
        worded = {identifier(label): at for at, label in labels if any(map(str.isalpha, label))}
        exact = {spelling(label): at for spelling in (plain, str) for at, label in labels}
        return self.lettered | worded | exact

    @cached_property
    def lettered(self) -> dict[str, int]:
        """Under several rows of headings, format 1 knows the columns as A, B and so on."""
        return {letters(at): at for at in range(len(self.labels))} if self.headings else {}

    @cached_property
    def bands(self) -> Bands | None:
        with suppress(TableError):
            return Bands(self.labels)
        return None

    def _scale(self, kind: type[Ladder | Bands], heading: object) -> _Columns:
        """The columns as odds or as bands; where there are several rows of headings, in the one named."""
        columns = self._scales.get((kind, heading))
        if columns is None:
            rows = Axis(list(self.headings), "", self.title, "row of headings", {})
            name = rows.labels[0 if heading is None else rows[heading]] if rows.labels else None
            labels = self.labels if name is None else self.headings[name]
            columns = self._scales[kind, heading] = _Columns(self, kind(labels), name)
        return columns

    def column(self, key: object, heading: object = None, stops: object = True) -> Column:
        """Unless it `stops`, a number outside every band stands one column past that end."""
        if isinstance(key, int | Fraction):
            columns = self._scale(Bands, heading)
            bands = columns.scale
            if bands.rising == sorted(bands.rising):
                return columns[bands.rank(key) if stops else bands.rung(key)]
            return self.printed[bands.index(key)]
        return self.printed[self[key]]

    def odds(
        self, attack: Strength, defense: Strength, rounding: Rounding = "down", heading: object = None
    ) -> Column:
        if defense <= 0:
            raise InputError(f"Odds against {defense} divide by zero. Write max(defense, 1), or forbid it.")
        columns = self._scale(Ladder, heading)
        return columns[columns.scale.rung(attack, defense, rounding) if attack > 0 else _NO_ATTACK]


class _Printed:
    """Columns in the order that they are printed, whatever their headings say."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels

    def hold(self, rung: int) -> int:
        return min(max(rung, 0), len(self.labels) - 1)

    column = hold

    def label(self, rung: int) -> str:
        held = self.hold(rung)
        return ("" if rung == held else "above " if rung > held else "below ") + self.labels[held]


class _Columns(dict[int, "Column"]):
    def __init__(self, axis: Axis, scale: Any, heading: str | None = None) -> None:
        self.heading = heading  # The row of headings, where there are several.
        self.axis, self.scale = axis, scale  # A `Ladder`, `Bands` or `_Printed`.

    def __missing__(self, rung: int) -> Column:
        if len(self) >= MOST_CACHED_KEYS:
            self.clear()
        column = self[rung] = Column(self, rung)
        return column


@total_ordering
class Column:
    """A place along an axis. It may stand past an end, and stops there when it is used."""

    __slots__ = ("axis", "beyond", "index", "others", "place", "rung", "short", "text")

    def __init__(self, others: _Columns, rung: int) -> None:
        self.axis, self.others, self.rung = others.axis, others, rung
        held = others.scale.hold(rung)
        self.index: int = others.scale.column(rung)
        self.place: int = self.index + rung - held
        self.beyond: int = max(rung - held, 0)
        self.short: int = max(held - rung, 0)
        self.text: str = others.scale.label(held)

    def shifted(self, columns: int) -> Column:
        return self.others[self.rung + columns]

    __add__ = __radd__ = shifted

    def __sub__(self, columns: int) -> Column:
        return self.shifted(-columns)

    def stopped(self) -> Column:
        return self.shifted(self.short - self.beyond)

    # Each column is made once, so identity is enough for a key, and far quicker.
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self.place == other.place if isinstance(other, Column) else self.text == other

    def __lt__(self, other: Column) -> bool:
        return self.place < other.place

    def __repr__(self) -> str:
        return (
            f"below {self.text}" if self.rung < _NO_ATTACK // 2 else str(self.others.scale.label(self.rung))
        )
