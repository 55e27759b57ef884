"""Writes a grid of text the way that each kind of file holds it."""

import csv
from html import escape
from io import BytesIO, StringIO

from openpyxl import Workbook


def delimited(grid, separator=","):
    text = StringIO()
    csv.writer(text, delimiter=separator).writerows(grid)
    return text.getvalue().encode()


def markdown(grid):
    lines = [" | ".join(cell.replace("|", r"\|").replace("<", r"\<") for cell in row) for row in grid]
    lines.insert(1, " | ".join([":---:"] * len(grid[0])))
    return "".join(f"| {line} |\n" for line in lines).encode()


def html(grid):
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in grid)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>".encode()


def aligned(grid):
    widths = [max(map(len, column)) + 2 for column in zip(*grid, strict=True)]
    return "".join("".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in grid).encode()


def xlsx(grid, prepare=None):
    book, content = Workbook(), BytesIO()
    for row in grid:
        book.active.append(row)
    for row in book.active.iter_rows():
        for cell in row:
            if isinstance(cell.value, str):
                cell.data_type = "s"
    if prepare:
        prepare(book.active)
    book.save(content)
    return content.getvalue()


WRITERS = {
    "csv": delimited,
    "tsv": lambda grid: delimited(grid, "\t"),
    "semicolons": lambda grid: delimited(grid, ";"),
    "markdown": markdown,
    "html": html,
    "aligned": aligned,
    "xlsx": xlsx,
}
