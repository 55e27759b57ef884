"""The forms of a procedure: its name, inputs, outcomes and headline figures."""

from contextlib import suppress
from functools import partial
from typing import Any

from markupsafe import Markup

from explorer.app.work import paired
from explorer.app.workbench import renaming
from explorer.app.workbench import renaming as mentions
from explorer.app.workbench.forms import (
    Data,
    FormPart,
    Setting,
    commas,
    entry_row,
    free,
    labelled,
    name,
    needed,
    tick,
    whole,
)
from explorer.gamefile.controls import placed
from explorer.model.errors import InputError
from explorer.model.notation import identifier, in_words, plain
from explorer.render.html import Child, card, tag

INPUT_KINDS: dict[str, tuple[str, Data]] = {
    "slider": ("Slider", {"from": 0, "to": 10}),
    "tick": ("Tick box", {"default": False}),
    "list": ("List", {"options": ["first", "second"]}),
}
NEW_PROCEDURE: Data = {"outcomes": {"result": {}}, "rules": 'result = roll("2d6")\n'}
_NAME = Setting("name", "Name", name, size="code")
_SHAPE = ("from", "to", "capped", "options", "slider", "default")
_FIGURES = {"chance": "The chance that", "mean": "The mean of"}


def _number(text: str) -> int:
    return whole(needed(text)) or 0


def _values(text: str) -> list[Any]:
    given = commas(text)
    listed = list(map(_number, given)) if all(plain(it).lstrip("+-").isdecimal() for it in given) else given
    if len(set(listed)) < len(listed):
        raise InputError("Write each once, with commas between them.")
    return listed


def _options(text: str) -> list[Any]:
    """Words become names, as formulas write them; odds and bands stay as they are."""
    return _values(needed(", ".join(identifier(it) if it[0].isalpha() else it for it in commas(text))))


def _set_options(data: Data, procedure: Data, key: str, new: list[Any]) -> None:
    """An option typed over in its place is renamed, and keeps its settings."""
    entry = procedure["inputs"][key]
    old = list(entry["options"])
    renamed = paired(map(str, old), map(str, new))
    for was, now in renamed.items():
        if was != now:
            renaming.rename_option(data, procedure, key, was, now)
    if isinstance(entry["options"], dict):
        kept = {renamed.get(str(was)): each for was, each in zip(old, entry["options"].values(), strict=True)}
        entry["options"] = {str(each): kept.get(str(each), "") for each in new}
    else:
        entry["options"] = new
    default = str(entry.pop("default", ""))
    for each in new:
        if str(each) == renamed.get(default, default):
            entry["default"] = each


def _input_row(form: FormPart, procedure: Data, key: str, unused: set[str]) -> Markup:
    entry, session = procedure["inputs"][key], form.session
    kind = "list" if "options" in entry else "slider" if "to" in entry or "from" in entry else "tick"

    def set_kind(new: str) -> None:
        if new != kind and new in INPUT_KINDS:
            procedure["inputs"][key] = {it: entry[it] for it in entry if it not in _SHAPE} | INPUT_KINDS[new][
                1
            ]

    def moved(old: object, new: int) -> None:
        """The other end, and the start, give way."""
        if entry.get("from", new) >= entry.get("to", new):
            entry.update({"from": new, "to": new})
        if isinstance(entry.get("default"), int):
            entry["default"] = min(max(entry["default"], entry["from"]), entry["to"])

    def starts(old: object, new: object) -> None:
        with suppress(InputError):  # So that the new start is seen at once.
            session.change({key: new})

    def remove() -> None:
        del procedure["inputs"][key]
        renaming.forget(procedure, key)

    kinds = Setting("kind", "Kind", options={it: words for it, (words, _) in INPUT_KINDS.items()})
    shape: list[Child] = [labelled("Kind", form.field(kinds, kind, set_kind))]
    if "picks" in entry or "steps" in entry:
        shape = [tag("span.rx-note", "Picks a column" if "picks" in entry else "A path of steps")]
    elif kind == "slider":
        for each in Setting("from", "From", _number), Setting("to", "To", _number):
            shape.append(labelled(each.label, form.of(entry, each, moved), size="narrow"))
        start = Setting("default", "Starts at", whole, hint=str(entry.get("from", "")))
        shape.append(labelled(start.label, form.of(entry, start, starts), size="narrow"))
    elif kind == "list":
        setting, listed = Setting("options", "Options", _options), ", ".join(map(str, entry["options"]))
        options = form.field(setting, listed, partial(_set_options, form.data, procedure, key))
        shape.append(labelled("Options, with commas", options, size="wide"))
    else:
        shape.append(
            labelled("Starts ticked", form.of(entry, Setting("default", "Starts ticked", tick), starts))
        )
    return entry_row(
        labelled(
            "Name", form.field(_NAME, key, partial(renaming.rename_variable, form.data, procedure, key))
        ),
        shape,
        form.labelled(entry, Setting("label", "Label", hint=placed(key)[0], size="wide")),
        form.remover(remove),
        tag("small.rx-guess", "Its control shows once a formula uses it.") if key in unused else None,
    )


