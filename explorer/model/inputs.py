"""Declared inputs. A declaration checks values, reads them from text and describes its control.

A procedure's situation is a NamedTuple whose fields are annotated with these:

    attack: Annotated[int, Number("Strength", 1, 40, group=Group("Attacker"))] = 6
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, cast

from explorer.model.errors import InputError, LimitError, nearest, unknown
from explorer.model.notation import bare, mid_sentence
from explorer.model.record import Record, Situation, Value, annotated
from explorer.model.sides import Side, side_of
from explorer.model.table import Tables, cited
from explorer.model.working import Ruling

MOST_STRENGTH = 1_000_000
MOST_MODIFIER = 1000
MOST_PATH_STEPS = 60
AUTO = "auto"  # No column is picked, and the rule works it out.

_YES = ("true", "yes", "on", "1")
_NO = ("false", "no", "off", "0")


class Group(NamedTuple):
    """The heading that an input stands under."""

    title: str
    side: Side | None = None


UNGROUPED = Group("")


class Needs(NamedTuple):
    """When an input makes sense. Otherwise it is greyed, and the rule sees its default."""

    holds: Callable[[Situation], object]
    reason: str


class Fallback(NamedTuple):
    """When one option of a choice makes sense. Otherwise it is greyed, and the rule sees `instead`."""

    needs: Needs
    instead: Value


@dataclass(frozen=True)
class Input(ABC):
    """One control of a procedure. Its `name` and `default` are filled in when a `Form` binds it."""

    label: str
    _: KW_ONLY
    group: Group = UNGROUPED
    help: str = ""
    rare: bool = False  # Folded away until it is wanted.
    ad_hoc: bool = False  # No part of the game: it stands in for whatever the game leaves out.
    needs: Needs | None = None
    ruling: Ruling | None = None  # The input switches this ruling.
    name: str = ""
    default: Value = ""

    @property
    def title(self) -> str:
        """The label as it reads away from its group."""
        names_a_side = self.label.isalpha() and side_of(self.label)
        if not self.group.side or names_a_side:
            return self.label
        return f"{self.group.title}: {mid_sentence(self.label)}"

    @property
    def short_title(self) -> str:
        """The title, less its explanation."""
        if self.ruling:
            return f"{bare(self.title)} (ruling)"
        return bare(self.title)

    def value_in(self, situation: Situation) -> Value:
        """Its value in a situation."""
        value: Value = getattr(situation, self.name)
        return value

    def set_in(self, situation: Situation, value: Value) -> Situation:
        """The situation with this input at a value that is checked already."""
        return situation._replace(**{self.name: value})

    def along(self, situation: Situation) -> Callable[[Value], Situation]:
        """As `set_in`, but quicker where one situation is set to many values in turn."""
        fields = list(situation)
        place = situation._fields.index(self.name)

        def at(value: Value) -> Situation:
            fields[place] = value
            return tuple.__new__(type(situation), fields)

        return at

    def parts(self) -> Sequence[Input]:
        """The pieces of its value that a study or a curve can vary alone, such as a force's counts."""
        return ()

    def why_off(self, situation: Situation) -> str:
        """Why the input makes no sense in a situation; empty if it does."""
        if self.needs and not self.needs.holds(situation):
            return self.needs.reason
        return ""

    @abstractmethod
    def takes(self) -> str:
        """What values are accepted, in words."""

    @abstractmethod
    def accept(self, value: object) -> Value:
        """The value as the rule will see it, or an InputError."""

    @abstractmethod
    def parse(self, text: str) -> Value:
        """Read a value typed on the command line or held in a link."""

    def values(self) -> Sequence[Value]:
        """Every value that the control offers."""
        return ()

    def write(self, value: object) -> str:
        """The text that `parse` reads back."""
        return str(value)

    def show(self, value: object) -> str:
        """The value in the user's words."""
        return str(value)

    def short(self, value: object) -> str:
        """The value in the user's words, less their explanation."""
        return bare(self.show(value))

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        """A copy with its name and a checked default, whose labels quote the cells that they cite."""
        named = replace(self, name=name, label=cited(self.label, tables), help=cited(self.help, tables))
        return replace(named, default=named.accept(default))

    def refusal(self, value: object, advice: str = "") -> InputError:
        """The error for a value that the input does not take."""
        too_long_to_print = isinstance(value, int) and abs(value) > 10**60
        given = "a number so long" if too_long_to_print else f"{value!r:.60}"
        return InputError(f"{self.name or self.label} takes {self.takes()}, not {given}.{advice}")


