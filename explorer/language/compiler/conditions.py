"""What counts as true, as equal and as `in`; and the comparisons that can only be slips."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import permutations
from typing import NamedTuple

from explorer.language import kinds, operations
from explorer.language.compiler.builder import Builder
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TEXT, TRUTH, WHOLE, Kind, is_known_text
from explorer.language.operations import as_number
from explorer.language.source import items_in
from explorer.language.values import Constant, Op, Operation, Value, Variable
from explorer.model.inputs import AUTO
from explorer.model.notation import folded, identifier, not_a_condition, twins, yes_or_no
from explorer.model.odds import read_odds

_RANGE = re.compile(r"\d+(-\d+|(,\d+)+|\+|-|or[a-z]+)|[<>≤≥]=?\d+")


class Operand(NamedTuple):
    """One side of a sign: as it is written, and compiled."""

    node: ast.expr
    value: Value


def _texts(kind: Kind) -> list[str]:
    return kinds.named(kind, "text")


def has_a_no(kind: Kind) -> bool:
    """Whether a value has a way to say no, so that any other text in it says yes."""
    if False in map(yes_or_no, _texts(kind)):
        return True
    # A field that holds text is 0 in the results that leave it out.
    return bool(kind & NUMERIC) and not kind & TEXT


def _read_as_condition(
    builder: Builder, node: ast.AST, value: Value, operation: Operation, kind: Kind
) -> Value:
    if has_a_no(value.kind):
        return Value(operation, [value, Constant(True)], kind)
    for text in _texts(value.kind):
        if yes_or_no(text) is None:
            raise builder.at(node).mistake(not_a_condition(text))
    return Value(operation, [value, Constant(False)], kind, builder.at(node))


def condition(builder: Builder, node: ast.AST, value: Value) -> Value:
    """A value as true or false."""
    if value.kind == TRUTH:
        return value
    if "text" in kinds.sorts(value.kind):
        return _read_as_condition(builder, node, value, Op.HOLDS, TRUTH)
    return Value(Op.TRUTH, [value], TRUTH)


def _names_a_column(builder: Builder, kind: Kind) -> bool:
    """Whether this is a field that names a column to roll in, which may well be headed `None`."""
    if kind & TEXT or not kind & NUMERIC:
        return False
    headings: set[str] = set()
    for table in builder.components.tables.values():
        if table.dice:
            headings.update(table.lines)
    return headings.issuperset(_texts(kind))


def deciding(builder: Builder, node: ast.AST, value: Value, joint: Operation) -> Value:
    """The left side of `and` or `or`, which is also the answer where it decides."""
    if "text" not in kinds.sorts(value.kind):
        return value
    if joint is Op.AND:
        return condition(builder, node, value)
    if _names_a_column(builder, value.kind):
        return value
    return _read_as_condition(builder, node, value, Op.UNLESS_NO, value.kind)


def _may_print(texts: Kind, other: Kind) -> bool:
    """Whether a text of one kind may be how a chart prints a number, or a yes or no, of another."""
    for text in _texts(texts):
        if other & NUMERIC and as_number(text) is not None:
            return True
        if other & TRUTH and yes_or_no(text) is not None:
            return True
    return False


def _is_exact(one: Kind, other: Kind) -> bool:
    """Whether Python's own `==`, which is far quicker, gives the right answer for all such values."""
    both = one | other
    if both & TEXT or kinds.sorts(both) & {"fields", "list"}:
        return False
    if _may_print(one, other) or _may_print(other, one):
        return False
    spellings = set(_texts(both))
    return len(set(map(folded, spellings))) == len(spellings)


def _has_twins(kind: Kind) -> bool:
    """A choice that offers both `A` and `a` tells them apart."""
    return is_known_text(kind) and bool(twins(_texts(kind)))


