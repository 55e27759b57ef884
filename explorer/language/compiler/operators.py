"""Arithmetic, comparisons and logic."""

import ast
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from itertools import pairwise, permutations

from explorer.language import kinds
from explorer.language.compiler.builder import Builder
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TEXT, TRUTH, WHOLE, Kind
from explorer.language.operations import as_number
from explorer.language.program import Assign, If, Value, variable
from explorer.model.inputs import AUTO
from explorer.model.notation import folded, identifier, not_a_condition, twins, yes_or_no
from explorer.model.odds import read_odds


def has_a_no(kind: Kind) -> bool:
    """Whether a value has a way to say no, so that any other text in it says yes."""
    if False in map(yes_or_no, kinds.named(kind, "text")):
        return True
    # A field that holds text is 0 in the results that leave it out.
    return bool(kind & NUMERIC) and not kind & TEXT


def _read_as_condition(made: Builder, node: ast.AST, value: Value, operation: str, kind: Kind) -> Value:
    if has_a_no(value.kind):
        return Value(f"{operation}({{0}}, True)", (value,), kind)
    for text in kinds.named(value.kind, "text"):
        if yes_or_no(text) is None:
            raise made.at(node).mistake(not_a_condition(text))
    return Value(f"{operation}({{0}}, False)", (value,), kind, made.at(node))


def condition(made: Builder, node: ast.AST, value: Value) -> Value:
    """True or false."""
    if value.kind == TRUTH:
        return value
    if "text" in kinds.sorts(value.kind):
        return _read_as_condition(made, node, value, "holds", TRUTH)
    return Value("(not not {0})", (value,), TRUTH)


def _names_a_column(made: Builder, kind: Kind) -> bool:
    """Whether this is a field that names a column to roll in, which may well be headed `None`."""
    if kind & TEXT or not kind & NUMERIC:
        return False
    rolled = [table for table in made.components.tables.values() if table.dice]
    headings = {heading for table in rolled for heading in table.lines}
    return headings.issuperset(kinds.named(kind, "text"))


def deciding(made: Builder, node: ast.AST, value: Value, *, both: bool) -> Value:
    """The left side of `and`, or else of `or`, which is also the answer where it decides."""
    if "text" not in kinds.sorts(value.kind):
        return value
    if both:
        return condition(made, node, value)
    if _names_a_column(made, value.kind):
        return value
    return _read_as_condition(made, node, value, "unless_no", value.kind)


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
        return Value("(as_outcome({0}) == as_outcome({1}))", (one, other), TRUTH)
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


_UNCHECKED_SUMS = 100  # So few additions cannot make a number too large.
_ORDERS = {ast.Lt: ("<", "lt"), ast.LtE: ("<=", "le"), ast.Gt: (">", "gt"), ast.GtE: (">=", "ge")}


