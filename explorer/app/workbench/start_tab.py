"""The Start tab: a pasted table, a blank one, a starter, a file, or a copy of a built-in game."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import get_args

from markupsafe import Markup

from explorer.app.editing import mending_tab
from explorer.app.page import DESIGN, Feature, Page, guarded
from explorer.app.session import Action, Paste, Session
from explorer.app.workbench.forms import KINDS, caution, labelled, picked, typed, upload
from explorer.app.workbench.procedure_forms import new_procedure
from explorer.app.workbench.tables_tab import add_chart, add_roster
from explorer.gamefile.disk import MOST_BYTES, as_text, within_limit
from explorer.gamefile.document import MOST_COLUMNS, MOST_ROWS, Chart, Document, Kind, Recipe
from explorer.gamefile.files import parse_file
from explorer.gamefile.recipe.codes import is_unknown
from explorer.gamefile.recipe.tables import check_rolls, completed, table_entries
from explorer.gamefile.recipe.translation import PROCEDURE, plain_document, recipe_of, with_recipe
from explorer.gamefile.shipped import (
    BUILT_IN,
    FOLDER,
    STARTERS,
    battle_of,
    copied,
    examples,
    printed_document,
)
from explorer.model.dice import dice
from explorer.model.errors import ExplorerError, InputError, TableError, unknown
from explorer.model.notation import plural
from explorer.reader.reading import Reading, read_table
from explorer.reader.rosters import RosterReading, read_roster
from explorer.render.html import Child, alert, button, card, tag

_SAMPLE = "Die\t1:2\t1:1\t2:1\t3:1\n1-2\tAE\tAR\tEX\tDR\n3-4\tAR\tEX\tDR\tDR\n5-6\tEX\tDR\tDE\tDE"
_WAYS = {"down": "Down the side", "across": "Along the top (turned here)"}


_ROSTER_ADVICE = (
    "If this is a roster of units, it needs one line of headings, a name at the start of every other line, "
    "and a column of whole numbers."
)


def _source(paste: Paste) -> str | bytes:
    # Text with no line break would be taken for a path, and a visitor may not name the server's files.
    return paste.source if isinstance(paste.source, bytes) else f"{paste.source}\n"


def _reading(paste: Paste) -> Reading:
    number = paste.answers.get("table")
    across = {"across": True, "down": False}.get(paste.answers.get("way", ""))
    return read_table(_source(paste), table=int(number) if number else None, across=across)


def _roster(paste: Paste) -> RosterReading | None:
    return read_roster(_source(paste))


def _dice(paste: Paste, reading: Reading) -> str:
    return paste.answers.get("dice") or reading.likely_dice


def _recipe(paste: Paste, reading: Reading) -> Recipe:
    thrown = _dice(paste, reading)
    if not thrown:
        rolls = [row[0] for row in reading.rows]
        if not reading.dice:  # Then the fault is more likely in the rows, so name that first.
            check_rolls(rolls, dice("d66" if rolls[0].startswith("11") else "1d6"))
        raise InputError("Say which dice are rolled: the rows do not show it.")
    kind = next((kind for kind in get_args(Kind) if kind == paste.answers.get("columns")), None)
    return reading.recipe(str(dice(thrown)), kind)


def _grid(reading: Reading | RosterReading) -> Markup:
    head = (tag("tr", (tag("th", text, scope="col") for text in row)) for row in reading.headings)
    body = (
        tag("tr", tag("th", row[0], scope="row"), (tag("td", text) for text in row[1:]))
        for row in reading.rows
    )
    table = tag("table.rx-table.rx-read", tag("thead", head), tag("tbody", body), data_table="read")
    return tag("div.rx-scroll", table, tabindex=0)


def _ways_to_use(own: Document | None, *, is_sound: bool) -> Iterator[Markup]:
    face = "Show the chances"
    if not is_sound:
        face = "Mend it in the editor"
    elif own:
        face = "Start a new game with it"
    yield button(face, "use-table", "new", data_main=True)
    if own and own.recipe:
        yield button(
            "Replace the first table", "use-table", "first", data_says="Keeps meanings and modifiers."
        )
    if own:
        yield button("Add as a further table", "use-table", "further", data_says="Takes the meanings so far.")


def _verdict(session: Session, reading: Reading) -> Child:
    try:
        recipe = _recipe(session.pasted, reading)
    except ExplorerError as error:
        return [caution(warning) for warning in (*reading.warnings, str(error))]
    problem = None
    try:
        table_entries(completed(recipe))
    except ExplorerError as error:
        problem = alert(error.message())
    warnings = list(reading.warnings)
    with suppress(ExplorerError):
        warnings += check_rolls([row[0] for row in reading.rows], dice(recipe.tables[0].dice))
    buttons = _ways_to_use(session.work.own, is_sound=problem is None)
    return map(caution, warnings), problem, tag("div.rx-row", buttons)


def _questions(paste: Paste, reading: Reading) -> Iterator[Markup]:
    if reading.tables > 1:
        numbers = {str(number): f"Table {number}" for number in range(1, reading.tables + 1)}
        yield labelled("Table", picked("reread", "table", paste.answers.get("table"), "Table", numbers))
    fitting = reading.about_dice if reading.dice else "Such as 2d6, d0-9 or d66"
    yield labelled(
        "Dice", typed("reread", "dice", _dice(paste, reading), "Dice"), tag("small.rx-note", fitting)
    )
    columns = paste.answers.get("columns", reading.columns)
    yield labelled("The columns are", picked("reread", "columns", columns, "The columns are", KINDS))
    way = "across" if reading.across else "down"
    yield labelled("The rolls run", picked("reread", "way", way, "The rolls run", _WAYS))


def _roster_as_read(own: Document | None, roster: RosterReading) -> Child:
    buttons = [button("Start a battle with it", "use-roster", "new", data_main=True)]
    if own and not own.recipe:
        buttons.append(button("Add it to this game", "use-roster", "further"))
    units = plural(len(roster.rows), "unit")
    words = f"No row is a roll of the dice, so this is read as a roster of {units}."
    return tag("p", words), map(caution, roster.warnings), tag("div.rx-row", buttons), _grid(roster)


def _as_read(session: Session) -> Child:
    if not session.pasted.source:
        return tag(
            "p.rx-note", "Your table appears here as it was read, for you to check before any figures."
        )
    if roster := _roster(session.pasted):
        return _roster_as_read(session.work.own, roster)
    try:
        reading = _reading(session.pasted)
    except TableError as error:
        return alert(error.message()), tag("p.rx-note", _ROSTER_ADVICE)
    size = f"{plural(len(reading.rows), 'row')} of rolls, {plural(len(reading.rows[0]) - 1, 'column')}"
    return (
        tag("div.rx-fields", _questions(session.pasted, reading)),
        _verdict(session, reading),
        tag("div.rx-card-head", tag("h3", reading.title), tag("span.rx-note", size)),
        _grid(reading),
        [tag("p.rx-note", note) for note in reading.notes],
    )


def _paste_cards(session: Session) -> Markup:
    source = session.pasted.source
    box = tag(
        "textarea",
        "\n",  # HTML drops the first line break.
        source if isinstance(source, str) else "",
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
        f"up to {MOST_BYTES // 10**6} MB, {MOST_ROWS} rows and {MOST_COLUMNS} columns. "
        "It may be a table to roll on, or a roster of units."
    )
    uploader = upload("Upload…", "upload-table", ".csv,.tsv,.txt,.md,.html,.htm,.xlsx")
    reset = button("Read it afresh", "reread") if session.pasted.answers else None
    return tag(
        "div.rx-bench.rx-level",
        card("1. Paste a table", box, tag("p.rx-note", formats), key="paste", aside=uploader),
        card("2. Check how it was read", guarded(partial(_as_read, session)), key="read", aside=reset),
        data_key="paste",
    )


def _paste(session: Session, action: Action) -> None:
    within_limit(len(action.value))
    session.pasted = Paste(action.value)


def _upload(session: Session, action: Action) -> None:
    within_limit(len(action.data))
    if not action.data:
        raise InputError(f"{action.value} is empty.")
    is_text = action.value.lower().endswith((".csv", ".tsv", ".txt", ".md")) and action.data[:2] != b"PK"
    # Text goes into the box, where a ragged line can be put right.
    session.pasted = Paste(as_text(action.data) if is_text else action.data)


def _reread(session: Session, action: Action) -> None:
    """With no question named, or for another table, the answers so far are forgotten."""
    answers = dict(session.pasted.answers)
    if action.name in ("", "table"):
        answers.clear()
    if action.name:
        answers[action.name] = action.value
    session.pasted = Paste(session.pasted.source, answers)


def _with_first(own: Document, pasted: Recipe) -> Document:
    recipe = recipe_of(own)
    old, *others = recipe.tables
    chart = pasted.tables[0].but(title=old.title, results=old.results)
    rules = recipe.rules.but(columns=pasted.rules.columns)
    return with_recipe(own, recipe.but(tables=[chart, *others], rules=rules))


def _with_further(own: Document, chart: Chart) -> Document:
    recipe = recipe_of(own)
    if any(other.title == chart.title for other in recipe.tables):
        chart = chart.but(title=f"Table {len(recipe.tables) + 1}")
    return with_recipe(own, recipe.but(tables=[*recipe.tables, chart], tailored=True))


def _name_unknown_codes(session: Session, chart: Chart) -> None:
    codes = [code for code, meaning in chart.results.items() if is_unknown(code, meaning)]
    if codes:
        named = ", ".join(codes[:4]) + " and more" * (len(codes) > 4)
        session.notices.append(
            f"No meaning is known for {named}. Until you give one on the Describe tab, the figures that rest "
            "on it are withheld."
        )


def _use(session: Session, action: Action) -> None:
    own = session.work.own
    pasted = _recipe(session.pasted, _reading(session.pasted))
    is_further = bool(own) and action.name == "further"
    if own and is_further and not own.recipe:
        add_chart(session, own, pasted.tables[0])
        session.show(session.own_key("tables"))
    elif own and is_further:
        document = _with_further(own, pasted.tables[0])
        session.revise("add a further table", document)
        _name_unknown_codes(session, recipe_of(document).tables[-1])
        session.show(session.own_key("describe"))
    else:
        if own and own.recipe and action.name == "first":
            document = _with_first(own, pasted)
            session.revise("replace the first table", document)
        else:
            document = plain_document(pasted)
            session.start("start from the pasted table", document)
        _name_unknown_codes(session, recipe_of(document).tables[0])
        session.show(session.own_key("describe") if session.work.unsound else session.focus)
    session.pasted = session.pasted._replace(is_used=True)


def _use_roster(session: Session, action: Action) -> None:
    own = session.work.own
    roster = _roster(session.pasted)
    if not roster:
        raise InputError("This does not read as a roster.")
    grid = [*roster.headings, *roster.rows]
    if own and not own.recipe and action.name == "further":
        add_roster(session, own, grid)
        session.show(session.own_key("tables"))
    else:
        session.start("start from the pasted roster", battle_of(grid))
        session.show(mending_tab(session))
    session.pasted = session.pasted._replace(is_used=True)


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


def _blank_table() -> Document:
    odds = ["1:2", "1:1", "2:1", "3:1", "4:1"]
    rows = [[str(roll), *"-" * len(odds)] for roll in range(1, 7)]
    table = {"title": "Results table", "dice": "1d6", "headings": [["Die", *odds]], "rows": rows}
    return plain_document(Recipe.checked({"tables": [table], "tailored": True}))


def _starting_point(key: str) -> Document:
    if key == "table":
        return _blank_table()
    if key == "rules":
        return Document(procedures={PROCEDURE: new_procedure()})
    if key in BUILT_IN:
        return copied(printed_document(key))
    if key not in _files():
        raise unknown("starting point", key, [*_BLANKS, *_files()])
    return parse_file(_files()[key].read_bytes())


def _start(session: Session, action: Action) -> None:
    key = action.value
    document = _starting_point(key)
    title = _BLANKS[key][0].lower() if key in _BLANKS else _about(key)[0]
    session.start(f"start from {title}", document)
    session.show(mending_tab(session))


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
        summary = "Say what chances you want, and get the cells."
        blanks.append(_choice("Draft a table", summary, "tab", session.own_key("draft")))
    starters = [_choice(*_about(key), "start", key) for key in (*STARTERS, *examples())]
    copies = [_choice(*_about(key), "start", key) for key in BUILT_IN]
    kept = None
    if session.work.document:
        kept = tag("p.rx-note", "Starting again replaces the game in hand. Undo brings it back.")
    opener = upload("Open a game file…", "open-game", ".toml")
    left = tag(
        "div.rx-stack",
        _shelf("Or start from nothing", blanks, aside=opener),
        _shelf("Or copy a built-in game, rules and all", copies),
    )
    shelves = tag("div.rx-bench", left, _shelf("Or take a starter", starters), data_key="starts")
    return tag("div.rx-stack", _paste_cards(session), kept, shelves, data_key="paste")


STARTING = Feature(
    key="paste",
    title="Start",
    tab=_tab,
    applies=lambda session: session.is_workbench or bool(session.work.own or session.work.unsound),
    group=DESIGN,
    needs_game=False,
    actions={
        "paste": _paste,
        "upload-table": _upload,
        "reread": _reread,
        "use-table": _use,
        "use-roster": _use_roster,
        "start": _start,
    },
)
