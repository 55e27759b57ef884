"""The working's entries as bars, a row for each: points earned, or a running cost against an allowance."""

from fractions import Fraction
from typing import Any

from explorer.core.notation import amount
from explorer.core.plots import Ledger
from explorer.core.result import Result
from explorer.core.working import Entry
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


def _rows(result: Result, pinned: Result | None) -> list[tuple[str, Entry | None]]:
    """A row for each entry, account by account, and one for an account that only the baseline has."""
    entries = result.working.entries
    accounts = dict.fromkeys(each.account for each in [*entries, *(pinned.working.entries if pinned else ())])
    rows: list[tuple[str, Entry | None]] = []
    for account in accounts:
        own: list[Entry | None] = [each for each in entries if each.account == account]
        rows += [(account, each) for each in own or [None]]
    return rows


def ledger_height(result: Result, pinned: Result | None = None) -> int:
    """In pixels: enough for every row's words at full size."""
    return 100 + 22 * max(len(_rows(result, pinned)), 3)


def ledger(plot: Ledger, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    rows = _rows(result, pinned)
    entries = {at: entry for at, (_, entry) in enumerate(rows) if entry}
    reached = {account: start for account, (start, _) in _accounts(result, bool(plot.limit)).items()}
    starts = []
    for entry in entries.values():
        starts.append(float(reached[entry.account]))
        reached[entry.account] += entry.amount
    labels = list(dict.fromkeys(entry.label for entry in entries.values()))
    words = [text(f" {entry.label}: {amount(entry.amount)}") for entry in entries.values()]
    paints = [colour(entry.side, labels.index(entry.label)) for entry in entries.values()]
    shared = {"y": list(entries), "showlegend": False}
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [float(entry.amount) for entry in entries.values()],
        "base": starts,
        "width": 0.85,
        "marker": {"color": paints, "opacity": 0.45},
        "hovertext": words,
        "hoverinfo": "text",
    }
    # The words are a trace of their own, so that they keep their size however short the bar is.
    said = {"type": "scatter", "mode": "text", "x": [0] * len(words), "text": words, "hoverinfo": "skip"}
    traces: list[dict[str, Any]] = [shared | bars, shared | said | {"textposition": "middle right"}]
    last_rows = {account: at for at, (account, _) in enumerate(rows)}
    first_rows = {account: at for at, (account, _) in reversed(list(enumerate(rows)))}
    if pinned:
        before = _accounts(pinned, bool(plot.limit))
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Pinned total",
                "y": [last_rows[account] for account in before],
                "x": [float(end) for _, end in before.values()],
                "marker": {"symbol": "diamond-open", "size": 11, "color": GREY, "line": {"width": 2}},
                "hoverinfo": "x+name",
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
    accounts = axis(
        range=[len(rows) - 0.5, -0.5],
        showgrid=False,
        tickvals=list(first_rows.values()),
        ticktext=[text(f"{account} ") for account in first_rows],
    )
    return figure(traces, axis(plot.axis, rangemode="tozero"), accounts, **layout)
