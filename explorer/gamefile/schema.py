"""The base of every record in a document: how it is checked, and how a mistake in it is worded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from explorer.model.errors import InputError, nearest

_UNKNOWN_KEY = "extra_forbidden"
_MOST_FAULTS_READ = 50

# By the start of pydantic's name for a fault: what should have been written.
_FORMS = {
    "string_type": "text in quotes",
    "bool": "true or false",
    "int": "a whole number",
    "tuple_type": "a list in square brackets",
    "dict_type": "settings, like {{ name = value }}",
    "model_type": "settings, like {{ name = value }}",
    "literal_error": "{expected}",
}
# And what is wrong with a value of the right form.
_CAUSES = {
    "missing": "This setting is needed.",
    "is_instance_of": "There is no such setting.",
    "string_too_short": "This cannot be empty.",
    "string_too_long": "This is past the limit of {max_length:,} characters.",
    "too_short": "At least {min_length} must be given.",
    "too_long": "This is past the limit of {max_length:,} entries.",
    "greater_than_equal": "The least allowed is {ge:,}.",
    "less_than_equal": "The most allowed is {le:,}.",
    "value_error": "{error}",
}


class Schema(BaseModel):
    """Frozen settings. An unknown key is refused, since a misspelt rule would silently not apply."""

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
    def _refuse_unknown_keys(cls, data: object) -> object:
        """Only here is it known which settings belong in this place."""
        if not isinstance(data, dict):
            return data
        for key in data.keys() - cls.model_fields.keys():
            known = cls.settings()
            if key not in known:
                advice = nearest(key, known) or f" The settings here are: {', '.join(known)}."
                raise PydanticCustomError(_UNKNOWN_KEY, "", {"key": key, "advice": advice})
        return data

    @classmethod
    def settings(cls) -> list[str]:
        """The keys that a file may write here."""
        return [field.alias or name for name, field in cls.model_fields.items() if not field.exclude]

    @classmethod
    def checked(cls, data: Mapping[str, object]) -> Self:
        """The record that some data describes. A mistake is an `InputError` that says where it is."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise _mistake(error.errors(), data) from None

    def but(self, **changes: object) -> Self:
        """A checked copy with some settings changed."""
        return self.checked({**dict(self), **changes})


def _mistake(faults: Sequence[ErrorDetails], data: object) -> InputError:
    for fault in faults:
        if fault["type"] == _UNKNOWN_KEY:
            place = [*_place(fault, data), str(fault["ctx"]["key"])]
            return _error(place, f"There is no such setting.{fault['ctx']['advice']}")
    meant = _furthest(faults)
    place = _place(meant, data)
    forms = []
    for fault in [meant, *faults[:_MOST_FAULTS_READ]]:
        if _place(fault, data) != place:
            continue
        form = _words(fault, _FORMS)
        if not form:  # The value has one of the forms allowed here, and something else is wrong with it.
            return _error(place, _words(fault, _CAUSES) or "This cannot be read.")
        forms.append(form)
    return _error(place, f"Write {'; or '.join(dict.fromkeys(forms))}.")


def _error(place: Sequence[str], cause: str) -> InputError:
    return InputError(cause).within(", ".join(place)[:200])


def _words(fault: ErrorDetails, by_type: Mapping[str, str]) -> str:
    for start, words in by_type.items():
        if fault["type"].startswith(start):
            return words.format(**fault.get("ctx", {}))
    return ""


def _furthest(faults: Sequence[ErrorDetails]) -> ErrorDetails:
    """Of the forms that a setting may take, the one that got furthest is the one that was meant."""
    parent = faults[0]["loc"][:-1]
    rivals = [fault for fault in faults if fault["loc"][: len(parent)] == parent]
    return max(rivals, key=lambda fault: len(fault["loc"]))


def _place(fault: ErrorDetails, data: object) -> list[str]:
    """Where a fault is, leaving out the validator's own names for the forms that it tried."""
    words = []
    for step in fault["loc"]:
        if isinstance(data, BaseModel):
            data = dict(data)
        if isinstance(data, Mapping) and step in data:
            data = data[step]
            words.append(str(step))
        elif isinstance(data, list | tuple) and isinstance(step, int):
            data = dict(enumerate(data)).get(step)
            words.append(f"no. {step + 1}")
        elif step is fault["loc"][-1] and step in set(_every_setting(Schema)):
            words.append(str(step))
    return words


def _every_setting(record: type[Schema]) -> Iterator[str]:
    yield from record.settings()
    for subclass in record.__subclasses__():
        yield from _every_setting(subclass)
