"""One roll against another: a square for each pair, in the colour of the side that it favours."""

from functools import lru_cache
from textwrap import wrap

from explorer.core.measures import exact, percent
from explorer.core.plots import Grid, Square
from explorer.core.result import Result
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.plots.style import GREY, SIDE_COLOURS, Figure, axis, figure, text

_LEVELS = {DEFENDER: -1, None: 0, ATTACKER: 1}


@lru_cache(maxsize=256)
def _wrapped(words: str) -> list[str]:
    return wrap(words, 44)


def grid(plot: Grid, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    def squares_of(source: Result) -> dict[tuple[int, int], Square]:
        squares = plot.squares(source.assessment, source.procedure.tables)
        return {(square.across, square.up): square for square in squares}

    squares, before = squares_of(result), squares_of(pinned) if pinned else {}
    across, up = (sorted(set(rolls)) for rolls in zip(*squares, strict=True))
    rows = [[squares[x, y] for x in across] for y in up]

    def hover(square: Square) -> str:
        was = before.get((square.across, square.up), square)
        lines = [
            f"{plot.across} {square.across}, {plot.up.lower()} {square.up}: {square.text}",
            f"Chance {percent(square.chance)} ({exact(square.chance)})",
            *_wrapped(square.meaning),
            *([f"Pinned: {was.text}"] if was.text != square.text else []),
        ]
        return "<br>".join(map(text, lines))

    heatmap = {
        "type": "heatmap",
        "x": across,
        "y": up,
        "z": [[_LEVELS[square.side] for square in row] for row in rows],
        "text": [[text(square.text) for square in row] for row in rows],
        "hovertext": [list(map(hover, row)) for row in rows],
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
    x, y = (axis(title, dtick=1, showgrid=False) for title in (plot.across, plot.up))
    return figure([heatmap], x, y, margin={"l": 44, "r": 8, "t": 4, "b": 40})
