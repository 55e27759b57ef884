"""Reading a pasted or saved table, and saying how it was read."""

from __future__ import annotations

import re
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING
from unicodedata import normalize

from explorer.gamefile.disk import as_text, file_bytes, within_limit
from explorer.gamefile.document import MOST_CELL_LENGTH, MOST_COLUMNS, MOST_HEADINGS, MOST_ROWS
from explorer.gamefile.recipe.description import Chart, Description, Kind
from explorer.gamefile.recipe.game import build
from explorer.gamefile.recipe.tables import (
    are_sound,
    completed,
    evident_dice,
    likely_dice,
    likely_kind,
    named_columns,
    named_dice,
)
from explorer.model.bands import without_unit
from explorer.model.errors import InputError, TableError
from explorer.model.game import Game
from explorer.model.notation import plural, same_text
from explorer.reader.blocks import DIE_WORD, Block, find_blocks, rectangle
from explorer.reader.edges import (
    Matrix,
    by_rolls,
    in_rows,
    is_single_file,
    pivoted,
    recover_rolls,
    rolls_first,
    runs_across,
    turned,
)
from explorer.reader.lines import ADVICE, MOST_CELLS, TextLine, damage, is_band, is_label, numbered, too_large
from explorer.reader.plain_text import text_lines
from explorer.reader.web_pages import html_tables
from explorer.reader.workbooks import shown, workbook_sheets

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


MOST_TABLES_TRIED = 20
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
        return self.named_dice or evident_dice([row[0] for row in self.rows])

    @property
    def dice(self) -> list[str]:
        """Dice that the rows could be for, the likeliest first."""
        return list(
            dict.fromkeys(filter(None, [self.likely_dice, *likely_dice([row[0] for row in self.rows])]))
        )

    @property
    def about_dice(self) -> str:
        if self.named_dice:
            return f"The table names its dice: {self.named_dice}."
        return f"The rolls fit {' or '.join(self.dice[:3]) or 'no common dice'}."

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
        description = completed(self.description(dice, columns, title).but(tailored=False))
        return build(description)

    def description(self, dice: str = "", columns: Kind | None = None, title: str = "My game") -> Description:
        if not (dice := dice or self.named_dice):
            raise InputError(
                'Say which dice are rolled, as in game(dice="2d6"): the table does not name them.'
            )
        kind = columns or self.columns
        rules = {"columns": kind, "needs_firepower": kind == "firepower"}
        return Description.checked(
            {"title": title, "rules": rules, "tables": [self.chart(dice)], "tailored": True}
        )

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
    if is_single_file(every_line := [line for lines in grids for line in lines]):
        grids = [in_rows(every_line, warnings)]
    blocks = [block for lines in grids for block in find_blocks(lines)]
    if not blocks:
        raise TableError(
            "No table was found. One needs a line of column headings, then a line for each roll, "
            "with tabs, commas, semicolons, bars or spaces between the cells."
        )
    if table is not None and table not in range(1, len(blocks) + 1):
        raise InputError(f"There is no table {table!r}: this holds {plural(len(blocks), 'table')}.")
    refusals: list[TableError] = []
    for number in [int(table)] if table else range(1, min(len(blocks), MOST_TABLES_TRIED) + 1):
        block = blocks[number - 1]
        block.warnings += dict.fromkeys(warnings)
        if table is None and len(blocks) > 1:
            which = f"table {number}, the first with rolls," if refusals else "the first"
            block.warnings.append(f"This holds {len(blocks)} tables, and {which} was read.")
        try:
            return _reading(block, len(blocks), across, dice)
        except _NoRollsError as error:
            refusals.append(TableError(str(error)))
    raise refusals[0]


def _results_only(matrix: Matrix, block: Block) -> Matrix:
    """Less a repeated column of rolls, and a column of remarks, which become notes."""
    rolls, *others = turned(matrix)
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
    return turned(kept)


def _split(matrix: Matrix) -> tuple[Matrix, Matrix]:
    """The headings, and the rows of results."""
    (corner, place), *_ = matrix[0]
    first = next((at for at, row in enumerate(matrix) if at and is_band(row[0][0])), 1)
    if is_band(corner):
        raise TableError(
            f"{place} holds {corner!r} where the corner should be, so the table has no line of headings, "
            "or no column of rolls. Add it."
        )
    # A mistyped first roll must not pass for one more row of headings.
    while first > 1 and (
        matrix[first - 1][0][0][:1].isdigit() or not any(is_label(t) for t, _ in matrix[first - 1][1:])
    ):
        if DIE_WORD.search(matrix[first - 1][0][0]) or all(
            _SIDE.fullmatch(t) for t, _ in matrix[first - 1][1:]
        ):
            break
        first -= 1
    return matrix[:first], matrix[first:]


def _sides_joined(headings: Matrix, rows: Matrix, warnings: list[str]) -> tuple[Matrix, Matrix]:
    """Where each column is split into the attacker's and the defender's, one cell such as `1/2` for both."""
    sides = "".join(text[:1].lower() if _SIDE.fullmatch(text) else "?" for text, _ in headings[-1][1:])
    if len(headings) < 2 or not re.fullmatch(r"(ad)+|(da)+", sides):
        return headings, rows
    warnings.append("The attacker's and the defender's columns were joined, as attacker/defender.")
    first, second = (1, 2) if sides[0] == "a" else (2, 1)
    joined = []
    for row in rows:
        pairs = zip(row[first::2], row[second::2], strict=True)
        joined.append([row[0], *((f"{one or '-'}/{two or '-'}", place) for (one, place), (two, _) in pairs)])
    return [[row[0], *row[1::2]] for row in headings[:-1]], joined


