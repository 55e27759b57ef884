"""Forms over a definition. A field or a button is drawn together with the change that it makes.

A change is a function on the definition's data, with a label. One action carries out any of them, as one step
of Undo.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from keyword import iskeyword
from typing import Any, NamedTuple
from unicodedata import normalize

from markupsafe import Markup

from explorer.app.session import Action, Session
from explorer.gamefile.disk import MOST_BYTES
from explorer.gamefile.document import Document, Recipe
from explorer.gamefile.recipe.translation import with_recipe
from explorer.gamefile.tables import grid_of, laid_out
from explorer.language.operations import as_number
from explorer.model.errors import ExplorerError, InputError
from explorer.model.notation import identifier, mid_sentence
from explorer.render.html import Child, alert, button, tag

KINDS: dict[str, str] = {
    "odds": "Odds (3:1)",
    "percent": "Attack as a percentage of defense",
    "difference": "Attack less defense (+2)",
    "firepower": "Firepower (5-8)",
    "names": "Names, picked from a list",
}


def typed(act: str, name: str, value: object, spoken: str, **attributes: object) -> Markup:
    wiring = {"data_act": act, "data_name": name, "aria_label": spoken, "maxlength": 2000}
    return tag("input", type="text", value=value, spellcheck="false", **wiring, **attributes)


def picked(act: str, name: str, value: object, spoken: str, options: Mapping[str, str]) -> Markup:
    choices = (tag("option", words, value=key, selected=key == value) for key, words in options.items())
    return tag("select", choices, data_act=act, data_name=name, aria_label=spoken)


def labelled(words: str, *field: Child, size: str = "") -> Markup:
    return tag("label.rx-field", tag("span", words), *field, data_size=size or None)


def upload(words: str, act: str, accept: str) -> Markup:
    chooser = tag("input", type="file", accept=accept, data_act=act, data_name=act, data_most=MOST_BYTES)
    return tag("label.rx-button.rx-upload", words, chooser)


def caution(words: str) -> Markup:
    return tag("p.rx-caution", words, role="status")


def state_line(session: Session, advice: Child = None) -> Markup:
    """Stays in view above a tab's forms, and says whether they make a game."""
    state = tag("span.rx-note", "Each change takes effect at once, on every tab. ", advice)
    if unsound := session.work.unsound:
        state = alert(tag("span.rx-problem", str(unsound.problem)), "Not a game yet.")
    return tag("div.rx-row.rx-state", state, data_key="state")


Data = dict[str, Any]


def spelled_out(definition: Document) -> Data:
    """Every input, outcome and ruling is a dictionary, and every table has `headings` and `rows`."""
    data = definition.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    data = {"title": definition.title, "tables": {}, "dice": {}, "decks": {}, "rulings": {}, **data}
    for procedure in data["procedures"].values():
        outcomes = procedure["outcomes"]
        named = outcomes if isinstance(outcomes, dict) else dict.fromkeys(outcomes, "")
        procedure["outcomes"] = {name: _entry(each, "label") for name, each in named.items()}
        procedure["inputs"] = _inputs(procedure.get("inputs", {}), _spelled_input)
        if "inputs" in procedure.get("fight", ()):
            procedure["fight"]["inputs"] = _inputs(procedure["fight"]["inputs"], _spelled_input)
    data["rulings"] = {key: _entry(each, "says") for key, each in data["rulings"].items()}
    for key, entry in definition.tables.items():
        grid = list(map(list, grid_of(entry)))
        headings, rows = grid[: entry.headings] or [["", ""]], grid[entry.headings :] or [["", ""]]
        data["tables"][key] |= {"headings": headings, "rows": rows}
    return data


def _entry(given: Any, key: str) -> Data:
    return given if isinstance(given, dict) else {} if given == "" else {key: given}


def _short(entry: Data, key: str, kind: type) -> Any:
    return entry[key] if entry.keys() == {key} and isinstance(entry[key], kind) else entry


def _spelled_input(given: Any) -> Data:
    return _entry(given, "options" if isinstance(given, list) else "default")


def _short_input(entry: Data) -> Any:
    return _short(entry, "options", list) if "options" in entry else _short(entry, "default", bool)


