"""A rule, compiled: the part before the dice and the part that rolls them, in the versions asked for."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from explorer.language import kinds
from explorer.language.compiler import Compiler, operators
from explorer.language.compiler.builder import NONE, listed
from explorer.language.emit import Stage, Writer, located
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TEXT, TRUTH, WHOLE, Kind
from explorer.language.program import (
    Assign,
    Block,
    Break,
    Do,
    If,
    Loop,
    Names,
    Roll,
    RuleParts,
    Tell,
    Trimmer,
    Value,
    rolls,
    walk,
)
from explorer.language.run import Budget, Watcher, run
from explorer.language.scope import Components
from explorer.language.source import Source
from explorer.model.chance import Chance
from explorer.model.errors import RuleError, nearest
from explorer.model.inputs import AUTO
from explorer.model.notation import Spellings, Word
from explorer.model.table import Tables


class Pick(NamedTuple):
    """An input that holds a column of a table, or `auto`."""

    input: str
    table: str


class Compiled(NamedTuple):
    stages: list[Stage]
    needs: tuple[int, ...]  # The places in an assessment of all that it rests on.


def _outcome(made: Compiler, name: str, allowed: Sequence[object] | None) -> Value:
    source = made.scope.source
    if name not in made.scope.variables:
        raise RuleError(
            f"no line sets the outcome {name!r}.{nearest(name, made.scope.variables)}", source.name
        )
    node = source.last_mentions.get(name) or ast.Name(name)
    value = made.single(node)
    if kinds.sorts(value.kind) & {"table", "dice"}:
        raise made.at(node).mistake(f"The outcome {name} must be a number, true or false, or text.")
    if value.kind not in (WHOLE, TRUTH) and kinds.sorts(value.kind) != {"text"}:
        texts = frozenset(sort for sort in value.kind if sort.name == "text")
        named = TEXT if kinds.sorts(value.kind) & {"column", "fields"} else NOTHING
        value = Value(
            "as_outcome({0})", (value,), texts | named | (NUMBER if value.kind & NUMERIC else NOTHING)
        )
    if allowed and not value.kind <= kinds.either(map(kinds.kind_of, allowed)):
        values = made.constant(_told_apart(allowed), NOTHING)
        return Value("{0}[place({0}, {1})]", (values, value), value.kind, made.at(node))
    if value.kind & TEXT:
        return _under_one_name(made, value)
    return value


def _told_apart(values: Sequence[object]) -> tuple[object, ...]:
    """An outcome's declared values. Letter case counts in those that are listed in two cases."""
    texts = [value for value in values if isinstance(value, str)]
    spellings = Spellings((), declared=texts)
    return tuple(spellings.name(value) if isinstance(value, str) else value for value in values)


def _under_one_name(made: Compiler, value: Value) -> Value:
    """An outcome that several tables, or a table and a line, may spell in different ways."""
    tables = [made.components.tables[key] for key in made.tables]
    tables.sort(key=lambda table: not table.dice)
    texts = [text for table in tables for text in table.results]
    texts += [text for text in kinds.named(value.kind, "text") if text != kinds.SAYS_NO]
    spellings = Spellings(texts)
    if all(spellings.name(text) == text for text in texts):
        return value
    return Value("named({0}, {1})", (made.constant(spellings, NOTHING), value), value.kind)


def _guarded(work: Callable[..., Any], block: Block) -> Callable[..., Any]:
    has_loops = any(isinstance(each, Loop) for each in walk(block))

    def guarded(
        inputs: Sequence[object], tables: Tables, watcher: Watcher | None = None, budget: Budget | None = None
    ) -> Any:
        try:
            return work(inputs, tables, (budget or Budget()) if has_loops else None, watcher)
        except Exception as error:
            raise located(error) from None

    return guarded


