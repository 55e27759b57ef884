"""The grid of targets, each over what the table gives, and the actions that change it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from markupsafe import Markup

from explorer.analysis.measuring import measure_words, offered
from explorer.app.captions import column_words
from explorer.app.controls import fold
from explorer.app.page import Page
from explorer.app.session import Action, Session
from explorer.app.workbench.forms import labelled, picked, typed
from explorer.design.targets import Aim, Brief, Standing, Target, aim_plot, usual_tolerance
from explorer.gamefile.document import MOST_MEASURES, Targets
from explorer.model.errors import ExplorerError, LimitError
from explorer.render.html import Child, button, card, tag
from explorer.render.style import difference

MOST_VALUES_OFFERED = 40
GIVES, PROPOSED = "Gives", "Proposed"

Tables = Mapping[str, Brief]  # The tables whose figures are shown, by the heading of their row.


def split(brief: Brief) -> tuple[list[Target], list[tuple[str, str, str]]]:
    """The saved targets that still make sense; and the measure, place and fault of each that does not."""
    sound, faults = [], []
    for name, figures in brief.saved.measures.items():
        try:
            brief.tolerance(name)
        except ExplorerError as error:
            faults.append((name, "", str(error)))
            continue
        for place, figure in figures.items():
            try:
                sound.append(brief.target(name, place, figure))
            except ExplorerError as error:
                faults.append((name, place, str(error)))
    return sound, faults


def _figure(brief: Brief, name: str, place: str, targets: Sequence[Target]) -> tuple[Standing, bool]:
    """What the table gives, and whether there is a target for it."""
    target = next((each for each in targets if (each.name, each.place) == (name, place)), None)
    return brief.figure(target or brief.target(name, place, 0)), target is not None


def _actual(figure: Standing, aimed: bool) -> Markup:
    target = figure.target
    if figure.actual is None or figure.miss is None:
        return tag("td", "–", data_says=figure.why, tabindex=0)
    shown = target.measure.show(figure.actual)
    if not aimed:
        return tag("td", shown)
    gap = difference(target.measure.style, figure.miss) if figure.miss else "exact"
    mark = tag("small", "✓ " if figure.met else "✗ ", gap)
    return tag("td.rx-met" if figure.met else "td.rx-missed", shown, mark, data_says=str(figure), tabindex=-1)


def _rows(act: str, brief: Brief, name: str, places: Sequence[str], tables: Tables) -> Iterator[Markup]:
    label, targets = brief.measure(name).label, split(brief)[0]
    written = {
        brief.place(place): text for place, text in brief.saved.measures[name].items() if brief.has(place)
    }
    within = brief.saved.tolerance.get(name, usual_tolerance(brief.measure(name)))
    title = (
        tag("b", label),
        tag("label", "within ", typed(f"{act}-within", name, within, f"Tolerance for {label}")),
        button("✕", f"{act}-drop", name, aria_label=f"Remove {label}", data_small=True),
    )
    yield tag("tr.rx-measure", tag("td", tag("div.rx-row", title), colspan=len(places) + 1))
    boxes = (
        tag(
            "td", typed(act, json.dumps([name, place]), written.get(place, ""), f"{label}, target at {place}")
        )
        for place in places
    )
    yield tag("tr", tag("th", "Target", scope="row"), boxes)
    for heading, each in tables.items():
        figures = (_actual(*_figure(each, name, place, targets)) for place in places)
        yield tag("tr", tag("th", heading, scope="row"), figures, data_figures=heading)


def _names(brief: Brief) -> list[str]:
    gone = [name for name, place, _ in split(brief)[1] if not place]
    return [name for name in brief.saved.measures if name not in gone]


def _grid(act: str, brief: Brief, places: Sequence[str], tables: Tables, key: str) -> Markup:
    head = tag("thead", tag("tr", tag("td"), (tag("th", place, scope="col") for place in places)))
    bodies = (tag("tbody", _rows(act, brief, name, places, tables), data_key=name) for name in _names(brief))
    grid = tag(
        "table.rx-table.rx-form.rx-aims",
        head,
        bodies,
        data_table=key,
        style=f"--column:{93 / len(places):.1f}%",
    )
    return tag("div.rx-scroll", grid, data_key=key)


def _adding(act: str, brief: Brief) -> Child:
    procedure = brief.procedure
    names = {name: each.label for name, each in offered(procedure.outcome, procedure.headlines).items()}
    for outcome, each in procedure.outcomes.items():
        for value in list(each.names or ())[:MOST_VALUES_OFFERED]:
            with suppress(ExplorerError):
                names[f"{outcome} = {value}"] = brief.measure(f"{outcome} = {value}").label
    choices = {"": "Choose…"} | {name: it for name, it in names.items() if name not in brief.saved.measures}
    number = next((name for name in names if name in procedure.outcomes), "loss")
    event = typed(
        f"{act}-add", "event", "", "Add an event", placeholder=f"Such as {number.replace('_', ' ')} >= 2"
    )
    return tag(
        "div.rx-fields",
        labelled("Add a measure", picked(f"{act}-add", "measure", "", "Add a measure", choices)),
        labelled("Or the chance of an event", event),
    )


def targets_card(act: str, brief: Brief, tables: Tables, *, situations: bool = True) -> Markup:
    """`brief` holds the targets. `act` starts the name of each action."""
    targets, faults = split(brief)
    named = [name for name in brief.procedure.examples if situations and name not in brief.table.lines]
    count = sum(each.place in named for each in targets)
    lost = [
        tag(
            "p.rx-caution",
            f"The target for “{name}”{place and f' at {place}'} is left out. {why} ",
            button("Remove it", *((act, json.dumps([name, place])) if place else (f"{act}-drop", name))),
        )
        for name, place, why in faults
    ]
    grids: Child = tag("p.rx-note", "Add a measure, and type the figure that you want in any column.")
    if _names(brief):
        first = _names(brief)[0]
        whys = (_figure(brief, first, line, ())[0].why for line in brief.table.lines if tables)
        lost += [tag("p.rx-caution", f"Some columns give no figure. {why}") for why in filter(None, whys)][:1]
        more = _grid(act, brief, named, tables, "situation-targets") if named else None
        grids = (
            _grid(act, brief, brief.table.lines, tables, "targets"),
            more and fold(f"In named situations ({count} set)", more, key="situations"),
        )
    return card("Targets", lost, grids, _adding(act, brief), key="targets")


def plots(page: Page, brief: Brief, tables: Tables) -> list[Markup]:
    targets, lines, cards = split(brief)[0], brief.table.lines, []
    for at, name in enumerate(_names(brief)):
        wanted = {each.place: each.value for each in targets if each.name == name}
        series = {
            heading: [_figure(each, name, line, ())[0].actual for line in lines]
            for heading, each in tables.items()
        }
        aim = Aim(brief.measure(name), lines, list(map(wanted.get, lines)), brief.tolerance(name), series)
        captions = {
            "Situation": column_words(brief.procedure, brief.situation),
            "Measure": f"{measure_words(aim.measure)}, in each column of {brief.table.title}",
        }
        cards.append(page.plot(f"aim-{at}", aim.measure.label, aim_plot(aim), height=220, captions=captions))
    return cards


def actions(
    act: str, brief_of: Callable[[Session], Brief], save: Callable[[Session, str, Targets], None]
) -> dict[str, Callable[[Session, Action], None]]:
    """`save` takes the words for Undo, and the changed targets. An unreadable figure changes nothing."""

    def saving(change: Callable[[Brief, Action], dict[str, Any]]) -> Callable[[Session, Action], None]:
        def handle(session: Session, action: Action) -> None:
            brief = brief_of(session)
            if (changed := brief.saved.but(**change(brief, action))) != brief.saved:
                save(session, "change the targets", changed)

        return handle

    changes = {act: _set, f"{act}-within": _set_tolerance, f"{act}-add": _add, f"{act}-drop": _drop}
    return {name: saving(change) for name, change in changes.items()}


def _in_percent(brief: Brief, name: str, text: str) -> str:
    """In a box for a chance, 35 can only mean 35%."""
    with suppress(ValueError):
        if brief.measure(name).style == "chance" and 1 < float(text) <= 100:
            return f"{text}%"
    return text


def _set(brief: Brief, action: Action) -> dict[str, Any]:
    (name, place), measures = json.loads(action.name), brief.saved.measures
    others = measures.get(name, {}).items()
    figures = {it: text for it, text in others if place not in (it, brief.has(it) and brief.place(it))}
    if text := action.value.strip():
        figures[place] = _in_percent(brief, name, text)
        brief.target(name, place, figures[place])
    return {"measures": {**measures, name: figures}}


def _set_tolerance(brief: Brief, action: Action) -> dict[str, Any]:
    tolerance = {name: text for name, text in brief.saved.tolerance.items() if name != action.name}
    if text := action.value.strip():
        # A tolerance of 1 for a chance is one point: nobody means the whole range.
        tolerance[action.name] = _in_percent(brief, action.name, text)
        if brief.tolerance(action.name, tolerance[action.name]) == 1 and text == "1":
            tolerance[action.name] += "%" * (brief.measure(action.name).style == "chance")
    return {"tolerance": tolerance}


def _add(brief: Brief, action: Action) -> dict[str, Any]:
    name, measures = (
        " ".join(action.value.replace("≥", ">=").replace("≤", "<=").split()),
        brief.saved.measures,
    )
    for key, outcome in brief.procedure.outcomes.items() if action.name == "event" else ():
        words = "|".join(map(re.escape, (outcome.label, key.replace("_", " "))))
        name = re.sub(rf"(?i)(^| and )(?:{words})(?= ?[<>=!])", rf"\g<1>{key}", name)
    if not name or name in measures:
        return {}
    brief.measure(name)
    if len(measures) >= MOST_MEASURES:
        raise LimitError(f"A table has targets for at most {MOST_MEASURES} measures.")
    return {"measures": {**measures, name: {}}}


def _drop(brief: Brief, action: Action) -> dict[str, Any]:
    return {
        part: {name: each for name, each in getattr(brief.saved, part).items() if name != action.name}
        for part in ("measures", "tolerance")
    }
