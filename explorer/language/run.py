"""Carries a distribution of states through a rule's stages, merging equal states at each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from math import gcd, lcm
from traceback import walk_tb
from typing import NamedTuple, TypeAlias, TypeVar, cast

from explorer.language.operations import SMALLER, endless
from explorer.language.program import Roll
from explorer.language.source import Place
from explorer.language.watchers import States, Watcher
from explorer.model.chance import Chance, in_whole_numbers
from explorer.model.dice import Throw
from explorer.model.errors import ExplorerError, LimitError, NoMeaningError, Prohibited, RuleError
from explorer.model.table import Tables

FORMULAS_FILE = "<formulas>"  # What a traceback calls the Python that was written for a rule.
MOST_WORK = 3_000_000
_BITS_A_STEP = 1000  # Sums on longer numbers take more time and memory, and count for more.
_LONG = 2 ** (_BITS_A_STEP - 1)

T = TypeVar("T")
Givens: TypeAlias = tuple[object, ...]  # What the part before the dice hands to the stages.


class Budget:
    """The steps of work that a rule may still take, and whether it has gone over to floats.

    Args:
        exact: True keeps to fractions, and False starts in floats. None rounds once the work is `quick`
            steps or more, or cannot be exact.
        negligible: In floats, a `while` is dropped once it has less than this chance of going on.
    """

    __slots__ = ("_memory", "_rounds_below", "left", "may_round", "most", "negligible", "rounded")

    def __init__(
        self, most: int = MOST_WORK, *, exact: bool | None = True, quick: int = 0, negligible: float = 0
    ) -> None:
        self.negligible = negligible
        self.most = most
        self.left = most
        self.may_round = not exact
        self.rounded = exact is False
        self._rounds_below = 0 if exact else most - quick
        self._memory: dict[Hashable, object] = {}

    def spend(self, work: int) -> None:
        """Counts some steps, and refuses the rule once there are none left."""
        self.left -= work
        if self.left < self._rounds_below:
            if self.left < 0:
                raise LimitError(f"This rule is past the limit of {self.most:,} steps of work. {SMALLER}")
            self.round_off()

    def round_off(self) -> None:
        """Goes over to floats."""
        if not self.may_round:
            raise LimitError("The states of this loop never run out, so its result cannot be exact.")
        self.rounded = True
        self._rounds_below = 0

    def remembered(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Works something out only once for as long as this budget lasts, so that it is paid for once."""
        if key not in self._memory:
            self._memory[key] = work_out()
        return cast(T, self._memory[key])


Throws: TypeAlias = Callable[[States, Givens, Tables, Budget], Iterator[Throw[object]]]
Carry: TypeAlias = Callable[
    [States, list[Chance[object]], int, list[States], Givens, Tables, Budget, Watcher | None], None
]


class Top(NamedTuple):
    """The top of a loop, and the places in its states of the variables that steer it."""

    place: Place
    turns_left: int | None = None  # For a loop that counts down.
    turn: int | None = None  # For a `while` whose turns are counted,
    deciding: Sequence[int] = ()  # with all else that has a say in when it ends.


class Stage(NamedTuple):
    """A stretch of the rule between two points at which equal states are merged, as Python functions."""

    throws: Throws | None  # For a stage that starts with a roll: gives each state's throw.
    carry: Carry  # Moves the weight of each state on to the stages that it leads to.
    roll: Roll | None
    loop: Top | None  # For the top of a loop, which leads back to earlier stages.
    size: int  # The steps of work for each result of each state.

    @property
    def place(self) -> Place | None:
        """Where to point if this stage goes past a limit."""
        if self.roll:
            return self.roll.value.place
        return self.loop.place if self.loop else None


def located(error: Exception) -> Exception:
    """An error from inside compiled formulas, as a mistake at its place in the rule."""
    if isinstance(error, Prohibited | NoMeaningError | RuleError):
        return error
    place: Place | None = None
    for frame, line in walk_tb(error.__traceback__):
        if frame.f_code.co_filename == FORMULAS_FILE:
            place = frame.f_globals["places"][line - 1]
    if place is None:
        return error
    if isinstance(error, ExplorerError):
        return place.around(error)
    if isinstance(error, ZeroDivisionError):
        return place.mistake("This divides by zero.")
    return place.mistake("These values do not go together.")


def _cost(size: int, total: int, common: int) -> int:
    """The steps that each result of a stage takes. It is more when weights are long numbers."""
    length = total.bit_length() // _BITS_A_STEP
    return size + length + length * common.bit_length() // (5 * _BITS_A_STEP)


def _gathered(
    throws: Iterable[Throw[object]], size: int, total: int, budget: Budget
) -> tuple[list[Chance[object]], int, int]:
    """A stage's throws, the least total that theirs all divide, and how many results they count for.

    It stops early once they are sure to cost more than the budget has left.
    """
    gathered: list[Chance[object]] = []
    common = 1
    results = 0
    most_results = budget.left // size
    for throw in throws:
        gathered.append(throw)
        if common % throw.total:
            common = lcm(common, throw.total)
            if total * common >= _LONG:
                most_results = budget.left // _cost(size, total * common, common)
        results += len(throw.weights) + throw.dice.work
        if results > most_results:
            break
    return gathered, common, results


