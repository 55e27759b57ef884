"""Declared inputs. A declaration checks values, reads them from text and describes its control.

A procedure's situation is a NamedTuple whose fields are annotated with these:

    attack: Annotated[int, Number("Strength", 1, 40, group=Group("Attacker"))] = 6
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

from explorer.model.errors import InputError, LimitError, nearest, unknown
from explorer.model.notation import bare, mid_sentence
from explorer.model.record import Situation, annotated
from explorer.model.sides import Side, side_of
from explorer.model.table import Tables, cited
from explorer.model.working import Ruling

MOST_STRENGTH = 1_000_000
MOST_MODIFIER = 1000
MOST_PATH_STEPS = 60
AUTO = "auto"


class Group(NamedTuple):
    title: str
    side: Side | None = None


UNGROUPED = Group("")


class Needs(NamedTuple):
    """When an input makes sense. Otherwise it is greyed, and the rule sees its default."""

    holds: Callable[[Any], object]
    reason: str


class Fallback(NamedTuple):
    """When one option of a choice makes sense. Otherwise it is greyed, and the rule sees `instead`."""

    needs: Needs
    instead: str


@dataclass(frozen=True)
class Input(ABC):
    label: str
    _: KW_ONLY
    group: Group = UNGROUPED
    help: str = ""
    rare: bool = False  # Folded away until it is wanted.
    ad_hoc: bool = False  # No part of the game: it stands in for whatever the game leaves out.
    needs: Needs | None = None
    ruling: Ruling | None = None  # The input switches this ruling.
    name: str = ""
    default: Any = None

    @property
    def title(self) -> str:
        """The label as it reads away from its group."""
        if not self.group.side or (self.label.isalpha() and side_of(self.label)):
            return self.label
        return f"{self.group.title}: {mid_sentence(self.label)}"

    @property
    def short_title(self) -> str:
        return bare(self.title) + (" (ruling)" if self.ruling else "")

    def why_off(self, situation: Situation) -> str:
        """Why the input makes no sense in a situation; empty if it does."""
        return self.needs.reason if self.needs and not self.needs.holds(situation) else ""

    @abstractmethod
    def takes(self) -> str:
        """What values are accepted, in words."""

    @abstractmethod
    def accept(self, value: object) -> Any:
        """The value as the rule will see it, or an InputError."""

    @abstractmethod
    def parse(self, text: str) -> Any:
        """Read a value typed on the command line or held in a link."""

    def values(self) -> Sequence[Any]:
        """Every value that the control offers."""
        return ()

    def write(self, value: Any) -> str:
        """The text that `parse` reads back."""
        return str(value)

    def show(self, value: Any) -> str:
        """The value in the user's words."""
        return str(value)

    def short(self, value: Any) -> str:
        return bare(self.show(value))

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        named = replace(self, name=name, label=cited(self.label, tables), help=cited(self.help, tables))
        return replace(named, default=named.accept(default))

    def refusal(self, value: object, advice: str = "") -> InputError:
        given = "a number so long" if isinstance(value, int) and abs(value) > 10**60 else f"{value!r:.60}"
        return InputError(f"{self.name or self.label} takes {self.takes()}, not {given}.{advice}")


@dataclass(frozen=True)
class Number(Input):
    low: int
    high: int
    _: KW_ONLY
    capped: bool = False  # Otherwise `high` is only where the slider ends.

    @cached_property
    def most(self) -> int:
        return self.high if self.capped else max(self.high, MOST_STRENGTH)

    @cached_property
    def least(self) -> int:
        return min(self.low, -MOST_MODIFIER) if self.ad_hoc and self.low < 0 and not self.capped else self.low

    def takes(self) -> str:
        return f"a whole number from {self.least:,} to {self.most:,}"

    def accept(self, value: object) -> int:
        # pandas turns whole numbers into floats when a row also holds a fraction.
        if type(value) is int or (isinstance(value, Real) and not isinstance(value, bool)):
            number: Any = value
            if self.least <= number <= self.most and number == int(number):
                return int(number)
        raise self.refusal(value)

    def parse(self, text: str) -> int:
        if not re.fullmatch(r"[+-]?\d{1,20}", text.strip()):
            raise self.refusal(text)
        return self.accept(int(text))

    def values(self) -> range:
        return range(self.low, self.high + 1)

    def show(self, value: int) -> str:
        return f"{value:+}" if self.low < 0 and value else str(value)


