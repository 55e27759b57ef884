"""Targets as a designer writes them, and how a table is measured against them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import inf, isfinite
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from explorer.analysis.measuring import LOSS_RATIO, Asked, offered, read_measure, read_number
from explorer.analysis.study import game_meant
from explorer.gamefile.document import MOST_MEASURES, Targets
from explorer.gamefile.game import Game
from explorer.language.procedure import FormulaProcedure
from explorer.language.program import Roll
from explorer.language.watchers import States, Tally, Watcher
from explorer.model.chance import Chance
from explorer.model.errors import ExplorerError, InputError, LimitError, MissingValueError, unknown
from explorer.model.measures import Measure, percent
from explorer.model.notation import plain
from explorer.model.procedure import Procedure
from explorer.model.record import Record, Situation
from explorer.model.table import Cell, Table, Tables, TableThrow
from explorer.model.working import Working
from explorer.render import style
from explorer.render.sheets import Sheet
from explorer.render.style import GREY, Figure, axis, colour, measure_axis, text

if TYPE_CHECKING:
    import pandas as pd


Parts = tuple[Fraction, Fraction]  # A figure as one mean over another, which is 1 unless it is a ratio.
Changes = Mapping[Cell, str]  # Other texts for some of a table's cells.
Wanted = Mapping[Any, object]  # For each measure, by name or as a function, its figures.
GivenSituation = Mapping[str, object] | str  # Some inputs, or the name of a situation.

MOST_FIGURE = 1_000_000


def usual_tolerance(measure: Measure) -> str:
    """How near counts as met, unless the designer says."""
    return "2%" if measure.style == "chance" else "0.05"


def as_text(figure: object) -> str:
    """A figure as a game file keeps it. The float `1 / 3` is taken for a third."""
    if not isinstance(figure, float) or not isfinite(figure):
        return str(figure).strip()
    simple = Fraction(figure).limit_denominator(10_000)
    if len(str(figure)) > 12 and abs(simple - figure) < 1e-12:
        return str(simple)
    return f"{figure:.12g}"


def read_figure(figure: object, measure: Measure, what: str) -> Fraction:
    """A target or a tolerance, such as `0.35`, `35%`, `1/3` or `1 in 3`. An error calls it `what`."""
    text = " ".join(as_text(figure).split())
    text = re.sub(r"^(\d+) (?:in|out of) (\d+)$", r"\1/\2", text)
    with_point = re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", text)
    number = read_number(with_point.replace("−", "-"), what)
    if measure.style == "chance" and not 0 <= number <= 1:
        message = f"{what} is a chance, so it lies between 0 and 100%, and {text} does not."
        if 1 < number <= 100 and "%" not in text:
            message += f" For a percentage, write {text}%."
        raise InputError(message)
    if abs(number) > MOST_FIGURE:
        raise LimitError(f"{what} is past the limit of {MOST_FIGURE:,}.")
    return number


def as_labels(given: object, what: str) -> list[str]:
    """A list of columns or results, as a notebook gives it."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"Give the {what} as a list, not as {given!r:.60}.")
    return [str(label).strip() for label in given]


def written_situation(procedure: Procedure, given: GivenSituation) -> dict[str, object]:
    """A situation as targets keep it: only the inputs that are not at their defaults."""
    if isinstance(given, str):
        if given not in procedure.examples:
            raise unknown("situation", given, procedure.examples)
        given = procedure.examples[given]
    if not isinstance(given, Mapping):
        raise InputError(f"Give a situation as a dictionary of inputs, or by name, not as {given!r:.60}.")
    form = procedure.inputs
    return form.written(form.changes(form.fill(given)))


