"""A single resolution, dice by dice, through the very rule that gives the chances; and how lucky it was."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from explorer.model.chance import Chance
from explorer.model.dice import Die, Face, Throw
from explorer.model.errors import ExplorerError, InputError
from explorer.model.force import Force
from explorer.model.measures import Outcome, Ranking, means
from explorer.model.record import Record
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
    throw: Throw[object] | None = None
    faces: tuple[Face, ...] = ()
    table: Table | None = None
    cell: Cell | None = None
    step: Step | None = None
    round: int = 0  # Of a battle between forces. What comes before or after its rounds has 0.
    force: Force | None = None  # What a force has become, in a round.
    hits: tuple[bool, ...] = ()  # Whether each die hit, where a round's dice are counted one by one.
    repeats: bool = False  # Its step only says again what those hits, or that force, do.


class Trace(NamedTuple):
    """What some dice led to: an outcome, or else the throw that is wanted next."""

    events: list[Event]
    outcome: Record | None
    wanted: Throw[object] | None

    @property
    def faces(self) -> tuple[Face, ...]:
        """The face of every die that was used, in order."""
        return tuple(face for event in self.events for face in event.faces)


class _OutOfDice(BaseException):
    """Not an error, so nothing on its way may catch it as one."""

    def __init__(self, throw: Throw[object]) -> None:
        self.throw = throw


class Player:
    """Decides each roll with the given faces in order. When they run out, it rolls with `random` or stops."""

    def __init__(self, faces: Sequence[object], random: Random | None) -> None:
        self._left = deque(faces)
        self._random = random
        self.events: list[Event] = []

    def __call__(self, roll: Chance[T]) -> T:
        if isinstance(roll, Throw):
            faces = self._take(roll)
            event = Event(roll.name, roll.side, roll, faces)
            if isinstance(roll, TableThrow):
                event = event._replace(table=roll.table, cell=roll.cell(faces))
            self.events.append(event)
            value: T = roll.read(faces)
            return value
        if isinstance(roll, Lookup):
            self.events.append(Event(roll.name, roll.side, table=roll.table, cell=roll.cell))
        if len(roll.weights) > 1:
            raise InputError("This rule gives its chances outright, so it has no dice to roll one by one.")
        return next(iter(roll.weights))

    def _take(self, throw: Throw[object]) -> tuple[Face, ...]:
        taken: list[Face] = []
        for die in throw.dice.members:
            possible = _possible_faces(throw, die, taken)
            if self._left:
                taken.append(_checked_face(self._left.popleft(), possible, throw))
            elif self._random:
                taken.append(self._random.choice(possible))
            else:
                raise _OutOfDice(throw)
        return tuple(taken)


def _possible_faces(throw: Throw[object], die: Die, taken: Sequence[Face]) -> Sequence[Face]:
    """A card that has been drawn cannot be drawn again."""
    if not throw.dice.drawn:
        return die.faces
    left = Counter(die.faces) - Counter(taken)
    return list(left.elements())


def _checked_face(given: object, possible: Sequence[Face], throw: Throw[object]) -> Face:
    if given == 0 and possible in (range(1, 11), range(1, 101)):  # As such dice print their highest face.
        return possible[-1]
    if given in possible:
        return possible[possible.index(given)]
    if isinstance(possible, range):
        listed = f"{possible[0]} to {possible[-1]}"
    else:
        listed = ", ".join(map(str, dict.fromkeys(possible)))
    lead = "the next card can be" if throw.dice.drawn else "each die shows"
    raise InputError(f"{throw.name} uses {throw.dice}: {lead} {listed}, not {given}.")


def trace(
    play: Callable[[Player], Record], faces: Sequence[object] = (), random: Random | None = None
) -> Trace:
    """Has a player with these faces `play` a rule, as far as they go."""
    player = Player(faces, random)
    try:
        outcome = play(player)
    except _OutOfDice as stop:
        return Trace(player.events, None, stop.throw)
    return Trace(player.events, outcome, None)


# Luck.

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

    def __init__(self, record: type[Record], outcomes: Mapping[str, Outcome]) -> None:
        numeric = means(record)
        self._weights: dict[str, int] = {}
        self._tells_all = True  # No outcome tells of a side in some other way.
        for name, declared in outcomes.items():
            if not declared.side:
                continue
            last_word = name.rpartition("_")[2]
            if last_word in _HARMS and name in numeric:
                self._weights[name] = -_HARMS[last_word] * _FOR_ATTACKER[declared.side]
            else:
                self._tells_all = False
        self._has_winner = False
        if "winner" in outcomes:
            winners = outcomes["winner"].names or ()
            self._has_winner = any(side_of(str(winner)) for winner in winners)
            self._tells_all &= self._has_winner

    def __call__(self, outcome: Record) -> int | Fraction:
        balance: int | Fraction = 0
        for name, weight in self._weights.items():
            balance += weight * getattr(outcome, name)
        if self._has_winner:
            winner = side_of(str(outcome._asdict()["winner"]))
            balance += _WIN * _FOR_ATTACKER[winner]
        return balance

    def ranking(self) -> Ranking:
        """The ranking of a procedure that has none of its own."""
        judged = []
        if self._tells_all and self._has_winner:
            judged.append("who wins")
        if self._tells_all and self._weights:
            judged.append("what each side suffers, the defender's less the attacker's")
        return Ranking("the attacker", ", then ".join(judged), self)


class Luck(NamedTuple):
    """A roll's verdict, what it was judged by, and the chances of a worse roll and of a better one."""

    verdict: str
    by: str
    worse: Fraction
    better: Fraction


