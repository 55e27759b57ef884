"""`==` and `in`: which way to work each out, and the slips that are refused."""

import ast
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import permutations

from explorer.core.axis import read_odds
from explorer.core.inputs import AUTO
from explorer.core.notation import identifier
from explorer.core.text import folded, twins, yes_or_no
from explorer.rules.formulas import kinds
from explorer.rules.formulas.compiler.builder import Builder
from explorer.rules.formulas.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TEXT, TRUTH, Kind
from explorer.rules.formulas.numerals import as_number
from explorer.rules.formulas.program import Value

Operand = tuple[ast.expr, Value]


def _texts(kind: Kind) -> list[str]:
    return kinds.named(kind, "text")


def _is_known_text(kind: Kind) -> bool:
    """Whether a value is one of some texts that are all known before the rule runs."""
    return bool(kind) and len(_texts(kind)) == len(kind)


def _is_exact(one: Kind, other: Kind) -> bool:
    """Whether Python's own `==`, which is far quicker, gives the right answer for all such values."""
    both = one | other
    if both & TEXT or kinds.sorts(both) & {"fields", "list"}:
        return False
    for texts, opposite in ((_texts(one), other), (_texts(other), one)):
        if opposite & NUMERIC and any(as_number(text) is not None for text in texts):
            return False
        if opposite & TRUTH and any(yes_or_no(text) is not None for text in texts):
            return False
    spellings = set(_texts(both))
    return len(set(map(folded, spellings))) == len(spellings)


def _has_twins(kind: Kind) -> bool:
    """A choice that offers both `A` and `a` tells them apart."""
    return _is_known_text(kind) and bool(twins(_texts(kind)))


def equal(made: Builder, left: Operand, right: Operand) -> Value:
    one, other = left[1], right[1]
    _check(made, one, right[0], other.kind)
    _check(made, other, left[0], one.kind)
    # A blank counts as a dash, but `== ""` asks for the blank alone.
    if kinds.kind_of("") in (one.kind, other.kind) and not (one.kind | other.kind) & NUMERIC:
        return Value("(plain({0}) == plain({1}))", (one, other), TRUTH)
    if _is_exact(one.kind, other.kind) or _has_twins(one.kind) or _has_twins(other.kind):
        return Value("({0} == {1})", (one, other), TRUTH)
    return Value("same({0}, {1})", (one, other), TRUTH)


def found_in(made: Builder, left: Operand, right: Operand) -> Value:
    item, items = left[1], right[1]
    if kinds.sorts(items.kind) <= {"list"}:
        listed = kinds.items_of(items.kind)
        _check(made, item, right[0], listed)
        if _is_exact(item.kind, listed) or _has_twins(item.kind):
            return Value("({0} in {1})", (item, items), TRUTH)
        return Value("within({0}, {1})", (item, items), TRUTH)
    if not kinds.sorts(items.kind) & {"list", "text", "fields"}:
        raise made.wrong(right[0], items, "a list or text")
    if isinstance(left[0], ast.Constant):
        return Value("within({0}, {1})", (item, items), TRUTH)
    if _is_known_text(items.kind) and len(items.kind) == 1:
        _check_list_of_one(made, item, right)
        return equal(made, left, right)
    _check_no_option_holds_another(made, left)
    return Value("within({0}, {1}, True)", (item, items), TRUTH)


def _check_list_of_one(made: Builder, item: Value, right: Operand) -> None:
    """`terrain in ("bridge")` means a list of one. `terrain in "woods town"` could mean anything."""
    (text,) = _texts(right[1].kind)
    possible = set(map(folded, _texts(item.kind)))
    if not _is_known_text(item.kind):
        possible |= made.components.spellings
    if folded(text) not in possible and not (item.kind & COLUMN and _is_heading(made, text)):
        raise made.at(right[0]).mistake(
            'This is one text, and a list is needed here. Write it like ["woods", "town"].'
        )


def _check_no_option_holds_another(made: Builder, left: Operand) -> None:
    node, item = left
    options = _texts(item.kind)
    made.spend(node, len(options) ** 2 // 200)
    for part, whole in permutations(options, 2):
        if f"_{identifier(part)}_" in f"_{identifier(whole)}_":
            raise made.at(node).mistake(
                f"This looks inside text, and so would find {part!r} in {whole!r}. "
                "Compare with ==, or use a list."
            )


def _written_texts(node: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """The texts in quotes that a node is, or lists."""
    for part in getattr(node, "elts", [node]):
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part, part.value


def _check(made: Builder, value: Value, node: ast.expr, kind: Kind) -> None:
    """Refuses a `node`, of some `kind`, that the value can never be."""
    if value.kind & COLUMN and not value.kind & NUMERIC and kind and kind <= NUMBER:
        raise made.at(node).mistake("This is a number, and a column, or a heading in quotes, is needed here.")
    for part, text in _written_texts(node):
        if value.kind == COLUMN and text != AUTO and not _is_heading(made, text):
            raise made.at(part).mistake(f"No table has a column {text!r}. Write a heading as it is printed.")
        _check_option(made, value, part, text)
        _check_spelling(made, value, part, text)


def _is_heading(made: Builder, text: str) -> bool:
    if read_odds(text):
        return True
    return any(table.line_axis.has_heading(text) for table in made.components.tables.values())


def _check_option(made: Builder, value: Value, node: ast.expr, text: str) -> None:
    """A choice compared with a near miss of one of its options is a slip that would pass unseen."""
    options = _texts(made.fixed.get(value.form, NOTHING))
    if not options or text in options:
        return
    made.spend(node, len(options))
    if folded(text) in map(folded, options) and not twins(options):
        return
    names = [identifier(option[:40]) for option in options]
    if get_close_matches(identifier(text[:40]), names, cutoff=0.8):
        raise made.at(node).unknown("option", text, options)


def _check_spelling(made: Builder, value: Value, node: ast.expr, text: str) -> None:
    """So is a text that nothing can be, where a cell or a line has one very like it that nothing tests."""
    if not kinds.sorts(value.kind) & {"text", "fields"}:
        return
    tested, written = made.scope.source.texts
    known = written, made.main.source.texts[1], made.components.printed, _texts(value.kind), made.offered
    if any(text in texts for texts in known):
        return
    made.spend(node, sum(map(len, known)) // 100)
    candidates = sorted(set().union(*known))
    is_respelt = folded(text) in map(folded, candidates)
    if is_respelt and folded(text) not in made.components.cased:
        return
    # Short codes, and those with figures, differ by a letter on purpose.
    is_word = len(text) > 3 and text.replace(" ", "").isalpha()
    alike = {}
    for candidate in candidates:
        if candidate in tested or abs(len(candidate) - len(text)) > 1:
            continue
        if not is_word or candidate.replace(" ", "").isalpha():
            alike[candidate.casefold()] = candidate
    for close in get_close_matches(text.casefold(), alike, 1, 0.75 if is_word else 1):
        raise made.at(node).mistake(f"Nothing is ever {text!r}. Did you mean {alike[close]!r}?")
