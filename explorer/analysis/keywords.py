"""Which of a study's keywords are the procedure's inputs, and which its own settings."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar

from explorer.core.errors import InputError
from explorer.core.procedure import AnyProcedure, Procedure

R = TypeVar("R")
Inputs = Mapping[str, object]


def as_procedure(subject: object) -> AnyProcedure:
    if not isinstance(subject, Procedure):
        raise InputError(
            f"Expected a procedure, such as galicia.combat, not {subject!r:.60}. "
            "A function of your own needs @explorer.procedure above it."
        )
    return subject


def study(function: Callable[..., R]) -> Callable[..., R]:
    """Gathers keywords into the last parameter, `inputs`, as `**inputs` would, but inputs come first.

    Where an input has the name of a setting, the setting is written with a final underscore: `exact_=True`.
    """
    signature = inspect.signature(function)
    *own, gathered = signature.parameters.values()
    settings = {each.name for each in own if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD)}

    @wraps(function)
    def asked(procedure: object, /, *arguments: Any, **keywords: Any) -> R:
        names = as_procedure(procedure).inputs
        ours = [name for name in keywords if name not in names and name.removesuffix("_") in settings]
        chosen = {name.removesuffix("_"): keywords.pop(name) for name in ours}
        return function(procedure, *arguments, **chosen, inputs=keywords)

    shown = [*own, gathered.replace(kind=gathered.VAR_KEYWORD, annotation="object")]
    vars(asked)["__signature__"] = signature.replace(parameters=shown)
    return asked
