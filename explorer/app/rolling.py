"""Roll the dice: one resolution, rolled here or typed in, traced cell by cell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import Any

from markupsafe import Markup

from explorer.app.page import Feature, Page
from explorer.app.session import Action, Session
from explorer.model.dice import Throw
from explorer.model.errors import InputError
from explorer.model.inputs import Input
from explorer.model.measures import percent
from explorer.model.notation import plural
from explorer.model.result import Result
from explorer.model.table import TableThrow
from explorer.model.trace import Event, Trace, luck
from explorer.render.html import Child, alert, button, card, tag
from explorer.render.summary import chip


@dataclass(frozen=True)
class _Typed(Input):
    """Kept as typed, so that a slip can be shown and mended."""

    def takes(self) -> str:
        return "text"

    def accept(self, value: object) -> str:
        return str(value)

    def parse(self, text: str) -> str:
        return text


def _dice(session: Session) -> Input:
    return _Typed("Your dice", name=f"dice.{session.procedure.key}")


def _faces(typed: str) -> list[int | str]:
    """Numbers, or the names of symbols and cards."""
    words = re.findall(r"[^\s,;+]+", typed)
    if not all(re.fullmatch(r"-?\d{1,7}|[^\W\d]\w{0,200}", word) for word in words):
        raise InputError("Type the number on each die, in order, with spaces between: 3 4 2 5.")
    return [int(word) if word.lstrip("-").isdecimal() else word.casefold() for word in words]


def _roll(session: Session, action: Action) -> None:
    faces = session.result().trace(random=Random()).faces
    session.options[_dice(session).name] = " ".join(map(str, faces))


def _put_away(session: Session, action: Action) -> None:
    session.options.pop(_dice(session).name, None)


def _thrown(throw: Throw[Any], faces: tuple[Any, ...]) -> Child:
    dice = [tag("span.rx-die", str(face).replace("_", " ")) for face in faces] or tag("span", "no dice")
    if throw.drm is None:
        return dice
    total = throw.dice.total(faces)
    if throw.drm and throw.dice.by_rows and isinstance(throw, TableThrow):
        return dice, tag("span", f"{total}, moved {throw.drm:+} rows")
    modified = f"{throw.drm:+} = {throw.dice.moved(total, throw.drm)}" if throw.drm else f"= {total}"
    return dice, tag("span", modified) if throw.drm or len(faces) > 1 else None


def _event(event: Event) -> Child:
    """A cell is shown as printed. What it does in this situation is for the rule's own steps to say."""
    if event.step:
        return chip(event.step)
    thrown = _thrown(event.throw, event.faces) if event.throw else None
    if not (event.table and event.cell):
        return thrown
    says = f"{event.table.place(event.cell)}. {event.table.meaning(event.cell)}"
    text = event.table.cells[event.cell[0]][event.cell[1]]
    return thrown, tag("i", "→"), tag("span.rx-chip.rx-final", text, data_says=says, tabindex=0)


def _rows(events: list[Event]) -> Iterator[Child]:
    for name, (first, *rest) in groupby(events, lambda event: event.name):
        side = first.side if all(each.side == first.side for each in rest) else None
        yield tag(f"dt.rx-{side or 'neutral'}", name), tag("dd", map(_event, [first, *rest]))


def _verdict(result: Result, traced: Trace) -> Child:
    if traced.wanted:
        return tag("dt", "Next"), tag(
            "dd", f"{traced.wanted.name}: roll {traced.wanted.dice} and add each die above."
        )
    if result.withheld:
        return tag("dt", "In all"), tag("dd", "Withheld, until every result in reach has a meaning.")
    chips = (
        tag("span.rx-chip", f"{declared.label}: {declared.show(getattr(traced.outcome, name))}")
        for name, declared in result.procedure.outcomes.items()
    )
    share = result.chance.mean(lambda outcome: outcome == traced.outcome)
    words = f"This very result comes up {percent(share)} of the time."
    judged = luck(result, traced.outcome)
    if not judged:
        return tag("dt", "In all"), tag("dd", chips), tag("dt", "Chance"), tag("dd", words)
    words = (
        f"{judged.verdict}: {percent(judged.worse)} of rolls go worse and {percent(judged.better)} better. "
        f"{words} (Judged by {judged.by}.)"
    )
    return tag("dt", "In all"), tag("dd", chips), tag("dt", "Luck"), tag("dd", words)


def roll_card(page: Page, result: Result) -> tuple[Markup | None, list[Event]]:
    """The card, if the dice are out, and what they did. Each new situation reads them afresh."""
    declared = _dice(page.session)
    typed = page.option(declared)
    if typed is None:
        return None, []
    events: list[Event] = []
    body: Child
    try:
        faces = _faces(typed)
        traced = result.trace(faces)
        events = traced.events
        spare = len(faces) - len(traced.faces)
        body = (
            tag("dl.rx-working", _rows(events), _verdict(result, traced)),
            tag("p.rx-note", f"{plural(spare, 'die', 'dice')} at the end went unused.")
            if spare and not traced.wanted
            else None,
        )
    except InputError as error:
        body = alert(error.message())
    box = tag("input", type="text", value=typed, data_act="option", data_name=declared.name, data_live=True)
    tools = tag(
        "div.rx-tools",
        tag("label", "Or type real dice ", box),
        button("Roll again", "roll", data_repeats=True),
        button("Close", "put-away"),
    )
    return card("One roll of the dice", body, key="roll", aside=tools), events


def _toolbar(page: Page) -> Child:
    session = page.session
    return (
        button("Roll the dice", "roll", data_repeats=True)
        if session.tab in session.situations and session.procedure.ranking
        else None
    )


ROLLING = Feature(key="dice", toolbar=_toolbar, actions={"roll": _roll, "put-away": _put_away})
