"""What a Python function can see from outside itself."""

from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType


@lru_cache(maxsize=1024)
def mentioned(code: CodeType) -> tuple[str, ...]:
    """The global names and the attributes in some code, and in the functions defined inside it."""
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in mentioned(each))
    return tuple(dict.fromkeys([*code.co_names, *inner]))


def captured(function: FunctionType) -> dict[str, object]:
    """The variables that it takes from the functions around it."""
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not set yet.
            found[name] = cell.cell_contents
    return found


def visible(function: FunctionType) -> dict[str, object]:
    """Every variable from outside that it names, as it stands now."""
    around = function.__globals__
    named = {name: around[name] for name in mentioned(function.__code__) if name in around}
    return named | captured(function)
