"""The sweep tab: one measure over one or two inputs."""

from collections.abc import Hashable, Sequence
from math import isqrt, prod

from markupsafe import Markup

from explorer.analysis.questions import sweep_sheet
from explorer.analysis.study import Axes, Job, Sweep, show, stage
from explorer.analysis.sweeps import (
    MOST_POINTS,
    View,
    check_drawable,
    checked_axes,
    limits_around,
    offered_values,
    sweep_plot,
    sweeping,
    with_wasted,
)
from explorer.app.controls import option, switch
from explorer.app.page import Feature, Page
from explorer.app.procedure_tab import with_situation
from explorer.app.tabs import study
from explorer.app.tabs.study import NONE, choice, studied_measure
from explorer.model.errors import InputError
from explorer.model.inputs import Number
from explorer.model.measures import Measure
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.render.html import Child, alert, join, tag
from explorer.render.summary import tile


def _axes(procedure: Procedure, situation: Situation, names: Sequence[str]) -> Axes:
    """The controls' values, thinned where a number is typed past its slider or a plot cannot hold them."""
    axes = {name: offered_values(procedure.inputs[name]) for name in names}
    numbers = [each for name in names if isinstance(each := procedure.inputs[name], Number)]
    typed = any(getattr(situation, each.name) > each.high for each in numbers)
    for each in numbers if typed or prod(map(len, axes.values())) > MOST_POINTS else ():
        now = getattr(situation, each.name)
        top = study.top_value(each, now)
        step = (top - each.low) // (isqrt(MOST_POINTS) - 2) + 1
        axes[each.name] = sorted({*range(each.low, top, step), top, now})
    return axes


def _sweeping(procedure: Procedure, situation: Situation, axes: Axes, measure: Measure) -> Job[Sweep]:
    check_drawable(axes)
    sweep = yield from stage(sweeping(procedure, situation, checked_axes(procedure, axes), [measure]), 0, 0.6)
    across = procedure.inputs[next(iter(axes))]
    return (
        (yield from stage(with_wasted(sweep, across.name), 0.6, 1)) if isinstance(across, Number) else sweep
    )


def _standing(page: Page, sweep: Sweep, key: Hashable) -> Child:
    """The figure where the user stands, and how far that is from the breakpoints on either side."""
    here, measure = sweep.current_row(), sweep.measures[0]
    if here is None:
        return None
    row, across = sweep.rows[here], sweep.procedure.inputs[next(iter(sweep.axes))]
    if isinstance(row, str):
        return alert(row, "Prohibited.")
    tiles = [tile(measure.label, show(measure, row[0]), "in this situation", measure.side)]
    if isinstance(across, Number):
        now, side = getattr(sweep.situation, across.name), across.group.side
        key = ("breakpoint", sweep.procedure, sweep.situation, across.name, key)
        spare, (last, changes) = page.run(key, lambda: limits_around(sweep, across.name, here))
        if spare is None:
            less = "Not found", "not every lower value could be tried"
        else:
            least = "it can go no lower" if now == across.low else "any less changes it"
            less = str(spare), f"{now - spare} gives the same" if spare else least
        more = (f"+{last + 1 - now}", f"at {last + 1}") if changes else ("None", f"up to {last:,}")
        tiles += [tile(f"{across.title}, wasted", *less, side), tile("To the next breakpoint", *more, side)]
    return tag("div.rx-headlines", tiles, data_key="headlines", role="status")


def _sweep_tab(page: Page) -> Markup:
    about, picked = study.subject(page), studied_measure(page)
    session = page.session
    procedure = session.procedure
    titles = {name: each.short_title for name, each in study.variables(procedure).items()}
    if not titles:
        return with_situation(
            page, about, lambda: alert(f"{procedure.title} has no input to vary."), key="sweep"
        )
    leading = study.strengths(procedure)
    across = choice("sweep.across", "Across", titles, next(iter(leading), ""))
    others = {NONE: "Nothing"} | {
        name: words for name, words in titles.items() if name != page.option(across)
    }
    up = choice("sweep.up", "Against", others, next((name for name in leading[:2] if name in others), ""))
    names = [name for name in (page.option(across), page.option(up)) if name in titles]
    axes = _axes(procedure, session.situation, names)

    def swept(rule: Procedure, situation: Situation) -> Sweep:
        held = released(rule, situation, names)
        # Moving to a point of the sweep changes none of its figures.
        rest = held._replace(**dict.fromkeys(names))
        key = ("sweep", rule, rest, picked.key, tuple((name, tuple(axes[name])) for name in names))
        done = page.run(key, lambda: _sweeping(rule, held, axes, picked.measure))
        return done._replace(situation=held)

    def results() -> Child:
        ours, pinned, baseline, notes = swept(procedure, session.situation), session.pinned(), None, []
        if pinned and set(names) <= pinned[0].inputs.keys():
            try:
                baseline = swept(*pinned)
            except InputError:
                notes.append(
                    "The pinned game does not take these values, so there is nothing to compare with."
                )
        views = {"difference": "Difference from pinned"} if baseline else {}
        views["measure"] = "Figure"
        if isinstance(procedure.inputs[names[0]], Number):
            views["wasted"] = "Wasted"
        showing = choice("sweep.show", "Show", views)
        style = choice("sweep.style", "Style", {"heatmap": "Heatmap", "lines": "Lines"})
        view: View = page.option(showing)
        page.exports.situation, page.exports.varied = ours.situation, names
        page.exports.uses_baseline = bool(baseline)
        page.exports.sheets["Sweep"] = lambda: sweep_sheet(ours, baseline)
        title = {
            "measure": picked.measure.label,
            "difference": f"{picked.measure.label}, less the pinned situation's",
            "wasted": f"{titles[names[0]]} that adds nothing to “{picked.measure.label}”",
        }[view]
        switches = [
            switch(page, showing) if len(views) > 1 else None,
            switch(page, style) if len(names) > 1 else None,
        ]
        plot = sweep_plot(ours, baseline, view, lines=page.option(style) == "lines")
        notes.append("Click a point to go there. Everything else is held as the controls have it.")
        if any(type(each[0]) is int and len(each) <= each[-1] - each[0] for each in axes.values()):
            notes.append("Not every value is drawn, but breakpoints across are found from the rules.")
        page.exports.settings.clear()  # The headings and the plot's title say all that they chose.
        if baseline:
            notes.append("The pinned situation is swept over the same values.")
        return join(
            _standing(page, ours, picked.key),
            page.plot("sweep", title, plot, aside=tag("div.rx-tools", switches), act="go", height=600),
            tag("p.rx-note", " ".join(notes)),
        )

    controls = study.question(about, picked.controls, option(page, across), option(page, up))
    return with_situation(page, controls, results, key="sweep", varied=names)


SWEEP = Feature(key="sweep", title="Sweep", tab=_sweep_tab, actions=study.ACTIONS, applies=study.rolls_dice)
