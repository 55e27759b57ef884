"""Constants, names, lists and fields."""

import ast
import re
from fractions import Fraction
from math import isfinite

from explorer.core.errors import nearest
from explorer.core.notation import identifier
from explorer.rules.formulas import kinds, operations
from explorer.rules.formulas.compiler import lookups
from explorer.rules.formulas.compiler.builder import Builder, listed
from explorer.rules.formulas.kinds import UNSET
from explorer.rules.formulas.operations import MOST_ITEMS
from explorer.rules.formulas.program import Value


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
        return lookups.cell(made, node, value)
    match node.slice:
        case ast.UnaryOp(ast.USub(), ast.Constant()):
            raise made.at(node.slice).mistake("A list's items are counted from 0, and never from its end.")
    place = (
        made.at(node) if "fields" in kinds.sorts(kinds.items_of(value.kind)) else None
    )  # A path may be empty.
    return Value("item({0}, {1})", (value, made.whole(node.slice)), kinds.items_of(value.kind), place)
