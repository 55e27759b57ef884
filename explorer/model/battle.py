"""What a result can say of a battle besides its outcomes: who is left, its length, and its choices."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from explorer.model.chance import Chance
from explorer.model.force import Force, Roster
from explorer.model.force_inputs import ForceInput
from explorer.model.record import Record
from explorer.model.sides import Side

if TYPE_CHECKING:
    from explorer.model.procedure import Procedure
    from explorer.model.result import Result


class Army:
    """An outcome that is a force, beside the force that it started as, where that is known."""

    def __init__(self, result: Result, name: str) -> None:
        self.name = name
        self.label = result.procedure.outcomes[name].label
        self.side: Side | None = result.procedure.outcomes[name].side
        self._chance: Chance[Force] = result.chance.map(attrgetter(name))
        self.ends = self._chance.fractions()
        self.roster: Roster = next(iter(self.ends)).roster
        self.start = self._start(result)
        rows = {stack.row for force in filter(None, [self.start, *self.ends]) for stack in force.stacks}
        self.units = [self.roster.names[row] for row in sorted(rows)]  # The rows that it ever has.

    def _start(self, result: Result) -> Force | None:
        """The one force of its roster that has its name; or else its side; or else its first word."""
        starts = starting_forces(result)
        inputs = [result.procedure.inputs[name] for name in starts if starts[name].roster is self.roster]
        first_word = self.name.partition("_")[0]
        for matches in (
            [declared for declared in inputs if self.name in (declared.name, f"{declared.name}_left")],
            [declared for declared in inputs if self.side and declared.group.side == self.side],
            [declared for declared in inputs if declared.name.startswith(first_word)],
        ):
            if len(matches) == 1:
                return starts[matches[0].name]
        return None

    def chances_of_at_least(self, unit: str) -> list[Fraction]:
        """The chance that at least one unit of a row is left, at least two, and so on for all that it had."""
        if self.roster.find(unit) is None:
            return []
        ways = self._chance.map(lambda force: force.number_of(unit)).weights
        most = max(*ways, self.start.number_of(unit) if self.start else 0)
        from_the_top = accumulate(ways.get(number, 0) for number in range(most, 0, -1))
        return [Fraction(weight, self._chance.total) for weight in from_the_top][::-1]

    def mean_unharmed(self, unit: str) -> Fraction:
        """The mean number of a row's units that end at full strength."""
        row = self.roster.row(unit)
        return self._chance.mean(lambda force: force.counts()[row, self.roster.full_steps[row]])


def has_forces(procedure: Procedure) -> bool:
    """Whether any of a procedure's inputs is a force."""
    return any(isinstance(declared, ForceInput) for declared in procedure.inputs.values())


def starting_forces(result: Result) -> dict[str, Force]:
    """The inputs that are forces, by name."""
    forces = {}
    for name, declared in result.procedure.inputs.items():
        if isinstance(declared, ForceInput):
            forces[name] = declared.value_in(result.situation)
    return forces


def is_force(result: Result, outcome: str) -> bool:
    """Whether an outcome is a force, however the dice fall."""
    return all(isinstance(getattr(end, outcome), Force) for end in result.chance.weights)


def armies(result: Result) -> list[Army]:
    """Each outcome that is a force."""
    return [Army(result, name) for name in result.procedure.outcomes if is_force(result, name)]


class Rounds(NamedTuple):
    """How many turns a rule's first `while` loop takes."""

    mean: Fraction | float
    chance: Chance[tuple[int, Record]]  # Of each number of rounds, together with the outcomes.


class Decision(NamedTuple):
    """One state in which a choice may have to be made."""

    state: Mapping[str, object]  # By the rule's own names. Those that never differ are left out.
    best: object
    means: Mapping[object, Fraction | float]  # What each option gives the outcome aimed at.


class Policy(NamedTuple):
    """How one `choose` of a rule is best made."""

    line: int
    outcome: str
    most: bool  # It aims high.
    decisions: Sequence[Decision]
    mean: Fraction | float  # Of that outcome.
    always: Mapping[object, Fraction | float]  # Its mean if one option is taken every time, where that ends.

    @property
    def options(self) -> list[object]:
        """Every option that is ever offered.

        Example:
            >>> (policy,) = explorer.open_game("counters").procedure("combat")().policy()
            >>> policy.options
            ['retreat', 'stand']
        """
        return list(dict.fromkeys(option for decision in self.decisions for option in decision.means))
