"""Tables and games that are written in a notebook's cells."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Mapping
from textwrap import dedent
from typing import Any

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
    lines = [line for line in next(filter(None, read_grids(source, [])), ()) if "```" not in line.text]
    top = next((at for at, line in enumerate(lines) if line.end > 1), None)
    if top is None:
        raise TableError("No table was found. One needs a line of column headings, then a line for each row.")
    title, lines = lines[0].text if top else "", lines[top:]
    width = max(line.end for line in lines)
    # pandas numbers the rows unasked.
    numbered = width > 2 and [line.cell(0) for line in lines] == ["", *map(str, range(len(lines) - 1))]
    return {
        "title": title,
        "grid": laid_out([tuple(map(line.cell, range(numbered, width))) for line in lines]),
    }


def _entry(source: Any, dice: str, settings: Mapping[str, Any]) -> TableEntry:
    if isinstance(source, OwnTable):
        return source._entry.but(**settings, **({"dice": dice} if dice else {}))
    reading = source if isinstance(source, Reading) else None
    if not (reading or dice):
        try:
            reading = read_table(source)
        except TableError:
            reading = None
        if not (reading and reading.named_dice):
            return TableEntry.checked({**_chart(source), **settings})
    reading = reading or read_table(source, dice=dice, across=settings.get("across"))
    for doubt in reading.warnings:
        warnings.warn(doubt, stacklevel=3)
    read = {"title": reading.title, "notes": reading.notes, "headings": len(reading.headings)}
    grid = laid_out([*reading.headings, *reading.rows])
    # A reading has its rolls down the side, however they were printed.
    return TableEntry.checked(
        {**read, **settings, "across": False, "dice": dice or reading.named_dice, "grid": grid}
    )


def table(source: object, dice: str = "", **settings: Any) -> OwnTable:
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
    return OwnTable(_entry(source, dice, settings))


def _input_entry(name: str, given: object) -> object:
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
    **settings: Any,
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
        own = {key: settings.pop(key) for key in list(settings) if key not in Document.model_fields}
        own["outcomes"] = [outcomes] if isinstance(outcomes, str) else outcomes
        own["inputs"] = {key: _input_entry(key, given) for key, given in (inputs or {}).items()}
        data = {**settings, "procedures": {name: {**own, "rules": text}}}
    written = data.setdefault("tables", {})
    for key, given in (tables or {}).items():
        entry = {**written.get(key, {}), **(given if isinstance(given, Mapping) else {"grid": given})}
        try:
            written[key] = _entry(entry.pop("grid", None), entry.pop("dice", ""), entry)
        except (InputError, TableError) as error:
            raise error.within(key) from None
    return build(Document.checked(data))
