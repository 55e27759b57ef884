"""What the studies' tabs share: the procedure studied, the measure, the inputs to vary, going to a point."""

import json
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple, NoReturn

from markupsafe import Markup

from explorer.analysis.measuring import (
    Condition,
    Kinds,
    Outcomes,
    event,
    measure_words,
    offered,
    outcome_kinds,
    read_measure,
    read_number,
)
from explorer.analysis.study import offered_values
from explorer.analysis.takes import Target
from explorer.app.controls import control, option
from explorer.app.page import Page
from explorer.app.session import Action, Session
from explorer.model.errors import ExplorerError, InputError, Prohibited
from explorer.model.force_inputs import ForceInput
from explorer.model.inputs import AUTO, Choice, Flag, Input, Number
from explorer.model.measures import Measure, Outcome, means
from explorer.model.procedure import Procedure
from explorer.model.record import Situation, annotated
from explorer.model.sides import ATTACKER, DEFENDER
from explorer.render.html import Child, tag

NONE = "none"
EVENT = "event"
FORMULA = "formula"
MOST_CONDITIONS = 3
MOST_FORMULA_LETTERS = 500
_EQUALITY_WORDS = {"=": "exactly", "!=": "not"}
_COMPARISON_WORDS = {">=": "at least", "<=": "at most", **_EQUALITY_WORDS}


def choice(name: str, label: str, options: Mapping[str, str], default: str = "") -> Choice:
    """A tab's own setting, on its first option unless told otherwise."""
    return Choice(label, options, name=name, default=default or next(iter(options)))


def rolls_dice(procedure: Procedure) -> bool:
    """Whether it has anything to study."""
    return procedure.ranking is not None


def subject(page: Page, fits: Callable[[Procedure], object] = rolls_dice) -> Child:
    """The control that picks the procedure to study, if several fit the tab."""
    session = page.session
    titles = {procedure.key: procedure.title for procedure in session.game.procedures if fits(procedure)}
    if len(titles) == 1:
        return None
    return control(Choice("Study", titles), session.focus, act="study", name="study")


def question(*controls: Child) -> Markup:
    """A tab's own controls, which stand above the situation's."""
    return tag("div.rx-question", controls, data_key="question")


def variables(procedure: Procedure) -> dict[str, Input]:
    """The inputs that a study can run through, and the counts of each force's units."""
    inputs = procedure.inputs.with_parts
    return {name: declared for name, declared in inputs.items() if len(offered_values(declared)) > 1}


def strengths(procedure: Procedure) -> list[str]:
    """The numeric inputs, led by those that weigh most for the attacker and for the defender."""
    forces = [declared for declared in procedure.inputs.values() if isinstance(declared, ForceInput)]
    numbers: list[Number] = [force.chief_count() for force in forces]
    numbers += [declared for declared in variables(procedure).values() if isinstance(declared, Number)]
    names = [declared.name for declared in numbers]
    ours = names[:1]
    if procedure.column and procedure.column.strength:
        ours = [procedure.column.strength]
    theirs = [declared.name for declared in numbers if declared.group.side == DEFENDER]
    return list(dict.fromkeys([*ours, *theirs[:1], *names]))


def number_in(declared: Number, situation: Situation) -> int:
    """A numeric input's value."""
    return declared.accept(declared.value_in(situation))


def top_value(declared: Number, situation: Situation) -> int:
    """Where a study of a number stops: at its slider's end, or at twice a number typed past that."""
    now = number_in(declared, situation)
    if now <= declared.high:
        return declared.high
    return min(2 * now, declared.most)


def listing(headings: Sequence[str], rows: Iterable[Sequence[Child]], key: str) -> Markup:
    """A small table whose first cell in each row names it."""
    head = tag("tr", [tag("th", heading, scope="col") for heading in headings])
    body = []
    for name, *cells in rows:
        body.append(tag("tr", tag("th", name, scope="row"), [tag("td", cell) for cell in cells]))
    table = tag("table.rx-table.rx-list.rx-listing", tag("thead", head), tag("tbody", body), data_table=key)
    return tag("div.rx-scroll", table)


def _study(session: Session, action: Action) -> None:
    session.focus = session.game.procedure(action.value).key


def _go(session: Session, action: Action) -> None:
    point = json.loads(action.value)
    if isinstance(point, dict):
        texts = {name: str(text) for name, text in point.items()}
        session.move(session.procedure.inputs.parse(texts))


