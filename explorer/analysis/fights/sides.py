"""One side of a fight: the states that it can be in, and where each round's damage takes it."""

from collections.abc import Hashable
from operator import attrgetter
from typing import Any, NamedTuple

from explorer.analysis.fights.markov import MemoryBudget
from explorer.core.carry import Combatant, Damage
from explorer.core.inputs import Form, Input, Number

# A fight's state is one number: both sides' losses, then the index of the attacker's state, then the
# defender's. So the two sides' parts simply add up, and stronger states sort first.
INDICES = 2**24 - 3
LOSS = INDICES**2


class SideState(NamedTuple):
    left: int
    condition: Hashable
    gave_way: bool = False

    def after(self, damage: Damage) -> "SideState":
        left, gave_way = max(self.left - damage.loss, 0), damage.routs or damage.retreats
        return SideState(left, damage.condition if left and not gave_way else None, gave_way and left > 0)


class Node:
    """A side's state, the inputs that it changes, and where each damage met so far takes it."""

    __slots__ = ("after", "inputs", "state")

    def __init__(self, state: SideState) -> None:
        self.state = state
        self.after: list[int] = []
        self.inputs: list[tuple[int, Any]] = []  # By their places in the situation, once they are wanted.


class SideStates:
    """One side's states and damages, numbered so that the inner loop adds whole numbers."""

    def __init__(
        self, force: Combatant, form: Form, retreat_ends: bool, stride: int, budget: MemoryBudget
    ) -> None:
        self.force, self.form, self.retreat_ends = force, form, retreat_ends
        self.nodes: list[Node] = []
        self.damages: list[Damage] = []
        self._stride, self._budget = stride, budget
        self._numbers: dict[Damage, int] = {}
        self._led: dict[Hashable, int] = {}  # By what is left, and the rest of the damage.
        self._parts: dict[SideState, int] = {}
        self.reads = force.reads + force.retreat_reads * retreat_ends
        self._read = attrgetter(*self.reads) if self.reads else len
        self._by_reading: dict[Hashable, int] = {}
        self.part(SideState(force.size, force.condition))

    def number_of(self, outcome: Any) -> int:
        """The number of the damage that a round's outcome does."""
        reading = self._read(outcome)
        if reading not in self._by_reading:
            self._by_reading[reading] = self.number(self.force.damage(outcome, self.retreat_ends))
        return self._by_reading[reading]

    def number(self, damage: Damage) -> int:
        if damage not in self._numbers:
            self._numbers[damage] = len(self.damages)
            self.damages.append(damage)
        return self._numbers[damage]

    def after(self, node: Node) -> list[int]:
        """This side's part of the next state, for each damage met so far."""
        fresh = self.damages[len(node.after) :]
        self._budget.spend(9 * len(fresh))
        for damage in fresh:
            key = node.state.left - damage.loss, damage[1:]
            part = self._led.get(key)
            if part is None:
                self._budget.spend(800)
                part = self._led[key] = self.part(node.state.after(damage))
            node.after.append(part)
        return node.after

    def part(self, state: SideState) -> int:
        """This side's part of a fight's state."""
        if state not in self._parts:
            self._parts[state] = (self.force.size - state.left) * LOSS + len(self.nodes) * self._stride
            self.nodes.append(Node(state))
        return self._parts[state]

    def inputs(self, node: Node) -> list[tuple[int, Any]]:
        worn, form = self.force.inputs(*node.state[:2]), self.form
        index = form.defaults._fields.index
        node.inputs = [(index(name), _accepted(form[name], value)) for name, value in worn.items()]
        return node.inputs


def _accepted(declared: Input, value: object) -> Any:
    """Losses may take a force below where its slider starts."""
    worn_down = isinstance(declared, Number) and type(value) is int and 0 < value < declared.low
    return value if worn_down else declared.accept(value)
