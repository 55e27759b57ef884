"""Cells from text in which only spaces part them: lined up in columns, or as copied from a PDF."""

import re
from functools import lru_cache
from itertools import pairwise

from explorer.files.reader.lines import MOST_CELLS, Rows, commonest, is_label, is_rule, tidy, too_large
from explorer.rules.format1.codes import suggest
from explorer.rules.records import MOST_COLUMNS, MOST_ROWS

Span = tuple[int, int]  # Where a column starts and ends along a line.

_LONGEST_CODE = 40
_PHRASE = re.compile(r"\S+(?: \S+)*")
# One space is inside a cell after a comparison or a list's comma, and before `or more` or a bracket.
_WORD_START = r"(?:[<>≤≥]=? )?\S+(?:(?<=\d,) (?:[-–−+] ?)?\d\S*)*"
_WORD_END = r"(?: (?:or|and|to|ou|à|oder|bis) (?:[-–−+] (?=\d))?\S+| \(\d\S*\))?"
_WORD = re.compile(rf"(?:^ *[-–−+] (?=\d))?{_WORD_START}{_WORD_END}")
# Among results a lone sign is a cell. Among headings it may be part of one: `- 3`, or `1 : 2` and `3 - 5`.
_HEADING_WORDS = (
    _WORD,
    re.compile(rf"(?:[-–−+] (?=\d))?{_WORD_START}{_WORD_END}"),
    re.compile(rf"{_WORD_START}(?: [-–−:] \d\S*)?{_WORD_END}"),
)
_WIDE_GAP = re.compile(r"[^\s,;|]  +[^\s,;|]")


def is_lined_up(lines: list[str]) -> bool:
    """Whether most lines have wide gaps that no separator accounts for, and more of them than commas."""
    gapped = [line for line in lines if len(_WIDE_GAP.findall(line)) > line.count(",")]
    return 2 * len(gapped) > len(lines)


def aligned(lines: list[str]) -> Rows:
    """Each line's cells, parted by two spaces or, where the gaps are narrow or uneven, by one."""
    lines = ["" if is_rule(line) else line.expandtabs().replace("\xa0", " ") for line in lines]
    split = [list(_PHRASE.finditer(line)) for line in lines]
    several = [cells for cells in split if len(cells) > 1]
    body = [cells for cells in several if is_label(tidy(cells[0][0]))]
    rolls = _rolls_among(lines)
    no_wide_gaps = len(body) < 2 and len(several) < 3
    if len(rolls) > 1 and (no_wide_gaps or _has_uneven_gaps(lines, rolls)):
        return _single_spaced(lines, rolls)
    return _in_columns(lines, split, body or several)


def _in_columns(lines: list[str], split: list[list[re.Match[str]]], body: list[list[re.Match[str]]]) -> Rows:
    """Two spaces part cells, and a line short of cells is placed by where its words stand."""
    width = commonest(map(len, body or [[]]))
    if width * len(lines) > MOST_CELLS:
        raise too_large()
    columns = zip(*(cells for cells in body if len(cells) == width), strict=True)
    spans = [(min(cell.start() for cell in cells), max(cell.end() for cell in cells)) for cells in columns]
    lined_up = all(left[1] <= right[0] for left, right in pairwise(spans))
    whole_cells = {cell[0] for cells in body if len(cells) == width for cell in cells}
    for number, (line, found) in enumerate(zip(lines, split, strict=True), 1):
        cells = [cell[0] for cell in found]
        if len(cells) != width and (headings := _headings(line, width)):
            cells = headings
        elif lined_up and 0 < len(cells) < width and (len(cells) > 1 or width == 2 or len(cells[0]) < 12):
            cells = _placed(found, spans, whole_cells)
        yield number, cells


def _placed(found: list[re.Match[str]], spans: list[Span], whole_cells: set[str]) -> list[str]:
    """A short line with its blanks put in. It stays short if it does not show where they are."""
    cells = [cell[0] for cell in found]
    placed = {_nearest(cell, spans): cell[0] for cell in found}
    # Beside a blank, `AR DR` may as well be two cells with too narrow a gap.
    doubtful = [cell for cell in cells[1:] if len(_WORD.findall(cell)) > 1 and cell not in whole_cells]
    may_be_two = any(_may_be_cells(cell.split(), whole_cells) for cell in doubtful)
    if len(placed) < len(found) or (is_label(tidy(cells[0])) and may_be_two):
        return cells
    return [placed.get(at, "") for at in range(len(spans))]


