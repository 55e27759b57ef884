"""One roll against another: a square for each pair, in the colour of the side that it favours."""

from functools import lru_cache
from textwrap import wrap

from explorer.core.measures import exact, percent
from explorer.core.notation import mid_sentence
from explorer.core.plots import Grid, Square, Squares
from explorer.core.result import Result
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.plots.style import GREY, SIDE_COLOURS, Figure, axis, figure, text

_LEVELS = {DEFENDER: -1, None: 0, ATTACKER: 1}


@lru_cache(maxsize=256)
def _wrapped(words: str) -> list[str]:
    return wrap(words, 44)


def grid(plot: Grid, result: Result, pinned: Result | None = None, at_least: bool = False) -> Figure:
    def placed(squares: Squares) -> dict[tuple[object, object], Square]:
        return {(square.across, square.up): square for square in squares.each}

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
