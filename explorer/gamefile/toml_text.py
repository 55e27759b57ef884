"""TOML text as data. A few bytes can cost `tomllib` gigabytes, so their shape is checked first."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from itertools import accumulate, dropwhile, takewhile, zip_longest
from typing import Any

import tomlkit

from explorer.gamefile.disk import as_text
from explorer.model.errors import InputError, LimitError

MOST_DEPTH = 10
MOST_DIGITS = 30
MOST_KEYS = 60_000
MOST_VALUES = 200_000

# Closing quotes are optional, so that an unclosed string is passed once. The parser stops there anyway.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MOST_DEPTH}}}")
_LONG_NUMBER = re.compile(rf"\b\d[\dxoa-fA-F_]{{{MOST_DIGITS}}}")
_ADVICE = {
    "Invalid value": "Text goes in straight quotes, and true and false are in small letters.",
    "Unclosed array": "A comma is missing before this, or a closing ].",
    "Unclosed inline table": "Settings in { } stay on one line, with commas between them.",
    "Invalid initial character for a key": "Settings in { } stay on one line, with no comma at the end.",
    "Cannot overwrite": "This is given twice.",
    "Cannot declare": "This is given twice.",
    "Expected '=' after a key": 'A name with spaces goes in quotes, and rules and grids between """ and """.',
}


def _check_shape(text: str) -> None:
    shape = _STRING_OR_COMMENT.sub("s", text)
    if _LONG_KEY.search(shape):
        raise LimitError(f"A dotted key is past the limit of {MOST_DEPTH} parts.")
    if _LONG_NUMBER.search(shape):
        raise LimitError(f"A number is past the limit of {MOST_DIGITS} digits.")
    if sum(map(shape.count, ".=[{")) > MOST_KEYS or shape.count(",") > MOST_VALUES:
        raise LimitError(f"This is past the limit of {MOST_KEYS:,} keys and {MOST_VALUES:,} values.")
    steps = (len(run) if run[0] in "[{" else -len(run) for run in re.findall(r"[\[{]+|[\]}]+", shape))
    if any(depth > MOST_DEPTH for depth in accumulate(steps)):
        raise LimitError(f"Brackets are left open, or nested past the limit of {MOST_DEPTH} deep.")


def toml_data(content: bytes | str) -> dict[str, Any]:
    """The data in a TOML file. Strings and comments may hold anything, up to the size of a file."""
    text = re.sub(r"\r(?!\n)", "\n", as_text(content))
    if fenced := re.fullmatch(r"(?s)```\w*+\s(.*)```", text.strip()):  # As copied from a chat or a forum.
        text = f"\n{fenced[1]}"
    _check_shape(text)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        cause = f"This is not a game file, or its TOML is damaged: {error}."
        raise InputError(cause + _advice(str(error), text)) from None


def _advice(fault: str, text: str) -> str:
    """The usual cause of the parser's complaint, and the line that it stopped at."""
    advice = next((f" {words}" for start, words in _ADVICE.items() if fault.startswith(start)), "")
    at = re.search(r"at line (\d+), column", fault)
    line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
    return f"{advice}\n    {line[:120]}" if line and line.isprintable() else advice


_LONGEST_LINE = 110
_ORDERED = ("inputs", "steps", "options", "outcomes", "situations", "results", "rulings")


def fresh_text(data: dict[str, Any]) -> str:
    if "procedures" not in data:
        return laid_out(data)
    plans = _plans(data)
    return tomlkit.dumps(_section(data, 0) | plans)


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
