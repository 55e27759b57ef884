"""A procedure's lines as steps, with their comments and rulings."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from explorer.gamefile.cells import PROHIBITED
from explorer.gamefile.document import Document
from explorer.language.operations import same, shown
from explorer.language.program import CITATION, Sentence
from explorer.language.source import Source
from explorer.model.errors import ExplorerError, RuleError
from explorer.model.inputs import AUTO, Choice, Flag, Input, Number
from explorer.model.notation import bare, holds, mid_sentence, shift_words
from explorer.model.procedure import Procedure
from explorer.model.table import Tables

NAME = "\x1f"  # On each side of a name, for the page to set it apart.
_INITIALS = re.compile("[b-df-hj-np-tv-xz]{2,4}")
_WHOLE = re.compile(rf"−?{NAME}[^{NAME}]*{NAME}|\S+")

_SIGNS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×", ast.Div: "÷"}
_COMPARISONS = {
    ast.Eq: "is",
    ast.NotEq: "is not",
    ast.Lt: "is below",
    ast.LtE: "is at most",
    ast.Gt: "is above",
    ast.GtE: "is at least",
    ast.In: "is one of",
    ast.NotIn: "is none of",
}
# Each parameter in its order, with its words.
CALLS: dict[str, dict[str, str]] = {
    "roll": {"table": "a roll {}", "column": " in {}", "drm": ", modified by {}"},
    "hits": {
        "count": "the hits from {}",
        "dice": " × {}",
        "at_least": ", each on {} or more",
        "at_most": ", each on {} or less",
    },
    "best": {"count": "the highest of {}", "dice": " × {}", "keep": ", keeping {}"},
    "throw": {"count": "a roll of {}", "die": " × the {} die"},
    "draw": {"count": "a draw of {}", "deck": " from the {} deck"},
    "odds": {
        "table": "the column of the {}",
        "attack": " for odds of {}",
        "defense": " to {}",
        "rounding": ", rounding {}",
        "heading": ", on the line for {}",
    },
    "band": {
        "table": "the column of the {}",
        "number": " for {}",
        "heading": ", on the line for {}",
        "stops": "",
    },
    "meaning": {"table": "what the {} means", "text": " by {}"},
    "beyond": {"column": "the count of columns that {} is past the right edge"},
    "below": {"column": "the count of columns that {} is past the left edge"},
    "stop": {"column": "{}, kept on the table"},
    "round_up": {"number": "{}, rounded up"},
    "round_down": {"number": "{}, rounded down"},
    "abs": {"number": "{} without its sign"},
    "place": {"items": "the place in {}", "item": " of {}"},
}
EXTREMES = {"min": ("least", "at most"), "max": ("greatest", "at least")}


def named(words: str) -> str:
    return f"{NAME}{words}{NAME}"


def name_words(name: str) -> str:
    """A word with no vowel, such as drm, is taken for initials."""
    return " ".join(word.upper() if _INITIALS.fullmatch(word) else word for word in name.split("_") if word)


def listed(phrases: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def called(node: ast.AST) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _label(each: Input) -> str:
    label, side = mid_sentence(bare(each.label)), each.group.side and mid_sentence(each.group.title)
    if not side or label == name_words(each.name):
        return label
    return f"{side} {label}" if isinstance(each, Flag) else f"{side}'s {label}"


@dataclass(frozen=True)
class Phrases:
    inputs: Mapping[str, Input]
    tables: Tables
    numbers: Collection[str]  # Names that hold an amount, and not a yes or no.
    functions: Collection[str]

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = {name: _label(each) for name, each in self.inputs.items()}
        counts = Counter(labels.values())
        return {name: label for name, label in labels.items() if counts[label] == 1}

    def of(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(value):
                return f"“{shown(value)}”" if isinstance(value, str) else shown(value)
            case ast.Name(name) if name in self.tables and name not in self.inputs:
                return f"the {self._table(node)}"
            case ast.Name(name):
                return named(self._labels.get(name) or name_words(name))
            case ast.Attribute(ast.Name() | ast.Attribute() as whole, field):
                owner = self.of(whole).removesuffix(NAME) + ("'s" if isinstance(whole, ast.Name) else "")
                return f"{owner} {name_words(field)}{NAME}"
            case ast.Attribute(whole, field):
                return f"the {named(name_words(field))} of {self.of(whole)}"
            case ast.Subscript(table, key):
                keys = listed(list(map(self.part, key.elts if isinstance(key, ast.Tuple) else [key])))
                return f"the entry for {keys} in the {self._table(table)}"
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return ", ".join(map(self.part, items)) or "nothing"
            case ast.BinOp(left, sign, right):
                chained = isinstance(left, ast.BinOp) and _binds(left) >= _binds(node)
                tighter = isinstance(right, ast.BinOp) and _binds(right) > _binds(node)
                one, other = (
                    (self.of if chained else self.part)(left),
                    (self.of if tighter else self.part)(right),
                )
                return f"{one} {_SIGNS[type(sign)]} {other}"
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, number):
                return ("−" if isinstance(sign, ast.USub) else "+") + self.part(number)
            case ast.IfExp(test, one, other):
                return f"{self.part(one)} if {self.test(test)}, or else {self.of(other)}"
            case ast.Call():
                return self._call(node)
        return f"whether {self.test(node)}"

    def part(self, node: ast.expr) -> str:
        """In brackets, unless it could not be misread among other words."""
        words = self.of(node)
        return words if isinstance(node, ast.Constant) or _WHOLE.fullmatch(words) else f"({words})"

    def test(self, node: ast.expr) -> str:
        match node:
            case ast.BoolOp(sign, parts):
                each = [f"({self.test(it)})" if isinstance(it, ast.BoolOp) else self.test(it) for it in parts]
                return (" and " if isinstance(sign, ast.And) else " or ").join(each)
            case ast.UnaryOp(ast.Not(), ast.Name(name) as number) if name in self.numbers:
                return f"{self.of(number)} is 0"
            case ast.UnaryOp(ast.Not(), ast.BoolOp() | ast.Compare() | ast.Call() as inner):
                return f"not ({self.test(inner)})"
            case ast.UnaryOp(ast.Not(), inner):
                return f"not {self.test(inner)}"
            case ast.Compare(first, signs, rest):
                return " and ".join(
                    f"{self.of(left)} {_COMPARISONS[type(sign)]} {self._option(left, right)}"
                    for left, sign, right in zip([first, *rest], signs, rest, strict=False)
                )
            case ast.Name(name) if name in self.numbers:
                return f"{self.of(node)} is not 0"
            case ast.Call(ast.Name("beyond" | "below" as edge), [column]):
                return f"{self.of(column)} is past the {'right' if edge == 'beyond' else 'left'} edge"
        return self.of(node)

    def _option(self, subject: ast.expr, node: ast.expr) -> str:
        """What an input is compared with, under the label that its control gives it."""
        each = self.inputs.get(getattr(subject, "id", ""))
        match node:
            case ast.Constant(str(value)) if isinstance(each, Choice) and value in each.options:
                return f"“{each.short(value)}”"
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return listed([self._option(subject, item) for item in items])
        return self.of(node)

    def _table(self, node: ast.expr) -> str:
        if not (table := self.tables.get(getattr(node, "id", ""))):
            return self.part(node)
        short = [re.split(r" \(|, ", each.title)[0] for each in (table, *self.tables.values())]
        title = short[0] if short.count(short[0]) == 2 else table.title
        return title if re.search(r"(?i:table|chart)|^[A-Z]+$", title) else f"{title} table"

    def _call(self, node: ast.Call) -> str:
        name, given = called(node), [*node.args, *(each.value for each in node.keywords)]
        if name in EXTREMES and name not in self.functions:
            most, limit = EXTREMES[name]
            if len(given) == 2 and isinstance(given[1], ast.Constant):
                return f"{self.of(given[0])}, but {limit} {self.of(given[1])}"
            return f"the {most} of {listed(list(map(self.part, given)))}"
        if name in self.functions or name not in CALLS:
            values = [f"{name_words(each.arg or '')} {self.part(each.value)}" for each in node.keywords]
            values = [*map(self.part, node.args), *values]
            return name_words(name).upper() + (f" for {listed(values)}" if values else "")
        by_name = dict(zip(CALLS[name], node.args, strict=False)) | {it.arg: it.value for it in node.keywords}
        return "".join(
            words.format(self._argument(name, parameter, by_name[parameter]))
            for parameter, words in CALLS[name].items()
            if parameter in by_name
        )

    def _argument(self, function: str, parameter: str, node: ast.expr) -> str:
        text = shown(node.value) if isinstance(node, ast.Constant) else ""
        if function == "roll" and parameter == "table":
            table = self.tables.get(getattr(node, "id", ""))
            if table:
                return f"of {table.dice} on the {self._table(node)}"
            are_dice = text or getattr(node, "id", "") in self.inputs
            return f"{'of' if are_dice else 'on'} {text or self.part(node)}"
        if parameter == "table":
            return self._table(node)
        return text or (self.of if function.startswith("round") or parameter == "drm" else self.part)(node)


def _binds(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Mult | ast.Div)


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

    procedure: Procedure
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


def prune(tree: ast.Module, procedure: Procedure, rulings: Mapping[str, Any]) -> None:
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
    def __init__(self, tree: ast.Module, sources: Mapping[ast.AST, Source], procedure: Procedure) -> None:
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


def instructions(document: Document, procedure: Procedure, rulings: Mapping[str, object]) -> Instructions:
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