def _go_released(session: Session, action: Action) -> None:
    """The point's figure was worked out with no column picked."""
    if column := session.procedure.column:
        session.move({column.name: AUTO})
    _go(session, action)


def go_act(session: Session, studied: Situation) -> str:
    """The action that goes to a point of a study of this situation."""
    return "go" if studied == session.situation else "go-released"


ACTIONS = {"study": _study, "go": _go, "go-released": _go_released}


class Picked(NamedTuple):
    """The measure that a tab's controls are set to."""

    measure: Measure
    key: Hashable  # Stands for the measure in a job's key.
    controls: Child


def _seen(session: Session, name: str) -> list[object]:
    """The values that an outcome takes in the current situation, in any column."""
    procedure = session.procedure
    situations = [session.situation]
    if column := procedure.column:
        situations = [column.set_in(session.situation, label) for label in column.options]
    found: dict[object, object] = {}
    for situation in situations:
        try:
            found |= procedure.resolve(situation).distribution(name)
        except Prohibited:
            continue
    return list(found)


def _condition(page: Page, prefix: str, record: Outcomes, name: str) -> tuple[Condition, Child]:
    """One clause of an event, about the outcome `name`, and its controls."""
    outcome = annotated(record, Outcome)[name]
    mean = means(record).get(name)
    setting = f"{prefix}.value"
    if mean and mean.style == "chance":
        flag = Flag("Happens", name=setting, default=True)
        return Condition(name, "=", page.option(flag)), option(page, flag)

    seen = []
    if record is page.session.procedure.outcome and not outcome.names:
        seen = _seen(page.session, name)
    value: Input
    if mean:
        comparison = choice(f"{prefix}.is", "Is", _COMPARISON_WORDS)
        numbers = [0, 10, *(int(number) for number in seen if isinstance(number, int | Fraction | float))]
        value = Number("Value", min(numbers), max(numbers), name=setting, default=1)
        chosen = page.option(value)
    else:
        comparison = choice(f"{prefix}.is", "Is", _EQUALITY_WORDS)
        known = {str(possible): possible for possible in outcome.names or seen or [""]}
        value = choice(setting, "Value", {key: outcome.show(known[key]) for key in known})
        chosen = known[page.option(value)]
    pair = tag("div.rx-pair", option(page, comparison), option(page, value))
    return Condition(name, page.option(comparison), chosen), pair


def _pick_event(page: Page, prefix: str, record: Outcomes) -> Picked:
    outcomes = {name: outcome.label for name, outcome in annotated(record, Outcome).items()}
    conditions: list[Condition] = []
    controls: list[Child] = []
    for number in range(1, MOST_CONDITIONS + 1):
        if conditions:
            about = choice(f"{prefix}.{number}", "And", {NONE: "Nothing more", **outcomes})
        else:
            about = choice(f"{prefix}.{number}", "When", outcomes)
        controls.append(option(page, about))
        if conditions and page.option(about) == NONE:
            break
        condition, its_controls = _condition(page, about.name, record, page.option(about))
        conditions.append(condition)
        controls.append(its_controls)
    return Picked(event(record, conditions), tuple(conditions), controls)


@dataclass(frozen=True)
class _Formula(Input):
    """Any text, so that a formula with a mistake in it stays to be mended."""

    def takes(self) -> str:
        return f"a formula of at most {MOST_FORMULA_LETTERS} letters"

    def accept(self, value: object) -> str:
        return self.parse(str(value))

    def parse(self, text: str) -> str:
        if len(text) > MOST_FORMULA_LETTERS:
            raise self.refusal(text)
        return text.strip()


def _usual_formula(record: Outcomes) -> str:
    """Something to start from: one side's figure less the other's, if the outcomes have such a pair."""
    numeric = means(record)
    for name in numeric:
        ours = name.replace(DEFENDER, ATTACKER)
        if ours != name and ours in numeric:
            return f"{name} - {ours}"
    return next(iter(numeric), "")


