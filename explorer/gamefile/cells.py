"""How a game file's cells are read: as numbers and words, or as results with fields."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import partial
from math import gcd
from typing import NamedTuple, cast

from explorer.gamefile.document import TableEntry
from explorer.language import kinds
from explorer.language.kinds import NUMBER, TEXT, TRUTH, WHOLE, Kind
from explorer.language.operations import as_number, bounded, shown, written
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

ByPlace = Callable[[object, Cell, str], object]  # Gives a cell its value, from what it reads as and its text.

PROHIBITED = "Prohibited"
MOST_CACHED_RESULTS = 4096

_BETWEEN_CODES = " .,;()&+-"
# A sign or a point that is part of a number, or a plus that joins nothing. No code may leave one out.
_PART_OF_NUMBER = re.compile(r"- ?\d|(?<![^\W\d])\.\d|(?<=\d),\d|\+$")


class CellReader(NamedTuple):
    """`read` gives only values of `kind`, whatever is typed, so an edit needs no compiling."""

    read: Callable[[str], object]
    kind: Kind


def _number(text: str) -> int | Fraction:
    if (number := as_number(text)) is None:
        raise TableError("Write a number such as 2, +1 or 1/2, a shift such as 2 left, or - for 0.")
    return number


def _cost(text: str) -> Fraction | str:
    points = notation.cost(text)
    return PROHIBITED if points is None else points


def _multiplier(text: str) -> int | Fraction:
    if is_dash(text):
        return TIMES_ONE
    return bounded(notation.multiplier(text))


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
    if False in map(yes_or_no, texts):
        return CellReader(spellings.name, TEXT | kinds.kind_of(kinds.SAYS_NO))
    return CellReader(spellings.name, TEXT)


def _words_by_spelling(listed: Iterable[str]) -> dict[str, str]:
    """The word that each spelling stands for. `Impassable|P` is a word and another spelling of it."""
    words = {}
    for entry in listed:
        spellings = entry.split("|")
        words.update(dict.fromkeys(spellings, spellings[0]))
    cased = twins(words)
    return {squeezed(text) if text in cased else folded(text): word for text, word in words.items()}


def _read_accepted(words: Mapping[str, str], notations: Sequence[CellReader], text: str) -> object:
    for spelling in (squeezed(text), folded(text)):
        if spelling in words:
            return words[spelling]
    advice = ""
    for reader in notations:
        try:
            return reader.read(text)
        except TableError as error:
            advice = str(error)
    choices = ", ".join(dict.fromkeys(words.values()))
    if advice and choices:
        raise TableError(f"{advice} Or write: {choices}.")
    raise TableError(advice or f"Write: {choices}.")


def accepting(accepted: str | Sequence[str], texts: Iterable[str], spellings: Spellings) -> CellReader:
    """Cells in any of some notations, or among some words."""
    if isinstance(accepted, str):
        if accepted not in NOTATIONS:
            advice = nearest(accepted, NOTATIONS)
            raise TableError(f"Cells are {', '.join(NOTATIONS)}, or a list of words.{advice}")
        accepted = [accepted]
    readers = NOTATIONS | {"text": _words(texts, spellings)}
    notations = [readers[name] for name in accepted if name in readers]
    words = _words_by_spelling(word for word in accepted if word not in readers)
    possible = [reader.kind for reader in notations]
    possible += map(kinds.kind_of, words.values())
    return CellReader(partial(_read_accepted, words, notations), kinds.either(possible))


def as_printed(texts: Collection[str], table_texts: Iterable[str], spellings: Spellings) -> CellReader:
    """Numbers where they are numbers. Cells that are all numbers can be changed only to other numbers."""
    # Beside `1/-` or `2/1`, a cell such as `1/2` is two sides' results and not a half.
    has_pairs = any(map(_is_pair, table_texts))
    if not has_pairs and all(as_number(text) is not None for text in texts):
        return NOTATIONS["number"]
    words = _words(texts, spellings)

    def read(text: str) -> object:
        number = as_number(text)
        if number is None or (has_pairs and "/" in text):
            return words.read(text)
        return number

    return CellReader(read, NUMBER | words.kind)


def _is_pair(text: str) -> bool:
    return bool(re.fullmatch(r"[\d-]*/[\d-]*", squeezed(text))) and not _is_fraction(text)


def _is_fraction(text: str) -> bool:
    """Whether a text is a fraction as anyone would write one: in its lowest terms, and not a whole number."""
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    if not found:
        return False
    over, under = map(int, found.groups())
    return over > 0 and under > 1 and gcd(over, under) == 1


class _Pattern(NamedTuple):
    """One way to write a field."""

    field: str
    code: str
    regex: re.Pattern[str]


class _Reading(NamedTuple):
    """What a table's codes and results make of some text."""

    fields: dict[str, object]
    is_whole: bool  # Whether they account for all of it.
    is_cased: bool = False  # Whether it would mean something else in another letter case.
    is_foreign: bool = False  # Whether it holds more than their codes, numbers and punctuation.


