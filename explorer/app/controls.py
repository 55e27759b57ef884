"""Controls, generated from declared inputs."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from explorer.app.page import Feature, Page
from explorer.app.session import Action, Session
from explorer.model.errors import InputError, unknown
from explorer.model.inputs import Choice, Flag, Form, Group, Input, Number, PathInput
from explorer.model.procedure import Procedure, idle_inputs
from explorer.model.record import Situation
from explorer.render.html import Child, button, join, tag


def control(
    declared: Input,
    value: Any,
    *,
    act: str = "set",
    name: str = "",
    off: str = "",
    barred: Collection[str] = (),
) -> Markup:
    """One labelled control. `off` greys it, and says why; `barred` greys some of its options."""
    name = name or declared.name
    wiring: dict[str, object] = {"data_act": act, "data_name": name, "disabled": bool(off)}
    spoken = {"aria_label": declared.title}
    label = tag("span", declared.label)
    body: Child
    if isinstance(declared, Flag):
        body = tag("label.rx-flag", tag("input", type="checkbox", checked=value, **wiring, **spoken), label)
    elif isinstance(declared, Number):
        span = {"min": declared.low, "value": value, **wiring}
        body = (
            tag(
                "div.rx-label",
                label,
                tag("input", type="number", max=declared.most, aria_label=f"{declared.title}, typed", **span),
            ),
            tag("input", type="range", max=declared.high, **span, **spoken),
        )
    elif isinstance(declared, Choice) and declared.slider:
        rungs = list(declared.options)
        span = {"min": 0, "max": len(rungs) - 1, "value": rungs.index(value), "data_rungs": "\n".join(rungs)}
        body = (
            tag("div.rx-label", label, tag("b", declared.show(value))),
            tag("input", type="range", aria_valuetext=declared.show(value), **span, **wiring, **spoken),
        )
    elif isinstance(declared, Choice):
        options = (
            tag("option", words, value=key, selected=key == value, disabled=key in barred)
            for key, words in declared.options.items()
        )
        body = tag("label", label, tag("select", options, **wiring, **spoken))
    else:
        raise NotImplementedError(f"No control for a {type(declared).__name__}.")
    hint = f"Not used: {off}." if off else declared.help or (declared.ruling and declared.ruling.why)
    return tag("div.rx-control.rx-off" if off else "div.rx-control", body, title=hint or None, data_key=name)


def option(page: Page, declared: Input) -> Markup:
    """The control for a tab's own setting."""
    return control(declared, page.option(declared), act="option")


def switch(page: Page, declared: Choice) -> Markup:
    """A setting with two or three values, as buttons side by side."""
    chosen = page.option(declared)
    buttons = (
        button(words, "option", declared.name, key, aria_pressed=str(key == chosen).lower())
        for key, words in declared.options.items()
    )
    return tag("div.rx-switch", buttons, role="group", aria_label=declared.label)


def fold(title: str, *body: Child, key: str) -> Markup:
    return tag("details.rx-fold", tag("summary", title), body, data_key=key)


def _path(declared: PathInput, steps: tuple[Any, ...]) -> Markup:
    form, noun = declared.form, declared.noun

    def step_controls(index: int, step: Any) -> Markup:
        def one(each: Input) -> Markup:
            name = f"{declared.name}.{index}.{each.name}"
            return control(each, getattr(step, each.name), act="step", name=name, off=each.why_off(step))

        remove = button(
            "Remove", "remove-step", declared.name, index, aria_label=f"Remove {noun} {index + 1}"
        )
        return tag(
            "div.rx-step",
            tag("div.rx-label", tag("h4", f"{noun} {index + 1}"), remove),
            _with_rare_folded(form.values(), one, step),
        )

    add = button(
        f"Add {'an' if noun[0] in 'AEIOU' else 'a'} {noun.lower()}",
        "add-step",
        declared.name,
        data_shows=".rx-step:last-of-type",
        data_repeats=True,
    )
    return tag(
        "div.rx-path", (step_controls(*each) for each in enumerate(steps)), add, data_key=declared.name
    )


def _count_set(inputs: Iterable[Input], situation: Situation) -> int:
    return sum(getattr(situation, each.name) != each.default for each in inputs)


def example_name(procedure: Procedure, situation: Situation) -> str:
    """The example that a situation is, under whatever rulings; empty if it is none."""
    rulings = procedure.inputs.rulings(situation)
    matches = (
        name
        for name, values in procedure.examples.items()
        if procedure.inputs.fill({**rulings, **values}) == situation
    )
    return next(matches, "")


