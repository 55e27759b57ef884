"""What to type in place of a line that cannot be read.

The line is mended of each habit that it shows, from rulebooks, spreadsheets or other languages. Once the
mended line reads, the advice is known to fit, and that line is given with it.
"""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from explorer.language.operations import MOST_DIGITS, MOST_NESTING

_LETTERS_MENDED = 400  # A longer line gets only general advice, so that refusing it stays quick.
_LETTERS_PARSED = 400_000  # In trying mended lines, for the same reason.
_LETTERS_QUOTED = 100

_TEXT_OR_COMMENT = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'""")
_TEXT = '""'  # What stands for any text in quotes while a line is mended.
_CLOSING = {"(": ")", "[": "]", "{": "}"}

_NAME = rf"\b(?!(?:{'|'.join(keyword.kwlist)})\b)[^\W\d]\w*"
_VALUE = rf"({_NAME}(?:\.\w+)*(?:\([^()]*\)|\[[^][]*\])?)"  # A name, a field, a call or a cell.
_ITEM = rf"(?:-?\d+|{_TEXT})"
_OPENING = r"\s*(?:if|elif|else|for|while|def)\b"
_CONDITION = r"\s*(?:if|elif|while)\b"


def _bare(line: str) -> str:
    """A line without its comment, or the words of its texts."""
    return _TEXT_OR_COMMENT.sub(lambda found: "" if found[0].startswith("#") else _TEXT, line).rstrip()


def _with_texts(bare: str, line: str) -> str:
    """A mended line, with the texts of the line that it came from."""
    texts = iter(_TEXT_OR_COMMENT.findall(line))
    return re.sub(_TEXT, lambda _: next(texts, _TEXT), bare)


# Habits that a line can be mended of. Most look for what no line that reads would hold.


class _Habit(NamedTuple):
    advice: str
    mend: Callable[[str], str]