def _code_regex(code: str, all_codes: Collection[str]) -> str:
    """What matches a code, with any spacing. `#` is a count, `±#` is signed, and `#.#` may be a fraction."""
    numbers = {
        "#": r"(\d{1,6})",
        "±#": r"([+-]\d{1,6}|0)" if "#" in all_codes else r"([+-]?\d{1,6})",
        "#.#": r"(?<!-)\+?(\d{1,6}(?:\.\d{1,6}|/[1-9]\d{0,5})?)",
    }
    pieces = re.split(r"(#\.#|±#|#)", with_plain_signs(code).replace(" ", ""))
    if len(pieces) > 3:
        raise TableError(f"The code {code!r} has more than one #.")
    parts = []
    for piece in pieces:
        if piece in numbers:
            parts.append(numbers[piece])
        else:
            parts += map(re.escape, piece)
    regex = " ?".join(parts)
    if regex.endswith(" ?/") and any(other.startswith("/") for other in all_codes):
        return regex.removesuffix(" ?/") + "(?= ?/)"  # `#/` leaves its stroke to `/#`.
    return regex


class _Codes:
    """Reads a cell from left to right, taking at each point the longest code that fits."""

    def __init__(self, codes: Mapping[str, str | Sequence[str]]) -> None:
        listed: list[tuple[str, str]] = []  # Each field, with each of its codes.
        for field, given in codes.items():
            ways = [given] if isinstance(given, str) else given
            listed += [(field, code) for code in ways]
        self.written = list(dict.fromkeys(code for _, code in listed))
        self.blank: dict[str, int | Fraction] = {field: 0 if "#" in code else False for field, code in listed}
        # A sample for each field that may hold a fraction.
        self.fractions = {field: Fraction(1, 2) for field, code in listed if "#.#" in code}

        # A stroke parts the codes only where one of them says what stands on its side.
        self._between = _BETWEEN_CODES
        if any("/" in (code[0], code[-1]) for code in self.written):
            self._between += "/"
        self._twins = twins(self.written)
        self._exact = []
        self._loose = []  # In any letter case, but for twins.
        for field, code in listed:
            regex = _code_regex(code, self.written)
            flags = re.NOFLAG if code in self._twins else re.IGNORECASE
            self._exact.append(_Pattern(field, code, re.compile(regex)))
            self._loose.append(_Pattern(field, code, re.compile(regex, flags)))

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
        fields = dict(self.blank)
        codes: list[str] = []
        is_whole = True
        is_foreign = False
        position = 0
        while position < len(text):
            fits = [
                (pattern, found) for pattern in patterns if (found := pattern.regex.match(text, position))
            ]
            end = max((found.end() for _, found in fits), default=position)
            if end == position:
                is_foreign |= text[position] not in self._between
                if is_foreign or _PART_OF_NUMBER.match(text, position):
                    is_whole = False
                position += 1
                continue
            # One code may set several fields, as `EX` does a loss for each side.
            longest = {pattern.field: (pattern.code, found) for pattern, found in fits if found.end() == end}
            for field, (_, found) in longest.items():
                if found.lastindex:
                    fields[field] = bounded(fields[field] + Fraction(found[1]))
                else:
                    fields[field] = True
            codes += {code for code, _ in longest.values()}
            position = end
        # Nothing says that two bare numbers, as in `1 (2)`, are to be added up.
        if codes.count("#") > 1 or codes.count("#.#") > 1:
            is_whole = False
        is_cased = not self._twins.isdisjoint(codes)
        return _Reading(dict(fields), is_whole, is_cased, is_foreign)


