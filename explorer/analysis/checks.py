"""Table check: points at cells that a designer may want to look at again. It repairs nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations, pairwise, product
from math import dist
from random import Random
from typing import Any, NamedTuple

from explorer.analysis.study import Job, Profile, Value, show, stage, trend
from explorer.model.errors import NoMeaningError, Prohibited
from explorer.model.inputs import ColumnChoice, Input, Number
from explorer.model.measures import Measure, exact, means
from explorer.model.notation import Fields
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.table import Cell, Lookup, Table, TableThrow

Worth = Mapping[Cell, tuple[Value, ...]]  # Each measure, when the roll lands on a cell.


class Finding(NamedTuple):
    kind: str
    table: Table | None
    cells: tuple[Cell, ...]
    says: str


class Report(NamedTuple):
    findings: list[Finding]
    profiles: list[Profile]


def _figure(measure: Measure, value: Value) -> str:
    if isinstance(value, Fraction) and measure.style == "mean" and value.denominator == 1:
        return str(value)
    return f"{show(measure, value)} ({exact(value)})" if isinstance(value, Fraction) else show(measure, value)


def _line_cells(table: Table, *lines: int) -> tuple[Cell, ...]:
    return tuple(table.cell(line, place) for line in lines for place in range(len(table.bands.spans)))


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
    table: Table, measures: Sequence[Measure], worth: Worth, lines: Sequence[int], ordered: bool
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


def all_numbers(table: Table) -> bool:
    return all(type(value) in (int, Fraction) for row in table.values for value in row)


def ordering(
    procedure: Procedure, table: Table, situation: Situation, measures: Sequence[Measure]
) -> Job[Report]:
    """A cell is worth what the procedure gives when the roll is made to land on it."""
    assessment = procedure.assessment(situation)
    lines, places = range(len(table.lines)), range(len(table.bands.spans))
    cells = list(product(range(len(table.rows)), range(len(table.columns))))
    if all_numbers(table):
        # Plain numbers are their own worth, and each line may count a different thing.
        own: dict[Cell, tuple[Value, ...]] = {cell: (Fraction(str(table.value(*cell))),) for cell in cells}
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


MIXED_SITUATIONS = 300


@dataclass
class Reach:
    table: Table
    witness: Any  # The plainest situation found that uses the table.
    lines: set[int] = field(default_factory=set)
    drms: set[int] = field(default_factory=set)
    places: set[int] = field(default_factory=set)
    read: set[Cell] = field(default_factory=set)

    def cells(self) -> set[Cell]:
        """Any roll is taken to be possible in any line, so that no cell is wrongly called unreachable."""
        return self.read | {self.table.cell(line, place) for line in self.lines for place in self.places}

    def note(self, roll: TableThrow | Lookup) -> bool:
        """Whether this roll goes anywhere new, or comes nearer to doing so."""
        if isinstance(roll, Lookup):
            fresh = roll.cell not in self.read
            self.read.add(roll.cell)
            return fresh
        fresh = roll.line not in self.lines
        drm = roll.drm or 0
        if drm not in self.drms:
            fresh = fresh or len(self.places) < len(self.table.bands.spans)
            self.places.update(self.table.places(drm))
        self.lines.add(roll.line)
        self.drms.add(drm)
        return fresh


def _probes(each: Input, now: Any) -> Sequence[Any]:
    if isinstance(each, ColumnChoice) or each.ad_hoc:
        return ()
    if isinstance(each, Number) and len(each.values()) > 7:
        near = (each.low, now // 2, now - 1, now + 1, now * 3 // 2, now * 2, each.high)
        return sorted({min(max(value, each.low), each.high) for value in near})
    return each.values()


def surveying(procedure: Procedure, start: Any) -> Job[dict[str, Reach]]:
    """What is reached on each table that any situation rolls on or reads after a roll."""
    reached: dict[str, Reach] = {}
    assessed: set[Any] = set()
    early: set[str] = set()  # Tables that are read before the dice too, where this search does not look.

    def is_new(situation: Situation) -> bool:
        try:
            assessment = procedure.assessment(situation)
            if assessment in assessed:
                return False
            assessed.add(assessment)
            rolls = [
                each
                for each in procedure.roll(assessment, procedure.tables).rolls()
                if isinstance(each, TableThrow | Lookup)
            ]
        except Prohibited:
            return False
        if any(isinstance(each, Lookup) and each.table.key not in {*reached, *early} for each in rolls):
            early.update(procedure.resolve(situation).working.used)
        rolls = [each for each in rolls if each.table.dice or each.table.key not in early]
        news = [reached.setdefault(r.table.key, Reach(r.table, situation)).note(r) for r in rolls]
        return any(news)

    def complete() -> bool:
        rolled = [table for table in procedure.tables.values() if table.dice]
        return all(table.key in reached for table in rolled) and all(
            len(each.cells()) == len(each.table.rows) * len(each.table.columns) for each in reached.values()
        )

    column = procedure.column
    queue = [start._replace(**{column.name: column.default}) if column else start]
    is_new(queue[0])
    examples = list(map(procedure.inputs.fill, procedure.examples.values()))
    for done, situation in enumerate(queue):
        if complete() and done:
            break
        for name, each in procedure.inputs.items():
            for value in _probes(each, getattr(situation, name)):
                yield done / (len(queue) + 10)
                varied = situation._replace(**{name: value})
                queue += [varied] if is_new(varied) else []
        queue += [] if done else filter(is_new, examples)
    return reached


def idle_options(procedure: Procedure) -> Job[list[tuple[Input, Any]]]:
    """Each option of a choice that never gives other chances than the default; with None, a whole input."""
    form, random = procedure.inputs, Random(0)
    probed = {name: each for name, each in form.items() if _probes(each, each.default)}
    situations = [form.defaults, *map(form.fill, procedure.examples.values())]
    for _ in range(MIXED_SITUATIONS):
        mixed = {name: random.choice(each.values()) for name, each in probed.items() if random.random() < 0.8}
        situations.append(form.defaults._replace(**mixed))

    @lru_cache(256)
    def chances(assessment: Any) -> object:
        return procedure.roll(assessment, procedure.tables).fractions()

    def differs(ours: Any, theirs: Any) -> bool:
        def settled(situation: Situation) -> tuple[Any, ...]:
            try:
                return (procedure.assessment(situation),)
            except Prohibited:
                return ()

        one, other = settled(ours), settled(theirs)
        try:
            return one != other and (not (one and other) or chances(*one) != chances(*other))
        except Prohibited:
            return True

    def matters(name: str, values: Sequence[Any]) -> Job[bool]:
        for situation in situations:
            yield list(probed).index(name) / len(probed)
            plain = situation._replace(**{name: form[name].default})
            if any(differs(plain, situation._replace(**{name: value})) for value in values):
                return True
        return False

    idle: list[tuple[Input, Any]] = []
    for name, each in probed.items():
        others = [value for value in _probes(each, each.default) if value != each.default]
        if others and not (yield from matters(name, others)):
            idle.append((each, None))
        elif not isinstance(each, Number) and len(others) > 1:
            for value in others:
                idle += [] if (yield from matters(name, [value])) else [(each, value)]
    return idle


KINDS = {
    "column": "A better column gives a worse result",
    "flat": "A better column leaves a figure the same",
    "roll": "A better roll gives a worse result",
    "twins": "Twin columns or rows",
    "unreachable": "Cells that cannot be reached",
    "meaningless": "Results with no meaning",
    "idle": "Modifiers that do nothing",
}


def usual_measures(procedure: Procedure) -> list[Measure]:
    """The headline figures and means that belong to a side; where none does, all of them."""
    numeric = [each for each in means(procedure.outcome).values() if each.style == "mean"]
    every = list({each.label: each for each in (*procedure.headlines, *numeric)}.values())
    return [each for each in every if each.side] or every


def _twins(table: Table) -> Iterator[Finding]:
    down, across = range(len(table.rows)), range(len(table.columns))
    for noun, labels, runs in (
        ("Columns", table.columns, [[(row, column) for row in down] for column in across]),
        ("Rows", table.rows, [[(row, column) for column in across] for row in down]),
    ):
        if len(runs[0]) < 2:
            continue
        alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for index, run in enumerate(runs):
            alike[tuple(table.value(*cell) for cell in run)].append(index)
        for same in (each for each in alike.values() if len(each) > 1):
            *first, last = (labels[index] for index in same)
            says = f"{noun} {', '.join(first)} and {last} are the same in every cell."
            yield Finding("twins", table, tuple(cell for index in same for cell in runs[index]), says)
        for (ours, (one, *_)), (theirs, (other, *_)) in combinations(alike.items(), 2):
            if part := _shared_part(ours, theirs):
                says = f"{noun} {labels[one]} and {labels[other]} have the same {part} in every cell."
                yield Finding("twins", table, (*runs[one], *runs[other]), says)


def _shared_part(ours: Sequence[Any], theirs: Sequence[Any]) -> str:
    """The name of the results' leading number, such as a shift, if it varies alike in both runs."""
    if not all(isinstance(each, Fields) and each.keys() for each in (*ours, *theirs)):
        return ""
    name = next(iter(ours[0]))
    leads, others = ([each[name] for each in run] for run in (ours, theirs))
    return name.replace("_", " ") if type(leads[0]) is int and len(set(leads)) > 1 and leads == others else ""


