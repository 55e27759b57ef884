"""Runs a flow: carries the chances from point to point, solving each loop and making each choice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import cast

from explorer.language.program import Assign, Block, Roll
from explorer.language.run import Budget
from explorer.language.solver.chain import Share
from explorer.language.solver.flow import Flow, SolvedLoop, goal_of
from explorer.language.solver.loops import GridPicks, Surroundings, solve_loop
from explorer.language.solver.policy import Aim, Pick, Worth, best_pick, mean_worth
from explorer.language.solver.segments import (
    CERTAIN,
    FINISH,
    START,
    Node,
    Nodes,
    Point,
    Setting,
    Shares,
    State,
    whole_weights,
)
from explorer.language.solver.sums import Amount, Worked
from explorer.language.values import Constant, Value, variables
from explorer.model.chance import Chance
from explorer.model.table import Tables

COMPILING = 20  # Steps of work, for each step of a segment, the first time that a run needs it.


class Solution(Surroundings):
    """One situation of a flow, and the choices made in it.

    Args:
        always: For some choices, by their steps of the working, an option to take whenever it is offered.
    """

    def __init__(self, flow: Flow, setting: Setting, always: Mapping[int, object] | None = None) -> None:
        self.flow = flow
        self.setting = setting
        self.picks: dict[Node, Pick] = {}
        self.grids: list[GridPicks] = []
        self.known_grids: Sequence[GridPicks] = ()
        self._always = always or {}
        self._points = flow.cuts.points
        self._compiled: set[int] = set()
        self._moves: dict[Node, list[Nodes]] = {}
        self._nodes: dict[Node, Node] = {}  # So that all moves share one copy of each.
        self._worths: dict[Node, Worth] = {}
        self._exits: dict[Node, Shares] = {}  # For a loop that one state enters.

    def results(self, inputs: State = ()) -> Shares:
        """The chance of each list of results."""
        start = self._through(START, {inputs: CERTAIN})
        return {results: share for (_, results), share in self._onward(start, {FINISH}).items()}

    def _through(self, label: int, shares: Shares) -> Nodes:
        segment = self.flow.cuts.segment(label)
        if label not in self._compiled:
            self._compiled.add(label)
            self.setting.budget.spend(COMPILING * segment.size * (label != START))
        return cast(Nodes, segment.carry(shares, self.setting))

    def _onward(self, nodes: Nodes, stops: Collection[int]) -> Nodes:
        """Carries some nodes on, earliest first, until each has come to one of the stops."""
        stopped: Nodes = {}
        waiting: dict[int, Shares] = defaultdict(dict)
        while True:
            for node, share in nodes.items():
                if node[0] in stops:
                    stopped[node] = stopped[node] + share if node in stopped else share
                else:
                    _add(waiting[node[0]], node[1], share)
            if not waiting:
                return stopped
            label = min(waiting)
            nodes = self._passed(label, waiting.pop(label))

    def _passed(self, label: int, shares: Shares) -> Nodes:
        """Where some states go from a point: through its whole loop, or by the best option."""
        point = self._points[label]
        if point.role == "top":
            loop = self.flow.loops[label]
            return self._through(loop.exit.label, self.exits(loop, shares))
        if point.role == "pause":
            shares = {(*state, self._settled(point, state)): share for state, share in shares.items()}
        return self._through(label, shares)

    def exits(self, loop: SolvedLoop, entering: Shares) -> Shares:
        """A loop is solved once for each set of the values that only pass through it."""
        places = [loop.top.names.index(name) for name in loop.untouched]
        if not places:
            return self._solved(loop, entering)
        groups: dict[State, Shares] = defaultdict(dict)
        for state, share in entering.items():
            passing = tuple(state[place] for place in places)
            if not loop.chooses:  # A choice may rest on them.
                state = _with(state, places, [None] * len(places))
            groups[passing][state] = share
        places = [loop.exit.names.index(name) for name in loop.untouched]
        exits: Shares = {}
        for passing, group in groups.items():
            solved = self._solved(loop, group)
            self.setting.budget.spend(3 * len(solved))
            for state, share in solved.items():
                exits[_with(state, places, passing)] = share
        return exits

    def _solved(self, loop: SolvedLoop, entering: Shares) -> Shares:
        if len(entering) > 1:
            return solve_loop(loop, entering, self)
        ((state, share),) = entering.items()
        node = loop.top.label, state
        if node not in self._exits:
            self._exits[node] = solve_loop(loop, {state: CERTAIN}, self)
        if share == 1:
            return self._exits[node]
        self.setting.budget.spend(len(self._exits[node]))
        if self.setting.budget.rounded:
            share = float(share)
        return {state: share * other for state, other in self._exits[node].items()}

    def moves(self, node: Node, stops: Collection[int]) -> list[Nodes]:
        if node not in self._moves:
            label, state = node
            starts = [state]
            if self._points[label].role == "pause":
                starts = [(*state, option) for option in self.options(self._points[label], state)]
            self.setting.budget.spend(20 * len(starts))
            self._moves[node] = [self._move(label, start, stops) for start in starts]
        return self._moves[node]

    def _move(self, label: int, start: State, stops: Collection[int]) -> Nodes:
        reached = self._onward(self._through(label, {start: CERTAIN}), stops)
        self.setting.budget.spend(3 * len(reached))  # For the memory that it takes.
        return {self._nodes.setdefault(node, node): share for node, share in reached.items()}

    def options(self, point: Point, state: State) -> Sequence[object]:
        givens, tables, budget = self.setting
        options = self.flow.options(point).function(state + givens, tables, None, budget)
        assert isinstance(point.statement, Roll)
        step = point.statement.step
        if step in self._always and self._always[step] in options:
            return [self._always[step]]
        return options

    def aim(self, point: Point) -> Aim:
        goal = goal_of(point.statement)
        return Aim(self.flow.goals.index(goal.outcome), 1 if goal.most else -1)

    def worth(self, node: Node) -> Worth:
        label, state = node
        if label == FINISH:
            return [cast(Share, state[place]) for place in self.flow.goal_places]
        if node not in self._worths:
            self.setting.budget.spend(10)
            self._worths[node] = self._mean_worth(self._passed(label, {state: CERTAIN}))
        return self._worths[node]

    def worths(self, label: int, states: Sequence[State]) -> list[Worth]:
        segment = self.flow.cuts.segment(label)
        if segment.rolls:
            return [self.worth((label, state)) for state in states]
        givens, tables, budget = self.setting
        budget.spend(len(states) * (segment.size + 1))
        function = segment.function
        return [self.worth(cast(Node, function(state + givens, tables, None, budget))) for state in states]

    def _mean_worth(self, move: Nodes) -> Worth:
        self.setting.budget.spend(len(move) * len(self.flow.goals))
        worth = mean_worth(move, self.worth, len(self.flow.goals))
        return list(map(float, worth)) if self.setting.budget.rounded else worth

    def _settled(self, point: Point, state: State) -> object:
        """The best option at a choice that is in no loop."""
        node = point.label, state
        options = self.options(point, state)
        if node not in self.picks:
            self.setting.budget.spend(20 * len(options))
            moves = [self._through(point.label, {(*state, option): CERTAIN}) for option in options]
            self.picks[node] = best_pick(self.aim(point), map(self._mean_worth, moves))
        return options[self.picks[node].taken]

    def taken(self, step: int, options: Sequence[object], state: State) -> object:
        """The option found best at the choice with a step of the working. Failing that, the first."""
        point = self.flow.choice_at(step)
        assert point
        pick = self.picks.get((point.label, state))
        for grid in self.grids:
            pick = pick or grid.pick(step, dict(zip(point.names, state, strict=True)))
        return options[pick.taken if pick else 0]

    def settled_at(self, point: Point) -> Iterator[tuple[State, Pick]]:
        """Each state in which a choice was settled, with what was taken."""
        assert isinstance(point.statement, Roll)
        for (label, state), pick in self.picks.items():
            if label == point.label:
                yield state, pick
        for grid in self.grids:
            for values, pick in grid.picks(point.statement.step):
                yield tuple(values[name] for name in point.names), pick


def _add(shares: Shares, state: State, share: Share) -> None:
    if state in shares:
        shares[state] += share
    else:
        shares[state] = share


def _with(state: State, places: Sequence[int], values: Sequence[object]) -> State:
    changed = list(state)
    for place, value in zip(places, values, strict=True):
        changed[place] = value
    return tuple(changed)


def worked(shares: Shares, budget: Budget) -> Worked[State]:
    """Some results, as chances that a rule can roll on."""
    if budget.rounded:
        return Worked({state: float(share) for state, share in shares.items()}, 1)
    return Worked(*whole_weights(shares))


class _Addition:
    """What some lines of a pool add to its total. They are a small flow of their own."""

    def __init__(self, inputs: Sequence[str], lines: Block, total: str) -> None:
        self._inputs = inputs
        self._lines: Block = [Assign(total, Constant(0)), *lines]
        self._result = variables([total])

    @cached_property
    def _flow(self) -> Flow:
        return make_flow(self._lines, self._result, (), inputs=self._inputs)

    def __call__(self, values: State, tables: Tables, budget: Budget) -> Chance[Amount]:
        def work_out() -> Chance[Amount]:
            budget.spend(30)
            added = worked(Solution(self._flow, Setting((), tables, budget)).results(values), budget)
            return Worked(
                {cast(Amount, amount): ways for (amount,), ways in added.weights.items()}, added.total
            )

        return budget.remembered((self, values), work_out)


def make_flow(
    block: Block,
    result: Value,
    givens: Sequence[str],
    *,
    inputs: Sequence[str] = (),
    outcomes: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
    thorough: bool = True,
) -> Flow:
    """A program made ready for a `Solution`. `outcomes` names the items of its result."""
    places = {outcome: place for place, outcome in enumerate(outcomes)}
    return Flow(
        inputs,
        block,
        result,
        givens,
        make_addition=_Addition,
        places=places,
        names=names or {},
        thorough=thorough,
    )
