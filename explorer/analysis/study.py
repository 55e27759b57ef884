"""What all studies share: how one is asked from Python, how it reports progress, and how it answers."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence, Sized
from functools import cached_property, wraps
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from explorer.gamefile.game import Game
from explorer.model.errors import InputError, LimitError
from explorer.model.force import NO_UNITS
from explorer.model.force_inputs import ForceInput, OrderInput, UnitCount
from explorer.model.inputs import ColumnChoice, Form, Input, Number, PathInput
from explorer.model.procedure import Procedure
from explorer.model.record import Situation, Value
from explorer.python_rules.procedure import slider_values
from explorer.render.sheets import Sheet, precision
from explorer.render.style import GREY, Figure, as_plotly, axis, text

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

T = TypeVar("T")

Job = Generator[float, None, T]  # Long work. It yields how much is done, from 0 to 1, and returns its answer.
Inputs = Mapping[str, object]  # As a user gives them, by name.
Axes = Mapping[str, Sequence[Value]]  # The checked values that each varied input runs through.
Point = Mapping[str, Value]  # A value for each of some inputs.

MOST_SITUATIONS = 1_000_000


def finish(work: Job[T], report: Callable[[float], object] = float) -> T:
    """Do a job to its end, telling `report` of its progress."""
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


class Answer(ABC):
    """What a study found. A tab shows its `plot` and exports its `sheet`, with neither pandas nor plotly."""

    @cached_property
    def rounded(self) -> bool:
        """Whether any of its figures was worked out in floats."""
        return False

    @property
    @abstractmethod
    def title(self) -> str:
        """What its figure shows."""

    @abstractmethod
    def sheet(self, exact: bool = False) -> Sheet:
        """Its figures in rows: floats, or fractions if `exact`."""

    @abstractmethod
    def plot(self) -> Figure:
        """Its chart, as plotly's plain dictionaries."""

    def frame(self, exact: bool = False) -> pd.DataFrame:
        """Its figures as a DataFrame."""
        return self.sheet(exact).with_captions(precision(self.rounded)).frame()

    def figure(self) -> go.Figure:
        """Its chart as a plotly figure."""
        return as_plotly(self.plot(), self.title)


def game_meant(subject: object) -> Game:
    """The game in whatever `explore` takes."""
    from explorer.gamefile.files import game_of

    return game_of(subject)


def _with_ranges(form: Form, inputs: Inputs) -> dict[str, object]:
    """The same inputs, with each `(low, high)` of a number as the range from one to the other."""
    spelled_out = dict(inputs)
    for name, given in inputs.items():
        if isinstance(form.with_parts.get(name), Number):
            spelled_out[name] = slider_values(name, given) or given
    return spelled_out


def _counts(declared: ForceInput, units: Mapping[object, object]) -> dict[str, object]:
    """A dictionary of a force's units, by the names of their counts, such as `attackers.infantry`."""
    counts = declared.parts()
    return {counts[declared.roster.row(str(unit))].name: given for unit, given in units.items()}


def _spelled_out(form: Form, inputs: Inputs, *, afresh: bool) -> dict[str, object]:
    """With a force's dictionary as its counts. `afresh`, the force has no units but those."""
    spelled_out: dict[str, object] = {}
    for name, given in inputs.items():
        declared = form.get(name)
        is_counted = isinstance(given, Mapping) and any(
            isinstance(number, Sized) for number in given.values()
        )
        if isinstance(declared, ForceInput) and isinstance(given, Mapping) and is_counted:
            spelled_out |= _counts(declared, given)
            if afresh:
                spelled_out[name] = NO_UNITS
        else:
            spelled_out[name] = given
    return _with_ranges(form, spelled_out)


def _setting(form: Form, given: object) -> object:
    """A study's own argument. A dictionary holds values to try, by input."""
    if isinstance(given, Mapping):
        return _spelled_out(form, given, afresh=False)
    return given


