"""The labels round a user's table: whether they make sense, and which column two strengths reach."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from math import inf

from explorer.core.bands import Band, Bands, band
from explorer.core.dice import Dice, dice
from explorer.core.errors import TableError
from explorer.core.notation import amount
from explorer.core.odds import Ladder, Rounding, Strength, ratio
from explorer.games.custom.description import Kind

_COMMON_DICE = ("1d6", "2d6", "1d10", "d0-9", "3d6", "1d8", "1d12", "1d20", "2d10", "d66", "d100", "d100-1")
_FIGURE = re.compile(r"\d{1,6}(\.\d{1,3}|/[1-9]\d?)?", re.ASCII)
_STRICT = re.compile(r"[<>](?!=)|than|under|over|below|above", re.IGNORECASE)


def letters(index: int) -> str:
    """A column's name as a spreadsheet gives it: A, B ... Z, AA."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def refuse_repeats(names: Sequence[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise TableError(f"{name!r} appears {times} times among the {what}. Give each its own name.")


def check_rolls(labels: Sequence[str], thrown: Dice) -> list[str]:
    """Refuse rows that overlap, leave a gap or are out of order. Returns any warning."""
    bands = Bands(labels)
    if bands.rising not in (sorted(bands.rising), sorted(bands.rising, reverse=True)):
        rises = bands.each[0] < bands.each[1]
        at = next(at for at, (one, two) in enumerate(pairwise(bands.each)) if (one < two) != rises)
        advice = " If 0 stands for ten, write 10." if labels[at + 1] == "0" else ""
        raise TableError(f"The rolls are out of order: {labels[at + 1]!r} follows {labels[at]!r}.{advice}")
    for lower, upper in pairwise(bands.rising):
        gap = range(int(bands.each[lower].high) + 1, int(bands.each[upper].low))
        missed = [total for total in thrown.totals if total in gap] if thrown.by_rows else gap
        if missed:
            raise TableError(
                f"No row covers a roll of {missed[0]}: "
                f"there is a gap between {labels[lower]!r} and {labels[upper]!r}."
            )
    first, last = bands.rising[0], bands.rising[-1]
    low, high = min(thrown.totals), max(thrown.totals)
    if bands.each[first].low <= low and high <= bands.each[last].high:
        return []
    return [
        f"{thrown} rolls {low} to {high}, but the rows run from {labels[first]} to {labels[last]}. "
        "A roll past an end counts as the row at that end."
    ]


def fits_exactly(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether unmodified rolls reach every one of these rows, and need no other."""
    with suppress(TableError):
        reached = set(map(Bands(labels).index, thrown.totals))
        return not check_rolls(labels, thrown) and len(reached) == len(labels)
    return False


def likely_dice(labels: Sequence[str]) -> list[str]:
    """The common dice that these rows could be for, the closest fit first."""
    spare: dict[str, tuple[int, float]] = {}
    for name in _COMMON_DICE:
        thrown = dice(name)
        with suppress(TableError):
            if not check_rolls(labels, thrown):
                bands = Bands(labels)
                ends = [end for each in bands.each for end in each if abs(end) < inf]
                overhang = abs(min(ends) - min(thrown.totals)) + abs(max(ends) - max(thrown.totals))
                spare[name] = len(labels) - len(set(map(bands.index, thrown.totals))), overhang
    return sorted(spare, key=spare.__getitem__)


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
