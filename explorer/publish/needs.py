"""What a user's Python file or notebook needs from its own folder, and from installed packages."""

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

from explorer.files.replace import full_path
from explorer.publish.notebooks import cell_sources, read_notebook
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
        page = BeautifulSoup(f"<div>{markdown.render(text)}</div>", "lxml")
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
