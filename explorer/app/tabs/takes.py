"""The tab of what it takes: the least strength, and the fewest changes, that reach a target."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any

from markupsafe import Markup

from explorer.analysis.questions import answer_sheet, runs_sheet
from explorer.analysis.study import Answer, Axes, Target, Value, Way, read_number, show
from explorer.analysis.study_plots import MOST_WAYS, least_plot, way_words, ways_plot
from explorer.analysis.sweeps import MOST_SITUATIONS, offered_values, sweeping
from explorer.analysis.takes import reaching, searching
from explorer.app.captions import situation_words
from explorer.app.controls import option
from explorer.app.page import Feature, Page, guarded
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import Picked, choice, studied_measure
from explorer.model.errors import InputError
from explorer.model.inputs import ColumnChoice, Flag, Input, Number
from explorer.model.measures import exact
from explorer.model.notation import plural
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.model.sides import ATTACKER
from explorer.render.html import Child, button, card, join, tag
from explorer.render.summary import tile

QUICK_SEARCH = 100_000  # Situations among the changes that are allowed at first.
FURTHER = 4  # How many times as far each “Look further” goes.


@dataclass(frozen=True)
class _Level(Input):
    """A target, kept exactly as it was typed."""

    percent: bool

    def takes(self) -> str:
        return "a percentage from 0 to 100, such as 66.7" if self.percent else "a number, such as 1.25"

    def accept(self, value: object) -> Fraction:
        return self.parse(str(value))

    def parse(self, text: str) -> Fraction:
        try:
            number = read_number(text.strip().removesuffix("%") + "%" * self.percent, self.label)
        except InputError:
            raise self.refusal(text) from None
        if self.percent and not 0 <= number <= 1:
            raise self.refusal(text)
        return number


_CHANCE = _Level("Target, in percent", True, name="takes.percent", default=Fraction(4, 5))
_MEAN = _Level("Target", False, name="takes.mean", default=Fraction(2))
_AIM = choice("takes.aim", "Aim for", {"at_least": "At least", "at_most": "At most"})
_FURTHER = Number("Look further", 0, 10, capped=True, name="takes.further", default=0)


def _level_control(page: Page, level: _Level) -> Markup:
    number = float(page.option(level)) * (100 if level.percent else 1)
    wiring: dict[str, Any] = {"data_act": "option", "data_name": level.name}
    typed = tag(
        "input.rx-level",
        type="number",
        step="any",
        value=f"{number:.12g}",
        aria_label=f"{level.label}, typed",
        **wiring,
    )
    span = {"max": 100, "step": 1} if level.percent else {"max": 10, "step": 0.1}
    slider = tag(
        "input", type="range", min=0, value=f"{number:.1f}", aria_label=level.label, **span, **wiring
    )
    return tag(
        "div.rx-control", tag("div.rx-label", tag("span", level.label), typed), slider, data_key=level.name
    )


def _figure(target: Target, value: Value) -> str:
    """With its fraction, where rounding would hide which side of the target it lies on."""
    shown = show(target.measure, value)
    close = (
        isinstance(value, Fraction) and value != target.level and shown == show(target.measure, target.level)
    )
    return f"{shown} ({exact(Fraction(value))})" if close else shown


def _look_further(page: Page, each: Input | None, tried: Axes) -> Child:
    if (
        not isinstance(each, Number)
        or each.name not in tried
        or (top := tried[each.name][-1]) >= each.most - 1
    ):
        return None
    words = f"Look further: {each.short_title} up to {min(top * FURTHER, each.most):,}"
    return tag("p", button(words, "option", _FURTHER.name, page.option(_FURTHER) + 1))


def _tried_words(procedure: Procedure, tried: Axes) -> str:
    said = []
    for name, values in tried.items():
        title = procedure.inputs[name].short_title
        said.append(f"{title} from {values[0]} to {values[-1]:,}" if isinstance(values, range) else title)
    return "; ".join(said) or "None"


def _least(
    page: Page, situation: Situation, each: Input, values: Sequence[int], target: Target, picked: Picked
) -> Child:
    procedure, go = page.session.procedure, study.go_act(page.session, situation)
    swept = page.run(
        ("least", procedure, situation, each.name, values, picked.key),
        lambda: sweeping(procedure, situation, {each.name: values}, [target.measure]),
    )
    runs = reaching(swept, target)
    captions = {
        "Situation": situation_words(procedure, situation, [each.name]),
        "Values tried": _tried_words(procedure, {each.name: values}),
    }
    page.exports.sheets["The least"] = lambda: runs_sheet(runs).with_captions(captions)
    below: Child
    if not runs:
        figure = "Cannot be reached"
        below = (
            f"No value from {values[0]} to {values[-1]:,} gives {target}.",
            _look_further(page, each, swept.axes),
        )
    else:
        figure, below = each.show(runs[0].first), f"It gives {_figure(target, runs[0].value)}."
        if runs[0].last != values[-1]:
            stretches = ", ".join(
                f"{r.first} to {r.last}" if r.last != r.first else str(r.first) for r in runs[:8]
            )
            below += (
                f" More is not always better: the target is met only at {stretches}{'…' * (len(runs) > 8)}."
            )
    answer = tile(f"{each.short_title}, the least that gives {target}", figure, below, each.group.side)
    return join(
        tag("div.rx-headlines", answer, data_key="least", role="status"),
        page.plot("least", target.measure.label, least_plot(swept, target), act=go, captions=captions),
    )


def _allowable(procedure: Procedure) -> list[tuple[Input, Flag]]:
    """A tick box for each input. At first the attacker's own are ticked, as far as a quick search allows."""
    boxes = []
    sizes: list[int] = []
    inputs = [each for each in study.variables(procedure).values() if not isinstance(each, ColumnChoice)]
    sided = any(each.group.side for each in inputs)
    for each in inputs:
        own = each.group.side == ATTACKER or (not each.group.side and (isinstance(each, Flag) or not sided))
        size = len(offered_values(each))
        usual = own and not (each.rare or each.ruling) and prod(sizes) * size <= QUICK_SEARCH
        sizes += [size] if usual else []
        boxes.append((each, Flag(each.short_title, name=f"allow.{each.name}", default=usual)))
    return boxes


