"""The Start tab: a pasted table, a blank one, a starter, a file, or a copy of a built-in game."""

import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from explorer.app.page import DESIGN, Feature, Page, guarded
from explorer.app.session import RULES, Action, Session
from explorer.app.workbench.forms import KINDS, caution, labelled, picked, typed, upload
from explorer.app.workbench.procedure_forms import NEW_PROCEDURE
from explorer.app.workbench.tables_tab import add_chart
from explorer.gamefile.disk import MOST_BYTES, as_text, within_limit
from explorer.gamefile.document import MOST_COLUMNS, MOST_ROWS, Document, Recipe
from explorer.gamefile.files import parse_file
from explorer.gamefile.recipe.codes import is_unknown
from explorer.gamefile.recipe.tables import check_rolls, completed, table_entries
from explorer.gamefile.recipe.translation import plain_document, with_recipe
from explorer.gamefile.shipped import BUILT_IN, FOLDER, STARTERS, copied, examples, printed_document
from explorer.model.dice import dice
from explorer.model.errors import ExplorerError, InputError, unknown
from explorer.model.notation import plural
from explorer.reader.reading import Reading, read_table
from explorer.render.html import Child, alert, button, card, tag

_SAMPLE = "Die\t1:2\t1:1\t2:1\t3:1\n1-2\tAE\tAR\tEX\tDR\n3-4\tAR\tEX\tDR\tDR\n5-6\tEX\tDR\tDE\tDE"
_WAYS = {"down": "Down the side", "across": "Along the top (turned here)"}


class _Answers(dict[str, str]):
    """The user's corrections to the reading."""


def _reading(session: Session) -> Reading:
    # Text with no line break would be taken for a path, and a visitor may not name the server's files.
    source = session.pasted if isinstance(session.pasted, bytes) else f"{session.pasted}\n"
    way, number = map(session.state(_Answers).get, ("way", "table"))
    return read_table(source, table=int(number) if number else None, across=way == "across" if way else None)


def _dice(session: Session, reading: Reading) -> str:
    return session.state(_Answers).get("dice") or reading.likely_dice


def _description(session: Session, reading: Reading) -> Recipe:
    if not _dice(session, reading):
        rolls = [row[0] for row in reading.rows]
        if not reading.dice:  # Then the fault is more likely in the rows, so name that first.
            check_rolls(rolls, dice("d66" if rolls[0].startswith("11") else "1d6"))
        raise InputError("Say which dice are rolled: the rows do not show it.")
    kind: Any = session.state(_Answers).get("columns")
    return reading.recipe(str(dice(_dice(session, reading))), kind)


def _grid(reading: Reading) -> Markup:
    head = (tag("tr", (tag("th", text, scope="col") for text in row)) for row in reading.headings)
    body = (
        tag("tr", tag("th", row[0], scope="row"), (tag("td", text) for text in row[1:]))
        for row in reading.rows
    )
    table = tag("table.rx-table.rx-read", tag("thead", head), tag("tbody", body), data_table="read")
    return tag("div.rx-scroll", table, tabindex=0)


def _verdict(session: Session, reading: Reading) -> Child:
    problem = ""
    try:
        description = _description(session, reading)
    except ExplorerError as error:
        return [caution(warning) for warning in (*reading.warnings, str(error))]
    try:
        table_entries(completed(description))
    except ExplorerError as error:
        problem = error.message()
    warnings = list(reading.warnings)
    with suppress(ExplorerError):
        warnings += check_rolls([row[0] for row in reading.rows], dice(description.tables[0].dice))
    own = session.work.own
    go = "Mend it in the editor" if problem else "Start a new game with it" if own else "Show the chances"
    first = button("Replace the first table", "use-table", "first", data_says="Keeps meanings and modifiers.")
    further = button("Add as a further table", "use-table", "further", data_says="Takes the meanings so far.")
    more = first if own and own.recipe else None, further if own else None
    return (
        [caution(warning) for warning in warnings],
        alert(problem) if problem else None,
        tag("div.rx-row", button(go, "use-table", "new", data_main=True), more),
    )