def study(function: Callable[..., T]) -> Callable[..., T]:
    """Lets a function of a procedure take whatever `explore` takes, and gathers keywords into its `inputs`.

    Inputs come first: where one has the name of a setting, the setting is written with a final underscore,
    as in `exact_=True`.
    """
    signature = inspect.signature(function)
    subject, *own, gathered = signature.parameters.values()
    by_keyword = (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    setting_names = {parameter.name for parameter in own if parameter.kind in by_keyword}

    @wraps(function)
    def asked(subject: object, /, *arguments: object, **keywords: object) -> T:
        from explorer.gamefile.files import procedure_of

        procedure, on_show = procedure_of(subject)
        form = procedure.inputs
        settings = {}
        inputs = dict(on_show)
        for name, given in keywords.items():
            setting_name = name.removesuffix("_")
            if name not in form and setting_name in setting_names:
                settings[setting_name] = _setting(form, given)
            else:
                inputs[name] = given
        positional = [_setting(form, argument) for argument in arguments]
        if settings.get("exact"):  # A large battle would otherwise be worked out in floats.
            procedure = procedure.exact()
        return function(procedure, *positional, **settings, inputs=_spelled_out(form, inputs, afresh=True))

    any_subject = subject.replace(annotation="object")
    any_inputs = gathered.replace(kind=gathered.VAR_KEYWORD, annotation="object")
    vars(asked)["__signature__"] = signature.replace(parameters=[any_subject, *own, any_inputs])
    return asked


def check_size(situations: int, advice: str) -> None:
    """Refuse a study of too many situations."""
    if situations > MOST_SITUATIONS:
        raise LimitError(f"That is more than the limit of {MOST_SITUATIONS:,} situations. {advice}")


def offered_values(declared: Input) -> Sequence[Value]:
    """Every value on an input's control. Working the column out is not one of the columns."""
    values = declared.values()
    if isinstance(declared, ColumnChoice):
        return values[1:]
    return values


def usable_inputs(procedure: Procedure, situation: Situation) -> dict[str, Input]:
    """Every input and every unit's count, but for those of counters that another force holds."""
    usable = dict(procedure.inputs.with_parts)
    counts = [count for count in usable.values() if isinstance(count, UnitCount) and count.force.named]
    held = {(count.force.table, count.label) for count in counts if count.value_in(situation)}
    for count in counts:
        if (count.force.table, count.label) in held and not count.value_in(situation):
            del usable[count.name]
    return usable


def checked_axes(procedure: Procedure, axes: Inputs) -> Axes:
    """Each input's values as the rule will see them."""
    checked = {}
    for name, given in axes.items():
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(f"Give a list or a range of values for {name}, not {given!r:.60}.")
        values = list(islice(given, MOST_SITUATIONS + 1))
        check_size(len(values), f"Give {name} fewer values.")
        if not values:
            raise InputError(f"{name} has no values to try.")
        checked[name] = list(map(procedure.inputs[name].accept, values))
    return checked


def _varies(declared: Input, given: object) -> bool:
    """Whether a keyword gives an input several values. A path is a list, and numpy's scalars may iterate."""
    if isinstance(given, str) or isinstance(declared, PathInput):
        return False
    if isinstance(declared, ForceInput) and isinstance(given, Mapping):
        return False
    if isinstance(declared, OrderInput) and isinstance(given, list | tuple):
        return any(not isinstance(unit, str) or "," in unit for unit in given)  # Else it is one order.
    return isinstance(given, Iterable) and getattr(given, "ndim", 1) != 0


def held_and_varied(procedure: Procedure, inputs: Inputs) -> tuple[Situation, Axes]:
    """Part keyword inputs into the situation that is held and the axes that vary."""
    held = {}
    varied = {}
    for name, given in inputs.items():
        if _varies(procedure.inputs[name], given):
            varied[name] = given
        else:
            held[name] = given
    return procedure.inputs.fill(held), checked_axes(procedure, varied)


def written(procedure: Procedure, point: Point) -> dict[str, str]:
    """A point as text, which a click on its mark sends back to go there."""
    return {name: procedure.inputs[name].write(value) for name, value in point.items()}


def dashed_line(along: str, at: float, words: str = "") -> dict[str, object]:
    """A shape that crosses the whole plot at one value of its `x` or its `y` axis."""
    other = "y" if along == "x" else "x"
    return {
        "type": "line",
        "line": {"color": GREY, "dash": "dash", "width": 1.5},
        "label": {"text": text(words), "textposition": "end", "yanchor": "top"},
        f"{along}0": at,
        f"{along}1": at,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
    }


def bar_axis(labels: Sequence[str]) -> dict[str, object]:
    """An axis of bars, numbered from the top down. A label may have several lines."""
    return axis(
        showgrid=False,
        range=[len(labels) - 0.5, -0.5],
        tickvals=list(range(len(labels))),
        ticktext=[text(label).replace("\n", "<br>") for label in labels],
    )
