"""Tables and games that are written in a notebook's cells."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Mapping
from textwrap import dedent
from typing import cast

from explorer.gamefile.document import Document, TableEntry
from explorer.gamefile.game import Game, build
from explorer.gamefile.tables import laid_out
from explorer.gamefile.toml_text import toml_data
from explorer.model.errors import InputError, TableError
from explorer.python_rules.procedure import slider_values
from explorer.python_rules.tables import OwnTable
from explorer.reader.reading import Reading, read_grids, read_table


def _chart(source: object) -> dict[str, object]:
    """A table with no dice, such as a terrain chart, line for line. A lone cell above it is its title."""
    first_grid = next(filter(None, read_grids(source, [])), ())
    lines = [line for line in first_grid if "```" not in line.text]
    top = next((index for index, line in enumerate(lines) if line.end > 1), None)
    if top is None:
        raise TableError("No table was found. One needs a line of column headings, then a line for each row.")
    title = lines[0].text if top else ""
    lines = lines[top:]
    width = max(line.end for line in lines)
    rows = [[line.cell(column) for column in range(width)] for line in lines]
    pandas_numbering = ["", *map(str, range(len(rows) - 1))]
    if width > 2 and [row[0] for row in rows] == pandas_numbering:
        rows = [row[1:] for row in rows]
    return {"title": title, "grid": laid_out(rows)}


def _reading(source: object, dice: str, across: bool | None) -> Reading | None:
    """The source as a table that is rolled on. None if it has no dice, and is a chart."""
    if isinstance(source, Reading):
        return source
    printed = cast("str", source)  # The reader refuses what it cannot take.
    if dice:
        return read_table(printed, dice=dice, across=across)
    try:
        reading = read_table(printed)
    except TableError:
        return None
    return reading if reading.named_dice else None


def _entry(source: object, dice: str, settings: Mapping[str, object], stacklevel: int) -> TableEntry:
    """A table as a game file would hold it. `stacklevel` leads a warning to the user's own line."""
    if isinstance(source, OwnTable):
        if dice:
            settings = {**settings, "dice": dice}
        return source._entry.but(**settings)
    reading = _reading(source, dice, cast("bool | None", settings.get("across")))
    if reading is None:
        return TableEntry.checked({**_chart(source), **settings})
    for doubt in reading.warnings:
        warnings.warn(doubt, stacklevel=stacklevel)
    return TableEntry.checked(
        {
            "title": reading.title,
            "notes": reading.notes,
            "headings": len(reading.headings),
            **settings,
            "across": False,  # A reading has its rolls down the side, however they were printed.
            "dice": dice or reading.named_dice,
            "grid": laid_out([*reading.headings, *reading.rows]),
        }
    )


def table(source: object, dice: str = "", **settings: object) -> OwnTable:
    """A table for a rule of your own to roll on or to read. The explorer shows it lit, and can edit it.

    Args:
        source: Pasted text, a path, a DataFrame, or what `read_table` gave.
        dice: The dice that pick the row. Not needed where the table names them, or is never rolled on.
        settings: Whatever else a table takes in a game file, such as `title`, `codes` or `results`.

    Example:
        >>> crt = explorer.table('''
        ...     d6  | 1:1 | 2:1
        ...     1-4 | AR  | DR
        ...     5-6 | DR  | DE''')
        >>> @explorer.procedure
        ... def attack(strength: int = 8, defense: int = 4) -> explorer.Chance[str]:
        ...     return crt.roll(crt.odds(strength, defense))
        >>> print(attack().lines[0])
        CRT: 8 against 4 → 2:1 → 1d6
    """
    return OwnTable(_entry(source, dice, settings, stacklevel=3))


def _input_entry(name: str, given: object) -> object:
    """An input as a game file would hold it."""
    values = slider_values(name, given) or given
    if not isinstance(values, range):
        return given
    if values.step == 1 and values:
        return {"from": values[0], "to": values[-1]}
    return list(values)


def formulas(
    rules: str,
    /,
    *,
    outcomes: Iterable[str] = (),
    inputs: Mapping[str, object] | None = None,
    tables: Mapping[str, object] | None = None,
    name: str = "combat",
    **settings: object,
) -> Game:
    """A game whose rule is written as formulas, to `explore` at once or to keep with `save_game`.

    Args:
        rules: The formulas; or the whole text of a game file, for a game of several procedures.
        outcomes: The names that the formulas set as their result.
        inputs: For each name: `(low, high)` or a range for a slider, a list for a choice, `False` or `True`
            for a tick box, or a dictionary of settings as in a game file.
        tables: For each name: a DataFrame, pasted text, or what `explorer.table` gave.
        name: The procedure's key.
        settings: Whatever else a game file or its procedure takes, such as `title`, `rulings` or `headlines`.

    Example:
        >>> import pandas as pd
        >>> fire = pd.DataFrame({"1-3": [0, 1], "4+": [1, 2]}, index=pd.Index(["1-4", "5-6"], name="d6"))
        >>> game = explorer.formulas(
        ...     "loss = roll(fire, band(fire, guns) - cover)",
        ...     outcomes=["loss"],
        ...     inputs={"guns": range(1, 9), "cover": False},
        ...     tables={"fire": fire},
        ... )
        >>> game.procedure("combat")(guns=5).mean("loss")
        Fraction(4, 3)
    """
    text = dedent(rules).lstrip("\n")
    if re.search(r"(?m)^\s*\[procedures\b", text):
        if outcomes or inputs:
            raise InputError("This text is a whole game file, so its outcomes and inputs go inside it.")
        data = toml_data(text) | settings
        data.pop("format", None)
    else:
        data = {key: value for key, value in settings.items() if key in Document.model_fields}
        procedure = {key: value for key, value in settings.items() if key not in data}
        procedure["rules"] = text
        procedure["outcomes"] = [outcomes] if isinstance(outcomes, str) else outcomes
        procedure["inputs"] = {key: _input_entry(key, given) for key, given in (inputs or {}).items()}
        data["procedures"] = {name: procedure}
    written = cast("Mapping[str, Mapping[str, object]]", data.get("tables", {}))
    entries: dict[str, object] = dict(written)
    for key, given in (tables or {}).items():
        entries[key] = _given_table(key, given, written.get(key, {}))
    return build(Document.checked({**data, "tables": entries}))


def _given_table(key: str, given: object, written: Mapping[str, object]) -> TableEntry:
    """A table given to `formulas`, over any settings that the text of a game file has for it."""
    settings = dict(written)
    if isinstance(given, Mapping):
        settings.update(given)
    else:
        settings["grid"] = given
    source = settings.pop("grid", None)
    dice = str(settings.pop("dice", "") or "")
    try:
        return _entry(source, dice, settings, stacklevel=4)
    except (InputError, TableError) as error:
        raise error.within(key) from None
