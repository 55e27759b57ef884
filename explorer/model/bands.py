"""Labels that stand for a run of numbers: `2-3`, `11,12`, `≤0`, `7+`, `96-00`, `50-99%`, `5 (45)`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor, inf
from typing import NamedTuple

from explorer.model.errors import TableError

# In English, German, French, Spanish and Italian.
LESS = r"less|lower|below|under|fewer|worse|weniger|unter|moins|menos|meno"
MORE = r"more|higher|above|over|up|greater|better|mehr|über|höher|plus|más|mas|più|oltre"
BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
FOOTNOTE_MARKS = "*†‡§#⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈ"
MOST_UNIT_WORDS = 3

_SIGNS = str.maketrans("–—−‑‐‒⩽⩾≦≧⁄", "------≤≥≤≥/", "±") | str.maketrans("⚀⚁⚂⚃⚄⚅", "123456")
_N = r"([+-]?\d{1,9}(?:\.\d{1,3})?)"
_OR, _THAN = r"(?:or|and|&|oder|und|ou|et|o|y|e)", r"(?: (?:than|als|de|di))?"
_UP_TO = re.compile(
    rf"(?:≤|<=|=<|up to|bis) ?{_N}|{_N} ?(?:-+|[<>≤≥]|et seq\.?|{_OR} ?(?:-|<|{LESS})|{LESS})"
)
_FROM = re.compile(rf"(?:≥|>=|=>|ab) ?{_N}|{_N} ?(?:\+|-?(?:\.\.\.?|…|∞)|{_OR} ?(?:\+|>|{MORE})|{MORE})")
_BEYOND = re.compile(rf"(?:(<|{LESS})|>|{MORE}){_THAN} ?{_N}")
# Plain text writes a dash as `--`, but in `-3--1` the second stroke is a sign.
_RUN = re.compile(rf"(?:(-\d{{1,9}}) ?-|{_N} ?(?:-+|to|thru|through|bis|à|a|~|\.\.\.?|…)) ?{_N}(\+?)")
_LIST = re.compile(rf"{_N}(?:(?: ?[,/&;] ?| {_OR} | ){_N})*")
_UNITS = re.compile(
    r"%|(?<![a-z])(?:fp|sp|diff|pts?|points?|factors?|men|figures?|figs?|guns?)\b\.?|\+/-(?=0)"
)
_THOUSANDS = re.compile(r"(?<=\d)(?<!\d{3}),(?=\d{3}(?!\d))")
_SLASHED = re.compile(r"(\d{1,6}\+?) ?/ ?([1-9]\d{0,3})\+?(?: ?mm)?")
# A sign set off from its figure, where it cannot be the dash of a run: `- 3`, `- 1, + 1`, `- 3 to - 1`.
_LOOSE_SIGN = re.compile(r"(?:^|(?<=[^\d\s])|(?<=[^\d\s] ))([+-]) (?=\d)")
_UNIT_BEFORE = re.compile(r"\(?[^\W\d]{2,20}\.?\)?[:=]? ?")
_UNIT_AFTER = re.compile(r" ?\(?[^\W\d]{2,20}\.?\)?$")
_TRAILING_SIGN = re.compile(r"\d ?([-<>≤≥]+|et seq\.?)$")
_SIGNED_PAIR = re.compile(r"([+-])(\d{1,3}) ?[,/] ?(\d{1,3})")


class Band(NamedTuple):
    """A run of numbers, with both its ends."""

    low: float  # Infinite at an open end.
    high: float


_NO_NUMBERS = Band(inf, -inf)


def is_name(label: str) -> bool:
    """Whether a heading is a dash, or words with no figure, as `Ambush` is. No number reaches its column."""
    worded = label in ("-", "–", "—") or any(map(str.isalpha, label))
    return worded and not any(map(str.isnumeric, label.rstrip(FOOTNOTE_MARKS)))


def decimals(label: str) -> str:
    """In lower case, with `1½`, `1 1/2` and `.5` written as decimals."""
    text = re.sub(r" ?½|(?<=\d) 1/2(?=\s*(?:[-–:t]|$))", ".5", " ".join(label.lower().split()))
    text = _THOUSANDS.sub("", text)
    return re.sub(r"(?<![\w.])\.(?=\d)", "0.", text.replace("¼", ".25").replace("∶", ":").replace("：", ":"))


def _number(text: str) -> float:
    if text == "00":
        return 100
    number = float(text)
    return int(number) if number.is_integer() else number


def _unless_remark(bracketed: re.Match[str]) -> str:
    is_remark = re.search(r"\d|^.\w.$", bracketed[0])
    return "" if is_remark else bracketed[0]


def _tidy(label: str) -> str:
    """A label in plain signs and single spaces, without remarks or footnote marks."""
    text = label.translate(_SIGNS).lower()
    # Brackets that hold a figure add a remark to the label. Others are part of it: `7 (or more)`, `(0)`.
    without_remarks = BRACKETED.sub(_unless_remark, text)
    if re.search(r"\d", without_remarks):
        text = without_remarks
    text = re.sub(r"[()\[\]]", " ", text)
    text = " ".join(text.split()).rstrip(f"{FOOTNOTE_MARKS} ")
    text = _LOOSE_SIGN.sub(r"\1", text)
    return re.sub(r"^(\d+)[.:]$", r"\1", text)


def _read(text: str, label: str) -> Band:
    """The band of a tidied text. An error quotes `label`, as it was printed."""
    if found := _UP_TO.fullmatch(text):
        return Band(-inf, _number(found[1] or found[2]))
    if found := _FROM.fullmatch(text):
        return Band(_number(found[1] or found[2]), inf)
    if found := _BEYOND.fullmatch(text):
        edge = _number(found[2])
        if found[1]:
            return Band(-inf, ceil(edge) - 1)
        return Band(floor(edge) + 1, inf)
    listed = []
    if _LIST.fullmatch(text):
        listed = sorted(map(_number, re.findall(_N, text)))
    if listed and all(later == earlier + 1 for earlier, later in pairwise(listed)):
        return Band(listed[0], listed[-1])
    if found := _RUN.fullmatch(text):
        negative_start, other_start, end, open_ended = found.groups()
        start = negative_start or other_start
        if start == "00":  # It is 100 only at the end of a run.
            start = "0"
        low, high = sorted((_number(start), _number(end)))
        return Band(low, inf if open_ended else high)
    if listed:
        raise TableError(f"The numbers in {label!r} do not follow one another.")
    raise TableError(f"Cannot read {label!r} as a number or a run of numbers such as 2-3, ≤0 or 7+.")


def band(label: str) -> Band:
    """The rolls that a label covers."""
    rolls = _read(_tidy(label), label)
    if any(isinstance(end, float) and abs(end) < inf for end in rolls):
        raise TableError(f"{label!r} is not a whole number or a run of them.")
    return rolls


def _heading(text: str, label: str, fractions: bool) -> Band:
    """The band of a column's heading, which may be a fraction, a decimal or a name."""
    if found := _SLASHED.fullmatch(text):
        if fractions:
            over, under = _slashed_figures(found)
            return Band(over / under, over / under)
        with suppress(TableError):
            return _read(text, label)
        return _read(found[1], label)  # A firepower and its calibre.
    if found := _SIGNED_PAIR.fullmatch(text):  # One sign serves both ends of `-6,5`.
        sign, first, second = found.groups()
        low, high = sorted((int(sign + first), int(sign + second)))
        return Band(low, high)
    if re.fullmatch(r"[0-2],5", text):  # No list, but a decimal comma.
        text = text.replace(",", ".")
    if is_name(label):
        return _NO_NUMBERS
    return _read(text, label)


