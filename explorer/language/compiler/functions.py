"""The functions of the formula language. To add one, add a `@built_in` function here.

It is given the builder, the call's node, and then a node for each value that the formula's function takes,
under the same names. It compiles those nodes, and returns the `Value` of the call. `abs_` is the simplest.
"""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from inspect import Parameter, signature
from itertools import pairwise
from math import inf
from typing import Literal, NamedTuple, get_args

from explorer.language import kinds, operations
from explorer.language.compiler import forces, narration
from explorer.language.compiler.builder import Builder
from explorer.language.compiler.expressions import cell_kind, indices, tables_of
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TRUTH, WHOLE, Kind
from explorer.language.operations import MOST_ITEMS
from explorer.language.program import Do, Goal, Roll
from explorer.language.solver import sums
from explorer.language.values import (
    NONE,
    Constant,
    Op,
    Operation,
    Value,
    Variable,
    calling,
    listed,
    on_table,
)
from explorer.model import dice as pools
from explorer.model.dice import Dice
from explorer.model.errors import NoMeaningError
from explorer.model.odds import Rounding

Given = ast.expr | None  # A value that a call may leave out.
Use = Literal["roll", "throw", "draw"]


class BuiltIn(NamedTuple):
    """One function of the language."""

    compile: Callable[..., Value]
    takes: list[str]
    needs: int  # How many of those, from the first, must be given.
    takes_any_number: bool


BUILT_INS: dict[str, BuiltIn] = {}


def built_in(function: Callable[..., Value]) -> Callable[..., Value]:
    """Makes a function part of the language, under its own name less any `_` at the end."""
    parameters = list(signature(function).parameters.values())[2:]
    takes = [parameter.name for parameter in parameters]
    needs = sum(parameter.default is Parameter.empty for parameter in parameters)
    takes_any_number = any(parameter.kind is Parameter.VAR_POSITIONAL for parameter in parameters)
    if takes_any_number:
        takes = ["a", "b"]
    BUILT_INS[function.__name__.removesuffix("_")] = BuiltIn(function, takes, needs, takes_any_number)
    return function


# Dice and cards.

_ROLL_PIECES = 40  # A roll starts a stage, which costs as much to compile as this many pieces.
_throw_total = lru_cache(maxsize=256)(Dice.roll)


