"""A grid of a rule's first two rolls, with what each pair of them comes to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

from explorer.language.operations import shown
from explorer.language.procedure import FormulaProcedure
from explorer.language.run import Givens
from explorer.language.tracing import Tracer
from explorer.language.watchers import Follower, Read, Told
from explorer.model.chance import Chance
from explorer.model.dice import Throw
from explorer.model.errors import LimitError
from explorer.model.notation import in_words
from explorer.model.plots import Square, Squares
from explorer.model.result import Result
from explorer.model.sides import ATTACKER, DEFENDER, Side, side_of
from explorer.model.table import TableThrow
from explorer.model.trace import Player

MOST_SQUARES = 900

T = TypeVar("T")


class _NextRoll(BaseException):
    """Not an error, so nothing on its way may catch it as one."""


class _FirstRolls(Player):
    """Plays a rule with given values for its first rolls, and stops at the next."""

    def __init__(self, procedure: FormulaProcedure, givens: Givens, name: str, *values: object) -> None:
        super().__init__((), None)
        self.next_throw: Throw[object] | None = None
        self.value: object = ""  # What `name` is last set to after those rolls.
        self._name = name
        self._values = list(values)
        self._rule = procedure.rule
        self._narrator = Tracer(procedure.rule, procedure.tables, self)
        with suppress(_NextRoll):
            follower = Follower(self._narrator.choose, self._hear)
            procedure.rule.watch(givens, procedure.tables, follower, narrated=True)

    def __call__(self, roll: Chance[T]) -> T:
        if not self._values:
            self.next_throw = cast(Throw[object], roll)
            raise _NextRoll
        self.events.clear()
        return cast(T, self._values.pop(0))

    def _hear(self, step: int, told: Told, cells: list[Read]) -> None:
        if self._values:
            return
        self._narrator.say(step, told, cells)
        worded = self._rule.wordings[step]
        if worded.role == "sets" and worded.name == self._name:
            self.value = told[0]

    def words(self) -> str:
        """The steps that followed the rolls."""
        return in_words("; ".join(event.step.text for event in self.events if event.step))


class _Fall(NamedTuple):
    """One natural total of a roll, or one count of a handful."""

    label: object
    value: object
    chance: Fraction


def _falls(throw: Throw[object] | None) -> Iterator[_Fall]:
    if throw is None:
        return
    if throw.drm is None:
        for value, chance in throw.fractions().items():
            yield _Fall(shown(value), value, chance)
        return
    values = list(throw.weights)
    if isinstance(throw, TableThrow):
        line = throw.table.by_line[throw.line]
        values = [line[place] for place in throw.table.places(throw.drm)]
    for (total, ways), value in zip(throw.dice.totals.items(), values, strict=True):
        yield _Fall(total, value, Fraction(ways, throw.total))


def _marked(value: object) -> tuple[str, Side | None]:
    """A square's text and side. A number is a margin, and the attacker's when above 0."""
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        return shown(value), side_of(str(value))
    if value > 0:
        return f"A+{shown(value)}", ATTACKER
    if value < 0:
        return f"D+{shown(-value)}", DEFENDER
    return "Tie", None


def squares(name: str, result: Result) -> Squares:
    """Each square shows what `name` comes to, and tells the steps that follow the two rolls."""
    return _squares(name, result.procedure, result.working.early.givens)


@lru_cache(maxsize=128)  # Many situations share their givens.
def _squares(name: str, procedure: FormulaProcedure, givens: Givens) -> Squares:
    first = _FirstRolls(procedure, givens, name).next_throw
    second_name = ""
    grid: list[Square] = []
    for across in _falls(first):
        second = _FirstRolls(procedure, givens, name, across.value).next_throw
        if second and not second_name:
            second_name = second.name
        for up in _falls(second):
            if len(grid) == MOST_SQUARES:
                raise LimitError(f"A grid of two rolls is past the limit of {MOST_SQUARES} squares.")
            played = _FirstRolls(procedure, givens, name, across.value, up.value)
            text, side = _marked(played.value)
            chance = across.chance * up.chance
            grid.append(Square(across.label, up.label, chance, text, played.words(), side))
    first_name = first.name if first else ""
    return Squares(first_name, second_name, tuple(grid))
