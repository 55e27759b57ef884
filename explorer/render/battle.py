"""What a battle between forces comes to: who wins, who is left, how long it lasts, and how best to choose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise
from math import ceil, floor
from operator import attrgetter
from typing import NamedTuple, cast

from markupsafe import Markup

from explorer.model.battle import Army, Decision, Policy, Rounds, armies, has_forces, is_force
from explorer.model.force import STEPS, Force
from explorer.model.measures import decimal, percent
from explorer.model.notation import amount, identifier, in_words, mid_sentence, plural
from explorer.model.plots import Bars, Plot
from explorer.model.result import ROUNDED, Result, rank
from explorer.model.sides import ATTACKER, DEFENDER, side_of
from explorer.render.html import Child, card, join, tag
from explorer.render.style import (
    GREY,
    Figure,
    Settings,
    against_pinned,
    axis,
    colour,
    difference,
    figure,
    paint,
    text,
)

WINNER = "winner"
MOST_LIKELIEST = 4
MOST_BOXES = 30  # For the units of one kind. Beyond that, a box stands for several.
MOST_LABELLED_BOXES = 10
MOST_PLAIN_BARS = 10  # Amounts that range wider are drawn to scale.
MOST_SPREAD_BARS = 110
MOST_ROUNDS_SHOWN = 40
MOST_LETTERED_SQUARES = 14  # Along a side of a map.
MOST_TICKS = 10
MOST_DECISIONS_LISTED = 12

_NEVER = Fraction(0)
_UNSEEN_TAIL = Fraction(1, 2000)  # The last rounds are left out once they come to less.
_HATCHES = ("", "/", ".", "x", "-")
# Pale and strong by turns, so that options differ in more than hue.
_OPTION_COLOURS = (
    "rgba(0,158,115,0.25)",
    "rgba(170,90,200,0.65)",
    "rgba(230,159,0,0.4)",
    "rgba(128,128,128,0.6)",
)
_OUTLINE = {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 1.5}}

Amount = int | Fraction
Shares = Mapping[Amount, Fraction]


def _shares_of(result: Result, outcome: str) -> dict[object, Fraction]:
    return result.chance.map(attrgetter(outcome)).fractions()


def _width(share: Fraction) -> str:
    return f"{float(share) * 100:.2f}%"


# Who wins


def _winners(result: Result, values: Iterable[object]) -> list[object]:
    """The attacker first and the defender last, with whatever else between."""
    places = {ATTACKER: 0, None: 1, DEFENDER: 2}
    order = result.order_of(WINNER)
    return sorted(values, key=lambda value: (places[side_of(str(value))], rank(value, order)))


def _winner_words(result: Result, value: object) -> str:
    words = result.procedure.outcomes[WINNER].show(value)
    if value in (ATTACKER, DEFENDER) and words.lower() == value:
        return f"{in_words(words)} wins"
    return words


def _winner_bar(result: Result, kinds: Mapping[object, str], selector: str) -> Markup:
    shares = _shares_of(result, WINNER)
    parts = [
        tag(f"i.{kind}", style=f"width:{_width(shares[value])}")
        for value, kind in kinds.items()
        if value in shares
    ]
    return tag(selector, parts, aria_hidden="true")


def who_wins(result: Result, pinned: Result | None) -> Markup:
    """One bar, shared among the values of the outcome `winner`. A baseline's runs under it."""
    now = _shares_of(result, WINNER)
    before = _shares_of(pinned or result, WINNER)
    kinds = {}
    entries = []
    others = 0
    for value in _winners(result, {**now, **before}):
        side = side_of(str(value))
        kinds[value] = f"rx-{side}" if side else f"rx-other-{others % 3}"
        others += not side
        share = now.get(value, _NEVER)
        change = None
        if pinned:
            change = tag("span.rx-note", difference("chance", share - before.get(value, _NEVER)))
        words = _winner_words(result, value)
        entries.append(tag("li", tag(f"i.{kinds[value]}"), words, tag("b", percent(share)), change))

    bars = [_winner_bar(result, kinds, "div.rx-shares")]
    if pinned:
        bars.append(_winner_bar(pinned, kinds, "div.rx-shares.rx-was"))
    rounded = tag("span.rx-note", ROUNDED) if result.rounded else None
    aside = tag("ul.rx-winners", entries), rounded
    return card("Who wins", bars, key="winners", aside=aside)


# Who is left


def _mean(shares: Shares) -> Fraction:
    return Fraction(sum(value * share for value, share in shares.items()))


