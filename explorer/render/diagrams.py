"""One roll against another: a square for each pair, in the colour of the side that it favours."""

from fractions import Fraction
from functools import lru_cache
from textwrap import wrap
from typing import Any

from explorer.model.measures import exact, percent
from explorer.model.notation import amount, mid_sentence
from explorer.model.plots import Grid, Ledger, Square, Squares, StatusLadder, Track
from explorer.model.result import Result
from explorer.model.sides import ATTACKER, DEFENDER
from explorer.model.working import Entry
from explorer.render.style import GREY, SIDE_COLOURS, Figure, axis, colour, difference, figure, text

_LEVELS = {DEFENDER: -1, None: 0, ATTACKER: 1}


@lru_cache(maxsize=256)
def _wrapped(words: str) -> list[str]:
    return wrap(words, 44)


def grid(plot: Grid, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    def placed(squares: Squares) -> dict[tuple[object, object], Square]:
        return {(square.across, square.up): square for square in squares.squares}

    rolls = plot.squares(result)
    squares, before = placed(rolls), placed(plot.squares(pinned)) if pinned else {}
    across, up = (list(dict.fromkeys(pair[at] for pair in squares)) for at in (0, 1))
    # The first roll may decide what the second is, so some pairs may never come up.
    rows = [[squares.get((x, y)) for x in across] for y in up]

    def hover(square: Square) -> str:
        was = before.get((square.across, square.up), square)
        lines = [
            f"{rolls.across} {square.across}, {mid_sentence(rolls.up)} {square.up}: {square.text}",
            f"Chance {percent(square.chance)} ({exact(square.chance)})",
            *_wrapped(square.meaning),
            *([f"Pinned: {was.text}"] if was.text != square.text else []),
        ]
        return "<br>".join(map(text, lines))

    heatmap = {
        "type": "heatmap",
        "x": [text(each) for each in across],
        "y": [text(each) for each in up],
        "z": [[square and _LEVELS[square.side] for square in row] for row in rows],
        "text": [[text(square.text) if square else "" for square in row] for row in rows],
        "hovertext": [[hover(square) if square else "" for square in row] for row in rows],
        "hoverinfo": "text",
        "texttemplate": "%{text}",
        "textfont": {"size": 12 if len(up) < 8 else 10},
        "colorscale": [[0, SIDE_COLOURS[DEFENDER]], [0.5, GREY], [1, SIDE_COLOURS[ATTACKER]]],
        "opacity": 0.45,
        "zmin": -1,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    x, y = (axis(title, type="category", showgrid=False) for title in (rolls.across, rolls.up))
    return figure([heatmap], x, y, margin={"l": 44, "r": 8, "t": 4, "b": 40})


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
