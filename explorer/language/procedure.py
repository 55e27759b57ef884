"""A procedure whose rule is formulas: its chances, lights, working and trace all come from the one text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from explorer.language import wording
from explorer.language import wording as telling
from explorer.language.operations import shown
from explorer.language.rule import Rule
from explorer.language.run import Avoider, Budget, Census, Follower, Read, Told, Watcher, run
from explorer.language.wording import Said
from explorer.model.chance import Chance
from explorer.model.dice import Throw
from explorer.model.errors import LimitError, NoMeaningError
from explorer.model.notation import in_words
from explorer.model.plots import Square, Squares
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.result import Light, Result, meaningless_in
from explorer.model.sides import ATTACKER, DEFENDER, Side, side_of
from explorer.model.table import Cell, Lookup, Table, Tables, TableThrow
from explorer.model.trace import Player
from explorer.model.working import Line, Working


class _Lit(NamedTuple):
    table: Table
    name: str
    side: Side | None
    one_turn: bool  # Of a loop whose heading names each turn.


def _visits(rule: Rule, census: Census) -> Iterator[tuple[_Lit, int, Counter[Cell]]]:
    """For each stage, the cells that each step reaches in it."""
    titles: dict[str, set[str]] = {}  # What each heading that shows values last read as.
    for total, events in census.stages:
        told: dict[str, set[str]] = defaultdict(set)
        for step, what, *_ in events:
            if isinstance(what, tuple) and rule.wordings[step].titled:
                told[rule.wordings[step].heading].add(what[-1])
        here: dict[tuple[_Lit, int], Counter[Cell]] = defaultdict(Counter)
        for (step, what, *cell), weight in events.items():
            if isinstance(what, tuple):
                continue
            wording, rolled = rule.wordings[step], isinstance(what, TableThrow)
            table = what.table if rolled else what
            # Only a table of one row has room for the chances of each turn. A roll is told before its stage.
            names = (titles if rolled else titles | told).get(wording.heading, ())
            one_turn = len(table.rows) == 1 and len(names) == 1
            lit = _Lit(table, min(names) if one_turn else wording.title, wording.side, one_turn)
            share = weight * (census.total // total)
            for place, ways in what.landings.items() if rolled else [(cell[0], 1)]:
                here[lit, step][place] += share // what.total * ways if rolled else share
        titles |= told
        yield from ((*key, cells) for key, cells in here.items())


def lit_cells(rule: Rule, givens: tuple[Any, ...], tables: Tables, *, telling: bool = False) -> list[Light]:
    """A cell lights with the chance that it is read at all, which is not the sum if it can be read again."""
    return _lights(rule, givens, tuple(tables.values()), telling)


@lru_cache(maxsize=2048)
def _lights(rule: Rule, givens: tuple[Any, ...], each: tuple[Table, ...], telling: bool) -> list[Light]:
    tables = {table.key: table for table in each}
    rule.watch(givens, tables, census := Census(), telling=telling)
    visits: dict[_Lit, list[Counter[Cell]]] = defaultdict(list)
    steps: dict[_Lit, set[int]] = defaultdict(set)
    for lit, step, cells in _visits(rule, census):
        visits[lit].append(cells)
        steps[lit].add(step)
    budget = Budget()

    def first_time(lit: _Lit) -> Light:
        first = {cell: Fraction(min(it, census.total), census.total) for cell, it in visits[lit][0].items()}
        return Light(lit.table.key, f"{lit.name}, the first time", lit.side, first)

    def light(lit: _Lit) -> Light:
        again = not lit.one_turn and any(map(rule.can_repeat, steps[lit]))
        shares = {}
        for cell, weight in sum(visits[lit], Counter()).items():
            shares[cell] = Fraction(weight, census.total)
            if again or weight > census.total or sum(cell in it for it in visits[lit]) > 1:
                if lit.one_turn:
                    return first_time(lit)
                avoider = Avoider(steps[lit], lit.table, cell)
                try:
                    never = rule.watch(givens, tables, avoider, telling=telling, budget=budget)
                except LimitError:
                    return first_time(lit)
                shares[cell] = 1 - Fraction(sum(never.weights.values()), never.total)
        return Light(lit.table.key, lit.name, lit.side, shares)

    return list(map(light, visits))


MOST_CACHED_MEASURES = 32
MOST_CACHED_MEANS = 4096  # Of each measure.
_Means = tuple[dict[object, Fraction], Callable[[Any], object]]
_field = lru_cache(maxsize=1024)(attrgetter)


class Roller:
    """A procedure's `roll`. It caches each mean by only what that mean rests on."""

    def __init__(self, rule: Rule, outcome: type[Any]) -> None:
        self.rule, self.outcome = rule, outcome
        self.cached: dict[tuple[object, int], tuple[_Means, Tables]] = {}

    def means(self, score: object, fields: tuple[str, ...], tables: Tables) -> _Means:
        """The means found so far, and what picks their key from an assessment."""
        key = score, id(tables)
        if key not in self.cached:
            if len(self.cached) >= MOST_CACHED_MEASURES:
                self.cached.clear()
            needs = self.rule.version(fields).needs
            # Keeping the tables keeps their `id` from being used again.
            self.cached[key] = ({}, itemgetter(*needs) if needs else len), tables
        return self.cached[key][0]

    def __call__(self, assessment: tuple[Any, ...], tables: Tables) -> Chance[Any]:
        chance = _Rolled(self, assessment, tables)
        if self.rule.may_forbid_late:
            with suppress(NoMeaningError):
                chance.work_out()
        return chance