def _nearest(cell: re.Match[str], spans: list[Span]) -> int:
    distances = [max(cell.start(), start) - min(cell.end(), end) for start, end in spans]
    return distances.index(min(distances))


def _may_be_cells(words: list[str], whole_cells: set[str]) -> bool:
    """Whether each word is a familiar result, or a cell elsewhere in the table."""
    return len(words) <= MOST_COLUMNS and all(word in whole_cells or _is_familiar(word) for word in words)


@lru_cache(maxsize=4096)
def _is_familiar(text: str) -> bool:
    return len(text) <= _LONGEST_CODE and suggest(text) is not None


def _rolls_among(lines: list[str]) -> dict[int, int]:
    """The lines that start with a label, and how many words each has."""
    split = enumerate(map(_WORD.findall, lines))
    return {at: len(words) for at, words in split if len(words) > 1 and is_label(tidy(words[0]))}


def _line_above(lines: list[str], rolls: dict[int, int]) -> int | None:
    """The last line with any text before the first full row."""
    width = commonest(rolls.values())
    first = next(at for at in rolls if rolls[at] == width)
    return max((at for at in range(first) if lines[at].strip()), default=None)


def _is_one_result(phrase: str) -> bool:
    """Whether words make a familiar result together but not apart, as `A elim` does."""
    words = phrase.split()
    return len(words) > 1 and _is_familiar(phrase) and not all(map(_is_familiar, words))


def _starts(rows: list[str], cell: re.Pattern[str]) -> int:
    """In how many places along the line the rows' results start."""
    return len({found.start() for row in rows for found in list(cell.finditer(row))[1:]})


def _has_uneven_gaps(lines: list[str], rolls: dict[int, int]) -> bool:
    """Whether the rows have a word for each heading, though some words stand only one space apart."""
    width = commonest(rolls.values())
    above = _line_above(lines, rolls)
    if above is None:
        return False
    full = [lines[at] for at in rolls if rolls[at] == width]
    if len(full) > MOST_ROWS:
        return False
    rows = [_PHRASE.findall(line) for line in full]
    phrase_counts = {len(row) for row in rows}
    if phrase_counts == {width}:
        return False
    # Where full rows show columns, and only single spaces stray from them, the gaps are even.
    if width in phrase_counts and _starts(full, _PHRASE) < width <= _starts(full, _WORD):
        return False
    # Names may be of several words, so their count is evidence only where the wide gaps make no table.
    named = len(_WORD.findall(lines[above])) == width and len(phrase_counts) > 1
    if not named and not _headings(lines[above], width):
        return False
    return not any(map(_is_one_result, {phrase for row in rows for phrase in row}))


def _single_spaced(lines: list[str], rolls: dict[int, int]) -> Rows:
    """As copied from a PDF. A line with no label is a sentence, unless it stands just above the rolls."""
    width = commonest(rolls.values())
    above = _line_above(lines, rolls)
    for at, line in enumerate(lines):
        words = _WORD.findall(line)
        signed_headings = at == above and line.lstrip()[0] in "-–−+"
        if at in rolls and "=" not in words and not signed_headings:
            yield at + 1, words
        elif headings := _headings(line, width):
            yield at + 1, headings
        elif at == above:
            yield at + 1, words
        elif at + 1 in rolls:  # Perhaps the headings of another table.
            yield at + 1, _PHRASE.findall(line)
        else:
            yield at + 1, [line]


def _headings(line: str, width: int) -> list[str]:
    """Headings that stand only a space apart, after a corner of any number of words."""
    for pattern in _HEADING_WORDS if width > 2 else ():
        words = pattern.findall(line)
        corner = len(words) - width + 1
        labels = [is_label(tidy(word)) for word in words]
        if corner >= 0 and all(labels[corner:]) and not any(labels[:corner]):
            return [" ".join(words[:corner]), *words[corner:]]
    return []
