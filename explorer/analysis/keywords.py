"""A study's arguments: its subject, the procedure's inputs, and the study's own settings."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar

from explorer.core.game import Game
from explorer.core.inputs import Form, Number
from explorer.core.sliders import slider_values

R = TypeVar("R")
Inputs = Mapping[str, object]


def game_meant(subject: object) -> Game:
    """The game in whatever `explore` takes."""
    from explorer.files.subjects import game_of

    return game_of(subject)


def _with_ranges(form: Form, inputs: Inputs) -> dict[str, object]:
    """The same inputs, with each `(low, high)` of a number as the range from one to the other."""
    spelled_out = dict(inputs)
    for name, given in inputs.items():
        if isinstance(form.get(name), Number):
            spelled_out[name] = slider_values(name, given) or given
    return spelled_out


def study(function: Callable[..., R]) -> Callable[..., R]:
    """Lets a function of a procedure take whatever `explore` takes, and gathers keywords into its `inputs`.

    Inputs come first: where one has the name of a setting, the setting is written with a final underscore,
    as in `exact_=True`.
    """
    signature = inspect.signature(function)
    subject, *own, gathered = signature.parameters.values()
    by_keyword = (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    settings = {parameter.name for parameter in own if parameter.kind in by_keyword}

    @wraps(function)
    def asked(subject: object, /, *arguments: Any, **keywords: Any) -> R:
        from explorer.files.subjects import procedure_of

        procedure, on_show = procedure_of(subject)
        form = procedure.inputs

        def spelled_out(setting: object) -> object:
            # A dictionary holds values to try, by input.
            return _with_ranges(form, setting) if isinstance(setting, Mapping) else setting

        chosen = {}
        inputs = dict(on_show)
        for name, value in keywords.items():
            setting = name.removesuffix("_")
            if name not in form and setting in settings:
                chosen[setting] = spelled_out(value)
            else:
                inputs[name] = value
        return function(procedure, *map(spelled_out, arguments), **chosen, inputs=_with_ranges(form, inputs))

    any_subject = subject.replace(annotation="object")
    any_inputs = gathered.replace(kind=gathered.VAR_KEYWORD, annotation="object")
    vars(asked)["__signature__"] = signature.replace(parameters=[any_subject, *own, any_inputs])
    return asked