@dataclass(frozen=True)
class Flag(Input):
    def takes(self) -> str:
        return "true or false"

    def accept(self, value: object) -> bool:
        if isinstance(value, bool) or (type(value).__module__, type(value).__name__[:4]) == ("numpy", "bool"):
            return bool(value)
        raise self.refusal(value)

    def parse(self, text: str) -> bool:
        word = text.strip().lower()
        if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise self.refusal(text)
        return word in ("true", "yes", "on", "1")

    def values(self) -> tuple[bool, bool]:
        return (False, True)

    def write(self, value: bool) -> str:
        return str(value).lower()

    def show(self, value: bool) -> str:
        return "Yes" if value else "No"


@dataclass(frozen=True)
class Choice(Input):
    options: Mapping[Any, str] = field(default_factory=dict)  # Each value, and what it does in words.
    _: KW_ONLY
    slider: bool = False  # The options are rungs of a ladder.
    fallbacks: Mapping[str, Fallback] = field(default_factory=dict)

    def takes(self) -> str:
        return f"one of {', '.join(map(self.write, self.options))}"

    @cached_property
    def _spellings(self) -> dict[object, Any]:
        """A number may be given as a float, or as a file's text for one."""
        numbers = [each for each in self.options if not isinstance(each, str)]
        decimals = {way: each for each in numbers for way in (float(each), str(float(each)))}
        return decimals | {each: each for each in self.options}

    def accept(self, value: object) -> Any:
        if isinstance(value, str | Real) and not isinstance(value, bool) and value in self._spellings:
            return self._spellings[value]
        raise self.refusal(value, nearest(value, map(self.write, self.options)))

    def parse(self, text: str) -> Any:
        folded = {str(option).casefold(): option for option in self.options}
        return self.accept(text if text in self.options else folded.get(text.strip().casefold(), text))

    def write(self, value: Any) -> str:
        return str(float(value) if isinstance(value, Fraction) else value)

    def values(self) -> tuple[Any, ...]:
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
    lettered: Mapping[str, str] = field(default_factory=dict)  # Each column's letter in format 1.

    def accept(self, value: object) -> Any:
        return super().accept(self.lettered.get(value.upper(), value) if isinstance(value, str) else value)

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        options = {AUTO: self.auto_label} | {label: label for label in tables[self.table].lines}
        ignores = self.replaces if self.ignores is None else self.ignores
        table = tables[self.table]
        lettered = {letter: table.lines[at] for letter, at in table.line_axis.lettered.items()}
        return Input.bound(
            replace(self, options=options, ignores=ignores, lettered=lettered), name, default, tables
        )


