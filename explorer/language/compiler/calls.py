"""Calls, and a rule's own functions, which are written out in full wherever they are called."""

import ast
from collections.abc import Sequence

from explorer.language import kinds
from explorer.language.compiler import narration
from explorer.language.compiler.builder import Builder
from explorer.language.compiler.functions import BUILT_INS, fields_named, rolled
from explorer.language.kinds import NOTHING, UNSET, Kind
from explorer.language.program import Assign, Break
from explorer.language.scope import CalledTooSoon, Function, Scope
from explorer.language.source import Source, items_in
from explorer.language.values import NONE, Constant, Op, Value, Variable, listed
from explorer.model.errors import RuleError

# Each function of the language, and what it takes.
FUNCTIONS = {name: f"({', '.join(function.takes)})" for name, function in BUILT_INS.items()}

_INSTEAD = {
    "round": "Write round_up or round_down.",
    "int": "Write round_up or round_down.",
    "ceil": "Write round_up.",
    "floor": "Write round_down.",
    "sum": "Add with +.",
    "if": "Write it as: a if condition else b.",
    "random": 'To throw a die, write roll("d6").',
    "randint": 'To throw a die, write roll("d6").',
    "randbetween": 'To throw a die, write roll("d6").',
    "print": "To show a value, put it in a comment: # {name}.",
    "range": "It belongs after for: for _ in range(3). To test a number, write 1 <= x <= 3.",
}


def call(builder: Builder, node: ast.Call, *, needed: bool = True) -> Value:
    """Any call. Unless its value is `needed`, a rule's own function may end without returning one."""
    if not isinstance(node.func, ast.Name):
        raise builder.at(node.func).mistake("Only a function's name can be called. To multiply, write *.")
    name = node.func.id
    own = builder.scope.function(name)
    if own:
        return _written_out(builder, node, own, needed)
    if name not in BUILT_INS and name in builder.components.procedures:
        return _carried_out(builder, node, name)
    if name not in BUILT_INS:
        raise _no_function(builder, node.func)
    function = BUILT_INS[name]
    if function.takes_any_number:
        return function.compile(builder, node, *node.args)
    return function.compile(builder, node, **arguments(builder, node, function.takes, function.needs))


def _carried_out(builder: Builder, node: ast.Call, key: str) -> Value:
    """Another procedure of the game. It is one roll, whose result has that procedure's outcomes as fields."""
    callee = builder.components.procedures[key]
    if callee is None:
        raise CalledTooSoon(key, builder.at(node.func))
    takes = list(callee.input_kinds)
    if node.args:
        example = f", like {key}({takes[0]}=…)" if takes else ""
        raise builder.at(node.args[0]).mistake(f"Give a procedure its inputs by name{example}.")
    values = {}
    for name, argument in arguments(builder, node, takes, 0).items():
        value = builder.held(builder.single(argument))
        _check_fits(builder, argument, value, callee.input_kinds[name])
        values[name] = value
    builder.has_armies = True
    builder.tables.update(dict.fromkeys(callee.tables))
    builder.called_tables.update(callee.tables)

    # Outcomes that no formula names are not worked out.
    named = fields_named(builder)
    wanted = [name for name in callee.outcome_kinds if name in named]
    operands = [Constant(callee.call(list(values), wanted)), listed(list(values.values()))]
    thrown = Value(Op.CALL, operands, kinds.with_fields(callee.outcome_kinds))
    return rolled(builder, node, thrown, [Constant(key), NONE])


def _check_fits(builder: Builder, node: ast.expr, value: Value, wanted: Kind) -> None:
    """A force or an order must be of the input's own roster. Other values are checked as the rule runs."""
    of_roster = {"force", "order"}
    if kinds.sorts(wanted) & of_roster:
        if not (value.kind <= wanted or kinds.is_only(value.kind, "text")):
            (sort,) = wanted
            raise builder.wrong(node, value, f"{kinds.in_words(wanted)} of the table {sort.which}")
    elif kinds.sorts(value.kind) & {"table", "dice", *of_roster}:
        raise builder.wrong(node, value, kinds.in_words(wanted))


def _no_function(builder: Builder, node: ast.Name) -> RuleError:
    name = node.id
    place = builder.at(node)
    if name in builder.components.tables:
        return place.mistake(f"{name} is a table. Write {name}[…] to read it, or roll({name}, …).")
    for line in builder.scope.source.tree.body:
        if isinstance(line, ast.FunctionDef) and line.name == name:
            return place.mistake(f"{name} is not defined yet. Move its def above this line.")
    if name.lower() in _INSTEAD:
        return place.unknown("function", name, advice=_INSTEAD[name.lower()])
    if builder.scope.holding(name):
        return place.mistake(f"{name} is not a function. To multiply, write {name} * (…).")
    return place.unknown(
        "function", name, [*FUNCTIONS, *builder.scope.visible(), *builder.components.procedures]
    )