@dataclass(frozen=True)
class Number(Input):
    """A whole number, on a slider from `low` to `high`."""

    low: int
    high: int
    _: KW_ONLY
    default: int = 0
    capped: bool = False  # Otherwise `high` is only where the slider ends.

    @cached_property
    def most(self) -> int:
        """The highest number that may be typed."""
        if self.capped:
            return self.high
        return max(self.high, MOST_STRENGTH)

    @cached_property
    def least(self) -> int:
        """The lowest number that may be typed."""
        if self.ad_hoc and self.low < 0 and not self.capped:
            return min(self.low, -MOST_MODIFIER)
        return self.low

    def takes(self) -> str:
        return f"a whole number from {self.least:,} to {self.most:,}"

    def accept(self, value: object) -> int:
        if type(value) is int and self.least <= value <= self.most:
            return value
        # pandas turns whole numbers into floats when a row also holds a fraction.
        if isinstance(value, Real) and not isinstance(value, bool):
            number = cast("float", value)
            if self.least <= number <= self.most and number == int(number):
                return int(number)
        raise self.refusal(value)

    def parse(self, text: str) -> int:
        if not re.fullmatch(r"[+-]?\d{1,20}", text.strip()):
            raise self.refusal(text)
        return self.accept(int(text))

    def values(self) -> range:
        return range(self.low, self.high + 1)

    def show(self, value: object) -> str:
        if self.low < 0 and value:
            return f"{value:+}"
        return str(value)


@dataclass(frozen=True)
class Flag(Input):
    """A tick box."""

    _: KW_ONLY
    default: bool = False

    def takes(self) -> str:
        return "true or false"

    def accept(self, value: object) -> bool:
        if isinstance(value, bool):
            return value
        kind = type(value)
        if kind.__module__ == "numpy" and kind.__name__.startswith("bool"):
            return bool(value)
        raise self.refusal(value)

    def parse(self, text: str) -> bool:
        word = text.strip().lower()
        if word not in _YES + _NO:
            raise self.refusal(text)
        return word in _YES

    def values(self) -> tuple[bool, bool]:
        return (False, True)

    def write(self, value: object) -> str:
        return str(value).lower()

    def show(self, value: object) -> str:
        return "Yes" if value else "No"


@dataclass(frozen=True)
class Choice(Input):
    """One of a list of options."""

    # Each value, and what it does in words. `Value` as the key would refuse a plain dict[str, str].
    options: Mapping[Any, str] = field(default_factory=dict)
    _: KW_ONLY
    slider: bool = False  # The options are rungs of a ladder.
    fallbacks: Mapping[str, Fallback] = field(default_factory=dict)

    def takes(self) -> str:
        return f"one of {', '.join(map(self.write, self.options))}"

    @cached_property
    def _accepted(self) -> dict[object, Value]:
        """The option for each way to give one. A number may be a float, or a file's text for one."""
        accepted: dict[object, Value] = {}
        for option in self.options:
            if isinstance(option, int | Fraction):
                accepted[float(option)] = option
                accepted[str(float(option))] = option
        for option in self.options:
            accepted[option] = option
        return accepted

    def accept(self, value: object) -> Value:
        if isinstance(value, str | Real) and not isinstance(value, bool) and value in self._accepted:
            return self._accepted[value]
        raise self.refusal(value, nearest(value, map(self.write, self.options)))

    def parse(self, text: str) -> Value:
        if text in self.options:
            return self.accept(text)
        in_any_case = {str(option).casefold(): option for option in self.options}
        return self.accept(in_any_case.get(text.strip().casefold(), text))

    def write(self, value: object) -> str:
        if isinstance(value, Fraction):
            return str(float(value))
        return str(value)

    def values(self) -> tuple[Value, ...]:
        return tuple(self.options)

    def show(self, value: object) -> str:
        return self.options[value]

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        options = {value: cited(words, tables) for value, words in self.options.items()}
        return Input.bound(replace(self, options=options), name, default, tables)


