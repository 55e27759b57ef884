"""What a user's Python file or notebook needs beside it: files, pictures and packages."""

import ast
import mimetypes
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup
from IPython.core.inputtransformer2 import TransformerManager
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from explorer.gamefile.disk import full_path
from explorer.publish.notebooks import cell_sources, read_notebook
from explorer.publish.own_code import is_notebook, is_own_code

_MAGIC_CALLS = ("run_cell_magic", "run_line_magic")


@dataclass(frozen=True)
class Needs:
    """What must go with some code for it to run elsewhere."""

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
    nodes: list[ast.AST] = []
    for cell in cell_sources(read_notebook(path), "code"):
        nodes += _nodes(as_python(cell))
    return nodes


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
        if url.startswith("attachment:"):
            return ""
        return super().image(text, url, title)


def _local_images(markdown: str) -> list[str]:
    """The path of each picture in some Markdown that is not on another host."""
    parser = MarkdownWithMath(renderer=_PictureRenderer(escape=False))
    page = BeautifulSoup(f"<div>{parser.render(markdown)}</div>", "html.parser")
    paths = []
    for image in page.select("img[src]"):
        with suppress(ValueError):
            address = urlsplit(str(image["src"]))
            if not address.scheme and not address.netloc:
                paths.append(unquote(address.path))
    return paths


def pictures(notebook: Path) -> list[str]:
    """The pictures in a notebook's folder that its Markdown shows, or that text in its code does."""
    texts = cell_sources(read_notebook(notebook), "markdown")
    for node in _syntax(notebook):
        quoted = _text_of(node)
        if "<img" in quoted.lower() or "![" in quoted:
            texts.append(quoted)
    names = []
    for text in texts:
        names += _local_images(text)
    files = _files_among(notebook.parent, names)
    return [name for name in files if picture_type(name)]


def picture_type(name: str) -> str:
    """Such as `image/png`. Empty for any other kind of file."""
    mimetypes.add_type("image/webp", ".webp")  # Python 3.11 does not know it.
    kind, _ = mimetypes.guess_type(name)
    if kind and kind.startswith("image/"):
        return kind
    return ""


def _named_files(folder: Path, syntax: list[ast.AST]) -> list[str]:
    """The files in a folder that some code imports, or names in quotes."""
    names = [text for text in map(_text_of, syntax) if "." in text]
    for module in sorted(_imported(syntax)):
        names.append(f"{module}.py")
        package_files = sorted(folder.glob(f"{module}/**/*.py"))
        names += map(str, package_files)
    return _files_among(folder, names)


def needs(path: Path) -> Needs:
    """The files that some code imports, names in quotes or shows; and the packages that it imports."""
    folder = path.parent
    files = [path.name]
    if is_notebook(path):
        files += pictures(path)
    modules: set[str] = set()
    for name in files:  # It grows, as one file leads to another.
        if is_own_code(name):
            syntax = _syntax(folder / name)
            modules |= _imported(syntax)
            files += [file for file in _named_files(folder, syntax) if file not in files]

    installed = packages_distributions()
    packages: set[str] = set()
    for module in modules:
        packages.update(installed.get(module, ()))
    return Needs(files[1:], sorted(packages))
