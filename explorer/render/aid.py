"""The player aid: a sheet for the box, with each procedure's steps beside its tables and their keys."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple, Self
from unicodedata import east_asian_width

from markupsafe import Markup

from explorer.gamefile.document import TableEntry
from explorer.gamefile.game import Game
from explorer.gamefile.player_steps import PlayerStep, Stage, player_steps
from explorer.gamefile.versions import version_of
from explorer.model.errors import ExplorerError
from explorer.model.notation import Fields, in_words, mid_sentence
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.model.table import Cell, Table
from explorer.model.working import Ruling
from explorer.render.css import stylesheet
from explorer.render.html import Child, document, join, tag

# In points, as aid.css has them.
SHEET_WIDTH = 527
COLUMN_WIDTH = 167
COLUMN_GAP = 12
CELL_PADDING = 5
TEXT_SIZE = 8
LARGER_TEXT_SIZE = 9
LEAST_KEY_WIDTH = 120

MOST_UNBROKEN_ROWS = 30
MOST_ALIKE = 4  # More results than this that differ only in a number share a line of the key.
LONGEST_WORD = 20  # In letters. A longer one may break.

# A plain table's field and ruling for a meaning that was guessed. It is the designer's business alone.
_GUESSED = "suggested"
_GUESS_IN_FORMULAS = re.compile(rf"(?m)^ *if \w+\.{_GUESSED}:\n +pass\b.*\n?")
_RULING_MARK = tag("cite", "R")


def player_aid(game: Game, printed: Game, situations: Mapping[str, Situation] | None = None) -> str:
    """The aid as one HTML page.

    Args:
        game: The game as it stands.
        printed: The game before any cell was edited. Cells that differ are underlined.
        situations: By procedure. Only their rulings count.
    """
    sheet = _Sheet(game, printed, situations or {})
    parts = [sheet.procedure(procedure) for procedure in game.procedures]
    parts += [sheet.other_charts(), sheet.rulings()]

    today = date.today()
    edition = f"{today.day} {today:%B %Y}"
    if version := version_of(game):
        edition = f"{version} · {edition}"
    heading = tag("header", tag("h1", game.title), tag("p", f"Player aid · {edition}"))
    body = tag("main", heading, tag("p", game.summary, sheet.legend()), parts)

    # Every character is escaped, so that a title cannot leave its string.
    footer = "".join(f"\\{ord(character):06x}" for character in f"{game.title[:70]} · {edition}")
    style = f'{stylesheet("aid")}@page {{ @bottom-left {{ content: "{footer}"; }} }}'
    return document(f"{game.title}: player aid", style, body)


def numbered_steps(stages: Sequence[Stage]) -> Markup:
    """The steps under their headings, numbered from first to last."""
    parts = []
    number = 1
    for stage in stages:
        if stage.heading:
            parts.append(tag("h4", stage.heading))
        parts.append(tag("ol", map(_step, stage.steps), start=number))
        number += len(stage.steps)
    return join(parts)


def _step(step: PlayerStep) -> Markup:
    words: list[Child] = [step.text]
    if step.is_ruling:
        words += ["\N{NO-BREAK SPACE}", _RULING_MARK]
    if not step.points:
        return tag("li", tag("p", words))
    return tag("li", tag("p", words), tag("ul", map(_step, step.points)))


def _part(title: str, wide: Child, in_columns: Child) -> Markup:
    return tag("article", tag("h2", title), wide, tag("div.columns", in_columns))


class _Sheet:
    """Draws the aid's parts in order, and each table only the first time that it is needed."""

    def __init__(self, game: Game, printed: Game, situations: Mapping[str, Situation]) -> None:
        self._game = game
        self._printed = printed
        self._situations = situations
        self._document = game.document
        self._undrawn = dict(game.tables)
        for procedure in game.procedures:
            self._follow_rulings(procedure)
        self._has_changes = False
        self._has_ruling_marks = False
        self._unstated: list[Ruling] = []  # The rulings of procedures whose steps nobody wrote.

    def procedure(self, procedure: Procedure) -> Child:
        """A procedure's steps, or else its formulas, and its tables."""
        stages = player_steps(self._game, procedure, self._switches(procedure))
        for stage in stages:
            for step in stage.steps:
                self._has_ruling_marks |= any(line.is_ruling for line in (step, *step.points))
        formulas = None
        if not stages:
            formulas = self._formulas(procedure)
            self._unstated += procedure.rulings
        wide, narrow = self._tables(key for key in procedure.tables if key in self._undrawn)
        if not (stages or formulas or wide or narrow):
            return None
        return _part(procedure.title, [wide, formulas], [numbered_steps(stages), narrow])

    def other_charts(self) -> Child:
        """The tables that no procedure reads, dice with faces of their own, and decks."""
        wide, narrow = self._tables(list(self._undrawn))
        if self._document:
            for name, faces in self._document.dice.items():
                narrow.append(_contents(f"{name} die", Counter(map(str, faces))))
            for name, cards in self._document.decks.items():
                narrow.append(_contents(f"{name} deck", cards))
        if not wide and not narrow:
            return None
        return _part("For reference", wide, narrow)

    def rulings(self) -> Child:
        """Repairs, rulings that have been switched, and those that no written step can have stated."""
        played_as = {}
        for procedure in self._game.procedures:
            for name, value in self._switches(procedure).items():
                switch = procedure.inputs[name]
                if value != switch.default:
                    played_as[switch.ruling] = switch.show(value)

        items = []
        for ruling in self._rulings_for_players():
            if ruling in played_as:
                words = f"Played here as: {mid_sentence(played_as[ruling])}."
            elif ruling.kind == "repaired" or ruling in self._unstated:
                words = ruling.says
            else:
                continue
            title = ruling.title
            if ruling.kind == "repaired":
                title += " (a repair)"
            items.append(tag("p.whole", tag("strong", title, ". "), words))
        if not items:
            return None
        return _part("Rulings and repairs", None, items)

    def legend(self) -> Child:
        """What holds throughout, and what the marks mean among the parts that have been drawn."""
        notes: list[Child] = []
        if any(table.dice for table in self._game.tables.values()):
            notes.append(" A modified roll stops at a table's ends.")
        if self._has_ruling_marks:
            notes += [" ", _RULING_MARK, " marks a ruling, made where the chart does not say."]
        if self._has_changes:
            notes.append(" An underlined cell is changed from the original.")
        return notes

    def _rulings_for_players(self) -> list[Ruling]:
        rulings = list(self._game.rulings)
        if self._document and _GUESSED in self._document.rulings:
            by_key = dict(zip(self._document.rulings, self._game.notes, strict=True))
            rulings = [ruling for ruling in rulings if ruling != by_key[_GUESSED]]
        return rulings

    def _switches(self, procedure: Procedure) -> Mapping[str, object]:
        situation = self._situations.get(procedure.key, procedure.inputs.defaults)
        return procedure.inputs.rulings(situation)

    def _follow_rulings(self, procedure: Procedure) -> None:
        """A ruling may move a table's badges, as when it says who wins on a cell."""
        rulings = self._switches(procedure)
        if not rulings:
            return
        with suppress(ExplorerError):
            working = procedure.resolve(procedure.inputs.fill(rulings)).working
            for key, badges in working.badges.items():
                self._undrawn[key] = replace(self._undrawn[key], badges=badges, badge_of=None)

    def _formulas(self, procedure: Procedure) -> Child:
        if not self._document:
            return None
        texts = [self._document.shared, self._document.procedures[procedure.key].rules]
        formulas = "\n\n".join(dedent(text).strip() for text in texts)
        return tag("pre", _GUESS_IN_FORMULAS.sub("", formulas).strip())

    def _tables(self, keys: Iterable[str]) -> tuple[list[Markup], list[Markup]]:
        """The wide tables, and those that fit a column."""
        wide = []
        narrow = []
        for key in keys:
            table = self._undrawn.pop(key)
            changed = table.changes_from(self._printed.tables.get(key, table))
            self._has_changes |= bool(changed)
            entry = self._document.tables.get(key) if self._document else None
            paper = _PaperTable(table, changed, entry)
            if paper.fits_column:
                narrow.append(paper)
            else:
                wide.append(paper)

        rows = []
        for paper in wide:
            neighbour = paper.neighbour_among(narrow)
            if neighbour:
                narrow.remove(neighbour)
                rows.append(tag("div.pair", paper.across_sheet(), neighbour.in_column()))
            else:
                rows.append(paper.across_sheet())
        return rows, [paper.in_column() for paper in narrow]


