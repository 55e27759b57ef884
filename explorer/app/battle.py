"""A battle's own part of a procedure's tab: its summary, its rounds and its choices."""

from collections.abc import Callable, Generator
from functools import partial
from math import prod
from typing import TypeVar

from markupsafe import Markup

from explorer.app.controls import option, switch
from explorer.app.page import Page
from explorer.model.battle import Policy, Rounds, starting_forces
from explorer.model.errors import LimitError
from explorer.model.inputs import Choice
from explorer.model.result import Result
from explorer.render import battle
from explorer.render.html import Child, card, tag
from explorer.render.sheets import policy_sheet, survivors_sheet

T = TypeVar("T")

QUICK_STATES = 200  # The rounds and choices of a battle with more states wait until its figures are on show.
MOST_MAPS = 60  # Of one choice.

_ROUNDS = "Round by round"
_COUNTING = {"in": "Ends in", "by": "Over by"}


def summary(page: Page, result: Result, pinned: Result | None) -> Child:
    """Who wins, and what is left of each force."""
    if result.withheld:
        return None
    parts = []
    if battle.WINNER in result.procedure.outcomes:
        parts.append(page.piece(None, partial(battle.who_wins, result, pinned)))
    try:
        ours = result.with_survivors()
        theirs = pinned and pinned.with_survivors()
    except LimitError:  # Telling survivors apart can take more states than the outcomes do.
        return parts
    page.exports.sheets["Survivors"] = partial(survivors_sheet, ours)
    parts.append(page.piece(None, partial(battle.survivors, ours, theirs)))
    if ours.rounded and not result.rounded:
        parts.append(tag("p.rx-note", "The survivors' figures are rounded."))
    return parts


def charts(page: Page, result: Result, pinned: Result | None) -> list[Markup]:
    """The cards of the battle's choices and of its rounds, where it has any."""
    if result.withheld:
        return []
    cards = []
    if result.procedure.makes_choices(result):
        cards += _policy_cards(page, result)
    if result.procedure.has_rounds:
        cards.append(page.piece(None, partial(_rounds_card, page, result, pinned)))
    return cards


def _must_wait(page: Page, result: Result, key: str) -> bool:
    """Whether to leave a chart undrawn. The browser asks for it once it has the figures and can see it."""
    steps = sorted(force.steps for force in starting_forces(result).values())
    is_quick = prod(steps[-2:]) <= QUICK_STATES
    return not is_quick and (page.hurried or key in page.unseen)


def _awaited(page: Page, key: str, title: str) -> Markup:
    note = tag("p.rx-finding", "Working it out…")
    return page.plot(key, title, None, note=note)


def _kept(page: Page, result: Result, work_out: Callable[[Result], T]) -> T:
    """Something more that follows from a result. It is kept, so that its chart's switch is quick."""

    def job() -> Generator[float, None, T]:
        yield from ()
        return work_out(result)

    return page.run((work_out, result.procedure, result.assessment), job)


def _rounds(result: Result) -> Rounds | None:
    return result.rounds(*{battle.WINNER} & result.procedure.outcomes.keys())


def _rounds_card(page: Page, result: Result, pinned: Result | None) -> Markup:
    key = f"{result.procedure.key}-rounds"
    if _must_wait(page, result, key) or (pinned and _must_wait(page, pinned, key)):
        return _awaited(page, key, _ROUNDS)
    try:
        rounds = _kept(page, result, _rounds)
        before = _kept(page, pinned, _rounds) if pinned else None
    except LimitError:
        return card(_ROUNDS, tag("p", "This battle is too large to follow round by round."), key=key)
    assert rounds
    counting = Choice("Counting", _COUNTING, name=f"chart.{key}", default="in")
    figure = battle.round_by_round(result, rounds, before, so_far=page.option(counting) == "by")
    note = tag("p.rx-finding", battle.length_words(result, rounds, before))
    return page.plot(key, _ROUNDS, figure, aside=switch(page, counting), note=note)


def _policy_cards(page: Page, result: Result) -> list[Markup]:
    key = f"{result.procedure.key}-choice"
    if _must_wait(page, result, key):
        return [_awaited(page, key, "The best choice")]
    cards = []
    for number, policy in enumerate(_kept(page, result, Result.policy), 1):
        ending = str(number) if number > 1 else ""
        page.exports.sheets[f"Best choices {ending}".strip()] = partial(policy_sheet, policy)
        cards.append(page.piece(None, partial(_policy_card, page, result, policy, key + ending)))
    return cards


def _policy_card(page: Page, result: Result, policy: Policy, key: str) -> Markup:
    """A map where the choice rests on two things that can be counted, and else a list."""
    title = battle.policy_title(policy)
    note = tag("p.rx-finding", battle.worth_words(policy, result))
    axes = battle.map_axes(policy)
    layers = battle.map_layers(policy, axes) if axes else {}
    if not axes or len(layers) > MOST_MAPS:
        return card(title, battle.policy_table(policy, result), note, key=key)
    shown = next(iter(layers))
    aside = None
    if len(layers) > 1:
        layer = Choice("When", {words: words for words in layers}, name=f"chart.{key}", default=shown)
        shown = page.option(layer)
        aside = option(page, layer)
    return page.plot(key, title, battle.policy_map(policy, layers[shown], axes), aside=aside, note=note)
