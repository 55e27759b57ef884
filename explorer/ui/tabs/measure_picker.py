"""The controls that pick a measure: a mean, the loss ratio, or an event built up clause by clause."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from explorer.analysis.measures import Condition, event, measure_words, offered
from explorer.core.errors import Prohibited
from explorer.core.inputs import Flag, Input, Number, annotated
from explorer.core.measures import Measure, Outcome, means
from explorer.ui.controls import option
from explorer.ui.html import Child, tag
from explorer.ui.page import Page
from explorer.ui.session import Session
from explorer.ui.tabs.study import NONE, choice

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
    other_settings = dict(page.settings)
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
    page.settings = other_settings | {which.short_title: measure_words(measure)}
    return Picked(measure, tuple(conditions), controls)


def studied_measure(page: Page) -> Picked:
    """The measure that the sweep, what matters and what it takes share."""
    procedure = page.session.procedure
    picked = pick_measure(page, "study", procedure.outcome, procedure.headlines)
    page.settings.pop("Measure", None)
    page.captions["Measure"] = measure_words(picked.measure)
    return picked
