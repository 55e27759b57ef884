"""A single resolution, dice by dice, through the very rule that gives the chances."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from explorer.model.chance import Chance
from explorer.model.dice import Throw
from explorer.model.errors import ExplorerError, InputError
from explorer.model.measures import Outcome, Ranking, means
from explorer.model.sides import ATTACKER, DEFENDER, SIDES, Side, side_of
from explorer.model.table import Cell, Lookup, Table, TableThrow
from explorer.model.working import Step

if TYPE_CHECKING:
    from explorer.model.procedure import Procedure
    from explorer.model.result import Result


T = TypeVar("T")


class Event(NamedTuple):
    """A throw of the dice; or a cell read, or a step of the rule, that follows from earlier throws."""

    name: str
    side: Side | None
    throw: Throw[Any] | None = None
    faces: tuple[Any, ...] = ()
    table: Table | None = None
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
        for die in throw.dice.members:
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


# How much more than a step or a hex these count, so that no tally of those outweighs them.
_WIN = 10**7
_DESTRUCTION = 10**14
# The last word of an outcome that harms the side that it starts with, and its weight.
_HARMS = {
    **dict.fromkeys(("loss", "losses", "lost", "casualties", "retreat", "retreats"), 1),
    **dict.fromkeys(("eliminated", "destroyed", "routed", "routs"), _DESTRUCTION),
}
_FOR_ATTACKER = {ATTACKER: 1, DEFENDER: -1, None: 0}
_LEAN = Fraction(1, 3)  # How far the worse rolls must outnumber the better ones, or the reverse.


class Balance:
    """How an outcome stands for the attacker, as far as its names tell: a win, losses, retreats."""

    def __init__(self, record: type[Any], outcomes: Mapping[str, Outcome]) -> None:
        numeric = means(record)
        self._weights: dict[str, int] = {}
        self.unread: list[str] = []  # The outcomes that tell of a side in some other way.
        for name, declared in outcomes.items():
            weight = _HARMS.get(name.rpartition("_")[2])
            if declared.side and weight and name in numeric:
                self._weights[name] = -weight * _FOR_ATTACKER[declared.side]
            elif declared.side:
                self.unread.append(name)
        self._has_winner = False
        if "winner" in outcomes:
            self._has_winner = any(side_of(str(value)) for value in outcomes["winner"].names or ())
            if not self._has_winner:
                self.unread.append("winner")

    def __call__(self, outcome: Any) -> int | Fraction:
        balance: int | Fraction = sum(
            weight * getattr(outcome, name) for name, weight in self._weights.items()
        )
        if self._has_winner:
            balance += _WIN * _FOR_ATTACKER[side_of(str(outcome.winner))]
        return balance

    def ranking(self) -> Ranking:
        """The ranking of a procedure that has none of its own."""
        judged = ["who wins"] if self._has_winner else []
        if self._weights:
            judged.append("what each side suffers, the defender's less the attacker's")
        by = "" if self.unread else ", then ".join(judged)
        return Ranking("the attacker", by, self)


class Luck(NamedTuple):
    """A roll's verdict, what it was judged by, and the chances of a worse roll and of a better one."""

    verdict: str
    by: str
    worse: Fraction
    better: Fraction


def _side_favoured(favour: Ranking, procedure: Procedure) -> Side | None:
    """The side that `who` names, in the usual words or in the game's own."""
    called = {
        group.side: group.title for group in (one.group for one in procedure.inputs.values()) if group.side
    }
    return side_of(favour.who.casefold().removeprefix("the "), called)


def _destruction(result: Result) -> Callable[[Any], int]:
    """Gives 1 where the defender alone is destroyed or routs, -1 where the attacker alone is, and else 0.

    A score cannot tell: a side that is gone loses no more than it has, and has no one left to retreat.
    """
    carry_over = result.procedure.carry_over
    if not carry_over or carry_over.sized_by_terms:
        return lambda _: 0
    signs: dict[Any, int] = {}
    try:
        forces = carry_over.forces(result.situation, carry_over.inputs.defaults)
        for outcome in result.chance.weights:
            signs[outcome] = 0
            for side, force in zip(SIDES, forces, strict=True):
                damage = force.damage(outcome, False)
                if damage.routs or damage.loss >= force.size > 0:
                    signs[outcome] -= _FOR_ATTACKER[side]
    except ExplorerError:  # A procedure that cannot be fought on can still be rolled.
        return lambda _: 0
    return signs.__getitem__


def _verdict(who: str, lean: Fraction, standing: int | Fraction) -> str:
    """`standing` is above 0 for a result that is good in itself, and below 0 for a bad one."""
    if lean > _LEAN:
        return f"Bad for {who}, but above par" if standing < 0 else f"Lucky for {who}"
    if lean < -_LEAN:
        return f"Good for {who}, but below par" if standing > 0 else f"Unlucky for {who}"
    return f"Middling for {who}"


def luck(result: Result, outcome: Any) -> Luck | None:
    """The luck of one of a result's outcomes; None where nothing ranks the rolls."""
    procedure, favour = result.procedure, result.procedure.ranking
    if not favour or not favour.by:
        return None
    sign = _FOR_ATTACKER[_side_favoured(favour, procedure)]
    destruction = _destruction(result)

    def rank(other: Any) -> tuple[int, int | Fraction]:
        return sign * destruction(other), favour.score(other)

    ours = rank(outcome)
    worse = result.chance.mean(lambda other: rank(other) < ours)
    better = result.chance.mean(lambda other: rank(other) > ours)
    if not worse and not better:
        return None
    balance = Balance(procedure.outcome, procedure.outcomes)
    standing = sign * (destruction(outcome) or balance(outcome))
    by = favour.by
    if sign and len(set(map(destruction, result.chance.weights))) > 1:
        by = f"who is left standing, then {by}"
    return Luck(_verdict(favour.who, worse - better, standing), by, worse, better)
