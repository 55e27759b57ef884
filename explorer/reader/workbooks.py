"""The sheets of an xlsx workbook, as a spreadsheet shows them."""

from __future__ import annotations

import operator
import re
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from io import BytesIO
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from warnings import catch_warnings
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from explorer.gamefile.disk import within_limit
from explorer.model.errors import ExplorerError, TableError
from explorer.reader.lines import (
    FOOTNOTE,
    FOOTNOTES_LEFT_OUT,
    FRACTION_BARS,
    MOST_CELLS,
    MOST_LINES,
    Cells,
    TextLine,
    numbered,
    rows_of,
    too_large,
)

if TYPE_CHECKING:
    from openpyxl.cell.rich_text import CellRichText
    from openpyxl.worksheet.worksheet import Worksheet

MOST_SHEETS = 100
MOST_SHEET_COLUMNS = 500
MOST_RANGES = 2_000
MOST_CELLS_IN_RANGES = 50_000

# Quoted or escaped text, a colour or condition, padding, the number's digits, or any other character.
_PIECE = re.compile(r'"[^"]*"|\\.|\[[^\[\]]*\]|[_*].|(?i:general)|(?:[#0] )?[?#]+/[?\d]+|[0#?][0#?,.]*|.')
_CONDITION = re.compile(r"\[(<=|>=|<|>|=)(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DAY_AND_MONTH = re.compile(r"([dm])\1?\\?([-/])([dm])\3?(;@)?")


def workbook_sheets(data: bytes, warnings: list[str]) -> list[list[TextLine]]:
    """The lines of each visible sheet. A merged cell is repeated in each place that it covers."""
    from openpyxl import load_workbook

    sheets = []
    try:
        copy = _checked_copy(data)
        with catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            typed = load_workbook(copy, rich_text=True, keep_links=False)
            saved = load_workbook(copy, read_only=True, data_only=True, keep_links=False)
            for sheet in typed.worksheets:
                if sheet.sheet_state == "visible":
                    cells = _cells(sheet, saved[sheet.title], warnings)
                    _fill_merged(cells, sheet)
                    sheets.append(_less_hidden(cells, sheet, warnings))
    except ExplorerError:
        raise
    except Exception:  # A damaged archive fails in whatever way its zip, XML or workbook layer chooses.
        raise TableError("This is not an xlsx workbook, or it is damaged. Save it as xlsx or CSV.") from None
    return numbered(*(rows_of(cells, padded=True) for cells in sheets))


def _cells(sheet: Worksheet, saved: Worksheet, warnings: list[str]) -> Cells:
    """`sheet` has the formulas, formats and rich text. `saved` has the values, and skips empty places."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.cell.rich_text import CellRichText

    cells: Cells = {}
    saved.reset_dimensions()  # type: ignore[attr-defined]  # The stubs lack it.
    for row in saved.iter_rows(max_row=MOST_LINES):
        for cell in row[:MOST_SHEET_COLUMNS]:
            if not isinstance(cell, ReadOnlyCell):
                continue
            typed = sheet.cell(cell.row, cell.column)
            value = cell.value
            if isinstance(typed.value, CellRichText):
                value = _less_footnotes(typed.value, warnings)
            elif typed.data_type == "f" and value is None and cell.data_type == "n":
                value = "#N/A"  # A formula that was never worked out.
            if value is not None:
                cells[cell.row - 1, cell.column - 1] = shown(value, typed.number_format)
    return cells


def _less_footnotes(runs: CellRichText, warnings: list[str]) -> str:
    kept = ""
    for run in runs:
        if isinstance(run, str):
            kept += run
            continue
        raised = run.font.vertAlign in ("superscript", "subscript")
        follows_text = kept and not kept.endswith(FRACTION_BARS)
        if raised and follows_text and FOOTNOTE.fullmatch(run.text):
            warnings.append(FOOTNOTES_LEFT_OUT)
        elif not run.font.strike:
            kept += run.text
    return kept


def _fill_merged(cells: Cells, sheet: Worksheet) -> None:
    for merged in sheet.merged_cells.ranges:
        words = cells.get((merged.min_row - 1, merged.min_col - 1))
        if not words:
            continue
        for row, column in merged.cells:
            if column <= MOST_SHEET_COLUMNS:
                cells[row - 1, column - 1] = words


def _less_hidden(cells: Cells, sheet: Worksheet, warnings: list[str]) -> Cells:
    hidden_columns: set[int] = set()
    for columns in sheet.column_dimensions.values():
        if columns.hidden and columns.min and columns.max:
            last = min(columns.max, MOST_SHEET_COLUMNS)
            hidden_columns.update(range(max(columns.min - 1, 0), last))
    seen = {}
    for (row, column), words in cells.items():
        if column not in hidden_columns and not sheet.row_dimensions[row + 1].hidden:
            seen[row, column] = words
    if len(seen) < len(cells):
        warnings.append(f"The hidden rows and columns of the sheet {sheet.title!r} were left out.")
    return seen


# What is checked before openpyxl is given the file


class _Contents:
    """What a workbook's parts hold that is costly to load."""

    def __init__(self) -> None:
        self.ranges: list[str] = []
        self.sheet_ids: list[str] = []
        self.sheet_files: list[str] = []

    def add(self, part: bytes) -> bool:
        """Take note of one part. False if it is not XML, as a picture is not."""
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._note
        parser.StartDoctypeDeclHandler = self._refuse_entities
        try:
            parser.Parse(part, True)
        except expat.ExpatError:
            return False
        return True

    def _refuse_entities(self, *_: object) -> None:
        raise ValueError("No spreadsheet declares entities.")

    def _note(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag in ("mergeCell", "hyperlink", "comment") and attributes.get("ref"):
            self.ranges.append(attributes["ref"])
        elif tag == "sheet":
            self.sheet_ids += [value for key, value in attributes.items() if key.endswith("id")]
        elif tag == "Relationship" and attributes.get("Type", "").endswith("/worksheet"):
            self.sheet_files.append(PurePosixPath(attributes["Target"]).name)

    def check(self) -> None:
        """openpyxl makes every cell of a range, and reads a part again for each sheet that shares it."""
        if len(self.sheet_ids) > MOST_SHEETS:
            raise too_large(f"{MOST_SHEETS} sheets for a workbook")
        for names in (self.sheet_ids, self.sheet_files):
            if len(set(names)) < len(names):
                raise ValueError("Two sheets share their cells.")
        if len(self.ranges) > MOST_RANGES or sum(map(_area, self.ranges)) > MOST_CELLS_IN_RANGES:
            raise too_large(
                f"{MOST_RANGES:,} merged ranges, links and comments, over {MOST_CELLS_IN_RANGES:,} cells"
            )


def _area(reference: str) -> int:
    """The cells in a range such as `A1:C4`. A whole row or column is past any limit."""
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(reference)
    if left is None or top is None or right is None or bottom is None:
        return MOST_CELLS
    width = abs(right - left) + 1
    height = abs(bottom - top) + 1
    return width * height


def _checked_copy(data: bytes) -> BytesIO:
    """A copy that is cheap to load. No part is unpacked past the size that it declares."""
    contents = _Contents()
    copy = BytesIO()
    with ZipFile(BytesIO(data)) as original, ZipFile(copy, "w") as checked:
        entries = {entry.filename: entry for entry in original.infolist()}
        unpacked_size = sum(entry.file_size for entry in entries.values())
        within_limit(unpacked_size, "Unpacked, this workbook")
        for name, entry in entries.items():
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise ValueError("No spreadsheet packs its parts so.")
            part = original.open(entry).read(entry.file_size)
            if not contents.add(part):
                part = b""  # What could not be checked is not handed on.
            checked.writestr(name, part)
    contents.check()
    return copy


# A value as its number format shows it


def shown(value: object, style: str) -> str:
    """A value as the number format `style` shows it.

    Times, and dates with a year or a month's name, keep a form that says what they are.
    """
    if isinstance(value, datetime) and value.year <= 1900:
        value = value - datetime(1899, 12, 31)
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        return _duration(value)
    if isinstance(value, date):
        return _date(value, style)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, style)
    if style == ";;;":
        return ""
    return str(value)


def _duration(value: timedelta) -> str:
    minutes, seconds = divmod(round(value.total_seconds(), 1), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02.0f}:{minutes:02.0f}:{seconds:04.1f}".removesuffix(".0")


def _date(value: date, style: str) -> str:
    found = _DAY_AND_MONTH.fullmatch(style.lower())
    if not found:
        return f"{value:%Y-%m-%d}"
    first, separator, second, _ = found.groups()
    parts = {"d": value.day, "m": value.month}
    return f"{parts[first]}{separator}{parts[second]}"


class _Section(NamedTuple):
    """The part of a number format that applies to a value."""

    pieces: list[str]
    needs_minus: bool


def _number(value: float, style: str) -> str:
    section = _section_for(value, style)
    scale = 100 ** section.pieces.count("%")
    figure = round(abs(value) * scale, 10)
    words = []
    for piece in section.pieces:
        if piece[0] in "0#?" or piece.lower() == "general":
            words.append(_digits(figure, piece))
        elif piece[0] == '"':
            words.append(piece[1:-1])
        elif piece[0] not in "[_*":
            words.append(piece[-1])
    if words and section.needs_minus:
        words.insert(0, "-")
    return "".join(words)


def _number_sections(style: str) -> list[list[str]]:
    """The pieces between a format's semicolons, less the section that is for text."""
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(style[:255]):
        if piece == ";":
            sections.append([])
        else:
            sections[-1].append(piece)
    for_numbers = [pieces for pieces in sections if "@" not in pieces]
    return for_numbers or [["General"]]


def _condition(pieces: list[str]) -> re.Match[str] | None:
    for piece in pieces:
        if found := _CONDITION.fullmatch(piece):
            return found
    return None


def _section_for(value: float, style: str) -> _Section:
    """Without conditions, the sections are for positive numbers, negative ones and zero."""
    sections = _number_sections(style)
    if any(map(_condition, sections)):
        for pieces in sections:
            condition = _condition(pieces)
            if not condition or _TESTS[condition[1]](value, float(condition[2])):
                return _Section(pieces, value < 0)
    if value < 0 and len(sections) > 1:
        return _Section(sections[1], False)
    if value == 0 and len(sections) > 2:
        return _Section(sections[2], False)
    return _Section(sections[0], value < 0)


def _digits(value: float, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{value:.10g}"
    if "/" in pattern:
        fraction = Fraction(value).limit_denominator(99)
        whole, part = divmod(fraction, 1)
        if whole and part and " " in pattern:
            return f"{whole} {part}"
        return str(fraction)
    before_point, _, after_point = pattern.partition(".")
    places = len(after_point)
    rounded = int(Fraction(str(value)) * 10**places + Fraction(1, 2))
    units, decimals = divmod(rounded, 10**places)
    # In a pattern a 0 is always printed, and a # only where it counts.
    left = str(units).lstrip("0").rjust(before_point.count("0"), "0")
    right = f"{decimals:0{places}}".rstrip("0").ljust(after_point.count("0"), "0")
    return f"{left}.{right}".removesuffix(".")
