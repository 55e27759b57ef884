"""The tab of what it takes: the least strength, and the fewest changes, that reach a target."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from explorer.analysis.measuring import offered
from explorer.analysis.study import MOST_SITUATIONS, Axes, offered_values, usable_inputs, written
from explorer.analysis.sweeps import run_sweep
from explorer.analysis.takes import (
    MOST_WAYS,
    Least,
    Prospect,
    Run,
    Target,
    Way,
    Ways,
    find_ways,
    first_that_counts,
)
from explorer.app.controls import option
from explorer.app.exports import situation_words
from explorer.app.page import Feature, Page, guarded
from explorer.app.procedure_tab import with_situation
from explorer.app.session import opening
from explorer.app.tabs import study
from explorer.app.tabs.study import Picked, choice, studied_measure
from explorer.model.errors import Prohibited
from explorer.model.inputs import ColumnChoice, Flag, Input, Number
from explorer.model.notation import plural
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation, Value
from explorer.model.sides import ATTACKER
from explorer.render.html import Child, alert, button, card, join, tag
from explorer.render.summary import tile

QUICK_SEARCH = 100_000  # Situations among the changes that are allowed at first.
FURTHER = 4  # How many times as far each “Look further” goes.
MOST_RUNS_NAMED = 8
_FURTHER = Number("Look further", 0, 10, capped=True, name="takes.further", default=0)


def _tried_words(procedure: Procedure, tried: Axes) -> str:
    said = []
    for name, values in tried.items():
        words = procedure.inputs[name].short_title
        if isinstance(values, range):
            words += f" from {values[0]} to {values[-1]:,}"
        said.append(words)
    return "; ".join(said) or "None"


def _stretches(runs: Sequence[Run]) -> str:
    said = []
    for first, last, _ in runs[:MOST_RUNS_NAMED]:
        said.append(str(first) if first == last else f"{first} to {last}")
    if len(runs) > MOST_RUNS_NAMED:
        said[-1] += "…"
    return ", ".join(said)


def _verdict(ways: Ways) -> str:
    if ways.reaching:
        changes = plural(len(ways.reaching[0].changes), "change")
        return f"It takes {changes}: {plural(len(ways.reaching), 'way')} to do it."
    if ways.closest:
        return f"It cannot be reached with these changes. The closest of all {ways.tried:,} situations:"
    return "It cannot be reached: none of these situations gives a figure."


def _tick_boxes(procedure: Procedure, situation: Situation, strength: Input | None) -> dict[str, Flag]:
    """One for each input. At first the strength and the attacker's own are ticked, if a search is quick."""
    usable = usable_inputs(procedure, situation)
    variables = [declared for name, declared in study.variables(procedure).items() if name in usable]
    inputs = [declared for declared in variables if not isinstance(declared, ColumnChoice)]
    has_sides = any(declared.group.side for declared in inputs)
    boxes = {}
    situations = 1
    for declared in inputs:
        if side := declared.group.side:
            is_own = side == ATTACKER
        else:
            is_own = isinstance(declared, Flag) or not has_sides
        with_it = situations * len(offered_values(declared))
        is_own = is_own or declared is strength
        is_ticked = is_own and not (declared.rare or declared.ruling) and with_it <= QUICK_SEARCH
        if is_ticked:
            situations = with_it
        boxes[declared.name] = Flag(declared.short_title, name=f"allow.{declared.name}", default=is_ticked)
    return boxes


