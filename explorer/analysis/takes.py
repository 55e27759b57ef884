"""What does it take? The least strength, or the fewest changes, that reach a target.

Tables are not monotone, so every allowed value is tried: nothing is bisected.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from math import floor, isnan
from typing import TYPE_CHECKING, NamedTuple

from explorer.analysis.measuring import (
    Amount,
    Asked,
    any_rounded,
    cell_of,
    gauge,
    measure_of,
    offered,
    read_number,
    show,
)
from explorer.analysis.study import (
    Answer,
    Axes,
    Inputs,
    Job,
    Point,
    bar_axis,
    check_size,
    checked_axes,
    dashed_line,
    finish,
    held_and_varied,
    offered_values,
    study,
    usable_inputs,
    written,
)
from explorer.analysis.sweeps import Row, Sweep, run_sweep
from explorer.model.chance import Chance
from explorer.model.errors import ExplorerError, InputError, Prohibited
from explorer.model.inputs import Input, Number
from explorer.model.measures import Measure, exact
from explorer.model.notation import plural
from explorer.model.procedure import Procedure, released
from explorer.model.record import Record, Situation, Value
from explorer.render.sheets import Sheet
from explorer.render.style import GREY, Figure, colour, figure, measure_axis, paint, text

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Allowed = str | Iterable[str] | Mapping[str, Iterable[object]]

MOST_WAYS = 15
MOST_DRAWN = 200
MOST_PROSPECTS = 6
CLEAR_RISE = Fraction(1, 10)  # Of what a chance falls short of 1, and of a mean itself.
# Those most often asked for come first.
_USUAL_PERCENTS = (80, 90, 75, 50, 70, 60, 95, 40, 30, 25, 20, 10, 99, 5, 1)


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
        measure: An outcome's name for its mean, an event or other formula such as `"defender_loss >= 2"`, a
            headline's label, or a function that says whether an outcome counts.
        target: The figure to reach, such as `0.7` or `"70%"`.
        allow: The inputs that may change: a list of names, or a dictionary of the values to try. A force
            stands for the count of each of its units.
        at_most: The target is a ceiling, not a floor.
        exact: Give fractions, not floats.
        inputs: The situation, as when calling the procedure.

    Example:
        >>> analysis.what_it_takes(galicia.combat, "Defender retreats", "70%", ["attack"]).iloc[0, 0]
        {'attack': 15}
    """
    goal = read_target(procedure, measure, target, at_most)
    return _ways(procedure, goal, allow, inputs).frame(exact)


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
    goal = read_target(procedure, measure, target, at_most)
    return _ways(procedure, goal, allow, inputs).figure()


def _ways(procedure: Procedure, target: Target, allow: Allowed, inputs: Inputs) -> Ways:
    if not isinstance(allow, Iterable):
        raise InputError(f'allow takes the inputs that may change, such as ["attack"], not {allow!r:.60}.')
    situation = procedure.inputs.fill(inputs)
    if isinstance(allow, str):
        allow = [allow]
    if not isinstance(allow, Mapping):
        named = [procedure.inputs[name] for name in allow]
        usable = usable_inputs(procedure, situation)
        varied = []
        for declared in named:
            varied += [part for part in declared.parts() if part.name in usable] or [declared]
        allow = {declared.name: offered_values(declared) for declared in varied}
    return finish(find_ways(procedure, situation, target, checked_axes(procedure, allow)))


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
        measure: An outcome's name for its mean, an event or other formula such as `"defender_loss >= 2"`, a
            headline's label, or a function that says whether an outcome counts.
        target: The figure to reach, such as `0.7` or `"70%"`.
        at_most: The target is a ceiling, not a floor.
        exact: Give fractions, not floats.
        inputs: The situation, with exactly one input as a range.

    Example:
        >>> runs = analysis.least(galicia.combat, "Defender retreats", "70%", attack=range(1, 41), defense=6)
        >>> runs["first"].tolist()
        [15]
    """
    goal = read_target(procedure, measure, target, at_most)
    situation, axes = held_and_varied(procedure, inputs)
    if len(axes) != 1:
        raise InputError("Give exactly one input as a range, such as attack=range(1, 41).")
    swept = finish(run_sweep(procedure, situation, axes, [goal.measure]))
    return Least(swept, goal).frame(exact)


class Target(NamedTuple):
    """A level that a measure is to reach, or with `at_most` to keep under."""

    measure: Measure
    level: Fraction
    at_most: bool = False

    def met(self, amount: Amount) -> bool:
        if self.at_most:
            return amount <= self.level
        return amount >= self.level

    def score(self, amount: Amount) -> Amount:
        """Higher for a figure that goes farther the target's way."""
        return -amount if self.at_most else amount

    def show(self, amount: Amount) -> str:
        """A figure, with its fraction where rounding would hide which side of the target it lies on."""
        shown = show(self.measure, amount)
        looks_level = shown == show(self.measure, self.level)
        if isinstance(amount, Fraction) and looks_level and amount != self.level:
            return f"{shown} ({exact(amount)})"
        return shown

    def __str__(self) -> str:
        """With all its digits, since 66.7% is missed by two chances in three."""
        way = "at most" if self.at_most else "at least"
        if self.measure.style == "chance":
            return f"{way} {float(self.level * 100):.10g}%"
        return f"{way} {float(self.level):.10g}"


