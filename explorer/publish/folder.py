"""A folder that stands alone: one game's dashboard, and all that plain `voila` needs to serve it."""

import json
import shutil
from importlib.metadata import requires
from pathlib import Path

import explorer
from explorer.core.errors import InputError
from explorer.core.game import Game
from explorer.files.gamefile import game_text
from explorer.publish.settings import VOILA_SETTINGS

NOTEBOOK = "dashboard.ipynb"
_README = """# A Rule Explorer dashboard

In this folder, with Python 3.11 or later:

    pip install -r requirements.txt
    voila

`game.toml` is the game. `explorer/` is the Rule Explorer library that drew it.
"""


def _write_dashboard(game: Game, folder: Path) -> None:
    """The game's file, and a notebook that opens it."""
    (folder / "game.toml").write_text(game_text(game), encoding="utf-8")
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    source = 'import explorer\n\nexplorer.explore("game.toml")'
    cell = {"cell_type": "code", "id": "dashboard", "source": source, "execution_count": None}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "cells": [{**cell, "metadata": {}, "outputs": []}],
    }
    (folder / NOTEBOOK).write_text(json.dumps(notebook, indent=1) + "\n", encoding="utf-8")


def publish_folder(game: Game, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is already in use. Name a new or empty folder: nothing is overwritten.")
    folder.mkdir(parents=True, exist_ok=True)
    _write_dashboard(game, folder)
    # The library travels with the dashboard, so the figures stay those that its author saw.
    left_out = shutil.ignore_patterns("__pycache__", "dashboards", "notebooks")
    shutil.copytree(Path(explorer.__file__).parent, folder / "explorer", ignore=left_out)
    settings = {"Voila": {"notebook_path": NOTEBOOK}, **VOILA_SETTINGS}
    for name, text in (
        ("requirements.txt", "\n".join(requires("rule-explorer") or ()) + "\n"),
        ("runtime.txt", "python-3.11\n"),
        ("voila.json", json.dumps(settings, indent=2) + "\n"),
        ("README.md", _README),
    ):
        (folder / name).write_text(text, encoding="utf-8")
