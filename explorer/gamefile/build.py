"""Compiles a document into procedures, tables and rulings, and tries its rules before they are used."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from random import Random
from typing import NamedTuple

from explorer.gamefile.components import cell_formula, components_of
from explorer.gamefile.controls import Controls
from explorer.gamefile.document import Document, OutcomeEntry, ProcedureEntry, TableEntry
from explorer.gamefile.fights import Fighting, check_known, from_forces
from explorer.gamefile.figures import (
    Figures,
    default_carry_over,
    likeliest_headlines,
    outcome_entries,
    value_names,
)
from explorer.language import kinds
from explorer.language.procedure import FormulaProcedure, Roller, assess
from explorer.language.rule import Calculation, Pick, Rule
from explorer.language.run import Budget
from explorer.language.scope import Allowance, CalledTooSoon, Components
from explorer.language.source import Source
from explorer.model.carry import CarryOver
from explorer.model.chance import Chance
from explorer.model.errors import (
    ExplorerError,
    InputError,
    LimitError,
    NoMeaningError,
    Prohibited,
    RuleError,
)
from explorer.model.inputs import Form, Input
from explorer.model.notation import in_words
from explorer.model.procedure import Procedure
from explorer.model.record import Record, Situation, Value
from explorer.model.table import Badge, Cell, Table, Tables
from explorer.model.working import Ruling, Working

MOST_SINGLE_CHANGES = 300
MIXED_SITUATIONS = 60
_FEW_VALUES = 20

Changes = dict[str, Value]  # The inputs that are moved from their defaults.


def _values_to_try(declared: Input) -> Sequence[Value]:
    values = declared.values()
    if isinstance(values, range) and len(values) > _FEW_VALUES:
        return values[0], values[-1]
    return values


def _single_changes(form: Form, choices: Mapping[str, Sequence[Value]]) -> Iterator[Changes]:
    for name, values in choices.items():
        for value in values:
            if value != form[name].default:
                yield {name: value}


def _situations(form: Form) -> Iterator[Changes]:
    """The defaults; each input moved alone; and then all moved at random, the same way every time."""
    choices = {name: values for name, declared in form.items() if (values := _values_to_try(declared))}
    yield {}
    yield from islice(_single_changes(form, choices), MOST_SINGLE_CHANGES)
    if len(choices) > 1:
        random = Random(0)
        for _ in range(MIXED_SITUATIONS):
            yield {name: random.choice(values) for name, values in choices.items()}


class _Trials:
    """Runs a game's rules to find their mistakes. All share one small budget, so that opening stays quick."""

    def __init__(self) -> None:
        self._budget = Budget()
        self._budget.left //= 10

    def chance(self, procedure: FormulaProcedure, changes: Changes) -> Chance[Record]:
        """The outcomes of one situation, paid for from the budget."""
        rule = procedure.rule
        form = procedure.inputs
        self._budget.spend(len(form) + len(rule.wordings))
        situation, _ = form.settle(form.fill(changes))
        assessment = rule.assess(situation, procedure.tables, budget=self._budget)
        values = rule.chance(assessment, procedure.tables, self._budget)
        return values.map(procedure.outcome._make)

    def check(self, procedure: FormulaProcedure) -> None:
        """A missing name or key is refused wherever it shows; any other mistake, if it shows everywhere."""
        try:
            found = self._first_mistake(procedure)
        except LimitError:
            return
        if not found:
            return
        mistake, changes = found
        needed = self._needed_changes(procedure, changes)
        if needed:
            settings = [f"{name} is {procedure.inputs[name].write(value)}" for name, value in needed.items()]
            mistake.cause += f" This happens when {' and '.join(settings)}."
        raise mistake

    def _mistake(self, procedure: FormulaProcedure, changes: Changes) -> RuleError | None:
        try:
            self.chance(procedure, changes)
        except (Prohibited, NoMeaningError):
            pass
        except RuleError as error:
            if isinstance(error, LimitError):
                raise
            return error
        return None

    def _first_mistake(self, procedure: FormulaProcedure) -> tuple[RuleError, Changes] | None:
        """A mistake that the rule is refused for, and the situation that showed it."""
        everywhere = None  # The mistake at the defaults, for as long as every situation has one.
        for changes in _situations(procedure.inputs):
            mistake = self._mistake(procedure, changes)
            if mistake and mistake.certain:
                return mistake, changes
            if not mistake or not changes:
                everywhere = mistake
            if not everywhere and not procedure.rule.doubtful:
                return None
        if everywhere:
            return everywhere, {}
        return None

    def _needed_changes(self, procedure: FormulaProcedure, changes: Changes) -> Changes:
        """Only those of the changes without which the mistake would not show."""
        if len(changes) < 2:
            return changes
        for left_out in list(changes):
            fewer = {name: value for name, value in changes.items() if name != left_out}
            with suppress(LimitError):
                mistake = self._mistake(procedure, fewer)
                if mistake and mistake.certain:
                    changes = fewer
        return changes


