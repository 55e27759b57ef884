"""Reading a pasted or saved table, and saying how it was read."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING
from unicodedata import normalize

from explorer.gamefile.disk import as_text, file_bytes, within_limit
from explorer.gamefile.document import (
    MOST_CELL_LENGTH,
    MOST_COLUMNS,
    MOST_HEADINGS,
    MOST_ROWS,
    Chart,
    Kind,
    Recipe,
)
from explorer.gamefile.game import Game, build
from explorer.gamefile.recipe.tables import (
    are_sound,
    evident_dice,
    likely_dice,
    likely_kind,
    named_columns,
    named_dice,
)
from explorer.gamefile.recipe.translation import plain_document
from explorer.model.bands import without_unit
from explorer.model.errors import InputError, TableError
from explorer.model.notation import plural, same_text
from explorer.reader.blocks import DIE_WORD, Block, Cell, Matrix, find_blocks, rectangle
from explorer.reader.edges import (
    by_rolls,
    has_one_cell_a_line,
    in_rows,
    pivoted,
    recover_rolls,
    rolls_first,
    runs_across,
    side_labels,
    texts,
    turned,
)
from explorer.reader.lines import (
    ADVICE,
    MOST_CELLS,
    TextLine,
    damage,
    distinct_texts,
    is_band,
    is_label,
    numbered,
    too_large,
)
from explorer.reader.plain_text import text_lines
from explorer.reader.workbooks import shown, workbook_sheets

if TYPE_CHECKING:
    import pandas as pd


_PASTED = re.compile(r"(?i)[\n\r]|<tr|^$")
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


def read_grids(source: object, warnings: list[str]) -> list[list[TextLine]]:
    """The lines of each sheet or web table in a source, or of its text.

    A string is a path, unless it has a line break or a web table's row in it.
    """
    pandas = sys.modules.get("pandas")  # Whoever has a DataFrame has loaded it.
    if pandas and isinstance(source, pandas.DataFrame):
        return [_frame_lines(source)]
    if isinstance(source, PathLike) or (isinstance(source, str) and not _PASTED.search(source)):
        source = file_bytes(source)
    if not isinstance(source, str | bytes):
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
        from explorer.reader.web_pages import html_tables  # Its parser is slow to load.

        return html_tables(text, warnings)
    for mark, what in _UNREAD_TEXTS.items():
        if re.search(mark, text):
            raise _unread(what)
    return [text_lines(text, warnings)]


def _frame_texts(values: Iterable[object]) -> list[str]:
    import pandas as pd

    cells = []
    for value in values:
        if pd.isna([value]).all() or str(value).startswith("Unnamed: "):
            cells.append("")
        else:
            cells.append(shown(value, "General"))
    return cells


def _frame_lines(frame: pd.DataFrame) -> list[TextLine]:
    import pandas as pd

    if frame.size > MOST_CELLS:
        raise too_large()
    index = frame.index
    columns = frame.columns
    headings = []
    for level, name in enumerate(columns.names):
        headings.append(_frame_texts([name, *columns.get_level_values(level)]))
    if index.name:
        headings[-1][:1] = _frame_texts([index.name])
    rows = [_frame_texts(row) for row in frame.itertuples(name=None)]
    lines = headings + rows

    # pandas numbers the rows and columns from 0 unasked.
    if frame.size and index.name is None and index.equals(pd.RangeIndex(len(index))):
        if columns.equals(pd.RangeIndex(len(columns))):
            lines = [row[1:] for row in rows]
        elif _first_column_holds_rolls(headings[0][1:], [row[1] for row in rows]):
            lines = [line[1:] for line in lines]
    return numbered(enumerate(lines, 1))[0]


def _first_column_holds_rolls(headings: list[str], first_column: list[str]) -> bool:
    if is_label(headings[0]):
        return False
    if any(map(is_label, headings)):
        return True
    all_differ = len(set(first_column)) == len(first_column)
    return all_differ and any(map(is_label, first_column))


MOST_TABLES_TRIED = 20
_MOST_NOTES = 40
_LONGEST_NOTE = 2_000
_REMARKS = re.compile(r"(?i)(notes?|remarks?|comments?):?")
_SIDE = re.compile(r"(?i)(a|atk|att|attacker|d|def|defender)\.?( loss(es)?)?")
KINDS: dict[Kind, str] = {
    "odds": "odds",
    "percent": "attack as a percentage of defense",
    "difference": "attack less defense",
    "firepower": "firepower",
    "names": "names",
}


class _NoRollsError(TableError):
    """A chart of some other kind, such as terrain effects."""


@dataclass(frozen=True, repr=False)
class Reading:
    """A table as `read_table` read it, with the rolls down its side. Print it to check it.

    Args:
        title: The line above the table, if any.
        headings: Each row of headings, starting with its own label.
        rows: Each row of results, starting with its roll.
        notes: The other text around the table.
        across: Whether the rolls were printed along the top.
        warnings: Whatever was doubtful, or was put right.
        tables: How many the source holds.
        columns: What the headings look like: "odds", "percent", "difference", "firepower" or "names".
        falling: Whether the columns were printed from the highest down, and have been turned round.
        named_dice: The dice that the corner or the title names, if any.

    Example:
        >>> import explorer
        >>> reading = explorer.read_table("2d6,1:1,2:1\\n2-6,AE,AR\\n7-12,AR,DR")
        >>> reading.columns, reading.named_dice, reading.rows[0]
        ('odds', '2d6', ('2-6', 'AE', 'AR'))
    """

    title: str
    headings: tuple[tuple[str, ...], ...]
    rows: tuple[tuple[str, ...], ...]
    notes: tuple[str, ...]
    across: bool
    warnings: tuple[str, ...]
    tables: int
    columns: Kind
    falling: bool
    named_dice: str

    @property
    def likely_dice(self) -> str:
        """The dice that the table names, or else that its rolls leave little doubt of. Empty if neither."""
        return self.named_dice or evident_dice(self._rolls)

    @property
    def dice(self) -> list[str]:
        """Dice that the rows could be for, the likeliest first."""
        return distinct_texts([self.likely_dice, *likely_dice(self._rolls)])

    @property
    def about_dice(self) -> str:
        """A sentence on which dice the table is for."""
        if self.named_dice:
            return f"The table names its dice: {self.named_dice}."
        fitting = " or ".join(self.dice[:3]) or "no common dice"
        return f"The rolls fit {fitting}."

    @property
    def _rolls(self) -> list[str]:
        return [row[0] for row in self.rows]

    def chart(self, dice: str) -> Chart:
        grid = {"headings": self.headings, "rows": self.rows, "notes": self.notes, "across": self.across}
        return Chart.checked({"title": self.title or "Results table", "dice": dice, **grid})

    def game(self, dice: str = "", columns: Kind | None = None, title: str = "My game") -> Game:
        """Make a game of the table, in which familiar codes take their usual meanings.

        Args:
            dice: Such as "2d6". Needed unless the table names its dice.
            columns: "odds", "percent", "difference", "firepower" or "names", if not what they look like.
            title: The game's title.

        Example:
            >>> import explorer
            >>> game = explorer.read_table("1d6,1:1,2:1\\n1-2,AE,AR\\n3-6,AR,DR").game()
            >>> game.procedure("combat")(attack=8, defense=4).distribution("result")
            {'AR': Fraction(1, 3), 'DR': Fraction(2, 3)}
        """
        recipe = self.recipe(dice, columns).but(tailored=False)
        return build(plain_document(recipe, title))

    def recipe(self, dice: str = "", columns: Kind | None = None) -> Recipe:
        """The table as a plain table's recipe."""
        if not (dice := dice or self.named_dice):
            raise InputError(
                'Say which dice are rolled, as in game(dice="2d6"): the table does not name them.'
            )
        kind = columns or self.columns
        rules = {"columns": kind, "needs_firepower": kind == "firepower"}
        return Recipe.checked({"rules": rules, "tables": [self.chart(dice)], "tailored": True})

    def __repr__(self) -> str:
        grid = [*self.headings, *self.rows]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
        summary = f"The columns look like {KINDS[self.columns]}. {self.about_dice}"
        return "\n".join(filter(None, [self.title, *lines, summary, *self.warnings]))


