"""How a game file's cells are read: as numbers and words, or as results with fields."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from fractions import Fraction
from typing import Any, NamedTuple

from explorer.gamefile.document import TableEntry
from explorer.language import kinds
from explorer.language.kinds import NUMBER, TEXT, TRUTH, WHOLE, Kind
from explorer.language.operations import as_number as as_number
from explorer.language.operations import bounded, shown, written
from explorer.model import notation
from explorer.model.errors import TableError, nearest
from explorer.model.notation import (
    TIMES_ONE,
    Cased,
    Fields,
    Spellings,
    agreed,
    folded,
    in_words,
    is_dash,
    is_no_effect,
    squeezed,
    twins,
    with_plain_signs,
    yes_or_no,
)
from explorer.model.table import Cell

PROHIBITED = "Prohibited"
_BETWEEN_CODES = " .,;()&+-"
# A sign or a point that is part of a number, or a plus that joins nothing. No code may leave one out.
_PART_OF_NUMBER = re.compile(r"- ?\d|(?<![^\W\d])\.\d|(?<=\d),\d|\+$")


class CellReader(NamedTuple):
    """`read` gives only values of `kind`, whatever is typed, so an edit needs no compiling."""

    read: Callable[[str], Any]
    kind: Kind


def _number(text: str) -> int | Fraction:
    if (number := as_number(text)) is None:
        raise TableError("Write a number such as 2, +1 or 1/2, a shift such as 2 left, or - for 0.")
    return number


def _cost(text: str) -> Fraction | str:
    points = notation.cost(text)
    return PROHIBITED if points is None else points


def _multiplier(text: str) -> int | Fraction:
    return TIMES_ONE if is_dash(text) else bounded(notation.multiplier(text))


NOTATIONS = {
    "number": CellReader(_number, NUMBER),
    "modifier": CellReader(notation.modifier, WHOLE),
    "count": CellReader(notation.count, WHOLE),
    "shift": CellReader(notation.shift, WHOLE),
    "multiplier": CellReader(_multiplier, NUMBER),
    "cost": CellReader(_cost, NUMBER | kinds.kind_of(PROHIBITED)),
    "text": CellReader(str, TEXT),
}


def _words(texts: Iterable[str], spellings: Spellings) -> CellReader:
    """Cells as text, each under its first spelling."""
    says_no = False in map(yes_or_no, texts)
    return CellReader(spellings.name, TEXT | kinds.kind_of(kinds.SAYS_NO) if says_no else TEXT)


def accepting(accepted: str | Sequence[str], texts: Iterable[str], spellings: Spellings) -> CellReader:
    """Cells in any of some notations, or among some words. `Impassable|P` is a word and another spelling."""
    listed = [accepted] if isinstance(accepted, str) else accepted
    readers = NOTATIONS | {"text": _words(texts, spellings)}
    notations = [readers[name] for name in listed if name in readers]
    ways = {way: word.split("|")[0] for word in listed if word not in readers for way in word.split("|")}
    cased = twins(ways)
    words = {squeezed(way) if way in cased else folded(way): word for way, word in ways.items()}
    if isinstance(accepted, str) and words:
        raise TableError(
            f"Cells are {', '.join(NOTATIONS)}, or a list of words.{nearest(accepted, NOTATIONS)}"
        )
    choices = ", ".join(dict.fromkeys(words.values()))

    def read(text: str) -> Any:
        for spelling in (squeezed(text), folded(text)):
            if spelling in words:
                return words[spelling]
        advice = ""
        for each in notations:
            try:
                return each.read(text)
            except TableError as error:
                advice = str(error)
        raise TableError(
            " ".join(filter(None, [advice, choices and f"{'Or w' if advice else 'W'}rite: {choices}."]))
        )

    return CellReader(
        read, kinds.either([*(each.kind for each in notations), *map(kinds.kind_of, words.values())])
    )


def as_printed(texts: Collection[str], table_texts: Iterable[str], spellings: Spellings) -> CellReader:
    """Numbers where they are numbers. Cells that are all numbers can be changed only to other numbers."""
    # Beside `1/-` or `2/1`, a cell such as `1/2` is two sides' results and not a half.
    paired = any(
        re.fullmatch(r"[\d-]*/[\d-]*", squeezed(text)) and not _is_fraction(text) for text in table_texts
    )
    words = _words(texts, spellings)

    def read(text: str) -> Any:
        number = None if paired and "/" in text else as_number(text)
        return words.read(text) if number is None else number

    numeric = not paired and all(as_number(text) is not None for text in texts)
    return NOTATIONS["number"] if numeric else CellReader(read, NUMBER | words.kind)


def _is_fraction(text: str) -> bool:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    return bool(found and int(found[1]) and int(found[2]) > 1 and Fraction(text).denominator == int(found[2]))


class _Pattern(NamedTuple):
    field: str
    code: str
    regex: re.Pattern[str]


class _Reading(NamedTuple):
    """What a table's codes and results make of some text."""

    fields: dict[str, Any]
    is_whole: bool  # Whether they account for all of it.
    is_cased: bool = False  # Whether it would mean something else in another letter case.
    is_foreign: bool = False  # Whether it holds more than their codes, numbers and punctuation.


