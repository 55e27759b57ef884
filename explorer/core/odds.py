"""The ladder of odds: a table's columns, going on in whole ratios past both ends."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import lcm
from typing import Literal

from explorer.core.errors import TableError

Rounding = Literal["down", "nearest", "toward_even"]
Strength = int | Fraction

SHIFT_ORDERS = {"shift_first": "Shift, then stop at the table", "hold_first": "Stop at the table, then shift"}

_PART = r"(\d{0,6}[.,]\d{1,3}|\d{1,6})"
_RATIO = re.compile(rf"{_PART}\s*(?::|[-–—−‑]+|to|/)\s*{_PART}")
_HALF = re.compile(r" ?½|(?<=\d) 1/2(?=\s*[-–:t])")


def ratio(label: str) -> Fraction:
    """The odds in a label such as `3:1`, `1.5 to 1` or `1-4 or less`."""
    found = _RATIO.search(_HALF.sub(".5", label.lower()))
    attack, defense = (Fraction(part.replace(",", ".")) for part in (found.groups() if found else "00"))
    if not attack or not defense:
        raise TableError(f"Cannot read {label!r} as odds such as 3:1, 3-1 or 1.5 to 1.")
    return attack / defense


def _whole(attack: Strength, defense: Strength) -> int:
    """Whole odds, rounded down and counted from 1:1, so that 2:1 is 1 and 1:2 is -1."""
    return attack // defense - 1 if attack >= defense else 1 + -defense // attack


class Ladder:
    """Rung 0 is the first column. Rungs below 0 or above `top` are off the table."""

    def __init__(self, labels: Sequence[str], ratios: Sequence[Fraction] | None = None) -> None:
        self.labels = tuple(labels)
        self.ratios = tuple(ratios or map(ratio, labels))
        self.top = len(self.labels) - 1
        for index, (lower, upper) in enumerate(pairwise(self.ratios)):
            if lower >= upper:
                raise TableError(f"Odds must rise, but {labels[index + 1]!r} follows {labels[index]!r}.")
        self._scale = lcm(*(odds.denominator for odds in self.ratios))
        self._edges = [int(odds * self._scale) for odds in self.ratios]
        self._whole_top = _whole(self.ratios[-1], 1)
        self._whole_bottom = -_whole(1, self.ratios[0])

    def rung(self, attack: Strength, defense: Strength, rounding: Rounding = "down") -> int:
        """Where two strengths above zero stand."""
        lower = bisect_right(self._edges, attack * self._scale // defense) - 1
        if lower == self.top:
            lower += _whole(attack, defense) - self._whole_top
        elif lower < 0:
            lower = _whole(attack, defense) - self._whole_bottom
        if rounding == "down":
            return lower
        odds, below, above = Fraction(attack) / defense, self.odds(lower), self.odds(lower + 1)
        if rounding == "toward_even":
            return lower + (below < odds < 1)
        # Nearness is judged on the larger side's figure, and a half goes away from 1:1.
        if odds >= 1:
            return lower + (2 * odds >= below + above)
        return lower + (2 / odds < 1 / below + 1 / above)

    def odds(self, rung: int) -> Fraction:
        if 0 <= rung <= self.top:
            return self.ratios[rung]
        whole = rung + self._whole_bottom if rung < 0 else rung - self.top + self._whole_top
        return Fraction(whole + 1) if whole >= 0 else Fraction(1, 1 - whole)

    def label(self, rung: int) -> str:
        if 0 <= rung <= self.top:
            return self.labels[rung]
        return "{}:{}".format(*self.odds(rung).as_integer_ratio())

    def hold(self, rung: int) -> int:
        """The nearest rung that is on the table."""
        return 0 if rung < 0 else min(rung, self.top)
