"""Cells from plain text: tabs, semicolons, commas, Markdown bars, slashes or spaces."""

import csv
import re
from collections.abc import Callable
from functools import lru_cache, partial
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from explorer.gamefile.document import MOST_COLUMNS, MOST_ROWS
from explorer.gamefile.recipe.codes import suggest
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

MOST_LINE_LENGTH = 30_000
_BAR = re.compile(r"(?<!\\)[|│┃║]")
_ESCAPE = re.compile(r"\\([|*_\\<>+#.-])")
_RAISED = re.compile(r"<sup>[^<>*†]{1,12}</sup>(?![/⁄])|\[\^\w{1,20}\]|\^[\da-h]{1,2}\^")
_MARKUP = re.compile(r"(?<!\\)</?(?:b|i|u|em|strong|su[pb]|span|small|center)\b[^<>]{0,200}>|`")
_COMMENT = re.compile(r"^[ \t]*+(/\*+|\*/|\*|//[/!]?|#|>|--|;+|%)(?= |$)")
_SLASH = re.compile(r"(?<!\S)/(?!\S)")
_WORDS_ONLY = re.compile(r"[^\W\d]+(?:[ -][^\W\d]+)*")
_SIGNS = "-–−+"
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


def text_lines(text: str, warnings: list[str]) -> list[TextLine]:
    """The lines of a text, split into cells in whichever way looks most like a table."""
    lines = re.split(r"\r{0,2}\n|\r", text, maxsplit=MOST_CELLS)
    if sum(map(bool, lines)) > MOST_LINES or len(lines) > MOST_CELLS:
        raise too_large()
    if max(map(len, lines)) > MOST_LINE_LENGTH:
        raise too_large(f"{MOST_LINE_LENGTH:,} characters for a line")
    lines = _uncommented(lines)
    filled = [line for line in lines if line.strip()]

    lone_cells = [line for line in filled if line.rstrip().endswith("|") and line.count("|") == 1]
    if 2 * len(lone_cells) > len(filled):
        # A web table copied one cell a line, which no other way should rescue.
        return _split(lines, _barred)
    # The first lines are enough to tell the separator by, and spare reading a large table five times.
    sample = [line[:400] for line in filled[:300]]
    splitter = _best_splitter(sample)
    if splitter is _barred:
        if spaced := _one_bar_then_spaces(lines):
            return spaced
        if _RAISED.search(text):
            warnings.append(FOOTNOTES_LEFT_OUT)
    try:
        return _split(lines, splitter)
    except csv.Error:
        raise TableError("A quotation mark is opened and never closed.") from None


def _uncommented(lines: list[str]) -> list[str]:
    """Less the marks that start most lines, as in a program's comment or a quoted message."""
    marked = sum(bool(_COMMENT.match(line)) for line in lines)
    filled = sum(bool(line.strip()) for line in lines)
    if 3 * marked <= 2 * filled:
        return lines
    return [_COMMENT.sub("", line) for line in lines]


# Choosing the separator

Splitter = Callable[[list[str]], Rows]


class _Likeness(NamedTuple):
    """How like a table some lines are. The greater is the likelier."""

    table_lines: int
    has_headings: bool


def _split(lines: list[str], splitter: Splitter) -> list[TextLine]:
    return numbered(splitter(lines))[0]


def _best_splitter(sample: list[str]) -> Splitter:
    if _is_slashed(sample):
        return _slashed
    splitters: list[Splitter] = [
        partial(_delimited, separator="\t"),
        _barred,
        partial(_delimited, separator=";"),
    ]
    if not _is_lined_up(sample):  # Else its commas are inside cells, as in `-1, 0`.
        splitters.append(partial(_delimited, separator=","))
    splitters.append(_aligned)

    scores = {splitter: _likeness(sample, splitter) for splitter in splitters}
    best = max(scores.values())
    for splitter, score in scores.items():
        # Spaces part something in any text, so a real separator wins unless it does far worse.
        if score == best or (score.has_headings and 2 * score.table_lines > best.table_lines):
            return splitter
    return _aligned


def _likeness(sample: list[str], splitter: Splitter) -> _Likeness:
    try:
        lines = _split(sample, splitter)
    except csv.Error:
        return _Likeness(0, False)
    table_lines = 0
    has_headings = False
    for line in lines:
        cells = [cell for cell in line.cells if cell]
        if len(cells) < 2:
            continue
        starts_with_label = is_label(cells[0])
        labels_follow = len(cells) > 2 and all(map(is_label, cells[1:9]))
        if starts_with_label or labels_follow:
            table_lines += 1
        if labels_follow or not starts_with_label:
            has_headings = True
    return _Likeness(table_lines, has_headings)


def _is_lined_up(lines: list[str]) -> bool:
    """Whether most lines have wide gaps that no separator accounts for, and more of them than commas."""
    gapped = [line for line in lines if len(_WIDE_GAP.findall(line)) > line.count(",")]
    return 2 * len(gapped) > len(lines)


