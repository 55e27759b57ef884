"""Changes to a game. Each is a function from one document to the next, and none compiles anything."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from explorer.gamefile.document import Document, ProcedureEntry, TableEntry, Targets
from explorer.gamefile.tables import grid_of, laid_out
from explorer.model.table import Cell

T = TypeVar("T")
Edits = Mapping[str, Mapping[Cell, str]]  # Rewritten cells, by table.
Values = Mapping[str, object]  # A situation, as a game file holds it.


def replaced(items: Sequence[T], at: int, item: T) -> tuple[T, ...]:
    """The items, with another in one place."""
    return (*items[:at], item, *items[at + 1 :])


def without(entries: Mapping[str, T], key: str) -> dict[str, T]:
    """The entries, less one."""
    return {name: entry for name, entry in entries.items() if name != key}


def same_rules(one: Document, other: Document) -> bool:
    """Whether two documents compile alike, whatever their titles, situations, targets and versions."""
    return one is other or _compiled_part(one) == _compiled_part(other)


def _compiled_part(document: Document) -> tuple[bool, str]:
    """As JSON, in which the order of inputs and options counts too."""
    apart = dict.fromkeys(["title", "summary", "targets", "versions"], True)
    text = document.model_dump_json(exclude={**apart, "procedures": {"__all__": {"situations"}}})
    return document.recipe is None, text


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


def with_cells(document: Document, edits: Edits) -> Document:
    """Some cells rewritten, in a game of formulas."""
    for key, cells in edits.items():
        entry = document.tables[key]
        grid = [list(row) for row in grid_of(entry)]
        for (row, column), text in cells.items():
            grid[entry.headings + row][column + 1] = text
        document = with_table(document, key, entry.but(grid=laid_out(grid)))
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
