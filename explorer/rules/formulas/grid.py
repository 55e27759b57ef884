"""A rule's first roll against its second: the rule is followed once for each pair, up to any third roll."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from explorer.core.dice import Throw
from explorer.core.errors import LimitError
from explorer.core.notation import in_words
from explorer.core.plots import Square, Squares
from explorer.core.result import Result
from explorer.core.sides import ATTACKER, DEFENDER, Side, side_of
from explorer.core.table import TableThrow
from explorer.core.trace import Player
from explorer.rules.formulas import telling
from explorer.rules.formulas.operations import shown
from explorer.rules.formulas.procedure import FormulaProcedure
from explorer.rules.formulas.watchers import Follower, Read, Told

MOST_SQUARES = 900


class _NextRoll(BaseException):
    """Not an error, so nothing on its way may catch it as one."""


class _Pair(Player):
    """Gives the first rolls the values that it holds, and stops at the next."""

    def __init__(self, *values: object) -> None:
        super().__init__((), None)
        self.values = list(values)
        self.wanted: Any = None

    def __call__(self, roll: Any) -> Any:
        if not self.values:
            self.wanted = roll
            raise _NextRoll
        self.events.clear()
        return self.values.pop(0)


def _falls(throw: Throw[Any] | None) -> Iterator[tuple[object, object, Fraction]]:
    """Each natural total of a roll, or each count of a handful: its name, its value and its chance."""
    if throw is None:
        return
    if throw.drm is None:
        yield from ((shown(value), value, share) for value, share in throw.fractions().items())
        return
    values = list(throw.weights)
    if isinstance(throw, TableThrow):
        values = [throw.table.by_line[throw.line][place] for place in throw.table.places(throw.drm)]
    for (total, ways), value in zip(throw.dice.totals.items(), values, strict=True):
        yield total, value, Fraction(ways, throw.total)


def _marked(value: object) -> tuple[str, Side | None]:
    """A number is a margin, and the attacker's when above 0."""
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        return shown(value), side_of(str(value))
    side: Side = ATTACKER if value > 0 else DEFENDER
    return (f"{side[0].upper()}+{shown(abs(value))}", side) if value else ("Tie", None)


def squares(name: str, result: Result) -> Squares:
    """Each square shows what `name` comes to, and tells the steps that follow the two rolls."""
    return _squares(name, result.procedure, result.working.early.givens)


@lru_cache(maxsize=128)
def _squares(name: str, procedure: FormulaProcedure, givens: tuple[Any, ...]) -> Squares:
    rule, tables = procedure.rule, procedure.tables

    def follow(*values: object) -> tuple[_Pair, object]:
        player, seen = _Pair(*values), [""]
        teller = telling.follower(rule, tables, player)

        def say(step: int, told: Told, cells: list[Read]) -> None:
            if not player.values:
                teller.say(step, told, cells)
                if (rule.wordings[step].role, rule.wordings[step].name) == ("sets", name):
                    seen.append(told[0])

        with suppress(_NextRoll):
            rule.watch(givens, tables, Follower(teller.choose, say), telling=True)
        return player, seen[-1]

    first, second, made = follow()[0].wanted, None, list[Square]()
    for across, one, share in _falls(first):
        wanted = follow(one)[0].wanted
        second = second or wanted
        for up, other, chance in _falls(wanted):
            if len(made) == MOST_SQUARES:
                raise LimitError(f"A grid of two rolls is past the limit of {MOST_SQUARES} squares.")
            player, value = follow(one, other)
            text, side = _marked(value)
            words = in_words("; ".join(event.step.text for event in player.events if event.step))
            made.append(Square(across, up, share * chance, text, words, side))
    return Squares(first.name if first else "", second.name if second else "", tuple(made))
