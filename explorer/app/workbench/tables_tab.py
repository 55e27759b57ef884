"""The Tables tab of a game of formulas: its tables, their results' fields, and its dice and decks."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from markupsafe import Markup

from explorer.app.page import DESIGN, Feature, Page
from explorer.app.session import Action, Session
from explorer.app.work import paired
from explorer.app.workbench import renaming
from explorer.app.workbench import renaming as mentions
from explorer.app.workbench.forms import (
    Data,
    FormPart,
    Setting,
    commas,
    definition_from,
    entry_row,
    form_table,
    free,
    labelled,
    name,
    needed,
    spelled_out,
    state_line,
    tick,
)
from explorer.app.workbench.grid_form import GridEditor
from explorer.gamefile.document import MOST_CARDS, Chart, Document
from explorer.language.operations import as_number
from explorer.model.dice import dice
from explorer.model.errors import InputError, LimitError
from explorer.model.notation import folded, identifier, in_words, plain
from explorer.render.html import Child, button, card, join, tag

UNKNOWN = "unknown"  # The field that withholds the figures that rest on a code.
_BLANKS = {"tick": False, "value": 0}
_KINDS = {"tick": "Yes or no", "value": "A number or a word", "code": "Read from the cell"}


def _value(text: str) -> object:
    number = as_number(text)
    if number is None:
        return text.strip()
    return (int(number) if number == int(number) else float(number)) or None


def codes_of(table: Data) -> list[str]:
    return list(dict.fromkeys(cell for row in table["rows"] for cell in row[1:]))


def list_new_codes(table: Data, codes: list[str]) -> None:
    """Where results are listed, a code that is not has no meaning yet."""
    if table.get("results") and not table.get("codes"):
        listed = set(map(folded, table["results"]))
        new = [code for code in codes if folded(code) not in listed and as_number(code) is None]
        table["results"] |= {code: {UNKNOWN: True} for code in new}


def _kinds(table: Data) -> dict[str, str]:
    """Each field that stands on its own, and not under a side."""
    kinds = dict.fromkeys(table.get("codes", ()), "code")
    for fields in table.get("results", {}).values():
        for key, value in fields.items():
            if not isinstance(value, dict) and kinds.get(key, "tick") == "tick":
                kinds[key] = "tick" if isinstance(value, bool) else "value"
    return kinds


def _keep_fields(table: Data, kinds: dict[str, str]) -> None:
    """A field is declared by being used. So that none is lost or moves, the first result holds blanks."""
    blanks = {key: _BLANKS[kind] for key, kind in kinds.items() if kind != "code" and key != UNKNOWN}
    if [key for key in _kinds(table) if key in blanks] != list(blanks):
        first = next(iter(table["results"]))
        table["results"][first] = blanks | table["results"][first]


def _drop(table: Data, key: str) -> None:
    for holder in (table.get("codes", {}), *table.get("results", {}).values()):
        holder.pop(key, None)


def _declare(table: Data, key: str, kind: str) -> None:
    kinds = _kinds(table) | {key: kind}
    _drop(table, key)
    if kind == "code":
        table.setdefault("codes", {})[key] = f"{key[0].upper()}#"
        return
    results, codes = table.setdefault("results", {}), codes_of(table)
    worded = [code for code in codes if as_number(code) is None]
    results |= {code: {} for code in (worded or codes)[: 1 if table.get("codes") else None] if not results}
    _keep_fields(table, kinds)


def _field_row(form: FormPart, table: Data, key: str, kind: str) -> Markup:
    says = table.get("says") or {}

    def remove() -> None:
        _drop(table, key)
        set_says(None)

    def set_says(words: str | None) -> None:
        if isinstance(says, dict):
            table["says"] = {it: each for it, each in {**says, key: words}.items() if each} or ""

    def set_kind(new: str) -> None:
        if new != kind and new in _KINDS:
            _declare(table, key, new)

    pattern = None
    if kind == "code":
        ways = table["codes"][key]
        setting = Setting("written", "Written as", lambda text: commas(text) or [""], size="code")
        listed = ways if isinstance(ways, str) else ", ".join(ways)
        pattern = labelled(
            setting.label, form.field(setting, listed, partial(table["codes"].__setitem__, key))
        )
    in_full = Setting("says", "In words", hint=in_words(key).lower())
    return entry_row(
        labelled(
            "Name",
            form.field(
                Setting("name", "Name", name, size="code"),
                key,
                partial(renaming.rename_field, form.data, key),
            ),
        ),
        labelled("Kind", form.field(Setting("kind", "Kind", options=_KINDS), kind, set_kind)),
        pattern,
        labelled(in_full.label, form.field(in_full, says.get(key), set_says), size="wide")
        if isinstance(says, dict)
        else None,
        form.remover(remove),
    )


def _meanings(form: FormPart, table: Data, kinds: dict[str, str]) -> Markup:
    results = table.setdefault("results", {})
    listed = {plain(code): code for code in results}
    codes = list(dict.fromkeys([*(listed.get(plain(code), code) for code in codes_of(table)), *results]))

    def change(code: str, key: str, value: Any) -> None:
        fields = results.setdefault(code, {})
        fields.pop(UNKNOWN, None)
        fields.pop(key, None)
        fields |= {key: value} if value else {}
        _keep_fields(table, kinds)

    labels = {key: "No meaning yet" if key == UNKNOWN else in_words(key) for key in kinds}

    def row(own: FormPart, code: str) -> list[Child]:
        fields = (
            own.field(
                Setting(str(at), labels[key], tick if kind == "tick" else _value),
                results.get(code, {}).get(key) or None,
                partial(change, code, key),
            )
            for at, (key, kind) in enumerate(kinds.items())
        )
        return [tag("b", own.about), *fields]

    rows = [row(form.at(f"results.{at}", code or "(blank)"), code) for at, code in enumerate(codes)]
    return form_table(["Code", *labels.values()], rows)


def results_card(form: FormPart, table: Data) -> Markup:
    kinds = _kinds(table)
    own = [key for key in kinds if key != UNKNOWN or kinds[key] == "code"]
    listed = {key: kind for key, kind in kinds.items() if kind != "code"}
    note = (
        "A field is a part of what a result means, such as disrupted. After result = roll(…), "
        "a formula reads it as result.disrupted. Written as R#, it is the number after R; as DG, "
        "whether the cell has DG. With no fields, a cell is its number or its text."
    )
    add = partial(_declare, table, free("new_field", mentions.field_names(form.data)), "tick")
    return card(
        "A result's fields",
        [
            _field_row(form.at(f"fields.{at}", f"field {key}"), table, key, kinds[key])
            for at, key in enumerate(own)
        ],
        _meanings(form, table, listed) if listed else None,
        tag("p.rx-note", note),
        key="results",
        aside=form.adder("Add a field", "add-field", add, f"fields.{len(own)}.name"),
    )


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
    session.revise(f"add {chart.title}", definition_from(data, document))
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
    session, document = page.session, page.session.work.own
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
    document = session.work.own
    session.show(session.own_key("tables" if document and not document.recipe else "describe"))
    for at, table in enumerate(document.tables.values() if isinstance(document, Document) else ()):
        if any(fields.get(UNKNOWN) for fields in table.results.values()):
            session.state(_Open).at = at
            return


def _open_table(session: Session, action: Action) -> None:
    document = session.work.own
    if isinstance(document, Document) and action.name in document.tables:
        session.state(_Open).at = list(document.tables).index(action.name)
        session.show(session.own_key("tables"))


TABLES = Feature(
    key="tables",
    title="Tables",
    tab=_tab,
    applies=lambda session: bool(session.work.own and not session.work.own.recipe),
    group=DESIGN,
    needs_game=False,
    actions={"open-table": _open_table, "meanings": _to_meanings},
)
