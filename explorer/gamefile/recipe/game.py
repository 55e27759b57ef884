"""A game of formulas that remembers the plain table that they were written from."""

from dataclasses import dataclass, field, fields

from explorer.gamefile import build as formulas
from explorer.gamefile.document import MOST_CELL_LENGTH
from explorer.gamefile.recipe.description import Chart, Description, Modifier, multiplier, suggest
from explorer.gamefile.recipe.tables import EFFECTS, MODIFIERS, completed, table_key
from explorer.gamefile.recipe.translation import PROCEDURE, starting_steps, translate
from explorer.model.errors import TableError
from explorer.model.game import Edits
from explorer.model.notation import result_key
from explorer.model.sides import DEFENDER
from explorer.model.table import Cell, Table


@dataclass(frozen=True, eq=False, repr=False)
class CustomGame(formulas.FormulaGame):
    described_by: Description = field(kw_only=True)

    @property
    def description(self) -> Description:
        """As the game stands now: with its title and its named situations."""
        named = self.procedure(PROCEDURE).examples
        return self.described_by.but(title=self.title, situations={PROCEDURE: named} if named else {})

    def _with_cells(self, edits: Edits) -> Description:
        description = self.description
        charts = {table_key(at): chart for at, chart in enumerate(description.tables)}
        modifiers = list(description.modifiers)
        for key, cells in edits.items():
            for cell, text in cells.items():
                table = self.table(key)
                table.check_place(cell)
                if key == MODIFIERS:
                    modifiers[cell[0]] = _with_effect(modifiers[cell[0]], table, cell, text)
                else:
                    charts[key] = _with_code(charts[key], table, cell, text)
        return description.but(tables=list(charts.values()), modifiers=modifiers)

    def check_edit(self, key: str, cell: Cell, text: str) -> None:
        self._with_cells({key: {cell: text}})

    def _edited(self, edits: Edits) -> "CustomGame":
        """The formulas are written afresh, since a new result or effect may need a line of its own."""
        was, now = self.description, completed(self._with_cells(edits))
        return self if now == was else build(_starting_alike(now, was))


def _with_code(chart: Chart, table: Table, cell: Cell, text: str) -> Chart:
    loosely = {result_key(code): code for code in reversed(chart.results)}
    code = text if text in chart.results else loosely.get(result_key(text), text.strip())
    if code not in chart.results and (len(code) > MOST_CELL_LENGTH or not suggest(code)):
        known = ", ".join(list(filter(None, chart.results))[:12])
        raise TableError(
            f"{table.place(cell)}: cannot read {text!r}. "
            f"Use a result of this table ({known}), or type the new one on the Describe tab."
        )
    rows, (row, column) = list(chart.rows), cell
    rows[row] = (*rows[row][: column + 1], code, *rows[row][column + 2 :])
    return chart.model_copy(update={"rows": tuple(rows)})


def _with_effect(modifier: Modifier, table: Table, cell: Cell, text: str) -> Modifier:
    name = list(EFFECTS)[cell[1]]
    if name in ("shift", "drm"):
        return modifier.but(**{name: table.edited({cell: text}).value(*cell)})
    try:
        multiplier(text)
    except TableError as error:
        raise TableError(f"{table.place(cell)}: cannot read {text!r}. {error}") from None
    return modifier.but(**{name: text})


def _starting_alike(now: Description, was: Description) -> Description:
    """An edit moves no control: where a default would follow the new cells, the old one is written down."""
    steps, rules = starting_steps(was, DEFENDER), now.rules
    if starting_steps(now, DEFENDER) != steps:
        rules = rules.but(defender_steps=steps)
    firsts = {each.group: each for each in reversed(was.modifiers) if each.group}
    modifiers = [
        new.but(optional=old.starts_at_none)
        if old is firsts.get(old.group) and new.starts_at_none != old.starts_at_none
        else new
        for new, old in zip(now.modifiers, was.modifiers, strict=True)
    ]
    return now.but(rules=rules, modifiers=modifiers)


def build(description: Description) -> CustomGame:
    game = formulas.build(translate(description), translated=True)
    parts = {each.name: getattr(game, each.name) for each in fields(game)}
    return CustomGame(**parts, described_by=completed(description))
