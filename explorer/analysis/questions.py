"""The designer's questions, asked from Python. Inputs are keywords, as when calling the procedure.

A measure is an outcome's name for its mean, an event such as `"defender_loss >= 2 and attacker_loss = 0"`,
`"loss_ratio"`, a headline's label, or a function that says whether an outcome counts.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import nan
from typing import TYPE_CHECKING, Any

from explorer.analysis.checks import Report, checking, usual_measures
from explorer.analysis.matters import shifted_table, shifting, weighing
from explorer.analysis.study import (
    Answer,
    Asked,
    Inputs,
    Shift,
    Sweep,
    Target,
    Tornado,
    cell_of,
    finish,
    measure_words,
    read_measure,
    read_number,
    show,
    study,
)
from explorer.analysis.study_plots import profile_plot, shift_plot, tornado_plot, ways_plot
from explorer.analysis.sweeps import (
    check_drawable,
    checked_axes,
    offered_values,
    part,
    sweep_plot,
    sweeping,
    with_wasted,
)
from explorer.analysis.takes import Run, reaching, searching
from explorer.model.errors import InputError, Prohibited, unknown
from explorer.model.inputs import Number
from explorer.model.measures import Measure, means
from explorer.model.procedure import Procedure
from explorer.model.result import Result
from explorer.render.sheets import Sheet
from explorer.render.style import as_plotly

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


def _frame(rows: Iterable[Sequence[Any]], *columns: str) -> Sheet:
    return Sheet(columns, list(rows))


def described(sheet: Sheet, figures: str) -> Sheet:
    return sheet.with_captions({"Figures": figures})


def sweep_frame(sweep: Sweep, names: Sequence[str], exact: bool = False) -> pd.DataFrame:
    import numpy as np
    import pandas as pd

    # Rows that share an assessment are one object, as are many of their figures: each is converted once.
    keys = list(map(id, sweep.rows))
    distinct = dict(zip(keys, sweep.rows, strict=True))
    numbers = {key: number for number, key in enumerate(distinct)}
    values = {id(each): each for row in distinct.values() if not isinstance(row, str) for each in row}
    cell = {key: cell_of(each, exact) for key, each in values.items()}.__getitem__
    cells = [
        [*[nan] * len(names), row] if isinstance(row, str) else [*map(cell, map(id, row)), None]
        for row in distinct.values()
    ]
    columns = [f"{name}_after" if name in sweep.axes else name for name in (*names, "prohibited")]
    figures = _frame(cells, *columns).frame().take(np.fromiter(map(numbers.__getitem__, keys), int))
    if sweep.wasted:
        figures["wasted"] = pd.array(sweep.wasted, dtype="Int64")
    if not sweep.axes:
        return figures.reset_index(drop=True)
    grid = pd.MultiIndex.from_product(list(sweep.axes.values()), names=list(sweep.axes))
    return figures.set_axis(grid).reset_index()


def sweep_sheet(sweep: Sweep, baseline: Sweep | None) -> Sheet:
    """A sweep of one measure, with the baseline's figures and the differences under headings of their own."""
    label = sweep.measures[0].label
    columns = {f"{label}_after" if label in sweep.axes else label: sweep.rows}
    if baseline:
        columns[f"Baseline: {label}"] = baseline.rows
        columns[f"Difference from baseline: {label}"] = sweep.less(baseline).rows
    rows = []
    for point, *found in zip(sweep.points(), *columns.values(), strict=True):
        figures = [nan if isinstance(row, str) else float(row[0]) for row in found]
        rows.append([*point, *figures, found[-1] if isinstance(found[-1], str) else None])
    reason = "prohibited_after" if "prohibited" in sweep.axes else "prohibited"
    sheet = Sheet([*sweep.axes, *columns, reason], rows)
    words = "The measure at each value of the varied inputs"
    if sweep.wasted:
        sheet = sheet.with_column("wasted", sweep.wasted)
        words += f"; wasted is how far {next(iter(sweep.axes))} could fall with no change in it"
    return described(sheet, words)


def tornado_sheet(tornado: Tornado, exact: bool = False) -> Sheet:
    def row(name: str, ruling: bool, setting: object, value: Any) -> tuple[Any, ...]:
        reason = str(value) if isinstance(value, Prohibited) else None
        change = None if reason else value - tornado.value
        return name, setting, ruling, cell_of(value, exact), cell_of(change, exact), reason

    effects = (effect for swing in tornado.swings for effect in swing.effects)
    rows = (row(each.name, bool(each.ruling), setting, value) for each, setting, value in effects)
    frame = _frame(rows, "input", "setting", "ruling", "value", "change", "prohibited")
    return described(
        frame,
        "value is the measure with one input at another setting; change is its difference from "
        f"{show(tornado.measure, tornado.value)}, the measure in the situation itself",
    )


