"""The table that a designer would draw, if cuts could fall anywhere: diagonal bands, bent to the targets.

It only chooses among drafts that are equally near, so it need not be exact.
"""

from collections import defaultdict
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.drafting.problem import Goal, Ideal, Problem

Floats = NDArray[np.float64]

_OVERHANG = (
    1.25  # The bands laid end to end, over the rolls: so the worst result leaves as the best comes in.
)
_RESERVE = 0.45  # An outer column keeps this much of the way to a column that is all one result.


def _filled(problem: Problem) -> list[Goal]:
    """The goals, and for each column between two of a measure's, the value on the straight line."""
    by_measure: dict[object, dict[int, Goal]] = defaultdict(dict)
    for goal in sorted(problem.goals, key=lambda goal: goal.column):
        held = goal.value if goal.per else min(max(goal.value, min(goal.worths)), max(goal.worths))
        by_measure[goal.worths, goal.per][goal.column] = goal._replace(value=held)
    filled = []
    for goals in by_measure.values():
        values = [float(goal.value) for goal in goals.values()]
        for column in range(min(goals), max(goals) + 1):
            value = Fraction(np.interp(column, list(goals), values)).limit_denominator(10**4)
            filled.append(goals[min(goals)]._replace(column=column, value=value))
    return filled


def _line(goal: Goal) -> tuple[Floats, float]:
    """The goal's miss is `slopes @ chances + constant`, given the chance of rolling under each cut."""
    worths = np.array(goal.linear(goal.value), float) / float(goal.span)
    return -np.diff(worths), worths[-1]


def _in_order(chances: Floats, axis: int) -> Floats:
    """Made to rise along an axis, meeting half way where it falls."""
    from_end = np.flip(np.minimum.accumulate(np.flip(chances, axis), axis), axis)
    return np.asarray((np.maximum.accumulate(chances, axis) + from_end) / 2)


def ideal(problem: Problem) -> Ideal:
    rolls, last, goals = len(problem.ways), problem.columns - 1, _filled(problem)
    places, below = np.arange(rolls + 1), np.array(problem.below, float) / sum(problem.ways)
    width = max(_OVERHANG * rolls / problem.results, 1)
    middle = rolls / 2 + width * (np.arange(1, problem.results) - problem.results / 2)
    reach = middle[-1]  # Slid so far either way, a column is all one result.

    def chances_at(slides: Floats) -> Floats:
        return np.asarray(np.interp(middle - slides[:, None], places, below))

    # Each targeted column slides along the bands to where it best meets its goals.
    usual = np.linspace(-1, 1, problem.columns) * min(reach / 2, last * width / 2)
    trials, slides = np.linspace(-reach, reach, 401), {}
    for column in sorted({goal.column for goal in goals}):
        lines = [_line(goal) for goal in goals if goal.column == column]
        misses = sum((chances_at(trials) @ slopes + constant) ** 2 for slopes, constant in lines)
        slides[column] = trials[np.argmin(misses + 1e-3 * ((trials - usual[column]) / reach) ** 2)]
    slides = slides or dict(enumerate(usual))
    left, right, step = min(slides), max(slides), (usual[-1] - usual[0]) / max(last, 1)
    slid = _in_order(np.interp(np.arange(last + 1), list(slides), list(slides.values())), 0)
    step = max((slid[right] - slid[left]) / (right - left), step / 2) if right > left else step
    slid[: left + 1] -= np.linspace(min(step * left, (1 - _RESERVE) * (reach + slid[left])), 0, left + 1)
    further = min(step * (last - right), (1 - _RESERVE) * (reach - slid[right]))
    slid[right:] += np.linspace(0, further, last - right + 1)

    # Then the bands bend, by turns toward each goal and back into order. Outer columns bend as the nearest.
    chances, bends = (even := chances_at(slid)).copy(), [(goal.column, *_line(goal)) for goal in goals]
    for _ in range(100):
        for column, slopes, constant in bends:
            chances[column] -= slopes * (chances[column] @ slopes + constant) / (2 * slopes @ slopes or 1)
        for outer, edge in ((slice(left), left), (slice(right + 1, None), right)):
            chances[outer] = even[outer] + (chances[edge] - even[edge]) * (even[outer] % 1 > 0)
        chances = -_in_order(-_in_order(chances.clip(0, 1), 1), 0)

    def as_drawn(goal: Goal) -> Goal:
        value = np.array(goal.worths, float) @ np.diff(chances[goal.column], prepend=0, append=1)
        return goal if goal.per else goal._replace(value=Fraction(value).limit_denominator(10**4))

    return Ideal(np.interp(chances, below, places).tolist(), list(map(as_drawn, goals)))
