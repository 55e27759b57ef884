"""Solves a loop to its finish: on a grid if it is large and has two sides, and otherwise state by state."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from math import prod
from operator import itemgetter
from typing import TYPE_CHECKING, cast

from explorer.language.operations import MOST_STATES, crowded, shown
from explorer.language.program import Roll
from explorer.language.solver.chain import Move, TooLongError, absorb, absorb_rounded, components, is_closed
from explorer.language.solver.flow import Flow, SolvedLoop
from explorer.language.solver.grid import TOP, Grid, Phase, UnsuitedError, Way
from explorer.language.solver.policy import Aim, Pick, Policy, Worth
from explorer.language.solver.segments import Node, Nodes, Point, Setting, Shares, State, whole_weights
from explorer.language.solver.sides import TwoSided
from explorer.model.chance import Chance
from explorer.model.errors import ExplorerError, InputError, LimitError, RuleError
from explorer.model.force import Force

if TYPE_CHECKING:
    from explorer.language.solver.matrices import Floats, Matrices

MOST_EXACT_PAIRS = 100  # A loop with two sides and more states than this goes on a grid, in floats.
MOST_EXACT_WORK = 300_000
LEFT_OVER = 1e-12  # A loop whose states never run out is followed until less than this is left.
# A loop is taken to have no end of states only once it has shown so many, over so many turns.
FEWEST_UNENDING_STATES = 500
FEWEST_UNENDING_TURNS = 16
FEWEST_UNENDING_PHASES = 40

_MOST_CELLS_KEPT_WHOLE = 400
_REACHING_HORIZON = Aim(0, 1)


class Surroundings(ABC):
    """What a loop's solver needs of the run that it is part of."""

    flow: Flow
    setting: Setting
    picks: dict[Node, Pick]  # At each choice that has been settled state by state.
    grids: list[GridPicks]
    known_grids: Sequence[GridPicks]  # From the same situation, solved without a count of its rounds.

    @abstractmethod
    def moves(self, node: Node, stops: Collection[int]) -> list[Nodes]:
        """For each option at a node, or for the one way on from it, the chance of each next stop."""

    @abstractmethod
    def options(self, point: Point, state: State) -> Sequence[object]:
        """What may be chosen."""

    @abstractmethod
    def aim(self, point: Point) -> Aim:
        """What a choice is for."""

    @abstractmethod
    def worth(self, node: Node) -> Worth:
        """For a node that is in no loop: the mean of each outcome that a choice aims at."""

    @abstractmethod
    def worths(self, label: int, states: Sequence[State]) -> list[Worth]:
        """The same for many states at a loop's exit."""


def solve_loop(loop: SolvedLoop, entering: Shares, run: Surroundings) -> Shares:
    """The chance of each state at a loop's exit, from that of each at its top."""
    budget = run.setting.budget
    sides = loop.sides if budget.may_round else None
    try:
        if sides and (budget.rounded or _looks_large(loop, sides, entering)):
            with suppress(UnsuitedError):
                return _on_grid(loop, sides, entering, run)
            sides = None
        if not (loop.loop.is_open or loop.has_points):
            return loop.whole.carry(entering, run.setting)
        chain = _Chain(loop, entering, run)
        if sides and not chain.explore(MOST_EXACT_PAIRS):
            with suppress(UnsuitedError):
                return _on_grid(loop, sides, entering, run)
        return chain.solve()
    except RuleError:
        raise
    except (InputError, LimitError) as error:
        raise loop.loop.place.around(error) from None


def _looks_large(loop: SolvedLoop, sides: TwoSided, entering: Shares) -> bool:
    """Whether the forces alone, or else the states that enter, are too many to be exact."""
    own = {*sides.names[0], *sides.names[1]}
    state = next(iter(entering))
    values = [value for name, value in zip(loop.top.names, state, strict=True) if name in own]
    pairs = prod(value.steps + 1 for value in values if isinstance(value, Force))
    return max(pairs, len(entering)) > MOST_EXACT_PAIRS


def _sticks(flow: Flow, values: Mapping[str, object]) -> InputError:
    said = [f"{flow.names[name]} is {shown(value)}" for name, value in values.items() if name in flow.names]
    where = f" It sticks when {' and '.join(said)}." if said else ""
    return InputError(f"This loop may never end.{where} Give it a way out, such as a count of rounds.")


def _without_least(shares: Shares) -> Shares:
    """Drops the least likely states, as far as they come to a tenth of what may be left over."""
    dropped = 0.0
    kept = dict(shares)
    allowed = LEFT_OVER / 10 * float(sum(shares.values()))
    for state, share in sorted(shares.items(), key=itemgetter(1)):
        dropped += share
        if dropped >= allowed:
            break
        del kept[state]
    return kept


