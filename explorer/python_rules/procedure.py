"""A procedure from a user's plain function: its parameters become inputs, its return type the outcomes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from types import FunctionType
from typing import Annotated, Literal, cast, get_args, get_origin, get_type_hints, overload

from explorer.gamefile.controls import placed
from explorer.gamefile.document import FightEntry, SideEntry
from explorer.gamefile.fights import HEADCOUNT, LOSSES, check_known, follows_from_names, from_names
from explorer.gamefile.figures import default_headlines, default_plots, default_ranking, likeliest_headlines
from explorer.model.carry import CarryOver
from explorer.model.chance import BuildHook, Chance, combined
from explorer.model.errors import InputError
from explorer.model.inputs import Choice, Flag, Input, Number
from explorer.model.measures import Outcome
from explorer.model.notation import Fields, Word, identifier, in_words
from explorer.model.procedure import Procedure
from explorer.model.record import Record, Situation, record_type
from explorer.model.result import Result
from explorer.model.sides import side_of
from explorer.model.table import Tables
from explorer.python_rules.memory import Memory, is_ours, visible
from explorer.python_rules.tables import Call, OwnTable, working_of

Function = Callable[..., Chance[object]]

MOST_LISTED_TABLES = 40


def _inside(name: str, value: object) -> Mapping[str, object]:
    """What a variable leads on to, by name: a function's own variables, or a short list's items."""
    if isinstance(value, PythonProcedure):
        value = value.roll.function
    if isinstance(value, FunctionType) and not is_ours(value):
        return visible(value)
    if isinstance(value, dict) and len(value) <= MOST_LISTED_TABLES:
        return {f"{name}_{key}": item for key, item in value.items()}
    if isinstance(value, list | tuple) and len(value) <= MOST_LISTED_TABLES:
        return {f"{name}_{number}": item for number, item in enumerate(value, 1)}
    return {}


def _tables_in(name: str, value: object, searched: set[int]) -> Iterator[tuple[str, OwnTable]]:
    """The tables that a function names, itself or through its helpers, each under its variable's name."""
    if id(value) in searched:
        return
    searched.add(id(value))
    if isinstance(value, OwnTable):
        yield identifier(name), value
    for inner_name, inner in _inside(name, value).items():
        yield from _tables_in(inner_name, inner, searched)


def _as_outcome(value: object) -> object:
    """A cell, as an outcome, is plain text."""
    if isinstance(value, Fields):
        return value.text
    if isinstance(value, Word):
        return str(value)
    return value


@dataclass(frozen=True)
class _Roller:
    """A procedure's `roll`, which calls the user's function."""

    function: Function
    outcome: type[Record]
    returned: type | None  # The user's own named tuple; None where the function gives a single value.
    sources: Mapping[str, OwnTable]  # The tables that the function names, by key.

    def call(self, tables: Tables) -> Call:
        """A fresh call, in which these tables stand in for the function's own."""
        return Call({own: tables[key] for key, own in self.sources.items()})

    def run(self, situation: Hashable, call: Call, hook: BuildHook) -> Chance[Record]:
        """The function's chances, as the procedure's outcomes. A situation is its own assessment."""
        inputs = cast("Situation", situation)._asdict()
        with call.running(hook):
            chance = self.function(**inputs)
        if not isinstance(chance, Chance):
            raise InputError(
                f"{self.function.__name__} returned {chance!r:.60}. "
                "Add .roll() to dice, or wrap a result with no roll in certain(...)."
            )
        return combined(self._outcome, (chance,))

    def _outcome(self, value: object) -> Record:
        name = self.function.__name__
        if isinstance(value, Chance):
            raise InputError(f"A result of {name} is itself a roll. Use .then, not .map.")
        if self.returned is None:
            return self.outcome._make([_as_outcome(value)])
        if not isinstance(value, tuple) or len(value) != len(self.outcome._fields):
            raise InputError(f"{name} says its results are {self.returned.__name__}, but some are not.")
        return self.outcome._make(map(_as_outcome, value))

    def __call__(self, situation: Hashable, tables: Tables) -> Chance[Record]:
        call = self.call(tables)
        return self.run(situation, call, call.watch)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PythonProcedure(Procedure):
    """A procedure whose rule is a user's function. It reads the notebook's variables afresh at every call."""

    roll: _Roller

    def __post_init__(self) -> None:
        function = self.roll.function
        self._describe(function.__name__, inspect.getdoc(function) or f"{self.title}.")

    def _with_present_tables(self) -> PythonProcedure:
        """A notebook may have given a table's name to another since. Those that stay keep their edits."""
        sources = dict(_tables_in("", self.roll.function, set()))
        if sources == self.roll.sources:
            return self
        tables = {}
        for key, own in sources.items():
            has_stayed = self.roll.sources.get(key) is own
            tables[key] = self.tables[key] if has_stayed else own._named(key)
        return replace(self, roll=replace(self.roll, sources=sources), tables=tables)

    def current(self) -> PythonProcedure:
        procedure = self._with_present_tables()
        if not procedure.headlines:
            with suppress(Exception):  # The page shows the function's fault, in place of its figures.
                return replace(procedure, headlines=procedure().procedure.headlines)
        return procedure

    def resolve(self, situation: Situation) -> Result:
        # A copy, since whatever is cached by procedure must not outlive this result.
        procedure = copy(self._with_present_tables())
        call = procedure.roll.call(procedure.tables)
        chance = procedure.roll.run(situation, call, call.watch)
        working, tables = working_of(call, chance)
        headlines = procedure.headlines or likeliest_headlines(procedure.outcomes, chance)
        vars(procedure).update(tables=tables, headlines=headlines)
        return Result(procedure, situation, situation, chance, working)

    def rolling(self) -> Callable[[Hashable], Chance[Record]]:
        memory = Memory()

        def roll(situation: Hashable) -> Chance[Record]:
            return self.roll.run(situation, self.roll.call(self.tables), memory)

        return roll


