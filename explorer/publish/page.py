"""Writes a page with no server to disk."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from explorer.analysis.work import finish
from explorer.core.errors import InputError
from explorer.core.game import Game, as_game
from explorer.ui.session import opening
from explorer.ui.standalone import SIGNATURE, standalone_page, usual_controls


def write_page(
    game: Game,
    key: str,
    file: Path,
    vary: Iterable[str],
    inputs: Mapping[str, object],
    report: Callable[[float], object] = float,
) -> None:
    procedure = game.procedure(key)
    situation = procedure.inputs.fill(inputs) if inputs else opening(procedure)
    if file.exists() and SIGNATURE.encode() not in file.read_bytes():
        raise InputError(f"{file} already exists, and is not a page of Rule Explorer's. Name another file.")
    html = finish(standalone_page(game, key, situation, [*vary] or usual_controls(procedure)), report)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(html, encoding="utf-8")


def publish_page(
    subject: object, path: str | os.PathLike[str], /, vary: Iterable[str] = (), **inputs: object
) -> None:
    """Write one HTML file for a procedure, or a game's first. Only the inputs in `vary` are live."""
    game = as_game(subject)
    write_page(game, game.procedures[0].key, Path(path), [vary] if isinstance(vary, str) else vary, inputs)
