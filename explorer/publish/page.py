"""Writes a page with no server to disk."""

import os
from collections.abc import Callable, Iterable, Mapping

from explorer.analysis.study import finish
from explorer.app.session import Session
from explorer.app.static_page import SIGNATURE, standalone_page, usual_controls
from explorer.gamefile.disk import full_path, replacing
from explorer.gamefile.files import game_of, procedure_of
from explorer.gamefile.game import Game
from explorer.model.errors import InputError


def write_page(
    game: Game,
    key: str,
    path: str | os.PathLike[str],
    vary: Iterable[str],
    inputs: Mapping[str, object],
    report: Callable[[float], object] = float,
) -> None:
    session = Session(game)
    session.show(game.procedure(key).key)
    if inputs:
        session.change(inputs, afresh=True)
    with replacing(path, make_parents=True) as draft:
        file = full_path(path)
        if file.exists() and SIGNATURE.encode() not in file.read_bytes():
            raise InputError(
                f"{path} already exists, and is not a page of Rule Explorer's. Name another file."
            )
        html = finish(standalone_page(session, [*vary] or usual_controls(session.procedure)), report)
        draft.write_text(html, encoding="utf-8")


def publish_page(
    subject: object, path: str | os.PathLike[str], /, vary: Iterable[str] = (), **inputs: object
) -> None:
    """Write one HTML file that needs no server.

    Args:
        subject: Whatever `explore` takes. A game stands for its first procedure.
        path: The file to write.
        vary: The inputs that are live. Left out, a usual few.
        inputs: The situation that it opens on.

    Example:
        >>> explorer.publish_page(galicia.combat, "page.html", vary=["flank"], attack=12)
    """
    game = game_of(subject)
    procedure, on_show = procedure_of(subject)
    if not isinstance(vary, Iterable):
        raise InputError(f'vary takes the names of the live inputs, such as ["attack"], not {vary!r:.60}.')
    live = [vary] if isinstance(vary, str) else vary
    write_page(game, procedure.key, path, live, {**on_show, **inputs})
