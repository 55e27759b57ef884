"""Tuning: the fewest cell changes that bring a table within the tolerance of its targets."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations, pairwise, product
from math import ceil, inf, lcm
from operator import add, le, neg, pos
from time import monotonic, process_time
from typing import NamedTuple

from explorer.analysis.study import Job, finish, game_meant, stage
from explorer.design.solver import SLACK, Program, Solution
from explorer.design.targets import (
    CellsRead,
    Changes,
    Figures,
    GivenSituation,
    Parts,
    Standing,
    Target,
    TargetedTable,
    Wanted,
    as_labels,
    targeted_table,
)
from explorer.gamefile.document import MOST_RESULTS
from explorer.gamefile.edits import with_targets
from explorer.gamefile.game import Game
from explorer.model.errors import ExplorerError, InputError, LimitError
from explorer.model.notation import plural
from explorer.model.table import Cell, Table

MOST_OPTIONS = 30_000  # Cells that may change, times the results that each may take.
MOST_MEASURING_SECONDS = 120
MOST_SECONDS = 40
MOST_ROUNDS = 5
MOST_SETS = 50_000  # Of one size, tried one by one.
DISORDER = 3  # How many steps of rank one step out of order is as bad as.

_FEW_RANKS = 10
_FINEST = 10**6  # Coefficients are scaled to whole numbers, if this much will do it.
_LEAST_DIVISOR = Fraction(1, 100)  # Of a ratio, in scaled units: it only has to be above 0.

Options = Mapping[Cell, Sequence[str]]  # For each cell, the other results that it may take.
Choices = Mapping[Cell, Mapping[str, int]]  # For each cell, the variable that gives it each other result.
Fills = Mapping[str, Changes]  # For each result, the changes that put it in every cell that can hold it.
Sum = list[tuple[int, float]]  # A program's variables, each with its coefficient.


def _text(table: Table, cell: Cell) -> str:
    row, column = cell
    return table.cells[row][column]


class TableOrder:
    """Which way a table's results run, along its rows and down its columns, and what changes do to that."""

    def __init__(self, table: Table, ranks: Mapping[str, int]) -> None:
        self._table = table
        self._ranks = ranks  # Of each result, from the attacker's worst.
        rows = [[(row, column) for column in range(len(table.columns))] for row in range(len(table.rows))]
        columns = list(zip(*rows, strict=True))
        self._neighbours = self._in_order(rows) + self._in_order(columns)

    def _in_order(self, lines: Sequence[Sequence[Cell]]) -> list[tuple[Cell, Cell]]:
        """Neighbours along some lines, the one that should be no better first."""
        pairs = []
        for line in lines:
            for pair in pairwise(line):
                if all(_text(self._table, cell) in self._ranks for cell in pair):
                    pairs.append(pair)
        falls = [self._fall(first, second, {}) for first, second in pairs]
        if 3 * abs(sum(falls)) < sum(map(abs, falls)):
            return []  # Named columns, for one, run in no order.
        if sum(falls) > 0:
            return [(second, first) for first, second in pairs]
        return pairs

    def _rank(self, cell: Cell, changes: Changes) -> int:
        if cell in changes:
            return self._ranks[changes[cell]]
        return self._ranks.get(_text(self._table, cell), 0)

    def _fall(self, first: Cell, second: Cell, changes: Changes) -> int:
        return self._rank(first, changes) - self._rank(second, changes)

    def _pairs_among(self, cells: Mapping[Cell, object]) -> Iterator[tuple[Cell, Cell, int]]:
        """The neighbours with one of these cells, and how far out of order each pair is already."""
        for worse, better in self._neighbours:
            if worse in cells or better in cells:
                yield worse, better, max(self._fall(worse, better, {}), 0)

    def _disorder(self, changes: Changes) -> Iterator[int]:
        """For each pair with a changed cell, how much further out of order it has gone."""
        for worse, better, already in self._pairs_among(changes):
            yield max(self._fall(worse, better, changes) - already, 0)

    def breaks(self, changes: Changes) -> int:
        """How many pairs of neighbours some changes put further out of order."""
        return sum(map(bool, self._disorder(changes)))

    def roughness(self, changes: Changes) -> int:
        """How far some changes move their cells, with disorder counting extra."""
        steps = sum(abs(self._rank(cell, changes) - self._rank(cell, {})) for cell in changes)
        return steps + DISORDER * sum(self._disorder(changes))

    def _rises(self, choices: Choices, cell: Cell, score: Callable[[int], int]) -> Sum:
        """What each choice for a cell adds to some score of its rank."""
        before = score(self._rank(cell, {}))
        terms: Sum = []
        for text, variable in choices.get(cell, {}).items():
            if rise := score(self._ranks[text]) - before:
                terms.append((variable, rise))
        return terms

    def require_order(self, program: Program, choices: Choices) -> None:
        """Allow no further disorder."""
        ranks = set(self._ranks.values())
        for worse, better, already in self._pairs_among(choices):
            # Each pair of scores is one requirement: the worse cell's may not pass the better cell's.
            scores = [(partial(add, 0), partial(add, already))]
            if len(ranks) <= _FEW_RANKS:  # Saying it of each rank too makes the program quicker.
                scores += [(partial(le, rank), partial(le, rank - already)) for rank in ranks]
            for worse_score, better_score in scores:
                terms = self._rises(choices, worse, worse_score)
                terms += [(variable, -rise) for variable, rise in self._rises(choices, better, better_score)]
                room = better_score(self._rank(better, {})) - worse_score(self._rank(worse, {}))
                program.require(terms, most=room)

    def cost(self, program: Program, choices: Choices, made: Changes) -> Sum:
        """`roughness` as a program's cost, beside the changes already `made`."""
        cost = []
        for cell in choices:
            cost += [(variable, abs(rise)) for variable, rise in self._rises(choices, cell, pos)]
        for worse, better, already in self._pairs_among(choices):
            fall = self._rises(choices, worse, pos) + self._rises(choices, better, neg)
            disorder = program.gap(fall, -inf, already - self._fall(worse, better, made))
            cost.append((disorder, DISORDER))
        return cost


