"""A table as printed, lit by the chance of each cell."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from markupsafe import Markup

from explorer.model.inputs import AUTO
from explorer.model.measures import exact, percent
from explorer.model.result import Light, Result
from explorer.model.table import Badge, Cell, Table
from explorer.model.working import Selection
from explorer.render.html import Child, alert, button, card, tag

MOST_ROOMY_ROWS = 14  # A taller table closes up its unlit rows, so that it stays on one screen.
MOST_NARROW_COLUMNS = 4
MOST_NARROW_LETTERS = 48
UNSEEN_SHARE = 0.0005  # Less than this changes no printed chance.
_NO_BADGES: Mapping[Cell, Badge] = {}


@dataclass(frozen=True, eq=False)
class Lighting:
    """All that a result, a roll or an edit marks on one table."""

    lights: Sequence[Light] = ()
    used: Collection[Cell] = ()
    before: int | None = None  # The column before shifts.
    heading: str | None = None  # The row of headings in use, among several.
    badges: Mapping[Cell, Badge] = field(default_factory=lambda: _NO_BADGES)
    picker: str = ""  # The input that a click on a heading sets.
    picked: str = AUTO
    rolled: Collection[tuple[str, Cell]] = ()  # Where each named roll of a single resolution fell.
    changed: Mapping[Cell, str] = field(default_factory=dict)  # What each cell used to say.
    editable: bool = False
    act: str = "cell"  # What a click on an editable cell sends.
    editing: Cell | None = None
    refusal: tuple[str, str] | None = None  # The text refused, and why.

    @cached_property
    def brightest(self) -> Fraction:
        """The chance of the likeliest cell."""
        shares = [share for light in self.lights for share in light.cells.values()]
        return max(shares, default=Fraction(1))

    @cached_property
    def _marks(self) -> Hashable:
        return (
            tuple(map(_light_key, self.lights)),
            frozenset(self.used),
            frozenset(self.rolled),
            frozenset(self.changed.items()),
            id(self.badges),  # A game hands over the same badges each time, and they may cover the table.
            self.before,
            self.heading,
            self.picker,
            self.picked,
            self.editable,
            self.act,
            self.editing,
            self.refusal,
        )

    # Results that light a table alike share one drawing of it.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lighting) and self._marks == other._marks

    def __hash__(self) -> int:
        return hash(self._marks)


def _light_key(light: Light) -> Hashable:
    """A fraction's two parts are far quicker to hash than the fraction."""
    shares = [(cell, share.as_integer_ratio()) for cell, share in light.cells.items()]
    return light.name, *shares


def lit_by(
    result: Result, table: Table, rolled: Collection[tuple[str, Cell]] = (), picks: bool = False
) -> Lighting:
    """How a result lights a table. With `picks`, a click on a heading picks that column."""
    working = result.working
    selected = working.selected.get(table.key, Selection(0, None))
    column = result.procedure.column
    picker = ""
    picked = AUTO
    if picks and column and column.table == table.key:
        picker = column.name
        picked = getattr(result.situation, picker)
    return Lighting(
        lights=[light for light in result.lights if light.table == table.key],
        used=working.used.get(table.key, ()),
        before=selected.before,
        heading=selected.heading,
        badges=working.badges.get(table.key, _NO_BADGES),
        picker=picker,
        picked=picked,
        rolled=rolled,
    )


@lru_cache(maxsize=32)
def table_card(table: Table, lighting: Lighting | None = None) -> Markup:
    """A table with its title, legend and notes. Most tables stay the same from one repaint to the next."""
    grid = _Grid(table, lighting or Lighting())
    return card(
        table.title,
        tag("div.rx-scroll", grid.html(), data_key="grid"),
        grid.legend(),
        [tag("p.rx-note", note) for note in (*table.notes, *_sum_notes(grid.lighting))],
        key=f"table-{table.key}",
        kind="rx-wide" if _is_wide(table) else "",
    )


def _sum_notes(lighting: Lighting) -> list[str]:
    """Why the chances on show do not add up to 100%, if they do not."""
    sums = [sum(map(float, light.cells.values())) for light in lighting.lights]
    notes = []
    if any(total < 1 - UNSEEN_SHARE for total in sums):
        notes.append("These chances add up to that of the table being used at all.")
    if any(total > 1 + UNSEEN_SHARE for total in sums):
        notes.append("These chances add up to more than 100%, since the table may be used more than once.")
    return notes


def _is_wide(table: Table) -> bool:
    across = table.rows if table.turned else table.columns
    columns = [table.rows, *zip(*table.cells, strict=True)]
    letters = sum(max(map(len, column)) for column in columns)
    return len(across) > MOST_NARROW_COLUMNS or letters > MOST_NARROW_LETTERS


class _Printed(NamedTuple):
    """A cell before any result lights it."""

    selector: str
    content: Markup
    says: str