def read_target(procedure: Procedure, asked: Asked, level: object, at_most: bool) -> Target:
    """A target as a user gives it."""
    measure = measure_of(procedure, asked)
    number = read_number(level, "The target")
    if measure.style == "chance" and not 0 <= number <= 1:
        raise InputError(f"A chance lies between 0 and 1: write 0.7 or '70%', not {level!r}.")
    return Target(measure, number, at_most)


class Run(NamedTuple):
    """A stretch of an input's values, all of which meet the target."""

    first: Value
    last: Value
    value: Amount  # At the first.


@dataclass(frozen=True, eq=False)
class Least(Answer):
    """Where a sweep along one input meets a target."""

    swept: Sweep
    target: Target

    @cached_property
    def rounded(self) -> bool:
        return self.swept.rounded

    @property
    def title(self) -> str:
        return self.target.measure.label

    def _meets(self, row: Row) -> bool:
        return not isinstance(row, str) and self.target.met(row[0])

    @cached_property
    def runs(self) -> list[Run]:
        """Lowest first."""
        (declared,) = self.swept.inputs
        pairs = list(zip(self.swept.axes[declared.name], self.swept.rows, strict=True))
        if isinstance(declared, Number):
            pairs.sort(key=lambda pair: declared.accept(pair[0]))
        runs: list[Run] = []
        in_run = False
        for setting, row in pairs:
            if isinstance(row, str) or not self.target.met(row[0]):
                in_run = False
            elif in_run:
                runs[-1] = Run(runs[-1].first, setting, runs[-1].value)
            else:
                runs.append(Run(setting, setting, row[0]))
                in_run = True
        return runs

    def sheet(self, exact: bool = False) -> Sheet:
        rows = [[cell_of(part, exact) for part in run] for run in self.runs]
        words = "The varied input meets the target from first to last; value is the measure at first"
        return Sheet(Run._fields, rows, {"Figures": words})

    def _thinned(self) -> Sweep:
        """A long sweep is drawn by its ends and the values at which its figure changes."""
        ((name, values),) = self.swept.axes.items()
        rows = self.swept.rows
        if len(rows) <= MOST_DRAWN:
            return self.swept
        marked = (0, len(rows) - 1, self.swept.current_row())
        kept = [at for at in range(len(rows)) if at in marked or rows[at] != rows[at - 1]]
        kept = kept[:: len(kept) // (10 * MOST_DRAWN) + 1]
        return replace(self.swept, axes={name: [values[at] for at in kept]}, rows=[rows[at] for at in kept])

    def plot(self) -> Figure:
        """The sweep's line, with a diamond wherever it meets the target."""
        swept = self._thinned()
        plot = swept.plot(ring=True)
        plot["layout"]["shapes"] = [dashed_line("y", float(self.target.level), f"Target: {self.target}")]
        marks = [(9, "diamond") if self._meets(row) else (4, "circle") for row in swept.rows]
        sizes, symbols = zip(*marks, strict=True)
        plot["data"][0]["marker"] = {"size": sizes, "symbol": symbols}
        return plot


class Way(NamedTuple):
    """Some changes to the situation, and the measure after them."""

    changes: Point
    amount: Amount


@dataclass(frozen=True, eq=False)
class Ways(Answer):
    """Every smallest set of changes that reaches a target."""

    procedure: Procedure
    target: Target
    reaching: list[Way]  # Empty when the target cannot be reached.
    closest: Way | None  # The best of all that were tried; None if all were prohibited.
    tried: int

    @cached_property
    def rounded(self) -> bool:
        return any_rounded(way.amount for way in self.best)

    @property
    def title(self) -> str:
        return self.target.measure.label

    @property
    def best(self) -> list[Way]:
        """The ways that reach the target; or, if none does, the closest."""
        if self.closest and not self.reaching:
            return [self.closest]
        return self.reaching

    @property
    def height(self) -> int:
        """Of its chart, in pixels. Each change takes a line."""
        return 90 + sum(12 + 16 * len(way.changes) for way in self.best[:MOST_WAYS])

    def words(self, way: Way, between: str = "; ") -> str:
        """A way's changes."""
        said = []
        for name, setting in way.changes.items():
            declared = self.procedure.inputs[name]
            said.append(f"{declared.short_title} → {declared.short(setting)}")
        return between.join(said) or "No change"

    def sheet(self, exact: bool = False) -> Sheet:
        rows = [(way.changes, cell_of(way.amount, exact), bool(self.reaching)) for way in self.best]
        words = (
            "value is the measure after those changes to the situation; "
            "reached is whether it meets the target"
        )
        return Sheet(["changes", "value", "reached"], rows, {"Figures": words})

    def plot(self) -> Figure:
        ways = self.best[:MOST_WAYS]
        measure = self.target.measure
        fill = GREY
        if self.reaching:
            fill = colour(measure.side)
        bars = {
            "type": "bar",
            "orientation": "h",
            "y": list(range(len(ways))),
            "x": [float(way.amount) if isinstance(way.amount, Fraction) else 0 for way in ways],
            "text": [text(show(measure, way.amount)) for way in ways],
            "customdata": [written(self.procedure, way.changes) for way in ways],
            "hoverinfo": "text",
            "textposition": "outside",
            "constraintext": "none",
            "cliponaxis": False,
            "marker": paint(fill),
        }
        across = measure_axis(measure, f"Target: {self.target}")
        down = bar_axis([self.words(way, between=";\n") for way in ways])
        level = dashed_line("x", float(self.target.level))
        return figure(
            [bars], across, down, shapes=[level], meta={"needs": {"width": 480, "height": self.height}}
        )


def _counts_by_size(settings: Iterable[Sequence[Value]]) -> list[int]:
    """How many situations change exactly 0, 1, 2 … of some inputs, given each one's other settings."""
    counts = [1]
    for values in settings:
        counts.append(0)
        for size in reversed(range(1, len(counts))):
            counts[size] += counts[size - 1] * len(values)
    return counts


def _changes(others: Axes, size: int) -> Iterator[Point]:
    """Every way to change exactly so many inputs."""
    for names in combinations(others, size):
        for settings in product(*[others[name] for name in names]):
            yield dict(zip(names, settings, strict=True))


def find_ways(procedure: Procedure, situation: Situation, target: Target, allowed: Axes) -> Job[Ways]:
    """Every smallest set of inputs whose change reaches the target, each moved as little as it can be."""
    form = procedure.inputs
    read = gauge(procedure, target.measure)
    others = {}
    numbers = {}
    for name, values in allowed.items():
        now = form[name].value_in(situation)
        if settings := [value for value in values if value != now]:
            others[name] = settings
        if isinstance(form[name], Number) and isinstance(now, int):
            numbers[name] = now

    def distance(way: Way) -> tuple[int, Amount]:
        moved = 0
        for name, setting in way.changes.items():
            if name in numbers and isinstance(setting, int):
                moved += abs(setting - numbers[name])
        return moved, -target.score(way.amount)

    closest: Way | None = None
    tried = 0
    for size, count in enumerate(_counts_by_size(others.values())):
        needs = f"The target needs more than {plural(size - 1, 'change')}, if it can be reached at all."
        check_size(tried + count, f"{needs} Allow fewer inputs.")
        nearest: dict[tuple[str, ...], Way] = {}  # By the inputs that it changes.
        for done, changes in enumerate(_changes(others, size)):
            yield done / count
            amount = read(form.changed(situation, changes))
            if isinstance(amount, Prohibited) or isnan(amount):
                continue
            way = Way(changes, amount)
            if not closest or target.score(amount) > target.score(closest.amount):
                closest = way
            if target.met(amount):
                names = tuple(changes)
                nearest[names] = min(nearest.get(names, way), way, key=distance)
        tried += count
        if nearest:
            return Ways(procedure, target, sorted(nearest.values(), key=distance), closest, tried)
    return Ways(procedure, target, [], closest, tried)


class Prospect(NamedTuple):
    """How a situation goes as it is and with more strength, which suggests a question worth asking."""

    chances: tuple[Chance[Record], Chance[Record]] | None

    @classmethod
    def of(cls, procedure: Procedure, situation: Situation, strength: Input | None) -> Prospect:
        if not isinstance(strength, Number):
            return cls(None)
        situation = released(procedure, situation, [strength.name])
        now = strength.accept(strength.value_in(situation))
        if now >= strength.high:
            return cls(None)
        more = min(now + max(abs(now), 3), strength.high)
        try:
            before = procedure.chance(strength.set_in(situation, now))
            after = procedure.chance(strength.set_in(situation, more))
        except ExplorerError:
            return cls(None)
        return cls((before, after))

    def _move(self, measure: Measure) -> tuple[Fraction, Fraction]:
        """The measure before and after; or no move at all, where there are no figures."""
        with suppress(ExplorerError):
            amounts = [measure.of(chance) for chance in self.chances or ()]
            if amounts and all(isinstance(amount, Fraction) for amount in amounts):
                return amounts[0], amounts[1]
        return Fraction(0), Fraction(0)

    def likeliest_asked(self, named: Mapping[str, Measure]) -> dict[str, Measure]:
        """Under its name, the first measure that strength clearly raises; or else the first that it moves."""
        moved: dict[str, Measure] = {}
        for name, measure in named.items():
            before, after = self._move(measure)
            scale = 1 - before if measure.style == "chance" else abs(before)
            if after - before > CLEAR_RISE * scale:
                return {name: measure}
            if after != before and not moved:
                moved = {name: measure}
        return moved

    def target(self, measure: Measure) -> Target:
        """A round level that the situation misses, and that more strength reaches."""
        before, after = self._move(measure)
        at_most = after < before
        levels = _round_levels(before, after)
        if measure.style == "chance":
            usual = [Fraction(100 - percent if at_most else percent, 100) for percent in _USUAL_PERCENTS]
            levels = usual + levels
        for level in levels:
            target = Target(measure, level, at_most)
            if target.met(after) and not target.met(before):
                return target
        return Target(measure, levels[0], at_most)


def first_that_counts(procedure: Procedure, situation: Situation, strengths: Sequence[Input]) -> Input:
    """The first of some numbers that moves any measure; or else just the first."""
    named = offered(procedure.outcome, procedure.headlines)
    usable = usable_inputs(procedure, situation)
    for strength in [strength for strength in strengths if strength.name in usable][:MOST_PROSPECTS]:
        if Prospect.of(procedure, situation, strength).likeliest_asked(named):
            return strength
    return strengths[0]


def _round_levels(before: Fraction, after: Fraction) -> list[Fraction]:
    """Levels near the middle of two figures, roundest first."""
    if before == after:
        return [Fraction(floor(before) + 1)]
    middle = (before + after) / 2
    steps = map(Fraction, ("10", "5", "1", "0.5", "0.1", "0.01", "0.001"))
    return [round(middle / step) * step for step in steps]
