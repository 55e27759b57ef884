"""Values as conditions. Text is one only where it can say no."""

import ast

from explorer.core.text import not_a_condition, yes_or_no
from explorer.rules.formulas import kinds
from explorer.rules.formulas.compiler.builder import Builder
from explorer.rules.formulas.kinds import NUMERIC, TEXT, TRUTH, Kind
from explorer.rules.formulas.program import Value


def has_a_no(kind: Kind) -> bool:
    """Whether a value has a way to say no, so that any other text in it says yes."""
    if False in map(yes_or_no, kinds.named(kind, "text")):
        return True
    # A field that holds text is 0 in the results that leave it out.
    return bool(kind & NUMERIC) and not kind & TEXT


def _read_as_condition(made: Builder, node: ast.AST, value: Value, operation: str, kind: Kind) -> Value:
    if has_a_no(value.kind):
        return Value(f"{operation}({{0}}, True)", (value,), kind)
    for text in kinds.named(value.kind, "text"):
        if yes_or_no(text) is None:
            raise made.at(node).mistake(not_a_condition(text))
    return Value(f"{operation}({{0}}, False)", (value,), kind, made.at(node))


def condition(made: Builder, node: ast.AST, value: Value) -> Value:
    """True or false."""
    if value.kind == TRUTH:
        return value
    if "text" in kinds.sorts(value.kind):
        return _read_as_condition(made, node, value, "holds", TRUTH)
    return Value("(not not {0})", (value,), TRUTH)


def _names_a_column(made: Builder, kind: Kind) -> bool:
    """Whether this is a field that names a column to roll in, which may well be headed `None`."""
    if kind & TEXT or not kind & NUMERIC:
        return False
    rolled = [table for table in made.components.tables.values() if table.dice]
    headings = {heading for table in rolled for heading in table.lines}
    return headings.issuperset(kinds.named(kind, "text"))


def deciding(made: Builder, node: ast.AST, value: Value, *, both: bool) -> Value:
    """The left side of `and`, or else of `or`, which is also the answer where it decides."""
    if "text" not in kinds.sorts(value.kind):
        return value
    if both:
        return condition(made, node, value)
    if _names_a_column(made, value.kind):
        return value
    return _read_as_condition(made, node, value, "unless_no", value.kind)
