"""Labels that stand for a run of numbers: `2-3`, `11,12`, `≤0`, `7+`, `16 or +`, `96-00`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import NamedTuple

from explorer.core.errors import TableError

_SIGNS = str.maketrans("–—−‑‐‒⩽⩾≦≧", "------≤≥≤≥")
_N = r"([+-]?\d{1,9})"
_LESS, _MORE = r"-|<|less|lower|below|under|fewer|worse", r"\+|>|more|higher|above|over|up|greater|better"
_UP_TO = re.compile(rf"(?:≤|<=|=<|up to) ?{_N}|{_N} ?(?:-|(?:or|and|&) ?(?:{_LESS}))")
_FROM = re.compile(rf"(?:≥|>=|=>) ?{_N}|{_N} ?(?:\+|(?:or|and|&) ?(?:{_MORE}))")
_BEYOND = re.compile(rf"(<|>|less than|more than|under|over) ?{_N}")
# Plain text writes a dash as `--`, but in `-3--1` the second stroke is a sign.
_RUN = re.compile(rf"(?:(-\d{{1,9}}) ?-|{_N} ?(?:-+|to|thru|through|\.\.\.?|…)) ?{_N}(\+?)")
_LIST = re.compile(rf"{_N}(?:(?: ?[,/&] ?| or | ){_N})*")


class Band(NamedTuple):
    low: float  # A whole number, or infinite at an open end.
    high: float


def _number(text: str) -> int:
    return 100 if text == "00" else int(text)


def band(label: str) -> Band:
    text = " ".join(label.translate(_SIGNS).lower().split()).rstrip("*†‡¹²³ ")
    text = text.removesuffix(".0")  # As a program writes a whole number.
    if found := _UP_TO.fullmatch(text):
        return Band(-inf, _number(found[1] or found[2]))
    if found := _FROM.fullmatch(text):
        return Band(_number(found[1] or found[2]), inf)
    if found := _BEYOND.fullmatch(text):
        edge = _number(found[2])
        return Band(-inf, edge - 1) if found[1] in ("<", "less than", "under") else Band(edge + 1, inf)
    listed = sorted(map(_number, re.findall(_N, text))) if _LIST.fullmatch(text) else []
    if listed and listed == list(range(listed[0], listed[0] + len(listed))):
        return Band(listed[0], listed[-1])
    if found := _RUN.fullmatch(text):
        low, high = sorted((int(found[1] or found[2]), _number(found[3])))  # 00-09 starts at 0.
        return Band(low, inf if found[4] else high)
    if listed:
        raise TableError(f"The numbers in {label!r} do not follow one another.")
    raise TableError(f"Cannot read {label!r} as a number or a run of numbers such as 2-3, ≤0 or 7+.")


class Bands:
    """Finds the label that a number falls under. Numbers past either end stop at that end."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.each = tuple(map(band, labels))
        self.rising = sorted(range(len(labels)), key=self.each.__getitem__)
        self._edges = [self.each[index].low for index in self.rising[1:]]
        for lower, upper in pairwise(self.rising):
            if self.each[lower].high >= self.each[upper].low:
                raise TableError(f"{labels[lower]!r} and {labels[upper]!r} overlap.")

    def rank(self, number: int | Fraction) -> int:
        """The band's place counted from the lowest. A number in a gap takes the band below it."""
        return bisect_right(self._edges, number)

    def indices(self, numbers: Iterable[int], modifier: int) -> list[int]:
        rising, edges = self.rising, self._edges
        return [rising[bisect_right(edges, number + modifier)] for number in numbers]

    def index(self, number: int | Fraction, shift: int = 0) -> int:
        """The band's place as printed, after moving `shift` bands up."""
        if not shift:
            return self.rising[bisect_right(self._edges, number)]
        return self.rising[min(max(self.rank(number) + shift, 0), len(self.rising) - 1)]
