"""Renames that change only the name: in the formulas, and wherever else a document really refers to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from explorer.gamefile.cells import NOTATIONS
from explorer.gamefile.controls import spelled_out
from explorer.gamefile.document import (
    Document,
    FightEntry,
    InputEntry,
    OptionEntry,
    OutcomeEntry,
    ProcedureEntry,
    Refers,
    TableEntry,
)
from explorer.gamefile.edits import (
    fields_of,
    input_of,
    rekeyed,
    with_each_situation,
    with_grid,
    with_input,
    with_measures_renamed,
    with_outcome_renamed_in_targets,
    with_procedure,
    with_table,
)
from explorer.gamefile.fights import FORCES, STEPS, STRENGTHS, size_among
from explorer.gamefile.flow import Flow, Mention, Origin, Part
from explorer.gamefile.grids import relabelled, with_label
from explorer.gamefile.references import (
    PLAIN_EVENT,
    R,
    Rewrite,
    Token,
    mentioned,
    names_used,
    rewritten,
    set_names,
    slot_tokens,
    spliced,
    swapping,
    table_formulas,
    texts_in,
    tokens_of,
)
from explorer.gamefile.tables import grid_of
from explorer.language.compiler.calls import FUNCTIONS
from explorer.model.errors import InputError
from explorer.model.notation import identifier, in_words, plain
from explorer.model.sides import SIDES
from explorer.model.table import counterparts

_UNIT = re.compile(r"(\d+ (?:[x×] )?)?([^\s,;][^,;\n]*?)( at \d+|\s[x×]? ?\d+)?(?=\s*(?:[,;\n]|$))")
_HARMS = {"loss": "loss", "retreat": "retreats"}  # The fight's setting for each kind of outcome.


def _refuse(new: str, *, is_taken: bool) -> None:
    if is_taken:
        raise InputError(f"The name {new} is in use. Choose another.")


def _retokened(
    text: str, read: Callable[[str], Iterable[Token]], kinds: Collection[str], swap: Rewrite
) -> str:
    tokens = [token for token in read(text) if token.kind in kinds and swap(token.text) != token.text]
    return spliced(text, {(token.start, token.end): swap(token.text) for token in tokens})


def _in_formulas(record: R, kinds: Collection[str], swap: Rewrite) -> R:
    """With some kinds of token renamed, in its formulas and in the braces of its labels."""
    record = rewritten(record, Refers.FORMULAS, lambda text: _retokened(text, tokens_of, kinds, swap))
    return rewritten(record, Refers.CELLS, lambda text: _retokened(text, slot_tokens, kinds, swap))


def _with_each_table(document: Document, change: Callable[[TableEntry], TableEntry]) -> Document:
    return document.but(tables={key: change(table) for key, table in document.tables.items()})


# Names


def _components(document: Document) -> set[str]:
    return {*document.tables, *document.dice, *document.decks}


def _tied_procedures(document: Document, key: str, name: str) -> list[str]:
    """Those in which a name must stay the same, since a first strike or a table's badge reads it in each."""
    if name in mentioned(*table_formulas(document)):
        return list(document.procedures)
    tied = set()
    for other, procedure in document.procedures.items():
        if procedure.fight and procedure.fight.first_strike:
            tied.update([other, procedure.fight.first_strike.procedure])
    if key not in tied:
        return [key]
    return [other for other in document.procedures if other in tied]


def _with_forces_named(fight: FightEntry, procedure: ProcedureEntry) -> FightEntry:
    """A fight that writes out the forces which it would find by their names."""
    sets_inputs = bool(fight.attacker.next or fight.defender.next)
    for side in SIDES:
        usual_size = size_among(side, procedure.inputs)
        if not usual_size:
            continue
        entry = fight.side(side)
        size, wears = entry.size or usual_size, entry.wears
        if wears is None and STEPS[side] in (size, usual_size) and not sets_inputs:
            carried = {size, *procedure.outcomes, *entry.carries}
            wears = tuple(name for name in STRENGTHS[side] if name in procedure.inputs.keys() - carried)
        fight = fight.but(**{side: entry.but(size=size, wears=wears)})
    return fight


