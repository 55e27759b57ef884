"""`rule-explorer` and `rule-explorer serve`: dashboards in the browser."""

import os
from pathlib import Path
from typing import Annotated

import typer

from explorer.gamefile.shipped import STARTERS
from explorer.model.errors import unknown
from explorer.publish.notebooks import shipped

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
    from explorer.publish.notebooks import own_notebook_settings

    hosting = server.Hosting(host, port, token, public, base_url, max_visitors, browser)
    if own_code.is_own_code(game):
        with own_code.served(game) as notebook:
            return server.serve({"": notebook}, hosting, own_notebook_settings())
    routes = {notebook.stem: notebook for notebook in sorted(shipped("dashboards").glob("*.ipynb"))}
    if game:
        if game not in routes:
            from explorer.app.connection import opened
            from explorer.app.widget import GAME_VARIABLE
            from explorer.gamefile.shipped import examples

            named = STARTERS | examples()
            if game.isidentifier() and not named.get(game, Path(game)).is_file():
                raise unknown("game", game, [*routes, *named])
            opened(game)  # What is no game file at all is refused here, not on the page.
            os.environ[GAME_VARIABLE] = game if game in named else str(Path(game).expanduser().resolve())
            game = "workbench"
        routes = {"": routes[game]}
    else:
        routes |= dict.fromkeys(STARTERS, routes["workbench"])
    return server.serve(routes, hosting)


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
    from explorer.publish.notebooks import open_lab

    open_lab(folder, port, browser)