class _Badges:
    """A table's badges. Each cell gets the first whose formula holds, which may rest on the inputs."""

    def __init__(self, key: str, entry: TableEntry, components: Components, controls: Controls) -> None:
        self.key = key
        self._input_names = list(controls.kinds)
        self._badges: list[tuple[Calculation, Badge]] = []
        self.inputs_read: set[str] = set()
        names = {**controls.kinds, "cell": kinds.either(components.cell_kinds[key])}
        for badge in entry.badges:
            holds = cell_formula(badge.when, "badge", components.tables[key], components, names)
            self._badges.append((holds, Badge(badge.label, badge.symbol, badge.tone)))
            self.inputs_read.update(set(holds.reads) - {"cell"})
        self._cached = lru_cache(maxsize=16)(self._of_table)

    def of_cell(self, inputs: tuple[object, ...], value: object) -> Badge | None:
        for holds, badge in self._badges:
            if holds((*inputs, value)):
                return badge
        return None

    def _of_table(self, table: Table, inputs: tuple[object, ...]) -> Mapping[Cell, Badge]:
        return table.badged(partial(self.of_cell, inputs))

    def in_situation(self, table: Table, situation: Situation) -> Mapping[Cell, Badge]:
        # The inputs that no badge reads are blanked, so that moving them still finds the cache.
        inputs = [
            getattr(situation, name) if name in self.inputs_read else None for name in self._input_names
        ]
        return self._cached(table, tuple(inputs))


def _note_badges(badges: Sequence[_Badges], situation: Situation, tables: Tables, working: Working) -> None:
    """Puts into the working those badges that depend on the situation."""
    for table_badges in badges:
        if table_badges.inputs_read:
            table = tables[table_badges.key]
            working.badge(table, table_badges.in_situation(table, situation))


@contextmanager
def _within(key: str) -> Iterator[None]:
    """Names the procedure in an error that does not."""
    try:
        yield
    except ExplorerError as error:
        if error.lies_in(key):
            raise
        raise error.within(key) from None


def _rule(source: Source, entry: ProcedureEntry, controls: Controls, components: Components) -> Rule:
    picks = [Pick(name, given.picks) for name, given in controls.entries.items() if given.picks]
    if len(picks) > 1:
        raise InputError("Only one input can pick a column.")
    allowed = {name: list(value_names(outcome)) for name, outcome in outcome_entries(entry).items()}
    return Rule(source, components, controls.kinds, allowed, *picks)


def _tables(
    entry: ProcedureEntry, rule: Rule, controls: Controls, components: Components
) -> dict[str, Table]:
    """The tables that a procedure lists, and then any others that it uses."""
    check_known("table", entry.tables, components.tables)
    used = {*rule.tables, *(given.picks for given in controls.entries.values())}
    keys = [*entry.tables, *(key for key in components.tables if key in used)]
    return {key: components.tables[key] for key in keys}


def _rulings(
    entry: ProcedureEntry, rule: Rule, inputs: Mapping[str, Input], components: Components
) -> tuple[Ruling, ...]:
    """The rulings that a procedure lists, and then any others that its steps or inputs cite."""
    check_known("ruling", entry.rulings, components.rulings)
    rulings = [components.rulings[key] for key in entry.rulings]
    rulings += [step.ruling for step in rule.wordings if step.ruling]
    rulings += [declared.ruling for declared in inputs.values() if declared.ruling]
    return tuple(dict.fromkeys(rulings))


def _fight_of_forces(rule: Rule) -> CarryOver | None:
    """A rule that has its own loop to the finish is a whole battle already."""
    if rule.solver and rule.solver.looped_steps:
        return None
    return from_forces(rule.input_kinds, rule.kinds)


def _with_outcomes(key: str, document: Document, components: Components, names: Sequence[str]) -> Procedure:
    """A procedure built again with more outcomes."""
    entry = document.procedures[key]
    outcomes = outcome_entries(entry) | dict.fromkeys(names, OutcomeEntry())
    procedures = {**document.procedures, key: entry.but(outcomes=outcomes)}
    afresh = replace(components, allowance=Allowance())
    return _procedure(key, document.but(procedures=procedures), afresh)


