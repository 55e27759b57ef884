"""Dice and decks for a rule written in Python. They are counted by the same code as a formula's."""

from __future__ import annotations

from collections import Counter, namedtuple
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar, cast

from explorer.model import dice as pools
from explorer.model.chance import Chance, combine
from explorer.model.dice import MOST_FACES, Dice, Die, Face, Throw, read_dice
from explorer.model.errors import InputError, LimitError, unknown
from explorer.model.inputs import Number
from explorer.model.notation import Fields, identifier
from explorer.model.record import Record
from explorer.model.sides import Side

_COUNT = Number("count", 0, pools.MOST_POOL_DICE, capped=True)
_KEEP = Number("keep", 1, pools.MOST_POOL_DICE, capped=True)

# Equal calls give the very same roll, which is how a fight knows two rounds to be alike.
_cached = lru_cache(maxsize=512, typed=True)

T = TypeVar("T")


class _Alike(NamedTuple):
    """Some dice of one kind."""

    number: int
    one: Dice


@dataclass(frozen=True, eq=False, repr=False)
class Handful:
    """Dice to be thrown together. `explorer.dice` makes them.

    Example:
        >>> explorer.dice("2d6+1d8")
        <Dice: 2d6+1d8>
    """

    _whole: Dice
    _alike: tuple[_Alike, ...]  # Its dice by kind; empty if they only add up, as 2d6+1 does.

    def roll(self, drm: int = 0, *, name: str = "Roll", side: Side | None = None) -> Chance[int]:
        """The total.

        Args:
            drm: A modifier, added to the total.
            name: What the working calls this roll.
            side: `"attacker"` or `"defender"`, for the roll's colour.

        Example:
            >>> explorer.dice("2d6").roll(+1).fractions()[8]
            Fraction(1, 6)
        """
        if not isinstance(drm, Real):
            raise InputError(f"A modifier to the dice is a number, not {drm!r:.60}.")
        self._check_numbered()
        return _total(self._whole, drm, name, side)

    def pool(self, *, name: str = "Roll", side: Side | None = None) -> Chance[tuple[Face, ...]]:
        """All the faces, highest first.

        Args:
            name, side: As for `roll`.

        Example:
            >>> explorer.dice("2d6").pool().fractions()[6, 1]
            Fraction(1, 18)
        """
        return _faces(self._whole, name, side)

    def hits(
        self,
        at_least: float | None = None,
        at_most: float | None = None,
        *,
        name: str = "Roll",
        side: Side | None = None,
    ) -> Chance[int]:
        """How many of the dice succeed.

        Args:
            at_least: The lowest face that succeeds.
            at_most: The highest face that succeeds.
            name, side: As for `roll`.

        Example:
            >>> explorer.dice("40d6").hits(at_least=5).mean()
            Fraction(40, 3)
        """
        bounds = [bound for bound in (at_least, at_most) if bound is not None]
        if not bounds or not all(isinstance(bound, Real) for bound in bounds):
            raise InputError("Say what succeeds, like hits(at_least=5) or hits(at_most=2).")
        lowest = -inf if at_least is None else at_least
        highest = inf if at_most is None else at_most
        throws = [_hits(alike, lowest, highest, name, side) for alike in self._kinds("hits")]
        if len(throws) == 1:
            return throws[0]
        return combine(_added_up, *throws)

    def best(self, keep: int = 1, *, name: str = "Roll", side: Side | None = None) -> Chance[Any]:
        """The highest face; or a tuple of the highest few, in which a missing die is 0.

        Args:
            keep: How many dice count.
            name, side: As for `roll`.

        Example:
            >>> explorer.dice("3d6").best().fractions()[6]
            Fraction(91, 216)
            >>> explorer.dice("4d6").best(keep=3).map(sum).fractions()[18]
            Fraction(7, 432)
        """
        keep = _KEEP.accept(keep)
        kinds = self._kinds("best")
        if len(kinds) == 1:
            return _best(kinds[0], keep, name, side)
        # At least two of each kind are kept, so that every throw gives a tuple.
        throws = [_best(alike, max(keep, 2), name, side) for alike in kinds]
        numbers = tuple(alike.number for alike in kinds)
        return combine(partial(_best_of_all, keep, numbers), *throws)

    def throw(self, *faces: str, name: str = "Roll", side: Side | None = None) -> Chance[Any]:
        """How many of each symbol come up, as a named tuple.

        Args:
            faces: The symbols to count. Left out, all of them.
            name, side: As for `roll`.

        Example:
            >>> battle = explorer.dice(["hit", "hit", "flag", "miss", "miss", "miss"], count=2)
            >>> battle.throw().map(lambda blow: blow.hit + blow.flag).fractions()[2]
            Fraction(1, 4)
        """
        if not self._has_symbols:
            raise InputError(f"{self._whole} has numbers, not symbols. Use roll, hits, best or pool.")
        return _counts(self._alike[0], faces, name, side)

    @property
    def _has_symbols(self) -> bool:
        # A handful of no dice still knows what kind it has none of.
        return not all(alike.one.numbered for alike in self._alike)

    def _check_numbered(self) -> None:
        if self._has_symbols:
            raise InputError(f"{self._whole} has symbols, not numbers. Use throw.")

    def _kinds(self, what: str) -> tuple[_Alike, ...]:
        self._check_numbered()
        if not self._alike:
            raise InputError(
                f"{what} looks at each die alone, and {self._whole} makes one total. "
                f'For several such totals, write dice("{self._whole}", count=3).'
            )
        return self._alike

    def __repr__(self) -> str:
        return f"<Dice: {self._whole}>"