class _Codes:
    """Reads a cell from left to right, taking at each point the longest code that fits."""

    def __init__(self, codes: Mapping[str, str | Sequence[str]]) -> None:
        listed = [
            (name, each)
            for name, ways in codes.items()
            for each in ([ways] if isinstance(ways, str) else ways)
        ]
        self.written = list(dict.fromkeys(each for _, each in listed))
        self.blank = {name: 0 if "#" in each else False for name, each in listed}
        self.fractions = {name: Fraction(1, 2) for name, each in listed if "#.#" in each}  # A sample of each.
        signed = r"([+-]\d{1,6}|0)" if "#" in self.written else r"([+-]?\d{1,6})"
        amount = r"(?<!-)\+?(\d{1,6}(?:\.\d{1,6}|/[1-9]\d{0,5})?)"
        numbers = {"±#": signed, "#": r"(\d{1,6})", "#.#": amount}

        def pattern(code: str) -> str:
            pieces = re.split(r"(#\.#|±#|#)", with_plain_signs(code).replace(" ", ""))
            if len(pieces) > 3:
                raise TableError(f"The code {code!r} has more than one #.")
            text = " ?".join(numbers.get(each) or " ?".join(map(re.escape, each)) for each in pieces if each)
            # `#/` leaves its stroke to `/#`.
            return (
                re.sub(r" \?/$", "(?= ?/)", text) if any(it.startswith("/") for it in self.written) else text
            )

        # A stroke parts the codes only where one of them says what stands on its side.
        has_stroke = any("/" in (code[0], code[-1]) for code in self.written)
        self._between = _BETWEEN_CODES + "/" if has_stroke else _BETWEEN_CODES
        self._twins = twins(self.written)
        self._exact = [_Pattern(name, code, re.compile(pattern(code))) for name, code in listed]
        self._loose = [
            _Pattern(name, code, re.compile(pattern(code), 0 if code in self._twins else re.IGNORECASE))
            for name, code in listed
        ]

    def read(self, text: str) -> _Reading:
        """Letter case counts only where it tells codes apart."""
        text = with_plain_signs(text)
        exact = self._scan(text, self._exact)
        if not exact.is_whole and is_no_effect(text):
            return _Reading(dict(self.blank), True)
        loose = self._scan(text, self._loose)
        if not exact.is_whole:
            return loose
        return exact._replace(is_cased=exact.is_cased or exact.fields != loose.fields)

    def _scan(self, text: str, patterns: list[_Pattern]) -> _Reading:
        fields = dict[str, Any](self.blank)
        is_whole, is_foreign, at = True, False, 0
        codes: list[str] = []
        while at < len(text):
            fits = [(pattern, found) for pattern in patterns if (found := pattern.regex.match(text, at))]
            end = max((found.end() for _, found in fits), default=at)
            if end == at:
                is_foreign |= text[at] not in self._between
                if is_foreign or _PART_OF_NUMBER.match(text, at):
                    is_whole = False
                at += 1
                continue
            longest = {pattern.field: (pattern.code, found) for pattern, found in fits if found.end() == end}
            for name, (_, found) in longest.items():
                fields[name] = bounded(fields[name] + Fraction(found[1])) if found.lastindex else True
            codes += {code for code, _ in longest.values()}
            at = end
        # Nothing says that two bare numbers, as in `1 (2)`, are to be added up.
        if codes.count("#") > 1 or codes.count("#.#") > 1:
            is_whole = False
        return _Reading(fields, is_whole, not self._twins.isdisjoint(codes), is_foreign)


def _meaning(value: Any) -> Any:
    return bounded(Fraction(str(value))) if isinstance(value, float) else value


