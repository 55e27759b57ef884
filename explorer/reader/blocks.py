"""Finding the tables among titles, notes and blank lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from explorer.gamefile.document import MOST_COLUMNS, MOST_HEADINGS, MOST_ROWS
from explorer.model.errors import TableError
from explorer.model.notation import letters, plural
from explorer.reader.lines import TextLine, commonest, is_label, too_large

DIE_WORD = re.compile(
    r"(?i)\b(die|dice|rolls?|dr|\d{0,2}[dw]\d{1,3}|würfel|wurf|dés?|jet|dad[oi]s?|tirada)\b"
)
_WRAPPED = re.compile(r"(?i)(or|and|&)( \S+)?|less|more|higher|lower")

Spot = tuple[str, str]  # A cell's text, and where it is in the file.


@dataclass
class Block:
    lines: list[TextLine]
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def left(self) -> int:
        """The column that holds the rows' labels."""
        return commonest((line.start for line in self.lines), ties_go_high=False)

    @property
    def width(self) -> int:
        return commonest(line.end for line in self.lines)

    @property
    def headless(self) -> bool:
        first = self.lines[0]
        return is_label(first.cell(self.left)) and first.end >= self.width

    @property
    def labelled(self) -> bool:
        left = self.left
        down = sum(is_label(line.cell(left)) for line in self.lines)
        return down > 1 or any(sum(map(is_label, line.cells)) > 1 for line in self.lines[:MOST_HEADINGS])


def _runs(lines: Sequence[TextLine]) -> list[Block]:
    """Runs of lines with several cells, each with the lone texts above it."""
    runs = [Block([])]
    for line, after in zip(lines, [*lines[1:], None], strict=True):
        last = runs[-1].lines[-1] if runs[-1].lines else None
        goes_on = last and is_label(line.cell(last.start))
        if last and goes_on and line.after_gap and line.end < last.end:
            # A key to the results, such as "1, one step", starts its numbers afresh.
            goes_on = all(
                line.cell(last.start) != each.cell(last.start) for each in runs[-1].lines[:MOST_ROWS]
            )
        # The one heading of a one-column table whose corner is blank.
        heads = after and after.filled == [line.start - 1, line.start] and not last
        wraps = _WRAPPED.fullmatch(line.text) or (after and _WRAPPED.fullmatch(after.cell(line.start)))
        belongs = heads or wraps or (goes_on and not line.after_gap)
        if len(set(line.cells) - {""}) == 1 and not belongs:
            if last:
                runs.append(Block([]))
            runs[-1].above.append(line.text)
        elif (
            last
            and line.after_gap
            and not goes_on
            and is_label(last.cell(last.start))
            and len(runs[-1].lines) > 1
        ):
            runs.append(Block([line]))
        else:
            runs[-1].lines.append(line)
    return runs


def _continues(block: Block, run: Block) -> bool:
    """Whether a run is more of the same table, after a subtitle or a page break."""
    first, last = block.lines[0], block.lines[-1]
    if len(run.lines) > 1 and run.lines[0].cells == first.cells:
        return run.lines[1].cell(last.start) not in [line.cell(last.start) for line in block.lines]
    if run.headless:
        return 2 * run.width > last.end and (run.width > 2 or last.end == 2)
    return not run.labelled and run.width == last.end > 2 and not is_label(last.cell(last.start))


def find_blocks(lines: Sequence[TextLine]) -> list[Block]:
    blocks: list[Block] = []
    loose: list[str] = []
    for run in _runs(lines) if lines else ():
        loose += run.above
        if not run.lines:
            continue
        if blocks and _continues(blocks[-1], run):
            blocks[-1].lines += run.lines
            blocks[-1].below += loose
        elif run.labelled and blocks and run.headless:
            loose += [line.text for line in run.lines]
            continue
        else:
            blocks.append(Block(run.lines, loose))
        loose = []
    tables: list[Block] = []
    texts: list[str] = []
    for block in blocks:
        texts += block.above
        if block.labelled and len(block.lines) > 1:
            block.above, texts = texts, []
            tables.append(block)
        else:
            texts += [*(line.text for line in block.lines), *block.below]
    if tables:
        tables[-1].below += texts + loose
    return tables


def _join_wrapped(block: Block, left: int) -> None:
    """Make one line of headings that run over several, as `1-4` above `or less`."""
    lines = block.lines
    end = next((at for at, line in enumerate(lines) if is_label(line.cell(left))), 0)
    start = max((at for at in range(end) if lines[at].after_gap), default=0)
    wrapped = lines[start:end]
    if len(wrapped) > 1 and any(_WRAPPED.fullmatch(cell) for line in wrapped for cell in line.cells):
        across = range(max(len(line.cells) for line in wrapped))
        cells = (" ".join(dict.fromkeys(filter(None, (line.cell(at) for line in wrapped)))) for at in across)
        lines[start:end] = [TextLine(wrapped[-1].number, tuple(cells))]


