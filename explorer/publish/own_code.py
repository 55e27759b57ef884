"""The user's own Python file or notebook. Only the command line names one: no link or upload reaches here."""

import runpy
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import extract_tb
from typing import Any

from explorer.gamefile.disk import full_path
from explorer.gamefile.game import Game
from explorer.model.errors import InputError
from explorer.model.notation import in_words
from explorer.model.procedure import Procedure


def is_own_code(name: str) -> bool:
    return Path(name).suffix.lower() in (".py", ".ipynb")


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def found(name: str) -> Path:
    if not (path := full_path(name)).is_file():
        raise InputError(f"Cannot open {name}: there is no such file.")
    return path


def notebook_for(script: str) -> str:
    """A notebook that shows the rules in a Python file."""
    from explorer.publish.notebooks import notebook_text

    imports = "import explorer\nfrom explorer.publish.own_code import game_in"
    return notebook_text(f"{imports}\n\nexplorer.explore(game_in({script!r}))")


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

    from explorer.publish.notebooks import cell_sources, read_notebook

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    for number, code in enumerate(cell_sources(read_notebook(path), "code"), 1):
        with redirect_stdout(StringIO()):
            done = shell.run_cell(code)  # type: ignore[no-untyped-call]
        if fault := done.error_before_exec or done.error_in_exec:
            raise InputError(f"{path.name}, code cell {number}: {type(fault).__name__}: {fault}")
    return dict(shell.user_ns)


def _game_among(names: Mapping[str, Any], path: Path) -> Game:
    from explorer.app.widget import Explorer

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
    from explorer.publish.notebooks import read_notebook

    path = found(name)
    if is_notebook(path):
        read_notebook(path)
        yield path
        return
    game_in(name)
    with TemporaryDirectory() as folder:
        notebook = Path(folder, f"{path.stem}.ipynb")
        notebook.write_text(notebook_for(str(path)), encoding="utf-8")
        yield notebook
