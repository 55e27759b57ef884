"""Where a document names its own parts: in settings that are marked so, and in the text of its formulas.

Formulas are read as tokens, so that they keep their layout and may be half written.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

from explorer.gamefile.document import Document, Keys, ProcedureEntry, Refers
from explorer.gamefile.fights import FORCES, LOSSES
from explorer.gamefile.schema import Schema

R = TypeVar("R", bound=Schema)
Rewrite = Callable[[str], str]

SLOT = re.compile(r"(?<=\{)[^{}]+(?=\})")  # A formula within a comment, a text or a label.
# One clause of a measure such as `winner = attacker and loss >= 2`.
PLAIN_EVENT = re.compile(
    r"(?:^| and )(?P<outcome>\w+) ?[<>!=]=? ?[\"']?(?P<value>[^<>=\"']+?)[\"']?(?=$| and )"
)


def swapping(old: str, new: str) -> Rewrite:
    """What changes one name, and leaves all others."""
    return lambda name: new if name == old else name


def rewritten(record: R, refers: Refers, rewrite: Rewrite) -> R:
    """A record in which every text that refers to one kind of thing has been rewritten, however deep."""
    changes = {}
    for name, field in type(record).model_fields.items():
        old = getattr(record, name)
        if not old or field.exclude:
            continue
        new = _rewritten_value(old, refers, rewrite, is_marked=refers in field.metadata)
        if isinstance(new, dict) and Keys(refers) in field.metadata:
            new = {rewrite(key): value for key, value in new.items()}
        if new != old:
            changes[name] = new
    if not changes:
        return record
    return record.but(**changes)


def _rewritten_value(value: object, refers: Refers, rewrite: Rewrite, *, is_marked: bool) -> object:
    if isinstance(value, Schema):
        return rewritten(value, refers, rewrite)
    if isinstance(value, tuple):
        return tuple(_rewritten_value(item, refers, rewrite, is_marked=is_marked) for item in value)
    if isinstance(value, dict):
        return {key: _rewritten_value(value[key], refers, rewrite, is_marked=is_marked) for key in value}
    if isinstance(value, str) and is_marked:
        return rewrite(value)
    return value


def texts_in(record: Schema, refers: Refers) -> list[str]:
    """Every text in a record that refers to one kind of thing."""
    texts = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    rewritten(record, refers, note)
    return texts


class Token(NamedTuple):
    """A name in some formulas. A `component` stands where a table or a die is wanted."""

    kind: Literal["name", "component", "call"]
    text: str
    start: int
    end: int


_TOKEN = re.compile(
    r"""(?P<words>\#.*|["“][^"”\n]{0,600}["”]|['‘][^'’\n]{0,600}['’])"""
    r"|\d\w*|(?<=\.)\w+|(?P<name>\w+)|(?P<open>[(\[])|(?P<close>[)\]])"
)
_TAKES_COMPONENT = re.compile(r"\b((roll|band|odds|meaning)\(|(throw|draw|hits|best)\(.*,)\s*$")
_SHOWS_COMPONENT = re.compile(r"\[|\.(title|dice|first|last)\}")
_KEYWORD = re.compile("=[^=]")


def _tokens(formulas: str, start: int, end: int) -> Iterator[Token]:
    calls: list[str] = []  # For each open bracket, the function that it belongs to.
    for found in _TOKEN.finditer(formulas, start, end):
        before = formulas[max(found.start() - 60, 0) : found.start()]
        after = formulas[found.end() : found.end() + 20].lstrip(" ")
        match found.lastgroup:
            case "open":
                calls.append("".join(re.findall(r"\b\w+$", before)))
            case "close":
                del calls[-1:]
            case "words":
                for slot in SLOT.finditer(formulas, *found.span()):
                    yield from _tokens(formulas, *slot.span())
            case "name" if after.startswith("("):
                yield Token("call", found[0], *found.span())
            case "name" if calls and _KEYWORD.match(after) and f"def {calls[-1]}(" not in formulas:
                pass  # The name of another function's setting.
            case "name" if _SHOWS_COMPONENT.match(after) or _TAKES_COMPONENT.search(before):
                yield Token("component", found[0], *found.span())
            case "name":
                yield Token("name", found[0], *found.span())


@lru_cache(maxsize=512)  # Each drawing of the Rules tab asks about every formula.
def tokens_of(formulas: str) -> tuple[Token, ...]:
    """The names in some formulas, those in the braces of their comments and texts among them."""
    return tuple(_tokens(formulas, 0, len(formulas)))


def slot_tokens(label: str) -> Iterator[Token]:
    """The names in a label's braces."""
    for slot in SLOT.finditer(label):
        yield from _tokens(label, *slot.span())


def spliced(text: str, changes: dict[tuple[int, int], str]) -> str:
    """A text with the stretch from each start to each end replaced."""
    for (start, end), new in sorted(changes.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def mentioned(*formulas: str) -> set[str]:
    """The names that some formulas read or set."""
    return {token.text for text in formulas for token in tokens_of(text) if token.kind != "call"}


def set_names(formulas: str) -> list[str]:
    """The names that some line sets."""
    lines = re.findall(r"(?m)^ *+(?:for ([\w, ]{1,200}?) in\b|([\w, ]++)[-+*/]?=(?!=))", formulas)
    targets = " ".join(looped + assigned for looped, assigned in lines)
    return list(dict.fromkeys(re.findall(r"\b[^\W\d_]\w*", targets)))


def table_formulas(document: Document) -> list[str]:
    """The formulas of badges and refusals, which may read the inputs of any procedure."""
    return [text for table in document.tables.values() for text in texts_in(table, Refers.FORMULAS)]


def names_used(document: Document, procedure: ProcedureEntry) -> set[str]:
    """The names in all the formulas that bear on a procedure."""
    return mentioned(*texts_in(procedure, Refers.FORMULAS), *table_formulas(document))


def unused_inputs(document: Document, key: str) -> set[str]:
    """A procedure's inputs that no formula reads, and that no fight or plot needs."""
    procedure = document.procedures[key]
    needed = names_used(document, procedure)
    for record in (*procedure.plots, procedure.fight):
        if record:
            needed.update(texts_in(record, Refers.VARIABLE))
    if procedure.fight or set(LOSSES) <= set(procedure.outcomes):
        needed.update(FORCES)
    return set(procedure.inputs) - needed
