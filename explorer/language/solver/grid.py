"""The states of a two-sided loop, laid out as a grid: one side's states by the other's, for each phase.

Each side's throws and losses are worked out once for each of its own states. `matrices.py` does the sums.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, cast

from explorer.language.operations import MOST_TURNS
from explorer.language.program import Roll
from explorer.language.solver.segments import Node, Point, Segment, Setting, State
from explorer.language.solver.sides import Exchange, Harm, TwoSided
from explorer.language.values import Constant, Op

MOST_SIDE_STATES = 1500
MOST_CELLS = 250_000  # Of one phase.
MOST_CHOICES_IN_A_ROW = 20
TOP = 1  # The label of the loop's own top, among the lines between its exchanges.

Places: TypeAlias = Collection[int]  # Some states of one side, by their numbers.
Options: TypeAlias = Callable[[Point, State], Sequence[object]]


class UnsuitedError(Exception):
    """The loop must be solved state by state after all."""


class Side:
    """One side's states, numbered as they are met, and sorted by how they look to the lines between."""

    def __init__(self, view: Segment, setting: Setting) -> None:
        self._view = view.function
        self._setting = setting
        self.states: list[State] = []
        self.places: dict[State, int] = {}
        self.looks: list[int] = []  # For each state, the number of its view.
        self.views: list[State] = []
        self._view_numbers: dict[State, int] = {}

    def place(self, state: State) -> int:
        """A state's number."""
        place = self.places.get(state)
        if place is not None:
            return place
        if len(self.states) == MOST_SIDE_STATES:
            raise UnsuitedError
        givens, tables, _ = self._setting
        view = self._view(state + givens, tables)
        if view not in self._view_numbers:
            self._view_numbers[view] = len(self.views)
            self.views.append(view)
        self.looks.append(self._view_numbers[view])
        self.places[state] = len(self.states)
        self.states.append(state)
        return self.places[state]

    def by_look(self, places: Places) -> dict[int, list[int]]:
        """Some states, by the numbers of their views."""
        alike = defaultdict(list)
        for place in places:
            alike[self.looks[place]].append(place)
        return alike


