"""A procedure's inputs as ordinary ipywidgets."""

from collections.abc import Mapping
from functools import partial

import ipywidgets

from explorer.app.widget import Explorer, trait_name
from explorer.gamefile.files import procedure_of
from explorer.model.force_inputs import RosterInput
from explorer.model.inputs import Flag, Input, Number
from explorer.model.procedure import Procedure
from explorer.model.signature import options_of
from explorer.python_rules.procedure import slider_values


def _control(procedure: Procedure, declared: Input, value: object) -> ipywidgets.ValueWidget:
    common = {
        "description": declared.title,
        "tooltip": declared.help or None,
        # By default a description is cut short after 80 pixels.
        "style": {"description_width": "initial"},
        "layout": {"width": "auto", "min_width": "340px", "max_width": "560px"},
    }
    if isinstance(declared, Flag):
        return ipywidgets.Checkbox(value, indent=False, **common)
    if isinstance(declared, RosterInput):
        return ipywidgets.Text(str(value), continuous_update=False, **common)
    if isinstance(declared, Number):
        control = ipywidgets.IntSlider(min=declared.low, max=declared.high, **common)
    else:
        control = ipywidgets.Dropdown(options=options_of(declared, procedure.examples), **common)
    control.value = _with_room(control, value)
    return control


def _with_room(control: ipywidgets.ValueWidget, value: object) -> object:
    """A force may go past its slider's end, and a path may be none of the examples."""
    if isinstance(control, ipywidgets.IntSlider) and isinstance(value, int):
        control.min = min(control.min, value)
        control.max = max(control.max, value)
    elif isinstance(control, ipywidgets.Dropdown):
        offered = [option for _, option in control.options]
        if value not in offered:
            control.options = [*control.options, (f"Your own, no. {len(offered)}", value)]
    return value


def _sliders(procedure: Procedure, inputs: Mapping[str, object]) -> dict[str, range]:
    """The values of each number that is given as `(low, high)`."""
    sliders = {}
    for name, given in inputs.items():
        declared = procedure.inputs[name]
        if isinstance(declared, Number) and (values := slider_values(name, given)):
            declared.accept(values[0])
            declared.accept(values[-1])
            sliders[name] = values
    return sliders


def _nearest(slider: range, value: int) -> int:
    steps = round((value - slider.start) / slider.step)
    return slider[min(max(steps, 0), len(slider) - 1)]


def controls(subject: object, /, **inputs: object) -> dict[str, ipywidgets.ValueWidget]:
    """An `IntSlider`, a `Dropdown`, a `Checkbox` or a `Text` for each input, by name, with our labels.

    Args:
        subject: Whatever `explore` takes; a game stands for its first procedure. Given a live explorer,
            each control is linked to it.
        inputs: Values to start at, in place of the defaults; or `(low, high)` for a slider's ends.

    Example:
        >>> sliders = explorer.controls(galicia.combat, attack=12)
        >>> sliders["attack"].description, sliders["attack"].value
        ('Attacker: strength', 12)
        >>> view = explorer.explore(galicia.combat)
        >>> explorer.controls(view)["defense"].value = 4
        >>> view.inputs.defense
        4
    """
    procedure, on_show = procedure_of(subject)
    sliders = _sliders(procedure, inputs)
    values = {name: value for name, value in inputs.items() if name not in sliders}
    situation = procedure.inputs.fill({**on_show, **values})._asdict()
    for name, slider in sliders.items():
        situation[name] = _nearest(slider, int(str(situation[name])))

    widgets = {name: _control(procedure, procedure.inputs[name], value) for name, value in situation.items()}
    for name, slider in sliders.items():
        with widgets[name].hold_trait_notifications():
            widgets[name].min = slider[0]
            widgets[name].max = slider[-1]
            widgets[name].step = slider.step

    if isinstance(subject, Explorer):
        subject.update(**situation)
        for name, control in widgets.items():
            both_ways = partial(_with_room, control), lambda value: value
            ipywidgets.link((subject.inputs, trait_name(name)), (control, "value"), both_ways)
    return widgets
