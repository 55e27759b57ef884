"""The status ladder: a panel for each side, with a bar on every rung that it may end on."""

from fractions import Fraction
from typing import Any

from explorer.core.measures import percent
from explorer.core.plots import Rungs, Track
from explorer.core.result import Result
from explorer.figures.style import GREY, Figure, axis, colour, difference, figure, text

GONE = "Eliminated"
_GAP = 0.02


def _shares(track: Track, result: Result) -> dict[str, Fraction]:
    """The chance of each rung, by its name. A side that is gone is counted only as gone."""
    declared = result.procedure.outcomes[track.end]

    def rung(outcome: object) -> str:
        return (
            GONE
            if track.gone and getattr(outcome, track.gone)
            else declared.show(getattr(outcome, track.end))
        )

    return result.chance.map(rung).fractions()


def ladder(plot: Rungs, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    outcomes = result.procedure.outcomes
    rungs = list((outcomes[plot.tracks[0].end].names or {}).values())
    rungs += [GONE] if any(track.gone for track in plot.tracks) else []
    labels = list(map(text, rungs))
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"shapes": [], "annotations": [], "barmode": "overlay", "bargap": 0.3}
    for index, track in enumerate(plot.tracks):
        declared, x = outcomes[track.end], f"x{index + 1}" if index else "x"
        paint = colour(declared.side, index)
        place = {"type": "bar", "orientation": "h", "y": labels, "xaxis": x, "hoverinfo": "text"}
        now, before = _shares(track, result), _shares(track, pinned or result)
        shares = [now.get(rung, Fraction(0)) for rung in rungs]
        said = [text(percent(share)) if share else "" for share in shares]
        hover = [text(f"{declared.label}: {rung}, {percent(now.get(rung, Fraction(0)))}") for rung in rungs]
        if pinned:
            were = [before.get(rung, Fraction(0)) for rung in rungs]
            for at, (ours, theirs) in enumerate(zip(shares, were, strict=True)):
                hover[at] += text(f" (pinned {percent(theirs)}, {difference('chance', ours - theirs)})")
                said[at] += f" ({float(ours - theirs) * 100:+.0f})" if round((ours - theirs) * 100) else ""
            outline = {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 2}}
            traces.append(
                place
                | {
                    "name": "Pinned",
                    "x": list(map(float, were)),
                    "marker": outline,
                    "hovertext": hover,
                    "zorder": 1,
                }
            )
        traces.append(
            place
            | {"name": text(declared.label), "x": list(map(float, shares)), "marker": {"color": paint}}
            | {"text": said, "hovertext": hover, "textposition": "auto", "constraintext": "none"}
            | {"textfont": {"size": 11}, "textangle": 0, "cliponaxis": False}
        )

        start = rungs.index(declared.show(getattr(result.situation, track.start)))
        layout["shapes"].append(
            {"type": "rect", "xref": f"{x} domain", "x0": 0, "x1": 1, "y0": start - 0.48, "y1": start + 0.48}
            | {"line": {"color": paint, "width": 1.5, "dash": "dot"}, "layer": "below"}
            | {"label": {"text": "start ", "textposition": "middle right", "font": {"size": 10}}}
        )
        layout["annotations"].append(
            {"text": f"<b>{text(declared.label)}</b>", "showarrow": False, "visible": len(plot.tracks) > 1}
            | {"xref": f"{x} domain", "x": 0, "xanchor": "left", "yref": "paper", "y": 1, "yanchor": "bottom"}
        )
        width = 1 / len(plot.tracks)
        domain = [index * width + _GAP * bool(index), (index + 1) * width - _GAP]
        # Room is left past a full bar for the word "start".
        layout[f"xaxis{x[1:]}"] = axis(domain=domain, range=[0, 1.3], visible=False, anchor="y")
    down = axis(type="category", range=[len(rungs) - 0.5, -0.5], showgrid=False, ticklabelstandoff=4)
    return figure(traces, {}, down, showlegend=False, margin={"l": 44, "r": 4, "t": 22, "b": 4}, **layout)
