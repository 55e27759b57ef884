"""What a formula's value may be, as far as can be told before the rule runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from explorer.model.axis import Column
from explorer.model.notation import Fields


class Sort(NamedTuple):
    """One sort of value. `which` narrows it: to one text, one table, the kinds of items or fields."""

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
    **dict.fromkeys(("whole", "fraction"), "a number"),
    "truth": "true or false",
    "text": "text",
    "column": "a column",
    "fields": "a result with fields",
    "list": "a list",
    "table": "a table",
    "dice": "dice or cards",
}


@dataclass(frozen=True)
class Shape:
    """The kind of each field of a result."""

    fields: tuple[tuple[str, Kind], ...]


def one(name: str, which: object = None) -> Kind:
    return frozenset({Sort(name, which)})


def either(kinds: Iterable[Kind]) -> Kind:
    return NOTHING.union(*kinds)


def with_fields(fields: Mapping[str, Kind]) -> Kind:
    return one("fields", Shape(tuple(fields.items())))


def fields_of(kind: Kind) -> dict[str, Kind]:
    fields: dict[str, Kind] = {}
    for sort in kind:
        for name, each in sort.which.fields if isinstance(sort.which, Shape) else ():
            fields[name] = fields.get(name, NOTHING) | each
    return fields


def lists_of(kind: Kind) -> list[tuple[Kind, ...]]:
    return [sort.which for sort in kind if sort.name == "list" and isinstance(sort.which, tuple)]


def items_of(kind: Kind) -> Kind:
    return either(item for each in lists_of(kind) for item in each)


def named(kind: Kind, name: str) -> list[str]:
    """The texts, tables or decks that a value is known to be one of."""
    return sorted(sort.which for sort in kind if sort.name == name and isinstance(sort.which, str))


def sorts(kind: Kind) -> set[str]:
    return {sort.name for sort in kind}


def in_words(kind: Kind) -> str:
    return " or ".join(sorted({_WORDS[name] for name in sorts(kind) if name in _WORDS})) or "nothing"


def kind_of(value: object) -> Kind:
    if isinstance(value, Fields):
        return with_fields({name: kind_of(each) for name, each in value.items()})
    if isinstance(value, str):
        return one("text", value)
    if isinstance(value, Column):
        return COLUMN
    return TRUTH if isinstance(value, bool) else NUMBER if isinstance(value, Fraction) else WHOLE
