"""One edge of a table: which row or column a key finds, and columns as values that can be shifted."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Generic, TypeVar

from explorer.model.bands import Bands
from explorer.model.errors import InputError, MissingValueError, TableError, nearest
from explorer.model.notation import DASH, folded, identifier, is_dash, letters, squeezed
from explorer.model.odds import Ladder, Rounding, Strength, read_odds, written_odds

MOST_CACHED_KEYS = 4096
_WHOLE = r"[+-]?\d{1,9}"
_NO_ATTACK = -1000  # The rung of an attack with no strength: further left than any shift undoes.


Scale = TypeVar("Scale", bound="Ladder | Bands | _Printed", covariant=True)


def _text(key: object) -> str:
    if isinstance(key, bool):
        return "yes" if key else "no"
    text = getattr(key, "text", key)
    return text if isinstance(text, str) else str(text)


class Axis(dict[object, int]):
    """A table's rows or its columns. `axis[key]` is the index for a label, a number or a `Column`."""

    def __init__(
        self, labels: Sequence[str], table: str, title: str, noun: str, headings: Mapping[str, Sequence[str]]
    ) -> None:
        self.labels = labels
        self.table = table  # Its key.
        self.title = title
        self.noun = noun  # "row" or "column"
        self.headings = headings  # Where there are several rows of them, by name.
        self.printed = _Columns(self, _Printed(labels))
        # The columns as each row of headings is read, made when first wanted.
        self._by_odds: dict[object, _Columns[Ladder]] = {}
        self._by_bands: dict[object, _Columns[Bands]] = {}
        self._by_printed_bands: dict[object, _Columns[_Printed]] = {}

    def lacks(self, key: object) -> MissingValueError:
        """The error for a key that finds nothing."""
        text = _text(key)
        advice = nearest(text, self.labels) or f" It has: {', '.join(self.labels)[:300]}."
        return MissingValueError(f"{self.title} has no {self.noun} {text[:60]!r}.{advice}")

    def __missing__(self, key: object) -> int:
        index = self.find(key)
        if index is None:
            raise self.lacks(key)
        if len(self) >= MOST_CACHED_KEYS:
            self.clear()
        self[key] = index
        return index

    def find(self, key: object) -> int | None:
        """The index for a key; None if it has none."""
        if type(key) is str and key in self._indices:
            return self._indices[key]
        if isinstance(key, Column):
            is_ours = key.axis.table == self.table and key.axis.noun == self.noun
            if is_ours or list(key.axis.lettered) == list(self.labels):
                return key.index
        if isinstance(key, int | Fraction):
            if key == 0 and self.dash is not None and self.zero is None:
                return self.dash  # A cell that is a dash reads as 0.
            if self.bands:
                return self.bands.index(key)
            with suppress(TableError):
                return self.odds(key, 1).index
        text = _text(key)
        index = self.labelled(text)
        if index is not None:
            return index
        if is_dash(text):
            return self.zero
        if re.fullmatch(_WHOLE, text) and self.bands:
            return self.bands.index(int(text))
        return None

    def labelled(self, text: str) -> int | None:
        """The index of a label. One spelt just so comes before one that is only the same."""
        for normalised in (str, squeezed, folded, identifier):
            index = self._indices.get(normalised(text))
            if index is not None:
                return index
        return None

    def has_heading(self, text: str) -> bool:
        """Whether a text finds a column, under any row of headings."""
        in_rows = {folded(label) for row in self.headings.values() for label in row}
        return folded(text) in in_rows or self.find(text) is not None

    @cached_property
    def dash(self) -> int | None:
        """The place of the label that is a dash."""
        return self._indices.get(DASH)

    @cached_property
    def zero(self) -> int | None:
        """The place of the band that holds 0."""
        if not self.bands:
            return None
        for index, span in enumerate(self.bands.spans):
            if span.low <= 0 <= span.high:
                return index
        return None

    @cached_property
    def _indices(self) -> dict[str, int]:
        """The index for every spelling. Earlier labels and stricter spellings come last, and so win."""
        last_first = list(enumerate(self.labels))[::-1]
        indices = dict(self.lettered)
        for index, label in last_first:
            if any(map(str.isalpha, label)):
                indices[identifier(label)] = index
        for normalised in (folded, squeezed, str):
            for index, label in last_first:
                indices[normalised(label)] = index
        return indices

    @cached_property
    def lettered(self) -> dict[str, int]:
        """Under several rows of headings, the columns are also known as A, B and so on."""
        if not self.headings:
            return {}
        return {letters(index): index for index in range(len(self.labels))}

    @cached_property
    def bands(self) -> Bands | None:
        """The labels as runs of numbers, if they can be read so."""
        with suppress(TableError):
            return Bands(self.labels)
        return None

    def _heading_row(self, key: object) -> tuple[str | None, Sequence[str]]:
        """The name and labels of the row of headings that a key finds. With no key it is the first."""
        if not self.headings:
            return None, self.labels
        rows = Axis(list(self.headings), "", self.title, "row of headings", {})
        name = rows.labels[0 if key is None else rows[key]]
        return name, self.headings[name]

    def column(self, key: object, heading: object = None, stops: object = True) -> Column:
        """The column for a number or a label.

        Unless it `stops`, a number outside every band stands one column past that end.
        """
        if not isinstance(key, int | Fraction):
            return self.printed[self[key]]
        columns = self._by_bands.get(heading)
        if columns is None:
            name, labels = self._heading_row(heading)
            columns = self._by_bands[heading] = _Columns(self, Bands(labels), name)
        bands = columns.scale
        rung = bands.rank(key) if stops else bands.rung(key)
        if bands.rising == sorted(bands.rising):
            return columns[rung]
        return self._unsorted(bands, columns.heading, rung)

    def _unsorted(self, bands: Bands, heading: str | None, rung: int) -> Column:
        """The column on a rung of bands that do not rise. It shifts in the order that they are printed."""
        if heading not in self._by_printed_bands:
            scale = _Printed(bands.labels, sorted(bands.rising))
            self._by_printed_bands[heading] = _Columns(self, scale, heading)
        columns = self._by_printed_bands[heading]
        place = columns.scale.places.index(bands.column(rung))
        is_past_an_end = rung != bands.hold(rung)
        if is_past_an_end and place == 0:
            return columns[-1]
        if is_past_an_end and place == bands.top:
            return columns[place + 1]
        return columns[place]

    def reached(self, key: object, index: int) -> Column:
        """The column that a key found at an index, under the row of headings that the key has."""
        if isinstance(key, Column) and key.axis.is_like(self):
            return key.stopped()
        return self.printed[index]

    def is_like(self, other: Axis) -> bool:
        """Whether two axes are the same edge of one table, edited or not."""
        return self is other or (self.table, self.labels) == (other.table, other.labels)

    def odds(
        self, attack: Strength, defense: Strength, rounding: Rounding = "down", heading: object = None
    ) -> Column:
        """The column for two strengths."""
        if defense <= 0:
            raise InputError(f"Odds against {defense} divide by zero. Write max(defense, 1), or forbid it.")
        columns = self._by_odds.get(heading)
        if columns is None:
            name, labels = self._heading_row(heading)
            columns = self._by_odds[heading] = _Columns(self, Ladder(labels), name)
        if attack <= 0:
            return columns[_NO_ATTACK]
        return columns[columns.scale.rung(attack, defense, rounding)]


