"""A procedure from a user's plain function: its parameters become inputs, its return type the outcomes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from types import FunctionType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints, overload

from explorer.gamefile import figures as defaults
from explorer.gamefile.document import FightEntry, SideEntry
from explorer.gamefile.fights import HEADCOUNT, LOSSES, check_known, follows_from_names, from_names
from explorer.model.carry import CarryOver
from explorer.model.chance import BuildHook, Chance, combined
from explorer.model.errors import InputError
from explorer.model.inputs import Choice, Flag, Input, Number
from explorer.model.measures import Outcome
from explorer.model.notation import Fields, Word, identifier, in_words
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.result import Result
from explorer.model.sides import side_of
from explorer.model.table import Tables
from explorer.python_rules.memory import Memory, visible
from explorer.python_rules.tables import Call, OwnTable, working_of

Function = Callable[..., Chance[Any]]

MOST_LISTED_TABLES = 40


def _tables_in(name: str, value: object, searched: set[int]) -> Iterator[tuple[str, OwnTable]]:
    """The tables that a function names, itself or through its helpers, each under its variable's name."""
    if id(value) in searched:
        return
    searched.add(id(value))
    value = value.roll.function if isinstance(value, PythonProcedure) else value
    inside: Mapping[Any, object] = {}
    if isinstance(value, OwnTable):
        yield identifier(name), value
    elif isinstance(value, FunctionType) and not str(value.__module__).startswith("explorer."):
        inside = visible(value)
    elif isinstance(value, dict | list | tuple) and len(value) <= MOST_LISTED_TABLES:
        listed = value.items() if isinstance(value, dict) else enumerate(value, 1)
        inside = {f"{name}_{key}": each for key, each in listed}
    for key, each in inside.items():
        yield from _tables_in(key, each, searched)


def _as_outcome(value: object) -> object:
    """A cell, as an outcome, is plain text."""
    if isinstance(value, Fields):
        return value.text
    return str(value) if isinstance(value, Word) else value


@dataclass(frozen=True)
class _Roller:
    """A procedure's `roll`, which calls the user's function."""

    function: Function
    outcome: Any
    record: Any  # The user's own named tuple; None where the function gives a single value.
    sources: Mapping[str, OwnTable]

    def call(self, tables: Tables) -> Call:
        return Call({own: tables[key] for key, own in self.sources.items()})

    def run(self, situation: Situation, call: Call, builder: BuildHook) -> Chance[Any]:
        with call.running(builder):
            chance = self.function(**situation._asdict())
        if not isinstance(chance, Chance):
            raise InputError(
                f"{self.function.__name__} returned {chance!r:.60}. "
                "Add .roll() to dice, or wrap a result with no roll in certain(...)."
            )
        return chance

    def _outcome(self, value: Any) -> Any:
        if isinstance(value, Chance):
            raise InputError(f"A result of {self.function.__name__} is itself a roll. Use .then, not .map.")
        values = value if self.record else (value,)
        if not isinstance(values, tuple) or len(values) != len(self.outcome._fields):
            raise InputError(
                f"{self.function.__name__} says its results are {self.record.__name__}, but some are not."
            )
        return self.outcome._make(map(_as_outcome, values))

    def outcomes(self, chance: Chance[Any]) -> Chance[Any]:
        return combined(self._outcome, (chance,))

    def __call__(self, situation: Situation, tables: Tables) -> Chance[Any]:
        call = self.call(tables)
        return self.outcomes(self.run(situation, call, call.watch))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PythonProcedure(Procedure):
    roll: _Roller

    def __post_init__(self) -> None:
        function = self.roll.function
        self._describe(function.__name__, inspect.getdoc(function) or f"{self.title}.")

    def _with_present_tables(self) -> PythonProcedure:
        """A notebook may have given a table's name to another since. Those that stay keep their edits."""
        sources, before = dict(_tables_in("", self.roll.function, set())), self.roll.sources
        if sources == before:
            return self
        tables = {
            key: self.tables[key] if before.get(key) is own else own._named(key)
            for key, own in sources.items()
        }
        return replace(self, roll=replace(self.roll, sources=sources), tables=tables)

    def current(self) -> PythonProcedure:
        now = self._with_present_tables()
        with suppress(Exception):  # The page shows the function's fault, in place of its figures.
            return now if now.headlines else replace(now, headlines=now().procedure.headlines)
        return now

    def resolve(self, situation: Situation) -> Result:
        # A copy, since whatever is cached by procedure must not outlive this result.
        now = copy(self._with_present_tables())
        call = now.roll.call(now.tables)
        chance = now.roll.outcomes(now.roll.run(situation, call, call.watch))
        working, tables = working_of(call, chance)
        vars(now).update(tables=tables, headlines=now.headlines or defaults.likeliest(now.outcomes, chance))
        return Result(now, situation, situation, chance, working)

    def rolling(self) -> Callable[[Any], Chance[Any]]:
        roll, memory = self.roll, Memory()
        return lambda situation: roll.outcomes(roll.run(situation, roll.call(self.tables), memory))


