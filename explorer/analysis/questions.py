"""The designer's questions, asked from Python. Inputs are keywords, as when calling the procedure.

A measure is an outcome's name for its mean, an event such as `"defender_loss >= 2 and attacker_loss = 0"`,
`"loss_ratio"`, a headline's label, or a function that says whether an outcome counts.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from explorer.analysis import frames
from explorer.analysis.breakpoints import with_wasted
from explorer.analysis.checks import checking, usual_measures
from explorer.analysis.keywords import Inputs, study
from explorer.analysis.matters import shifting, weighing
from explorer.analysis.measures import Asked, read_measure, read_number
from explorer.analysis.order import Report
from explorer.analysis.sweeps import checked_axes, offered_values, part, sweeping
from explorer.analysis.targets import reaching, searching
from explorer.analysis.work import finish
from explorer.core.errors import InputError, unknown
from explorer.core.inputs import Number
from explorer.core.measures import Measure, means
from explorer.core.procedure import AnyProcedure
from explorer.core.result import Result
from explorer.core.studies import Answer, Sweep, Target, Tornado
from explorer.plots.studies import as_plotly, profile_plot, shift_plot, tornado_plot, ways_plot
from explorer.plots.sweeps import check_drawable, sweep_plot

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Allowed = str | Iterable[str] | Mapping[str, Iterable[Any]]


def _measure(procedure: AnyProcedure, asked: Asked) -> Measure:
    return read_measure(asked, procedure.outcome, procedure.headlines)


def _swept(
    procedure: AnyProcedure, measures: list[Measure], inputs: Inputs, baseline: Result | None
) -> tuple[Sweep, Sweep | None]:
    situation, axes = part(procedure, inputs)
    ours = finish(sweeping(procedure, situation, axes, measures))
    if baseline is None:
        return ours, None
    if not isinstance(baseline, Result) or baseline.procedure.outcomes != procedure.outcomes:
        raise InputError("A baseline is a result of the same procedure, such as galicia.combat(flank=True).")
    before = baseline.procedure
    return ours, finish(sweeping(before, baseline.situation, checked_axes(before, axes), measures))


@study
def sweep(
    procedure: AnyProcedure,
    /,
    *measures: Asked,
    exact: bool = False,
    baseline: Result | None = None,
    wasted: str = "",
    inputs: Inputs,
) -> pd.DataFrame:
    """A row for each combination of the inputs given as lists or ranges, with each outcome's mean.

    Any `measures` add columns. A prohibited situation has no figures, and its reason under `prohibited`.
    With a `baseline`, figures are differences from it. `wasted` names an input, and adds how far it could
    fall in each row with no change in any figure.
    """
    named = means(procedure.outcome)
    for asked in measures:
        measure = _measure(procedure, asked)
        name = asked if isinstance(asked, str) else measure.label
        named[name if isinstance(asked, str) or name not in named else f"{name} {len(named)}"] = measure
    ours, before = _swept(procedure, list(named.values()), inputs, baseline)
    if wasted:
        numbers = [name for name in ours.axes if isinstance(procedure.inputs[name], Number)]
        if wasted not in numbers:
            raise unknown("varied number", wasted, numbers)
        ours = finish(with_wasted(ours, wasted))
    return frames.sweep_frame(ours.less(before) if before else ours, list(named), exact)


@study
def sweep_figure(
    procedure: AnyProcedure,
    measure: Asked,
    /,
    *,
    lines: bool = False,
    baseline: Result | None = None,
    inputs: Inputs,
) -> go.Figure:
    """One varied input as a line; two as a heatmap, or as `lines`. With a `baseline`, the difference."""
    chosen = _measure(procedure, measure)
    axes = part(procedure, inputs)[1]
    rising = {
        name: sorted(set(each)) for name, each in axes.items() if isinstance(procedure.inputs[name], Number)
    }
    check_drawable({**axes, **rising})
    ours, before = _swept(procedure, [chosen], {**inputs, **axes, **rising}, baseline)
    if (across := next(iter(axes))) in rising:
        ours = finish(with_wasted(ours, across))
    return as_plotly(sweep_plot(ours, before, "difference" if before else "measure", lines, mark=False))


def _tornado(procedure: AnyProcedure, measure: Asked, step: int, inputs: Inputs) -> Tornado:
    chosen, step = _measure(procedure, measure), Number("step", 1, 20).accept(step)
    return finish(weighing(procedure, procedure.inputs.fill(inputs), chosen, step))


@study
def what_matters(
    procedure: AnyProcedure, measure: Asked, /, *, step: int = 1, exact: bool = False, inputs: Inputs
) -> pd.DataFrame:
    """Each input and ruling changed alone, largest effect first. Numbers move by `step` each way."""
    return frames.tornado_frame(_tornado(procedure, measure, step, inputs), exact)


@study
def what_matters_figure(
    procedure: AnyProcedure, measure: Asked, /, *, step: int = 1, inputs: Inputs
) -> go.Figure:
    """`what_matters` as a tornado chart."""
    return as_plotly(tornado_plot(_tornado(procedure, measure, step, inputs)))


@study
def shift_worth(
    procedure: AnyProcedure, measure: Asked, /, *, exact: bool = False, inputs: Inputs
) -> pd.DataFrame:
    """For each column: the measure, its gain from one shift, and the die modifier that gains as much."""
    chosen = _measure(procedure, measure)
    return frames.shift_frame(finish(shifting(procedure, procedure.inputs.fill(inputs), chosen)), exact)


@study
def shift_worth_figure(procedure: AnyProcedure, measure: Asked, /, *, inputs: Inputs) -> go.Figure:
    """`shift_worth` as bars."""
    chosen = _measure(procedure, measure)
    return as_plotly(shift_plot(finish(shifting(procedure, procedure.inputs.fill(inputs), chosen))))


def _target(procedure: AnyProcedure, measure: Asked, level: object, at_most: bool) -> Target:
    chosen = _measure(procedure, measure)
    number = read_number(level, "The target")
    if chosen.style == "chance" and not 0 <= number <= 1:
        raise InputError(f"A chance lies between 0 and 1: write 0.7 or '70%', not {level!r}.")
    return Target(chosen, number, at_most)


def _answer(procedure: AnyProcedure, target: Target, allow: Allowed, inputs: Inputs) -> Answer:
    if not isinstance(allow, Iterable):
        raise InputError(f'allow takes the inputs that may change, such as ["attack"], not {allow!r:.60}.')
    if not isinstance(allow, Mapping):
        names = [allow] if isinstance(allow, str) else allow
        allow = {name: offered_values(procedure.inputs[name]) for name in names}
    return finish(searching(procedure, procedure.inputs.fill(inputs), target, checked_axes(procedure, allow)))


@study
def what_it_takes(
    procedure: AnyProcedure,
    measure: Asked,
    target: float | Fraction | str,
    /,
    allow: Allowed,
    *,
    at_most: bool = False,
    exact: bool = False,
    inputs: Inputs,
) -> pd.DataFrame:
    """The smallest sets of changes that reach `target`, among the inputs in `allow`.

    `allow` lists names, or maps them to the values to try. If nothing reaches the target, the one row is the
    closest, and `reached` is false.
    """
    return frames.answer_frame(
        _answer(procedure, _target(procedure, measure, target, at_most), allow, inputs), exact
    )


@study
def what_it_takes_figure(
    procedure: AnyProcedure,
    measure: Asked,
    target: float | Fraction | str,
    /,
    allow: Allowed,
    *,
    at_most: bool = False,
    inputs: Inputs,
) -> go.Figure:
    """`what_it_takes` as bars against the target."""
    goal = _target(procedure, measure, target, at_most)
    return as_plotly(ways_plot(procedure, goal, _answer(procedure, goal, allow, inputs)))


@study
def least(
    procedure: AnyProcedure,
    measure: Asked,
    target: float | Fraction | str,
    /,
    *,
    at_most: bool = False,
    exact: bool = False,
    inputs: Inputs,
) -> pd.DataFrame:
    """The runs of the one input given as a range that reach `target`: the first starts at the least.

    More than one row, or a `last` short of the range's end, means that more is not always better.
    No rows means that the target cannot be reached.
    """
    goal = _target(procedure, measure, target, at_most)
    swept, _ = _swept(procedure, [goal.measure], inputs, None)
    if len(swept.axes) != 1:
        raise InputError("Give exactly one input as a range, such as attack=range(1, 41).")
    return frames.runs_frame(reaching(swept, goal), exact)


def _report(procedure: AnyProcedure, measures: tuple[Asked, ...], inputs: Inputs) -> Report:
    chosen = [_measure(procedure, each) for each in measures] or usual_measures(procedure)
    return finish(checking(procedure, procedure.inputs.fill(inputs), chosen))


@study
def check_tables(procedure: AnyProcedure, /, *measures: Asked, inputs: Inputs) -> pd.DataFrame:
    """Warnings about the tables, with their cells. With no measures, each side's means and headlines."""
    return frames.report_frame(_report(procedure, measures, inputs))


@study
def check_tables_figure(procedure: AnyProcedure, /, *measures: Asked, inputs: Inputs) -> go.Figure:
    """The measures across the first table's columns, with a large mark where one turns back or stalls."""
    profiles = _report(procedure, measures, inputs).profiles
    if not profiles:
        raise InputError(f"{procedure.title} has no table of ordered columns to draw.")
    return as_plotly(profile_plot(profiles[0]))
