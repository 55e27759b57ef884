"""A procedure whose rule is formulas: its chances, lights, working and trace all come from the one text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple, TypeAlias, cast

from explorer.language import wording
from explorer.language.calls import Call
from explorer.language.emit import Function
from explorer.language.kinds import Kind
from explorer.language.lights import lit_cells
from explorer.language.rule import Group, Rule
from explorer.language.run import Givens
from explorer.language.tracing import Tracer
from explorer.language.watchers import Tally, Watcher
from explorer.language.wording import Said
from explorer.model.battle import Policy, Rounds
from explorer.model.chance import Chance, RollDecider, Rounded
from explorer.model.errors import LimitError, NoMeaningError
from explorer.model.procedure import Procedure
from explorer.model.record import Record, Situation
from explorer.model.result import Light, Result, meaningless_in
from explorer.model.table import Lookup, Tables
from explorer.model.trace import Player
from explorer.model.working import Line, Working

MOST_CACHED_BATTLES = 64
MOST_CACHED_MEASURES = 32
MOST_CACHED_MEANS = 4096  # Of each measure.
MOST_CACHED_PARTS = 4096  # Of each group of inputs.

Score: TypeAlias = Callable[[Record], int | Fraction]
Badging: TypeAlias = Callable[[Situation, Tables, Working], None]


_MEANINGLESS = attrgetter("meaningless")


def _has_all_meanings(tables: Tables) -> bool:
    return not any(map(_MEANINGLESS, tables.values()))


class _Means(NamedTuple):
    """The means of one score found so far, by only that part of an assessment which they rest on."""

    found: dict[Hashable, Fraction]
    rounded: dict[Hashable, Fraction]
    key_of: Callable[[Givens], Hashable]
    tables: Tables  # Kept so that their `id` is not used again.


class Roller:
    """A procedure's `roll`. It caches each mean by only what that mean rests on."""

    def __init__(self, rule: Rule, outcome: type[Record], exact: bool | None = None) -> None:
        self.rule = rule
        self.exact = exact  # None is exact while that is quick.
        self.outcome = outcome
        self.fields: dict[str, Score] = {name: attrgetter(name) for name in rule.kinds}
        self.cached: dict[tuple[Score, int], _Means] = {}

    def start_means(self, score: Score, fields: tuple[str, ...], tables: Tables) -> _Means:
        """Makes room for the means of a score that reads some fields."""
        if len(self.cached) >= MOST_CACHED_MEASURES:
            self.cached.clear()
        needs = self.rule.rests_on(fields)
        key_of = itemgetter(*needs) if needs else len
        means = self.cached[score, id(tables)] = _Means({}, {}, key_of, tables)
        return means

    def __call__(self, assessment: Givens, tables: Tables) -> Chance[Record]:
        chance = _Rolled(self, assessment, tables)
        if self.rule.may_forbid_late:
            with suppress(NoMeaningError):
                chance.work_out()
        return chance


