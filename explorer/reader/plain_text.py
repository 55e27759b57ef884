"""Cells from plain text: tabs, semicolons, commas, Markdown bars, slashes or spaces."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from html import unescape
from itertools import pairwise

from explorer.gamefile.document import MOST_COLUMNS, MOST_ROWS
from explorer.gamefile.recipe.description import suggest
from explorer.model.errors import TableError
from explorer.reader.lines import (
    FOOTNOTES_LEFT_OUT,
    MOST_CELLS,
    MOST_LINES,
    Rows,
    TextLine,
    commonest,
    is_label,
    is_rule,
    numbered,
    tidy,
    too_large,
)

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


MOST_LINE_LENGTH = 30_000
_BAR = re.compile(r"(?<!\\)[|│┃║]")
_ESCAPE = re.compile(r"\\([|*_\\<>+#.-])")
_RAISED = re.compile(r"<sup>[^<>*†]{1,12}</sup>(?![/⁄])|\[\^\w{1,20}\]|\^[\da-h]{1,2}\^")
_MARKUP = re.compile(r"(?<!\\)</?(?:b|i|u|em|strong|su[pb]|span|small|center)\b[^<>]{0,200}>|`")
_COMMENT = re.compile(r"[ \t]*+(/\*+|\*/|\*|//[/!]?|#|>|--|;+|%)(?= |$)")
_SLASH = re.compile(r"(?<!\S)/(?!\S)")
_WORDS_ONLY = re.compile(r"[^\W\d]+(?:[ -][^\W\d]+)*")


def _delimited(lines: list[str], separator: str) -> Rows:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        yield number, [] if is_rule("".join(cells)) or cells[:1] == ["sep="] else cells
        number = reader.line_num + 1


def _barred(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        cells = [] if is_rule(line) else _BAR.split(line.strip())
        if cells and not cells[0]:
            cells = cells[1:] if cells[-1] else cells[1:-1]
        yield number, list(map(_rendered, cells))


def _rendered(cell: str) -> str:
    """A Markdown cell as it shows."""
    text = _MARKUP.sub("", _RAISED.sub("", re.sub(r"<br ?/?>", " ", cell))).strip()
    text = re.sub(r"^([*_])([^*_]+)\1$", r"\2", text)
    return _ESCAPE.sub(r"\1", re.sub(r"&#?\w{2,8};", lambda found: unescape(found[0]), text))


def _slashed(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        yield number, [] if is_rule(line) else _SLASH.split(line)


def _is_slashed(lines: list[str]) -> bool:
    """Whether ` / ` parts the cells. It may also stand inside them, so it must part the headings too."""
    split = [list(map(tidy, _SLASH.split(line.strip(" /")))) for line in lines if not is_rule(line)]
    for above, row in pairwise(split):
        if len(above) < 2 or len(row) < 2 or not is_label(row[0]):
            continue
        if len(above) == len(row) - 1 and all(map(is_label, above)):  # There is no corner.
            return True
        corner, *headings = above
        starts_with_roll = is_label(re.split(r"[ ,;|]", corner)[0])
        plausible = [cell for cell in headings if is_label(cell) or _WORDS_ONLY.fullmatch(cell)]
        return len(above) == len(row) and not starts_with_roll and 2 * len(plausible) >= len(headings)
    return False


def _likeness(lines: list[TextLine]) -> tuple[int, bool]:
    """How many lines look like a table's, and whether any of them could be its headings."""
    split = [[cell for cell in line.cells if cell] for line in lines if len(line.filled) > 1]
    led = [is_label(cells[0]) for cells in split]
    ranged = [len(cells) > 2 and all(map(is_label, cells[1:9])) for cells in split]
    return sum(map(any, zip(led, ranged, strict=True))), any(ranged) or not all(led)


def _one_bar_then_spaces(lines: list[str]) -> list[TextLine]:
    """As in `4 | AR  DR  DE`, where a bar sets off only the rolls. Empty for a table of any other kind."""
    if any(len(_BAR.findall(line.strip(" |"))) > 1 for line in lines if not is_rule(line)):
        return []
    (spaced,) = numbered(aligned([_BAR.sub(" ", line) for line in lines]))
    headed = any(sum(map(is_label, line.cells[1:])) > 1 for line in spaced)
    return spaced if headed and commonest(len(line.cells) for line in spaced) > 2 else []


def _uncommented(lines: list[str]) -> list[str]:
    """Less the marks that start most lines, as in a program's comment or a quoted message."""
    marks = [_COMMENT.match(line) for line in lines]
    if 3 * sum(map(bool, marks)) <= 2 * sum(bool(line.strip()) for line in lines):
        return lines
    return [line[mark.end() :] if mark else line for line, mark in zip(lines, marks, strict=True)]


def text_lines(text: str, warnings: list[str]) -> list[TextLine]:
    lines = re.split(r"\r{0,2}\n|\r", text, maxsplit=MOST_CELLS)
    if sum(map(bool, lines)) > MOST_LINES or len(lines) > MOST_CELLS:
        raise too_large()
    if max(map(len, lines)) > MOST_LINE_LENGTH:
        raise too_large(f"{MOST_LINE_LENGTH:,} characters for a line")
    lines = _uncommented(lines)
    ended = [line for line in lines if line.strip()]
    if 2 * sum(line.rstrip().endswith("|") and line.count("|") == 1 for line in ended) > len(ended):
        # A web table copied one cell a line, which no other way should rescue.
        return numbered(_barred(lines))[0]
    # The first lines are enough to tell the separator by, and spare reading a large table five times.
    sample = [line[:400] for line in ended[:300]]
    if _is_slashed(sample):
        return numbered(_slashed(lines))[0]
    tabs, semicolons, commas = (partial(_delimited, separator=each) for each in "\t;,")
    ways: list[Callable[[list[str]], Rows]] = [tabs, _barred, semicolons, commas, aligned]
    if is_lined_up(sample):  # Its commas are inside cells, as in `-1, 0`.
        ways.remove(commas)
    scores = [(0, False)] * len(ways)
    for at, way in enumerate(ways):
        with suppress(csv.Error):
            scores[at] = _likeness(numbered(way(sample))[0])
    best = max(scores)
    # Spaces part something in any text, so a real separator wins unless it does far worse.
    chosen = next(
        at for at, score in enumerate(scores) if score == best or (score[1] and 2 * score[0] > best[0])
    )
    if ways[chosen] is _barred and (spaced := _one_bar_then_spaces(lines)):
        return spaced
    if ways[chosen] is _barred and _RAISED.search(text):
        warnings.append(FOOTNOTES_LEFT_OUT)
    try:
        return numbered(ways[chosen](lines))[0]
    except csv.Error:
        raise TableError("A quotation mark is opened and never closed.") from None