def usual_range(shares: Shares) -> tuple[Amount, Amount]:
    """The amounts between which at least eight results in ten fall, with at most one in ten on each side."""
    values = sorted(shares)
    up_to = list(accumulate(shares[value] for value in values))
    low = next(value for value, share in zip(values, up_to, strict=True) if share > Fraction(1, 10))
    high = next(value for value, share in zip(values, up_to, strict=True) if share >= Fraction(9, 10))
    return low, high


def _spread_words(shares: Shares) -> str:
    if len(shares) == 1:
        return f"always {amount(next(iter(shares)))}"
    low, high = usual_range(shares)
    usually = amount(low) if low == high else f"{amount(low)} to {amount(high)}"
    return f"mean {decimal(_mean(shares), 1)}, usually {usually}"


def _loss_note(army: Army) -> Child:
    """The cost that is lost, or where units have none, the steps."""
    if not army.start:
        return None
    fields = {identifier(column): column for column in army.start.roster.columns}
    column = fields.get("cost", STEPS)
    if not army.start.roster.holds_numbers(column):
        column = STEPS
    lost: dict[Amount, Fraction] = defaultdict(Fraction)
    for force, share in army.ends.items():
        lost[army.start.total(column) - force.total(column)] += share
    if min(lost) < 0:  # It may grow.
        return None
    says = "“Usually” is at least 8 times in 10."
    return tag("span.rx-note", f"{in_words(column)} lost: {_spread_words(lost)}", data_says=says)


def _boxes(name: str, at_least: Sequence[Fraction]) -> Markup:
    """A box for each unit, the last to be lost first, shaded by the chance that so many are left."""
    units = len(at_least)
    count = min(units, MOST_BOXES)
    boxes = []
    for place in range(count):
        left = 1 + place * (units - 1) // max(count - 1, 1)
        share = at_least[left - 1]
        says = f"{name}: at least {left} of {units} left, {percent(share)} of the time."
        if units == 1:
            says = f"{name} survives {percent(share)} of the time."
        words = percent(share, 0) if units <= MOST_LABELLED_BOXES else None
        boxes.append(tag("span", words, style=f"--heat:{_width(share)}", data_says=says))
    return tag("div.rx-boxes", boxes)


def _unit_figures(army: Army, name: str, pinned: Army | None, *, are_single: bool) -> dict[str, Child]:
    """The figures of a row, by heading. Where every row is one unit, its means are chances."""
    at_least = army.chances_of_at_least(name)
    mean = Fraction(sum(at_least))
    figures: dict[str, Child] = {"Chance that each survives": _boxes(name, at_least)}
    if not are_single:
        figures["Mean left"] = tag("b", decimal(mean)), f" of {len(at_least)}"
    if max(army.roster.full_steps) > 1:
        show = percent if are_single else decimal
        figures["Unharmed"] = tag("b", show(army.mean_unharmed(name)))
    if pinned:
        change = mean - sum(pinned.chances_of_at_least(name))
        figures["Against pinned"] = difference("chance" if are_single else "mean", change)
    return figures


def _units_table(army: Army, pinned: Army | None) -> Child:
    sizes = {name: len(army.chances_of_at_least(name)) for name in army.units}
    if not sizes:
        return None
    rows = []
    for name in sizes:
        figures = _unit_figures(army, name, pinned, are_single=max(sizes.values()) == 1)
        cells = [tag("td", content) for content in figures.values()]
        rows.append(tag("tr", tag("th", name, scope="row"), cells))
    head = tag("thead", tag("tr", [tag("th", heading, scope="col") for heading in ("Unit", *figures)]))
    return tag("table.rx-survival", head, tag("tbody", rows))


def _likeliest(army: Army, pinned: Army | None) -> Markup:
    forces = sorted(army.ends, key=lambda force: (-army.ends[force], -force.steps))
    items = []
    for force in forces[:MOST_LIKELIEST]:
        share = army.ends[force]
        change = None
        if pinned:
            change = tag("span.rx-note", difference("chance", share - pinned.ends.get(force, _NEVER)))
        words = tag("span", force or tag("em", "none left"))
        items.append(tag("li", tag("b", percent(share)), words, change, style=f"--share:{_width(share)}"))
    rest = forces[MOST_LIKELIEST:]
    aside = None
    if rest:
        share = Fraction(sum(army.ends[force] for force in rest))
        aside = tag("span", f"{plural(len(rest), 'other')}: {percent(share)}")
    heading = tag("p.rx-small-head", tag("span", "Likeliest survivors"), aside)
    return join(heading, tag("ul.rx-likeliest", items))


