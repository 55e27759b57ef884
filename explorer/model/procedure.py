"""A procedure: a rule written once, from which the controls, chances and working all follow."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from inspect import Parameter, Signature
from traceback import walk_stack
from typing import Any, Literal

from explorer.model.carry import CarryOver
from explorer.model.chance import Chance
from explorer.model.inputs import AUTO, Choice, ColumnChoice, Flag, Form, Input, Number
from explorer.model.measures import Measure, Outcome, Ranking
from explorer.model.plots import Plot
from explorer.model.record import Record, Situation, annotated
from explorer.model.result import Light, Result, lights_of
from explorer.model.table import Tables
from explorer.model.trace import Player
from explorer.model.working import Line, Ruling, Working

Examples = Mapping[str, Mapping[str, object]]


def _annotation(declared: Input) -> Any:
    if isinstance(declared, Choice):
        return Literal[tuple(declared.options)]
    return int if isinstance(declared, Number) else bool if isinstance(declared, Flag) else list


def options_of(declared: Input, examples: Examples) -> list[tuple[str, Any]]:
    """Labels and values for a drop-down list. A path has no end of values, so it offers its examples'."""
    if isinstance(declared, Choice):
        return [(words, value) for value, words in declared.options.items()]
    name = declared.name
    paths = {declared.accept(values[name]): title for title, values in examples.items() if name in values}
    return [(title, path) for path, title in ({declared.default: "The default"} | paths).items()]


class _Abbreviation:
    """What ipywidgets makes a slider or a list from. It then sets the control's value to this same object."""

    default: Any

    def __eq__(self, other: object) -> bool:
        return bool(self.default == other)

    def __int__(self) -> int:
        return int(self.default)

    def __float__(self) -> float:
        return float(self.default)


class _Range(_Abbreviation, tuple[int, int]):
    pass


class _Options(_Abbreviation, list[tuple[str, Any]]):
    pass


def _abbreviation(declared: Input, examples: Examples) -> object:
    if isinstance(declared, Flag):
        return declared.default
    made = (
        _Range((declared.low, max(declared.high, declared.default)))
        if isinstance(declared, Number)
        else _Options(options_of(declared, examples))
    )
    made.default = declared.default
    return made


def signature(inputs: Form, examples: Examples) -> Signature:
    """Every input as a keyword with its default.

    `interactive` guesses each control from the default alone, and has no hook to be told better: for 6 it
    would make a slider from -6 to 18, and for a choice a text box. So it alone is given ranges and options.
    """
    callers = (frame.f_globals.get("__name__") for frame, _ in walk_stack(sys._getframe(2)))
    guessing = next((name for name in callers if name != "inspect"), "") == "ipywidgets.widgets.interaction"
    return Signature(
        [
            Parameter(
                name,
                Parameter.KEYWORD_ONLY,
                default=_abbreviation(each, examples) if guessing else each.default,
                annotation=_annotation(each),
            )
            for name, each in inputs.items()
        ]
    )


def _described(each: Input) -> str:
    takes = f"one of {', '.join(map(repr, each.options))}" if isinstance(each, Choice) else each.takes()
    return f"{each.title.rstrip('.')}. Takes {takes}; by default {each.default!r}. {each.help}".rstrip()


def docstring(summary: str, inputs: Form, outcomes: Mapping[str, Outcome]) -> str:
    taken = [f"    {name}: {_described(each)}" for name, each in inputs.items()]
    given = [f"    {name}: {each.label}." for name, each in outcomes.items()]
    return "\n".join([summary, "", "Args:", *taken, "", "Returns a `Result`, with these outcomes:", *given])


MOST_CACHED_ASSESSMENTS = 2048


class _InputsAsSignature:
    """A procedure's inputs, for `inspect`. A property would not do: `inspect` reads the class's too."""

    def __get__(self, procedure: Procedure | None, owner: type) -> Signature | None:
        if procedure is None:
            return None
        return signature(procedure.inputs, procedure.examples)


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
    situation: type[Any]  # A NamedTuple annotated with inputs.
    outcome: type[Any]  # A NamedTuple annotated with `Outcome`s.
    assess: Callable[[Situation, Tables, Working], Hashable]
    roll: Callable[[Any, Tables], Chance[Record]]
    tables: Tables = field(default_factory=dict)  # In the order that they are shown.
    headlines: tuple[Measure, ...] = ()
    plots: tuple[Plot, ...] = ()
    examples: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # The first opens the page.
    chief_inputs: tuple[str, ...] = ()  # Live on a page with no server, unless others are named.
    rulings: tuple[Ruling, ...] = ()
    ranking: Ranking | None = None  # None for a procedure that never rolls.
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
    def column(self) -> ColumnChoice | None:
        """The input that picks the main table's column, if there is one."""
        return next((each for each in self.inputs.values() if isinstance(each, ColumnChoice)), None)

    def resolve(self, situation: Situation) -> Result:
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
    def assessment(self) -> Callable[[Situation], Hashable]:
        """The assessment of a checked situation, without the working."""
        return lambda situation: self.assess(self.inputs.settle(situation)[0], self.tables, Working())

    def chance(self, situation: Situation) -> Chance[Record]:
        """The outcomes of a checked situation, without the working."""
        return self.rolled(self.assessment(situation))

    @cached_property
    def rolled(self) -> Callable[[Hashable], Chance[Record]]:
        return lru_cache(0 if self.volatile else MOST_CACHED_ASSESSMENTS)(
            lambda assessment: self.roll(assessment, self.tables)
        )

    def lights(self, result: Result) -> list[Light]:
        return lights_of(result.chance)

    def lines(self, result: Result) -> list[Line]:
        return result.working.lines

    def play(self, result: Result, player: Player) -> Any:
        return result.chance.play(player)

    def current(self) -> Procedure:
        """The procedure with the tables that it would use now. Only a volatile one's can change."""
        return self

    def rolling(self) -> Callable[[Hashable], Chance[Record]]:
        """`roll` for the length of one study. It keeps no whole results, but may cache their parts."""
        return lambda assessment: self.roll(assessment, self.tables)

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
        self.rolled.cache_clear()  # type: ignore[attr-defined]
        for table in self.tables.values():
            table.clear_cache()

    def __repr__(self) -> str:
        return f"<{self.title}: takes {', '.join(self.inputs)}>"


def picked_column(procedure: Procedure, situation: Situation) -> str | None:
    """The heading of the column that the user picked, if any."""
    column = procedure.column
    heading: str = getattr(situation, column.name) if column else AUTO
    return None if heading == AUTO else heading


def idle_inputs(procedure: Procedure, situation: Situation) -> tuple[str, ...]:
    """The inputs that a picked column leaves with nothing to do."""
    column = procedure.column
    return (column.ignores or ()) if column and picked_column(procedure, situation) else ()


def released(procedure: Procedure, situation: Situation, moved: Collection[str]) -> Any:
    """The situation once the inputs named in `moved` move. Moving the column itself keeps it picked."""
    column = procedure.column
    if column and column.name not in moved and any(name in column.replaces for name in moved):
        return situation._replace(**{column.name: AUTO})
    return situation
