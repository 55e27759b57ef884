"""Compiled formulas: a procedure's `Rule`, and the `Calculation` of a setting that holds a formula."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from explorer.language import kinds
from explorer.language.compiler import Compiler, conditions
from explorer.language.emit import Function, write_function, write_stages
from explorer.language.kinds import COLUMN, NOTHING, NUMBER, NUMERIC, TEXT, TRUTH, WHOLE, Kind
from explorer.language.program import (
    Assign,
    Block,
    Dependencies,
    Do,
    If,
    Loop,
    Tell,
    Trimmer,
    loops,
    rolls,
    set_in,
    values_in,
    walk,
)
from explorer.language.run import MOST_WORK, Budget, Givens, Stage, run
from explorer.language.scope import Components
from explorer.language.solver.flow import choices_in, goal_of, has_no_last_turn
from explorer.language.solver.solver import Program, Solver, as_chance, rule_budget
from explorer.language.source import Source
from explorer.language.stages import Planner, RuleParts
from explorer.language.values import NONE, Constant, Names, Op, Value, listed, variables
from explorer.language.watchers import Watcher
from explorer.model.chance import Chance
from explorer.model.errors import LimitError, RuleError, Unknown, nearest
from explorer.model.inputs import AUTO
from explorer.model.notation import Spellings, Word
from explorer.model.table import Tables

MOST_FORCES_LEFT = 4


class Pick(NamedTuple):
    """An input that holds a column of a table, or `auto`."""

    input: str
    table: str


class Version(NamedTuple):
    """The part of a rule that rolls the dice, written for one purpose."""

    stages: list[Stage]
    needs: tuple[int, ...]  # The places in an assessment of all that it rests on.


class Group(NamedTuple):
    """Some inputs, by their places in a situation, and the places in an assessment that rest on them."""

    inputs: list[int]
    slots: list[int]


def _outcome(compiler: Compiler, name: str, allowed: Sequence[object] | None = None) -> Value:
    """What a name holds once the rule ends, as a number, true or false, or text."""
    source = compiler.scope.source
    if name not in compiler.scope.variables:
        advice = nearest(name, compiler.scope.variables)
        mistake = RuleError(f"no line sets the outcome {name!r}.{advice}", source.name)
        mistake.unknown = Unknown("outcome", name)
        raise mistake
    node = source.last_mentions.get(name) or ast.Name(name)
    value = compiler.single(node)
    sorts = kinds.sorts(value.kind)
    if sorts & {"table", "dice"}:
        raise compiler.at(node).mistake(f"The outcome {name} must be a number, true or false, or text.")
    if sorts in ({"force"}, {"order"}) and not allowed:
        return value
    if value.kind not in (WHOLE, TRUTH) and sorts != {"text"}:
        value = Value(Op.AS_OUTCOME, [value], _as_outcome(value.kind))

    if allowed and not value.kind <= kinds.either(map(kinds.kind_of, allowed)):
        declared = Constant(_told_apart(allowed))
        place = Value(Op.PLACE, [declared, value], WHOLE, compiler.at(node))
        return Value(Op.INDEX, [declared, place], value.kind)
    if value.kind & TEXT:
        return _under_one_name(compiler, value)
    return value


def _as_outcome(kind: Kind) -> Kind:
    """Columns and results with fields become their text."""
    outcome = frozenset(sort for sort in kind if sort.name == "text")
    if kinds.sorts(kind) & {"column", "fields", "force", "order"}:
        outcome |= TEXT
    if kind & NUMERIC:
        outcome |= NUMBER
    return outcome


def _told_apart(values: Sequence[object]) -> tuple[object, ...]:
    """An outcome's declared values. Letter case counts in those that are listed in two cases."""
    texts = [value for value in values if isinstance(value, str)]
    spellings = Spellings((), declared=texts)
    return tuple(spellings.name(value) if isinstance(value, str) else value for value in values)


