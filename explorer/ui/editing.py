"""Editing cells, and pinning a baseline to compare against."""

from dataclasses import dataclass, replace
from typing import Any

from explorer.core.errors import TableError
from explorer.core.table import Cell, Table
from explorer.rules.records import MOST_CELL_LENGTH
from explorer.ui.html import Child, button
from explorer.ui.page import Feature, Page
from explorer.ui.session import Action, Session
from explorer.ui.tables import Lighting


@dataclass
class _Editor:
    on: bool = False
    tab: str = ""  # Where the open cell is.
    at: tuple[str, Cell] | None = None
    refusal: tuple[str, str] | None = None


def with_edits(session: Session, table: Table[Any], lighting: Lighting) -> Lighting:
    """Mark the cells that differ from the print, or else from the baseline."""
    editor = session.state(_Editor)
    pinned = session.baseline.game if session.baseline else session.unedited
    changed = {
        cell: text
        for game in (pinned, session.unedited)
        for cell, text in table.changes_from(game.tables.get(table.key, table)).items()
    }
    if not (changed or editor.on or editor.at):
        return lighting
    at = editor.at[1] if editor.at and (editor.tab, editor.at[0]) == (session.tab, table.key) else None
    return replace(
        lighting, changed=changed, editable=editor.on, editing=at, refusal=editor.refusal if at else None
    )


def _place(action: Action) -> tuple[str, Cell]:
    row, column, key = action.name.split(":", 2)
    return key, (int(row), int(column))


def _toggle(session: Session, action: Action) -> None:
    editor = session.state(_Editor)
    editor.on, editor.at, editor.refusal = not editor.on, None, None


def _open_cell(session: Session, action: Action) -> None:
    editor = session.state(_Editor)
    editor.on, editor.tab, editor.refusal = True, session.tab, None
    editor.at = _place(action) if action.name else None


def _edit(session: Session, action: Action) -> None:
    key, cell = _place(action)
    editor, text = session.state(_Editor), action.value.strip()
    cells = {**session.edits.get(key, {}), cell: text}
    if text == session.unedited.tables[key].cells[cell[0]][cell[1]]:
        del cells[cell]
    edits = {table: changed for table, changed in {**session.edits, key: cells}.items() if changed}
    try:
        if len(text) > MOST_CELL_LENGTH:
            raise TableError(f"A cell holds at most {MOST_CELL_LENGTH} characters.")
        if edits != session.edits:
            session.edit(edits, f"edit {session.game.table(key).place(cell)}")
        editor.at = editor.refusal = None
    except TableError as error:
        editor.tab, editor.at, editor.refusal = session.tab, (key, cell), (text, str(error))


def _pinned_by_user(session: Session) -> bool:
    return bool(session.baseline and not session.baseline.follows)


def _pin(session: Session, action: Action) -> None:
    if _pinned_by_user(session):
        session.baseline = None
    else:
        session.pin()


def _unpin(session: Session, action: Action) -> None:
    session.baseline = None


def _toolbar(page: Page) -> Child:
    session = page.session
    on = session.state(_Editor).on
    hint = "Keep the present figures, to compare later ones with them."
    return (
        button("Pinned ✕", "pin", aria_label="Unpin the baseline", aria_pressed="true")
        if _pinned_by_user(session)
        else button("Pin as baseline", "pin", data_says=hint),
        button(
            "Edit table",
            "editor",
            aria_pressed=str(on).lower(),
            data_says="Then click any cell to change it.",
        )
        if session.game.tables
        else None,
        button("Reset cells", "reset") if session.edits else None,
    )


EDITING = Feature(
    key="editing",
    toolbar=_toolbar,
    actions={
        "editor": _toggle,
        "cell": _open_cell,
        "edit": _edit,
        "reset": lambda session, action: session.edit({}, "reset cells"),
        "pin": _pin,
        "unpin": _unpin,
    },
)
