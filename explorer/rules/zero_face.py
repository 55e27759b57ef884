"""Tables for a d10 or a d100, whose face 0 is the lowest roll in some games and the highest in others."""

import re
from collections.abc import Sequence
from math import inf

from explorer.core.bands import Band, band
from explorer.core.dice import Dice, Die, dice
from explorer.core.errors import TableError

_FROM_ZERO = {10: "d0-9", 100: "d100-1"}
_ENDS_IN_ZERO = re.compile(r"(|.*[1-9]\d? ?(?:[-–—−,/]|to|or) ?)00?")


def _sides(thrown: Dice) -> int | None:
    for sides in _FROM_ZERO:
        if thrown.each == (Die(range(1, sides + 1)),) and not thrown.bonus:
            return sides
    return None


def _bands(labels: Sequence[str]) -> list[Band]:
    try:
        return list(map(band, labels))
    except TableError:
        return []


def _with_highest(labels: Sequence[str], sides: int) -> Sequence[str]:
    """With a 0 that stands next to the highest roll written as the roll after that."""
    for end, neighbour in ((-1, -2), (0, 1)):
        found = _ENDS_IN_ZERO.fullmatch(labels[end])
        if not found or (end == 0 and len(labels) == 2):
            continue
        written = list(labels)
        written[end] = f"{found[1]}{sides}"
        bands = _bands(written)
        if bands and bands[neighbour].high + 1 == bands[end].low:
            already_reads_so = _bands([labels[end]]) == [bands[end]]
            return labels if already_reads_so else written
    return labels


def _counts_from_zero(labels: Sequence[str], sides: int) -> bool:
    bands = _bands(labels)
    if not bands:
        return False
    lowest, highest = min(bands), max(bands)
    if highest.high == sides - 1:
        return lowest.low in (0, -inf) and lowest.high >= 0
    # A row `≤0` under an open top is there for modified rolls, but a plain `0` is a face.
    return lowest == Band(0, 0) and highest.high == inf and highest.low < sides


def as_rolled(thrown: Dice, labels: Sequence[str]) -> tuple[Dice, tuple[str, ...]]:
    """The dice and the labels of their rolls, so that no row is lost.

    Rows from 0 to 9 make a d10 count from 0. A 0 that comes after 9 is ten.
    """
    sides = _sides(thrown)
    if not sides or len(labels) < 2:
        return thrown, tuple(labels)
    labels = _with_highest(labels, sides)
    from_zero = list(labels)
    if from_zero[0] == "00":  # Bands read it as 100.
        from_zero[0] = "0"
    bands = _bands(from_zero)
    falls_from_highest = labels[0] == "00" and len(bands) > 2 and bands[1] > bands[2]
    if not falls_from_highest and _counts_from_zero(from_zero, sides):
        return dice(_FROM_ZERO[sides]), tuple(from_zero)
    return thrown, tuple(labels)
