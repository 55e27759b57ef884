"""The rolls down the side of a user's table: whether they make sense, and which dice they fit."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf

from explorer.core.bands import Bands, band
from explorer.core.dice import Dice, dice
from explorer.core.errors import ExplorerError, TableError

_COMMON_DICE = ("1d6", "2d6", "1d10", "d0-9", "3d6", "1d8", "1d12", "1d20", "2d10", "d66", "d100", "d100-1")
_NAMED = re.compile(
    r"(?<![\w.])(?:[1-9]\d? ?[dw]\d{1,3}|[dw](?:0-9|4|6|8|10|12|20|66|100|%))"
    r"(?:[-+]\d?d\d{1,3}|[-+]\d\b)?(?![\w%])"
)
_SPELLED = {
    r"^([123])d$": r"\1d6",
    r"\((?:rolls? )?1 ?[-–] ?(6|8|10|12|20)\)": r" 1d\1",
    r"\((?:rolls? )?0 ?[-–] ?9\)": " d0-9",
    r"percentile|\bd00\b": "d100",
    r"\b(\d) (?:six|6)-sided (?:die|dice)": r"\1d6",
    r"\b(\d) (?:ten|10)-sided (?:die|dice)": r"\1d10",
    r"\b([23]) dice\b": r"\1d6",
}
# What a name can also mean: a d10 may count from 0, and 2d6 be read as tens and units.
_OTHER_READINGS = {"1d10": "d0-9", "d100": "d100-1", "2d6": "d66", "2d10": "d100"}


def check_rolls(labels: Sequence[str], thrown: Dice) -> list[str]:
    """Refuse rows that overlap, leave a gap or are out of order. Returns any warning."""
    for label in labels:
        band(label)  # Stricter than `Bands`, which also takes percentages, fractions and names.
    bands = Bands(labels)
    if bands.rising not in (sorted(bands.rising), sorted(bands.rising, reverse=True)):
        rises = bands.each[0] < bands.each[1]
        at = next(at for at, (one, two) in enumerate(pairwise(bands.each)) if (one < two) != rises)
        advice = " If 0 stands for ten, write 10." if labels[at + 1] == "0" else ""
        raise TableError(f"The rolls are out of order: {labels[at + 1]!r} follows {labels[at]!r}.{advice}")
    for lower, upper in pairwise(bands.rising):
        gap = range(int(bands.each[lower].high) + 1, int(bands.each[upper].low))
        skips = thrown.by_rows or thrown.by_throws
        missed = [total for total in thrown.totals if total in gap] if skips else gap
        if missed:
            raise TableError(
                f"No row covers a roll of {missed[0]}: "
                f"there is a gap between {labels[lower]!r} and {labels[upper]!r}."
            )
    if bands.rung(min(thrown.totals)) >= 0 and bands.rung(max(thrown.totals)) <= bands.top:
        return []
    return [
        f"{thrown} rolls {min(thrown.totals)} to {max(thrown.totals)}, but the rows run from "
        f"{bands.label(0)} to {bands.label(bands.top)}. A roll past an end counts as the row at that end."
    ]


def covers(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether these are sound rows, with one for every total of the dice."""
    with suppress(TableError):
        return not check_rolls(labels, thrown)
    return False


def fits_exactly(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether unmodified rolls reach every one of these rows, and need no other."""
    return covers(labels, thrown) and len(set(map(Bands(labels).index, thrown.totals))) == len(labels)


def likely_dice(labels: Sequence[str]) -> list[str]:
    """The common dice that these rows could be for, the closest fit first."""
    spare: dict[str, tuple[int, float]] = {}
    for name in _COMMON_DICE:
        thrown = dice(name)
        if covers(labels, thrown):
            bands = Bands(labels)
            ends = [end for each in bands.each for end in each if abs(end) < inf]
            overhang = abs(min(ends) - min(thrown.totals)) + abs(max(ends) - max(thrown.totals))
            # An open end is often there only for modified rolls.
            closed = {at for at, each in enumerate(bands.each) if each.high - each.low < inf}
            spare[name] = len(closed - set(map(bands.index, thrown.totals))), overhang
    return sorted(spare, key=spare.__getitem__)


def evident_dice(labels: Sequence[str]) -> str:
    """Dice that reach every row and no more. Open ends fit many, and then only 1d6 and 2d6 count."""
    for name in likely_dice(labels):
        closed = all(abs(end) < inf for label in labels for end in band(label))
        if fits_exactly(labels, dice(name)) and (closed or name in ("1d6", "2d6")):
            return name
    return ""


def named_dice(captions: Sequence[str], labels: Sequence[str]) -> str:
    """The dice in the first caption that names just one kind. The rows settle how their faces count."""
    for caption in captions:
        text = caption[:400].lower()
        for number, words in enumerate(("one|a", "two", "three"), 1):
            text = re.sub(rf"\b(?:{words})\b", str(number), text)
        text = re.sub(r"\b1?d(\d+) ?[x×] ?([2-9])\b|\b([2-9]) ?[x×] ?1?d(\d+)", r"\2\3d\1\4", text)
        for words, notation in _SPELLED.items():
            text = text if _NAMED.search(text) else re.sub(words, notation, text)
        names = {
            re.sub(r"^d(?=\d\b(?!-9)|[12]\d\b)", "1d", each.replace(" ", "").replace("w", "d"))
            for each in _NAMED.findall(text)
        }
        if len(names) != 1:
            continue
        name = re.sub(r"^1?d(%|100)$", "d100", names.pop())
        with suppress(ExplorerError):
            named, other = dice(name), dice(_OTHER_READINGS.get(name, name))
            named = other if fits_exactly(labels, other) and not fits_exactly(labels, named) else named
            # A sentence nearby may be about some other roll.
            if not caption.endswith(".") or covers(labels, named):
                return str(named)
    return ""
