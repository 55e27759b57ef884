"""A game file's inputs as declared inputs."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from explorer.gamefile.document import InputEntry, OptionEntry
from explorer.language import kinds
from explorer.language.kinds import TEXT, TRUTH, WHOLE, Kind
from explorer.language.operations import bounded
from explorer.language.rule import Calculation
from explorer.language.scope import Components
from explorer.language.source import Source, items_in
from explorer.model.axis import Axis
from explorer.model.errors import InputError, RuleError, unknown
from explorer.model.force_inputs import ForceInput, OrderInput
from explorer.model.inputs import (
    AUTO,
    UNGROUPED,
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
from explorer.model.notation import in_words, mid_sentence
from explorer.model.record import Record, Value, record_type
from explorer.model.sides import Side, side_of
from explorer.model.table import Table, Tables

Entries = Mapping[str, bool | tuple[int | str, ...] | InputEntry]
# The inputs that a picked column takes the place of, and those of them that no rule then reads.
Picking = tuple[tuple[str, ...], tuple[str, ...]]

_DECIMAL = re.compile(r"-?\d{1,6}\.\d{1,6}")


def spelled_out(entries: Entries) -> dict[str, InputEntry]:
    """Every input in its long form. A file may give only a tick box's default, or only a list of options."""
    inputs = {}
    for name, entry in entries.items():
        if isinstance(entry, bool):
            inputs[name] = InputEntry(default=entry)
        elif isinstance(entry, tuple):
            inputs[name] = InputEntry(options=entry)
        else:
            inputs[name] = entry
    return inputs


def placed(name: str, called: Mapping[Side, str] | None = None) -> tuple[str, Group]:
    """An input's label and group: `attacker_steps` is Steps, under Attacker."""
    side = side_of(name, called)
    if not side:
        return in_words(name), UNGROUPED
    label = in_words(name.partition("_")[2] or name)
    title = (called or {}).get(side, in_words(side))
    return label, Group(title, side)


def _options(entry: InputEntry) -> dict[Value, str | OptionEntry]:
    """Each value, and its label if it has one. A file's decimals are read as text, and become exact here."""
    if isinstance(entry.options, dict):
        return dict(entry.options.items())
    listed = entry.options or ()
    if not all(isinstance(option, int) or _DECIMAL.fullmatch(option) for option in listed):
        return dict.fromkeys(listed, "")
    return {bounded(Fraction(option)): option if isinstance(option, str) else "" for option in listed}


def _conditions(entry: InputEntry) -> list[str]:
    """The formulas that say when an input, or one of its options, counts."""
    options = _options(entry).values()
    return [entry.needs, *(option.needs for option in options if isinstance(option, OptionEntry))]


def kind_of(entry: InputEntry) -> Kind:
    """What an input holds, as the formulas see it."""
    if entry.steps:
        step = {name: kind_of(inner) for name, inner in spelled_out(entry.steps).items()}
        return kinds.one("list", (kinds.with_fields(step),))
    if entry.force:
        return kinds.one("force", entry.force)
    if entry.order:
        return kinds.one("order", entry.order)
    if entry.options:
        return kinds.either(map(kinds.kind_of, _options(entry)))
    if entry.picks:
        return TEXT
    if entry.high is None:
        return TRUTH
    return WHOLE


