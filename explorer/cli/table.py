"""`rule-explorer table`: the chances in one column of a pasted table or a game file."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast, get_args

import typer

from explorer.model.bands import spans
from explorer.model.dice import dice as read_dice
from explorer.model.errors import InputError, TableError, unknown
from explorer.model.measures import exact, percent
from explorer.model.notation import Spellings, plain
from explorer.model.odds import Ladder, Rounding, covered, ratio
from explorer.model.table import Table

if TYPE_CHECKING:
    from explorer.gamefile.document import Chart

_ROUNDING_HELP = f"Take --column as strengths, such as 7:4, and round them: {', '.join(get_args(Rounding))}."


def _position(wanted: str, labels: Sequence[str], what: str) -> int:
    """A label as printed; failing that, the one that says the same (3-1 for 3:1) or lists it (1-2, 1-3)."""
    from explorer.gamefile.recipe.tables import likely_kind

    def covers(at: int) -> bool:
        with suppress(TableError):
            low, high = covered(labels[at]) if odds else spans(labels)[at]
            start, end = covered(wanted) if odds else spans([wanted])[0]
            return low <= start <= end <= high
        return False

    odds, places = likely_kind(labels) == "odds", range(len(labels))
    same = ([at for at in places if form(labels[at]) == form(wanted)] for form in (str, plain))
    for found in (*same, list(filter(covers, places))):
        if len(found) > 1:
            raise TableError(f"More than one {what} is labelled {wanted!r}.")
        if found:
            return found[0]
    raise unknown(what, wanted, labels)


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


def _as_printed(chart: Chart, header_row: str, warnings: list[str], declared: Iterable[str] = ()) -> Table:
    from explorer.gamefile.recipe.tables import check_rolls, checked_headings, likely_kind

    names = [row[0] for row in chart.headings]
    if len(names) > 1 and not header_row:
        raise InputError(f"This table has several rows of headings. Pick a --header-row: {', '.join(names)}.")
    if header_row.isdecimal() and header_row not in names and 0 < int(header_row[:9]) <= len(names):
        corner, *labels = chart.headings[int(header_row[:9]) - 1]
    else:
        corner, *labels = chart.headings[_position(header_row, names, "header row") if header_row else 0]
    try:
        checked_headings(likely_kind(labels), labels)
    except TableError as error:
        warnings.append(str(error))  # The column is picked by its label, so its figures still stand.
    rolls, thrown = tuple(row[0] for row in chart.rows), read_dice(chart.dice)
    warnings += check_rolls(rolls, thrown)
    cells = tuple(row[1:] for row in chart.rows)
    named = Spellings(chain(*cells), declared).name
    return Table("table", chart.title, corner, tuple(labels), rolls, cells, notation=named, dice=thrown)


def _of_game(file: Path, number: int, dice: str, header_row: str, warnings: list[str]) -> Table:
    from dataclasses import replace

    from explorer.gamefile.document import Chart
    from explorer.gamefile.files import open_game

    game = open_game(file)
    rolled = [each for each in game.tables.values() if each.dice]
    if number > len(rolled):
        raise InputError(f"There is no table {number}: {game.title} rolls on {len(rolled)}.")
    chosen = rolled[number - 1]
    if (game.document and game.document.recipe) or chosen.headings:
        headings = [(name, *labels) for name, labels in (chosen.headings or {"": chosen.columns}).items()]
        rows = [(roll, *cells) for roll, cells in zip(chosen.rows, chosen.cells, strict=True)]
        chart = {"title": chosen.title, "dice": dice or str(chosen.dice), "headings": headings, "rows": rows}
        return _as_printed(Chart.checked(chart), header_row, warnings, chosen.results)
    named = Spellings(chain(*chosen.cells), chosen.results).name
    return replace(chosen, notation=named, marked=None, dice=read_dice(dice) if dice else chosen.dice)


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
        chosen = _of_game(file, number or 1, dice, header_row, warnings)
    else:
        reading = read_table(file, table=number, across=across, dice=dice)
        if not (dice or column or as_json):
            print(f"{reading!r}\nGive --dice and --column for the chances.")
            return
        if dice and reading.named_dice and read_dice(dice).totals != read_dice(reading.named_dice).totals:
            warnings.append(f"The table names {reading.named_dice} as its dice, but {dice} was rolled.")
        if not dice:
            raise InputError(f"Give the --dice. {reading.about_dice}")
        warnings += reading.warnings
        chosen = _as_printed(reading.chart(dice), header_row, warnings)
    if not column and len(chosen.lines) > 1:
        raise InputError(f"Give a --column: {', '.join(chosen.lines)}.")
    if not column:
        line = 0
    elif rounding:
        line = _reached(column, chosen, rounding)
    else:
        line = _position(column, chosen.lines, "column")
    shares = chosen.roll(line, drm).fractions()
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if as_json:
        print(json.dumps({"probabilities": shares}, default=str))
        return
    print(f"Column {chosen.lines[line]}, {chosen.dice}{f' {drm:+}' if drm else ''}")
    width = max(len(str(code or "(blank)")) for code in shares)
    for code, share in shares.items():
        print(f"  {code or '(blank)':<{width}}  {percent(share):>6}  {exact(share)}")
