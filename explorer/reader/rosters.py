"""A pasted roster of units: names down the side, and figures as a spreadsheet shows them."""

import re
from typing import NamedTuple
from unicodedata import normalize

from explorer.gamefile.document import MOST_COLUMNS, MOST_ROWS
from explorer.language.operations import as_number
from explorer.reader.lines import distinct_texts, is_label
from explorer.reader.reading import read_grids

_NO_FACTOR = ("", "-", "–", "—")
_FIGURE = re.compile(
    r"[$€£]? ?(?P<whole>[1-9]\d{0,2}(?:[ ,]\d{3}){1,2}|\d{1,9})"
    r"(?:[.,](?P<decimals>\d{1,9}))?(?: ?(?:[$€£]|pts?|points?))?",
    re.ASCII | re.IGNORECASE,
)
_DOUBTFUL_FIGURE = re.compile(r",|[1-9]\d{0,2}\.\d{3}\b")  # Countries differ in which sign marks thousands.


class RosterReading(NamedTuple):
    """A roster as it was read: a line of headings, and a row for each unit."""

    headings: list[list[str]]
    rows: list[list[str]]
    warnings: list[str]


def read_roster(source: str | bytes) -> RosterReading | None:
    """The roster that a paste holds: names down the side, words along the top, and a column of numbers.

    None for anything else, such as a table with rolls along either edge.
    """
    warnings: list[str] = []
    lines = [line for grid in read_grids(source, warnings) for line in grid if line.filled]
    body = [line for line in lines if len(line.filled) > 1]  # Others are titles and notes.
    if len(body) < 2:
        return None
    columns = sorted({column for line in body[1:] for column in line.filled})
    if len(body) > MOST_ROWS + 1 or len(columns) > MOST_COLUMNS + 1:
        return None  # Reading it as a table names the limit.
    heading, *rows = [[line.cell(column) for column in columns] for line in body]
    labels = [*heading[1:], *(row[0] for row in rows)]
    if not all(any(map(str.isalpha, label)) and not is_label(label) for label in labels):
        return None
    alone = [line.text[:60] for line in lines if len(line.filled) == 1]
    warnings += [f"“{text}” is alone on its line, and is left out." for text in alone[:5]]
    if len(rows) > 1 and rows[-1][0].casefold() in ("total", "totals", "sum"):
        warnings.append(f"The row “{rows.pop()[0]}” is no unit, and is left out.")
    are_numbers = [_made_numbers(rows, place, heading[place], warnings) for place in range(1, len(heading))]
    if not any(are_numbers):
        return None
    return RosterReading([[heading[0] or "Unit", *heading[1:]]], rows, distinct_texts(warnings))


def _plain_number(text: str) -> str | None:
    """A figure as formulas read it: `$1 200` is `1200`, and `7,50` is `7.5`. None for anything else."""
    found = _FIGURE.fullmatch(normalize("NFKC", text))
    if not found:
        return None
    whole = int(re.sub(r"\D", "", found["whole"]))
    decimals = (found["decimals"] or "").rstrip("0")
    return f"{whole}.{decimals}".removesuffix(".")


def _made_numbers(rows: list[list[str]], place: int, heading: str, warnings: list[str]) -> bool:
    """Writes a roster's column of numbers plainly, and a dash as 0. Says whether they are all whole."""
    filled = [row for row in rows if row[place] not in _NO_FACTOR]
    others = [row for row in filled if not _plain_number(row[place])]
    if len(others) == 1 and len(filled) > 2 and as_number(others[0][place]) is None:
        (odd,) = others
        warnings.append(
            f"{odd[0]} has “{odd[place]}” for {heading}, which is not a number as the others are."
        )
    if others or not filled:
        return False
    for row in rows:
        text = row[place]
        row[place] = _plain_number(text) or "0"
        if text in _NO_FACTOR:
            warnings.append(f"{row[0]} has no {heading}, which is read as 0.")
        elif _DOUBTFUL_FIGURE.search(text):
            warnings.append(f"{row[0]} has “{text}” for {heading}, which is read as {row[place]}.")
    return all(row[place].isdecimal() for row in rows)
