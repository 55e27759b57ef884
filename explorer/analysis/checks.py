"""Table check: points at cells that a designer may want to look at again. It repairs nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

from explorer.analysis.survey import Reach, idle_options, surveying
from explorer.analysis.work import Work, stage
from explorer.core.inputs import Input
from explorer.core.measures import Measure, exact, means
from explorer.core.procedure import AnyProcedure
from explorer.core.studies import Profile, Value, show, trend
from explorer.core.table import Cell, Table

KINDS = {
    "column": "A better column gives a worse result",
    "flat": "A better column leaves a figure the same",
    "roll": "A better roll gives a worse result",
    "twins": "Twin columns or rows",
    "unreachable": "Cells that cannot be reached",
    "meaningless": "Results with no meaning",
    "idle": "Modifiers that do nothing",
}


class Finding(NamedTuple):
    kind: str
    table: Table[Any] | None
    cells: tuple[Cell, ...]
    says: str


class Report(NamedTuple):
    findings: list[Finding]
    profiles: list[Profile]


def usual_measures(procedure: AnyProcedure) -> list[Measure]:
    """The headline figures and means that belong to a side; where none does, all of them."""
    numeric = [each for each in means(procedure.outcome).values() if each.style == "mean"]
    every = list({each.label: each for each in (*procedure.headlines, *numeric)}.values())
    return [each for each in every if each.side] or every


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


def _along_dice(
    table: Table[Any], measures: Sequence[Measure], worth: dict[Cell, tuple[Value, ...]], lines: Sequence[int]
) -> Iterator[Finding]:
    """Neighbouring rolls where some measure runs against the table's trend and none runs with it."""
    places, rolls = table.bands.rising, table.columns if table.dice_across else table.rows
    runs = [[worth[table.cell(line, place)] for place in places] for line in lines]
    trends = [trend([[each[index] for each in run] for run in runs]) for index in range(len(measures))]
    # Retreats give way to losses at a table's harsh end, so all that a side suffers follows its first mean.
    suffered: dict[object, int] = {}
    for index, each in enumerate(measures):
        if each.side and each.style == "mean" and trends[index]:
            trends[index] = suffered.setdefault(each.side, trends[index])

    def against(before: Sequence[Value], after: Sequence[Value]) -> list[int]:
        steps = [(new - old) * way for old, new, way in zip(before, after, trends, strict=True)]
        return [] if any(step > 0 for step in steps) else [at for at, step in enumerate(steps) if step < 0]

    def named(line: int, at: int) -> str:
        row, column = table.cell(line, places[at])
        return f"roll {rolls[places[at]]} ({table.cells[row][column]})"

    for line, run in zip(lines, runs, strict=True):
        for at, (before, after) in enumerate(pairwise(run)):
            if not (wrong := against(before, after)):
                continue
            # The odd one out is the first of the two if the run is in order without it.
            odd = at if at and not against(run[at - 1], after) else at + 1
            other = 2 * at + 1 - odd
            changes = "".join(
                f" {each.label}: {show(each, run[odd][n])} against {show(each, run[other][n])}."
                for n, each in enumerate(measures)
                if n in wrong and each.label
            )
            where = f"{'Row' if table.dice_across else 'Column'} {table.lines[line]}"
            says = f"{where} breaks its run at {named(line, odd)}, beside {named(line, other)}.{changes}"
            yield Finding("roll", table, (table.cell(line, places[odd]),), says)


def _ordering(procedure: AnyProcedure, reach: Reach, measures: Sequence[Measure]) -> Work[Report]:
    """A cell is worth what the procedure gives when the roll is made to land on it."""
    table, assessment = reach.table, procedure.assessment(reach.witness)
    lines, places = range(len(table.lines)), range(len(table.bands.each))
    cells = list(product(range(len(table.rows)), range(len(table.columns))))
    if all(type(table.value(*cell)) in (int, Fraction) for cell in cells):
        # Plain numbers are their own worth, and each line may count a different thing.
        own: dict[Cell, tuple[Value, ...]] = {cell: (Fraction(table.value(*cell)),) for cell in cells}
        unnamed = [Measure("", lambda chance: chance.mean(Fraction), "amount")]
        return Report([each for line in lines for each in _along_dice(table, unnamed, own, [line])], [])

    def measured(line: int, place: int | None) -> tuple[Value, ...]:
        chance = procedure.roll(
            assessment, {**procedure.tables, table.key: table.loaded(line=line, place=place)}
        )
        return tuple(each.of(chance) for each in measures)

    worth: dict[Cell, tuple[Value, ...]] = {}
    for done, (line, place) in enumerate(product(lines, places)):
        yield done / len(cells)
        worth[table.cell(line, place)] = measured(line, place)
    findings = list(_along_dice(table, measures, worth, lines))
    if len(lines) < 2 or not all(any(map(str.isdigit, label)) for label in table.lines):
        return Report(findings, [])  # Named columns have no order.
    profile = Profile(table, measures, [])
    for line in lines:
        yield 1.0
        profile.values.append(measured(line, None))
    return Report([*_across_lines(profile), *findings], [profile])


def _twins(table: Table[Any]) -> Iterator[Finding]:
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
    fields = getattr(ours[0], "_fields", ())
    if not fields or not all(
        type(each) is type(ours[0]) and type(each[0]) is int for each in (*ours, *theirs)
    ):
        return ""
    leads = [each[0] for each in ours]
    return fields[0].replace("_", " ") if len(set(leads)) > 1 and leads == [e[0] for e in theirs] else ""


def _unreachable(table: Table[Any], reach: Reach | None) -> Iterator[Finding]:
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


def _meaningless(table: Table[Any]) -> Iterator[Finding]:
    if not table.meaningless:
        return
    by_text: dict[str, list[Cell]] = defaultdict(list)
    for row, column in product(range(len(table.rows)), range(len(table.columns))):
        by_text[table.cells[row][column]].append((row, column))
    for words, cells in by_text.items():
        if table.meaningless(table.value(*cells[0])):
            yield Finding(
                "meaningless", table, tuple(cells), f"“{words}” has no meaning, so it does nothing."
            )


def _idle(each: Input, value: Any) -> Finding:
    if value is None:
        return Finding("idle", None, (), f"{each.title} changed no chance in any situation tried.")
    pair = f"“{each.short(value)}” and “{each.short(each.default)}”"
    return Finding("idle", None, (), f"{each.title}: {pair} gave the same chances in every situation tried.")


def checking(procedure: AnyProcedure, situation: Any, measures: Sequence[Measure]) -> Work[Report]:
    """Columns and rolls are compared in `situation`, or in the nearest one that rolls on their table."""
    reached = yield from stage(surveying(procedure, situation), 0, 0.5)
    report = Report([], [])
    tables = [table for table in procedure.tables.values() if table.dice or table.key in reached]
    for done, table in enumerate(tables):
        reach = reached.get(table.key)
        if reach and reach.lines:
            span = (0.5 + 0.3 * each / len(tables) for each in (done, done + 1))
            findings, profiles = yield from stage(_ordering(procedure, reach, measures), *span)
            report.findings.extend(findings)
            report.profiles.extend(profiles)
        report.findings.extend([*_twins(table), *_unreachable(table, reach), *_meaningless(table)])
    idle = yield from stage(idle_options(procedure), 0.8, 1)
    report.findings.extend(_idle(*each) for each in idle)
    report.findings.sort(key=lambda finding: list(KINDS).index(finding.kind))
    return report
