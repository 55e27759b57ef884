"""The tab of what matters: a tornado plot, and what a column shift is worth."""

from collections.abc import Sequence
from fractions import Fraction

from markupsafe import Markup

from explorer.analysis.matters import shifted_table, shifting, weighing
from explorer.analysis.questions import shift_sheet, tornado_sheet
from explorer.analysis.study import Shift, Tornado, show, show_change
from explorer.analysis.study_plots import shift_plot, tornado_plot, worth_words
from explorer.app.captions import PICKED_COLUMN, SET_ASIDE, column_words
from explorer.app.controls import option
from explorer.app.page import Feature, Page
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import studied_measure
from explorer.model.errors import Prohibited
from explorer.model.inputs import Number
from explorer.model.measures import Measure
from explorer.model.procedure import released
from explorer.render.html import Child, card, join, tag

_STEP = Number("Move each number by", 1, 10, name="matters.step", default=1)


def _unplotted(tornado: Tornado) -> Child:
    """The changes that draw no bar."""
    effects = [effect for swing in tornado.swings for effect in swing.effects]
    still = [s.effects[0].input for s in tornado.swings if all(e.value == tornado.value for e in s.effects)]
    barred = [each for each in effects if isinstance(each.value, Prohibited)]
    endless = [each for each in effects if not isinstance(each.value, Prohibited | Fraction)]
    groups = {
        "No effect here": [each.short_title for each in still],
        "Prohibited": [f"{e.input.short_title} → {e.input.short(e.setting)}" for e in barred],
        "No attacker loss": [f"{e.input.short_title} → {e.input.short(e.setting)}" for e in endless],
    }
    rows = [
        (tag("dt", title), tag("dd", (tag("span.rx-chip", each) for each in found)))
        for title, found in groups.items()
        if found
    ]
    return card("", tag("dl.rx-working", rows), key="unplotted") if rows else None


def _shift_table(shifts: Sequence[Shift], measure: Measure, *, has_dice: bool) -> Markup:
    rows = [
        (
            "Figure",
            *("prohibited" if isinstance(s.value, Prohibited) else show(measure, s.value) for s in shifts),
        ),
        ("One shift up", *("" if s.gain is None else show_change(measure, s.gain) for s in shifts)),
    ]
    note = "A shift from the last column stays there: any bonus for odds past the table is not counted."
    if has_dice:
        rows.append(("As a die modifier", *map(worth_words, shifts)))
        note = f"Between whole modifiers the figure is taken to run in a straight line. {note}"
    table = study.listing(["Column", *(each.column for each in shifts)], rows, "shifts")
    return card("", table, tag("p.rx-note", note), key="shift-table")


def _matters_tab(page: Page) -> Markup:
    about, (measure, asked, picker) = study.subject(page), studied_measure(page)
    procedure, step = page.session.procedure, page.option(_STEP)
    varied = procedure.column.replaces if procedure.column else ()
    page.exports.situation = situation = released(procedure, page.session.situation, varied)

    def results() -> Child:
        key = (procedure, situation, asked)
        tornado = page.run(("matters", *key, step), lambda: weighing(procedure, situation, measure, step))
        page.exports.sheets["What matters"] = lambda: tornado_sheet(tornado)
        title = f"{measure.label}: {show(measure, tornado.value)} now, and with one thing changed"
        bars = sum(bool(swing.size) for swing in tornado.swings)
        go = study.go_act(page.session, situation)
        parts: list[Child] = [
            page.plot("tornado", title, tornado_plot(tornado), act=go, height=100 + 26 * bars)
            if bars
            else card(title, tag("p", "No single change moves it. Try moving numbers by more."), key="still"),
            _unplotted(tornado),
        ]
        if table := shifted_table(procedure, situation):
            shifts = page.run(("shifts", *key), lambda: shifting(procedure, situation, measure))
            captions = {"Situation": column_words(procedure, situation), "Table": table.title}
            if page.exports.picked:
                captions[PICKED_COLUMN] = SET_ASIDE
            page.exports.sheets["Worth of a shift"] = lambda: shift_sheet(shifts).with_captions(captions)
            if table.dice:
                title = "What one column shift is worth in die modifiers"
                parts.append(page.plot("shifts", title, shift_plot(shifts), height=200, captions=captions))
            parts.append(_shift_table(shifts, measure, has_dice=bool(table.dice)))
        return join(parts)

    return with_situation(
        page, study.question(about, picker, option(page, _STEP)), results, key="matters", varied=varied
    )


MATTERS = Feature(key="matters", title="What matters", tab=_matters_tab, applies=study.rolls_dice)
