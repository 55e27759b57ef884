"""Changes to a game. Each is a function from one document to the next, and none compiles anything."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from keyword import kwlist
from typing import Literal, TypeVar

from explorer.gamefile.controls import spelled_out
from explorer.gamefile.document import (
    Document,
    HeadlineEntry,
    InputEntry,
    OutcomeEntry,
    PlotEntry,
    ProcedureEntry,
    Refers,
    RulingEntry,
    TableEntry,
    Targets,
)
from explorer.gamefile.references import PLAIN_EVENT, Rewrite, mentioned, spliced, texts_in, tokens_of
from explorer.gamefile.tables import Grid, grid_of, laid_out
from explorer.language.operations import as_number
from explorer.model.errors import InputError
from explorer.model.notation import folded, in_words
from explorer.model.table import Cell

T = TypeVar("T")
Edits = Mapping[str, Mapping[Cell, str]]  # Rewritten cells, by table.
Values = Mapping[str, object]  # A situation, as a game file holds it.

_RULED_LINE = re.compile(r"(?=.*---)[-|:+ ]+")  # As Markdown puts under the headings.


def replaced(items: Sequence[T], at: int, item: T) -> tuple[T, ...]:
    """The items, with another in one place."""
    return (*items[:at], item, *items[at + 1 :])


def removed(items: Sequence[T], at: int) -> tuple[T, ...]:
    """The items, less the one in some place."""
    return (*items[:at], *items[at + 1 :])


def rekeyed(entries: Mapping[str, T], rewrite: Rewrite) -> dict[str, T]:
    """The entries in their order, under rewritten keys."""
    return {rewrite(key): entry for key, entry in entries.items()}


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int | None, int | None]]:
    """The places of old and new items, side by side and in order. None stands for one that is not there.

    Equal items go together, and so do those that stand in each other's place.
    """
    pairs: list[tuple[int | None, int | None]] = []
    for _, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        pairs.extend(zip_longest(range(start, end), range(first, last)))
    return pairs


def without(entries: Mapping[str, T], key: str) -> dict[str, T]:
    """The entries, less one."""
    return {name: entry for name, entry in entries.items() if name != key}


def same_rules(one: Document, other: Document) -> bool:
    """Whether two documents compile alike, whatever their titles, situations, targets and versions."""
    if one.recipe or other.recipe:
        return one.recipe == other.recipe
    return one is other or _compiled_part(one) == _compiled_part(other)


def _compiled_part(document: Document) -> str:
    """As JSON, in which the order of inputs and options counts too."""
    apart = dict.fromkeys(["title", "summary", "targets", "versions"], True)
    return document.model_dump_json(exclude={**apart, "procedures": {"__all__": {"situations"}}})


def differ_only_in_cells(one: Document, other: Document) -> bool:
    """Whether two documents have the same procedures and tables, but for what their grids say."""
    if (one.procedures, one.rulings, list(one.tables)) != (
        other.procedures,
        other.rulings,
        list(other.tables),
    ):
        return False
    return all(
        entry.model_copy(update={"grid": other.tables[key].grid}) == other.tables[key]
        for key, entry in one.tables.items()
    )


def with_procedure(document: Document, key: str, procedure: ProcedureEntry) -> Document:
    """A procedure added, or put in the place of the one with its key."""
    return document.but(procedures={**document.procedures, key: procedure})


def without_procedure(document: Document, key: str) -> Document:
    """A procedure removed, with its targets."""
    if len(document.procedures) == 1:
        raise InputError("A game needs a procedure. Add another before you remove this one.")
    return document.but(procedures=without(document.procedures, key), targets=without(document.targets, key))


def without_table(document: Document, key: str) -> Document:
    """A table removed, from the game and from the procedures that show it."""
    for name, procedure in document.procedures.items():
        shown = [table for table in procedure.tables if table != key]
        document = with_procedure(document, name, procedure.but(tables=shown))
    return document.but(tables=without(document.tables, key))


def with_table(document: Document, key: str, table: TableEntry) -> Document:
    """A table added, or put in the place of the one with its key."""
    return document.but(tables={**document.tables, key: table})


def with_grid(table: TableEntry, grid: Sequence[Sequence[str]]) -> TableEntry:
    """A table with other rows. Lines that say what they said stay as they were typed."""
    rows = tuple(map(tuple, grid))
    if rows == grid_of(table):
        return table
    if not isinstance(table.grid, str) or len(set(map(len, rows))) != 1:
        return table.but(grid=rows)
    retyped = table.but(grid=_retyped(table.grid, grid_of(table), rows))
    if grid_of(retyped) == rows:
        return retyped
    return table.but(grid=laid_out(rows))


def _retyped(text: str, old: Grid, new: Grid) -> str:
    """Each new or changed row is typed over the line of the row nearest to it."""
    lines = text.split("\n")
    numbers = [at for at, line in enumerate(lines) if line.strip() and not _RULED_LINE.fullmatch(line)]
    if not old or len(numbers) != len(old):
        return text
    replacing: dict[int, list[str]] = {number: [] for number in numbers}
    near = 0
    for was, now in aligned(old, new):
        near = near if was is None else was
        if now is not None:
            replacing[numbers[near]].append(_typed_over(lines[numbers[near]], old[near], new[now]))
    return "\n".join(typed for at, line in enumerate(lines) for typed in replacing.get(at, [line]))


def _typed_over(line: str, old: Sequence[str], new: Sequence[str]) -> str:
    separator = "|" if "|" in line else "\t"
    slots = line.split(separator)
    first = int(len(slots) > len(old))  # Past any outer bar.
    for at, (was, now) in enumerate(zip(old, new, strict=False), first):
        if was == now or at >= len(slots):
            continue
        slot = slots[at]
        margin = slot[: slot.index(was)] if was else slot[: min(at, 1)]
        slots[at] = margin + now
        if slot.endswith(" ") and at < len(slots) - 1:
            slots[at] = f"{margin}{now} ".ljust(len(slot))
    return separator.join(slots)


def with_cells(document: Document, edits: Edits) -> Document:
    """Some cells rewritten, in a game of formulas."""
    for key, cells in edits.items():
        entry = document.tables[key]
        grid = [list(row) for row in grid_of(entry)]
        for (row, column), text in cells.items():
            grid[entry.headings + row][column + 1] = text
        document = with_table(document, key, with_grid(entry, grid))
    return document


def with_situations(document: Document, key: str, situations: Mapping[str, Values]) -> Document:
    """Situations named in a procedure. They come first, in order, so the first of them opens the page."""
    procedure = document.procedures[key]
    others = {name: values for name, values in procedure.situations.items() if name not in situations}
    return with_procedure(document, key, procedure.but(situations={**situations, **others}))


def with_targets(document: Document, key: str, targets: Targets) -> Document:
    """A procedure's targets and locks replaced."""
    if targets == Targets():
        return document.but(targets=without(document.targets, key))
    return document.but(targets={**document.targets, key: targets})


