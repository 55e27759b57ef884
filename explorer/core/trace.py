"""A single resolution, dice by dice, through the very rule that gives the chances."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

from explorer.core.chance import Chance
from explorer.core.dice import Throw
from explorer.core.errors import InputError
from explorer.core.sides import Side
from explorer.core.table import Cell, Lookup, Table, TableThrow
from explorer.core.working import Step

T = TypeVar("T")


class Event(NamedTuple):
    """A throw of the dice; or a cell read, or a step of the rule, that follows from earlier throws."""

    name: str
    side: Side | None
    throw: Throw[Any] | None = None
    faces: tuple[Any, ...] = ()
    table: Table[Any] | None = None
    cell: Cell | None = None
    step: Step | None = None


class Trace(NamedTuple):
    events: list[Event]
    outcome: Any  # None while dice are still wanted.
    wanted: Throw[Any] | None

    @property
    def faces(self) -> tuple[Any, ...]:
        return tuple(face for event in self.events for face in event.faces)


class _OutOfDice(BaseException):
    """Not an error, so nothing on its way may catch it as one."""

    def __init__(self, throw: Throw[Any]) -> None:
        self.throw = throw


class Player:
    """Decides each roll with the given faces in order. When they run out, it rolls with `random` or stops."""

    def __init__(self, faces: Sequence[object], random: Random | None) -> None:
        self._left, self._random = deque(faces), random
        self.events: list[Event] = []

    def _take(self, throw: Throw[Any]) -> tuple[Any, ...]:
        taken: list[Any] = []
        for die in throw.dice.each:
            faces = list((Counter(die.faces) - Counter(taken)).elements()) if throw.dice.drawn else die.faces
            if not self._left and not self._random:
                raise _OutOfDice(throw)
            face = self._random.choice(faces) if self._random and not self._left else self._left.popleft()
            if face == 0 and faces in (range(1, 11), range(1, 101)):  # As such dice print their highest face.
                face = faces[-1]
            if face not in faces:
                shows = (
                    f"{faces[0]} to {faces[-1]}"
                    if isinstance(faces, range)
                    else ", ".join(map(str, dict.fromkeys(faces)))
                )
                each = "the next card can be" if throw.dice.drawn else "each die shows"
                raise InputError(f"{throw.name} uses {throw.dice}: {each} {shows}, not {face}.")
            taken.append(face)
        return tuple(taken)

    def __call__(self, roll: Chance[T]) -> T:
        if isinstance(roll, Throw):
            shown = self._take(roll)
            place = (roll.table, roll.cell(shown)) if isinstance(roll, TableThrow) else (None, None)
            self.events.append(Event(roll.name, roll.side, roll, shown, *place))
            value: T = roll.read(shown)
            return value
        if isinstance(roll, Lookup):
            self.events.append(Event(roll.name, roll.side, table=roll.table, cell=roll.cell))
        if len(roll.weights) > 1:
            raise InputError("This rule gives its chances outright, so it has no dice to roll one by one.")
        return next(iter(roll.weights))


def trace(
    play: Callable[[Player], object], faces: Sequence[object] = (), random: Random | None = None
) -> Trace:
    player = Player(faces, random)
    try:
        return Trace(player.events, play(player), None)
    except _OutOfDice as stop:
        return Trace(player.events, None, stop.throw)
