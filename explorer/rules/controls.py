"""A game file's inputs as declared inputs."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from explorer.core.errors import InputError, unknown
from explorer.core.inputs import AUTO, Choice, Column, Fallback, Flag, Group, Input, Needs, Number, Path
from explorer.core.notation import in_words
from explorer.core.sides import Side, side_of
from explorer.rules.defaults import placed, record
from explorer.rules.document import InputEntry, OptionEntry
from explorer.rules.formulas import kinds
from explorer.rules.formulas.kinds import TEXT, TRUTH, WHOLE, Kind
from explorer.rules.formulas.rule import Calculation
from explorer.rules.formulas.scope import Components
from explorer.rules.formulas.source import Source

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


def kind_of(entry: InputEntry) -> Kind:
    if entry.steps:
        step = {name: kind_of(each) for name, each in spelled_out(entry.steps).items()}
        return kinds.one("list", (kinds.with_fields(step),))
    if entry.options:
        return kinds.either(map(kinds.kind_of, entry.options))
    return TEXT if entry.picks else TRUTH if entry.high is None else WHOLE


def _effects(
    source: Source, components: Components, inputs: Mapping[str, InputEntry]
) -> dict[tuple[str, object], list[str]]:
    """The cells that plainly follow from each tick or option, as a label cites them."""
    effects: dict[tuple[str, object], list[str]] = {}

    def cited(node: ast.AST, name: str = "", option: object = None) -> str:
        """The cell that a node reads, if that rests on nothing but the input."""
        match node:
            case ast.Subscript(ast.Name(table), key) if table in components.tables:
                keys = [
                    option if getattr(each, "id", None) == name else getattr(each, "value", None)
                    for each in getattr(key, "elts", [key])
                ]
                if all(isinstance(each, str) and not set(each) & set("'{}[]") for each in keys) and (
                    not name or option in keys
                ):
                    return f"{{{table}[{', '.join(map(repr, keys))}]}}"
        return ""

    for node in ast.walk(source.tree):
        match node:
            case ast.Subscript(_, key):
                for name in {getattr(each, "id", "") for each in getattr(key, "elts", [key])} & inputs.keys():
                    for option in inputs[name].options or ():
                        effects.setdefault((name, option), []).append(cited(node, name, option))
            case ast.If(
                ast.Name(name) | ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant()]) as test, body
            ):
                option = getattr(test, "comparators", [ast.Constant(True)])[0].value
                changes = [
                    each.value
                    for each in body
                    if isinstance(each, ast.AugAssign) and isinstance(each.op, ast.Add)
                ]
                effects.setdefault((name, option), []).extend(map(cited, changes))
    return effects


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
        effects = _effects(rules, self.components, self.entries) if rules else {}
        inputs = {}
        for name, entry in self.entries.items():
            try:
                inputs[name] = self._input(name, entry, effects, picking)
                inputs[name].bound(name, inputs[name].default, self.components.tables)
            except InputError as error:
                raise (
                    error if getattr(error, "line", 0) else InputError(f"{self.where}, input {name}: {error}")
                ) from None
        fields = {name: (object, each) for name, each in inputs.items()}
        return record("Situation", fields, {name: each.default for name, each in inputs.items()}), inputs

    def _needs(self, name: str, formula: str, otherwise: str) -> Needs:
        return Needs(
            Calculation(formula, f"{self.where}, input {name}", self.components, self.kinds), otherwise
        )

    def _input(
        self, name: str, entry: InputEntry, effects: Mapping[tuple[str, object], list[str]], picking: Any
    ) -> Input:
        def with_effects(words: str, value: object) -> str:
            cited = [each for each in dict.fromkeys(effects.get((name, value), ())) if self._can_cite(each)]
            return f"{words} ({', '.join(cited[:3])})" if cited else words

        label, group = placed(name, self.called)
        if entry.group is not None:
            group = Group(entry.group, side_of(entry.group, self.called))
            label = label if group.side else in_words(name)
        if entry.ruling and entry.ruling not in self.components.rulings:
            raise unknown("ruling", entry.ruling, self.components.rulings)
        label, default = entry.label or label, entry.default
        made: Input
        if entry.picks:
            if entry.picks not in self.components.tables:
                raise unknown("table", entry.picks, self.components.tables)
            if entry.strength and entry.strength not in self.entries:
                raise unknown("input", entry.strength, self.entries)
            made = Column(
                label,
                table=entry.picks,
                strength=entry.strength,
                auto_label=entry.auto,
                replaces=picking[0],
                idles=picking[1],
                default=AUTO,
            )
        elif entry.steps:
            steps = Controls(entry.steps, f"{self.where}, {name}", self.components, {})
            if any(each.steps or each.picks for each in steps.entries.values()):
                raise InputError("A step holds only tick boxes, lists and sliders.")
            made = Path(label, steps.declared()[0], noun=entry.noun, default=[{}])
        elif entry.options:
            given: Mapping[Any, str | OptionEntry] = (
                entry.options if isinstance(entry.options, dict) else dict.fromkeys(entry.options, "")
            )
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
            default=made.default if default is None else default,
        )

    def _can_cite(self, citation: str) -> bool:
        try:
            return bool(citation and Flag(citation).bound("", False, self.components.tables))
        except (InputError, ValueError):
            return False