def read_table(
    source: str | bytes | PathLike[str] | pd.DataFrame,
    *,
    table: int | None = None,
    across: bool | None = None,
    dice: str = "",
) -> Reading:
    """Read a combat table as it is printed.

    Args:
        source: A path, pasted text of several lines, a file's bytes or a DataFrame.
        table: Picks one of several, counting from 1.
        across: Whether the rolls run along the top. Left out, it is worked out from the labels.
        dice: The table's dice, which help to tell the edge that holds the rolls.

    Example:
        >>> import explorer
        >>> explorer.read_table("Die,1:1,2:1\\n1-2,AE,AR\\n3-6,AR,DR")
        Die  1:1  2:1
        1-2  AE   AR
        3-6  AR   DR
        The columns look like odds. The rolls fit 1d6.
    """
    warnings: list[str] = []
    grids = read_grids(source, warnings)
    if not any(grids):
        raise TableError("There is nothing to read: this is empty.")
    every_line = [line for lines in grids for line in lines]
    if has_one_cell_a_line(every_line):
        grids = [in_rows(every_line, warnings)]
    blocks = [block for lines in grids for block in find_blocks(lines)]
    if not blocks:
        raise TableError(
            "No table was found. One needs a line of column headings, then a line for each roll, "
            "with tabs, commas, semicolons, bars or spaces between the cells."
        )
    if table is not None and table not in range(1, len(blocks) + 1):
        raise InputError(f"There is no table {table!r}: this holds {plural(len(blocks), 'table')}.")
    if table is not None:
        return _reading(blocks[int(table) - 1], warnings, len(blocks), across, dice)

    refusals = []
    for number, block in enumerate(blocks[:MOST_TABLES_TRIED], 1):
        about_choice = []
        if len(blocks) > 1:
            which = "the first" if number == 1 else f"table {number}, the first with rolls,"
            about_choice.append(f"This holds {len(blocks)} tables, and {which} was read.")
        try:
            return _reading(block, warnings + about_choice, len(blocks), across, dice)
        except _NoRollsError as error:
            refusals.append(TableError(str(error)))
    raise refusals[0]


