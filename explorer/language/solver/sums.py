"""The sum of many independent throws: a convolution, in whole numbers or in floats."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar, cast

from explorer.language.operations import MOST_STATES, crowded
from explorer.language.run import Budget
from explorer.model import dice
from explorer.model.chance import Chance
from explorer.model.dice import Dice, Throw
from explorer.model.force import Force

if TYPE_CHECKING:
    from explorer.language.solver.matrices import Floats

MOST_SPAN = 1000  # Of a throw that is held as an array.

T = TypeVar("T")
Amount: TypeAlias = int | Fraction
Term: TypeAlias = tuple[Chance[Amount], int]  # A throw, and how many times it is made.


class Worked(Chance[T]):
    """Chances that a rule rolls on, but no one throw. Once work is rounded its weights are floats."""

    dice = Dice("", ())

    def __init__(self, weights: Mapping[T, float], total: int) -> None:
        self.weights = cast(dict[T, int], weights)
        self.total = total


def sum_of(terms: Sequence[Term], budget: Budget) -> Worked[Amount]:
    """The chance of each total."""
    if budget.rounded:
        arrays = budget.remembered(_Arrays, _Arrays)
        if all(arrays.suits(throw) for throw, _ in terms):
            return arrays.sum_of(terms, budget)
    weights: Mapping[Amount, float] = {0: 1}
    total = 1
    for throw, times in terms:
        added: Mapping[Amount, float] = throw.weights
        if budget.rounded:
            added = {value: weight / throw.total for value, weight in added.items()}
        for _ in range(times):
            budget.spend(len(weights) * len(added) * (1 + total.bit_length() // 1000) // 2)
            weights = _convolved(weights, added)
            if added is throw.weights:
                total *= throw.total
    return Worked(weights, total)


def _convolved(one: Mapping[Amount, float], other: Mapping[Amount, float]) -> dict[Amount, float]:
    sums: dict[Amount, float] = {}
    for added, ways in other.items():
        for value, weight in one.items():
            sums[value + added] = sums.get(value + added, 0) + weight * ways
        if len(sums) > MOST_STATES:
            crowded()
    return sums


class _Spread(NamedTuple):
    """The chance of each whole number from the lowest up."""

    lowest: int
    chances: Floats


class _Arrays:
    """Sums in numpy. A force's next state mostly makes the same throws, so their sums are kept."""

    def __init__(self) -> None:
        import numpy as np

        from explorer.language.solver import matrices

        self._numpy = np
        self._matrices = matrices
        self._nothing = _Spread(0, np.ones(1))
        self._repeats: dict[Chance[Amount], list[_Spread]] = {}  # By how many times it is made.
        self._sums: dict[tuple[Term, ...], _Spread] = {}

    def suits(self, throw: Chance[Amount]) -> bool:
        if throw in self._repeats:
            return True
        values = throw.weights
        return all(isinstance(value, int) for value in values) and max(values) - min(values) < MOST_SPAN

    def sum_of(self, terms: Sequence[Term], budget: Budget) -> Worked[Amount]:
        spread = self._nothing
        added: tuple[Term, ...] = ()
        for term in reversed(terms):
            added += (term,)
            if added not in self._sums:
                self._sums[added] = self._plus(spread, self._repeated(*term, budget), budget)
            spread = self._sums[added]
        chances = enumerate(spread.chances.tolist(), spread.lowest)
        return Worked({value: chance for value, chance in chances if chance}, 1)

    def _repeated(self, throw: Chance[Amount], times: int, budget: Budget) -> _Spread:
        if throw not in self._repeats:
            lowest = int(min(throw.weights))
            once = self._numpy.zeros(int(max(throw.weights)) - lowest + 1)
            for value, weight in throw.weights.items():
                once[int(value) - lowest] = max(weight / throw.total, self._matrices.LEAST)
            self._repeats[throw] = [self._nothing, _Spread(lowest, once)]
        repeats = self._repeats[throw]
        while len(repeats) <= times:
            repeats.append(self._plus(repeats[-1], repeats[1], budget))
        return repeats[times]

    def _plus(self, one: _Spread, other: _Spread, budget: Budget) -> _Spread:
        length = len(one.chances) + len(other.chances)
        budget.spend(5 + length // 3 + len(one.chances) * len(other.chances) // 2000)
        if length > MOST_STATES:
            crowded()
        chances = self._numpy.convolve(one.chances, other.chances)
        if min(chances[0], chances[-1]) < self._matrices.LEAST:
            self._matrices.floored(chances)
        return _Spread(one.lowest + other.lowest, chances)


Bound: TypeAlias = Amount | float | str  # A number, or the column in which each unit has its own.


def _bounds(force: Force, at_least: Bound, at_most: Bound) -> list[tuple[tuple[float, float], int]]:
    """For each stack of a force, the throws that hit and how many units it has."""
    units = [stack.units for stack in force.stacks]
    ends = []
    for bound in (at_least, at_most):
        if isinstance(bound, str):
            ends.append([cast(float, number) for number, _ in force.numbers(bound)])
        else:
            ends.append([cast(float, bound)] * len(units))
    return list(zip(zip(*ends, strict=True), units, strict=True))


def force_hits(force: Force, one: Dice, at_least: Bound, at_most: Bound, budget: Budget) -> Worked[Amount]:
    """How many of a force's units hit, when each throws once against its own cells."""

    def work_out() -> Worked[Amount]:
        alike: dict[tuple[float, float], int] = {}
        for bounds, units in _bounds(force, at_least, at_most):
            alike[bounds] = alike.get(bounds, 0) + units
        budget.spend(5 + len(force.stacks) + len(alike) * len(one.totals))
        if budget.rounded:
            return sum_of([(dice.hits(1, one, *bounds), units) for bounds, units in alike.items()], budget)
        return sum_of([(dice.hits(units, one, *bounds), 1) for bounds, units in alike.items()], budget)

    return budget.remembered((force.roster, force, one, at_least, at_most), work_out)


def force_throw(force: Force, one: Dice, at_least: Bound, at_most: Bound, budget: Budget) -> Throw[Amount]:
    """The same in whole numbers, as real dice that a player can throw: one for each unit, in order."""
    bounds = [pair for pair, units in _bounds(force, at_least, at_most) for _ in range(units)]
    size = len(one.members)

    def read(faces: Sequence[object]) -> int:
        totals = [
            one.total(cast(Sequence[int], faces[start : start + size]))
            for start in range(0, len(faces), size)
        ]
        return sum(least <= total <= most for total, (least, most) in zip(totals, bounds, strict=True))

    weights = force_hits(force, one, at_least, at_most, budget).weights
    return Throw(weights, dice.handful(force.size, one), read)