def with_each_situation(document: Document, key: str, change: Callable[[Values], Values]) -> Document:
    """With a change made to each situation of a procedure: the named ones, and that of its targets."""
    procedure = document.procedures[key]
    situations = {name: change(values) for name, values in procedure.situations.items()}
    if situations != procedure.situations:
        document = with_procedure(document, key, procedure.but(situations=situations))
    if targets := document.targets.get(key):
        document = with_targets(document, key, targets.but(situation=change(targets.situation)))
    return document


def with_measures_renamed(document: Document, key: str, rewrite: Rewrite) -> Document:
    """With the names of the measures in a procedure's targets rewritten."""
    targets = document.targets.get(key)
    if targets is None:
        return document
    measures, tolerance = rekeyed(targets.measures, rewrite), rekeyed(targets.tolerance, rewrite)
    return with_targets(document, key, targets.but(measures=measures, tolerance=tolerance))


def with_outcome_renamed_in_targets(
    document: Document, key: str, old: str, new: str, holders: Collection[str] = ()
) -> Document:
    """In each measure that is an outcome's name, an event or a formula, and not a headline's label.

    `holders` are the outcomes that have `old` among their values, which an event writes with no quotes.
    """
    known = {*document.procedures[key].outcomes, old, *kwlist}

    def renamed(measure: str) -> str:
        values = {found.start("value"): found["outcome"] for found in PLAIN_EVENT.finditer(measure)}
        names = [token for token in tokens_of(measure) if token.kind != "call"]
        first_value = min(values, default=len(measure))
        if any(token.text not in known for token in names if token.start < first_value):
            return measure
        places = [token for token in names if token.text == old and values.get(token.start) not in holders]
        return spliced(measure, {(token.start, token.end): new for token in places})

    return with_measures_renamed(document, key, renamed)


def input_of(document: Document, key: str, name: str) -> InputEntry:
    """One of a procedure's inputs, written in full."""
    return spelled_out({name: document.procedures[key].inputs[name]})[name]