def _slashed_figures(slashed: re.Match[str]) -> tuple[int, int]:
    return int(slashed[1].rstrip("+")), int(slashed[2])


def _are_fractions(texts: Sequence[str]) -> bool:
    """`1/2` is a half before `1`, but a pair before `3/4`, `5/6`. `3/45` is a firepower and a calibre."""
    slashed = [_slashed_figures(found) for found in map(_SLASHED.fullmatch, texts) if found]
    figures = [figure for pair in slashed for figure in pair]
    pairs = figures == sorted(set(figures)) and all(under == over + 1 for over, under in slashed)
    if pairs and figures != [1, 2] and "1" not in texts[1:]:
        return False
    return all(over == 1 or under <= 16 for over, under in slashed)


def _spans(labels: Sequence[str]) -> list[Band]:
    if any(re.match(r"\D*[-–−] ?\d", label) for label in labels):  # Among differences, an even fight is 0.
        labels = ["0" if label.lower() in ("even", "equal") else label for label in labels]
    texts = [_tidy(_UNITS.sub("", decimals(label))) for label in labels]
    fractions = _are_fractions(texts)
    bands = [_heading(text, label, fractions) for text, label in zip(texts, labels, strict=True)]
    if len(bands) < 2:
        return bands
    # A trailing dash or sign opens a label toward the end of the table that it stands at.
    highest = max(span.high for span in bands)
    for index, text in enumerate(texts):
        if bands[index].high == highest and _TRAILING_SIGN.search(text):
            bands[index] = Band(highest, inf)
    return bands


