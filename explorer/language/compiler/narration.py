"""Turns comments into steps of the working, and adds the statements that tell a watcher what each shows."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from explorer.language import kinds
from explorer.language.compiler.builder import Builder
from explorer.language.kinds import TEXT
from explorer.language.program import Tell
from explorer.language.source import Source
from explorer.language.steps import CITATION, Role, Sentence, Wording
from explorer.language.values import NONE, Constant, Op, Value, calling, listed
from explorer.model.errors import RuleError
from explorer.model.working import Ruling

_PICKED = Sentence("{column} picked directly")


def _plain_wording(builder: Builder, node: ast.AST, role: Role, name: str) -> Wording:
    line = builder.calling.lineno
    heading = builder.main.source.heading(line)
    return Wording(builder.at(node), line, role, name, builder.owner, heading)


def _without_citations(builder: Builder, node: ast.stmt, comment: str) -> tuple[str, Ruling | None]:
    """A comment's words, and the first ruling that it cites."""
    rulings = builder.components.rulings
    cited = []
    for key in CITATION.findall(comment):
        if key in rulings:
            cited.append(rulings[key])
        elif key.isidentifier():
            raise builder.scope.source.in_comment(node, f"[{key}]").unknown("ruling", key, rulings)
    words = CITATION.sub(lambda found: "" if found[1] in rulings else found[0], comment)
    return words, next(iter(cited), None)


def _formula(node: ast.stmt) -> ast.expr | None:
    """The part of a line that gives the value which its step shows."""
    match node:
        case ast.Assign([ast.Name()], value) | ast.AugAssign(_, ast.Add(), value) | ast.Return(value):
            return value
    return None


def word(builder: Builder, node: ast.stmt, role: Role, name: str = "") -> int:
    """Takes the next step's number for a line. It comes first, for the cells that the line reads."""
    comment = builder.scope.source.comment(node)
    builder.spend(node, len(comment) // 50)
    words, ruling = _without_citations(builder, node, comment)
    final = words.startswith("=")
    words = words.removeprefix("=").strip()

    sentence = None
    says_all = words.endswith(".")
    if words:
        sentence = Sentence(words.removesuffix("."))
        says_all |= role == "sets" and name in sentence.formulas
    wording = replace(
        _plain_wording(builder, node, role, name),
        sentence=sentence,
        ruling=ruling,
        shows_value=not says_all,
        looped=builder.loops > 0,
        final=final,
        formula=_formula(node),
    )
    builder.step = len(builder.wordings)
    builder.wordings.append(wording)
    return builder.step


def set_role(builder: Builder, step: int, role: Role) -> None:
    """Changes a step's role, once the kind of its value is known."""
    builder.wordings[step] = replace(builder.wordings[step], role=role)


def tell(builder: Builder, step: int, node: ast.stmt, value: Value = NONE) -> None:
    """Tells a step's value, and then those between the braces of its comment."""
    builder.step = step
    values = [_printable(value)]
    sentence = builder.wordings[step].sentence
    if sentence:
        values += _slots(builder, node, sentence)
    _add_tell(builder, step, values)


def remark(builder: Builder, node: ast.stmt) -> None:
    """A line that sets nothing shows in the working only if it has a comment."""
    if builder.scope.source.comment(node):
        step = word(builder, node, "remark")
        tell(builder, step, node)


def picked(builder: Builder, node: ast.If, column: Value) -> None:
    """Says that the column was picked, where a rule skips the lines that would work it out."""
    if any(wording.sentence is _PICKED for wording in builder.wordings):
        return
    step = len(builder.wordings)
    wording = replace(_plain_wording(builder, node, "sets", ""), owner="column", sentence=_PICKED)
    builder.wordings.append(wording)
    _add_tell(builder, step, [column, column])


def roll(builder: Builder, node: ast.Call, told: Sequence[Value]) -> int:
    """A roll's own step, which rests on the same ruling as its line."""
    wording = replace(_plain_wording(builder, node, "roll", ""), formula=node, looped=builder.loops > 0)
    step = len(builder.wordings)
    if builder.step < step:
        within = builder.wordings[builder.step]
        wording = replace(wording, ruling=within.ruling, within=within)
    builder.wordings.append(wording)
    _add_tell(builder, step, told)
    return step


def choice(builder: Builder, node: ast.Call, taken: Value) -> int:
    """A choice's own step, which tells the option taken."""
    wording = _plain_wording(builder, node, "remark", "")
    step = len(builder.wordings)
    builder.wordings.append(replace(wording, sentence=Sentence("chooses {option}"), looped=builder.loops > 0))
    _add_tell(builder, step, [NONE, taken])
    return step


def reason(builder: Builder, node: ast.expr) -> Value:
    """Text that may show values as a comment does."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        builder.value(node)  # For its limit.
        return _said(builder, node, Sentence(node.value))
    return builder.single(node)


def _add_tell(builder: Builder, step: int, values: Sequence[Value]) -> None:
    title = builder.wordings[step].titled
    if title:
        with builder.in_scope(builder.main):
            values = [*values, _said(builder, builder.calling, title)]
    builder.block.append(Tell(step, listed(values)))


def _said(builder: Builder, node: ast.AST, sentence: Sentence) -> Value:
    slots = listed(_slots(builder, node, sentence))
    return Value(calling(Sentence.said), [Constant(sentence), slots], TEXT)


def _slots(builder: Builder, node: ast.AST, sentence: Sentence) -> list[Value]:
    return [_slot(builder, node, formula) for formula in sentence.formulas]


def _slot(builder: Builder, node: ast.AST, formula: str) -> Value:
    """A value named between braces."""
    braced = f"{{{formula}}}"
    place = builder.scope.source.in_comment(node, braced)
    builder.spend(node, 2)
    try:
        source = Source(formula.strip(), builder.scope.source.name, place, is_formula=True)
        with builder.in_scope(replace(builder.scope, source=source)), builder.aside() as block:
            value = builder.value(source.formula())
    except RuleError as error:
        raise place.mistake(f"In {braced}: {error.cause}", type(error)) from None
    if block:
        raise place.mistake(f"{braced} does more than show a value. Give it a line of its own.")
    return _printable(value)


def _printable(value: Value) -> Value:
    if kinds.sorts(value.kind) == {"table"}:
        return Value(Op.TITLE, [value], TEXT)
    return value
