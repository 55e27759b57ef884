"""How a game file's cells are read: as numbers and words, or as results with fields."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from explorer.core import notation
from explorer.core.errors import TableError, nearest
from explorer.core.fields import Fields
from explorer.core.notation import agreed, in_words, plain
from explorer.rules.document import TableEntry
from explorer.rules.formulas import kinds
from explorer.rules.formulas.kinds import NUMBER, TEXT, TRUTH, WHOLE, Kind
from explorer.rules.formulas.numerals import as_number as as_number
from explorer.rules.formulas.operations import bounded, shown
from explorer.rules.formulas.steps import written

PROHIBITED = "Prohibited"
_NOTHING = re.compile(r"-*|•|·|ne|none|no effect")
_BETWEEN_CODES = " .,;()&"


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


NOTATIONS = {
    "number": CellReader(_number, NUMBER),
    "modifier": CellReader(notation.modifier, WHOLE),
    "count": CellReader(notation.count, WHOLE),
    "shift": CellReader(notation.shift, WHOLE),
    "multiplier": CellReader(lambda text: bounded(notation.multiplier(text)), NUMBER),
    "cost": CellReader(_cost, NUMBER | kinds.kind_of(PROHIBITED)),
    "text": CellReader(str, TEXT),
}


def accepting(accepted: str | Sequence[str]) -> CellReader:
    """Cells in any of some notations, or among some words. `Impassable|P` is a word and another spelling."""
    listed = [accepted] if isinstance(accepted, str) else accepted
    notations = [NOTATIONS[each] for each in listed if each in NOTATIONS]
    words = {
        plain(way): each.split("|")[0] for each in listed if each not in NOTATIONS for way in each.split("|")
    }
    if isinstance(accepted, str) and words:
        raise TableError(
            f"Cells are {', '.join(NOTATIONS)}, or a list of words.{nearest(accepted, NOTATIONS)}"
        )
    choices = ", ".join(dict.fromkeys(words.values()))

    def read(text: str) -> Any:
        if plain(text) in words:
            return words[plain(text)]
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


def as_printed(texts: Iterable[str], table_texts: Iterable[str]) -> CellReader:
    """Numbers where they are numbers. Cells that are all numbers can be changed only to other numbers."""
    # Beside `1/-` or `2/1`, a cell such as `1/2` is two sides' results and not a half.
    paired = any(
        re.fullmatch(r"[\d-]*/[\d-]*", plain(text)) and not _is_fraction(text) for text in table_texts
    )

    def read(text: str) -> Any:
        number = None if paired and "/" in text else as_number(text)
        return text if number is None else number

    numeric = not paired and all(as_number(text) is not None for text in texts)
    return NOTATIONS["number"] if numeric else CellReader(read, NUMBER | TEXT)


def _is_fraction(text: str) -> bool:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    return bool(found and int(found[1]) and int(found[2]) > 1 and Fraction(text).denominator == int(found[2]))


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
            pieces = re.split(r"(#\.#|±#|#)", _dashes(code).replace(" ", ""))
            if len(pieces) > 3:
                raise TableError(f"The code {code!r} has more than one #.")
            text = " ?".join(numbers.get(each) or " ?".join(map(re.escape, each)) for each in pieces if each)
            # `#/` leaves its stroke to `/#`.
            return (
                re.sub(r" \?/$", "(?= ?/)", text) if any(it.startswith("/") for it in self.written) else text
            )

        self._patterns = [
            [(name, re.compile(pattern(each), flags)) for name, each in listed] for flags in (0, re.I)
        ]

    def read(self, text: str) -> tuple[dict[str, Any], str]:
        """The fields, and whatever no code accounts for. Case counts only where it tells codes apart."""
        exact = self._scan(_dashes(text), self._patterns[0])
        if exact[1] and _NOTHING.fullmatch(plain(text)):
            return dict(self.blank), ""
        loose = self._scan(_dashes(text), self._patterns[1]) if exact[1] else exact
        return exact if loose[1] else loose

    def _scan(self, text: str, patterns: list[tuple[str, re.Pattern[str]]]) -> tuple[dict[str, Any], str]:
        fields, left, at = dict[str, Any](self.blank), "", 0
        while at < len(text):
            fits = [(name, found) for name, each in patterns if (found := each.match(text, at))]
            end = max((found.end() for _, found in fits), default=at)
            for name, found in dict(each for each in fits if each[1].end() == end).items():
                fields[name] = bounded(fields[name] + Fraction(found[1])) if found.lastindex else True
            left += text[at] if end == at else ""
            at = max(end, at + 1)
        return fields, left.translate(dict.fromkeys(map(ord, _BETWEEN_CODES))).strip("-")


def _unspaced(text: str) -> str:
    """A space counts only between figures."""
    return re.sub(r"(?<!\d) | (?!\d)", "", plain(text))


def _dashes(text: str) -> str:
    return text.translate(str.maketrans("–—−", "---"))


def _meaning(value: Any) -> Any:
    return bounded(Fraction(str(value))) if isinstance(value, float) else value


class Results:
    """Cells with fields, from a table's `results`, `codes` and `sides`."""

    def __init__(self, entry: TableEntry, printed: Sequence[str]) -> None:
        self._entry, self._codes = entry, _Codes(entry.codes)
        self._listed = {_unspaced(code): code for code in entry.results} | {
            code: code for code in entry.results
        }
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
        # What the print holds is accepted in an edit too, however odd.
        self._odd = {each for text in printed for each in self._parsed(text)[1]}
        self._numbers = not (entry.codes or entry.sides) and any(
            self._is_unlisted(text) and as_number(text) is not None for text in printed
        )
        widest = (
            dict.fromkeys(entry.sides, Fields("", sided | self._codes.fractions)) or self._codes.fractions
        )
        samples = [Fields("", self._blank), Fields("", self._blank | widest), *map(self.read, entry.results)]
        self.kind = kinds.with_fields(_widened(samples)) | (NUMBER if self._numbers else kinds.NOTHING)

    def _parsed(self, text: str) -> tuple[dict[str, Any], set[object]]:
        """A cell's fields; and the letters, or the count of parts, that its codes do not account for."""
        entry, code = self._entry, self._listed.get(text, self._listed.get(_unspaced(text)))
        fields, odd = dict(self._blank), set[object]()
        if entry.codes and entry.sides:
            parts = text.split("/")
            odd |= {len(parts)} if len(parts) != len(entry.sides) else set()
            for side, part in zip(entry.sides, parts, strict=False):
                found, left = self._codes.read(part.strip())
                fields[side], odd = Fields(part.strip(), self._sided | found), odd | ({left} - {""})
        elif entry.codes:
            found, left = self._codes.read(text)
            fields, odd = fields | found, odd | ({left} - {""})
        if code is None:
            return fields, odd
        for name, value in entry.results[code].items():
            if isinstance(value, dict):
                value = Fields(code, fields[name] | {each: _meaning(it) for each, it in value.items()})
            fields[name] = _meaning(value)
        return fields, set()

    def read(self, text: str) -> Any:
        text = self._listed.get(text, self._listed.get(_unspaced(text), text))
        if text not in self._known:
            if len(self._known) > 4096:
                self._known.clear()
            self._known[text] = self._fresh(text)
        return self._known[text]

    def _is_unlisted(self, text: str) -> bool:
        listed = text in self._listed or _unspaced(text) in self._listed or _NOTHING.fullmatch(plain(text))
        return bool(self._entry.results and not (self._entry.codes or listed))

    def _fresh(self, text: str) -> Any:
        entry, (fields, odd) = self._entry, self._parsed(text)
        if self._is_unlisted(text):
            if self._numbers and as_number(text) is not None:
                return _number(text)
            known = ", ".join(list(filter(None, entry.results))[:12])
            raise TableError(f"It is not among this table's results ({known}).{nearest(text, entry.results)}")
        if not odd <= self._odd:
            sides = f"{' / '.join(entry.sides)}, each with " if entry.sides else ""
            raise TableError(f"Write {sides}any of {', '.join(self._codes.written)}, or -. A # is a number.")
        return Fields(text, fields)


def _widened(samples: Sequence[Fields]) -> dict[str, Kind]:
    """The kind of each field, over all that some results give it."""
    widened = {}
    for name, first in samples[0].items():
        values = [each[name] for each in samples]
        # Where every result gives a field, the 0 that stands for one left out still comes with `-`.
        kind = (
            kinds.with_fields(_widened(values))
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

    if not isinstance(value, Fields):
        return worded(says, value) if says and isinstance(says, str) else shown(value)
    sentences = [f"{in_words(side)}: {', '.join(parts(value[side])) or 'no effect'}" for side in sides]
    own = ", ".join(parts(value))
    return " ".join(f"{each[0].upper()}{each[1:]}." for each in [*sentences, own] if each) or "No effect."
