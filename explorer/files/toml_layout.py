"""Lays a game file out so that a person can read it."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit


def laid_out(data: Mapping[str, Any]) -> str:
    """TOML with each table's columns lined up, and each result's meaning on one line."""
    tables = []
    for chart in data.get("tables", ()):
        widths = [max(map(len, column)) for column in zip(*chart["headings"], *chart["rows"], strict=True)]
        results = {code: tomlkit.inline_table() for code in chart["results"]}
        for code, line in results.items():
            line.update(chart["results"][code])
        grids = {part: _grid(chart[part], widths) for part in ("headings", "rows")}
        tables.append({**chart, **grids, "results": results})
    return tomlkit.dumps({**data, "tables": tables} if tables else data)


def _grid(rows: Sequence[Sequence[str]], widths: Sequence[int]) -> tomlkit.items.Array:
    lines = [
        "".join(
            f"{tomlkit.string(cell).as_string()},".ljust(min(width, 20) + 4)
            for cell, width in zip(row, widths, strict=True)
        ).rstrip(", ")
        for row in rows
    ]
    return tomlkit.array("[\n" + "".join(f"  [{line}],\n" for line in lines) + "]")
