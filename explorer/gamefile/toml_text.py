"""Reading TOML: its data, and where in the text each piece of that is written."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from itertools import accumulate
from typing import Any, NamedTuple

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
_HARD_SPACE = "\N{NO-BREAK SPACE}"
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MOST_DEPTH}}}")
_LONG_NUMBER = re.compile(rf"\b\d[\dxoa-fA-F_]{{{MOST_DIGITS}}}")
# By how the parser's complaint starts, which is all that it tells of the kind of mistake.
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
    """A few bytes can cost `tomllib` gigabytes, so their shape is checked first."""
    shape = _STRING_OR_COMMENT.sub("s", text)
    if _LONG_KEY.search(shape):
        raise LimitError(f"A dotted key is past the limit of {MOST_DEPTH} parts.")
    if _LONG_NUMBER.search(shape):
        raise LimitError(f"A number is past the limit of {MOST_DIGITS} digits.")
    if sum(map(shape.count, ".=[{")) > MOST_KEYS or shape.count(",") > MOST_VALUES:
        raise LimitError(f"This is past the limit of {MOST_KEYS:,} keys and {MOST_VALUES:,} values.")
    runs = re.findall(r"([\[{]+)|([\]}]+)", shape)
    depths = accumulate(len(opening) - len(closing) for opening, closing in runs)
    if any(depth > MOST_DEPTH for depth in depths):
        raise LimitError(f"Brackets are left open, or nested past the limit of {MOST_DEPTH} deep.")


def plain_toml(content: bytes | str) -> str:
    """The TOML itself: with no byte order mark, no old Mac line ends, and no fence from a chat or forum."""
    text = re.sub(r"\r(?!\n)", "\n", as_text(content))
    if _HARD_SPACE in text:  # A web page puts these for spaces. In a string or a comment they stay.
        text = re.sub(
            f"(?s)({_STRING_OR_COMMENT.pattern})|{_HARD_SPACE}", lambda found: found[1] or " ", text
        )
    if fenced := re.fullmatch(r"(?s)```\w*+\s(.*)```", text.strip()):
        return f"\n{fenced[1]}"
    return text


def toml_data(content: bytes | str) -> dict[str, Any]:
    """The data in a TOML file. Strings and comments may hold anything, up to the size of a file."""
    text = plain_toml(content)
    _check_shape(text)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        cause = f"This is not a game file, or its TOML is damaged: {error}."
        raise InputError(cause + _advice(str(error), text)) from None


def _advice(complaint: str, text: str) -> str:
    """The usual cause of the parser's complaint, and the line that it stopped at."""
    advice = "".join(f" {words}" for start, words in _ADVICE.items() if complaint.startswith(start))
    place = re.search(r"at line (\d+), column", complaint)
    if not place:
        return advice
    line = text.split("\n")[int(place[1]) - 1].strip()
    if not line or not line.isprintable():
        return advice
    return f"{advice}\n    {line[:120]}"


def with_line_ends_of(model: str, text: str) -> str:
    """A text with the line ends that most lines of another have."""
    is_crlf = 2 * model.count("\r\n") > model.count("\n")
    return re.sub(r"\r?\n", "\r\n" if is_crlf else "\n", text)


def comments_in(text: str) -> list[str]:
    """Every comment, in order."""
    return [found.rstrip() for found in _STRING_OR_COMMENT.findall(text) if found.startswith("#")]


Path = tuple[str | int, ...]  # The keys and indices that lead to a value.


class Key(NamedTuple):
    """One part of a dotted key."""

    name: str
    start: int
    end: int


class Value(NamedTuple):
    """Where a value is written. An array or an inline table has `items`."""

    start: int
    end: int
    items: tuple[Item, ...] = ()


class Item(NamedTuple):
    """A value in brackets or braces. Only those in braces have `keys`."""

    start: int
    keys: tuple[Key, ...]
    value: Value


class Statement(NamedTuple):
    """A `key = value`, or with no value a `[header]`. It runs over whole lines."""

    path: Path
    section: Path  # Of the header that it stands under, or is.
    keys: tuple[Key, ...]
    value: Value | None
    start: int
    end: int

    def key_for(self, path: Path) -> Key | None:
        """The part of its key that names the end of a path, unless its header does that."""
        following = sum(isinstance(step, str) for step in self.path[len(path) :])
        if following >= len(self.keys):
            return None
        return self.keys[-1 - following]


_BLANK = re.compile(r"(?:[ \t\r\n,]++|#[^\n]*+)*+")
_KEY = re.compile(r"""[ \t]*+([\w-]++|"(?:[^"\\]++|\\.)*+"|'[^']*+')[ \t]*+(\.?)""")
_EQUALS = re.compile(r"=[ \t]*+")
_SCALAR = re.compile(rf"{_STRING_OR_COMMENT.pattern}|[^\s,\]}}#]++", re.DOTALL)
_REST_OF_LINE = re.compile(r"[^\n]*+\n?")


class _Scanner:
    """Steps through text that `tomllib` has accepted, which tells nothing of places itself."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self.text, self.at)
        if not found:
            raise InputError("This TOML cannot be followed.")
        self.at = found.end()
        return found

    def sees(self, sign: str) -> bool:
        return self.text.startswith(sign, self.at)

    def keys(self) -> tuple[Key, ...]:
        keys = []
        while True:
            found = self.take(_KEY)
            name = found[1]
            if name[0] in "\"'":
                name = tomllib.loads(f"key = {name}")["key"]
            keys.append(Key(name, *found.span(1)))
            if not found[2]:
                return tuple(keys)

    def pair(self) -> Item:
        start = self.at
        keys = self.keys()
        self.take(_EQUALS)
        return Item(start, keys, self.value())

    def value(self) -> Value:
        start = self.at
        closing = {"[": "]", "{": "}"}.get(self.text[start])
        if not closing:
            return Value(*self.take(_SCALAR).span())
        self.at += 1
        items = []
        self.take(_BLANK)
        while not self.sees(closing):
            if closing == "}":
                items.append(self.pair())
            else:
                items.append(Item(self.at, (), self.value()))
            self.take(_BLANK)
        self.at += 1
        return Value(start, self.at, tuple(items))


def _header_path(keys: tuple[Key, ...], lengths: Counter[Path], *, adds: bool) -> Path:
    """`lengths` counts the entries of each array of tables so far. A `[[header]]` adds one."""
    path: Path = ()
    for key in keys:
        path = (*path, key.name)
        if adds and key is keys[-1]:
            lengths[path] += 1
        if path in lengths:
            path = (*path, lengths[path] - 1)
    return path


def statements_in(text: str) -> list[Statement]:
    """The statements of some sound TOML, in order."""
    scanner = _Scanner(text)
    lengths: Counter[Path] = Counter()
    section: Path = ()
    statements = []
    while scanner.take(_BLANK).end() < len(text):
        start = text.rfind("\n", 0, scanner.at) + 1
        value = None
        if scanner.sees("["):
            adds = scanner.sees("[[")
            scanner.at += 1 + adds
            keys = scanner.keys()
            path = section = _header_path(keys, lengths, adds=adds)
        else:
            _, keys, value = scanner.pair()
            path = (*section, *(key.name for key in keys))
        end = scanner.take(_REST_OF_LINE).end()
        statements.append(Statement(path, section, keys, value, start, end))
    return statements