class _Rolled(Chance[Any]):
    """Worked out when first asked, since a sweep wants only means, and a fight only some of the outcomes."""

    __slots__ = ("_part", "_whole", "assessment", "roller", "tables")

    def __init__(self, roller: Roller, assessment: tuple[Any, ...], tables: Tables) -> None:
        self.roller, self.assessment, self.tables, self._whole = roller, assessment, tables, False
        self._part: tuple[tuple[str, ...], Chance[Any]] | None = None  # Measures often read the same outcome.

    def __getattr__(self, name: str) -> Any:
        if name not in Chance.__slots__:
            raise AttributeError(name)
        self.work_out()
        return getattr(self, name)

    def _run(self, only: tuple[str, ...]) -> Chance[Any]:
        lights = partial(lit_cells, self.roller.rule, self.assessment, self.tables)
        causes = meaningless_in(self.tables, lights)
        if causes and not self.roller.rule.as_printed.issuperset(only or self.roller.rule.kinds):
            raise causes[0]
        chance = run(self.roller.rule.version(only).stages, self.assessment, self.tables, Budget())
        outcomes = map(tuple.__new__, repeat(self.roller.outcome), chance.weights)
        return Chance.unchecked(dict(zip(outcomes, chance.weights.values(), strict=True)), chance.total)

    def work_out(self) -> None:
        if not self._whole:
            chance = self._run(())
            self.weights, self.total, self._whole = chance.weights, chance.total, True

    def only(self, fields: tuple[str, ...]) -> Chance[Any]:
        return self if self._whole or not fields else self._run(fields)

    def mean(self, score: Callable[[Any], Any] = Fraction, fields: tuple[str, ...] = ()) -> Fraction:
        if self._whole or not fields:
            return super().mean(score)
        means, rests_on = self.roller.means(score, fields, self.tables)
        key = rests_on(self.assessment)
        mean = means.get(key)
        if mean is None:
            if len(means) >= MOST_CACHED_MEANS:
                means.clear()
            if not self._part or self._part[0] != fields:
                self._part = fields, self._run(fields)
            mean = means[key] = self._part[1].mean(score)
        return mean

    def field_mean(self, name: str) -> Fraction:
        return self.mean(_field(name), (name,))

    def rolls(self) -> Iterable[Chance[Any]]:
        if not self.roller.rule.reads_late:
            return []
        self.roller.rule.watch(self.assessment, self.tables, census := Census(), telling=False)
        events = census.events()
        return [Lookup(table, cell[0], "", None) if cell else table for _, table, *cell in events]

    def play(self, player: Any) -> Any:
        """For a Python rule that builds on this one. It hears of the rolls, but not of the steps between."""
        follower = telling.follower(self.roller.rule, self.tables, player)
        (outcome,) = self.roller.rule.watch(self.assessment, self.tables, follower, telling=False).weights
        return self.roller.outcome(*outcome)


