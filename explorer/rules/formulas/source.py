"""A rule's text: its syntax tree, its comments, and mistakes pointed out in it."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterable
from typing import NamedTuple

from explorer.core.errors import RuleError, RuleLimitError, nearest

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
}
# What word processors and other keyboards put in place of a sign, one letter for one.
_SIGNS = str.maketrans("“”„‘’−–×÷\u00a0\f", '"""\'\'--*/  ')
_TEXT_OR_CODE = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|([^#"']+)""")


class Source:
    """Formulas, and the name of their place in the game file."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        if len(text) > MOST_LETTERS:
            raise RuleLimitError(f"{name} is past the limit of {MOST_LETTERS:,} characters.")
        lines = re.split(r"\r\n?|\n", text)
        code = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
        margin = code[0][: -len(code[0].lstrip())] if code else ""
        self.lines = [line.removeprefix(margin) for line in lines]
        self._code = _TEXT_OR_CODE.sub(
            lambda found: found[0].translate(_SIGNS) if found[1] else found[0], "\n".join(self.lines)
        )
        self.lines = self._code.split("\n")
        self.tree = self._parsed()
        self._check()
        self.comments: dict[int, str] = {}
        self.headings: dict[int, str] = {}
        if "#" in text:
            self._read_comments()

    def _parsed(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._code)
        except SyntaxError as error:
            line = min(error.lineno or 1, len(self.lines))
            start = max((error.offset or 1) - 1, 0)
            end = (error.end_offset or 0) - 1 if error.end_lineno == error.lineno else start
            raise Place(self, line, start, end).mistake(
                _in_plain_words(error, self.lines[line - 1])
            ) from None
        except (RecursionError, MemoryError):
            raise RuleLimitError(f"{self.name} is nested more than {MOST_NESTING} deep.") from None
        except ValueError:
            raise RuleError(f"{self.name} holds a character that is not text.") from None

    def _check(self) -> None:
        waiting: list[tuple[ast.AST, ast.AST, int]] = [(self.tree, self.tree, 0)]
        while waiting:
            node, located, depth = waiting.pop()
            located = node if hasattr(node, "lineno") else located
            if not isinstance(node, _ALLOWED):
                advice = _INSTEAD.get(type(node), "")
                raise self.at(located).mistake(f"Formulas do not have this. {advice}".strip())
            if depth > MOST_NESTING:
                raise self.at(located).limit(f"This is nested more than {MOST_NESTING} deep.")
            if any(re.match("_.", getattr(node, part, None) or "") for part in ("id", "attr", "name", "arg")):
                raise self.at(located).mistake("A name cannot start with an underscore.")
            waiting += [(child, located, depth + 1) for child in reversed(list(ast.iter_child_nodes(node)))]

    def _read_comments(self) -> None:
        for token in tokenize.generate_tokens(io.StringIO(self._code).readline):
            if token.type == tokenize.COMMENT:
                line, start = token.start
                if token.line[:start].strip():
                    self.comments[line] = token.string.lstrip("#").strip()
                elif found := re.fullmatch(r"## +([^#]+)", token.string):
                    self.headings[line] = found[1].strip()

    def heading(self, line: int) -> str:
        """The last `##` heading above a line."""
        return next((words for at, words in reversed(self.headings.items()) if at < line), "")

    def comment(self, node: ast.stmt) -> str:
        """The comment that ends a statement; for one with a body, that ends its opening line."""
        opening = getattr(node, "test", None) or getattr(node, "iter", node)
        lines = range(node.lineno, (opening.end_lineno or node.lineno) + 1)
        return " ".join(self.comments[line] for line in lines if line in self.comments)

    def at(self, node: ast.AST) -> "Place":
        line = getattr(node, "lineno", 1)
        code = self.lines[line - 1].encode()
        end = getattr(node, "end_col_offset", 0) if getattr(node, "end_lineno", 0) == line else len(code)
        # The tree counts bytes.
        return Place(self, line, *(len(code[:at].decode()) for at in (getattr(node, "col_offset", 0), end)))


class Place(NamedTuple):
    source: Source
    line: int
    start: int
    end: int

    def mistake(self, cause: str, kind: type[RuleError] = RuleError) -> RuleError:
        return kind(
            cause, self.source.name, self.line, self.source.lines[self.line - 1], self.start, self.end
        )

    def limit(self, cause: str) -> RuleError:
        return self.mistake(cause, RuleLimitError)

    def unknown(self, what: str, name: str, known: Iterable[str]) -> RuleError:
        return self.mistake(f"There is no {what} {name!r}.{nearest(name, known)}")


def _in_plain_words(error: SyntaxError, line: str) -> str:
    if isinstance(error, IndentationError):
        return "The indentation is off. Lines under an if, for, while or def all start further in."
    if re.search(r"\b\d+d\d", line) and "literal" in error.msg:
        return 'Dice go in quotes, like roll("2d6").'
    if re.match(r"\s*else\s+if\b", line):
        return "Write elif in place of else if."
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
        "too many": f"This is nested more than {MOST_NESTING} deep.",
        "Exceeds the limit": "This number is too long.",
    }
    return next((words for sign, words in known.items() if sign in error.msg), "This cannot be read.")
