"""Results and tables as CSV and xlsx, in which text stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import isinf
from typing import TYPE_CHECKING

from explorer.model.measures import exact
from explorer.model.table import Table

if TYPE_CHECKING:
    import pandas as pd

Rows = Sequence[Sequence[object]]

# What a spreadsheet would take for a formula, a time or a date.
_MISTAKEN = re.compile(r"\s*(?:[=+@]|-(?!\d*$)|\d+(?:\.\d+)?\s*[:/-]\s*\d[\d:/.-]*$)")


def table_rows(table: Table) -> Rows:
    """As it is printed."""
    rows = [
        *((name, *labels) for name, labels in (table.headings or {table.corner: table.columns}).items()),
        *((label, *row) for label, row in zip(table.rows, table.cells, strict=True)),
    ]
    return list(zip(*rows, strict=True)) if table.turned else rows


def frame_rows(frame: pd.DataFrame) -> Rows:
    if any(frame.index.names):
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    return [list(map(str, frame.columns)), *(list(map(_plain, row)) for row in cells)]


def captioned(rows: Rows, captions: Mapping[str, str]) -> Rows:
    """The captions are further columns, filled in the first row, so that the file stays one plain table."""
    head, *body = rows
    first = body[0] if body else [None] * len(head)
    return [[*head, *captions], [*first, *captions.values()], *body[1:]]


def _plain(value: object) -> object:
    if isinstance(value, float) and isinf(value):  # A workbook has no such number, and would show a blank.
        return str(value)
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else exact(value)
    return value if isinstance(value, int | float | None) else str(value)


def as_csv(rows: Rows) -> bytes:
    """CSV cannot say that a cell is text, so text that would be mistaken gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and _MISTAKEN.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(sheets: Mapping[str, Rows]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        # Excel allows 31 characters; openpyxl adds a digit to a name that is taken.
        sheet = book.create_sheet(" ".join(re.sub(r"[^\w .,()-]", " ", title).split())[:29] or "Table")
        for row in rows:
            sheet.append(
                [ILLEGAL_CHARACTERS_RE.sub("", cell) if isinstance(cell, str) else cell for cell in row]
            )
        for cells in sheet.iter_rows():
            for cell in cells:
                if isinstance(cell.value, str):
                    cell.data_type, cell.number_format = "s", "@"
        for cell in sheet[1]:
            cell.font = Font(bold=True)
            sheet.column_dimensions[cell.column_letter].width = max(len(str(cell.value)) + 2, 12)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
