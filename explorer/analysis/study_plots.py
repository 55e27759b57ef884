"""The plots of what matters, what it takes and the table check."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from explorer.analysis.study import (
    Answer,
    Effect,
    Profile,
    Shift,
    Sweep,
    Target,
    Tornado,
    Value,
    Way,
    show,
    show_change,
)
from explorer.analysis.sweeps import sweep_plot
from explorer.model.errors import Prohibited
from explorer.model.procedure import Procedure
from explorer.model.sides import DEFENDER
from explorer.render.style import (
    GREY,
    OTHER_COLOURS,
    Figure,
    axis,
    colour,
    figure,
    measure_axis,
    paint,
    text,
)

if TYPE_CHECKING:
    pass

MOST_WAYS = 15
MOST_DRAWN = 200
_LOWER, _HIGHER = "#7B61C4", "#00815E"  # Dark enough for white figures.


def _rule(at: float, upright: bool, words: str = "") -> dict[str, Any]:
    """A dashed line across the whole plot."""
    along, over = ("x", "y") if upright else ("y", "x")
    place = {f"{along}0": at, f"{along}1": at, f"{over}ref": "paper", f"{over}0": 0, f"{over}1": 1}
    label = {"text": text(words), "textposition": "end", "yanchor": "top"}
    return {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1.5}, "label": label, **place}


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    """An axis of bars from the top down."""
    ticks: dict[str, Any] = {"tickvals": list(range(len(labels))), "ticktext": list(map(text, labels))}
    return axis(showgrid=False, range=[len(labels) - 0.5, -0.5], **ticks)


def tornado_plot(tornado: Tornado) -> Figure:
    measure, swings = tornado.measure, [swing for swing in tornado.swings if swing.size]

    def bars(name: str, effects: Sequence[Effect | None], marker: dict[str, Any]) -> dict[str, Any]:
        drawn = [
            (row, effect, effect.value - tornado.value)
            for row, effect in enumerate(effects)
            if effect and not isinstance(effect.value, Prohibited)
        ]
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "width": 0.78,
            "y": [row for row, _, _ in drawn],
            "x": [float(change) for _, _, change in drawn],
            "text": [text(f"{e.input.short(e.setting)}: {show_change(measure, by)}") for _, e, by in drawn],
            "hovertext": [
                text(f"{e.input.title}, {e.input.show(e.setting)}: {show(measure, tornado.value + by)}")
                for _, e, by in drawn
            ],
            "customdata": [{e.input.name: e.input.write(e.setting)} for _, e, _ in drawn],
            "hoverinfo": "text",
            "textposition": "auto",
            "textangle": 0,
            "insidetextfont": {"color": "#fff"},
            "constraintext": "none",
            "cliponaxis": False,
            "marker": marker,
        }

    traces = [
        bars("Lowers it", [swing.low for swing in swings], paint(_LOWER)),
        bars("Raises it", [swing.high for swing in swings], paint(_HIGHER)),
    ]
    inputs = [swing.effects[0].input for swing in swings]
    reach = 1.35 * max((abs(x) for trace in traces for x in trace["x"]), default=1)
    change = measure_axis(measure, f"Change from {show(measure, tornado.value)}") | {"range": [-reach, reach]}
    rows = _rows([each.short_title for each in inputs])
    return figure(traces, change, rows, barmode="overlay", shapes=[_rule(0, upright=True)])


def worth_words(shift: Shift) -> str:
    if shift.modifier is None:
        return "no figure" if shift.gain is None else "no modifier does it"
    return f"{float(shift.modifier):+.2f}" if shift.modifier else "nothing"


def shift_plot(shifts: Sequence[Shift]) -> Figure:
    bars = {
        "type": "bar",
        "x": [text(shift.column) for shift in shifts],
        "y": [float(shift.modifier or 0) for shift in shifts],
        "text": [worth_words(shift).replace("modifier ", "modifier<br>") for shift in shifts],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": paint(OTHER_COLOURS[0]),
    }
    sizes = [0, *(float(shift.modifier or 0) for shift in shifts)]
    room = (max(sizes) - min(sizes) or 1) * 0.2
    height = axis("Die modifier", range=[min(sizes) - room * (min(sizes) < 0), max(sizes) + room])
    return figure([bars], axis("One shift up from this column", type="category"), height)


def least_plot(sweep: Sweep, target: Target) -> Figure:
    """A long run is drawn by its ends and the values at which its figure changes."""
    ((name, values),) = sweep.axes.items()
    rows, last = sweep.rows, len(values) - 1
    marked = 0, last, sweep.current_row()
    kept = [at for at in range(last + 1) if last < MOST_DRAWN or at in marked or rows[at] != rows[at - 1]]
    kept = kept[:: len(kept) // (10 * MOST_DRAWN) + 1]
    sweep = sweep._replace(axes={name: [values[at] for at in kept]}, rows=[rows[at] for at in kept])
    plot = sweep_plot(sweep)
    level = float(target.level)
    plot["layout"]["shapes"] = [_rule(level, False, f"Target: {target}")]
    line = plot["data"][0]
    met = [not isinstance(row, str) and target.met(row[0]) for row in sweep.rows]
    line["marker"] = {
        "size": [9 if each else 4 for each in met],
        "symbol": ["diamond" if e else "circle" for e in met],
    }
    return plot


def way_words(procedure: Procedure, way: Way) -> str:
    inputs = [(procedure.inputs[name], value) for name, value in way.changes.items()]
    return "; ".join(f"{each.short_title} → {each.short(value)}" for each, value in inputs) or "No change"


def ways_plot(procedure: Procedure, target: Target, answer: Answer) -> Figure:
    """The ways that reach the target; or, if none does, the closest."""
    ways = answer.best[:MOST_WAYS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(ways))),
        "x": [float(way.value) if isinstance(way.value, Fraction) else 0 for way in ways],
        "text": [text(show(target.measure, way.value)) for way in ways],
        "customdata": [{n: procedure.inputs[n].write(v) for n, v in way.changes.items()} for way in ways],
        "hoverinfo": "text",
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "marker": paint(colour(target.measure.side) if answer.ways else GREY),
    }
    labels = _rows([way_words(procedure, way) for way in ways])
    labels["ticktext"] = [each.replace("; ", ";<br>") for each in labels["ticktext"]]
    across = measure_axis(target.measure, f"Target: {target}")
    return figure([bars], across, labels, shapes=[_rule(float(target.level), upright=True)])


def profile_plot(profile: Profile) -> Figure:
    """Means on the left axis and chances on the right. A step that fails to follow the trend is ringed."""
    labels = list(map(text, profile.table.lines))
    shown = [at for at, run in enumerate(zip(*profile.values, strict=True)) if len(set(run)) > 1] or [0]
    both = len({profile.measures[at].style == "chance" for at in shown}) > 1
    traces: list[dict[str, Any]] = []
    for index in shown:
        measure = profile.measures[index]
        run: list[Value] = [each[index] for each in profile.values]
        nth = [profile.measures[at].side for at in shown if at < index].count(measure.side)
        odd = {line + 1 for line, _ in profile.stumbles(index)}
        marker = {"size": [13 if at in odd else 4 for at in range(len(run))], "line": {"width": 2}}
        traces.append(
            {"type": "scatter", "mode": "lines+markers", "name": text(measure.label), "x": labels}
            | {"y": [float(value) if isinstance(value, Fraction) else None for value in run]}
            | {"line": {"color": colour(measure.side, index), "dash": ("solid", "dash", "dot")[nth % 3]}}
            | {"marker": marker | {"symbol": "square-open" if measure.side == DEFENDER else "circle-open"}}
            | {"hovertext": [show(measure, value) for value in run], "hovertemplate": "%{hovertext}"}
            | {"yaxis": "y2" if both and measure.style == "chance" else "y"}
        )
    left = axis("Mean", rangemode="tozero") if both else measure_axis(profile.measures[shown[0]])
    right = axis("Chance", overlaying="y", side="right", tickformat=".0%", showgrid=False, rangemode="tozero")
    more = {"yaxis2": right | {"tickmode": "auto"}} if both else {}
    return figure(traces, axis(type="category"), left, hovermode="x unified", showlegend=True, **more)