class Results:
    """Cells with fields, from a table's `results`, `codes` and `sides`."""

    def __init__(self, entry: TableEntry, printed: Sequence[str], declared: Iterable[str]) -> None:
        """Letter case counts in any twins among the table's results, or among the `declared` texts."""
        self._entry, self._codes = entry, _Codes(entry.codes)
        listed = set(map(folded, entry.results))
        unlisted = [text for text in declared if folded(text) not in listed]
        self._spellings = Spellings([*entry.results, *printed], [*entry.results, *unlisted])
        self._known: dict[str, Any] = {}
        self._blank: dict[str, Any] = dict.fromkeys(entry.marks, False)
        sided = dict(self._codes.blank)
        for fields in entry.results.values():
            for name, value in fields.items():
                if isinstance(value, dict) != (name in entry.sides):
                    raise TableError(
                        f"The field {name} holds one value; only a side holds fields of its own."
                    )
                inner = value.items() if isinstance(value, dict) else [(name, value)]
                blank = sided if isinstance(value, dict) else self._blank
                blank |= {each: False if isinstance(it, bool) else 0 for each, it in inner}
        self._sided = sided
        self._blank |= {side: Fields("-", sided) for side in entry.sides} if entry.sides else sided
        # An edit may repeat what the print holds, though no code reads it.
        self._printed = set(map(folded, printed))
        self._cased_names: dict[str, str] = {}
        self._numbers = not (entry.codes or entry.sides) and any(
            self._is_unlisted(text) and as_number(text) is not None for text in printed
        )
        widest = (
            dict.fromkeys(entry.sides, Fields("", sided | self._codes.fractions)) or self._codes.fractions
        )
        samples = [Fields("", self._blank), Fields("", self._blank | widest), *map(self.read, entry.results)]
        self.kind = kinds.with_fields(_widened(samples)) | (NUMBER if self._numbers else kinds.NOTHING)

    def _listed(self, text: str) -> str | None:
        """The one of the table's `results` that a text is."""
        for name in (text, self._spellings.name(text)):
            if name in self._entry.results:
                return name
        return None

    def _by_codes(self, text: str) -> _Reading:
        entry, fields = self._entry, dict(self._blank)
        if not entry.codes:
            return _Reading(fields, True)
        if not entry.sides:
            reading = self._codes.read(text)
            return reading._replace(fields=fields | reading.fields)
        parts = [part.strip() for part in text.split("/")]
        is_whole = len(parts) == len(entry.sides) or is_no_effect(text)
        is_cased, is_foreign = False, not is_whole
        for side, part in zip(entry.sides, parts, strict=False):
            reading = self._codes.read(part)
            fields[side] = Fields(Cased(part) if reading.is_cased else part, self._sided | reading.fields)
            is_whole &= reading.is_whole
            is_cased |= reading.is_cased
            is_foreign |= reading.is_foreign
        return _Reading(fields, is_whole, is_cased, is_foreign)

    def read(self, text: str) -> Any:
        """All spellings of a result give the very same value, so that their chances are counted together."""
        if text not in self._known:
            if len(self._known) > 4096:
                self._known.clear()
            value = self._fresh(text)
            if isinstance(value, Fields):
                value = self._known.setdefault(value.text, value)
            self._known[text] = value
        return self._known[text]

    def _is_unlisted(self, text: str) -> bool:
        if self._entry.codes or not self._entry.results:
            return False
        return self._listed(text) is None and not is_no_effect(text)

    def _name(self, text: str, reading: _Reading) -> str:
        if reading.is_cased:
            return self._cased_names.setdefault(squeezed(text), Cased(text))
        name = self._spellings.name(text)
        # `DR` and `Dr` are two results if the codes read them differently.
        if name != text and self._listed(name) is None and self._by_codes(name).fields != reading.fields:
            return text
        return name

    def _result(self, code: str) -> Fields:
        reading = self._by_codes(code)
        fields = reading.fields
        for name, value in self._entry.results[code].items():
            if isinstance(value, dict):
                value = Fields(  # type: ignore
                    code, fields[name] | {part: _meaning(amount) for part, amount in value.items()}
                )
            fields[name] = _meaning(value)
        is_cased = reading.is_cased or isinstance(self._spellings.name(code), Cased)
        return Fields(Cased(code) if is_cased else str(code), fields)

    def _fresh(self, text: str) -> Any:
        entry, reading = self._entry, self._by_codes(text)
        code = self._listed(text)
        is_other_case = code is not None and reading.is_cased and squeezed(code) != squeezed(text)
        if code is not None and not is_other_case:
            return self._result(code)
        if self._is_unlisted(text):
            if self._numbers and as_number(text) is not None:
                return _number(text)
            known = ", ".join(list(filter(None, entry.results))[:12])
            raise TableError(f"It is not among this table's results ({known}).{nearest(text, entry.results)}")
        if reading.is_whole:
            return Fields(self._name(text, reading), reading.fields)
        # A stored variant or link may hold an edit such as `1.5` under `#`, and must open.
        if folded(text) in self._printed or not reading.is_foreign:
            return Fields(self._spellings.name(text), self._blank | {"unknown": True})
        sides = f"{' / '.join(entry.sides)}, each with " if entry.sides else ""
        raise TableError(f"Write {sides}any of {', '.join(self._codes.written)}, or -. A # is a number.")


