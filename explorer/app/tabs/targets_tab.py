"""The Targets tab: each target beside what the table gives, while it is edited by hand or tuned."""

from dataclasses import dataclass, replace
from functools import partial

from markupsafe import Markup

from explorer.app.controls import option, switch
from explorer.app.editing import with_edits
from explorer.app.exports import column_words, in_column_words, situation_words
from explorer.app.page import DESIGN, Feature, Page, Unfinished, in_place_of_results
from explorer.app.session import Action, Session
from explorer.app.tabs import study, target_grid
from explorer.app.tabs.draft import drafted
from explorer.app.workbench.forms import labelled, picked
from explorer.design.targets import TargetedTable, main_table, written_situation
from explorer.design.tuning import Tuning, tuning
from explorer.gamefile.document import Targets
from explorer.gamefile.edits import with_targets
from explorer.gamefile.game import Game
from explorer.model.errors import ExplorerError, InputError
from explorer.model.inputs import Flag
from explorer.model.measures import exact
from explorer.model.notation import plural
from explorer.model.procedure import Procedure
from explorer.model.table import Badge
from explorer.render.html import Child, alert, button, card, tag
from explorer.render.sheets import Sheet
from explorer.render.tables import Lighting, table_card

_ACT = "aim"
_CLICKS = study.choice("targets.click", "Click a cell to", {"edit": "Edit cells", "lock": "Lock cells"})
_KEEP_ORDER = Flag("Keep the table in order", name="targets.order", default=False)
_LOCKED = Badge("Locked: tuning leaves it as it is", "■")
# Choices beside the named situations. No situation's name starts with a space.
_ON_SHOW = " on show"
_SAVED = " saved"


@dataclass
class _Request:
    """The game that a tuning was asked for. A proposal lasts only as long as that game is in hand."""

    game: Game | None = None


def _has_table(procedure: Procedure) -> bool:
    return bool(procedure.ranking and procedure.tables)


def _saved(session: Session) -> Targets:
    return session.game.targets(session.procedure.key)


def _targeted(session: Session) -> TargetedTable:
    return TargetedTable(session.procedure, _saved(session))


def _save(session: Session, label: str, targets: Targets) -> None:
    change = partial(with_targets, key=session.procedure.key, targets=targets)
    session.apply(label, session.work.amended(change))


def _situation_chosen(targeted: TargetedTable) -> str:
    """The choice that stands for the situation that columns are measured in."""
    if not targeted.saved.situation:
        return ""
    for name in targeted.procedure.examples:
        if written_situation(targeted.procedure, name) == targeted.saved.situation:
            return name
    return _SAVED


def _situation_picker(targeted: TargetedTable) -> Child:
    procedure = targeted.procedure
    chosen = _situation_chosen(targeted)
    options = {"": "The default situation"}
    options |= {name: name for name in procedure.examples}
    options[_ON_SHOW] = f"The situation now on the {procedure.title} tab"
    if chosen == _SAVED:
        options[_SAVED] = "A situation of its own"
    label = "Columns are measured in"
    picker = labelled(label, picked("aim-in", "aim-in", chosen, label, options))

    form = procedure.inputs
    changes = form.changes(targeted.situation)
    if not changes:
        return picker
    words = [f"{form[name].short_title} = {form[name].short(value)}" for name, value in changes.items()]
    return picker, tag("p.rx-note", f"{'; '.join(words)}. All else is at its default.")


def _table_picker(targeted: TargetedTable) -> Child:
    tables = targeted.procedure.tables
    titles = {key: table.title for key, table in tables.items() if table.dice or table is targeted.table}
    if len(titles) < 2:
        return None
    return labelled("Table", picked("aim-table", "aim-table", targeted.table.key, "Table", titles))


def _run(page: Page, targeted: TargetedTable) -> Tuning:
    keep_order = bool(page.option(_KEEP_ORDER))
    key = "tune", page.session.game, targeted.procedure.key, keep_order
    return page.run(key, lambda: tuning(targeted, targeted.sound_targets, keep_order=keep_order))


def _invitation(targeted: TargetedTable) -> Child:
    """How the targets stand, before any tuning is asked for."""
    figures = targeted.figures(targeted.sound_targets)
    if not figures:
        verdict = "No targets yet."
    elif figures.missed:
        verdict = f"{len(figures.missed)} of {plural(len(figures), 'target')} missed."
    else:
        verdict = "Every target is met."
    ask = button(
        "Propose the fewest changes", "tune", value="yes", data_main=True, disabled=not figures.missed
    )
    return tag("p.rx-verdict", verdict), ask


def _proposal(found: Tuning) -> Child:
    table = found.table
    items = []
    for row, column in sorted(found.changes, key=lambda cell: cell[::-1]):
        before = f"{table.columns[column]}, row {table.rows[row]}: {table.cells[row][column]} → "
        items.append(tag("li", before, tag("b", found.changes[row, column])))
    buttons = [button("Discard", "tune", value="")]
    if items:
        buttons.insert(0, button(f"Accept {plural(len(items), 'change')}", "accept-tuning", data_main=True))
    verdict, *details = found.says
    return (
        tag("p.rx-verdict", verdict),
        tag("p", " ".join(details)),
        tag("ul.rx-changes", items),
        tag("div.rx-row", buttons),
    )


def _tuning(page: Page, targeted: TargetedTable) -> tuple[Child, Tuning | None]:
    """What the Tune card says; and the tuning, if one was asked for and is ready."""
    if page.session.state(_Request).game is not page.session.game:
        return _invitation(targeted), None
    try:
        found = _run(page, targeted)
    except (ExplorerError, Unfinished) as stop:
        return (in_place_of_results(stop), button("Stop", "tune", value="")), None
    return _proposal(found), found