def _scaled(states: States, factor: int) -> States:
    return {state: weight * factor for state, weight in states.items()}


def _in_floats(states: States, total: int) -> States:
    """The stages add and multiply floats just as they do whole numbers."""
    return cast(States, {state: weight / total for state, weight in states.items()})


def _throws_in_floats(throws: list[Chance[object]]) -> list[Chance[object]]:
    converted: dict[Chance[object], Chance[object]] = {}
    for throw in throws:
        if throw.total > 1 and throw not in converted:
            shares = {result: ways / throw.total for result, ways in throw.weights.items()}
            converted[throw] = Chance.unchecked(cast(dict[object, int], shares), 1)
    return [converted.get(throw, throw) for throw in throws]


def _furthest_from_done(states: States, turns_left: int) -> tuple[States, States]:
    """The states with the most turns left, and the rest. Those wait for these, and merge with them."""
    most = max(cast(int, state[turns_left]) for state in states)
    going: States = {}
    held: States = {}
    for state, weight in states.items():
        if state[turns_left] == most:
            going[state] = weight
        else:
            held[state] = weight
    return going, held


def _check_can_end(top: Top, states: States, earlier: dict[Place, set[tuple[object, ...]]]) -> None:
    """A loop that has all the states of an earlier turn again will have them for ever."""
    turn = cast(int, next(iter(states))[cast(int, top.turn)])
    if turn > 2 and turn % 12:
        return
    deciding = {tuple([state[place] for place in top.deciding]) for state in states}
    if turn and deciding >= earlier[top.place]:
        endless()
    if not turn % 12:
        earlier[top.place] = deciding


def carry_through(
    stages: Sequence[Stage],
    start: States,
    total: int,
    givens: Givens,
    tables: Tables,
    budget: Budget,
    watcher: Watcher | None = None,
) -> tuple[States, int]:
    """The weight of each list of results, and their total, which grows with each roll.

    Once the budget is `rounded`, weights are floats out of 1.
    """
    end = len(stages)
    overhead = 5 + end // 10
    waiting: list[States] = [{} for _ in range(end + 1)]  # For each stage, and then the results.
    waiting[0] = start
    earlier_turns: dict[Place, set[tuple[object, ...]]] = {}
    position = 0
    try:
        while position < end:
            states = waiting[position]
            if not states:
                position += 1
                continue
            waiting[position] = {}
            throws_of, carry, roll, loop, size = stages[position]
            if loop and watcher:
                watcher.turn(loop.place)
            if loop and loop.turn is not None:
                if not budget.negligible:
                    _check_can_end(loop, states, earlier_turns)
                elif any(waiting) and sum(states.values()) < budget.negligible:
                    continue
            elif loop and loop.turns_left is not None and not watcher:
                states, waiting[position] = _furthest_from_done(states, loop.turns_left)

            throws: list[Chance[object]] = []
            common = 1
            work = len(states)
            elsewhere = 0  # The states at other stages, whose weights must grow with the total.
            if throws_of:
                thrown = throws_of(states, givens, tables, budget)
                throws, common, results = _gathered(thrown, size, total, budget)
                elsewhere = sum(map(len, waiting))
                work += results + elsewhere
            grown = total * common
            if grown >= _LONG:
                size = _cost(size, grown, common)
            budget.spend(overhead + work * size)

            if not budget.rounded:
                total = grown
            elif grown > 1:
                if total > 1:
                    states = _in_floats(states, total)
                    waiting = [_in_floats(others, total) for others in waiting]
                throws = _throws_in_floats(throws)
                total = common = 1
            if watcher:
                throws = watcher.begin(total, common, roll, throws, states)
            if elsewhere and common > 1:
                waiting = [_scaled(others, common) for others in waiting]
            carry(states, throws, common, waiting, givens, tables, budget, watcher)
            position = 0 if loop else position + 1
    except Exception as error:
        mistake = located(error)
        place = stages[position].place
        if type(mistake) is LimitError and place:
            mistake = place.around(mistake)
        raise mistake from None
    return waiting[end], total


def run(
    stages: Sequence[Stage], givens: Givens, tables: Tables, budget: Budget, watcher: Watcher | None = None
) -> Chance[tuple[object, ...]]:
    """The chance of each list of results."""
    weights, total = carry_through(stages, {(): 1}, 1, givens, tables, budget, watcher)
    if budget.rounded:
        return in_whole_numbers(_in_floats(weights, total))
    shared = gcd(total, *weights.values())
    if shared > 1:
        weights = {result: weight // shared for result, weight in weights.items()}
    return Chance.unchecked(weights, total // shared)
