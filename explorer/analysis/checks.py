"""The table check: it points at cells that a designer may want to look at again, and repairs nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise, product
from math import dist
from operator import eq
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from explorer.analysis.measuring import Amount, Asked, measure_of, show
from explorer.analysis.study import Answer, Inputs, Job, finish, stage, study
from explorer.model.chance import Chance
from explorer.model.errors import InputError, NoMeaningError, Prohibited
from explorer.model.force_inputs import ForceInput, RosterInput
from explorer.model.inputs import ColumnChoice, Input, Number
from explorer.model.measures import Measure, exact, means
from explorer.model.notation import Fields
from explorer.model.procedure import Procedure
from explorer.model.record import Record, Situation, Value
from explorer.model.sides import DEFENDER, side_of
from explorer.model.table import Cell, Lookup, Table, TableThrow
from explorer.render.sheets import Sheet
from explorer.render.style import Figure, axis, colour, figure, measure_axis, text

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Worth = Mapping[Cell, tuple[Amount, ...]]  # Each measure, when the roll lands on a cell.

KINDS = {
    "column": "A better column gives a worse result",
    "flat": "A better column leaves a figure the same",
    "roll": "A better roll gives a worse result",
    "twins": "Twin columns or rows",
    "unreachable": "Cells that cannot be reached",
    "meaningless": "Results with no meaning",
    "idle": "Modifiers that do nothing",
}
MIXED_SITUATIONS = 300
MOST_PROBES = 7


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
    return _report(procedure, measures, inputs).frame()


@study
def check_tables_figure(procedure: Procedure, /, *measures: Asked, inputs: Inputs) -> go.Figure:
    """The measures across the first table's columns, with a large mark where one turns back or stalls.

    Args:
        procedure, measures, inputs: As for `check_tables`.

    Example:
        >>> analysis.check_tables_figure(galicia.combat, "defender_loss").data[0].type
        'scatter'
    """
    return _report(procedure, measures, inputs).figure()


def _report(procedure: Procedure, asked: Iterable[Asked], inputs: Inputs) -> Report:
    measures = [measure_of(procedure, wanted) for wanted in asked]
    situation = procedure.inputs.fill(inputs)
    return finish(run_check(procedure, situation, measures or usual_measures(procedure)))


def usual_measures(procedure: Procedure) -> list[Measure]:
    """The headline figures and means that belong to a side; where none does, all of them."""
    numeric = [measure for measure in means(procedure.outcome).values() if measure.style == "mean"]
    by_label = {measure.label: measure for measure in (*procedure.headlines, *numeric)}
    sided = [measure for measure in by_label.values() if measure.side]
    return sided or list(by_label.values())


class Finding(NamedTuple):
    """One warning, and the cells that it is about."""

    kind: str  # A key of KINDS.
    table: Table | None
    cells: tuple[Cell, ...]
    says: str


@dataclass(frozen=True, eq=False)
class Report(Answer):
    """The warnings about a procedure's tables. Its chart is of the first table with ordered columns."""

    procedure: Procedure
    findings: list[Finding]
    profiles: list[Profile]

    @property
    def _drawn(self) -> Profile:
        if not self.profiles:
            raise InputError(f"{self.procedure.title} has no table of ordered columns to draw.")
        return self.profiles[0]

    @property
    def title(self) -> str:
        return self._drawn.table.title

    def sheet(self, exact: bool = False) -> Sheet:
        rows: list[list[object]] = []
        for kind, table, cells, says in self.findings:
            if table:
                labels = [(table.rows[row], table.columns[column]) for row, column in cells]
                rows.append([kind, table.key, labels, says])
            else:
                rows.append([kind, None, [], says])
        words = "A warning in each row, with the row and column of each cell that it is about"
        return Sheet(Finding._fields, rows, {"Figures": words})

    def plot(self) -> Figure:
        return self._drawn.plot()