def _contents(name: str, counts: Mapping[str, int]) -> Markup:
    listed = ", ".join(f"{count} × {_words(face)}" for face, count in counts.items())
    return tag("p.whole", tag("strong", f"The {_words(name)}: "), listed)


def _words(name: str) -> str:
    return mid_sentence(in_words(name))


# A table on paper


class _PaperCell(NamedTuple):
    text: str
    selector: str  # Its tag and classes.


Grid = Sequence[Sequence[_PaperCell]]


class _PaperTable:
    """A table with its title, key and notes, fitted to a column or to the sheet."""

    def __init__(self, table: Table, changed: Mapping[Cell, str], entry: TableEntry | None) -> None:
        self._table = table
        self._changed = changed
        self._key = _key(table, entry)
        self._below = [self._key, [tag("p.note", note) for note in table.notes]]

        headings = table.headings or {table.corner: table.columns}
        grid = []
        for name, labels in headings.items():
            grid.append([_PaperCell(label, "th") for label in (name, *labels)])
        for row, label in enumerate(table.rows):
            cells = [self._cell(row, column) for column in range(len(table.columns))]
            grid.append([_PaperCell(label, "th"), *cells])
        self._grid: Grid = grid
        self._heading_rows = len(headings)
        # One long row is set down a column, where it fits.
        is_long_row = len(table.rows) == 1 and sum(_widths(grid, wrapped=True)) > COLUMN_WIDTH
        if table.turned or is_long_row:
            self._grid = list(zip(*grid, strict=True))
            self._heading_rows = 1

    def _cell(self, row: int, column: int) -> _PaperCell:
        text = self._table.cells[row][column]
        selector = "td"
        if badge := self._table.badges.get((row, column)):
            text += f" {badge.symbol}"
            selector += f".{badge.tone}"
        if (row, column) in self._changed:
            selector += ".changed"
        return _PaperCell(text, selector)

    @property
    def fits_column(self) -> bool:
        """Headings and lists may wrap to fit. The results of a roll may not."""
        widths = _widths(self._grid, wrapped=True)
        if self._table.dice:
            results = _widths(self._grid[self._heading_rows :], wrapped=False)
            widths = list(map(max, widths, results))
        return sum(widths) <= COLUMN_WIDTH

    def neighbour_among(self, narrow: Sequence[Self]) -> Self | None:
        """The tallest narrow table that fits in the space beside this one and its notes."""
        spare = SHEET_WIDTH - sum(_widths(self._grid, wrapped=False)) - LEAST_KEY_WIDTH
        if spare < COLUMN_WIDTH + COLUMN_GAP or self._key:
            return None
        no_taller = [paper for paper in narrow if len(paper._grid) <= len(self._grid)]
        return max(no_taller, key=lambda paper: len(paper._grid), default=None)

    def in_column(self) -> Markup:
        return self._section(self._grid, self._title(), self._drawn(self._grid, COLUMN_WIDTH), self._below)

    def across_sheet(self) -> Markup:
        """With its key beside it if there is room; in several parts if it is wider than the sheet."""
        width = sum(_widths(self._grid, wrapped=False))
        sizes = [LARGER_TEXT_SIZE, TEXT_SIZE] if self._table.dice else [TEXT_SIZE]
        for size in sizes:
            if width * size / TEXT_SIZE <= SHEET_WIDTH - LEAST_KEY_WIDTH:
                drawn = self._drawn(self._grid, width, size)
                side_by_side = tag("div.beside", drawn, tag("div", self._below))
                return self._section(self._grid, self._title(), side_by_side)
        parts = _parts(self._grid)
        sections = []
        for number, part in enumerate(parts, 1):
            title = self._title()
            if len(parts) > 1:
                title += f", part {number} of {len(parts)}"
            below = self._below if number == len(parts) else None
            sections.append(self._section(part, title, self._drawn(part, SHEET_WIDTH), below))
        return join(sections)

    def _title(self) -> str:
        table = self._table
        if table.dice and str(table.dice) not in self._grid[0][0].text + table.title:
            return f"{table.title} ({table.dice})"
        return table.title

    def _section(self, grid: Grid, title: str, *body: Child) -> Markup:
        selector = "section.whole" if len(grid) <= MOST_UNBROKEN_ROWS else "section"
        return tag(selector, tag("h3", title), *body)

    def _drawn(self, grid: Grid, room: float, size: int = TEXT_SIZE) -> Markup:
        """`room` is the width at the usual size of text, and grows with `size`."""
        widths = _fitted(grid, room)
        columns = [tag("colgroup", style=f"width:{width / sum(widths):.2%}") for width in widths]
        rows = []
        for cells in grid:
            rows.append(tag("tr", (tag(cell.selector, cell.text) for cell in cells)))
        head = tag("thead", rows[: self._heading_rows])
        body = tag("tbody", rows[self._heading_rows :])
        selector = "table" if self._table.dice else "table.list"
        return tag(selector, columns, head, body, style=f"font-size:{size}pt;width:{room / TEXT_SIZE:.1f}em")


