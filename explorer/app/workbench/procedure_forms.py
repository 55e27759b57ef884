"""The forms of a procedure: its name, inputs, outcomes, headline figures and rulings."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from markupsafe import Markup

from explorer.app.workbench.forms import (
    NAME,
    Form,
    Piece,
    Setting,
    choice,
    commas,
    entry_row,
    free,
    labelled,
    name,
    needed,
    tick,
    whole,
    words,
)
from explorer.gamefile import edits, references, renames
from explorer.gamefile.controls import placed, spelled_out
from explorer.gamefile.document import Document, HeadlineEntry, InputEntry, OutcomeEntry, ProcedureEntry
from explorer.model.errors import InputError
from explorer.model.notation import identifier, in_words, plain
from explorer.render.html import Child, card, tag

INPUT_KINDS = {"slider": "Slider", "tick": "Tick box", "list": "List"}
_ROSTER_KINDS = {
    "force": "Force",
    "order": "Order of loss",
}  # Each is also the setting that names its roster.
# All the settings that make an input one kind and not another.
_NO_SHAPE = {"low": None, "high": None, "capped": False, "options": None, "slider": False, "default": None}
_NO_ROSTER = {"force": "", "order": "", "named": False}
_SHAPES: dict[str, dict[str, object]] = {
    "slider": {"low": 0, "high": 10},
    "tick": {"default": False},
    "list": {"options": ("first", "second")},
}
_FIGURES = {"chance": "The chance that", "mean": "The mean of"}


def new_procedure() -> ProcedureEntry:
    """One line of formulas to start from."""
    return ProcedureEntry(outcomes=("result",), rules='result = roll("2d6")\n')


def _kinds(document: Document) -> dict[str, str]:
    """The kinds of input on offer. A force needs a table that can be its roster."""
    if _rosters(document):
        return INPUT_KINDS | _ROSTER_KINDS
    return INPUT_KINDS


def _rosters(document: Document) -> list[str]:
    """The tables that are not rolled on, with the likeliest rosters first: those in use, then the newest."""
    inputs = [spelled_out(procedure.inputs) for procedure in document.procedures.values()]
    in_use = {entry.force for entries in inputs for entry in entries.values()}
    keys = [key for key, table in reversed(document.tables.items()) if not table.dice]
    return sorted(keys, key=lambda key: key not in in_use)


def _shape_of(document: Document, kind: str) -> dict[str, object]:
    if kind in _ROSTER_KINDS:
        return {kind: _rosters(document)[0]}
    return _SHAPES[kind]


def with_new_input(document: Document, key: str, called: str, kind: str) -> Document:
    """An input of one of the `INPUT_KINDS` added."""
    return edits.with_input(document, key, called, InputEntry.checked(_shape_of(document, kind)))


def title_of(document: Document, key: str) -> str:
    """A procedure's title."""
    return document.procedures[key].title or in_words(key)


def _number(text: str) -> int:
    return whole(needed(text)) or 0


def _values(text: str) -> list[int | str]:
    given = commas(text)
    listed: list[int | str] = list(given)
    if all(plain(value).lstrip("+-").isdecimal() for value in given):
        listed = list(map(_number, given))
    if len(set(listed)) < len(listed):
        raise InputError("Write each once, with commas between them.")
    return listed


def _options(text: str) -> list[int | str]:
    """Words become names, as formulas write them; odds and bands stay as they are."""
    options = [identifier(option) if option[0].isalpha() else option for option in commas(text)]
    return _values(needed(", ".join(options)))


def _list_card(title: str, rows: list[Markup], note: str, aside: Child) -> Markup:
    return card(title, rows, tag("p.rx-note", note), key=identifier(title), aside=tag("div.rx-row", aside))


