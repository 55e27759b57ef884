"""The app's scripts and style sheets, ready to send to a browser."""

import gzip
import re
from base64 import b64encode
from functools import cache
from importlib.resources import files

from explorer.render import css

LARGE_SCRIPTS = {
    "plotly": ("plotly", "package_data/plotly.min.js"),
    "codemirror": ("explorer.app", "vendor/codemirror.min.js"),
}
_DASHBOARD_SHEETS = ("theme", "layout", "controls", "results", "analyses", "workbench", "design")
_SHARED_SHEETS = ("theme", "results")
# The script in plotly 5.24.0 fetches this as it loads, though we draw no maps.
_MAP_STYLESHEET = b"https://unpkg.com/maplibre-gl@^4.3.2/dist/maplibre-gl.css"
_IMPORT = re.compile(r'(?<=from ")\./(\w+)\.js(?=";)')


def static_text(name: str) -> str:
    """The text of a file in `js/` or `css/`, such as `widget.js`."""
    folder = name.rpartition(".")[2]
    return (files("explorer.app") / folder / name).read_text(encoding="utf-8")


def stylesheet(*names: str) -> str:
    """The named style sheets in order; with no names, those of the dashboard."""
    sheets = []
    for name in names or _DASHBOARD_SHEETS:
        if name in _SHARED_SHEETS:
            sheets.append(css.stylesheet(name))
        else:
            sheets.append(static_text(f"{name}.css"))
    return "\n".join(sheets)


@cache
def script(name: str) -> str:
    """A module with all that it imports, as `data:` addresses.

    Neither a widget nor a page opened from disk has a folder to import from, and this needs no bundler.
    """
    source = _IMPORT.sub(_data_address, static_text(f"{name}.js"))
    return f"{source}//# sourceURL=rule-explorer/{name}.js\n"


def _data_address(imported: re.Match[str]) -> str:
    encoded = b64encode(script(imported[1]).encode())
    return f"data:text/javascript;base64,{encoded.decode()}"


def packed_script(name: str) -> bytes:
    """A large script that the browser asks for when it first needs it, so that no page needs the network."""
    package, path = LARGE_SCRIPTS[name]
    source = (files(package) / path).read_bytes()
    offline = source.replace(_MAP_STYLESHEET, b"data:text/css,")
    return gzip.compress(offline, compresslevel=3, mtime=0)