class Controls:
    """One set of a file's inputs: a procedure's, a fight's, or those of one step of a path.

    Their `kinds` come first, since the rules are compiled against them. The inputs are `declared` after
    that, since their labels say what the rules do with them.
    """

    def __init__(
        self, entries: Entries, where: str, components: Components, called: Mapping[Side, str]
    ) -> None:
        self.entries = spelled_out(entries)
        self.kinds = {name: kind_of(entry) for name, entry in self.entries.items()}
        for entry in self.entries.values():
            roster = entry.force or entry.order
            if roster and roster not in components.tables:
                raise unknown("table", roster, components.tables)
        self._where = where
        self._components = components
        self._called = called  # The game's own word for each side.

    def declared(
        self, rules: Source | None = None, picking: Picking = ((), ())
    ) -> tuple[type[Record], dict[str, Input]]:
        """The named tuple of a situation, and its inputs."""
        effects = Effects(rules, self._components.tables) if rules else None
        inputs = {}
        for name in self.entries:
            try:
                declared = inputs[name] = self._input(name, effects, picking)
                declared.bound(name, declared.default, self._components.tables)  # For its errors.
            except InputError as error:
                if isinstance(error, RuleError) and error.line:
                    raise
                raise error.within(f"{self._where}, input {name}") from None
        fields = {name: (object, declared) for name, declared in inputs.items()}
        defaults = {name: declared.default for name, declared in inputs.items()}
        return record_type("Situation", fields, defaults), inputs

    def _input(self, name: str, effects: Effects | None, picking: Picking) -> Input:
        entry = self.entries[name]
        rulings = self._components.rulings
        self._components.allowance.spend(5 + len(entry.options or ()))
        if entry.ruling and entry.ruling not in rulings:
            raise unknown("ruling", entry.ruling, rulings)
        label, group = self._placed(name, of_procedure=effects is not None)
        declared = self._control(name, entry.label or label, effects, picking)
        return replace(
            declared,
            group=group,
            help=entry.help,
            rare=entry.rare,
            ad_hoc=entry.ad_hoc,
            needs=self._needs(name, entry.needs, entry.otherwise) if entry.needs else None,
            ruling=rulings.get(entry.ruling),
            default=declared.default if entry.default is None else entry.default,
        )

    def _placed(self, name: str, *, of_procedure: bool) -> tuple[str, Group]:
        """The label that an input's name gives it, and the group that it stands in."""
        entry = self.entries[name]
        label, group = placed(name, self._called)
        if entry.group is not None:
            side = side_of(entry.group, self._called)
            return label if side else in_words(name), Group(entry.group, side)
        if group.side or entry.picks or not of_procedure:
            return label, group
        if any(side_of(other, self._called) for other in self.entries):
            return label, Group("Situation")  # With no heading, it would seem to be the side's above it.
        return label, group

    def _control(self, name: str, label: str, effects: Effects | None, picking: Picking) -> Input:
        """An input of the kind that its entry calls for."""
        entry = self.entries[name]
        if entry.picks:
            return self._column_choice(entry, label, picking)
        if entry.steps:
            return self._path(name, label)
        if entry.force:
            return ForceInput(label, table=entry.force, named=entry.named, default="")
        if entry.order:
            return OrderInput(label, table=entry.order, default="")
        if entry.options:
            return self._choice(name, label, effects)
        if entry.low is not None and entry.high is not None and entry.low <= entry.high:
            return Number(label, entry.low, entry.high, capped=entry.capped, default=entry.low)
        if isinstance(entry.default, bool) and entry.low is None and entry.high is None:
            if effects and not entry.label:
                label = effects.label(label, name, True)
            return Flag(label)
        raise InputError("Write false or true, a list of options, or a range like { from = 1, to = 6 }.")

    def _column_choice(self, entry: InputEntry, label: str, picking: Picking) -> ColumnChoice:
        if entry.picks not in self._components.tables:
            raise unknown("table", entry.picks, self._components.tables)
        if entry.strength and entry.strength not in self.entries:
            raise unknown("input", entry.strength, self.entries)
        replaced, unread = picking
        return ColumnChoice(
            label,
            table=entry.picks,
            strength=entry.strength,
            auto_label=entry.auto,
            replaces=replaced,
            ignores=self._idle(unread),
            default=AUTO,
        )

    def _idle(self, unread: tuple[str, ...]) -> tuple[str, ...]:
        """Those that no rule reads, less any that decide whether an input still in use counts."""
        deciding = set()
        for name, entry in self.entries.items():
            if name not in unread:
                deciding.update(re.findall(r"\w+", " ".join(_conditions(entry))))
        return tuple(name for name in unread if name not in deciding)

    def _path(self, name: str, label: str) -> PathInput:
        entry = self.entries[name]
        controls = Controls(entry.steps, f"{self._where}, {name}", self._components, {})
        if any(
            inner.steps or inner.picks or inner.force or inner.order for inner in controls.entries.values()
        ):
            raise InputError("A step holds only tick boxes, lists and sliders.")
        step, inputs = controls.declared()
        first_step = step._make(declared.default for declared in inputs.values())
        return PathInput(label, step, noun=entry.noun, default=(first_step,))

    def _choice(self, name: str, label: str, effects: Effects | None) -> Choice:
        entry = self.entries[name]
        given = _options(entry)
        labels = {}
        for value, option in given.items():
            words = option.label if isinstance(option, OptionEntry) else option
            if not words:
                words = in_words(str(value))
                if effects:
                    words = effects.label(words, name, value)
            labels[value] = words
        fallbacks = {}
        for value, option in given.items():
            if isinstance(option, OptionEntry):
                needs = self._needs(name, option.needs, option.otherwise)
                instead = Choice(name, labels).accept(option.instead)
                fallbacks[str(value)] = Fallback(needs, instead)
        return Choice(label, labels, slider=entry.slider, fallbacks=fallbacks, default=next(iter(labels)))

    def _needs(self, name: str, formula: str, otherwise: str) -> Needs:
        where = f"{self._where}, input {name}"
        holds = Calculation(formula, where, self._components, self.kinds, condition=True)
        return Needs(holds, otherwise)