def _input(name: str, hint: Any, default: Any, is_force: bool) -> Input:
    kind, *extras = get_args(hint) if get_origin(hint) is Annotated else [hint]
    label, group = defaults.placed(name)
    if kind is bool and isinstance(default, bool):
        return Flag(label, group=group)
    if kind is int and isinstance(default, int):
        usual = range(2 * default if default < 0 else int(is_force), max(20, 2 * default) + 1)
        values = next((each for each in extras if isinstance(each, range) and each), usual)
        return Number(label, min(values[0], values[-1]), max(values[0], values[-1]), group=group)
    if get_origin(kind) is Literal and all(isinstance(each, str) for each in (default, *get_args(kind))):
        return Choice(label, {each: in_words(each) for each in get_args(kind)}, group=group)
    raise InputError(
        f"Give {name} a type and a default, like '{name}: int = 3', '{name}: bool = False' "
        f"or \"{name}: Literal['clear', 'woods'] = 'clear'\"."
    )


def _outcome(name: str, kind: Any) -> tuple[Any, Outcome]:
    names = {each: in_words(str(each)) for each in get_args(kind)} if get_origin(kind) is Literal else None
    return kind, Outcome(in_words(name), side_of(name), names)


@overload
def procedure(rule: Function, /) -> Procedure: ...
@overload
def procedure(
    *, forces: tuple[str, str] | None = None, shared: Sequence[str] = ()
) -> Callable[[Function], Procedure]: ...
def procedure(
    rule: Function | None = None, /, *, forces: tuple[str, str] | None = None, shared: Sequence[str] = ()
) -> Any:
    """Turn a typed function that returns a `Chance` into a procedure like the built-in ones.

    Args:
        rule: Its parameters are `int`, `Annotated[int, range(...)]`, `bool` or a `Literal` of strings, each
            with a default. Its result is a named tuple or a single value.
        forces: For `explorer.fight`, the two inputs that the outcomes `attacker_loss` and `defender_loss`
            come off, unless they have the usual names, such as `attackers` and `defenders`.
        shared: For `split_attack`, the inputs that make up the attacker's force.

    Example:
        >>> @explorer.procedure
        ... def volley(muskets: int = 6, cover: bool = False) -> explorer.Chance[int]:
        ...     return explorer.dice(f"{muskets}d6").hits(at_least=5 + cover)
        >>> volley(muskets=12, cover=True).mean("result")
        Fraction(2, 1)
    """
    make = partial(_from_function, forces=forces, shared=[shared] if isinstance(shared, str) else shared)
    return make if rule is None else make(rule)


def _carry_over(
    inputs: Mapping[str, Input],
    outcomes: Sequence[str],
    forces: tuple[str, str] | None,
    shared: Sequence[str],
) -> CarryOver | None:
    numbers = [name for name, declared in inputs.items() if isinstance(declared, Number)]
    check_known("whole-number input", [*(forces or ()), *shared], numbers)
    has_losses = set(LOSSES) <= set(outcomes)
    if not (forces and has_losses) and not follows_from_names(inputs, outcomes):
        return None
    ours, theirs = forces or ("", "")
    entry = FightEntry(attacker=SideEntry(size=ours), defender=SideEntry(size=theirs), shared=tuple(shared))
    return from_names(inputs, outcomes, entry, in_python=True)


def _from_function(rule: Function, forces: tuple[str, str] | None, shared: Sequence[str]) -> Procedure:
    key, hints = rule.__name__, get_type_hints(rule, include_extras=True)
    if get_origin(hints.get("return")) is not Chance:
        raise InputError(f"Say what {key} returns, like '-> Chance[int]' or '-> Chance[Losses]'.")
    (returned,) = get_args(hints["return"])
    is_record = hasattr(returned, "_fields")
    fields = get_type_hints(returned) if is_record else {"result": returned}
    outcome = defaults.record("Outcome", {name: _outcome(name, kind) for name, kind in fields.items()})

    start = {name: each.default for name, each in inspect.signature(rule).parameters.items()}
    sizes = forces or tuple(HEADCOUNT.values())
    inputs = {name: _input(name, hints.get(name), default, name in sizes) for name, default in start.items()}

    headlines = defaults.headlines(outcome)
    carry_over = _carry_over(inputs, outcome._fields, forces, shared)
    made = PythonProcedure(
        key=f"own_{key}",  # A function may well be called `fight` or `check`, as tabs are.
        title=in_words(key),
        situation=defaults.record(
            "Situation", {name: (object, each) for name, each in inputs.items()}, start
        ),
        outcome=outcome,
        assess=lambda values, _tables, _working: values,
        roll=_Roller(rule, outcome, returned if is_record else None, {}),
        headlines=headlines,
        plots=defaults.plots(outcome, {}, headlines),
        rulings=(carry_over.ruling,) if carry_over else (),
        ranking=defaults.default_ranking(outcome),
        carry_over=carry_over,
        volatile=True,
    )
    return made._with_present_tables()


def slider_values(name: str, given: object) -> range | None:
    """The values of the slider that a tuple stands for, with both its ends. None for anything else."""
    if not isinstance(given, tuple) or len(given) not in (2, 3):
        return None
    if any(isinstance(number, bool) or not isinstance(number, Real) for number in given):
        return None
    low, high, step = (*given, 1)[:3]
    if len(given) == 3 and not (low < high and 0 < step <= high):
        return None  # Three values in order, such as (6, 12, 18).
    if low > high or not all(isinstance(number, Integral) for number in given):
        raise InputError(
            f"{name}={given!r:.60} stands for a slider, which takes whole numbers, the lower end first. "
            "For just these values, write them in square brackets."
        )
    return range(low, high + 1, step)