def _inputs(inputs: Data, reshaped: Callable[[Any], Any]) -> Data:
    """A path's steps are inputs too."""
    made = {name: reshaped(each) for name, each in inputs.items()}
    paths = {name: each for name, each in made.items() if isinstance(each, dict) and "steps" in each}
    return made | {name: each | {"steps": _inputs(each["steps"], reshaped)} for name, each in paths.items()}


def _shortened_procedure(procedure: Data) -> Data:
    inputs = _inputs(procedure["inputs"], _short_input)
    if fight := procedure.get("fight"):
        procedure = procedure | {"fight": fight | {"inputs": _inputs(fight.get("inputs", {}), _short_input)}}
    outcomes = {name: _short(each, "label", str) or "" for name, each in procedure["outcomes"].items()}
    return procedure | {"inputs": inputs, "outcomes": outcomes if any(outcomes.values()) else list(outcomes)}


def _shortened_table(table: Data) -> Data:
    grid = [*table["headings"], *table["rows"]]
    even = len(set(map(len, grid))) == 1
    rest = {key: value for key, value in table.items() if key != "rows"}
    return rest | {"headings": len(table["headings"]), "grid": laid_out(grid) if even else grid}


def definition_from(data: Data, base: Document) -> Document:
    if "procedures" not in data:
        recipe = Recipe.checked({key: data[key] for key in Recipe.model_fields})
        return with_recipe(base.but(title=data.get("title", "")), recipe)
    short = {
        "procedures": {key: _shortened_procedure(each) for key, each in data["procedures"].items()},
        "tables": {key: _shortened_table(each) for key, each in data["tables"].items()},
        "rulings": {key: _short(each, "says", str) for key, each in data["rulings"].items()},
    }
    return Document.checked(data | short | {"original": base.original})


_WHOLE = "Write a whole number such as 2 or -1, or a shift such as 1 left."
_NO_FIGHT = (
    "This can no longer be fought on. That takes the outcomes attacker_loss and defender_loss, and inputs "
    "for them to come off, such as attackers and defenders."
)


def words(text: str) -> str | None:
    return text.strip() or None


def needed(text: str) -> str:
    if not text.strip():
        raise InputError("This cannot be empty.")
    return text.strip()


def whole(text: str) -> int | None:
    number = as_number(text)
    if number is None or number != int(number):
        raise InputError(_WHOLE)
    return int(number) if text.strip() else None


def tick(text: str) -> bool:
    return text == "true"


def name(text: str) -> str:
    """`Light guns` is taken as `light_guns`."""
    made = identifier(normalize("NFKC", text))  # As formulas read their names.
    if not (made.isidentifier() and made[0].isalpha()):
        raise InputError("A name starts with a letter.")
    if iskeyword(made):
        raise InputError(f"Formulas keep the word {made} for themselves. Choose another.")
    return made


def commas(text: str) -> list[str]:
    return [each.strip() for each in text.replace(";", ",").split(",") if each.strip()]


class Setting(NamedTuple):
    key: str
    label: str
    read: Callable[[str], Any] = words  # Gives None to leave the setting out.
    options: Mapping[str, str] | None = None
    hint: str = ""  # What an empty field stands for.
    size: str = ""  # "narrow", "wide" or "code".


class _Change(NamedTuple):
    label: str
    spoken: str
    make: Callable[[str], object]


@dataclass
class _Drawn:
    definition: Document | None = None
    data: Data = field(default_factory=dict)  # A copy of it, which the changes work on.
    changes: dict[str, _Change] = field(default_factory=dict)


