"""A game file of format 2 made into a game."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from explorer.gamefile import figures
from explorer.gamefile import figures as defaults
from explorer.gamefile.components import cell_formula, components_of
from explorer.gamefile.controls import Controls
from explorer.gamefile.document import Document, ProcedureEntry, TableEntry
from explorer.gamefile.fighting import Fighting
from explorer.language import kinds
from explorer.language.procedure import FormulaProcedure, Roller, assess
from explorer.language.rule import Calculation, Pick, Rule
from explorer.language.run import Budget, run
from explorer.language.scope import Components
from explorer.language.source import Source
from explorer.model.chance import Chance
from explorer.model.errors import (
    ExplorerError,
    InputError,
    LimitError,
    NoMeaningError,
    Prohibited,
    RuleError,
    unknown,
)
from explorer.model.inputs import Form, Input
from explorer.model.measures import Outcome
from explorer.model.notation import in_words
from explorer.model.procedure import Procedure
from explorer.model.record import Situation, annotated
from explorer.model.table import Badge, Cell, Table, Tables
from explorer.model.working import Ruling, Working

MOST_SINGLE_CHANGES = 300
MIXED_SITUATIONS = 60
_FEW_VALUES = 20

Changes = dict[str, object]


def _telling_values(declared: Input) -> Sequence[Any]:
    values = declared.values()
    return (values[0], values[-1]) if isinstance(values, range) and len(values) > _FEW_VALUES else values


def _situations(form: Form) -> Iterator[Changes]:
    """The defaults; each input moved alone; and then all moved at random, the same way every time."""
    values = {name: each for name, declared in form.items() if (each := _telling_values(declared))}
    yield {}
    moves = ({name: value} for name, each in values.items() for value in each if value != form[name].default)
    yield from islice(moves, MOST_SINGLE_CHANGES)
    choose = Random(0).choice
    for _ in range(MIXED_SITUATIONS * (len(values) > 1)):
        yield {name: choose(each) for name, each in values.items()}


class Trials:
    """All of a game's trials share one small budget, so that opening it stays quick."""

    def __init__(self) -> None:
        self._budget = Budget()
        self._budget.left //= 10

    def chance(self, procedure: FormulaProcedure, changes: Changes) -> Chance[Any]:
        rule, form, tables = procedure.rule, procedure.inputs, procedure.tables
        self._budget.spend(len(form) + len(rule.wordings))
        assessment = rule.assess(form.settle(form.fill(changes))[0], tables, budget=self._budget)
        return run(rule.version().stages, assessment, tables, self._budget).map(procedure.outcome._make)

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

    def check(self, procedure: FormulaProcedure) -> None:
        """A missing name or key is refused wherever it shows; any other mistake, if it shows everywhere."""
        everywhere = None
        try:
            for changes in _situations(procedure.inputs):
                mistake = self._mistake(procedure, changes)
                if mistake and mistake.certain:
                    break
                everywhere = mistake and (everywhere if changes else mistake)
                if not (everywhere or procedure.rule.doubtful):
                    return
            else:
                mistake, changes = everywhere, {}
        except LimitError:
            return
        if mistake:
            mistake.cause += self._when(procedure, changes)
            raise mistake

    def _when(self, procedure: FormulaProcedure, changes: Changes) -> str:
        """Names only those changes that the mistake needs."""
        for name in list(changes) if len(changes) > 1 else ():
            fewer = {each: value for each, value in changes.items() if each != name}
            with suppress(LimitError):
                changes = fewer if getattr(self._mistake(procedure, fewer), "certain", False) else changes
        said = [f"{name} is {procedure.inputs[name].write(value)}" for name, value in changes.items()]
        return f" This happens when {' and '.join(said)}." if said else ""


class _Badges:
    """A table's badges. Each cell gets the first whose formula holds, which may rest on the inputs."""

    def __init__(self, key: str, entry: TableEntry, components: Components, controls: Controls) -> None:
        names = {**controls.kinds, "cell": kinds.either(components.cell_kinds[key])}
        self.key, self.names = key, list(controls.kinds)
        self.each = [
            (
                cell_formula(each.when, "badge", components.tables[key], components, names),
                Badge(each.label, each.symbol, each.tone),
            )
            for each in entry.badges
        ]
        self.reads = {name for holds, _ in self.each for name in holds.reads} - {"cell"}
        self._badged = lru_cache(maxsize=16)(self._on)

    def of(self, inputs: tuple[object, ...], value: object) -> Badge | None:
        return next((badge for holds, badge in self.each if holds((*inputs, value))), None)

    def _on(self, table: Table, inputs: tuple[object, ...]) -> Mapping[Cell, Badge]:
        return table.badged(partial(self.of, inputs))

    def on(self, table: Table, situation: Situation) -> Mapping[Cell, Badge]:
        return self._badged(
            table, tuple(getattr(situation, name) if name in self.reads else None for name in self.names)
        )


@contextmanager
def _within(key: str) -> Iterator[None]:
    """Names the procedure in an error that does not."""
    try:
        yield
    except ExplorerError as error:
        raise (error if error.lies_in(key) else error.within(key)) from None


