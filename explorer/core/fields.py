"""A result with named parts: a cell's meaning, or how many of each face came up."""

from typing import Any, NoReturn

from explorer.core.errors import InputError, nearest
from explorer.core.text import holds, same_text


class Fields(dict[str, Any]):
    """It equals its own text, so that a rule may write `result == "DE"` as well as `result.retreat`."""

    __slots__ = ("text",)

    def __init__(self, text: str, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.text = text

    # Two cells may read alike and mean different things, so as a key each stands only for itself.
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Fields):
            other = other.text
        return isinstance(other, str) and same_text(self.text, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        return any(map(holds, self.values()))

    def __missing__(self, name: str) -> NoReturn:
        raise InputError(f"“{self.text}” has no field {name!r}.{nearest(name, self)}")

    def __getattr__(self, name: str) -> Any:
        """So that a rule in Python reads a field as a formula does."""
        if name not in self:
            raise AttributeError(f"This result has no field {name!r}.{nearest(name, self)}")
        return self[name]

    def __repr__(self) -> str:
        return self.text
