"""Cells that many charts write alike: modifiers, counts, column shifts and movement costs."""

import re
from fractions import Fraction

from explorer.core.errors import TableError
from explorer.core.text import is_no_effect

_MINUS = str.maketrans("–—−", "---")
_COUNTED = re.compile(r"(([\d/]{1,40}) )((?:[^\W\d]{1,40} ){0,2}[^\W\d]{1,40})\((e?s)\)")


def plain(text: str) -> str:
    """Lower case, single spaces and one kind of dash."""
    return " ".join(text.translate(_MINUS).lower().split())


def modifier(text: str) -> int:
    if is_no_effect(text):
        return 0
    if not re.fullmatch(r"[+-]?\d{1,3}", plain(text)):
        raise TableError("Write a whole number such as +1, 0 or -2.")
    return int(plain(text))


def count(text: str) -> int:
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
    return int(found[1]) * (1 if found[2] == "right" else -1)


def shift_words(columns: int) -> str:
    return f"{abs(columns)} {'right' if columns > 0 else 'left'}" if columns else "no shift"


def cost(text: str) -> Fraction | None:
    """Movement points, or None where no unit may go."""
    if plain(text) in ("prohibited", "impassable", "p"):
        return None
    if not re.fullmatch(r"\+?\d{1,3}(\.\d{1,2}|/[1-9]\d?)?", plain(text)):
        raise TableError("Write a cost such as 2, +1, 1.5 or 1/3, or Prohibited.")
    return Fraction(plain(text))


def multiplier(text: str) -> Fraction:
    found = re.fullmatch(r"[x×] ?(\d{1,2}(\.\d{1,2}|/[1-9]\d?)?)", plain(text))
    if not found and not is_no_effect(text):
        raise TableError("Write a multiplier such as ×2, x1/2 or None.")
    return Fraction(found[1] if found else 1)


def amount(value: int | Fraction) -> str:
    """An exact amount as a player writes it: 3, 1/2 or 2 1/3."""
    whole, part = divmod(abs(Fraction(value)), 1)
    words = " ".join(str(piece) for piece in (whole, part) if piece) or "0"
    return f"-{words}" if value < 0 else words


def bare(words: str) -> str:
    """A label or an option, less the explanation in brackets."""
    return words.partition(" (")[0]


def plural(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def identifier(label: str) -> str:
    """A label as a name: `Low hill` is `low_hill`."""
    return re.sub(r"[\W_]+", "_", label.casefold()).strip("_")


def letters(index: int) -> str:
    """A column's name as a spreadsheet gives it: A, B ... Z, AA."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def in_words(name: str) -> str:
    """A name as a label: `low_hill` is `Low hill`."""
    text = " ".join(name.replace("_", " ").split())
    return text[:1].upper() + text[1:]


def mid_sentence(label: str) -> str:
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def agreed(text: str) -> str:
    """`1 hex(es)` as `1 hex`, and `2 hex(es)` as `2 hexes`."""
    if "s)" not in text:
        return text
    return _COUNTED.sub(lambda found: found[1] + found[3] + ("" if found[2] == "1" else found[4]), text)
