"""The charts of what matters, targets, fights and the table check."""

from collections.abc import Sequence
from fractions import Fraction
from operator import attrgetter
from typing import Any

from explorer.analysis.checks import Profile
from explorer.analysis.fights.rounds import Round
from explorer.analysis.fights.states import RESULTS, Ending
from explorer.analysis.matters import Effect, Shift, Tornado
from explorer.analysis.measures import Value, show, show_change
from explorer.analysis.sweep_figures import sweep_chart
from explorer.analysis.sweeps import Sweep
from explorer.analysis.targets import Answer, Target, Way
from explorer.core.chance import Chance
from explorer.core.errors import Prohibited
from explorer.core.measures import percent
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.plots.style import (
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

_LOWER, _HIGHER = "#7B61C4", "#009E73"
_RESULT_LOOKS = {
    "attacker": (colour(ATTACKER), ""),
    "defender": (colour(DEFENDER), "/"),
    "neither": (OTHER_COLOURS[5], "x"),
    "both_give_way": (OTHER_COLOURS[1], "-"),
    "broken_off": (OTHER_COLOURS[2], "\\"),
    "stalemate": (OTHER_COLOURS[4], "."),
    "undecided": ("rgba(140,140,140,0.3)", ""),
}


def _rule(at: float, upright: bool, words: str = "") -> dict[str, Any]:
    """A dashed line across the whole chart."""
    along, over = ("x", "y") if upright else ("y", "x")
    place = {f"{along}0": at, f"{along}1": at, f"{over}ref": "paper", f"{over}0": 0, f"{over}1": 1}
    label = {"text": text(words), "textposition": "start", "yanchor": "top"}
    return {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1.5}, "label": label, **place}


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    """An axis of bars from the top down."""
    ticks: dict[str, Any] = {"tickvals": list(range(len(labels))), "ticktext": list(map(text, labels))}
    return axis(showgrid=False, range=[len(labels) - 0.5, -0.5], **ticks)


def tornado_chart(tornado: Tornado) -> Figure:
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


def shift_chart(shifts: Sequence[Shift]) -> Figure:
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


def least_chart(sweep: Sweep, target: Target) -> Figure:
    chart = sweep_chart(sweep)
    level = float(target.level)
    chart["layout"]["shapes"] = [_rule(level, False, f"Target {show(target.measure, target.level)}")]
    line = chart["data"][0]
    met = [not isinstance(row, str) and target.met(row[0]) for row in sweep.rows]
    line["marker"] = {
        "size": [9 if each else 4 for each in met],
        "symbol": ["diamond" if e else "circle" for e in met],
    }
    return chart


def way_words(procedure: AnyProcedure, way: Way) -> str:
    inputs = [(procedure.inputs[name], value) for name, value in way.changes.items()]
    return "; ".join(f"{each.short_title} → {each.short(value)}" for each, value in inputs) or "No change"


def ways_chart(procedure: AnyProcedure, target: Target, answer: Answer, most: int = 15) -> Figure:
    """The ways that reach the target; or, if none does, the closest."""
    ways = answer.ways[:most] or ([answer.closest] if answer.closest else [])
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(ways))),
        "x": [float(way.value) if isinstance(way.value, Fraction) else 0 for way in ways],
        "text": [text(show(target.measure, way.value)) for way in ways],
        "customdata": [{n: procedure.inputs[n].write(v) for n, v in way.changes.items()} for way in ways],
        "hoverinfo": "text",
        "marker": paint(colour(target.measure.side) if answer.ways else GREY),
    }
    labels = _rows([way_words(procedure, way) for way in ways])
    labels["ticktext"] = [each.replace("; ", ";<br>") for each in labels["ticktext"]]
    across = measure_axis(target.measure, f"Target {show(target.measure, target.level)}")
    return figure([bars], across, labels, shapes=[_rule(float(target.level), upright=True)])


def rounds_chart(rounds: Sequence[Round]) -> Figure:
    shown = rounds[1:] if rounds[0].results.keys() == {"undecided"} else rounds
    traces = [
        {
            "type": "bar",
            "name": words,
            "x": [each.number for each in shown],
            "marker": paint(*_RESULT_LOOKS[result]),
        }
        | {"y": [float(each.results.get(result, 0)) for each in shown], "hovertemplate": "%{hovertext}"}
        | {"hovertext": [percent(each.results.get(result, Fraction(0))) for each in shown]}
        for result, words in RESULTS.items()
        if any(result in each.results for each in shown)
    ]
    across = axis("After this many rounds", showgrid=False, dtick=1 if len(shown) < 16 else None)
    chart = figure(
        traces, across, axis(tickformat=".0%", range=[0, 1]), barmode="stack", hovermode="x unified"
    )
    chart["layout"]["legend"]["traceorder"] = "normal"
    chart["layout"]["showlegend"] = True
    return chart


def left_chart(endings: Chance[Ending], unit: str) -> Figure:
    traces = []
    for index, side in enumerate((ATTACKER, DEFENDER)):
        shares = sorted(endings.map(attrgetter(f"{side}_left")).fractions().items())
        traces.append(
            {
                "type": "bar",
                "name": side.title(),
                "marker": paint(*_RESULT_LOOKS[side]),
                "offsetgroup": index,
            }
            | {
                "x": [left for left, _ in shares],
                "y": [float(share) for _, share in shares],
                "hoverinfo": "text",
            }
            | {"hovertext": [f"{side.title()} has {left} left: {percent(share)}" for left, share in shares]}
        )
    most = max(max(each.attacker_left, each.defender_left) for each in endings.weights)
    across = axis(f"{unit[0].upper()}{unit[1:]} left", showgrid=False, dtick=1 if most < 16 else None)
    return figure(traces, across, axis(tickformat=".0%"), barmode="group")


def profile_chart(profile: Profile) -> Figure:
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
