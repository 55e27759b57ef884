"""`rule-explorer table`: the chances in one column of a pasted table or a game file."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast, get_args

import typer

from explorer.cli.figures import chance_lines
from explorer.model.bands import spans
from explorer.model.dice import dice as read_dice
from explorer.model.errors import InputError, TableError, unknown
from explorer.model.notation import Spellings, plain
from explorer.model.odds import Ladder, Rounding, covered, ratio
from explorer.model.table import Table

if TYPE_CHECKING:
    from explorer.gamefile.document import Chart
    from explorer.reader.reading import Reading

_ROUNDING_HELP = f"Take --column as strengths, such as 7:4, and round them: {', '.join(get_args(Rounding))}."


def _lies_within(inner: Sequence[Fraction | float], outer: Sequence[Fraction | float]) -> bool:
    start, end = inner
    low, high = outer
    return low <= start <= end <= high


def _covers(labels: Sequence[str], place: int, wanted: str, *, odds: bool) -> bool:
    """Whether one label, such as `1-2, 1-3` or `4+`, takes in all that `wanted` means."""
    try:
        if odds:
            return _lies_within(covered(wanted), covered(labels[place]))
        return _lies_within(spans([wanted])[0], spans(labels)[place])
    except TableError:
        return False


def _position(wanted: str, labels: Sequence[str], what: str) -> int:
    """A label as printed; failing that, the one that says the same (3-1 for 3:1) or lists it (1-2, 1-3)."""
    from explorer.gamefile.recipe.tables import likely_kind

    places = range(len(labels))
    found = [place for place in places if labels[place] == wanted]
    if not found:
        found = [place for place in places if plain(labels[place]) == plain(wanted)]
    if not found:
        odds = likely_kind(labels) == "odds"
        found = [place for place in places if _covers(labels, place, wanted, odds=odds)]
    if not found:
        raise unknown(what, wanted, labels)
    if len(found) > 1:
        raise TableError(f"More than one {what} is labelled {wanted!r}.")
    return found[0]


def _reached(strengths: str, table: Table, rounding: str) -> int:
    """The column that two strengths, written as `7:4`, round to."""
    from explorer.gamefile.recipe.tables import likely_kind

    if rounding not in get_args(Rounding):
        raise unknown("rounding", rounding, get_args(Rounding))
    if likely_kind(table.lines, table.title) != "odds":
        raise InputError("--rounding is for columns of odds, and this table's are not. Leave it out.")
    ladder = Ladder(table.lines)
    rung = ladder.rung(ratio(strengths), 1, cast(Rounding, rounding))
    return ladder.column(rung)


def _column(table: Table, wanted: str, rounding: str) -> int:
    if not wanted and len(table.lines) > 1:
        raise InputError(f"Give a --column: {', '.join(table.lines)}.")
    if not wanted:
        return 0
    if rounding:
        return _reached(wanted, table, rounding)
    return _position(wanted, table.lines, "column")


def _header_row(chart: Chart, wanted: str) -> Sequence[str]:
    """A row of headings, by its name or its number from 1."""
    names = [row[0] for row in chart.headings]
    if not wanted and len(names) > 1:
        raise InputError(f"This table has several rows of headings. Pick a --header-row: {', '.join(names)}.")
    if not wanted:
        return chart.headings[0]
    numbered = {str(number): row for number, row in enumerate(chart.headings, 1)}
    if wanted in numbered and wanted not in names:
        return numbered[wanted]
    return chart.headings[_position(wanted, names, "header row")]


def _as_printed(chart: Chart, header_row: str, warnings: list[str], declared: Iterable[str] = ()) -> Table:
    """A table whose results are its cells' own words."""
    from explorer.gamefile.recipe.tables import check_rolls, checked_headings, likely_kind

    corner, *labels = _header_row(chart, header_row)
    try:
        checked_headings(likely_kind(labels), labels)
    except TableError as error:
        warnings.append(str(error))  # The column is picked by its label, so its figures still stand.
    rolls = tuple(row[0] for row in chart.rows)
    cells = tuple(row[1:] for row in chart.rows)
    dice = read_dice(chart.dice)
    warnings += check_rolls(rolls, dice)
    spellings = Spellings(chain(*cells), declared)
    return Table(
        "table", chart.title, corner, tuple(labels), rolls, cells, notation=spellings.name, dice=dice
    )


