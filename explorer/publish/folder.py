"""A folder that stands alone: one game's dashboard, and all that plain `voila` needs to serve it."""

import json
import shutil
from importlib.metadata import requires
from pathlib import Path

import explorer
from explorer.core.errors import InputError
from explorer.core.game import Game
from explorer.files.gamefile import game_text
from explorer.files.replace import full_path, replacing
from explorer.publish.settings import VOILA_SETTINGS

NOTEBOOK = "dashboard.ipynb"
_LEFT_OUT = {"__pycache__", "dashboards", "notebooks"}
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


def _write_settings(folder: Path) -> None:
    # Plain Voila finds only installed templates, so the browser is told not to fetch its CDN stylesheets.
    policy = {"Content-Security-Policy": "frame-ancestors 'self'; style-src 'self' 'unsafe-inline' blob:"}
    voila = {"Voila": {"notebook_path": NOTEBOOK, "tornado_settings": {"headers": policy}}, **VOILA_SETTINGS}
    for name, text in (
        ("requirements.txt", "\n".join(requires("rule-explorer") or ())),
        ("runtime.txt", "python-3.11"),
        ("voila.json", json.dumps(voila, indent=2)),
        ("README.md", _README.rstrip()),
    ):
        (folder / name).write_text(text + "\n", encoding="utf-8")


def _copy_library(folder: Path) -> None:
    """The library travels with the dashboard, so the figures stay those that its author saw."""
    package = Path(explorer.__file__).parent
    # Not copytree, which carries on past a full disk and keeps an installed package's read-only modes.
    for file in [each.relative_to(package) for each in package.rglob("*") if each.is_file()]:
        if _LEFT_OUT.isdisjoint(file.parts):
            (folder / "explorer" / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(package / file, folder / "explorer" / file)


def publish_folder(game: Game, path: Path) -> None:
    folder = full_path(path)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{path} is already in use. Name a new or empty folder: nothing is overwritten.")
    with replacing(path, make_parents=True) as draft:
        draft.mkdir()
        _write_dashboard(game, draft)
        _write_settings(draft)
        _copy_library(draft)
