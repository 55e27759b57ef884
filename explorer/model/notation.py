"""How charts write things: when two texts are the same, the usual kinds of cell, and values in words."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NoReturn

from explorer.model.errors import InputError, TableError, nearest

DASH = "-"

_SIGNS = str.maketrans("–—−‑‐‒―_", "------- ")
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_ODDS_SIGN = re.compile(r"(?<=\d)(?::|to)(?=\d)")
_NO_EFFECT = {DASH, "•", "·", "ne", "none", "noeffect"}
_NO = _NO_EFFECT | {"no", "n", "false", "off", "nil", "nothing", "0", "✗", "✘"}
_YES = {"yes", "y", "true", "on", "✓", "✔"}


class Cased(str):
    """Text whose letter case counts, because its game gives another case of it another meaning."""

    __slots__ = ()


def with_plain_signs(text: str) -> str:
    """With one kind of dash, and single spaces. An underscore is a space."""
    return " ".join(text.translate(_SIGNS).split())


@lru_cache(maxsize=8192)
def squeezed(text: str) -> str:
    """With spaces only between figures, `3:1` as `3-1`, and one dash for any dashes or an empty text."""
    unspaced = _IDLE_SPACE.sub("", with_plain_signs(text))
    if not unspaced.strip(DASH):
        return DASH
    return _ODDS_SIGN.sub(DASH, unspaced)


@lru_cache(maxsize=8192)
def folded(text: str) -> str:
    """What all spellings of a text have in common: `1/2 R` and `1/2r` give the same."""
    return squeezed(text).casefold()


def result_key(text: str) -> str:
    """What the spellings of one result share. A blank equals a dash, but is listed as a result of its own."""
    if not text.strip():
        return ""
    return folded(text)


def same_text(one: str, other: str) -> bool:
    """Whether two texts are spellings of one thing."""
    if isinstance(one, Cased) or isinstance(other, Cased):
        return squeezed(one) == squeezed(other)
    return folded(one) == folded(other)


def is_dash(text: str) -> bool:
    """Whether a text is empty, or nothing but dashes."""
    return squeezed(text) == DASH


def is_no_effect(text: str) -> bool:
    """Whether a text is one of the usual ways to print that nothing happens."""
    return folded(text) in _NO_EFFECT


def yes_or_no(text: str) -> bool | None:
    """What a text says as a condition; None if it says neither."""
    if folded(text) in _NO:
        return False
    if folded(text) in _YES:
        return True
    return None


def not_a_condition(text: str) -> str:
    """The message for a text that says neither yes nor no."""
    return f'“{text}” says neither yes nor no, so it cannot be a condition. Compare it, as in == "{text}".'


def holds(value: object, has_a_no: bool = True) -> bool:
    """A value as a condition. Text that says neither yes nor no holds only beside some that says no."""
    if not isinstance(value, str):
        return bool(value)
    answer = yes_or_no(value)
    if answer is None and not has_a_no:
        raise InputError(not_a_condition(value))
    return answer is not False


def twins(texts: Iterable[str]) -> set[str]:
    """Those of some texts that differ from another of them in letter case alone."""
    listed = list(texts)
    cases = Counter(spelling.casefold() for spelling in set(map(squeezed, listed)))
    return {text for text in listed if cases[folded(text)] > 1}


class Spellings:
    """Gives every spelling of a text one name, the first. Twins that are `declared` stay apart."""

    def __init__(self, texts: Iterable[str], declared: Iterable[str] = ()) -> None:
        self._cased = set(map(folded, twins(declared)))
        self._names: dict[str, str] = {}
        for text in texts:
            self._names.setdefault(self._key(text), text)

    def _is_cased(self, text: str) -> bool:
        return isinstance(text, Cased) or folded(text) in self._cased

    def _key(self, text: str) -> str:
        if self._is_cased(text):
            return f"\0{squeezed(text)}"
        return result_key(text)

    def name(self, text: str) -> str:
        """The one name that all spellings of this text go by."""
        name = self._names.get(self._key(text), text)
        if self._is_cased(text):
            return Cased(name)
        return name


class Word(str):
    """Text handed to Python, where `==` and `if` then mean what they do in a formula."""

    has_a_no = True

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return NotImplemented
        return same_text(str(self), other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        return holds(str(self), self.has_a_no)


class DashMultiplier(int):
    """What a dash stands for among multipliers. It is 1, and still the same as `-`."""


TIMES_ONE = DashMultiplier(1)


_MINUS = str.maketrans("–—−", "---")
_COUNTED = re.compile(r"([\d/]{1,40}) ((?:[^\W\d]{1,40} ){0,2}[^\W\d]{1,40})\((e?s)\)")


def plain(text: str) -> str:
    """Lower case, single spaces and one kind of dash."""
    return " ".join(text.translate(_MINUS).lower().split())


def modifier(text: str) -> int:
    """A signed whole number, such as `+1`. No effect is 0."""
    if is_no_effect(text):
        return 0
    if not re.fullmatch(r"[+-]?\d{1,3}", plain(text)):
        raise TableError("Write a whole number such as +1, 0 or -2.")
    return int(plain(text))


def count(text: str) -> int:
    """A whole number, 0 or more."""
    if not re.fullmatch(r"\d{1,3}", plain(text)):
        raise TableError("Write a whole number, 0 or more.")
    return int(text)


def shift(text: str) -> int:
    """Columns to the right."""
    if is_no_effect(text):
        return 0
    found = re.fullmatch(r"(\d{1,2}) ?(left|right)", plain(text))
    if not found:
        raise TableError("Write a shift such as 2 right, 1 left or None.")
    columns = int(found[1])
    return columns if found[2] == "right" else -columns


def shift_words(columns: int) -> str:
    """A number of columns to the right, as `2 right` or `1 left`."""
    if columns > 0:
        return f"{columns} right"
    if columns < 0:
        return f"{-columns} left"
    return "no shift"


def cost(text: str) -> Fraction | None:
    """Movement points, or None where no unit may go."""
    if plain(text) in ("prohibited", "impassable", "p"):
        return None
    if not re.fullmatch(r"\+?\d{1,3}(\.\d{1,2}|/[1-9]\d?)?", plain(text)):
        raise TableError("Write a cost such as 2, +1, 1.5 or 1/3, or Prohibited.")
    return Fraction(plain(text))


def multiplier(text: str) -> Fraction:
    """A factor, such as `×2` or `x1/2`. No effect is 1."""
    found = re.fullmatch(r"[x×] ?(\d{1,2}(\.\d{1,2}|/[1-9]\d?)?)", plain(text))
    if found:
        return Fraction(found[1])
    if is_no_effect(text):
        return Fraction(1)
    raise TableError("Write a multiplier such as ×2, x1/2 or None.")


def amount(value: int | Fraction) -> str:
    """An exact amount as a player writes it: 3, 1/2 or 2 1/3."""
    whole, part = divmod(abs(Fraction(value)), 1)
    words = " ".join(str(piece) for piece in (whole, part) if piece) or "0"
    return f"-{words}" if value < 0 else words


def bare(words: str) -> str:
    """A label or an option, less the explanation in brackets."""
    return words.partition(" (")[0]


def plural(number: int, one: str, many: str = "") -> str:
    """A number with its noun: `1 hex`, `2 hexes`."""
    if number == 1:
        return f"{number} {one}"
    return f"{number} {many or one + 's'}"


def identifier(label: str) -> str:
    """A label as a name: `Low hill` is `low_hill`."""
    return re.sub(r"[\W_]+", "_", label.casefold()).strip("_")


def letters(index: int) -> str:
    """A column's name as a spreadsheet gives it: A, B ... Z, AA."""
    rounds, place = divmod(index, 26)
    last = chr(ord("A") + place)
    if not rounds:
        return last
    return letters(rounds - 1) + last


