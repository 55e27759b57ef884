"""The Targets tab: each target beside what the table gives, while it is edited by hand or tuned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from markupsafe import Markup

from explorer.app.captions import column_words, in_column_words, situation_words
from explorer.app.controls import option, switch
from explorer.app.editing import with_edits
from explorer.app.page import DESIGN, Feature, Page, guarded
from explorer.app.session import Action, Session
from explorer.app.tabs import study, target_grid
from explorer.app.tabs.draft import drafted
from explorer.app.workbench.forms import labelled, picked
from explorer.design.questions import written_situation
from explorer.design.targets import Brief, Target, main_table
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
_ON_SHOW, _SAVED = " on show", " saved"  # No situation's name starts with a space.


@dataclass
class _Tuner:
    asked_of: Game | None = None  # A proposal lasts only as long as the game that it is for.
    found: Tuning | None = None


def _has_table(procedure: Procedure) -> bool:
    return bool(procedure.ranking and procedure.tables)


def _saved(session: Session) -> Targets:
    return session.game.targets(session.procedure.key)


def _brief(session: Session) -> Brief:
    return Brief(session.procedure, _saved(session))


def _save(session: Session, label: str, targets: Targets) -> None:
    aiming = partial(with_targets, key=session.procedure.key, targets=targets)
    session.apply(label, session.work.amended(aiming))


def _measured_in(page: Page, brief: Brief) -> Child:
    procedure, form = brief.procedure, brief.procedure.inputs
    named = {name: name for name in procedure.examples}
    same = [name for name in named if written_situation(procedure, name) == brief.saved.situation]
    chosen = "" if not brief.saved.situation else next(iter(same), _SAVED)
    options = {
        "": "The default situation",
        **named,
        _ON_SHOW: f"The situation now on the {procedure.title} tab",
    }
    options |= {_SAVED: "A situation of its own"} if chosen == _SAVED else {}
    changes = [
        f"{form[name].short_title} = {form[name].short(it)}"
        for name, it in form.changes(brief.situation).items()
    ]
    return (
        labelled(
            "Columns are measured in", picked("aim-in", "aim-in", chosen, "Columns are measured in", options)
        ),
        tag("p.rx-note", f"{'; '.join(changes)}. All else is at its default.") if changes else None,
    )


def _proposal(page: Page, brief: Brief) -> Child:
    session, tuner, keep_order = page.session, page.session.state(_Tuner), page.option(_KEEP_ORDER)
    key = ("tune", session.game, brief.procedure.key, keep_order)
    found = tuner.found = page.run(
        key, lambda: tuning(brief, target_grid.split(brief)[0], keep_order=keep_order)
    )
    table = found.table
    changes = [
        tag(
            "li",
            f"{table.columns[column]}, row {table.rows[row]}: {table.cells[row][column]} → ",
            tag("b", text),
        )
        for (row, column), text in sorted(found.changes.items(), key=lambda each: each[0][::-1])
    ]
    accept = button(f"Accept {plural(len(changes), 'change')}", "accept-tuning", data_main=True)
    return (
        tag("p.rx-verdict", found.says[0]),
        tag("p", " ".join(found.says[1:])),
        tag("ul.rx-changes", changes),
        tag("div.rx-row", accept if changes else None, button("Discard", "tune", value="")),
    )


def _tuning_card(page: Page, brief: Brief) -> Markup:
    session, tuner = page.session, page.session.state(_Tuner)
    tuner.found, targets = None, target_grid.split(brief)[0]
    missed = sum(not brief.figure(each).met for each in targets)
    if tuner.asked_of is session.game:
        body = guarded(lambda: _proposal(page, brief))
        body = body if tuner.found else (body, button("Stop", "tune", value=""))
    else:
        state = f"{missed} of {plural(len(targets), 'target')} missed." if missed else "Every target is met."
        body = (
            tag("p.rx-verdict", state if targets else "No targets yet."),
            button("Propose the fewest changes", "tune", value="yes", data_main=True, disabled=not missed),
        )
    return card("Tune", body, option(page, _KEEP_ORDER), key="tune", kind="rx-tune")


def _table(page: Page, brief: Brief, found: Tuning | None) -> Markup:
    table, badges = brief.table, dict.fromkeys(brief.locked, _LOCKED)
    if found and found.changes:
        was = {cell: table.cells[cell[0]][cell[1]] for cell in found.changes}
        proposed = replace(table.edited(found.changes), title=f"{table.title}, as proposed")
        return table_card(proposed, Lighting(used=set(was), changed=was, badges=badges))
    lighting = replace(with_edits(page.session, table, Lighting(badges=badges)), editable=True)
    if page.option(_CLICKS) == "lock":
        lighting = replace(lighting, editing=None, act="lock")
    return table_card(table, lighting)


def _sheet(brief: Brief, targets: Sequence[Target]) -> Sheet:
    """Each row names its own situation, since a target may be set in a column or in a named situation."""
    procedure = brief.procedure
    situations = []
    for target in targets:
        if target.place in brief.table.lines:
            situations.append(in_column_words(procedure, brief.situation, target.place))
        else:
            situations.append(situation_words(procedure, brief.trial(target.place).situation))
    sheet = brief.figures(targets).sheet()
    sheet = sheet.with_column("tolerance", [exact(target.tolerance) for target in targets])
    sheet = sheet.with_column("measured in", situations)
    captions = {
        "Situation": f"For columns: {column_words(procedure, brief.situation)}",
        "Table": brief.table.title,
        "Figures": "actual is what the table gives; miss is that less the target",
    }
    return sheet.with_captions(captions)


def _targets_tab(page: Page) -> Markup:
    about, session = study.subject(page, _has_table), page.session
    try:
        brief = _brief(session)
    except ExplorerError as error:
        return alert((f"{error} ", button("Measure the main table in the default situation", "aim-reset")))
    tuner, procedure = _tuning_card(page, brief), session.procedure
    tables, found = {target_grid.GIVES: brief}, session.state(_Tuner).found
    if found and found.changes:
        tuned = procedure.with_tables({brief.table.key: brief.table.edited(found.changes)})
        tables[target_grid.PROPOSED] = Brief(tuned, brief.saved)
    if targets := target_grid.split(brief)[0]:
        page.exports.sheets["Targets"] = lambda: _sheet(brief, targets)
    titles = {key: each.title for key, each in procedure.tables.items() if each.dice or each is brief.table}
    which = labelled("Table", picked("aim-table", "aim-table", brief.table.key, "Table", titles))
    settings = card(
        None, about, which if len(titles) > 1 else None, _measured_in(page, brief), key="settings"
    )
    unlock = button("Unlock all", "lock") if brief.saved.locked else None
    again = button("Draft it again…", "tab", "", session.own_key("draft")) if drafted(session) else None
    tools = switch(page, _CLICKS), unlock, again
    clicks = None if target_grid.PROPOSED in tables else tag("div.rx-row", tools, data_key="clicks")
    return tag(
        "div.rx-main.rx-design",
        tag(
            "div.rx-stack", target_grid.targets_card(_ACT, brief, tables), clicks, _table(page, brief, found)
        ),
        tag("div.rx-stack", settings, tuner, target_grid.plots(page, brief, tables)),
        data_key="targets",
    )


def _measure_in(session: Session, action: Action) -> None:
    procedure = session.procedure
    if action.value != _SAVED:
        given = (
            procedure.inputs.changes(session.situation) if action.value == _ON_SHOW else action.value or {}
        )
        situation = written_situation(procedure, given)
        _save(session, "change the targets' situation", _saved(session).but(situation=situation))


def _aim_at(session: Session, action: Action) -> None:
    key = main_table(session.procedure, action.value).key
    _save(session, "change the targets' table", _saved(session).but(table=key, locked=()))


def _reset(session: Session, action: Action) -> None:
    _save(session, "change the targets' situation", _saved(session).but(table="", situation={}))


def _lock(session: Session, action: Action) -> None:
    """With no cell named, all are unlocked."""
    brief, cells = _brief(session), set()
    if action.name:
        row, column, _ = action.name.split(":", 2)
        cells = brief.locked ^ {(int(row), int(column))}
    _save(session, "lock or unlock cells", brief.locking(cells))


def _tune(session: Session, action: Action) -> None:
    session.state(_Tuner).asked_of = session.game if action.value else None


def _accept(session: Session, action: Action) -> None:
    tuner = session.state(_Tuner)
    if not tuner.found or tuner.asked_of is not session.game:
        raise InputError("The game has changed since that proposal. Ask for another.")
    key = tuner.found.table.key
    printed, cells = session.unedited.tables[key].cells, {**session.edits.get(key, {}), **tuner.found.changes}
    edits = {**session.edits, key: {at: text for at, text in cells.items() if text != printed[at[0]][at[1]]}}
    session.edit({table: changed for table, changed in edits.items() if changed}, "tune the table")
    tuner.asked_of = None  # Or Undo would bring the proposal back with the game that it was for.


TARGETS = Feature(
    key="targets",
    title="Targets",
    group=DESIGN,
    tab=_targets_tab,
    applies=lambda session: bool(session.game.document) and any(map(_has_table, session.game.procedures)),
    actions={
        **target_grid.actions(_ACT, _brief, _save),
        "aim-in": _measure_in,
        "aim-table": _aim_at,
        "aim-reset": _reset,
        "lock": _lock,
        "tune": _tune,
        "accept-tuning": _accept,
    },
)
