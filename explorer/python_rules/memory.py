"""Within one fight or sweep, the same rule over the same rolls is worked out once.

A function's identity says too little: a `lambda` is new at every call, and an old function may read a
variable that has changed. So a rule is known by its code and by the present value of all that it can see.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dis import Instruction, get_instructions
from enum import Enum
from fractions import Fraction
from functools import lru_cache, partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

from explorer.model.axis import Column
from explorer.model.chance import Build, Chance
from explorer.python_rules.handfuls import Deck, Handful
from explorer.python_rules.tables import OwnTable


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


MOST_VALUES_COMPARED = 500
MOST_OUTCOMES_KEPT = 50_000

_PLAIN = (int, bool, str, float, Fraction, NoneType, range)
_UNCHANGING = (Chance, OwnTable, Handful, Deck, Column, Enum)


class _Incomparable(Exception):
    """It sees an object whose state we cannot tell, or too much to be worth comparing."""


class _Snapshot:
    def __init__(self) -> None:
        self._left = MOST_VALUES_COMPARED
        self._functions: dict[FunctionType, int] = {}

    def _all(self, values: Iterable[Any], read: tuple[str, ...] = ()) -> Hashable:
        return tuple([self.of(value, read) for value in values])

    def of(self, value: Any, read: tuple[str, ...] = ()) -> Any:
        """Equal only for values that will behave alike. `read` names the attributes that may be read."""
        kind, self._left = type(value), self._left - 1
        if self._left < 0:
            raise _Incomparable
        if kind in _PLAIN:
            return kind, value
        if kind is FunctionType:
            return self._function(value)
        if kind is Chance:
            return kind, self._all(value.weights.items()), value.total
        if isinstance(value, _UNCHANGING):
            return kind, id(value) if kind is Column else value
        if isinstance(value, type | ModuleType):
            settings = (vars(value).get(name) for name in read)
            return value, self._all(each for each in settings if isinstance(each, (*_PLAIN, list, dict, set)))
        if isinstance(value, tuple | list | set | frozenset | dict):
            return kind, self._all(value.items() if isinstance(value, dict) else value, read)
        if kind is BuiltinFunctionType:
            return value, self.of(value.__self__)
        if kind is partial:
            return kind, self._all((value.func, value.args, value.keywords))
        raise _Incomparable

    def _function(self, function: FunctionType) -> Hashable:
        if function in self._functions:
            return self._functions[function]
        self._functions[function] = len(self._functions)
        ours = str(function.__module__).startswith("explorer.")  # Our own globals never change an answer.
        seen = captured(function) if ours else visible(function)
        own = filter(None, (function.__defaults__, function.__kwdefaults__, vars(function)))
        return function.__code__, self._all([*seen.values(), *own], attributes(function))


def _key(build: Build, rule: Callable[..., Any], rolls: tuple[Chance[Any], ...]) -> Hashable | None:
    try:
        return build, _Snapshot().of((rule, *rolls))
    except _Incomparable:
        return None


class Memory:
    """A `BuildHook` that hands back the roll that it built before."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Chance[Any]] = {}
        self._outcomes = 0

    def __call__(self, build: Build, rule: Callable[..., Any], rolls: tuple[Chance[Any], ...]) -> Chance[Any]:
        key = _key(build, rule, rolls)
        if chance := self._kept.get(key):
            return chance
        chance = build(rule, rolls)
        # A rule that changes what it sees, as by adding to a list, must run every time.
        if key and key == _key(build, rule, rolls):
            self._outcomes += 10 + sum(len(part.weights) for part, _ in [(chance, 0), *chance.parts()])
            if self._outcomes > MOST_OUTCOMES_KEPT:
                self._kept, self._outcomes = {}, 0
            self._kept[key] = chance
        return chance
