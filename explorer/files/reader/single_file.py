"""A table copied one cell a line, as happens from some web pages and PDFs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from explorer.core.dice import dice
from explorer.core.errors import TableError
from explorer.files.reader.lines import TextLine, is_band, is_label
from explorer.rules.format1.headings import are_sound, likely_kind
from explorer.rules.format1.rolls import check_rolls, likely_dice
from explorer.rules.records import MOST_COLUMNS

_LONGEST_CELL = 15


def is_single_file(lines: Sequence[TextLine]) -> bool:
    short = sum(len(line.text) <= _LONGEST_CELL for line in lines)
    return short > 8 and 2 * short > len(lines) and sum(len(line.filled) > 1 for line in lines) < 2


def _layouts(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each first roll and width of row at which the headings rise and the rolls follow one another."""
    for first in range(2, min(len(texts), MOST_COLUMNS + 10)):
        for width in range(2, first + 2):
            headings = texts[first - width + 1 : first]
            if not is_label(headings[0]):
                break
            if (len(texts) - first) % width or not all(map(is_band, texts[first::width])):
                continue
            rolls = texts[first::width]
            with suppress(TableError):
                check_rolls(rolls, dice("d66" if "d66" in likely_dice(rolls) else "1d6"))
                whole = first < width or not is_label(texts[first - width])
                if whole and len(rolls) > 1 and are_sound(likely_kind(headings), headings):
                    yield first, width


def in_rows(lines: Sequence[TextLine], warnings: list[str]) -> list[TextLine]:
    """The lines gathered into rows, if there is just one way to do so."""
    end = max(at for at, line in enumerate(lines) if len(line.text) <= _LONGEST_CELL) + 1
    texts = [line.text for line in lines[:end]]
    layouts = list(_layouts(texts))
    if len(layouts) != 1:
        raise TableError(
            f"From line {lines[0].number} on, this has one cell a line, and nothing shows where a row ends. "
            "Put each row on a line of its own, with tabs or commas between its cells."
        )
    ((first, width),) = layouts
    start = first - width + 1
    warnings.append(f"This has one cell a line, and was read as rows of a roll and {width - 1} results.")
    rows = [TextLine(lines[at].number, tuple(texts[at : at + width])) for at in range(first, end, width)]
    return [*lines[:start], TextLine(lines[start].number, ("", *texts[start:first])), *rows, *lines[end:]]
