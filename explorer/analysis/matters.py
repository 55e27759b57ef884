"""What matters: each input and ruling changed alone."""

from fractions import Fraction
from typing import Any

from explorer.analysis.sweeps import gauge
from explorer.analysis.work import Work
from explorer.core.errors import InputError, Prohibited
from explorer.core.inputs import Column, Input, Number
from explorer.core.measures import Measure
from explorer.core.procedure import AnyProcedure
from explorer.core.studies import Effect, Swing, Tornado


def _settings(each: Input, now: Any, step: int) -> list[Any]:
    if isinstance(each, Number):
        near = (max(now - step, each.low), min(now + step, each.most))
        return [value for value in near if value != now]
    return [] if isinstance(each, Column) else [value for value in each.values() if value != now]


def weighing(procedure: AnyProcedure, situation: Any, measure: Measure, step: int = 1) -> Work[Tornado]:
    """Numbers move by `step` each way. Flags, choices and rulings take each of their other values."""
    read = gauge(procedure, measure)
    base = read(situation)
    if isinstance(base, Prohibited):
        raise base
    if not isinstance(base, Fraction):
        raise InputError("The attacker loses nothing here, so there is no loss ratio. Pick another measure.")
    swings = []
    for done, (name, each) in enumerate(procedure.inputs.items()):
        yield done / len(procedure.inputs)
        effects = [
            Effect(each, setting, read(situation._replace(**{name: setting})))
            for setting in _settings(each, getattr(situation, name), step)
        ]
        figures = [(effect.value, effect) for effect in effects if isinstance(effect.value, Fraction)]
        low = min(((base, None), *figures), key=lambda pair: pair[0])
        high = max(((base, None), *figures), key=lambda pair: pair[0])
        if effects:
            swings.append(Swing(effects, low[1], high[1], high[0] - low[0]))
    return Tornado(measure, base, sorted(swings, key=lambda swing: -swing.size))