class Target(NamedTuple):
    """The figure that is wanted of one measure in one place."""

    name: Asked
    measure: Measure
    place: str  # A column, or a named situation.
    value: Fraction
    tolerance: Fraction

    @property
    def is_ratio(self) -> bool:
        """Whether its measure is one mean over another."""
        return self.name == LOSS_RATIO

    def parts(self, chance: Chance[Record]) -> Parts:
        """Its measure of some outcomes, in two parts that each add up over a table's cells."""
        if self.is_ratio:
            return chance.field_mean("defender_loss"), chance.field_mean("attacker_loss")
        return Fraction(self.measure.of(chance)), Fraction(1)

    def show(self, value: Fraction) -> str:
        """A figure of its measure."""
        if self.measure.style == "chance":
            return percent(value).replace(".0%", "%")
        return self.measure._replace(style="mean").show(value)

    def show_miss(self, miss: Fraction) -> str:
        """How far a figure is from it: `3.3 points over`."""
        if not miss:
            return "exactly"
        way = "over" if miss > 0 else "under"
        gap = abs(miss)
        if self.measure.style != "chance":
            digits = 2 if gap < 1 else 3
            return f"{float(gap):.{digits}g} {way}"
        points = 100 * gap
        if points == 1:
            return f"1 point {way}"
        digits = 2 if points < 10 else 3
        return f"{float(points):.{digits}g} points {way}"

    def __str__(self) -> str:
        return f"“{self.measure.label}” of {self.show(self.value)} at {self.place}"


class Standing(NamedTuple):
    """A target beside what the table gives. Where it gives nothing, `why` says so."""

    target: Target
    actual: Fraction | None
    why: str = ""

    @classmethod
    def of(cls, target: Target, parts: Parts) -> Standing:
        """From the parts of the target's measure."""
        over, under = parts
        if not under:
            return cls(target, None, "The attacker loses nothing.")
        return cls(target, over / under)

    @property
    def miss(self) -> Fraction | None:
        """What the table gives, less the target."""
        if self.actual is None:
            return None
        return self.actual - self.target.value

    @property
    def excess(self) -> Fraction | float:
        """How far it lies outside the tolerance."""
        if self.miss is None:
            return inf
        return max(abs(self.miss) - self.target.tolerance, Fraction(0))

    @property
    def met(self) -> bool:
        """Whether it lies within the tolerance."""
        return not self.excess

    def __str__(self) -> str:
        target = self.target
        wanted = f"{target.measure.label}, at {target.place}: wanted {target.show(target.value)}"
        if self.actual is None or self.miss is None:
            return f"{wanted}. {self.why}"
        verdict = "met" if self.met else "missed"
        return f"{wanted}, gives {target.show(self.actual)} ({target.show_miss(self.miss)}): {verdict}."


class Figures(tuple[Standing, ...]):
    """Each target beside what the table gives. `missed` lists those that are not met.

    Example:
        >>> game = explorer.draft_table("1d10", ["1:1", "2:1"], ["AR", "DR"], {"Attacker wins": [0.4, 0.6]})
        >>> game.figures.missed
        []
    """

    @property
    def missed(self) -> list[Standing]:
        """Those that are not met."""
        return [standing for standing in self if not standing.met]

    def frame(self) -> pd.DataFrame:
        """A row for each target, with exact fractions.

        Example:
            >>> game = explorer.draft_table("1d10", ["1:1"], ["AR", "DR"], {"Attacker wins": [0.4]})
            >>> game.figures.frame()["met"].tolist()
            [True]
        """
        return self.sheet().frame()

    def sheet(self) -> Sheet:
        """The rows of `frame`, for an export."""
        rows = []
        for standing in self:
            target = standing.target
            rows.append(
                (
                    target.measure.label,
                    target.place,
                    target.value,
                    standing.actual,
                    standing.miss,
                    standing.met,
                )
            )
        return Sheet(["measure", "place", "target", "actual", "miss", "met"], rows)

    def __repr__(self) -> str:
        return "\n".join(map(str, self))


class CellsRead(NamedTuple):
    """The cells of a table that a situation can reach."""

    cells: set[Cell]
    once: bool  # However the dice fall, the table is read once at most.


def _any_cell(table: Table) -> CellsRead:
    """For a rule that cannot be watched, such as one in Python: any cell may be read, and more than once."""
    cells = product(range(len(table.rows)), range(len(table.columns)))
    return CellsRead(set(cells), once=False)


