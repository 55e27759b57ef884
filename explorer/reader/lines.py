"""Lines of cells, as any format gives them, and how to tell a label from other text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from explorer.gamefile.document import MOST_COLUMNS, MOST_ROWS
from explorer.model.bands import BRACKETED, FOOTNOTE_MARKS, LESS, MORE, band, spans
from explorer.model.errors import LimitError, TableError
from explorer.model.odds import ratio

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)}|mär|mrz|mai|okt|dez)[a-z]{{0,6}}\.?"
_CLOCK = r"(?:[ T]\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)?"
DATE = re.compile(
    rf"(?:\d{{4}}[-/.](?P<iso>\d\d?[-/.]\d\d?)|(?P<local>\d\d?[-/.]\d\d?)[-/.](?:\d{{4}}|[23]\d)"
    rf"|(?P<named>\d\d?\.?[- ]{_MONTH}|{_MONTH}[- ]\d\d?)(?:[-, ]+\d{{2,4}})?){_CLOCK}",
    re.IGNORECASE,
)
_TIME = re.compile(r"(\d{1,3}):(\d\d)(:00)?(?: ?([AP])M)?", re.IGNORECASE)
_FAILED_FORMULA = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!|NULL!|ERROR!|#{2,})|Err:5\d\d")
_BARE_SERIAL = re.compile(r"[34]\d{4}|[01][.,]\d{5,}")
_ODD_TIME = re.compile(r"\d{1,3}:\d\d(:\d\d([.,]\d+)?|\.\d+)( ?[AP]M)?")
ADVICE = "Format the cells as Text, type them again and save."


def undamaged(text: str) -> str:
    """Odds from a time: 03:01:00 can only have been 3:1."""
    found = _TIME.fullmatch(text)
    if not found or not int(found[2]):
        return text
    hours = int(found[1]) % 12 + 12 * (found[4].upper() == "P") if found[4] else int(found[1])
    return f"{hours}:{int(found[2])}"


def run_from_date(text: str) -> str:
    """Rolls from a date. Whether day or month came first, a run of rolls is written low to high."""
    found = DATE.fullmatch(text)
    if not found:
        return text
    words = (found["iso"] or found["local"] or found["named"]).lower()
    months = [number for number, month in enumerate(_MONTHS, 1) if month in words]
    numbers = sorted([*months, *map(int, re.findall(r"\d+", words))])
    return "{}-{}".format(*numbers) if len(numbers) == 2 else text


def damage(text: str, *, label: bool) -> str:
    """Why a cell cannot be trusted; empty if it can."""
    if DATE.fullmatch(text):
        return "a spreadsheet has turned it into a date, and 1-2, 2-1 and 1/2 can all become the same date"
    if _FAILED_FORMULA.fullmatch(text):
        return "a spreadsheet took what was typed for a formula, and holds no value for it"
    if label and (_BARE_SERIAL.fullmatch(text) or _ODD_TIME.fullmatch(text)):
        return "it looks like a label that a spreadsheet has turned into a date or a time"
    return ""


# Room for several tables at the limit of rows and columns, with their titles and notes.
MOST_LINES = 5_000
MOST_CELLS = 150_000
MOST_CHARACTERS = 4_000_000  # A merged cell counts in each place that it covers.

FOOTNOTE = re.compile(r"\s*+(\[[^\]]{1,12}\]|\(?(\d{1,2}|[a-h])(, ?\w{1,2}){0,3}\)?)\s*+")
FOOTNOTES_LEFT_OUT = "Raised figures and letters were taken for footnote marks, and left out."

Cells = dict[tuple[int, int], str]
Rows = Iterable[tuple[int, Sequence[str]]]

_RULE = re.compile(r"[-=_+|:\s─-╿]*")
_MARKS = re.compile(r"\*\*(?=[^\s*])(.{1,200}?)(?<=\S)\*\*(?!\*)|__(?=\S)(.{1,200}?)(?<=\S)__")
_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad\x00\x1a"))
_GUARDED = re.compile(r"""'([-+=@\d].*)(?<!')|="(.*)\"""")
_LABEL_WORDS = re.compile(
    rf"{BRACKETED.pattern}|\b(?:{LESS}|{MORE}|or|and|to|than|zu|ou|oder|de|fp|sp|diff|et seq)\b"
)


