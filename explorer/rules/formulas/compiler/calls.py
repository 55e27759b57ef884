"""Which function a call means, and those of the language's own that need neither dice nor a table."""

import ast
from collections.abc import Callable, Sequence
from functools import cache
from inspect import signature
from itertools import pairwise

from explorer.rules.formulas import kinds
from explorer.rules.formulas.compiler import functions, lookups, narration, rolls
from explorer.rules.formulas.compiler.builder import Builder
from explorer.rules.formulas.kinds import COLUMN, NOTHING, NUMERIC, TRUTH, WHOLE, Kind
from explorer.rules.formulas.program import Do, Value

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
    **{each.__name__: each for each in (rolls.roll, rolls.hits, rolls.best, rolls.throw, rolls.draw)},
    **{each.__name__: each for each in (lookups.odds, lookups.band, lookups.meaning)},
    **{each.__name__: each for each in (lookups.beyond, lookups.below, lookups.stop)},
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
        return functions.written_out(made, node, scope.functions[name], needed)
    if name in ("min", "max"):
        return _extreme(made, node, name)
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](made, node, **functions.arguments(made, node, *_takes(name)))
    if name in made.components.tables:
        raise where.mistake(f"{name} is a table. Write {name}[…] to read it, or roll({name}, …).")
    if any(isinstance(each, ast.FunctionDef) and each.name == name for each in made.scope.source.tree.body):
        raise where.mistake(f"{name} is not defined yet. Move its def above this line.")
    if name in _INSTEAD:
        raise where.mistake(f"There is no function {name!r}. {_INSTEAD[name]}")
    raise where.unknown("function", name, [*FUNCTIONS, *made.scope.visible()])