def arguments(builder: Builder, node: ast.Call, names: Sequence[str], needed: int) -> dict[str, ast.expr]:
    """What a call gives for each of `names`. The first so many are `needed`."""
    called = f"{ast.unparse(node.func)}({', '.join(names)})"
    if len(node.args) > len(names):
        raise builder.at(node.args[len(names)]).mistake(f"This is one value too many for {called}.")
    given = dict(zip(names, node.args, strict=False))
    for keyword in node.keywords:
        if not keyword.arg or keyword.arg not in names:
            raise builder.at(keyword).unknown(f"setting of {called} named", keyword.arg or "**", names)
        if keyword.arg in given:
            raise builder.at(keyword).mistake(f"{keyword.arg} is given twice.")
        given[keyword.arg] = keyword.value
    for name in names[:needed]:
        if name not in given:
            raise builder.at(node).mistake(f"{called} needs a value for {name}.")
    return given


def define(builder: Builder, node: ast.FunctionDef) -> None:
    """A `def` line. Only its defaults are worked out now."""
    takes = node.args
    names = [parameter.arg for parameter in takes.args]
    is_odd = node.decorator_list or takes.vararg or takes.kwarg or takes.kwonlyargs or takes.posonlyargs
    if is_odd or len(set(names)) < len(names):
        raise builder.at(node).mistake(
            "A function takes plain names, each once, like def loss(strength, drm=0)."
        )
    earlier = builder.scope.functions.get(node.name)
    if earlier and earlier.node is not node:
        raise builder.at(node).mistake(f"{node.name} is already defined, on line {earlier.node.lineno}.")
    builder.spend(node, len(names) // 10)

    defaults = {}
    optional = names[len(names) - len(takes.defaults) :]
    for name, default in zip(optional, takes.defaults, strict=True):
        value = builder.value(default)
        if value.names or not value.safe:
            value = builder.copied(value)
        defaults[name] = value
    builder.scope.functions[node.name] = Function(node, builder.scope, names, defaults)


def share(builder: Builder, source: Source) -> None:
    """Takes in the functions and constants that all of a game's formulas see."""
    for node in source.tree.body:
        builder.spend(node)
        match node:
            case ast.FunctionDef():
                define(builder, node)
            case ast.Assign([ast.Name(name)], value) if all(map(_is_plain, items_in(value))):
                builder.spend(node, len(items_in(value)) // 50)
                builder.scope.constants[name] = value
            case _:
                raise builder.at(node).mistake("Only functions, numbers, text and lists can be shared.")


def _is_plain(node: ast.expr) -> bool:
    match node:
        case ast.Constant() | ast.UnaryOp(_, ast.Constant()) | ast.BinOp(ast.Constant(), _, ast.Constant()):
            return True
    return False


def _scope_of_call(builder: Builder, node: ast.Call, function: Function) -> Scope:
    """Works out a call's arguments, and gives each a variable in a new scope."""
    scope = Scope(function.scope.source, function.scope, step=builder.step)
    scope.calling = (*builder.scope.calling, function.node)
    given = arguments(builder, node, function.takes, len(function.takes) - len(function.defaults))
    values = dict(function.defaults)
    for name, argument in given.items():
        values[name] = builder.value(argument)
    for name in function.takes:
        scope.variables[name] = builder.store(builder.new_name(), values[name]).name
    scope.result = builder.store(builder.new_name(), NONE).name
    scope.returned = builder.copied(builder.constant(False)).name
    return scope


def _written_out(builder: Builder, node: ast.Call, function: Function, needed: bool) -> Value:
    name = function.node.name
    if function.node in builder.scope.calling:
        raise builder.at(node).mistake(f"{name} leads back to itself, and there is no recursion. Use a loop.")
    own_names = function.sets
    builder.spend(node, len(function.takes) + len(own_names) + len(builder.known) // 50)

    scope = _scope_of_call(builder, node, function)
    with builder.in_scope(scope):
        builder.declare(own_names)
        builder.run(function.node.body)
    builder.meet(*scope.returns, builder.known_here())
    kind = NOTHING if builder.ended else builder.known[scope.result]
    builder.ended = False
    builder.step = scope.step

    # What the call knew of its own names is of no more use, and would slow every later branch.
    builder.known = dict(builder.known)
    for variable in (*scope.variables.values(), scope.result):
        builder.known.pop(variable, None)

    if not needed:
        return Variable(scope.result, kind)
    if kind == UNSET:
        raise builder.at(node).mistake(f"{name} returns nothing.")
    return builder.surely_set(node, scope.result, kind, f"{name} can end without returning a value.")


def give_back(builder: Builder, node: ast.Return) -> None:
    """A `return` line."""
    scope = builder.scope
    if not scope.result:
        raise builder.at(node).mistake("return belongs inside a function. To give a result, set an outcome.")
    comment = scope.source.comment(node)
    # With no words of its own, the line is part of the step that made the call.
    step = scope.step
    if comment:
        step = narration.word(builder, node, "sets")
    builder.step = step

    value = builder.value(node.value) if node.value else NONE
    result = builder.store(scope.result, value)
    if comment:
        narration.tell(builder, step, node, result)
    builder.block.append(Assign(scope.returned, builder.constant(True)))
    if scope.in_loop:
        builder.block.append(Break())
    scope.returns.append(builder.known)
    builder.ended = True
