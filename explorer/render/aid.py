"""A sheet for the box: the tables with their keys, then each procedure's steps."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise, starmap
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from markupsafe import Markup

from explorer.gamefile.document import Document, TableEntry
from explorer.gamefile.game import Game
from explorer.gamefile.versions import version_of
from explorer.model.notation import Fields
from explorer.model.procedure import Procedure
from explorer.model.table import Cell, Table
from explorer.render.css import stylesheet
from explorer.render.html import Child, document, join, tag
from explorer.render.prose import NAME, PlayerStep, instructions, name_words

# In points, as aid.css has them.
SHEET = 527
HALF_SHEET = 255
PADDING = 5
SIZES = (9, 8)
MOST_UNBROKEN_ROWS = 30
MOST_ALIKE = 4
MOST_WORD = 20  # In letters. A longer one may break.


class _Printed(NamedTuple):
    text: str
    kind: str  # Its tag and classes.


Grid = Sequence[Sequence[_Printed]]


def _width(text: str) -> float:
    """In ems, erring on the wide side of Arial."""
    return sum(
        0.33 if each in " .,:;-/()'!|iljtfr"
        else 1 if each in "MWmw%▲▼" or east_asian_width(each) in "WF"
        else 0.73 if each.isupper()
        else 0.58
        for each in text
    )  # fmt: skip


def _widths(grid: Grid, size: int, wrapped: bool) -> list[float]:
    def width(text: str) -> float:
        pieces = [word[:MOST_WORD] for word in text.split(" ")] if wrapped else [text]
        return max(map(_width, pieces)) * size + PADDING

    return [max(width(each.text) for each in column) for column in zip(*grid, strict=True)]


def _fitted(grid: Grid, room: int) -> tuple[int, list[float]] | None:
    """The size of text and the columns' widths. Cells wrap only if the smallest text is too wide."""
    for size in SIZES:
        if sum(full := _widths(grid, size, wrapped=False)) <= room:
            spare = (room - sum(full)) / len(full)
            return size, [each + spare for each in full]
    least = _widths(grid, size, wrapped=True)
    share = (room - sum(least)) / max(sum(full) - sum(least), 1)
    widths = [low + (high - low) * share for low, high in zip(least, full, strict=True)]
    return (size, widths) if share >= 0 else None