@dataclass(frozen=True)
class _Question:
    """What the tab is asked, and how it draws the answers."""

    page: Page
    picked: Picked
    target: Target
    strength: Input | None  # The number whose least is sought.
    allowed: Sequence[str]  # The inputs that may change.

    @property
    def _procedure(self) -> Procedure:
        return self.page.session.procedure

    @property
    def varied(self) -> list[str]:
        if self.strength:
            return [*self.allowed, self.strength.name]
        return list(self.allowed)

    @property
    def situation(self) -> Situation:
        held: Situation = released(self._procedure, self.page.session.situation, self.varied)
        return held

    @property
    def _go(self) -> str:
        return study.go_act(self.page.session, self.situation)

    def _tried(self, declared: Input) -> Sequence[Value]:
        if not isinstance(declared, Number):
            return offered_values(declared)
        top = study.top_value(declared, self.situation)
        if declared == self.strength:
            top = max(top, top * FURTHER ** self.page.option(_FURTHER))
        top = min(top, declared.most, declared.low + MOST_SITUATIONS - 1)
        return range(declared.low, top + 1)

    def _look_further(self, tried: Axes) -> Child:
        strength = self.strength
        if not isinstance(strength, Number) or strength.name not in tried:
            return None
        top = strength.accept(tried[strength.name][-1])
        if top >= strength.most - 1:
            return None
        words = f"Look further: {strength.short_title} up to {min(top * FURTHER, strength.most):,}"
        return tag("p", button(words, "option", _FURTHER.name, self.page.option(_FURTHER) + 1))

    def heading(self) -> Child:
        """The question in words, and how things stand."""
        measure = self.target.measure
        words = f"What does it take for “{measure.label}” to be {self.target}?"
        try:
            amount = measure.of(self._procedure.chance(self.situation))
        except Prohibited as reason:
            standing = alert(
                f"{reason} The answers below are changes that allow it.", "Prohibited as it stands."
            )
        else:
            standing = tag("p.rx-note", f"As things stand it is {self.target.show(amount)}.")
        return card("", tag("p.rx-asked", words), standing, key="asked")

    def _least_tile(self, least: Least, strength: Input) -> Markup:
        values = least.swept.axes[strength.name]
        label = f"{strength.short_title}, the least that gives {self.target}"
        side = strength.group.side
        if not least.runs:
            none = f"No value from {values[0]} to {values[-1]:,} gives {self.target}."
            return tile(label, "Cannot be reached", (none, self._look_further(least.swept.axes)), side)
        lowest = least.runs[0]
        below = f"It gives {self.target.show(lowest.value)}."
        if lowest.last != values[-1]:
            below += f" More is not always better: the target is met only at {_stretches(least.runs)}."
        return tile(label, strength.show(lowest.first), below, side)

    def least(self) -> Child:
        strength = self.strength
        if not strength:
            return None
        page = self.page
        procedure = self._procedure
        situation = self.situation
        axes = {strength.name: self._tried(strength)}
        key = ("least", procedure, situation, *axes.items(), self.picked.key)
        swept = page.run(key, lambda: run_sweep(procedure, situation, axes, [self.target.measure]))
        least = Least(swept, self.target)
        captions = {
            "Situation": situation_words(procedure, situation, axes),
            "Values tried": _tried_words(procedure, axes),
        }
        page.exports.sheets["The least"] = lambda: least.sheet().with_captions(captions)
        answer = tag("div.rx-headlines", self._least_tile(least, strength), data_key="least", role="status")
        return answer, page.plot("least", least.title, least.plot(), act=self._go, captions=captions)

    def _way_row(self, ways: Ways, way: Way) -> Sequence[Child]:
        point = json.dumps(written(self._procedure, way.changes))
        return ways.words(way), self.target.show(way.amount), button("Go there", self._go, "", point)

    def _listed(self, ways: Ways, allowed: Axes) -> Child:
        if ways.reaching and not ways.reaching[0].changes:
            figure = self.target.show(ways.reaching[0].amount)
            return tag("p.rx-verdict", f"It is reached already, at {figure}.")
        parts: list[Child] = [tag("p.rx-verdict", _verdict(ways))]
        if ways.best:
            rows = [self._way_row(ways, way) for way in ways.best[:MOST_WAYS]]
            parts.append(study.listing(["Change", ways.title, ""], rows, "ways"))
        numbers = {name: values for name, values in allowed.items() if isinstance(values, range)}
        if numbers:
            parts.append(tag("p.rx-note", f"Numbers tried: {_tried_words(self._procedure, numbers)}."))
        if not ways.reaching:
            parts.append(self._look_further(allowed))
        return parts

    def fewest(self) -> Child:
        page = self.page
        procedure = self._procedure
        situation = self.situation
        allowed = {name: self._tried(procedure.inputs[name]) for name in self.allowed}
        aim = self.picked.key, self.target.level, self.target.at_most
        key = ("fewest", procedure, situation, aim, *allowed.items())
        ways = page.run(key, lambda: find_ways(procedure, situation, self.target, allowed))

        captions = {"Changes allowed": _tried_words(procedure, allowed)}
        in_words = ways.sheet().with_column("changes", map(ways.words, ways.best))
        page.exports.sheets["What it takes"] = lambda: in_words.with_captions(captions)
        listed = card(f"The fewest changes for {self.target}", self._listed(ways, allowed), key="ways")
        if len(ways.reaching) < 2:
            return listed
        title = "How far each way goes"
        return listed, page.plot(
            "ways", title, ways.plot(), act=self._go, height=ways.height, captions=captions
        )


def _takes_tab(page: Page) -> Markup:
    about = study.subject(page)
    procedure = page.session.procedure
    numbers = {name: procedure.inputs[name].short_title for name in study.strengths(procedure)}
    usual = strength = None
    strength_controls = []
    if numbers:
        usual = first_that_counts(procedure, opening(procedure), [procedure.inputs[name] for name in numbers])
        which = choice("takes.least", "Find the least", numbers, usual.name)
        strength = procedure.inputs[page.option(which)]
        strength_controls.append(option(page, which))
    if page.option(_FURTHER):
        strength_controls.append(button("Look no further than the controls", "option", _FURTHER.name, 0))

    # From the opening situation, so that the question stays as it is while the controls move.
    prospect = Prospect.of(procedure, opening(procedure), strength)
    named = offered(procedure.outcome, procedure.headlines)
    picked = studied_measure(page, first=prospect.likeliest_asked(named))
    target, target_controls = study.pick_target(page, "takes", prospect.target(picked.measure))
    boxes = _tick_boxes(procedure, page.session.situation, usual)
    allowed = [name for name, box in boxes.items() if page.option(box)]
    asked = _Question(page, picked, target, strength, allowed)
    page.exports.situation = asked.situation
    page.exports.captions["Target"] = str(target)

    def results() -> Markup:
        above = asked.heading(), asked.least()
        fewest = tag("div.rx-stack", guarded(asked.fewest))
        ticks = card("Changes allowed", [option(page, box) for box in boxes.values()], key="allowed")
        page.exports.settings.clear()  # The captions say all that they chose.
        return join(above, tag("div.rx-main", fewest, ticks, data_key="fewest"))

    controls = study.question(about, picked.controls, target_controls, strength_controls)
    return with_situation(page, controls, results, key="takes", varied=asked.varied)


TAKES = Feature(key="takes", title="What does it take?", tab=_takes_tab, fits=study.rolls_dice)
