"""Finding the tables among titles, notes and blank lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from explorer.gamefile.document import MOST_COLUMNS, MOST_HEADINGS, MOST_ROWS
from explorer.model.errors import TableError
from explorer.model.notation import letters, plural
from explorer.reader.lines import TextLine, commonest, distinct_texts, is_label, too_large

DIE_WORD = re.compile(
    r"(?i)\b(die|dice|rolls?|dr|\d{0,2}[dw]\d{1,3}|würfel|wurf|dés?|jet|dad[oi]s?|tirada)\b"
)
_WRAPPED = re.compile(r"(?i)(or|and|&)( \S+)?|less|more|higher|lower")


class Cell(NamedTuple):
    """A cell's text, and where it is in the file, in words."""

    text: str
    place: str


Matrix = list[list[Cell]]


@dataclass
class Block:
    """Lines that belong together, with the texts around them and what was doubtful in reading them."""

    lines: list[TextLine]
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def left(self) -> int:
        """The column that holds the rows' labels."""
        return commonest((line.start for line in self.lines), tie_break=min)

    @property
    def width(self) -> int:
        """Where most lines end."""
        return commonest(line.end for line in self.lines)

    @property
    def headless(self) -> bool:
        """Whether it starts with a row of results."""
        first = self.lines[0]
        return is_label(first.cell(self.left)) and first.end >= self.width

    @property
    def labelled(self) -> bool:
        """Whether several labels stand down its side or along its top."""
        left = self.left
        side = [line.cell(left) for line in self.lines]
        edges = [side, *(line.cells for line in self.lines[:MOST_HEADINGS])]
        return any(sum(map(is_label, edge)) > 1 for edge in edges)


def find_blocks(lines: Sequence[TextLine]) -> list[Block]:
    """The tables among the lines. All other text becomes their titles and notes."""
    blocks: list[Block] = []
    loose: list[str] = []
    for run in _runs(lines):
        loose += run.above
        if not run.lines:
            continue
        if blocks and _continues(blocks[-1], run):
            blocks[-1].lines += run.lines
            blocks[-1].below += loose
            loose = []
        elif blocks and run.labelled and run.headless:  # A key to the results.
            loose += [line.text for line in run.lines]
        else:
            blocks.append(Block(run.lines, loose))
            loose = []

    tables = []
    texts: list[str] = []
    for block in blocks:
        texts += block.above
        if block.labelled and len(block.lines) > 1:
            block.above = texts
            tables.append(block)
            texts = []
        else:
            texts += [line.text for line in block.lines]
            texts += block.below
    if tables:
        tables[-1].below += texts + loose
    return tables


def _runs(lines: Sequence[TextLine]) -> list[Block]:
    """Runs of lines with several cells, each with the lone texts above it."""
    runs = [Block([])]
    for line, following in zip_longest(lines, lines[1:]):
        run = runs[-1]
        if _is_lone_text(line, following, run):
            if run.lines:
                runs.append(Block([]))
            runs[-1].above.append(line.text)
        elif _starts_afresh(line, run):
            runs.append(Block([line]))
        else:
            run.lines.append(line)
    return runs


def _is_next_row(line: TextLine, run: Block) -> bool:
    if not run.lines:
        return False
    last = run.lines[-1]
    label = line.cell(last.start)
    if not is_label(label):
        return False
    if line.after_gap and line.end < last.end:
        # A key to the results, such as "1, one step", starts its numbers afresh.
        return all(label != earlier.cell(last.start) for earlier in run.lines[:MOST_ROWS])
    return True


def _is_lone_text(line: TextLine, following: TextLine | None, run: Block) -> bool:
    """Whether a line is a title or a note, and not a part of a table that happens to have one cell."""
    if len(distinct_texts(line.cells)) > 1 or _WRAPPED.fullmatch(line.text):
        return False
    if following:
        # The one heading of a one-column table whose corner is blank.
        is_heading = not run.lines and following.filled == [line.start - 1, line.start]
        if is_heading or _WRAPPED.fullmatch(following.cell(line.start)):
            return False
    return line.after_gap or not _is_next_row(line, run)


def _starts_afresh(line: TextLine, run: Block) -> bool:
    if not line.after_gap or len(run.lines) < 2:
        return False
    last = run.lines[-1]
    return is_label(last.cell(last.start)) and not _is_next_row(line, run)


def _continues(block: Block, run: Block) -> bool:
    """Whether a run is more of the same table, after a subtitle or a page break."""
    last = block.lines[-1]
    repeats_headings = len(run.lines) > 1 and run.lines[0].cells == block.lines[0].cells
    if repeats_headings:
        labels = [line.cell(last.start) for line in block.lines]
        return run.lines[1].cell(last.start) not in labels
    if run.headless:
        return 2 * run.width > last.end and (run.width > 2 or last.end == 2)
    only_headings_so_far = not is_label(last.cell(last.start))
    return only_headings_so_far and not run.labelled and run.width == last.end > 2


def rectangle(block: Block) -> Matrix:
    """The table's own cells, headings first. A ragged line is refused."""
    lines = block.lines
    left = block.left
    _join_wrapped(lines, left)
    _Trimmer(block, left, block.width).trim()
    widest = max(line.end for line in lines) - left
    if widest > 2 * MOST_ROWS or len(lines) > MOST_ROWS + MOST_HEADINGS:
        raise too_large()

    first = lines[0]
    lacks_corner = first.end == block.width - 1 and all(map(is_label, first.cells[left : first.end]))
    if lacks_corner:
        lines[0] = first._replace(cells=("", *first.cells[: first.end]))
    columns = _table_columns(block, left)
    if len(columns) < 2:
        raise TableError(f"The table at line {first.number} needs a column of rolls and one of results.")
    if min(len(columns), len(lines)) > MOST_COLUMNS + MOST_HEADINGS:
        raise too_large()
    _check_lengths(lines, columns)

    matrix = []
    for line in lines:
        row = [
            Cell(line.cells[column], f"Line {line.number}, column {letters(column)}") for column in columns
        ]
        matrix.append(row)
    return matrix


