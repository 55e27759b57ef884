"""The grid of targets, each over what the table gives, and the actions that change it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from markupsafe import Markup

from explorer.analysis.measuring import measure_words, offered
from explorer.app.controls import fold
from explorer.app.exports import column_words
from explorer.app.page import Page
from explorer.app.session import Action, Session
from explorer.app.workbench.forms import labelled, picked, typed
from explorer.design.targets import Fault, Standing, TargetCurve, TargetedTable, usual_tolerance
from explorer.gamefile.document import MOST_MEASURES, Targets
from explorer.gamefile.edits import without
from explorer.model.errors import ExplorerError, LimitError
from explorer.model.procedure import Procedure
from explorer.render.html import Child, button, card, tag
from explorer.render.style import difference

MOST_VALUES_OFFERED = 40
GIVES = "Gives"
PROPOSED = "Proposed"

Shown = Mapping[str, TargetedTable]  # The tables whose figures are shown, by the heading of their row.
Save = Callable[[Session, str, Targets], None]  # Takes the words for Undo, and the changed targets.


def _sound_measures(targeted: TargetedTable) -> list[str]:
    """The names of the saved measures that still make sense."""
    gone = [fault.measure for fault in targeted.faults if not fault.place]
    return [name for name in targeted.saved.measures if name not in gone]


def _without_target(table: TargetedTable, name: str, place: str) -> Standing:
    """What a table gives where nothing is asked of it."""
    return table.figure(table.target(name, place, 0))


def _figure_cell(standing: Standing, *, has_target: bool) -> Markup:
    if standing.actual is None or standing.miss is None:
        return tag("td", "–", data_says=standing.why, tabindex=0)
    measure = standing.target.measure
    figure = measure.show(standing.actual)
    if not has_target:
        return tag("td", figure)
    gap = difference(measure.style, standing.miss) if standing.miss else "exact"
    element, mark = ("td.rx-met", "✓ ") if standing.met else ("td.rx-missed", "✗ ")
    return tag(element, figure, tag("small", mark, gap), data_says=str(standing), tabindex=-1)


def _measure_heading(act: str, targeted: TargetedTable, name: str) -> Markup:
    measure = targeted.measure(name)
    tolerance = targeted.saved.tolerance.get(name, usual_tolerance(measure))
    tolerance_box = typed(f"{act}-within", name, tolerance, f"Tolerance for {measure.label}")
    remove = button("✕", f"{act}-drop", name, aria_label=f"Remove {measure.label}", data_small=True)
    return tag("div.rx-row", tag("b", measure.label), tag("label", "within ", tolerance_box), remove)


def _measure_rows(
    act: str, targeted: TargetedTable, name: str, places: Sequence[str], shown: Shown
) -> Iterator[Markup]:
    """A measure's heading, the boxes for its targets, and what each table gives."""
    yield tag("tr.rx-measure", tag("td", _measure_heading(act, targeted, name), colspan=len(places) + 1))

    label = targeted.measure(name).label
    written = {targeted.find_place(place): text for place, text in targeted.saved.measures[name].items()}
    boxes = []
    for place in places:
        box = typed(act, json.dumps([name, place]), written.get(place, ""), f"{label}, target at {place}")
        boxes.append(tag("td", box))
    yield tag("tr", tag("th", "Target", scope="row"), boxes)

    targets = {target.place: target for target in targeted.sound_targets if target.name == name}
    for heading, table in shown.items():
        cells = []
        for place in places:
            if place in targets:
                cells.append(_figure_cell(table.figure(targets[place]), has_target=True))
            else:
                cells.append(_figure_cell(_without_target(table, name, place), has_target=False))
        yield tag("tr", tag("th", heading, scope="row"), cells, data_figures=heading)


def _grid(act: str, targeted: TargetedTable, places: Sequence[str], shown: Shown, key: str) -> Markup:
    headings = [tag("th", place, scope="col") for place in places]
    head = tag("thead", tag("tr", tag("td"), headings))
    bodies = [
        tag("tbody", _measure_rows(act, targeted, name, places, shown), data_key=name)
        for name in _sound_measures(targeted)
    ]
    style = f"--column:{93 / len(places):.1f}%"
    grid = tag("table.rx-table.rx-form.rx-aims", head, bodies, data_table=key, style=style)
    return tag("div.rx-scroll", grid, data_key=key)


def _offered_measures(targeted: TargetedTable) -> dict[str, str]:
    """The label of each measure on offer: headlines, means, and the chance of each named value."""
    procedure = targeted.procedure
    labels = {
        name: measure.label for name, measure in offered(procedure.outcome, procedure.headlines).items()
    }
    for name, outcome in procedure.outcomes.items():
        for value in list(outcome.names or ())[:MOST_VALUES_OFFERED]:
            event = f"{name} = {value}"
            with suppress(ExplorerError):
                labels[event] = targeted.measure(event).label
    return labels


def _adding(act: str, targeted: TargetedTable) -> Child:
    labels = _offered_measures(targeted)
    unused = {name: label for name, label in labels.items() if name not in targeted.saved.measures}
    measure_list = picked(f"{act}-add", "measure", "", "Add a measure", {"": "Choose…", **unused})
    a_number = next((name for name in labels if name in targeted.procedure.outcomes), "loss")
    example = f"Such as {a_number.replace('_', ' ')} >= 2"
    event_box = typed(f"{act}-add", "event", "", "Add an event", placeholder=example)
    return tag(
        "div.rx-fields",
        labelled("Add a measure", measure_list),
        labelled("Or the chance of an event", event_box),
    )


def _fault_caution(act: str, fault: Fault) -> Markup:
    target = f"“{fault.measure}”"
    remove = button("Remove it", f"{act}-drop", fault.measure)
    if fault.place:
        target += f" at {fault.place}"
        remove = button("Remove it", act, json.dumps([fault.measure, fault.place]))
    return tag("p.rx-caution", f"The target for {target} is left out. {fault.why} ", remove)


