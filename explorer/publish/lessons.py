"""JupyterLab on the user's own copy of the notebooks."""

import os
import sys
from pathlib import Path

from explorer.files.replace import full_path, replacing
from explorer.publish.notebooks import unrun
from explorer.publish.shipped import shipped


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
