"""Roll the dice: one resolution, rolled here or typed in, traced cell by cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

from markupsafe import Markup

from explorer.app.page import Feature, Page
from explorer.app.session import Action, Session
from explorer.model.dice import Face, Throw
from explorer.model.errors import InputError
from explorer.model.force import Force
from explorer.model.inputs import Input
from explorer.model.measures import percent
from explorer.model.notation import in_words, plural
from explorer.model.result import Result
from explorer.model.table import TableThrow
from explorer.model.trace import Event, Trace, luck
from explorer.render.html import Child, alert, button, card, tag
from explorer.render.summary import ARROW, chip, working_row

TITLE = "One roll of the dice"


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
    """The option that holds the dice of the procedure on show."""
    return _Typed("Your dice", name=f"dice.{session.procedure.key}")


def _faces(typed: str) -> list[int | str]:
    """Numbers, or the names of symbols and cards."""
    faces: list[int | str] = []
    for word in re.findall(r"[^\s,;+]+", typed):
        if re.fullmatch(r"-?\d{1,7}", word):
            faces.append(int(word))
        elif re.fullmatch(r"[^\W\d]\w{0,200}", word):
            faces.append(word.casefold())
        else:
            raise InputError("Type the number on each die, in order, with spaces between: 3 4 2 5.")
    return faces


def roll_card(page: Page, result: Result) -> tuple[Markup | None, list[Event]]:
    """The card, if the dice are out, and what they did. Each new situation reads them afresh."""
    declared = _dice(page.session)
    if declared.name not in page.session.options:
        return None, []
    typed = page.option(declared)
    box = tag("input", type="text", value=typed, data_act="option", data_name=declared.name, data_live=True)
    tools = tag(
        "div.rx-tools",
        tag("label", "Or type real dice ", box),
        button("Roll again", "roll", data_repeats=True),
        button("Close", "put-away"),
    )
    try:
        faces = _faces(typed)
        traced = result.trace(faces)
    except InputError as error:
        return card(TITLE, alert(error.message()), key="roll", aside=tools), []
    title = TITLE
    if any(event.round for event in traced.events):
        title = "One battle"
        body = [_battle(traced.events), tag("dl.rx-working", _verdict(result, traced))]
    else:
        body = [tag("dl.rx-working", _rows(traced.events), _verdict(result, traced))]
    spare = len(faces) - len(traced.faces)
    if spare and not traced.wanted:
        body.append(tag("p.rx-note", f"{plural(spare, 'die', 'dice')} at the end went unused."))
    return card(title, body, key="roll", aside=tools), traced.events


def _rows(events: Sequence[Event]) -> list[Markup]:
    """A row for each run of events that share a name."""
    rows = []
    for name, run in groupby(events, lambda event: event.name):
        sides = set()
        content: list[Markup] = []
        for event in run:
            sides.add(event.side)
            if content and event.step and event.step.follows:
                content.append(ARROW)
            content += _event(event)
        side = sides.pop() if len(sides) == 1 else None
        rows.append(working_row(name, content, side))
    return rows


def _battle(events: Sequence[Event]) -> Markup:
    """A row for each round: its dice, and what they leave of each force. Other dice come in their turn."""
    forces = {event.name: event.side for event in events if event.force is not None}
    headings = [tag(f"th.rx-{side or 'neutral'}", name, scope="col") for name, side in forces.items()]
    head = tag("thead", tag("tr", tag("th", "Round", scope="col"), tag("th", "Dice", scope="col"), headings))
    rows = []
    left: dict[str, Force] = {}
    for number, run in groupby(events, lambda event: event.round):
        happened = list(run)
        if number == 1:
            left = {}
        if number:
            dice = tag("td", tag("dl.rx-working", _round_rows(happened)))
            before = dict(left)
            left.update({event.name: event.force for event in happened if event.force is not None})
            cells = [_force_cell(left.get(name), before.get(name)) for name in forces]
            rows.append(tag("tr", tag("th", number, scope="row"), dice, cells))
        elif any(event.throw for event in happened):
            steps = tag("td", tag("dl.rx-working", _rows(happened)), colspan=1 + len(forces))
            rows.append(tag("tr", tag("th"), steps))
    return tag("div.rx-scroll", tag("table.rx-rounds", head, tag("tbody", rows)))


def _force_cell(force: Force | None, before: Force | None) -> Markup:
    if force is None:
        return tag("td")
    if force == before:
        return tag("td.rx-note", force)
    return tag("td", force or tag("b", "none left"))


def _round_rows(events: Sequence[Event]) -> list[Markup]:
    """The rows of one round. Those that only set a force, or that throw no dice and add 0, are left out."""
    rows = []
    told = [event for event in events if not event.repeats and event.force is None]
    for name, run in groupby(told, lambda event: event.name):
        happened = list(run)
        throws = [event for event in happened if event.faces]
        if throws and all(event.hits for event in throws):
            rows.append(working_row(name, _volley(happened), throws[0].side))
        elif throws or any(not event.step or event.step.text != "0" for event in happened):
            rows += _rows(happened)
    return rows


def _volley(events: Sequence[Event]) -> list[Markup]:
    """Dice side by side, with those that hit filled in. Pointing at one gives the steps that led to it."""
    parts = []
    steps: list[Event] = []
    for event in events:
        if not event.faces:
            steps.append(event)
            continue
        why = "".join(f"{in_words(before.step.text)}. " for before in steps if before.step)
        steps = []
        for face, is_hit in zip(event.faces, event.hits, strict=True):
            selector, says = ("span.rx-die.rx-hit", "A hit.") if is_hit else ("span.rx-die", "A miss.")
            parts.append(tag(selector, str(face), data_says=why + says))
    scored = sum(sum(event.hits) for event in events)
    parts += [ARROW, tag("b", plural(scored, "hit"))]
    for event in steps:
        if not event.step or event.step.text != str(scored):
            parts += _event(event)
    return parts


def _event(event: Event) -> list[Markup]:
    """A cell is shown as printed. What it does in this situation is for the rule's own steps to say."""
    if event.step:
        return [chip(event.step)]
    parts = []
    if event.throw:
        parts = _thrown(event.throw, event.faces)
    if event.table and event.cell:
        table = event.table
        row, column = event.cell
        says = f"{table.place(event.cell)}. {table.meaning(event.cell)}"
        if not event.throw:
            parts.append(tag("span", table.place(event.cell)))
        parts.append(ARROW)
        parts.append(tag("span.rx-chip.rx-final", table.cells[row][column], data_says=says, tabindex=0))
    return parts