def _no_figure_caution(targeted: TargetedTable, name: str) -> Child:
    for column in targeted.table.lines:
        if why := _without_target(targeted, name, column).why:
            return tag("p.rx-caution", f"Some columns give no figure. {why}")
    return None


def targets_card(act: str, targeted: TargetedTable, shown: Shown, *, situations: bool = True) -> Markup:
    """The targets, over what each of the `shown` tables gives. `act` starts each action's name."""
    parts: list[Child] = [_fault_caution(act, fault) for fault in targeted.faults]
    measures = _sound_measures(targeted)
    if not measures:
        parts.append(tag("p.rx-note", "Add a measure, and type the figure that you want in any column."))
        return card("Targets", parts, _adding(act, targeted), key="targets")

    if shown:
        parts.append(_no_figure_caution(targeted, measures[0]))
    columns = targeted.table.lines
    parts.append(_grid(act, targeted, columns, shown, "targets"))
    named = [name for name in targeted.procedure.examples if name not in columns]
    if situations and named:
        count = sum(target.place in named for target in targeted.sound_targets)
        grid = _grid(act, targeted, named, shown, "situation-targets")
        parts.append(fold(f"In named situations ({count} set)", grid, key="situations"))
    return card("Targets", parts, _adding(act, targeted), key="targets")


def _curve(targeted: TargetedTable, name: str, shown: Shown) -> TargetCurve:
    columns = targeted.table.lines
    wanted = {target.place: target.value for target in targeted.sound_targets if target.name == name}
    series = {}
    for heading, table in shown.items():
        series[heading] = [_without_target(table, name, column).actual for column in columns]
    targets = [wanted.get(column) for column in columns]
    return TargetCurve(targeted.measure(name), columns, targets, targeted.tolerance(name), series)


def plots(page: Page, targeted: TargetedTable, shown: Shown) -> list[Markup]:
    """A chart for each measure, across the columns."""
    cards = []
    for number, name in enumerate(_sound_measures(targeted)):
        curve = _curve(targeted, name, shown)
        captions = {
            "Situation": column_words(targeted.procedure, targeted.situation),
            "Measure": f"{measure_words(curve.measure)}, in each column of {targeted.table.title}",
        }
        cards.append(
            page.plot(f"aim-{number}", curve.measure.label, curve.plot(), height=220, captions=captions)
        )
    return cards


def actions(
    act: str, targeted_in: Callable[[Session], TargetedTable], save: Save
) -> dict[str, Callable[[Session, Action], None]]:
    """The grid's actions, by name. An unreadable figure changes nothing."""

    def handle(change: Callable[[TargetedTable, Action], Targets], session: Session, action: Action) -> None:
        targeted = targeted_in(session)
        changed = change(targeted, action)
        if changed != targeted.saved:
            save(session, "change the targets", changed)

    return {
        act: partial(handle, _set_target),
        f"{act}-within": partial(handle, _set_tolerance),
        f"{act}-add": partial(handle, _add_measure),
        f"{act}-drop": partial(handle, _drop_measure),
    }


def _in_percent(targeted: TargetedTable, name: str, text: str) -> str:
    """In a box for a chance, 35 can only mean 35%."""
    with suppress(ValueError):
        if targeted.measure(name).style == "chance" and 1 < float(text) <= 100:
            return f"{text}%"
    return text


def _set_target(targeted: TargetedTable, action: Action) -> Targets:
    """An empty box removes the target."""
    name, place = json.loads(action.name)
    measures = targeted.saved.measures
    figures = {
        written: figure
        for written, figure in measures.get(name, {}).items()
        if place not in (written, targeted.find_place(written))
    }
    if text := action.value.strip():
        figures[place] = _in_percent(targeted, name, text)
        targeted.target(name, place, figures[place])  # For its errors.
    return targeted.saved.but(measures={**measures, name: figures})


def _set_tolerance(targeted: TargetedTable, action: Action) -> Targets:
    """An empty box brings back the usual tolerance."""
    name = action.name
    tolerances = without(targeted.saved.tolerance, name)
    if text := action.value.strip():
        if text == "1" and targeted.measure(name).style == "chance":
            text = "1%"  # Nobody means the whole range.
        tolerances[name] = _in_percent(targeted, name, text)
        targeted.tolerance(name, tolerances[name])  # For its errors.
    return targeted.saved.but(tolerance=tolerances)


def _with_outcome_names(event: str, procedure: Procedure) -> str:
    """An event may be typed with the outcomes' labels, or with spaces in their names."""
    for name, outcome in procedure.outcomes.items():
        ways = "|".join(map(re.escape, (outcome.label, name.replace("_", " "))))
        event = re.sub(rf"(?i)(^| and )(?:{ways})(?= ?[<>=!])", rf"\g<1>{name}", event)
    return event


def _add_measure(targeted: TargetedTable, action: Action) -> Targets:
    measures = targeted.saved.measures
    name = " ".join(action.value.split()).replace("≥", ">=").replace("≤", "<=")
    if action.name == "event":
        name = _with_outcome_names(name, targeted.procedure)
    if not name or name in measures:
        return targeted.saved
    targeted.measure(name)  # For its errors.
    if len(measures) >= MOST_MEASURES:
        raise LimitError(f"A table has targets for at most {MOST_MEASURES} measures.")
    return targeted.saved.but(measures={**measures, name: {}})


def _drop_measure(targeted: TargetedTable, action: Action) -> Targets:
    saved = targeted.saved
    return saved.but(
        measures=without(saved.measures, action.name), tolerance=without(saved.tolerance, action.name)
    )
