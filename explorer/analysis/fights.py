"""Fights, asked for from Python."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from math import inf, lcm, nan
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.analysis.fight_chain import (
    MOST_ROUNDS,
    RESULTS,
    STOPS,
    Chain,
    Ending,
    Move,
    Setup,
    SideState,
    Until,
    absorbing,
    carry_over_of,
    check_precision,
    next_states,
)
from explorer.analysis.measuring import Amount, Asked, Exact, cell_of, exactly, read_measure, read_number
from explorer.analysis.study import Inputs, Job, finish, stage, study
from explorer.model.chance import Chance, certain
from explorer.model.errors import InputError, LimitError, Prohibited, unknown
from explorer.model.inputs import AUTO
from explorer.model.measures import Measure, means, percent
from explorer.model.procedure import Procedure
from explorer.model.sides import ATTACKER, DEFENDER
from explorer.render.sheets import Sheet
from explorer.render.style import OTHER_COLOURS, Figure, as_plotly, axis, colour, figure, paint

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


MOST_MOVES = 3_000_000
NEARLY_OVER = 1000  # A fight to the finish is listed round by round until one in this many still goes on.


class Round(NamedTuple):
    """How a fight stands after a number of rounds."""

    number: int
    results: Mapping[str, Fraction]
    attacker_left: Fraction
    defender_left: Fraction


class Finish(NamedTuple):
    states: Chance[int]
    endings: Chance[Ending]
    mean_rounds: Amount  # Infinite where a fight may never end.
    # A stalemate may pass through several states for ever. `endings` holds one to stand for them all.
    cycles: Mapping[Ending, set[Ending]]
    why_no_round: str

    def measure(self, measure: Measure) -> Amount | None:
        """None where it rests on a figure that never settles."""
        if any(len({measure.of(certain(each)) for each in cycle}) > 1 for cycle in self.cycles.values()):
            return None
        return measure.of(self.endings)

    def settled(self) -> Chance[Any]:
        """The endings, with None for each figure that never settles."""

        def agreed(ending: Ending) -> Ending:
            fields = zip(*self.cycles.get(ending, [ending]), strict=True)
            return Ending._make(values[0] if len(set(values)) == 1 else None for values in fields)

        return self.endings.map(agreed) if self.cycles else self.endings


def _known_moves(chain: Chain, states: Iterable[int], moves: dict[int, Move]) -> Job[None]:
    """Add the moves from any new states."""
    for state in states:
        if state not in moves and (move := chain.move(state)):
            yield 0.0
            moves[state] = move
            if not move[2][0] and next_states(move).weights.keys() == {state}:
                chain.stalemates.add(state)


def _after_round(going: Chance[int], moves: Mapping[int, Move], ended: int) -> Job[Chance[int]]:
    transitions = [moves[state][2] for state in going.weights]
    if sum(len(downhill) + len(others) for downhill, others, _ in transitions) > MOST_MOVES:
        raise LimitError(
            f"One round of this fight is past the limit of {MOST_MOVES:,} moves between states. "
            "Use smaller forces or fewer rounds."
        )
    common = lcm(*{total for _, _, total in transitions})
    mass: dict[int, int] = {}
    held, denominator = mass.get, going.total * common
    for done, (state, weight) in enumerate(going.weights.items()):
        if not done % 16:
            check_precision(denominator, len(mass) + ended)
            yield 0.0
        ours, theirs, (downhill, others, total) = moves[state]
        share = weight * (common // total)
        for one, other, ways in (*downhill, *others):
            each = ours[one] + theirs[other]
            mass[each] = held(each, 0) + share * ways
    return Chance.unchecked(mass, denominator)


def stepping(chain: Chain) -> Job[tuple[list[Round], Finish]]:
    """Round by round, to the set number or until the fight is nearly over, and how it then stands."""
    rounds: list[Round] = []
    moves: dict[int, Move] = {}
    over: dict[int, int] = {}
    reached, fought, progress = chain.start, Fraction(0), 0.0
    limit, ending = chain.stops.rounds, cache(chain.ending)
    while True:
        yield from stage(_known_moves(chain, reached.weights, moves), progress, progress)
        going = Chance.unchecked(
            {state: reached.weights[state] for state in reached.weights if state in moves}, reached.total
        )
        for state, weight in reached.weights.items():
            if state not in moves:
                over[state] = over.get(state, 0) + weight
        states = Chance.unchecked(over | going.weights, going.total)
        now = states.map(ending)
        results = now.map(lambda each: each.result).fractions()
        rounds.append(Round(len(rounds), results, *map(now.field_mean, ("attacker_left", "defender_left"))))
        undecided, stuck = (results.get(each, Fraction(0)) for each in ("undecided", "stalemate"))
        if (
            len(rounds) > (limit or MOST_ROUNDS)
            or not undecided
            or (not limit and undecided * NEARLY_OVER < 1)
        ):
            fought += stuck * max(
                limit - len(rounds) + 1, 0
            )  # A stalemate lasts as long as it is allowed to.
            return rounds, Finish(states, now, fought, {}, chain.why_no_round())
        del states, now
        fought += undecided + stuck
        progress = max(len(rounds) / (limit or len(rounds) + 10), 1 - float(undecided))
        reached = yield from stage(_after_round(going, moves, len(over)), progress, progress)
        for state in over:
            over[state] *= reached.total // going.total


def _cycle(chain: Chain, state: int) -> set[int]:
    """Every state that one leads to."""
    found, waiting = {state}, [state]
    while waiting and (move := chain.move(waiting.pop())):
        waiting += next_states(move).weights.keys() - found
        found.update(waiting)
    return found


def finishing(chain: Chain) -> Job[Finish]:
    if chain.stops.rounds:
        return (yield from stepping(chain))[1]
    states, mean_rounds = yield from absorbing(chain.start, chain.move, chain.progress)
    cycles: dict[Ending, set[Ending]] = {}
    for stuck in states.weights.keys() - chain.results.keys():
        cycle = _cycle(chain, stuck)
        chain.stalemates |= cycle
        if len(endings := set(map(chain.ending, cycle))) > 1:
            cycles.setdefault(chain.ending(stuck), set()).update(endings)
    rounds = inf if chain.stalemates else mean_rounds
    return Finish(states, states.map(chain.ending), rounds, cycles, chain.why_no_round())


LOSSES = {name: means(Ending)[name] for name in ("attacker_loss", "defender_loss")}

# The last attack's result, the whole attacking force, and the defender.
Position = tuple[str, SideState, SideState]


class Plan(NamedTuple):
    endings: Chance[Ending]
    defender_beaten: Fraction  # An ending cannot tell: one in which the attacker dies may hide a retreat.


class Split(NamedTuple):
    together: Plan
    in_turn: Plan
    waves: tuple[dict[str, int], dict[str, int]]  # What each of the two attacks has of the shared inputs.

    def figures(self, measures: Mapping[str, Measure]) -> dict[str, tuple[Amount, ...]]:
        """Each figure for one attack, and for two."""
        plans = self.together, self.in_turn
        return {"defender_beaten": tuple(plan.defender_beaten for plan in plans)} | {
            name: tuple(each.of(plan.endings) for plan in plans) for name, each in measures.items()
        }


def _positions(chain: Chain, finish: Finish, reserve: int) -> Chance[Position]:
    if finish.cycles:
        raise InputError("An attack here can go on for ever. Set a number of rounds.")

    def position(state: int) -> Position:
        ours, theirs = chain.sides(state)
        return (
            chain.ending(state).result,
            SideState(ours.left + reserve, None, ours.gave_way or not ours.left),
            theirs,
        )

    return finish.states.map(position)


def _attacking(whole: Chain, wave: Chain, before: Chance[Position]) -> Job[Chance[Position]]:
    """How things stand after a part of the force has attacked, wherever the fight was not yet over."""
    breaks_off = whole.stops.attacker_breaks_at or whole.setup.until
    fights: dict[tuple[SideState, int], tuple[Chain, Finish]] = {}
    after: dict[Position, Chance[Position]] = {}
    kept = 0
    for done, position in enumerate(before.weights):
        _, ours, theirs = position
        if whole.result(ours._replace(gave_way=False), theirs):
            after[position] = certain(position)
            continue
        reserve = ours.left - wave.attacker.force.size
        key = theirs, reserve if breaks_off else 0
        if key not in fights:
            chain, progress = wave.against(*key), done / len(before.weights)
            fights[key] = chain, (yield from stage(finishing(chain), progress, progress))
            chain.fought.clear()
        after[position] = _positions(*fights[key], reserve)
        kept += len(after[position].weights)
        check_precision(before.total * after[position].total, kept)
    return before.then(after.__getitem__)


def why_not_split(setup: Setup) -> str:
    """Why the attacker's force cannot truly be shared out between two attacks; empty if it can."""
    procedure, situation = setup.procedure, setup.situation
    sharing = carry_over_of(procedure).sharing
    if not sharing.shared:
        return "No input gives the size of the attacker's force, so there is nothing to share out."
    if procedure.column and getattr(situation, procedure.column.name) != AUTO:
        return "A column is picked, so each part would attack on the same column as the whole force."
    if sharing.same_column:
        return "The column does not follow from the force, so each part would attack as well as the whole."
    if sharing.unplaced:
        name = sharing.unplaced[0]
        return (
            f"It is not known which side takes {name} from the first attack into the second. "
            f"Name it attacker_{name} or defender_{name}."
        )
    doubtful = [name for name in sharing.doubtful if getattr(situation, name)]
    if not doubtful:
        return ""
    names = json.dumps([*sharing.shared, *doubtful], ensure_ascii=False)
    setting = f"shared = {names} in the procedure's fight section"
    if procedure.volatile:  # Only a rule in Python is.
        setting = f"@explorer.procedure(shared={names})"
    return (
        f"Each part would have all of {' and '.join(doubtful)}. Say which inputs make up the force: "
        f"write {setting}, leaving out any that both parts keep whole."
    )