def _check_cells(headings: Matrix, rows: Matrix) -> None:
    if len(rows) > MOST_ROWS or len(headings) > MOST_HEADINGS or len(rows[0]) > MOST_COLUMNS + 1:
        raise too_large()
    if not any(is_band(row[0][0]) or damage(row[0][0], label=True) for row in rows):
        text, place = rows[0][0]
        raise _NoRollsError(
            f"This table has no rolls such as 4, 2-3 or 7+ down its side. {place} holds {text[:40]!r}."
        )
    if all(row[0][0].startswith(("- ", "– ")) for row in rows):
        text, place = rows[0][0]
        raise TableError(
            f"{place} holds {text!r}, and every roll starts so. "
            "Remove these marks if they only make a list, or the space after them if they are signs."
        )
    for down, row in enumerate([*headings, *rows]):
        for along, (text, place) in enumerate(row):
            heading, roll = down < len(headings) and along > 0, down >= len(headings) and not along
            if len(text) > MOST_CELL_LENGTH:
                raise TableError(f"{place} is past the limit of {MOST_CELL_LENGTH} characters for a cell.")
            if cause := damage(text, label=heading or roll):
                raise TableError(f"{place} holds {text!r}: {cause}. {ADVICE}")
            if heading and not text and (len(headings) == 1 or not any(each[along][0] for each in headings)):
                raise TableError(f"{place} is blank, but it should be the heading of a column.")
            if roll and not is_band(text):
                raise TableError(f"{place} holds {text!r}, which is not a roll such as 4, 2-3, ≤0 or 7+.")


def _spelt_alike(rows: Matrix) -> list[str]:
    """Results that may be one, typed in two ways. Some games do tell Dr from DR."""
    spellings: dict[str, dict[str, None]] = {}
    for row in rows:
        for text, _ in row[1:]:
            spellings.setdefault(normalize("NFKC", text).casefold().rstrip("."), {})[text] = None
    return next((list(each) for key, each in spellings.items() if key and len(each) > 1), [])


def _reading(block: Block, tables: int, across: bool | None, dice: str) -> Reading:
    matrix, warnings = rolls_first(rectangle(block)), block.warnings
    if rewritten := pivoted(matrix, warnings) or by_rolls(matrix, warnings):
        matrix, across = rewritten, False
    if across is None:
        named = named_dice([matrix[0][0][0], *block.above[:-4:-1]], [text for text, _ in matrix[0][1:]])
        across = runs_across(matrix, dice or named, warnings)
    matrix = _results_only(turned(matrix) if across else matrix, block)
    if len(matrix) < 2 or len(matrix[0]) < 2:
        raise TableError(f"{matrix[0][0][1]}: this table has labels but no results.")
    heading_spots, row_spots = _sides_joined(*_split(matrix), warnings)
    recover_rolls(row_spots, warnings)
    _check_cells(heading_spots, row_spots)
    if blank := [place for row in row_spots for text, place in row if not text]:
        warnings.append(
            f"{blank[0]} is blank ({plural(len(blank), 'cell')} in all). A blank counts as a result."
        )
    if alike := _spelt_alike(row_spots):
        if same_text(alike[0], alike[1]):
            advice = "are read as one result. If they are two, give each its own meaning."
        else:
            advice = "are kept apart. If they are one result, spell them alike."
        warnings.append(f"{alike[0]!r} and {alike[1]!r} {advice}")
    headings, rows = ([tuple(text for text, _ in row) for row in part] for part in (heading_spots, row_spots))
    # One row of headings among several may stop short of a column.
    headings = [(row[0], *(label or "–" for label in row[1:])) for row in headings]
    # In a longer Markdown text, the table's title is the last heading.
    top = max((at for at, text in enumerate(block.above) if re.match("#+ ", text)), default=0)
    title, *notes = [text.strip("#*_: ").replace("*", "") for text in block.above[top:]] or [""]
    captions = [*(row[0] for row in headings), *notes[:-4:-1], title, *block.above[:top][-1:]]
    labels = headings[0][1:]
    kind = likely_kind(labels, " ".join(caption[:MOST_CELL_LENGTH] for caption in captions))
    unitless = without_unit(labels)
    if falling := not are_sound(kind, labels) and are_sound(kind, unitless[::-1]):
        headings[0] = (headings[0][0], *unitless)
        headings, rows = ([(row[0], *row[:0:-1]) for row in part] for part in (headings, rows))
        warnings.append("The columns were turned round, so that they rise to the right.")
    if apart := [label for label in named_columns(kind, labels) if label != "–"]:
        warnings.append(f"No strength or shift leads to {' or '.join(apart)}: pick such a column outright.")
    return Reading(
        title[:MOST_CELL_LENGTH],
        tuple(headings),
        tuple(rows),
        tuple(note[:2000] for note in [*notes, *block.below] if note)[:40],
        across,
        tuple(warnings),
        tables,
        kind,
        falling,
        named_dice(captions, [row[0] for row in rows]),
    )
