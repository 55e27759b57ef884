"""A game file's tables, dice, decks and rulings, as its formulas see them."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from explorer.gamefile.document import MOST_CARDS, Document, RulingEntry, TableEntry
from explorer.gamefile.tables import grid_of, live_table
from explorer.language import kinds
from explorer.language.rule import Calculation
from explorer.language.scope import Components
from explorer.language.source import Source
from explorer.model.dice import Dice, Die
from explorer.model.errors import InputError, LimitError, TableError
from explorer.model.notation import identifier, in_words
from explorer.model.table import Table
from explorer.model.working import Ruling

MOST_CELLS = 125_000
MOST_SPREAD = 1000
_QUOTED = re.compile(r"""#.*|(["'])(.{0,200}?)\1""")


def _die(name: str, faces: Sequence[int | str]) -> Dice:
    numbers = [each for each in faces if isinstance(each, int)]
    if len(numbers) < len(faces):
        return Dice(name, (Die(tuple(identifier(str(each)) for each in faces)),))
    if max(numbers) - min(numbers) > MOST_SPREAD:
        raise LimitError(f"The faces of {name} are past the limit of {MOST_SPREAD:,} apart.")
    return Dice(name, (Die(tuple(numbers)),))


def _deck(name: str, counts: dict[str, int]) -> Dice:
    if sum(counts.values()) > MOST_CARDS:
        raise LimitError(f"The deck {name} is past the limit of {MOST_CARDS:,} cards.")
    if not any(counts.values()):
        raise InputError(f"The deck {name} has no cards. Write it like {{ rally = 2, nothing = 7 }}.")
    cards = tuple(card for written, count in counts.items() for card in [identifier(written)] * count)
    return Dice(name, (Die(cards),), drawn=True)


def _ruling(key: str, entry: str | RulingEntry) -> Ruling:
    entry = RulingEntry(says=entry) if isinstance(entry, str) else entry
    return Ruling(entry.title or in_words(key), entry.says, entry.why, entry.kind)


def cell_formula(
    text: str, where: str, table: Table, components: Components, names: dict[str, kinds.Kind]
) -> Calculation:
    """A condition that is worked out for every cell of a table, and so is paid for by the cell."""
    before = components.allowance.pieces
    formula = Calculation(text, f"{table.key}, {where}", components, names, condition=True)
    cells = len(table.rows) * len(table.columns)
    components.allowance.spend(cells * (5 + before - components.allowance.pieces) // 200)
    return formula


def _refusing(table: Table, entry: TableEntry, kind: kinds.Kind, components: Components) -> Table:
    """The table, set to refuse any cell of which one of its `refuses` holds."""
    tests = [
        (cell_formula(each.when, "refuses", table, components, {"cell": kind}), each.why)
        for each in entry.refuses
    ]

    def checked(read: Callable[[str], Any], text: str) -> Any:
        value = read(text)
        for holds, why in tests:
            if holds((value,)):
                raise TableError(why)
        return value

    notations = {name: table.notation_of(at) for at, name in enumerate(table.columns)}
    return replace(table, notation={name: partial(checked, read) for name, read in notations.items() if read})


def _reading_cost(entry: TableEntry, texts: Collection[str]) -> int:
    """In pieces. Every code is tried at every letter, and every result holds every field."""
    codes = sum(1 if isinstance(each, str) else len(each) for each in entry.codes.values())
    fields = {
        name
        for result in entry.results.values()
        for side, value in result.items()
        for name in (value if isinstance(value, dict) else [side])
    }
    copies = (len(texts) + 10 * len(entry.results)) * (len(fields) + codes) * (len(entry.sides) + 1)
    return len(texts) // 3 + (sum(map(len, texts)) * codes + copies // 4) // 100


def _quoted_texts(document: Document) -> set[str]:
    """The texts that the game's rules and headlines write in quotes."""
    formulas = [document.shared]
    for procedure in document.procedures.values():
        formulas.append(procedure.rules)
        formulas += [headline.chance for headline in procedure.headlines]
    return {found[2] for found in _QUOTED.finditer("\n".join(formulas)) if found[2]}


def components_of(document: Document) -> Components:
    dice = {name: _die(name, faces) for name, faces in document.dice.items()}
    dice |= {name: _deck(name, counts) for name, counts in document.decks.items()}
    faces = {
        name: tuple(dict.fromkeys(identifier(str(each)) for each in given))
        for name, given in {**document.dice, **document.decks}.items()
    }
    rulings = {key: _ruling(key, entry) for key, entry in document.rulings.items()}
    shared = Source(document.shared, "shared") if document.shared else None
    tables: dict[str, Table] = {}
    cell_kinds: dict[str, tuple[kinds.Kind, ...]] = {}
    components, cells = Components(tables, cell_kinds, dice, faces, rulings, shared), 0
    quoted = _quoted_texts(document)
    for key, entry in document.tables.items():
        texts = [text for row in grid_of(entry)[entry.headings :] for text in row[1:]]
        cells += len(texts)
        if cells > MOST_CELLS:
            raise LimitError(f"The tables are past the limit of {MOST_CELLS:,} cells in all.")
        components.allowance.spend(_reading_cost(entry, set(texts)))
        tables[key], cell_kinds[key] = live_table(key, entry, dice, quoted)
        if entry.refuses:
            tables[key] = _refusing(tables[key], entry, kinds.either(cell_kinds[key]), components)
    return components
