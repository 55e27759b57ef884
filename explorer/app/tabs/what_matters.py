"""The tab of what matters: a tornado plot, and what a column shift is worth."""

from collections import defaultdict
from fractions import Fraction

from markupsafe import Markup

from explorer.analysis.matters import ShiftWorth, Tornado, shifted_table, weigh_inputs, weigh_shifts
from explorer.analysis.measuring import show, show_change
from explorer.app.controls import option
from explorer.app.exports import PICKED_COLUMN, SET_ASIDE, column_words
from explorer.app.page import Feature, Page
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import Picked, studied_measure
from explorer.model.errors import Prohibited
from explorer.model.inputs import Number
from explorer.model.procedure import released
from explorer.model.record import Situation
from explorer.render.html import Child, card, join, tag

_STEP = Number("Move each number by", 1, 10, name="matters.step", default=1)


def _without_bars(tornado: Tornado) -> Child:
    """The changes that draw no bar, by the reason."""
    groups: dict[str, list[str]] = defaultdict(list)
    for swing in tornado.swings:
        if all(effect.amount == tornado.amount for effect in swing.effects):
            groups["No effect here"].append(swing.input.short_title)
    for effect in tornado.effects:
        if isinstance(effect.amount, Prohibited):
            groups["Prohibited"].append(effect.words)
        elif not isinstance(effect.amount, Fraction):
            groups["No attacker loss"].append(effect.words)
    if not groups:
        return None
    rows = []
    for reason, changes in groups.items():
        chips = [tag("span.rx-chip", words) for words in changes]
        rows.append((tag("dt", reason), tag("dd", chips)))
    return card("", tag("dl.rx-working", rows), key="unplotted")


def _tornado(page: Page, situation: Situation, picked: Picked) -> Child:
    procedure = page.session.procedure
    measure = picked.measure
    step = page.option(_STEP)
    key = ("matters", procedure, situation, picked.key, step)
    tornado = page.run(key, lambda: weigh_inputs(procedure, situation, measure, step))
    page.exports.sheets["What matters"] = tornado.sheet

    title = f"{measure.label}: {show(measure, tornado.amount)} now, and with one thing changed"
    if tornado.drawn:
        go = study.go_act(page.session, situation)
        chart = page.plot("tornado", title, tornado.plot(), act=go, height=tornado.height)
    else:
        chart = card(title, tag("p", "No single change moves it. Try moving numbers by more."), key="still")
    return chart, _without_bars(tornado)


def _shift_table(worth: ShiftWorth) -> Markup:
    headings = ["Column"]
    figures = ["Figure"]
    gains = ["One shift up"]
    for column, amount, gain, _ in worth.shifts:
        headings.append(column)
        figures.append("prohibited" if isinstance(amount, Prohibited) else show(worth.measure, amount))
        gains.append("" if gain is None else show_change(worth.measure, gain))
    rows = [figures, gains]
    note = "A shift from the last column stays there: any bonus for odds past the table is not counted."
    if worth.table.dice:
        rows.append(["As a die modifier", *(shift.worth for shift in worth.shifts)])
        note = f"Between whole modifiers the figure is taken to run in a straight line. {note}"
    return card("", study.listing(headings, rows, "shifts"), tag("p.rx-note", note), key="shift-table")


def _shifts(page: Page, situation: Situation, picked: Picked) -> Child:
    procedure = page.session.procedure
    if not shifted_table(procedure, situation):
        return None
    key = ("shifts", procedure, situation, picked.key)
    worth = page.run(key, lambda: weigh_shifts(procedure, situation, picked.measure))
    captions = {"Situation": column_words(procedure, situation), "Table": worth.table.title}
    if page.exports.picked:
        captions[PICKED_COLUMN] = SET_ASIDE
    page.exports.sheets["Worth of a shift"] = lambda: worth.sheet().with_captions(captions)
    chart = None
    if worth.table.dice:
        title = "What one column shift is worth in die modifiers"
        chart = page.plot("shifts", title, worth.plot(), height=200, captions=captions)
    return chart, _shift_table(worth)


def _matters_tab(page: Page) -> Markup:
    about = study.subject(page)
    picked = studied_measure(page)
    procedure = page.session.procedure
    varied = procedure.column.replaces if procedure.column else ()
    situation = released(procedure, page.session.situation, varied)
    page.exports.situation = situation

    def results() -> Markup:
        return join(_tornado(page, situation, picked), _shifts(page, situation, picked))

    controls = study.question(about, picked.controls, option(page, _STEP))
    return with_situation(page, controls, results, key="matters", varied=varied)


MATTERS = Feature(key="matters", title="What matters", tab=_matters_tab, fits=study.rolls_dice)