def survivors(result: Result, pinned: Result | None) -> Markup:
    """A card for each force: every unit's chance of surviving, and what is likeliest to be left."""
    before = {army.name: army for army in armies(pinned)} if pinned else {}
    cards = []
    for army in armies(result):
        theirs = before.get(army.name)
        body = _units_table(army, theirs), _likeliest(army, theirs)
        kind = f"rx-army.rx-{army.side or 'neutral'}"
        cards.append(card(army.label, body, key=army.name, kind=kind, aside=_loss_note(army)))
    return tag("div.rx-plots", cards, data_key="survivors")


def is_summed_up(plot: Plot, result: Result) -> bool:
    """Whether a plot would only repeat the cards above: the bars of the winner, or of a force."""
    if result.withheld or not isinstance(plot, Bars):
        return False
    return all(name == WINNER or is_force(result, name) for name in plot.outcomes)


# The spread of an amount


def is_spread(plot: Bars, result: Result) -> bool:
    """Whether some bars are a battle's amounts, such as costs, which range too widely to label one by one."""
    if not has_forces(result.procedure) or len(plot.outcomes) > 3:
        return False
    if any(result.procedure.outcomes[name].names for name in plot.outcomes):
        return False
    values = {getattr(end, name) for name in plot.outcomes for end in result.chance.weights}
    return all(isinstance(value, Amount) for value in values) and max(values) - min(values) > MOST_PLAIN_BARS