def _slider_ends(annotations: Sequence[object], default: int, is_force: bool) -> tuple[int, int]:
    """The ends of a `range` among a parameter's annotations, or else ends that leave its default room."""
    for annotation in annotations:
        if isinstance(annotation, range) and annotation:
            ends = annotation[0], annotation[-1]
            return min(ends), max(ends)
    high = max(20, 2 * default)
    if default < 0:
        return 2 * default, high
    return int(is_force), high  # A force has at least one man.


def _input(name: str, hint: object, default: object, is_force: bool) -> Input:
    kind = hint
    annotations: list[object] = []
    if get_origin(hint) is Annotated:
        kind, *annotations = get_args(hint)
    label, group = placed(name)
    if kind is bool and isinstance(default, bool):
        return Flag(label, group=group)
    if kind is int and isinstance(default, int):
        low, high = _slider_ends(annotations, default, is_force)
        return Number(label, low, high, group=group)
    options = get_args(kind)
    if get_origin(kind) is Literal and all(isinstance(option, str) for option in (default, *options)):
        return Choice(label, {option: in_words(option) for option in options}, group=group)
    raise InputError(
        f"Give {name} a type and a default, like '{name}: int = 3', '{name}: bool = False' "
        f"or \"{name}: Literal['clear', 'woods'] = 'clear'\"."
    )


def _outcome_record(kinds: Mapping[str, object]) -> type[Record]:
    fields = {}
    for name, kind in kinds.items():
        names = None
        if get_origin(kind) is Literal:
            names = {value: in_words(str(value)) for value in get_args(kind)}
        fields[name] = kind, Outcome(in_words(name), side_of(name), names)
    return record_type("Outcome", fields)


@overload
def procedure(rule: Function, /) -> Procedure: ...
@overload
def procedure(
    *, forces: tuple[str, str] | None = None, shared: Sequence[str] = ()
) -> Callable[[Function], Procedure]: ...
def procedure(
    rule: Function | None = None, /, *, forces: tuple[str, str] | None = None, shared: Sequence[str] = ()
) -> Procedure | Callable[[Function], Procedure]:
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
    if isinstance(shared, str):
        shared = [shared]
    if rule is None:
        return partial(_from_function, forces=forces, shared=shared)
    return _from_function(rule, forces, shared)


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
    name = rule.__name__
    hints = get_type_hints(rule, include_extras=True)
    if get_origin(hints.get("return")) is not Chance:
        raise InputError(f"Say what {name} returns, like '-> Chance[int]' or '-> Chance[Losses]'.")
    (returned,) = get_args(hints["return"])
    if hasattr(returned, "_fields"):
        outcome = _outcome_record(get_type_hints(returned))
        roller = _Roller(rule, outcome, returned, {})
    else:
        outcome = _outcome_record({"result": returned})
        roller = _Roller(rule, outcome, None, {})

    force_names = forces or tuple(HEADCOUNT.values())
    defaults = {key: parameter.default for key, parameter in inspect.signature(rule).parameters.items()}
    inputs = {
        key: _input(key, hints.get(key), default, key in force_names) for key, default in defaults.items()
    }
    situation = record_type(
        "Situation", {key: (object, declared) for key, declared in inputs.items()}, defaults
    )

    headlines = default_headlines(outcome)
    carry_over = _carry_over(inputs, outcome._fields, forces, shared)
    without_tables = PythonProcedure(
        key=f"own_{name}",  # A function may well be called `fight` or `check`, as tabs are.
        title=in_words(name),
        situation=situation,
        outcome=outcome,
        assess=lambda situation, _tables, _working: situation,
        roll=roller,
        headlines=headlines,
        plots=default_plots(outcome, {}, headlines),
        rulings=(carry_over.ruling,) if carry_over else (),
        ranking=default_ranking(outcome),
        carry_over=carry_over,
        volatile=True,
    )
    return without_tables._with_present_tables()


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
