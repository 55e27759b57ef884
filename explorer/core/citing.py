"""Labels that quote a table's cells, so that they follow an edit: `Flank ({shifts['Flank attack']})`."""

import re

from explorer.core.notation import mid_sentence, plain
from explorer.core.table import Tables

_CITATION = re.compile(r"\{(\w+)\[([^\[\]{}]+)\]\}")
_KEY = re.compile(r"""'([^']*)'|"([^"]*)"|([+-]?\d{1,9})""")


def cited(text: str, tables: Tables) -> str:
    """A single key on a table of several rows and columns quotes all that its row says."""

    def quoted(found: re.Match[str]) -> str:
        if found[1] not in tables:
            return found[0]
        table, keys = tables[found[1]], tuple(map("".join, _KEY.findall(found[2])))
        if len(keys) == 1 and len(table.rows) > 1:
            cells = table.cells[table.row_axis[keys[0]]]
        else:
            table.axes_for(len(keys))
            row, column = table.locate(keys if len(keys) > 1 else keys[0])
            cells = (table.cells[row][column],)
        effects = (mid_sentence(each) for each in cells if plain(each) not in ("", "-", "none", "ne"))
        return ", ".join(dict.fromkeys(effects)) or "no effect"

    return _CITATION.sub(quoted, text) if "{" in text else text
