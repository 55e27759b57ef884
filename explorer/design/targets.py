"""Targets as a designer writes them, and how far a table is from each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf, isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.analysis.measuring import LOSS_RATIO, Asked, offered, read_measure, read_number
from explorer.design.trials import Trial
from explorer.gamefile.document import MOST_MEASURES, Targets
from explorer.model.chance import Chance
from explorer.model.errors import ExplorerError, InputError, LimitError, MissingValueError, unknown
from explorer.model.measures import Measure, percent
from explorer.model.notation import plain
from explorer.model.procedure import Procedure
from explorer.model.table import Cell, Table
from explorer.render.sheets import Sheet
from explorer.render.style import GREY, Figure, axis, colour, figure, measure_axis, text

if TYPE_CHECKING:
    import pandas as pd


Parts = tuple[Fraction, Fraction]  # A figure as one mean over another, which is 1 unless it is a ratio.


def usual_tolerance(measure: Measure) -> str:
    return "2%" if measure.style == "chance" else "0.05"


def as_text(figure: object) -> str:
    """A figure as a game file keeps it. The float `1 / 3` is taken for a third."""
    if isinstance(figure, float) and isfinite(figure):
        simple = Fraction(figure).limit_denominator(10_000)
        return str(simple) if len(str(figure)) > 12 and abs(simple - figure) < 1e-12 else f"{figure:.12g}"
    return str(figure).strip()


def read_figure(figure: object, measure: Measure, what: str) -> Fraction:
    text = re.sub(r"^(\d+) (?:in|out of) (\d+)$", r"\1/\2", " ".join(as_text(figure).split()))
    number = read_number(re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", text).replace("−", "-"), what)
    if measure.style == "chance" and not 0 <= number <= 1:
        advice = f" For a percentage, write {text}%." if 1 < number <= 100 and "%" not in text else ""
        raise InputError(f"{what} is a chance, so it lies between 0 and 100%, and {text} does not.{advice}")
    if abs(number) > 10**6:
        raise LimitError(f"{what} is past the limit of 1,000,000.")
    return number


class Target(NamedTuple):
    name: Asked
    measure: Measure
    place: str  # A column, or a named situation.
    value: Fraction
    tolerance: Fraction

    @property
    def is_ratio(self) -> bool:
        return self.name == LOSS_RATIO

    def parts(self, chance: Chance[Any]) -> Parts:
        if self.is_ratio:
            return chance.field_mean("defender_loss"), chance.field_mean("attacker_loss")
        return Fraction(self.measure.of(chance)), Fraction(1)

    def show(self, value: Fraction) -> str:
        return percent(value).replace(".0%", "%") if self.measure.style == "chance" else f"{float(value):.2f}"

    def show_gap(self, gap: Fraction) -> str:
        if self.measure.style == "chance":
            return f"{float(100 * gap):.{2 if gap < 0.1 else 3}g} point{'s' * (gap != Fraction(1, 100))}"
        return f"{float(gap):.{2 if gap < 1 else 3}g}"

    def __str__(self) -> str:
        return f"“{self.measure.label}” of {self.show(self.value)} at {self.place}"


class Standing(NamedTuple):
    """A target beside what the table gives. Where it gives nothing, `why` says so."""

    target: Target
    actual: Fraction | None
    why: str = ""

    @classmethod
    def of(cls, target: Target, parts: Parts) -> Standing:
        return (
            cls(target, parts[0] / parts[1]) if parts[1] else cls(target, None, "The attacker loses nothing.")
        )

    @property
    def miss(self) -> Fraction | None:
        return None if self.actual is None else self.actual - self.target.value

    @property
    def excess(self) -> Fraction | float:
        """How far it lies outside the tolerance."""
        return inf if self.miss is None else max(abs(self.miss) - self.target.tolerance, Fraction(0))

    @property
    def met(self) -> bool:
        return not self.excess

    def __str__(self) -> str:
        target, miss = self.target, self.miss
        start = f"{target.measure.label}, at {target.place}: wanted {target.show(target.value)}"
        if self.actual is None or miss is None:
            return f"{start}. {self.why}"
        gap = f"{target.show_gap(abs(miss))} {'over' if miss > 0 else 'under'}" if miss else "exactly"
        return f"{start}, gives {target.show(self.actual)} ({gap}): {'met' if self.met else 'missed'}."


class Figures(tuple[Standing, ...]):
    """Each target beside what the table gives. `missed` lists those that are not met.

    Example:
        >>> game = explorer.draft_table("1d10", ["1:1", "2:1"], ["AR", "DR"], {"Attacker wins": [0.4, 0.6]})
        >>> game.figures.missed
        []
    """

    @property
    def missed(self) -> list[Standing]:
        return [each for each in self if not each.met]

    def frame(self) -> pd.DataFrame:
        """A row for each target, with exact fractions.

        Example:
            >>> game = explorer.draft_table("1d10", ["1:1"], ["AR", "DR"], {"Attacker wins": [0.4]})
            >>> game.figures.frame()["met"].tolist()
            [True]
        """
        return self.sheet().frame()

    def sheet(self) -> Sheet:
        rows = [
            (it.measure.label, it.place, it.value, each.actual, each.miss, each.met)
            for each in self
            for it in [each.target]
        ]
        return Sheet(["measure", "place", "target", "actual", "miss", "met"], rows)

    def __repr__(self) -> str:
        return "\n".join(map(str, self))


def main_table(procedure: Procedure, key: str = "") -> Table:
    """The table named; or else the one whose column can be picked, or the first with dice."""
    if key and key not in procedure.tables:
        raise unknown(f"{procedure.title} table", key, procedure.tables)
    if not procedure.tables:
        raise InputError(f"{procedure.title} has no table to set targets for.")
    if key or procedure.column:
        return procedure.tables[key or (procedure.column.table if procedure.column else "")]
    return max(procedure.tables.values(), key=lambda table: (bool(table.dice), len(table.lines) > 1))


def _loosely(label: str) -> str:
    """So that `3-1` finds `3:1`, and 2 finds `+2`."""
    return plain(label).replace(" ", "").replace("-", ":").removeprefix("+")


class Brief:
    """A procedure, one of its tables, and the situation that its columns are measured in."""

    def __init__(self, procedure: Procedure, saved: Targets) -> None:
        self.procedure, self.saved, self.table = procedure, saved, main_table(procedure, saved.table)
        self.situation = procedure.inputs.fill(procedure.inputs.read(saved.situation))
        self._trials: dict[str, Trial] = {}

    def place(self, given: object) -> str:
        """A column's heading or a situation's name, as the game spells it."""
        lines, examples = self.table.lines, self.procedure.examples
        if str(given) in (*lines, *examples):
            return str(given)
        if found := {_loosely(each): each for each in (*examples, *lines)}.get(_loosely(str(given))):
            return found
        raise unknown("column or situation" if examples else "column", str(given), (*lines, *examples))

    def has(self, place: str) -> bool:
        with suppress(InputError):
            return bool(self.place(place))
        return False

    def trial(self, place: str) -> Trial:
        if place not in self._trials:
            procedure, table = self.procedure, self.table
            if place in table.lines:
                self._trials[place] = Trial(procedure, table, self.situation, table.lines.index(place))
            else:
                self._trials[place] = Trial(
                    procedure, table, procedure.inputs.fill(procedure.examples[place])
                )
        return self._trials[place]

    def measure(self, name: Asked) -> Measure:
        return read_measure(name, self.procedure.outcome, self.procedure.headlines)

    def is_mean(self, name: Asked) -> bool:
        """Whether a measure is known to be a mean or a chance, or one over another."""
        known = offered(self.procedure.outcome, self.procedure.headlines).values()
        return not isinstance(name, Measure) or name in known

    def tolerance(self, name: Asked, given: object = None) -> Fraction:
        measure = self.measure(name)
        given = self.saved.tolerance.get(str(name), usual_tolerance(measure)) if given is None else given
        tolerance = read_figure(given, measure, f"The tolerance for “{measure.label}”")
        if tolerance < 0:
            raise InputError(f"The tolerance for “{measure.label}” cannot be below 0.")
        return tolerance

    def target(self, name: Asked, place: object, figure: object, tolerance: object = None) -> Target:
        measure, place = self.measure(name), self.place(place)
        value = read_figure(figure, measure, f"The target for “{measure.label}” at {place}")
        return Target(name, measure, place, value, self.tolerance(name, tolerance))

    def by_place(self, figures: object) -> dict[str, str]:
        """From a dictionary, from a list with a figure or None for each column, or from one for them all."""
        lines = self.table.lines
        if isinstance(figures, Sequence) and not isinstance(figures, str):
            if len(figures) != len(lines):
                raise InputError(f"There are {len(figures)} targets in a list for {len(lines)} columns.")
            figures = dict(zip(lines, figures, strict=True))
        given = figures if isinstance(figures, Mapping) else dict.fromkeys(lines, figures)
        return {self.place(place): as_text(each) for place, each in given.items() if each is not None}

    def targets(self, measures: object = None, tolerance: object = None) -> list[Target]:
        """Those given, or else those saved. `tolerance` is one figure, or one for each of some measures."""
        measures = self.saved.measures if measures is None else measures
        if not isinstance(measures, Mapping):
            raise InputError('Write targets like {"winner = attacker": {"1:1": "35%", "3:1": "80%"}}.')
        if len(measures) > MOST_MEASURES:
            raise LimitError(f"This is past the limit of {MOST_MEASURES} measures.")
        each = tolerance if isinstance(tolerance, Mapping) else dict.fromkeys(measures, tolerance)
        for name in each.keys() - measures.keys():
            raise unknown("target for a tolerance named", name, map(str, measures))
        return [
            self.target(name, place, figure, each.get(name))
            for name, figures in measures.items()
            for place, figure in self.by_place(figures).items()
        ]

    def cells(self, given: Iterable[object]) -> set[Cell]:
        """From pairs of a row and a column, and from single labels, which stand for a whole column or row."""
        table, cells = self.table, set[Cell]()
        for each in [given] if isinstance(given, str) else given:
            if isinstance(each, list | tuple) and len(each) == 2:
                cells.add(table.locate(tuple(each)))
            elif str(each) in table.columns:
                cells |= {(row, table.columns.index(str(each))) for row in range(len(table.rows))}
            elif str(each) in table.rows:
                cells |= {(table.rows.index(str(each)), column) for column in range(len(table.columns))}
            else:
                raise MissingValueError(f"Cannot lock {each!r:.60}. Give a (row, column), or one's label.")
        return cells

    @property
    def locked(self) -> set[Cell]:
        """A lock on a row or a column that is gone holds nothing."""
        rows, columns = self.table.rows, self.table.columns
        return {
            self.table.find(*each) for each in self.saved.locked if each[0] in rows and each[1] in columns
        }

    def locking(self, cells: set[Cell]) -> Targets:
        return self.saved.but(
            locked=[(self.table.rows[row], self.table.columns[at]) for row, at in sorted(cells)]
        )

    def figures(self, targets: Iterable[Target]) -> Figures:
        return Figures(map(self.figure, targets))

    def figure(self, target: Target) -> Standing:
        try:
            return Standing.of(target, target.parts(self.trial(target.place).as_it_is))
        except ExplorerError as error:
            return Standing(target, None, str(error))


class Aim(NamedTuple):
    """A measure's target in each column, and what one or more tables give there."""

    measure: Measure
    columns: Sequence[str]
    targets: Sequence[Fraction | None]
    tolerance: Fraction
    series: Mapping[str, Sequence[Fraction | None]]


def aim_plot(aim: Aim) -> Figure:
    """Each target has a bar as long as its tolerance."""

    def trace(name: str, values: Sequence[Fraction | None], **look: Any) -> dict[str, Any]:
        return {
            "type": "scatter",
            "name": name,
            "x": list(map(text, aim.columns)),
            "y": [None if each is None else float(each) for each in values],
            "hovertext": ["" if each is None else aim.measure.show(each) for each in values],
            "hovertemplate": "%{hovertext}",
            **look,
        }

    ink = colour(aim.measure.side)
    traces = [
        trace(name, values, mode="lines+markers", line={"color": ink, "dash": "dot" if at else "solid"})
        for at, (name, values) in enumerate(aim.series.items())
    ]
    bars = {"type": "constant", "value": float(aim.tolerance), "color": GREY, "thickness": 1.5, "width": 7}
    marker = {"symbol": "diamond-open", "size": 11, "color": GREY, "line": {"width": 2}}
    traces.append(trace("Target", aim.targets, mode="markers", marker=marker, error_y=bars))
    return figure(
        traces, axis(type="category"), measure_axis(aim.measure), hovermode="x unified", showlegend=True
    )