def _with_fight_spelled_out(procedure: ProcedureEntry, name: str) -> ProcedureEntry:
    """A fight finds forces, losses and retreats by their names, so one that is to change is written in."""
    fight = procedure.fight
    if fight is None:
        return procedure
    if name in FORCES:
        fight = _with_forces_named(fight, procedure)
    for side in SIDES:
        for harm, setting in _HARMS.items():
            entry = fight.side(side)
            if name == f"{side}_{harm}" and name in procedure.outcomes and not getattr(entry, setting):
                fight = fight.but(**{side: entry.but(**{setting: name})})
    return procedure.but(fight=fight)


def _with_steps_of(before: ProcedureEntry, renamed: ProcedureEntry) -> ProcedureEntry:
    """A path's steps have names of their own, which no rename in the procedure touches."""
    inputs = dict(renamed.inputs)
    for old, (name, new) in zip(before.inputs.values(), renamed.inputs.items(), strict=True):
        if isinstance(old, InputEntry) and isinstance(new, InputEntry) and old.steps:
            inputs[name] = new.but(steps=old.steps)
    return renamed.but(inputs=inputs)


def _with_counts(swap: Rewrite, name: str) -> str:
    """A curve along `attackers.tank` follows its force."""
    force, dot, unit = name.partition(".")
    return swap(force) + dot + unit


def _outcomes_holding(flow: Flow, key: str, word: str) -> Iterator[str]:
    """Those that may have some word as their value."""
    for name in flow.document.procedures[key].outcomes:
        if any(
            _spelling(word) in _words_of(flow.document, origin)
            for origin in flow.met[Part("values", key, name)]
        ):
            yield name


def rename_variable(document: Document, key: str, old: str, new: str) -> Document:
    """An input or an outcome of a procedure."""
    if old == new:
        return document
    tied = _tied_procedures(document, key, old)
    used: set[str] = set()
    declared: set[str] = set()
    for other in tied:
        procedure = document.procedures[other]
        used.update(names_used(document, procedure))
        declared.update(texts_in(procedure, Refers.VARIABLE), procedure.outcomes)
    # A name that no formula has yet may take one that the formulas are waiting for.
    _refuse(new, is_taken=new in declared or {old, new} <= used)
    kinds = ["name"] if old in _components(document) else ["name", "component"]
    swap = swapping(old, new)
    flow = Flow(document)
    mentions = [mention for other in tied for mention in flow.variables[other] if mention.word == old]
    document = _with_mentions(document, dict.fromkeys(mentions, new))
    for other in tied:
        holders = set(_outcomes_holding(flow, other, old))
        document = with_outcome_renamed_in_targets(document, other, old, new, holders)
        procedure = _with_fight_spelled_out(document.procedures[other], old)
        renamed = _in_formulas(
            rewritten(procedure, Refers.VARIABLE, partial(_with_counts, swap)), kinds, swap
        )
        procedure = _with_steps_of(procedure, renamed)
        if isinstance(procedure.outcomes, dict):
            procedure = procedure.but(outcomes=rekeyed(procedure.outcomes, swap))
        else:
            procedure = procedure.but(outcomes=list(map(swap, procedure.outcomes)))
        document = with_procedure(document, other, procedure)
        document = with_each_situation(document, other, partial(rekeyed, rewrite=swap))
    return _with_each_table(document, lambda table: _in_formulas(table, kinds, swap))


def _is_variable(name: str, formulas: str) -> bool:
    parameters = mentioned(*re.findall(r"\bdef \w+\((.*)\)", formulas))
    return name in parameters or name in set_names(formulas)


