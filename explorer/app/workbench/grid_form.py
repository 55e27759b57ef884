"""A table's cells, labels and dice as a form."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from markupsafe import Markup

from explorer.analysis.study import finish
from explorer.app.session import Session
from explorer.app.workbench.forms import Form, Setting, caution, form_table
from explorer.gamefile import grids
from explorer.gamefile.document import Document, Kind
from explorer.gamefile.edits import removed
from explorer.gamefile.grids import Reshaped, TableGrid
from explorer.gamefile.recipe.tables import check_rolls, covers, likely_dice
from explorer.model.dice import Dice, dice
from explorer.model.errors import ExplorerError
from explorer.render.html import Child, tag

MOST_NARROW_LETTERS = 80
_WIDEST_FIELD = 24


class _FirstDice(dict[tuple[str, ...], Dice]):
    """The dice that each run of rolls had before they were changed."""


def note_dice(session: Session, grid: TableGrid) -> None:
    """Remember a table's dice as they are about to change, so that its rows can be fitted from them."""
    if grid.dice:
        session.state(_FirstDice).setdefault(grid.rolls, grid.dice)


class GridForm:
    """The form for the table with this `key`.

    Args:
        form: The part of the forms that it is.
        key: The table's name in formulas.
        retype: Gives the document with one text changed, by its line and place, counting the labels.
        kind: What the columns are, if the game says.
    """

    def __init__(
        self, form: Form, key: str, retype: Callable[[int, int, str], Document], kind: Kind | None = None
    ) -> None:
        self.form = form
        self.key = key
        self.retype = retype
        self.kind = kind
        self.grid = grids.grid_in(form.document, key)
        self.lines = (*self.grid.headings, *self.grid.rows)
        columns = zip(*self.lines, strict=True)
        self.sizes = [min(max(map(len, column)), _WIDEST_FIELD) + 3 for column in columns]

    @property
    def is_wide(self) -> bool:
        """Whether it needs the whole width of the page."""
        return sum(self.sizes) + len(self.sizes) > MOST_NARROW_LETTERS

    def html(self) -> Child:
        """The fields, with buttons to add and remove rows and columns."""
        headings, rows = self.grid.headings, self.grid.rows
        top: list[Child] = [self._add("column", -1, "add a first column")]
        for at, label in enumerate(headings[0][1:]):
            top.append(self._buttons("column", at, label))
        body: list[list[Child]] = []
        for at in range(len(headings)):
            form = self.form.at(f"headings.{at}", f"headings {at + 1}")
            body.append([*self._fields(form, at), self._beside_headings(at)])
        for at, (label, *_) in enumerate(rows):
            form = self.form.at(f"rows.{at}", f"row {label}")
            body.append([*self._fields(form, len(headings) + at), self._buttons("row", at, label)])
        return self._about_dice(), form_table([*top, ""], body)

    def _fields(self, form: Form, line: int) -> list[Markup]:
        fields = []
        for place, text in enumerate(self.lines[line]):
            label = f"column {self.lines[0][place]}" if place else "label"
            is_label = line < len(self.grid.headings) or not place
            setting = Setting(str(place), label, str.strip)
            look = {"style": f"min-width:{self.sizes[place]}ch", "data_label": is_label}
            fields.append(form.field(setting, text, partial(self.retype, line, place), **look))
        return fields

    def _reshaped(self, reshaped: Reshaped) -> Document:
        return grids.with_reshaped(self.form.document, self.key, reshaped)

    def _add(self, what: str, at: int, label: str) -> Markup:
        add = {"row": grids.with_row, "column": grids.with_column}[what]
        return self.form.button(
            "+", f"add-{what}.{at}", label, lambda: self._reshaped(add(self.grid, at, self.kind))
        )

    def _buttons(self, what: str, at: int, label: str) -> list[Markup]:
        remove = {"row": grids.without_row, "column": grids.without_column}[what]
        remover = self.form.button(
            "×",
            f"remove-{what}.{at}",
            f"remove {what} {label}",
            lambda: self._reshaped(remove(self.grid, at)),
        )
        return [self._add(what, at, f"add a {what} after {label}"), remover]

    def _beside_headings(self, at: int) -> list[Markup]:
        headings = self.grid.headings
        buttons = []
        if at == len(headings) - 1:
            buttons.append(self._add("row", -1, "add a first row"))
        if len(headings) > 1:
            remove = partial(self._reshaped, Reshaped(self.grid._replace(headings=removed(headings, at))))
            buttons.append(
                self.form.button("×", f"remove-headings.{at}", "remove this row of headings", remove)
            )
        return buttons

    def _about_dice(self) -> Child:
        """Any warning, and an offer to fit rows that were made for other dice."""
        thrown, rolls = self.grid.dice, self.grid.rolls
        if not thrown:
            return None
        parts = []
        with suppress(ExplorerError):
            parts = list(map(caution, check_rolls(rolls, thrown)))
        first = self.form.session.state(_FirstDice).get(rolls, thrown)
        candidates = (first, thrown, *map(dice, likely_dice(rolls)))
        before = next((other for other in candidates if covers(rolls, other)), thrown)
        if before.totals != thrown.totals:
            says = f"A row for each total, keeping each result's chance on {before} as near as may be."
            fit = partial(self._fitted, before, thrown)
            face, label = f"Fit the rows to {thrown}", f"fit the rows to {thrown}"
            parts.append(self.form.button(face, "fit", label, fit, data_says=says))
        return tag("div.rx-row", parts)

    def _fitted(self, before: Dice, after: Dice) -> Document:
        from explorer.design.fitting import fit_rows

        upright = self.grid.turned() if self.grid.is_sideways else self.grid
        fitted = finish(fit_rows(upright.rows, before, after))
        self.form.session.remarks.append(fitted.says)
        reshaped = grids.refitted(upright, before, tuple(fitted.rows))
        return self._reshaped(reshaped.turned() if self.grid.is_sideways else reshaped)
