"""Forces in formulas. What can be checked against a roster is checked before the rule runs."""

import ast
from dataclasses import replace

from explorer.language import kinds
from explorer.language.compiler.builder import Builder
from explorer.language.compiler.conditions import Operand
from explorer.language.kinds import NUMBER, NUMERIC, WHOLE, Kind
from explorer.language.values import Constant, Op, Operation, Value, Variable, calling, on_table
from explorer.model.force import MOST_UNITS, STEPS, Force, Roster
from explorer.model.notation import identifier

SIZE = Operation("{0}.size")
_UNITS = Operation("{0}.units", work=20)
_WORK_A_STACK = 25
_FEW_STACKS = 40


def take_in(builder: Builder, variable: str, kind: Kind) -> None:
    """Has an input that is a force or an order go by its roster as that now stands, edits and all."""
    for sort in ("force", "order"):
        for key in kinds.named(kind, sort):
            if key in builder.components.tables:
                builder.has_armies = True
                builder.tables[key] = None
                operation = on_table("tables[{0}].roster.as_" + sort + "({1})")
                builder.store(variable, Value(operation, [Constant(key), Variable(variable)], kind))


def force(builder: Builder, node: ast.expr, value: Value | None = None) -> Value:
    """A force of one roster."""
    value = value or builder.value(node)
    if not kinds.is_only(value.kind, "force"):
        raise builder.wrong(node, value, "a force")
    if len(value.kind) > 1:
        rosters = " or of ".join(kinds.named(value.kind, "force"))
        raise builder.at(node).mistake(
            f"This may be a force of {rosters}. Keep each roster's under its own name."
        )
    return value


def _roster(builder: Builder, force: Value) -> Roster | None:
    """None in a formula outside the rules, which sees no tables."""
    for key in kinds.named(force.kind, "force"):
        if key in builder.components.tables:
            return builder.components.tables[key].roster
    return None


def _fields(builder: Builder, force: Value, roster: Roster) -> dict[str, Kind]:
    (key,) = kinds.named(force.kind, "force")
    fields = dict(zip(map(identifier, roster.columns), builder.components.cell_kinds[key], strict=True))
    fields["name"] = kinds.either(map(kinds.kind_of, roster.names))
    fields[STEPS] = WHOLE
    return fields


def units(builder: Builder, node: ast.expr, value: Value) -> Value:
    """A force as a list of its units."""
    roster = _roster(builder, force(builder, node, value))
    if not roster:
        raise builder.at(node).mistake("Only a procedure's rules can go through a force.")
    builder.spend(node, (len(roster.names) + len(roster.columns)) // 10)
    unit = kinds.with_fields(_fields(builder, value, roster), of_unit=True)
    return Value(_UNITS, [value], kinds.one("list", (unit,)))


def _text(builder: Builder, node: ast.expr, value: Value, wanted: str) -> list[str]:
    """The texts that a value may be; none if they are not all known."""
    if not kinds.is_only(value.kind, "text"):
        raise builder.wrong(node, value, wanted)
    builder.spend(node, len(value.kind) // 5)
    return kinds.named(value.kind, "text") if kinds.is_known_text(value.kind) else []


def _work(roster: Roster | None) -> int:
    return 20 + 5 * len(roster.names if roster else ())


def count(builder: Builder, force: Value, unit: ast.expr | None) -> Value:
    """How many units a force has, in all or of the row that a node names."""
    if unit is None:
        return Value(SIZE, [force], WHOLE)
    name = builder.single(unit)
    names = _text(builder, unit, name, "a unit's name in quotes")
    roster = _roster(builder, force)
    operation = calling(Force.number_of, _work(roster))
    if not (roster and names):
        return Value(operation, [force, name], WHOLE, builder.at(unit))
    with builder.pointing_at(unit):
        for known in names:
            roster.row(known)
    return Value(operation, [force, name], WHOLE)


def _column_kind(builder: Builder, force: Value, node: ast.expr, column: Value) -> Kind | None:
    """What the columns that a value may name hold; None if that is not known."""
    names = _text(builder, node, column, "a column's heading in quotes")
    roster = _roster(builder, force)
    if not (roster and names):
        return None
    fields = _fields(builder, force, roster)
    with builder.pointing_at(node):
        kind = kinds.either(fields[roster.field(name)] for name in names)
    if not kind & NUMERIC:
        raise builder.at(node).mistake(
            f"This column of {roster.title} holds words, and numbers are needed here."
        )
    return kind


def total(builder: Builder, force: Value, node: ast.expr) -> Value:
    """The column that a node names, added up over a force."""
    column = builder.single(node)
    kind = _column_kind(builder, force, node, column)
    operation = calling(Force.total, work=20)
    if kind and kind <= NUMERIC:
        return Value(operation, [force, column], kinds.counted(kind))
    return Value(operation, [force, column], NUMBER, builder.at(node))


def bound(builder: Builder, force: Value, node: ast.expr | None, otherwise: float) -> Value:
    """What a force's units must throw: one number for all, or the heading of a column."""
    if node is None:
        return Constant(otherwise)
    value = builder.single(node)
    if kinds.is_only(value.kind, "text"):
        _column_kind(builder, force, node, value)
        return builder.held(value)
    return builder.held(builder.number(node, value))


def order(builder: Builder, force: Value, node: ast.expr) -> Value:
    """An order of loss for a force: an input, a list of rows, or their names in one text."""
    value = builder.value(node)
    rosters = kinds.named(force.kind, "force")
    wanted = f"an order of loss for {' or '.join(rosters)}, or a list of its rows,"
    if not kinds.is_only(value.kind, "order", "list", "text") or set(kinds.named(value.kind, "order")) - {
        *rosters
    }:
        raise builder.wrong(node, value, wanted)
    items = kinds.items_of(value.kind)
    if not kinds.is_only(items, "text"):
        raise builder.wrong(node, value, wanted)
    roster = _roster(builder, force)
    if roster:
        builder.spend(node, len(items) // 5)
        with builder.pointing_at(node):
            for name in kinds.named(items, "text"):
                roster.row(name)
    return value


def joined(builder: Builder, node: ast.AST, left: Operand, right: Operand) -> Value:
    """Two forces together."""
    one = force(builder, *left)
    other = force(builder, *right)
    if one.kind != other.kind:
        raise builder.at(node).mistake("These forces are of different rosters, so they cannot be joined.")
    return made(builder, Value(Op.JOIN, [one, other], one.kind, builder.at(node)))


def made(builder: Builder, force: Value) -> Value:
    """A new force. With a long roster, or many steps, it counts for more of a rule's limit."""
    roster = _roster(builder, force)
    stacks = min(sum(roster.full_steps), MOST_UNITS) if roster else 0
    if stacks <= _FEW_STACKS:
        return force
    return Value(
        replace(force.operation, work=stacks * _WORK_A_STACK), force.operands, force.kind, force.place
    )
