"""The Tables tab of a game of formulas: its tables, their results' fields, and its dice and decks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from explorer.app.page import DESIGN, Feature, Page
from explorer.app.session import Action, Session
from explorer.app.workbench.forms import (
    NAME,
    Form,
    Piece,
    Setting,
    carry_out,
    choice,
    commas,
    entry_row,
    form_table,
    free,
    labelled,
    needed,
    state_line,
    tick,
    words,
)
from explorer.app.workbench.grid_form import GridForm, note_dice
from explorer.gamefile import edits, grids, renames
from explorer.gamefile.document import MOST_CARDS, Chart, Document, TableEntry
from explorer.gamefile.edits import UNKNOWN, FieldKind, codes_of
from explorer.gamefile.flow import Part
from explorer.gamefile.tables import laid_out
from explorer.language.operations import as_number
from explorer.model.dice import dice
from explorer.model.errors import InputError, LimitError
from explorer.model.notation import identifier, in_words, plain
from explorer.render.html import Child, button, card, join, tag

_ACT = "change-tables"
_KINDS: dict[FieldKind, str] = {
    "tick": "Yes or no",
    "value": "A number or a word",
    "code": "Read from the cell",
}
_NEW_ROSTER = (
    "Unit     | Cost | Attack | Defence\nInfantry | 3    | 1      | 2\nTank     | 6    | 3      | 3\n"
)
# The dice and the grid of each kind of new table.
NEW_TABLES = {
    "a table to roll on": ("1d6", "Die | Result\n" + "".join(f"{roll}   | -\n" for roll in range(1, 7))),
    "a table to look up": ("", "Terrain | Modifier\nClear   | 0\nWoods   | -1\n"),
    "a roster of units": ("", _NEW_ROSTER),
}


@dataclass
class _Open:
    at: int = 0  # The table on show.


def with_new_table(document: Document, key: str, kind: str) -> Document:
    """One of the `NEW_TABLES` added."""
    thrown, grid = NEW_TABLES[kind]
    return edits.with_table(document, key, TableEntry(dice=thrown, grid=grid))


def _free_key(document: Document, stem: str) -> str:
    inputs = [name for procedure in document.procedures.values() for name in procedure.inputs]
    return free(stem, [*document.tables, *document.dice, *document.decks, *inputs])


def add_chart(session: Session, document: Document, chart: Chart) -> None:
    """A pasted table joins the game, with the meanings of the table that has most of its codes."""
    lines = (*chart.headings, *chart.rows)
    is_even = len(set(map(len, lines))) == 1
    table = TableEntry(
        title=chart.title,
        dice=chart.dice,
        turned=chart.across,
        headings=len(chart.headings),
        grid=laid_out(lines) if is_even else lines,
        notes=chart.notes,
    )
    worded = {plain(code) for code in chart.codes if as_number(code) is None}

    def codes_in_common(other: TableEntry) -> int:
        return len(worded & set(map(plain, [*codes_of(other), *other.results])))

    donor = max(document.tables.values(), key=codes_in_common, default=None)
    if donor and codes_in_common(donor):
        table = table.but(codes=donor.codes, sides=donor.sides, says=donor.says, results=donor.results)
        table = edits.with_codes_listed(table, chart.codes)
    stem = identifier(chart.title)[:40]
    key = _free_key(document, stem if stem[:1].isalpha() else "table")
    session.revise(f"add {chart.title}", edits.with_table(document, key, table))
    session.state(_Open).at = len(document.tables)


def add_roster(session: Session, document: Document, grid: Sequence[Sequence[str]]) -> None:
    """A pasted roster joins the game."""
    table = TableEntry(grid=laid_out(grid))
    session.revise("add a roster", edits.with_table(document, _free_key(document, "units"), table))
    session.state(_Open).at = len(document.tables)


# A table


def _retyped(document: Document, key: str, line: int, place: int, text: str) -> Document:
    if line < document.tables[key].headings or not place:
        return renames.with_label_typed(document, key, line, place, text)
    document = grids.with_label(document, key, line, place, text)
    return edits.with_table(document, key, edits.with_codes_listed(document.tables[key], [text]))


def _table_card(form: Form, key: str) -> Markup:
    document = form.document
    table = document.tables[key]
    put = partial(edits.with_table, document, key)
    grid = GridForm(form, key, partial(_retyped, document, key))

    def with_dice(text: str) -> Document:
        if text and text not in document.dice:
            text = str(dice(text))
        note_dice(form.session, grid.grid)
        changed = put(table.but(dice=text))
        if text and grid.lines[0][0] == table.dice:  # The corner named the old dice.
            return grids.with_label(changed, key, 0, 0, text)
        return changed

    fields = [
        labelled("Name in formulas", form.field(NAME, key, partial(renames.rename_component, document, key))),
        form.labelled_of(table, Setting("title", "Title", words, hint=in_words(key)), put),
        form.labelled(Setting("dice", "Dice", str.strip, hint="None"), table.dice, with_dice),
    ]
    if table.dice:
        fields.append(form.labelled_of(table, Setting("across", "The dice pick the column", tick), put))
    remove = partial(edits.without_table, document, key)
    remover = form.button("Remove this table", "remove", f"remove {form.about}", remove)
    return card(
        table.title or in_words(key), tag("div.rx-fields", fields), grid.html(), key="table", aside=remover
    )


# Its results' fields


def _field_value(text: str) -> object:
    number = as_number(text)
    if number is None:
        return text.strip()
    if number == int(number):
        return int(number)
    return float(number)


def _field_row(form: Form, key: str, field: str, kind: FieldKind) -> Markup:
    table = form.document.tables[key]
    put = partial(edits.with_table, form.document, key)

    def with_kind(chosen: str) -> Document:
        (new_kind,) = (known for known in _KINDS if known == chosen)
        if new_kind == kind:
            return form.document
        return put(edits.with_field(table, field, new_kind))

    def with_patterns(patterns: list[str]) -> Document:
        return put(table.but(codes={**table.codes, field: patterns or [""]}))

    def with_words(text: str) -> Document:
        return put(edits.with_words(table, field, text))

    def remove() -> Document:
        return put(edits.with_words(edits.without_field(table, field), field, ""))

    fields = [
        form.labelled(NAME, field, partial(renames.rename_field, form.document, Part("cells", key), field)),
        form.labelled(
            choice("kind", "Kind", {str(known): _KINDS[known] for known in _KINDS}), kind, with_kind
        ),
    ]
    if kind == "code":
        patterns = table.codes[field]
        listed = patterns if isinstance(patterns, str) else ", ".join(patterns)
        fields.append(
            form.labelled(Setting("written", "Written as", commas, size="code"), listed, with_patterns)
        )
    says = table.says or {}
    if isinstance(says, dict):
        in_full = Setting("says", "In words", str.strip, hint=in_words(field).lower(), size="wide")
        fields.append(form.labelled(in_full, says.get(field), with_words))
    return entry_row(fields, form.remover(remove))


def _meanings(form: Form, key: str, kinds: Mapping[str, FieldKind]) -> Markup:
    table = form.document.tables[key]
    listed = {plain(code): code for code in table.results}
    printed = [listed.get(plain(code), code) for code in codes_of(table)]
    labels = {field: in_words(field) for field in kinds}
    if UNKNOWN in labels:
        labels[UNKNOWN] = "No meaning yet"

    def with_value(code: str, field: str, value: object) -> Document:
        return edits.with_table(form.document, key, edits.with_value(table, code, field, value))

    rows = []
    for at, code in enumerate(dict.fromkeys([*printed, *table.results])):
        own = form.at(f"results.{at}", code or "(blank)")
        row = [tag("b", own.about)]
        for place, (field, kind) in enumerate(kinds.items()):
            setting = Setting(str(place), labels[field], tick if kind == "tick" else _field_value)
            value = table.results.get(code, {}).get(field) or None
            row.append(own.field(setting, value, partial(with_value, code, field)))
        rows.append(row)
    return form_table(["Code", *labels.values()], rows)


def _fields_card(form: Form, key: str) -> Markup:
    table = form.document.tables[key]
    kinds = edits.field_kinds(table)
    own = [field for field, kind in kinds.items() if field != UNKNOWN or kind == "code"]
    rows = [
        _field_row(form.at(f"fields.{at}", f"field {field}"), key, field, kinds[field])
        for at, field in enumerate(own)
    ]
    listed = {field: kind for field, kind in kinds.items() if kind != "code"}
    if listed:
        rows.append(_meanings(form, key, listed))

    def add() -> Document:
        field = free("new_field", edits.fields_of(table))
        return edits.with_table(form.document, key, edits.with_field(table, field, "tick"))

    note = (
        "A field is a part of what a result means, such as disrupted. After result = roll(…), "
        "a formula reads it as result.disrupted. Written as R#, it is the number after R; as DG, "
        "whether the cell has DG. With no fields, a cell is its number or its text."
    )
    adder = form.adder("Add a field", "add-field", add, f"fields.{len(own)}.name")
    return card("A result's fields", rows, tag("p.rx-note", note), key="results", aside=adder)


# Dice and decks

_WITH_COMMAS = "Write them with commas between, such as 2 hit, 1 flag, 3 miss."
_COUNT_FIRST = re.compile(r"(?P<count>\d{1,9}) ?(?:[x×] |×| )\s*(?P<face>\S.*)")
_COUNT_LAST = re.compile(r"(?P<face>\S.*?)(?: x| ?×) ?(?P<count>\d{1,9})")
_BEFORE_A_COUNT = re.compile(r"(?<![x×]) (?=\d+ (?:[x×] )?[^\W\d])")


def _kinds_of_face(text: str) -> Iterator[str]:
    """The text for each kind of face. Commas may be left out where the numbers show where they would go."""
    pieces = commas(" ".join(needed(text).split()))
    for piece in pieces:
        tokens = plain(piece).split()
        if len(tokens) > 2 and all(token.lstrip("+-").isdecimal() for token in tokens):
            yield from tokens
            continue
        parts = _BEFORE_A_COUNT.split(piece)
        has_no_commas = len(parts) > 1 or len(pieces) == 1
        for part in parts:
            counted = _COUNT_FIRST.fullmatch(part) or _COUNT_LAST.fullmatch(part)
            face = counted["face"] if counted else part
            if has_no_commas and " " in face:  # One face of two words, or two faces?
                raise InputError(_WITH_COMMAS)
            yield part


def _counted(text: str) -> Counter[str]:
    """`2 hit, flag`, or each written out as often as it comes."""
    counts: Counter[str] = Counter()
    for part in _kinds_of_face(text):
        face, times = part, 1
        if counted := _COUNT_FIRST.fullmatch(part) or _COUNT_LAST.fullmatch(part):
            face, times = counted["face"], int(counted["count"])
        counts[identifier(face) if face[0].isalpha() else plain(face).lstrip("+")] += times
    if not counts.total():
        raise InputError(_WITH_COMMAS)
    if counts.total() > MOST_CARDS:
        raise LimitError(f"This is past the limit of {MOST_CARDS:,}.")
    return counts


def _piece_row(form: Form, key: str, label: str, counts: Mapping[str, int]) -> Markup:
    document = form.document
    listed = ", ".join(face if times == 1 else f"{times} × {face}" for face, times in counts.items())

    def remove() -> Document:
        return document.but(dice=edits.without(document.dice, key), decks=edits.without(document.decks, key))

    faces = Setting("faces", label, _counted, size="wide")
    return entry_row(
        form.labelled(NAME, key, partial(renames.rename_component, document, key)),
        form.labelled(faces, listed, partial(renames.with_faces, document, key)),
        form.remover(remove),
    )


def _dice_card(form: Form) -> Markup:
    document = form.document
    rows = []
    for at, (key, faces) in enumerate(document.dice.items()):
        own = form.at(f"dice.{at}", f"die {key}", Piece(f"die {key}"))
        rows.append(_piece_row(own, key, "Faces", Counter(map(str, faces))))

    def add() -> Document:
        return document.but(
            dice={**document.dice, _free_key(document, "new_die"): ["hit"] * 2 + ["miss"] * 4}
        )

    note = "With words on its faces, throw(3, name).hit counts them. With numbers, roll(name) gives one."
    adder = form.adder("Add a die", "add-die", add, f"dice.{len(rows)}.name")
    return card("Dice", rows, tag("p.rx-note", note), key="dice", aside=adder)


def _decks_card(form: Form) -> Markup:
    document = form.document
    rows = []
    for at, (key, cards) in enumerate(document.decks.items()):
        rows.append(
            _piece_row(form.at(f"decks.{at}", f"deck {key}", Piece(f"deck {key}")), key, "Cards", cards)
        )

    def add() -> Document:
        return document.but(decks={**document.decks, _free_key(document, "new_deck"): {"hit": 2, "miss": 4}})

    note = "Or a cup of chits. draw(2, name).hit counts those drawn, with none put back."
    adder = form.adder("Add a deck", "add-deck", add, f"decks.{len(rows)}.name")
    return card("Decks", rows, tag("p.rx-note", note), key="decks", aside=adder)


# The tab


def _key_on_show(form: Form) -> str | None:
    keys = list(form.document.tables)
    if not keys:
        return None
    return keys[min(form.session.state(_Open).at, len(keys) - 1)]


def _picker(form: Form) -> Markup:
    document, shown = form.document, _key_on_show(form)

    def add(kind: str) -> Document:
        form.session.state(_Open).at = len(document.tables)
        return with_new_table(document, _free_key(document, "new_table"), kind)

    tables = [
        button(table.title or in_words(key), "open-table", key, aria_pressed=str(key == shown).lower())
        for key, table in document.tables.items()
    ]
    adders = [
        form.adder(f"Add {kind}", f"add-table.{at}", partial(add, kind), "table.name")
        for at, kind in enumerate(NEW_TABLES)
    ]
    paste = button("Paste a table…", "tab", "", form.session.own_key("paste"))
    return tag("aside.rx-card.rx-picker", tag("h3", "Tables"), tag("div", tables), tag("div", adders, paste))


def _forms(form: Form) -> Child:
    if not _applies(form.session):
        return None
    cards = []
    if key := _key_on_show(form):
        own = form.at("table", f"table {key}", Piece(f"table {key}"))
        cards = [_table_card(own, key), _fields_card(own, key)]
    pieces = tag("div.rx-bench.rx-even", _dice_card(form), _decks_card(form), data_key="pieces")
    return _picker(form), tag("div.rx-stack", cards, pieces)


def _tab(page: Page) -> Markup:
    session = page.session
    assert session.work.own
    forms = _forms(Form(session, session.work.own, _ACT))
    return join(state_line(session), tag("div.rx-sides", forms, data_key="tables"))


def _open_table(session: Session, action: Action) -> None:
    document = session.work.own
    if document and _applies(session) and action.name in document.tables:
        session.state(_Open).at = list(document.tables).index(action.name)
        session.show(session.own_key("tables"))


def _to_meanings(session: Session, action: Action) -> None:
    """Opens the form of the first table that has a result with no meaning."""
    document = session.work.own
    if not document or document.recipe:
        session.show(session.own_key("describe"))
        return
    session.show(session.own_key("tables"))
    for at, table in enumerate(document.tables.values()):
        if any(fields.get(UNKNOWN) for fields in table.results.values()):
            session.state(_Open).at = at
            return


def _applies(session: Session) -> bool:
    return bool(session.work.own and not session.work.own.recipe)


TABLES = Feature(
    key="tables",
    title="Tables",
    tab=_tab,
    applies=_applies,
    group=DESIGN,
    needs_game=False,
    actions={_ACT: partial(carry_out, _forms), "open-table": _open_table, "meanings": _to_meanings},
)
