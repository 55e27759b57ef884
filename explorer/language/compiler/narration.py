"""Comments into steps of the working, and the statements that hand a watcher what each step shows."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from explorer.language import kinds
from explorer.language.compiler.builder import NONE, Builder, listed
from explorer.language.kinds import NOTHING, TEXT
from explorer.language.program import CITATION, Role, Sentence, Tell, Value, Wording
from explorer.language.source import Source
from explorer.model.errors import RuleError


def _next_step(made: Builder, node: ast.AST, role: Role, name: str) -> Wording:
    line = made.calling.lineno
    return Wording(made.at(node), line, role, name, made.owner, made.main.source.heading(line))


def word(made: Builder, node: ast.stmt, role: Role, name: str = "") -> int:
    """Take the next step's number for a line. It comes first, for the cells that the line reads."""
    comment, rulings = made.scope.source.comment(node), made.components.rulings
    made.spend(node, len(comment) // 50)
    keys = CITATION.findall(comment)
    for key in keys:
        if key not in rulings and key.isidentifier():
            raise made.scope.source.in_comment(node, f"[{key}]").unknown("ruling", key, rulings)
    words = CITATION.sub(lambda found: "" if found[1] in rulings else found[0], comment)
    final, words = words.startswith("="), words.removeprefix("=").strip()
    sentence = Sentence(words.removesuffix(".")) if words else None
    says_all = words.endswith(".") or (sentence and role == "sets" and name in sentence.formulas)
    wording = replace(
        _next_step(made, node, role, name),
        sentence=sentence,
        ruling=next((rulings[key] for key in keys if key in rulings), None),
        shows_value=not says_all,
        looped=made.loops > 0,
        final=final,
    )
    made.step = len(made.wordings)
    made.wordings.append(wording)
    return made.step


def tell(made: Builder, step: int, node: ast.stmt, value: Value = NONE) -> None:
    sentence, made.step = made.wordings[step].sentence, step
    slots = [_slot(made, node, formula) for formula in (sentence.formulas if sentence else ())]
    _told(made, step, [_printable(value), *slots])


def remark(made: Builder, node: ast.stmt) -> None:
    """A line that sets nothing shows in the working only if it has a comment."""
    if made.scope.source.comment(node):
        tell(made, word(made, node, "remark"), node)


def roll(made: Builder, node: ast.Call, told: Sequence[Value]) -> int:
    """A roll's own step, which rests on the same ruling as its line."""
    ruling = made.wordings[made.step].ruling if made.step < len(made.wordings) else None
    made.wordings.append(replace(_next_step(made, node, "roll", ""), ruling=ruling))
    _told(made, len(made.wordings) - 1, told)
    return len(made.wordings) - 1


def reason(made: Builder, node: ast.expr) -> Value:
    """Text that may show values as a comment does."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        made.value(node)  # For its limit.
        return _said(made, node, Sentence(node.value))
    return made.single(node)


def _told(made: Builder, step: int, values: Sequence[Value]) -> None:
    if titled := made.wordings[step].titled:
        here, made.scope = made.scope, made.main
        values = [*values, _said(made, made.calling, titled)]
        made.scope = here
    made.block.append(Tell(step, listed(values)))


def _said(made: Builder, node: ast.AST, sentence: Sentence) -> Value:
    slots = listed([_slot(made, node, formula) for formula in sentence.formulas])
    return Value("{0}.said({1})", (made.constant(sentence, NOTHING), slots), TEXT)


def _slot(made: Builder, node: ast.AST, formula: str) -> Value:
    """A value named between braces."""
    here = made.scope
    place = here.source.in_comment(node, f"{{{formula}}}")
    made.spend(node, 2)
    try:
        made.scope = replace(here, source=Source(formula.strip(), here.source.name, place))
        match made.scope.source.tree.body:
            case [ast.Expr(inner)]:
                with made.aside() as block:
                    value = made.value(inner)
            case _:
                raise RuleError("Write a name or a formula between the braces.")
    except RuleError as error:
        raise place.mistake(f"In {{{formula}}}: {error.cause}", type(error)) from None
    made.scope = here
    if block:
        raise place.mistake(f"{{{formula}}} does more than show a value. Give it a line of its own.")
    return _printable(value)


def _printable(value: Value) -> Value:
    return Value("tables[{0}].title", (value,), TEXT) if kinds.sorts(value.kind) == {"table"} else value
