"""A rule's own functions. Each is written out wherever it is called, so no recursion is possible."""

import ast
from collections.abc import Sequence

from explorer.rules.formulas.compiler import narration
from explorer.rules.formulas.compiler.builder import NONE, Builder
from explorer.rules.formulas.kinds import NOTHING, UNSET
from explorer.rules.formulas.program import Assign, Break, Value, variable
from explorer.rules.formulas.scope import Function, Scope, function_names
from explorer.rules.formulas.source import Source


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
