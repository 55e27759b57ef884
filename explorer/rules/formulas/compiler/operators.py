"""Arithmetic, comparisons and logic."""

import ast
from collections.abc import Callable
from itertools import pairwise

from explorer.rules.formulas import kinds
from explorer.rules.formulas.compiler import conditions, equality
from explorer.rules.formulas.compiler.builder import Builder
from explorer.rules.formulas.compiler.equality import Operand
from explorer.rules.formulas.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TEXT, TRUTH, WHOLE, Kind
from explorer.rules.formulas.program import Assign, If, Value, variable

_UNCHECKED_SUMS = 100  # So few additions cannot make a number too large.
_ORDERS = {ast.Lt: ("<", "lt"), ast.LtE: ("<=", "le"), ast.Gt: (">", "gt"), ast.GtE: (">=", "ge")}


def unary(made: Builder, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return Value("(not {0})", (made.test(node.operand),), TRUTH)
    value = made.number(node.operand)
    return Value("(-{0})" if isinstance(node.op, ast.USub) else "(+{0})", (value,), _counted(value.kind))


def _counted(kind: Kind) -> Kind:
    return NUMBER if kind & NUMBER - WHOLE else WHOLE


def binary(made: Builder, node: ast.BinOp) -> Value:
    one, other = made.after([made.value(node.left)], node.right)
    return arithmetic(made, node, (node.left, one), (node.right, other))


def arithmetic(made: Builder, node: ast.BinOp | ast.AugAssign, left: Operand, right: Operand) -> Value:
    one, other, place = left[1], right[1], made.at(node)
    if not (one.kind and other.kind):  # One of them has no value until a later turn of the loop.
        return Value("({0}, {1})", (one, other), NOTHING)
    if isinstance(node.op, ast.Add | ast.Sub) and (value := _not_a_sum(made, node, one, other)):
        return value
    parts = made.number(*left), made.number(*right)
    kind = _counted(parts[0].kind | parts[1].kind)
    if isinstance(node.op, ast.Div):
        if other.form == "(0)":
            raise place.mistake("This divides by zero.")
        return Value("divide({0}, {1})", parts, NUMBER, place)
    if isinstance(node.op, ast.Mult):
        return Value("bounded({0} * {1})", parts, kind, place)
    form = "({0} + {1})" if isinstance(node.op, ast.Add) else "({0} - {1})"
    made.sums += 1
    may_grow = (made.loops and one.names and other.names) or made.sums > _UNCHECKED_SUMS
    return (
        Value(f"bounded{form}", parts, kind, place)
        if may_grow or kind == NUMBER
        else Value(form, parts, kind)
    )


def _not_a_sum(made: Builder, node: ast.BinOp | ast.AugAssign, one: Value, other: Value) -> Value | None:
    """A column shifted, or two texts joined."""
    parts, place, adds = (one, other), made.at(node), isinstance(node.op, ast.Add)
    both = one.kind | other.kind
    if one.kind == COLUMN and other.kind <= WHOLE | TRUTH and not made.loops:
        return Value("{0}.shifted({1})" if adds else "{0}.shifted(-{1})", parts, COLUMN)
    texts = adds and "text" in kinds.sorts(one.kind) & kinds.sorts(other.kind)
    if not (both & COLUMN or texts):
        return None
    kind = TEXT if texts else NOTHING
    if (one.kind & COLUMN and other.kind & NUMERIC) or (adds and one.kind & NUMERIC and other.kind & COLUMN):
        kind |= COLUMN
    if (one.kind & NUMERIC and other.kind & NUMERIC) or (not adds and one.kind & other.kind & COLUMN):
        kind |= _counted(both)
    if not kind:
        raise place.mistake("To shift a column, add a number to it or take one from it.")
    return Value("add({0}, {1})" if adds else "subtract({0}, {1})", parts, kind, place)


def compare(made: Builder, node: ast.Compare) -> Value:
    def onward(at: int, left: Operand) -> Value:
        right, last = node.comparators[at], at + 1 == len(node.ops)
        if isinstance(right, ast.Set):
            right = ast.copy_location(ast.Tuple(right.elts), right)
        operand = right, made.value(right) if last else made.held(made.value(right))
        test = _comparison(made, node, node.ops[at], left, operand)
        return test if last else _joined(made, node, test, lambda: onward(at + 1, operand), both=True)

    return onward(0, (node.left, made.value(node.left)))


def _comparison(made: Builder, node: ast.AST, sign: ast.cmpop, left: Operand, right: Operand) -> Value:
    parts = one, other = left[1], right[1]
    if type(sign) in _ORDERS:
        symbol, name = _ORDERS[type(sign)]
        if (one.kind | other.kind) & COLUMN:
            return Value(f"compare('{name}', {{0}}, {{1}})", parts, TRUTH, made.at(node))
        return Value(f"({{0}} {symbol} {{1}})", (made.number(*left), made.number(*right)), TRUTH)
    if isinstance(sign, ast.Eq | ast.NotEq):
        test = equality.equal(made, left, right)
    else:
        test = equality.found_in(made, left, right)
    if isinstance(sign, ast.NotEq | ast.NotIn):
        return Value("(not {0})", (test,), TRUTH)
    return test


def and_or(made: Builder, node: ast.BoolOp, make: Callable[[ast.expr], Value] | None = None) -> Value:
    for before, after in pairwise(node.values):
        match before, after:
            case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Constant(one)]), ast.Constant(other) if type(
                one
            ) is type(other) and isinstance(node.op, ast.Or):
                raise made.at(after).mistake(f"This compares nothing. Write: in [{one!r}, {other!r}].")

    def onward(at: int) -> Value:
        first = (make or made.value)(node.values[at])
        if at + 1 == len(node.values):
            return first
        both = isinstance(node.op, ast.And)
        first = conditions.deciding(made, node.values[at], first, both=both)
        return _joined(made, node, first, lambda: onward(at + 1), both=both)

    return onward(0)


def _joined(made: Builder, node: ast.AST, first: Value, make: Callable[[], Value], *, both: bool) -> Value:
    """`and` or `or`. The second value, rolls and all, is worked out only if the first does not decide."""
    with made.deeper(node), made.aside() as block:
        rest = make()
    kind = first.kind | rest.kind
    if not block:
        return Value("({0} and {1})" if both else "({0} or {1})", (first, rest), kind, lazy=True)
    result = made.copied(first)
    block.append(Assign(result.form, rest))
    made.block.append(If(result, block, []) if both else If(result, [], block))
    return variable(result.form, kind)


def conditional(made: Builder, node: ast.IfExp) -> Value:
    test = made.test(node.test)
    with made.aside() as body:
        one = made.value(node.body)
    with made.aside() as otherwise:
        other = made.value(node.orelse)
    kind = one.kind | other.kind
    if not (body or otherwise):
        return Value("({1} if {0} else {2})", (test, one, other), kind, lazy=True)
    name = made.new_name()
    made.block.append(If(test, [*body, Assign(name, one)], [*otherwise, Assign(name, other)]))
    return variable(name, kind)
