"""Labels that quote a table's cells, so that they follow an edit: `Flank ({shifts['Flank attack']})`."""

import re

from explorer.core.notation import mid_sentence, plain
from explorer.core.table import Table, Tables

_BRACES = re.compile(r"\{([^{}]+)\}")
_CITATION = re.compile(r"([^\[\]]* )?(\w+)\[([^\[\]]+)\]")
_KEY = re.compile(r"""'([^']*)'|"([^"]*)"|([+-]?\d{1,9})""")


def _cells(table: Table[object], written: str) -> tuple[str, ...]:
    """A single key on a table of several rows and columns quotes all that its row says."""
    keys = tuple(map("".join, _KEY.findall(written)))
    if len(keys) == 1 and len(table.rows) > 1:
        return table.cells[table.row_axis[keys[0]]]
    table.axes_for(len(keys))
    row, column = table.locate(keys if len(keys) > 1 else keys[0])
    return (table.cells[row][column],)


def cited(text: str, tables: Tables) -> str:
    """Braces may hold several cells, each after its words. Those with no effect are left out."""

    def quoted(braces: re.Match[str]) -> str:
        effects = []
        for found in map(_CITATION.fullmatch, re.split(r"(?<=\]), ", braces[1])):
            if not found or found[2] not in tables:
                return braces[0]
            cells = (
                it for it in _cells(tables[found[2]], found[3]) if plain(it) not in ("", "-", "none", "ne")
            )
            effects += [f"{found[1] or ''}{mid_sentence(each)}" for each in cells]
        return ", ".join(dict.fromkeys(effects)) or "no effect"

    return _BRACES.sub(quoted, text) if "{" in text else text