class _Found(NamedTuple):
    changes: Changes
    excess: Fraction | float  # Outside the tolerances, added up.
    proved: bool = False
    hopeless: bool = False  # It is proved, at the least, that no changes meet every target.

    def rank(self) -> tuple[Fraction | float, int]:
        """Lower is better."""
        return self.excess, len(self.changes)


class _Effects(NamedTuple):
    """Each target's parts with no change, and what each change adds to them."""

    base: list[Parts]
    of_change: dict[tuple[Cell, str], list[Parts]]


def _less(these: Sequence[Parts], those: Sequence[Parts]) -> list[Parts]:
    return [(one[0] - other[0], one[1] - other[1]) for one, other in zip(these, those, strict=True)]


class _Edge(NamedTuple):
    """One side of a target's tolerance, as weights for its two parts whose sum must not be below 0."""

    over: int
    under: Fraction

    def of(self, parts: Parts) -> Fraction:
        return self.over * parts[0] + self.under * parts[1]


class _ChangeProgram(Program):
    """A program whose solutions are the sets of changes that meet some targets, if their effects add up.

    If `soft`, a figure may lie outside its tolerance, and `excess` is the cost of that.
    """

    def __init__(self, targets: Sequence[Target], effects: _Effects, *, soft: bool) -> None:
        super().__init__()
        self.soft = soft
        self.excess: Sum = []
        self.choices: dict[Cell, dict[str, int]] = {}
        self._effects = effects
        for cell, text in effects.of_change:
            self.choices.setdefault(cell, {})[text] = self.variable(1, whole=True)
        self.count: Sum = []  # The number of changes, as a cost.
        for variables in self.choices.values():
            chosen = [(variable, 1.0) for variable in variables.values()]
            self.require(chosen, most=1)
            self.count += chosen
        for number, target in enumerate(targets):
            self._require_edge(number, _Edge(1, target.tolerance - target.value))
            self._require_edge(number, _Edge(-1, target.tolerance + target.value))
            if target.is_ratio:
                self._require_edge(number, _Edge(0, Fraction(1)))  # It must have a divisor.

    def _require_edge(self, target: int, edge: _Edge) -> None:
        adds = {change: edge.of(parts[target]) for change, parts in self._effects.of_change.items()}
        common = lcm(*[added.denominator for added in adds.values()])
        scale = min(common, _FINEST)
        terms = [
            (self.choices[cell][text], float(added * scale)) for (cell, text), added in adds.items() if added
        ]
        least = -edge.of(self._effects.base[target]) * scale
        if not edge.over:
            least += _LEAST_DIVISOR
        elif self.soft:
            outside = self.variable()
            self.excess.append((outside, 100.0))
            self.require([*terms, (outside, scale)], least=float(least))
            return
        # Where every term is whole, so is their sum.
        self.require(terms, least=ceil(least) if scale == common else float(least))

    def least_excess_then_fewest(self, seconds: float) -> Job[Solution]:
        """Each is then required to stay as low, so that a later cost chooses only among equals."""
        best = Solution(None, inf, False)
        proved = True
        for cost in [self.excess, self.count] if self.soft else [self.count]:
            solution = yield from self.minimise(cost, seconds, best)
            proved &= solution.proved
            if solution.values is None:
                break
            best = solution
            self.require(cost, most=best.cost + SLACK)
        return best._replace(proved=proved)

    def changes(self, values: Sequence[float] | None) -> Changes:
        """The changes that a solution's values stand for."""
        if not values:
            return {}
        return {
            cell: text for cell, text in self._effects.of_change if values[self.choices[cell][text]] > 0.5
        }