class Rule:
    def __init__(
        self,
        source: Source,
        components: Components,
        inputs: Mapping[str, Kind],
        outcomes: Mapping[str, Sequence[object] | None],
        pick: Pick | None = None,
    ) -> None:
        """`outcomes` gives each one's allowed values, if they are declared."""
        made = self._made = Compiler(source, components, inputs)
        if pick:
            made.pick, auto = made.inputs[pick.input], made.constant(AUTO)
            parts = made.value(ast.Name(pick.input)), auto, made.constant(pick.table)
            form = "({0} if {0} == {1} else tables[{2}].line_axis.column({0}))"
            made.store(made.pick, Value(form, parts, COLUMN | auto.kind))
        made.run(source.tree.body)
        # The outcomes that are a cell as printed, and so rest on no meaning.
        ends = {name: made.known.get(ours, NOTHING) for name, ours in made.scope.variables.items()}
        self.as_printed = {name for name, kind in ends.items() if "fields" in kinds.sorts(kind)}
        values = [NONE if made.ended else _outcome(made, *each) for each in outcomes.items()]
        self.kinds = {name: value.kind for name, value in zip(outcomes, values, strict=True)}
        self.wordings, self.tables, self.doubtful = made.wordings, list(made.tables), made.doubtful
        self.texts = [each for each in made.constants.values() if isinstance(each, str)]
        self.rolls = rolls(made.block)
        self._values, self._split = values, RuleParts(made.block, values)
        # The outcomes that no roll changes.
        self.certain = {
            name
            for name, value in zip(outcomes, self._split.results, strict=True)
            if value.names.issubset(self._split.givens)
        }
        self._versions: dict[object, Compiled] = {}

    def can_repeat(self, step: int) -> bool:
        """Whether one way through the rule may read a cell twice in this step."""
        return self.wordings[step].looped or self._made.reads[step] > 1

    @cached_property
    def order(self) -> dict[int, int]:
        """Where each step comes in the rule."""
        return {each.step: at for at, each in enumerate(walk(self._made.block)) if isinstance(each, Tell)}

    @cached_property
    def may_forbid_late(self) -> bool:
        return any(isinstance(each, Do) and "forbid" in each.value.form for each in walk(self._split.after))

    @cached_property
    def reads_late(self) -> bool:
        """Whether any table is rolled on, or read after a roll."""
        return "tables[" in "".join(
            Writer({}, watched=False).text(each.value)
            for each in walk(self._split.after)
            if not isinstance(each, Loop | Break)
        )

    def _trimmed(self, result: Value, trimmer: Trimmer) -> tuple[Block, list[str]]:
        block, needed = trimmer.trim(self._split.after, result.names)
        return block, [name for name in self._split.givens if name in needed]

    def _result(self, wanted: Iterable[str]) -> Value:
        results = zip(self.kinds, self._split.results, strict=True)
        return listed([value if name in wanted else NONE for name, value in results])

    @cached_property
    def _givens(self) -> list[str]:
        """What makes up an assessment."""
        return self._trimmed(self._result(self.kinds), Trimmer(thorough=True, telling=False))[1]

    @cached_property
    def _told_givens(self) -> list[str]:
        """The assessment, and then the values that only the wording of later steps needs."""
        told = self._trimmed(self._result(self.kinds), Trimmer(thorough=True, telling=True))[1]
        return list(dict.fromkeys([*self._givens, *told]))

    def _before(self, givens: list[str], watched: bool) -> Callable[..., Any]:
        result = Value(f"({''.join(f'{name}, ' for name in givens)})", names=frozenset(givens))
        block = [*(Assign(name, NONE) for name in givens), *self._split.before]
        block = Trimmer(thorough=True, telling=watched).trim(block, result.names)[0]
        writer = Writer(self._made.constants, watched=watched)
        return _guarded(writer.function(list(self._made.inputs.values()), block, result), block)

    @cached_property
    def assess(self) -> Callable[..., tuple[Any, ...]]:
        return self._before(self._givens, watched=False)

    @cached_property
    def _assess_told(self) -> Callable[..., Any]:
        return self._before(self._told_givens, watched=True)

    def assess_watched(self, inputs: Sequence[object], tables: Tables, watcher: Watcher) -> tuple[Any, Any]:
        """The assessment; and the same with all that the later steps' wording needs."""
        told = self._assess_told(inputs, tables, watcher)
        return told[: len(self._givens)], told

    def version(self, only: tuple[str, ...] = (), watched: bool = False, telling: bool = False) -> Compiled:
        """With `only`, a version that works out just those outcomes, and so may rest on less."""
        key = only, watched, telling
        if key not in self._versions:
            trimmer, result = Trimmer(thorough=not only, telling=telling), self._result(only or self.kinds)
            block, needed = self._trimmed(result, trimmer)
            givens = self._told_givens if telling else self._givens
            stages = Writer(self._made.constants, watched=watched).stages(block, trimmer, givens, result)
            self._versions[key] = Compiled(stages, tuple(map(givens.index, needed)))
        return self._versions[key]

    def watch(
        self,
        givens: Sequence[Any],
        tables: Tables,
        watcher: Watcher,
        *,
        telling: bool,
        budget: Budget | None = None,
    ) -> Chance[Any]:
        return run(self.version((), True, telling).stages, givens, tables, budget or Budget(), watcher)

    def picking(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The inputs that a picked column takes the place of, and those of them that then do nothing."""
        made = self._made

        def among_inputs(names: Names) -> tuple[str, ...]:
            return tuple(name for name, ours in made.inputs.items() if ours in names and ours != made.pick)

        def needed(block: Block, after: Names) -> Names:
            return Trimmer(thorough=False, telling=False).trim(block, after)[1]

        places = [at for at, each in enumerate(made.block) if isinstance(each, If) and each.picks]
        if not places:
            return (), ()
        plain = [
            each
            for whole in made.block
            for each in (whole.otherwise if isinstance(whole, If) and whole.picks else [whole])
        ]
        sets = needed(_unforbidding(made.block[: places[-1] + 1]), frozenset({made.pick}))
        return among_inputs(sets), among_inputs(sets - needed(plain, listed(self._values).names))


def _unforbidding(block: Block) -> Block:
    return [
        each._replace(body=_unforbidding(each.body), otherwise=_unforbidding(each.otherwise))
        if isinstance(each, If)
        else each
        for each in block
        if not isinstance(each, Do)
    ]


class Calculation:
    """Formulas with no dice, loops or tables: a condition, a headline figure, or what carries over."""

    def __init__(
        self,
        text: str,
        where: str,
        components: Components,
        inputs: Mapping[str, Kind],
        gives: Sequence[str] | None = None,
        *,
        condition: bool = False,
    ) -> None:
        """One formula, which gives its value; or lines, which give those of `gives` that they set.

        A `condition` gives true or false, and is refused if it is text that cannot say no.
        """
        source = Source(text, where)
        made = self._made = Compiler(source, components.without_tables(), inputs)
        if gives is not None:
            made.run(source.tree.body)
            self.gives = [name for name in gives if made.inputs.get(name) not in made.fixed]
            self._result = listed([_outcome(made, name, None) for name in self.gives])
        elif len(source.tree.body) == 1 and isinstance(line := source.tree.body[0], ast.Expr):
            self._result = made.single(line.value)
            if condition:
                self._result = operators.condition(made, line.value, self._result)
        else:
            raise RuleError("write one formula, such as attack > 3.", where)
        if any(isinstance(each, Roll | Loop) for each in walk(made.block)):
            raise RuleError("only a procedure's rules can roll dice or loop.", where)
        self._block, needed = Trimmer(thorough=True, telling=False).trim(made.block, self._result.names)
        self.kind = self._result.kind
        self.reads = tuple(name for name, ours in made.inputs.items() if ours in needed)

    @cached_property
    def _work(self) -> Callable[..., Any]:
        writer = Writer(self._made.constants, watched=False)
        return _guarded(
            writer.function(list(self._made.inputs.values()), self._block, self._result), self._block
        )

    def __call__(self, inputs: Sequence[object]) -> Any:
        value = self._work(inputs, None)
        if not isinstance(value, str):
            return value
        word = Word(value)
        word.has_a_no = operators.has_a_no(self.kind)
        return word
