"""What the analysis tabs share: the procedure studied, the inputs to vary, and going to a point."""

import json
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from explorer.analysis.study import Condition, event, measure_words, offered
from explorer.analysis.sweeps import offered_values
from explorer.app.controls import control, option
from explorer.app.page import Page
from explorer.app.session import Action, Session
from explorer.model.errors import Prohibited
from explorer.model.inputs import AUTO, Choice, Flag, Input, Number
from explorer.model.measures import Measure, Outcome, means
from explorer.model.procedure import Procedure
from explorer.model.record import annotated
from explorer.model.sides import DEFENDER
from explorer.render.html import Child, tag

NONE = "none"


def choice(name: str, label: str, options: Mapping[str, str], default: str = "", **more: Any) -> Choice:
    """A tab's own setting, on its first option unless told otherwise."""
    return Choice(label, options, name=name, default=default or next(iter(options)), **more)


def rolls_dice(session: Session) -> bool:
    return any(each.ranking for each in session.game.procedures)


def subject(page: Page, fits: Callable[[Procedure], object] = lambda each: each.ranking) -> Child:
    """Turn to a procedure that fits the tab. Where several do, gives the control that picks one."""
    session = page.session
    titles = {each.key: each.title for each in session.game.procedures if fits(each)}
    if session.focus not in titles:
        session.focus = next(iter(titles))
    return (
        control(Choice("Study", titles), session.focus, act="study", name="study")
        if len(titles) > 1
        else None
    )


def question(*controls: Child) -> Markup:
    return tag("div.rx-question", controls, data_key="question")


def variables(procedure: Procedure) -> dict[str, Input]:
    return {name: each for name, each in procedure.inputs.items() if len(offered_values(each)) > 1}


def strengths(procedure: Procedure) -> list[str]:
    """The numeric inputs, led by those that weigh most for the attacker and for the defender."""
    numbers = [name for name, each in variables(procedure).items() if isinstance(each, Number)]
    ours = [procedure.column.strength] if procedure.column and procedure.column.strength else numbers[:1]
    theirs = [name for name in numbers if procedure.inputs[name].group.side == DEFENDER][:1]
    return list(dict.fromkeys([*ours, *theirs, *numbers]))


def top_value(each: Number, now: int) -> int:
    """Where a study of a number stops: at its slider's end, or at twice a number typed past that."""
    return each.high if now <= each.high else min(2 * now, each.most)


def listing(headings: Sequence[str], rows: Iterable[Sequence[Child]], key: str) -> Markup:
    """A small table whose first cell in each row names it."""
    body = (
        tag("tr", tag("th", name, scope="row"), (tag("td", cell) for cell in cells)) for name, *cells in rows
    )
    head = tag("thead", tag("tr", (tag("th", each, scope="col") for each in headings)))
    return tag(
        "div.rx-scroll", tag("table.rx-table.rx-list.rx-listing", head, tag("tbody", body), data_table=key)
    )


def _study(session: Session, action: Action) -> None:
    session.focus = session.game.procedure(action.value).key


def _go(session: Session, action: Action) -> None:
    point = json.loads(action.value)
    if isinstance(point, dict):
        session.move(session.procedure.inputs.parse({name: str(text) for name, text in point.items()}))


def _go_released(session: Session, action: Action) -> None:
    """The point's figure was worked out with no column picked."""
    if column := session.procedure.column:
        session.move({column.name: AUTO})
    _go(session, action)


def go_act(session: Session, studied: Any) -> str:
    """The action that goes to a point of a study of this situation."""
    return "go" if studied == session.situation else "go-released"


ACTIONS = {"study": _study, "go": _go, "go-released": _go_released}


MOST_CONDITIONS = 3
EVENT = "event"
_COMPARISON_WORDS = {">=": "at least", "<=": "at most", "=": "exactly", "!=": "not"}


class Picked(NamedTuple):
    measure: Measure
    key: Hashable  # Stands for the measure in a job's key.
    controls: Child


def _seen(session: Session, name: str) -> list[Any]:
    """The values that an outcome takes in the current situation, in any column."""
    procedure, situation = session.procedure, session.situation
    found: dict[Any, object] = {}
    column = procedure.column
    for change in [{column.name: label} for label in column.options] if column else [{}]:
        try:
            found |= procedure.resolve(situation._replace(**change)).distribution(name)
        except Prohibited:
            continue
    return list(found)


def _condition(page: Page, prefix: str, record: type[Any], name: str) -> tuple[Condition, Child]:
    outcome, mean = annotated(record, Outcome)[name], means(record).get(name)
    if mean and mean.style == "chance":
        flag = Flag("Happens", name=f"{prefix}.value", default=True)
        return Condition(name, "=", page.option(flag)), option(page, flag)
    words = _COMPARISON_WORDS if mean else {key: _COMPARISON_WORDS[key] for key in ("=", "!=")}
    comparison = choice(f"{prefix}.is", "Is", words)
    seen = _seen(page.session, name) if record is page.session.procedure.outcome and not outcome.names else []
    value: Input
    if mean:
        value = Number(
            "Value", int(min([0, *seen])), int(max([10, *seen])), name=f"{prefix}.value", default=1
        )
        chosen = page.option(value)
    else:
        known = {str(each): each for each in outcome.names or seen or [""]}
        value = choice(f"{prefix}.value", "Value", {key: outcome.show(each) for key, each in known.items()})
        chosen = known[page.option(value)]
    pair = tag("div.rx-pair", option(page, comparison), option(page, value))
    return Condition(name, page.option(comparison), chosen), pair


def pick_measure(
    page: Page,
    prefix: str,
    record: type[Any],
    headlines: Sequence[Measure] = (),
    first: Mapping[str, Measure] = {},
) -> Picked:
    named = {**first, **offered(record, headlines)}
    labels = {key: each.label for key, each in named.items()} | {EVENT: "The chance of an event…"}
    which = choice(f"{prefix}.measure", "Measure", labels)
    controls: list[Child] = [option(page, which)]
    if page.option(which) != EVENT:
        return Picked(named[page.option(which)], page.option(which), controls)
    outcomes = {name: each.label for name, each in annotated(record, Outcome).items()}
    conditions: list[Condition] = []
    other_settings = dict(page.exports.settings)
    for number in range(1, MOST_CONDITIONS + 1):
        options = {NONE: "Nothing more", **outcomes} if conditions else outcomes
        about = choice(f"{prefix}.{number}", "And" if conditions else "When", options)
        controls.append(option(page, about))
        if conditions and page.option(about) == NONE:
            break
        condition, more = _condition(page, about.name, record, page.option(about))
        conditions.append(condition)
        controls.append(more)
    measure = event(record, conditions)
    # The event's own words say more than the settings of its clauses, whose titles repeat.
    page.exports.settings = other_settings | {which.short_title: measure_words(measure)}
    return Picked(measure, tuple(conditions), controls)


def studied_measure(page: Page) -> Picked:
    """The measure that the sweep, what matters and what it takes share."""
    procedure = page.session.procedure
    picked = pick_measure(page, "study", procedure.outcome, procedure.headlines)
    page.exports.settings.pop("Measure", None)
    page.exports.captions["Measure"] = measure_words(picked.measure)
    return picked