def _as_read(session: Session) -> Child:
    reading = _reading(session)
    numbers = {str(number): f"Table {number}" for number in range(1, reading.tables + 1)}
    answers = session.state(_Answers)
    way, columns = "across" if reading.across else "down", answers.get("columns", reading.columns)
    fitting = reading.about_dice if reading.dice else "Such as 2d6, d0-9 or d66"
    questions = tag(
        "div.rx-fields",
        labelled("Table", picked("reread", "table", answers.get("table"), "Table", numbers))
        if reading.tables > 1
        else None,
        labelled(
            "Dice", typed("reread", "dice", _dice(session, reading), "Dice"), tag("small.rx-note", fitting)
        ),
        labelled("The columns are", picked("reread", "columns", columns, "The columns are", KINDS)),
        labelled("The rolls run", picked("reread", "way", way, "The rolls run", _WAYS)),
    )
    size = f"{plural(len(reading.rows), 'row')} of rolls, {plural(len(reading.rows[0]) - 1, 'column')}"
    return (
        questions,
        _verdict(session, reading),
        tag("div.rx-card-head", tag("h3", reading.title), tag("span.rx-note", size)),
        _grid(reading),
        [tag("p.rx-note", note) for note in reading.notes],
    )


def cards(session: Session) -> Markup:
    box = tag(
        "textarea",
        "\n",  # HTML drops the first line break.
        session.pasted if isinstance(session.pasted, str) else "",
        data_act="paste",
        data_name="paste",
        data_live=True,
        # One more than the limit, so that a paste that the browser cuts short is refused and never read.
        maxlength=MOST_BYTES + 1,
        placeholder=_SAMPLE,
        aria_label="Your table",
        spellcheck="false",
        wrap="off",
    )
    formats = (
        "Copy it from a spreadsheet, a web page or a rulebook, or upload CSV, xlsx, Markdown, HTML or text: "
        f"up to {MOST_BYTES // 10**6} MB, {MOST_ROWS} rows and {MOST_COLUMNS} columns."
    )
    accept = ".csv,.tsv,.txt,.md,.html,.htm,.xlsx"
    waiting = tag("p.rx-note", "Your table appears here as it was read, for you to check before any figures.")
    reset = button("Read it afresh", "reread") if session.state(_Answers) else None
    return tag(
        "div.rx-bench.rx-level",
        card(
            "1. Paste a table",
            box,
            tag("p.rx-note", formats),
            key="paste",
            aside=upload("Upload…", "upload-table", accept),
        ),
        card(
            "2. Check how it was read",
            guarded(lambda: _as_read(session)) if session.pasted else waiting,
            key="read",
            aside=reset,
        ),
        data_key="paste",
    )


def _paste(session: Session, action: Action) -> None:
    within_limit(len(action.value))
    session.pasted = action.value
    session.state(_Answers).clear()


def _upload(session: Session, action: Action) -> None:
    within_limit(len(action.data))
    is_text = action.value.lower().endswith((".csv", ".tsv", ".txt", ".md")) and action.data[:2] != b"PK"
    # Text goes into the box, where a ragged line can be put right.
    session.pasted = as_text(action.data) if is_text else action.data
    session.state(_Answers).clear()
    if not action.data:
        raise InputError(f"{action.value} is empty.")


def _reread(session: Session, action: Action) -> None:
    answers = session.state(_Answers)
    if action.name in ("", "table"):
        answers.clear()
    if action.name:
        answers[action.name] = action.value


def _joined(own: Recipe, pasted: Recipe, *, first: bool) -> Recipe:
    (chart,), (main, *others) = pasted.tables, own.tables
    if first:
        charts = [chart.but(title=main.title, results=main.results), *others]
        return own.but(tables=charts, rules=own.rules.but(columns=pasted.rules.columns))
    taken = any(each.title == chart.title for each in own.tables)
    title = f"Table {len(own.tables) + 1}" if taken else chart.title
    return own.but(tables=[*own.tables, chart.but(title=title)], tailored=True)


