"""The tables of a web page, as a browser shows them."""

import re
from collections.abc import Iterator
from itertools import chain

from justhtml import Element, JustHTML, Node, Text

from explorer.gamefile.document import MOST_CELL_LENGTH
from explorer.reader.lines import (
    FOOTNOTE,
    FOOTNOTES_LEFT_OUT,
    FRACTION_BARS,
    MOST_CELLS,
    MOST_LINES,
    Cells,
    Rows,
    TextLine,
    numbered,
    rows_of,
    too_large,
)

MOST_TAGS = 100_000
MOST_DEPTH = 250

_GONE = re.compile(r"display\s*:\s*none|mso-hide\s*:\s*all")
_INVISIBLE = re.compile(r"visibility\s*:\s*hidden")
_RAISED = re.compile(r"vertical-align\s*:\s*(super|sub)")
_UNSEEN_CLASSES = {"sr-only", "visually-hidden", "sortkey", "mw-editsection"}
_UNSEEN_TAGS = {"script", "style", "template", "del", "x-s", "x-strike"}
_BREAKING_TAGS = {"br", "p", "div", "li"}
_FORMATTING_TAG = re.compile(
    r"(?i)(</?)(?=(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])",
)


def html_tables(text: str, warnings: list[str]) -> list[list[TextLine]]:
    """The lines of each table that holds no other. A merged cell is repeated in each place that it covers."""
    page = _parsed(text)
    _Screen(_class_styles(page), warnings).remove_unseen(page)

    grids: list[Rows] = []
    room = MOST_CELLS
    heading = ""
    for element in _find(page, "table", "h1", "h2", "h3", "h4", "h5", "h6"):
        if element.name != "table":
            heading = _text(element)[:MOST_CELL_LENGTH]
        elif next(_find(element, "table"), None) is None:
            cells, room = _cells(element, room)
            caption = "".join(map(_text, _children(element, "caption")))
            title_row = (0, [caption or heading])
            grids.append(chain([title_row], rows_of(cells, padded=False)))
    return numbered(*grids)


def _parsed(text: str) -> Node:
    end_tags = text.count("</")
    start_tags = text.count("<") - end_tags
    if max(start_tags, end_tags) > MOST_TAGS:
        raise too_large(f"{MOST_TAGS:,} tags for a web page")
    # HTML reopens every unclosed <b> in each later paragraph, so that a small page can stand for millions
    # of elements. Renamed <x-b>, they are ordinary elements.
    text = _FORMATTING_TAG.sub(r"\1x-", text)
    return JustHTML(text, sanitize=False, scripting_enabled=False).root


def _find(parent: Node, *names: str) -> Iterator[Element]:
    """The elements inside it that have these names, in the page's order."""
    waiting = list(reversed(parent.children or []))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Element):
            if node.name in names:
                yield node
            waiting += reversed(node.children)


def _children(parent: Element, *names: str) -> list[Element]:
    return [child for child in parent.children if isinstance(child, Element) and child.name in names]


def _text(element: Element) -> str:
    return element.to_text(separator="", strip=False)


def _attribute(element: Element, name: str) -> str:
    return element.attrs.get(name) or ""


def _class_styles(page: Node) -> dict[str, str]:
    """What the page's own style sheets say of plain classes. Rules inside `@media` may not hold."""
    styles = dict.fromkeys(_UNSEEN_CLASSES, "display:none")
    sheets = " ".join(map(_text, _find(page, "style")))
    depth = 0
    selectors = ""
    for text, brace in re.findall(r"([^{}]*)([{}]|$)", sheets):
        matters = _GONE.search(text) or _INVISIBLE.search(text) or _RAISED.search(text)
        if brace == "}" and depth == 1 and matters:
            for selector in selectors.split(","):
                if plain_class := re.fullmatch(r"\w*\.([\w-]+)", selector.strip()):
                    styles[plain_class[1]] = text[:1000]
        depth += 1 if brace == "{" else -1
        selectors = text
    return styles


class _Screen:
    """Takes out what a browser hides, and footnote marks, which would run into the figure before them."""

    def __init__(self, class_styles: dict[str, str], warnings: list[str]) -> None:
        self._class_styles = class_styles
        self._warnings = warnings

    def remove_unseen(self, parent: Node, depth: int = 0, in_table: bool = False) -> None:
        if depth > MOST_DEPTH:
            raise too_large(f"{MOST_DEPTH} tags inside one another for a web page")
        children = parent.children or []
        kept = []
        for index, child in enumerate(children):
            if not isinstance(child, Element):
                kept.append(child)
                continue
            if child.name in _UNSEEN_TAGS:
                continue
            self.remove_unseen(child, depth + 1, in_table or child.name == "table")
            # A page may keep a whole table hidden until it is asked for, so only what is inside is judged.
            if in_table and not self._shows(child, _is_in_fraction(parent, index)):
                continue
            if child.name in _BREAKING_TAGS:
                kept += [Text(" "), child, Text(" ")]
            else:
                kept.append(child)
        parent.children = kept

    def _shows(self, element: Element, in_fraction: bool) -> bool:
        """Whether the element keeps its place. An invisible one does, and is emptied."""
        style = _attribute(element, "style").lower()
        for name in _attribute(element, "class").split()[:10]:
            style += self._class_styles.get(name, "")
        if "hidden" in element.attrs or _GONE.search(style):
            return False
        if _INVISIBLE.search(style):
            element.children = []
            return True
        styled_raised = _RAISED.search(style) and element.name not in ("td", "th")
        raised = element.name in ("sup", "sub") or styled_raised
        if raised and not in_fraction and FOOTNOTE.fullmatch(_text(element)):
            self._warnings.append(FOOTNOTES_LEFT_OUT)
            return False
        return True


def _is_in_fraction(parent: Node, index: int) -> bool:
    """Whether a stroke stands just before or after a child, as in `<sup>1</sup>/<sub>2</sub>`."""
    return _text_at(parent, index - 1).endswith(FRACTION_BARS) or (
        _text_at(parent, index + 1).startswith(FRACTION_BARS)
    )


def _text_at(parent: Node, index: int) -> str:
    children = parent.children or []
    if not 0 <= index < len(children):
        return ""
    child = children[index]
    if isinstance(child, Text):
        return child.data or ""
    return ""


def _span(cell: Element, name: str) -> int:
    digits = _attribute(cell, name).strip()
    if not re.fullmatch(r"[0-9]+", digits):
        return 1
    return max(int(digits[:9]), 1)


def _cells(table: Element, room: int) -> tuple[Cells, int]:
    """A table's cells, and how many places there is still room for."""
    sections = _children(table, "thead", "tbody", "tfoot")
    lines = [line for section in sections for line in _children(section, "tr")]
    cells: Cells = {}
    for row, line in enumerate(lines):
        column = 0
        for cell in _children(line, "td", "th"):
            while (row, column) in cells:
                column += 1
            height = _span(cell, "rowspan")
            width = _span(cell, "colspan")
            # A cell that reaches down also opens the empty places to its left.
            room -= width + (height - 1) * (column + width)
            if room < 0 or row + height > MOST_LINES:
                raise too_large()
            words = _text(cell)
            for covered_row in range(row, row + height):
                for covered_column in range(column, column + width):
                    cells[covered_row, covered_column] = words
    return cells, room
