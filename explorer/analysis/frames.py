"""Each analysis as pandas data. Figures are floats; `exact` gives the fractions behind them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import nan
from typing import TYPE_CHECKING, Any

from explorer.analysis.order import Report
from explorer.analysis.targets import Run
from explorer.core import measures
from explorer.core.chance import Chance
from explorer.core.errors import Prohibited
from explorer.core.studies import RESULTS, Answer, Ending, Round, Shift, Sweep, Tornado, Value

if TYPE_CHECKING:
    import pandas as pd


class Exact(Fraction):
    """A fraction that prints as a decimal when it is long: a fight's can run to thousands of digits."""

    __slots__ = ()

    def __str__(self) -> str:
        return measures.exact(Fraction(self))

    __repr__ = __str__


def exactly(value: Value) -> Value:
    return Exact(value.numerator, value.denominator) if isinstance(value, Fraction) else value


def _frame(rows: Iterable[Sequence[Any]], *columns: str) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(list(rows), columns=list(columns))


def _cell(value: object, exact: bool) -> Any:
    if isinstance(value, Fraction):
        return exactly(value) if exact else float(value)
    return nan if value is None or isinstance(value, Prohibited) else value


def sweep_frame(sweep: Sweep, names: Sequence[str], exact: bool = False) -> pd.DataFrame:
    import numpy as np
    import pandas as pd

    # Rows that share an assessment are one object, as are many of their figures: each is converted once.
    keys = list(map(id, sweep.rows))
    distinct = dict(zip(keys, sweep.rows, strict=True))
    numbers = {key: number for number, key in enumerate(distinct)}
    values = {id(each): each for row in distinct.values() if not isinstance(row, str) for each in row}
    cell = {key: _cell(each, exact) for key, each in values.items()}.__getitem__
    cells = [
        [*[nan] * len(names), row] if isinstance(row, str) else [*map(cell, map(id, row)), None]
        for row in distinct.values()
    ]
    columns = [f"{name}_after" if name in sweep.axes else name for name in (*names, "prohibited")]
    figures = _frame(cells, *columns).take(np.fromiter(map(numbers.__getitem__, keys), int))
    if sweep.wasted:
        figures["wasted"] = pd.array(sweep.wasted, dtype="Int64")
    if not sweep.axes:
        return figures.reset_index(drop=True)
    grid = pd.MultiIndex.from_product(list(sweep.axes.values()), names=list(sweep.axes))
    return figures.set_axis(grid).reset_index()


def tornado_frame(tornado: Tornado, exact: bool = False) -> pd.DataFrame:
    def row(name: str, ruling: bool, setting: object, value: Any) -> tuple[Any, ...]:
        reason = str(value) if isinstance(value, Prohibited) else None
        change = None if reason else value - tornado.value
        return name, setting, ruling, _cell(value, exact), _cell(change, exact), reason

    effects = (effect for swing in tornado.swings for effect in swing.effects)
    rows = (row(each.name, bool(each.ruling), setting, value) for each, setting, value in effects)
    return _frame(rows, "input", "setting", "ruling", "value", "change", "prohibited")


def shift_frame(shifts: Sequence[Shift], exact: bool = False) -> pd.DataFrame:
    return _frame(([_cell(each, exact) for each in shift] for shift in shifts), *Shift._fields)


def answer_frame(answer: Answer, exact: bool = False) -> pd.DataFrame:
    rows = ((way.changes, _cell(way.value, exact), bool(answer.ways)) for way in answer.best)
    return _frame(rows, "changes", "value", "reached")


def runs_frame(runs: Sequence[Run], exact: bool = False) -> pd.DataFrame:
    return _frame(([_cell(each, exact) for each in run] for run in runs), *Run._fields)


def sort_key(ending: Ending, names: Iterable[str]) -> list[tuple[bool, Any]]:
    """A figure that never settles comes last."""
    return [(getattr(ending, name) is None, getattr(ending, name)) for name in names]


def endings_frame(endings: Chance[Ending]) -> pd.DataFrame:
    def order(ending: Ending) -> tuple[object, ...]:
        return list(RESULTS).index(ending.result), sort_key(ending, ("attacker_loss", "defender_loss"))

    shares = sorted(endings.fractions().items(), key=lambda each: order(each[0]))
    rows = ((*ending, float(share), Exact(share)) for ending, share in shares)
    return _frame(rows, *Ending._fields, "probability", "exact")


def rounds_frame(rounds: Sequence[Round], exact: bool = False) -> pd.DataFrame:
    def row(each: Round) -> list[Any]:
        shares = (each.results.get(result, Fraction(0)) for result in RESULTS)
        return [each.number, *(_cell(v, exact) for v in (*shares, each.attacker_left, each.defender_left))]

    return _frame(map(row, rounds), "round", *RESULTS, "attacker_left", "defender_left")


def split_frame(figures: Mapping[str, Sequence[Value]], exact: bool = False) -> pd.DataFrame:
    rows = zip(("one attack", "two in turn"), *figures.values(), strict=True)
    return _frame(([_cell(each, exact) for each in row] for row in rows), "plan", *figures)


def report_frame(report: Report) -> pd.DataFrame:
    rows = (
        (
            kind,
            table and table.key,
            [(table.rows[r], table.columns[c]) for r, c in cells] if table else [],
            says,
        )
        for kind, table, cells, says in report.findings
    )
    return _frame(rows, "kind", "table", "cells", "says")
