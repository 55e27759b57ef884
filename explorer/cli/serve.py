"""`rule-explorer`, `rule-explorer serve` and `rule-explorer lab`: dashboards and lessons in the browser."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from explorer.gamefile.disk import full_path
from explorer.gamefile.shipped import STARTERS
from explorer.model.errors import unknown

Port = Annotated[int, typer.Option(min=1, max=65535, help="If it is taken, the next free one is used.")]
Browser = Annotated[bool, typer.Option(help="Open the page in the browser.")]


def serve(
    game: Annotated[
        str,
        typer.Argument(
            help="A game or a starter by name, a game file, your own .py file or notebook, or workbench. "
            "Leave out for the gallery."
        ),
    ] = "",
    port: Port = 8866,
    browser: Browser = True,
    host: Annotated[str, typer.Option(help="Beyond localhost, needs --token or --public.")] = "localhost",
    token: Annotated[str, typer.Option(envvar="RULE_EXPLORER_TOKEN", help="A password for visitors.")] = "",
    public: Annotated[bool, typer.Option("--public", help="Let anyone in, under any host name.")] = False,
    base_url: Annotated[str, typer.Option(help="The path to serve under, behind a proxy.")] = "/",
    max_visitors: Annotated[int, typer.Option(min=1, help="Each open tab is a visitor.")] = 20,
) -> None:
    """Serve one dashboard, or the gallery of them all."""
    from explorer.publish import own_code, server
    from explorer.publish.folder import own_notebook_settings

    hosting = server.Hosting(host, port, token, public, base_url, max_visitors, browser)
    if own_code.is_own_code(game):
        with own_code.served(game) as notebook:
            server.serve({"": notebook}, hosting, own_notebook_settings())
    else:
        server.serve(_routes(game), hosting)


def _routes(game: str) -> dict[str, Path]:
    """The notebook to serve under each name: all of the gallery's, or one game's at the root."""
    from explorer.publish.notebooks import shipped

    notebooks = sorted(shipped("dashboards").glob("*.ipynb"))
    dashboards = {notebook.stem: notebook for notebook in notebooks}
    workbench = dashboards["workbench"]
    if not game:
        return dashboards | dict.fromkeys(STARTERS, workbench)
    if game in dashboards:
        return {"": dashboards[game]}
    _open_in_workbench(game, dashboards)
    return {"": workbench}


def _open_in_workbench(game: str, dashboards: Iterable[str]) -> None:
    """Tells each visitor's kernel which starter, example or game file to open."""
    from explorer.app.connection import opened
    from explorer.app.widget import GAME_VARIABLE
    from explorer.gamefile.shipped import examples

    named = STARTERS | examples()
    file = named.get(game, Path(game))
    if game.isidentifier() and not file.is_file():
        raise unknown("game", game, [*dashboards, *named])
    opened(game)  # What is no game file at all is refused here, not on the page.
    os.environ[GAME_VARIABLE] = game if game in named else str(full_path(game))


def gallery(context: typer.Context, port: Port = 8866, browser: Browser = True) -> None:
    """Exact chances for board-wargame combat rules. With no command, opens the gallery of dashboards."""
    if context.invoked_subcommand is None:
        serve(port=port, browser=browser)


def lab(
    folder: Annotated[Path, typer.Argument(help="Where your copy is kept.")] = Path("rule-explorer-lessons"),
    port: Port = 8888,
    browser: Browser = True,
) -> None:
    """Open your own copy of the lessons in JupyterLab. Your changes are never overwritten."""
    from jupyterlab.labapp import LabApp

    from explorer.publish.notebooks import copy_notebooks

    folder = full_path(folder)
    first_lesson = copy_notebooks(folder)[0]
    # So that a terminal opened in JupyterLab starts among the lessons, and finds this command.
    os.chdir(folder)
    commands = Path(sys.executable).parent
    os.environ["PATH"] = os.pathsep.join([str(commands), os.environ.get("PATH", "")])
    LabApp.launch_instance(  # type: ignore[no-untyped-call]
        [
            f"--ServerApp.root_dir={Path.cwd()}",
            f"--ServerApp.port={port}",
            f"--ServerApp.open_browser={browser}",
            # A sandboxed browser cannot read the file.
            "--ServerApp.use_redirect_file=False",
            f"--LabApp.default_url=/lab/tree/{first_lesson.name}",
            # Containers often have no other user.
            "--allow-root",
        ]
    )
