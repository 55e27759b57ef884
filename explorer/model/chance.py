"""Exact distributions that remember how they were rolled.

A rule builds a `Chance` from rolls with `then`, `map` and `combine`. The same object gives the
distribution, the chance of reaching each roll, and a single dice-by-dice resolution.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from fractions import Fraction
from itertools import product
from math import lcm, prod
from numbers import Integral
from operator import attrgetter, mul
from traceback import walk_tb
from typing import Any, Generic, Protocol, TypeVar

from explorer.model.errors import InputError, LimitError

MOST_WAYS = 2_000_000
_UNHASHABLE = "A result cannot be a list, a set or a dict. Use a tuple or a NamedTuple."

T = TypeVar("T", covariant=True)
U = TypeVar("U")


class RollDecider(Protocol):
    """Decides each roll or reading in a single resolution."""

    def __call__(self, roll: Chance[U], /) -> U: ...


Build = Callable[[Callable[..., Any], tuple["Chance[Any]", ...]], "Chance[Any]"]


class BuildHook(Protocol):
    """Stands in for `build(rule, rolls)` while a rule written in Python runs, to cache or to watch it."""

    def __call__(self, build: Build, rule: Callable[..., Any], rolls: tuple[Chance[Any], ...], /) -> Any: ...


BUILD_HOOK: ContextVar[BuildHook] = ContextVar(
    "builder", default=lambda build, rule, rolls: build(rule, rolls)
)


def _check_weights(weights: object, total: object) -> None:
    if not isinstance(weights, Mapping):
        raise InputError(f"A Chance takes a dictionary of outcomes and their weights, not {weights!r:.60}.")
    for outcome, ways in weights.items():
        if not isinstance(ways, Integral) or ways < 0:
            raise InputError(
                f"{outcome!r:.60} has the weight {ways!r:.60}, but a weight is a whole number, 0 or more."
            )
    added = sum(map(int, weights.values()))
    if not added:
        raise InputError("A Chance needs an outcome with a weight above 0.")
    if total != added:
        raise InputError(f"The weights add up to {added}, but the total is given as {total!r:.60}.")


class Chance(Generic[T]):
    """Exact chances: what a roll gives, and what a rule written in Python returns.

    Args:
        weights: Each hashable outcome, with the whole number of ways in which it comes up.
        total: The sum of the weights.

    Example:
        >>> explorer.Chance({"hit": 1, "miss": 2}, 3)
        Chance('hit': 1/3, 'miss': 2/3)
    """

    __slots__ = ("total", "weights")

    def __init__(self, weights: Mapping[T, int], total: int) -> None:
        _check_weights(weights, total)
        # numpy's whole numbers would overflow as rolls multiply.
        self.weights: dict[T, int] = {outcome: int(ways) for outcome, ways in weights.items() if ways}
        self.total: int = int(total)

    @staticmethod
    def unchecked(weights: dict[U, int], total: int) -> Chance[U]:
        """For the engine's own weights, which may be only some part of `total`."""
        chance: Chance[U] = Chance.__new__(Chance)
        chance.weights = weights
        chance.total = total
        return chance

    @property
    def rounded(self) -> bool:
        """Whether these weights only stand for chances that were worked out in floats.

        Example:
            >>> explorer.dice("d6").roll().rounded
            False
        """
        return False

    def then(self, follow: Callable[[T], Chance[U]]) -> Chance[U]:
        """Make the roll that each result of this one calls for.

        Args:
            follow: Gives the next roll for a result, or `certain(value)` where there is none.

        Example:
            >>> d6 = explorer.dice("d6").roll()
            >>> d6.then(lambda first: d6 if first == 1 else explorer.certain(first)).fractions()[1]
            Fraction(1, 36)
        """
        chance: Chance[U] = BUILD_HOOK.get()(followed, follow, (self,))
        return chance

    def map(self, rule: Callable[[T], U]) -> Chance[U]:
        """Turn each result into another, with no further roll.

        Args:
            rule: Gives the new result for an old one.

        Example:
            >>> explorer.dice("d6").roll().map(lambda roll: "hit" if roll >= 5 else "miss")
            Chance('miss': 2/3, 'hit': 1/3)
        """
        chance: Chance[U] = BUILD_HOOK.get()(combined, rule, (self,))
        return chance

    def fractions(self) -> dict[T, Fraction]:
        """The chance of each outcome.

        Example:
            >>> explorer.dice("d2").roll().fractions()
            {1: Fraction(1, 2), 2: Fraction(1, 2)}
        """
        shares = {weight: Fraction(weight, self.total) for weight in set(self.weights.values())}
        return dict(zip(self.weights, map(shares.__getitem__, self.weights.values()), strict=True))

    def only(self, fields: tuple[str, ...]) -> Chance[T]:
        """The same chances for some fields of a NamedTuple. The others may be left as None, for speed."""
        return self

    def mean(self, score: Callable[[T], Any] = Fraction, fields: tuple[str, ...] = ()) -> Fraction:  # type: ignore[assignment]
        """The mean of the outcomes, or of a score; of a yes-or-no score, its chance.

        Args:
            score: Gives a number for an outcome.
            fields: The fields of a named tuple that the score reads. Naming them may save work.

        Example:
            >>> explorer.dice("2d6").roll().mean(lambda total: total >= 10)
            Fraction(1, 6)
        """
        return Fraction(sum(map(mul, map(score, self.weights), self.weights.values())), self.total)

    def field_mean(self, name: str) -> Fraction:
        """The mean of one field of a NamedTuple."""
        return self.mean(attrgetter(name))

    def parts(self) -> Iterable[tuple[Chance[Any], int]]:
        """What this is built from, each with its weight out of `self.total` of being rolled."""
        return ()

    def rolls(self) -> Iterable[Chance[Any]]:
        """Each single roll or reading of a cell that may be made."""
        return reach(self)

    def play(self, player: RollDecider) -> T:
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

    def play(self, player: RollDecider) -> U:
        return self.branches[self.first.play(player)].play(player)


