"""TOML text as data. A few bytes can cost `tomllib` gigabytes, so their shape is checked first."""

import re
import tomllib
from itertools import accumulate
from typing import Any

from explorer.core.errors import InputError, LimitError
from explorer.files.source import as_text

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
