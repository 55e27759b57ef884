"""Dice and decks for a rule written in Python. They are counted by the same code as a formula's."""

from __future__ import annotations

from collections import Counter, namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from math import inf
from numbers import Integral, Real
from typing import Any

from explorer.model import dice as pools
from explorer.model.chance import Chance, combine
from explorer.model.dice import MOST_FACES, Dice, Die, Throw, read_dice
from explorer.model.errors import InputError, LimitError, unknown
from explorer.model.inputs import Number
from explorer.model.notation import identifier
from explorer.model.sides import Side

_COUNT = Number("count", 0, pools.MOST_POOL_DICE, capped=True)
_KEEP = Number("keep", 1, pools.MOST_POOL_DICE, capped=True)

# Equal calls give the very same roll, which is how a fight knows two rounds to be alike.
_cached = lru_cache(maxsize=512, typed=True)


@dataclass(frozen=True, eq=False, repr=False)
class Handful:
    """Dice to be thrown together. `explorer.dice` makes them.

    Example:
        >>> explorer.dice("2d6+1d8")
        <Dice: 2d6+1d8>
    """

    _whole: Dice
    _alike: tuple[tuple[int, Dice], ...]  # How many there are of each kind; empty if they only add up.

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
        return _total(self._numbered(), drm, name, side)

    def pool(self, *, name: str = "Roll", side: Side | None = None) -> Chance[tuple[Any, ...]]:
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
        given = [each for each in (at_least, at_most) if each is not None]
        if not given or not all(isinstance(each, Real) for each in given):
            raise InputError("Say what succeeds, like hits(at_least=5) or hits(at_most=2).")
        bounds = -inf if at_least is None else at_least, inf if at_most is None else at_most
        throws = [_named(name, side, pools.hits, *kind, *bounds) for kind in self._kinds("hits")]
        return throws[0] if len(throws) == 1 else combine(lambda *hits: sum(hits), *throws)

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
        keep, kinds = _KEEP.accept(keep), self._kinds("best")
        if len(kinds) == 1:
            return _named(name, side, pools.best, *kinds[0], keep)

        def highest(*tops: Any) -> Any:
            faces = chain(*(top[:count] for top, (count, _) in zip(tops, kinds, strict=True)))
            kept = (*sorted(faces, reverse=True), *[0] * keep)[:keep]
            return kept if keep > 1 else kept[0]

        return combine(highest, *(_named(name, side, pools.best, *kind, max(keep, 2)) for kind in kinds))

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
        if self._whole.numbered and (len(self._alike) != 1 or self._alike[0][1].numbered):
            raise InputError(f"{self._whole} has numbers, not symbols. Use roll, hits, best or pool.")
        return _counts(*self._alike[0], faces, name, side)

    def _numbered(self) -> Dice:
        if not all(each.numbered for each in (self._whole, *(one for _, one in self._alike))):
            raise InputError(f"{self._whole} has symbols, not numbers. Use throw.")
        return self._whole

    def _kinds(self, what: str) -> tuple[tuple[int, Dice], ...]:
        if self._numbered() and not self._alike:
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
        return _counts(_COUNT.accept(count), self._cards, cards, name, side)

    def __repr__(self) -> str:
        counts = Counter(self._cards.members[0].faces)
        return f"<Deck: {', '.join(f'{count} {card}' for card, count in counts.items())}>"


@_cached
def _total(whole: Dice, drm: int, name: str, side: Side | None) -> Chance[int]:
    return whole.roll(drm, name=name, side=side)


@_cached
def _faces(whole: Dice, name: str, side: Side | None) -> Chance[Any]:
    return whole.pool(name=name, side=side)


@_cached
def _named(name: str, side: Side | None, pool: Callable[..., Throw[Any]], *given: object) -> Throw[Any]:
    throw = pool(*given)
    return Throw(throw.weights, throw.dice, throw.read, None, name, side)


@_cached
def _counts(count: int, one: Dice, asked: tuple[str, ...], name: str, side: Side | None) -> Throw[Any]:
    known = list(dict.fromkeys(one.members[0].faces))
    wanted = tuple(dict.fromkeys(identifier(str(face)) for face in asked)) or tuple(known)  # type: ignore
    for face in wanted:
        if face not in known:
            raise unknown("card" if one.drawn else "face", face, known)  # type: ignore
    throw, record = pools.counted(count, one, wanted), _record(wanted)

    def counts(fields: Mapping[str, int]) -> Any:
        return record(*(fields[face] for face in wanted))

    weights = {counts(fields): ways for fields, ways in throw.weights.items()}  # type: ignore
    return Throw(weights, throw.dice, lambda shown: counts(throw.read(shown)), None, name, side)  # type: ignore


@lru_cache(maxsize=128)
def _record(names: tuple[str, ...]) -> Callable[..., Any]:
    return namedtuple("Counts", names, rename=True)


def _one_die(faces: Sequence[object], most: int) -> Die:
    if not 0 < len(faces) <= most:
        raise LimitError(f"Give from 1 to {most:,} faces or cards, not {len(faces):,}.")
    numbers = [int(face) for face in faces if isinstance(face, Integral)]
    return Die(tuple(numbers if len(numbers) == len(faces) else (identifier(str(face)) for face in faces)))


@_cached
def _handful(written: str | Die, count: int | None) -> Handful:
    if isinstance(written, Die):
        one = Dice(f"die of {', '.join(map(str, dict.fromkeys(written.faces)))}", (written,))
    else:
        one = read_dice(written, pools.MOST_POOL_DICE, may_be_none=True)
    if count is not None and not (count and one.members):
        return Handful(Dice("no dice", ()), ((0, one if one.members else read_dice("d6")),))
    if count is not None:
        if count * len(one.members) > pools.MOST_POOL_DICE:
            raise LimitError(f"{count} × {one} is past the limit of {pools.MOST_POOL_DICE:,} dice at once.")
        return Handful(one if count == 1 else pools.handful(count, one), ((count, one),))
    if isinstance(written, Die):
        return Handful(one, ((1, one),))
    if one.bonus or any(die.worth != 1 for die in one.members):
        return Handful(one, ())
    kinds = Counter(f"d{len(die.faces)}" if die.faces[0] else "d0-9" for die in one.members) or {"d6": 0}
    return Handful(one, tuple((count, read_dice(name)) for name, count in kinds.items()))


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
    listed = isinstance(notation, Iterable) and not isinstance(notation, str)
    written = _one_die(list(notation), MOST_FACES) if listed else str(notation)
    return _handful(written, None if count is None else _COUNT.accept(count))


def deck(cards: Mapping[str, int] | Iterable[str]) -> Deck:
    """A deck of cards or a cup of chits, to `draw` from.

    Args:
        cards: How many there are of each card; or a list of them all.

    Example:
        >>> fortune = explorer.deck({"rally": 2, "panic": 1, "nothing": 7})
        >>> fortune.draw(3).mean(lambda hand: hand.panic)
        Fraction(3, 10)
    """
    counts = Counter(cards).items()
    names = [f"{card}" for card, count in counts for _ in range(_COUNT.accept(count))]
    return Deck(Dice("the deck", (_one_die(names, pools.MOST_POOL_DICE),), drawn=True))
