"""The headline figures and the working."""

from collections.abc import Callable, Hashable
from functools import lru_cache

from markupsafe import Markup

from explorer.model.errors import NoMeaningError
from explorer.model.inputs import AUTO
from explorer.model.measures import Measure, exact
from explorer.model.notation import amount
from explorer.model.result import Result
from explorer.model.sides import Side
from explorer.model.working import Line, Step
from explorer.render.html import Child, button, card, join, tag
from explorer.render.style import difference


def tile(label: str, figure: str, below: Child = None, side: str | None = None) -> Markup:
    return tag(
        f"div.rx-card.rx-headline.rx-{side or 'neutral'}",
        tag("span", label),
        tag("b", figure),
        tag("small", below),
    )


def headlines(result: Result, pinned: Result | None = None, *, live: bool = False) -> Markup:
    """On a `live` page, a notice of results with no meaning links to where they are set."""

    def figure(measure: Measure) -> Markup:
        try:
            value = measure.of(result.chance)
        except NoMeaningError:
            return tile(measure.label, "–", "withheld", measure.side)
        below = None
        if pinned and pinned.withheld:
            below = "the pinned figure is withheld"
        elif pinned:
            before = measure.of(pinned.chance)
            change = difference(measure.style, value - before)
            if measure.style == "amount" and value != before:
                change = ("+" if value > before else "") + amount(value - before)
            below = f"{change} against pinned {measure.show(before)}"
        elif measure.style != "amount":
            below = f"exactly {exact(value)}" if value.denominator < 10**7 else exact(value)
        note = measure.note and measure.note(result.situation, result.chance)
        return tile(
            measure.label, measure.show(value), (below, note and (tag("br"), tag("em", note))), measure.side
        )

    tiles = map(figure, result.procedure.headlines)
    notices = (no_meaning(each, live=live) for each in result.meaningless)
    return join(notices, tag("div.rx-headlines", tiles, data_key="headlines", role="status"))


@lru_cache(maxsize=512)
def chip(step: Step) -> Markup:
    says = [each for each in (step.detail, step.source and f"Source: {step.source}.") if each]
    if step.ruling:
        says.append(f"{step.ruling.kind.title()}: {step.ruling.says} {step.ruling.why}")
    selector = "span.rx-chip" + (".rx-ruled" if step.ruling else "") + (".rx-final" if step.final else "")
    return tag(selector, step.text, data_says=" ".join(says) or None, tabindex=0 if says else None)


def _next_column(result: Result) -> str | None:
    column = result.procedure.column
    if not column or not column.strength or getattr(result.situation, column.name) != AUTO:
        return None
    more, strength = result.next_column(), result.procedure.inputs[column.strength].label.lower()
    if more is None:
        return f"More {strength} reaches no better column"
    return f"{more} more {strength} reaches the next column"


@lru_cache(maxsize=256)
def _row(
    title: str, side: Side | None, chain: bool, steps: tuple[Step, ...], hint: str | None, legend: bool
) -> Markup:
    chips: list[Child] = []
    for step in steps:
        arrow = bool(chips) and (chain or step.final)
        chips += [tag("i", "→", aria_hidden="true") if arrow else None, chip(step)]
    chips.append(tag("span.rx-hint", hint) if hint else None)
    chips.append(tag("span.rx-note", "dashed: rests on a ruling") if legend else None)
    return join(tag(f"dt.rx-{side or 'neutral'}", title), tag("dd", chips))


def working(
    result: Result, piece: Callable[[Hashable, Callable[[], Markup]], Markup] = lambda _, make: make()
) -> Markup:
    """`piece` is a page's, for one that stores equal lines once."""
    lines = result.lines
    first_chain = next((line for line in lines if line.chain), None)
    ruled = any(step.ruling for line in lines for step in line.steps)

    def row(line: Line) -> Markup:
        hint = _next_column(result) if line is first_chain else None
        said = line.title, line.side, line.chain, tuple(line.steps), hint, ruled and line is lines[-1]
        return piece(said, lambda: _row(*said))

    body = tag("dl.rx-working", map(row, lines), aria_label="The working")
    return card("", body, key="working") if lines else Markup()


def no_meaning(cause: NoMeaningError, *, live: bool = True) -> Markup:
    link = button("Set the meanings", "meanings") if live else None
    return tag("div.rx-card.rx-line.rx-withheld", tag("span", str(cause)), link, role="status")
