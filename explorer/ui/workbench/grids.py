"""A table's cells, labels and dice as a form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from markupsafe import Markup

from explorer.analysis.work import finish
from explorer.core.dice import Dice, dice
from explorer.core.errors import ExplorerError
from explorer.rules.format1.description import Kind
from explorer.rules.format1.headings import likely_kind
from explorer.rules.format1.rolls import check_rolls, covers, likely_dice
from explorer.ui.html import Child, tag
from explorer.ui.workbench import reshape
from explorer.ui.workbench.fields import caution
from explorer.ui.workbench.forms import FormPart, Setting, form_table
from explorer.ui.workbench.spelling import Data

MOST_NARROW_LETTERS = 80
_ROLES = {"headings": ("corner", "heading"), "rows": ("label", "cell")}
Changing = Callable[
    [str, str, str], object
]  # Told a field's role, and its old and new text, before it changes.


class _FirstDice(dict[tuple[str, ...], str]):
    """The dice that each run of rolls was first seen with."""


class GridEditor:
    """`table` has `headings` and `rows`. If `sideways`, its rolls run along the top."""

    def __init__(
        self,
        form: FormPart,
        table: Data,
        changing: Changing,
        kind: Kind | None = None,
        *,
        sideways: bool = False,
    ) -> None:
        self.changing = changing
        self.form, self.table, self.kind, self.sideways = form, table, kind, sideways
        self.width = max(map(len, (*table["headings"], *table["rows"])))
        self.sizes = [
            min(max(len(row[at]) for row in (*table["headings"], *table["rows"]) if row[at:]), 24) + 3
            for at in range(self.width)
        ]
        self.thrown: Dice | None = None
        with suppress(ExplorerError):  # The game's own problem names it.
            self.thrown = dice(table.get("dice", ""))

    @property
    def is_wide(self) -> bool:
        return sum(self.sizes) + self.width > MOST_NARROW_LETTERS

    @contextmanager
    def _rolls_down(self) -> Iterator[Data]:
        def turn() -> None:
            top, *rows = map(list, zip(*self.table["headings"], *self.table["rows"], strict=False))
            self.table.update(headings=[top], rows=rows)

        for row in (*self.table["headings"], *self.table["rows"]):
            row += [""] * (self.width - len(row))
        if self.sideways:
            turn()
        yield self.table
        if self.sideways:
            turn()

    def _reshape(self, what: str, at: int, adding: bool) -> None:
        with self._rolls_down() as table:
            headings, rows = table["headings"], table["rows"]
            if (what == "row") != self.sideways:
                rows = (reshape.with_row if adding else reshape.without_row)(rows, at, self.thrown)
            elif adding:
                kind = self.kind or likely_kind(headings[0][1:])
                headings, rows = reshape.with_column(headings, rows, at, kind)
            else:
                headings, rows = reshape.without_column(headings, rows, at)
            table.update(headings=headings, rows=rows)

    def _fit(self, before: str) -> None:
        from explorer.analysis.drafting.fitting import fit_rows  # Its solver is slow to load.

        with self._rolls_down() as table:
            fitted = finish(fit_rows(table["rows"], dice(before), dice(table["dice"])))
            table["rows"] = list(map(list, fitted.rows))
        self.form.session.notices.append(fitted.says)

    def _about_dice(self) -> Child:
        """Any warning, and an offer to fit rows that were made for other dice."""
        table, thrown, warnings = self.table, self.thrown, []
        rolls = tuple(table["headings"][0][1:] if self.sideways else [row[0] for row in table["rows"]])
        if not thrown:
            return None
        with suppress(ExplorerError):
            warnings = check_rolls(rolls, thrown)
        first = self.form.session.state(_FirstDice).setdefault(rolls, table["dice"])
        before = next(
            (it for it in (first, table["dice"], *likely_dice(rolls)) if covers(rolls, dice(it))), ""
        )
        if not before or dice(before).totals == thrown.totals:
            return tag("div.rx-row", map(caution, warnings))
        says = f"A row for each total, keeping each result's chance on {before} as near as may be."
        words = f"it the rows to {table['dice']}"
        fit = self.form.button(f"F{words}", "fit", f"f{words}", partial(self._fit, before), data_says=says)
        return tag("div.rx-row", map(caution, warnings), fit)

    def _buttons(self, what: str, at: int, label: str) -> list[Markup]:
        """At -1, only the one that adds a first row or column."""
        adds = f"add a {what} after {label}" if at >= 0 else f"add a first {what}"
        ways = [("+", "add", adds), ("×", "remove", f"remove {what} {label}")][: 2 if at >= 0 else 1]
        return [
            self.form.button(
                face, f"{how}-{what}.{at}", words, partial(self._reshape, what, at, how == "add")
            )
            for face, how, words in ways
        ]

    def _line(self, part: str, at: int) -> list[Markup]:
        row, labels = self.table[part][at], self.table["headings"][0]
        form = self.form.at(f"{part}.{at}", f"row {row[0]}" if part == "rows" else f"headings {at + 1}")

        def cell(across: int) -> Markup:
            old, role = "".join(row[across : across + 1]), _ROLES[part][bool(across)]

            def change(new: str) -> None:
                row.extend([""] * (across + 1 - len(row)))
                self.changing(role, old, new)
                row[across] = new

            label = f"column {''.join(labels[across : across + 1])}" if across else "label"
            look = {
                "style": f"min-width:{self.sizes[across]}ch",
                "data_label": part == "headings" or not across,
            }
            return form.field(Setting(str(across), label, str.strip), old, change, **look)

        return list(map(cell, range(self.width)))

    def html(self) -> Child:
        headings, rows = self.table["headings"], self.table["rows"]
        labels = [*headings[0], *[""] * self.width][1 : self.width]

        def beside_headings(at: int) -> Child:
            words = "remove this row of headings"
            remove = self.form.button("×", f"remove-headings.{at}", words, partial(headings.pop, at))
            return self._buttons("row", -1, "") if at == len(headings) - 1 else None, remove if headings[
                1:
            ] else None

        return self._about_dice(), form_table(
            [
                self._buttons("column", -1, ""),
                *(self._buttons("column", *each) for each in enumerate(labels)),
                "",
            ],
            [
                *([*self._line("headings", at), beside_headings(at)] for at in range(len(headings))),
                *([*self._line("rows", at), self._buttons("row", at, row[0])] for at, row in enumerate(rows)),
            ],
        )
