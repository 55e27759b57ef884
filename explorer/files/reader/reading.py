"""Reading a pasted or saved table, and saying how it was read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike

from explorer.core.bands import band
from explorer.core.dice import dice as read_dice
from explorer.core.errors import InputError, TableError
from explorer.core.game import Game
from explorer.core.notation import plural
from explorer.files.reader.blocks import DIE_WORD, Block, Spot, find_blocks, rectangle
from explorer.files.reader.damage import ADVICE, damage, run_from_date
from explorer.files.reader.documents import html_tables, workbook_sheets
from explorer.files.reader.lines import Line, is_band, is_label, too_large
from explorer.files.reader.plain_text import text_lines
from explorer.files.source import as_text, file_bytes, within_limit
from explorer.rules.format1.description import (
    MOST_CELL_LENGTH,
    MOST_COLUMNS,
    MOST_HEADINGS,
    MOST_ROWS,
    Chart,
    Description,
    Kind,
)
from explorer.rules.format1.game import build
from explorer.rules.format1.headings import Scale, likely_kind
from explorer.rules.format1.rolls import check_rolls, fits_exactly, likely_dice

Matrix = list[list[Spot]]
_REMARKS = re.compile(r"(?i)(notes?|remarks?|comments?):?")
KINDS: dict[Kind, str] = {
    "odds": "odds",
    "percent": "attack as a percentage of defense",
    "difference": "attack less defense",
    "firepower": "firepower",
    "names": "names",
}


@dataclass(frozen=True, repr=False)
class Reading:
    """A table as it was read, with the rolls down its side. Each heading and row starts with its label."""

    title: str
    headings: tuple[tuple[str, ...], ...]
    rows: tuple[tuple[str, ...], ...]
    notes: tuple[str, ...]
    across: bool  # The rolls were printed along the top.
    warnings: tuple[str, ...]
    tables: int  # How many the source holds.

    @property
    def columns(self) -> Kind:
        """What the headings look like."""
        return likely_kind(self.headings[0][1:])

    @property
    def dice(self) -> list[str]:
        """Dice that the rows could be for, the likeliest first."""
        fitting = likely_dice([row[0] for row in self.rows])
        printed = re.findall(r"\b(\d?d\d{1,3})\b", self.headings[0][0].lower())
        return sorted(fitting, key=lambda name: not any(each in (name, name[1:]) for each in printed))

    def chart(self, dice: str) -> Chart:
        grid = {"headings": self.headings, "rows": self.rows, "notes": self.notes}
        return Chart.checked({"title": self.title or "Results table", "dice": dice, **grid})

    def game(self, dice: str, columns: Kind | None = None, title: str = "My game") -> Game:
        """A game that rolls `dice` on this table. Its result codes take their suggested meanings."""
        rules = {"columns": columns or self.columns}
        return build(Description.checked({"title": title, "rules": rules, "tables": [self.chart(dice)]}))

    def __repr__(self) -> str:
        grid = [*self.headings, *self.rows]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
        dice = (
            f"The rolls fit {' or '.join(self.dice[:3])}." if self.dice else "The rolls fit no common dice."
        )
        summary = f"The columns look like {KINDS[self.columns]}. {dice}"
        return "\n".join(filter(None, [self.title, *lines, summary, *self.warnings]))


def read_table(
    source: str | bytes | PathLike[str],
    *,
    table: int | None = None,
    across: bool | None = None,
    dice: str = "",
) -> Reading:
    """Read a table from a path, from pasted text of several lines, or from a file's bytes.

    `table` picks one of several, counting from 1. `across` says whether the rolls run along the top;
    left out, that is worked out from the labels, with the help of `dice` if given.
    """
    pasted = isinstance(source, str) and ("\n" in source or "\r" in source or "<tr" in source.lower())
    content = (
        source if isinstance(source, bytes) or (isinstance(source, str) and pasted) else file_bytes(source)
    )
    grids = _grids(content)
    if not any(grids):
        raise TableError("There is nothing to read: this is empty.")
    _refuse_one_cell_a_line([line for lines in grids for line in lines])
    blocks = [block for lines in grids for block in find_blocks(lines)]
    if not blocks:
        raise TableError(
            "No table was found. One needs a line of column headings, then a line for each roll, "
            "with tabs, commas, semicolons, bars or spaces between the cells."
        )
    if table is not None and not 1 <= table <= len(blocks):
        raise InputError(f"There is no table {table}: this holds {plural(len(blocks), 'table')}.")
    block = blocks[(table or 1) - 1]
    if table is None and len(blocks) > 1:
        block.warnings.append(f"This holds {len(blocks)} tables, and the first was read.")
    return _reading(block, len(blocks), across, dice)


def _grids(content: str | bytes) -> list[list[Line]]:
    within_limit(len(content))
    if isinstance(content, bytes) and content.startswith(b"PK\x03\x04"):
        return workbook_sheets(content)
    if isinstance(content, bytes) and content.startswith(
        (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8")
    ):
        raise TableError(
            "Old or locked Excel files, PDFs and pictures cannot be read. Use xlsx, CSV or text."
        )
    text = as_text(content)
    return (
        html_tables(text)
        if re.search(r"(?is)<table[\s>]", text) and "<tr" in text.lower()
        else [text_lines(text)]
    )


def _refuse_one_cell_a_line(lines: Sequence[Line]) -> None:
    short = [line for line in lines if len(line.text) < 16]
    if len(short) > 8 and 2 * len(short) > len(lines) and sum(len(line.filled) > 1 for line in lines) < 2:
        raise TableError(
            f"From line {short[0].number} on, this has one cell a line, so nothing shows where a row ends. "
            "Put each row on a line of its own, with tabs or commas between its cells."
        )


def _turned(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def _refuse_rolls_in_cells(matrix: Matrix) -> None:
    cells = [row[1:] for row in matrix[1:]]
    for lines in (cells, _turned(cells)):
        runs = []
        for line in lines if any("-" in text or "–" in text for row in cells for text, _ in row) else ():
            bands = []
            for text, place in line:
                with suppress(TableError):
                    bands += [(band(text), text, place)] if text[:1].isdigit() else []
            for (one, text, place), (two, _, _) in pairwise(bands):
                follows = one.low < one.high and "/" not in text and two.low - one.high in (1, 5)
                runs.append((text, place) if follows else None)
        found = [run for run in runs if run]
        if len(found) > 1 and 2 * len(found) > len(runs):
            raise TableError(
                f"{found[0][1]} holds {found[0][0]!r}: this table has dice ranges inside its cells and the "
                "results at its edge. Rewrite it with a row for each roll, and the results in the cells."
            )


def _rolls(matrix: Matrix) -> list[str]:
    """The labels down the side, if they look like rolls."""
    labels = [run_from_date(row[0][0]) for row in matrix[1:]]
    rolls = [label for label in labels if is_band(label)]
    enough = 2 * len(rolls) > len(labels) or (len(rolls) > 1 and labels[-len(rolls) :] == rolls)
    return rolls if enough and likely_kind(rolls) != "odds" else []


def _fit(rolls: Sequence[str], dice: str) -> bool:
    return any(fits_exactly(rolls, read_dice(name)) for name in ([dice] if dice else likely_dice(rolls)))


def _runs_across(matrix: Matrix, dice: str, warnings: list[str]) -> bool:
    down, along = _rolls(matrix), _rolls(_turned(matrix))
    if not down or not along or not _fit(along, dice):
        return not down and bool(along) and (bool(likely_dice(along)) or not DIE_WORD.search(matrix[0][0][0]))
    # A corner such as "Strength \ Die" names the rows first.
    said = [bool(DIE_WORD.search(part)) for part in re.split(r"[\\/]", matrix[0][0][0])]
    across = not said[0] and (any(said) or not _fit(down, dice))
    if not any(said) or not _fit(along if across else down, dice):
        taken = "along the top" if across else "down the side"
        warnings.append(f"Either edge of this table could be the rolls. Those {taken} were taken.")
    return across


def _rolls_first(matrix: Matrix) -> Matrix:
    """Bring a column headed Die to the front, in place of any row numbers there."""
    first, *others = _turned(matrix)
    for at, column in enumerate(others if not DIE_WORD.search(first[0][0]) else ()):
        labels = [text for text, _ in column[1:]]
        if DIE_WORD.search(column[0][0]) and all(map(is_band, labels)) and len(set(labels)) == len(labels):
            numbering = not is_label(first[0][0]) and all(text.isdecimal() for text, _ in first[1:])
            return _turned([column, *([] if numbering else [first]), *others[:at], *others[at + 1 :]])
    return matrix


def _results_only(matrix: Matrix, block: Block) -> Matrix:
    """Less a repeated column of rolls, and a column of remarks, which become notes."""
    rolls, *others = _turned(matrix)
    kept = [rolls]
    for column in others:
        heading = column[0][0]
        pairs = [(roll, text) for (roll, _), (text, _) in zip(rolls[1:], column[1:], strict=True)]
        named = heading in ("", rolls[0][0]) or DIE_WORD.search(heading)
        if _REMARKS.fullmatch(heading) and len(others) > 1:
            block.below += [f"{roll}: {text}" for roll, text in pairs if text]
            block.warnings.append(f"The column {heading!r} was read as notes.")
        elif not (named and all(text == roll for roll, text in pairs if is_band(roll))):
            kept.append(column)
    return _turned(kept)


def _split(matrix: Matrix) -> tuple[Matrix, Matrix]:
    """The headings, and the rows of results."""
    (corner, place), *_ = matrix[0]
    first = next((at for at, row in enumerate(matrix) if at and is_band(row[0][0])), 1)
    if is_band(corner):
        raise TableError(f"{place} holds the roll {corner!r}, so the table has no line of headings. Add one.")
    # A mistyped first roll must not pass for one more row of headings.
    while first > 1 and (
        matrix[first - 1][0][0][:1].isdigit() or not any(is_label(t) for t, _ in matrix[first - 1][1:])
    ):
        if DIE_WORD.search(matrix[first - 1][0][0]):
            break
        first -= 1
    return matrix[:first], matrix[first:]


def _check_cells(headings: Matrix, rows: Matrix) -> None:
    if len(rows) > MOST_ROWS or len(headings) > MOST_HEADINGS or len(rows[0]) > MOST_COLUMNS + 1:
        raise too_large()
    for down, row in enumerate([*headings, *rows]):
        for along, (text, place) in enumerate(row):
            heading, roll = down < len(headings) and along > 0, down >= len(headings) and not along
            if len(text) > MOST_CELL_LENGTH:
                raise TableError(f"{place} is past the limit of {MOST_CELL_LENGTH} characters for a cell.")
            if cause := damage(text, label=heading or roll):
                raise TableError(f"{place} holds {text!r}: {cause}. {ADVICE}")
            if heading and not text:
                raise TableError(f"{place} is blank, but it should be the heading of a column.")
            if roll and not is_band(text):
                raise TableError(f"{place} holds {text!r}, which is not a roll such as 4, 2-3, ≤0 or 7+.")


def _recover_rolls(rows: Matrix, warnings: list[str]) -> None:
    """Dates among the rolls become runs again, if those fit exactly between their neighbours."""
    labels = [run_from_date(row[0][0]) for row in rows]
    changed = [row[0] for row, label in zip(rows, labels, strict=True) if row[0][0] != label]
    with suppress(TableError):
        check_rolls(labels, read_dice("d66" if "d66" in likely_dice(labels) else "1d6"))
        for row, label in zip(rows, labels, strict=True):
            row[0] = label, row[0][1]
        if changed:
            text, place = changed[0]
            warnings.append(
                f"A spreadsheet had turned {plural(len(changed), 'roll')} into dates. "
                f"{place} holds {text!r}, and was read as {run_from_date(text)}."
            )


def _falling(labels: Sequence[str]) -> bool:
    kind = likely_kind(labels)
    with suppress(TableError):
        return kind != "names" and len(labels) > 1 and bool(Scale(kind, labels[::-1]))
    return False


def _reading(block: Block, tables: int, across: bool | None, dice: str) -> Reading:
    matrix, warnings = _rolls_first(rectangle(block)), block.warnings
    _refuse_rolls_in_cells(matrix)
    if across is None:
        across = _runs_across(matrix, dice, warnings)
    matrix = _results_only(_turned(matrix) if across else matrix, block)
    if len(matrix) < 2 or len(matrix[0]) < 2:
        raise TableError(f"{matrix[0][0][1]}: this table has labels but no results.")
    heading_spots, row_spots = _split(matrix)
    _recover_rolls(row_spots, warnings)
    _check_cells(heading_spots, row_spots)
    if blank := [place for row in row_spots for text, place in row if not text]:
        warnings.append(
            f"{blank[0]} is blank ({plural(len(blank), 'cell')} in all). A blank counts as a result."
        )
    headings, rows = ([tuple(text for text, _ in row) for row in part] for part in (heading_spots, row_spots))
    if _falling(headings[0][1:]):
        headings, rows = ([(row[0], *row[:0:-1]) for row in part] for part in (headings, rows))
        warnings.append("The columns were turned round, so that they rise to the right.")
    title, *notes = [text.strip("#*_: ").replace("*", "") for text in block.above] or [""]
    return Reading(
        title[:MOST_CELL_LENGTH],
        tuple(headings),
        tuple(rows),
        tuple(note[:2000] for note in [*notes, *block.below] if note)[:40],
        across,
        tuple(warnings),
        tables,
    )
