"""The table check's tab: the warnings, and the cells that each points at."""

from markupsafe import Markup

from explorer.analysis.checks import KINDS, Finding, Report, checking, usual_measures
from explorer.analysis.questions import report_sheet
from explorer.analysis.study import measure_words
from explorer.analysis.study_plots import profile_plot
from explorer.app.captions import column_words
from explorer.app.controls import fold, option
from explorer.app.editing import with_edits
from explorer.app.page import Feature, Page, side_by_side
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import studied_measure
from explorer.model.inputs import Flag, Number
from explorer.model.table import Badge, Table
from explorer.render.html import Child, button, card, join, tag
from explorer.render.tables import Lighting, table_card

MOST_UNFOLDED = 4
MOST_LISTED = 200
_ONE_MEASURE = Flag("Judge by one measure only", name="check.one", default=False)
_CURRENT = Flag("Judge in the current situation", name="check.current", default=False)
_POINTED = Number("Warning", 0, 0, name="check.warning", default=0)
_ORDER_KINDS = ("column", "flat", "roll")
_UNROLLED = "No table is rolled on directly here, so the order of columns and rolls was not checked."
_BADGES = {
    "roll": Badge("Breaks its run", "!", "doubt"),
    "unreachable": Badge("Cannot be reached", "∅", "neutral"),
    "meaningless": Badge("Has no meaning", "?", "doubt"),
}


def _warnings(report: Report, pointed: Finding | None, rolled: bool) -> Child:
    def item(number: int, finding: Finding) -> Markup:
        if not finding.table:
            return tag("li", finding.says)
        words = (finding.says, tag("small", finding.table.title))
        pressed = str(finding is pointed).lower()
        return tag("li", button(words, "option", _POINTED.name, number, aria_pressed=pressed))

    cards, clear = [], []
    for kind, title in KINDS.items():
        found = [(number, each) for number, each in enumerate(report.findings) if each.kind == kind]
        if not found:
            clear += [title.lower()] if rolled or kind not in _ORDER_KINDS else []
            continue
        items = [item(*each) for each in found[:MOST_LISTED]]
        rest = tag("ul.rx-findings", items[MOST_UNFOLDED:])
        more = fold(f"{len(items) - MOST_UNFOLDED} more", rest, key="more") if items[MOST_UNFOLDED:] else None
        cards.append(
            card(f"{title} ({len(found)})", tag("ul.rx-findings", items[:MOST_UNFOLDED]), more, key=kind)
        )
    nothing = tag("p.rx-why", f"{'; '.join(clear).capitalize()}.")
    return (
        cards,
        card("Looked for, and not found", nothing, key="clear") if clear else None,
        None if rolled else card("Not checked", tag("p.rx-why", _UNROLLED), key="unchecked"),
    )


def _table(page: Page, table: Table, report: Report, pointed: Finding | None) -> Markup:
    badges = {
        cell: _BADGES.get(each.kind, _BADGES["roll"])
        for each in report.findings
        if each.table is table and (each.kind in _BADGES or len(each.cells) == 1)
        for cell in each.cells
    }
    used = set(pointed.cells) if pointed and pointed.table is table else set()
    return table_card(table, with_edits(page.session, table, Lighting(used=used, badges=badges)))


def _check_tab(page: Page) -> Markup:
    about = study.subject(page)
    procedure, current = page.session.procedure, page.option(_CURRENT)
    picked = studied_measure(page) if page.option(_ONE_MEASURE) else None
    rulings = procedure.inputs.rulings(page.session.situation)
    situation = page.session.situation if current else procedure.inputs.fill(rulings)

    def results() -> Child:
        measures = [picked.measure] if picked else usual_measures(procedure)
        page.exports.captions["Situation"] = (
            f"{column_words(procedure, situation)}. Or the nearest situation that rolls on the table"
        )
        page.exports.captions["Measure"] = "; ".join(map(measure_words, measures))
        key = ("check", procedure, situation, picked and picked.key)
        report = page.run(key, lambda: checking(procedure, situation, measures))
        page.exports.sheets["Table check"] = lambda: report_sheet(report)
        rolled = any(each.dice for each in procedure.tables.values())
        number = page.option(_POINTED)
        pointed = next(iter(report.findings[number:] or report.findings), None)
        # Only the table pointed at is drawn, so that it stays in sight beside the list.
        warned = [each.table for each in (pointed, *report.findings) if each and each.table]
        table = next(iter([*warned, *(each for each in procedure.tables.values() if each.dice)]), None)
        plots = [
            page.plot(
                "profile",
                "Across the table: a large mark is where a figure turns back or stalls",
                profile_plot(each),
                height=300,
            )
            for each in report.profiles
            if each.table is table
        ]
        shown = tag("div.rx-stack.rx-pointed", _table(page, table, report, pointed), plots) if table else None
        return join(
            tag(
                "div.rx-main" if table else "div",
                shown,
                tag("div.rx-stack", _warnings(report, pointed, rolled)),
                data_key="check",
            )
        )

    where = "the situation below" if current else "the default situation, with no modifiers"
    note = (
        f"Warnings only: nothing is repaired. Columns and rolls are compared in {where}, or the nearest "
        "situation that rolls on their table. Reach is tried within the controls' ranges. "
        "Click a warning to light its cells."
    )
    controls = study.question(
        about,
        option(page, _ONE_MEASURE),
        picked and picked.controls,
        option(page, _CURRENT),
        tag("p.rx-note", note),
    )
    varied = [procedure.column.name] if procedure.column else []
    return (
        with_situation(page, controls, results, key="check", varied=varied)
        if current
        else side_by_side(controls, results, key="check")
    )


CHECK = Feature(key="check", title="Table check", tab=_check_tab, applies=study.rolls_dice)
