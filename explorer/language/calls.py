"""One procedure carried out from within another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from explorer.language.operations import shown
from explorer.language.rule import Rule
from explorer.language.run import Budget
from explorer.language.solver.segments import State
from explorer.language.solver.sums import Worked
from explorer.language.tracing import Tracer
from explorer.language.watchers import Watcher
from explorer.model.chance import RollDecider
from explorer.model.force import Force, Order
from explorer.model.inputs import Form
from explorer.model.notation import Fields
from explorer.model.table import Tables
from explorer.model.trace import Player


class _Results:
    """Makes a procedure's results into values with fields. Equal ones are one value, so states merge."""

    def __init__(self, places: Mapping[str, int]) -> None:
        self._places = places
        self._made: dict[State, Fields] = {}

    def of(self, outcomes: State) -> Fields:
        values = tuple([outcomes[place] for place in self._places.values()])
        if values not in self._made:
            fields = dict(zip(self._places, values, strict=True))
            text = "; ".join(f"{shown(name)}: {shown(value)}" for name, value in fields.items())
            self._made[values] = Fields(text, fields)
        return self._made[values]


class Call:
    """A place in a rule at which another procedure is carried out.

    Args:
        tables: The keys of that procedure's tables.
        inputs: The names of the inputs that it is given.
        outcomes: Those that the caller may read.
    """

    def __init__(
        self, rule: Rule, form: Form, tables: Sequence[str], inputs: Sequence[str], outcomes: Sequence[str]
    ) -> None:
        self.rule = rule
        self._form = form
        self._tables = tables
        self._inputs = inputs
        self._outcomes = tuple(outcomes)
        self._places = {name: list(rule.kinds).index(name) for name in outcomes}

    def _situation(self, values: State) -> Sequence[object]:
        checked = {}
        for name, value in zip(self._inputs, values, strict=True):
            if isinstance(value, Fields):
                value = value.text
            if not isinstance(value, Force | Order):
                value = self._form[name].accept(value)
            checked[name] = value
        situation, _ = self._form.settle(self._form.defaults._replace(**checked))
        return situation

    def chance(self, values: State, tables: Tables, budget: Budget) -> Worked[Fields]:
        """The chance of each of its results."""
        return budget.remembered((self, values), lambda: self._worked_out(values, tables, budget))

    def _worked_out(self, values: State, tables: Tables, budget: Budget) -> Worked[Fields]:
        budget.spend(100 + len(self._form) + len(self.rule.wordings))
        own = self._own(tables)
        givens = self.rule.assess(self._situation(values), own, None, budget)
        only = self._outcomes or tuple(self.rule.kinds)[:1]
        outcomes = budget.remembered(
            (self.rule, givens, only), lambda: self.rule.chance(givens, own, budget, only)
        )
        budget.spend(len(outcomes.weights) * (3 + len(only)))
        results = budget.remembered(self, lambda: _Results(self._places))
        chance = outcomes.map(results.of)
        if budget.rounded:
            return Worked({result: weight / chance.total for result, weight in chance.weights.items()}, 1)
        return Worked(chance.weights, chance.total)

    def _own(self, tables: Tables) -> Tables:
        return {key: tables[key] for key in self._tables}

    def watched(self, values: State, tables: Tables, budget: Budget) -> Worked[Fields]:
        """The same in whole numbers, which a player can also play through."""
        return budget.remembered((self, values), lambda: self._playable(values, self._own(tables), budget))

    def _playable(self, values: State, tables: Tables, budget: Budget) -> Worked[Fields]:
        allowed = self.rule.budget()
        allowed.left = min(allowed.left, budget.left)
        before = allowed.left
        situation = self._situation(values)
        try:
            givens = self.rule.assess(situation, tables, None, allowed)
            outcomes = self.rule.chance(givens, tables, allowed)
        finally:
            budget.spend(100 + before - allowed.left)
        results = budget.remembered(self, lambda: _Results(self._places))
        chance = outcomes.map(results.of)
        return _Playable(chance.weights, chance.total, self.rule, situation, tables, results)


class _Playable(Worked[Fields]):
    def __init__(
        self,
        weights: Mapping[Fields, int],
        total: int,
        rule: Rule,
        situation: Sequence[object],
        tables: Tables,
        results: _Results,
    ) -> None:
        super().__init__(weights, total)
        self._rule = rule
        self._situation = situation
        self._tables = tables
        self._results = results

    def play(self, player: RollDecider) -> Fields:
        _, givens = self._rule.assess_watched(self._situation, self._tables, Watcher())
        follower = Tracer(self._rule, self._tables, cast(Player, player))
        (outcomes,) = self._rule.watch(givens, self._tables, follower, narrated=True).weights
        return self._results.of(outcomes)
