"""Table check: points at cells that a designer may want to look at again. It repairs nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import Any

from explorer.analysis.order import Finding, Report, all_numbers, ordering
from explorer.analysis.survey import Reach, idle_options, surveying
from explorer.analysis.work import Work, stage
from explorer.core.errors import NoMeaningError
from explorer.core.fields import Fields
from explorer.core.inputs import Input
from explorer.core.measures import Measure, means
from explorer.core.procedure import AnyProcedure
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


def usual_measures(procedure: AnyProcedure) -> list[Measure]:
    """The headline figures and means that belong to a side; where none does, all of them."""
    numeric = [each for each in means(procedure.outcome).values() if each.style == "mean"]
    every = list({each.label: each for each in (*procedure.headlines, *numeric)}.values())
    return [each for each in every if each.side] or every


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
    if not all(isinstance(each, Fields) and each.keys() for each in (*ours, *theirs)):
        return ""
    name = next(iter(ours[0]))
    leads, others = ([each[name] for each in run] for run in (ours, theirs))
    return name.replace("_", " ") if type(leads[0]) is int and len(set(leads)) > 1 and leads == others else ""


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


def checking(procedure: AnyProcedure, situation: Any, measures: Sequence[Measure]) -> Work[Report]:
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
