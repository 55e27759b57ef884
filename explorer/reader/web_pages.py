"""The tables of a web page, as a browser shows them."""

import re
from itertools import chain
from typing import Any

from explorer.reader.lines import (
    FOOTNOTE,
    FOOTNOTES_LEFT_OUT,
    MOST_CELLS,
    MOST_LINES,
    Cells,
    TextLine,
    numbered,
    rows_of,
    too_large,
)

MOST_TAGS = 100_000
_GONE = re.compile(r"display\s*:\s*none|mso-hide\s*:\s*all")
_INVISIBLE = re.compile(r"visibility\s*:\s*hidden")
_RAISED = re.compile(r"vertical-align\s*:\s*(super|sub)")
_UNSEEN_CLASSES = {"sr-only", "visually-hidden", "sortkey", "mw-editsection"}


def _class_styles(page: Any) -> dict[str, str]:
    """What the page's own style sheets say of plain classes. Rules inside `@media` may not hold."""
    styles = dict.fromkeys(_UNSEEN_CLASSES, "display:none")
    depth, selectors = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|$)", " ".join(page.xpath("//style/text()"))):
        if brace == "}" and depth == 1 and any(each.search(text) for each in (_GONE, _INVISIBLE, _RAISED)):
            for selector in selectors.split(","):
                if found := re.fullmatch(r"\w*\.([\w-]+)", selector.strip()):
                    styles[found[1]] = text[:1000]
        depth, selectors = depth + (1 if brace == "{" else -1), text
    return styles


def _as_shown(page: Any, warnings: list[str]) -> None:
    """Take out what a browser hides, and footnote marks, which would run into the figure before them."""
    from lxml import etree

    styles = _class_styles(page)
    for element in page.xpath("//table//*"):
        classes = set(element.get("class", "").split()[:10])
        style = "".join([element.get("style", "").lower(), *(styles.get(name, "") for name in classes)])
        if element.get("hidden") is not None or _GONE.search(style):
            element.tag = "template"
        elif _INVISIBLE.search(style):
            element.text, element[:] = "", []
        elif element.tag in ("sup", "sub") or (_RAISED.search(style) and element.tag not in ("td", "th")):
            earlier = element.getprevious()
            before = element.getparent().text if earlier is None else earlier.tail
            in_fraction = {(before or "")[-1:], (element.tail or "")[:1]} & {"/", "⁄"}
            if FOOTNOTE.fullmatch(element.text_content()) and not in_fraction:
                element.tag = "template"
                warnings.append(FOOTNOTES_LEFT_OUT)
        elif element.tag in ("br", "p", "div", "li"):
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    etree.strip_elements(page, "script", "style", "template", "del", "s", "strike", with_tail=False)


def _span(text: str) -> int:
    return max(int(text[:9]), 1) if re.fullmatch(r"[0-9]+", text) else 1


def html_tables(text: str, warnings: list[str]) -> list[list[TextLine]]:
    """A merged cell is repeated in each place that it covers."""
    from lxml import html

    if text.count("<") - text.count("</") > MOST_TAGS:
        raise too_large(f"{MOST_TAGS:,} tags for a web page")
    page: Any = html.document_fromstring(
        f"<html>{text}".encode(errors="replace"), html.HTMLParser(encoding="utf-8")
    )
    _as_shown(page, warnings)
    grids, room, title = [], MOST_CELLS, ""
    for element in page.iter("h1", "h2", "h3", "h4", "h5", "h6", "table"):
        if element.tag != "table":
            title = element.text_content()[:200]
        elif element.find(".//table") is None:
            cells: Cells = {}
            for row, line in enumerate(element.iter("tr")):
                column = 0
                for cell in line.iter("td", "th"):
                    while (row, column) in cells:
                        column += 1
                    down, across = (_span(cell.get(name, "").strip()) for name in ("rowspan", "colspan"))
                    # A cell that reaches down also opens the empty places to its left.
                    room -= across + (down - 1) * (column + across)
                    if room < 0 or row + down > MOST_LINES:
                        raise too_large()
                    words = cell.text_content()
                    cells |= {(row + y, column + x): words for y in range(down) for x in range(across)}
            caption = element.xpath("string(caption)") or title
            grids.append(chain([(0, [caption])], rows_of(cells, padded=False)))
    return numbered(*grids)
