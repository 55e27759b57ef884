"""The measure that a question is asked about: a mean, the chance of an event, or the loss ratio."""

import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import inf, nan
from typing import Any, NamedTuple

from explorer.core.chance import Chance
from explorer.core.errors import InputError, unknown
from explorer.core.inputs import Flag, annotated
from explorer.core.measures import Measure, Outcome, chance_of, means

Asked = str | Measure | Callable[[Any], object]

LOSS_RATIO = "loss_ratio"
COMPARISONS = {
    ">=": (operator.ge, "{} or more"),
    "<=": (operator.le, "{} or less"),
    "=": (operator.eq, "{}"),
    "!=": (operator.ne, "not {}"),
    ">": (operator.gt, "over {}"),
    "<": (operator.lt, "under {}"),
}
_CLAUSE = re.compile(r"\s*(\w+)\s*(>=|<=|!=|==?|>|<)\s*([^<>=]+?)\s*")
_NUMBER = re.compile(r"([+-]?(?:\d{0,20}\.\d{1,20}|\d{1,20}(?:/[1-9]\d{0,20})?)(?:e-\d\d)?) ?(%?)")


class Condition(NamedTuple):
    outcome: str
    comparison: str
    value: Any


def read_number(value: object, name: str) -> Fraction:
    """A number as it was written, so that 0.7 is exactly 7/10."""
    if isinstance(value, Fraction):
        return value
    found = _NUMBER.fullmatch(str(value).strip())
    if not found or ("/" in found[1] and "e" in found[1]):
        raise InputError(f"{name} takes a number such as 2, 0.7, 2/3 or 70%, not {value!r:.60}.")
    return Fraction(found[1]) / (100 if found[2] else 1)


def _loss_ratio(chance: Chance[Any]) -> Any:
    lost, inflicted = (chance.field_mean(f"{side}_loss") for side in ("attacker", "defender"))
    return inflicted / lost if lost else inf if inflicted else nan


def measure_words(measure: Measure) -> str:
    """Its label, and what kind of figure it is where the label may not say."""
    if measure.style == "chance":
        return f"{measure.label} (a chance)"
    if measure.style == "mean" and "mean" not in measure.label.lower() and measure.of is not _loss_ratio:
        return f"{measure.label} (a mean)"
    return measure.label


def offered(record: type[Any], headlines: Sequence[Measure] = ()) -> dict[str, Measure]:
    """The measures that have a name: headline figures by their labels, means, and the loss ratio."""
    by_name = means(record)
    if {"attacker_loss", "defender_loss"} <= by_name.keys():
        by_name[LOSS_RATIO] = Measure("Loss ratio, defender to attacker", _loss_ratio, "mean")
    by_label = {each.label: name for name, each in by_name.items()}
    return {by_label.get(each.label, each.label): each for each in headlines} | by_name


def event(record: type[Any], conditions: Sequence[Condition]) -> Measure:
    """The chance that every condition holds. Named values compare in their declared order."""
    outcomes = annotated(record, Outcome)

    def holds(result: Any, condition: Condition) -> bool:
        name, comparison, value = condition
        order = list(outcomes[name].names or ())
        found = getattr(result, name)
        pair = (order.index(found), order.index(value)) if order else (found, value)
        return bool(COMPARISONS[comparison][0](*pair))

    label = " and ".join(
        f"{outcomes[name].label}: {COMPARISONS[comparison][1].format(outcomes[name].show(value))}"
        for name, comparison, value in conditions
    )
    fields = tuple(sorted({each.outcome for each in conditions}))
    return chance_of(lambda result: all(holds(result, each) for each in conditions), label, None, fields)


def _condition(record: type[Any], text: str) -> Condition:
    found = _CLAUSE.fullmatch(text)
    if not found:
        raise InputError(f"Cannot read {text!r:.60}. Write an event like 'defender_loss >= 2'.")
    name, comparison, word = found[1], found[2].replace("==", "="), found[3].strip("'\"")
    outcomes, numeric = annotated(record, Outcome), means(record)
    if name not in outcomes:
        raise unknown("outcome", name, outcomes)
    if names := {str(key): key for key in outcomes[name].names or ()}:
        if word not in names:
            raise unknown(name, word, names)
        return Condition(name, comparison, names[word])
    if name not in numeric:
        if comparison not in ("=", "!="):
            raise InputError(f"{name} has no order, so compare it with = or !=.")
        return Condition(name, comparison, word)
    if numeric[name].style == "chance":
        return Condition(name, comparison, Flag(name).parse(word))
    return Condition(name, comparison, read_number(word, name))


def read_measure(asked: Asked, record: type[Any], headlines: Sequence[Measure] = ()) -> Measure:
    """A measure's name, an event such as `defender_loss >= 2 and attacker_loss = 0`, or a function."""
    if isinstance(asked, Measure):
        return asked
    if callable(asked):
        name = getattr(asked, "__name__", "")
        return chance_of(asked, name.replace("_", " ").capitalize() if name.isidentifier() else "The event")
    named = offered(record, headlines)
    if isinstance(asked, str) and asked in named:
        return named[asked]
    if not isinstance(asked, str) or not re.search("[<>=]", asked):
        raise InputError(f"{unknown('measure', asked, named)} Or write an event, like 'defender_loss >= 2'.")
    return event(record, [_condition(record, clause) for clause in asked.split(" and ")])