def _examples(procedure: Procedure, situation: Situation) -> Markup | None:
    if not procedure.examples:
        return None
    current = example_name(procedure, situation)
    names = ({} if current else {"": "Your own situation"}) | {name: name for name in procedure.examples}
    return control(Choice("Example", names), current, act="example", name="example")


def greying(procedure: Procedure, declared: Input, situation: Situation) -> tuple[str, tuple[str, ...], bool]:
    """Why a control is off, if it is; its senseless options; and whether a picked column ignores it."""
    fallbacks = declared.fallbacks if isinstance(declared, Choice) else {}
    return (
        declared.why_off(situation),
        tuple(option for option, fallback in fallbacks.items() if not fallback.needs.holds(situation)),
        declared.name in idle_inputs(procedure, situation),
    )


def situation_control(procedure: Procedure, declared: Input, situation: Situation) -> Markup:
    value = getattr(situation, declared.name)
    if isinstance(declared, PathInput):
        return _path(declared, value)
    return _greyed(procedure, declared.name, value, *greying(procedure, declared, situation))


# One control changes at a time, and drawing the others again would be a fifth of a repaint.
@lru_cache(maxsize=256)
def _greyed(
    procedure: Procedure, name: str, value: Any, off: str, barred: tuple[str, ...], idle: bool
) -> Markup:
    declared = procedure.inputs[name]
    # An idle control is greyed but alive, since moving it releases the column.
    return tag("div.rx-idle" if idle else "div", control(declared, value, off=off, barred=barred))


def grouped(
    inputs: Iterable[Input], draw: Callable[[Input], Markup], situation: Situation | None = None
) -> Markup:
    """Controls under their groups' headings. Given a situation, rare ones fold away with a count."""
    groups: dict[Group, list[Input]] = {}
    for declared in inputs:
        groups.setdefault(declared.group, []).append(declared)
    return join(
        tag(
            f"div.rx-group.rx-{group.side or 'neutral'}",
            tag("h4", group.title) if group.title else None,
            map(draw, members) if situation is None else _with_rare_folded(members, draw, situation),
        )
        for group, members in groups.items()
    )


def _with_rare_folded(
    inputs: Collection[Input], draw: Callable[[Input], Markup], situation: Situation
) -> Child:
    rare = [each for each in inputs if each.rare]
    more = fold(f"More ({_count_set(rare, situation)} set)", map(draw, rare), key="more") if rare else None
    return [draw(each) for each in inputs if not each.rare], more


def situation_controls(procedure: Procedure, situation: Situation, hidden: Collection[str] = ()) -> Markup:
    """Every input of a procedure, in its groups, with rare ones and rulings folded away."""

    def one(declared: Input) -> Markup:
        return situation_control(procedure, declared, situation)

    inputs = [each for each in procedure.inputs.values() if each.name not in hidden]
    rulings = [each for each in inputs if each.ruling]
    changed = _count_set(rulings, situation)
    title = f"Rulings ({f'{changed} changed' if changed else 'all at default'})"
    return join(
        _examples(procedure, situation),
        grouped((each for each in inputs if not each.ruling), one, situation),
        fold(title, map(one, rulings), key="rulings") if rulings else None,
    )


def _typed(form: Form, name: str, text: str) -> dict[str, Any]:
    """A refusal names the control by its label, as the page does."""
    return {name: replace(form[name], name=f"“{form[name].title}”").parse(text)}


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


def _steps(session: Session, name: str) -> tuple[PathInput, list[Any]]:
    declared = session.procedure.inputs[name]
    if not isinstance(declared, PathInput):
        raise InputError(f"{declared.title} is not a path.")
    return declared, list(getattr(session.situation, name))


def _step(session: Session, action: Action) -> None:
    name, index, part = action.name.split(".")
    path, steps = _steps(session, name)
    steps[int(index)] = path.form.fill(_typed(path.form, part, action.value), steps[int(index)])
    session.change({name: steps})


def _add_step(session: Session, action: Action) -> None:
    session.change({action.name: [*_steps(session, action.name)[1], {}]})


def _remove_step(session: Session, action: Action) -> None:
    steps = _steps(session, action.name)[1]
    session.change({action.name: [step for index, step in enumerate(steps) if str(index) != action.value]})


def _option(session: Session, action: Action) -> None:
    session.options[action.name] = action.value


SITUATION = Feature(
    key="situation",
    actions={
        "set": _set,
        "example": _example,
        "step": _step,
        "add-step": _add_step,
        "remove-step": _remove_step,
        "option": _option,
    },
)