def _letter_width(letter: str) -> float:
    """In ems, erring on the wide side of Arial."""
    if letter in " .,:;-/()'!|iljtfr":
        return 0.33
    if letter in "MWmw%▲▼" or east_asian_width(letter) in "WF":
        return 1
    if letter.isupper():
        return 0.73
    return 0.58


def _cell_width(text: str, wrapped: bool) -> float:
    lines = [text]
    if wrapped:
        lines = [word[:LONGEST_WORD] for word in text.split(" ")]
    ems = max(sum(map(_letter_width, line)) for line in lines)
    return ems * TEXT_SIZE + CELL_PADDING


def _widths(grid: Grid, *, wrapped: bool) -> list[float]:
    """What each column needs, with each cell on one line or with each word on its own."""
    widths = []
    for column in zip(*grid, strict=True):
        widths.append(max(_cell_width(cell.text, wrapped) for cell in column))
    return widths


def _fitted(grid: Grid, room: float) -> list[float]:
    """The columns' widths. Cells wrap only if they must."""
    full = _widths(grid, wrapped=False)
    if sum(full) <= room:
        spare = (room - sum(full)) / len(full)
        return [width + spare for width in full]
    least = _widths(grid, wrapped=True)
    if sum(least) >= room:
        return least
    share = (room - sum(least)) / (sum(full) - sum(least))
    return [low + (high - low) * share for low, high in zip(least, full, strict=True)]


