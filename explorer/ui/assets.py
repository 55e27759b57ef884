"""The scripts and styles that the browser needs."""

import gzip
import re
from base64 import b64encode
from functools import cache
from importlib.resources import files

LARGE_SCRIPTS = {
    "plotly": ("plotly", "package_data/plotly.min.js"),
    "codemirror": ("explorer.ui", "vendor/codemirror.min.js"),
}
# The script in plotly 5.24.0 fetches this as it loads, though we draw no maps.
_MAP_STYLESHEET = b"https://unpkg.com/maplibre-gl@^4.3.2/dist/maplibre-gl.css"
_IMPORT = re.compile(r'(?<=from ")\./(\w+)\.js(?=";)')


def static_text(name: str) -> str:
    return (files("explorer.ui") / name.rpartition(".")[2] / name).read_text(encoding="utf-8")


def stylesheet(*names: str) -> str:
    names = names or ("theme", "layout", "controls", "results", "analyses", "workbench", "design")
    return "\n".join(static_text(f"{name}.css") for name in names)


@cache
def script(name: str) -> str:
    """A module with all that it imports, as `data:` addresses.

    Neither a widget nor a page opened from disk has a folder to import from, and this needs no bundler.
    """

    def address(imported: re.Match[str]) -> str:
        return f"data:text/javascript;base64,{b64encode(script(imported[1]).encode()).decode()}"

    return f"{_IMPORT.sub(address, static_text(f'{name}.js'))}//# sourceURL=rule-explorer/{name}.js\n"


def packed_script(name: str) -> bytes:
    """A large script that the browser asks for when it first needs it, so that no page needs the network."""
    package, path = LARGE_SCRIPTS[name]
    source = (files(package) / path).read_bytes()
    return gzip.compress(source.replace(_MAP_STYLESHEET, b"data:text/css,"), compresslevel=3, mtime=0)