def _printed(table: Table, cell: Cell, badge: Badge | None) -> _Printed:
    row, column = cell
    content = tag("span", table.cells[row][column])
    says = table.meaning(cell)
    if not badge:
        return _Printed("td", content, says)
    if badge.symbol:  # Without one it is only a tint, and its label is for the legend.
        says += f" {badge.label}."
    return _Printed(f"td.rx-badged.rx-tone-{badge.tone}", content + tag("sup", badge.symbol), says)


@lru_cache(maxsize=2048)
def _plain_cell(table: Table, cell: Cell, badge: Badge | None) -> Markup:
    """Most cells are untouched by a result, and drawing them again would be most of a repaint."""
    selector, content, says = _printed(table, cell, badge)
    return tag(selector, content, data_says=says, tabindex=-1)


def _chance_words(table: Table, light: Light, cell: Cell) -> str:
    share = light.cells[cell]
    if not table.dice:
        return f" It is looked up on {percent(share)} of rolls ({exact(share)}), for “{light.name}”."
    return f" {light.name}: {percent(share)} ({exact(share)})."


class _Grid:
    """One drawing of a table. A line is a column to roll in, or a row where the dice run across."""

    def __init__(self, table: Table, lighting: Lighting) -> None:
        self.table = table
        self.lighting = lighting
        self.badges = {**table.badges, **lighting.badges}
        self.lights = sorted(lighting.lights, key=lambda light: light.side or "")
        self.rolled = {cell for _, cell in lighting.rolled}
        # A table of one row gets a strip of chances for each roll, in place of figures in its cells.
        self.strips: list[Light] = []
        if self.lights and len(table.rows) == 1 and (table.dice_across or not table.dice):
            self.strips = self.lights
            self.lights = []
            self.rolled = set()
        self.lit = {cell for light in self.lights for cell in light.cells}
        self.live_lines: set[int] = set()  # Those that a roll is made in, whatever other dice do.
        self.possible_lines: set[int] = set()  # Those that an earlier roll chooses between.
        for light in self.lights if table.dice else ():
            lines = set(map(self._line_of, light.cells))
            if len(lines) == 1:
                self.live_lines |= lines
            else:
                self.possible_lines |= lines
        self.read_lines = set(map(self._line_of, lighting.used))
        self.tab_stop = min(self.lit or lighting.used or [(0, 0)])

    def _line_of(self, cell: Cell) -> int:
        row, column = cell
        return row if self.table.dice_across else column

    def html(self) -> Markup:
        table = self.table
        headings = table.headings or {table.corner: table.columns}
        head = [self._heading_row(name, labels) for name, labels in headings.items()]
        body = [self._row(row) for row in range(len(table.rows))]
        if table.turned:
            top, *body = map(list, zip(*head, *body, strict=True))
            head = [top]

        rows = []
        for index, cells in enumerate(body):
            rows.append(tag("tr", cells))
            rows.append(self._refusal(index, len(cells)))
        rows += map(self._strip, self.strips)

        kind = self._kind()
        # The share of the width that the columns take, beside the headings of the rows.
        share = 80 if kind == "rx-across" or table.headings else 93
        if len(body) > MOST_ROOMY_ROWS:
            kind += ".rx-tall"
        return tag(
            f"table.rx-table.{kind}",
            tag("thead", [tag("tr", cells) for cells in head]),
            tag("tbody", rows),
            aria_label=table.title,
            data_table=table.key,
            style=f"--column:{share / (len(head[0]) - 1):.1f}%",
        )

    def _kind(self) -> str:
        """Which way the rolls run on the page, if the table has any."""
        if not self.table.dice:
            return "rx-list"
        if self.table.dice_across != self.table.turned:
            return "rx-across"
        return "rx-down"

    def _row(self, row: int) -> list[Markup]:
        heading = self._heading(row, self.table.rows[row], of_row=True)
        cells = [self._cell((row, column)) for column in range(len(self.table.columns))]
        return [heading, *cells]

    def _heading_row(self, name: str, labels: Sequence[str]) -> list[Markup]:
        if self.lighting.heading in (None, name):
            headings = [self._heading(index, label, of_row=False) for index, label in enumerate(labels)]
            return [tag("th", name, scope="col"), *headings]
        # Another row of headings is the one in use.
        headings = [tag("th.rx-other", label, scope=self._scope(of_row=False)) for label in labels]
        return [tag("th.rx-other", name, scope="col"), *headings]

    def _scope(self, *, of_row: bool) -> str:
        return "col" if of_row == self.table.turned else "row"

    def _heading(self, index: int, label: str, *, of_row: bool) -> Markup:
        lighting = self.lighting
        selector = "th"
        content: Child = label
        says = []
        if of_row == self.table.dice_across:  # It heads a line.
            if index in self.live_lines:
                selector += ".rx-live"
            elif index in self.possible_lines:
                selector += ".rx-possible"
                says.append("The dice may lead here.")
            if index == lighting.before and index not in self.live_lines | self.read_lines:
                selector += ".rx-before"
                says.append("Where the odds stood before shifts.")
            if lighting.picker:
                value, hint = self._on_click(index, label)
                content = button(label, "set", lighting.picker, value, aria_label=hint)
                says.append(f"{hint}: click.")
        if of_row and len(self.table.rows) > 1 and any(row == index for row, _ in lighting.used):
            selector += ".rx-used-row"
        return tag(selector, content, scope=self._scope(of_row=of_row), data_says=" ".join(says) or None)

    def _on_click(self, line: int, label: str) -> tuple[str, str]:
        """What a click on a line's heading sets the column to, and the same in words."""
        name = self.table.lines[line]
        if name == self.lighting.picked:
            return AUTO, "Go back to working the column out"
        return name, f"Use the {label} column"

    def _heat(self, share: Fraction) -> str:
        brightness = float(share / self.lighting.brightest)
        return f"--heat:{12 + 68 * brightness:.0f}%"

    def _marks(self, cell: Cell) -> str:
        """The classes that the lighting gives a cell."""
        marks = ""
        if cell in self.lit:
            marks += ".rx-lit"
        if self._line_of(cell) in self.live_lines:
            marks += ".rx-live"
        if cell in self.lighting.used:
            marks += ".rx-used"
        if cell in self.rolled:
            marks += ".rx-rolled"
        if cell in self.lighting.changed:
            marks += ".rx-changed"
        return marks

    def _cell(self, cell: Cell) -> Markup:
        table = self.table
        lighting = self.lighting
        row, column = cell
        marks = self._marks(cell)
        editable = lighting.editable and table.notation_of(column)
        if not (marks or editable or cell == self.tab_stop):
            return _plain_cell(table, cell, self.badges.get(cell))

        selector, content, says = _printed(table, cell, self.badges.get(cell))
        style = None
        if lights := [light for light in self.lights if cell in light.cells]:
            style = self._heat(max(light.cells[cell] for light in lights))
        for light in lights:
            content += tag("small", self._before_chance(light), percent(light.cells[cell]))
            says += _chance_words(table, light, cell)
        if cell in lighting.changed:
            says += f" Changed from {lighting.changed[cell]}."

        name = f"{row}:{column}:{table.key}"
        wiring = {}
        if editable and cell == lighting.editing:
            content = self._box(cell, name)
        elif editable:
            wiring = {"data_act": lighting.act, "data_name": name}
        tabindex = 0 if cell == self.tab_stop else -1
        return tag(selector + marks, content, style=style, data_says=says, tabindex=tabindex, **wiring)

    def _before_chance(self, light: Light) -> str:
        """Tells one roll's chances from another's, and a cell that is looked up from one that is rolled."""
        words = ""
        if len(self.lights) > 1:
            name = light.side or light.name
            words = f"{name[0].upper()} "
        if not self.table.dice:
            words += "looked up "
        return words

    def _box(self, cell: Cell, name: str) -> Markup:
        """The box in which a cell is edited. It holds what was typed, if that was refused."""
        row, column = cell
        refusal = self.lighting.refusal
        typed = self.table.cells[row][column]
        if refusal:
            typed, _ = refusal
        return tag(
            "input",
            type="text",
            value=typed,
            aria_label=self.table.place(cell),
            data_act="edit",
            data_name=name,
            data_escape="cell",
            data_focus=f"{bool(refusal)} {typed}",
        )

    def _refusal(self, row: int, width: int) -> Markup:
        """Why an edit was refused, if its cell is in this row of the page."""
        refusal = self.lighting.refusal
        editing = self.lighting.editing
        if not refusal or not editing or editing[self.table.turned] != row:
            return Markup()
        _, why = refusal
        return tag("tr.rx-refusal", tag("td", alert(why), colspan=width), data_key="refusal")

    def _strip(self, light: Light) -> Markup:
        name = "Chance" if self.table.dice else "Looked up"
        if light.side:
            name = light.side.title()
        elif len(self.strips) > 1:
            name = light.name
        cells = [self._strip_cell(light, (0, column)) for column in range(len(self.table.columns))]
        return tag(f"tr.rx-strip.rx-{light.side or 'neutral'}", tag("th", name, scope="row"), cells)

    def _strip_cell(self, light: Light, cell: Cell) -> Markup:
        if cell not in light.cells:
            return tag("td", "·")
        selector = "td.rx-lit"
        if (light.name, cell) in self.lighting.rolled:
            selector += ".rx-rolled"
        share = light.cells[cell]
        says = self.table.meaning(cell) + _chance_words(self.table, light, cell)
        return tag(selector, percent(share), style=self._heat(share), data_says=says, tabindex=-1)

    def legend(self) -> Markup | None:
        """Each badge, with the chance of landing on a cell that bears it."""
        if not self.badges:
            return None
        shares = dict.fromkeys(self.badges.values(), Fraction(0))
        for light in self.lighting.lights:
            for cell, share in light.cells.items():
                if cell in self.badges:
                    shares[self.badges[cell]] += share
        entries = []
        for badge, share in shares.items():
            words = badge.label
            if self.lighting.lights:
                words += f": {percent(share)}"
            entries.append(tag(f"li.rx-tone-{badge.tone}", tag("b", badge.symbol), " ", words))
        return tag("ul.rx-legend", entries)
