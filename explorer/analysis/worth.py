"""What is it worth? What one more unit adds, the best force for a budget, and the cheapest for a target."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from heapq import nsmallest
from math import floor, gcd, lcm
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from explorer.analysis.measuring import (
    Asked,
    any_rounded,
    cell_of,
    gauge,
    measure_of,
    read_number,
    show,
)
from explorer.analysis.study import (
    MOST_SITUATIONS,
    Answer,
    Inputs,
    Job,
    bar_axis,
    dashed_line,
    finish,
    study,
    usable_inputs,
    written,
)
from explorer.analysis.takes import Target, read_target
from explorer.model.errors import InputError, LimitError, Prohibited, unknown
from explorer.model.force import MOST_UNITS, Force, Roster
from explorer.model.force_inputs import ForceInput
from explorer.model.inputs import Number
from explorer.model.measures import Measure
from explorer.model.notation import amount, identifier, mid_sentence, plural
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.render.sheets import Sheet
from explorer.render.style import GREY, Figure, axis, colour, figure, measure_axis, paint, text

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Counts = tuple[int, ...]  # How many of each unit on sale.
Progress = Callable[[float], object]

USUAL_TRIES = 600
KEPT_FOR_CLIMBING = 80  # Of the tries.
LEADERS = 3  # A search ends when this many of its best forces have no better neighbour.
MOST_LISTED = 200_000
MOST_BUDGET = 200_000  # In the largest amount that divides every cost.
MOST_EXCHANGED = 30
MOST_DRAWN = 2000
QUIET_SECONDS = 2
NOISE = 1e-12  # Floats that differ by less are the same figure.
_COST_HEADINGS = ("cost", "points", "price", "pts")
_TRIES = Number("tries", 1, MOST_SITUATIONS)
_BARGAIN = "#00815E"
_DEAR = "#7B61C4"


@study
def unit_worth(
    procedure: Procedure,
    measure: Asked,
    /,
    input: str,
    *,
    cost: str = "",
    against: str = "",
    units: Iterable[str] | None = None,
    lowest: bool = False,
    exact: bool = False,
    inputs: Inputs,
) -> pd.DataFrame:
    """For each unit: what one more adds to a force, that for its cost, and its rate of exchange.

    `rate` is how many more of the unit `against` would do as much, and `fair_cost` is what those would cost.

    Args:
        procedure: A procedure with a force among its inputs.
        measure: A measure, written as for `sweep`.
        input: The force that is added to.
        cost: The roster's column of costs, if it is not headed Cost, Points or Price.
        against: The unit that the others are priced in. Left out, the cheapest that helps.
        units: The units to price. Left out, all but the counters that another force holds.
        lowest: A lower figure is better.
        exact: Give fractions, not floats.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> worth = analysis.unit_worth("land_battle", "Attacker wins", "attackers")
        >>> worth.columns.tolist()
        ['unit', 'cost', 'gain', 'gain_per_cost', 'rate', 'fair_cost']
    """
    purchase = _purchase(procedure, measure_of(procedure, measure), lowest, input, cost, units, inputs)
    return finish(price_units(purchase, against)).frame(exact)


@study
def unit_worth_figure(
    procedure: Procedure,
    measure: Asked,
    /,
    input: str,
    *,
    cost: str = "",
    against: str = "",
    units: Iterable[str] | None = None,
    lowest: bool = False,
    inputs: Inputs,
) -> go.Figure:
    """`unit_worth` as bars: to the right for a unit worth more than it costs, to the left for one worth less.

    Args:
        procedure, measure, input, cost, against, units, lowest, inputs: As for `unit_worth`.

    Example:
        >>> analysis.unit_worth_figure("land_battle", "Attacker wins", "attackers").data[0].orientation
        'h'
    """
    purchase = _purchase(procedure, measure_of(procedure, measure), lowest, input, cost, units, inputs)
    return finish(price_units(purchase, against)).figure()


@study
def best_force(
    procedure: Procedure,
    measure: Asked,
    /,
    input: str,
    budget: float | Fraction | None = None,
    *,
    cost: str = "",
    units: Iterable[str] | None = None,
    lowest: bool = False,
    tries: int | None = USUAL_TRIES,
    progress: Progress | None = None,
    inputs: Inputs,
) -> pd.DataFrame:
    """The forces tried within a budget, best first, each with its `force`, `cost` and `value`.

    `attrs["proved"]` is true if none was left untried, and `attrs["Search"]` says how far the search went.

    Args:
        procedure, measure, cost, lowest, inputs: As for `unit_worth`.
        input: The force that is bought.
        budget: The most that it may cost. Left out, what it costs in the situation.
        units: The units on sale. Left out, all but the counters that another force holds.
        tries: The most forces to try. None tries them all, which proves the answer.
        progress: Is told how much is done, from 0 to 1. Left out, a long search prints that.

    Example:
        >>> forces = analysis.best_force("land_battle", "Attacker wins", "attackers", 6, defenders="infantry")
        >>> forces["force"][0], forces.attrs["proved"]
        ('2 infantry', True)
    """
    purchase = _purchase(procedure, measure_of(procedure, measure), lowest, input, cost, units, inputs)
    most = _read_budget(budget, purchase.present_cost)
    return _finish_aloud(find_best(purchase, most, _read_tries(tries)), progress).frame()


@study
def cheapest_force(
    procedure: Procedure,
    measure: Asked,
    target: float | Fraction | str,
    /,
    input: str,
    budget: float | Fraction | None = None,
    *,
    cost: str = "",
    units: Iterable[str] | None = None,
    at_most: bool = False,
    tries: int | None = USUAL_TRIES,
    progress: Progress | None = None,
    inputs: Inputs,
) -> pd.DataFrame:
    """The forces found that reach a target, cheapest first. It has no rows if none was found.

    Its `attrs` are those of `best_force`. It is proved once every cheaper force has been tried.

    Args:
        procedure, measure, input, cost, units, tries, progress, inputs: As for `best_force`.
        target: The figure to reach, such as `0.7` or `"70%"`.
        budget: The most that it may cost. Left out, four times the dearest force in the situation.
        at_most: The target is a ceiling, not a floor.

    Example:
        >>> question = "land_battle", "Attacker wins", "60%", "attackers"
        >>> forces = analysis.cheapest_force(*question, defenders="infantry")
        >>> forces["force"][0]
        '2 infantry'
    """
    goal = read_target(procedure, measure, target, at_most)
    purchase = _purchase(procedure, goal.measure, at_most, input, cost, units, inputs)
    most = _read_budget(budget, purchase.ample_budget)
    return _finish_aloud(find_cheapest(purchase, goal, most, _read_tries(tries)), progress).frame()


def _read_budget(budget: object, usual: Fraction) -> Fraction:
    if budget is None:
        return usual
    return read_number(budget, "The budget")


def _read_tries(tries: int | None) -> int:
    if tries is None:
        return MOST_SITUATIONS
    return _TRIES.accept(tries)


class _ProgressLine:
    """Once a search has run for a while, keeps one line up to date with how far it is."""

    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS
        self._shown = ""

    def __call__(self, done: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + 0.5
            self._shown = f"Searching: {done:4.0%}"
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)


def _finish_aloud(search: Job[Forces], progress: Progress | None) -> Forces:
    if progress is not None and not callable(progress):
        raise InputError(f"progress takes a function, such as print, not {progress!r:.60}.")
    line = _ProgressLine()
    try:
        return finish(search, progress or line)
    finally:
        line.wipe()


# What is on sale.


def force_inputs(procedure: Procedure) -> dict[str, ForceInput]:
    """The inputs that hold a force."""
    return {name: declared for name, declared in procedure.inputs.items() if isinstance(declared, ForceInput)}


def cost_column(roster: Roster) -> str:
    """The column whose heading says that it holds costs; empty if none does."""
    headings = {identifier(column): column for column in roster.columns}
    return next((headings[word] for word in _COST_HEADINGS if word in headings), "")


def free_units(procedure: Procedure, situation: Situation, declared: ForceInput) -> list[str]:
    """The units that a force could have. A counter cannot be in two forces at once."""
    usable = usable_inputs(procedure, situation)
    return [count.label for count in declared.parts() if count.name in usable]


class Purchase(NamedTuple):
    """One force of a situation, the units that can be bought for it, and what it is judged by."""

    procedure: Procedure
    situation: Situation
    force: ForceInput
    cost_column: str
    units: tuple[str, ...]
    measure: Measure
    lowest: bool  # A lower figure is better.

    def cost_of(self, unit: str) -> Fraction:
        roster = self.force.roster
        row = roster.row(unit)
        cost = roster.number(row, roster.full_steps[row], roster.field(self.cost_column))
        if cost <= 0:
            raise InputError(
                f"{unit} has a {self.cost_column} of {amount(cost)}. Give it more, or leave it out."
            )
        return Fraction(cost)

    @property
    def present_cost(self) -> Fraction:
        """Of the force as the situation has it."""
        return Fraction(self.force.value_in(self.situation).total(self.cost_column))

    @property
    def ample_budget(self) -> Fraction:
        """How far to look for a force that reaches a target, unless told."""
        costs = list(map(self.cost_of, self.units))
        most = 4 * max(costs)
        for other in force_inputs(self.procedure).values():
            if other.table == self.force.table:
                most = max(most, 4 * Fraction(other.value_in(self.situation).total(self.cost_column)))
        if self.force.named:
            return sum(costs, Fraction(0))
        return min(most, MOST_UNITS * min(costs))

    def score(self, figure: Fraction) -> Fraction:
        """Higher for a better figure, or for a better change in one."""
        return -figure if self.lowest else figure

    def gauge(self, procedure: Procedure) -> Callable[[Force], Fraction | None]:
        """Gives the measure with any force in this one's place; None where there is no figure."""
        read = gauge(procedure, self.measure)
        situation = released(procedure, self.situation, [self.force.name])

        def with_force(force: Force) -> Fraction | None:
            figure = read(self.force.set_in(situation, force))
            return figure if isinstance(figure, Fraction) else None

        return with_force


