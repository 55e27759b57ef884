"""Headings that stand for odds, and the column that two strengths reach."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import floor, lcm
from typing import Literal

from explorer.model.bands import BRACKETED, FOOTNOTE_MARKS, LESS, MORE, decimals, is_name, without_unit
from explorer.model.errors import TableError

Rounding = Literal["down", "nearest", "nearest_whole", "toward_even"]
Strength = int | Fraction

SHIFT_ORDERS = {"shift_first": "Shift, then stop at the table", "hold_first": "Stop at the table, then shift"}

_PART = r"(\d{0,6}[.,]\d{1,3}|\d{1,6})"
_NO_PERCENT = r"(?![\d.]{0,6} ?%)"
# An open end may be marked inside the odds: `3+:1`, `1-:3`, `3 or more to 1`.
_INNER_MARK = rf"(?: ?\+| ?[-–—−‑](?= ?:)| or (?:{LESS}|{MORE}))?"
_RATIO = re.compile(rf"{_PART}{_INNER_MARK} ?(:|[-–—−‑]+|to|/|zu|à|a|contre|vs?\.?) ?{_PART}{_NO_PERCENT}")
# Several odds in one heading. Each is joined as the first is, so that `1:2,1:3` holds no decimal comma.
_SEVERAL = re.compile(
    rf"{_RATIO.pattern}(?:(?: ?(?:[-–—,;/&]+|or|and|to) ?| ){_PART}{_INNER_MARK} ?\2 ?{_PART}{_NO_PERCENT})+"
)
_BARE = re.compile(rf"[<>≤≥]? ?(\d{{1,6}}(?:[.,]\d{{1,3}})?)(?:\+| or (?:{LESS}|{MORE}))?")
_NUMBERED_NAME = re.compile(rf"(?!{LESS}|{MORE})[^\W\d]{{3,}}\.? ?\d\d?")
_UNDER = re.compile(rf"<(?!=)|\b(?:{LESS})\b|(?<=\d) ?[-–—−‑+]$")
_OVER = re.compile(rf">(?!=)|\b(?:{MORE})\b|\+(?! ?\d)")

_DOWNWARD = re.compile(rf"[<≤⩽≦]=? ?\d|\b(?:{LESS}|up to)\b|^bis\b")
_UPWARD = re.compile(rf"[>≥⩾≧]=? ?\d|\b(?:{MORE}|ab)\b|^\+")
# These signs point toward whichever end they stand at: `1:3-` and `1:3+` are both "1 against 3 or more".
_OUTWARD = re.compile(
    rf"(?:[-–—−‑+<>≤≥…↑↓]|\.\.|et seq\.?|or more)[ )\]{FOOTNOTE_MARKS}]*$"
    r"|\d ?\+(?! ?\d)|\d ?[-–—−‑] ?:|^[-–—−‑]"
)


def _without_remarks(label: str) -> str:
    """A heading less any figures in brackets, as in `3:1 (300%)`, unless the odds themselves are there."""
    text = decimals(label)
    outside = BRACKETED.sub(lambda found: " " if re.search(r"\d", found[0]) else found[0], text)
    return outside.strip() if _RATIO.search(outside) else text


def covered(label: str) -> tuple[Fraction, Fraction]:
    """The lowest and highest odds in a label such as `3:1`, `1.5 to 1`, `1-4 or less` or `1-2, 1-3`."""
    text = _without_remarks(label)
    found = _SEVERAL.search(text) or _RATIO.search(text)
    parts = [part for part in found.groups() if part != found[2]] if found else ["0"]
    figures = [Fraction(part.replace(",", ".")) for part in parts]
    if not all(figures):
        raise TableError(f"Cannot read {label!r} as odds such as 3:1, 3-1 or 1.5 to 1.")
    odds = [attack / defense for attack, defense in zip(figures[::2], figures[1::2], strict=True)]
    return min(odds), max(odds)


def ratio(label: str) -> Fraction:
    """The odds from which a heading holds."""
    return covered(label)[0]


def _columns(labels: Sequence[str]) -> dict[int, tuple[Fraction, Fraction]]:
    """The odds under each heading that has any, by its place."""
    if all(_BARE.fullmatch(decimals(label)) for label in without_unit(labels)):
        labels = without_unit(labels)
    bare = [_BARE.fullmatch(decimals(label)) for label in labels]
    # Plain numbers are odds to 1, unless they stand among ratios, where they are likelier to be slips.
    plain = all(figure or is_name(label) or "/" in label for figure, label in zip(bare, labels, strict=True))
    texts, odds = [label.lower() for label in labels], {}
    for at, (figure, text) in enumerate(zip(bare, texts, strict=True)):
        if figure and (plain or "+" in text):
            odds[at] = covered(f"{figure[1]}:1")
        elif text in ("even", "evens"):
            odds[at] = covered("1:1")
        elif not (is_name(text) or _NUMBERED_NAME.fullmatch(text)):
            odds[at] = covered(labels[at])
    if not odds:
        raise TableError(f"Cannot read {labels[0]!r} as odds such as 3:1, 3-1 or 1.5 to 1.")
    # `<1:2` or `Less` beside `1:2` stands for the next odds down, and `>6:1` beside `6:1` for the next up.
    for at, inner, words, end in ((min(odds), 1, _UNDER, 0), (max(odds), -1, _OVER, 1)):
        edge = odds[at][end]
        if 0 <= at - inner < len(texts) and words.fullmatch(texts[at - inner]):
            at -= inner
        elif not (at + inner in odds and odds[at + inner][end] == edge and words.search(texts[at])):
            continue
        beyond = _from_whole(_whole(edge, 1) + 1 if end else -_whole(1, edge) - 1)
        odds[at] = beyond, beyond
    return dict(sorted(odds.items()))


def _is_open_below(labels: Sequence[str], lowest: Fraction) -> bool:
    """Whether the first heading holds all lower odds too, as `1:3 or worse` does."""
    first, *others = map(_without_remarks, labels)
    if _DOWNWARD.search(first):
        for label, text in zip(labels[1:], others, strict=True):
            if _DOWNWARD.search(text) and len(_RATIO.findall(text)) == 1:
                raise TableError(
                    f"{labels[0]!r} and {label!r} overlap. Head each later column with its lowest odds."
                )
        return True
    if not _OUTWARD.search(first):
        return False
    # In `1:2+, 1:1+, 2:1+` each sign only leads on to the next column.
    if len(others) > 1 and _OUTWARD.search(others[0]):
        return False
    says_more = "+" in first or "more" in first
    return lowest < 1 or not says_more


def _is_open_above(labels: Sequence[str]) -> bool:
    """Whether the last heading holds all higher odds too, as `3:1 or better` does."""
    last = _without_remarks(labels[-1])
    if _DOWNWARD.search(last):
        return False
    return bool(_UPWARD.search(last) or _OUTWARD.search(last))


def _nearest_whole(odds: Fraction) -> Fraction:
    """The nearest of ... 1:2, 1:1, 2:1 ..., with a half going away from 1:1."""
    half = Fraction(1, 2)
    if odds >= 1:
        return Fraction(floor(odds + half))
    return Fraction(1, floor(1 / odds + half))


def _from_whole(whole: int) -> Fraction:
    return Fraction(whole + 1) if whole >= 0 else Fraction(1, 1 - whole)


def _whole(attack: Strength, defense: Strength) -> int:
    """Whole odds, rounded down and counted from 1:1, so that 2:1 is 1 and 1:2 is -1."""
    return attack // defense - 1 if attack >= defense else 1 + -defense // attack


class Ladder:
    """Rung 0 is the first column of odds. Rungs below 0 or above `top` are off the table.

    An open-ended heading, such as `3:1 or better`, is one rung: only a shift leads past it.
    A named column among the odds, such as `Ambush`, is on no rung: `column` says where a rung is printed.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        columns = _columns(labels)
        self.rising, self.top = list(columns), len(columns) - 1
        self.labels = tuple(labels[at] for at in columns)
        self.ratios = tuple(lowest for lowest, _ in columns.values())
        self._highest = [highest for _, highest in columns.values()]
        for (lower, upper), (one, two) in zip(pairwise(self.ratios), pairwise(self.labels), strict=True):
            if lower >= upper:
                advice = " For all odds past a column, write as in <1:2 or >6:1." * (lower == upper)
                raise TableError(f"Odds must rise, but {two!r} follows {one!r}.{advice}")
        self._open_below = _is_open_below(self.labels, self.ratios[0])
        self._open_above = _is_open_above(self.labels)
        self._scale = lcm(*(odds.denominator for odds in self.ratios))
        self._edges = [int(odds * self._scale) for odds in self.ratios]
        self._whole_top = _whole(self._highest[-1], 1)
        self._whole_bottom = -_whole(1, self.ratios[0])

    def rung(self, attack: Strength, defense: Strength, rounding: Rounding = "down") -> int:
        """Where two strengths above zero stand."""
        rung = self._rounded(attack, defense, rounding)
        if rung < 0 and self._open_below:
            return 0
        if rung > self.top and self._open_above:
            return self.top
        return rung

    def _rounded(self, attack: Strength, defense: Strength, rounding: Rounding) -> int:
        if rounding == "nearest_whole":
            attack, defense = _nearest_whole(Fraction(attack) / defense).as_integer_ratio()
        lower = bisect_right(self._edges, attack * self._scale // defense) - 1
        if lower == self.top:
            lower += max(_whole(attack, defense) - self._whole_top, 0)
        elif lower < 0:
            lower = _whole(attack, defense) - self._whole_bottom
        if rounding in ("down", "nearest_whole"):
            return lower
        odds, below, above = Fraction(attack) / defense, self.odds(lower), self.odds(lower + 1)
        if 0 <= lower <= self.top and odds <= (below := self._highest[lower]):
            return lower
        if rounding == "toward_even":
            return lower + (below < odds < 1)
        # Nearness is judged on the larger side's figure, and a half goes away from 1:1.
        if odds >= 1:
            return lower + (2 * odds >= below + above)
        return lower + (2 / odds < 1 / below + 1 / above)

    def odds(self, rung: int) -> Fraction:
        if 0 <= rung <= self.top:
            return self.ratios[rung]
        return _from_whole(rung + self._whole_bottom if rung < 0 else rung - self.top + self._whole_top)

    def label(self, rung: int) -> str:
        if 0 <= rung <= self.top:
            return self.labels[rung]
        return "{}:{}".format(*self.odds(rung).as_integer_ratio())

    def hold(self, rung: int) -> int:
        """The nearest rung that is on the table."""
        return 0 if rung < 0 else min(rung, self.top)

    def column(self, rung: int) -> int:
        """Where a rung is printed. It stops at the ends."""
        return self.rising[self.hold(rung)]


@lru_cache(maxsize=1024)
def read_odds(text: str) -> Fraction | None:
    """The odds that a text such as `3:1` or `3 to 1` stands for."""
    with suppress(TableError):
        return ratio(text)
    return None
