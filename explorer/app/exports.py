"""Copy link, and the Export menu."""

import re

from explorer.app.captions import PICKED_COLUMN, captions, game_words
from explorer.app.page import Feature, Page
from explorer.app.session import Action, Download, Session
from explorer.render.aid import player_aid
from explorer.render.html import Child, button, tag
from explorer.render.sheets import Rows, Sheet, as_csv, as_xlsx, table_rows

PUBLISH_TAB = "publish"
FULL_PAGE_TAB = "full-page"
COPY_LINK = tag("button", "Copy link", type="button", data_copy_link=True, data_key="link")
_SPREADSHEETS = {"csv": "CSV", "xlsx": "xlsx"}


def _filename(session: Session, subject: str) -> str:
    return "-".join(re.findall(r"\w+", f"{session.game.title[:60]} {subject[:60]}".lower()))


def offer(session: Session, subject: str, suffix: str, content: bytes) -> None:
    session.downloads.append(Download(f"{_filename(session, subject)}.{suffix}", content))


def _export_figures(page: Page, action: Action) -> None:
    session = page.session
    sheet = page.exports.sheets[action.name]()
    said = {**captions(page), **sheet.captions}
    if PICKED_COLUMN in said:
        sheet = sheet.with_column(PICKED_COLUMN, [said.pop(PICKED_COLUMN)] * len(sheet.rows))
    rows = Sheet(sheet.headings, sheet.rows, said).file_rows()
    content = as_csv(rows) if action.value == "csv" else as_xlsx({action.name: rows})
    offer(session, action.name, "csv" if action.value == "csv" else "xlsx", content)


def _export_tables(session: Session, action: Action) -> None:
    tables = [session.game.table(action.name)] if action.name else session.game.tables.values()
    game = game_words(session.game, session.edits)
    sheets: dict[str, Rows] = {}
    for table in tables:
        title = f"{table.title} ({table.key})" if table.title in sheets else table.title
        sheets[title] = [*table_rows(table), (), (f"{table.title}, from {game}",)]
    if action.name:
        ((title, rows),) = sheets.items()
        offer(session, title, "csv", as_csv(rows))
    else:
        offer(session, "tables", "xlsx", as_xlsx(sheets))


def _export_aid(session: Session, action: Action) -> None:
    aid = player_aid(session.game, session.unedited, session.situations)
    offer(session, "player aid", "html", aid.encode())


def _row(title: str, *buttons: Child, **attributes: str) -> Child:
    return tag("div.rx-menu-row", tag("span", title), *buttons, **attributes)


def _toolbar(page: Page) -> Child:
    session = page.session
    tables = session.game.tables
    said = captions(page)

    def figures(title: str) -> Child:
        buttons = (
            button(label, "export-figures", title, kind, aria_label=f"{title} as {label}")
            for kind, label in _SPREADSHEETS.items()
        )
        return _row(title, buttons)

    def plot(key: str, title: str) -> Child:
        buttons = (
            button(
                kind.upper(),
                "",
                _filename(session, title),
                kind,
                data_save_plot=key,
                aria_label=f"{title} as {kind.upper()}",
            )
            for kind in ("png", "svg")
        )
        lines = (f"{name}: {words}" for name, words in {**said, **page.exports.plots[key].captions}.items())
        return _row(title, buttons, data_caption="\n".join(lines), data_caption_of=key)

    each_table = (
        _row(table.title, button("CSV", "export-tables", key, aria_label=f"{table.title} as CSV"))
        for key, table in tables.items()
    )
    menu = tag(
        "div.rx-card",
        map(figures, page.exports.sheets),
        (plot(key, labels.title) for key, labels in page.exports.plots.items()),
        _row("The whole explorer in one file", button("HTML", "export-page", aria_label="Full page as HTML"))
        if session.game.document
        else None,
        _row(
            "A small page, with a few live controls",
            button("Build…", "tab", "", session.own_key(PUBLISH_TAB), aria_label="Build a page"),
        ),
        _row("Printable player aid", button("HTML", "export-aid", aria_label="Player aid as HTML")),
        (
            _row("All tables", button("xlsx", "export-tables", aria_label="All tables as xlsx")),
            tag("details.rx-fold", tag("summary", "One table"), each_table, data_key="tables"),
        )
        if tables
        else None,
    )
    return tag("details.rx-menu", tag("summary", "Export"), menu, data_key="export")


LINKING = Feature(key="link", toolbar=lambda page: COPY_LINK, needs_game=False)
EXPORTS = Feature(
    key="export",
    toolbar=_toolbar,
    page_actions={"export-figures": _export_figures},
    actions={"export-tables": _export_tables, "export-aid": _export_aid},
)