@dataclass(frozen=True)
class FormPart:
    """One part of the forms on show. `place` names its controls, and `about` words their labels."""

    session: Session
    drawn: _Drawn
    place: str = ""
    about: str = ""

    @classmethod
    def over(cls, session: Session, definition: Document, plain: bool = False) -> FormPart:
        drawn = session.state(_Drawn)
        drawn.definition, drawn.data, drawn.changes = definition, spelled_out(definition), {}
        if definition.recipe and plain:
            drawn.data = {"title": definition.title, **definition.recipe.model_dump(mode="json")}
        return cls(session, drawn)

    @property
    def data(self) -> Data:
        return self.drawn.data

    def at(self, place: str, about: str | None = None) -> FormPart:
        """Places count by position, so that a rename does not lose a change that is on its way."""
        return replace(self, place=f"{self.place}{place}.", about=self.about if about is None else about)

    def field(
        self, setting: Setting, value: object, change: Callable[[Any], object], **more: object
    ) -> Markup:
        key, label = self.place + setting.key, setting.label
        spoken = f"{self.about}: {label}" if self.about else label
        verb = "rename" if label == "Name" else "change"
        what = self.about if label == "Name" else f"{self.about}: {mid_sentence(label)}".lstrip(": ")
        self.drawn.changes[key] = _Change(f"{verb} {what}", spoken, lambda text: change(setting.read(text)))
        if setting.options:
            return picked("change", key, value, spoken, setting.options)
        if setting.read is tick:
            wiring = {"data_act": "change", "data_name": key, "aria_label": spoken}
            return tag("input", type="checkbox", checked=bool(value), **wiring)
        look = {"placeholder": setting.hint or None, "data_size": setting.size or None, "size": 1}
        return typed("change", key, "" if value is None else value, spoken, **look, **more)

    def of(
        self,
        entry: Data,
        setting: Setting,
        then: Callable[[Any, Any], object] | None = None,
        *,
        zero: bool = True,
    ) -> Markup:
        """The field for one setting of an entry. `then` is told its old and new values.

        Without `zero`, a 0 shows as an empty field.
        """
        old = entry.get(setting.key)

        def change(new: Any) -> None:
            if new is None:
                entry.pop(setting.key, None)
            else:
                entry[setting.key] = new
            if then:
                then(old, new)

        return self.field(setting, old if zero else old or None, change)

    def labelled(self, entry: Data, *settings: Setting) -> list[Markup]:
        return [labelled(each.label, self.of(entry, each), size=each.size) for each in settings]

    def button(self, face: str, key: str, label: str, change: Callable[[], object], **more: object) -> Markup:
        """A `face` of one sign is spoken, and explained, by its label."""
        self.drawn.changes[self.place + key] = _Change(label, "", lambda _: change())
        says = label[0].upper() + label[1:]
        small = {"aria_label": says, "data_says": says, "data_small": True} if len(face) == 1 else {}
        return button(face, "change", self.place + key, **small | more)

    def adder(self, face: str, key: str, change: Callable[[], object], first_field: str) -> Markup:
        """A button that adds an entry, and takes the focus to it."""
        shows = f'[data-name="{self.place}{first_field}"]'
        return self.button(face, key, mid_sentence(face), change, data_shows=shows)

    def remover(self, change: Callable[[], object]) -> Markup:
        return self.button("×", "remove", f"remove {self.about}", change)


def form_table(headings: Iterable[Child], rows: Iterable[Iterable[Child]]) -> Markup:
    head = tag("thead", tag("tr", (tag("th", each, scope="col") for each in headings)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div.rx-scroll", tag("table.rx-table.rx-form", head, body))


def entry_row(*fields: Child) -> Markup:
    return tag("div.rx-entry", fields)


def free(stem: str, taken: Iterable[str], joint: str = "_") -> str:
    names = set(taken)
    return next(it for it in (stem, *(f"{stem}{joint}{n + 2}" for n in range(len(names)))) if it not in names)


def _fights(session: Session) -> int:
    return sum(bool(each.carry_over) for each in session.game.procedures)


def carry_out(session: Session, action: Action) -> None:
    drawn = session.state(_Drawn)
    change = drawn.changes.get(action.name)
    if not change or not session.work.own or drawn.definition is not session.work.own:
        raise InputError("That part of the form has gone, so nothing was changed.")
    before, drawn.changes = repr(drawn.data), {}
    said = f"{change.spoken}. " if change.spoken else ""
    try:
        change.make(action.value)
    except ExplorerError as error:
        raise InputError(f"{said}{error}") from None
    try:
        definition = definition_from(drawn.data, session.work.own)
    except InputError as error:
        # The field's own label says where, in place of a path through the file.
        raise InputError(said + error.cause) from None
    if repr(drawn.data) != before:
        fights = _fights(session)
        session.revise(change.label, definition)
        if _fights(session) < fights and "procedure" not in change.label:
            session.notices.append(_NO_FIGHT)
