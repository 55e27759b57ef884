"""A table's cells, labels and dice as a form."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from math import inf

from markupsafe import Markup

from explorer.analysis.study import finish
from explorer.app.workbench.forms import Data, FormPart, Setting, caution, form_table
from explorer.gamefile.document import Kind
from explorer.gamefile.recipe.tables import check_rolls, checked_headings, covers, likely_dice, likely_kind
from explorer.model.bands import Band, band
from explorer.model.dice import Dice, dice
from explorer.model.errors import ExplorerError, InputError, TableError
from explorer.model.odds import Ladder
from explorer.render.html import Child, tag

Rows = list[list[str]]  # Each starts with its label.


def _label(low: float, high: float, sign: str = "") -> str:
    if low == -inf:
        return f"≤{high:{sign}.0f}"
    if high == inf:
        return f"{low:{sign}.0f}+"
    joint = " to " if low < 0 or sign else "-"
    return f"{low:{sign}.0f}" + (f"{joint}{high:{sign}.0f}" if high > low else "")


def _new_name(labels: Sequence[str]) -> str:
    return next(name for number in count(1) if (name := f"New {number}") not in labels)


def _labels_with_copy(labels: Sequence[str], at: int) -> list[str]:
    """For a row and its copy, in order. A copy that no roll is left for waits for the user's label."""
    old, bands = labels[max(at, 0)], [band(label) for label in labels]
    (low, high), rising = bands[max(at, 0)], bands[0] <= bands[-1]
    if low == -inf or high == inf or (low < high and at >= 0):
        cut = low if high == inf else high - 1
        return [_label(low, cut), _label(cut + 1, high)][:: 1 if rising else -1]
    if 0 <= at < len(labels) - 1:
        return [old, ""]
    past = high + 1 if rising == (at >= 0) else low - 1
    return [old, _label(past, past)][:: 1 if at >= 0 else -1]


def with_row(rows: Rows, at: int, thrown: Dice | None) -> Rows:
    """A copy of a row, below it; or at -1, of the first row, above it. No other row's rolls move."""
    labels, there = [row[0] for row in rows], max(at, 0)
    pair = [labels[there], "" if thrown else _new_name(labels)][:: 1 if at >= 0 else -1]
    if not (thrown and thrown.by_rows):
        with suppress(TableError):
            pair = _labels_with_copy(labels, at)
    return [*rows[:there], *([label, *rows[there][1:]] for label in pair), *rows[there + 1 :]]


def without_row(rows: Rows, at: int, thrown: Dice | None) -> Rows:
    """Its rolls go to the row above, unless it is at an end and past the dice."""
    if len(rows) == 1:
        raise InputError("A table needs at least one row.")
    kept, heir = [*rows[:at], *rows[at + 1 :]], max(at - 1, 0)
    with suppress(TableError):
        gone, other = band(rows[at][0]), band(kept[heir][0])
        both = Band(min(gone.low, other.low), max(gone.high, other.high))
        rolled = thrown and any(gone.low <= total <= gone.high for total in thrown.totals)
        if (0 < at < len(kept) or rolled or gone.high - gone.low == inf) and both != (-inf, inf):
            kept[heir] = [_label(*both), *kept[heir][1:]]
    return kept


def _heading_after(kind: Kind, labels: Sequence[str], at: int) -> str:
    with suppress(TableError):
        scale = checked_headings(kind, labels)
        if isinstance(scale, Ladder):
            odds = scale.odds(at + 1 if at >= 0 else at)
            between = (scale.odds(at) + odds) / 2 if 0 <= at < scale.top else odds
            return f"{between.numerator}:{between.denominator}"
        if scale and max(at, 0) in scale.rising:
            step = 50 if kind == "percent" else 1
            start = scale.spans[at].high + step if at >= 0 else scale.spans[0].low - step
            if -inf < start < (scale.spans[at + 1].low if at + 1 in scale.rising else inf):
                return _label(start, start, "+" * (kind == "difference")) + "%" * (kind == "percent")
    return _new_name(labels)


def with_column(headings: Rows, rows: Rows, at: int, kind: Kind) -> tuple[Rows, Rows]:
    """A copy of a column, to its right, under the heading that would come next if that can be told."""
    cut, copied = at + 2, max(at, 0) + 1
    return (
        [[*row[:cut], _heading_after(kind, row[1:], at), *row[cut:]] for row in headings],
        [[*row[:cut], *row[copied : copied + 1], *row[cut:]] for row in rows],
    )


def without_column(headings: Rows, rows: Rows, at: int) -> tuple[Rows, Rows]:
    if max(map(len, (*headings, *rows))) <= 2:
        raise InputError("A table needs at least one column.")
    top, body = ([row[: at + 1] + row[at + 2 :] for row in part] for part in (headings, rows))
    return top, body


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
                rows = (with_row if adding else without_row)(rows, at, self.thrown)
            elif adding:
                kind = self.kind or likely_kind(headings[0][1:])
                headings, rows = with_column(headings, rows, at, kind)
            else:
                headings, rows = without_column(headings, rows, at)
            table.update(headings=headings, rows=rows)

    def _fit(self, before: str) -> None:
        from explorer.design.draft import fit_rows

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
