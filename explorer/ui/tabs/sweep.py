"""The sweep tab: one measure over one or two inputs."""

from typing import Any

from markupsafe import Markup

from explorer.analysis.frames import sweep_frame
from explorer.analysis.measures import show
from explorer.analysis.sweep_figures import View, current_row, sweep_chart
from explorer.analysis.sweeps import Sweep, checked_axes, difference, sweeping, wasted
from explorer.core.errors import InputError
from explorer.core.inputs import Number
from explorer.core.picking import released
from explorer.core.procedure import AnyProcedure
from explorer.ui.controls import option, switch
from explorer.ui.html import Child, alert, join, tag
from explorer.ui.page import Feature, Page
from explorer.ui.procedure_tab import with_situation
from explorer.ui.summary import tile
from explorer.ui.tabs import study
from explorer.ui.tabs.measure_picker import studied_measure
from explorer.ui.tabs.study import NONE, choice


def _standing(sweep: Sweep) -> Child:
    """The figure where the user stands, and how far that is from the breakpoints on either side."""
    here, measure = current_row(sweep), sweep.measures[0]
    if here is None:
        return None
    row, across = sweep.rows[here], sweep.procedure.inputs[next(iter(sweep.axes))]
    if isinstance(row, str):
        return alert(row, "Prohibited.")
    tiles = [tile(measure.label, show(measure, row[0]), "in this situation", measure.side)]
    if isinstance(across, Number):
        values, now = sweep.axes[across.name], getattr(sweep.situation, across.name)
        spare, side = wasted(sweep, across.name)[here] or 0, across.group.side
        onward = zip(
            values[values.index(now) :], sweep.rows[here :: len(sweep.rows) // len(values)], strict=True
        )
        change = next((value for value, other in onward if other != row), None)
        same = f"{now - spare} gives the same" if spare else "any less changes it"
        tiles.append(tile(f"{across.title}, wasted", str(spare), same, side))
        more = ("None", f"up to {values[-1]}") if change is None else (f"+{change - now}", f"at {change}")
        tiles.append(tile("To the next breakpoint", *more, side))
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
    axes = {
        name: study.values_through(procedure.inputs[name], getattr(session.situation, name)) for name in names
    }

    def swept(rule: AnyProcedure, situation: Any) -> Sweep:
        held = released(rule, situation, names)
        # Moving to a point of the sweep changes none of its figures.
        rest = held._replace(**dict.fromkeys(names))
        key = ("sweep", rule, rest, picked.key, tuple((name, tuple(axes[name])) for name in names))
        done = page.run(key, lambda: sweeping(rule, held, checked_axes(rule, axes), [picked.measure]))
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
        shown = difference(ours, baseline) if baseline and view == "difference" else ours
        page.exports["Sweep"] = lambda: sweep_frame(shown, [picked.measure.label])
        title = {
            "measure": picked.measure.label,
            "difference": f"{picked.measure.label}, less the pinned situation's",
            "wasted": f"{titles[names[0]]} that adds nothing to “{picked.measure.label}”",
        }[view]
        switches = [
            switch(page, showing) if len(views) > 1 else None,
            switch(page, style) if len(names) > 1 else None,
        ]
        chart = sweep_chart(ours, baseline, view, lines=page.option(style) == "lines")
        notes.append("Click a point to go there. Everything else is held as the controls have it.")
        if baseline:
            notes.append("The pinned situation is swept over the same values.")
        return join(
            _standing(ours),
            page.chart("sweep", title, chart, aside=tag("div.rx-tools", switches), act="go", height=600),
            tag("p.rx-note", " ".join(notes)),
        )

    controls = study.question(about, picked.controls, option(page, across), option(page, up))
    return with_situation(page, controls, results, key="sweep", varied=names)


SWEEP = Feature(key="sweep", title="Sweep", tab=_sweep_tab, actions=study.ACTIONS, applies=study.rolls_dice)
