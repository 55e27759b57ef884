"""A procedure as a Python function appears to `help`, to Shift-Tab and to `ipywidgets.interactive`."""

import sys
from collections.abc import Mapping
from inspect import Parameter, Signature
from traceback import walk_stack
from typing import Any, Literal

from explorer.core.inputs import Choice, Flag, Form, Input, Number
from explorer.core.measures import Outcome

Examples = Mapping[str, Mapping[str, object]]


def _annotation(declared: Input) -> Any:
    if isinstance(declared, Choice):
        return Literal[tuple(declared.options)]
    return int if isinstance(declared, Number) else bool if isinstance(declared, Flag) else list


def options_of(declared: Input, examples: Examples) -> list[tuple[str, Any]]:
    """Labels and values for a drop-down list. A path has no end of values, so it offers its examples'."""
    if isinstance(declared, Choice):
        return [(words, value) for value, words in declared.options.items()]
    name = declared.name
    paths = {declared.accept(values[name]): title for title, values in examples.items() if name in values}
    return [(title, path) for path, title in ({declared.default: "The default"} | paths).items()]


class _Abbreviation:
    """What ipywidgets makes a slider or a list from. It then sets the control's value to this same object."""

    default: Any

    def __eq__(self, other: object) -> bool:
        return bool(self.default == other)

    def __int__(self) -> int:
        return int(self.default)

    def __float__(self) -> float:
        return float(self.default)


class _Range(_Abbreviation, tuple[int, int]):
    pass


class _Options(_Abbreviation, list[tuple[str, Any]]):
    pass


def _abbreviation(declared: Input, examples: Examples) -> object:
    if isinstance(declared, Flag):
        return declared.default
    made = (
        _Range((declared.low, max(declared.high, declared.default)))
        if isinstance(declared, Number)
        else _Options(options_of(declared, examples))
    )
    made.default = declared.default
    return made


def signature(inputs: Form, examples: Examples) -> Signature:
    """Every input as a keyword with its default.

    `interactive` guesses each control from the default alone, and has no hook to be told better: for 6 it
    would make a slider from -6 to 18, and for a choice a text box. So it alone is given ranges and options.
    """
    callers = (frame.f_globals.get("__name__") for frame, _ in walk_stack(sys._getframe(2)))
    guessing = next((name for name in callers if name != "inspect"), "") == "ipywidgets.widgets.interaction"
    return Signature(
        [
            Parameter(
                name,
                Parameter.KEYWORD_ONLY,
                default=_abbreviation(each, examples) if guessing else each.default,
                annotation=_annotation(each),
            )
            for name, each in inputs.items()
        ]
    )


def _described(each: Input) -> str:
    takes = f"one of {', '.join(map(repr, each.options))}" if isinstance(each, Choice) else each.takes()
    return f"{each.title.rstrip('.')}. Takes {takes}; by default {each.default!r}. {each.help}".rstrip()


def docstring(summary: str, inputs: Form, outcomes: Mapping[str, Outcome]) -> str:
    taken = [f"    {name}: {_described(each)}" for name, each in inputs.items()]
    given = [f"    {name}: {each.label}." for name, each in outcomes.items()]
    return "\n".join([summary, "", "Args:", *taken, "", "Returns a `Result`, with these outcomes:", *given])