def splitting(setup: Setup, first_share: Fraction) -> Job[Split]:
    """Each attack is a fight with the same settings. The second meets what the first left."""
    if not 0 < first_share < 1:
        raise InputError("The first attack's share lies between 0 and 1, such as 0.5 or '60%'.")
    if reason := why_not_split(setup):
        raise InputError(f"This attack cannot be split in two. {reason}")
    names = carry_over_of(setup.procedure).sharing.shared
    shared = {name: getattr(setup.situation, name) for name in names}
    first = {name: -(-value * first_share // 1) for name, value in shared.items()}
    second = {name: value - first[name] for name, value in shared.items()}
    try:
        waves = [setup.procedure.inputs.fill(wave, setup.situation) for wave in (first, second)]
    except InputError:
        raise InputError("This attack is too small to be split that way.") from None
    whole = Chain(setup)
    parts = [Chain(setup._replace(situation=wave)) for wave in waves]
    if sum(part.attacker.force.size for part in parts) != whole.attacker.force.size:
        raise InputError(
            "This attack cannot be split in two. The parts' sizes do not add up to the whole force's. "
            "The fight's shared inputs must be those that the attacker's size counts."
        )
    together = _positions(whole, (yield from stage(finishing(whole), 0, 0.3)), 0)
    in_turn = whole.start.map(lambda state: ("undecided", *whole.sides(state)))
    try:
        for part, span in zip(parts, ((0.3, 0.4), (0.4, 1)), strict=True):
            in_turn = yield from stage(_attacking(whole, part, in_turn), *span)
    except Prohibited as reason:
        raise Prohibited(f"One of the two smaller attacks cannot be made. {reason}") from None

    def plan(positions: Chance[Position]) -> Plan:
        endings = positions.map(lambda each: whole.ended(whole.result(*each[1:]) or each[0], *each[1:]))
        return Plan(endings, positions.mean(lambda each: whole.beaten(each[2])))

    return Split(plan(together), plan(in_turn), (first, second))


_RESULT_LOOKS = {
    "attacker": (colour(ATTACKER), ""),
    "defender": (colour(DEFENDER), "/"),
    "neither": (OTHER_COLOURS[5], "x"),
    "both_give_way": (OTHER_COLOURS[1], "-"),
    "broken_off": (OTHER_COLOURS[2], "\\"),
    "stalemate": (OTHER_COLOURS[4], "."),
    "undecided": ("rgba(140,140,140,0.3)", ""),
}


def rounds_plot(rounds: Sequence[Round]) -> Figure:
    shown = rounds[1:] if rounds[0].results.keys() == {"undecided"} else rounds
    traces = [
        {
            "type": "bar",
            "name": words,
            "x": [each.number for each in shown],
            "y": [float(each.results.get(result, 0)) for each in shown],
            "hovertext": [percent(each.results.get(result, Fraction(0))) for each in shown],
            "hovertemplate": "%{hovertext}",
            "marker": paint(*_RESULT_LOOKS[result]),
        }
        for result, words in RESULTS.items()
        if any(result in each.results for each in shown)
    ]
    across = axis("After this many rounds", showgrid=False, dtick=1 if len(shown) < 16 else None)
    height = axis(tickformat=".0%", range=[0, 1])
    return figure(traces, across, height, barmode="stack", hovermode="x unified", showlegend=True)


def left_plot(endings: Chance[Ending], unit: str) -> Figure:
    """Leaves out a figure that a stalemate never settles."""
    traces, most = [], 0
    for side in (ATTACKER, DEFENDER):
        every = endings.map(attrgetter(f"{side}_left")).fractions()
        shares = sorted(each for each in every.items() if each[0] is not None)
        most = max([most, *(left for left, _ in shares)])
        traces.append(
            {
                "type": "bar",
                "name": side.title(),
                "x": [left for left, _ in shares],
                "y": [float(share) for _, share in shares],
                "hovertext": [f"{side.title()} has {left} left: {percent(share)}" for left, share in shares],
                "hoverinfo": "text",
                "marker": paint(*_RESULT_LOOKS[side]),
                "offsetgroup": side,
            }
        )
    across = axis(f"{unit[0].upper()}{unit[1:]} left", showgrid=False, dtick=1 if most < 16 else None)
    return figure(traces, across, axis(tickformat=".0%"), barmode="group")


def sort_key(ending: Ending, names: Iterable[str]) -> list[tuple[bool, Any]]:
    """A figure that never settles comes last."""
    return [(getattr(ending, name) is None, getattr(ending, name)) for name in names]


def endings_sheet(endings: Chance[Ending]) -> Sheet:
    def order(ending: Ending) -> tuple[object, ...]:
        return list(RESULTS).index(ending.result), sort_key(ending, ("attacker_loss", "defender_loss"))

    shares = endings.fractions()
    rows = [(*ending, float(shares[ending]), Exact(shares[ending])) for ending in sorted(shares, key=order)]
    figures = "The chance of each way in which the whole fight can end"
    return Sheet([*Ending._fields, "probability", "exact"], rows, {"Figures": figures})


def rounds_sheet(rounds: Sequence[Round], exact: bool = False) -> Sheet:
    rows = []
    for state in rounds:
        shares = [state.results.get(result, Fraction(0)) for result in RESULTS]
        values = [*shares, state.attacker_left, state.defender_left]
        rows.append([state.number, *(cell_of(value, exact) for value in values)])
    figures = "The chance of each result by the end of that round, and the mean that is left"
    return Sheet(["round", *RESULTS, "attacker_left", "defender_left"], rows, {"Figures": figures})


def split_sheet(figures: Mapping[str, Sequence[Amount]], exact: bool = False) -> Sheet:
    plans = zip(("one attack", "two in turn"), *figures.values(), strict=True)
    rows = [[cell_of(part, exact) for part in plan] for plan in plans]
    words = "The chance that the defender is beaten, and the mean losses, over the whole plan"
    return Sheet(["plan", *figures], rows, {"Figures": words})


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
        self.mean_rounds: Amount = exactly(self._finish.mean_rounds)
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
        return Exact(self._finish.endings.mean(lambda ending: ending.result == result))

    def measure(self, measure: Asked) -> Amount:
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
        order = sorted(endings.weights, key=lambda ending: sort_key(ending, names))
        keys = dict.fromkeys(map(attrgetter(*names), order))
        return {key: Exact(shares.weights[key], shares.total) for key in keys}

    def frame(self) -> pd.DataFrame:
        """A row for each ending, with its `probability` as a float and its `exact` fraction.

        Example:
            >>> print(explorer.fight(galicia.combat).frame()["exact"].sum())
            1
        """
        return endings_sheet(self._finish.settled()).frame()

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
        return rounds_sheet(self._rounds, exact).frame()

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


def _setup(procedure: Procedure, inputs: Inputs, until: Until | None, rounds: int) -> Setup:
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
    return Setup(procedure, situation, terms, stops, until)  # type: ignore[arg-type]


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
    return Fight(_setup(procedure, inputs, until, rounds=0))


@study
def split_attack(
    procedure: Procedure,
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
    return split_sheet(split.figures(LOSSES | named), exact).frame()
