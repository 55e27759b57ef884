"""What a Python function can see from outside itself."""

from collections.abc import Iterator
from contextlib import suppress
from dis import Instruction, get_instructions
from functools import lru_cache
from types import CodeType, FunctionType


def _instructions(code: CodeType) -> Iterator[Instruction]:
    """Those of the functions defined inside it too."""
    yield from get_instructions(code)
    for inner in code.co_consts:
        yield from _instructions(inner) if isinstance(inner, CodeType) else ()


@lru_cache(maxsize=1024)
def loaded(code: CodeType, *operations: str) -> tuple[str, ...]:
    """The names that some code loads in these ways."""
    return tuple(dict.fromkeys(each.argval for each in _instructions(code) if each.opname in operations))


def attributes(function: FunctionType) -> tuple[str, ...]:
    return loaded(function.__code__, "LOAD_ATTR", "LOAD_METHOD")


def captured(function: FunctionType) -> dict[str, object]:
    """The variables that it takes from the functions around it."""
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not set yet.
            found[name] = cell.cell_contents
    return found


def visible(function: FunctionType) -> dict[str, object]:
    """Every variable from outside that it names, as it stands now."""
    around, names = function.__globals__, loaded(function.__code__, "LOAD_GLOBAL", "LOAD_NAME")
    return {name: around[name] for name in names if name in around} | captured(function)
