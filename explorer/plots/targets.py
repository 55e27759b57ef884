"""A measure across a table's columns, with its targets."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from explorer.core.studies import Aim
from explorer.plots.style import GREY, Figure, axis, colour, figure, measure_axis, text


def aim_plot(aim: Aim) -> Figure:
    """Each target has a bar as long as its tolerance."""

    def trace(name: str, values: Sequence[Fraction | None], **look: Any) -> dict[str, Any]:
        return {
            "type": "scatter",
            "name": name,
            "x": list(map(text, aim.columns)),
            "y": [None if each is None else float(each) for each in values],
            "hovertext": ["" if each is None else aim.measure.show(each) for each in values],
            "hovertemplate": "%{hovertext}",
            **look,
        }

    ink = colour(aim.measure.side)
    traces = [
        trace(name, values, mode="lines+markers", line={"color": ink, "dash": "dot" if at else "solid"})
        for at, (name, values) in enumerate(aim.series.items())
    ]
    bars = {"type": "constant", "value": float(aim.tolerance), "color": GREY, "thickness": 1.5, "width": 7}
    marker = {"symbol": "diamond-open", "size": 11, "color": GREY, "line": {"width": 2}}
    traces.append(trace("Target", aim.targets, mode="markers", marker=marker, error_y=bars))
    return figure(
        traces, axis(type="category"), measure_axis(aim.measure), hovermode="x unified", showlegend=True
    )