def _reading(block: Block, doubts: list[str], tables: int, across: bool | None, dice: str) -> Reading:
    warnings = block.warnings
    warnings += distinct_texts(doubts)
    matrix, across = _with_rolls_down(block, across, dice)
    matrix = _results_only(matrix, block)
    if len(matrix) < 2 or len(matrix[0]) < 2:
        raise TableError(f"{matrix[0][0].place}: this table has labels but no results.")
    first_row = _first_row(matrix)
    heading_cells, row_cells = _sides_joined(matrix[:first_row], matrix[first_row:], warnings)
    recover_rolls(row_cells, warnings)
    _check_cells(heading_cells, row_cells)
    warnings += _doubts_about_results(row_cells)

    rows = [texts(row) for row in row_cells]
    headings = []
    for corner, *labels in map(texts, heading_cells):
        # One row of headings among several may stop short of a column.
        headings.append([corner, *(label or "–" for label in labels)])
    title, notes, earlier = _texts_above(block)
    captions = [*side_labels(heading_cells), *reversed(notes[-3:]), title, *earlier[-1:]]

    labels = headings[0][1:]
    kind = likely_kind(labels, " ".join(caption[:MOST_CELL_LENGTH] for caption in captions))
    unitless = without_unit(labels)
    falling = not are_sound(kind, labels) and are_sound(kind, unitless[::-1])
    if falling:
        headings[0][1:] = unitless
        for line in headings + rows:
            line[1:] = reversed(line[1:])
        warnings.append("The columns were turned round, so that they rise to the right.")
    if apart := [label for label in named_columns(kind, labels) if label != "–"]:
        warnings.append(f"No strength or shift leads to {' or '.join(apart)}: pick such a column outright.")

    notes = [note[:_LONGEST_NOTE] for note in notes + block.below if note]
    return Reading(
        title=title[:MOST_CELL_LENGTH],
        headings=tuple(map(tuple, headings)),
        rows=tuple(map(tuple, rows)),
        notes=tuple(notes[:_MOST_NOTES]),
        across=across,
        warnings=tuple(warnings),
        tables=tables,
        columns=kind,
        falling=falling,
        named_dice=named_dice(captions, side_labels(row_cells)),
    )


def _texts_above(block: Block) -> tuple[str, list[str], list[str]]:
    """The title, the notes under it, and what came before it.

    In a longer Markdown text, the title is the last heading.
    """
    start = 0
    for index, text in enumerate(block.above):
        if re.match("#+ ", text):
            start = index
    plain = [text.strip("#*_: ").replace("*", "") for text in block.above[start:]]
    title, *notes = plain or [""]
    return title, notes, block.above[:start]


def _with_rolls_down(block: Block, across: bool | None, dice: str) -> tuple[Matrix, bool]:
    """The table with its rolls down the side, and whether they were printed along the top."""
    matrix = rolls_first(rectangle(block))
    if rewritten := pivoted(matrix, block.warnings) or by_rolls(matrix, block.warnings):
        return rewritten, False
    if across is None:
        corner, *headings = texts(matrix[0])
        named = named_dice([corner, *reversed(block.above[-3:])], headings)
        across = runs_across(matrix, dice or named, block.warnings)
    if across:
        return turned(matrix), True
    return matrix, False


def _results_only(matrix: Matrix, block: Block) -> Matrix:
    """Less a repeated column of rolls, and a column of remarks, which become notes."""
    side, *others = turned(matrix)
    corner, *rolls = texts(side)
    kept = [side]
    for column in others:
        heading, *cells = texts(column)
        pairs = list(zip(rolls, cells, strict=True))
        if _REMARKS.fullmatch(heading) and len(others) > 1:
            block.below += [f"{roll}: {text}" for roll, text in pairs if text]
            block.warnings.append(f"The column {heading!r} was read as notes.")
            continue
        headed_as_rolls = heading in ("", corner) or DIE_WORD.search(heading)
        if headed_as_rolls and all(text == roll for roll, text in pairs if is_band(roll)):
            continue
        kept.append(column)
    return turned(kept)


