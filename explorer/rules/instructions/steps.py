"""A procedure's lines as steps, with their comments and rulings."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from explorer.core.errors import RuleError
from explorer.core.inputs import Number
from explorer.core.notation import shift_words
from explorer.core.procedure import AnyProcedure
from explorer.rules.document import Document
from explorer.rules.formulas.source import Source
from explorer.rules.formulas.steps import CITATION, Sentence
from explorer.rules.instructions.phrases import Phrases, called, listed, name_words, named
from explorer.rules.instructions.pruning import names_in, prune

_CHANGES = {
    ast.Add: "add {1} to {0}",
    ast.Sub: "take {1} from {0}",
    ast.Mult: "multiply {0} by {1}",
    ast.Div: "divide {0} by {1}",
}


class PlayerStep(NamedTuple):
    text: str  # Names stand between two `NAME`s.
    steps: tuple["PlayerStep", ...] = ()
    rulings: tuple[str, ...] = ()  # Keys of the document's.
    heading: str = ""  # Given where a new one starts.
    note: str = ""  # The lines of comment above it.


class Instructions(NamedTuple):
    steps: tuple[PlayerStep, ...]
    functions: tuple[PlayerStep, ...]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.lower()))


class _Writer:
    def __init__(self, tree: ast.Module, sources: Mapping[ast.AST, Source], procedure: AnyProcedure) -> None:
        self.sources, self.heading, self.in_function = sources, "", False
        self.seen = procedure.inputs.keys() - {procedure.column and procedure.column.name}
        self.functions: list[PlayerStep] = []
        self.columns = {procedure.column.name} if procedure.column else set()
        numbers = {name for name, each in procedure.inputs.items() if isinstance(each, Number)}
        for node in ast.walk(tree):
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("odds" | "band"))):
                    self.columns.add(name)
                case ast.Assign([ast.Name(name)], ast.BinOp() | ast.Call(ast.Name("beyond" | "below"))):
                    numbers.add(name)
                case ast.AugAssign(ast.Name(name)):
                    numbers.add(name)
        functions = {each.name for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)}
        self.phrases = Phrases(procedure.inputs, procedure.tables, numbers, functions)

    def block(self, body: Sequence[ast.stmt], top: bool = False) -> tuple[PlayerStep, ...]:
        """At the `top` of a rule or a function, a name that starts at nothing goes without saying."""
        steps: list[PlayerStep] = []
        for node in body:
            heading, before = self.sources[node].heading(node.lineno), self.heading
            if not (self.in_function or isinstance(node, ast.FunctionDef)):
                self.heading = heading
            starts = self._filled(heading) if self.heading != before else ""
            own = list(self._steps(node, top))
            if not own:
                self.heading = before
                continue
            steps += [self._commented(own[0], node)._replace(heading=starts), *own[1:]]
        return tuple(steps)

    def _filled(self, text: str) -> str:
        sentence = Sentence(text)
        return sentence.filled(list(map(self._slot, sentence.formulas)))

    def _slot(self, formula: str) -> str:
        """A comment that the working never shows may hold anything between its braces."""
        with suppress(RuleError):
            match Source(formula.strip(), "").tree.body:
                case [ast.Expr(value)]:
                    return self.phrases.of(value)
        return formula

    def _commented(self, step: PlayerStep, node: ast.stmt) -> PlayerStep:
        """A comment is kept if it says more than the formula does, and not just the values of the moment."""
        source = self.sources[node]
        comment = source.comment(node)
        words = CITATION.sub("", comment).strip("=. ")
        sentence, text = Sentence(words), step.text
        if len(_words(" ".join(sentence.words)) - _words(text)) > 2 * len(sentence.formulas):
            text += f" ({self._filled(words)})"
        above = takewhile(lambda line: line.strip()[:2] == "# ", reversed(source.lines[: node.lineno - 1]))
        note = " ".join(line.strip("# ") for line in reversed(list(above)))
        return step._replace(
            text=text, note=note or step.note, rulings=(*step.rulings, *CITATION.findall(comment))
        )

    def _steps(self, node: ast.stmt, top: bool) -> Iterator[PlayerStep]:
        say = self.phrases
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if _apart(names, values):
                for name, value in zip(names, values, strict=True):
                    yield from self._set([name], value, top)
            case ast.Assign(names, value):
                yield from self._set(names, value, top)
            case ast.AugAssign(name, sign, value):
                yield PlayerStep(self._change(name, sign, value))
            case ast.If():
                yield from self._branches(node, "if")
            case ast.For(name, items, body):
                yield PlayerStep(self._each(name, items, body), self.block(body))
            case ast.While(test, body):
                opening = "repeat" if isinstance(test, ast.Constant) else f"repeat while {say.test(test)}"
                yield PlayerStep(opening, self.block(body))
            case ast.FunctionDef():
                self._function(node)
            case ast.Return(value):
                yield PlayerStep(f"the answer is {say.of(value)}" if value else "stop here")
            case ast.Break():
                yield PlayerStep("stop repeating")
            case ast.Expr(ast.Call(ast.Name("forbid"), given, keywords)):
                why = given[0] if given else keywords[0].value
                reason = self._filled(str(why.value)) if isinstance(why, ast.Constant) else say.of(why)
                yield PlayerStep(f"not allowed: {reason.removesuffix('.')}")
            case ast.Expr(value):
                yield PlayerStep(f"work out {say.of(value)}")

    def _each(self, name: ast.expr, items: ast.expr, body: Sequence[ast.stmt]) -> str:
        say = self.phrases
        match items:
            case ast.Call(ast.Name("range"), [count]):
                counting = f", counting {say.of(name)} from 0" if _reads(body, name) else ""
                return f"repeat {say.part(count)} times{counting}"
            case ast.Call(ast.Name("range"), [first, end, *by]):
                start = say.part(first) + "".join(f", by {say.part(each)}" for each in by)
                return f"for each {say.of(name)} from {start}, stopping short of {say.part(end)}"
        return f"for each {say.of(name)} among {say.of(items)}"

    def _change(self, name: ast.expr, sign: ast.operator, value: ast.expr) -> str:
        say, kind = self.phrases, type(sign)
        number = value.value if isinstance(value, ast.Constant) else None
        if getattr(name, "id", "") in self.columns and kind in (ast.Add, ast.Sub):
            if isinstance(number, int):
                return f"shift {say.of(name)} {shift_words(number if kind is ast.Add else -number)}"
            return f"shift {say.of(name)} {'right' if kind is ast.Add else 'left'} by {say.of(value)}"
        if kind is ast.Add and isinstance(number, int):
            return f"{number:+} to {say.of(name)}".replace("-", "−", 1 * (number < 0))
        return _CHANGES[kind].format(say.of(name), say.of(value))

    def _set(self, names: Sequence[ast.expr], value: ast.expr, top: bool) -> Iterator[PlayerStep]:
        targets = [each for name in names for each in ast.walk(name) if isinstance(each, ast.Name)]
        again = any(each.id in self.seen or each.id in names_in(value) for each in targets)
        self.seen |= {each.id for each in targets if top}
        if top and not again and isinstance(value, ast.Constant) and value.value == 0:
            return
        name, words = listed(list(map(self.phrases.of, targets))), self.phrases.of(value)
        if called(value) in ("roll", "throw", "draw") and called(value) not in self.phrases.functions:
            yield PlayerStep(re.sub(r"^a (\w+)( of)?", r"\1", words) + f": that is {name}")
        else:
            yield PlayerStep(f"{name} {'are' if targets[1:] else 'becomes' if again else 'is'} {words}")

    def _branches(self, node: ast.If, opening: str) -> Iterator[PlayerStep]:
        yield _under(f"{opening} {self.phrases.test(node.test)}", self.block(node.body))
        match node.orelse:
            case [ast.If() as other]:
                first, *rest = self._branches(other, "or else, if")
                yield from (self._commented(first, other), *rest)
            case [_, *_]:
                yield _under("otherwise", self.block(node.orelse))

    def _function(self, node: ast.FunctionDef) -> None:
        parameters = [each.arg for each in node.args.args]
        outer = self.phrases, self.seen, self.in_function
        inputs = {name: each for name, each in self.phrases.inputs.items() if name not in parameters}
        self.phrases, self.seen, self.in_function = (
            replace(self.phrases, inputs=inputs),
            set(parameters),
            True,
        )
        defaults = [None] * (len(parameters) - len(node.args.defaults)) + node.args.defaults
        given = [
            named(name_words(name)) + (f" ({self.phrases.of(usual)} unless given)" if usual else "")
            for name, usual in zip(parameters, defaults, strict=True)
        ]
        opening = name_words(node.name).upper() + f" for {listed(given)}" * bool(given)
        self.functions.append(self._commented(PlayerStep(opening, self.block(node.body, top=True)), node))
        self.phrases, self.seen, self.in_function = outer


def _reads(nodes: Sequence[ast.AST], name: ast.expr) -> bool:
    return any(getattr(name, "id", "") in names_in(node) for node in nodes)


def _apart(names: Sequence[ast.expr], values: Sequence[ast.expr]) -> bool:
    """Whether several names that are set at once could be set in turn, as two that swap could not."""
    return len(names) == len(values) and not any(_reads(values[at + 1 :], it) for at, it in enumerate(names))


def _under(opening: str, steps: tuple[PlayerStep, ...]) -> PlayerStep:
    """A condition with a single plain step shares its line."""
    if len(steps) > 1 or any(each.steps or each.heading or each.text.startswith("if ") for each in steps):
        return PlayerStep(opening, steps)
    only = steps[0] if steps else PlayerStep("do nothing")
    return only._replace(text=f"{opening}: {only.text}")


def instructions(document: Document, procedure: AnyProcedure, rulings: Mapping[str, object]) -> Instructions:
    """How to play a procedure, with the inputs that switch a ruling set as in `rulings`."""
    texts = (
        Source(document.shared, "shared"),
        Source(document.procedures[procedure.key].rules, procedure.key, any_length=True),
    )
    sources = {node: source for source in texts for node in ast.walk(source.tree)}
    tree = ast.Module([line for source in texts for line in source.tree.body], [])
    prune(tree, procedure, rulings)
    writer = _Writer(tree, sources, procedure)
    return Instructions(writer.block(tree.body, top=True), tuple(writer.functions))