class _Printed:
    """Columns in the order that they are printed, whatever their headings say."""

    def __init__(self, labels: Sequence[str], places: Sequence[int] = ()) -> None:
        self.labels = labels
        self.places = places or range(len(labels))  # Of the columns that a shift can reach.

    def hold(self, rung: int) -> int:
        return min(max(rung, 0), len(self.places) - 1)

    def column(self, rung: int) -> int:
        return self.places[self.hold(rung)]

    def label(self, rung: int) -> str:
        held = self.hold(rung)
        heading = self.labels[self.places[held]]
        if rung < held:
            return f"below {heading}"
        if rung > held:
            return f"above {heading}"
        return heading


class _Columns(dict[int, "Column"], Generic[Scale]):
    """The column on each rung of one scale, each made when it is first asked for."""

    def __init__(self, axis: Axis, scale: Scale, heading: str | None = None) -> None:
        self.axis = axis
        self.scale = scale
        self.heading = heading  # The row of headings, where there are several.
        self._headed: dict[str, Column | None] = {}

    def __missing__(self, rung: int) -> Column:
        if len(self) >= MOST_CACHED_KEYS:
            self.clear()
        column = self[rung] = Column(self, rung)
        return column

    @cached_property
    def headings(self) -> Axis:
        """The row of headings that these columns go by."""
        if self.heading is None:
            return self.axis
        return Axis(self.axis.headings[self.heading], "", self.axis.title, self.axis.noun, {})

    def headed(self, text: str) -> Column | None:
        """The column with a heading. Odds have headings past the table's ends too."""
        if text not in self._headed:
            if len(self._headed) >= MOST_CACHED_KEYS:
                self._headed.clear()
            self._headed[text] = self._find_headed(text)
        return self._headed[text]

    def _find_headed(self, text: str) -> Column | None:
        index = self.headings.labelled(text)
        if index is None:
            index = self.axis.labelled(text)
        if index is None and re.fullmatch(_WHOLE, text):
            index = self.headings.find(text)
        if index is not None:
            return self._at(index)
        odds = read_odds(text)
        if odds is None:
            return None
        with suppress(TableError):
            column = self.axis.odds(odds, 1, "down", self.heading)
            if column.odds == odds:
                return column
        return None

    def _at(self, index: int) -> Column:
        """Under this row of headings if it is on the scale, as a named column is not."""
        for rung in range(len(self.axis.labels)):
            if self.scale.column(rung) == index:
                return self[rung]
        return self.axis.printed[index]


