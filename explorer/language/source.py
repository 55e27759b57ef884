"""A rule's text: its syntax tree, its comments, and mistakes pointed out in it."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from explorer.language.operations import MOST_TEXT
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
MOST_NESTING = 60

_ALLOWED = (
    *(ast.Module, ast.Assign, ast.AugAssign, ast.If, ast.For, ast.While, ast.Break, ast.Pass, ast.Expr),
    *(ast.FunctionDef, ast.Return, ast.arguments, ast.arg, ast.Call, ast.keyword),
    *(ast.Name, ast.Constant, ast.Tuple, ast.List, ast.Attribute, ast.Subscript, ast.expr_context),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.UnaryOp, ast.UAdd, ast.USub, ast.Not),
    *(ast.BoolOp, ast.boolop, ast.IfExp, ast.Compare, ast.Eq, ast.NotEq, ast.In, ast.NotIn),
    *(ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)
_INSTEAD: dict[type[ast.AST], str] = {
    ast.FloorDiv: "Write round_down(a / b).",
    ast.Mod: "Write a - b * round_down(a / b).",
    ast.Is: "Compare with ==.",
    ast.IsNot: "Compare with !=.",
    ast.Continue: "Put the rest of the loop under an if.",
    ast.Pow: "Write a * a.",
    ast.BitAnd: "Write and.",
    ast.BitOr: "Write or.",
    ast.Set: "A list goes in square brackets.",
    ast.Dict: "Make it a table.",
    ast.JoinedStr: "Leave out the f: a comment or a reason shows a {name} without it.",
    ast.Global: "Have the function return the value.",
    ast.Nonlocal: "Have the function return the value.",
}
# Why a line that cannot be read was most likely written so.
_HABITS = {
    r"\b\d+[dD]\d": 'Dice go in quotes, like roll("2d6").',
    r"^\s*else\s+if\b": "Write elif in place of else if.",
    r"^\s*(If|Elif|Else|For|While)\b|\b(IF|ELSE|AND|OR|NOT|And|Or|Not)\b": (
        "Words such as if, else, and, or and not are written in small letters."
    ),
    r"(?i)^\s*(el)?if\b.*\bthen\b": "Write a colon in place of then.",
    r"=>|=<|<>": "Compare with <=, >=, == or !=.",
    r"\d\s*%": "Write a share as a number: 0.25 or 1 / 4 for 25%.",
    r"[\w)\]] x ?[\w(]": "Multiply with *.",
    r"^\s*(?!(if|elif|for|while|def|return)\b)\w+( \w+)+\s*[-+*/]?=[^=]": (
        "A name has no spaces. Join its words with _."
    ),
}
# What word processors and other keyboards put in place of a sign, one letter for one.
_SIGNS = str.maketrans("“”„‘’−–×÷\u00a0\f", '"""\'\'--*/  ')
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