def run_check(procedure: Procedure, situation: Situation, measures: Sequence[Measure]) -> Job[Report]:
    """Columns and rolls are compared in `situation`, or in the nearest one that rolls on their table."""
    reached = yield from stage(survey(procedure, situation), 0, 0.5)
    findings: list[Finding] = []
    profiles: list[Profile] = []
    tables = [table for table in procedure.tables.values() if table.dice or table.key in reached]
    for done, table in enumerate(tables):
        reach = reached.get(table.key)
        if reach and (reach.lines or (table.dice and _all_numbers(table))):
            start = 0.5 + 0.3 * done / len(tables)
            with suppress(NoMeaningError):  # Such results are reported below.
                work = check_order(procedure, table, reach.witness, measures)
                order = yield from stage(work, start, start + 0.3 / len(tables))
                findings += order.findings
                profiles += order.profiles
        findings += _twins(table)
        findings += _unreachable(table, reach)
        findings += _meaningless(table)
    with suppress(NoMeaningError):
        findings += yield from stage(_IdleSearch(procedure).findings(), 0.8, 1)
    findings.sort(key=lambda finding: list(KINDS).index(finding.kind))
    return Report(procedure, findings, profiles)


# Order: from column to column, and from roll to roll.


def _sign(number: Amount) -> int:
    return (number > 0) - (number < 0)


def _trend(runs: Iterable[Sequence[Amount]]) -> int:
    """Which way the figures mostly run: 1, -1 or 0. Pairs are counted, so one wild figure cannot turn it."""
    votes = 0
    for run in runs:
        for before, after in combinations(run, 2):
            votes += (after > before) - (after < before)
    return _sign(votes)


class Profile(NamedTuple):
    """The measures in each of a table's lines."""

    table: Table
    measures: Sequence[Measure]
    amounts: list[tuple[Amount, ...]]

    def run(self, index: int) -> list[Amount]:
        """One measure across the table."""
        return [amounts[index] for amounts in self.amounts]

    def stumbles(self, index: int) -> Iterator[tuple[int, bool]]:
        """Each line after which one measure turns against its trend (True), or stalls (False)."""
        run = self.run(index)
        way = _trend([run])
        if not way:
            return
        for line, (before, after) in enumerate(pairwise(run)):
            if (after - before) * way < 0:
                yield line, True
            elif before == after and min(run) < after < max(run):  # Levelling off at an end is no surprise.
                yield line, False

    def findings(self) -> Iterator[Finding]:
        """A warning for each turn, and one for each pair of lines at which any measures stall."""
        labels = self.table.lines
        stalled: dict[int, list[str]] = defaultdict(list)
        for index, measure in enumerate(self.measures):
            run = self.run(index)
            for line, turns in self.stumbles(index):
                before = _in_full(measure, run[line])
                after = _in_full(measure, run[line + 1])
                if not turns:
                    stalled[line].append(f"{measure.label}: {before}")
                    continue
                verb, usual = "falls", "rises"
                if run[line + 1] > run[line]:
                    verb, usual = usual, verb
                says = (
                    f"{measure.label} {verb} from {before} at {labels[line]} "
                    f"to {after} at {labels[line + 1]}, though it mostly {usual}."
                )
                yield Finding("column", self.table, self._cells_of_pair(line), says)
        for line, alike in sorted(stalled.items()):
            says = f"The same at {labels[line]} and {labels[line + 1]}. {'. '.join(alike)}."
            yield Finding("flat", self.table, self._cells_of_pair(line), says)

    def _cells_of_pair(self, line: int) -> tuple[Cell, ...]:
        return (*_line_cells(self.table, line), *_line_cells(self.table, line + 1))

    def plot(self) -> Figure:
        """Means on the left axis and chances on the right. A step against the trend has a large mark."""
        shown = [index for index in range(len(self.measures)) if len(set(self.run(index))) > 1] or [0]
        are_chances = {self.measures[index].style == "chance" for index in shown}
        has_both = len(are_chances) > 1
        traces = []
        sides: list[str | None] = []
        for index in shown:
            measure = self.measures[index]
            dash = ("solid", "dash", "dot")[sides.count(measure.side) % 3]
            sides.append(measure.side)
            on_right = has_both and measure.style == "chance"
            traces.append(self._trace(index, dash) | {"yaxis": "y2" if on_right else "y"})

        left = measure_axis(self.measures[shown[0]])
        more: dict[str, object] = {"meta": {"needs": {"height": 240 + 20 * len(shown)}}}
        if has_both:
            left = axis("Mean", rangemode="tozero")
            right = axis("Chance", overlaying="y", side="right", showgrid=False, rangemode="tozero")
            more["yaxis2"] = right | {"tickformat": ".0%", "tickmode": "auto"}
        return figure(traces, axis(type="category"), left, hovermode="x unified", showlegend=True, **more)

    def _trace(self, index: int, dash: str) -> dict[str, object]:
        measure = self.measures[index]
        run = self.run(index)
        sizes = [4] * len(run)
        for line, _ in self.stumbles(index):
            sizes[line + 1] = 13
        symbol = "square-open" if measure.side == DEFENDER else "circle-open"
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "name": text(measure.label),
            "x": list(map(text, self.table.lines)),
            "y": [float(amount) if isinstance(amount, Fraction) else None for amount in run],
            "line": {"color": colour(measure.side, index), "dash": dash},
            "marker": {"size": sizes, "line": {"width": 2}, "symbol": symbol},
            "hovertext": [show(measure, amount) for amount in run],
            "hovertemplate": "%{hovertext}",
        }


