"""A game file's `fight` section: its own inputs, its ruling and its first strike, over the default fight."""

from collections.abc import Mapping
from dataclasses import replace

from explorer.gamefile.controls import Controls
from explorer.gamefile.document import FightEntry, FirstStrikeEntry
from explorer.gamefile.fights import Carrying, Harming, Kinds, Scope, check_known, plan_harm
from explorer.language.procedure import FormulaProcedure
from explorer.language.scope import Components
from explorer.model.carry import CarryOver, Damage, FirstStrike
from explorer.model.errors import InputError
from explorer.model.record import Record, Situation
from explorer.model.sides import DEFENDER


def _first_strike(
    entry: FirstStrikeEntry, procedure: FormulaProcedure, carried: Mapping[str, str], scope: Scope
) -> FirstStrike:
    """`carried` are the inputs that the defender takes from round to round."""
    outcomes = procedure.rule.kinds
    # An input that the strike gives no outcome for stands for itself, and so stays as it is.
    carries = {name: entry.carries.get(name, name) for name in carried}
    try:
        check_known("input", entry.inputs, procedure.inputs)
        check_known("input that the defender carries named", entry.carries, carried)
        harm = plan_harm(DEFENDER, entry, carries, outcomes)
    except InputError as error:
        raise error.within(f"{scope.where}, first_strike") from None
    harming = Harming(harm, outcomes, scope)
    wanted = scope.formula(entry.when)
    formulas = {name: scope.formula(text) for name, text in entry.inputs.items()}

    def inputs(situation: Situation, terms: Record) -> dict[str, object] | None:
        given = (*situation, *terms)
        if not wanted.holds(given):
            return None
        return {name: formula.value(given) for name, formula in formulas.items()}

    def damage(outcome: Record, situation: Situation, terms: Record, retreat_ends: bool) -> Damage:
        return harming.damage(outcome, (*situation, *terms), retreat_ends)

    return FirstStrike(procedure, inputs, damage)


class Fighting:
    """The `fight` section of the procedure `key`."""

    def __init__(
        self, entry: FightEntry, key: str, components: Components, inputs: Kinds, outcomes: Kinds
    ) -> None:
        self._entry = entry
        self._key = key
        self._components = components
        self._outcomes = outcomes
        self._where = f"{key}, fight"
        self._terms = Controls(entry.inputs, self._where, components, {})
        for name in self._terms.kinds.keys() & {*inputs, "left", "size"}:
            raise InputError(f"the name {name} is taken.").within(self._where)
        self._given = {**inputs, **self._terms.kinds}

    def carry_over(self, procedures: Mapping[str, FormulaProcedure]) -> CarryOver:
        """The fight, which may open with a strike by any of the game's procedures."""
        entry = self._entry
        strike = entry.first_strike
        rulings = self._components.rulings
        try:
            check_known("ruling", [entry.ruling] if entry.ruling else [], rulings)
            check_known("procedure", [strike.procedure] if strike else [], procedures)
        except InputError as error:
            raise error.within(self._where) from None
        inputs = procedures[self._key].inputs
        scope = Scope(self._where, inputs, self._given, self._outcomes, self._components)
        carrying = Carrying(entry, scope)
        carry_over = replace(carrying.carry_over(), terms=self._terms.declared()[0])
        if entry.ruling:
            carry_over = replace(carry_over, ruling=rulings[entry.ruling])
        if strike:
            carried = carrying.plans[DEFENDER].harm.carries
            first_strike = _first_strike(strike, procedures[strike.procedure], carried, scope)
            carry_over = replace(carry_over, first_strike=first_strike)
        return carry_over
