"""Named tuples whose fields a game file or a user's function decides: situations and outcomes."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias

# What an input holds: a number, yes or no, the key of an option, or the steps of a path.
Value: TypeAlias = int | Fraction | str | tuple["Record", ...]


class Record(tuple[Value, ...]):
    """A named tuple. Read a field with `getattr`, since its names are not known until a game is opened."""

    __slots__ = ()

    if TYPE_CHECKING:
        _fields: ClassVar[tuple[str, ...]]

        @classmethod
        def _make(cls, values: Iterable[object], /) -> Self: ...

        def _asdict(self) -> dict[str, Value]: ...

        def _replace(self, /, **changes: object) -> Self: ...


# A checked value for every input of a procedure.
Situation: TypeAlias = Record
