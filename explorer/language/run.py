"""Carries a distribution of states through a rule's stages, merging equal states at each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import gcd, lcm
from traceback import walk_tb
from typing import NamedTuple, TypeAlias

from explorer.language.operations import SMALLER
from explorer.language.program import Roll
from explorer.language.source import Place
from explorer.language.watchers import States, Watcher
from explorer.model.chance import Chance
from explorer.model.dice import Throw
from explorer.model.errors import ExplorerError, LimitError, NoMeaningError, Prohibited, RuleError
from explorer.model.table import Tables

FORMULAS_FILE = "<formulas>"  # What a traceback calls the Python that was written for a rule.
MOST_WORK = 3_000_000
_BITS_A_STEP = 1000  # Sums on longer numbers take more time and memory, and count for more.
_LONG = 2 ** (_BITS_A_STEP - 1)

Givens: TypeAlias = tuple[object, ...]  # What the part before the dice hands to the stages.


class Budget:
    """The steps of work that a rule may still take."""

    __slots__ = ("left",)

    def __init__(self) -> None:
        self.left = MOST_WORK

    def spend(self, work: int) -> None:
        """Counts some steps, and refuses the rule once there are none left."""
        self.left -= work
        if self.left < 0:
            raise LimitError(f"This rule is past the limit of {MOST_WORK:,} steps of work. {SMALLER}")


Throws: TypeAlias = Callable[[States, Givens, Tables], Iterator[Throw[object]]]
Carry: TypeAlias = Callable[
    [States, list[Chance[object]], int, list[States], Givens, Tables, Budget, Watcher | None], None
]


class Stage(NamedTuple):
    """A stretch of the rule between two points at which equal states are merged, as Python functions."""

    throws: Throws | None  # For a stage that starts with a roll: gives each state's throw.
    carry: Carry  # Moves the weight of each state on to the stages that it leads to.
    roll: Roll | None
    loop: Place | None  # For the top of a loop, which leads back to earlier stages.
    size: int  # The steps of work for each result of each state.

    @property
    def place(self) -> Place | None:
        """Where to point if this stage goes past a limit."""
        return self.roll.value.place if self.roll else self.loop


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


def run(
    stages: Sequence[Stage], givens: Givens, tables: Tables, budget: Budget, watcher: Watcher | None = None
) -> Chance[tuple[object, ...]]:
    """The chance of each list of results. All weights are out of one total, which grows with each roll."""
    end = len(stages)
    overhead = 5 + end // 10
    waiting: list[States] = [{} for _ in range(end + 1)]  # For each stage, and then the results.
    waiting[0][()] = 1
    total = 1
    position = 0
    try:
        while position < end:
            states = waiting[position]
            if not states:
                position += 1
                continue
            waiting[position] = {}
            throws_of, carry, roll, loop, size = stages[position]

            throws: list[Chance[object]] = []
            common = 1
            work = len(states)
            elsewhere = 0  # The states at other stages, whose weights must grow with the total.
            if throws_of:
                throws, common, results = _gathered(throws_of(states, givens, tables), size, total, budget)
                total *= common
                elsewhere = sum(map(len, waiting))
                work += results + elsewhere
            if total >= _LONG:
                size = _cost(size, total, common)
            budget.spend(overhead + work * size)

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
    return _in_lowest_terms(waiting[end], total)


def _in_lowest_terms(weights: States, total: int) -> Chance[tuple[object, ...]]:
    shared = gcd(total, *weights.values())
    if shared > 1:
        weights = {result: weight // shared for result, weight in weights.items()}
    return Chance.unchecked(weights, total // shared)
