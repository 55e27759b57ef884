"""The signs of arithmetic, comparison and logic."""

import ast
import operator
from collections.abc import Callable, Sequence
from itertools import pairwise

from explorer.language import kinds
from explorer.language.compiler import conditions, forces
from explorer.language.compiler.builder import Builder
from explorer.language.compiler.conditions import Operand
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TEXT, TRUTH, WHOLE
from explorer.language.program import Assign, Block, If
from explorer.language.values import Constant, Op, Operation, Value, Variable

_UNCHECKED_SUMS = 100  # So few additions cannot make a number too large.
_ORDERS = {
    ast.Lt: (Op.LESS, operator.lt),
    ast.LtE: (Op.AT_MOST, operator.le),
    ast.Gt: (Op.MORE, operator.gt),
    ast.GtE: (Op.AT_LEAST, operator.ge),
}

Sum = ast.BinOp | ast.AugAssign


def unary(builder: Builder, node: ast.UnaryOp) -> Value:
    """`not`, or a sign before a number."""
    if isinstance(node.op, ast.Not):
        return Value(Op.NOT, [builder.test(node.operand)], TRUTH)
    value = builder.number(node.operand)
    operation = Op.MINUS if isinstance(node.op, ast.USub) else Op.PLUS
    return Value(operation, [value], kinds.counted(value.kind))


def binary(builder: Builder, node: ast.BinOp) -> Value:
    """`+`, `-`, `*` or `/` between two formulas."""
    one, other = builder.pair(builder.value(node.left), node.right)
    return arithmetic(builder, node, Operand(node.left, one), Operand(node.right, other))


def arithmetic(builder: Builder, node: Sum, left: Operand, right: Operand) -> Value:
    """The sign of a node, between two values that are compiled already."""
    if not (left.value.kind and right.value.kind):
        return Value(Op.PENDING, [left.value, right.value], NOTHING)
    if isinstance(node.op, ast.Add) and "force" in kinds.sorts(left.value.kind | right.value.kind):
        return forces.joined(builder, node, left, right)
    if isinstance(node.op, ast.Add | ast.Sub):
        shifted_or_joined = _not_of_numbers(builder, node, left.value, right.value)
        if shifted_or_joined:
            return shifted_or_joined

    one = builder.number(*left)
    other = builder.number(*right)
    kind = kinds.counted(one.kind | other.kind)
    place = builder.at(node)
    if isinstance(node.op, ast.Div):
        if isinstance(other, Constant) and other.value == 0:
            raise place.mistake("This divides by zero.")
        return Value(Op.DIVIDE, [one, other], NUMBER, place)
    if isinstance(node.op, ast.Mult):
        return Value(Op.MULTIPLY, [one, other], kind, place)

    plain, checked = Op.ADD, Op.ADD_CHECKED
    if isinstance(node.op, ast.Sub):
        plain, checked = Op.SUBTRACT, Op.SUBTRACT_CHECKED
    builder.sums += 1
    may_double_each_turn = builder.loops and one.names and other.names
    if may_double_each_turn or builder.sums > _UNCHECKED_SUMS or kind == NUMBER:
        return Value(checked, [one, other], kind, place)
    return Value(plain, [one, other], kind)


def _not_of_numbers(builder: Builder, node: Sum, one: Value, other: Value) -> Value | None:
    """A `+` or `-` that may shift a column or join two texts."""
    adds = isinstance(node.op, ast.Add)
    if one.kind == COLUMN and other.kind <= WHOLE | TRUTH and not builder.loops:
        return Value(Op.SHIFT_RIGHT if adds else Op.SHIFT_LEFT, [one, other], COLUMN)
    both = one.kind | other.kind
    joins = adds and "text" in kinds.sorts(one.kind) & kinds.sorts(other.kind)
    if not (both & COLUMN or joins):
        return None

    kind = NOTHING
    if joins:
        kind |= TEXT
    if one.kind & COLUMN and other.kind & NUMERIC:
        kind |= COLUMN
    if adds and one.kind & NUMERIC and other.kind & COLUMN:
        kind |= COLUMN
    measures_gap = not adds and one.kind & other.kind & COLUMN
    if measures_gap or (one.kind & NUMERIC and other.kind & NUMERIC):
        kind |= kinds.counted(both)
    place = builder.at(node)
    if not kind:
        raise place.mistake("To shift a column, add a number to it or take one from it.")
    return Value(Op.ADD_ANY if adds else Op.SUBTRACT_ANY, [one, other], kind, place)


def compare(builder: Builder, node: ast.Compare) -> Value:
    """One comparison, or a chain such as `1 <= x <= 3`."""
    for one, other in pairwise(node.comparators):
        if isinstance(one, ast.Constant) and isinstance(other, ast.Constant):
            raise builder.at(other).mistake(
                "This is compared only with the value before it. Put the name between them, like 2 <= x <= 5."
            )
    return _chain(builder, node, 0, Operand(node.left, builder.value(node.left)))


