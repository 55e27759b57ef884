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


def _unless_figures(bracketed: re.Match[str]) -> str:
    return " " if re.search(r"\d", bracketed[0]) else bracketed[0]


def _without_remarks(label: str) -> str:
    """A heading less any figures in brackets, as in `3:1 (300%)`, unless the odds themselves are there."""
    text = decimals(label)
    outside = BRACKETED.sub(_unless_figures, text)
    if _RATIO.search(outside):
        return outside.strip()
    return text


def _not_odds(label: str) -> TableError:
    return TableError(f"Cannot read {label!r} as odds such as 3:1, 3-1 or 1.5 to 1.")


def covered(label: str) -> tuple[Fraction, Fraction]:
    """The lowest and highest odds in a label such as `3:1`, `1.5 to 1`, `1-4 or less` or `1-2, 1-3`."""
    text = _without_remarks(label)
    found = _SEVERAL.search(text) or _RATIO.search(text)
    if not found:
        raise _not_odds(label)
    sign = found[2]
    figures = [Fraction(part.replace(",", ".")) for part in found.groups() if part != sign]
    if not all(figures):
        raise _not_odds(label)
    odds = [attack / defense for attack, defense in zip(figures[::2], figures[1::2], strict=True)]
    return min(odds), max(odds)


def ratio(label: str) -> Fraction:
    """The odds from which a heading holds."""
    return covered(label)[0]


def written_odds(odds: Fraction) -> str:
    """Odds as a heading: `3:2`."""
    return f"{odds.numerator}:{odds.denominator}"


def _columns(labels: Sequence[str]) -> dict[int, tuple[Fraction, Fraction]]:
    """The lowest and highest odds under each heading that has any, by its place."""
    unitless = without_unit(labels)
    if all(_BARE.fullmatch(decimals(label)) for label in unitless):
        labels = unitless
    numbers = [_BARE.fullmatch(decimals(label)) for label in labels]
    # Plain numbers are odds to 1, unless they stand among ratios, where they are likelier to be slips.
    no_ratios = all(
        number or is_name(label) or "/" in label for number, label in zip(numbers, labels, strict=True)
    )
    texts = [label.lower() for label in labels]
    odds = {}
    for index, (number, text) in enumerate(zip(numbers, texts, strict=True)):
        if number and (no_ratios or "+" in text):
            odds[index] = covered(f"{number[1]}:1")
        elif text in ("even", "evens"):
            odds[index] = covered("1:1")
        elif not (is_name(text) or _NUMBERED_NAME.fullmatch(text)):
            odds[index] = covered(labels[index])
    if not odds:
        raise _not_odds(labels[0])
    _read_open_ends(odds, texts)
    return dict(sorted(odds.items()))


def _read_open_ends(odds: dict[int, tuple[Fraction, Fraction]], texts: Sequence[str]) -> None:
    """`<1:2` or `Less` beside `1:2` is the next odds down, and `>6:1` beside `6:1` the next up."""
    first = min(odds)
    last = max(odds)

    lowest = odds[first][0]
    below = _from_whole(-_whole(1, lowest) - 1)
    if first > 0 and _UNDER.fullmatch(texts[first - 1]):
        odds[first - 1] = below, below
    elif first + 1 in odds and odds[first + 1][0] == lowest and _UNDER.search(texts[first]):
        odds[first] = below, below

    highest = odds[last][1]
    above = _from_whole(_whole(highest, 1) + 1)
    if last + 1 < len(texts) and _OVER.fullmatch(texts[last + 1]):
        odds[last + 1] = above, above
    elif last - 1 in odds and odds[last - 1][1] == highest and _OVER.search(texts[last]):
        odds[last] = above, above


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
    """The odds that `_whole` counts as this."""
    if whole >= 0:
        return Fraction(whole + 1)
    return Fraction(1, 1 - whole)


def _whole(attack: Strength, defense: Strength) -> int:
    """Whole odds, rounded down and counted from 1:1, so that 2:1 is 1 and 1:2 is -1."""
    if attack >= defense:
        return attack // defense - 1
    return 1 + -defense // attack


class Ladder:
    """A row of odds headings, which finds the column for two strengths.

    Rung 0 is the first column of odds. Rungs below 0 or above `top` are off the table.
    An open-ended heading, such as `3:1 or better`, is one rung: only a shift leads past it.
    A named column among the odds, such as `Ambush`, is on no rung: `column` says where a rung is printed.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        columns = _columns(labels)
        self.rising = list(columns)  # Where each rung is printed.
        self.top = len(columns) - 1
        self.labels = tuple(labels[index] for index in columns)
        self.ratios = tuple(lowest for lowest, _ in columns.values())
        self._highest = [highest for _, highest in columns.values()]
        self._check_rising()
        self._open_below = _is_open_below(self.labels, self.ratios[0])
        self._open_above = _is_open_above(self.labels)
        # Odds times the scale are whole numbers, which compare far quicker than fractions.
        self._scale = lcm(*(odds.denominator for odds in self.ratios))
        self._edges = [int(odds * self._scale) for odds in self.ratios]
        self._whole_top = _whole(self._highest[-1], 1)
        self._whole_bottom = -_whole(1, self.ratios[0])

    def _check_rising(self) -> None:
        for (lower, upper), (earlier, later) in zip(
            pairwise(self.ratios), pairwise(self.labels), strict=True
        ):
            if lower >= upper:
                message = f"Odds must rise, but {later!r} follows {earlier!r}."
                if lower == upper:
                    message += " For all odds past a column, write as in <1:2 or >6:1."
                raise TableError(message)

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
        if self._rounds_up(Fraction(attack) / defense, lower, rounding):
            return lower + 1
        return lower

    def _rounds_up(self, odds: Fraction, lower: int, rounding: Rounding) -> bool:
        """Whether odds that have reached the rung `lower` go on to the next."""
        below = self.odds(lower)
        if 0 <= lower <= self.top:
            below = self._highest[lower]
            if odds <= below:
                return False
        if rounding == "toward_even":
            return below < odds < 1
        # Nearness is judged on the larger side's figure, and a half goes away from 1:1.
        above = self.odds(lower + 1)
        if odds >= 1:
            return 2 * odds >= below + above
        return 2 / odds < 1 / below + 1 / above

    def odds(self, rung: int) -> Fraction:
        """The odds of a rung. Past the table's ends they go on in whole steps."""
        if rung < 0:
            return _from_whole(rung + self._whole_bottom)
        if rung > self.top:
            return _from_whole(rung - self.top + self._whole_top)
        return self.ratios[rung]

    def label(self, rung: int) -> str:
        """The heading of a rung, printed or not."""
        if 0 <= rung <= self.top:
            return self.labels[rung]
        return written_odds(self.odds(rung))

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