def _parts(grid: Grid) -> list[Grid]:
    """As few parts as fit the sheet, each with the labels of the rows."""
    label_width, *widths = _widths(grid, wrapped=True)
    for count in range(1, len(widths) + 1):
        cuts = [len(widths) * number // count for number in range(count + 1)]
        if all(label_width + sum(widths[start:end]) <= SHEET_WIDTH for start, end in pairwise(cuts)):
            break
    parts: list[Grid] = []
    for start, end in pairwise(cuts):
        parts.append([[label, *cells[start:end]] for label, *cells in grid])
    return parts


# The key to a table's results


class _Meaning(NamedTuple):
    code: str
    words: str


def _key(table: Table, entry: TableEntry | None) -> Child:
    meanings = [
        meaning for meaning in _meanings(table, entry) if meaning.code.lower() != meaning.words.lower()
    ]
    alike = Counter(map(_generalized, meanings))
    codes_by_words: dict[str, list[str]] = {}
    for meaning in meanings:
        general = _generalized(meaning)
        code, words = general if alike[general] > MOST_ALIKE else meaning
        code = code.replace("#.#", "#").replace(" ", "\N{NO-BREAK SPACE}")
        codes = codes_by_words.setdefault(words, [])
        if code not in codes:
            codes.append(code)

    lines = []
    if entry and entry.sides:
        order = " / ".join(map(_words, entry.sides))
        lines.append(tag("div", tag("dt", "Order"), tag("dd", order)))
    for words, codes in codes_by_words.items():
        lines.append(tag("div", tag("dt", ", ".join(codes)), tag("dd", words)))
    for badge in dict.fromkeys(table.badges.values()):
        lines.append(tag("div", tag(f"dt.{badge.tone}", badge.symbol), tag("dd", badge.label)))
    return tag("dl", lines) if lines else None


def _meanings(table: Table, entry: TableEntry | None) -> Iterator[_Meaning]:
    """Each code that the cells are made of, or else each whole cell, and what it means."""
    values = {}  # Of the cells that a rule reads, by their text.
    for row, texts in enumerate(table.cells):
        for column, text in enumerate(texts):
            if table.notation_of(column):
                values[text] = table.values[row][column]
    whole_cells = list(values)

    if entry:
        if entry.says and isinstance(entry.says, str):
            yield _Meaning("#", entry.says)
            return
        says = entry.says if isinstance(entry.says, dict) else {}
        in_use = {name for value in values.values() for name in _fields_in_use(value)}
        for name, patterns in entry.codes.items():
            if name in in_use:
                pattern = patterns if isinstance(patterns, str) else patterns[0]
                yield _Meaning(pattern, says.get(name) or _words(name))
        notation = table.notation_of(0)
        if notation and not entry.codes:  # A rule may give a result that is in no cell.
            values |= {text: notation(text) for text in entry.results if text not in values}
        whole_cells = [text for text in entry.results if text in values]

    for text in whole_cells:
        value = values[text]
        if isinstance(value, Fields):
            if value.get("unknown"):
                continue
            value = Fields(value.text, {name: part for name, part in value.items() if name != _GUESSED})
        if table.explain:
            yield _Meaning(text or "blank", table.explain(value))


def _fields_in_use(value: object) -> Iterator[str]:
    if isinstance(value, Fields):
        for name, part in value.items():
            if part:
                yield name
                yield from _fields_in_use(part)


def _generalized(meaning: _Meaning) -> _Meaning:
    """With # for the code's number, so that 3, 4, 5 and so on take one line of the key."""
    number = re.search(r"\d+", meaning.code)
    if not number:
        return meaning
    words, count = re.subn(rf"\b{number[0]}\b", "#", meaning.words)
    if count != 1:
        return meaning
    return _Meaning(meaning.code.replace(number[0], "#", 1), words)