@dataclass
class _Search:
    """The search for the best changes to some cells, for the targets that rest on those cells."""

    targeted: TargetedTable
    targets: Sequence[Target]
    options: Options
    reads: Mapping[str, set[Cell]]  # The cells that each place can read.
    adds_up: bool  # The effect of several changes is the sum of their effects.
    order: TableOrder
    keep_order: bool
    made: Changes  # Elsewhere in the table.
    seconds: float

    def run(self) -> Job[_Found]:
        best = self._tried({})
        if not best.excess or not self.options:
            return best._replace(proved=True)
        if self.adds_up:
            effects = yield from stage(self._effects({}), 0, 0.7)
            found = yield from stage(self._solved(effects, self.seconds), 0.7, 1)
            best = min(found, best, key=_Found.rank)._replace(hopeless=found.hopeless)
            if best.proved:
                return best
        deadline = monotonic() + self.seconds
        if not self.adds_up:
            best = yield from self._guided(best, deadline)
        checked = yield from self._one_by_one(best, deadline)
        return checked._replace(hopeless=best.hopeless)

    def _parts(self, changes: Changes, places: set[str], others: Sequence[Parts] = ()) -> list[Parts]:
        """Each target's parts: worked out afresh in some places, and elsewhere taken from `others`."""
        chances = {}
        parts = []
        for number, target in enumerate(self.targets):
            if target.place not in places:
                parts.append(others[number])
                continue
            if target.place not in chances:
                chances[target.place] = self.targeted.trial(target.place).chance(changes)
            parts.append(target.parts(chances[target.place]))
        return parts

    def _tried(self, changes: Changes) -> _Found:
        try:
            parts = self._parts(changes, set(self.reads))
        except ExplorerError:
            return _Found(changes, inf)
        standings = map(Standing.of, self.targets, parts)
        return _Found(changes, sum(standing.excess for standing in standings))

    def _effects(self, around: Changes) -> Job[_Effects]:
        """Exact for tables that differ from `around` in one cell; if effects add up, for all."""
        here = self._parts(around, set(self.reads))
        base = here
        of_change = {}
        for done, (cell, texts) in enumerate(self.options.items()):
            yield done / len(self.options)
            places = {place for place, cells in self.reads.items() if cell in cells}
            elsewhere = {other: text for other, text in around.items() if other != cell}
            as_printed = here
            if cell in around:
                as_printed = self._parts(elsewhere, places, here)
                base = _less(base, _less(here, as_printed))
            for text in texts:
                with suppress(ExplorerError):  # A result that the rule cannot take here.
                    changed = self._parts({**elsewhere, cell: text}, places, here)
                    of_change[cell, text] = _less(changed, as_printed)
        return _Effects(base, of_change)

    def _program(self, effects: _Effects, *, soft: bool) -> _ChangeProgram:
        program = _ChangeProgram(self.targets, effects, soft=soft)
        if self.keep_order:
            self.order.require_order(program, program.choices)
        return program

    def _solved(self, effects: _Effects, seconds: float) -> Job[_Found]:
        """The least excess, then the fewest changes, then the gentlest; all as the effects have it."""
        program = self._program(effects, soft=False)
        best = yield from program.least_excess_then_fewest(seconds / 3)
        proved = best.proved
        hopeless = False
        if best.values is None:
            hopeless = proved
            program = self._program(effects, soft=True)
            best = yield from program.least_excess_then_fewest(seconds / 3)
            # A ratio's excess is only a stand-in, so the least of it proves nothing.
            proved &= best.proved and not any(target.is_ratio for target in self.targets)
            if best.values is None:
                hopeless = proved

        roughness = self.order.cost(program, program.choices, self.made)
        gentlest = yield from program.minimise(roughness, seconds / 6, best, roughly=True)
        found = self._tried(program.changes(gentlest.values or best.values))
        rule_agrees = program.soft == bool(found.excess)
        return found._replace(proved=proved and rule_agrees, hopeless=hopeless)

    def _guided(self, best: _Found, deadline: float) -> Job[_Found]:
        """Where effects do not add up, the program is a guide. Each answer is the next round's start."""
        seen: list[Changes] = [{}]
        while len(seen) <= MOST_ROUNDS and monotonic() < deadline:
            with suppress(ExplorerError):  # The last round's effects then serve again.
                effects = yield from stage(self._effects(seen[-1]), 0, 0.1)
            found = yield from stage(self._solved(effects, self.seconds / MOST_ROUNDS), 0.1, 0.2)
            best = min(best, _Found(found.changes, found.excess), key=_Found.rank)
            if found.changes in seen:
                break
            seen.append(found.changes)
        return best

    def _sets(self, size: int) -> Iterator[Changes]:
        for cells in combinations(self.options, size):
            for texts in product(*map(self.options.__getitem__, cells)):
                yield dict(zip(cells, texts, strict=True))

    def _numbers_of_sets(self) -> list[int]:
        """How many sets of changes there are of each size, from 0."""
        numbers = [1]
        for texts in self.options.values():
            with_this_cell = [0] + [number * len(texts) for number in numbers]
            numbers = list(map(add, [*numbers, 0], with_this_cell))
        return numbers

    def _one_by_one(self, best: _Found, deadline: float) -> Job[_Found]:
        """Tries every set of changes that could beat `best`, the smallest first. If it can, that is proof."""
        numbers = self._numbers_of_sets()
        for size in range(1, len(numbers)):
            if best.rank() <= (0, size):
                break
            if numbers[size] > MOST_SETS:
                return best
            for changes in self._sets(size):
                yield 1 - (deadline - monotonic()) / self.seconds
                if monotonic() > deadline:
                    return best
                if self.keep_order and self.order.breaks(changes):
                    continue
                found = self._tried(changes)
                if found.rank() == best.rank():
                    best = min(best, found, key=lambda equal: self.order.roughness(equal.changes))
                elif found.rank() < best.rank():
                    best = found
        return best._replace(proved=True)


