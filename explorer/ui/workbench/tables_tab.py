"""The Tables tab of a game of formulas: its tables, their results' fields, and its dice and decks."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from markupsafe import Markup

from explorer.core.dice import dice
from explorer.core.errors import InputError, LimitError
from explorer.core.notation import identifier, in_words, plain
from explorer.rules.cells import as_number
from explorer.rules.document import MOST_CARDS, Document
from explorer.rules.format1.description import Chart
from explorer.ui.html import Child, button, card, join, tag
from explorer.ui.page import DESIGN, Feature, Page
from explorer.ui.session import Action, Session
from explorer.ui.work import paired
from explorer.ui.workbench import mentions, renaming
from explorer.ui.workbench.fields import labelled, state_line
from explorer.ui.workbench.forms import FormPart, Setting, commas, entry_row, free, name, needed, tick
from explorer.ui.workbench.grids import GridEditor
from explorer.ui.workbench.result_forms import UNKNOWN, codes_of, list_new_codes, results_card
from explorer.ui.workbench.spelling import Data, definition_from, spelled_out

_NAME = Setting("name", "Name", name, size="code")
NEW_TABLES: dict[str, Data] = {
    "a table to roll on": {
        "dice": "1d6",
        "headings": [["Die", "Result"]],
        "rows": [[f"{n + 1}", "-"] for n in range(6)],
    },
    "a table to look up": {"headings": [["Terrain", "Modifier"]], "rows": [["Clear", "0"], ["Woods", "-1"]]},
}


@dataclass
class _Open:
    at: int = 0  # The table on show.


def _free_key(data: Data, stem: str) -> str:
    inputs = [key for each in data["procedures"].values() for key in each["inputs"]]
    return free(stem, [*data["tables"], *data["dice"], *data["decks"], *inputs])


def add_chart(session: Session, document: Document, chart: Chart) -> None:
    """A pasted table joins the game, with the meanings of the table that has most of its codes."""
    data = spelled_out(document)
    table: Data = chart.model_dump(mode="json", include={"title", "dice", "headings", "rows", "notes"})
    worded = {plain(code) for code in codes_of(table) if as_number(code) is None}

    def common(other: Data) -> int:
        return len(worded & set(map(plain, [*codes_of(other), *other.get("results", ())])))

    donor = max(data["tables"].values(), key=common, default=None)
    if donor and common(donor):
        table |= {part: donor[part] for part in ("codes", "sides", "says") if part in donor}
        table["results"] = dict(donor.get("results", {}))
        list_new_codes(table, codes_of(table))
    stem = identifier(chart.title)[:40]
    data["tables"][_free_key(data, stem if stem[:1].isalpha() else "table")] = table | {
        "turned": chart.across
    }
    session.revise(f"add {chart.title}", definition_from(data))
    session.state(_Open).at = len(data["tables"]) - 1


def _table_card(form: FormPart, key: str) -> Markup:
    data, table = form.data, form.data["tables"][key]

    def read_dice(text: str) -> str | None:
        return text.strip() if text.strip() in data["dice"] else str(dice(text)) if text.strip() else None

    def new_dice(old: str | None, new: str | None) -> None:
        corner = table["headings"][0]
        corner[0] = new if new and corner[0] == old else corner[0]

    def changing(role: str, old: str, new: str) -> None:
        if role == "cell":
            list_new_codes(table, [new])
        elif role != "corner":
            renaming.reword(data, old, new)
            renaming.relabel(table, old, new)

    def remove() -> None:
        del data["tables"][key]
        for procedure in data["procedures"].values():
            procedure["tables"] = [each for each in procedure.get("tables", ()) if each != key]

    title, thrown = (
        Setting("title", "Title", hint=in_words(key)),
        Setting("dice", "Dice", read_dice, hint="None"),
    )
    across = Setting("across", "The dice pick the column", tick)
    sideways = bool(table.get("across") and len(table["headings"]) == 1)
    return card(
        table.get("title") or in_words(key),
        tag(
            "div.rx-fields",
            labelled(
                "Name in formulas", form.field(_NAME, key, partial(renaming.rename_component, data, key))
            ),
            form.labelled(table, title),
            labelled("Dice", form.of(table, thrown, new_dice)),
            form.labelled(table, across) if "dice" in table else None,
        ),
        GridEditor(form, table, changing, sideways=sideways).html(),
        key="table",
        aside=form.button("Remove this table", "remove", f"remove {form.about}", remove),
    )


def _counted(text: str) -> Counter[str]:
    """`2 hit, flag`, or each written out as often as it comes."""
    counts: Counter[str] = Counter()
    for each in commas(needed(text)):
        found = re.fullmatch(r"(\d{1,9}) ?[x×]? +(\S.*)", each)
        face = found[2] if found else each
        counts[identifier(face) if face[0].isalpha() else plain(face).lstrip("+")] += (
            int(found[1]) if found else 1
        )
    if not counts.total():
        raise InputError("Write them with commas between, such as 2 hit, 1 flag, 3 miss.")
    if counts.total() > MOST_CARDS:
        raise LimitError(f"This is past the limit of {MOST_CARDS:,}.")
    return counts


def _faces(counts: Counter[str]) -> list[Any]:
    numbered = all(re.fullmatch(r"-?\d{1,9}", face) for face in counts)
    return [int(face) if numbered else face for face in counts.elements()]


def _pieces_card(
    form: FormPart, part: str, noun: str, shape: Callable[[Counter[str]], Any], note: str
) -> Markup:
    """Dice or decks."""
    data, pieces, label = form.data, form.data[part], "Faces" if part == "dice" else "Cards"

    def row(own: FormPart, key: str) -> Markup:
        counts = Counter(pieces[key] if part == "decks" else map(str, pieces[key]))

        def change(new: Counter[str]) -> None:
            for was, now in paired(map(identifier, counts), new).items():
                if was.isidentifier() and now.isidentifier() and now not in mentions.field_names(data):
                    renaming.rename_field(data, was, now)
            pieces[key] = shape(new)

        listed = ", ".join(f"{count} × {face}" if count != 1 else face for face, count in counts.items())
        return entry_row(
            labelled("Name", own.field(_NAME, key, partial(renaming.rename_component, data, key))),
            labelled(label, own.field(Setting("faces", label, _counted), listed, change), size="wide"),
            own.remover(partial(pieces.pop, key)),
        )

    def add() -> None:
        pieces[_free_key(data, f"new_{noun}")] = shape(Counter(hit=2, miss=4))

    return card(
        in_words(part),
        [row(form.at(f"{part}.{at}", f"{noun} {key}"), key) for at, key in enumerate(pieces)],
        tag("p.rx-note", note),
        key=part,
        aside=form.adder(f"Add a {noun}", f"add-{noun}", add, f"{part}.{len(pieces)}.name"),
    )


def _tab(page: Page) -> Markup:
    session, document = page.session, page.session.work.definition
    assert isinstance(document, Document)
    form, shown = FormPart.over(session, document), session.state(_Open)
    tables = form.data["tables"]
    shown.at = max(min(shown.at, len(tables) - 1), 0)

    def add(entry: Data) -> None:
        shown.at, tables[_free_key(form.data, "new_table")] = len(tables), entry

    picker = (
        button(it.get("title") or in_words(key), "open-table", key, aria_pressed=str(at == shown.at).lower())
        for at, (key, it) in enumerate(tables.items())
    )
    adders = (
        form.adder(f"Add {words}", f"add-table.{at}", partial(add, entry), "table.name")
        for at, (words, entry) in enumerate(NEW_TABLES.items())
    )
    paste = button("Paste a table…", "tab", "", session.own_key("paste"))
    cards: list[Child] = []
    for key in list(tables)[shown.at : shown.at + 1]:
        own = form.at("table", f"table {key}")
        cards = [_table_card(own, key), results_card(own, tables[key])]
    thrown = "With words on its faces, throw(3, name).hit counts them. With numbers, roll(name) gives one."
    drawn = "Or a cup of chits. draw(2, name).hit counts those drawn, with none put back."
    return join(
        state_line(session, None),
        tag(
            "div.rx-sides",
            tag(
                "aside.rx-card.rx-picker", tag("h3", "Tables"), tag("div", picker), tag("div", adders, paste)
            ),
            tag(
                "div.rx-stack",
                cards,
                tag(
                    "div.rx-bench.rx-even",
                    _pieces_card(form, "dice", "die", _faces, thrown),
                    _pieces_card(form, "decks", "deck", dict, drawn),
                    data_key="pieces",
                ),
            ),
            data_key="tables",
        ),
    )


def _to_meanings(session: Session, action: Action) -> None:
    """Opens the form of the first table that has a result with no meaning."""
    document = session.work.definition
    session.show(session.own_key("tables" if isinstance(document, Document) else "describe"))
    for at, table in enumerate(document.tables.values() if isinstance(document, Document) else ()):
        if any(fields.get(UNKNOWN) for fields in table.results.values()):
            session.state(_Open).at = at
            return


def _open_table(session: Session, action: Action) -> None:
    document = session.work.definition
    if isinstance(document, Document) and action.name in document.tables:
        session.state(_Open).at = list(document.tables).index(action.name)
        session.show(session.own_key("tables"))


TABLES = Feature(
    key="tables",
    title="Tables",
    tab=_tab,
    applies=lambda session: isinstance(session.work.definition, Document),
    group=DESIGN,
    needs_game=False,
    actions={"open-table": _open_table, "meanings": _to_meanings},
)