class _Rolled(Chance[Record]):
    """Worked out when first asked, since a sweep wants only means, and a fight only some of the outcomes."""

    __slots__ = ("_is_rounded", "_is_whole", "_part", "_part_fields", "assessment", "roller", "tables")

    def __init__(self, roller: Roller, assessment: Givens, tables: Tables) -> None:
        self.roller = roller
        self.assessment = assessment
        self.tables = tables
        self._is_whole = False
        self._is_rounded = False
        self._part_fields: tuple[str, ...] = ()  # Those last asked for: measures often read the same.

    def __getattr__(self, name: str) -> object:
        if name not in Chance.__slots__:
            raise AttributeError(name)
        self.work_out()
        return getattr(self, name)

    @property
    def rounded(self) -> bool:
        """Whether any figure that this has given so far is."""
        return self._is_rounded

    def _run(self, only: tuple[str, ...]) -> Chance[Record]:
        rule = self.roller.rule
        if not _has_all_meanings(self.tables):
            causes = meaningless_in(self.tables, partial(lit_cells, rule, self.assessment, self.tables))
            if causes and not rule.as_printed.issuperset(only or rule.kinds):
                raise causes[0]
        chance = rule.chance(self.assessment, self.tables, rule.budget(self.roller.exact), only)
        records = map(tuple.__new__, repeat(self.roller.outcome), chance.weights)
        weights = dict(zip(records, chance.weights.values(), strict=True))
        if chance.rounded:
            self._is_rounded = True
            return Rounded(weights)
        return Chance.unchecked(weights, chance.total)

    def work_out(self) -> None:
        """Works out the chance of every outcome, unless that has been done."""
        if not self._is_whole:
            chance = self._run(())
            self.weights = chance.weights
            self.total = chance.total
            self._is_whole = True

    def only(self, fields: tuple[str, ...]) -> Chance[Record]:
        if self._is_whole or not fields:
            return self
        return self._run(fields)

    def mean(self, score: Score = Fraction, fields: tuple[str, ...] = ()) -> Fraction:  # type: ignore[assignment]
        if self._is_whole or not fields:
            return super().mean(score)
        means = self.roller.cached.get((score, id(self.tables)))
        found, rounded, key_of, _ = means or self.roller.start_means(score, fields, self.tables)
        key = key_of(self.assessment)
        mean = found.get(key)
        if mean is not None:
            return mean
        if key in rounded:
            self._is_rounded = True
            return rounded[key]
        if self._part_fields != fields:
            self._part = self._run(fields)
            self._part_fields = fields
        kept = rounded if self._part.rounded else found
        if len(kept) >= MOST_CACHED_MEANS:
            kept.clear()
        mean = kept[key] = self._part.mean(score)
        return mean

    def field_mean(self, name: str) -> Fraction:
        return self.mean(self.roller.fields[name], (name,))

    def rolls(self) -> Iterable[Chance[object]]:
        rule = self.roller.rule
        if not rule.reads_late:
            return []
        tally = Tally()
        rule.watch(self.assessment, self.tables, tally, narrated=False)
        throws = dict.fromkeys(throw for stage in tally.stages for _, throw in stage.throws)
        reads = dict.fromkeys((table, cell) for stage in tally.stages for _, table, cell in stage.reads)
        return [*throws, *(Lookup(table, cell, "", None) for table, cell in reads)]

    def play(self, player: RollDecider) -> Record:
        """For a Python rule that builds on this one. It hears of the rolls, but not of the steps between."""
        rule = self.roller.rule
        follower = Tracer(rule, self.tables, cast(Player, player))
        (outcome,) = rule.watch(self.assessment, self.tables, follower, narrated=False).weights
        return self.roller.outcome._make(outcome)


@dataclass
class Early:
    """What was seen before the dice."""

    rule: Rule
    watcher: Watcher
    givens: Givens

    @cached_property
    def steps(self) -> list[Said]:
        """Each step that was taken."""
        return [wording.heard(self.rule, step, values, cells) for step, values, cells in self.watcher.told]

    def lines(self, tables: Tables) -> list[Line]:
        """Those steps as lines of the working."""
        return wording.early_lines(self.rule, self.watcher.told, tables)


def _assess_watched(
    rule: Rule, situation: Situation, tables: Tables, watcher: Watcher
) -> tuple[Givens, Givens]:
    """Every figure rests on the cells that are read before the dice, so each must have a meaning."""
    assessed = rule.assess_watched(situation, tables, watcher)
    for key, cells in watcher.used.items():
        if tables[key].meaningless:
            tables[key].check_meanings(sorted(cells))
    return assessed


def _select_columns(rule: Rule, watcher: Watcher, tables: Tables, working: Working) -> None:
    """Notes, for each table, the column that the steps reached and the one that they started from."""
    starts: dict[str, tuple[int, str | None]] = {}
    for step, values, _ in watcher.told:
        worded = rule.wordings[step]
        if worded.role == "roll":
            is_on_table = len(values) > 2 + bool(worded.titled)
            if is_on_table:
                key, _, reached = values[:3]
                before, heading = starts.get(key, (None, reached.others.heading))
                working.select(tables[key], reached.index, before, heading)
        elif column := wording.column_in(worded, values):
            key = column.axis.table
            before, heading = starts.setdefault(key, (column.index, column.others.heading))
            working.select(tables[key], column.index, before, heading)


def assess(
    rule: Rule,
    badge: Badging,
    totals: Collection[str],
    situation: Situation,
    tables: Tables,
    working: Working,
) -> Givens:
    """A procedure's `assess`. What is added to the names in `totals` is entered in the working's ledger."""
    watcher = Watcher()
    assessment, givens = _assess_watched(rule, situation, tables, watcher)
    early = Early(rule, watcher, givens)
    working.early = early
    working.word = partial(early.lines, tables)
    working.used = watcher.used
    if totals:
        working.entries = list(wording.entries(rule, early.steps, totals))
    _select_columns(rule, watcher, tables, working)
    badge(situation, tables, working)
    return assessment


