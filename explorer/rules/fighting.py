"""A game file's `fight`: how one round's outcome wears down the inputs of the next."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from explorer.core.carry import CarryOver, Combatant, Damage, FirstStrike, in_proportion
from explorer.core.errors import InputError, unknown
from explorer.core.sides import ATTACKER, DEFENDER, Side
from explorer.rules.controls import Controls
from explorer.rules.document import FightEntry, FirstStrikeEntry, HarmEntry, SideEntry
from explorer.rules.formulas.kinds import WHOLE, Kind
from explorer.rules.formulas.operations import whole
from explorer.rules.formulas.procedure import FormulaProcedure
from explorer.rules.formulas.rule import Calculation
from explorer.rules.formulas.scope import Components

Kinds = Mapping[str, Kind]


class _Harm(NamedTuple):
    damage: Callable[[Any, tuple[Any, ...]], Damage]  # From an outcome, then the situation and terms.
    reads: tuple[str, ...]
    retreat_reads: tuple[str, ...]


class Fighting:
    def __init__(
        self, entry: FightEntry, where: str, components: Components, inputs: Kinds, outcomes: Kinds
    ) -> None:
        self.entry, self.where, self.components = entry, f"{where}, fight", components
        self.terms = Controls(entry.inputs, self.where, components, {})
        for name in self.terms.kinds.keys() & {*inputs, "left", "size"}:
            raise InputError(f"{self.where}: the name {name} is taken.")
        self.inputs, self.outcomes, self.given = inputs, outcomes, {**inputs, **self.terms.kinds}

    def _formula(self, text: str, kinds: Kinds) -> Calculation:
        return Calculation(text, self.where, self.components, kinds)

    def _known(self, what: str, names: Any, among: Mapping[str, object]) -> None:
        for name in names:
            if name not in among:
                raise InputError(f"{self.where}: {unknown(what, name, among)}")

    def _harm(self, side: Side, entry: HarmEntry, outcomes: Kinds) -> _Harm:
        """Where a name is both an outcome and an input, it is the outcome."""
        self._known("input", entry.carries, self.inputs)
        self._known("outcome", entry.carries.values(), outcomes)
        names = {
            **outcomes,
            **{f"{name} " if name in outcomes else name: kind for name, kind in self.given.items()},
        }
        if not entry.loss and f"{side}_loss" not in names:
            raise InputError(f"{self.where}, {side}: give its loss, which may be the name of an outcome.")
        usual = f"{side}_retreat" if f"{side}_retreat" in outcomes else "False"
        loss, retreats, routs = (
            self._formula(text, names)
            for text in (entry.loss or f"{side}_loss", entry.retreats or usual, entry.routs)
        )
        reads = tuple(
            name for name in (*loss.reads, *routs.reads, *entry.carries.values()) if name in outcomes
        )
        retreat_reads = tuple(name for name in retreats.reads if name in outcomes)

        def damage(end: Any, given: tuple[Any, ...]) -> Damage:
            values, carried = end + given, tuple([getattr(end, name) for name in entry.carries.values()])
            # Where a retreat does not matter, what it rests on is not worked out.
            asked = all(getattr(end, name) is not None for name in retreat_reads)
            return Damage(loss(values), asked and bool(retreats(values)), bool(routs(values)), carried)

        return _Harm(damage, reads, retreat_reads)

    def _side(self, side: Side, entry: SideEntry) -> Callable[[Any, Any], Combatant]:
        self._known("input", entry.wears, self.inputs)
        sized, harm = self._formula(entry.size, self.given), self._harm(side, entry, self.outcomes)
        names = {**self.given, "left": WHOLE, "size": WHOLE}
        worn = Calculation(entry.next, f"{self.where}, {side}", self.components, names, list(self.inputs))

        def combatant(situation: Any, terms: Any) -> Combatant:
            given = (*situation, *terms)
            size = whole(sized(given))

            def inputs(left: int, carried: tuple[Any, ...]) -> dict[str, object]:
                return {
                    **{name: in_proportion(getattr(situation, name), left, size) for name in entry.wears},
                    **({entry.size: left} if entry.size in self.inputs else {}),
                    **dict(zip(entry.carries, carried, strict=True)),
                    **dict(zip(worn.gives, worn((*given, left, size)), strict=True)),
                }

            start = tuple(getattr(situation, name) for name in entry.carries)
            return Combatant(size, inputs, lambda end: harm.damage(end, given), start, *harm[1:])

        return combatant

    def _first_strike(self, entry: FirstStrikeEntry, procedure: FormulaProcedure) -> FirstStrike:
        self._known("input", entry.inputs, procedure.inputs)
        if list(entry.carries) != list(self.entry.defender.carries):
            raise InputError(f"{self.where}: a first strike carries the same inputs as the defender does.")
        wanted = self._formula(entry.when, self.given)
        formulas = {name: self._formula(text, self.given) for name, text in entry.inputs.items()}
        harm = self._harm(DEFENDER, entry, procedure.rule.kinds).damage

        def inputs(situation: Any, terms: Any) -> dict[str, object] | None:
            given = (*situation, *terms)
            return {name: each(given) for name, each in formulas.items()} if wanted(given) else None

        return FirstStrike(procedure, inputs, lambda end, situation, terms: harm(end, (*situation, *terms)))

    def carry_over(self, procedures: Mapping[str, FormulaProcedure]) -> CarryOver:
        entry, strike = self.entry, self.entry.first_strike
        self._known("ruling", [entry.ruling], self.components.rulings)
        self._known("input", entry.shared, self.inputs)
        self._known("procedure", [strike.procedure] if strike else [], procedures)
        ours, theirs = self._side(ATTACKER, entry.attacker), self._side(DEFENDER, entry.defender)
        usual = (*self._formula(entry.attacker.size, self.given).reads, *entry.attacker.wears)
        return CarryOver(
            self.components.rulings[entry.ruling],
            entry.unit,
            lambda situation, terms: (ours(situation, terms), theirs(situation, terms)),
            entry.shared or tuple(name for name in usual if name in self.inputs),
            self.terms.declared()[0],
            self._first_strike(strike, procedures[strike.procedure]) if strike else None,
        )