def _purchase(
    procedure: Procedure,
    measure: Measure,
    lowest: bool,
    name: str,
    cost: str,
    units: Iterable[str] | None,
    inputs: Inputs,
) -> Purchase:
    forces = force_inputs(procedure)
    if not forces:
        raise InputError(f"{procedure.title} has no force among its inputs.")
    if not isinstance(name, str) or name not in forces:
        raise unknown("force", name, forces)
    declared = forces[name]
    roster = declared.roster
    column = str(cost) or cost_column(roster)
    if not column:
        columns = ", ".join(roster.columns)
        raise InputError(f"{roster.title} has no Cost column. Name one of {columns} with cost=.")

    situation = procedure.inputs.fill(inputs)
    if units is None:
        units = free_units(procedure, situation, declared)
    elif isinstance(units, str) or not isinstance(units, Iterable):
        units = str(units).split(",")
    rows = sorted({roster.row(str(unit).strip()) for unit in units})
    if not rows:
        raise InputError(f"There is no unit to buy for {name}.")
    on_sale = tuple(roster.names[row] for row in rows)
    return Purchase(procedure, situation, declared, column, on_sale, measure, lowest)


# One more of each unit.


class Price(NamedTuple):
    """What one more of a unit does."""

    unit: str
    cost: Fraction
    gain: Fraction | None  # None where the force with it has no figure.
    gain_per_cost: Fraction | None
    rate: Fraction | None  # How many of the standard unit do as much; None where no number does.
    fair_cost: Fraction | None


