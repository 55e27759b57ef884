"""The steps of a rule's working, as its headings and comments word them."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from explorer.language.operations import written
from explorer.language.source import Place
from explorer.model.notation import agreed, in_words
from explorer.model.sides import Side, side_of
from explorer.model.working import Ruling

Role = Literal["sets", "changes", "shifts", "remark", "roll"]

CITATION = re.compile(r"\s*(?<![\w\]])\[([\w-]+)\](?![^{]*\})")
_ROLLS = ("roll", "hits", "best")  # The functions whose dice can be part of a sum.
_SLOT = re.compile(r"\{([^{}]+?)(:\+)?\}")


class Sentence:
    """Words with a `{formula}` wherever a value goes. `{formula:+}` gives a number its sign."""

    def __init__(self, text: str) -> None:
        pieces = _SLOT.split(text)
        self.words: list[str] = pieces[::3]
        self.formulas: list[str] = pieces[1::3]
        self.signed = [bool(mark) for mark in pieces[2::3]]
        self._plain = agreed(text)

    def filled(self, texts: Sequence[str]) -> str:
        """The sentence with a text in place of each formula."""
        whole = self.words[0]
        for text, words in zip(texts, self.words[1:], strict=True):
            if whole.endswith(". "):
                text = text[:1].upper() + text[1:]
            whole += text + words
        return agreed(whole)

    def said(self, values: Sequence[object]) -> str:
        """The sentence with each formula's value."""
        if not values:
            return self._plain
        return self.filled(list(map(written, values, self.signed)))


class _Term(NamedTuple):
    sign: str
    node: ast.expr


def _terms(node: ast.expr, sign: str = "+") -> list[_Term]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _terms(left, sign) + _terms(right, sign)
        case ast.BinOp(left, ast.Sub(), right):
            opposite = "−" if sign == "+" else "+"
            return _terms(left, sign) + _terms(right, opposite)
    return [_Term(sign, node)]


def _is_roll(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _ROLLS


def _term_words(node: ast.expr) -> str:
    """A term much as it is written, less its underscores and whatever picks a cell or the dice."""
    match node:
        case ast.Subscript(table):
            return _term_words(table)
        case ast.Attribute(owner, field):
            return f"{_term_words(owner)} {field.replace('_', ' ')}"
        case ast.Call(function) if _is_roll(node):
            return _term_words(function)
    words = ast.unparse(node).replace("_", " ").strip()
    if isinstance(node, ast.Compare | ast.BoolOp | ast.IfExp):
        return f"({words})"
    return words


class Sum:
    """A formula as the terms that it adds up, so that the working can show what is added to a roll."""

    def __init__(self, formula: ast.expr) -> None:
        self.terms = _terms(formula)
        added = [term.node for term in self.terms if term.sign == "+"]
        others = [term for term in self.terms if not _is_roll(term.node)]
        self.rolls = [node for node in added if _is_roll(node)]
        self.added_names = [node.id for node in added if isinstance(node, ast.Name)]
        # Whether it is some rolls added up, and other terms that modify them.
        self.modifies_rolls = bool(self.rolls and others) and len(self.rolls) + len(others) == len(self.terms)
        self.is_constant = all(_is_constant(term.node) for term in others)  # But for its rolls.
        self.modifiers = _sum_words(others)  # Such as `+ skill − 2`.
        self.words = _sum_words(self.terms).removeprefix("+ ")


def _is_constant(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def _sum_words(terms: Sequence[_Term]) -> str:
    return " ".join(f"{term.sign} {_term_words(term.node)}" for term in terms)


@dataclass(frozen=True, eq=False)
class Wording:
    """How one step is to be worded."""

    place: Place
    line: int  # In the procedure's own rules: for a line of a function, the line that called it.
    role: Role
    name: str  # What the line sets.
    owner: str  # What the procedure's own line sets.
    heading: str
    sentence: Sentence | None = None
    ruling: Ruling | None = None
    shows_value: bool = False  # After the sentence.
    looped: bool = False
    final: bool = False  # The result of its row.
    formula: ast.expr | None = None  # What gives the value that it shows; for a roll, the call.
    within: Wording | None = None  # For a roll, the step of its line.

    @cached_property
    def adds(self) -> bool:
        """Whether it shows an amount that is added, and not the new value."""
        return self.role in ("changes", "shifts")

    @cached_property
    def looks_up(self) -> bool:
        """Whether its value is just a table's cell."""
        return self.role == "sets" and isinstance(self.formula, ast.Subscript)

    @cached_property
    def starts_a_count(self) -> bool:
        """Whether it sets a name to a plain 0. What a function returns is a result, even so."""
        is_zero = isinstance(self.formula, ast.Constant) and self.formula.value == 0
        return self.role == "sets" and bool(self.name) and is_zero

    @cached_property
    def sum(self) -> Sum | None:
        """Its formula, if that adds several terms."""
        if self.formula and len(_terms(self.formula)) > 1:
            return Sum(self.formula)
        return None

    @cached_property
    def added(self) -> str:
        """For the last roll of a sum, the terms that modify it: `+ skill − 2`."""
        total = self.within.sum if self.within else None
        if total and total.modifies_rolls and total.rolls[-1] is self.formula:
            return total.modifiers
        return ""

    @cached_property
    def modifier(self) -> Sum | None:
        """The formula of a roll's modifier."""
        if not isinstance(self.formula, ast.Call):
            return None
        named = [keyword.value for keyword in self.formula.keywords if keyword.arg == "drm"]
        given = named or self.formula.args[2:3]
        return Sum(given[0]) if given else None

    @cached_property
    def detail(self) -> str:
        """For a line with no comment, its formula."""
        if self.sentence or self.heading or not self.formula or _is_constant(self.formula):
            return ""
        return f"Formula: {ast.unparse(self.formula)}."

    @cached_property
    def silent(self) -> bool:
        """Under a heading, a line that sets a name says nothing unless it has a comment."""
        return self.role == "sets" and bool(self.heading) and not (self.sentence or self.ruling)

    @cached_property
    def titled(self) -> Sentence | None:
        """A heading that shows values. The step then tells its own title last."""
        if _SLOT.search(self.heading):
            return Sentence(self.heading)
        return None

    @cached_property
    def title(self) -> str:
        """The title of its row in the working."""
        heading = _SLOT.sub("", self.heading).strip(" ,:")
        return heading or in_words(self.owner) or "Steps"

    @cached_property
    def side(self) -> Side | None:
        """The side that its heading or its name speaks of."""
        return side_of(self.heading) or side_of(self.owner)

    @cached_property
    def row_side(self) -> Side | None:
        """Whose row it is in. A heading's lines may speak of both sides, so there only the heading says."""
        if self.heading:
            return side_of(self.heading)
        return self.side
