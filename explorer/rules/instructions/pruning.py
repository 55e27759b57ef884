"""A rule less what a player never carries out: the other readings of a ruling, and lines for the working."""

import ast
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from explorer.core.errors import ExplorerError
from explorer.core.inputs import AUTO
from explorer.core.procedure import AnyProcedure
from explorer.core.text import holds
from explorer.rules.cells import PROHIBITED
from explorer.rules.formulas.comparing import same

MOST_PASSES = 8
MOST_WRITTEN_OUT = 20  # Pieces of a function that takes the place of its call.


def names_in(tree: ast.AST, use: type[ast.expr_context] = ast.Load) -> Counter[str]:
    """The names that are read, or set. A function's parameters are its own affair."""
    found = Counter([tree.id] if isinstance(tree, ast.Name) and isinstance(tree.ctx, use) else [])
    for child in ast.iter_child_nodes(tree):
        found.update(names_in(child, use))
    for each in tree.args.args if isinstance(tree, ast.FunctionDef) else ():
        del found[each.arg]
    return found


def _size(tree: ast.AST) -> int:
    return sum(1 for _ in ast.walk(tree))


def _constant(value: Any, place: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Constant(value), place)


def _formula(function: ast.FunctionDef) -> ast.expr | None:
    """What a function returns, if it does nothing else but heed a cell that says it is prohibited."""
    last = next(reversed(function.body), None)
    for line in function.body[:-1]:
        match line:
            case ast.If(ast.Compare(_, [ast.Eq()], [ast.Constant(word)]), [ast.Expr()], []) if (
                word == PROHIBITED
            ):
                continue
        return None
    return last.value if isinstance(last, ast.Return) and _size(last) <= MOST_WRITTEN_OUT else None


@dataclass(frozen=True)
class _Pruner(ast.NodeTransformer):
    """One pass, which may leave more for the next."""

    procedure: AnyProcedure
    known: Mapping[str, ast.expr]
    functions: Mapping[str, ast.FunctionDef]
    needed: Collection[str]

    def visit_Name(self, node: ast.Name) -> ast.expr:
        settled = isinstance(node.ctx, ast.Load) and node.id in self.known
        return ast.copy_location(deepcopy(self.known[node.id]), node) if settled else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        with suppress(KeyError, ValueError, ExplorerError):
            value = self.procedure.tables[getattr(node.value, "id", "")].lookup[ast.literal_eval(node.slice)]
            return _constant(value, node) if isinstance(value, int | Fraction | str) else node
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        function = self.functions.get(getattr(node.func, "id", ""))
        plain = all(isinstance(each, ast.Name | ast.Constant) for each in node.args)
        if (
            function
            and plain
            and len(function.args.args) == len(node.args)
            and (formula := _formula(function))
        ):
            given = {each.arg: value for each, value in zip(function.args.args, node.args, strict=True)}
            written_out: ast.expr = replace(self, known=given).visit(deepcopy(formula))
            return ast.copy_location(written_out, node)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        match self.generic_visit(node):
            case ast.BinOp(other, ast.Mult(), ast.Constant(0 | 1 as times)):
                return other if times else _constant(0, node)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        picker = self.procedure.column and self.procedure.column.name
        match self.generic_visit(node):
            case ast.Compare(ast.Constant(one), [ast.Eq() | ast.NotEq() as sign], [ast.Constant(other)]):
                return _constant(same(one, other) == isinstance(sign, ast.Eq), node)
            case ast.Compare(ast.Name(name), [sign], [ast.Constant(other)]) if (name, other) == (
                picker,
                AUTO,
            ):
                return _constant(isinstance(sign, ast.Eq), node)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        match self.generic_visit(node):
            case ast.UnaryOp(ast.Not(), ast.Constant(value)):
                return _constant(not holds(value), node)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        decisive, left = isinstance(node.op, ast.Or), []
        for each in map(self.visit, node.values):
            if not (isinstance(each, ast.Constant) and isinstance(each.value, bool)):
                left.append(each)
            elif each.value is decisive:
                return _constant(decisive, node)
        node.values = left or [_constant(not decisive, node)]
        return node if left[1:] else node.values[0]

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        return (
            (node.body if holds(node.test.value) else node.orelse)
            if isinstance(node.test, ast.Constant)
            else node
        )

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.test, ast.Constant):
            return node.body if holds(node.test.value) else node.orelse
        return [node] if node.body or node.orelse else []

    def visit_For(self, node: ast.For) -> ast.stmt | None:
        self.generic_visit(node)
        return node if node.body else None

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST | None:
        own = {each.arg for each in node.args.args}
        known = {name: value for name, value in self.known.items() if name not in own}
        inner = replace(self, known=known, needed={*self.needed, *own})
        return inner.generic_visit(node) if node.name in self.needed else None

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        self.generic_visit(node)
        return node if self._matters(node) else None

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | None:
        match self.generic_visit(node):
            case ast.AugAssign(_, ast.Add() | ast.Sub(), ast.Constant(0)):
                return None
            case ast.AugAssign(_, ast.Add(), ast.BinOp(other, ast.Mult(), ast.Constant(-1))):
                node.op, node.value = ast.Sub(), other
        return node if self._matters(node) else None

    def _matters(self, node: ast.stmt) -> bool:
        """A call to the rule's own function counts even if its value does not, since it may forbid."""
        used = any(name in self.needed for name in names_in(node, ast.Store))
        return used or any(name in self.functions for name in names_in(node))


def prune(tree: ast.Module, procedure: AnyProcedure, rulings: Mapping[str, Any]) -> None:
    """Settles the `rulings`, picks no column, and puts its value in place of each cell named outright."""
    for _ in range(MOST_PASSES):
        times_set = names_in(tree, ast.Store)
        known: dict[str, ast.expr] = {
            name: ast.Constant(it) for name, it in rulings.items() if name not in times_set
        }
        times_read = names_in(tree)
        for line, after in pairwise([*tree.body, None]):
            match line:
                case ast.Assign([ast.Name(name)], value) if (
                    times_set[name] == 1 and name not in procedure.inputs
                ):
                    # A yes or no that is always the same, or that only the next line asks about.
                    asked = isinstance(after, ast.If) and names_in(after.test)[name] == times_read[name] == 1
                    plain = not any(isinstance(each, ast.Call) for each in ast.walk(value))
                    if (asked and plain) or isinstance(getattr(value, "value", None), bool):
                        known[name] = value
        functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
        _Pruner(procedure, known, functions, {*procedure.outcomes, *times_read}).visit(tree)