def luck(result: Result, outcome: Record) -> Luck | None:
    """The luck of one of a result's outcomes; None where nothing ranks the rolls."""
    procedure = result.procedure
    ranking = procedure.ranking
    if not ranking or not ranking.by:
        return None
    sign = _FOR_ATTACKER[_side_favoured(ranking, procedure)]
    destruction = _destruction(result)

    def rank(other: Record) -> tuple[int, int | Fraction]:
        return sign * destruction[other], ranking.score(other)

    ours = rank(outcome)
    worse = result.chance.mean(lambda other: rank(other) < ours)
    better = result.chance.mean(lambda other: rank(other) > ours)
    if not worse and not better:
        return None
    balance = Balance(procedure.outcome, procedure.outcomes)
    standing = sign * (destruction[outcome] or balance(outcome))
    by = ranking.by
    kinds_of_end = {destruction[other] for other in result.chance.weights}
    if sign and len(kinds_of_end) > 1:
        by = f"who is left standing, then {by}"
    return Luck(_verdict(ranking.who, worse - better, standing), by, worse, better)


def _side_favoured(ranking: Ranking, procedure: Procedure) -> Side | None:
    """The side that `who` names, in the usual words or in the game's own."""
    groups = [declared.group for declared in procedure.inputs.values()]
    called = {group.side: group.title for group in groups if group.side}
    who = ranking.who.casefold().removeprefix("the ")
    return side_of(who, called)


def _destruction(result: Result) -> Counter[Record]:
    """1 where the defender alone is destroyed or routs, -1 where the attacker alone is, and else 0.

    A score cannot tell: a side that is gone loses no more than it has, and has no one left to retreat.
    """
    signs: Counter[Record] = Counter()
    carry_over = result.procedure.carry_over
    if not carry_over or carry_over.sized_by_terms:
        return signs
    try:
        forces = carry_over.forces(result.situation, carry_over.inputs.defaults)
        for outcome in result.chance.weights:
            for side, force in zip(SIDES, forces, strict=True):
                damage = force.damage(outcome, False)
                if damage.routs or damage.loss >= force.size > 0:
                    signs[outcome] -= _FOR_ATTACKER[side]
    except ExplorerError:  # A procedure that cannot be fought on can still be rolled.
        signs.clear()
    return signs


def _verdict(who: str, lean: Fraction, standing: int | Fraction) -> str:
    """`standing` is above 0 for a result that is good in itself, and below 0 for a bad one."""
    if lean > _LEAN and standing < 0:
        return f"Bad for {who}, but above par"
    if lean > _LEAN:
        return f"Lucky for {who}"
    if lean < -_LEAN and standing > 0:
        return f"Good for {who}, but below par"
    if lean < -_LEAN:
        return f"Unlucky for {who}"
    return f"Middling for {who}"
