"""A rule's text: its syntax tree, its comments, and the places in it that mistakes point at."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from explorer.language.operations import MOST_NESTING, MOST_TEXT
from explorer.language.slips import Unreadable
from explorer.model.errors import (
    ExplorerError,
    LimitError,
    MissingValueError,
    RuleError,
    RuleLimitError,
    Unknown,
    nearest,
)
from explorer.model.notation import identifier

MOST_LETTERS = 50_000

_LINES = (ast.Module, ast.Assign, ast.AugAssign, ast.If, ast.For, ast.While, ast.Break, ast.Pass, ast.Expr)
_FUNCTIONS = (ast.FunctionDef, ast.Return, ast.arguments, ast.arg, ast.Call, ast.keyword)
_VALUES = (ast.Name, ast.Constant, ast.Tuple, ast.List, ast.Attribute, ast.Subscript, ast.expr_context)
_ARITHMETIC = (ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.UnaryOp, ast.UAdd, ast.USub)
_LOGIC = (ast.Not, ast.BoolOp, ast.boolop, ast.IfExp)
_COMPARISONS = (ast.Compare, ast.Eq, ast.NotEq, ast.In, ast.NotIn, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_ALLOWED = _LINES + _FUNCTIONS + _VALUES + _ARITHMETIC + _LOGIC + _COMPARISONS

# What to write in place of Python that formulas do not have.
_INSTEAD: dict[type[ast.AST], str] = {
    ast.FloorDiv: "Write round_down(a / b). A comment starts with #.",
    ast.Mod: "Write a - b * round_down(a / b).",
    ast.Is: "Compare with ==.",
    ast.IsNot: "Compare with !=.",
    ast.Continue: "Put the rest of the loop under an if.",
    ast.Pow: "Write a * a.",
    ast.BitXor: "Write a * a.",
    ast.BitAnd: "Write and.",
    ast.BitOr: "Write or.",
    ast.Invert: "Write not.",
    ast.LShift: "To shift a column left, write column -= 1.",
    ast.RShift: "To shift a column right, write column += 1.",
    ast.Set: "A list goes in square brackets.",
    ast.Dict: "Make it a table.",
    ast.Slice: 'A heading goes in quotes, like "3:1".',
    ast.AnnAssign: "Write name = value. A colon follows only if, elif, else, for, while and def.",
    ast.NamedExpr: "Compare with ==, or set the name on a line of its own.",
    ast.JoinedStr: "Leave out the f: a comment or a reason shows a {name} without it.",
    ast.Global: "Have the function return the value.",
    ast.Nonlocal: "Have the function return the value.",
    ast.Lambda: "Write a function with def.",
    ast.ListComp: "Write a loop with for.",
    ast.GeneratorExp: "Write a loop with for.",
    ast.Import: "Leave it out: every function that they have is there already.",
    ast.ImportFrom: "Leave it out: every function that they have is there already.",
    ast.Raise: 'To prohibit a situation, write forbid("why").',
    ast.Assert: 'To prohibit a situation, write forbid("why") under an if.',
    ast.Match: "Write if and elif.",
}
_OTHERWISE = "If it is meant as a name, choose another."

# What word processors and other keyboards put in place of a sign, one letter for one.
_PLAIN_SIGNS = {
    '"': "“”„‟«»",
    "'": "‘’‚",
    "-": "−–—―‐‑‒﹣－",
    "*": "×∗",
    "/": "÷⁄∕",
    " ": "\f\u00a0\u2002\u2003\u2009\u200a\u200b\u202f\u3000\ufeff",
}
_SIGNS = {ord(typed): plain for plain, letters in _PLAIN_SIGNS.items() for typed in letters}
_TURNED = re.compile(r"\s*\w+ *=([+-]) ")  # `x =+ 1` would set x to 1.
_TEXT_OR_CODE = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|([^#"']+)""")


def items_in(node: ast.expr) -> list[ast.expr]:
    """The items of a list that is written out; or else the node alone."""
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return node.elts
    return [node]


class Texts(NamedTuple):
    """The texts that something is compared with, and all the others."""

    compared: set[str]
    others: set[str]


def _plain_lines(text: str) -> list[str]:
    """A text's lines, less the margin of the first, and with plain signs outside its texts and comments."""
    lines = re.split(r"\r\n?|\n", text)
    for line in lines:
        code = line.lstrip()
        if code and not code.startswith("#"):
            margin = line[: -len(code)]
            lines = [line.removeprefix(margin) for line in lines]
            break
    return _TEXT_OR_CODE.sub(_with_plain_signs, "\n".join(lines)).split("\n")


def _with_plain_signs(found: re.Match[str]) -> str:
    if found[1]:
        return found[1].translate(_SIGNS)
    return found[0]


def _parse(lines: Sequence[str], *, is_formula: bool) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse("\n".join(lines))
    for index, line in enumerate(tree.body):
        if is_formula and (index or not isinstance(line, ast.Expr)):
            raise SyntaxError("Not one formula.", ("", line.lineno, line.col_offset + 1, ""))
    return tree


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


