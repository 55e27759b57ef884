"""A procedure: a rule written once, from which the controls, chances and working all follow."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from inspect import Signature
from typing import Any, Generic, TypeVar

from explorer.core.carry import CarryOver
from explorer.core.chance import Chance
from explorer.core.inputs import Column, Form, annotated
from explorer.core.measures import Favour, Measure, Outcome
from explorer.core.plots import Plot
from explorer.core.result import Light, Result, lights_of
from explorer.core.rulings import Ruling
from explorer.core.signature import docstring, signature
from explorer.core.table import Tables
from explorer.core.trace import Player
from explorer.core.working import Line, Working

S = TypeVar("S")
A = TypeVar("A")
R = TypeVar("R")

MOST_CACHED_ASSESSMENTS = 2048


class _InputsAsSignature:
    """A procedure's inputs, for `inspect`. A property would not do: `inspect` reads the class's too."""

    def __get__(self, procedure: AnyProcedure | None, owner: type) -> Signature | None:
        if procedure is None:
            return None
        return signature(procedure.inputs, procedure.examples)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Procedure(Generic[S, A, R]):
    """Call it with any of its inputs to get a `Result`.

    `assess` boils a situation down to the little that the dice depend on, and writes the working.
    `roll` turns that assessment into outcomes, and is cached, so it must be hashable.

    Example:
        >>> galicia.combat(attack=12, defense=6).mean("defender_loss")
        Fraction(131, 108)
    """

    key: str
    title: str
    situation: type[S]  # A NamedTuple annotated with inputs.
    outcome: type[R]  # A NamedTuple annotated with `Outcome`s.
    assess: Callable[[S, Tables, Working], A]
    roll: Callable[[A, Tables], Chance[R]]
    tables: Tables = field(default_factory=dict)  # In the order that they are shown.
    headlines: tuple[Measure, ...] = ()
    plots: tuple[Plot, ...] = ()
    examples: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # The first opens the page.
    chief_inputs: tuple[str, ...] = ()  # Live on a page with no server, unless others are named.
    rulings: tuple[Ruling, ...] = ()
    favour: Favour | None = None  # None for a procedure that never rolls.
    carry_over: CarryOver | None = None  # None for a procedure that cannot be fought on.
    volatile: bool = False  # Its answers may change, as with Python that reads a notebook's variables.

    __signature__ = _InputsAsSignature()

    def __post_init__(self) -> None:
        self._describe(self.key, f"{self.title}.")

    def _describe(self, name: str, summary: str) -> None:
        vars(self).update(__name__=name, __doc__=docstring(summary, self.inputs, self.outcomes))

    def __call__(self, /, **inputs: object) -> Result:
        return self.resolve(self.inputs.fill(inputs))

    @cached_property
    def inputs(self) -> Form:
        return Form(self.situation, self.tables)

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        return annotated(self.outcome, Outcome)

    @cached_property
    def column(self) -> Column | None:
        """The input that picks the main table's column, if there is one."""
        return next((each for each in self.inputs.values() if isinstance(each, Column)), None)

    def resolve(self, situation: S) -> Result:
        """The result of a checked situation, with its working."""
        working = Working()
        settled, ignored = self.inputs.settle(situation)
        assessment = self.assess(settled, self.tables, working)
        if ignored:
            line = working.line("Ignored")
            for each in ignored:
                line.add(f"{each.title} ({each.needs.reason if each.needs else ''})")
        return Result(self, situation, assessment, self.rolled(assessment), working)

    @cached_property
    def assessment(self) -> Callable[[S], A]:
        """The assessment of a checked situation, without the working."""
        return lambda situation: self.assess(self.inputs.settle(situation)[0], self.tables, Working())

    def chance(self, situation: S) -> Chance[R]:
        """The outcomes of a checked situation, without the working."""
        return self.rolled(self.assessment(situation))

    @cached_property
    def rolled(self) -> Callable[[A], Chance[R]]:
        return lru_cache(0 if self.volatile else MOST_CACHED_ASSESSMENTS)(
            lambda assessment: self.roll(assessment, self.tables)
        )

    def lights(self, result: Result) -> list[Light]:
        return lights_of(result.chance)

    def lines(self, result: Result) -> list[Line]:
        return result.working.lines

    def play(self, result: Result, player: Player) -> Any:
        return result.chance.play(player)

    def current(self) -> Procedure[S, A, R]:
        """The procedure with the tables that it would use now. Only a volatile one's can change."""
        return self

    def rolling(self) -> Callable[[A], Chance[R]]:
        """`roll` for the length of one study. It keeps no whole results, but may cache their parts."""
        return lambda assessment: self.roll(assessment, self.tables)

    def with_tables(self, tables: Tables) -> Procedure[S, A, R]:
        """The same rule over other tables with the same keys."""
        ours = {key: tables.get(key, table) for key, table in self.tables.items()}
        carry_over = self.carry_over and self.carry_over.with_tables(tables)
        if ours == self.tables and carry_over is self.carry_over:
            return self
        return replace(self, tables=ours, carry_over=carry_over)

    def clear_cache(self) -> None:
        """Clear every cached step and roll."""
        vars(self).pop("assessment", None)
        self.rolled.cache_clear()  # type: ignore[attr-defined]
        for table in self.tables.values():
            table.clear_cache()

    def __repr__(self) -> str:
        return f"<{self.title}: takes {', '.join(self.inputs)}>"


AnyProcedure = Procedure[Any, Any, Any]
