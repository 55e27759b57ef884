"""A procedure from a user's plain function: its parameters become inputs, its return type the outcomes."""

import inspect
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin, get_type_hints, overload

from explorer.core.carry import CarryOver, Combatant, usual_damage
from explorer.core.chance import Chance
from explorer.core.errors import InputError, unknown
from explorer.core.inputs import ATTACKER_GROUP, DEFENDER_GROUP, UNGROUPED, Choice, Flag, Group, Input, Number
from explorer.core.measures import Favour, Measure, Outcome, chance_of, means
from explorer.core.plots import Bars
from explorer.core.procedure import AnyProcedure, Procedure
from explorer.core.rulings import Ruling
from explorer.core.sides import ATTACKER, DEFENDER, Side

Rule = Callable[..., Chance[Any]]

USUAL_FORCES = ("attackers", "defenders")
_GROUPS: dict[Side, Group] = {ATTACKER: ATTACKER_GROUP, DEFENDER: DEFENDER_GROUP}
_record: Any = NamedTuple  # Called with fields that are known only at run time.


def _words(name: str) -> str:
    text = " ".join(name.replace("_", " ").split())
    return text[:1].upper() + text[1:]


def _side(name: str) -> Side | None:
    return next((side for side in _GROUPS if name.startswith(f"{side}_")), None)


def _input(name: str, hint: Any, default: Any, is_force: bool) -> Input:
    kind, *extras = get_args(hint) if get_origin(hint) is Annotated else [hint]
    side = _side(name)
    label, group = (_words(name.removeprefix(side)), _GROUPS[side]) if side else (_words(name), UNGROUPED)
    if kind is bool and isinstance(default, bool):
        return Flag(label, group=group)
    if kind is int and isinstance(default, int):
        usual = range(2 * default if default < 0 else int(is_force), max(20, 2 * default) + 1)
        values = next((each for each in extras if isinstance(each, range) and each), usual)
        return Number(label, min(values[0], values[-1]), max(values[0], values[-1]), group=group)
    if get_origin(kind) is Literal and all(isinstance(each, str) for each in (default, *get_args(kind))):
        return Choice(label, {each: _words(each) for each in get_args(kind)}, group=group)
    raise InputError(
        f"Give {name} a type and a default, like '{name}: int = 3', '{name}: bool = False' "
        f"or \"{name}: Literal['clear', 'woods'] = 'clear'\"."
    )


def _outcome(name: str, kind: Any) -> Any:
    names = {each: _words(str(each)) for each in get_args(kind)} if get_origin(kind) is Literal else None
    return Annotated[kind, Outcome(_words(name), _side(name), names)]


def _chance_of_value(name: str, value: object) -> Measure:
    return chance_of(lambda outcome: getattr(outcome, name) == value, _words(f"{name}: {value}"))


def _carry_over(forces: tuple[str, str], carried: list[str]) -> CarryOver:
    """Losses come off the two forces. An outcome named like an input is that input in the next round."""

    def force(situation: Any, side: Side, size: str) -> Combatant:
        names = [name for name in carried if (_side(name) or ATTACKER) == side]
        damage = usual_damage(side)

        def condition(source: Any) -> tuple[Any, ...]:
            return tuple(getattr(source, name) for name in names)

        return Combatant(
            getattr(situation, size),
            lambda left, values: {**dict(zip(names, values, strict=True)), size: left},
            lambda outcome: damage(outcome)._replace(condition=condition(outcome)),
            condition(situation),
        )

    ours, theirs = forces
    says = f"Each side's losses come off {_words(ours).lower()} and {_words(theirs).lower()}."
    if carried:
        says += f" Also carried forward: {', '.join(_words(name).lower() for name in carried)}."
    return CarryOver(
        Ruling("Fighting on", says, "It follows from the names in your function."),
        "units",
        lambda situation, _: (force(situation, ATTACKER, ours), force(situation, DEFENDER, theirs)),
        (ours,),
    )