@dataclass(frozen=True, repr=False)
class Deck:
    """Cards, or chits in a cup. `explorer.deck` makes one.

    Example:
        >>> explorer.deck({"rally": 2, "panic": 1})
        <Deck: 2 rally, 1 panic>
    """

    _cards: Dice

    def draw(self, count: int = 1, *cards: str, name: str = "Draw", side: Side | None = None) -> Chance[Any]:
        """How many of each card are drawn, none being put back, as a named tuple.

        Args:
            count: How many cards to draw.
            cards: The cards to count. Left out, all of them.
            name: What the working calls this draw.
            side: `"attacker"` or `"defender"`, for its colour.

        Example:
            >>> explorer.deck({"rally": 2, "panic": 1}).draw(2).map(lambda hand: hand.rally).fractions()
            {1: Fraction(2, 3), 2: Fraction(1, 3)}
        """
        return _counts(_Alike(_COUNT.accept(count), self._cards), cards, name, side)

    def __repr__(self) -> str:
        counts = Counter(self._cards.members[0].faces)
        cards = [f"{count} {card}" for card, count in counts.items()]
        return f"<Deck: {', '.join(cards)}>"


@_cached
def _total(whole: Dice, drm: int, name: str, side: Side | None) -> Chance[int]:
    return whole.roll(drm, name=name, side=side)


@_cached
def _faces(whole: Dice, name: str, side: Side | None) -> Chance[tuple[Face, ...]]:
    return whole.pool(name=name, side=side)


def _named(throw: Throw[T], name: str, side: Side | None) -> Throw[T]:
    return Throw(throw.weights, throw.dice, throw.read, None, name, side)


@_cached
def _hits(alike: _Alike, lowest: float, highest: float, name: str, side: Side | None) -> Throw[int]:
    return _named(pools.hits(alike.number, alike.one, lowest, highest), name, side)


@_cached
def _best(alike: _Alike, keep: int, name: str, side: Side | None) -> Throw[int | tuple[int, ...]]:
    return _named(pools.best(alike.number, alike.one, keep), name, side)


def _added_up(*hits: int) -> int:
    return sum(hits)


def _best_of_all(keep: int, numbers: tuple[int, ...], *highest: tuple[int, ...]) -> int | tuple[int, ...]:
    """The best of several kinds of dice, from the highest of each kind and how many of it were thrown."""
    faces: list[int] = []
    for padded, number in zip(highest, numbers, strict=True):
        faces += padded[:number]
    faces.sort(reverse=True)
    return pools.as_kept(faces[:keep], keep)


