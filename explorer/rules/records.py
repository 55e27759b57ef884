"""Checked, frozen data, as a game file holds it."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from explorer.core.errors import InputError, nearest

MOST_ROWS = 200
MOST_COLUMNS = 100
MOST_HEADINGS = 20
MOST_CELL_LENGTH = 200
MOST_SITUATIONS = 200

Text = Annotated[str, StringConstraints(max_length=MOST_CELL_LENGTH)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=MOST_CELL_LENGTH)]
Prose = Annotated[str, StringConstraints(max_length=2000)]

_CAUSES = {
    "missing": "This setting is needed.",
    "string_type": "Write text in quotes.",
    "bool": "Write true or false.",
    "int": "Write a whole number.",
    "tuple_type": "Write a list in square brackets.",
    "dict_type": "Write settings, like {{ name = value }}.",
    "model_type": "Write settings, like {{ name = value }}.",
    "string_too_short": "This cannot be empty.",
    "string_too_long": "This is past the limit of {max_length:,} characters.",
    "string_pattern": "A name has letters, digits and underscores, and starts with a letter.",
    "too_short": "At least {min_length} must be given.",
    "too_long": "This is past the limit of {max_length:,} entries.",
    "greater_than_equal": "The least allowed is {ge:,}.",
    "less_than_equal": "The most allowed is {le:,}.",
    "literal_error": "Write {expected}.",
    "value_error": "{error}",
}


class Record(BaseModel):
    """An unknown key is refused, since a misspelt rule would silently not apply."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        populate_by_name=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known(cls, data: Any) -> Any:
        """Only here is it known which settings belong in this place."""
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields and key not in (known := _settings(cls, within=False)):
                advice = nearest(key, known) or f" The settings here are: {', '.join(known)}."
                raise PydanticCustomError("extra_forbidden", "", {"key": key, "advice": advice})
        return data

    @classmethod
    def checked(cls, data: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            # Of the forms that a setting may take, the one that got furthest is the one that was meant.
            faults = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            fault = faults[0] if faults[0]["type"] == "extra_forbidden" else _furthest(faults)
            place = _place(fault["loc"], data)
            causes = [_cause(each) for each in [fault, *faults[:50]] if _place(each["loc"], data) == place]
            forms = dict.fromkeys(each[6:-1] for each in causes if each.startswith("Write "))
            # A cause that does not ask for another form was met in the form that was meant.
            cause = next(
                (it for it in causes if not it.startswith("Write ")), f"Write {'; or '.join(forms)}."
            )
            if fault["type"] == "extra_forbidden":
                place = ", ".join(filter(None, [place, str(fault["ctx"]["key"])]))
                cause = f"There is no such setting.{fault['ctx']['advice']}"
            raise InputError(f"{place[:200]}: {cause}") from None

    def but(self, **changes: object) -> Self:
        return self.checked({**dict(self), **changes})


def _cause(fault: Any) -> str:
    words = next((words for kind, words in _CAUSES.items() if fault["type"].startswith(kind)), "")
    return words.format(**fault.get("ctx", {})) or "This cannot be read."


def _furthest(faults: list[Any]) -> Any:
    first = faults[0]["loc"]
    return max(
        (each for each in faults if each["loc"][: len(first) - 1] == first[:-1]),
        key=lambda each: len(each["loc"]),
    )


def _place(steps: tuple[int | str, ...], data: Any) -> str:
    """Where a fault is, leaving out the validator's own names for the forms that it tried."""
    words: list[str] = []
    for step in steps:
        data = dict(data) if isinstance(data, BaseModel) else data
        if isinstance(data, Mapping) and step in data:
            data, words = data[step], [*words, str(step)]
        elif isinstance(data, list | tuple) and isinstance(step, int):
            data, words = data[step] if step < len(data) else None, [*words, f"no. {step + 1}"]
        elif step is steps[-1] and step in _settings(Record):
            words.append(str(step))
    return ", ".join(words)


def _settings(record: type[Record], *, within: bool = True) -> list[str]:
    own = [each.alias or name for name, each in record.model_fields.items()]
    return [*own, *(name for kind in record.__subclasses__() if within for name in _settings(kind))]
