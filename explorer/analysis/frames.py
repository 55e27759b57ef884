"""Each analysis as pandas data. Figures are floats; `exact` gives the fractions behind them.

A frame's `attrs` say in words what its figures are, and an export prints them.
"""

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
from explorer.core.result import Result
from explorer.core.studies import RESULTS, Answer, Ending, Round, Shift, Sweep, Tornado, Value, show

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


def with_captions(frame: pd.DataFrame, captions: Mapping[str, str]) -> pd.DataFrame:
    frame.attrs.update(captions.items())
    return frame


def described(frame: pd.DataFrame, figures: str) -> pd.DataFrame:
    return with_captions(frame, {"Figures": figures})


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


def compared_sweep_frame(sweep: Sweep, baseline: Sweep) -> pd.DataFrame:
    """A sweep of one measure, with the baseline's figures and the differences under headings of their own."""
    (measure,) = sweep.measures
    frame = sweep_frame(sweep, [measure.label])
    theirs = sweep_frame(baseline, [measure.label])
    differences = sweep_frame(sweep.less(baseline), [measure.label])
    place = len(sweep.axes)
    figure, prohibited = frame.columns[place : place + 2]
    frame.insert(place + 1, f"Baseline: {measure.label}", theirs[figure])
    frame.insert(place + 2, f"Difference from baseline: {measure.label}", differences[figure])
    frame[prohibited] = differences[prohibited]  # It says which of the two is.
    return frame


def results_frame(result: Result, baseline: Result | None) -> pd.DataFrame:
    """With a baseline, a row for each outcome that either can have."""
    figures = "The chance of each combination of outcomes in this situation"
    if not baseline:
        return described(result.frame(), figures)
    names = list(result.procedure.outcomes)
    ours = result.distribution()
    theirs = baseline.distribution()
    rows = []
    for outcome in {**ours, **theirs}:
        values = outcome if len(names) > 1 else [outcome]
        chance = ours.get(outcome, Fraction(0))
        before = theirs.get(outcome, Fraction(0))
        rows.append([*values, float(chance), chance, float(before), float(chance - before)])
    columns = ["probability", "exact", "baseline probability", "difference from baseline"]
    return described(_frame(rows, *names, *columns), figures)


def tornado_frame(tornado: Tornado, exact: bool = False) -> pd.DataFrame:
    def row(name: str, ruling: bool, setting: object, value: Any) -> tuple[Any, ...]:
        reason = str(value) if isinstance(value, Prohibited) else None
        change = None if reason else value - tornado.value
        return name, setting, ruling, _cell(value, exact), _cell(change, exact), reason

    effects = (effect for swing in tornado.swings for effect in swing.effects)
    rows = (row(each.name, bool(each.ruling), setting, value) for each, setting, value in effects)
    frame = _frame(rows, "input", "setting", "ruling", "value", "change", "prohibited")
    return described(
        frame,
        "value is the measure with one input at another setting; change is its difference from "
        f"{show(tornado.measure, tornado.value)}, the measure in the situation itself",
    )


def shift_frame(shifts: Sequence[Shift], exact: bool = False) -> pd.DataFrame:
    rows = ([_cell(part, exact) for part in shift] for shift in shifts)
    return described(
        _frame(rows, *Shift._fields),
        "value is the measure in that column; gain is its change from one shift to the next column; "
        "modifier is the die modifier that changes it as much",
    )


def answer_frame(answer: Answer, exact: bool = False) -> pd.DataFrame:
    rows = ((way.changes, _cell(way.value, exact), bool(answer.ways)) for way in answer.best)
    return described(
        _frame(rows, "changes", "value", "reached"),
        "value is the measure after those changes to the situation; reached is whether it meets the target",
    )


def runs_frame(runs: Sequence[Run], exact: bool = False) -> pd.DataFrame:
    rows = ([_cell(part, exact) for part in run] for run in runs)
    return described(
        _frame(rows, *Run._fields),
        "The varied input meets the target from first to last; value is the measure at first",
    )


def sort_key(ending: Ending, names: Iterable[str]) -> list[tuple[bool, Any]]:
    """A figure that never settles comes last."""
    return [(getattr(ending, name) is None, getattr(ending, name)) for name in names]


def endings_frame(endings: Chance[Ending]) -> pd.DataFrame:
    def order(ending: Ending) -> tuple[object, ...]:
        return list(RESULTS).index(ending.result), sort_key(ending, ("attacker_loss", "defender_loss"))

    shares = sorted(endings.fractions().items(), key=lambda each: order(each[0]))
    rows = ((*ending, float(share), Exact(share)) for ending, share in shares)
    frame = _frame(rows, *Ending._fields, "probability", "exact")
    return described(frame, "The chance of each way in which the whole fight can end")


def rounds_frame(rounds: Sequence[Round], exact: bool = False) -> pd.DataFrame:
    def row(each: Round) -> list[Any]:
        shares = (each.results.get(result, Fraction(0)) for result in RESULTS)
        return [each.number, *(_cell(v, exact) for v in (*shares, each.attacker_left, each.defender_left))]

    frame = _frame(map(row, rounds), "round", *RESULTS, "attacker_left", "defender_left")
    return described(frame, "The chance of each result by the end of that round, and the mean that is left")


def split_frame(figures: Mapping[str, Sequence[Value]], exact: bool = False) -> pd.DataFrame:
    rows = zip(("one attack", "two in turn"), *figures.values(), strict=True)
    frame = _frame(([_cell(part, exact) for part in row] for row in rows), "plan", *figures)
    return described(
        frame, "The chance that the defender is beaten, and the mean losses, over the whole plan"
    )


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
    frame = _frame(rows, "kind", "table", "cells", "says")
    return described(frame, "A warning in each row, with the row and column of each cell that it is about")