def _readings_without_unit(labels: Sequence[str]) -> Iterator[list[str]]:
    """The labels less one more word of the first label each time: from its start, then from its end."""
    for pattern, find, remove in (
        (_UNIT_BEFORE, re.match, str.removeprefix),
        (_UNIT_AFTER, re.search, str.removesuffix),
    ):
        shorter = list(labels)
        for _ in range(MOST_UNIT_WORDS):
            unit = find(pattern, shorter[0])
            if not unit:
                break
            shorter = [remove(label, unit[0]) for label in shorter]
            yield shorter


def without_unit(labels: Sequence[str]) -> Sequence[str]:
    """Headings less the unit that the first one names, as in `FT 1-2, 3-5, 6+`. Any others are unchanged."""
    if len(labels) < 2:
        return labels
    with suppress(TableError):
        _spans(labels[:1])
        return labels
    for shorter in _readings_without_unit(labels):
        with suppress(TableError):
            bands = [span for span in _spans(shorter) if span != _NO_NUMBERS]
            rising = all(one.high < two.low for one, two in pairwise(bands))
            falling = all(one.low > two.high for one, two in pairwise(bands))
            # `Turn 1, Turn 2` are names.
            numbered_names = shorter[1] != labels[1] and all(map(str.isdecimal, shorter))
            if len(bands) > 1 and (rising or falling) and not numbered_names:
                return shorter
    return labels


def spans(labels: Sequence[str]) -> list[Band]:
    """The numbers under each of a row of headings. A named column has none."""
    return _spans(without_unit(labels))


class Bands:
    """Finds the label that a number falls under. Numbers past either end stop at that end.

    As on a `Ladder`, rungs count the labels from the lowest, and leave out named ones.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = tuple(labels)
        self.spans = tuple(spans(labels))
        numbered = [index for index, span in enumerate(self.spans) if span != _NO_NUMBERS]
        if labels and not numbered:
            band(labels[0])  # For its error.
        self.rising = sorted(numbered, key=self.spans.__getitem__)  # Where each rung is printed.
        self.top = len(numbered) - 1
        self._edges = [self.spans[index].low for index in self.rising[1:]]
        for lower, upper in pairwise(self.rising):
            if self.spans[lower].high >= self.spans[upper].low:
                raise TableError(f"{labels[lower]!r} and {labels[upper]!r} overlap.")

    def rank(self, number: int | Fraction) -> int:
        """The band's place counted from the lowest. A number in a gap takes the band below it."""
        return bisect_right(self._edges, number)

    def rung(self, number: int | Fraction) -> int:
        """As `rank`, but -1 below the lowest band and `top + 1` above the highest."""
        if number < self.spans[self.rising[0]].low:
            return -1
        if number >= self.spans[self.rising[-1]].high + 1:
            return self.top + 1
        return bisect_right(self._edges, number)

    def hold(self, rung: int) -> int:
        """The nearest rung that is on the table."""
        return 0 if rung < 0 else min(rung, self.top)

    def column(self, rung: int) -> int:
        """Where a rung is printed. It stops at the ends."""
        return self.rising[self.hold(rung)]

    def label(self, rung: int) -> str:
        """The heading of a rung, and whether the rung lies past it."""
        heading = self.labels[self.column(rung)]
        if rung < 0:
            return f"below {heading}"
        if rung > self.top:
            return f"above {heading}"
        return heading

    def indices(self, numbers: Iterable[int], modifier: int) -> list[int]:
        """Where each of some numbers is printed, once a modifier is added."""
        rising, edges = self.rising, self._edges
        return [rising[bisect_right(edges, number + modifier)] for number in numbers]

    def index(self, number: int | Fraction, shift: int = 0) -> int:
        """The band's place as printed, after moving `shift` bands up."""
        if not shift:
            return self.rising[bisect_right(self._edges, number)]
        return self.column(self.rank(number) + shift)
