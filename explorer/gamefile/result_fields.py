"""Changes to what a table's results mean: their fields, and each result's values for those."""

from collections.abc import Iterable, Mapping
from typing import Literal

from explorer.gamefile.document import TableEntry
from explorer.gamefile.edits import without
from explorer.gamefile.tables import grid_of
from explorer.language.operations import as_number
from explorer.model.notation import folded

UNKNOWN = "unknown"  # The field that withholds the figures that rest on a code.

FieldKind = Literal["tick", "value", "code"]  # Yes or no; a number or a word; or read from the cell.
_BLANKS = {"tick": False, "value": 0}


def codes_of(table: TableEntry) -> list[str]:
    """What its cells say, each once."""
    return list(dict.fromkeys(cell for row in grid_of(table)[table.headings :] for cell in row[1:]))


def fields_of(table: TableEntry) -> list[str]:
    """Every name that may follow a dot after one of its cells."""
    names = [*table.codes, *table.marks, *table.sides]
    for fields in table.results.values():
        for name, value in fields.items():
            names.append(name)
            if isinstance(value, dict):
                names.extend(value)
    return list(dict.fromkeys(names))


def field_kinds(table: TableEntry) -> dict[str, FieldKind]:
    """The kind of each field that stands on its own, and not under a side."""
    kinds: dict[str, FieldKind] = dict.fromkeys(table.codes, "code")
    for fields in table.results.values():
        for name, value in fields.items():
            if not isinstance(value, dict) and kinds.get(name, "tick") == "tick":
                kinds[name] = "tick" if isinstance(value, bool) else "value"
    return kinds


def with_codes_listed(table: TableEntry, codes: Iterable[str]) -> TableEntry:
    """Where results are listed, those of some codes that are not are listed as having no meaning yet."""
    if table.codes or not table.results:
        return table
    listed = set(map(folded, table.results))
    new = [code for code in codes if folded(code) not in listed and as_number(code) is None]
    return table.but(results={**table.results, **{code: {UNKNOWN: True} for code in new}})


def _declaring(table: TableEntry, kinds: Mapping[str, FieldKind]) -> TableEntry:
    """A field is declared by being used. So that none is lost or moves, some result holds blanks."""
    blanks = {name: _BLANKS[kind] for name, kind in kinds.items() if kind != "code" and name != UNKNOWN}
    missing = {name: blank for name, blank in blanks.items() if name not in field_kinds(table)}
    first, last = next(iter(table.results)), next(reversed(table.results))
    at_the_end = table.but(results={**table.results, last: {**table.results[last], **missing}})
    if [name for name in field_kinds(at_the_end) if name in blanks] == list(blanks):
        return at_the_end
    return table.but(results={**table.results, first: {**blanks, **table.results[first]}})


def with_words(table: TableEntry, name: str, words: str) -> TableEntry:
    """With the words for one field set, or with none taken away."""
    if table.says and isinstance(table.says, str):
        return table
    says = {**(table.says or {}), name: words}
    return table.but(says={field: text for field, text in says.items() if text} or "")


def without_field(table: TableEntry, name: str) -> TableEntry:
    """A field removed. With the last one gone, a cell is its number or its text again."""
    if name not in field_kinds(table):
        return table
    results = {code: without(fields, name) for code, fields in table.results.items()}
    codes = without(table.codes, name)
    has_fields = any(fields.keys() - {UNKNOWN} for fields in results.values())
    was_listed = name not in table.codes
    # Beside patterns, several results with no fields are there to say that they have no effect.
    if was_listed and not has_fields and (not codes or len(results) == 1):
        results = {}
    return table.but(results=results, codes=codes)


def with_field(table: TableEntry, name: str, kind: FieldKind) -> TableEntry:
    """A field added, or made another kind."""
    kinds = {**field_kinds(table), name: kind}
    table = without_field(table, name)
    if kind == "code":
        return table.but(codes={**table.codes, name: f"{name[0].upper()}#"})
    if not table.results:
        codes = codes_of(table) or [""]
        listed = [code for code in codes if as_number(code) is None] or codes
        if table.codes:
            listed = listed[:1]
        table = table.but(results={code: {} for code in listed})
    return _declaring(table, kinds)


def with_value(table: TableEntry, code: str, name: str, value: object) -> TableEntry:
    """One field of one result set; or with nothing, cleared. The result then has a meaning."""
    fields: dict[str, object] = {**without(table.results.get(code, {}), UNKNOWN), name: value}
    if not value:
        del fields[name]
    return _declaring(table.but(results={**table.results, code: fields}), field_kinds(table))