class Tuning(NamedTuple):
    """The changes that were found for a table, and what is known of them."""

    table: Table
    changes: Changes
    before: Figures
    after: Figures
    proved: bool = True
    hopeless: bool = False
    once: bool = True  # However the dice fall, the table is read once at most.
    breaks: int = 0

    def _success(self) -> list[str]:
        brings = "brings" if len(self.changes) == 1 else "bring"
        verdict = f"{plural(len(self.changes), 'change')} {brings} every figure within its tolerance."
        if self.proved:
            return [verdict, "No fewer would."]
        return [verdict, "It is not proved that no fewer would."]

    def _failure(self) -> list[str]:
        verdict = "No changes were found that meet every target."
        if self.proved or self.hopeless:
            verdict = "No changes that are allowed can meet every target."
        nearest = "The nearest possible" if self.proved else "The nearest found, which is not proved best,"
        takes = "is the table as it stands"
        if self.changes:
            takes = f"takes {plural(len(self.changes), 'change')}"
        missed = plural(len(self.after.missed), "target")
        advice = "A wider tolerance, fewer locks or finer dice may help."
        return [verdict, f"{nearest} {takes}, and misses {missed}. {advice}"]

    @property
    def says(self) -> list[str]:
        """Its account in words, the verdict first."""
        if not self.before.missed:
            says = ["Every figure is within its tolerance already."]
        elif not self.after.missed:
            says = self._success()
        else:
            says = self._failure()
        if not self.once:
            says.append(
                f"{self.table.title} may be read more than once, so changes need not simply add up. "
                "The figures shown are exact all the same."
            )
        if self.breaks:
            says.append(f"This puts {plural(self.breaks, 'pair')} of neighbouring cells out of order.")
        return says


