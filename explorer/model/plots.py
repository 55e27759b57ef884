"""The plots that a procedure asks for. The user interface draws them."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import gcd
from operator import attrgetter
from typing import NamedTuple

from explorer.model.chance import Chance
from explorer.model.measures import Measure
from explorer.model.record import Record
from explorer.model.result import Result
from explorer.model.sides import Side, side_of


@lru_cache(maxsize=8192)
def _shares(chance: Chance[Record], *outcomes: str) -> Hashable:
    """The distribution of some outcomes, as a key that is equal for equal distributions."""
    weights = chance.map(attrgetter(*outcomes)).weights
    common = gcd(*weights.values())
    shares = ((value, weight // common) for value, weight in weights.items())
    if isinstance(next(iter(weights)), str):
        return tuple(shares)  # Words are drawn in the order that they come up.
    return frozenset(shares)


def sides_of_values(result: Result, outcome: str) -> dict[object, Side]:
    """The side that each word of an outcome names, or that wins whenever the word comes up."""
    if result.withheld:
        return {}
    found: dict[object, set[Side | None]] = defaultdict(set)
    for end in result.chance.weights:
        word = getattr(end, outcome)
        if not isinstance(word, str):
            return {}
        winner = getattr(end, "winner", "")
        found[word].add(side_of(word) or side_of(str(winner)))
    return {word: side for word, (side, *others) in found.items() if side and not others}


@dataclass(frozen=True, eq=False)
class Plot:
    """A chart on a procedure's page."""

    title: str

    def rests_on(self, result: Result) -> Hashable | None:
        """Results that agree in this draw the same plot. None if it may depend on anything."""
        return None


@dataclass(frozen=True, eq=False)
class Bars(Plot):
    """The chance of each value of some outcomes; for numbers, exactly or at least."""

    axis: str
    outcomes: tuple[str, ...]

    def rests_on(self, result: Result) -> Hashable:
        shares = [_shares(result.chance, name) for name in self.outcomes]
        sides = sides_of_values(result, self.outcomes[0])
        return *shares, *sides.items()


@dataclass(frozen=True, eq=False)
class Joint(Plot):
    """The chance of each pair of values of two outcomes."""

    across: str
    up: str

    def rests_on(self, result: Result) -> Hashable:
        return _shares(result.chance, self.across, self.up)


@dataclass(frozen=True, eq=False)
class Curve(Plot):
    """Measures in one style as one input runs through its values."""

    input: str
    measures: tuple[Measure, ...]


@dataclass(frozen=True, eq=False)
class Ledger(Plot):
    """The working's entries: a bar for each account, or a running total against a limiting input."""

    axis: str
    limit: str = ""


class Track(NamedTuple):
    """One side's way along a ladder of states."""

    start: str  # An input.
    end: str  # An outcome whose named values are the rungs, best first.
    gone: str = ""  # A yes-or-no outcome that takes the side off the ladder.


@dataclass(frozen=True, eq=False)
class StatusLadder(Plot):
    """Where each side starts on a ladder of states, and its chance of ending on each rung."""

    tracks: tuple[Track, ...]

    def rests_on(self, result: Result) -> Hashable:
        keys = []
        for track in self.tracks:
            start = getattr(result.situation, track.start)
            outcomes = filter(None, (track.end, track.gone))
            keys.append((start, _shares(result.chance, *outcomes)))
        return tuple(keys)


class Square(NamedTuple):
    """One pair of rolls, and what comes of it."""

    across: object
    up: object
    chance: Fraction
    text: str
    meaning: str
    side: Side | None  # Whom it favours.


class Squares(NamedTuple):
    """Every pair of two rolls."""

    across: str  # The name of each roll.
    up: str
    squares: tuple[Square, ...]


@dataclass(frozen=True, eq=False)
class Grid(Plot):
    """One roll against another, and what comes of each pair."""

    squares: Callable[[Result], Squares]

    def rests_on(self, result: Result) -> Hashable:
        return self.squares(result)
