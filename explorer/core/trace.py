"""A single resolution, dice by dice, through the very rule that gives the chances."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple, TypeVar

from explorer.core.chance import Chance
from explorer.core.dice import Throw
from explorer.core.errors import InputError
from explorer.core.measures import Favour
from explorer.core.sides import Side
from explorer.core.table import Cell, Lookup, Table, TableThrow

T = TypeVar("T")


class Event(NamedTuple):
    """A throw of the dice, or a cell read because of earlier throws."""

    name: str
    side: Side | None
    throw: Throw[Any] | None
    faces: tuple[int, ...]
    table: Table[Any] | None
    cell: Cell | None


class Trace(NamedTuple):
    events: list[Event]
    outcome: Any  # None while dice are still wanted.
    wanted: Throw[Any] | None

    @property
    def faces(self) -> tuple[int, ...]:
        return tuple(face for event in self.events for face in event.faces)


class Luck(NamedTuple):
    """The chances of an outcome worse than this one, as good, and better."""

    worse: Fraction
    same: Fraction
    better: Fraction


class _OutOfDice(Exception):
    def __init__(self, throw: Throw[Any]) -> None:
        self.throw = throw


def trace(chance: Chance[Any], faces: Sequence[int] = (), random: Random | None = None) -> Trace:
    """Resolve with the given faces in order. When they run out, roll with `random`, or stop and ask."""
    left = list(faces)
    events: list[Event] = []

    def take(throw: Throw[Any]) -> tuple[int, ...]:
        taken = []
        for die in throw.dice.each:
            if not left and random is None:
                raise _OutOfDice(throw)
            face = random.choice(die.faces) if random and not left else left.pop(0)
            if face not in die.faces:
                low, high = die.faces[0], die.faces[-1]
                raise InputError(
                    f"{throw.name} uses {throw.dice}: each die shows {low} to {high}, not {face}."
                )
            taken.append(face)
        return tuple(taken)

    def player(roll: Chance[T]) -> T:
        if isinstance(roll, Throw):
            shown = take(roll)
            place = (roll.table, roll.cell(shown)) if isinstance(roll, TableThrow) else (None, None)
            events.append(Event(roll.name, roll.side, roll, shown, *place))
            value: T = roll.read(shown)
            return value
        if isinstance(roll, Lookup):
            events.append(Event(roll.name, roll.side, None, (), roll.table, roll.cell))
        (only,) = roll.weights
        return only

    try:
        return Trace(events, chance.play(player), None)
    except _OutOfDice as stop:
        return Trace(events, None, stop.throw)


def luck(chance: Chance[Any], outcome: object, favour: Favour) -> Luck:
    score = favour.score(outcome)
    worse = chance.mean(lambda other: favour.score(other) < score)
    better = chance.mean(lambda other: favour.score(other) > score)
    return Luck(worse, 1 - worse - better, better)
