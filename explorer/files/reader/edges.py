"""Which edge of a table holds the rolls, and what its labels were meant to be."""

import re
from collections.abc import Sequence
from contextlib import suppress

from explorer.core.bands import Band, band
from explorer.core.dice import dice as read_dice
from explorer.core.errors import TableError
from explorer.core.notation import plural
from explorer.files.reader.blocks import DIE_WORD, Spot
from explorer.files.reader.damage import run_from_date
from explorer.files.reader.lines import is_band, is_label
from explorer.rules.format1.headings import likely_kind
from explorer.rules.format1.rolls import check_rolls, covers, fits_exactly, likely_dice

Matrix = list[list[Spot]]


def turned(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def _rolls(matrix: Matrix) -> list[str]:
    """The labels down the side, if they look like rolls."""
    labels = [run_from_date(row[0][0]) for row in matrix[1:]]
    rolls = [label for label in labels if is_band(label)]
    enough = 2 * len(rolls) > len(labels) or (len(rolls) > 1 and labels[-len(rolls) :] == rolls)
    return rolls if enough and likely_kind(rolls) != "odds" else []


def _fit(rolls: Sequence[str], dice: str) -> bool:
    return any(fits_exactly(rolls, read_dice(name)) for name in ([dice] if dice else likely_dice(rolls)))


def runs_across(matrix: Matrix, dice: str, warnings: list[str]) -> bool:
    down, along = _rolls(matrix), _rolls(turned(matrix))
    if not down or not along or not _fit(along, dice):
        return not down and bool(along) and (bool(likely_dice(along)) or not DIE_WORD.search(matrix[0][0][0]))
    # A corner such as "Strength \ Die" names the rows first.
    said = [bool(DIE_WORD.search(part)) for part in re.split(r"[\\/]", matrix[0][0][0])]
    two_dice = [str(total) for total in range(2, 13)]
    across = not said[0] and (any(said) or not _fit(down, dice) or along == two_dice != down)
    if dice and len(said) == 1 and not covers(down, read_dice(dice)):
        return True
    if not any(said) or not _fit(along if across else down, dice):
        taken = "along the top" if across else "down the side"
        warnings.append(f"Either edge of this table could be the rolls. Those {taken} were taken.")
    return across


def rolls_first(matrix: Matrix) -> Matrix:
    """Bring a column headed Die to the front, in place of any row numbers there."""
    first, *others = turned(matrix)
    for at, column in enumerate(others if not DIE_WORD.search(first[0][0]) else ()):
        labels = [text for text, _ in column[1:]]
        # Among other codes, DR is a result and no die roll.
        named = column[0][0].upper() != "DR" or any(is_label(text) for text, _ in matrix[0])
        if (
            named
            and DIE_WORD.search(column[0][0])
            and all(map(is_band, labels))
            and len(set(labels)) == len(labels)
        ):
            numbering = not is_label(first[0][0]) and all(text.isdecimal() for text, _ in first[1:])
            return turned([column, *([] if numbering else [first]), *others[:at], *others[at + 1 :]])
    return matrix


def _meant(label: str, first: Band, inner: Band) -> str:
    """A typist's `<0` before 1 is `≤0`, `>7` after 6 is `≥7`, and a last 0 after 1 to 9 is the ten."""
    own = band(label)
    if re.match(r"<(?!=)", label) and own.high + 2 == inner.low:
        return f"≤{own.high + 1}"
    if re.match(r">(?!=)", label) and own.low - 2 == inner.high:
        return f"≥{own.low - 1}"
    tenth = (
        re.fullmatch(r"(\d ?[-–,] ?)*0", label) and first.low == 1 and inner.high + 1 == (int(label[0]) or 10)
    )
    return f"{label[:-1]}10" if tenth else label


def recover_rolls(rows: Matrix, warnings: list[str]) -> None:
    """Put right dates among the rolls and slips at their ends, if the rolls then follow one another."""
    runs = [run_from_date(row[0][0]) for row in rows]
    labels = list(runs)
    with suppress(TableError):
        for at, inner in ((0, 1), (-1, -2)) if len(rows) > 1 else ():
            labels[at] = _meant(runs[at], band(runs[0]), band(runs[inner]))
        check_rolls(labels, read_dice("d66" if "d66" in likely_dice(labels) else "1d6"))
        if dates := [row[0] for row, run in zip(rows, runs, strict=True) if row[0][0] != run]:
            text, place = dates[0]
            warnings.append(
                f"A spreadsheet had turned {plural(len(dates), 'roll')} into dates. "
                f"{place} holds {text!r}, and was read as {run_from_date(text)}."
            )
        for row, run, label in zip(rows, runs, labels, strict=True):
            row[0] = label, row[0][1]
            if label != run:
                warnings.append(f"{row[0][1]} holds {run!r}, and was read as {label}, which leaves no gap.")
