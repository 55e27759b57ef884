"""Breakpoints: the values of a number at which a sweep's figures change. They may lie between its points."""

from collections.abc import Callable
from typing import Any, NamedTuple

from explorer.analysis.sweeps import measuring
from explorer.analysis.work import Work, stage
from explorer.core.errors import Prohibited
from explorer.core.inputs import Number
from explorer.core.studies import Row, Sweep

MOST_TRIED_BELOW = 5000
MOST_TRIED_ABOVE = 200


class Limit(NamedTuple):
    """The last value, going one way, that gives the same figures."""

    value: int
    changes: bool  # Otherwise the search ended there.


class _Line:
    """A sweep's rows along one number, through one of its rows."""

    def __init__(self, sweep: Sweep, name: str, row: int, measured: Callable[[Any], Row]) -> None:
        values, stride = sweep.axes[name], sweep.stride(name)
        first = row - row // stride % len(values) * stride
        self.places = range(first, first + stride * len(values), stride)
        self.known = {value: sweep.rows[at] for value, at in zip(values, self.places, strict=True)}
        point = {other: each[row // sweep.stride(other) % len(each)] for other, each in sweep.axes.items()}
        self._situation, self._name = sweep.situation._replace(**point), name
        self._assess, self._measured = sweep.procedure.assessment, measured

    def _read(self, value: int) -> tuple[object, Row]:
        try:
            assessment = self._assess(self._situation._replace(**{self._name: value}))
            return assessment, self._measured(assessment)
        except Prohibited as reason:
            return None, str(reason)

    def limit(self, here: int, bound: int, most: int) -> Work[Limit]:
        """Value by value; but while the rule reaches the very same roll, in leaps of a quarter of the way."""
        figures, sign = self.known[here], 1 if bound > here else -1
        same, since, longest = object(), here, abs(bound - here)
        while here != bound and most:
            if here + sign in self.known:
                if self.known[here + sign] != figures:
                    return Limit(here, True)
                here += sign
                continue
            yield 0.0
            leap = max(min(abs(here - since) // 4, abs(bound - here), longest), 1)
            assessment, row = self._read(here + sign * leap)
            most -= 1
            if assessment == same:
                here += sign * leap
            elif leap > 1:
                longest = leap // 2
            elif row != figures:
                return Limit(here, True)
            else:
                here += sign
                same, since, longest = assessment, here, abs(bound - here)
        return Limit(here, False)


def _number(sweep: Sweep, name: str) -> Number:
    declared = sweep.procedure.inputs[name]
    assert isinstance(declared, Number)
    return declared


def with_wasted(sweep: Sweep, name: str) -> Work[Sweep]:
    """Adds how far a number could fall in each row with no change in the measures. 0 is a breakpoint."""
    values, stride, low = sweep.axes[name], sweep.stride(name), _number(sweep, name).low
    measured = measuring(sweep.procedure, sweep.measures)
    firsts = [at for at in range(len(sweep.rows)) if not at // stride % len(values)]
    wasted: list[int | None] = [None] * len(sweep.rows)
    for done, first in enumerate(firsts):
        line, progress = _Line(sweep, name, first, measured), done / len(firsts)
        limit, figures = None, None
        for value, at in sorted(zip(values, line.places, strict=True), reverse=True):
            if isinstance(sweep.rows[at], str):
                continue
            if not limit or value < limit.value or sweep.rows[at] != figures:
                limit = yield from stage(line.limit(value, low, MOST_TRIED_BELOW), progress, progress)
                figures = sweep.rows[at]
            if limit.changes or limit.value == low:
                wasted[at] = value - limit.value
    return sweep._replace(wasted=wasted)


def limit_above(sweep: Sweep, name: str, row: int) -> Work[Limit]:
    """How far a number could rise from one row with no change in the measures."""
    line = _Line(sweep, name, row, measuring(sweep.procedure, sweep.measures))
    here = sweep.axes[name][line.places.index(row)]
    return line.limit(here, _number(sweep, name).most, MOST_TRIED_ABOVE)
