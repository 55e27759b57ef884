"""When two of a formula's values are the same, and when one is found in another."""

import re
from fractions import Fraction

from explorer.core.axis import Column
from explorer.core.errors import unknown
from explorer.core.fields import Fields
from explorer.core.text import (
    TIMES_ONE,
    Cased,
    folded,
    holds,
    is_dash,
    same_text,
    squeezed,
    with_plain_signs,
    yes_or_no,
)
from explorer.rules.formulas.numerals import as_number

_WORD = re.compile(r"[a-z]{3}")


def _prints(text: str, value: object) -> bool:
    """Whether a text is how a chart may print a value that is not text."""
    if isinstance(value, bool):
        return yes_or_no(text) is value
    if value is TIMES_ONE and is_dash(text):
        return True
    number = as_number(text)
    if number is None:
        return False
    # `1/1` is never a number in a cell, but a result for each side.
    if "/" in text and not isinstance(number, Fraction):
        return False
    return number == value


def same(one: object, other: object) -> bool:
    """What `==` means. A cell is the same as what is printed in it, however that is spelt."""
    if isinstance(one, Fields):
        one = one.text
    if isinstance(other, Fields):
        other = other.text
    if isinstance(one, Column):
        return one == other
    if isinstance(other, Column):
        return other == one
    if isinstance(one, str) and isinstance(other, str):
        return same_text(one, other)
    if isinstance(one, str):
        return _prints(one, other)
    if isinstance(other, str):
        return _prints(other, one)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(same, one, other))
    return one == other


def _text(value: object) -> str:
    if isinstance(value, Fields | Column):
        return value.text
    if isinstance(value, str):
        return value
    return str(value)


def within(item: object, items: object, as_word: bool = False) -> bool:
    """What `in` means: among a list's items, or inside a text. `as_word`, it is never part of a word."""
    if isinstance(items, tuple):
        return any(same(item, candidate) for candidate in items)
    if same(item, items):
        return True
    part, whole = _text(item), _text(items)
    if as_word and _WORD.search(part.casefold()):
        pattern = rf"(?<![^\W\d]){re.escape(with_plain_signs(part))}(?![^\W\d])"
        return bool(re.search(pattern, with_plain_signs(whole), re.IGNORECASE))
    # A code's letter is not to be found in the spelling of a word: `D` is not in `Eliminated`.
    is_letter_in_word = len(part) < 3 and _WORD.search(whole)
    if isinstance(whole, Cased) or is_letter_in_word:
        return squeezed(part) in squeezed(whole)
    return folded(part) in folded(whole)


def place(values: tuple[object, ...], value: object) -> int:
    """Where a value is in a list. An item spelt just so comes before one that is only the same."""
    if type(value) in (str, Cased, int) and value in values:
        return values.index(value)
    for index, candidate in enumerate(values):
        if same(candidate, value):
            return index
    raise unknown("item", value, map(str, values))


def unless_no(value: object, has_a_no: bool) -> object:
    """The left side of an `or`: the value, or False if as a condition it does not hold."""
    if holds(value, has_a_no):
        return value
    return False
