"""Cells from plain text: tabs, semicolons, commas, Markdown bars, or columns lined up with spaces."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from explorer.core.errors import TableError
from explorer.files.lines import MOST_CELLS, MOST_LINES, Line, commonest, is_label, numbered, tidy, too_large

MOST_LINE_LENGTH = 30_000
_RULE = re.compile(r"[-=_+|:\s─-╿]*")
_BAR = re.compile(r"(?<!\\)[|│┃║]")
_ESCAPE = re.compile(r"\\([|*_\\<>+#.-])")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"\S+(?: (?:or|and|to) \S+)?")

Rows = Iterator[tuple[int, list[str]]]


def _delimited(lines: list[str], separator: str) -> Rows:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [] if _is_rule("".join(cells)) or cells[:1] == ["sep="] else cells


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line))


def _barred(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        cells = [] if _is_rule(line) else _BAR.split(line.strip())
        if cells and not cells[0]:
            cells = cells[1:] if cells[-1] else cells[1:-1]
        yield number, [_ESCAPE.sub(r"\1", re.sub(r"<br ?/?>", " ", cell)) for cell in cells]


def _aligned(lines: list[str]) -> Rows:
    """Two spaces part cells; failing that, one. A line short of cells is placed by where its words stand."""
    lines = ["" if _is_rule(line) else line.expandtabs().replace("\xa0", " ") for line in lines]
    for pattern in (_PHRASE, _WORD):
        split = [list(pattern.finditer(line)) for line in lines]
        body = [cells for cells in split if len(cells) > 1 and is_label(tidy(cells[0][0]))]
        if len(body) > 1:
            break
    body = body or [cells for cells in split if len(cells) > 1]
    width = commonest(map(len, body)) if body else 0
    whole = [cells for cells in body if len(cells) == width]
    spans = [
        (min(c.start() for c in cells), max(c.end() for c in cells)) for cells in zip(*whole, strict=True)
    ]
    lined_up = all(spans[at][1] <= spans[at + 1][0] for at in range(width - 1))
    if width * len(lines) > MOST_CELLS:
        raise too_large()
    for number, (line, found) in enumerate(zip(lines, split, strict=True), 1):
        cells, words = [cell[0] for cell in found], _WORD.findall(line)
        corner = len(words) - width + 1
        if len(cells) != width and corner >= 0 and all(is_label(tidy(word)) for word in words[corner:]):
            # Headings set closer than the cells below them, or a corner of several words.
            fits = corner <= 1 or not any(map(is_label, words[:corner]))
            cells = [" ".join(words[:corner]), *words[corner:]] if fits and corner and width > 2 else cells
        if not any(is_label(tidy(cell)) for cell in cells) and (len(cells) != width or "=" in line):
            cells = cells if pattern is _PHRASE or len(cells) == width - 1 else [line]
        if lined_up and 1 < len(found) == len(cells) < width:
            places = [_nearest(cell, spans) for cell in found]
            if len(set(places)) == len(places):
                placed = dict(zip(places, cells, strict=True))
                cells = [placed.get(at, "") for at in range(width)]
        yield number, cells


def _nearest(cell: re.Match[str], spans: list[tuple[int, int]]) -> int:
    return min(
        range(len(spans)), key=lambda at: max(cell.start(), spans[at][0]) - min(cell.end(), spans[at][1])
    )


def _likeness(lines: list[Line]) -> tuple[int, bool]:
    """How many lines look like a table's, and whether any of them could be its headings."""
    split = [[cell for cell in line.cells if cell] for line in lines if len(line.filled) > 1]
    led = [is_label(cells[0]) for cells in split]
    ranged = [len(cells) > 2 and all(map(is_label, cells[1:9])) for cells in split]
    return sum(map(any, zip(led, ranged, strict=True))), any(ranged) or not all(led)


def text_lines(text: str) -> list[Line]:
    lines = re.split(r"\r*\n|\r", text.lstrip("\ufeff"))
    if (
        sum(map(bool, lines)) > MOST_LINES
        or max(map(len, lines)) > MOST_LINE_LENGTH
        or len(lines) > MOST_CELLS
    ):
        raise too_large()
    ended = [line for line in lines if line.strip()]
    if 2 * sum(line.rstrip().endswith("|") and line.count("|") == 1 for line in ended) > len(ended):
        return numbered(
            _barred(lines)
        )  # A web table copied one cell a line, which no other way should rescue.
    # The first lines are enough to tell the separator by, and spare reading a large table five times.
    tabs, semicolons, commas = (partial(_delimited, separator=each) for each in "\t;,")
    ways: list[Callable[[list[str]], Rows]] = [tabs, _barred, semicolons, commas, _aligned]
    scores = [(0, False)] * len(ways)
    for at, way in enumerate(ways):
        with suppress(csv.Error):
            scores[at] = _likeness(numbered(way([line[:400] for line in ended[:300]])))
    best = max(scores)
    # Spaces part something in any text, so a real separator wins unless it does far worse.
    chosen = next(
        at for at, score in enumerate(scores) if score == best or (score[1] and 2 * score[0] > best[0])
    )
    try:
        return numbered(ways[chosen](lines))
    except csv.Error:
        raise TableError("A quotation mark is opened and never closed.") from None
