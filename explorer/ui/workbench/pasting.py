"""The tab where a table is pasted, and its reading checked before any chance is shown."""

from contextlib import suppress
from dataclasses import dataclass, field

from markupsafe import Markup

from explorer.core.dice import dice
from explorer.core.errors import ExplorerError, InputError
from explorer.core.notation import plural
from explorer.files.gamefile import examples, open_game
from explorer.files.reader.reading import Reading, read_table
from explorer.files.source import MOST_BYTES, as_text, within_limit
from explorer.rules.format1.codes import is_unknown
from explorer.rules.format1.description import Description
from explorer.rules.format1.rolls import check_rolls, fits_exactly
from explorer.rules.format1.tables import completed, table_entries
from explorer.rules.records import MOST_COLUMNS, MOST_ROWS
from explorer.ui.html import Child, alert, button, card, tag
from explorer.ui.layout import guarded
from explorer.ui.page import DESIGN, Feature, Page
from explorer.ui.session import Action, Session
from explorer.ui.workbench.changes import described
from explorer.ui.workbench.fields import KINDS, caution, labelled, picked, typed, upload

_SAMPLE = "Die\t1:2\t1:1\t2:1\t3:1\n1-2\tAE\tAR\tEX\tDR\n3-4\tAR\tEX\tDR\tDR\n5-6\tEX\tDR\tDE\tDE"
_WAYS = {"down": "Down the side", "across": "Along the top (turned here)"}


@dataclass
class _Answers:
    given: dict[str, str] = field(default_factory=dict)  # The user's corrections to the reading.


def is_own(session: Session) -> bool:
    return isinstance(session.work.definition, Description)


def _reading(session: Session) -> Reading:
    # Text with no line break would be taken for a path, and a visitor may not name the server's files.
    source = session.pasted if isinstance(session.pasted, bytes) else f"{session.pasted}\n"
    way, number = session.state(_Answers).given.get("way"), session.state(_Answers).given.get("table")
    return read_table(source, table=int(number) if number else None, across=way == "across" if way else None)


def _dice(session: Session, reading: Reading) -> str:
    """Filled in only where some dice reach every row and no more."""
    rolls = [row[0] for row in reading.rows]
    return session.state(_Answers).given.get("dice") or next(
        (it for it in reading.dice if fits_exactly(rolls, dice(it))), ""
    )


def _description(session: Session, reading: Reading) -> Description:
    if not _dice(session, reading):
        rolls = [row[0] for row in reading.rows]
        if not reading.dice:  # Then the fault is more likely in the rows, so name that first.
            check_rolls(rolls, dice("d66" if rolls[0].startswith("11") else "1d6"))
        raise InputError("Say which dice are rolled: the rows do not show it.")
    rules = {"columns": session.state(_Answers).given.get("columns", reading.columns)}
    return Description.checked(
        {"rules": rules, "tables": [reading.chart(str(dice(_dice(session, reading))))]}
    )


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
        problem = str(error)
    warnings = list(reading.warnings)
    with suppress(ExplorerError):
        warnings += check_rolls([row[0] for row in reading.rows], dice(description.tables[0].dice))
    go = (
        "Mend it in the editor"
        if problem
        else "Start a new game with it"
        if is_own(session)
        else "Show the chances"
    )
    more = [
        button("Replace the first table", "use-table", "first", data_says="Keeps meanings and modifiers."),
        button("Add as a further table", "use-table", "further", data_says="For a result to call."),
    ]
    return (
        [caution(warning) for warning in warnings],
        alert(problem) if problem else None,
        tag("div.rx-row", button(go, "use-table", "new", data_main=True), more if is_own(session) else None),
    )


def _as_read(session: Session) -> Child:
    reading = _reading(session)
    numbers = {str(number): f"Table {number}" for number in range(1, reading.tables + 1)}
    way, columns = (
        "across" if reading.across else "down",
        session.state(_Answers).given.get("columns", reading.columns),
    )
    fitting = f"The rows suit {', '.join(reading.dice[:4])}" if reading.dice else "Such as 2d6, d0-9 or d66"
    questions = tag(
        "div.rx-fields",
        labelled(
            "Table", picked("reread", "table", session.state(_Answers).given.get("table"), "Table", numbers)
        )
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


def _tab(page: Page) -> Markup:
    session = page.session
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
    starts = [button(name.replace("-", " ").title(), "open-example", "", name) for name in examples()]
    waiting = tag("p.rx-note", "Your table appears here as it was read, for you to check before any figures.")
    reset = button("Read it afresh", "reread") if session.state(_Answers).given else None
    return tag(
        "div.rx-bench",
        tag(
            "div.rx-stack",
            card(
                "1. Paste a table",
                box,
                tag("p.rx-note", formats),
                key="paste",
                aside=upload("Upload…", "upload-table", accept),
            ),
            card(
                "Or open a game",
                tag("div.rx-row", upload("A game file…", "open-game", ".toml"), starts),
                key="open",
            ),
        ),
        card(
            "2. Check how it was read",
            guarded(lambda: _as_read(page.session)) if session.pasted else waiting,
            key="read",
            aside=reset,
        ),
        data_key="paste",
    )


def _paste(session: Session, action: Action) -> None:
    within_limit(len(action.value))
    session.pasted, session.state(_Answers).given = action.value, {}


def _upload(session: Session, action: Action) -> None:
    within_limit(len(action.data))
    is_text = action.value.lower().endswith((".csv", ".tsv", ".txt", ".md")) and action.data[:2] != b"PK"
    # Text goes into the box, where a ragged line can be put right.
    session.pasted, session.state(_Answers).given = as_text(action.data) if is_text else action.data, {}
    if not action.data:
        raise InputError(f"{action.value} is empty.")


def _reread(session: Session, action: Action) -> None:
    kept = session.state(_Answers).given if action.name not in ("", "table") else {}
    session.state(_Answers).given = {**kept, action.name: action.value} if action.name else {}


def _use(session: Session, action: Action) -> None:
    description = _description(session, _reading(session))
    (chart,) = description.tables
    if action.name != "new":
        kind, description = description.rules.columns, described(session)
        first, *others = description.tables
        if action.name == "first":
            charts = [chart.but(title=first.title, results=first.results), *others]
            description = description.but(tables=charts, rules=description.rules.but(columns=kind))
        else:
            taken = any(each.title == chart.title for each in description.tables)
            title = f"Table {len(description.tables) + 1}" if taken else chart.title
            description = description.but(tables=[first, *others, chart.but(title=title)])
    (session.start if action.name == "new" else session.revise)(
        "use the pasted table", completed(description)
    )
    results = described(session).tables[-1 if action.name == "further" else 0].results
    if unknown := [code for code, meaning in results.items() if is_unknown(code, meaning)]:
        session.notices.append(
            f"No meaning is known for {', '.join(unknown[:4])}{' and more' if unknown[4:] else ''}. Until "
            "you give one on the Describe tab, the figures that rest on it are withheld."
        )
    session.show("describe" if session.work.unsound or action.name == "further" else session.focus)


PASTING = Feature(
    key="paste",
    title="Paste a table",
    tab=_tab,
    applies=lambda session: session.is_workbench or bool(session.work.definition),
    group=DESIGN,
    needs_game=False,
    actions={
        "paste": _paste,
        "upload-table": _upload,
        "reread": _reread,
        "use-table": _use,
        "open-example": lambda session, action: session.start(
            "open an example", open_game(examples()[action.value])
        ),
    },
)