def with_input(document: Document, key: str, name: str, entry: InputEntry) -> Document:
    """An input added or replaced. It is written short if it can be, and it or the one before it was."""
    procedure = document.procedures[key]
    model = procedure.inputs.get(name, next(reversed(procedure.inputs.values()), False))
    written: object = entry
    if not isinstance(model, InputEntry):
        if isinstance(entry.default, bool) and entry == InputEntry(default=entry.default):
            written = entry.default
        elif isinstance(entry.options, tuple) and entry == InputEntry(options=entry.options):
            written = entry.options
    return with_procedure(document, key, procedure.but(inputs={**procedure.inputs, name: written}))


def without_input(document: Document, key: str, name: str) -> Document:
    """An input removed, with its settings in situations and the plots that need it."""
    procedure = _forgetting(document.procedures[key], name)
    document = with_procedure(document, key, procedure.but(inputs=without(procedure.inputs, name)))
    return with_each_situation(document, key, lambda values: without(values, name))


def _forgetting(procedure: ProcedureEntry, gone: str) -> ProcedureEntry:
    """Without the plots and chief inputs that name an input, an outcome or a headline figure that is gone."""
    plots = []
    for plot in procedure.plots:
        bars = [name for name in plot.bars if name != gone] or plot.bars
        figures = [label for label in plot.of if label != gone] or plot.of
        plot = plot.but(bars=bars, of=figures)
        if gone not in (*texts_in(plot, Refers.VARIABLE), *plot.of):
            plots.append(plot)
    return procedure.but(plots=plots, chief_inputs=[name for name in procedure.chief_inputs if name != gone])


def _listed_outcomes(procedure: ProcedureEntry) -> dict[str, str | OutcomeEntry]:
    if isinstance(procedure.outcomes, dict):
        return dict(procedure.outcomes)
    return dict.fromkeys(procedure.outcomes, "")


def outcomes_of(procedure: ProcedureEntry) -> dict[str, OutcomeEntry]:
    """A procedure's outcomes, each written in full."""
    return {
        name: entry if isinstance(entry, OutcomeEntry) else OutcomeEntry(label=entry)
        for name, entry in _listed_outcomes(procedure).items()
    }


def _with_outcomes(procedure: ProcedureEntry, outcomes: dict[str, str | OutcomeEntry]) -> ProcedureEntry:
    if isinstance(procedure.outcomes, tuple) and not any(outcomes.values()):
        return procedure.but(outcomes=list(outcomes))
    return procedure.but(outcomes=outcomes)


def with_outcome(document: Document, key: str, name: str, entry: OutcomeEntry) -> Document:
    """An outcome added or replaced. Where the plots are listed, a new one gets a plot too."""
    procedure = document.procedures[key]
    outcomes = _listed_outcomes(procedure)
    if name not in outcomes and procedure.plots:
        procedure = procedure.but(plots=[*procedure.plots, PlotEntry(title=in_words(name), bars=(name,))])
    model = outcomes.get(name, next(reversed(outcomes.values())))
    is_short = isinstance(model, str) and entry == OutcomeEntry(label=entry.label)
    outcomes[name] = entry.label if is_short else entry
    return with_procedure(document, key, _with_outcomes(procedure, outcomes))


def without_outcome(document: Document, key: str, name: str) -> Document:
    """An outcome removed, with the headline figures and plots that need it."""
    procedure = document.procedures[key]
    if len(procedure.outcomes) == 1:
        raise InputError("A procedure needs an outcome. Add another before you remove this one.")
    outcomes = without(_listed_outcomes(procedure), name)
    document = with_procedure(document, key, _with_outcomes(_forgetting(procedure, name), outcomes))
    for at, headline in reversed(list(enumerate(procedure.headlines))):
        if name in mentioned(headline.chance, headline.mean):
            document = without_headline(document, key, at)
    return document


def with_headline(document: Document, key: str, at: int, headline: HeadlineEntry) -> Document:
    """A headline figure replaced; or past the last, added."""
    procedure = document.procedures[key]
    return with_procedure(document, key, procedure.but(headlines=replaced(procedure.headlines, at, headline)))


def without_headline(document: Document, key: str, at: int) -> Document:
    """A headline figure removed, with the plots that need it."""
    procedure = document.procedures[key]
    procedure = _forgetting(procedure, procedure.headlines[at].label)
    return with_procedure(document, key, procedure.but(headlines=removed(procedure.headlines, at)))


