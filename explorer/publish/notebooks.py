"""Reading and writing notebooks."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from explorer.core.errors import InputError

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def read_notebook(path: Path) -> NotebookNode:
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


def unrun(path: Path) -> str:
    """Without its stored outputs, which would answer a lesson's question before the learner has tried."""
    notebook = read_notebook(path)
    for cell in notebook.cells:
        if cell.get("cell_type") == "code":
            cell.update(outputs=[], execution_count=None)
    notebook.metadata.pop("widgets", None)
    return f"{nbformat.writes(notebook)}\n"
