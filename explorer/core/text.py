"""What a text means: when two are the same, and which say yes or no.

Cells, keys, codes, results and the texts in a rule are all compared by what is here.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from explorer.core.errors import InputError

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
    return folded(text) if text.strip() else ""


def same_text(one: str, other: str) -> bool:
    if isinstance(one, Cased) or isinstance(other, Cased):
        return squeezed(one) == squeezed(other)
    return folded(one) == folded(other)


def is_dash(text: str) -> bool:
    """Whether a text is empty, or nothing but dashes."""
    return squeezed(text) == DASH


def is_no_effect(text: str) -> bool:
    return folded(text) in _NO_EFFECT


def yes_or_no(text: str) -> bool | None:
    """What a text says as a condition; None if it says neither."""
    if folded(text) in _NO:
        return False
    if folded(text) in _YES:
        return True
    return None


def not_a_condition(text: str) -> str:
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
