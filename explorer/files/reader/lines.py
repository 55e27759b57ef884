"""Lines of cells, as any format gives them, and how to tell a label from other text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from explorer.core.bands import band
from explorer.core.errors import LimitError, TableError
from explorer.files.reader.damage import DATE, undamaged
from explorer.rules.format1.description import MOST_COLUMNS, MOST_ROWS

# Room for several tables at the limit of rows and columns, with their titles and notes.
MOST_LINES = 5_000
MOST_CELLS = 150_000

_MARKS = re.compile(r"\*\*(?=[^\s*])(.{1,200}?)(?<=\S)\*\*(?!\*)|__(?=\S)(.{1,200}?)(?<=\S)__")
_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad\x00\x1a"))
_GUARDED = re.compile(r"""'([-+=@\d].*)(?<!')|="(.*)\"""")
_FIGURES = re.compile(r"[<>≤≥= ]*[\d.,½]+ ?(%|(:|[-–—−]+|to|/) ?[\d.,½]+)([-+*%]| or \w+)?")


class Line(NamedTuple):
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


def too_large() -> LimitError:
    return LimitError(f"This is past the limit of {MOST_ROWS} rows by {MOST_COLUMNS} columns for a table.")


def tidy(cell: str) -> str:
    """As printed, less bold marks, spare spaces and the quoting that keeps a spreadsheet's hands off."""
    if not cell or (cell.isalnum() and cell.isascii()):
        return cell
    text = " ".join(cell.translate(_UNSEEN).split())
    text = _MARKS.sub(lambda found: found[1] or found[2], text)
    guarded = _GUARDED.fullmatch(text)
    return undamaged((guarded[1] or guarded[2]) if guarded else text)


def numbered(rows: Iterable[tuple[int, Sequence[str]]]) -> list[Line]:
    """The rows that hold anything, tidied. A cell merged across a whole row counts once."""
    lines: list[Line] = []
    gap, count = False, 0
    for number, row in rows:
        count += len(row)
        if count > MOST_CELLS or len(lines) > MOST_LINES:
            raise too_large()
        cells = tuple(map(tidy, row))
        if any(cells):
            texts = set(filter(None, cells))
            spread = len(texts) == 1 and cells[0] == cells[-1] != "" and not is_label(cells[0])
            lines.append(Line(number, cells[:1] if spread else cells, gap))
        gap = not any(cells)
    return lines


def is_band(text: str) -> bool:
    if len(text) > 40 or not any(map(str.isdigit, text)):
        return False
    try:
        band(text)
    except TableError:
        return bool(DATE.fullmatch(text))
    return True


def is_label(text: str) -> bool:
    """A roll, a band, odds or a percentage."""
    return is_band(text) or (len(text) <= 40 and bool(_FIGURES.fullmatch(text)))


def commonest(numbers: Iterable[int], *, ties_go_high: bool = True) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number if ties_go_high else -number))