@dataclass(frozen=True)
class ColumnChoice(Choice):
    """Picks a table's final column outright; at `AUTO` the rule works it out."""

    _: KW_ONLY
    table: str
    strength: str = ""  # The input that, raised, reaches the next column.
    replaces: tuple[str, ...] = ()  # Every input that sets the column. Moving one releases a picked column.
    ignores: tuple[str, ...] | None = None  # Those of them that do nothing else; unless given, all of them.
    auto_label: str = "By strength"
    slider: bool = True
    lettered: Mapping[str, str] = field(default_factory=dict)  # Each column's letter, as stored links have.

    def accept(self, value: object) -> Value:
        if isinstance(value, str):
            value = self.lettered.get(value.upper(), value)
        return super().accept(value)

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        table = tables[self.table]
        options: dict[Value, str] = {AUTO: self.auto_label}
        options.update((label, label) for label in table.lines)
        lettered = {letter: table.lines[index] for letter, index in table.line_axis.lettered.items()}
        ignores = self.replaces if self.ignores is None else self.ignores
        filled = replace(self, options=options, ignores=ignores, lettered=lettered)
        return Input.bound(filled, name, default, tables)


@dataclass(frozen=True)
class PathInput(Input):
    """A list of steps, each a named tuple with declared inputs of its own."""

    step: type[Record]
    _: KW_ONLY
    noun: str = "Step"
    tables: Tables = field(default_factory=dict, compare=False)

    @cached_property
    def form(self) -> Form:
        """The inputs of one step."""
        return Form(self.step, self.tables)

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        return Input.bound(replace(self, tables=tables), name, default, tables)

    def takes(self) -> str:
        return f"a list of steps, each a dictionary with any of {', '.join(self.step._fields)}"

    def accept(self, value: object) -> tuple[Record, ...]:
        if not isinstance(value, list | tuple):
            raise self.refusal(value)
        if len(value) > MOST_PATH_STEPS:
            raise LimitError(f"{self.name} takes at most {MOST_PATH_STEPS} steps, not {len(value)}.")
        steps = []
        for step in value:
            if isinstance(step, self.step):
                step = step._asdict()
            if not isinstance(step, Mapping):
                raise self.refusal(value)
            steps.append(self.form.fill(step))
        return tuple(steps)

    def parse(self, text: str) -> tuple[Record, ...]:
        """Steps are parted by semicolons: `terrain:woods,hexside:river;terrain:clear`."""
        if not text.strip():
            return ()
        return self.accept([self._parse_step(step) for step in text.split(";")])

    def _parse_step(self, text: str) -> dict[str, Value]:
        texts = {}
        for setting in filter(str.strip, text.split(",")):
            name, _, written = setting.partition(":")
            texts[name.strip()] = written
        return self.form.parse(texts)

    def write(self, value: object) -> str:
        return ";".join(map(self._write_step, cast("tuple[Record, ...]", value)))

    def _write_step(self, step: Record) -> str:
        # A step with nothing changed must still be seen to be there.
        settings = self.form.changes(step) or {step._fields[0]: step[0]}
        return ",".join(f"{name}:{self.form[name].write(value)}" for name, value in settings.items())

    def show(self, value: object) -> str:
        return f"{len(cast('tuple[Record, ...]', value))} in all"


class _Condition(NamedTuple):
    """An input that counts only where something holds."""

    position: int  # In the situation.
    declared: Input
    holds: Callable[[Situation], object]


class _OptionCondition(NamedTuple):
    """An option that counts only where something holds."""

    position: int
    option: Value
    instead: Value
    declared: Input  # Its choice, with the option's own label and needs.