def _use(session: Session, action: Action) -> None:
    own, further = session.work.own, action.name == "further"
    pasted = _description(session, _reading(session))
    if own and not own.recipe and further:
        add_chart(session, own, pasted.tables[0])
        session.show(session.own_key("tables"))
        return
    if own and own.recipe and action.name != "new":
        pasted = completed(_joined(own.recipe, pasted, first=not further))
        session.revise(
            "add a further table" if further else "replace the first table", with_recipe(own, pasted)
        )
    else:
        session.start("start from the pasted table", plain_document(pasted := completed(pasted)))
    results = pasted.tables[-1 if further else 0].results
    if unknown := [code for code, meaning in results.items() if is_unknown(code, meaning)]:
        session.notices.append(
            f"No meaning is known for {', '.join(unknown[:4])}{' and more' if unknown[4:] else ''}. Until "
            "you give one on the Describe tab, the figures that rest on it are withheld."
        )
    session.show("describe" if session.work.unsound or further else session.focus)


ACTIONS = {"paste": _paste, "upload-table": _upload, "reread": _reread, "use-table": _use}


_BUILT_IN = {key: FOLDER / f"{key}.toml" for key in BUILT_IN}
_BLANKS = {
    "table": ("A blank table", "Fill in an odds table, and say in forms what its results mean."),
    "rules": ("Blank rules", "Write the procedure a line at a time."),
}


def _files() -> dict[str, Path]:
    return {**STARTERS, **examples(), **_BUILT_IN}


@cache
def _about(key: str) -> tuple[str, str]:
    data = tomllib.loads(_files()[key].read_text(encoding="utf-8"))
    return data["title"], data.get("summary", "")


def _blank(kind: str) -> Document:
    if kind == "rules":
        return Document.checked({"procedures": {"combat": NEW_PROCEDURE | {"outcomes": ["result"]}}})
    odds = ["1:2", "1:1", "2:1", "3:1", "4:1"]
    rows = [[str(roll), *"-" * len(odds)] for roll in range(1, 7)]
    table = {"title": "Results table", "dice": "1d6", "headings": [["Die", *odds]], "rows": rows}
    return plain_document(Recipe.checked({"tables": [table], "tailored": True}))


def _start(session: Session, action: Action) -> None:
    key = action.value
    if key not in (*_BLANKS, *_files()):
        raise unknown("starting point", key, [*_BLANKS, *_files()])
    held = _blank(key) if key in _BLANKS else parse_file(_files()[key].read_bytes())
    held = copied(printed_document(key)) if key in _BUILT_IN else held
    session.start(f"start from {_BLANKS[key][0].lower() if key in _BLANKS else _about(key)[0]}", held)
    session.show(session.own_key("describe" if held.recipe else RULES))


def _choice(title: str, summary: str, act: str, value: str) -> Markup:
    return button(
        (tag("b", title), tag("small", summary)),
        act,
        "",
        value,
        aria_label=title,
        data_key=value,
        data_shows=".rx-header",
    )


def _shelf(title: str, *choices: Child, aside: Child = None) -> Markup:
    return card(title, tag("div.rx-choices", choices), key=title, aside=aside)


def _tab(page: Page) -> Markup:
    session = page.session
    blanks = [_choice(*words, "start", key) for key, words in _BLANKS.items()]
    if session.is_workbench:
        blanks.append(
            _choice(
                "Draft a table",
                "Say what chances you want, and get the cells.",
                "tab",
                session.own_key("draft"),
            )
        )
    starters, copies = (
        [_choice(*_about(key), "start", key) for key in keys]
        for keys in ([*STARTERS, *examples()], _BUILT_IN)
    )
    kept = tag("p.rx-note", "Starting again replaces the game in hand. Undo brings it back.")
    return tag(
        "div.rx-stack",
        cards(session),
        kept if session.work.own else None,
        tag(
            "div.rx-bench",
            tag(
                "div.rx-stack",
                _shelf(
                    "Or start from nothing", blanks, aside=upload("Open a game file…", "open-game", ".toml")
                ),
                _shelf("Or copy a built-in game, rules and all", copies),
            ),
            _shelf("Or take a starter", starters),
            data_key="starts",
        ),
        data_key="paste",
    )


STARTING = Feature(
    key="paste",
    title="Start",
    tab=_tab,
    applies=lambda session: session.is_workbench or bool(session.work.own),
    group=DESIGN,
    needs_game=False,
    actions={**ACTIONS, "start": _start},
)
