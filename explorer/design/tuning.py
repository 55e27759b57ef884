"""Tuning: the fewest cell changes that bring a table within the tolerance of its targets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations, pairwise, product
from math import ceil, inf, lcm
from operator import add, le, neg, pos
from time import monotonic, process_time
from typing import NamedTuple

from explorer.analysis.study import Job, stage
from explorer.design.solver import SLACK, Program, Solution
from explorer.design.targets import Brief, Figures, Parts, Standing, Target
from explorer.design.trials import CellsRead, Changes
from explorer.gamefile.document import MOST_RESULTS
from explorer.model.errors import ExplorerError, InputError, LimitError
from explorer.model.notation import plural
from explorer.model.table import Cell, Table

DISORDER = 3  # How many steps of rank one step out of order is as bad as.
_FEW = 10

Choices = Mapping[Cell, Mapping[str, int]]  # For each cell, the variable that gives it each other result.


class Grain:
    def __init__(self, table: Table, ranks: Mapping[str, int]) -> None:
        self.table, self.ranks = table, ranks
        rows = [[(row, column) for column in range(len(table.columns))] for row in range(len(table.rows))]
        # Neighbours, the one that should be no better first.
        self.pairs: list[tuple[Cell, Cell]] = []
        for runs in (rows, list(zip(*rows, strict=True))):
            pairs = [pair for run in runs for pair in pairwise(run) if None not in map(self._known, pair)]
            falls = [self._rank(one, {}) - self._rank(other, {}) for one, other in pairs]
            if 3 * abs(sum(falls)) >= sum(map(abs, falls)):  # Named columns, for one, run in no order.
                self.pairs += [(other, one) for one, other in pairs] if sum(falls) > 0 else pairs

    def _known(self, cell: Cell) -> int | None:
        return self.ranks.get(self.table.cells[cell[0]][cell[1]])

    def _rank(self, cell: Cell, changes: Changes) -> int:
        return self.ranks[changes[cell]] if cell in changes else self._known(cell) or 0

    def _disorder(self, changes: Changes) -> Iterator[int]:
        """For each pair with a changed cell, how much further out of order it has gone."""
        for one, other in self.pairs:
            if one in changes or other in changes:
                was = max(self._rank(one, {}) - self._rank(other, {}), 0)
                yield max(self._rank(one, changes) - self._rank(other, changes) - was, 0)

    def breaks(self, changes: Changes) -> int:
        return sum(map(bool, self._disorder(changes)))

    def roughness(self, changes: Changes) -> int:
        steps = sum(abs(self._rank(cell, changes) - self._rank(cell, {})) for cell in changes)
        return steps + DISORDER * sum(self._disorder(changes))

    def _pairs_among(self, choices: Choices) -> Iterator[tuple[Cell, Cell, int]]:
        """Each pair that can change, and how far out of order it is already."""
        for one, other in self.pairs:
            if one in choices or other in choices:
                yield one, other, max(self._rank(one, {}) - self._rank(other, {}), 0)

    def _rise(self, choices: Choices, cell: Cell, score: Callable[[int], int]) -> list[tuple[int, float]]:
        was = score(self._rank(cell, {}))
        rises = ((each, score(self.ranks[text]) - was) for text, each in choices.get(cell, {}).items())
        return [(each, rise) for each, rise in rises if rise]

    def keep(self, program: Program, choices: Choices) -> None:
        """Allow no disorder. With few ranks, saying it of each one too makes the program quicker."""
        ranks = set(self.ranks.values())
        for one, other, room in self._pairs_among(choices):
            steps = [(partial(le, rank), partial(le, rank - room)) for rank in ranks if len(ranks) <= _FEW]
            for ours, theirs in [(partial(add, 0), partial(add, room)), *steps]:
                lowered = [(each, -rise) for each, rise in self._rise(choices, other, theirs)]
                most = theirs(self._rank(other, {})) - ours(self._rank(one, {}))
                program.require([*self._rise(choices, one, ours), *lowered], most=most)

    def cost(self, program: Program, choices: Choices, made: Changes) -> list[tuple[int, float]]:
        """`roughness` as a program's cost, beside the changes already `made`."""
        cost = [(each, abs(step)) for cell in choices for each, step in self._rise(choices, cell, pos)]
        for one, other, room in self._pairs_among(choices):
            rises = [*self._rise(choices, one, pos), *self._rise(choices, other, neg)]
            cost.append(
                (program.gap(rises, -inf, room - self._rank(one, made) + self._rank(other, made)), DISORDER)
            )
        return cost