@dataclass
class Early:
    """What was seen before the dice."""

    rule: Rule
    watcher: Watcher
    givens: tuple[Any, ...]

    @cached_property
    def steps(self) -> list[Said]:
        return [telling.heard(self.rule, *each) for each in self.watcher.told]


Badging = Callable[[Any, Tables, Working], None]


def _assess_watched(rule: Rule, situation: Situation, tables: Tables, watcher: Watcher) -> tuple[Any, Any]:
    """Every figure rests on the cells that are read before the dice, so each must have a meaning."""
    assessed = rule.assess_watched(situation, tables, watcher)
    for key, cells in watcher.used.items():
        tables[key].check_meanings(sorted(cells))
    return assessed


def assess(
    rule: Rule,
    badge: Badging,
    totals: Collection[str],
    situation: Situation,
    tables: Tables,
    working: Working,
) -> Any:
    watcher = Watcher()
    assessment, givens = _assess_watched(rule, situation, tables, watcher)
    early = working.early = Early(rule, watcher, givens)
    working.word, working.used = lambda: telling.lines_of(rule, early.steps, tables), watcher.used
    working.entries = list(telling.entries(rule, early.steps, totals)) if totals else []
    first: dict[str, tuple[int | None, str | None]] = {}
    for step, values, _ in watcher.told:
        wording = rule.wordings[step]
        if wording.role == "roll":
            if len(values) > 2 + bool(wording.titled):
                start = first.get(values[0], (None, values[2].others.heading))
                working.select(tables[values[0]], values[2].index, *start)
        elif column := telling.column_in(wording, values):
            start = first.setdefault(column.axis.table, (column.index, column.others.heading))
            working.select(tables[column.axis.table], column.index, *start)
    badge(situation, tables, working)
    return assessment


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FormulaProcedure(Procedure):
    rule: Rule

    @cached_property
    def assessment(self) -> Callable[[Any], Any]:
        work, settle, tables = self.rule.assess, self.inputs.settle, self.tables
        if any(table.meaningless for table in tables.values()):
            return lambda situation: _assess_watched(self.rule, settle(situation)[0], tables, Watcher())[0]
        return lambda situation: work(settle(situation)[0], tables)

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
        titled, used = any(each.titled for each in self.rule.wordings), result.working.used
        givens: Any = result.working.early.givens if titled else result.assessment
        return [
            each
            for each in lit_cells(self.rule, givens, self.tables, telling=titled)
            if self.tables[each.table].dice or not each.cells.keys() <= used.get(each.table, set())
        ]

    @cached_property
    def _late_steps(self) -> Callable[[tuple[Any, ...]], list[Said]]:
        def late_steps(givens: tuple[Any, ...]) -> list[Said]:
            try:
                self.rule.watch(givens, self.tables, census := Census(), telling=True)
            except (
                LimitError
            ):  # Keeping every value that a step shows can take more states than the figures do.
                return []
            return telling.late_steps(self.rule, census)

        return lru_cache(maxsize=128)(late_steps)

    def steps(self, result: Result) -> list[Said]:
        """Every step as it ran, those that the working leaves out too."""
        early = result.working.early
        cells = early.watcher.cells  # Read before the dice, for steps that go on to rest on them.
        late = [it._replace(cells=cells.get(it.step, it.cells)) for it in self._late_steps(early.givens)]
        return telling.in_order(self.rule, early.steps, [] if result.withheld else late)

    def lines(self, result: Result) -> list[Line]:
        lines = telling.lines_of(self.rule, self.steps(result), self.tables)
        titles = {line.title for line in lines}
        return lines + [line for line in result.working.lines if line.title not in titles]

    def play(self, result: Result, player: Player) -> Any:
        follower = telling.follower(self.rule, self.tables, player, result.working.used)
        (outcome,) = self.rule.watch(result.working.early.givens, self.tables, follower, telling=True).weights
        return self.outcome(*outcome)

    def clear_cache(self) -> None:
        super().clear_cache()
        assert isinstance(self.roll, Roller)
        self.roll.cached.clear()


