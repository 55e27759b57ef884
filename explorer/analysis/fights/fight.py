"""Fights, asked for from Python."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from math import inf, nan
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from explorer.analysis import frames
from explorer.analysis.fights.chain import STOPS, Chain, Setup, Until, carry_over_of
from explorer.analysis.fights.rounds import finishing, stepping
from explorer.analysis.fights.splits import LOSSES, splitting
from explorer.analysis.frames import exactly
from explorer.analysis.keywords import Inputs, study
from explorer.analysis.measures import Asked, read_measure, read_number
from explorer.analysis.work import finish
from explorer.core.errors import InputError, unknown
from explorer.core.measures import percent
from explorer.core.procedure import AnyProcedure
from explorer.core.studies import RESULTS, Ending, Round, Value
from explorer.plots.fights import rounds_plot
from explorer.plots.studies import as_plotly

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Fight:
    """How a fight ends. Every chance is an exact fraction, and they sum to 1.

    `mean_rounds` is infinite where a fight may never end. `why_no_round` says why one ends before it starts.

    Example:
        >>> fight = explorer.fight(galicia.combat, attack=12, defense=6, rounds=1)
        >>> fight.mean_rounds
        1
    """

    def __init__(self, setup: Setup) -> None:
        self._chain = Chain(setup)
        self._finish = finish(finishing(self._chain))
        self.mean_rounds: Value = exactly(self._finish.mean_rounds)
        self.why_no_round = self._finish.why_no_round

    def chance(self, result: str) -> Fraction:
        """The chance of one result.

        Args:
            result: `attacker`, `defender`, `neither`, `both_give_way`, `broken_off`, `stalemate` or
                `undecided`.

        Example:
            >>> fight = explorer.fight(galicia.combat, attack=12, defense=6, rounds=1)
            >>> print(fight.chance("attacker"))
            7/12
        """
        if result not in RESULTS:
            raise unknown("result", result, RESULTS)
        return frames.Exact(self._finish.endings.mean(lambda ending: ending.result == result))

    def measure(self, measure: Asked) -> Value:
        """One figure about the ending. It is NaN where it rests on what a stalemate never settles.

        Args:
            measure: A mean, an event or `loss_ratio`, over `result` and each side's `_left` and `_loss`.

        Example:
            >>> fight = explorer.fight(galicia.combat, attack=12, defense=6, rounds=1)
            >>> print(fight.measure("defender_loss"))
            131/108
        """
        value = self._finish.measure(read_measure(measure, Ending))
        return nan if value is None else exactly(value)

    def distribution(self, *outcomes: str) -> dict[Any, Fraction]:
        """The chance of each value of an outcome. A value of None is one that never settles.

        Args:
            outcomes: `result`, or either side's `_left` or `_loss`. Several give a chance for each tuple.

        Example:
            >>> fight = explorer.fight(galicia.combat, attack=12, defense=6, rounds=1)
            >>> list(fight.distribution("defender_loss"))
            [0, 1, 2, 3]
        """
        for name in outcomes:
            if name not in Ending._fields:
                raise unknown("outcome", name, Ending._fields)
        names, endings = outcomes or Ending._fields, self._finish.settled()
        shares = endings.map(attrgetter(*names))
        order = sorted(endings.weights, key=lambda ending: frames.sort_key(ending, names))
        keys = dict.fromkeys(map(attrgetter(*names), order))
        return {key: frames.Exact(shares.weights[key], shares.total) for key in keys}

    def frame(self) -> pd.DataFrame:
        """A row for each ending, with its `probability` as a float and its `exact` fraction.

        Example:
            >>> print(explorer.fight(galicia.combat).frame()["exact"].sum())
            1
        """
        return frames.endings_frame(self._finish.settled())

    @cached_property
    def _rounds(self) -> list[Round]:
        return finish(stepping(self._chain))[0]

    def by_round(self, *, exact: bool = False) -> pd.DataFrame:
        """After each round: the chance of each result so far, and the mean that each side has left.

        Args:
            exact: Give fractions, not floats.

        Example:
            >>> len(explorer.fight(galicia.combat, rounds=2).by_round())
            3
        """
        return frames.rounds_frame(self._rounds, exact)

    def figure(self) -> go.Figure:
        """`by_round` as stacked bars.

        Example:
            >>> explorer.fight(galicia.combat).figure().layout.barmode
            'stack'
        """
        return as_plotly(rounds_plot(self._rounds))

    def __repr__(self) -> str:
        shares = self.distribution("result")
        lines = [
            f"{words}: {percent(shares[result])}" for result, words in RESULTS.items() if result in shares
        ]
        if self.why_no_round:
            lines.append(f"No round is fought. {self.why_no_round}")
        elif self.mean_rounds == inf:
            lines.append("A stalemate never ends, so the rounds have no mean.")
        else:
            lines.append(f"Rounds, mean: {float(self.mean_rounds):.2f}")
        return "\n".join(lines)


def _setup(procedure: AnyProcedure, inputs: Inputs, until: Until | None, rounds: int) -> Setup:
    """Each keyword goes to the first that has it of the procedure, its carry-over and the stops."""
    forms = procedure.inputs, carry_over_of(procedure).inputs, STOPS
    if until is not None and not callable(until):
        raise InputError("until takes a function, such as lambda ours, theirs: ours < theirs.")
    given: list[dict[str, object]] = [{}, {}, {"rounds": rounds}]
    for name, value in inputs.items():
        owner = next((at for at, form in enumerate(forms) if name in form), None)
        if owner is not None:
            given[owner][name] = value
        elif name.removesuffix("_") in STOPS:
            given[-1][name.removesuffix("_")] = value
        else:
            raise unknown("input", name, [each for form in forms for each in form])
    situation, terms, stops = (form.fill(values) for form, values in zip(forms, given, strict=True))
    return Setup(procedure, situation, terms, stops, until)


@study
def fight(procedure: AnyProcedure, /, *, until: Until | None = None, inputs: Inputs) -> Fight:
    """Repeat a procedure, with losses carried forward, until a side is gone or gives way.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        until: A function of what the attacker and the defender have left. True breaks the fight off.
        inputs: The procedure's inputs and those of its carry-over; and `rounds` (0 fights to the finish),
            `retreat_ends`, `attacker_breaks_at` and `defender_breaks_at`.

    Example:
        >>> fight = explorer.fight(galicia.combat, attack=12, retreat_ends=False)
        >>> print(f"{float(fight.chance('attacker')):.1%}")
        28.0%
    """
    return Fight(_setup(procedure, inputs, until, rounds=0))


@study
def split_attack(
    procedure: AnyProcedure,
    /,
    *measures: Asked,
    first_share: float | Fraction | str = Fraction(1, 2),
    until: Until | None = None,
    exact: bool = False,
    inputs: Inputs,
) -> pd.DataFrame:
    """One attack with the whole force, against one each by two parts of it in turn.

    The second part attacks even if the first has retreated. A force that cannot be shared is refused.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measures: Further columns, over `result` and each side's `_left` and `_loss`.
        first_share: How much of the force makes the first attack.
        until, inputs: As for `fight`, except that each attack lasts one round unless `rounds` is given.
        exact: Give fractions, not floats.

    Example:
        >>> analysis.split_attack(galicia.combat, attack=24, first_share="2/3").iloc[:, 0].tolist()
        ['one attack', 'two in turn']
    """
    setup = _setup(procedure, inputs, until, rounds=1)
    asked = [(each, read_measure(each, Ending)) for each in measures]
    named = {each if isinstance(each, str) else measure.label: measure for each, measure in asked}
    split = finish(splitting(setup, read_number(first_share, "first_share")))
    return frames.split_frame(split.figures(LOSSES | named), exact)
