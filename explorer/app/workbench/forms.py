"""Forms over a document. A field or a button is drawn together with the change that it makes.

A change is a function from what was typed to the next document. To carry one out, as one step of Undo, the
tab's forms are drawn again and the change is found by its control's name.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, islice, zip_longest
from keyword import iskeyword
from typing import Generic, NamedTuple, TypeVar
from unicodedata import normalize

from markupsafe import Markup

from explorer.app.session import Action, Session
from explorer.gamefile.disk import MOST_BYTES
from explorer.gamefile.document import Document, ProcedureEntry, Targets
from explorer.gamefile.edits import outcomes_of
from explorer.gamefile.flow import unread_lines
from explorer.gamefile.references import R
from explorer.language.operations import as_number
from explorer.model.errors import ExplorerError, InputError
from explorer.model.notation import identifier, in_words, mid_sentence
from explorer.render.html import Child, alert, button, tag

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

KINDS: dict[str, str] = {
    "odds": "Odds (3:1)",
    "percent": "Attack as a percentage of defense",
    "difference": "Attack less defense (+2)",
    "firepower": "Firepower (5-8)",
    "names": "Names, picked from a list",
}
_NO_FIGHT = (
    "This can no longer be fought on. That takes the outcomes attacker_loss and defender_loss, and inputs "
    "for them to come off, such as attackers and defenders."
)


def typed(act: str, name: str, value: object, spoken: str, **attributes: object) -> Markup:
    """A box of text, which sends an action when it is left."""
    wiring = {"data_act": act, "data_name": name, "aria_label": spoken, "maxlength": 2000}
    return tag("input", type="text", value=value, spellcheck="false", **wiring, **attributes)


def picked(act: str, name: str, value: object, spoken: str, options: Mapping[str, str]) -> Markup:
    """A drop-down list."""
    choices = (tag("option", words, value=key, selected=key == value) for key, words in options.items())
    return tag("select", choices, data_act=act, data_name=name, aria_label=spoken)


def labelled(words: str, *field: Child, size: str = "") -> Markup:
    """A field under its label."""
    return tag("label.rx-field", tag("span", words), *field, data_size=size or None)


def upload(words: str, act: str, accept: str) -> Markup:
    """A button that sends a file."""
    chooser = tag("input", type="file", accept=accept, data_act=act, data_name=act, data_most=MOST_BYTES)
    return tag("label.rx-button.rx-upload", words, chooser)


def caution(words: str) -> Markup:
    """A warning that stops nothing."""
    return tag("p.rx-caution", words, role="status")


def state_line(session: Session, advice: Child = None) -> Markup:
    """Stays in view above a tab's forms, and says whether they make a game."""
    state = tag("span.rx-note", "Each change takes effect at once, on every tab. ", advice)
    if unsound := session.work.unsound:
        state = alert(tag("span.rx-problem", str(unsound.problem)), "Not a game yet.")
    return tag("div.rx-row.rx-state", state, data_key="state")


