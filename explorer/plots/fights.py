"""The plots of a fight: how it stands after each round, and what each side has left."""

from collections.abc import Sequence
from fractions import Fraction
from operator import attrgetter

from explorer.core.chance import Chance
from explorer.core.measures import percent
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.core.studies import RESULTS, Ending, Round
from explorer.plots.style import OTHER_COLOURS, Figure, axis, colour, figure, paint

_RESULT_LOOKS = {
    "attacker": (colour(ATTACKER), ""),
    "defender": (colour(DEFENDER), "/"),
    "neither": (OTHER_COLOURS[5], "x"),
    "both_give_way": (OTHER_COLOURS[1], "-"),
    "broken_off": (OTHER_COLOURS[2], "\\"),
    "stalemate": (OTHER_COLOURS[4], "."),
    "undecided": ("rgba(140,140,140,0.3)", ""),
}


def rounds_plot(rounds: Sequence[Round]) -> Figure:
    shown = rounds[1:] if rounds[0].results.keys() == {"undecided"} else rounds
    traces = [
        {
            "type": "bar",
            "name": words,
            "x": [each.number for each in shown],
            "y": [float(each.results.get(result, 0)) for each in shown],
            "hovertext": [percent(each.results.get(result, Fraction(0))) for each in shown],
            "hovertemplate": "%{hovertext}",
            "marker": paint(*_RESULT_LOOKS[result]),
        }
        for result, words in RESULTS.items()
        if any(result in each.results for each in shown)
    ]
    across = axis("After this many rounds", showgrid=False, dtick=1 if len(shown) < 16 else None)
    height = axis(tickformat=".0%", range=[0, 1])
    plot = figure(traces, across, height, barmode="stack", hovermode="x unified", showlegend=True)
    plot["layout"]["legend"]["traceorder"] = "normal"
    return plot


def left_plot(endings: Chance[Ending], unit: str) -> Figure:
    """Leaves out a figure that a stalemate never settles."""
    traces, most = [], 0
    for side in (ATTACKER, DEFENDER):
        every = endings.map(attrgetter(f"{side}_left")).fractions()
        shares = sorted(each for each in every.items() if each[0] is not None)
        most = max([most, *(left for left, _ in shares)])
        traces.append(
            {
                "type": "bar",
                "name": side.title(),
                "x": [left for left, _ in shares],
                "y": [float(share) for _, share in shares],
                "hovertext": [f"{side.title()} has {left} left: {percent(share)}" for left, share in shares],
                "hoverinfo": "text",
                "marker": paint(*_RESULT_LOOKS[side]),
                "offsetgroup": side,
            }
        )
    across = axis(f"{unit[0].upper()}{unit[1:]} left", showgrid=False, dtick=1 if most < 16 else None)
    return figure(traces, across, axis(tickformat=".0%"), barmode="group")