class _ByGroups:
    """Assesses the situations of a sweep, and runs the rule only when a group of inputs has new values.

    A sweep of 400 odds against 25 artilleries then runs it 425 times, and not 10,000.
    """

    def __init__(self, whole: Function, tables: Tables, groups: list[Group]) -> None:
        self._whole = whole
        self._tables = tables
        self._groups = groups
        # For each group: what picks its values from a situation, and its part of the assessment for each.
        self._known: list[tuple[Callable[[Situation], Hashable], dict[Hashable, Givens]]] = [
            (itemgetter(*group.inputs), {}) for group in groups
        ]
        slots = [slot for group in groups for slot in group.slots]
        self._in_order: Callable[[Givens], Givens] = tuple
        if len(slots) > 1:
            self._in_order = itemgetter(*map(slots.index, range(len(slots))))

    def assess(self, situation: Situation) -> Givens:
        givens: Givens = ()
        try:
            for values_of, parts in self._known:
                givens += parts[values_of(situation)]
        except KeyError:
            pass
        else:
            return self._in_order(givens)
        return self._learn(situation)

    def _learn(self, situation: Situation) -> Givens:
        """A situation that is prohibited, or shows a mistake, raises that here and teaches nothing."""
        assessment = self._whole(situation, self._tables)
        for group, (values_of, parts) in zip(self._groups, self._known, strict=True):
            values = values_of(situation)
            if values not in parts and len(parts) < MOST_CACHED_PARTS:
                parts[values] = tuple(map(assessment.__getitem__, group.slots))
        return assessment


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FormulaProcedure(Procedure):
    """A procedure of a game file."""

    rule: Rule
    with_outcomes: Callable[[Sequence[str]], Procedure]  # Builds it again, with more names as outcomes.

    @property
    def input_kinds(self) -> Mapping[str, Kind]:
        """What each input holds, as formulas see it."""
        return self.rule.input_kinds

    @property
    def outcome_kinds(self) -> Mapping[str, Kind]:
        """The same for each outcome."""
        return self.rule.kinds

    def call(self, inputs: Sequence[str], outcomes: Sequence[str]) -> Call:
        """What carries this procedure out from within another."""
        return Call(self.rule, self.inputs, list(self.tables), inputs, outcomes)

    @cached_property
    def rolled(self) -> Callable[[Hashable], Chance[Record]]:
        if self.rule.has_armies:  # One battle may have many thousands of endings.
            return lru_cache(MOST_CACHED_BATTLES)(self._roll)
        return super().rolled

    @property
    def wants_exact(self) -> bool | None:
        assert isinstance(self.roll, Roller)
        return self.roll.exact

    def rough_shares(
        self, assessment: Hashable, only: tuple[str, ...], negligible: float
    ) -> Mapping[tuple[object, ...], float] | None:
        if not self.rule.solver or self.rule.has_armies or not _has_all_meanings(self.tables):
            return None
        return self.rule.solver.rough_shares(cast(Givens, assessment), self.tables, only, negligible)

    def exact(self) -> Procedure:
        return self._with_roller(exact=True)

    def rounded(self) -> Procedure:
        return self._with_roller(exact=False)

    def _with_roller(self, *, exact: bool) -> Procedure:
        """A copy shares the inputs and the docstring, which take longer to make than a small study does."""
        twin = copy(self)
        vars(twin).update(roll=Roller(self.rule, self.outcome, exact))
        for name in ("rolled", "with_survivors"):  # These hold the old roller.
            vars(twin).pop(name, None)
        return twin

    @cached_property
    def with_survivors(self) -> Procedure:
        if not self.rule.forces_left:
            return self
        return self.with_outcomes(self.rule.forces_left).with_tables(self.tables)

    @property
    def has_rounds(self) -> bool:
        return bool(self.rule.solver and self.rule.solver.has_rounds)

    def makes_choices(self, result: Result) -> bool:
        solver = self.rule.solver
        return bool(solver and solver.makes_choices(cast(Givens, result.assessment), self.tables))

    def rounds(self, result: Result, only: tuple[str, ...] = ()) -> Rounds | None:
        solver = self.rule.solver
        counted = (
            solver
            and not result.withheld
            and solver.rounds(cast(Givens, result.assessment), self.tables, only)
        )
        if not counted:
            return None
        weights = {
            (cast(int, values[-1]), self.outcome._make(values[:-1])): weight
            for values, weight in counted.weights.items()
        }
        if counted.rounded:
            chance = Rounded(weights)
            return Rounds(float(chance.mean(itemgetter(0))), chance)
        exact = Chance.unchecked(weights, counted.total)
        return Rounds(exact.mean(itemgetter(0)), exact)

    def policy(self, result: Result) -> list[Policy]:
        solver = self.rule.solver
        if not solver:
            return []
        means = {outcome: result.mean(outcome) for outcome in solver.goals}
        return solver.policies(cast(Givens, result.assessment), self.tables, means)

    @cached_property
    def assessment(self) -> Callable[[Situation], Hashable]:
        rule = self.rule
        tables = self.tables
        settle = self.inputs.settle
        if not _has_all_meanings(tables):
            return lambda situation: _assess_watched(rule, settle(situation)[0], tables, Watcher())[0]
        work = rule.assess
        return lambda situation: work(settle(situation)[0], tables)

    def assessment_varying(
        self, situation: Situation, names: Collection[str]
    ) -> Callable[[Situation], Hashable]:
        if _has_all_meanings(self.tables) and self.inputs.stays_settled(situation, names):
            groups = self.rule.groups(names)
            if len(groups) > 1:
                return _ByGroups(self.rule.assess, self.tables, groups).assess
        return self.assessment

    def resolve(self, situation: Situation) -> Result:
        result = super().resolve(situation)
        assert isinstance(result.chance, _Rolled)
        with suppress(NoMeaningError):
            result.chance.work_out()  # So that a mistake shows when the procedure is called.
        return result

    def lights(self, result: Result) -> list[Light]:
        """A chart's cells that were all read before the dice are lit already."""
        if not self.rule.reads_late:
            return []
        if any(worded.titled for worded in self.rule.wordings):
            lights = lit_cells(self.rule, result.working.early.givens, self.tables, narrated=True)
        else:
            lights = lit_cells(self.rule, cast(Givens, result.assessment), self.tables)
        shown = []
        for light in lights:
            read_early = result.working.used.get(light.table, set())
            if self.tables[light.table].dice or not light.cells.keys() <= read_early:
                shown.append(light)
        return shown

    def _work_out_late_steps(self, givens: Givens) -> list[Said]:
        tally = Tally()
        try:
            self.rule.watch(givens, self.tables, tally, narrated=True)
        except LimitError:
            # Keeping every value that a step shows can take more states than the figures do.
            return []
        steps = wording.late_steps(self.rule, tally)
        if tally.first_turns and self.rule.solver:
            for index, said in enumerate(steps):
                if said.step in self.rule.solver.looped_steps:
                    steps[index] = said._replace(title=f"{said.title}, first round")
        return steps

    @cached_property
    def _late_steps(self) -> Callable[[Givens], list[Said]]:
        return lru_cache(maxsize=128)(self._work_out_late_steps)

    def steps(self, result: Result) -> list[Said]:
        """Every step as it ran, those that the working leaves out too."""
        early: Early = result.working.early
        read_early = early.watcher.cells  # For steps that go on to rest on the dice.
        late = []
        if not result.withheld:
            for said in self._late_steps(early.givens):
                cells = read_early.get(said.step, said.cells)
                late.append(said._replace(cells=cells))
        return wording.in_order(self.rule, self._not_outdated(early.steps, late), late)

    def _not_outdated(self, early: list[Said], late: Sequence[Said]) -> list[Said]:
        """Where a loop is too large to be told, what a name held before it would pass for the result."""
        if not self.rule.solver:
            return early
        wordings = self.rule.wordings
        untold = {wordings[step].name for step in self.rule.solver.looped_steps}
        untold -= {wordings[said.step].name for said in late}
        untold.discard("")
        return [said for said in early if wordings[said.step].name not in untold]

    def lines(self, result: Result) -> list[Line]:
        lines = wording.lines_of(self.rule, self.steps(result), self.tables)
        titles = {line.title for line in lines}
        titles.update(said.title for said in result.working.early.steps)
        return lines + [line for line in result.working.lines if line.title not in titles]

    def play(self, result: Result, player: Player) -> Record:
        early: Early = result.working.early
        tracer = Tracer(self.rule, self.tables, player, early.steps, result.working.used)
        (outcome,) = self.rule.watch(early.givens, self.tables, tracer, narrated=True).weights
        record: Record = self.outcome._make(outcome)
        return record

    def clear_cache(self) -> None:
        super().clear_cache()
        assert isinstance(self.roll, Roller)
        self.roll.cached.clear()
        if self.rule.solver:
            self.rule.solver.clear_cache()
