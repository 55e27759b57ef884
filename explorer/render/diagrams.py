"""Three plots that follow a game's own components: a grid of two rolls, a status ladder and a ledger."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from textwrap import wrap
from typing import NamedTuple

from explorer.model.measures import exact, percent
from explorer.model.notation import amount, mid_sentence
from explorer.model.plots import Grid, Ledger, Square, Squares, StatusLadder, Track
from explorer.model.result import Result
from explorer.model.sides import ATTACKER, DEFENDER
from explorer.model.working import Entry
from explorer.render.style import (
    GREY,
    SIDE_COLOURS,
    Figure,
    Settings,
    against_pinned,
    axis,
    colour,
    figure,
    text,
    whole_points,
)

GONE = "Eliminated"
_LEVELS = {DEFENDER: -1, None: 0, ATTACKER: 1}  # On the grid's scale of colours.
_GAP = 0.02  # Between two ladders, as a share of the plot's width.


def grid(plot: Grid, result: Result, pinned: Result | None) -> Figure:
    """One roll against another: a square for each pair, in the colour of the side that it favours."""
    rolls = plot.squares(result)
    squares = _by_pair(rolls)
    before = squares
    if pinned:
        before = _by_pair(plot.squares(pinned))
    across = list(dict.fromkeys(square.across for square in rolls.squares))
    up = list(dict.fromkeys(square.up for square in rolls.squares))
    levels = {pair: _LEVELS[square.side] for pair, square in squares.items()}
    words = {pair: text(square.text) for pair, square in squares.items()}
    hovers = {pair: _hover(rolls, square, before.get(pair, square)) for pair, square in squares.items()}
    # The first roll may decide what the second is, so some pairs may never come up.
    heatmap = {
        "type": "heatmap",
        "x": [text(x) for x in across],
        "y": [text(y) for y in up],
        "z": [[levels.get((x, y)) for x in across] for y in up],
        "text": [[words.get((x, y), "") for x in across] for y in up],
        "hovertext": [[hovers.get((x, y), "") for x in across] for y in up],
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
    x_axis = axis(rolls.across, type="category", showgrid=False)
    y_axis = axis(rolls.up, type="category", showgrid=False)
    return figure([heatmap], x_axis, y_axis, margin={"l": 44, "r": 8, "t": 4, "b": 40})


def _by_pair(rolls: Squares) -> dict[tuple[object, object], Square]:
    return {(square.across, square.up): square for square in rolls.squares}


def _hover(rolls: Squares, square: Square, pinned: Square) -> str:
    lines = [
        f"{rolls.across} {square.across}, {mid_sentence(rolls.up)} {square.up}: {square.text}",
        f"Chance {percent(square.chance)} ({exact(square.chance)})",
        *_wrapped(square.meaning),
    ]
    if pinned.text != square.text:
        lines.append(f"Pinned: {pinned.text}")
    return "<br>".join(map(text, lines))


@lru_cache(maxsize=256)
def _wrapped(words: str) -> list[str]:
    """Many squares mean the same, and wrapping is slow."""
    return wrap(words, 44)


def ladder(plot: StatusLadder, result: Result, pinned: Result | None) -> Figure:
    """Side by side, each track's chance of ending on each rung, and a frame around where it starts."""
    outcomes = result.procedure.outcomes
    names = outcomes[plot.tracks[0].end].names or {}
    rungs = list(names.values())
    if any(track.gone for track in plot.tracks):
        rungs.append(GONE)
    width = 1 / len(plot.tracks)

    traces = []
    frames = []
    titles = []
    axes = {}
    for index, track in enumerate(plot.tracks):
        declared = outcomes[track.end]
        number = ""  # Plotly's axes are x, x2, x3...
        left = index * width
        if index:
            number = str(index + 1)
            left += _GAP
        domain = [left, (index + 1) * width - _GAP]
        axes[f"xaxis{number}"] = axis(domain=domain, range=[0, 1], visible=False, anchor="y")
        for trace in _track_traces(track, rungs, result, pinned):
            traces.append({**trace, "xaxis": f"x{number}"})
        start = declared.show(getattr(result.situation, track.start))
        frames.append(_start_frame(f"x{number}", rungs.index(start), colour(declared.side)))
        if len(plot.tracks) > 1:
            titles.append(_track_title(f"x{number}", declared.label))

    down = axis(type="category", range=[len(rungs) - 0.5, -0.5], showgrid=False, ticklabelstandoff=4)
    return figure(
        traces,
        {},
        down,
        showlegend=False,
        margin={"l": 44, "r": 4, "t": 22, "b": 4},
        shapes=frames,
        annotations=titles,
        barmode="overlay",
        bargap=0.3,
        **axes,
    )


def _start_frame(x: str, rung: int, ink: str) -> Settings:
    return {
        "type": "rect",
        "xref": f"{x} domain",
        "x0": 0,
        "x1": 1,
        "y0": rung - 0.48,
        "y1": rung + 0.48,
        "line": {"color": ink, "width": 1.5, "dash": "dot"},
        "layer": "below",
        "label": {"text": "start ", "textposition": "middle right", "font": {"size": 10}},
    }


def _track_title(x: str, title: str) -> Settings:
    return {
        "text": f"<b>{text(title)}</b>",
        "showarrow": False,
        "xref": f"{x} domain",
        "x": 0,
        "xanchor": "left",
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
    }


def _rung_shares(track: Track, rungs: Sequence[str], result: Result) -> list[Fraction]:
    """The chance of each rung. A side that is gone is counted only as gone."""
    declared = result.procedure.outcomes[track.end]

    def rung_of(outcome: object) -> str:
        if track.gone and getattr(outcome, track.gone):
            return GONE
        return declared.show(getattr(outcome, track.end))

    shares = result.chance.map(rung_of).fractions()
    return [shares.get(rung, Fraction(0)) for rung in rungs]


