"""Fight on: a procedure repeated with its losses carried forward, to the finish or for some rounds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import inf, nan
from operator import attrgetter
from typing import TYPE_CHECKING

from explorer.analysis.fight_chain import (
    RESULTS,
    STOPS,
    Chain,
    Ending,
    Quick,
    Setup,
    Stops,
    Until,
    carry_over_of,
)
from explorer.analysis.fight_solving import Finish, Round, RoundedFight, finishing, stepping
from explorer.analysis.measuring import Amount, Asked, Exact, cell_of, exactly, read_measure
from explorer.analysis.study import Answer, Inputs, Job, finish, study
from explorer.language.solver.chain import TooLongError
from explorer.model.errors import InputError, unknown
from explorer.model.measures import percent
from explorer.model.procedure import Procedure
from explorer.model.result import ROUNDED, as_float
from explorer.model.sides import ATTACKER, DEFENDER, SIDES, Side
from explorer.render.sheets import Sheet
from explorer.render.style import OTHER_COLOURS, Figure, axis, colour, figure, paint

if TYPE_CHECKING:
    import pandas as pd

_FEW_TICKS = 16
_RESULT_LOOKS = {
    "attacker": (colour(ATTACKER), ""),
    "defender": (colour(DEFENDER), "/"),
    "neither": (OTHER_COLOURS[5], "x"),
    "both_give_way": (OTHER_COLOURS[1], "-"),
    "broken_off": (OTHER_COLOURS[2], "\\"),
    "stalemate": (OTHER_COLOURS[4], "."),
    "undecided": ("rgba(140,140,140,0.3)", ""),
}


def _last_if_unsettled(ending: Ending, names: Iterable[str]) -> list[tuple[bool, object]]:
    values = [getattr(ending, name) for name in names]
    return [(value is None, value) for value in values]


def _by_result_and_losses(ending: Ending) -> tuple[object, ...]:
    return list(RESULTS).index(ending.result), _last_if_unsettled(ending, ("attacker_loss", "defender_loss"))


def _ticks(most: int) -> int | None:
    """A tick at every whole number, where there is room."""
    return 1 if most < _FEW_TICKS else None


class Fight(Answer):
    """How a fight ends. Its chances sum to 1, and are exact fractions unless it is `rounded`.

    `mean_rounds` is infinite where a fight may never end. `why_no_round` says why one ends before it starts.

    Example:
        >>> fight = explorer.fight(galicia.combat, attack=12, defense=6, rounds=1)
        >>> fight.mean_rounds
        1
    """

    def __init__(self, ended: Finish, rounds: Callable[[], Sequence[Round]], unit: str) -> None:
        self.ended = ended
        self.unit = unit  # What a side's size counts.
        self.rounded = ended.rounded
        self.mean_rounds = self._given(ended.mean_rounds)
        self.why_no_round = ended.why_no_round
        self._work_out_rounds = rounds

    def _given(self, amount: Amount) -> Amount:
        if self.rounded and isinstance(amount, Fraction):
            return as_float(amount)
        return exactly(amount)

    @cached_property
    def _rounds(self) -> Sequence[Round]:
        return self._work_out_rounds()

    @property
    def title(self) -> str:
        return "Round by round"

    def chance(self, result: str) -> Amount:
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
        return self._given(self.ended.endings.mean(lambda ending: ending.result == result))

    def measure(self, measure: Asked) -> Amount:
        """One figure about the ending. It is NaN where it rests on what a stalemate never settles.

        Args:
            measure: A mean, an event or `loss_ratio`, over `result` and each side's `_left` and `_loss`.

        Example:
            >>> fight = explorer.fight(galicia.combat, attack=12, defense=6, rounds=1)
            >>> print(fight.measure("defender_loss"))
            131/108
        """
        value = self.ended.measure(read_measure(measure, Ending))
        return nan if value is None else self._given(value)

    def distribution(self, *outcomes: str) -> dict[object, Amount]:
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
        names = outcomes or Ending._fields
        value_of = attrgetter(*names)
        endings = self.ended.settled()
        chance = endings.map(value_of)
        in_order = sorted(endings.weights, key=lambda ending: _last_if_unsettled(ending, names))
        values = dict.fromkeys(map(value_of, in_order))
        shares: dict[object, Amount] = {value: Exact(chance.weights[value], chance.total) for value in values}
        if self.rounded:
            return {value: self._given(share) for value, share in shares.items()}
        return shares

    def sheet(self, exact: bool = False) -> Sheet:
        """A row for each ending, with its `probability` as a float and its `exact` fraction or None."""
        shares = self.ended.settled().fractions()
        rows = []
        for ending in sorted(shares, key=_by_result_and_losses):
            fraction = None if self.rounded else Exact(shares[ending])
            rows.append((*ending, float(shares[ending]), fraction))
        figures = "The chance of each way in which the whole fight can end"
        return Sheet([*Ending._fields, "probability", "exact"], rows, {"Figures": figures})

    def rounds_sheet(self, exact: bool = False) -> Sheet:
        """The rows of `by_round`."""
        rows = []
        for after in self._rounds:
            values = [after.results.get(result, Fraction(0)) for result in RESULTS]
            values += [after.attacker_left, after.defender_left]
            rows.append([after.number, *(cell_of(value, exact and not self.rounded) for value in values)])
        figures = "The chance of each result by the end of that round, and the mean that is left"
        return Sheet(["round", *RESULTS, "attacker_left", "defender_left"], rows, {"Figures": figures})

    def by_round(self, *, exact: bool = False) -> pd.DataFrame:
        """After each round: the chance of each result so far, and the mean that each side has left.

        Args:
            exact: Give fractions, not floats, unless the fight is rounded.

        Example:
            >>> len(explorer.fight(galicia.combat, rounds=2).by_round())
            3
        """
        return self.rounds_sheet(exact).frame()

    def plot(self) -> Figure:
        """`by_round` as stacked bars."""
        rounds = self._rounds
        if rounds[0].results.keys() == {"undecided"}:
            rounds = rounds[1:]
        traces = []
        for result, words in RESULTS.items():
            shares = [after.results.get(result, Fraction(0)) for after in rounds]
            if any(shares):
                bars = {
                    "type": "bar",
                    "name": words,
                    "x": [after.number for after in rounds],
                    "y": list(map(float, shares)),
                    "hovertext": list(map(percent, shares)),
                    "hovertemplate": "%{hovertext}",
                    "marker": paint(*_RESULT_LOOKS[result]),
                }
                traces.append(bars)
        across = axis("After this many rounds", showgrid=False, dtick=_ticks(len(rounds)))
        height = axis(tickformat=".0%", range=[0, 1])
        return figure(traces, across, height, barmode="stack", hovermode="x unified", showlegend=True)

    def _left(self, side: Side) -> dict[int, Fraction]:
        """Without a figure that a stalemate never settles."""
        shares = self.ended.settled().map(attrgetter(f"{side}_left")).fractions()
        shares.pop(None, None)
        return dict(sorted(shares.items()))

    def left_plot(self) -> Figure:
        """The chance of each amount that each side has left."""
        traces = []
        most = 0
        for side in SIDES:
            shares = self._left(side)
            most = max([most, *shares])
            bars = {
                "type": "bar",
                "name": side.title(),
                "x": list(shares),
                "y": list(map(float, shares.values())),
                "hovertext": [
                    f"{side.title()} has {left} left: {percent(share)}" for left, share in shares.items()
                ],
                "hoverinfo": "text",
                "marker": paint(*_RESULT_LOOKS[side]),
                "offsetgroup": side,
            }
            traces.append(bars)
        unit = self.unit[0].upper() + self.unit[1:]
        across = axis(f"{unit} left", showgrid=False, dtick=_ticks(most))
        return figure(traces, across, axis(tickformat=".0%"), barmode="group")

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
        if self.rounded:
            lines.append(ROUNDED)
        return "\n".join(lines)


def fighting(setup: Setup, quick: Quick | None = None, *, with_rounds: bool = False) -> Job[Fight]:
    """Works a fight out. One to the finish is rounded if it is past `quick`, or past the limits of fractions.

    Its rounds are part of the job `with_rounds`, and are otherwise left until they are asked for.
    """
    unit = carry_over_of(setup.procedure).unit
    if setup.stops.rounds:
        listed, ended = yield from stepping(Chain(setup))
        return Fight(ended, lambda: listed, unit)
    ended, rounds_job = yield from _to_the_finish(setup, quick)
    if not with_rounds:
        return Fight(ended, lambda: finish(rounds_job()), unit)
    listed = yield from rounds_job()
    return Fight(ended, lambda: listed, unit)


def _to_the_finish(setup: Setup, quick: Quick | None) -> Job[tuple[Finish, Callable[[], Job[list[Round]]]]]:
    """How a fight ends, and what starts the job of listing its rounds."""
    wants_exact = setup.procedure.wants_exact
    if wants_exact is not False:
        chain = Chain(setup)
        chain.quick = quick
        try:
            ended = yield from finishing(chain)
        except TooLongError:
            if wants_exact:
                raise
            del chain
        else:
            return ended, partial(_listing_rounds, chain)
    in_floats = RoundedFight(Chain(setup))
    ended = yield from in_floats.finishing()
    return ended, in_floats.rounds


def _listing_rounds(chain: Chain) -> Job[list[Round]]:
    rounds, _ = yield from stepping(chain)
    return rounds


def setup_of(procedure: Procedure, inputs: Inputs, until: Until | None, rounds: int) -> Setup:
    """Each keyword goes to the first that has it of the procedure, its carry-over and the stops."""
    own_form = carry_over_of(procedure).inputs
    if until is not None and not callable(until):
        raise InputError("until takes a function, such as lambda ours, theirs: ours < theirs.")
    situation = {}
    terms = {}
    stops: dict[str, object] = {"rounds": rounds}
    for name, value in inputs.items():
        if name in procedure.inputs:
            situation[name] = value
        elif name in own_form:
            terms[name] = value
        elif name.removesuffix("_") in STOPS:
            stops[name.removesuffix("_")] = value
        else:
            raise unknown("input", name, [*procedure.inputs, *own_form, *STOPS])
    return Setup(
        procedure,
        procedure.inputs.fill(situation),
        own_form.fill(terms),
        Stops._make(STOPS.fill(stops)),
        until,
    )


@study
def fight(procedure: Procedure, /, *, until: Until | None = None, inputs: Inputs) -> Fight:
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
    return finish(fighting(setup_of(procedure, inputs, until, rounds=0)))
