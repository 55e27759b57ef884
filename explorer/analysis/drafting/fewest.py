"""The fewest changes among some cells that meet some targets.

Where the table is read once, each cell adds its own part to every figure, so one integer program settles it.
Where it is read twice, the program is only a guide: smaller sets of changes are then tried one by one.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from math import ceil, inf, lcm
from time import monotonic
from typing import NamedTuple

from explorer.analysis.drafting.grain import Choices, Grain
from explorer.analysis.drafting.solver import SLACK, Program, Solution
from explorer.analysis.drafting.targets import Brief, Figure, Parts, Target
from explorer.analysis.drafting.trials import Changes
from explorer.analysis.work import Work, stage
from explorer.core.errors import ExplorerError
from explorer.core.table import Cell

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
            figures = map(Figure.of, self.targets, self._parts(changes).values())
        except ExplorerError:
            return Found(changes, inf)
        return Found(changes, sum(each.excess for each in figures))

    def _effects(self, around: Changes) -> Work[_Effects]:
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

    def _solved(self, effects: _Effects, seconds: float) -> Work[Found]:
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

    def _one_by_one(self, best: Found, deadline: float) -> Work[Found]:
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

    def run(self) -> Work[Found]:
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