def _track_traces(
    track: Track, rungs: Sequence[str], result: Result, pinned: Result | None
) -> list[Settings]:
    declared = result.procedure.outcomes[track.end]
    now = _rung_shares(track, rungs, result)
    before = now
    if pinned:
        before = _rung_shares(track, rungs, pinned)
    figures = []
    hovers = []
    for rung, ours, theirs in zip(rungs, now, before, strict=True):
        figures.append(text(_rung_figure(ours, theirs)))
        hover = f"{declared.label}: {rung}, {percent(ours)}"
        if pinned:
            hover += against_pinned(ours, theirs)
        hovers.append(text(hover))

    labels = [text(rung) for rung in rungs]
    bar = {"type": "bar", "orientation": "h", "y": labels, "hovertext": hovers, "hoverinfo": "text"}
    fill = {"color": colour(declared.side), "opacity": 0.5}
    traces: list[Settings] = [
        {**bar, "name": text(declared.label), "x": list(map(float, now)), "marker": fill}
    ]
    if pinned:
        underline = {"name": "Pinned", "marker": {"color": GREY}, "width": 0.12, "offset": 0.35}
        traces.append({**bar, **underline, "x": list(map(float, before))})
    traces.append(_words_over_bars(labels, figures))
    return traces


def _rung_figure(share: Fraction, pinned: Fraction) -> str:
    if points := whole_points(share - pinned):
        return f" {percent(share)} ({points:+})"
    if share:
        return f" {percent(share)}"
    return ""


def _words_over_bars(rows: Sequence[object], words: Sequence[str]) -> Settings:
    """A trace of their own, so that they keep their size and the theme's ink however long the bar is."""
    return {
        "type": "scatter",
        "mode": "text",
        "x": [0] * len(words),
        "y": rows,
        "text": words,
        "textposition": "middle right",
        "hoverinfo": "skip",
    }


class _Row(NamedTuple):
    """A row of a ledger. It has no entry where only the baseline has the account."""

    account: str
    entry: Entry | None


class _Span(NamedTuple):
    start: Fraction
    end: Fraction


def ledger_height(result: Result, pinned: Result | None = None) -> int:
    """In pixels: enough for every row's words at full size."""
    rows = _ledger_rows(result, pinned)
    return 100 + 22 * max(len(rows), 3)


def ledger(plot: Ledger, result: Result, pinned: Result | None) -> Figure:
    """A bar for each entry, starting where the one before it ends."""
    rows = _ledger_rows(result, pinned)
    first_rows: dict[str, int] = {}
    last_rows: dict[str, int] = {}
    for index, row in enumerate(rows):
        first_rows.setdefault(row.account, index)
        last_rows[row.account] = index

    traces = _entry_traces(rows, _spans(plot, result))
    if pinned:
        before = _spans(plot, pinned)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Pinned total",
                "y": [last_rows[account] for account in before],
                "x": [float(span.end) for span in before.values()],
                "marker": {"symbol": "diamond-open", "size": 11, "color": GREY, "line": {"width": 2}},
                "hoverinfo": "x+name",
                "showlegend": True,
            }
        )
    marks: Settings = {}
    if plot.limit:
        marks = _limit_line(getattr(result.situation, plot.limit))
    accounts = axis(
        range=[len(rows) - 0.5, -0.5],
        showgrid=False,
        tickvals=list(first_rows.values()),
        ticktext=[text(f"{account} ") for account in first_rows],
    )
    return figure(traces, axis(plot.axis, rangemode="tozero"), accounts, barmode="overlay", **marks)


def _ledger_rows(result: Result, pinned: Result | None) -> list[_Row]:
    accounts: dict[str, list[_Row]] = defaultdict(list)
    for entry in result.working.entries:
        accounts[entry.account].append(_Row(entry.account, entry))
    if pinned:
        for entry in pinned.working.entries:
            accounts.setdefault(entry.account, [_Row(entry.account, None)])
    return [row for rows in accounts.values() for row in rows]


def _spans(plot: Ledger, result: Result) -> dict[str, _Span]:
    """Where each account's bars start and end. Against a limit, the total runs on from one to the next."""
    spans: dict[str, _Span] = {}
    running = Fraction(0)
    for entry in result.working.entries:
        start, end = spans.get(entry.account, (running, running))
        spans[entry.account] = _Span(start, end + entry.amount)
        if plot.limit:
            running += entry.amount
    return spans


def _entry_traces(rows: Sequence[_Row], spans: dict[str, _Span]) -> list[Settings]:
    places = [index for index, row in enumerate(rows) if row.entry]
    entries = [row.entry for row in rows if row.entry]
    reached = {account: span.start for account, span in spans.items()}
    starts = []
    for entry in entries:
        starts.append(float(reached[entry.account]))
        reached[entry.account] += entry.amount
    labels = list(dict.fromkeys(entry.label for entry in entries))
    colours = [colour(entry.side, labels.index(entry.label)) for entry in entries]
    words = [text(f" {entry.label}: {amount(entry.amount)}") for entry in entries]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [float(entry.amount) for entry in entries],
        "y": places,
        "base": starts,
        "width": 0.85,
        "marker": {"color": colours, "opacity": 0.45},
        "hovertext": words,
        "hoverinfo": "text",
        "showlegend": False,
    }
    return [bars, {**_words_over_bars(places, words), "showlegend": False}]


def _limit_line(limit: int) -> Settings:
    dashed = {"color": GREY, "dash": "dash"}
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": limit, "x1": limit, "line": dashed}
    words = {
        "text": f"Allowance {limit}",
        "x": limit,
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
        "showarrow": False,
    }
    return {"shapes": [line], "annotations": [words]}