def _can_hold(table: Table, column: int, text: str) -> bool:
    try:
        table.check_edit((0, column), text)
    except ExplorerError:
        return False
    return True


def _fills(targeted: TargetedTable, results: Sequence[str]) -> Fills:
    """For the `results`, those that the table was drafted with, and those that it holds."""
    table = targeted.table
    printed = [text for row in table.cells for text in row]
    known = dict.fromkeys([*results, *targeted.saved.results, *printed])
    if len(known) > MOST_RESULTS:
        raise LimitError(f"{table.title} is past the limit of {MOST_RESULTS} different results for tuning.")
    fills = {}
    for text in known:
        columns = [column for column in range(len(table.columns)) if _can_hold(table, column, text)]
        if columns:
            fills[text] = dict.fromkeys(product(range(len(table.rows)), columns), text)
        elif text in results:
            table.check_edit((0, 0), text)  # For its error.
    return fills


def _options(targeted: TargetedTable, fills: Fills, results: Sequence[str]) -> Options:
    locked = targeted.locked
    options: dict[Cell, list[str]] = {}
    for text, fill in fills.items():
        if results and text not in results:
            continue
        for cell in fill:
            if cell not in locked and text != _text(targeted.table, cell):
                options.setdefault(cell, []).append(text)
    return options


def _cells_read(targeted: TargetedTable, place: str, fills: Fills) -> CellsRead:
    """Whatever result leads to a second reading does so in a table that is filled with it."""
    trial = targeted.trial(place)
    cells, once = trial.reading({})
    for fill in fills.values():
        try:
            reading = trial.reading(fill)
        except ExplorerError:
            once = False
            continue
        cells |= reading.cells
        once &= reading.once
    if not once:  # A third reading may come of a mix of results.
        line_axis = 0 if targeted.table.dice_across else 1
        lines = {cell[line_axis] for cell in cells}
        for fill in fills.values():
            cells |= {cell for cell in fill if cell[line_axis] in lines}
    return CellsRead(cells, once)


