"""`rule-explorer publish`: a folder for Voila, or a page with no server."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.arguments import settings
from explorer.gamefile.disk import full_path
from explorer.gamefile.game import Game
from explorer.model.errors import InputError


def _names_a_page(target: Path) -> bool:
    return target.suffix.lower() in (".html", ".htm")


def _page(game: Game, key: str, target: Path, vary: str, inputs: list[str]) -> Path:
    from rich.console import Console
    from rich.progress import Progress

    from explorer.publish.page import write_page

    procedure = game.procedure(key) if key else game.procedures[0]
    fixed = procedure.inputs.parse(settings(inputs))
    file = target if _names_a_page(target) else target / "index.html"
    controls = filter(None, map(str.strip, vary.split(",")))
    progress = Progress(console=Console(stderr=True), transient=True)
    with progress if sys.stderr.isatty() else nullcontext():
        bar = progress.add_task("Working out every situation", total=1)
        write_page(
            game, procedure.key, file, controls, fixed, lambda done: progress.update(bar, completed=done)
        )
    return file


def publish(
    game: Annotated[
        str, typer.Argument(help="A built-in game, a game file, or your own .py file or notebook.")
    ],
    target: Annotated[Path, typer.Argument(help="A new folder, or an .html file, which implies --static.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(help="With --static: fixed inputs, as name=value.")
    ] = None,
    static: Annotated[
        bool, typer.Option("--static", help="Write one HTML page that needs no server.")
    ] = False,
    vary: Annotated[str, typer.Option(help="With --static: the live controls, such as attack,defense.")] = "",
    procedure: Annotated[str, typer.Option(help="With --static: the tab to publish, such as fire.")] = "",
) -> None:
    """Publish a game as a folder that runs under plain voila, or as a single page."""
    from explorer.gamefile.files import open_game
    from explorer.publish.own_code import game_in, is_own_code

    if static or _names_a_page(target):
        file = _page(
            (game_in if is_own_code(game) else open_game)(game), procedure, target, vary, inputs or []
        )
        print(f"Wrote {file} ({full_path(file).stat().st_size / 1e6:.1f} MB). Open it in any browser.")
    elif vary or inputs or procedure:
        raise InputError(
            "--vary, --procedure and inputs go with --static. A Voila folder has every control live."
        )
    else:
        from explorer.publish.folder import publish_folder, publish_own_code

        if not is_own_code(game):
            publish_folder(open_game(game), target)
        elif beside := publish_own_code(game, target):
            print(f"Copied the files that it names: {', '.join(beside)}.")
        print(f"Wrote {target}. In that folder, run: voila")