class _Combined(Chance[U]):
    __slots__ = ("each", "rule")

    def __init__(self, rule: Callable[..., U], rolls: tuple[Chance[Any], ...]) -> None:
        self.rule, self.each = rule, rolls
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
        return [(roll, self.total) for roll in self.each]

    def play(self, player: RollDecider) -> U:
        return self.rule(*[roll.play(player) for roll in self.each])


def certain(value: U) -> Chance[U]:
    """A result that needs no roll.

    Args:
        value: The result.

    Example:
        >>> explorer.certain("no effect")
        Chance('no effect': 1)
    """
    try:
        return Chance.unchecked({value: 1}, 1)
    except TypeError:
        raise InputError(_UNHASHABLE) from None


def combine(rule: Callable[..., U], *rolls: Chance[Any]) -> Chance[U]:
    """Make independent rolls, and work out one result from them all.

    Args:
        rule: Is given each roll's result, in order.
        rolls: The rolls.

    Example:
        >>> d6 = explorer.dice("d6").roll()
        >>> explorer.combine(lambda ours, theirs: ours > theirs, d6, d6).fractions()[True]
        Fraction(5, 12)
    """
    for roll in rolls:
        if not isinstance(roll, Chance):
            raise InputError(
                f'combine takes a rule and then rolls, such as dice("d6").roll(), not {roll!r:.60}.'
            )
    _check_ways(prod(len(roll.weights) for roll in rolls))
    chance: Chance[U] = BUILD_HOOK.get()(combined, rule, rolls)
    return chance


def _check_rule(rule: object) -> None:
    if not callable(rule):
        raise InputError(f"A rule is a function, such as max or a lambda, not {rule!r:.60}.")


def combined(rule: Callable[..., U], rolls: tuple[Chance[Any], ...]) -> Chance[U]:
    _check_rule(rule)
    try:
        return _Combined(rule, rolls)
    except TypeError as error:
        *_, (frame, _) = walk_tb(error.__traceback__)
        if frame.f_globals is globals() and "unhashable" in str(error):
            raise InputError(_UNHASHABLE) from None
        raise


def followed(follow: Callable[..., Any], rolls: tuple[Chance[Any], ...]) -> Chance[Any]:
    _check_rule(follow)
    (first,), branches, ways = rolls, {}, 0
    for value in first.weights:
        branch = branches[value] = follow(value)
        if not isinstance(branch, Chance):
            raise InputError(
                f"A rule given to .then must roll, but this one returned {branch!r:.60}. "
                "Add .roll() to dice. For a plain value, use .map or wrap it in certain(...)."
            )
        ways += len(branch.weights)
        _check_ways(ways)
    return _Then(first, branches)


def _check_ways(ways: int) -> None:
    if ways > MOST_WAYS:
        raise LimitError(
            f"These rolls fall in more ways than the limit of {MOST_WAYS:,}. Combine them a few at a time, "
            'or add dice up first, as in dice("10d6").'
        )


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