def with_ruling(document: Document, key: str, says: str) -> Document:
    """A ruling added, or what it says changed."""
    model = document.rulings.get(key, next(reversed(document.rulings.values()), ""))
    written: str | RulingEntry = says
    if isinstance(model, RulingEntry):
        written = model.but(says=says) if key in document.rulings else RulingEntry(says=says)
    return document.but(rulings={**document.rulings, key: written})


# What a table's results mean: their fields, and each result's values for those.

UNKNOWN = "unknown"  # The field that withholds the figures that rest on a code.

FieldKind = Literal["tick", "value", "code"]  # Yes or no; a number or a word; or read from the cell.
_BLANKS = {"tick": False, "value": 0}


def codes_of(table: TableEntry) -> list[str]:
    """What its cells say, each once."""
    return list(dict.fromkeys(cell for row in grid_of(table)[table.headings :] for cell in row[1:]))


def fields_of(table: TableEntry) -> list[str]:
    """Every name that may follow a dot after one of its cells."""
    names = [*table.codes, *table.marks, *table.sides]
    for fields in table.results.values():
        for name, value in fields.items():
            names.append(name)
            if isinstance(value, dict):
                names.extend(value)
    return list(dict.fromkeys(names))


def field_kinds(table: TableEntry) -> dict[str, FieldKind]:
    """The kind of each field that stands on its own, and not under a side."""
    kinds: dict[str, FieldKind] = dict.fromkeys(table.codes, "code")
    for fields in table.results.values():
        for name, value in fields.items():
            if not isinstance(value, dict) and kinds.get(name, "tick") == "tick":
                kinds[name] = "tick" if isinstance(value, bool) else "value"
    return kinds


def with_codes_listed(table: TableEntry, codes: Iterable[str]) -> TableEntry:
    """Where results are listed, those of some codes that are not are listed as having no meaning yet."""
    if table.codes or not table.results:
        return table
    listed = set(map(folded, table.results))
    new = [code for code in codes if folded(code) not in listed and as_number(code) is None]
    return table.but(results={**table.results, **{code: {UNKNOWN: True} for code in new}})


def _declaring(table: TableEntry, kinds: Mapping[str, FieldKind]) -> TableEntry:
    """A field is declared by being used. So that none is lost or moves, some result holds blanks."""
    blanks = {name: _BLANKS[kind] for name, kind in kinds.items() if kind != "code" and name != UNKNOWN}
    missing = {name: blank for name, blank in blanks.items() if name not in field_kinds(table)}
    first, last = next(iter(table.results)), next(reversed(table.results))
    at_the_end = table.but(results={**table.results, last: {**table.results[last], **missing}})
    if [name for name in field_kinds(at_the_end) if name in blanks] == list(blanks):
        return at_the_end
    return table.but(results={**table.results, first: {**blanks, **table.results[first]}})


def with_words(table: TableEntry, name: str, words: str) -> TableEntry:
    """With the words for one field set, or with none taken away."""
    if table.says and isinstance(table.says, str):
        return table
    says = {**(table.says or {}), name: words}
    return table.but(says={field: text for field, text in says.items() if text} or "")


def without_field(table: TableEntry, name: str) -> TableEntry:
    """A field removed. With the last one gone, a cell is its number or its text again."""
    if name not in field_kinds(table):
        return table
    results = {code: without(fields, name) for code, fields in table.results.items()}
    codes = without(table.codes, name)
    has_fields = any(fields.keys() - {UNKNOWN} for fields in results.values())
    was_listed = name not in table.codes
    # Beside patterns, several results with no fields are there to say that they have no effect.
    if was_listed and not has_fields and (not codes or len(results) == 1):
        results = {}
    return table.but(results=results, codes=codes)


def with_field(table: TableEntry, name: str, kind: FieldKind) -> TableEntry:
    """A field added, or made another kind."""
    kinds = {**field_kinds(table), name: kind}
    table = without_field(table, name)
    if kind == "code":
        return table.but(codes={**table.codes, name: f"{name[0].upper()}#"})
    if not table.results:
        codes = codes_of(table) or [""]
        listed = [code for code in codes if as_number(code) is None] or codes
        if table.codes:
            listed = listed[:1]
        table = table.but(results={code: {} for code in listed})
    return _declaring(table, kinds)


def with_value(table: TableEntry, code: str, name: str, value: object) -> TableEntry:
    """One field of one result set; or with nothing, cleared. The result then has a meaning."""
    fields: dict[str, object] = {**without(table.results.get(code, {}), UNKNOWN), name: value}
    if not value:
        del fields[name]
    return _declaring(table.but(results={**table.results, code: fields}), field_kinds(table))