def _ways(page: Page, target: Target, answer: Answer, allowed: Axes, go: str) -> Child:
    procedure = page.session.procedure

    def row(way: Way) -> tuple[Child, ...]:
        point = json.dumps({name: procedure.inputs[name].write(value) for name, value in way.changes.items()})
        return way_words(procedure, way), _figure(target, way.value), button("Go there", go, "", point)

    ways = answer.ways
    if ways and not ways[0].changes:
        return tag("p.rx-verdict", f"It is reached already, at {_figure(target, ways[0].value)}.")
    if ways:
        verdict = f"It takes {plural(len(ways[0].changes), 'change')}: {plural(len(ways), 'way')} to do it."
    elif answer.closest:
        verdict = f"It cannot be reached with these changes. The closest of all {answer.tried:,} situations:"
    else:
        verdict = "It cannot be reached: none of these situations gives a figure."
    numbers = {name: values for name, values in allowed.items() if isinstance(values, range)}
    rows = map(row, answer.best[:MOST_WAYS])
    return (
        tag("p.rx-verdict", verdict),
        study.listing(["Change", target.measure.label, ""], rows, "ways") if answer.best else None,
        tag("p.rx-note", f"Numbers tried: {_tried_words(procedure, numbers)}.") if numbers else None,
    )


def _fewest(
    page: Page, situation: Situation, allowed: Axes, further: Child, target: Target, picked: Picked
) -> Child:
    procedure, go = page.session.procedure, study.go_act(page.session, situation)
    key = ("fewest", procedure, situation, picked.key, target[1:], tuple(allowed.items()))
    answer = page.run(key, lambda: searching(procedure, situation, target, allowed))
    captions = {"Changes allowed": _tried_words(procedure, allowed)}
    changes = [way_words(procedure, way) for way in answer.best]
    page.exports.sheets["What it takes"] = lambda: (
        answer_sheet(answer).with_column("changes", changes).with_captions(captions)
    )
    ways = answer.ways[:MOST_WAYS]
    height = 70 + sum(12 + 16 * len(way.changes) for way in ways)
    listed = _ways(page, target, answer, allowed, go), None if ways else further
    return (
        card(f"The fewest changes for {target}", listed, key="ways"),
        page.plot(
            "ways",
            "How far each way goes",
            ways_plot(procedure, target, answer),
            act=go,
            height=height,
            captions=captions,
        )
        if len(ways) > 1
        else None,
    )


def _takes_tab(page: Page) -> Markup:
    about, picked = study.subject(page), studied_measure(page)
    procedure, boxes = page.session.procedure, _allowable(page.session.procedure)
    level = _CHANCE if picked.measure.style == "chance" else _MEAN
    target = Target(picked.measure, page.option(level), page.option(_AIM) == "at_most")
    numbers = {name: procedure.inputs[name].short_title for name in study.strengths(procedure)}
    which = choice("takes.least", "Find the least", numbers) if numbers else None
    strength = procedure.inputs[page.option(which)] if which else None

    def tried(each: Input) -> Sequence[Any]:
        if not isinstance(each, Number):
            return offered_values(each)
        top = study.top_value(each, getattr(page.session.situation, each.name))
        further = FURTHER ** page.option(_FURTHER) if each is strength else 1
        return range(each.low, min(max(top, top * further), each.most) + 1)[:MOST_SITUATIONS]

    allowed = {each.name: tried(each) for each, box in boxes if page.option(box)}
    varied = [*allowed, strength.name] if strength else list(allowed)
    page.exports.situation = situation = released(procedure, page.session.situation, varied)
    page.exports.captions["Target"] = str(target)

    def results() -> Child:
        least = _least(page, situation, strength, tried(strength), target, picked) if strength else None
        further = _look_further(page, strength, allowed)
        fewest = guarded(lambda: _fewest(page, situation, allowed, further, target, picked))
        ticks = card("Changes allowed", (option(page, box) for _, box in boxes), key="allowed")
        page.exports.settings.clear()  # The captions say all that they chose.
        return join(least, tag("div.rx-main", tag("div.rx-stack", fewest), ticks, data_key="fewest"))

    nearer = button("Look no further than the controls", "option", _FURTHER.name, 0)
    own = (
        option(page, _AIM),
        _level_control(page, level),
        option(page, which) if which else None,
        nearer if page.option(_FURTHER) else None,
    )
    controls = study.question(about, picked.controls, own)
    return with_situation(page, controls, results, key="takes", varied=varied)


TAKES = Feature(key="takes", title="What does it take?", tab=_takes_tab, applies=study.rolls_dice)