@dataclass(frozen=True, eq=False)
class Prices(Answer):
    """What each unit is worth to one force in one situation."""

    purchase: Purchase
    figure_now: Fraction
    standard: str  # The unit that the others are priced in; empty if none helps.
    prices: list[Price]
    rounded: bool = False

    @property
    def title(self) -> str:
        return f"What each unit is worth for its cost, by “{self.purchase.measure.label}”"

    def exchange(self, price: Price) -> str:
        """A unit's rate in words."""
        if price.gain is None:
            return "no figure with it"
        if not self.standard:
            return "nothing to price it in"
        standard = mid_sentence(self.standard)
        if price.rate is None:
            return f"no number of {standard} does as much"
        return f"{float(price.rate):.1f} {standard}"

    def sheet(self, exact: bool = False) -> Sheet:
        rows = [[cell_of(part, exact) for part in price] for price in self.prices]
        now = show(self.purchase.measure, self.figure_now)
        words = (
            f"gain is what one more of the unit adds to the measure, which is {now}; rate is how many more "
            f"{mid_sentence(self.standard or 'of another unit')} add as much; fair_cost is what those cost"
        )
        return Sheet(Price._fields, rows, {"Figures": words})

    @property
    def priced(self) -> list[tuple[Price, float]]:
        """Each unit that has a rate, with the share of its cost by which it is worth more. Bargains first."""
        found = []
        for price in self.prices:
            if price.fair_cost is not None:
                found.append((price, float(price.fair_cost / price.cost - 1)))
        return sorted(found, key=lambda pair: -pair[1])

    @property
    def height(self) -> int:
        """Of its chart, in pixels."""
        return 100 + 36 * len(self.priced)

    def _bars(self, name: str, rows: Sequence[int], marker: dict[str, object]) -> dict[str, object]:
        priced = self.priced
        labels = []
        for row in rows:
            price, _ = priced[row]
            labels.append(f"worth {float(price.fair_cost or 0):.1f},<br>costs {amount(price.cost)}")
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": rows,
            "x": [priced[row][1] for row in rows],
            "text": labels,
            "textposition": "outside",
            "textfont": {"size": 11},
            "width": 0.7,
            "constraintext": "none",
            "cliponaxis": False,
            "hoverinfo": "skip",
            "marker": marker,
        }

    def plot(self) -> Figure:
        priced = self.priced
        margins = [margin for _, margin in priced]
        bargains = [row for row, margin in enumerate(margins) if margin >= 0]
        dear = [row for row, margin in enumerate(margins) if margin < 0]
        traces = [
            self._bars("Worth more than it costs", bargains, paint(_BARGAIN)),
            self._bars("Worth less", dear, paint(_DEAR, "/")),
        ]
        # Never less than half the cost each way, so that a fair roster looks fair.
        reach = 1.5 * max([0.35, *map(abs, margins)])
        title = f"Worth against cost, priced in {mid_sentence(self.standard or 'another unit')}"
        across = axis(title, range=[-reach, reach], tickformat="+.0%")
        down = bar_axis([price.unit for price, _ in priced])
        meta = {"needs": {"width": 480, "height": self.height}}
        return figure(traces, across, down, barmode="overlay", shapes=[dashed_line("x", 0)], meta=meta)