def equal(builder: Builder, left: Operand, right: Operand) -> Value:
    """`==`."""
    one = left.value
    other = right.value
    if {"force", "text"} <= kinds.sorts(one.kind | other.kind):
        raise builder.at(right.node).mistake("A force is not text. Compare its count, or one of its totals.")
    _check_one_with_one(builder, one, right)
    _check_one_with_one(builder, other, left)
    _check(builder, one, right.node, other.kind)
    _check(builder, other, left.node, one.kind)
    # A blank counts as a dash, but `== ""` asks for the blank alone.
    asks_for_blank = kinds.kind_of("") in (one.kind, other.kind)
    if asks_for_blank and not (one.kind | other.kind) & NUMERIC:
        as_printed = [Value(Op.AS_OUTCOME, [one]), Value(Op.AS_OUTCOME, [other])]
        return Value(Op.EQUAL, as_printed, TRUTH)
    if _is_exact(one.kind, other.kind) or _has_twins(one.kind) or _has_twins(other.kind):
        return Value(Op.EQUAL, [one, other], TRUTH)
    if one.operation is Op.UNIT_NAME and isinstance(other, Constant):
        # A loop over a large force asks this very often, so the rows that match are found now.
        builder.spend(left.node, len(one.kind) // 5)
        rows = frozenset(name for name in _texts(one.kind) if operations.same(name, other.value))
        return Value(Op.IN_WRITTEN_LIST, [one, Constant(rows)], TRUTH)
    return Value(Op.SAME, [one, other], TRUTH)


def _check_one_with_one(builder: Builder, value: Value, other: Operand) -> None:
    """`die == [5, 6]` would never hold."""
    if value.kind and not kinds.lists_of(value.kind) and other.value.operation is Op.LIST:
        raise builder.at(other.node).mistake("One value never equals a list. Write in, or not in, before it.")


def found_in(builder: Builder, left: Operand, right: Operand) -> Value:
    """`in`: among a list's items, or inside a text."""
    item = left.value
    holder = right.value
    if kinds.is_only(holder.kind, "list"):
        return _in_list(builder, item, right)
    if not kinds.sorts(holder.kind) & {"list", "text", "fields"}:
        raise builder.wrong(right.node, holder, "a list or text")
    if isinstance(left.node, ast.Constant):
        return Value(Op.WITHIN, [item, holder], TRUTH)
    if is_known_text(holder.kind) and len(holder.kind) == 1:
        _check_list_of_one(builder, item, right)
        return equal(builder, left, right)
    _check_no_option_holds_another(builder, left)
    as_word = Constant(True)
    return Value(Op.WITHIN, [item, holder, as_word], TRUTH)


def _in_list(builder: Builder, item: Value, right: Operand) -> Value:
    items = right.value
    item_kind = kinds.items_of(items.kind)
    _check(builder, item, right.node, item_kind)
    if not (_is_exact(item.kind, item_kind) or _has_twins(item.kind)):
        return Value(Op.WITHIN, [item, items], TRUTH)
    if items.operation is Op.LIST:
        return Value(Op.IN_WRITTEN_LIST, [item, items], TRUTH)
    return Value(Op.IN_LIST, [item, items], TRUTH)


def _check_list_of_one(builder: Builder, item: Value, right: Operand) -> None:
    """`terrain in ("bridge")` means a list of one. `terrain in "woods town"` could mean anything."""
    (text,) = _texts(right.value.kind)
    _check_range(builder, item, right.node, text)
    possible = set(map(folded, _texts(item.kind)))
    if not is_known_text(item.kind):
        possible |= builder.components.spellings
    if folded(text) in possible:
        return
    if item.kind & COLUMN and _is_heading(builder, text):
        return
    raise builder.at(right.node).mistake(
        'This is one text, and a list is needed here. Write it like ["woods", "town"].'
    )


def _check_no_option_holds_another(builder: Builder, item: Operand) -> None:
    options = _texts(item.value.kind)
    builder.spend(item.node, len(options) ** 2 // 200)
    for part, whole in permutations(options, 2):
        if f"_{identifier(part)}_" in f"_{identifier(whole)}_":
            raise builder.at(item.node).mistake(
                f"This looks inside text, and so would find {part!r} in {whole!r}. "
                "Compare with ==, or use a list."
            )


def _written_texts(node: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """The texts in quotes that a node is, or lists."""
    for part in items_in(node):
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part, part.value


def check_not_column_with_number(builder: Builder, value: Value, node: ast.expr, kind: Kind) -> None:
    """Refuses a `node` that is a number, such as the odds `3-1`, beside a value that is a column."""
    is_column = value.kind & COLUMN and not value.kind & NUMERIC
    if is_column and kind and kind <= NUMBER:
        raise builder.at(node).mistake(
            'This is a number, and a column, or a heading in quotes, is needed here: like "3:1".'
        )


def _check(builder: Builder, value: Value, node: ast.expr, kind: Kind) -> None:
    """Refuses a `node`, of some `kind`, that the value can never be."""
    check_not_column_with_number(builder, value, node, kind)
    for part, text in _written_texts(node):
        if value.kind == COLUMN and text != AUTO and not _is_heading(builder, text):
            raise builder.at(part).mistake(
                f"No table has a column {text!r}. Write a heading as it is printed."
            )
        _check_range(builder, value, part, text)
        _check_option(builder, value, part, text)
        _check_spelling(builder, value, part, text)


def _check_range(builder: Builder, value: Value, node: ast.expr, text: str) -> None:
    """`die == "5-6"` would never hold."""
    is_counted = value.kind == WHOLE
    if is_counted and _RANGE.fullmatch(folded(text)) and folded(text) not in builder.components.spellings:
        raise builder.at(node).mistake(
            f"A number is never the text {text!r}. Write a range like 5 <= x <= 6, or x >= 5."
        )


def _is_heading(builder: Builder, text: str) -> bool:
    if read_odds(text):
        return True
    return any(table.line_axis.has_heading(text) for table in builder.components.tables.values())


def _check_option(builder: Builder, value: Value, node: ast.expr, text: str) -> None:
    """A choice compared with a near miss of one of its options is a slip that would pass unseen."""
    if not isinstance(value, Variable):
        return
    options = _texts(builder.fixed.get(value.name, NOTHING))
    if not options or text in options:
        return
    builder.spend(node, len(options))
    if folded(text) in map(folded, options) and not twins(options):
        return
    names = [identifier(option[:40]) for option in options]
    if get_close_matches(identifier(text[:40]), names, cutoff=0.8):
        raise builder.at(node).unknown("option", text, options)


def _is_letters(text: str) -> bool:
    return text.replace(" ", "").isalpha()


def _check_spelling(builder: Builder, value: Value, node: ast.expr, text: str) -> None:
    """So is a text that nothing can be, where a cell or a line has one very like it that nothing tests."""
    if not kinds.sorts(value.kind) & {"text", "fields"}:
        return
    here = builder.scope.source.texts
    known = [
        here.others,
        builder.main.source.texts.others,
        builder.components.printed,
        set(_texts(value.kind)),
        builder.offered,
    ]
    if any(text in texts for texts in known):
        return
    builder.spend(node, sum(map(len, known)) // 100)
    candidates = sorted(set().union(*known))
    is_respelt = folded(text) in map(folded, candidates)
    if is_respelt and folded(text) not in builder.components.cased:
        return

    # Short codes, and those with figures, differ by a letter on purpose.
    is_word = len(text) > 3 and _is_letters(text)
    alike = {}
    for candidate in candidates:
        if candidate in here.compared or abs(len(candidate) - len(text)) > 1:
            continue
        if not is_word or _is_letters(candidate):
            alike[candidate.casefold()] = candidate
    likeness = 0.75 if is_word else 1
    for close in get_close_matches(text.casefold(), alike, 1, likeness):
        raise builder.at(node).mistake(f"Nothing is ever {text!r}. Did you mean {alike[close]!r}?")
