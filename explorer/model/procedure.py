"""A procedure: a rule written once, from which the controls, chances and working all follow."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from explorer.model.battle import Policy, Rounds
from explorer.model.carry import CarryOver
from explorer.model.chance import Chance
from explorer.model.inputs import AUTO, ColumnChoice, Form
from explorer.model.measures import Measure, Outcome, Ranking
from explorer.model.plots import Plot
from explorer.model.record import Record, Situation, annotated
from explorer.model.result import Light, Result, lights_of
from explorer.model.signature import Examples, InputsAsSignature, docstring
from explorer.model.table import Tables
from explorer.model.trace import Player
from explorer.model.working import Line, Ruling, Working

MOST_CACHED_ASSESSMENTS = 2048


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Procedure:
    """Call it with any of its inputs to get a `Result`.

    `assess` boils a situation down to the little that the dice depend on, and writes the working.
    `roll` turns that assessment into outcomes, and is cached, so it must be hashable.

    Example:
        >>> galicia.combat(attack=12, defense=6).mean("defender_loss")
        Fraction(131, 108)
    """

    key: str
    title: str
    situation: type[Record]  # A NamedTuple annotated with inputs.
    outcome: type[Record]  # A NamedTuple annotated with `Outcome`s.
    assess: Callable[[Situation, Tables, Working], Hashable]
    roll: Callable[[Any, Tables], Chance[Record]]
    tables: Tables = field(default_factory=dict)  # In the order that they are shown.
    headlines: tuple[Measure, ...] = ()
    plots: tuple[Plot, ...] = ()
    examples: Examples = field(default_factory=dict)  # The first opens the page.
    chief_inputs: tuple[str, ...] = ()  # Live on a page with no server, unless others are named.
    rulings: tuple[Ruling, ...] = ()
    ranking: Ranking | None = None  # None for a procedure that never rolls.
    carry_over: CarryOver | None = None  # None for a procedure that cannot be fought on.
    volatile: bool = False  # Its answers may change, as with Python that reads a notebook's variables.

    __signature__ = InputsAsSignature()

    def __post_init__(self) -> None:
        self._describe(self.key, f"{self.title}.")

    def _describe(self, name: str, summary: str) -> None:
        vars(self).update(__name__=name, __doc__=docstring(summary, self.inputs, self.outcomes))

    def __call__(self, /, **inputs: object) -> Result:
        return self.resolve(self.inputs.fill(inputs))

    @cached_property
    def inputs(self) -> Form:
        """Its declared inputs, by name."""
        return Form(self.situation, self.tables)

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """Its declared outcomes, by name."""
        return annotated(self.outcome, Outcome)

    @cached_property
    def column(self) -> ColumnChoice | None:
        """The input that picks the main table's column, if there is one."""
        for declared in self.inputs.values():
            if isinstance(declared, ColumnChoice):
                return declared
        return None

    def resolve(self, situation: Situation) -> Result:
        """The result of a checked situation, with its working."""
        working = Working()
        settled, ignored = self.inputs.settle(situation)
        assessment = self.assess(settled, self.tables, working)
        if ignored:
            line = working.line("Ignored")
            for declared in ignored:
                assert declared.needs
                line.add(f"{declared.title} ({declared.needs.reason})")
        return Result(self, situation, assessment, self.rolled(assessment), working)

    @cached_property
    def assessment(self) -> Callable[[Situation], Hashable]:
        """The assessment of a checked situation, without the working."""

        def assess(situation: Situation) -> Hashable:
            settled, _ = self.inputs.settle(situation)
            return self.assess(settled, self.tables, Working())

        return assess

    def assessment_varying(
        self, situation: Situation, names: Collection[str]
    ) -> Callable[[Situation], Hashable]:
        """`assessment` for the length of one study, whose situations differ from this one only in `names`."""
        return self.assessment

    def chance(self, situation: Situation) -> Chance[Record]:
        """The outcomes of a checked situation, without the working."""
        return self.rolled(self.assessment(situation))

    @cached_property
    def rolled(self) -> Callable[[Hashable], Chance[Record]]:
        """The outcomes of an assessment. They are cached, unless the procedure is volatile."""
        if self.volatile:
            return self._roll
        return lru_cache(MOST_CACHED_ASSESSMENTS)(self._roll)

    def _roll(self, assessment: Hashable) -> Chance[Record]:
        return self.roll(assessment, self.tables)

    def lights(self, result: Result) -> list[Light]:
        """Where each of a result's rolls lands on its table."""
        return lights_of(result.chance)

    def lines(self, result: Result) -> list[Line]:
        """A result's whole working."""
        return result.working.lines

    def play(self, result: Result, player: Player) -> Record:
        """The outcome of one resolution, whose rolls `player` decides."""
        return result.chance.play(player)

    @property
    def with_survivors(self) -> Procedure:
        """The same procedure, with the forces that its rule ends with as outcomes, if none is already."""
        return self

    @property
    def has_rounds(self) -> bool:
        """Whether its rule has a `while` with rolls in it."""
        return False

    def makes_choices(self, result: Result) -> bool:
        """Whether a result has a policy. It is quicker to ask than `policy` is."""
        return False

    def rounds(self, result: Result, only: tuple[str, ...] = ()) -> Rounds | None:
        """How many turns a result's loop takes; None if its rule has no `while` with rolls in it."""
        return None

    def policy(self, result: Result) -> list[Policy]:
        """How each of a result's choices is best made."""
        return []

    @property
    def wants_exact(self) -> bool | None:
        """True if it came of `exact`, False if of `rounded`, and None if it is exact while that is quick."""
        return None

    def rough_shares(
        self, assessment: Hashable, only: tuple[str, ...], negligible: float
    ) -> Mapping[tuple[object, ...], float] | None:
        """Lists of `only` some outcomes in floats, less a loop's last turns once those are negligible.

        None where that would be no quicker than its `roll`.
        """
        return None

    def exact(self) -> Procedure:
        """The same procedure, which gives fractions however long they are, or else refuses.

        Example:
            >>> galicia.combat.exact()(attack=12, defense=6).mean("defender_loss")
            Fraction(131, 108)
        """
        return self

    def rounded(self) -> Procedure:
        """The same procedure, worked out in floats however small it is. A rule in Python stays exact.

        Example:
            >>> round(galicia.combat.rounded()(attack=12, defense=6).mean("defender_loss"), 6)
            1.212963
        """
        return self

    def current(self) -> Procedure:
        """The procedure with the tables that it would use now. Only a volatile one's can change."""
        return self

    def rolling(self) -> Callable[[Hashable], Chance[Record]]:
        """`roll` for the length of one study. It keeps no whole results, but may cache their parts."""
        return self._roll

    def with_tables(self, tables: Tables) -> Procedure:
        """The same rule over other tables with the same keys."""
        ours = {key: tables.get(key, table) for key, table in self.tables.items()}
        carry_over = self.carry_over and self.carry_over.with_tables(tables)
        if ours == self.tables and carry_over is self.carry_over:
            return self
        return replace(self, tables=ours, carry_over=carry_over)

    def clear_cache(self) -> None:
        """Clear every cached step and roll."""
        vars(self).pop("assessment", None)
        if forget := getattr(self.rolled, "cache_clear", None):
            forget()
        for table in self.tables.values():
            table.clear_cache()

    def __repr__(self) -> str:
        return f"<{self.title}: takes {', '.join(self.inputs)}>"


def picked_column(procedure: Procedure, situation: Situation) -> str | None:
    """The heading of the column that the user picked, if any."""
    if not procedure.column:
        return None
    heading: str = getattr(situation, procedure.column.name)
    return None if heading == AUTO else heading


def idle_inputs(procedure: Procedure, situation: Situation) -> tuple[str, ...]:
    """The inputs that a picked column leaves with nothing to do."""
    column = procedure.column
    if column and column.ignores and picked_column(procedure, situation):
        return column.ignores
    return ()


def released(procedure: Procedure, situation: Situation, moved: Collection[str]) -> Situation:
    """The situation once the inputs named in `moved` move. Moving the column itself keeps it picked."""
    column = procedure.column
    wholes = (name.partition(".")[0] for name in moved)  # A unit's count stands for its force.
    if column and column.name not in moved and any(name in column.replaces for name in wholes):
        return situation._replace(**{column.name: AUTO})
    return situation