# Each option says what it does, from the cells that the formulas read for it.

MOST_EFFECTS = 3
_UNQUOTABLE = frozenset("'\\{}[]")  # Signs that a citation of a cell cannot hold.


class _Effect(NamedTuple):
    """One cell that an option leads to."""

    citation: str  # Such as `terrain['woods', 'Shift']`.
    heading: str
    is_bare_number: bool


class Effects:
    """The cells that each input leads to, whatever the other inputs are."""

    def __init__(self, rules: Source, tables: Tables) -> None:
        self._tables = tables
        self._keyed_by: dict[str, list[ast.expr]] = defaultdict(list)  # By the name that is a key.
        self._added_if: dict[tuple[str, object], list[ast.expr]] = defaultdict(list)  # By a name's value.
        for node in ast.walk(rules.tree):
            match node:
                case ast.Subscript(_, keys):
                    for key in items_in(keys):
                        if isinstance(key, ast.Name):
                            self._keyed_by[key.id].append(node)
                case ast.If(ast.Name(name), body):
                    self._added_if[name, True] += _amounts_added(body)
                case ast.If(ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(option)]), body):
                    self._added_if[name, option] += _amounts_added(body)

    def label(self, words: str, name: str, value: object) -> str:
        """An option's words and its effects. The cells are cited, so that the label follows an edit."""
        reads = self._keyed_by.get(name, []) + self._added_if.get((name, value), [])
        effects = []
        for node in reads[: 2 * MOST_EFFECTS]:
            effect = self._effect(node, name, value)
            if effect and effect not in effects:
                effects.append(effect)
        if not effects:
            return words
        cited = []
        for effect in effects[:MOST_EFFECTS]:
            # A number with no sign says nothing without its heading, and nor does one of several.
            if effect.heading and (effect.is_bare_number or len(effects) > 1):
                cited.append(f"{effect.heading} {effect.citation}")
            else:
                cited.append(effect.citation)
        return f"{words} ({{{', '.join(cited)}}})"

    def _effect(self, node: ast.expr, name: str, value: object) -> _Effect | None:
        """The cell that a node reads, if that rests on nothing but the input."""
        match node:
            case ast.Subscript(ast.Name(table_key), written) if table_key in self._tables:
                table = self._tables[table_key]
            case _:
                return None
        keys = []
        for part in items_in(written):
            key = _known_key(part, name, value)
            if key is None:
                return None
            keys.append(key)
        if not _finds_a_cell(table, keys):
            return None

        row, column = table.locate(tuple(keys) if len(keys) > 1 else keys[0])
        heading = table.columns[column]
        if keys[-1] is value and len(table.columns) > 1:
            heading = table.rows[row]
        if set(heading) & set("{}[]") or not heading:
            heading = ""
        else:
            heading = mid_sentence(heading)
        is_bare_number = table.cells[row][column].replace(".", "").isdecimal()
        return _Effect(f"{table_key}[{', '.join(map(repr, keys))}]", heading, is_bare_number)


def _amounts_added(body: list[ast.stmt]) -> list[ast.expr]:
    return [line.value for line in body if isinstance(line, ast.AugAssign) and isinstance(line.op, ast.Add)]


def _known_key(part: ast.expr, name: str, value: object) -> str | None:
    """The text of a key that is written out, or that is the input."""
    key: object = None
    if isinstance(part, ast.Name) and part.id == name:
        key = value
    elif isinstance(part, ast.Constant):
        key = part.value
    if isinstance(key, str) and _UNQUOTABLE.isdisjoint(key):
        return key
    return None


def _finds_a_cell(table: Table, keys: list[str]) -> bool:
    is_a_list = 1 in (len(table.rows), len(table.columns))
    if len(keys) != 2 and not (len(keys) == 1 and is_a_list):
        return False
    return None not in map(Axis.find, table.axes_for(len(keys)), keys)
