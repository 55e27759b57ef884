"""Controls, generated from declared inputs."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from markupsafe import Markup

from explorer.app.forces import RefusedText, roster_control, swap_button
from explorer.app.page import Feature, Page
from explorer.app.session import Action, Session
from explorer.model.errors import InputError, unknown
from explorer.model.force_inputs import RosterInput
from explorer.model.inputs import Choice, Flag, Form, Group, Input, Number, PathInput
from explorer.model.procedure import Procedure, idle_inputs
from explorer.model.record import Record, Situation, Value
from explorer.render.html import Child, button, join, tag

_Draw = Callable[[Input], Markup]
_Attributes = Mapping[str, object]


def control(
    declared: Input,
    value: object,
    *,
    act: str = "set",
    name: str = "",
    off: str = "",
    barred: Collection[str] = (),
) -> Markup:
    """One labelled control. `off` greys it, and says why; `barred` greys some of its options."""
    name = name or declared.name
    wiring = {"data_act": act, "data_name": name, "disabled": bool(off)}
    if isinstance(declared, Flag):
        body = _tick_box(declared, value, wiring)
    elif isinstance(declared, Number):
        body = _number_slider(declared, value, wiring)
    elif isinstance(declared, Choice) and declared.slider:
        body = _ladder_slider(declared, value, wiring)
    elif isinstance(declared, Choice):
        body = _drop_down(declared, value, barred, wiring)
    elif isinstance(declared, RosterInput):
        body = tag("div", roster_control(declared, value), inert=bool(off))
    else:
        raise NotImplementedError(f"No control for a {type(declared).__name__}.")
    if off:
        return tag("div.rx-control.rx-off", body, title=f"Not used: {off}.", data_key=name)
    hint = declared.help or (declared.ruling and declared.ruling.why)
    return tag("div.rx-control", body, title=hint or None, data_key=name)


def _tick_box(declared: Flag, value: object, wiring: _Attributes) -> Markup:
    box = tag("input", type="checkbox", checked=value, **wiring, aria_label=declared.title)
    return tag("label.rx-flag", box, tag("span", declared.label))


def _number_slider(declared: Number, value: object, wiring: _Attributes) -> Markup:
    """The figure over the slider is a box, in which a number past the slider's end can be typed."""
    shared = {"min": declared.low, "value": value, **wiring}
    box = tag("input", type="number", max=declared.most, aria_label=f"{declared.title}, typed", **shared)
    slider = tag("input", type="range", max=declared.high, **shared, aria_label=declared.title)
    return join(tag("div.rx-label", tag("span", declared.label), box), slider)


def _ladder_slider(declared: Choice, value: object, wiring: _Attributes) -> Markup:
    rungs = list(declared.options)
    words = declared.show(value)
    slider = tag(
        "input",
        type="range",
        aria_valuetext=words,
        min=0,
        max=len(rungs) - 1,
        value=declared.values().index(value),
        data_rungs="\n".join(map(str, rungs)),
        **wiring,
        aria_label=declared.title,
    )
    return join(tag("div.rx-label", tag("span", declared.label), tag("b", words)), slider)


def _drop_down(declared: Choice, value: object, barred: Collection[str], wiring: _Attributes) -> Markup:
    options = [
        tag("option", words, value=key, selected=key == value, disabled=key in barred)
        for key, words in declared.options.items()
    ]
    select = tag("select", options, **wiring, aria_label=declared.title)
    return tag("label", tag("span", declared.label), select)


def option(page: Page, declared: Input) -> Markup:
    """The control for a tab's own setting."""
    return control(declared, page.option(declared), act="option")


def switch(page: Page, declared: Choice) -> Markup:
    """A setting with two or three values, as buttons side by side."""
    chosen = page.option(declared)
    buttons = []
    for key, words in declared.options.items():
        pressed = str(key == chosen).lower()
        buttons.append(button(words, "option", declared.name, key, aria_pressed=pressed))
    return tag("div.rx-switch", buttons, role="group", aria_label=declared.label)


def fold(title: str, *body: Child, key: str) -> Markup:
    """A part of the page that stays closed until its title is clicked."""
    return tag("details.rx-fold", tag("summary", title), body, data_key=key)


def situation_controls(
    procedure: Procedure, situation: Situation, hidden: Collection[str], refused: RefusedText
) -> Markup:
    """Every input of a procedure, in its groups, with rare ones and rulings folded away."""
    draw = partial(situation_control, procedure, situation=situation, refused=refused)
    inputs = [declared for name, declared in procedure.inputs.items() if name not in hidden]
    usual = [declared for declared in inputs if not declared.ruling]
    rulings = [declared for declared in inputs if declared.ruling]
    parts = [_examples(procedure, situation), swap_button(procedure.inputs), grouped(usual, draw, situation)]
    if rulings:
        title = "Rulings (all at default)"
        if changed := _count_set(rulings, situation):
            title = f"Rulings ({changed} changed)"
        parts.append(fold(title, map(draw, rulings), key="rulings"))
    return join(parts)


def grouped(inputs: Iterable[Input], draw: _Draw, situation: Situation | None = None) -> Markup:
    """Controls under their groups' headings. Given a situation, rare ones fold away with a count."""
    groups: dict[Group, list[Input]] = {}
    for declared in inputs:
        groups.setdefault(declared.group, []).append(declared)
    drawn = []
    for group, members in groups.items():
        heading = group.title and tag("h4", group.title)
        if situation is None:
            controls = [draw(declared) for declared in members]
        else:
            controls = _with_rare_folded(members, draw, situation)
        drawn.append(tag(f"div.rx-group.rx-{group.side or 'neutral'}", heading, controls))
    return join(drawn)