def _score(targeted: TargetedTable, target: Target, fill: Changes) -> tuple[Fraction, Fraction]:
    """How good one result is: as the procedure scores luck, or where that says nothing, by a measure."""
    ranking = targeted.procedure.ranking
    try:
        chance = targeted.trial(target.place).chance(fill)
        if ranking and (luck := chance.mean(ranking.score)):
            return luck, Fraction(0)
        return Fraction(0), target.parts(chance)[0]
    except ExplorerError:
        return Fraction(0), Fraction(0)


def _ranks(targeted: TargetedTable, target: Target, fills: Fills) -> dict[str, int]:
    """As the designer ordered the results, or else by their scores."""
    if fills.keys() <= set(targeted.saved.results):
        return {text: rank for rank, text in enumerate(targeted.saved.results)}
    scores = {text: _score(targeted, target, fill) for text, fill in fills.items()}
    rising = sorted(set(scores.values()))
    return {text: rising.index(score) for text, score in scores.items()}


class _Group(NamedTuple):
    """Places that are tuned together, and the cells that they can read."""

    places: set[str]
    cells: set[Cell]


def _groups(reads: Mapping[str, set[Cell]]) -> list[_Group]:
    """Places that share no cell can be tuned apart."""
    groups: list[_Group] = []
    for place, cells in reads.items():
        joined = _Group({place}, set(cells))
        apart = []
        for group in groups:
            if group.cells & cells:
                joined.places.update(group.places)
                joined.cells.update(group.cells)
            else:
                apart.append(group)
        groups = [*apart, joined]
    return groups


def _check_size(targeted: TargetedTable, options: Options, places: Sequence[str]) -> None:
    advice = "Lock some cells, or set targets for fewer columns."
    changes = 0
    for place in places:
        cells = targeted.trial(place).reading({}).cells
        changes += sum(len(options.get(cell, ())) for cell in cells)
    if changes > MOST_OPTIONS:
        raise LimitError(f"This is past the limit of {MOST_OPTIONS:,} changes to choose among. {advice}")
    began = process_time()
    for place in places:
        targeted.trial(place).chance()
    seconds_a_change = (process_time() - began) / len(places)
    if changes * seconds_a_change > MOST_MEASURING_SECONDS:
        raise LimitError(
            f"Measuring every change would pass the limit of {MOST_MEASURING_SECONDS} seconds. {advice}"
        )


def _check_places(targeted: TargetedTable, places: Sequence[str]) -> None:
    if not places:
        raise InputError("There are no targets to tune for.")
    for place in places:
        try:
            targeted.trial(place).chance()
        except ExplorerError as error:
            raise error.within(f"At {place}") from None


def tuning(
    targeted: TargetedTable, targets: Sequence[Target], results: Sequence[str] = (), *, keep_order: bool
) -> Job[Tuning]:
    """A cell may take any of `results`; unless given, any in the table or that it was drafted with."""
    table = targeted.table
    places = list(dict.fromkeys(target.place for target in targets))
    _check_places(targeted, places)
    before = targeted.figures(targets)
    if not before.missed:
        return Tuning(table, {}, before, before)

    fills = _fills(targeted, results)
    options = _options(targeted, fills, results)
    _check_size(targeted, options, places)
    reads = {}
    read_once = {}
    for done, place in enumerate(places):
        yield 0.1 * done / len(places)
        reads[place], read_once[place] = _cells_read(targeted, place, fills)
    order = TableOrder(table, _ranks(targeted, targets[0], fills))
    # To keep the order, a cell that no target reads may have to change too.
    groups = [_Group(set(places), set(options))] if keep_order else _groups(reads)

    changes: Changes = {}
    proved = True
    hopeless = False
    for done, group in enumerate(groups):
        own_targets = [target for target in targets if target.place in group.places]
        search = _Search(
            targeted,
            own_targets,
            options={cell: options[cell] for cell in sorted(group.cells) if cell in options},
            reads=reads,
            adds_up=all(read_once[target.place] and targeted.is_mean(target.name) for target in own_targets),
            order=order,
            keep_order=keep_order,
            made=changes,
            seconds=MOST_SECONDS / len(groups),
        )
        share = 0.9 / len(groups)
        found = yield from stage(search.run(), 0.1 + share * done, min(0.1 + share * (done + 1), 1))
        changes = {**changes, **found.changes}
        proved &= found.proved
        hopeless |= found.hopeless

    chances = {place: targeted.trial(place).chance(changes) for place in places}
    after = Figures(Standing.of(target, target.parts(chances[target.place])) for target in targets)
    in_order = dict(sorted(changes.items()))
    once = all(read_once.values())
    return Tuning(table, in_order, before, after, proved, hopeless, once, order.breaks(changes))