def unary(made: Builder, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return Value("(not {0})", (made.test(node.operand),), TRUTH)
    value = made.number(node.operand)
    return Value("(-{0})" if isinstance(node.op, ast.USub) else "(+{0})", (value,), _counted(value.kind))


def _counted(kind: Kind) -> Kind:
    return NUMBER if kind & NUMBER - WHOLE else WHOLE


def binary(made: Builder, node: ast.BinOp) -> Value:
    one, other = made.after([made.value(node.left)], node.right)
    return arithmetic(made, node, (node.left, one), (node.right, other))


def arithmetic(made: Builder, node: ast.BinOp | ast.AugAssign, left: Operand, right: Operand) -> Value:
    one, other, place = left[1], right[1], made.at(node)
    if not (one.kind and other.kind):  # One of them has no value until a later turn of the loop.
        return Value("({0}, {1})", (one, other), NOTHING)
    if isinstance(node.op, ast.Add | ast.Sub) and (value := _not_a_sum(made, node, one, other)):
        return value
    parts = made.number(*left), made.number(*right)
    kind = _counted(parts[0].kind | parts[1].kind)
    if isinstance(node.op, ast.Div):
        if other.form == "(0)":
            raise place.mistake("This divides by zero.")
        return Value("divide({0}, {1})", parts, NUMBER, place)
    if isinstance(node.op, ast.Mult):
        return Value("bounded({0} * {1})", parts, kind, place)
    form = "({0} + {1})" if isinstance(node.op, ast.Add) else "({0} - {1})"
    made.sums += 1
    may_grow = (made.loops and one.names and other.names) or made.sums > _UNCHECKED_SUMS
    return (
        Value(f"bounded{form}", parts, kind, place)
        if may_grow or kind == NUMBER
        else Value(form, parts, kind)
    )


def _not_a_sum(made: Builder, node: ast.BinOp | ast.AugAssign, one: Value, other: Value) -> Value | None:
    """A column shifted, or two texts joined."""
    parts, place, adds = (one, other), made.at(node), isinstance(node.op, ast.Add)
    both = one.kind | other.kind
    if one.kind == COLUMN and other.kind <= WHOLE | TRUTH and not made.loops:
        return Value("{0}.shifted({1})" if adds else "{0}.shifted(-{1})", parts, COLUMN)
    texts = adds and "text" in kinds.sorts(one.kind) & kinds.sorts(other.kind)
    if not (both & COLUMN or texts):
        return None
    kind = TEXT if texts else NOTHING
    if (one.kind & COLUMN and other.kind & NUMERIC) or (adds and one.kind & NUMERIC and other.kind & COLUMN):
        kind |= COLUMN
    if (one.kind & NUMERIC and other.kind & NUMERIC) or (not adds and one.kind & other.kind & COLUMN):
        kind |= _counted(both)
    if not kind:
        raise place.mistake("To shift a column, add a number to it or take one from it.")
    return Value("add({0}, {1})" if adds else "subtract({0}, {1})", parts, kind, place)


def compare(made: Builder, node: ast.Compare) -> Value:
    def onward(at: int, left: Operand) -> Value:
        right, last = node.comparators[at], at + 1 == len(node.ops)
        if isinstance(right, ast.Set):
            right = ast.copy_location(ast.Tuple(right.elts), right)
        operand = right, made.value(right) if last else made.held(made.value(right))
        test = _comparison(made, node, node.ops[at], left, operand)
        return test if last else _joined(made, node, test, lambda: onward(at + 1, operand), both=True)

    return onward(0, (node.left, made.value(node.left)))


def _comparison(made: Builder, node: ast.AST, sign: ast.cmpop, left: Operand, right: Operand) -> Value:
    parts = one, other = left[1], right[1]
    if type(sign) in _ORDERS:
        symbol, name = _ORDERS[type(sign)]
        if (one.kind | other.kind) & COLUMN:
            return Value(f"compare('{name}', {{0}}, {{1}})", parts, TRUTH, made.at(node))
        return Value(f"({{0}} {symbol} {{1}})", (made.number(*left), made.number(*right)), TRUTH)
    test = equal(made, left, right) if isinstance(sign, ast.Eq | ast.NotEq) else found_in(made, left, right)
    if isinstance(sign, ast.NotEq | ast.NotIn):
        return Value("(not {0})", (test,), TRUTH)
    return test


def and_or(made: Builder, node: ast.BoolOp, make: Callable[[ast.expr], Value] | None = None) -> Value:
    for before, after in pairwise(node.values):
        match before, after:
            case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Constant(one)]), ast.Constant(other) if type(
                one
            ) is type(other) and isinstance(node.op, ast.Or):
                raise made.at(after).mistake(f"This compares nothing. Write: in [{one!r}, {other!r}].")

    def onward(at: int) -> Value:
        first = (make or made.value)(node.values[at])
        if at + 1 == len(node.values):
            return first
        both = isinstance(node.op, ast.And)
        first = deciding(made, node.values[at], first, both=both)
        return _joined(made, node, first, lambda: onward(at + 1), both=both)

    return onward(0)


def _joined(made: Builder, node: ast.AST, first: Value, make: Callable[[], Value], *, both: bool) -> Value:
    """`and` or `or`. The second value, rolls and all, is worked out only if the first does not decide."""
    with made.deeper(node), made.aside() as block:
        rest = make()
    kind = first.kind | rest.kind
    if not block:
        return Value("({0} and {1})" if both else "({0} or {1})", (first, rest), kind, lazy=True)
    result = made.copied(first)
    block.append(Assign(result.form, rest))
    made.block.append(If(result, block, []) if both else If(result, [], block))
    return variable(result.form, kind)


def conditional(made: Builder, node: ast.IfExp) -> Value:
    test = made.test(node.test)
    with made.aside() as body:
        one = made.value(node.body)
    with made.aside() as otherwise:
        other = made.value(node.orelse)
    kind = one.kind | other.kind
    if not (body or otherwise):
        return Value("({1} if {0} else {2})", (test, one, other), kind, lazy=True)
    name = made.new_name()
    made.block.append(If(test, [*body, Assign(name, one)], [*otherwise, Assign(name, other)]))
    return variable(name, kind)
