"""The odds card's tab: a grid of figures to print in a rulebook."""

from collections.abc import Sequence

from markupsafe import Markup

from explorer.analysis.cards import BARRED, MOST_LINES, Card, make_card, usual_values
from explorer.analysis.study import Axes
from explorer.app.controls import option
from explorer.app.exports import situation_words
from explorer.app.page import Feature, Page, PlotLabels
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import Picked, choice, studied_measure
from explorer.model.errors import InputError
from explorer.model.inputs import Choice, Input, Number
from explorer.model.procedure import Procedure, released
from explorer.model.record import Value
from explorer.render.html import Child, card, join, tag

_NOTE = "The Export menu gives this card as a picture of any printed width, or as a spreadsheet."


def _has_two_inputs(procedure: Procedure) -> bool:
    return study.rolls_dice(procedure) and len(study.variables(procedure)) > 1


def _usual_order(procedure: Procedure) -> list[str]:
    """The inputs that a card is likeliest to be about: the odds column and terrain, or the strengths."""
    variables = study.variables(procedure)
    leading = study.strengths(procedure)[:2]
    if column := procedure.column:
        choices = [
            name
            for name, declared in variables.items()
            if isinstance(declared, Choice) and not (declared.ruling or declared.rare)
        ]
        choices.sort(key=lambda name: name not in column.replaces)
        leading = [column.name, *choices]
    return list(dict.fromkeys([*leading, *variables]))


def _span(page: Page, declared: Number) -> tuple[range, Child]:
    """The values that the card shows of a number, and the fields that set them."""
    ends = {"from": declared.low, "to": declared.accept(usual_values(declared)[-1])}
    fields = [
        Number(
            word.capitalize(), declared.least, declared.most, name=f"card.{declared.name}.{word}", default=end
        )
        for word, end in ends.items()
    ]
    fields.append(Number("Step", 1, declared.most, name=f"card.{declared.name}.step", default=1))
    numbers = []
    typed = []
    for field in fields:
        numbers.append(page.option(field))
        wiring = {"data_act": "option", "data_name": field.name}
        spoken = f"{declared.short_title}, {field.label.lower()}"
        entry = tag("input", type="number", value=numbers[-1], min=field.low, aria_label=spoken, **wiring)
        typed.append(tag("label", field.label, entry))
    first, last, step = numbers
    return range(first, last + 1, step), tag("div.rx-span", typed, data_key=f"card.{declared.name}")


def _axis(page: Page, which: Choice) -> tuple[Input, Sequence[Value], Child]:
    declared = page.session.procedure.inputs[page.option(which)]
    if not isinstance(declared, Number):
        return declared, usual_values(declared), option(page, which)
    values, fields = _span(page, declared)
    return declared, values, (option(page, which), fields)


def _grid(made: Card) -> Markup:
    across = made.labels(made.across)
    corner = tag("th", made.down.short_title, scope="col", rowspan=2)
    over = tag("th", made.across.short_title, scope="colgroup", colspan=len(across))
    headings = [tag("th", label, scope="col") for label in across]
    rows = []
    for label, cells, shades in zip(made.labels(made.down), made.cells, made.shades(), strict=True):
        row = [tag("th", label, scope="row")]
        for cell, shade in zip(cells, shades, strict=True):
            reason = f"Prohibited. {cell}" if isinstance(cell, str) else None
            row.append(tag("td", made.words(cell), style=f"--rx-shade:{shade:.0%}", title=reason))
        rows.append(tag("tr", row))
    head = tag("thead", tag("tr", corner, over), tag("tr", headings))
    table = tag("table.rx-table.rx-odds-card", head, tag("tbody", rows), data_table="card")
    return tag("div.rx-scroll", table, tabindex=0, role="group", aria_label="Odds card")


def _results(page: Page, axes: Axes, picked: Picked) -> Markup:
    procedure = page.session.procedure
    for name, values in axes.items():
        if not 0 < len(values) <= MOST_LINES:
            title = procedure.inputs[name].short_title
            raise InputError(f"{title} has {len(values):,} values here. A card takes from 1 to {MOST_LINES}.")
    situation = released(procedure, page.session.situation, axes)
    key = ("card", procedure, situation, picked.key, tuple(axes), *map(tuple, axes.values()))
    made = page.run(key, lambda: make_card(procedure, situation, axes, picked.measure))

    exports = page.exports
    exports.situation = situation
    exports.varied = made.varied
    exports.settings.clear()  # The headings say all that they chose.
    exports.sheets["Odds card"] = made.sheet
    exports.plots["card"] = PlotLabels(made.title, made.captions)
    page.keep_figure("card", made.plot())

    notes = [f"{situation_words(procedure, situation, made.varied)}."]
    if made.note:
        notes.append(f"Columns: {made.note[0].lower()}{made.note[1:]}.")
    if made.has_prohibited:
        notes.append(f"{BARRED} is prohibited.")
    return join(
        card(made.title, _grid(made), tag("p.rx-note", " ".join(notes)), key="card"), tag("p.rx-note", _NOTE)
    )


def _card_tab(page: Page) -> Markup:
    about = study.subject(page, _has_two_inputs)
    picked = studied_measure(page)
    procedure = page.session.procedure
    titles = {name: declared.short_title for name, declared in study.variables(procedure).items()}
    usual = _usual_order(procedure)
    across, columns, across_controls = _axis(page, choice("card.across", "Across", titles, usual[0]))
    del titles[across.name]
    usual.remove(across.name)
    down, rows, down_controls = _axis(page, choice("card.down", "Down", titles, usual[0]))
    axes = {down.name: rows, across.name: columns}
    controls = study.question(about, picked.controls, across_controls, down_controls)
    return with_situation(page, controls, lambda: _results(page, axes, picked), key="card", varied=axes)


CARD = Feature(key="card", title="Odds card", tab=_card_tab, fits=_has_two_inputs)