def shift_sheet(shifts: Sequence[Shift], exact: bool = False) -> Sheet:
    rows = ([cell_of(part, exact) for part in shift] for shift in shifts)
    return described(
        _frame(rows, *Shift._fields),
        "value is the measure in that column; gain is its change from one shift to the next column; "
        "modifier is the die modifier that changes it as much",
    )


def answer_sheet(answer: Answer, exact: bool = False) -> Sheet:
    rows = ((way.changes, cell_of(way.value, exact), bool(answer.ways)) for way in answer.best)
    return described(
        _frame(rows, "changes", "value", "reached"),
        "value is the measure after those changes to the situation; reached is whether it meets the target",
    )


def runs_sheet(runs: Sequence[Run], exact: bool = False) -> Sheet:
    rows = ([cell_of(part, exact) for part in run] for run in runs)
    return described(
        _frame(rows, *Run._fields),
        "The varied input meets the target from first to last; value is the measure at first",
    )


def report_sheet(report: Report) -> Sheet:
    rows = (
        (
            kind,
            table and table.key,
            [(table.rows[r], table.columns[c]) for r, c in cells] if table else [],
            says,
        )
        for kind, table, cells, says in report.findings
    )
    frame = _frame(rows, "kind", "table", "cells", "says")
    return described(frame, "A warning in each row, with the row and column of each cell that it is about")


Allowed = str | Iterable[str] | Mapping[str, Iterable[Any]]


def _measure(procedure: Procedure, asked: Asked) -> Measure:
    return read_measure(asked, procedure.outcome, procedure.headlines)


def _swept(
    procedure: Procedure, measures: list[Measure], inputs: Inputs, baseline: Result | None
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
    procedure: Procedure,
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
    frame = sweep_frame(ours, list(named), exact)
    frame.attrs["Figures"] = figures
    return frame


@study
def sweep_figure(
    procedure: Procedure,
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


def _tornado(procedure: Procedure, measure: Asked, step: int, inputs: Inputs) -> Tornado:
    chosen, step = _measure(procedure, measure), Number("step", 1, 20).accept(step)
    return finish(weighing(procedure, procedure.inputs.fill(inputs), chosen, step))


@study
def what_matters(
    procedure: Procedure, measure: Asked, /, *, step: int = 1, exact: bool = False, inputs: Inputs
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
    return tornado_sheet(_tornado(procedure, measure, step, inputs), exact).frame()


@study
def what_matters_figure(
    procedure: Procedure, measure: Asked, /, *, step: int = 1, inputs: Inputs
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
    procedure: Procedure, measure: Asked, /, *, exact: bool = False, inputs: Inputs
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
    return shift_sheet(finish(shifting(procedure, procedure.inputs.fill(inputs), chosen)), exact).frame()


@study
def shift_worth_figure(procedure: Procedure, measure: Asked, /, *, inputs: Inputs) -> go.Figure:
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


def _target(procedure: Procedure, measure: Asked, level: object, at_most: bool) -> Target:
    chosen = _measure(procedure, measure)
    number = read_number(level, "The target")
    if chosen.style == "chance" and not 0 <= number <= 1:
        raise InputError(f"A chance lies between 0 and 1: write 0.7 or '70%', not {level!r}.")
    return Target(chosen, number, at_most)


def _answer(procedure: Procedure, target: Target, allow: Allowed, inputs: Inputs) -> Answer:
    if not isinstance(allow, Iterable):
        raise InputError(f'allow takes the inputs that may change, such as ["attack"], not {allow!r:.60}.')
    if not isinstance(allow, Mapping):
        names = [allow] if isinstance(allow, str) else allow
        allow = {name: offered_values(procedure.inputs[name]) for name in names}
    return finish(searching(procedure, procedure.inputs.fill(inputs), target, checked_axes(procedure, allow)))


@study
def what_it_takes(
    procedure: Procedure,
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
    return answer_sheet(
        _answer(procedure, _target(procedure, measure, target, at_most), allow, inputs), exact
    ).frame()


@study
def what_it_takes_figure(
    procedure: Procedure,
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
    procedure: Procedure,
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
    return runs_sheet(reaching(swept, goal), exact).frame()


def _report(procedure: Procedure, measures: tuple[Asked, ...], inputs: Inputs) -> Report:
    chosen = [_measure(procedure, each) for each in measures] or usual_measures(procedure)
    return finish(checking(procedure, procedure.inputs.fill(inputs), chosen))


@study
def check_tables(procedure: Procedure, /, *measures: Asked, inputs: Inputs) -> pd.DataFrame:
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
    return report_sheet(_report(procedure, measures, inputs)).frame()


@study
def check_tables_figure(procedure: Procedure, /, *measures: Asked, inputs: Inputs) -> go.Figure:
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