def _with_rare_folded(inputs: Collection[Input], draw: _Draw, situation: Situation) -> list[Markup]:
    controls = [draw(declared) for declared in inputs if not declared.rare]
    rare = [declared for declared in inputs if declared.rare]
    if rare:
        controls.append(fold(f"More ({_count_set(rare, situation)} set)", map(draw, rare), key="more"))
    return controls


def _count_set(inputs: Iterable[Input], situation: Situation) -> int:
    return sum(getattr(situation, declared.name) != declared.default for declared in inputs)


def example_name(procedure: Procedure, situation: Situation) -> str:
    """The example that a situation is, under whatever rulings; empty if it is none."""
    rulings = procedure.inputs.rulings(situation)
    for name, values in procedure.examples.items():
        if procedure.inputs.fill({**rulings, **values}) == situation:
            return name
    return ""


def _examples(procedure: Procedure, situation: Situation) -> Markup | None:
    if not procedure.examples:
        return None
    names = {name: name for name in procedure.examples}
    current = example_name(procedure, situation)
    if not current:
        names = {"": "Your own situation", **names}
    return control(Choice("Example", names), current, act="example", name="example")


class Greying(NamedTuple):
    """How a situation greys a control."""

    off: str  # Why it makes no sense, if it does not.
    barred: tuple[str, ...]  # Its options that make no sense.
    idle: bool  # Whether a picked column leaves it with nothing to do.


def greying(procedure: Procedure, declared: Input, situation: Situation) -> Greying:
    """How this situation greys an input's control."""
    barred = []
    if isinstance(declared, Choice):
        barred = [key for key, fallback in declared.fallbacks.items() if not fallback.needs.holds(situation)]
    idle = declared.name in idle_inputs(procedure, situation)
    return Greying(declared.why_off(situation), tuple(barred), idle)


def situation_control(
    procedure: Procedure, declared: Input, situation: Situation, refused: RefusedText | None = None
) -> Markup:
    """The control of one of a procedure's inputs."""
    value = getattr(situation, declared.name)
    if isinstance(declared, PathInput):
        return _path(declared, value)
    if isinstance(declared, RosterInput) and refused and refused.is_of(declared, situation):
        picker = tag("div", roster_control(declared, value, refused))
        return tag("div", tag("div.rx-control", picker, data_key=declared.name))
    return _greyed(procedure, declared.name, value, greying(procedure, declared, situation))


# One control changes at a time, and drawing the others again would be a fifth of a repaint.
@lru_cache(maxsize=256)
def _greyed(procedure: Procedure, name: str, value: Value, grey: Greying) -> Markup:
    drawn = control(procedure.inputs[name], value, off=grey.off, barred=grey.barred)
    if grey.idle:  # It is greyed but alive, since moving it releases the column.
        return tag("div.rx-idle", drawn)
    return tag("div", drawn)


def _path(path: PathInput, steps: Sequence[Record]) -> Markup:
    article = "an" if path.noun[0] in "AEIOU" else "a"
    label = f"Add {article} {path.noun.lower()}"
    add = button(label, "add-step", path.name, data_shows=".rx-step:last-of-type", data_repeats=True)
    drawn = [_path_step(path, index, step) for index, step in enumerate(steps)]
    return tag("div.rx-path", drawn, add, data_key=path.name)


def _path_step(path: PathInput, index: int, step: Record) -> Markup:
    def draw(declared: Input) -> Markup:
        name = f"{path.name}.{index}.{declared.name}"
        value = getattr(step, declared.name)
        return control(declared, value, act="step", name=name, off=declared.why_off(step))

    title = f"{path.noun} {index + 1}"
    remove = button("Remove", "remove-step", path.name, index, aria_label=f"Remove {title}")
    heading = tag("div.rx-label", tag("h4", title), remove)
    return tag("div.rx-step", heading, _with_rare_folded(path.form.values(), draw, step))


def _typed(form: Form, name: str, text: str) -> dict[str, object]:
    """A refusal names the control by its label, as the page does."""
    labelled = replace(form[name], name=f"“{form[name].title}”")
    return {name: labelled.parse(text)}


def _set(session: Session, action: Action) -> None:
    session.move(_typed(session.procedure.inputs, action.name, action.value))


def _example(session: Session, action: Action) -> None:
    procedure = session.procedure
    if not action.value:
        return
    if action.value not in procedure.examples:
        raise unknown("example", action.value, procedure.examples)
    # Rulings are how this user reads the game, so they outlast the example.
    rulings = procedure.inputs.rulings(session.situation)
    session.change({**rulings, **procedure.examples[action.value]}, afresh=True)


def _steps(session: Session, name: str) -> tuple[PathInput, list[Record]]:
    declared = session.procedure.inputs[name]
    if not isinstance(declared, PathInput):
        raise InputError(f"{declared.title} is not a path.")
    return declared, list(getattr(session.situation, name))


def _set_step(session: Session, action: Action) -> None:
    name, number, part = action.name.split(".")
    path, steps = _steps(session, name)
    index = int(number)
    steps[index] = path.form.fill(_typed(path.form, part, action.value), steps[index])
    session.change({name: steps})


def _add_step(session: Session, action: Action) -> None:
    _, steps = _steps(session, action.name)
    session.change({action.name: [*steps, {}]})


def _remove_step(session: Session, action: Action) -> None:
    _, steps = _steps(session, action.name)
    kept = [step for index, step in enumerate(steps) if str(index) != action.value]
    session.change({action.name: kept})


def _option(session: Session, action: Action) -> None:
    session.options[action.name] = action.value


SITUATION = Feature(
    key="situation",
    actions={
        "set": _set,
        "example": _example,
        "step": _set_step,
        "add-step": _add_step,
        "remove-step": _remove_step,
        "option": _option,
    },
)
