"""A file's data as a document, and back. Only this module knows the formats and their three layouts.

A game of formulas is written as its document is. A plain table writes its recipe in place of the formulas,
and a variant writes only how it differs from the built-in game.
"""

import re
from collections.abc import Mapping

from pydantic import Field

from explorer.gamefile.document import (
    Chart,
    Document,
    InputEntry,
    Meaning,
    Name,
    Prose,
    Recipe,
    Setting,
    Situations,
    Targets,
    Text,
    Version,
)
from explorer.gamefile.edits import with_cells, with_situations, without
from explorer.gamefile.recipe.tables import completed
from explorer.gamefile.recipe.translation import PROCEDURE, plain_document
from explorer.gamefile.schema import Schema
from explorer.gamefile.shipped import built_in, own_situations, printed_document, with_rulings
from explorer.model.errors import InputError, unknown
from explorer.model.table import Cell

FORMAT = 2

Data = dict[str, object]


class _PlainTable(Recipe):
    title: Name = "My game"
    summary: Prose = ""
    situations: dict[str, Situations] = Field(default_factory=dict)
    targets: dict[Name, Targets] = Field(default_factory=dict)
    versions: tuple[Version, ...] = ()


class _Edit(Schema):
    table: str
    row: str
    column: str
    text: Text


class _Variant(Schema):
    variant_of: str
    title: Text = ""
    edits: tuple[_Edit, ...] = ()
    rulings: dict[str, dict[str, Setting]] = Field(default_factory=dict)
    situations: dict[str, Situations] = Field(default_factory=dict)
    targets: dict[Name, Targets] = Field(default_factory=dict)
    versions: tuple[Version, ...] = ()


def is_game_file(text: str) -> bool:
    """Whether some text says that it is a game file in a known format, whatever else is wrong with it."""
    return bool(re.search(rf"(?m)^\s*format *= *[1-{FORMAT}]\b", text))


def document_from(data: Mapping[str, object]) -> Document:
    """The document in a file's data, of any format and layout."""
    version = data.get("format")
    if isinstance(version, str):
        raise InputError(f"The format is a number, with no quotes: format = {FORMAT}")
    if type(version) is not int or version < 1:
        raise InputError(f"A game file starts with the line: format = {FORMAT}")
    if version > FORMAT:
        raise InputError(
            f"This game file is in format {version}, and this version of Rule Explorer reads format "
            f"{FORMAT}. Upgrade Rule Explorer to open it."
        )
    settings = without(data, "format")
    if "variant_of" in data:
        return _from_variant(_Variant.checked(settings))
    # A plain table lists its tables, and formulas name theirs.
    lists_tables = isinstance(data.get("tables"), list) and "procedures" not in data
    if version == 1 or lists_tables:
        return _from_plain_table(_PlainTable.checked(settings), version)
    return Document.checked(settings)


def _from_plain_table(file: _PlainTable, version: int) -> Document:
    for key in file.situations.keys() - {PROCEDURE}:
        raise unknown(f"{file.title} procedure", key, [PROCEDURE])
    recipe = Recipe(rules=file.rules, tables=file.tables, modifiers=file.modifiers, tailored=file.tailored)
    if version == 1:  # It has no way to say that a code has no meaning.
        spare = [code for targets in file.targets.values() for code in targets.results]
        recipe = completed(recipe, spare, unfamiliar=Meaning(suggested=True))
    document = plain_document(
        recipe, file.title, summary=file.summary, targets=file.targets, versions=file.versions
    )
    return with_situations(document, PROCEDURE, file.situations.get(PROCEDURE, {}))


def _from_variant(file: _Variant) -> Document:
    printed = built_in(file.variant_of)
    edits: dict[str, dict[Cell, str]] = {}
    for edit in file.edits:
        cell = printed.table(edit.table).find(edit.row, edit.column)
        printed.check_edit(edit.table, cell, edit.text)
        edits.setdefault(edit.table, {})[cell] = edit.text
    document = with_cells(printed_document(file.variant_of), edits)
    for key, rulings in file.rulings.items():
        document = with_rulings(document, key, rulings)
    for key, situations in file.situations.items():
        form = printed.procedure(key).inputs
        for values in situations.values():
            form.read(values)  # A variant has no forms in which to put a mistake right.
        document = with_situations(document, key, situations)
    return document.but(title=file.title or printed.title, targets=file.targets, versions=file.versions)


def data_of(document: Document) -> Data:
    """What a file says of a document, leaving out every default."""
    if document.variant_of:
        settings = _dumped(_variant(document))
    elif document.recipe:
        settings = _plain_table(document, document.recipe)
    else:
        settings = {"title": document.title, **_dumped(document)}
    return {"format": FORMAT, **settings}


def layout_of(document: Document) -> str:
    """A name for the layout that a document is written in."""
    if document.variant_of:
        return "variant"
    if document.recipe:
        return "plain table"
    return "formulas"


def _dumped(record: Schema, *settings: str) -> Data:
    return record.model_dump(mode="json", exclude_defaults=True, by_alias=True, include=set(settings) or None)


def in_order_of(data: Data, written: Data) -> Data:
    """A variant's data, with its edits in the order that a file has them, and any others last."""
    edits, listed = data.get("edits"), written.get("edits")
    if not isinstance(edits, list) or not isinstance(listed, list):
        return data
    places = {_place(edit): at for at, edit in enumerate(listed)}
    return {**data, "edits": sorted(edits, key=lambda edit: places.get(_place(edit), len(listed)))}


def _place(edit: Data) -> tuple[str, ...]:
    return tuple(str(edit[part]) for part in ("table", "row", "column"))


def _chart(chart: Chart) -> Data:
    """Its results are sorted, so that no edit of a cell moves their lines."""
    return _dumped(chart.model_copy(update={"results": dict(sorted(chart.results.items()))}))


def _plain_table(document: Document, recipe: Recipe) -> Data:
    data = {
        "title": document.title,
        **_dumped(document, "summary"),
        **_dumped(recipe, "tailored"),
        "rules": {"columns": recipe.rules.columns, **_dumped(recipe.rules)},
        "tables": [_chart(chart) for chart in recipe.tables],
        **_dumped(recipe, "modifiers"),
    }
    if situations := document.procedures[PROCEDURE].situations:
        data["situations"] = {PROCEDURE: situations}
    return {**data, **_dumped(document, "targets", "versions")}


def _variant(document: Document) -> _Variant:
    printed = built_in(document.variant_of)
    edits = []
    for key, cells in printed.edits_to(document).items():
        table = printed.tables[key]
        for (row, column), text in cells.items():
            edits.append(
                {"table": key, "row": table.rows[row], "column": table.columns[column], "text": text}
            )
    rulings: dict[str, dict[str, object]] = {}
    situations = {}
    for key, procedure in printed_document(document.variant_of).procedures.items():
        for name, entry in document.procedures[key].inputs.items():
            if isinstance(entry, InputEntry) and entry != procedure.inputs[name]:
                rulings.setdefault(key, {})[name] = entry.default
        if own := own_situations(document, key):
            situations[key] = own
    settings = {
        "variant_of": document.variant_of,
        "edits": edits,
        "rulings": rulings,
        "situations": situations,
    }
    if document.title != printed.title:
        settings["title"] = document.title
    return _Variant.checked({**settings, "targets": document.targets, "versions": document.versions})
