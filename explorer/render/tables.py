"""A table as printed, lit by the chance of each cell."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache

from markupsafe import Markup

from explorer.model.inputs import AUTO
from explorer.model.measures import exact, percent
from explorer.model.result import Light, Result
from explorer.model.table import Badge, Cell, Table
from explorer.render.html import alert, button, card, join, tag

MOST_ROOMY_ROWS = 14  # A taller table closes up its unlit rows, so that it stays on one screen.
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
    def _marks(self) -> Hashable:
        lights = tuple(
            (light.name, *((cell, share.as_integer_ratio()) for cell, share in light.cells.items()))
            for light in self.lights
        )
        sets = map(frozenset, (self.used, self.rolled, self.changed.items()))
        editing = self.editable, self.act, self.editing, self.refusal
        # A game hands over the same badges each time, and they may cover the whole table.
        return lights, *sets, id(self.badges), self.before, self.heading, self.picker, self.picked, editing

    # Results that light a table alike share one drawing of it.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lighting) and self._marks == other._marks

    def __hash__(self) -> int:
        return hash(self._marks)


def lit_by(
    result: Result, table: Table, rolled: Collection[tuple[str, Cell]] = (), picks: bool = False
) -> Lighting:
    """With `picks`, a click on a heading picks that column."""
    column, selected = result.procedure.column, result.working.selected.get(table.key)
    picker = column.name if picks and column and column.table == table.key else ""
    return Lighting(
        lights=[light for light in result.lights if light.table == table.key],
        used=result.working.used.get(table.key, ()),
        before=selected.before if selected else None,
        heading=selected.heading if selected else None,
        badges=result.working.badges.get(table.key, _NO_BADGES),
        picker=picker,
        picked=getattr(result.situation, picker) if picker else AUTO,
        rolled=rolled,
    )


class _Grid:
    def __init__(self, table: Table, lighting: Lighting) -> None:
        self.table, self.lighting = table, lighting
        self.badges = {**table.badges, **lighting.badges}
        # A table of one row gets a strip of chances for each roll, in place of figures in its cells.
        lights = sorted(lighting.lights, key=lambda light: light.side or "")
        self.strips = lights if len(table.rows) == 1 and (table.dice_across or not table.dice) else []
        self.lights = [] if self.strips else lights
        lit = {cell for light in self.lights for cell in light.cells}
        self.live = {cell[0 if table.dice_across else 1] for cell in lit} if table.dice else set()
        self.read = {cell[0 if table.dice_across else 1] for cell in lighting.used}
        self.brightest = max(
            (share for light in lighting.lights for share in light.cells.values()), default=1
        )
        self.tab_stop = min(lit or lighting.used or [(0, 0)])
        self.rolled = {cell for _, cell in lighting.rolled} if not self.strips else set()

    def heading(self, index: int, label: str, *, of_row: bool, idle: bool = False) -> Markup:
        """An `idle` one is in a row of headings that is not in use."""
        table, lighting, selector, content, says = self.table, self.lighting, "th", join(label), None
        if of_row == table.dice_across and not idle:
            if index in self.live:
                selector += ".rx-live"
            elif index == lighting.before and index not in self.read:
                selector, says = "th.rx-before", "Where the odds stood before shifts."
            if lighting.picker:
                name = table.lines[index]
                picked = name == lighting.picked
                hint = "Go back to working the column out" if picked else f"Use the {label} column"
                content = button(label, "set", lighting.picker, AUTO if picked else name, aria_label=hint)
                says = f"{says or ''} {hint}: click.".strip()
        if of_row and any(row == index for row, _ in lighting.used) and len(table.rows) > 1:
            selector += ".rx-used-row"
        scope = "col" if of_row == table.turned else "row"
        return tag(selector + ".rx-other" * idle, content, scope=scope, data_says=says)

    def headings(self, name: str, labels: Sequence[str]) -> list[Markup]:
        idle = self.lighting.heading not in (None, name)
        corner = tag("th" + ".rx-other" * idle, name, scope="col")
        return [corner, *(self.heading(*each, of_row=False, idle=idle) for each in enumerate(labels))]

    def heat(self, share: Fraction) -> str:
        return f"--heat:{12 + 68 * float(share / self.brightest):.0f}%"

    def cell(self, cell: Cell) -> Markup:
        table, lighting = self.table, self.lighting
        here = [light for light in self.lights if cell in light.cells]
        marks = {
            ".rx-lit": bool(here),
            ".rx-live": cell[0 if table.dice_across else 1] in self.live,
            ".rx-used": cell in lighting.used,
            ".rx-rolled": cell in self.rolled,
            ".rx-changed": cell in lighting.changed,
        }
        editable = lighting.editable and table.notation_of(cell[1])
        if not (editable or cell == self.tab_stop or any(marks.values())):
            return _plain_cell(table, cell, self.badges.get(cell))
        selector, content, says = _printed(table, cell, self.badges.get(cell))
        selector += "".join(kind for kind, marked in marks.items() if marked)
        for light in here:
            share = light.cells[cell]
            who = f"{(light.side or light.name)[0].upper()} " if len(self.lights) > 1 else ""
            content += tag("small", who, percent(share))
            says += f" {light.name}: {percent(share)} ({exact(share)})."
        if cell in lighting.changed:
            says += f" Changed from {lighting.changed[cell]}."
        name = f"{cell[0]}:{cell[1]}:{table.key}"
        wiring = (
            {"data_act": lighting.act, "data_name": name} if editable and cell != lighting.editing else {}
        )
        if editable and cell == lighting.editing:
            typed = lighting.refusal[0] if lighting.refusal else table.cells[cell[0]][cell[1]]
            box = {
                "data_act": "edit",
                "data_name": name,
                "data_escape": "cell",
                "data_focus": f"{bool(lighting.refusal)} {typed}",
            }
            content = tag("input", type="text", value=typed, aria_label=table.place(cell), **box)
        style = self.heat(max(light.cells[cell] for light in here)) if here else None
        stop = 0 if cell == self.tab_stop else -1
        return tag(selector, content, style=style, data_says=says, tabindex=stop, **wiring)

    def strip(self, light: Light) -> Markup:
        def one(cell: Cell) -> Markup:
            if cell not in light.cells:
                return tag("td", "·")
            share = light.cells[cell]
            says = f"{self.table.meaning(cell)} {light.name}: {percent(share)} ({exact(share)})."
            rolled = ".rx-rolled" if (light.name, cell) in self.lighting.rolled else ""
            return tag(
                f"td.rx-lit{rolled}", percent(share), style=self.heat(share), data_says=says, tabindex=-1
            )

        cells = (one((0, column)) for column in range(len(self.table.columns)))
        name = light.side.title() if light.side else light.name if len(self.strips) > 1 else "Chance"
        return tag(f"tr.rx-strip.rx-{light.side or 'neutral'}", tag("th", name, scope="row"), cells)

    def refusal(self, row: int, width: int) -> Markup:
        """Why an edit was refused, right under its cell."""
        lighting = self.lighting
        if not (lighting.refusal and lighting.editing and lighting.editing[self.table.turned] == row):
            return Markup()
        return tag("tr.rx-refusal", tag("td", alert(lighting.refusal[1]), colspan=width), data_key="refusal")

    def html(self) -> Markup:
        table = self.table
        across = range(len(table.columns))
        head = [self.headings(*each) for each in (table.headings or {table.corner: table.columns}).items()]
        body = [
            [self.heading(row, label, of_row=True), *(self.cell((row, column)) for column in across)]
            for row, label in enumerate(table.rows)
        ]
        if table.turned:
            top, *body = map(list, zip(*head, *body, strict=True))
            head = [top]
        rolls_along = table.dice and table.dice_across != table.turned
        kind = ".rx-across" if rolls_along else ".rx-down" if table.dice else ".rx-list"
        kind += ".rx-tall" if len(body) > MOST_ROOMY_ROWS else ""
        rows = (tag("tr", cells) + self.refusal(row, len(cells)) for row, cells in enumerate(body))
        return tag(
            f"table.rx-table{kind}",
            tag("thead", (tag("tr", cells) for cells in head)),
            tag("tbody", rows, map(self.strip, self.strips)),
            aria_label=table.title,
            data_table=table.key,
            style=f"--column:{(80 if rolls_along or table.headings else 93) / (len(head[0]) - 1):.1f}%",
        )

    def legend(self) -> Markup | None:
        """Each badge, with the chance of landing on a cell that bears it."""
        entries = []
        for badge in dict.fromkeys(self.badges.values()):
            shares = (
                share
                for light in self.lighting.lights
                for cell, share in light.cells.items()
                if self.badges.get(cell) == badge
            )
            chance = f": {percent(sum(shares, Fraction(0)))}" if self.lighting.lights else ""
            entries.append(tag(f"li.rx-tone-{badge.tone}", tag("b", badge.symbol), " ", badge.label, chance))
        return tag("ul.rx-legend", entries) if entries else None


def _printed(table: Table, cell: Cell, badge: Badge | None) -> tuple[str, Markup, str]:
    """A cell's selector, content and meaning, before any result lights it."""
    content, says = tag("span", table.cells[cell[0]][cell[1]]), table.meaning(cell)
    if not badge:
        return "td", content, says
    if badge.symbol:  # Without one it is only a tint, and its label is for the legend.
        says = f"{says} {badge.label}."
    return f"td.rx-badged.rx-tone-{badge.tone}", content + tag("sup", badge.symbol), says


@lru_cache(maxsize=2048)
def _plain_cell(table: Table, cell: Cell, badge: Badge | None) -> Markup:
    """Most cells are untouched by a result, and drawing them again would be most of a repaint."""
    selector, content, says = _printed(table, cell, badge)
    return tag(selector, content, data_says=says, tabindex=-1)


def _letters_across(table: Table) -> int:
    return sum(max(map(len, column)) for column in (table.rows, *zip(*table.cells, strict=True)))


@lru_cache(maxsize=32)
def table_card(table: Table, lighting: Lighting | None = None) -> Markup:
    lighting = lighting or Lighting()
    grid = _Grid(table, lighting)
    return card(
        table.title,
        tag("div.rx-scroll", grid.html(), data_key="grid"),
        grid.legend(),
        (tag("p.rx-note", note) for note in table.notes),
        key=f"table-{table.key}",
        kind="rx-wide"
        if len(table.rows if table.turned else table.columns) > 4 or _letters_across(table) > 48
        else "",
    )
