"""A procedure's inputs as ordinary ipywidgets."""

from functools import partial
from typing import Any

import ipywidgets

from explorer.core.game import as_game
from explorer.core.inputs import Flag, Input, Number
from explorer.core.procedure import AnyProcedure
from explorer.core.signature import options_of
from explorer.ui.traits import trait_name
from explorer.ui.widget import Explorer


def _control(procedure: AnyProcedure, declared: Input, value: Any) -> Any:
    common = {
        "description": declared.title,
        "tooltip": declared.help or None,
        # By default a description is cut short after 80 pixels.
        "style": {"description_width": "initial"},
        "layout": {"width": "auto", "min_width": "340px", "max_width": "560px"},
    }
    if isinstance(declared, Flag):
        return ipywidgets.Checkbox(value, indent=False, **common)
    if isinstance(declared, Number):
        return ipywidgets.IntSlider(value, declared.low, max(declared.high, value), **common)
    control = ipywidgets.Dropdown(options=options_of(declared, procedure.examples), **common)
    control.value = _with_room(control, value)
    return control


def _with_room(control: Any, value: Any) -> Any:
    """A force may go past its slider's end, and a path may be none of the examples."""
    if isinstance(control, ipywidgets.IntSlider):
        control.max = max(control.max, value)
    elif isinstance(control, ipywidgets.Dropdown) and all(value != each for _, each in control.options):
        control.options = [*control.options, (f"Your own, no. {len(control.options)}", value)]
    return value


def controls(subject: object, /, **inputs: object) -> dict[str, Any]:
    """An `IntSlider`, a `Dropdown` or a `Checkbox` for each input, by name, with our labels.

    Args:
        subject: A procedure. Or a live explorer, to which each control is then linked.
        inputs: Values to start at, in place of the defaults.

    Example:
        >>> sliders = explorer.controls(galicia.combat, attack=12)
        >>> sliders["attack"].description, sliders["attack"].value
        ('Attacker: strength', 12)
        >>> view = explorer.explore(galicia.combat)
        >>> explorer.controls(view)["defense"].value = 4
        >>> view.inputs.defense
        4
    """
    if not isinstance(subject, Explorer):
        procedure = as_game(subject).procedures[0]
        start = procedure.inputs.fill(inputs)._asdict()
        return {name: _control(procedure, each, start[name]) for name, each in procedure.inputs.items()}
    subject.update(**inputs)
    procedure, made = subject._shared.session.procedure, {}
    for name, value in subject.situation.items():
        control = made[name] = _control(procedure, procedure.inputs[name], value)
        both_ways = partial(_with_room, control), lambda value: value
        ipywidgets.link((subject.inputs, trait_name(name)), (control, "value"), both_ways)
    return made
