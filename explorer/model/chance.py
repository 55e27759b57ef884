"""Exact distributions that remember how they were rolled.

A rule builds a `Chance` from rolls with `then`, `map` and `combine`. The same object gives the
distribution, the chance of reaching each roll, and a single dice-by-dice resolution.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from fractions import Fraction
from itertools import product
from math import fsum, lcm, prod
from numbers import Integral
from operator import attrgetter, mul
from typing import Generic, Protocol, TypeVar, cast

from explorer.model.errors import InputError, LimitError

ROUNDED_TOTAL = 2**400
MOST_WAYS = 2_000_000

T = TypeVar("T", covariant=True)
U = TypeVar("U")


class RollDecider(Protocol):
    """Decides each roll or reading in a single resolution."""

    def __call__(self, roll: Chance[U], /) -> U: ...


Rolls = tuple["Chance[object]", ...]
Build = Callable[[Callable[..., object], Rolls], "Chance[object]"]  # `combined` or `followed`.


class BuildHook(Protocol):
    """Stands in for `build(rule, rolls)` while a rule written in Python runs, to cache or to watch it."""

    def __call__(self, build: Build, rule: Callable[..., object], rolls: Rolls, /) -> Chance[object]: ...


# A user's function calls `then` and `map` itself, so whoever runs it has no other way to be told of them.
BUILD_HOOK: ContextVar[BuildHook | None] = ContextVar("build_hook", default=None)


def _build(build: Build, rule: Callable[..., object], rolls: Rolls) -> Chance[object]:
    hook = BUILD_HOOK.get()
    if hook is None:
        return build(rule, rolls)
    return hook(build, rule, rolls)


def _check_hashable(outcome: object) -> None:
    try:
        hash(outcome)
    except TypeError:
        raise InputError("A result cannot be a list, a set or a dict. Use a tuple or a NamedTuple.") from None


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
        return cast("Chance[U]", _build(followed, follow, (self,)))

    def map(self, rule: Callable[[T], U]) -> Chance[U]:
        """Turn each result into another, with no further roll.

        Args:
            rule: Gives the new result for an old one.

        Example:
            >>> explorer.dice("d6").roll().map(lambda roll: "hit" if roll >= 5 else "miss")
            Chance('miss': 2/3, 'hit': 1/3)
        """
        return cast("Chance[U]", _build(combined, rule, (self,)))

    def fractions(self) -> dict[T, Fraction]:
        """The chance of each outcome.

        Example:
            >>> explorer.dice("d2").roll().fractions()
            {1: Fraction(1, 2), 2: Fraction(1, 2)}
        """
        # Reducing a fraction is slow, and many outcomes have the same weight.
        shares = {weight: Fraction(weight, self.total) for weight in set(self.weights.values())}
        return {outcome: shares[weight] for outcome, weight in self.weights.items()}

    def only(self, fields: tuple[str, ...]) -> Chance[T]:
        """The same chances for some fields of a NamedTuple. The others may be left as None, for speed."""
        return self

    def mean(
        self,
        score: Callable[[T], int | Fraction] = Fraction,  # type: ignore[assignment]
        fields: tuple[str, ...] = (),
    ) -> Fraction:
        """The mean of the outcomes, or of a score; of a yes-or-no score, its chance.

        Args:
            score: Gives a number for an outcome.
            fields: The fields of a named tuple that the score reads. Naming them may save work.

        Example:
            >>> explorer.dice("2d6").roll().mean(lambda total: total >= 10)
            Fraction(1, 6)
        """
        scores = map(score, self.weights)
        weighted = sum(map(mul, scores, self.weights.values()))
        return Fraction(weighted, self.total)

    def field_mean(self, name: str) -> Fraction:
        """The mean of one field of a NamedTuple."""
        return self.mean(attrgetter(name))

    def parts(self) -> Iterable[tuple[Chance[object], int]]:
        """What this is built from, each with its weight out of `self.total` of being rolled."""
        return ()

    def rolls(self) -> Iterable[Chance[object]]:
        """Each single roll or reading of a cell that may be made."""
        return reach(self)

    def play(self, player: RollDecider) -> T:
        """Resolve once, asking `player` for each roll in the order that the rule makes them."""
        return player(self)

    def __repr__(self) -> str:
        shares = [f"{outcome!r}: {share}" for outcome, share in self.fractions().items()]
        return f"Chance({', '.join(shares)})"


class Rounded(Chance[T]):
    """Chances that were worked out in floats, as whole weights out of one large total."""

    __slots__ = ()

    def __init__(self, weights: dict[T, int], total: int = ROUNDED_TOTAL) -> None:
        self.weights = weights
        self.total = total

    @property
    def rounded(self) -> bool:
        return True


def in_whole_numbers(shares: Mapping[U, float]) -> Rounded[U]:
    """Floats as chances that add up to just 1. None is 0, so only what is certain has a chance of 1."""
    scale = ROUNDED_TOTAL / fsum(shares.values())
    weights = {outcome: int(share * scale) or 1 for outcome, share in shares.items()}
    likeliest = max(weights, key=weights.__getitem__)
    weights[likeliest] += ROUNDED_TOTAL - sum(weights.values())
    return Rounded(weights)


class _Then(Chance[U]):
    """A roll, and then the branch that its result calls for."""

    __slots__ = ("branches", "first")

    def __init__(self, first: Chance[object], branches: dict[object, Chance[U]]) -> None:
        self.first = first
        self.branches = branches
        common = lcm(*[branch.total for branch in branches.values()])
        weights: dict[U, int] = {}
        so_far = weights.get
        for ways, branch in zip(first.weights.values(), branches.values()):  # noqa: B905 - a hot loop
            scale = ways * (common // branch.total)
            for outcome, weight in branch.weights.items():
                weights[outcome] = so_far(outcome, 0) + weight * scale
        self.weights = weights
        self.total = first.total * common

    def parts(self) -> Iterable[tuple[Chance[object], int]]:
        yield self.first, self.total
        common = self.total // self.first.total
        for value, branch in self.branches.items():
            yield branch, self.first.weights[value] * common

    def play(self, player: RollDecider) -> U:
        branch = self.branches[self.first.play(player)]
        return branch.play(player)


class _Combined(Chance[U]):
    """Independent rolls, and a rule that makes one result of them."""

    __slots__ = ("rule", "sources")

    def __init__(self, rule: Callable[..., U], rolls: Rolls) -> None:
        self.rule = rule
        self.sources = rolls
        self.weights = _combined_weights(rule, rolls)
        self.total = prod([roll.total for roll in rolls])

    def parts(self) -> Iterable[tuple[Chance[object], int]]:
        return [(roll, self.total) for roll in self.sources]

    def play(self, player: RollDecider) -> U:
        values = [roll.play(player) for roll in self.sources]
        return self.rule(*values)


def _combined_weights(rule: Callable[..., U], rolls: Rolls) -> dict[U, int]:
    """The weight of each result of a rule. One roll and two have loops of their own, for speed."""
    weights: dict[U, int] = {}
    so_far = weights.get
    outcome = None
    try:
        if len(rolls) == 1:
            for value, weight in rolls[0].weights.items():
                outcome = rule(value)
                weights[outcome] = so_far(outcome, 0) + weight
        elif len(rolls) == 2:
            seconds = rolls[1].weights.items()
            for first, first_weight in rolls[0].weights.items():
                for second, second_weight in seconds:
                    outcome = rule(first, second)
                    weights[outcome] = so_far(outcome, 0) + first_weight * second_weight
        else:
            all_values = product(*[roll.weights for roll in rolls])
            all_weights = product(*[roll.weights.values() for roll in rolls])
            for values, weight in zip(all_values, map(prod, all_weights), strict=True):
                outcome = rule(*values)
                weights[outcome] = so_far(outcome, 0) + weight
    except TypeError:
        _check_hashable(outcome)
        raise
    return weights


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
        _check_hashable(value)
        raise


def combine(rule: Callable[..., U], *rolls: Chance[object]) -> Chance[U]:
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
    return cast("Chance[U]", _build(combined, rule, rolls))


def _check_rule(rule: object) -> None:
    if not callable(rule):
        raise InputError(f"A rule is a function, such as max or a lambda, not {rule!r:.60}.")


def combined(rule: Callable[..., U], rolls: Rolls) -> Chance[U]:
    """What `map` and `combine` build."""
    _check_rule(rule)
    return _Combined(rule, rolls)


def followed(follow: Callable[..., object], rolls: Rolls) -> Chance[object]:
    """What `then` builds, from a single roll."""
    _check_rule(follow)
    (first,) = rolls
    branches: dict[object, Chance[object]] = {}
    ways = 0
    for value in first.weights:
        branch = follow(value)
        if not isinstance(branch, Chance):
            raise InputError(
                f"A rule given to .then must roll, but this one returned {branch!r:.60}. "
                "Add .roll() to dice. For a plain value, use .map or wrap it in certain(...)."
            )
        branches[value] = branch
        ways += len(branch.weights)
        _check_ways(ways)
    return _Then(first, branches)


def _check_ways(ways: int) -> None:
    if ways > MOST_WAYS:
        raise LimitError(
            f"These rolls fall in more ways than the limit of {MOST_WAYS:,}. Combine them a few at a time, "
            'or add dice up first, as in dice("10d6").'
        )


def _uses_of_parts(chance: Chance[object]) -> dict[Chance[object], int]:
    """How many other parts of `chance` lead straight to each part."""
    uses: dict[Chance[object], int] = {}
    stack = [chance]
    while stack:
        for part, _ in stack.pop().parts():
            if part not in uses:
                stack.append(part)
            uses[part] = uses.get(part, 0) + 1
    return uses


def reach(chance: Chance[object]) -> dict[Chance[object], int]:
    """How often each single roll inside `chance` is made, out of `chance.total`: a multiple of its own."""
    # A rule may share one part between branches, so each part waits for all that lead to it.
    waiting = _uses_of_parts(chance)
    reached = {chance: chance.total}
    rolls = {}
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
