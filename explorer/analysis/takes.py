"""What does it take? The least strength, or the fewest changes, that reach a target.

Tables are not monotone, so every allowed value is tried: nothing is bisected.
"""

from itertools import combinations, groupby, product
from math import isnan
from typing import Any, NamedTuple

from explorer.analysis.study import Answer, Axes, Job, Sweep, Target, Value, Way
from explorer.analysis.sweeps import check_size, gauge
from explorer.model.errors import Prohibited
from explorer.model.inputs import Number
from explorer.model.notation import plural
from explorer.model.procedure import Procedure
from explorer.model.record import Situation


def searching(procedure: Procedure, situation: Situation, target: Target, allowed: Axes) -> Job[Answer]:
    """Every smallest set of inputs whose change reaches the target, each moved as little as it can be."""
    read = gauge(procedure, target.measure)
    now = situation._asdict()
    others = {name: [each for each in values if each != now[name]] for name, values in allowed.items()}
    others = {name: values for name, values in others.items() if values}
    numbers = {name for name in others if isinstance(procedure.inputs[name], Number)}

    def distance(way: Way) -> tuple[int, Value]:
        moved = sum(abs(value - now[name]) for name, value in way.changes.items() if name in numbers)
        return moved, way.value if target.at_most else -way.value

    # How many situations change exactly 0, 1, 2 ... of the inputs.
    counts = [1]
    for values in others.values():
        counts = [same + fewer * len(values) for same, fewer in zip([*counts, 0], [0, *counts], strict=True)]
    closest: Way | None = None
    tried, sign = 0, -1 if target.at_most else 1
    for size, count in enumerate(counts):
        needs = f"The target needs more than {plural(size - 1, 'change')}, if it can be reached at all."
        check_size(tried + count, f"{needs} Allow fewer inputs.")
        ways, start = [], tried
        for names in combinations(others, size):
            best = None
            for settings in product(*[others[name] for name in names]):
                yield (tried - start) / count
                tried += 1
                changes = dict(zip(names, settings, strict=True))
                value = read(situation._replace(**changes))
                if isinstance(value, Prohibited) or isnan(value):
                    continue
                way = Way(changes, value)
                if not closest or sign * value > sign * closest.value:
                    closest = way
                if target.met(value) and (not best or distance(way) < distance(best)):
                    best = way
            ways += [best] if best else []
        if ways:
            return Answer(sorted(ways, key=distance), closest, tried)
    return Answer([], closest, tried)


class Run(NamedTuple):
    first: Any
    last: Any
    value: Value  # At the first.


def reaching(sweep: Sweep, target: Target) -> list[Run]:
    """Each stretch of a sweep along one input that meets the target, lowest first."""
    ((name, settings),) = sweep.axes.items()
    pairs: list[tuple[Any, Any]] = list(zip(settings, sweep.rows, strict=True))
    if isinstance(sweep.procedure.inputs[name], Number):
        pairs.sort(key=lambda pair: pair[0])
    runs = groupby(pairs, key=lambda pair: not isinstance(pair[1], str) and target.met(pair[1][0]))
    return [Run(run[0][0], run[-1][0], run[0][1][0]) for run in (list(run) for met, run in runs if met)]