MOST_ROUNDS = 5
MOST_SETS = 50_000  # Of one size, tried one by one.
_FINEST = 10**6


class Found(NamedTuple):
    changes: Changes
    excess: Fraction | float  # Outside the tolerances, added up.
    proved: bool = False
    hopeless: bool = False  # It is proved, at the least, that no changes meet every target.

    @property
    def rank(self) -> tuple[Fraction | float, int]:
        return self.excess, len(self.changes)


class _Effects(NamedTuple):
    """Each target's parts with no change, and what each change adds to them."""

    base: list[Parts]
    each: dict[tuple[Cell, str], list[Parts]]


def _less(these: Sequence[Parts], those: Sequence[Parts]) -> list[Parts]:
    return [(one[0] - other[0], one[1] - other[1]) for one, other in zip(these, those, strict=True)]


@dataclass
class Search:
    brief: Brief
    targets: Sequence[Target]
    options: Mapping[Cell, Sequence[str]]
    reads: Mapping[str, set[Cell]]  # The cells that each place can read.
    once: bool
    grain: Grain
    keep_order: bool
    made: Changes  # Elsewhere in the table.
    seconds: float

    def _parts(self, changes: Changes, places: set[str] | None = None) -> dict[int, Parts]:
        wanted = [(at, it) for at, it in enumerate(self.targets) if places is None or it.place in places]
        chances = {place: self.brief.trial(place).chance(changes) for place in {it.place for _, it in wanted}}
        return {at: target.parts(chances[target.place]) for at, target in wanted}

    def _tried(self, changes: Changes) -> Found:
        try:
            figures = map(Standing.of, self.targets, self._parts(changes).values())
        except ExplorerError:
            return Found(changes, inf)
        return Found(changes, sum(each.excess for each in figures))

    def _effects(self, around: Changes) -> Job[_Effects]:
        """Exact for tables that differ from `around` in one cell; if the table is read once, for all."""
        here, each = self._parts(around), {}
        base = list(here.values())
        for done, (cell, texts) in enumerate(self.options.items()):
            yield done / len(self.options)
            places = {place for place, cells in self.reads.items() if cell in cells}
            rest = {other: text for other, text in around.items() if other != cell}
            printed = list((here | self._parts(rest, places) if cell in around else here).values())
            base = _less(base, _less(list(here.values()), printed))
            for text in texts:
                with suppress(ExplorerError):  # A result that the rule cannot take here.
                    parts = here | self._parts({**rest, cell: text}, places)
                    each[cell, text] = _less(list(parts.values()), printed)
        return _Effects(base, each)

    def _program(self, effects: _Effects, *, soft: bool) -> tuple[Program, Choices, list[tuple[int, float]]]:
        """If `soft`, a figure may lie outside its tolerance, at the cost given."""
        program, excess = Program(), []
        choices: dict[Cell, dict[str, int]] = {}
        for cell, text in effects.each:
            choices.setdefault(cell, {})[text] = program.variable(1, whole=True)
        for texts in choices.values():
            program.require([(each, 1) for each in texts.values()], most=1)
        for at, target in enumerate(self.targets):
            # Each edge is a sum of the two parts that must not be below 0. A ratio must also have a divisor.
            edges = [(1, target.tolerance - target.value), (-1, target.tolerance + target.value)]
            for top, bottom in [*edges, *[(0, Fraction(1))] * target.is_ratio]:
                base, *adds = (
                    top * it[at][0] + bottom * it[at][1] for it in (effects.base, *effects.each.values())
                )
                unit = lcm(*(each.denominator for each in adds))
                scale = min(unit, _FINEST)
                terms = [
                    (choices[cell][text], float(add * scale))
                    for (cell, text), add in zip(effects.each, adds, strict=True)
                    if add
                ]
                least = -base * scale + (not top) * Fraction(1, 100)
                if soft and top:
                    excess.append((over := program.variable(), 100.0))
                    program.require([*terms, (over, scale)], least=float(least))
                else:
                    program.require(terms, least=ceil(least) if unit == scale else float(least))
        return program, choices, excess

    def _solved(self, effects: _Effects, seconds: float) -> Job[Found]:
        """The least excess, then the fewest changes, then the gentlest; all as the effects have it."""
        proved, hopeless, best = True, False, Solution(None, inf, False)
        for soft in (False, True):
            program, choices, excess = self._program(effects, soft=soft)
            count = [(each, 1.0) for texts in choices.values() for each in texts.values()]
            if self.keep_order:
                self.grain.keep(program, choices)
            for cost in [excess, count][not soft :]:
                better = yield from program.minimise(cost, seconds / 3, best)
                proved &= better.proved
                if better.values is None:
                    break
                best = better
                program.require(cost, most=best.cost + SLACK)
            if best.values is not None:
                break
            hopeless = proved
        gentle = self.grain.cost(program, choices, self.made)
        gentlest = yield from program.minimise(gentle, seconds / 6, best, roughly=True)
        values = gentlest.values or best.values
        changes = {cell: text for cell, text in effects.each if values and values[choices[cell][text]] > 0.5}
        found = self._tried(changes)
        ratios = any(target.is_ratio for target in self.targets)
        proved &= not (soft and ratios) and soft == bool(found.excess)
        return found._replace(proved=proved, hopeless=hopeless)

    def _sets(self, size: int) -> Iterator[Changes]:
        for cells in combinations(self.options, size):
            for texts in product(*map(self.options.__getitem__, cells)):
                yield dict(zip(cells, texts, strict=True))

    def _one_by_one(self, best: Found, deadline: float) -> Job[Found]:
        counts = [1]  # Of the sets of each size.
        for texts in self.options.values():
            counts = [
                more + len(texts) * fewer for more, fewer in zip([*counts, 0], [0, *counts], strict=True)
            ]
        for size in range(1, len(counts)):
            if best.rank <= (0, size):
                break
            if counts[size] > MOST_SETS:
                return best
            for changes in self._sets(size):
                yield 1 - (deadline - monotonic()) / self.seconds
                if monotonic() > deadline:
                    return best
                if not (self.keep_order and self.grain.breaks(changes)):
                    found = self._tried(changes)
                    if found.rank <= best.rank:
                        best = min(best, found, key=lambda it: (it.rank, self.grain.roughness(it.changes)))
        return best._replace(proved=True)

    def run(self) -> Job[Found]:
        best = self._tried({})
        if not best.excess or not self.options:
            return best._replace(proved=True)
        if self.once:
            effects = yield from stage(self._effects({}), 0, 0.7)
            found = yield from stage(self._solved(effects, self.seconds), 0.7, 1)
            best = min(found, best, key=lambda each: each.rank)._replace(hopeless=found.hopeless)
            if best.proved:
                return best
        deadline = monotonic() + self.seconds
        seen: list[Changes] = [{}]
        while not self.once and len(seen) <= MOST_ROUNDS and monotonic() < deadline:
            with suppress(ExplorerError):
                effects = yield from stage(self._effects(seen[-1]), 0, 0.1)
            found = yield from stage(self._solved(effects, self.seconds / MOST_ROUNDS), 0.1, 0.2)
            best = min(best, Found(found.changes, found.excess), key=lambda each: each.rank)
            if found.changes in seen:
                break
            seen.append(found.changes)
        return (yield from self._one_by_one(best, deadline))._replace(hopeless=best.hopeless)


MOST_OPTIONS = 30_000  # Cells that may change, times the results that each may take.
MOST_MEASURING_SECONDS = 120
MOST_SECONDS = 40


class Tuning(NamedTuple):
    table: Table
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


def _options(table: Table, results: Sequence[str]) -> dict[Cell, list[str]]:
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
    favour, scores = brief.procedure.ranking, {}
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
) -> Job[Tuning]:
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
    after = Figures(Standing.of(it, it.parts(brief.trial(it.place).chance(changes))) for it in targets)
    once = all(each.once for each in surveys.values())
    return Tuning(
        table, dict(sorted(changes.items())), before, after, proved, hopeless, once, grain.breaks(changes)
    )
