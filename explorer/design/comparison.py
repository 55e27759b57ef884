"""Two games compared: the changed cells, rule lines and settings, and what they do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from fractions import Fraction
from itertools import product, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from explorer.analysis.measuring import Amount, offered, read_measure, show
from explorer.analysis.study import Job, finish, game_meant
from explorer.design.targets import Trial, main_table
from explorer.gamefile.controls import spelled_out
from explorer.gamefile.document import InputEntry, PlotEntry, ProcedureEntry, RulingEntry, Targets
from explorer.gamefile.figures import outcome_entries
from explorer.gamefile.game import Game
from explorer.gamefile.schema import Schema
from explorer.model.errors import ExplorerError, Prohibited
from explorer.model.inputs import Input, PathInput
from explorer.model.measures import Measure
from explorer.model.notation import bare, in_words
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.table import Table, counterparts
from explorer.render.sheets import Sheet

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_SITUATION = "Default situation"
MOST_SUMMARY_LENGTH = 300  # Of all that an added or removed entry says.


class Changed(NamedTuple):
    """One difference. None stands for a thing that one game lacks."""

    where: str
    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.old is None:
            return f"{self.where}: added {self.new}".rstrip()
        if self.new is None:
            return f"{self.where}: removed {self.old}".rstrip()
        return f"{self.where}: {self.old or '(blank)'} → {self.new or '(blank)'}"


class MeasuredIn(NamedTuple):
    """Where one game's figure was measured."""

    procedure: Procedure
    situation: Situation


class FigureChange(NamedTuple):
    """A figure in each game, or the reason that there is none."""

    procedure: str
    is_column: bool
    place: str
    measure: Measure
    old: Amount | str
    new: Amount | str
    old_in: MeasuredIn
    new_in: MeasuredIn

    @property
    def change(self) -> Fraction | None:
        """The new figure less the old, where both are numbers."""
        if isinstance(self.old, Fraction) and isinstance(self.new, Fraction):
            return self.new - self.old
        return None

    @property
    def differs(self) -> bool:
        """Whether the two games give different figures, or different reasons."""
        return str(self.old) != str(self.new)

    def shown(self) -> tuple[str, str]:
        """The old figure and the new, as they are printed."""
        return self._show(self.old), self._show(self.new)

    def _show(self, figure: Amount | str) -> str:
        if isinstance(figure, str):
            return figure
        return show(self.measure, figure)

    def __str__(self) -> str:
        return f"{self.procedure}, {self.place}. {self.measure.label}: {' → '.join(self.shown())}"


class Comparison(NamedTuple):
    """What differs between two games: `cells`, `lines` of rules, `settings`, and their `effects`.

    Example:
        >>> variant = galicia.GAME.edited({"crt": {(10, 3): "-/R2"}})
        >>> len(explorer.compare_games(galicia, variant).cells)
        1
    """

    cells: list[Changed]
    lines: list[Changed]
    settings: list[Changed]
    effects: list[FigureChange]

    def frame(self) -> pd.DataFrame:
        """A row for each figure, changed or not, with exact fractions.

        Example:
            >>> variant = galicia.GAME.edited({"crt": {(10, 3): "-/R2"}})
            >>> explorer.compare_games(galicia, variant).frame().columns.tolist()
            ['procedure', 'place', 'measure', 'old', 'new', 'change']
        """
        return self.sheet().frame()

    def sheet(self) -> Sheet:
        """The rows of `frame`, for an export. It needs no pandas.

        Example:
            >>> explorer.compare_games(galicia, galicia).sheet().headings
            ['procedure', 'place', 'measure', 'old', 'new', 'change']
        """
        rows = [
            (effect.procedure, effect.place, effect.measure.label, effect.old, effect.new, effect.change)
            for effect in self.effects
        ]
        return Sheet(["procedure", "place", "measure", "old", "new", "change"], rows)

    def __repr__(self) -> str:
        effects = [effect for effect in self.effects if effect.differs]
        differences = [*self.cells, *self.lines, *self.settings, *effects]
        return "\n".join(map(str, differences)) or "No difference."


# Cells


def _joined(cells: Sequence[str] | None) -> str | None:
    return None if cells is None else " | ".join(cells)


