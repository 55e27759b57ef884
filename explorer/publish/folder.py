"""A folder that stands alone: one game's dashboard, and all that plain `voila` needs to serve it."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import requires
from pathlib import Path

import explorer
from explorer.core.errors import InputError
from explorer.core.game import Game
from explorer.files.gamefile import game_text
from explorer.files.replace import full_path, replacing
from explorer.publish import own_code
from explorer.publish.needs import needs, pictures
from explorer.publish.notebooks import notebook_text, unrun
from explorer.publish.settings import OWN_STYLES_ONLY, VOILA_SETTINGS, Settings, own_notebook_settings

NOTEBOOK = "dashboard.ipynb"
_LEFT_OUT = {"__pycache__", "dashboards", "notebooks"}
_README = """# A Rule Explorer dashboard

In this folder, with Python 3.11 or later:

    pip install -r requirements.txt
    voila

`dashboard.ipynb` is what Voila runs. `explorer/` is the Rule Explorer library that drew it.
"""


def _write_settings(folder: Path, settings: Settings, packages: Iterable[str] = ()) -> None:
    policy = {"Content-Security-Policy": f"frame-ancestors 'self'; {OWN_STYLES_ONLY}"}
    voila = {"Voila": {"notebook_path": NOTEBOOK, "tornado_settings": {"headers": policy}}, **settings}
    ours = requires("rule-explorer") or []
    more = [name for name in packages if not any(each.startswith(f"{name}>") for each in ours)]
    for name, text in (
        ("requirements.txt", "\n".join([*ours, *more])),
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
    with _new_folder(path) as folder:
        (folder / "game.toml").write_text(game_text(game), encoding="utf-8")
        notebook = notebook_text('import explorer\n\nexplorer.explore("game.toml")')
        (folder / NOTEBOOK).write_text(notebook, encoding="utf-8")
        _write_settings(folder, VOILA_SETTINGS)


def publish_own_code(name: str, path: Path) -> list[str]:
    """Publish a Python file or a notebook. Returns the files from beside it that went too."""
    source = own_code.found(name)
    needed = needs(source)
    copied = list(needed.files)
    if own_code.is_notebook(source):
        notebook = unrun(source)
        settings = own_notebook_settings(pictures(source))
    else:
        own_code.game_in(name)  # A fault is reported here, not on the page.
        notebook = own_code.notebook_for(source.name)
        settings = VOILA_SETTINGS
        copied.append(source.name)
    with _new_folder(path) as folder:
        for file in copied:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.parent / file, folder / file)
        (folder / NOTEBOOK).write_text(notebook, encoding="utf-8")
        _write_settings(folder, settings, needed.packages)
    return needed.files
