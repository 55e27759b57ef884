"""The table check's study of order: where a better column or a better roll gives a worse result."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from math import dist
from typing import Any, NamedTuple

from explorer.analysis.work import Work
from explorer.core.measures import Measure, exact
from explorer.core.procedure import AnyProcedure
from explorer.core.studies import Profile, Value, show, trend
from explorer.core.table import Cell, Table

Worth = Mapping[Cell, tuple[Value, ...]]  # Each measure, when the roll lands on a cell.


class Finding(NamedTuple):
    kind: str
    table: Table[Any] | None
    cells: tuple[Cell, ...]
    says: str


class Report(NamedTuple):
    findings: list[Finding]
    profiles: list[Profile]


def _figure(measure: Measure, value: Value) -> str:
    if isinstance(value, Fraction) and measure.style == "mean" and value.denominator == 1:
        return str(value)
    return f"{show(measure, value)} ({exact(value)})" if isinstance(value, Fraction) else show(measure, value)


def _line_cells(table: Table[Any], *lines: int) -> tuple[Cell, ...]:
    return tuple(table.cell(line, place) for line in lines for place in range(len(table.bands.each)))


def _across_lines(profile: Profile) -> Iterator[Finding]:
    table, labels = profile.table, profile.table.lines
    flat: dict[int, list[str]] = defaultdict(list)
    for index, measure in enumerate(profile.measures):
        for line, turns in profile.stumbles(index):
            before, after = (profile.values[each][index] for each in (line, line + 1))
            if not turns:
                flat[line].append(f"{measure.label}: {_figure(measure, before)}")
                continue
            verb, usual = ("rises", "falls") if after > before else ("falls", "rises")
            says = (
                f"{measure.label} {verb} from {_figure(measure, before)} at {labels[line]} "
                f"to {_figure(measure, after)} at {labels[line + 1]}, though it mostly {usual}."
            )
            yield Finding("column", table, _line_cells(table, line, line + 1), says)
    for line, alike in sorted(flat.items()):
        says = f"The same at {labels[line]} and {labels[line + 1]}. {'. '.join(alike)}."
        yield Finding("flat", table, _line_cells(table, line, line + 1), says)


def _scaled(worth: Worth) -> dict[Cell, tuple[float, ...]]:
    """Each measure from 0 at its lowest to 1 at its highest, so that different measures can be weighed."""
    columns = []
    for values in zip(*worth.values(), strict=True):
        finite = [each for each in values if isinstance(each, Fraction)] or [Fraction(0)]
        low, high = min(finite), max(finite)
        columns.append([float((min(each, 2 * high + 1) - low) / (high - low or 1)) for each in values])
    return dict(zip(worth, zip(*columns, strict=True), strict=False))


class _Runs:
    """A table's cells in runs, along the dice or across the lines, and how the measures trend that way."""

    def __init__(self, runs: Sequence[Sequence[Cell]], measures: Sequence[Measure], scaled: Worth) -> None:
        self.runs, self._scaled = runs, scaled
        self._run_of = {cell: run for run in runs for cell in run}
        self._trends = [
            trend([scaled[cell][at] for cell in run] for run in runs) for at in range(len(measures))
        ]
        # Retreats give way to losses at a table's harsh end, so a side's means all follow its first.
        first: dict[object, int] = {}
        for at, each in enumerate(measures):
            if each.side and each.style == "mean" and self._trends[at]:
                self._trends[at] = self._trends[first.setdefault(each.side, at)]
        self._losses = list(first.values())

    def against(self, before: Cell, after: Cell) -> list[int]:
        """The measures that run against their trend, if none runs with it or the losses leap back."""
        pairs = zip(self._scaled[before], self._scaled[after], self._trends, strict=True)
        steps = [(new - old) * way for old, new, way in pairs]
        excused = any(step > 0 for step in steps) and sum(steps[at] for at in self._losses) >= -0.5
        return [] if excused else [at for at, step in enumerate(steps) if step < 0]

    def clashes(self, cell: Cell) -> int:
        """With how many others in its run a cell is out of order."""
        run = self._run_of.get(cell, [cell])
        at = run.index(cell)
        pairs = [*((each, cell) for each in run[:at]), *((cell, each) for each in run[at + 1 :])]
        return sum(bool(self.against(*pair)) for pair in pairs)

    def breaks(self) -> Iterator[tuple[Cell, Cell]]:
        return (pair for run in self.runs for pair in pairwise(run) if self.against(*pair))

    def neighbours(self, cell: Cell) -> list[Cell]:
        run = self._run_of.get(cell, [cell])
        at = run.index(cell)
        return [*run[max(at - 1, 0) : at], *run[at + 1 : at + 2]]


