"""A procedure from a user's plain function: its parameters become inputs, its return type the outcomes."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints, overload

from explorer.core.chance import Chance
from explorer.core.errors import InputError, unknown
from explorer.core.inputs import Choice, Flag, Input, Number
from explorer.core.measures import Outcome
from explorer.core.notation import in_words
from explorer.core.procedure import AnyProcedure, Procedure
from explorer.core.sides import side_of
from explorer.rules import defaults

Function = Callable[..., Chance[Any]]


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
def procedure(rule: Function, /) -> AnyProcedure: ...
@overload
def procedure(*, forces: tuple[str, str]) -> Callable[[Function], AnyProcedure]: ...
def procedure(rule: Function | None = None, /, *, forces: tuple[str, str] | None = None) -> Any:
    """Turn a typed function with defaults, returning a `Chance`, into a procedure like the built-in ones.

    Parameters are `int`, `Annotated[int, range(...)]`, `bool` or a `Literal` of strings. The result is a
    NamedTuple or a single value. For `explorer.fight`, it has `attacker_loss` and `defender_loss`, and
    `forces` names the two inputs that they come off, unless those are `attackers` and `defenders`.
    """
    return partial(_from_function, forces=forces) if rule is None else _from_function(rule, forces)


def _from_function(rule: Function, forces: tuple[str, str] | None) -> AnyProcedure:
    key, hints = rule.__name__, get_type_hints(rule, include_extras=True)
    if get_origin(hints.get("return")) is not Chance:
        raise InputError(f"Say what {key} returns, like '-> Chance[int]' or '-> Chance[Losses]'.")
    (returned,) = get_args(hints["return"])
    is_record = hasattr(returned, "_fields")
    fields = get_type_hints(returned) if is_record else {"result": returned}
    outcome = defaults.record("Outcome", {name: _outcome(name, kind) for name, kind in fields.items()})

    start = {name: each.default for name, each in inspect.signature(rule).parameters.items()}
    sizes = forces or defaults.FORCES[0]
    inputs = {name: _input(name, hints.get(name), default, name in sizes) for name, default in start.items()}
    for name in forces or ():
        if not isinstance(inputs.get(name), Number):
            raise unknown("whole-number input", name, (n for n in inputs if isinstance(inputs[n], Number)))

    def roll(values: Any, _: object) -> Chance[Any]:
        chance = rule(**values._asdict())
        if not isinstance(chance, Chance):
            raise InputError(f"{key} returned {chance!r:.60}. Wrap a result with no roll in certain(...).")
        if is_record and not all(
            isinstance(each, tuple) and len(each) == len(fields) for each in chance.weights
        ):
            raise InputError(f"{key} says that its results are {returned.__name__}, but some are not.")
        return chance.map(outcome._make if is_record else outcome)

    headlines, carry_over = defaults.headlines(outcome), defaults.carry_over(outcome, inputs, [sizes])
    made: AnyProcedure = Procedure(
        key=f"own_{key}",  # A function may well be called `fight` or `check`, as tabs are.
        title=in_words(key),
        situation=defaults.record(
            "Situation", {name: (object, each) for name, each in inputs.items()}, start
        ),
        outcome=outcome,
        assess=lambda values, _tables, _working: values,
        roll=roll,
        headlines=headlines,
        plots=defaults.plots(outcome, {}, headlines),
        rulings=(carry_over.ruling,) if carry_over else (),
        favour=defaults.favour(outcome),
        carry_over=carry_over,
        volatile=True,
    )
    made.inputs.fill({})  # A default that its input refuses is reported where the function is written.
    return made
