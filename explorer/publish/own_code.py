"""The user's own Python file or notebook. Only the command line names one: no link or upload reaches here."""

import runpy
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import extract_tb

from explorer.gamefile.disk import full_path
from explorer.gamefile.game import Game
from explorer.model.errors import InputError
from explorer.model.notation import in_words
from explorer.model.procedure import Procedure


def is_own_code(name: str) -> bool:
    """Whether a name is that of a Python file or a notebook."""
    return Path(name).suffix.lower() in (".py", ".ipynb")


def is_notebook(path: Path) -> bool:
    """Judged by its name alone."""
    return path.suffix.lower() == ".ipynb"


def existing_file(name: str) -> Path:
    """The full path of a file that must be there."""
    path = full_path(name)
    if not path.is_file():
        raise InputError(f"Cannot open {name}: there is no such file.")
    return path


def notebook_for(script: str) -> str:
    """A notebook that shows the rules in a Python file."""
    from explorer.publish.notebooks import notebook_text

    imports = "import explorer\nfrom explorer.publish.own_code import game_in"
    return notebook_text(f"{imports}\n\nexplorer.explore(game_in({script!r}))")


def _run_script(path: Path) -> dict[str, object]:
    """The names that it leaves."""
    try:
        return runpy.run_path(str(path), run_name="own_rules")
    except (Exception, SystemExit) as error:
        place = path.name
        for frame in extract_tb(error.__traceback__):
            if frame.filename == str(path):
                place = f"{path.name}, line {frame.lineno}"
        raise InputError(f"{place}: {type(error).__name__}: {error}") from None


def _run_notebook(path: Path) -> dict[str, object]:
    """The names that it leaves. Its `_` is the last thing that it showed."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    from explorer.publish.notebooks import cell_sources, read_notebook

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    cells = cell_sources(read_notebook(path), "code")
    for number, code in enumerate(cells, 1):
        with redirect_stdout(StringIO()):
            done = shell.run_cell(code)  # type: ignore[no-untyped-call]
        fault = done.error_before_exec or done.error_in_exec
        if fault:
            raise InputError(f"{path.name}, code cell {number}: {type(fault).__name__}: {fault}")
    return dict(shell.user_ns)


def _game_among(names: Mapping[str, object], path: Path) -> Game:
    from explorer.app.widget import Explorer

    named_game = names.get("GAME")
    if isinstance(named_game, Game):
        return named_game

    procedures: dict[str, Procedure] = {}
    games: list[Game] = []
    for value in names.values():
        if isinstance(value, Procedure):
            procedures[value.key] = value.current()
        elif isinstance(value, Explorer):
            games.append(value.game)
        elif isinstance(value, Game):
            games.append(value)

    python_rules = tuple(procedure for procedure in procedures.values() if procedure.volatile)
    if games and not python_rules:
        return games[-1]
    if not procedures:
        raise InputError(
            f"{path.name} has no rule to show. Put @explorer.procedure above a function, "
            "or keep what explorer.formulas gives in a variable."
        )
    return Game("own_code", in_words(path.stem), "", python_rules or tuple(procedures.values()))


def game_in(name: str) -> Game:
    """Run a file in its own folder. Its game is its `GAME`; else its Python rules; else its last game."""
    path = existing_file(name)
    sys.path.append(str(path.parent))
    with chdir(path.parent):
        run = _run_notebook if is_notebook(path) else _run_script
        return _game_among(run(path), path)


@contextmanager
def served(name: str) -> Iterator[Path]:
    """The notebook that shows a file. A fault in a Python file is reported here, and not on the page."""
    from explorer.publish.notebooks import read_notebook

    path = existing_file(name)
    if is_notebook(path):
        read_notebook(path)
        yield path
        return
    game_in(name)
    with TemporaryDirectory() as folder:
        notebook = Path(folder, f"{path.stem}.ipynb")
        notebook.write_text(notebook_for(str(path)), encoding="utf-8")
        yield notebook
