"""Which function a call means, and those of the language's own that need neither dice nor a table."""

import ast
from collections.abc import Callable, Sequence
from functools import cache
from inspect import signature
from itertools import pairwise

from explorer.language import kinds
from explorer.language.compiler import expressions, narration
from explorer.language.compiler.builder import NONE, Builder, listed
from explorer.language.compiler.expressions import Given, cell_kind, indices, tables_of
from explorer.language.kinds import COLUMN, NOTHING, NUMERIC, TRUTH, UNSET, WHOLE, Kind
from explorer.language.operations import MOST_ITEMS
from explorer.language.program import Assign, Break, Do, Roll, Value, variable
from explorer.language.scope import Function, Scope, function_names
from explorer.language.source import Source
from explorer.model.dice import dice as read_dice


def define(made: Builder, node: ast.FunctionDef) -> None:
    takes, earlier = node.args, made.scope.functions.get(node.name)
    names = {each.arg for each in takes.args}
    odd = node.decorator_list or takes.vararg or takes.kwarg or takes.kwonlyargs or takes.posonlyargs
    if odd or len(names) < len(takes.args):
        raise made.at(node).mistake(
            "A function takes plain names, each once, like def loss(strength, drm=0)."
        )
    if earlier and earlier.node is not node:
        raise made.at(node).mistake(f"{node.name} is already defined, on line {earlier.node.lineno}.")
    made.spend(node, len(names) // 10)
    defaults = [made.value(each) for each in takes.defaults]
    kept = [made.copied(each) if each.names or not each.safe else each for each in defaults]
    made.scope.functions[node.name] = Function(node, made.scope, kept)


def share(made: Builder, source: Source) -> None:
    """Takes in the functions and constants that all of a game's formulas see."""
    for node in source.tree.body:
        made.spend(node)
        match node:
            case ast.FunctionDef():
                define(made, node)
            case ast.Assign([ast.Name(name)], value) if all(map(_is_plain, getattr(value, "elts", [value]))):
                made.spend(node, len(getattr(value, "elts", ())) // 50)
                made.scope.constants[name] = value
            case _:
                raise made.at(node).mistake("Only functions, numbers, text and lists can be shared.")


def _is_plain(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.left, ast.Constant) and isinstance(node.right, ast.Constant)
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def arguments(made: Builder, node: ast.Call, names: Sequence[str], needed: int) -> dict[str, ast.expr]:
    called = f"{ast.unparse(node.func)}({', '.join(names)})"
    if len(node.args) > len(names):
        raise made.at(node.args[len(names)]).mistake(f"This is one value too many for {called}.")
    given = dict(zip(names, node.args, strict=False))
    for each in node.keywords:
        if not each.arg or each.arg not in names:
            raise made.at(each).unknown(f"setting of {called} named", each.arg or "**", names)
        if each.arg in given:
            raise made.at(each).mistake(f"{each.arg} is given twice.")
        given[each.arg] = each.value
    if missing := [name for name in names[:needed] if name not in given]:
        raise made.at(node).mistake(f"{called} needs a value for {missing[0]}.")
    return given


def written_out(made: Builder, node: ast.Call, function: Function, needed: bool) -> Value:
    written, caller, step = function.node, made.scope, made.step
    if written in caller.calling:
        raise made.at(node).mistake(
            f"{written.name} leads back to itself, and there is no recursion. Use a loop."
        )
    names, own = [each.arg for each in written.args.args], function_names(written)
    made.spend(node, len(names) + len(own) + len(made.known) // 50)
    given = arguments(made, node, names, len(names) - len(function.defaults))
    values = dict(zip(names[::-1], function.defaults[::-1], strict=False))
    values |= {name: made.value(each) for name, each in given.items()}
    variables = {name: made.store(made.new_name(), values[name]).form for name in names}
    scope = Scope(
        function.scope.source, function.scope, variables, calling=(*caller.calling, written), step=step
    )
    scope.result, scope.returned = (
        made.store(made.new_name(), NONE).form,
        made.copied(made.constant(False)).form,
    )
    made.scope = scope
    made.declare(own)
    made.run(written.body)
    made.meet(*scope.returns, None if made.ended else made.known)
    kind = NOTHING if made.ended else made.known[scope.result]
    made.scope, made.ended, made.step = caller, False, step
    # What the call knew of its own names is of no more use, and would slow every later branch.
    spent = {*variables.values(), scope.result}
    made.known = {name: each for name, each in made.known.items() if name not in spent}
    if not needed:
        return variable(scope.result, kind)
    if kind == UNSET:
        raise made.at(node).mistake(f"{written.name} returns nothing.")
    return made.surely_set(node, scope.result, kind, f"{written.name} can end without returning a value.")


def give_back(made: Builder, node: ast.Return) -> None:
    scope = made.scope
    if not scope.result:
        raise made.at(node).mistake("return belongs inside a function.")
    comment = scope.source.comment(node)
    # With no words of its own, the line is part of the step that made the call.
    step = made.step = narration.word(made, node, "sets") if comment else scope.step
    value = made.store(scope.result, made.value(node.value) if node.value else NONE)
    if comment:
        narration.tell(made, step, node, value)
    made.block.append(Assign(scope.returned, made.constant(True)))
    made.block += [] if scope.breaks is None else [Break()]
    scope.returns.append(made.known)
    made.ended = True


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


_SHORT = 8  # So few values can be compared in one piece of Python, one inside another.


def forbid(made: Builder, node: ast.Call, why: ast.expr) -> Value:
    made.block.append(Do(Value("forbid({0})", (narration.reason(made, why),), place=made.at(node))))
    return Value("None", kind=NOTHING)


def size(made: Builder, node: ast.Call, number: ast.expr) -> Value:
    value = made.number(number)
    return Value("abs({0})", (value,), value.kind - TRUTH | WHOLE)


def _rounded(value: Value, sign: str) -> Value:
    if value.form.startswith("divide("):  # Spares the fraction.
        return Value(f"({sign}divide_down({sign}{{0}}, {{1}}))", value.parts, WHOLE, value.place)
    return Value(f"({sign}({sign}{{0}} // 1))", (value,), WHOLE)


def round_down(made: Builder, node: ast.Call, number: ast.expr) -> Value:
    return _rounded(made.number(number), "")


def round_up(made: Builder, node: ast.Call, number: ast.expr) -> Value:
    return _rounded(made.number(number), "-")


def place(made: Builder, node: ast.Call, items: ast.expr, item: ast.expr) -> Value:
    return Value("place({0}, {1})", (made.several(items), made.single(item)), WHOLE, made.at(node))


def _extreme(made: Builder, node: ast.Call, name: str) -> Value:
    def of(values: Sequence[Value], kind: Kind, form: str) -> Value:
        if kind <= NUMERIC and "*" not in form:
            return Value(f"{name}({form})", tuple(values), kind)
        return Value(f"{name}(ordered({form}))", tuple(values), kind & (COLUMN | NUMERIC), made.at(node))

    if node.keywords or not node.args:
        raise made.at(node).mistake(f"{name} takes two or more values, like {name}(a, b).")
    if len(node.args) == 1:
        items = made.several(node.args[0])
        return of([items], kinds.items_of(items.kind), "*{0}")
    value = made.value(node.args[0])
    for one, other in pairwise(node.args):
        values = made.after([value], other)
        if not (values[0].kind | values[1].kind) & COLUMN:
            values = list(map(made.number, (one, other), values))
        value = of(values, values[0].kind | values[1].kind, "{0}, {1}")
        value = made.held(value) if len(node.args) > _SHORT else value
    return value


# After its first two, each takes what the formula's function takes, under the same names.
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{each.__name__: each for each in (roll, hits, best, throw, draw)},
    **{each.__name__: each for each in (expressions.odds, expressions.band, expressions.meaning)},
    **{each.__name__: each for each in (expressions.beyond, expressions.below, expressions.stop)},
    **{each.__name__: each for each in (forbid, round_up, round_down, place)},
    "abs": size,
}
_INSTEAD = {
    **dict.fromkeys(("round", "int"), "Write round_up or round_down."),
    "ceil": "Write round_up.",
    "floor": "Write round_down.",
    "range": "It belongs after for: for _ in range(3). To test a number, write 1 <= x <= 3.",
}


@cache
def _takes(name: str) -> tuple[list[str], int]:
    taken = list(signature(_FUNCTIONS[name]).parameters.values())[2:]
    return [each.name for each in taken], sum(each.default is each.empty for each in taken)


# Each function of the language, and what it takes.
FUNCTIONS = {name: f"({', '.join(_takes(name)[0])})" for name in _FUNCTIONS} | {
    "min": "(a, b)",
    "max": "(a, b)",
}


def call(made: Builder, node: ast.Call, needed: bool = True) -> Value:
    """Unless its value is `needed`, a rule's own function may end without returning one."""
    where = made.at(node.func)
    if not isinstance(node.func, ast.Name):
        raise where.mistake("Only a function's name can be called.")
    name = node.func.id
    if scope := made.scope.holder(lambda each: name in each.functions):
        return written_out(made, node, scope.functions[name], needed)
    if name in ("min", "max"):
        return _extreme(made, node, name)
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](made, node, **arguments(made, node, *_takes(name)))
    if name in made.components.tables:
        raise where.mistake(f"{name} is a table. Write {name}[…] to read it, or roll({name}, …).")
    if any(isinstance(each, ast.FunctionDef) and each.name == name for each in made.scope.source.tree.body):
        raise where.mistake(f"{name} is not defined yet. Move its def above this line.")
    if name in _INSTEAD:
        raise where.mistake(f"There is no function {name!r}. {_INSTEAD[name]}")
    raise where.unknown("function", name, [*FUNCTIONS, *made.scope.visible()])