def rename_component(document: Document, old: str, new: str) -> Document:
    """A table, a die or a deck. An input may have the same name, and keeps it."""
    if old == new:
        return document
    used = mentioned(*texts_in(document, Refers.FORMULAS))
    _refuse(new, is_taken=new in _components(document) or {old, new} <= used)
    swap = swapping(old, new)
    document = _in_formulas(rewritten(document, Refers.COMPONENT, swap), ["component"], swap)
    # Where no variable has the name, it is the component wherever it stands, as in `table = crt`.
    if not _is_variable(old, document.shared):
        document = document.but(shared=_retokened(document.shared, tokens_of, ["name"], swap))
    for key, procedure in document.procedures.items():
        if old not in procedure.inputs and not _is_variable(old, procedure.rules):
            rules = _retokened(procedure.rules, tokens_of, ["name"], swap)
            document = with_procedure(document, key, procedure.but(rules=rules))
    return document


def rename_procedure(document: Document, old: str, new: str) -> Document:
    """A procedure's key, by which others call it. A rule's own function of that name comes first."""
    _refuse(new, is_taken=old != new and new in document.procedures)
    swap = swapping(old, new)
    for key, procedure in document.procedures.items():
        is_shadowed = old in FUNCTIONS or f"def {old}(" in document.shared + procedure.rules
        if not is_shadowed:
            document = with_procedure(document, key, _in_formulas(procedure, ["call"], swap))
    if old not in FUNCTIONS and f"def {old}(" not in document.shared:
        document = document.but(shared=_retokened(document.shared, tokens_of, ["call"], swap))
    return rewritten(document, Refers.PROCEDURE, swap)


def rename_headline(document: Document, key: str, at: int, new: str) -> Document:
    """The label of one of a procedure's headline figures."""
    procedure = document.procedures[key]
    headlines = list(procedure.headlines)
    swap = swapping(headlines[at].label, new)
    _refuse(new, is_taken=any(other.label == new for other in headlines if other is not headlines[at]))
    headlines[at] = headlines[at].but(label=new)
    procedure = rewritten(procedure.but(headlines=headlines), Refers.HEADLINE, swap)
    return with_measures_renamed(with_procedure(document, key, procedure), key, swap)


def rename_ruling(document: Document, old: str, new: str) -> Document:
    """A ruling's key, which comments and the player aid cite in square brackets."""
    _refuse(new, is_taken=old != new and new in document.rulings)
    citation = rf"(?<![\w\]])\[){re.escape(old)}(?=\])"
    document = rewritten(document, Refers.RULING, swapping(old, new))
    document = rewritten(document, Refers.FORMULAS, partial(re.sub, f"(#.*{citation}", rf"\g<1>{new}"))
    for key, procedure in document.procedures.items():
        aid = re.sub(f"({citation}", rf"\g<1>{new}", procedure.aid)
        document = with_procedure(document, key, procedure.but(aid=aid))
    return document


def _with_mentions(document: Document, changes: Mapping[Mention, str]) -> Document:
    """With some mentions of a word or a field rewritten."""
    by_text: dict[tuple[str, str], dict[tuple[int, int], str]] = defaultdict(dict)
    for mention, new in changes.items():
        by_text[mention.procedure, mention.text][mention.start, mention.end] = new

    def changed(procedure: str, text: str) -> str:
        return spliced(text, by_text[procedure, text])

    for key, procedure in document.procedures.items():
        for refers in (Refers.FORMULAS, Refers.CELLS):
            procedure = rewritten(procedure, refers, partial(changed, key))
        document = with_procedure(document, key, procedure)
        document = with_measures_renamed(document, key, partial(changed, key))
    document = document.but(shared=changed("", document.shared))
    return _with_each_table(document, lambda table: rewritten(table, Refers.FORMULAS, partial(changed, "")))


# Fields, faces and cards


def _field_names(document: Document, owner: Origin) -> list[str]:
    match owner:
        case Part("cells", key):
            return fields_of(document.tables[key])
        case Part("piece", key):
            return [identifier(str(face)) for face in document.dice.get(key) or document.decks[key]]
    return []


def _with_table_field(table: TableEntry, swap: Rewrite) -> TableEntry:
    results = {}
    for code, fields in table.results.items():
        results[code] = {
            swap(name): rekeyed(value, swap) if isinstance(value, dict) else value
            for name, value in fields.items()
        }
    says = table.says if isinstance(table.says, str) else rekeyed(table.says, swap)
    codes, marks = rekeyed(table.codes, swap), rekeyed(table.marks, swap)
    return table.but(results=results, says=says, codes=codes, marks=marks, sides=list(map(swap, table.sides)))