def _in_full(measure: Measure, amount: Amount) -> str:
    """A figure with its fraction, since a turn may be too small for its decimals to show."""
    if not isinstance(amount, Fraction):
        return show(measure, amount)
    if measure.style == "mean" and amount.denominator == 1:
        return str(amount)
    return f"{show(measure, amount)} ({exact(amount)})"


def _line_cells(table: Table, line: int) -> list[Cell]:
    return [table.cell(line, place) for place in range(len(table.bands.spans))]


def _scaled(worth: Worth) -> Worth:
    """Each measure from 0 at its lowest to 1 at its highest, so that different measures can be weighed."""
    by_measure = []
    for amounts in zip(*worth.values(), strict=True):
        finite = [amount for amount in amounts if isinstance(amount, Fraction)] or [Fraction(0)]
        low = min(finite)
        high = max(finite)
        capped = [min(amount, 2 * high + 1) for amount in amounts]  # A loss ratio may be infinite.
        by_measure.append([float((amount - low) / (high - low or 1)) for amount in capped])
    by_cell = zip(*by_measure, strict=True)
    return dict(zip(worth, by_cell, strict=False))


class _Runs:
    """A table's cells in runs, along the dice or across the lines, and how the measures trend that way."""

    def __init__(self, runs: Sequence[Sequence[Cell]], measures: Sequence[Measure], scaled: Worth) -> None:
        self._runs = runs
        self._scaled = scaled
        self._run_of = {cell: run for run in runs for cell in run}
        self._trends: list[int] = []
        # Retreats give way to losses at a table's harsh end, so a side's means all follow its first.
        first_trend: dict[str, int] = {}
        self._losses: list[int] = []
        for index, measure in enumerate(measures):
            trend = _trend([scaled[cell][index] for cell in run] for run in runs)
            if trend and measure.side and measure.style == "mean":
                if measure.side not in first_trend:
                    first_trend[measure.side] = trend
                    self._losses.append(index)
                trend = first_trend[measure.side]
            self._trends.append(trend)

    def against(self, before: Cell, after: Cell) -> list[int]:
        """The measures that run against their trend, if none runs with it or the losses leap back."""
        moves = zip(self._scaled[before], self._scaled[after], self._trends, strict=True)
        steps = [(new - old) * trend for old, new, trend in moves]
        losses_leap_back = sum(steps[index] for index in self._losses) < -0.5
        if any(step > 0 for step in steps) and not losses_leap_back:
            return []
        return [index for index, step in enumerate(steps) if step < 0]

    def _around(self, cell: Cell) -> tuple[Sequence[Cell], Sequence[Cell]]:
        """The cells before one in its run, and those after it."""
        run = self._run_of.get(cell, [cell])
        at = run.index(cell)
        return run[:at], run[at + 1 :]

    def clashes(self, cell: Cell) -> int:
        """With how many others in its run a cell is out of order."""
        earlier, later = self._around(cell)
        clashing = [other for other in earlier if self.against(other, cell)]
        clashing += [other for other in later if self.against(cell, other)]
        return len(clashing)

    def neighbours(self, cell: Cell) -> list[Cell]:
        earlier, later = self._around(cell)
        return [*earlier[-1:], *later[:1]]

    def breaks(self) -> list[tuple[Cell, Cell]]:
        """The neighbours that are out of order."""
        return [pair for run in self._runs for pair in pairwise(run) if self.against(*pair)]