def _exact(value: object) -> object:
    """A file's decimal as a fraction."""
    if isinstance(value, float):
        return bounded(Fraction(str(value)))
    return value


def _blank_like(value: object) -> object:
    return False if isinstance(value, bool) else 0


def _blank_fields(entry: TableEntry, codes: _Codes) -> tuple[dict[str, object], dict[str, object]]:
    """Every field of a result with no effect; and every field of one side's part of it."""
    whole: dict[str, object] = dict.fromkeys(entry.marks, False)
    part: dict[str, object] = dict(codes.blank)
    for result in entry.results.values():
        for name, value in result.items():
            if isinstance(value, dict) != (name in entry.sides):
                raise TableError(f"The field {name} holds one value; only a side holds fields of its own.")
            if isinstance(value, dict):
                part |= {field: _blank_like(amount) for field, amount in value.items()}
            else:
                whole[name] = _blank_like(value)
    if entry.sides:
        whole |= {side: Fields("-", part) for side in entry.sides}
    else:
        whole |= part
    return whole, part


class Results:
    """Cells with fields, from a table's `results`, `codes` and `sides`."""

    def __init__(self, entry: TableEntry, printed: Sequence[str], declared: Iterable[str]) -> None:
        """Letter case counts in any twins among the table's results, or among the `declared` texts."""
        self._entry = entry
        self._codes = _Codes(entry.codes)
        self._blank, self._blank_part = _blank_fields(entry, self._codes)
        listed = set(map(folded, entry.results))
        unlisted = [text for text in declared if folded(text) not in listed]
        self._spellings = Spellings([*entry.results, *printed], [*entry.results, *unlisted])
        # An edit may repeat what the print holds, though no code reads it.
        self._printed = set(map(folded, printed))
        self._values: dict[str, object] = {}
        self._cased_names: dict[str, str] = {}
        self._has_plain_numbers = not (entry.codes or entry.sides) and any(
            self._is_unlisted(text) and as_number(text) is not None for text in printed
        )
        self.kind = self._kind()

    def _kind(self) -> Kind:
        """What any cell may hold, whatever is typed into it."""
        with_fractions: dict[str, object] = dict(self._codes.fractions)
        if self._entry.sides:
            with_fractions = dict.fromkeys(self._entry.sides, Fields("", self._blank_part | with_fractions))
        samples = [Fields("", self._blank), Fields("", self._blank | with_fractions)]
        samples += [cast("Fields", self.read(code)) for code in self._entry.results]
        kind = kinds.with_fields(_field_kinds(samples))
        return kind | NUMBER if self._has_plain_numbers else kind

    def _listed(self, text: str) -> str | None:
        """The one of the table's `results` that a text is."""
        for name in (text, self._spellings.name(text)):
            if name in self._entry.results:
                return name
        return None

    def _by_codes(self, text: str) -> _Reading:
        entry = self._entry
        fields = dict(self._blank)
        if not entry.codes:
            return _Reading(fields, True)
        if not entry.sides:
            reading = self._codes.read(text)
            return reading._replace(fields=fields | reading.fields)
        parts = [part.strip() for part in text.split("/")]
        is_whole = len(parts) == len(entry.sides) or is_no_effect(text)
        is_cased = False
        is_foreign = not is_whole
        for side, part in zip(entry.sides, parts, strict=False):
            reading = self._codes.read(part)
            name = Cased(part) if reading.is_cased else part
            fields[side] = Fields(name, self._blank_part | reading.fields)
            is_whole &= reading.is_whole
            is_cased |= reading.is_cased
            is_foreign |= reading.is_foreign
        return _Reading(fields, is_whole, is_cased, is_foreign)

    def read(self, text: str) -> object:
        """All spellings of a result give the very same value, so that their chances are counted together."""
        if text not in self._values:
            if len(self._values) > MOST_CACHED_RESULTS:
                self._values.clear()
            value = self._read_afresh(text)
            if isinstance(value, Fields):
                value = self._values.setdefault(value.text, value)
            self._values[text] = value
        return self._values[text]

    def _is_unlisted(self, text: str) -> bool:
        """Whether a table that only lists its results lacks this one."""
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

    def _listed_result(self, code: str) -> Fields:
        """What `results` says of a code, over whatever the codes make of it."""
        reading = self._by_codes(code)
        fields = reading.fields
        for name, given in self._entry.results[code].items():
            if isinstance(given, dict):
                part = cast("Fields", fields[name])
                fields[name] = Fields(code, part | {field: _exact(amount) for field, amount in given.items()})
            else:
                fields[name] = _exact(given)
        if reading.is_cased or isinstance(self._spellings.name(code), Cased):
            return Fields(Cased(code), fields)
        return Fields(str(code), fields)

    def _read_afresh(self, text: str) -> object:
        entry = self._entry
        reading = self._by_codes(text)
        code = self._listed(text)
        if code is not None:
            is_other_case = reading.is_cased and squeezed(code) != squeezed(text)
            if not is_other_case:
                return self._listed_result(code)
        if self._is_unlisted(text):
            if self._has_plain_numbers and as_number(text) is not None:
                return _number(text)
            known = [result for result in entry.results if result][:12]
            advice = nearest(text, entry.results)
            raise TableError(f"It is not among this table's results ({', '.join(known)}).{advice}")
        if reading.is_whole:
            return Fields(self._name(text, reading), reading.fields)
        # A stored variant or link may hold an edit such as `1.5` under `#`, and must open.
        if folded(text) in self._printed or not reading.is_foreign:
            return Fields(self._spellings.name(text), self._blank | {"unknown": True})
        sides = f"{' / '.join(entry.sides)}, each with " if entry.sides else ""
        raise TableError(f"Write {sides}any of {', '.join(self._codes.written)}, or -. A # is a number.")