def _edge(table: Table, noun: str) -> tuple[Sequence[str], Sequence[Sequence[str]]]:
    """The labels of a table's rows or of its columns, and the cells of each."""
    if noun == "row":
        return table.rows, table.cells
    return table.columns, list(zip(*table.cells, strict=True))


def _edge_changes(old: Table, new: Table, noun: str) -> Iterator[Changed]:
    """The rows or columns that only one table has, whole; and changed labels."""
    old_labels, old_cells = _edge(old, noun)
    new_labels, new_cells = _edge(new, noun)
    old_index = counterparts(new_labels, old_labels)
    for index, label in enumerate(old_labels):
        if index not in old_index.values():
            yield Changed(f"{new.title}, {noun} {label}", _joined(old_cells[index]), None)
    for index, label in enumerate(new_labels):
        if index not in old_index:
            yield Changed(f"{new.title}, {noun} {label}", None, _joined(new_cells[index]))
        elif old_labels[old_index[index]] != label:
            yield Changed(f"{new.title}, a {noun}'s label", old_labels[old_index[index]], label)


def _table_changes(old: Table, new: Table) -> Iterator[Changed]:
    yield from _edge_changes(old, new, "row")
    yield from _edge_changes(old, new, "column")
    for name in {**old.headings, **new.headings}:
        before = _joined(old.headings.get(name))
        after = _joined(new.headings.get(name))
        if before != after:
            yield Changed(f"{new.title}, headings {name}", before, after)
    rows = counterparts(new.rows, old.rows)
    columns = counterparts(new.columns, old.columns)
    for (row, old_row), (column, old_column) in product(rows.items(), columns.items()):
        before = old.cells[old_row][old_column]
        after = new.cells[row][column]
        if before != after:
            yield Changed(new.place((row, column)), before, after)


def _cell_changes(old: Game, new: Game) -> Iterator[Changed]:
    for key, table in new.tables.items():
        if key in old.tables:
            yield from _table_changes(old.tables[key], table)
    for key, table in old.tables.items():
        if key not in new.tables:
            yield Changed("Tables", table.title, None)
    for key, table in new.tables.items():
        if key not in old.tables:
            yield Changed("Tables", None, table.title)


# Lines of rules


class _Text(NamedTuple):
    """Formulas, or the steps of a player aid."""

    title: str
    text: str


def _texts(game: Game) -> dict[tuple[str, str], _Text]:
    if not game.document:
        return {}
    texts = {("", "shared"): _Text("Shared formulas", game.document.shared)}
    for procedure in game.procedures:
        entry = game.document.procedures[procedure.key]
        texts[procedure.key, "rules"] = _Text(procedure.title, entry.rules)
        texts[procedure.key, "aid"] = _Text(f"{procedure.title}, player aid", entry.aid)
    return texts


