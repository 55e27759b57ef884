"""Carries a distribution of states through a rule's stages, merging equal states at each."""

from collections.abc import Sequence
from math import gcd, lcm
from typing import Any

from explorer.core.chance import Chance
from explorer.core.errors import LimitError
from explorer.core.table import Tables
from explorer.rules.formulas.emit import Stage, located
from explorer.rules.formulas.operations import SMALLER
from explorer.rules.formulas.watchers import Watcher

MOST_WORK = 3_000_000
_BITS_A_STEP = 1000  # Sums on longer numbers take more time and memory, and count for more.


class Budget:
    __slots__ = ("left",)

    def __init__(self) -> None:
        self.left = MOST_WORK

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise LimitError(f"This rule is past the limit of {MOST_WORK:,} steps of work. {SMALLER}")


def run(
    stages: Sequence[Stage],
    givens: Sequence[Any],
    tables: Tables,
    budget: Budget,
    watcher: Watcher | None = None,
) -> Chance[Any]:
    """The chance of each result. All weights are out of one `total`, which grows with each roll."""
    waiting: list[dict[Any, int]] = [{} for _ in range(len(stages) + 1)]
    waiting[0][()] = total = 1
    at = 0
    try:
        while at < len(stages):
            states = waiting[at]
            if not states:
                at += 1
                continue
            rolled, carry, roll, size, place = stages[at]
            waiting[at], chances, common, work = {}, [], 1, len(states)
            if rolled:
                most = budget.left // size
                for chance in rolled(states, givens, tables):
                    chances.append(chance)
                    if common % chance.total:
                        common = lcm(common, chance.total)
                    work += len(chance.weights) + chance.dice.work
                    if work * (1 + common.bit_length() // _BITS_A_STEP) > most:
                        break
                total *= common
                work += sum(map(len, waiting))
            bits = total.bit_length() // _BITS_A_STEP
            budget.spend(
                5
                + len(stages) // 10
                + work * (size + bits + bits * common.bit_length() // (5 * _BITS_A_STEP))
            )
            if watcher:
                chances = watcher.begin(total, common, roll, chances, states)
            if common > 1 and any(waiting):
                waiting = [{state: weight * common for state, weight in each.items()} for each in waiting]
            carry(states, chances, common, waiting, givens, tables, budget, watcher)
            at = at + 1 if rolled or not place else 0  # The top of a loop leads back to earlier stages.
    except Exception as error:
        error = located(error)
        place = stages[at].place
        if type(error) is LimitError and place:
            error = place.limit(str(error))
        raise error from None
    weights = waiting[-1]
    shared = gcd(total, *weights.values())
    if shared > 1:
        weights = {result: weight // shared for result, weight in weights.items()}
    return Chance.unchecked(weights, total // shared)