def in_words(name: str) -> str:
    """A name as a label: `low_hill` is `Low hill`."""
    text = " ".join(name.replace("_", " ").split())
    return text[:1].upper() + text[1:]


def mid_sentence(label: str) -> str:
    """A label without its opening capital, unless it starts with an abbreviation."""
    if label[1:2].islower():
        return label[0].lower() + label[1:]
    return label


def agreed(text: str) -> str:
    """`1 hex(es)` as `1 hex`, and `2 hex(es)` as `2 hexes`."""
    if "s)" not in text:
        return text
    return _COUNTED.sub(_with_ending, text)


def _with_ending(counted: re.Match[str]) -> str:
    number, noun, ending = counted.groups()
    if number == "1":
        return f"{number} {noun}"
    return f"{number} {noun}{ending}"


class Fields(dict[str, object]):
    """A result with named parts, such as a cell that gives a loss and a retreat.

    It equals its own text, so that a rule may write `result == "DE"` as well as `result.retreat`.
    """

    __slots__ = ("text",)

    def __init__(self, text: str, fields: Mapping[str, object]) -> None:
        super().__init__(fields)
        self.text = text

    # Two cells may read alike and mean different things, so as a key each stands only for itself.
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Fields):
            other = other.text
        return isinstance(other, str) and same_text(self.text, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        return any(map(holds, self.values()))

    def __missing__(self, name: str) -> NoReturn:
        raise InputError(f"“{self.text}” has no field {name!r}.{nearest(name, self)}")

    def __getattr__(self, name: str) -> object:
        """So that a rule in Python reads a field as a formula does."""
        if name not in self:
            raise AttributeError(f"This result has no field {name!r}.{nearest(name, self)}")
        return self[name]

    def __repr__(self) -> str:
        return self.text
