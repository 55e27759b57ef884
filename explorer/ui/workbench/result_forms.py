"""The forms for what a table's results mean: their fields, and each code's value of each."""

from functools import partial
from typing import Any

from markupsafe import Markup

from explorer.core.notation import in_words, plain
from explorer.core.text import folded
from explorer.rules.cells import as_number
from explorer.ui.html import Child, card, tag
from explorer.ui.workbench import mentions, renaming
from explorer.ui.workbench.fields import labelled
from explorer.ui.workbench.forms import FormPart, Setting, commas, entry_row, form_table, free, name, tick
from explorer.ui.workbench.spelling import Data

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