class _InputRow:
    def __init__(self, form: Form, key: str, called: str) -> None:
        self.form = form
        self.key = key
        self.called = called
        self.entry = edits.input_of(form.document, key, called)
        self.put = partial(edits.with_input, form.document, key, called)

    def html(self, *, is_unused: bool) -> Markup:
        form, document = self.form, self.form.document
        label = Setting("label", "Label", words, hint=placed(self.called)[0], size="wide")
        return entry_row(
            form.labelled(
                NAME, self.called, partial(renames.rename_variable, document, self.key, self.called)
            ),
            self._shape(),
            form.labelled_of(self.entry, label, self.put),
            form.remover(partial(edits.without_input, document, self.key, self.called)),
            tag("small.rx-guess", "Its control shows once a formula uses it.") if is_unused else None,
        )

    @property
    def kind(self) -> str:
        if self.entry.force:
            return "force"
        if self.entry.order:
            return "order"
        if self.entry.options:
            return "list"
        if self.entry.low is None and self.entry.high is None:
            return "tick"
        return "slider"

    def _shape(self) -> Child:
        form, entry = self.form, self.entry
        if entry.picks:
            return tag("span.rx-note", "Picks a column")
        if entry.steps:
            return tag("span.rx-note", "A path of steps")
        fields = [form.labelled(choice("kind", "Kind", _kinds(form.document)), self.kind, self._with_kind)]
        if self.kind == "slider":
            start = Setting("default", "Starts at", whole, hint=str(entry.low), size="narrow")
            fields += [
                form.labelled(Setting("from", "From", _number, size="narrow"), entry.low, self._from),
                form.labelled(Setting("to", "To", _number, size="narrow"), entry.high, self._to),
                form.labelled(start, entry.default, self._starting_at),
            ]
        elif self.kind in _ROSTER_KINDS:
            fields += self._roster_fields()
        elif entry.options:
            setting = Setting("options", "Options, with commas", _options, size="wide")
            change = partial(renames.with_options, form.document, self.key, self.called)
            fields.append(form.labelled(setting, ", ".join(map(str, entry.options)), change))
        else:
            fields.append(
                form.labelled(Setting("default", "Starts ticked", tick), entry.default, self._starting_at)
            )
        return fields

    def _roster_fields(self) -> list[Markup]:
        form, entry = self.form, self.entry
        roster = entry.force or entry.order
        keys = dict.fromkeys([roster, *_rosters(form.document)])
        picker = choice("roster", "Roster", {key: in_words(key) for key in keys})
        hint = "No units" if entry.force else "The roster's order"
        start = Setting("default", "Starts as", words, hint=hint, size="wide")
        fields = [
            form.labelled(picker, roster, self._of_roster),
            form.labelled(start, entry.default, lambda text: self._starting_at(text or None)),
        ]
        if entry.force:
            fields.append(form.labelled_of(entry, Setting("named", "Named counters", tick), self.put))
        return fields

    def _of_roster(self, key: str) -> Document:
        if key in (self.entry.force, self.entry.order):
            return self.form.document
        return self.put(self.entry.but(**{self.kind: key, "default": None}))

    def _with_kind(self, kind: str) -> Document:
        if kind == self.kind:
            return self.form.document
        return self.put(self.entry.but(**{**_NO_SHAPE, **_NO_ROSTER, **_shape_of(self.form.document, kind)}))

    def _from(self, low: int) -> Document:
        return self._between(low, max(low, self.entry.high or 0))

    def _to(self, high: int) -> Document:
        return self._between(min(high, self.entry.low or 0), high)

    def _between(self, low: int, high: int) -> Document:
        """The other end, and the start, give way."""
        start = self.entry.default
        if isinstance(start, int):
            start = min(max(start, low), high)
        return self.put(self.entry.but(low=low, high=high, default=start))

    def _starting_at(self, start: int | str | None) -> Document:
        with suppress(InputError):  # So that the new start is seen at once.
            self.form.session.change({self.called: start})
        return self.put(self.entry.but(default=start))


def inputs_card(form: Form, key: str) -> Markup:
    """A row for each input of a procedure."""
    document = form.document
    procedure = document.procedures[key]
    unused = references.unused_inputs(document, key)
    rows = []
    for at, called in enumerate(procedure.inputs):
        own = form.at(f"inputs.{at}", f"input {called}", Piece(f"input {called}", key))
        rows.append(_InputRow(own, key, called).html(is_unused=called in unused))
    taken = {*procedure.inputs, *references.names_used(document, procedure)}
    adders = []
    for kind, label in _kinds(document).items():
        add = partial(with_new_input, document, key, free(f"new_{kind}", taken), kind)
        article = "an" if kind == "order" else "a"
        adders.append(
            form.adder(f"Add {article} {label.lower()}", f"add-{kind}", add, f"inputs.{len(rows)}.name")
        )
    note = "Each is a control, and a name for the formulas. One named attacker_guns goes under Attacker."
    return _list_card("Inputs", rows, note, adders)


def _outcome_row(form: Form, key: str, called: str, entry: OutcomeEntry, *, is_set: bool) -> Markup:
    document = form.document
    put = partial(edits.with_outcome, document, key, called)

    def with_values(values: list[int | str]) -> Document:
        if values and isinstance(entry.values, dict):
            labels = {value: entry.values.get(value, in_words(value)) for value in map(str, values)}
            return put(entry.but(values=labels))
        return put(entry.but(values=values or None))

    ordered = Setting("values", "Values, in order", _values, hint="Any", size="wide")
    return entry_row(
        form.labelled(NAME, called, partial(renames.rename_variable, document, key, called)),
        form.labelled_of(entry, Setting("label", "Label", words, hint=in_words(called), size="wide"), put),
        form.labelled(ordered, ", ".join(map(str, entry.values or ())), with_values),
        form.remover(partial(edits.without_outcome, document, key, called)),
        None if is_set else tag("small.rx-guess", "No line sets it."),
    )


