"""The Export menu, and the captions that say what an export's figures are: game, situation and baseline."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from explorer.app.controls import example_name
from explorer.app.page import Feature, Page
from explorer.app.session import Action, Download, Session
from explorer.gamefile.game import Edits, Game
from explorer.gamefile.versions import version_of
from explorer.model.force_inputs import ForceInput
from explorer.model.inputs import AUTO, Input, Number, PathInput
from explorer.model.notation import mid_sentence, plural
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation, Value
from explorer.model.table import Table
from explorer.render.aid import player_aid
from explorer.render.html import Child, button, tag
from explorer.render.sheets import Rows, Sheet, as_csv, as_xlsx, precision, table_rows

PUBLISH_TAB = "publish"
FULL_PAGE_TAB = "full-page"
COPY_LINK = tag("button", "Copy link", type="button", data_copy_link=True, data_key="link")
_SPREADSHEETS = {"csv": "CSV", "xlsx": "xlsx"}
# These send nothing: the browser reads them as it makes a picture, and keeps what was typed.
_WIDTH = tag(
    "input", type="number", min=50, max=400, step="any", value=160, required=True, data_printing=True
)
_WITH_CAPTION = tag("input", type="checkbox", checked=True, data_printing=True)
_PRINTING = tag(
    "div.rx-menu-row.rx-printing",
    tag("label", "Printed width ", _WIDTH, " mm"),
    tag("label", _WITH_CAPTION, " With a caption"),
    data_key="printing",
)


PICKED_COLUMN = "Picked column"
SET_ASIDE = "Set aside"

_version_of = lru_cache(maxsize=4)(version_of)  # Every repaint asks.


def game_words(game: Game, edits: Edits) -> str:
    """The game's title, its version, and how many of its cells are edited."""
    said = [game.title]
    if version := _version_of(game):
        said.append(version)
    if count := sum(map(len, edits.values())):
        said.append(f"with {plural(count, 'edited cell')}")
    return ", ".join(said)


def _value_words(declared: Input, value: Value) -> str:
    if isinstance(declared, PathInput):
        return declared.write(declared.accept(value))
    if isinstance(declared, ForceInput):
        return str(value)
    return declared.short(value)


def _varied_parts(declared: Input, varied: Collection[str]) -> str:
    if not varied:
        return ""
    return " and ".join(mid_sentence(part.label) for part in declared.parts() if part.name in varied)


def situation_words(procedure: Procedure, situation: Situation, varied: Collection[str] = ()) -> str:
    """Every usual number and force, and all else that is off its default. A `varied` one has no value."""
    named = []
    for declared in procedure.inputs.values():
        value = declared.value_in(situation)
        is_usual = isinstance(declared, Number | ForceInput) and not declared.rare
        varied_parts = _varied_parts(declared, varied)
        if declared.name in varied:
            named.append(f"{declared.short_title} varies")
        elif varied_parts:
            named.append(f"{declared.short_title} = {value}, with {varied_parts} varied")
        elif value != declared.default or (value and is_usual):
            named.append(f"{declared.short_title} = {_value_words(declared, value)}")
    if not named and situation:
        named.append("all at its default")
    elif len(named) < len(situation):
        named.append("all else at its default")
    title = procedure.title
    if not varied and (example := example_name(procedure, situation)):
        title += f", “{example}”"
    return f"{title}. {'; '.join(named)}"


def column_words(procedure: Procedure, situation: Situation) -> str:
    """A situation that is measured in each of a table's columns in turn."""
    if procedure.column:
        return situation_words(procedure, situation, [procedure.column.name])
    return situation_words(procedure, situation)


def in_column_words(procedure: Procedure, situation: Situation, heading: str) -> str:
    """A situation that is measured in one column, whichever it would reach or has picked."""
    column = procedure.column
    if column and heading in column.options:
        situation = column.set_in(situation, AUTO)
    return f"Column {heading}, in {situation_words(procedure, situation)}"


def baseline_words(session: Session, varied: Collection[str] = ()) -> str:
    """The pinned game and situation; empty if there is none."""
    baseline = session.baseline
    pinned = session.pinned()
    if not (baseline and pinned):
        return ""
    game = baseline.title or game_words(baseline.game, baseline.edits)
    if baseline.follows:
        return f"{game}. In the same situation"
    procedure, situation = pinned
    held = released(procedure, situation, varied)
    return f"{game}. {situation_words(procedure, held, varied)}"


def captions(page: Page) -> dict[str, str]:
    """What holds for all of a page's figures. A sheet's or a plot's own captions go over these."""
    session = page.session
    exports = page.exports
    situation = exports.situation or session.situation
    said = {
        "Game": game_words(session.game, session.edits),
        "Situation": situation_words(session.procedure, situation, exports.varied),
        **exports.captions,
        **precision(page.rounded),
    }
    if exports.settings:
        said["Settings"] = "; ".join(f"{title} = {words}" for title, words in exports.settings.items())
    baseline = baseline_words(session, exports.varied)
    if baseline and not exports.uses_baseline:
        baseline = f"Not used in these figures. {baseline}"
    said["Baseline"] = baseline or "None"
    if exports.picked:
        said[PICKED_COLUMN] = exports.picked
    return said


