"""Lines that set names, call a function or choose between branches."""

import ast
from collections.abc import Callable
from dataclasses import replace

from explorer.language import kinds
from explorer.language.compiler import calls, narration, operators
from explorer.language.compiler.builder import Builder, listed
from explorer.language.kinds import COLUMN, NOTHING, NUMERIC, TRUTH, WHOLE
from explorer.language.operations import MOST_TURNS
from explorer.language.program import Assign, Break, Do, If, Loop, Value
from explorer.language.scope import Known, joined
from explorer.model.inputs import AUTO

_AUTO = kinds.kind_of(AUTO)


def set_name(made: Builder, target: ast.expr, value: Value) -> Value:
    if not isinstance(target, ast.Name):
        raise made.at(target).mistake("Only a name can be set.")
    return made.store(made.scope.variables[target.id], value)


def assign(made: Builder, node: ast.Assign) -> None:
    names = [each for target in node.targets for each in getattr(target, "elts", [target])]
    made.spend(node, len(names) - 1)
    commented, steps = made.scope.source.comment(node), dict[int, int]()

    def step_for(at: int) -> int:
        """Each name has a step of its own, unless a comment words them all."""
        if at not in steps:
            name = getattr(names[at], "id", "") if names else ""
            made.owner = name if made.scope is made.main else made.owner
            steps[at] = narration.word(made, node, "sets", name)
        return steps[at]

    step_for(0)
    match node:
        case ast.Assign([ast.Tuple()], ast.Tuple(parts)) if len(parts) == len(names) and not commented:
            values = []
            for at, part in enumerate(parts):  # So that each roll and cell shows under its own name.
                step_for(at)
                values.append(made.copied(made.single(part)))
        case _:
            values = _assigned(made, node)
    values = [set_name(made, *each) for each in zip(names, values, strict=True)]
    if made.wordings[steps[0]].sentence and len(values) > 1:
        narration.tell(made, steps[0], node, listed(values))
        return
    for at, value in enumerate(values):
        if not made.wordings[step_for(at)].name.startswith("_"):
            narration.tell(made, steps[at], node, value)


def _assigned(made: Builder, node: ast.Assign) -> list[Value]:
    """A value for each name on the left."""
    whole = made.value(node.value)
    whole = made.held(whole) if len(node.targets) > 1 else whole
    values = [
        each
        for target in node.targets
        for each in (_unpacked(made, target, whole) if isinstance(target, ast.Tuple | ast.List) else [whole])
    ]
    return list(map(made.copied, values)) if len(values) > 1 else values


