"""Editing cells, and pinning a baseline to compare against."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from explorer.app.controls import example_name
from explorer.app.page import Feature, Page
from explorer.app.session import RULES, Action, Session, UndoStep
from explorer.gamefile.document import MOST_CELL_LENGTH
from explorer.model.errors import TableError
from explorer.model.inputs import AUTO
from explorer.model.notation import plural
from explorer.model.procedure import Procedure, picked_column, released
from explorer.model.record import Situation
from explorer.model.table import Cell, Table
from explorer.render.html import Child, button, card, tag
from explorer.render.tables import Lighting


@dataclass
class _Editor:
    on: bool = False
    tab: str = ""  # Where the open cell is.
    at: tuple[str, Cell] | None = None
    refusal: tuple[str, str] | None = None


def with_edits(session: Session, table: Table, lighting: Lighting) -> Lighting:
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


def history_buttons(session: Session) -> Child:
    def one(verb: str, keys: str, steps: tuple[UndoStep, ...]) -> Markup:
        named = f": {steps[-1].label}" if steps else ""
        says = f"{verb}{named} ({keys})"
        return button(
            (tag("b", verb), named), verb.lower(), disabled=not steps, data_repeats=True, title=says
        )

    past, future = session.history
    buttons = one("Undo", "Ctrl+Z", past), one("Redo", "Ctrl+Shift+Z", future)
    wanted = past or future or session.work.own
    return tag("div.rx-history", buttons, data_key="history") if wanted else None


def mending_tab(session: Session) -> str:
    """Where the work can be put right, or begun."""
    own = session.work.own
    if own is None:
        return session.own_key("paste")
    return session.own_key("describe" if own.recipe else RULES)


def unsound_note(page: Page) -> Markup:
    unsound = page.session.work.unsound
    return card(
        "Not a game yet",
        tag("p.rx-problem", str(unsound and unsound.problem)),
        tag("p", button("Put it right", "tab", "", mending_tab(page.session), data_main=True)),
        tag("p.rx-note", "The figures come back when it is put right, or undone. It can be saved as it is."),
        key="unsound",
        kind="rx-prohibited",
    )


MOST_DIFFERENCES_NAMED = 6


def _note(key: str, heading: str, words: str, action: Child) -> Child:
    said = tag("span", tag("b", heading), words)
    return tag(f"div.rx-card.rx-line.rx-{key}", said, action, role="status", data_key=key)


def sets_aside(procedure: Procedure, situation: Situation, varied: Collection[str]) -> bool:
    return bool(released(procedure, situation, varied) != situation)


def picked_note(page: Page, varied: Collection[str] = ()) -> Child:
    """Names a picked column, and says whether it holds in figures that vary the inputs named."""
    procedure, situation = page.session.procedure, page.session.situation
    column, heading = procedure.column, picked_column(procedure, situation)
    if not column or not heading:
        return None
    if column.name in varied or sets_aside(procedure, situation, varied):
        words = " is picked, but set aside here: these figures vary the column or what sets it."
    else:
        page.exports.picked, words = heading, " is picked, and these figures use it."
        if any(map(page.can_set, column.replaces)):
            words += " Moving anything that sets the column releases it."
    release = button("Release", "set", column.name, AUTO) if page.can_set(column.name) else None
    return _note("picked", f"Column {heading}", words, release)


def _pinned_situation(procedure: Procedure, pinned: Any, now: Any) -> str:
    differences = [
        f"{each.short_title} = {each.short(getattr(pinned, name))}"
        for name, each in procedure.inputs.items()
        if getattr(pinned, name) != getattr(now, name, getattr(pinned, name))
    ]
    if not differences:
        return "this situation"
    if example := example_name(procedure, pinned):
        return f"“{example}”"
    named, rest = differences[:MOST_DIFFERENCES_NAMED], len(differences) - MOST_DIFFERENCES_NAMED
    return f"this situation but for {'; '.join(named)}" + (f"; and {rest} more" if rest > 0 else "")


def pinned_note(page: Page) -> Child:
    """Names what the figures are compared with."""
    session = page.session
    baseline, pinned = session.baseline, session.pinned()
    if not baseline:
        return None
    if not pinned:
        words = " a game without this procedure's outcomes, so there is nothing to compare here."
        return _note("pinned", "Pinned:", words, button("Unpin", "unpin"))
    words = _pinned_situation(*pinned, session.situation)
    if baseline.title:
        words = f"“{baseline.title}”, in {words}"
    elif baseline.follows:
        words = f"the tables before your edits, in {words}"
    elif baseline.edits != session.edits:
        count = sum(map(len, baseline.edits.values()))
        words += f", with {plural(count, 'edited cell') if count else 'no edited cell'}"
    return _note("pinned", "Pinned:", f" {words}.", button("Unpin", "unpin"))
