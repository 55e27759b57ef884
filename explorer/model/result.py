"""One situation resolved: its exact outcomes, its working and the chance of every table cell."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from heapq import nlargest
from itertools import groupby
from math import nextafter
from operator import attrgetter
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from explorer.model.battle import Policy, Rounds
from explorer.model.chance import Chance, reach
from explorer.model.errors import InputError, NoMeaningError, Prohibited, unknown
from explorer.model.inputs import AUTO, Number
from explorer.model.measures import MOST_HEADLINES, Measure, chance_of_value
from explorer.model.record import Record, Situation
from explorer.model.sides import Side
from explorer.model.table import Cell, Lookup, Tables, TableThrow
from explorer.model.trace import Trace, trace
from explorer.model.working import Line, Working

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from pandas.io.formats.style import Styler

    from explorer.model.procedure import Procedure

ROUNDED = "Rounded: worked out in floats, with nothing simulated."


class Light(NamedTuple):
    """Where one named roll lands on one table. The chances add up to that of the roll being made."""

    table: str
    name: str
    side: Side | None
    cells: dict[Cell, Fraction]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One situation worked out. Calling a procedure gives it, and a notebook shows it with its tables lit.

    Example:
        >>> galicia.combat(attack=12, defense=6).situation.attack
        12
    """

    procedure: Procedure
    situation: Situation
    assessment: Hashable
    chance: Chance[Record]
    working: Working

    @property
    def rounded(self) -> bool:
        """Whether it was worked out in floats. `distribution` and `mean` then give floats, not fractions.

        Example:
            >>> galicia.combat().rounded
            False
        """
        return self.chance.rounded

    def distribution(self, *outcomes: str) -> dict[object, Fraction | float]:
        """The chance of each value of an outcome. Values that cannot happen are left out.

        Args:
            outcomes: One name; or several, for a chance of each tuple of values. With none, all of them.

        Example:
            >>> galicia.combat(attack=12, defense=6).distribution("defender_retreat")[0]
            Fraction(5, 12)
        """
        declared = self.procedure.outcomes
        names = outcomes or tuple(declared)
        for name in names:
            if name not in declared:
                raise unknown("outcome", name, declared)
        return self._distribution(names, [list(declared[name].names or ()) for name in names])

    def in_table_order(self, *outcomes: str) -> dict[object, Fraction | float]:
        """As `distribution`, but a table's results come as they do on the table, and not by their letters."""
        names = outcomes or tuple(self.procedure.outcomes)
        return self._distribution(names, [self.order_of(name) for name in names])

    def _distribution(
        self, names: tuple[str, ...], orders: Sequence[Sequence[object]]
    ) -> dict[object, Fraction | float]:
        shares = self.chance.only(names).map(attrgetter(*names)).fractions()
        if len(names) == 1:
            in_order = sorted(shares, key=lambda value: rank(value, orders[0]))
        else:
            in_order = sorted(shares, key=lambda values: list(map(rank, values, orders)))
        if self.rounded:
            return {key: as_float(shares[key]) for key in in_order}
        return {key: shares[key] for key in in_order}

    def order_of(self, outcome: str) -> list[object]:
        """An outcome's declared values in order; for one with none, the results as the tables order them."""
        names = self.procedure.outcomes[outcome].names
        if names:
            return list(names)
        return [word for table in self.procedure.tables.values() for word in table.result_order]

    @cached_property
    def headlines(self) -> list[Measure]:
        """The procedure's headline figures, with this situation's likeliest results in their places."""
        figures: list[Measure] = []
        shown = [measure for measure in self.procedure.headlines if measure.shown]
        for outcome, measures in groupby(shown, attrgetter("stands_for")):
            if outcome and not self.withheld:  # Such places are always the last.
                figures += self._likeliest(outcome, MOST_HEADLINES - len(figures))
            else:
                figures += measures
        return figures

    def _likeliest(self, outcome: str, count: int) -> list[Measure]:
        shares = self.in_table_order(outcome)
        likeliest = nlargest(count, shares, key=shares.__getitem__)
        declared = self.procedure.outcomes[outcome]
        return [chance_of_value(outcome, declared, value) for value in shares if value in likeliest]

    def mean(self, outcome: str) -> Fraction | float:
        """The mean of an outcome; of a yes-or-no outcome, its chance.

        Args:
            outcome: Its name.

        Example:
            >>> galicia.combat(attack=12, defense=6).mean("defender_loss")
            Fraction(131, 108)
        """
        values = self.distribution(outcome)
        if not all(isinstance(value, int | Fraction) for value in values):
            raise InputError(f"{outcome} is not a number, so it has no mean. Try distribution({outcome!r}).")
        mean = self.chance.field_mean(outcome)
        return as_float(mean) if self.rounded else mean

    def rounds(self, *outcomes: str) -> Rounds | None:
        """How many turns the rule's first `while` loop takes: their `mean`, and the `chance` of each number.

        Args:
            outcomes: The only ones wanted beside the number, which is quicker. The others may be None.

        Example:
            >>> print(galicia.combat().rounds())
            None
        """
        for name in outcomes:
            if name not in self.procedure.outcomes:
                raise unknown("outcome", name, self.procedure.outcomes)
        return self.procedure.rounds(self, outcomes)

    def with_survivors(self) -> Result:
        """The same result, in which the forces that the rule ends with are outcomes, if none was before.

        Example:
            >>> fleets = explorer.open_game("fleets").procedure("battle")
            >>> list(fleets().with_survivors().procedure.outcomes)[-2:]
            ['attacker_left', 'defender_left']
        """
        procedure = self.procedure.with_survivors
        if procedure is self.procedure:
            return self
        return procedure.resolve(procedure.inputs.defaults._make(self.situation))

    def policy(self) -> list[Policy]:
        """For each `choose` that can come up: the best option in each state, and what that is worth.

        Example:
            >>> galicia.combat().policy()
            []
        """
        return self.procedure.policy(self)

    def frame(self) -> pd.DataFrame:
        """A row for each outcome, with its `probability` as a float and its `exact` fraction, if it has one.

        Example:
            >>> print(galicia.combat().frame()["exact"].sum())
            1
        """
        import pandas as pd

        names = list(self.procedure.outcomes)
        rows = []
        for key, share in self.distribution().items():
            values = key if len(names) > 1 and isinstance(key, tuple) else (key,)
            rows.append((*values, float(share), None if self.rounded else share))
        return pd.DataFrame(rows, columns=[*names, "probability", "exact"])

    def figures(self) -> dict[str, go.Figure]:
        """The page's charts as plotly figures, by title.

        Example:
            >>> [bars.name for bars in galicia.combat().figures()["Losses"].data]
            ['Attacker', 'Defender']
        """
        from explorer.render.summary import figures

        return figures(self)

    def table(self, key: str | None = None) -> Styler:
        """A table as a pandas `Styler`, lit, with its chances. Its `data` holds the cells as printed.

        Args:
            key: One of the procedure's `tables`. Left out, the first that is rolled on.

        Example:
            >>> lit = galicia.combat(attack=12, defense=6).table("crt")
            >>> f"{lit.data.loc['7', '2:1']} (16.7%)" in lit.to_html()
            True
        """
        from explorer.render.styler import styler

        return styler(self, key)

    @cached_property
    def lights(self) -> list[Light]:
        """Where each roll lands on its table."""
        return self.procedure.lights(self)

    @cached_property
    def meaningless(self) -> list[NoMeaningError]:
        """For each table, the results that this situation can reach and that have no meaning."""
        return meaningless_in(self.procedure.tables, lambda: self.lights)

    @property
    def withheld(self) -> bool:
        """Whether a result with no meaning can be reached, so that figures are held back."""
        return bool(self.meaningless)

    @cached_property
    def lines(self) -> list[Line]:
        """The whole working. `working` holds the part that is known before the dice."""
        return [line for line in self.procedure.lines(self) if line.steps]

    def trace(self, faces: Sequence[object] = (), random: Random | None = None) -> Trace:
        """One resolution, dice by dice. One that comes to a result with no meaning is withheld."""
        traced = trace(partial(self.procedure.play, self), faces, random)
        for event in traced.events:
            if event.table and event.cell:
                event.table.check_meanings([event.cell])
        return traced

    def next_column(self) -> int | None:
        """How much more strength reaches the next column; None where no amount does.

        Example:
            >>> galicia.combat(attack=12, defense=6).next_column()
            3
        """
        column = self.procedure.column
        if not column or not column.strength or getattr(self.situation, column.name) != AUTO:
            return None
        strength = self.procedure.inputs[column.strength]
        selected = self.working.selected.get(column.table)
        last_line = len(self.procedure.tables[column.table].lines) - 1
        if selected is None or selected.line == last_line or not isinstance(strength, Number):
            return None
        now = getattr(self.situation, column.strength)

        def moves_up(more: int) -> bool:
            stronger = self.situation._replace(**{column.strength: now + more})
            return _selected_line(self.procedure, stronger, column.table) > selected.line

        return _least_that(moves_up, strength.most - now)

    def __repr__(self) -> str:
        lines = [self.procedure.title]
        lines += map(str, self.lines)
        lines += map(str, self.meaningless)
        for headline in self.headlines:
            with suppress(NoMeaningError):
                lines.append(f"{headline.label}: {headline.show(headline.of(self.chance))}")
        if self.rounded:
            lines.append(ROUNDED)
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        from explorer.render.summary import printout

        return printout(self)


