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

from explorer.model.axis import Column
from explorer.model.chance import Build, Chance, Rolls
from explorer.python_rules.handfuls import Deck, Handful
from explorer.python_rules.tables import OwnTable

MOST_VALUES_COMPARED = 500
MOST_OUTCOMES_KEPT = 50_000

_PLAIN = (int, bool, str, float, Fraction, NoneType, range)
_SETTINGS = (*_PLAIN, list, dict, set)  # What a class or a module may hold that changes an answer.
_UNCHANGING = (Chance, OwnTable, Handful, Deck, Enum)


def _instructions(code: CodeType) -> Iterator[Instruction]:
    """Those of the functions defined inside it too."""
    yield from get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


@lru_cache(maxsize=1024)
def _names_loaded(code: CodeType, *operations: str) -> tuple[str, ...]:
    """The names that some code loads in these ways."""
    names = [instruction.argval for instruction in _instructions(code) if instruction.opname in operations]
    return tuple(dict.fromkeys(names))


def _captured(function: FunctionType) -> dict[str, object]:
    """The variables that it takes from the functions around it."""
    variables = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not set yet.
            variables[name] = cell.cell_contents
    return variables


def visible(function: FunctionType) -> dict[str, object]:
    """Every variable from outside that it names, as it stands now."""
    names = _names_loaded(function.__code__, "LOAD_GLOBAL", "LOAD_NAME")
    module = function.__globals__
    return {name: module[name] for name in names if name in module} | _captured(function)


def is_ours(function: FunctionType) -> bool:
    """Whether a function is part of this library."""
    return str(function.__module__).startswith("explorer.")


class _Incomparable(Exception):
    """It sees an object whose state we cannot tell, or too much to be worth comparing."""


class _Snapshot:
    """Turns values into keys that are equal only for values that will behave alike."""

    def __init__(self) -> None:
        self._values_left = MOST_VALUES_COMPARED
        self._functions: dict[FunctionType, int] = {}  # Numbered, so that one may call itself.

    def of_all(self, values: Iterable[object], attributes: tuple[str, ...] = ()) -> Hashable:
        return tuple([self.of(value, attributes) for value in values])

    def of(self, value: object, attributes: tuple[str, ...] = ()) -> Hashable:
        """The key for a value, of which only these attributes may be read."""
        self._values_left -= 1
        if self._values_left < 0:
            raise _Incomparable
        kind: type = type(value)
        if kind in _PLAIN:
            return kind, value
        if isinstance(value, FunctionType):
            return self._of_function(value)
        if type(value) is Chance:
            return kind, self.of_all(value.weights.items()), value.total
        if isinstance(value, _UNCHANGING):
            return kind, value
        if isinstance(value, Column):
            return kind, id(value)  # Columns of different tables may be equal.
        if isinstance(value, type | ModuleType):
            held = map(vars(value).get, attributes)
            return value, self.of_all(setting for setting in held if isinstance(setting, _SETTINGS))
        if isinstance(value, dict):
            return kind, self.of_all(value.items(), attributes)
        if isinstance(value, tuple | list | set | frozenset):
            return kind, self.of_all(value, attributes)
        if isinstance(value, BuiltinFunctionType):
            return value, self.of(value.__self__)
        if type(value) is partial:
            return kind, self.of_all((value.func, value.args, value.keywords))
        raise _Incomparable

    def _of_function(self, function: FunctionType) -> Hashable:
        if function in self._functions:
            return self._functions[function]
        self._functions[function] = len(self._functions)
        # Our own globals never change an answer.
        variables = _captured(function) if is_ours(function) else visible(function)
        own_state = filter(None, (function.__defaults__, function.__kwdefaults__, vars(function)))
        attributes = _names_loaded(function.__code__, "LOAD_ATTR", "LOAD_METHOD")
        return function.__code__, self.of_all([*variables.values(), *own_state], attributes)


def _key(build: Build, rule: Callable[..., object], rolls: Rolls) -> Hashable | None:
    try:
        return build, _Snapshot().of((rule, *rolls))
    except _Incomparable:
        return None


class Memory:
    """A `BuildHook` that hands back the roll that it built before."""

    def __init__(self) -> None:
        self._built: dict[Hashable, Chance[object]] = {}
        self._outcomes_kept = 0

    def __call__(self, build: Build, rule: Callable[..., object], rolls: Rolls) -> Chance[object]:
        key = _key(build, rule, rolls)
        if chance := self._built.get(key):
            return chance
        chance = build(rule, rolls)
        # A rule that changes what it sees, as by adding to a list, must run every time.
        if key and key == _key(build, rule, rolls):
            self._keep(key, chance)
        return chance

    def _keep(self, key: Hashable, chance: Chance[object]) -> None:
        in_parts = sum(len(part.weights) for part, _ in chance.parts())
        self._outcomes_kept += 10 + len(chance.weights) + in_parts  # The 10 is for the key.
        if self._outcomes_kept > MOST_OUTCOMES_KEPT:
            self._built.clear()
            self._outcomes_kept = 0
        self._built[key] = chance
