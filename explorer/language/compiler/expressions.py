"""Constants, names, lists, fields and the cells of tables."""

import ast
import re
from collections.abc import Sequence
from fractions import Fraction
from math import isfinite

from explorer.language import kinds, operations
from explorer.language.compiler.builder import Builder
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, UNSET, Kind
from explorer.language.operations import MOST_ITEMS
from explorer.language.scope import Scope
from explorer.language.values import Constant, Op, Value, listed
from explorer.model.axis import Axis
from explorer.model.errors import RuleError, nearest
from explorer.model.notation import folded, identifier
from explorer.model.table import Table

_OR_MORE = ("more", "less", "fewer", "higher", "lower", "better", "worse")


def constant(builder: Builder, node: ast.Constant) -> Value:
    """A number, a text in quotes, True or False."""
    value = node.value
    with builder.pointing_at(node):
        if isinstance(value, str):
            return builder.constant(operations.bounded_text(value))
        if isinstance(value, bool):
            return builder.constant(value)
        if isinstance(value, int):
            return builder.constant(operations.bounded(value))
        if isinstance(value, float) and isfinite(value):
            return builder.constant(operations.bounded(Fraction(str(value))))
    raise builder.at(node).mistake("Formulas have numbers, text in quotes, True and False.")


def name(builder: Builder, node: ast.Name) -> Value:
    """A name: of a variable, a shared constant, a table, a die or a deck."""
    word = node.id
    scope = builder.scope.holding(word)
    if scope and word in scope.constants:
        with builder.in_scope(scope):
            return builder.value(scope.constants[word])

    kind = UNSET
    if scope:
        kind = builder.known.get(scope.variables[word], UNSET)
    if kind == UNSET and (component := builder.component(word)):
        return component
    if not scope:
        if word in ("true", "false"):
            return builder.constant(word == "true")
        raise _no_name(builder, node)

    if kind == UNSET:
        mistake = _no_value_yet(builder, node, scope)
        if not builder.loops:
            raise mistake
        builder.premature.append(mistake)  # An earlier turn of the loop may yet set it.
    cause = f"{word} is set on only some of the ways to this line. Give it a value first."
    return builder.surely_set(node, scope.variables[word], kind, cause)


def _no_value_yet(builder: Builder, node: ast.Name, scope: Scope) -> RuleError:
    advice = "Set it above."
    if scope.outer and scope.outer.variable(node.id):
        advice = "A function cannot change a name outside it: return the value."
    return builder.at(node).mistake(f"{node.id} has no value yet. {advice}")


def _no_name(builder: Builder, node: ast.Name) -> RuleError:
    word = node.id
    place = builder.at(node)
    components = builder.components
    if re.fullmatch(r"[dD]\d+", word):
        return place.mistake(f'There is no name {word!r}. To throw the die, write roll("{word}").')
    if word.lower() in ("yes", "no", "true", "false") and word not in components.printed | builder.offered:
        return place.unknown("name", word, advice="Write True or False.")
    if builder.scope.function(word):
        return place.mistake(f"{word} is a function. Call it, like {word}(…).")
    if word in _OR_MORE:
        return place.unknown("name", word, advice="For 5 or more, write >= 5; and for 2 or less, <= 2.")
    if word in components.printed or word in builder.offered:
        return place.unknown("name", word, advice=f'Text goes in quotes: "{word}".')
    return place.unknown("name", word, [*builder.scope.visible(), *components.tables, *components.dice])


def items(builder: Builder, node: ast.Tuple | ast.List) -> Value:
    """A list that is written out."""
    if not node.elts:
        raise builder.at(node).mistake("This list is empty.")
    if len(node.elts) > MOST_ITEMS:
        raise builder.at(node).limit(f"This list is past the limit of {MOST_ITEMS} items.")
    return listed([builder.single(item) for item in node.elts])


