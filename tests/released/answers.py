"""Questions put to the library, and its answers as plain data."""

from fractions import Fraction

import explorer
from tests.released import adapter
from tests.released.records import DATA, brief

PROHIBITED = "prohibited"


def shares(distribution):
    """Values and chances as text, in an order that rests on nothing in the library."""
    return sorted(
        f"{' '.join(map(str, key if isinstance(key, tuple) else [key]))}: {Fraction(share)}"
        for key, share in distribution.items()
    )


def edited(game, edits):
    """`edits` lists table, row, column and text. Rows and columns count from 0."""
    tables = {}
    for table, row, column, text in edits:
        tables.setdefault(table, {})[row, column] = text
    return game.edited(tables) if tables else game


def game_of(name):
    """A recorded game file, or a game that comes with the package."""
    return explorer.open_game(DATA / "files" / name if name.endswith(".toml") else name)


def procedure_of(key, edits=()):
    game, name = key.split(".")
    return edited(explorer.open_game(game), edits).procedure(name)


def resolved(procedure, inputs):
    """The result; None if the rules forbid the situation."""
    try:
        return procedure(**inputs)
    except explorer.Prohibited:
        return None


def chances(result):
    return shares(result.distribution()) if result else PROHIBITED


def next_column(result):
    return result.next_column()


def lit(result):
    return {
        table: brief(shares({cell: share for cell, share in cells.items() if share}))
        for table, cells in adapter.lit(result).items()
    }


def used(result):
    return " ".join(
        f"{table}:{row}:{column}"
        for table, cells in sorted(adapter.used(result).items())
        for row, column in sorted(cells)
    )


def cells_read(result):
    tables = [*adapter.lit(result).items(), *adapter.used(result).items()] if result else []
    return sorted({(table, *cell) for table, cells in tables for cell in cells})


def headlines(result):
    return [str(Fraction(value)) for value in adapter.headlines(result).values()]


OF_A_RESULT = {each.__name__: each for each in (chances, next_column, headlines)}
LIGHTING = {each.__name__: each for each in (lit, used)}  # Recorded whole, since more may come to light.

OF_A_PROCEDURE = {
    "inputs": adapter.inputs,
    "terms": adapter.terms,
    "outcomes": adapter.outcomes,
    "examples": adapter.examples,
    "headline_labels": adapter.headline_labels,
    "rulings": lambda procedure: sorted(adapter.ruling_titles(procedure)),
}
OF_A_FILE = ("inputs", "outcomes", "examples", "headline_labels")


def grid(table):
    """The table as printed, less its corner."""
    rows = [" | ".join([label, *cells]) for label, cells in zip(table.rows, table.cells, strict=True)]
    return [" | ".join(table.columns), *rows]


def grids(game):
    return {key: grid(table) for key, table in adapter.tables(game).items()}


def played(result, faces):
    outcome, needed = adapter.played(result, faces)
    return f"{' '.join(map(str, outcome))}, from {needed} dice"


def fought(procedure, inputs):
    try:
        fight = explorer.fight(procedure, **inputs)
    except explorer.Prohibited:
        return PROHIBITED
    endings = fight.distribution("result", "attacker_left", "defender_left", "attacker_loss", "defender_loss")
    # A fight that may never end has no mean length.
    rounds = {} if fight.chance("stalemate") else {"rounds": fight.mean_rounds}
    return shares(endings) + shares(rounds)
