"""The style sheets that results need wherever they are shown: in the app, in a notebook or on paper."""

from importlib.resources import files


def stylesheet(*names: str) -> str:
    """The text of the named sheets in this folder, in order."""
    folder = files(__name__)
    return "\n".join((folder / f"{name}.css").read_text(encoding="utf-8") for name in names)