@dataclass(frozen=True)
class PathInput(Input):
    """A list of steps, each a NamedTuple with declared inputs of its own."""

    step: type[Any]
    _: KW_ONLY
    noun: str = "Step"
    tables: Tables = field(default_factory=dict, compare=False)

    @cached_property
    def form(self) -> Form:
        return Form(self.step, self.tables)

    def bound(self, name: str, default: object, tables: Tables) -> Input:
        return Input.bound(replace(self, tables=tables), name, default, tables)

    def takes(self) -> str:
        return f"a list of steps, each a dictionary with any of {', '.join(self.step._fields)}"

    def accept(self, value: object) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple):
            raise self.refusal(value)
        if len(value) > MOST_PATH_STEPS:
            raise LimitError(f"{self.name} takes at most {MOST_PATH_STEPS} steps, not {len(value)}.")
        steps = [step._asdict() if isinstance(step, self.step) else step for step in value]
        if not all(isinstance(step, Mapping) for step in steps):
            raise self.refusal(value)
        return tuple(map(self.form.fill, steps))

    def parse(self, text: str) -> tuple[Any, ...]:
        """Steps are parted by semicolons: `terrain:woods,hexside:river;terrain:clear`."""
        form = self.form
        steps = [
            [pair.partition(":") for pair in step.split(",") if pair.strip()]
            for step in (text.split(";") if text.strip() else ())
        ]
        return self.accept([form.parse({name.strip(): word for name, _, word in step}) for step in steps])

    def write(self, value: tuple[Any, ...]) -> str:
        form = self.form
        first = self.step._fields[0]
        return ";".join(
            ",".join(
                f"{name}:{form[name].write(setting)}"
                for name, setting in (form.changes(step) or {first: step[0]}).items()
            )
            for step in value
        )

    def show(self, value: tuple[Any, ...]) -> str:
        return f"{len(value)} in all"


class Form(dict[str, Input]):
    """The declared inputs of one NamedTuple, by name."""

    def __init__(self, record: type[Any], tables: Tables) -> None:
        declared = annotated(record, Input)  # type: ignore[type-abstract]
        super().__init__(
            {
                name: declared[name].bound(name, record._field_defaults[name], tables)
                for name in record._fields
            }
        )
        self.defaults = record(*(each.default for each in self.values()))
        self._conditional = [
            (index, each, each.needs.holds) for index, each in enumerate(self.values()) if each.needs
        ]
        self._paths = [
            (index, each) for index, each in enumerate(self.values()) if isinstance(each, PathInput)
        ]
        self._fallbacks = [
            (index, option, instead, replace(each, label=each.show(option), needs=needs))
            for index, each in enumerate(self.values())
            if isinstance(each, Choice)
            for option, (needs, instead) in each.fallbacks.items()
        ]

    def __missing__(self, name: str) -> Input:
        raise unknown("input", name, self)

    def fill(self, values: Mapping[str, object], base: Any = None) -> Any:
        """A checked situation: `values` over `base`, or over the defaults."""
        checked = {name: self[name].accept(value) for name, value in values.items()}
        return (self.defaults if base is None else base)._replace(**checked)

    def parse(self, texts: Mapping[str, str]) -> dict[str, Any]:
        return {name: self[name].parse(text) for name, text in texts.items()}

    def read(self, values: Mapping[str, object]) -> dict[str, Any]:
        """Values as a game file holds them: as text, or as themselves."""
        return {
            name: (self[name].parse(it) if isinstance(it, str) else self[name].accept(it))
            for name, it in values.items()
        }

    def written(self, values: Mapping[str, object]) -> dict[str, Any]:
        """What `read` reads back."""
        checked = {name: self[name].accept(value) for name, value in values.items()}
        return {name: it if isinstance(it, int) else self[name].write(it) for name, it in checked.items()}

    def changes(self, situation: Situation) -> dict[str, Any]:
        """The inputs that are not at their defaults."""
        return {name: value for name, value in situation._asdict().items() if value != self[name].default}

    def rulings(self, situation: Situation) -> dict[str, Any]:
        """How each ruling is switched."""
        return {name: getattr(situation, name) for name, each in self.items() if each.ruling}

    def settle(self, situation: Situation) -> tuple[Any, list[Input]]:
        """The situation with senseless inputs put back to their defaults, and which those were."""
        ignored = []
        for index, each, holds in self._conditional:
            if situation[index] != each.default and not holds(situation):
                ignored.append(each)
                situation = situation._replace(**{each.name: each.default})
        for index, option, instead, each in self._fallbacks:
            if situation[index] == option and each.why_off(situation):
                ignored.append(each)
                situation = situation._replace(**{each.name: instead})
        for _, path in self._paths:
            steps = tuple(path.form.settle(step)[0] for step in getattr(situation, path.name))
            situation = situation._replace(**{path.name: steps})
        return situation, ignored