def _chain(builder: Builder, node: ast.Compare, index: int, left: Operand) -> Value:
    """The comparisons of a chain from one of them on."""
    written = node.comparators[index]
    if isinstance(written, ast.Set):
        written = ast.copy_location(ast.Tuple(written.elts), written)
    value = builder.value(written)
    if index + 1 == len(node.ops):
        return _comparison(builder, node, node.ops[index], left, Operand(written, value))

    right = Operand(written, builder.held(value))
    test = _comparison(builder, node, node.ops[index], left, right)
    with builder.deeper(node), builder.aside() as block:
        rest = _chain(builder, node, index + 1, right)
    return _joined(builder, Op.AND, test, block, rest)


def _comparison(builder: Builder, node: ast.AST, sign: ast.cmpop, left: Operand, right: Operand) -> Value:
    if type(sign) in _ORDERS:
        of_numbers, of_columns = _ORDERS[type(sign)]
        if (left.value.kind | right.value.kind) & COLUMN:
            conditions.check_not_column_with_number(builder, left.value, right.node, right.value.kind)
            operands = [Constant(of_columns), left.value, right.value]
            return Value(Op.COMPARE_COLUMNS, operands, TRUTH, builder.at(node))
        return Value(of_numbers, [builder.number(*left), builder.number(*right)], TRUTH)
    if isinstance(sign, ast.Eq | ast.NotEq):
        test = conditions.equal(builder, left, right)
    else:
        test = conditions.found_in(builder, left, right)
    if isinstance(sign, ast.NotEq | ast.NotIn):
        return Value(Op.NOT, [test], TRUTH)
    return test


def and_or(builder: Builder, node: ast.BoolOp, compile_part: Callable[[ast.expr], Value]) -> Value:
    """Formulas joined by `and`, or by `or`. `compile_part` takes each as a value, or as a condition."""
    _check_each_compares(builder, node)
    return _parts_joined(builder, node, node.values, compile_part)


def _check_each_compares(builder: Builder, node: ast.BoolOp) -> None:
    """`x == 5 or 6` would always hold, and `x == (5 or 6)` would ask only about 5."""
    for before, after in pairwise(node.values):
        if not isinstance(after, ast.Constant) or isinstance(after.value, bool):
            continue
        word = "in"
        match before:
            case ast.Compare(_, [ast.NotEq()], [ast.Constant(one)]):
                word = "not in"
            case ast.Compare(_, [ast.Eq()], [ast.Constant(one)]) | ast.Constant(one):
                pass
            case ast.Compare(_, [ast.In()], [ast.List([*_, ast.Constant(one)])]):
                pass
            case _:
                continue
        if type(one) is type(after.value):
            advice = f"Write: {word} [{one!r}, {after.value!r}]."
            raise builder.at(after).mistake(f"This compares nothing. {advice}")


def _parts_joined(
    builder: Builder, node: ast.BoolOp, parts: Sequence[ast.expr], compile_part: Callable[[ast.expr], Value]
) -> Value:
    first = compile_part(parts[0])
    if len(parts) == 1:
        return first
    joint = Op.AND if isinstance(node.op, ast.And) else Op.OR
    first = conditions.deciding(builder, parts[0], first, joint)
    with builder.deeper(node), builder.aside() as block:
        rest = _parts_joined(builder, node, parts[1:], compile_part)
    return _joined(builder, joint, first, block, rest)


def _joined(builder: Builder, joint: Operation, first: Value, block: Block, rest: Value) -> Value:
    """`and` or `or`. The `block` that leads to the `rest` runs only if the first value does not decide."""
    kind = first.kind | rest.kind
    if not block:
        return Value(joint, [first, rest], kind)
    result = builder.copied(first)
    block.append(Assign(result.name, rest))
    if joint is Op.AND:
        builder.block.append(If(result, block, []))
    else:
        builder.block.append(If(result, [], block))
    return Variable(result.name, kind)


def conditional(builder: Builder, node: ast.IfExp) -> Value:
    """`a if condition else b`."""
    test = builder.test(node.test)
    with builder.aside() as body:
        one = builder.value(node.body)
    with builder.aside() as otherwise:
        other = builder.value(node.orelse)
    kind = one.kind | other.kind
    if not (body or otherwise):
        return Value(Op.IF_ELSE, [test, one, other], kind)
    name = builder.new_name()
    body.append(Assign(name, one))
    otherwise.append(Assign(name, other))
    builder.block.append(If(test, body, otherwise))
    return Variable(name, kind)
