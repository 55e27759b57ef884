"""Named tuples whose fields a game file or a user's function decides: situations and outcomes."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias, TypeVar, get_type_hints

# What an input holds: a number, yes or no, the key of an option, or the steps of a path.
Value: TypeAlias = int | Fraction | str | tuple["Record", ...]


class Record(tuple[Value, ...]):
    """A named tuple. Read a field with `getattr`, since its names are not known until a game is opened."""

    __slots__ = ()

    if TYPE_CHECKING:
        _fields: ClassVar[tuple[str, ...]]
        _field_defaults: ClassVar[dict[str, object]]

        @classmethod
        def _make(cls, values: Iterable[object], /) -> Self: ...

        def _asdict(self) -> dict[str, Value]: ...

        def _replace(self, /, **changes: object) -> Self: ...


# A checked value for every input of a procedure.
Situation: TypeAlias = Record

T = TypeVar("T")


def annotated(record: type, kind: type[T]) -> dict[str, T]:
    """The annotation of the given kind on each field of a named tuple that has one."""
    found = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        for annotation in getattr(hint, "__metadata__", ()):
            if isinstance(annotation, kind):
                found[name] = annotation
    return found