def _chart_of(table: Table, dice: str) -> Chart:
    from explorer.gamefile.document import Chart

    header_rows = table.headings or {"": table.columns}
    headings = [(name, *labels) for name, labels in header_rows.items()]
    rows = [(roll, *cells) for roll, cells in zip(table.rows, table.cells, strict=True)]
    return Chart.checked({"title": table.title, "dice": dice, "headings": headings, "rows": rows})


def _from_game(file: Path, number: int, dice: str, header_row: str, warnings: list[str]) -> Table:
    from explorer.gamefile.files import open_game

    game = open_game(file)
    rolled = [table for table in game.tables.values() if table.dice]
    if number > len(rolled):
        raise InputError(f"There is no table {number}: {game.title} rolls on {len(rolled)}.")
    chosen = rolled[number - 1]
    is_plain = game.document and game.document.recipe
    if is_plain or chosen.headings:
        chart = _chart_of(chosen, dice or str(chosen.dice))
        return _as_printed(chart, header_row, warnings, chosen.results)
    spellings = Spellings(chain(*chosen.cells), chosen.results)
    rolled_dice = read_dice(dice) if dice else chosen.dice
    return replace(chosen, notation=spellings.name, marked=None, dice=rolled_dice)


def _from_reading(reading: Reading, dice: str, header_row: str, warnings: list[str]) -> Table:
    if not dice:
        raise InputError(f"Give the --dice. {reading.about_dice}")
    named = reading.named_dice
    if named and read_dice(dice).totals != read_dice(named).totals:
        warnings.append(f"The table names {named} as its dice, but {dice} was rolled.")
    warnings += reading.warnings
    return _as_printed(reading.chart(dice), header_row, warnings)


def table(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, xlsx, Markdown, HTML, text, or a game file.")],
    dice: Annotated[str, typer.Option(help="Such as 1d6, 2d6, d0-9, d66 or d100.")] = "",
    column: Annotated[str, typer.Option(help="Its heading. Leave out to see how the table is read.")] = "",
    rounding: Annotated[str, typer.Option(help=_ROUNDING_HELP)] = "",
    drm: Annotated[int, typer.Option(min=-1000, max=1000, help="A modifier to the roll.")] = 0,
    header_row: Annotated[str, typer.Option(help="The name of one row of headings among several.")] = "",
    number: Annotated[int | None, typer.Option("--table", min=1, help="One table among several.")] = None,
    across: Annotated[bool | None, typer.Option("--across/--down", help="The way the rolls run.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with exact fractions.")] = False,
) -> None:
    """Print the exact chance of each result in one column of your own table."""
    from explorer.reader.reading import read_table

    warnings: list[str] = []
    if file.suffix.lower() == ".toml":
        chosen = _from_game(file, number or 1, dice, header_row, warnings)
    else:
        reading = read_table(file, table=number, across=across, dice=dice)
        if not (dice or column or as_json):
            print(f"{reading!r}\nGive --dice and --column for the chances.")
            return
        chosen = _from_reading(reading, dice, header_row, warnings)

    line = _column(chosen, column, rounding)
    shares = chosen.roll(line, drm).fractions()
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if as_json:
        print(json.dumps({"probabilities": shares}, default=str))
        return
    modifier = f" {drm:+}" if drm else ""
    print(f"Column {chosen.lines[line]}, {chosen.dice}{modifier}")
    by_words = {str(code or "(blank)"): share for code, share in shares.items()}
    print("\n".join(chance_lines(by_words)))
