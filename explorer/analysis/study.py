"""The measure that a question is asked about: a mean, the chance of an event, or the loss ratio."""

from __future__ import annotations

import inspect
import operator
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import wraps
from itertools import combinations, pairwise, product
from math import inf, nan, prod
from typing import Any, NamedTuple, TypeVar

from explorer.gamefile.game import Game
from explorer.model.chance import Chance
from explorer.model.errors import InputError, Prohibited, unknown
from explorer.model.inputs import ColumnChoice, Flag, Form, Input, Number
from explorer.model.measures import Measure, Outcome, chance_of, exact, means
from explorer.model.procedure import Procedure
from explorer.model.record import Situation, annotated
from explorer.model.table import Table
from explorer.python_rules.procedure import slider_values
from explorer.render.style import difference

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


T = TypeVar("T")

Job = Generator[float, None, T]


def finish(work: Job[T], report: Callable[[float], object] = float) -> T:
    try:
        while True:
            report(next(work))
    except StopIteration as done:
        result: T = done.value
        return result


def stage(work: Job[T], start: float, end: float) -> Job[T]:
    """One part of a larger job, taking its progress from `start` to `end`."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as done:
        result: T = done.value
        return result


R = TypeVar("R")
Inputs = Mapping[str, object]


def game_meant(subject: object) -> Game:
    """The game in whatever `explore` takes."""
    from explorer.gamefile.files import game_of

    return game_of(subject)


def _with_ranges(form: Form, inputs: Inputs) -> dict[str, object]:
    """The same inputs, with each `(low, high)` of a number as the range from one to the other."""
    spelled_out = dict(inputs)
    for name, given in inputs.items():
        if isinstance(form.get(name), Number):
            spelled_out[name] = slider_values(name, given) or given
    return spelled_out


def study(function: Callable[..., R]) -> Callable[..., R]:
    """Lets a function of a procedure take whatever `explore` takes, and gathers keywords into its `inputs`.

    Inputs come first: where one has the name of a setting, the setting is written with a final underscore,
    as in `exact_=True`.
    """
    signature = inspect.signature(function)
    subject, *own, gathered = signature.parameters.values()
    by_keyword = (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    settings = {parameter.name for parameter in own if parameter.kind in by_keyword}

    @wraps(function)
    def asked(subject: object, /, *arguments: Any, **keywords: Any) -> R:
        from explorer.gamefile.files import procedure_of

        procedure, on_show = procedure_of(subject)
        form = procedure.inputs

        def spelled_out(setting: object) -> object:
            # A dictionary holds values to try, by input.
            return _with_ranges(form, setting) if isinstance(setting, Mapping) else setting

        chosen = {}
        inputs = dict(on_show)
        for name, value in keywords.items():
            setting = name.removesuffix("_")
            if name not in form and setting in settings:
                chosen[setting] = spelled_out(value)
            else:
                inputs[name] = value
        return function(procedure, *map(spelled_out, arguments), **chosen, inputs=_with_ranges(form, inputs))

    any_subject = subject.replace(annotation="object")
    any_inputs = gathered.replace(kind=gathered.VAR_KEYWORD, annotation="object")
    vars(asked)["__signature__"] = signature.replace(parameters=[any_subject, *own, any_inputs])
    return asked


# Only the loss ratio is ever a float: infinite where the attacker loses nothing, NaN where nobody does.
Value = Fraction | float
Axes = Mapping[str, Sequence[Any]]
Row = tuple[Value, ...] | str  # Each measure's value, or why the situation is prohibited.


class Exact(Fraction):
    """A fraction that prints as a decimal when it is long: a fight's can run to thousands of digits."""

    __slots__ = ()

    def __str__(self) -> str:
        return exact(Fraction(self))

    __repr__ = __str__


def exactly(value: Value) -> Value:
    return Exact(value.numerator, value.denominator) if isinstance(value, Fraction) else value


def cell_of(value: object, exact: bool) -> object:
    """A figure as a sheet holds it: a float, or a fraction if `exact`. NaN stands for no figure."""
    if isinstance(value, Fraction):
        return exactly(value) if exact else float(value)
    if value is None or isinstance(value, Prohibited):
        return nan
    return value


def show(measure: Measure, value: Value) -> str:
    if isinstance(value, Fraction):
        return measure.show(value)
    return "no attacker loss" if value == inf else "no losses"


