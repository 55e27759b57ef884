"""What a formula's value may be, as far as can be told before the rule runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from explorer.model.axis import Column
from explorer.model.notation import Fields


class Sort(NamedTuple):
    """One sort of value. `which` narrows it to a text, a table or roster, the kinds of items or fields."""

    name: str
    which: object = None


Kind = frozenset[Sort]  # Every sort that a value may be of.

NOTHING: Kind = frozenset()
WHOLE = frozenset({Sort("whole")})
NUMBER = WHOLE | {Sort("fraction")}
TRUTH = frozenset({Sort("truth")})
TEXT = frozenset({Sort("text")})
COLUMN = frozenset({Sort("column")})
UNSET = frozenset({Sort("unset")})
NUMERIC = NUMBER | TRUTH
SAYS_NO = "no"  # Among the texts of a table's cells, stands for any that says no.

_WORDS = {
    "whole": "a number",
    "fraction": "a number",
    "truth": "true or false",
    "text": "text",
    "column": "a column",
    "fields": "a result with fields",
    "list": "a list",
    "table": "a table",
    "dice": "dice or cards",
    "force": "a force",
    "order": "an order of loss",
}


@dataclass(frozen=True)
class Shape:
    """The kind of each field of a result."""

    fields: tuple[tuple[str, Kind], ...]
    of_unit: bool = False


def one(name: str, which: object = None) -> Kind:
    """The kind of a single sort."""
    return frozenset({Sort(name, which)})


def either(kinds: Iterable[Kind]) -> Kind:
    """The kind of a value that may be of any of several."""
    return NOTHING.union(*kinds)


def with_fields(fields: Mapping[str, Kind], *, of_unit: bool = False) -> Kind:
    """The kind of a result, or a unit of a force, with some fields."""
    return one("fields", Shape(tuple(fields.items()), of_unit))


def is_unit(kind: Kind) -> bool:
    """Whether a value is sure to be a unit of a force."""
    return all(isinstance(sort.which, Shape) and sort.which.of_unit for sort in kind)


def fields_of(kind: Kind) -> dict[str, Kind]:
    """Each field that a value may have, and its kind."""
    fields: dict[str, Kind] = {}
    for sort in kind:
        if isinstance(sort.which, Shape):
            for name, field_kind in sort.which.fields:
                fields[name] = fields.get(name, NOTHING) | field_kind
    return fields


def lists_of(kind: Kind) -> list[tuple[Kind, ...]]:
    """For each list that a value may be, the kinds of its items."""
    return [sort.which for sort in kind if sort.name == "list" and isinstance(sort.which, tuple)]


def items_of(kind: Kind) -> Kind:
    """What any item of a list may be."""
    return either(map(either, lists_of(kind)))


def named(kind: Kind, name: str) -> list[str]:
    """The texts, tables or decks that a value is known to be one of."""
    return sorted(sort.which for sort in kind if sort.name == name and isinstance(sort.which, str))


def sorts(kind: Kind) -> set[str]:
    """The names of the sorts that a value may be of."""
    return {sort.name for sort in kind}


def is_only(kind: Kind, *names: str) -> bool:
    """Whether a value can be of no sort but these."""
    return sorts(kind).issubset(names)


def is_known_text(kind: Kind) -> bool:
    """Whether a value is one of some texts that are all known before the rule runs."""
    return bool(kind) and len(named(kind, "text")) == len(kind)


def counted(kind: Kind) -> Kind:
    """What arithmetic makes of a value: true and false count as whole numbers."""
    if Sort("fraction") in kind:
        return NUMBER
    return WHOLE


def in_words(kind: Kind) -> str:
    """A kind as a message names it."""
    words = {_WORDS[name] for name in sorts(kind) if name in _WORDS}
    return " or ".join(sorted(words)) or "nothing"


def kind_of(value: object) -> Kind:
    """The kind of one value."""
    if isinstance(value, Fields):
        return with_fields({name: kind_of(field) for name, field in value.items()})
    if isinstance(value, str):
        return one("text", value)
    if isinstance(value, Column):
        return COLUMN
    if isinstance(value, bool):
        return TRUTH
    if isinstance(value, Fraction):
        return NUMBER
    return WHOLE
