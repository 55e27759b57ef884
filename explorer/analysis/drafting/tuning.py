"""Tuning: the fewest cell changes that bring a table within the tolerance of its targets."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from time import process_time
from typing import Any, NamedTuple

from explorer.analysis.drafting.fewest import Search
from explorer.analysis.drafting.grain import Grain
from explorer.analysis.drafting.targets import Brief, Figure, Figures, Target
from explorer.analysis.drafting.trials import CellsRead, Changes
from explorer.analysis.work import Work, stage
from explorer.core.errors import ExplorerError, InputError, LimitError
from explorer.core.notation import plural
from explorer.core.table import Cell, Table
from explorer.rules.plans import MOST_RESULTS

MOST_OPTIONS = 30_000  # Cells that may change, times the results that each may take.
MOST_MEASURING_SECONDS = 120
MOST_SECONDS = 40


class Tuning(NamedTuple):
    table: Table[Any]
    changes: Changes
    before: Figures
    after: Figures
    proved: bool
    hopeless: bool
    once: bool
    breaks: int

    def _verdict(self) -> list[str]:
        count, missed = plural(len(self.changes), "change"), plural(len(self.after.missed), "target")
        if not self.before.missed:
            return ["Every figure is within its tolerance already."]
        if not self.after.missed:
            proof = "No fewer would." if self.proved else "It is not proved that no fewer would."
            return [
                f"{count} bring{'s' * (len(self.changes) == 1)} every figure within its tolerance.",
                proof,
            ]
        cannot = (
            "No changes that are allowed can"
            if self.proved or self.hopeless
            else "No changes were found that"
        )
        nearest = f"takes {count}" if self.changes else "is the table as it stands"
        return [
            f"{cannot} meet every target.",
            f"The nearest {'possible' if self.proved else 'found, which is not proved best,'} {nearest}, "
            f"and misses {missed}. A wider tolerance, fewer locks or finer dice may help.",
        ]

    @property
    def says(self) -> list[str]:
        says = self._verdict()
        if not self.once:
            says.append(
                f"{self.table.title} may be read more than once, so changes need not simply add up. "
                "The figures shown are exact all the same."
            )
        if self.breaks:
            says.append(f"This puts {plural(self.breaks, 'pair')} of neighbouring cells out of order.")
        return says


def _options(table: Table[Any], results: Sequence[str]) -> dict[Cell, list[str]]:
    """The results that each cell can hold."""

    def holds(column: int, text: str) -> bool:
        with suppress(ExplorerError):
            table.check_edit((0, column), text)
            return True
        return False

    columns = [[text for text in results if holds(at, text)] for at in range(len(table.columns))]
    return {(row, at): texts for row, (at, texts) in product(range(len(table.rows)), enumerate(columns))}


def _survey(brief: Brief, place: str, fills: Mapping[str, Changes]) -> CellsRead:
    """Whatever result leads to a second reading does so in a table that is filled with it."""
    cells, once = brief.trial(place).reading({})
    for fill in fills.values():
        try:
            reading = brief.trial(place).reading(fill)
        except ExplorerError:
            reading = CellsRead(set(), False)
        cells, once = cells | reading.cells, once and reading.once
    if not once:  # A third reading may come of a mix of results.
        table = brief.table
        lines = {cell[not table.dice_across] for cell in cells}
        cells |= {cell for fill in fills.values() for cell in fill if cell[not table.dice_across] in lines}
    return CellsRead(cells, once)


def _ranks(brief: Brief, target: Target, fills: Mapping[str, Changes]) -> dict[str, int]:
    """As the designer ordered the results; or else as the procedure scores luck, and then by a measure."""
    if fills.keys() <= set(brief.saved.results):
        return {text: rank for rank, text in enumerate(brief.saved.results)}
    favour, scores = brief.procedure.favour, {}
    for text, fill in fills.items():
        scores[text] = Fraction(0), Fraction(0)
        with suppress(ExplorerError):
            chance = brief.trial(target.place).chance(fill)
            luck = chance.mean(favour.score) if favour else Fraction(0)
            scores[text] = luck, Fraction(0) if luck else target.parts(chance)[0]
    order = sorted(set(scores.values()))
    return {text: order.index(score) for text, score in scores.items()}


def _groups(reads: Mapping[str, set[Cell]]) -> list[tuple[set[str], set[Cell]]]:
    """Places that share no cell can be tuned apart."""
    groups: list[tuple[set[str], set[Cell]]] = []
    for place, cells in reads.items():
        joined = [({place}, cells), *(group for group in groups if group[1] & cells)]
        groups = [group for group in groups if not group[1] & cells]
        groups.append(({it for each, _ in joined for it in each}, {it for _, each in joined for it in each}))
    return groups


def _check_size(brief: Brief, options: Mapping[Cell, Sequence[str]], reads: Mapping[str, set[Cell]]) -> None:
    advice = "Lock some cells, or set targets for fewer columns."
    counts = {place: sum(len(options.get(cell, ())) for cell in cells) for place, cells in reads.items()}
    if sum(counts.values()) > MOST_OPTIONS:
        raise LimitError(f"This is past the limit of {MOST_OPTIONS:,} changes to choose among. {advice}")
    began = process_time()
    for place in reads:
        brief.trial(place).chance()
    if (process_time() - began) * sum(counts.values()) / len(reads) > MOST_MEASURING_SECONDS:
        raise LimitError(
            f"Measuring every change would pass the limit of {MOST_MEASURING_SECONDS} seconds. {advice}"
        )


def tuning(
    brief: Brief, targets: Sequence[Target], results: Sequence[str] = (), *, keep_order: bool
) -> Work[Tuning]:
    """A cell may take any of `results`; unless given, any in the table or that it was drafted with."""
    table, before = brief.table, brief.figures(targets)
    if not targets:
        raise InputError("There are no targets to tune for.")
    for target in targets:
        try:
            brief.trial(target.place).chance()
        except ExplorerError as error:
            raise error.within(f"At {target.place}") from None
    if not before.missed:
        return Tuning(table, {}, before, before, True, False, True, 0)
    printed = dict.fromkeys(text for row in table.cells for text in row)
    known = list(dict.fromkeys([*results, *brief.saved.results, *printed]))
    if len(known) > MOST_RESULTS:
        raise LimitError(f"{table.title} is past the limit of {MOST_RESULTS} different results for tuning.")
    every, locked = _options(table, known), brief.locked
    for text in set(results) - {text for texts in every.values() for text in texts}:
        table.check_edit((0, 0), text)  # For its error.
    fills = {text: fill for text in known if (fill := {cell: text for cell in every if text in every[cell]})}
    options = {
        cell: [text for text in texts if text != table.cells[cell[0]][cell[1]] and text in (results or texts)]
        for cell, texts in every.items()
        if cell not in locked
    }
    places = list(dict.fromkeys(target.place for target in targets))
    _check_size(brief, options, {place: brief.trial(place).reading({}).cells for place in places})
    surveys = {}
    for done, place in enumerate(places):
        yield 0.1 * done / len(places)
        surveys[place] = _survey(brief, place, fills)
    reads, grain = (
        {place: each.cells for place, each in surveys.items()},
        Grain(table, _ranks(brief, targets[0], fills)),
    )
    groups = [(set(places), set(options))] if keep_order else _groups(reads)
    changes: dict[Cell, str] = {}
    proved, hopeless = True, False
    for done, (group, cells) in enumerate(groups):
        ours = [target for target in targets if target.place in group]
        once = all(surveys[target.place].once and brief.is_mean(target.name) for target in ours)
        free = {cell: options[cell] for cell in sorted(cells) if options.get(cell)}
        search = Search(
            brief, ours, free, reads, once, grain, keep_order, changes, MOST_SECONDS / len(groups)
        )
        found = yield from stage(search.run(), *(0.1 + 0.9 * at / len(groups) for at in (done, done + 1)))
        changes, proved = {**changes, **found.changes}, proved and found.proved
        hopeless |= found.hopeless
    after = Figures(Figure.of(it, it.parts(brief.trial(it.place).chance(changes))) for it in targets)
    once = all(each.once for each in surveys.values())
    return Tuning(
        table, dict(sorted(changes.items())), before, after, proved, hopeless, once, grain.breaks(changes)
    )