class _OddCells:
    """Of two neighbours that are out of order, finds the one that fits the rest of the table worse."""

    def __init__(self, table: Table, measures: Sequence[Measure], worth: Worth, lines: Sequence[int]) -> None:
        self._table = table
        self._measures = measures
        self._worth = worth
        self._scaled = _scaled(worth)
        down = [[table.cell(line, place) for place in table.bands.rising] for line in lines]
        across = []
        if len(lines) > 1 and _has_ordered_lines(table):
            across = list(zip(*down, strict=True))
        self._along = _Runs(down, measures, self._scaled)
        self._across = _Runs(across, measures, self._scaled)
        self._clashes = lru_cache(maxsize=None)(self._count_clashes)

    def _count_clashes(self, cell: Cell) -> int:
        return self._along.clashes(cell) + self._across.clashes(cell)

    def _distance(self, cell: Cell) -> float:
        """How far a cell lies from its neighbours, on average."""
        near = self._along.neighbours(cell) + self._across.neighbours(cell)
        distances = [dist(self._scaled[cell], self._scaled[other]) for other in near]
        return sum(distances) / len(distances)

    def _odd_one_first(self, first: Cell, second: Cell) -> tuple[Cell, Cell]:
        """With as many clashes, the second is blamed only if it lies much farther from its neighbours."""
        against_first = self._clashes(first), 1.25 * self._distance(first)
        against_second = self._clashes(second), self._distance(second)
        if against_second > against_first:
            return second, first
        return first, second

    def findings(self) -> Iterator[Finding]:
        blamed: set[Cell] = set()
        for runs, kind in ((self._along, "roll"), (self._across, "column")):
            worst_first = sorted(runs.breaks(), key=lambda pair: -max(map(self._clashes, pair)))
            for pair in worst_first:
                odd, other = self._odd_one_first(*pair)
                # Printed tables often stumble once from line to line, which the lines' own figures tell.
                is_slight = kind == "column" and self._clashes(odd) < 2
                if is_slight or blamed.intersection(pair):
                    continue
                blamed.add(odd)
                says = self._where(kind, odd, other) + self._figures(runs.against(*pair), odd, other)
                yield Finding(kind, self._table, (odd,), says)

    def _labels(self, cell: Cell) -> tuple[str, str]:
        """Its line and its roll."""
        row = self._table.rows[cell[0]]
        column = self._table.columns[cell[1]]
        if self._table.dice_across:
            return f"row {row}", f"roll {column}"
        return f"column {column}", f"roll {row}"

    def _where(self, kind: str, odd: Cell, other: Cell) -> str:
        line, roll = self._labels(odd)
        other_line, other_roll = self._labels(other)
        if kind == "roll":
            run, here, there = line, roll, other_roll
        else:
            run, here, there = roll, line, other_line
        ours = self._table.cells[odd[0]][odd[1]]
        theirs = self._table.cells[other[0]][other[1]]
        return f"{run[0].upper()}{run[1:]} breaks its run at {here} ({ours}), beside {there} ({theirs})."

    def _figures(self, indices: Iterable[int], odd: Cell, other: Cell) -> str:
        said = ""
        for index in indices:
            measure = self._measures[index]
            if measure.label:
                ours = show(measure, self._worth[odd][index])
                theirs = show(measure, self._worth[other][index])
                said += f" {measure.label}: {ours} against {theirs}."
        return said


def _all_numbers(table: Table) -> bool:
    return all(type(value) in (int, Fraction) for row in table.values for value in row)


def _has_ordered_lines(table: Table) -> bool:
    """Odds and strengths have an order, and names have none."""
    return len(table.lines) > 1 and all(any(map(str.isdigit, label)) for label in table.lines)


def _odd_numbers(table: Table) -> list[Finding]:
    """Plain numbers are their own worth, and each line may count a different thing."""
    worth = {}
    for cell in _all_cells(table):
        number = table.value(*cell)
        assert isinstance(number, int | Fraction)
        worth[cell] = (Fraction(number),)
    unnamed = [Measure("", Chance.mean, "amount")]
    findings: list[Finding] = []
    for line in range(len(table.lines)):
        findings += _OddCells(table, unnamed, worth, [line]).findings()
    return findings