def rename_field(document: Document, owner: Part, old: str, new: str) -> Document:
    """What follows a dot: a field of a table's `cells`, or a face or card of a `piece`.

    Another owner's field of that name changes too only if some formula reads either by the same words.
    """
    if old == new:
        return document
    readings = {mention: found for mention, found in Flow(document).owners.items() if mention.word == old}
    owners: set[Origin] = {owner}
    mentions: list[Mention] = []
    while found := [mention for mention in readings if readings[mention] & owners]:
        for mention in found:
            owners.update(other for other in readings.pop(mention) if old in _field_names(document, other))
            mentions.append(mention)
    _refuse(new, is_taken=any(new in _field_names(document, other) for other in owners))
    document = _with_mentions(document, dict.fromkeys(mentions, new))

    def face(text: str) -> str:
        return new if identifier(text) == old else text

    for other in owners:
        match other:
            case Part("cells", key):
                table = _with_table_field(document.tables[key], swapping(old, new))
                document = with_table(document, key, table)
            case Part("piece", key) if key in document.dice:
                document = document.but(dice={**document.dice, key: _reworded_all(document.dice[key], face)})
            case Part("piece", key):
                document = document.but(decks={**document.decks, key: rekeyed(document.decks[key], face)})
    return document


# Words: options, and the labels of rows and columns


def _is_name(word: str) -> bool:
    return word[:1].isalpha()


def _spelling(word: str) -> str:
    """What the spellings of one word share: `low_hill` finds the row Low hill."""
    return identifier(word) if _is_name(word) else plain(word)


def _reworded_all(items: Iterable[object], reword: Rewrite) -> list[object]:
    return [reword(item) if isinstance(item, str) else item for item in items]


def _reworded_input(entry: InputEntry, reword: Rewrite) -> InputEntry:
    (default,) = _reworded_all([entry.default], reword)
    if not isinstance(entry.options, dict):
        return entry.but(default=default, options=entry.options and _reworded_all(entry.options, reword))
    options: dict[str, str | OptionEntry] = {}
    for option, label in entry.options.items():
        if isinstance(label, OptionEntry):
            label = label.but(instead=reword(label.instead))
        options[reword(option)] = label
    return entry.but(default=default, options=options)


def _reworded_path(text: object, step: str, reword: Rewrite) -> object:
    """A path is written `terrain:woods,road;terrain:clear`."""
    if not isinstance(text, str):
        return text
    return re.sub(rf"(?<![^;, ])({step} *: *)([^;,]+)", lambda found: found[1] + reword(found[2]), text)


def _reworded_force(text: str, reword: Rewrite) -> str:
    """A force is written `4 infantry, tanks x2, battleship at 1`."""

    def unit(found: re.Match[str]) -> str:
        before, name, after = found.groups("")
        if (whole := reword(found[0])) != found[0]:  # A counter's name may start with a figure.
            return whole
        for singular in (name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)):
            if reword(singular) != singular:
                return before + reword(singular) + after
        return found[0]

    return _UNIT.sub(unit, text)


def _reworded_count(force: str, reword: Rewrite, name: str) -> str:
    """A curve along `attackers.tank` follows its unit."""
    if not name.startswith(f"{force}."):
        return name
    unit = name.removeprefix(f"{force}.").replace("_", " ")
    return f"{force}.{identifier(reword(unit))}"