def _unpacked(made: Builder, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
    count, lists = len(target.elts), kinds.lists_of(value.kind)
    # A list whose length only the running rule knows has one kind for all of its items.
    lengths = {len(each) for each in lists} | ({1} if len(lists) < len(value.kind) else set())
    if value.kind and count not in lengths and not any(len(each) == 1 for each in lists):
        values = "one value" if lengths == {1} else f"{max(lengths)} values"
        raise made.at(target).mistake(f"There are {count} names here for {values}.")
    if len(value.parts) == count and value.form == listed(value.parts).form:
        return list(value.parts)
    checked = made.held(Value(f"unpacked({{0}}, {count})", (value,), place=made.at(target)))
    alone = frozenset(sort for sort in value.kind if sort.name != "list" and count == 1)
    item_kinds = (
        kinds.either(each[at] if len(each) == count else kinds.either(each) for each in lists)
        for at in range(count)
    )
    return [Value(f"{{0}}[{at}]", (checked,), kind | alone) for at, kind in enumerate(item_kinds)]


def change(made: Builder, node: ast.AugAssign) -> None:
    if not isinstance(node.target, ast.Name):
        raise made.at(node.target).mistake("Only a name can be set.")
    adds = isinstance(node.op, ast.Add | ast.Sub)
    step = narration.word(made, node, "changes" if adds else "sets", node.target.id)
    now, amount = made.value(node.target), made.copied(made.value(node.value))
    value = operators.arithmetic(made, node, (node.target, now), (node.value, amount))
    shows = after = set_name(made, node.target, value)
    if adds and amount.kind & NUMERIC and (after.kind <= NUMERIC or now.kind == after.kind == COLUMN):
        shows = made.number(node.value, amount)
        shows = shows if isinstance(node.op, ast.Add) else Value("(-{0})", (shows,), shows.kind)
        if after.kind == COLUMN:
            made.wordings[step], shows = replace(made.wordings[step], role="shifts"), listed([shows, after])
    else:
        made.wordings[step] = replace(made.wordings[step], role="sets")
    narration.tell(made, step, node, shows)


def bare(made: Builder, node: ast.Expr) -> None:
    match node.value:
        case ast.Constant(str()):
            pass
        case ast.Call(ast.Name(name)) as call if name == "forbid" or made.scope.holder(
            lambda each: name in each.functions
        ):
            step = narration.word(made, node, "remark")
            if made.wordings[step].sentence:
                narration.tell(made, step, node)
            made.ended = calls.call(made, call, needed=False).kind == NOTHING
        case other:
            made.value(other)
            advice = "A single = sets a name." if isinstance(other, ast.Compare) else "Write name = value."
            raise made.at(node).mistake(f"This line sets nothing. {advice}")


def branch(made: Builder, node: ast.If) -> None:
    step = narration.word(made, node, "remark")
    test, start = made.test(node.test), made.known
    is_equality = test.form in ("({0} == {1})", "same({0}, {1})")
    picks = is_equality and (test.parts[0].form, test.parts[1].kind) == (made.pick, _AUTO)

    def body() -> None:
        if made.scope.source.comment(node):
            narration.tell(made, step, node)
        made.run(node.body)

    def otherwise() -> None:
        if picks and made.known[made.pick] & COLUMN:
            made.known[made.pick] -= _AUTO
        if line := made.scope.source.else_of(node):
            narration.remark(made, line)
        made.run(node.orelse)

    (first, one), (second, other) = made.way(node, start, body), made.way(node, start, otherwise)
    made.block.append(If(test, first, second, picks))
    made.meet(one, other)


MOST_LOOPS_WITHIN_LOOPS = 6


def while_loop(made: Builder, node: ast.While) -> None:
    _loop(made, node, lambda _: made.test(node.test), lambda _: None)


def for_loop(made: Builder, node: ast.For) -> None:
    match node.iter:
        case ast.Call(ast.Name("range"), ends, keywords):
            if keywords or len(ends) not in (1, 2):
                raise made.at(node.iter).mistake("Write range(n), or range(first, last + 1).")
            first, last = [made.constant(0), *(made.copied(made.whole(each)) for each in ends)][-2:]
            form, source, kind = "({0} + {1})", first, WHOLE
            turns = Value("({0} - {1})", (last, first), WHOLE)
        case other:
            source = made.copied(made.value(other))
            if kinds.sorts(source.kind) - {"list"}:
                raise made.wrong(other, source, "range(n) or a list")
            form, kind, turns = "{0}[{1}]", kinds.items_of(source.kind), Value("len({0})", (source,), WHOLE)
    _loop(
        made,
        node,
        lambda turn: Value("({0} < {1})", (turn, turns), TRUTH),
        lambda turn: set_name(made, node.target, Value(form, (source, turn), kind)),
    )


def _loop(
    made: Builder,
    node: ast.For | ast.While,
    goes_on: Callable[[Value], Value],
    begin: Callable[[Value], object],
) -> None:
    if node.orelse:
        raise made.at(node.orelse[0]).mistake("A loop has no else.")
    if made.loops >= MOST_LOOPS_WITHIN_LOOPS:
        raise made.at(node).limit(f"This is past the limit of {MOST_LOOPS_WITHIN_LOOPS} loops within loops.")
    turn, place, scope = made.copied(made.constant(0)), made.at(node), made.scope
    outer, start, steps, caller = scope.breaks, made.known, len(made.wordings), (made.calling, made.owner)
    breaks: list[Known] = []

    def body() -> None:
        made.calling, made.owner = caller
        step = narration.word(made, node, "remark")
        test = goes_on(turn)
        made.block.append(If(test, [], [Break()]))
        breaks.append(dict(made.known))
        too_many = Value(f"({{0}} >= {MOST_TURNS})", (turn,), TRUTH)
        made.block.append(If(too_many, [Do(Value("endless()", place=place))], []))
        begin(turn)
        if scope.source.comment(node):
            narration.tell(made, step, node)
        made.block.append(Assign(turn.form, Value("({0} + 1)", (turn,), WHOLE)))
        made.run(node.body)

    # The body is written again until a turn no longer widens what any name may hold.
    scope.breaks, made.loops = breaks, made.loops + 1
    premature = len(made.premature)
    while True:
        del made.wordings[steps:], made.premature[premature:]
        block, end = made.way(node, start, body)
        wider = {name: kind for name, kind in (joined(start, end) or start).items() if name in start}
        if wider == start:
            break
        start = wider
    scope.breaks, made.loops = outer, made.loops - 1
    if made.premature and not made.loops:
        raise made.premature[0]
    made.block.append(Loop(block, place))
    made.meet(*breaks)


def leave(made: Builder, node: ast.Break) -> None:
    if made.scope.breaks is None:
        raise made.at(node).mistake("break belongs inside a loop.")
    narration.remark(made, node)
    made.scope.breaks.append(made.known)
    made.block.append(Break())
    made.ended = True
