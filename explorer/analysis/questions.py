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
from explorer.analysis.matters import weighing
from explorer.analysis.measures import Asked, measure_words, read_measure, read_number
from explorer.analysis.order import Report
from explorer.analysis.shifts import shifted_table, shifting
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

    A prohibited situation has no figures, and its reason under `prohibited`.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measures: Further columns. Each is an outcome's name for its mean, an event such as `"defender_loss >=
            2"`, a headline's label, or a function that says whether an outcome counts.
        exact: Give fractions, not floats.
        baseline: A result of the same procedure. Figures are then differences from it.
        wasted: An input. Adds how far it could fall in each row with no change in any figure.
        inputs: Values to hold, and lists or ranges to run through.

    Example:
        >>> frame = explorer.sweep(galicia.combat, "Defender retreats", attack=[6, 12, 18], defense=6)
        >>> frame["Defender retreats"].round(3).tolist()
        [0.278, 0.583, 0.833]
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
    figures = "; ".join(f"{name} is {measure_words(measure)}" for name, measure in named.items())
    if before:
        ours = ours.less(before)
        figures = f"Differences from the baseline. {figures}"
    return frames.described(frames.sweep_frame(ours, list(named), exact), figures)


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
    """One varied input as a line, or two as a heatmap.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event such as `"defender_loss >= 2"`, a headline's label,
            or a function that says whether an outcome counts.
        lines: Draw two varied inputs as lines.
        baseline: A result of the same procedure. The difference from it is drawn.
        inputs: Values to hold, and one or two lists or ranges.

    Example:
        >>> figure = analysis.sweep_figure(galicia.combat, "defender_loss", attack=range(1, 25))
        >>> figure.layout.xaxis.title.text
        'Attacker: strength'
    """
    chosen = _measure(procedure, measure)
    axes = part(procedure, inputs)[1]
    rising = {
        name: sorted(set(each)) for name, each in axes.items() if isinstance(procedure.inputs[name], Number)
    }
    check_drawable({**axes, **rising})
    ours, before = _swept(procedure, [chosen], {**inputs, **axes, **rising}, baseline)
    if (across := next(iter(axes))) in rising:
        ours = finish(with_wasted(ours, across))
    if before:
        plot = sweep_plot(ours, before, "difference", lines, mark=False)
        return as_plotly(plot, f"Difference from baseline: {chosen.label}")
    return as_plotly(sweep_plot(ours, lines=lines, mark=False), chosen.label)


def _tornado(procedure: AnyProcedure, measure: Asked, step: int, inputs: Inputs) -> Tornado:
    chosen, step = _measure(procedure, measure), Number("step", 1, 20).accept(step)
    return finish(weighing(procedure, procedure.inputs.fill(inputs), chosen, step))


@study
def what_matters(
    procedure: AnyProcedure, measure: Asked, /, *, step: int = 1, exact: bool = False, inputs: Inputs
) -> pd.DataFrame:
    """Each input and ruling changed alone, largest effect first.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event such as `"defender_loss >= 2"`, a headline's label,
            or a function that says whether an outcome counts.
        step: How far a number moves each way.
        exact: Give fractions, not floats.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> analysis.what_matters(galicia.combat, "Defender retreats", attack=12).iloc[0, 0]
        'przemysl'
    """
    return frames.tornado_frame(_tornado(procedure, measure, step, inputs), exact)


@study
def what_matters_figure(
    procedure: AnyProcedure, measure: Asked, /, *, step: int = 1, inputs: Inputs
) -> go.Figure:
    """`what_matters` as a tornado plot.

    Args:
        procedure, measure, step, inputs: As for `what_matters`.

    Example:
        >>> analysis.what_matters_figure(galicia.combat, "defender_loss").data[0].orientation
        'h'
    """
    tornado = _tornado(procedure, measure, step, inputs)
    return as_plotly(tornado_plot(tornado), f"{tornado.measure.label}, with one thing changed")


