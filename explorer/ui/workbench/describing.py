"""The Describe tab: a game's tables, meanings, rules and modifiers as forms."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from markupsafe import Markup

from explorer.core.dice import dice
from explorer.core.errors import ExplorerError
from explorer.core.odds import SHIFT_ORDERS
from explorer.rules.format1.codes import is_unknown
from explorer.rules.format1.controls import WINNERS
from explorer.rules.format1.description import Chart, Description, Meaning
from explorer.rules.format1.rolls import check_rolls
from explorer.rules.format1.tables import columns_of
from explorer.ui.html import Child, alert, button, card, join, tag
from explorer.ui.page import DESIGN, Feature, Page
from explorer.ui.session import Session
from explorer.ui.workbench.changes import ACTIONS, described, former_dice
from explorer.ui.workbench.fields import KINDS, caution, labelled, picked, typed

_EFFECTS = {
    "attacker_loss": "Attacker loses",
    "attacker_retreat": "Attacker retreats",
    "defender_loss": "Defender loses",
    "defender_retreat": "Defender retreats",
}
_MODIFIER = {
    "name": "Name",
    "group": "In the list",
    "shift": "Column shift",
    "drm": "Die modifier",
    "attack": "Attack ×",
    "defense": "Defense ×",
}
_RULES: dict[str, tuple[str, Mapping[str, str]]] = {
    "columns": ("The columns are", KINDS),
    "rounding": ("Odds round", {"down": "Down", "nearest": "To the nearest", "toward_even": "Toward 1:1"}),
    "shift_order": ("Odds past the table's ends", SHIFT_ORDERS),
    "fractions": ("Multiplied strengths", {"keep": "Keep fractions", "up": "Round up", "down": "Round down"}),
    "below": (
        "Below the first column",
        {"stop": "Use the first column", "prohibited": "No attack", "result": "A result, with no roll"},
    ),
    "above": ("Above the last column", {"stop": "Use the last column", "result": "A result, with no roll"}),
}


def _text(name: str, value: object, spoken: str, **attributes: object) -> Markup:
    return typed("describe", name, value, spoken, size=1, **attributes)


def _small(sign: str, act: str, name: str, at: int, words: str) -> Markup:
    return button(sign, act, name, at, aria_label=words, data_says=words, data_small=True)


def _form(headings: Iterable[Child], rows: Iterable[Iterable[Child]]) -> Markup:
    head = tag("thead", tag("tr", (tag("th", words, scope="col") for words in headings)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div.rx-scroll", tag("table.rx-table.rx-form", head, body))


def _grid(chart: Chart, index: int) -> Markup:
    labels = chart.headings[0][1:]
    sizes = [min(max(map(len, column)), 24) + 1 for column in zip(*chart.headings, *chart.rows, strict=False)]

    def pair(what: str, at: int, label: str) -> Child:
        return (
            _small("+", "reshape", f"add-{what}.{index}", at, f"Add a {what} after {label}"),
            _small("×", "reshape", f"drop-{what}.{index}", at, f"Remove {what} {label}"),
        )

    def line(part: str, at: int, row: Sequence[str], tools: Child) -> list[Child]:
        where = f"Row {row[0]}" if part == "rows" else f"Headings {at + 1}"
        cells = zip(row, ("label", *labels), sizes, strict=False)
        fields = (
            _text(
                f"tables.{index}.{part}.{at}.{across}",
                text,
                f"{where}, {label}",
                style=f"min-width:{size + 2}ch",
                data_label=part == "headings" or not across,
            )
            for across, (text, label, size) in enumerate(cells)
        )
        return [*fields, tools]

    def dropper(at: int) -> Child:
        words = "Remove this row of headings"
        return _small("×", "reshape", f"drop-headings.{index}", at, words) if chart.headings[1:] else None

    return _form(
        ["", *(pair("column", *each) for each in enumerate(labels)), ""],
        [
            *(line("headings", at, row, dropper(at)) for at, row in enumerate(chart.headings)),
            *(line("rows", at, row, pair("row", at, row[0])) for at, row in enumerate(chart.rows)),
        ],
    )


def _table_card(session: Session, chart: Chart, index: int) -> Markup:
    warnings = []
    with suppress(ExplorerError):  # Shown at the top of the tab.
        warnings = check_rolls([row[0] for row in chart.rows], dice(chart.dice))
    before = former_dice(session, index)
    says = f"A row for each total, keeping each result's chance on {before} as near as may be."
    fields = tag(
        "div.rx-fields",
        labelled("Title", _text(f"tables.{index}.title", chart.title, "Table title")),
        labelled("Dice", _text(f"tables.{index}.dice", chart.dice, "Dice")),
    )
    fit = button(f"Fit the rows to {chart.dice}", "reshape", f"fit.{index}", data_says=says)
    return card(
        "Further table" if index else "Table",
        fields,
        tag("div.rx-row", map(caution, warnings), fit if before else None),
        _grid(chart, index),
        key=f"table-{index}",
        kind="rx-wide"
        if sum(len(max(cells, key=len)) + 4 for cells in zip(*chart.rows, strict=False)) > 80
        else "",
        aside=button("Remove this table", "drop-part", "tables", index) if index else None,
    )


def _results_card(description: Description, index: int) -> Markup:
    chart = description.tables[index]
    later = {each.title: each for each in description.tables[index + 1 :]}

    def call(path: str, code: str, meaning: Meaning) -> Child:
        titles = {"": "Nothing", **{title: title for title in later}}
        columns = columns_of(later[meaning.then]) if meaning.then in later else ()
        options = {"": "The same column", **{label: label for label in columns}}
        return (
            picked("describe", f"{path}.then", meaning.then, f"{code}: then roll on", titles),
            picked("describe", f"{path}.then_column", meaning.then_column, f"{code}: in column", options)
            if columns[1:]
            else None,
        )

    def row(at: int, code: str, meaning: Meaning) -> list[Child]:
        guess = "not known" if is_unknown(code, meaning) else "suggested"
        path, code = f"tables.{index}.results.{at}", code or "(blank)"
        return [
            (tag("b", code), tag("small.rx-guess", guess) if meaning.suggested or meaning.unknown else None),
            *(
                _text(f"{path}.{it}", getattr(meaning, it) or "", f"{code}: {words}")
                for it, words in _EFFECTS.items()
            ),
            picked("describe", f"{path}.winner", meaning.winner, f"{code}: winner", WINNERS),
            *([call(path, code, meaning)] if later else []),
        ]

    headings = [tag(f"span.rx-{name.split('_')[0]}", words) for name, words in _EFFECTS.items()]
    guessed = any(meaning.suggested for meaning in chart.results.values())
    return card(
        f"Results of {chart.title}" if index else "Results",
        _form(
            ["Code", *headings, "Winner", *(["Then roll on"] if later else [])],
            (row(at, *each) for at, each in enumerate(chart.results.items())),
        ),
        tag(
            "p.rx-note",
            "A loss is a number of steps, a share such as 50%, “all”, “match” for as many as "
            "the enemy loses, or “half match”. A retreat is in hexes.",
            "" if later or index else " For a result to call a second table, paste that table and add it.",
        ),
        key=f"results-{index}",
        aside=button("Confirm the suggestions", "reshape", f"confirm.{index}") if guessed else None,
    )


def _rules_card(description: Description) -> Markup:
    rules, fields = description.rules, []
    for name, (words, options) in _RULES.items():
        if rules.columns == "odds" or name not in ("rounding", "shift_order"):
            fields.append(
                labelled(words, picked("describe", f"rules.{name}", getattr(rules, name), words, options))
            )
        if getattr(rules, name) == "result":
            words = f"Result {name} the table"
            fields.append(
                labelled(words, _text(f"rules.{name}_result", getattr(rules, f"{name}_result"), words))
            )
    return card(
        "Game",
        tag(
            "div.rx-fields",
            labelled("Name of the game", _text("title", description.title, "Name of the game")),
            fields,
        ),
        key="rules",
    )


def _modifiers_card(description: Description) -> Markup:
    rows = [
        [
            *(
                _text(
                    f"modifiers.{at}.{name}",
                    getattr(each, name) or "",
                    f"{each.name}: {words}",
                    data_wide=name in ("name", "group"),
                )
                for name, words in _MODIFIER.items()
            ),
            _small("×", "drop-part", "modifiers", at, f"Remove {each.name}"),
        ]
        for at, each in enumerate(description.modifiers)
    ]
    hint = (
        "Each becomes a tick box. Those in the same list, such as Terrain, become one choice. "
        "A shift of -1 is one column left; an attack multiplied by 0 is prohibited."
    )
    return card(
        "Terrain and other modifiers",
        _form([*_MODIFIER.values(), ""], rows) if rows else None,
        tag("p.rx-note", hint),
        key="modifiers",
        aside=button("Add a modifier", "add-modifier"),
    )


def _tab(page: Page) -> Markup:
    session = page.session
    description = described(session)
    state = tag("span.rx-note", "Each change takes effect at once, on every tab.")
    if unsound := session.work.unsound:
        state = alert(f"{unsound.problem} The chances come back when this is put right.", "Not a game yet.")
    pairs = (
        (_table_card(session, chart, index), _results_card(description, index))
        for index, chart in enumerate(description.tables)
    )
    return join(
        tag("div.rx-row.rx-state", state, data_key="state"),
        tag(
            "div.rx-bench.rx-even",
            next(pairs),
            _rules_card(description),
            _modifiers_card(description),
            pairs,
            data_key="describe",
        ),
    )


DESCRIBING = Feature(
    key="describe",
    title="Describe",
    tab=_tab,
    applies=lambda session: isinstance(session.work.definition, Description),
    group=DESIGN,
    needs_game=False,
    actions=ACTIONS,
)
