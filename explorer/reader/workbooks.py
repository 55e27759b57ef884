"""The sheets of an xlsx workbook, as a spreadsheet shows them."""

import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from functools import cache
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any
from warnings import catch_warnings
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from explorer.gamefile.disk import within_limit
from explorer.model.errors import ExplorerError, TableError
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

# Quoted or escaped text, a colour or condition, padding, the number's digits, or any other character.
_PIECE = re.compile(r'"[^"]*"|\\.|\[[^\[\]]*\]|[_*].|(?i:general)|(?:[#0] )?[?#]+/[?\d]+|[0#?][0#?,.]*|.')
_CONDITION = re.compile(r"\[(<=|>=|<|>|=)(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DAY_AND_MONTH = re.compile(r"([dm])\1?\\?([-/])([dm])\3?(;@)?")


def _sections(style: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(style[:255]):
        if piece == ";":
            sections.append([])
        else:
            sections[-1].append(piece)
    return sections


def _section_for(value: float, style: str) -> tuple[list[str], bool]:
    """The part of a format that applies, and whether a minus sign goes before it."""
    sections = [each for each in _sections(style) if "@" not in each] or [["General"]]
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(conditions):
        for section, found in zip(sections, conditions, strict=True):
            if not found or _TESTS[found[1]](value, float(found[2])):
                return section, value < 0
    at = 1 if value < 0 else 2 if value == 0 else 0
    return (sections[at], False) if at < len(sections) else (sections[0], value < 0)


def _digits(value: float, pattern: str) -> str:
    if "/" in pattern:
        whole, part = divmod(Fraction(value).limit_denominator(99), 1)
        return f"{whole} {part}" if whole and part and " " in pattern else str(whole + part)
    if pattern.lower() == "general":
        return f"{value:.10g}"
    before, _, after = pattern.partition(".")
    whole, part = divmod(int(Fraction(str(value)) * 10 ** len(after) + Fraction(1, 2)), 10 ** len(after))
    decimals = f"{part:0{len(after)}}".rstrip("0").ljust(after.count("0"), "0")
    return f"{whole or ''}".rjust(before.count("0"), "0") + f".{decimals}".rstrip(".")


def _number(value: float, style: str) -> str:
    section, negative = _section_for(value, style)
    figure = round(abs(value) * 100 ** section.count("%"), 10)
    words = []
    for piece in section:
        if piece[0] in "0#?" or piece.lower() == "general":
            words.append(_digits(figure, piece))
        elif piece[0] not in "[_*":
            words.append(piece[1:-1] if piece[0] == '"' else piece[-1])
    return "-" * (negative and bool(words)) + "".join(words)


def shown(value: object, style: str) -> str:
    """Times, and dates with a year or a month's name, keep a form that says what they are."""
    if isinstance(value, datetime) and value.year <= 1900:
        value = value - datetime(1899, 12, 31)
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 1), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{f'{seconds:04.1f}'.removesuffix('.0')}"
    if isinstance(value, date):
        found, parts = _DAY_AND_MONTH.fullmatch(style.lower()), {"d": value.day, "m": value.month}
        return f"{parts[found[1]]}{found[2]}{parts[found[3]]}" if found else f"{value:%Y-%m-%d}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, style)
    return "" if style == ";;;" else str(value)


MOST_SHEETS = 100
MOST_SHEET_COLUMNS = 500
MOST_RANGES = 2_000
MOST_CELLS_IN_RANGES = 50_000


def _unpacked(data: bytes) -> dict[str, bytes]:
    """No part is unpacked past the size that it declares."""
    with ZipFile(BytesIO(data)) as archive:
        entries = archive.infolist()
        within_limit(sum(entry.file_size for entry in entries), "Unpacked, this workbook")
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
            raise ValueError("No spreadsheet packs its parts so.")
        return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}


def _elements(parts: dict[str, bytes], *names: str) -> Iterator[Any]:
    from lxml import etree

    for content in parts.values():
        with suppress(etree.XMLSyntaxError):  # A picture, say.
            root: Any = etree.fromstring(content, etree.XMLParser(resolve_entities=False, recover=True))
            if root is not None and root.getroottree().docinfo.internalDTD is not None:
                raise ValueError("No spreadsheet declares entities.")
            yield from () if root is None else root.iter(*(f"{{*}}{name}" for name in names))


