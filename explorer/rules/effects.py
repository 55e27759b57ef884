"""What a tick box or an option does, as far as the rule plainly says: `Town (2 left)`."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from explorer.core.axis import Axis
from explorer.core.notation import mid_sentence
from explorer.core.table import Tables
from explorer.rules.formulas.source import Source

MOST_EFFECTS = 3


class _Cell(NamedTuple):
    citation: str
    heading: str
    bare: bool


class Effects:
    def __init__(self, rules: Source, tables: Tables) -> None:
        self._tables = tables
        # The cells that an input is a key of, by its name; and those added under an `if`, with its value.
        self._reads: dict[object, list[ast.expr]] = defaultdict(list)
        for node in ast.walk(rules.tree):
            match node:
                case ast.Subscript(_, key):
                    for each in getattr(key, "elts", [key]):
                        self._reads[getattr(each, "id", "")].append(node)
                case ast.If(ast.Name(name), body):
                    self._reads[name, True] += _added(body)
                case ast.If(ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(option)]), body):
                    self._reads[name, option] += _added(body)

    def label(self, words: str, name: str, value: object) -> str:
        """The cells are cited, not copied, so that the label follows an edit."""
        reads = [*self._reads.get(name, ()), *self._reads.get((name, value), ())][: 2 * MOST_EFFECTS]
        cells = list(dict.fromkeys(filter(None, (self._cell(each, name, value) for each in reads))))
        # A number with no sign says nothing without its heading, and nor does one of several.
        cited = [
            f"{each.heading} {each.citation}" if each.heading and (each.bare or cells[1:]) else each.citation
            for each in cells[:MOST_EFFECTS]
        ]
        return f"{words} ({{{', '.join(cited)}}})" if cited else words

    def _cell(self, node: ast.expr, name: str, value: object) -> _Cell | None:
        """The cell that a node reads, if that rests on nothing but the input."""
        match node:
            case ast.Subscript(ast.Name(key), written) if key in self._tables:
                table, parts = self._tables[key], getattr(written, "elts", [written])
            case _:
                return None
        keys = [value if getattr(each, "id", "") == name else getattr(each, "value", None) for each in parts]
        if not all(isinstance(each, str) and not set(each) & set("'\\{}[]") for each in keys):
            return None
        fits = len(keys) == 2 or (len(keys) == 1 and 1 in (len(table.rows), len(table.columns)))
        if not fits or None in map(Axis.find, table.axes_for(len(keys)), keys):
            return None
        row, column = table.locate(tuple(keys) if len(keys) > 1 else keys[0])
        heading = table.rows[row] if keys[-1] is value and len(table.columns) > 1 else table.columns[column]
        bare = table.cells[row][column].replace(".", "").isdecimal()
        heading = "" if set(heading) & set("{}[]") else mid_sentence(heading)
        return _Cell(f"{key}[{', '.join(map(repr, keys))}]", heading, bare)


def _added(body: list[ast.stmt]) -> Iterator[ast.expr]:
    return (each.value for each in body if isinstance(each, ast.AugAssign) and isinstance(each.op, ast.Add))