MOST_SQUARES = 900


class _NextRoll(BaseException):
    """Not an error, so nothing on its way may catch it as one."""


class _Pair(Player):
    """Gives the first rolls the values that it holds, and stops at the next."""

    def __init__(self, *values: object) -> None:
        super().__init__((), None)
        self.values = list(values)
        self.wanted: Any = None

    def __call__(self, roll: Any) -> Any:
        if not self.values:
            self.wanted = roll
            raise _NextRoll
        self.events.clear()
        return self.values.pop(0)


def _falls(throw: Throw[Any] | None) -> Iterator[tuple[object, object, Fraction]]:
    """Each natural total of a roll, or each count of a handful: its name, its value and its chance."""
    if throw is None:
        return
    if throw.drm is None:
        yield from ((shown(value), value, share) for value, share in throw.fractions().items())
        return
    values = list(throw.weights)
    if isinstance(throw, TableThrow):
        values = [throw.table.by_line[throw.line][place] for place in throw.table.places(throw.drm)]
    for (total, ways), value in zip(throw.dice.totals.items(), values, strict=True):
        yield total, value, Fraction(ways, throw.total)


def _marked(value: object) -> tuple[str, Side | None]:
    """A number is a margin, and the attacker's when above 0."""
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        return shown(value), side_of(str(value))
    side: Side = ATTACKER if value > 0 else DEFENDER
    return (f"{side[0].upper()}+{shown(abs(value))}", side) if value else ("Tie", None)


def squares(name: str, result: Result) -> Squares:
    """Each square shows what `name` comes to, and tells the steps that follow the two rolls."""
    return _squares(name, result.procedure, result.working.early.givens)


@lru_cache(maxsize=128)
def _squares(name: str, procedure: FormulaProcedure, givens: tuple[Any, ...]) -> Squares:
    rule, tables = procedure.rule, procedure.tables

    def follow(*values: object) -> tuple[_Pair, object]:
        player, seen = _Pair(*values), [""]
        teller = wording.follower(rule, tables, player)

        def say(step: int, told: Told, cells: list[Read]) -> None:
            if not player.values:
                teller.say(step, told, cells)
                if (rule.wordings[step].role, rule.wordings[step].name) == ("sets", name):
                    seen.append(told[0])

        with suppress(_NextRoll):
            rule.watch(givens, tables, Follower(teller.choose, say), telling=True)
        return player, seen[-1]

    first, second, made = follow()[0].wanted, None, list[Square]()
    for across, one, share in _falls(first):
        wanted = follow(one)[0].wanted
        second = second or wanted
        for up, other, chance in _falls(wanted):
            if len(made) == MOST_SQUARES:
                raise LimitError(f"A grid of two rolls is past the limit of {MOST_SQUARES} squares.")
            player, value = follow(one, other)
            text, side = _marked(value)
            words = in_words("; ".join(event.step.text for event in player.events if event.step))
            made.append(Square(across, up, share * chance, text, words, side))
    return Squares(first.name if first else "", second.name if second else "", tuple(made))