def as_float(value: Fraction) -> float:
    """A rounded figure as it is given out. What is short of 1 stays so."""
    if value < 1:
        return min(float(value), nextafter(1, 0))
    return float(value)


def meaningless_in(tables: Tables, lights: Callable[[], Iterable[Light]]) -> list[NoMeaningError]:
    """An error for each table with a lit cell that has no meaning. `lights` is called only if one may be."""
    errors = []
    for key, table in tables.items():
        if not table.meaningless:
            continue
        lit = {cell for light in lights() if light.table == key for cell in light.cells}
        codes = [code for cell, code in table.meaningless.items() if cell in lit]
        if codes:
            errors.append(table.no_meaning(list(dict.fromkeys(codes))))
    return errors


def lights_of(chance: Chance[object]) -> list[Light]:
    """Where the rolls and lookups inside `chance` land. Those of one table, name and side are one light."""
    landed: dict[tuple[str, str, Side | None], Counter[Cell]] = defaultdict(Counter)
    for roll, weight in reach(chance).items():
        if isinstance(roll, TableThrow | Lookup):
            weights = landed[roll.table.key, roll.name, roll.side]
            for cell, ways in roll.landings.items():
                weights[cell] += weight // roll.total * ways
    lights = []
    for (table, name, side), weights in landed.items():
        shares = {cell: Fraction(weight, chance.total) for cell, weight in weights.items()}
        lights.append(Light(table, name, side, shares))
    return lights


