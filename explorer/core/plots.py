"""The charts that a procedure asks for. The user interface draws them."""

from dataclasses import dataclass

from explorer.core.measures import Measure


@dataclass(frozen=True)
class Plot:
    title: str


@dataclass(frozen=True)
class Bars(Plot):
    """The chance of each value of some outcomes; for numbers, exactly or at least."""

    axis: str
    outcomes: tuple[str, ...]


@dataclass(frozen=True)
class Joint(Plot):
    """The chance of each pair of values of two outcomes."""

    across: str
    up: str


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
