"""Constants, names, lists and fields."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import isfinite
from typing import get_args

from explorer.language import kinds, operations
from explorer.language.compiler.builder import NONE, Builder, listed
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, UNSET, WHOLE, Kind
from explorer.language.operations import MOST_ITEMS
from explorer.language.program import Value
from explorer.model.axis import Axis
from explorer.model.errors import NoMeaningError, nearest
from explorer.model.notation import identifier
from explorer.model.odds import Rounding
from explorer.model.table import Table

Given = ast.expr | None


def tables_of(made: Builder, node: ast.AST, value: Value) -> list[Table]:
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


def cell_kind(made: Builder, node: ast.AST, table: Table, columns: Sequence[int]) -> Kind:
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


def constant(made: Builder, node: ast.Constant) -> Value:
    value = node.value
    with made.pointing_at(node):
        if isinstance(value, str):
            return made.constant(operations.add(value, ""))
        if isinstance(value, bool):
            return made.constant(value)
        if isinstance(value, int) or (isinstance(value, float) and isfinite(value)):
            return made.constant(
                operations.bounded(value if isinstance(value, int) else Fraction(str(value)))
            )
    raise made.at(node).mistake("Formulas have numbers, text in quotes, True and False.")


def name(made: Builder, node: ast.Name) -> Value:
    word, place = node.id, made.at(node)
    scope = made.scope.holder(lambda each: word in each.variables or word in each.constants)
    if scope and word in scope.constants:
        here, made.scope = made.scope, scope
        value = made.value(scope.constants[word])
        made.scope = here
        return value
    kind = made.known.get(scope.variables[word], UNSET) if scope else UNSET
    if kind == UNSET and (component := made.component(word)):
        return component
    if scope and kind == UNSET:
        outside = scope.outer and scope.outer.holder(lambda each: word in each.variables)
        advice = (
            "A function cannot change a name outside it: return the value." if outside else "Set it above."
        )
        made.premature.append(place.mistake(f"{word} has no value yet. {advice}"))
        if not made.loops:
            raise made.premature[-1]
    if scope:
        cause = f"{word} is set on only some of the ways to this line. Give it a value first."
        return made.surely_set(node, scope.variables[word], kind, cause)
    if word in ("true", "false"):
        return made.constant(word == "true")
    if re.fullmatch(r"[dD]\d+", word):
        raise place.mistake(f'There is no name {word!r}. To throw the die, write roll("{word}").')
    if made.scope.holder(lambda each: word in each.functions):
        raise place.mistake(f"{word} is a function. Call it, like {word}(…).")
    if word in made.components.printed or word in made.offered:
        raise place.mistake(f'There is no name {word!r}. Text goes in quotes: "{word}".')
    raise place.unknown("name", word, [*made.scope.visible(), *made.components.tables, *made.components.dice])


def items(made: Builder, node: ast.Tuple | ast.List) -> Value:
    if not node.elts:
        raise made.at(node).mistake("This list is empty.")
    if len(node.elts) > MOST_ITEMS:
        raise made.at(node).limit(f"This list is past the limit of {MOST_ITEMS} items.")
    return listed(list(map(made.single, node.elts)))


def field(made: Builder, node: ast.Attribute) -> Value:
    value, place = made.value(node.value), made.at(node)
    if not value.kind:
        return value
    if "fields" not in kinds.sorts(value.kind):
        raise place.mistake(f"This is {kinds.in_words(value.kind)}, which has no field {node.attr!r}.")
    fields = kinds.fields_of(value.kind)
    made.spend(node, len(fields) * len(value.kind) // 50)
    word = node.attr if node.attr in fields or node.attr[0] == "_" else identifier(node.attr)
    if word not in fields:
        advice = nearest(word, fields) or f" It has: {', '.join(fields)}."
        raise place.mistake(f"There is no field {node.attr!r}.{advice}")
    if len(value.kind) == 1:
        return Value("{0}[{1}]", (value, made.constant(word)), fields[word])
    return Value("field({0}, {1})", (value, made.constant(word)), fields[word], place)


def subscript(made: Builder, node: ast.Subscript) -> Value:
    value = made.component_or_value(node.value)
    if kinds.sorts(value.kind) - {"list"}:
        return cell(made, node, value)
    match node.slice:
        case ast.UnaryOp(ast.USub(), ast.Constant()):
            raise made.at(node.slice).mistake("A list's items are counted from 0, and never from its end.")
    place = (
        made.at(node) if "fields" in kinds.sorts(kinds.items_of(value.kind)) else None
    )  # A path may be empty.
    return Value("item({0}, {1})", (value, made.whole(node.slice)), kinds.items_of(value.kind), place)