def field(builder: Builder, node: ast.Attribute) -> Value:
    """A field of a result, like `result.retreat`."""
    value = builder.value(node.value)
    place = builder.at(node)
    if not value.kind:
        return value
    if "fields" not in kinds.sorts(value.kind):
        raise place.mistake(f"This is {kinds.in_words(value.kind)}, which has no field {node.attr!r}.")
    fields = kinds.fields_of(value.kind)
    builder.spend(node, len(fields) * len(value.kind) // 50)

    word = node.attr
    if word not in fields and not word.startswith("_"):
        word = identifier(word)
    if word not in fields:
        advice = nearest(word, fields) or f" It has: {', '.join(fields)}."
        raise place.mistake(f"There is no field {node.attr!r}.{advice}")
    if word == "name" and kinds.is_unit(value.kind):
        return Value(Op.UNIT_NAME, [value], fields[word])
    if len(value.kind) == 1:
        return Value(Op.INDEX, [value, Constant(word)], fields[word])
    return Value(Op.FIELD, [value, Constant(word)], fields[word], place)


def subscript(builder: Builder, node: ast.Subscript) -> Value:
    """Square brackets after a table or a list."""
    value = builder.component_or_value(node.value)
    if not kinds.is_only(value.kind, "list"):
        return _cell(builder, node, value)
    match node.slice:
        case ast.UnaryOp(ast.USub(), ast.Constant()):
            raise builder.at(node.slice).mistake("A list's items are counted from 0, and never from its end.")
    kind = kinds.items_of(value.kind)
    may_be_empty = "fields" in kinds.sorts(kind)  # As a path may.
    place = builder.at(node) if may_be_empty else None
    return Value(Op.ITEM, [value, builder.whole(node.slice)], kind, place)


def _cell(builder: Builder, node: ast.Subscript, which: Value) -> Value:
    tables = tables_of(builder, node.value, which)
    written = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    keys = [builder.single(key) for key in written]
    kind = NOTHING
    for table in tables:
        with builder.pointing_at(node):
            axes = table.axes_for(len(keys))
        columns: Sequence[int] = [0]
        for key_node, axis, key in zip(written, axes, keys, strict=True):
            found = indices(builder, key_node, axis, key)
            if axis is table.column_axis:
                columns = found
        kind |= cell_kind(builder, node, table, columns)

    builder.reads[builder.step] += 1
    key = keys[0] if len(keys) == 1 else listed(keys)
    return Value(Op.CELL, [which, key, Constant(builder.step)], kind, builder.at(node))


def tables_of(builder: Builder, node: ast.AST, value: Value) -> list[Table]:
    """Each table that a value may be."""
    if not kinds.is_only(value.kind, "table"):
        raise builder.wrong(node, value, "a table")
    return [builder.components.tables[key] for key in kinds.named(value.kind, "table")]


def indices(builder: Builder, node: ast.AST, axis: Axis, key: Value) -> Sequence[int]:
    """The rows or columns that a key may find. One that is written out must be there."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str | int):
        with builder.pointing_at(node):
            return [axis[node.value]]
    match node:
        case ast.BinOp(ast.Constant(int(one)), ast.Sub(), ast.Constant(int(other))):
            if f"{one}-{other}" in map(folded, axis.labels):
                raise builder.at(node).mistake(
                    f'This is a subtraction. A heading goes in quotes: "{one}-{other}".'
                )
    builder.spend(node, len(key.kind) // 5)
    if key.kind >= NUMBER and axis.dash is not None and axis.zero is not None:
        raise builder.at(node).mistake(
            f"{axis.title} has a {axis.noun} for a dash and another for 0, but a dash reads as 0. "
            'Give the table that this comes from cells = "text".'
        )
    found = [index for index in map(axis.find, kinds.named(key.kind, "text")) if index is not None]
    if found and len(found) == len(key.kind):
        return found
    always_finds = key.kind <= COLUMN or (key.kind <= NUMBER and bool(axis.bands))
    if not always_finds:
        builder.doubtful = True
    return range(len(axis.labels))


def cell_kind(builder: Builder, node: ast.AST, table: Table, columns: Sequence[int]) -> Kind:
    """What a cell in any of some columns may be."""
    by_column = builder.components.cell_kinds[table.key]
    possible = {by_column[column] for column in columns}
    builder.spend(node, sum(map(len, possible)) // 50)
    return kinds.either(possible)