class _Unread(Watcher):
    """Drops every way in which a table is read."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table

    def begin(
        self,
        total: int,
        common: int,
        roll: Roll | None,
        throws: list[Chance[object]],
        states: States,
    ) -> list[Chance[object]]:
        return list(map(self._unless_on_table, throws))

    def _unless_on_table(self, roll: Chance[object]) -> Chance[object]:
        if isinstance(roll, TableThrow) and roll.table is self.table:
            return Chance.unchecked(dict.fromkeys(roll.weights, 0), roll.total)
        return roll

    def note(self, step: int, table: Table, cell: Cell) -> None:
        if table is self.table:
            self.weight = 0


class _Assessed(NamedTuple):
    assessment: Hashable
    tables: Tables
    early_cells: set[Cell]  # Those of the tried table that were read before the dice.


class Trial:
    """A procedure in one situation, to be tried with other cells in one of its tables."""

    def __init__(
        self, procedure: Procedure, table: Table, situation: Situation, line: int | None = None
    ) -> None:
        """With `line`, that column is picked; if the rule has no such input, every reading is held to it."""
        pick = procedure.column
        if line is not None and pick and pick.table == table.key:
            situation = situation._replace(**{pick.name: table.lines[line]})
        elif line is not None:
            table = table.loaded(line=line)
        self.procedure = procedure
        self.table = table
        self.situation, _ = procedure.inputs.settle(situation)

    def _assess(self, table: Table) -> _Assessed:
        working = Working()
        tables = {**self.procedure.tables, table.key: table}
        assessment = self.procedure.assess(self.situation, tables, working)
        return _Assessed(assessment, tables, working.used.get(table.key, set()))

    @cached_property
    def _unchanged(self) -> _Assessed:
        return self._assess(self.table)

    def _assessed(self, changes: Changes) -> _Assessed:
        if not changes:
            return self._unchanged
        table = self.table.edited(changes)
        assessment, tables, early_cells = self._unchanged
        if early_cells:
            return self._assess(table)
        return _Assessed(assessment, {**tables, table.key: table}, early_cells)

    def chance(self, changes: Changes | None = None) -> Chance[Record]:
        """The outcomes, with some cells changed."""
        assessment, tables, _ = self._assessed(changes or {})
        chance = self.procedure.roll(assessment, tables)
        # Worked out whole, so that no cache holds on to this table.
        return Chance.unchecked(chance.weights, chance.total)

    @cached_property
    def as_it_is(self) -> Chance[Record]:
        """The outcomes, with no cell changed."""
        return self.chance()

    def reading(self, changes: Changes) -> CellsRead:
        """The cells that may be read, with some cells changed."""
        assessment, tables, early_cells = self._assessed(changes)
        table = tables[self.table.key]
        if not isinstance(self.procedure, FormulaProcedure):
            return _any_cell(table)
        rule = self.procedure.rule
        givens = cast("tuple[object, ...]", assessment)
        tally = Tally()
        rule.watch(givens, tables, tally, narrated=False)
        if table.key in rule.unwatched_tables(tally):
            return _any_cell(table)
        cells = set(early_cells)
        mean_readings = Fraction(0)
        for stage in tally.stages:
            for (_, throw), weight in stage.throws.items():
                if throw.table is table:
                    cells.update(throw.landings)
                    mean_readings += Fraction(weight, stage.total)
            for (_, looked_up, cell), weight in stage.reads.items():
                if looked_up is table:
                    cells.add(cell)
                    mean_readings += Fraction(weight, stage.total)
        # The mean number of readings is the chance of any just when there are never two.
        never = rule.watch(givens, tables, _Unread(table), narrated=False)
        chance_of_any = 1 - Fraction(sum(never.weights.values()), never.total)
        once = mean_readings == chance_of_any and len(early_cells) + bool(mean_readings) < 2
        return CellsRead(cells, once)


def main_table(procedure: Procedure, key: str = "") -> Table:
    """The table named; or else the one whose column can be picked, or the first with dice."""
    if key:
        if key not in procedure.tables:
            raise unknown(f"{procedure.title} table", key, procedure.tables)
        return procedure.tables[key]
    if not procedure.tables:
        raise InputError(f"{procedure.title} has no table to set targets for.")
    if procedure.column:
        return procedure.tables[procedure.column.table]
    return max(procedure.tables.values(), key=lambda table: (bool(table.dice), len(table.lines) > 1))


def _loosely(label: str) -> str:
    """So that `3-1` finds `3:1`, and 2 finds `+2`."""
    return plain(label).replace(" ", "").replace("-", ":").removeprefix("+")


def _for_each(measures: Iterable[object], tolerance: object) -> Wanted:
    """Tolerances by measure, from such a dictionary or from one figure for them all."""
    if isinstance(tolerance, Mapping):
        return tolerance
    return dict.fromkeys(measures, tolerance)


class Fault(NamedTuple):
    """A saved target that no longer makes sense. With no `place`, it is the whole measure."""

    measure: str
    place: str
    why: str


class TargetedTable:
    """One of a procedure's tables with its `saved` targets. It reads targets, and measures the table."""

    def __init__(self, procedure: Procedure, saved: Targets) -> None:
        self.procedure = procedure
        self.saved = saved
        self.table = main_table(procedure, saved.table)
        # What each column is measured in.
        self.situation = procedure.inputs.fill(procedure.inputs.read(saved.situation))
        self._trials: dict[str, Trial] = {}

    def find_place(self, given: object) -> str | None:
        """A column's heading or a situation's name, as the game spells it."""
        places = [*self.procedure.examples, *self.table.lines]
        if str(given) in places:
            return str(given)
        return {_loosely(place): place for place in places}.get(_loosely(str(given)))

    def place(self, given: object) -> str:
        """As `find_place`, with an error where there is none."""
        place = self.find_place(given)
        if place is None:
            examples = self.procedure.examples
            what = "column or situation" if examples else "column"
            raise unknown(what, str(given), [*self.table.lines, *examples])
        return place

    def trial(self, place: str) -> Trial:
        """The procedure as it is measured in a column or a named situation."""
        if place not in self._trials:
            if place in self.table.lines:
                trial = Trial(self.procedure, self.table, self.situation, self.table.lines.index(place))
            else:
                situation = self.procedure.inputs.fill(self.procedure.examples[place])
                trial = Trial(self.procedure, self.table, situation)
            self._trials[place] = trial
        return self._trials[place]

    def measure(self, name: Asked) -> Measure:
        """The measure that a name, an event or a function stands for."""
        return read_measure(name, self.procedure.outcome, self.procedure.headlines)

    def is_mean(self, name: Asked) -> bool:
        """Whether a measure is known to be a mean or a chance, or one over another."""
        known = offered(self.procedure.outcome, self.procedure.headlines).values()
        return not isinstance(name, Measure) or name in known

    def tolerance(self, name: Asked, given: object = None) -> Fraction:
        """A measure's tolerance: as given, or else as saved, or else the usual one."""
        measure = self.measure(name)
        if given is None:
            given = self.saved.tolerance.get(str(name), usual_tolerance(measure))
        tolerance = read_figure(given, measure, f"The tolerance for “{measure.label}”")
        if tolerance < 0:
            raise InputError(f"The tolerance for “{measure.label}” cannot be below 0.")
        return tolerance

    def target(self, name: Asked, place: object, figure: object, tolerance: object = None) -> Target:
        """One target, checked."""
        measure = self.measure(name)
        place = self.place(place)
        value = read_figure(figure, measure, f"The target for “{measure.label}” at {place}")
        return Target(name, measure, place, value, self.tolerance(name, tolerance))

    def _by_place(self, figures: object) -> dict[str, str]:
        """From a dictionary, from a list with a figure or None for each column, or from one for them all."""
        lines = self.table.lines
        if isinstance(figures, Sequence) and not isinstance(figures, str):
            if len(figures) != len(lines):
                raise InputError(f"There are {len(figures)} targets in a list for {len(lines)} columns.")
            figures = dict(zip(lines, figures, strict=True))
        if not isinstance(figures, Mapping):
            figures = dict.fromkeys(lines, figures)
        return {self.place(place): as_text(figure) for place, figure in figures.items() if figure is not None}

    def targets(self, wanted: Wanted | None = None, tolerance: object = None) -> list[Target]:
        """Those given, or else those saved. `tolerance` is one figure, or one for each of some measures."""
        if wanted is None:
            wanted = self.saved.measures
        if not isinstance(wanted, Mapping):
            raise InputError('Write targets like {"winner = attacker": {"1:1": "35%", "3:1": "80%"}}.')
        if len(wanted) > MOST_MEASURES:
            raise LimitError(f"This is past the limit of {MOST_MEASURES} measures.")
        tolerances = _for_each(wanted, tolerance)
        for name in tolerances:
            if name not in wanted:
                raise unknown("target for a tolerance named", name, map(str, wanted))
        targets = []
        for name, figures in wanted.items():
            for place, figure in self._by_place(figures).items():
                targets.append(self.target(name, place, figure, tolerances.get(name)))
        return targets

    @cached_property
    def _checked(self) -> tuple[list[Target], list[Fault]]:
        sound = []
        faults = []
        for name, figures in self.saved.measures.items():
            try:
                self.tolerance(name)
            except ExplorerError as error:
                faults.append(Fault(name, "", str(error)))
                continue
            for place, figure in figures.items():
                try:
                    sound.append(self.target(name, place, figure))
                except ExplorerError as error:
                    faults.append(Fault(name, place, str(error)))
        return sound, faults

    @property
    def sound_targets(self) -> list[Target]:
        """The saved targets that still make sense."""
        return self._checked[0]

    @property
    def faults(self) -> list[Fault]:
        """The saved targets that do not."""
        return self._checked[1]

    def saved_with(self, wanted: Wanted | None, tolerance: object) -> Targets:
        """The saved targets, replaced by these. A measure that is a function has no name, and is left out."""
        measures = {}
        for name, figures in (wanted or self.saved.measures).items():
            if isinstance(name, str):
                measures[name] = self._by_place(figures)
        tolerances = dict(self.saved.tolerance)
        for name, figure in _for_each(measures, tolerance).items():
            if figure is not None:
                tolerances[name] = as_text(figure)
        in_use = {name: figure for name, figure in tolerances.items() if name in measures}
        return self.saved.but(table=self.table.key, measures=measures, tolerance=in_use)

    def cells(self, given: Iterable[object]) -> set[Cell]:
        """From pairs of a row and a column, and from single labels, which stand for a whole column or row."""
        if isinstance(given, str):
            given = [given]
        rows, columns = self.table.rows, self.table.columns
        cells = set()
        for named in given:
            label = str(named)
            if isinstance(named, list | tuple) and len(named) == 2:
                cells.add(self.table.locate(tuple(named)))
            elif label in columns:
                cells |= {(row, columns.index(label)) for row in range(len(rows))}
            elif label in rows:
                cells |= {(rows.index(label), column) for column in range(len(columns))}
            else:
                raise MissingValueError(f"Cannot lock {named!r:.60}. Give a (row, column), or one's label.")
        return cells

    @property
    def locked(self) -> set[Cell]:
        """The locked cells. A lock on a row or a column that is gone holds nothing."""
        return {
            self.table.find(row, column)
            for row, column in self.saved.locked
            if row in self.table.rows and column in self.table.columns
        }

    def locking(self, cells: set[Cell]) -> Targets:
        """The saved targets, with just these cells locked."""
        labels = [(self.table.rows[row], self.table.columns[column]) for row, column in sorted(cells)]
        return self.saved.but(locked=labels)

    def figures(self, targets: Iterable[Target]) -> Figures:
        """Each target beside what the table gives."""
        return Figures(map(self.figure, targets))

    def figure(self, target: Target) -> Standing:
        """One target beside what the table gives."""
        try:
            return Standing.of(target, target.parts(self.trial(target.place).as_it_is))
        except ExplorerError as error:
            return Standing(target, None, str(error))


