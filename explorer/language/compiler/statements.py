"""Lines that set names, call a function, choose between branches or loop."""

import ast
from typing import NamedTuple

from explorer.language import kinds
from explorer.language.compiler import calls, forces, narration, operators
from explorer.language.compiler.builder import Builder
from explorer.language.compiler.conditions import Operand
from explorer.language.kinds import COLUMN, NOTHING, NUMERIC, TRUTH, UNSET, WHOLE, Kind
from explorer.language.operations import MOST_TURNS
from explorer.language.program import Assign, Break, Do, If, Loop
from explorer.language.scope import Known, joined
from explorer.language.source import items_in
from explorer.language.values import Constant, Op, Operation, Value, Variable, listed
from explorer.model.inputs import AUTO

MOST_LOOPS_WITHIN_LOOPS = 6

_AUTO = kinds.kind_of(AUTO)


def _set_name(builder: Builder, target: ast.expr, value: Value) -> Value:
    if not isinstance(target, ast.Name):
        raise builder.at(target).mistake("Only a name can be set. Write name = value.")
    return builder.store(builder.scope.variables[target.id], value)


def _step_for(builder: Builder, node: ast.Assign, target: ast.expr) -> int:
    """The step of the working for one of the names that a line sets."""
    name = target.id if isinstance(target, ast.Name) else ""
    if builder.scope is builder.main:
        builder.owner = name
    return narration.word(builder, node, "sets", name)


def assign(builder: Builder, node: ast.Assign) -> None:
    """`name = value`. Each of several names has a step of its own, unless a comment words them all."""
    targets = [item for target in node.targets for item in items_in(target)]
    if not targets:
        raise builder.at(node.targets[0]).mistake("Only a name can be set. Write name = value.")
    builder.spend(node, len(targets) - 1)
    _check_chain(builder, node)
    is_commented = bool(builder.scope.source.comment(node))
    steps = [_step_for(builder, node, targets[0])]
    match node:
        case ast.Assign([ast.Tuple()], ast.Tuple(parts)) if len(parts) == len(targets) and not is_commented:
            # One at a time, so that each roll and cell shows under its own name.
            values: list[Value] = [builder.copied(builder.single(parts[0]))]
            for target, part in zip(targets[1:], parts[1:], strict=True):
                steps.append(_step_for(builder, node, target))
                values.append(builder.copied(builder.single(part)))
        case _:
            values = _assigned(builder, node)
    stored = [_set_name(builder, target, value) for target, value in zip(targets, values, strict=True)]

    if builder.wordings[steps[0]].sentence and len(stored) > 1:
        narration.tell(builder, steps[0], node, listed(stored))
        return
    for index, value in enumerate(stored):
        if index == len(steps):
            steps.append(_step_for(builder, node, targets[index]))
        if not builder.wordings[steps[index]].name.startswith("_"):
            narration.tell(builder, steps[index], node, value)


def _check_chain(builder: Builder, node: ast.Assign) -> None:
    """`a = b = 0` starts two names off. Where the second has a value, the line was meant to compare it."""
    if len(node.targets) == 1 or node in builder.chains:  # On a loop's later turns it has set them itself.
        return
    for target in node.targets[1:]:
        if isinstance(target, ast.Name) and _may_have_value(builder, target.id):
            value = ast.unparse(node.value)[:40]
            raise builder.at(target).mistake(
                f"This would set {target.id} as well. To compare it, write {target.id} == {value}. "
                "To set it, give it a line of its own."
            )
    builder.chains.add(node)


def _may_have_value(builder: Builder, name: str) -> bool:
    for scope in builder.scope.outward():
        if name in scope.constants:
            return True
        if name in scope.variables and builder.known.get(scope.variables[name], UNSET) != UNSET:
            return True
    return False


def _assigned(builder: Builder, node: ast.Assign) -> list[Value]:
    """A value for each name on the left."""
    whole = builder.value(node.value)
    if len(node.targets) > 1:
        whole = builder.held(whole)
    values = []
    for target in node.targets:
        if isinstance(target, ast.Tuple | ast.List):
            values += _unpacked(builder, target, whole)
        else:
            values.append(whole)
    if len(values) == 1:
        return values
    return [builder.copied(value) for value in values]