def check_order(
    procedure: Procedure, table: Table, situation: Situation, measures: Sequence[Measure]
) -> Job[Report]:
    """A cell is worth what the procedure gives when the roll is made to land on it."""
    assessment = procedure.assessment(situation)
    if _all_numbers(table):
        return Report(procedure, _odd_numbers(table), [])

    def measured(line: int, place: int | None) -> tuple[Amount, ...]:
        loaded = table.loaded(line=line, place=place)
        chance = procedure.roll(assessment, {**procedure.tables, table.key: loaded})
        return tuple(measure.of(chance) for measure in measures)

    lines = range(len(table.lines))
    landings = list(product(lines, range(len(table.bands.spans))))
    worth = {}
    for done, (line, place) in enumerate(landings):
        yield done / len(landings)
        worth[table.cell(line, place)] = measured(line, place)
    odd_cells = list(_OddCells(table, measures, worth, lines).findings())
    odd_cells.sort(key=lambda finding: finding.cells[0][::-1])  # Column by column.
    if not _has_ordered_lines(table):
        return Report(procedure, odd_cells, [])

    profile = Profile(table, measures, [])
    for line in lines:
        yield 1.0
        profile.amounts.append(measured(line, None))
    return Report(procedure, [*profile.findings(), *odd_cells], [profile])


# Reach: which cells some setting of the controls lands on.


def _all_cells(table: Table) -> list[Cell]:
    return list(product(range(len(table.rows)), range(len(table.columns))))


@dataclass
class Reach:
    """Where the rolls that were tried have landed on one table."""

    table: Table
    witness: Situation  # The plainest situation found that uses the table.
    lines: set[int] = field(default_factory=set)
    drms: set[int] = field(default_factory=set)
    places: set[int] = field(default_factory=set)
    read: set[Cell] = field(default_factory=set)

    def cells(self) -> set[Cell]:
        """Any roll is taken to be possible in any line, so that no cell is wrongly called unreachable."""
        rolled = {self.table.cell(line, place) for line, place in product(self.lines, self.places)}
        return self.read | rolled

    def is_whole(self) -> bool:
        return len(self.cells()) == len(self.table.rows) * len(self.table.columns)

    def note(self, roll: TableThrow | Lookup) -> bool:
        """Whether this roll goes anywhere new, or comes nearer to doing so."""
        if isinstance(roll, Lookup):
            is_new = roll.cell not in self.read
            self.read.add(roll.cell)
            return is_new
        is_new = roll.line not in self.lines
        drm = roll.drm or 0
        if drm not in self.drms:
            is_new = is_new or len(self.places) < len(self.table.bands.spans)
            self.places.update(self.table.places(drm))
        self.lines.add(roll.line)
        self.drms.add(drm)
        return is_new