def _trim(block: Block, left: int, width: int) -> None:
    """Move captions and footnotes that happen to have several cells out of the table."""
    lines = block.lines

    def words_only(line: TextLine) -> bool:
        return not is_label(line.cell(left)) and 2 * len(set(filter(is_label, line.cells))) < width - left

    def sparse(line: TextLine) -> bool:
        return 2 * len(line.filled) <= width - left or (
            len(line.cells) < width and len(line.text) > 8 * width
        )

    def caption(line: TextLine, after: TextLine) -> bool:
        texts = {line.cell(at) for at in range(left + 1, width)} - {""}
        headed = not is_label(after.cell(left)) and any(map(is_label, after.cells))
        # With no label down the side, a full line of words is the headings of rolls that stand in the cells.
        headed &= len(texts) < width - left - 1 or any(is_label(each.cell(left)) for each in lines)
        return words_only(line) and (headed or (len(texts) < width - left - 1 and sparse(line)))

    while len(lines) > 2 and caption(lines[0], lines[1]):
        block.above.append(lines.pop(0).text)
    lines[1:] = [
        line
        for line in lines[1:]
        if line.cells[left + 1 :] != lines[0].cells[left + 1 :] or not _repeats(line, lines[0], left)
    ]
    led = 2 * sum(is_label(line.cell(left)) for line in lines[1:]) >= len(lines) - 1
    while len(lines) > 2 and not is_label(lines[-1].cell(left)) and (led or sparse(lines[-1])):
        last = lines[-1]
        if len(last.filled) >= width - left - 1 > 1 and last.end == width:
            if not re.match(r"[^\W\d]{2}|[*†]", last.cell(left)):
                return  # A row with a mistyped or missing label, which must not pass for a note.
            block.warnings.append(
                f"Line {last.number} was left out, since {last.cell(left)!r} is not a label."
            )
        block.below.insert(0, lines.pop().text)


def _repeats(line: TextLine, headings: TextLine, left: int) -> bool:
    return line.cell(left) in ("", headings.cell(left)) or bool(DIE_WORD.search(line.cell(left)))


def _table_columns(block: Block, left: int) -> list[int]:
    """Less blank columns, notes set off to the right, and a caption merged down the left."""
    lines = block.lines
    if all(DIE_WORD.search(line.cell(left)) for line in lines[1:]) and len(lines) > 2:
        left += 1
    columns: list[int] = []
    apart = False
    for at in range(left, max(line.end for line in lines)):
        texts = [line.cell(at) for line in lines if line.cell(at)]
        if (
            apart
            and texts
            and not is_label(lines[0].cell(at))
            and (len(texts) < len(lines) or len(columns) > 2)
        ):
            block.below += [" ".join(filter(None, line.cells[at:])) for line in lines if line.end > at]
            block.warnings.append(
                f"Column {letters(at)} and those past it stand apart, and were read as notes."
            )
            break
        columns += [at] if texts else []
        apart = not texts
    return columns


def rectangle(block: Block) -> list[list[Spot]]:
    """The table's own cells, headings first. A ragged line is refused."""
    lines, left = block.lines, block.left
    _join_wrapped(block, left)
    _trim(block, left, block.width)
    if max(line.end for line in lines) - left > 2 * MOST_ROWS or len(lines) > MOST_ROWS + MOST_HEADINGS:
        raise too_large()
    first, width = lines[0], block.width
    if first.end == width - 1 and all(map(is_label, first.cells[left : first.end])):
        lines[0] = first = first._replace(cells=("", *first.cells[: first.end]))  # No cell for the corner.
    columns = _table_columns(block, left)
    if len(columns) < 2:
        raise TableError(f"The table at line {first.number} needs a column of rolls and one of results.")
    if min(len(columns), len(lines)) > MOST_COLUMNS + MOST_HEADINGS:
        raise too_large()
    longer = [line for line in lines if line.end > columns[-1]]
    expected = sum(at < first.end for at in columns)
    if first not in longer and 2 * len(longer) < len(lines):
        raise _ragged(longer[0], len(columns), expected, columns[0])
    for line in lines:
        if len(line.cells) <= columns[-1]:
            raise _ragged(line, sum(at < len(line.cells) for at in columns), len(columns), columns[0])
    return [
        [(line.cells[at], f"Line {line.number}, column {letters(at)}") for at in columns] for line in lines
    ]


def _ragged(line: TextLine, cells: int, expected: int, left: int) -> TableError:
    return TableError(
        f"Line {line.number} (starting {line.cell(left)[:40]!r}) has {plural(cells, 'cell')}, where the "
        f"others have {expected}. A cell is {'missing' if cells < expected else 'one too many'}, "
        "or a separator is out of place."
    )
