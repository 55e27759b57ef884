"""The sweep tab: one measure over one or two inputs."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import isqrt, prod

from markupsafe import Markup

from explorer.analysis.measuring import show
from explorer.analysis.study import Axes, offered_values
from explorer.analysis.sweeps import MOST_POINTS, Sweep, View, limits_around, run_chart_sweep
from explorer.analysis.worth import force_inputs
from explorer.app.controls import option, switch
from explorer.app.page import Feature, Page
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import NONE, Picked, choice, studied_measure
from explorer.model.errors import InputError
from explorer.model.inputs import Choice, Number
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.render.html import Child, alert, join, tag
from explorer.render.summary import tile

_STYLE = choice("sweep.style", "Style", {"heatmap": "Heatmap", "lines": "Lines"})


def _axes(procedure: Procedure, situation: Situation, names: Sequence[str]) -> Axes:
    """The controls' values, thinned where a number is typed past its slider or a plot cannot hold them."""
    inputs = [procedure.inputs[name] for name in names]
    axes = {declared.name: offered_values(declared) for declared in inputs}
    numbers = [declared for declared in inputs if isinstance(declared, Number)]
    is_typed = any(study.number_in(declared, situation) > declared.high for declared in numbers)
    if not is_typed and prod(map(len, axes.values())) <= MOST_POINTS:
        return axes
    for declared in numbers:
        top = study.top_value(declared, situation)
        step = (top - declared.low) // (isqrt(MOST_POINTS) - 2) + 1
        values = {*range(declared.low, top, step), top, study.number_in(declared, situation)}
        axes[declared.name] = sorted(values)
    return axes


def _has_gaps(axes: Axes) -> bool:
    for values in axes.values():
        first, last = values[0], values[-1]
        if type(first) is int and type(last) is int and len(values) <= last - first:
            return True
    return False


def _quickest(procedure: Procedure) -> Procedure:
    """A chart shows no fractions, and a battle of armies takes up to three times as long in them."""
    if any(not force.named for force in force_inputs(procedure).values()):
        return procedure.rounded()
    return procedure


def _swept(page: Page, procedure: Procedure, situation: Situation, axes: Axes, picked: Picked) -> Sweep:
    held = released(procedure, situation, axes)
    # Moving to a point of the sweep changes none of its figures, so the key leaves out where it stands.
    rest = procedure.inputs.changed(held, {name: values[-1] for name, values in axes.items()})
    key = ("sweep", procedure, rest, picked.key, tuple(axes), *map(tuple, axes.values()))
    swept = page.run(key, lambda: run_chart_sweep(_quickest(procedure), held, axes, picked.measure))
    return replace(swept, situation=held)


def _breakpoint_tiles(page: Page, swept: Sweep, across: Number, row: int, measure_key: Hashable) -> Child:
    key = ("breakpoint", swept.procedure, swept.situation, across.name, measure_key)
    spare, above = page.run(key, lambda: limits_around(swept, across.name, row))
    now = study.number_in(across, swept.situation)
    if spare is None:
        less = "Not found", "not every lower value could be tried"
    elif spare:
        less = str(spare), f"{now - spare} gives the same"
    elif now == across.low:
        less = "0", "it can go no lower"
    else:
        less = "0", "any less changes it"
    if above.changes:
        more = f"+{above.value + 1 - now}", f"at {above.value + 1}"
    else:
        more = "None", f"up to {above.value:,}"
    side = across.group.side
    return tile(f"{across.title}, wasted", *less, side), tile("To the next breakpoint", *more, side)


def _standing(page: Page, swept: Sweep, picked: Picked) -> Child:
    """The figure where the user stands, and how far that is from the breakpoints on either side."""
    here = swept.current_row()
    if here is None:
        return None
    row = swept.rows[here]
    if isinstance(row, str):
        return alert(row, "Prohibited.")
    measure = picked.measure
    tiles: list[Child] = [tile(measure.label, show(measure, row[0]), "in this situation", measure.side)]
    across = swept.inputs[0]
    if isinstance(across, Number):
        tiles.append(_breakpoint_tiles(page, swept, across, here, picked.key))
    return tag("div.rx-headlines", tiles, data_key="headlines", role="status")


def _views(swept: Sweep) -> Choice:
    views = {}
    if swept.baseline:
        views["difference"] = "Difference from pinned"
    views["measure"] = "Figure"
    if isinstance(swept.inputs[0], Number):
        views["wasted"] = "Wasted"
    return choice("sweep.show", "Show", views)


def _chart(page: Page, swept: Sweep) -> Markup:
    views = _views(swept)
    view: View = page.option(views)
    titles = {
        "measure": swept.title,
        "difference": f"{swept.title}, less the pinned situation's",
        "wasted": f"{swept.inputs[0].short_title} that adds nothing to “{swept.title}”",
    }
    switches = []
    if len(views.options) > 1:
        switches.append(switch(page, views))
    if len(swept.axes) > 1:
        switches.append(switch(page, _STYLE))
    plot = swept.plot(view=view, lines=page.option(_STYLE) == "lines", ring=True)
    return page.plot("sweep", titles[view], plot, aside=tag("div.rx-tools", switches), act="go", height=600)


def _results(page: Page, names: Sequence[str], picked: Picked) -> Markup:
    session = page.session
    axes = _axes(session.procedure, session.situation, names)
    swept = _swept(page, session.procedure, session.situation, axes, picked)
    notes = ["Click a point to go there. Everything else is held as the controls have it."]
    if _has_gaps(axes):
        notes.append("Not every value is drawn, but breakpoints across are found from the rules.")
    pinned = session.pinned()
    if pinned and set(names) <= study.variables(pinned[0]).keys():
        try:
            swept = replace(swept, baseline=_swept(page, *pinned, axes, picked))
            notes.append("The pinned situation is swept over the same values.")
        except InputError:
            notes.insert(
                0, "The pinned game does not take these values, so there is nothing to compare with."
            )

    standing = _standing(page, swept, picked)
    chart = _chart(page, swept)
    exports = page.exports
    exports.sheets["Sweep"] = swept.sheet
    exports.situation = swept.situation
    exports.varied = names
    exports.uses_baseline = bool(swept.baseline)
    exports.settings.clear()  # The headings and the plot's title say all that they chose.
    return join(standing, chart, tag("p.rx-note", " ".join(notes)))


def _sweep_tab(page: Page) -> Markup:
    about = study.subject(page)
    picked = studied_measure(page)
    procedure = page.session.procedure
    titles = {name: declared.short_title for name, declared in study.variables(procedure).items()}
    if not titles:
        nothing = alert(f"{procedure.title} has no input to vary.")
        return with_situation(page, about, lambda: nothing, key="sweep")

    leading = study.strengths(procedure)[:2]
    across = choice("sweep.across", "Across", titles, next(iter(leading), ""))
    others = {name: title for name, title in titles.items() if name != page.option(across)}
    usual = next((name for name in leading if name in others), "")
    up = choice("sweep.up", "Against", {NONE: "Nothing", **others}, usual)
    names = [page.option(across)]
    if page.option(up) in others:
        names.append(page.option(up))
    controls = study.question(about, picked.controls, option(page, across), option(page, up))
    return with_situation(page, controls, lambda: _results(page, names, picked), key="sweep", varied=names)


SWEEP = Feature(key="sweep", title="Sweep", tab=_sweep_tab, actions=study.ACTIONS, fits=study.rolls_dice)
