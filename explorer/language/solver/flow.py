"""A program made ready for the solver: pooled, and cut at its choices and at the loops to be solved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

from explorer.language.program import (
    Block,
    Do,
    Goal,
    If,
    Loop,
    Roll,
    Statement,
    read_in,
    rolls,
    set_in,
    walk,
    with_blocks,
)
from explorer.language.solver.pools import MakeAddition, pooled
from explorer.language.solver.segments import Cuts, Point, Segment, SolverTrimmer, pauses
from explorer.language.solver.sides import TwoSided, two_sided
from explorer.language.values import Constant, Names, Op, Value, variables
from explorer.model.errors import LimitError

MOST_SOLVED = 60  # Choices and loops.


def goal_of(choice: Statement | None) -> Goal:
    """What a statement that chooses aims at."""
    assert isinstance(choice, Roll)
    return cast(Goal, cast(Constant, choice.value.operands[1]).value)


def choices_in(block: Block) -> list[Roll]:
    """The statements that choose."""
    made = [statement for statement in walk(block) if isinstance(statement, Roll)]
    return [roll for roll in made if roll.value.operation is Op.CHOOSE]


def has_no_last_turn(statement: Statement) -> bool:
    """Whether a statement is a `while` loop with rolls in it."""
    return isinstance(statement, Loop) and statement.is_open and rolls(statement.body)


def _is_turn_limit(statement: Statement) -> bool:
    if not isinstance(statement, If) or not statement.body:
        return False
    first = statement.body[0]
    return isinstance(first, Do) and first.value.operation is Op.ENDLESS


def without_turn_limits(block: Block) -> Block:
    """A block in which the loops with no last turn may go on as long as they like."""
    freed: Block = []
    for statement in block:
        statement = with_blocks(statement, without_turn_limits)
        if isinstance(statement, Loop) and has_no_last_turn(statement):
            statement = replace(statement, body=[line for line in statement.body if not _is_turn_limit(line)])
        freed.append(statement)
    return freed


class SolvedLoop:
    """A loop that is solved as a whole."""

    def __init__(self, cuts: Cuts, loop: Loop, sides: TwoSided | None) -> None:
        self.loop = loop
        self.sides = sides
        self.top = cuts.starts[loop]
        self.exit = cuts.exits[loop]
        self.chooses = pauses([loop])
        self._givens = cuts.givens
        inner = [statement for statement in walk(loop.body) if statement in cuts.starts]
        self.has_points = bool(inner)
        # Its chain has a node at its top and at each choice. An inner loop with no choice is solved apart.
        self.stops = {self.top.label, self.exit.label}
        self.stops.update(cuts.starts[statement].label for statement in inner if pauses([statement]))
        touched = read_in([loop]) | set_in([loop])
        self.untouched = [name for name in self.top.names if name not in touched]

    @cached_property
    def whole(self) -> Segment:
        """For a loop with a last turn and no points in it: all of its turns, from its top to its exit."""
        return Segment(self.top.names, [self.loop], self._givens, variables(self.exit.names))


class Flow:
    """A program as segments between points.

    Args:
        inputs: The variables that it starts with, besides the givens.
        result: A list of its results.
        places: Where each outcome is in that list.
        names: The rule's own name for each of its variables.
        thorough: Keep each roll, and whatever could show a mistake.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        block: Block,
        result: Value,
        givens: Sequence[str],
        *,
        make_addition: MakeAddition,
        places: Mapping[str, int],
        names: Mapping[str, str],
        thorough: bool,
    ) -> None:
        trimmer = SolverTrimmer(thorough=thorough, narrated=False)
        block, _ = trimmer.trim(without_turn_limits(block), result.names)
        block = pooled(block, result.names, trimmer.needs, make_addition)
        trimmer = SolverTrimmer(thorough=thorough, narrated=False)
        block, _ = trimmer.trim(block, result.names)
        self._needs = trimmer.needs
        self._givens = givens
        self.names = names
        self.goals = list(dict.fromkeys(goal_of(choice).outcome for choice in choices_in(block)))
        self.goal_places = [places[outcome] for outcome in self.goals]

        self._sides: dict[Loop, TwoSided | None] = {}
        self.cuts = Cuts(inputs, block, result, givens, self._needs, self._is_solved)
        if len(self.cuts.starts) > MOST_SOLVED:
            raise LimitError(
                f"This rule is past the limit of {MOST_SOLVED} choices and loops with no last turn."
            )
        self.loops = {
            self.cuts.starts[loop].label: SolvedLoop(self.cuts, loop, sides)
            for loop, sides in self._sides.items()
        }
        self._options: dict[Point, Segment] = {}

    def _is_solved(self, loop: Loop, after: Names, inside_another: bool) -> bool:
        must = pauses([loop]) or any(map(has_no_last_turn, walk([loop])))
        if not must and (inside_another or not rolls([loop])):
            return False
        sides = two_sided(loop, after, self._needs, self._givens)
        if must or sides:
            self._sides[loop] = sides
        return loop in self._sides

    def choice_at(self, step: int) -> Point | None:
        """The point of the choice that has a step of the working, unless nothing rests on it."""
        for point in self.cuts.points:
            if isinstance(point.statement, Roll) and point.statement.step == step:
                return point
        return None

    def options(self, point: Point) -> Segment:
        """From a state at a choice, to its options."""
        assert isinstance(point.statement, Roll)
        if point not in self._options:
            self._options[point] = Segment(point.names, [], self._givens, point.statement.value.operands[0])
        return self._options[point]