class Source:
    """Formulas, and the name of their place in the game file."""

    def __init__(
        self, text: str, name: str, within: Place | None = None, *, any_length: bool = False
    ) -> None:
        """`within` is the comment that holds it, if one does."""
        self.name, self.within = name, within
        if len(text) > MOST_LETTERS and not any_length:
            raise RuleLimitError(f"This is past the limit of {MOST_LETTERS:,} characters.", name)
        lines = re.split(r"\r\n?|\n", text)
        code = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
        margin = code[0][: -len(code[0].lstrip())] if code else ""
        self.lines = [line.removeprefix(margin) for line in lines]
        self._code = _TEXT_OR_CODE.sub(
            lambda found: found[0].translate(_SIGNS) if found[1] else found[0], "\n".join(self.lines)
        )
        self.lines = self._code.split("\n")
        self.tree = self._parsed()
        self.size = 0  # How many nodes its tree has.
        self.fields: set[str] = set()  # Every name that follows a dot.
        self._check()
        self._comments: dict[int, str] = {}
        self._headings: list[tuple[int, str]] = [(0, "")]
        if "#" in text:
            self._read_comments()

    def _parsed(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._code)
        except SyntaxError as error:
            line = min(error.lineno or 1, len(self.lines))
            text, end = self.lines[line - 1], error.end_offset if error.end_lineno == error.lineno else 0
            start, end = (_bytes(text[: max((at or 1) - 1, 0)]) for at in (error.offset, end))
            raise Place(self, line, start, end).mistake(_in_plain_words(error, text[:200])) from None
        except (RecursionError, MemoryError):
            raise RuleLimitError(
                f"This is nested past the limit of {MOST_NESTING} deep.", self.name
            ) from None
        except ValueError:
            raise RuleError("This holds a character that is not text.", self.name) from None

    def _check(self) -> None:
        waiting: list[tuple[ast.AST, ast.AST, int]] = [(self.tree, self.tree, 0)]
        while waiting:
            node, parent, depth = waiting.pop()
            self.size += 1
            located = node if hasattr(node, "lineno") else parent
            if not (isinstance(node, _ALLOWED) or (isinstance(node, ast.Set) and _is_searched(node, parent))):
                advice = _INSTEAD.get(type(node), "")
                raise self.at(located).mistake(f"Formulas do not have this. {advice}".strip())
            if depth > MOST_NESTING:
                raise self.at(located).limit(f"This is nested past the limit of {MOST_NESTING} deep.")
            if isinstance(node, ast.Assign) and (turned := _TURNED.match(self.lines[node.lineno - 1][:300])):
                raise self.at(node).mistake(
                    f"To change it, write {turned[1]}=. To set it, put a space after =."
                )
            if isinstance(node, ast.Attribute):
                self.fields |= {node.attr, identifier(node.attr)}
            waiting += [(child, located, depth + 1) for child in reversed(list(ast.iter_child_nodes(node)))]

    def _read_comments(self) -> None:
        tokens = tokenize.generate_tokens(io.StringIO(self._code).readline)
        for token in (each for each in tokens if each.type == tokenize.COMMENT):
            (line, start), words = token.start, token.string.lstrip("#").strip()
            if token.line[:start].strip():
                self._comments[line] = words
            elif token.string.startswith("## ") and "#" not in words:
                self._headings.append((line, words))
            else:
                continue
            if len(words) > MOST_TEXT:
                place = Place(self, line, _bytes(token.line[:start]), _bytes(token.line))
                raise place.limit(f"This comment is past the limit of {MOST_TEXT} characters.")

    @cached_property
    def last_mentions(self) -> dict[str, ast.Name]:
        """Where each name is last set; or, for one that is never set, last read."""
        names = [each for each in ast.walk(self.tree) if isinstance(each, ast.Name)]
        names.sort(key=lambda each: (isinstance(each.ctx, ast.Store), each.lineno))
        return {each.id: each for each in names}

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

    def formula(self) -> ast.expr:
        """The one formula that a setting holds."""
        match self.tree.body:
            case [ast.Expr(formula)]:
                return formula
        raise RuleError("write one formula, such as attack > 3.", self.name)

    def heading(self, line: int) -> str:
        """The last `##` heading above a line."""
        return self._headings[bisect_left(self._headings, (line, "")) - 1][1]

    def comment(self, node: ast.stmt) -> str:
        """The comment that ends a statement; for one with a body, that ends its opening line."""
        return " ".join(self._comments[line] for line in self._commented(node))[:MOST_TEXT]

    def _commented(self, node: ast.AST) -> list[int]:
        first, body = getattr(node, "lineno", 1), getattr(node, "body", ())
        opening = getattr(node, "test", None) or getattr(node, "iter", node)
        last = min(getattr(opening, "end_lineno", first), body[0].lineno - 1 if body else len(self.lines))
        return [line for line in range(first, min(last, first + MOST_NESTING) + 1) if line in self._comments]

    def else_of(self, node: ast.If) -> ast.stmt | None:
        """A statement that stands for the `else` line, which the tree leaves out."""
        last = node.orelse[0].lineno if node.orelse else 0
        lines = range(max(node.body[-1].end_lineno or 0, last - MOST_NESTING) + 1, last)
        line = next((at for at in lines if at in self._comments), None)
        return ast.Pass(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0) if line else None

    def at(self, node: ast.AST) -> Place:
        line = getattr(node, "lineno", 1)
        end = getattr(node, "end_col_offset", 0) if getattr(node, "end_lineno", 0) == line else MOST_LETTERS
        return self.within or Place(self, line, getattr(node, "col_offset", 0), end)

    def in_comment(self, node: ast.AST, part: str) -> Place:
        """Where some words are in a statement's comment; failing that, the statement."""
        for line in self._commented(node):
            before, found, _ = self.lines[line - 1].rpartition(part)
            if found:
                return Place(self, line, _bytes(before), _bytes(before + part))
        return self.at(node)


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


def _is_searched(node: ast.AST, parent: ast.AST) -> bool:
    return isinstance(parent, ast.Compare) and any(
        each is node and isinstance(sign, ast.In | ast.NotIn)
        for sign, each in zip(parent.ops[:MOST_NESTING], parent.comparators, strict=False)
    )


class Place(NamedTuple):
    source: Source
    line: int
    start: int  # In bytes, as the tree counts.
    end: int

    def mistake(self, cause: str, kind: type[RuleError] = RuleError) -> RuleError:
        text = self.source.lines[self.line - 1]
        start, end = (len(text.encode(errors="replace")[:at].decode(errors="ignore")) for at in self[2:])
        return kind(cause, self.source.name, self.line, text, start, end)

    def around(self, error: ExplorerError) -> RuleError:
        """An error of a table's or the dice's, as one at this place."""
        mistake = self.mistake(str(error), RuleLimitError if isinstance(error, LimitError) else RuleError)
        mistake.certain = isinstance(error, MissingValueError)
        return mistake

    def limit(self, cause: str) -> RuleError:
        return self.mistake(cause, RuleLimitError)

    def unknown(self, what: str, name: str, known: Iterable[str] = (), advice: str = "") -> RuleError:
        """The mistake of a name that is not there. With no `advice`, it suggests the nearest that is."""
        advice = f" {advice}" if advice else nearest(name, known)
        mistake = self.mistake(f"There is no {what} {name!r}.{advice}")
        mistake.unknown = Unknown(what, name)
        return mistake


def _in_plain_words(error: SyntaxError, line: str) -> str:
    if isinstance(error, IndentationError):
        return "The indentation is off. Lines under an if, for, while or def all start further in."
    code = _TEXT_OR_CODE.sub(lambda found: found[1] or '""', line)
    for habit, advice in _HABITS.items():
        if re.search(habit, code):
            return advice
    if re.match(r"\s*(if|elif|while)\b.*[^=!<>]=[^=]", line) and "==" in error.msg:
        return "Compare with ==. A single = sets a name."
    known = {
        "expected ':'": "This line needs a colon at its end.",
        "never closed": "This bracket is never closed.",
        "unmatched": "This bracket was never opened.",
        "does not match": "These brackets do not match.",
        "unterminated": "This text has no closing quote.",
        "expected 'else'": "Write it as: a if condition else b.",
        "comma": "A comma or a sign is missing here.",
        "invalid character": "Formulas do not have this character. Compare with <=, >=, == or !=.",
        "too many": f"This is nested past the limit of {MOST_NESTING} deep.",
        "Exceeds the limit": "This number is too long.",
    }
    return next((words for sign, words in known.items() if sign in error.msg), "This cannot be read.")