class Column:
    """A place along an axis. It may stand past an end, and stops there when it is used.

    Past an end, it is more or less than the last column, and so not equal to it.
    """

    __slots__ = ("axis", "beyond", "index", "others", "place", "rung", "short", "text")

    def __init__(self, others: _Columns[Ladder | Bands | _Printed], rung: int) -> None:
        held = others.scale.hold(rung)
        self.axis: Axis = others.axis
        self.others = others  # All the columns of its scale.
        self.rung = rung
        self.index: int = others.scale.column(rung)  # Where it is printed.
        self.place: int = self.index + rung - held  # As `index`, but it goes on past the ends.
        self.beyond = max(rung - held, 0)  # How far it stands past the last column.
        self.short = max(held - rung, 0)  # How far it stands before the first.
        self.text: str = others.scale.label(held)

    def shifted(self, columns: int) -> Column:
        """The column so many to the right."""
        return self.others[self.rung + columns]

    __add__ = __radd__ = shifted

    def __sub__(self, columns: int) -> Column:
        return self.shifted(-columns)

    def stopped(self) -> Column:
        """The nearest column that is on the table."""
        return self.shifted(self.short - self.beyond)

    # Each column is made once, so identity is enough for a key, and far quicker.
    __hash__ = object.__hash__

    @property
    def odds(self) -> Fraction | None:
        """What it stands for, if it was found by odds."""
        scale = self.others.scale
        return scale.odds(self.rung) if isinstance(scale, Ladder) else None

    def _counterpart(self, other: object) -> Column | None:
        """A heading or another table's column, as a column of this table."""
        if isinstance(other, str):
            return self.others.headed(other)
        if not isinstance(other, Column):
            return None
        if other.axis.is_like(self.axis):
            return other
        if other.odds:
            return self.others.headed(written_odds(other.odds))
        column = self.others.headed(other.text)
        if column is None:
            return None
        return column.shifted(other.beyond - other.short)

    def counterpart(self, other: object) -> Column:
        """A heading or another table's column, as a column of this table; or an error."""
        column = self._counterpart(other)
        if column is None:
            raise self.axis.lacks(other)
        return column

    def _order(self, other: object) -> int | None:
        """Below 0 if this comes before the other, and 0 if they are equal. None if they have no order."""
        if isinstance(other, Column) and not other.axis.is_like(self.axis) and self.odds and other.odds:
            return (self.odds > other.odds) - (self.odds < other.odds)
        column = self._counterpart(other)
        if column is None:
            return None
        if column.index != self.index:
            return self.index - column.index
        return self.place - column.place

    def _compared(self, other: object) -> int:
        order = self._order(other)
        if order is None:
            raise self.axis.lacks(other)
        return order

    def __eq__(self, other: object) -> bool:
        return self._order(other) == 0

    def __lt__(self, other: object) -> bool:
        return self._compared(other) < 0

    def __le__(self, other: object) -> bool:
        return self._compared(other) <= 0

    def __gt__(self, other: object) -> bool:
        return self._compared(other) > 0

    def __ge__(self, other: object) -> bool:
        return self._compared(other) >= 0

    def __repr__(self) -> str:
        if self.rung < _NO_ATTACK // 2:
            return f"below {self.text}"
        return self.others.scale.label(self.rung)