def _likeliest_procedure(game: Game, table: str | None) -> Procedure:
    """Of the procedures with this table, or with any: one that has targets, or else one that rolls."""
    fitting = [procedure for procedure in game.procedures if procedure.tables]
    if table:
        fitting = [procedure for procedure in fitting if table in procedure.tables]
        if not fitting:
            raise unknown("table", table, [key for procedure in game.procedures for key in procedure.tables])

    def likelihood(procedure: Procedure) -> tuple[bool, bool]:
        return game.targets(procedure.key) != Targets(), procedure.ranking is not None

    return max(fitting or game.procedures, key=likelihood)


def targeted_table(
    game: Game, procedure_key: str | None, table: str | None, situation: GivenSituation | None
) -> TargetedTable:
    """The table that a notebook means. What it does not say comes from the game's saved targets."""
    procedure = _likeliest_procedure(game, table)
    if procedure_key:
        procedure = game.procedure(procedure_key)
    saved = game.targets(procedure.key)
    if table and main_table(procedure, table) is not main_table(procedure, saved.table):
        saved = Targets(table=table)
    if situation is not None:
        saved = saved.but(situation=written_situation(procedure, situation))
    return TargetedTable(procedure, saved)


def check_targets(
    game: object,
    targets: Wanted | None = None,
    *,
    tolerance: object = None,
    situation: GivenSituation | None = None,
    procedure: str | None = None,
    table: str | None = None,
) -> Figures:
    """Put each target beside what a table gives, through the whole procedure.

    Args:
        game: A game, or one procedure.
        targets: As for `draft_table`, for columns or named situations. Unless given, those saved in the game.
        tolerance: How near counts as met, for all measures or for each: 2 points for a chance, or else 0.05.
        situation: The inputs that each column is measured with, or the name of a situation.
        procedure: Its key, where the game has several.
        table: Its key, where it is not the procedure's main table.

    Example:
        >>> explorer.check_targets(galicia, {"defender_retreat >= 1": {"1:1": "30%"}})
        Defender hexes retreated: 1 or more, at 1:1: wanted 30%, gives 27.8% (2.2 points under): missed.
    """
    targeted = targeted_table(game_meant(game), procedure, table, situation)
    wanted = targeted.targets(targets, tolerance)
    if not wanted:
        raise InputError("There are no targets to check.")
    return targeted.figures(wanted)


