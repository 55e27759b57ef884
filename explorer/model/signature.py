"""How a procedure presents itself as a Python function: to `help`, to Shift-Tab and to ipywidgets."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from inspect import Parameter, Signature
from traceback import walk_stack
from typing import TYPE_CHECKING, Literal

from explorer.model.inputs import Choice, Flag, Form, Input, Number
from explorer.model.measures import Outcome
from explorer.model.record import Value

if TYPE_CHECKING:
    from explorer.model.procedure import Procedure

Examples = Mapping[str, Mapping[str, object]]  # The inputs of each named situation.


def docstring(summary: str, inputs: Form, outcomes: Mapping[str, Outcome]) -> str:
    """A procedure's docstring, which describes every input and outcome."""
    lines = [summary, "", "Args:"]
    lines += [f"    {name}: {_described(declared)}" for name, declared in inputs.items()]
    lines += ["", "Returns a `Result`, with these outcomes:"]
    lines += [f"    {name}: {outcome.label}." for name, outcome in outcomes.items()]
    return "\n".join(lines)


def _described(declared: Input) -> str:
    takes = declared.takes()
    if isinstance(declared, Choice):
        takes = f"one of {', '.join(map(repr, declared.options))}"
    title = declared.title.rstrip(".")
    return f"{title}. Takes {takes}; by default {declared.default!r}. {declared.help}".rstrip()


def _annotation(declared: Input) -> object:
    if isinstance(declared, Choice):
        return Literal[tuple(declared.options)]
    if isinstance(declared, Number):
        return int
    if isinstance(declared, Flag):
        return bool
    return list


def options_of(declared: Input, examples: Examples) -> list[tuple[str, Value]]:
    """Labels and values for a drop-down list. A path has no end of values, so it offers its examples'."""
    if isinstance(declared, Choice):
        return [(words, value) for value, words in declared.options.items()]
    titles = {declared.default: "The default"}
    for title, values in examples.items():
        if declared.name in values:
            titles[declared.accept(values[declared.name])] = title
    return [(title, value) for value, title in titles.items()]


class _Abbreviation:
    """What ipywidgets makes a slider or a list from. It then sets the control's value to this same object."""

    default: Value

    def __eq__(self, other: object) -> bool:
        return self.default == other


class _Range(_Abbreviation, tuple[int, int]):
    default: int

    def __int__(self) -> int:
        return self.default

    def __float__(self) -> float:
        return float(self.default)


class _Options(_Abbreviation, list[tuple[str, Value]]):
    pass


def _abbreviation(declared: Input, examples: Examples) -> object:
    if isinstance(declared, Flag):
        return declared.default
    if isinstance(declared, Number):
        slider = _Range((declared.low, max(declared.high, declared.default)))
        slider.default = declared.default
        return slider
    options = _Options(options_of(declared, examples))
    options.default = declared.default
    return options


def _ipywidgets_is_asking() -> bool:
    for frame, _ in walk_stack(sys._getframe()):
        module = frame.f_globals.get("__name__")
        if module not in (__name__, "inspect"):
            return module == "ipywidgets.widgets.interaction"
    return False


class InputsAsSignature:
    """A procedure's `__signature__`: every input as a keyword with its default.

    A property would not do, since `inspect` reads the class's attribute too.

    `interactive` guesses each control from the default alone, and has no hook to be told better: for 6 it
    would make a slider from -6 to 18, and for a choice a text box. So it alone is given ranges and options.
    """

    def __get__(self, procedure: Procedure | None, owner: type) -> Signature | None:
        if procedure is None:
            return None
        for_widgets = _ipywidgets_is_asking()
        parameters = []
        for name, declared in procedure.inputs.items():
            default = _abbreviation(declared, procedure.examples) if for_widgets else declared.default
            annotation = _annotation(declared)
            parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        return Signature(parameters)