def _widened(samples: Sequence[Fields]) -> dict[str, Kind]:
    """The kind of each field, over all that some results give it."""
    widened = {}
    for name, first in samples[0].items():
        values = [each[name] for each in samples]
        # Where every result gives a field, the 0 that stands for one left out still comes with `-`.
        kind = (
            kinds.with_fields(_widened(values))  # type: ignore
            if isinstance(first, Fields)
            else kinds.either(map(kinds.kind_of, values))
        )
        widened[name] = kind - TRUTH | WHOLE if kind & TRUTH and kind != TRUTH else kind
    return widened


def explained(says: str | Mapping[str, str], sides: Sequence[str], value: object) -> str:
    """A cell in words. In `says`, `#` stands for the value and `±#` for the value with its sign."""

    def worded(words: str, value: object) -> str:
        return agreed(words.replace("±#", written(value, signed=True)).replace("#", shown(value)))

    def parts(fields: Mapping[str, Any]) -> list[str]:
        if isinstance(says, Mapping):
            return [worded(words, fields[name]) for name, words in says.items() if fields.get(name)]
        named = ((shown(name), it) for name, it in fields.items() if it and name not in sides)
        return [name if it is True else f"{name} {shown(it)}" for name, it in named]

    if isinstance(value, Fields) and value.get("unknown"):
        return "This has no meaning yet."
    if not isinstance(value, Fields):
        return worded(says, value) if says and isinstance(says, str) else shown(value)
    sentences = [f"{in_words(side)}: {', '.join(parts(value[side])) or 'no effect'}" for side in sides]  # type: ignore
    own = ", ".join(parts(value))
    return " ".join(f"{each[0].upper()}{each[1:]}." for each in [*sentences, own] if each) or "No effect."


Line = Sequence[str]  # A row or a column of cells.

_TIMES = ("×", "x", "X")
_ADDED = re.compile(r"^[-+–—−]|left|right", re.IGNORECASE)


class _Mix(IntEnum):
    """What a line's multipliers stand beside."""

    NOTHING = 0
    PLAIN_NUMBERS = 1
    MODIFIERS = 2


def _numbers(line: Line) -> list[str]:
    return [text for text in line if not is_dash(text) and as_number(text) is not None]


def _multiplies(line: Line) -> bool:
    return any(text.startswith(_TIMES) for text in _numbers(line))


def _mix(line: Line) -> _Mix:
    others = [text for text in _numbers(line) if not text.startswith(_TIMES)]
    if not others or not _multiplies(line):
        return _Mix.NOTHING
    if any(map(_ADDED.search, others)):
        return _Mix.MODIFIERS
    return _Mix.PLAIN_NUMBERS


def _disorder(lines: Sequence[Line]) -> tuple[_Mix, int]:
    """How badly these lines do as the chart's effects, each of which has some cells, all of one kind."""
    empty = sum(all(map(is_dash, line)) for line in lines)
    return max(map(_mix, lines)), empty


def dash_reader(rows: Sequence[Line], *, rolled: bool) -> Callable[[object, Cell, str], object] | None:
    """What gives each cell its value, given where it stands; None for a table with no multipliers."""
    texts = list({text for row in rows for text in row})
    if not _multiplies(texts):
        return None
    all_multiply = _mix(texts) == _Mix.NOTHING
    if rolled:
        # Among the results of a roll, `X2` may be a code, and a dash is no effect.
        has_codes = any(as_number(text) is None or text.startswith("X") for text in texts)
        if has_codes or not all_multiply:
            return None
    columns = list(zip(*rows, strict=True))
    by_row = _disorder(rows) < _disorder(columns)
    lines = rows if by_row else columns
    multiplies = [all_multiply or _multiplies(line) for line in lines]
    mixes = list(map(_mix, lines))

    def read(value: object, cell: Cell, text: str) -> object:
        line = cell[0] if by_row else cell[1]
        if not (is_dash(text) and multiplies[line]):
            return value
        if mixes[line] == _Mix.MODIFIERS:
            raise TableError("Beside both multipliers and modifiers it could be either. Write ×1 or 0.")
        return TIMES_ONE

    return read