class _Exchange:
    """What more and more of one unit add to a force, worked out as far as is needed."""

    def __init__(self, purchase: Purchase) -> None:
        self._purchase = purchase
        self._read = purchase.gauge(purchase.procedure)
        self._force = purchase.force.value_in(purchase.situation)
        now = gauge(purchase.procedure, purchase.measure)(purchase.situation)
        if isinstance(now, Prohibited):
            raise now
        start = self._read(self._force)
        if start is None:
            raise InputError(f"“{purchase.measure.label}” has no figure here. Pick another measure.")
        self.start = start
        self.rounded = any_rounded([start])  # Of all the figures so far.

    def gain(self, unit: str, more: int = 1) -> Fraction | None:
        """Of a counter that the force has already, what it would lose without it."""
        number = self._force.number_of(unit)
        is_held = self._purchase.force.named and number > 0
        if is_held:
            more = -1
        after = self._read(self._force.with_number(unit, number + more))
        if after is None:
            return None
        self.rounded |= any_rounded([after])
        if is_held:
            return self.start - after
        return after - self.start

    def helps(self, gain: Fraction | None) -> bool:
        return gain is not None and self._purchase.score(gain) > NOISE

    def rate(self, standard: str, gain: Fraction) -> Job[Fraction | None]:
        """How many more of the standard unit add `gain`. Between whole numbers it runs in a straight line."""
        score = self._purchase.score
        before = Fraction(0)
        for more in range(1, MOST_EXCHANGED + 1):
            yield 1.0
            after = self.gain(standard, more)
            if after is None:
                return None
            # There is only one of a counter, so its own line is carried on.
            if score(after) >= score(gain) or self._purchase.force.named:
                return more - 1 + (gain - before) / (after - before)
            before = after
        return None


