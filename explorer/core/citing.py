"""Labels that quote cells, so that they follow an edit: `Flank attack ({shifts['Flank attack']})`."""

import re

from explorer.core.notation import mid_sentence, plain
from explorer.core.table import Tables

_CITATION = re.compile(r"\{(\w+)\[([^\[\]{}]+)\]\}")
_KEY = re.compile(r"""'([^']*)'|"([^"]*)"|([+-]?\d{1,9})""")


def cited(text: str, tables: Tables) -> str:
    def cell(found: re.Match[str]) -> str:
        if found[1] not in tables:
            return found[0]
        table, keys = tables[found[1]], tuple(map("".join, _KEY.findall(found[2])))
        table.axes_for(len(keys))
        row, column = table.locate(keys if len(keys) > 1 else keys[0])
        words = table.cells[row][column]
        return "no effect" if plain(words) in ("", "-", "none", "ne") else mid_sentence(words)

    return _CITATION.sub(cell, text) if "{" in text else text
