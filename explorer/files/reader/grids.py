"""Whatever the user gives, as grids of lines: one for each sheet or web table, and one for a text."""

from __future__ import annotations

import re
from os import PathLike
from typing import TYPE_CHECKING

from explorer.core.errors import InputError, TableError
from explorer.files.reader.lines import MOST_CELLS, TextLine, is_label, numbered, too_large
from explorer.files.reader.number_formats import shown
from explorer.files.reader.plain_text import text_lines
from explorer.files.reader.web_pages import html_tables
from explorer.files.reader.workbooks import workbook_sheets
from explorer.files.source import as_text, file_bytes, within_limit

if TYPE_CHECKING:
    import pandas as pd

_UNREAD_FILES = {
    rb"\xd0\xcf\x11\xe0": "An old or locked Excel or Word file",
    rb"%PDF": "A PDF",
    rb"\x89PNG|\xff\xd8|GIF8|RIFF": "A picture",
    rb"(?s)PK.{28}mimetype": "An OpenDocument file",
    rb"(?s)PK.*word/document\.xml": "A Word file",
}
_UNREAD_TEXTS = {
    r'\A\s*+(\[\s*+[\[{"]|\{\s*+")': "JSON",
    r"(?m)^[ \t]*+\{\|": "Wiki markup",
    r"(?i)\[tr\]": "Forum markup",
    r"\\(begin\{(tabular|longtable|array)|hline|midrule)": "LaTeX",
    r"\A\{\\rtf": "Rich text (RTF)",
}


def _unread(what: str) -> TableError:
    return TableError(
        f"{what} is not read. Copy the table from where it is shown as one, or save it as xlsx, CSV or text."
    )


def _frame_lines(frame: pd.DataFrame) -> list[TextLine]:
    import pandas as pd

    def text(value: object) -> str:
        return "" if pd.isna([value]).all() or str(value).startswith("Unnamed: ") else shown(value, "General")

    if frame.size > MOST_CELLS:
        raise too_large()
    index, columns = frame.index, frame.columns
    headings = [
        list(map(text, [name, *columns.get_level_values(level)])) for level, name in enumerate(columns.names)
    ]
    headings[-1][0] = text(index.name or headings[-1][0])
    rows = [list(map(text, row)) for row in frame.itertuples(name=None)]
    # pandas numbers the rows from 0 unasked. Those are the rolls only if the first column holds results.
    if index.name is None and index.equals(pd.RangeIndex(len(frame))) and frame.size:
        first, *others = map(is_label, headings[0][1:])
        edge = [row[1] for row in rows]
        if columns.equals(pd.RangeIndex(len(columns))):
            headings, rows = [], [row[1:] for row in rows]
        elif not first and (any(others) or (len(set(edge)) == len(edge) and any(map(is_label, edge)))):
            headings, rows = ([row[1:] for row in part] for part in (headings, rows))
    return numbered(enumerate([*headings, *rows], 1))[0]


def read_grids(source: object, warnings: list[str]) -> list[list[TextLine]]:
    """A string is a path, unless it has a line break or a web table's row in it."""
    if isinstance(source, PathLike) or (
        isinstance(source, str) and not re.search(r"(?i)[\n\r]|<tr|^$", source)
    ):
        source = file_bytes(source)
    if not isinstance(source, str | bytes):
        import pandas as pd

        if isinstance(source, pd.DataFrame):
            return [_frame_lines(source)]
        given = "None" if source is None else f"a value of type {type(source).__name__}"
        raise InputError(f"A table is read from a path, text, bytes or a DataFrame, not from {given}.")
    within_limit(len(source))
    if isinstance(source, bytes):
        for start, what in _UNREAD_FILES.items():
            if re.match(start, source):
                raise _unread(what)
        if source.startswith(b"PK\x03\x04"):
            return workbook_sheets(source, warnings)
    text = as_text(source).lstrip("\ufeff")
    if re.search(r"(?i)<table[\s>]", text) and "<tr" in text.lower():
        return html_tables(text, warnings)
    for mark, what in _UNREAD_TEXTS.items():
        if re.search(mark, text):
            raise _unread(what)
    return [text_lines(text, warnings)]