class Wear:
    """How one exchange, in one context, changes a side."""

    def __init__(self, harm: Harm, context: State, own: Side, other: Side, setting: Setting) -> None:
        self.harm = harm
        self.own = own
        self._other = other
        self._context = context
        self._setting = setting
        self.throws: dict[int, dict[State, float]] = {}  # By the other's state, the chance of each message.
        self.messages: dict[State, int] = {}
        # By its own state: a message's number, a next state and its chance. Hits are taken by `after_hit`.
        self.updates: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
        self.after_hit: dict[int, int] = {}
        self.onward: dict[int, set[int]] = defaultdict(
            set
        )  # Where one message, or one hit, may take a state.
        self._heard: dict[int, int] = defaultdict(int)  # How many messages each state has been given.

    def landed(self, own: Places, other: Places) -> set[int]:
        """At least every state that the side may be in after the exchange."""
        self._setting.budget.spend((len(own) + len(other)) // 4)
        for place in other:
            if place not in self.throws:
                self._throw(place)
        if self.harm.one_by_one:
            return self._down_the_ladder(own)
        messages = list(self.messages)
        landed: set[int] = set()
        for place in own:
            self._update(place, messages)
            landed |= self.onward[place]
        return landed

    def _throw(self, place: int) -> None:
        state = self._other.states[place] + self._context
        thrown = cast(dict[State, float], self.harm.throw.carry({state: 1.0}, self._setting))
        self.throws[place] = thrown
        if not self.messages.keys() >= thrown.keys():
            for message in thrown:
                self.messages.setdefault(message, len(self.messages))

    def _update(self, place: int, messages: list[State]) -> None:
        state = self.own.states[place]
        for number in range(self._heard[place], len(messages)):
            self._setting.budget.spend(4)
            start = state + messages[number] + self._context
            for following, share in self.harm.update.carry({start: 1.0}, self._setting).items():
                target = self.own.place(following)
                self.updates[place].append((number, target, float(share)))
                self.onward[place].add(target)
        self._heard[place] = len(messages)

    def _down_the_ladder(self, own: Places) -> set[int]:
        givens, tables, budget = self._setting
        take_hits = self.harm.update.function
        rest = (1, *self._context, *givens)
        landed: set[int] = set()
        for place in own:
            while place not in landed:
                landed.add(place)
                if place not in self.after_hit:
                    budget.spend(self.harm.update.size)
                    target = self.own.place(take_hits(self.own.states[place] + rest, tables))
                    self.after_hit[place] = target
                    self.onward[place].add(target)
                place = self.after_hit[place]
        return landed


@dataclass(eq=False)
class Way:
    """The lines from one point to the next: the phase that they lead to, for each pair of views."""

    start: Node
    targets: dict[tuple[int, int], int] = field(default_factory=dict)


@dataclass(eq=False)
class Phase:
    """An exchange, a choice or the loop's exit, in one context."""

    number: int
    point: Point
    context: State
    ways: list[Way] = field(default_factory=list)  # One after an exchange; one for each option of a choice.
    wears: tuple[Wear, Wear] | None = None
    reached: tuple[set[int], set[int]] = field(default_factory=lambda: (set(), set()))
    followed: bool = False  # An exchange that is not lies past the horizon.

    @property
    def is_exit(self) -> bool:
        return self.point.role == "exit"

    @property
    def is_choice(self) -> bool:
        return not (self.is_exit or self.wears)


class Grid:
    """The phases of a loop and the states of its sides, as far as they have been followed."""

    def __init__(self, loop: TwoSided, setting: Setting, options: Options) -> None:
        self.loop = loop
        self.setting = setting
        self._options = options
        self.sides = Side(loop.views[0], setting), Side(loop.views[1], setting)
        self.phases: list[Phase] = []
        self._numbers: dict[Node, int] = {}
        self._wears: dict[tuple[Exchange, State], tuple[Wear, Wear]] = {}
        self._waiting: deque[Phase] = deque()
        self._past_horizon: list[Phase] = []

    def enter(self, context: State, first: Places, second: Places) -> Way:
        """The way into the loop, for some states of each side."""
        way = Way((TOP, context))
        self._visit(way, first, second, 0)
        return way

    def follow(self, horizon: int) -> bool:
        """Follows the exchanges among the first so many phases. Gives whether any others are left."""
        self._waiting += self._past_horizon
        self._past_horizon = []
        while self._waiting:
            phase = self._waiting.popleft()
            if phase.number >= horizon:
                self._past_horizon.append(phase)
                continue
            assert phase.wears
            phase.followed = True
            first, second = phase.reached
            landed = phase.wears[0].landed(first, second), phase.wears[1].landed(second, first)
            if len(self.sides[0].states) * len(self.sides[1].states) > MOST_CELLS:
                raise UnsuitedError
            self._visit(phase.ways[0], *landed, 0)
        return bool(self._past_horizon)

    def find(self, node: Node) -> Phase | None:
        """The phase for a point and a context, if they have been met."""
        number = self._numbers.get(node)
        return None if number is None else self.phases[number]

    @property
    def wears(self) -> Iterable[tuple[Wear, Wear]]:
        return self._wears.values()

    def _visit(self, way: Way, first: Places, second: Places, choices: int) -> None:
        if choices > MOST_CHOICES_IN_A_ROW:
            raise UnsuitedError
        seconds = self.sides[1].by_look(second)
        arriving: dict[int, list[tuple[int, int]]] = defaultdict(list)
        firsts = self.sides[0].by_look(first)
        self.setting.budget.spend(10 + len(firsts) * len(seconds) + (len(first) + len(second)) // 4)
        for first_look in firsts:
            for second_look in seconds:
                looks = first_look, second_look
                if looks not in way.targets:
                    way.targets[looks] = self._target(way, *looks)
                arriving[way.targets[looks]].append(looks)
        for number, pairs in arriving.items():
            ours = {place for look in {pair[0] for pair in pairs} for place in firsts[look]}
            theirs = {place for look in {pair[1] for pair in pairs} for place in seconds[look]}
            self._arrive(self.phases[number], ours, theirs, choices)

    def _arrive(self, phase: Phase, first: set[int], second: set[int], choices: int) -> None:
        if first <= phase.reached[0] and second <= phase.reached[1]:
            return
        phase.reached[0].update(first)
        phase.reached[1].update(second)
        if phase.is_choice:
            for way in phase.ways:
                self._visit(way, *phase.reached, choices + 1)
        elif phase.wears and phase not in self._waiting:
            self._waiting.append(phase)

    def _target(self, way: Way, first_look: int, second_look: int) -> int:
        givens, tables, budget = self.setting
        givens += self.sides[0].views[first_look] + self.sides[1].views[second_look]
        control = self.loop.control
        node = way.start
        for _ in range(MOST_TURNS):
            segment = control.segment(node[0])
            budget.spend(2 + segment.size)
            node = cast(Node, segment.function(node[1] + givens, tables, None, budget))
            point = control.points[node[0]]
            if point.role == "pause" or point is control.points[-1]:
                return self._phase(point, node)
        raise UnsuitedError

    def _phase(self, point: Point, node: Node) -> int:
        if node in self._numbers:
            return self._numbers[node]
        label, context = node
        phase = Phase(len(self.phases), point, context)
        self._numbers[node] = phase.number
        self.phases.append(phase)
        statement = point.statement
        if isinstance(statement, Roll) and statement.value.operation is Op.EXCHANGE:
            phase.wears = self._wears_of(statement, dict(zip(point.names, context, strict=True)))
            phase.ways = [Way((label, (*context, None)))]
        elif isinstance(statement, Roll):
            phase.ways = [Way((label, (*context, option))) for option in self._options(point, context)]
        return phase.number

    def _wears_of(self, pause: Roll, values: dict[str, object]) -> tuple[Wear, Wear]:
        exchange = cast(Exchange, cast(Constant, pause.value.operands[0]).value)
        context = tuple(values[name] for name in exchange.context)
        if (exchange, context) not in self._wears:
            first, second = self.sides
            self._wears[exchange, context] = (
                Wear(exchange.harms[0], context, first, second, self.setting),
                Wear(exchange.harms[1], context, second, first, self.setting),
            )
        return self._wears[exchange, context]