def _list_card(title: str, rows: list[Markup], note: str, aside: Child) -> Markup:
    return card(title, rows, tag("p.rx-note", note), key=identifier(title), aside=tag("div.rx-row", aside))


def inputs_card(form: FormPart, procedure: Data) -> Markup:
    inputs, used = procedure["inputs"], mentions.names_used(form.data, procedure)

    unused = mentions.unused_inputs(form.data, procedure)

    def add(kind: str) -> None:
        inputs[free(f"new_{kind}", [*inputs, *used])] = dict(INPUT_KINDS[kind][1])

    return _list_card(
        "Inputs",
        [
            _input_row(form.at(f"inputs.{at}", f"input {key}"), procedure, key, unused)
            for at, key in enumerate(inputs)
        ],
        "Each is a control, and a name for the formulas. attacker_guns is shown under Attacker.",
        [
            form.adder(
                f"Add a {words.lower()}", f"add-{kind}", partial(add, kind), f"inputs.{len(inputs)}.name"
            )
            for kind, (words, _) in INPUT_KINDS.items()
        ],
    )


def outcomes_card(form: FormPart, procedure: Data) -> Markup:
    outcomes, named = procedure["outcomes"], mentions.set_names(procedure["rules"])

    def remove(key: str) -> None:
        if len(outcomes) == 1:
            raise InputError("A procedure needs an outcome. Add another before you remove this one.")
        del outcomes[key]
        renaming.forget(procedure, key)
        figures = procedure.get("headlines", [])
        for each in [
            it for it in figures if key in mentions.mentioned(it.get("chance", ""), it.get("mean", ""))
        ]:
            figures.remove(each)
            renaming.forget(procedure, each["label"])

    def add(key: str | None) -> None:
        if key and key not in outcomes:
            outcomes[key] = {}
            if procedure.get("plots"):  # Otherwise every outcome gets one.
                procedure["plots"].append({"title": in_words(key), "bars": [key]})

    def set_values(entry: Data, new: list[Any] | None) -> None:
        old = entry.pop("values", ())
        if new and isinstance(old, dict):
            entry["values"] = {str(it): old.get(str(it), in_words(str(it))) for it in new}
        elif new:
            entry["values"] = new

    def row(own: FormPart, key: str) -> Markup:
        ordered = Setting("values", "Values, in order", lambda text: _values(text) or None, hint="Any")
        listed = ", ".join(map(str, outcomes[key].get("values", ())))
        return entry_row(
            labelled(
                "Name", own.field(_NAME, key, partial(renaming.rename_variable, form.data, procedure, key))
            ),
            own.labelled(outcomes[key], Setting("label", "Label", hint=in_words(key), size="wide")),
            labelled(
                "Values, in order",
                own.field(ordered, listed, partial(set_values, outcomes[key])),
                size="wide",
            ),
            own.remover(partial(remove, key)),
            None if key in named or key in procedure["inputs"] else tag("small.rx-guess", "No line sets it."),
        )

    offered = {"": "Add an outcome…", **{key: key for key in named if key not in outcomes}}
    return _list_card(
        "Outcomes",
        [row(form.at(f"outcomes.{at}", f"outcome {key}"), key) for at, key in enumerate(outcomes)],
        "The names whose chances are charted. Any name that a line sets can be one.",
        form.at("outcomes", "").field(Setting("add", "Outcomes", options=offered), "", add),
    )


