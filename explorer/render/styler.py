"""A lit table as a pandas `Styler`."""

import html
from collections import Counter
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from pandas.io.formats import style

from explorer.model.errors import InputError, unknown
from explorer.model.measures import percent
from explorer.model.result import Result
from explorer.model.table import Cell, Table
from explorer.render.summary import chief_tables
from explorer.render.tables import Lighting, lit_by

_GLOW = (235, 150, 0)
_BOLD = "font-weight: bold"
_CENTRED = {"selector": "th, td", "props": "text-align: center; white-space: nowrap"}


def _see_through(strength: float) -> str:
    """Half transparent at most, so that the text of either theme reads on it."""
    red, green, blue = _GLOW
    return f"background-color: rgba({red}, {green}, {blue}, {strength:.2f}); {_BOLD}"


def _on_paper(strength: float) -> str:
    red, green, blue = (round(255 - strength * (255 - part)) for part in _GLOW)
    return f"background-color: #{red:02x}{green:02x}{blue:02x}; {_BOLD}"


@dataclass(frozen=True)
class _Language:
    """How text is escaped, and how a cell is lit with a strength from 0 to 1."""

    escape: Callable[[str], str]
    glow: Callable[[float], str]


_HTML = _Language(html.escape, _see_through)
# pandas calls a Styler's formatters only as it writes, and does not tell them in what language.
_WRITING: ContextVar[_Language] = ContextVar("writing", default=_HTML)


class Styler(style.Styler):
    """A Styler whose text and lit cells are also right in LaTeX."""

    def to_latex(self, buf: Any = None, *, convert_css: bool = False, **options: Any) -> Any:
        """As pandas' own. Lit cells are bold; `convert_css=True` shades them too, which needs `xcolor`."""
        copy: Any = deepcopy(self)
        copy.table_styles = [
            rule for rule in copy.table_styles or () if rule["selector"] != _CENTRED["selector"]
        ]
        # pandas has no formatter for these two, so they are held as HTML.
        copy.columns = copy.columns.rename(as_latex(html.unescape(copy.columns.name or "")))
        copy.data = copy.data.set_axis(copy.columns, axis="columns")
        if isinstance(copy.caption, str):
            copy.caption = as_latex(html.unescape(copy.caption))
        glow = _on_paper if convert_css else lambda _: _BOLD
        before = _WRITING.set(_Language(as_latex, glow))
        try:
            return style.Styler.to_latex(copy, buf, convert_css=True, **options)
        finally:
            _WRITING.reset(before)


def _written(text: object, after: str = "") -> str:
    return _WRITING.get().escape(f"{text}{after}")


def _distinct(labels: Sequence[str]) -> pd.Index:
    """A Styler needs labels that differ, so a repeated one gains spaces, which do not show."""
    seen: Counter[str] = Counter()
    distinct = []
    for label in labels:
        distinct.append(label + " " * seen[label])
        seen[label] += 1
    return pd.Index(distinct, dtype=object)


def _chosen_table(result: Result, key: str | None) -> Table:
    tables = result.procedure.tables
    if not tables:
        raise InputError(f"{result.procedure.title} uses no table. Try frame() or figures().")
    if key is None:
        return [*chief_tables(result), *tables.values()][0]
    if key not in tables:
        raise unknown("table", key, tables)
    return tables[key]


def _chances(lighting: Lighting) -> dict[Cell, list[str]]:
    """The chance of each lit cell in words; one for each roll, named, where there are several."""
    chances: dict[Cell, list[str]] = {}
    for light in lighting.lights:
        who = ""
        if len(lighting.lights) > 1:
            who = f"{(light.side or light.name).capitalize()} "
        for cell, share in light.cells.items():
            chances.setdefault(cell, []).append(who + percent(share))
    return chances


def _strengths(lighting: Lighting) -> dict[Cell, float]:
    """How strongly each cell glows, from 0 to 1."""
    strengths: dict[Cell, float] = {}
    for light in lighting.lights:
        for cell, share in light.cells.items():
            strength = 0.1 + 0.4 * float(share / lighting.brightest)
            strengths[cell] = max(strengths.get(cell, 0), strength)
    for cell in lighting.used:
        strengths.setdefault(cell, 0.3)
    return strengths


def styler(result: Result, key: str | None) -> Styler:
    """The table with this key, lit; with no key, the first that is rolled on."""
    table = _chosen_table(result, key)
    lighting = lit_by(result, table)
    frame = pd.DataFrame(table.cells, _distinct(table.rows), _distinct(table.columns))
    frame.columns.name = html.escape(table.corner)

    strengths = _strengths(lighting)

    def looks(cells: pd.DataFrame) -> pd.DataFrame:
        styles = pd.DataFrame("", cells.index, cells.columns)
        for (row, column), strength in strengths.items():
            styles.iat[row, column] = _WRITING.get().glow(strength)
        return styles

    styled = Styler(frame)
    styled.format(_written)
    styled.format_index(_written, axis="index")
    styled.format_index(_written, axis="columns")
    for (row, column), said in _chances(lighting).items():
        place = [frame.index[row]], [frame.columns[column]]
        styled.format(partial(_written, after=f" ({', '.join(said)})"), place)
    styled.apply(looks, axis=None)
    styled.set_caption(html.escape(table.title))
    styled.set_table_styles([_CENTRED])  # type: ignore[list-item]
    styled.set_table_attributes('class="tex2jax_ignore mathjax_ignore"')
    return styled


# Signs that tables use, and that pdfLaTeX either stops at or prints as another.
_SIGNS = {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≠": r"$\ne$",
    "∞": r"$\infty$",
    "★": r"$\star$",
    "●": r"$\bullet$",
    "◆": r"$\diamond$",
    "▲": r"$\bigtriangleup$",
    "▼": r"$\bigtriangledown$",
    "⅓": "1/3",
    "⅔": "2/3",
    "»": r"$\gg$",
    "«": r"$\ll$",
    # At the start of a row, these would be read as part of the line break before it.
    "*": "{*}",
    "[": "{[}",
    "]": "{]}",
}


def as_latex(text: str) -> str:
    """Text that LaTeX prints as it is."""
    from nbconvert.filters.latex import escape_latex  # Slow to load, and seldom wanted.

    escaped: str = escape_latex(text)
    return escaped.translate(str.maketrans(_SIGNS))
