"""Editing cells, and pinning a baseline to compare against."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from markupsafe import Markup

from explorer.app.controls import example_name
from explorer.app.page import Feature, Page
from explorer.app.session import RULES, Action, Session, UndoStep
from explorer.gamefile.document import MOST_CELL_LENGTH
from explorer.gamefile.edits import Edits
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
    changed: dict[Cell, str] = {}
    for earlier in (session.baseline and session.baseline.game, session.unedited):
        if earlier and table.key in earlier.tables:
            changed.update(table.changes_from(earlier.tables[table.key]))
    if not (changed or editor.on or editor.at):
        return lighting
    lighting = replace(lighting, changed=changed, editable=editor.on)
    if editor.at and (editor.tab, editor.at[0]) == (session.tab, table.key):
        return replace(lighting, editing=editor.at[1], refusal=editor.refusal)
    return lighting


def _place(action: Action) -> tuple[str, Cell]:
    row, column, key = action.name.split(":", 2)
    return key, (int(row), int(column))


def _toggle(session: Session, action: Action) -> None:
    editor = session.state(_Editor)
    editor.on = not editor.on
    editor.at = editor.refusal = None


def _open_cell(session: Session, action: Action) -> None:
    editor = session.state(_Editor)
    editor.on = True
    editor.tab = session.tab
    editor.refusal = None
    editor.at = _place(action) if action.name else None


def _edits_with(session: Session, key: str, cell: Cell, text: str) -> Edits:
    """A cell that is back as it was is no longer an edit."""
    if len(text) > MOST_CELL_LENGTH:
        raise TableError(f"A cell holds at most {MOST_CELL_LENGTH} characters.")
    row, column = cell
    cells = {**session.edits.get(key, {}), cell: text}
    if text == session.unedited.tables[key].cells[row][column]:
        del cells[cell]
    edits = {**session.edits, key: cells}
    return {table: changed for table, changed in edits.items() if changed}


def _edit(session: Session, action: Action) -> None:
    key, cell = _place(action)
    editor, text = session.state(_Editor), action.value.strip()
    try:
        edits = _edits_with(session, key, cell, text)
        if edits != session.edits:
            session.edit(edits, f"edit {session.game.table(key).place(cell)}")
        editor.at = editor.refusal = None
    except TableError as error:
        editor.tab = session.tab
        editor.at = key, cell
        editor.refusal = text, str(error)


def _reset(session: Session, action: Action) -> None:
    if session.edits:
        session.edit({}, "reset cells")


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
    if _pinned_by_user(session):
        tools = [button("Pinned ✕", "pin", aria_label="Unpin the baseline", aria_pressed="true")]
    else:
        hint = "Keep the present figures, to compare later ones with them."
        tools = [button("Pin as baseline", "pin", data_says=hint)]
    if session.game.tables:
        pressed = str(session.state(_Editor).on).lower()
        hint = "Then click any cell to change it."
        tools.append(button("Edit table", "editor", aria_pressed=pressed, data_says=hint))
    if session.edits:
        tools.append(button("Reset cells", "reset"))
    return tools


EDITING = Feature(
    key="editing",
    toolbar=_toolbar,
    actions={
        "editor": _toggle,
        "cell": _open_cell,
        "edit": _edit,
        "reset": _reset,
        "pin": _pin,
        "unpin": _unpin,
    },
)


def _history_button(verb: str, keys: str, steps: tuple[UndoStep, ...]) -> Markup:
    named = f": {steps[-1].label}" if steps else ""
    says = f"{verb}{named} ({keys})"
    return button((tag("b", verb), named), verb.lower(), disabled=not steps, data_repeats=True, title=says)


def history_buttons(session: Session) -> Child:
    """Undo and Redo, on a game of the user's own or once anything has changed."""
    past, future = session.history
    if not (past or future or session.work.own):
        return None
    undo = _history_button("Undo", "Ctrl+Z", past)
    redo = _history_button("Redo", "Ctrl+Shift+Z", future)
    return tag("div.rx-history", undo, redo, data_key="history")


def mending_tab(session: Session) -> str:
    """Where the work can be put right, or begun."""
    work = session.work
    if work.own and work.own.recipe:
        return session.own_key("describe")
    if work.own or work.unsound:
        return session.own_key(RULES)
    return session.own_key("paste")


def unsound_note(page: Page) -> Markup:
    """What stands in for a tab's figures while the work makes no game."""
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
    """Whether varying these inputs releases a picked column."""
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


def _pinned_situation(procedure: Procedure, pinned: Situation, now: Situation) -> str:
    differences = []
    for (name, declared), value in zip(procedure.inputs.items(), pinned, strict=True):
        if value != getattr(now, name, value):
            differences.append(f"{declared.short_title} = {declared.short(value)}")
    if not differences:
        return "this situation"
    if example := example_name(procedure, pinned):
        return f"“{example}”"
    named = differences[:MOST_DIFFERENCES_NAMED]
    if len(differences) > len(named):
        named.append(f"and {len(differences) - len(named)} more")
    return f"this situation but for {'; '.join(named)}"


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
