"""What compiled formulas call. Each raises `ExplorerError` in plain words, and the rule adds the line."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NoReturn

from explorer.model.axis import Column
from explorer.model.errors import InputError, LimitError, MissingValueError, Prohibited, unknown
from explorer.model.notation import (
    TIMES_ONE,
    Cased,
    Fields,
    Spellings,
    amount,
    folded,
    holds,
    is_dash,
    plain,
    plural,
    same_text,
    shift,
    squeezed,
    with_plain_signs,
    yes_or_no,
)
from explorer.model.record import Record
from explorer.model.table import Table

MOST_DIGITS = 30
MOST_NESTING = 60
MOST_TEXT = 500
MOST_ITEMS = 200
MOST_TURNS = 1000
MOST_STATES = 100_000
SMALLER = "Use fewer dice or turns, or keep fewer values from one roll to the next."

Number = int | Fraction
_TOO_BIG = 10**MOST_DIGITS


def shown(value: object) -> str:
    """A value as the working prints it."""
    if type(value) is int:  # By far the commonest, and a test for a `Fraction` is slow.
        return str(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Fraction):
        return amount(value)
    if isinstance(value, tuple):
        return ", ".join(map(shown, value))
    if isinstance(value, str):
        return value.replace("_", " ")
    return str(value)


def written(value: object, signed: bool = False) -> str:
    """A value as the working prints it. If it is to be `signed`, a number above 0 gets a +."""
    if not signed:
        return shown(value)
    if isinstance(value, bool):
        value = int(value)
    text = shown(value)
    return f"+{text}" if text[:1].isdigit() else text


def bounded(value: Number) -> Number:
    """A number in its simplest form, unless it is past the limit."""
    if type(value) is int and -_TOO_BIG < value < _TOO_BIG:
        return value
    if abs(value.numerator) >= _TOO_BIG or value.denominator >= _TOO_BIG:
        raise LimitError(f"This number is past the limit of {MOST_DIGITS} digits.")
    if value.denominator == 1:
        return value.numerator
    return value


def bounded_text(text: str) -> str:
    """A text, unless it is past the limit."""
    if len(text) > MOST_TEXT:
        raise LimitError(f"This text is past the limit of {MOST_TEXT} characters.")
    return text


def number(value: object) -> Number:
    """The value, which must be a number."""
    if not isinstance(value, int | Fraction):
        raise InputError(f"A number is needed here, and “{shown(value)}” is not one.")
    return value


def whole(value: object) -> int:
    """The value, which must be a whole number."""
    if type(value) is int:
        return value
    if number(value).denominator != 1:
        raise InputError(f"A whole number is needed here, not {shown(value)}. Use round_up or round_down.")
    return number(value).numerator


def column(value: object) -> Column:
    """The value, which must be a column."""
    if not isinstance(value, Column):
        raise InputError(f"A column is needed here, and “{shown(value)}” is not one.")
    return value


def add(one: object, other: object) -> object:
    """`+`, where either value may be a column or text."""
    if isinstance(one, Column):
        return one.shifted(whole(other))
    if isinstance(other, Column):
        return other.shifted(whole(one))
    if isinstance(one, str) and isinstance(other, str):
        return bounded_text(one + other)
    return bounded(number(one) + number(other))


def subtract(one: object, other: object) -> object:
    """`-`, where either value may be a column."""
    if isinstance(one, Column):
        if isinstance(other, Column):
            return one.place - one.counterpart(other).place
        return one.shifted(-whole(other))
    return bounded(number(one) - number(other))


def divide(one: Number, other: Number) -> Number:
    """An exact quotient."""
    return bounded(Fraction(one, other))


def ordered(values: Sequence[object]) -> Sequence[Number | Column]:
    """Numbers, or columns; beside a column, text is the heading of another."""
    beside = next((value for value in values if isinstance(value, Column)), None)
    if beside is None:
        return list(map(number, values))
    return [beside.counterpart(value) if isinstance(value, str) else column(value) for value in values]


def compare(sign: Callable[[object, object], bool], one: object, other: object) -> bool:
    """`<` and the like, where either value may be a column."""
    return sign(*ordered((one, other)))


def field(value: object, name: str) -> object:
    """A field of a value that may have none."""
    if not isinstance(value, Fields):
        raise InputError(f"“{shown(value)}” has no {name}.")
    return value[name]


def meaning(table: Table, text: str) -> object:
    """What a cell of the table would be if it held this text."""
    value: object = (table.notation_of(0) or str)(text)
    if isinstance(value, Fields) and value.get("unknown"):
        raise table.no_meaning([value.text])
    return value


def unpacked(values: object, count: int) -> tuple[object, ...]:
    """The values for some names, of which there must be just so many."""
    if not isinstance(values, tuple):
        values = (values,)
    if len(values) != count:
        raise InputError(f"There are {plural(count, 'name')} here for {plural(len(values), 'value')}.")
    return values


def item(values: tuple[object, ...], at: object) -> object:
    """As on a table, numbers stop at the ends."""
    if type(at) is int and 0 <= at < len(values):
        return values[at]
    if not values:
        raise InputError("This list is empty.")
    return values[min(max(whole(at), 0), len(values) - 1)]


@lru_cache(maxsize=1024, typed=True)
def _step(step: Record) -> Fields:
    """Cached, so that equal steps are one value and their situations share their chances."""
    return Fields(shown(step), step._asdict())


def steps(path: tuple[Record, ...]) -> tuple[Fields, ...]:
    """A path as a list of results with fields."""
    return tuple(map(_step, path))


def as_outcome(value: object) -> object:
    """A value as an outcome: a number, true or false, or text."""
    if type(value) is int and -_TOO_BIG < value < _TOO_BIG:
        return value
    if isinstance(value, Column | Fields):
        return value.text
    if isinstance(value, int | Fraction):
        return bounded(value + 0)
    return value


def named(spellings: Spellings, value: object) -> object:
    """An outcome under its first spelling."""
    return spellings.name(value) if isinstance(value, str) else value


def forbid(why: object) -> NoReturn:
    """Prohibits the situation."""
    text = str(why)
    raise Prohibited(text[:1].upper() + text[1:])


def unset(cause: str) -> NoReturn:
    """Refuses a name that no line has set."""
    raise MissingValueError(cause)


def endless() -> NoReturn:
    """Refuses a loop that has had too many turns."""
    raise LimitError(
        f"This loop can go on past the limit of {MOST_TURNS:,} turns. "
        "Give it an end, such as a count of rounds."
    )


def crowded() -> NoReturn:
    """Refuses a rule that has too many states."""
    raise LimitError(f"This rule is past the limit of {MOST_STATES:,} states at once. {SMALLER}")


_NUMBER = re.compile(r"[x×]? ?([+-]?)(\d{1,9}|\d{0,9}\.\d{1,9}|(?:\d{1,9} )?\d{1,9}/[1-9]\d{0,8})")
_VULGAR = str.maketrans({"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4"})


@lru_cache(maxsize=4096)
def as_number(text: str) -> Number | None:
    """The number that a chart prints as some text, such as `+2`, `×½`, `2 left` or a dash."""
    if is_dash(text):
        return 0
    words = plain(text.translate(_VULGAR))
    found = _NUMBER.fullmatch(re.sub(r"^([x×+-]) ", r"\1", words))
    if found:
        sign, figures = found.groups()
        size = sum(map(Fraction, figures.split()), Fraction(0))
        return bounded(-size if sign == "-" else size)
    if re.fullmatch(r"\d{1,2} ?(left|right)", words):
        return shift(words)
    return None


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
        return _holds_code(squeezed(whole), squeezed(part))
    return _holds_code(folded(whole), folded(part))


def _holds_code(text: str, code: str) -> bool:
    """A code's number must be all of a number in the text: `D1` is not in `D10`."""
    before = r"(?<!\d)" if code[:1].isdecimal() else ""
    after = r"(?!\d)" if code[-1:].isdecimal() else ""
    if not (before or after):
        return code in text
    return bool(re.search(before + re.escape(code) + after, text))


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
