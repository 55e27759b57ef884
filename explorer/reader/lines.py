"""Lines of cells, as any format gives them, and how to tell a label or a damaged cell from other text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from statistics import multimode
from typing import Literal, NamedTuple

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


def odds_from_time(text: str) -> str:
    """03:01:00 can only have been 3:1. Any other text is left as it is."""
    found = _TIME.fullmatch(text)
    if not found or not int(found[2]):
        return text
    hours = int(found[1])
    minutes = int(found[2])
    half_of_day = (found[4] or "").upper()
    if half_of_day:
        hours %= 12
    if half_of_day == "P":
        hours += 12
    return f"{hours}:{minutes}"


def run_from_date(text: str) -> str:
    """Rolls from a date. Whether day or month came first, a run of rolls is written low to high."""
    found = DATE.fullmatch(text)
    if not found:
        return text
    words = (found["iso"] or found["local"] or found["named"]).lower()
    numbers = [int(digits) for digits in re.findall(r"\d+", words)]
    numbers += [number for number, month in enumerate(_MONTHS, 1) if month in words]
    if len(numbers) != 2:
        return text
    return f"{min(numbers)}-{max(numbers)}"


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
FRACTION_BARS = ("/", "⁄")
_LONGEST_LABEL = 40

Cells = dict[tuple[int, int], str]  # By row and column, from 0.
Rows = Iterable[tuple[int, Sequence[str]]]  # Each with its line number.

_RULE = re.compile(r"[-=_+|:\s─-╿]*")
_MARKS = re.compile(r"\*\*(?=[^\s*])(.{1,200}?)(?<=\S)\*\*(?!\*)|__(?=\S)(.{1,200}?)(?<=\S)__")
_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad\x00\x1a"))
_GUARDED = re.compile(r"""'([-+=@\d].*)(?<!')|="(.*)\"""")
_LABEL_WORDS = re.compile(
    rf"{BRACKETED.pattern}|\b(?:{LESS}|{MORE}|or|and|to|than|zu|ou|oder|de|fp|sp|diff|et seq)\b"
)


class TextLine(NamedTuple):
    """A line with something in it. `after_gap` says that a blank line came before it."""

    number: int
    cells: tuple[str, ...]
    after_gap: bool = False

    @property
    def filled(self) -> list[int]:
        """The columns that hold anything."""
        return [column for column, cell in enumerate(self.cells) if cell]

    @property
    def start(self) -> int:
        """The first column that holds anything."""
        return next(column for column, cell in enumerate(self.cells) if cell)

    @property
    def end(self) -> int:
        """The column after the last that holds anything."""
        return self.filled[-1] + 1

    @property
    def text(self) -> str:
        """The line as a note, with a merged cell said once."""
        return ", ".join(distinct_texts(self.cells))

    def cell(self, column: int) -> str:
        """A cell's text, which is empty past the line's end."""
        if column < len(self.cells):
            return self.cells[column]
        return ""


def distinct_texts(cells: Iterable[str]) -> list[str]:
    """Each text once, in order, less the blanks."""
    return list(dict.fromkeys(filter(None, cells)))


def too_large(limit: str = f"{MOST_ROWS} rows by {MOST_COLUMNS} columns for a table") -> LimitError:
    """The refusal of input past a limit."""
    return LimitError(f"This is past the limit of {limit}.")


def tidy(cell: str) -> str:
    """As printed, less bold marks, spare spaces and the quoting that keeps a spreadsheet's hands off."""
    if not cell or (cell.isalnum() and cell.isascii()):
        return cell
    words = cell.translate(_UNSEEN).split()
    text = _MARKS.sub(r"\1\2", " ".join(words))
    if guarded := _GUARDED.fullmatch(text):
        text = guarded[1] or guarded[2] or ""
    return odds_from_time(text)


def is_rule(line: str) -> bool:
    """Whether a line of text is only drawn, as `---+---` is. A lone dash is a cell."""
    return bool(_RULE.fullmatch(line)) and line.strip(" |") != "-"


def rows_of(cells: Cells, *, padded: bool) -> Iterator[tuple[int, list[str]]]:
    """Scattered cells as rows, with one empty row for each gap. `padded` makes all as long as the longest."""
    lengths: dict[int, int] = {}
    for row, column in cells:
        lengths[row] = max(lengths.get(row, 0), column + 1)
    longest = max(lengths.values(), default=0)
    for row in sorted(lengths):
        if row - 1 not in lengths:
            yield row, []
        length = longest if padded else lengths[row]
        yield row + 1, [cells.get((row, column), "") for column in range(length)]


def numbered(*grids: Rows) -> list[list[TextLine]]:
    """The rows of each grid that hold anything, tidied. The limits are for all the grids together."""
    found = []
    line_count = 0
    cell_count = 0
    character_count = 0
    for rows in grids:
        lines = []
        after_gap = False
        for number, row in rows:
            cell_count += len(row)
            character_count += sum(map(len, row))
            if cell_count > MOST_CELLS or line_count > MOST_LINES or character_count > MOST_CHARACTERS:
                raise too_large()
            cells = tuple(map(tidy, row))
            if _is_merged_across(cells):
                cells = cells[:1]
            if any(cells):
                lines.append(TextLine(number, cells, after_gap))
                line_count += 1
            after_gap = not any(cells)
        found.append(lines)
    return found


def _is_merged_across(cells: Sequence[str]) -> bool:
    """Whether a row is one title or note, in a cell merged from end to end."""
    if len(distinct_texts(cells)) != 1:
        return False
    return bool(cells[0] and cells[-1]) and not is_label(cells[0])


def is_band(text: str) -> bool:
    """A roll or a run of rolls, or a date that a spreadsheet may have made of one."""
    return len(text) <= _LONGEST_LABEL and _label_kind(text) == "band"


def is_label(text: str) -> bool:
    """A roll, a band, odds or a percentage."""
    return len(text) <= _LONGEST_LABEL and _label_kind(text) is not None


# Every way of splitting a text asks about the same few cells.
@lru_cache(maxsize=4096)
def _label_kind(text: str) -> Literal["band", "heading"] | None:
    has_figure = any(character.isnumeric() or "⚀" <= character <= "⚅" for character in text)
    if not has_figure:
        return None
    with suppress(TableError):
        if DATE.fullmatch(text) or band(text):
            return "band"
    unexplained = _LABEL_WORDS.sub("", text.lower().rstrip(FOOTNOTE_MARKS))
    if any(map(str.isalpha, unexplained)):
        return None
    with suppress(TableError):
        return "heading" if ratio(text) else None
    with suppress(TableError):
        if spans([text]):
            return "heading"
    return None


def commonest(numbers: Iterable[int], tie_break: Callable[[list[int]], int] = max) -> int:
    """The number that comes most often."""
    return tie_break(multimode(numbers))