def _is_slashed(lines: list[str]) -> bool:
    """Whether ` / ` parts the cells. It may also stand inside them, so it must part the headings too."""
    rows = []
    for line in lines:
        if not is_rule(line):
            cells = _SLASH.split(line.strip(" /"))
            rows.append([tidy(cell) for cell in cells])
    for above, row in pairwise(rows):
        if len(above) > 1 and len(row) > 1 and is_label(row[0]):
            return _are_headings_of(above, row)
    return False


def _are_headings_of(above: list[str], row: list[str]) -> bool:
    if len(above) == len(row) - 1:  # There is no corner.
        return all(map(is_label, above))
    corner, *headings = above
    first_word = re.split(r"[ ,;|]", corner)[0]
    if len(above) != len(row) or is_label(first_word):
        return False
    plausible = [cell for cell in headings if is_label(cell) or _WORDS_ONLY.fullmatch(cell)]
    return 2 * len(plausible) >= len(headings)


# Cells with a separator between them


def _delimited(lines: list[str], separator: str) -> Rows:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        if not is_rule("".join(cells)) and cells[0] != "sep=":
            yield number, cells
        else:
            yield number, []
        number = reader.line_num + 1


def _slashed(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        yield number, [] if is_rule(line) else _SLASH.split(line)


def _barred(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        if is_rule(line):
            yield number, []
            continue
        cells = _BAR.split(line.strip())
        if not cells[0]:  # The table has a frame.
            del cells[0]
            if cells and not cells[-1]:
                del cells[-1]
        yield number, [_rendered(cell) for cell in cells]


def _rendered(cell: str) -> str:
    """A Markdown cell as it shows."""
    text = re.sub(r"<br ?/?>", " ", cell)
    text = _RAISED.sub("", text)
    text = _MARKUP.sub("", text).strip()
    text = re.sub(r"^([*_])([^*_]+)\1$", r"\2", text)
    text = re.sub(r"&#?\w{2,8};", lambda entity: unescape(entity[0]), text)
    return _ESCAPE.sub(r"\1", text)


def _one_bar_then_spaces(lines: list[str]) -> list[TextLine]:
    """As in `4 | AR  DR  DE`, where a bar sets off only the rolls. Empty for a table of any other kind."""
    for line in lines:
        inner_bars = _BAR.findall(line.strip(" |"))
        if len(inner_bars) > 1 and not is_rule(line):
            return []
    spaced = _split([_BAR.sub(" ", line) for line in lines], _aligned)
    has_headings = any(sum(map(is_label, line.cells[1:])) > 1 for line in spaced)
    if has_headings and commonest(len(line.cells) for line in spaced) > 2:
        return spaced
    return []


# Cells with only spaces between them

Phrases = list[re.Match[str]]  # A line's texts between wide gaps, each with its place.


class _Span(NamedTuple):
    """Where a column starts and ends along a line."""

    start: int
    end: int


class _RollLines:
    """The lines that start with a label, if single spaces part cells."""

    def __init__(self, lines: list[str]) -> None:
        self.word_counts: dict[int, int] = {}
        for index, line in enumerate(lines):
            words = _WORD.findall(line)
            if len(words) > 1 and _is_label(words[0]):
                self.word_counts[index] = len(words)
        self.width = commonest(self.word_counts.values() or [0])
        self.full = [index for index, count in self.word_counts.items() if count == self.width]
        # The last line with any text before the first full row.
        self.above: int | None = None
        for index in range(min(self.full, default=0)):
            if lines[index].strip():
                self.above = index


def _is_label(cell: str) -> bool:
    return is_label(tidy(cell))


def _aligned(raw_lines: list[str]) -> Rows:
    """Each line's cells, parted by two spaces or, where the gaps are narrow or uneven, by one."""
    lines = ["" if is_rule(line) else line.expandtabs().replace("\xa0", " ") for line in raw_lines]
    split = [list(_PHRASE.finditer(line)) for line in lines]
    with_several = [phrases for phrases in split if len(phrases) > 1]
    body = [phrases for phrases in with_several if _is_label(phrases[0].group())]
    rolls = _RollLines(lines)
    no_wide_gaps = len(body) < 2 and len(with_several) < 3
    if len(rolls.word_counts) > 1 and (no_wide_gaps or _has_uneven_gaps(lines, rolls)):
        return _single_spaced(lines, rolls)
    return _in_columns(lines, split, body or with_several)


def _in_columns(lines: list[str], split: list[Phrases], body: list[Phrases]) -> Rows:
    """Two spaces part cells, and a line short of cells is placed by where its words stand."""
    width = commonest(map(len, body or [[]]))
    if width * len(lines) > MOST_CELLS:
        raise too_large()
    full_rows = [phrases for phrases in body if len(phrases) == width]
    whole_cells = {phrase.group() for phrases in full_rows for phrase in phrases}
    spans = []
    for column in zip(*full_rows, strict=True):
        start = min(phrase.start() for phrase in column)
        end = max(phrase.end() for phrase in column)
        spans.append(_Span(start, end))
    lined_up = all(left.end <= right.start for left, right in pairwise(spans))

    for index, phrases in enumerate(split):
        cells = [phrase.group() for phrase in phrases]
        is_sentence = len(cells) == 1 and width != 2 and len(cells[0]) >= 12
        if len(cells) != width and (headings := _headings(lines[index], width)):
            cells = headings
        elif lined_up and 0 < len(cells) < width and not is_sentence:
            cells = _placed(phrases, spans, whole_cells)
        yield index + 1, cells


def _placed(phrases: Phrases, spans: list[_Span], whole_cells: set[str]) -> list[str]:
    """A short line with its blanks put in. It stays short if it does not show where they are."""
    cells = [phrase.group() for phrase in phrases]
    by_column = {_nearest(phrase, spans): phrase.group() for phrase in phrases}
    if len(by_column) < len(cells):
        return cells
    if _is_label(cells[0]) and any(_may_be_several(cell, whole_cells) for cell in cells[1:]):
        return cells
    return [by_column.get(column, "") for column in range(len(spans))]


def _nearest(phrase: re.Match[str], spans: list[_Span]) -> int:
    distances = [max(phrase.start(), span.start) - min(phrase.end(), span.end) for span in spans]
    return distances.index(min(distances))


def _may_be_several(cell: str, whole_cells: set[str]) -> bool:
    """Beside a blank, `AR DR` may as well be two cells with too narrow a gap."""
    words = cell.split()
    if cell in whole_cells or len(_WORD.findall(cell)) < 2 or len(words) > MOST_COLUMNS:
        return False
    return all(word in whole_cells or _is_familiar(word) for word in words)


@lru_cache(maxsize=4096)
def _is_familiar(text: str) -> bool:
    return len(text) <= _LONGEST_CODE and suggest(text) is not None


def _is_one_result(phrase: str) -> bool:
    """Whether words make a familiar result together but not apart, as `A elim` does."""
    words = phrase.split()
    return len(words) > 1 and _is_familiar(phrase) and not all(map(_is_familiar, words))


def _start_count(rows: list[str], cell: re.Pattern[str]) -> int:
    """In how many places along the line the rows' results start."""
    starts: set[int] = set()
    for row in rows:
        _, *results = cell.finditer(row)
        starts.update(result.start() for result in results)
    return len(starts)


def _has_uneven_gaps(lines: list[str], rolls: _RollLines) -> bool:
    """Whether the rows have a word for each heading, though some words stand only one space apart."""
    if rolls.above is None or len(rolls.full) > MOST_ROWS:
        return False
    width = rolls.width
    full = [lines[index] for index in rolls.full]
    rows = [_PHRASE.findall(line) for line in full]
    phrase_counts = {len(row) for row in rows}
    if phrase_counts == {width}:
        return False
    # Where full rows show columns, and only single spaces stray from them, the gaps are even.
    if width in phrase_counts and _start_count(full, _PHRASE) < width <= _start_count(full, _WORD):
        return False
    # Names may be of several words, so their count is evidence only where the wide gaps make no table.
    above = lines[rolls.above]
    has_names = len(_WORD.findall(above)) == width and len(phrase_counts) > 1
    if not has_names and not _headings(above, width):
        return False
    phrases = {phrase for row in rows for phrase in row}
    return not any(map(_is_one_result, phrases))


def _single_spaced(lines: list[str], rolls: _RollLines) -> Rows:
    """As copied from a PDF. A line with no label is a sentence, unless it stands just above the rolls."""
    for index, line in enumerate(lines):
        words = _WORD.findall(line)
        is_above = index == rolls.above
        signed_headings = is_above and line.lstrip()[0] in _SIGNS
        if index in rolls.word_counts and "=" not in words and not signed_headings:
            cells = words
        elif headings := _headings(line, rolls.width):
            cells = headings
        elif is_above:
            cells = words
        elif index + 1 in rolls.word_counts:  # Perhaps the headings of another table.
            cells = _PHRASE.findall(line)
        else:
            cells = [line]
        yield index + 1, cells


def _headings(line: str, width: int) -> list[str]:
    """Headings that stand only a space apart, after a corner of any number of words."""
    if width <= 2:
        return []
    for pattern in _HEADING_WORDS:
        words = pattern.findall(line)
        corner_length = len(words) - width + 1
        if corner_length < 0:
            continue
        corner = words[:corner_length]
        headings = words[corner_length:]
        if all(map(_is_label, headings)) and not any(map(_is_label, corner)):
            return [" ".join(corner), *headings]
    return []
