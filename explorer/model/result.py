"""One situation resolved: its exact outcomes, its working and the chance of every table cell."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from operator import attrgetter
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.model.chance import Chance, reach
from explorer.model.errors import InputError, NoMeaningError, Prohibited, unknown
from explorer.model.inputs import AUTO, Number
from explorer.model.record import Situation
from explorer.model.sides import Side
from explorer.model.table import Cell, Lookup, Tables, TableThrow
from explorer.model.trace import Trace, trace
from explorer.model.working import Line, Working

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from pandas.io.formats.style import Styler

    from explorer.model.procedure import Procedure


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
    assessment: Any
    chance: Chance[Any]
    working: Working

    def distribution(self, *outcomes: str) -> dict[Any, Fraction]:
        """The exact chance of each value of an outcome. Values that cannot happen are left out.

        Args:
            outcomes: One name; or several, for a chance of each tuple of values. With none, all of them.

        Example:
            >>> galicia.combat(attack=12, defense=6).distribution("defender_retreat")[0]
            Fraction(5, 12)
        """
        names = self._known(outcomes or tuple(self.procedure.outcomes))
        shares = self.chance.only(names).map(attrgetter(*names)).fractions()
        orders = [list(self.procedure.outcomes[name].names or ()) for name in names]

        def ranks(key: Any) -> list[tuple[int, Any]]:
            return [rank(*pair) for pair in zip(key if len(names) > 1 else [key], orders, strict=True)]

        return {key: shares[key] for key in sorted(shares, key=ranks)}

    def mean(self, outcome: str) -> Fraction:
        """The exact mean of an outcome; of a yes-or-no outcome, its chance.

        Args:
            outcome: Its name.

        Example:
            >>> galicia.combat(attack=12, defense=6).mean("defender_loss")
            Fraction(131, 108)
        """
        values = self.distribution(outcome)
        if not all(isinstance(value, int | Fraction) for value in values):
            raise InputError(f"{outcome} is not a number, so it has no mean. Try distribution({outcome!r}).")
        return self.chance.field_mean(outcome)

    def frame(self) -> pd.DataFrame:
        """A row for each outcome, with its `probability` as a float and its `exact` fraction.

        Example:
            >>> print(galicia.combat().frame()["exact"].sum())
            1
        """
        import pandas as pd

        names = list(self.procedure.outcomes)
        rows = [
            (*(key if len(names) > 1 else [key]), float(share), share)
            for key, share in self.distribution().items()
        ]
        return pd.DataFrame(rows, columns=[*names, "probability", "exact"])

    def figures(self) -> dict[str, go.Figure]:
        """The page's charts as plotly figures, by title.

        Example:
            >>> [bars.name for bars in galicia.combat().figures()["Losses"].data]
            ['Attacker', 'Defender']
        """
        from explorer.render.printout import figures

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
        return self.procedure.lights(self)

    @cached_property
    def meaningless(self) -> list[NoMeaningError]:
        """For each table, the results that this situation can reach and that have no meaning."""
        return meaningless_in(self.procedure.tables, lambda: self.lights)

    @property
    def withheld(self) -> bool:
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
        strength, now = self.procedure.inputs[column.strength], getattr(self.situation, column.strength)
        here = self.working.selected.get(column.table)
        last = len(self.procedure.tables[column.table].lines) - 1
        if here is None or here.line == last or not isinstance(strength, Number):
            return None

        def moves_up(more: int) -> bool:
            stronger = self.situation._replace(**{column.strength: now + more})
            return _selected(self.procedure, stronger, column.table) > here.line

        most, too_little, enough = strength.most - now, 0, 1
        while not moves_up(min(enough, most)):
            if enough >= most:
                return None
            too_little, enough = enough, enough * 2 if enough < 16 else most
        return bisect_left(range(min(enough, most)), True, lo=too_little + 1, key=moves_up)

    def _known(self, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in self.procedure.outcomes:
                raise unknown("outcome", name, self.procedure.outcomes)
        return names

    def __repr__(self) -> str:
        lines = [self.procedure.title, *map(str, [*self.lines, *self.meaningless])]
        for each in self.procedure.headlines:
            with suppress(NoMeaningError):
                lines.append(f"{each.label}: {each.show(each.of(self.chance))}")
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        from explorer.render.printout import printout

        return printout(self)


def meaningless_in(tables: Tables, lights: Callable[[], Iterable[Light]]) -> list[NoMeaningError]:
    found = []
    for key, table in tables.items():
        if table.meaningless:
            lit = {cell for light in lights() if light.table == key for cell in light.cells}
            codes = list(dict.fromkeys(code for cell, code in table.meaningless.items() if cell in lit))
            found += [table.no_meaning(codes)] if codes else []
    return found


@lru_cache(maxsize=2048)
def lights_of(chance: Chance[Any]) -> list[Light]:
    landed: dict[tuple[str, str, Side | None], Counter[Cell]] = defaultdict(Counter)
    for roll, weight in reach(chance).items():
        if isinstance(roll, TableThrow | Lookup):
            cells = landed[roll.table.key, roll.name, roll.side]
            for cell, ways in roll.landings.items():
                cells[cell] += weight // roll.total * ways
    return [
        Light(*key, {cell: Fraction(weight, chance.total) for cell, weight in cells.items()})
        for key, cells in landed.items()
    ]


@lru_cache(maxsize=256)
def _selected(procedure: Procedure, situation: Situation, table: str) -> int:
    """The column that a situation reaches; -1 if it is prohibited."""
    working = Working()
    try:
        procedure.assess(procedure.inputs.settle(situation)[0], procedure.tables, working)
    except Prohibited:
        return -1
    return working.selected[table].line if table in working.selected else -1


def rank(value: object, order: list[Any]) -> tuple[int, Any]:
    """Declared order, else numbers by size and then anything else: outcomes need not be sortable."""
    if order:
        return 0, order.index(value)
    if isinstance(value, int | Fraction):
        return 0, value
    return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(9), str(value))  # So that D2 comes before D10.