class Form(dict[str, Input]):
    """The declared inputs of one named tuple, by name. It makes and checks situations."""

    def __init__(self, named_tuple: type, tables: Tables) -> None:
        record = cast("type[Record]", named_tuple)
        declarations = annotated(record, Input)  # type: ignore[type-abstract]
        for name in record._fields:
            self[name] = declarations[name].bound(name, record._field_defaults[name], tables)
        self.defaults: Situation = record._make(declared.default for declared in self.values())

        self._conditions: list[_Condition] = []
        self._option_conditions: list[_OptionCondition] = []
        self._paths: list[PathInput] = []
        for position, declared in enumerate(self.values()):
            if declared.needs:
                self._conditions.append(_Condition(position, declared, declared.needs.holds))
            if isinstance(declared, PathInput):
                self._paths.append(declared)
            if isinstance(declared, Choice):
                for option, fallback in declared.fallbacks.items():
                    as_input = replace(declared, label=declared.show(option), needs=fallback.needs)
                    self._option_conditions.append(
                        _OptionCondition(position, option, fallback.instead, as_input)
                    )

    def __missing__(self, name: str) -> Input:
        if name not in self.with_parts:
            raise unknown("input", name, self.with_parts)
        return self.with_parts[name]

    @cached_property
    def with_parts(self) -> dict[str, Input]:
        """Every input, each followed by its parts."""
        return {part.name: part for declared in self.values() for part in (declared, *declared.parts())}

    def changed(self, situation: Situation, values: Mapping[str, Value]) -> Situation:
        """The situation with some inputs, and then some parts, at values that are checked already."""
        if values.keys() <= self.keys():
            return situation._replace(**values)
        for name in sorted(values, key=lambda name: name not in self):
            situation = self[name].set_in(situation, values[name])
        return situation

    def fill(self, values: Mapping[str, object], base: Situation | None = None) -> Situation:
        """A checked situation: `values` over `base`, or over the defaults."""
        if base is None:
            base = self.defaults
        checked = {name: self[name].accept(value) for name, value in values.items()}
        return self.changed(base, checked)

    def parse(self, texts: Mapping[str, str]) -> dict[str, Value]:
        """Values as they are typed on the command line or held in a link."""
        return {name: self[name].parse(text) for name, text in texts.items()}

    def read(self, values: Mapping[str, object]) -> dict[str, Value]:
        """Values as a game file holds them: as text, or as themselves."""
        checked = {}
        for name, value in values.items():
            if isinstance(value, str):
                checked[name] = self[name].parse(value)
            else:
                checked[name] = self[name].accept(value)
        return checked

    def written(self, values: Mapping[str, object]) -> dict[str, object]:
        """What `read` reads back."""
        written: dict[str, object] = {}
        for name, given in values.items():
            value = self[name].accept(given)
            written[name] = value if isinstance(value, int) else self[name].write(value)
        return written

    def changes(self, situation: Situation) -> dict[str, Value]:
        """The inputs that are not at their defaults."""
        return {name: value for name, value in situation._asdict().items() if value != self[name].default}

    def rulings(self, situation: Situation) -> dict[str, Value]:
        """How each ruling is switched."""
        return {name: getattr(situation, name) for name, declared in self.items() if declared.ruling}

    def stays_settled(self, situation: Situation, varied: Collection[str]) -> bool:
        """Whether `settle` surely leaves a situation as it is, whatever values some of its inputs take."""
        if self._paths or not self.keys() >= set(varied):
            return False
        for position, declared, _ in self._conditions:
            if declared.name in varied or situation[position] != declared.default:
                return False
        for position, option, _, declared in self._option_conditions:
            if declared.name in varied or situation[position] == option:
                return False
        return True

    def settle(self, situation: Situation) -> tuple[Situation, list[Input]]:
        """The situation with senseless inputs put back to their defaults, and which those were."""
        ignored = []
        for position, declared, holds in self._conditions:
            if situation[position] != declared.default and not holds(situation):
                ignored.append(declared)
                situation = situation._replace(**{declared.name: declared.default})
        for position, option, instead, declared in self._option_conditions:
            if situation[position] == option and declared.why_off(situation):
                ignored.append(declared)
                situation = situation._replace(**{declared.name: instead})
        for path in self._paths:
            steps = tuple(path.form.settle(step)[0] for step in getattr(situation, path.name))
            situation = situation._replace(**{path.name: steps})
        return situation, ignored
