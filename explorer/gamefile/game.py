"""A game: a document compiled into procedures and tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from explorer.gamefile.build import compile_document
from explorer.gamefile.document import Document, Recipe, Targets
from explorer.gamefile.edits import Edits as Edits
from explorer.gamefile.edits import differ_only_in_cells, same_rules, with_cells
from explorer.gamefile.recipe.edits import starting_alike, with_cell
from explorer.gamefile.recipe.translation import check_written, with_recipe
from explorer.gamefile.tables import grid_of
from explorer.model.errors import InputError, TableError, unknown
from explorer.model.procedure import Procedure
from explorer.model.table import Cell, Changes, Table, Tables
from explorer.model.working import Ruling

OWN = "custom"  # The key of any game file that is not built in.


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """Procedures, with the `tables` and `rulings` that they share, and the `document` that they are made of.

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
    document: Document | None = None  # None only where the rules are written in Python.

    @cached_property
    def tables(self) -> Tables:
        """Every table by its key: first those that procedures use, as they hold them."""
        tables: dict[str, Table] = {}
        for procedure in self.procedures:
            tables.update(procedure.tables)
        for key, table in self.reference.items():
            tables.setdefault(key, table)
        return tables

    @cached_property
    def rulings(self) -> tuple[Ruling, ...]:
        """Every ruling, each once."""
        cited = [ruling for procedure in self.procedures for ruling in procedure.rulings]
        return tuple(dict.fromkeys([*self.notes, *cited]))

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
        """One of its tables."""
        if key not in self.tables:
            raise unknown("table", key, self.tables)
        return self.tables[key]

    def targets(self, procedure: str) -> Targets:
        """The targets and locks that are saved for a procedure."""
        if self.document and procedure in self.document.targets:
            return self.document.targets[procedure]
        return Targets()

    def check_edit(self, key: str, cell: Cell, text: str) -> None:
        """Refuse an edit that `edited` would refuse."""
        if self.document and self.document.recipe:
            self._with_recipe_cells(self.document.recipe, {key: {cell: text}})
        else:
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
        placed = {key: self.table(key).with_places(cells) for key, cells in edits.items()}
        document = self.document
        if document is None:
            return self._with_tables(self._edited_tables(placed), None)
        if document.recipe is None:
            tables = self._edited_tables(placed)
            return self._with_tables(tables, with_cells(document, placed))
        recipe = self._with_recipe_cells(document.recipe, placed)
        rewritten = with_recipe(document, starting_alike(recipe, document.recipe))
        if not differ_only_in_cells(document, rewritten):
            return build(rewritten)  # A new result or effect needs a line of its own in the formulas.
        return self._with_tables(self._edited_tables(self.edits_to(rewritten)), rewritten)

    def edits_to(self, document: Document) -> Edits:
        """The cells that say something else in a document with tables of the same shape."""
        edits: dict[str, dict[Cell, str]] = {}
        for key, entry in document.tables.items():
            if self.document and entry.grid == self.document.tables[key].grid:
                continue
            cells = self.tables[key].cells
            for row, (_, *texts) in enumerate(grid_of(entry)[entry.headings :]):
                for column, text in enumerate(texts):
                    if text != cells[row][column]:
                        edits.setdefault(key, {})[row, column] = text
        return edits

    def revised(self, document: Document) -> Game:
        """The game of another document. Where its rules and tables are the same, nothing is compiled."""
        if self.document is None or not same_rules(self.document, document):
            return build(document)
        procedures = []
        for procedure in self.procedures:
            situations = document.procedures[procedure.key].situations
            if list(situations.items()) != list(self.document.procedures[procedure.key].situations.items()):
                examples = {name: procedure.inputs.read(values) for name, values in situations.items()}
                procedure = replace(procedure, examples=examples)
            procedures.append(procedure)
        return _game(document, tuple(procedures), self.reference, self.notes)

    def _edited_tables(self, edits: Edits) -> Tables:
        return {key: self.table(key).edited(cells) for key, cells in edits.items() if cells}

    def _with_tables(self, tables: Tables, document: Document | None) -> Game:
        procedures = tuple(procedure.with_tables(tables) for procedure in self.procedures)
        reference = {**self.tables, **tables}
        return Game(self.key, self.title, self.summary, procedures, reference, self.notes, document)

    def _with_recipe_cells(self, recipe: Recipe, edits: Edits) -> Recipe:
        for key, cells in edits.items():
            table = self.table(key)
            for cell, text in cells.items():
                table.check_place(cell)
                try:
                    recipe = with_cell(recipe, key, cell, text)
                except TableError as error:
                    raise TableError(f"{table.place(cell)}: cannot read {text!r}. {error}") from None
        return recipe

    def __repr__(self) -> str:
        return f"<{self.title}: {', '.join(procedure.key for procedure in self.procedures)}>"


def _game(
    document: Document, procedures: tuple[Procedure, ...], tables: Tables, rulings: tuple[Ruling, ...]
) -> Game:
    key = document.variant_of or OWN
    return Game(key, document.title, document.summary, procedures, tables, rulings, document)


def build(document: Document) -> Game:
    """Compile a document. One that is unfinished raises the first thing that is wrong with it."""
    check_written(document)
    return _game(document, *compile_document(document))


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