@study
def shift_worth(
    procedure: AnyProcedure, measure: Asked, /, *, exact: bool = False, inputs: Inputs
) -> pd.DataFrame:
    """For each column: the measure, its gain from one shift, and the die modifier that gains as much.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event such as `"defender_loss >= 2"`, a headline's label,
            or a function that says whether an outcome counts.
        exact: Give fractions, not floats.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> analysis.shift_worth(galicia.combat, "Defender retreats").columns.tolist()
        ['column', 'value', 'gain', 'modifier']
    """
    chosen = _measure(procedure, measure)
    return frames.shift_frame(finish(shifting(procedure, procedure.inputs.fill(inputs), chosen)), exact)


@study
def shift_worth_figure(procedure: AnyProcedure, measure: Asked, /, *, inputs: Inputs) -> go.Figure:
    """`shift_worth` as bars.

    Args:
        procedure, measure, inputs: As for `shift_worth`.

    Example:
        >>> analysis.shift_worth_figure(galicia.combat, "defender_loss").data[0].type
        'bar'
    """
    chosen = _measure(procedure, measure)
    situation = procedure.inputs.fill(inputs)
    table = shifted_table(procedure, situation)
    if table and not table.dice:
        raise InputError(
            f"{table.title} has no dice of its own, so there is no modifier to draw. "
            "shift_worth gives the gain from each shift."
        )
    shifts = finish(shifting(procedure, situation, chosen))
    return as_plotly(shift_plot(shifts), f"{chosen.label}: what one column shift is worth")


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
    """The smallest sets of changes that reach a target.

    If nothing reaches it, the one row is the closest, and `reached` is false.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event such as `"defender_loss >= 2"`, a headline's label,
            or a function that says whether an outcome counts.
        target: The figure to reach, such as `0.7` or `"70%"`.
        allow: The inputs that may change: a list of names, or a dictionary of the values to try.
        at_most: The target is a ceiling, not a floor.
        exact: Give fractions, not floats.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> analysis.what_it_takes(galicia.combat, "Defender retreats", "70%", ["attack"]).iloc[0, 0]
        {'attack': 15}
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
    """`what_it_takes` as bars against the target.

    Args:
        procedure, measure, target, allow, at_most, inputs: As for `what_it_takes`.

    Example:
        >>> analysis.what_it_takes_figure(galicia.combat, "defender_loss", 1, "attack").data[0].type
        'bar'
    """
    goal = _target(procedure, measure, target, at_most)
    return as_plotly(ways_plot(procedure, goal, _answer(procedure, goal, allow, inputs)), goal.measure.label)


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

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: An outcome's name for its mean, an event such as `"defender_loss >= 2"`, a headline's label,
            or a function that says whether an outcome counts.
        target: The figure to reach, such as `0.7` or `"70%"`.
        at_most: The target is a ceiling, not a floor.
        exact: Give fractions, not floats.
        inputs: The situation, with exactly one input as a range.

    Example:
        >>> runs = analysis.least(galicia.combat, "Defender retreats", "70%", attack=range(1, 41), defense=6)
        >>> runs["first"].tolist()
        [15]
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
    """Warnings about the tables, with their cells.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measures: What should rise or fall steadily, written as for `sweep`. With none, each side's means and
            the headlines.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> analysis.check_tables(galicia.combat).columns.tolist()
        ['kind', 'table', 'cells', 'says']
    """
    return frames.report_frame(_report(procedure, measures, inputs))


@study
def check_tables_figure(procedure: AnyProcedure, /, *measures: Asked, inputs: Inputs) -> go.Figure:
    """The measures across the first table's columns, with a large mark where one turns back or stalls.

    Args:
        procedure, measures, inputs: As for `check_tables`.

    Example:
        >>> analysis.check_tables_figure(galicia.combat, "defender_loss").data[0].type
        'scatter'
    """
    profiles = _report(procedure, measures, inputs).profiles
    if not profiles:
        raise InputError(f"{procedure.title} has no table of ordered columns to draw.")
    return as_plotly(profile_plot(profiles[0]), profiles[0].table.title)