def _numbered_lines(text: str) -> tuple[list[int], list[str]]:
    """The lines that are not blank, and the number of each."""
    lines = {number: line.rstrip() for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    return list(lines), list(lines.values())


def _text_changes(title: str, old: str, new: str) -> Iterator[Changed]:
    """A line has its number in the newer game, unless it is gone."""
    old_numbers, old_lines = _numbered_lines(old)
    new_numbers, new_lines = _numbered_lines(new)
    matcher = SequenceMatcher(None, old_lines, new_lines, autojunk=False)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            continue
        for before, after in zip_longest(range(old_start, old_end), range(new_start, new_end)):
            if after is None:
                yield Changed(f"{title}, line {old_numbers[before]}", old_lines[before], None)
            elif before is None:
                yield Changed(f"{title}, line {new_numbers[after]}", None, new_lines[after])
            else:
                yield Changed(f"{title}, line {new_numbers[after]}", old_lines[before], new_lines[after])


def _line_changes(old: Game, new: Game) -> Iterator[Changed]:
    old_texts = _texts(old)
    new_texts = _texts(new)
    missing = _Text("", "")
    for key in new_texts | old_texts:
        before = old_texts.get(key, missing)
        after = new_texts.get(key, missing)
        yield from _text_changes(after.title or before.title, before.text, after.text)


# Settings

# These are compared in ways of their own, or are no part of the rules.
_NOT_SETTINGS = {"grid", "rules", "aid", "shared", "situations", "targets", "versions"}

# The words for a setting, where its own name would not tell a reader what it is.
_SETTING_WORDS = {
    "across": "rolls along the top",
    "ad_hoc": "stands in for what the game leaves out",
    "auto": "words for a column that is worked out",
    "axis": "title of the axis",
    "bars": "outcomes drawn as bars",
    "by": "judged by",
    "capped": "takes nothing past its slider",
    "carries": "carried into the next round",
    "cells": "kind of cell",
    "codes": "code for",
    "curve": "input along the curve",
    "default": "starts at",
    "fractions": "always given as fractions",
    "headings": "rows of headings",
    "high": "highest value",
    "instead": "taken instead",
    "joint": "outcomes drawn together",
    "low": "lowest value",
    "needs": "counts only when",
    "next": "inputs of the next round",
    "note_when": "note shown when",
    "noun": "word for a step",
    "of": "figures on the curve",
    "otherwise": "reason when it does not count",
    "picks": "picks a column of",
    "rare": "folded away",
    "says": "wording",
    "slider": "shown as a slider",
    "strength": "strength that reaches the next column",
    "tone": "colour",
    "turned": "drawn with rows and columns exchanged",
    "until_edited": "only while the cells say",
    "wears": "inputs that wear down",
    "who": "lucky for",
    "why": "reason",
}

# What each entry is called, in the settings that hold entries by name.
_ENTRY_NOUNS = {
    "badges": "badge",
    "decks": "deck",
    "dice": "die",
    "headlines": "headline",
    "inputs": "input",
    "marks": "mark",
    "options": "option",
    "outcomes": "outcome",
    "plots": "chart",
    "refuses": "refusal",
    "results": "result",
    "rulings": "ruling",
    "steps": "step's input",
    "values": "value",
}


class _Setting(NamedTuple):
    """A setting as a reader knows it. Its `value` is words, or the settings inside it by their keys."""

    name: str
    value: str | dict[str, _Setting]
    is_default: bool = False

    @property
    def summary(self) -> str:
        """All that it says, on one line, less whatever is as it would be anyway."""
        if isinstance(self.value, str):
            return self.value
        said = [inner for inner in self.value.values() if inner.summary and not inner.is_default]
        return "; ".join(f"{inner.name}: {inner.summary}" for inner in said)


def _spaced(text: str) -> str:
    """A name with spaces for its underscores. Formulas and sentences stay as they are typed."""
    return text.replace("_", " ") if text.isidentifier() else text


def _value_words(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, tuple):
        return ", ".join(map(_value_words, value))
    return _spaced(str(value))


def _own_name(entry: object) -> str:
    if not isinstance(entry, Schema):
        return ""
    return str(getattr(entry, "label", "") or getattr(entry, "title", ""))


def _by_name(entries: Sequence[Schema]) -> dict[str, Schema]:
    """Entries of a list are known by their labels, so that adding one does not seem to change the rest."""
    named: dict[str, Schema] = {}
    for number, entry in enumerate(entries, 1):
        name = _own_name(entry)
        if not name or name in named:
            name = f"{name} no. {number}".lstrip()
        named[name] = entry
    return named


def _settings_in(value: object) -> str | dict[str, _Setting]:
    """What any part of a document says."""
    if isinstance(value, dict):
        return {str(key): _Setting(_spaced(str(key)), _settings_in(inner)) for key, inner in value.items()}
    if not isinstance(value, Schema):
        return _value_words(value)
    settings = {}
    for key, field in type(value).model_fields.items():
        held = getattr(value, key)
        is_grid_of_rolls = key == "grid" and isinstance(value, PlotEntry)
        if field.exclude or (key in _NOT_SETTINGS and not is_grid_of_rolls):
            continue
        if isinstance(held, tuple) and held and isinstance(held[0], Schema):
            held = _by_name(held)
        if isinstance(held, dict) and key in _ENTRY_NOUNS:
            for name, entry in held.items():
                words = f"{_ENTRY_NOUNS[key]} “{_own_name(entry) or _spaced(name)}”"
                settings[f"{key}.{name}"] = _Setting(words, _settings_in(entry))
        else:
            words = _SETTING_WORDS.get(key, _spaced(key))
            settings[key] = _Setting(words, _settings_in(held), is_default=held == field.default)
    return settings


def _input_settings(declared: Input, entry: InputEntry) -> _Setting:
    as_shown: dict[str, object] = {}
    if not isinstance(declared, PathInput):
        as_shown["default"] = declared.short(declared.default)
    if isinstance(entry.options, tuple):
        as_shown["options"] = {str(option): in_words(str(option)) for option in entry.options}
    return _Setting(f"input “{bare(declared.title)}”", _settings_in(entry.model_copy(update=as_shown)))


def _procedure_settings(procedure: Procedure, entry: ProcedureEntry) -> _Setting:
    """Inputs and outcomes go by the labels on the page, however briefly the file gives them."""
    inputs = {
        f"inputs.{name}": _input_settings(procedure.inputs[name], given)
        for name, given in spelled_out(entry.inputs).items()
    }
    outcomes = {
        f"outcomes.{name}": _Setting(f"outcome “{procedure.outcomes[name].label}”", _settings_in(given))
        for name, given in outcome_entries(entry).items()
    }
    others = _settings_in(entry.model_copy(update={"inputs": {}, "outcomes": {}}))
    assert isinstance(others, dict)
    return _Setting(procedure.title, inputs | outcomes | others)


def _game_settings(game: Game, other: Game) -> dict[str, _Setting]:
    """All that a game's file says, but for its cells, formulas, situations, targets and versions."""
    document = game.document
    if not document:
        return {"title": _Setting("title", game.title)}
    rulings = {}
    for key, ruling in document.rulings.items():
        rulings[key] = RulingEntry(says=ruling) if isinstance(ruling, str) else ruling
    settings = _settings_in(document.model_copy(update={"procedures": {}, "tables": {}, "rulings": rulings}))
    assert isinstance(settings, dict)
    for procedure in game.procedures:
        entry = document.procedures[procedure.key]
        settings[f"procedures.{procedure.key}"] = _procedure_settings(procedure, entry)
    for key, table in document.tables.items():
        if key not in other.tables:
            continue  # A table that only one game has is told of among the cells.
        if document.recipe and other.document and other.document.recipe:
            table = table.model_copy(update={"says": ""})  # It only follows from the results.
        settings[f"tables.{key}"] = _Setting(game.tables[key].title, _settings_in(table))
    return settings


def _setting_changes(
    old: Mapping[str, _Setting], new: Mapping[str, _Setting], within: tuple[str, ...] = ()
) -> Iterator[Changed]:
    """Whatever only one game has is one change, however many settings it holds."""
    for key, setting in {**old, **new}.items():
        before = old.get(key)
        after = new.get(key)
        names = (*within, setting.name)
        where = ", ".join(names)
        where = where[:1].upper() + where[1:]
        if before and after and isinstance(before.value, dict) and isinstance(after.value, dict):
            yield from _setting_changes(before.value, after.value, names)
            continue
        old_words = _words_or_none(before)
        new_words = _words_or_none(after)
        if old_words != new_words:
            yield Changed(where, old_words, new_words)


def _words_or_none(setting: _Setting | None) -> str | None:
    """None for a setting that is not there, or is left empty."""
    if setting is None or not setting.value:
        return None
    if len(setting.summary) > MOST_SUMMARY_LENGTH and isinstance(setting.value, dict):
        return f"{setting.summary[:MOST_SUMMARY_LENGTH]}…"
    return setting.summary or setting.name


def differences(old: Game, new: Game) -> Comparison:
    """What has changed, without what it does."""
    settings = _setting_changes(_game_settings(old, new), _game_settings(new, old))
    return Comparison(list(_cell_changes(old, new)), list(_line_changes(old, new)), list(settings), [])


# What the changes do


class _Place(NamedTuple):
    """Where figures are taken: in a column of a table, or in a named situation."""

    name: str
    inputs: Mapping[str, object]  # As a game file holds them.
    table: str = ""  # The key of a column's table.


def _measured_in(procedure: Procedure, values: Mapping[str, object]) -> MeasuredIn:
    """An input or a value that the procedure lacks is left at its default."""
    form = procedure.inputs
    situation = form.defaults
    for name, value in values.items():
        with suppress(ExplorerError):
            situation = form.fill(form.read({name: value}), situation)
    return MeasuredIn(procedure, situation)


def _measure(procedure: Procedure, name: str) -> Measure | None:
    with suppress(ExplorerError):
        return read_measure(name, procedure.outcome, procedure.headlines)
    return None


def _figures(where: MeasuredIn, place: _Place, names: Sequence[str]) -> list[Amount | str]:
    """Each named measure in one game, or the reason that there is none."""
    procedure, situation = where
    table = procedure.tables.get(place.table)
    try:
        if not place.table:
            chance = procedure.chance(situation)
        elif table and place.name in table.lines:
            chance = Trial(procedure, table, situation, table.lines.index(place.name)).chance()
        else:
            return ["no such column"] * len(names)
        measures = [_measure(procedure, name) for name in names]
        return [measure.of(chance) if measure else "no such figure" for measure in measures]
    except Prohibited:
        return ["prohibited"] * len(names)
    except ExplorerError as error:
        return [str(error)] * len(names)


def _measures(procedure: Procedure, saved: Targets) -> dict[str, Measure]:
    """Headline figures and targeted ones, by name. Of those with one label, the last is kept."""
    by_name = offered(procedure.outcome, procedure.headlines)
    names = []
    for headline in procedure.headlines:
        names += [name for name, measure in by_name.items() if measure.label == headline.label]
    by_label = {}
    for name in [*names, *saved.measures]:
        if measure := _measure(procedure, name):
            by_label[measure.label] = name, measure
    return dict(by_label.values())


def _places(old: Procedure, new: Procedure, saved: Targets) -> list[_Place]:
    """The main table's columns and the named situations, of either game."""
    places = []
    if new.tables:
        table = main_table(new, saved.table if saved.table in new.tables else "")
        if table.dice or new.column:
            columns = dict.fromkeys(table.lines + old.tables.get(table.key, table).lines)
            places += [_Place(column, saved.situation, table.key) for column in columns]
    situations = {}
    for procedure in (old, new):
        for name, values in procedure.examples.items():
            situations[name] = _Place(name, procedure.inputs.written(values))
    places += situations.values() or [_Place(DEFAULT_SITUATION, {})]
    return places


def _effects(old: Procedure, new: Procedure, saved: Targets) -> Iterator[list[FigureChange]]:
    """The figures in each place in turn. Both games are asked about the very same situations."""
    measures = _measures(new, saved)
    for place in _places(old, new, saved):
        old_in = _measured_in(old, place.inputs)
        new_in = _measured_in(new, place.inputs)
        old_figures = _figures(old_in, place, list(measures))
        new_figures = _figures(new_in, place, list(measures))
        yield [
            FigureChange(new.title, bool(place.table), place.name, measure, before, after, old_in, new_in)
            for measure, before, after in zip(measures.values(), old_figures, new_figures, strict=True)
        ]


def comparing(old: Game, new: Game) -> Job[Comparison]:
    """Procedures are paired by their keys; in games that share none, the first with the first."""
    old_procedures = {procedure.key: procedure for procedure in old.procedures}
    shared = [procedure for procedure in new.procedures if procedure.key in old_procedures]
    pairs = [(old_procedures[procedure.key], procedure) for procedure in shared]
    pairs = pairs or [(old.procedures[0], new.procedures[0])]
    comparison = differences(old, new)
    for done, (before, after) in enumerate(pairs):
        for effects in _effects(before, after, new.targets(after.key)):
            yield done / len(pairs)
            comparison.effects.extend(effects)
    return comparison


def compare_games(old: object, new: object) -> Comparison:
    """The cells, rule lines and settings that differ, and what that does to each column and named situation.

    Args:
        old: A game, such as one that `open_version` or `open_game` gives.
        new: The game to compare with it.

    Example:
        >>> harsher = galicia.GAME.edited({"crt": {(5, 3): "+1 / R1"}})
        >>> print(*explorer.compare_games(galicia, harsher).cells)
        Combat Results Table (9.1), row 7, column 1:1: +1 / -1 → +1 / R1
    """
    return finish(comparing(game_meant(old), game_meant(new)))
