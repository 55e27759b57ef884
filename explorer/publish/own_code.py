"""The user's own Python file or notebook. Only the command line names one: no link or upload reaches here."""

import json
import re
import runpy
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from importlib.metadata import packages_distributions
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import extract_tb
from typing import Any

from explorer.core.errors import InputError
from explorer.core.game import Game
from explorer.core.notation import in_words
from explorer.core.procedure import Procedure
from explorer.files.replace import full_path

_IMPORTED = re.compile(r"(?m)^\s*(?:from\s+(\w+)|import\s+([\w., ]+))")
_QUOTED = re.compile(r"""(?<=["'])[^"'\n\0]{1,200}(?=["'])""")


def is_own_code(name: str) -> bool:
    return Path(name).suffix.lower() in (".py", ".ipynb")


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def found(name: str) -> Path:
    if not (path := full_path(name)).is_file():
        raise InputError(f"Cannot open {name}: there is no such file.")
    return path


def notebook_text(source: str) -> str:
    """A notebook of one cell."""
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    cell = {"cell_type": "code", "id": "dashboard", "source": source, "execution_count": None}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "cells": [{**cell, "metadata": {}, "outputs": []}],
    }
    return json.dumps(notebook, indent=1) + "\n"


def notebook_for(script: str) -> str:
    """A notebook that shows the rules in a Python file."""
    imports = "import explorer\nfrom explorer.publish.own_code import game_in"
    return notebook_text(f"{imports}\n\nexplorer.explore(game_in({script!r}))")


def _code(path: Path) -> list[str]:
    """A file's text, or each code cell of a notebook."""
    if not is_notebook(path):
        return [path.read_text(encoding="utf-8", errors="replace")]
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path.name} is not a notebook that Jupyter can read.") from None


def _run(path: Path) -> dict[str, Any]:
    """The names that it leaves. A notebook's `_` is the last thing that it showed."""
    if not is_notebook(path):
        try:
            return runpy.run_path(str(path), run_name="own_rules")
        except (Exception, SystemExit) as error:
            lines = [each.lineno for each in extract_tb(error.__traceback__) if each.filename == str(path)]
            place = f"{path.name}, line {lines[-1]}" if lines else path.name
            raise InputError(f"{place}: {type(error).__name__}: {error}") from None
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    for number, code in enumerate(_code(path), 1):
        with redirect_stdout(StringIO()):
            done = shell.run_cell(code)  # type: ignore[no-untyped-call]
        if fault := done.error_before_exec or done.error_in_exec:
            raise InputError(f"{path.name}, code cell {number}: {type(fault).__name__}: {fault}")
    return dict(shell.user_ns)


def _game_among(names: Mapping[str, Any], path: Path) -> Game:
    from explorer.ui.widget import Explorer

    if isinstance(names.get("GAME"), Game):
        return names["GAME"]  # type: ignore[no-any-return]
    procedures = {it.key: it.current() for it in names.values() if isinstance(it, Procedure)}
    written = tuple(each for each in procedures.values() if each.volatile)
    held = (each.game if isinstance(each, Explorer) else each for each in names.values())
    games = [each for each in held if isinstance(each, Game)]
    if games and not written:
        return games[-1]
    if not procedures:
        raise InputError(
            f"{path.name} has no rule to show. Put @explorer.procedure above a function, "
            "or keep what explorer.formulas gives in a variable."
        )
    return Game("own_code", in_words(path.stem), "", written or tuple(procedures.values()))


def game_in(name: str) -> Game:
    """Run a file in its own folder. Its game is its `GAME`; else its Python rules; else its last game."""
    path = found(name)
    sys.path.append(str(path.parent))
    with chdir(path.parent):
        return _game_among(_run(path), path)


@contextmanager
def served(name: str) -> Iterator[Path]:
    """The notebook that shows a file. A fault in a Python file is reported here, and not on the page."""
    path = found(name)
    if is_notebook(path):
        _code(path)
        yield path
        return
    game_in(name)
    with TemporaryDirectory() as folder:
        notebook = Path(folder, f"{path.stem}.ipynb")
        notebook.write_text(notebook_for(str(path)), encoding="utf-8")
        yield notebook


def needs(path: Path) -> tuple[list[Path], list[str]]:
    """The files in its folder that some code imports or names in quotes; and the packages that it imports."""
    folder, files, modules = path.parent, [path], set[str]()
    for file in files:
        text = "\n".join(_code(file)) if is_own_code(file.name) else ""
        listed = (name for pair in _IMPORTED.findall(text) for name in "".join(pair).split(","))
        imported = {word for name in listed for word in re.findall(r"\w+", name)[:1]} - {"explorer"}
        modules |= imported
        named = [folder / each for each in _QUOTED.findall(text) if "." in each]
        for module in sorted(imported):
            named += [folder / f"{module}.py", *sorted(folder.glob(f"{module}/**/*.py"))]
        inside = (each for each in map(full_path, named) if each.is_relative_to(folder) and each.is_file())
        files += [each for each in dict.fromkeys(inside) if each not in files]
    installed = packages_distributions()
    return files[1:], sorted({package for module in modules for package in installed.get(module, ())})