def _with_options_reworded(document: Document, key: str, name: str, reword: Rewrite) -> Document:
    name, _, step = name.partition(".")
    procedure = document.procedures.get(key)
    if procedure is None:
        return document
    if procedure.fight and name in procedure.fight.inputs:
        entry = _reworded_input(spelled_out(procedure.fight.inputs)[name], reword)
        fight = procedure.fight.but(inputs={**procedure.fight.inputs, name: entry})
        return with_procedure(document, key, procedure.but(fight=fight))
    if name not in procedure.inputs:
        return document
    entry = spelled_out({name: procedure.inputs[name]})[name]
    if entry.force:
        counts = partial(_reworded_count, name, reword)
        document = with_procedure(document, key, rewritten(procedure, Refers.VARIABLE, counts))
    if entry.force or entry.order:
        reword = partial(_reworded_force, reword=reword)
    if not step:
        entry = _reworded_input(entry, reword)
    elif step in entry.steps:
        steps = {**entry.steps, step: _reworded_input(spelled_out(entry.steps)[step], reword)}
        entry = entry.but(steps=steps, default=_reworded_path(entry.default, step, reword))

    def in_situation(values: Mapping[str, object]) -> Mapping[str, object]:
        value = values.get(name)
        if not isinstance(value, str):
            return values
        return {**values, name: _reworded_path(value, step, reword) if step else reword(value)}

    return with_each_situation(with_input(document, key, name, entry), key, in_situation)


def _with_values_reworded(document: Document, key: str, name: str, reword: Rewrite) -> Document:
    def in_events(measure: str) -> str:
        clauses = [found for found in PLAIN_EVENT.finditer(measure) if found["outcome"] == name]
        return spliced(measure, {found.span("value"): reword(found["value"]) for found in clauses})

    document = with_measures_renamed(document, key, in_events)
    procedure = document.procedures[key]
    if not isinstance(procedure.outcomes, dict):
        return document
    entry = procedure.outcomes.get(name)
    if not isinstance(entry, OutcomeEntry) or not entry.values:
        return document
    if isinstance(entry.values, dict):
        entry = entry.but(values=rekeyed(entry.values, reword))
    else:
        entry = entry.but(values=_reworded_all(entry.values, reword))
    return with_procedure(document, key, procedure.but(outcomes={**procedure.outcomes, name: entry}))


def _reworded_notation(accepted: object, reword: Rewrite) -> object:
    """What a table's `cells` accept: notations, and words with their other spellings."""
    if isinstance(accepted, dict):
        return {column: _reworded_notation(ways, reword) for column, ways in accepted.items()}
    if not isinstance(accepted, tuple):
        return accepted
    return [way if way in NOTATIONS else "|".join(map(reword, way.split("|"))) for way in accepted]


def _reworded_table(table: TableEntry, part: Part, reword: Rewrite) -> TableEntry:
    """Its cells, or one field of its results."""
    if part.kind == "field":
        results = {}
        for code, fields in table.results.items():
            value = fields.get(part.name)
            results[code] = {**fields, part.name: reword(value)} if isinstance(value, str) else fields
        return table.but(results=results)
    grid = grid_of(table)
    rows = [(label, *map(reword, cells)) for label, *cells in grid[table.headings :]]
    table = with_grid(table, [*grid[: table.headings], *rows])
    return table.but(results=rekeyed(table.results, reword), cells=_reworded_notation(table.cells, reword))


def _reworded(document: Document, part: Part, reword: Rewrite) -> Document:
    """With every word of one part of the game passed through `reword`."""
    match part.kind:
        case "options":
            return _with_options_reworded(document, part.owner, part.name, reword)
        case "values":
            return _with_values_reworded(document, part.owner, part.name, reword)
        case "cells" | "field":
            return with_table(
                document, part.owner, _reworded_table(document.tables[part.owner], part, reword)
            )
        case "rows" | "columns" | "headings":
            # A formula may put a label together from parts, as in "Infantry, snow".
            return relabelled(document, part, lambda label: _by_parts(label, reword))
    return document


def _by_parts(label: str, reword: Rewrite) -> str:
    if reword(label) != label:
        return reword(label)
    return ", ".join(map(reword, label.split(", ")))


def _words_of(document: Document, origin: Origin) -> set[str]:
    if isinstance(origin, Mention):
        return {_spelling(origin.word)}
    words = set()

    def note(word: str) -> str:
        words.add(_spelling(word))
        return word

    _reworded(document, origin, note)
    return words


