"""Cells from plain text: tabs, semicolons, commas, Markdown bars, slashes or spaces."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import unescape
from itertools import pairwise

from explorer.core.errors import TableError
from explorer.files.reader.lines import (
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
from explorer.files.reader.spaced_text import aligned, is_lined_up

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