def _favour(outcome: type[Any]) -> Favour:
    numeric = list(means(outcome))
    if {"attacker_loss", "defender_loss"} <= set(numeric):
        by = "losses, the defender's less the attacker's"
        return Favour("the attacker", by, lambda end: end.defender_loss - end.attacker_loss)
    if numeric:
        return Favour("you", _words(numeric[0]).lower(), lambda end: Fraction(getattr(end, numeric[0])))
    return Favour("you", "nothing, as the results have no order", lambda _: 0)


@overload
def procedure(rule: Rule, /) -> AnyProcedure: ...
@overload
def procedure(*, forces: tuple[str, str]) -> Callable[[Rule], AnyProcedure]: ...
def procedure(rule: Rule | None = None, /, *, forces: tuple[str, str] | None = None) -> Any:
    """Turn a typed function with defaults, returning a `Chance`, into a procedure like the built-in ones.

    Parameters are `int`, `Annotated[int, range(...)]`, `bool` or a `Literal` of strings. The result is a
    NamedTuple or a single value. For `explorer.fight`, it has `attacker_loss` and `defender_loss`, and
    `forces` names the two inputs that they come off, unless those are `attackers` and `defenders`.
    """
    return partial(_written, forces=forces) if rule is None else _written(rule, forces)


def _written(rule: Rule, forces: tuple[str, str] | None) -> AnyProcedure:
    key, hints = rule.__name__, get_type_hints(rule, include_extras=True)
    if get_origin(hints.get("return")) is not Chance:
        raise InputError(f"Say what {key} returns, like '-> Chance[int]' or '-> Chance[Losses]'.")
    (returned,) = get_args(hints["return"])
    is_record = hasattr(returned, "_fields")
    fields = get_type_hints(returned) if is_record else {"result": returned}
    outcome = _record("Outcome", [(name, _outcome(name, kind)) for name, kind in fields.items()])

    defaults = {name: each.default for name, each in inspect.signature(rule).parameters.items()}
    sizes = forces or USUAL_FORCES
    declared = [
        (name, Annotated[Any, _input(name, hints.get(name), default, name in sizes)])
        for name, default in defaults.items()
    ]
    situation = _record("Situation", declared)
    situation._field_defaults = defaults

    for name in forces or ():
        if not isinstance(defaults.get(name), int):
            raise unknown("whole-number input", name, (n for n in defaults if isinstance(defaults[n], int)))
    fights = {"attacker_loss", "defender_loss"} <= fields.keys() and set(sizes) <= defaults.keys()
    carry_over = _carry_over(sizes, [name for name in fields if name in defaults]) if fights else None

    def roll(values: Any, _: object) -> Chance[Any]:
        chance = rule(**values._asdict())
        if not isinstance(chance, Chance):
            raise InputError(f"{key} returned {chance!r:.60}. Wrap a result with no roll in certain(...).")
        if is_record and not all(
            isinstance(each, tuple) and len(each) == len(fields) for each in chance.weights
        ):
            raise InputError(f"{key} says that its results are {returned.__name__}, but some are not.")
        return chance.map(outcome._make if is_record else outcome)

    named = {name: get_args(kind) for name, kind in fields.items() if get_origin(kind) is Literal}
    events = [_chance_of_value(name, value) for name, values in named.items() for value in values]
    made: AnyProcedure = Procedure(
        key=f"own_{key}",  # A function may well be called `fight` or `check`, as tabs are.
        title=_words(key),
        situation=situation,
        outcome=outcome,
        assess=lambda values, _tables, _working: values,
        roll=roll,
        headlines=(*means(outcome).values(), *events)[:4],
        plots=tuple(Bars(_words(name), _words(name), (name,)) for name in fields),
        rulings=(carry_over.ruling,) if carry_over else (),
        favour=_favour(outcome),
        carry_over=carry_over,
    )
    made.inputs.fill({})  # A default that its input refuses is reported where the function is written.
    return made
