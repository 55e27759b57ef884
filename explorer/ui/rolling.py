"""Roll the dice: one resolution, rolled here or typed in, traced cell by cell."""

import re
from dataclasses import dataclass
from random import Random

from markupsafe import Markup

from explorer.core.errors import InputError
from explorer.core.inputs import Input
from explorer.core.measures import percent
from explorer.core.notation import plural
from explorer.core.result import Result
from explorer.core.trace import Event, Trace, luck, trace
from explorer.ui.html import Child, alert, button, card, tag
from explorer.ui.page import Feature, Page
from explorer.ui.session import Action, Session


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


def _faces(typed: str) -> list[int]:
    words = re.findall(r"[^\s,;+]+", typed)
    if not all(re.fullmatch(r"\d{1,3}", word) for word in words):
        raise InputError("Type the number on each die, in order, with spaces between: 3 4 2 5.")
    return list(map(int, words))


def _roll(session: Session, action: Action) -> None:
    faces = trace(session.result().chance, random=Random()).faces
    session.options[_dice(session).name] = " ".join(map(str, faces))


def _put_away(session: Session, action: Action) -> None:
    session.options.pop(_dice(session).name, None)


def _event(event: Event) -> Child:
    steps: list[Child] = [tag("span.rx-die", face) for face in event.faces]
    if throw := event.throw:
        total = throw.dice.total(event.faces)
        if throw.drm and throw.dice.by_rows:
            steps.append(tag("span", f"{total}, moved {throw.drm:+} rows"))
        elif throw.drm:
            steps.append(tag("span", f"{throw.drm:+} = {total + throw.drm}"))
        elif len(event.faces) > 1:
            steps.append(tag("span", f"= {total}"))
    if event.table and event.cell:
        row, column = event.cell
        chip = tag(
            "span.rx-chip.rx-final", event.table.cells[row][column], data_says=event.table.place(event.cell)
        )
        steps += [tag("i", "→"), chip, tag("span", event.table.meaning(event.cell))]
    return tag(f"dt.rx-{event.side or 'neutral'}", event.name), tag("dd", steps)


def _verdict(result: Result, traced: Trace) -> Child:
    if traced.wanted:
        return tag("dt", "Next"), tag(
            "dd", f"{traced.wanted.name}: roll {traced.wanted.dice} and add each die above."
        )
    chips = (
        tag("span.rx-chip", f"{declared.label}: {declared.show(getattr(traced.outcome, name))}")
        for name, declared in result.procedure.outcomes.items()
    )
    share = result.chance.mean(lambda outcome: outcome == traced.outcome)
    words = f"This very result comes up {percent(share)} of the time."
    if favour := result.procedure.favour:
        worse, _, better = luck(result.chance, traced.outcome, favour)
        lean = worse - better
        verdict = "Lucky" if lean > 0.33 else "Unlucky" if lean < -0.33 else "Middling"
        words = (
            f"{verdict} for {favour.who}: {percent(worse)} of rolls go worse and {percent(better)} better. "
            f"{words} (Judged by {favour.by}.)"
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
        traced = trace(result.chance, faces)
        events = traced.events
        spare = len(faces) - len(traced.faces)
        body = (
            tag("dl.rx-working", map(_event, events), _verdict(result, traced)),
            tag("p.rx-note", f"{plural(spare, 'die', 'dice')} at the end went unused.")
            if spare and not traced.wanted
            else None,
        )
    except InputError as error:
        body = alert(str(error))
    box = tag("input", type="text", value=typed, data_act="option", data_name=declared.name, data_live=True)
    tools = tag(
        "div.rx-tools",
        tag("label", "Or type real dice ", box),
        button("Roll again", "roll"),
        button("Close", "put-away"),
    )
    return card("One roll of the dice", body, key="roll", aside=tools), events


def _toolbar(page: Page) -> Child:
    session = page.session
    return (
        button("Roll the dice", "roll")
        if session.tab in session.situations and session.procedure.favour
        else None
    )


ROLLING = Feature(key="dice", toolbar=_toolbar, actions={"roll": _roll, "put-away": _put_away})
