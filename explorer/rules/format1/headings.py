"""The headings of a user's table: what kind they look like, and whether they make sense as one."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf
from typing import Any

from explorer.core.bands import BRACKETED, Band, Bands, is_name, spans, without_unit
from explorer.core.errors import TableError
from explorer.core.odds import Ladder, ratio
from explorer.rules.format1.description import Kind


def refuse_repeats(names: Sequence[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise TableError(f"{name!r} appears {times} times among the {what}. Give each its own name.")


def _is_threshold(lower: Band, upper: Band) -> bool:
    """Whether a lone number also stands for those between it and the next heading."""
    return lower.low == lower.high < upper.low - 1


def checked_headings(kind: Kind, labels: Sequence[str]) -> Ladder | Bands | None:
    """The rungs under one row of headings, if they rise with no gap. Names have none."""
    refuse_repeats([label for label in labels if kind == "names" or label.strip("-–—")], "column headings")
    if kind in ("odds", "names"):
        return Ladder(labels) if kind == "odds" else None
    bands = Bands(labels)
    neighbours = list(pairwise(sorted(bands.rising)))
    has_thresholds = any(_is_threshold(bands.each[one], bands.each[two]) for one, two in neighbours)
    for one, two in neighbours:
        pair, lower, upper = f"{labels[one]!r} and {labels[two]!r}", bands.each[one], bands.each[two]
        if lower > upper:
            raise TableError(f"The columns {pair} do not rise.")
        # A run says where it ends. Among thresholds, a list such as `-1, 0` holds until the next, as they do.
        holds_on = has_thresholds and "," in labels[one]
        if -inf < lower.low < lower.high < upper.low - 1 and not holds_on:
            raise TableError(f"There is a gap between the columns {pair}.")
    return bands


def _reads(read: Callable[[Any], object], given: object) -> bool:
    try:
        read(given)
    except TableError:
        return False
    return True


def are_sound(kind: Kind, labels: Sequence[str]) -> bool:
    return _reads(lambda given: checked_headings(kind, given), labels)


def named_columns(kind: Kind, labels: Sequence[str]) -> list[str]:
    """The headings that are on no rung."""
    rungs = checked_headings(kind, labels) if are_sound(kind, labels) else None
    return [label for at, label in enumerate(labels) if rungs and at not in rungs.rising]


def likely_kind(labels: Sequence[str], caption: str = "") -> Kind:
    """What headings look like, with a gap or a slip or without. A caption settles what plain numbers are."""
    labels = [label for label in labels if label.strip("-–—")]
    if (unitless := without_unit(labels)) != labels:
        caption = f"{caption} {labels[0]}"
        labels = unitless
    figured = [label for label in labels if not is_name(label)]
    odds = [label for label in figured if _reads(ratio, label)]
    bands = [BRACKETED.sub("", label) for label in figured if _reads(lambda it: spans([it]), label)]
    # Dashed odds share a 1 (1-2, 1-1, 2-1); dashed bands (1-3, 4-6) and calibres (1/25, 3/45) do not.
    ones = sum(bool(re.search(r"(?<![\d.])1(?![\d.])", label)) for label in odds)
    fractions = len(odds) < len(bands) and all("/" in label for label in odds)
    signed = any(re.match(r"[^\d]*[-–−+] ?\d", label) for label in bands)
    mostly_named = 2 * len(figured) < len(labels) and not all(":" in label for label in figured)
    if not figured or len(figured) < min(len(labels), 2) or mostly_named:
        return "names"
    if 2 * len(odds) > len(figured) and not fractions and not signed:
        unbanded = len(odds) == len(figured) > len(bands) and ones
        if ones > 1 or unbanded or any(":" in label for label in odds):
            return "odds"
    if 2 * len(bands) <= len(figured):
        return "odds" if len(odds) == len(figured) else "names"
    if any("%" in label for label in bands) or re.search(
        r"(?i)(odds|ratio|attack).{0,20}(%|percent)", caption
    ):
        return "percent"
    if re.search(r"(?i)differen", caption) or signed:
        return "difference"
    return "odds" if re.search(r"(?i)\b(odds|ratios?)\b", caption) and _reads(Ladder, labels) else "firepower"
