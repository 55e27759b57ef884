"""A game file's tables, dice, decks and rulings, as its formulas see them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from explorer.gamefile.document import MOST_CARDS, Document, RulingEntry, TableEntry
from explorer.gamefile.tables import grid_of, live_table
from explorer.language import kinds
from explorer.language.rule import Calculation
from explorer.language.scope import Components
from explorer.language.source import Source
from explorer.model.dice import Dice, Die
from explorer.model.errors import InputError, LimitError, TableError
from explorer.model.notation import identifier, in_words
from explorer.model.table import Notation, Table
from explorer.model.working import Ruling

MOST_CELLS = 125_000
MOST_SPREAD = 1000
_QUOTED = re.compile(r"""#.*|(["'])(.{0,200}?)\1""")


def _die(name: str, faces: Sequence[int | str]) -> Dice:
    """A die is numbered only if every face is a number."""
    numbers = tuple(face for face in faces if isinstance(face, int))
    if len(numbers) < len(faces):
        symbols = tuple(identifier(str(face)) for face in faces)
        return Dice(name, (Die(symbols),))
    if max(numbers) - min(numbers) > MOST_SPREAD:
        raise LimitError(f"The faces of {name} are past the limit of {MOST_SPREAD:,} apart.")
    return Dice(name, (Die(numbers),))


def _deck(name: str, counts: dict[str, int]) -> Dice:
    if sum(counts.values()) > MOST_CARDS:
        raise LimitError(f"The deck {name} is past the limit of {MOST_CARDS:,} cards.")
    if not any(counts.values()):
        raise InputError(f"The deck {name} has no cards. Write it like {{ rally = 2, nothing = 7 }}.")
    cards: list[str] = []
    for card, count in counts.items():
        cards += [identifier(card)] * count
    return Dice(name, (Die(tuple(cards)),), drawn=True)


def _face_names(faces: Iterable[int | str]) -> tuple[str, ...]:
    """The different faces of a die or cards of a deck, as formulas name them."""
    return tuple(dict.fromkeys(identifier(str(face)) for face in faces))


def _ruling(key: str, entry: str | RulingEntry) -> Ruling:
    if isinstance(entry, str):
        entry = RulingEntry(says=entry)
    return Ruling(entry.title or in_words(key), entry.says, entry.why, entry.kind)


def cell_formula(
    text: str, where: str, table: Table, components: Components, names: dict[str, kinds.Kind]
) -> Calculation:
    """A condition that is worked out for every cell of a table, and so is paid for by the cell."""
    before = components.allowance.pieces
    formula = Calculation(text, f"{table.key}, {where}", components, names, condition=True)
    length = before - components.allowance.pieces
    cells = len(table.rows) * len(table.columns)
    components.allowance.spend(cells * (5 + length) // 200)
    return formula


def _read_or_refuse(refusals: Sequence[tuple[Calculation, str]], read: Notation, text: str) -> object:
    value = read(text)
    for holds, why in refusals:
        if holds((value,)):
            raise TableError(why)
    return value


def _refusing(table: Table, entry: TableEntry, kind: kinds.Kind, components: Components) -> Table:
    """The table, set to refuse any cell of which one of its `refuses` holds."""
    refusals = []
    for refusal in entry.refuses:
        holds = cell_formula(refusal.when, "refuses", table, components, {"cell": kind})
        refusals.append((holds, refusal.why))
    notations = {}
    for column, heading in enumerate(table.columns):
        if read := table.notation_of(column):
            notations[heading] = partial(_read_or_refuse, refusals, read)
    return replace(table, notation=notations)


def _reading_cost(entry: TableEntry, texts: Collection[str]) -> int:
    """In pieces. Every code is tried at every letter, and every result holds every field."""
    codes = sum(1 if isinstance(written, str) else len(written) for written in entry.codes.values())
    fields: set[str] = set()
    for result in entry.results.values():
        for name, value in result.items():
            fields.update(value if isinstance(value, dict) else [name])
    results = len(texts) + 10 * len(entry.results)
    copies = results * (len(fields) + codes) * (len(entry.sides) + 1)
    tries = sum(map(len, texts)) * codes
    return len(texts) // 3 + (tries + copies // 4) // 100


def _quoted_texts(document: Document) -> set[str]:
    """The texts that the game's rules and headlines write in quotes."""
    formulas = [document.shared]
    for procedure in document.procedures.values():
        formulas.append(procedure.rules)
        formulas += [headline.chance for headline in procedure.headlines]
    return {found[2] for found in _QUOTED.finditer("\n".join(formulas)) if found[2]}


def components_of(document: Document) -> Components:
    """All that a document's formulas can name, with every table read."""
    dice = {name: _die(name, faces) for name, faces in document.dice.items()}
    dice |= {name: _deck(name, counts) for name, counts in document.decks.items()}
    face_names = {name: _face_names(faces) for name, faces in document.dice.items()}
    face_names |= {name: _face_names(counts) for name, counts in document.decks.items()}
    rulings = {key: _ruling(key, entry) for key, entry in document.rulings.items()}
    shared = Source(document.shared, "shared") if document.shared else None

    # Reading a table is paid for from the components' allowance, so the tables are filled in afterwards.
    tables: dict[str, Table] = {}
    cell_kinds: dict[str, tuple[kinds.Kind, ...]] = {}
    components = Components(tables, cell_kinds, dice, face_names, rulings, shared)
    quoted = _quoted_texts(document)
    cells = 0
    for key, entry in document.tables.items():
        body = grid_of(entry)[entry.headings :]
        texts = [text for row in body for text in row[1:]]
        cells += len(texts)
        if cells > MOST_CELLS:
            raise LimitError(f"The tables are past the limit of {MOST_CELLS:,} cells in all.")
        components.allowance.spend(_reading_cost(entry, set(texts)))
        tables[key], cell_kinds[key] = live_table(key, entry, dice, quoted)
        if entry.refuses:
            tables[key] = _refusing(tables[key], entry, kinds.either(cell_kinds[key]), components)
    return components
