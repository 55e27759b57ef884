"""Which of a table's dashes stand among multipliers, and so mean ×1 and not 0."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum

from explorer.core.errors import TableError
from explorer.core.table import Cell
from explorer.core.text import TIMES_ONE, is_dash
from explorer.rules.formulas.numerals import as_number

Line = Sequence[str]  # A row or a column of cells.

_TIMES = ("×", "x", "X")
_ADDED = re.compile(r"^[-+–—−]|left|right", re.IGNORECASE)


class _Mix(IntEnum):
    """What a line's multipliers stand beside."""

    NOTHING = 0
    PLAIN_NUMBERS = 1
    MODIFIERS = 2


def _numbers(line: Line) -> list[str]:
    return [text for text in line if not is_dash(text) and as_number(text) is not None]


def _multiplies(line: Line) -> bool:
    return any(text.startswith(_TIMES) for text in _numbers(line))


def _mix(line: Line) -> _Mix:
    others = [text for text in _numbers(line) if not text.startswith(_TIMES)]
    if not others or not _multiplies(line):
        return _Mix.NOTHING
    if any(map(_ADDED.search, others)):
        return _Mix.MODIFIERS
    return _Mix.PLAIN_NUMBERS


def _disorder(lines: Sequence[Line]) -> tuple[_Mix, int]:
    """How badly these lines do as the chart's effects, each of which has some cells, all of one kind."""
    empty = sum(all(map(is_dash, line)) for line in lines)
    return max(map(_mix, lines)), empty


def dash_reader(rows: Sequence[Line], *, rolled: bool) -> Callable[[object, Cell, str], object] | None:
    """What gives each cell its value, given where it stands; None for a table with no multipliers."""
    texts = list({text for row in rows for text in row})
    if not _multiplies(texts):
        return None
    all_multiply = _mix(texts) == _Mix.NOTHING
    if rolled:
        # Among the results of a roll, `X2` may be a code, and a dash is no effect.
        has_codes = any(as_number(text) is None or text.startswith("X") for text in texts)
        if has_codes or not all_multiply:
            return None
    columns = list(zip(*rows, strict=True))
    by_row = _disorder(rows) < _disorder(columns)
    lines = rows if by_row else columns
    multiplies = [all_multiply or _multiplies(line) for line in lines]
    mixes = list(map(_mix, lines))

    def read(value: object, cell: Cell, text: str) -> object:
        line = cell[0] if by_row else cell[1]
        if not (is_dash(text) and multiplies[line]):
            return value
        if mixes[line] == _Mix.MODIFIERS:
            raise TableError("Beside both multipliers and modifiers it could be either. Write ×1 or 0.")
        return TIMES_ONE

    return read