def _join_wrapped(lines: list[TextLine], left: int) -> None:
    """Make one line of headings that run over several, as `1-4` above `or less`."""
    start = 0
    for end, line in enumerate(lines):
        if is_label(line.cell(left)):
            break
        if line.after_gap:
            start = end
    else:
        return
    wrapped = lines[start:end]
    cells = [cell for line in wrapped for cell in line.cells]
    if len(wrapped) < 2 or not any(map(_WRAPPED.fullmatch, cells)):
        return
    columns = zip_longest(*(line.cells for line in wrapped), fillvalue="")
    headings = tuple(" ".join(distinct_texts(column)) for column in columns)
    lines[start:end] = [TextLine(wrapped[-1].number, headings)]


class _Trimmer:
    """Moves captions and footnotes that happen to have several cells out of a table."""

    def __init__(self, block: Block, left: int, width: int) -> None:
        self._block = block
        self._lines = block.lines
        self._left = left
        self._width = width
        self._result_count = width - left - 1

    def trim(self) -> None:
        lines = self._lines
        while len(lines) > 2 and self._is_caption(lines[0], lines[1]):
            self._block.above.append(lines.pop(0).text)
        lines[1:] = [line for line in lines[1:] if not self._repeats_headings(line)]
        self._trim_footnotes()

    def _has_label(self, line: TextLine) -> bool:
        return is_label(line.cell(self._left))

    def _is_sparse(self, line: TextLine) -> bool:
        half_empty = 2 * len(line.filled) <= self._width - self._left
        is_sentence = len(line.cells) < self._width and len(line.text) > 8 * self._width
        return half_empty or is_sentence

    def _is_caption(self, line: TextLine, following: TextLine) -> bool:
        labels = set(filter(is_label, line.cells))
        if self._has_label(line) or 2 * len(labels) >= self._width - self._left:
            return False
        texts = distinct_texts(line.cells[self._left + 1 : self._width])
        above_headings = not self._has_label(following) and any(map(is_label, following.cells))
        if len(texts) < self._result_count:
            return above_headings or self._is_sparse(line)
        # With no label down the side, a full line of words is the headings of rolls that stand in the cells.
        return above_headings and any(map(self._has_label, self._lines))

    def _repeats_headings(self, line: TextLine) -> bool:
        headings = self._lines[0]
        if line.cells[self._left + 1 :] != headings.cells[self._left + 1 :]:
            return False
        corner = line.cell(self._left)
        return corner in ("", headings.cell(self._left)) or bool(DIE_WORD.search(corner))

    def _trim_footnotes(self) -> None:
        lines = self._lines
        rows = lines[1:]
        mostly_labelled = 2 * sum(map(self._has_label, rows)) >= len(rows)
        while len(lines) > 2:
            last = lines[-1]
            if self._has_label(last) or not (mostly_labelled or self._is_sparse(last)):
                return
            is_full = len(last.filled) >= self._result_count > 1 and last.end == self._width
            if is_full:
                label = last.cell(self._left)
                if not re.match(r"[^\W\d]{2}|[*†]", label):
                    return  # A row with a mistyped or missing label, which must not pass for a note.
                self._block.warnings.append(
                    f"Line {last.number} was left out, since {label!r} is not a label."
                )
            self._block.below.insert(0, lines.pop().text)


def _table_columns(block: Block, left: int) -> list[int]:
    """Less blank columns, notes set off to the right, and a caption merged down the left."""
    lines = block.lines
    if len(lines) > 2 and all(DIE_WORD.search(line.cell(left)) for line in lines[1:]):
        left += 1
    columns: list[int] = []
    after_blank = False
    for column in range(left, max(line.end for line in lines)):
        filled = sum(bool(line.cell(column)) for line in lines)
        if not filled:
            after_blank = True
            continue
        may_be_notes = filled < len(lines) or len(columns) > 2
        if after_blank and may_be_notes and not is_label(lines[0].cell(column)):
            _take_notes_from(block, column)
            break
        columns.append(column)
        after_blank = False
    return columns


def _take_notes_from(block: Block, column: int) -> None:
    for line in block.lines:
        if line.end > column:
            block.below.append(" ".join(filter(None, line.cells[column:])))
    block.warnings.append(f"Column {letters(column)} and those past it stand apart, and were read as notes.")


def _check_lengths(lines: list[TextLine], columns: list[int]) -> None:
    headings = lines[0]
    longest = [line for line in lines if line.end > columns[-1]]
    if headings not in longest and 2 * len(longest) < len(lines):
        expected = sum(column < headings.end for column in columns)
        raise _ragged(longest[0], len(columns), expected, columns[0])
    for line in lines:
        found = sum(column < len(line.cells) for column in columns)
        if found < len(columns):
            raise _ragged(line, found, len(columns), columns[0])


def _ragged(line: TextLine, cells: int, expected: int, left: int) -> TableError:
    fault = "missing" if cells < expected else "one too many"
    return TableError(
        f"Line {line.number} (starting {line.cell(left)[:40]!r}) has {plural(cells, 'cell')}, where the "
        f"others have {expected}. A cell is {fault}, or a separator is out of place."
    )