def _thrown(throw: Throw[object], faces: Sequence[Face]) -> list[Markup]:
    """The dice as they fell, and their total where that takes any working out."""
    dice = [tag("span.rx-die", str(face).replace("_", " ")) for face in faces]
    if not dice:
        dice = [tag("span", "no dice")]
    if throw.drm is None or (len(faces) <= 1 and not throw.drm):
        return dice
    total = throw.dice.total(faces)
    if not throw.drm:
        words = f"= {total}"
    elif throw.dice.by_rows and isinstance(throw, TableThrow):
        words = f"{total}, moved {throw.drm:+} rows"
    else:
        words = f"{throw.drm:+} = {throw.dice.moved(total, throw.drm)}"
    return [*dice, tag("span", words)]


def _verdict(result: Result, traced: Trace) -> Child:
    if traced.wanted:
        return working_row("Next", f"{traced.wanted.name}: roll {traced.wanted.dice} and add each die above.")
    if result.withheld or traced.outcome is None:
        return working_row("In all", "Withheld, until every result in reach has a meaning.")
    chips = []
    for name, declared in result.procedure.outcomes.items():
        value = getattr(traced.outcome, name)
        chips.append(tag("span.rx-chip", f"{declared.label}: {declared.show(value)}"))
    in_all = working_row("In all", chips)
    share = result.chance.mean(lambda outcome: outcome == traced.outcome)
    how_often = f"This very result comes up {percent(share)} of the time."
    judged = luck(result, traced.outcome)
    if not judged:
        return in_all, working_row("Chance", how_often)
    standing = f"{percent(judged.worse)} of rolls go worse and {percent(judged.better)} better"
    words = f"{judged.verdict}: {standing}. {how_often} (Judged by {judged.by}.)"
    return in_all, working_row("Luck", words)


def _roll(session: Session, action: Action) -> None:
    faces = session.result().trace(random=Random()).faces
    session.options[_dice(session).name] = " ".join(map(str, faces))


def _put_away(session: Session, action: Action) -> None:
    session.options.pop(_dice(session).name, None)


def _toolbar(page: Page) -> Child:
    session = page.session
    if session.tab in session.situations and session.procedure.ranking:
        return button("Roll the dice", "roll", data_repeats=True)
    return None


ROLLING = Feature(key="dice", toolbar=_toolbar, actions={"roll": _roll, "put-away": _put_away})