def _pick_formula(page: Page, prefix: str, record: Outcomes, kinds: Kinds | None) -> Picked:
    setting = _Formula("Formula", name=f"{prefix}.formula", default=_usual_formula(record))
    formula = page.option(setting)
    box = tag(
        "input", type="text", value=formula, spellcheck="false", data_act="option", data_name=setting.name
    )
    names = ", ".join(annotated(record, Outcome))
    hint = tag(
        "p.rx-note", "A number gives its mean, and a condition its chance. Outcomes: ", tag("code", names)
    )
    controls = tag("div.rx-control.rx-formula", tag("label", "Formula", box), hint, data_key=setting.name)
    try:
        measure = read_measure(formula, record, kinds=kinds)
    except ExplorerError as mistake:
        measure = Measure(formula, partial(_fail, mistake), "mean")  # It shows in place of the figures.
    return Picked(measure, (FORMULA, formula), controls)


def _fail(mistake: ExplorerError, chance: object) -> NoReturn:
    raise mistake.with_traceback(None)


def pick_measure(
    page: Page,
    prefix: str,
    record: Outcomes,
    headlines: Sequence[Measure] = (),
    first: Mapping[str, Measure] = {},
    kinds: Kinds | None = None,
) -> Picked:
    """A measure of some outcomes, as the settings named after `prefix` have it. `first` leads the list."""
    named = {**first, **offered(record, headlines)}
    labels = {key: measure.label for key, measure in named.items()}
    labels[EVENT] = "The chance of an event…"
    labels.setdefault(FORMULA, "A formula…")
    which = choice(f"{prefix}.measure", "Measure", labels)
    key = page.option(which)
    menu = option(page, which)
    if key in named and key != EVENT:
        return Picked(named[key], key, menu)

    other_settings = dict(page.exports.settings)
    if key == EVENT:
        picked = _pick_event(page, prefix, record)
    else:
        picked = _pick_formula(page, prefix, record, kinds)
    # The measure's own words say more than the settings of its parts, whose titles repeat.
    page.exports.settings = other_settings | {which.short_title: measure_words(picked.measure)}
    return picked._replace(controls=(menu, picked.controls))


def studied_measure(page: Page, first: Mapping[str, Measure] = {}) -> Picked:
    """The measure that the studies of a procedure share."""
    procedure = page.session.procedure
    picked = pick_measure(
        page, "study", procedure.outcome, procedure.headlines, first, outcome_kinds(procedure)
    )
    page.exports.settings.pop("Measure", None)
    page.exports.captions["Measure"] = measure_words(picked.measure)
    return picked


@dataclass(frozen=True)
class _Level(Input):
    """A target, kept exactly as it was typed."""

    percent: bool

    def takes(self) -> str:
        if self.percent:
            return "a percentage from 0 to 100, such as 66.7"
        return "a number, such as 1.25"

    def accept(self, value: object) -> Fraction:
        return self.parse(str(value))

    def parse(self, text: str) -> Fraction:
        try:
            number = read_number(text.strip().removesuffix("%"), self.label)
        except InputError:
            raise self.refusal(text) from None
        if not self.percent:
            return number
        if not 0 <= number <= 100:
            raise self.refusal(text)
        return number / 100


def _level_control(page: Page, level: _Level) -> Markup:
    number = float(page.option(level))
    if level.percent:
        number *= 100
        span: dict[str, float] = {"min": 0, "max": 100, "step": 1}
    else:
        twice_usual = round(2 * level.accept(level.default))
        span = {"min": min(0, twice_usual), "max": max(10, twice_usual), "step": 0.1}
    wiring = {"data_act": "option", "data_name": level.name}
    spoken = f"{level.label}, typed"
    typed = tag(
        "input.rx-level", type="number", step="any", value=f"{number:.12g}", aria_label=spoken, **wiring
    )
    slider = tag("input", type="range", value=f"{number:.1f}", aria_label=level.label, **span, **wiring)
    label = tag("div.rx-label", tag("span", level.label), typed)
    return tag("div.rx-control", label, slider, data_key=level.name)


def pick_target(page: Page, prefix: str, usual: Target) -> tuple[Target, Child]:
    """A target for the measure of `usual`, which holds until the user sets another; and its controls."""
    usual_aim = "at_most" if usual.at_most else "at_least"
    aim = choice(f"{prefix}.aim", "Aim for", {"at_least": "At least", "at_most": "At most"}, usual_aim)
    if usual.measure.style == "chance":
        level = _Level("Target, in percent", percent=True, name=f"{prefix}.percent", default=usual.level)
    else:
        level = _Level("Target", percent=False, name=f"{prefix}.mean", default=usual.level)
    target = Target(usual.measure, page.option(level), page.option(aim) == "at_most")
    return target, (option(page, aim), _level_control(page, level))