def _unreachable(table: Table, reach: Reach | None) -> Iterator[Finding]:
    reached = reach.cells() if reach else set()
    down, across = range(len(table.rows)), range(len(table.columns))
    if missed := [
        cell for cell in product(down, across) if cell not in reached and table.cells[cell[0]][cell[1]]
    ]:
        rows = [row for row in down if not any((row, column) in reached for column in across)]
        columns = [column for column in across if not any((row, column) in reached for row in down)]
        places = [f"row {table.rows[row]}" for row in rows] + [f"column {table.columns[c]}" for c in columns]
        places += [
            f"row {table.rows[row]} of {table.columns[column]}"
            for row, column in missed
            if row not in rows and column not in columns
        ]
        where = ", ".join(places) if reached else "this table"
        yield Finding(
            "unreachable", table, tuple(missed), f"No setting of the controls was found to reach {where}."
        )


def _meaningless(table: Table) -> Iterator[Finding]:
    by_text: dict[str, list[Cell]] = defaultdict(list)
    for cell, code in table.meaningless.items():
        by_text[code].append(cell)
    for code, cells in by_text.items():
        yield Finding("meaningless", table, tuple(cells), str(table.no_meaning([code])))


def _idle(each: Input, value: Any) -> Finding:
    if value is None:
        return Finding("idle", None, (), f"{each.title} changed no chance in any situation tried.")
    pair = f"“{each.short(value)}” and “{each.short(each.default)}”"
    return Finding("idle", None, (), f"{each.title}: {pair} gave the same chances in every situation tried.")


def checking(procedure: Procedure, situation: Situation, measures: Sequence[Measure]) -> Job[Report]:
    """Columns and rolls are compared in `situation`, or in the nearest one that rolls on their table."""
    reached = yield from stage(surveying(procedure, situation), 0, 0.5)
    report = Report([], [])
    tables = [table for table in procedure.tables.values() if table.dice or table.key in reached]
    for done, table in enumerate(tables):
        reach = reached.get(table.key)
        if reach and (reach.lines or (table.dice and all_numbers(table))):
            span = (0.5 + 0.3 * each / len(tables) for each in (done, done + 1))
            with suppress(NoMeaningError):  # Such results are reported below.
                work = ordering(procedure, table, reach.witness, measures)
                findings, profiles = yield from stage(work, *span)
                report.findings.extend(findings)
                report.profiles.extend(profiles)
        report.findings.extend([*_twins(table), *_unreachable(table, reach), *_meaningless(table)])
    with suppress(NoMeaningError):
        idle = yield from stage(idle_options(procedure), 0.8, 1)
        report.findings.extend(_idle(*each) for each in idle)
    report.findings.sort(key=lambda finding: list(KINDS).index(finding.kind))
    return report