def _parts(grid: Grid) -> list[Grid]:
    """As few parts as fit the sheet, each with the labels of the rows."""
    columns = len(grid[0]) - 1
    for count in range(1, columns + 1):
        cuts = pairwise(1 + columns * at // count for at in range(count + 1))
        parts: list[Grid] = [[[row[0], *row[start:end]] for row in grid] for start, end in cuts]
        if all(_fitted(each, SHEET) for each in parts):
            break
    return parts


def _grid(table: Table, changed: Mapping[Cell, str]) -> tuple[Grid, int]:
    """The table as it is printed, and how many of its rows are headings."""

    def cell(at: Cell, text: str) -> _Printed:
        badge = table.badges.get(at)
        kind = (f"td.{badge.tone}" if badge else "td") + ".changed" * (at in changed)
        return _Printed(f"{text} {badge.symbol}" if badge else text, kind)

    heads = table.headings or {table.corner: table.columns}
    grid = [[_Printed(each, "th") for each in (name, *labels)] for name, labels in heads.items()]
    for row, (label, texts) in enumerate(zip(table.rows, table.cells, strict=True)):
        grid.append([_Printed(label, "th"), *(cell((row, at), text) for at, text in enumerate(texts))])
    return (list(zip(*grid, strict=True)), 1) if table.turned else (grid, len(heads))


def _in_use(value: object) -> set[str]:
    fields = value.items() if isinstance(value, Fields) else ()
    return {each for name, it in fields if it for each in (name, *_in_use(it))}


def _meanings(table: Table, entry: TableEntry | None) -> Iterator[tuple[str, str]]:
    """Each code that the cells are made of, or else each whole cell, and what it means."""
    cells = {text: (row, at) for row, texts in enumerate(table.cells) for at, text in enumerate(texts)}
    if entry and isinstance(entry.says, str) and entry.says:
        yield "#", entry.says
        return
    used = {name for row, at in cells.values() for name in _in_use(table.values[row][at])}
    for name, codes in entry.codes.items() if entry else ():
        if entry and name in used:
            says = entry.says.get(name) if isinstance(entry.says, dict) else ""
            yield codes if isinstance(codes, str) else codes[0], says or name_words(name)
    for text in [*entry.results] if entry else cells:
        if text in cells and table.explain and table.notation_of(cells[text][1]):
            yield text, table.meaning(cells[text])


def _pattern(code: str, meaning: str) -> tuple[str, str]:
    """With # for the code's number, so that 3, 4, 5 and so on take one line of the key."""
    number = re.search(r"\d+", code)
    general, count = re.subn(rf"\b{number[0]}\b", "#", meaning) if number else (meaning, 0)
    return (re.sub(r"\d+", "#", code, count=1), general) if count == 1 else (code, meaning)


def _key(table: Table, entry: TableEntry | None) -> Child:
    meanings = [(code, says) for code, says in _meanings(table, entry) if code.lower() != says.lower()]
    patterns = Counter(starmap(_pattern, meanings))
    codes: dict[str, dict[str, None]] = {}
    for each in meanings:
        code, meaning = _pattern(*each) if patterns[_pattern(*each)] > MOST_ALIKE else each
        codes.setdefault(meaning, {})[code.replace("#.#", "#").replace(" ", "\N{NO-BREAK SPACE}")] = None
    entries = [(tag("dt", ", ".join(each)), tag("dd", meaning)) for meaning, each in codes.items()]
    for badge in dict.fromkeys(table.badges.values()):
        entries.append((tag(f"dt.{badge.tone}", badge.symbol), tag("dd", badge.label)))
    if entry and entry.sides:
        entries.insert(0, (tag("dt", "Order"), tag("dd", " / ".join(map(name_words, entry.sides)))))
    return tag("dl", (tag("div", each) for each in entries)) if entries else None


def paper_table(table: Table, changed: Mapping[Cell, str], entry: TableEntry | None) -> tuple[Markup, bool]:
    """The table, and whether it needs the whole width of the sheet."""
    grid, heads = _grid(table, changed)
    squeezable = not table.dice and len(grid[0]) <= 4
    wide = sum(_widths(grid, SIZES[-1], wrapped=squeezable)) > HALF_SHEET
    parts = _parts(grid)
    dice = f" ({table.dice})" if table.dice and str(table.dice) not in grid[0][0].text + table.title else None

    def part(number: int, rows: Grid) -> Markup:
        size, widths = _fitted(rows, SHEET if wide else HALF_SHEET) or (SIZES[-1], [1.0, 1.0])
        lines = [tag("tr", (tag(each.kind, each.text) for each in row)) for row in rows]
        drawn = tag(
            "table" if table.dice else "table.list",
            (tag("colgroup", style=f"width:{each / sum(widths):.2%}") for each in widths),
            tag("thead", lines[:heads]),
            tag("tbody", lines[heads:]),
            style=f"font-size:{size}pt",
        )
        below = _key(table, entry), (tag("p.note", note) for note in table.notes)
        return tag(
            "section.whole" if len(rows) <= MOST_UNBROKEN_ROWS else "section",
            tag("h3", table.title, dice, f", part {number} of {len(parts)}" if parts[1:] else None),
            drawn,
            below if number == len(parts) else None,
        )

    return join(part(*each) for each in enumerate(parts, 1)), wide


def _words(text: str) -> Child:
    return (tag("em", each) if at % 2 else each for at, each in enumerate(text.split(NAME)))


def _part(title: str, in_columns: Child, wide: Child = None) -> Child:
    return (tag("h2", title), wide, tag("div.columns", in_columns)) if in_columns or wide else None


class _Sheet:
    """Prints each table and each function once, and numbers the rulings as they are cited."""

    def __init__(self, game: Game, printed: Game, situations: Mapping[str, Any]) -> None:
        self.game, self.situations = game, situations
        self.document: Document | None = getattr(game, "document", None)
        self.changes = {key: it.changes_from(printed.tables.get(key, it)) for key, it in game.tables.items()}
        self.unprinted = dict(game.tables)
        self.functions: set[PlayerStep] = set()
        self.numbers: dict[str, int] = {}

    def tables(self, title: str, keys: Iterable[str]) -> Child:
        entries = self.document.tables if self.document else {}
        fresh = [self.unprinted.pop(key) for key in keys if key in self.unprinted]
        drawn = [paper_table(each, self.changes[each.key], entries.get(each.key)) for each in fresh]
        return _part(
            title, [each for each, wide in drawn if not wide], [each for each, wide in drawn if wide]
        )

    def rulings_of(self, procedure: Procedure) -> dict[str, Any]:
        return procedure.inputs.rulings(self.situations.get(procedure.key, procedure.inputs.defaults))

    def _step(self, step: PlayerStep, number: int | None = None) -> Child:
        known = [key for key in step.rulings if self.document and key in self.document.rulings]
        cited = [tag("cite", f" [{self.numbers.setdefault(key, len(self.numbers) + 1)}]") for key in known]
        heading = tag("h4", _words(step.heading)) if step.heading and not number else None
        line = tag("p", _words(step.text), ":" if step.steps else ".", cited, f" {step.note}".rstrip())
        under = tag("ul", map(self._step, step.steps)) if step.steps else None
        return heading, tag("li", line, under, value=number)

    def _numbered(self, steps: Sequence[PlayerStep]) -> Iterator[Child]:
        for number, step in enumerate(steps, 1):
            yield tag("h4", _words(step.heading)) if step.heading else None
            yield tag("ol", self._step(step, number))

    def steps(self, procedure: Procedure) -> Child:
        if not self.document:
            return None
        steps, functions = instructions(self.document, procedure, self.rulings_of(procedure))
        fresh = [each for each in functions if each not in self.functions]
        self.functions.update(fresh)
        numbered = join(self._numbered(steps))
        terms = (tag("h4", "The terms in capitals"), tag("ul", map(self._step, fresh))) if fresh else None
        return _part(f"{procedure.title}, step by step", join(numbered, terms))

    def components(self) -> Child:
        """Dice with faces of their own, and decks."""
        if not self.document:
            return None
        counts = {f"{name} die": Counter(map(str, faces)) for name, faces in self.document.dice.items()}
        counts |= {f"{name} deck": Counter(cards) for name, cards in self.document.decks.items()}
        return [
            tag(
                "p",
                tag("strong", f"The {name_words(name)}: "),
                ", ".join(f"{n} × {name_words(it)}" for it, n in each.items()),
            )
            for name, each in counts.items()
        ]

    def rulings(self) -> Child:
        """Those that the steps cite, then repairs, and any that is played another way than it says."""
        switched = {
            each.inputs[name].ruling: f" Played here as: {each.inputs[name].show(value)}."
            for each in self.game.procedures
            for name, value in self.rulings_of(each).items()
            if value != each.inputs[name].default
        }
        by_key = dict(zip(self.document.rulings, self.game.notes, strict=True)) if self.document else {}
        marks = {by_key[key]: f"[{number}] " for key, number in self.numbers.items()}
        others = [each for each in self.game.rulings if each.kind == "repaired" or each in switched]
        items = [
            tag(
                "li.whole",
                tag("strong", marks.get(each), each.title, " (a repair)" * (each.kind == "repaired"), ". "),
                each.says,
                switched.get(each),
            )
            for each in dict.fromkeys([*marks, *others])
        ]
        return _part("Rulings", tag("ul.rulings", items) if items else None)


def player_aid(game: Game, printed: Game, situations: Mapping[str, Any] = {}) -> str:
    """Cells that differ from `printed` are marked. Rulings are read as `situations` switch them."""
    sheet = _Sheet(game, printed, situations)
    played = [each for each in game.procedures if each.ranking] or game.procedures
    parts = [sheet.tables(each.title, each.tables) for each in played]
    parts += [sheet.tables("Other charts", game.tables), _part("Dice and cards", sheet.components())]
    parts += map(sheet.steps, played)
    note = "Anything not yet given a value is 0, or no."
    note += " A number in brackets is a ruling." if sheet.numbers else ""
    parts += [tag("p.note", note) if sheet.document else None, sheet.rulings()]
    today = date.today()
    edition = " · ".join(filter(None, [version_of(game), f"{today.day} {today:%B %Y}"]))
    edited = any(sheet.changes.values())
    body = tag(
        "main",
        tag("header", tag("h1", game.title), tag("p", f"Player aid · {edition}")),
        tag("p", game.summary, " An underlined cell is changed from the original." if edited else None),
        parts,
    )
    # Every character is escaped, so that a title cannot leave its string.
    footer = "".join(f"\\{ord(each):06x}" for each in f"{game.title[:70]} · {edition}")
    style = f'{stylesheet("aid")}@page {{ @bottom-left {{ content: "{footer}"; }} }}'
    return document(f"{game.title}: player aid", style, body)