class Change(NamedTuple):
    """One cell, by its labels, with what it says and what it would say."""

    row: str
    column: str
    old: str
    new: str


@dataclass(frozen=True, repr=False)
class Proposal:
    """A tuning. `game` has the changes made; `proved` is whether no fewer, or none nearer, would do.

    Example:
        >>> game = explorer.draft_table("1d10", ["1:1", "2:1"], ["AR", "DR"], {"Attacker wins": [0.4, 0.6]})
        >>> proposal = explorer.tune_table(game, {"Attacker wins": [0.4, 0.7]})
        >>> len(proposal.changes), proposal.met
        (1, True)
    """

    game: Game
    changes: list[Change]
    before: Figures
    after: Figures
    proved: bool
    says: list[str]

    @property
    def met(self) -> bool:
        """Whether every target is met, once the changes are made."""
        return not self.after.missed

    def __repr__(self) -> str:
        cells = [f"Row {row}, column {column}: {old} → {new}" for row, column, old, new in self.changes]
        return "\n".join([" ".join(self.says), *cells, *map(str, self.after)])


def tune_table(
    game: object,
    targets: Wanted | None = None,
    *,
    tolerance: object = None,
    locked: Iterable[object] | None = None,
    results: Iterable[str] = (),
    keep_order: bool = False,
    situation: GivenSituation | None = None,
    procedure: str | None = None,
    table: str | None = None,
    progress: Callable[[float], object] = float,
) -> Proposal:
    """Propose the fewest cell changes that bring a table within a tolerance of some targets.

    The proposal has the `changes`, the `game` with them made, and the figures `before` and `after`. Where no
    changes meet every target, `met` is false and it has the nearest.

    Args:
        game: A game, or one procedure.
        targets: As for `check_targets`.
        tolerance: As for `check_targets`.
        locked: Cells that may not change: pairs of a row and a column, or the label of a whole one.
        results: What a cell may become. Unless given, any result of the table.
        keep_order: Whether to refuse changes that put neighbouring cells out of order.
        situation: As for `check_targets`.
        procedure: As for `check_targets`.
        table: As for `check_targets`.
        progress: Called now and then with how far the work has got, from 0 to 1.

    Example:
        >>> proposal = explorer.tune_table(galicia, {"defender_retreat >= 1": {"1:1": "40%"}})
        >>> [(change.row, change.column) for change in proposal.changes], proposal.met, proposal.proved
        ([('6', '1:1')], True, True)
    """
    game = game_meant(game)
    targeted = targeted_table(game, procedure, table, situation)
    wanted = targeted.targets(targets, tolerance)
    saved = targeted.saved_with(targets, tolerance)
    if locked is not None:
        saved = saved.but(locked=targeted.locking(targeted.cells(locked)).locked)
    targeted = TargetedTable(targeted.procedure, saved)
    found = finish(tuning(targeted, wanted, as_labels(results, "results"), keep_order=keep_order), progress)

    printed = targeted.table
    tuned = game.edited({printed.key: found.changes})
    if tuned.document:
        tuned = tuned.revised(with_targets(tuned.document, targeted.procedure.key, saved))
    changes = [
        Change(printed.rows[row], printed.columns[column], printed.cells[row][column], text)
        for (row, column), text in found.changes.items()
    ]
    return Proposal(tuned, changes, found.before, found.after, found.proved, found.says)
