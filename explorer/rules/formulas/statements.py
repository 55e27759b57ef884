"""Statements into a program. A function is written out wherever it is called, so no recursion is possible."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from explorer.core.errors import RuleError
from explorer.rules.formulas import kinds
from explorer.rules.formulas.calls import FUNCTIONS, Calls
from explorer.rules.formulas.expressions import NONE
from explorer.rules.formulas.kinds import COLUMN, NOTHING, TEXT, TRUTH, UNSET, WHOLE, Kind
from explorer.rules.formulas.operations import MOST_TURNS
from explorer.rules.formulas.program import Block, Break, Do, If, Loop, Roll, Tell, Value, variable
from explorer.rules.formulas.scope import Components, Function, Known, Scope, joined, names_set
from explorer.rules.formulas.source import Source
from explorer.rules.formulas.steps import CITATION, Role, Sentence, Wording

MOST_LOOPS_WITHIN_LOOPS = 6


@dataclass
class _Exits:
    """What is known at each `break` of the innermost loop, and at each `return` of the function."""

    breaks: list[Known] | None = None
    returns: list[Known] | None = None


class Statements(Calls):
    """Turns one rule into `block`, given the kinds of its inputs."""

    def __init__(self, source: Source, components: Components, inputs: Mapping[str, Kind]) -> None:
        super().__init__(source, components)
        self.wordings: list[Wording] = []
        self.pick = ""  # The variable of the input that picks a column.
        self._exits, self.ended = _Exits(), False
        self._owner = ""
        self._calling: ast.stmt = ast.Pass(lineno=1)  # The procedure's own line that is being written.
        self.main = self.scope = Scope(source, self._shared(components.shared) if components.shared else None)
        trees = [source.tree, *([components.shared.tree] if components.shared else [])]
        self.wanted_fields = frozenset(
            node.attr
            for tree in (trees if components.dice else ())
            for node in ast.walk(tree)
            if isinstance(node, ast.Attribute)
        )
        self.inputs = {name: self.new_name() for name in inputs}
        self.scope.variables |= self.inputs
        self.known |= {self.inputs[name]: kind for name, kind in inputs.items()}
        for name in (self.inputs[name] for name, kind in inputs.items() if kinds.lists_of(kind)):
            self.store(name, Value("steps({0})", (variable(name),), self.known[name]))
        changed = self._declare(source.tree.body)
        self.fixed = {self.inputs[name]: kind for name, kind in inputs.items() if name not in changed}

    def _shared(self, source: Source) -> Scope:
        scope = Scope(source)
        for node in source.tree.body:
            match node:
                case ast.FunctionDef():
                    scope.functions[node.name] = Function(node, scope)
                case ast.Assign([ast.Name(name)], value) if not any(
                    isinstance(each, ast.Name | ast.Call) for each in ast.walk(value)
                ):
                    scope.constants[name] = value
                case _:
                    raise source.at(node).mistake("Only functions, numbers, text and lists can be shared.")
        return scope

    def _declare(self, body: list[ast.stmt]) -> list[str]:
        names = names_set(body)
        for name in names:
            if name not in self.scope.variables:
                self.scope.variables[name] = self.store(self.new_name(), NONE).form
        return names

    def run(self, body: Sequence[ast.stmt]) -> None:
        for at, node in enumerate(body):
            if self.ended:
                return
            self.spend(node)
            if self.scope is self.main:
                self._calling, self._owner = node, ", ".join(names_set([node])[:1])
            returns, self.step = len(self._exits.returns or ()), len(self.wordings)
            with self.deeper(node):
                getattr(self, f"_{type(node).__name__.lower()}")(node)
            if len(self._exits.returns or ()) > returns and not self.ended:
                # The line may have returned, so all that follows it waits on that.
                returned = variable(self.scope.returned, TRUTH)
                rest = self.aside(lambda: self.run(body[at + 1 :]))[0]  # noqa: B023
                self.block.append(If(returned, [] if self._exits.breaks is None else [Break()], rest))
                return

    def _word(self, node: ast.stmt, role: Role, name: str = "") -> int:
        """Take the next step's number for a line. It comes first, for the cells that the line reads."""
        comment, place = self.scope.source.comment(node), self.at(node)
        ruling = None
        for key in CITATION.findall(comment):
            if key in self.components.rulings:
                ruling = ruling or self.components.rulings[key]
            elif key.isidentifier():
                raise place.unknown("ruling", key, self.components.rulings)
        words = CITATION.sub(lambda found: "" if found[1] in self.components.rulings else found[0], comment)
        final, words = words.startswith("="), words.removeprefix("=")
        sentence = Sentence(words.strip().removesuffix(".")) if words.strip() else None
        says_all = words.endswith(".") or (sentence and role == "sets" and name in sentence.formulas)
        heading = self.main.source.heading(self._calling.lineno)
        self.wordings.append(
            Wording(
                place,
                self._calling.lineno,
                role,
                name,
                self._owner,
                heading,
                sentence,
                ruling,
                not says_all,
                self.loops > 0,
                final,
            )
        )
        self.step = len(self.wordings) - 1
        return self.step

    def _slot(self, formula: str, node: ast.AST) -> Value:
        """A value named in a comment or a reason."""
        here = self.scope
        try:
            self.scope = replace(here, source=Source(formula.strip(), here.source.name))
            match self.scope.source.tree.body:
                case [ast.Expr(inner)]:
                    block, value = self.aside(lambda: self.value(inner))
                case _:
                    raise RuleError("Write a name or a formula between the braces.")
        except RuleError as error:
            raise here.source.at(node).mistake(f"In {{{formula}}}: {error.cause}") from None
        self.scope = here
        if block:
            raise self.at(node).mistake(
                f"{{{formula}}} does more than show a value. Give it a line of its own."
            )
        return self._printable(value)

    def _printable(self, value: Value) -> Value:
        return Value("tables[{0}].title", (value,), TEXT) if kinds.sorts(value.kind) == {"table"} else value

    def _tell(self, step: int, node: ast.stmt, value: Value = NONE) -> None:
        sentence, self.step = self.wordings[step].sentence, step
        slots = [self._slot(formula, node) for formula in (sentence.formulas if sentence else ())]
        self._told(step, [self._printable(value), *slots])

    def _told(self, step: int, values: Sequence[Value]) -> None:
        if titled := self.wordings[step].titled:
            here, self.scope = self.scope, self.main
            values = [*values, self._said(titled, self._calling)]
            self.scope = here
        self.block.append(Tell(step, self.listed(values)))

    def _remark(self, node: ast.stmt) -> None:
        if self.scope.source.comment(node):
            self._tell(self._word(node, "remark"), node)

    def sentence(self, node: ast.expr) -> Value:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            return self.single(node)
        return self._said(Sentence(node.value), node)

    def _said(self, sentence: Sentence, node: ast.AST) -> Value:
        slots = self.listed([self._slot(formula, node) for formula in sentence.formulas])
        return Value("{0}.said({1})", (self.constant(sentence, NOTHING), slots), TEXT)

    def rolled(self, chance: Value, kind: Kind, *told: Value) -> Value:
        ruling = self.wordings[self.step].ruling if self.step < len(self.wordings) else None
        heading = self.main.source.heading(self._calling.lineno)
        assert chance.place
        self.wordings.append(
            Wording(chance.place, self._calling.lineno, "roll", "", self._owner, heading, None, ruling)
        )
        name, step = self.new_name(), len(self.wordings) - 1
        if told:
            self._told(step, told)
        self.block.append(Roll(name, chance, step))
        return variable(name, kind)

    def _set(self, target: ast.expr, value: Value) -> Value:
        if not isinstance(target, ast.Name):
            raise self.at(target).mistake("Only a name can be set.")
        return self.store(self.scope.variables[target.id], value)

    def _assign(self, node: ast.Assign) -> None:
        names = [each for target in node.targets for each in getattr(target, "elts", [target])]
        step = self._word(node, "sets", getattr(names[0], "id", "") if names else "")
        whole = self.value(node.value)
        whole = self.held(whole) if len(node.targets) > 1 else whole
        values = [
            each
            for target in node.targets
            for each in (self._unpacked(target, whole) if hasattr(target, "elts") else [whole])
        ]
        if len(values) > 1:
            values = [self.store(self.new_name(), each) for each in values]
        values = list(map(self._set, names, values))
        if self.wordings[step].sentence and len(values) > 1:
            self._tell(step, node, self.listed(values))
            return
        for at, (name, value) in enumerate(zip(names, values, strict=True)):
            if at:
                self._owner = ast.unparse(name) if self.scope is self.main else self._owner
                step = self._word(node, "sets", ast.unparse(name))
            self._tell(step, node, value)

    def _unpacked(self, target: ast.expr, value: Value) -> list[Value]:
        count, lists = len(getattr(target, "elts", ())), kinds.lists_of(value.kind)
        if value.form == self.listed(value.parts).form and value.parts:
            if len(value.parts) != count:
                raise self.at(target).mistake(f"There are {count} names here for {len(value.parts)} values.")
            return list(value.parts)
        if count > 1 and not lists:
            raise self.at(target).mistake(f"There are {count} names here for one value.")
        checked = self.held(Value(f"unpacked({{0}}, {count})", (value,), place=self.at(target)))
        item_kinds = [
            kinds.either(each[at] if len(each) == count else kinds.either(each) for each in lists)
            or value.kind
            for at in range(count)
        ]
        return [Value(f"{{0}}[{at}]", (checked,), kind) for at, kind in enumerate(item_kinds)]

    def _augassign(self, node: ast.AugAssign) -> None:
        adds = isinstance(node.op, ast.Add | ast.Sub)
        step = self._word(node, "changes" if adds else "sets", getattr(node.target, "id", ""))
        if not isinstance(node.target, ast.Name):
            raise self.at(node.target).mistake("Only a name can be set.")
        now, change = self.value(node.target), self.store(self.new_name(), self.value(node.value))
        after = self._set(node.target, self.arithmetic(node, node.target, now, node.value, change))
        if now.kind & COLUMN:
            self.wordings[step] = replace(self.wordings[step], role="shifts")
        if adds and isinstance(node.op, ast.Sub):
            change = Value("(-{0})", (self.number(node.value, change),), change.kind)
        self._tell(
            step, node, self.listed([change, after]) if now.kind & COLUMN else change if adds else after
        )

    def _expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            return
        called = ast.unparse(node.value.func) if isinstance(node.value, ast.Call) else ""
        if not called or (
            called != "forbid" and not self.scope.holder(lambda each: called in each.functions)
        ):
            self.value(node.value)
            raise self.at(node).mistake("This line sets nothing. Write it as: name = value.")
        assert isinstance(node.value, ast.Call)
        self._word(node, "remark")
        self.ended = self.call(node.value, needed=False).kind == NOTHING

    def _pass(self, node: ast.Pass) -> None:
        self._remark(node)

    def _functiondef(self, node: ast.FunctionDef) -> None:
        takes = node.args
        if node.decorator_list or takes.vararg or takes.kwarg or takes.kwonlyargs or takes.posonlyargs:
            raise self.at(node).mistake("A function takes plain names, like def loss(strength, drm=0).")
        self.scope.functions[node.name] = Function(node, self.scope)

    def _way(self, start: Known, work: Callable[[], None]) -> tuple[Block, Known | None]:
        self.known, self.ended = dict(start), False
        block = self.aside(work)[0]
        return block, None if self.ended else self.known

    def _meet(self, *ways: Known | None) -> None:
        known = joined(*ways)
        self.known, self.ended = known or self.known, known is None

    def _if(self, node: ast.If) -> None:
        step = self._word(node, "remark")
        test, start = self.test(node.test), self.known

        def body() -> None:
            if self.scope.source.comment(node):
                self._tell(step, node)
            self.run(node.body)

        first, one = self._way(start, body)
        second, other = self._way(start, lambda: self.run(node.orelse))
        picks = [each.form for each in test.parts[:1]] == [self.pick] and "==" in test.form
        self.block.append(If(test, first, second, picks))
        self._meet(one, other)

    def _while(self, node: ast.While) -> None:
        self._loop(node, lambda _: self.test(node.test), lambda _: None)

    def _for(self, node: ast.For) -> None:
        match node.iter:
            case ast.Call(ast.Name("range"), [*ends], []) if len(ends) in (1, 2):
                first, last = [self.constant(0), *(self.held(self.whole(each)) for each in ends)][-2:]
                first, last = (self.store(self.new_name(), each) for each in (first, last))
                form, parts, kind = "({0} + {1})", (first,), WHOLE
                turns = Value("({0} - {1})", (last, first), WHOLE)
            case _:
                items = self.store(self.new_name(), self.value(node.iter))
                if kinds.sorts(items.kind) != {"list"}:
                    raise self.at(node.iter).mistake("A loop runs over range(n), or over a list.")
                form, parts, turns = "{0}[{1}]", (items,), Value("len({0})", (items,), WHOLE)
                kind = kinds.either(item for each in kinds.lists_of(items.kind) for item in each)
        self._loop(
            node,
            lambda turn: Value("({0} < {1})", (turn, turns), TRUTH),
            lambda turn: self._set(node.target, Value(form, (*parts, turn), kind)),
        )

    def _loop(
        self, node: ast.For | ast.While, goes_on: Callable[[Value], Value], begin: Callable[[Value], object]
    ) -> None:
        if node.orelse:
            raise self.at(node.orelse[0]).mistake("A loop has no else.")
        if self.loops >= MOST_LOOPS_WITHIN_LOOPS:
            raise self.at(node).limit(f"Loops go at most {MOST_LOOPS_WITHIN_LOOPS} deep.")
        self._remark(node)
        turn, place = self.store(self.new_name(), self.constant(0)), self.at(node)
        outer, start, steps = self._exits, self.known, len(self.wordings)
        breaks: list[Known] = []

        def body() -> None:
            self._word(node, "remark")
            self.block.append(If(goes_on(turn), [], [Break()]))
            breaks.append(dict(self.known))
            too_many = Value(f"({{0}} >= {MOST_TURNS})", (turn,), TRUTH)
            self.block.append(If(too_many, [Do(Value("endless()", place=place))], []))
            begin(turn)
            self.store(turn.form, Value("({0} + 1)", (turn,), WHOLE))
            self.run(node.body)

        # The body is written again until a turn no longer widens what any name may hold.
        self._exits, self.loops = _Exits(breaks, outer.returns), self.loops + 1
        own = set(start)
        while True:
            del self.wordings[steps:]
            block, end = self._way(start, body)
            wider = {name: kind for name, kind in (joined(start, end) or start).items() if name in own}
            if wider == start:
                break
            start = wider
        self._exits, self.loops = outer, self.loops - 1
        self.block.append(Loop(block, place))
        self._meet(*breaks)

    def _break(self, node: ast.Break) -> None:
        if self._exits.breaks is None:
            raise self.at(node).mistake("break belongs inside a loop.")
        self._remark(node)
        self._exits.breaks.append(self.known)
        self.block.append(Break())
        self.ended = True

    def _return(self, node: ast.Return) -> None:
        if self._exits.returns is None:
            raise self.at(node).mistake("return belongs inside a function.")
        step = self._word(node, "sets")
        value = self.store(self.scope.result, self.value(node.value) if node.value else NONE)
        if self.scope.source.comment(node):
            self._tell(step, node, value)
        self.store(self.scope.returned, self.constant(True))
        self.block += [] if self._exits.breaks is None else [Break()]
        self._exits.returns.append(self.known)
        self.ended = True

    def call(self, node: ast.Call, needed: bool = True) -> Value:
        if not isinstance(node.func, ast.Name):
            raise self.at(node.func).mistake("Only a function's name can be called.")
        name = node.func.id
        if scope := self.scope.holder(lambda each: name in each.functions):
            return self._written_out(scope.functions[name], node, needed)
        if name not in FUNCTIONS:
            advice = {"round": "round_up or round_down", "ceil": "round_up", "floor": "round_down"}.get(name)
            if advice or name in self.components.tables:
                raise self.at(node.func).mistake(
                    f"There is no function {name!r}. Write {advice or name + '[…]'}."
                )
            raise self.at(node.func).unknown("function", name, [*FUNCTIONS, *self.scope.visible()])
        if name == "forbid" and needed:
            raise self.at(node).mistake("forbid goes on a line of its own.")
        return self.built_in(name, node)

    def _written_out(self, function: Function, node: ast.Call, needed: bool) -> Value:
        written, caller = function.node, self.scope
        if written in caller.calling:
            raise self.at(node).mistake(f"{written.name} leads back to itself. Use a loop.")
        names, defaults = [each.arg for each in written.args.args], written.args.defaults
        given = self.arguments(node, names, len(names) - len(defaults))
        values = {name: self.value(each) for name, each in given.items()}
        outer, step = self._exits, self.step
        self.scope = function.scope
        for name, default in zip(names[::-1], defaults[::-1], strict=False):
            values[name] = values.get(name) or self.value(default)
        variables = {name: self.store(self.new_name(), values[name]).form for name in names}
        result, returned = (self.store(self.new_name(), each).form for each in (NONE, self.constant(False)))
        scope = Scope(function.scope.source, function.scope, variables, calling=(*caller.calling, written))
        scope.result, scope.returned = result, returned
        returns: list[Known] = []
        self.scope, self._exits = scope, _Exits(None, returns)
        self._declare(written.body)
        self.run(written.body)
        self._meet(*returns, None if self.ended else self.known)
        kind = NOTHING if self.ended else self.known[result]
        self.scope, self._exits, self.ended, self.step = caller, outer, False, step
        # What the call knew of its own names is of no more use, and would slow every later branch.
        own = {*scope.variables.values(), result, returned}
        self.known = {name: each for name, each in self.known.items() if name not in own}
        if not (needed and kind & UNSET):
            return variable(result, kind)
        if kind == UNSET:
            raise self.at(node).mistake(f"{written.name} returns nothing.")
        self.doubtful = True
        cause = self.constant(f"{written.name} can end without returning a value.")
        form = "({0} if {0} is not None else unset({1}))"
        return Value(form, (variable(result, kind - UNSET), cause), kind - UNSET, self.at(node))