def _procedure(
    source: Source, entry: ProcedureEntry, document: Document, components: Components
) -> FormulaProcedure:
    key, controls = source.name, Controls(entry.inputs, source.name, components, entry.sides)
    picks = [Pick(name, each.picks) for name, each in controls.entries.items() if each.picks]
    if len(picks) > 1:
        raise InputError("Only one input can pick a column.")
    allowed = {
        name: list(figures.value_names(each) or ()) for name, each in figures.outcome_entries(entry).items()
    }
    rule = Rule(source, components, controls.kinds, allowed, *picks)
    situation, inputs = controls.declared(source, rule.picking())
    outcome = figures.outcome_record(entry, rule)

    def calculate(text: str, where: str, names: Mapping[str, kinds.Kind]) -> Calculation:
        return Calculation(text, f"{key}, {where}", components, names)

    def known(what: str, names: Any, among: Mapping[str, Any]) -> dict[str, Any]:
        for name in names:
            if name not in among:
                raise unknown(what, name, among)
        return {name: among[name] for name in names}

    read = [name for name in components.tables if name in {*rule.tables, *(each.table for each in picks)}]
    tables = known("table", [*entry.tables, *read], components.tables)
    badges = [
        _Badges(name, document.tables[name], components, controls)
        for name in tables
        if document.tables[name].badges
    ]
    start = tuple(each.default for each in inputs.values())
    for each in badges:
        tables[each.key] = replace(tables[each.key], badge_of=partial(each.of, start))

    def badge(situation: Situation, tables: Tables, working: Working) -> None:
        for each in badges:
            if each.reads:
                working.badge(tables[each.key], each.on(tables[each.key], situation))

    headlines = tuple(
        figures.headline(each, entry, rule, controls.kinds, calculate) for each in entry.headlines
    )
    headlines = headlines or defaults.headlines(outcome)
    plots = tuple(
        figures.plot(each, rule, annotated(outcome, Outcome), inputs, headlines) for each in entry.plots
    )
    if sum(bool(each.ledger) for each in entry.plots) > 1:
        raise InputError("A procedure has at most one ledger.")
    cited = [*(each.ruling for each in rule.wordings), *(each.ruling for each in inputs.values())]
    rulings = [*known("ruling", entry.rulings, components.rulings).values(), *filter(None, cited)]
    made = FormulaProcedure(
        key=key,
        title=entry.title or in_words(key),
        situation=situation,
        outcome=outcome,
        rule=rule,
        assess=partial(assess, rule, badge, {name for each in entry.plots for name in each.ledger}),
        roll=Roller(rule, outcome),
        tables=tables,
        headlines=headlines,
        plots=plots or defaults.plots(outcome, inputs, headlines),
        chief_inputs=tuple(known("input", entry.chief_inputs, inputs)),
        rulings=tuple(dict.fromkeys(rulings)),
        ranking=(
            figures.ranking(entry.luck, rule, calculate) if entry.luck else defaults.default_ranking(outcome)
        )
        if rule.rolls
        else None,
        carry_over=defaults.carry_over(outcome, inputs),
    )
    examples = {name: made.inputs.read(values) for name, values in entry.situations.items()}
    return replace(made, examples=examples)


class Compiled(NamedTuple):
    """What a document compiles to."""

    procedures: tuple[Procedure, ...]
    tables: Tables
    rulings: tuple[Ruling, ...]


def compile_document(document: Document) -> Compiled:
    """Formulas that are written from a recipe keep to its limits, and need no trials."""
    translated = document.recipe is not None
    components, trials, procedures = components_of(document), Trials(), {}
    for name, entry in document.procedures.items():
        with _within(name):
            source = Source(entry.rules, name, any_length=translated)
            made = procedures[name] = _procedure(source, entry, document, components)
            # The tests try the built-in games, to spare visitors the wait.
            if not (document.variant_of or translated):
                trials.check(made)
        if not made.headlines:
            with suppress(ExplorerError):
                likeliest = defaults.likeliest(made.outcomes, trials.chance(made, {}))
                procedures[name] = replace(made, headlines=likeliest)
        # Every procedure must hold the very same tables, badges and all.
        components = replace(components, tables={**components.tables, **procedures[name].tables})
    tables = {**components.tables}
    procedures = {
        name: replace(each, tables={it: tables[it] for it in each.tables})
        for name, each in procedures.items()
    }
    for name, entry in document.procedures.items():
        made = procedures[name]
        if entry.fight:
            inputs = Controls(entry.inputs, name, components, {}).kinds
            made = replace(
                made,
                carry_over=Fighting(entry.fight, name, components, inputs, made.rule.kinds).carry_over(
                    procedures
                ),
            )
        wear = [made.carry_over.ruling] if made.carry_over else []
        procedures[name] = replace(made, rulings=tuple(dict.fromkeys([*made.rulings, *wear])))
    return Compiled(tuple(procedures.values()), tables, tuple(components.rulings.values()))
