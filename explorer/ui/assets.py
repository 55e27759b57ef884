"""The scripts and styles that the browser needs."""

import gzip
from importlib.resources import files


def static_text(name: str) -> str:
    return (files("explorer.ui") / name.rpartition(".")[2] / name).read_text(encoding="utf-8")


def _joined(names: tuple[str, ...], suffix: str) -> str:
    return "\n".join(static_text(name + suffix) for name in names)


def stylesheet(*names: str) -> str:
    return _joined(names or ("theme", "layout", "controls", "results", "analyses", "workbench"), ".css")


def script(*host: str) -> str:
    """The shared scripts, then those that connect them to a host. anywidget takes a single module."""
    return _joined(("morph", "charts", "pointing", "view", *host), ".js")


def packed_plotly() -> bytes:
    """The plotly.js that the plotly package ships, so that no page needs the network."""
    source = files("plotly") / "package_data" / "plotly.min.js"
    return gzip.compress(source.read_bytes(), compresslevel=3, mtime=0)