def _is_searched(node: ast.AST, parent: ast.AST) -> bool:
    """Whether a node follows `in`, where braces can only mean a list."""
    if not isinstance(parent, ast.Compare):
        return False
    for sign, right in zip(parent.ops[:MOST_NESTING], parent.comparators, strict=False):
        if right is node and isinstance(sign, ast.In | ast.NotIn):
            return True
    return False


class Source:
    """Formulas that hold only the syntax of the language.

    Args:
        name: What a mistake calls their place in the game file.
        within: The comment that holds them, if one does.
        is_formula: They are one formula, and not lines of rules.
    """

    def __init__(
        self,
        text: str,
        name: str,
        within: Place | None = None,
        *,
        any_length: bool = False,
        is_formula: bool = False,
    ) -> None:
        self.name = name
        self.within = within
        self._is_formula = is_formula
        if len(text) > MOST_LETTERS and not any_length:
            raise RuleLimitError(f"This is past the limit of {MOST_LETTERS:,} characters.", name)
        self.lines = _plain_lines(text)
        self.tree = self._parsed()
        self.size = 0  # How many nodes its tree has.
        self.fields: set[str] = set()  # Every name that follows a dot.
        self._check()
        self._comments: dict[int, str] = {}  # By line.
        self._headings: list[tuple[int, str]] = [(0, "")]
        if "#" in text:
            self._read_comments()

    def _parsed(self) -> ast.Module:
        try:
            return _parse(self.lines, is_formula=self._is_formula)
        except SyntaxError as error:
            raise self._unreadable(error) from None
        except (RecursionError, MemoryError):
            cause = f"This is nested past the limit of {MOST_NESTING} deep."
            raise RuleLimitError(cause, self.name) from None
        except ValueError:
            raise RuleError("This holds a character that is not text.", self.name) from None

    def _fails_at(self, lines: Sequence[str]) -> int:
        try:
            _parse(lines, is_formula=self._is_formula)
        except SyntaxError as error:
            return min(error.lineno or 1, len(lines))
        except (RecursionError, MemoryError, ValueError):
            pass
        return 0

    def _unreadable(self, error: SyntaxError) -> RuleError:
        number = min(error.lineno or 1, len(self.lines))
        line = self.lines[number - 1]
        first = max((error.offset or 1) - 1, 0)
        last = first
        if error.end_lineno == error.lineno and error.end_offset:
            last = error.end_offset - 1
        place = Place(self, number, _bytes(line[:first]), _bytes(line[: max(first, last)]))

        unreadable = Unreadable(self.lines, number, self._fails_at, is_formula=self._is_formula)
        if isinstance(error, IndentationError) and not self._is_formula:
            return place.mistake(unreadable.indentation_advice())
        return place.mistake(unreadable.advice())

    def _check(self) -> None:
        # Each node, the nearest around it that has a place in the text, and its depth.
        waiting: list[tuple[ast.AST, ast.AST, int]] = [(self.tree, self.tree, 0)]
        while waiting:
            node, parent, depth = waiting.pop()
            self.size += 1
            located = node if hasattr(node, "lineno") else parent
            is_list = isinstance(node, ast.Set) and _is_searched(node, parent)
            if not (isinstance(node, _ALLOWED) or is_list):
                advice = _INSTEAD.get(type(node), _OTHERWISE)
                raise self.at(located).mistake(f"Formulas do not have this. {advice}")
            if depth > MOST_NESTING:
                raise self.at(located).limit(f"This is nested past the limit of {MOST_NESTING} deep.")
            if isinstance(node, ast.Assign):
                self._check_sign(node)
            elif isinstance(node, ast.BinOp):
                self._check_range(node, parent)
            elif isinstance(node, ast.Attribute):
                self.fields |= {node.attr, identifier(node.attr)}
            for child in reversed(list(ast.iter_child_nodes(node))):
                waiting.append((child, located, depth + 1))

    def _check_sign(self, node: ast.Assign) -> None:
        turned = _TURNED.match(self.lines[node.lineno - 1][:300])
        if turned:
            raise self.at(node).mistake(f"To change it, write {turned[1]}=. To set it, put a space after =.")

    def _check_range(self, node: ast.BinOp, parent: ast.AST) -> None:
        """`5-6` is a range on a chart, and would be -1 here."""
        match node:
            case ast.BinOp(ast.Constant(int(low)), ast.Sub(), ast.Constant(int(high))) if low < high < 10**6:
                is_unspaced = node.right.col_offset - 1 == node.left.end_col_offset
            case _:
                return
        is_compared = isinstance(parent, ast.Compare | ast.List | ast.Tuple | ast.Set)
        if is_compared or (is_unspaced and not isinstance(parent, ast.BinOp)):
            raise self.at(node).mistake(
                f"{low}-{high} is a subtraction, which makes {low - high}. For a range, write "
                f'{low} <= x <= {high}. A heading goes in quotes: "{low}-{high}".'
            )

    def _read_comments(self) -> None:
        code = io.StringIO("\n".join(self.lines))
        for token in tokenize.generate_tokens(code.readline):
            if token.type != tokenize.COMMENT:
                continue
            line, start = token.start
            words = token.string.lstrip("#").strip()
            if token.line[:start].strip():
                self._comments[line] = words
            elif token.string.startswith("## ") and "#" not in words:
                self._headings.append((line, words))
            else:
                continue
            if len(words) > MOST_TEXT:
                place = Place(self, line, _bytes(token.line[:start]), _bytes(token.line))
                raise place.limit(f"This comment is past the limit of {MOST_TEXT} characters.")

    def formula(self) -> ast.expr:
        """The one formula that a setting, or a pair of braces, holds."""
        match self.tree.body:
            case [ast.Expr(formula)]:
                return formula
        raise RuleError("write one formula, such as attack > 3.", self.name)

    @cached_property
    def last_mentions(self) -> dict[str, ast.Name]:
        """Where each name is last set; or, for one that is never set, last read."""
        names = [node for node in ast.walk(self.tree) if isinstance(node, ast.Name)]
        names.sort(key=lambda name: (isinstance(name.ctx, ast.Store), name.lineno))
        return {name.id: name for name in names}

    @cached_property
    def texts(self) -> Texts:
        """The texts that are written in quotes."""
        compared: set[ast.AST] = set()
        texts = Texts(set(), set())
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Compare):
                for side in (node.left, *node.comparators):
                    compared.update(items_in(side))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                among = texts.compared if node in compared else texts.others
                among.add(node.value)
        return texts

    def heading(self, line: int) -> str:
        """The last `##` heading above a line."""
        below = bisect_left(self._headings, (line, ""))
        _, words = self._headings[below - 1]
        return words

    def comment(self, node: ast.stmt) -> str:
        """The comment that ends a statement; for one with a body, that ends its opening line."""
        comments = [self._comments[line] for line in self._commented(node)]
        return " ".join(comments)[:MOST_TEXT]

    def _commented(self, node: ast.AST) -> list[int]:
        """The lines of a node that have a comment, leaving out those of its body."""
        first = getattr(node, "lineno", 1)
        last = getattr(node, "end_lineno", None) or first
        match node:
            case ast.If(opening, body) | ast.While(opening, body) | ast.For(_, opening, body):
                last = min(opening.end_lineno or first, body[0].lineno - 1)
            case ast.FunctionDef():
                last = node.body[0].lineno - 1
        last = min(last, first + MOST_NESTING)
        return [line for line in range(first, last + 1) if line in self._comments]

    def else_of(self, node: ast.If) -> ast.stmt | None:
        """A statement that stands for an `else` line with a comment, which the tree leaves out."""
        if not node.orelse:
            return None
        below = node.orelse[0].lineno
        above = max(node.body[-1].end_lineno or 0, below - MOST_NESTING)
        for line in range(above + 1, below):
            if line in self._comments:
                return ast.Pass(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
        return None

    def at(self, node: ast.AST) -> Place:
        """Where a node is. One that runs on over several lines is taken to the end of its first."""
        if self.within:
            return self.within
        line = getattr(node, "lineno", 1)
        end = MOST_LETTERS
        if getattr(node, "end_lineno", 0) == line:
            end = getattr(node, "end_col_offset", 0)
        return Place(self, line, getattr(node, "col_offset", 0), end)

    def in_comment(self, node: ast.AST, part: str) -> Place:
        """Where some words are in a statement's comment; failing that, the statement."""
        for line in self._commented(node):
            before, found, _ = self.lines[line - 1].rpartition(part)
            if found:
                return Place(self, line, _bytes(before), _bytes(before + part))
        return self.at(node)


class Place(NamedTuple):
    """A stretch of one line of formulas."""

    source: Source
    line: int
    start: int  # In bytes, as the tree counts.
    end: int

    def mistake(self, cause: str, kind: type[RuleError] = RuleError) -> RuleError:
        """A mistake that points here."""
        text = self.source.lines[self.line - 1]
        encoded = text.encode(errors="replace")
        start = len(encoded[: self.start].decode(errors="ignore"))
        end = len(encoded[: self.end].decode(errors="ignore"))
        return kind(cause, self.source.name, self.line, text, start, end)

    def limit(self, cause: str) -> RuleError:
        """The mistake of going past a limit."""
        return self.mistake(cause, RuleLimitError)

    def around(self, error: ExplorerError) -> RuleError:
        """An error of a table's or the dice's, as one at this place."""
        if isinstance(error, LimitError):
            return self.limit(str(error))
        mistake = self.mistake(str(error))
        mistake.certain = isinstance(error, MissingValueError)
        return mistake

    def unknown(self, what: str, name: str, known: Iterable[str] = (), advice: str = "") -> RuleError:
        """The mistake of a name that is not there. With no `advice`, it suggests the nearest that is."""
        advice = f" {advice}" if advice else nearest(name, known)
        mistake = self.mistake(f"There is no {what} {name!r}.{advice}")
        mistake.unknown = Unknown(what, name)
        return mistake
