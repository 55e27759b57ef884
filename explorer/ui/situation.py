"""The actions of the generated controls."""

from dataclasses import replace
from typing import Any

from explorer.core.errors import InputError, unknown
from explorer.core.inputs import Form, Path
from explorer.ui.page import Feature
from explorer.ui.session import Action, Session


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


def _steps(session: Session, name: str) -> tuple[Path, list[Any]]:
    declared = session.procedure.inputs[name]
    if not isinstance(declared, Path):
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
