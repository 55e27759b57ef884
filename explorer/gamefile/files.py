"""Game files: TOML that holds a whole game or a variant of a built-in one. Nothing in one is ever run."""

import os
from collections.abc import Mapping
from dataclasses import replace
from inspect import isfunction
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import Field

from explorer.gamefile import build as formulas
from explorer.gamefile.disk import file_bytes, replacing, within_limit
from explorer.gamefile.document import Document, Planned, Record, Setting, Situations, Text
from explorer.gamefile.recipe.description import Description
from explorer.gamefile.recipe.game import CustomGame, build
from explorer.gamefile.recipe.tables import completed
from explorer.gamefile.shipped import BUILT_IN, FOLDER, STARTERS, built_in
from explorer.gamefile.toml_text import toml_data
from explorer.gamefile.variants import (
    Values,
    apart_from_edits,
    plans_of,
    printed_game,
    with_plans,
    with_rulings,
    with_situations,
)
from explorer.model.errors import ExplorerError, InputError, RuleError, unknown
from explorer.model.game import Game, as_game
from explorer.model.procedure import Procedure
from explorer.model.table import Cell

FORMAT = 2

# All that the file of a whole game says. It may be unfinished, and not yet make a game.
Definition = Description | Document


class _Edit(Record):
    table: str
    row: str
    column: str
    text: Text


class _Variant(Planned):
    variant_of: str
    title: Text = ""
    edits: tuple[_Edit, ...] = ()
    rulings: dict[str, dict[str, Setting]] = Field(default_factory=dict)


class _Named(Record):
    situations: dict[str, Situations] = Field(default_factory=dict)


def examples() -> dict[str, Path]:
    """The game files that come with the package, by name."""
    return {path.stem: path for path in sorted((FOLDER / "examples").glob("*.toml"))}


