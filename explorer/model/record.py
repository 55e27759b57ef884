"""Named tuples whose fields a game file or a user's function decides: situations and outcomes."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable, Mapping
from fractions import Fraction
from keyword import iskeyword
from typing import TYPE_CHECKING, Annotated, ClassVar, Self, TypeAlias, TypeVar, cast, get_type_hints
from unicodedata import is_normalized

from explorer.model.errors import InputError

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


def record_type(
    title: str, fields: Mapping[str, tuple[object, object]], defaults: Mapping[str, object] | None = None
) -> type[Record]:
    """A named tuple whose fields each have a type and an annotation, such as an `Input` or an `Outcome`."""
    for name in fields:
        # Python reads some letters as others, such as a ligature as two.
        is_plain = name.isidentifier() and is_normalized("NFKC", name)
        if not is_plain or iskeyword(name) or name.startswith("_"):
            raise InputError(f"{name!r} cannot name an input or an outcome. Choose another word.")
    record = cast("type[Record]", namedtuple(title, fields))
    record.__annotations__ = {name: Annotated[kind, note] for name, (kind, note) in fields.items()}
    record._field_defaults = dict(defaults or {})
    return record


def annotated(record: type, kind: type[T]) -> dict[str, T]:
    """The annotation of the given kind on each field of a named tuple that has one."""
    found = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        for annotation in getattr(hint, "__metadata__", ()):
            if isinstance(annotation, kind):
                found[name] = annotation
    return found
