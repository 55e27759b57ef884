"""A lit table as a pandas `Styler`."""

from collections import Counter
from collections.abc import Sequence
from html import escape

import pandas as pd
from pandas.io.formats.style import Styler

from explorer.core.errors import InputError, unknown
from explorer.core.measures import percent
from explorer.core.result import Result
from explorer.core.table import Cell
from explorer.ui.printout import chief_tables
from explorer.ui.tables import lit_by

# Half transparent at most, so that the text of either theme reads on it.
_GLOW = "background-color: rgba(235, 150, 0, {:.2f}); font-weight: bold"


def _distinct(labels: Sequence[str]) -> list[str]:
    """A Styler needs labels that differ, so a repeated one gains spaces, which do not show."""
    seen: Counter[str] = Counter()
    return [label + " " * (seen.update([label]) or seen[label] - 1) for label in labels]


def styler(result: Result, key: str | None) -> Styler:
    tables = result.procedure.tables
    if not tables:
        raise InputError(f"{result.procedure.title} uses no table. Try frame() or figures().")
    if key is not None and key not in tables:
        raise unknown("table", key, tables)
    table = tables[key] if key else [*chief_tables(result), *tables.values()][0]
    lighting = lit_by(result, table)
    rows, columns = _distinct(table.rows), _distinct(table.columns)
    frame = pd.DataFrame(table.cells, pd.Index(rows, dtype=object), pd.Index(columns, dtype=object))
    # pandas escapes neither an axis's name nor a caption.
    frame.columns.name = escape(table.corner)
    styled = frame.style.format(escape="html").format_index(escape="html").format_index(escape="html", axis=1)

    chances: dict[Cell, list[str]] = {cell: [] for cell in lighting.used}
    looks = pd.DataFrame("", frame.index, frame.columns)
    brightest = max((share for light in lighting.lights for share in light.cells.values()), default=1)
    for light in lighting.lights:
        for cell, share in light.cells.items():
            who = f"{(light.side or light.name).capitalize()} " if len(lighting.lights) > 1 else ""
            chances.setdefault(cell, []).append(escape(who + percent(share)))
    for (row, column), said in chances.items():
        most = max((light.cells.get((row, column), 0) for light in lighting.lights), default=0)
        looks.iat[row, column] = _GLOW.format(0.1 + 0.4 * float(most / brightest) if said else 0.3)
        after = f" ({', '.join(said)})" if said else ""
        place = [rows[row]], [columns[column]]
        styled.format(lambda text, after=after: f"{text}{after}", place, escape="html")  # type: ignore[misc]
    centred = [{"selector": "th, td", "props": "text-align: center; white-space: nowrap"}]
    return (
        styled.apply(lambda _: looks, axis=None)
        .set_caption(escape(table.title))
        .set_table_styles(centred)  # type: ignore[arg-type]
        .set_table_attributes('class="tex2jax_ignore mathjax_ignore"')
    )
