"""A rule's syntax tree into a program. Each name, field and operation is looked up here, not in Python."""

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from explorer.language import kinds
from explorer.language.compiler import calls, expressions, narration, operators, statements
from explorer.language.compiler import calls as functions
from explorer.language.compiler import operators as conditions
from explorer.language.compiler import statements as loops
from explorer.language.compiler.builder import Builder
from explorer.language.kinds import TRUTH, Kind
from explorer.language.program import Break, If, Value, variable
from explorer.language.scope import Components, Scope, names_set
from explorer.language.source import Source

_VALUES: dict[type[ast.expr], Callable[[Builder, Any], Value]] = {
    ast.Constant: expressions.constant,
    ast.Name: expressions.name,
    ast.Tuple: expressions.items,
    ast.List: expressions.items,
    ast.Attribute: expressions.field,
    ast.Subscript: expressions.subscript,
    ast.UnaryOp: operators.unary,
    ast.BinOp: operators.binary,
    ast.Compare: operators.compare,
    ast.BoolOp: operators.and_or,
    ast.IfExp: operators.conditional,
    ast.Call: calls.call,
}
_STATEMENTS: dict[type[ast.stmt], Callable[[Builder, Any], None]] = {
    ast.Assign: statements.assign,
    ast.AugAssign: statements.change,
    ast.Expr: statements.bare,
    ast.If: statements.branch,
    ast.Pass: narration.remark,
    ast.For: loops.for_loop,
    ast.While: loops.while_loop,
    ast.Break: loops.leave,
    ast.FunctionDef: functions.define,
    ast.Return: functions.give_back,
}


class Compiler(Builder):
    """Turns one rule into `block`, given the kinds of its inputs."""

    def __init__(self, source: Source, components: Components, inputs: Mapping[str, Kind]) -> None:
        super().__init__(source, components)
        self.spend(source.tree, (source.size + len(inputs)) // 5)
        if components.shared:
            self.scope = self.main.outer = Scope(components.shared)
            functions.share(self, components.shared)
            self.scope = self.main
        self.inputs = {name: self.new_name() for name in inputs}
        self.scope.variables |= self.inputs
        self.known |= {self.inputs[name]: kind for name, kind in inputs.items()}
        for name in (self.inputs[name] for name, kind in inputs.items() if kinds.lists_of(kind)):
            self.store(name, Value("steps({0})", (variable(name),), self.known[name]))
        changed = names_set(source.tree.body)
        self.declare(changed)
        self.fixed = {self.inputs[name]: kind for name, kind in inputs.items() if name not in changed}
        self.offered = {text for kind in self.fixed.values() for text in kinds.named(kind, "text")}

    def value(self, node: ast.expr) -> Value:
        with self.deeper(node):
            value = _VALUES[type(node)](self, node)
        self.spend(node, 1 + len(value.kind) // 20)
        return value

    def test(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return operators.and_or(self, node, self.test)
        return conditions.condition(self, node, self.value(node))

    def run(self, body: Sequence[ast.stmt]) -> None:
        returns = self.scope.returns
        for at, node in enumerate(body):
            if self.ended:
                return
            self.spend(node)
            if self.scope is self.main:
                self.calling, self.owner = node, "".join(names_set([node])[:1])
            earlier, self.step = len(returns), len(self.wordings)
            with self.deeper(node):
                _STATEMENTS[type(node)](self, node)
                if len(returns) > earlier and not self.ended:
                    # The line may have returned, so all that follows it waits on that.
                    with self.aside() as rest:
                        self.run(body[at + 1 :])
                    leave = [] if self.scope.breaks is None else [Break()]
                    self.block.append(If(variable(self.scope.returned, TRUTH), [*leave], rest))
                    return
