"""A table on paper: fitted to the sheet in one part or several, with the key to its results."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, starmap
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from markupsafe import Markup

from explorer.core.fields import Fields
from explorer.core.table import Cell, Table
from explorer.rules.document import TableEntry
from explorer.rules.instructions.phrases import name_words
from explorer.ui.html import Child, join, tag

# In points, as aid.css has them.
SHEET = 527
HALF_SHEET = 255
PADDING = 5
SIZES = (9, 8)
MOST_UNBROKEN_ROWS = 30
MOST_ALIKE = 4
MOST_WORD = 20  # In letters. A longer one may break.


class _Printed(NamedTuple):
    text: str
    kind: str  # Its tag and classes.


Grid = Sequence[Sequence[_Printed]]


def _width(text: str) -> float:
    """In ems, erring on the wide side of Arial."""
    return sum(
        0.33 if each in " .,:;-/()'!|iljtfr"
        else 1 if each in "MWmw%▲▼" or east_asian_width(each) in "WF"
        else 0.73 if each.isupper()
        else 0.58
        for each in text
    )  # fmt: skip


def _widths(grid: Grid, size: int, wrapped: bool) -> list[float]:
    def width(text: str) -> float:
        pieces = [word[:MOST_WORD] for word in text.split(" ")] if wrapped else [text]
        return max(map(_width, pieces)) * size + PADDING

    return [max(width(each.text) for each in column) for column in zip(*grid, strict=True)]


def _fitted(grid: Grid, room: int) -> tuple[int, list[float]] | None:
    """The size of text and the columns' widths. Cells wrap only if the smallest text is too wide."""
    for size in SIZES:
        if sum(full := _widths(grid, size, wrapped=False)) <= room:
            spare = (room - sum(full)) / len(full)
            return size, [each + spare for each in full]
    least = _widths(grid, size, wrapped=True)
    share = (room - sum(least)) / max(sum(full) - sum(least), 1)
    widths = [low + (high - low) * share for low, high in zip(least, full, strict=True)]
    return (size, widths) if share >= 0 else None


def _parts(grid: Grid) -> list[Grid]:
    """As few parts as fit the sheet, each with the labels of the rows."""
    columns = len(grid[0]) - 1
    for count in range(1, columns + 1):
        cuts = pairwise(1 + columns * at // count for at in range(count + 1))
        parts: list[Grid] = [[[row[0], *row[start:end]] for row in grid] for start, end in cuts]
        if all(_fitted(each, SHEET) for each in parts):
            break
    return parts


def _grid(table: Table[Any], changed: Mapping[Cell, str]) -> tuple[Grid, int]:
    """The table as it is printed, and how many of its rows are headings."""

    def cell(at: Cell, text: str) -> _Printed:
        badge = table.badges.get(at)
        kind = (f"td.{badge.tone}" if badge else "td") + ".changed" * (at in changed)
        return _Printed(f"{text} {badge.symbol}" if badge else text, kind)

    heads = table.headings or {table.corner: table.columns}
    grid = [[_Printed(each, "th") for each in (name, *labels)] for name, labels in heads.items()]
    for row, (label, texts) in enumerate(zip(table.rows, table.cells, strict=True)):
        grid.append([_Printed(label, "th"), *(cell((row, at), text) for at, text in enumerate(texts))])
    return (list(zip(*grid, strict=True)), 1) if table.turned else (grid, len(heads))


def _in_use(value: object) -> set[str]:
    fields = value.items() if isinstance(value, Fields) else ()
    return {each for name, it in fields if it for each in (name, *_in_use(it))}


def _meanings(table: Table[Any], entry: TableEntry | None) -> Iterator[tuple[str, str]]:
    """Each code that the cells are made of, or else each whole cell, and what it means."""
    cells = {text: (row, at) for row, texts in enumerate(table.cells) for at, text in enumerate(texts)}
    if entry and isinstance(entry.says, str) and entry.says:
        yield "#", entry.says
        return
    used = {name for row, at in cells.values() for name in _in_use(table.values[row][at])}
    for name, codes in entry.codes.items() if entry else ():
        if entry and name in used:
            says = entry.says.get(name) if isinstance(entry.says, dict) else ""
            yield codes if isinstance(codes, str) else codes[0], says or name_words(name)
    for text in [*entry.results] if entry else cells:
        if text in cells and table.explain and table.notation_of(cells[text][1]):
            yield text, table.meaning(cells[text])


def _pattern(code: str, meaning: str) -> tuple[str, str]:
    """With # for the code's number, so that 3, 4, 5 and so on take one line of the key."""
    number = re.search(r"\d+", code)
    general, count = re.subn(rf"\b{number[0]}\b", "#", meaning) if number else (meaning, 0)
    return (re.sub(r"\d+", "#", code, count=1), general) if count == 1 else (code, meaning)


def _key(table: Table[Any], entry: TableEntry | None) -> Child:
    meanings = [(code, says) for code, says in _meanings(table, entry) if code.lower() != says.lower()]
    patterns = Counter(starmap(_pattern, meanings))
    codes: dict[str, dict[str, None]] = {}
    for each in meanings:
        code, meaning = _pattern(*each) if patterns[_pattern(*each)] > MOST_ALIKE else each
        codes.setdefault(meaning, {})[code.replace("#.#", "#").replace(" ", "\N{NO-BREAK SPACE}")] = None
    entries = [(tag("dt", ", ".join(each)), tag("dd", meaning)) for meaning, each in codes.items()]
    for badge in dict.fromkeys(table.badges.values()):
        entries.append((tag(f"dt.{badge.tone}", badge.symbol), tag("dd", badge.label)))
    if entry and entry.sides:
        entries.insert(0, (tag("dt", "Order"), tag("dd", " / ".join(map(name_words, entry.sides)))))
    return tag("dl", (tag("div", each) for each in entries)) if entries else None


def paper_table(
    table: Table[Any], changed: Mapping[Cell, str], entry: TableEntry | None
) -> tuple[Markup, bool]:
    """The table, and whether it needs the whole width of the sheet."""
    grid, heads = _grid(table, changed)
    squeezable = not table.dice and len(grid[0]) <= 4
    wide = sum(_widths(grid, SIZES[-1], wrapped=squeezable)) > HALF_SHEET
    parts = _parts(grid)
    dice = f" ({table.dice})" if table.dice and str(table.dice) not in grid[0][0].text + table.title else None

    def part(number: int, rows: Grid) -> Markup:
        size, widths = _fitted(rows, SHEET if wide else HALF_SHEET) or (SIZES[-1], [1.0, 1.0])
        lines = [tag("tr", (tag(each.kind, each.text) for each in row)) for row in rows]
        drawn = tag(
            "table" if table.dice else "table.list",
            (tag("colgroup", style=f"width:{each / sum(widths):.2%}") for each in widths),
            tag("thead", lines[:heads]),
            tag("tbody", lines[heads:]),
            style=f"font-size:{size}pt",
        )
        below = _key(table, entry), (tag("p.note", note) for note in table.notes)
        return tag(
            "section.whole" if len(rows) <= MOST_UNBROKEN_ROWS else "section",
            tag("h3", table.title, dice, f", part {number} of {len(parts)}" if parts[1:] else None),
            drawn,
            below if number == len(parts) else None,
        )

    return join(part(*each) for each in enumerate(parts, 1)), wide