def outcomes_card(form: Form, key: str) -> Markup:
    """A row for each outcome of a procedure."""
    procedure = form.document.procedures[key]
    set_names = references.set_names(procedure.rules)
    rows = []
    for at, (called, entry) in enumerate(edits.outcomes_of(procedure).items()):
        own = form.at(f"outcomes.{at}", f"outcome {called}", Piece(f"outcome {called}", key))
        is_set = called in set_names or called in procedure.inputs
        rows.append(_outcome_row(own, key, called, entry, is_set=is_set))

    def add(called: str) -> Document:
        if not called:
            return form.document
        return edits.with_outcome(form.document, key, called, OutcomeEntry())

    offered = {called: called for called in set_names if called not in procedure.outcomes}
    adder = form.at("outcomes", "").field(
        choice("add", "Outcomes", {"": "Add an outcome…", **offered}), "", add
    )
    note = "The names whose chances are charted. Any name that a line sets can be one."
    return _list_card("Outcomes", rows, note, adder)


def _headline_row(form: Form, key: str, at: int) -> Markup:
    document = form.document
    entry = document.procedures[key].headlines[at]
    kind = "mean" if entry.mean else "chance"
    formula = entry.mean or entry.chance

    def showing(kind: str, formula: str) -> Document:
        return edits.with_headline(document, key, at, entry.but(**{"chance": "", "mean": "", kind: formula}))

    def show(is_shown: bool) -> Document:
        return edits.with_headline(document, key, at, entry.but(shown=is_shown))

    label = Setting("label", "Label", needed, size="wide")
    return entry_row(
        form.labelled(label, entry.label, partial(renames.rename_headline, document, key, at)),
        form.labelled(choice("kind", "Shows", _FIGURES), kind, partial(showing, formula=formula)),
        labelled(
            "Formula",
            form.field(Setting("formula", "Formula", needed, size="code"), formula, partial(showing, kind)),
            size="wide",
        ),
        form.labelled(Setting("shown", "Shown", tick), entry.shown, show),
        form.remover(partial(edits.without_headline, document, key, at)),
    )


def headlines_card(form: Form, key: str) -> Markup:
    """A row for each headline figure of a procedure."""
    procedure = form.document.procedures[key]
    form = replace(form, piece=Piece("the headline figures", key))
    rows = [
        _headline_row(form.at(f"headlines.{at}", f"figure {entry.label}"), key, at)
        for at, entry in enumerate(procedure.headlines)
    ]
    label = free("New figure", [entry.label for entry in procedure.headlines], " ")
    new = HeadlineEntry(label=label, chance=next(iter(procedure.outcomes)))
    add = partial(edits.with_headline, form.document, key, len(rows), new)
    note = "A formula over the outcomes, such as defender_loss >= 2."
    if not rows:
        note += " Until you add one, the first few outcomes stand in."
    adder = form.adder("Add a headline figure", "add-headline", add, f"headlines.{len(rows)}.label")
    return _list_card("Headline figures", rows, note, adder)


def _ruling_row(form: Form, key: str) -> Markup:
    document = form.document
    entry = document.rulings[key]
    says = entry if isinstance(entry, str) else entry.says
    return entry_row(
        form.labelled(NAME, key, partial(renames.rename_ruling, document, key)),
        form.labelled(
            Setting("says", "Says", needed, size="wide"), says, partial(edits.with_ruling, document, key)
        ),
        form.remover(lambda: document.but(rulings=edits.without(document.rulings, key))),
    )


def rulings_card(form: Form) -> Markup:
    """A row for each ruling of the game."""
    rulings = form.document.rulings
    rows = [_ruling_row(form.at(f"rulings.{at}", f"ruling {key}"), key) for at, key in enumerate(rulings)]
    add = partial(
        edits.with_ruling, form.document, free("new_ruling", rulings), "What the chart does not say."
    )
    note = "To mark a step as resting on one, end its comment with the name in square brackets."
    adder = form.adder("Add a ruling", "add-ruling", add, f"rulings.{len(rows)}.name")
    return _list_card("Rulings", rows, note, adder)


def names_card(form: Form, key: str) -> Markup:
    """The game's name and the procedure's."""
    document, session = form.document, form.session
    own = form.at("procedure", f"procedure {title_of(document, key)}")

    def rename(title: str) -> Document:
        new_key = name(identifier(title))
        renamed = renames.rename_procedure(document, key, new_key)
        procedure = renamed.procedures[new_key].but(title="" if title == in_words(new_key) else title)
        session.written = new_key
        return edits.with_procedure(renamed, new_key, procedure)

    def add() -> Document:
        new_key = free("new_procedure", document.procedures)
        added = edits.with_procedure(document, new_key, new_procedure())
        session.written = new_key
        return added

    game_title = Setting("title", "Name of the game", needed, size="wide")
    title = own.field(Setting("name", "Name", needed), title_of(document, key), rename)
    fields = entry_row(
        form.labelled_of(document, game_title, lambda named: named),
        labelled("This procedure", title, size="wide"),
        own.remover(partial(edits.without_procedure, document, key)),
    )
    adder = form.adder("Add a procedure", "add-procedure", add, "procedure.name")
    return card("Names", fields, key="names", aside=adder)