def _first_row(matrix: Matrix) -> int:
    """Where the headings end and the results begin."""
    corner = matrix[0][0]
    if is_band(corner.text):
        raise TableError(
            f"{corner.place} holds {corner.text!r} where the corner should be, so the table has no line of "
            "headings, or no column of rolls. Add it."
        )
    with_rolls = [index for index, label in enumerate(side_labels(matrix)) if is_band(label)]
    first = min(with_rolls, default=1)
    # A mistyped first roll must not pass for one more row of headings.
    while first > 1 and not _are_headings(matrix[first - 1]):
        first -= 1
    return first


def _are_headings(row: list[Cell]) -> bool:
    label, *cells = texts(row)
    if DIE_WORD.search(label) or all(map(_SIDE.fullmatch, cells)):
        return True
    return not label[:1].isdigit() and any(map(is_label, cells))


def _sides_joined(headings: Matrix, rows: Matrix, warnings: list[str]) -> tuple[Matrix, Matrix]:
    """Where each column is split into the attacker's and the defender's, one cell such as `1/2` for both."""
    sides = texts(headings[-1][1:])
    if len(headings) < 2 or not all(map(_SIDE.fullmatch, sides)):
        return headings, rows
    initials = "".join(side[0].lower() for side in sides)
    if not re.fullmatch(r"(ad)+|(da)+", initials):
        return headings, rows
    warnings.append("The attacker's and the defender's columns were joined, as attacker/defender.")
    joined = []
    for roll, *cells in rows:
        attackers = cells[initials.index("a") :: 2]
        defenders = cells[initials.index("d") :: 2]
        row = [roll]
        for attacker, defender in zip(attackers, defenders, strict=True):
            row.append(Cell(f"{attacker.text or '-'}/{defender.text or '-'}", attacker.place))
        joined.append(row)
    return [[row[0], *row[1::2]] for row in headings[:-1]], joined


def _check_cells(headings: Matrix, rows: Matrix) -> None:
    if len(rows) > MOST_ROWS or len(headings) > MOST_HEADINGS or len(rows[0]) > MOST_COLUMNS + 1:
        raise too_large()
    rolls = side_labels(rows)
    text, place = rows[0][0]
    if not any(is_band(roll) or damage(roll, label=True) for roll in rolls):
        raise _NoRollsError(
            f"This table has no rolls such as 4, 2-3 or 7+ down its side. {place} holds {text[:40]!r}."
        )
    if all(roll.startswith(("- ", "– ")) for roll in rolls):
        raise TableError(
            f"{place} holds {text!r}, and every roll starts so. "
            "Remove these marks if they only make a list, or the space after them if they are signs."
        )

    corners, *columns = turned(headings)
    for corner in corners:
        _check_cell(corner, is_label=False)
    for column in columns:
        for heading in column:
            _check_cell(heading, is_label=True)
        if not any(texts(column)):
            raise TableError(f"{column[0].place} is blank, but it should be the heading of a column.")
    for roll, *results in rows:
        _check_cell(roll, is_label=True)
        if not is_band(roll.text):
            raise TableError(
                f"{roll.place} holds {roll.text!r}, which is not a roll such as 4, 2-3, ≤0 or 7+."
            )
        for result in results:
            _check_cell(result, is_label=False)


def _check_cell(cell: Cell, *, is_label: bool) -> None:
    if len(cell.text) > MOST_CELL_LENGTH:
        raise TableError(f"{cell.place} is past the limit of {MOST_CELL_LENGTH} characters for a cell.")
    if cause := damage(cell.text, label=is_label):
        raise TableError(f"{cell.place} holds {cell.text!r}: {cause}. {ADVICE}")


def _doubts_about_results(rows: Matrix) -> list[str]:
    results = [cell for row in rows for cell in row[1:]]
    doubts = []
    if blanks := [cell.place for cell in results if not cell.text]:
        count = plural(len(blanks), "cell")
        doubts.append(f"{blanks[0]} is blank ({count} in all). A blank counts as a result.")
    if alike := _spelt_alike(texts(results)):
        one, other = alike
        if same_text(one, other):
            advice = "are read as one result. If they are two, give each its own meaning."
        else:
            advice = "are kept apart. If they are one result, spell them alike."
        doubts.append(f"{one!r} and {other!r} {advice}")
    return doubts


def _spelt_alike(results: list[str]) -> list[str]:
    """Two results that may be one, typed in two ways. Some games do tell Dr from DR."""
    spellings: dict[str, list[str]] = {}
    for text in distinct_texts(results):
        key = normalize("NFKC", text).casefold().rstrip(".")
        spellings.setdefault(key, []).append(text)
    for key, alike in spellings.items():
        if key and len(alike) > 1:
            return alike[:2]
    return []