class TargetCurve(NamedTuple):
    """A measure's target in each column, and what one or more tables give there."""

    measure: Measure
    columns: Sequence[str]
    targets: Sequence[Fraction | None]
    tolerance: Fraction
    series: Mapping[str, Sequence[Fraction | None]]  # By the name that the legend gives each table.

    def plot(self) -> Figure:
        """A line for each table. Each target has a bar as long as its tolerance."""
        traces: list[dict[str, object]] = []
        for name, values in self.series.items():
            line = {"color": colour(self.measure.side), "dash": "dot" if traces else "solid"}
            traces.append(self._trace(name, values) | {"mode": "lines+markers", "line": line})
        bars = {
            "type": "constant",
            "value": float(self.tolerance),
            "color": GREY,
            "thickness": 1.5,
            "width": 7,
        }
        marker = {"symbol": "diamond-open", "size": 11, "color": GREY, "line": {"width": 2}}
        traces.append(
            self._trace("Target", self.targets) | {"mode": "markers", "marker": marker, "error_y": bars}
        )
        across = axis(type="category")
        return style.figure(
            traces, across, measure_axis(self.measure), hovermode="x unified", showlegend=True
        )

    def _trace(self, name: str, values: Sequence[Fraction | None]) -> dict[str, object]:
        return {
            "type": "scatter",
            "name": name,
            "x": list(map(text, self.columns)),
            "y": [None if value is None else float(value) for value in values],
            "hovertext": ["" if value is None else self.measure.show(value) for value in values],
            "hovertemplate": "%{hovertext}",
        }