def _binned(shares: Shares, width: int) -> Shares:
    if not width:
        return shares
    bins: dict[Amount, Fraction] = defaultdict(Fraction)
    for value, share in shares.items():
        bins[value // width * width] += share
    return bins


def _spread_bars(label: str, shares: Shares, bin_width: int, bar_width: float) -> Settings:
    bins = _binned(shares, bin_width)
    hover = []
    for value, share in bins.items():
        amounts = f"{amount(value)} to under {amount(value + bin_width)}" if bin_width else amount(value)
        hover.append(text(f"{label} {amounts}: {percent(share)}"))
    x = [float(value) + bin_width / 2 for value in bins]
    return {
        "type": "bar",
        "x": x,
        "y": list(map(float, bins.values())),
        "width": bar_width,
        "hovertext": hover,
    }


def _spread_steps(label: str, shares: Shares) -> Settings:
    values = sorted(shares, reverse=True)
    at_least = list(accumulate(shares[value] for value in values))
    hover = [
        text(f"{label} at least {amount(value)}: {percent(share)}")
        for value, share in zip(values, at_least, strict=True)
    ]
    x = list(map(float, values))
    return {"type": "scatter", "mode": "lines", "x": x, "y": list(map(float, at_least)), "hovertext": hover}


def spread(plot: Bars, result: Result, pinned: Result | None, at_least: bool) -> Figure:
    """A strip for each outcome along one true scale, with its mean marked and its usual range shaded."""
    now = [cast(Shares, _shares_of(result, name)) for name in plot.outcomes]
    before = [cast(Shares, _shares_of(pinned, name)) for name in plot.outcomes] if pinned else []
    values = [value for shares in now + before for value in shares]
    span = float(max(values) - min(values))
    bin_width = 0
    if max(map(len, now + before)) > MOST_SPREAD_BARS:
        bin_width = ceil(span / 40)
    gaps = [float(high - low) for shares in now for low, high in pairwise(sorted(shares))]
    bar_width = 0.9 * (bin_width or max(min([span / 25, *gaps]), span / 150))

    traces: list[Settings] = []
    shapes: list[Settings] = []
    notes: list[Settings] = []
    strips: dict[str, Settings] = {}
    height = 1 / len(now)
    for index, shares in enumerate(now):
        outcome = result.procedure.outcomes[plot.outcomes[index]]
        ink = colour(outcome.side, index)
        number = index + 1 if index else ""
        on_strip = {"yaxis": f"y{number}", "hoverinfo": "text", "showlegend": False}
        if at_least:
            line = {"color": ink, "shape": "hv"}
            traces.append({**_spread_steps(outcome.label, shares), **on_strip, "line": line})
        else:
            bars = _spread_bars(outcome.label, shares, bin_width, bar_width)
            traces.append({**bars, **on_strip, "marker": {"color": ink}})
        if before and at_least:
            line = {"color": GREY, "shape": "hv", "dash": "dot"}
            traces.append({**_spread_steps("Pinned:", before[index]), **on_strip, "line": line})
        elif before:
            bars = _spread_bars("Pinned:", before[index], bin_width, bar_width)
            traces.append({**bars, **on_strip, "marker": _OUTLINE})

        top = 1 - index * height
        domain = [top - height + 0.01, top - 0.14]
        strips[f"yaxis{number}"] = axis(domain=domain, tickformat=".2~%", nticks=4, rangemode="tozero")
        shapes += _spread_marks(shares, f"y{number} domain", bar_width)
        words = f"<b>{text(outcome.label)}</b>: {text(_spread_words(shares))}"
        place = {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "y": domain[1]}
        notes.append({"text": words, "showarrow": False, "yanchor": "bottom", **place})

    title = f"{plot.axis}, at least" if at_least else plot.axis
    x_axis = axis(f"{title} (dashed: mean; shaded: usual)", anchor=f"y{len(now)}".removesuffix("1"))
    margin = {"l": 40, "r": 8, "t": 0, "b": 42}
    settings = {"shapes": shapes, "annotations": notes, "barmode": "overlay", "margin": margin, **strips}
    return figure(traces, x_axis, {}, **settings)


def _spread_marks(shares: Shares, strip: str, bar_width: float) -> list[Settings]:
    low, high = usual_range(shares)
    mean = float(_mean(shares))
    upright = {"yref": strip, "y0": 0, "y1": 1}
    shade = {"fillcolor": "rgba(128,128,128,0.14)", "line": {"width": 0}, "layer": "below"}
    return [
        {"type": "rect", "x0": float(low) - bar_width, "x1": float(high) + bar_width, **upright, **shade},
        {"type": "line", "x0": mean, "x1": mean, **upright, "line": {"color": GREY, "dash": "dash"}},
    ]


# How long it lasts


def _endings(rounds: Rounds) -> dict[object, dict[int, Fraction]]:
    """For each winner, the chance that it wins in each round. With no such outcome, all is under None."""
    ways: dict[object, Counter[int]] = defaultdict(Counter)
    for (count, outcome), weight in rounds.chance.weights.items():
        ways[getattr(outcome, WINNER, None)][count] += weight
    return {
        winner: {count: Fraction(weight, rounds.chance.total) for count, weight in weights.items()}
        for winner, weights in ways.items()
    }


def _by_round(endings: Iterable[Mapping[int, Fraction]], shown: range, so_far: bool) -> list[Fraction]:
    """The chance of any of some endings in each round that is shown, or by its end."""
    listed = list(endings)
    shares = [Fraction(sum(ending.get(count, 0) for ending in listed)) for count in shown]
    return list(accumulate(shares)) if so_far else shares


def _rounds_shown(endings: Sequence[Mapping[int, Fraction]]) -> range:
    first = min(1, *map(min, endings))
    every = range(first, max(map(max, endings)) + 1)
    over = _by_round(endings, every, so_far=True)
    needed = 1 + sum(share < 1 - _UNSEEN_TAIL for share in over)
    return every[: min(needed, MOST_ROUNDS_SHOWN)]


def round_by_round(result: Result, rounds: Rounds, pinned: Rounds | None, so_far: bool) -> Figure:
    """The chance that the battle ends in each round, or `so_far` by then, split by who wins."""
    endings = _endings(rounds)
    shown = _rounds_shown(list(endings.values()))
    when = "by round" if so_far else "in round"
    winners = _winners(result, endings) if WINNER in result.procedure.outcomes else [None]
    traces: list[Settings] = []
    for index, winner in enumerate(winners):
        words = "Ends" if winner is None else _winner_words(result, winner)
        shares = _by_round([endings[winner]], shown, so_far)
        hover = [
            text(f"{words} {when} {count}: {percent(share)}")
            for count, share in zip(shown, shares, strict=True)
        ]
        side = side_of(str(winner))
        marker = paint(colour(side) if side else GREY, _HATCHES[index % len(_HATCHES)])
        bars = {"type": "bar", "x": list(shown), "y": list(map(float, shares)), "marker": marker}
        name = text(words.removesuffix(" wins"))
        traces.append({**bars, "name": name, "hovertext": hover, "hoverinfo": "text"})

    totals = _by_round(endings.values(), shown, so_far)
    tallest = max(totals)
    over_bars = {"type": "scatter", "x": list(shown), "y": list(map(float, totals)), "showlegend": False}
    if len(shown) <= MOST_TICKS:
        labels = [text(percent(share, 0)) if share else "" for share in totals]
        lettering = {"textposition": "top center", "textfont": {"size": 10}, "cliponaxis": False}
        traces.append({**over_bars, "mode": "text", "text": labels, "hoverinfo": "skip", **lettering})
    if pinned:
        theirs = _by_round(_endings(pinned).values(), shown, so_far)
        tallest = max(tallest, *theirs)
        hover = [
            text(percent(ours) + against_pinned(ours, was)) for ours, was in zip(totals, theirs, strict=True)
        ]
        line = {"color": GREY, "shape": "hvh", "dash": "dot"}
        outline = {"y": list(map(float, theirs)), "mode": "lines", "line": line, "showlegend": True}
        traces.append({**over_bars, **outline, "name": "Pinned", "hovertext": hover, "hoverinfo": "text"})
    title = "Over by the end of round" if so_far else "The round in which it ends"
    x_axis = axis(title, dtick=ceil(len(shown) / MOST_TICKS), showgrid=False)
    y_axis = axis(tickformat=".0%", range=[0, 1.15 * float(tallest)])
    return figure(traces, x_axis, y_axis, barmode="stack", bargap=0.15)


def length_words(result: Result, rounds: Rounds, pinned: Rounds | None) -> Markup:
    """The battle's mean length."""
    mean = Fraction(rounds.mean)
    change = None
    if pinned:
        before = Fraction(pinned.mean)
        change = f" ({difference('mean', mean - before)} against pinned {decimal(before)})"
    words = join("It lasts ", tag("b", decimal(mean), " rounds"), " on average", change, ".")
    if rounds.chance.rounded and not result.rounded:
        return join(words, " ", tag("span.rx-note", "These figures are rounded."))
    return words


# How best to choose


def _option_words(option: object) -> str:
    if isinstance(option, bool):
        return "Yes" if option else "No"
    return in_words(str(option))


def _state_words(value: object) -> str:
    if isinstance(value, Force):
        return value
    return amount(value) if isinstance(value, Fraction) else _option_words(value)


def policy_title(policy: Policy) -> str:
    """The choice as a question: `Fight on or retreat?`"""
    first, *others = map(_option_words, policy.options[:4])
    return " or ".join([first, *map(mid_sentence, others)]) + "?"


def worth_words(policy: Policy, result: Result) -> Markup:
    """What choosing well gives, against taking one option every time."""
    label = mid_sentence(result.procedure.outcomes[policy.outcome].label)
    best = Fraction(policy.mean)
    gains = []
    for option, mean in policy.always.items():
        gain = abs(best - Fraction(mean))
        always = f"always “{mid_sentence(_option_words(option))}”"
        if gain < 1e-9:
            gains.append(join(f"the same as {always}"))
        else:
            size = difference("mean", gain).removeprefix("+")
            is_better = (best > mean) == policy.most
            gains.append(join(tag("b", size), " better" if is_better else " worse", f" than {always}"))
    opening = join(f"Choosing well gives a mean {label} of ", tag("b", decimal(best)))
    if not gains:
        return join(opening, ".")
    return join(opening, ": ", Markup(", and ").join(gains), ".")


class MapAxes(NamedTuple):
    """The two names of a choice's state that its map runs over, and those that are left."""

    up: str
    across: str
    others: tuple[str, ...]


def map_axes(policy: Policy) -> MapAxes | None:
    """Forces come before numbers, and the attacker goes up the side. None where a list serves better."""
    state = policy.decisions[0].state
    forces = [name for name, value in state.items() if isinstance(value, Force)]
    forces.sort(key=lambda name: side_of(name) != ATTACKER)
    numbers = [name for name, value in state.items() if type(value) is int]
    if len(forces + numbers) < 2 or len(policy.decisions) < 4:
        return None
    up, across = (forces + numbers)[:2]
    return MapAxes(up, across, tuple(name for name in state if name not in (up, across)))


def map_layers(policy: Policy, axes: MapAxes) -> dict[str, list[Decision]]:
    """The decisions of each map, by the rest of their state in words."""
    layers = defaultdict(list)
    for decision in policy.decisions:
        facts = [f"{in_words(name)}: {_state_words(decision.state[name])}" for name in axes.others]
        layers["; ".join(facts)].append(decision)
    return {words: layers[words] for words in sorted(layers, key=partial(rank, order=()))}


def _size(value: object) -> tuple[Amount, str]:
    if isinstance(value, Force):
        return value.steps, value
    return (value, "") if isinstance(value, Amount) else (0, str(value))


def _map_axis(name: str, values: Sequence[object]) -> Settings:
    """Its places are whole states, which pointing names. Its ticks count their steps."""
    title = in_words(name)
    first = values[0]
    if isinstance(first, Force):
        title += ", steps" if max(first.roster.full_steps) > 1 else ", units"
    stride = ceil(len(values) / MOST_TICKS)
    ticks = values[stride - 1 :: stride]
    return axis(
        title,
        type="category",
        tickvals=[text(_state_words(value)) for value in ticks],
        ticktext=[amount(_size(value)[0]) for value in ticks],
        showgrid=False,
    )


def _margin(decision: Decision) -> float:
    """By how much the best option beats the next."""
    best = decision.means[decision.best]
    others = [float(mean) for option, mean in decision.means.items() if option != decision.best]
    return min((abs(float(best) - mean) for mean in others), default=0)


def policy_map(policy: Policy, decisions: Sequence[Decision], axes: MapAxes) -> Figure:
    """The best option in each state, as a colour and an initial."""
    up = sorted({decision.state[axes.up] for decision in decisions}, key=_size)
    across = sorted({decision.state[axes.across] for decision in decisions}, key=_size)
    rows = {value: place for place, value in enumerate(up)}
    columns = {value: place for place, value in enumerate(across)}
    frame = {"x": [text(_state_words(x)) for x in across], "y": [text(_state_words(y)) for y in up]}
    state = f"{text(in_words(axes.up))}: %{{y}}<br>{text(in_words(axes.across))}: %{{x}}"
    is_small = max(len(up), len(across)) <= MOST_LETTERED_SQUARES

    traces: list[Settings] = []
    for index, option in enumerate(policy.options):
        words = _option_words(option)
        margins: list[list[float | None]] = [[None] * len(across) for _ in up]
        for decision in decisions:
            if decision.best == option:
                row = margins[rows[decision.state[axes.up]]]
                row[columns[decision.state[axes.across]]] = floor(_margin(decision) * 100 + 0.5) / 100
        fill = _OPTION_COLOURS[index % len(_OPTION_COLOURS)]
        squares: Settings = {
            "type": "heatmap",
            **frame,
            "z": margins,
            "name": text(words),
            "colorscale": [[0, fill], [1, fill]],
            "showscale": False,
            "showlegend": True,
            "hoverongaps": False,
            "hovertemplate": f"{state}<br><b>{text(words)}</b>, by %{{z:.2f}}<extra></extra>",
        }
        if is_small:
            initials = [["" if margin is None else text(words[:1]) for margin in row] for row in margins]
            squares |= {
                "text": initials,
                "texttemplate": "%{text}",
                "textfont": {"size": 9},
                "xgap": 1,
                "ygap": 1,
            }
        traces.append(squares)
    x_axis = _map_axis(axes.across, across)
    y_axis = _map_axis(axes.up, up)
    return figure(traces, x_axis, y_axis, margin={"l": 44, "r": 8, "t": 26, "b": 42})


def policy_table(policy: Policy, result: Result) -> Markup:
    """The first few states, with the mean that each option gives. The best is lit, and ticked."""
    options = policy.options
    names = list(policy.decisions[0].state)
    headings = [*map(in_words, names), *map(_option_words, options)]
    rows = []
    for decision in policy.decisions[:MOST_DECISIONS_LISTED]:
        cells = [tag("th", _state_words(decision.state[name]), scope="row") for name in names]
        for option in options:
            mean = decimal(Fraction(decision.means[option])) if option in decision.means else "–"
            if option == decision.best:
                cells.append(tag("td.rx-used", f"✓ {mean}"))
            else:
                cells.append(tag("td", mean))
        rows.append(tag("tr", cells))
    head = tag("thead", tag("tr", [tag("th", heading, scope="col") for heading in headings]))
    table = tag("div.rx-scroll", tag("table.rx-table.rx-list", head, tag("tbody", rows)))
    note = f"The mean {mid_sentence(result.procedure.outcomes[policy.outcome].label)} after each option."
    if len(policy.decisions) > len(rows):
        note += f" These are {len(rows)} of {len(policy.decisions):,} states. Export has them all."
    return join(table, tag("p.rx-note", note))