def rolled(builder: Builder, node: ast.Call, throw: Value, told: Sequence[Value]) -> Variable:
    """Makes a roll, and gives its result.

    `throw` works out a `Throw`, and has the kind of that throw's results. `told` is what the working shows:
    the dice or table, the modifier, and for a table the column.
    """
    builder.spend(node, _ROLL_PIECES + len(builder.known) // 5)
    name = builder.new_name()
    step = narration.roll(builder, node, told)
    placed = Value(throw.operation, throw.operands, place=builder.at(node))
    builder.block.append(Roll(name, placed, step))
    return Variable(name, throw.kind)


def _use_of(dice: Dice) -> Use:
    if dice.drawn:
        return "draw"
    return "roll" if dice.numbered else "throw"


def dice_of(builder: Builder, node: ast.expr, use: Use = "roll", value: Value | None = None) -> Value:
    """Dice by their name, which may be text; or as a rulebook writes them."""
    value = value or builder.component_or_value(node, "deck" if use == "draw" else "die")
    own = builder.components.dice
    names = kinds.named(value.kind, "text")
    if kinds.is_known_text(value.kind) and own.keys() >= set(names):
        kind = kinds.either(kinds.one("dice", name) for name in names)
        value = Value(Op.INDEX, [Constant(own), value], kind)

    for name in kinds.named(value.kind, "dice"):
        fits = _use_of(own[name])
        if fits != use:
            functions = "roll, hits or best" if fits == "roll" else fits
            raise builder.at(node).mistake(f"Use {functions} for {name}.")
    if kinds.is_only(value.kind, "dice"):
        return builder.held(value)

    if use == "draw":
        raise builder.wrong(node, value, "a deck from [decks]")
    if use == "throw":
        raise builder.wrong(node, value, "a die from [dice]")
    if not kinds.is_only(value.kind, "text", "dice"):
        raise builder.wrong(node, value, 'a throw such as "2d6"')
    if isinstance(node, ast.Constant):
        with builder.pointing_at(node):
            return Constant(pools.dice(node.value), value.kind)
    return builder.held(Value(calling(pools.dice), [value], value.kind, builder.at(node)))


def _modifier(builder: Builder, drm: Given) -> tuple[Value, Value]:
    """A roll's modifier, and what the working shows of it."""
    if drm is None:
        return builder.constant(0), NONE
    modifier = builder.held(builder.whole(drm))
    return modifier, modifier


@built_in
def roll(builder: Builder, node: ast.Call, table: ast.expr, column: Given = None, drm: Given = None) -> Value:
    """The total of some dice, or the result of a roll on a table."""
    value = builder.component_or_value(table)
    if "table" in kinds.sorts(value.kind) or not value.kind:
        return _roll_on_table(builder, node, table, builder.held(value), column, drm)
    dice = dice_of(builder, table, value=value)
    if column:
        raise builder.at(column).mistake("Dice have no column. Write a modifier as drm=1.")
    modifier, shown = _modifier(builder, drm)
    return rolled(builder, node, Value(calling(_throw_total), [dice, modifier], WHOLE), [dice, shown])


def _roll_on_table(
    builder: Builder, node: ast.Call, named: ast.expr, which: Value, column: Given, drm: Given
) -> Value:
    key = builder.held(builder.single(column)) if column else NONE
    kind = NOTHING
    for table in tables_of(builder, named, which):
        if not table.dice:
            raise builder.at(named).mistake(f'{table.title} has no dice. Give it some, like dice = "2d6".')
        columns: Sequence[int] = [0]
        if column:
            columns = indices(builder, column, table.line_axis, key)
        elif len(table.lines) > 1:
            raise builder.at(node).mistake(f"Say which {table.line_axis.noun} of {table.title} to roll in.")
        if table.dice_across:
            columns = range(len(table.columns))
        kind |= cell_kind(builder, node, table, columns)

    modifier, shown = _modifier(builder, drm)
    line: Value = builder.constant(0)
    if column:
        found = Value(on_table("tables[{0}].line_axis[{1}]"), [which, key], WHOLE, builder.at(column))
        line = builder.held(found)
    reached = Value(on_table("tables[{0}].line_axis.reached({1}, {2})"), [which, key, line], COLUMN)
    thrown = Value(on_table("tables[{0}].throws[{1}, {2}]"), [which, line, modifier], kind)
    return rolled(builder, node, thrown, [which, shown, reached])


def _handful(builder: Builder, node: ast.Call, thrown: Value) -> Value:
    """Rolls a throw whose first two operands are a count and the dice."""
    return rolled(builder, node, thrown, [listed(thrown.operands[:2]), NONE])


def _bound(builder: Builder, node: Given, otherwise: float) -> Value:
    if node is None:
        return Constant(otherwise)
    return builder.held(builder.number(node))


_THROWS = Constant(sums)
_FORCE_HITS = Operation(
    "{4}.force_hits({0}, {1}, {2}, {3}, budget)",
    watched="{4}.force_throw({0}, {1}, {2}, {3}, budget)",
    work=50,
)


@built_in
def hits(
    builder: Builder,
    node: ast.Call,
    count: ast.expr,
    dice: ast.expr,
    at_least: Given = None,
    at_most: Given = None,
) -> Value:
    """How many of some dice succeed. Each unit of a force throws once, and may have its own cell to beat."""
    if not (at_least or at_most):
        raise builder.at(node).mistake("Say what succeeds, like at_least=5 or at_most=2.")
    thrower = builder.value(count)
    if "force" in kinds.sorts(thrower.kind):
        force = builder.held(forces.force(builder, count, thrower))
        thrown = dice_of(builder, dice)
        least = forces.bound(builder, force, at_least, -inf)
        most = forces.bound(builder, force, at_most, inf)
        told = listed([Value(forces.SIZE, [force], WHOLE), thrown])
        return rolled(
            builder, node, Value(_FORCE_HITS, [force, thrown, least, most, _THROWS], WHOLE), [told, NONE]
        )
    operands = [
        builder.held(builder.whole(count, thrower)),
        dice_of(builder, dice),
        _bound(builder, at_least, -inf),
        _bound(builder, at_most, inf),
    ]
    return _handful(builder, node, Value(calling(pools.hits), operands, WHOLE))


@built_in
def best(builder: Builder, node: ast.Call, count: ast.expr, dice: ast.expr, keep: Given = None) -> Value:
    """The highest of some dice, or a list of the few highest."""
    operands = [builder.held(builder.whole(count)), dice_of(builder, dice), builder.constant(1)]
    if keep:
        operands[2] = builder.held(builder.whole(keep))
    match keep:
        case None | ast.Constant(1):
            kind = WHOLE
        case ast.Constant(int(kept)) if 1 < kept <= MOST_ITEMS:
            kind = kinds.one("list", (WHOLE,) * kept)
        case _:
            kind = kinds.one("list", (WHOLE,)) | WHOLE
    return _handful(builder, node, Value(calling(pools.best), operands, kind))


def fields_named(builder: Builder) -> set[str]:
    """Every name that follows a dot in the rule, or in the game's shared formulas."""
    named = set(builder.main.source.fields)
    if builder.components.shared:
        named |= builder.components.shared.fields
    return named


def _counted(builder: Builder, node: ast.Call, count: ast.expr, source: ast.expr, use: Use) -> Value:
    how_many = builder.held(builder.whole(count))
    dice = dice_of(builder, source, use)
    faces: dict[str, Kind] = {}
    for name in kinds.named(dice.kind, "dice"):
        faces |= dict.fromkeys(builder.components.faces[name], WHOLE)
    builder.spend(node, len(faces) // 10)

    # Faces and cards that no formula names are counted together.
    named = fields_named(builder)
    wanted = tuple(face for face in faces if face in named) or tuple(faces)
    thrown = Value(calling(pools.counted), [how_many, dice, Constant(wanted)], kinds.with_fields(faces))
    return _handful(builder, node, thrown)


@built_in
def throw(builder: Builder, node: ast.Call, count: ast.expr, die: ast.expr) -> Value:
    """How many of each face come up on dice with symbols."""
    return _counted(builder, node, count, die, "throw")


@built_in
def draw(builder: Builder, node: ast.Call, count: ast.expr, deck: ast.expr) -> Value:
    """How many of each card are in a hand."""
    return _counted(builder, node, count, deck, "draw")


# Tables and their columns.


def _single_or_none(builder: Builder, node: Given) -> Value:
    return builder.single(node) if node else NONE


@built_in
def odds(
    builder: Builder,
    node: ast.Call,
    table: ast.expr,
    attack: ast.expr,
    defense: ast.expr,
    rounding: Given = None,
    heading: Given = None,
) -> Value:
    """The column for the odds between two strengths."""
    which = builder.component_or_value(table)
    written_heading = heading.value if isinstance(heading, ast.Constant) else None
    for possible in tables_of(builder, table, which):
        with builder.pointing_at(table):
            possible.line_axis.odds(1, 1, "down", written_heading)
    strengths = builder.number(attack), builder.number(defense)

    how = builder.single(rounding) if rounding else builder.constant("down")
    ways = get_args(Rounding)
    if not how.kind <= kinds.either(map(kinds.kind_of, ways)):
        allowed = ", ".join(f'"{way}"' for way in ways)
        raise builder.at(rounding or node).mistake(f"Odds round in one of these ways: {allowed}.")
    operands = [which, *strengths, how, _single_or_none(builder, heading)]
    operation = on_table("tables[{0}].line_axis.odds({1}, {2}, {3}, {4})")
    return Value(operation, operands, COLUMN, builder.at(node))


@built_in
def band(
    builder: Builder,
    node: ast.Call,
    table: ast.expr,
    number: ast.expr,
    heading: Given = None,
    stops: Given = None,
) -> Value:
    """The column for a number or a name."""
    which = builder.component_or_value(table)
    key = builder.single(number)
    for possible in tables_of(builder, table, which):
        if heading:
            continue
        if key.kind <= NUMBER:
            with builder.pointing_at(table):
                possible.line_axis.column(0)
        else:
            indices(builder, number, possible.line_axis, key)
    row = _single_or_none(builder, heading)
    stopping = builder.test(stops) if stops else builder.constant(True)
    operation = on_table("tables[{0}].line_axis.column({1}, {2}, {3})")
    return Value(operation, [which, key, row, stopping], COLUMN, builder.at(node))


@built_in
def meaning(builder: Builder, node: ast.Call, table: ast.expr, text: ast.expr) -> Value:
    """What a cell of a table would be if it held some text."""
    which = builder.component_or_value(table)
    code = builder.single(text)
    if not kinds.is_only(code.kind, "text"):
        raise builder.wrong(text, code, "text")
    kind = NOTHING
    for possible in tables_of(builder, table, which):
        kind |= cell_kind(builder, node, possible, [0])
        if isinstance(text, ast.Constant):
            with builder.pointing_at(text), suppress(NoMeaningError):
                operations.meaning(possible, str(text.value))
    operation = on_table("{f}(tables[{0}], {1})", operations.meaning)
    return Value(operation, [which, code], kind, builder.at(node))


@built_in
def beyond(builder: Builder, node: ast.Call, column: ast.expr) -> Value:
    """How far a column stands past the table's right end."""
    return Value(Operation("{0}.beyond"), [builder.column(column)], WHOLE)


@built_in
def below(builder: Builder, node: ast.Call, column: ast.expr) -> Value:
    """How far a column stands short of the table's left end."""
    return Value(Operation("{0}.short"), [builder.column(column)], WHOLE)


@built_in
def stop(builder: Builder, node: ast.Call, column: ast.expr) -> Value:
    """A column, brought back onto the table."""
    return Value(Operation("{0}.stopped()"), [builder.column(column)], COLUMN)


# Forces and choices.


@built_in
def count(builder: Builder, node: ast.Call, force: ast.expr, unit: Given = None) -> Value:
    """How many units a force has, in all or of one row."""
    return forces.count(builder, forces.force(builder, force), unit)


@built_in
def total(builder: Builder, node: ast.Call, force: ast.expr, column: ast.expr) -> Value:
    """A column of the roster, added up over a force."""
    return forces.total(builder, forces.force(builder, force), column)


@built_in
def lose(
    builder: Builder,
    node: ast.Call,
    force: ast.expr,
    hits: ast.expr,
    order: Given = None,
    spread: Given = None,
) -> Value:
    """What is left of a force after some hits."""
    before, taken = builder.pair(forces.force(builder, force), hits)
    operands = [
        before,
        builder.whole(hits, taken),
        forces.order(builder, before, order) if order else NONE,
        builder.test(spread) if spread else builder.constant(True),
    ]
    return forces.made(builder, Value(Op.LOSE, operands, before.kind, builder.at(node)))


@built_in
def choose(
    builder: Builder, node: ast.Call, options: ast.expr, most: Given = None, least: Given = None
) -> Value:
    """The option that gives an outcome its highest mean, or its lowest."""
    outcome = most or least
    if (most and least) or not (isinstance(outcome, ast.Constant) and isinstance(outcome.value, str)):
        raise builder.at(node).mistake(
            'Name the outcome that the choice is for, like most="profit" or least="loss".'
        )
    builder.spend(node, _ROLL_PIECES + len(builder.known) // 5)
    builder.has_armies = True
    offered = builder.several(options)
    if offered.operation is not Op.LIST:
        offered = builder.held(offered)
    taken = Variable(builder.new_name(), kinds.items_of(offered.kind))
    goal = Constant(Goal(outcome.value, most is not None))
    choice = Value(Op.CHOOSE, [offered, goal], place=builder.at(outcome))
    builder.block.append(Roll(taken.name, choice, step=len(builder.wordings)))
    narration.choice(builder, node, taken)
    return taken


# The rest.


@built_in
def forbid(builder: Builder, node: ast.Call, why: ast.expr) -> Value:
    """Prohibits the situation."""
    reason = narration.reason(builder, why)
    builder.block.append(Do(Value(Op.FORBID, [reason], place=builder.at(node))))
    return Constant(None)


def _rounded(value: Value) -> Value:
    """A number rounded down."""
    return Value(Operation("({0} // 1)"), [value], WHOLE)


def _rounded_quotient(top: Value, division: Value) -> Value:
    """`top` over the divisor of a division, rounded down. This spares making the fraction."""
    divisor = division.operands[1]
    operation = Operation("{f}({0} // {1})", operations.bounded, work=60)
    if top.kind | divisor.kind <= WHOLE | TRUTH:
        operation = Operation("({0} // {1})")
    return Value(operation, [top, divisor], WHOLE, division.place)


def _negative(value: Value) -> Value:
    return Value(Op.MINUS, [value], value.kind)


@built_in
def round_up(builder: Builder, node: ast.Call, number: ast.expr) -> Value:
    """The nearest whole number that is not lower."""
    value = builder.number(number)
    if value.operation is Op.DIVIDE:
        return _negative(_rounded_quotient(_negative(value.operands[0]), value))
    return _negative(_rounded(_negative(value)))


@built_in
def round_down(builder: Builder, node: ast.Call, number: ast.expr) -> Value:
    """The nearest whole number that is not higher."""
    value = builder.number(number)
    if value.operation is Op.DIVIDE:
        return _rounded_quotient(value.operands[0], value)
    return _rounded(value)


@built_in
def place(builder: Builder, node: ast.Call, items: ast.expr, item: ast.expr) -> Value:
    """Where an item is in a list, counting from 0."""
    return Value(Op.PLACE, [builder.several(items), builder.single(item)], WHOLE, builder.at(node))


@built_in
def abs_(builder: Builder, node: ast.Call, number: ast.expr) -> Value:
    """A number without its sign."""
    value = builder.number(number)
    return Value(calling(abs), [value], kinds.counted(value.kind))


_MOST_NESTED = 8  # So few values can be compared in one piece of Python, one inside another.


def _extreme(
    builder: Builder, node: ast.Call, nodes: Sequence[ast.expr], choose: Callable[..., object]
) -> Value:
    """The one of several numbers or columns that `choose` picks."""
    place = builder.at(node)
    if node.keywords or not nodes:
        name = choose.__name__
        raise place.mistake(f"{name} takes two or more values, like {name}(a, b).")

    def among(items: Value, kind: Kind, work: int) -> Value:
        ordered = Value(calling(operations.ordered, work), [items], place=place)
        return Value(calling(choose), [ordered], kind & (COLUMN | NUMERIC), place)

    if len(nodes) == 1:
        items = builder.several(nodes[0])
        return among(items, kinds.items_of(items.kind), work=2000)
    value = builder.value(nodes[0])
    for earlier, later in pairwise(nodes):
        one, other = builder.pair(value, later)
        if (one.kind | other.kind) & COLUMN:
            value = among(listed([one, other]), one.kind | other.kind, work=1)
        else:
            one = builder.number(earlier, one)
            other = builder.number(later, other)
            value = Value(Op.LOWER if choose is min else Op.HIGHER, [one, other], one.kind | other.kind)
        if len(nodes) > _MOST_NESTED:
            value = builder.held(value)
    return value


@built_in
def min_(builder: Builder, node: ast.Call, *values: ast.expr) -> Value:
    """The lowest of several numbers, or the leftmost of several columns."""
    return _extreme(builder, node, values, min)


@built_in
def max_(builder: Builder, node: ast.Call, *values: ast.expr) -> Value:
    """The highest of several numbers, or the rightmost of several columns."""
    return _extreme(builder, node, values, max)