def _procedure(key: str, document: Document, components: Components) -> FormulaProcedure:
    entry = document.procedures[key]
    # Formulas that are written from a recipe keep to the recipe's own limits.
    source = Source(entry.rules, key, any_length=document.recipe is not None)
    controls = Controls(entry.inputs, key, components, entry.sides)
    rule = _rule(source, entry, controls, components)
    situation, inputs = controls.declared(source, rule.picking())
    figures = Figures(key, entry, rule, controls.kinds, components)

    tables = _tables(entry, rule, controls, components)
    defaults = tuple(declared.default for declared in inputs.values())
    badges = []
    for table_key, table in tables.items():
        if document.tables[table_key].badges:
            table_badges = _Badges(table_key, document.tables[table_key], components, controls)
            tables[table_key] = replace(table, badge_of=partial(table_badges.of_cell, defaults))
            badges.append(table_badges)

    headlines = figures.headlines()
    running_totals = {name for plot in entry.plots for name in plot.ledger}
    check_known("input", entry.chief_inputs, inputs)
    procedure = FormulaProcedure(
        key=key,
        title=entry.title or in_words(key),
        situation=situation,
        outcome=figures.outcome,
        rule=rule,
        with_outcomes=partial(_with_outcomes, key, document, components),
        assess=partial(assess, rule, partial(_note_badges, badges), running_totals),
        roll=Roller(rule, figures.outcome),
        tables=tables,
        headlines=headlines,
        chief_inputs=tuple(dict.fromkeys(entry.chief_inputs)),
        rulings=_rulings(entry, rule, inputs, components),
        ranking=figures.ranking(),
        carry_over=default_carry_over(figures.outcome, inputs) or _fight_of_forces(rule),
    )
    examples = {name: procedure.inputs.read(values) for name, values in entry.situations.items()}
    return replace(procedure, examples=examples, plots=figures.plots(procedure.inputs, headlines))


def _with_headlines(procedure: FormulaProcedure, trials: _Trials) -> FormulaProcedure:
    """A procedure whose outcomes are all free text is headed by its likeliest results."""
    if procedure.headlines:
        return procedure
    try:
        chance = trials.chance(procedure, {})
    except ExplorerError:
        return procedure
    return replace(procedure, headlines=likeliest_headlines(procedure.outcomes, chance))


def _with_fight(
    key: str, entry: ProcedureEntry, procedures: Mapping[str, FormulaProcedure], components: Components
) -> FormulaProcedure:
    """A procedure with its `fight` section, which may open with a strike by any other procedure."""
    procedure = procedures[key]
    carry_over = procedure.carry_over
    if entry.fight:
        input_kinds = Controls(entry.inputs, key, components, {}).kinds
        fighting = Fighting(entry.fight, key, components, input_kinds, procedure.rule.kinds)
        carry_over = fighting.carry_over(procedures)
    if not carry_over:
        return procedure
    rulings = dict.fromkeys([*procedure.rulings, carry_over.ruling])
    return replace(procedure, carry_over=carry_over, rulings=tuple(rulings))


class Compiled(NamedTuple):
    """What a document compiles to."""

    procedures: tuple[Procedure, ...]
    tables: Tables
    rulings: tuple[Ruling, ...]


class _Procedures:
    """Compiles a document's procedures, each after any that it carries out."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._trials = _Trials()
        # A recipe's formulas are our own, and the tests try the built-in games, to spare visitors the wait.
        self._needs_trials = document.recipe is None and not document.variant_of
        self.compiled: dict[str, FormulaProcedure] = {}
        self.components = replace(components_of(document), procedures=dict.fromkeys(document.procedures))

    def add(self, key: str, callers: tuple[str, ...] = ()) -> None:
        """Compiles one, unless that has been done. Its `callers` are waiting for it."""
        while key not in self.compiled:
            try:
                self._compile(key)
            except CalledTooSoon as call:
                if call.key in (*callers, key):
                    raise call.place.mistake(
                        f"{call.key} leads back to itself, and there is no recursion. Use a loop."
                    ) from None
                self.add(call.key, (*callers, key))

    def _compile(self, key: str) -> None:
        components = self.components
        with _within(key):
            procedure = _procedure(key, self._document, components)
            if self._needs_trials:
                self._trials.check(procedure)
        self.compiled[key] = _with_headlines(procedure, self._trials)
        tables = {**components.tables, **procedure.tables}
        self.components = replace(
            components, tables=tables, procedures={**components.procedures, key: procedure}
        )


def compile_document(document: Document) -> Compiled:
    """A document's procedures, tables and rulings; or an error that says where its first mistake is."""
    compiling = _Procedures(document)
    for key in document.procedures:
        compiling.add(key)
    components = compiling.components
    procedures = {key: compiling.compiled[key] for key in document.procedures}

    # Every procedure must hold the very same tables, badges and all.
    tables = dict(components.tables)
    procedures = {
        key: replace(procedure, tables={table_key: tables[table_key] for table_key in procedure.tables})
        for key, procedure in procedures.items()
    }
    for key, entry in document.procedures.items():
        procedures[key] = _with_fight(key, entry, procedures, components)
    return Compiled(tuple(procedures.values()), tables, tuple(components.rulings.values()))
