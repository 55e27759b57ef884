"""Exact distributions that remember how they were rolled.

A rule builds a `Chance` from rolls with `then`, `map` and `combine`. The same object gives the
distribution, the chance of reaching each roll, and a single dice-by-dice resolution.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import product
from math import lcm, prod
from operator import mul
from typing import Any, Generic, Protocol, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Player(Protocol):
    """Decides each roll or reading in a single resolution."""

    def __call__(self, roll: Chance[T], /) -> T: ...


class Chance(Generic[T]):
    """Hashable outcomes with whole, positive weights that add up to `total`."""

    __slots__ = ("total", "weights")

    def __init__(self, weights: dict[T, int], total: int) -> None:
        self.weights = weights
        self.total = total

    def then(self, follow: Callable[[T], Chance[U]]) -> Chance[U]:
        """Make the roll that each result of this one calls for."""
        return _Then(self, {value: follow(value) for value in self.weights})

    def map(self, rule: Callable[[T], U]) -> Chance[U]:
        """Turn each result into another, with no further roll."""
        return _Combined(rule, (self,))

    def fractions(self) -> dict[T, Fraction]:
        shares = {weight: Fraction(weight, self.total) for weight in set(self.weights.values())}
        return dict(zip(self.weights, map(shares.__getitem__, self.weights.values()), strict=True))

    def mean(self, score: Callable[[T], int | Fraction]) -> Fraction:
        """The mean of a score; of a yes-or-no score, its chance."""
        return Fraction(sum(map(mul, map(score, self.weights), self.weights.values())), self.total)

    def parts(self) -> Iterable[tuple[Chance[Any], int]]:
        """What this is built from, each with its weight out of `self.total` of being rolled."""
        return ()

    def play(self, player: Player) -> T:
        """Resolve once, asking `player` for each roll in the order that the rule makes them."""
        return player(self)

    def __repr__(self) -> str:
        return f"Chance({', '.join(f'{value!r}: {share}' for value, share in self.fractions().items())})"


class _Then(Chance[U]):
    __slots__ = ("branches", "first")

    def __init__(self, first: Chance[T], branches: dict[T, Chance[U]]) -> None:
        self.first: Chance[Any] = first
        self.branches: dict[Any, Chance[U]] = branches
        common = lcm(*[branch.total for branch in branches.values()])
        weights: dict[U, int] = {}
        so_far = weights.get
        for ways, branch in zip(first.weights.values(), branches.values()):  # noqa: B905 - a hot loop
            scale = ways * (common // branch.total)
            for outcome, weight in branch.weights.items():
                weights[outcome] = so_far(outcome, 0) + weight * scale
        self.weights, self.total = weights, first.total * common

    def parts(self) -> Iterable[tuple[Chance[Any], int]]:
        yield self.first, self.total
        common = self.total // self.first.total
        for value, branch in self.branches.items():
            yield branch, self.first.weights[value] * common

    def play(self, player: Player) -> U:
        return self.branches[self.first.play(player)].play(player)


class _Combined(Chance[U]):
    __slots__ = ("rolls", "rule")

    def __init__(self, rule: Callable[..., U], rolls: tuple[Chance[Any], ...]) -> None:
        self.rule, self.rolls = rule, rolls
        weights: dict[U, int] = {}
        so_far = weights.get
        if len(rolls) == 2:
            ours, theirs = rolls
            self.total, seconds = ours.total * theirs.total, theirs.weights.items()
            for first, weight in ours.weights.items():
                for second, other in seconds:
                    outcome = rule(first, second)
                    weights[outcome] = so_far(outcome, 0) + weight * other
        elif len(rolls) == 1:
            self.total = rolls[0].total
            for first, weight in rolls[0].weights.items():
                outcome = rule(first)
                weights[outcome] = so_far(outcome, 0) + weight
        else:
            self.total = prod([roll.total for roll in rolls])
            shares = map(prod, product(*[roll.weights.values() for roll in rolls]))
            for values, weight in zip(product(*[roll.weights for roll in rolls]), shares, strict=True):
                outcome = rule(*values)
                weights[outcome] = so_far(outcome, 0) + weight
        self.weights = weights

    def parts(self) -> Iterable[tuple[Chance[Any], int]]:
        return [(roll, self.total) for roll in self.rolls]

    def play(self, player: Player) -> U:
        return self.rule(*[roll.play(player) for roll in self.rolls])


class _Both(_Combined[U]):
    __slots__ = ("rest",)

    def __init__(self, record: Any, first: Chance[Any], second: Chance[Any], rest: tuple[Any, ...]) -> None:
        self.rule, self.rolls, self.rest = record, (first, second), rest
        # No two pairs give the same record, so nothing needs adding up.
        weights = self.weights = {}
        new, seconds = tuple.__new__, second.weights.items()
        for one, weight in first.weights.items():
            for other, ways in seconds:
                weights[new(record, (one, other) + rest)] = weight * ways  # noqa: RUF005 - quicker than *rest
        self.total = first.total * second.total

    def play(self, player: Player) -> U:
        return self.rule(*[roll.play(player) for roll in self.rolls], *self.rest)


def certain(value: T) -> Chance[T]:
    """A result that needs no roll."""
    return Chance({value: 1}, 1)


def combine(rule: Callable[..., U], *rolls: Chance[Any]) -> Chance[U]:
    """Make independent rolls and pass their results, in order, to `rule`."""
    return _Combined(rule, rolls)


def both(record: type[U], first: Chance[Any], second: Chance[Any], *rest: object) -> Chance[U]:
    """Two independent rolls as the first fields of a NamedTuple, and `rest` as all its others."""
    return _Both(record, first, second, rest)


def reach(chance: Chance[Any]) -> dict[Chance[Any], int]:
    """How often each single roll inside `chance` is made, out of `chance.total`: a multiple of its own."""
    # A rule may share one part between branches, so each part waits for all that lead to it.
    waiting: dict[Chance[Any], int] = {}
    stack = [chance]
    while stack:
        for part, _ in stack.pop().parts():
            if part not in waiting:
                stack.append(part)
            waiting[part] = waiting.get(part, 0) + 1
    reached = {chance: chance.total}
    rolls: dict[Chance[Any], int] = {}
    stack = [chance]
    while stack:
        whole = stack.pop()
        share = reached.pop(whole)
        parts = list(whole.parts())
        if not parts:
            rolls[whole] = share
        for part, weight in reversed(parts):
            reached[part] = reached.get(part, 0) + share // whole.total * weight
            waiting[part] -= 1
            if not waiting[part]:
                stack.append(part)
    return rolls
