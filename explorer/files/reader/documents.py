"""Cells from web pages and xlsx workbooks. A merged cell is repeated in each place that it covers."""

import re
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from explorer.core.errors import ExplorerError, TableError
from explorer.files.reader.lines import MOST_CELLS, MOST_LINES, Line, numbered, too_large
from explorer.files.source import within_limit

Cells = dict[tuple[int, int], str]


def _rows(cells: Cells, *, padded: bool) -> Iterator[tuple[int, list[str]]]:
    ends: dict[int, int] = {}
    for row, column in cells:
        ends[row] = max(ends.get(row, 0), column + 1)
    widest = max(ends.values(), default=0)
    for row in sorted(ends):
        if row - 1 not in ends:
            yield row, []
        yield row + 1, [cells.get((row, at), "") for at in range(widest if padded else ends[row])]


def html_tables(text: str) -> list[list[Line]]:
    from lxml import html

    page: Any = html.document_fromstring(
        f"<html>{text}".encode(errors="replace"), html.HTMLParser(encoding="utf-8")
    )
    for hidden in page.xpath("//script | //style"):
        hidden.drop_tree()
    for parting in page.xpath("//br | //p | //div"):
        parting.tail = f" {parting.tail or ''}"
    tables, room, title = [], MOST_CELLS, ""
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
                    down, across = (_span(cell.get(name, "")) for name in ("rowspan", "colspan"))
                    room -= down * across
                    if room < 0 or row > MOST_LINES:
                        raise too_large()
                    words = cell.text_content()
                    cells |= {(row + y, column + x): words for y in range(down) for x in range(across)}
            caption = element.xpath("string(caption)") or title
            tables.append(numbered([(0, [caption]), *_rows(cells, padded=False)]))
    return tables


def _span(text: str) -> int:
    return max(int(text), 1) if re.fullmatch(r"[0-9]{1,9}", text.strip()) else 1


def _shown(value: object, style: str) -> str:
    """A cell's value as the spreadsheet shows it. Times and dates keep a form that says what they are."""
    if isinstance(value, datetime) and value.year <= 1900:
        value = value - datetime(1899, 12, 31)
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 1), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{f'{seconds:04.1f}'.removesuffix('.0')}"
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in style:
        return f"{value * 100:.10g}%"
    if "?/" in style:
        return str(Fraction(value).limit_denominator(99))
    return f"{value:{'+' if value and style.lstrip(chr(92) + chr(34)).startswith('+') else ''}.10g}"


def _check_size(data: bytes) -> None:
    """Before the workbook is loaded, since a few bytes can unpack to gigabytes or merge millions of cells."""
    from openpyxl.utils import range_boundaries

    with ZipFile(BytesIO(data)) as archive:
        within_limit(sum(entry.file_size for entry in archive.infolist()), "Unpacked, this workbook")
        area = 0
        for name in archive.namelist():
            with archive.open(name) as part:
                content = part.read(archive.getinfo(name).file_size)
            for reference in re.findall(rb"(?:mergeCell|hyperlink)\s[^<>]*?ref=.([\w$:]+)", content):
                left, top, right, bottom = range_boundaries(reference.decode())
                area += ((right or MOST_CELLS) - (left or 0) + 1) * ((bottom or MOST_CELLS) - (top or 0) + 1)
        if area > MOST_CELLS:
            raise too_large()


def _sheets(data: bytes) -> Iterator[Cells]:
    from openpyxl import load_workbook

    typed: Any = load_workbook(BytesIO(data), keep_links=False)
    worked: Any = None
    for sheet in typed.worksheets:
        if sheet.sheet_state != "visible":
            continue
        cells: Cells = {}
        # The public iterators fill in every empty cell up to the farthest formatted one.
        for (row, column), cell in sheet._cells.items():
            value = cell.value
            if cell.data_type == "f":
                worked = worked or load_workbook(BytesIO(data), data_only=True, keep_links=False)
                saved = worked[sheet.title].cell(row, column)
                value = "#N/A" if saved.value is None and saved.data_type == "n" else saved.value
            if value is not None:
                cells[row - 1, column - 1] = _shown(value, cell.number_format)
        for merged in sheet.merged_cells.ranges:
            if words := cells.get((merged.min_row - 1, merged.min_col - 1)):
                cells |= {(row - 1, column - 1): words for row, column in merged.cells}
        yield cells


def workbook_sheets(data: bytes) -> list[list[Line]]:
    try:
        _check_size(data)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            sheets = list(_sheets(data))
    except ExplorerError:
        raise
    except Exception:  # A damaged archive fails in whatever way its zip, XML or workbook layer chooses.
        raise TableError("This is not an xlsx workbook, or it is damaged. Save it as xlsx or CSV.") from None
    return [numbered(_rows(cells, padded=True)) for cells in sheets]
