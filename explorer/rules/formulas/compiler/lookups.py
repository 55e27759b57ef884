"""A table's cells and columns."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, get_args

from explorer.core.axis import Axis
from explorer.core.errors import NoMeaningError
from explorer.core.odds import Rounding
from explorer.core.table import Table
from explorer.rules.formulas import kinds, operations
from explorer.rules.formulas.compiler.builder import NONE, Builder, listed
from explorer.rules.formulas.kinds import COLUMN, NOTHING, NUMBER, WHOLE, Kind
from explorer.rules.formulas.program import Value

Given = ast.expr | None


def tables_of(made: Builder, node: ast.AST, value: Value) -> list[Table[Any]]:
    if kinds.sorts(value.kind) - {"table"}:
        raise made.wrong(node, value, "a table")
    return [made.components.tables[key] for key in kinds.named(value.kind, "table")]


def indices(made: Builder, node: ast.AST, axis: Axis, key: Value) -> Sequence[int]:
    """The rows or columns that a key may find. One that is written out must be there."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str | int):
        with made.pointing_at(node):
            return [axis[node.value]]
    made.spend(node, len(key.kind) // 5)
    if key.kind >= NUMBER and axis.dash is not None and axis.zero is not None:
        raise made.at(node).mistake(
            f"{axis.title} has a {axis.noun} for a dash and another for 0, but a dash reads as 0. "
            'Give the table that this comes from cells = "text".'
        )
    found = [index for index in map(axis.find, kinds.named(key.kind, "text")) if index is not None]
    if found and len(found) == len(key.kind):
        return found
    made.doubtful |= not (key.kind <= COLUMN or (key.kind <= NUMBER and bool(axis.bands)))
    return range(len(axis.labels))


def cell_kind(made: Builder, node: ast.AST, table: Table[Any], columns: Sequence[int]) -> Kind:
    each = {made.components.cell_kinds[table.key][at] for at in columns}
    made.spend(node, sum(map(len, each)) // 50)
    return kinds.either(each)


def cell(made: Builder, node: ast.Subscript, table: Value) -> Value:
    keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    tables, given, kind = tables_of(made, node.value, table), list(map(made.single, keys)), NOTHING
    for each in tables:
        with made.pointing_at(node):
            axes = each.axes_for(len(keys))
        found = [indices(made, *three) for three in zip(keys, axes, given, strict=True)]
        kind |= cell_kind(made, node, each, found[-1] if axes[-1] is each.column_axis else [0])
    made.reads[made.step] += 1
    parts = table, given[0] if len(given) == 1 else listed(given)
    watched = f"watcher.read({made.step}, tables[{{0}}], {{1}})"
    return Value("tables[{0}].lookup[{1}]", parts, kind, made.at(node), watched)


def meaning(made: Builder, node: ast.Call, table: ast.expr, text: ast.expr) -> Value:
    value, code, kind = made.component_or_value(table), made.single(text), NOTHING
    if kinds.sorts(code.kind) - {"text"}:
        raise made.wrong(text, code, "text")
    for each in tables_of(made, table, value):
        kind |= cell_kind(made, node, each, [0])
        if isinstance(text, ast.Constant):
            with made.pointing_at(text), suppress(NoMeaningError):
                operations.meaning(each, str(text.value))
    return Value("meaning(tables[{0}], {1})", (value, code), kind, made.at(node))


def odds(
    made: Builder,
    node: ast.Call,
    table: ast.expr,
    attack: ast.expr,
    defense: ast.expr,
    rounding: Given = None,
    heading: Given = None,
) -> Value:
    value = made.component_or_value(table)
    for each in tables_of(made, table, value):
        with made.pointing_at(table):
            each.line_axis.odds(1, 1, "down", heading.value if isinstance(heading, ast.Constant) else None)
    strengths = made.number(attack), made.number(defense)
    how = made.single(rounding) if rounding else made.constant("down")
    if not how.kind <= kinds.either(map(kinds.kind_of, get_args(Rounding))):
        allowed = ", ".join(f'"{name}"' for name in get_args(Rounding))
        raise made.at(rounding or node).mistake(f"Odds round in one of these ways: {allowed}.")
    parts = value, *strengths, how, made.single(heading) if heading else NONE
    return Value("tables[{0}].line_axis.odds({1}, {2}, {3}, {4})", parts, COLUMN, made.at(node))


def band(
    made: Builder,
    node: ast.Call,
    table: ast.expr,
    number: ast.expr,
    heading: Given = None,
    stops: Given = None,
) -> Value:
    value, key = made.component_or_value(table), made.single(number)
    for each in tables_of(made, table, value):
        if key.kind <= NUMBER and not heading:
            with made.pointing_at(table):
                each.line_axis.column(0)
        elif not heading:
            indices(made, number, each.line_axis, key)
    row, stopping = (
        made.single(heading) if heading else NONE,
        made.test(stops) if stops else made.constant(True),
    )
    parts = value, key, row, stopping
    return Value("tables[{0}].line_axis.column({1}, {2}, {3})", parts, COLUMN, made.at(node))


def beyond(made: Builder, node: ast.Call, column: ast.expr) -> Value:
    return Value("{0}.beyond", (made.column(column),), WHOLE)


def below(made: Builder, node: ast.Call, column: ast.expr) -> Value:
    return Value("{0}.short", (made.column(column),), WHOLE)


def stop(made: Builder, node: ast.Call, column: ast.expr) -> Value:
    return Value("{0}.stopped()", (made.column(column),), COLUMN)
