"""A sheet for the box: the tables with their keys, then each procedure's steps."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from explorer.core.game import Game
from explorer.core.procedure import AnyProcedure
from explorer.files.versions import version_of
from explorer.rules.document import Document
from explorer.rules.instructions.phrases import NAME, name_words
from explorer.rules.instructions.steps import PlayerStep, instructions
from explorer.ui.aid_tables import paper_table
from explorer.ui.assets import stylesheet
from explorer.ui.html import Child, document, join, tag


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

    def rulings_of(self, procedure: AnyProcedure) -> dict[str, Any]:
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

    def steps(self, procedure: AnyProcedure) -> Child:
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
    played = [each for each in game.procedures if each.favour] or game.procedures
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
