"""Reading and writing notebooks."""

import logging
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from nbconvert.filters.ansi import strip_ansi
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

import explorer
from explorer.gamefile.disk import full_path, replacing
from explorer.model.errors import InputError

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


def shipped(folder: str) -> Path:
    """`dashboards` or `notebooks`: inside the package in a wheel, beside it in a checkout."""
    package = Path(explorer.__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


WHERE_TO_LOOK = "The error is printed in the terminal where rule-explorer is running."


def tidy_cell_error(record: logging.LogRecord) -> bool:
    """A log filter. Voila logs a failed cell as raw data, under the server's own traceback."""
    error = record.exc_info[1] if record.exc_info else None
    cell_traceback = getattr(error, "traceback", None)
    if isinstance(cell_traceback, str):
        record.msg = "The notebook stopped. %s"
        record.args = (strip_ansi(cell_traceback),)
        record.exc_info = None
    return True


class ReportingConnection(ZMQChannelsWebsocketConnection):
    """Logs the errors that come once the page is open, as from a button's or a slider's callback."""

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        _, (_, header, _, _, content, *_) = self.session.feed_identities(outgoing_msg)
        if self.session.unpack(header)["msg_type"] == "error":
            traceback = "\n".join(self.session.unpack(content)["traceback"])
            self.log.error("A callback in the notebook failed.\n%s", strip_ansi(traceback))
        super().handle_outgoing_message(stream, outgoing_msg)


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

# Voila's page and some of plotly's scripts name stylesheets on other hosts, which this forbids.
OWN_STYLES_ONLY = "style-src 'self' 'unsafe-inline' blob: data:"


def own_notebook_settings(pictures: Iterable[str] = ()) -> Settings:
    """A user's notebook may well show a bare plotly figure, and pictures from its folder."""
    changes = {"extension_denylist": [], "file_allowlist": [re.escape(name) for name in pictures]}
    return VOILA_SETTINGS | {"VoilaConfiguration": VOILA_SETTINGS["VoilaConfiguration"] | changes}


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy the lessons and dashboards that are missing, and return the lessons. Nothing is overwritten."""
    for source, target in ((shipped("notebooks"), folder), (shipped("dashboards"), folder / "dashboards")):
        for notebook in source.glob("*.ipynb"):
            if not (target / notebook.name).exists():
                with replacing(target / notebook.name, make_parents=True) as draft:
                    draft.write_text(unrun(notebook), encoding="utf-8")
    return [folder / notebook.name for notebook in sorted(shipped("notebooks").glob("*.ipynb"))]


def open_lab(folder: Path, port: int, open_browser: bool) -> None:
    from jupyterlab.labapp import LabApp

    folder = full_path(folder)
    first = copy_notebooks(folder)[0]
    # So that a terminal opened in JupyterLab starts among the lessons, and finds this command.
    os.chdir(folder)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    LabApp.launch_instance(  # type: ignore[no-untyped-call]
        [
            f"--ServerApp.root_dir={Path.cwd()}",
            f"--ServerApp.port={port}",
            f"--ServerApp.open_browser={open_browser}",
            # A sandboxed browser cannot read the file.
            "--ServerApp.use_redirect_file=False",
            f"--LabApp.default_url=/lab/tree/{first.name}",
            # Containers often have no other user.
            "--allow-root",
        ]
    )
