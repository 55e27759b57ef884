"""The table check's tab: the warnings, and the cells that each points at."""

from collections.abc import Sequence

from markupsafe import Markup

from explorer.analysis.checks import KINDS, Finding, Report, run_check, usual_measures
from explorer.analysis.measuring import measure_words
from explorer.app.controls import fold, option
from explorer.app.editing import with_edits
from explorer.app.exports import column_words
from explorer.app.page import Feature, Page, side_by_side
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import Picked, studied_measure
from explorer.model.inputs import Flag, Number
from explorer.model.record import Situation
from explorer.model.table import Badge, Table
from explorer.render.html import Child, button, card, tag
from explorer.render.tables import Lighting, table_card

MOST_UNFOLDED = 4
MOST_LISTED = 200
_ONE_MEASURE = Flag("Judge by one measure only", name="check.one", default=False)
_CURRENT = Flag("Judge in the current situation", name="check.current", default=False)
_POINTED = Number("Warning", 0, 0, name="check.warning", default=0)
_ORDER_KINDS = ("column", "flat", "roll")
_UNROLLED = "No table is rolled on directly here, so the order of columns and rolls was not checked."
_PROFILE_TITLE = "Across the table: a large mark is where a figure turns back or stalls"
_BADGES = {
    "roll": Badge("Breaks its run", "!", "doubt"),
    "unreachable": Badge("Cannot be reached", "∅", "neutral"),
    "meaningless": Badge("Has no meaning", "?", "doubt"),
}


def _item(number: int, finding: Finding, is_pointed: bool) -> Markup:
    if not finding.table:
        return tag("li", finding.says)
    words = (finding.says, tag("small", finding.table.title))
    return tag("li", button(words, "option", _POINTED.name, number, aria_pressed=str(is_pointed).lower()))


def _kind_card(kind: str, items: Sequence[Markup]) -> Markup:
    body = [tag("ul.rx-findings", items[:MOST_UNFOLDED])]
    if rest := items[MOST_UNFOLDED:MOST_LISTED]:
        body.append(fold(f"{len(rest)} more", tag("ul.rx-findings", rest), key="more"))
    return card(f"{KINDS[kind]} ({len(items)})", body, key=kind)


def _warnings(report: Report, pointed: Finding | None) -> Markup:
    items: dict[str, list[Markup]] = {kind: [] for kind in KINDS}
    for number, finding in enumerate(report.findings):
        items[finding.kind].append(_item(number, finding, finding is pointed))
    is_rolled = any(table.dice for table in report.procedure.tables.values())

    cards = []
    not_found = []
    for kind, title in KINDS.items():
        if items[kind]:
            cards.append(_kind_card(kind, items[kind]))
        elif is_rolled or kind not in _ORDER_KINDS:
            not_found.append(title)
    if not_found:
        words = "; ".join(not_found).capitalize()
        cards.append(card("Looked for, and not found", tag("p.rx-why", f"{words}."), key="clear"))
    if not is_rolled:
        cards.append(card("Not checked", tag("p.rx-why", _UNROLLED), key="unchecked"))
    return tag("div.rx-stack", cards)


def _pointed(report: Report, number: int) -> Finding | None:
    """The warning that was clicked, or else the first."""
    if number < len(report.findings):
        return report.findings[number]
    return next(iter(report.findings), None)


def _table_shown(report: Report, pointed: Finding | None) -> Table | None:
    """Only one is drawn, so that it stays in sight beside the list."""
    if pointed and pointed.table:
        return pointed.table
    warned = [finding.table for finding in report.findings if finding.table]
    rolled = [table for table in report.procedure.tables.values() if table.dice]
    return next(iter(warned + rolled), None)


def _marked_table(page: Page, table: Table, report: Report, pointed: Finding | None) -> Markup:
    badges = {}
    for finding in report.findings:
        if finding.table is table and (finding.kind in _BADGES or len(finding.cells) == 1):
            badge = _BADGES.get(finding.kind, _BADGES["roll"])
            badges.update(dict.fromkeys(finding.cells, badge))
    used = set()
    if pointed and pointed.table is table:
        used = set(pointed.cells)
    lighting = with_edits(page.session, table, Lighting(used=used, badges=badges))
    return table_card(table, lighting)


def _results(page: Page, situation: Situation, picked: Picked | None) -> Markup:
    procedure = page.session.procedure
    measures = [picked.measure] if picked else usual_measures(procedure)
    key = ("check", procedure, situation, picked and picked.key)
    report = page.run(key, lambda: run_check(procedure, situation, measures))
    where = column_words(procedure, situation)
    page.exports.captions["Situation"] = f"{where}. Or the nearest situation that rolls on the table"
    page.exports.captions["Measure"] = "; ".join(map(measure_words, measures))
    page.exports.sheets["Table check"] = report.sheet

    pointed = _pointed(report, page.option(_POINTED))
    warnings = _warnings(report, pointed)
    table = _table_shown(report, pointed)
    if not table:
        return tag("div", warnings, data_key="check")
    shown: list[Child] = [_marked_table(page, table, report, pointed)]
    for profile in report.profiles:
        if profile.table is table:
            shown.append(page.plot("profile", _PROFILE_TITLE, profile.plot(), height=300))
    return tag("div.rx-main", tag("div.rx-stack.rx-pointed", shown), warnings, data_key="check")


def _check_tab(page: Page) -> Markup:
    about = study.subject(page)
    procedure = page.session.procedure
    situation = page.session.situation
    where = "the situation below"
    if not page.option(_CURRENT):
        situation = procedure.inputs.fill(procedure.inputs.rulings(situation))
        where = "the default situation, with no modifiers"
    picked = None
    if page.option(_ONE_MEASURE):
        picked = studied_measure(page)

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

    def results() -> Markup:
        return _results(page, situation, picked)

    if not page.option(_CURRENT):
        return side_by_side(controls, results, key="check")
    varied = [procedure.column.name] if procedure.column else []
    return with_situation(page, controls, results, key="check", varied=varied)


CHECK = Feature(key="check", title="Table check", tab=_check_tab, fits=study.rolls_dice)
