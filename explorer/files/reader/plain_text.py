"""Cells from plain text: tabs, semicolons, commas, Markdown bars, or columns lined up with spaces."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from html import unescape
from itertools import pairwise

from explorer.core.errors import TableError
from explorer.files.reader.lines import (
    FOOTNOTES_LEFT_OUT,
    MOST_CELLS,
    MOST_LINES,
    TextLine,
    commonest,
    is_label,
    numbered,
    tidy,
    too_large,
)

MOST_LINE_LENGTH = 30_000
_RULE = re.compile(r"[-=_+|:\s─-╿]*")
_BAR = re.compile(r"(?<!\\)[|│┃║]")
_ESCAPE = re.compile(r"\\([|*_\\<>+#.-])")
_RAISED = re.compile(r"<sup>[^<>*†]{1,12}</sup>(?![/⁄])|\[\^\w{1,20}\]|\^[\da-h]{1,2}\^")
_MARKUP = re.compile(r"(?<!\\)</?(?:b|i|u|em|strong|su[pb]|span|small|center)\b[^<>]{0,200}>|`")
_COMMENT = re.compile(r"[ \t]*+(/\*+|\*/|\*|//[/!]?|#|>|--|;+|%)(?= |$)")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"(?:[<>≤≥]=? )?\S+(?: (?:or|and|to|ou|à|oder|bis) \S+| \(\d\S*\))?")

Rows = Iterator[tuple[int, list[str]]]


def _delimited(lines: list[str], separator: str) -> Rows:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        yield number, [] if _is_rule("".join(cells)) or cells[:1] == ["sep="] else cells
        number = reader.line_num + 1


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line)) and line.strip(" |") != "-"  # A lone dash is a cell.


def _barred(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        cells = [] if _is_rule(line) else _BAR.split(line.strip())
        if cells and not cells[0]:
            cells = cells[1:] if cells[-1] else cells[1:-1]
        yield number, list(map(_rendered, cells))


def _rendered(cell: str) -> str:
    """A Markdown cell as it shows."""
    text = _MARKUP.sub("", _RAISED.sub("", re.sub(r"<br ?/?>", " ", cell))).strip()
    text = re.sub(r"^([*_])([^*_]+)\1$", r"\2", text)
    return _ESCAPE.sub(r"\1", re.sub(r"&#?\w{2,8};", lambda found: unescape(found[0]), text))


def _aligned(lines: list[str]) -> Rows:
    """Two spaces part cells, and a line short of cells is placed by where its words stand."""
    lines = ["" if _is_rule(line) else line.expandtabs().replace("\xa0", " ") for line in lines]
    split = [list(_PHRASE.finditer(line)) for line in lines]
    several = [cells for cells in split if len(cells) > 1]
    body = [cells for cells in several if is_label(tidy(cells[0][0]))]
    if len(body) < 2 and len(several) < 3 and len(_rolls_among(lines)) > 1:
        yield from _single_spaced(lines)
        return
    width = commonest(map(len, body or several or [[]]))
    if width * len(lines) > MOST_CELLS:
        raise too_large()
    columns = zip(*(cells for cells in body or several if len(cells) == width), strict=True)
    spans = [(min(it.start() for it in cells), max(it.end() for it in cells)) for cells in columns]
    lined_up = all(left[1] <= right[0] for left, right in pairwise(spans))
    for number, (line, found) in enumerate(zip(lines, split, strict=True), 1):
        cells = [cell[0] for cell in found]
        if len(cells) != width and (headings := _headings(line, width)):
            cells = headings
        elif lined_up and 0 < len(cells) < width and (len(cells) > 1 or width == 2 or len(cells[0]) < 12):
            placed = {_nearest(cell, spans): cell[0] for cell in found}
            cells = [placed.get(at, "") for at in range(width)] if len(placed) == len(cells) else cells
        yield number, cells


def _rolls_among(lines: list[str]) -> dict[int, int]:
    """The lines that start with a label, and how many words each has."""
    split = enumerate(map(_WORD.findall, lines))
    return {at: len(words) for at, words in split if len(words) > 1 and is_label(tidy(words[0]))}


def _single_spaced(lines: list[str]) -> Rows:
    """As copied from a PDF. A line with no label is a sentence, unless it stands just above the rolls."""
    rolls = _rolls_among(lines)
    width = commonest(rolls.values())
    first = next((at for at in rolls if rolls[at] == width), 0)
    above = max((at for at in range(first) if lines[at].strip()), default=None)
    for at, line in enumerate(lines):
        words = _WORD.findall(line)
        if at in rolls and "=" not in words:
            yield at + 1, words
        else:
            yield at + 1, _headings(line, width) or (words if at == above else [line])


def _headings(line: str, width: int) -> list[str]:
    """Headings that stand only a space apart, after a corner of any number of words."""
    words = _WORD.findall(line)
    corner = len(words) - width + 1
    labels = [is_label(tidy(word)) for word in words]
    fits = width > 2 and corner >= 0 and all(labels[corner:]) and not any(labels[:corner])
    return [" ".join(words[:corner]), *words[corner:]] if fits else []


def _nearest(cell: re.Match[str], spans: list[tuple[int, int]]) -> int:
    return min(
        range(len(spans)), key=lambda at: max(cell.start(), spans[at][0]) - min(cell.end(), spans[at][1])
    )


def _likeness(lines: list[TextLine]) -> tuple[int, bool]:
    """How many lines look like a table's, and whether any of them could be its headings."""
    split = [[cell for cell in line.cells if cell] for line in lines if len(line.filled) > 1]
    led = [is_label(cells[0]) for cells in split]
    ranged = [len(cells) > 2 and all(map(is_label, cells[1:9])) for cells in split]
    return sum(map(any, zip(led, ranged, strict=True))), any(ranged) or not all(led)


def _one_bar_then_spaces(lines: list[str]) -> list[TextLine]:
    """As in `4 | AR  DR  DE`, where a bar sets off only the rolls. Empty for a table of any other kind."""
    if any(len(_BAR.findall(line.strip(" |"))) > 1 for line in lines if not _is_rule(line)):
        return []
    (spaced,) = numbered(_aligned([_BAR.sub(" ", line) for line in lines]))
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
    tabs, semicolons, commas = (partial(_delimited, separator=each) for each in "\t;,")
    ways: list[Callable[[list[str]], Rows]] = [tabs, _barred, semicolons, commas, _aligned]
    scores = [(0, False)] * len(ways)
    for at, way in enumerate(ways):
        with suppress(csv.Error):
            scores[at] = _likeness(numbered(way([line[:400] for line in ended[:300]]))[0])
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
