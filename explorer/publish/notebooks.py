"""Notebook files: reading and writing them, and those that come with the library."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

import explorer
from explorer.gamefile.disk import replacing
from explorer.model.errors import InputError

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def read_notebook(path: Path) -> NotebookNode:
    """A notebook in today's format, whichever it was saved in."""
    content = path.read_bytes()
    try:
        notebook: NotebookNode = nbformat.reads(content.decode("utf-8"), as_version=4)
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{path.name} is not a notebook that Jupyter can read.") from None
    return notebook


def cell_sources(notebook: NotebookNode, cell_type: str) -> list[str]:
    """The text of each `code` cell, or of each `markdown` cell."""
    return [cell.get("source", "") for cell in notebook.cells if cell.get("cell_type") == cell_type]


def notebook_text(source: str) -> str:
    """A notebook of one cell."""
    cell = new_code_cell(source, id="dashboard")
    notebook = new_notebook(cells=[cell], metadata=_METADATA)
    return f"{nbformat.writes(notebook)}\n"


def without_outputs(path: Path) -> str:
    """A notebook's text. Stored outputs would answer a lesson's question before the learner has tried."""
    notebook = read_notebook(path)
    for cell in notebook.cells:
        if cell.get("cell_type") == "code":
            cell.update(outputs=[], execution_count=None)
    notebook.metadata.pop("widgets", None)
    return f"{nbformat.writes(notebook)}\n"


def shipped(folder: str) -> Path:
    """`dashboards` or `notebooks`: inside the package in a wheel, beside it in a checkout."""
    package = Path(explorer.__file__).parent
    if (package / folder).is_dir():
        return package / folder
    return package.parent / folder


def _copy_missing(source: Path, target: Path) -> list[Path]:
    copies = []
    for notebook in sorted(source.glob("*.ipynb")):
        copy = target / notebook.name
        if not copy.exists():
            with replacing(copy, make_parents=True) as draft:
                draft.write_text(without_outputs(notebook), encoding="utf-8")
        copies.append(copy)
    return copies


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy the lessons and dashboards that are missing, and return the lessons. Nothing is overwritten."""
    lessons = _copy_missing(shipped("notebooks"), folder)
    _copy_missing(shipped("dashboards"), folder / "dashboards")
    return lessons