def _filename(session: Session, subject: str) -> str:
    return "-".join(re.findall(r"\w+", f"{session.game.title[:60]} {subject[:60]}".lower()))


def offer(session: Session, subject: str, suffix: str, content: bytes) -> None:
    """Hand the browser a file, named after the game and its subject."""
    session.downloads.append(Download(f"{_filename(session, subject)}.{suffix}", content))


def _export_figures(page: Page, action: Action) -> None:
    sheet = page.exports.sheets[action.name]()
    said = {**captions(page), **sheet.captions}
    if PICKED_COLUMN in said:  # In every row, since it changes what each one means.
        picked = said.pop(PICKED_COLUMN)
        sheet = sheet.with_column(PICKED_COLUMN, [picked] * len(sheet.rows))
    rows = Sheet(sheet.headings, sheet.rows, said).file_rows()
    if action.value == "csv":
        offer(page.session, action.name, "csv", as_csv(rows))
    else:
        offer(page.session, action.name, "xlsx", as_xlsx({action.name: rows}))


def _signed_rows(session: Session, table: Table) -> Rows:
    """The table as it is printed, with a line under it that names its game."""
    source = f"{table.title}, from {game_words(session.game, session.edits)}"
    return [*table_rows(table), (), (source,)]


def _export_tables(session: Session, action: Action) -> None:
    if action.name:
        table = session.game.table(action.name)
        offer(session, table.title, "csv", as_csv(_signed_rows(session, table)))
        return
    sheets: dict[str, Rows] = {}
    for table in session.game.tables.values():
        title = table.title
        if title in sheets:
            title += f" ({table.key})"
        sheets[title] = _signed_rows(session, table)
    offer(session, "tables", "xlsx", as_xlsx(sheets))


def _export_aid(session: Session, action: Action) -> None:
    aid = player_aid(session.game, session.unedited, session.situations)
    offer(session, "player aid", "html", aid.encode())


def _row(title: str, *buttons: Child, **attributes: str) -> Child:
    return tag("div.rx-menu-row", tag("span", title), *buttons, **attributes)


def _sheet_row(title: str) -> Child:
    buttons = []
    for kind, label in _SPREADSHEETS.items():
        buttons.append(button(label, "export-figures", title, kind, aria_label=f"{title} as {label}"))
    return _row(title, buttons)


def _picture_row(page: Page, key: str, said: Mapping[str, str]) -> Child:
    """The browser makes the picture, and finds its title and caption here."""
    title, own_captions = page.exports.plots[key]
    filename = _filename(page.session, title)
    buttons = []
    for kind in ("png", "svg"):
        spoken = f"{title} as {kind.upper()}"
        buttons.append(button(kind.upper(), "", filename, kind, data_save_plot=key, aria_label=spoken))
    lines = [f"{name}: {words}" for name, words in {**said, **own_captions}.items()]
    return _row(title, buttons, data_title=title, data_caption="\n".join(lines), data_caption_of=key)


def _table_rows(session: Session) -> Child:
    tables = session.game.tables
    if not tables:
        return None
    rows = []
    for key, table in tables.items():
        rows.append(
            _row(table.title, button("CSV", "export-tables", key, aria_label=f"{table.title} as CSV"))
        )
    together = _row("All tables", button("xlsx", "export-tables", aria_label="All tables as xlsx"))
    return together, tag("details.rx-fold", tag("summary", "One table"), rows, data_key="tables")


def _toolbar(page: Page) -> Child:
    session = page.session
    rows = [_sheet_row(title) for title in page.exports.sheets]
    if page.exports.plots:
        said = captions(page)
        pictures = [_picture_row(page, key, said) for key in page.exports.plots]
        rows.append(tag("div.rx-pictures", pictures, _PRINTING, data_key="pictures"))
    if session.game.document:
        whole = button("HTML", "export-page", aria_label="Full page as HTML")
        rows.append(_row("The whole explorer in one file", whole))
    build = button("Build…", "tab", "", session.own_key(PUBLISH_TAB), aria_label="Build a page")
    aid = button("HTML", "export-aid", aria_label="Player aid as HTML")
    rows.append(_row("A small page, with a few live controls", build))
    rows.append(_row("Printable player aid", aid))
    rows.append(_table_rows(session))
    return tag("details.rx-menu", tag("summary", "Export"), tag("div.rx-card", rows), data_key="export")


LINKING = Feature(key="link", toolbar=lambda page: COPY_LINK, needs_game=False)
EXPORTS = Feature(
    key="export",
    toolbar=_toolbar,
    page_actions={"export-figures": _export_figures},
    actions={"export-tables": _export_tables, "export-aid": _export_aid},
)
