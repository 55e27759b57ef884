"""Two games compared: the changed cells, rule lines and settings, and what they do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from explorer.analysis.measuring import Amount, offered, read_measure, show
from explorer.analysis.study import Job
from explorer.design.targets import main_table
from explorer.design.trials import Trial
from explorer.gamefile.document import Targets
from explorer.gamefile.game import Game
from explorer.model.errors import ExplorerError, Prohibited
from explorer.model.measures import Measure
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.table import Table, counterparts
from explorer.render.sheets import Sheet

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_SITUATION = "Default situation"
_APART = {"grid", "rules", "situations"}  # Compared in ways of their own.


class Changed(NamedTuple):
    """None stands for a thing that one game lacks."""

    where: str
    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.old is None or self.new is None:
            return f"{self.where}: {f'added {self.new}' if self.old is None else f'removed {self.old}'}"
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
        old, new = self.old, self.new
        return new - old if isinstance(old, Fraction) and isinstance(new, Fraction) else None

    @property
    def differs(self) -> bool:
        return str(self.old) != str(self.new)

    def shown(self) -> tuple[str, ...]:
        return tuple(it if isinstance(it, str) else show(self.measure, it) for it in (self.old, self.new))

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
        rows = [(it.procedure, it.place, it.measure.label, it.old, it.new, it.change) for it in self.effects]
        return Sheet(["procedure", "place", "measure", "old", "new", "change"], rows)

    def __repr__(self) -> str:
        effects = [each for each in self.effects if each.differs]
        return "\n".join(map(str, [*self.cells, *self.lines, *self.settings, *effects])) or "No difference."


def _between(old: Mapping[str, str], new: Mapping[str, str]) -> list[Changed]:
    return [
        Changed(key, old.get(key), new.get(key)) for key in {**old, **new} if old.get(key) != new.get(key)
    ]


def _cells(old: Table, new: Table) -> Iterator[Changed]:
    """Changed cells and labels; and the rows and columns that only one table has, whole."""
    rows, columns = counterparts(new.rows, old.rows), counterparts(new.columns, old.columns)
    turned = [list(zip(*each.cells, strict=True)) for each in (old, new)]
    for noun, pairs, (was, now), (before, after) in (
        ("row", rows, (old.rows, new.rows), (old.cells, new.cells)),
        ("column", columns, (old.columns, new.columns), turned),
    ):
        for at in sorted(set(range(len(was))) - set(pairs.values())):
            yield Changed(f"{new.title}, {noun} {was[at]}", " | ".join(before[at]), None)
        for at, label in enumerate(now):
            if at not in pairs:
                yield Changed(f"{new.title}, {noun} {label}", None, " | ".join(after[at]))
            elif was[pairs[at]] != label:
                yield Changed(f"{new.title}, a {noun}'s label", was[pairs[at]], label)
    for name in {**old.headings, **new.headings}:
        one, other = (" | ".join(it.headings[name]) if name in it.headings else None for it in (old, new))
        yield from [Changed(f"{new.title}, headings {name}", one, other)] * (one != other)
    for (row, down), (column, across) in product(rows.items(), columns.items()):
        if old.cells[down][across] != new.cells[row][column]:
            yield Changed(new.place((row, column)), old.cells[down][across], new.cells[row][column])


def _formulas(game: Game) -> dict[str, list[str]]:
    if not game.document:
        return {}
    texts = {key: each.rules for key, each in game.document.procedures.items()}
    return {key: text.splitlines() for key, text in {"shared": game.document.shared, **texts}.items()}


def _lines(key: str, old: list[str], new: list[str]) -> Iterator[Changed]:
    """A line has its number in the newer game, unless it is gone."""
    was, now = ([(at, line.rstrip()) for at, line in enumerate(it, 1) if line.strip()] for it in (old, new))
    matcher = SequenceMatcher(None, [line for _, line in was], [line for _, line in now], autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        for step in range(0 if kind == "equal" else max(end - start, last - first)):
            before = was[start + step] if start + step < end else (0, None)
            after = now[first + step] if first + step < last else (0, None)
            yield Changed(f"{key}, line {after[0] or before[0]}", before[1], after[1])


def _flat(data: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(data, list) and any(isinstance(each, dict) for each in data):
        data = {f"no. {at}": each for at, each in enumerate(data, 1)}
    if not isinstance(data, dict):
        text = ", ".join(map(str, data)) if isinstance(data, list) else str(data)
        yield ", ".join(path), text.lower() if isinstance(data, bool) else text
        return
    for key, each in data.items():
        if not (len(path) == 2 and key in _APART):
            yield from _flat(each, (*path, key))


def _settings(game: Game) -> dict[str, str]:
    """All else that the game's file says, but for its situations, targets and versions."""
    settings = {"title": game.title}
    if game.document:
        apart = {"title", "shared", "targets", "versions"}
        settings |= _flat(
            game.document.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=apart)
        )
    for each in game.procedures:
        for name, value in each.inputs.written(each.inputs.rulings(each.inputs.defaults)).items():
            settings[f"procedures, {each.key}, inputs, {name}, default"] = str(value)
    return settings


