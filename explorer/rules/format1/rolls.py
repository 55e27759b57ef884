"""The rolls down the side of a user's table: whether they make sense, and which dice they fit."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf

from explorer.core.bands import Bands, band
from explorer.core.dice import Dice, dice
from explorer.core.errors import TableError

_COMMON_DICE = ("1d6", "2d6", "1d10", "d0-9", "3d6", "1d8", "1d12", "1d20", "2d10", "d66", "d100", "d100-1")


def _ordered(labels: Sequence[str]) -> Bands:
    for label in labels:
        band(label)  # Stricter than `Bands`, which also takes percentages, fractions and names.
    bands = Bands(labels)
    if bands.rising not in (sorted(bands.rising), sorted(bands.rising, reverse=True)):
        rises = bands.each[0] < bands.each[1]
        at = next(at for at, (one, two) in enumerate(pairwise(bands.each)) if (one < two) != rises)
        advice = " If 0 stands for ten, write 10." if labels[at + 1] == "0" else ""
        raise TableError(f"The rolls are out of order: {labels[at + 1]!r} follows {labels[at]!r}.{advice}")
    return bands


def _covers(bands: Bands, thrown: Dice) -> bool:
    """Whether every total has a row. A gap between the rows is refused."""
    for lower, upper in pairwise(bands.rising):
        gap = range(int(bands.each[lower].high) + 1, int(bands.each[upper].low))
        missed = [total for total in thrown.totals if total in gap] if thrown.by_rows else gap
        if missed:
            raise TableError(
                f"No row covers a roll of {missed[0]}: "
                f"there is a gap between {bands.labels[lower]!r} and {bands.labels[upper]!r}."
            )
    return bands.rung(min(thrown.totals)) >= 0 and bands.rung(max(thrown.totals)) <= bands.top


def check_rolls(labels: Sequence[str], thrown: Dice) -> list[str]:
    """Refuse rows that overlap, leave a gap or are out of order. Returns any warning."""
    bands = _ordered(labels)
    if _covers(bands, thrown):
        return []
    return [
        f"{thrown} rolls {min(thrown.totals)} to {max(thrown.totals)}, but the rows run from "
        f"{bands.label(0)} to {bands.label(bands.top)}. A roll past an end counts as the row at that end."
    ]


def fits_exactly(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether unmodified rolls reach every one of these rows, and need no other."""
    with suppress(TableError):
        bands = _ordered(labels)
        return _covers(bands, thrown) and len(set(map(bands.index, thrown.totals))) == len(labels)
    return False


def likely_dice(labels: Sequence[str]) -> list[str]:
    """The common dice that these rows could be for, the closest fit first."""
    spare: dict[str, tuple[int, float]] = {}
    for name in _COMMON_DICE:
        thrown = dice(name)
        with suppress(TableError):
            if _covers(bands := _ordered(labels), thrown):
                ends = [end for each in bands.each for end in each if abs(end) < inf]
                overhang = abs(min(ends) - min(thrown.totals)) + abs(max(ends) - max(thrown.totals))
                spare[name] = len(labels) - len(set(map(bands.index, thrown.totals))), overhang
    return sorted(spare, key=spare.__getitem__)