def _odd_cells(
    table: Table[Any], measures: Sequence[Measure], worth: Worth, lines: Sequence[int], ordered: bool
) -> Iterator[Finding]:
    """Of two neighbours that are out of order, the one that fits the rest of the table worse."""
    down = [[table.cell(line, place) for place in table.bands.rising] for line in lines]
    scaled = _scaled(worth)
    along = _Runs(down, measures, scaled)
    across = _Runs(list(zip(*down, strict=True)) if ordered else [], measures, scaled)

    @cache
    def clashes(cell: Cell) -> int:
        return along.clashes(cell) + across.clashes(cell)

    def distance(cell: Cell) -> float:
        near = [*along.neighbours(cell), *across.neighbours(cell)]
        return sum(dist(scaled[cell], scaled[each]) for each in near) / len(near)

    def labels(cell: Cell) -> tuple[str, str]:
        """Its line and its roll."""
        row, column = table.rows[cell[0]], table.columns[cell[1]]
        return (f"row {row}", f"roll {column}") if table.dice_across else (f"column {column}", f"roll {row}")

    blamed: set[Cell] = set()
    breaks = [(runs, pair) for runs in (along, across) for pair in runs.breaks()]
    for runs, pair in sorted(breaks, key=lambda each: (each[0] is across, -max(map(clashes, each[1])))):
        first, second = pair
        # With as many clashes, the second is blamed only if it lies much farther from its neighbours.
        later = (clashes(second), distance(second)) > (clashes(first), 1.25 * distance(first))
        odd, other = (second, first) if later else pair
        # Printed tables often stumble once from line to line, which the lines' own figures tell well enough.
        if blamed.intersection(pair) or (runs is across and clashes(odd) < 2):
            continue
        blamed.add(odd)
        (run, here), (_, there) = (labels(cell)[:: 1 if runs is along else -1] for cell in (odd, other))
        ours, theirs = (table.cells[row][column] for row, column in (odd, other))
        changes = "".join(
            f" {each.label}: {show(each, worth[odd][at])} against {show(each, worth[other][at])}."
            for at in runs.against(*pair)
            if (each := measures[at]).label
        )
        says = f"{run[0].upper()}{run[1:]} breaks its run at {here} ({ours}), beside {there} ({theirs})."
        yield Finding("roll" if runs is along else "column", table, (odd,), says + changes)


def all_numbers(table: Table[Any]) -> bool:
    return all(type(value) in (int, Fraction) for row in table.values for value in row)


def ordering(
    procedure: AnyProcedure, table: Table[Any], situation: Any, measures: Sequence[Measure]
) -> Work[Report]:
    """A cell is worth what the procedure gives when the roll is made to land on it."""
    assessment = procedure.assessment(situation)
    lines, places = range(len(table.lines)), range(len(table.bands.each))
    cells = list(product(range(len(table.rows)), range(len(table.columns))))
    if all_numbers(table):
        # Plain numbers are their own worth, and each line may count a different thing.
        own: dict[Cell, tuple[Value, ...]] = {cell: (Fraction(table.value(*cell)),) for cell in cells}
        unnamed = [Measure("", lambda chance: chance.mean(Fraction), "amount")]
        return Report([each for line in lines for each in _odd_cells(table, unnamed, own, [line], False)], [])

    def measured(line: int, place: int | None) -> tuple[Value, ...]:
        chance = procedure.roll(
            assessment, {**procedure.tables, table.key: table.loaded(line=line, place=place)}
        )
        return tuple(each.of(chance) for each in measures)

    worth: dict[Cell, tuple[Value, ...]] = {}
    for done, (line, place) in enumerate(product(lines, places)):
        yield done / len(cells)
        worth[table.cell(line, place)] = measured(line, place)
    ordered = len(lines) > 1 and all(any(map(str.isdigit, label)) for label in table.lines)
    findings = sorted(
        _odd_cells(table, measures, worth, lines, ordered), key=lambda each: each.cells[0][::-1]
    )
    if not ordered:
        return Report(findings, [])  # Named columns have no order.
    profile = Profile(table, measures, [])
    for line in lines:
        yield 1.0
        profile.values.append(measured(line, None))
    return Report([*_across_lines(profile), *findings], [profile])
