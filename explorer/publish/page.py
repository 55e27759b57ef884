"""Writes a page with no server to disk: the full page, or the small one that is drawn beforehand."""

import os
from collections.abc import Callable, Iterable, Mapping

from explorer.analysis.study import Job, finish
from explorer.app.dashboard import drawn_whole
from explorer.app.full_page import GALLERY_ITEM, GENERATOR, Contents, Drawing, as_it_stands, full_page
from explorer.app.session import Session
from explorer.app.static_page import SIGNATURE, standalone_page, usual_controls
from explorer.gamefile.disk import full_path, replacing
from explorer.gamefile.files import game_of, procedure_of
from explorer.gamefile.game import Game
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.errors import InputError
from explorer.model.procedure import Procedure
from explorer.publish.gallery import ITEMS, TITLE, WORKBENCH, gallery


def game_page(game: Game, key: str, vary: Iterable[str], inputs: Mapping[str, object]) -> Job[str]:
    """The full page, opening on one procedure. With `vary`, or for rules in Python, the small page."""
    session = Session(game)
    session.show(game.procedure(key).key)
    if inputs:
        session.change(inputs, afresh=True)
    controls = list(vary)
    if controls or not game.document:
        return standalone_page(session, controls or usual_controls(session.procedure))
    contents, drawing = as_it_stands(session, drawn_whole)
    return full_page(contents, drawing)


def workbench_page() -> Job[str]:
    """The full page of an empty Workbench."""
    contents = Contents()
    return full_page(contents, drawn_whole(contents.session(), ""))


def gallery_page() -> Job[str]:
    """The full page of every built-in game, every starter and the Workbench."""
    drawing = Drawing(TITLE, gallery(link_prefix=f"?{GALLERY_ITEM}="), figures={}, link="")
    return full_page(Contents(), drawing, ITEMS)


def write_page(
    page: Job[str], path: str | os.PathLike[str], report: Callable[[float], object] = float
) -> None:
    """The file is written whole or not at all, and replaces only a page of ours."""
    with replacing(path, make_parents=True) as draft:
        file = full_path(path)
        if file.exists() and not _is_our_page(file.read_bytes()):
            raise InputError(
                f"{path} already exists, and is not a page of Rule Explorer's. Name another file."
            )
        draft.write_bytes(finish(page, report).encode())


def _is_our_page(content: bytes) -> bool:
    return GENERATOR.encode() in content or SIGNATURE.encode() in content


def _whole_game(subject: object) -> Game:
    """A built-in game's procedure brings the rest of its game."""
    if isinstance(subject, Procedure):
        for key in BUILT_IN:
            if subject in built_in(key).procedures:
                return built_in(key)
    return game_of(subject)


def publish_page(
    subject: object, path: str | os.PathLike[str], /, vary: Iterable[str] = (), **inputs: object
) -> None:
    """Write one HTML file that needs no server, and holds the whole explorer.

    Args:
        subject: Whatever `explore` takes; or `"workbench"`; or None, for the gallery.
        path: The file to write.
        vary: Makes the small page instead, on which only these inputs are live.
        inputs: The situation that it opens on.

    Example:
        >>> explorer.publish_page(galicia.combat, "page.html", vary=["flank"], attack=12)
    """
    if not isinstance(vary, Iterable):
        raise InputError(f'vary takes the names of the live inputs, such as ["attack"], not {vary!r:.60}.')
    if isinstance(vary, str):
        vary = [vary]
    is_workbench = isinstance(subject, str) and subject == WORKBENCH
    if (subject is None or is_workbench) and (vary or inputs):
        raise InputError("Inputs go with a game. The gallery and the Workbench have none.")
    if subject is None:
        page = gallery_page()
    elif is_workbench:
        page = workbench_page()
    else:
        game = _whole_game(subject)
        procedure, on_show = procedure_of(subject)
        page = game_page(game, procedure.key, vary, {**on_show, **inputs})
    write_page(page, path)
