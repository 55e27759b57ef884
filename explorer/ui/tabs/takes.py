"""The tab of what it takes: the least strength, and the fewest changes, that reach a target."""

import json
from fractions import Fraction
from math import prod

from markupsafe import Markup

from explorer.analysis.figures import least_chart, way_words, ways_chart
from explorer.analysis.frames import answer_frame
from explorer.analysis.measures import show
from explorer.analysis.sweeps import offered_values, sweeping
from explorer.analysis.targets import Answer, Target, Way, reaching, searching
from explorer.core.inputs import Column, Flag, Input, Number
from explorer.core.notation import plural
from explorer.core.picking import released
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER
from explorer.ui.controls import option
from explorer.ui.html import Child, button, card, join, tag
from explorer.ui.layout import guarded
from explorer.ui.page import Feature, Page
from explorer.ui.procedure_tab import with_situation
from explorer.ui.summary import tile
from explorer.ui.tabs import study
from explorer.ui.tabs.measure_picker import Picked, studied_measure
from explorer.ui.tabs.study import choice

QUICK_SEARCH = 100_000  # Situations among the changes that are allowed at first.
MOST_WAYS_LISTED = 15
_CHANCE = Number("Target, in percent", 0, 100, capped=True, name="takes.percent", default=80)
_MEANS = [f"{tenths / 10:g}" for tenths in (*range(50), *range(50, 100, 5), *range(100, 410, 10))]
_MEAN = choice("takes.mean", "Target", {each: each for each in _MEANS}, "2", slider=True)
_AIM = choice("takes.aim", "Aim for", {"at_least": "At least", "at_most": "At most"})


def _aim(target: Target) -> str:
    return f"{'at most' if target.at_most else 'at least'} {show(target.measure, target.level)}"


def _least(page: Page, name: str, target: Target, picked: Picked) -> Child:
    procedure = page.session.procedure
    each, situation = procedure.inputs[name], released(procedure, page.session.situation, [name])
    values = study.values_through(each, getattr(situation, name))
    swept = page.run(
        ("least", procedure, situation, name, picked.key),
        lambda: sweeping(procedure, situation, {name: values}, [target.measure]),
    )
    runs, title = reaching(swept, target), each.short_title
    if not runs:
        figure, below = (
            "Cannot be reached",
            f"No value from {values[0]} to {values[-1]} gives {_aim(target)}.",
        )
    else:
        figure, below = each.show(runs[0].first), f"It gives {show(target.measure, runs[0].value)}."
        if runs[0].last != values[-1]:
            stretches = ", ".join(
                f"{r.first} to {r.last}" if r.last != r.first else str(r.first) for r in runs[:8]
            )
            below += (
                f" More is not always better: the target is met only at {stretches}{'…' * (len(runs) > 8)}."
            )
    if values[-1] - values[0] >= len(values):
        below += f" Only one value in {values[2] - values[1]} was tried."
    answer = tile(f"{title}, the least that gives {_aim(target)}", figure, below, each.group.side)
    return join(
        tag("div.rx-headlines", answer, data_key="least", role="status"),
        page.chart("least", target.measure.label, least_chart(swept, target), act="go"),
    )


def _allowable(procedure: AnyProcedure) -> list[tuple[Input, Flag]]:
    """A tick box for each input. At first the attacker's own are ticked, as far as a quick search allows."""
    boxes = []
    sizes: list[int] = []
    inputs = [each for each in study.variables(procedure).values() if not isinstance(each, Column)]
    sided = any(each.group.side for each in inputs)
    for each in inputs:
        own = each.group.side == ATTACKER or (not each.group.side and (isinstance(each, Flag) or not sided))
        size = len(offered_values(each))
        usual = own and not (each.rare or each.ruling) and prod(sizes) * size <= QUICK_SEARCH
        sizes += [size] if usual else []
        boxes.append((each, Flag(each.short_title, name=f"allow.{each.name}", default=usual)))
    return boxes


def _ways(page: Page, target: Target, answer: Answer) -> Child:
    procedure = page.session.procedure

    def row(way: Way) -> tuple[Child, ...]:
        point = json.dumps({name: procedure.inputs[name].write(value) for name, value in way.changes.items()})
        return way_words(procedure, way), show(target.measure, way.value), button("Go there", "go", "", point)

    ways = answer.ways
    if ways and not ways[0].changes:
        return tag("p.rx-verdict", f"It is reached already, at {show(target.measure, ways[0].value)}.")
    if ways:
        verdict = f"It takes {plural(len(ways[0].changes), 'change')}: {plural(len(ways), 'way')} to do it."
    elif answer.closest:
        ways = [answer.closest]
        verdict = f"It cannot be reached with these changes. The closest of all {answer.tried:,} situations:"
    else:
        return tag("p.rx-verdict", "It cannot be reached: none of these situations gives a figure.")
    table = study.listing(["Change", target.measure.label, ""], map(row, ways[:MOST_WAYS_LISTED]), "ways")
    return tag("p.rx-verdict", verdict), table


def _fewest(page: Page, target: Target, picked: Picked) -> Child:
    procedure, boxes = page.session.procedure, _allowable(page.session.procedure)
    allowed = {each.name: offered_values(each) for each, box in boxes if page.option(box)}
    situation = released(procedure, page.session.situation, allowed)

    def found() -> Child:
        key = ("fewest", procedure, situation, picked.key, target[1:], tuple(allowed))
        answer = page.run(key, lambda: searching(procedure, situation, target, allowed))
        page.exports["What it takes"] = lambda: answer_frame(answer)
        ways = answer.ways[:MOST_WAYS_LISTED]
        height = 70 + sum(12 + 16 * len(way.changes) for way in ways)
        chart = ways_chart(procedure, target, answer, MOST_WAYS_LISTED)
        return (
            card(f"The fewest changes for {_aim(target)}", _ways(page, target, answer), key="ways"),
            page.chart("ways", "How far each way goes", chart, act="go", height=height)
            if len(ways) > 1
            else None,
        )

    ticks = card("Changes allowed", (option(page, box) for _, box in boxes), key="allowed")
    return tag("div.rx-main", tag("div.rx-stack", guarded(found)), ticks, data_key="fewest")


def _takes_tab(page: Page) -> Markup:
    about, picked = study.subject(page), studied_measure(page)
    procedure = page.session.procedure
    level = _CHANCE if picked.measure.style == "chance" else _MEAN
    number = Fraction(page.option(level)) / (100 if level is _CHANCE else 1)
    target = Target(picked.measure, number, page.option(_AIM) == "at_most")
    numbers = {name: procedure.inputs[name].short_title for name in study.strengths(procedure)}
    strength = choice("takes.least", "Find the least", numbers) if numbers else None

    def results() -> Child:
        least = _least(page, page.option(strength), target, picked) if strength else None
        return join(least, _fewest(page, target, picked))

    varied = [each.name for each, box in _allowable(procedure) if page.option(box)]
    varied += [page.option(strength)] if strength else []
    own = (option(page, each) for each in (_AIM, level, strength) if each)
    return with_situation(
        page, study.question(about, picked.controls, own), results, key="takes", varied=varied
    )


TAKES = Feature(key="takes", title="What does it take?", tab=_takes_tab, applies=study.rolls_dice)
