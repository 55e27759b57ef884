"""Figures in rows under headings: as a DataFrame, or as CSV and xlsx in which text stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import isinf, isnan
from typing import TYPE_CHECKING

from explorer.model.battle import Policy, armies
from explorer.model.measures import exact
from explorer.model.result import ROUNDED, Result
from explorer.model.table import Table

if TYPE_CHECKING:
    import pandas as pd

Rows = Sequence[Sequence[object]]

# What a spreadsheet would take for a formula, a time or a date.
_MISTAKEN = re.compile(r"\s*(?:[=+@]|-(?!\d*$)|\d+(?:\.\d+)?\s*[:/-]\s*\d[\d:/.-]*$)")


@dataclass(frozen=True)
class Sheet:
    """Rows of figures under headings, with captions that say what they are. A tab offers one as an export."""

    headings: Sequence[str]
    rows: Rows
    captions: Mapping[str, str] = field(default_factory=dict)

    def with_column(self, heading: str, cells: Iterable[object]) -> Sheet:
        """With these cells in place of the column of that heading, or else as a new last column."""
        headings = list(self.headings)
        if heading not in headings:
            headings.append(heading)
        place = headings.index(heading)
        rows = []
        for row, cell in zip(self.rows, cells, strict=True):
            rows.append([*row[:place], cell, *row[place + 1 :]])
        return Sheet(headings, rows, self.captions)

    def with_captions(self, captions: Mapping[str, str]) -> Sheet:
        """With further captions, which go over its own."""
        return replace(self, captions={**self.captions, **captions})

    def frame(self) -> pd.DataFrame:
        """As a DataFrame, with the captions in its `attrs`."""
        import pandas as pd

        frame = pd.DataFrame(list(self.rows), columns=list(self.headings))
        frame.attrs.update(self.captions.items())
        return frame

    def file_rows(self) -> Rows:
        """For a file. Captions are further columns, filled in the first row, so that it stays one table."""
        body = [list(map(_plain, row)) for row in self.rows]
        if self.captions:
            body = body or [[None] * len(self.headings)]
            body[0] += self.captions.values()
        return [[*self.headings, *self.captions], *body]


def _plain(value: object) -> object:
    """A cell as a number, as text, or as None where it is blank."""
    if isinstance(value, float) and isnan(value):
        return None
    if isinstance(value, float) and isinf(value):  # A workbook has no such number, and would show a blank.
        return str(value)
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else exact(value)
    if isinstance(value, int | float | None):
        return value
    return str(value)


def precision(is_rounded: bool) -> dict[str, str]:
    """The caption of figures that were worked out in floats. Exact ones have none."""
    if is_rounded:
        return {"Precision": ROUNDED}
    return {}


def result_sheet(result: Result, baseline: Result | None) -> Sheet:
    """A row for each combination of outcomes that the result can have, or that the baseline can."""
    names = list(result.procedure.outcomes)
    headings = [*names, "probability", "exact"]
    ours = result.in_table_order()
    theirs = {}
    if baseline:
        headings += ["baseline probability", "difference from baseline"]
        theirs = baseline.in_table_order()
    rows = []
    for outcome in {**ours, **theirs}:
        values = outcome if len(names) > 1 and isinstance(outcome, tuple) else [outcome]
        chance = ours.get(outcome, Fraction(0))
        row = [*values, float(chance), None if result.rounded else chance]
        if baseline:
            before = theirs.get(outcome, Fraction(0))
            row += [float(before), float(chance - before)]
        rows.append(row)
    figures = "The chance of each combination of outcomes in this situation"
    is_rounded = result.rounded or bool(baseline and baseline.rounded)
    return Sheet(headings, rows, {"Figures": figures, **precision(is_rounded)})


def survivors_sheet(result: Result) -> Sheet:
    """A row for each unit of each force that is an outcome."""
    rows = []
    for army in armies(result):
        for unit in army.units:
            for left, chance in enumerate(army.chances_of_at_least(unit), 1):
                rows.append([army.label, unit, left, float(chance)])
    figures = "The chance that at least so many units of each kind are left"
    captions = {"Figures": figures, **precision(result.rounded)}
    return Sheet(["force", "unit", "at least", "probability"], rows, captions)


def policy_sheet(policy: Policy) -> Sheet:
    """A row for each state in which a choice may be made."""
    options = policy.options
    rows = []
    for state, best, means in policy.decisions:
        figures = [float(means[option]) if option in means else None for option in options]
        rows.append([*state.values(), best, *figures])
    headings = [*policy.decisions[0].state, "best", *map(str, options)]
    return Sheet(headings, rows, {"Figures": f"The mean of {policy.outcome} after each option"})


def table_rows(table: Table) -> Rows:
    """As it is printed."""
    headings = table.headings or {table.corner: table.columns}
    rows = [(name, *labels) for name, labels in headings.items()]
    rows += [(label, *cells) for label, cells in zip(table.rows, table.cells, strict=True)]
    if table.turned:
        return list(zip(*rows, strict=True))
    return rows


def _kept_as_text(cell: object) -> object:
    """CSV cannot say that a cell is text, so text that would be mistaken gets a leading apostrophe."""
    if isinstance(cell, str) and _MISTAKEN.match(cell):
        return f"'{cell}"
    return cell


def as_csv(rows: Rows) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_kept_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _sheet_name(title: str) -> str:
    """Excel allows 31 characters, and not every sign. openpyxl adds a digit to a name that is taken."""
    words = re.sub(r"[^\w .,()-]", " ", title).split()
    return " ".join(words)[:29] or "Table"


def as_xlsx(sheets: Mapping[str, Rows]) -> bytes:
    """A workbook with a sheet for each title."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(_sheet_name(title))
        for row_number, row in enumerate(rows, 1):
            for column_number, value in enumerate(row, 1):
                cell = sheet.cell(row_number, column_number)
                if isinstance(value, str):
                    cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
                    cell.data_type = "s"
                    cell.number_format = "@"
                else:
                    cell.value = value
        for heading in sheet[1]:
            heading.font = Font(bold=True)
            sheet.column_dimensions[heading.column_letter].width = max(len(str(heading.value)) + 2, 12)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
