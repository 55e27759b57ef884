"""Breakpoints: the values of a number at which a sweep's figures change. They may lie between its points.

A rule may treat any single value differently, so every value on the way is tried.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from explorer.analysis.sweeps import MOST_SITUATIONS, measuring
from explorer.analysis.work import Work, stage
from explorer.core.errors import ExplorerError, Prohibited
from explorer.core.inputs import Number
from explorer.core.studies import Row, Sweep

MOST_ROLLS_BELOW = 5000
MOST_ROLLS_ABOVE = 200
FEWEST_TRIES_A_LINE = 200
TRIES_PAST_DOUBLE = 5000
_TRIES_BETWEEN_REPORTS = 64


class Limit(NamedTuple):
    """The last value, going one way, that is known to give the same figures."""

    value: int
    changes: bool  # Otherwise the search ended there.


class _Line:
    """A sweep's rows along one number, through one of its rows."""

    def __init__(
        self, sweep: Sweep, name: str, row: int, measured: Callable[[Hashable], Row], tries: int
    ) -> None:
        """`tries` is how many values between the sweep's own may be tried in all."""
        declared = sweep.procedure.inputs[name]
        assert isinstance(declared, Number)
        values = sweep.axes[name]
        stride = sweep.stride(name)
        first = row - row // stride % len(values) * stride
        self.places = range(first, first + stride * len(values), stride)
        self.known = {value: sweep.rows[at] for value, at in zip(values, self.places, strict=True)}
        self.highest = declared.most
        # An ad hoc modifier may be typed below the end of its slider.
        self.lowest = declared.low if min(values) >= declared.low else declared.least

        point = {other: axis[row // sweep.stride(other) % len(axis)] for other, axis in sweep.axes.items()}
        situation = sweep.situation._replace(**point)
        self._situation_type = type(situation)
        self._fields = list(situation)
        self._varied = situation._fields.index(name)
        self._assess = sweep.procedure.assessment
        self._measured = measured
        self._tries_left = tries

    def _assessment(self, value: int) -> Hashable:
        self._fields[self._varied] = value
        assessment: Hashable = self._assess(tuple.__new__(self._situation_type, self._fields))
        return assessment

    def limit(self, start: int, bound: int, most_rolls: int) -> Work[Limit]:
        """Goes from one of the sweep's values towards `bound`, until the figures change."""
        figures = self.known[start]
        step = 1 if bound > start else -1
        rolled: set[Hashable] = set()  # Assessments that are known to give these figures.
        for value in range(start + step, bound + step, step):
            if value in self.known:
                if self.known[value] != figures:
                    return Limit(value - step, changes=True)
                continue
            if not self._tries_left or len(rolled) >= most_rolls:
                return Limit(value - step, changes=False)
            self._tries_left -= 1
            if not value % _TRIES_BETWEEN_REPORTS:
                yield (value - start) / (bound - start)
            try:
                assessment = self._assessment(value)
                if assessment in rolled:
                    continue
                yield (value - start) / (bound - start)
                if self._measured(assessment) != figures:
                    return Limit(value - step, changes=True)
                rolled.add(assessment)
            except Prohibited:
                return Limit(value - step, changes=True)
            except ExplorerError:  # With no figure here, nothing is known of what lies beyond.
                return Limit(value - step, changes=False)
        return Limit(bound, changes=False)

    def wasted(self) -> Work[dict[int, int | None]]:
        """For each of the sweep's values, how far it could fall. None where the search gave out."""
        wasted: dict[int, int | None] = {}
        below = self.lowest
        wasted_below: int | None = 0
        for value in sorted(self.known):
            wasted[value] = None
            if not isinstance(self.known[value], str):
                limit = yield from self.limit(value, below, MOST_ROLLS_BELOW)
                if limit.changes:
                    wasted[value] = value - limit.value
                elif limit.value == below and wasted_below is not None:
                    wasted[value] = value - below + wasted_below
            below = value
            wasted_below = wasted[value]
        return wasted


def with_wasted(sweep: Sweep, name: str) -> Work[Sweep]:
    """Adds how far a number could fall in each row with no change in the measures. 0 is a breakpoint."""
    values = sweep.axes[name]
    stride = sweep.stride(name)
    measured = measuring(sweep.procedure, sweep.measures)
    firsts = [row for row in range(len(sweep.rows)) if not row // stride % len(values)]
    tries = max(MOST_SITUATIONS // len(firsts), FEWEST_TRIES_A_LINE)
    wasted: list[int | None] = [None] * len(sweep.rows)
    for done, first in enumerate(firsts):
        line = _Line(sweep, name, first, measured, tries)
        progress = done / len(firsts)
        by_value = yield from stage(line.wasted(), progress, progress)
        for value, row in zip(values, line.places, strict=True):
            wasted[row] = by_value[value]
    return sweep._replace(wasted=wasted)


def limits_around(sweep: Sweep, name: str, row: int) -> Work[tuple[int | None, Limit]]:
    """How far a number could fall from one row with no change in the measures, and how far it could rise."""
    measured = measuring(sweep.procedure, sweep.measures)
    line = _Line(sweep, name, row, measured, 2 * MOST_SITUATIONS)
    here = sweep.axes[name][line.places.index(row)]
    below = yield from stage(line.limit(here, line.lowest, MOST_ROLLS_BELOW), 0, 0.5)
    farthest = min(here + abs(here) + TRIES_PAST_DOUBLE, line.highest)
    above = yield from stage(line.limit(here, farthest, MOST_ROLLS_ABOVE), 0.5, 1)
    if below.changes or below.value == line.lowest:
        return here - below.value, above
    return None, above
