"""Finds on opening the mistakes that only running a rule can show, by trying it in some situations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any

from explorer.core.chance import Chance
from explorer.core.errors import LimitError, NoMeaningError, Prohibited, RuleError
from explorer.core.inputs import Form, Input
from explorer.rules.formulas.procedure import FormulaProcedure
from explorer.rules.formulas.run import Budget, run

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
