"""`for`, `while` and `break`."""

import ast
from collections.abc import Callable

from explorer.rules.formulas import kinds
from explorer.rules.formulas.compiler import narration
from explorer.rules.formulas.compiler.builder import Builder
from explorer.rules.formulas.compiler.statements import set_name
from explorer.rules.formulas.kinds import TRUTH, WHOLE
from explorer.rules.formulas.operations import MOST_TURNS
from explorer.rules.formulas.program import Assign, Break, Do, If, Loop, Value
from explorer.rules.formulas.scope import Known, joined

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
