"""Fights, asked for from Python."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from explorer.analysis import figures, frames
from explorer.analysis.fights.rounds import Round, finishing, stepping
from explorer.analysis.fights.splits import SPLIT_MEASURES, splitting
from explorer.analysis.fights.states import RESULTS, STOPS, Ending, Field, carry_over_of
from explorer.analysis.frames import Exact
from explorer.analysis.measures import Asked, Value, read_measure, read_number
from explorer.analysis.questions import as_procedure, drawn
from explorer.analysis.work import finish
from explorer.core.errors import InputError, unknown
from explorer.core.inputs import Form
from explorer.core.measures import percent
from explorer.core.procedure import AnyProcedure

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Fight:
    """How a fight ends. Every chance is an exact fraction, and they sum to 1."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._endings, rounds = finish(finishing(field))
        self.mean_rounds: Fraction = Exact(rounds)

    def chance(self, result: str) -> Fraction:
        """Of `attacker`, `defender`, `neither`, `both_give_way`, `broken_off`, `stalemate` or `undecided`."""
        if result not in RESULTS:
            raise unknown("result", result, RESULTS)
        return Exact(self._endings.mean(lambda ending: ending.result == result))

    def measure(self, measure: Asked) -> Value:
        """A mean, an event or the loss ratio, over `result` and each side's `_left` and `_loss`."""
        value = read_measure(measure, Ending).of(self._endings)
        return Exact(value) if isinstance(value, Fraction) else value

    def distribution(self, *outcomes: str) -> dict[Any, Fraction]:
        """The chance of each value of one outcome, or of each tuple of several."""
        for name in outcomes:
            if name not in Ending._fields:
                raise unknown("outcome", name, Ending._fields)
        shares = self._endings.map(attrgetter(*outcomes or Ending._fields))
        return {key: Exact(weight, shares.total) for key, weight in sorted(shares.weights.items())}

    def frame(self) -> pd.DataFrame:
        """A row for each ending, with its `probability` as a float and its `exact` fraction."""
        return frames.endings_frame(self._endings)

    @cached_property
    def _rounds(self) -> list[Round]:
        return finish(stepping(self._field))[0]

    def by_round(self, *, exact: bool = False) -> pd.DataFrame:
        """After each round: the chance of each result so far, and the mean that each side has left."""
        return frames.rounds_frame(self._rounds, exact)

    def figure(self) -> go.Figure:
        """`by_round` as stacked bars."""
        return drawn(figures.rounds_chart(self._rounds))

    def __repr__(self) -> str:
        shares = self.distribution("result")
        lines = [
            f"{words}: {percent(shares[result])}" for result, words in RESULTS.items() if result in shares
        ]
        return "\n".join([*lines, f"Rounds, mean: {float(self.mean_rounds):.2f}"])


def _filled(inputs: Mapping[str, object], *forms: Form) -> list[Any]:
    """Each keyword goes to the first form that has it."""
    given: list[dict[str, object]] = [{} for _ in forms]
    for name, value in inputs.items():
        owner = next((at for at, form in enumerate(forms) if name in form), None)
        if owner is None:
            raise unknown("input", name, [each for form in forms for each in form])
        given[owner][name] = value
    return [form.fill(values) for form, values in zip(forms, given, strict=True)]


def fight(
    procedure: AnyProcedure, /, *, until: Callable[[int, int], object] | None = None, **inputs: object
) -> Fight:
    """Repeat a procedure, with losses carried forward, until a side is gone or gives way.

    Besides the procedure's inputs and those of its carry-over, it takes `rounds`, `retreat_ends`,
    `attacker_breaks_at` and `defender_breaks_at`. `until(attacker_left, defender_left)` breaks the fight off.
    """
    terms = carry_over_of(as_procedure(procedure)).inputs
    if until is not None and not callable(until):
        raise InputError("until takes a function, such as lambda ours, theirs: ours < theirs.")
    situation, agreed, stops = _filled(inputs, procedure.inputs, terms, STOPS)
    return Fight(Field(procedure, situation, agreed, stops, until))


def split_attack(
    procedure: AnyProcedure,
    /,
    *measures: Asked,
    first_share: float | Fraction | str = Fraction(1, 2),
    retreat_ends: bool = True,
    exact: bool = False,
    **inputs: object,
) -> pd.DataFrame:
    """One round with the whole force, against one each by two parts of it in turn."""
    situation, terms = _filled(inputs, as_procedure(procedure).inputs, carry_over_of(procedure).inputs)
    share = read_number(first_share, "first_share")
    split = finish(splitting(procedure, situation, terms, share, STOPS["retreat_ends"].accept(retreat_ends)))
    asked = [(each, read_measure(each, Ending)) for each in measures]
    named = {each if isinstance(each, str) else measure.label: measure for each, measure in asked}
    return frames.split_frame(split, SPLIT_MEASURES | named, exact)
