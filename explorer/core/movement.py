"""Spending an allowance step by step: the one mechanism behind every game's movement and budgets."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Annotated, Any, NamedTuple

from explorer.core.errors import Prohibited
from explorer.core.measures import Outcome, amount_of
from explorer.core.notation import amount
from explorer.core.plots import Ledger
from explorer.core.rulings import Ruling
from explorer.core.table import Table
from explorer.core.working import Working


class Charge(NamedTuple):
    """One part of a step's cost."""

    label: str
    points: Fraction | None  # None where the chart forbids the step.
    source: Table[Any] | str = ""
    ruling: Ruling | None = None


class March(NamedTuple):
    cost: Annotated[Fraction, Outcome("Cost of the whole path")]
    points_left: Annotated[Fraction, Outcome("Points left where it stops")]
    steps_made: Annotated[int, Outcome("Steps within the allowance")]
    points_short: Annotated[Fraction, Outcome("Points short")]


MARCH_HEADLINES = (
    amount_of("cost", "Cost of the whole path"),
    amount_of("steps_made", "Steps within the allowance"),
    amount_of("points_left", "Points left"),
    amount_of("points_short", "Points short"),
)
MARCH_PLOT = Ledger("Cost against the allowance", "Movement points", limit="allowance")


def charge(
    working: Working, table: Table[Any], row: str, column: str | int = 0, ruling: Ruling | None = None
) -> Charge:
    """The cost that a chart gives in one cell, which lights up."""
    points = working.read(table, row, column)
    return Charge(row, None if isinstance(points, str) else points, table, ruling)


def march(
    steps: Iterable[Sequence[Charge]],
    allowance: int,
    working: Working,
    *,
    noun: str = "Step",
    unit: str = "MP",
) -> March:
    """Add up a path. The unit stops before the first step that it cannot pay for."""
    spent = paid = Fraction(0)
    made = 0
    for number, charges in enumerate(steps, 1):
        title = f"{noun} {number}"
        line, before = working.line(title), spent
        for each in charges:
            if each.points is None:
                raise Prohibited(f"{title} cannot be made: {each.label} is prohibited.")
            spent += each.points
            line.add(f"{each.label}: {amount(each.points)}", each.source, each.ruling)
            working.enter(title, each.label, each.points)
        if spent <= allowance:
            made, paid = number, spent
        verdict = "" if spent <= allowance else ", out of reach"
        line.add(f"{amount(spent - before)} {unit}, {amount(spent)} of {allowance}{verdict}", final=True)
    return March(spent, allowance - paid, made, max(spent - allowance, Fraction(0)))