def _proposed_table(targeted: TargetedTable, found: Tuning) -> Markup:
    table = targeted.table
    before = {(row, column): table.cells[row][column] for row, column in found.changes}
    proposed = replace(table.edited(found.changes), title=f"{table.title}, as proposed")
    locks = dict.fromkeys(targeted.locked, _LOCKED)
    return table_card(proposed, Lighting(used=set(before), changed=before, badges=locks))


def _editable_table(page: Page, targeted: TargetedTable) -> Child:
    """The table, under the tools that say what a click on a cell does."""
    session = page.session
    tools: list[Child] = [switch(page, _CLICKS)]
    if targeted.saved.locked:
        tools.append(button("Unlock all", "lock"))
    if drafted(session):
        tools.append(button("Draft it again…", "tab", "", session.own_key("draft")))
    locks = Lighting(badges=dict.fromkeys(targeted.locked, _LOCKED))
    lighting = replace(with_edits(session, targeted.table, locks), editable=True)
    if page.option(_CLICKS) == "lock":
        lighting = replace(lighting, editing=None, act="lock")
    return tag("div.rx-row", tools, data_key="clicks"), table_card(targeted.table, lighting)


def _sheet(targeted: TargetedTable) -> Sheet:
    """Each row names its own situation, since a target may be set in a column or in a named situation."""
    procedure = targeted.procedure
    targets = targeted.sound_targets
    situations = []
    for target in targets:
        if target.place in targeted.table.lines:
            situations.append(in_column_words(procedure, targeted.situation, target.place))
        else:
            situations.append(situation_words(procedure, targeted.trial(target.place).situation))
    sheet = targeted.figures(targets).sheet()
    sheet = sheet.with_column("tolerance", [exact(target.tolerance) for target in targets])
    sheet = sheet.with_column("measured in", situations)
    captions = {
        "Situation": f"For columns: {column_words(procedure, targeted.situation)}",
        "Table": targeted.table.title,
        "Figures": "actual is what the table gives; miss is that less the target",
    }
    return sheet.with_captions(captions)


def _targets_tab(page: Page) -> Markup:
    procedure_picker = study.subject(page, _has_table)
    try:
        targeted = _targeted(page.session)
    except ExplorerError as error:
        return alert((f"{error} ", button("Measure the main table in the default situation", "aim-reset")))
    if targeted.sound_targets:
        page.exports.sheets["Targets"] = lambda: _sheet(targeted)

    about_tuning, found = _tuning(page, targeted)
    shown = {target_grid.GIVES: targeted}
    table: Child
    if found and found.changes:
        tuned = targeted.procedure.with_tables({found.table.key: targeted.table.edited(found.changes)})
        shown[target_grid.PROPOSED] = TargetedTable(tuned, targeted.saved)
        table = _proposed_table(targeted, found)
    else:
        table = _editable_table(page, targeted)

    settings = card(
        None, procedure_picker, _table_picker(targeted), _situation_picker(targeted), key="settings"
    )
    tune = card("Tune", about_tuning, option(page, _KEEP_ORDER), key="tune", kind="rx-tune")
    left = tag("div.rx-stack", target_grid.targets_card(_ACT, targeted, shown), table)
    right = tag("div.rx-stack", settings, tune, target_grid.plots(page, targeted, shown))
    return tag("div.rx-main.rx-design", left, right, data_key="targets")


def _measure_in(session: Session, action: Action) -> None:
    procedure = session.procedure
    if action.value == _SAVED:
        return
    if action.value == _ON_SHOW:
        situation = written_situation(procedure, session.situation._asdict())
    else:
        situation = written_situation(procedure, action.value or {})
    _save(session, "change the targets' situation", _saved(session).but(situation=situation))


def _choose_table(session: Session, action: Action) -> None:
    key = main_table(session.procedure, action.value).key
    _save(session, "change the targets' table", _saved(session).but(table=key, locked=()))


def _reset(session: Session, action: Action) -> None:
    _save(session, "change the targets' situation", _saved(session).but(table="", situation={}))


def _lock(session: Session, action: Action) -> None:
    """With no cell named, all are unlocked."""
    targeted = _targeted(session)
    cells = set()
    if action.name:
        row, column, _ = action.name.split(":", 2)
        cells = targeted.locked ^ {(int(row), int(column))}
    _save(session, "lock or unlock cells", targeted.locking(cells))


def _tune(session: Session, action: Action) -> None:
    """With no value, the request is withdrawn."""
    session.state(_Request).game = session.game if action.value else None


def _accept(page: Page, action: Action) -> None:
    session = page.session
    request = session.state(_Request)
    if request.game is not session.game:
        raise InputError("The game has changed since that proposal. Ask for another.")
    try:
        found = _run(page, _targeted(session))
    except Unfinished:
        raise InputError("The proposal is not ready yet.") from None
    key = found.table.key
    printed = session.unedited.tables[key].cells
    cells = {**session.edits.get(key, {}), **found.changes}
    edited = {(row, column): text for (row, column), text in cells.items() if text != printed[row][column]}
    edits = {**session.edits, key: edited}
    session.edit({table: changed for table, changed in edits.items() if changed}, "tune the table")
    request.game = None  # Or Undo would bring the proposal back with the game that it was for.


TARGETS = Feature(
    key="targets",
    title="Targets",
    group=DESIGN,
    tab=_targets_tab,
    fits=_has_table,
    applies=lambda session: bool(session.game.document),
    actions={
        **target_grid.actions(_ACT, _targeted, _save),
        "aim-in": _measure_in,
        "aim-table": _choose_table,
        "aim-reset": _reset,
        "lock": _lock,
        "tune": _tune,
    },
    page_actions={"accept-tuning": _accept},
)
