"""Lays a game file out so that a person can read it."""

from collections.abc import Mapping, Sequence
from itertools import dropwhile, takewhile, zip_longest
from typing import Any

import tomlkit

from explorer.rules.document import Document

_LONGEST_LINE = 110
_ORDERED = ("inputs", "steps", "options", "outcomes", "situations", "results", "rulings")


def document_text(document: Document, version: int) -> str:
    data = document.model_dump(mode="json", exclude_defaults=True, by_alias=True)
    plans = _plans(data)
    return tomlkit.dumps(_section({"format": version, "title": document.title, **data}, 0) | plans)


def _plans(data: dict[str, Any]) -> dict[str, Any]:
    """Takes out the targets and versions, which go at the end of a file."""
    targets, versions = data.pop("targets", {}), data.pop("versions", [])
    plans = {"targets": _section(targets, 1), "versions": [_section(each, 1) for each in versions]}
    return {key: each for key, each in plans.items() if each}


def _section(data: Mapping[str, Any], depth: int, ordered: bool = False) -> dict[str, Any]:
    """Rules and grids as blocks of lines, and each short entry deep in the file on one line."""
    items: dict[str, Any] = {}
    long = [
        key
        for key, it in data.items()
        if isinstance(it, dict) and (depth < 3 or len(str(it)) > _LONGEST_LINE)
    ]
    if ordered:
        # TOML puts sections after lines, so only a last run of entries can be sections and keep its place.
        last_run = list(takewhile(lambda key: isinstance(data[key], dict), reversed(list(data))))[::-1]
        long = list(dropwhile(lambda key: key not in long, last_run))
    for key, value in data.items():
        if key in long:
            items[key] = _section(value, depth + 1, key in _ORDERED)
        elif isinstance(value, str) and "\n" in value and "\r" not in value:
            items[key] = tomlkit.value(
                '"""\n'
                + tomlkit.string(value, multiline=True)
                .as_string()[3:]
                .removeprefix("\n" * (value[0] != "\n"))
            )
        else:
            items[key] = _inline(value)
            if isinstance(value, list) and len(str(value)) > _LONGEST_LINE:
                items[key].multiline(True)
    return items


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(each) for key, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value


def laid_out(data: Mapping[str, Any]) -> str:
    """TOML with each table's columns lined up, and each result's meaning on one line."""
    data, tables = dict(data), []
    plans = _plans(data)
    for chart in data.get("tables", ()):
        widths = [
            max(map(len, column)) for column in zip_longest(*chart["headings"], *chart["rows"], fillvalue="")
        ]
        results = {code: tomlkit.inline_table() for code in chart["results"]}
        for code, line in results.items():
            line.update(chart["results"][code])
        grids = {part: _grid(chart[part], widths) for part in ("headings", "rows")}
        tables.append({**chart, **grids, "results": results})
    return tomlkit.dumps(({**data, "tables": tables} if tables else data) | plans)


def _grid(rows: Sequence[Sequence[str]], widths: Sequence[int]) -> tomlkit.items.Array:
    lines = [
        "".join(
            f"{tomlkit.string(cell).as_string()},".ljust(min(width, 20) + 4)
            for cell, width in zip(row, widths, strict=False)
        ).rstrip(", ")
        for row in rows
    ]
    return tomlkit.array("[\n" + "".join(f"  [{line}],\n" for line in lines) + "]")
