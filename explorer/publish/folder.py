"""A folder that stands alone: one game's dashboard, and all that plain `voila` needs to serve it."""

import ast
import json
import mimetypes
import posixpath
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import packages_distributions, requires
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup
from IPython.core.inputtransformer2 import TransformerManager
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

import explorer
from explorer.gamefile.disk import full_path, replacing
from explorer.gamefile.files import game_text
from explorer.gamefile.game import Game
from explorer.model.errors import InputError
from explorer.publish import own_code
from explorer.publish.notebooks import (
    OWN_STYLES_ONLY,
    VOILA_SETTINGS,
    Settings,
    cell_sources,
    notebook_text,
    own_notebook_settings,
    read_notebook,
    unrun,
)
from explorer.publish.own_code import is_notebook, is_own_code

_MAGIC_CALLS = ("run_cell_magic", "run_line_magic")


@dataclass(frozen=True)
class Needs:
    files: list[str]  # Each by its path within the folder. The pictures are among them.
    packages: list[str]


def _nodes(code: str | bytes) -> Iterator[ast.AST]:
    """All of the syntax tree, with the code that a magic such as `%%time` is given as text."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError):
        return  # What cannot run needs nothing.
    for node in ast.walk(tree):
        yield node
        match node:
            case ast.Call(ast.Attribute(attr=called), [*_, ast.Constant(str(inner))]) if (
                called in _MAGIC_CALLS
            ):
                yield from _nodes(inner)


def _syntax(path: Path) -> list[ast.AST]:
    if not is_notebook(path):
        return list(_nodes(path.read_bytes()))
    as_python = TransformerManager().transform_cell
    cells = cell_sources(read_notebook(path), "code")
    return [node for cell in cells for node in _nodes(as_python(cell))]


def _imported(syntax: Iterable[ast.AST]) -> set[str]:
    """The top-level name of each module."""
    modules: list[str] = []
    for node in syntax:
        match node:
            case ast.Import(names):
                modules += [alias.name for alias in names]
            case ast.ImportFrom(module=str(module), level=0):
                modules.append(module)
    return {module.partition(".")[0] for module in modules} - {"explorer"}


def _text_of(node: ast.AST) -> str:
    """A piece of text in quotes, or a path joined from some, as in `Path("tables") / "fire.csv"`."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Call(ast.Name("Path") | ast.Attribute(attr="Path" | "join"), parts):
            return posixpath.join("", *map(_text_of, parts))
        case ast.BinOp(left, ast.Div(), right):
            return posixpath.join(_text_of(left), _text_of(right))
    return ""


def _files_among(folder: Path, names: Iterable[str]) -> list[str]:
    """The names that lead to a file in or under the folder, each as a plain path within it."""
    files = []
    for name in names:
        with suppress(OSError, ValueError):  # Most text in quotes is no name of a file at all.
            path = Path(posixpath.normpath((folder / name).as_posix()))
            if path.is_file() and full_path(path).is_relative_to(folder):
                files.append(path.relative_to(folder).as_posix())
    return list(dict.fromkeys(files))


class _PictureRenderer(IPythonRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        # An attachment is inside the notebook already, and nbconvert would look for it.
        return "" if url.startswith("attachment:") else super().image(text, url, title)


def pictures(notebook: Path) -> list[str]:
    """The pictures in a notebook's folder that its Markdown shows, or that text in its code does."""
    texts = cell_sources(read_notebook(notebook), "markdown")
    quoted = map(_text_of, _syntax(notebook))
    texts += [text for text in quoted if "<img" in text.lower() or "![" in text]
    markdown = MarkdownWithMath(renderer=_PictureRenderer(escape=False))
    names = []
    for text in texts:
        page = BeautifulSoup(f"<div>{markdown.render(text)}</div>", "html.parser")
        for image in page.select("img[src]"):
            with suppress(ValueError):
                address = urlsplit(str(image["src"]))
                if not address.scheme and not address.netloc:
                    names.append(unquote(address.path))
    return [name for name in _files_among(notebook.parent, names) if picture_type(name)]


def picture_type(name: str) -> str:
    """Such as `image/png`. Empty for any other kind of file."""
    mimetypes.add_type("image/webp", ".webp")  # Python 3.11 does not know it.
    kind, _ = mimetypes.guess_type(name)
    return kind if kind and kind.startswith("image/") else ""


def needs(path: Path) -> Needs:
    """The files that some code imports, names in quotes or shows; and the packages that it imports."""
    folder = path.parent
    files = [path.name]
    if is_notebook(path):
        files += pictures(path)
    modules: set[str] = set()
    for name in files:  # It grows, as one file leads to another.
        if not is_own_code(name):
            continue
        syntax = _syntax(folder / name)
        named = [text for text in map(_text_of, syntax) if "." in text]
        for module in sorted(_imported(syntax)):
            modules.add(module)
            named.append(f"{module}.py")
            named += map(str, sorted(folder.glob(f"{module}/**/*.py")))
        files += [found for found in _files_among(folder, named) if found not in files]
    installed = packages_distributions()
    packages = {package for module in modules for package in installed.get(module, ())}
    return Needs(files[1:], sorted(packages))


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
