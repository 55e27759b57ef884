"""A game file's inputs as declared inputs."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from explorer.gamefile.document import InputEntry, OptionEntry
from explorer.gamefile.figures import placed, record
from explorer.language import kinds
from explorer.language.kinds import TEXT, TRUTH, WHOLE, Kind
from explorer.language.operations import bounded
from explorer.language.rule import Calculation
from explorer.language.scope import Components
from explorer.language.source import Source
from explorer.language.wording import Effects
from explorer.model.errors import InputError, unknown
from explorer.model.inputs import (
    AUTO,
    Choice,
    ColumnChoice,
    Fallback,
    Flag,
    Group,
    Input,
    Needs,
    Number,
    PathInput,
)
from explorer.model.notation import in_words
from explorer.model.sides import Side, side_of

Entries = Mapping[str, bool | tuple[int | str, ...] | InputEntry]


def spelled_out(entries: Entries) -> dict[str, InputEntry]:
    def whole(each: bool | tuple[int | str, ...] | InputEntry) -> InputEntry:
        return (
            InputEntry(default=each)
            if isinstance(each, bool)
            else InputEntry(options=each)
            if isinstance(each, tuple)
            else each
        )

    return {name: whole(each) for name, each in entries.items()}


def _options(entry: InputEntry) -> Mapping[Any, str | OptionEntry]:
    """Each value, and its label if it has one. A file's decimals are read as text, and become exact here."""
    if isinstance(entry.options, dict):
        return entry.options
    listed = entry.options or ()
    if all(isinstance(each, int) or re.fullmatch(r"-?\d{1,6}\.\d{1,6}", each) for each in listed):
        return {bounded(Fraction(each)): each if isinstance(each, str) else "" for each in listed}
    return dict.fromkeys(listed, "")


def kind_of(entry: InputEntry) -> Kind:
    if entry.steps:
        step = {name: kind_of(each) for name, each in spelled_out(entry.steps).items()}
        return kinds.one("list", (kinds.with_fields(step),))
    if entry.options:
        return kinds.either(map(kinds.kind_of, _options(entry)))
    return TEXT if entry.picks else TRUTH if entry.high is None else WHOLE


class Controls:
    """Makes the NamedTuple of one set of inputs."""

    def __init__(
        self, entries: Entries, where: str, components: Components, called: Mapping[Side, str]
    ) -> None:
        self.entries, self.where, self.components, self.called = (
            spelled_out(entries),
            where,
            components,
            called,
        )
        self.kinds = {name: kind_of(each) for name, each in self.entries.items()}

    def declared(
        self, rules: Source | None = None, picking: Any = ((), ())
    ) -> tuple[type[Any], dict[str, Input]]:
        effects = Effects(rules, self.components.tables) if rules else None
        inputs = {}
        for name, entry in self.entries.items():
            try:
                inputs[name] = self._input(name, entry, effects, picking)
                inputs[name].bound(name, inputs[name].default, self.components.tables)
            except InputError as error:
                raise (
                    error if getattr(error, "line", 0) else error.within(f"{self.where}, input {name}")
                ) from None
        fields = {name: (object, each) for name, each in inputs.items()}
        return record("Situation", fields, {name: each.default for name, each in inputs.items()}), inputs

    def _needs(self, name: str, formula: str, otherwise: str) -> Needs:
        where = f"{self.where}, input {name}"
        return Needs(Calculation(formula, where, self.components, self.kinds, condition=True), otherwise)

    def _idle(self, unused: tuple[str, ...]) -> tuple[str, ...]:
        """Those that no rule reads, less any that decide whether an input still in use counts."""
        deciding = {
            name
            for key, entry in self.entries.items()
            for each in (entry, *(entry.options.values() if isinstance(entry.options, dict) else ()))
            if key not in unused and not isinstance(each, str)
            for name in re.findall(r"\w+", each.needs)
        }
        return tuple(name for name in unused if name not in deciding)

    def _input(self, name: str, entry: InputEntry, effects: Effects | None, picking: Any) -> Input:
        def with_effects(words: str, value: object) -> str:
            return effects.label(words, name, value) if effects else words

        self.components.allowance.spend(5 + len(entry.options or ()))
        label, group = placed(name, self.called)
        if entry.group is not None:
            group = Group(entry.group, side_of(entry.group, self.called))
            label = label if group.side else in_words(name)
        elif (
            effects
            and not (group.side or entry.picks)
            and any(side_of(each, self.called) for each in self.entries)
        ):
            group = Group("Situation")  # With no heading, it would seem to be the side's above it.
        if entry.ruling and entry.ruling not in self.components.rulings:
            raise unknown("ruling", entry.ruling, self.components.rulings)
        label, default = entry.label or label, entry.default
        made: Input
        if entry.picks:
            if entry.picks not in self.components.tables:
                raise unknown("table", entry.picks, self.components.tables)
            if entry.strength and entry.strength not in self.entries:
                raise unknown("input", entry.strength, self.entries)
            made = ColumnChoice(
                label,
                table=entry.picks,
                strength=entry.strength,
                auto_label=entry.auto,
                replaces=picking[0],
                ignores=self._idle(picking[1]),
                default=AUTO,
            )
        elif entry.steps:
            steps = Controls(entry.steps, f"{self.where}, {name}", self.components, {})
            if any(each.steps or each.picks for each in steps.entries.values()):
                raise InputError("A step holds only tick boxes, lists and sliders.")
            made = PathInput(label, steps.declared()[0], noun=entry.noun, default=[{}])  # type: ignore
        elif entry.options:
            given = _options(entry)
            options: dict[Any, Any] = {
                value: getattr(each, "label", each) or with_effects(in_words(str(value)), value)
                for value, each in given.items()
            }
            fallbacks = {
                value: Fallback(
                    self._needs(name, each.needs, each.otherwise), Choice(name, options).accept(each.instead)
                )
                for value, each in given.items()
                if isinstance(each, OptionEntry)
            }
            made = Choice(
                label, options, slider=entry.slider, fallbacks=fallbacks, default=next(iter(options))
            )
        elif entry.low is not None and entry.high is not None and entry.low <= entry.high:
            made = Number(label, entry.low, entry.high, capped=entry.capped, default=entry.low)
        elif isinstance(default, bool) and entry.low is entry.high is None:
            made = Flag(entry.label or with_effects(label, True))
        else:
            raise InputError("Write false or true, a list of options, or a range like { from = 1, to = 6 }.")
        return replace(
            made,
            group=group,
            help=entry.help,
            rare=entry.rare,
            ad_hoc=entry.ad_hoc,
            needs=self._needs(name, entry.needs, entry.otherwise) if entry.needs else None,
            ruling=self.components.rulings.get(entry.ruling),
            default=made.default if default is None else default,  # type: ignore
        )
