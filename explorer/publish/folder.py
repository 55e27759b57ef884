"""Voila's settings, and a folder that holds them with a dashboard, for plain `voila` to serve."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import requires
from pathlib import Path

import explorer
from explorer.gamefile.disk import full_path, replacing
from explorer.gamefile.files import game_text
from explorer.gamefile.game import Game
from explorer.model.errors import InputError
from explorer.publish import own_code
from explorer.publish.needs import needs, pictures
from explorer.publish.notebooks import notebook_text, without_outputs

NOTEBOOK = "dashboard.ipynb"
_LEFT_OUT = {"__pycache__", "dashboards", "notebooks"}
_README = """# A Rule Explorer dashboard

In this folder, with Python 3.11 or later:

    pip install -r requirements.txt
    voila

`dashboard.ipynb` is what Voila runs. `explorer/` is the Rule Explorer library that drew it.
"""


# Voila's page and some of plotly's scripts name stylesheets on other hosts, which this forbids.
OWN_STYLES_ONLY = "style-src 'self' 'unsafe-inline' blob: data:"


Settings = dict[str, dict[str, object]]

VOILA_SETTINGS: Settings = {
    "VoilaConfiguration": {
        # Half of a page's weight, and needed only to show a bare plotly figure.
        "extension_denylist": ["jupyterlab-plotly"],
        "file_allowlist": [],
        # An unknown ?template= would start a kernel and never answer.
        "allow_template_override": "NO",
    },
    # Catches a tab that closed without saying goodbye, yet leaves a slow page time to connect.
    # An open tab stays connected, and survives.
    "MappingKernelManager": {"cull_idle_timeout": 180, "cull_interval": 10},
    # Otherwise a visitor with the token could write a password into the host's Jupyter settings.
    "PasswordIdentityProvider": {"allow_password_change": False},
}


def own_notebook_settings(pictures: Iterable[str] = ()) -> Settings:
    """A user's notebook may well show a bare plotly figure, and pictures from its folder."""
    allowed_files = [re.escape(name) for name in pictures]
    voila = VOILA_SETTINGS["VoilaConfiguration"] | {"extension_denylist": [], "file_allowlist": allowed_files}
    return VOILA_SETTINGS | {"VoilaConfiguration": voila}


def _requirements(packages: Iterable[str]) -> str:
    """Ours, and then those of the user's code that are not among them."""
    lines = requires("rule-explorer") or []
    ours = {line.partition(">")[0] for line in lines}
    lines += [package for package in packages if package not in ours]
    return "\n".join(lines)


def _write_settings(folder: Path, settings: Settings, packages: Iterable[str] = ()) -> None:
    headers = {"Content-Security-Policy": f"frame-ancestors 'self'; {OWN_STYLES_ONLY}"}
    application = {"notebook_path": NOTEBOOK, "tornado_settings": {"headers": headers}}
    texts = {
        "requirements.txt": _requirements(packages),
        "runtime.txt": "python-3.11",
        "voila.json": json.dumps({"Voila": application, **settings}, indent=2),
        "README.md": _README.rstrip(),
    }
    for name, text in texts.items():
        (folder / name).write_text(text + "\n", encoding="utf-8")


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _copy_library(folder: Path) -> None:
    """The library travels with the dashboard, so the figures stay those that its author saw."""
    package = Path(explorer.__file__).parent
    # Not copytree, which carries on past a full disk and keeps an installed package's read-only modes.
    for file in sorted(package.rglob("*")):
        path = file.relative_to(package)
        if file.is_file() and _LEFT_OUT.isdisjoint(path.parts):
            _copy_file(file, folder / "explorer" / path)


@contextmanager
def _new_folder(path: Path) -> Iterator[Path]:
    folder = full_path(path)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{path} is already in use. Name a new or empty folder: nothing is overwritten.")
    with replacing(path, make_parents=True) as draft:
        draft.mkdir()
        yield draft
        _copy_library(draft)


def publish_folder(game: Game, path: Path) -> None:
    """Publish a game that a game file can hold."""
    with _new_folder(path) as folder:
        (folder / "game.toml").write_text(game_text(game), encoding="utf-8")
        notebook = notebook_text('import explorer\n\nexplorer.explore("game.toml")')
        (folder / NOTEBOOK).write_text(notebook, encoding="utf-8")
        _write_settings(folder, VOILA_SETTINGS)


def publish_own_code(name: str, path: Path) -> list[str]:
    """Publish a Python file or a notebook. Returns the files from beside it that went too."""
    source = own_code.existing_file(name)
    needed = needs(source)
    copied = list(needed.files)
    if own_code.is_notebook(source):
        notebook = without_outputs(source)
        settings = own_notebook_settings(pictures(source))
    else:
        own_code.game_in(name)  # A fault is reported here, not on the page.
        notebook = own_code.notebook_for(source.name)
        settings = VOILA_SETTINGS
        copied.append(source.name)
    with _new_folder(path) as folder:
        for file in copied:
            _copy_file(source.parent / file, folder / file)
        (folder / NOTEBOOK).write_text(notebook, encoding="utf-8")
        _write_settings(folder, settings, needed.packages)
    return needed.files