@_cached
def _counts(alike: _Alike, asked: tuple[str, ...], name: str, side: Side | None) -> Throw[Record]:
    known = tuple(dict.fromkeys(map(str, alike.one.members[0].faces)))
    wanted = tuple(dict.fromkeys(identifier(str(face)) for face in asked)) or known
    for face in wanted:
        if face not in known:
            raise unknown("card" if alike.one.drawn else "face", face, known)
    throw = pools.counted(alike.number, alike.one, wanted)
    record = _counts_record(wanted)

    def as_record(counts: Fields) -> Record:
        return record._make(counts.values())

    def read(shown: Sequence[Face]) -> Record:
        return as_record(throw.read(shown))

    weights = {as_record(counts): ways for counts, ways in throw.weights.items()}
    return Throw(weights, throw.dice, read, None, name, side)


@lru_cache(maxsize=128)
def _counts_record(names: tuple[str, ...]) -> type[Record]:
    return cast("type[Record]", namedtuple("Counts", names, rename=True))


def _one_die(faces: Sequence[object], most: int) -> Die:
    """A die is numbered only if every face is a number."""
    if not 0 < len(faces) <= most:
        raise LimitError(f"Give from 1 to {most:,} faces or cards, not {len(faces):,}.")
    numbers = tuple(int(face) for face in faces if isinstance(face, Integral))
    if len(numbers) == len(faces):
        return Die(numbers)
    return Die(tuple(identifier(str(face)) for face in faces))


def _several(count: int, one: Dice) -> Handful:
    """`count` throws of some dice, each of which is looked at alone."""
    if not one.members:
        return Handful(Dice("no dice", ()), (_Alike(0, read_dice("d6")),))
    if not count:
        return Handful(Dice("no dice", ()), (_Alike(0, one),))
    if count * len(one.members) > pools.MOST_POOL_DICE:
        raise LimitError(f"{count} × {one} is past the limit of {pools.MOST_POOL_DICE:,} dice at once.")
    whole = one if count == 1 else pools.handful(count, one)
    return Handful(whole, (_Alike(count, one),))


@_cached
def _custom_dice(die: Die, count: int) -> Handful:
    faces = ", ".join(map(str, dict.fromkeys(die.faces)))
    return _several(count, Dice(f"die of {faces}", (die,)))


@_cached
def _written_dice(notation: str, count: int | None) -> Handful:
    whole = read_dice(notation, pools.MOST_POOL_DICE, may_be_none=True)
    if count is not None:
        return _several(count, whole)
    if whole.bonus or any(die.worth != 1 for die in whole.members):
        return Handful(whole, ())
    kinds = Counter(f"d{len(die.faces)}" if die.faces[0] else "d0-9" for die in whole.members) or {"d6": 0}
    return Handful(whole, tuple(_Alike(number, read_dice(kind)) for kind, number in kinds.items()))


def dice(notation: str | Iterable[int | str], count: int | None = None) -> Handful:
    """Dice to `roll` for a total, or to ask for `hits`, the `best`, the whole `pool` or a `throw` of symbols.

    Args:
        notation: Dice as a rulebook writes them (`2d6`, `d10`, `1d6+1d8`, `2d6-1`, `d0-9`, `d66`, `d100`),
            or a list of one die's faces: numbers, or the names of symbols.
        count: How many such dice are thrown.

    Example:
        >>> explorer.dice("2d6").roll().fractions()[7]
        Fraction(1, 6)
        >>> explorer.dice([2, 3, 3, 4, 4, 5], count=2).hits(at_least=4).fractions()[2]
        Fraction(1, 4)
    """
    if count is not None:
        count = _COUNT.accept(count)
    if isinstance(notation, str) or not isinstance(notation, Iterable):
        return _written_dice(str(notation), count)
    die = _one_die(list(notation), MOST_FACES)
    return _custom_dice(die, 1 if count is None else count)


def deck(cards: Mapping[str, int] | Iterable[str]) -> Deck:
    """A deck of cards or a cup of chits, to `draw` from.

    Args:
        cards: How many there are of each card; or a list of them all.

    Example:
        >>> fortune = explorer.deck({"rally": 2, "panic": 1, "nothing": 7})
        >>> fortune.draw(3).mean(lambda hand: hand.panic)
        Fraction(3, 10)
    """
    names = []
    for card, count in Counter(cards).items():
        names += [str(card)] * _COUNT.accept(count)
    all_cards = _one_die(names, pools.MOST_POOL_DICE)
    return Deck(Dice("the deck", (all_cards,), drawn=True))
