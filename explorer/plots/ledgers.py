"""The working's entries as stacked bars: points earned, or a running cost against an allowance."""

from fractions import Fraction
from typing import Any

from explorer.core.notation import amount
from explorer.core.plots import Ledger
from explorer.core.result import Result
from explorer.plots.style import GREY, Figure, axis, colour, figure, text


def _accounts(result: Result, running: bool) -> dict[str, tuple[Fraction, Fraction]]:
    """Where each account's bar starts and ends."""
    spans: dict[str, tuple[Fraction, Fraction]] = {}
    total = Fraction(0)
    for entry in result.working.entries:
        start, end = spans.get(entry.account, (total, total) if running else (Fraction(0), Fraction(0)))
        spans[entry.account] = start, end + entry.amount
        total += entry.amount
    return spans


def ledger(plot: Ledger, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    entries = result.working.entries
    reached = {account: start for account, (start, _) in _accounts(result, bool(plot.limit)).items()}
    starts = []
    for entry in entries:
        starts.append(float(reached[entry.account]))
        reached[entry.account] += entry.amount
    labels = list(dict.fromkeys(entry.label for entry in entries))
    words = [text(f"{entry.label}: {amount(entry.amount)}") for entry in entries]
    paints = [colour(entry.side, labels.index(entry.label)) for entry in entries]
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "orientation": "h",
            "y": [text(entry.account) for entry in entries],
            "x": [float(entry.amount) for entry in entries],
            "base": starts,
            "marker": {"color": paints, "opacity": 0.45, "line": {"color": paints, "width": 1.5}},
            "text": [each.replace(": ", "<br>") for each in words],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertext": words,
            "hoverinfo": "text",
            "showlegend": False,
        }
    ]
    if pinned:
        before = _accounts(pinned, bool(plot.limit))
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Pinned total",
                "y": list(map(text, before)),
                "x": [float(end) for _, end in before.values()],
                "marker": {"symbol": "diamond-open", "size": 11, "color": GREY, "line": {"width": 2}},
                "showlegend": True,
            }
        )
    layout: dict[str, Any] = {"barmode": "overlay"}
    if plot.limit:
        limit = getattr(result.situation, plot.limit)
        line = {"color": GREY, "dash": "dash"}
        layout["shapes"] = [
            {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": limit, "x1": limit, "line": line}
        ]
        above = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
        layout["annotations"] = [{"text": f"Allowance {limit}", "x": limit, **above}]
    accounts = axis(type="category", autorange="reversed", ticksuffix=" ")
    return figure(traces, axis(plot.axis, rangemode="tozero"), accounts, **layout)