def _under_one_name(compiler: Compiler, value: Value) -> Value:
    """An outcome that several tables, or a table and a line, may spell in different ways."""
    tables = [compiler.components.tables[key] for key in compiler.tables]
    tables.sort(key=lambda table: not table.dice)
    texts = [text for table in tables for text in table.results]
    texts += [text for text in kinds.named(value.kind, "text") if text != kinds.SAYS_NO]
    spellings = Spellings(texts)
    if all(spellings.name(text) == text for text in texts):
        return value
    return Value(Op.FIRST_SPELLING, [Constant(spellings), value], value.kind)


def _read_pick(compiler: Compiler, pick: Pick) -> None:
    """Has the input that picks a column hold that column, in place of its heading."""
    heading = compiler.value(ast.Name(pick.input))
    auto = compiler.constant(AUTO)
    table = compiler.constant(pick.table)
    compiler.pick = compiler.inputs[pick.input]
    compiler.store(compiler.pick, Value(Op.PICKED_COLUMN, [table, heading, auto], COLUMN | auto.kind))


def _needed(block: Block, after: Names) -> Names:
    """The variables that a block needs on entry, in order to set those that are needed `after` it."""
    _, needed = Trimmer(thorough=False, narrated=False).trim(block, after)
    return needed


def _without_checks(block: Block) -> Block:
    """A block that forbids nothing."""
    kept: Block = []
    for statement in block:
        if isinstance(statement, If):
            body = _without_checks(statement.body)
            otherwise = _without_checks(statement.otherwise)
            kept.append(If(statement.value, body, otherwise, statement.picks))
        elif not isinstance(statement, Do):
            kept.append(statement)
    return kept


