"""`rule-explorer publish`: a page with no server, or a folder for Voila."""

import sys
from collections.abc import Generator
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.figures import settings
from explorer.gamefile.disk import full_path
from explorer.model.errors import InputError

_GAME_HELP = (
    "A built-in game, a game file, workbench, or your own .py file or notebook. Leave out for the gallery."
)
_VARY_HELP = "Write the small page, with only these controls live, such as attack,defense."


def _names_a_page(target: Path) -> bool:
    return target.suffix.lower() in (".html", ".htm")


def _page(name: str, key: str, vary: str, inputs: list[str]) -> Generator[float, None, str]:
    from explorer.gamefile.files import open_game
    from explorer.publish.gallery import WORKBENCH
    from explorer.publish.own_code import game_in, is_own_code
    from explorer.publish.page import gallery_page, game_page, workbench_page

    if name in ("", WORKBENCH) and (key or vary or inputs):
        raise InputError(
            "--vary, --procedure and inputs go with a game. The gallery and the Workbench have none."
        )
    if not name:
        return gallery_page()
    if name == WORKBENCH:
        return workbench_page()

    game = game_in(name) if is_own_code(name) else open_game(name)
    procedure = game.procedure(key or game.procedures[0].key)
    situation = procedure.inputs.parse(settings(inputs))
    controls = vary.replace(",", " ").split()
    return game_page(game, procedure.key, controls, situation)


def _write_page(page: Generator[float, None, str], file: Path) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from explorer.publish.page import write_page

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        bar = progress.add_task("Building the page", total=1)
        write_page(page, file, lambda done: progress.update(bar, completed=done))
    megabytes = full_path(file).stat().st_size / 1e6
    print(f"Wrote {file} ({megabytes:.1f} MB). Open it in a browser.")


def _write_folder(name: str, folder: Path) -> None:
    from explorer.gamefile.files import open_game
    from explorer.publish.folder import publish_folder, publish_own_code
    from explorer.publish.gallery import WORKBENCH
    from explorer.publish.own_code import is_own_code

    if name == WORKBENCH:
        raise InputError("The Workbench is published as a page. Name a file such as workbench.html.")
    if is_own_code(name):
        copied = publish_own_code(name, folder)
        if copied:
            print(f"Copied the files that it names: {', '.join(copied)}.")
    else:
        publish_folder(open_game(name), folder)
    print(f"Wrote {folder}. In that folder, run: voila")


def publish(
    game: Annotated[str, typer.Argument(help=_GAME_HELP)],
    target: Annotated[Path | None, typer.Argument(help="An .html file, or a new folder for Voila.")] = None,
    inputs: Annotated[list[str] | None, typer.Argument(help="What a page opens on, as name=value.")] = None,
    static: Annotated[
        bool, typer.Option("--static", help="Write a page, as index.html in the folder.")
    ] = False,
    vary: Annotated[str, typer.Option(help=_VARY_HELP)] = "",
    procedure: Annotated[str, typer.Option(help="The tab that a page opens on, such as fire.")] = "",
) -> None:
    """Publish a game as one page that holds the whole explorer, or as a folder for plain voila."""
    if target is None:
        if not _names_a_page(Path(game)):
            raise InputError(f"Name the file to write too, such as: rule-explorer publish {game} page.html")
        game, target = "", Path(game)

    if _names_a_page(target):
        _write_page(_page(game, procedure, vary, inputs or []), target)
    elif static:
        _write_page(_page(game, procedure, vary, inputs or []), target / "index.html")
    elif vary or inputs or procedure:
        raise InputError(
            "--vary, --procedure and inputs go with --static. A Voila folder has every control live."
        )
    else:
        _write_folder(game, target)
