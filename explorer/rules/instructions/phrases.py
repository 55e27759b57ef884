"""A formula in words."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from explorer.core.inputs import Choice, Flag, Input
from explorer.core.notation import bare, mid_sentence
from explorer.core.table import Tables
from explorer.rules.formulas.operations import shown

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
