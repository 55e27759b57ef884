"""A definition as plain data for the forms to change, with each short form spelled out; and back."""

from collections.abc import Callable
from typing import Any

from explorer.files.gamefile import Definition
from explorer.rules.document import Document
from explorer.rules.format1.description import Description
from explorer.rules.format1.tables import completed
from explorer.rules.tables import grid_of, laid_out

Data = dict[str, Any]


def spelled_out(definition: Definition) -> Data:
    """Every input, outcome and ruling is a dictionary, and every table has `headings` and `rows`."""
    if isinstance(definition, Description):
        return definition.model_dump(mode="json")
    data = definition.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    data = {"title": definition.title, "tables": {}, "dice": {}, "decks": {}, "rulings": {}, **data}
    for procedure in data["procedures"].values():
        outcomes = procedure["outcomes"]
        named = outcomes if isinstance(outcomes, dict) else dict.fromkeys(outcomes, "")
        procedure["outcomes"] = {name: _entry(each, "label") for name, each in named.items()}
        procedure["inputs"] = _inputs(procedure.get("inputs", {}), _spelled_input)
        if "inputs" in procedure.get("fight", ()):
            procedure["fight"]["inputs"] = _inputs(procedure["fight"]["inputs"], _spelled_input)
    data["rulings"] = {key: _entry(each, "says") for key, each in data["rulings"].items()}
    for key, entry in definition.tables.items():
        grid = list(map(list, grid_of(entry)))
        headings, rows = grid[: entry.headings] or [["", ""]], grid[entry.headings :] or [["", ""]]
        data["tables"][key] |= {"headings": headings, "rows": rows}
    return data


def _entry(given: Any, key: str) -> Data:
    return given if isinstance(given, dict) else {} if given == "" else {key: given}


def _short(entry: Data, key: str, kind: type) -> Any:
    return entry[key] if entry.keys() == {key} and isinstance(entry[key], kind) else entry


def _spelled_input(given: Any) -> Data:
    return _entry(given, "options" if isinstance(given, list) else "default")


def _short_input(entry: Data) -> Any:
    return _short(entry, "options", list) if "options" in entry else _short(entry, "default", bool)


def _inputs(inputs: Data, reshaped: Callable[[Any], Any]) -> Data:
    """A path's steps are inputs too."""
    made = {name: reshaped(each) for name, each in inputs.items()}
    paths = {name: each for name, each in made.items() if isinstance(each, dict) and "steps" in each}
    return made | {name: each | {"steps": _inputs(each["steps"], reshaped)} for name, each in paths.items()}


def _shortened_procedure(procedure: Data) -> Data:
    inputs = _inputs(procedure["inputs"], _short_input)
    if fight := procedure.get("fight"):
        procedure = procedure | {"fight": fight | {"inputs": _inputs(fight.get("inputs", {}), _short_input)}}
    outcomes = {name: _short(each, "label", str) or "" for name, each in procedure["outcomes"].items()}
    return procedure | {"inputs": inputs, "outcomes": outcomes if any(outcomes.values()) else list(outcomes)}


def _shortened_table(table: Data) -> Data:
    grid = [*table["headings"], *table["rows"]]
    even = len(set(map(len, grid))) == 1
    rest = {key: value for key, value in table.items() if key != "rows"}
    return rest | {"headings": len(table["headings"]), "grid": laid_out(grid) if even else grid}


def definition_from(data: Data) -> Definition:
    if "procedures" not in data:
        return completed(Description.checked(data))
    short = {
        "procedures": {key: _shortened_procedure(each) for key, each in data["procedures"].items()},
        "tables": {key: _shortened_table(each) for key, each in data["tables"].items()},
        "rulings": {key: _short(each, "says", str) for key, each in data["rulings"].items()},
    }
    return Document.checked(data | short)