def _field_kinds(samples: Sequence[Fields]) -> dict[str, Kind]:
    """The kind of each field, over all that some results give it."""
    field_kinds = {}
    for name, first in samples[0].items():
        values = [sample[name] for sample in samples]
        if isinstance(first, Fields):
            kind = kinds.with_fields(_field_kinds(cast("list[Fields]", values)))
        else:
            # Where every result gives a field, the 0 that stands for one left out still comes with `-`.
            kind = kinds.either(map(kinds.kind_of, values))
        if kind & TRUTH and kind != TRUTH:
            kind = kind - TRUTH | WHOLE
        field_kinds[name] = kind
    return field_kinds


def _filled_in(words: str, value: object) -> str:
    """`#` stands for the value, and `±#` for the value with its sign."""
    words = words.replace("±#", written(value, signed=True))
    return agreed(words.replace("#", shown(value)))


def _effects(says: str | Mapping[str, str], sides: Sequence[str], fields: Fields) -> str:
    """The fields that are set, in the table's own words if it has them."""
    effects = []
    if isinstance(says, Mapping):
        effects = [_filled_in(words, fields[name]) for name, words in says.items() if fields.get(name)]
    else:
        for name, value in fields.items():
            if not value or name in sides:
                continue
            effects.append(shown(name) if value is True else f"{shown(name)} {shown(value)}")
    return ", ".join(effects)


def explained(says: str | Mapping[str, str], sides: Sequence[str], value: object) -> str:
    """A cell in words. `says` has the words for a plain value, or for each field."""
    if not isinstance(value, Fields):
        if says and isinstance(says, str):
            return _filled_in(says, value)
        return shown(value)
    if value.get("unknown"):
        return "This has no meaning yet."
    sentences = []
    for side in sides:
        effects = _effects(says, sides, cast("Fields", value[side]))
        sentences.append(f"{in_words(side)}: {effects or 'no effect'}.")
    if effects := _effects(says, sides, value):
        sentences.append(f"{effects[0].upper()}{effects[1:]}.")
    return " ".join(sentences) or "No effect."


# A dash is 0 among modifiers and 1 among multipliers, so it is read by the row or column that it stands in.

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


def dash_reader(rows: Sequence[Line], *, rolled: bool) -> ByPlace | None:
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
