"""The charts that a procedure asks for. The user interface draws them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from explorer.core.measures import Measure
from explorer.core.sides import Side
from explorer.core.table import Tables


@dataclass(frozen=True)
class Plot:
    title: str
    outcomes_only: ClassVar[bool] = False  # It is the same for any two situations with one assessment.


@dataclass(frozen=True)
class Bars(Plot):
    """The chance of each value of some outcomes; for numbers, exactly or at least."""

    axis: str
    outcomes: tuple[str, ...]
    outcomes_only = True


@dataclass(frozen=True)
class Joint(Plot):
    """The chance of each pair of values of two outcomes."""

    across: str
    up: str
    outcomes_only = True


@dataclass(frozen=True)
class Curve(Plot):
    """Measures in one style as one input runs through its values."""

    input: str
    measures: tuple[Measure, ...]


@dataclass(frozen=True)
class Ledger(Plot):
    """The working's entries: a bar for each account, or a running total against a limiting input."""

    axis: str
    limit: str = ""


class Track(NamedTuple):
    start: str  # An input.
    end: str  # An outcome whose named values are the rungs, best first.
    gone: str = ""  # A yes-or-no outcome that takes the side off the ladder.


@dataclass(frozen=True)
class Rungs(Plot):
    """Where each side starts on a ladder of states, and its chance of ending on each rung."""

    tracks: tuple[Track, ...]


class Square(NamedTuple):
    across: int
    up: int
    chance: Fraction
    text: str
    meaning: str
    side: Side | None  # Whom it favours.


@dataclass(frozen=True)
class Grid(Plot):
    """One roll against another, and what comes of each pair, given the assessment."""

    across: str
    up: str
    squares: Callable[[Any, Tables], Iterable[Square]]
    outcomes_only = True