class _Chain:
    """A loop as a graph, with a node for each state at its top and at each choice."""

    def __init__(self, loop: SolvedLoop, entering: Shares, run: Surroundings) -> None:
        self._loop = loop
        self._run = run
        self._budget = run.setting.budget
        self._start: Nodes = {(loop.top.label, state): share for state, share in entering.items()}
        self._moves: dict[Node, list[Nodes]] = {}
        self._frontier = list(self._start)  # The nodes that are one step further than any with moves.
        self._seen = set(self._start)
        self._depth = 0

    def explore(self, most_tops: int) -> bool:
        """Goes on step by step, while there are at most so many states. Gives whether they ran out."""
        top = self._loop.top.label
        while self._frontier:
            if sum(label == top for label, _ in self._seen) > most_tops:
                return False
            self._step()
        return True

    def _step(self) -> None:
        further = []
        for node in self._frontier:
            moves = self._moves[node] = self._run.moves(node, self._loop.stops)
            for other in chain.from_iterable(moves):
                if other not in self._seen:
                    self._seen.add(other)
                    if other[0] != self._loop.exit.label:
                        further.append(other)
            if len(self._seen) > MOST_STATES:
                crowded()
        self._frontier = further
        self._depth += 1

    def _explore_enough(self) -> None:
        next_check = FEWEST_UNENDING_TURNS
        while self._frontier:
            if self._depth >= next_check and len(self._moves) >= FEWEST_UNENDING_STATES:
                if self._loop.loop.is_open and self._most_left_over() < LEFT_OVER / 2:
                    self._budget.round_off()
                    return
                next_check = self._depth * 3 // 2
            self._step()

    def _most_left_over(self) -> float:
        """The chance of coming to the frontier, if every choice were made so as to get there."""
        frontier = set(self._frontier)
        in_floats: dict[Node, list[Nodes]] = {}
        for node, moves in self._moves.items():
            in_floats[node] = [{other: float(share) for other, share in move.items()} for move in moves]

        def aim_at(node: Node) -> Aim | None:
            return _REACHING_HORIZON if len(in_floats[node]) > 1 else None

        def end_worth(node: Node) -> Worth:
            return [(node in frontier) / LEFT_OVER]  # So scaled that no chance that matters passes for a tie.

        worths = Policy(self._start, in_floats, aim_at, end_worth, 1, self._budget.spend).worths
        return max(float(worths[node][0]) for node in self._start) * LEFT_OVER

    def solve(self) -> Shares:
        """The chance of each state at the exit."""
        self._explore_enough()
        if self._budget.may_round and self._exact_work() > MOST_EXACT_WORK:
            self._budget.round_off()
        taken = self._taken()
        groups = components(self._start, lambda node: taken.get(node, ()))
        for group in groups:
            if group[0] in taken and is_closed(group, taken):
                label, state = min(group, key=itemgetter(0))
                names = self._run.flow.cuts.points[label].names
                raise _sticks(self._run.flow, dict(zip(names, state, strict=True)))
        ended = self._ends(groups, taken)
        exits = {state: share for (label, state), share in ended.items() if label == self._loop.exit.label}
        return _without_least(exits) if self._frontier else exits

    def _exact_work(self) -> int:
        """About what fractions would cost. Each state that can come again makes them all longer."""
        ways = 0
        bits = 0
        for move in chain.from_iterable(self._moves.values()):
            ways += len(move)
            bits += max(share.as_integer_ratio()[1].bit_length() for share in move.values())
        work = ways * (1 + bits // 2000)
        return work * 10 if self._chooses() else work

    def _chooses(self) -> bool:
        points = self._run.flow.cuts.points
        return any(points[label].role == "pause" for label, _ in self._moves)

    def _taken(self) -> dict[Node, Nodes]:
        """Each node's move under the best options."""
        if not self._chooses():
            return {node: moves[0] for node, moves in self._moves.items()}
        run = self._run
        points = run.flow.cuts.points
        size = len(run.flow.goals)
        if self._budget.rounded:
            for moves in self._moves.values():
                moves[:] = [{other: float(share) for other, share in move.items()} for move in moves]

        def aim_at(node: Node) -> Aim | None:
            return run.aim(points[node[0]]) if points[node[0]].role == "pause" else None

        def end_worth(node: Node) -> Worth:
            return run.worth(node) if node[0] == self._loop.exit.label else [0.0] * size

        picks = Policy(self._start, self._moves, aim_at, end_worth, size, self._budget.spend).picks
        run.picks.update(picks)
        return {node: moves[picks[node].taken if node in picks else 0] for node, moves in self._moves.items()}

    def _ends(self, groups: list[list[Node]], taken: Mapping[Node, Nodes]) -> Nodes:
        if self._budget.may_round and sum(len(group) ** 3 for group in groups) > 10 * MOST_EXACT_WORK:
            self._budget.round_off()
        if not self._budget.rounded:
            try:
                return self._exact_ends(groups, taken)
            except TooLongError:
                if not self._budget.may_round:
                    raise
                self._budget.round_off()
        return cast(Nodes, absorb_rounded(self._start, groups, taken, self._budget.spend)[0])

    def _exact_ends(self, groups: list[list[Node]], taken: Mapping[Node, Nodes]) -> Nodes:
        nodes = list(chain.from_iterable(groups))
        numbers = {node: number for number, node in enumerate(nodes)}
        self._budget.spend(sum(map(len, taken.values())) * (1 + len(taken) // 50))

        def numbered(shares: Nodes) -> Chance[int]:
            weights, total = whole_weights(cast(Shares, shares))
            return Chance.unchecked(
                {numbers[cast(Node, node)]: weight for node, weight in weights.items()}, total
            )

        def move_from(number: int) -> Move | None:
            if nodes[number] not in taken:
                return None
            onward = numbered(taken[nodes[number]])
            ways = [(other, 0, weight) for other, weight in onward.weights.items()]
            downhill = [way for way in ways if way[0] > number]
            others = [way for way in ways if way[0] <= number]
            return range(len(nodes)), [0], (downhill, others, onward.total)

        job = absorb(numbered(self._start), move_from, float)
        try:
            while True:
                next(job)
        except StopIteration as done:
            ends: Chance[int] = done.value[0]
        return {nodes[number]: Fraction(weight, ends.total) for number, weight in ends.weights.items()}


def _on_grid(loop: SolvedLoop, sides: TwoSided, entering: Shares, run: Surroundings) -> Shares:
    """A grid also has pairs of states that never come about, so a mistake on it may be none."""
    from numpy.linalg import LinAlgError

    from explorer.language.solver.matrices import StuckError

    run.setting.budget.round_off()
    try:
        return _GridLoop(loop, sides, entering, run).solve()
    except StuckError as stuck:
        values = _values_at(sides, stuck.phase, stuck.states)
        raise _sticks(run.flow, {name: values[name] for name in loop.top.names if name in values}) from None
    except (ExplorerError, LinAlgError):
        if run.setting.budget.left < 0:
            raise
        raise UnsuitedError from None


def _values_at(sides: TwoSided, phase: Phase, states: tuple[State, State]) -> dict[str, object]:
    names = [*sides.names[0], *sides.names[1], *phase.point.names]
    return dict(zip(names, states[0] + states[1] + phase.context, strict=True))


class _GridLoop:
    """Takes a loop's states apart for a grid, and puts the grid's back together."""

    def __init__(self, loop: SolvedLoop, sides: TwoSided, entering: Shares, run: Surroundings) -> None:
        self._loop = loop
        self._sides = sides
        self._run = run
        self._grid = Grid(sides, run.setting, run.options)
        by_context: dict[State, dict[tuple[int, int], float]] = defaultdict(lambda: defaultdict(float))
        first, second = self._grid.sides
        for state, share in entering.items():
            values = dict(zip(loop.top.names, state, strict=True))
            ours, theirs, context = _parted(sides, sides.control.points[TOP], values)
            by_context[context][first.place(ours), second.place(theirs)] += share
        self._entries: list[tuple[Way, dict[tuple[int, int], float]]] = []
        for context, shares in by_context.items():
            way = self._grid.enter(context, {pair[0] for pair in shares}, {pair[1] for pair in shares})
            self._entries.append((way, shares))
        self._total = float(sum(entering.values()))

    def solve(self) -> Shares:
        """The chance of each state at the exit."""
        from explorer.language.solver.matrices import Matrices

        horizon = len(self._grid.phases) + FEWEST_UNENDING_PHASES
        while self._grid.follow(horizon):
            if self._loop.loop.is_open and (exits := self._exits_within_horizon(Matrices(self._grid))):
                return exits
            horizon *= 2
        matrices = Matrices(self._grid)
        if not self._takes_known_options(matrices):
            self._decide(matrices)
        exits = self._exits(matrices, matrices.forward(self._entries))
        if abs(sum(exits.values()) / self._total - 1) > 1e-9:
            raise UnsuitedError
        return exits

    def _exits_within_horizon(self, matrices: Matrices) -> Shares | None:
        """None if too much lies beyond it."""
        if not self._takes_known_options(matrices):
            if not self._is_far_enough(matrices):
                return None
            self._decide(matrices)
        # A small grid keeps even its least likely ends, so that each outcome that can come about shows.
        negligible = 0.0
        if matrices.cells > _MOST_CELLS_KEPT_WHOLE:
            negligible = self._total * LEFT_OVER / 10 / matrices.cells / len(self._grid.phases)
        ends = matrices.forward(self._entries, negligible)
        beyond = sum(float(mass.sum()) for phase, mass in ends.items() if not phase.is_exit)
        if beyond > self._total * LEFT_OVER / 2:
            return None
        least = self._total * LEFT_OVER / 10 / len(self._grid.phases)
        return self._exits(matrices, {phase: mass for phase, mass in ends.items() if mass.sum() > least})

    def _takes_known_options(self, matrices: Matrices) -> bool:
        """Whether there is nothing to decide: no choice comes up, or another grid has settled them all."""
        if not any(phase.is_choice for phase in self._grid.phases):
            return True
        return any(known.settles(self._sides, matrices) for known in self._run.known_grids)

    def _decide(self, matrices: Matrices) -> None:
        matrices.decide(
            lambda phase: self._run.aim(phase.point), self._exit_worths, len(self._run.flow.goals)
        )
        self._run.grids.append(GridPicks(self._sides, self._grid, matrices))

    def _is_far_enough(self, matrices: Matrices) -> bool:
        """Whether next to nothing can come to the horizon, however the choices are made."""
        # So scaled that no chance that matters passes for a tie.
        worths = matrices.decide(lambda _: _REACHING_HORIZON, None, 1, past_horizon=1 / LEFT_OVER)
        return all(matrices.worth_on_entry(worths, way, shares) < 0.5 for way, shares in self._entries)

    def _exits(self, matrices: Matrices, ends: Mapping[Phase, Floats]) -> Shares:
        exits: Shares = {}
        for phase, mass in ends.items():
            if phase.is_exit:
                pairs, shares = matrices.states(mass)
                for state, share in zip(self._at_exit(phase, pairs), shares, strict=True):
                    exits[state] = exits.get(state, 0.0) + share
        return exits

    def _at_exit(self, phase: Phase, pairs: Sequence[tuple[State, State]]) -> list[State]:
        names = [*self._sides.names[0], *self._sides.names[1], *phase.point.names]
        places = [names.index(name) for name in self._loop.exit.names]
        joined = [first + second + phase.context for first, second in pairs]
        if len(places) < 2:
            return [tuple(values[place] for place in places) for values in joined]
        return list(map(itemgetter(*places), joined))

    def _exit_worths(self, phase: Phase, pairs: Sequence[tuple[State, State]]) -> list[Worth]:
        return self._run.worths(self._loop.exit.label, self._at_exit(phase, pairs))


def _parted(sides: TwoSided, point: Point, values: Mapping[str, object]) -> tuple[State, State, State]:
    """Each side's state, and the context at a point between the exchanges."""
    first, second, context = (tuple(values[name] for name in names) for names in (*sides.names, point.names))
    return first, second, context


class GridPicks:
    """The choices that were settled on a grid."""

    def __init__(self, sides: TwoSided, grid: Grid, matrices: Matrices) -> None:
        self._sides = sides
        self._grid = grid
        self._matrices = matrices

    def _point(self, step: int) -> Point | None:
        for point in self._sides.control.points:
            if isinstance(point.statement, Roll) and point.statement.step == step:
                return point
        return None

    def settles(self, sides: TwoSided, matrices: Matrices) -> bool:
        """Has another grid of the same loop take these options, if it has no choice that this lacks."""
        if sides.names != self._sides.names:
            return False
        return matrices.take_options_of(self._matrices, self._counterpart)

    def _counterpart(self, other: Phase) -> Phase | None:
        assert isinstance(other.point.statement, Roll)
        point = self._point(other.point.statement.step)
        values = dict(zip(other.point.names, other.context, strict=True))
        if not point or not values.keys() >= set(point.names):
            return None
        return self._grid.find((point.label, tuple(values[name] for name in point.names)))

    def pick(self, step: int, values: Mapping[str, object]) -> Pick | None:
        """What is taken at the choice with a step of the working, if the grid has these values there."""
        point = self._point(step)
        if not point:
            return None
        first, second, context = _parted(self._sides, point, values)
        phase = self._grid.find((point.label, context))
        return self._matrices.pick(phase, (first, second)) if phase else None

    def picks(self, step: int) -> Iterator[tuple[dict[str, object], Pick]]:
        """The values at that choice, and what is taken, for each pair of states that the grid has there."""
        point = self._point(step)
        for phase in self._grid.phases:
            if phase.point is point:
                pairs, _ = self._matrices.states(self._matrices.reached(phase))
                for states in pairs:
                    if pick := self._matrices.pick(phase, states):
                        yield _values_at(self._sides, phase, states), pick
