"""A game: its procedures, and the tables and rulings that they share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from explorer.model.errors import InputError, unknown
from explorer.model.procedure import Procedure
from explorer.model.table import Cell, Changes, Table, Tables
from explorer.model.working import Ruling

Edits = Mapping[str, Mapping[Cell, str]]  # Rewritten cells, by table.


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """Procedures, with the `tables` and `rulings` that they share.

    Example:
        >>> galicia.GAME
        <Battle for Galicia, 1914: combat, movement, victory_points>
        >>> galicia.GAME.tables["crt"].columns[:3]
        ('1:3', '1:2', '1.5:2')
    """

    key: str
    title: str
    summary: str
    procedures: tuple[Procedure, ...]
    reference: Tables = field(default_factory=dict)  # Tables on show, whether or not a procedure reads them.
    notes: tuple[Ruling, ...] = ()  # Rulings on show, whether or not a procedure cites them.

    @cached_property
    def tables(self) -> Tables:
        live = {key: it for each in self.procedures for key, it in each.tables.items()}
        return {**live, **self.reference, **live}

    @cached_property
    def rulings(self) -> tuple[Ruling, ...]:
        return tuple(dict.fromkeys([*self.notes, *(it for each in self.procedures for it in each.rulings)]))

    def procedure(self, key: str) -> Procedure:
        """One of its procedures.

        Args:
            key: Its key, as the game prints it.

        Example:
            >>> galicia.GAME.procedure("combat")(attack=12, defense=6).mean("defender_loss")
            Fraction(131, 108)
        """
        for procedure in self.procedures:
            if key in (procedure.key, vars(procedure)["__name__"]):
                return procedure
        raise unknown(f"{self.title} procedure", key, (procedure.key for procedure in self.procedures))

    def table(self, key: str) -> Table:
        if key not in self.tables:
            raise unknown("table", key, self.tables)
        return self.tables[key]

    def check_edit(self, key: str, cell: Cell, text: str) -> None:
        self.table(key).check_edit(cell, text)

    def edited(self, edits: Mapping[str, Changes]) -> Game:
        """The same rules over tables with some cells rewritten.

        Args:
            edits: For each table's key, the new text of each cell, by the labels of its row and column.
                Their indices, as `find` gives them, will do too.

        Example:
            >>> variant = galicia.GAME.edited({"crt": {("12", "1:1"): "-/R2"}})
            >>> variant.procedure("combat")(attack=6, defense=6).distribution("defender_retreat")[0]
            Fraction(25, 36)
        """
        return self._edited({key: self.table(key).with_places(cells) for key, cells in edits.items()})

    def _edited(self, edits: Edits) -> Game:
        tables = {key: self.table(key).edited(cells) for key, cells in edits.items() if cells}
        procedures = tuple(each.with_tables(tables) for each in self.procedures)
        return replace(self, procedures=procedures, reference={**self.tables, **tables})

    def __repr__(self) -> str:
        return f"<{self.title}: {', '.join(procedure.key for procedure in self.procedures)}>"


def as_game(subject: object) -> Game:
    """A game, given as itself, as its module, or as one procedure standing alone."""
    if isinstance(subject, Procedure):
        return Game(subject.key, subject.title, "", (subject.current(),))
    game = getattr(subject, "GAME", subject)
    if not isinstance(game, Game):
        raise InputError(
            f"Expected a game or a procedure, such as galicia or galicia.combat, not {subject!r}."
        )
    return game
