"""The headings of a user's table: whether they make sense, and which column two strengths reach."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from math import inf

from explorer.core.bands import Band, band
from explorer.core.errors import TableError
from explorer.core.notation import amount
from explorer.core.odds import Ladder, Rounding, Strength, ratio
from explorer.rules.format1.description import Kind

_FIGURE = re.compile(r"\d{1,6}(\.\d{1,3}|/[1-9]\d?)?", re.ASCII)
_STRICT = re.compile(r"[<>](?!=)|than|under|over|below|above", re.IGNORECASE)


def letters(index: int) -> str:
    """A column's name as a spreadsheet gives it: A, B ... Z, AA."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def refuse_repeats(names: Sequence[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise TableError(f"{name!r} appears {times} times among the {what}. Give each its own name.")


def _odds(labels: Sequence[str]) -> list[Fraction]:
    bare = all(_FIGURE.fullmatch(label) and "/" not in label and float(label) for label in labels)
    odds = [Fraction(label) if bare else ratio(label) for label in labels]
    # `<1:2` beside `1:2` stands for the next odds down, and `>6:1` beside `6:1` for the next up.
    if len(odds) > 1 and odds[0] == odds[1] and _STRICT.search(labels[0]):
        odds[0] = Ladder(labels[:1]).odds(-1)
    if len(odds) > 1 and odds[-1] == odds[-2] and _STRICT.search(labels[-1]):
        odds[-1] = Ladder(labels[-1:]).odds(1)
    return odds


def _span(label: str) -> Band:
    figure = re.sub(r"(?i)%|\b(fp|sp|pts?)\b", "", label).replace("½", ".5").strip()
    figure = f"0{figure}" if figure.startswith(".") else figure
    return Band(*[float(Fraction(figure))] * 2) if _FIGURE.fullmatch(figure) else band(figure)


class Scale:
    """One row of headings, read as a kind. Rung 0 is the first column; others may be off the table."""

    def __init__(self, kind: Kind, labels: Sequence[str]) -> None:
        refuse_repeats(labels, "column headings")
        self.kind, self.labels, self.top = kind, labels, len(labels) - 1
        self.ladder = Ladder(labels, _odds(labels)) if kind == "odds" else None
        self.spans = [] if kind in ("odds", "names") else list(map(_span, labels))
        for at, (lower, upper) in enumerate(pairwise(self.spans)):
            pair = f"{labels[at]!r} and {labels[at + 1]!r}"
            if lower.high >= upper.low:
                raise TableError(f"The columns {pair} overlap or do not rise.")
            # A lone number is a threshold that holds until the next; a run says where it ends.
            if -inf < lower.low < lower.high < upper.low - 1:
                raise TableError(f"There is a gap between the columns {pair}.")

    def reach(self, attack: Strength, defense: Strength, rounding: Rounding) -> tuple[int, str]:
        """The rung that two strengths reach, and the sum in words."""
        against = f"{amount(attack)} against {amount(defense)}"
        if self.ladder:
            return self.ladder.rung(attack, defense, rounding), against
        if self.kind == "percent":
            figure: Strength = 100 * attack // defense
            words = f"{against} is {figure}%"
        elif self.kind == "difference":
            figure = attack - defense
            words = f"{against} is {'+' * (figure > 0)}{amount(figure)}"
        else:
            figure, words = attack, f"firepower {amount(attack)}"
        if figure >= self.spans[-1].high + 1:
            return self.top + 1, words
        return bisect_right([span.low for span in self.spans], figure) - 1, words

    def hold(self, rung: int) -> int:
        return min(max(rung, 0), self.top)

    def label(self, rung: int) -> str:
        if rung == self.hold(rung):
            return self.labels[rung]
        if self.ladder:
            return self.ladder.label(rung)
        return f"{'below' if rung < 0 else 'above'} {self.labels[self.hold(rung)]}"


def likely_kind(labels: Sequence[str]) -> Kind:
    """What headings look like. A gap or an overlap does not change that: it is for `Scale` to refuse."""
    odds, spans = [], []
    for label in labels:
        with suppress(TableError):
            odds.append(ratio(label))
        with suppress(TableError):
            spans.append(_span(label))
    if len(odds) == len(labels):
        # Dashed odds share a 1 (1-2, 1-1, 2-1); dashed bands (1-3, 4-6) do not.
        ones = sum(bool(re.search(r"(?<![\d.])1(?![\d.])", label)) for label in labels)
        if len(spans) < len(labels) or ones > 1 or any(":" in label for label in labels):
            return "odds"
    if len(spans) == len(labels):
        if any("%" in label for label in labels):
            return "percent"
        signed = any(re.match(r"[^\d]*[-–−+]\d", label) for label in labels)
        return "difference" if signed else "firepower"
    return "odds" if sum(":" in label for label in labels) > len(labels) / 2 else "names"
