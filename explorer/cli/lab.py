"""`rule-explorer lab`: the lessons in JupyterLab."""

from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.serve import Browser, Port


def lab(
    folder: Annotated[Path, typer.Argument(help="Where your copy is kept.")] = Path("rule-explorer-lessons"),
    port: Port = 8888,
    browser: Browser = True,
) -> None:
    """Open your own copy of the lessons in JupyterLab. Your changes are never overwritten."""
    from explorer.publish.lessons import open_lab

    open_lab(folder, port, browser)