def form_table(headings: Iterable[Child], rows: Iterable[Iterable[Child]]) -> Markup:
    """Fields in rows and columns."""
    head = tag("thead", tag("tr", (tag("th", heading, scope="col") for heading in headings)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div.rx-scroll", tag("table.rx-table.rx-form", head, body))


def entry_row(*fields: Child) -> Markup:
    """The fields of one entry in a list."""
    return tag("div.rx-entry", fields)


def free(stem: str, taken: Iterable[str], joint: str = "_") -> str:
    """A name for a new entry, numbered if the plain one is taken."""
    names = set(taken)
    candidate, numbers = stem, count(2)
    while candidate in names:
        candidate = f"{stem}{joint}{next(numbers)}"
    return candidate


# Reading what is typed. None leaves a setting at its default.


def words(text: str) -> str | None:
    """Any text."""
    return text.strip() or None


def needed(text: str) -> str:
    """Some text."""
    if not text.strip():
        raise InputError("This cannot be empty.")
    return text.strip()


def whole(text: str) -> int | None:
    """A whole number, or a shift."""
    if not text.strip():
        return None
    number = as_number(text)
    if number is None or number != int(number):
        raise InputError("Write a whole number such as 2 or -1, or a shift such as 1 left.")
    return int(number)


def tick(text: str) -> bool:
    """What a tick box sends."""
    return text == "true"


def name(text: str) -> str:
    """A name for formulas: `Light guns` is taken as `light_guns`."""
    made = identifier(normalize("NFKC", text))  # As formulas read their names.
    if not (made.isidentifier() and made[0].isalpha()):
        raise InputError("A name starts with a letter.")
    if iskeyword(made):
        raise InputError(f"Formulas keep the word {made} for themselves. Choose another.")
    return made


def commas(text: str) -> list[str]:
    """A list."""
    items = map(str.strip, text.replace(";", ",").split(","))
    return [item for item in items if item]


@dataclass(frozen=True)
class Setting(Generic[T_co]):
    """How a field is named, read and shown."""

    key: str
    label: str
    read: Callable[[str], T_co]
    options: Mapping[str, str] | None = None
    hint: str = ""  # What an empty field stands for.
    size: str = ""  # "narrow", "wide" or "code".


NAME = Setting("name", "Name", name, size="code")


def choice(key: str, label: str, options: Mapping[str, str]) -> Setting[str]:
    """A setting that is picked from a list."""

    def read(text: str) -> str:
        if text not in options:
            raise InputError("That is no longer on the list.")
        return text

    return Setting(key, label, read, options)


def with_setting(record: R, key: str, value: object) -> R:
    """A record with one setting changed; or for None, back at its default."""
    if value is None:
        value = type(record).model_fields[key].get_default(call_default_factory=True)
    return record.but(**{key: value})


# What else a change has changed: a rename follows references, and a removal takes what needs it.

MOST_NAMED = 8
_COUNT = re.compile(r"^\d+ ")  # Of a face or a card.
_WORD_OR_FIELD = re.compile(r"[\"'“‘]([^\"'”’]*)[\"'”’]?|\.(\w+)")


class Piece(NamedTuple):
    """A piece of a game, as the page words it, and the procedure that it belongs to if any."""

    words: str
    procedure: str = ""


class _Lines(str):
    """Formulas, whose changed lines are named."""


def _procedure_pieces(procedure: ProcedureEntry) -> Iterator[tuple[str, object]]:
    yield "the rules", _Lines(procedure.rules)
    for name, entry in procedure.inputs.items():
        yield f"input {name}", entry
    for name, outcome in outcomes_of(procedure).items():
        yield f"outcome {name}", outcome
    yield "the headline figures", procedure.headlines
    yield "the plots", procedure.plots
    yield "the order of luck", procedure.luck
    yield "the fight", procedure.fight
    yield "the player aid", procedure.aid


def _pieces(document: Document) -> Iterator[tuple[Piece, object]]:
    """All that the user wrote. A plain table's formulas are not theirs."""
    if document.recipe:
        for chart in document.recipe.tables:
            yield Piece(f"table {chart.title}"), chart
    else:
        yield Piece("the shared formulas"), _Lines(document.shared)
        for key, procedure in document.procedures.items():
            for words, value in _procedure_pieces(procedure):
                yield Piece(words, key), value
        for noun, entries in (("table", document.tables), ("die", document.dice), ("deck", document.decks)):
            for key, entry in entries.items():
                yield Piece(f"{noun} {key}"), entry
    for key, procedure in document.procedures.items():
        for name, values in procedure.situations.items():
            yield Piece(f"the situation “{name}”", key), values
        targets = document.targets.get(key, Targets())
        yield Piece("the targets", key), (targets.measures, targets.situation)
        yield Piece("the locks", key), targets.locked


def _listed(items: list[str], joint: str) -> str:
    more = len(items) - MOST_NAMED
    return joint.join(items[:MOST_NAMED]) + f" and {more} more" * (more > 0)


def also_changed(before: Document, after: Document, edited: Piece | None) -> Iterator[str]:
    """A sentence that names the pieces which differ, other than the one `edited`; or none."""
    old = dict(_pieces(before))
    changed = []
    for piece, value in _pieces(after):
        if piece == edited or old.get(piece, value) == value:
            continue
        words = piece.words
        if piece.procedure and len(after.procedures) > 1:
            words += f" of {after.procedures[piece.procedure].title or in_words(piece.procedure)}"
        if isinstance(value, _Lines):
            lines = zip_longest(str(old[piece]).split("\n"), value.split("\n"))
            numbers = [str(number) for number, (was, now) in enumerate(lines, 1) if was != now]
            words += f" (line{'s' * (len(numbers) > 1)} {_listed(numbers, ', ')})"
        changed.append(words)
    if changed:
        yield f"That also changed {_listed(changed, '; ')}."


def left_behind(after: Document, was: str, typed_over: str) -> Iterator[str]:
    """A sentence for each line that cannot be read, and still quotes a word that was typed over."""
    old, new = ({identifier(_COUNT.sub("", item)) for item in commas(text)} for text in (was, typed_over))
    if not old - new:
        return
    for line in islice(unread_lines(after), MOST_NAMED):
        if any(identifier(quoted or field) in old - new for quoted, field in _WORD_OR_FIELD.findall(line)):
            yield f"This line cannot be read, so it was left as it is: {line.strip()[:120]}"


class _Change(NamedTuple):
    label: str  # Completes "Undo: ...".
    spoken: str  # The field's name, for a refusal.
    make: Callable[[str], Document]
    piece: Piece | None
    was: str = ""  # What the field held.


@dataclass(frozen=True)
class Form:
    """One part of a tab's forms. `place` names its controls, and `about` words their labels."""

    session: Session
    document: Document
    act: str
    place: str = ""
    about: str = ""
    piece: Piece | None = None  # What it edits. A change to any other piece of the game is pointed out.
    changes: dict[str, _Change] = field(default_factory=dict)  # Shared by all the parts.

    def at(self, place: str, about: str | None = None, piece: Piece | None = None) -> Form:
        """A part within this. Places count by position, so that a rename loses no change on its way."""
        if about is None:
            about = self.about
        return replace(self, place=f"{self.place}{place}.", about=about, piece=piece or self.piece)

    def field(
        self, setting: Setting[T], value: object, change: Callable[[T], Document], **more: object
    ) -> Markup:
        """A box, a list or a tick box, as suits the setting."""
        key = self.place + setting.key
        spoken = f"{self.about}: {setting.label}".removeprefix(": ")
        label = "change " + f"{self.about}: {mid_sentence(setting.label)}".removeprefix(": ")
        if setting.label == NAME.label:
            label = f"rename {self.about}"
        self.changes[key] = _Change(
            label, spoken, lambda text: change(setting.read(text)), self.piece, str(value)
        )
        if setting.options:
            return picked(self.act, key, value, spoken, setting.options)
        if setting.read is tick:
            wiring = {"data_act": self.act, "data_name": key, "aria_label": spoken}
            return tag("input", type="checkbox", checked=bool(value), **wiring)
        look = {"placeholder": setting.hint or None, "data_size": setting.size or None, "size": 1}
        return typed(self.act, key, "" if value is None else value, spoken, **look, **more)

    def labelled(self, setting: Setting[T], value: object, change: Callable[[T], Document]) -> Markup:
        """A field under its label."""
        size = setting.size.removeprefix("code")
        return labelled(setting.label, self.field(setting, value, change), size=size)

    def of(self, record: R, setting: Setting[object], put: Callable[[R], Document]) -> Markup:
        """The bare field for one setting of a record, with 0 left empty. `put` takes the changed record."""
        value = getattr(record, setting.key) or None
        return self.field(setting, value, lambda new: put(with_setting(record, setting.key, new)))

    def labelled_of(self, record: R, setting: Setting[object], put: Callable[[R], Document]) -> Markup:
        """The labelled field for one setting of a record."""
        value = getattr(record, setting.key)
        return self.labelled(setting, value, lambda new: put(with_setting(record, setting.key, new)))

    def button(
        self, face: str, key: str, label: str, change: Callable[[], Document], **more: object
    ) -> Markup:
        """A `face` of one sign is spoken, and explained, by its label."""
        self.changes[self.place + key] = _Change(label, "", lambda _: change(), self.piece)
        if len(face) == 1:
            says = label[0].upper() + label[1:]
            more = {"aria_label": says, "data_says": says, "data_small": True, **more}
        return button(face, self.act, self.place + key, **more)

    def adder(self, face: str, key: str, change: Callable[[], Document], first_field: str) -> Markup:
        """A button that adds an entry, and takes the focus to it."""
        shows = f'[data-name="{self.place}{first_field}"]'
        return self.button(face, key, mid_sentence(face), change, data_shows=shows)

    def remover(self, change: Callable[[], Document]) -> Markup:
        """A button that removes the entry."""
        return self.button("×", "remove", f"remove {self.about}", change)


def _fought(session: Session) -> set[str]:
    return {procedure.key for procedure in session.game.procedures if procedure.carry_over}


def carry_out(draw: Callable[[Form], Child], session: Session, action: Action) -> None:
    """Make the change of one of the controls that `draw` draws."""
    before = session.work.own
    changes: dict[str, _Change] = {}
    if before:
        draw(Form(session, before, action.act, changes=changes))
    if not before or action.name not in changes:
        raise InputError("That part of the form has gone, so nothing was changed.")
    change = changes[action.name]
    try:
        after = change.make(action.value)
    except ExplorerError as error:
        # The field's own label says where, in place of a path through the file.
        raise InputError(f"{change.spoken}. {error.cause}".removeprefix(". ")) from None
    fought = _fought(session)
    session.revise(change.label, after)
    session.remarks.extend(also_changed(before, after, change.piece))
    session.remarks.extend(left_behind(after, change.was, action.value))
    if (fought - _fought(session)) & session.situations.keys():
        session.notices.append(_NO_FIGHT)