def _unpacked(builder: Builder, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
    """A value for each of the names in `a, b = value`."""
    count = len(target.elts)
    lists = kinds.lists_of(value.kind)
    lengths = {len(item_kinds) for item_kinds in lists}
    # A list whose length only the running rule knows has one kind for all of its items.
    may_be_any_length = 1 in lengths
    if len(lists) < len(value.kind):
        lengths.add(1)
    if value.kind and count not in lengths and not may_be_any_length:
        there = "one value" if lengths == {1} else f"{max(lengths)} values"
        raise builder.at(target).mistake(f"There are {count} names here for {there}.")
    if value.operation is Op.LIST and len(value.operands) == count:
        return list(value.operands)

    checked = builder.held(Value(Op.UNPACK, [value, Constant(count)], place=builder.at(target)))
    return [
        Value(Op.INDEX, [checked, Constant(index)], _item_kind(value.kind, index, count))
        for index in range(count)
    ]


def _item_kind(kind: Kind, index: int, count: int) -> Kind:
    """What one of `count` values may be, when a value of some kind is unpacked."""
    item_kind = NOTHING
    for item_kinds in kinds.lists_of(kind):
        if len(item_kinds) == count:
            item_kind |= item_kinds[index]
        else:
            item_kind |= kinds.either(item_kinds)
    if count == 1:
        item_kind |= {sort for sort in kind if sort.name != "list"}
    return item_kind


def change(builder: Builder, node: ast.AugAssign) -> None:
    """`name += value`, and the like. The working shows an amount that is added, and otherwise the result."""
    if not isinstance(node.target, ast.Name):
        raise builder.at(node.target).mistake("Only a name can be set. Write name = value.")
    adds = isinstance(node.op, ast.Add | ast.Sub)
    step = narration.word(builder, node, "changes" if adds else "sets", node.target.id)
    before = builder.value(node.target)
    amount = builder.copied(builder.value(node.value))
    value = operators.arithmetic(builder, node, Operand(node.target, before), Operand(node.value, amount))
    after = _set_name(builder, node.target, value)

    shifts = before.kind == after.kind == COLUMN
    if not (adds and amount.kind & NUMERIC and (after.kind <= NUMERIC or shifts)):
        narration.set_role(builder, step, "sets")
        narration.tell(builder, step, node, after)
        return
    shown = builder.number(node.value, amount)
    if isinstance(node.op, ast.Sub):
        shown = Value(Op.MINUS, [shown], shown.kind)
    if shifts:
        narration.set_role(builder, step, "shifts")
        shown = listed([shown, after])
    narration.tell(builder, step, node, shown)


def bare(builder: Builder, node: ast.Expr) -> None:
    """A line that is only a formula. It may forbid the situation, or call one of the rule's functions."""
    match node.value:
        case ast.Constant(str()):
            pass
        case ast.Call(ast.Name(name)) as call if name == "forbid" or builder.scope.function(name):
            step = narration.word(builder, node, "remark")
            if builder.wordings[step].sentence:
                narration.tell(builder, step, node)
            result = calls.call(builder, call, needed=False)
            builder.ended = result.kind == NOTHING
        case ast.Name("end" | "End" | "END" | "endif" | "fi" | "done" | "next"):
            raise builder.at(node).mistake(
                "Leave this out. A block ends where its lines stop starting further in."
            )
        case ast.Compare():
            builder.value(node.value)
            raise builder.at(node).mistake("This line sets nothing. A single = sets a name.")
        case _:
            builder.value(node.value)
            raise builder.at(node).mistake("This line sets nothing. Write name = value.")


def _asks_if_none_picked(builder: Builder, test: Value) -> bool:
    """Whether a condition is `column == "auto"`, for the input that picks a column."""
    if test.operation not in (Op.EQUAL, Op.SAME):
        return False
    left, right = test.operands
    return isinstance(left, Variable) and left.name == builder.pick and right.kind == _AUTO


def branch(builder: Builder, node: ast.If) -> None:
    """`if`, with its `elif` or `else`."""
    source = builder.scope.source
    step = narration.word(builder, node, "remark")
    test = builder.test(node.test)
    picks = _asks_if_none_picked(builder, test)
    start = builder.known

    with builder.way(node, start) as body:
        if source.comment(node):
            narration.tell(builder, step, node)
        builder.run(node.body)

    with builder.way(node, start) as otherwise:
        if picks and builder.known[builder.pick] & COLUMN:
            builder.known[builder.pick] -= _AUTO
        else_line = source.else_of(node)
        if else_line:
            narration.remark(builder, else_line)
        if picks and not node.orelse:
            narration.picked(builder, node, Variable(builder.pick, COLUMN))
        builder.run(node.orelse)

    builder.block.append(If(test, body.block, otherwise.block, picks))
    builder.meet(body.known, otherwise.known)


class _Items(NamedTuple):
    """What a `for` loop goes through. Its name is set to `operation` of `source` and the turn, from 0."""

    target: ast.expr
    turns: Value
    operation: Operation
    source: Value
    kind: Kind
    counts_down: bool = False  # The turn then goes from `turns` down to 1.


def _items(builder: Builder, node: ast.For) -> _Items:
    match node.iter:
        case ast.Call(ast.Name("range"), ends, keywords):
            if keywords or len(ends) not in (1, 2):
                raise builder.at(node.iter).mistake("Write range(n), or range(first, last + 1).")
            first: Value = builder.constant(0)
            if len(ends) == 2:
                first = builder.copied(builder.whole(ends[0]))
            end = builder.copied(builder.whole(ends[-1]))
            count = Value(Op.SUBTRACT, [end, first], WHOLE)
            if any(isinstance(inner, ast.Break | ast.Return) for inner in ast.walk(node)):
                return _Items(node.target, count, Op.ADD, first, WHOLE)
            # States that have as many turns left can then merge, however many they have had.
            return _Items(node.target, count, Op.SUBTRACT, end, WHOLE, counts_down=True)
    items = builder.value(node.iter)
    if "force" in kinds.sorts(items.kind):
        items = forces.units(builder, node.iter, items)
    source = builder.copied(items)
    if not kinds.is_only(source.kind, "list"):
        raise builder.wrong(node.iter, source, "range(n), a list or a force")
    count = Value(Op.LENGTH, [source], WHOLE)
    return _Items(node.target, count, Op.INDEX, source, kinds.items_of(source.kind))


def _turn(builder: Builder, node: ast.For | ast.While, turn: Variable, header: _Items | ast.expr) -> None:
    """One turn of a loop. Its `header` is what a `for` goes through, or the condition of a `while`."""
    step = narration.word(builder, node, "remark")
    too_many = Value(Op.AT_LEAST, [turn, Constant(MOST_TURNS)], TRUTH)
    next_turn = Value(Op.ADD, [turn, Constant(1)], WHOLE)
    if isinstance(header, _Items) and header.counts_down:
        goes_on = Value(Op.MORE, [turn, Constant(0)], TRUTH)
        too_many = Value(Op.MORE, [turn, Constant(MOST_TURNS)], TRUTH)
        next_turn = Value(Op.SUBTRACT, [turn, Constant(1)], WHOLE)
    elif isinstance(header, _Items):
        goes_on = Value(Op.LESS, [turn, header.turns], TRUTH)
    else:
        goes_on = builder.test(header)
    builder.block.append(If(goes_on, [], [Break()]))
    builder.scope.breaks[-1].append(dict(builder.known))

    refuse = Do(Value(Op.ENDLESS, place=builder.at(node)))
    builder.block.append(If(too_many, [refuse], []))
    if isinstance(header, _Items):
        _set_name(builder, header.target, Value(header.operation, [header.source, turn], header.kind))
    if builder.scope.source.comment(node):
        narration.tell(builder, step, node)
    builder.block.append(Assign(turn.name, next_turn))
    builder.run(node.body)


def loop(builder: Builder, node: ast.For | ast.While) -> None:
    """`for` or `while`. Its body is written again until a turn no longer widens what any name may hold."""
    header = _items(builder, node) if isinstance(node, ast.For) else node.test
    if node.orelse:
        raise builder.at(node.orelse[0]).mistake(
            "A loop has no else. Start this level with its if, or leave it out."
        )
    if builder.loops >= MOST_LOOPS_WITHIN_LOOPS:
        raise builder.at(node).limit(
            f"This is past the limit of {MOST_LOOPS_WITHIN_LOOPS} loops within loops."
        )
    first_turn: Value = builder.constant(0)
    counts_down = False
    if isinstance(header, _Items) and header.counts_down:
        first_turn = header.turns
        counts_down = True
    turn = builder.copied(first_turn)
    start = builder.known
    steps_before = len(builder.wordings)
    premature_before = len(builder.premature)
    calling = builder.calling
    owner = builder.owner

    builder.scope.breaks.append([])
    builder.loops += 1
    while True:
        del builder.wordings[steps_before:]
        del builder.premature[premature_before:]
        builder.calling = calling
        builder.owner = owner
        with builder.way(node, start) as body:
            _turn(builder, node, turn, header)
        wider = _widened(start, body.known)
        if wider == start:
            break
        start = wider
    builder.loops -= 1
    ways_out = builder.scope.breaks.pop()

    if builder.premature and not builder.loops:
        raise builder.premature[0]
    builder.block.append(
        Loop(body.block, builder.at(node), turn.name, isinstance(node, ast.While), counts_down)
    )
    builder.meet(*ways_out)


def _widened(start: Known, end: Known | None) -> Known:
    """What the variables that a turn starts with may hold, on this turn or the next."""
    either = joined(start, end) or start
    return {variable: either[variable] for variable in start}


def leave(builder: Builder, node: ast.Break) -> None:
    """`break`."""
    if not builder.scope.in_loop:
        raise builder.at(node).mistake("break belongs inside a loop. To skip lines, put them under an if.")
    narration.remark(builder, node)
    builder.scope.breaks[-1].append(builder.known)
    builder.block.append(Break())
    builder.ended = True
