"""Turns a rule's syntax tree into a program. Each name, field and sign is looked up here, not in Python."""

import ast
from collections.abc import Mapping, Sequence

from explorer.language import kinds
from explorer.language.compiler import (
    calls,
    conditions,
    expressions,
    forces,
    narration,
    operators,
    statements,
)
from explorer.language.compiler.builder import Builder
from explorer.language.kinds import TRUTH, Kind
from explorer.language.program import Block, Break, If
from explorer.language.scope import Components, Scope, names_set
from explorer.language.source import Source
from explorer.language.values import Names, Op, Value, Variable


class Compiler(Builder):
    """Turns one rule into `block`, given the kinds of its inputs."""

    def __init__(self, source: Source, components: Components, inputs: Mapping[str, Kind]) -> None:
        super().__init__(source, components)
        self.spend(source.tree, (source.size + len(inputs)) // 5)
        if components.shared:
            self.main.outer = Scope(components.shared)
            with self.in_scope(self.main.outer):
                calls.share(self, components.shared)

        self.inputs = {name: self.new_name() for name in inputs}  # The variable of each.
        self.scope.variables.update(self.inputs)
        changed = names_set(source.tree.body)
        for name, kind in inputs.items():
            variable = self.inputs[name]
            self.known[variable] = kind
            if kinds.lists_of(kind):
                self.store(variable, Value(Op.STEPS_OF_PATH, [Variable(variable)], kind))
            forces.take_in(self, variable, kind)
            if name not in changed:
                self.fixed[variable] = kind
                self.offered.update(kinds.named(kind, "text"))
        self.declare(changed)

    def inputs_among(self, variables: Names) -> tuple[str, ...]:
        """The names of the inputs that some variables hold."""
        return tuple(name for name, variable in self.inputs.items() if variable in variables)

    def value(self, node: ast.expr) -> Value:
        with self.deeper(node):
            value = self._expression(node)
        self.spend(node, 1 + len(value.kind) // 20)
        return value

    def _expression(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant():
                return expressions.constant(self, node)
            case ast.Name():
                return expressions.name(self, node)
            case ast.Tuple() | ast.List():
                return expressions.items(self, node)
            case ast.Attribute():
                return expressions.field(self, node)
            case ast.Subscript():
                return expressions.subscript(self, node)
            case ast.UnaryOp():
                return operators.unary(self, node)
            case ast.BinOp():
                return operators.binary(self, node)
            case ast.Compare():
                return operators.compare(self, node)
            case ast.BoolOp():
                return operators.and_or(self, node, self.value)
            case ast.IfExp():
                return operators.conditional(self, node)
            case ast.Call():
                return calls.call(self, node)
        raise self.at(node).mistake("Formulas do not have this.")

    def test(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return operators.and_or(self, node, self.test)
        return conditions.condition(self, node, self.value(node))

    def run(self, body: Sequence[ast.stmt]) -> None:
        for index, node in enumerate(body):
            if self.ended:
                return
            self.spend(node)
            if self.scope is self.main:
                self.calling = node
                self.owner = next(iter(names_set([node])), "")
            self.step = len(self.wordings)
            returns_before = len(self.scope.returns)
            with self.deeper(node):
                self._statement(node)
                may_have_returned = len(self.scope.returns) > returns_before
                if may_have_returned and not self.ended:
                    self._unless_returned(body[index + 1 :])
                    return

    def _unless_returned(self, rest: Sequence[ast.stmt]) -> None:
        with self.aside() as onward:
            self.run(rest)
        leave: Block = []
        if self.scope.in_loop:
            leave.append(Break())
        self.block.append(If(Variable(self.scope.returned, TRUTH), leave, onward))

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                statements.assign(self, node)
            case ast.AugAssign():
                statements.change(self, node)
            case ast.Expr():
                statements.bare(self, node)
            case ast.If():
                statements.branch(self, node)
            case ast.Pass():
                narration.remark(self, node)
            case ast.For() | ast.While():
                statements.loop(self, node)
            case ast.Break():
                statements.leave(self, node)
            case ast.FunctionDef():
                calls.define(self, node)
            case ast.Return():
                calls.give_back(self, node)
            case _:
                raise self.at(node).mistake("Formulas do not have this.")