class TextLine(NamedTuple):
    number: int
    cells: tuple[str, ...]
    after_gap: bool = False

    @property
    def filled(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if cell]

    @property
    def start(self) -> int:
        return next(at for at, cell in enumerate(self.cells) if cell)

    @property
    def end(self) -> int:
        return self.filled[-1] + 1

    @property
    def text(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, self.cells)))

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""


def too_large(limit: str = f"{MOST_ROWS} rows by {MOST_COLUMNS} columns for a table") -> LimitError:
    return LimitError(f"This is past the limit of {limit}.")


def tidy(cell: str) -> str:
    """As printed, less bold marks, spare spaces and the quoting that keeps a spreadsheet's hands off."""
    if not cell or (cell.isalnum() and cell.isascii()):
        return cell
    text = " ".join(cell.translate(_UNSEEN).split())
    text = _MARKS.sub(lambda found: found[1] or found[2], text)
    guarded = _GUARDED.fullmatch(text)
    return undamaged((guarded[1] or guarded[2]) if guarded else text)


def is_rule(line: str) -> bool:
    """Whether a line of text is only drawn, as `---+---` is. A lone dash is a cell."""
    return bool(_RULE.fullmatch(line)) and line.strip(" |") != "-"


def rows_of(cells: Cells, *, padded: bool) -> Iterator[tuple[int, list[str]]]:
    ends: dict[int, int] = {}
    for row, column in cells:
        ends[row] = max(ends.get(row, 0), column + 1)
    widest = max(ends.values(), default=0)
    for row in sorted(ends):
        if row - 1 not in ends:
            yield row, []
        yield row + 1, [cells.get((row, at), "") for at in range(widest if padded else ends[row])]


def numbered(*grids: Rows) -> list[list[TextLine]]:
    """The rows of each grid that hold anything, tidied. A cell merged across a whole row counts once."""
    found: list[list[TextLine]] = []
    lines = places = characters = 0
    for rows in grids:
        found.append([])
        gap = False
        for number, row in rows:
            places, characters = places + len(row), characters + sum(map(len, row))
            if places > MOST_CELLS or lines > MOST_LINES or characters > MOST_CHARACTERS:
                raise too_large()
            cells = tuple(map(tidy, row))
            if any(cells):
                texts = set(filter(None, cells))
                spread = len(texts) == 1 and cells[0] == cells[-1] != "" and not is_label(cells[0])
                found[-1].append(TextLine(number, cells[:1] if spread else cells, gap))
                lines += 1
            gap = not any(cells)
    return found


def is_band(text: str) -> bool:
    """A roll or a run of rolls, or a date that a spreadsheet may have made of one."""
    return len(text) <= 40 and _reads_as(text) == "band"


def is_label(text: str) -> bool:
    """A roll, a band, odds or a percentage."""
    return len(text) <= 40 and bool(_reads_as(text))


@lru_cache(maxsize=4096)
def _reads_as(text: str) -> str:
    if not any(each.isnumeric() or "⚀" <= each <= "⚅" for each in text):
        return ""
    with suppress(TableError):
        return "band" if DATE.fullmatch(text) or band(text) else ""
    if not any(map(str.isalpha, _LABEL_WORDS.sub("", text.lower().rstrip(FOOTNOTE_MARKS)))):
        for read in (ratio, lambda it: spans([it])):
            with suppress(TableError):
                return "heading" if read(text) else ""
    return ""


def commonest(numbers: Iterable[int], *, ties_go_high: bool = True) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number if ties_go_high else -number))