def price_units(purchase: Purchase, against: str = "") -> Job[Prices]:
    """Units are priced in `against`, or else in the cheapest of which one more helps."""
    exchange = _Exchange(purchase)
    costs = {unit: purchase.cost_of(unit) for unit in purchase.units}
    gains = {}
    for done, unit in enumerate(costs):
        yield done / len(costs)
        gains[unit] = exchange.gain(unit)

    if against:
        roster = purchase.force.roster
        standard = roster.names[roster.row(str(against))]
        if not exchange.helps(exchange.gain(standard)):
            raise InputError(
                f"One more {mid_sentence(standard)} does not help here, so nothing can be priced in it."
            )
    else:
        helpful = [unit for unit in costs if exchange.helps(gains[unit])]
        standard = min(helpful, key=costs.__getitem__, default="")

    prices = []
    for unit, cost in costs.items():
        gain = gains[unit]
        per_cost = rate = fair_cost = None
        if gain is not None:
            per_cost = gain / cost
            if standard:
                rate = yield from exchange.rate(standard, gain)
        if rate is not None:
            fair_cost = rate * purchase.cost_of(standard)
        prices.append(Price(unit, cost, gain, per_cost, rate, fair_cost))
    return Prices(purchase, exchange.start, standard, prices, exchange.rounded)


# The best force, and the cheapest.


class Candidate(NamedTuple):
    """A force that was tried."""

    force: Force
    cost: Fraction
    value: Fraction


