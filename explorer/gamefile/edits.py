"""Changes to a game. Each is a function from one document to the next, and none compiles anything."""

import re
from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import TypeVar

from explorer.gamefile.document import Document, ProcedureEntry, TableEntry, Targets
from explorer.gamefile.tables import Grid, grid_of, laid_out
from explorer.model.table import Cell

T = TypeVar("T")
Edits = Mapping[str, Mapping[Cell, str]]  # Rewritten cells, by table.
Values = Mapping[str, object]  # A situation, as a game file holds it.

_RULED_LINE = re.compile(r"(?=.*---)[-|:+ ]+")  # As Markdown puts under the headings.


def replaced(items: Sequence[T], at: int, item: T) -> tuple[T, ...]:
    """The items, with another in one place."""
    return (*items[:at], item, *items[at + 1 :])


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int | None, int | None]]:
    """The places of old and new items, side by side and in order. None stands for one that is not there.

    Equal items go together, and so do those that stand in each other's place.
    """
    pairs: list[tuple[int | None, int | None]] = []
    for _, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        pairs.extend(zip_longest(range(start, end), range(first, last)))
    return pairs


def without(entries: Mapping[str, T], key: str) -> dict[str, T]:
    """The entries, less one."""
    return {name: entry for name, entry in entries.items() if name != key}


def same_rules(one: Document, other: Document) -> bool:
    """Whether two documents compile alike, whatever their titles, situations, targets and versions."""
    if one.recipe or other.recipe:
        return one.recipe == other.recipe
    return one is other or _compiled_part(one) == _compiled_part(other)


def _compiled_part(document: Document) -> str:
    """As JSON, in which the order of inputs and options counts too."""
    apart = dict.fromkeys(["title", "summary", "targets", "versions"], True)
    return document.model_dump_json(exclude={**apart, "procedures": {"__all__": {"situations"}}})


def differ_only_in_cells(one: Document, other: Document) -> bool:
    """Whether two documents have the same procedures and tables, but for what their grids say."""
    if (one.procedures, one.rulings, list(one.tables)) != (
        other.procedures,
        other.rulings,
        list(other.tables),
    ):
        return False
    return all(
        entry.model_copy(update={"grid": other.tables[key].grid}) == other.tables[key]
        for key, entry in one.tables.items()
    )


def with_procedure(document: Document, key: str, procedure: ProcedureEntry) -> Document:
    """A procedure added, or put in the place of the one with its key."""
    return document.but(procedures={**document.procedures, key: procedure})


def with_table(document: Document, key: str, table: TableEntry) -> Document:
    """A table added, or put in the place of the one with its key."""
    return document.but(tables={**document.tables, key: table})


def with_grid(table: TableEntry, grid: Sequence[Sequence[str]]) -> TableEntry:
    """A table with other rows. Lines that say what they said stay as they were typed."""
    rows = tuple(map(tuple, grid))
    if rows == grid_of(table):
        return table
    if not isinstance(table.grid, str) or len(set(map(len, rows))) != 1:
        return table.but(grid=rows)
    retyped = table.but(grid=_retyped(table.grid, grid_of(table), rows))
    if grid_of(retyped) == rows:
        return retyped
    return table.but(grid=laid_out(rows))


def _retyped(text: str, old: Grid, new: Grid) -> str:
    """Each new or changed row is typed over the line of the row nearest to it."""
    lines = text.split("\n")
    numbers = [at for at, line in enumerate(lines) if line.strip() and not _RULED_LINE.fullmatch(line)]
    if not old or len(numbers) != len(old):
        return text
    replacing: dict[int, list[str]] = {number: [] for number in numbers}
    near = 0
    for was, now in aligned(old, new):
        near = near if was is None else was
        if now is not None:
            replacing[numbers[near]].append(_typed_over(lines[numbers[near]], old[near], new[now]))
    return "\n".join(typed for at, line in enumerate(lines) for typed in replacing.get(at, [line]))


def _typed_over(line: str, old: Sequence[str], new: Sequence[str]) -> str:
    separator = "|" if "|" in line else "\t"
    slots = line.split(separator)
    first = int(len(slots) > len(old))  # Past any outer bar.
    for at, (was, now) in enumerate(zip(old, new, strict=False), first):
        if was == now or at >= len(slots):
            continue
        slot = slots[at]
        margin = slot[: slot.index(was)] if was else slot[: min(at, 1)]
        slots[at] = margin + now
        if slot.endswith(" ") and at < len(slots) - 1:
            slots[at] = f"{margin}{now} ".ljust(len(slot))
    return separator.join(slots)


def with_cells(document: Document, edits: Edits) -> Document:
    """Some cells rewritten, in a game of formulas."""
    for key, cells in edits.items():
        entry = document.tables[key]
        grid = [list(row) for row in grid_of(entry)]
        for (row, column), text in cells.items():
            grid[entry.headings + row][column + 1] = text
        document = with_table(document, key, with_grid(entry, grid))
    return document


def with_situations(document: Document, key: str, situations: Mapping[str, Values]) -> Document:
    """Situations named in a procedure. They come first, in order, so the first of them opens the page."""
    procedure = document.procedures[key]
    others = {name: values for name, values in procedure.situations.items() if name not in situations}
    return with_procedure(document, key, procedure.but(situations={**situations, **others}))


def with_targets(document: Document, key: str, targets: Targets) -> Document:
    """A procedure's targets and locks replaced."""
    if targets == Targets():
        return document.but(targets=without(document.targets, key))
    return document.but(targets={**document.targets, key: targets})
