"""The status ladder: a panel for each side, with a bar on every rung that it may end on."""

from fractions import Fraction
from typing import Any

from explorer.core.measures import percent
from explorer.core.plots import StatusLadder, Track
from explorer.core.result import Result
from explorer.plots.style import GREY, Figure, axis, colour, difference, figure, text

GONE = "Eliminated"
_GAP = 0.02


def _shares(track: Track, rungs: list[str], result: Result) -> list[Fraction]:
    """The chance of each rung. A side that is gone is counted only as gone."""
    declared = result.procedure.outcomes[track.end]

    def rung(outcome: object) -> str:
        gone = track.gone and getattr(outcome, track.gone)
        return GONE if gone else declared.show(getattr(outcome, track.end))

    shares = result.chance.map(rung).fractions()
    return [shares.get(each, Fraction(0)) for each in rungs]


def _traces(track: Track, rungs: list[str], result: Result, pinned: Result | None) -> list[dict[str, Any]]:
    declared = result.procedure.outcomes[track.end]
    now = _shares(track, rungs, result)
    before = _shares(track, rungs, pinned) if pinned else now
    said, hover = [], []
    for rung, ours, theirs in zip(rungs, now, before, strict=True):
        points = round((ours - theirs) * 100) if pinned else 0
        said.append(text(f" {percent(ours)}" * bool(ours or points) + f" ({points:+})" * bool(points)))
        against = f" (pinned {percent(theirs)}, {difference('chance', ours - theirs)})" if pinned else ""
        hover.append(text(f"{declared.label}: {rung}, {percent(ours)}{against}"))

    labels = list(map(text, rungs))
    bar = {"type": "bar", "orientation": "h", "y": labels, "hovertext": hover, "hoverinfo": "text"}
    fill = {"color": colour(declared.side), "opacity": 0.5}
    underline = {"name": "Pinned", "marker": {"color": GREY}, "width": 0.12, "offset": 0.35}
    # The figures are a trace of their own, so that they take the theme's ink however long the bar is.
    figures = {"type": "scatter", "mode": "text", "x": [0] * len(rungs), "y": labels, "hoverinfo": "skip"}
    return [
        bar | {"name": text(declared.label), "x": list(map(float, now)), "marker": fill},
        *([bar | underline | {"x": list(map(float, before))}] if pinned else []),
        figures | {"text": said, "textposition": "middle right"},
    ]


def ladder(
    plot: StatusLadder, result: Result, pinned: Result | None = None, at_least: bool = False
) -> Figure:
    outcomes = result.procedure.outcomes
    rungs = list((outcomes[plot.tracks[0].end].names or {}).values())
    rungs += [GONE] if any(track.gone for track in plot.tracks) else []
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"shapes": [], "annotations": [], "barmode": "overlay", "bargap": 0.3}
    for index, track in enumerate(plot.tracks):
        declared, x = outcomes[track.end], f"x{index + 1}" if index else "x"
        traces += [trace | {"xaxis": x} for trace in _traces(track, rungs, result, pinned)]
        start = rungs.index(declared.show(getattr(result.situation, track.start)))
        layout["shapes"].append(
            {"type": "rect", "xref": f"{x} domain", "x0": 0, "x1": 1, "y0": start - 0.48, "y1": start + 0.48}
            | {"line": {"color": colour(declared.side), "width": 1.5, "dash": "dot"}, "layer": "below"}
            | {"label": {"text": "start ", "textposition": "middle right", "font": {"size": 10}}}
        )
        if len(plot.tracks) > 1:
            layout["annotations"].append(
                {"text": f"<b>{text(declared.label)}</b>", "showarrow": False, "xref": f"{x} domain", "x": 0}
                | {"xanchor": "left", "yref": "paper", "y": 1, "yanchor": "bottom"}
            )
        width = 1 / len(plot.tracks)
        domain = [index * width + _GAP * bool(index), (index + 1) * width - _GAP]
        layout[f"xaxis{x[1:]}"] = axis(domain=domain, range=[0, 1], visible=False, anchor="y")
    down = axis(type="category", range=[len(rungs) - 0.5, -0.5], showgrid=False, ticklabelstandoff=4)
    return figure(traces, {}, down, showlegend=False, margin={"l": 44, "r": 4, "t": 22, "b": 4}, **layout)