def _probes(declared: Input, situation: Situation) -> Sequence[Value]:
    """The values of an input that are worth trying from a situation."""
    if isinstance(declared, ColumnChoice) or declared.ad_hoc:
        return ()
    if isinstance(declared, Number) and len(declared.values()) > MOST_PROBES:
        now = declared.accept(declared.value_in(situation))
        near = (declared.low, now // 2, now - 1, now + 1, now * 3 // 2, now * 2, declared.high)
        return sorted({min(max(value, declared.low), declared.high) for value in near})
    return declared.values()


def _extreme_forces(declared: Input) -> list[Value]:
    """Each unit alone, and all together: one unit more or less may be too little to reach anything new."""
    if not isinstance(declared, ForceInput):
        return []
    units = declared.roster.names
    return [declared.parse(force) for force in (*units, ", ".join(units))]


class _Survey:
    """What the situations tried so far have reached."""

    def __init__(self, procedure: Procedure) -> None:
        self.reached: dict[str, Reach] = {}
        self._procedure = procedure
        self._assessed: set[Hashable] = set()
        self._read_early: set[str] = set()  # Tables read before the dice too, where this does not look.

    def _fresh_rolls(self, situation: Situation) -> list[TableThrow | Lookup]:
        """A situation's rolls on tables, unless another situation has had the same."""
        procedure = self._procedure
        try:
            assessment = procedure.assessment(situation)
            if assessment in self._assessed:
                return []
            self._assessed.add(assessment)
            rolls = procedure.roll(assessment, procedure.tables).rolls()
            return [roll for roll in rolls if isinstance(roll, TableThrow | Lookup)]
        except Prohibited:
            return []

    def visit(self, situation: Situation) -> bool:
        """Note what a situation reaches, and say whether any of it is new."""
        rolls = self._fresh_rolls(situation)
        looked_up = {roll.table.key for roll in rolls if isinstance(roll, Lookup)}
        if looked_up - self.reached.keys() - self._read_early:
            self._read_early.update(self._procedure.resolve(situation).working.used)
        is_new = False
        for roll in rolls:
            table = roll.table
            if table.dice or table.key not in self._read_early:
                reach = self.reached.setdefault(table.key, Reach(table, situation))
                is_new |= reach.note(roll)
        return is_new

    def is_complete(self) -> bool:
        rolled = {key for key, table in self._procedure.tables.items() if table.dice}
        return rolled <= self.reached.keys() and all(reach.is_whole() for reach in self.reached.values())


def survey(procedure: Procedure, start: Situation) -> Job[dict[str, Reach]]:
    """What is reached on each table that any situation rolls on, or reads after a roll."""
    if procedure.column:
        start = procedure.column.set_in(start, procedure.column.default)
    found = _Survey(procedure)
    found.visit(start)
    rosters = {declared.table for declared in procedure.inputs.values() if isinstance(declared, RosterInput)}
    if procedure.tables.keys() <= rosters:
        return found.reached
    queue = [start]
    for done, situation in enumerate(queue):
        if done and found.is_complete():
            break
        for declared in procedure.inputs.with_parts.values():
            for value in _probes(declared, situation) or _extreme_forces(declared):
                yield done / (len(queue) + 10)
                varied = declared.set_in(situation, value)
                if found.visit(varied):
                    queue.append(varied)
        if not done:
            examples = map(procedure.inputs.fill, procedure.examples.values())
            queue += filter(found.visit, examples)
    return found.reached


def _unreachable(table: Table, reach: Reach | None) -> Iterator[Finding]:
    reached = set()
    if reach:
        reached = reach.cells()
    printed = [(row, column) for row, column in _all_cells(table) if table.cells[row][column]]
    missed = [cell for cell in printed if cell not in reached]
    if not missed:
        return
    rows = {row for row, _ in reached}
    columns = {column for _, column in reached}
    places = [f"row {label}" for row, label in enumerate(table.rows) if row not in rows]
    places += [f"column {label}" for column, label in enumerate(table.columns) if column not in columns]
    for row, column in missed:
        if row in rows and column in columns:
            places.append(f"row {table.rows[row]} of {table.columns[column]}")
    where = ", ".join(places) if reached else "this table"
    says = f"No setting of the controls was found to reach {where}."
    yield Finding("unreachable", table, tuple(missed), says)


# Inputs that do nothing.


class _IdleSearch:
    """Tries each input in many situations, to find those that never change a chance."""

    def __init__(self, procedure: Procedure) -> None:
        form = procedure.inputs
        self._procedure = procedure
        self._probed = [declared for declared in form.values() if _probes(declared, form.defaults)]
        self._situations = [form.defaults, *map(form.fill, procedure.examples.values())]
        counts = [part for declared in form.values() for part in declared.parts()]
        random = Random(0)
        for _ in range(MIXED_SITUATIONS):
            mixed = {}
            for declared in self._probed:
                if random.random() < 0.8:
                    mixed[declared.name] = random.choice(declared.values())
            for count in counts:  # Forces stay near their usual size, since a large battle is slow.
                mixed[count.name] = random.choice([0, 1, count.default])
            self._situations.append(form.changed(form.defaults, mixed))
        self._chances = lru_cache(256)(self._roll)

    def _roll(self, assessment: Hashable) -> dict[Record, Fraction]:
        return self._procedure.roll(assessment, self._procedure.tables).fractions()

    def _assessed(self, situation: Situation) -> Hashable:
        """A situation's assessment. The class `Prohibited` stands for having none."""
        try:
            return self._procedure.assessment(situation)
        except Prohibited:
            return Prohibited

    def _differ(self, ours: Situation, theirs: Situation) -> bool:
        one = self._assessed(ours)
        other = self._assessed(theirs)
        if one == other:
            return False
        if one is Prohibited or other is Prohibited:
            return True
        try:
            return self._chances(one) != self._chances(other)
        except Prohibited:
            return True

    def _matters(self, declared: Input, values: Sequence[Value]) -> Job[bool]:
        """Whether any of these values ever gives other chances than the input's default."""
        progress = self._probed.index(declared) / len(self._probed)
        for situation in self._situations:
            yield progress
            plain = declared.set_in(situation, declared.default)
            if any(self._differ(plain, declared.set_in(situation, value)) for value in values):
                return True
        return False

    def findings(self) -> Job[list[Finding]]:
        """A warning for each input that does nothing, and each option that does as the default does."""
        warnings = []
        for declared in self._probed:
            probes = _probes(declared, self._procedure.inputs.defaults)
            others = [value for value in probes if value != declared.default]
            if others and not (yield from self._matters(declared, others)):
                warnings.append(f"{declared.title} changed no chance in any situation tried.")
            elif len(others) > 1 and not isinstance(declared, Number):
                for value in others:
                    if not (yield from self._matters(declared, [value])):
                        pair = f"“{declared.short(value)}” and “{declared.short(declared.default)}”"
                        warnings.append(
                            f"{declared.title}: {pair} gave the same chances in every situation tried."
                        )
        return [Finding("idle", None, (), says) for says in warnings]


# What the printed cells show by themselves.


def _twins(table: Table) -> Iterator[Finding]:
    """Only where a repeat is a surprise: between rolls, or between lines that have an order."""
    if not table.dice:
        return
    rows = range(len(table.rows))
    columns = range(len(table.columns))
    lines_count = _has_ordered_lines(table)
    if lines_count or table.dice_across:
        down = [[(row, column) for row in rows] for column in columns]
        yield from _twin_runs(table, "Columns", table.columns, down)
    if lines_count or not table.dice_across:
        across = [[(row, column) for column in columns] for row in rows]
        yield from _twin_runs(table, "Rows", table.rows, across)


def _twin_runs(
    table: Table, noun: str, labels: Sequence[str], runs: Sequence[list[Cell]]
) -> Iterator[Finding]:
    alike: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for index, run in enumerate(runs):
        values = tuple(table.value(*cell) for cell in run)
        if len(set(values)) > 1:  # One result throughout is where a table runs out, and is often repeated.
            alike[values].append(index)

    for same in alike.values():
        if len(same) > 1:
            *first, last = (labels[index] for index in same)
            says = f"{noun} {', '.join(first)} and {last} are the same in every cell."
            cells = [cell for index in same for cell in runs[index]]
            yield Finding("twins", table, tuple(cells), says)
    for ours, theirs in combinations(alike, 2):
        if part := _shared_part(ours, theirs):
            one = alike[ours][0]
            other = alike[theirs][0]
            says = f"{noun} {labels[one]} and {labels[other]} have the same {part} in every cell."
            yield Finding("twins", table, (*runs[one], *runs[other]), says)


def _shared_part(ours: Sequence[object], theirs: Sequence[object]) -> str:
    """The name of the results' leading number, such as a shift, if it varies alike in both runs.

    One side's loss is only half of a result, and often stays as it is while the other side's grows. So does
    any number, where the rest of the result differs in most cells.
    """
    results = [value for value in (*ours, *theirs) if isinstance(value, Fields) and value.keys()]
    if len(results) < len(ours) + len(theirs):
        return ""
    if 2 * sum(map(eq, ours, theirs)) < len(ours):
        return ""
    name = next(iter(results[0]))
    leads = [result[name] for result in results]
    if side_of(name) or type(leads[0]) is not int:
        return ""
    if len(set(leads)) == 1 or leads[: len(ours)] != leads[len(ours) :]:
        return ""
    return name.replace("_", " ")


def _meaningless(table: Table) -> Iterator[Finding]:
    by_code: dict[str, list[Cell]] = defaultdict(list)
    for cell, code in table.meaningless.items():
        by_code[code].append(cell)
    for code, cells in by_code.items():
        yield Finding("meaningless", table, tuple(cells), str(table.no_meaning([code])))