def open_game(source: str | os.PathLike[str]) -> Game:
    """Open a game by its name, or from a game file.

    Args:
        source: The name of a built-in game, a starter or an example; or the path of a game file.

    Example:
        >>> import explorer
        >>> explorer.open_game("river-crossing")
        <River Crossing: combat>
    """
    if isinstance(source, str) and source in BUILT_IN:
        return built_in(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a game's name or the path of its file, not {source!r:.60}.")
    named = STARTERS | examples()
    if isinstance(source, str) and source.isidentifier() and not named.get(source, Path(source)).is_file():
        raise unknown("game", source, [*BUILT_IN, *named, "the path of a game file"])
    data = file_bytes(named.get(source, source) if isinstance(source, str) else source)
    try:
        return parse_game(data)
    except ExplorerError as error:
        raise error.within(Path(source).name + _line_in(data, error)) from None


def _line_in(data: bytes, error: ExplorerError) -> str:
    """A mistake's line in the whole file, written as editors take it, if only one line reads so."""
    text = error.text.strip() if isinstance(error, RuleError) else ""
    lines = [at for at, line in enumerate(data.splitlines(), 1) if text and line.strip() == text.encode()]
    return f":{lines[0]}" if len(lines) == 1 else ""


def parse_game(content: bytes | str) -> Game:
    held = parse_file(content)
    return held if isinstance(held, Game) else game_from(held)


def game_from(definition: Definition) -> Game:
    return build(definition) if isinstance(definition, Description) else formulas.build(definition)


def definition_of(game: Game) -> Definition | None:
    """None for a built-in game, a variant of one, or a game written in Python."""
    if isinstance(game, CustomGame):
        return game.description
    return game.document if isinstance(game, formulas.FormulaGame) and not printed_game(game) else None


def parse_file(content: bytes | str) -> Definition | Game:
    """A whole game's definition, which is not yet built; or a variant of a built-in game."""
    data = toml_data(content)
    version = data.pop("format", None)
    if type(version) is int and version > FORMAT:
        raise InputError(
            f"This game file is in format {version}, and this version of Rule Explorer reads format "
            f"{FORMAT}. Upgrade Rule Explorer to open it."
        )
    if type(version) is not int or version < 1:
        raise InputError(f"A game file starts with the line: format = {FORMAT}")
    if "variant_of" not in data:
        # A plain table lists its tables, and formulas name theirs.
        if version == FORMAT and ("procedures" in data or not isinstance(data.get("tables"), list)):
            return Document.checked(data)
        return completed(Description.checked(data), format_1=version == 1)
    named = _Named.checked({"situations": data.pop("situations", {})})
    game = _variant(_Variant.checked(data))
    for key, situations in named.situations.items():
        game = with_situations(game, key, situations)
    return game


def _variant(variant: _Variant) -> Game:
    game = built_in(variant.variant_of)
    edits: dict[str, dict[Cell, str]] = {}
    for edit in variant.edits:
        if edit.table not in game.tables:
            raise unknown("table", edit.table, game.tables)
        edits.setdefault(edit.table, {})[game.tables[edit.table].find(edit.row, edit.column)] = edit.text
    game = replace(game.edited(edits), title=variant.title or game.title)
    game = with_plans(game, variant) if variant.plans != Planned() else game
    for key, rulings in variant.rulings.items():
        game = with_rulings(game, key, rulings)
    return game


def save_game(game: object, path: str | os.PathLike[str]) -> None:
    """Write a game file. It is replaced whole or not at all.

    Args:
        game: A game of your own, or a built-in one with its changes.
        path: Where to write it, such as "my-game.toml".

    Example:
        >>> import explorer, pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "my-game.toml")
        ...     explorer.save_game(explorer.open_game("musket-volley"), path)
        ...     explorer.open_game(path)
        <Musket Volley: combat>
    """
    pass

    text = game_text(game_of(game))
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def game_text(game: Game | Definition) -> str:
    """The game file for a user's own game, finished or not, or for a built-in one with its changes."""
    # Imported here to spare every dashboard's first paint.
    from explorer.gamefile.toml_text import document_text, laid_out

    held = (definition_of(game) or game) if isinstance(game, Game) else game
    if isinstance(held, Document):
        text = document_text(held, FORMAT)
    else:
        data = _whole(completed(held)) if isinstance(held, Description) else _differences(held)
        text = laid_out(_filled(data))
    within_limit(len(text.encode()), "This game")
    return text


def own_situations(procedure: Procedure, printed: Game | None) -> dict[str, Values]:
    """The examples that did not come with the built-in game."""
    given = printed.procedure(procedure.key).examples if printed else {}
    return {name: values for name, values in procedure.examples.items() if given.get(name) != values}


def _filled(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value}


def _written(procedure: Procedure, values: Values) -> dict[str, object]:
    form = procedure.inputs
    checked = {name: form[name].accept(value) for name, value in values.items()}
    return {name: it if isinstance(it, int) else form[name].write(it) for name, it in checked.items()}


def _differences(game: Game) -> dict[str, Any]:
    printed = printed_game(game)
    if not printed:
        raise InputError(
            f"{game.title} cannot be kept in a game file, which holds a whole built-in game "
            "or one made from your own tables."
        )
    edits = [
        {"table": key, "row": table.rows[row], "column": table.columns[column], "text": text}
        for key, cells in apart_from_edits(game)[1].items()
        for table in [game.tables[key]]
        for (row, column), text in cells.items()
    ]
    rulings = {
        each.key: _written(each, printed.procedure(each.key).inputs.changes(each.inputs.defaults))
        for each in game.procedures
    }
    situations = {
        each.key: {name: _written(each, values) for name, values in own_situations(each, printed).items()}
        for each in game.procedures
    }
    plans = plans_of(game).model_dump(mode="json", exclude_defaults=True)
    return {
        "format": FORMAT if plans else 1,
        **plans,
        "variant_of": game.key,
        "title": "" if game.title == printed.title else game.title,
        "edits": edits,
        "rulings": _filled(rulings),
        "situations": _Named.checked({"situations": _filled(situations)}).situations,
    }


def _whole(description: Description) -> dict[str, Any]:
    """In format 1 unless it needs more, so that an earlier release can open it."""
    data = description.model_dump(mode="json", exclude_defaults=True)
    rules = {"columns": description.rules.columns, **data.get("rules", {})}
    version = FORMAT if description.needs_format_2 else 1
    return {"format": version, "title": description.title, **data, "rules": rules}


class LiveSubject:
    """Something with a game on show, as an explorer has."""

    def _on_show(self) -> tuple[Game, Procedure, Mapping[str, object]]:
        """The game, the procedure, and the inputs that are off their defaults."""
        raise NotImplementedError


def game_of(subject: object) -> Game:
    """A game, given by its name, its file, its module or an explorer; or a procedure standing alone."""
    if isinstance(subject, str | PathLike):
        return open_game(subject)
    if isinstance(subject, LiveSubject):
        game, _, _ = subject._on_show()
        return game
    if isfunction(subject):
        raise InputError(
            f"Expected a game or a procedure, but {subject.__name__} is a plain function. "
            "A function of your own needs @explorer.procedure above it."
        )
    return as_game(subject)


def procedure_of(subject: object) -> tuple[Procedure, Mapping[str, object]]:
    """The procedure that is meant, and the inputs that come with it.

    A game stands for its first procedure, and an explorer for the procedure and the situation on show.
    """
    if isinstance(subject, Procedure):
        return subject, {}
    if isinstance(subject, LiveSubject):
        _, procedure, inputs = subject._on_show()
        return procedure, inputs
    return game_of(subject).procedures[0], {}
