"""The functions that throw dice or draw cards. Each call becomes a statement of its own."""

import ast

from explorer.core.dice import dice as read_dice
from explorer.rules.formulas import kinds
from explorer.rules.formulas.compiler import narration
from explorer.rules.formulas.compiler.builder import NONE, Builder, listed
from explorer.rules.formulas.compiler.lookups import Given, cell_kind, indices, tables_of
from explorer.rules.formulas.kinds import COLUMN, NOTHING, WHOLE, Kind
from explorer.rules.formulas.operations import MOST_ITEMS
from explorer.rules.formulas.program import Roll, Value, variable

_ROLL_PIECES = 40  # A roll starts a stage, which costs as much to compile as this many pieces.


def _rolled(made: Builder, node: ast.Call, form: str, parts: list[Value], kind: Kind, *told: Value) -> Value:
    made.spend(node, _ROLL_PIECES + len(made.known) // 5)
    name, step = made.new_name(), narration.roll(made, node, told)
    made.block.append(Roll(name, Value(form, tuple(parts), place=made.at(node)), step))
    return variable(name, kind)


def _dice(made: Builder, node: ast.expr, value: Value | None = None, use: str = "roll") -> Value:
    """Dice by their name, which may be text; or as a rulebook writes them. `use` is roll, throw or draw."""
    value, own = value or made.component_or_value(node), made.components.dice
    texts = kinds.named(value.kind, "text")
    if texts and len(texts) == len(value.kind) and own.keys() >= set(texts):
        kind = kinds.either(kinds.one("dice", name) for name in texts)
        value = Value("{0}[{1}]", (made.constant(own, NOTHING), value), kind)
    for name in kinds.named(value.kind, "dice"):
        fits = "draw" if own[name].drawn else "roll" if own[name].numbered else "throw"
        if fits != use:
            raise made.at(node).mistake(f"Use {'roll, hits or best' if fits == 'roll' else fits} for {name}.")
    if kinds.sorts(value.kind) <= {"dice"}:
        return made.held(value)
    if use != "roll":
        raise made.wrong(node, value, "a deck from [decks]" if use == "draw" else "a die from [dice]")
    if not kinds.sorts(value.kind) <= {"text", "dice"}:
        raise made.wrong(node, value, 'a throw such as "2d6"')
    if isinstance(node, ast.Constant):
        with made.pointing_at(node):
            return made.constant(read_dice(node.value), value.kind)
    return made.held(Value("dice({0})", (value,), value.kind, made.at(node)))


def roll(made: Builder, node: ast.Call, table: ast.expr, column: Given = None, drm: Given = None) -> Value:
    value = made.component_or_value(table)
    if "table" not in kinds.sorts(value.kind) and value.kind:
        thrown = _dice(made, table, value)
        if column:
            raise made.at(column).mistake("Dice have no column. Write a modifier as drm=1.")
        modifier = made.held(made.whole(drm)) if drm else made.constant(0)
        return _rolled(
            made, node, "total({0}, {1})", [thrown, modifier], WHOLE, thrown, modifier if drm else NONE
        )
    value, line, kind = made.held(value), made.constant(0), NOTHING
    key = made.held(made.single(column)) if column else NONE
    for each in tables_of(made, table, value):
        if not each.dice:
            raise made.at(table).mistake(f'{each.title} has no dice. Give it some, like dice = "2d6".')
        if not column and len(each.lines) > 1:
            raise made.at(node).mistake(f"Say which {each.line_axis.noun} of {each.title} to roll in.")
        lines = indices(made, column, each.line_axis, key) if column else [0]
        kind |= cell_kind(made, node, each, range(len(each.columns)) if each.dice_across else lines)
    modifier = made.held(made.whole(drm)) if drm else made.constant(0)
    if column:
        line = made.held(Value("tables[{0}].line_axis[{1}]", (value, key), WHOLE, made.at(column)))
    reached = Value("tables[{0}].line_axis.reached({1}, {2})", (value, key, line), COLUMN)
    told = value, modifier if drm else NONE, reached
    return _rolled(made, node, "tables[{0}].roll({1}, {2})", [value, line, modifier], kind, *told)


def hits(
    made: Builder,
    node: ast.Call,
    count: ast.expr,
    dice: ast.expr,
    at_least: Given = None,
    at_most: Given = None,
) -> Value:
    if not (at_least or at_most):
        raise made.at(node).mistake("Say what succeeds, like at_least=5 or at_most=2.")
    parts = [made.held(made.whole(count)), _dice(made, dice)]
    parts += [
        made.held(made.number(each)) if each else Value(end)
        for each, end in ((at_least, "-inf"), (at_most, "inf"))
    ]
    return _rolled(made, node, "hits({0}, {1}, {2}, {3})", parts, WHOLE, listed(parts[:2]), NONE)


def best(made: Builder, node: ast.Call, count: ast.expr, dice: ast.expr, keep: Given = None) -> Value:
    parts = [
        made.held(made.whole(count)),
        _dice(made, dice),
        made.held(made.whole(keep)) if keep else made.constant(1),
    ]
    match keep:
        case None | ast.Constant(1):
            kind = WHOLE
        case ast.Constant(int(kept)) if 1 < kept <= MOST_ITEMS:
            kind = kinds.one("list", (WHOLE,) * kept)
        case _:
            kind = kinds.one("list", (WHOLE,)) | WHOLE
    return _rolled(made, node, "best({0}, {1}, {2})", parts, kind, listed(parts[:2]), NONE)


def _counted(made: Builder, node: ast.Call, count: ast.expr, source: ast.expr, use: str) -> Value:
    parts = [made.held(made.whole(count)), _dice(made, source, use=use)]
    faces = {
        face: WHOLE for name in kinds.named(parts[1].kind, "dice") for face in made.components.faces[name]
    }
    made.spend(node, len(faces) // 10)
    # Faces and cards that no formula names are counted together.
    named = made.main.source.fields | (made.components.shared.fields if made.components.shared else set())
    parts.append(made.constant(tuple(face for face in faces if face in named) or (*faces,), NOTHING))
    return _rolled(
        made, node, "counted({0}, {1}, {2})", parts, kinds.with_fields(faces), listed(parts[:2]), NONE
    )


def throw(made: Builder, node: ast.Call, count: ast.expr, die: ast.expr) -> Value:
    return _counted(made, node, count, die, "throw")


def draw(made: Builder, node: ast.Call, count: ast.expr, deck: ast.expr) -> Value:
    return _counted(made, node, count, deck, "draw")