def headlines_card(form: FormPart, procedure: Data) -> Markup:
    figures = procedure.setdefault("headlines", [])

    def row(own: FormPart, at: int, entry: Data) -> Markup:
        kind = "mean" if entry.get("mean") else "chance"

        def set_kind(new: str) -> None:
            entry[new if new in _FIGURES else kind] = entry.pop(kind, "")

        def remove() -> None:
            renaming.forget(procedure, figures.pop(at)["label"])

        label = own.of(
            entry, Setting("label", "Label", needed), partial(renaming.rename_headline, form.data, procedure)
        )
        formula = own.field(
            Setting("formula", "Formula", needed, size="code"),
            entry.get(kind),
            partial(entry.__setitem__, kind),
        )
        return entry_row(
            labelled("Label", label, size="wide"),
            labelled("Shows", own.field(Setting("kind", "Shows", options=_FIGURES), kind, set_kind)),
            labelled("Formula", formula, size="wide"),
            own.remover(remove),
        )

    def add() -> None:
        label = free("New figure", [each["label"] for each in figures], " ")
        figures.append({"label": label, "chance": next(iter(procedure["outcomes"]))})

    note = "A formula over the outcomes, such as defender_loss >= 2."
    return _list_card(
        "Headline figures",
        [row(form.at(f"headlines.{at}", f"figure {it['label']}"), at, it) for at, it in enumerate(figures)],
        note if figures else f"{note} Until you add one, the first few outcomes stand in.",
        form.adder("Add a headline figure", "add-headline", add, f"headlines.{len(figures)}.label"),
    )


def rulings_card(form: FormPart) -> Markup:
    rulings = form.data["rulings"]

    def row(own: FormPart, key: str) -> Markup:
        return entry_row(
            labelled("Name", own.field(_NAME, key, partial(renaming.rename_ruling, form.data, key))),
            own.labelled(rulings[key], Setting("says", "Says", needed, size="wide")),
            own.remover(partial(rulings.pop, key)),
        )

    def add() -> None:
        rulings[free("new_ruling", rulings)] = {"says": "What the chart does not say."}

    return _list_card(
        "Rulings",
        [row(form.at(f"rulings.{at}", f"ruling {key}"), key) for at, key in enumerate(rulings)],
        "To mark a step as resting on one, end its comment with the name in square brackets.",
        form.adder("Add a ruling", "add-ruling", add, f"rulings.{len(rulings)}.name"),
    )


def names_card(form: FormPart, key: str) -> Markup:
    """The game's name and the procedure's."""
    data, session, procedure = form.data, form.session, form.data["procedures"][key]
    own = form.at("procedure", f"procedure {procedure.get('title') or in_words(key)}")

    def rename(title: str) -> None:
        new = name(identifier(title))
        renaming.rename_procedure(data, key, new)
        procedure["title"], session.written = "" if title == in_words(new) else title, new

    def remove() -> None:
        if len(data["procedures"]) == 1:
            raise InputError("A game needs a procedure. Add another before you remove this one.")
        del data["procedures"][key]

    def add() -> None:
        session.written = free("new_procedure", data["procedures"])
        data["procedures"][session.written] = {"inputs": {}, **NEW_PROCEDURE}

    title = own.field(Setting("name", "Name", needed), procedure.get("title") or in_words(key), rename)
    return card(
        "Names",
        entry_row(
            form.labelled(data, Setting("title", "Name of the game", needed, size="wide")),
            labelled("This procedure", title, size="wide"),
            own.remover(remove),
        ),
        key="names",
        aside=form.adder("Add a procedure", "add-procedure", add, "procedure.name"),
    )