def _habit(advice: str, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> _Habit:
    return _Habit(advice, partial(re.compile(pattern).sub, replacement))


def _swap(advice: str, swaps: dict[str, str], before: str = "", after: str = "") -> _Habit:
    """The habit of writing one thing for another, with some patterns `before` and `after` it."""
    any_of = "|".join(map(re.escape, swaps))
    return _habit(advice, f"{before}({any_of}){after}", lambda found: swaps[found[1]])


def _signs_doubled(line: str, *, is_formula: bool) -> str:
    """A line with `==` for each `=` that neither sets a name nor gives a function a named value."""
    mended = ""
    statement = 0  # Where the present statement starts in `mended`.
    calls: list[bool] = []  # For each open bracket, whether it follows a function's name.
    for piece in re.findall(r"[-+*/<>=!]=|.", line):
        if piece in _CLOSING:
            calls.append(bool(re.search(rf"{_NAME} *\($", mended + piece)))
        elif piece in _CLOSING.values():
            del calls[-1:]
        elif piece in (":", ";") and not calls:
            statement = len(mended) + 1
        elif piece == "=" and calls:
            names_a_value = calls[-1] and re.search(r"[(,] *\w+ *$", mended)
            if not names_a_value:
                piece = "=="
        elif piece == "=":
            before = mended[statement:]
            if is_formula or "=" in before or re.match(rf"({_CONDITION}|\s*return\b)\s*\S", before):
                piece = "=="
        mended += piece
    return mended


def _habits_of_any_formula() -> Iterator[_Habit]:
    dice = 'Dice go in quotes, like roll("2d6").'
    yield _habit("A comment starts with #.", r"^(\s*)(?://|--)|( )//(?= *\w+ \w+)", r"\1\2#")
    yield _habit("A formula does not start with =.", r"^(\s*)= *", r"\1")
    yield _habit(
        "Words such as if, else, and, or and not are written in small letters.",
        r"^\s*(If|Elif|Else|For|While|Def|Return)\b(?! *=)"
        r"|\b(IF|ELIF|ELSE|FOR|IN|WHILE|AND|OR|NOT|And|Or|Not)\b",
        lambda found: found[0].lower(),
    )
    yield _habit(dice, r"\b(roll\(|(?:hits|best)\([^(),]+, *)(\d+[dD]\d+(?:[-+]\d+)?)\b", r'\1"\2"')
    yield _habit(dice, r'(?<![\w"])(?:roll +)?(\d+[dD]\d+)\b', r'roll("\1")')
    yield _habit("A heading such as 3:1 goes in quotes.", r"(?<![\w.])[\d.]+:[\d.]+", r'"\g<0>"')
    yield _swap(
        "Compare with <=, >=, == or !=.",
        {"===": "==", "!==": "!=", "=>": ">=", "=<": "<=", "<>": "!=", "≥": ">=", "≤": "<=", "≠": "!="},
    )
    yield _habit(
        "The two signs of <=, >=, == or += have no space between them.", r"([-+*/<>=!]) =(?!=)", r"\1="
    )
    yield _swap("Write and, or and not as words.", {"&&": " and ", "||": " or "}, " ?", " ?")
    yield _habit("Write and, or and not as words.", r"!(?=[\w(])", "not ")
    yield _swap(
        "Compare with a sign.",
        {
            "at least": " >= ",
            "at most": " <= ",
            "more than": " > ",
            "greater than": " > ",
            "less than": " < ",
            "equal to": " == ",
            "equals": " == ",
        },
        before=r"(?<=[\w)\]]) (?:is )?",
        after=" ",
    )
    yield _habit(
        "A loop counts with range, which stops before its end.",
        r"^(\s*for \w+) (?:in|=|from) (\w+) ?(?:to |\.\.\.?|…) ?(\w+)",
        r"\1 in range(\2, \3 + 1)",
    )
    both_ends = "Compare with both ends."
    yield _habit(both_ends, rf"{_VALUE} (?:is )?between (\d+) and (\d+)", r"\2 <= \1 <= \3")
    yield _habit(
        both_ends, rf"{_VALUE} ?(?:==?|is|in) ?\[?(\d+) ?(?:to|\.\.\.?|…) ?(\d+)\]?", r"\2 <= \1 <= \3"
    )
    yield _habit(
        "Each comparison needs its own name.",
        rf"{_VALUE}( ?[<>=!]=? ?[\w\"]+ (?:and|or) )(?=[<>=!])",
        r"\1\2\1 ",
    )
    yield _habit(
        "For a number or more, write >=.", r"(?:==|>=|(?<= )=(?=.*:$)) ?(\d+)\+(?= ?(?:[:)]|$))", r">= \1"
    )
    yield _habit("Leave out the +.", r"(at_least ?= ?\d+)\+(?=[,)])", r"\1")
    yield _habit("Write a share as a number: 0.25 or 1 / 4 for 25%.", r"([\d.]+) ?%(?! ?\d)", r"\1 / 100")
    yield _swap(
        "Write a fraction with /.",
        {"½": "(1 / 2)", "⅓": "(1 / 3)", "⅔": "(2 / 3)", "¼": "(1 / 4)", "¾": "(3 / 4)"},
    )
    yield _habit("A number does not start with 0.", r"(?<![\w.])0+(?=[1-9])", "")
    yield _habit("Multiply with *.", rf"({_NAME}|[\d)\]]) [xX](?: (?={_NAME})(?!to )| ?(?=[\d(]))", r"\1 * ")
    yield _habit("Multiply with *.", r'(?<![\w."])(\d+)(?:[xX] ?(?=\d)|(?=[^\W\d]))(?![dDeE]\d)', r"\1 * ")


def _habits_of_lines() -> Iterator[_Habit]:
    yield _habit(
        "Write elif in place of else if.", r"(?i)^(\s*)(?:else ?if|elsif|otherwise,? if)\b", r"\1elif"
    )
    yield _habit("Write else.", r"(?i)^(\s*)otherwise\b(?! *=)", r"\1else")
    yield _habit("Write if.", r"(?i)^(\s*)when (?=[\w(])", r"\1if ")
    yield _habit("Write if not.", r"(?i)^(\s*)unless ([\w(].*?):?$", r"\1if not (\2):")
    yield _habit(
        "A loop counts with range.", r"(?i)^(\s*)repeat (\w+)(?: times)?:?$", r"\1for _ in range(\2):"
    )
    yield _habit("Write a colon in place of then.", rf"(?i)^({_CONDITION}.*?),? then\b:?", r"\1:")
    yield _habit("This needs a colon after else.", r"^(\s*else),? (?=\w+ *[-+*/]?=[^:]*$)", r"\1: ")
    yield _habit("else takes no condition. Write elif.", r"^(\s*)else(?= +[\w(])", r"\1elif")
    yield _habit("elif needs a condition. With none, write else.", r"^(\s*)elif *:", r"\1else:")
    yield _habit("Write a colon in place of the semicolon.", rf"^({_OPENING}[^:;]*?) *;(?!.*:)", r"\1:")
    yield _habit("This line needs a colon at its end.", rf"^({_OPENING}[^:]*?)(?: *[,.{{]| do)?$", r"\1:")
    yield _habit("A function's name is followed by brackets.", r"^(\s*def \w+) *:", r"\1():")
    yield _habit(
        "Several values go in a list.",
        rf"^({_CONDITION}.*?) (?:==?|in) ({_ITEM}(?:, ?{_ITEM})+):",
        r"\1 in [\2]:",
    )
    yield _habit("To add or take away 1, write += 1 or -= 1.", r"^(\s*\w+) ?([-+])\2;?$", r"\1 \2= 1")
    yield _habit(
        "Set a name with = alone.", r"^(\s*)(?:(?i:let|set|var) +(\w+) *(?:=|to )|(\w+) *:=) *", r"\1\2\3 = "
    )


def _habits_of_names() -> Iterator[_Habit]:
    """These are guesses, which change lines that read too."""
    yield _habit(
        "A name has no spaces. Join its words with _.",
        rf"{_NAME}(?: {_NAME})+",
        lambda found: found[0].replace(" ", "_"),
    )
    yield _habit("A name has no hyphens. Join its words with _.", r"-(?=[^\W\d][\w-]* *[-+*/]?=[^=])", "_")
    yield _habit("Leave out the full stop.", r"(?<=\D)\.$", "")


def _keywords_as_names(line: str) -> Iterator[_Habit]:
    for word in dict.fromkeys(re.findall(r"\w+", line)):
        if not keyword.iskeyword(word):
            continue
        taken = f"{word} is a word of the language"
        yield _habit(f"{taken}, so as a field it takes a capital.", rf"(?<=\.){word}\b", word.title())
        yield _habit(f"{taken}, and cannot be a name. Choose another.", rf"\b{word}\b", f"{word}_")


# What is wrong with a line that cannot be mended, by the first pattern that it holds.
_OTHER_ADVICE = {
    r"(?i)^\s*(}|end\b)": "Leave this out. A block opens with a colon, and its lines start further in.",
    r"\bif\b.*\bthen\b|\?.*:|= *if\b|\bif\(.*,|\S +if\b(?!.*\belse\b)": "Write it as: a if condition else b.",
    r"[^\w\s()\[\]{}.,:;=<>!+\-*/%\"]": "Formulas do not have the character {found}. Text goes in quotes.",
    r"([-+*/=<>,]|\b(and|or|not|in|if|elif|while)) *:?$": "This stops short. Write a value after {last}.",
    r"[(,] *\w+ *=[^=(),]+, *[^=(),]+[,)]": "Values with a name, like at_least=5, come after the others.",
    r"^\s*for\b": "Write it as: for _ in range(3): or, for a list, for step in path:",
    r"^\s*def\b": "Write it as: def loss(strength, drm=0):",
    r"^\s*\d\w* *=[^=]|^[^=<>!]*[-+*/(][^=<>!]+=[^=]": "Only a name, which starts with a letter, can be set.",
    rf"(?:{_NAME}|[\d)\]\"]) +(?:{_NAME}|[\d\"])": (
        "A comma or a sign is missing between two values. Text goes in quotes, and a comment after #."
    ),
    r"[-+*/<>=,] *[*/<>,)\]]|[(\[] *,": "A value is missing next to a sign or a comma.",
}


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


class Unreadable:
    """Formulas that fail to read at one line.

    Args:
        number: That line, from 1.
        is_formula: The text is a setting's one formula, and not lines of rules.
        fails_at: Gives the line at which some lines fail to read, or 0.
    """

    def __init__(
        self, lines: Sequence[str], number: int, fails_at: Callable[[Sequence[str]], int], *, is_formula: bool
    ) -> None:
        self.lines = lines
        self.number = number
        self.fails_at = fails_at
        self.is_formula = is_formula
        self.tries_left = _LETTERS_PARSED // sum(len(line) + 1 for line in lines)
        self.bare = _bare(lines[number - 1])
        # The lines above that hold anything, nearest first, with their numbers.
        above = enumerate(map(_bare, lines[: number - 1]), 1)
        self.above = [(above_number, line) for above_number, line in above if line][::-1]

    def advice(self) -> str:
        """What is wrong and what to type, where the line starts at a level that it may."""
        if re.search(rf"\d{{{MOST_DIGITS + 1}}}", self.bare):
            return "This number is too long."
        if re.search(r"\w's\b", self.bare):
            return "A name has only letters, figures and _. Leave out the apostrophe."
        if re.search("['\"]", self.bare.replace(_TEXT, "")):
            return "This text has no closing quote. It needs the same kind at both ends."
        return self._else_advice() or self._mended() or self._bracket_advice() or self._general_advice()

    def indentation_advice(self) -> str:
        """What to do where the line starts at a level that it may not."""
        last = self._last_number()
        if self.number >= last and _bare(self.lines[last - 1]).endswith(":"):
            return f"Line {last} needs a line under it that starts further in. To do nothing, write pass."
        if any("\t" in line[: _indentation(line)] for line in self.lines):
            return "The indentation is off. Start every line with spaces, and none with a tab."
        if not self.above:
            return "The indentation is off. Start this line at the left edge."
        number, line = self.above[0]
        if line.endswith(":"):
            return f"The indentation is off. What belongs under line {number} starts four spaces further in."
        if _indentation(self.bare) > _indentation(line):
            return self._else_advice() or f"The indentation is off. Start this line level with line {number}."
        return self._else_advice() or "The indentation is off. Start this line level with one above it."

    def _last_number(self) -> int:
        return max(number for number, line in enumerate(self.lines, 1) if _bare(line) or number == 1)

    def _else_advice(self) -> str:
        """An `else` or `elif` must stand level with its `if`."""
        found = re.match(r"\s*(else|elif)\b.*:", self.bare)
        if not found or self.is_formula:
            return ""
        own = _indentation(self.bare)
        deepest = own  # That its `if` may stand at.
        for number, line in self.above:
            level = _indentation(line)
            if level > deepest:
                continue
            if not re.match(r"\s*(if|elif)\b", line):
                deepest = level - 1
            elif level == own:
                return ""
            else:
                return f"Move this {found[1]} to the left, level with the if on line {number}."
        return f"This {found[1]} has no if. Start it level with one, and all the lines between further in."

    def _habits(self) -> Iterator[_Habit]:
        yield from _habits_of_any_formula()
        if self.is_formula:
            yield _habit("Write only the condition.", r"(?i)^\s*(?:if|when) |:$", "")
        else:
            yield from _habits_of_lines()
        doubled = partial(_signs_doubled, is_formula=self.is_formula)
        yield _Habit("Compare with ==. A single = sets a name.", doubled)

    def _mended(self) -> str:
        if len(self.bare) > _LETTERS_MENDED:
            return ""
        line = self.bare
        advice: dict[str, None] = {}
        for habit in self._habits():
            mended = habit.mend(line)
            if mended != line:
                line = mended
                advice[habit.advice] = None
                if self._reads(line):
                    return self._suggestion(list(advice), line)
        if not (self.is_formula or re.search(r"[=:(]|^\s*return\b", line)):
            return ""  # It is a sentence, of which any guess would make nonsense.
        # A name may be all that is wrong, or the last of several things.
        for start, earlier in ((self.bare, []), (line, list(advice))):
            for habit in (*_habits_of_names(), *_keywords_as_names(start)):
                mended = habit.mend(start)
                if mended != start and self._reads(mended):
                    return self._suggestion([*earlier, habit.advice], mended)
        return ""

    def _reads(self, bare: str) -> bool:
        """Whether this line would read, were it written so. A mistake in another line is for later."""
        if not self.tries_left:
            return False
        self.tries_left -= 1
        lines = list(self.lines)
        lines[self.number - 1] = _with_texts(bare, lines[self.number - 1])
        if bare.endswith(":") and self.number == self._last_number():
            lines[self.number - 1] += " pass"
        return self.fails_at(lines) != self.number

    def _suggestion(self, advice: list[str], bare: str) -> str:
        line = _with_texts(bare, self.lines[self.number - 1]).strip()
        if len(line) <= _LETTERS_QUOTED:
            advice.append(f"Try: {line}")
        return " ".join(advice)

    def _bracket_advice(self) -> str:
        opened: list[tuple[int, str]] = []
        for number, line in enumerate(self.lines, 1):
            for bracket in re.findall(r"[][(){}]", _bare(line)):
                if bracket in _CLOSING:
                    opened.append((number, bracket))
                    if len(opened) > MOST_NESTING:
                        return f"This is nested past the limit of {MOST_NESTING} deep."
                    continue
                if not opened:
                    return "This bracket was never opened. Leave it out, or open it." * (
                        number == self.number
                    )
                _, opening = opened.pop()
                if _CLOSING[opening] != bracket:
                    return f"These brackets do not match. Close {opening} with {_CLOSING[opening]}."
        for number, opening in opened:
            if number == self.number:
                return f"This bracket is never closed. Add a {_CLOSING[opening]}."
            if number < self.number:
                return f"A bracket on line {number} is never closed. Add a {_CLOSING[opening]}."
        return ""

    def _general_advice(self) -> str:
        line = self.bare[:_LETTERS_MENDED]
        for pattern, advice in _OTHER_ADVICE.items():
            if found := re.search(pattern, line):
                return advice.format(found=found[0], last=found[0].rstrip(" :"))
        if self.is_formula:
            return "This cannot be read. Write one formula, such as attack > 3."
        return 'This cannot be read. Write one step a line, such as loss = roll("d6") + 1, or if attack > 3:'