class Rule:
    """A procedure's formulas. `assess` runs the part before the dice, and a `version` the part after.

    Args:
        inputs: The kind of each input.
        outcomes: The values that each outcome may take, if they are declared.
    """

    def __init__(
        self,
        source: Source,
        components: Components,
        inputs: Mapping[str, Kind],
        outcomes: Mapping[str, Sequence[object] | None],
        pick: Pick | None = None,
    ) -> None:
        compiler = Compiler(source, components, inputs)
        if pick:
            _read_pick(compiler, pick)
        compiler.run(source.tree.body)
        self._compiler = compiler
        self.input_kinds = inputs

        # The names that hold a cell as printed, and so rest on no meaning.
        self.as_printed: set[str] = set()
        for name, variable in compiler.scope.variables.items():
            if "fields" in kinds.sorts(compiler.known.get(variable, NOTHING)):
                self.as_printed.add(name)

        self._outcomes: dict[str, Value] = dict.fromkeys(outcomes, NONE)
        if not compiler.ended:
            self._outcomes = {name: _outcome(compiler, name, allowed) for name, allowed in outcomes.items()}
        self.kinds = {name: value.kind for name, value in self._outcomes.items()}
        self.wordings = compiler.wordings
        self.tables = list(compiler.tables)
        self.names = set(compiler.main.variables)  # Those of its functions are left out.
        self.texts = compiler.texts
        self.doubtful = compiler.doubtful
        self.rolls = rolls(compiler.block)

        self._parts = RuleParts(compiler.block, list(self._outcomes.values()))
        self._results = dict(zip(outcomes, self._parts.results, strict=True))
        # The outcomes that no roll changes.
        givens = frozenset(self._parts.givens)
        self.certain = {name for name, value in self._results.items() if value.names <= givens}
        self._versions: dict[tuple[tuple[str, ...], bool, bool], Version] = {}

        self.has_armies = compiler.has_armies
        self._check_goals()
        self._needs_solver = self.has_armies or any(map(has_no_last_turn, walk(self._parts.after)))

    def _check_goals(self) -> None:
        for choice in choices_in(self._compiler.block):
            outcome = goal_of(choice).outcome
            place = choice.value.place
            assert place
            if outcome not in self.kinds:
                raise place.unknown("outcome", outcome, self.kinds)
            if not (self.kinds[outcome] <= NUMERIC or self._compiler.ended):
                words = kinds.in_words(self.kinds[outcome])
                raise place.mistake(
                    f"A choice aims at a number, or at true or false, and {outcome} is {words}."
                )

    @cached_property
    def solver(self) -> Solver | None:
        """None for a rule that one pass through its stages can always work out."""
        if not self._needs_solver:
            return None
        names = {variable: name for name, variable in self._compiler.main.variables.items()}
        givens = self._givens, self._narrated_givens
        return Solver(Program(self._parts.after, self._results, *givens, names, self.has_armies))

    @cached_property
    def forces_left(self) -> list[str]:
        """The forces that the rule sets and ends with. There are none to add if an outcome is a force."""
        compiler = self._compiler
        if compiler.ended or any(kinds.sorts(kind) == {"force"} for kind in self.kinds.values()):
            return []
        lines = [line for line in compiler.main.source.tree.body if not isinstance(line, ast.FunctionDef)]
        names = [node for line in lines for node in ast.walk(line) if isinstance(node, ast.Name)]
        stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        forces = []
        for name, variable in compiler.main.variables.items():
            is_force = kinds.sorts(compiler.known.get(variable, NOTHING)) == {"force"}
            if is_force and name in stored and not name.startswith("_"):
                forces.append(name)
        return forces[:MOST_FORCES_LEFT]

    @cached_property
    def battle_loop(self) -> Loop | None:
        """The first loop that rolls dice and changes a force. Each of its turns is a round."""
        for loop in walk(self._parts.after):
            if isinstance(loop, Loop) and rolls(loop.body):
                changed = [self._compiler.known.get(name, NOTHING) for name in set_in(loop.body)]
                if any("force" in kinds.sorts(kind) for kind in changed):
                    return loop
        return None

    def budget(self, exact: bool | None = None) -> Budget:
        """The work that one situation may take. Unless told, it is exact for as long as that is quick."""
        return rule_budget(exact, has_armies=self.has_armies)

    def chance(
        self, givens: Givens, tables: Tables, budget: Budget, only: tuple[str, ...] = ()
    ) -> Chance[tuple[object, ...]]:
        """Runs the part after the dice. With `only`, other outcomes may be None."""
        solver = self.solver
        if not solver:
            return run(self.version(only).stages, givens, tables, budget)
        if not self.has_armies and not budget.rounded:
            # Most `while` loops have a last turn after all, and turn by turn is then the quickest way.
            turn_by_turn = Budget(min(budget.left, MOST_WORK))
            try:
                return run(self.version(only).stages, givens, tables, turn_by_turn)
            except LimitError:
                pass
            finally:
                budget.spend(turn_by_turn.most - max(turn_by_turn.left, 0))
        return as_chance(solver.results(givens, tables, budget, only), budget)

    def rests_on(self, only: tuple[str, ...]) -> tuple[int, ...]:
        """The places in an assessment of all that some outcomes rest on."""
        if self.solver and self.has_armies:
            result = self._result({*only, *self.solver.goals})
            needed = _needed(self._parts.after, result.names)
            return tuple(slot for slot, name in enumerate(self._givens) if name in needed)
        return self.version(only).needs

    def unwatched_tables(self, watcher: Watcher) -> set[str]:
        """The tables that may have been read without a watcher hearing of it."""
        return set(self.tables) if watcher.first_turns else self._compiler.called_tables

    def can_repeat(self, step: int) -> bool:
        """Whether one way through the rule may read a cell twice in this step."""
        return self.wordings[step].looped or self._compiler.reads[step] > 1

    @cached_property
    def order(self) -> dict[int, int]:
        """Where each step comes in the rule."""
        statements = enumerate(walk(self._compiler.block))
        return {statement.step: index for index, statement in statements if isinstance(statement, Tell)}

    @cached_property
    def _branches(self) -> dict[int, dict[int, bool]]:
        """For each step, the way taken at each `if` around it, by the `id` of that `if`."""
        branches: dict[int, dict[int, bool]] = defaultdict(dict)
        for choice in walk(self._compiler.block):
            if not isinstance(choice, If):
                continue
            for way, block in ((True, choice.body), (False, choice.otherwise)):
                for statement in walk(block):
                    if isinstance(statement, Tell):
                        branches[statement.step][id(choice)] = way
        return dict(branches)

    def are_alternatives(self, step: int, other: int) -> bool:
        """Whether two steps are on opposite sides of an `if`."""
        ours = self._branches.get(step, {})
        theirs = self._branches.get(other, {})
        return any(way != theirs.get(choice, way) for choice, way in ours.items())

    @cached_property
    def may_forbid_late(self) -> bool:
        """Whether a roll may lead to the situation being forbidden."""
        return any(value.operation in (Op.FORBID, Op.CALL) for value in values_in(self._parts.after))

    @cached_property
    def reads_late(self) -> bool:
        """Whether any table is rolled on, or read after a roll."""
        if self._compiler.called_tables:
            return True
        for value in values_in(self._parts.after):
            if any(part.operation.uses_table for part in value.walk()):
                return True
        return False

    def _result(self, wanted: Collection[str]) -> Value:
        """The list of all outcomes, with None for those that are not wanted."""
        return listed([value if name in wanted else NONE for name, value in self._results.items()])

    def _givens_needed(self, *, narrated: bool) -> list[str]:
        trimmer = Trimmer(thorough=True, narrated=narrated)
        _, needed = trimmer.trim(self._parts.after, self._result(self.kinds).names)
        return [name for name in self._parts.givens if name in needed]

    @cached_property
    def _givens(self) -> list[str]:
        """What makes up an assessment."""
        return self._givens_needed(narrated=False)

    @cached_property
    def _narrated_givens(self) -> list[str]:
        """The assessment, and then the values that only the wording of later steps needs."""
        return list(dict.fromkeys(self._givens + self._givens_needed(narrated=True)))

    def _setting(self, givens: list[str], *, narrated: bool) -> Block:
        """The part before the dice, as far as it sets some givens or may show a mistake."""
        block: Block = [Assign(name, NONE) for name in givens]
        block += self._parts.before
        block, _ = Trimmer(thorough=True, narrated=narrated).trim(block, frozenset(givens))
        return block

    def _before_dice(self, givens: list[str], *, watched: bool) -> Function:
        inputs = list(self._compiler.inputs.values())
        block = self._setting(givens, narrated=watched)
        return write_function(inputs, block, variables(givens), watched=watched)

    @cached_property
    def _dependencies(self) -> Dependencies | None:
        block = self._setting(self._givens, narrated=False)
        if loops(block):
            return None
        return Dependencies(block, self._compiler.inputs.values())

    def groups(self, varied: Collection[str]) -> list[Group]:
        """Some inputs in groups that have nothing to do with each other before the dice, if that is known."""
        dependencies = self._dependencies
        if dependencies is None:
            return []
        inputs = self._compiler.inputs
        groups = []
        unclaimed = dict(enumerate(self._givens))
        for names in dependencies.groups(frozenset(inputs[name] for name in varied)):
            positions = [position for position, name in enumerate(inputs.values()) if name in names]
            slots = [slot for slot, given in unclaimed.items() if dependencies.of_variables[given] & names]
            for slot in slots:
                del unclaimed[slot]
            groups.append(Group(positions, slots))
        if groups:
            groups[0].slots.extend(unclaimed)  # These never change, so any group may hold them.
        return groups

    @cached_property
    def assess(self) -> Function:
        """Boils a situation down to its assessment: the little that the dice depend on."""
        return self._before_dice(self._givens, watched=False)

    @cached_property
    def _assess_narrated(self) -> Function:
        return self._before_dice(self._narrated_givens, watched=True)

    def assess_watched(
        self, inputs: Sequence[object], tables: Tables, watcher: Watcher
    ) -> tuple[Givens, Givens]:
        """The assessment; and the same with all that the later steps' wording needs."""
        givens = self._assess_narrated(inputs, tables, watcher)
        return givens[: len(self._givens)], givens

    def version(self, only: tuple[str, ...] = (), watched: bool = False, narrated: bool = False) -> Version:
        """The part after the dice. With `only`, it works out just those outcomes, and so may rest on less.

        If it is `watched` a watcher hears of its throws and cells, and if also `narrated`, of its steps.
        """
        key = only, watched, narrated
        if key not in self._versions:
            self._versions[key] = self._written(only, watched, narrated)
        return self._versions[key]

    def _written(self, only: tuple[str, ...], watched: bool, narrated: bool) -> Version:
        result = self._result(only or self.kinds)
        trimmer = Trimmer(thorough=not only, narrated=narrated)
        block, needed = trimmer.trim(self._parts.after, result.names)
        givens = self._narrated_givens if narrated else self._givens
        plans = Planner(block, result, trimmer.needs, self._parts.givens, watched=watched).stages
        needs = tuple(slot for slot, name in enumerate(givens) if name in needed)
        return Version(write_stages(plans, givens, watched=watched), needs)

    def watch(
        self,
        givens: Givens,
        tables: Tables,
        watcher: Watcher,
        *,
        narrated: bool,
        budget: Budget | None = None,
    ) -> Chance[tuple[object, ...]]:
        """Runs the part after the dice under a watcher."""
        if self.solver:
            return self.solver.watch(givens, tables, watcher, narrated, budget)
        stages = self.version((), True, narrated).stages
        return run(stages, givens, tables, budget or Budget(), watcher)

    def picking(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The inputs that a picked column takes the place of, and those of them that then do nothing."""
        program = self._compiler.block
        working_out: Block = []  # The rule, as far as the last line that works the column out.
        when_picked: Block = []
        for index, statement in enumerate(program):
            if isinstance(statement, If) and statement.picks:
                working_out = program[: index + 1]
                when_picked += statement.otherwise
            else:
                when_picked.append(statement)
        if not working_out:
            return (), ()
        replaced = _needed(_without_checks(working_out), frozenset({self._compiler.pick}))
        replaced -= {self._compiler.pick}
        outcomes = listed(list(self._outcomes.values()))
        idle = replaced - _needed(when_picked, outcomes.names)
        return self._compiler.inputs_among(replaced), self._compiler.inputs_among(idle)


class Calculation:
    """Formulas with no dice, loops or tables: a condition, a headline figure, or what carries over.

    Args:
        text: One formula, which gives its value; or, with `gives`, several lines.
        where: What a mistake calls this text.
        gives: The names that the lines may set. Those that they do set are given as a tuple.
        condition: It gives true or false, and is refused if it is text that cannot say no.
    """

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
        source = Source(text, where, is_formula=gives is None)
        compiler = Compiler(source, components.without_tables(), inputs)
        if gives is None:
            formula = source.formula()
            result = compiler.single(formula)
            if condition:
                result = conditions.condition(compiler, formula, result)
        else:
            compiler.run(source.tree.body)
            self.gives = [name for name in gives if compiler.inputs.get(name) not in compiler.fixed]
            result = listed([_outcome(compiler, name) for name in self.gives])
        if rolls(compiler.block) or loops(compiler.block):
            cause = "only a procedure's rules can roll dice or loop. Do that there, and make it an outcome."
            raise RuleError(cause, where)

        self._block, needed = Trimmer(thorough=True, narrated=False).trim(compiler.block, result.names)
        self._inputs = list(compiler.inputs.values())
        self._result = result
        self.kind = result.kind
        self.reads = compiler.inputs_among(needed)

    @cached_property
    def _work(self) -> Function:
        return write_function(self._inputs, self._block, listed([self._result]), watched=False)

    def __call__(self, inputs: Sequence[object]) -> Any:
        """Its value, which is of its `kind`, for a value of each input."""
        (value,) = self._work(inputs, {})
        if not isinstance(value, str):
            return value
        word = Word(value)
        word.has_a_no = conditions.has_a_no(self.kind)
        return word