def differences(old: Game, new: Game) -> Comparison:
    """What has changed, without what it does."""
    cells = [
        each
        for key, table in new.tables.items()
        if key in old.tables
        for each in _cells(old.tables[key], table)
    ]
    was, now = ({f"Table {key}": table.title for key, table in game.tables.items()} for game in (old, new))
    cells += [each for each in _between(was, now) if None in each]
    before, after = _formulas(old), _formulas(new)
    lines = [each for key in after | before for each in _lines(key, before.get(key, []), after.get(key, []))]
    return Comparison(cells, lines, _between(_settings(old), _settings(new)), [])


def _measured_in(procedure: Procedure, values: Mapping[str, object]) -> MeasuredIn:
    """An input or a value that the procedure lacks is left at its default."""
    form, situation = procedure.inputs, procedure.inputs.defaults
    for name, value in values.items():
        with suppress(ExplorerError):
            situation = form.fill(form.read({name: value}), situation)
    return MeasuredIn(procedure, situation)


def _figures(where: MeasuredIn, names: list[str], table: str, column: str | None) -> list[Amount | str]:
    procedure, situation = where
    try:
        if column is None:
            chance = procedure.chance(situation)
        elif table in procedure.tables and column in (held := procedure.tables[table]).lines:
            chance = Trial(procedure, held, situation, held.lines.index(column)).chance()
        else:
            return ["no such column"] * len(names)
        measures = [_measure(procedure, name) for name in names]
        return [each.of(chance) if each else "no such figure" for each in measures]
    except ExplorerError as error:
        return ["prohibited" if isinstance(error, Prohibited) else str(error)] * len(names)


def _measure(procedure: Procedure, name: str) -> Measure | None:
    with suppress(ExplorerError):
        return read_measure(name, procedure.outcome, procedure.headlines)
    return None


def _effects(old: Procedure, new: Procedure, saved: Targets) -> Iterator[list[FigureChange]]:
    """Headline figures and targeted ones. Both games are asked about the very same situations."""
    named = offered(new.outcome, new.headlines)
    headlines = [name for each in new.headlines for name in named if named[name].label == each.label]
    found = {name: measure for name in (*headlines, *saved.measures) if (measure := _measure(new, name))}
    measures = {name: found[name] for name in {each.label: name for name, each in found.items()}.values()}
    places: list[tuple[str, Mapping[str, object], str | None]] = []
    table = main_table(new, saved.table if saved.table in new.tables else "") if new.tables else None
    if table and (table.dice or new.column):
        lines = [*table.lines, *(old.tables[table.key].lines if table.key in old.tables else ())]
        places += [(label, saved.situation, label) for label in dict.fromkeys(lines)]
    examples = {
        name: each.inputs.written(values) for each in (old, new) for name, values in each.examples.items()
    }
    places += [(name, values, None) for name, values in (examples or {DEFAULT_SITUATION: {}}).items()]
    for place, values, column in places:
        old_in = _measured_in(old, values)
        new_in = _measured_in(new, values)
        table_key = table.key if table else ""
        was = _figures(old_in, list(measures), table_key, column)
        now = _figures(new_in, list(measures), table_key, column)
        yield [
            FigureChange(new.title, column is not None, place, measure, before, after, old_in, new_in)
            for measure, before, after in zip(measures.values(), was, now, strict=True)
        ]


def comparing(old: Game, new: Game) -> Job[Comparison]:
    """Procedures are paired by their keys; in games that share none, the first with the first."""
    before = {each.key: each for each in old.procedures}
    pairs = [(before[each.key], each) for each in new.procedures if each.key in before]
    pairs = pairs or [(old.procedures[0], new.procedures[0])]
    comparison = differences(old, new)
    for done, (was, now) in enumerate(pairs):
        for effects in _effects(was, now, new.targets(now.key)):
            yield done / len(pairs)
            comparison.effects.extend(effects)
    return comparison