def _respelt(old: str, new: str, word: str) -> str:
    """The new word in place of the old, written as that was: as a name, or as a label."""
    if _spelling(word) != _spelling(old):
        return word
    if not _is_name(new):
        return new
    if word == identifier(word) and _is_name(word):
        return identifier(new)
    return in_words(new) if new == identifier(new) else new


def rename_word(document: Document, part: Part, old: str, new: str) -> Document:
    """An option or a label, with every word that a formula matches it with.

    Where the new word already means something among those, nothing changes: the caller has made one word
    into another, and not renamed it.
    """
    if not (old and new) or _spelling(old) == _spelling(new):
        return document
    met = Flow(document).met
    words = {part: _words_of(document, part)}
    holders: list[Origin] = [part]
    seen: set[Origin] = {part}
    for holder in holders:
        for other in met[holder] - seen:
            seen.add(other)
            is_cell = isinstance(other, Part) and other.kind in ("cells", "field")
            if is_cell and not _is_name(old):  # A cell's number is no label.
                continue
            found = _words_of(document, other)
            is_outcome = isinstance(other, Part) and other.kind == "values"
            if _spelling(old) in found or is_outcome:
                holders.append(other)
                if isinstance(other, Part):
                    words[other] = found
    if any(_spelling(new) in found for found in words.values()):
        return document
    reword = partial(_respelt, old, new)
    quoted = {holder: _in_quotes(reword(holder.word)) for holder in holders if isinstance(holder, Mention)}
    document = _with_mentions(document, quoted)
    for holder in words:
        document = _reworded(document, holder, reword)
    return document


def _in_quotes(word: str) -> str:
    """A word that would end its quotes or braces is written as a name, which finds it too."""
    return identifier(word) if set(word) & set("'\"{}[]\\") else word


def with_options(document: Document, key: str, name: str, options: Sequence[int | str]) -> Document:
    """A list's options replaced. One that is typed over in its place is renamed, and keeps its settings."""
    old = list(map(str, input_of(document, key, name).options or ()))
    new = list(map(str, options))
    new_names = {old[was]: new[now] for was, now in counterparts(old, new).items()}
    for was, now in new_names.items():
        document = rename_word(document, Part("options", key, name), was, now)
    entry = _reworded_input(input_of(document, key, name), lambda option: new_names.get(option, option))
    defaults = [option for option in options if str(option) == str(entry.default)]
    entry = entry.but(default=next(iter(defaults), None))
    if isinstance(entry.options, dict):
        labels = {option: entry.options.get(option, "") for option in new}
        return with_input(document, key, name, entry.but(options=labels))
    return with_input(document, key, name, entry.but(options=options))


def with_label_typed(document: Document, key: str, row: int, column: int, text: str) -> Document:
    """A label of a game of formulas typed over: a row's, a column's or a row of headings'."""
    table = document.tables[key]
    grid = grid_of(table)
    if row >= table.headings:
        part, labels = Part("rows", key), [line[0] for line in grid[table.headings :]]
    elif column:
        part, labels = Part("columns", key), [label for line in grid[: table.headings] for label in line[1:]]
    else:
        part, labels = Part("headings", key), [line[0] for line in grid[: table.headings]]
    old = "".join(grid[row][column : column + 1]) if row < len(grid) else ""
    if labels.count(old) == 1:
        document = rename_word(document, part, old, text)
    return with_label(document, key, row, column, text)


def with_faces(document: Document, key: str, counts: Mapping[str, int]) -> Document:
    """A die's faces or a deck's cards replaced. A word that is typed over in its place is renamed."""
    piece = Part("piece", key)
    old, new = list(dict.fromkeys(_field_names(document, piece))), list(counts)
    for was, now in counterparts(old, new).items():
        if old[was].isidentifier() and new[now].isidentifier():
            document = rename_field(document, piece, old[was], new[now])
    if key in document.decks:
        return document.but(decks={**document.decks, key: dict(counts)})
    faces = list(Counter(counts).elements())
    if all(re.fullmatch(r"-?\d{1,9}", face) for face in faces):
        return document.but(dice={**document.dice, key: list(map(int, faces))})
    return document.but(dice={**document.dice, key: faces})