def _checked(data: bytes) -> BytesIO:
    """A copy that is cheap to load: openpyxl makes every cell of a range, and rereads shared parts."""
    from openpyxl.utils import range_boundaries

    parts = _unpacked(data)
    ranges, sheets, sources = [], [], []
    for element in _elements(parts, "mergeCell", "hyperlink", "comment", "sheet", "Relationship"):
        ranges += [element.get("ref")] if element.get("ref") else []
        sheets += [value for name, value in element.items() if element.get("sheetId") and name.endswith("id")]
        sources += (
            [PurePosixPath(element.get("Target")).name]
            if element.get("Type", "").endswith("/worksheet")
            else []
        )
    if len(sheets) > MOST_SHEETS:
        raise too_large(f"{MOST_SHEETS} sheets for a workbook")
    if any(len(set(names)) < len(names) for names in (sheets, sources)):
        raise ValueError("Two sheets share their cells.")
    area = 0
    for left, top, right, bottom in map(range_boundaries, ranges[:MOST_RANGES]):
        area += (abs((right or MOST_CELLS) - (left or 0)) + 1) * (
            abs((bottom or MOST_CELLS) - (top or 0)) + 1
        )
    if area > MOST_CELLS_IN_RANGES or len(ranges) > MOST_RANGES:
        raise too_large(
            f"{MOST_RANGES:,} merged ranges, links and comments, over {MOST_CELLS_IN_RANGES:,} cells"
        )
    copy = BytesIO()
    with ZipFile(copy, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return copy


def _less_footnotes(runs: Any, warnings: list[str]) -> str:
    kept = ""
    for run in runs:
        font = getattr(run, "font", None)
        raised = font and font.vertAlign in ("superscript", "subscript") and kept[-1:] not in ("", "/", "⁄")
        if raised and FOOTNOTE.fullmatch(str(run)):
            warnings.append(FOOTNOTES_LEFT_OUT)
        elif not (font and font.strike):
            kept += str(run)
    return kept


def _cells(sheet: Any, saved: Any, warnings: list[str]) -> Cells:
    """`sheet` has the formulas, merges and rich text. `saved` has the values, and skips empty places."""
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.cell.rich_text import CellRichText

    spans = [(each.min, each.max) for each in sheet.column_dimensions.values() if each.hidden]
    hidden = cache(lambda column: any(first <= column <= last for first, last in spans))
    cells: Cells = {}
    saved.reset_dimensions()
    for row in saved.iter_rows(max_row=MOST_LINES):
        for cell in (each for each in row[:MOST_SHEET_COLUMNS] if each is not EMPTY_CELL):
            typed, value = sheet.cell(cell.row, cell.column), cell.value
            if isinstance(typed.value, CellRichText):
                value = _less_footnotes(typed.value, warnings)
            elif typed.data_type == "f" and value is None and cell.data_type == "n":
                value = "#N/A"
            if value is not None:
                cells[cell.row - 1, cell.column - 1] = shown(value, typed.number_format)
    for merged in sheet.merged_cells.ranges:
        if words := cells.get((merged.min_row - 1, merged.min_col - 1)):
            cells |= {
                (row - 1, column - 1): words for row, column in merged.cells if column <= MOST_SHEET_COLUMNS
            }
    seen = {
        (row, column): words
        for (row, column), words in cells.items()
        if not (sheet.row_dimensions[row + 1].hidden or hidden(column + 1))
    }
    if len(seen) < len(cells):
        warnings.append(f"The hidden rows and columns of the sheet {sheet.title!r} were left out.")
    return seen


def workbook_sheets(data: bytes, warnings: list[str]) -> list[list[TextLine]]:
    """A merged cell is repeated in each place that it covers."""
    from openpyxl import load_workbook

    try:
        copy = _checked(data)
        with catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            typed = load_workbook(copy, rich_text=True, keep_links=False)
            saved = load_workbook(copy, read_only=True, data_only=True, keep_links=False)
            visible = [sheet for sheet in typed.worksheets if sheet.sheet_state == "visible"]
            sheets = [_cells(sheet, saved[sheet.title], warnings) for sheet in visible]
    except ExplorerError:
        raise
    except Exception:  # A damaged archive fails in whatever way its zip, XML or workbook layer chooses.
        raise TableError("This is not an xlsx workbook, or it is damaged. Save it as xlsx or CSV.") from None
    return numbered(*(rows_of(cells, padded=True) for cells in sheets))