@dataclass(frozen=True, eq=False)
class Forces(Answer):
    """What a search found, and how far it went."""

    purchase: Purchase
    ranked: list[Candidate]  # The answer first. For a target, only those that reach it.
    tried: list[Candidate]
    proved: bool
    possible: int  # How many forces a proof would take.
    search: str  # How far it went, in words.
    target: Target | None = None

    @cached_property
    def rounded(self) -> bool:
        return any_rounded(candidate.value for candidate in self.tried)

    @property
    def title(self) -> str:
        return f"{self.purchase.measure.label}, for each force tried"

    def sheet(self, exact: bool = False) -> Sheet:
        """A search is worked out in floats, so there are no exact figures to give."""
        rows = []
        for force, cost, value in self.ranked:
            rows.append([str(force), int(cost) if cost.denominator == 1 else float(cost), float(value)])
        words = f"value is “{self.purchase.measure.label}” with that force as {self.purchase.force.title}"
        return Sheet(Candidate._fields, rows, {"Figures": words, "Search": self.search})

    def frame(self, exact: bool = False) -> pd.DataFrame:
        frame = super().frame()
        frame.attrs["proved"] = self.proved
        return frame

    def _marks(
        self, name: str, candidates: Sequence[Candidate], marker: dict[str, object]
    ) -> dict[str, object]:
        purchase = self.purchase
        hovers = []
        for force, cost, value in candidates:
            hovers.append(f"{text(force)}<br>costs {amount(cost)}: {text(show(purchase.measure, value))}")
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [float(candidate.cost) for candidate in candidates],
            "y": [float(candidate.value) for candidate in candidates],
            "hovertext": hovers,
            "hoverinfo": "text",
            "customdata": [
                written(purchase.procedure, {purchase.force.name: found.force}) for found in candidates
            ],
            "marker": marker,
        }

    def plot(self) -> Figure:
        purchase = self.purchase
        drawn = self.tried[:: len(self.tried) // MOST_DRAWN + 1]
        traces = [self._marks("Tried", drawn, {"size": 5, "color": GREY, "opacity": 0.55})]
        star = {"size": 15, "symbol": "star", "color": colour(purchase.force.group.side)}
        traces.append(self._marks("Cheapest" if self.target else "Best", self.ranked[:1], star))
        shapes = []
        if self.target:
            shapes.append(dashed_line("y", float(self.target.level), f"Target: {self.target}"))
        across = axis(purchase.cost_column, showgrid=False)
        return figure(traces, across, measure_axis(purchase.measure), shapes=shapes, hovermode="closest")


class _Market:
    """The forces that can be bought. Costs are in coins: the largest amount that divides them all."""

    def __init__(self, purchase: Purchase) -> None:
        costs = list(map(purchase.cost_of, purchase.units))
        numerator = gcd(*(cost.numerator for cost in costs))
        self.coin = Fraction(numerator, lcm(*(cost.denominator for cost in costs)))
        self.costs = [int(cost / self.coin) for cost in costs]
        self._is_named = purchase.force.named
        self._cheapest_first = sorted(range(len(costs)), key=costs.__getitem__)
        self.nothing: Counts = (0,) * len(costs)

    def in_coins(self, budget: Fraction) -> int:
        coins = floor(budget / self.coin)
        cheapest = min(self.costs)
        if coins < cheapest:
            least = amount(cheapest * self.coin)
            raise InputError(f"A budget of {amount(budget)} buys nothing: the cheapest unit costs {least}.")
        if self._is_named:
            coins = min(coins, sum(self.costs))
        elif coins // cheapest > MOST_UNITS:
            raise LimitError(f"That budget buys more than the limit of {MOST_UNITS:,} units. Lower it.")
        if coins > MOST_BUDGET:
            raise LimitError(
                f"The budget is over {MOST_BUDGET:,} times what divides every cost. Round the costs."
            )
        return coins

    def cost(self, counts: Counts) -> int:
        return sum(map(mul, counts, self.costs))

    def _room(self, counts: Counts, unit: int, budget: int) -> int:
        """How many more of a unit fit. Below 0, how many must go."""
        room = (budget - self.cost(counts)) // self.costs[unit]
        if self._is_named:
            return min(room, 1 - counts[unit])
        return room

    def count(self, budget: int) -> int:
        """How many forces cost no more than this."""
        ways = [1] + [0] * budget  # By what they cost.
        for cost in self.costs:
            totals = range(cost, budget + 1)
            for total in reversed(totals) if self._is_named else totals:
                ways[total] += ways[total - cost]
        return sum(ways) - 1

    def within(self, budget: int) -> list[Counts]:
        """Every force that costs no more than this, cheapest first."""
        forces = [self.nothing]
        for unit in range(len(self.costs)):
            for counts in forces.copy():
                for more in range(1, self._room(counts, unit, budget) + 1):
                    forces.append(_with_more(counts, unit, more))
        return sorted(forces[1:], key=self.cost)

    def is_full(self, counts: Counts, budget: int) -> bool:
        """Whether no further unit fits."""
        return not any(self._room(counts, unit, budget) > 0 for unit in self._cheapest_first)

    def filled(self, counts: Counts, first: int, budget: int) -> Counts:
        """With as many more of one unit as fit, and the change spent on the cheapest."""
        for unit in (first, *self._cheapest_first):
            counts = _with_more(counts, unit, max(self._room(counts, unit, budget), 0))
        return counts

    def plain_forces(self, budget: int) -> list[Counts]:
        """For each unit, the force that spends most on it."""
        forces = [self.filled(self.nothing, unit, budget) for unit in range(len(self.costs))]
        return [counts for counts in forces if any(counts)]

    def neighbours(self, counts: Counts, budget: int) -> Iterator[Counts]:
        """The forces within the budget that have a unit more or less, or a few of one traded for another."""
        units = range(len(self.costs))
        held = [unit for unit in units if counts[unit]]
        near = [_with_more(counts, sold, -1) for sold in held]
        for bought in units:
            if self._is_named and counts[bought]:
                continue
            larger = _with_more(counts, bought, 1)
            near.append(larger)
            for sold in held:
                if sold != bought:
                    near.append(_with_more(larger, sold, -1))
                    paid = _with_more(larger, sold, min(self._room(larger, sold, budget), 0))
                    near.append(self.filled(paid, sold, budget))
                    near.append(self.filled(_with_more(counts, sold, -1), bought, budget))
                    near.append(self.filled(_with_more(counts, sold, -2), bought, budget))
        return (force for force in near if min(force) >= 0 and 0 < self.cost(force) <= budget)


def _with_more(counts: Counts, unit: int, more: int) -> Counts:
    return (*counts[:unit], counts[unit] + more, *counts[unit + 1 :])


class _Search:
    """The forces tried so far, and the ways of choosing the next."""

    def __init__(self, purchase: Purchase, tries: int, target: Target | None = None) -> None:
        self.market = _Market(purchase)
        self.tried: dict[Counts, Candidate | None] = {}  # None where the force has no figure.
        self.expected = tries  # What progress is measured against.
        self.cheapest: Counts | None = None  # Of those that reach the target.
        self._purchase = purchase
        self._tries = tries
        self._target = target
        self._read = purchase.gauge(purchase.procedure.rounded())
        self._ranks: dict[Counts, tuple[float, int]] = {}  # The best figure first, and then the lowest cost.
        roster = purchase.force.roster
        rows = map(roster.row, purchase.units)
        self._fresh_units = [(row, roster.full_steps[row]) for row in rows]

    @property
    def tries_left(self) -> int:
        return self._tries - len(self.tried)

    def untried(self, budget: int) -> int:
        """How many forces within a budget are still to be tried."""
        costs = map(self.market.cost, self.tried)
        return self.market.count(budget) - sum(cost <= budget for cost in costs)

    def reaches(self, value: Fraction) -> bool:
        target = self._target
        return target is not None and target.score(value - target.level) > -NOISE

    def reached(self, budget: int) -> bool:
        """Whether a force within the budget is known to reach the target."""
        return self.cheapest is not None and self.market.cost(self.cheapest) <= budget

    def try_each(self, forces: Iterable[Counts]) -> Job[None]:
        for counts in forces:
            if counts in self.tried or not self.tries_left:
                continue
            yield min(len(self.tried) / self.expected, 1.0)
            force = self._purchase.force.roster.force(dict(zip(self._fresh_units, counts, strict=True)))
            value = self._read(force)
            self.tried[counts] = None
            if value is None:
                continue
            cost = self.market.cost(counts)
            self.tried[counts] = Candidate(force, cost * self.market.coin, value)
            self._ranks[counts] = -round(float(self._purchase.score(value)), 12), cost
            if self.reaches(value) and not self.reached(cost):
                self.cheapest = counts

    def climb(self, budget: int) -> Job[bool]:
        """Try the neighbours of the best forces until none is better. False if the tries ran out first."""
        neighbours: dict[Counts, Iterator[Counts]] = {}
        while self.tries_left and not self.reached(budget):
            affordable = [counts for counts, (_, cost) in self._ranks.items() if cost <= budget]
            for leader in nsmallest(LEADERS, affordable, key=self._ranks.__getitem__):
                if leader not in neighbours:
                    neighbours[leader] = self.market.neighbours(leader, budget)
                fresh = next((counts for counts in neighbours[leader] if counts not in self.tried), None)
                if fresh:
                    yield from self.try_each([fresh])
                    break
            else:
                return True
        return self.tries_left > 0

    def best_first(self) -> list[Candidate]:
        in_order = sorted(self._ranks, key=self._ranks.__getitem__)
        return [candidate for candidate in map(self.tried.get, in_order) if candidate]


def _forces(number: int) -> str:
    if number > 10**15:
        return "countless forces"
    return f"{number:,} forces" if number > 1 else plural(number, "force")


def find_best(purchase: Purchase, budget: Fraction, tries: int) -> Job[Forces]:
    """Every force, if the tries allow. Or else each that spends the budget, then a climb from the best."""
    search = _Search(purchase, tries)
    market = search.market
    coins = market.in_coins(budget)
    possible = market.count(coins)
    within = f"{_forces(possible)} within {amount(budget)}"
    if possible <= tries:
        search.expected = possible
        yield from search.try_each(market.within(coins))
        found = search.best_first()
        return Forces(purchase, found, found, True, possible, f"Proved best: all {within} were tried.")

    included = []
    if possible <= MOST_LISTED:
        full = [counts for counts in market.within(coins) if market.is_full(counts, coins)]
        if len(full) <= tries - KEPT_FOR_CLIMBING:
            yield from search.try_each(full)
            included.append("every one that leaves no room for another unit")
    for quarters in (4, 3, 2, 1):  # By some measures, such as profit, it is best not to spend it all.
        yield from search.try_each(market.plain_forces(coins * quarters // 4))
    if (yield from search.climb(coins)):
        included.append("every small change to the best")
    words = f"Not proved best: {len(search.tried):,} of {within} were tried"
    if included:
        words += f", among them {', and '.join(included)}"
    found = search.best_first()
    return Forces(purchase, found, found, False, possible, f"{words}.")


def _close_in(search: _Search, most: int) -> Job[None]:
    """Find a cheap force that reaches the target: roughly among plain forces, and then by climbing."""
    market = search.market
    too_little = 0
    budget = min(market.costs)
    while not search.cheapest and too_little < most:
        yield from search.try_each(market.plain_forces(budget))
        if not search.cheapest:
            too_little, budget = budget, min(2 * budget, most)
    if not search.cheapest:
        yield from search.climb(most)
    while search.cheapest and (gap := market.cost(search.cheapest) - too_little) > min(market.costs):
        budget = too_little + gap // 2
        yield from search.try_each(market.plain_forces(budget))
        if not search.reached(budget):
            too_little = budget

    while search.cheapest:
        budget = market.cost(search.cheapest) - 1
        yield from search.try_each(market.neighbours(search.cheapest, budget))
        yield from search.climb(budget)
        if not search.reached(budget):
            return


def find_cheapest(purchase: Purchase, target: Target, budget: Fraction, tries: int) -> Job[Forces]:
    """A quick search, and then every force that costs less than its answer, if the tries allow."""
    search = _Search(purchase, tries, target)
    market = search.market
    coins = market.in_coins(budget)
    search.expected = min(tries, market.count(coins))
    yield from _close_in(search, coins)

    def to_beat() -> int:
        """The most that a better answer could cost."""
        return market.cost(search.cheapest) - 1 if search.cheapest else coins

    untried = search.untried(to_beat())
    if untried <= search.tries_left:
        search.expected = len(search.tried) + untried
        for counts in market.within(to_beat()):
            if market.cost(counts) <= to_beat():
                yield from search.try_each([counts])
        untried = 0

    possible = market.count(to_beat())
    which = f"{_forces(possible)} within {amount(budget)}"
    verdict = "out of reach"
    if search.cheapest:
        which = f"{_forces(possible)} that cost less"
        verdict = "cheapest"
    words = f"Proved {verdict}: all {which} were tried."
    if untried:
        words = f"Not proved {verdict}: {possible - untried:,} of {which} were tried."
    elif not possible:
        words = "Proved cheapest: no force costs less."
    tried = search.best_first()
    reaching = [candidate for candidate in tried if search.reaches(candidate.value)]
    reaching.sort(key=lambda candidate: candidate.cost)
    return Forces(purchase, reaching, tried, not untried, possible, words, target)