def _least_that(holds: Callable[[int], bool], most: int) -> int | None:
    """The least amount up to `most` for which something holds. Small amounts, the usual ones, come first."""
    too_little = 0
    for amount in (1, 2, 4, 8, 16, most):
        enough = min(amount, most)
        if holds(enough):
            return bisect_left(range(enough), True, lo=too_little + 1, key=holds)
        if enough == most:
            break
        too_little = enough
    return None


@lru_cache(maxsize=256)  # Neighbouring situations ask about the same stronger ones.
def _selected_line(procedure: Procedure, situation: Situation, table: str) -> int:
    """The column that a situation reaches; -1 if it is prohibited."""
    working = Working()
    settled, _ = procedure.inputs.settle(situation)
    try:
        procedure.assess(settled, procedure.tables, working)
    except Prohibited:
        return -1
    if table not in working.selected:
        return -1
    return working.selected[table].line


def rank(value: object, order: Sequence[object]) -> tuple[int, int | Fraction | str]:
    """Numbers by size, then whatever has a place in `order`, then the rest: outcomes need not be sortable."""
    if value in order:
        return 1, order.index(value)
    if isinstance(value, int | Fraction):
        return 0, value
    return 2, re.sub(r"\d+", lambda digits: digits[0].zfill(9), str(value))  # So that D2 comes before D10.