def show_change(measure: Measure, change: Value) -> str:
    return difference(measure.style, change) if isinstance(change, Fraction) else "no ratio"


class Sweep(NamedTuple):
    procedure: Procedure
    situation: Situation
    axes: Axes
    measures: Sequence[Measure]
    rows: list[Row]  # The last axis runs fastest.
    wasted: Sequence[int | None] = ()  # For each row, how far one input could fall with no change.

    def points(self) -> Iterable[tuple[Any, ...]]:
        return product(*self.axes.values())

    def stride(self, name: str) -> int:
        """How many rows lie between one value of an axis and the next."""
        names = list(self.axes)
        return prod(len(self.axes[later]) for later in names[names.index(name) + 1 :])

    def current_row(self) -> int | None:
        """The row of the current situation, if the sweep passes through it."""
        point = []
        for name in self.axes:
            each, value = self.procedure.inputs[name], getattr(self.situation, name)
            if isinstance(each, ColumnChoice):
                try:
                    selected = self.procedure.resolve(self.situation).working.selected.get(each.table)
                except Prohibited:
                    return None
                value = self.procedure.tables[each.table].lines[selected.line] if selected else value
            point.append(value)
        return next((at for at, other in enumerate(self.points()) if other == tuple(point)), None)

    def less(self, baseline: Sweep) -> Sweep:
        """The difference from another sweep over the same axes. A gap in either is a gap."""

        def less(ours: Row, theirs: Row) -> Row:
            if isinstance(ours, str):
                return ours
            if isinstance(theirs, str):
                return f"In the baseline: {theirs}"
            return tuple(now - then for now, then in zip(ours, theirs, strict=True))

        return self._replace(rows=list(map(less, self.rows, baseline.rows)))


class Effect(NamedTuple):
    input: Input
    setting: Any
    value: Value | Prohibited


class Swing(NamedTuple):
    """Every other setting of one input."""

    effects: list[Effect]
    low: Effect | None  # The setting that lowers the measure most, if any does.
    high: Effect | None
    size: Value


class Tornado(NamedTuple):
    measure: Measure
    value: Value
    swings: list[Swing]  # Largest first.


class Shift(NamedTuple):
    column: str
    value: Value | Prohibited
    gain: Value | None  # From one shift to the next column.
    modifier: Fraction | None  # The die modifier with the same effect; None where none has.


class Target(NamedTuple):
    measure: Measure
    level: Fraction
    at_most: bool = False

    def met(self, value: Value) -> bool:
        return value <= self.level if self.at_most else value >= self.level

    def __str__(self) -> str:
        """With all its digits, since 66.7% is missed by two chances in three."""
        chance = self.measure.style == "chance"
        level = f"{float(self.level * 100):.10g}%" if chance else f"{float(self.level):.10g}"
        return f"{'at most' if self.at_most else 'at least'} {level}"


class Way(NamedTuple):
    changes: dict[str, Any]
    value: Value


class Answer(NamedTuple):
    ways: list[Way]  # Empty when the target cannot be reached.
    closest: Way | None  # The best of all that were tried; None if all were prohibited.
    tried: int

    @property
    def best(self) -> list[Way]:
        """The ways that reach the target; or, if none does, the closest."""
        return self.ways or ([self.closest] if self.closest else [])


def trend(runs: Iterable[Sequence[Value]]) -> int:
    """Which way the figures mostly run: 1, -1 or 0. Pairs are counted, so one wild figure cannot turn it."""
    votes = sum((after > before) - (after < before) for run in runs for before, after in combinations(run, 2))
    return (votes > 0) - (votes < 0)


class Aim(NamedTuple):
    """A measure's target in each column, and what one or more tables give there."""

    measure: Measure
    columns: Sequence[str]
    targets: Sequence[Fraction | None]
    tolerance: Fraction
    series: Mapping[str, Sequence[Fraction | None]]


class Profile(NamedTuple):
    """The measures in each of a table's lines."""

    table: Table
    measures: Sequence[Measure]
    values: list[tuple[Value, ...]]

    def stumbles(self, index: int) -> Iterator[tuple[int, bool]]:
        """Each line after which one measure turns against its trend (True), or stalls (False)."""
        run = [each[index] for each in self.values]
        way = trend([run])
        for line, (before, after) in enumerate(pairwise(run) if way else ()):
            if (after - before) * way < 0:
                yield line, True
            elif before == after and min(run) < after < max(run):  # Levelling off at an end is no surprise.
                yield line, False
